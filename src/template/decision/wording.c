#include "template/decision/wording.h"

#include "base/array.h"
#include "base/text.h"
#include "infer/vocabulary.h"

/* "S" and "no" also stand inside "men's" and in other languages' sentences. */
enum { SHORTEST_TERM = 3 };

static void add_pairs(GPtrArray *words, const char *word)
{
    for (const char *at = word; *at && *g_utf8_next_char(at); at = g_utf8_next_char(at))
        g_ptr_array_add(words, g_utf8_substring(at, 0, 2));
}

GPtrArray *wording_words(const char *text)
{
    g_autofree char *folded = vocabulary_fold(text);
    g_auto(GStrv) parts = g_strsplit(folded, " ", -1);
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    for (char **part = parts; *part; part++) {
        if (!**part)
            continue;
        if (script_is_unspaced(g_utf8_get_char(*part)) && *g_utf8_next_char(*part))
            add_pairs(words, *part);
        else
            g_ptr_array_add(words, g_strdup(*part));
    }
    return words;
}

/* The next number, with a point for either mark, as a translation may change that; or NULL. */
static char *next_number(const char **at)
{
    const char *start = *at + strcspn(*at, DIGITS), *end = start + strspn(start, DIGITS);
    while (end > start && (*end == '.' || *end == ',') && g_ascii_isdigit(end[1]))
        end += 1 + strspn(end + 1, DIGITS);
    *at = end;
    return end > start ? g_strdelimit(g_strndup(start, (size_t)(end - start)), ",", '.') : NULL;
}

bool wording_keeps_numbers(const char *text, const char *written)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (char *number; (number = next_number(&text));)
        g_hash_table_add(known, number);
    for (;;) {
        g_autofree char *number = next_number(&written);
        if (!number || !g_hash_table_contains(known, number))
            return !number;
    }
}

static bool stands_alone(const char *text, const char *word)
{
    g_auto(GStrv) tokens = g_strsplit_set(text, " \t\n,;:/|()[].-", -1);
    for (char **token = tokens; *token; token++)
        if (!g_ascii_strcasecmp(*token, word))
            return true;
    return false;
}

bool wording_holds(const char *text, const char *quote)
{
    if (strlen(quote) < SHORTEST_TERM && g_ascii_isalpha(*quote))
        return stands_alone(text, quote);
    g_autofree char *folded = vocabulary_fold(text), *spaced = g_strconcat(" ", folded, " ", NULL);
    g_autoptr(GPtrArray) words = wording_words(quote);
    EACH (const char, word, words) {
        g_autofree char *whole = g_strconcat(" ", word, " ", NULL);
        if (!strstr(spaced, script_is_unspaced(g_utf8_get_char(word)) ? word : whole))
            return false;
    }
    return words->len && wording_keeps_numbers(text, quote);
}

/* Navy is blue, but not all that is blue is navy. */
static bool is_kind_of(const char *meaning, const char *wider)
{
    return g_str_has_prefix(meaning, wider) && strchr(".", meaning[strlen(wider)]);
}

/* "Leather" in "faux leather". */
static bool is_overruled(const GArray *senses, const Sense *sense, const char *meaning)
{
    EACH_ITEM (const Sense, other, senses)
        if (sense_lies_in(sense, other) && !is_kind_of(other->meaning, meaning))
            return true;
    return false;
}

bool wording_states(const char *text, const char *value)
{
    g_autoptr(GArray) wanted = g_array_new(false, false, sizeof(Sense));
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(Sense));
    vocabulary_find(vocabulary_of("values"), value, wanted);
    if (wanted->len)
        vocabulary_find(vocabulary_of("values"), text, found);
    bool is_denied = false;
    EACH_ITEM (const Sense, meant, wanted) {
        if (!meant->opens || !meant->closes)
            continue;
        /* A "yes" somewhere in a text is no answer to this question. */
        if (g_str_has_prefix(meant->meaning, "answer."))
            return false;
        EACH_ITEM (const Sense, sense, found) {
            if (strlen(sense->term) < SHORTEST_TERM || !is_kind_of(sense->meaning, meant->meaning))
                continue;
            if (!is_overruled(found, sense, meant->meaning))
                return true;
            is_denied = true;
        }
    }
    return !is_denied && wording_holds(text, value);
}
