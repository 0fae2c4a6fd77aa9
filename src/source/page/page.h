/* What a saved web page says about its product: as data, and as a shopper sees it. */
#pragma once

#include "base/json.h"

typedef struct {
    double amount;
    char currency[12]; /* The sign or code as it is shown. */
    bool struck;       /* Crossed out, or said to be a former price or a saving. */
    char *context;     /* The words around it. */
} ShownPrice;

typedef struct Page {
    json_t *records; /* A flat object for each declared variant; else one for the page. */
    char *title;     /* Of the document. */
    char *text;      /* The visible text from the main heading on, and then what is above it. */
    GArray *prices;  /* ShownPrice: the first different ones in that text. */
    json_t *images;  /* URLs. */
    json_t *options; /* By name, what a shopper chooses from: [{"label", "available"}]. */
    /* An option may also have the "value" of its control, and a "price" and "sku" of its own. */
    json_t *embedded;   /* By name, the JSON in scripts and attributes. */
    json_t *arrays;     /* By path, the arrays of objects within `embedded`. */
    bool prices_vary;   /* It gives a range of prices, or different ones for its options. */
    int unread_scripts; /* Of JSON-LD, too broken to be read. */
} Page;

/* `encoding` may be empty. */
Page *page_parse(GBytes *file, const char *encoding, GError **error);
Page *page_ref(Page *page);
void page_unref(Page *page);

/* The option list or embedded array of this name, borrowed; or NULL. */
json_t *page_list(const Page *page, const char *name);

/* The shown price of this amount, in a currency that can be `code` (NULL for any); or NULL. */
const ShownPrice *page_find_price(const Page *page, double amount, const char *code);
/* The first that is not crossed out, or NULL. */
const ShownPrice *page_first_price(const Page *page);
