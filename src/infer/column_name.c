#include "infer/column_name.h"

#include "base/address.h"
#include "base/text.h"

typedef enum { SPELLED_SAME, SPELLED_BUT_CASE, SPELLED_ALIKE } Closeness;

typedef struct {
    int column;
    bool preferred;
    char *name;
    char *key; /* Made when first needed: most names are given as they are spelled. */
} KnownName;

struct ColumnNames {
    KnownName *known;
    int count;
    GHashTable *keys; /* Of all names, once a search has needed them; else NULL. */
};

ColumnNames *column_names_new(void)
{
    return g_new0(ColumnNames, 1);
}

void column_names_free(ColumnNames *names)
{
    for (int i = 0; i < names->count; i++) {
        g_free(names->known[i].name);
        g_free(names->known[i].key);
    }
    g_clear_pointer(&names->keys, g_hash_table_unref);
    g_free(names->known);
    g_free(names);
}

void column_names_add(ColumnNames *names, int column, const char *name, bool preferred)
{
    if (!*name)
        return;
    g_clear_pointer(&names->keys, g_hash_table_unref);
    names->known = g_renew(KnownName, names->known, names->count + 1);
    names->known[names->count++] =
        (KnownName){.column = column, .preferred = preferred, .name = g_strdup(name)};
}

ColumnNames *column_names_in_row(const Sheet *sheet, int row, Range cells)
{
    ColumnNames *names = column_names_new();
    for (int column = cells.left; column <= cells.right; column++) {
        g_autofree char *text = value_to_string(sheet_value(sheet, (Address){row, column}));
        column_names_add(names, column, g_strstrip(text), false);
    }
    return names;
}

static void make_keys(ColumnNames *names)
{
    names->keys = g_hash_table_new(g_str_hash, g_str_equal);
    for (int i = 0; i < names->count; i++) {
        KnownName *known = &names->known[i];
        if (!known->key)
            known->key = text_match_key(known->name);
        g_hash_table_add(names->keys, known->key);
    }
}

static bool fits(const KnownName *known, const char *wanted, Closeness closeness)
{
    if (closeness == SPELLED_SAME)
        return g_str_equal(known->name, wanted);
    if (closeness == SPELLED_BUT_CASE)
        return text_equal_nocase(known->name, wanted);
    return *wanted && g_str_equal(known->key, wanted);
}

static GArray *find_from(ColumnNames *names, const char *wanted, Closeness closeness)
{
    GArray *columns = g_array_new(false, false, sizeof(int));
    /* A guide sheet asks about every cell, and most are like no name at all. */
    g_autofree char *key = names->keys ? text_match_key(wanted) : NULL;
    if (key && !g_hash_table_contains(names->keys, key))
        return columns;
    for (bool has_preferred = false; !columns->len && closeness <= SPELLED_ALIKE; closeness++) {
        if (closeness == SPELLED_ALIKE && !key) {
            make_keys(names);
            key = text_match_key(wanted);
        }
        for (int i = 0; i < names->count; i++) {
            const KnownName *known = &names->known[i];
            if ((has_preferred && !known->preferred) ||
                !fits(known, closeness == SPELLED_ALIKE ? key : wanted, closeness))
                continue;
            if (known->preferred && !has_preferred)
                g_array_set_size(columns, 0);
            has_preferred = known->preferred;
            g_array_append_val(columns, known->column);
        }
    }
    return columns;
}

GArray *column_names_find(ColumnNames *names, const char *wanted)
{
    return find_from(names, wanted, SPELLED_SAME);
}

GArray *column_names_alike(ColumnNames *names, const char *wanted)
{
    return find_from(names, wanted, SPELLED_ALIKE);
}

int column_names_choose(ColumnNames *names, const char *wanted, GError **error)
{
    g_autoptr(GArray) columns = column_names_find(names, wanted);
    if (columns->len < 2)
        return columns->len ? g_array_index(columns, int, 0) : 0;
    g_autoptr(GString) letters = g_string_new(NULL);
    for (guint i = 0; i < columns->len; i++)
        g_string_append_printf(letters, "%s%s", i ? ", " : "",
                               column_name(g_array_index(columns, int, i)).text);
    fail(error, FAIL_USAGE, "columns %s are all called '%s'; give the letter of the one meant",
         letters->str, wanted);
    return -1;
}
