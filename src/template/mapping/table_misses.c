#include "template/mapping/table_misses.h"

/* A table that more values pass mends a few of a field's values, and translates none. */
enum { MOST_PASSED = 1000 };

struct TableMisses {
    GHashTable *folded; /* The known values, or those that have passed so far. */
    json_t *passed;
    bool is_closed; /* The rule says which are known. */
    const char *new_value;
};

TableMisses *table_misses_new(const json_t *known)
{
    TableMisses *misses = g_new(TableMisses, 1);
    *misses = (TableMisses){.folded = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                            .passed = json_array(),
                            .is_closed = known != NULL};
    EACH_JSON (value, known)
        g_hash_table_add(misses->folded, g_utf8_casefold(json_string_value(value), -1));
    return misses;
}

void table_misses_free(TableMisses *misses)
{
    g_hash_table_unref(misses->folded);
    json_decref(misses->passed);
    g_free(misses);
}

void table_misses_add(TableMisses *misses, const char *value, const char *folded)
{
    if (!*value || g_hash_table_contains(misses->folded, folded))
        return;
    if (misses->is_closed) {
        misses->new_value = misses->new_value ? misses->new_value : g_intern_string(value);
    } else if (json_array_size(misses->passed) <= MOST_PASSED) {
        g_hash_table_add(misses->folded, g_strdup(folded));
        json_array_append_new(misses->passed, json_text(value));
    }
}

const char *table_misses_take_new(TableMisses *misses)
{
    return g_steal_pointer(&misses->new_value);
}

json_t *table_misses_passed(const TableMisses *misses)
{
    return json_array_size(misses->passed) <= MOST_PASSED ? json_incref(misses->passed) : NULL;
}
