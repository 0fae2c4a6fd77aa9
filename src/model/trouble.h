/* What a model server's failure means: wait and retry, shorten the conversation, or give up. */
#pragma once

#include "base/json.h"
#include "host/http.h"

typedef enum { TROUBLE_NONE, TROUBLE_PASSING, TROUBLE_OVERFLOW, TROUBLE_PERMANENT } TroubleKind;

typedef struct {
    TroubleKind kind;
    int status; /* 0 when no response says. */
    char *message;
    double wait_seconds; /* What the server asked for, or -1. */
} Trouble;

void trouble_clear(Trouble *trouble);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trouble, trouble_clear)

Trouble trouble_new(TroubleKind kind, const char *message);
/* A response whose status is not 2xx. */
Trouble trouble_from_response(const HttpResponse *response);
/* An error event after a status of 200. */
Trouble trouble_from_event(const json_t *event);

/* Whether the server refused the limit on a turn's tokens. */
bool trouble_is_about_token_limit(const Trouble *trouble);
/* The limit below `asked` that such a refusal names, or 0. */
int trouble_token_limit(const Trouble *trouble, int asked);
