/* The choices that several kinds of question offer. */
#include "base/array.h"
#include "tools/interview/state.h"

void question_list_entries(const GPtrArray *open, Rules *rules, const Survey *survey, Address at)
{
    FillQuestion *question = open->pdata[open->len - 1];
    const FillQuestion *previous = open->len > 1 ? open->pdata[open->len - 2] : NULL;
    bool follows_list = previous && previous->listed_at.row &&
                        !g_strcmp0(previous->column_key, question->column_key);
    const Validation *earlier = follows_list ? rules_at(rules, previous->listed_at) : NULL;
    /* A list may have 100,000 entries, so the questions that have the same one share it. */
    bool is_shared = earlier && previous->entries->len && earlier == rules_at(rules, at) &&
                     rules_list_is_fixed(rules, earlier);
    g_ptr_array_unref(question->entries);
    question->entries =
        is_shared ? g_ptr_array_ref(previous->entries) : rules_entries_at(rules, survey, at);
    question->listed_at = at;
}

void question_offer_text(FillQuestion *question, const char *label, const char *text)
{
    FillAnswer answer = question->typed;
    answer.text = text;
    question_offer(question, label, NULL, answer);
}

void question_offer_entries(FillQuestion *question, const GPtrArray *entries)
{
    for (guint i = 0; i < MIN(entries->len, ENTRIES_OFFERED); i++)
        question_offer_text(question, entries->pdata[i], entries->pdata[i]);
}

void question_offer_shortening(FillQuestion *question, int longest)
{
    g_autofree char *label = g_strdup_printf("Shorten them to %d characters", longest);
    g_autofree char *length = g_strdup_printf("%d", longest);
    question_offer(question, label, "at the end of a word",
                   (FillAnswer){.kind = ANSWER_SHORTEN, .text = length});
}

void question_offer_accepting(FillQuestion *question, const char *label, const char *detail,
                              const Finding *finding)
{
    question_offer(question, label, detail,
                   (FillAnswer){.kind = ANSWER_ACCEPT,
                                .subject = finding->cause,
                                .text = finding_code_info(finding->code)->name});
}
