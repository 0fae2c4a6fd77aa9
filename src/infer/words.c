#include "infer/words.h"

#include "base/array.h"
#include "infer/vocabulary.h"

#include <stdlib.h>
#include <string.h>

#define FILLER "-"

enum {
    SHORT_TERM_BYTES = 3, /* "en", "ad" and "boy" are other words in other languages. */
    LONGEST_ENDING = 3, /* Characters that may follow a stem: "упаковк-ой", "Verpackung-s". */
    LARGEST_ORDINAL = 99,
    /* A reading scores by the bytes that it explains. The rest only settles ties. */
    BYTE_SCORE = 16,
    TERM_COST = 8,
    OWN_LANGUAGE_SCORE = 4,
    ENGLISH_SCORE = 2,
    SHORTEST_PART = 2,      /* Of a word that is several run together, */
    TELLING_PART = 4,       /* and at least one is this long, so that the parts are no accident. */
    LONGEST_RESPELLED = 60, /* Bytes. A longer text is help, whose words are spelled out. */
    LANGUAGE_SAMPLE = 200,  /* Names enough to tell a language by. */
};

bool word_set_has(const WordSet *set, const char *word)
{
    for (int i = 0; i < set->count; i++)
        if (g_str_equal(set->items[i], word))
            return true;
    return false;
}

void word_set_add(WordSet *set, const char *word)
{
    if (set->count < MOST_WORDS && !word_set_has(set, word))
        set->items[set->count++] = g_intern_string(word);
}

bool word_set_remove(WordSet *set, const char *word)
{
    for (int i = 0; i < set->count; i++) {
        if (g_str_equal(set->items[i], word)) {
            set->items[i] = set->items[--set->count];
            return true;
        }
    }
    return false;
}

typedef struct {
    const char *text; /* Folded. */
    int size;
    const char *language;
    GArray *senses;
    guint first_unit; /* The senses from here on are units. */
} NameReading;

static bool is_english(const Sense *sense)
{
    return g_str_equal(sense->language, "en");
}

static bool is_whole_word(const NameReading *reading, int start, int end)
{
    return (start == 0 || reading->text[start - 1] == ' ') &&
           (end == reading->size || reading->text[end] == ' ');
}

static int score_of(const NameReading *reading, guint index)
{
    const Sense *sense = &g_array_index(reading->senses, Sense, index);
    int bytes = sense->end - sense->start;
    int score = bytes * BYTE_SCORE - TERM_COST;
    /* "Length in" ends in a unit; "Length in cm" has a filler there. */
    bool is_unit = index >= reading->first_unit;
    if (is_unit)
        score += sense->closes ? 1 : -1;
    /* "g:price", "T-shirt" */
    if (is_unit && bytes == 1 && sense->opens && !sense->closes)
        return 0;
    if (g_strcmp0(sense->language, reading->language) == 0)
        return score + OWN_LANGUAGE_SCORE;
    if (is_english(sense))
        return score + ENGLISH_SCORE;
    bool is_short = bytes <= SHORT_TERM_BYTES && g_str_is_ascii(sense->term);
    bool is_part = g_str_is_ascii(sense->term) && !is_whole_word(reading, sense->start, sense->end);
    bool is_all = bytes == reading->size && bytes == SHORT_TERM_BYTES;
    bool is_doubtful = reading->language && (is_part || (is_short && !is_all));
    return is_doubtful ? 0 : score;
}

/* For each byte, the sense that the best reading from there begins with, or -1. */
static int *choose_senses(const NameReading *reading)
{
    int *chosen = g_new(int, reading->size + 1);
    g_autofree int *best = g_new0(int, reading->size + 1);
    for (int at = reading->size - 1; at >= 0; at--) {
        best[at] = best[at + 1];
        chosen[at] = -1;
        for (guint i = 0; i < reading->senses->len; i++) {
            const Sense *sense = &g_array_index(reading->senses, Sense, i);
            int score = sense->start == at ? score_of(reading, i) : 0;
            if (score > 0 && score + best[sense->end] > best[at]) {
                best[at] = score + best[sense->end];
                chosen[at] = (int)i;
            }
        }
    }
    return chosen;
}

static void add_meanings(NameWords *words, const Sense *sense)
{
    if (g_str_equal(sense->meaning, FILLER))
        return;
    g_auto(GStrv) meanings = g_strsplit(sense->meaning, "+", -1);
    for (char **meaning = meanings; *meaning; meaning++)
        if (g_ascii_isdigit(*g_strstrip(*meaning)))
            words->ordinal = words->ordinal ? words->ordinal : **meaning - '0';
        else
            word_set_add(&words->known, *meaning);
}

static bool is_ending(const Sense *stem, const char *rest)
{
    GUnicodeScript script = g_unichar_get_script(g_utf8_get_char(rest));
    if (script == G_UNICODE_SCRIPT_THAI || g_unichar_iswide(g_utf8_get_char(rest)))
        return false;
    /* What follows the Arabic article is a word. */
    if (script == G_UNICODE_SCRIPT_ARABIC && g_str_equal(stem->meaning, FILLER))
        return false;
    return is_english(stem) ? g_str_equal(rest, "s") : g_utf8_strlen(rest, -1) <= LONGEST_ENDING;
}

/* `stem` is the term that the word directly follows, or NULL. */
static void add_unexplained(NameWords *words, const char *word, const Sense *stem)
{
    guint64 number;
    if (g_ascii_string_to_unsigned(word, 10, 1, LARGEST_ORDINAL, &number, NULL) && !words->ordinal)
        words->ordinal = (int)number;
    else if (word[1] && !(stem && is_ending(stem, word)))
        word_set_add(&words->unknown, word);
}

/* A dot between two lone letters, as in "P.V.P.". */
static bool is_within_initials(const char *text, const char *at)
{
    return *at == '.' && at > text && g_ascii_isalpha(at[-1]) &&
           (at - text == 1 || !g_ascii_isalnum(at[-2])) && g_ascii_isalpha(at[1]) &&
           !g_ascii_isalnum(at[2]) && (unsigned char)at[2] < 0x80 &&
           (at - text == 1 || (unsigned char)at[-2] < 0x80);
}

/* "EANCode" is two words, but "SKUs" is one. */
static char *fold_name(const char *text)
{
    g_autoptr(GString) parted = g_string_new(NULL);
    for (const char *at = text; *at; at++) {
        bool after_capitals = at - text >= 2 && g_ascii_isupper(at[-1]) && g_ascii_isupper(at[-2]);
        if (after_capitals && g_ascii_isupper(*at) && g_ascii_islower(at[1]) &&
            g_ascii_islower(at[2]))
            g_string_append_c(parted, ' ');
        if (!is_within_initials(text, at))
            g_string_append_c(parted, *at);
    }
    return vocabulary_fold(parted->str);
}

static void read_folded(NameWords *words, const char *folded, const char *language)
{
    g_autoptr(GArray) senses = g_array_new(false, false, sizeof(Sense));
    NameReading reading = {
        .text = folded, .size = (int)strlen(folded), .language = language, .senses = senses};
    vocabulary_find(vocabulary_of("products"), folded, senses);
    reading.first_unit = senses->len;
    vocabulary_find(vocabulary_of("units"), folded, senses);

    g_autofree int *chosen = choose_senses(&reading);
    const Sense *previous = NULL;
    for (int at = 0; at < reading.size;) {
        if (chosen[at] >= 0) {
            previous = &g_array_index(senses, Sense, chosen[at]);
            if ((guint)chosen[at] >= reading.first_unit)
                word_set_add(&words->units, previous->meaning);
            else
                add_meanings(words, previous);
            at = previous->end;
            continue;
        }
        int end = at;
        while (end < reading.size && folded[end] != ' ' && chosen[end] < 0)
            end++;
        g_autofree char *word = g_strndup(folded + at, (size_t)(end - at));
        if (*word)
            add_unexplained(words, word, previous && previous->end == at ? previous : NULL);
        at = MAX(end, at + 1);
    }
}

void name_words_add(NameWords *words, const NameWords *more)
{
    for (int i = 0; i < more->known.count; i++)
        word_set_add(&words->known, more->known.items[i]);
    for (int i = 0; i < more->unknown.count; i++)
        word_set_add(&words->unknown, more->unknown.items[i]);
    for (int i = 0; i < more->units.count; i++)
        word_set_add(&words->units, more->units.items[i]);
    words->ordinal = words->ordinal ? words->ordinal : more->ordinal;
    words->letter = words->letter ? words->letter : more->letter;
}

/* Appends the word in parts, the longest first, if it is wholly made of these terms. */
static bool append_parts(GString *out, const char *word, const GArray *parts, const char *language)
{
    int size = (int)strlen(word), longest = 0;
    g_autofree int *ends = g_new0(int, size + 1);
    ends[size] = size;
    for (guint i = parts->len; i-- > 0;) {
        const Sense *part = &g_array_index(parts, Sense, i);
        bool is_native = !language || is_english(part) || g_str_equal(part->language, language);
        /* One letter may be left over as an ending: "satis fiyat-i". */
        int end = part->end == size - 1 && !is_english(part) ? size : part->end;
        if (is_native && part->end - part->start >= SHORTEST_PART && ends[end])
            ends[part->start] = MAX(ends[part->start], end);
    }
    for (int at = 0; ends[0] && at < size; at = ends[at])
        longest = MAX(longest, ends[at] - at);
    for (int at = 0; longest >= TELLING_PART && at < size; at = ends[at])
        g_string_append_printf(out, "%.*s ", ends[at] - at, word + at);
    return longest >= TELLING_PART;
}

static int by_start(const void *a, const void *b)
{
    return ((const Sense *)a)->start - ((const Sense *)b)->start;
}

/* The name with its unknown words spelled out: "Descriz." is short, and "STOCKQTY" is two. */
static char *respell(const char *text, const char *folded, const char *language)
{
    const Vocabulary *products = vocabulary_of("products");
    GString *out = g_string_new(NULL);
    g_auto(GStrv) words = g_strsplit(folded, " ", -1);
    for (char **word = words; *word; word++) {
        NameWords alone = {0};
        read_folded(&alone, *word, language);
        g_autoptr(GArray) parts = g_array_new(false, false, sizeof(Sense));
        if (alone.unknown.count && g_str_is_ascii(*word)) {
            vocabulary_find_parts(products, *word, parts);
            vocabulary_find_parts(vocabulary_of("units"), *word, parts);
            g_array_sort(parts, by_start);
        }
        const char *whole = alone.unknown.count && language && strchr(text, '.')
                                ? vocabulary_complete(products, *word, language)
                                : NULL;
        if (whole || !append_parts(out, *word, parts, language))
            g_string_append_printf(out, "%s ", whole ? whole : *word);
    }
    return g_strchomp(g_string_free(out, false));
}

static char lone_letter(const char *folded)
{
    for (const char *at = folded; *at; at++)
        if (g_ascii_isalpha(*at) && (at == folded || at[-1] == ' ') && (!at[1] || at[1] == ' '))
            return *at;
    return 0;
}

void name_words_read(NameWords *words, const char *text, const char *language)
{
    g_autofree char *folded = fold_name(text);
    NameWords parted = {0}, whole = {0};
    read_folded(&parted, folded, language);
    /* A capital inside a word does not always begin another: "MwSt". */
    g_autofree char *lower = parted.unknown.count ? g_ascii_strdown(text, -1) : NULL;
    g_autofree char *unparted = lower ? fold_name(lower) : NULL;
    bool differs = unparted && !g_str_equal(unparted, folded);
    if (differs)
        read_folded(&whole, unparted, language);
    NameWords best = differs && !whole.unknown.count ? whole : parted, respelled = {0};
    if (best.unknown.count && strlen(folded) <= LONGEST_RESPELLED) {
        g_autofree char *spelled_out = respell(text, folded, language);
        read_folded(&respelled, spelled_out, language);
        best = respelled.unknown.count < best.unknown.count ? respelled : best;
    }
    best.letter = lone_letter(folded);
    name_words_add(words, &best);
}

typedef struct {
    const char *language;
    int bytes;   /* That its terms explain. */
    int reached; /* In the name at hand, so that no byte counts twice. */
} LanguageTally;

static LanguageTally *tally_of(GArray *tallies, const char *language)
{
    EACH_ITEM (LanguageTally, tally, tallies)
        if (tally->language == language)
            return tally;
    g_array_append_vals(tallies, &(LanguageTally){.language = language}, 1);
    return &g_array_index(tallies, LanguageTally, tallies->len - 1);
}

const char *meaning_language(const char *const *names, size_t count)
{
    g_autoptr(GArray) tallies = g_array_new(false, false, sizeof(LanguageTally));
    g_autoptr(GArray) senses = g_array_new(false, false, sizeof(Sense));
    const char *english = g_intern_static_string("en");
    tally_of(tallies, english);
    for (size_t n = 0; n < MIN(count, LANGUAGE_SAMPLE); n++) {
        vocabulary_find(vocabulary_of("products"), names[n], g_array_set_size(senses, 0));
        for (guint i = 0; i < tallies->len; i++)
            g_array_index(tallies, LanguageTally, i).reached = 0;
        EACH_ITEM (const Sense, sense, senses) {
            LanguageTally *tally = tally_of(tallies, sense->language);
            tally->bytes += MAX(sense->end - MAX(sense->start, tally->reached), 0);
            tally->reached = MAX(tally->reached, sense->end);
        }
    }
    LanguageTally best = g_array_index(tallies, LanguageTally, 0);
    for (guint i = 1; i < tallies->len; i++)
        if (g_array_index(tallies, LanguageTally, i).bytes > best.bytes)
            best = g_array_index(tallies, LanguageTally, i);
    return best.language;
}
