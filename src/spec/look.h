/* A workbook's theme and locale. */
#pragma once

#include "base/json.h"
#include "book/style.h"
#include "host/root.h"

typedef struct {
    Color text, fill;
} Tone;

typedef struct {
    const char *tag;
    const char *currency;
    bool sign_after; /* 12,50 € */
    const char *date_format;
    const char *total, *illustrative, *assumptions, *inputs_note;
} Locale;

typedef struct {
    json_t *theme; /* Owns the texts. */
    const char *name, *font;
    double size;
    Tone title, header, group, total, tile, input, good, warning, bad, neutral;
    Color muted, band, line, bar;
    Color chart[THEME_ACCENT_COUNT];

    Locale locale;
    const char *paper;
    const char *currency; /* A code or a sign. */
    bool currency_given;
} Look;

/* From a spec's theme, locale and currency. Clear the look even after a failure. */
bool look_read(Look *look, Root *root, const json_t *spec, GError **error);
void look_clear(Look *look);

/* Gives a workbook that is still empty the theme's font and colours as its own. */
void look_install(const Look *look, Book *book);

/* `digits` is a number format such as #,##0.00. */
char *look_money_format(const Look *look, const char *currency, const char *digits);
/* Whether the currency has no cents. */
bool look_currency_is_whole(const char *currency);
