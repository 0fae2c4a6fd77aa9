/*
 * The parts of the matcher, whose public face is template/match/suggestion.h. Fields and columns
 * are studied apart, each in the light of its neighbours. Then every pair is scored, and the best
 * field of each column is given its whole rule.
 */
#pragma once

#include "infer/meaning.h"
#include "template/match/suggestion.h"
#include "template/rules.h"
#include "template/survey/requirements.h"

/* Counts among a sample of a field's values. Of a list, the first item counts. */
typedef struct {
    int filled, distinct;
    int numbers, zeros, fractions, with_unit;
    int flags; /* Yes or no, in any language; not 0 or 1. */
    int urls, images, barcodes, markup;
    int lists; /* Three or more parts between commas. */
    int mean_characters;
    double mean_number;
    const char *unit, *currency; /* The first that a number carries. */
    const char *member; /* Of a list's objects: the one that holds a web address, or NULL. */
    GPtrArray *texts;   /* The distinct ones. */
} ValueSample;

/* A name that an option has in some records, and the fields that hold it and its value. */
typedef struct {
    int name_field, value_field;
    const char *name;
    bool is_only_name; /* The name field holds no other. */
} OptionUse;

typedef struct {
    int field;
    const char *name;
    const char *key; /* Interned: the name with case, spacing and accents aside. */
    Meaning meaning;
    ValueSample values;
    double filled_share;
    bool
        is_paired; /* It holds the names of options, or their values, and another field the rest. */
    bool stands_alone; /* Its name has words that we lack, but no plainer one is of its kind. */
    int option_place;  /* In a source without options: 1 or 2 for the colour and the size. */
    /* OptionUse. With these, it is no field of its own but one option, such as "Color". */
    GArray *uses;
    int items;           /* The most in one record; 0 until field_item_count is asked. */
    GPtrArray *distinct; /* NULL until field_distinct_values is asked. */
} FieldStudy;

typedef struct {
    int column;
    const char *label_key, *code_key; /* As a field's key; NULL when empty. */
    Meaning meaning;
    bool is_closed; /* Not the seller's to fill: a result, a formula, the receiver's own ID. */
    bool is_hidden, is_required;
    bool is_outranked;      /* Another column is more surely the one for the seller's own code. */
    bool is_paired;         /* An option's name, or its value, with a column for the other. */
    bool stands_alone;      /* As a field may. */
    int place;              /* Among the pictures of a product, from 1; or 0. */
    struct ListIndex *list; /* NULL until column_list is asked. */
} ColumnStudy;

/* A picture of a product: a field, or one item of it. */
typedef struct {
    FieldStudy *study;
    int item; /* From 1, or 0 for the whole field. */
} ImageSlot;

typedef struct Matcher {
    const Survey *survey;
    Records *records;
    Requirements *requirements;
    Rules *rules;
    GArray *fields;  /* FieldStudy: the source's in their order, and then its options. */
    GArray *columns; /* ColumnStudy, by column from 1. */
    GArray *images;  /* ImageSlot, in the order that a listing shows them. */
    GStringChunk *texts;
    const char *source_language;
} Matcher;

static inline FieldStudy *matcher_field(const Matcher *matcher, guint index)
{
    return &g_array_index(matcher->fields, FieldStudy, index);
}

static inline ColumnStudy *matcher_column(const Matcher *matcher, int column)
{
    return &g_array_index(matcher->columns, ColumnStudy, column);
}

/* Whether at least four in five of the sample are such values. */
static inline bool mostly(const ValueSample *values, int count)
{
    return count > 0 && count * 5 >= values->filled * 4;
}

enum {
    PRICE_ROLES = QUALIFIER_SALE | QUALIFIER_LIST | QUALIFIER_REGULAR | QUALIFIER_COST,
    MEASURE_LEVELS = QUALIFIERS_OF_MEASURES,
};

/* Orders pictures: the main one, then the others by number, then the additional ones. */
static inline int image_rank(const Meaning *meaning)
{
    enum { GROUP_SIZE = 1000 };
    unsigned qualifiers = meaning->qualifiers;
    int group = qualifiers & QUALIFIER_MAIN ? 0 : qualifiers & QUALIFIER_EXTRA ? 2 : 1;
    return group * GROUP_SIZE + meaning->ordinal;
}

/*
 * Whether the unknown words of a name may be idle. They are not in "Owner name" and "Colour code",
 * which only such a word would make a title or an SKU. Two letters are a language: "name_de".
 */
static inline bool may_stand_alone(const Meaning *meaning)
{
    if (!meaning->detail || meaning->has_known_detail || meaning_aspect(meaning) ||
        strpbrk(meaning->detail, "0123456789"))
        return false;
    /* "Bulb quantity" */
    if (meaning->kind == MEANING_STOCK && meaning->is_loose)
        return false;
    bool is_implied = meaning->qualifiers & (QUALIFIER_NAME | QUALIFIER_CODE) &&
                      (meaning->kind == MEANING_TITLE || meaning->kind == MEANING_SKU);
    return !is_implied || meaning->qualifiers & QUALIFIER_PRODUCT ||
           (meaning->kind == MEANING_TITLE && strcspn(meaning->detail, " ") == 2);
}

/* "L", "W" and "H" are sides when they stand together. Either neighbour may be NULL. */
static inline void read_as_side(Meaning *meaning, const Meaning *before, const Meaning *after)
{
    const char *side = meaning->side;
    if (side && ((before && before->side && before->side != side) ||
                 (after && after->side && after->side != side))) {
        *meaning = meaning_of_name(side);
        meaning->side = side;
    }
}

/* fields.c */

void study_fields(Matcher *matcher);
int field_item_count(const Matcher *matcher, FieldStudy *study);
/* The first field with values of which meaning_is holds, and that has none of `without`. */
FieldStudy *field_meaning(const Matcher *matcher, MeaningKind kind, unsigned without);
/* Interned; NULL for a name without letters or digits. */
const char *name_key(const char *name);

/* options.c */

/* Adds a FieldStudy for each option that pairs of name and value fields hold. */
void study_options(Matcher *matcher);
ValueSample sample_values(Matcher *matcher, const GArray *values, int field);

/* columns.c */

void study_columns(Matcher *matcher);

/* affinity.c */

enum {
    SCORE_OFFERED = 35, /* Less is not worth a glance. */
    SCORE_PLAUSIBLE = 50,
    SCORE_SURE = 75,
};

typedef struct {
    int score;           /* From 0 to 100. */
    const char *reason;  /* What speaks for or against it, beyond the names; or NULL. */
    bool is_far_fetched; /* Worth a question only if the column is required. */
} Affinity;

Affinity affinity_of(Matcher *matcher, ColumnStudy *column, FieldStudy *field);

/* lists.c */

/* NULL when the column has no list that is the same in every row. */
struct ListIndex *column_list(Matcher *matcher, ColumnStudy *column);
/* OpenValue without shortlists, the most frequent first: those of all records, up to a limit. */
const GPtrArray *field_distinct_values(const Records *records, FieldStudy *field);
void list_index_free(struct ListIndex *list);
/* The one entry that certainly means the text, or NULL. */
const Value *list_translate(struct ListIndex *list, const char *text);
/* The first entry of a short list that, as a name, has this meaning; or NULL. */
const Value *list_entry_meaning(struct ListIndex *list, MeaningKind kind);
/* Gives the proposal's rule its "table", and the proposal its open values. */
void propose_table(Matcher *matcher, ColumnStudy *column, FieldStudy *field, Proposal *proposal);

/* whole_rule.c */

/* With its rule, sample and doubt. `why` holds only what the rule does, and may be empty. */
Proposal *propose_rule(Matcher *matcher, ColumnStudy *column, FieldStudy *field);
/* For a column past the last that the template names. */
Proposal *propose_plainly(Matcher *matcher, int column, FieldStudy *field);

/* followers.c */

/* The column whose values this one describes, as a unit does a weight; or 0. */
int leader_of(const Matcher *matcher, const ColumnStudy *column);
/* For such a column, when `field` feeds its leader. NULL if that does not tell what to write. */
Proposal *propose_follower(Matcher *matcher, ColumnStudy *column, FieldStudy *field);

/* measure_rule.c */

/* Whether `unit` means the unit of `measure`. */
bool is_unit_of(const Meaning *unit, const Meaning *measure);
/* The nearest column that names the unit of this column's measure, or NULL. */
ColumnStudy *unit_column_of(const Matcher *matcher, const ColumnStudy *measure);
/* Whether the field's numbers are too likely in another unit than the column silently expects. */
bool unit_is_unusual(const Matcher *matcher, const ColumnStudy *column, const FieldStudy *field);
