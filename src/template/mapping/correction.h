/*
 * What is laid over a mapping's rows: a correction for one product, and a replacement for every
 * cell of a column that would get one value. A fill's arguments hold them, and so does its plan:
 *
 *     "corrected_by": "A",
 *     "corrections": {"D": {"MUG-1": {"value": "12.50", "was": "0"}}},
 *     "replacements": {"C": {"Navy": "Blue"}}
 *
 * "was" is what the mapping gave when the correction was made. Once the mapping gives something
 * else, the correction is stale: it is dropped, and a warning says so. So it is when
 * the product's key has changed, which "aliases" tells: {"MUG-1": "4006381333931"}.
 */
#pragma once

#include "template/mapping/answer.h"
#include "template/mapping/mapping.h"
#include "template/survey/survey.h"

/* For use inside a tool's list of Params. */
// clang-format off
#define CORRECTION_PARAMS \
    {"corrections", PARAM_OBJECT, "For single products, by their key: {\"D\": {\"MUG-1\": \"12.50\"}}", .unlisted = true}, \
    {"corrected_by", PARAM_TEXT, "The column with those keys (default: the SKU's)", .unlisted = true}, \
    {"aliases", PARAM_OBJECT, "In a plan: the barcode or title of each corrected product, by its key", .unlisted = true}, \
    {"replacements", PARAM_OBJECT, "For every cell that would get a value: {\"C\": {\"Navy\": \"Blue\"}}", .unlisted = true}
// clang-format on

/* Adds an ANSWER_CORRECT or ANSWER_REPLACE to the arguments, under that name for its column. */
void corrections_add(json_t *arguments, const char *column, const FillAnswer *answer);
/* Notes what the mapping gives for a correction that was added, without applying it. */
void corrections_note_base(json_t *arguments, const char *column, const char *product, Value base);
/* Spells the arguments' own columns as letters, in copies, and adds those among the answers. */
bool corrections_gather(json_t *arguments, const Survey *survey, const GArray *answers,
                        GError **error);
/* Notes how a corrected product is found under another key; NULL if it cannot be. */
void corrections_note_alias(json_t *arguments, const char *product, const char *alias);
bool corrections_exist(const json_t *arguments);

/* A cell that the mapping's own values cannot stand for: its column is unmapped, or it is emptied.
 */
typedef struct {
    int row; /* Among the mapped rows, from 0. */
    int column;
    const char *text;
} LooseCell;

typedef struct {
    int key_column;       /* The one that names the products, or 0. */
    GArray *loose;        /* LooseCell, by row. Their texts belong to the Mapped. */
    GHashTable *renamed;  /* By mapped row: its key before that was itself corrected. */
    GPtrArray *strangers; /* The products of new corrections that no row has. */
} Corrected;

void corrected_clear(Corrected *corrected);

/*
 * Changes the rows, whose values go to `columns`, and adds to their findings and notes. The
 * arguments must be gathered, and are left as the next run needs them.
 */
bool corrections_apply(Mapped *mapped, const Survey *survey, const int *columns, json_t *arguments,
                       Corrected *corrected, GError **error);

/* The same text for the spellings that may fill a cell alike: "19.90" and 19.9, "red" and "Red". */
char *correction_comparable(Value value);
bool correction_values_agree(Value a, Value b);
