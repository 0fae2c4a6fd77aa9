/* What one fill notes for the sake of a plan: whose its values are, and which of them are new. */
#pragma once

#include "tools/fill_account.h"

/* Before a model can touch them, notes the job's sources as the user gave them. */
void job_seal_sources(ToolContext *context);
/* The first file that the calls read and that a model wrote or altered; or NULL. */
const char *job_made_source(ToolContext *context, const json_t *calls);

/* Once the mapped rows are written. It adds to the provenance, the notes and the call's rules. */
void fill_note_for_plan(FillCall *call);
/* What a model is told when this call would cost the user the plan; or NULL. */
json_t *fill_plan_advice(const FillCall *call);
