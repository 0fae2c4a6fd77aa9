/* A formula as a tree. */
#pragma once

#include "base/arena.h"
#include "formula/token.h"

typedef enum {
    NODE_LEAF,    /* `token` is a value, reference, name or table reference. */
    NODE_OMITTED, /* An empty argument. */
    NODE_ARRAY,   /* {1,2;3,4}: the children are its values, row by row. */
    NODE_GROUP,   /* Parentheses. */
    NODE_PREFIX,  /* `token.symbol` is + - or @. */
    NODE_POSTFIX, /* % or #. */
    NODE_INFIX,   /* Also ':', ',' for a union and ' ' for an intersection. */
    NODE_CALL,    /* `token` is the function, and the children its arguments. */
    NODE_APPLY,   /* LAMBDA(x,x)(1): the first child is called with the others. */
} NodeKind;

typedef struct Node {
    NodeKind kind;
    int start, end; /* Bytes of the formula. */
    int count;      /* Of children. */
    int columns;    /* Of an array. */
    struct Node *first, *next;
    Token token;
} Node;

/* Typed or in the file's form. The tree lives in the arena. An error shows a caret. */
Node *formula_parse(const char *text, Arena *arena, GError **error);
/* The same, where names may be written as a Lexer's `labels` allow. */
Node *formula_parse_labelled(const char *text, const char *const *labels, Arena *arena,
                             GError **error);

/* Fails with the message, then the formula with a caret under the byte at `offset`. */
bool formula_fail(GError **error, const char *text, int offset, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
