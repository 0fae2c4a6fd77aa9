#include "cli/answer_flags.h"

#include "base/array.h"
#include "cli/arguments.h"
#include "template/acceptance.h"

static const struct {
    const char *name; /* As Invocation.options has it. */
    bool is_shared;   /* Other code reads the flag, so here it is only written. */
} flags[] = {
    [ANSWER_FIELD] = {"map"},
    [ANSWER_CONSTANT] = {"set"},
    [ANSWER_DEFAULT] = {"default"},
    [ANSWER_ENTRY] = {"translate"},
    [ANSWER_RATE] = {"rate"},
    [ANSWER_UNIT] = {"unit"},
    [ANSWER_READ_AS] = {"read_as"},
    [ANSWER_SHORTEN] = {"shorten"},
    [ANSWER_ASK] = {"ask"},
    [ANSWER_REWORD] = {"reword"},
    [ANSWER_DECISION] = {"answer"},
    [ANSWER_CONFIRM] = {"yes"},
    [ANSWER_EXISTING] = {"existing", true},
    [ANSWER_KEY] = {"key", true},
    [ANSWER_DECIMAL] = {"decimal", true},
    [ANSWER_DATE_ORDER] = {"date_order", true},
    [ANSWER_EXPAND] = {"expand"},
    [ANSWER_KEEP_WHOLE] = {"keep_whole"},
    [ANSWER_RENAMED_FIELD] = {"renamed_field"},
    [ANSWER_RENAMED_COLUMN] = {"renamed_column"},
    [ANSWER_RULE] = {"rule"},
    [ANSWER_ACCEPT] = {"accept"},
    [ANSWER_READY_ONLY] = {"ready_only"},
    [ANSWER_CORRECT] = {"correct"},
    [ANSWER_REPLACE] = {"replace"},
    [ANSWER_ABOUT] = {"about"},
    [ANSWER_MEND] = {"mend"},
    [ANSWER_LEAVE] = {"leave"},
};

/* The text up to the mark, which it steps over; *rest is NULL without one. "\=" is no mark. */
static char *take_until(const char **rest, char mark)
{
    GString *part = g_string_new(NULL);
    const char *at = *rest;
    for (; *at && *at != mark; at++) {
        if (*at == '\\' && at[1] && strchr("\\=:", at[1]))
            at++;
        g_string_append_c(part, *at);
    }
    *rest = *at ? at + 1 : NULL;
    return g_string_free(part, false);
}

static bool add_acceptance(GArray *answers, const char *given, GError **error)
{
    g_autofree char *name = take_until(&given, ':');
    g_autofree char *column = given ? take_until(&given, ':') : NULL;
    FindingCode code;
    if (!acceptance_code(name, &code, error))
        return fail_at(error, "--accept");
    if (finding_code_info(code)->severity == SEVERITY_ERROR && code != CODE_TEMPLATE_DAMAGED)
        return fail(error, FAIL_USAGE, "--accept: %s is an error, which must be mended", name);
    answers_add(answers, (FillAnswer){.kind = ANSWER_ACCEPT,
                                      .column = column && *column ? column : NULL,
                                      .subject = given,
                                      .text = name});
    return true;
}

/* COLUMN[:FIELDS][=INSTRUCTION]. A colon in the instruction is no mark. */
static bool add_asking(GArray *answers, const char *given, GError **error)
{
    const char *instruction = given, *rest = given;
    g_free(take_until(&instruction, '='));
    g_autofree char *column = take_until(&rest, ':');
    bool has_fields = rest && (!instruction || rest < instruction);
    g_autofree char *fields = has_fields ? take_until(&rest, '=') : NULL;
    if (!has_fields) {
        g_free(column);
        rest = given;
        column = take_until(&rest, '=');
    }
    if (!*column)
        return fail(error, FAIL_USAGE, "--ask takes a column first, not '%s'", given);
    answers_add(answers, (FillAnswer){.kind = ANSWER_ASK,
                                      .column = column,
                                      .subject = fields,
                                      .text = instruction ? instruction : ""});
    return true;
}

static bool add_column_answer(GArray *answers, AnswerKind kind, const char *given, GError **error)
{
    if (kind == ANSWER_ASK)
        return add_asking(answers, given, error);
    const char *rest = given;
    const char *form = kind == ANSWER_DECISION                          ? "COLUMN:TITLE=VALUE"
                       : kind == ANSWER_CORRECT                         ? "COLUMN:KEY=VALUE"
                       : kind == ANSWER_ENTRY || kind == ANSWER_REPLACE ? "COLUMN:OLD=NEW"
                                                                        : NULL;
    g_autofree char *column = take_until(&rest, form ? ':' : '=');
    g_autofree char *subject = form && rest ? take_until(&rest, '=') : NULL;
    if (!rest || !*column)
        return fail(error, FAIL_USAGE, "--%s takes %s, not '%s'", flags[kind].name,
                    form ? form : "a column, \"=\" and a value", given);
    answers_add(answers,
                (FillAnswer){.kind = kind, .column = column, .subject = subject, .text = rest});
    return true;
}

static bool add_pair(GArray *answers, AnswerKind kind, const char *given, GError **error)
{
    const char *rest = given;
    g_autofree char *old = take_until(&rest, '=');
    if (!rest || !*old)
        return fail(
            error, FAIL_USAGE, "%s takes %s, not '%s'", spell_as_flag(flags[kind].name, NULL).text,
            answer_renames(&(FillAnswer){.kind = kind}) ? "OLD=NEW"
                                                        : "a cause's number, \"=\" and a text",
            given);
    answers_add(answers, (FillAnswer){.kind = kind, .subject = old, .text = rest});
    return true;
}

GArray *answers_from_flags(const json_t *options, GError **error)
{
    g_autoptr(GArray) answers = answers_new();
    for (AnswerKind kind = 0; kind < G_N_ELEMENTS(flags); kind++) {
        json_t *given = flags[kind].is_shared ? NULL : json_object_get(options, flags[kind].name);
        if (json_is_true(given))
            answers_add(answers, (FillAnswer){.kind = kind});
        EACH_JSON (item, given) {
            const char *text = json_string_value(item);
            if (kind == ANSWER_EXPAND || kind == ANSWER_KEEP_WHOLE || kind == ANSWER_LEAVE)
                answers_add(answers, (FillAnswer){.kind = kind, .text = text});
            else if (!(kind == ANSWER_ACCEPT ? add_acceptance(answers, text, error)
                       : answer_is_pair(&(FillAnswer){.kind = kind})
                           ? add_pair(answers, kind, text, error)
                           : add_column_answer(answers, kind, text, error)))
                return NULL;
        }
    }
    return g_steal_pointer(&answers);
}

static void append_word(GString *line, const char *word)
{
    bool is_plain = *word && *word != '=' &&
                    !word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-./:=,+@")];
    g_autofree char *quoted = is_plain ? g_strdup(word) : g_shell_quote(word);
    g_string_append_printf(line, "%s%s", line->len ? " " : "", quoted);
}

static void append_flag(GString *line, const char *name)
{
    g_autofree char *flag = g_strdelimit(g_strconcat("--", name, NULL), "_", '-');
    append_word(line, g_str_equal(name, "output") ? "-o" : flag);
}

static void append_escaped(GString *out, const char *text, const char *marks)
{
    for (; *text; text++) {
        if (*text == '\\' || strchr(marks, *text))
            g_string_append_c(out, '\\');
        g_string_append_c(out, *text);
    }
}

static void append_answer(GString *line, const FillAnswer *answer)
{
    append_flag(line, flags[answer->kind].name);
    if (!answer->text)
        return;
    g_autoptr(GString) value = g_string_new(NULL);
    if (answer->kind == ANSWER_ACCEPT) {
        g_string_append(value, answer->text);
        if (answer->column || answer->subject)
            append_escaped(g_string_append_c(value, ':'), answer->column ? answer->column : "",
                           ":");
        if (answer->subject)
            g_string_append_printf(value, ":%s", answer->subject);
    } else if (answer_is_pair(answer)) {
        append_escaped(value, answer->subject, "=");
        g_string_append_printf(value, "=%s", answer->text);
    } else {
        if (answer->column)
            append_escaped(value, answer->column, "=:");
        if (answer->subject)
            append_escaped(g_string_append_c(value, ':'), answer->subject, "=");
        if (answer->kind != ANSWER_ASK || *answer->text)
            g_string_append_printf(value, "%s%s", answer->column ? "=" : "", answer->text);
    }
    append_word(line, value->str);
}

char *answer_as_flag(const FillAnswer *answer)
{
    GString *line = g_string_new(NULL);
    append_answer(line, answer);
    return g_string_free(line, false);
}

static bool is_replaced(const char *name, const GArray *answers)
{
    for (AnswerKind kind = 0; kind < G_N_ELEMENTS(flags); kind++)
        if (g_str_equal(flags[kind].name, name))
            return !flags[kind].is_shared || answers_have(answers, kind);
    return false;
}

char *fill_command_line(const Invocation *invocation, const char *template, const GArray *answers)
{
    GString *line = g_string_new(json_object_get(invocation->options, "report") ? "xlmason fix"
                                                                                : "xlmason fill");
    append_word(line, template);
    EACH_MEMBER (name, value, invocation->options) {
        if (is_replaced(name, answers))
            continue;
        append_flag(line, name);
        if (json_is_integer(value))
            g_string_append_printf(line, " %d", (int)json_integer_value(value));
        if (json_is_string(value))
            append_word(line, json_string_value(value));
        EACH_JSON (item, value)
            append_word(line, json_string_value(item));
    }
    EACH_ITEM (const FillAnswer, answer, answers)
        if (answer->kind != ANSWER_READY_ONLY)
            append_answer(line, answer);
    if (answers_have(answers, ANSWER_READY_ONLY))
        append_answer(line, &(FillAnswer){.kind = ANSWER_READY_ONLY});
    return g_string_free(line, false);
}
