#include "tools/store_report.h"

#include "base/text.h"
#include "book/walk.h"

#define DIFF_CHARACTERS 3000
#define LINE_CHARACTERS 600
#define ANSWER_CHARACTERS 10000

static json_int_t count_formulas(Book *book)
{
    json_int_t count = 0;
    for (int i = 0; i < book_sheet_count(book); i++) {
        const Sheet *sheet = book_sheet_at(book, i);
        if (sheet->loaded)
            EACH_FORMULA_CELL (cell, at, sheet, WHOLE_SHEET)
                count++;
    }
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

/* Returns how many cells were checked against a validation. */
static size_t add_fill_lines(json_t *lines, const StoredResult *result)
{
    size_t i, judged = 0, cells = 0;
    json_t *fill;
    json_array_foreach (result->fills, i, fill)
        json_array_extend(lines, json_object_get(fill, "report"));
    for (i = 0; i < result->review->sheets->len; i++) {
        const ReviewedSheet *sheet = &g_array_index(result->review->sheets, ReviewedSheet, i);
        judged += sheet->judged;
        cells += sheet->cells;
        if (!json_array_size(result->fills))
            json_array_append_new(lines,
                                  json_sprintf("Sheet '%s': %d row(s) written from row %d, by "
                                               "other means than a mapping",
                                               sheet->sheet->name, sheet->rows, sheet->first_row));
    }
    json_array_extend(lines, result->rulings);
    json_array_append_new(
        lines, json_sprintf("Checked: %zu written cell(s), %zu of them against the template's "
                            "validations; its conditional formats; the declared required and "
                            "unique columns; and that all else is unchanged.",
                            cells, judged));
    json_array_append_new(
        lines, json_string("The marketplace may have rules that its template does not show."));
    return judged;
}

json_t *store_report(const StoredResult *result)
{
    json_t *lines = result->diff ? diff_to_lines(result->diff, DIFF_CHARACTERS) : json_array();
    size_t checks = json_array_size(json_object_get(result->arguments, "expect")) +
                    (*json_get_text(result->arguments, "validator", "") != '\0');
    if (result->review)
        checks += add_fill_lines(lines, result);
    else
        json_array_extend(lines, result->rulings);
    return json_pack("{so sI si si sI sI so}", "path", json_text(result->path), "bytes",
                     (json_int_t)result->bytes, "sheets", book_sheet_count(result->book), "charts",
                     count_charts(result->book), "formulas", count_formulas(result->book), "checks",
                     (json_int_t)checks, "lines", lines);
}

json_t *store_report_lines(const json_t *report)
{
    const json_t *all = json_object_get(report, "lines");
    json_t *lines = json_array();
    size_t used = 0, left = json_array_size(all);
    for (; left > 0 && used < ANSWER_CHARACTERS; left--) {
        const char *line = json_to_value(json_array_get(all, left - 1)).text;
        json_t *shown = json_take_text(text_shorten(line ? line : "", LINE_CHARACTERS));
        used += json_characters(shown) + 1;
        json_array_insert_new(lines, 0, shown);
    }
    if (left)
        json_array_insert_new(lines, 0, json_sprintf("(%zu earlier lines are left out)", left));
    return lines;
}
