/* Reads a column's rule, and says what it does. cell_value.c applies it. */
#include "base/text.h"
#include "infer/unit.h"
#include "template/mapping/asking.h"
#include "template/mapping/cell_rule_parts.h"

static const Param RULE[] = {
    {"field", PARAM_TEXT},
    {"value", PARAM_SCALAR},
    {"text", PARAM_SCALAR},
    {"lua", PARAM_TEXT},
    {"item", PARAM_INTEGER},
    {"skip", PARAM_INTEGER},
    {"split", PARAM_TEXT},
    {"separator", PARAM_TEXT},
    {"as", PARAM_TEXT, .choices = "text|number|date"},
    {"table", PARAM_OBJECT},
    {"known", PARAM_TEXT, .list_depth = 1},
    {"by_model", PARAM_FLAG},
    {"default", PARAM_SCALAR},
    {"if_empty", PARAM_SCALAR},
    {"times", PARAM_NUMBER},
    {"from", PARAM_TEXT},
    {"to", PARAM_TEXT},
    {"round", PARAM_INTEGER},
    {"format", PARAM_TEXT},
    {"max_length", PARAM_INTEGER},
    {"ask", PARAM_SCALAR},
    {"read", PARAM_TEXT, .list_depth = 1},
    {"task", PARAM_TEXT, .choices = "choose|extract|write|shorten"},
    {"list", PARAM_TEXT},
    {"answers", PARAM_OBJECT},
    {"corrections", PARAM_OBJECT},
    {"replies", PARAM_OBJECT},
    {0},
};

enum { CONVERTED_DECIMALS = 6 };

void rule_scope_init(RuleScope *scope, Records *records, Arena *text)
{
    *scope =
        (RuleScope){records, text, g_new0(bool, records_field_count(records)), .each_field = -1};
}

void rule_scope_clear(RuleScope *scope)
{
    g_clear_pointer(&scope->used, g_free);
    g_clear_pointer(&scope->formulas, formulas_free);
}

static void clear_term(void *data)
{
    RuleTerm *term = data;
    g_free(term->literal);
    g_free(term->member);
}

void cell_rule_free(CellRule *rule)
{
    if (!rule)
        return;
    json_decref(rule->json);
    g_array_unref(rule->terms);
    record_expression_clear(&rule->expression);
    g_clear_pointer(&rule->table, g_hash_table_unref);
    g_clear_pointer(&rule->misses, table_misses_free);
    g_clear_pointer(&rule->format, format_free);
    g_string_free(rule->scratch, true);
    g_clear_pointer(&rule->readers, g_ptr_array_unref);
    g_free(rule);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CellRule, cell_rule_free)

/* "images.src" is the member "src" of each item of the list "images". */
static bool find_member(const Records *records, const char *name, RuleTerm *term)
{
    for (const char *dot = name; (dot = strchr(dot + 1, '.'));) {
        g_autofree char *list = g_strndup(name, (size_t)(dot - name));
        term->field = records_find(records, list);
        if (term->field >= 0 && records_is_list(records, term->field)) {
            term->member = g_strdup(dot + 1);
            return true;
        }
    }
    return false;
}

static bool add_term(CellRule *rule, char *literal, const char *name, FieldType type,
                     GError **error)
{
    Records *records = rule->scope->records;
    g_array_append_vals(rule->terms, &(RuleTerm){literal, name ? records_find(records, name) : -1},
                        1);
    RuleTerm *term = last_term(rule);
    if (!name)
        return true;
    if (term->field < 0 && !(*name && find_member(records, name, term)))
        return records_require(records, name, error) >= 0;
    rule->scope->used[term->field] = true;
    bool is_split = takes_items(rule) || term->field == rule->scope->each_field ||
                    records_is_list(records, term->field);
    if (rule->scope->is_preview) {
        term->reading = (FieldReading){.type = FIELD_TEXT};
        return true;
    }
    return field_read(records, term->field, is_split ? FIELD_TEXT : type, &term->reading, error);
}

/* "{brand} {title}" */
static bool read_text(CellRule *rule, const char *text, FieldType type, GError **error)
{
    const char *open, *close;
    while ((open = strchr(text, '{')) && (close = strchr(open, '}'))) {
        g_autofree char *name = g_strndup(open + 1, (size_t)(close - open - 1));
        if (!add_term(rule, g_strndup(text, (size_t)(open - text)), name, type, error))
            return false;
        text = close + 1;
    }
    return add_term(rule, g_strdup(text), NULL, type, error);
}

json_t *rule_long_form(const json_t *rule, const Records *records)
{
    const char *text = json_string_value(rule);
    if (json_is_object(rule))
        return json_deep_copy(rule);
    if (!text || !*text)
        return json_pack("{so}", "value", json_deep_copy(rule));
    if (records_find(records, text) >= 0 || !strchr(text, '{'))
        return json_pack("{so}", "field", json_deep_copy(rule));
    json_t *within = json_loads(text, 0, NULL);
    return within ? within : json_pack("{so}", "text", json_deep_copy(rule));
}

FieldType rule_field_type(const json_t *rule)
{
    const char *as = json_get_text(rule, "as", "");
    return *as == 't'                        ? FIELD_TEXT
           : json_get_text(rule, "to", NULL) ? FIELD_MEASURE
           : *as == 'n'                      ? FIELD_NUMBER
           : *as == 'd'                      ? FIELD_DATE
                                             : FIELD_AUTO;
}

static bool read_origin(CellRule *rule, GError **error)
{
    const char *field = json_get_text(rule->json, "field", NULL);
    const char *text = json_string_value(json_object_get(rule->json, "text"));
    const char *lua = json_get_text(rule->json, "lua", NULL);
    const json_t *value = json_object_get(rule->json, "value");
    bool reads_record = field || text || lua;
    bool has_two = (value && reads_record) || (field && (text || lua)) || (text && lua);
    if (has_two || (!reads_record && rule->table && !rule_asks(rule->json)))
        return fail(error, FAIL_USAGE, "give one of field, value, text and lua");
    if (!reads_record && (takes_items(rule) || rule->strips_markup))
        return fail(error, FAIL_USAGE,
                    "item, skip, split, separator and \"text\": true need a field to work on");
    rule->constant = json_to_value(value);
    if (rule->constant.kind == VALUE_TEXT)
        rule->constant = value_text(arena_strdup(rule->scope->text, rule->constant.text));
    if (lua && takes_items(rule) && !(rule->split && *rule->split))
        return fail(error, FAIL_USAGE,
                    "beside lua, give split too: what parts the items of the expression's result");
    if (lua)
        return record_expression_init(&rule->expression, rule->scope, lua, error);
    if (text)
        return read_text(rule, text, rule_field_type(rule->json), error);
    rule->is_field = field;
    if (!field || add_term(rule, NULL, field, rule_field_type(rule->json), error))
        return true;
    if (last_term(rule)->field < 0 && error && *error) {
        g_autoptr(GError) cause = g_steal_pointer(error);
        g_autofree char *shown = text_shorten(field, 40);
        fail(error, FAIL_USAGE, "%s%s To write that text itself, give {\"value\": \"%s\"}",
             cause->message, strchr(".?", cause->message[strlen(cause->message) - 1]) ? "" : ".",
             shown);
    }
    return false;
}

static void read_table(CellRule *rule)
{
    json_t *table = json_object_get(rule->json, "table");
    if (table)
        rule->table = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    /* An answer is no value of the source, and is expected to be new. */
    if (table && !rule_asks(rule->json))
        rule->misses = table_misses_new(json_object_get(rule->json, "known"));
    EACH_MEMBER (key, value, table)
        g_hash_table_insert(rule->table, text_lookup_key(key), value);
}

/* "from" is a unit, or in braces the field that names each record's. */
static bool read_units(CellRule *rule, GError **error)
{
    rule->unit_field = -1;
    if (rule->from && !rule->to)
        return fail(
            error, FAIL_USAGE,
            "from and to are units: {\"field\": \"weight\", \"from\": \"g\", \"to\": \"kg\"}");
    if (rule->from && *rule->from == '{' && g_str_has_suffix(rule->from, "}")) {
        g_autofree char *name = g_strndup(rule->from + 1, strlen(rule->from) - 2);
        rule->unit_field = records_require(rule->scope->records, name, error);
        if (rule->unit_field < 0)
            return false;
        rule->scope->used[rule->unit_field] = true;
    }
    double factor;
    bool is_unit = rule->from && rule->unit_field < 0;
    return !rule->to || units_factor(is_unit ? rule->from : rule->to, rule->to, &factor, error);
}

static bool read_steps(CellRule *rule, GError **error)
{
    const json_t *json = rule->json;
    rule->item = json_get_int(json, "item", 0);
    rule->split = json_get_text(json, "split", NULL);
    rule->separator = json_get_text(json, "separator", NULL);
    rule->from = json_get_text(json, "from", NULL);
    rule->to = json_get_text(json, "to", NULL);
    rule->times = json_get_number(json, "times", 1);
    rule->if_empty = json_to_value(json_object_get(json, "if_empty"));
    rule->rounds = rule->to || rule->times != 1 || json_object_get(json, "round");
    rule->places = CLAMP(json_get_int(json, "round", CONVERTED_DECIMALS), -15, 15);
    rule->fallback = json_to_value(json_object_get(json, "default"));
    read_table(rule);
    const json_t *text = json_object_get(json, "text");
    rule->strips_markup = json_is_true(text);
    rule->skip = json_get_int(json, "skip", 0);
    rule->max_length = json_get_int(json, "max_length", 0);
    if (json_is_number(text))
        return fail(error, FAIL_USAGE, "text is \"{brand} {title}\", or true to turn HTML to text");
    if (json_object_get(json, "item") && rule->item < 1)
        return fail(error, FAIL_USAGE, "item counts from 1");
    if (rule->skip < 0 || (rule->item && (rule->skip || rule->separator)))
        return fail(error, FAIL_USAGE,
                    "give item for one item, or skip and separator for all after the first few");
    if (json_object_get(json, "max_length") && rule->max_length < 1)
        return fail(error, FAIL_USAGE, "max_length is a number of characters, from 1");
    if (!read_units(rule, error))
        return false;
    const char *code = json_get_text(json, "format", NULL);
    rule->format = code ? format_new(code) : NULL;
    return !code || !format_problem(rule->format) ||
           fail(error, FAIL_USAGE, "format '%s': %s", code, format_problem(rule->format));
}

static bool read_asking(CellRule *rule, GError **error)
{
    static const char *const members[] = {"read",    "task",        "list",
                                          "answers", "corrections", "replies"};
    const json_t *ask = json_object_get(rule->json, "ask");
    for (size_t i = 0; !ask && i < G_N_ELEMENTS(members); i++)
        if (json_object_get(rule->json, members[i]))
            return fail(error, FAIL_USAGE, "%s goes with ask, which gives the instruction",
                        members[i]);
    if (!ask)
        return true;
    if ((!json_is_string(ask) && !json_is_true(ask)) || json_object_get(rule->json, "value"))
        return fail(error, FAIL_USAGE,
                    "ask is an instruction or true, and reads fields: {\"ask\": \"Translate into "
                    "French\", \"read\": [\"title\"]}");
    /* The fields go into the rule, so that a plan's answers stay tied to them. */
    if (!has_origin(rule) && !json_array_size(json_object_get(rule->json, "read")) &&
        json_object_set_new(rule->json, "read", asking_usual_fields(rule->scope->records, error)))
        return false;
    rule->readers = g_ptr_array_new_with_free_func((GDestroyNotify)cell_rule_free);
    EACH_JSON (name, json_object_get(rule->json, "read")) {
        g_autoptr(json_t) reading = json_pack("{sO ss}", "field", name, "as", "text");
        CellRule *reader = cell_rule_new(rule->scope, reading, NULL);
        if (!reader)
            return records_require(rule->scope->records, json_string_value(name), error) >= 0 &&
                   fail(error, FAIL_INPUT, "'%s' cannot be read as text", json_string_value(name));
        g_ptr_array_add(rule->readers, reader);
    }
    return true;
}

CellRule *cell_rule_new(RuleScope *scope, json_t *json, GError **error)
{
    g_autoptr(CellRule) rule = g_new0(CellRule, 1);
    rule->scope = scope;
    rule->json = rule_long_form(json, scope->records);
    rule->terms = g_array_new(false, false, sizeof(RuleTerm));
    rule->scratch = g_string_new(NULL);
    g_array_set_clear_func(rule->terms, clear_term);
    if (json_is_array(json))
        return fail_null(error, FAIL_USAGE,
                         "to join fields, give text such as \"{brand} {title}\"");
    if (!params_check(RULE, rule->json, error) || !read_steps(rule, error) ||
        !read_origin(rule, error) || !read_asking(rule, error))
        return NULL;
    rule->is_plain = rule->is_field && json_object_size(rule->json) == 1 &&
                     !records_is_list(scope->records, last_term(rule)->field) &&
                     last_term(rule)->field != scope->each_field;
    return g_steal_pointer(&rule);
}

bool cell_rule_asks(const CellRule *rule)
{
    return rule->readers != NULL;
}

bool cell_rule_keeps_text(const CellRule *rule)
{
    return rule->format || rule_field_type(rule->json) == FIELD_TEXT ||
           (rule->is_field && last_term(rule)->reading.exact &&
            !is_itemized(rule, last_term(rule)));
}

bool cell_rule_reads(const CellRule *rule, int field, bool directly)
{
    if (rule->expression.reads)
        return !directly && rule->expression.reads[field];
    EACH_ITEM (const RuleTerm, term, rule->terms)
        if (term->field == field)
            return true;
    return false;
}

int cell_rule_gaps(const CellRule *rule)
{
    return rule->expression.gaps;
}

const char *cell_rule_take_new_value(CellRule *rule)
{
    return rule->misses ? table_misses_take_new(rule->misses) : NULL;
}

static json_t *joined_sources(const CellRule *rule)
{
    json_t *names = json_object();
    for (int field = 0; field < records_field_count(rule->scope->records); field++) {
        const Records *origin = records_traits(rule->scope->records, field)->origin;
        if (origin && cell_rule_reads(rule, field, false))
            json_object_set_new(names, origin->name, json_true());
    }
    return names;
}

static char *describe_origin(const CellRule *rule)
{
    const char *lua = json_get_text(rule->json, "lua", NULL);
    g_autofree char *code = text_shorten(lua ? lua : json_get_text(rule->json, "text", ""), 80);
    if (!rule->is_field)
        return lua || rule->terms->len ? g_strdup_printf("%s %s", lua ? "Lua" : "text", code)
                                       : g_strdup("a constant");
    const RuleTerm *term = last_term(rule);
    GString *text = g_string_new(records_field_name(rule->scope->records, term->field));
    if (term->member)
        g_string_append_printf(text, ".%s", term->member);
    if (rule->item)
        g_string_append_printf(text, ", item %d", rule->item);
    if (rule->skip)
        g_string_append_printf(text, ", from item %d on", rule->skip + 1);
    if (rule->strips_markup)
        g_string_append(text, ", without its HTML");
    if (rule->table)
        g_string_append(text, ", through a table");
    if (rule->fallback.kind != VALUE_EMPTY || rule->if_empty.kind != VALUE_EMPTY)
        g_string_append(text, ", with a default");
    return g_string_free(text, false);
}

void cell_rule_describe(const CellRule *rule, json_t *entry)
{
    json_object_set_new(entry, "from", json_take_text(describe_origin(rule)));
    json_object_set_new(entry, "joined_sources", joined_sources(rule));
    json_object_set_new(entry, "rule", json_incref(rule->json));
    if (rule->misses)
        json_object_set_new(entry, "passed", table_misses_passed(rule->misses));
    if (rule->item)
        json_object_set_new(entry, "item", json_integer(rule->item));
    if (!has_origin(rule) && !rule->readers)
        json_object_set_new(entry, "is_constant", json_true());
    const char *currency = rule->is_field ? last_term(rule)->reading.currency : NULL;
    if (rule->to && !g_strcmp0(rule->from, rule->to))
        json_object_set_new(entry, "conversion", json_sprintf("in %s", rule->to));
    else if (rule->to)
        json_object_set_new(
            entry, "conversion",
            json_sprintf("%s to %s", rule->from ? rule->from : "its own unit", rule->to));
    else if (rule->times != 1)
        json_object_set_new(entry, "conversion", json_sprintf("times %g", rule->times));
    else if (rule->rounds)
        json_object_set_new(entry, "conversion",
                            json_sprintf("rounded to %d decimals", rule->places));
    else if (rule->cut_count)
        json_object_set_new(
            entry, "conversion",
            json_sprintf("%d value(s) cut to %d characters", rule->cut_count, rule->max_length));
    else if (currency)
        json_object_update_new(entry,
                               json_pack("{so so}", "currency", json_text(currency), "conversion",
                                         json_sprintf("without its sign, %s", currency)));
    if ((!rule->is_field && !rule->readers) || rule->table || rule->fallback.kind != VALUE_EMPTY ||
        rule->if_empty.kind != VALUE_EMPTY)
        json_object_set_new(entry, "written_by_model", json_true());
}
