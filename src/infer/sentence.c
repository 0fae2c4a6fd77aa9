#include "infer/sentence.h"

#include "base/array.h"
#include "infer/spelling.h"
#include "infer/vocabulary.h"

#include <stdlib.h>
#include <string.h>

#define SIGN_PREFIX "sign " /* Of a meaning such as "sign -". */

enum {
    MOST_BYTES = 8000,  /* Longer help is a manual, pasted in. */
    TELLING_BYTES = 6,  /* A shorter term may be another word in another language. */
    ABBREVIATION = 4,   /* Characters of "maks". */
    QUOTED_AROUND = 12, /* Lexemes on either side. */
    GROUP_DIGITS = 3,
};

G_STATIC_ASSERT(CUE_COUNT <= 64);

/* Terms */

static Cues cue_named(const char *meaning)
{
#define CUE_NAME(name) #name,
    static const char *const names[] = {VOCABULARY_CUES(CUE_NAME)};
    if (g_ascii_isdigit(*meaning))
        return CUE(SPELLED);
    if (g_str_has_prefix(meaning, SIGN_PREFIX))
        return CUE(SIGN);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_ascii_toupper(*meaning) == *names[i] && !g_ascii_strcasecmp(meaning, names[i]))
            return (Cues)1 << i;
    return 0;
}

/* Scripts from Thai on do not part their words with spaces. */
static bool is_spaced_letter(const char *at)
{
    gunichar character = g_utf8_get_char(at);
    return (character < 0xE00 || (character >= 0x1E00 && character < 0x2000)) &&
           (g_unichar_isalpha(character) || g_unichar_ismark(character));
}

/* A starred term stands for its whole word. */
static void widen_to_word(Sense *sense, const char *text)
{
    const char *start = text + sense->start, *end = text + sense->end;
    while (start > text && is_spaced_letter(start) && is_spaced_letter(g_utf8_prev_char(start)))
        start = g_utf8_prev_char(start);
    while (is_spaced_letter(g_utf8_prev_char(end)) && is_spaced_letter(end))
        end = g_utf8_next_char(end);
    sense->start = (int)(start - text);
    sense->end = (int)(end - text);
}

typedef struct {
    int bytes, end;
} CoveredText;

/* The language whose terms cover most of the text. */
static const char *language_of(const GArray *senses)
{
    g_autoptr(GHashTable) covered = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    const char *best = g_intern_string("en");
    int most = 0;
    EACH_ITEM (const Sense, sense, senses) {
        CoveredText *coverage = g_hash_table_lookup(covered, sense->language);
        if (!coverage) {
            coverage = g_new0(CoveredText, 1);
            g_hash_table_insert(covered, (void *)sense->language, coverage);
        }
        /* Terms overlap, and each byte counts once. */
        coverage->bytes += MAX(sense->end - MAX(sense->start, coverage->end), 0);
        coverage->end = MAX(coverage->end, sense->end);
        if (coverage->bytes > most) {
            most = coverage->bytes;
            best = sense->language;
        }
    }
    return best;
}

static int by_start(const void *a, const void *b)
{
    return ((const Sense *)a)->start - ((const Sense *)b)->start;
}

typedef struct {
    const char *text, *language;
    GArray *senses;      /* In the order of their starts. */
    unsigned next_sense; /* The first that does not start before the place being read. */
    GArray *lexemes;
    GArray *ends; /* For each sentence, how many lexemes there are up to its end. */
} ProseReader;

static bool may_be_meant(const ProseReader *reader, const Sense *sense)
{
    for (int i = sense->start; i < sense->end; i++)
        if (strchr("\n,;:()|", reader->text[i]))
            return false;
    return sense->language == reader->language || g_str_equal(sense->language, "en") ||
           cue_named(sense->meaning) & (CUE(REQUIRED) | CUE(YEAR) | CUE(MONTH) | CUE(DAY)) ||
           strlen(sense->term) >= TELLING_BYTES;
}

static void find_senses(ProseReader *reader)
{
    GArray *senses = reader->senses;
    vocabulary_find(vocabulary_of("limits"), reader->text, senses);
    unsigned own = senses->len, kept = 0;
    reader->language = language_of(senses);
    vocabulary_find(vocabulary_of("templates"), reader->text, senses);
    for (unsigned i = 0; i < senses->len; i++) {
        Sense sense = g_array_index(senses, Sense, i);
        Cues wanted = i < own ? ~(Cues)0 : CUE(REQUIRED) | CUE(EXAMPLE);
        if (!(cue_named(sense.meaning) & wanted) || !may_be_meant(reader, &sense))
            continue;
        widen_to_word(&sense, reader->text);
        g_array_index(senses, Sense, kept++) = sense;
    }
    g_array_sort(g_array_set_size(senses, kept), by_start);
}

static bool term_starts_at(ProseReader *reader, int at)
{
    const GArray *senses = reader->senses;
    while (reader->next_sense < senses->len &&
           g_array_index(senses, Sense, reader->next_sense).start < at)
        reader->next_sense++;
    return reader->next_sense < senses->len &&
           g_array_index(senses, Sense, reader->next_sense).start == at;
}

/* Whether a longer term begins inside this one: "or more" in "or more than". */
static bool steals_from_next(const ProseReader *reader, unsigned index)
{
    const Sense *senses = &g_array_index(reader->senses, Sense, 0), *own = &senses[index];
    if (!(cue_named(own->meaning) & (CUE(MOST) | CUE(LEAST))))
        return false;
    for (unsigned i = index + 1; i < reader->senses->len && senses[i].start < own->end; i++)
        if (senses[i].start > own->start && senses[i].end > own->end &&
            cue_named(senses[i].meaning) & (CUE(BELOW) | CUE(ABOVE)))
            return true;
    return false;
}

/* The longest term wins, and of equal ones those in the text's language. */
static Lexeme read_term(const ProseReader *reader, int at)
{
    Lexeme lexeme = {.start = at, .end = (int)(g_utf8_next_char(reader->text + at) - reader->text)};
    size_t best = 0;
    for (unsigned i = reader->next_sense; i < reader->senses->len; i++) {
        const Sense *sense = &g_array_index(reader->senses, Sense, i);
        if (sense->start != at)
            break;
        if (steals_from_next(reader, i))
            continue;
        size_t rank = 2 * strlen(sense->term) + (sense->language == reader->language ? 1 : 0);
        if (rank < best)
            continue;
        if (rank > best)
            lexeme = (Lexeme){.start = at, .end = sense->end};
        best = rank;
        lexeme.cues |= cue_named(sense->meaning);
        if (g_ascii_isdigit(*sense->meaning))
            lexeme.number = g_ascii_strtod(sense->meaning, NULL);
        if (g_str_has_prefix(sense->meaning, SIGN_PREFIX))
            lexeme.signs = sense->meaning + strlen(SIGN_PREFIX);
    }
    /* To every other reading, these are nouns like any. */
    if (lexeme.cues && !(lexeme.cues & ~(CUE(SIGN) | CUE(MARKUP) | CUE(EMOJI))))
        lexeme.cues |= CUE(OTHER);
    return lexeme;
}

/* Numbers and signs */

/* The lexeme before, if the sentence has one. */
static const Lexeme *last_lexeme(const ProseReader *reader)
{
    unsigned count = reader->lexemes->len;
    unsigned ended =
        reader->ends->len ? g_array_index(reader->ends, unsigned, reader->ends->len - 1) : 0;
    return count > ended ? &g_array_index(reader->lexemes, Lexeme, count - 1) : NULL;
}

static bool is_digit(const char *at)
{
    return g_unichar_isdigit(g_utf8_get_char(at));
}

/* Whether the character stands inside a number: a mark before a digit, or a space before three. */
static bool joins_digits(const char *at)
{
    const char *next = g_utf8_next_char(at);
    if (*at == '.' || *at == ',')
        return is_digit(next);
    return g_unichar_type(g_utf8_get_char(at)) == G_UNICODE_SPACE_SEPARATOR &&
           strspn(next, "0123456789") == GROUP_DIGITS;
}

/* Whether the number is a part of something else: "300x300", "3:4", "GTIN-14". */
static bool is_compound(const ProseReader *reader, int start, int end)
{
    const char *after = reader->text + end + strspn(reader->text + end, " ");
    gunichar sign = g_utf8_get_char(after);
    if (sign == 'x' || sign == 'X' || sign == U'×' || sign == U'х' || sign == '*' || sign == ':') {
        after = g_utf8_next_char(after);
        if (is_digit(after + (sign == ':' ? 0 : strspn(after, " "))))
            return true;
    }
    const Lexeme *last = last_lexeme(reader);
    if (!last || !(last->cues & CUE(OTHER)) || !g_ascii_isalnum(reader->text[last->end - 1]))
        return false;
    return last->end == start ||
           (last->end == start - 1 && strchr("-_/:.", reader->text[last->end]));
}

static Lexeme read_numeral(const ProseReader *reader, int start)
{
    g_autoptr(GString) ascii = g_string_new(NULL);
    const char *at = reader->text + start;
    for (; *at && (is_digit(at) || joins_digits(at)); at = g_utf8_next_char(at))
        if (is_digit(at))
            g_string_append_c(ascii, (char)('0' + g_unichar_digit_value(g_utf8_get_char(at))));
        else if (*at == '.' || *at == ',')
            g_string_append_c(ascii, *at);
    Lexeme lexeme = {.cues = CUE(OTHER), .start = start, .end = (int)(at - reader->text)};
    SpelledNumber number;
    bool is_code = ascii->str[0] == '0' && g_ascii_isdigit(ascii->str[1]);
    if (is_code || is_compound(reader, start, lexeme.end) ||
        !spelled_number(ascii->str, ascii->len, &number))
        return lexeme;
    /* Limits are round, so "2.000" and "2,000" are both two thousand. */
    lexeme.number = spelled_number_value(&number, number.doubt == '.' ? ',' : '.');
    lexeme.cues = CUE(NUMERAL);
    const Lexeme *last = last_lexeme(reader);
    bool has_minus =
        start > 1 && reader->text[start - 1] == '-' && strchr(" (:", reader->text[start - 2]);
    if (has_minus && !(last && last->start == start - 1))
        lexeme.number = -lexeme.number;
    return lexeme;
}

static Cues sign_cues(const ProseReader *reader, const char *at)
{
    const Lexeme *last = last_lexeme(reader);
    switch (g_utf8_get_char(at)) {
    case ',':
    case '(':
    case ')':
    case '[':
    case ']':
    case U'，':
    case U'、':
    case U'،':
    case U'（':
    case U'）':
        return CUE(PAUSE);
    case ':':
    case U'：':
        return CUE(COLON);
    case '/':
        return CUE(OR);
    case '-':
    case '~':
    case U'–':
    case U'—':
    case U'～':
    case U'〜':
    case U'…':
        return last && last->cues & CUE(NUMERAL) ? CUE(TO) : 0;
    case '.':
        return at[1] == '.' && last && last->cues & CUE(NUMERAL) ? CUE(TO) : 0;
    case '<':
        return at[1] == '=' ? CUE(MOST) : CUE(BELOW);
    case '>':
        return at[1] == '=' ? CUE(LEAST) : CUE(ABOVE);
    case U'≤':
        return CUE(MOST);
    case U'≥':
        return CUE(LEAST);
    default:
        return 0;
    }
}

/* Sentences */

static bool point_ends_sentence(const ProseReader *reader, const char *at)
{
    const Lexeme *last = last_lexeme(reader);
    const char *next = at + 1 + strspn(at + 1, " ");
    if (!last || at[1] == '.' || at[-1] == '.' || g_unichar_islower(g_utf8_get_char(next)))
        return false;
    bool is_short =
        g_utf8_strlen(reader->text + last->start, last->end - last->start) <= ABBREVIATION;
    if (last->cues & CUE(EXAMPLE) ||
        (next == at + 1 && last->cues & (CUE(YEAR) | CUE(MONTH) | CUE(DAY))))
        return false;
    /* "Max. Länge 80" goes on, and "80 characters max. Avoid capitals" does not. */
    bool closes_limit = last > (Lexeme *)(void *)reader->lexemes->data &&
                        last[-1].cues & (CUE(CHARACTERS) | CUE(NUMERAL)) && !is_digit(next);
    return !is_short || !(last->cues & (CUE(MOST) | CUE(LEAST))) || closes_limit;
}

static bool ends_sentence(const ProseReader *reader, const char *at)
{
    const Lexeme *last = last_lexeme(reader);
    switch (g_utf8_get_char(at)) {
    case '\n':
        return !last || !(last->cues & CUE(COLON)) || !is_digit(at + 1);
    case '.':
        return point_ends_sentence(reader, at);
    case '-':
    case U'–':
        return last && at[-1] == ' ' && *g_utf8_next_char(at) == ' ' &&
               !is_digit(g_utf8_next_char(at) + 1);
    case '|':
    case ';':
    case '!':
    case U'•':
    case U'。':
    case U'；':
    case U'！':
        return true;
    default:
        return false;
    }
}

static Lexeme read_unknown_word(ProseReader *reader, int start)
{
    const char *text = reader->text, *at = g_utf8_next_char(text + start);
    while ((g_unichar_isalpha(g_utf8_get_char(at)) || g_unichar_ismark(g_utf8_get_char(at))) &&
           !term_starts_at(reader, (int)(at - text)))
        at = g_utf8_next_char(at);
    return (Lexeme){.cues = CUE(OTHER), .start = start, .end = (int)(at - text)};
}

/* Without cues for what is no lexeme. */
static Lexeme read_lexeme(ProseReader *reader, int start)
{
    const char *at = reader->text + start;
    if (g_str_has_prefix(at, "http://") || g_str_has_prefix(at, "https://"))
        return (Lexeme){
            .cues = CUE(OTHER), .start = start, .end = start + (int)strcspn(at, " \r\n")};
    if (is_digit(at))
        return read_numeral(reader, start);
    if (term_starts_at(reader, start))
        return read_term(reader, start);
    gunichar character = g_utf8_get_char(at);
    if (g_unichar_isalpha(character) || character == '?' || character == U'？')
        return read_unknown_word(reader, start);
    Lexeme sign = {.start = start, .end = (int)(g_utf8_next_char(at) - reader->text)};
    if (ends_sentence(reader, at))
        g_array_append_val(reader->ends, reader->lexemes->len);
    else
        sign.cues = sign_cues(reader, at);
    return sign;
}

static bool continues_examples(const GArray *sentences, const Sentence *sentence)
{
    if (!sentences->len || sentence->cues & (CUE(MOST) | CUE(LEAST) | CUE(CHARACTERS)))
        return false;
    const Sentence *before = &g_array_index(sentences, Sentence, sentences->len - 1);
    const Lexeme *last = &before->lexemes[before->count - 1];
    bool is_joined =
        last->cues & CUE(COLON) ||
        memchr(sentence->text + last->end, ';', (size_t)(sentence->lexemes->start - last->end));
    return is_joined && (before->is_example || before->cues & CUE(EXAMPLE));
}

Prose prose_read(const char *text)
{
    const char *end;
    g_utf8_validate_len(text, strnlen(text, MOST_BYTES), &end);
    g_autofree char *start = g_strndup(text, (size_t)(end - text));
    g_autoptr(GArray) senses = g_array_new(false, false, sizeof(Sense));
    g_autoptr(GArray) ends = g_array_new(false, false, sizeof(unsigned));
    Prose prose = {.sentences = g_array_new(false, false, sizeof(Sentence)),
                   .lexemes = g_array_new(false, false, sizeof(Lexeme))};
    ProseReader reader = {.text = start, .senses = senses, .lexemes = prose.lexemes, .ends = ends};
    find_senses(&reader);
    for (int at = 0; start[at];) {
        Lexeme lexeme = read_lexeme(&reader, at);
        g_assert(lexeme.end > at);
        if (lexeme.cues)
            g_array_append_val(prose.lexemes, lexeme);
        at = lexeme.end;
    }
    g_array_append_val(ends, prose.lexemes->len);
    for (unsigned i = 0, first = 0; i < ends->len; first = g_array_index(ends, unsigned, i++)) {
        Sentence sentence = {.text = text,
                             .count = (int)(g_array_index(ends, unsigned, i) - first)};
        if (!sentence.count)
            continue;
        sentence.lexemes = &g_array_index(prose.lexemes, Lexeme, first);
        sentence.cues = sentence_cues_in(&sentence, 0, sentence.count);
        sentence.is_example = continues_examples(prose.sentences, &sentence);
        g_array_append_val(prose.sentences, sentence);
    }
    return prose;
}

void prose_clear(Prose *prose)
{
    g_clear_pointer(&prose->sentences, g_array_unref);
    g_clear_pointer(&prose->lexemes, g_array_unref);
}

Cues sentence_cues_in(const Sentence *sentence, int first, int end)
{
    Cues cues = 0;
    for (int i = MAX(first, 0); i < MIN(end, sentence->count); i++)
        cues |= sentence->lexemes[i].cues;
    return cues;
}

int sentence_next(const Sentence *sentence, int index, int step, Cues skipped)
{
    do
        index += step;
    while (sentence_cues(sentence, index) & skipped);
    return index;
}

char *sentence_quote(const Sentence *sentence, int index)
{
    int first = MAX(index - QUOTED_AROUND, 0),
        last = MIN(index + QUOTED_AROUND, sentence->count - 1);
    int start = sentence->lexemes[first].start, end = sentence->lexemes[last].end;
    char *quote = g_strdup_printf("%s%.*s%s", first ? "…" : "", end - start, sentence->text + start,
                                  last < sentence->count - 1 ? "…" : "");
    return g_strdelimit(quote, "\r\n\t", ' ');
}
