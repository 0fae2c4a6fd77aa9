/* The parts of page_parse. */
#pragma once

#include "source/page/html.h"
#include "source/page/page.h"

/* A flat object for each product or variant that JSON-LD, or else microdata, declares. */
json_t *page_declared_records(const HtmlDocument *document, int *unread_scripts);
json_t *page_option_lists(const HtmlDocument *document, Html heading);
/* Fills `embedded` and `arrays`. */
void page_find_embedded(Page *page, const HtmlDocument *document);
/* Fills `prices` from `text`. A price in `records` settles how 24.990 reads. */
void page_find_prices(Page *page);
/* Gives options their prices, from `arrays`. */
void page_price_options(Page *page);

/* Whether a member of embedded JSON, by its name, is what a buyer pays. */
bool page_is_selling_price(const char *key);
/* Adds a member under `name`, or "name (2)" when that is taken. Takes the value. */
void page_add_named(json_t *object, const char *name, json_t *value);
/* Adds a text to an array that lacks it. */
void page_add_once(json_t *array, const char *text);
/* A JSON number, or text that holds one; false for anything else. */
bool page_amount(const json_t *json, double *amount);
