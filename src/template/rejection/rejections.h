/*
 * What a marketplace sends back about an upload, in any of its shapes: a list by SKU or line, the
 * upload itself with a column of messages or with notes on its cells, or JSON or XML. Columns are
 * told by their headings' words (vocabulary/LANGUAGE/rejections.txt) and by their values.
 */
#pragma once

#include "check/finding.h"
#include "template/survey/survey.h"

/* What would make a message go away, as far as its words tell. */
typedef enum {
    REMEDY_EDIT,     /* Another value in some cell. */
    REMEDY_APPROVAL, /* The marketplace must allow it first. */
    REMEDY_RESEND,   /* A passing fault on the marketplace's side. */
    REMEDY_FOLLOWS,  /* It is only the consequence of another message. */
    REMEDY_FILE,     /* It is about the whole file, and not about a product. */
} Remedy;

typedef enum { COUNTED_LINES, COUNTED_RECORDS, COUNTED_SOMEHOW } Counting;

/* What is unknown is NULL or 0. The texts belong to the Rejections. */
typedef struct {
    const char *message;
    Severity severity; /* An error or a warning. */
    const char *key;   /* The product's SKU, as the report has it. */
    const char *code;
    const char *field; /* The report's own name for the column. */
    Remedy remedy;

    /* In the upload. */
    const char *sheet;
    int row, column;

    /* Private: what else the report says of the place. */
    int line; /* Plus one, so that 0 is none. */
    Counting counting;
    Address cell; /* In the report's own copy of the sheet, which may be shifted. */
    Sheet *copy;
    bool is_summary, is_bare; /* It stands for several products; it is only a row's status. */
} Rejection;

typedef struct {
    GArray *list; /* Rejection, in the report's order. */

    Book *report; /* Private, like the rest. NULL for JSON and XML. */
    bool is_tied; /* To some sheet. Lines and cells count only in the first. */
    GStringChunk *texts;
} Rejections;

/* Ties them to the cells of `upload`, unless that is NULL. Fails for a file that is no report. */
Rejections *rejections_read(GBytes *report, const char *name, const Survey *upload, GError **error);
void rejections_free(Rejections *rejections);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rejections, rejections_free)

/* Ties those that have no row yet to the upload's other visible sheets. */
void rejections_tie_elsewhere(Rejections *rejections, const Survey *tried);

/* {"key", "sheet", "row", "column", "severity", "code", "message", "remedy"}, as far as known. */
json_t *rejection_to_json(const Rejection *rejection);
/* For people: why no edit helps. NULL for REMEDY_EDIT. */
const char *remedy_advice(Remedy remedy);
