#include "base/cancel.h"
#include "base/file.h"
#include "cli/grid.h"
#include "cli/source_options.h"
#include "source/field.h"
#include "source/page/fetch.h"
#include "source/readers.h"
#include "source/row_relay.h"
#include "source/sheet_values.h"
#include "source/summary.h"

#include <unistd.h>

enum {
    MEASURED_ROWS = 2000, /* These decide the width; a wider row further down is not cut. */
    WIDEST_PADDING = 1024,
};

static GridFormat chosen_format(const json_t *options)
{
    const char *name = json_get_text(options, "format", isatty(STDOUT_FILENO) ? "table" : "csv");
    return g_str_equal(name, "csv")    ? GRID_CSV
           : g_str_equal(name, "tsv")  ? GRID_TSV
           : g_str_equal(name, "json") ? GRID_JSON
                                       : GRID_TABLE;
}

/* Cells where the file has them */

typedef struct {
    Grid *grid;
    Range range;
    int measured;
} Window;

static bool measure_row(void *data, int number G_GNUC_UNUSED, const Value *cells G_GNUC_UNUSED,
                        int count, GError **error G_GNUC_UNUSED)
{
    Window *window = data;
    window->grid->width = MAX(window->grid->width, MIN(count, WIDEST_PADDING));
    return ++window->measured < MEASURED_ROWS;
}

static void add_empty_rows(const Window *window, int before)
{
    /* A lone cell far down must not cost gigabytes of delimiters. */
    int width = window->grid->width, gap = before - window->range.top - window->grid->rows;
    window->grid->width = (int64_t)gap * width > 1 << 24 ? 0 : width;
    for (int i = 0; i < gap; i++)
        grid_add_row(window->grid, NULL, 0);
    window->grid->width = width;
}

static bool print_row(void *data, int number, const Value *cells, int count, GError **error)
{
    const Window *window = data;
    add_empty_rows(window, number);
    grid_add_row(window->grid, cells, count);
    return keep_going(error);
}

static void begin_window(const Window *window, const char *name)
{
    if (window->range.right < MAX_COLUMNS)
        window->grid->width = range_width(window->range);
    grid_begin(window->grid, name);
}

static void end_window(const Window *window)
{
    if (window->range.bottom < MAX_ROWS)
        add_empty_rows(window, window->range.bottom + 1);
    grid_end(window->grid);
}

static bool print_sheet(Window *window, GBytes *file, const char *name,
                        const SourceSettings *settings, GError **error)
{
    g_autoptr(Book) book = book_open_bytes(file, name, error);
    Sheet *sheet = book ? book_choose_sheet(book, settings->sheet, error) : NULL;
    if (!sheet || (window->range.right == MAX_COLUMNS &&
                   !sheet_scan_values(sheet, window->range, false, measure_row, window, error)))
        return false;
    begin_window(window, sheet->name);
    RowRelay *relay = row_relay_new(print_row, window);
    bool is_read = sheet_scan_values(sheet, window->range, false, row_relay_add, relay, error);
    if (!row_relay_finish(relay, is_read ? error : NULL) || !is_read)
        return false;
    end_window(window);
    for (guint i = 0; i < book->tolerated->len; i++)
        print_notice("%s: %s", name, (char *)book->tolerated->pdata[i]);
    return true;
}

static bool print_within_range(void *data, int number, const Value *cells, int count,
                               GError **error)
{
    Range range = ((const Window *)data)->range;
    int skipped = MIN(count, range.left - 1);
    if (number < range.top || number > range.bottom)
        return number < range.top;
    return print_row(data, number, cells + skipped, MIN(count, range.right) - skipped, error);
}

static bool print_csv_cells(Window *window, GBytes *file, const char *name,
                            const SourceSettings *settings, GError **error)
{
    CsvDialect dialect = source_dialect(settings);
    if (window->range.bottom == MAX_ROWS)
        window->range.bottom = G_MAXINT;
    begin_window(window, name);
    if (!csv_scan(file, &dialect, print_within_range, window, error))
        return fail_at(error, "%s", name);
    end_window(window);
    return true;
}

/* Records, as a fill sees them */

/* A field that is ambiguous is printed as the file has it. */
static FieldReading *read_fields(Records *records, bool raw)
{
    FieldReading *readings = g_new(FieldReading, records_field_count(records));
    for (int field = 0; field < records_field_count(records); field++) {
        g_autoptr(GError) doubt = NULL;
        if (!field_read(records, field, raw ? FIELD_TEXT : FIELD_AUTO, &readings[field], &doubt)) {
            readings[field] = (FieldReading){FIELD_TEXT};
            print_notice("%s", doubt->message);
        }
    }
    for (guint i = 0; i < records->notes->len; i++)
        print_notice("%s: %s", records->name, (char *)records->notes->pdata[i]);
    return readings;
}

static bool print_records(Window *window, Records *records, GError **error)
{
    int count = records_field_count(records);
    g_autofree FieldReading *readings = read_fields(records, window->grid->raw);
    g_autofree Value *cells = g_new(Value, count);
    g_auto(Arena) text = {0};
    bool typed = window->grid->format == GRID_JSON;
    if (window->range.bottom == MAX_ROWS)
        window->range.bottom = G_MAXINT;
    begin_window(window, records->name);
    for (int row = -1; row < records->count && row + 2 <= window->range.bottom; row++) {
        arena_reset(&text);
        for (int field = 0; field < count; field++)
            cells[field] = row < 0
                               ? value_text(records_field_name(records, field))
                               : (typed ? field_typed : field_clean)(
                                     &readings[field], records_value(records, row, field), &text);
        if (!print_within_range(window, row + 2, cells, count, error))
            return false;
    }
    end_window(window);
    return true;
}

static bool print_page(Records *records, GError **error)
{
    SummaryRequest request = {.characters = MAX_ANSWER_CHARACTERS};
    g_autoptr(json_t) summary = source_summary(records, &request, error);
    if (summary)
        print_json(summary);
    return summary != NULL;
}

static bool read_source(const char *path, Window *window, const json_t *options,
                        const SourceSettings *settings, GError **error)
{
    g_autoptr(Root) root = root_open_unconfined();
    g_autoptr(Records) records = NULL;
    if (!source_is_url(path) && root_is_folder(root, path)) {
        records = records_open(root, path, settings, error);
    } else {
        g_autoptr(GBytes) file = (source_is_url(path) ? source_download : file_read)(path, error);
        if (!file)
            return false;
        const char *name = g_str_equal(path, "-") ? "standard input" : path;
        SourceKind kind = source_kind(file, name);
        if (kind == SOURCE_WORKBOOK)
            return print_sheet(window, file, name, settings, error);
        if (kind == SOURCE_CSV && (window->grid->raw || json_object_get(options, "range")))
            return print_csv_cells(window, file, name, settings, error);
        records = records_parse(file, name, settings, error);
    }
    if (!records)
        return false;
    bool wants_rows = json_object_get(options, "format") && window->grid->format != GRID_JSON;
    return g_str_equal(records->kind, "page") && !wants_rows
               ? print_page(records, error)
               : print_records(window, records, error);
}

static ExitStatus run_read(const Invocation *invocation, GError **error)
{
    const json_t *options = invocation->options;
    g_auto(Grid) grid = {chosen_format(options), json_get_flag(options, "raw", false)};
    Window window = {&grid, WHOLE_SHEET};
    const char *range = json_get_text(options, "range", NULL);
    if (range && !range_parse(range, &window.range, error))
        return EXIT_USAGE;
    g_autoptr(json_t) given =
        json_pack("{sO*sO*}", "source_sheet", json_object_get(options, "sheet"), "as_is",
                  json_object_get(options, "raw"));
    g_autoptr(SourceSettings) settings = source_settings(given, options, error);
    return settings && read_source(invocation->arguments[0], &window, options, settings, error)
               ? EXIT_DONE
               : EXIT_USAGE;
}

const Command command_read = {
    .name = "read",
    .arguments = "SOURCE",
    .least = 1,
    .most = 1,
    .summary = "Print a workbook, CSV, JSON, XML, web page, folder or URL as rows",
    .details =
        "A sheet is printed cell for cell, with dates as ISO 8601. Other sources are printed "
        "as a fill sees them: the field names, then each record with plain numbers and dates. "
        "\"-\" reads standard input.",
    .examples = "xlmason read sales.xlsx --sheet Q1 --range A1:D9\n"
                "xlmason read products.csv --decimal comma --format json\n"
                "xlmason read page.html",
    .options =
        (const Option[]){
            {"sheet", "NAME", "The sheet (default: the first visible one)"},
            {"range", "A1:D9", "Only these cells"},
            {"format", "csv|tsv|json|table", "Default: a table on a terminal, else CSV"},
            {"raw", NULL, "Change nothing: neither defuse formulas in text, nor clean a CSV"},
            SOURCE_OPTIONS,
            {0},
        },
    .run = run_read,
};
