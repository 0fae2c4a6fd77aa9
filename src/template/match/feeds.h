/*
 * What feeds each column from one source, and on whose word. An answer comes before a remembered
 * match, that before an identical name, and that before the matcher's proposal.
 */
#pragma once

#include "template/mapping/answer.h"
#include "template/match/remembered.h"
#include "template/match/sample.h"
#include "template/match/suggestion.h"

typedef enum {
    FEED_NONE,
    FEED_UNSURE, /* Never written until someone chooses it. */
    FEED_SURE,   /* Written once it is confirmed, like the next. */
    FEED_REMEMBERED,
    FEED_SAME_NAME,
    FEED_PLANNED, /* A saved plan's rule, as it is. */
    FEED_ANSWERED,
} FeedBasis;

typedef struct {
    char *header; /* The label, else the code; "Image (2)" for the second of that name. */
    FeedBasis basis;
    /* NULL when nothing feeds the column. For a constant, its field is NULL. */
    Proposal *proposal;
    json_t *plain; /* The rule that an identical name gives without any guess, or NULL. */
    bool is_amended;
    char *refused;            /* The proposed field that an answer turned down, or NULL. */
    json_t *answered_entries; /* For its table, by the source's value; or NULL. */
} Feed;

typedef struct {
    const Survey *survey;
    Feed *columns;      /* From 1. */
    bool confirmed;     /* Someone has said that the sure proposals are right. */
    GPtrArray *fields;  /* The names of the source's fields that have values, and */
    GPtrArray *samples; /* a few values of each, on one line. */
    int record_count;
    bool says_what_products_are; /* It has a title or a description, for a rule that asks. */
    GPtrArray *notes;            /* How the source was read. */
    Records *records;            /* NULL once they are forgotten. */

    Suggestion *suggestion; /* Private, like the rest. */
    GPtrArray *proposed, *own;
} Feeds;

/* The survey must outlive it, and the records too, until feeds_forget_records. `remembered` may be
 * NULL. */
Feeds *feeds_new(const Survey *survey, Records *records, const Remembered *remembered,
                 GError **error);
void feeds_free(Feeds *feeds);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Feeds, feeds_free)
/* After it, no answer can be taken. */
void feeds_forget_records(Feeds *feeds);

/*
 * Puts a plan's mapping, by column letters, in place of all that was proposed. Only the `added`
 * columns keep their proposals, which are unsure unless `takes_sure`.
 */
void feeds_follow_plan(Feeds *feeds, const json_t *mapping, const GArray *added, bool takes_sure);

/* Takes an answer about this column. */
bool feeds_answer(Feeds *feeds, int column, const FillAnswer *answer, GError **error);

/* The column's rule, with or without what still needs confirming; or NULL. */
json_t *feeds_rule(const Feeds *feeds, int column, bool with_proposals);
/* All of them, by column letters. */
json_t *feeds_mapping(const Feeds *feeds, bool with_proposals);

/* Whether confirming would change what the column gets. */
bool feeds_await_confirming(const Feeds *feeds, int column);
/* For people: what a rule does to its field beside any table, such as "g to lb"; "" for nothing. */
char *feeds_describe_rule(const json_t *rule);
/* What the matcher proposed for the column, whatever came of it; or NULL. */
const Proposal *feeds_proposed(const Feeds *feeds, int column);
/* The source's value from which the column got `written`; NULL if that cannot be told. */
char *feeds_given_value(const Feeds *feeds, int column, Value written);
/* "" for a field without values. */
const char *feeds_samples(const Feeds *feeds, const char *field);

/* Adds what was answered, and with `proposals_seen` the proposals too. False if that is nothing. */
bool feeds_remember(const Feeds *feeds, bool proposals_seen, Remembered *remembered);

/* Whether a column has the field, or will once the proposals are confirmed. */
bool feeds_use_field(const Feeds *feeds, const char *field);
