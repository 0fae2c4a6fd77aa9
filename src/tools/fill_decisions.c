#include "tools/fill_decisions.h"

#include "base/text.h"

enum {
    QUESTION_CHARACTERS = 9000, /* With the warnings, an answer stays within one page. */
    TEXT_CHARACTERS = 300,      /* Enough to tell what a product is. */
    WHOLE_LIST = 40,
    ENTRIES_OFFERED = 6,
};

Deciding *deciding_new(void)
{
    Deciding *deciding = g_new(Deciding, 1);
    *deciding = (Deciding){
        .memory = json_object(),
        .columns = g_ptr_array_new_with_free_func((GDestroyNotify)column_decisions_free)};
    return deciding;
}

void deciding_free(Deciding *deciding)
{
    json_decref(deciding->memory);
    g_ptr_array_unref(deciding->columns);
    g_free(deciding);
}

/* A whole key may be out of date without being wrong, but a title that no product has is a slip. */
static bool check_products_exist(const FillCall *call, const GArray *answers, GError **error)
{
    if (!answers || call->context->job->sources->len > 1)
        return true;
    EACH_ITEM (const FillAnswer, answer, answers) {
        if (answer->kind != ANSWER_DECISION || strstr(answer->subject, DECISION_KEY_JOINT))
            continue;
        g_autofree char *folded = text_lookup_key(answer->subject);
        int number = survey_find_column(call->survey, answer->column, NULL);
        const ColumnDecisions *asked = NULL;
        bool is_found = false;
        EACH (const ColumnDecisions, column, call->context->deciding->columns) {
            asked = column->column == number ? column : asked;
            is_found |=
                column->column == number && g_hash_table_contains(column->corrected, folded);
        }
        if (asked && !is_found)
            return fail(error, FAIL_USAGE, "column %s: no product has '%s' as its %s", asked->title,
                        answer->subject, (char *)asked->fields->pdata[0]);
    }
    return true;
}

bool fill_decisions_apply(FillCall *call, const GArray *answers, GError **error)
{
    Deciding *deciding = call->context->deciding;
    if (!call->notes->declarations->len)
        g_ptr_array_set_size(deciding->columns, 0);
    call->first_decided = deciding->columns->len;
    const char *key = json_get_text(call->arguments, "key", "");
    DecisionWork work = {
        .survey = call->survey,
        .template = call->fresh->template,
        .key_column = *key ? survey_find_column(call->survey, key, NULL) : 0,
        /* A call that is made again, for some of its rows, has all the answers that it can get. */
        .decider = call->extras.wanted ? (Decider){0} : deciding->decider,
        .has_small_model = &deciding->has_small_model,
        .memory = deciding->memory,
        .made = deciding->columns,
    };
    MappingAsker asker = {.settle = decisions_make, .data = &work};
    return mapping_apply(call->mapped, call->arguments, asker, error) &&
           check_products_exist(call, answers, error);
}

GPtrArray *decision_offers(const Decision *decision, guint most)
{
    if (decision->menu->entries->len <= most)
        return g_ptr_array_ref(decision->menu->entries);
    g_autofree char *text = decision_text(decision);
    MenuQuery query = {.name = decision->hint ? decision->hint : decision->texts[0], .text = text};
    return menu_shortlist(decision->menu, query, most);
}

/* For an assistant */

static json_t *entries_to_json(const GPtrArray *entries)
{
    json_t *texts = json_array();
    EACH (const MenuEntry, entry, entries)
        json_array_append_new(texts, json_text(entry->shown));
    return texts;
}

/* `listed` is the short list that an earlier product of the column has shown, or NULL. */
static json_t *product_to_json(const ColumnDecisions *column, const Decision *decision,
                               const Menu **listed)
{
    json_t *product = json_pack("{so}", "id", json_take_text(decision_id(decision)));
    g_autofree char *text = decision_text(decision);
    json_object_set_new(product, "text",
                        column->task >= TASK_WRITE ? json_text(text)
                                                   : json_short_text(text, TEXT_CHARACTERS));
    if (decision->hint)
        json_object_set_new(product, "not_taken", json_short_text(decision->hint, TEXT_CHARACTERS));
    const Menu *menu = decision->menu;
    if (menu && menu->entries->len > WHOLE_LIST) {
        g_autoptr(GPtrArray) offers = decision_offers(decision, ENTRIES_OFFERED);
        json_object_set_new(product, "some_choices", entries_to_json(offers));
    } else if (menu && menu != *listed) {
        json_object_set_new(product, "choices_from_here_on", entries_to_json(menu->entries));
        *listed = menu;
    }
    return product;
}

static json_t *column_to_json(const ColumnDecisions *column, size_t *room)
{
    static const char *const wanted[] = {
        [TASK_CHOOSE] =
            "An entry of the list. If none shown suits, reply with what the product is, "
            "in the list's language, and others are shown.",
        [TASK_EXTRACT] = "Only what the text states. Where it uses other words, reply [ANSWER, "
                         "THOSE WORDS].",
        [TASK_WRITE] = "No fact or number that the text lacks.",
        [TASK_SHORTEN] = "The first line, shortened by leaving words out.",
    };
    json_t *products = json_array();
    const Menu *listed = NULL;
    EACH (const Decision, decision, column->decisions) {
        if (decision->state != DECISION_OPEN || !*room)
            continue;
        json_t *product = product_to_json(column, decision, &listed);
        *room -= MIN(*room, json_characters(product));
        json_array_append_new(products, product);
    }
    return json_pack("{ss ss* ss so* si so}", "column", column_name(column->column).text, "ask",
                     *column->instruction ? column->instruction : NULL, "wanted",
                     wanted[column->task], "max_length",
                     column->longest && column->task >= TASK_WRITE ? json_integer(column->longest)
                                                                   : NULL,
                     "open", decisions_count(column, DECISION_OPEN), "products", products);
}

void fill_decisions_describe(const FillCall *call, json_t *result)
{
    const GPtrArray *columns = call->context->deciding->columns;
    g_autoptr(json_t) questions = json_array();
    size_t room = QUESTION_CHARACTERS;
    for (guint i = call->first_decided; i < columns->len; i++)
        if (decisions_count(columns->pdata[i], DECISION_OPEN))
            json_array_append_new(questions, column_to_json(columns->pdata[i], &room));
    if (!json_array_size(questions))
        return;
    json_object_set(result, "questions", questions);
    json_object_set_new(
        result, "next",
        json_string("Answer the questions: make the same call, with \"replies\": {ID: ANSWER} in "
                    "each column's rule, and \"" DECISION_UNKNOWN "\" where you cannot tell. A "
                    "server keeps earlier replies, and shows the next questions."));
}
