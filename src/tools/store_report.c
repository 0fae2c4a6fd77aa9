#include "tools/store_report.h"

#include "base/text.h"
#include "book/walk.h"

#define DIFF_CHARACTERS 3000
#define LINE_CHARACTERS 600
#define ANSWER_CHARACTERS 10000

static size_t count_formulas(Book *book)
{
    size_t count = 0;
    EACH_SHEET (sheet, book)
        if (sheet->loaded)
            EACH_FORMULA_CELL (cell, at, sheet, WHOLE_SHEET)
                count++;
    return count;
}

static int count_charts(Book *book)
{
    g_autoptr(GPtrArray) parts = package_parts(book->package);
    int count = 0;
    for (unsigned i = 0; i < parts->len; i++) {
        const char *type = package_content_type(book->package, parts->pdata[i]);
        count += type &&
                 (g_str_has_suffix(type, ".chart+xml") || g_str_has_suffix(type, ".chartex+xml"));
    }
    return count;
}

static void add_copies(GPtrArray *lines, const GPtrArray *more)
{
    for (guint i = 0; more && i < more->len; i++)
        g_ptr_array_add(lines, g_strdup(more->pdata[i]));
}

static void add_fill_lines(JobReport *report, const StoredResult *result)
{
    size_t judged = 0, cells = 0;
    bool is_noted = result->notes && result->notes->declarations->len;
    if (is_noted)
        add_copies(report->lines, result->notes->report);
    EACH_ITEM (const ReviewedSheet, sheet, result->review->sheets) {
        judged += sheet->judged;
        cells += sheet->cells;
        if (!is_noted)
            g_ptr_array_add(report->lines,
                            g_strdup_printf("Sheet '%s': %d row(s) written from row %d, by "
                                            "other means than a mapping",
                                            sheet->sheet->name, sheet->rows, sheet->first_row));
    }
    add_copies(report->lines, result->rulings);
    add_copies(report->lines, result->conversions);
    add_copies(report->lines, result->remarks);
    g_ptr_array_add(
        report->lines,
        g_strdup_printf("Checked: %zu written cell(s), %zu of them against the template's "
                        "validations; its conditional formats; the declared required and "
                        "unique columns; and that all else is unchanged.",
                        cells, judged));
    g_ptr_array_add(report->lines,
                    g_strdup("The marketplace may have rules that its template does not show."));
    report->checks += judged;
}

JobReport store_report(const StoredResult *result)
{
    g_autoptr(json_t) changes = result->diff ? diff_to_lines(result->diff, DIFF_CHARACTERS) : NULL;
    JobReport report = {
        .bytes = result->bytes,
        .sheets = book_sheet_count(result->book),
        .charts = count_charts(result->book),
        .formulas = count_formulas(result->book),
        .checks = json_array_size(json_object_get(result->arguments, "expect")),
        .lines = json_to_texts(changes),
        .diff_lines = json_array_size(changes),
    };
    if (*json_get_text(result->arguments, "validator", ""))
        report.checks++;
    if (result->review) {
        add_fill_lines(&report, result);
        return report;
    }
    add_copies(report.lines, result->rulings);
    add_copies(report.lines, result->conversions);
    return report;
}

json_t *store_report_lines(const JobReport *report)
{
    json_t *lines = json_array();
    size_t used = 0, left = report->lines->len;
    for (; left > 0 && used < ANSWER_CHARACTERS; left--) {

        json_t *shown = json_short_text(report->lines->pdata[left - 1], LINE_CHARACTERS);
        used += json_characters(shown) + 1;
        json_array_insert_new(lines, 0, shown);
    }
    if (left)
        json_array_insert_new(lines, 0, json_sprintf("(%zu earlier lines are left out)", left));
    return lines;
}
