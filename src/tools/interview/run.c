/* A whole interview, with someone to ask or unattended. */
#include "base/array.h"
#include "base/cancel.h"
#include "tools/interview/state.h"

static guint count_needed(const GPtrArray *open, bool proposals_aside)
{
    guint needed = 0;
    for (guint i = 0; i < open->len; i++) {
        const FillQuestion *question = open->pdata[i];
        if (!question->is_optional && !(proposals_aside && question->kind == QUESTION_PROPOSALS))
            needed++;
    }
    return needed;
}

/*
 * Whether a result without the proposals is what was asked for: they only refine columns that
 * identical names feed, or the user said to go by names.
 */
static bool names_suffice(const Interview *interview)
{
    EACH_ITEM (const InterviewSource, source, interview->sources)
        for (int column = 1; column <= interview->survey->column_count; column++) {
            const Feed *feed = &source->feeds->columns[column];
            if (feeds_await_confirming(source->feeds, column) && !feed->plain &&
                (feed->is_amended || !interview->job->by_names))
                return false;
        }
    return true;
}

static bool passes_unconfirmed(Interview *interview)
{
    g_autoptr(GPtrArray) open = questions_new();
    ask_about_mapping(interview, open);
    if (count_needed(open, true) || !count_needed(open, false) || !names_suffice(interview) ||
        !interview_draft(interview, false, NULL))
        return false;
    ask_about_blockers(interview, open);
    return !count_needed(open, true);
}

static bool leave(const Interview *interview, const Answerer *answerer, const GPtrArray *open,
                  GError **error)
{
    if (answerer->leave)
        answerer->leave(answerer->data, interview, open);
    return keep_going(error) &&
           fail(error, FAIL_REFUSED, "nothing was stored, since not all is answered");
}

static bool run_unattended(Interview *interview, const Answerer *answerer, GError **error)
{
    interview->is_answerable = false;
    if (passes_unconfirmed(interview))
        return interview_store(interview, error);
    g_autoptr(GError) failure = NULL;
    g_autoptr(GPtrArray) open = interview_questions(interview, QUESTIONS_ALL, &failure);
    if (open)
        return count_needed(open, false) ? leave(interview, answerer, open, error)
                                         : interview_store(interview, error);
    /* What stopped the draft may lie in a proposal, so those are shown all the same. */
    open = questions_new();
    ask_about_mapping(interview, open);
    if (open->len && failure->code != FAIL_CANCELLED)
        leave(interview, answerer, open, NULL);
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

/* The answers outlive a store that fails. */
static bool store_answered(Interview *interview, const Answerer *answerer, const GPtrArray *none,
                           GError **error)
{
    if (interview_store(interview, error))
        return true;
    if (interview->history->len && answerer->leave)
        answerer->leave(answerer->data, interview, none);
    return false;
}

/* In a replay, confirming the sure proposals covers the entries for new values. */
static void take_sure_entries(Interview *interview)
{
    for (bool has_taken = true; has_taken;) {
        has_taken = false;
        g_autoptr(GPtrArray) open = interview_questions(interview, QUESTIONS_ALL, NULL);
        EACH (const FillQuestion, question, open)
            if (question->kind == QUESTION_VALUE && question->usual >= 0)
                has_taken |= interview_answer(
                    interview,
                    g_array_index(question->choices, QuestionChoice, question->usual).answer, NULL);
    }
}

bool interview_run(ToolContext *context, const Answerer *answerer, GError **error)
{
    g_autoptr(Interview) interview = interview_new(context, error);
    if (!interview)
        return false;
    if (interview->replay && answers_have(interview->job->answers, ANSWER_CONFIRM))
        take_sure_entries(interview);
    if (answerer->begin && !answerer->begin(answerer->data, interview))
        return fail(error, FAIL_REFUSED, "nothing was stored");
    if (!answerer->answer)
        return run_unattended(interview, answerer, error);
    for (;;) {
        g_autoptr(GPtrArray) open = interview_questions(interview, QUESTIONS_NEXT, error);
        if (!open)
            return false;
        if (!open->len)
            return store_answered(interview, answerer, open, error);
        if (!answerer->answer(answerer->data, interview, open))
            return leave(interview, answerer, open, error);
    }
}
