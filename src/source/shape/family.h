/*
 * A family is one product's rows. Its head gives what they share, and the others follow it. A head
 * is either the first variant, or a parent row, which is not for sale and gives no record.
 */
#pragma once

#include "source/shape/shape.h"

/* What a field is to a family. */
typedef enum {
    ROLE_UNKNOWN,
    ROLE_KEY, /* Names the family: a handle, a group ID, the parent's SKU. */
    ROLE_SKU,
    ROLE_ID,
    ROLE_BARCODE,
    ROLE_PRICE,  /* What a buyer pays. */
    ROLE_OPTION, /* What variants differ in. */
    ROLE_OWN,    /* Anything else that is one variant's alone: its stock, its cost. */
    ROLE_MEASURE,
    ROLE_ROW_TYPE, /* Holds words such as "product" and "variant". */
    ROLE_TITLE,
    ROLE_DESCRIPTION,
    ROLE_IMAGE,
    ROLE_IMAGE_DETAIL, /* An image's position or caption. */
    ROLE_SHARED,       /* Anything else that describes a product: its brand, its status. */
} FieldRole;

FieldRole field_role(const char *name, const char *language);
/* Whether no variant may get such a value from another row. */
bool field_role_is_own(FieldRole role);

typedef struct {
    Records *records;
    FieldRole *roles;
    int field_count; /* Of `roles`: the fields that the file has. */
    int title;       /* The field that names a product, or -1. */
    int *heads;      /* For each row: the row that it follows, or -1. */
    int key;         /* The field that links them, or -1 when their order does. */
    bool by_code;    /* A row names its head by a code that is the head's own. */
} Families;

/* The first field with this role that the row fills, or -1. */
int families_filled(const Families *families, int row, FieldRole role);
/* Whether its type is such a word of the vocabulary: "parent row". */
bool families_row_is(const Families *families, int row, const char *meaning);
/* Whether it only states an option or a rule of the product above. */
bool families_row_is_detail(const Families *families, int row);
/* `key` is the field that links it. */
bool families_only_adds_image(const Families *families, int row, int key);

/* Completes the followers from their heads, and removes the rows that are no variants. */
void families_inherit(Families *families);
