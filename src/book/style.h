/*
 * Cell styles, flat and resolved. The styles part is read on first use; what is missing or wrong in
 * it reads as the default. Entries are only ever appended, so an index keeps its meaning, and a
 * Style lives as long as the book.
 */
#pragma once

#include "base/format/format.h"
#include "book/theme.h"

typedef enum {
    UNDERLINE_NONE,
    UNDERLINE_SINGLE,
    UNDERLINE_DOUBLE,
    UNDERLINE_SINGLE_ACCOUNTING,
    UNDERLINE_DOUBLE_ACCOUNTING,
} Underline;

typedef enum { SCRIPT_NONE, SCRIPT_SUPER, SCRIPT_SUB } FontScript;

typedef struct {
    const char *name;
    double size; /* Points. */
    Color color; /* Black when automatic. */
    bool bold, italic, strike;
    Underline underline;
    FontScript script;
} Font;

typedef enum {
    LINE_NONE,
    LINE_THIN,
    LINE_MEDIUM,
    LINE_DASHED,
    LINE_DOTTED,
    LINE_THICK,
    LINE_DOUBLE,
    LINE_HAIR,
    LINE_MEDIUM_DASHED,
    LINE_DASH_DOT,
    LINE_MEDIUM_DASH_DOT,
    LINE_DASH_DOT_DOT,
    LINE_MEDIUM_DASH_DOT_DOT,
    LINE_SLANT_DASH_DOT,
} LineStyle;

typedef enum { SIDE_LEFT, SIDE_RIGHT, SIDE_TOP, SIDE_BOTTOM, SIDE_COUNT } Side;

typedef struct {
    LineStyle line;
    Color color;
} Border;

typedef enum {
    ALIGN_GENERAL,
    ALIGN_LEFT,
    ALIGN_CENTER,
    ALIGN_RIGHT,
    ALIGN_FILL,
    ALIGN_JUSTIFY,
    ALIGN_CENTER_ACROSS,
    ALIGN_DISTRIBUTED,
} Alignment;

typedef enum {
    VALIGN_BOTTOM,
    VALIGN_CENTER,
    VALIGN_TOP,
    VALIGN_JUSTIFY,
    VALIGN_DISTRIBUTED,
} VerticalAlignment;

/* The file's words for the enums above, in their order; each list ends with NULL. */
extern const char *const underline_names[],
    *const script_names[], *const line_names[], *const side_names[],
                                                    *const alignment_names[],
                                                        *const vertical_alignment_names[];

/* A word's place in one of those lists, letter case aside; 0 when it is not there. */
int style_word_index(const char *const *words, const char *word);

#define MAX_FONT_SIZE 409
#define MAX_INDENT 250
#define ROTATION_STACKED 255

typedef struct {
    Font font;
    Color fill; /* As it looks: a pattern or gradient is blended. COLOR_NONE for no fill. */
    Border borders[SIDE_COUNT];
    Alignment align;
    VerticalAlignment valign;
    int indent;
    int rotation; /* Degrees anticlockwise, -90 to 90, or ROTATION_STACKED. */
    bool wrap, shrink;
    const char *format; /* The number format's code; "General" at least. */
    FormatKind format_kind;
    bool locked, formula_hidden;
} Style;

/* Never NULL: an index that the file lacks reads as index 0. */
const Style *book_style(Book *book, int index);
/* That of sheet_style. */
const Style *sheet_style_at(Sheet *sheet, Address at);
int book_style_count(Book *book);
/* The font of the Normal style, whose digits measure column widths. */
const Font *book_default_font(Book *book);

typedef enum {
    STYLE_FONT_NAME = 1 << 0,
    STYLE_FONT_SIZE = 1 << 1,
    STYLE_FONT_COLOR = 1 << 2,
    STYLE_BOLD = 1 << 3,
    STYLE_ITALIC = 1 << 4,
    STYLE_STRIKE = 1 << 5,
    STYLE_UNDERLINE = 1 << 6,
    STYLE_SCRIPT = 1 << 7,
    STYLE_FILL = 1 << 8,
    STYLE_BORDER_LEFT = 1 << 9, /* Shifted by a Side, this gives that side's. */
    STYLE_BORDER_RIGHT = 1 << 10,
    STYLE_BORDER_TOP = 1 << 11,
    STYLE_BORDER_BOTTOM = 1 << 12,
    STYLE_ALIGN = 1 << 13,
    STYLE_VALIGN = 1 << 14,
    STYLE_INDENT = 1 << 15,
    STYLE_ROTATION = 1 << 16,
    STYLE_WRAP = 1 << 17,
    STYLE_SHRINK = 1 << 18,
    STYLE_FORMAT = 1 << 19,
    STYLE_LOCKED = 1 << 20,
    STYLE_FORMULA_HIDDEN = 1 << 21,

    STYLE_FONT = STYLE_FILL - 1,
    STYLE_BORDERS = STYLE_ALIGN - STYLE_BORDER_LEFT,
    STYLE_ALIGNMENT = STYLE_FORMAT - STYLE_ALIGN,
    STYLE_PROTECTION = STYLE_LOCKED | STYLE_FORMULA_HIDDEN,
} StyleProperty;

/* Some properties of a style: {STYLE_BOLD, {.font.bold = true}}. The other fields mean nothing. */
typedef struct {
    unsigned properties;
    Style to;
} StyleChange;

/* Lays the change over `style`, which then borrows its texts. */
void style_apply(Style *style, const StyleChange *change);
/* Whether Excel takes the values that it sets. */
bool style_change_check(const StyleChange *change, GError **error);
/* The properties in which two styles differ. */
unsigned style_differences(const Style *a, const Style *b);

/*
 * The index of style `base` with the change made; all else stays as the file has it. Equal results
 * share one index, and asking again costs one lookup. -1 past MAX_CELL_STYLES.
 */
int book_derive_style(Book *book, int base, const StyleChange *change, GError **error);
/* The same for the number format alone. Both refuse a code that Excel would. */
int book_style_with_format(Book *book, int base, const char *code, GError **error);

/* Sets the default font. Only for a new book, before any other style is derived. */
void book_set_default_font(Book *book, const char *name, double size);

/* A conditional format's differential style; an unknown index changes nothing. Never NULL. */
const StyleChange *book_differential_style(Book *book, int index);
/* Reads a <dxf> that stands in a rule of its own. Its texts are borrowed from the node. */
StyleChange differential_style_from_xml(Book *book, const XmlNode *dxf);
/* Returns its index, or -1. Excel ignores a font's name and size here. */
int book_add_differential_style(Book *book, const StyleChange *change, GError **error);

/* Lays a <font>, or a text run's <rPr>, over `font`; returns the properties that it names. */
unsigned font_from_xml(Book *book, const XmlNode *node, Font *font);
/* Appends the <rPr> of a text run. */
void font_write_run(GString *out, const Font *font);
