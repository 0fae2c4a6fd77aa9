#include "template/mapping/answer.h"

#include "base/value/number.h"
#include "infer/unit.h"
#include "template/mapping/asking.h"

enum { MONEY_DECIMALS = 2 };

bool answer_is_pattern(const FillAnswer *answer, const Records *records)
{
    return strchr(answer->text, '{') &&
           !g_ptr_array_find_with_equal_func(records->fields, answer->text, g_str_equal, NULL);
}

static void answer_clear(void *data)
{
    FillAnswer *answer = data;
    g_free((char *)answer->column);
    g_free((char *)answer->subject);
    g_free((char *)answer->text);
}

GArray *answers_new(void)
{
    GArray *answers = g_array_new(false, false, sizeof(FillAnswer));
    g_array_set_clear_func(answers, answer_clear);
    return answers;
}

static char *valid_copy(const char *text)
{
    return text ? g_utf8_make_valid(text, -1) : NULL;
}

void answers_add(GArray *answers, FillAnswer answer)
{
    answer.column = valid_copy(answer.column);
    answer.subject = valid_copy(answer.subject);
    answer.text = valid_copy(answer.text);
    g_array_append_val(answers, answer);
}

bool answers_have(const GArray *answers, AnswerKind kind)
{
    EACH_ITEM (const FillAnswer, answer, answers)
        if (answer->kind == kind)
            return true;
    return false;
}

static const char *const kind_names[] = {
    [ANSWER_FIELD] = "field",
    [ANSWER_CONSTANT] = "constant",
    [ANSWER_DEFAULT] = "default",
    [ANSWER_ENTRY] = "entry",
    [ANSWER_RATE] = "rate",
    [ANSWER_UNIT] = "unit",
    [ANSWER_READ_AS] = "read_as",
    [ANSWER_SHORTEN] = "shorten",
    [ANSWER_ASK] = "ask",
    [ANSWER_REWORD] = "reword",
    [ANSWER_DECISION] = "decision",
    [ANSWER_CONFIRM] = "confirm",
    [ANSWER_EXISTING] = "existing",
    [ANSWER_KEY] = "key",
    [ANSWER_DECIMAL] = "decimal",
    [ANSWER_DATE_ORDER] = "date_order",
    [ANSWER_EXPAND] = "expand",
    [ANSWER_KEEP_WHOLE] = "keep_whole",
    [ANSWER_RENAMED_FIELD] = "renamed_field",
    [ANSWER_RENAMED_COLUMN] = "renamed_column",
    [ANSWER_RULE] = "rule",
    [ANSWER_ACCEPT] = "accept",
    [ANSWER_READY_ONLY] = "ready_only",
    [ANSWER_CORRECT] = "correct",
    [ANSWER_REPLACE] = "replace",
    [ANSWER_ABOUT] = "about",
    [ANSWER_MEND] = "mend",
    [ANSWER_LEAVE] = "leave",
};

json_t *answer_to_json(const FillAnswer *answer)
{
    return json_pack("{ss ss* ss* ss*}", "answer", kind_names[answer->kind], "column",
                     answer->column, "text", answer->text, "subject", answer->subject);
}

static bool is_whole(const FillAnswer *answer)
{
    if (answer->kind == ANSWER_CONFIRM)
        return true;
    if (answer->kind == ANSWER_READY_ONLY)
        return answer->subject || !answer->column;
    if (answer_is_correction(answer))
        return answer->column && answer->subject && answer->text;
    bool needs_column = answer_is_about_column(answer) || answer->kind == ANSWER_RULE;
    return answer->text && (answer->column || !needs_column) &&
           (answer->subject || (answer->kind != ANSWER_ENTRY && answer->kind != ANSWER_DECISION &&
                                !answer_is_pair(answer)));
}

bool answer_from_json(const json_t *json, FillAnswer *answer, GError **error)
{
    const char *name = json_get_text(json, "answer", "");
    for (AnswerKind kind = 0; kind < G_N_ELEMENTS(kind_names); kind++) {
        if (g_strcmp0(kind_names[kind], name) != 0)
            continue;
        *answer = (FillAnswer){.kind = kind,
                               .column = json_get_text(json, "column", NULL),
                               .subject = json_get_text(json, "subject", NULL),
                               .text = json_get_text(json, "text", NULL)};
        return is_whole(answer) ||
               fail(error, FAIL_USAGE, "the answer '%s' lacks its column, subject or text", name);
    }
    return fail(error, FAIL_USAGE, "there is no kind of answer named '%s'", name);
}

/* A rate has no thousands, so either mark parts decimals. */
static bool read_rate(const char *text, double *rate, GError **error)
{
    g_autofree char *plain = g_strdelimit(g_strdup(text), ",", '.');
    if (number_parse(plain, strlen(plain), rate) && *rate > 0)
        return true;
    return fail(error, FAIL_USAGE, "a rate is a number above 0, such as 0.92, not '%s'", text);
}

static bool amend(json_t *rule, const FillAnswer *answer, GError **error)
{
    const char *text = answer->text, *unit = json_get_text(rule, "to", NULL);
    double number;
    gint64 length;
    switch (answer->kind) {
    case ANSWER_DEFAULT:
        json_object_set_new(rule, "if_empty", json_text(text));
        return true;
    case ANSWER_ENTRY:
        /* Of keys that differ only in case the last one holds, so this one goes to the end. */
        json_object_del(json_object_get(rule, "table"), answer->subject);
        json_object_set_new(json_object_at(rule, "table"), answer->subject, json_text(text));
        return true;
    case ANSWER_RATE:
        if (!read_rate(text, &number, error))
            return false;

        json_object_set_new(rule, "times", json_real(number));
        if (number != 1 && !json_object_get(rule, "round"))
            json_object_set_new(rule, "round", json_integer(MONEY_DECIMALS));
        return true;
    case ANSWER_UNIT:
        if (answer->subject) {
            /* A factor or a rounding that suited another unit would spoil this one. */
            bool had_factor = !unit && json_object_get(rule, "times");
            if (had_factor)
                json_object_del(rule, "times");
            if (had_factor || (unit && !g_str_equal(unit, answer->subject)))
                json_object_del(rule, "round");
            unit = answer->subject;
            json_object_set_new(rule, "to", json_text(unit));
        }
        if (!unit)
            return fail(error, FAIL_USAGE, "the column names no unit to convert to");
        json_object_set_new(rule, "from", json_text(text));
        return units_factor(text, unit, &number, error);
    case ANSWER_DECISION:
        return asking_correct(rule, answer->subject, text, error);
    case ANSWER_READ_AS:
        if (!g_str_equal(text, "text") && !g_str_equal(text, "number"))
            return fail(error, FAIL_USAGE, "a field is read as text or number, not as '%s'", text);
        json_object_set_new(rule, "as", json_text(text));
        return true;
    case ANSWER_REWORD:
    case ANSWER_SHORTEN:
        if (!g_ascii_string_to_signed(text, 10, 1, G_MAXINT, &length, NULL))
            return fail(error, FAIL_USAGE, "a length is a whole number from 1, not '%s'", text);
        json_object_set_new(rule, "max_length", json_integer(length));
        /* A rule that asks already is told the length with its own question. */
        if (answer->kind == ANSWER_REWORD && !rule_asks(rule))
            json_object_update_new(rule, json_pack("{sb ss}", "ask", true, "task", "shorten"));
        return true;
    default:
        g_assert_not_reached();
    }
}

json_t *answer_amend_rule(const FillAnswer *answer, const json_t *rule, const Records *records,
                          GError **error)
{
    if (!rule && answer->kind == ANSWER_DEFAULT)
        return json_pack("{so}", "value", json_text(answer->text));
    g_autoptr(json_t) amended = rule ? rule_long_form(rule, records) : NULL;
    if (!amended || json_object_get(amended, "value"))
        return fail_null(error, FAIL_USAGE, "no field feeds this column yet; choose one first");
    if (answer->by_model)
        json_object_set_new(amended, "by_model", json_true());
    return amend(amended, answer, error) ? g_steal_pointer(&amended) : NULL;
}
