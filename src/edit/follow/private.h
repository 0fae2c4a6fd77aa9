/* Shared by the files of this folder. */
#pragma once

#include "book/drawing.h"
#include "book/filter.h"
#include "book/hyperlink.h"
#include "book/name.h"
#include "book/nodes.h"
#include "book/pivot.h"
#include "book/sparkline.h"
#include "edit/follow/follow.h"

/* A change to formulas, made one token at a time. */
typedef struct Rewriter {
    bool (*rewrite)(struct Rewriter *rewriter, Token *token);
    const void *data;
    Sheet *target;           /* The sheet that the change is about. */
    Sheet *home;             /* The sheet of the formula in hand, or NULL. */
    Address at;              /* Its cell, if it has one. */
    const DefinedName *name; /* The name in hand, or NULL. */
    Lines tabs;              /* The sheets, from 1, that change as the target does. */
    int broken;              /* References that became #REF!. */
} Rewriter;

/* sites.c: every place where a workbook keeps a formula. */

/* NULL when nothing changed. */
char *rewrite_text(Rewriter *rewriter, const char *text);
void rewrite_node(Rewriter *rewriter, XmlNode *node);
/* For a text that gives the same value, so that the cell keeps its own. */
void replace_formula_text(Sheet *sheet, Formula *formula, const char *text);
/* Whether the token reads the rewriter's target, and no other sheet. */
bool rewriter_targets(const Rewriter *rewriter, const Token *token);
/* The tabs, from 1, that a reference across sheets reads; empty for any other token. */
Lines token_tabs(const Book *book, const Token *token);
/* Makes the token #REF!, and returns true. */
bool rewriter_break(Rewriter *rewriter, Token *token);
void rewriter_report(const Rewriter *rewriter, GString *effect);

/* The formulas that mean the same wherever they stand: names, charts, links, controls and so on. */
void rewrite_fixed_sites(Rewriter *rewriter, Book *book);
/* All of one sheet's formulas, or all of the book's, for a change that no position affects. */
void rewrite_sheet(Rewriter *rewriter, Sheet *sheet);
void rewrite_book(Rewriter *rewriter, Book *book);

/* cells.c */

/* Rewrites references through the Move in `data`. */
bool rewrite_by_move(Rewriter *rewriter, Token *token);
/* Before the cells move. A shared formula must lie wholly within the range, or outside it. */
void follow_cell_formulas(Rewriter *rewriter, Sheet *sheet, Range range);
void relocate_cells(Sheet *sheet, const Move *move);
/* Where a data table's input cell "r1" or "r2" is. */
bool data_table_input(const Formula *formula, const char *attribute, Address *at);

/* ties.c */

/* The formulas of all sheets' cells, before the cells move. Call ties_note_moved afterwards. */
void follow_moved_formulas(Rewriter *rewriter);
void ties_note_moved(Sheet *target, const Move *move);
/* Outside this range, no formula of `sheet` reads across several sheets. */
Range unsorted_formulas(Sheet *target, const Sheet *sheet);

/* rule_ranges.c and rules.c: validations and conditional formats. */

GPtrArray *rule_nodes(const Sheet *sheet);
/* The elements of a rule that hold a formula as their text. */
GPtrArray *rule_formulas(const XmlNode *rule);

/* Joins each range to a recent one that it continues. */
void ranges_join(GArray *ranges);
/* An empty list removes the rule. */
void rule_set_ranges(XmlNode *rule, const GArray *ranges);
/* The formula of the cell `from`, as the cell `to` has it. Edges wrap around the sheet. */
char *formula_seen_from(const char *text, Address from, Address to);
/* Gives the rule other ranges; each cell that it keeps, keeps its formula. */
void rule_replace_ranges(XmlNode *rule, Address origin, const GArray *ranges);
XmlNode *rule_clone(XmlNode *parent, XmlNode *before, const XmlNode *rule);

void follow_rules(Rewriter *rewriter, Sheet *sheet);
/* The formula that all of `cells` share, seen from their corner before and after the move. */
void follow_shared_node(Rewriter *rewriter, XmlNode *node, Range cells);

/* places.c */

void follow_places(Sheet *sheet, const Move *move);

/* tables.c */

bool check_table_moves(Sheet *sheet, const Move *move, GError **error);
/* Before any formula is rewritten. */
void prepare_table_moves(Sheet *sheet, const Move *move);
/* Before the cells move; follow_table_headers names the new columns afterwards. */
void follow_tables(Rewriter *rewriter, Book *book);
/* Makes every reference to the table #REF!. */
void break_table_references(Rewriter *rewriter, const Table *table);
/* Points the references on one sheet at another table. */
void retarget_table_references(Sheet *sheet, const Table *table, const char *name);
/* Whether a slicer filters the table by this column, or for NULL by any. */
bool table_has_slicer(const Table *table, const TableColumn *column);
