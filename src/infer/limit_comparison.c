/* Reads a bound that is another column's value: "must be lower than the price". */
#include "infer/limit_reading.h"

#include <math.h>

#define COMPARISONS (CUE(BELOW) | CUE(ABOVE) | CUE(MOST) | CUE(LEAST))
#define PADDING (CUE(FILLER) | CUE(MUST) | CUE(NOT) | CUE(ENTER) | CUE(FIELD) | MARKS)

enum { LONGEST_NAME = 4 }; /* Lexemes. More are a clause, and no column's name. */

/* The words from `first` up to `end`, without the padding around them. NULL for none, and "" for
 * too many. */
static const char *name_between(const SentenceReading *reading, int first, int end)
{
    while (first < end && cues_at(reading, first) & PADDING)
        first++;
    while (first < end && cues_at(reading, end - 1) & PADDING)
        end--;
    if (first == end)
        return NULL;
    if (end - first > LONGEST_NAME)
        return "";
    const Lexeme *lexemes = reading->sentence->lexemes;
    g_autofree char *name = g_strndup(reading->sentence->text + lexemes[first].start,
                                      (size_t)(lexemes[end - 1].end - lexemes[first].start));
    return arena_strdup(reading->reader->arena, name);
}

void reading_comparison(SentenceReading *reading, int index)
{
    const Sentence *sentence = reading->sentence;
    Cues bound = cues_at(reading, index) & COMPARISONS;
    bool is_order = sentence->cues & (ORDERS | CUE(NOT)) || reading->reader->is_declared;
    if (!bound || !is_order || sentence->cues & (CUE(NUMERAL) | DOUBTS | UNITS) ||
        sentence->is_example || reading->found[LIMIT_COMPARISON].quote)
        return;
    /* "Lower than or equal to" in words that are not known together. */
    if (cues_at(reading, index + 1) & CUE(OR) || cues_at(reading, index - 1) & CUE(OR))
        return;
    /* Where the verb comes last, so does the comparison. "Not listed above" is none. */
    const char *name = name_between(reading, index + 1, sentence->count);
    if (name && reading->reader->is_declared && sentence_cues_in(sentence, 0, index) & CUE(OTHER))
        return;
    if (!name && sentence->cues & CUE(MUST))
        name = name_between(reading, 0, index);
    if (!name || !*name)
        return;
    if (sentence->cues & CUE(NOT)) {
        /* In "not yet listed under the price" it denies something else. */
        Cues beside = cues_at(reading, sentence_next(sentence, index, -1, CUE(FILLER))) |
                      cues_at(reading, sentence_next(sentence, index, 1, CUE(FILLER)));
        if (!(bound & (CUE(BELOW) | CUE(ABOVE))) || !(beside & (CUE(NOT) | CUE(MUST))))
            return;
        bound = bound & CUE(ABOVE) ? CUE(MOST) : CUE(LEAST);
    }
    StatedLimit *limit = reading_state(reading, LIMIT_COMPARISON, index);
    limit->pattern = name;
    if (bound & (CUE(MOST) | CUE(BELOW)))
        limit->most = bound & CUE(MOST) ? 0 : nextafter(0, -1);
    else
        limit->least = bound & CUE(LEAST) ? 0 : nextafter(0, 1);
}
