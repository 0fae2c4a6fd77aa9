/* What formula.c and calls.c share while they turn one formula of a spec into Excel's. */
#pragma once

#include "spec/blueprint.h"

typedef struct {
    Blueprint *blueprint;
    const FormulaSite *place;
    Traits *traits;
    const char *text;
    GString *out;
    GPtrArray *mentioned; /* Names of the columns that stood for this row's cell. */
    GPtrArray *divisors;  /* As written for Excel; an inner one comes before its outer. */
    GPtrArray *gaps;      /* Cells that it calculates with, and that a guard may have left empty. */
    int row_reads;        /* How often it has read what differs from row to row. */
    const SpecColumn *whole; /* The last column that it took whole without naming its table. */
    GError **error;
} SpecCompiler;

typedef struct {
    bool wants_range;
    bool in_aggregate; /* Within SUM or the like, but not its only argument. */
    bool divides;
} Context;

bool compile_node(SpecCompiler *compiler, const Node *node, Context outer);
bool compile_call(SpecCompiler *compiler, const Node *call, Context outer);

void compiler_note_operand(const SpecCompiler *compiler, const SpecField *field, Context context);
/* Whether the node is all of the formula. */
bool compiler_is_root(const SpecCompiler *compiler, const Node *node);
/* The name of the column or figure that a node mentions, or NULL when it is Excel's own. */
const char *mentioned_name(const SpecCompiler *compiler, const Node *node);
const char *mentioned_table(const Node *node);
/* `avoid_self` is for wherever a column that named itself would be circular. */
Target mentioned_column(const SpecCompiler *compiler, const Node *node, bool avoid_self,
                        GError **error);
