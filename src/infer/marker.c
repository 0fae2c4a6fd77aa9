#include "infer/marker.h"

#include "base/array.h"
#include "infer/vocabulary.h"

#include <string.h>

#define MARKS (CUE(PAUSE) | CUE(COLON))
/* All that a plain marker holds: "this field is always required". */
#define PLAIN                                                                                      \
    (CUE(REQUIRED) | CUE(FIELD) | CUE(FILLER) | CUE(MUST) | CUE(ENTER) | CUE(YES) | CUE(TO) |      \
     CUE(VALUE))
#define RESERVATIONS (CUE(CONDITION) | CUE(ADVICE) | CUE(NOT) | CUE(VARIANT))
#define HUES                                                                                       \
    (CUE(RED) | CUE(ORANGE) | CUE(YELLOW) | CUE(GREEN) | CUE(BLUE) | CUE(PURPLE) | CUE(GREY))

enum {
    MARKER_BYTES = 24,
    MARKER_LEXEMES = 3, /* "Not required here"; anything longer is help that has the word. */
    HEADING_OPENING = 2 /* "Are batteries required?" is no heading of required columns. */
};

/* The end of the clause that begins at `first`. */
static int clause_end(const Sentence *sentence, int first, Cues marks)
{
    while (first < sentence->count && !(sentence_cues(sentence, first) & marks))
        first++;
    return first;
}

static bool is_plain(const Sentence *sentence, int first, int end)
{
    for (int i = first; i < end; i++)
        if (!(sentence_cues(sentence, i) & PLAIN) || sentence_cues(sentence, i) & CUE(NOT))
            return false;
    return sentence_cues_in(sentence, first, end) & CUE(REQUIRED);
}

static bool is_bracket(const Sentence *sentence, int index)
{
    const char *mark = sentence->text + sentence->lexemes[index].start;
    return *mark == '(' || *mark == '[' || g_str_has_prefix(mark, "（");
}

static bool sentence_requires(const Sentence *sentence)
{
    for (int first = 0, end; first < sentence->count; first = end + 1) {
        end = clause_end(sentence, first, MARKS);
        if (!is_plain(sentence, first, end))
            continue;
        /* "For shoes: required" has a condition in words that no list can hold. */
        if (first && !is_bracket(sentence, first - 1))
            return false;
        /* So has "Required (shoes)", while "Required: enter the title" goes on to explain. */
        Cues rest = sentence_cues_in(sentence, end, sentence->count);
        if (end < sentence->count && is_bracket(sentence, end) && !(rest & CUE(NUMERAL)))
            return is_plain(sentence, end + 1, sentence->count - 1);
        Cues next = sentence_cues_in(sentence, end + 1, end + 1 + MARKER_LEXEMES);
        return !(next & RESERVATIONS);
    }
    return false;
}

static bool says_optional(const char *text)
{
    return vocabulary_has(vocabulary_of("templates"), text, "optional");
}

Need need_in_help(const char *text, char **quote)
{
    /* Most help has neither word, and this is the quicker search. */
    g_autoptr(GArray) senses = g_array_new(false, false, sizeof(Sense));
    vocabulary_find(vocabulary_of("templates"), text, senses);
    bool may_say = false;
    EACH_ITEM (const Sense, sense, senses)
        may_say |= g_str_equal(sense->meaning, "required") ||
                   (sense->start < MARKER_BYTES && g_str_equal(sense->meaning, "optional"));
    if (!may_say)
        return NEED_UNSAID;
    g_auto(Prose) prose = prose_read(text);
    for (unsigned i = 0; i < prose.sentences->len; i++) {
        const Sentence *sentence = &g_array_index(prose.sentences, Sentence, i);
        g_autofree char *said = sentence_quote(sentence, 0);
        if (sentence_requires(sentence) &&
            !(sentence->count <= MARKER_LEXEMES && says_optional(said))) {
            if (quote)
                *quote = g_steal_pointer(&said);
            return NEED_ALWAYS;
        }
        bool is_marker = !i && sentence->count <= MARKER_LEXEMES && !strchr(said, '?');
        if (is_marker && (sentence->cues & CUE(REQUIRED) ||
                          (!(sentence->cues & CUE(NOT)) && says_optional(said))))
            return NEED_LESS;
    }
    return NEED_UNSAID;
}

Need need_in_heading(const char *text)
{
    g_auto(Prose) prose = prose_read(text);
    if (!prose.sentences->len || strpbrk(text, "?*"))
        return NEED_UNSAID;
    const Sentence *sentence = &g_array_index(prose.sentences, Sentence, 0);
    if (!(sentence_cues_in(sentence, 0, HEADING_OPENING) & CUE(REQUIRED)))
        return NEED_UNSAID;
    g_autofree char *said = sentence_quote(sentence, 0);
    return sentence->cues & RESERVATIONS || says_optional(said) ? NEED_UNSAID : NEED_ALWAYS;
}

Need need_in_answer(const char *text)
{
    const Vocabulary *words = vocabulary_of("limits");
    if (vocabulary_is(words, text, "yes") || !g_ascii_strcasecmp(text, "x") ||
        !g_ascii_strcasecmp(text, "y") || g_str_equal(text, "*") || g_str_equal(text, "✓") ||
        g_str_equal(text, "○"))
        return NEED_ALWAYS;
    Need need = need_in_help(text, NULL);
    return need == NEED_UNSAID ? NEED_LESS : need;
}

static Cues look_of_clause(const Sentence *sentence, int first, int end)
{
    Cues cues = sentence_cues_in(sentence, first, end), looks = cues & (HUES | CUE(BOLD));
    bool is_one = looks && !(looks & (looks - 1));
    if (!is_one || !(cues & CUE(REQUIRED)) || cues & (CUE(ADVICE) | CUE(NOT)))
        return 0;
    /* "If you have variants, fill the mandatory fields, which are red" sets none on the look. */
    int required = first;
    while (!(sentence_cues(sentence, required) & CUE(REQUIRED)))
        required++;
    if (sentence_cues_in(sentence, MAX(first, required - 2), end) & CUE(CONDITION))
        return 0;
    return looks | (cues & (CUE(BORDER) | CUE(FONT)));
}

Cues need_look_in_legend(const char *text, char **quote)
{
    if (!vocabulary_has(vocabulary_of("templates"), text, "required"))
        return 0;
    g_auto(Prose) prose = prose_read(text);
    EACH_ITEM (const Sentence, sentence, prose.sentences) {
        Cues look = look_of_clause(sentence, 0, sentence->count);
        /* "Red: required, blue: optional" */
        Cues marks = CUE(PAUSE) | CUE(AND) | CUE(OR);
        for (int first = 0, end; !look && first < sentence->count; first = end + 1) {
            end = clause_end(sentence, first, marks);
            look = look_of_clause(sentence, first, end);
        }
        if (look) {
            *quote = sentence_quote(sentence, 0);
            return look;
        }
    }
    return 0;
}
