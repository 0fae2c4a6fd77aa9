#include "cli/screen.h"

#include "base/text.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define LIVE_BEAT_MICROSECONDS 100000
#define PLAIN_BEAT_MICROSECONDS (30 * G_USEC_PER_SEC)
#define ERASE_ROW "\r\033[K"
#define ERASE_ROW_ABOVE "\033[A" ERASE_ROW

struct Screen {
    bool live;
    GThread *heart;
    GMutex lock; /* Guards all that follows. */
    GCond closing;
    bool closed;
    GString *unfinished;
    Ink unfinished_ink;
    char *status;
    int drawn_rows;
    int64_t start, last_output;
};

static bool is_terminal(int descriptor)
{
    return isatty(descriptor) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

void append_inked(GString *out, int descriptor, Ink ink, const char *text)
{
    static const char *const codes[] = {[INK_FAINT] = "2",
                                        [INK_BOLD] = "1",
                                        [INK_GOOD] = "32",
                                        [INK_BAD] = "31",
                                        [INK_NOTICE] = "33"};
    const char *refused = g_getenv("NO_COLOR");
    bool coloured = codes[ink] && is_terminal(descriptor) && !(refused && *refused);
    if (coloured)
        g_string_append_printf(out, "\033[%sm", codes[ink]);
    text_append_printable(out, text);
    if (coloured)
        g_string_append(out, "\033[0m");
}

/* One less than there are: a redrawn row must never wrap. */
static int row_cells(int descriptor)
{
    struct winsize size = {0};
    ioctl(descriptor, TIOCGWINSZ, &size);
    return size.ws_col > 2 ? size.ws_col - 1 : 79;
}

int screen_row_cells(void)
{
    return row_cells(STDERR_FILENO);
}

static int character_cells(const char *at)
{
    gunichar character = g_utf8_get_char(at);
    return g_unichar_iszerowidth(character) ? 0 : g_unichar_iswide(character) ? 2 : 1;
}

int screen_text_cells(const char *text)
{
    int cells = 0;
    for (; *text; text = g_utf8_find_next_char(text, NULL))
        cells += character_cells(text);
    return cells;
}

/* The bytes of `text` that fit in so many cells. */
static size_t length_within(const char *text, int cells)
{
    const char *at = text;
    while (*at && (cells -= character_cells(at)) >= 0)
        at = g_utf8_next_char(at);
    return at - text;
}

char *screen_cut(const char *text, int cells)
{
    g_autofree char *valid = g_strdelimit(g_utf8_make_valid(text, -1), "\r\n\t", ' ');
    if (screen_text_cells(valid) <= cells)
        return g_steal_pointer(&valid);
    return g_strdup_printf("%.*s%s", (int)length_within(valid, cells - 1), valid,
                           cells > 0 ? "…" : "");
}

void screen_append_cell(GString *line, Ink ink, const char *text, int cells)
{
    g_autofree char *cut = screen_cut(text, cells);
    append_inked(line, STDERR_FILENO, ink, cut);
    g_string_append_printf(line, "%*s", MAX(cells - screen_text_cells(cut), 0), "");
}

void screen_print(const GString *line)
{
    fprintf(stderr, "%s\n", line->str);
}

static size_t row_length(const char *text)
{
    return length_within(text, row_cells(STDERR_FILENO));
}

/* A word longer than the row stays whole, so that a path can be copied. */
static size_t length_to_break(const char *text, int cells, size_t least)
{
    size_t whole = strcspn(text, "\n"), fitting = length_within(text, cells);
    if (fitting >= whole || least >= whole)
        return whole;
    const char *space = g_strrstr_len(text, fitting + 1, " ");
    if (space && space > text + least)
        return space - text;
    fitting = MAX(fitting, least);
    return fitting + strcspn(text + fitting, " \n");
}

char *wrapped_for(int descriptor, const char *text, int indent)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    if (!is_terminal(descriptor))
        return g_steal_pointer(&valid);
    int cells = row_cells(descriptor);
    size_t length = length_to_break(valid, cells, length_within(valid, indent));
    GString *out = g_string_new_len(valid, length);
    for (const char *at = valid + length; *at++; at += length) {
        length = length_to_break(at, cells - indent, 0);
        g_string_append_printf(out, "\n%*s%.*s", indent, "", (int)length, at);
    }
    return g_string_free(out, false);
}

/* A long line goes on below its text, past a leading "  a) ". */
static char *wrapped_line(const char *line)
{
    int margin = (int)strspn(line, " ");
    if (strchr(line, '\n') && margin)
        return g_strdup(line);
    bool is_lettered = margin && line[margin] && line[margin + 1] == ')';
    return wrapped_for(STDERR_FILENO, line, is_lettered ? margin + 3 : margin);
}

void screen_say(Ink ink, const char *format, ...)
{
    g_autofree char *text = FORMATTED(format);
    g_autofree char *wrapped = wrapped_line(text);
    g_autoptr(GString) line = g_string_new(NULL);
    append_inked(line, STDERR_FILENO, ink, wrapped);
    screen_print(line);
}

static char *heartbeat(const Screen *screen)
{
    static const char *const frames[] = {"⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"};
    int64_t elapsed = g_get_monotonic_time() - screen->start;
    int seconds = (int)(elapsed / G_USEC_PER_SEC);
    const char *frame = frames[elapsed / LIVE_BEAT_MICROSECONDS % G_N_ELEMENTS(frames)];
    return g_strdup_printf("%s %d:%02d  %s", screen->live ? frame : "...", seconds / 60,
                           seconds % 60, screen->status);
}

static void append_live_rows(Screen *screen, GString *out)
{
    if (screen->unfinished->len) {
        append_inked(out, STDERR_FILENO, screen->unfinished_ink, screen->unfinished->str);
        g_string_append_c(out, '\n');
    }
    g_autofree char *beat = heartbeat(screen);
    beat[row_length(beat)] = 0;
    append_inked(out, STDERR_FILENO, INK_FAINT, beat);
    screen->drawn_rows = screen->unfinished->len ? 2 : 1;
}

/* Writes `finished`, which is harmless lines, above the rows that change. */
static void draw(Screen *screen, const char *finished)
{
    g_autoptr(GString) out = g_string_new(screen->drawn_rows ? ERASE_ROW : "");
    g_string_append(out, screen->drawn_rows == 2 ? ERASE_ROW_ABOVE : "");
    g_string_append(out, finished);
    screen->drawn_rows = 0;
    if (screen->live && screen->status)
        append_live_rows(screen, out);
    if (out->len)
        screen->last_output = g_get_monotonic_time();
    fputs(out->str, stderr);
}

/* Moves `length` bytes of the unfinished text, and one space or newline after them, to a line. */
static void finish_line(Screen *screen, GString *out, size_t length)
{
    g_autofree char *line = g_strndup(screen->unfinished->str, length);
    g_string_erase(screen->unfinished, 0,
                   length + g_ascii_isspace(screen->unfinished->str[length]));
    if (*g_strchomp(line)) {
        append_inked(out, STDERR_FILENO, screen->unfinished_ink, line);
        g_string_append_c(out, '\n');
    }
}

static void finish_full_lines(Screen *screen, GString *out)
{
    for (;;) {
        const char *text = screen->unfinished->str;
        size_t length = strcspn(text, "\n"), fitting = screen->live ? row_length(text) : length;
        if (fitting < length) {
            const char *space = g_strrstr_len(text, fitting + 1, " ");
            length = space && space > text ? (size_t)(space - text) : fitting;
        } else if (!text[length]) {
            return;
        }
        finish_line(screen, out, length);
    }
}

void screen_stream(Screen *screen, Ink ink, const char *piece)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&screen->lock);
    g_autoptr(GString) out = g_string_new("");
    if (ink != screen->unfinished_ink)
        finish_line(screen, out, screen->unfinished->len);
    screen->unfinished_ink = ink;
    size_t known = screen->unfinished->len;
    text_append_printable(screen->unfinished, piece);
    g_strdelimit(screen->unfinished->str + known, "\t", ' ');
    finish_full_lines(screen, out);
    draw(screen, out->str);
}

static void add_line(Screen *screen, Ink ink, const char *line)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&screen->lock);
    g_autoptr(GString) out = g_string_new("");
    finish_line(screen, out, screen->unfinished->len);
    append_inked(out, STDERR_FILENO, ink, line);
    g_string_append_c(out, '\n');
    draw(screen, out->str);
}

void screen_line(Screen *screen, Ink ink, const char *format, ...)
{
    g_autofree char *line = FORMATTED(format);
    int margin = (int)strspn(line, " ");
    g_autofree char *wrapped = wrapped_for(STDERR_FILENO, line, margin ? margin + 2 : 0);
    add_line(screen, ink, wrapped);
}

void screen_row(Screen *screen, Ink ink, const char *text)
{
    size_t length = screen->live ? row_length(text) : strlen(text);
    g_autofree char *line = g_strdup_printf("%.*s%s", (int)length, text, text[length] ? "…" : "");
    add_line(screen, ink, line);
}

void screen_set_status(Screen *screen, const char *status)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&screen->lock);
    g_free(screen->status);
    screen->status = g_strdup(status);
    if (status)
        return;
    g_autoptr(GString) out = g_string_new("");
    finish_line(screen, out, screen->unfinished->len);
    draw(screen, out->str);
}

static void *beat(void *data)
{
    Screen *screen = data;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&screen->lock);
    while (!screen->closed) {
        int64_t now = g_get_monotonic_time();
        if (screen->live) {
            draw(screen, "");
        } else if (screen->status && now - screen->last_output > PLAIN_BEAT_MICROSECONDS) {
            g_autofree char *text = heartbeat(screen), *line = g_strconcat(text, "\n", NULL);
            draw(screen, line);
        }
        g_cond_wait_until(&screen->closing, &screen->lock, now + LIVE_BEAT_MICROSECONDS);
    }
    return NULL;
}

Screen *screen_new(void)
{
    Screen *screen = g_new0(Screen, 1);
    screen->live = is_terminal(STDERR_FILENO);
    screen->unfinished = g_string_new("");
    screen->start = screen->last_output = g_get_monotonic_time();
    g_mutex_init(&screen->lock);
    g_cond_init(&screen->closing);
    screen->heart = g_thread_new("heartbeat", beat, screen);
    return screen;
}

bool screen_is_live(const Screen *screen)
{
    return screen->live;
}

void screen_free(Screen *screen)
{
    screen_set_status(screen, NULL);
    g_mutex_lock(&screen->lock);
    screen->closed = true;
    g_cond_signal(&screen->closing);
    g_mutex_unlock(&screen->lock);
    g_thread_join(screen->heart);
    g_cond_clear(&screen->closing);
    g_mutex_clear(&screen->lock);
    g_string_free(screen->unfinished, true);
    g_free(screen);
}
