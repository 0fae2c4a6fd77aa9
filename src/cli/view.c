#include "cli/view.h"

#include "base/cancel.h"
#include "base/text.h"
#include "cli/card.h"
#include "cli/screen.h"
#include "model/conversation.h"

#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#define GIST_CHARACTERS 110
#define FAILURE_CHARACTERS 300
#define MOST_NAMED 3
#define BAR_CELLS 16

struct View {
    Screen *screen;
    bool quiet;
    bool is_guided;
    bool is_asked; /* The model's words are drafts of an answer, whose figures are unchecked. */
    int turn;
    int64_t tokens;    /* Of finished turns. */
    int streamed;      /* An estimate for this one. */
    int reported_tens; /* Of the percentage of a download, or of a column's decisions. */
};

View *view_new(bool quiet)
{
    View *view = g_new(View, 1);
    *view = (View){screen_new(), quiet};
    screen_set_status(view->screen, quiet ? NULL : "preparing");
    return view;
}

void view_free(View *view)
{
    screen_free(view->screen);
    g_free(view);
}

static void show_activity(const View *view, const char *activity)
{
    g_autofree char *tokens = count_shown(view->tokens + view->streamed);
    g_autofree char *status =
        g_strdup_printf("turn %d · %s tokens · %s", view->turn, tokens, activity);
    screen_set_status(view->screen, status);
}

/* What an item of a list is called, if that is short to say. */
static const char *item_name(const json_t *item)
{
    static const char *const keys[] = {"name", "op", "code"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (json_get_text(item, keys[i], NULL))
            return json_get_text(item, keys[i], NULL);
    return json_string_value(item);
}

static void append_value(GString *out, const json_t *value)
{
    size_t count = json_array_size(value) + json_object_size(value);
    g_autofree char *spelled = NULL;
    if (json_is_string(value))
        g_string_append(out, json_string_value(value));
    else if (count <= MOST_NAMED && item_name(json_array_get(value, 0)))
        for (size_t i = 0; i < count && item_name(json_array_get(value, i)); i++)
            g_string_append_printf(out, "%s%s", i ? " + " : "",
                                   item_name(json_array_get(value, i)));
    else if (json_is_object(value) || json_is_array(value))
        g_string_append_printf(out, "%zu", count);
    else
        g_string_append(out, spelled = json_compact(value));
}

static bool is_worth_showing(const char *key, const json_t *value)
{
    /* Advice for the model, and what gets lines of its own. */
    static const char *const skipped[] = {"next",     "store",  "version",  "sheet_is_suggested",
                                          "evidence", "stored", "warnings", "blockers",
                                          NULL};
    bool empty = json_is_null(value) || (json_is_array(value) && !json_array_size(value)) ||
                 (json_is_string(value) && !json_string_length(value));
    return !empty && !g_strv_contains(skipped, key);
}

static void append_members(GString *out, const json_t *object)
{
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)object, key, value) {
        if (!is_worth_showing(key, value))
            continue;
        if (json_object_size(object) > 1 || !json_is_string(value))
            g_string_append_printf(out, "%s%s: ", out->len ? ", " : "", key);
        append_value(out, value);
    }
}

/* A value on one short line; the transcript has all of it. */
static char *gist(const json_t *value, size_t characters)
{
    g_autoptr(GString) out = g_string_new("");
    (json_is_object(value) ? append_members : append_value)(out, value);
    return text_excerpt(g_strstrip(out->str), characters);
}

static void on_start(View *view, const json_t *event)
{
    view->is_asked = g_str_equal(json_get_text(event, "job", ""), "ask");
    screen_line(view->screen, INK_FAINT, "%s with %s at %s", json_get_text(event, "job", ""),
                json_get_text(event, "model", ""), json_get_text(event, "url", ""));
}

static void on_turn(View *view, const json_t *event)
{
    view->turn = json_get_int(event, "turn", 0);
    show_activity(view, "waiting for the model");
}

static void on_question(View *view, const json_t *event G_GNUC_UNUSED)
{
    view->is_guided = true;
    view->turn++;
    show_activity(view, "asking the model");
}

static void on_deciding(View *view, const json_t *event)
{
    g_autofree char *tokens = count_shown(view->tokens);
    g_autofree char *status = g_strdup_printf(
        "%d of %d decided · %s tokens · %s", json_get_int(event, "done", 0),
        json_get_int(event, "total", 0), tokens, json_get_text(event, "column", ""));
    screen_set_status(view->screen, status);
    int tens = 10 * json_get_int(event, "done", 0) / MAX(json_get_int(event, "total", 0), 1);
    if (!screen_is_live(view->screen) && tens > view->reported_tens)
        screen_line(view->screen, INK_PLAIN, "%s", status);
    view->reported_tens = tens;
}

static void on_piece(View *view, const json_t *event)
{
    const char *kind = json_get_text(event, "event", ""), *piece = json_get_text(event, "text", "");
    bool thinking = g_str_equal(kind, "reasoning");
    view->streamed += estimate_tokens(piece);
    bool calling = g_str_equal(kind, "arguments");
    show_activity(view, thinking ? "thinking" : calling ? "calling" : "writing");
    /* An answer to a guided question is JSON; a notice says what came of it. */
    if (!calling && !view->is_guided && !view->is_asked)
        screen_stream(view->screen, thinking ? INK_FAINT : INK_PLAIN, piece);
}

static void on_reply(View *view, const json_t *event)
{
    view->streamed = 0;
    view->tokens += json_get_int(event, "input_tokens", 0);
    view->tokens += json_get_int(event, "output_tokens", 0);
    screen_stream(view->screen, INK_PLAIN, "\n");
}

static void on_call(View *view, const json_t *event)
{
    g_autofree char *arguments = gist(json_object_get(event, "arguments"), GIST_CHARACTERS);
    g_autofree char *tool = gist(json_object_get(event, "tool"), GIST_CHARACTERS);
    g_autofree char *line = g_strdup_printf("● %s  %s", tool, arguments);
    screen_row(view->screen, INK_BOLD, line);
    show_activity(view, tool);
}

static int show_findings(View *view, const json_t *findings)
{
    enum { MOST_SHOWN = 4 };
    /* Plain strings are oddities that a file was read in spite of, and need nobody's attention. */
    size_t count = json_is_object(json_array_get(findings, 0)) ? json_array_size(findings) : 0;
    for (size_t i = 0; i < MIN(count, MOST_SHOWN); i++) {
        const json_t *said = json_object_get(json_array_get(findings, i), "message");
        g_autofree char *message = gist(said, FAILURE_CHARACTERS);
        screen_line(view->screen, INK_NOTICE, "  ! %s", message);
    }
    if (count > MOST_SHOWN)
        screen_line(view->screen, INK_NOTICE, "  ! and %zu more", count - MOST_SHOWN);
    return (int)count;
}

static void on_result(View *view, const json_t *event)
{
    const json_t *text = json_object_get(event, "text");
    g_autoptr(json_t) answer = json_parse(json_string_value(text), json_string_length(text), NULL);
    bool ok = json_get_flag(event, "ok", false);
    size_t blockers = json_array_size(json_object_get(answer, "blockers"));
    g_autofree char *outcome =
        gist(answer ? answer : text, ok ? GIST_CHARACTERS : FAILURE_CHARACTERS);
    g_autofree char *line = g_strconcat("  ✓ ", outcome, NULL);
    if (ok)
        screen_row(view->screen, INK_GOOD, line);
    else
        screen_line(view->screen, INK_BAD, "  ✗ %s", blockers ? "not stored" : outcome);
    if (!show_findings(view, json_object_get(answer, "blockers")))
        show_findings(view, json_object_get(answer, "warnings"));
}

static void on_notice(View *view, const json_t *event)
{
    screen_line(view->screen, INK_NOTICE, "%s", json_get_text(event, "message", ""));
}

static void on_retry(View *view, const json_t *event)
{
    view->streamed = 0;
    screen_line(view->screen, INK_NOTICE, "%s; trying again in %d s",
                json_get_text(event, "message", ""),
                (json_get_int(event, "milliseconds", 0) + 500) / 1000);
}

static void on_summary(View *view, const json_t *event)
{
    screen_line(view->screen, INK_NOTICE,
                "the context is nearly full; continuing from a summary (%d tokens become %d)",
                json_get_int(event, "before", 0), json_get_int(event, "after", 0));
}

static void on_download(View *view, const json_t *event)
{
    double bytes = json_get_number(event, "bytes", 0), total = json_get_number(event, "total", 0);
    int percent = total > 0 ? (int)MIN(100 * bytes / total, 100) : 0;
    g_autoptr(GString) bar = g_string_new("");
    for (int cell = 0; cell < BAR_CELLS; cell++)
        g_string_append(bar, cell < percent * BAR_CELLS / 100 ? "█" : "░");
    g_string_append_printf(bar, " %d%%  %d MB", percent, (int)(bytes / 1e6));
    screen_set_status(view->screen, percent == 100 ? "loading the model" : bar->str);
    if (!screen_is_live(view->screen) && percent / 10 > view->reported_tens)
        screen_line(view->screen, INK_PLAIN, "downloaded %d%%", percent);
    view->reported_tens = percent / 10;
}

static void show_place(View *view, const char *words, const char *path)
{
    g_autofree char *shown = path ? path_shown(STDERR_FILENO, path) : NULL;
    if (shown)
        screen_line(view->screen, INK_FAINT, "%s %s", words, shown);
}

static void on_done(View *view, const json_t *done)
{
    screen_set_status(view->screen, NULL);
    if (json_object_get(done, "answer")) {
        print_answer(json_object_get(done, "answer"));
        return;
    }
    if (json_get_flag(done, "stored", false)) {
        print_card(done);
        return;
    }
    size_t i;
    json_t *line;
    json_array_foreach (json_object_get(json_object_get(done, "report"), "lines"), i, line)
        screen_line(view->screen, INK_PLAIN, "%s", json_string_value(line));
    show_place(view, "Nothing was stored. The job's files are in",
               json_get_text(done, "folder", NULL));
    show_place(view, "Its transcript is", json_get_text(done, "transcript", NULL));
}

void view_take_event(void *data, const json_t *event)
{
    static const struct {
        const char *event;
        void (*show)(View *view, const json_t *event);
        bool when_quiet;
    } handlers[] = {
        {"start", on_start},       {"turn", on_turn},         {"text", on_piece},
        {"reasoning", on_piece},   {"arguments", on_piece},   {"reply", on_reply},
        {"call", on_call},         {"result", on_result},     {"retry", on_retry},
        {"summary", on_summary},   {"download", on_download}, {"notice", on_notice, true},
        {"question", on_question}, {"deciding", on_deciding}, {"done", on_done, true},
    };
    View *view = data;
    for (size_t i = 0; i < G_N_ELEMENTS(handlers); i++)
        if (g_str_equal(handlers[i].event, json_get_text(event, "event", "")) &&
            (handlers[i].when_quiet || !view->quiet))
            handlers[i].show(view, event);
}

bool view_can_ask(void)
{
    return isatty(STDIN_FILENO) && isatty(STDERR_FILENO) && tcgetpgrp(STDIN_FILENO) == getpgrp();
}

void view_pause(View *view)
{
    screen_set_status(view->screen, NULL);
}

void view_resume(View *view, const char *activity)
{
    screen_set_status(view->screen, view->quiet ? NULL : activity);
}

char *view_read_line(void)
{
    fputs("> ", stderr);
    struct pollfd input = {STDIN_FILENO, POLLIN};
    while (!cancel_requested() && poll(&input, 1, 100) <= 0)
        continue;
    char line[4096]; /* A terminal gives one line at a time, and none longer. */
    ssize_t length = cancel_requested() ? 0 : read(STDIN_FILENO, line, sizeof line);
    if (length > 0)
        return g_strstrip(g_utf8_make_valid(line, length));
    fputs("\n", stderr);
    return NULL;
}

char *view_ask(void *data, const char *question)
{
    View *view = data;
    view_pause(view);
    screen_line(view->screen, INK_BOLD, "%s", question);
    g_autofree char *answer = view_read_line();
    return answer && *answer ? g_steal_pointer(&answer) : NULL;
}
