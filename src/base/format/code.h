/* A compiled number format. Only the format_*.c files see it. */
#pragma once

#include "base/format/format.h"

#define MAX_SECTIONS 4
#define LANGUAGE_CHINESE 0x04
#define LANGUAGE_JAPANESE 0x11

typedef enum {
    PIECE_LITERAL,
    PIECE_FILL,
    PIECE_TEXT,
    PIECE_GENERAL,

    /* Placeholders, one for each 0, # or ?. */
    PIECE_WHOLE,
    PIECE_DECIMAL,
    PIECE_POWER,
    PIECE_NUMERATOR,
    PIECE_DENOMINATOR,

    PIECE_POINT,
    PIECE_COMMA,
    PIECE_EXPONENT,
    PIECE_SLASH,

    PIECE_YEAR,
    PIECE_BUDDHIST_YEAR,
    PIECE_ERA,
    PIECE_ERA_YEAR,
    PIECE_MONTH,
    PIECE_DAY,

    PIECE_HOUR,
    PIECE_MINUTE,
    PIECE_SECOND,
    PIECE_SECOND_DECIMALS,
    PIECE_HALF_DAY,
} FormatPieceKind;

typedef struct {
    FormatPieceKind kind;
    const char *text; /* Unterminated. */
    int length;       /* For a part of a date, how often its letter is repeated. */
    bool elapsed;     /* In square brackets. */
} FormatPiece;

typedef enum { IF_LESS = 1, IF_EQUAL = 2, IF_GREATER = 4 } SectionTest;

typedef struct {
    FormatPiece *pieces;
    int count;
    FormatKind kind;

    unsigned relations; /* The section serves numbers that stand so to `limit`; 0 means all. */
    double limit;
    bool hides_sign;
    bool has_color;
    uint32_t color;
    int language;     /* The low bits of a locale tag such as [$-40C]. */
    bool traditional; /* Of Chinese. */
    int numerals;     /* From [DBNum1] to [DBNum3], or 0. */

    int places[PIECE_DENOMINATOR + 1]; /* How many placeholders there are of each kind. */
    int shift;                         /* Powers of ten, from percent signs and commas. */
    int denominator;                   /* When it is fixed. */
    bool grouped, scientific, fraction;

    int second_decimals;
    bool twelve_hours;
} Section;

struct Format {
    char *code; /* What the pieces point into. */
    const char *problem;
    FormatKind kind;
    Section sections[MAX_SECTIONS];
    int number_sections; /* The section for text, if any, comes after these. */
    bool has_text_section;
};

/* Where a value is being written. */
typedef struct {
    GString *out;
    FormatLook *look;
    int width;
    bool date1904;
} Display;

/* Appends a piece that does not depend on the value. */
void format_show_literal(Display *display, const FormatPiece *piece);
bool format_show_number(Display *display, const Section *section, double number);
bool format_show_moment(Display *display, const Section *section, double serial);
/* Respells what a piece has appended since `start`, in a section that has `numerals`. */
void format_show_numerals(GString *out, size_t start, const Section *section, FormatPieceKind kind);

/* The language of a tag such as fr-FR, numbered as in [$-40C], or 0 for one that we lack. */
int format_language_id(const char *tag);
