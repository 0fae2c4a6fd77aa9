/* The checks that a draft must pass before store.c writes it. */
#pragma once

#include "check/diff/diff.h"
#include "tools/ready.h"
#include "tools/ruling.h"

typedef struct {
    ToolContext *context;
    json_t *arguments;
    unsigned kind; /* IN_FILL, IN_MAKE or IN_EDIT; 0 for a workbook alone, outside a job. */
    const char *path, *original_path;
    char *output;
    DraftNotes *notes; /* From the file. The last fill's own are in `work`. */
    GBytes *file;
    FreshDraft *own;  /* The books, when they were read here. */
    FreshDraft *work; /* Those, or the ones that the last fill left. */
    Diff *diff;
    Findings *findings;
    char *held_back; /* For the report, or NULL; like the next. */
    char *unchanged;
    const ReadySplit *split; /* For a draft that is a part of another; or NULL. */
} Gate;

void gate_clear(Gate *gate);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Gate, gate_clear)

/*
 * Checks the draft at `path`, and sets the gate's other members. `granted` holds Acceptances from
 * elsewhere, or is NULL.
 */
bool gate_judge(Gate *gate, const GArray *granted, Ruling *ruling, GError **error);
/* NULL when the draft has changed since its fills. */
const DraftNotes *gate_current_notes(const Gate *gate);
/* The fingerprints of the warnings that a refusal has shown. */
GPtrArray *gate_shown(const Gate *gate);
