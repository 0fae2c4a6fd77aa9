/*
 * Visiting and rewriting a formula's tokens. All other text stays as it is, and a formula need not
 * parse. Results are freed with g_free.
 */
#pragma once

#include "formula/token.h"

/* Gets every token in order. Its texts are valid until formula_visit returns. */
typedef void (*TokenVisitor)(void *data, const Token *token);
void formula_visit(const char *text, TokenVisitor visit, void *data);

/*
 * Gets each reference, name, table reference and function, and returns whether it changed the
 * token, which is then printed from its fields. An empty `reference.range` prints Data!#REF!; to
 * print #REF! for any token, also set its kind to TOKEN_REFERENCE and its sheet to NULL.
 */
typedef bool (*TokenRewriter)(void *data, Token *token);
/* NULL when nothing was changed. */
char *formula_rewrite(const char *text, TokenRewriter rewrite, void *data);

/* The formula as copied that far. References that leave the sheet become #REF!. */
char *formula_translate(const char *text, int rows, int columns);

/* In R1C1 notation and without idle spaces: equal for the cells of one filled formula. */
char *formula_pattern(const char *text, Address at);
void formula_append_pattern(GString *out, const char *text, Address at);

/*
 * The file's form as people type it, without "=": no _xlfn., _xlws. or _xlpm., @ for SINGLE, # for
 * ANCHORARRAY, and [@Net] for [#This Row]. calc_file_form of calc/entry.h goes the other way.
 */
char *formula_typed_form(const char *text);

/* A reference, name, table reference or function name, from its fields. */
void token_append(GString *out, const Token *token);

/* R1x, C2020 and RC12Budget do. Excel repairs a file whose formulas do not quote such a name. */
bool sheet_name_starts_like_r1c1(const char *name);
/* Quoted when it must be, without the "!". */
char *sheet_name_quote(const char *name);
/* 'My data'!$A$1:$C$9 */
char *formula_absolute_reference(const char *sheet, Range range);
/* Sales[Net], escaped as it must be; a NULL column means them all. */
char *formula_table_reference(const char *table, const char *column, unsigned rows);
/* "text" with its quotes doubled. */
char *formula_quote_text(const char *text);

/* Equal for formulas that differ only in the cells of this workbook that they refer to. */
uint64_t formula_shape(const char *text);
