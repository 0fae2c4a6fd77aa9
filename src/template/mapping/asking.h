/* A rule that asks: what it reads from each record. template/decision/ finds the answers. */
#pragma once

#include "template/mapping/cell_rule.h"

typedef struct {
    int row, record;    /* Among the mapping's rows, and in its source. */
    const char **texts; /* One for each of the column's fields; "" where that is empty. */
} AskingRow;

typedef struct {
    CellRule *rule;
    json_t *json;      /* The rule, as the call's own mapping holds it. */
    int place;         /* Among the mapping's columns. */
    GPtrArray *fields; /* The names of what it reads. */
    GArray *rows;      /* AskingRow */
    json_t *account;   /* Members for the column's entry in the provenance. */
} AskingColumn;

static inline bool rule_asks(const json_t *rule)
{
    return json_object_get(rule, "ask") != NULL;
}

/* The names of the fields that say what a product is: its title, category and description. */
json_t *asking_usual_fields(const Records *records, GError **error);

/*
 * The rule for an ANSWER_ASK. `fields` has names between commas, or is NULL for the usual ones.
 * `fed_by` is the field that feeds the column so far, or NULL.
 */
json_t *asking_rule_new(const Records *records, const char *instruction, const char *fields,
                        const char *label, const char *fed_by, GError **error);
/* Takes over what an earlier rule for the column has settled, as far as that still holds. */
void asking_inherit(json_t *rule, const json_t *earlier);
bool asking_correct(json_t *rule, const char *product, const char *value, GError **error);

AskingColumn *asking_column_new(CellRule *rule, int place);
void asking_column_free(AskingColumn *column);
bool asking_column_add(AskingColumn *column, int row, int record, GError **error);

/* Whether the rule's table has an entry for the text. */
bool asking_translates(const AskingColumn *column, const char *text);
/* What the cell gets for an answer, after the rule's table, length and default. */
bool asking_value(const AskingColumn *column, const AskingRow *row, const char *answer, Value *out,
                  GError **error);
