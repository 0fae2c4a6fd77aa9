/*
 * Keeping a workbook right when cells move or things are renamed. A Move (formula/move.h) says
 * where cells go; follow_move sends every formula, and everything that is tied to a place, through
 * it.
 */
#pragma once

#include "book/table.h"
#include "formula/move.h"
#include "formula/rewrite.h"

/*
 * Moves the cells and all that refers to them, or refuses before changing anything. When references
 * lose their cells and become #REF!, says so in `effect`, which may be NULL.
 */
bool follow_move(Sheet *sheet, const Move *move, GString *effect, GError **error);
/* Only the refusals of follow_move. */
bool follow_move_check(Sheet *sheet, const Move *move, GError **error);

typedef struct {
    Sheet *from, *to; /* Two different ones. */
    Range source, target;
} Transfer;

/* Refuses, or else has the cells copied and cleared, and makes all that read them follow. */
bool follow_transfer(const Transfer *transfer, bool (*copy_and_clear)(const Transfer *, GError **),
                     GError **error);

/* Sends a formula that is meant for the sheet, but not in it yet, through the move. */
void follow_loose_formula(Sheet *sheet, const Move *move, char **formula);

/* After a sort: notes, links and the pictures that lie within one row go with their cells. */
void follow_shuffle(Sheet *sheet, const Move *move);

/* Writing in a spill makes its formula #SPILL!, as in Excel. Clearing or pasting there is refused.
 */
typedef enum { SPILLS_STAY_WHOLE, SPILLS_MAY_BE_BLOCKED } SpillRule;

/*
 * Call before replacing a range's content. Refuses one that holds part of an array formula, or any
 * of a pivot table; else takes back what its formulas had spilled beyond it.
 */
bool follow_overwrite(Sheet *sheet, Range range, SpillRule spills, GError **error);
/* The same for writing one cell, without reading all of the sheet's formulas. */
bool follow_overwrite_cell(Sheet *sheet, Address at, GError **error);
/* Call afterwards: tables take over their new headers, totals and calculated columns. */
bool follow_written(Sheet *sheet, Range range, GError **error);
/* A GArray of Range: the areas that an array formula or a pivot table fills. */
GArray *generated_areas(Sheet *sheet);
/* Refuses merged cells that lie only partly in the range. */
bool check_whole_merges(Sheet *sheet, Range range, GError **error);
/* Removes the tables that lie within the range, and if there are any, its cells. References become
 * #REF!. */
bool erase_tables(Sheet *sheet, Range range, GString *effect, GError **error);

/* Whether a slicer, a pivot table or a query needs the table. */
bool table_feeds_others(const Table *table);

/* Renames the columns of the sheet's tables, in formulas too, to match their header cells. */
bool follow_table_headers(Sheet *sheet, GError **error);

/* After rows came or went: a calculated column takes the formula that its cells now agree on. */
void follow_calculated_columns(Sheet *sheet);

/* Call these before the sheet is renamed, or removed. They load every sheet. */
bool follow_sheet_rename(Sheet *sheet, const char *name, GError **error);
bool follow_sheet_removal(Sheet *sheet, GString *effect, GError **error);
/* Points the formulas and charts of a fresh copy of `original` at the copy and its own tables. */
void follow_sheet_copy(Sheet *copy, Sheet *original);

/*
 * The DefinedNames that a sheet's formulas use, also through each other. `missing` gets the first
 * other sheet, table or workbook that they read and `destination`, which may be NULL, lacks.
 */
GPtrArray *sheet_needed_names(Sheet *sheet, const Book *destination, char **missing);
/* Replaces the cells' formulas that read outside their sheet with their values, and counts them. */
int sheet_freeze_outside_formulas(Sheet *sheet);

/* Removes the validations or conditional formats of a range. */
void erase_validations(Sheet *sheet, Range range);
void erase_conditional_formats(Sheet *sheet, Range range);
/* Gives `target` the validations and conditional formats of `source`, repeated to fill it. */
void copy_rules(Sheet *to, Range target, Sheet *from, Range source);
/* The same once, without hidden rows. For each source row and the next, how many above it show. */
void copy_shown_rules(Sheet *to, Range target, Sheet *from, Range source, const int *shown_above);
