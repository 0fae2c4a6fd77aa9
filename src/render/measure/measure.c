#include "render/measure/measure.h"

#include "book/layout.h"
#include "render/measure/typeset.h"

#define RECENT_BITS 11
#define TALLEST_ROW 409.5 /* Points. */
#define WIDEST_COLUMN 255

/* Programs and screens differ by a few percent, so what is fitted gets some slack. */
#define SLACK 1.06

/* Text */

static void set_cell(Typeset *set, Sheet *sheet, const Cell *cell)
{
    const TextStyle *style = text_style_at(sheet->book, cell ? (int)cell->style : 0);
    typeset_cell(set, sheet->book, style, cell, INFINITY);
}

char *measure_cell_text(Sheet *sheet, Address at)
{
    g_auto(Typeset) set = {0};
    set_cell(&set, sheet, sheet_cell(sheet, at));
    return g_strdup(set.unshowable ? "####" : set.text->str);
}

static double with_padding(const TextStyle *style, double text_width)
{
    return text_width * SLACK + CELL_PADDING + style->indent;
}

static double natural_width(Typeset *set, const TextStyle *style)
{
    double width, height;
    typeset_fit(set, style, INFINITY, &width, &height);
    return with_padding(style, width);
}

double measure_text_width(Book *book, int style, const char *text)
{
    g_auto(Typeset) set = {0};
    typeset_text(&set, &book_style(book, style)->font, text);
    return natural_width(&set, text_style_at(book, style));
}

double measure_cell_width(Sheet *sheet, const Cell *cell)
{
    g_auto(Typeset) set = {0};
    set_cell(&set, sheet, cell);
    return natural_width(&set, text_style_at(sheet->book, cell ? (int)cell->style : 0));
}

static double wrapped_pixels(Typeset *set, const TextStyle *style, double cell_width, double slack)
{
    double width, height, edges = CELL_PADDING + style->indent;
    typeset_fit(set, style, (cell_width - edges) / slack + edges + 0.01, &width, &height);
    return height;
}

static const Cell **recent_slot(const Cell **recent, const Cell *cell)
{
    unsigned hash = cell->kind == VALUE_NUMBER ? g_double_hash(&cell->number)
                    : cell->kind == VALUE_TEXT ? g_direct_hash(cell->string)
                                               : 0;
    return &recent[(hash + cell->style) * 2654435761U >> (32 - RECENT_BITS)];
}

/* A long column repeats itself: whether this value in this style was among the recent ones. */
static bool is_repeat(const Cell **recent, const Cell *cell)
{
    if (cell->kind != VALUE_NUMBER && cell->kind != VALUE_TEXT)
        return false;
    const Cell **slot = recent_slot(recent, cell), *known = *slot;
    *slot = cell;
    return known && known->kind == cell->kind && known->style == cell->style &&
           (cell->kind == VALUE_NUMBER ? known->number == cell->number
                                       : known->string == cell->string);
}

double measure_fit_column(Sheet *sheet, int column, int top, int bottom)
{
    g_auto(Typeset) set = {0};
    const Cell *recent[1 << RECENT_BITS] = {0};
    double widest = 0;
    for (int row = top; row <= MIN(bottom, sheet->row_count); row++) {
        const Cell *cell = sheet_cell(sheet, (Address){row, column});
        if (value_is_blank(cell_value(cell)) || is_repeat(recent, cell))
            continue;
        const TextStyle *style = text_style_at(sheet->book, (int)cell->style);
        typeset_cell(&set, sheet->book, style, cell, INFINITY);
        double width = style->wraps && cell->kind == VALUE_TEXT && !style->style->rotation
                           ? with_padding(style, typeset_longest_word(&set))
                           : natural_width(&set, style);
        if (width > widest && range_width(sheet_merge_at(sheet, (Address){row, column})) == 1)
            widest = width;
        else if (width > widest) /* It was merged, and its like may not be. */
            *recent_slot(recent, cell) = NULL;
    }
    return MIN(measure_pixels_to_width(sheet->book, ceil(widest)), WIDEST_COLUMN);
}

static double columns_pixels(Sheet *sheet, int first, int last)
{
    double pixels = 0;
    for (int column = first; column <= last; column++)
        pixels += measure_column_pixels(sheet, column);
    return pixels;
}

/* Excel's own fitting passes over merged cells. */
static double row_content_pixels(Sheet *sheet, int number, bool as_excel)
{
    g_auto(Typeset) set = {0};
    const Row *row = sheet_row(sheet, number);
    double tallest = 0;
    for (const Cell *cell = row->cells; row->count && cell < row->cells + row->count; cell++) {
        if (cell->kind == VALUE_EMPTY)
            continue;
        const TextStyle *style = text_style_at(sheet->book, (int)cell->style);
        bool may_grow = (style->wraps && cell->kind == VALUE_TEXT) || style->style->rotation;
        if (!may_grow && style->metrics.line_height <= tallest)
            continue;
        Range merge = sheet_merge_at(sheet, (Address){number, cell_column(cell)});
        double width = columns_pixels(sheet, merge.left, merge.right);
        if (range_height(merge) > 1 || width == 0)
            continue;
        double height = style->metrics.line_height;
        if (may_grow && !(as_excel && range_width(merge) > 1)) {
            set_cell(&set, sheet, cell);
            height = wrapped_pixels(&set, style, width, as_excel ? 1 : SLACK);
        }
        tallest = MAX(tallest, height);
    }
    return MIN(ceil(tallest), TALLEST_ROW * PIXELS_PER_POINT);
}

double measure_fit_row(Sheet *sheet, int row)
{
    double least = text_default_metrics(sheet->book)->line_height;
    return fmax(row_content_pixels(sheet, row, false), least) / PIXELS_PER_POINT;
}

/* Geometry */

double measure_width_to_pixels(Book *book, double width)
{
    return round(CLAMP(width, 0, WIDEST_COLUMN + 1) * text_default_metrics(book)->digit);
}

double measure_pixels_to_width(Book *book, double pixels)
{
    return ceil(pixels / text_default_metrics(book)->digit * 256) / 256;
}

double measure_column_pixels(Sheet *sheet, int column)
{
    return measure_width_to_pixels(sheet->book, sheet_column_width(sheet, column));
}

double measure_print_stretch(Book *book)
{
    const Metrics *metrics = text_default_metrics(book);
    return metrics->printed_digit / metrics->digit;
}

double measure_printed_column_pixels(Sheet *sheet, int column)
{
    return measure_column_pixels(sheet, column) * measure_print_stretch(sheet->book);
}

double measure_row_pixels(Sheet *sheet, int row)
{
    double pixels = round(fmin(sheet_row_height(sheet, row), TALLEST_ROW) * PIXELS_PER_POINT);
    if (pixels <= 0)
        return 0;
    if (sheet_row(sheet, row)->count == 0 || measure_row_is_fixed(sheet, row))
        return pixels;
    /* Within a tenth, the height that the file remembers is better than our estimate. */
    double content = row_content_pixels(sheet, row, true);
    return content > pixels * 1.1 ? content : pixels;
}

bool measure_row_is_fixed(Sheet *sheet, int row)
{
    RowFormat format = sheet_row_format(sheet, row);
    return format.height > 0 && format.custom_height;
}

int measure_overflow(Sheet *sheet, Address at, int side, double pixels)
{
    while (pixels > 0 && at.column + side >= 1 && at.column + side <= MAX_COLUMNS) {
        Address next = {at.row, at.column + side};
        const Cell *cell = sheet_cell(sheet, next);
        if ((cell && (cell->kind != VALUE_EMPTY || cell_formula(sheet, cell))) ||
            !range_equal(sheet_merge_at(sheet, next), range_of(next)))
            break;
        pixels -= measure_column_pixels(sheet, next.column);
        at = next;
    }
    return at.column;
}

static double rows_pixels(Sheet *sheet, int first, int last)
{
    int present = MIN(last, sheet->row_count), missing = last - MAX(present, first - 1);
    double pixels = missing > 0 ? missing * measure_row_pixels(sheet, last) : 0;
    for (int row = first; row <= present; row++)
        pixels += measure_row_pixels(sheet, row);
    return pixels;
}

Box measure_range_box(Sheet *sheet, Range range)
{
    return (Box){columns_pixels(sheet, 1, range.left - 1), rows_pixels(sheet, 1, range.top - 1),
                 columns_pixels(sheet, range.left, range.right),
                 rows_pixels(sheet, range.top, range.bottom)};
}

/* Walks `*pixels` along rows or columns from `line`, and leaves the remainder there. */
static int walk(Sheet *sheet, double (*size_of)(Sheet *, int), int line, int last, double *pixels)
{
    for (; line < last; line++) {
        double size = size_of(sheet, line);
        if (*pixels < size || *pixels <= 0)
            break;
        *pixels -= size;
    }
    return line;
}

static Marker marker_after(Sheet *sheet, Marker from, double width_emu, double height_emu)
{
    double x = (from.x + width_emu) / EMU_PER_PIXEL, y = (from.y + height_emu) / EMU_PER_PIXEL;
    int row = walk(sheet, measure_row_pixels, from.cell.row, MAX_ROWS, &y);
    int column = walk(sheet, measure_column_pixels, from.cell.column, MAX_COLUMNS, &x);
    return (Marker){{row, column}, round(x * EMU_PER_PIXEL), round(y * EMU_PER_PIXEL)};
}

/* An offset past the end of its cell counts as that end. */
static Marker within_cell(Sheet *sheet, Marker marker)
{
    marker.x = fmin(marker.x, measure_column_pixels(sheet, marker.cell.column) * EMU_PER_PIXEL);
    marker.y = fmin(marker.y, measure_row_pixels(sheet, marker.cell.row) * EMU_PER_PIXEL);
    return marker;
}

Anchor measure_anchor_on_two_cells(Sheet *sheet, const Anchor *anchor)
{
    Marker from = anchor->kind == ANCHOR_ABSOLUTE ? marker_after(sheet, anchor->from, 0, 0)
                                                  : within_cell(sheet, anchor->from);
    Marker to = anchor->kind == ANCHOR_TWO_CELLS
                    ? within_cell(sheet, anchor->to)
                    : marker_after(sheet, from, anchor->width, anchor->height);
    return (Anchor){ANCHOR_TWO_CELLS, from, to};
}

Box measure_anchor_box(Sheet *sheet, const Anchor *anchor)
{
    return measure_anchor_box_from(sheet, anchor, (Address){1, 1});
}

/* From the start of one row or column to the start of another, which may lie before it. */
static double distance(Sheet *sheet, double (*span_of)(Sheet *, int, int), int from, int to)
{
    return to >= from ? span_of(sheet, from, to - 1) : -span_of(sheet, to, from - 1);
}

Box measure_anchor_box_from(Sheet *sheet, const Anchor *anchor, Address origin)
{
    Anchor placed = measure_anchor_on_two_cells(sheet, anchor);
    Marker from = placed.from, to = placed.to;
    Box box = {.x = distance(sheet, columns_pixels, origin.column, from.cell.column),
               .y = distance(sheet, rows_pixels, origin.row, from.cell.row),
               .width = columns_pixels(sheet, from.cell.column, to.cell.column - 1),
               .height = rows_pixels(sheet, from.cell.row, to.cell.row - 1)};
    return (Box){box.x + from.x / EMU_PER_PIXEL, box.y + from.y / EMU_PER_PIXEL,
                 fmax(box.width + (to.x - from.x) / EMU_PER_PIXEL, 0),
                 fmax(box.height + (to.y - from.y) / EMU_PER_PIXEL, 0)};
}

Range measure_anchor_cells(Sheet *sheet, const Anchor *anchor)
{
    Anchor placed = measure_anchor_on_two_cells(sheet, anchor);
    Address from = placed.from.cell, to = placed.to.cell;
    return (Range){from.row, from.column, MAX(from.row, to.row - (placed.to.y <= 0)),
                   MAX(from.column, to.column - (placed.to.x <= 0))};
}

Anchor measure_anchor_at(Sheet *sheet, Address from, double width_pixels, double height_pixels)
{
    Anchor anchor = {ANCHOR_TWO_CELLS,
                     {from},
                     .width = round(width_pixels * EMU_PER_PIXEL),
                     .height = round(height_pixels * EMU_PER_PIXEL)};
    anchor.to = marker_after(sheet, anchor.from, anchor.width, anchor.height);
    return anchor;
}
