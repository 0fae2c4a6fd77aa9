#include "edit/pivot/define.h"

#include "base/text.h"
#include "book/filter.h"
#include "book/nodes.h"
#include "book/style.h"
#include "book/walk.h"
#include "edit/arguments.h"
#include "edit/sort_order.h"
#include "infer/row.h"

#include <math.h>

#define LONGEST_NAME 255

typedef struct {
    const OperationCall *call;
    const PivotSource *source;
    const GArray *requests;
    XmlNode *table;
    const char *cache_part;
    const XmlNode *cache_fields;
} Definition;

static XmlNode *list_named(const Definition *definition, const char *name)
{
    XmlNode *list = xml_child(definition->table, name);
    g_autofree char *markup = g_strdup_printf("<%s count=\"0\"/>", name);
    return list ? list : pivot_table_insert(definition->table, markup);
}

/* Values */

typedef struct {
    const char *word, *in_file, *caption;
    bool is_newer; /* Since Excel 2010, which keeps it in an extension. */
    bool has_base; /* It runs along a field. */
    bool is_percent;
} ShowAs;

static const ShowAs shows[] = {
    {"percent_of_total", "percentOfTotal", "% of total", .is_percent = true},
    {"percent_of_row", "percentOfRow", "% of row", .is_percent = true},
    {"percent_of_column", "percentOfCol", "% of column", .is_percent = true},
    {"percent_of_parent", "percentOfParentRow", "% of group", .is_newer = true, .is_percent = true},
    {"running_total", "runTotal", "running total", .has_base = true},
    {"difference", "difference", "change", .has_base = true},
    {"percent_difference", "percentDiff", "% change", .has_base = true, .is_percent = true},
    {"rank", "rankDescending", "rank", .is_newer = true, .has_base = true},
};

typedef struct {
    int numbers, spelled_numbers;
    bool is_whole;
    const Style *style; /* Of its first number. */
} ColumnContent;

static ColumnContent survey_column(const PivotSource *source, int column)
{
    ColumnContent content = {.is_whole = true};
    EACH_CELL_IN (cell, at, source->area.sheet, pivot_source_cells(source, column)) {
        if (cell->kind == VALUE_TEXT && !isnan(value_figure(cell_value(cell))))
            content.spelled_numbers++;
        if (cell->kind != VALUE_NUMBER)
            continue;
        content.numbers++;
        content.is_whole &= cell->number == floor(cell->number);
        if (!content.style)
            content.style = sheet_style_at(source->area.sheet, at);
    }
    return content;
}

static const char *usual_format(const ColumnContent *content, const char *summary,
                                const ShowAs *show)
{
    if (show && show->is_percent)
        return "0.0%";
    if (g_str_has_prefix(summary, "count") || (show && g_str_equal(show->word, "rank")))
        return "#,##0";
    bool stays_whole = content->is_whole && strstr("sum min max product", summary);
    FormatKind kind = content->style ? content->style->format_kind : FORMAT_GENERAL;
    bool is_plain = kind == FORMAT_GENERAL || kind == FORMAT_TEXT ||
                    (!stays_whole && g_str_equal(content->style->format, "#,##0"));
    if (!is_plain)
        return content->style->format;
    return stays_whole ? "#,##0" : "#,##0.00";
}

static bool is_taken(const Definition *definition, const char *name)
{
    XML_EACH (values, xml_child(definition->table, "dataFields"), "dataField") {
        g_autofree char *own = xstring_decode(xml_get(values, "name", ""));
        if (text_equal_nocase(own, name))
            return true;
    }
    return false;
}

/* Excel refuses a name that a field has too. A space after it is the customary way round. */
static char *free_name(const Definition *definition, const char *wanted)
{
    g_autofree char *stem = text_shorten(wanted, LONGEST_NAME - 5);
    char *name = g_strdup(stem);
    for (int number = 1; is_taken(definition, name) ||
                         pivot_field_named(definition->cache_fields->parent, name) >= 0;
         number++) {
        bool needs_number = number > 1 || is_taken(definition, name);
        g_free(name);
        name = needs_number ? g_strdup_printf("%s %d", stem, MAX(number, 2))
                            : g_strconcat(stem, " ", NULL);
    }
    return name;
}

/* The innermost field that groups dates, or else the one named, or the innermost of the rows. */
static const FieldRequest *base_of(const Definition *definition, const json_t *options,
                                   GError **error)
{
    const char *name = json_get_text(options, "along", NULL);
    int column = name ? pivot_source_column(definition->source, name, error) : 0;
    if (column < 0)
        return NULL;
    const FieldRequest *base = NULL;
    EACH_ITEM (const FieldRequest, request, definition->requests) {
        if (request->place == PLACE_FILTERS || (name && request->column != column))
            continue;
        if (!base || request->period || (!base->period && request->place == base->place))
            base = request;
    }
    if (!base)
        fail(error, FAIL_USAGE, "\"along\" must be a field among the rows or columns");
    return base;
}

static bool set_show(const Definition *definition, XmlNode *values, const ShowAs *show,
                     const json_t *options, GError **error)
{
    if (!show || !show->has_base) {
        if (json_object_get(options, "along"))
            return fail(
                error, FAIL_USAGE,
                "\"along\" needs show: running_total, difference, percent_difference or rank");
    } else {
        const FieldRequest *base = base_of(definition, options, error);
        if (!base)
            return false;
        xml_set_int(values, "baseField", base->field);
        if (strstr(show->word, "difference"))
            xml_set_int(values, "baseItem", PIVOT_PREVIOUS_ITEM);
    }
    if (show && show->is_newer)
        xml_append(values,
                   "<extLst><ext uri=\"{E15A36E0-9728-4e99-A89B-3F7291B0FE68}\" "
                   "xmlns:x14=\"" X14_NAMESPACE "\"><x14:dataField pivotShowAs=\"%s\"/></ext>"
                   "</extLst>",
                   show->in_file);
    else if (show)
        xml_set(values, "showDataAs", show->in_file);
    return true;
}

static bool check_summable(const ColumnContent *content, const char *field, const char *summary,
                           GError **error)
{
    if (g_str_has_prefix(summary, "count"))
        return true;
    if (content->spelled_numbers)
        return fail(error, FAIL_REFUSED,
                    "%d value(s) of '%s' are numbers stored as text, which a pivot table leaves "
                    "out; make them numbers first",
                    content->spelled_numbers, field);
    return content->numbers ||
           fail(error, FAIL_USAGE, "'%s' holds no numbers; give summary: count", field);
}

static bool add_values(const Definition *definition, json_t *options, GError **error)
{
    const char *field = json_get_text(options, "field", "");
    const char *formula = json_get_text(options, "formula", NULL);
    if (formula && !g_str_equal(json_get_text(options, "summary", "sum"), "sum"))
        return fail(error, FAIL_USAGE, "a formula works on the sums of fields; leave summary out");
    int column = formula ? pivot_cache_calculate(definition->source, definition->cache_part, field,
                                                 formula, error)
                         : pivot_source_column(definition->source, field, error);
    if (column < 0 || !argument_spell_format(options, error))
        return false;
    ColumnContent content = {.numbers = 1};
    if (!formula) {
        field = definition->source->headers->pdata[column];
        content = survey_column(definition->source, column);
    }
    bool has_amounts = content.style && (!format_kind_is_temporal(content.style->format_kind) ||
                                         content.style->format_kind == FORMAT_DURATION);
    const char *word = json_get_text(options, "summary", has_amounts || formula ? "sum" : "count");
    const PivotSummary *summary = pivot_summary_named(word);
    bool is_sum = g_str_equal(word, "sum");
    const ShowAs *show = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(shows); i++)
        if (g_str_equal(shows[i].word, json_get_text(options, "show", "")))
            show = &shows[i];
    if (!check_summable(&content, field, word, error))
        return false;
    int format = pivot_format_id(
        definition->call->book,
        json_get_text(options, "format", usual_format(&content, word, show)), error);
    if (format < 0)
        return false;
    g_autofree char *usual =
        show && is_sum ? g_strdup_printf("%s, %s", field, show->caption)
                       : g_strdup_printf(show ? "%s of %s, %s" : "%s of %s", summary->caption,
                                         field, show ? show->caption : "");
    const char *given = json_get_text(options, "name", formula && !show ? field : "");
    g_autofree char *name = free_name(definition, *given ? given : usual);
    g_autofree char *encoded = xstring_encode(name);
    XmlNode *values = xml_append(
        list_named(definition, "dataFields"),
        "<dataField name=\"%s\" fld=\"%d\" baseField=\"0\" baseItem=\"0\" numFmtId=\"%d\"/>",
        encoded, column, format);
    recount(values->parent);
    xml_set(values, "subtotal", is_sum ? NULL : summary->of_values);
    xml_set(pivot_table_field(definition->table, column), "dataField", "1");
    return set_show(definition, values, show, options, error);
}

/* Order, and the top few */

/* By its name, or else the first of that field; -1 with an error. */
static int values_named(const Definition *definition, const char *wanted, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    int column = pivot_source_column(definition->source, wanted, NULL), by_field = -1;
    XML_EACH (values, xml_child(definition->table, "dataFields"), "dataField") {
        char *name = g_strstrip(xstring_decode(xml_get(values, "name", "")));
        g_ptr_array_add(names, name);
        if (text_equal_nocase(name, wanted))
            return (int)names->len - 1;
        if (by_field < 0 && xml_get_int(values, "fld", 0) == column)
            by_field = (int)names->len - 1;
    }
    if (by_field < 0)
        fail_unknown(error, "value to sort by", wanted, (const char *const *)names->pdata,
                     names->len);
    return by_field;
}

typedef struct {
    int values; /* -1 to go by the labels. */
    bool descends;
} FieldOrder;

static bool read_order(const Definition *definition, const FieldRequest *request, FieldOrder *out,
                       GError **error)
{
    bool has_top = json_object_get(request->options, "top") != NULL;
    bool is_ranked = has_top || json_object_get(request->options, "bottom");
    *out = (FieldOrder){.values = is_ranked ? 0 : -1, .descends = has_top};
    g_autofree char *text = g_strdup(json_get_text(request->options, "sort", NULL));
    if (!text)
        return true;
    SortOrder alone = sort_order_named(text), order = alone ? alone : sort_order_take(text);
    bool by_label = alone || !*text ||
                    text_equal_nocase(text, definition->source->headers->pdata[request->column]);
    out->values = by_label ? -1 : values_named(definition, text, error);
    out->descends = order ? order == SORT_DESCENDING : !by_label && (has_top || !is_ranked);
    return by_label || out->values >= 0;
}

static bool limit_items(const Definition *definition, const FieldRequest *request, int values,
                        GError **error)
{
    const json_t *options = request->options;
    bool is_top = json_object_get(options, "top") != NULL;
    if (!is_top && !json_object_get(options, "bottom"))
        return true;
    if (is_top && json_object_get(options, "bottom"))
        return fail(error, FAIL_USAGE, "give top or bottom, not both");
    if (!argument_within(options, is_top ? "top" : "bottom", 1, MAX_ROWS, error))
        return false;
    XmlNode *list = list_named(definition, "filters");
    XmlNode *filter = xml_append(
        list, "<filter fld=\"%d\" type=\"count\" evalOrder=\"-1\" id=\"%d\" iMeasureFld=\"%d\"/>",
        request->field, xml_count(list, "filter") + 1, values);
    filter_add_top(filter, is_top, json_get_int(options, is_top ? "top" : "bottom", 0));
    recount(list);
    xml_set(pivot_table_field(definition->table, request->field), "measureFilter", "1");
    return true;
}

static bool order_items(const Definition *definition, const FieldRequest *request, GError **error)
{
    FieldOrder order;
    if (!read_order(definition, request, &order, error))
        return false;
    if (order.values >= 0 && request->place == PLACE_FILTERS)
        return fail(error, FAIL_USAGE, "only rows and columns can be ranked by a value");
    XmlNode *field = pivot_table_field(definition->table, request->field);
    /* Groups have their own order, and Excel would sort their labels as text. */
    if (order.values >= 0 || order.descends || (!request->period && !(request->step > 0)))
        xml_set(field, "sortType", order.descends ? "descending" : "ascending");
    if (order.values >= 0)
        xml_append(field,
                   "<autoSortScope><pivotArea dataOnly=\"0\" outline=\"0\" fieldPosition=\"0\">"
                   "<references count=\"1\"><reference field=\"" VALUES_REFERENCE "\" count=\"1\" "
                   "selected=\"0\"><x v=\"%d\"/></reference></references></pivotArea>"
                   "</autoSortScope>",
                   order.values);
    return limit_items(definition, request, MAX(order.values, 0), error);
}

/* Rows, columns and filters */

static bool place_field(const Definition *definition, const FieldRequest *request, GArray *choices,
                        GError **error)
{
    static const char *const axes[PLACE_COUNT] = {"axisRow", "axisCol", "axisPage"};
    static const char *const lists[PLACE_COUNT] = {"rowFields", "colFields", "pageFields"};
    XmlNode *field = pivot_table_field(definition->table, request->field);
    XmlNode *list = list_named(definition, lists[request->place]);
    xml_append(list,
               request->place == PLACE_FILTERS ? "<pageField fld=\"%d\" hier=\"-1\"/>"
                                               : "<field x=\"%d\"/>",
               request->field);
    recount(list);
    xml_set(field, "axis", axes[request->place]);
    xml_set(field, "numFmtId",
            xml_get(xml_child_at(definition->cache_fields, request->field), "numFmtId", NULL));
    if (!json_get_flag(request->options, "subtotals", true)) {
        xml_remove(xml_child(field, "items"));
        xml_set(field, "defaultSubtotal", "0");
    }
    pivot_field_list_items(field);
    const json_t *only = json_object_get(request->options, "only");
    if (only) {
        bool is_single = request->place == PLACE_FILTERS && json_array_size(only) == 1;
        if (request->place == PLACE_FILTERS && !is_single)
            xml_set(field, "multipleItemSelectionAllowed", "1");
        g_array_append_vals(
            choices, &(PivotChoice){.field = field, .items = only, .is_single = is_single}, 1);
    }
    return order_items(definition, request, error);
}

/* "Region / Rep" says more than Excel's "Row Labels". */
static void name_axis(const Definition *definition, FieldPlace place, const char *attribute)
{
    g_autoptr(GString) caption = g_string_new(NULL);
    EACH_ITEM (const FieldRequest, request, definition->requests) {
        if (request->place != place)
            continue;
        g_string_append(caption, caption->len ? " / " : "");
        if (request->period)
            g_string_append_printf(caption, "%c%s", g_ascii_toupper(*request->period),
                                   request->period + 1);
        else
            g_string_append(caption, definition->source->headers->pdata[request->column]);
    }
    g_autofree char *fitting = text_shorten(caption->str, LONGEST_NAME);
    g_autofree char *encoded = xstring_encode(fitting);
    xml_set(definition->table, attribute, caption->len ? encoded : NULL);
}

/* The headings of figures stand to the right, and this keeps them there when Excel refreshes. */
static bool align_headings(const Definition *definition, GError **error)
{
    StyleChange change = {.properties = STYLE_ALIGN, .to.align = ALIGN_RIGHT};
    int look = book_add_differential_style(definition->call->book, &change, error);
    if (look < 0)
        return false;
#define LABELS                                                                                     \
    "<format dxfId=\"%d\"><pivotArea dataOnly=\"0\" labelOnly=\"1\" outline=\"0\" "                \
    "fieldPosition=\"0\""
    XmlNode *list = list_named(definition, "formats");
    g_autoptr(GArray) fields = pivot_axis_fields(definition->table, AXIS_COLUMNS);
    EACH_ITEM (const int, field, fields)
        xml_append(list,
                   LABELS "><references count=\"1\"><reference field=\"%u\" count=\"0\"/>"
                          "</references></pivotArea></format>",
                   look, (unsigned)*field);
    xml_append(list, LABELS "/></format>", look);
    xml_set(list->last->first, fields->len ? "grandCol" : "axis", fields->len ? "1" : "axisValues");
    recount(list);
    return true;
}

bool pivot_define(const OperationCall *call, const PivotSource *source, const GArray *requests,
                  const PivotTable *table, GArray *choices, GError **error)
{
    Definition definition = {.call = call,
                             .source = source,
                             .requests = requests,
                             .table = table->xml,
                             .cache_part = table->cache_part,
                             .cache_fields =
                                 xml_child(pivot_cache_xml(call->book, table), "cacheFields")};
    XML_EACH (cached, definition.cache_fields, "cacheField") {
        XmlNode *field = pivot_field_add(table->xml, NULL);
        if (xml_path(cached, "fieldGroup/groupItems") || xml_path(cached, "fieldGroup/rangePr"))
            pivot_field_list_items(field);
        if (xml_get(cached, "formula", NULL))
            pivot_field_mark_calculated(field);
    }
    const json_t *values = json_object_get(call->arguments, "values");
    EACH_JSON (options, values)
        if (!add_values(&definition, options, error))
            return fail_at(error, "values");
    EACH_ITEM (const FieldRequest, request, requests)
        if (!place_field(&definition, request, choices, error))
            return fail_at(error, "'%s'", (const char *)source->headers->pdata[request->column]);
    if (json_array_size(values) > 1) {
        XmlNode *list = list_named(&definition, "colFields");
        xml_append(list, "<field x=\"%d\"/>", PIVOT_VALUES);
        recount(list);
    }
    name_axis(&definition, PLACE_ROWS, "rowHeaderCaption");
    name_axis(&definition, PLACE_COLUMNS, "colHeaderCaption");
    return align_headings(&definition, error);
}
