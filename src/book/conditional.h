/* A sheet's conditional formats, those in <extLst> too. calc/conditional.h evaluates them. */
#pragma once

#include "book/sheet.h"

typedef enum {
    CONDITION_FORMULA, /* "expression" */
    CONDITION_CELL_IS,
    CONDITION_CONTAINS_TEXT,
    CONDITION_LACKS_TEXT,
    CONDITION_BEGINS_WITH,
    CONDITION_ENDS_WITH,
    CONDITION_BLANK,
    CONDITION_NOT_BLANK,
    CONDITION_ERROR,
    CONDITION_NOT_ERROR,
    CONDITION_TIME_PERIOD,
    CONDITION_DUPLICATE,
    CONDITION_UNIQUE,
    CONDITION_TOP,
    CONDITION_AVERAGE,
    CONDITION_COLOR_SCALE,
    CONDITION_DATA_BAR,
    CONDITION_ICON_SET,
    CONDITION_UNKNOWN,
} ConditionKind;

/* Strings and nodes belong to the sheet's XML. */
typedef struct {
    ConditionKind kind;
    const char *type; /* As in the file: "cellIs". */
    GArray *ranges;   /* Range; never empty. */
    Address origin;   /* Relative references in the formulas are as seen from here. */
    int priority;
    bool stop_if_true;
    const char *comparison;  /* For CONDITION_CELL_IS: "greaterThan", "between". */
    const char *formulas[2]; /* NULL when missing. */
    XmlNode *node;           /* <cfRule> */
    XmlNode *extension;      /* A data bar's second <x14:cfRule>, or NULL. */
    int format_index;        /* Into the styles' <dxfs>, or -1. */
    XmlNode *format;         /* The <dxf> that it applies, wherever that is kept; or NULL. */
} ConditionalRule;

/* A GArray of ConditionalRule, the first to apply first. Load or peek the sheet first. */
GArray *conditional_rules_read(Sheet *sheet);

bool conditional_rule_covers(const ConditionalRule *rule, Address at);

/* In a few words: "cellIs greaterThan 100", "expression LEN($A4)>50". */
char *conditional_rule_describe(const ConditionalRule *rule);

/* The elements that each give some rules their ranges. */
GPtrArray *conditional_nodes(const Sheet *sheet);
GPtrArray *conditional_nodes_in(const Sheet *sheet, Range range);
/* For a copy of one of those: ids belong to the whole sheet. */
void conditional_renew_ids(XmlNode *group);
/* Adds a rule that applies last. Both texts are markup for its <cfRule>. */
void sheet_add_conditional(Sheet *sheet, Range range, const char *attributes, const char *content);
