#include "edit/pivot/removal.h"

#include "base/text.h"
#include "book/layout.h"
#include "book/nodes.h"
#include "book/slicer.h"
#include "edit/pivot/private.h"
#include "render/measure/measure.h"

static bool has_timeline(const Sheet *sheet, const PivotTable *pivot)
{
    g_autoptr(GPtrArray) timelines = linked_roots(sheet->book, sheet->book->part, "timelineCache");
    EACH (const XmlNode, timeline, timelines)
        if (slicer_filters(timeline, sheet, pivot))
            return true;
    return false;
}

bool pivots_remove(Sheet *sheet, Range range, const char *name, GError **error)
{
    g_autoptr(GArray) pivots = sheet_pivots(sheet);
    bool found = false;
    EACH_ITEM (const PivotTable, pivot, pivots) {
        if (!range_overlaps(pivot->range, range) || (name && !text_equal_nocase(pivot->name, name)))
            continue;
        if (has_timeline(sheet, pivot))
            return fail(error, FAIL_REFUSED, "a timeline filters %s; remove that in Excel first",
                        pivot->name);
        pivot_charts_remove(&(PivotUser){.sheet = sheet, .table = *pivot});
        for (int i = 0; i < xml_count(xml_child(pivot->xml, "pageFields"), "pageField"); i++)
            if (!range_is_empty(pivot_filter_cells(pivot, i)))
                sheet_erase(sheet, pivot_filter_cells(pivot, i));
        sheet_remove_merges(sheet, pivot->range);
        sheet_erase(sheet, pivot->range);
        sheet_remove_pivot(sheet, pivot);
        found = true;
    }
    return found;
}

static bool remove_slicer(Book *book, const XmlNode *slicer, GError **error)
{
    g_autoptr(GPtrArray) parts = pivot_cache_parts(book);
    EACH (const char, part, parts) {
        g_autoptr(GPtrArray) own = slicers_of_cache(book, package_xml(book->package, part, NULL));
        if (!g_ptr_array_find(own, slicer, NULL))
            continue;
        slicer_remove(book, slicer);
        return pivot_refresh(book, part, (RefreshOptions){0}, NULL) ||
               pivot_leave_to_excel(book, part, error);
    }
    slicer_remove(book, slicer);
    return true;
}

bool slicers_remove(Sheet *sheet, Range range, const char *name, GError **error)
{
    g_autoptr(GArray) drawings = drawings_read(sheet);
    bool found = false;
    EACH_ITEM (const Drawing, drawing, drawings) {
        const XmlNode *slicer = slicer_cache_of(sheet, drawing);
        if (!slicer || (name && !text_equal_nocase(drawing->name, name)) ||
            !range_overlaps(measure_anchor_cells(sheet, &drawing->anchor), range))
            continue;
        if (!remove_slicer(sheet->book, slicer, error))
            return false;
        found = true;
    }
    return found;
}
