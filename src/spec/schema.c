/* What a spec may say, and the other ways in which models say it. */
#include "spec/schema.h"

#include "base/text.h"
#include "spec/pivots.h"

// clang-format off
static const Param column_spec[] = {
    {"name", PARAM_TEXT, .required = true},
    FORMAT_PARAMS,
    {"formula", PARAM_TEXT, "=[Units]*[Price]"},
    {"group", PARAM_TEXT},
    {"choices", PARAM_TEXT, .list_depth = 1},
    {"total", PARAM_TEXT, "sum, average, min, max, count, last, formula, none or =...", .unlisted = true},
    {"highlight", PARAM_TEXT, .choices = "bars|scale|icons|negative|sign|status|none", .unlisted = true},
    {"sparkline", PARAM_TEXT, "Its first and last column", .list_depth = 1, .unlisted = true},
    {"field", PARAM_TEXT, "Of the source, when that is not its name", .unlisted = true},
    {"width", PARAM_NUMBER, .unlisted = true},
    {"align", PARAM_TEXT, .choices = "left|center|right", .unlisted = true},
    {"note", PARAM_TEXT, "A comment on the header", .unlisted = true},
    {0},
};

static const Param figure_spec[] = {
    {"label", PARAM_TEXT, .required = true},
    {"value", PARAM_SCALAR, .required = true},
    FORMAT_PARAMS,
    {"values", PARAM_SCALAR, "One for each scenario", .list_depth = 1, .unlisted = true},
    {"section", PARAM_TEXT, "A heading above it", .unlisted = true},
    {"note", PARAM_TEXT, .unlisted = true},
    {"choices", PARAM_TEXT, .list_depth = 1, .unlisted = true},
    {0},
};

static const Param rule_spec[] = {
    {"when", PARAM_TEXT, "=[Due]<[Today]", .required = true},
    {"column", PARAM_TEXT, "Default: the whole row"},
    {"color", PARAM_TEXT, .choices = "red|amber|green|grey"},
    {0},
};

static const Param chart_spec[] = {
    {"type", PARAM_TEXT, .choices = CHART_TYPE_CHOICES},
    {"title", PARAM_TEXT},
    {"x", PARAM_TEXT},
    {"y", PARAM_TEXT, .list_depth = 1},
    {"table", PARAM_TEXT, "Default: the one with those columns", .unlisted = true},
    {"line", PARAM_TEXT, "Columns drawn as lines over the rest", .list_depth = 1, .unlisted = true},
    {"secondary", PARAM_TEXT, "Columns on a second axis", .list_depth = 1, .unlisted = true},
    {"by_rows", PARAM_FLAG, "Each row is a series across the y columns", .unlisted = true},
    CHART_LOOK_PARAMS,
    CHART_DETAIL_PARAMS,
    {0},
};

#define TABLE_PARAMS \
    {"name", PARAM_TEXT}, \
    {"title", PARAM_TEXT}, \
    {"columns", PARAM_OBJECT, .list_depth = 1, .fields = column_spec}, \
    {"rows", PARAM_SCALAR, "Without formula columns or totals", .list_depth = 2}, \
    {"source", PARAM_TEXT, "A file, in place of rows"}, \
    {"from", PARAM_TEXT}, \
    {"group_by", PARAM_TEXT}, \
    {"count", PARAM_INTEGER}, \
    {"period", PARAM_TEXT, "When grouping by dates", .choices = "day|month|quarter|year", .unlisted = true}, \
    {"sort", PARAM_TEXT, "Of groups: a column, then perhaps asc or desc; or none", .unlisted = true}, \
    {"source_settings", PARAM_OBJECT, "As read_source takes them", .unlisted = true}, \
    {"totals", PARAM_SCALAR, "false, or the row's label", .unlisted = true}, \
    {"written_for", PARAM_TEXT, "Its data cells, as the addresses in operations take them to be", .unlisted = true}, \
    {"filter", PARAM_FLAG, .unlisted = true}, \
    {"other", PARAM_SCALAR, "true, or the label of a row for the groups beyond count", .unlisted = true}, \
    {"gantt", PARAM_OBJECT, .fields = GANTT_SPEC, .unlisted = true}, \
    {"lines", PARAM_OBJECT, "Of a statement, in place of columns", .list_depth = 1, .fields = LINE_SPEC, .unlisted = true}, \
    {"periods", PARAM_OBJECT, .fields = PERIODS_SPEC, .unlisted = true}, \
    {"roll_up", PARAM_TEXT, "Of lines that do not say", .choices = ROLL_UP_CHOICES, .unlisted = true}, \
    {"unit", PARAM_TEXT, "What a statement's figures are in", .unlisted = true}, \
    {"rules", PARAM_OBJECT, .list_depth = 1, .fields = rule_spec, .unlisted = true}, \
    {"summary", PARAM_OBJECT, "Lines below it", .list_depth = 1, .fields = figure_spec, .opaque = true}

static const Param table_spec[] = {TABLE_PARAMS, {0}};

const Param SHEET_SPEC[] = {
    TABLE_PARAMS,
    {"kpis", PARAM_OBJECT, .list_depth = 1, .fields = figure_spec},
    {"assumptions", PARAM_OBJECT, .list_depth = 1, .fields = figure_spec},
    {"charts", PARAM_OBJECT, .list_depth = 1, .fields = chart_spec},
    {"notes", PARAM_TEXT, .list_depth = 1},
    {"details", PARAM_OBJECT, "Labelled facts below the title", .list_depth = 1, .fields = figure_spec, .unlisted = true},
    {"tables", PARAM_OBJECT, "More tables", .list_depth = 1, .fields = table_spec, .unlisted = true},
    {"sensitivity", PARAM_OBJECT, .list_depth = 1, .fields = SENSITIVITY_SPEC, .unlisted = true},
    {"pivots", PARAM_OBJECT, "Native pivot tables", .list_depth = 1, .fields = PIVOT_SPEC, .unlisted = true},
    {"slicers", PARAM_OBJECT, "Fields whose buttons filter those", .list_depth = 1, .unlisted = true},
    {"subtitle", PARAM_TEXT, .unlisted = true},
    {"mark_inputs", PARAM_FLAG, "false leaves typed numbers black", .unlisted = true},
    {"operations", PARAM_OBJECT, "Applied last, to this sheet", .list_depth = 1, .unlisted = true},
    {0},
};
// clang-format on

/* Other spellings: each is "right=wrong wrong". */

static const char *const type_words[] = {
    "text=string str label category boolean bool",
    "integer=int count whole quantity year",
    "number=float decimal numeric double",
    "currency=money amount usd eur gbp dollar dollars price accounting",
    "percent=percentage pct ratio rate",
    "date=datetime day",
    NULL,
};
static const char *const chart_words[] = {"column=columns combo combination clustered",
                                          "bar=bars horizontalbar",
                                          "doughnut=donut",
                                          "scatter=xy",
                                          "waterfall=bridge",
                                          NULL};
static const char *const column_keys[] = {"name=header label title",
                                          "choices=options dropdown list", "total=totals aggregate",
                                          "format=numberformat", NULL};
static const char *const figure_keys[] = {"label=name title", "value=formula", "note=description",
                                          NULL};
static const char *const line_keys[] = {
    "name=label title",         "values=value",    "actuals=actual",      "opening=openingbalance",
    "roll_up=rollup aggregate", "section=heading", "format=numberformat", NULL};
static const char *const roll_words[] = {"closing=last end", "opening=first start",
                                         "average=avg mean", NULL};
static const char *const period_keys[] = {"start=from first", "every=unit frequency step period",
                                          "year_end=fiscalyearend", NULL};
static const char *const period_words[] = {"day=daily days",           "week=weekly weeks",
                                           "month=monthly months",     "quarter=quarterly quarters",
                                           "year=yearly annual years", NULL};
static const char *const chart_keys[] = {"type=kind charttype", "x=categories category xaxis",
                                         "y=series values value yaxis columns",
                                         "table=sheet from data source", NULL};
static const char *const table_keys[] = {"rows=data",
                                         "columns=headers",
                                         "group_by=groupby by",
                                         "totals=total totalrow",
                                         "source_settings=sourceoptions",
                                         "charts=chart",
                                         "kpis=kpi tiles metrics",
                                         "notes=note",
                                         "assumptions=inputs",
                                         "tables=table",
                                         "name=sheetname",
                                         NULL};

static char *right_word(const char *const *words, const char *given)
{
    g_autofree char *key = text_match_key(given);
    for (; *words; words++) {
        g_auto(GStrv) forms = g_strsplit_set(*words, "= ", -1);
        if (g_strv_contains((const char *const *)forms + 1, key))
            return g_strdup(forms[0]);
    }
    return NULL;
}

static void mend_keys(json_t *object, const char *const *words)
{
    g_autoptr(json_t) given = json_copy(object);
    EACH_MEMBER (key, value, given) {
        g_autofree char *right = right_word(words, key);
        /* Models fill in what they have no use for. */
        bool empty =
            (json_is_string(value) && !json_string_length(value) && !g_str_equal(key, "value")) ||
            (json_is_array(value) && !json_array_size(value));
        if (empty || (right && !json_object_get(object, right) &&
                      json_object_set(object, right, value) == 0))
            json_object_del(object, key);
    }
}

static void mend_word(json_t *object, const char *key, const char *const *words)
{
    g_autofree char *right = right_word(words, json_get_text(object, key, ""));
    if (right)
        json_object_set_new(object, key, json_string(right));
}

/* Makes the member a list, also from JSON in a string or from one item, and returns it. */
static json_t *as_list(json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);
    const char *text = json_string_value(value);
    json_t *parsed =
        text && (*text == '[' || *text == '{') ? json_parse(text, strlen(text), NULL) : NULL;
    if (parsed)
        json_object_set_new(object, key, value = parsed);
    if (value && !json_is_array(value) && !json_is_null(value))
        json_object_set_new(object, key, value = json_pack("[O]", value));
    return value;
}

static void mend_type(json_t *item)
{
    const char *format = json_get_text(item, "format", "");
    g_autofree char *type = right_word(type_words, format);
    if (type || (*format && g_regex_match_simple("^(" TYPE_CHOICES ")$", format, 0, 0))) {
        json_object_set_new(item, "type", json_string(type ? type : format));
        json_object_del(item, "format");
    }
    mend_word(item, "type", type_words);
    if (g_str_equal(json_get_text(item, "type", ""), "formula"))
        json_object_del(item, "type");
}

static void mend_columns(json_t *table)
{
    json_t *columns = as_list(table, "columns");
    EACH_JSON_AT (i, column, columns) {
        if (!json_is_object(column))
            json_array_set_new(columns, i, column = json_pack("{sO}", "name", column));
        mend_keys(column, column_keys);
        mend_type(column);
        json_t *total = json_object_get(column, "total");
        if (json_is_boolean(total))
            json_object_set_new(column, "total", json_string(json_is_true(total) ? "sum" : "none"));
    }
}

static void mend_lines(json_t *table)
{
    json_t *lines = as_list(table, "lines");
    EACH_JSON_AT (i, given, lines) {
        json_t *line = line_as_object(given);
        json_array_set_new(lines, i, line);
        mend_keys(line, line_keys);
        mend_type(line);
        mend_word(line, "roll_up", roll_words);
        const char *formula = json_get_text(line, "formula", "=");
        if (*formula != '=')
            json_object_set_new(line, "formula", json_sprintf("=%s", formula));
    }
    mend_headings(lines);
    mend_word(table, "roll_up", roll_words);
}

static void mend_periods(json_t *owner)
{
    mend_keys(json_object_get(owner, "periods"), period_keys);
    mend_word(json_object_get(owner, "periods"), "every", period_words);
}

/* Also from {"Tax rate": 0.2} and from [["Tax rate", 0.2]]. */
static void mend_figures(json_t *owner, const char *key)
{
    json_t *figures = as_list(owner, key);
    g_autoptr(json_t) mended = json_array();
    EACH_JSON (figure, figures) {
        const char *text = json_string_value(figure);
        if (text && *text != '#' && strchr(text, '=')) {
            json_array_append_new(mended, equation_as_object(text, "label", "value"));
            continue;
        }
        if (json_is_array(figure)) {
            json_t *more = json_array_get(figure, 2);
            json_t *object =
                json_pack("{sO*sO*sO*}", "label", json_array_get(figure, 0), "value",
                          json_array_get(figure, 1), "type", json_is_object(more) ? NULL : more);
            json_object_update(object, more);
            json_array_append_new(mended, object);
            continue;
        }
        if (json_object_get(figure, "formula"))
            json_object_del(figure, "value");
        const char *formula = json_get_text(figure, "formula", "=");
        if (*formula && *formula != '=')
            json_object_set_new(figure, "formula", json_sprintf("=%s", formula));
        mend_keys(figure, figure_keys);
        mend_type(figure);
        if (!json_is_object(figure) || json_object_get(figure, "label") ||
            json_object_get(figure, "value")) {
            json_array_append(mended, figure);
            continue;
        }
        EACH_MEMBER (label, value, figure)
            json_array_append_new(mended, json_pack("{sssO}", "label", label, "value", value));
    }
    mend_headings(mended);
    mend_scenario_values(mended);
    if (figures)
        json_object_set(owner, key, mended);
}

static size_t column_named(json_t *columns, const char *name)
{
    g_autofree char *wanted = text_match_key(name);
    size_t alike = json_array_size(columns);
    for (size_t i = 0; i < json_array_size(columns); i++) {
        const char *own = json_get_text(json_array_get(columns, i), "name", "");
        if (g_str_equal(own, name))
            return i;
        g_autofree char *key = text_match_key(own);
        alike = g_str_equal(key, wanted) ? i : alike;
    }
    if (alike == json_array_size(columns))
        json_array_append_new(columns, json_pack("{ss}", "name", name));
    return alike;
}

/* Rows that are objects become lists. A key that no column has makes one. */
static void mend_rows(json_t *table)
{
    json_t *rows = as_list(table, "rows");
    if (!json_object_get(table, "columns") && json_is_array(json_array_get(rows, 0))) {
        json_object_set(table, "columns", json_array_get(rows, 0));
        json_array_remove(rows, 0);
        mend_columns(table);
    }
    if (!json_is_object(json_array_get(rows, 0)))
        return;
    if (!json_is_array(json_object_get(table, "columns")))
        json_object_set_new(table, "columns", json_array());
    json_t *columns = json_object_get(table, "columns");
    g_autoptr(json_t) places = json_object();
    EACH_JSON (row, rows)
        EACH_MEMBER (key, value, row)
            if (!json_object_get(places, key))
                json_object_set_new(places, key,
                                    json_integer((json_int_t)column_named(columns, key)));
    EACH_JSON_AT (i, row, rows) {
        if (!json_is_object(row))
            continue;
        json_t *list = json_array();
        while (json_array_size(list) < json_array_size(columns))
            json_array_append(list, json_null());
        EACH_MEMBER (key, value, row)
            json_array_set(list, (size_t)json_get_int(places, key, 0), value);
        json_array_set_new(rows, i, list);
    }
}

static void mend_table(json_t *table)
{
    mend_keys(table, table_keys);
    mend_columns(table);
    mend_rows(table);
    mend_lines(table);
    if (json_is_true(json_object_get(table, "gantt")))
        json_object_set_new(table, "gantt", json_object());
    if (json_is_false(json_object_get(table, "gantt")))
        json_object_del(table, "gantt");
    mend_word(json_object_get(table, "gantt"), "every", period_words);
    mend_periods(table);
    mend_figures(table, "summary");
    const json_t *by = json_object_get(table, "group_by");
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(by); i++) {
        g_autofree char *name = json_scalar_text(json_array_get(by, i));
        g_string_append_printf(names, i ? ", %s" : "%s", name);
    }
    if (names->len)
        json_object_set_new(table, "group_by", json_string(names->str));
}

static void mend_charts(json_t *sheet)
{
    json_t *charts = as_list(sheet, "charts");
    EACH_JSON_AT (i, chart, charts) {
        if (json_is_string(chart) || json_is_true(chart))
            json_array_set_new(charts, i,
                               chart = json_pack("{ss*}", "type", json_string_value(chart)));
        mend_keys(chart, chart_keys);
        mend_word(chart, "type", chart_words);
    }
}

static void move_members(json_t *to, json_t *from, const Param *params)
{
    for (; params->name; params++) {
        json_t *value = json_object_get(from, params->name);
        if (value && !json_object_get(to, params->name))
            json_object_set(to, params->name, value);
        if (value && json_object_get(to, params->name) == value)
            json_object_del(from, params->name);
    }
}

static bool is_sheet_name(const json_t *sheets, const json_t *except, const char *name)
{
    EACH_JSON (sheet, sheets)
        if (sheet != except && (text_equal_nocase(json_get_text(sheet, "name", ""), name) ||
                                g_str_equal(json_get_text(sheet, "source", "/"), name)))
            return true;
    return false;
}

static bool has_repeats(json_t *sheet, const char *name)
{
    g_autoptr(json_t) columns = json_copy(json_object_get(sheet, "columns"));
    g_autoptr(json_t) seen = json_object();
    size_t i, index = column_named(columns, name);
    const json_t *rows = json_object_get(sheet, "rows"), *row;
    json_array_foreach (rows, i, row) {
        g_autofree char *key = json_scalar_text(json_array_get(row, index));
        json_object_set(seen, key, json_true());
    }
    return json_object_size(seen) > 1 && json_object_size(seen) < json_array_size(rows);
}

/* A sheet that both holds data and groups it is two sheets. */
static void split_grouped(json_t *sheets, json_t *sheet)
{
    const char *by = json_get_text(sheet, "group_by", NULL),
               *from = json_get_text(sheet, "from", "");
    const char *file = json_get_text(sheet, "source", from);
    if (!by || (*from && is_sheet_name(sheets, sheet, from)) || is_sheet_name(sheets, sheet, file))
        return;
    if (g_regex_match_simple("\\.[a-z]{3,5}$", file, G_REGEX_CASELESS, 0)) {
        const char *name = text_equal_nocase(json_get_text(sheet, "name", ""), "Data") ||
                                   is_sheet_name(sheets, sheet, "Data")
                               ? "Source data"
                               : "Data";
        json_array_append_new(sheets, json_pack("{sssssO*}", "name", name, "source", file,
                                                "source_settings",
                                                json_object_get(sheet, "source_settings")));
        json_object_set_new(sheet, "from", json_string(name));
        if (!json_object_get(sheet, "name"))
            json_object_set_new(sheet, "name", json_string("Summary"));
        json_object_del(sheet, "source");
    } else if (json_object_get(sheet, "rows") && (json_array_size(sheets) == 1 || *from)) {
        static const Param grouping[] = {{"period"}, {"sort"}, {"count"}, {"other"}, {0}};
        g_autoptr(json_t) summary =
            json_pack("{soss}", "title", json_sprintf("By %s", by), "group_by", by);
        move_members(summary, sheet, grouping);
        if (json_object_size(summary) > 2 || has_repeats(sheet, by))
            json_array_append(sheets, summary);
        json_object_del(sheet, "from");
        json_object_del(sheet, "group_by");
    }
}

void spec_mend(json_t *spec)
{
    if (!json_is_object(spec))
        return;
    g_autoptr(json_t) inner = json_incref(json_array_get(as_list(spec, "spec"), 0));
    if (json_is_object(inner)) {
        json_object_del(spec, "spec");
        json_object_update(spec, inner);
    }
    /* What belongs to a sheet, said of the whole, goes to the first. */
    mend_keys(spec, table_keys);
    if (!json_array_size(as_list(spec, "sheets")))
        json_object_set_new(spec, "sheets", json_pack("[{}]"));
    json_t *sheets = json_object_get(spec, "sheets");
    static const Param of_the_whole[] = {{"operations"}, {"periods"}, {"scenarios"}, {0}};
    g_autoptr(json_t) kept = json_object();
    move_members(kept, spec, of_the_whole);
    move_members(json_array_get(sheets, 0), spec, SHEET_SPEC);
    json_object_update(spec, kept);
    mend_periods(spec);

    EACH_JSON (sheet, sheets) {
        if (!json_is_object(sheet))
            continue;
        move_members(spec, sheet, (const Param[]){{"scenarios"}, {0}});
        mend_table(sheet);
        EACH_JSON (table, as_list(sheet, "tables")) {
            if (!json_is_object(table))
                continue;
            mend_table(table);
            move_members(sheet, table, SHEET_SPEC + G_N_ELEMENTS(table_spec) - 1);
        }
        mend_figures(sheet, "kpis");
        mend_figures(sheet, "assumptions");
        mend_figures(sheet, "details");
        mend_charts(sheet);
        pivots_mend(sheet);
        split_grouped(sheets, sheet);
    }
}

GPtrArray *spec_tables(const json_t *spec)
{
    GPtrArray *tables = g_ptr_array_new();
    EACH_JSON (sheet, json_object_get(spec, "sheets")) {
        if (spec_is_table(sheet))
            g_ptr_array_add(tables, sheet);
        EACH_JSON (table, json_object_get(sheet, "tables"))
            g_ptr_array_add(tables, table);
    }
    return tables;
}

bool spec_is_table(const json_t *sheet)
{
    return json_object_get(sheet, "columns") || json_object_get(sheet, "source") ||
           json_object_get(sheet, "group_by") || spec_is_statement(sheet);
}

bool spec_is_statement(const json_t *table)
{
    return json_object_get(table, "lines") ||
           (json_object_get(table, "from") && json_object_get(table, "period") &&
            !json_object_get(table, "group_by"));
}
