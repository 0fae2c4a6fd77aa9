/* The decisions for each product that no model has made, as questions. */
#include "base/array.h"
#include "base/text.h"
#include "template/mapping/asking.h"
#include "tools/fill_decisions.h"
#include "tools/interview/state.h"

enum {
    MOST_PRODUCTS_ASKED = 20, /* Of one column at a time. The rest follow once these are settled. */
    SAMPLE_CHARACTERS = 300,
};

static bool is_for_person(const ColumnDecisions *column, const Decision *decision,
                          bool with_unknown)
{
    return decision->state == DECISION_OPEN || decision_is_unconfirmed(column, decision) ||
           (with_unknown && decision_is_unknown(decision));
}

static char *request_of(const ColumnDecisions *column)
{
    if (*column->instruction)
        return g_strdup(column->instruction);
    if (column->task == TASK_SHORTEN)
        return g_strdup_printf("How is it put in at most %d characters?", column->longest);
    return g_strdup("What goes there?");
}

/* A list may have 100,000 entries, so the questions that have the same one share it. */
static void add_entries(FillQuestion *question, const Menu *menu, GHashTable *lists)
{
    GPtrArray *shared = g_hash_table_lookup(lists, menu);
    if (shared) {
        g_ptr_array_unref(question->entries);
        question->entries = g_ptr_array_ref(shared);
        return;
    }
    EACH (const MenuEntry, entry, menu->entries)
        g_ptr_array_add(question->entries, g_strdup(entry->shown));
    g_hash_table_insert(lists, (void *)menu, question->entries);
}

static void offer_entries(FillQuestion *question, const Decision *decision)
{
    bool is_short = decision->menu->entries->len <= ENTRIES_OFFERED;
    g_autoptr(GPtrArray) offers =
        decision_offers(decision, is_short ? ENTRIES_OFFERED : NEAREST_OFFERED);
    const MenuEntry *chosen =
        decision->answer && *decision->answer ? menu_find(decision->menu, decision->answer) : NULL;
    FillAnswer answer = question->typed;
    if (chosen) {
        answer.text = chosen->shown;
        question_offer(question, chosen->shown, "the model's choice", answer);
    }
    EACH (const MenuEntry, entry, offers) {
        answer.text = entry->shown;
        if (entry != chosen)
            question_offer(question, entry->shown, NULL, answer);
    }
}

static FillQuestion *ask_about_product(const Interview *interview, const ColumnDecisions *column,
                                       const Decision *decision, int left, GPtrArray *open)
{
    g_autofree char *request = request_of(column);
    FillQuestion *question = question_add(
        open, interview, QUESTION_DECISION, column->column, "%s '%s' (%d left to decide). %s",
        !decision_is_unknown(decision) ? "For" : "The model could not tell for", decision->name,
        left, request);
    for (guint i = 0; decision->texts[i]; i++) {
        g_autofree char *text = text_excerpt(decision->texts[i], SAMPLE_CHARACTERS);
        if (*text && !g_str_equal(text, decision->name))
            g_ptr_array_add(question->samples,
                            g_strdup_printf("%s: %s", (char *)column->fields->pdata[i], text));
    }
    question_take_text(
        question, (FillAnswer){.kind = ANSWER_DECISION, .subject = decision_subject(decision)});
    return question;
}

static void offer_no_answer(FillQuestion *question, const ColumnDecisions *column,
                            const Decision *decision)
{
    if (column->task != TASK_SHORTEN) {
        question_offer_text(question, "Leave it empty for this product", "");
        return;
    }
    const char *text = decision->texts[0];
    g_autofree char *cut = g_strndup(text, text_fitting_words(text, (size_t)column->longest));
    question_offer_text(question, cut, cut);
}

bool ask_about_decisions(const Interview *interview, int number, bool with_unknown, GPtrArray *open)
{
    const GPtrArray *columns = interview->context->deciding->columns;
    int left = 0, asked = 0;
    EACH (const ColumnDecisions, column, columns)
        EACH (const Decision, decision, column->column == number ? column->decisions : NULL)
            if (is_for_person(column, decision, with_unknown))
                left++;
    g_autoptr(GHashTable) lists = g_hash_table_new(NULL, NULL);
    EACH (const ColumnDecisions, column, columns)
        EACH (const Decision, decision, column->column == number ? column->decisions : NULL) {
            if (!is_for_person(column, decision, with_unknown) || asked == MOST_PRODUCTS_ASKED)
                continue;
            FillQuestion *question =
                ask_about_product(interview, column, decision, left - asked++, open);
            if (decision->menu) {
                add_entries(question, decision->menu, lists);
                offer_entries(question, decision);
            }
            offer_no_answer(question, column, decision);
        }
    return asked > 0;
}

void interview_reopen_decisions(Interview *interview)
{
    EACH (const ColumnDecisions, column, interview->context->deciding->columns)
        if (decisions_count(column, DECISION_OPEN))
            g_clear_pointer(&interview->drafted_calls, json_decref);
}

bool interview_asks_column(const Interview *interview, int column)
{
    EACH_ITEM (const InterviewSource, source, interview->sources)
        if (column >= 1 && column <= interview->survey->column_count &&
            rule_asks(feeds_rule(source->feeds, column, true)))
            return true;
    return false;
}

void question_offer_asking(FillQuestion *question, const Interview *interview)
{
    const Feeds *feeds = interview_source_feeds(interview, 0);
    if (question->column > interview->survey->column_count || !feeds->says_what_products_are ||
        interview_asks_column(interview, question->column))
        return;
    const Meaning *meaning = requirements_meaning(interview->requirements, question->column);
    bool is_address = meaning->kind == MEANING_IMAGE || meaning->kind == MEANING_VIDEO ||
                      meaning->kind == MEANING_LINK;
    if (!is_address && !decision_is_barred(meaning))
        question_offer(question, "Decide it for each product",
                       "a model reads each product, or else you are asked",
                       (FillAnswer){.kind = ANSWER_ASK, .text = ""});
}

void question_offer_rewording(FillQuestion *question, const Interview *interview, int longest)
{
    if (question->column > interview->survey->column_count ||
        interview_asks_column(interview, question->column) ||
        decision_is_barred(requirements_meaning(interview->requirements, question->column)))
        return;
    g_autofree char *length = g_strdup_printf("%d", longest);
    question_offer(question, "Reword each to fit", "a model does that, or else you are asked",
                   (FillAnswer){.kind = ANSWER_REWORD, .text = length});
}
