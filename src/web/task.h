/*
 * Work that outlasts a request. It has a thread and a Watch of its own, so progress_report reaches
 * the page and keep_going notices a cancellation. A task goes by the id of its folder, which has
 * one at a time, so that any tab can find it. Its events stay until the next one starts.
 */
#pragma once

#include "web/call.h"

typedef struct WebTask WebTask;

/* Returns the result, or NULL with an error. Either goes into the last event, "end". */
typedef json_t *(*WebWork)(WebTask *task, void *data, GError **error);

/* Refused while one with this id runs. `data` is freed in any case; `free_data` may be NULL. */
bool web_task_start(const char *id, WebWork work, void *data, GDestroyNotify free_data,
                    GError **error);
bool web_task_is_running(const char *id);

/* Passes a copy of {"event": NAME, ...} to the page. It fits a Listener. */
void web_task_tell(void *task, const json_t *event);
/* Tells the event "question", and waits. NULL for no answer, or when the task is cancelled. */
char *web_task_ask(void *task, const char *question);

/* For the work itself: the password of the last encrypted file that it opened, or NULL. */
const char *web_task_password(const WebTask *task);

/* Cancels one task, waits for it, and forgets its events. */
void web_task_stop(const char *id);
/* The same for all. None starts after this. */
void web_tasks_stop(void);
