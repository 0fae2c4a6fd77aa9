/* Which cells a chart shows: its series and their labels. */
#include "edit/cells/cells.h"
#include "edit/cells/roles.h"
#include "edit/edit.h"
#include "edit/objects/chart_design.h"
#include "infer/label.h"
#include "infer/table.h"

#define MOST_STRETCHES 100 /* Their union has to fit in the 8,192 characters of a formula. */

int area_length(Area area)
{
    return MAX(range_height(area.range), range_width(area.range));
}

bool area_runs_down(Area area, Area model)
{
    return area.sheet == model.sheet && range_width(area.range) == 1 &&
           area.range.top == model.range.top && area.range.bottom == model.range.bottom;
}

Address area_cell(Area area, int index)
{
    bool down = range_width(area.range) == 1;
    return (Address){area.range.top + (down ? index : 0), area.range.left + (down ? 0 : index)};
}

Value area_value(Area area, int index)
{
    return sheet_value(area.sheet, area_cell(area, index));
}

bool area_is_numeric(Area area)
{
    int numbers = 0, texts = 0;
    for (int i = 0; i < area_length(area); i++) {
        Value value = area_value(area, i);
        numbers += value.kind == VALUE_NUMBER;
        texts += value.kind == VALUE_TEXT && value.length;
    }
    return numbers > texts;
}

PlotKind argument_plot_kind(const json_t *arguments)
{
    PlotKind kind = 0;
    while (kind < PLOT_OTHER &&
           !g_str_equal(plot_kind_name(kind), json_get_text(arguments, "type", "")))
        kind++;
    return kind;
}

DerivedKind argument_derived_kind(const json_t *arguments)
{
    return derived_kind_parse(json_get_text(arguments, "type", ""));
}

/* Every other chart leaves its totals out. */
static bool shows_totals(const OperationCall *call)
{
    return argument_derived_kind(call->arguments) == DERIVED_WATERFALL;
}

/* A column that runs on into its totals stops before them: they would dwarf the rest. */
static void drop_totals(Area *area)
{
    Range *range = &area->range;
    Listing listing;
    if (range_height(*range) > 2 &&
        listing_at(area->sheet, (Address){range->bottom, range->left}, &listing) &&
        listing.totals_row == range->bottom)
        range->bottom--;
}

static bool parse_area(Sheet *home, const char *text, Area *out, GError **error)
{
    if (!area_parse(home, text, out, error))
        return false;
    Range *range = &out->range;
    if (range_height(*range) == MAX_ROWS) {
        Range rows = cells_table_within(out->sheet, *range);
        *range = range_intersection(*range, rows);
    } else if (range_width(*range) == MAX_COLUMNS) {
        *range = range_intersection(*range, sheet_extent(out->sheet));
    }
    return !range_is_empty(*range) || fail(error, FAIL_USAGE, "%s is empty", text);
}

static bool read_area(Sheet *home, const json_t *arguments, const char *key, Area *out,
                      GError **error)
{
    return parse_area(home, json_get_text(arguments, key, ""), out, error) ||
           fail_at(error, "%s", key);
}

bool argument_line(Sheet *home, const json_t *arguments, const char *key, Area *out, GError **error)
{
    return read_area(home, arguments, key, out, error) &&
           (range_height(out->range) == 1 || range_width(out->range) == 1 ||
            fail(error, FAIL_USAGE, "%s must be one column or one row", key));
}

/* Series from a block. A line is a column of it, or for `by_rows` a row. */

typedef struct {
    Area area;
    bool by_rows;
} SeriesBlock;

static int line_count(const SeriesBlock *grid)
{
    return grid->by_rows ? range_height(grid->area.range) : range_width(grid->area.range);
}

/* The cells of a line from `first` to `last`, which count from 0. */
static Area line_part(const SeriesBlock *grid, int line, int first, int last)
{
    Range all = grid->area.range;
    return (Area){grid->area.sheet,
                  grid->by_rows
                      ? (Range){all.top + line, all.left + first, all.top + line, all.left + last}
                      : (Range){all.top + first, all.left + line, all.top + last, all.left + line}};
}

static Value grid_value(const SeriesBlock *grid, int line, int index)
{
    return area_value(line_part(grid, line, index, index), 0);
}

static GridCell transposed_cell(const void *cells, Address at)
{
    return grid_cell(cells, at.column, at.row);
}

/* Dates, or whole numbers that count up by one, as years and periods do. */
static bool is_sequence(Area area)
{
    if (format_kind_is_temporal(area_style(area)->format_kind))
        return true;
    for (int i = 0; i < area_length(area); i++) {
        Value value = area_value(area, i);
        if (value.kind != VALUE_NUMBER || value.number != area_value(area, 0).number + i)
            return false;
    }
    return area_length(area) > 1;
}

/* The block as a table whose columns are its lines. That borrows `upright`. */
static CellGrid as_table(const SeriesBlock *grid, const CellGrid *upright)
{
    Range all = grid->area.range;
    CellGrid transposed = {.range = {all.left, all.top, all.right, all.bottom},
                           .cell = transposed_cell,
                           .data = upright};
    return grid->by_rows ? transposed : *upright;
}

/* The place of the header along the lines, from 0; or -1 when they have none. */
static int find_header(const SeriesBlock *grid)
{
    CellGrid upright = grid_of_sheet(grid->area.sheet, grid->area.range);
    CellGrid table = as_table(grid, &upright);
    RowVerdict header = table_find_header(&table);
    return header.why && header.row < table.range.bottom ? header.row - table.range.top : -1;
}

static void add_block_series(ChartDesign *design, const SeriesBlock *grid, PlotKind kind,
                             bool with_totals)
{
    CellGrid upright = grid_of_sheet(grid->area.sheet, grid->area.range);
    CellGrid table = as_table(grid, &upright);
    int header = find_header(grid), first = header + 1, last = range_height(table.range) - 1;
    table.range.top += first;
    g_autoptr(GArray) totals = table_find_totals(&table);
    if (!with_totals && totals->len == 1 &&
        g_array_index(totals, RowVerdict, 0).row == table.range.bottom)
        last--;
    Area labels = line_part(grid, 0, first, last);
    bool labelled = line_count(grid) > 1 &&
                    (kind == PLOT_SCATTER || !area_is_numeric(labels) || is_sequence(labels));
    int line = labelled;
    while (kind == PLOT_SCATTER && line < line_count(grid) - 1 && !area_is_numeric(labels))
        labels = line_part(grid, line++, first, last);
    if (labelled && !design->categories.sheet)
        design->categories = labels;
    for (; line < line_count(grid); line++) {
        SeriesDesign series = {line_part(grid, line, first, last), .kind = PLOT_OTHER,
                               .color = COLOR_NONE};
        if (first)
            series.header = line_part(grid, line, header, header);
        if (!area_is_numeric(series.values) ||
            format_kind_is_temporal(area_style(series.values)->format_kind))
            continue;
        if (design->series->len < 2 || !label_is_total(grid_value(grid, line, MAX(header, 0))))
            g_array_append_val(design->series, series);
        else if (plot_is_round(kind)) /* A pie shows one series, and the total is the one. */
            g_array_prepend_val(design->series, series);
    }
}

static bool read_block(const OperationCall *call, ChartDesign *design, GError **error)
{
    SeriesBlock grid = {{call->sheet, WHOLE_SHEET}};
    bool given = json_object_get(call->arguments, "data");
    if (given && !read_area(call->sheet, call->arguments, "data", &grid.area, error))
        return false;
    Range *range = &grid.area.range;
    if (!given || (range_is_cell(*range)))
        *range = cells_table_within(grid.area.sheet, *range);
    else if (!design->categories.sheet && !shows_totals(call))
        drop_totals(&grid.area);
    if (!range_is_empty(*range)) {
        grid.by_rows = json_get_flag(call->arguments, "by_rows",
                                     range_height(*range) <= 2 && range_width(*range) > 2);
        add_block_series(design, &grid, argument_plot_kind(call->arguments), shows_totals(call));
    }
    if (argument_plot_kind(call->arguments) == PLOT_PIE && design->series->len)
        g_array_set_size(design->series, 1);
    return design->series->len ||
           fail(error, FAIL_USAGE,
                "there are no numbers to chart; give data as a range with its headers, like A1:C9");
}

/* Series that are spelled out */

Area area_heading(Area area)
{
    bool down = range_width(area.range) == 1;
    Address before = {area.range.top - down, area.range.left - !down};
    bool is_text = area.sheet && before.row > 0 && before.column > 0 &&
                   sheet_value(area.sheet, before).kind == VALUE_TEXT;
    return is_text ? (Area){area.sheet, range_of(before)} : (Area){0};
}

static void drop_first(Range *line)
{
    if (range_width(*line) == 1)
        line->top++;
    else
        line->left++;
}

/*
 * Takes the header off a line that was given with it, or else names the series by the text before
 * it. These cells were stated, so a first number is guessed away only when the whole table around
 * it says that it is a heading, as 2024 may be.
 */
static void take_header(SeriesDesign *series, int table_header_row)
{
    Area line = series->values;
    SeriesBlock alone = {.area = line, .by_rows = range_width(line.range) > 1};
    bool opens_with_header = area_value(line, 0).kind == VALUE_TEXT
                                 ? find_header(&alone) == 0
                                 : line.range.top == table_header_row && area_length(line) > 1;
    if (!opens_with_header) {
        series->header = area_heading(line);
        return;
    }
    series->header = (Area){line.sheet, range_of(range_corner(line.range))};
    drop_first(&series->values.range);
}

bool design_read_series(Sheet *home, const json_t *item, SeriesDesign *out, GError **error)
{
    *out = (SeriesDesign){.name = json_get_text(item, "name", NULL),
                          .kind = argument_plot_kind(item),
                          .secondary = json_get_flag(item, "secondary", false),
                          .color = COLOR_NONE};
    if (!argument_line(home, item, "values", &out->values, error) ||
        !argument_color(item, "color", &out->color, error) ||
        !argument_fits(item, "name", MAX_CHART_TITLE, error))
        return false;
    out->invisible = json_object_get(item, "color") && out->color == COLOR_NONE;
    take_header(out, 0);
    return true;
}

static bool read_series(const OperationCall *call, ChartDesign *design, GError **error)
{
    EACH_JSON_AT (i, item, json_object_get(call->arguments, "series")) {
        SeriesDesign series;
        if (!design_read_series(call->sheet, item, &series, error))
            return fail_at(error, "series %zu", i + 1);
        g_array_append_val(design->series, series);
    }
    return true;
}

/* Whether data names columns, as "Net" and "A1:A9,D1:D9" do, and not one block. */
static GPtrArray *data_columns(const OperationCall *call)
{
    const json_t *data = json_object_get(call->arguments, "data");
    g_autoptr(GPtrArray) items = argument_items(data);
    Area area;
    if (data && area_parse(call->sheet, json_string_value(data), &area, NULL)) {
        if (range_width(area.range) > 1 || range_height(area.range) == 1)
            return NULL;
        g_ptr_array_set_size(items, 0);
        g_ptr_array_add(items, g_strdup(json_string_value(data)));
    } else if (items->len < 2) {
        return NULL;
    }
    return g_steal_pointer(&items);
}

/* A Pareto chart without values counts how often each category occurs. */
static bool counts_categories(const OperationCall *call, const ChartDesign *design)
{
    return argument_derived_kind(call->arguments) == DERIVED_PARETO && design->categories.sheet &&
           !design->series->len;
}

static bool read_columns(const OperationCall *call, const GPtrArray *items, ChartDesign *design,
                         GError **error)
{
    for (guint i = 0; i < items->len; i++) {
        SeriesBlock grid = {0};
        if (!parse_area(call->sheet, items->pdata[i], &grid.area, error))
            return fail_at(error, "data");
        if (!json_object_get(call->arguments, "categories") && !shows_totals(call))
            drop_totals(&grid.area);
        /* Then its first cell is data, even if that reads "n/a". */
        Listing listing;
        bool is_named_by_header =
            listing_with_header(call->sheet, items->pdata[i], &listing, NULL) > 0 &&
            listing.rows.top == grid.area.range.top;
        bool may_have_year = area_value(grid.area, 0).kind == VALUE_NUMBER &&
                             listing_at(grid.area.sheet, range_corner(grid.area.range), &listing);
        for (int line = 0; line < line_count(&grid); line++) {
            SeriesDesign series = {line_part(&grid, line, 0, range_height(grid.area.range) - 1),
                                   .kind = PLOT_OTHER, .color = COLOR_NONE};
            Area whole = series.values;
            if (is_named_by_header)
                series.header = area_heading(whole);
            else
                take_header(&series, may_have_year ? listing.header_row : 0);
            bool is_counted = argument_derived_kind(call->arguments) == DERIVED_PARETO &&
                              !area_is_numeric(series.values);
            bool leads = !i && !line && (items->len > 1 || is_counted) && !design->categories.sheet;
            if (leads && (!area_is_numeric(series.values) || is_sequence(series.values) ||
                          argument_plot_kind(call->arguments) == PLOT_SCATTER))
                design->categories = whole;
            else if (area_is_numeric(series.values))
                g_array_append_val(design->series, series);
        }
    }
    return design->series->len || counts_categories(call, design) ||
           fail(error, FAIL_USAGE, "data holds no numbers to chart");
}

static bool read_data(const OperationCall *call, ChartDesign *design, GError **error)
{
    g_autoptr(GPtrArray) columns = data_columns(call);
    return columns ? read_columns(call, columns, design, error) : read_block(call, design, error);
}

/* Columns that are charted without labels take those of their block. */
static void find_categories(ChartDesign *design)
{
    Area values = design_series(design, 0)->values;
    Listing listing;
    if (design->categories.sheet || range_width(values.range) > 1 || area_length(values) < 2 ||
        !listing_at(values.sheet, range_corner(values.range), &listing))
        return;
    for (int column = values.range.left - 1; column >= listing.rows.left; column--) {
        Area labels = {values.sheet, range_shifted(values.range, 0, column - values.range.left)};
        bool is_text = area_value(labels, 0).kind == VALUE_TEXT && !area_is_numeric(labels);
        if (is_text || (!design->categories.sheet && is_sequence(labels)) ||
            format_kind_is_temporal(area_style(labels)->format_kind))
            design->categories = labels;
    }
}

static bool fit_categories(ChartDesign *design, GError **error)
{
    Area *categories = &design->categories;
    int points = area_length(design_series(design, 0)->values);
    Range values = design_series(design, 0)->values.range, *labels = &categories->range;
    /* Beside their values, those in the same rows are meant. */
    if (categories->sheet == design_series(design, 0)->values.sheet && range_width(values) == 1 &&
        range_width(*labels) == 1 && labels->top <= values.top && labels->bottom >= values.bottom)
        *labels = range_with_span(*labels, AXIS_ROWS, range_span(values, AXIS_ROWS));
    if (categories->sheet && area_length(*categories) == points + 1) /* Given with its header. */
        drop_first(labels);
    return !categories->sheet || area_length(*categories) == points ||
           fail(error, FAIL_USAGE, "there are %d categories for %d values",
                area_length(*categories), points);
}

/* Subtotals would dwarf their records, and a heading or a footnote is no category. */
static bool keep_records(ChartDesign *design, GError **error)
{
    Area first = design_series(design, 0)->values;
    Lines rows = range_span(first.range, AXIS_ROWS);
    Listing listing;
    EACH_ITEM (const SeriesDesign, series, design->series)
        if (!area_runs_down(series->values, first))
            return true;
    if (!listing_at(first.sheet, (Address){rows.last, first.range.left}, &listing))
        return true;
    g_auto(RowRoles) roles = listing_roles(&listing);
    g_autoptr(GArray) stretches = g_array_new(false, false, sizeof(Lines));
    for (int row = rows.first, last_kept = 0; row <= rows.last; row++) {
        if (role_of(&roles, row) == ROLE_TOTAL || role_of(&roles, row) == ROLE_CAPTION)
            continue;
        if (!last_kept || last_kept < row - 1)
            g_array_append_vals(stretches, &(Lines){.first = row}, 1);
        g_array_index(stretches, Lines, stretches->len - 1).last = last_kept = row;
    }
    if (!stretches->len)
        return true;
    if (stretches->len > MOST_STRETCHES)
        return fail(error, FAIL_LIMIT,
                    "the rows are in %u groups, and a chart can leave out the subtotals of at most "
                    "%d; give data with fewer rows, or chart a summary of them",
                    stretches->len, MOST_STRETCHES);
    rows.first = g_array_index(stretches, Lines, 0).first;
    rows.last = g_array_index(stretches, Lines, stretches->len - 1).last;
    if (area_runs_down(design->categories, first))
        design->categories.range = range_with_span(design->categories.range, AXIS_ROWS, rows);
    EACH_ITEM (SeriesDesign, series, design->series)
        series->values.range = range_with_span(series->values.range, AXIS_ROWS, rows);
    if (stretches->len > 1)
        design->stretches = g_steal_pointer(&stretches);
    return true;
}

/* A waterfall of a column that is named by its header ends with that column's total. */
static void take_in_totals_row(const OperationCall *call, ChartDesign *design)
{
    Area *values = &design_series(design, 0)->values;
    Listing listing;
    if (strchr(json_get_text(call->arguments, "data", ""), ':') || range_width(values->range) > 1 ||
        !listing_at(values->sheet, range_corner(values->range), &listing) ||
        listing.totals_row != values->range.bottom + 1)
        return;
    if (area_runs_down(design->categories, *values))
        design->categories.range.bottom++;
    values->range.bottom++;
}

static void drop_heading_of_counted(ChartDesign *design)
{
    Area *labels = &design->categories;
    Listing listing;
    if (listing_at(labels->sheet, range_corner(labels->range), &listing) &&
        listing.header_row == labels->range.top && range_height(labels->range) > 1)
        labels->range.top++;
    design->categories_heading = area_heading(*labels);
}

bool design_read_data(const OperationCall *call, ChartDesign *design, GError **error)
{
    const json_t *arguments = call->arguments;
    if ((json_object_get(arguments, "categories") &&
         !argument_line(call->sheet, arguments, "categories", &design->categories, error)) ||
        !read_series(call, design, error))
        return false;
    bool lacks_data = !design->series->len && !counts_categories(call, design);
    if ((lacks_data || json_object_get(arguments, "data")) && !read_data(call, design, error))
        return false;
    if (counts_categories(call, design)) {
        drop_heading_of_counted(design);
        return true;
    }
    if (design->series->len > MAX_CHART_SERIES)
        return fail(error, FAIL_LIMIT, "a chart holds at most %d series", MAX_CHART_SERIES);
    if (argument_plot_kind(arguments) != PLOT_SCATTER)
        find_categories(design);
    if (!fit_categories(design, error))
        return false;
    design->categories_heading = area_heading(design->categories);
    /* Who spells out the series or their labels has chosen the rows. */
    if (json_object_get(arguments, "series") || json_object_get(arguments, "categories"))
        return true;
    if (!shows_totals(call))
        return keep_records(design, error);
    take_in_totals_row(call, design);
    return true;
}
