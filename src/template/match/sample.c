#include "template/match/sample.h"

#include "base/text.h"
#include "template/mapping/cell_rule.h"

enum {
    SAMPLES_SHOWN = 3,
    SAMPLE_CHARACTERS = 60,
    SAMPLE_ROWS = 200, /* Past the first value, the search for other values is only a courtesy. */
};

char *sample_of_value(Value value)
{
    g_autofree char *text = value_to_string(value);
    return text_excerpt(g_strstrip(text), SAMPLE_CHARACTERS);
}

/* A list is shown by its items, and not as the JSON that holds them. */
static char *shown_value(const Records *records, int field, Value value)
{
    if (!records_is_list(records, field))
        return sample_of_value(value);
    g_autoptr(json_t) items = records_items(records, field, value, NULL);
    Value first = json_to_value(json_array_get(items, 0));
    g_autofree char *text = sample_of_value(value_is_blank(first) ? value : first);
    size_t count = json_array_size(items);
    return count > 1 ? g_strdup_printf("%s and %zu more", text, count - 1) : g_strdup(text);
}

char *sample_of_field(const Records *records, int field)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
    for (int row = 0; row < records->count && found->len < SAMPLES_SHOWN; row++) {
        if (found->len && row > SAMPLE_ROWS)
            break;
        Value value = records_value(records, row, field);
        g_autofree char *text = value_is_blank(value) ? NULL : shown_value(records, field, value);
        if (text && !g_ptr_array_find_with_equal_func(found, text, g_str_equal, NULL))
            g_ptr_array_add(found, g_steal_pointer(&text));
    }
    g_ptr_array_add(found, NULL);
    return found->len > 1 ? g_strjoinv(SAMPLE_SEPARATOR, (char **)found->pdata) : NULL;
}

char *sample_of_rule(Records *records, json_t *json, bool is_preview, GError **error)
{
    g_auto(Arena) text = {0};
    RuleScope scope;
    rule_scope_init(&scope, records, &text);
    scope.is_preview = is_preview;
    g_autoptr(GError) cause = NULL;
    CellRule *rule = cell_rule_new(&scope, json, &cause);
    Value value = value_empty();
    int rows = rule ? MIN(records->count, SAMPLE_ROWS) : 0;
    for (int row = 0; row < rows && value_is_blank(value); row++)
        if (!cell_rule_value(rule, row, &value, NULL))
            value = value_empty();
    char *sample = cause && cause->code == FAIL_USAGE ? NULL : sample_of_value(value);
    if (!sample)
        g_propagate_error(error, g_steal_pointer(&cause));
    cell_rule_free(rule);
    rule_scope_clear(&scope);
    return sample;
}
