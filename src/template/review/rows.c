/* Where the written rows lie, and what is left standing in and around them. */
#include "template/review/audit.h"

#include "infer/row.h"

/* The template's constant in this cell, if the draft still has it. */
static Value left_standing(const Audit *audit, Address at)
{
    Sheet *template = audit->survey->sheet;
    Value value = cell_constant(template, sheet_cell(template, at));
    return value.kind != VALUE_EMPTY && value_identical(value, sheet_value(audit->sheet, at))
               ? value
               : value_empty();
}

static void check_defaults(Audit *audit)
{
    const Survey *survey = audit->survey;
    int template_end = sheet_extent(survey->sheet).bottom;
    for (int column = 1; column <= survey->column_count; column++) {
        if (audit->declared[column].written || survey->numbered[column] ||
            survey_is_prompt(survey, column, survey->defaults[column]))
            continue;
        g_auto(Tally) left = {0};
        for (unsigned i = 0; i < audit->rows->len && audit_row(audit, i) <= template_end; i++) {
            Address at = {audit_row(audit, i), column};
            Value value = left_standing(audit, at);
            if (value.kind != VALUE_EMPTY && !survey_is_occupied(survey, at.row))
                tally_add(&left, at, value);
        }
        if (!left.count)
            continue;
        g_autofree char *title = survey_column_title(survey, column);
        g_autofree char *samples = tally_samples(&left);
        Finding *finding = audit_report(
            audit, CODE_DEFAULT_LEFT, &left,
            "%s still holds the template's default %s in %zu written row(s); write the "
            "column (an empty value clears it), or accept if the default is right",
            title, samples, left.count);
        if (audit->by_hand)
            finding->severity = SEVERITY_NOTE;
    }
}

/* Adds the cells of an occupied row that remain, and returns whether any do. */
static bool tally_remains(const Audit *audit, int row, bool written, Tally *tally)
{
    const Row *cells = sheet_row(audit->survey->sheet, row);
    size_t before = tally->count;
    for (int i = 0; i < cells->count; i++) {
        Address at = {row, cell_column(&cells->cells[i])};
        Value value = left_standing(audit, at);
        if (value.kind != VALUE_EMPTY && !survey_is_default(audit->survey, at.column, value) &&
            at.column <= audit->survey->column_count &&
            !(written && audit->declared[at.column].written))
            tally_add(tally, at, value);
    }
    return tally->count > before;
}

static void report_whole_rows(Audit *audit, Tally *whole, size_t rows)
{
    Occupants occupants = audit->survey->occupants;
    bool chosen = audit->existing != EXISTING_OVERWRITE;
    bool doubtful = !audit->user_chose &&
                    (occupants == OCCUPANTS_EXAMPLES || (occupants == OCCUPANTS_FEW && !chosen));
    g_autofree char *samples = tally_samples(whole);
    whole->count = rows;
    Finding *finding = audit_report(
        audit, CODE_EXAMPLES_LEFT, whole,
        "%zu row(s) that the template already had will upload as products: %s%s", rows, samples,
        doubtful ? "; if they are examples, fill again with existing \"replace\"" : "");
    finding->severity = doubtful ? SEVERITY_WARNING : SEVERITY_NOTE;
}

static void check_occupants(Audit *audit)
{
    const GArray *occupied = audit->survey->occupied;
    g_auto(Tally) whole = {0};
    g_auto(Tally) mixed = {0};
    size_t whole_rows = 0;
    for (unsigned i = 0, next = 0; i < occupied->len; i++) {
        int row = g_array_index(occupied, int, i);
        while (next < audit->rows->len && audit_row(audit, next) < row)
            next++;
        bool written = next < audit->rows->len && audit_row(audit, next) == row;
        if (written)
            tally_remains(audit, row, true, &mixed);
        else if (tally_remains(audit, row, false, &whole))
            whole_rows++;
    }
    if (whole_rows)
        report_whole_rows(audit, &whole, whole_rows);
    g_autofree char *samples = tally_samples(&mixed);
    if (mixed.count && audit->existing != EXISTING_UPDATE)
        audit_report(audit, CODE_EXAMPLES_LEFT, &mixed,
                     "%zu cell(s) of an example or earlier product remain inside written rows: %s; "
                     "fill again with existing \"replace\", or \"update\" and a key",
                     mixed.count, samples);
}

/* Gaps among the earlier products are the template's own. */
static void check_gap(Audit *audit)
{
    const Survey *survey = audit->survey;
    int last = audit_row(audit, audit->rows->len - 1);
    Tally gap = {0};
    for (int r = survey->data_start_row, next = 0; r < last; r++) {
        bool written = audit_row(audit, (unsigned)next) == r;
        next += written;
        bool own_gap = r < survey->append_row && !survey_is_occupied(survey, r);
        bool was_free = r >= survey->append_row;
        if (!written && !own_gap && !sheet_row_format(audit->sheet, r).hidden &&
            (was_free || !survey_first_own_column(survey, audit->sheet, r)))
            tally_add(&gap, (Address){r, 1}, value_empty());
    }
    if (gap.count)
        audit_report(
            audit, CODE_GAP_ABOVE, &gap,
            "%zu empty row(s), from row %d, lie above written rows, and an upload may stop "
            "there; write from row %d",
            gap.count, gap.first.row, gap.first.row);
}

/* A marketplace may skip such a row, and the seller never sees it. */
static void check_hidden(Audit *audit)
{
    Tally hidden = {0};
    for (unsigned i = 0; i < audit->rows->len; i++) {
        int row = audit_row(audit, i);
        bool is_update =
            audit->existing == EXISTING_UPDATE && survey_is_occupied(audit->survey, row);
        if (sheet_row_format(audit->sheet, row).hidden && !is_update)
            tally_add(&hidden, (Address){row, 1}, value_empty());
    }
    if (hidden.count)
        audit_report(audit, CODE_HIDDEN_ROW, &hidden,
                     "%zu product(s) lie in hidden rows, from row %d to row %d; start below those, "
                     "or show them in the template",
                     hidden.count, hidden.first.row, hidden.cells.bottom)
            ->column = 0;
}

void audit_rows(Audit *audit)
{
    check_defaults(audit);
    check_occupants(audit);
    check_gap(audit);
    check_hidden(audit);
}
