/*
 * Ranks a long list's entries by the words that they share with a query. A rare word counts for
 * more than a common one, and a word of the entry's own name for more than one of the levels above.
 */
#include "base/array.h"
#include "base/text.h"
#include "template/decision/menu.h"
#include "template/decision/wording.h"

#include <math.h>

#define ABOVE_WEIGHT 0.4 /* "Men's clothing" narrows down; "Hoodies" decides. */
#define OWN_WEIGHT 0.35  /* A title also has brands, colours and sales talk. */
#define INFLECTED 0.98   /* "Sofa" and "sofas". */
#define RELATED 0.6      /* "Shelf" and "shelves". */
#define COMPOUNDED 0.5   /* "Lampe" and "Tischlampe". */

enum {
    SHORTEST_STEM = 3,
    SHORTEST_PART = 4, /* Shorter ones are inside other words by chance. */
    LONGEST_ENDING = 2,
    MOST_QUERY_WORDS = 40,
};

typedef struct {
    guint entry;
    bool is_own; /* In the last level. */
} Posting;

typedef struct {
    char *word;
    int length; /* In characters. */
    GArray *postings;
} ListedWord;

typedef struct MenuIndex {
    GArray *words;  /* ListedWord */
    int *own_words; /* By entry: how many its name has. */
} MenuIndex;

void menu_index_free(MenuIndex *index)
{
    EACH_ITEM (const ListedWord, listed, index->words) {
        g_free(listed->word);
        g_array_unref(listed->postings);
    }
    g_array_unref(index->words);
    g_free(index->own_words);
    g_free(index);
}

static void index_word(MenuIndex *index, GHashTable *known, const char *word, Posting posting)
{
    GArray *postings = g_hash_table_lookup(known, word);
    if (!postings) {
        postings = g_array_new(false, false, sizeof(Posting));
        ListedWord listed = {
            .word = g_strdup(word), .length = (int)g_utf8_strlen(word, -1), .postings = postings};
        g_array_append_val(index->words, listed);
        g_hash_table_insert(known, listed.word, postings);
    }
    if (!postings->len ||
        g_array_index(postings, Posting, postings->len - 1).entry != posting.entry)
        g_array_append_val(postings, posting);
}

static MenuIndex *index_new(const Menu *menu)
{
    MenuIndex *index = g_new(MenuIndex, 1);
    *index = (MenuIndex){.words = g_array_new(false, false, sizeof(ListedWord)),
                         .own_words = g_new(int, menu->entries->len)};
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < menu->entries->len; i++) {
        const MenuEntry *entry = menu->entries->pdata[i];
        /* From the last level up, so that a word in two levels counts as the entry's own. */
        for (guint level = entry->depth; level-- > 0;) {
            g_autoptr(GPtrArray) words = wording_words(entry->path[level]);
            Posting posting = {.entry = i, .is_own = level == entry->depth - 1};
            if (posting.is_own)
                index->own_words[i] = (int)words->len;
            EACH (const char, word, words)
                index_word(index, known, word, posting);
        }
    }
    return index;
}

static int common_start(const char *a, const char *b)
{
    int count = 0;
    for (; *a && g_utf8_get_char(a) == g_utf8_get_char(b); count++) {
        a = g_utf8_next_char(a);
        b = g_utf8_next_char(b);
    }
    return count;
}

/* From 0 to 1. It needs no grammar, and so serves any language that inflects at the end. */
static double likeness(const char *word, int length, const ListedWord *listed)
{
    int shorter = MIN(length, listed->length), longer = MAX(length, listed->length);
    int stem = common_start(word, listed->word);
    if (stem == longer)
        return 1;
    if (g_ascii_isdigit(*word))
        return 0;
    /* "Bed" has "beds", but "car" has no "cart". */
    const char *longest = length > listed->length ? word : listed->word;
    if (stem == SHORTEST_STEM && shorter == stem)
        return longer - stem <= LONGEST_ENDING && g_str_has_suffix(longest, "s") ? INFLECTED : 0;
    if (stem > SHORTEST_STEM && longer - stem <= LONGEST_ENDING)
        return INFLECTED;
    if (stem > SHORTEST_STEM && shorter - stem <= 1 && longer - stem <= LONGEST_ENDING + 1)
        return RELATED;
    const char *shortest = longest == word ? listed->word : word;
    bool is_part = shorter >= SHORTEST_PART && longer - shorter > LONGEST_ENDING &&
                   strstr(longest, shortest) != NULL;
    return is_part ? COMPOUNDED : 0;
}

typedef struct {
    MenuEntry *entry;
    guint place;
    double score;
    double own_found;      /* How many words of its name the query has. */
    double best, best_own; /* For the query's word in hand. */
} Ranked;

static void score_word(const Menu *menu, const char *word, double weight, Ranked *ranked)
{
    int length = (int)g_utf8_strlen(word, -1);
    g_autoptr(GPtrArray) touched = g_ptr_array_new();
    EACH_ITEM (const ListedWord, listed, menu->index->words) {
        double like = likeness(word, length, listed);
        EACH_ITEM (const Posting, posting, like > 0 ? listed->postings : NULL) {
            Ranked *hit = &ranked[posting->entry];
            if (hit->best == 0)
                g_ptr_array_add(touched, hit);
            hit->best = MAX(hit->best, posting->is_own ? like : like * ABOVE_WEIGHT);
            hit->best_own = MAX(hit->best_own, posting->is_own ? like : 0);
        }
    }
    double rarity = log(1 + (double)menu->entries->len / MAX(touched->len, 1));
    EACH (Ranked, hit, touched) {
        hit->score += weight * rarity * hit->best;
        hit->own_found += hit->best_own;
        hit->best = hit->best_own = 0;
    }
}

static void score_text(const Menu *menu, const char *text, double weight, GHashTable *seen,
                       Ranked *ranked)
{
    g_autoptr(GPtrArray) words = wording_words(text ? text : "");
    for (guint i = 0; i < MIN(words->len, MOST_QUERY_WORDS); i++)
        if (g_hash_table_add(seen, g_strdup(words->pdata[i])))
            score_word(menu, words->pdata[i], weight, ranked);
}

static int likeliest_first(const void *a, const void *b)
{
    const Ranked *first = *(Ranked *const *)a, *second = *(Ranked *const *)b;
    if (first->score != second->score)
        return first->score > second->score ? -1 : 1;
    return first->place < second->place ? -1 : 1;
}

GPtrArray *menu_shortlist(Menu *menu, MenuQuery query, guint most)
{
    if (!menu->index)
        menu->index = index_new(menu);
    g_autofree Ranked *ranked = g_new0(Ranked, menu->entries->len);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    score_text(menu, query.name, 1, seen, ranked);
    score_text(menu, query.text, OWN_WEIGHT, seen, ranked);

    g_autoptr(GHashTable) within = g_hash_table_new(NULL, NULL);
    EACH (MenuEntry, entry, query.within)
        g_hash_table_add(within, entry);
    g_autoptr(GPtrArray) hits = g_ptr_array_new();
    for (guint i = 0; i < menu->entries->len; i++) {
        Ranked *hit = &ranked[i];
        if (hit->score == 0 ||
            (query.within && !g_hash_table_contains(within, menu->entries->pdata[i])))
            continue;
        hit->entry = menu->entries->pdata[i];
        hit->place = i;
        /* For "lamp", Lamps comes before Lamp Repair Kits. */
        hit->score *= 1 + MIN(hit->own_found / MAX(menu->index->own_words[i], 1), 1);
        g_ptr_array_add(hits, hit);
    }
    g_ptr_array_sort(hits, likeliest_first);
    GPtrArray *shortlist = g_ptr_array_new();
    for (guint i = 0; i < MIN(hits->len, most); i++)
        g_ptr_array_add(shortlist, ((Ranked *)hits->pdata[i])->entry);
    return shortlist;
}
