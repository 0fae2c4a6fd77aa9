/* Which of a draft's questions comes first, and which wait for another's answer. */
#include "base/array.h"
#include "template/review/reach.h"
#include "tools/interview/state.h"

/* Its answer concerns some values, and leaves the mapping as it is. */
static bool comes_late(const FillQuestion *question)
{
    return question->kind == QUESTION_FINDING &&
           (!question->takes_text || question->typed.kind == ANSWER_ENTRY);
}

/* From left to right, since a list may depend on a column before it. */
static int in_asking_order(const void *a, const void *b)
{
    const FillQuestion *first = *(FillQuestion *const *)a, *second = *(FillQuestion *const *)b;
    if (comes_late(first) != comes_late(second))
        return comes_late(first) ? 1 : -1;
    if (first->column != second->column)
        return first->column - second->column;
    /* Clearing a default feeds the column, which takes back what was accepted about its gaps. */
    return (second->kind == QUESTION_DEFAULT) - (first->kind == QUESTION_DEFAULT);
}

static bool is_unfed(const FillQuestion *question)
{
    return question->kind == QUESTION_REQUIRED && question->typed.kind == ANSWER_CONSTANT;
}

/* A guide sheet speaks of all categories at once, and colours tell which columns one of them needs.
 */
static bool waits_for(const Interview *interview, const ReviewedSheet *reviewed,
                      const GArray *rules, const FillQuestion *question, int deciding)
{
    if (question->column == deciding || !is_unfed(question) ||
        !requirements_only_guide_requires(interview->requirements, question->column))
        return false;
    Address at = {reviewed->first_row, question->column};
    EACH_ITEM (const ConditionalRule, rule, rules)
        if (conditional_rule_covers(rule, at) &&
            rule_may_read(reviewed->sheet, rule, at, (Address){at.row, deciding}))
            return true;
    return false;
}

/* Frees the questions that wait for this one, and counts them. */
static int put_off_dependents(const Interview *interview, const ReviewedSheet *reviewed,
                              const GArray *rules, GPtrArray *questions, int deciding)
{
    int count = 0;
    for (guint i = questions->len; i-- > 0;)
        if (waits_for(interview, reviewed, rules, questions->pdata[i], deciding)) {
            question_free(g_ptr_array_steal_index(questions, i));
            count++;
        }
    return count;
}

static void bring_default_forward(GPtrArray *questions, int column)
{
    for (guint i = 0; i < questions->len; i++) {
        const FillQuestion *question = questions->pdata[i];
        if (question->kind == QUESTION_DEFAULT && question->column == column)
            g_ptr_array_insert(questions, 0, g_ptr_array_steal_index(questions, i));
    }
}

/* A column whose list depends on another is decided once that one is, and is empty till then. */
static void put_off_undecidable(const Interview *interview, GPtrArray *questions)
{
    bool awaits_decision = false;
    for (guint i = 0; i < questions->len; i++) {
        const FillQuestion *question = questions->pdata[i];
        awaits_decision |= question->kind == QUESTION_DECISION;
        if (awaits_decision && question->kind == QUESTION_REQUIRED &&
            interview_asks_column(interview, question->column))
            question_free(g_ptr_array_steal_index(questions, i--));
    }
}

void order_questions(const Interview *interview, const ReviewedSheet *reviewed,
                     GPtrArray *questions)
{
    g_ptr_array_sort(questions, in_asking_order);
    put_off_undecidable(interview, questions);
    g_autoptr(GArray) rules = NULL;
    for (guint i = 0; i < questions->len; i++) {
        FillQuestion *question = questions->pdata[i];
        if (!is_unfed(question) || !question->entries->len)
            continue;
        rules = rules ? rules : conditional_rules_read(reviewed->sheet);
        int waiting = put_off_dependents(interview, reviewed, rules, questions, question->column);
        if (!waiting)
            continue;
        g_autofree char *text = question->text;
        question->text = g_strdup_printf(
            "%s The answer decides which of %d more column(s) are required.", text, waiting);
        g_ptr_array_remove(questions, question);
        g_ptr_array_insert(questions, 0, question);
        bring_default_forward(questions, question->column);
        return;
    }
}
