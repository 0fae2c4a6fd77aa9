#include "agent/history.h"

#include "base/text.h"
#include "model/conversation.h"

#define SHORTEST_STEP_TOKENS 60

typedef struct {
    char *tool, *arguments, *answer;
} HistoryStep;

struct History {
    GArray *steps;
    GHashTable *calls;  /* The checksum of every call made. */
    GHashTable *counts; /* By the checksum of a call with its answer. */
    char *words;
};

static void step_clear(void *data)
{
    HistoryStep *step = data;
    g_free(step->tool);
    g_free(step->arguments);
    g_free(step->answer);
}

History *history_new(void)
{
    History *history = g_new(History, 1);
    *history = (History){g_array_new(false, false, sizeof(HistoryStep)),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_array_set_clear_func(history->steps, step_clear);
    return history;
}

void history_free(History *history)
{
    g_array_unref(history->steps);
    g_hash_table_unref(history->calls);
    g_hash_table_unref(history->counts);
    g_free(history->words);
    g_free(history);
}

void history_add_words(History *history, const char *text)
{
    if (!*text)
        return;
    g_free(history->words);
    history->words = g_strdup(text);
}

static char *checksum(const char *tool, const char *arguments, const char *answer)
{
    g_autofree char *joined = g_strjoin("\n", tool, arguments, answer, NULL);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA1, joined, -1);
}

int history_add_call(History *history, const char *tool, const char *arguments, const char *answer,
                     bool changed)
{
    HistoryStep step = {g_strdup(tool), g_strdup(arguments), g_utf8_make_valid(answer, -1)};
    g_array_append_val(history->steps, step);
    if (g_hash_table_add(history->calls, checksum(tool, arguments, "")) && changed)
        g_hash_table_remove_all(history->counts);
    char *key = checksum(tool, arguments, answer);
    int count = GPOINTER_TO_INT(g_hash_table_lookup(history->counts, key)) + 1;
    g_hash_table_insert(history->counts, key, GINT_TO_POINTER(count));
    return count;
}

static char *within_tokens(const char *text, int tokens)
{
    int whole = estimate_tokens(text);
    if (whole <= MAX(tokens, 1))
        return g_strdup(text);
    return text_shorten(text, MAX((int64_t)g_utf8_strlen(text, -1) * tokens / whole, 2));
}

static char *describe(const HistoryStep *step, int tokens)
{
    int for_answer = MIN(estimate_tokens(step->answer), tokens * 2 / 3);
    g_autofree char *arguments = within_tokens(step->arguments, tokens - for_answer);
    g_autofree char *answer = within_tokens(step->answer, tokens - estimate_tokens(arguments));
    return g_strdup_printf("\nYou called %s %s\nIt answered: %s\n", step->tool, arguments, answer);
}

char *history_summary(const History *history, int tokens)
{
    g_autofree char *words = history->words ? within_tokens(history->words, tokens / 8) : NULL;
    GString *summary = g_string_new("");
    tokens -= SHORTEST_STEP_TOKENS + (words ? estimate_tokens(words) : 0);
    unsigned left = history->steps->len;
    while (left > 0 && (tokens >= SHORTEST_STEP_TOKENS || !summary->len)) {
        int share = summary->len ? tokens / 2 : tokens * 3 / 4;
        g_autofree char *step = describe(&g_array_index(history->steps, HistoryStep, --left),
                                         MAX(share, SHORTEST_STEP_TOKENS));
        g_string_prepend(summary, step);
        tokens -= estimate_tokens(step);
    }
    g_autofree char *opening = g_strdup_printf(
        "Summary of your work so far (%u earlier call(s) left out; your files are still there):\n",
        left);
    g_string_prepend(summary, opening);
    if (words)
        g_string_append_printf(summary, "\nYou last said: %s\n", words);
    g_string_append(summary, "\nContinue from there.");
    return g_string_free(summary, false);
}
