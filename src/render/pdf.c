#include "render/pdf.h"

#include "base/cancel.h"
#include "book/layout.h"
#include "book/sparkline.h"
#include "book/walk.h"
#include "calc/calc.h"
#include "render/extent.h"
#include "render/margin_text.h"

/* One sheet's share of the PDF. */
typedef struct {
    Pagination *pagination;
    SheetLayers layers;
    GArray *pages; /* Range: the cells of each, without the titles. Empty for a chart sheet's. */
} PrintedSheet;

static void printed_sheet_clear(void *data)
{
    PrintedSheet *printed = data;
    pagination_free(printed->pagination);
    sheet_layers_clear(&printed->layers);
    g_array_unref(printed->pages);
}

void printout_clear(Printout *printout)
{
    g_clear_pointer(&printout->pdf, g_bytes_unref);
    g_clear_pointer(&printout->notes, g_ptr_array_unref);
}

/* Choosing the pages */

/* Which pages of a print area have something on them. */
typedef struct {
    const PrintArea *area;
    guint down, across;
    bool *inked; /* Row by row. */
} InkMap;

static void mark_ink(InkMap *map, Range cells)
{
    const GArray *rows = map->area->bands[AXIS_ROWS], *columns = map->area->bands[AXIS_COLUMNS];
    if (range_is_empty(cells))
        return;
    for (guint down = bands_seek(rows, cells.top);
         down < map->down && g_array_index(rows, Lines, down).first <= cells.bottom; down++)
        for (guint across = bands_seek(columns, cells.left);
             across < map->across && g_array_index(columns, Lines, across).first <= cells.right;
             across++)
            map->inked[down * map->across + across] = true;
}

static void find_ink(InkMap *map, Sheet *sheet, const SheetLayers *layers)
{
    Range range = map->area->range;
    int last_row = 0;
    EACH_CELL_IN (cell, at, sheet, range) {
        if (sheet_row_height(sheet, at.row) == 0)
            continue;
        if (at.row != last_row && map->across > 1)
            mark_ink(map, row_end_extent(sheet, at.row, range));
        last_row = at.row;
        if (cell_shows(sheet, cell) && sheet_column_width(sheet, at.column) > 0)
            mark_ink(map, sheet_merge_at(sheet, at));
    }
    EACH_ITEM (const Sparkline, line, layers->sparklines)
        mark_ink(map, range_of(line->at));
    EACH_ITEM (const FloatingObject, object, layers->objects)
        mark_ink(map, object->cells);
}

static void add_pages(PrintedSheet *printed, const PrintArea *area)
{
    const GArray *rows = area->bands[AXIS_ROWS], *columns = area->bands[AXIS_COLUMNS];
    size_t count = (size_t)rows->len * columns->len;
    g_autofree bool *inked = g_new0(bool, count);
    InkMap map = {.area = area, .down = rows->len, .across = columns->len, .inked = inked};
    find_ink(&map, printed->pagination->sheet, &printed->layers);
    bool across_first = printed->pagination->setup.across_first;
    for (size_t i = 0; i < count && printed->pages->len <= MAX_PDF_PAGES; i++) {
        size_t down = across_first ? i / map.across : i % map.down;
        size_t across = across_first ? i % map.across : i / map.down;
        if (!inked[down * map.across + across])
            continue;
        Lines lines = g_array_index(rows, Lines, down);
        Range page = range_with_span((Range){.top = lines.first, .bottom = lines.last},
                                     AXIS_COLUMNS, g_array_index(columns, Lines, across));
        g_array_append_val(printed->pages, page);
    }
}

static bool add_sheet(GArray *sheets, Sheet *sheet, Range range, GError **error)
{
    PrintedSheet printed = {0};
    if (!sheet_layers_read(sheet, true, &printed.layers, error))
        return false;
    printed.pagination = pagination_new(sheet, range);
    printed.pages = g_array_new(false, true, sizeof(Range));
    if (!sheet->is_worksheet && printed.layers.objects->len)
        g_array_set_size(printed.pages, 1);
    EACH_ITEM (const PrintArea, area, printed.pagination->areas)
        add_pages(&printed, area);
    g_array_append_val(sheets, printed);
    return true;
}

/* Drawing a page */

/* The page's rows or columns: the titles, which may be none, and then its own. */
typedef struct {
    VisibleLines parts[2];
    double size;
} PageLines;

static PageLines page_lines(const Pagination *pagination, Axis axis, Range page)
{
    Lines own = range_span(page, axis);
    Lines spans[] = {pagination_titles(pagination, axis, own), own};
    PageLines lines = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(spans); i++) {
        VisibleLines *part = &lines.parts[i];
        *part = lines_new(pagination->sheet,
                          axis == AXIS_ROWS ? measure_row_pixels : measure_printed_column_pixels,
                          MAX(spans[i].first, 1), spans[i].last, span_length(spans[i]), INFINITY);
        lines.size += part->edges[part->count];
    }
    return lines;
}

/* Within the margins, in the sheet's pixels. */
static Box page_body(const Pagination *pagination)
{
    const PageSetup *setup = &pagination->setup;
    double pixels = PIXELS_PER_POINT / pagination->scale;
    return box_between(
        (Point){setup->left * pixels, setup->top * pixels},
        (Point){(setup->width - setup->right) * pixels, (setup->height - setup->bottom) * pixels});
}

/* Where the cells go, titles included. */
static Box place_cells(const Pagination *pagination, double width, double height, bool mirrored)
{
    const PageSetup *setup = &pagination->setup;
    Box body = page_body(pagination);
    if (setup->headings) {
        body.x += mirrored ? 0 : PRINTED_HEADING_WIDTH;
        body.width -= PRINTED_HEADING_WIDTH;
        body.y += PRINTED_HEADING_HEIGHT;
        body.height -= PRINTED_HEADING_HEIGHT;
    }
    double spare_width = fmax(body.width - width, 0), spare_height = fmax(body.height - height, 0);
    double across = setup->centred_across ? 0.5 : mirrored;
    return (Box){body.x + spare_width * across,
                 body.y + (setup->centred_down ? spare_height / 2 : 0), width, height};
}

/* Up to four panes: where the titles cross, the title rows, the title columns, and the rest. */
static bool draw_panes(Scene *scene, const Pagination *pagination, const PageLines *rows,
                       const PageLines *columns, GError **error)
{
    Box all = place_cells(pagination, columns->size, rows->size, scene->right_to_left);
    for (int pane = 0; pane < 4; pane++) {
        bool is_lower = pane / 2, is_later = pane % 2;
        scene->rows = rows->parts[is_lower];
        scene->columns = columns->parts[is_later];
        if (!scene->rows.count || !scene->columns.count)
            continue;
        double width = scene->columns.edges[scene->columns.count];
        double height = scene->rows.edges[scene->rows.count];
        scene->area = (Box){all.x + (is_later != scene->right_to_left ? all.width - width : 0),
                            all.y + (is_lower ? all.height - height : 0), width, height};
        if (!draw_scene(scene, error))
            return false;
        if (pagination->setup.headings && (!is_lower || !rows->parts[0].count))
            draw_column_headings(scene, PRINTED_HEADING_HEIGHT);
        if (pagination->setup.headings && (!is_later || !columns->parts[0].count))
            draw_row_headings(scene, PRINTED_HEADING_WIDTH);
    }
    return true;
}

static bool draw_page(Scene *scene, const Pagination *pagination, Range page, GError **error)
{
    if (!scene->sheet->is_worksheet) {
        draw_chart_sheet(scene, page_body(pagination));
        return true;
    }
    PageLines rows = page_lines(pagination, AXIS_ROWS, page);
    PageLines columns = page_lines(pagination, AXIS_COLUMNS, page);
    bool drawn = draw_panes(scene, pagination, &rows, &columns, error);
    for (size_t i = 0; i < G_N_ELEMENTS(rows.parts); i++) {
        lines_clear(&rows.parts[i]);
        lines_clear(&columns.parts[i]);
    }
    return drawn;
}

/* What all the sheets are printed with. */
typedef struct {
    Canvas *canvas;
    Separators separators;
    PageFacts facts;
    GPtrArray *notes;
} Printer;

static bool print_sheet(Printer *printer, PrintedSheet *printed, GError **error)
{
    Canvas *canvas = printer->canvas;
    PageFacts *facts = &printer->facts;
    const Pagination *pagination = printed->pagination;
    const PageSetup *setup = &pagination->setup;
    Scene scene = scene_new(pagination->sheet, &printed->layers, printer->notes);
    scene.separators = printer->separators;
    scene.canvas = canvas;
    scene.on_paper = true;
    scene.gridlines = setup->gridlines;
    scene.error_text = setup->error_text;
    if (setup->black_and_white)
        scene_note(&scene, "'%s' is set to print in black and white; the PDF keeps its colours",
                   scene.sheet->name);
    if (setup->with_notes)
        scene_note(&scene, "'%s' is set to print its notes; the PDF leaves them out",
                   scene.sheet->name);
    if (setup->first_number)
        facts->number = setup->first_number;
    for (guint i = 0; i < printed->pages->len; i++, facts->number++) {
        facts->is_first = i == 0;
        canvas_start_page(canvas, setup->width, setup->height, pagination->scale,
                          facts->is_first ? scene.sheet->name : NULL);
        draw_margin_texts(canvas, pagination, facts);
        if (!keep_going(error) ||
            !draw_page(&scene, pagination, g_array_index(printed->pages, Range, i), error))
            return false;
    }
    return true;
}

static bool is_chosen(const Sheet *sheet, const PdfOptions *options)
{
    return options->sheet ? sheet == options->sheet : sheet_visibility(sheet) == SHEET_VISIBLE;
}

static bool paginate(Book *book, const PdfOptions *options, GArray *sheets, int *pages,
                     GError **error)
{
    EACH_SHEET (sheet, book)
        if (is_chosen(sheet, options) && !sheet_load(sheet, error))
            return false;
    if (!calc_update(book, error))
        return false;
    EACH_SHEET (sheet, book)
        if (is_chosen(sheet, options) && !add_sheet(sheets, sheet, options->range, error))
            return false;
    EACH_ITEM (const PrintedSheet, printed, sheets)
        *pages += (int)printed->pages->len;
    if (*pages > MAX_PDF_PAGES)
        return fail(error, FAIL_LIMIT,
                    "that would be more than %d pages; choose one sheet or a range, or fit the "
                    "columns to one page",
                    MAX_PDF_PAGES);
    return *pages > 0 ||
           fail(error, FAIL_USAGE,
                "there is nothing to print: the sheets or print areas are empty, or hidden");
}

bool pdf_print(Book *book, PdfOptions options, Printout *printout, GError **error)
{
    g_assert(options.sheet || range_is_empty(options.range));
    *printout = (Printout){.notes = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GArray) sheets = g_array_new(false, false, sizeof(PrintedSheet));
    g_array_set_clear_func(sheets, printed_sheet_clear);
    if (!paginate(book, &options, sheets, &printout->pages, error))
        return false;
    g_autoptr(Canvas) canvas = canvas_new_pdf(error);
    if (!canvas)
        return false;
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    Printer printer = {
        .canvas = canvas,
        .facts = {.number = 1, .count = printout->pages, .path = options.path, .now = now},
        .notes = printout->notes};
    if (!separators_choose(book, options.locale, &printer.separators, error))
        return false;
    EACH_ITEM (PrintedSheet, printed, sheets)
        if (printed->pages->len && !print_sheet(&printer, printed, error))
            return false;
    printout->lacks_text = canvas_note_missing_characters(canvas, printout->notes);
    canvas_note_missing_fonts(canvas, printout->notes);
    printout->pdf = canvas_pdf(canvas, error);
    return printout->pdf != NULL;
}
