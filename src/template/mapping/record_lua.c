#include "template/mapping/record_lua.h"

#include "base/limits.h"
#include "base/value/coerce.h"
#include "host/lua_state.h"
#include "infer/meaning.h"

#include <math.h>

struct Formulas {
    lua_State *lua;
    RuleScope *scope;
    int variables;          /* In the registry: the table that stands for the record. */
    FieldReading *readings; /* By field; FIELD_AUTO until it is first read. */
    /* Of the evaluation under way: */
    RecordExpression *expression;
    int row;
    bool met_blank;
    CellError met_error;
    Arena scratch;
    json_t *items;
    GError *failure;
};

void formulas_free(Formulas *formulas)
{
    if (!formulas)
        return;
    lua_state_close(formulas->lua);
    g_free(formulas->readings);
    arena_clear(&formulas->scratch);
    json_decref(formulas->items);
    g_clear_error(&formulas->failure);
    g_free(formulas);
}

static int push_field(Formulas *formulas, lua_State *lua, int field)
{
    RuleScope *scope = formulas->scope;
    FieldReading *reading = &formulas->readings[field];
    g_clear_error(&formulas->failure);
    if (scope->is_preview)
        reading->type = FIELD_TEXT;
    if (reading->type == FIELD_AUTO &&
        !field_read(scope->records, field, FIELD_AUTO, reading, &formulas->failure)) {
        reading->type = FIELD_AUTO;
        return luaL_error(lua, "a field is ambiguous");
    }
    scope->used[field] = formulas->expression->reads[field] = true;
    Value value = records_value(scope->records, formulas->row, field);
    if (field == scope->each_field || records_is_list(scope->records, field)) {
        json_decref(formulas->items);
        formulas->items = records_items(scope->records, field, value, NULL);
        lua_state_push_json(lua, field == scope->each_field
                                     ? json_array_get(formulas->items, (size_t)scope->each_item)
                                     : formulas->items);
        return 1;
    }
    formulas->met_blank |= value.kind == VALUE_EMPTY || value.kind == VALUE_ERROR;
    if (value_error_meant(value) != ERR_NONE)
        formulas->met_error = value_error_meant(value);
    if (value.kind == VALUE_ERROR)
        value = value_empty();
    lua_state_push_value(lua, field_typed(reading, value, &formulas->scratch));
    return 1;
}

static bool has_fields_below(const Records *records, const char *prefix)
{
    for (int field = 0; field < records_field_count(records); field++)
        if (g_str_has_prefix(records_field_name(records, field), prefix))
            return true;
    return false;
}

static void push_variables(Formulas *formulas, const char *prefix, bool with_globals);

/* Pushes what a name stands for: a field's place, a table of nested fields, or one of Lua's own. */
static void resolve(Formulas *formulas, lua_State *lua, const char *name, bool with_globals)
{
    const Records *records = formulas->scope->records;
    int field = records_find(records, name);
    bool is_exact = field >= 0 && g_str_equal(name, records_field_name(records, field));
    if (!is_exact && with_globals && lua_getglobal(lua, name) != LUA_TNIL)
        return;
    const char *below = lua_pushfstring(lua, "%s.", name);
    if (field >= 0) {
        lua_pushinteger(lua, field);
    } else if (has_fields_below(records, below)) {
        push_variables(formulas, below, false);
    } else if (with_globals && g_str_equal(name, "row")) {
        push_variables(formulas, "", false);
    } else {
        g_clear_error(&formulas->failure);
        records_require(records, name, &formulas->failure);
        luaL_error(lua, "no field is named '%s'", name);
    }
}

/* Its upvalues: the formulas, the prefix, whether Lua's globals show, and the names resolved. */
static int look_up(lua_State *lua)
{
    Formulas *formulas = lua_touserdata(lua, lua_upvalueindex(1));
    const char *key = luaL_checkstring(lua, 2);
    lua_pushvalue(lua, 2);
    if (lua_rawget(lua, lua_upvalueindex(4)) == LUA_TNIL) {
        const char *name =
            lua_pushfstring(lua, "%s%s", lua_tostring(lua, lua_upvalueindex(2)), key);
        resolve(formulas, lua, name, lua_toboolean(lua, lua_upvalueindex(3)));
        lua_pushvalue(lua, -1);
        lua_setfield(lua, lua_upvalueindex(4), key);
    }
    lua_Integer field = lua_isinteger(lua, -1) ? lua_tointeger(lua, -1) : -1;
    bool is_field = field >= 0 && field < records_field_count(formulas->scope->records);
    return is_field ? push_field(formulas, lua, (int)field) : 1;
}

static void push_variables(Formulas *formulas, const char *prefix, bool with_globals)
{
    lua_State *lua = formulas->lua;
    lua_newtable(lua);
    lua_newtable(lua);
    lua_pushlightuserdata(lua, formulas);
    lua_pushstring(lua, prefix);
    lua_pushboolean(lua, with_globals);
    lua_newtable(lua);
    lua_pushcclosure(lua, look_up, 4);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, -2);
}

static Formulas *formulas_of(RuleScope *scope)
{
    if (scope->formulas)
        return scope->formulas;
    Formulas *formulas = scope->formulas = g_new0(Formulas, 1);
    formulas->lua = lua_state_confined(MAX_LUA_SECONDS, MAX_LUA_BYTES);
    formulas->scope = scope;
    formulas->readings = g_new0(FieldReading, records_field_count(scope->records));
    push_variables(formulas, "", true);
    formulas->variables = luaL_ref(formulas->lua, LUA_REGISTRYINDEX);
    return formulas;
}

bool record_expression_init(RecordExpression *expression, RuleScope *scope, const char *text,
                            GError **error)
{
    Formulas *formulas = formulas_of(scope);
    lua_State *lua = formulas->lua;
    g_autofree char *returned = g_strconcat("return ", text, NULL);
    const char *chunk = strstr(text, "return") ? text : returned;
    if (!lua_state_load(lua, returned, strlen(returned), "lua", NULL) &&
        !lua_state_load(lua, chunk, strlen(chunk), "lua", error))
        return false;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, formulas->variables);
    lua_setupvalue(lua, -2, 1);
    expression->reference = luaL_ref(lua, LUA_REGISTRYINDEX);
    expression->reads = g_new0(bool, records_field_count(scope->records));
    return true;
}

void record_expression_clear(RecordExpression *expression)
{
    g_clear_pointer(&expression->reads, g_free);
}

static bool read_result(lua_State *lua, Arena *arena, Value *out, GError **error)
{
    size_t length;
    switch (lua_type(lua, -1)) {
    case LUA_TNIL:
        *out = value_empty();
        return true;
    case LUA_TBOOLEAN:
        *out = value_boolean(lua_toboolean(lua, -1));
        return true;
    case LUA_TNUMBER:
        if (!isfinite(lua_tonumber(lua, -1)))
            return fail(error, FAIL_INPUT, "the expression gives no finite number");
        *out = value_number(coerce_to_15_digits(lua_tonumber(lua, -1)));
        return true;
    case LUA_TSTRING: {
        const char *text = lua_tolstring(lua, -1, &length);
        if (length > (size_t)4 * MAX_CELL_TEXT)
            return fail(error, FAIL_LIMIT, "the expression gives more text than a cell holds");
        if (!g_utf8_validate_len(text, length, NULL))
            return fail(error, FAIL_INPUT,
                        "the expression cuts a character in two; find places with utf8.offset");
        *out =
            length ? value_text_sized(arena_strndup(arena, text, length), length) : value_empty();
        return true;
    }
    default:
        return fail(error, FAIL_USAGE, "the expression gives a %s; a cell takes text or a number",
                    luaL_typename(lua, -1));
    }
}

CellError record_expression_error(const RuleScope *scope)
{
    return scope->formulas->met_error;
}

bool record_expression_value(RecordExpression *expression, RuleScope *scope, int row, Value *out,
                             GError **error)
{
    Formulas *formulas = scope->formulas;
    formulas->expression = expression;
    formulas->row = row;
    formulas->met_blank = false;
    formulas->met_error = ERR_NONE;
    arena_reset(&formulas->scratch);
    g_clear_error(&formulas->failure);
    lua_settop(formulas->lua, 0);
    lua_rawgeti(formulas->lua, LUA_REGISTRYINDEX, expression->reference);
    g_autoptr(GError) cause = NULL;
    if (lua_state_call(formulas->lua, 0, 1, &cause))
        return read_result(formulas->lua, scope->text, out, error);
    if (!formulas->failure && formulas->met_blank && cause->code == FAIL_INPUT) {
        expression->gaps++;
        *out = value_empty();
        return true;
    }
    g_propagate_error(error, formulas->failure ? g_steal_pointer(&formulas->failure)
                                               : g_steal_pointer(&cause));
    return false;
}
