/* Which cells were written, and what they replaced. */
#include "template/review/audit.h"

#include "base/cancel.h"
#include "book/layout.h"
#include "book/validation.h"
#include "source/csv.h"
#include "template/survey/profile.h"

typedef enum { OLD_HEADER, OLD_OCCUPANT, OLD_FORMULA, OLD_DEFAULT, OLD_KINDS } OldContent;

typedef struct {
    Audit *audit;
    bool has_merges; /* Below the header band. */
    GArray *spills;  /* Range: where the template's array formulas put their results. */
    Tally overwritten[OLD_KINDS], in_band, outside, covered, would_run;
    Tally *locked; /* By column. */
} Changes;

static OldContent classify(const Survey *survey, Address at, const Cell *old)
{
    if (at.row < survey->data_start_row)
        return OLD_HEADER;
    if (cell_formula(survey->sheet, old))
        return OLD_FORMULA;
    bool preset = survey_is_default(survey, at.column, cell_value(old)) ||
                  sheet_validation_at(survey->sheet, at);
    return preset && !survey_is_occupied(survey, at.row) ? OLD_DEFAULT : OLD_OCCUPANT;
}

static void note_overwrite(Changes *changes, Address at, const Cell *old)
{
    const Survey *survey = changes->audit->survey;
    Tally *tally = &changes->overwritten[classify(survey, at, old)];
    g_autofree char *text = tally->has_others ? NULL : sheet_formula_text(survey->sheet, at);
    g_autofree char *formula = text ? g_strconcat("=", text, NULL) : NULL;
    tally_add(tally, at, formula ? value_text(formula) : cell_value(old));
}

static void note_write(Changes *changes, Address at, Value value)
{
    Audit *audit = changes->audit;
    audit->result->cells++;
    audit->has_values[at.column] = true;
    if (at.column > audit->survey->column_count && audit->survey->column_count)
        tally_add(&changes->outside, at, value);
    else if (survey_is_locked(audit->survey, at))
        tally_add(&changes->locked[at.column], at, value_empty());
    Range merge = changes->has_merges ? sheet_merge_at(audit->sheet, at) : range_of(at);
    if (merge.top != at.row || merge.left != at.column)
        tally_add(&changes->covered, at, value_empty());
    if (audit->as_text && value.kind == VALUE_TEXT && csv_would_run(value.text, value.length))
        tally_add(&changes->would_run, at, value);
}

static bool is_spilled(Changes *changes, Address at, const Cell *before, const Cell *after)
{
    const Formula *old = cell_formula(changes->audit->survey->sheet, before);
    const Formula *now = cell_formula(changes->audit->sheet, after);
    if (old && now && old->kind >= FORMULA_ARRAY) {
        Range area = range_union(old->area, now->area);
        if (!range_equal(area, range_of(at)))
            g_array_append_val(changes->spills, area);
    }
    for (unsigned i = changes->spills->len; i > 0 && !old && !now; i--) {
        Range area = g_array_index(changes->spills, Range, i - 1);
        if (range_contains(area, at))
            return true;
        if (area.bottom < at.row)
            g_array_remove_index_fast(changes->spills, i - 1);
    }
    return false;
}

/* Whether something was written into the cell, below the header band. */
static bool compare_cells(Changes *changes, Address at, const Cell *before, const Cell *after)
{
    Audit *audit = changes->audit;
    Sheet *template = audit->survey->sheet;
    if (is_spilled(changes, at, before, after) || !audit_cell_differs(audit, at, before, after))
        return false;
    if (before &&
        (cell_formula(template, before) || !value_is_blank(cell_constant(template, before))))
        note_overwrite(changes, at, before);
    if (at.row < audit->survey->data_start_row) {
        tally_add(&changes->in_band, at, value_empty());
        return false;
    }
    if (value_is_blank(cell_value(after)) && !cell_formula(audit->sheet, after))
        return false;
    note_write(changes, at, cell_value(after));
    return true;
}

static bool compare_rows(Changes *changes, int number)
{
    const Row *old = sheet_row(changes->audit->survey->sheet, number);
    const Row *now = sheet_row(changes->audit->sheet, number);
    bool written = false;
    for (int i = 0, j = 0; i < old->count || j < now->count;) {
        int left = i < old->count ? cell_column(&old->cells[i]) : INT_MAX;
        int right = j < now->count ? cell_column(&now->cells[j]) : INT_MAX;
        Address at = {number, MIN(left, right)};
        const Cell *before = left == at.column ? &old->cells[i++] : NULL;
        const Cell *after = right == at.column ? &now->cells[j++] : NULL;
        written |= compare_cells(changes, at, before, after);
    }
    return written;
}

static void report_overwrites(Changes *changes, OldContent kind)
{
    static const char *const occupants[] = {
        [OCCUPANTS_NONE] = "the template's own text",
        [OCCUPANTS_EXAMPLES] = "example rows",
        [OCCUPANTS_FEW] = "example rows, or a few earlier products",
        [OCCUPANTS_PRODUCTS] = "earlier products",
    };
    Audit *audit = changes->audit;
    const Survey *survey = audit->survey;
    const Tally *tally = &changes->overwritten[kind];
    const char *const names[] = {"header",
                                 survey->occupants == OCCUPANTS_PRODUCTS ? "product" : "example",
                                 "formula", "default"};
    const char *const owners[] = {"the header", occupants[survey->occupants],
                                  "the template's formulas", "the template's repeated defaults"};
    bool asked = kind == OLD_OCCUPANT && (audit->by_hand || audit->existing == EXISTING_UPDATE ||
                                          (audit->user_chose && audit->existing != EXISTING_KEEP));
    g_autofree char *samples = tally_samples(tally);
    g_autofree char *fix =
        kind == OLD_DEFAULT || asked ? g_strdup("")
        : kind == OLD_OCCUPANT && audit->existing == EXISTING_REPLACE
            ? g_strdup("; accept this if they were meant to go, else give existing \"keep\"")
        : kind == OLD_FORMULA ? g_strdup("; leave those columns out")
        : kind == OLD_HEADER ? g_strdup_printf("; the first free row is %d", survey->first_free_row)
                             : g_strdup_printf("; to keep them, write from row %d",
                                               MAX(survey->append_row, tally->cells.bottom + 1));
    Finding *finding = audit_report(audit, CODE_OVERWROTE_CELLS, tally,
                                    "overwrote %zu non-empty cell(s) of %s: %s%s", tally->count,
                                    owners[kind], samples, fix);
    json_object_set_new(finding->details, "kind", json_string(names[kind]));
    finding->cause = names[kind];
    if (kind == OLD_DEFAULT || asked)
        finding->severity = SEVERITY_NOTE;
}

static void report_changes(Changes *changes)
{
    Audit *audit = changes->audit;
    const Survey *survey = audit->survey;
    if (changes->in_band.count)
        audit_report(audit, CODE_IN_HEADER_BAND, &changes->in_band,
                     "%zu cell(s) were written in the header band, rows 1 to %d, which an upload "
                     "skips; fill the template again with data_start_row %d",
                     changes->in_band.count, survey->data_start_row - 1, survey->first_free_row);
    for (OldContent kind = 0; kind < OLD_KINDS; kind++)
        if (changes->overwritten[kind].count)
            report_overwrites(changes, kind);
    for (int column = 1; column <= audit->column_count; column++) {
        const Tally *locked = &changes->locked[column];
        g_autofree char *title = locked->count ? survey_column_title(survey, column) : NULL;
        if (title)
            audit_report(audit, CODE_LOCKED_CELL, locked,
                         "%s: %zu written cell(s) are locked on a protected sheet, so they are not "
                         "meant for filling; leave the column out",
                         title, locked->count);
    }
    if (changes->outside.count)
        audit_report(audit, CODE_OUTSIDE_COLUMNS, &changes->outside,
                     "%zu cell(s) lie right of the template's last column, %s",
                     changes->outside.count, column_name(survey->column_count).text);
    if (changes->covered.count)
        audit_report(
            audit, CODE_OUTSIDE_COLUMNS, &changes->covered,
            "%zu cell(s) lie under a merged cell, where nothing shows; write its first column",
            changes->covered.count);
    g_autofree char *samples = tally_samples(&changes->would_run);
    if (changes->would_run.count)
        audit_report(audit, CODE_RUNS_AS_FORMULA, &changes->would_run,
                     "a spreadsheet that opens this text file would run %zu cell(s) as formulas: "
                     "%s; change them, or accept if the file is only uploaded",
                     changes->would_run.count, samples);
}

bool audit_changes(Audit *audit, GError **error)
{
    Sheet *template = audit->survey->sheet;
    g_autoptr(GArray) spills = g_array_new(false, false, sizeof(Range));
    g_autofree Tally *locked = g_new0(Tally, audit->column_count + 1);
    Changes changes = {
        .audit = audit,
        .spills = spills,
        .locked = locked,
    };
    EACH_ITEM (const Range, merge, sheet_merges(audit->sheet))
        changes.has_merges |= merge->bottom >= audit->survey->data_start_row;
    int last_row = MAX(sheet_extent(template).bottom, sheet_extent(audit->sheet).bottom);
    for (int r = 1; r <= last_row && !cancel_requested(); r++)
        if (compare_rows(&changes, r))
            g_array_append_val(audit->rows, r);
    report_changes(&changes);
    for (OldContent kind = 0; kind < OLD_KINDS; kind++)
        tally_clear(&changes.overwritten[kind]);
    tally_clear(&changes.outside);
    tally_clear(&changes.would_run);
    return keep_going(error);
}
