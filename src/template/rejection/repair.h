/*
 * The repair of an upload that came back: its messages by cause, and the cells that the answers so
 * far change. It changes no sheet itself. Rows and columns are the upload's own.
 */
#pragma once

#include "template/mapping/answer.h"
#include "template/product_keys.h"
#include "template/rejection/rejections.h"

/* The messages that say the same about the same column. */
typedef struct {
    int number;             /* From 1, by which answers name it. */
    const Rejection *first; /* It has the words, the severity and the remedy. */
    GArray *rows;           /* Ints, each once. */
    GHashTable *messages;   /* By row: the words as that product got them. */
    GPtrArray *strangers;   /* The keys that the sheet lacks. */

    /* As the answers have it. */
    int column; /* 0 while it is unknown. */
    bool is_left;
} RejectionCause;

typedef enum {
    MEND_FROM_SOURCE, /* The source gives another value by now, or a field was chosen. */
    MEND_CONSTANT,
    MEND_SHORTENED,
    MEND_REPLACED,
    MEND_CORRECTED,
} MendKind;

/* Its texts belong to the Repair. */
typedef struct {
    Address at;
    const char *text;
    const char *base; /* What it was before a replacement or a correction. */
    MendKind kind;
    bool by_model;
} MendedCell;

typedef struct {
    const Survey *upload;
    Rejections *rejections;
    ProductColumns naming;
    GPtrArray *causes; /* RejectionCause: errors before warnings, and the commonest first. */
    GArray *cells;     /* MendedCell, by column and then by row. */
    /* By row, up to the last product's. */
    GPtrArray *products; /* Its name, or NULL. */
    Severity *worst;     /* Of its messages; SEVERITY_NOTE for none. */
    bool *is_mended;

    GHashTable *rows_by_product; /* Private, like the next. */
    GStringChunk *texts;
} Repair;

/* Takes the rejections. The survey must outlive it. */
Repair *repair_new(const Survey *upload, Rejections *rejections);
void repair_free(Repair *repair);

/* Whether the answer can be followed: its product, cause or value exists. */
bool repair_check_answer(const Repair *repair, const FillAnswer *answer, GError **error);
/* Works out `cells` afresh. `sourced` are the MendedCells that the sources give, or NULL. */
void repair_follow(Repair *repair, const GArray *answers, const GArray *sourced);

/* The row of the product with this name, or 0. */
int repair_find_product(const Repair *repair, const char *name);
/* The upload's own value as a source would spell it: a date is ISO 8601. */
char *repair_text_at(const Repair *repair, Address at);
const MendedCell *repair_cell(const Repair *repair, Address at);
/* Whether the cause's cell in that row has changed; without a column, any cell of the row. */
bool repair_covers(const Repair *repair, const RejectionCause *cause, int row);
/* The length that the cause's message allows, if all its cells are longer; else 0. */
int repair_length_limit(const Repair *repair, const RejectionCause *cause);

/* In causes.c. */
GPtrArray *causes_find(const Rejections *rejections, const Survey *upload);
/* Each cause in a few lines for people, and with `outcome` what became of it. */
void causes_describe(const Repair *repair, bool outcome, GPtrArray *lines);
/* What was written, like cells together. */
void mends_describe(const Repair *repair, GPtrArray *lines);
