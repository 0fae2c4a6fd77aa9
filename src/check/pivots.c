/* What a change to its source has done to a pivot table. */
#include "check/fault.h"

#include "book/table.h"
#include "book/unchanged.h"
#include "book/walk.h"
#include "calc/pivot/source.h"
#include "calc/pivot/view.h"
#include "infer/double_count.h"
#include "infer/label.h"

static void report_stale(Checker *checker, Book *book, const char *part, bool has_source)
{
    g_autoptr(GError) obstacle = NULL;
    g_autoptr(PivotCache) cache = pivot_cache_read(book, part, &obstacle);
    G_GNUC_UNUSED g_autoptr(GPtrArray) views = cache ? pivot_views_new(cache, &obstacle) : NULL;
    g_autoptr(GArray) users = pivot_cache_users(book, part);
    EACH_ITEM (const PivotUser, user, users)
        fault_add(checker, CODE_STALE_PIVOT, user->sheet, user->table.range,
                  "the source of pivot table %s changed, and it cannot be refreshed here, because "
                  "%s; %s",
                  user->table.name,
                  obstacle ? obstacle->message
                           : "it, or one with the same source, has no room to grow",
                  has_source ? "its figures read #N/A until it is refreshed"
                             : "it keeps its last figures");
}

static Range row_below(Area source)
{
    int row = MIN(source.range.bottom + 1, MAX_ROWS);
    return range_with_span(source.range, AXIS_ROWS, (Lines){row, row});
}

static bool has_record_below(Area source)
{
    int filled = 0;
    EACH_CELL_IN (cell, at, source.sheet, row_below(source)) {
        if (label_is_total(cell_value(cell)))
            return false;
        filled += !value_is_blank(cell_value(cell));
    }
    return filled > range_width(source.range) / 2;
}

/* Saving mends both faults in a plain range. A table's extent is the user's to change. */
static void check_records(Checker *checker, Area now, Area before, const char *pivot)
{
    int total = double_counted_row(now);
    if (total && !double_counted_row(before))
        fault_add(checker, CODE_SHORT_RANGE, now.sheet,
                  range_with_span(now.range, AXIS_ROWS, (Lines){total, total}),
                  "this row adds up other rows of the source of pivot table %s, which counts them "
                  "twice; move it out of the source",
                  pivot);
    const Table *table = sheet_table_at(now.sheet, range_corner(now.range));
    if (table && table->range.bottom == now.range.bottom && has_record_below(now) &&
        !has_record_below(before))
        fault_add(checker, CODE_SHORT_RANGE, now.sheet, row_below(now),
                  "this row is below table %s, so pivot table %s leaves it out; write it with "
                  "add_rows",
                  table->name, pivot);
}

static void check_source(Checker *checker, Book *book, Book *original, const char *part)
{
    g_autoptr(GArray) sources = pivot_source_areas(book, part);
    g_autoptr(GArray) earlier = pivot_source_areas(original, part);
    bool is_left = xml_get_flag(package_xml(book->package, part, NULL), "invalid", false);
    if ((is_left || !sources) && pivot_source_changed(book, original, part))
        report_stale(checker, book, part, sources != NULL);
    if (!sources || !earlier || sources->len != 1 || earlier->len != 1 ||
        sheet_is_unchanged(g_array_index(earlier, Area, 0).sheet,
                           g_array_index(sources, Area, 0).sheet))
        return;
    g_autoptr(GArray) users = pivot_cache_users(book, part);
    Area now, before;
    if (users->len && pivot_source_load(book, part, &now, NULL) &&
        pivot_source_load(original, part, &before, NULL))
        check_records(checker, now, before, g_array_index(users, PivotUser, 0).table.name);
}

void check_pivot_sources(Checker *checker, Book *book, Book *original)
{
    g_autoptr(GPtrArray) parts = pivot_cache_parts(book);
    EACH (const char, part, parts)
        check_source(checker, book, original, part);
}
