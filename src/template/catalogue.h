/* What a stored fill said of each product, in brief, and how one such list differs from another. */
#pragma once

#include "template/review/review.h"

typedef struct Catalogue Catalogue;

/* `rows` are the sheet's rows that hold the products, as ints. NULL if no column names a product.
 */
Catalogue *catalogue_of_sheet(const ReviewedSheet *sheet, const GArray *rows);
/* As a plan keeps it: compressed, about 20 bytes a product. */
json_t *catalogue_to_json(const Catalogue *catalogue);
Catalogue *catalogue_from_json(const json_t *json, GError **error);
void catalogue_free(Catalogue *catalogue);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Catalogue, catalogue_free)

/*
 * What holds once `whole` is stored without the set of rows `left_out`. Their products stay as
 * `last` has them, so that a change is still one next time. `last` may be NULL.
 */
Catalogue *catalogue_after(const Catalogue *last, const Catalogue *whole, GHashTable *left_out);

/*
 * Notes that the marketplace may not have the products with this key as the catalogue has them, so
 * that they are written next time even if unchanged. False if there is none.
 */
bool catalogue_owe(Catalogue *catalogue, const char *key);
void catalogue_owe_all(Catalogue *catalogue);

typedef enum {
    PRODUCT_ADDED,
    PRODUCT_GONE,
    PRODUCT_PRICE,
    PRODUCT_STOCK,
    PRODUCT_OTHER, /* It differs in a cell that is neither a price nor stock. */
    PRODUCT_CHANGE_KINDS,
} ProductChangeKind;

typedef struct {
    ProductChangeKind kind;
    const char *key;
    Address at;                          /* Its row is 0 for a product that is gone. */
    const char *column, *before, *after; /* For a price or stock. */
} ProductChange;

/* It borrows its texts from the two catalogues. */
typedef struct {
    const char *since; /* When the earlier one was stored, as ISO 8601. */
    int before, now;   /* Products, like the next. */
    int counts[PRODUCT_CHANGE_KINDS];
    GArray *list; /* ProductChange, in the order of the rows; then those that are gone. */
    GArray *owed; /* The rows, as ints, of the unchanged products that must be sent again. */
} CatalogueChanges;

CatalogueChanges catalogue_compare(const Catalogue *last, const Catalogue *now);
/* The set of all rows of the products that are new, changed or owed. */
GHashTable *catalogue_changed_rows(const Catalogue *now, const CatalogueChanges *changes);
void catalogue_changes_clear(CatalogueChanges *changes);
