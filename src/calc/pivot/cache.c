#include "calc/pivot/cache.h"

#include "base/cancel.h"
#include "base/value/date.h"
#include "book/slicer.h"
#include "book/style.h"
#include "book/walk.h"
#include "calc/pivot/source.h"

#include <math.h>

GArray *pivot_cache_users(Book *book, const char *part)
{
    GArray *users = g_array_new(false, false, sizeof(PivotUser));
    EACH_SHEET (sheet, book) {
        g_autoptr(GArray) pivots = sheet_pivots(sheet);
        EACH_ITEM (const PivotTable, pivot, pivots)
            if (g_strcmp0(pivot->cache_part, part) == 0)
                g_array_append_vals(users, &(PivotUser){.sheet = sheet, .table = *pivot}, 1);
    }
    return users;
}

void pivot_cache_free(PivotCache *cache)
{
    for (PivotField *field = cache->fields; field < cache->fields + cache->field_count; field++) {
        if (field->items.keys != field->shared.keys)
            key_set_free(field->items.keys);
        key_set_free(field->shared.keys);
        g_clear_pointer(&field->old_items, g_array_unref);
    }
    g_array_unref(cache->users);
    g_ptr_array_unref(cache->slicers);
    arena_clear(&cache->arena);
    g_free(cache);
}

/* The source's values */

static Range records_of(Area source, int column)
{
    return (Range){.top = source.range.top + 1,
                   .left = column,
                   .bottom = source.range.bottom,
                   .right = column};
}

/* A date that was added without its format must not turn the whole column into numbers. */
const char *pivot_column_date_format(Area source, int column)
{
    Book *book = source.sheet->book;
    const char *format = NULL;
    int dates = 0, others = 0;
    EACH_CELL_IN (cell, at, source.sheet, records_of(source, column)) {
        if (cell->kind != VALUE_NUMBER)
            continue;
        if (!date_is_valid(cell->number, book->date1904))
            return NULL;
        const Style *style = book_style(book, (int)cell->style);
        if (!format_kind_is_temporal(style->format_kind)) {
            others++;
            continue;
        }
        dates++;
        format = format ? format : style->format;
    }
    return dates >= others ? format : NULL;
}

/* A cache keeps dates to the second, and knows only the errors of Excel 2007. */
static Value as_cached(Value value, bool is_date)
{
    if (value.kind == VALUE_NUMBER && is_date)
        return value_number(round(value.number * SECONDS_PER_DAY) / SECONDS_PER_DAY);
    if (value.kind == VALUE_ERROR)
        return value_error(value.error <= ERR_NA ? value.error : ERR_VALUE);
    return value;
}

static void read_column(PivotCache *cache, PivotField *field, int column)
{
    Area source = cache->source;
    field->format = pivot_column_date_format(source, column);
    field->is_date = field->format != NULL;
    Value *values = ARENA_NEW(&cache->arena, Value, cache->record_count);
    EACH_CELL_IN (cell, at, source.sheet, records_of(source, column)) {
        values[at.row - source.range.top - 1] = as_cached(cell_value(cell), field->is_date);
        if (!field->format && cell->kind == VALUE_NUMBER)
            field->format = book_style(cache->book, (int)cell->style)->format;
    }
    field->values = values;
}

static void list_values(PivotCache *cache, PivotField *field)
{
    PivotKeys *shared = &field->shared;
    shared->keys = key_set_new();
    shared->of_record = ARENA_NEW(&cache->arena, int, cache->record_count);
    for (int record = 0; record < cache->record_count; record++)
        shared->of_record[record] = key_set_add(shared->keys, field->values[record]);
}

bool pivot_field_extremes(const PivotCache *cache, const PivotField *field, double *least,
                          double *most)
{
    *least = INFINITY;
    *most = -INFINITY;
    for (const Value *value = field->values; value < field->values + cache->record_count; value++)
        if (value->kind == VALUE_NUMBER) {
            *least = MIN(*least, value->number);
            *most = MAX(*most, value->number);
        }
    return *least <= *most;
}

/* The definition */

/* For each field, whether a pivot table, a slicer or a group points at its items. */
static bool *find_listed(PivotCache *cache)
{
    bool *listed = ARENA_NEW(&cache->arena, bool, cache->field_count);
    EACH_ITEM (const PivotUser, user, cache->users) {
        int index = 0;
        XML_EACH (field, xml_child(user->table.xml, "pivotFields"), "pivotField") {
            if (index < cache->field_count)
                listed[index] |= xml_child(field, "items") || xml_get(field, "axis", NULL);
            index++;
        }
    }
    EACH (const XmlNode, slicer, cache->slicers)
        if (slicer_field(slicer, cache->xml) >= 0)
            listed[slicer_field(slicer, cache->xml)] = true;
    for (int i = 0; i < cache->field_count; i++) {
        const XmlNode *field = cache->fields[i].xml;
        listed[i] |= xml_child(xml_child(field, "sharedItems"), NULL) != NULL;
        int base = xml_get_int(xml_child(field, "fieldGroup"), "base", -1);
        if (base >= 0 && base < cache->field_count)
            listed[base] = true;
    }
    return listed;
}

static void read_definition(PivotCache *cache)
{
    const XmlNode *list = xml_child(cache->xml, "cacheFields");
    cache->field_count = xml_count(list, "cacheField");
    PivotField *field = cache->fields = ARENA_NEW(&cache->arena, PivotField, cache->field_count);
    XML_EACH (node, list, "cacheField") {
        g_autofree char *name = xstring_decode(xml_get(node, "name", ""));
        *field = (PivotField){.xml = node,
                              .name = arena_strdup(&cache->arena, name),
                              .formula = xml_get(node, "formula", NULL),
                              .old_items = g_array_new(false, false, sizeof(Value))};
        field->is_stored = !field->formula && xml_get_flag(node, "databaseField", true);
        XML_EACH (item, pivot_shown_items(node), NULL) {
            Value value = pivot_item_read(cache->book, item, &cache->arena);
            g_array_append_val(field->old_items, value);
        }
        field->renumbered = ARENA_NEW(&cache->arena, int, field->old_items->len);
        field++;
    }
}

static bool read_items(PivotCache *cache, PivotField *field, bool is_listed, GError **error)
{
    if (field->is_stored && is_listed)
        list_values(cache, field);
    field->items = field->shared;
    bool is_grouped =
        xml_path(field->xml, "fieldGroup/rangePr") || xml_path(field->xml, "fieldGroup/discretePr");
    if (is_grouped)
        return pivot_field_group(cache, field, error);
    for (guint i = 0; i < field->old_items->len; i++) {
        Value old = g_array_index(field->old_items, Value, i);
        field->renumbered[i] = field->items.keys ? key_set_find(field->items.keys, old) : -1;
    }
    return true;
}

static bool read_fields(PivotCache *cache, GError **error)
{
    int stored = 0;
    for (int i = 0; i < cache->field_count; i++)
        stored += cache->fields[i].is_stored;
    if (stored != range_width(cache->source.range))
        return fail(error, FAIL_REFUSED,
                    "its fields are not its source's columns, as when a header is empty or a "
                    "column that it names was deleted");
    if ((size_t)stored * (size_t)cache->record_count > MAX_SOURCE_CELLS)
        return fail(error, FAIL_LIMIT, "its source has more than %zu cells", MAX_SOURCE_CELLS);
    const bool *listed = find_listed(cache);
    int column = cache->source.range.left;
    for (int i = 0; i < cache->field_count; i++) {
        if (cache->fields[i].is_stored)
            read_column(cache, &cache->fields[i], column++);
        if (!keep_going(error) || !read_items(cache, &cache->fields[i], listed[i], error))
            return false;
    }
    return true;
}

PivotCache *pivot_cache_read(Book *book, const char *part, GError **error)
{
    XmlNode *xml = package_xml(book->package, part, error);
    Area source;
    if (!xml || !pivot_source_load(book, part, &source, error))
        return NULL;
    if (xml_path(xml, "calculatedItems/calculatedItem"))
        return fail_null(error, FAIL_REFUSED, "it has calculated items");
    g_autoptr(PivotCache) cache = g_new(PivotCache, 1);
    *cache = (PivotCache){.book = book,
                          .part = part,
                          .xml = xml,
                          .source = source,
                          .record_count = MAX(range_height(source.range) - 1, 1),
                          .users = pivot_cache_users(book, part),
                          .slicers = slicers_of_cache(book, xml)};
    read_definition(cache);
    return read_fields(cache, error) ? g_steal_pointer(&cache) : NULL;
}
