/* What someone decides about a fill. A flag, a terminal and a model all say it in this form. */
#pragma once

#include "base/array.h"
#include "source/records.h"

typedef enum {
    /* About a column. */
    ANSWER_FIELD,    /* `text` is its field, a pattern such as "{brand} {title}", or "". */
    ANSWER_CONSTANT, /* `text` goes into every row. */
    ANSWER_DEFAULT,  /* `text` goes where the field is empty. */
    ANSWER_ENTRY,    /* `text` is written for the source's value `subject`; "" writes nothing. */
    ANSWER_RATE,     /* The field is multiplied by the number in `text`. */
    ANSWER_UNIT,     /* `text` is the field's unit; a `subject` is the column's. */
    ANSWER_READ_AS,  /* `text` is "text" or "number": how a field that is in doubt is read. */
    ANSWER_SHORTEN,  /* Text is cut, at a word, to the number of characters in `text`. */
    ANSWER_ASK, /* Each product is decided by the instruction `text`, from the fields `subject`. */
    ANSWER_REWORD,   /* Text longer than the number in `text` is shortened for each product. */
    ANSWER_DECISION, /* `text` is decided for the product `subject`. */
    /* About the whole fill. */
    ANSWER_CONFIRM,    /* The sure proposals are right. */
    ANSWER_EXISTING,   /* `text` is "keep" or "replace". */
    ANSWER_KEY,        /* The earlier rows are updated, and found by the column in `text`. */
    ANSWER_DECIMAL,    /* `text` is "point" or "comma". */
    ANSWER_DATE_ORDER, /* `text` is "dmy" or "mdy". */
    ANSWER_EXPAND,     /* Each item of the field `text` gets a row of its own. */
    ANSWER_KEEP_WHOLE, /* What looks like several items in the field `text` is one value. */
    /* In a replay: what the plan knows as `subject` is now `text`; with "" it is gone for good. */
    ANSWER_RENAMED_FIELD,
    ANSWER_RENAMED_COLUMN,
    ANSWER_RULE,   /* `text` is a further rule that `column` must keep. */
    ANSWER_ACCEPT, /* The warning with the code `text`, in `column`, for the cause `subject`. */
    /* Products with a fault go to a to-do workbook. With a `subject`, which is a cause or a value
     * in `column`, the other faults are still asked about. */
    ANSWER_READY_ONLY,
    /* Laid over the mapped rows of `column`, whatever feeds it; "" empties a cell. */
    ANSWER_CORRECT, /* The product whose key is `subject` gets `text`. */
    ANSWER_REPLACE, /* Each cell that would get `subject` gets `text`. */
    /* About a cause of rejection, by its number. */
    ANSWER_ABOUT, /* The cause `subject` is about the column `text`; with "" about an unknown one.
                   */
    ANSWER_MEND,  /* Each of its products that nothing else changes gets `text`. */
    ANSWER_LEAVE, /* The cause `text` is not asked about any further. */
} AnswerKind;

/* Texts that its kind does not use are NULL. */
typedef struct {
    AnswerKind kind;
    const char *column; /* Letters, a code or a label. */
    const char *subject;
    const char *text;
    bool by_model;
} FillAnswer;

static inline bool answer_renames(const FillAnswer *answer)
{
    return answer->kind == ANSWER_RENAMED_FIELD || answer->kind == ANSWER_RENAMED_COLUMN;
}

/* It puts one value in place of another; without a `subject`, in place of none. */
static inline bool answer_replaces(const FillAnswer *answer)
{
    return answer->kind == ANSWER_REPLACE || answer->kind == ANSWER_ENTRY ||
           answer->kind == ANSWER_DEFAULT;
}

/* As a flag it reads SUBJECT=TEXT, without a column. */
static inline bool answer_is_pair(const FillAnswer *answer)
{
    return answer_renames(answer) || answer->kind == ANSWER_ABOUT || answer->kind == ANSWER_MEND;
}

static inline bool answer_is_correction(const FillAnswer *answer)
{
    return answer->kind == ANSWER_CORRECT || answer->kind == ANSWER_REPLACE;
}

static inline bool answer_is_about_column(const FillAnswer *answer)
{
    return answer->kind < ANSWER_CONFIRM;
}

/* Such an answer comes before those that amend the column's rule. */
static inline bool answer_chooses_origin(const FillAnswer *answer)
{
    return answer->kind == ANSWER_FIELD || answer->kind == ANSWER_CONSTANT ||
           answer->kind == ANSWER_ASK;
}

/* Whether an ANSWER_FIELD gives a pattern. A field may have braces in its very name. */
bool answer_is_pattern(const FillAnswer *answer, const Records *records);

/* A GArray of FillAnswer that owns their texts. */
GArray *answers_new(void);
void answers_add(GArray *answers, FillAnswer answer);
/* `answers` may be NULL. */
bool answers_have(const GArray *answers, AnswerKind kind);

/* {"answer": KIND, "column"?, "subject"?, "text"?}, and back. The second borrows the texts. */
json_t *answer_to_json(const FillAnswer *answer);
bool answer_from_json(const json_t *json, FillAnswer *answer, GError **error);

/*
 * A column's entry in a mapping, after a default, an entry, a rate, a unit or a length. `rule` is
 * left as it is, and may be NULL for a column that nothing feeds: only a default suits that.
 */
json_t *answer_amend_rule(const FillAnswer *answer, const json_t *rule, const Records *records,
                          GError **error);
