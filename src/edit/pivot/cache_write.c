/* Writing a refreshed cache: its fields' items, and its records. */
#include "edit/pivot/private.h"

#include "base/text.h"
#include "base/value/date.h"
#include "base/value/number.h"
#include "book/nodes.h"
#include "package/deflate.h"

#include <math.h>

#define LONGEST_PLAIN_TEXT 255
#define RECORDS_TYPE                                                                               \
    "application/vnd.openxmlformats-officedocument.spreadsheetml.pivotCacheRecords+xml"

static void set_date(const PivotCache *cache, XmlNode *node, const char *attribute, double serial)
{
    char text[DATE_ISO_SIZE];
    pivot_date_write(text, cache->book, serial);
    xml_set(node, attribute, text);
}

static void write_keys(const PivotCache *cache, XmlNode *list, const KeySet *keys, bool is_date)
{
    g_autoptr(GString) markup = g_string_new(NULL);
    for (int key = 0; keys && key < key_set_count(keys); key++)
        pivot_item_write(markup, cache->book, key_set_at(keys, key), is_date);
    children_replace(list, markup->str);
    if (!keys)
        xml_set(list, "count", NULL);
}

/* Excel repairs a file in which these do not agree with the values. */
static void declare_contents(const PivotCache *cache, const PivotField *field, XmlNode *list)
{
    bool has[VALUE_ERROR + 1] = {0}, is_whole = true, is_long = false;
    for (const Value *value = field->values; value < field->values + cache->record_count; value++) {
        has[value->kind] = true;
        if (value->kind == VALUE_NUMBER)
            is_whole &= value->number == floor(value->number) && fabs(value->number) <= G_MAXINT32;
        else if (value->kind == VALUE_TEXT && value->length > LONGEST_PLAIN_TEXT)
            is_long |= text_utf16_length(value->text, value->length) > LONGEST_PLAIN_TEXT;
    }
    int kinds = 0;
    for (ValueKind kind = VALUE_NUMBER; kind <= VALUE_ERROR; kind++)
        if (has[kind])
            kinds++;
    bool has_words = has[VALUE_TEXT] || has[VALUE_BOOLEAN] || has[VALUE_ERROR];
    bool has_dates = has[VALUE_NUMBER] && field->is_date;
    bool has_numbers = has[VALUE_NUMBER] && !field->is_date;
    xml_set(list, "containsSemiMixedTypes", has_words || has[VALUE_EMPTY] ? NULL : "0");
    xml_set(list, "containsNonDate", has_words || has_numbers ? NULL : "0");
    xml_set(list, "containsDate", has_dates ? "1" : NULL);
    xml_set(list, "containsString", has_words ? NULL : "0");
    xml_set(list, "containsBlank", has[VALUE_EMPTY] ? "1" : NULL);
    xml_set(list, "containsMixedTypes", kinds > 1 ? "1" : NULL);
    xml_set(list, "containsNumber", has_numbers ? "1" : NULL);
    xml_set(list, "containsInteger", has_numbers && is_whole ? "1" : NULL);
    xml_set(list, "longText", is_long ? "1" : NULL);
}

static void declare_extremes(const PivotCache *cache, const PivotField *field, XmlNode *list)
{
    static const char *const extremes[] = {"minValue", "maxValue", "minDate", "maxDate"};
    for (size_t i = 0; i < G_N_ELEMENTS(extremes); i++)
        xml_set(list, extremes[i], NULL);
    double least, most;
    if (!pivot_field_extremes(cache, field, &least, &most))
        return;
    if (!field->is_date) {
        xml_set_number(list, "minValue", least);
        xml_set_number(list, "maxValue", most);
        return;
    }
    bool ends_with_day = most == floor(most) && date_is_valid(most + 1, cache->book->date1904);
    set_date(cache, list, "minDate", least);
    set_date(cache, list, "maxDate", ends_with_day ? most + 1 : most);
}

static void write_groups(const PivotCache *cache, const PivotField *field)
{
    XmlNode *group = xml_child(field->xml, "fieldGroup");
    if (!field->bounds) {
        g_autoptr(GString) markup = g_string_new(NULL);
        for (int item = 0; item < field->base_count; item++)
            g_string_append_printf(markup, "<x v=\"%d\"/>", field->group_of[item]);
        children_replace(xml_child(group, "discretePr"), markup->str);
    } else if (g_str_equal(xml_get(field->bounds, "groupBy", "range"), "range")) {
        xml_set_number(field->bounds, "startNum", field->start);
        xml_set_number(field->bounds, "endNum", field->end);
    } else {
        set_date(cache, field->bounds, "startDate", field->start);
        set_date(cache, field->bounds, "endDate", field->end);
    }
    write_keys(cache, xml_ensure(group, "rangePr discretePr groupItems", "groupItems"),
               field->items.keys, field->is_date);
}

static void write_field(const PivotCache *cache, const PivotField *field)
{
    if (field->is_stored) {
        XmlNode *list =
            xml_ensure(field->xml, "sharedItems fieldGroup mpMap extLst", "sharedItems");
        declare_contents(cache, field, list);
        declare_extremes(cache, field, list);
        write_keys(cache, list, field->shared.keys, field->is_date);
    }
    if (field->bounds || field->group_of)
        write_groups(cache, field);
}

/* Records */

static void write_record(GString *out, const PivotCache *cache, int record)
{
    g_string_append(out, "<r>");
    for (const PivotField *field = cache->fields; field < cache->fields + cache->field_count;
         field++) {
        if (!field->is_stored)
            continue;
        if (!field->shared.keys) {
            pivot_item_write(out, cache->book, field->values[record], field->is_date);
            continue;
        }
        char digits[NUMBER_TEXT_SIZE];
        char *end = integer_write(digits, (uint64_t)field->shared.of_record[record]);
        g_string_append(out, "<x v=\"");
        g_string_append_len(out, digits, end - digits);
        g_string_append(out, "\"/>");
    }
    g_string_append(out, "</r>");
}

static void write_records(const PivotCache *cache)
{
    Package *package = cache->book->package;
    const char *part = package_related(package, cache->part, "pivotCacheRecords");
    if (!part || !package_has(package, part)) {
        pivot_cache_drop_records(cache->book, cache->part);
        part = package_add_xml(package, "xl/pivotCache/pivotCacheRecords#.xml", RECORDS_TYPE, "");
        package_set_link_id(package, cache->xml,
                            package_link(package, cache->part, "pivotCacheRecords", part, false));
    }
    Deflater *deflater = deflater_new();
    xml_printf(deflater_buffer(deflater),
               "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n"
               "<pivotCacheRecords xmlns=\"%s\" count=\"%d\">",
               pivot_namespace(cache->book), cache->record_count);
    for (int record = 0; record < cache->record_count; record++) {
        write_record(deflater_buffer(deflater), cache, record);
        deflater_pump(deflater);
    }
    g_string_append(deflater_buffer(deflater), "</pivotCacheRecords>");
    package_replace_deflated(package, part, deflater);
    xml_set_int(cache->xml, "recordCount", cache->record_count);
}

void pivot_cache_drop_records(Book *book, const char *cache_part)
{
    g_autoptr(GArray) links = package_links(book->package, cache_part);
    EACH_ITEM (const Link, link, links)
        if (g_str_equal(link->kind, "pivotCacheRecords")) {
            package_unlink(book->package, cache_part, link->id);
            package_release(book->package, link->target);
        }
    XmlNode *cache = package_xml(book->package, cache_part, NULL);
    xml_set(cache, "id", NULL);
    xml_set(cache, "recordCount", NULL);
}

void pivot_cache_write(const PivotCache *cache)
{
    for (int i = 0; i < cache->field_count; i++)
        write_field(cache, &cache->fields[i]);
    xml_set(cache->xml, "invalid", NULL);
    if (xml_get_flag(cache->xml, "saveData", true))
        write_records(cache);
    else
        pivot_cache_drop_records(cache->book, cache->part);
}
