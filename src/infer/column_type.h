/*
 * What a column holds, judged from all of its values: a file's field, a spec's rows or a sheet's
 * cells. Weigh each value, ask how the column is read, and then convert each value that way.
 * What could be read in two ways is reported, never guessed.
 */
#pragma once

#include "base/arena.h"
#include "base/value/value.h"
#include "infer/spelling.h"

/* Start from {0}. Each `first_` is a row plus one, or 0 for none. */
typedef struct ColumnEvidence {
    int numbers, measures, dates, others; /* A measure has a unit: 5 kg. */
    int points, commas;                   /* Values that prove this decimal mark. */
    int day_first, month_first;           /* Dates that prove this order. */
    int percentages, fractions, above_one;
    int padded, long_numbers; /* 00123, and whole numbers of 12 digits or more. */
    int code_like;            /* Numbers such as 100.200.300, which could be codes. */
    int pairs;                /* Such as 110 116, which could be two sizes. */
    int spaced;               /* Any other number with a space between its thousands. */
    int lettered, priced;    /* Such as PHP 7, which could be a name; and other amounts of money. */
    int serials;             /* Numbers that a spreadsheet shows as a date of this century. */
    int months;              /* 2026-03 or March 2026, which are dates only on request. */
    int minus_after, dashed; /* Such as 12.50-, as ledgers write it; and 5-, which is in doubt. */
    int dotted_dates;        /* Such as 03.04.2026. */
    int floated;             /* Whole numbers that a data frame wrote as 12.0, */
    bool floated_long;       /* and unlike version 2.0, not all of one digit. */
    bool has_lists;          /* Digits and marks that are no number: 3,4,5. */
    bool has_separators;     /* Some text has a mark that may part items. */
    bool fancy_numbers, fancy_dates;
    Value blank;              /* The last text that stood for no value. */
    Substring currency, unit; /* The first of each. */
    int first_doubtful_number, first_doubtful_date, first_damaged, first_second_currency;
    int first_code_like, first_measure, first_second_unit, first_no_number, first_no_date;
} ColumnEvidence;

/* The evidence points into the value's text, or into the arena. */
void column_weigh(ColumnEvidence *evidence, Value value, int row, Arena *arena);

/* How it is read */

typedef enum {
    FIELD_AUTO,   /* As a request: whatever most of its values are. */
    FIELD_TEXT,   /* Exactly as it is written. */
    FIELD_NUMBER, /* As a request, a value that is no number is an error; likewise for dates. */
    FIELD_DATE,
    FIELD_MEASURE, /* Only as a request: numbers that may carry a unit, such as "1,5 kg". */
} FieldType;

typedef enum {
    DOUBT_NONE,
    DOUBT_NO_NUMBER,
    DOUBT_NO_DATE,
    DOUBT_CUT_DIGITS, /* 4.00638E+12 */
    DOUBT_CURRENCIES,
    DOUBT_CODES,   /* 100.200.300 */
    DOUBT_DECIMAL, /* 1.380 */
    DOUBT_ORDER,   /* 03/04/2026 */
} ColumnDoubt;

typedef struct {
    FieldType type;
    char decimal;         /* '.' or ','. */
    char order;           /* What a date such as 03/04/2026 starts with: 'd', 'm' or 'y'. */
    bool respelled;       /* Some value is not spelled as in a clean file. */
    bool whole;           /* Each of its numbers ends in a needless ".0". */
    bool exact;           /* The type was asked for, and is text. */
    bool insisted;        /* It was asked for and is not text, so (5) is -5 and 2026-03 a date. */
    bool minus_follows;   /* 5- is -5. */
    bool drops_units;     /* Numbers were asked for, so "5 kg" gives 5. */
    const char *currency; /* The sign or code that its numbers carry, or NULL. */
    ColumnDoubt doubt;    /* With one, the rest is not to be used. */
    int doubt_row;        /* Of the first value that shows it. */
} FieldReading;

/* `decimal` and `order` are what is known from elsewhere, or 0. */
FieldReading column_reading(const ColumnEvidence *evidence, FieldType wanted, char decimal,
                            char order, Arena *arena);
/* The decimal mark or the order of dates that it proves for its neighbours, or 0. */
char column_proof(const ColumnEvidence *evidence, ColumnDoubt doubt);
/* "text", "number" or "date". */
const char *field_type_name(FieldType type);

/* What it means */

typedef enum {
    COLUMN_TEXT,
    COLUMN_DATE,
    COLUMN_IDENTIFIER, /* Digits that name something: never summed, and never shown as 4,100. */
    COLUMN_SHARE,
    COLUMN_AMOUNT, /* Money. */
    COLUMN_NUMBER,
} ColumnKind;

/* `type` is its reading's. A name decides only where the values agree with it. */
ColumnKind column_kind(const ColumnEvidence *evidence, FieldType type, const char *name);

/* Converting. Each of these gives other values back as they are. */

/* As a clean file spells it: "1234.50", "12%", "2026-12-31T09:30:00". */
Value field_clean(const FieldReading *reading, Value value, Arena *arena);
/* The same, but a number is a number. Codes such as 00123 and 13-digit barcodes stay text. */
Value field_typed(const FieldReading *reading, Value value, Arena *arena);
/* As a cell to calculate with: percentages, dates and codes are numbers too, and "n/a" is empty. */
Value field_quantity(const FieldReading *reading, Value value, bool date1904, Arena *arena);

/* For a cell that asks for nothing: a number under 12 digits that reads back the same. */
Value typing_general(Value value);
/* The decimals of a text such as "19.90", which only a last zero keeps from that; else 0. */
int typing_padded_decimals(Value value);
/* For a cell that asks for a number: any plain decimal that a double holds, but not "007". */
Value typing_numeric(Value value);
/* Whether a General cell would show this number in scientific form. */
bool typing_is_long(double number);
