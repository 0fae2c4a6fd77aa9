/*
 * Standard error during a job. On a terminal, the line being written and a heartbeat are redrawn
 * below the finished lines; elsewhere there are only plain lines. All text is made harmless here.
 */
#pragma once

#include "base/error.h"

typedef enum { INK_PLAIN, INK_FAINT, INK_BOLD, INK_GOOD, INK_BAD, INK_NOTICE } Ink;

typedef struct Screen Screen;

Screen *screen_new(void);
void screen_free(Screen *screen);
bool screen_is_live(const Screen *screen);

/* Text that arrives in pieces. */
void screen_stream(Screen *screen, Ink ink, const char *piece);
/* A long line goes on below its text, past a leading mark such as "  ! ". */
void screen_line(Screen *screen, Ink ink, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* The same, cut to one row of a terminal. */
void screen_row(Screen *screen, Ink ink, const char *text);
/* What the heartbeat says beside the time. NULL hides it, to leave the terminal to the user. */
void screen_set_status(Screen *screen, const char *status);

/* On a terminal, breaks long lines between words, and indents what goes on. Otherwise a copy. */
char *wrapped_for(int descriptor, const char *text, int indent);
/* Appends harmless text, coloured if the descriptor is a terminal and NO_COLOR is not set. */
void append_inked(GString *out, int descriptor, Ink ink, const char *text);

/* For when no heartbeat shows: lines that go straight to standard error. */

void screen_say(Ink ink, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Appends harmless text on one line, cut or padded to so many cells. */
void screen_append_cell(GString *line, Ink ink, const char *text, int cells);
/* A line that is made of such cells. */
void screen_print(const GString *line);

int screen_row_cells(void);
int screen_text_cells(const char *text);
/* It ends in "…" when it was cut. */
char *screen_cut(const char *text, int cells);
