/*
 * Pivot charts. Excel draws one from its pivot table: a series for each innermost column, and a
 * point for each innermost row. Other programs go by its ranges, which are kept to the same cells.
 */
#include "edit/pivot/private.h"

#include "base/text.h"
#include "book/drawing.h"
#include "book/nodes.h"
#include "calc/chart_cache.h"
#include "edit/arguments.h"
#include "edit/objects/chart_xml.h"

/* The offsets of the lines that are neither totals nor headings, as ints. */
static GArray *innermost_lines(const XmlNode *table, Axis axis)
{
    GArray *offsets = g_array_new(false, false, sizeof(int));
    g_autoptr(GArray) lines = pivot_lines(table, axis);
    for (int i = 0; i < (int)lines->len; i++) {
        const PivotLine *line = &g_array_index(lines, PivotLine, i);
        bool is_heading = i + 1 < (int)lines->len && line[1].repeated >= line->depth &&
                          line[1].kind == PIVOT_ITEM;
        if (line->kind == PIVOT_ITEM && !is_heading)
            g_array_append_val(offsets, i);
    }
    return offsets;
}

/* Those rows of the body, in these columns: one range, or several in parentheses. */
static char *rows_reference(const PivotUser *user, const GArray *rows, int left, int right)
{
    int top = pivot_body(&user->table).top, stretches = 0;
    GString *out = g_string_new(NULL);
    for (guint first = 0, end = 1; first < rows->len; first = end++) {
        while (end < rows->len &&
               g_array_index(rows, int, end) == g_array_index(rows, int, end - 1) + 1)
            end++;
        Range range = {.top = top + g_array_index(rows, int, first),
                       .left = left,
                       .bottom = top + g_array_index(rows, int, end - 1),
                       .right = right};
        g_autofree char *text = area_reference((Area){.sheet = user->sheet, .range = range});
        g_string_append_printf(out, stretches++ ? ",%s" : "%s", text);
    }
    if (stretches > 1)
        g_string_append_c(g_string_prepend_c(out, '('), ')');
    return g_string_free(out, false);
}

/* The cells that head a column of figures. */
static char *heading_reference(const PivotUser *user, int column)
{
    Range body = pivot_body(&user->table);
    g_autoptr(GArray) fields = pivot_axis_fields(user->table.xml, AXIS_COLUMNS);
    Range cells = {.top = MAX(body.top - MAX((int)fields->len, 1), 1),
                   .left = column,
                   .bottom = MAX(body.top - 1, 1),
                   .right = column};
    return area_reference((Area){.sheet = user->sheet, .range = cells});
}

static void point_at(XmlNode *holder, const char *kind, const char *reference, int levels)
{
    XML_EACH (old, holder, NULL)
        xml_remove(old);
    XmlNode *list =
        xml_append(holder, "<%sRef><f>%s</f><%sCache><ptCount val=\"0\"/></%sCache></%sRef>", kind,
                   reference, kind, kind, kind);
    for (int level = 0; list && level < levels; level++)
        xml_append(list->last, "<lvl/>");
    if (list && g_str_equal(kind, "num"))
        xml_insert(list->last, list->last->first, "<formatCode>General</formatCode>");
}

static void point_series(const PivotUser *user, XmlNode *series, const GArray *rows, int column)
{
    Range body = pivot_body(&user->table);
    int levels = body.left - user->table.range.left;
    g_autofree char *heading = heading_reference(user, column);
    g_autofree char *values = rows_reference(user, rows, column, column);
    point_at(xml_child(series, "tx"), "str", heading, 0);
    point_at(xml_child(series, "val"), "num", values, 0);
    if (!levels)
        return;
    g_autofree char *labels = rows_reference(user, rows, user->table.range.left, body.left - 1);
    point_at(xml_child(series, "cat"), levels > 1 ? "multiLvlStr" : "str", labels,
             levels > 1 ? levels : 0);
}

/* Like the last one, but in the next automatic colour. */
static XmlNode *add_series(const GPtrArray *all)
{
    XmlNode *last = all->pdata[all->len - 1];
    XmlNode *series = xml_insert_copy(last->parent, last->next, last);
    chart_drop(series, "spPr dPt extLst");
    chart_number_series(series, all);
    return series;
}

/* Each subtotal or heading splits a series' reference, which Excel limits like any formula. */
static bool check_length(const PivotUser *user, const GArray *rows, GError **error)
{
    Range range = user->table.range;
    g_autofree char *longest = rows_reference(user, rows, range.right, range.right + 1);
    return g_utf8_strlen(longest, -1) < MAX_FORMULA_TEXT ||
           fail(error, FAIL_LIMIT,
                "subtotals or headings divide pivot table '%s' into more groups than its chart can "
                "refer to; give it one field in rows or a top N, or do without the chart",
                user->table.name);
}

static bool point_chart(const PivotUser *user, const char *part, GError **error)
{
    Book *book = user->sheet->book;
    const XmlNode *plots = xml_path(package_xml(book->package, part, NULL), "chart/plotArea");
    g_autoptr(GPtrArray) all = nodes_below(plots, "ser");
    g_autoptr(GArray) rows = innermost_lines(user->table.xml, AXIS_ROWS);
    g_autoptr(GArray) columns = innermost_lines(user->table.xml, AXIS_COLUMNS);
    /* An empty table still has its line of totals. */
    if (!rows->len)
        g_array_append_vals(rows, &(int){0}, 1);
    if (!columns->len)
        g_array_append_vals(columns, &(int){0}, 1);
    if (!check_length(user, rows, error))
        return false;
    guint count = MIN(columns->len, MAX_CHART_SERIES);
    while (all->len && all->len < count)
        g_ptr_array_add(all, add_series(all));
    for (guint i = 0; i < all->len; i++)
        if (i < count)
            point_series(user, all->pdata[i], rows,
                         pivot_body(&user->table).left + g_array_index(columns, int, i));
        else
            xml_remove(all->pdata[i]);
    chart_cache_refresh(book, part);
    return true;
}

/* A chart names its table as "[book.xlsx]Sheet1!PivotTable1". */
static bool is_chart_of(const XmlNode *chart, const PivotUser *user)
{
    const char *name = xml_text(xml_path(chart, "pivotSource/name")), *start = strchr(name, ']');
    g_autofree char *own = g_strdup_printf("%s!%s", user->sheet->name, user->table.name);
    return text_equal_nocase(start ? start + 1 : name, own);
}

static GPtrArray *charts_of(const PivotUser *user)
{
    Package *package = user->sheet->book->package;
    GPtrArray *parts = g_ptr_array_new();
    EACH_SHEET (sheet, user->sheet->book) {
        const char *drawing = drawing_part(sheet);
        if (!drawing)
            continue;
        g_autoptr(GArray) links = package_links(package, drawing);
        EACH_ITEM (const Link, link, links)
            if (!link->external && g_str_equal(link->kind, "chart") &&
                is_chart_of(package_xml(package, link->target, NULL), user))
                g_ptr_array_add(parts, (char *)link->target);
    }
    return parts;
}

bool pivot_charts_follow(const PivotUser *user, GError **error)
{
    g_autoptr(GPtrArray) parts = charts_of(user);
    EACH (const char, part, parts)
        if (!point_chart(user, part, error))
            return false;
    return true;
}

void pivot_charts_remove(const PivotUser *user)
{
    g_autoptr(GPtrArray) parts = charts_of(user);
    EACH_SHEET (sheet, user->sheet->book) {
        if (!parts->len || !sheet->is_worksheet || !sheet_peek(sheet, NULL))
            continue;
        g_autoptr(GArray) drawings = drawings_read(sheet);
        EACH_ITEM (const Drawing, drawing, drawings)
            if (drawing->part &&
                g_ptr_array_find_with_equal_func(parts, drawing->part, g_str_equal, NULL))
                drawings_remove(sheet, drawing);
    }
    /* A chart sheet cannot be without its chart, which becomes an ordinary one. */
    g_autoptr(GPtrArray) left = charts_of(user);
    EACH (const char, part, left)
        xml_remove(xml_child(package_xml(user->sheet->book->package, part, NULL), "pivotSource"));
}

/* Adding */

static bool shows_percent(Book *book, const XmlNode *values)
{
    return strchr(pivot_format_code(book, values), '%') != NULL;
}

/*
 * Beside amounts, percentages would lie flat on the axis. Series must stay in the order of their
 * columns, so only those at the end can move to a second plot.
 */
static bool set_percentages_apart(const PivotUser *user, const json_t *arguments, json_t *series,
                                  GError **error)
{
    Book *book = user->sheet->book;
    const XmlNode *list = xml_child(user->table.xml, "dataFields");
    const char *type = json_get_text(arguments, "type", "column");
    int count = xml_count(list, "dataField"), amounts = count, percentages = 0;
    XML_EACH (values, list, "dataField")
        percentages += shows_percent(book, values);
    if (!percentages || percentages == count || g_str_equal(type, "pie") ||
        g_str_equal(type, "doughnut"))
        return true;
    while (shows_percent(book, xml_child_at(list, amounts - 1)))
        amounts--;
    if (g_str_equal(type, "bar") || json_get_flag(arguments, "percent", false) ||
        (int)json_array_size(series) != count || amounts + percentages != count)
        return fail(error, FAIL_USAGE,
                    "beside the amounts, the percentages would be too small to see; chart a pivot "
                    "table that has only one of the two, or for a second axis use type column, "
                    "list the percentages last, and leave out columns and percent");
    for (int i = amounts; i < count; i++)
        json_object_update_new(json_array_get(series, (size_t)i),
                               json_pack("{s:s, s:b}", "type", "line", "secondary", true));
    return true;
}

static json_t *chart_operation(const PivotUser *user, const json_t *arguments)
{
    g_autoptr(GArray) rows = innermost_lines(user->table.xml, AXIS_ROWS);
    g_autoptr(GArray) columns = innermost_lines(user->table.xml, AXIS_COLUMNS);
    Range body = pivot_body(&user->table), cells = body;
    cells.bottom = body.top + MAX((int)rows->len, 1) - 1;
    json_t *series = json_array();
    EACH_ITEM (const int, offset, columns) {
        cells.left = cells.right = body.left + *offset;
        json_array_append_new(series,
                              json_pack("{s:o, s:s}", "values",
                                        json_take_text(area_reference((Area){user->sheet, cells})),
                                        "name", " "));
    }
    cells.left = cells.right = body.left - 1;
    json_t *operation =
        json_pack("{s:s, s:s, s:o, s:o}", "op", "chart", "sheet", user->sheet->name, "series",
                  series, "categories", json_take_text(area_reference((Area){user->sheet, cells})));
    const XmlNode *fields =
        xml_child(pivot_cache_xml(user->sheet->book, &user->table), "cacheFields");
    const XmlNode *last = xml_child(user->table.xml, "rowFields")->last;
    g_autofree char *title = g_strdup_printf(
        "%s by %s", xml_get(xml_path(user->table.xml, "dataFields/dataField"), "name", ""),
        xml_get(xml_child_at(fields, xml_get_int(last, "x", 0)), "name", ""));
    g_autofree char *decoded = xstring_decode(title);
    json_object_set_new(operation, "title", json_text(decoded));
    json_object_update(operation, (json_t *)arguments);
    return operation;
}

/* Excel rebuilds the series, and takes each one's look from here by way of the pivot table. */
static void keep_looks(const PivotUser *user, XmlNode *chart, int chart_number)
{
    XmlNode *looks = chart_ensure(xml_child(chart, "chart"), "pivotFmts");
    XmlNode *uses = xml_child(user->table.xml, "chartFormats");
    if (!uses)
        uses = pivot_table_insert(user->table.xml, "<chartFormats count=\"0\"/>");
    g_autoptr(GArray) fields = pivot_axis_fields(user->table.xml, AXIS_COLUMNS);
    g_autoptr(GArray) lines = pivot_lines(user->table.xml, AXIS_COLUMNS);
    g_autoptr(GArray) columns = innermost_lines(user->table.xml, AXIS_COLUMNS);
    g_autoptr(GPtrArray) all = nodes_below(xml_path(chart, "chart/plotArea"), "ser");
    for (guint i = 0; i < MIN(all->len, columns->len); i++) {
        XmlNode *look = xml_append(looks, "<pivotFmt><idx val=\"%u\"/></pivotFmt>", i);
        XML_EACH (child, all->pdata[i], NULL)
            if (g_str_equal(child->name, "spPr") || g_str_equal(child->name, "marker"))
                xml_insert_copy(look, NULL, child);
        const XmlNode *labels = xml_child(all->pdata[i], "dLbls");
        XmlNode *label = labels ? xml_append(look, "<dLbl><idx val=\"0\"/></dLbl>") : NULL;
        XML_EACH (child, labels, NULL)
            if (!g_str_equal(child->name, "dLbl") && !strcasestr(child->name, "leaderLines"))
                xml_insert_copy(label, NULL, child);
        const PivotLine *line = &g_array_index(lines, PivotLine, g_array_index(columns, int, i));
        XmlNode *use = xml_append(
            uses,
            "<chartFormat chart=\"%d\" format=\"%u\" series=\"1\"><pivotArea type=\"data\" "
            "outline=\"0\" fieldPosition=\"0\"><references count=\"1\"><reference "
            "field=\"" VALUES_REFERENCE "\" count=\"1\" selected=\"0\"><x v=\"%d\"/></reference>"
            "</references></pivotArea></chartFormat>",
            chart_number, i, line->value_field);
        XmlNode *references = xml_find(use, NULL, "references");
        for (int level = 0; level < line->depth; level++)
            if (g_array_index(fields, int, level) != PIVOT_VALUES)
                xml_append(references,
                           "<reference field=\"%d\" count=\"1\" selected=\"0\"><x v=\"%d\"/>"
                           "</reference>",
                           g_array_index(fields, int, level), line->path[level]);
        recount(references);
    }
    recount(uses);
}

static bool check_arguments(const PivotUser *user, const json_t *arguments, GError **error)
{
    static const char *const own[] = {"op", "data", "series", "categories", "by_rows"};
    static const char *const types[] = {"column", "bar", "line", "area", "pie", "doughnut", NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(own); i++)
        if (json_object_get(arguments, own[i]))
            return fail(error, FAIL_USAGE, "a pivot chart shows its pivot table; leave out %s",
                        own[i]);
    if (!g_strv_contains(types, json_get_text(arguments, "type", *types)))
        return fail(error, FAIL_USAGE,
                    "a pivot chart's type is column, bar, line, area, pie or doughnut");
    return (xml_path(user->table.xml, "rowFields/field") &&
            xml_path(user->table.xml, "dataFields/dataField")) ||
           fail(error, FAIL_USAGE, "a pivot chart needs a pivot table with rows and values");
}

bool pivot_chart_add(const OperationCall *call, const PivotUser *user, const json_t *arguments,
                     GError **error)
{
    if (!check_arguments(user, arguments, error))
        return false;
    g_autoptr(json_t) operation = chart_operation(user, arguments);
    if (!set_percentages_apart(user, arguments, json_object_get(operation, "series"), error) ||
        !operation_apply(call->book, call->root, operation, call->effect, error))
        return false;
    Sheet *sheet = book_find_sheet(call->book, json_get_text(operation, "sheet", ""));
    g_autoptr(GArray) drawings = drawings_read(sheet ? sheet : user->sheet);
    const char *part =
        drawings->len ? g_array_index(drawings, Drawing, drawings->len - 1).part : NULL;
    XmlNode *chart = part ? package_xml(call->book->package, part, NULL) : NULL;
    if (!xml_child(chart, "chart"))
        return fail(error, FAIL_USAGE, "the chart's sheet must be given by its name");
    int number = CLAMP(xml_get_int(user->table.xml, "chartFormat", 0), 0, MAX_ROWS);
    xml_set_int(user->table.xml, "chartFormat", number + 1);
    g_autoptr(GString) source = g_string_new(NULL);
    xml_printf(source,
               "<pivotSource><name>[Book1.xlsx]%s!%s</name><fmtId val=\"%d\"/></pivotSource>",
               user->sheet->name, user->table.name, number);
    xml_insert(chart, xml_child(chart, "chart"), source->str);
    if (!point_chart(user, part, error))
        return false;
    keep_looks(user, chart, number);
    return true;
}
