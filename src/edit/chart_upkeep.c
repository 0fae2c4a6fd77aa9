#include "edit/chart_upkeep.h"

#include "calc/calc.h"
#include "edit/follow/follow.h"
#include "edit/objects/chart_workings.h"

/* A chart that has workings. */
typedef struct {
    Sheet *host;
    Chart *chart;
    ChartWorkings workings;
} WorkedChart;

static void worked_chart_clear(void *worked)
{
    chart_free(((WorkedChart *)worked)->chart);
}

/* A GArray of WorkedChart. Costs nothing in a workbook that has none. */
static GArray *worked_charts(Book *book)
{
    GArray *list = g_array_new(false, false, sizeof(WorkedChart));
    g_array_set_clear_func(list, worked_chart_clear);
    bool has_any = false;
    EACH_SHEET (sheet, book)
        has_any |= sheet_may_be_workings(sheet);
    if (!has_any)
        return list;
    EACH_SHEET (sheet, book) {
        g_autoptr(GArray) drawings = drawings_read(sheet);
        EACH_ITEM (const Drawing, drawing, drawings) {
            bool is_chart = drawing->kind == DRAWING_CHART && drawing->part;
            g_autoptr(Chart) chart = is_chart ? chart_read(book, drawing->part, NULL) : NULL;
            WorkedChart worked = {.host = sheet, .chart = chart};
            if (!chart || !(worked.workings = chart_workings_read(book, chart)).kind)
                continue;
            chart = NULL;
            g_array_append_val(list, worked);
        }
    }
    return list;
}

static bool is_edited(Area area)
{
    return area.sheet && !range_is_empty(area.sheet->edited);
}

static bool rewrite(Book *book, ChartWorkings *workings, const json_t *settings, GError **error)
{
    g_autoptr(GString) unread = g_string_new(NULL);
    return workings_write(book, workings, settings, json_get_text(settings, "format", NULL), unread,
                          error);
}

bool charts_refit(Book *book, GError **error)
{
    bool changed = book->structure_revision;
    EACH_SHEET (sheet, book)
        changed |= !range_is_empty(sheet->edited);
    if (!changed)
        return true;
    g_autoptr(GArray) charts = worked_charts(book);
    if (charts->len && !calc_update(book, error))
        return false;
    g_autoptr(GPtrArray) rewritten = g_ptr_array_new();
    EACH_ITEM (WorkedChart, worked, charts) {
        ChartWorkings *workings = &worked->workings;
        bool is_touched = is_edited(workings->values) || is_edited(workings->categories) ||
                          book->structure_revision;
        if (is_touched && workings_are_outgrown(workings)) {
            g_autoptr(json_t) settings = workings_settings(workings);
            if (!rewrite(book, workings, settings, error))
                return fail_at(error, "the %s on '%s' can no longer show its cells",
                               derived_kind_name(workings->kind), worked->host->name);
            g_ptr_array_add(rewritten, workings->sheet);
        }
        if (g_ptr_array_find(rewritten, workings->sheet, NULL))
            workings_fit_chart(workings, worked->chart);
    }
    return true;
}

/* Both lists name points as "#3". */
static json_t *sorted_points(const json_t *points, Range values, Range rows, const int *order)
{
    json_t *moved = json_array();
    for (int row = values.top; row <= values.bottom; row++) {
        bool is_sorted = row >= rows.top && row <= rows.bottom;
        int former = is_sorted ? rows.top + order[row - rows.top] : row;
        g_autoptr(json_t) name = json_sprintf("#%d", former - values.top + 1);
        EACH_JSON (point, points)
            if (json_equal(point, name))
                json_array_append_new(moved, json_sprintf("#%d", row - values.top + 1));
    }
    return moved;
}

bool charts_follow_sort(Sheet *sheet, Range rows, const int *order, GError **error)
{
    static const char *const marks[] = {"totals", "subtract"};
    g_autoptr(GArray) charts = worked_charts(sheet->book);
    g_autoptr(GPtrArray) rewritten = g_ptr_array_new();
    EACH_ITEM (WorkedChart, worked, charts) {
        ChartWorkings *workings = &worked->workings;
        Range values = workings->values.range;
        if (workings->kind != DERIVED_WATERFALL || workings->values.sheet != sheet ||
            range_width(values) > 1 || !range_overlaps(values, rows))
            continue;
        if (!g_ptr_array_find(rewritten, workings->sheet, NULL)) {
            if (!calc_update(sheet->book, error))
                return false;
            g_autoptr(json_t) settings = workings_settings(workings);
            for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
                json_object_set_new(
                    settings, marks[i],
                    sorted_points(json_object_get(settings, marks[i]), values, rows, order));
            if (!rewrite(sheet->book, workings, settings, error))
                return fail_at(error, "the waterfall on '%s' can no longer show its cells",
                               worked->host->name);
            g_ptr_array_add(rewritten, workings->sheet);
        }
        workings_fit_chart(workings, worked->chart);
    }
    return true;
}

/* `part` is the chart that goes; or NULL when all those of the host do. */
static bool is_going(const WorkedChart *worked, const Sheet *host, const char *part)
{
    return worked->host == host && (!part || g_str_equal(worked->chart->part, part));
}

static bool release(Sheet *host, const char *part, GError **error)
{
    g_autoptr(GArray) charts = worked_charts(host->book);
    g_autoptr(GPtrArray) unused = g_ptr_array_new();
    EACH_ITEM (const WorkedChart, worked, charts)
        if (is_going(worked, host, part) && worked->workings.sheet != host &&
            !g_ptr_array_find(unused, worked->workings.sheet, NULL))
            g_ptr_array_add(unused, worked->workings.sheet);
    EACH_ITEM (const WorkedChart, worked, charts)
        if (!is_going(worked, host, part))
            g_ptr_array_remove(unused, worked->workings.sheet);
    g_autoptr(GString) unread = g_string_new(NULL);
    EACH (Sheet, sheet, unused) {
        if (!follow_sheet_removal(sheet, unread, error))
            return false;
        book_remove_sheet(host->book, sheet);
    }
    return true;
}

bool chart_release_workings(Sheet *sheet, const Drawing *drawing, GError **error)
{
    return drawing->kind != DRAWING_CHART || !drawing->part || release(sheet, drawing->part, error);
}

bool charts_release_workings(Sheet *sheet, GError **error)
{
    return release(sheet, NULL, error);
}

bool charts_copy_workings(Sheet *copy, const Sheet *original, GError **error)
{
    g_autoptr(GArray) charts = worked_charts(copy->book);
    if (charts->len && !calc_update(copy->book, error))
        return false;
    EACH_ITEM (const WorkedChart, worked, charts) {
        ChartWorkings own = worked->workings;
        if (worked->host != copy ||
            (own.values.sheet != original && own.categories.sheet != original))
            continue;
        g_autoptr(json_t) settings = workings_settings(&own);
        own.sheet = NULL;
        own.values.sheet = own.values.sheet == original ? copy : own.values.sheet;
        own.categories.sheet = own.categories.sheet == original ? copy : own.categories.sheet;
        if (!rewrite(copy->book, &own, settings, error))
            return false;
        workings_fit_chart(&own, worked->chart);
    }
    return true;
}
