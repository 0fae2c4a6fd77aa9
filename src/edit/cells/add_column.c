/* Adding a column to a block, so that it looks and adds up as if it had always been there. */
#include "base/text.h"
#include "book/layout.h"
#include "book/nodes.h"
#include "book/style.h"
#include "calc/calc.h"
#include "calc/entry.h"
#include "edit/cells/cells.h"
#include "edit/cells/records.h"
#include "edit/cells/roles.h"
#include "edit/cells/write.h"
#include "edit/edit.h"
#include "edit/follow/follow.h"
#include "infer/quantity.h"
#include "infer/row.h"
#include "render/measure/measure.h"

#include <math.h>

#define TITLE_ROWS 4 /* How far above a header its title may be. */
#define MEASURED_ROWS 500

typedef struct {
    Listing listing; /* With the new column, once there is room. */
    int column;
    const char *header;
    char *formula;   /* Typed, for the first row; or NULL. */
    int operands[8]; /* The first columns of the row that it reads. */
    int operand_count;
    bool divides;
    bool compares_rows; /* It ranks or counts among all the rows. */
    RowRoles roles;
} NewColumn;

static const Table *table_of(const Listing *listing)
{
    return sheet_table_at(listing->sheet, range_corner(listing->rows));
}

/* The table that took the new column in. One that ends short of it did not. */
static const Table *table_holding(const NewColumn *new)
{
    const Table *table =
        sheet_table_at(new->listing.sheet, (Address){new->listing.rows.top, new->column});
    return table && new->column - table->range.left < table->column_count ? table : NULL;
}

static void note_operand(void *data, const Token *token)
{
    NewColumn *new = data;
    new->divides |= token->kind == TOKEN_SYMBOL && token->symbol == '/';
    new->compares_rows |=
        token->kind == TOKEN_FUNCTION && (g_ascii_strncasecmp(token->name, "RANK", 4) == 0 ||
                                          g_ascii_strncasecmp(token->name, "COUNTIF", 7) == 0);
    int column = token->kind == TOKEN_TABLE && token->first_column
                     ? listing_header_column(&new->listing, token->first_column)
                 : token->kind == TOKEN_REFERENCE && !token->sheet &&
                         token->reference.range.bottom == new->listing.rows.top
                     ? token->reference.range.left
                     : 0;
    if (column && column != new->column &&new->operand_count < (int)G_N_ELEMENTS(new->operands))
        new->operands[new->operand_count++] = column;
}

static const Style *style_in(const NewColumn *new, int column)
{
    Range rows = new->listing.rows;
    int row = MAX(roles_find(&new->roles, rows, ROLE_RECORD), rows.top);
    return sheet_style_at(new->listing.sheet, (Address){row, column});
}

static ValueKind kind_in(const NewColumn *new, int column)
{
    Range rows = new->listing.rows;
    Value value = value_empty();
    for (int row = rows.top; row <= MIN(rows.bottom, rows.top + 20) &&
                             (value_is_blank(value) || value.kind == VALUE_ERROR);
         row++)
        calc_get(new->listing.sheet, (Address){row, column}, &value, NULL);
    return value.kind;
}

/* The column whose values are most like the new ones: an amount that it is made from, or the
 * nearest. */
static int model_column(const NewColumn *new, ValueKind kind, double sample)
{
    int best = 0;
    size_t best_score = 0;
    for (int i = 0; kind == VALUE_NUMBER && i < new->operand_count; i++) {
        const Style *style = style_in(new, new->operands[i]);
        bool plain = style->format_kind == FORMAT_GENERAL || style->format_kind == FORMAT_PERCENT;
        size_t score = plain ? 1 : strlen(style->format) + 1;
        /* A date minus a date is a count of days. */
        if (format_kind_is_temporal(style->format_kind) && style->format_kind < FORMAT_TIME &&
            sample < 10000)
            continue;
        if (kind_in(new, new->operands[i]) == VALUE_NUMBER && score > best_score) {
            best = new->operands[i];
            best_score = score;
        }
    }
    for (int column = new->column - 1; !best &&column >= new->listing.rows.left; column--)
        if (kind_in(new, column) == kind &&
            !format_kind_is_temporal(style_in(new, column)->format_kind))
            best = column;
    return best;
}

static bool reads_as_share(const NewColumn *new, double sample)
{
    return fabs(sample) < 10 &&
           (quantity_may_be_share(new->header) || quantity_has(new->header, "relative"));
}

static const char *number_format(const NewColumn *new, int model, Value sample)
{
    if (sample.kind != VALUE_NUMBER)
        return "General";
    if (new->divides && reads_as_share(new, sample.number))
        return "0.0%";
    bool is_operand = false;
    for (int i = 0; i < new->operand_count; i++)
        is_operand |= new->operands[i] == model;
    const Style *style = is_operand ? style_in(new, model) : NULL;
    if (style && style->format_kind != FORMAT_GENERAL &&
        (!new->divides || strchr(style->format, '.')))
        return style->format;
    return new->divides ? "#,##0.00" : "General";
}

static bool dress_column(const NewColumn *new, const char *format, GError **error)
{
    Sheet *sheet = new->listing.sheet;
    Range whole = listing_range(&new->listing), rows = new->listing.rows;
    Range cells = {rows.top, new->column, whole.bottom, new->column},
          header = {whole.top, new->column, whole.top, new->column};
    Value sample = {.kind = kind_in(new, new->column)};
    for (int row = MIN(rows.bottom, rows.top + 20); row >= rows.top; row--)
        if (sheet_value(sheet, (Address){row, new->column}).kind == VALUE_NUMBER)
            sample.number = sheet_value(sheet, (Address){row, new->column}).number;
    int model = model_column(new, sample.kind, sample.number);
    StyleChange change = {STYLE_FORMAT | STYLE_ALIGN | STYLE_INDENT,
                          *style_in(new, model ? model : new->column)};
    if (!model)
        change.to.align = change.to.indent = 0;
    change.to.format = format ? format : number_format(new, model, sample);
    if (new->formula &&new->operand_count &&
        style_in(new, new->column)->font.color != book_default_font(sheet->book)->color &&
        !sheet_formula_at(sheet, (Address){rows.top, new->column - 1})) {
        /* A neighbour's colour may mark it as an input, which a formula is not. */
        change.properties |= STYLE_FONT_COLOR;
        change.to.font.color = style_in(new, rows.left)->font.color;
    }
    if (!range_is_empty(cells) && !cells_restyle(sheet, cells, &change, error))
        return false;
    StyleChange aligned = {STYLE_ALIGN,
                           *sheet_style_at(sheet, (Address){whole.top, MAX(model, 1)})};
    if (model && new->listing.header_row && !cells_restyle(sheet, header, &aligned, error))
        return false;
    double width = measure_fit_column(sheet, new->column, whole.top,
                                      MIN(whole.bottom, whole.top + MEASURED_ROWS));
    width = MAX(width, measure_fit_column(sheet, new->column, whole.bottom, whole.bottom)) + 2;
    if (width > sheet_column_width(sheet, new->column))
        column_set_width(sheet, new->column, MIN(ceil(width), 60));
    return true;
}

/* The old last column gives its outer border to the new one. */
static void hand_over_edge(Sheet *sheet, Range whole, int last)
{
    for (int row = whole.top; last > whole.left && row <= whole.bottom; row++) {
        int style = sheet_style(sheet, (Address){row, last}),
            inner = sheet_style(sheet, (Address){row, last - 1});
        const Style *model = book_style(sheet->book, inner);
        if (book_style(sheet->book, style)->borders[SIDE_RIGHT].line ==
            model->borders[SIDE_RIGHT].line)
            continue;
        style =
            book_derive_style(sheet->book, style, &(StyleChange){STYLE_BORDER_RIGHT, *model}, NULL);
        if (style >= 0)
            sheet_set_style(sheet, (Address){row, last}, style);
    }
}

/* A title that runs across the block, merged or only filled, runs on across the new column. */
static void widen_titles(Sheet *sheet, Range whole, int last)
{
    for (int row = MAX(whole.top - TITLE_ROWS, 1); row < whole.top; row++) {
        Range merge = sheet_merge_at(sheet, (Address){row, last}),
              gained = {merge.top, last + 1, merge.bottom, last + 1};
        const Style *style = sheet_style_at(sheet, (Address){row, last});
        bool merged = merge.left <= whole.left && merge.right == last && merge.top == row &&
                      range_width(merge) > 1;
        /* Beside the heading of a group of columns, the header's band stays closed. */
        if (!merged && row == whole.top - 1 && style->fill != COLOR_NONE &&
            range_width(merge) > 1 && merge.right == last &&
            range_is_vacant(sheet, range_of((Address){row, last + 1})))
            sheet_set_style(sheet, (Address){row, last + 1},
                            sheet_style(sheet, (Address){whole.top, last + 1}));
        bool barred = range_width(merge) == 1 && style->fill != COLOR_NONE &&
                      style->fill == sheet_style_at(sheet, (Address){row, whole.left})->fill;
        if ((!merged && !barred) || !range_is_vacant(sheet, gained))
            continue;
        cells_copy(sheet, gained, sheet, range_shifted(gained, 0, -1), COPY_FORMATS);
        if (merged) {
            Range wider = range_union(merge, gained);
            sheet_remove_merges(sheet, merge);
            sheet_add_merges(sheet, &wider, 1);
        }
    }
}

static bool has_operands(const NewColumn *new, int row)
{
    const Sheet *sheet = new->listing.sheet;
    for (int i = 0; i < new->operand_count; i++) {
        const Cell *cell = sheet_cell(sheet, (Address){row, new->operands[i]});
        if (!cell_formula(sheet, cell) && cell_value(cell).kind != VALUE_NUMBER)
            return false;
    }
    return new->operand_count > 0;
}

static const char *default_total(const NewColumn *new, int total_row)
{
    if (new->divides)
        return has_operands(new, total_row) ? "formula" : "none";
    if (new->compares_rows || quantity_has(new->header, "statistic") ||
        quantity_is(new->header, "level"))
        return "none";
    FormatKind kind = style_in(new, new->column)->format_kind;
    return kind_in(new, new->column) == VALUE_NUMBER && kind != FORMAT_PERCENT &&
                   kind != FORMAT_DATE
               ? "sum"
               : "none";
}

static bool point_at_totals(void *data, Token *token)
{
    const Listing *listing = data;
    const Table *table = table_of(listing);
    if (token->kind != TOKEN_TABLE || token->table_rows != TABLE_THIS_ROW || !table ||
        (token->name && book_find_table(listing->sheet->book, token->name) != table))
        return false;
    token->table_rows = TABLE_TOTALS;
    if (table->has_totals)
        return true;
    token->table_rows = TABLE_THIS_ROW;
    token->reference = (Reference){range_with_span(
        table_part(table, token), AXIS_ROWS, (Lines){listing->totals_row, listing->totals_row})};
    token->reference.shape = range_width(token->reference.range) > 1 ? SHAPE_AREA : SHAPE_CELL;
    token->kind = TOKEN_REFERENCE;
    return true;
}

/* The column's own formula, applied to the totals. */
static bool add_formula_total(const NewColumn *new, GError **error)
{
    const Listing *listing = &new->listing;
    Address at = {listing->totals_row, new->column};
    g_autofree char *moved = formula_translate(new->formula, at.row - listing->rows.top, 0);
    g_autofree char *pointed = formula_rewrite(moved, point_at_totals, (Listing *)listing);
    return calc_set_formula(listing->sheet, range_of(at), pointed ? pointed : moved, error) &&
           follow_written(listing->sheet, range_of(at), error);
}

/* Whether the other totals leave out filtered rows. */
static bool has_subtotals(const Listing *listing)
{
    for (Address at = {listing->totals_row, listing->rows.left}; at.column <= listing->rows.right;
         at.column++) {
        const Formula *formula = sheet_formula_at(listing->sheet, at);
        if (formula && g_str_has_prefix(formula->text, "SUBTOTAL("))
            return true;
    }
    return false;
}

static bool add_total(const NewColumn *new, const char *total, GError **error)
{
    const Listing *listing = &new->listing;
    Range rows = listing_cells(listing, new->column);
    Range cell = range_of((Address){listing->totals_row, new->column});
    bool sums = g_str_equal(total, "sum");
    const Table *table = table_holding(new);
    if (g_str_equal(total, "formula") && new->formula)
        return add_formula_total(new, error);
    if (!sums && !g_str_equal(total, "average"))
        return true;
    bool is_declared = table && table->has_totals;
    g_autofree char *reference =
        table ? formula_table_reference(table->name,
                                        table->columns[new->column - table->range.left].name, 0)
              : g_strdup(range_name(rows).text);
    g_autofree char *formula = is_declared || has_subtotals(listing)
                                   ? g_strdup_printf("SUBTOTAL(%d,%s)", sums ? 109 : 101, reference)
                                   : g_strdup_printf("%s(%s)", sums ? "SUM" : "AVERAGE", reference);
    return calc_set_formula(listing->sheet, cell, formula, error) &&
           follow_written(listing->sheet, cell, error);
}

/* Whether the cell has a formula that reads its own column, and no other of the listing's. */
static bool works_down(const Listing *listing, Address at)
{
    g_autofree char *text = sheet_formula_text(listing->sheet, at);
    bool reads_own = false;
    EACH_TOKEN (token, text ? text : "") {
        Range read = token.reference.range;
        if (token.kind != TOKEN_REFERENCE || token.reference.fixed == FIXED_ALL)
            continue;
        if (token.sheet || read.left != at.column || read.right != at.column ||
            token.reference.fixed & FIXED_LEFT)
            return false;
        reads_own = true;
    }
    return reads_own;
}

/* The column whose formula in this row of totals suits the new one too; or 0. */
static int total_to_copy(const NewColumn *new, int row)
{
    const Listing *listing = &new->listing;
    for (int i = 0; i < new->operand_count; i++)
        if (works_down(listing, (Address){row, new->operands[i]}))
            return new->operands[i];
    for (int column = listing->rows.right; column >= listing->rows.left; column--)
        if (column != new->column && works_down(listing, (Address){row, column}))
            return column;
    return 0;
}

/* Each subtotal adds up as its neighbours do. Among typed ones, SUBTOTAL leaves out its own kind.
 */
static bool add_group_totals(const NewColumn *new, const char *total, GError **error)
{
    Sheet *sheet = new->listing.sheet;
    bool sums = g_str_equal(total, "sum"), was_copied = false;
    Range group = {0};
    for (int row = new->roles.rows.first; row <= new->roles.rows.last; row++) {
        Range cell = range_of((Address){row, new->column});
        if (role_of(&new->roles, row) == ROLE_RECORD)
            group = range_union(group, cell);
        if (role_of(&new->roles, row) != ROLE_TOTAL)
            continue;
        int model = sums ? total_to_copy(new, row) : 0;
        Range above = {new->roles.rows.first, new->column, row - 1, new->column};
        bool is_grand = range_is_empty(group) && row == new->listing.totals_row && !was_copied;
        g_autofree char *formula = NULL;
        if (model)
            cells_copy(sheet, cell, sheet, range_of((Address){row, model}), COPY_FORMULAS);
        else if (g_str_equal(total, "formula") && new->formula && has_operands(new, row))
            formula = formula_translate(new->formula, row - new->listing.rows.top, 0);
        else if ((sums || g_str_equal(total, "average")) && (is_grand || !range_is_empty(group)))
            formula = g_strdup_printf("SUBTOTAL(%d,%s)", sums ? 9 : 1,
                                      range_name(is_grand ? above : group).text);
        if (formula && !calc_set_formula(sheet, cell, formula, error))
            return false;
        was_copied |= model > 0;
        group = (Range){0};
    }
    return true;
}

/* An Excel table's column has one formula throughout. */
static bool takes_value(const NewColumn *new, int row)
{
    RowRole role = role_of(&new->roles, row);
    return role == ROLE_RECORD || role == ROLE_EMPTY || table_of(&new->listing);
}

static int count_taking_values(const NewColumn *new)
{
    int count = 0;
    for (int row = new->listing.rows.top; row <= new->listing.rows.bottom; row++)
        count += takes_value(new, row);
    return count;
}

static bool fill_column(const OperationCall *call, const NewColumn *new, GError **error)
{
    Sheet *sheet = new->listing.sheet;
    Range cells = listing_cells(&new->listing, new->column);
    const json_t *values = json_object_get(call->arguments, "values");
    if (json_array_size(values)) {
        g_autoptr(json_t) rows = json_array();
        bool is_for_all = json_array_size(values) == (size_t)range_height(cells);
        for (int row = cells.top, next = 0; row <= cells.bottom; row++) {
            bool takes = is_for_all || takes_value(new, row);
            json_array_append_new(
                rows, json_pack("[O]", takes ? json_array_get(values, next++) : json_null()));
        }
        return listing_write(call, sheet, range_corner(cells), rows, error);
    }
    if (!new->formula || range_is_empty(cells))
        return true;
    if (!calc_set_formula(sheet, cells, new->formula, error))
        return false;
    for (Address at = range_corner(cells); at.row <= cells.bottom; at.row++)
        if (!takes_value(new, at.row) && !sheet_set(sheet, at, value_empty(), error))
            return false;
    const Table *table = table_holding(new);
    if (table)
        table_declare_formula(table, new->column - table->range.left);
    return true;
}

static bool plan_column(const OperationCall *call, NewColumn *new, GError **error)
{
    const Listing *listing = &new->listing;
    const char *formula = json_get_text(call->arguments, "formula", NULL),
               *format = json_get_text(call->arguments, "format", NULL);
    g_autofree char *after = json_scalar_text(json_object_get(call->arguments, "after"));
    size_t count = json_array_size(json_object_get(call->arguments, "values"));
    listing_reach_distant_total(&new->listing);
    /* One more period belongs with the others, before their total. */
    int row_total = *after ? 0 : listing_total_of_series(listing, new->header);
    new->column = row_total ? row_total - 1 : listing->rows.right;
    if (*after && !listing_column(listing, after, &new->column, error))
        return false;
    new->column++;
    int twin = listing_header_column(listing, new->header);
    Value twin_header = sheet_value(listing->sheet, (Address){listing->header_row, MAX(twin, 1)});
    if (twin && twin_header.kind == VALUE_TEXT && text_equal_nocase(twin_header.text, new->header))
        return fail(error, FAIL_REFUSED,
                    "column %s is already '%s'; change it with set, or choose another header",
                    column_name(twin).text, new->header);
    if (count && formula)
        return fail(error, FAIL_USAGE, "give formula or values, not both");
    new->roles = listing_roles(listing);
    int records = count_taking_values(new);
    if (count && count != (size_t)records && count != (size_t)range_height(listing->rows))
        return fail(error, FAIL_USAGE, "%zu values are given for the %d rows of %s", count, records,
                    range_name(listing->rows).text);
    if (format && !style_change_check(&(StyleChange){STYLE_FORMAT, {.format = format}}, error))
        return false;
    new->formula =
        formula ? listing_formula(listing, listing->rows.top, formula, true, error) : NULL;
    g_autofree char *checked =
        new->formula
            ? calc_file_form(listing->sheet, range_corner(listing->rows), new->formula, error)
            : NULL;
    return !formula || checked;
}

/* Row totals, and all else that runs to the last of a series of periods, take in the next one. */
static bool extend_series(const NewColumn *new, Range whole, GError **error)
{
    Lines series = listing_series_before(&new->listing, new->column, new->header);
    if (new->column > whole.right || span_length(series) < 2)
        return true;
    g_auto(Move) growth =
        move_growth(AXIS_COLUMNS, range_with_span(whole, AXIS_COLUMNS, series), 1);
    growth.continues_series = true;
    return follow_move(new->listing.sheet, &growth, NULL, error);
}

static bool build_column(const OperationCall *call, NewColumn *new, GError **error)
{
    Listing *listing = &new->listing;
    Sheet *sheet = listing->sheet;
    Range whole = listing_range(listing),
          cells = {whole.top, new->column, whole.bottom, new->column};
    Lines fresh = {new->column, new->column};
    if (!listing_make_room(sheet, AXIS_COLUMNS, whole, fresh, &new->formula, error) ||
        !extend_series(new, whole, error))
        return false;
    cells_copy(sheet, cells, sheet, range_shifted(cells, 0, -1), COPY_FORMATS);
    if (new->column > whole.right) {
        hand_over_edge(sheet, whole, whole.right);
        widen_titles(sheet, whole, whole.right);
    }
    listing->rows.right++;
    if (listing->header_row &&
        !cell_write(sheet, range_corner(cells), value_text(new->header), WRITE_AS_IS, error))
        return false;
    if (new->formula)
        formula_visit(new->formula, note_operand, new);
    /* A date format comes first, so that 2026-03-31 among the values is a date. */
    const char *format = json_get_text(call->arguments, "format", NULL);
    bool holds_dates = format_kind_is_temporal(format_code_kind(format));
    StyleChange general = {STYLE_FORMAT, {.format = holds_dates ? format : "General"}};
    Range body = {listing->rows.top, new->column, whole.bottom, new->column};
    if ((!range_is_empty(body) && !cells_restyle(sheet, body, &general, error)) ||
        !fill_column(call, new, error) || !dress_column(new, format, error))
        return false;
    int subtotal = table_of(listing) ? 0 : roles_find(&new->roles, listing->rows, ROLE_TOTAL);
    if (range_is_empty(listing->rows) || (!subtotal && !listing->totals_row))
        return true;
    const char *usual = default_total(new, subtotal ? subtotal : listing->totals_row);
    const char *total = json_get_text(call->arguments, "total", usual);
    bool were_given = json_array_size(json_object_get(call->arguments, "values")) ==
                      (size_t)range_height(listing->rows);
    if (!subtotal)
        return add_total(new, total, error);
    /* Values for the subtotals too stay as they are given. */
    return were_given || add_group_totals(new, total, error);
}

static bool run_add_column(OperationCall *call, GError **error)
{
    NewColumn new = {.header = json_get_text(call->arguments, "header", "")};
    bool done = listing_find_whole(call, false, &new.listing, error) &&
                plan_column(call, &new, error) && build_column(call, &new, error);
    g_free(new.formula);
    row_roles_clear(&new.roles);
    Range whole = listing_range(&new.listing);
    if (done)
        g_string_append_printf(
            call->effect, "added column %s%s",
            range_name((Range){whole.top, new.column, whole.bottom, new.column}).text,
            new.listing.header_row ? "" : ", without its header, since the data has none");
    return done;
}

static const Param column_params[] = {
    {"header", PARAM_TEXT, .required = true},
    {"formula", PARAM_TEXT,
     "With [Header] for a cell of the row, or written for the first row of data as it is now"},
    {"format", PARAM_TEXT, "A number format; else that of the columns it is made from"},
    {"values", PARAM_SCALAR, "One for each row, in place of formula", .list_depth = 1},
    {"after", PARAM_SCALAR,
     "The header or letter of the column that it follows; the last by default"},
    {"total", PARAM_TEXT, "For a totals row; by default sum, or for a ratio its own formula",
     .choices = "sum|average|formula|none"},
    LISTING_PARAMS,
    {0},
};

const Operation column_operations[] = {
    {"add_column",
     "Add a column to a block or table, in its look; filters, titles and totals grow with it", true,
     column_params, "{\"op\":\"add_column\",\"header\":\"Margin\",\"formula\":\"=[Price]-[Cost]\"}",
     run_add_column},
    {0},
};
