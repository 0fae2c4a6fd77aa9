/*
 * What a rule that asks comes to: one decision for each distinct input, however many rows share it.
 * It is settled by the user's correction, else by an answer that is kept, else by whoever is asked.
 */
#pragma once

#include "infer/meaning.h"
#include "template/decision/menu.h"
#include "template/mapping/mapping.h"
#include "template/survey/survey.h"

/* The cause of the finding about decisions that nobody has made. */
#define CAUSE_UNDECIDED "undecided"

/* What a model says when it cannot tell. */
#define DECISION_UNKNOWN "unknown"
/* Between the parts of a decision's key. */
#define DECISION_KEY_JOINT " | "

typedef enum {
    TASK_CHOOSE,  /* The list's entry that suits the product: a category. */
    TASK_EXTRACT, /* What the product's text states: a colour. */
    TASK_WRITE,   /* New text with the same facts: a translation. */
    TASK_SHORTEN, /* The first text, where that is too long. */
} DecisionTask;

typedef enum {
    DECISION_OPEN,
    DECISION_NEEDLESS, /* There is nothing to read or to choose from, or the text fits. */
    DECISION_KEPT,     /* A model answered it in an earlier job. */
    DECISION_FRESH,    /* A model answered it in this one. */
    DECISION_USERS,
} DecisionState;

typedef struct {
    char *key;    /* The input as a plan names it: its texts, or their start and a checksum. */
    char *first;  /* The first of the texts, if that is handy and no other decision has it. */
    char *name;   /* The first of the texts, cut short. */
    char **texts; /* Without markup, one for each field. NULL when nobody will read them. */
    Menu *menu;   /* The column's; NULL for free text. */
    int rows;
    DecisionState state;
    char *answer; /* "" for unknown; NULL while it is open or needless. */
    char *hint;   /* An assistant's reply that was not taken, or NULL. It guides a search. */
} Decision;

typedef struct {
    int column;
    char *title, *help;
    char *instruction; /* "" when the column's name says it all. */
    char *signature;   /* Answers are good for any rule with the same. */
    DecisionTask task;
    int longest; /* In characters; 0 for no limit. */
    bool is_required;
    bool needs_review;     /* A small model chose, so a person must see what is fresh. */
    GPtrArray *fields;     /* The names of what is read. */
    GPtrArray *decisions;  /* In the order of their first rows. */
    GHashTable *corrected; /* The case-folded first texts that a correction was found for. */
    GPtrArray *menus;      /* Private. */
} ColumnDecisions;

void column_decisions_free(ColumnDecisions *column);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ColumnDecisions, column_decisions_free)

/* Settles what it can of the open decisions, with decision_settle. Those made outlast a failure. */
typedef struct {
    bool (*decide)(void *data, ColumnDecisions *column, GError **error); /* NULL for nobody. */
    void *data;
} Decider;

/* All its texts as one. */
char *decision_text(const Decision *decision);
/* By which the user's answer names it. One by its first text outlasts a change of the others. */
static inline const char *decision_subject(const Decision *decision)
{
    return decision->first ? decision->first : decision->key;
}
/* A few characters by which a reply names it. */
char *decision_id(const Decision *decision);
/* Whether a model was asked, and could not tell. */
bool decision_is_unknown(const Decision *decision);
bool decision_is_unconfirmed(const ColumnDecisions *column, const Decision *decision);
int decisions_count(const ColumnDecisions *column, DecisionState state);
void decision_settle(Decision *decision, const char *answer);

/* Settles the open ones that a DecisionWork's memory has. */
void decisions_recall(ColumnDecisions *column, const json_t *memory);

/* For a column that is never asked, what it holds: "a price". Else NULL. */
const char *decision_is_barred(const Meaning *meaning);
/* Whether only the seller may say what stands there: those, a measure or an address. */
bool decision_is_sellers_own(const Meaning *meaning);

typedef enum {
    SUPPORT_NONE,
    SUPPORT_QUOTED, /* The text has the quote, but only a reader can tell that it means the answer.
                     */
    SUPPORT_SURE,
} Support;

/* How far the product's text bears out an answer. `quote` is the words that state it, or NULL. */
Support decision_support(const ColumnDecisions *column, const Decision *decision,
                         const char *answer, const char *quote);
bool decision_fits(const ColumnDecisions *column, const char *answer);

typedef struct {
    const Survey *survey;
    Book *template; /* As it came. Lists are worked out in a copy. */
    int key_column; /* By which earlier rows are updated, or 0. */
    Decider decider;
    const bool *has_small_model; /* Known once the decider has been asked. */
    json_t *memory;              /* The answers of earlier drafts. It gets the new ones. */
    GPtrArray *made;             /* Gets a ColumnDecisions for each column. */
} DecisionWork;

/* A MappingAsker's function, for a DecisionWork. It adds the answers to each rule's own JSON. */
bool decisions_make(void *work, Mapped *mapped, const GPtrArray *asking, GError **error);
