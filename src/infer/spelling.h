/* Numbers and dates as people around the world write them. */
#pragma once

#include "base/value/date.h"

typedef struct {
    const char *start;
    int length;
} Substring;

typedef struct {
    Substring digits;   /* With their marks: "1.234,50". */
    Substring exponent; /* "E+11" */
    Substring currency;
    Substring unit; /* Any other suffix: "kg", "%". */
    char decimal;   /* The decimal mark that this spelling proves, or 0. */
    char doubt;     /* In 1.234 or 1,234: the mark that could be either. */
    int groups;     /* How many marks certainly part thousands. */
    bool has_fraction, negative;
    bool plain; /* Nothing but digits, a minus sign and a point. */
} SpelledNumber;

/* Whether all of the text is one number. It points into the text. */
bool spelled_number(const char *text, size_t length, SpelledNumber *out);

#define SPELLED_NUMBER_SIZE 64

/* Writes it plainly, such as -1234.50, and returns the terminated end. `decimal` settles doubt. */
char *spelled_number_write(char *out, const SpelledNumber *number, char decimal);
double spelled_number_value(const SpelledNumber *number, char decimal);

/* The bytes of the currency sign or code that starts the text, or 0. */
int currency_length(const char *text, const char *end);
/* Whether a sign or code as it is shown ("$", "zł", "EUR") can mean this ISO 4217 code. */
bool currency_can_mean(const char *shown, const char *code);
/* The one code that it means, or NULL. */
const char *currency_code(const char *shown);
/* Whether two signs or codes, from two files, can stand for one currency: "$" and "CAD". */
bool currency_can_be_same(const char *one, const char *other);
/* Whether two signs in one list stand for one currency: "€" and "EUR", or "₹" and "Rs.". */
bool currency_signs_agree(Substring one, Substring other);

typedef struct {
    int parts[3];
    char order;      /* 'd', 'm' or 'y' when the spelling or the numbers prove it; else 0. */
    bool by_numbers; /* It is spelled like 14/03/2026, so its order speaks for others. */
    bool dotted, short_year, is_iso, has_time;
    TimeOfDay time;
} SpelledDate;

bool spelled_date(const char *text, size_t length, SpelledDate *out);
/* As ISO 8601, in DATE_ISO_SIZE bytes. `order` settles doubt. False when there is no such day. */
bool spelled_date_write(char *out, const SpelledDate *date, char order);
