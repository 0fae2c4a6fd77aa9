#include "cli/proposal_table.h"

#include "base/text.h"
#include "cli/screen.h"

#include <unistd.h>

enum {
    MARGIN_CELLS = 13, /* The column's letters, the arrow, and the gaps. */
    LEAST_SAMPLE_CELLS = 14,
    PLAIN_TABLE_CELLS = 120, /* Off a terminal, where nothing says how wide the reader's view is. */
};

typedef struct {
    int label, origin, sample;
} TableWidths;

static char *describe_origin(const Feed *feed)
{
    const Proposal *proposal = feed->proposal;
    if (!proposal->field && json_object_get(proposal->rule, "ask"))
        return g_strdup("(decided for each product)");
    if (!proposal->field)
        return proposal->follows
                   ? g_strdup_printf("(goes with %s)", column_name(proposal->follows).text)
                   : g_strdup("(one value)");
    g_autofree char *steps = feeds_describe_rule(proposal->rule);
    const char *basis = feed->basis == FEED_REMEMBERED ? "remembered" : "";
    if (!*steps && !*basis)
        return g_strdup(proposal->field);
    return g_strdup_printf("%s (%s%s%s)", proposal->field, steps, *steps && *basis ? ", " : "",
                           basis);
}

static TableWidths measure(const Feeds *feeds)
{
    TableWidths widths = {.label = screen_text_cells("Column"),
                          .origin = screen_text_cells("Your field")};
    for (int column = 1; column <= feeds->survey->column_count; column++) {
        const Feed *feed = &feeds->columns[column];
        if (!feeds_rule(feeds, column, true))
            continue;
        g_autofree char *origin = describe_origin(feed);
        widths.label = MAX(widths.label, screen_text_cells(feed->header));
        widths.origin = MAX(widths.origin, screen_text_cells(origin));
    }
    int room = (isatty(STDERR_FILENO) ? screen_row_cells() : PLAIN_TABLE_CELLS) - MARGIN_CELLS;
    while (widths.label + widths.origin > MAX(room - LEAST_SAMPLE_CELLS, LEAST_SAMPLE_CELLS)) {
        if (widths.label > widths.origin)
            widths.label--;
        else
            widths.origin--;
    }
    widths.sample = MAX(room - widths.label - widths.origin, 1);
    return widths;
}

static void print_cells(TableWidths widths, Ink ink, const char *letters, const char *label,
                        const char *origin, const char *sample)
{
    g_autoptr(GString) line = g_string_new("  ");
    screen_append_cell(line, INK_FAINT, letters, 4);
    screen_append_cell(line, ink, label, widths.label);
    screen_append_cell(line, INK_FAINT, *letters ? " ← " : "", 3);
    screen_append_cell(line, ink, origin, widths.origin);
    g_string_append(line, "  ");
    screen_append_cell(line, INK_FAINT, sample, MIN(widths.sample, screen_text_cells(sample)));
    screen_print(line);
}

/* A table is a guess for each value, so it is shown whole. */
static void print_translations(const json_t *rule)
{
    g_autoptr(GString) pairs = g_string_new(NULL);
    EACH_MEMBER (value, entry, json_object_get(rule, "table")) {
        g_autofree char *text = json_scalar_text(entry);
        if (!text_equal_nocase(value, text))
            g_string_append_printf(pairs, "%s%s → %s", pairs->len ? ", " : "", value,
                                   *text ? text : "(nothing)");
    }
    if (pairs->len)
        screen_say(INK_FAINT, "        %s", g_strdelimit(pairs->str, "\r\n", ' '));
}

static void print_row(const Feeds *feeds, TableWidths widths, int column)
{
    const Feed *feed = &feeds->columns[column];
    bool is_fed = feeds_rule(feeds, column, true) != NULL;
    g_autofree char *origin = feed->proposal && feed->basis != FEED_UNSURE ? describe_origin(feed)
                                                                           : g_strdup("(nothing)");
    const char *sample = is_fed && feed->proposal->sample ? feed->proposal->sample : "";
    print_cells(widths, INK_PLAIN, column_name(column).text, feed->header, origin, sample);
    if (is_fed)
        print_translations(feed->proposal->rule);
}

static void print_unused(const Feeds *feeds)
{
    g_autoptr(GHashTable) used = g_hash_table_new(g_str_hash, g_str_equal);
    for (int column = 1; column <= feeds->survey->column_count; column++)
        if (feeds_rule(feeds, column, true) && feeds->columns[column].proposal->field)
            g_hash_table_add(used, feeds->columns[column].proposal->field);
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < feeds->fields->len; i++)
        if (!g_hash_table_contains(used, feeds->fields->pdata[i]))
            g_string_append_printf(names, "%s%s", names->len ? ", " : "",
                                   (char *)feeds->fields->pdata[i]);
    const int most_rows = 3;
    g_autofree char *shown =
        screen_cut(names->str, most_rows * (screen_row_cells() - MARGIN_CELLS));
    if (names->len)
        screen_say(INK_FAINT, "  Not used so far: %s", shown);
}

void print_proposal_table(const Interview *interview)
{
    const Feeds *feeds;
    for (int source = 0; (feeds = interview_feeds(interview, source)); source++) {
        const Survey *survey = feeds->survey;
        screen_say(INK_PLAIN, "%s", "");
        screen_say(INK_BOLD, "%d record(s) of %s go into sheet '%s':", feeds->record_count,
                   interview_source_name(interview, source), survey->sheet->name);
        for (guint i = 0; i < feeds->notes->len; i++)
            screen_say(INK_FAINT, "  %s", (char *)feeds->notes->pdata[i]);
        screen_say(INK_PLAIN, "%s", "");
        TableWidths widths = measure(feeds);
        print_cells(widths, INK_FAINT, "", "Column", "Your field", "Sample");
        for (int column = 1; column <= survey->column_count; column++)
            if (feeds_rule(feeds, column, true))
                print_row(feeds, widths, column);
        screen_say(INK_PLAIN, "%s", "");
        print_unused(feeds);
    }
}

void print_proposal_row(const Interview *interview, int column)
{
    const Feeds *feeds;
    for (int source = 0; (feeds = interview_feeds(interview, source)); source++)
        if (column <= feeds->survey->column_count)
            print_row(feeds, measure(feeds), column);
}

void print_source_fields(const Interview *interview)
{
    const Feeds *feeds;
    for (int source = 0; (feeds = interview_feeds(interview, source)); source++) {
        int width = 0;
        for (guint i = 0; i < feeds->fields->len; i++)
            width = MAX(width, screen_text_cells(feeds->fields->pdata[i]));
        width = MIN(width, screen_row_cells() / 2);
        for (guint i = 0; i < feeds->fields->len; i++) {
            g_autoptr(GString) line = g_string_new("  ");
            const char *samples = feeds->samples->pdata[i];
            screen_append_cell(line, INK_PLAIN, feeds->fields->pdata[i], width);
            g_string_append(line, "  ");
            screen_append_cell(line, INK_FAINT, samples,
                               MIN(screen_row_cells() - width - 4, screen_text_cells(samples)));
            screen_print(line);
        }
    }
}
