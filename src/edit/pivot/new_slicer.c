/* Adding a slicer. */
#include "edit/pivot/define.h"

#include "base/text.h"
#include "book/nodes.h"
#include "book/slicer.h"
#include "edit/arguments.h"
#include "edit/objects/drawings.h"
#include "render/measure/measure.h"

/* Pixels, as Excel lays one out. */
#define SLICER_WIDTH 160
#define FRAME_HEIGHT 46
#define BUTTON_PITCH 29
#define MOST_VISIBLE_ROWS 10
#define MOST_BUTTON_COLUMNS 100

static void add_user(GArray *users, Sheet *sheet, const PivotTable *pivot)
{
    EACH_ITEM (const PivotUser, user, users)
        if (user->table.xml == pivot->xml)
            return;
    g_array_append_vals(users, &(PivotUser){.sheet = sheet, .table = *pivot}, 1);
}

static GArray *all_pivots(Book *book)
{
    GArray *users = g_array_new(false, false, sizeof(PivotUser));
    EACH_SHEET (sheet, book) {
        g_autoptr(GArray) pivots = sheet_pivots(sheet);
        EACH_ITEM (const PivotTable, pivot, pivots)
            add_user(users, sheet, pivot);
    }
    return users;
}

static const PivotUser *find_named(const GArray *all, const Sheet *home, const char *name,
                                   GError **error)
{
    const PivotUser *found = NULL;
    int count = 0;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    EACH_ITEM (const PivotUser, user, all) {
        char *full = g_strdup_printf("%s!%s", user->sheet->name, user->table.name);
        g_ptr_array_add(names, full);
        bool has_name = text_equal_nocase(user->table.name, name);
        if (text_equal_nocase(full, name) || (has_name && user->sheet == home))
            return user;
        if (has_name) {
            found = user;
            count++;
        }
    }
    if (count == 1)
        return found;
    fail_unknown(error, count ? "single pivot table" : "pivot table", name,
                 (const char *const *)names->pdata, names->len);
    return NULL;
}

GArray *pivots_named(Sheet *home, const json_t *names, GError **error)
{
    g_autoptr(GArray) all = all_pivots(home->book);
    g_autoptr(GArray) users = g_array_new(false, false, sizeof(PivotUser));
    EACH_JSON (name, names) {
        const PivotUser *user = find_named(all, home, json_string_value(name), error);
        if (!user)
            return NULL;
        add_user(users, user->sheet, &user->table);
    }
    if (users->len)
        return g_steal_pointer(&users);
    EACH_ITEM (const PivotUser, user, all)
        if (user->sheet == home)
            add_user(users, home, &user->table);
    if (!all->len)
        return fail_null(error, FAIL_USAGE, "the workbook has no pivot table; add one first");
    return users->len ? g_steal_pointer(&users) : g_steal_pointer(&all);
}

static int find_field(const XmlNode *cache, const char *name, GError **error)
{
    int index = pivot_field_named(cache, name);
    if (index >= 0 && !xml_get(pivot_cache_field(cache, index), "formula", NULL))
        return index;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    XML_EACH (field, xml_child(cache, "cacheFields"), "cacheField")
        if (!xml_get(field, "formula", NULL))
            g_ptr_array_add(names, (char *)xml_get(field, "name", ""));
    fail_unknown(error, "field", name, (const char *const *)names->pdata, names->len);
    return -1;
}

static bool hides_items(const PivotUser *user, int index)
{
    XML_EACH (item, xml_child(pivot_table_field(user->table.xml, index), "items"), "item")
        if (xml_get_flag(item, "h", false))
            return true;
    XML_EACH (page, xml_child(user->table.xml, "pageFields"), "pageField")
        if (xml_get_int(page, "fld", -1) == index && xml_get(page, "item", NULL))
            return true;
    return false;
}

static bool check_users(const OperationCall *call, const GArray *users, int index, GError **error)
{
    const PivotUser *first = &g_array_index(users, PivotUser, 0);
    const XmlNode *cache = pivot_cache_xml(call->book, &first->table);
    g_autoptr(GPtrArray) slicers = slicers_of_cache(call->book, cache);
    EACH_ITEM (const PivotUser, user, users) {
        if (g_strcmp0(user->table.cache_part, first->table.cache_part) != 0)
            return fail(error, FAIL_USAGE,
                        "%s and %s differ in their source or in how they group it, so one slicer "
                        "cannot filter both; choose with \"pivots\"",
                        first->table.name, user->table.name);
        EACH (const XmlNode, slicer, slicers)
            if (slicer_field(slicer, cache) == index &&
                slicer_filters(slicer, user->sheet, &user->table))
                return fail(error, FAIL_USAGE,
                            "%s has a slicer for that field already; to change what it selects, "
                            "give just field and only",
                            user->table.name);
        if (users->len > 1 && hides_items(user, index) && !json_object_get(call->arguments, "only"))
            return fail(error, FAIL_USAGE,
                        "%s shows only some items of that field, and a slicer shows the same in "
                        "all; say which with \"only\"",
                        user->table.name);
    }
    return true;
}

/* The slicer must find its items listed, and ticked alike in each of its pivot tables. */
static bool choose_items(const OperationCall *call, const GArray *users, int index, GError **error)
{
    const json_t *only = json_object_get(call->arguments, "only");
    g_autoptr(GArray) choices = g_array_new(false, false, sizeof(PivotChoice));
    EACH_ITEM (const PivotUser, user, users) {
        XmlNode *field = pivot_table_field(user->table.xml, index);
        pivot_field_list_items(field);
        if (only)
            g_array_append_vals(choices, &(PivotChoice){.field = field, .items = only}, 1);
    }
    const char *part = g_array_index(users, PivotUser, 0).table.cache_part;
    if (!pivot_refresh(call->book, part, (RefreshOptions){.choices = choices}, error)) {
        pivot_refresh(call->book, part, (RefreshOptions){0}, NULL); /* It lists the items. */
        return false;
    }
    EACH_ITEM (const PivotUser, user, users)
        if (only && xml_is(pivot_table_field(user->table.xml, index), "axis", "axisPage"))
            xml_set(pivot_table_field(user->table.xml, index), "multipleItemSelectionAllowed", "1");
    return true;
}

/* The pivot tables that the field's slicer filters, if one filters all of `users`; else NULL. */
static GArray *users_of_slicer(Book *book, const GArray *users, int index)
{
    const PivotTable *first = &g_array_index(users, PivotUser, 0).table;
    const XmlNode *cache = pivot_cache_xml(book, first);
    g_autoptr(GPtrArray) slicers = slicers_of_cache(book, cache);
    g_autoptr(GArray) all = pivot_cache_users(book, first->cache_part);
    EACH (const XmlNode, slicer, slicers) {
        bool fits = slicer_field(slicer, cache) == index;
        EACH_ITEM (const PivotUser, user, users)
            fits &= slicer_filters(slicer, user->sheet, &user->table);
        if (!fits)
            continue;
        GArray *filtered = g_array_new(false, false, sizeof(PivotUser));
        EACH_ITEM (const PivotUser, user, all)
            if (slicer_filters(slicer, user->sheet, &user->table))
                g_array_append_vals(filtered, user, 1);
        return filtered;
    }
    return NULL;
}

static bool only_selects(const json_t *arguments)
{
    size_t naming = json_object_get(arguments, "pivots") ? 2 : 1;
    return json_object_get(arguments, "only") && json_object_size(arguments) == naming + 1;
}

bool pivot_run_slicer(OperationCall *call, GError **error)
{
    const json_t *arguments = call->arguments;
    g_autoptr(GArray) users =
        pivots_named(call->sheet, json_object_get(arguments, "pivots"), error);
    if (!users || !argument_within(arguments, "columns", 1, MOST_BUTTON_COLUMNS, error))
        return false;
    const char *part = g_array_index(users, PivotUser, 0).table.cache_part;
    XmlNode *cache = pivot_cache_xml(call->book, &g_array_index(users, PivotUser, 0).table);
    int index = find_field(cache, json_get_text(arguments, "field", ""), error);
    g_autoptr(GArray) filtered =
        index >= 0 && only_selects(arguments) ? users_of_slicer(call->book, users, index) : NULL;
    if (filtered) {
        g_string_append(call->effect, "changed what the slicer selects");
        return choose_items(call, filtered, index, error);
    }
    if (index < 0 || !check_users(call, users, index, error) ||
        !choose_items(call, users, index, error))
        return false;
    /* That refresh may have followed the source's columns. */
    if ((index = find_field(cache, json_get_text(arguments, "field", ""), error)) < 0)
        return false;
    const XmlNode *field = pivot_cache_field(cache, index);
    int columns = json_get_int(arguments, "columns", 1);
    int rows = (xml_count(pivot_shown_items(field), NULL) + columns - 1) / columns;
    NewSlicer slicer = {.cache = cache,
                        .field = field,
                        .name = json_get_text(arguments, "name", NULL),
                        .columns = columns};
    if (!drawings_place(call, SLICER_WIDTH * (1 + columns) / 2.0,
                        FRAME_HEIGHT + BUTTON_PITCH * MIN(rows, MOST_VISIBLE_ROWS), &slicer.anchor,
                        error))
        return false;
    XmlNode *slicer_cache = sheet_add_slicer(call->sheet, &slicer, error);
    if (!slicer_cache)
        return false;
    g_string_append_printf(call->effect, "added a slicer over %s that filters",
                           range_name(measure_anchor_cells(call->sheet, &slicer.anchor)).text);
    EACH_ITEM (const PivotUser, user, users) {
        slicer_connect(slicer_cache, user->sheet, &user->table);
        g_string_append_printf(call->effect, " %s", user->table.name);
    }
    return pivot_refresh(call->book, part, (RefreshOptions){0}, error);
}
