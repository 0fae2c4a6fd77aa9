/* The words of a formula. One lexer reads both the typed form and the file's. */
#pragma once

#include "base/address.h"
#include "base/value/value.h"

typedef enum {
    TOKEN_END,
    TOKEN_REFERENCE, /* A1, Data!$A:$C, Jan:Dec!B2, [1]Data!A1, Data!#REF! */
    TOKEN_NAME,      /* A defined name, a LET variable, or a table's bare name. */
    TOKEN_TABLE,     /* Sales[[#Totals],[Net]], [@Net] */
    TOKEN_FUNCTION,  /* A name before "(", which is the next token. */
    TOKEN_VALUE,     /* A number, text, boolean or error. */
    TOKEN_SYMBOL,    /* An operator or punctuation. */
    TOKEN_INVALID,
} TokenKind;

typedef enum { SHAPE_CELL, SHAPE_AREA, SHAPE_COLUMNS, SHAPE_ROWS } ReferenceShape;

/* The edges that have a "$". Whole columns have fixed rows, and whole rows fixed columns. */
enum { FIXED_TOP = 1, FIXED_LEFT = 2, FIXED_BOTTOM = 4, FIXED_RIGHT = 8, FIXED_ALL = 15 };

typedef struct {
    Range range; /* Empty for #REF!. */
    unsigned fixed;
    ReferenceShape shape;
} Reference;

/* Which rows a table reference takes. None means the data. */
enum {
    TABLE_HEADERS = 1,
    TABLE_DATA = 2,
    TABLE_TOTALS = 4,
    TABLE_ALL = 7,
    TABLE_THIS_ROW = 8,
};

/* Symbols are their own character, but for these. */
enum { SYMBOL_AT_MOST = 'l', SYMBOL_AT_LEAST = 'g', SYMBOL_UNEQUAL = 'n' };

/* Texts are without quotes and escapes, and NULL when absent. */
typedef struct {
    TokenKind kind;
    int start, length;    /* Bytes of the formula. */
    int qualifier_length; /* Of "Data!". */
    bool after_space;
    char symbol;
    const char *book;               /* Another workbook: "1" for [1]. */
    const char *sheet, *last_sheet; /* The second is for a 3-D reference. */
    Reference reference;
    const char *name; /* Of a name, table or function, with any prefix such as _xlfn. */
    const char *first_column, *last_column; /* Of a table; the second only for a span. */
    unsigned table_rows;
    Value value;
} Token;

typedef struct {
    const char *text, *at;
    char *scratch;
    /*
     * NULL, or a list of names that may be written as they are, with spaces and signs: Unit price,
     * P&L[Cost], [Weight [kg]]. With a list, any name may also stand in single quotes.
     */
    const char *const *labels;
} Lexer;

static inline size_t lexer_scratch_size(const char *text)
{
    return 2 * strlen(text) + 8;
}

/* Tokens keep their texts in `scratch`. A leading "=" is skipped. */
Lexer lexer_start(const char *text, char *scratch);
/* False at the end. It never fails: what it cannot read is a TOKEN_INVALID. */
bool lexer_next(Lexer *lexer, Token *token);

/* Declares `token` as each Token of the text in turn. Their texts last as long as the loop. */
#define EACH_TOKEN(token, formula)                                                                 \
    for (g_autofree char *token##_scratch = g_malloc(lexer_scratch_size(formula));                 \
         token##_scratch; g_free(g_steal_pointer(&token##_scratch)))                               \
        for (Lexer token##_lexer = lexer_start(formula, token##_scratch); token##_lexer.text;      \
             token##_lexer.text = NULL)                                                            \
            for (Token token; lexer_next(&token##_lexer, &(token));)

/* "XLOOKUP" for "_xlfn.XLOOKUP", "x" for "_xlpm.x". Points into `name`. */
const char *name_without_prefix(const char *name);
/* Whether Excel takes this as a defined name or a table's: not "A1", "R1C1" or "my name". */
bool name_is_valid(const char *name);

/* The range as seen from a cell that far away. Edges wrap around the sheet, as in defined names. */
Range reference_moved(const Reference *reference, int rows, int columns);

/* The same for a reference that was written for `origin`, in the cell `at`. */
static inline Range reference_seen_from(const Reference *reference, Address origin, Address at)
{
    return reference_moved(reference, at.row - origin.row, at.column - origin.column);
}
