/* What written rows lack, and what is left standing in and around them. */
#include "template/review/audit.h"

#include "base/cancel.h"
#include "template/survey/marks.h"
#include "template/survey/profile.h"

#define MOST_NAMED 12

static int written_row(const Audit *audit, unsigned index)
{
    return g_array_index(audit->rows, int, index);
}

static Tally tally_missing(const Audit *audit, int column)
{
    Tally missing = {0};
    for (unsigned i = 0; i < audit->rows->len; i++) {
        Address at = {written_row(audit, i), column};
        const Cell *cell = sheet_cell(audit->sheet, at);
        bool formula = cell_formula(audit->sheet, cell);
        if (value_is_blank(formula ? cell_value(cell) : cell_constant(audit->sheet, cell)))
            tally_add(&missing, at, value_empty());
    }
    return missing;
}

static void check_required(Audit *audit, int column)
{
    Tally missing = tally_missing(audit, column);
    g_autofree char *title = survey_column_title(audit->survey, column);
    if (missing.count)
        audit_report(audit, CODE_MISSING_REQUIRED, &missing,
                     "%s is required, but empty in %zu of the %u written row(s), first in row %d",
                     title, missing.count, audit->rows->len, missing.first.row);
}

/* The columns that the template marks, but nobody declared, are worth a note. */
static bool suggest_required(Audit *audit, GError **error)
{
    g_autoptr(GArray) marks = survey_marks(audit->survey, error);
    if (!marks)
        return false;
    g_autoptr(GString) titles = g_string_new(NULL);
    Tally all = {0};
    int columns = 0;
    for (int column = 1; column <= audit->survey->column_count; column++) {
        if (!g_array_index(marks, ColumnMarks, column).required || audit->declared[column].required)
            continue;
        Tally missing = tally_missing(audit, column);
        all.count += missing.count;
        all.cells = range_union(all.cells, missing.cells);
        if (!missing.count || columns++ >= MOST_NAMED)
            continue;
        g_autofree char *title = survey_column_title(audit->survey, column);
        g_string_append_printf(titles, "%s%s", titles->len ? ", " : "", title);
    }
    if (columns)
        audit_report(audit, CODE_MISSING_REQUIRED, &all,
                     "%d column(s) that the template seems to require have empty cells: %s%s",
                     columns, titles->str, columns > MOST_NAMED ? " and others" : "")
            ->severity = SEVERITY_NOTE;
    return true;
}

/* Earlier products count as the first of a pair, but never make a finding alone. */
static void check_unique(Audit *audit, int column)
{
    g_auto(Tally) repeats = {0};
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GStringChunk) keys = g_string_chunk_new(1 << 16);
    g_autoptr(GString) key = g_string_new(NULL);
    for (int pass = 0; pass < 2; pass++)
        for (int r = audit->survey->data_start_row; r <= audit->result->last_row; r++) {
            Address at = {r, column};
            const Cell *cell = sheet_cell(audit->sheet, at);
            bool written =
                audit_cell_differs(audit, at, sheet_cell(audit->survey->sheet, at), cell);
            if (written != (pass == 1) || value_is_blank(cell_value(cell)))
                continue;
            value_append(g_string_truncate(key, 0), cell_value(cell));
            if (!g_hash_table_add(seen, g_string_chunk_insert(keys, g_strstrip(key->str))) &&
                written)
                tally_add(&repeats, at, cell_value(cell));
        }
    g_autofree char *title = survey_column_title(audit->survey, column);
    g_autofree char *samples = tally_samples(&repeats);
    if (repeats.count)
        audit_report(audit, CODE_DUPLICATE_VALUE, &repeats,
                     "%s must be unique, but %zu cell(s) repeat another's value: %s", title,
                     repeats.count, samples);
}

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
        if (audit->declared[column].written || survey->numbered[column])
            continue;
        g_auto(Tally) left = {0};
        for (unsigned i = 0; i < audit->rows->len && written_row(audit, i) <= template_end; i++) {
            Address at = {written_row(audit, i), column};
            Value value = left_standing(audit, at);
            if (value.kind != VALUE_EMPTY && !survey_is_occupied(survey, at.row))
                tally_add(&left, at, value);
        }
        if (!left.count)
            continue;
        g_autofree char *title = survey_column_title(survey, column);
        g_autofree char *samples = tally_samples(&left);
        audit_report(audit, CODE_DEFAULT_LEFT, &left,
                     "%s still holds the template's default %s in %zu written row(s); write the "
                     "column (an empty value clears it), or accept if the default is right",
                     title, samples, left.count);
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
        while (next < audit->rows->len && written_row(audit, next) < row)
            next++;
        bool written = next < audit->rows->len && written_row(audit, next) == row;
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

static bool holds_a_product(const Audit *audit, int number)
{
    const Row *row = sheet_row(audit->sheet, number);
    for (int i = 0; i < row->count; i++) {
        Value value = cell_constant(audit->sheet, &row->cells[i]);
        if (value.kind != VALUE_EMPTY &&
            !survey_is_default(audit->survey, cell_column(&row->cells[i]), value))
            return true;
    }
    return false;
}

/* Gaps among the earlier products are the template's own. */
static void check_gap(Audit *audit)
{
    const Survey *survey = audit->survey;
    int last = written_row(audit, audit->rows->len - 1);
    Tally gap = {0};
    for (int r = survey->data_start_row, next = 0; r < last; r++) {
        bool written = written_row(audit, (unsigned)next) == r;
        next += written;
        bool own_gap = r < survey->append_row && !survey_is_occupied(survey, r);
        bool was_free = r >= survey->append_row;
        if (!written && !own_gap && (was_free || !holds_a_product(audit, r)))
            tally_add(&gap, (Address){r, 1}, value_empty());
    }
    if (gap.count)
        audit_report(
            audit, CODE_GAP_ABOVE, &gap,
            "%zu empty row(s), from row %d, lie above written rows, and an upload may stop "
            "there; write from row %d",
            gap.count, gap.first.row, gap.first.row);
}

bool audit_rows(Audit *audit, GError **error)
{
    for (int column = 1; column <= audit->column_count && !cancel_requested(); column++) {
        if (audit->declared[column].required)
            check_required(audit, column);
        if (audit->declared[column].unique)
            check_unique(audit, column);
    }
    check_defaults(audit);
    check_occupants(audit);
    check_gap(audit);
    return keep_going(error) && suggest_required(audit, error);
}
