/* The value that a column's rule gives for one record. */
#include "base/text.h"
#include "base/value/coerce.h"
#include "base/value/number.h"
#include "infer/meaning.h"
#include "infer/spelling.h"
#include "infer/unit.h"
#include "source/page/html.h"
#include "template/mapping/cell_rule_parts.h"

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

Value cell_rule_look_up(const CellRule *rule, Value value)
{
    if (!rule->table)
        return value;
    g_autofree char *text = value_to_string(value);
    g_autofree char *key = g_utf8_casefold(text, -1);
    const json_t *found = g_hash_table_lookup(rule->table, key);
    if (found)
        return kept(rule, json_to_value(found));
    if (rule->misses)
        table_misses_add(rule->misses, text, key);
    return rule->fallback.kind == VALUE_EMPTY ? value : value_empty();
}

static void append_item(const CellRule *rule, GString *out, const RuleTerm *term,
                        const json_t *item)
{
    g_auto(GStrv) keys = g_strsplit(term->member ? term->member : "", ".", -1);
    for (char **key = keys; *key; key++)
        item = json_object_get(item, *key);
    /* Long whole numbers, and what is nested, are kept as they are written. */
    bool as_written = json_is_object(item) || json_is_array(item) || json_is_integer(item);
    g_autofree char *written = as_written ? json_compact(item) : NULL;
    Value value = written ? value_text(written) : json_to_value(item);
    value = rule->is_field && !rule->readers ? cell_rule_look_up(rule, value) : value;
    if (value_is_blank(value))
        return;
    if (out->len)
        g_string_append(out, rule->separator ? rule->separator : ", ");
    value_append(out, value);
}

/* `only` is the one item to take, from 1; or 0 for all that are not skipped. */
static Value join_items(const CellRule *rule, const RuleTerm *term, const json_t *items, int only)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = (size_t)rule->skip; i < json_array_size(items); i++) {
        const json_t *item = json_array_get(items, i);
        if (only && (size_t)only != i + 1)
            continue;
        /* "a.jpg, #N/A" would pass for a list. */
        if (json_is_string(item) && !rule->table) {
            CellError met = value_error_meant(json_to_value(item));
            if (met != ERR_NONE)
                return value_text(cell_error_name(met));
        }
        append_item(rule, text, term, item);
    }
    return keep_text(rule, text);
}

static Value term_value(const CellRule *rule, const RuleTerm *term, int row)
{
    const RuleScope *scope = rule->scope;
    Value value = records_value(scope->records, row, term->field);
    if (!is_itemized(rule, term) || value_error_meant(value) != ERR_NONE)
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
    return join_items(rule, &(RuleTerm){.field = -1}, items, rule->item);
}

/* Nothing when all of its fields are empty, so that no bare " - " is written. */
static Value text_value(const CellRule *rule, int row)
{
    GString *text = g_string_truncate(rule->scratch, 0);
    bool any = rule->terms->len == 1;
    EACH_ITEM (const RuleTerm, term, rule->terms) {
        Value value = term->field < 0 ? value_empty() : term_value(rule, term, row);
        /* "Mug #N/A" would pass for a title. */
        if (value_error_meant(value) != ERR_NONE)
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

/* Matching gives a rule up on such a value, where filling marks it. */
static bool mark_no_number(const CellRule *rule, Value *value, GError **error)
{
    g_autofree char *text = value_to_string(*value);
    if (rule->scope->is_preview)
        return fail(error, FAIL_INPUT, "'%.40s' is no number", text);
    g_autoptr(GString) marked = g_string_new(text);
    if (!g_str_has_suffix(text, NO_NUMBER_MARK))
        g_string_append(marked, NO_NUMBER_MARK);
    *value = keep_text(rule, marked);
    return true;
}

/* A field that is mostly words is read as text, so nothing has settled its decimal mark. */
static bool reads_words(const CellRule *rule)
{
    const RuleTerm *term = rule->is_field ? last_term(rule) : NULL;
    return term && term->reading.type == FIELD_TEXT && !term->reading.exact &&
           !rule->scope->is_preview && field_evidence(rule->scope->records, term->field)->others;
}

static bool as_number(const CellRule *rule, int row, Value *value, GError **error)
{
    if (value_is_blank(*value) || (value->kind == VALUE_NUMBER && !rule->to))
        return true;
    SpelledNumber spelled = {0};
    if (value->kind != VALUE_NUMBER &&
        (value->kind != VALUE_TEXT || !spelled_number(value->text, value->length, &spelled)))
        return mark_no_number(rule, value, error);
    bool is_from_table = rule->table && spelled.plain;
    if (spelled.doubt && !is_from_table && reads_words(rule))
        return mark_no_number(rule, value, error);
    char decimal = rule->is_field && spelled.unit.length ? last_term(rule)->reading.decimal : '.';
    if (rule->scope->is_preview || reads_words(rule))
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

/* Some exports spell a line break as \n. One after a tag or a real break is no path like C:\new. */
static Value with_real_breaks(const CellRule *rule, Value value)
{
    bool is_escaped = false;
    for (const char *at = value.text; !is_escaped && (at = strstr(at, "\\n")); at++)
        is_escaped = at > value.text && strchr(">\r\n", at[-1]);
    if (!is_escaped)
        return value;
    g_autoptr(GString) text = g_string_sized_new(value.length);
    for (const char *at = value.text; *at; at++) {
        bool is_break = at[0] == '\\' && at[1] == 'n';
        g_string_append_c(text, is_break ? '\n' : *at);
        at += is_break ? 1 : 0;
    }
    return keep_text(rule, text);
}

static Value without_markup(const CellRule *rule, Value value)
{
    if (value.kind == VALUE_TEXT && rule->strips_markup)
        value = with_real_breaks(rule, value);
    if (value.kind == VALUE_TEXT && rule->strips_markup && text_has_markup(value.text)) {
        g_autofree char *plain = records_plain_text(rule->scope->records, value.text);
        value = kept(rule, value_text(plain));
    }
    return value;
}

static Value finished_text(CellRule *rule, Value value)
{
    value = without_markup(rule, value);
    if (value.kind != VALUE_TEXT || !rule->max_length)
        return value;
    size_t length = text_fitting_words(value.text, (size_t)rule->max_length);
    if (length == value.length)
        return value;
    rule->cut_count++;
    return value_text_sized(arena_strndup(rule->scope->text, value.text, length), length);
}

static bool read_value(CellRule *rule, int row, Value *out, GError **error)
{
    *out = rule->is_field     ? term_value(rule, last_term(rule), row)
           : rule->terms->len ? text_value(rule, row)
                              : rule->constant;
    return !rule->expression.reads || expression_value(rule, row, out, error);
}

bool cell_rule_origin(CellRule *rule, int row, Value *out, GError **error)
{
    if (!read_value(rule, row, out, error))
        return false;
    if (rule->expression.reads && takes_items(rule))
        *out = items_of_result(rule, *out);
    *out = without_markup(rule, *out);
    return true;
}

bool cell_rule_finish(CellRule *rule, int row, Value value, Value *out, GError **error)
{
    value = finished_text(rule, value);
    if (rule->rounds && !as_number(rule, row, &value, error))
        return false;
    if (rule->rounds && value.kind == VALUE_TEXT && !value_is_blank(value)) {
        *out = value;
        return true;
    }
    if (rule->rounds && value.kind == VALUE_NUMBER)
        value = value_number(coerce_round(value.number * rule->times, rule->places, ROUND_NEAREST));
    if (value_is_blank(value))
        value = kept(rule, rule->if_empty.kind == VALUE_EMPTY ? rule->fallback : rule->if_empty);
    *out = rule->format ? formatted(rule, value) : value_is_blank(value) ? value_empty() : value;
    return true;
}

bool cell_rule_value(CellRule *rule, int row, Value *out, GError **error)
{
    if (rule->is_plain) {
        const RuleTerm *term = last_term(rule);
        *out = records_value(rule->scope->records, row, term->field);
        if (term->reading.respelled)
            *out = field_clean(&term->reading, *out, rule->scope->text);
        return true;
    }
    Value value = *out = value_empty();
    if (rule->readers)
        return true;
    if (!read_value(rule, row, &value, error))
        return false;
    if (value_error_meant(value) != ERR_NONE && !rule->table &&
        rule->fallback.kind == VALUE_EMPTY) {
        *out = value;
        return true;
    }
    if (rule->expression.reads && takes_items(rule))
        value = items_of_result(rule, value);
    if (!rule->is_field || !is_itemized(rule, last_term(rule)))
        value = cell_rule_look_up(rule, value);
    return cell_rule_finish(rule, row, value, out, error);
}

Value cell_rule_given_value(const CellRule *rule, int row)
{
    bool is_one_value = rule->is_field && !is_itemized(rule, last_term(rule));
    return is_one_value ? term_value(rule, last_term(rule), row) : value_empty();
}
