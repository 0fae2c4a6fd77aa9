/* A fill's questions for a person: asked on a terminal, or else listed with the flags that answer.
 */
#pragma once

#include "cli/command.h"
#include "cli/view.h"
#include "tools/interview/interview.h"

typedef struct {
    View *view;
    const Invocation *invocation;
    bool has_shown_table;
    bool has_asked;
    bool skips_optional;
} Questioner;

/* These two take a Questioner, as an Answerer calls them. */
bool questions_ask(void *data, Interview *interview, const GPtrArray *open);
void questions_leave(void *data, const Interview *interview, const GPtrArray *open);
