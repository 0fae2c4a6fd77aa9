/* What a fill says about the rows that it writes, and what the user chose. */
#pragma once

#include "base/json.h"
#include "template/fill.h"

typedef struct {
    bool written, required, unique;
    char *separator;  /* What parts several values in one cell, or NULL. */
    GPtrArray *rules; /* Texts, as docs/upload-checks.md has them; or NULL. */
} DeclaredColumn;

typedef struct {
    char *sheet;
    int header_row;
    Existing existing;
    GArray *columns; /* DeclaredColumn, by column from 1; it may stop short. */
} FillDeclaration;

/* What only the user decides. Zeroed, it chooses nothing. */
typedef struct {
    const char *sheet; /* The one that the rows are about; NULL for any. */
    int header_row, data_start_row;
    Existing existing;
} UserChoices;

FillDeclaration *declaration_new(const char *sheet, int header_row);
void declaration_free(FillDeclaration *declaration);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FillDeclaration, declaration_free)
/* The column's entry, added if need be. Valid until the next call. */
DeclaredColumn *declaration_column(FillDeclaration *declaration, int column);

/* Adds a rule, or a list of them. False for anything but text. */
bool declared_add_rules(DeclaredColumn *declared, const json_t *rules);

/* As they are kept beside a draft. The second gives an array that owns its FillDeclarations. */
json_t *declaration_to_json(const FillDeclaration *declaration);
GPtrArray *declarations_from_json(const json_t *list);
