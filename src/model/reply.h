/* One turn of a model, in the same form whichever protocol carried it. */
#pragma once

#include "base/json.h"

/* Takes an event of docs/models.md, borrowed. */
typedef struct {
    void (*take)(void *data, const json_t *event);
    void *data;
} Listener;

/* Takes the reference to `fields`, which may be NULL. */
void listener_tell(const Listener *listener, const char *event, json_t *fields);
void listener_notice(const Listener *listener, const char *format, ...) G_GNUC_PRINTF(2, 3);

typedef struct {
    char *id, *name;
    GString *arguments; /* JSON, as it arrived. */
    int index;          /* Its place in the stream. */
    json_t *extra;      /* What the server wants echoed with it, or NULL. */
} ModelCall;

/* An object; `{}` for no arguments at all. NULL when they are anything else. */
json_t *call_arguments(const ModelCall *call, GError **error);
/* For the history: servers refuse every later request once it holds broken arguments. */
const char *call_replayed_arguments(const ModelCall *call);

typedef enum {
    STOP_NONE, /* The stream has not finished. */
    STOP_DONE,
    STOP_LENGTH,
    STOP_REFUSAL,
} Stop;

typedef struct {
    int64_t input;  /* The whole prompt, */
    int64_t cached; /* of which this much came from a cache. */
    int64_t output;
} Usage;

typedef struct {
    GString *text, *reasoning;
    GPtrArray *calls;
    Stop stop;
    Usage usage;
    json_t *parts;               /* An array of the protocol's own pieces, kept for replay. */
    const char *reasoning_field; /* Where chat completions carried the reasoning. */
    json_t *failure;             /* An error inside the stream, or NULL. */
    const Listener *listener;
} Reply;

Reply *reply_new(const Listener *listener);
void reply_free(Reply *reply);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reply, reply_free)

/* These take NULL for nothing, and pass each piece on to the listener. */
void reply_add_text(Reply *reply, const char *piece);
void reply_add_reasoning(Reply *reply, const char *piece);
/* Also tells the listener that a call is being written. `call` may be NULL. */
void reply_add_arguments(Reply *reply, ModelCall *call, const char *piece);

/* A missing or repeated id is replaced. */
ModelCall *reply_add_call(Reply *reply, const char *id, const char *name, int index);
/* The newest call at this index, or NULL. */
ModelCall *reply_find_call(const Reply *reply, int index);
