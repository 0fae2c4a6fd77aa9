#include "calc/pivot/source.h"

#include "base/text.h"
#include "book/nodes.h"
#include "book/pivot_layout.h"
#include "book/style.h"
#include "book/table.h"
#include "book/unchanged.h"
#include "book/walk.h"
#include "calc/calc.h"
#include "calc/grouping.h"

#define LONGEST_FIELD_NAME 250 /* Excel's 255, less room for a number. */

static bool find_named(Sheet *home, const char *name, Area *out)
{
    /* In a formula, a table's name would leave out its header. */
    const Table *table = book_find_table(home->book, name);
    if (table) {
        *out = (Area){.sheet = table->sheet, .range = table->range};
        out->range.bottom = table_data(table).bottom;
        return true;
    }
    Address corner = {1, 1};
    Outcome outcome = {0};
    g_autoptr(Expression) expression = expression_new(home, corner, name, NULL);
    if (!expression || !expression_evaluate(expression, corner, &outcome, NULL))
        return false;
    *out = (Area){.sheet = outcome.sheet, .range = outcome.range};
    /* Sales[Net] is read with its header too. */
    table = outcome.sheet ? sheet_table_at(outcome.sheet, range_corner(outcome.range)) : NULL;
    if (table && strchr(name, '[') && outcome.range.top == table_data(table).top)
        out->range.top = table->range.top;
    return outcome.sheet != NULL;
}

GArray *pivot_source_areas(Book *book, const char *cache_part)
{
    if (!book || !package_has(book->package, cache_part))
        return NULL;
    g_autoptr(GArray) areas = g_array_new(false, false, sizeof(Area));
    g_autoptr(GPtrArray) sources =
        pivot_cache_sources(package_xml(book->package, cache_part, NULL));
    EACH (const XmlNode, source, sources) {
        g_autofree char *sheet_name = xstring_decode(xml_get(source, "sheet", ""));
        Area area = {.sheet = book_find_sheet(book, sheet_name)};
        const char *name = xml_get(source, "name", NULL);
        bool found = name
                         ? find_named(area.sheet ? area.sheet : book_sheet_at(book, 0), name, &area)
                         : area.sheet && node_range(source, "ref", &area.range);
        if (!found)
            return NULL;
        g_array_append_val(areas, area);
    }
    return g_steal_pointer(&areas);
}

bool pivot_source_load(Book *book, const char *cache_part, Area *out, GError **error)
{
    g_autoptr(GArray) areas = pivot_source_areas(book, cache_part);
    if (!areas)
        return fail(error, FAIL_REFUSED, "its source is no longer in the workbook");
    if (!areas->len)
        return fail(error, FAIL_REFUSED, "its source is outside this workbook");
    if (pivot_cache_consolidates(package_xml(book->package, cache_part, NULL)))
        return fail(error, FAIL_REFUSED, "it consolidates ranges");
    *out = g_array_index(areas, Area, 0);
    const Table *table = sheet_table_at(out->sheet, range_corner(out->range));
    if (table && !table->has_header)
        return fail(error, FAIL_REFUSED, "table '%s' has no header row", table->name);
    if (!sheet_load(out->sheet, error))
        return false;
    int last = MAX(sheet_extent(out->sheet).bottom, out->range.top);
    out->range.bottom = MIN(out->range.bottom, last + 1);
    return true;
}

GPtrArray *pivot_source_names(Area source)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(KeySet) taken = key_set_new();
    for (Address at = range_corner(source.range); at.column <= source.range.right; at.column++) {
        Value value = sheet_value(source.sheet, at);
        if (value_is_blank(value))
            value = value_text("(no header)");
        g_autofree char *whole =
            pivot_item_text(source.sheet->book, value, sheet_style_at(source.sheet, at)->format);
        g_autofree char *text = text_shorten(whole, LONGEST_FIELD_NAME);
        char *name = g_strdup(text);
        for (int number = 2; key_set_find(taken, value_text(name)) >= 0; number++) {
            g_free(name);
            name = g_strdup_printf("%s%d", text, number);
        }
        g_ptr_array_add(names, name);
        key_set_add(taken, value_text(name));
    }
    return g_steal_pointer(&names);
}

GPtrArray *pivot_source_headers(Area source, GError **error)
{
    for (Address at = range_corner(source.range); at.column <= source.range.right; at.column++)
        if (value_is_blank(sheet_value(source.sheet, at)))
            return fail_null(error, FAIL_REFUSED, "its source has no header in %s!%s",
                             source.sheet->name, address_name(at).text);
    return pivot_source_names(source);
}

static bool is_found_in(Area area, Area other)
{
    EACH_CELL_IN (cell, at, area.sheet, area.range) {
        Address place = {at.row - area.range.top + other.range.top,
                         at.column - area.range.left + other.range.left};
        Value there =
            range_contains(other.range, place) ? sheet_value(other.sheet, place) : value_empty();
        if (!value_identical(there, cell_value(cell)))
            return false;
    }
    return true;
}

/*
 * Whole columns reach far below their data. A lone text there, past an empty row, is a remark and
 * no reason to refresh. Gives the area without such rows at its end.
 */
static Area without_remarks(Area area)
{
    int data_end = area.range.top, first_remark = 0, previous = 0;
    EACH_CELL_IN (cell, at, area.sheet, area.range) {
        if (cell->kind == VALUE_EMPTY)
            continue;
        bool may_be_remark = cell->kind == VALUE_TEXT && at.row != previous &&
                             at.row > data_end + 1 && range_width(area.range) > 1;
        if (!may_be_remark) {
            data_end = at.row;
            first_remark = 0;
        } else if (!first_remark) {
            first_remark = at.row;
        }
        previous = at.row;
    }
    if (first_remark)
        area.range.bottom = first_remark - 1;
    return area;
}

bool pivot_source_changed(Book *book, Book *original, const char *cache_part)
{
    g_autoptr(GArray) before = pivot_source_areas(original, cache_part);
    g_autoptr(GArray) after = before ? pivot_source_areas(book, cache_part) : NULL;
    if (!after || after->len != before->len)
        return before != NULL;
    for (guint i = 0; i < after->len; i++) {
        Area old = g_array_index(before, Area, i), new = g_array_index(after, Area, i);
        if (range_equal(old.range, new.range) && sheet_is_unchanged(old.sheet, new.sheet))
            continue;
        if (!sheet_load(old.sheet, NULL) || !sheet_load(new.sheet, NULL) ||
            !is_found_in(old, new) || !is_found_in(without_remarks(new), old))
            return true;
    }
    return false;
}
