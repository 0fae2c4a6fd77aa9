/* What the report and the gate are told about a column that was decided. */
#include "base/text.h"
#include "template/decision/parts.h"

enum { SAMPLES_SHOWN = 3, ANSWER_CHARACTERS = 70 };

int decisions_count(const ColumnDecisions *column, DecisionState state)
{
    int count = 0;
    EACH (const Decision, decision, column->decisions)
        if (decision->state == state)
            count++;
    return count;
}

static bool is_models(const Decision *decision)
{
    return decision->state == DECISION_FRESH || decision->state == DECISION_KEPT;
}

bool decision_is_unknown(const Decision *decision)
{
    return is_models(decision) && !*decision->answer;
}

bool decision_is_unconfirmed(const ColumnDecisions *column, const Decision *decision)
{
    return column->needs_review && decision->state == DECISION_FRESH && *decision->answer;
}

static void append_count(GString *out, int count, const char *what)
{
    if (count)
        g_string_append_printf(out, "%s%d %s", out->len ? ", " : "", count, what);
}

static char *tally(const ColumnDecisions *column)
{
    int unknown = 0, fresh = 0, kept = 0;
    EACH (const Decision, decision, column->decisions) {
        if (decision_is_unknown(decision))
            unknown++;
        else if (decision->state == DECISION_FRESH)
            fresh++;
        else if (decision->state == DECISION_KEPT)
            kept++;
    }
    GString *text = g_string_new(NULL);
    append_count(text, fresh, "decided by a model");
    append_count(text, kept, "decided by a model earlier");
    append_count(text, decisions_count(column, DECISION_USERS), "decided by you");
    append_count(text, unknown,
                 column->task == TASK_SHORTEN ? "that the model could not shorten"
                                              : "that the model could not tell");
    append_count(text, decisions_count(column, DECISION_OPEN), "undecided");
    return g_string_free(text->len ? text : g_string_assign(text, "nothing to decide"), false);
}

/* A category's last levels say the most. */
static char *shown_answer(const Decision *decision)
{
    const MenuEntry *entry = decision->menu ? menu_find(decision->menu, decision->answer) : NULL;
    long excess = entry ? g_utf8_strlen(entry->shown, -1) - ANSWER_CHARACTERS : 0;
    if (excess > 0)
        return g_strconcat("…", g_utf8_offset_to_pointer(entry->shown, excess + 1), NULL);
    return text_excerpt(entry ? entry->shown : decision->answer, ANSWER_CHARACTERS);
}

/* What is new comes first, since nobody has seen it. Samples are spread, as neighbours are alike.
 */
static json_t *samples_of(const ColumnDecisions *column)
{
    json_t *lines = json_array();
    static const DecisionState states[] = {DECISION_FRESH, DECISION_KEPT, DECISION_USERS};
    for (size_t i = 0; i < G_N_ELEMENTS(states); i++) {
        g_autoptr(GPtrArray) answered = g_ptr_array_new();
        EACH (Decision, decision, column->decisions)
            if (decision->state == states[i] && *decision->answer)
                g_ptr_array_add(answered, decision);
        size_t count = MIN(answered->len, SAMPLES_SHOWN - json_array_size(lines));
        for (size_t nth = 0; nth < count; nth++) {
            const Decision *decision = answered->pdata[nth * answered->len / count];
            g_autofree char *answer = shown_answer(decision);
            json_array_append_new(lines, json_sprintf("'%s' → '%s'", decision->name, answer));
        }
    }
    return lines;
}

/* In a required column the empty cells block already, and their products can be held back. */
static void warn_of_open(const ColumnDecisions *column, const AskingColumn *asking, Mapped *mapped)
{
    int open = 0;
    const Decision *first = NULL;
    EACH (const Decision, decision, column->decisions) {
        if (decision->state != DECISION_OPEN)
            continue;
        first = first ? first : decision;
        open += decision->rows;
    }
    if (!first)
        return;
    Finding *finding =
        findings_add(mapped->findings, CODE_SOURCE_GAP, NULL, (Range){0},
                     "nobody has decided it for %d row(s), such as '%s'", open, first->name);
    finding->cause = CAUSE_UNDECIDED;
    finding->details =
        json_pack("{ss si}", "column", mapped->columns->pdata[asking->place], "records", open);
    if (column->is_required && column->task != TASK_SHORTEN)
        finding->severity = SEVERITY_NOTE;
}

/* Any entry passes the template's list, and a small model's is often the wrong one. */
static void warn_of_unconfirmed(const ColumnDecisions *column, const AskingColumn *asking,
                                Mapped *mapped)
{
    int count = 0;
    const Decision *first = NULL;
    EACH (const Decision, decision, column->decisions) {
        if (!decision_is_unconfirmed(column, decision))
            continue;
        first = first ? first : decision;
        count++;
    }
    if (!first)
        return;
    g_autofree char *answer = shown_answer(first);
    findings_add(mapped->findings, CODE_UNCONFIRMED_CHOICE, NULL, (Range){0},
                 "a small model chose for %d product(s), such as '%s' for '%s', and is often "
                 "wrong; have the user confirm them",
                 count, answer, first->name)
        ->details = json_pack("{ss}", "column", mapped->columns->pdata[asking->place]);
}

void decisions_account(const ColumnDecisions *column, const AskingColumn *asking, Mapped *mapped)
{
    static const char *const verbs[] = {[TASK_CHOOSE] = "chosen for each product from",
                                        [TASK_EXTRACT] = "read for each product out of",
                                        [TASK_WRITE] = "written for each product from",
                                        [TASK_SHORTEN] = "reworded where too long, from"};
    g_autoptr(GString) from = g_string_new(verbs[column->task]);
    for (guint i = 0; i < column->fields->len; i++)
        g_string_append_printf(from, "%s %s", i ? "," : "", (char *)column->fields->pdata[i]);
    json_object_update_new(asking->account, json_pack("{so so so}", "from", json_text(from->str),
                                                      "decided", json_take_text(tally(column)),
                                                      "decisions", samples_of(column)));
    warn_of_open(column, asking, mapped);
    warn_of_unconfirmed(column, asking, mapped);
}
