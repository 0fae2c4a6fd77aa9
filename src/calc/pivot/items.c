/* The items of a pivot table's fields. Those that stay keep their order, names and ticks. */
#include "calc/pivot/view.h"

#include "base/text.h"
#include "base/value/date.h"
#include "base/value/number.h"
#include "book/slicer.h"

enum { MONTHS = 12, WEEKDAYS = 7, SHORT_NAME = 3 };

Value view_item_label(const PivotView *view, const ViewField *field, int place)
{
    const ViewItem *item = view_item(field, place);
    g_autofree char *name = xstring_decode(xml_get(item->xml, "n", NULL));
    if (name)
        return value_text(arena_strdup(&view->cache->arena, name));
    Value value = key_set_at(field->cached->items.keys, item->key);
    return value.kind == VALUE_EMPTY ? value_text("(blank)") : value;
}

char *view_label_text(const PivotView *view, const ViewField *field, Value label)
{
    return pivot_item_text(view->cache->book, label,
                           field->cached->is_date ? field->cached->format : "General");
}

/* Order */

static bool is_name(Value value, const char *name)
{
    return value.kind == VALUE_TEXT &&
           (value.length == SHORT_NAME ? g_ascii_strncasecmp(value.text, name, SHORT_NAME)
                                       : g_ascii_strcasecmp(value.text, name)) == 0;
}

/* Excel's custom lists put months and weekdays in their own order. -1 for any other value. */
static int place_in_calendar(Value value)
{
    for (int month = 1; month <= MONTHS; month++)
        if (is_name(value, date_month_name(month)))
            return month;
    for (int day = 0; day < WEEKDAYS; day++)
        if (is_name(value, date_weekday_name(day)))
            return MONTHS + 1 + day;
    return -1;
}

static bool rank_by_calendar(const KeySet *keys, int direction, int *ranks)
{
    for (int key = 0; key < key_set_count(keys); key++) {
        Value value = key_set_at(keys, key);
        int place = place_in_calendar(value);
        if (place < 0 && value.kind != VALUE_EMPTY)
            return false;
        ranks[key] = place < 0 ? 2 * MONTHS : direction * place;
    }
    return true;
}

int *pivot_rank_items(const PivotField *cached, int direction, bool uses_lists)
{
    const KeySet *keys = cached->items.keys;
    g_autofree int *ranks = g_new(int, key_set_count(keys) + 1);
    for (int key = 0; key < key_set_count(keys); key++)
        ranks[key] = direction * key;
    if (cached->bounds || (uses_lists && rank_by_calendar(keys, direction, ranks)))
        return g_steal_pointer(&ranks);
    return key_set_ranks(keys, direction);
}

static int compare_items(const void *a, const void *b, void *data)
{
    const int *ranks = data;
    return ranks[((const ViewItem *)a)->key] - ranks[((const ViewItem *)b)->key];
}

/* As in Excel, new items come last in a field that is ordered by hand. */
static void sort_new_items(const PivotView *view, ViewField *field, guint first_new)
{
    bool by_label = !xml_is(field->xml, "sortType", "manual") &&
                    xml_get(field->xml, "sortType", NULL) &&
                    !xml_child(field->xml, "autoSortScope");
    int direction = by_label && xml_is(field->xml, "sortType", "descending") ? -1 : 1;
    guint first = by_label || field->cached->bounds ? 0 : first_new;
    g_autofree int *ranks = pivot_rank_items(field->cached, direction,
                                             xml_get_flag(view->table.xml, "customListSort", true));
    g_qsort_with_data(view_item(field, (int)first), (int)(field->items->len - first),
                      sizeof(ViewItem), compare_items, ranks);
}

/* Merging the old items with the new */

/* Fills `moved` with keys, not yet with places. Tells whether the field had a hidden item. */
static bool keep_old_items(ViewField *field, bool *is_listed)
{
    const PivotField *cached = field->cached;
    bool hides = false;
    XML_EACH (node, xml_child(field->xml, "items"), "item") {
        guint old = (guint)xml_get_int(node, "x", -1);
        int key = old < cached->old_items->len ? cached->renumbered[old] : -1;
        g_array_append_val(field->moved, key);
        hides |= xml_get_flag(node, "h", false) && !xml_get_flag(node, "m", false);
        if (key < 0 || is_listed[key])
            continue;
        is_listed[key] = true;
        ViewItem item = {.key = key,
                         .xml = node,
                         .is_hidden = xml_get_flag(node, "h", false),
                         .is_collapsed = !xml_get_flag(node, "sd", true)};
        g_array_append_val(field->items, item);
    }
    return hides;
}

/* Excel refuses a field all of whose items are hidden. */
static void keep_one_visible(ViewField *field)
{
    EACH_ITEM (const ViewItem, item, field->items)
        if (!item->is_hidden)
            return;
    EACH_ITEM (ViewItem, item, field->items)
        item->is_hidden = false;
}

static void find_places(PivotView *view, ViewField *field)
{
    PivotCache *cache = view->cache;
    g_autofree int *places = g_new(int, field->items->len + 1);
    for (int place = 0; place < (int)field->items->len; place++)
        places[view_item(field, place)->key] = place;
    EACH_ITEM (int, moved, field->moved)
        *moved = *moved < 0 ? -1 : places[*moved];
    field->of_record = ARENA_NEW(&cache->arena, int, cache->record_count);
    for (int record = 0; record < cache->record_count; record++)
        field->of_record[record] = places[field->cached->items.of_record[record]];
}

static void merge_items(PivotView *view, ViewField *field)
{
    int count = key_set_count(field->cached->items.keys);
    g_autofree bool *is_listed = g_new0(bool, count + 1);
    field->items = g_array_sized_new(false, false, sizeof(ViewItem), (guint)count);
    field->moved = g_array_new(false, false, sizeof(int));
    bool hides_new = keep_old_items(field, is_listed) &&
                     !xml_get_flag(field->xml, "includeNewItemsInFilter", false);
    guint first_new = field->items->len;
    for (int key = 0; key < count; key++)
        if (!is_listed[key])
            g_array_append_vals(field->items, &(ViewItem){.key = key, .is_hidden = hides_new}, 1);
    if (field->items->len > first_new)
        sort_new_items(view, field, first_new);
    keep_one_visible(field);
    find_places(view, field);
}

static void find_filtering_fields(PivotView *view)
{
    EACH (const XmlNode, slicer, view->cache->slicers) {
        ViewField *field = view_field(view, slicer_field(slicer, view->cache->xml));
        if (field && field->items && slicer_filters(slicer, view->sheet, &view->table))
            field->filters = true;
    }
    XML_EACH (page, xml_child(view->table.xml, "pageFields"), "pageField") {
        ViewField *field = view_field(view, xml_get_int(page, "fld", -1));
        if (field)
            field->chosen = view_item_moved(field, xml_get_int(page, "item", -1));
    }
}

/* Choosing items */

/* The place of an item that is given as a plain number or an ISO date, or -1. */
static int find_item(const PivotView *view, const ViewField *field, const char *text)
{
    double number;
    bool is_number = number_parse(text, strlen(text), &number) ||
                     date_parse_iso(text, view->cache->book->date1904, &number);
    int key = is_number ? key_set_find(field->cached->items.keys, value_number(number)) : -1;
    for (int place = 0; place < (int)field->items->len; place++)
        if (view_item(field, place)->key == key)
            return place;
    return -1;
}

static bool apply_choice(PivotView *view, ViewField *field, const PivotChoice *choice,
                         GError **error)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(KeySet) labels = key_set_new();
    g_autofree int *label_of = g_new(int, field->items->len);
    for (int place = 0; place < (int)field->items->len; place++) {
        char *text = view_label_text(view, field, view_item_label(view, field, place));
        g_ptr_array_add(texts, text);
        label_of[place] = key_set_add(labels, value_text(text));
    }
    g_autofree bool *is_wanted = g_new0(bool, field->items->len);
    EACH_JSON (item, choice->items) {
        const char *text = json_string_value(item);
        int label = key_set_find(labels, value_text(text));
        int place = label < 0 ? find_item(view, field, text) : -1;
        if (label < 0 && place < 0)
            return fail_unknown(error, "item", text, (const char *const *)texts->pdata, texts->len);
        is_wanted[label < 0 ? label_of[place] : label] = true;
    }
    int count = 0;
    for (int place = 0; place < (int)field->items->len; place++) {
        view_item(field, place)->is_hidden = !is_wanted[label_of[place]];
        if (is_wanted[label_of[place]]) {
            field->chosen = place;
            count++;
        }
    }
    if (!count)
        return fail(error, FAIL_USAGE, "\"only\" needs at least one item");
    if (!choice->is_single || count > 1)
        field->chosen = -1;
    for (int place = 0; field->chosen >= 0 && place < (int)field->items->len; place++)
        view_item(field, place)->is_hidden = false;
    field->filters = true;
    return true;
}

static bool apply_choices(PivotView *view, GError **error)
{
    EACH_ITEM (const PivotChoice, choice, view->cache->choices)
        for (ViewField *field = view->fields; field < view->fields + view->cache->field_count;
             field++)
            if (field->xml == choice->field && field->items &&
                !apply_choice(view, field, choice, error))
                return false;
    return true;
}

bool view_read_items(PivotView *view, GError **error)
{
    const XmlNode *list = xml_child(view->table.xml, "pivotFields");
    if (xml_count(list, "pivotField") != view->cache->field_count)
        return fail(error, FAIL_REFUSED, "its fields are not those of its cache");
    int index = 0;
    XML_EACH (node, list, "pivotField") {
        ViewField *field = &view->fields[index];
        *field = (ViewField){.xml = node, .cached = &view->cache->fields[index++], .chosen = -1};
        bool is_on_axis = xml_get(node, "axis", NULL) != NULL;
        if (field->cached->items.keys && (is_on_axis || xml_child(node, "items")))
            merge_items(view, field);
        field->filters = is_on_axis && field->items;
    }
    find_filtering_fields(view);
    return apply_choices(view, error);
}
