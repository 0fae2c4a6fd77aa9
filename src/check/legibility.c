/* Cells that cannot be read: cut off, or too like their fill. */
#include "check/fault.h"

#include "book/conditional.h"
#include "book/layout.h"
#include "book/table.h"
#include "render/measure/measure.h"
#include "render/measure/typeset.h"

/* Programs and screens differ by a few percent, and a doubtful finding is worse than none. */
#define TOLERANCE 0.96
#define NUMBER_PADDING 2
/* In a filled template clipping is only a note, which is not worth measuring every row for. */
#define MOST_NOTES_PER_COLUMN 50

#define LEAST_CONTRAST 2.0
#define LEAST_DESIGNED_CONTRAST 2.5

/* In this style, numbers from `least` to `most` are known to fit. */
typedef struct {
    unsigned style;
    double least, most;
} KnownFit;

typedef struct {
    double pixels;
    int faults;
    KnownFit fits[2]; /* Of even and odd rows, whose styles differ in a banded table. */
} Column;

typedef struct {
    Checker *checker;
    Sheet *sheet;
    Column *columns;
    Typeset set;
} Clipping;

static char *width_advice(const Fault *fault)
{
    Address at = fault_address(fault);
    double pixels = measure_cell_width(fault->sheet, sheet_cell(fault->sheet, at));
    Range merge = sheet_merge_at(fault->sheet, at);
    for (int column = at.column + 1; column <= merge.right; column++)
        pixels -= measure_column_pixels(fault->sheet, column);
    double width = ceil(measure_pixels_to_width(fault->sheet->book, pixels));
    if (width > 80)
        return g_strdup("shorten it");
    return g_strdup_printf("make column %s at least %d wide", column_name(at.column).text,
                           (int)width);
}

static char *explain_hashes(const Fault *fault)
{
    g_autofree char *text = fault_quote_value(fault->sheet, fault_address(fault));
    g_autofree char *advice = width_advice(fault);
    return g_strdup_printf("%s would show as ####; %s", text, advice);
}

static char *explain_impossible_date(const Fault *fault)
{
    g_autofree char *number = value_to_string(sheet_value(fault->sheet, fault_address(fault)));
    return g_strdup_printf("%s is no date or time, so it shows as #### at any width; correct the "
                           "value or its number format",
                           number);
}

static char *explain_cut_text(const Fault *fault)
{
    g_autofree char *text = fault_quote_value(fault->sheet, fault_address(fault));
    g_autofree char *advice = width_advice(fault);
    return g_strdup_printf("%s is cut off; %s, or wrap it", text, advice);
}

static char *explain_low_row(const Fault *fault)
{
    g_autofree char *text = fault_quote_value(fault->sheet, fault_address(fault));
    Range merge = sheet_merge_at(fault->sheet, fault_address(fault));
    return g_strdup_printf(
        "%s is cut off at the top or bottom; give %s a height of %d, or widen it", text,
        range_height(merge) > 1 ? "its rows together" : "its row",
        (int)ceil(fault->amount / PIXELS_PER_POINT));
}

static void report(Clipping *clipping, Address at, Explainer explain, double needed)
{
    Range merge = sheet_merge_at(clipping->sheet, at);
    bool by_row = explain == explain_low_row;
    if (merge.top != at.row || merge.left != at.column ||
        sheet_row_height(clipping->sheet, at.row) <= 0)
        return;
    Fault *fault = fault_add_cell(clipping->checker, CODE_CLIPPED, clipping->sheet, at, explain,
                                  by_row ? 0 : (unsigned)at.column);
    fault->amount = (float)needed;
    if (clipping->checker->options.in_form) {
        fault->severity = SEVERITY_NOTE;
        fault->incomplete = ++clipping->columns[at.column].faults == MOST_NOTES_PER_COLUMN;
    }
}

static double merge_width(const Clipping *clipping, Range merge)
{
    double pixels = 0;
    for (int column = merge.left; column <= merge.right; column++)
        pixels += column <= clipping->sheet->column_count
                      ? clipping->columns[column].pixels
                      : measure_column_pixels(clipping->sheet, column);
    return pixels;
}

static void check_number(Clipping *clipping, const Cell *cell, Address at, const TextStyle *style)
{
    Column *column = &clipping->columns[at.column];
    Typeset *set = &clipping->set;
    double room = column->pixels - NUMBER_PADDING - style->indent;
    FormatKind kind = format_kind(style->format);
    bool is_number = cell->kind == VALUE_NUMBER;
    if (is_number && kind <= FORMAT_TEXT && room > 7 * style->metrics.digit)
        return;
    typeset_cell(set, clipping->sheet->book, style, cell, room);
    typeset_break(set, false, INFINITY);
    if (!set->unshowable && set->width <= room) {
        if (is_number && (kind == FORMAT_NUMERIC || kind == FORMAT_PERCENT)) {
            KnownFit *fit = &column->fits[at.row % 2];
            if (fit->style != cell->style)
                *fit = (KnownFit){.style = cell->style};
            fit->least = fmin(fit->least, cell->number);
            fit->most = fmax(fit->most, cell->number);
        }
        return;
    }
    Range merge = sheet_merge_at(clipping->sheet, at);
    room += merge_width(clipping, merge) - column->pixels;
    typeset_cell(set, clipping->sheet->book, style, cell, room);
    typeset_break(set, false, INFINITY);
    if (set->unshowable && format_kind_is_temporal(kind))
        report(clipping, at, explain_impossible_date, 0);
    else if (set->unshowable || set->width * TOLERANCE > room)
        report(clipping, at, explain_hashes, set->width);
}

/* Whether the text finds `pixels` more room in the empty cells on that side. */
static bool can_overflow(const Clipping *clipping, Address at, int side, double pixels)
{
    int last = measure_overflow(clipping->sheet, at, side, pixels);
    Range reached = side > 0 ? (Range){at.row, at.column + 1, at.row, last}
                             : (Range){at.row, last, at.row, at.column - 1};
    return merge_width(clipping, reached) >= pixels;
}

static bool fits_on_line(const Clipping *clipping, Address at, const TextStyle *style)
{
    double needed = clipping->set.width * TOLERANCE + style->indent;
    if (needed <= clipping->columns[at.column].pixels)
        return true;
    Range merge = sheet_merge_at(clipping->sheet, at);
    double excess = needed - merge_width(clipping, merge);
    /* People leave part of a letter cut off, and the word can still be read. */
    if (!clipping->checker->options.strict)
        excess -= style->metrics.digit * (style->style->align == ALIGN_CENTER ? 1.5 : 0.75);
    if (excess <= 0 || !range_equal(merge, range_of(at)))
        return excess <= 0;
    switch (style->style->align) {
    case ALIGN_CENTER:
        return can_overflow(clipping, at, 1, excess / 2) &&
               can_overflow(clipping, at, -1, excess / 2);
    case ALIGN_CENTER_ACROSS:
    case ALIGN_FILL:
        return true;
    default:
        return can_overflow(clipping, at, style->style->align == ALIGN_RIGHT ? -1 : 1, excess);
    }
}

static void check_height(Clipping *clipping, Address at, const TextStyle *style, double row_pixels)
{
    Sheet *sheet = clipping->sheet;
    Range merge = style->wraps ? sheet_merge_at(sheet, at) : range_of(at);
    if (row_pixels == INFINITY && range_equal(merge, range_of(at)))
        return;
    double width, height, spare = 0.45 * style->metrics.line_height;
    typeset_fit(&clipping->set, style, merge_width(clipping, merge) / TOLERANCE, &width, &height);
    if (height - spare <= (row_pixels == INFINITY ? 0 : row_pixels))
        return;
    merge = sheet_merge_at(sheet, at);
    double room = 0;
    for (int row = merge.top; row <= merge.bottom && room < height; row++)
        room += measure_row_pixels(sheet, row);
    if (height - spare <= room)
        return;
    typeset_fit(&clipping->set, style, merge_width(clipping, merge) * TOLERANCE, &width, &height);
    report(clipping, at, explain_low_row, height);
}

static void check_text(Clipping *clipping, const Cell *cell, Address at, const TextStyle *style,
                       double row_pixels)
{
    const String *string = cell->string;
    double room = clipping->columns[at.column].pixels - CELL_PADDING - style->indent;
    bool one_line_fits = style->metrics.line_height * 0.6 <= row_pixels;
    if (one_line_fits && string->length <= room / 3 &&
        metrics_width(&style->metrics, string->text, string->length) <= room &&
        !(style->wraps && strchr(string->text, '\n')))
        return;
    typeset_cell(&clipping->set, clipping->sheet->book, style, cell, INFINITY);
    if (strspn(clipping->set.text->str, " \n") == clipping->set.text->len)
        return;
    if (!style->wraps)
        typeset_break(&clipping->set, false, INFINITY);
    if (!style->wraps && !fits_on_line(clipping, at, style))
        report(clipping, at, explain_cut_text, clipping->set.width);
    else
        check_height(clipping, at, style, row_pixels);
}

static void check_row(Clipping *clipping, int number)
{
    Sheet *sheet = clipping->sheet;
    const Row *row = sheet_row(sheet, number);
    double row_pixels =
        measure_row_is_fixed(sheet, number) ? measure_row_pixels(sheet, number) : INFINITY;
    const TextStyle *style = NULL;
    unsigned style_index = 0;
    for (int i = 0; i < row->count && row_pixels > 0; i++) {
        const Cell *cell = &row->cells[i];
        Address at = {number, cell_column(cell)};
        const Column *column = &clipping->columns[at.column];
        const KnownFit *fit = &column->fits[number % 2];
        if (cell->kind == VALUE_EMPTY || column->pixels < 4 ||
            column->faults >= MOST_NOTES_PER_COLUMN ||
            (cell->kind == VALUE_NUMBER && fit->style == cell->style &&
             cell->number >= fit->least && cell->number <= fit->most))
            continue;
        if (!style || style_index != cell->style) {
            style_index = cell->style;
            style = text_style_at(sheet->book, (int)style_index);
        }
        if ((style->style->shrink && !style->wraps) || style->style->rotation)
            continue;
        if (cell->kind == VALUE_TEXT)
            check_text(clipping, cell, at, style, row_pixels);
        else if (cell->kind != VALUE_ERROR)
            check_number(clipping, cell, at, style);
    }
}

void check_clipping(Checker *checker, Sheet *sheet)
{
    g_autofree Column *columns = g_new0(Column, sheet->column_count + 1);
    for (int column = 1; column <= sheet->column_count; column++)
        columns[column].pixels = measure_column_pixels(sheet, column);
    Clipping clipping = {checker, sheet, columns};
    for (int row = 1; row <= sheet->row_count; row = sheet_next_row(sheet, row))
        if (sheet->rows[row].count)
            check_row(&clipping, row);
    typeset_clear(&clipping.set);
}

/* Contrast */

static Color background(const Style *style)
{
    return style->fill == COLOR_NONE ? COLOR_WHITE : style->fill;
}

/* Red on grey can be read by its hue, though both are about as bright. Yellow on white cannot. */
static bool differ_in_hue(Color a, Color b)
{
    double squares = 0;
    for (int shift = 0; shift < 24; shift += 8)
        squares += pow((a >> shift & 255) - (b >> shift & 255), 2);
    return sqrt(squares) > 220 &&
           fmin(color_contrast(a, COLOR_WHITE), color_contrast(b, COLOR_WHITE)) > 1.6;
}

static bool is_faint(const Style *style, bool designed)
{
    double contrast = color_contrast(style->font.color, background(style));
    if (designed)
        return contrast < LEAST_DESIGNED_CONTRAST;
    return contrast < LEAST_CONTRAST && !differ_in_hue(style->font.color, background(style));
}

static char *explain_contrast(const Fault *fault)
{
    Address at = fault_address(fault);
    const Style *style = sheet_style_at(fault->sheet, at);
    g_autofree char *text = fault_quote_value(fault->sheet, at);
    Color fill = background(style);
    bool dark = color_contrast(fill, COLOR_WHITE) > color_contrast(fill, COLOR_BLACK);
    return g_strdup_printf("%s is hard to read in #%s on #%s; make the text %s, or change the fill",
                           text, color_name(style->font.color).text, color_name(fill).text,
                           dark ? "white" : "dark");
}

/* Whether rich text, a table style or a conditional format may colour the cell otherwise. */
static bool may_be_recoloured(Sheet *sheet, const Cell *cell, Address at, const GArray *rules)
{
    if (cell->kind == VALUE_TEXT && string_runs(cell->string))
        return true;
    const Style *style = book_style(sheet->book, (int)cell->style);
    if (sheet_table_at(sheet, at) &&
        (style->fill == COLOR_NONE || style->font.color == COLOR_BLACK))
        return true;
    EACH_ITEM (ConditionalRule, rule, rules)
        if (conditional_rule_covers(rule, at))
            return true;
    return false;
}

void check_contrast(Checker *checker, Sheet *sheet)
{
    unsigned count = (unsigned)book_style_count(sheet->book);
    g_autofree bool *faint = g_new0(bool, count + 1);
    bool any = false;
    for (unsigned i = 0; i < count; i++) {
        faint[i] = is_faint(book_style(sheet->book, (int)i), checker->options.designed);
        any |= faint[i];
    }
    if (!any)
        return;
    g_autoptr(GArray) rules = conditional_rules_read(sheet);
    g_auto(Typeset) set = {0};
    EACH_CELL (cell, at, sheet) {
        if (cell->style >= count || !faint[cell->style] || value_is_blank(cell_value(cell)) ||
            sheet_column_width(sheet, at.column) <= 0 || sheet_row_height(sheet, at.row) <= 0 ||
            may_be_recoloured(sheet, cell, at, rules))
            continue;
        const TextStyle *style = text_style_at(sheet->book, (int)cell->style);
        typeset_cell(&set, sheet->book, style, cell, INFINITY);
        if (set.look.has_color || strspn(set.text->str, " ") == set.text->len)
            continue;
        Color text = style->style->font.color, fill = background(style->style);
        Fault *fault = fault_add_cell(checker, CODE_LOW_CONTRAST, sheet, at, explain_contrast,
                                      (unsigned)text * 31 + (unsigned)fill);
        /* People hide their workings so; a model has forgotten the fill. */
        if (text == fill && !checker->options.strict)
            fault->severity = SEVERITY_NOTE;
    }
}
