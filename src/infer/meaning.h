/*
 * What the name of a product's field or of a template's column means: "Prix d'achat HT" is a price,
 * qualified as a cost without tax. The words are in the vocabulary's topic `products`, whose
 * English file explains them. A name is read as a set of words, since languages differ in their
 * order.
 */
#pragma once

#include "base/value/value.h"

/* The meanings that code tells apart. The vocabulary has more, which are MEANING_OTHER. */
typedef enum {
    MEANING_NONE,
    MEANING_OTHER,
    MEANING_SKU, /* The seller's own code for a product. */
    MEANING_ID,  /* A bare "ID" or "Product ID": the seller's code, or one that a system gave. */
    MEANING_BARCODE,
    MEANING_TITLE,
    MEANING_DESCRIPTION,
    MEANING_BRAND,
    MEANING_CATEGORY,
    MEANING_PRICE,
    MEANING_CURRENCY,
    MEANING_STOCK,
    MEANING_IMAGE,
    MEANING_VIDEO,
    MEANING_LINK,
    MEANING_WEIGHT,
    MEANING_LENGTH,
    MEANING_WIDTH,
    MEANING_HEIGHT,
    MEANING_DEPTH,
    MEANING_DIMENSIONS, /* Length, width and height in one cell. */
    MEANING_VOLUME,
    MEANING_OPTION, /* What variants differ in. With QUALIFIER_NAME "Color", without it "Red". */
    MEANING_COLOR,
    MEANING_SIZE,
    MEANING_ORIGIN,
    MEANING_RESULT, /* What the receiver writes: errors, warnings, a score. */
} MeaningKind;

typedef enum {
    QUALIFIER_SALE = 1 << 0,    /* A price that is reduced for a time. */
    QUALIFIER_LIST = 1 << 1,    /* The price that is struck out, or the recommended one. */
    QUALIFIER_REGULAR = 1 << 2, /* The price while there is no sale. */
    QUALIFIER_COST = 1 << 3,
    QUALIFIER_UNTAXED = 1 << 4,
    QUALIFIER_TAXED = 1 << 5,
    QUALIFIER_PARENT = 1 << 6, /* Shared by a product's variants. */
    QUALIFIER_VARIANT = 1 << 7,
    QUALIFIER_SELLER = 1 << 8,
    QUALIFIER_SUPPLIER = 1 << 9,
    QUALIFIER_PLATFORM = 1 << 10, /* Given by the marketplace or the shop system. */
    QUALIFIER_NET = 1 << 11,
    QUALIFIER_PACKAGE = 1 << 12,
    QUALIFIER_CARTON = 1 << 13, /* Of several items. */
    QUALIFIER_MAIN = 1 << 14,
    QUALIFIER_EXTRA = 1 << 15, /* All but the main one. */
    QUALIFIER_SHORT = 1 << 16,
    QUALIFIER_LONG = 1 << 17,
    QUALIFIER_HTML = 1 << 18,
    QUALIFIER_NAME = 1 << 19,
    QUALIFIER_CODE = 1 << 20, /* "Category ID" */
    QUALIFIER_UNIT = 1 << 21, /* "Weight unit" holds no weight. */
    QUALIFIER_TYPE = 1 << 22, /* Nor does "Barcode type" hold a barcode. */
    QUALIFIER_FREE = 1 << 23, /* Stock that is not reserved. */
    QUALIFIER_PRODUCT = 1 << 24,
} Qualifier;

enum {
    QUALIFIERS_OF_CODES =
        QUALIFIER_PARENT | QUALIFIER_SELLER | QUALIFIER_SUPPLIER | QUALIFIER_PLATFORM,
    QUALIFIERS_OF_PRICES = QUALIFIER_SALE | QUALIFIER_LIST | QUALIFIER_REGULAR | QUALIFIER_COST |
                           QUALIFIER_UNTAXED | QUALIFIER_TAXED | QUALIFIER_SELLER,
    QUALIFIERS_OF_MEASURES = QUALIFIER_NET | QUALIFIER_PACKAGE | QUALIFIER_CARTON,
};

/* All that a sheet says about one column. Any of it may be NULL. */
typedef struct {
    const char *label, *code;
    const char *group; /* The heading above several columns. */
    const char *help;
    const char *language; /* From meaning_language. It settles words that two languages share. */
} ColumnWords;

/* Its strings are interned: they live as long as the process, and compare with ==. */
typedef struct {
    MeaningKind kind;
    const char *noun;    /* As the vocabulary has it: "price", "material". NULL for none. */
    unsigned qualifiers; /* Qualifier bits. */
    /* The name's other words, sorted: "battery" in "Battery weight". NULL when there are none. */
    const char *detail;
    int ordinal;          /* 3 in "Image 3", else 0. */
    const char *unit;     /* "kg" in "Вес, кг", or NULL. */
    const char *currency; /* As shown, in "Price (€)" or "Price USD", or NULL. */
    const char *scheme;   /* The tariff that a customs code is from: "hs", "ncm"; or NULL. */
    const char *side;     /* For a bare "W": "width", which it means beside an "L" or an "H". */
    const char *evidence; /* What decided: "label", "code", "heading" or "help". */
    bool is_loose;        /* Words that the vocabulary lacks were passed over: "Price (Spain)". */
    bool has_known_detail, has_unknown_words;
} Meaning;

Meaning meaning_of(ColumnWords words);
/* For a field, which has only a name. */
Meaning meaning_of_name(const char *name);

/* The one currency that a text names, as a code where the sign has only one; else NULL. */
const char *meaning_currency(const char *text);

/* The language that most of these names are in, such as "de". */
const char *meaning_language(const char *const *names, size_t count);

/*
 * Whether the column holds just such a thing, whatever its other qualifiers: true for "Sale price",
 * false for "Price type" and "Price start date". Rely on this, and not on `kind` alone.
 */
bool meaning_is(const Meaning *meaning, MeaningKind kind);

/* Its qualifiers that make it something else than its noun: a unit, a type, a code or a name. */
unsigned meaning_aspect(const Meaning *meaning);
bool meaning_is_measure(MeaningKind kind);

/* For people: "package weight". */
char *meaning_describe(const Meaning *meaning);

/* What values look like */

/* 8, 12, 13 or 14 digits and nothing else. */
bool barcode_has_shape(const char *text);
/* The digit that those before the last call for. The text must have that shape. */
char barcode_check_digit(const char *text);
/* It has the shape and the right check digit, or is a sound ISBN of ten characters. */
bool barcode_is_valid(const char *text);

/* One http, https or ftp address with a host, and without spaces. */
bool url_is_well_formed(const char *text);
/* Whether an address or file name ends as a picture's does, its query aside. */
bool url_names_image(const char *text);

/* The error that a value is, or spells in any language's Excel: "#NV". Else ERR_NONE. */
CellError value_error_meant(Value value);
/* Whether it holds an HTML tag or entity. "5 < 6 & 7" holds none. */
bool text_has_markup(const char *text);
