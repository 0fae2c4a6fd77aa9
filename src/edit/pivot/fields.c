/* A cache's fields follow its source's columns. As in Excel, a deleted one leaves its tables. */
#include "edit/pivot/private.h"

#include "book/nodes.h"
#include "book/slicer.h"
#include "calc/pivot/source.h"

typedef struct {
    Book *book;
    const char *part;
    XmlNode *cache;
    GPtrArray *fields;  /* <cacheField>, as they were. */
    GPtrArray *headers; /* Text. */
    int *places;        /* For each old field, its new index, or -1. */
    GArray *order;      /* int: for each new index, the old one, or -1 for a new column. */
} FieldMatch;

XmlNode *pivot_field_add(XmlNode *table, XmlNode *before)
{
    XmlNode *field = xml_insert(xml_child(table, "pivotFields"), before, "<pivotField/>");
    if (!field)
        return NULL;
    if (!xml_get_flag(table, "compact", true))
        xml_set(field, "compact", "0");
    if (!xml_get_flag(table, "outline", false))
        xml_set(field, "outline", "0");
    xml_set(field, "showAll", "0");
    recount(field->parent);
    return field;
}

void pivot_field_list_items(XmlNode *pivot_field)
{
    if (!pivot_field || xml_child(pivot_field, "items"))
        return;
    xml_insert(pivot_field, pivot_field->first,
               xml_get_flag(pivot_field, "defaultSubtotal", true)
                   ? "<items count=\"1\"><item t=\"default\"/></items>"
                   : "<items count=\"0\"/>");
}

void pivot_area_remove(XmlNode *node)
{
    static const char *const owners[] = {"format", "chartFormat", "conditionalFormat", NULL};
    for (; node && node->parent; node = node->parent) {
        if (g_str_equal(node->name, "autoSortScope")) {
            xml_remove(node);
            return;
        }
        if (g_strv_contains(owners, node->name)) {
            remove_listed(node);
            return;
        }
    }
}

/* Which field is which column */

static bool is_stored(const XmlNode *field)
{
    return xml_get_flag(field, "databaseField", true) && !xml_get(field, "formula", NULL);
}

static char *name_of(const XmlNode *field)
{
    return xstring_decode(xml_get(field, "name", ""));
}

static void match_by_name(FieldMatch *match)
{
    g_autoptr(KeySet) headers = key_set_new();
    EACH (const char, header, match->headers) {
        key_set_add(headers, value_text(header));
        g_array_append_vals(match->order, &(int){-1}, 1);
    }
    for (int old = 0; old < (int)match->fields->len; old++) {
        g_autofree char *name = name_of(match->fields->pdata[old]);
        int column =
            is_stored(match->fields->pdata[old]) ? key_set_find(headers, value_text(name)) : -1;
        if (column >= 0 && g_array_index(match->order, int, column) >= 0)
            column = -1;
        match->places[old] = column;
        if (column >= 0)
            g_array_index(match->order, int, column) = old;
    }
}

/* A new header in an old one's place. A date's or a number's is spelled by the user's locale. */
static void match_by_place(FieldMatch *match, Area source)
{
    guint stored = 0;
    EACH (const XmlNode, field, match->fields)
        stored += is_stored(field);
    for (int i = 0; stored == match->headers->len && i < (int)stored; i++) {
        g_autofree char *name = name_of(match->fields->pdata[i]);
        if (match->places[i] >= 0 || g_array_index(match->order, int, i) >= 0 ||
            !is_stored(match->fields->pdata[i]) || pivot_field_was_removed(name))
            continue;
        match->places[i] = g_array_index(match->order, int, i) = i;
        Address header = {source.range.top, source.range.left + i};
        if (sheet_value(source.sheet, header).kind == VALUE_TEXT)
            pivot_field_rename(match->book, match->part, i, match->headers->pdata[i]);
    }
}

/* Groups and calculated fields come after the columns, and groups go with their base. */
static void place_derived(FieldMatch *match)
{
    for (int old = 0; old < (int)match->fields->len; old++) {
        const XmlNode *field = match->fields->pdata[old];
        int base = xml_get_int(xml_child(field, "fieldGroup"), "base", -1);
        if (is_stored(field) || (base >= 0 && base < old && match->places[base] < 0))
            continue;
        match->places[old] = (int)match->order->len;
        g_array_append_val(match->order, old);
    }
}

static bool misses_column(const FieldMatch *match)
{
    for (guint old = 0; old < match->fields->len; old++)
        if (match->places[old] < 0 && is_stored(match->fields->pdata[old]))
            return true;
    return false;
}

static bool is_unchanged(const FieldMatch *match)
{
    for (int old = 0; old < (int)match->fields->len; old++)
        if (match->places[old] != old)
            return false;
    return match->order->len == match->fields->len;
}

static GPtrArray *slicers_without_field(const FieldMatch *match)
{
    GPtrArray *lost = g_ptr_array_new();
    g_autoptr(GPtrArray) slicers = slicers_of_cache(match->book, match->cache);
    EACH (XmlNode, slicer, slicers) {
        int field = slicer_field(slicer, match->cache);
        if (field >= 0 && match->places[field] < 0)
            g_ptr_array_add(lost, slicer);
    }
    return lost;
}

/* A timeline or a calculated field without its column is left for Excel to settle. */
static bool loses_needed_field(const FieldMatch *match)
{
    g_autoptr(GPtrArray) slicers = slicers_without_field(match);
    EACH (const XmlNode, slicer, slicers)
        if (!xml_child(slicer, "data"))
            return true;
    for (guint old = 0; old < match->fields->len; old++) {
        const char *name = xml_get(match->fields->pdata[old], "name", "");
        if (match->places[old] < 0)
            EACH (const XmlNode, field, match->fields) {
                const char *formula = xml_get(field, "formula", "");
                g_autofree char *without = pivot_formula_renamed(formula, name, "");
                if (!g_str_equal(without, formula))
                    return true;
            }
    }
    return false;
}

/* Renumbering */

/* False when the attribute names a field that is gone. */
static bool renumber(const FieldMatch *match, XmlNode *node, const char *attribute)
{
    double old = xml_get_number(node, attribute, -1);
    if (old < 0 || old >= match->fields->len)
        return true;
    int place = match->places[(int)old];
    if (place >= 0)
        xml_set_int(node, attribute, place);
    return place >= 0;
}

/* Tells whether any went. */
static bool renumber_list(const FieldMatch *match, XmlNode *table, const char *list,
                          const char *attribute)
{
    bool lost = false;
    XML_EACH (entry, xml_child(table, list), NULL) {
        if (!renumber(match, entry, "baseField"))
            xml_set_int(entry, "baseField", 0);
        if (renumber(match, entry, attribute))
            continue;
        remove_listed(entry);
        lost = true;
    }
    return lost;
}

/* `survivors` has the new index of each old value field, or -1. */
static void renumber_values(XmlNode *table, const GArray *survivors)
{
    g_autoptr(GPtrArray) nodes = nodes_below(table, NULL);
    bool needs_place = xml_count(xml_child(table, "dataFields"), "dataField") > 1;
    EACH (XmlNode, node, nodes) {
        bool is_filter = xml_get(node, "iMeasureFld", NULL) != NULL;
        bool is_reference =
            g_str_equal(node->name, "x") && xml_is(node->parent, "field", VALUES_REFERENCE);
        if (!needs_place && g_str_equal(node->name, "field") && xml_is(node, "x", "-2"))
            remove_listed(node);
        if (!is_filter && !is_reference)
            continue;
        const char *attribute = is_filter ? "iMeasureFld" : "v";
        guint old = (guint)xml_get_int(node, attribute, 0);
        int index = old < survivors->len ? g_array_index(survivors, int, old) : -1;
        if (index >= 0)
            xml_set_int(node, attribute, index);
        else if (is_filter)
            remove_listed(node);
        else
            pivot_area_remove(node);
    }
}

static bool follow_values(const FieldMatch *match, XmlNode *table)
{
    g_autoptr(GArray) survivors = g_array_new(false, false, sizeof(int));
    int count = 0;
    XML_EACH (values, xml_child(table, "dataFields"), "dataField") {
        guint old = (guint)xml_get_int(values, "fld", -1);
        int index = old < match->fields->len && match->places[old] < 0 ? -1 : count++;
        g_array_append_val(survivors, index);
    }
    bool lost = renumber_list(match, table, "dataFields", "fld");
    if (lost)
        renumber_values(table, survivors);
    return lost;
}

static void follow_filters_above(const FieldMatch *match, const PivotUser *user)
{
    g_autoptr(GArray) places = g_array_new(false, false, sizeof(Range));
    for (int i = 0; i < xml_count(xml_child(user->table.xml, "pageFields"), "pageField"); i++) {
        Range cells = pivot_filter_cells(&user->table, i);
        g_array_append_val(places, cells);
    }
    if (!renumber_list(match, user->table.xml, "pageFields", "fld") ||
        !sheet_load(user->sheet, NULL))
        return;
    EACH_ITEM (const Range, cells, places)
        if (!range_is_empty(*cells))
            sheet_erase(user->sheet, *cells);
    int count = xml_count(xml_child(user->table.xml, "pageFields"), "pageField");
    xml_set_int(user->table.location, "rowPageCount", count);
    xml_set_int(user->table.location, "colPageCount", MIN(count, 1));
}

static void align_table(const FieldMatch *match, const PivotUser *user)
{
    XmlNode *table = user->table.xml, *list = xml_child(table, "pivotFields");
    g_autoptr(GPtrArray) old_fields = g_ptr_array_new();
    XML_EACH (field, list, "pivotField")
        g_ptr_array_add(old_fields, field);
    EACH_ITEM (const int, old, match->order)
        if ((guint)*old < old_fields->len)
            xml_insert_copy(list, NULL, old_fields->pdata[*old]);
        else
            pivot_field_add(table, NULL);
    EACH (XmlNode, field, old_fields)
        xml_remove(field);
    if (list)
        recount(list);
    bool reshaped = follow_values(match, table);
    reshaped |= renumber_list(match, table, "rowFields", "x");
    reshaped |= renumber_list(match, table, "colFields", "x");
    renumber_list(match, table, "filters", "fld");
    follow_filters_above(match, user);
    g_autoptr(GPtrArray) nodes = nodes_below(table, NULL);
    EACH (XmlNode, node, nodes)
        if (!renumber(match, node, "field"))
            pivot_area_remove(node);
    if (reshaped) {
        xml_remove(xml_child(table, "rowItems"));
        xml_remove(xml_child(table, "colItems"));
    }
}

static void align_cache(const FieldMatch *match)
{
    XmlNode *list = xml_ensure(match->cache, "cacheFields extLst", "cacheFields");
    for (guint i = 0; i < match->order->len; i++) {
        int old = g_array_index(match->order, int, i);
        g_autofree char *name = old < 0 ? xstring_encode(match->headers->pdata[i]) : NULL;
        XmlNode *field =
            name ? xml_append(list,
                              "<cacheField name=\"%s\" numFmtId=\"0\"><sharedItems/></cacheField>",
                              name)
                 : xml_insert_copy(list, NULL, match->fields->pdata[old]);
        XmlNode *group = xml_child(field, "fieldGroup");
        renumber(match, group, "base");
        if (!renumber(match, group, "par"))
            xml_set(group, "par", NULL);
    }
    EACH (XmlNode, field, match->fields)
        xml_remove(field);
    xml_set_int(list, "count", (int)match->order->len);
}

void pivot_fields_align(Book *book, const char *cache_part)
{
    Area source;
    XmlNode *cache = package_xml(book->package, cache_part, NULL);
    if (!pivot_source_load(book, cache_part, &source, NULL) || xml_child(cache, "calculatedItems"))
        return;
    g_autoptr(GPtrArray) headers = pivot_source_names(source);
    g_autoptr(GPtrArray) typed_headers = pivot_source_headers(source, NULL);
    g_autoptr(GPtrArray) fields = nodes_below(xml_child(cache, "cacheFields"), "cacheField");
    if (!fields->len)
        return;
    g_autofree int *places = g_new0(int, fields->len);
    g_autoptr(GArray) order = g_array_new(false, false, sizeof(int));
    FieldMatch match = {.book = book,
                        .part = cache_part,
                        .cache = cache,
                        .fields = fields,
                        .headers = headers,
                        .places = places,
                        .order = order};
    match_by_name(&match);
    /* A new column may lack its header. An old one that lost it must not pass for deleted. */
    if (!typed_headers && misses_column(&match))
        return;
    match_by_place(&match, source);
    place_derived(&match);
    if (is_unchanged(&match) || loses_needed_field(&match))
        return;
    g_autoptr(GPtrArray) slicers = slicers_without_field(&match);
    EACH (const XmlNode, slicer, slicers)
        slicer_remove(book, slicer);
    g_autoptr(GArray) users = pivot_cache_users(book, cache_part);
    EACH_ITEM (const PivotUser, user, users)
        align_table(&match, user);
    align_cache(&match);
    /* They no longer fit the fields. A refresh writes them anew. */
    pivot_cache_drop_records(book, cache_part);
}
