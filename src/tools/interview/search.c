/* Finding a list's entry or a field by some of its words. */
#include "base/text.h"
#include "tools/interview/interview.h"

typedef struct {
    char *text;
    int words; /* Of those that were asked for. */
    size_t length;
} SearchHit;

static int best_first(const void *a, const void *b)
{
    const SearchHit *first = a, *second = b;
    if (first->words != second->words)
        return second->words - first->words;
    return first->length < second->length ? -1 : first->length > second->length;
}

GPtrArray *question_search(const GPtrArray *texts, const char *terms, guint most)
{
    g_auto(GStrv) words = text_search_words(terms, " ,/>");
    g_autoptr(GArray) hits = g_array_new(false, false, sizeof(SearchHit));
    for (guint i = 0; i < texts->len; i++) {
        g_autofree char *key = text_match_key(texts->pdata[i]);
        SearchHit hit = {.text = texts->pdata[i],
                         .words = (int)text_count_found(key, words),
                         .length = strlen(key)};
        if (hit.words)
            g_array_append_val(hits, hit);
    }
    g_array_sort(hits, best_first);
    GPtrArray *found = g_ptr_array_new();
    EACH_ITEM (const SearchHit, hit, hits) {
        if (found->len == most || hit->words < g_array_index(hits, SearchHit, 0).words)
            break;
        g_ptr_array_add(found, hit->text);
    }
    const char *nearest =
        found->len ? NULL : text_nearest(terms, (const char *const *)texts->pdata, texts->len);
    if (nearest)
        g_ptr_array_add(found, (char *)nearest);
    return found;
}
