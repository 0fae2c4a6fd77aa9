/* What a check has to say. Every code is listed once, in check/codes.h. */
#pragma once

#include "base/address.h"
#include "base/json.h"
#include "check/codes.h"

typedef enum { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR } Severity;

/* Where a code can arise. */
typedef enum {
    SCOPE_ANY,
    SCOPE_UPLOAD, /* In a filled template. */
    SCOPE_CHANGE, /* In a workbook that has an original. */
    SCOPE_LOOKS,  /* Where the looks are the writer's own, and not a form's. */
    SCOPE_DESIGN, /* In a workbook that was designed from nothing. */
    SCOPE_AUDIT,  /* Only in the strict review of a model. */
} CodeScope;

#define CODE_CONSTANT(constant, name, severity, scope, meaning) CODE_##constant,
typedef enum { FINDING_CODES(CODE_CONSTANT) CODE_COUNT } FindingCode;

typedef struct {
    const char *name;
    Severity severity;
    CodeScope scope;
    const char *meaning;
} CodeInfo;

const CodeInfo *finding_code_info(FindingCode code);
const char *severity_name(Severity severity);

typedef struct {
    FindingCode code;
    Severity severity; /* Its code's, unless the context lowers it. */
    char *sheet;       /* NULL for the whole workbook. */
    Range cells;       /* Empty for the whole sheet. */
    char *message;     /* What is wrong, and the fix. */
    /* With its code and sheet, these two say what an acceptance covers. */
    int column;        /* The template's column that it is about, or 0. */
    const char *cause; /* A constant that tells a code's faults apart, as "length"; or NULL. */
    json_t *details;   /* More members for its JSON object, owned; or NULL. */
} Finding;

/* A GPtrArray that owns its Findings. */
typedef GPtrArray Findings;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Findings, g_ptr_array_unref)

Findings *findings_new(void);
Finding *findings_add(Findings *findings, FindingCode code, const char *sheet, Range cells,
                      const char *format, ...) G_GNUC_PRINTF(5, 6);
/* Moves all of `more` to the end, and frees it. */
void findings_take(Findings *findings, Findings *more);
void findings_add_copies(Findings *findings, const Findings *more);
/* Whether there is an error or a warning. */
bool findings_block(const Findings *findings);

json_t *finding_to_json(const Finding *finding);
/* Worst first. Past `characters` (0 for no limit), one entry per code counts the rest. */
json_t *findings_to_json(const Findings *findings, size_t characters);
