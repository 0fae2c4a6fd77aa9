/*
 * The gate of `ask`. A reply without a call is the answer, in which each figure is written as
 * {=FORMULA} or {=FORMULA|FORMAT}. It passes once the engine has calculated those, the model has
 * seen their results, and the prose between them holds no figure of the model's own.
 */
#pragma once

#include "tools/tool.h"

typedef struct AnswerGate AnswerGate;

AnswerGate *answer_gate_new(ToolContext *context);
void answer_gate_free(AnswerGate *gate);

/* Notes what a call that worked has shown the model. */
void answer_gate_note_call(AnswerGate *gate, const char *tool, const json_t *arguments);

/* Sets the job's answer, or else *objection: what to tell the model. */
bool answer_gate_judge(AnswerGate *gate, const char *reply, char **objection, GError **error);
