#include "edit/pivot/private.h"

#include "book/nodes.h"
#include "book/walk.h"
#include "calc/calc.h"
#include "calc/pivot/source.h"
#include "infer/double_count.h"
#include "infer/label.h"
#include "infer/table.h"
#include "package/compare.h"

/* What each source held at its last refresh, so that saving does not refresh it again */

static GHashTable *fingerprints(Book *book)
{
    BOOK_KEY(key, "pivot fingerprints");
    GHashTable *known = book_attachment(book, key);
    if (!known) {
        known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        book_attach(book, key, known, (GDestroyNotify)g_hash_table_unref);
    }
    return known;
}

/* 0 when the source cannot be read. */
static uint64_t fingerprint_of(Book *book, const char *part)
{
    Area source;
    if (!pivot_source_load(book, part, &source, NULL))
        return 0;
    uint64_t hash = hash_mix((uint64_t)range_height(source.range), range_size(source.range));
    EACH_CELL_IN (cell, at, source.sheet, source.range) {
        hash = hash_mix(hash, (uint64_t)(at.row - source.range.top) * MAX_COLUMNS +
                                  (uint64_t)(at.column - source.range.left));
        hash = hash_mix(hash, value_hash(cell_value(cell)));
    }
    return hash;
}

/* One cache */

static void follow_columns(Book *book, const char *part)
{
    Area before, after;
    if (!pivot_source_load(book, part, &after, NULL))
        return;
    g_autoptr(GPtrArray) headers = pivot_source_headers(after, NULL);
    bool lacks_one = !headers;
    XML_EACH (field, xml_child(package_xml(book->package, part, NULL), "cacheFields"), NULL) {
        g_autofree char *name = xstring_decode(xml_get(field, "name", ""));
        lacks_one |= headers && xml_get_flag(field, "databaseField", true) &&
                     !g_ptr_array_find_with_equal_func(headers, name, g_str_equal, NULL);
    }
    g_autoptr(Book) original = lacks_one ? book_open_original(book) : NULL;
    if (original && pivot_source_load(original, part, &before, NULL))
        pivot_fields_follow(part, before, after);
    pivot_fields_align(book, part);
}

static bool write_view(PivotView *view, const XmlNode *new_table, GError **error)
{
    bool changed = false;
    if (!pivot_cells_write(view, view->table.xml == new_table, &changed, error))
        return false;
    pivot_table_write(view);
    view->table.range = pivot_view_range(view);
    if (!changed)
        return true;
    /* A saved selection names items by their places. */
    g_autoptr(GPtrArray) selections = nodes_below(sheet_xml(view->sheet), "pivotSelection");
    EACH (XmlNode, selection, selections)
        xml_remove(selection);
    /* GETPIVOTDATA, and the guard against writing in a pivot table, go by its definition. */
    book_restructured(view->sheet->book);
    return pivot_charts_follow(&(PivotUser){.sheet = view->sheet, .table = view->table}, error);
}

bool pivot_refresh(Book *book, const char *cache_part, RefreshOptions options, GError **error)
{
    if (!calc_update(book, error))
        return false;
    follow_columns(book, cache_part);
    uint64_t fingerprint = fingerprint_of(book, cache_part);
    g_autoptr(PivotCache) cache = pivot_cache_read(book, cache_part, error);
    if (!cache)
        return false;
    cache->choices = options.choices;
    g_autoptr(GPtrArray) views = pivot_views_new(cache, error);
    if (!views || !pivots_make_room(views, options.new_table, error))
        return false;
    EACH (PivotView, view, views)
        if (!write_view(view, options.new_table, error))
            return false;
    pivot_cache_write(cache);
    pivot_slicers_write(cache, views);
    g_hash_table_insert(fingerprints(book), g_strdup(cache_part),
                        g_memdup2(&fingerprint, sizeof fingerprint));
    return true;
}

bool pivot_leave_to_excel(Book *book, const char *cache_part, GError **error)
{
    g_autoptr(GArray) sources = pivot_source_areas(book, cache_part);
    XmlNode *cache = package_xml(book->package, cache_part, NULL);
    /* Without its source, Excel would only open with an error. */
    if (sources) {
        xml_set(cache, "invalid", "1");
        xml_set(cache, "refreshOnLoad", "1");
    }
    return pivot_cache_forget(book, cache_part, error);
}

/* Saving */

/* A note, a total or another block's header below the data is no record. */
static bool reads_as_record(Area source, int row)
{
    int filled = 0;
    bool has_numbers = false, has_words_for_numbers = false;
    Range cells = range_with_span(source.range, AXIS_ROWS, (Lines){row, row});
    EACH_CELL_IN (cell, at, source.sheet, cells) {
        g_autofree char *formula = sheet_formula_text(source.sheet, at);
        if (label_is_total(cell_value(cell)) ||
            (formula && !range_is_empty(formula_totalled_cells(formula, at.column))))
            return false;
        Value above = sheet_value(source.sheet, (Address){source.range.bottom, at.column});
        has_words_for_numbers |= above.kind == VALUE_NUMBER && cell->kind == VALUE_TEXT;
        has_numbers |= cell->kind == VALUE_NUMBER;
        filled += !value_is_blank(cell_value(cell));
    }
    if (has_words_for_numbers && !has_numbers)
        return false;
    return filled >= MAX((range_width(cells) + 1) / 2, MIN(range_width(cells), 2));
}

/* Whether the first row below `now` stood further down before, and has only moved up. */
static bool was_below(Area before, Area now)
{
    int last = sheet_extent(before.sheet).bottom;
    for (int row = before.range.bottom + 1; row <= last; row++) {
        bool is_same = true;
        for (int i = 0; is_same && i < range_width(now.range); i++)
            is_same =
                before.range.left + i <= MAX_COLUMNS &&
                value_identical(
                    sheet_value(before.sheet, (Address){row, before.range.left + i}),
                    sheet_value(now.sheet, (Address){now.range.bottom + 1, now.range.left + i}));
        if (is_same)
            return true;
    }
    return false;
}

/* A range takes in the records that were written straight below it, as a table would. */
static void take_in_new_rows(Book *book, Book *original, const char *part)
{
    g_autoptr(GPtrArray) nodes = pivot_cache_sources(package_xml(book->package, part, NULL));
    Area now, before;
    if (nodes->len != 1 || xml_get(nodes->pdata[0], "name", NULL) ||
        !pivot_source_load(book, part, &now, NULL))
        return;
    Range grown = now.range;
    while (grown.bottom < now.sheet->edited.bottom && reads_as_record(now, grown.bottom + 1))
        grown.bottom++;
    if (grown.bottom == now.range.bottom)
        return;
    /* A source that stopped short of the data's end did so on purpose. */
    if (!pivot_source_load(original, part, &before, NULL) ||
        reads_as_record(before, before.range.bottom + 1) || was_below(before, now))
        return;
    node_set_range(nodes->pdata[0], "ref", grown);
}

/* A total that was added as a range's last row is no record of it. */
static void leave_out_new_total(Book *book, Book *original, const char *part)
{
    g_autoptr(GPtrArray) nodes = pivot_cache_sources(package_xml(book->package, part, NULL));
    Area now, before;
    Range range;
    if (nodes->len != 1 || xml_get(nodes->pdata[0], "name", NULL) ||
        !node_range(nodes->pdata[0], "ref", &range) || !pivot_source_load(book, part, &now, NULL))
        return;
    if (reads_as_record(now, range.bottom) || double_counted_row(now) != range.bottom ||
        !pivot_source_load(original, part, &before, NULL) || double_counted_row(before))
        return;
    range.bottom--;
    node_set_range(nodes->pdata[0], "ref", range);
}

/*
 * The earlier sums are wrong now, and may be those of deleted data. Unlike an empty cell, #N/A
 * cannot pass for zero in a formula that reads it.
 */
static bool void_figures(Book *book, const char *part, GError **error)
{
    g_autoptr(GArray) users = pivot_cache_users(book, part);
    EACH_ITEM (const PivotUser, user, users) {
        if (!sheet_load(user->sheet, error))
            return false;
        if (!xml_path(user->table.xml, "dataFields/dataField"))
            continue;
        EACH_CELL_IN (cell, at, user->sheet, pivot_body(&user->table))
            if (cell->kind == VALUE_NUMBER && !cell_formula(user->sheet, cell) &&
                !sheet_set(user->sheet, at, value_error(ERR_NA), error))
                return false;
    }
    return calc_update(book, error);
}

static bool was_touched(Book *book, const char *part)
{
    g_autoptr(GArray) sources = pivot_source_areas(book, part);
    if (!sources || book->structure_revision)
        return true;
    EACH_ITEM (Area, area, sources) {
        area->range.bottom++; /* For new records. */
        if (range_overlaps(area->sheet->edited, area->range) ||
            range_overlaps(area->sheet->lost, area->range))
            return true;
    }
    return false;
}

static bool is_out_of_date(Book *book, Book *original, const char *part)
{
    const uint64_t *known = g_hash_table_lookup(fingerprints(book), part);
    if (known)
        return *known != fingerprint_of(book, part);
    if (!original || !package_has(original->package, part))
        return true;
    /* Once it was refreshed here, the original no longer tells what it shows. */
    const char *records = package_related(book->package, part, "pivotCacheRecords");
    return (records && !package_same_part(original->package, book->package, records)) ||
           pivot_source_changed(book, original, part);
}

/* Tells in `*refreshed` whether cells may have changed. */
static bool follow_source(Book *book, Book **original, const char *part, bool *refreshed,
                          GError **error)
{
    if (!was_touched(book, part))
        return true;
    if (!*original)
        *original = book_open_original(book);
    leave_out_new_total(book, *original, part);
    take_in_new_rows(book, *original, part);
    if (!is_out_of_date(book, *original, part))
        return true;
    g_autoptr(GError) obstacle = NULL;
    if (pivot_refresh(book, part, (RefreshOptions){0}, &obstacle)) {
        *refreshed = true;
        return calc_update(book, error);
    }
    if (obstacle->code == FAIL_CANCELLED) {
        g_propagate_error(error, g_steal_pointer(&obstacle));
        return false;
    }
    /* Without a source here, the figures could never be worked out again. */
    g_autoptr(GArray) sources = pivot_source_areas(book, part);
    *refreshed |= sources && sources->len;
    return pivot_leave_to_excel(book, part, error) &&
           (!sources || !sources->len || void_figures(book, part, error));
}

bool pivots_follow_sources(Book *book, GError **error)
{
    bool refreshed = book->structure_revision > 0;
    EACH_SHEET (sheet, book)
        refreshed |= !range_is_empty(sheet->edited) || !range_is_empty(sheet->lost);
    g_autoptr(GPtrArray) parts = pivot_cache_parts(book);
    g_autoptr(Book) original = NULL;
    /* One pivot table may feed another, so each round settles at least one more. */
    for (guint round = 0; refreshed && round < parts->len; round++) {
        refreshed = false;
        EACH (const char, part, parts)
            if (!follow_source(book, &original, part, &refreshed, error))
                return false;
    }
    return true;
}
