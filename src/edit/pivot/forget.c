/*
 * For a cache that cannot be refreshed here. Pivot tables, slicers and groups all point at a
 * cache's items by position. So an item that is gone keeps its place under a made-up value, until
 * Excel's refresh drops it.
 */
#include "edit/pivot/private.h"

#include "base/value/date.h"
#include "base/value/number.h"
#include "book/leftovers.h"
#include "book/nodes.h"
#include "book/walk.h"
#include "calc/pivot/source.h"

#include <math.h>

typedef struct {
    Book *book;
    const char *part;
    XmlNode *xml;
    GArray *sources;     /* Area */
    GArray *tables;      /* Area: the cells of its pivot tables. */
    bool lost_source;    /* One can no longer be found. */
    GHashTable *present; /* The keys of values that may stay. */
    GHashTable *renamed; /* The made-up text for each text that went, by its key. */
} StaleCache;

/* A cache takes texts that differ only in case for one item, and rounds times to the second. */
static char *key_of(Value value)
{
    if (value.kind == VALUE_TEXT)
        return g_utf8_casefold(value.text, (gssize)value.length);
    return value.kind == VALUE_NUMBER ? value_to_string(value) : NULL;
}

static char *moment_key(double serial)
{
    return g_strdup_printf("\x01%.0f", round(serial * SECONDS_PER_DAY));
}

static void add_present(StaleCache *cache, const GArray *areas, bool with_dates)
{
    EACH_ITEM (const Area, area, areas)
        EACH_CELL_IN (cell, at, area->sheet, area->range) {
            char *key = key_of(cell_value(cell));
            if (key)
                g_hash_table_add(cache->present, key);
            if (with_dates && cell->kind == VALUE_NUMBER)
                g_hash_table_add(cache->present, moment_key(cell->number));
        }
}

/* Finding the cells */

static bool find_tables(StaleCache *cache, GError **error)
{
    g_autoptr(GArray) users = pivot_cache_users(cache->book, cache->part);
    EACH_ITEM (const PivotUser, user, users) {
        if (!sheet_load(user->sheet, error))
            return false;
        Area area = {.sheet = user->sheet, .range = pivot_whole_range(&user->table)};
        g_array_append_val(cache->tables, area);
    }
    return true;
}

static bool source_lost_content(const StaleCache *cache)
{
    EACH_ITEM (const Area, area, cache->sources) {
        /* Once cells have moved, the source may have shrunk away from what it lost. */
        Range reach = cache->book->structure_revision ? WHOLE_SHEET : area->range;
        if (range_overlaps(area->sheet->lost, reach))
            return true;
    }
    return false;
}

/* Items */

/* NULL for what says nothing of the data: a blank, a boolean or an error. */
static char *item_key(const StaleCache *cache, const char *kind, const char *text)
{
    double number;
    g_autofree char *decoded = xstring_decode(text);
    if (g_str_equal(kind, "s") && *decoded)
        return key_of(value_text(decoded));
    if (g_str_equal(kind, "n") && number_parse(text, strlen(text), &number))
        return key_of(value_number(number));
    if (g_str_equal(kind, "d") && date_parse_iso(text, cache->book->date1904, &number))
        return moment_key(number);
    return NULL;
}

/* Of the item's own kind, which the field declares, and unlike any that the field has. */
static char *made_up_value(const StaleCache *cache, const char *kind, GHashTable *taken, int *count)
{
    enum { FIRST_SERIAL = 100 }; /* Past the leap day that 1900 did not have. */
    for (;;) {
        ++*count;
        char date[DATE_ISO_SIZE] = "";
        date_write_iso(date, FIRST_SERIAL + *count, ISO_DATE_TIME, cache->book->date1904);
        g_autofree char *text = *kind == 's'   ? g_strdup_printf("(removed %d)", *count)
                                : *kind == 'd' ? g_strdup(date)
                                               : g_strdup_printf("%d", *count);
        g_autofree char *key = item_key(cache, kind, text);
        if (!key || !g_hash_table_contains(taken, key))
            return g_steal_pointer(&text);
    }
}

static void forget_items(StaleCache *cache, XmlNode *items)
{
    static const char *const extremes[] = {"minValue", "maxValue", "minDate", "maxDate"};
    for (size_t i = 0; i < G_N_ELEMENTS(extremes); i++)
        xml_set(items, extremes[i], NULL);
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    XML_EACH (item, items, NULL) {
        char *key = item_key(cache, item->name, xml_get(item, "v", ""));
        if (key)
            g_hash_table_add(taken, key);
    }
    int count = 0;
    XML_EACH (item, items, NULL) {
        g_autofree char *key = item_key(cache, item->name, xml_get(item, "v", ""));
        if (!key || g_hash_table_contains(cache->present, key))
            continue;
        g_autofree char *made_up = made_up_value(cache, item->name, taken, &count);
        xml_set(item, "v", made_up);
        xml_set(item, "u", "1");
        if (*item->name == 's')
            g_hash_table_insert(cache->renamed, g_steal_pointer(&key), g_steal_pointer(&made_up));
    }
}

/* Groups of numbers and dates */

/* Takes the label. */
static void rename_group(StaleCache *cache, XmlNode *item, char *label)
{
    char *key = item_key(cache, "s", xml_get(item, "v", ""));
    if (key && !g_hash_table_contains(cache->present, key)) {
        g_hash_table_insert(cache->renamed, key, label);
        return;
    }
    g_free(key);
    g_free(label);
}

/* The bound moves out to the edge of its year, which leaves the groups as they are. */
static void forget_date_bound(StaleCache *cache, XmlNode *bounds, bool is_end)
{
    const char *attribute = is_end ? "endDate" : "startDate";
    const char *day = is_end ? "12-31" : "01-01";
    const char *old = xml_get(bounds, attribute, NULL);
    if (!old || !xml_get_flag(bounds, is_end ? "autoEnd" : "autoStart", true))
        return;
    g_autofree char *moment = g_strdup_printf("%.4s-%sT00:00:00", old, day);
    xml_set(bounds, attribute, moment);
    const XmlNode *groups = xml_child(bounds->parent, "groupItems");
    if (groups && groups->first)
        rename_group(cache, is_end ? groups->last : groups->first,
                     g_strdup_printf("%c%.10s", is_end ? '>' : '<', moment));
}

/* There stay as many groups. Each one's label tells the start, so they go with it. */
static void forget_number_bounds(StaleCache *cache, XmlNode *bounds)
{
    double step = xml_get_number(bounds, "groupInterval", 1);
    double start = xml_get_number(bounds, "startNum", 0), end = xml_get_number(bounds, "endNum", 0);
    double width = floor((end - start) / step) * step;
    if (!(step > 0) || !isfinite(width) || !isfinite(start / step))
        return;
    g_autofree char *first = key_of(value_number(start)), *last = key_of(value_number(end));
    bool start_is_gone =
        xml_get_flag(bounds, "autoStart", true) && !g_hash_table_contains(cache->present, first);
    if (start_is_gone) {
        start = floor(start / step) * step;
        xml_set_number(bounds, "startNum", start);
        XML_EACH (item, xml_child(bounds->parent, "groupItems"), "s")
            rename_group(cache, item,
                         g_strdup_printf("(removed group %u)", g_hash_table_size(cache->renamed)));
    }
    if (xml_get_flag(bounds, "autoEnd", true) && !g_hash_table_contains(cache->present, last))
        xml_set_number(bounds, "endNum", start + width);
}

/* Unless someone typed them, the bounds are the data's least and greatest value. */
static void forget_bounds(StaleCache *cache, XmlNode *bounds)
{
    if (xml_get(bounds, "startNum", NULL) || xml_get(bounds, "endNum", NULL))
        forget_number_bounds(cache, bounds);
    forget_date_bound(cache, bounds, false);
    forget_date_bound(cache, bounds, true);
}

/* Labels */

/* A grouped field repeats the items that are in no group. */
static void rename_in_groups(const StaleCache *cache)
{
    XML_EACH_BELOW (groups, cache->xml, "groupItems")
        XML_EACH (item, groups, "s") {
            g_autofree char *key = item_key(cache, "s", xml_get(item, "v", ""));
            const char *made_up = key ? g_hash_table_lookup(cache->renamed, key) : NULL;
            if (made_up)
                xml_set(item, "v", made_up);
        }
}

/* A subtotal's label is the item and one more word, such as "Total". */
static const char *renamed_label(const StaleCache *cache, Value value)
{
    g_autofree char *key = key_of(value);
    const char *made_up = g_hash_table_lookup(cache->renamed, key);
    char *last_word = strrchr(key, ' ');
    if (made_up || !last_word || g_hash_table_contains(cache->present, key))
        return made_up;
    *last_word = '\0';
    return g_hash_table_lookup(cache->renamed, key);
}

static void rename_in_cells(const StaleCache *cache)
{
    EACH_ITEM (const Area, area, cache->tables)
        EACH_CELL_IN (cell, at, area->sheet, area->range) {
            bool is_label = cell->kind == VALUE_TEXT && !cell_formula(area->sheet, cell);
            const char *made_up = is_label ? renamed_label(cache, cell_value(cell)) : NULL;
            if (made_up)
                sheet_set(area->sheet, at, value_text(made_up), NULL);
        }
}

/* The whole cache */

static bool forget_in_cache(StaleCache *cache, GError **error)
{
    bool lost = cache->lost_source ? book_has_losses(cache->book) : source_lost_content(cache);
    if (!lost)
        return true;
    g_autoptr(Book) original = book_open_original(cache->book);
    g_autoptr(GArray) earlier = pivot_source_areas(original, cache->part);
    if (earlier && !pivot_source_changed(cache->book, original, cache->part))
        return true;
    /* A cache that came without its source may be all that is left of it, and is not ours to empty.
     */
    if (cache->lost_source && !earlier)
        return true;
    EACH_ITEM (const Area, area, cache->sources)
        if (!sheet_load(area->sheet, error))
            return false;
    if (!find_tables(cache, error))
        return false;
    bool has_dates = xml_find(cache->xml, NULL, "d") != NULL;
    add_present(cache, cache->sources, has_dates);
    /* A summary that outlives its data is the user's to keep, and there is nothing to refresh. */
    if (cache->lost_source)
        add_present(cache, cache->tables, has_dates);
    xml_set(cache->xml, "refreshOnLoad", cache->lost_source ? NULL : "1");
    xml_set(cache->xml, "missingItemsLimit", "0");
    xml_set(cache->xml, "saveData", "0");
    pivot_cache_drop_records(cache->book, cache->part);
    XML_EACH (field, xml_child(cache->xml, "cacheFields"), "cacheField")
        forget_items(cache, xml_child(field, "sharedItems"));
    XML_EACH_BELOW (bounds, cache->xml, "rangePr")
        forget_bounds(cache, bounds);
    rename_in_groups(cache);
    if (!cache->lost_source)
        rename_in_cells(cache);
    return true;
}

bool pivot_cache_forget(Book *book, const char *cache_part, GError **error)
{
    g_autoptr(GArray) found = pivot_source_areas(book, cache_part);
    g_autoptr(GArray) none = g_array_new(false, false, sizeof(Area));
    g_autoptr(GArray) tables = g_array_new(false, false, sizeof(Area));
    g_autoptr(GHashTable) present = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) renamed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    StaleCache cache = {.book = book,
                        .part = cache_part,
                        .xml = package_xml(book->package, cache_part, NULL),
                        .sources = found ? found : none,
                        .tables = tables,
                        .lost_source = !found,
                        .present = present,
                        .renamed = renamed};
    return !book_has_losses(book) || forget_in_cache(&cache, error);
}
