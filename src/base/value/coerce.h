/* How Excel converts, rounds, compares and matches values. */
#pragma once

#include "base/value/value.h"

/* Text as VALUE reads it: " 1,234.5", "(5)", "12%", "$3", "1 1/2", "3/1/2024 2:30 PM", "1-Mar". */
bool coerce_text_to_number(const char *text, size_t length, bool date1904, double *out);
/* Only the dates and times among those. `has_date` may be NULL. */
bool coerce_text_to_moment(const char *text, size_t length, bool date1904, double *out,
                           bool *has_date);

/* A number as ="" & number gives it, in NUMBER_TEXT_SIZE bytes. Returns the terminated end. */
char *coerce_number_to_text(char *out, double number);

/* The 15 significant digits that Excel works with, without trailing zeros. Zero has none. */
typedef struct {
    char digits[16];
    int count;
    int point; /* The size is 0.DIGITS times ten to this power. */
} Decimal;

typedef enum { ROUND_NEAREST, ROUND_AWAY_FROM_ZERO, ROUND_TOWARD_ZERO } Rounding;

/* Of a finite number, without its sign. */
Decimal decimal_of(double number);
void decimal_round(Decimal *decimal, int places, Rounding rounding);
double decimal_to_number(const Decimal *decimal);

/* Digit 0 is the first significant one, and zeros lie on either side. */
static inline char decimal_digit(const Decimal *decimal, int index)
{
    return index >= 0 && index < decimal->count ? decimal->digits[index] : '0';
}

/* As 0.0012 and as 1.2E-03. They return the end, which is terminated. */
char *decimal_write_plain(char *out, const Decimal *decimal);
char *decimal_write_scientific(char *out, const Decimal *decimal);
int decimal_plain_length(const Decimal *decimal);

/* Rounds the decimal digits, so that 2.675 gives 2.68. `places` may be negative. */
double coerce_round(double number, int places, Rounding rounding);
/* The number nearest to its own first 15 digits: a key under which equal numbers are identical. */
double coerce_to_15_digits(double number);

/* These give less than, equal to or more than zero. Numbers are equal when 15 digits are. */
int coerce_compare_numbers(double a, double b);
/* In Excel's sort order. Equal exactly when text_equal_nocase says so. */
int coerce_compare_text(const char *a, const char *b);
/* Numbers, then text, FALSE, TRUE, errors. Nothing stands for the other side's 0, "" or FALSE. */
int coerce_compare(Value a, Value b);

/* Patterns ignore letter case: ? is one character, * is any run, and ~ escapes what follows. */
bool wildcard_is_pattern(const char *text);
/* Whether all of the text matches. */
bool wildcard_match(const char *pattern, const char *text);
/* Where the first match within the text starts, or NULL. */
const char *wildcard_search(const char *pattern, const char *text);
