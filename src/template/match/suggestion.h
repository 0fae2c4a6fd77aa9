/*
 * Proposes which field of a source feeds which column of a template, and by what rule. It needs no
 * model and changes nothing. docs/matching.md explains how it decides.
 */
#pragma once

#include "source/records.h"
#include "template/survey/survey.h"

/* A value of the source for which the column's list has no certain entry. */
typedef struct {
    char *value;          /* As the key that settles it in the rule's "table". */
    int count;            /* The records that have it. */
    GPtrArray *shortlist; /* Entries of the list as text, the likeliest first. May be empty. */
} OpenValue;

/* What must be answered before a proposal's rule gives right values. */
typedef enum {
    ASK_NOTHING,
    ASK_CURRENCY, /* The prices are in `source_currency`; the column wants `column_currency`. */
    ASK_UNIT,     /* The column wants `column_unit`, and the source names none. The rule has
                       "to", and lacks "from". */
} ProposalDoubt;

typedef struct {
    int column;  /* From 1. */
    char *field; /* The source's own name for it. NULL where it follows another column. */
    json_t
        *rule; /* The column's whole entry in a mapping: "title", or {"field": ..., "to": ...}. */
    bool sure; /* Never with a doubt. Open values leave the choice of the field sure. */
    bool same_name;    /* It is sure, and the field is named exactly like the label or the code. */
    GPtrArray *others; /* The names of the next best fields, in order. */
    char *why;
    char *sample;           /* The first value that the rule gives, on one line; "" for none. */
    GPtrArray *open_values; /* OpenValue, the most frequent first. */
    int follows;            /* For a unit, a barcode's type or an option's name: its column. */
    ProposalDoubt doubt;
    const char *source_currency, *column_currency, *column_unit;
} Proposal;

void proposal_free(Proposal *proposal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Proposal, proposal_free)

/* Enters the answer for an open value in the rule's table. "" leaves such cells empty. */
void proposal_settle_value(Proposal *proposal, const char *value, const char *entry);

typedef struct {
    GPtrArray *proposals; /* Proposal, from left to right, for each column that a field may feed. */
    struct Matcher *matcher; /* Private. */
} Suggestion;

/* The survey and the records must outlive it. */
Suggestion *suggestion_new(const Survey *survey, Records *records, GError **error);
void suggestion_free(Suggestion *suggestion);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Suggestion, suggestion_free)

/* The column's proposal, or NULL. */
Proposal *suggestion_at(const Suggestion *suggestion, int column);

/*
 * The whole rule for a field that someone chose for a column, with its units, table, open values
 * and doubt. `field` counts from 0. The caller owns the result.
 */
Proposal *suggestion_for_field(Suggestion *suggestion, int column, int field);

/* The sure proposals as a mapping, by column letters. */
json_t *suggestion_mapping(const Suggestion *suggestion);
/* Every proposal, as suggest_mapping lists them under "columns". */
json_t *suggestion_columns(const Suggestion *suggestion);
