/* A pivot table that grows pushes aside what is in its way. It never writes over it. */
#include "edit/pivot/private.h"

#include "book/layout.h"
#include "book/nodes.h"
#include "book/walk.h"
#include "edit/edit.h"

Range pivot_view_range(const PivotView *view)
{
    Range range = view->table.range;
    range.bottom = range.top + view->height - 1;
    range.right = range.left + view->width - 1;
    return range;
}

static void find_again(const GPtrArray *views)
{
    EACH (PivotView, view, views)
        node_range(view->table.location, "ref", &view->table.range);
}

/* What cannot be moved shows when the result is checked. */
static void push_aside(const GPtrArray *views, PivotView *view)
{
    Range old = view->table.range, new = pivot_view_range(view);
    if (new.right > old.right)
        listing_make_room(view->sheet, AXIS_COLUMNS, old, (Lines){old.right + 1, new.right}, NULL,
                          NULL);
    Range widened = old;
    widened.right = MAX(old.right, new.right);
    if (new.bottom > old.bottom)
        listing_make_room(view->sheet, AXIS_ROWS, widened, (Lines){old.bottom + 1, new.bottom},
                          NULL, NULL);
    find_again(views);
}

static bool fail_in_way(const PivotView *view, Range wanted, const char *what, Range where,
                        GError **error)
{
    return fail(error, FAIL_REFUSED, "%s needs %s!%s, and %s in %s is in the way", view->table.name,
                view->sheet->name, range_name(wanted).text, what, range_name(where).text);
}

/* `own` is what it has already. */
static bool check_vacant(const PivotView *view, Range wanted, Range own, GError **error)
{
    Sheet *sheet = view->sheet;
    EACH_CELL_IN (cell, at, sheet, wanted)
        if (cell_is_filled(sheet, cell) && !range_contains(own, at))
            return fail_in_way(view, wanted, "what is", range_of(at), error);
    EACH_ITEM (const Range, merge, sheet_merges(sheet))
        if (range_overlaps(*merge, wanted) && !range_overlaps(*merge, own))
            return fail_in_way(view, wanted, "the merged cell", *merge, error);
    const Table *table = sheet_table_overlapping(sheet, wanted);
    if (table)
        return fail_in_way(view, wanted, "the table", table->range, error);
    g_autoptr(GArray) others = sheet_pivots(sheet);
    EACH_ITEM (const PivotTable, other, others)
        if (other->xml != view->table.xml && range_overlaps(other->range, wanted))
            return fail_in_way(view, wanted, "the pivot table", other->range, error);
    return true;
}

static bool check_room(const GPtrArray *views, const PivotView *view, bool is_new, GError **error)
{
    Range wanted = pivot_view_range(view);
    if (wanted.bottom > MAX_ROWS || wanted.right > MAX_COLUMNS)
        return fail(error, FAIL_LIMIT, "it would run off the sheet");
    EACH (const PivotView, other, views)
        if (other != view && other->sheet == view->sheet &&
            range_overlaps(pivot_view_range(other), wanted))
            return fail_in_way(view, wanted, "the pivot table", pivot_view_range(other), error);
    Area source = view->cache->source;
    if (is_new && source.sheet == view->sheet && range_overlaps(source.range, wanted))
        return fail_in_way(view, wanted, "its own source", source.range, error);
    if (is_new)
        wanted = range_union(wanted, pivot_whole_range(&view->table));
    return check_vacant(view, wanted, is_new ? (Range){0} : view->table.range, error);
}

bool pivots_make_room(const GPtrArray *views, const XmlNode *new_table, GError **error)
{
    EACH (PivotView, view, views)
        if (view->table.xml != new_table)
            push_aside(views, view);
    EACH (const PivotView, view, views)
        if (!check_room(views, view, view->table.xml == new_table, error))
            return false;
    return true;
}
