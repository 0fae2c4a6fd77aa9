#include "render/pages.h"

#include "calc/calc.h"
#include "render/extent.h"
#include "render/measure/measure.h"

#define SMALLEST_PERCENT 10 /* Excel's. */
#define ROUNDING 0.01       /* Pixels by which a sum of sizes may be off. */

/* The sizes of a print area's rows or columns, measured once for all the scales that are tried. */
typedef struct {
    Axis axis;
    Lines lines;
    double *sizes;
    double titles; /* The size of all of those. */
} Ruler;

static double line_pixels(Sheet *sheet, Axis axis, int line)
{
    return axis == AXIS_ROWS ? measure_row_pixels(sheet, line)
                             : measure_printed_column_pixels(sheet, line);
}

static double span_pixels(Sheet *sheet, Axis axis, Lines span)
{
    double pixels = 0;
    for (int line = MAX(span.first, 1); line <= span.last; line++)
        pixels += line_pixels(sheet, axis, line);
    return pixels;
}

static Ruler ruler_new(const Pagination *pagination, Range range, Axis axis)
{
    Lines lines = range_span(range, axis);
    Ruler ruler = {.axis = axis,
                   .lines = lines,
                   .sizes = g_new(double, span_length(lines)),
                   .titles = span_pixels(pagination->sheet, axis, pagination->setup.titles[axis])};
    for (int line = lines.first; line <= lines.last; line++)
        ruler.sizes[line - lines.first] = line_pixels(pagination->sheet, axis, line);
    return ruler;
}

/* In the sheet's pixels. */
static double page_room(const PageSetup *setup, Axis axis, double scale)
{
    double points = axis == AXIS_ROWS ? setup->height - setup->top - setup->bottom
                                      : setup->width - setup->left - setup->right;
    double heading = axis == AXIS_ROWS ? PRINTED_HEADING_HEIGHT : PRINTED_HEADING_WIDTH;
    return points * PIXELS_PER_POINT / scale - (setup->headings ? heading : 0);
}

static bool is_fitted(const PageSetup *setup, Axis axis)
{
    return setup->fits && setup->fit_pages[axis] > 0;
}

/* Titles that would leave no room for anything else are not repeated. */
static bool titles_fit(const PageSetup *setup, const Ruler *ruler, double scale)
{
    const double largest_share = 0.9;
    return ruler->titles < largest_share * page_room(setup, ruler->axis, scale);
}

/* A GArray of Lines. Excel ignores manual breaks in the direction that it fits. */
static GArray *cut(const PageSetup *setup, const Ruler *ruler, double scale)
{
    GArray *bands = g_array_new(false, false, sizeof(Lines));
    const GArray *breaks = setup->breaks[ruler->axis];
    guint next_break = is_fitted(setup, ruler->axis) ? breaks->len : 0;
    double room = page_room(setup, ruler->axis, scale), used = 0;
    double titles = titles_fit(setup, ruler, scale) ? ruler->titles : 0;
    for (int line = ruler->lines.first; line <= ruler->lines.last; line++) {
        double size = ruler->sizes[line - ruler->lines.first];
        if (size == 0)
            continue;
        bool starts = !bands->len || used + size > room + ROUNDING;
        for (; next_break < breaks->len && g_array_index(breaks, int, next_break) <= line;
             next_break++)
            starts = true;
        if (starts) {
            Lines band = {line, line};
            g_array_append_val(bands, band);
            used = line > setup->titles[ruler->axis].last ? titles : 0;
        }
        g_array_index(bands, Lines, bands->len - 1).last = line;
        used += size;
    }
    return bands;
}

static bool fits_at(const PageSetup *setup, const GArray *rulers, double scale)
{
    EACH_ITEM (const Ruler, ruler, rulers) {
        if (!is_fitted(setup, ruler->axis))
            continue;
        g_autoptr(GArray) bands = cut(setup, ruler, scale);
        if ((int)bands->len > setup->fit_pages[ruler->axis])
            return false;
        /* One line can be larger than a page. */
        for (int i = 0; i < span_length(ruler->lines); i++)
            if (ruler->sizes[i] > page_room(setup, ruler->axis, scale))
                return false;
    }
    return true;
}

/* Fitting shrinks by whole percents, and never enlarges. */
static double choose_scale(const PageSetup *setup, const GArray *rulers)
{
    if (!setup->fits)
        return setup->percent / 100.0;
    int low = SMALLEST_PERCENT, high = 100;
    while (low < high) {
        int middle = (low + high + 1) / 2;
        if (fits_at(setup, rulers, middle / 100.0))
            low = middle;
        else
            high = middle - 1;
    }
    return low / 100.0;
}

static void add_area(Pagination *pagination, Range range, Range extent)
{
    if (range.bottom == MAX_ROWS)
        range.bottom = extent.bottom;
    if (range.right == MAX_COLUMNS)
        range.right = extent.right;
    PrintArea area = {.range = range};
    if (!range_is_empty(range))
        g_array_append_val(pagination->areas, area);
}

/* Empty when the formula gives no cells of the sheet. */
static Range calculated_area(Sheet *sheet, const char *formula)
{
    Address corner = {1, 1};
    g_autoptr(Expression) expression = expression_new(sheet, corner, formula, NULL);
    Outcome outcome;
    bool is_range = expression && expression_evaluate(expression, corner, &outcome, NULL) &&
                    outcome.sheet == sheet;
    return is_range ? outcome.range : (Range){0};
}

static void choose_areas(Pagination *pagination, Range range)
{
    Range extent = shown_extent(pagination->sheet, true);
    const GArray *own = pagination->setup.areas;
    if (range_is_empty(range) && pagination->setup.area_formula)
        range = calculated_area(pagination->sheet, pagination->setup.area_formula);
    if (!range_is_empty(range) || !own->len) {
        add_area(pagination, range_is_empty(range) ? WHOLE_SHEET : range, extent);
        return;
    }
    EACH_ITEM (const Range, area, own)
        add_area(pagination, *area, extent);
}

Pagination *pagination_new(Sheet *sheet, Range range)
{
    Pagination *pagination = g_new(Pagination, 1);
    *pagination = (Pagination){.sheet = sheet,
                               .setup = page_setup_read(sheet),
                               .scale = 1,
                               .areas = g_array_new(false, false, sizeof(PrintArea))};
    if (!sheet->is_worksheet)
        return pagination;
    choose_areas(pagination, range);
    g_autoptr(GArray) rulers = g_array_new(false, false, sizeof(Ruler));
    EACH_ITEM (const PrintArea, area, pagination->areas) {
        Ruler both[] = {ruler_new(pagination, area->range, AXIS_ROWS),
                        ruler_new(pagination, area->range, AXIS_COLUMNS)};
        g_array_append_vals(rulers, both, G_N_ELEMENTS(both));
    }
    PageSetup *setup = &pagination->setup;
    pagination->scale = choose_scale(setup, rulers);
    for (guint i = 0; i < rulers->len; i++) {
        Ruler *ruler = &g_array_index(rulers, Ruler, i);
        PrintArea *area = &g_array_index(pagination->areas, PrintArea, i / 2);
        area->bands[ruler->axis] = cut(setup, ruler, pagination->scale);
        if (!titles_fit(setup, ruler, pagination->scale))
            setup->titles[ruler->axis] = (Lines){0};
        g_free(ruler->sizes);
    }
    return pagination;
}

void pagination_free(Pagination *pagination)
{
    if (!pagination)
        return;
    EACH_ITEM (PrintArea, area, pagination->areas) {
        g_array_unref(area->bands[AXIS_ROWS]);
        g_array_unref(area->bands[AXIS_COLUMNS]);
    }
    g_array_unref(pagination->areas);
    page_setup_clear(&pagination->setup);
    g_free(pagination);
}

Lines pagination_titles(const Pagination *pagination, Axis axis, Lines band)
{
    Lines titles = pagination->setup.titles[axis];
    return band.first > titles.last ? titles : (Lines){0};
}

int pagination_cut(const Pagination *pagination, Range cells, Axis axis)
{
    Lines lines = range_span(cells, axis);
    EACH_ITEM (const PrintArea, area, pagination->areas) {
        const GArray *bands = area->bands[axis];
        guint next = bands_seek(bands, lines.first) + 1;
        if (range_overlaps(area->range, cells) && next < bands->len &&
            g_array_index(bands, Lines, next).first <= lines.last)
            return g_array_index(bands, Lines, next).first;
    }
    return 0;
}

guint bands_seek(const GArray *bands, int line)
{
    guint low = 0, high = bands->len;
    while (low < high) {
        guint middle = (low + high) / 2;
        if (g_array_index(bands, Lines, middle).last < line)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
