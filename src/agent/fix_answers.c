#include "agent/fix_answers.h"

#include "base/text.h"
#include "template/decision/decision.h"
#include "template/decision/wording.h"

enum {
    LONGEST_WHOLE_LIST = 300, /* Of a longer one, the model sees the entries nearest the product. */
    NEAREST_SHOWN = 30,
    CELLS_SHOWN = 14,
    CELL_CHARACTERS = 200,
    LONGEST_TEXT = 4000, /* Characters. A longer one is the seller's to rewrite. */
};

static char *present_value(const Interview *interview, const FillQuestion *question)
{
    const Sheet *sheet = interview_feeds(interview, 0)->survey->sheet;
    return value_to_string(question->column
                               ? sheet_value(sheet, (Address){question->row, question->column})
                               : value_empty());
}

static bool suits_model(const Interview *interview, const FillQuestion *question)
{
    if (!question->cause || question->kind == QUESTION_ABOUT)
        return question->cause && !question->is_optional;
    g_autofree char *value = present_value(interview, question);
    /* Nothing of the seller's is translated here, so a measure's unit would be a guess too. */
    return !decision_is_sellers_own(&question->meaning) &&
           !meaning_is_measure(question->meaning.kind) && g_utf8_strlen(value, -1) <= LONGEST_TEXT;
}

static GPtrArray *options_for(const Interview *interview, const FillQuestion *question)
{
    const GPtrArray *entries = question->entries;
    if (!entries->len)
        return NULL;
    g_autofree char *value = present_value(interview, question);
    const char *title = question->samples->len ? question->samples->pdata[0] : "";
    g_autofree char *words = g_strjoin(" ", value, question->column ? title : question->text, NULL);
    GPtrArray *options = entries->len > LONGEST_WHOLE_LIST
                             ? question_search(entries, words, NEAREST_SHOWN)
                             : g_ptr_array_new();
    EACH (char, entry, entries->len > LONGEST_WHOLE_LIST ? NULL : entries)
        if (!g_str_equal(entry, value))
            g_ptr_array_add(options, entry);
    return options;
}

/* An answer for a value goes to every product that has it, so no one product is shown. */
static json_t *question_for_model(const Interview *interview, const FillQuestion *question)
{
    g_autoptr(json_t) product =
        question->kind == QUESTION_VALUE ? NULL : interview_product(interview, question->row);
    json_t *shown = product ? json_object() : NULL;
    EACH_MEMBER (header, cell, product)
        if (json_object_size(shown) < CELLS_SHOWN)
            json_object_set_new(shown, header,
                                json_short_text(json_string_value(cell), CELL_CHARACTERS));
    g_autofree char *value = present_value(interview, question);
    return json_pack("{so so* so* so*}", "question", json_text(question->text), "value",
                     *value ? json_text(value) : NULL, "max_characters",
                     question->longest ? json_integer(question->longest) : NULL, "product", shown);
}

static char *pose(Guide *guide, const Interview *interview, const GPtrArray *batch)
{
    const FillQuestion *first = batch->pdata[0];
    g_autoptr(json_t) task = json_pack("{ss* ss* ss*}", "note", interview_job(interview)->request,
                                       "column", first->title, "template_says", first->help);
    g_autoptr(json_t) listed = NULL;
    int longest = CELL_CHARACTERS;
    for (guint i = 0; i < batch->len; i++) {
        const FillQuestion *question = batch->pdata[i];
        json_t *entry = question_for_model(interview, question);
        longest = MAX(longest, (int)json_string_length(json_object_get(entry, "value")));
        g_autoptr(GPtrArray) options = options_for(interview, question);
        g_autoptr(json_t) before = g_steal_pointer(&listed);
        listed = options ? json_texts(options) : NULL;
        if (options)
            json_object_set_new(entry, "choices",
                                json_equal(listed, before) ? json_string("as above")
                                                           : json_incref(listed));
        g_autofree char *key = model_round_key(i);
        json_object_set_new(task, key, entry);
    }
    guide->prompt = "prompts/fix.md";
    guide->longest_text = longest;
    return json_compact(task);
}

/* A price or a barcode says nothing of the product that a text could repeat. */
static bool keeps_numbers(const json_t *product, const char *value, const char *said)
{
    g_autoptr(GString) known = g_string_new(value);
    EACH_MEMBER (header, cell, product) {
        Meaning meaning = meaning_of_name(header);
        bool is_address = url_is_well_formed(json_string_value(cell));
        if (!is_address && (meaning.kind == MEANING_WEIGHT || !decision_is_barred(&meaning)))
            g_string_append_printf(known, "\n%s", json_string_value(cell));
    }
    return wording_keeps_numbers(known->str, said);
}

/* Prose may be reworded. Any other value must stand in the message or in the product's own cells.
 */
static bool is_founded(const Interview *interview, const FillQuestion *question, const char *said)
{
    g_autoptr(json_t) product =
        question->kind == QUESTION_VALUE ? NULL : interview_product(interview, question->row);
    g_autofree char *value = present_value(interview, question);
    g_autoptr(GString) known = g_string_new(value);
    EACH_MEMBER (header, cell, product)
        g_string_append_printf(known, "\n%s", json_string_value(cell));
    if (meaning_is(&question->meaning, MEANING_TITLE) ||
        meaning_is(&question->meaning, MEANING_DESCRIPTION) || question->longest)
        return keeps_numbers(product, value, said);
    const char *note = interview_job(interview)->request;
    g_string_append_printf(known, "\n%s\n%s", question->text, note ? note : "");
    return wording_holds(known->str, said);
}

static void take_reply(Guide *guide, Interview *interview, const FillQuestion *question,
                       const char *said)
{
    g_autoptr(GPtrArray) options = options_for(interview, question);
    bool is_allowed = options ? g_ptr_array_find_with_equal_func(options, said, g_str_equal, NULL)
                              : is_founded(interview, question, said);
    bool fits =
        !question->longest || text_utf16_length(said, strlen(said)) <= (size_t)question->longest;
    FillAnswer answer = question->typed;
    answer.text = said;
    answer.by_model = true;
    if (is_allowed && fits && interview_answer(interview, answer, NULL))
        return;
    g_autofree char *shown = value_quote(value_text(said), CELL_CHARACTERS);
    listener_notice(guide->model->listener, "the model's %s is not used: %s", shown,
                    !fits     ? "it is too long"
                    : options ? "it is none of the choices"
                              : "neither the product nor the message says that");
}

const ModelRound fix_round = {
    .suits_model = suits_model, .options = options_for, .pose = pose, .take = take_reply};
