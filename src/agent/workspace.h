/*
 * A job's files. Its folder holds work/, which is the root of its tools and has copies of the
 * inputs, and beside it, out of the model's reach, the transcript.
 */
#pragma once

#include "tools/tool.h"

/* "fill", "make", "edit" or "ask". */
const char *workspace_job_name(const Job *job);

/* Makes the lists that a job fills as it runs, and frees all that it has set. */
void workspace_begin_job(Job *job);
void workspace_end_job(Job *job);

/* A new folder, private to the user, with an empty work/ in it. */
char *workspace_create(const char *purpose, GError **error);

/* The name that the job's original has in the root, or NULL for a job without one. */
char *workspace_original_name(const Job *job);
/* Copies the original, and each file, folder or URL of the option "from", into job->sources. */
bool workspace_copy_inputs(ToolContext *context, GError **error);

/*
 * Sets job->output from the option "output", or else to an unused name. Refuses what would fail or
 * lose an input only after the model has done its work.
 */
bool workspace_choose_output(Job *job, GError **error);
/* Moves a name that the user did not choose aside, if another program has taken it since. */
void workspace_keep_output_unused(Job *job);
