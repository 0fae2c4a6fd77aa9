#include "tools/comparison.h"

#include "template/catalogue_news.h"
#include "template/decision/decision.h"
#include "template/file.h"

typedef struct {
    const char *sheet; /* Interned. "" in a text template, whose sheet is named after its file. */
    Catalogue *last, *now;
    CatalogueChanges changes; /* Its list is NULL without a last run. */
} ComparedSheet;

struct Comparison {
    GArray *sheets; /* ComparedSheet, for each that has a column to tell products apart. */
};

static void compared_clear(void *data)
{
    ComparedSheet *compared = data;
    catalogue_changes_clear(&compared->changes);
    catalogue_free(compared->last);
    catalogue_free(compared->now);
}

void comparison_free(Comparison *comparison)
{
    if (!comparison)
        return;
    g_array_unref(comparison->sheets);
    g_free(comparison);
}

static bool fills_sheet(const DraftNotes *notes, int fill, const ReviewedSheet *sheet)
{
    const FillDeclaration *declaration = notes->declarations->pdata[fill];
    return g_str_equal(declaration->sheet, sheet->sheet->name);
}

static void blame_new_cells(const DraftNotes *notes, ReviewedSheet *sheet)
{
    EACH (const Finding, finding, notes->findings) {
        bool is_undecided =
            finding->severity == SEVERITY_WARNING && !g_strcmp0(finding->cause, CAUSE_UNDECIDED);
        if ((finding->code != CODE_NEW_VALUE && !is_undecided) ||
            g_strcmp0(finding->sheet, sheet->sheet->name))
            continue;
        EACH_ITEM (const NewCell, cell, notes->new_cells) {
            CellFault fault = {.at = cell->at,
                               .finding = finding,
                               .reason = is_undecided
                                             ? "nobody has decided it"
                                             : "the plan has no entry for the source's value",
                               .given = cell->given};
            if (is_undecided == !cell->given && range_contains(finding->cells, cell->at) &&
                fills_sheet(notes, cell->fill, sheet))
                g_array_append_val(sheet->faults, fault);
        }
    }
}

/* An update leaves some of its rows as they were, so the review does not know them all. */
static GArray *product_rows(const DraftNotes *notes, const ReviewedSheet *sheet)
{
    GArray *rows = g_array_new(false, false, sizeof(int));
    EACH_ITEM (const PlacedRow, placed, notes->placed)
        if (placed->row && fills_sheet(notes, placed->fill, sheet))
            g_array_append_val(rows, placed->row);
    for (int row = sheet->first_row; !notes->placed->len && row < sheet->first_row + sheet->rows;
         row++)
        g_array_append_val(rows, row);
    return rows;
}

static bool compare_sheet(FreshDraft *draft, const DraftNotes *notes, ReviewedSheet *sheet,
                          const json_t *last_run, GError **error)
{
    g_autoptr(GArray) rows = product_rows(notes, sheet);
    ComparedSheet compared = {
        .sheet = g_intern_string(template_is_text(draft->draft) ? "" : sheet->sheet->name),
        .now = catalogue_of_sheet(sheet, rows)};
    if (!compared.now)
        return true;
    const json_t *last = json_object_get(last_run, compared.sheet);
    compared.last = last ? catalogue_from_json(last, error) : NULL;
    if (compared.last) {
        compared.changes = catalogue_compare(compared.last, compared.now);
        catalogue_warn(&compared.changes, draft->review, sheet);
    }
    g_array_append_val(draft->comparison->sheets, compared);
    return !last || compared.last;
}

bool comparison_make(const ToolContext *context, FreshDraft *draft, const DraftNotes *notes,
                     bool is_part, GError **error)
{
    const Job *job = context->job;
    if (draft->comparison || !job || job->rejected)
        return true;
    bool is_compared = !is_part && (job->replay || job->save_as);
    draft->comparison = g_new(Comparison, 1);
    draft->comparison->sheets = g_array_new(false, false, sizeof(ComparedSheet));
    g_array_set_clear_func(draft->comparison->sheets, compared_clear);
    const json_t *last_run = json_object_get(context->plan.loaded, "last_run");
    EACH_ITEM (ReviewedSheet, sheet, draft->review->sheets) {
        blame_new_cells(notes, sheet);
        if (is_compared && !compare_sheet(draft, notes, sheet, last_run, error)) {
            g_clear_pointer(&draft->comparison, comparison_free);
            return false;
        }
        reviewed_sort_faults(sheet);
    }
    return true;
}

GHashTable *comparison_changed_rows(const Comparison *comparison)
{
    const ComparedSheet *sheet = &g_array_index(comparison->sheets, ComparedSheet, 0);
    return catalogue_changed_rows(sheet->now, &sheet->changes);
}

const CatalogueChanges *comparison_changes(const Comparison *comparison)
{
    EACH_ITEM (const ComparedSheet, sheet, comparison ? comparison->sheets : NULL)
        if (sheet->last)
            return &sheet->changes;
    return NULL;
}

void comparison_report(const Comparison *comparison, GPtrArray *lines)
{
    EACH_ITEM (const ComparedSheet, sheet, comparison ? comparison->sheets : NULL)
        if (sheet->last)
            catalogue_report(&sheet->changes, comparison->sheets->len > 1 ? sheet->sheet : NULL,
                             lines);
}

json_t *comparison_to_json(const Comparison *comparison)
{
    if (!comparison_changes(comparison))
        return NULL;
    json_t *list = json_array();
    EACH_ITEM (const ComparedSheet, sheet, comparison->sheets)
        if (sheet->last)
            json_array_append_new(list, catalogue_changes_to_json(&sheet->changes, sheet->sheet));
    return list;
}

void comparison_record(const Comparison *comparison, GHashTable *left_out, json_t *plan)
{
    /* It is long, and so stays at the plan's end. */
    json_t *last_run = json_object();
    json_object_update(last_run, json_object_get(plan, "last_run"));
    json_object_del(plan, "last_run");
    json_object_set_new(plan, "last_run", last_run);
    EACH_ITEM (const ComparedSheet, sheet, comparison->sheets) {
        g_autoptr(Catalogue) after =
            left_out ? catalogue_after(sheet->last, sheet->now, left_out) : NULL;
        json_object_set_new(last_run, sheet->sheet, catalogue_to_json(after ? after : sheet->now));
    }
}
