#include "infer/table.h"

#include "formula/rewrite.h"
#include "infer/label.h"
#include "infer/spelling.h"

#include <math.h>

enum {
    HEADER_SEARCH_ROWS = 30,  /* Some exports list their settings first. */
    NAMED_PERCENT = 80,       /* A header names four columns in five; */
    LEAST_NAMED_PERCENT = 51, /* failing that, more than half. */
    FIRST_YEAR = 1900,
    LAST_YEAR = 2100,
    FIRST_LONE_YEAR = 2010, /* A number that stands alone must be a year of our own time. */
    LAST_LONE_YEAR = 2040,
    LONGEST_YEAR_STEP = 10,
    SHORTEST_SKU = 5, /* Longer than Q4 and FY26. */
};
#define ROUNDING_SHARE 0.005 /* A typed total is often a sum of unrounded amounts. */

/* The header */

static bool is_bold(const RowProfile *row)
{
    return row->bold * 2 > row->filled;
}

static bool is_date(GridCell cell)
{
    if (cell.value.kind == VALUE_TEXT)
        return spelled_date(cell.value.text, cell.value.length, &(SpelledDate){0});
    return cell.value.kind == VALUE_NUMBER && cell.style &&
           format_kind_is_temporal(cell.style->format_kind);
}

bool figure_is_year(double number)
{
    return number >= FIRST_YEAR && number <= LAST_YEAR && number == floor(number);
}

/* Whether the row's figures are dates, years in step, or a count such as 1, 2, 3. */
static bool holds_periods(const CellGrid *grid, int row)
{
    int count = 0, dates = 0, years = 0;
    double previous = NAN, step = NAN;
    bool in_step = true;
    for (int column = grid->range.left; column <= grid->range.right; column++) {
        GridCell cell = grid_cell(grid, row, column);
        if (!value_is_figure(cell.value))
            continue;
        double number = value_figure(cell.value);
        count++;
        dates += is_date(cell);
        years += figure_is_year(number) &&
                 !figure_is_year(value_figure(grid_cell(grid, row + 1, column).value));
        in_step = in_step && (count < 3 || number - previous == step);
        step = number - previous;
        previous = number;
    }
    if (count == 1)
        return years && previous >= FIRST_LONE_YEAR && previous <= LAST_LONE_YEAR;
    if (dates == count)
        return count > 0;
    if (count == 2)
        return years == count && fabs(step) == 1;
    return in_step && (step == 1 || (years == count && step && fabs(step) <= LONGEST_YEAR_STEP));
}

/* "01.02" and "AB-17" read as "0.0" and "AB-0". */
static GString *code_shape(Value value)
{
    GString *shape = g_string_new(NULL);
    for (const char *at = value.kind == VALUE_TEXT ? value.text : ""; *at; at++)
        if (!g_ascii_isdigit(*at) || !g_ascii_isdigit(at[1]))
            g_string_append_c(shape, g_ascii_isdigit(*at) ? '0' : *at);
    return shape;
}

/* Whether the row holds nothing but codes like those below it. */
static bool holds_codes(const CellGrid *grid, int row)
{
    for (int column = grid->range.left; column <= grid->range.right; column++) {
        g_autoptr(GString) own = code_shape(grid_cell(grid, row, column).value);
        g_autoptr(GString) below = code_shape(grid_cell(grid, row + 1, column).value);
        if (!strchr(own->str, '0') || !g_string_equal(own, below))
            return false;
    }
    return true;
}

const char *table_header_reason(const CellGrid *grid, int row)
{
    RowProfile own = grid_profile(grid, row), next = grid_profile(grid, row + 1);
    if (!own.filled)
        return NULL;
    if (own.texts == own.filled && (!own.figures || next.texts < next.filled) &&
        !holds_codes(grid, row))
        return "holds only names";
    if (is_bold(&own) && next.bold < own.bold && !is_bold(&next))
        return "is bold, unlike the next";
    /* One or two dates above text or nothing are more likely a record's. */
    if ((own.figures > 2 || next.figures >= own.figures) && holds_periods(grid, row) &&
        !holds_periods(grid, row + 1))
        return "labels periods";
    Value corner = grid_cell(grid, row, grid->range.left).value;
    Value label = grid_cell(grid, row + 1, grid->range.left).value;
    if (value_is_blank(corner) && label.kind == VALUE_TEXT && own.filled + 1 == next.filled)
        return "leaves the corner above the labels empty";
    return NULL;
}

TableTop table_top(const CellGrid *grid, int depth)
{
    g_assert(depth <= MOST_TOP_ROWS);
    TableTop top = {.range = grid->range};
    top.range.bottom = MIN(top.range.bottom, top.range.top + depth - 1);
    for (int row = top.range.top; row <= top.range.bottom; row++) {
        top.filled[row - top.range.top] = grid_count_filled(grid, row);
        top.widest = MAX(top.widest, table_top_filled(&top, row));
    }
    return top;
}

int table_top_filled(const TableTop *top, int row)
{
    return row >= top->range.top && row <= top->range.bottom ? top->filled[row - top->range.top]
                                                             : 0;
}

int table_top_full_row(const TableTop *top, int row, int percent)
{
    for (; top->widest && row <= top->range.bottom; row++)
        if (table_top_filled(top, row) * 100 >= top->widest * percent)
            return row;
    return 0;
}

typedef struct {
    const CellGrid *grid;
    TableTop top;
    RowProfile rows[HEADER_SEARCH_ROWS + 1]; /* The last stays empty, and stands for all beyond. */
    int profiled;
} HeaderSearch;

/* Most headers are in the first row, so the others are profiled only when asked for. */
static const RowProfile *profile_of(HeaderSearch *search, int row)
{
    Range range = search->top.range;
    if (row > range.bottom)
        return &search->rows[HEADER_SEARCH_ROWS];
    for (; search->profiled <= row - range.top; search->profiled++)
        search->rows[search->profiled] = grid_profile(search->grid, range.top + search->profiled);
    return &search->rows[row - range.top];
}

/* Of two bold rows, the upper one groups the columns. */
static bool groups_columns(HeaderSearch *search, int number)
{
    const RowProfile *row = profile_of(search, number), *next = profile_of(search, number + 1),
                     *third = profile_of(search, number + 2);
    return is_bold(row) && next->filled >= row->filled && next->bold == next->filled &&
           next->texts == next->filled && third->bold * 2 < third->filled;
}

/* A title, "Exported: 2026-01-05", or names that each span several columns. */
static bool can_precede(HeaderSearch *search, int above, int header)
{
    const CellGrid *grid = search->grid;
    const RowProfile *own = profile_of(search, above), *names = profile_of(search, header);
    if (own->filled <= 1 || groups_columns(search, above))
        return names->filled > 1;
    if ((is_bold(own) && !is_bold(names)) || (names->figures && !table_header_reason(grid, header)))
        return false;
    Value key = grid_cell(grid, above, own->left).value;
    bool has_colon = key.kind == VALUE_TEXT &&
                     (g_str_has_suffix(key.text, ":") || g_str_has_suffix(key.text, "："));
    bool has_gaps = own->right - own->left >= own->filled;
    /* In a table of two columns, every record looks like such a line. */
    bool states_figure = own->figures == 1 && !value_is_figure(key) && !names->figures &&
                         (names->filled > 2 || is_bold(names) || header == grid->range.top + 1);
    if (own->filled == 2 && !has_gaps && (has_colon || states_figure))
        return true;
    return own->filled * 2 <= names->filled + (has_gaps ? 1 : 0);
}

/* Whether the row holds names, and has only a preamble above it. */
static bool names_columns(HeaderSearch *search, int row)
{
    Range range = search->top.range;
    if (groups_columns(search, row))
        return false;
    for (int above = range.top; above < row; above++)
        if (!can_precede(search, above, row))
            return false;
    const RowProfile *own = profile_of(search, row);
    /* In a list of one column, a note beside an entry makes no header. */
    bool heads_rows = row == range.top || own->filled > 2 || is_bold(own);
    for (int below = row + 1; !heads_rows && below <= range.bottom; below++)
        heads_rows = table_top_filled(&search->top, below) > 1;
    return heads_rows && (own->figures * 2 < own->filled || table_header_reason(search->grid, row));
}

static int find_names(HeaderSearch *search, int percent)
{
    const TableTop *top = &search->top;
    for (int row = top->range.top; (row = table_top_full_row(top, row, percent)); row++)
        if (names_columns(search, row))
            return row;
    return 0;
}

RowVerdict table_find_header(const CellGrid *grid)
{
    HeaderSearch search = {.grid = grid, .top = table_top(grid, HEADER_SEARCH_ROWS)};
    int widest = search.top.widest, row = find_names(&search, NAMED_PERCENT);
    if (!row)
        row = find_names(&search, LEAST_NAMED_PERCENT);
    if (!row) {
        row = grid->range.top;
        while (widest > 2 && table_top_filled(&search.top, row) <= 1)
            row++;
    }
    const RowProfile *own = profile_of(&search, row);
    bool has_body = row < grid->range.bottom || own->filled > 2;
    bool is_title = own->filled == 1 && own->left == grid->range.left && widest > 1;
    return (RowVerdict){.row = row,
                        .why = has_body && !is_title ? table_header_reason(grid, row) : NULL};
}

/* Totals */

typedef struct {
    Value text;    /* The row's first that is no figure. */
    bool is_alone; /* It opens the row, and only figures follow. */
} RowLabel;

static RowLabel label_of(const CellGrid *grid, int row)
{
    RowLabel label = {.is_alone = range_width(grid->range) > 1};
    for (int column = grid->range.left; column <= grid->range.right; column++) {
        Value value = grid_cell(grid, row, column).value;
        bool has_text = label.text.kind == VALUE_TEXT;
        if (value_is_figure(value))
            label.is_alone &= has_text;
        else if (value_is_blank(value) || label_is_blank(value))
            continue;
        else if (has_text)
            label.is_alone = false;
        else
            label.text = value;
    }
    return label;
}

/* Half of the figures are enough: others may be averages. A sum of NAN leaves its column out. */
static bool adds_up(const CellGrid *grid, int row, const double *sums)
{
    int figures = 0, equal = 0;
    for (int i = 0; i < range_width(grid->range); i++) {
        if (isnan(sums[i]))
            continue;
        Value value = grid_cell(grid, row, grid->range.left + i).value;
        double number = value_figure(value);
        bool is_pending = value_identical(value, PENDING_VALUE) && row == grid->range.bottom &&
                          label_is_total(label_of(grid, row).text);
        figures += !isnan(number);
        if (is_pending || fabs(number - sums[i]) < fabs(sums[i]) * ROUNDING_SHARE)
            equal++;
    }
    return equal && equal * 2 >= figures;
}

static bool is_code(Value value)
{
    return value_may_be_code(value) && !value_is_figure(value);
}

/* A product of the brand Total has an SKU, as the rows above it have. A sum has none. */
static bool has_own_code(const CellGrid *grid, int row)
{
    for (int column = grid->range.left; column <= grid->range.right; column++) {
        Value own = grid_cell(grid, row, column).value,
              above = grid_cell(grid, row - 1, column).value;
        if (is_code(own) && is_code(above) && !value_identical(own, above) &&
            own.length >= SHORTEST_SKU && above.length >= SHORTEST_SKU)
            return true;
    }
    return false;
}

/* A name such as "Total Eclipse" may equal one record by chance, or follow others of its kind. */
static const char *total_reason(const CellGrid *grid, int row, bool is_sum, bool may_be_chance)
{
    RowLabel label = label_of(grid, row);
    bool says_total = label_is_total(label.text);
    if (!label.is_alone && has_own_code(grid, row))
        return NULL;
    if (is_sum && (says_total || (!may_be_chance && label_may_be_subtotal(label.text) &&
                                  !label_may_be_subtotal(label_of(grid, row - 1).text))))
        return "is labelled as a total and adds up the rows above";
    return says_total && label.is_alone ? "is labelled as a total" : NULL;
}

const char *table_total_reason(const CellGrid *grid, const double *sums)
{
    int last = grid->range.bottom;
    return total_reason(grid, last, adds_up(grid, last, sums), range_height(grid->range) < 3);
}

GArray *table_find_totals(const CellGrid *grid)
{
    GArray *totals = g_array_new(false, false, sizeof(RowVerdict));
    Range range = grid->range;
    /* A table with subtotals ends in a total, which spares all other tables the walk. */
    Value last_label = label_of(grid, range.bottom).text;
    if (range_height(range) < 2 || !label_may_be_subtotal(last_label))
        return totals;
    int width = range_width(range), group_top = range.top;
    g_autofree double *whole = g_new(double, width), *group = g_new(double, width);
    for (int i = 0; i < width; i++) {
        bool is_summed = value_is_figure(grid_cell(grid, range.bottom, range.left + i).value);
        whole[i] = group[i] = is_summed ? 0 : NAN;
    }
    bool ends_in_total = label_is_total(last_label);
    for (int row = range.top; row <= range.bottom; row++) {
        bool is_sum = adds_up(grid, row, group) || (totals->len && adds_up(grid, row, whole));
        bool may_be_chance = row - group_top < 2 && !ends_in_total && !totals->len;
        RowVerdict verdict = {.row = row, .adds_up = is_sum};
        if (is_sum || row == range.bottom)
            verdict.why = total_reason(grid, row, is_sum, may_be_chance);
        if (verdict.why) {
            g_array_append_val(totals, verdict);
            group_top = row + 1;
        }
        for (int i = 0; i < width; i++) {
            if (isnan(whole[i]))
                continue;
            double number = value_figure(grid_cell(grid, row, range.left + i).value);
            number = verdict.why || isnan(number) ? 0 : number;
            whole[i] += number;
            group[i] = verdict.why ? 0 : group[i] + number;
        }
    }
    return totals;
}

/* `cells` starts as the formula's column, with no rows. */
static void note_own_column(void *data, const Token *token)
{
    Range *cells = data, range = token->reference.range;
    if (token->kind == TOKEN_REFERENCE && !token->sheet && token->reference.shape == SHAPE_AREA &&
        range.left == cells->left && range.right == cells->left)
        *cells = range;
}

Range formula_totalled_cells(const char *text, int column)
{
    Range cells = {.left = column};
    formula_visit(text, note_own_column, &cells);
    return cells;
}
