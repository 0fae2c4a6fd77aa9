#include "template/decision/menu.h"

#include "base/array.h"
#include "base/text.h"

#define LEVEL_JOINT " > "

static void entry_free(void *data)
{
    MenuEntry *entry = data;
    g_free(entry->value);
    g_free(entry->shown);
    g_strfreev(entry->path);
    g_free(entry);
}

Menu *menu_new(void)
{
    Menu *menu = g_new(Menu, 1);
    *menu = (Menu){.entries = g_ptr_array_new_with_free_func(entry_free),
                   .by_text = g_hash_table_new_full(text_hash_string, g_str_equal, g_free, NULL)};
    return menu;
}

void menu_free(Menu *menu)
{
    if (!menu)
        return;
    g_ptr_array_unref(menu->entries);
    g_hash_table_unref(menu->by_text);
    g_clear_pointer(&menu->index, menu_index_free);
    g_free(menu);
}

const MenuEntry *menu_find(const Menu *menu, const char *text)
{
    g_autofree char *key = text_lookup_key(text);
    return g_hash_table_lookup(menu->by_text, key);
}

/* "Clocks" for "1048 - Clocks" and for "Clocks (1048)". A size such as "36 - 38" stays whole. */
static char *without_code(const char *value)
{
    const size_t shortest_code = 3;
    size_t digits = strspn(value, DIGITS);
    if (digits >= shortest_code && g_str_has_prefix(value + digits, " - ") &&
        g_unichar_isalpha(g_utf8_get_char(value + digits + strlen(" - "))))
        return g_strdup(value + digits + strlen(" - "));
    const char *open = g_strrstr(value, " (");
    digits = open ? strspn(open + strlen(" ("), DIGITS) : 0;
    bool ends_in_code = digits >= shortest_code && g_str_equal(open + strlen(" (") + digits, ")");
    return ends_in_code ? g_strndup(value, (size_t)(open - value)) : g_strdup(value);
}

void menu_add(Menu *menu, const char *value, char *const *names)
{
    const MenuEntry *twin = menu_find(menu, value);
    if (twin && g_str_equal(twin->value, value))
        return;
    MenuEntry *entry = g_new(MenuEntry, 1);
    *entry = (MenuEntry){.value = g_strdup(value)};
    if (names && *names) {
        g_autofree char *name = g_strjoinv(LEVEL_JOINT, (char **)names);
        entry->shown = g_strdup_printf("%s (%s)", name, value);
        entry->path = g_strdupv((char **)names);
    } else {
        entry->shown = g_strdup(value);
        entry->path = g_new0(char *, 2);
        entry->path[0] = without_code(value);
    }
    entry->depth = g_strv_length(entry->path);
    g_ptr_array_add(menu->entries, entry);
    if (!twin)
        g_hash_table_insert(menu->by_text, text_lookup_key(value), entry);
}

/* The mark that parts most of the names, or NULL. Those that hold another come before it. */
static const char *level_mark(const Menu *menu)
{
    static const char *const marks[] = {"//",  "->", ">",  "»", "›",  "→",
                                        " / ", "|",  "\\", "/", " - "};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        guint count = 0;
        EACH (const MenuEntry, entry, menu->entries)
            if (entry->depth == 1 && strstr(entry->path[0], marks[i]))
                count++;
        if (count * 2 > menu->entries->len)
            return marks[i];
    }
    return NULL;
}

static void split_levels(MenuEntry *entry, const char *mark)
{
    g_auto(GStrv) parts = g_strsplit(entry->path[0], mark, -1);
    g_autoptr(GStrvBuilder) levels = g_strv_builder_new();
    for (char **part = parts; *part; part++)
        if (*g_strstrip(*part))
            g_strv_builder_add(levels, *part);
    g_auto(GStrv) path = g_strv_builder_end(levels);
    if (!*path)
        return;
    g_strfreev(entry->path);
    entry->path = g_steal_pointer(&path);
    entry->depth = g_strv_length(entry->path);
}

/* A value keeps its own entry, and a name that two entries share finds neither. */
static void index_name(Menu *menu, const char *name, MenuEntry *entry)
{
    char *key = text_lookup_key(name);
    void *known;
    if (!g_hash_table_lookup_extended(menu->by_text, key, NULL, &known))
        g_hash_table_insert(menu->by_text, key, entry);
    else if (known && known != entry && !text_equal_nocase(((MenuEntry *)known)->value, name))
        g_hash_table_insert(menu->by_text, key, NULL);
    else
        g_free(key);
}

void menu_finish(Menu *menu)
{
    const char *mark = level_mark(menu);
    EACH (MenuEntry, entry, menu->entries) {
        if (mark && entry->depth == 1)
            split_levels(entry, mark);
        if (!g_str_equal(entry->shown, entry->value))
            index_name(menu, entry->shown, entry);
        g_autofree char *name = g_strjoinv(LEVEL_JOINT, entry->path);
        if (!g_str_equal(name, entry->value))
            index_name(menu, name, entry);
    }
}

/* Branches */

static void branch_free(void *data)
{
    MenuBranch *branch = data;
    g_free(branch->name);
    g_free(branch->within);
    g_ptr_array_unref(branch->entries);
    g_free(branch);
}

/* Takes the texts. */
static MenuBranch *add_branch(GPtrArray *branches, char *name, char *within)
{
    MenuBranch *branch = g_new(MenuBranch, 1);
    *branch = (MenuBranch){.name = name, .within = within, .entries = g_ptr_array_new()};
    g_ptr_array_add(branches, branch);
    return branch;
}

/* A category may be an entry itself, beside those below it. There it goes by its own name. */
static const char *level_of(const MenuEntry *entry, guint level)
{
    return entry->path[MIN(level, entry->depth - 1)];
}

static bool differ_at(const GPtrArray *entries, guint level)
{
    const MenuEntry *first = entries->pdata[0];
    EACH (const MenuEntry, entry, entries)
        if (!g_str_equal(level_of(entry, level), level_of(first, level)))
            return true;
    return false;
}

GPtrArray *menu_branches(const GPtrArray *entries)
{
    guint deepest = 0, level = 0;
    EACH (const MenuEntry, entry, entries)
        deepest = MAX(deepest, entry->depth);
    while (level < deepest && !differ_at(entries, level))
        level++;
    if (level == deepest)
        return menu_leaves(entries);
    GPtrArray *branches = g_ptr_array_new_with_free_func(branch_free);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    EACH (MenuEntry, entry, entries) {
        const char *name = level_of(entry, level);
        MenuBranch *branch = g_hash_table_lookup(by_name, name);
        if (!branch) {
            branch = add_branch(branches, g_strdup(name), g_strdup(""));
            g_hash_table_insert(by_name, branch->name, branch);
        }
        g_ptr_array_add(branch->entries, entry);
    }
    return branches;
}

static char *last_levels(const MenuEntry *entry, guint count)
{
    return g_strjoinv(LEVEL_JOINT, entry->path + entry->depth - MIN(count, entry->depth));
}

/* The fewest last levels that tell it from the others. The entries are a shortlist. */
static char *distinct_name(const GPtrArray *entries, const MenuEntry *entry, guint *levels)
{
    for (*levels = 1; *levels <= entry->depth; ++*levels) {
        g_autofree char *name = last_levels(entry, *levels);
        bool is_shared = false;
        EACH (const MenuEntry, other, entries) {
            /* A whole path is told from the end of a longer one, which is named by more levels. */
            bool is_rival =
                other != entry && (*levels < entry->depth || other->depth == entry->depth);
            g_autofree char *theirs = is_rival ? last_levels(other, *levels) : NULL;
            is_shared |= !g_strcmp0(name, theirs);
        }
        if (!is_shared)
            return g_steal_pointer(&name);
    }
    *levels = entry->depth;
    return g_strdup(entry->shown);
}

GPtrArray *menu_leaves(const GPtrArray *entries)
{
    GPtrArray *branches = g_ptr_array_new_with_free_func(branch_free);
    EACH (MenuEntry, entry, entries) {
        guint levels;
        char *name = distinct_name(entries, entry, &levels);
        /* The widest level and the nearest say enough, and a long path is slow to read. */
        guint above = entry->depth - levels;
        char *within = above > 1
                           ? g_strjoin(LEVEL_JOINT, entry->path[0], entry->path[above - 1], NULL)
                           : g_strdup(above ? entry->path[0] : "");
        g_ptr_array_add(add_branch(branches, name, within)->entries, entry);
    }
    return branches;
}
