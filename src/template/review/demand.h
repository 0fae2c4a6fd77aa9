/*
 * One thing that a column's values must satisfy, beside their validation: a limit that the
 * template states, a rule that the fill declared, or what the column's meaning implies.
 */
#pragma once

#include "calc/calc.h"
#include "template/review/audit.h"

typedef struct Demand Demand;

struct Demand {
    bool (*allows)(const Demand *demand, Address at, Value value);
    FindingCode code;
    bool is_note;
    bool is_for_unlisted; /* Its column has a dropdown, whose own entries need no judging. */
    const char *cause;
    char *reason; /* What is wanted, and who says so. */
    /* What `allows` goes by. */
    StatedLimit limit;
    Sheet *sheet; /* The draft's, for a comparison with another cell. */
    char decimal;
    bool takes_other_codes;
    const GArray *help; /* ColumnHelp. It may offer words to write where there is no code. */
    GRegex *pattern;
    Expression *expression;
    Tally tally;
};

/* A GArray of Demand that owns them. */
GArray *demands_new(void);
/* Each adds those of one origin. */
bool demands_add_declared(GArray *demands, const Audit *audit, int column, const char *rule,
                          char decimal, GError **error);
void demands_add_stated(GArray *demands, const Audit *audit, int column, char decimal);
void demands_add_implied(GArray *demands, const Audit *audit, int column, char decimal);
