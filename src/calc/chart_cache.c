#include "calc/chart_cache.h"

#include "base/value/number.h"
#include "book/leftovers.h"
#include "book/nodes.h"
#include "book/style.h"
#include "book/walk.h"
#include "calc/calc.h"
#include "formula/token.h"

/* What a reference stands for now. */
typedef enum { DATA_UNCHANGED, DATA_UNKNOWN, DATA_DELETED, DATA_FOUND } DataState;

typedef struct {
    Sheet *home;
    bool forced;   /* The chart itself changed, so even cells that did not are looked at. */
    GArray *areas; /* Of the reference in hand: more than one for a union. */
} Renewal;

/* Finding the cells */

static DataState add_area(Renewal *renewal, const char *formula)
{
    Address corner = {1, 1};
    Outcome outcome;
    g_autoptr(Expression) expression = expression_new(renewal->home, corner, formula, NULL);
    if (!expression || !expression_evaluate(expression, corner, &outcome, NULL))
        return DATA_UNKNOWN;
    if (!outcome.sheet) {
        bool deleted = outcome.values[0].kind == VALUE_ERROR &&
                       (outcome.values[0].error == ERR_REF || outcome.values[0].error == ERR_NAME);
        return deleted ? DATA_DELETED : DATA_UNKNOWN;
    }
    Area area = {.sheet = outcome.sheet, .range = outcome.range};
    g_array_append_val(renewal->areas, area);
    return DATA_FOUND;
}

/* Told without loading a sheet. Only evaluating a name tells where it leads. */
static bool may_have_changed(Book *book, const char *reference)
{
    EACH_TOKEN (token, reference) {
        const Sheet *sheet = token.sheet ? book_find_sheet(book, token.sheet) : NULL;
        if (token.kind == TOKEN_NAME || token.kind == TOKEN_TABLE)
            return true;
        if (token.kind == TOKEN_REFERENCE && sheet &&
            range_overlaps(sheet->edited, token.reference.range))
            return true;
    }
    return false;
}

/* A chart's reference is one range or name, or several in parentheses. */
static DataState find_areas(Renewal *renewal, const char *reference)
{
    Book *book = renewal->home->book;
    if (!renewal->forced && !may_have_changed(book, reference))
        return DATA_UNCHANGED;
    g_array_set_size(renewal->areas, 0);
    EACH_TOKEN (token, reference) {
        if (token.kind == TOKEN_SYMBOL && strchr("(,)", token.symbol))
            continue;
        /* In a chart, [0] is this workbook. */
        if (token.book && !g_str_equal(token.book, "0"))
            return DATA_UNKNOWN;
        int skipped = token.book && !token.sheet ? token.qualifier_length : 0;
        g_autofree char *piece =
            g_strndup(reference + token.start + skipped, (size_t)(token.length - skipped));
        if (add_area(renewal, piece) == DATA_UNKNOWN)
            return DATA_UNKNOWN;
    }
    if (!renewal->areas->len)
        return renewal->forced || book_has_losses(book) ? DATA_DELETED : DATA_UNCHANGED;
    bool changed = renewal->forced || book->structure_revision;
    EACH_ITEM (const Area, area, renewal->areas)
        changed |= !range_is_empty(area->sheet->edited);
    return changed ? DATA_FOUND : DATA_UNCHANGED;
}

/* Writing the points */

static const char *format_code_of(Area area)
{
    return sheet_style_at(area.sheet, range_corner(area.range))->format;
}

static void append_shown(GString *out, const Sheet *sheet, const Format *format, Value value)
{
    if (!format_append(out, format, value, sheet->book->date1904))
        value_append(out, value);
}

/* Returns the index that follows the area's. */
static size_t write_points(GString *out, Area area, size_t first, bool numeric)
{
    Range range = area.range;
    g_autoptr(Format) format = format_new(format_code_of(area));
    g_autoptr(GString) text = g_string_new(NULL);
    EACH_CELL_IN (cell, at, area.sheet, range) {
        Value value = cell_value(cell);
        if (numeric ? value.kind != VALUE_NUMBER : value.kind == VALUE_EMPTY)
            continue;
        g_string_truncate(text, 0);
        if (numeric)
            value_append(text, value);
        else
            append_shown(text, area.sheet, format, value);
        size_t index = first + (size_t)(at.row - range.top) * (size_t)range_width(range) +
                       (size_t)(at.column - range.left);
        g_string_append_printf(out, "<pt idx=\"%zu\"><v>", index);
        xml_escape(out, text->str);
        g_string_append(out, "</v></pt>");
    }
    return first + (size_t)range_height(range) * (size_t)range_width(range);
}

static size_t write_list(GString *out, const GArray *areas, bool numeric)
{
    size_t count = 0;
    EACH_ITEM (const Area, area, areas)
        count = write_points(out, *area, count, numeric);
    return count;
}

/* Each column of such labels is a level, the innermost first; or each row, where they run across.
 */
static size_t write_levels(GString *out, const GArray *areas, int levels_before)
{
    Range first = g_array_index(areas, Area, 0).range;
    bool across = range_height(first) == levels_before && range_width(first) != levels_before;
    size_t count = 0;
    for (int level = (across ? range_height(first) : range_width(first)) - 1; level >= 0; level--) {
        g_string_append(out, "<lvl>");
        count = 0;
        EACH_ITEM (const Area, area, areas) {
            Area line = *area;
            if (across)
                line.range.bottom = line.range.top += level;
            else
                line.range.right = line.range.left += level;
            count = write_points(out, line, count, false);
        }
        g_string_append(out, "</lvl>");
    }
    return count;
}

/* Excel writes 17 digits where we write the fewest that are exact. */
static bool is_same_point(const XmlNode *a, const XmlNode *b, bool numeric)
{
    const char *first = xml_text(xml_child(a, "v")), *second = xml_text(xml_child(b, "v"));
    double x, y;
    if (xml_get_int(a, "idx", -1) != xml_get_int(b, "idx", -1))
        return false;
    if (numeric && number_parse(first, strlen(first), &x) &&
        number_parse(second, strlen(second), &y))
        return x == y;
    return g_str_equal(first, second);
}

static bool holds_points(const XmlNode *cache, const GString *points, size_t count, bool numeric)
{
    char *markup = g_strconcat("<cache>", points->str, "</cache>", NULL);
    g_autoptr(GBytes) bytes = g_bytes_new_take(markup, strlen(markup));
    g_autoptr(XmlDoc) doc = xml_parse(bytes, NULL);
    if (!doc || xml_get_number(xml_child(cache, "ptCount"), "val", (double)count) != (double)count)
        return false;
    const XmlNode *old = xml_find(cache, NULL, "pt"), *new = xml_find(xml_root(doc), NULL, "pt");
    while (old && new &&is_same_point(old, new, numeric)) {
        old = xml_find(cache, old, "pt");
        new = xml_find(xml_root(doc), new, "pt");
    }
    return !old && !new;
}

static void renew_cache(XmlNode *cache, const GArray *areas, bool forced)
{
    bool numeric = g_str_equal(cache->name, "numCache");
    g_autoptr(GString) points = g_string_new(NULL);
    size_t count = areas->len && g_str_equal(cache->name, "multiLvlStrCache")
                       ? write_levels(points, areas, xml_count(cache, "lvl"))
                       : write_list(points, areas, numeric);
    if (!forced && holds_points(cache, points, count, numeric))
        return;
    g_autoptr(GString) markup = g_string_new(NULL);
    if (numeric && areas->len)
        xml_printf(markup, "<formatCode>%s</formatCode>",
                   format_code_of(g_array_index(areas, Area, 0)));
    g_string_append_printf(markup, "<ptCount val=\"%zu\"/>%s", MIN(count, G_MAXUINT32),
                           points->str);
    XML_EACH (child, cache, NULL)
        if (!g_str_equal(child->name, "extLst"))
            xml_remove(child);
    xml_insert(cache, cache->first, markup->str);
}

/* Series, titles, labels and error bars all have an <f> with their cache beside it. */
static void renew_beside(Renewal *renewal, const XmlNode *formula)
{
    XmlNode *cache = NULL;
    XML_EACH (sibling, formula->parent, NULL)
        if (g_str_has_suffix(sibling->name, "Cache") || g_str_equal(sibling->name, "lvl"))
            cache = sibling;
    DataState state = cache ? find_areas(renewal, formula->text) : DATA_UNCHANGED;
    if (state != DATA_FOUND && state != DATA_DELETED)
        return;
    if (g_str_equal(cache->name, "numCache") || g_str_equal(cache->name, "strCache") ||
        g_str_equal(cache->name, "multiLvlStrCache")) {
        renew_cache(cache, renewal->areas, renewal->forced);
        return;
    }
    /* The caches of extensions and of the newer charts are optional, and only Excel draws those. */
    bool is_stale = state == DATA_DELETED;
    EACH_ITEM (const Area, area, renewal->areas)
        is_stale |=
            !range_is_empty(area->sheet->lost) || range_overlaps(area->sheet->edited, area->range);
    XML_EACH (sibling, formula->parent, cache->name)
        if (is_stale)
            xml_remove(sibling);
}

static Sheet *first_worksheet(Book *book)
{
    EACH_SHEET (sheet, book)
        if (sheet->is_worksheet)
            return sheet;
    return NULL;
}

static void refresh_chart(Book *book, const char *part, bool forced)
{
    g_autoptr(GArray) areas = g_array_new(false, false, sizeof(Area));
    Renewal renewal = {.home = first_worksheet(book), .forced = forced, .areas = areas};
    g_autoptr(GPtrArray) formulas = nodes_below(package_xml(book->package, part, NULL), "f");
    for (guint i = 0; renewal.home && i < formulas->len; i++)
        renew_beside(&renewal, formulas->pdata[i]);
}

void chart_cache_refresh(Book *book, const char *part)
{
    refresh_chart(book, part, true);
}

static void refresh_text_box(Renewal *renewal, const XmlNode *shape)
{
    const char *reference = xml_get(shape, "textlink", "");
    XmlNode *shown = xml_child(xml_find(shape, NULL, "fld"), "t");
    DataState state = *reference && shown ? find_areas(renewal, reference) : DATA_UNKNOWN;
    g_autoptr(GString) text = g_string_new(NULL);
    if (state == DATA_FOUND) {
        Area area = g_array_index(renewal->areas, Area, 0);
        g_autoptr(Format) format = format_new(format_code_of(area));
        Value value = sheet_value(area.sheet, range_corner(area.range));
        if (!range_contains(area.sheet->edited, range_corner(area.range)))
            return;
        if (value.kind != VALUE_EMPTY)
            append_shown(text, area.sheet, format, value);
    }
    if (state == DATA_FOUND || (state == DATA_DELETED && book_has_losses(renewal->home->book)))
        xml_set_text(shown, text->str);
}

static void refresh_text_boxes(Sheet *sheet)
{
    g_autoptr(GArray) areas = g_array_new(false, false, sizeof(Area));
    Renewal renewal = {.home = sheet, .forced = true, .areas = areas};
    g_autoptr(GPtrArray) drawings = linked_roots(sheet->book, sheet->part, "drawing");
    for (guint i = 0; i < drawings->len; i++)
        XML_EACH_BELOW (shape, drawings->pdata[i], "sp")
            refresh_text_box(&renewal, shape);
}

void chart_caches_refresh(Book *book)
{
    bool edited = book_has_losses(book);
    EACH_SHEET (sheet, book)
        edited |= !range_is_empty(sheet->edited);
    g_autoptr(GPtrArray) parts = package_parts(book->package);
    for (unsigned i = 0; i < parts->len; i++) {
        const char *part = parts->pdata[i], *type = package_content_type(book->package, part);
        if (!type ||
            !(g_str_has_suffix(type, ".chart+xml") || g_str_has_suffix(type, ".chartex+xml")))
            continue;
        bool changed = package_changed_xml(book->package, part) != NULL;
        if (changed || edited)
            refresh_chart(book, part, changed);
    }
    for (int i = 0; edited && i < book_sheet_count(book); i++)
        if (book_sheet_at(book, i)->is_worksheet)
            refresh_text_boxes(book_sheet_at(book, i));
}
