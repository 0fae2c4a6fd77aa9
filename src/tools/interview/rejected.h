/* An interview about an upload that came back, shared by the files rejected*.c. */
#pragma once

#include "template/rejection/repair.h"
#include "tools/interview/state.h"

struct ReturnedUpload {
    Repair *repair;
    json_t *plan;   /* As it was loaded; NULL without one, like the next. */
    json_t *checks; /* Its rules and separators for this sheet, as a fill takes them. */
    GArray *steps;  /* The places, as size_t, of its steps that fill this sheet. */

    GArray *sourced;    /* MendedCell: where the sources give other values than the upload has. */
    json_t *sourced_by; /* The calls that gave them, or NULL. */
    GStringChunk *texts;
};

bool rejected_open(Interview *interview, GError **error);
void returned_upload_free(ReturnedUpload *returned);
bool rejected_write_draft(Interview *interview, GError **error);
bool rejected_store(Interview *interview, GError **error);

/* Once the sources are open: nothing feeds a column until the plan or an answer says so. */
bool rejected_prepare_sources(Interview *interview, GError **error);
/* Brings the repair up to date with the answers and the sources. */
bool rejected_follow_answers(Interview *interview, GError **error);
/* The rules for the fields that answers chose, by column letters, from that source or the first. */
json_t *rejected_chosen_rules(const Interview *interview, guint source);

/* What is open after the last draft. */
void ask_about_rejections(const Interview *interview, QuestionExtent extent, GPtrArray *open);
