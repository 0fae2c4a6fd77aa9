#include "agent/guided_note.h"

#include "base/option.h"

typedef enum { FILL_AS_USUAL, ALLOW_EMPTY, STATE_A_FACT, SELECT_OR_CHANGE, PURPOSE_COUNT } Purpose;

static const struct {
    const char *name, *explanation;
} PURPOSES[] = {
    [FILL_AS_USUAL] = {"fill_as_usual", "only says to fill in the data that the file has"},
    [ALLOW_EMPTY] = {"allow_empty", "lets columns or cells stay empty"},
    [STATE_A_FACT] = {"state_a_fact", "states a fact about the products, such as their maker, "
                                      "category or condition"},
    [SELECT_OR_CHANGE] = {"select_or_change", "asks to leave out some products, or to change or "
                                              "calculate values"},
};

static int purpose_of(Guide *guide, const char *sentence)
{
    g_autoptr(GString) text = g_string_new("What does this sentence from the seller do?\n");
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (Purpose purpose = 0; purpose < PURPOSE_COUNT; purpose++) {
        g_string_append_printf(text, "- %s: it %s\n", PURPOSES[purpose].name,
                               PURPOSES[purpose].explanation);
        g_ptr_array_add(names, (char *)PURPOSES[purpose].name);
    }
    g_string_append_printf(text, "Sentence: \"%s\"", sentence);
    return guide_choose(guide, text->str, names);
}

/* The value must stand in the sentence, so that it is the user's and not the model's. */
static bool take_fact(Guide *guide, Interview *interview, const char *sentence)
{
    const Survey *survey = interview_feeds(interview, 0)->survey;
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    for (int column = 1; column <= survey->column_count; column++) {
        g_autofree char *label = survey_label(survey, column);
        if (*label && survey_find_column(survey, label, NULL) == column)
            g_ptr_array_add(labels, g_steal_pointer(&label));
    }
    if (!labels->len)
        return false;
    g_autofree char *text = g_strdup_printf("The seller says: \"%s\"\nName the template's column "
                                            "that this is about, and copy the value "
                                            "for it from the sentence.",
                                            sentence);
    g_autoptr(json_t) said = guide_ask(
        guide, text,
        json_pack("{so s{ss}}", "column", guide_one_of(labels), "value", "type", "string"));
    FillAnswer answer = {.kind = ANSWER_CONSTANT,
                         .column = json_get_text(said, "column", NULL),
                         .text = json_get_text(said, "value", "")};
    if (!answer.column || !*answer.text || !strstr(sentence, answer.text))
        return false;
    /* A column that the catalogue feeds is too much to overwrite on a small model's word. */
    int column = survey_find_column(survey, answer.column, NULL);
    if (!column || feeds_rule(interview_feeds(interview, 0), column, true) ||
        !interview_answer(interview, answer, NULL))
        return false;
    listener_notice(guide->model->listener, "from the note: column '%s' gets '%s'", answer.column,
                    answer.text);
    return true;
}

/* A sentence that is taken to ask for nothing would be lost unseen, so it is read a second time. */
static bool selects_or_changes(Guide *guide, const char *sentence)
{
    g_autofree char *text = g_strdup_printf(
        "The seller says: \"%s\"\nSay what this means, and choose which of the products in the "
        "seller's file are to be uploaded, and how.",
        sentence);
    g_autoptr(GPtrArray) options = g_ptr_array_new();
    g_ptr_array_add(options, "all products, with the values that they have");
    g_ptr_array_add(options, "only some products");
    g_ptr_array_add(options, "with changed or calculated values");
    return guide_choose(guide, text, options) != 0;
}

static bool follow(Guide *guide, Interview *interview, const char *sentence, NoteReading *out)
{
    int purpose = purpose_of(guide, sentence);
    out->allows_empty |= purpose == ALLOW_EMPTY;
    if (purpose != ALLOW_EMPTY && purpose != FILL_AS_USUAL)
        return purpose == STATE_A_FACT && take_fact(guide, interview, sentence);
    if (purpose == FILL_AS_USUAL && selects_or_changes(guide, sentence))
        return false;
    listener_notice(guide->model->listener, "'%s' is taken to mean that %s", sentence,
                    purpose == ALLOW_EMPTY ? "required columns may stay empty"
                                           : "the fill goes as usual");
    return true;
}

bool guided_note_read(Guide *guide, Interview *interview, NoteReading *out)
{
    const char *note = interview_job(interview)->request;
    g_auto(GStrv) sentences =
        g_regex_split_simple("(?<=[.!?;])\\s+|(?<=[。！？；\\n])", note ? note : "", 0, 0);
    for (char **sentence = sentences; *sentence; sentence++) {
        if (!*g_strstrip(*sentence) || follow(guide, interview, *sentence, out))
            continue;
        if (!guide->error)
            fail(&guide->error, FAIL_REFUSED,
                 "guided steps cannot follow '%s' in the note. Say it with %s or %s, or use a "
                 "larger model with GUIDED=off",
                 *sentence, option_name("set", "COLUMN=VALUE").text,
                 option_name("map", "COLUMN=FIELD").text);
        return false;
    }
    return true;
}
