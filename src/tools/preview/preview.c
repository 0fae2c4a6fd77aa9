#include "template/acceptance.h"
#include "tools/comparison.h"
#include "tools/preview/state.h"
#include "tools/ready.h"

static int by_row(const void *a, const void *b)
{
    return ((const PreviewRow *)a)->row - ((const PreviewRow *)b)->row;
}

int preview_place(const Preview *preview, int row)
{
    guint place;
    return g_array_binary_search(preview->rows, &(PreviewRow){.row = row}, by_row, &place)
               ? (int)place
               : -1;
}

int preview_require(const Preview *preview, Address at, GError **error)
{
    bool has_column = at.column >= 1 && at.column <= preview->survey->column_count;
    int place = has_column ? preview_place(preview, at.row) : -1;
    if (place < 0)
        fail(error, FAIL_USAGE, "no product has a cell in row %d, column %d", at.row, at.column);
    return place;
}

void preview_sign(Preview *preview, guint place, int column, CellSign sign)
{
    preview_row(preview, place)->signs |= sign;
    if (column > preview->survey->column_count)
        return;
    if (!preview->signs[column])
        preview->signs[column] = g_new0(guint8, preview->rows->len);
    preview->signs[column][place] |= sign;
}

int preview_count_signs(const Preview *preview, int column, CellSign sign)
{
    int count = 0;
    for (guint place = 0; preview->signs[column] && place < preview->rows->len; place++)
        if (preview->signs[column][place] & sign)
            count++;
    return count;
}

static void list_rows(Preview *preview, const FreshDraft *fresh)
{
    const GArray *placed = fresh->notes->placed;
    g_autofree bool *held = ready_held_rows(fresh, preview->interview->blockers);
    for (guint i = 0; i < placed->len; i++) {
        PreviewRow row = {.row = g_array_index(placed, PlacedRow, i).row,
                          .placed = i,
                          .is_held = held && held[i]};
        if (row.row)
            g_array_append_val(preview->rows, row);
    }
    /* An update writes each product where the sheet has it. */
    g_array_sort(preview->rows, by_row);
}

static CellSign sign_for(const Preview *preview, const Finding *finding)
{
    EACH (const Finding, blocker, preview->interview->blockers)
        if (finding_is_like(blocker, finding))
            return SIGN_FAULT;
    return SIGN_ACCEPTED;
}

static void sign_faults(Preview *preview)
{
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    EACH_ITEM (const CellFault, fault, preview->reviewed->faults) {
        int place = preview_place(preview, fault->at.row);
        if (place < 0)
            continue;
        CellSign sign = GPOINTER_TO_UINT(g_hash_table_lookup(known, fault->finding));
        if (!sign) {
            sign = sign_for(preview, fault->finding);
            g_hash_table_insert(known, (void *)fault->finding, GUINT_TO_POINTER(sign));
        }
        preview_sign(preview, (guint)place, fault->at.column, sign);
        preview_row(preview, (guint)place)->is_held |= sign == SIGN_FAULT;
    }
}

/* A plan keeps each product's prices and stock, and of its other cells only a checksum. */
static void sign_changes(Preview *preview)
{
    EACH_ITEM (const ProductChange, change, preview->changes ? preview->changes->list : NULL) {
        int place = preview_place(preview, change->at.row);
        if (place >= 0 && change->kind == PRODUCT_ADDED)
            preview_row(preview, (guint)place)->is_new = true;
        else if (place >= 0)
            preview_sign(preview, (guint)place, change->column ? change->at.column : 0,
                         SIGN_CHANGED);
    }
}

Preview *preview_new(Interview *interview, GError **error)
{
    GPtrArray *open = interview_questions(interview, QUESTIONS_ALL, error);
    if (!open)
        return NULL;
    Preview *preview = g_new(Preview, 1);
    *preview = (Preview){
        .interview = interview,
        .survey = interview->survey,
        .feeds = interview_feeds(interview, 0),
        .open = open,
        .rows = g_array_new(false, false, sizeof(PreviewRow)),
        .signs = g_new0(guint8 *, interview->survey->column_count + 1),
        .objections = g_array_new(false, false, sizeof(PlacedObjection)),
    };
    const FreshDraft *fresh = interview->context->fresh_draft;
    if (!interview->blockers || !fresh->review->sheets->len)
        return preview;
    preview->reviewed = &g_array_index(fresh->review->sheets, ReviewedSheet, 0);
    preview->rules = rules_new(preview->reviewed->sheet, preview->reviewed->data_start_row);
    list_rows(preview, fresh);
    sign_faults(preview);
    preview_sign_authors(preview);
    preview->changes = comparison_changes(fresh->comparison);
    sign_changes(preview);
    return preview;
}

void preview_free(Preview *preview)
{
    if (!preview)
        return;
    for (int column = 0; column <= preview->survey->column_count; column++)
        g_free(preview->signs[column]);
    g_free(preview->signs);
    g_ptr_array_unref(preview->open);
    rules_free(preview->rules);
    g_array_unref(preview->rows);
    g_array_unref(preview->objections);
    g_clear_pointer(&preview->places, g_hash_table_unref);
    g_clear_pointer(&preview->products, g_ptr_array_unref);
    g_free(preview->choice_key);
    g_clear_pointer(&preview->chosen, g_array_unref);
    g_clear_pointer(&preview->list, g_ptr_array_unref);
    g_free(preview);
}

bool preview_holds_back(const Preview *preview)
{
    EACH_ITEM (const PreviewRow, row, preview->rows)
        if (row->is_held)
            return true;
    return false;
}

static int count_signed_rows(const Preview *preview, unsigned signs)
{
    int count = 0;
    EACH_ITEM (const PreviewRow, row, preview->rows)
        if (row->signs & signs)
            count++;
    return count;
}

static json_t *count_rows(const Preview *preview)
{
    int rows = (int)preview->rows->len, held = 0, added = 0;
    EACH_ITEM (const PreviewRow, row, preview->rows) {
        if (row->is_held)
            held++;
        if (row->is_new)
            added++;
    }
    int gone = preview->changes ? preview->changes->counts[PRODUCT_GONE] : 0;
    json_t *counts = json_pack("{si si si si si}", "rows", rows, "ready", rows - held, "held", held,
                               "added", added, "gone", gone);
    static const struct {
        const char *name;
        unsigned signs;
    } kinds[] = {
        {"faulty", SIGN_FAULT},
        {"accepted", SIGN_ACCEPTED},
        {"changed", SIGN_CHANGED},
        {"rejected", SIGN_REJECTED},
        {"reported", SIGN_REJECTED | SIGN_REMARKED},
        {"by_model", SIGN_MODEL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        json_object_set_new(counts, kinds[i].name,
                            json_integer(count_signed_rows(preview, kinds[i].signs)));
    return counts;
}

json_t *preview_to_json(Preview *preview)
{
    return json_pack("{so so so so so so si si sb}", "counts", count_rows(preview), "columns",
                     preview_columns(preview), "fields", preview_fields(preview), "notes",
                     json_texts(preview->feeds->notes), "questions", preview_questions(preview),
                     "objections", preview_objections(preview), "records",
                     preview->feeds->record_count, "key_column",
                     preview->reviewed ? preview->reviewed->key_column : 0, "is_compared",
                     preview->changes != NULL);
}
