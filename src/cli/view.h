/* A job's events for people: its progress on standard error, and its card on standard output. */
#pragma once

#include "base/json.h"

typedef struct View View;

/* A quiet one shows only notices and the end. */
View *view_new(bool quiet);
void view_free(View *view);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(View, view_free)

/* These two take a View, as a Listener and a JobOrder call them. */
void view_take_event(void *data, const json_t *event);
char *view_ask(void *data, const char *question);

/* Hides the heartbeat, to leave the terminal to a question; and shows it again. */
void view_pause(View *view);
void view_resume(View *view, const char *activity);
/* Prompts, and gives the line without outer spaces; NULL at the end of input, or on Ctrl-C. */
char *view_read_line(void);

/* Whether there is a person to answer. */
bool view_can_ask(void);
