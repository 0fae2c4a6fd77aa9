/* What a model starts a job with: the prompt, the tools and the task. */
#pragma once

#include "model/conversation.h"
#include "tools/tool.h"

typedef struct {
    char *prompt;
    GPtrArray *tools;
    json_t *definitions; /* Of the tools, as a Conversation takes them. */
    char *task;
} Briefing;

/* From the context's job, whose options "prompt" and "tools" replace the usual ones. */
Briefing *briefing_new(ToolContext *context, GError **error);
void briefing_free(Briefing *briefing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Briefing, briefing_free)

/* One of its tools; the error lists them. */
const Tool *briefing_tool(const Briefing *briefing, const char *name, GError **error);

/*
 * The task with a fill's proposal; or else with a first look at each input that fits in `tokens`,
 * and the calls for the others.
 */
char *briefing_with_first_look(const Briefing *briefing, ToolContext *context, int tokens);
