/* Text in runs of one font, broken into lines. Measuring and drawing both start from this. */
#pragma once

#include "book/sheet.h"
#include "render/measure/metrics.h"

#include <math.h>

/* Pixels of a cell's width that text cannot use. */
#define CELL_PADDING 5

/* A style with what is needed to set text in it. */
typedef struct {
    const Style *style;
    const Format *format;
    Metrics metrics;
    double indent; /* Pixels. */
    bool wraps;
} TextStyle;

/* Cached in the book. */
const TextStyle *text_style_at(Book *book, int style);
TextStyle text_style_of(Book *book, const Style *style);
const Format *text_format(Book *book, const char *code);
/* Of the Normal style. */
const Metrics *text_default_metrics(Book *book);

typedef struct {
    size_t end; /* It starts where the one before ends. */
    Font font;
    Metrics metrics;
} TextRun;

typedef struct {
    size_t start, end;
    double width, height;
} TextLine;

/* A zeroed Typeset is ready for use, and can be set again and again. */
typedef struct {
    GString *text;
    GArray *runs;  /* TextRun; at least one. */
    GArray *lines; /* TextLine, after typeset_break. */
    double width, height;
    FormatLook look;
    bool unshowable; /* A value that no width can show, such as a negative date. */
    XmlDoc *rich;
} Typeset;

void typeset_clear(Typeset *set);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Typeset, typeset_clear)

void typeset_text(Typeset *set, const Font *font, const char *text);
/* Adds a run. The first may go into a zeroed Typeset. */
void typeset_append(Typeset *set, const Font *font, const char *text);
/* The displayed value. A General number is shortened to fit `room` pixels; INFINITY for any. */
void typeset_cell(Typeset *set, Book *book, const TextStyle *style, const Cell *cell, double room);

/* Wrapped text breaks at newlines and to fit `room`, which may be INFINITY; other text never. */
void typeset_break(Typeset *set, bool wrap, double room);
/* Breaks the text for a cell this wide, and gives the size that it takes there, rotated. */
void typeset_fit(Typeset *set, const TextStyle *style, double cell_width, double *width,
                 double *height);
/* The widest piece that wrapping would not split. */
double typeset_longest_word(const Typeset *set);
