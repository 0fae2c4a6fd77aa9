#include "cli/card.h"

#include "cli/screen.h"

#include <stdio.h>
#include <unistd.h>

#define LABEL_CELLS 13
#define WIDEST_ALIGNED_FIGURE 20

char *path_shown(int descriptor, const char *path)
{
    size_t home = strlen(g_get_home_dir());
    if (isatty(descriptor) && g_str_has_prefix(path, g_get_home_dir()) && path[home] == '/')
        return g_strconcat("~", path + home, NULL);
    return g_strdup(path);
}

char *count_shown(int64_t count)
{
    GString *text = g_string_new("");
    g_string_printf(text, "%" G_GINT64_FORMAT, MAX(count, 0));
    for (gssize at = (gssize)text->len - 3; at > 0; at -= 3)
        g_string_insert_c(text, at, ',');
    return g_string_free(text, false);
}

/* Takes `value`. */
static void append_row(GString *card, const char *label, char *value)
{
    g_autofree char *row = g_strdup_printf("  %-*s%s", LABEL_CELLS - 2, label, value);
    g_autofree char *wrapped = wrapped_for(STDOUT_FILENO, row, LABEL_CELLS);
    row[LABEL_CELLS] = 0;
    append_inked(card, STDOUT_FILENO, INK_FAINT, row);
    append_inked(card, STDOUT_FILENO, INK_PLAIN, wrapped + LABEL_CELLS);
    g_string_append_c(card, '\n');
    g_free(value);
}

static void append_spending(GString *card, const json_t *done)
{
    int seconds = (json_get_int(done, "milliseconds", 0) + 500) / 1000;
    append_row(card, "turns",
               g_strdup_printf("%d, in %d:%02d", json_get_int(done, "turns", 0), seconds / 60,
                               seconds % 60));
    g_autofree char *read = count_shown(json_get_int(done, "input_tokens", 0));
    g_autofree char *written = count_shown(json_get_int(done, "output_tokens", 0));
    g_autofree char *cached = count_shown(json_get_int(done, "cached_tokens", 0));
    append_row(card, "tokens",
               json_get_int(done, "cached_tokens", 0)
                   ? g_strdup_printf("%s read (%s cached), %s written", read, cached, written)
                   : g_strdup_printf("%s read, %s written", read, written));
    append_row(card, "transcript",
               path_shown(STDOUT_FILENO, json_get_text(done, "transcript", "")));
}

static void append_paragraph(GString *card, Ink ink, const char *text)
{
    g_autofree char *wrapped = wrapped_for(STDOUT_FILENO, text, 2);
    append_inked(card, STDOUT_FILENO, ink, wrapped);
    g_string_append_c(card, '\n');
}

static void append_closing(GString *card, const json_t *closing)
{
    static const struct {
        const char *key, *lead;
        Ink ink;
    } parts[] = {
        {"text", "The model says: ", INK_PLAIN},
        {"assumed", "The model assumed: ", INK_PLAIN},
        {"not_done", "Not done: ", INK_NOTICE},
    };
    if (closing)
        g_string_append_c(card, '\n');
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        const char *said = json_get_text(closing, parts[i].key, NULL);
        g_autofree char *line = said ? g_strconcat(parts[i].lead, said, NULL) : NULL;
        if (line)
            append_paragraph(card, parts[i].ink, line);
    }
}

void print_answer(const json_t *answer)
{
    g_autoptr(GString) out = g_string_new(isatty(STDOUT_FILENO) ? "\n" : "");
    g_autofree char *text = wrapped_for(STDOUT_FILENO, json_get_text(answer, "text", ""), 0);
    append_inked(out, STDOUT_FILENO, INK_PLAIN, text);
    g_string_append_c(out, '\n');
    const json_t *parts = json_object_get(answer, "parts");
    int width = 0;
    EACH_JSON (part, parts)
        if (json_object_get(part, "formula"))
            width = MAX(width, screen_text_cells(json_get_text(part, "text", "")));
    width = MIN(width, WIDEST_ALIGNED_FIGURE);
    g_string_append(out, width ? "\n" : "");
    EACH_JSON (part, parts) {
        const char *shown = json_get_text(part, "text", "");
        if (!json_object_get(part, "formula"))
            continue;
        g_autofree char *line =
            g_strdup_printf("  %*s%s  %s\n", MAX(width - screen_text_cells(shown), 0), "", shown,
                            json_get_text(part, "formula", ""));
        append_inked(out, STDOUT_FILENO, INK_FAINT, line);
    }
    fputs(out->str, stdout);
}

void print_card(const json_t *done)
{
    static const char *const counts[] = {"sheets", "charts", "formulas", "checks"};
    const json_t *report = json_object_get(done, "report");
    bool had_model = json_get_int(done, "turns", 0);
    g_autoptr(GString) card = g_string_new(had_model && isatty(STDOUT_FILENO) ? "\n" : "");
    append_inked(card, STDOUT_FILENO, INK_GOOD, "✓ Stored ");
    append_inked(card, STDOUT_FILENO, INK_BOLD, json_get_text(report, "path", ""));
    g_string_append_c(card, '\n');
    if (json_object_get(report, "todo_path"))
        append_row(card, "to do",
                   g_strdup_printf("%d row(s), in %s", json_get_int(report, "held_rows", 0),
                                   json_get_text(report, "todo_path", "")));
    append_row(card, "size", g_format_size((guint64)json_get_number(report, "bytes", 0)));
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        if (json_object_get(report, counts[i]))
            append_row(card, counts[i], count_shown(json_get_int(report, counts[i], 0)));
    if (had_model)
        append_spending(card, done);
    size_t i;
    json_t *line;
    json_array_foreach (json_object_get(report, "lines"), i, line) {
        g_string_append(card, i ? "" : "\n");
        append_paragraph(card, INK_PLAIN, json_string_value(line));
    }
    append_closing(card, json_object_get(done, "closing"));
    fputs(card->str, stdout);
}
