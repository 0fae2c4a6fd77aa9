/* Reads which characters a text may have: "letters and digits only", "no HTML". */
#include "infer/limit_reading.h"

#include <string.h>

/* What a list of characters is made of, beside their names. */
#define LISTING (CUE(AND) | CUE(OR) | MARKS | CUE(FILLER) | ORDERS | CUE(CHARACTERS) | CUE(SPACES))
/* Signs that part or quote the others in a list of them. */
#define PUNCTUATION ",.:;()'\""

enum { LEAST_SIGNS = 2 }; /* One sign after "characters" may be a dash or a footnote's star. */

static void add_once(GString *set, const char *character, size_t length)
{
    g_autofree char *one = g_strndup(character, length);
    if (!strstr(set->str, one))
        g_string_append(set, one);
}

/* Adds the signs that are written out from there to the end of the line. */
static void add_written_signs(GString *set, const char *text)
{
    for (const char *at = text; *at && *at != '\n'; at++) {
        bool is_prose = strchr(",.:", *at) && at > text && !strchr(" ('\"", at[-1]);
        if (g_ascii_ispunct(*at) && !is_prose)
            add_once(set, at, 1);
    }
}

static bool is_listed(const SentenceReading *reading, int index)
{
    return cues_at(reading, index) & (CUE(SIGN) | LISTING);
}

/* A word that is not known may name further characters, so the list must be understood whole. */
static void read_alphabet(SentenceReading *reading, int only)
{
    const Sentence *sentence = reading->sentence;
    if (sentence->cues & (DOUBTS | CUE(NOT)) || sentence->is_example)
        return;
    int first = only, end = only;
    while (is_listed(reading, first - 1))
        first--;
    while (is_listed(reading, end))
        end++;
    /* Another limit may follow: "digits only, at most 10". */
    bool is_closed = end == sentence->count || (cues_at(reading, end - 1) & CUE(PAUSE) &&
                                                cues_at(reading, end) & (BOUNDS | CUE(NUMERAL)));
    bool is_open_before = first > 0 && sentence_cues_in(sentence, first, only) & CUE(SIGN);
    if (!is_closed || is_open_before)
        return;
    g_autoptr(GString) set = g_string_new(NULL);
    for (int i = first; i < end; i++)
        for (const char *sign = sentence->lexemes[i].signs; sign && *sign; sign++)
            add_once(set, sign, 1);
    bool has_letters = strchr(set->str, ANY_LETTER), has_digits = strchr(set->str, ANY_DIGIT);
    if (strchr(set->str, ANY_SIGN) || (!has_letters && !has_digits))
        return;
    /* "Numbers only" is a type, and "digits only" is often meant as one. */
    if (!has_letters && reading->reader->holds != HOLDS_CODE) {
        if (set->len == 1 && sentence->cues & CUE(DIGITS) && !(sentence->cues & CUE(EACH)))
            reading_state(reading, LIMIT_NUMBER, only)->takes_comma = true;
        return;
    }
    add_written_signs(set, sentence->text + sentence->lexemes[first].start);
    if (reading->reader->holds != HOLDS_CODE || sentence->cues & CUE(SPACES))
        add_once(set, " ", 1);
    StatedLimit *limit = reading_state(reading, LIMIT_ALPHABET, only);
    limit->pattern = arena_strdup(reading->reader->arena, set->str);
}

/* "Hyphens are also allowed", after a sentence that left them out. */
static void widen_alphabet(SentenceReading *reading, int index)
{
    if (!limits_find(reading->reader->limits, LIMIT_ALPHABET) ||
        reading->sentence->cues & (CUE(NOT) | CUE(ONLY) | CUE(NUMERAL)))
        return;
    StatedLimit *limit = reading_state(reading, LIMIT_ALPHABET, index);
    g_autofree char *signs =
        g_strconcat(reading->sentence->lexemes[index].signs, limit->pattern, NULL);
    limit->pattern = arena_strdup(reading->reader->arena, signs);
}

/* Whether a "not" is about these characters: right before them, or ending their sentence. */
static bool denies_characters(const SentenceReading *reading, int index)
{
    const Sentence *sentence = reading->sentence;
    Cues between = CUE(FILLER) | ORDERS;
    int before = sentence_next(sentence, index, -1, between);
    if (cues_at(reading, before) & CUE(OTHER))
        before = sentence_next(sentence, before, -1, between);
    int after = sentence_next(sentence, index, 1, between | CUE(AND) | CUE(OR));
    return cues_at(reading, before) & CUE(NOT) ||
           (cues_at(reading, after) & CUE(NOT) &&
            !(sentence_cues_in(sentence, after, sentence->count) & CUE(OTHER)));
}

/* The last of the words that lead from the lexeme to the signs: "such as". */
static int last_before_signs(const SentenceReading *reading, int index)
{
    const Sentence *sentence = reading->sentence;
    for (; cues_at(reading, index + 1) & (CUE(EXAMPLE) | CUE(FILLER) | CUE(NOT) | CUE(COLON));
         index++) {
        int end = sentence->lexemes[index].end;
        if (end + (int)strspn(sentence->text + end, " ") != sentence->lexemes[index + 1].start)
            break;
    }
    return index;
}

/* "Must not contain the characters < > or |" */
static void read_banned_signs(SentenceReading *reading, int index)
{
    const Sentence *sentence = reading->sentence;
    if (!denies_characters(reading, index) || sentence_cues_in(sentence, 0, index) & DOUBTS ||
        sentence->cues & (CUE(CONDITION) | CUE(NUMERAL)))
        return;
    int last = last_before_signs(reading, index);
    g_autoptr(GString) set = g_string_new(NULL);
    const char *at = sentence->text + sentence->lexemes[last].end, *stop = at;
    for (int next = last + 1; *at && *at != '\n'; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        while (cues_at(reading, next) && sentence->text + sentence->lexemes[next].end <= at)
            next++;
        if (g_unichar_isalnum(character) && !(cues_at(reading, next) & (CUE(AND) | CUE(OR))))
            break;
        bool is_sign = character < 0x80 ? g_ascii_ispunct(*at) && !strchr(PUNCTUATION, *at)
                                        : g_unichar_type(character) == G_UNICODE_OTHER_SYMBOL;
        if (is_sign) {
            stop = g_utf8_next_char(at);
            add_once(set, at, (size_t)(stop - at));
        }
    }
    if (g_utf8_strlen(set->str, -1) < LEAST_SIGNS)
        return;
    StatedLimit *limit = reading_state(reading, LIMIT_NO_SIGNS, index);
    const char *start = sentence->text + sentence->lexemes->start;
    stop = MAX(stop, sentence->text + sentence->lexemes[sentence->count - 1].end);
    g_autofree char *quote = g_strndup(start, (size_t)(stop - start));
    limit->quote = arena_strdup(reading->reader->arena, quote);
    limit->pattern = arena_strdup(reading->reader->arena, set->str);
}

/* "No emojis or HTML" forbids both, and "HTML is not required" neither. */
static bool is_forbidden(const SentenceReading *reading, int index)
{
    const Sentence *sentence = reading->sentence;
    if (sentence->cues & (DOUBTS | CUE(REQUIRED)) || sentence->is_example)
        return false;
    Cues between = CUE(FILLER) | ORDERS | CUE(MARKUP) | CUE(EMOJI) | CUE(SIGN) | CUE(URL);
    int before = sentence_next(sentence, index, -1, between | CUE(OR) | CUE(AND));
    int after = sentence_next(sentence, index, 1, between);
    /* In "HTML, no scripts" and "no scripts in HTML" it is about something else. */
    return cues_at(reading, before) & CUE(NOT) ||
           (cues_at(reading, after) & CUE(NOT) &&
            !(cues_at(reading, after + 1) & (CUE(OTHER) | BOUNDS)));
}

void reading_characters(SentenceReading *reading, int index)
{
    Cues cues = cues_at(reading, index);
    const char *signs = reading->sentence->lexemes[index].signs;
    if (cues & CUE(ONLY))
        read_alphabet(reading, index);
    if (signs && g_ascii_ispunct(*signs))
        widen_alphabet(reading, index);
    if (cues & CUE(CHARACTERS) || (signs && *signs == ANY_SIGN))
        read_banned_signs(reading, index);
    if (cues & CUE(MARKUP) && is_forbidden(reading, index))
        reading_state(reading, LIMIT_NO_MARKUP, index);
    if (cues & CUE(EMOJI) && is_forbidden(reading, index))
        reading_state(reading, LIMIT_NO_EMOJI, index);
}
