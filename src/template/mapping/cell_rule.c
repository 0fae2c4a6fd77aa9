#include "template/mapping/cell_rule.h"

#include "base/format/format.h"
#include "base/text.h"
#include "base/value/coerce.h"
#include "base/value/number.h"
#include "infer/meaning.h"
#include "infer/spelling.h"
#include "infer/unit.h"
#include "source/page/html.h"
#include "template/mapping/record_lua.h"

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
    {"default", PARAM_SCALAR},
    {"if_empty", PARAM_SCALAR},
    {"times", PARAM_NUMBER},
    {"from", PARAM_TEXT},
    {"to", PARAM_TEXT},
    {"round", PARAM_INTEGER},
    {"format", PARAM_TEXT},
    {"max_length", PARAM_INTEGER},
    {0},
};

enum { CONVERTED_DECIMALS = 6 };

/* Literal text, and then a field unless that is -1. */
typedef struct {
    char *literal;
    int field;
    char *member; /* For a list of objects: the member to take from each. */
    FieldReading reading;
} Term;

struct CellRule {
    RuleScope *scope;
    json_t *json; /* In its long form. */
    GArray *terms;
    bool is_field, is_plain; /* One term, which is a field; and nothing is done to it. */
    Value constant, fallback, if_empty;
    double times;
    RecordExpression expression;
    int item, skip, places;
    bool rounds, strips_markup;
    int max_length, cut_count;
    int unit_field; /* That names each record's unit, or -1. */
    const char *split, *separator, *from, *to;
    GHashTable *table; /* JSON values by case-folded key. */
    Format *format;
    GString *scratch;
};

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
    Term *term = data;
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
    g_clear_pointer(&rule->format, format_free);
    g_string_free(rule->scratch, true);
    g_free(rule);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CellRule, cell_rule_free)

/* Reading a rule */

static Term *last_term(const CellRule *rule)
{
    return &g_array_index(rule->terms, Term, rule->terms->len - 1);
}

/* "images.src" is the member "src" of each item of the list "images". */
static bool find_member(const Records *records, const char *name, Term *term)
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

static bool takes_items(const CellRule *rule)
{
    return rule->item || rule->skip || rule->split || rule->separator;
}

static bool add_term(CellRule *rule, char *literal, const char *name, FieldType type,
                     GError **error)
{
    Records *records = rule->scope->records;
    g_array_append_vals(rule->terms, &(Term){literal, name ? records_find(records, name) : -1}, 1);
    Term *term = last_term(rule);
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

static FieldType wanted_type(const CellRule *rule)
{
    const char *as = json_get_text(rule->json, "as", "");
    return *as == 't'   ? FIELD_TEXT
           : rule->to   ? FIELD_MEASURE
           : *as == 'n' ? FIELD_NUMBER
           : *as == 'd' ? FIELD_DATE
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
    if (has_two || (!reads_record && rule->table))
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
        return read_text(rule, text, wanted_type(rule), error);
    rule->is_field = field;
    if (!field || add_term(rule, NULL, field, wanted_type(rule), error))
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
    EACH_MEMBER (key, value, table)
        g_hash_table_insert(rule->table, g_strstrip(g_utf8_casefold(key, -1)), value);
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

CellRule *cell_rule_new(RuleScope *scope, json_t *json, GError **error)
{
    g_autoptr(CellRule) rule = g_new0(CellRule, 1);
    rule->scope = scope;
    rule->json = rule_long_form(json, scope->records);
    rule->terms = g_array_new(false, false, sizeof(Term));
    rule->scratch = g_string_new(NULL);
    g_array_set_clear_func(rule->terms, clear_term);
    if (json_is_array(json))
        return fail_null(error, FAIL_USAGE,
                         "to join fields, give text such as \"{brand} {title}\"");
    if (!params_check(RULE, rule->json, error) || !read_steps(rule, error) ||
        !read_origin(rule, error))
        return NULL;
    rule->is_plain = rule->is_field && json_object_size(rule->json) == 1 &&
                     !records_is_list(scope->records, last_term(rule)->field) &&
                     last_term(rule)->field != scope->each_field;
    return g_steal_pointer(&rule);
}

/* Applying it */

static Value keep_text(const CellRule *rule, const GString *text)
{
    return text->len
               ? value_text_sized(arena_strndup(rule->scope->text, text->str, text->len), text->len)
               : value_empty();
}

static Value kept(const CellRule *rule, Value value)
{
    return value.kind == VALUE_TEXT ? value_text(arena_strdup(rule->scope->text, value.text))
                                    : value;
}

static Value look_up(const CellRule *rule, Value value)
{
    if (!rule->table)
        return value;
    g_autofree char *text = value_to_string(value);
    g_autofree char *key = g_utf8_casefold(text, -1);
    const json_t *found = g_hash_table_lookup(rule->table, key);
    if (found)
        return kept(rule, json_to_value(found));
    return rule->fallback.kind == VALUE_EMPTY ? value : value_empty();
}

static void append_item(const CellRule *rule, GString *out, const Term *term, const json_t *item)
{
    g_auto(GStrv) keys = g_strsplit(term->member ? term->member : "", ".", -1);
    for (char **key = keys; *key; key++)
        item = json_object_get(item, *key);
    /* Long whole numbers, and what is nested, are kept as they are written. */
    bool as_written = json_is_object(item) || json_is_array(item) || json_is_integer(item);
    g_autofree char *written = as_written ? json_compact(item) : NULL;
    Value value = written ? value_text(written) : json_to_value(item);
    value = rule->is_field ? look_up(rule, value) : value;
    if (value_is_blank(value))
        return;
    if (out->len)
        g_string_append(out, rule->separator ? rule->separator : ", ");
    value_append(out, value);
}

static bool is_itemized(const CellRule *rule, const Term *term)
{
    return takes_items(rule) || term->field == rule->scope->each_field ||
           records_is_list(rule->scope->records, term->field);
}

/* `only` is the one item to take, from 1; or 0 for all that are not skipped. */
static Value join_items(const CellRule *rule, const Term *term, const json_t *items, int only)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = (size_t)rule->skip; i < json_array_size(items); i++) {
        const json_t *item = json_array_get(items, i);
        if (only && (size_t)only != i + 1)
            continue;
        /* "a.jpg, #N/A" would pass for a list. */
        if (json_is_string(item) && !rule->table) {
            CellError met = source_error_of(json_to_value(item));
            if (met != ERR_NONE)
                return value_text(cell_error_name(met));
        }
        append_item(rule, text, term, item);
    }
    return keep_text(rule, text);
}

static Value term_value(const CellRule *rule, const Term *term, int row)
{
    const RuleScope *scope = rule->scope;
    Value value = records_value(scope->records, row, term->field);
    if (!is_itemized(rule, term) || source_error_of(value) != ERR_NONE)
        return field_clean(&term->reading, value, scope->text);
    g_autoptr(json_t) items = records_items(scope->records, term->field, value, rule->split);
    int only = term->field == scope->each_field ? scope->each_item + 1 : rule->item;
    if (!takes_items(rule) && !only && records_traits(scope->records, term->field)->is_gallery)
        only = 1;
    return join_items(rule, term, items, only);
}

static Value items_of_result(const CellRule *rule, Value result)
{
    g_autofree char *text = value_to_string(result);
    g_auto(GStrv) parts = g_strsplit(text, rule->split, -1);
    g_autoptr(json_t) items = json_array();
    for (char **part = parts; *part; part++)
        if (*g_strstrip(*part))
            json_array_append_new(items, json_text(*part));
    return join_items(rule, &(Term){.field = -1}, items, rule->item);
}

/* Nothing when all of its fields are empty, so that no bare " - " is written. */
static Value text_value(const CellRule *rule, int row)
{
    GString *text = g_string_truncate(rule->scratch, 0);
    bool any = rule->terms->len == 1;
    EACH_ITEM (const Term, term, rule->terms) {
        Value value = term->field < 0 ? value_empty() : term_value(rule, term, row);
        /* "Mug #N/A" would pass for a title. */
        if (source_error_of(value) != ERR_NONE)
            return value;
        any |= !value_is_blank(value);
        g_string_append(text, term->literal);
        value_append(text, value);
    }
    g_string_truncate(text, any ? strlen(g_strstrip(text->str)) : 0);
    return keep_text(rule, text);
}

static const char *stated_unit(const CellRule *rule, int row)
{
    if (rule->unit_field < 0)
        return rule->from;
    Value unit = records_value(rule->scope->records, row, rule->unit_field);
    return unit.kind == VALUE_TEXT ? unit.text : NULL;
}

static bool as_number(const CellRule *rule, int row, Value *value, GError **error)
{
    if (value_is_blank(*value) || (value->kind == VALUE_NUMBER && !rule->to))
        return true;
    SpelledNumber spelled = {0};
    if (value->kind != VALUE_NUMBER &&
        (value->kind != VALUE_TEXT || !spelled_number(value->text, value->length, &spelled))) {
        g_autofree char *text = value_to_string(*value);
        return fail(error, FAIL_INPUT, "'%.40s' is no number", text);
    }
    char decimal = rule->is_field && spelled.unit.length ? last_term(rule)->reading.decimal : '.';
    if (rule->scope->is_preview)
        decimal = spelled.decimal ? spelled.decimal : '.';
    if (rule->scope->is_preview && spelled.doubt)
        return fail(error, FAIL_REFUSED, "only the whole field can tell its decimal mark");
    double number =
        value->kind == VALUE_TEXT ? spelled_number_value(&spelled, decimal) : value->number;
    g_autofree char *own_unit =
        spelled.unit.length ? g_strndup(spelled.unit.start, (size_t)spelled.unit.length) : NULL;
    const char *from = own_unit ? own_unit : stated_unit(rule, row);
    double factor = 1;
    if (rule->to && !from)
        return fail(error, FAIL_USAGE, "the value has no unit: give the source's unit as \"from\"");
    if (rule->to && !units_factor(from, rule->to, &factor, error))
        return false;
    *value = value_number(number * factor);
    return true;
}

static Value formatted(const CellRule *rule, Value value)
{
    double number;
    if (value.kind == VALUE_TEXT && (format_kind_is_temporal(format_kind(rule->format))
                                         ? date_parse_iso(value.text, false, &number)
                                         : number_parse(value.text, value.length, &number)))
        value = value_number(number);
    GString *text = g_string_truncate(rule->scratch, 0);
    return value.kind == VALUE_NUMBER && format_append(text, rule->format, value, false)
               ? keep_text(rule, text)
               : value;
}

/* As in a formula, an error in a field that it reads is its result. */
static bool expression_value(CellRule *rule, int row, Value *out, GError **error)
{
    bool worked = record_expression_value(&rule->expression, rule->scope, row, out, error);
    CellError met = record_expression_error(rule->scope);
    if (met == ERR_NONE)
        return worked;
    g_clear_error(error);
    *out = value_text(cell_error_name(met));
    return true;
}

static Value finished_text(CellRule *rule, Value value)
{
    if (value.kind == VALUE_TEXT && rule->strips_markup && text_has_markup(value.text)) {
        g_autofree char *plain = html_to_plain(value.text);
        value = kept(rule, value_text(plain));
    }
    if (value.kind != VALUE_TEXT || !rule->max_length)
        return value;
    size_t length = text_fitting_words(value.text, (size_t)rule->max_length);
    if (length == value.length)
        return value;
    rule->cut_count++;
    return value_text_sized(arena_strndup(rule->scope->text, value.text, length), length);
}

bool cell_rule_value(CellRule *rule, int row, Value *out, GError **error)
{
    if (rule->is_plain) {
        const Term *term = last_term(rule);
        *out = records_value(rule->scope->records, row, term->field);
        if (term->reading.respelled)
            *out = field_clean(&term->reading, *out, rule->scope->text);
        return true;
    }
    Value value = rule->is_field     ? term_value(rule, last_term(rule), row)
                  : rule->terms->len ? text_value(rule, row)
                                     : rule->constant;
    if (rule->expression.reads && !expression_value(rule, row, &value, error))
        return false;
    if (source_error_of(value) != ERR_NONE && !rule->table && rule->fallback.kind == VALUE_EMPTY) {
        *out = value;
        return true;
    }
    if (rule->expression.reads && takes_items(rule))
        value = items_of_result(rule, value);
    if (!rule->is_field || !is_itemized(rule, last_term(rule)))
        value = look_up(rule, value);
    value = finished_text(rule, value);
    if (rule->rounds && !as_number(rule, row, &value, error))
        return false;
    if (rule->rounds && value.kind == VALUE_NUMBER)
        value = value_number(coerce_round(value.number * rule->times, rule->places, ROUND_NEAREST));
    if (value_is_blank(value))
        value = kept(rule, rule->if_empty.kind == VALUE_EMPTY ? rule->fallback : rule->if_empty);
    *out = rule->format ? formatted(rule, value) : value_is_blank(value) ? value_empty() : value;
    return true;
}

bool cell_rule_keeps_text(const CellRule *rule)
{
    return rule->format || wanted_type(rule) == FIELD_TEXT ||
           (rule->is_field && last_term(rule)->reading.exact &&
            !is_itemized(rule, last_term(rule)));
}

bool cell_rule_reads(const CellRule *rule, int field, bool directly)
{
    if (rule->expression.reads)
        return !directly && rule->expression.reads[field];
    EACH_ITEM (const Term, term, rule->terms)
        if (term->field == field)
            return true;
    return false;
}

int cell_rule_gaps(const CellRule *rule)
{
    return rule->expression.gaps;
}

static char *describe_origin(const CellRule *rule)
{
    const char *lua = json_get_text(rule->json, "lua", NULL);
    g_autofree char *code = text_shorten(lua ? lua : json_get_text(rule->json, "text", ""), 80);
    if (!rule->is_field)
        return lua || rule->terms->len ? g_strdup_printf("%s %s", lua ? "Lua" : "text", code)
                                       : g_strdup("a constant");
    const Term *term = last_term(rule);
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
    const char *currency = rule->is_field ? last_term(rule)->reading.currency : NULL;
    if (rule->to)
        json_object_set_new(
            entry, "conversion",
            json_sprintf("%s to %s", rule->from ? rule->from : "its own unit", rule->to));
    else if (rule->times != 1)
        json_object_set_new(entry, "conversion", json_sprintf("times %g", rule->times));
    else if (rule->cut_count)
        json_object_set_new(
            entry, "conversion",
            json_sprintf("%d value(s) cut to %d characters", rule->cut_count, rule->max_length));
    else if (currency)
        json_object_update_new(entry,
                               json_pack("{so so}", "currency", json_text(currency), "conversion",
                                         json_sprintf("without its sign, %s", currency)));
    if (!rule->is_field || rule->table || rule->fallback.kind != VALUE_EMPTY ||
        rule->if_empty.kind != VALUE_EMPTY)
        json_object_set_new(entry, "written_by_model", json_true());
}
