/* The operations on pivot tables. */
#include "edit/pivot/define.h"

#include "base/text.h"
#include "base/value/date.h"
#include "book/name.h"
#include "book/nodes.h"
#include "book/walk.h"
#include "calc/calc.h"
#include "calc/pivot/source.h"
#include "edit/arguments.h"
#include "edit/edit.h"
#include "edit/objects/drawings.h"
#include "edit/pivot/params.h"
#include "infer/double_count.h"

#define LONGEST_NAME 255

static const char *const place_names[PLACE_COUNT] = {"rows", "columns", "filters"};

/* The source */

/* A total among the records would be counted twice. */
static bool check_no_totals(Area area, GError **error)
{
    Range records = range_intersection(area.range, sheet_extent(area.sheet));
    records.top = area.range.top + 1;
    if (range_is_empty(records))
        return fail(error, FAIL_USAGE, "%s has no rows below its header",
                    range_name(area.range).text);
    int total = double_counted_row(area);
    return !total || fail(error, FAIL_REFUSED,
                          "row %d of '%s' adds up other rows, and would be counted twice; leave it "
                          "out of the source",
                          total, area.sheet->name);
}

static bool find_main_block(const OperationCall *call, Sheet *sheet, PivotSource *out,
                            GError **error)
{
    g_autoptr(json_t) none = json_object();
    OperationCall search = {.book = call->book, .sheet = sheet, .arguments = none};
    Listing listing;
    if (!sheet_load(sheet, error) || !listing_find(&search, &listing, error))
        return false;
    if (!listing.header_row)
        return fail(error, FAIL_USAGE, "found no header on '%s'; give a range that starts with one",
                    sheet->name);
    out->area = (Area){.sheet = sheet, .range = listing.rows};
    out->area.range.top = listing.header_row;
    const Table *table = sheet_table_at(sheet, range_corner(out->area.range));
    if (table && table->range.left == listing.rows.left &&
        table->range.right == listing.rows.right && range_equal(table_data(table), listing.rows))
        out->name = table->name;
    return true;
}

static bool find_source(const OperationCall *call, PivotSource *out, GError **error)
{
    const char *text = json_get_text(call->arguments, "source", "");
    const Table *table = book_find_table(call->book, text);
    const DefinedName *name = book_find_name(call->book, NULL, text);
    Sheet *sheet = book_find_sheet(call->book, text);
    if (table && !table->has_header)
        return fail(error, FAIL_USAGE, "table '%s' has no header row", table->name);
    if (table) {
        *out = (PivotSource){.area = {.sheet = table->sheet, .range = table->range},
                             .name = table->name};
        out->area.range.bottom = table_data(table).bottom;
    } else if (sheet && !name) {
        if (!find_main_block(call, sheet, out, error))
            return false;
    } else if (area_parse(call->sheet, text, &out->area, error)) {
        out->name = name ? text : NULL;
    } else {
        return false;
    }
    if (!sheet_load(out->area.sheet, error) || !calc_update(call->book, error) ||
        !check_no_totals(out->area, error))
        return false;
    out->headers = pivot_source_headers(out->area, error);
    return out->headers != NULL;
}

/* Rows, columns and filters */

static bool read_request(const PivotSource *source, FieldRequest *request, GError **error)
{
    const json_t *options = request->options;
    request->column = pivot_source_column(source, json_get_text(options, "field", ""), error);
    if (request->column < 0)
        return false;
    const char *name = source->headers->pdata[request->column];
    request->period = json_get_text(options, "by", NULL);
    request->step = json_get_number(options, "step", 0);
    bool has_dates =
        pivot_column_date_format(source->area, source->area.range.left + request->column);
    if (request->period && !has_dates)
        return fail(error, FAIL_USAGE,
                    "'%s' holds no dates, so it cannot be grouped by %s; dates that are text or "
                    "lack a date format must be mended first",
                    name, request->period);
    if (json_object_get(options, "step") && (has_dates || !(request->step > 0)))
        return fail(error, FAIL_USAGE, "step takes a field of numbers, and must be more than 0");
    return true;
}

static bool check_distinct(const PivotSource *source, const GArray *requests,
                           const FieldRequest *request, GError **error)
{
    EACH_ITEM (const FieldRequest, other, requests)
        if (other->column == request->column &&
            (!other->period || !request->period || g_str_equal(other->period, request->period)))
            return fail(error, FAIL_USAGE, "'%s' can be only once among rows, columns and filters",
                        (const char *)source->headers->pdata[request->column]);
    return true;
}

static bool spans_years(const PivotSource *source, int column)
{
    int first = 0;
    EACH_CELL_IN (cell, at, source->area.sheet, pivot_source_cells(source, column)) {
        if (cell->kind != VALUE_NUMBER)
            continue;
        int year = date_from_serial((int)cell->number, source->area.sheet->book->date1904).year;
        if (first && year != first)
            return true;
        first = year;
    }
    return false;
}

/* Alone, "Jan" would add up the Januaries of all years. Excel adds the years too. */
static void add_years(const PivotSource *source, GArray *requests)
{
    for (guint i = 0; i < requests->len; i++) {
        FieldRequest years = g_array_index(requests, FieldRequest, i);
        bool has_years = !years.period;
        EACH_ITEM (const FieldRequest, other, requests)
            has_years |= other->column == years.column && g_strcmp0(other->period, "year") == 0;
        if (has_years || !spans_years(source, years.column))
            continue;
        years.options = NULL;
        years.period = "year";
        g_array_insert_val(requests, i, years);
    }
}

static GArray *read_requests(const OperationCall *call, const PivotSource *source, GError **error)
{
    g_autoptr(GArray) requests = g_array_new(false, false, sizeof(FieldRequest));
    for (FieldPlace place = 0; place < PLACE_COUNT; place++)
        EACH_JSON (options, json_object_get(call->arguments, place_names[place])) {
            FieldRequest request = {.place = place, .options = options};
            if (!read_request(source, &request, error) ||
                !check_distinct(source, requests, &request, error))
                return fail_at_null(error, "%s", place_names[place]);
            g_array_append_val(requests, request);
        }
    add_years(source, requests);
    return g_steal_pointer(&requests);
}

/* The table */

static bool has_pivot_named(const Sheet *sheet, const char *name)
{
    g_autoptr(GArray) pivots = sheet_pivots(sheet);
    EACH_ITEM (const PivotTable, pivot, pivots)
        if (text_equal_nocase(pivot->name, name))
            return true;
    return false;
}

static char *choose_name(const OperationCall *call, GError **error)
{
    const char *given = json_get_text(call->arguments, "name", "");
    if (!argument_fits(call->arguments, "name", LONGEST_NAME, error) ||
        !argument_fits(call->arguments, "total_label", LONGEST_NAME, error))
        return NULL;
    if (has_pivot_named(call->sheet, given))
        return fail_null(error, FAIL_USAGE,
                         "'%s' has a pivot table called '%s' already; remove it first",
                         call->sheet->name, given);
    if (*given)
        return g_strdup(given);
    for (int number = 1;; number++) {
        g_autofree char *name = g_strdup_printf("PivotTable%d", number);
        bool is_taken = false;
        EACH_SHEET (sheet, call->book)
            is_taken |= has_pivot_named(sheet, name);
        if (!is_taken)
            return g_steal_pointer(&name);
    }
}

/* Filters stand above the table: in free rows there, or else from the cell that was given. */
static bool choose_corner(const OperationCall *call, int filters, Address *out, GError **error)
{
    Range used = sheet_extent(call->sheet);
    *out = range_is_empty(used) ? (Address){1, 1} : (Address){used.top, used.right + 2};
    bool is_given = json_object_get(call->arguments, "at") != NULL;
    if (is_given && !argument_cell(call->arguments, "at", out, error))
        return false;
    Range above = {.top = out->row - filters - 1,
                   .left = out->column,
                   .bottom = out->row - 1,
                   .right = out->column + 1};
    if (filters && (!is_given || above.top < 1 || sheet_has_content(call->sheet, above)))
        out->row += filters + 1;
    return address_check((Address){out->row + 1, out->column + 1}, error);
}

static bool check_style(const char *style, GError **error)
{
    return g_regex_match_simple("^(none|PivotStyle(Light|Medium|Dark)([1-9]|1[0-9]|2[0-8]))$",
                                style, 0, 0) ||
           fail(error, FAIL_USAGE,
                "style is none, or one of PivotStyleLight1 to 28, PivotStyleMedium1 to 28 and "
                "PivotStyleDark1 to 28");
}

static void set_options(const json_t *arguments, const PivotTable *pivot, int filters)
{
    XmlNode *table = pivot->xml;
    const char *layout = json_get_text(arguments, "layout", "compact");
    const char *totals = json_get_text(arguments, "totals", "both");
    const char *style = json_get_text(arguments, "style", "PivotStyleMedium2");
    if (!g_str_equal(layout, "compact")) {
        xml_set(table, "compact", "0");
        xml_set(table, "compactData", "0");
    }
    if (!g_str_equal(layout, "tabular")) {
        xml_set(table, "outline", "1");
        xml_set(table, "outlineData", "1");
    }
    if (!g_str_equal(totals, "both")) {
        xml_set(table, "rowGrandTotals", g_str_equal(totals, "bottom") ? NULL : "0");
        xml_set(table, "colGrandTotals", g_str_equal(totals, "right") ? NULL : "0");
    }
    xml_set(xml_child(table, "pivotTableStyleInfo"), "name",
            g_str_equal(style, "none") ? NULL : style);
    g_autofree char *label = xstring_encode(json_get_text(arguments, "total_label", ""));
    xml_set(table, "grandTotalCaption", *label ? label : NULL);
    if (filters) {
        xml_set_int(pivot->location, "rowPageCount", filters);
        xml_set_int(pivot->location, "colPageCount", 1);
    }
}

static bool add_table(const OperationCall *call, const PivotSource *source, GArray *requests,
                      PivotTable *out, GError **error)
{
    int filters = 0;
    EACH_ITEM (const FieldRequest, request, requests)
        if (request->place == PLACE_FILTERS)
            filters++;
    Address corner;
    g_autofree char *name = choose_name(call, error);
    if (!name || !choose_corner(call, filters, &corner, error) ||
        !check_style(json_get_text(call->arguments, "style", "none"), error))
        return false;
    const char *cache = pivot_cache_choose(call->book, source, requests, error);
    if (!cache)
        return false;
    *out = sheet_add_pivot(call->sheet, name, corner, cache);
    set_options(call->arguments, out, filters);
    g_autoptr(GArray) choices = g_array_new(false, false, sizeof(PivotChoice));
    if (pivot_define(call, source, requests, out, choices, error) &&
        pivot_refresh(call->book, cache,
                      (RefreshOptions){.choices = choices, .new_table = out->xml}, error))
        return node_range(out->location, "ref", &out->range);
    sheet_remove_pivot(call->sheet, out);
    /* A shared cache may have got groups, which need their items. */
    if (package_has(call->book->package, cache) &&
        !pivot_refresh(call->book, cache, (RefreshOptions){0}, NULL))
        pivot_leave_to_excel(call->book, cache, NULL);
    return false;
}

static bool add_companions(OperationCall *call, const PivotTable *pivot, GError **error)
{
    EACH_JSON (options, json_object_get(call->arguments, "slicers")) {
        g_autoptr(json_t) slicer = json_pack("{s:s, s:s, s:[s]}", "op", "slicer", "sheet",
                                             call->sheet->name, "pivots", pivot->name);
        json_object_update(slicer, options);
        g_string_append(call->effect, "; ");
        if (!operation_apply(call->book, call->root, slicer, call->effect, error))
            return false;
    }
    const json_t *chart = json_object_get(call->arguments, "chart");
    PivotUser user = {.sheet = call->sheet, .table = *pivot};
    node_range(pivot->location, "ref", &user.table.range);
    g_string_append(call->effect, chart ? "; " : "");
    return !chart || pivot_chart_add(call, &user, chart, error);
}

/* On a sheet of its own, the chart beside the table would else print cut in two. */
static bool fit_to_page(const OperationCall *call, GError **error)
{
    g_autoptr(json_t) setup =
        json_pack("{s:s, s:s, s:s, s:i}", "op", "print_setup", "sheet", call->sheet->name,
                  "orientation", "landscape", "fit_width", 1);
    return operation_apply(call->book, call->root, setup, NULL, error);
}

static bool run_pivot(OperationCall *call, GError **error)
{
    if (!json_array_size(json_object_get(call->arguments, "values")))
        return fail(error, FAIL_USAGE, "values needs at least one field");
    bool is_new_sheet = range_is_empty(sheet_extent(call->sheet)) &&
                        !xml_child(sheet_xml(call->sheet), "pageSetup");
    PivotSource source = {0};
    if (!find_source(call, &source, error))
        return fail_at(error, "source");
    g_autoptr(GPtrArray) headers = source.headers;
    g_autoptr(GArray) requests = headers ? read_requests(call, &source, error) : NULL;
    PivotTable pivot;
    if (!requests || !add_table(call, &source, requests, &pivot, error))
        return false;
    g_autofree char *description = pivot_describe(call->book, &pivot);
    g_string_append_printf(call->effect, "added pivot table %s in %s %s", pivot.name,
                           range_name(pivot.range).text, description);
    bool needs_fitting = is_new_sheet && json_object_get(call->arguments, "chart");
    return add_companions(call, &pivot, error) && (!needs_fitting || fit_to_page(call, error));
}

void pivot_mend_fields(json_t *arguments, const char *key)
{
    json_t *given = json_object_get(arguments, key);
    const char *text = json_string_value(given);
    /* Small models may send a list inside a string. */
    g_autoptr(json_t) parsed =
        text && (*text == '[' || *text == '{') ? json_parse(text, strlen(text), NULL) : NULL;
    given = parsed ? parsed : given;
    if (!given || json_is_null(given))
        return;
    g_autoptr(json_t) items = json_is_array(given) ? json_incref(given) : json_pack("[O]", given);
    json_t *list = json_array();
    EACH_JSON (item, items)
        json_array_append_new(list, json_is_object(item) ? json_deep_copy(item)
                                                         : json_pack("{s:O}", "field", item));
    json_object_set_new(arguments, key, list);
}

void pivot_mend(json_t *arguments)
{
    static const char *const lists[] = {"rows", "columns", "filters", "values", "slicers"};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        pivot_mend_fields(arguments, lists[i]);
    json_t *chart = json_object_get(arguments, "chart");
    if (json_is_string(chart) && *json_string_value(chart) != '{')
        json_object_set_new(arguments, "chart", json_pack("{s:O}", "type", chart));
}

/* The other operations */

static bool run_pivot_chart(OperationCall *call, GError **error)
{
    const json_t *name = json_object_get(call->arguments, "pivot");
    g_autoptr(json_t) names = name ? json_pack("[O]", name) : NULL;
    g_autoptr(GArray) users = pivots_named(call->sheet, names, error);
    if (!users)
        return false;
    if (users->len > 1)
        return fail(error, FAIL_USAGE, "there are %u pivot tables; name one with \"pivot\"",
                    users->len);
    g_autoptr(json_t) chart = json_pack("{s:s}", "sheet", call->sheet->name);
    json_object_update(chart, call->arguments);
    json_object_del(chart, "pivot");
    return pivot_chart_add(call, &g_array_index(users, PivotUser, 0), chart, error);
}

static bool run_refresh(OperationCall *call, GError **error)
{
    g_autoptr(GPtrArray) parts = pivot_cache_parts(call->book);
    g_autoptr(GString) left = g_string_new(NULL);
    guint refreshed = 0;
    EACH (const char, part, parts) {
        g_autoptr(GArray) users = pivot_cache_users(call->book, part);
        g_autoptr(GError) obstacle = NULL;
        if (pivot_refresh(call->book, part, (RefreshOptions){0}, &obstacle)) {
            refreshed += users->len;
            continue;
        }
        if (obstacle->code == FAIL_CANCELLED)
            return fail(error, FAIL_CANCELLED, "%s", obstacle->message);
        if (!pivot_leave_to_excel(call->book, part, error))
            return false;
        EACH_ITEM (const PivotUser, user, users)
            g_string_append_printf(left, "; %s on '%s' is left for Excel to refresh, because %s",
                                   user->table.name, user->sheet->name, obstacle->message);
    }
    g_string_append_printf(call->effect, "refreshed %u pivot table(s)%s", refreshed, left->str);
    return true;
}

const Param pivot_field_params[] = {
    {"field", PARAM_TEXT, "A header of the source", .required = true},
    {"by", PARAM_TEXT, "Groups dates", .choices = "month|quarter|year"},
    {"step", PARAM_NUMBER, "Groups numbers in bands this wide"},
    {"sort", PARAM_TEXT, "asc or desc by label; or by a value, as in \"Amount desc\""},
    {"top", PARAM_INTEGER, "Only the largest few, by the value sorted by or the first"},
    {"bottom", PARAM_INTEGER},
    {"only", PARAM_TEXT, "The items to show", .list_depth = 1},
    {"subtotals", PARAM_FLAG, "Default: true"},
    {0},
};

const Param pivot_value_params[] = {
    {"field", PARAM_TEXT, .required = true},
    {"formula", PARAM_TEXT, "Makes a new field from the sums of others: =[Profit]/[Revenue]"},
    {"summary", PARAM_TEXT, "Default: sum of numbers, count of anything else",
     .choices = "sum|count|average|min|max|product|count_numbers|stdev|stdevp|var|varp"},
    {"show", PARAM_TEXT,
     .choices = "percent_of_total|percent_of_row|percent_of_column|percent_of_parent|running_total|"
                "difference|percent_difference|rank"},
    {"along", PARAM_TEXT, "The field that the last four run along; default: dates, or the rows"},
    {"name", PARAM_TEXT},
    {"format", PARAM_TEXT},
    {0},
};

static const Param pivot_params[] = {
    {"source", PARAM_TEXT, "A range with its header, a table, a name or a sheet", .required = true},
    {"at", PARAM_TEXT, "Its top left cell; default: clear of the sheet's data"},
    PIVOT_PARAMS,
    {"slicers", PARAM_OBJECT, "Fields, or arguments of slicer", .list_depth = 1},
    {0},
};

static const Param slicer_params[] = {
    {"field", PARAM_TEXT, .required = true},
    {"pivots", PARAM_TEXT, "Those it filters; default: the sheet's, or else all", .list_depth = 1},
    {"only", PARAM_TEXT, "The items to select, also in a slicer that is there", .list_depth = 1},
    {"columns", PARAM_INTEGER, "Of buttons"},
    PLACE_PARAMS,
    {0},
};

static const Param pivot_chart_params[] = {
    {"pivot", PARAM_TEXT, "Its name, if there are several"},
    {"type", PARAM_TEXT, .choices = "column|bar|line|area|pie|doughnut"},
    {"title", PARAM_TEXT},
    CHART_LOOK_PARAMS,
    {"colors", PARAM_TEXT, .list_depth = 1},
    PLACE_PARAMS,
    {0},
};

const Operation pivot_operations[] = {
    {"pivot", "Add a native pivot table; it is refreshed whenever its source changes", true,
     pivot_params,
     "{\"op\":\"pivot\",\"at\":\"H1\",\"source\":\"A1:D9\",\"rows\":[\"Region\"],\"values\":[{"
     "\"field\":\"Units\",\"summary\":\"sum\"}]}",
     run_pivot, pivot_mend},
    {"slicer", "Add buttons that filter pivot tables", true, slicer_params,
     "{\"op\":\"slicer\",\"field\":\"Region\"}", pivot_run_slicer},
    {"pivot_chart", "Add a chart that follows a pivot table", true, pivot_chart_params,
     "{\"op\":\"pivot_chart\",\"type\":\"bar\"}", run_pivot_chart},
    {"refresh_pivots", "Recalculate every pivot table from its source", false, (const Param[]){{0}},
     "{\"op\":\"refresh_pivots\"}", run_refresh},
    {0},
};
