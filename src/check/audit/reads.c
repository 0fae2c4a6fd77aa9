/* What the formulas read: figures that nobody sees, and inputs that change nothing. */
#include "check/audit/audit.h"

#include "book/chart_workings.h"
#include "book/filter.h"
#include "book/layout.h"
#include "book/style.h"
#include "calc/trace.h"
#include "infer/table.h"

#define NEARBY_LINES 6 /* An input stands among others, with a heading or a gap between them. */

/* The rows that are read in one column. */
typedef struct {
    GArray *spans; /* Lines; in order and apart once all are known. */
} ColumnReads;

typedef struct {
    ColumnReads *columns; /* By number, up to the sheet's last. */
    GHashTable *singles;  /* The Cells that a formula names alone. */
} SheetReads;

static void note_read(SheetReads *reads, Area area)
{
    if (range_size(area.range) == 1)
        g_hash_table_add(reads->singles, sheet_cell(area.sheet, range_corner(area.range)));
    Lines rows = range_span(area.range, AXIS_ROWS);
    for (int i = area.range.left; i <= MIN(area.range.right, area.sheet->column_count); i++) {
        GArray **spans = &reads->columns[i].spans;
        *spans = *spans ? *spans : g_array_new(false, false, sizeof(Lines));
        if (!(*spans)->len || !span_covers(g_array_index(*spans, Lines, (*spans)->len - 1), rows))
            g_array_append_val(*spans, rows);
    }
}

static int by_first_line(const void *first, const void *second)
{
    return ((const Lines *)first)->first - ((const Lines *)second)->first;
}

static void join_spans(GArray *spans)
{
    g_array_sort(spans, by_first_line);
    guint kept = 0;
    EACH_ITEM (const Lines, span, spans) {
        Lines *last = kept ? &g_array_index(spans, Lines, kept - 1) : NULL;
        if (last && span->first <= last->last + 1)
            last->last = MAX(last->last, span->last);
        else
            g_array_index(spans, Lines, kept++) = *span;
    }
    g_array_set_size(spans, kept);
}

static int against_row(const void *row, const void *span)
{
    const Lines *lines = span;
    return *(const int *)row < lines->first ? -1 : *(const int *)row > lines->last;
}

static bool is_read(const SheetReads *reads, Address at)
{
    const GArray *spans = reads->columns[at.column].spans;
    return spans && bsearch(&at.row, spans->data, spans->len, sizeof(Lines), against_row);
}

/* False when a formula finds its cells only as it runs, so that any cell may be read. */
static bool note_reads(Book *book, SheetReads *reads)
{
    bool is_complete = true;
    EACH_SHEET (sheet, book) {
        EACH_FORMULA_CELL (cell, at, sheet, WHOLE_SHEET) {
            const char *text = cell_formula(sheet, cell)->text;
            is_complete &= !strstr(text, "INDIRECT(") && !strstr(text, "OFFSET(");
            g_autoptr(GArray) areas = calc_precedents(sheet, at, NULL);
            for (guint i = 0; areas && i < areas->len; i++) {
                Area area = g_array_index(areas, Area, i);
                note_read(&reads[sheet_index(area.sheet)], area);
            }
        }
    }
    return is_complete;
}

/* Hidden figures */

/* A filter or an outline shows that there is more, and how to see it. */
static const char *hiding_place(Sheet *sheet, Address at, bool is_filtered)
{
    RowFormat row = sheet_row_format(sheet, at.row);
    if (sheet_row_height(sheet, at.row) == 0 && !row.outline && !is_filtered)
        return "a hidden row";
    if (sheet_column_width(sheet, at.column) == 0 && !sheet_column_format(sheet, at.column).outline)
        return "a hidden column";
    if (g_str_equal(sheet_style_at(sheet, at)->format, ";;;"))
        return "a cell whose format shows nothing";
    return sheet_visibility(sheet) == SHEET_VISIBLE ? NULL : "a hidden sheet";
}

static void check_hidden(Checker *checker, Sheet *sheet, const SheetReads *reads)
{
    if (sheet_is_workings(sheet)) /* They feed a chart, which shows them. */
        return;
    bool is_filtered = sheet_is_filtered(sheet);
    EACH_CELL (cell, at, sheet) {
        if (cell->kind != VALUE_NUMBER || cell->number == 0 || !is_read(reads, at))
            continue;
        const char *place = hiding_place(sheet, at, is_filtered);
        if (place)
            fault_add(checker, CODE_HIDDEN_FIGURE, sheet, range_of(at),
                      "formulas read this figure in %s; show it, or check that it belongs", place)
                ->severity = cell_formula(sheet, cell) && sheet_visibility(sheet) != SHEET_VISIBLE
                                 ? SEVERITY_NOTE
                                 : SEVERITY_WARNING;
    }
}

/* Unused inputs */

/* Whether the inputs nearby in its row or column are mostly named one by one. */
static bool is_among_used(Sheet *sheet, const SheetReads *reads, Address at, Axis axis)
{
    int used = 0, unused = 0;
    for (int steps = -NEARBY_LINES; steps <= NEARBY_LINES; steps++) {
        Address other = line_step(at, axis, steps);
        const Cell *cell = sheet_cell(sheet, other);
        if (steps && cell_is_typed_number(sheet, cell)) {
            used += g_hash_table_contains(reads->singles, cell);
            unused += !is_read(reads, other);
        }
    }
    return used > unused;
}

static void check_unused(Checker *checker, Sheet *sheet, const SheetReads *reads)
{
    EACH_CELL (cell, at, sheet) {
        if (!cell_is_typed_number(sheet, cell) || is_read(reads, at) ||
            figure_is_year(cell->number) ||
            format_kind_is_temporal(sheet_style_at(sheet, at)->format_kind))
            continue;
        if (!is_among_used(sheet, reads, at, AXIS_COLUMNS) &&
            !(line_has_periods(sheet, at) && is_among_used(sheet, reads, at, AXIS_ROWS)))
            continue;
        g_autofree char *whole = line_label(sheet, at, AXIS_ROWS);
        g_autofree char *label = text_excerpt(whole, 40);
        if (*label)
            fault_add(checker, CODE_UNUSED_INPUT, sheet, range_of(at),
                      "no formula reads this input of \"%s\", so changing it changes nothing; use "
                      "it, or remove it",
                      label);
    }
}

void audit_reads(Checker *checker)
{
    Book *book = checker->book;
    g_autofree SheetReads *reads = g_new(SheetReads, book_sheet_count(book));
    EACH_SHEET (sheet, book)
        reads[sheet_index(sheet)] =
            (SheetReads){.columns = g_new0(ColumnReads, sheet->column_count + 1),
                         .singles = g_hash_table_new(NULL, NULL)};
    bool is_complete = note_reads(book, reads);
    EACH_SHEET (sheet, book) {
        SheetReads *own = &reads[sheet_index(sheet)];
        for (int i = 1; i <= sheet->column_count; i++)
            if (own->columns[i].spans)
                join_spans(own->columns[i].spans);
        if (sheet->is_worksheet)
            check_hidden(checker, sheet, own);
        if (is_complete)
            check_unused(checker, sheet, own);
        for (int i = 1; i <= sheet->column_count; i++)
            g_clear_pointer(&own->columns[i].spans, g_array_unref);
        g_free(own->columns);
        g_hash_table_unref(own->singles);
    }
}
