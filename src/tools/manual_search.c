#include "tools/manual_search.h"

#include "base/file.h"
#include "edit/operation.h"
#include "infer/vocabulary.h"
#include "tools/tool.h"

#define UNSUPPORTED_PAGE "docs/unsupported.md"
#define MOST_MENTIONS 4

/* " pivot table " for "PivotTables", so that a search for it finds whole words. */
static char *comparable(const char *text)
{
    g_autofree char *folded = vocabulary_fold(text);
    GString *words = g_string_new(NULL);
    g_string_printf(words, " %s ", folded);
    g_string_replace(words, "xes ", "x ", 0);
    g_string_replace(words, "s ", " ", 0);
    return g_string_free(words, false);
}

/* `names` is the first cell of a row: "`macro`, `VBA`". */
static bool names_topic(const char *names, const char *topic)
{
    g_auto(GStrv) each = g_strsplit(names, ",", -1);
    for (char **name = each; *name; name++) {
        g_autofree char *words = comparable(*name);
        if (strstr(topic, words))
            return true;
    }
    return false;
}

bool manual_write_unsupported(GString *out, const char *topic)
{
    enum { NAMES = 1, LACK, REMEDY };
    g_autofree char *wanted = comparable(topic);
    g_auto(GStrv) lines = g_strsplit(embedded_file(UNSUPPORTED_PAGE), "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) cells = g_strsplit(*line, "|", -1);
        if (!g_str_has_prefix(*line, "| `") || !names_topic(cells[NAMES], wanted))
            continue;
        g_assert(g_strv_length(cells) > REMEDY);
        g_string_append_printf(out, UNSUPPORTED_OPENING "xlmason cannot %s. %s\n",
                               g_strstrip(cells[LACK]), g_strstrip(cells[REMEDY]));
        return true;
    }
    return false;
}

typedef struct {
    char *topic;
    int count;
} Mention;

static void mention_clear(void *mention)
{
    g_free(((Mention *)mention)->topic);
}

static int compare_by_count(const void *a, const void *b)
{
    return ((const Mention *)b)->count - ((const Mention *)a)->count;
}

/* How often the rarest of the words stands in the text. */
static int count_in(const char *text, char **words)
{
    g_autofree char *searched = comparable(text);
    int least = G_MAXINT;
    for (char **word = words; *word; word++) {
        g_autofree char *whole = g_strconcat(" ", *word, " ", NULL);
        int count = 0;
        for (const char *at = searched; (at = strstr(at, whole)); at++)
            count++;
        least = MIN(least, count);
    }
    return least;
}

/* Takes `topic`. */
static void add_mention(GArray *mentions, char *topic, int count)
{
    Mention mention = {.topic = topic, .count = count};
    if (count)
        g_array_append_val(mentions, mention);
    else
        g_free(topic);
}

/* As freeze is in "freeze panes", and conditional_format in "conditional formatting". */
static bool is_named_in(const char *name, char **words)
{
    g_autofree char *joined = g_strjoinv(" ", words);
    g_autofree char *topic = g_strconcat(" ", joined, " ", NULL);
    g_autofree char *wanted = comparable(name);
    /* Two words are telling enough to allow any ending. */
    return strstr(topic, strchr(name, '_') ? g_strchomp(wanted) : wanted) != NULL;
}

static void find_in_operations(GArray *mentions, char **words)
{
    const GPtrArray *operations = operations_all();
    EACH (const Operation, operation, operations) {
        g_autoptr(GString) text = g_string_new(NULL);
        operation_describe(text, operation);
        int count = is_named_in(operation->name, words) ? G_MAXINT : count_in(text->str, words);
        add_mention(mentions, g_strdup(operation->name), count);
    }
}

static void find_in_tools(GArray *mentions, char **words)
{
    for (const Tool *const *tool = tools_all(); *tool; tool++) {
        g_autoptr(GString) text = g_string_new((*tool)->description);
        params_describe(g_string_append_c(text, '\n'), (*tool)->params);
        add_mention(mentions, g_strdup((*tool)->name), count_in(text->str, words));
    }
}

/* A long page has most words somewhere, so they must share a line. */
static void find_in_pages(GArray *mentions, char **words)
{
    for (const EmbeddedFile *file = embedded_files; file->path; file++) {
        if (!g_str_has_prefix(file->path, "docs/") || g_str_equal(file->path, UNSUPPORTED_PAGE))
            continue;
        g_auto(GStrv) lines = g_strsplit(file->text, "\n", -1);
        int count = 0;
        for (char **line = lines; *line; line++)
            count += count_in(*line, words);
        const char *name = file->path + strlen("docs/");
        add_mention(mentions, g_strndup(name, strlen(name) - strlen(".md")), count);
    }
}

static bool write_found(GString *out, const char *kind, void (*find)(GArray *, char **),
                        char **words)
{
    g_autoptr(GArray) mentions = g_array_new(false, false, sizeof(Mention));
    g_array_set_clear_func(mentions, mention_clear);
    find(mentions, words);
    g_array_sort(mentions, compare_by_count);
    if (!mentions->len)
        return false;
    g_string_append_printf(out, "See help on these %s, which speak of it: ", kind);
    for (guint i = 0; i < MIN(mentions->len, MOST_MENTIONS); i++)
        g_string_append_printf(out, "%s%s", i ? ", " : "",
                               g_array_index(mentions, Mention, i).topic);
    g_string_append(out, ".\n");
    return true;
}

bool manual_write_mentions(GString *out, const char *topic)
{
    g_autofree char *wanted = comparable(topic);
    g_auto(GStrv) words = g_strsplit(g_strstrip(wanted), " ", -1);
    if (!*words)
        return false;
    bool is_in_operations = write_found(out, "operations", find_in_operations, words);
    bool is_in_tools = write_found(out, "tools", find_in_tools, words);
    bool is_in_pages = write_found(out, "pages", find_in_pages, words);
    return is_in_operations || is_in_tools || is_in_pages;
}
