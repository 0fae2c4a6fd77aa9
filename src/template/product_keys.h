/* What names a product among a sheet's rows, and which rows belong together. */
#pragma once

#include "infer/meaning.h"
#include "template/survey/survey.h"

/* How well a column names one product; 0 for not at all. The first of the best is the key. */
int product_key_rank(const Meaning *meaning, bool is_declared_unique);
/* Whether the column holds what a product's variants share, such as a parent's SKU. */
bool product_names_family(const Meaning *meaning);

typedef struct {
    int key, family; /* 0 for none. */
} ProductColumns;

/* Those two, among the columns that the sheet's occupied rows fill. */
ProductColumns product_columns_find(const Survey *survey);
/* A cell as a key is compared. It is "" where the row or the column is 0, for unknown. */
char *key_text_at(const Sheet *sheet, int row, int column);

/*
 * Gives each row of a sheet a name of its own, from the top down. That is its key, unless an
 * earlier row has the same one or it has none: "MUG#2" is the second row with the key MUG, and "#1"
 * the first without any.
 */
typedef GHashTable ProductNamer;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProductNamer, g_hash_table_unref)

ProductNamer *product_namer_new(void);
char *product_namer_next(ProductNamer *namer, Value key);
/* Whether the key alone tells a row from all that were named so far. */
bool product_namer_is_sure(ProductNamer *namer, Value key);

/* A product's alias finds it again once its key has changed. It is its barcode, or else its title.
 */
typedef struct {
    int barcode, title; /* 0 for none. */
} AliasColumns;

AliasColumns alias_columns_find(const Survey *survey, int key_column);
char *alias_of(Value barcode, Value title);
/* Gives the place plus one of each alias in the list that only one place has. It borrows them. */
GHashTable *aliases_index(const GPtrArray *aliases);
