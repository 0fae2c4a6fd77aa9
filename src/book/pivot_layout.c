#include "book/pivot_layout.h"

#include "base/text.h"
#include "base/value/date.h"
#include "base/value/number.h"
#include "book/style_table.h"

#include <math.h>

/* A cache counts days from 1899-12-30, so it differs from cells before this day, 1900-03-01. */
#define FIRST_COMMON_DAY 61

GArray *pivot_axis_fields(const XmlNode *table, Axis axis)
{
    GArray *fields = g_array_new(false, false, sizeof(int));
    XML_EACH (field, xml_child(table, axis == AXIS_ROWS ? "rowFields" : "colFields"), "field") {
        int index = xml_get_int(field, "x", 0);
        g_array_append_val(fields, index);
    }
    return fields;
}

static PivotLineKind kind_of(const XmlNode *line)
{
    const char *type = xml_get(line, "t", "data");
    if (g_str_equal(type, "data"))
        return PIVOT_ITEM;
    if (g_str_equal(type, "grand"))
        return PIVOT_GRAND_TOTAL;
    return g_str_equal(type, "blank") ? PIVOT_GAP : PIVOT_SUBTOTAL;
}

GArray *pivot_lines(const XmlNode *table, Axis axis)
{
    GArray *lines = g_array_new(false, false, sizeof(PivotLine));
    int levels =
        xml_count(xml_child(table, axis == AXIS_ROWS ? "rowFields" : "colFields"), "field");
    levels = MIN(levels, MAX_PIVOT_LEVELS);
    PivotLine line = {0};
    XML_EACH (node, xml_child(table, axis == AXIS_ROWS ? "rowItems" : "colItems"), "i") {
        line.kind = kind_of(node);
        line.value_field = xml_get_int(node, "i", 0);
        line.depth = line.repeated = CLAMP(xml_get_int(node, "r", 0), 0, levels);
        XML_EACH (item, node, "x")
            if (line.depth < levels)
                line.path[line.depth++] = xml_get_int(item, "v", 0);
        if (line.kind == PIVOT_GRAND_TOTAL)
            line.depth = line.repeated = 0;
        g_array_append_val(lines, line);
    }
    return lines;
}

Range pivot_body(const PivotTable *pivot)
{
    Range body = pivot->range;
    body.top += CLAMP(xml_get_int(pivot->location, "firstDataRow", 0), 0, range_height(body));
    body.left += CLAMP(xml_get_int(pivot->location, "firstDataCol", 0), 0, range_width(body));
    return body;
}

Range pivot_filter_cells(const PivotTable *pivot, int index)
{
    enum { FILTER_PITCH = 3 }; /* A name, a choice and a gap. */
    int count = xml_count(xml_child(pivot->xml, "pageFields"), "pageField");
    int rows = CLAMP(xml_get_int(pivot->location, "rowPageCount", count), 1, MAX_ROWS);
    int columns = CLAMP(xml_get_int(pivot->location, "colPageCount", 1), 1, MAX_COLUMNS);
    bool runs_across = xml_get_flag(pivot->xml, "pageOverThenDown", false);
    int row = pivot->range.top - 1 - rows + (runs_across ? index / columns : index % rows);
    int column = pivot->range.left + FILTER_PITCH * (runs_across ? index % columns : index / rows);
    if (row < 1 || row >= pivot->range.top || column >= MAX_COLUMNS)
        return (Range){0};
    return (Range){.top = row, .left = column, .bottom = row, .right = column + 1};
}

Range pivot_whole_range(const PivotTable *pivot)
{
    int filters = xml_count(xml_child(pivot->xml, "pageFields"), "pageField");
    return filters ? range_union(pivot->range, pivot_filter_cells(pivot, 0)) : pivot->range;
}

/* Fields and items */

XmlNode *pivot_cache_xml(Book *book, const PivotTable *pivot)
{
    return pivot->cache_part ? package_xml(book->package, pivot->cache_part, NULL) : NULL;
}

XmlNode *pivot_cache_field(const XmlNode *cache, int index)
{
    return xml_child_at(xml_child(cache, "cacheFields"), index);
}

XmlNode *pivot_table_field(const XmlNode *table, int index)
{
    return xml_child_at(xml_child(table, "pivotFields"), index);
}

int pivot_field_named(const XmlNode *cache, const char *name)
{
    int index = 0;
    XML_EACH (field, xml_child(cache, "cacheFields"), "cacheField") {
        g_autofree char *own = xstring_decode(xml_get(field, "name", ""));
        if (text_equal_nocase(own, name))
            return index;
        index++;
    }
    return -1;
}

XmlNode *pivot_shown_items(const XmlNode *cache_field)
{
    XmlNode *groups = xml_path(cache_field, "fieldGroup/groupItems");
    return groups ? groups : xml_child(cache_field, "sharedItems");
}

static GDateTime *day_zero(void)
{
    return g_date_time_new_utc(1899, 12, 30, 0, 0, 0);
}

bool pivot_date_parse(Book *book, const char *text, double *serial)
{
    if (date_parse_iso(text, book->date1904, serial) &&
        (book->date1904 || *serial >= FIRST_COMMON_DAY))
        return true;
    g_autoptr(GTimeZone) zone = g_time_zone_new_utc();
    g_autoptr(GDateTime) moment = g_date_time_new_from_iso8601(text, zone), zero = day_zero();
    if (moment)
        *serial = (double)g_date_time_difference(moment, zero) / (double)G_TIME_SPAN_DAY;
    return moment != NULL;
}

void pivot_date_write(char *out, Book *book, double serial)
{
    if ((book->date1904 || serial >= FIRST_COMMON_DAY) &&
        date_write_iso(out, serial, ISO_DATE_TIME, book->date1904))
        return;
    double seconds = round(CLAMP(serial, 0, FIRST_COMMON_DAY) * SECONDS_PER_DAY);
    g_autoptr(GDateTime) zero = day_zero(), moment = g_date_time_add_seconds(zero, seconds);
    g_autofree char *text = g_date_time_format(moment, "%Y-%m-%dT%H:%M:%S");
    g_strlcpy(out, text, DATE_ISO_SIZE);
}

Value pivot_item_read(Book *book, const XmlNode *item, Arena *arena)
{
    const char *text = xml_get(item, "v", "");
    double number;
    switch (*item->name) {
    case 'n':
        return number_parse(text, strlen(text), &number) ? value_number(number) : value_empty();
    case 'd':
        if (!pivot_date_parse(book, text, &number))
            return value_empty();
        return value_number(round(number * SECONDS_PER_DAY) / SECONDS_PER_DAY);
    case 'b':
        return value_boolean(xml_get_flag(item, "v", false));
    case 'e':
        return value_error(MAX(cell_error_parse(text, strlen(text)), ERR_NULL));
    case 's': {
        g_autofree char *decoded = xstring_decode(text);
        return value_text(arena_strdup(arena, decoded));
    }
    default:
        return value_empty();
    }
}

void pivot_item_write(GString *out, Book *book, Value value, bool is_date)
{
    char text[MAX(DATE_ISO_SIZE, NUMBER_TEXT_SIZE)];
    switch (value.kind) {
    case VALUE_EMPTY:
        g_string_append(out, "<m/>");
        return;
    case VALUE_NUMBER:
        if (is_date)
            pivot_date_write(text, book, value.number);
        else
            number_write(text, value.number);
        g_string_append(out, is_date ? "<d v=\"" : "<n v=\"");
        g_string_append(out, text);
        break;
    case VALUE_TEXT: {
        g_autofree char *encoded = xstring_encode(value.text);
        g_string_append(out, "<s v=\"");
        xml_escape(out, encoded);
        break;
    }
    case VALUE_BOOLEAN:
        g_string_append(out, value.boolean ? "<b v=\"1" : "<b v=\"0");
        break;
    case VALUE_ERROR:
        g_string_append(out, "<e v=\"");
        g_string_append(out, cell_error_name(value.error));
        break;
    }
    g_string_append(out, "\"/>");
}

char *pivot_item_text(Book *book, Value value, const char *format)
{
    if (value.kind != VALUE_NUMBER)
        return value.kind == VALUE_EMPTY ? g_strdup("(blank)") : value_to_string(value);
    g_autoptr(Format) compiled = format_new(format);
    GString *text = g_string_new(NULL);
    if (!format_append(text, compiled, value, book->date1904))
        value_append(text, value);
    return g_strstrip(g_string_free(text, false));
}

/* Number formats */

const char *pivot_format_code(Book *book, const XmlNode *node)
{
    int id = xml_get_int(node, "numFmtId", 0);
    const char *code = g_hash_table_lookup(style_table(book)->format_codes, GINT_TO_POINTER(id));
    if (!code)
        code = format_builtin_code(id);
    return code ? code : "General";
}

int pivot_format_id(Book *book, const char *code, GError **error)
{
    int style = book_style_with_format(book, 0, code, error);
    if (style < 0)
        return -1;
    return xml_get_int(style_table_entry(style_table(book), LIST_CELL_FORMATS, style), "numFmtId",
                       0);
}

/* In words */

static void append_name(GString *out, const char *encoded)
{
    g_autofree char *name = xstring_decode(encoded);
    g_autofree char *line = text_excerpt(name, 60);
    g_string_append(out, line);
}

/* `attribute` numbers the field of each entry of the list. */
static void describe_fields(GString *out, const char *word, const XmlNode *list,
                            const char *attribute, const XmlNode *cache)
{
    bool is_first = true;
    XML_EACH (entry, list, NULL) {
        const XmlNode *field = pivot_cache_field(cache, xml_get_int(entry, attribute, -1));
        if (!field)
            continue;
        if (is_first)
            g_string_append_printf(out, "; %s", word);
        g_string_append(out, is_first ? " " : ", ");
        append_name(out, xml_get(entry, "name", xml_get(field, "name", "")));
        const char *period = xml_get(xml_path(field, "fieldGroup/rangePr"), "groupBy", NULL);
        if (period && xml_get_flag(field, "databaseField", true))
            g_string_append_printf(out, " by %s", period);
        is_first = false;
    }
}

static void append_item(GString *out, Book *book, const XmlNode *cached, const XmlNode *item)
{
    const XmlNode *shared = xml_child_at(pivot_shown_items(cached), xml_get_int(item, "x", -1));
    if (!shared)
        return;
    Arena arena = {0};
    g_autofree char *text = pivot_item_text(book, pivot_item_read(book, shared, &arena),
                                            pivot_format_code(book, cached));
    g_autofree char *line = text_excerpt(text, 30);
    g_string_append(out, line);
    arena_clear(&arena);
}

/* By its ticks or a slicer's; or by `choice`, a filter's one item, unless that is NULL. */
static void describe_ticks(GString *out, Book *book, const XmlNode *cached, const XmlNode *items,
                           const XmlNode *choice)
{
    enum { MOST_NAMED = 5 };
    bool hides = choice != NULL;
    XML_EACH (item, items, "item")
        hides |= xml_get_flag(item, "h", false);
    if (!hides)
        return;
    g_string_append(out, "; ");
    append_name(out, xml_get(cached, "name", ""));
    int shown = 0;
    XML_EACH (item, items, "item") {
        bool is_shown = choice ? item == choice : !xml_get_flag(item, "h", false);
        if (!is_shown || !xml_get(item, "x", NULL) || ++shown > MOST_NAMED)
            continue;
        g_string_append(out, shown == 1 ? " only " : ", ");
        append_item(out, book, cached, item);
    }
    if (shown > MOST_NAMED)
        g_string_append_printf(out, " and %d more", shown - MOST_NAMED);
}

/* Without these, a reader would take its totals for those of all the data. */
static void describe_limits(GString *out, Book *book, const XmlNode *table, const XmlNode *cache)
{
    const XmlNode *cached = xml_path(cache, "cacheFields/cacheField");
    int index = 0;
    XML_EACH (field, xml_child(table, "pivotFields"), "pivotField") {
        if (!cached)
            return;
        const XmlNode *items = xml_child(field, "items"), *choice = NULL;
        XML_EACH (page, xml_child(table, "pageFields"), "pageField")
            if (xml_get_int(page, "fld", -1) == index)
                choice = xml_child_at(items, xml_get_int(page, "item", -1));
        describe_ticks(out, book, cached, items, choice);
        XML_EACH (filter, xml_child(table, "filters"), "filter") {
            if (xml_get_int(filter, "fld", -1) != index)
                continue;
            const XmlNode *rank = xml_find(filter, NULL, "top10");
            g_string_append(out, "; ");
            append_name(out, xml_get(cached, "name", ""));
            if (rank && xml_is(filter, "type", "count"))
                g_string_append_printf(out, " only the %s %d",
                                       xml_get_flag(rank, "top", true) ? "top" : "bottom",
                                       xml_get_int(rank, "val", 0));
            else
                g_string_append(out, " is filtered");
        }
        cached = xml_next(cached, "cacheField");
        index++;
    }
}

char *pivot_describe(Book *book, const PivotTable *pivot)
{
    const XmlNode *cache = pivot_cache_xml(book, pivot);
    GString *out = g_string_new("of");
    g_autoptr(GPtrArray) sources = pivot_cache_sources(cache);
    EACH (const XmlNode, source, sources) {
        g_string_append_c(out, ' ');
        append_name(out, xml_get(source, "name", xml_get(source, "sheet", "")));
        if (!xml_get(source, "name", NULL))
            g_string_append_printf(out, "!%.30s", xml_get(source, "ref", ""));
    }
    if (!sources->len)
        g_string_append(out, " data outside this workbook");
    describe_fields(out, "rows", xml_child(pivot->xml, "rowFields"), "x", cache);
    describe_fields(out, "columns", xml_child(pivot->xml, "colFields"), "x", cache);
    describe_fields(out, "filters", xml_child(pivot->xml, "pageFields"), "fld", cache);
    describe_fields(out, "values", xml_child(pivot->xml, "dataFields"), "fld", cache);
    describe_limits(out, book, pivot->xml, cache);
    return g_string_free(out, false);
}
