#include "base/params.h"

#include "base/text.h"
#include "base/value/number.h"

#include <math.h>

static const struct {
    const char *schema, *words;
} types[] = {
    [PARAM_TEXT] = {"string", "text"},
    [PARAM_INTEGER] = {"integer", "a whole number"},
    [PARAM_NUMBER] = {"number", "a number"},
    [PARAM_FLAG] = {"boolean", "true or false"},
    [PARAM_SCALAR] = {"string", "text, a number or a boolean"},
    [PARAM_OBJECT] = {"object", "an object"},
    [PARAM_ANY] = {"string", "any value"},
};

/* Objects are marked as open, because llama-server's grammars let a model write no other key. */
static json_t *item_schema(const Param *param)
{
    if (param->fields && !param->opaque)
        return params_schema(param->fields);
    json_t *schema = json_pack("{ss}", "type", types[param->type].schema);
    if (param->type == PARAM_OBJECT)
        json_object_set_new(schema, "additionalProperties", json_true());
    if (param->choices) {
        g_auto(GStrv) choices = g_strsplit(param->choices, "|", -1);
        json_t *list = json_array();
        for (char **choice = choices; *choice; choice++)
            json_array_append_new(list, json_string(*choice));
        json_object_set_new(schema, "enum", list);
    }
    return schema;
}

json_t *params_schema(const Param *params)
{
    json_t *properties = json_object();
    g_autoptr(json_t) required = json_array();
    bool open = false;
    for (const Param *param = params; param && param->name; param++) {
        open |= param->unlisted;
        if (param->unlisted)
            continue;
        json_t *schema = item_schema(param);
        for (int i = 0; i < param->list_depth; i++)
            schema = json_pack("{ssso}", "type", "array", "items", schema);
        if (param->help && *param->help)
            json_object_set_new(schema, "description", json_string(param->help));
        json_object_set_new(properties, param->name, schema);
        if (param->required)
            json_array_append_new(required, json_string(param->name));
    }
    return json_pack("{sssosO*so*}", "type", "object", "properties", properties, "required",
                     json_array_size(required) ? required : NULL, "additionalProperties",
                     open ? json_true() : NULL);
}

/* The list or object that a string spells, or else the value itself. A new reference. */
static json_t *unquoted(json_t *value)
{
    const char *text = json_string_value(value);
    json_t *inner = text && (*text == '[' || *text == '{')
                        ? json_parse(text, json_string_length(value), NULL)
                        : NULL;
    return inner ? inner : json_incref(value);
}

static json_t *mended_choice(const Param *param, const char *text, GError **error)
{
    g_auto(GStrv) choices = g_strsplit(param->choices, "|", -1);
    for (char **choice = choices; *choice; choice++)
        if (g_ascii_strcasecmp(*choice, text) == 0)
            return json_string(*choice);
    fail_unknown(error, "choice", text, (const char *const *)choices, g_strv_length(choices));
    return NULL;
}

static json_t *mended_number(const Param *param, const json_t *value)
{
    double number = json_number_value(value);
    if (!json_is_number(value) &&
        !(json_is_string(value) &&
          number_parse(json_string_value(value), json_string_length(value), &number)))
        return NULL;
    if (param->type == PARAM_INTEGER && (number != floor(number) || fabs(number) > 1e9))
        return NULL;
    return json_from_value(value_number(number));
}

/* A new reference, or NULL when the value is not of the type. */
static json_t *mended_item(const Param *param, json_t *value, GError **error)
{
    const char *text = json_string_value(value);
    switch (param->type) {
    case PARAM_TEXT:
        if (json_is_number(value) && !param->choices)
            return json_take_text(json_compact(value));
        if (text && param->choices)
            return mended_choice(param, text, error);
        return text ? json_incref(value) : NULL;
    case PARAM_INTEGER:
    case PARAM_NUMBER:
        return mended_number(param, value);
    case PARAM_FLAG:
        if (text && (!g_ascii_strcasecmp(text, "true") || !g_ascii_strcasecmp(text, "false")))
            return json_boolean(g_ascii_tolower(*text) == 't');
        return json_is_boolean(value) ? value : NULL;
    case PARAM_SCALAR:
        return json_is_object(value) || json_is_array(value) ? NULL : json_incref(value);
    case PARAM_OBJECT: {
        g_autoptr(json_t) object = unquoted(value);
        /* Lua has one empty table for both. */
        if (json_is_array(object) && json_array_size(object) == 0) {
            json_decref(object);
            object = json_object();
        }
        if (!json_is_object(object) ||
            (param->fields && !params_check(param->fields, object, error)))
            return NULL;
        return g_steal_pointer(&object);
    }
    default:
        return json_incref(value);
    }
}

static json_t *mended(const Param *param, int depth, json_t *value, GError **error)
{
    if (depth == 0) {
        json_t *item = mended_item(param, value, error);
        if (!item) {
            g_autofree char *given = json_compact(value);
            g_autofree char *shown = text_shorten(given, 60);
            fail(error, FAIL_USAGE, "expected %s, not %s", types[param->type].words, shown);
        }
        return item;
    }
    g_autoptr(json_t) list = unquoted(value);
    /* A flat list is one row, not a column of rows. */
    bool flat = depth == 2 && json_is_array(list) && json_array_size(list) > 0 &&
                !json_is_array(json_array_get(list, 0));
    if (!json_is_array(list) || flat)
        list = json_pack("[o]", list);
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *item = mended(param, depth - 1, json_array_get(list, i), error);
        if (!item)
            return fail_at_null(error, "item %zu", i + 1);
        json_array_set_new(list, i, item);
    }
    return g_steal_pointer(&list);
}

static bool fail_unknown_key(const Param *params, const char *key, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const Param *param = params; param && param->name; param++)
        g_ptr_array_add(names, (char *)param->name);
    return fail_unknown(error, "argument", key, (const char *const *)names->pdata, names->len);
}

bool params_check(const Param *params, json_t *arguments, GError **error)
{
    if (!json_is_object(arguments))
        return fail(error, FAIL_USAGE, "the arguments must be one JSON object");
    const char *key;
    json_t *value;
    void *next;
    json_object_foreach_safe (arguments, next, key, value) {
        const Param *param = params;
        while (param && param->name && !g_str_equal(param->name, key))
            param++;
        if (!param || !param->name)
            return fail_unknown_key(params, key, error);
        bool null_is_a_value =
            !param->list_depth && (param->type == PARAM_SCALAR || param->type == PARAM_ANY);
        if (json_is_null(value) && !null_is_a_value) {
            json_object_del(arguments, key);
            continue;
        }
        json_t *checked = mended(param, param->list_depth, value, error);
        if (!checked)
            return fail_at(error, "%s", key);
        json_object_set_new(arguments, key, checked);
    }
    for (const Param *param = params; param && param->name; param++)
        if (param->required && !json_object_get(arguments, param->name))
            return fail(error, FAIL_USAGE, "'%s' is missing%s%s", param->name,
                        param->help && *param->help ? ": " : "", param->help ? param->help : "");
    return true;
}

static void describe(GString *out, const Param *params, int indent, GHashTable *described)
{
    static const char *const lists[] = {"", "list, each ", "list of lists, each "};
    for (const Param *param = params; param && param->name; param++) {
        g_string_append_printf(out, "%*s- `%s` (%s%s%s)", indent, "", param->name,
                               lists[param->list_depth],
                               param->choices ? param->choices : types[param->type].words,
                               param->required ? "; required" : "");
        if (param->help && *param->help)
            g_string_append_printf(out, ": %s", param->help);
        bool repeated = param->fields && !g_hash_table_add(described, (void *)param->fields);
        g_string_append(out, repeated ? " (fields as above)\n" : "\n");
        if (!repeated)
            describe(out, param->fields, indent + 2, described);
    }
}

void params_describe(GString *out, const Param *params)
{
    g_autoptr(GHashTable) described = g_hash_table_new(NULL, NULL);
    describe(out, params, 0, described);
}

bool params_have(const Param *params, const char *name)
{
    for (const Param *param = params; param && param->name; param++)
        if (g_str_equal(param->name, name))
            return true;
    return false;
}
