#include "calc/pivot_fields.h"

#include "base/text.h"
#include "book/nodes.h"
#include "book/pivot.h"
#include "book/walk.h"

static const char *header_at(Area area, int column)
{
    Value value = sheet_value(area.sheet, (Address){area.range.top, column});
    return value.kind == VALUE_TEXT ? value.text : "";
}

/* 0 when there is none. */
static int column_named(Area area, const char *name)
{
    for (int column = area.range.left; column <= area.range.right; column++)
        if (text_equal_nocase(header_at(area, column), name))
            return column;
    return 0;
}

static bool has_field(const XmlNode *cache, const char *name)
{
    XML_EACH (field, xml_child(cache, "cacheFields"), "cacheField") {
        g_autofree char *own = xstring_decode(xml_get(field, "name", ""));
        if (text_equal_nocase(own, name))
            return true;
    }
    return false;
}

/* A column that took a deleted one's place is no rename, and would put other figures in the sums.
 */
static bool holds_most_of(Area after, int column, Area before, int old_column)
{
    Range data = {.top = before.range.top + 1,
                  .bottom = before.range.bottom,
                  .left = old_column,
                  .right = old_column};
    int same = 0, other = 0;
    EACH_CELL_IN (cell, at, before.sheet, data) {
        Address place = {at.row - before.range.top + after.range.top, column};
        if (cell->kind == VALUE_EMPTY || place.row > MAX_ROWS)
            continue;
        if (value_identical(cell_value(cell), sheet_value(after.sheet, place)))
            same++;
        else
            other++;
    }
    return same > other;
}

static char *new_name(const XmlNode *cache, Area before, int old_column, Area after)
{
    for (int column = after.range.left; column <= after.range.right; column++) {
        const char *header = header_at(after, column);
        if (*header && !has_field(cache, header) &&
            holds_most_of(after, column, before, old_column))
            return g_strdup(header);
    }
    for (int number = 1;; number++) {
        g_autofree char *name = g_strdup_printf("(removed column %d)", number);
        if (!has_field(cache, name))
            return g_steal_pointer(&name);
    }
}

/* A calculated field or a slicer holds the name as content of its own, and must still find it. */
static bool is_named_elsewhere(Book *book, const XmlNode *cache, const char *name,
                               const GRegex *word)
{
    XML_EACH_BELOW (node, cache, NULL)
        if (g_regex_match(word, xml_get(node, "formula", ""), 0, NULL))
            return true;
    g_autoptr(GPtrArray) slicers = slicer_caches(book);
    EACH (const XmlNode, slicer, slicers)
        if (text_equal_nocase(xml_get(slicer, "sourceName", ""), name))
            return true;
    return false;
}

/* Captions such as "Sum of Pay". Adds each one's new text to `labels`, by its old one. */
static void rename_captions(const XmlNode *pivot, int field, const GRegex *word, const char *name,
                            GHashTable *labels)
{
    g_autoptr(GPtrArray) holders = g_ptr_array_new();
    g_ptr_array_add(holders, xml_child_at(xml_child(pivot, "pivotFields"), field));
    XML_EACH (sums, xml_child(pivot, "dataFields"), "dataField")
        if (xml_get_int(sums, "fld", -1) == field)
            g_ptr_array_add(holders, sums);
    for (guint i = 0; i < holders->len; i++) {
        g_autofree char *old = xstring_decode(xml_get(holders->pdata[i], "name", ""));
        char *caption = g_regex_match(word, old, 0, NULL)
                            ? g_regex_replace_literal(word, old, -1, 0, name, 0, NULL)
                            : NULL;
        if (!caption)
            continue;
        g_autofree char *encoded = xstring_encode(caption);
        xml_set(holders->pdata[i], "name", encoded);
        g_hash_table_insert(labels, g_steal_pointer(&old), caption);
    }
}

static void rename_labels(Area table, GHashTable *labels)
{
    EACH_CELL_IN (cell, at, table.sheet, table.range) {
        if (cell->kind != VALUE_TEXT || cell_formula(table.sheet, cell))
            continue;
        const char *text = cell->string->text, *space = strchr(text, ' ');
        const char *label = g_hash_table_lookup(labels, text);
        /* A grand total's label has one more word: "Total Sum of Pay". */
        const char *rest = !label && space ? g_hash_table_lookup(labels, space + 1) : NULL;
        g_autofree char *longer =
            rest ? g_strdup_printf("%.*s %s", (int)(space - text), text, rest) : NULL;
        if (label || longer)
            sheet_set(table.sheet, at, value_text(label ? label : longer), NULL);
    }
}

void pivot_fields_follow(const char *cache_part, Area before, Area after, const GArray *tables)
{
    if (!sheet_load(before.sheet, NULL))
        return;
    Book *book = after.sheet->book;
    const XmlNode *cache = package_xml(book->package, cache_part, NULL);
    g_autoptr(GHashTable) labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    int index = -1;
    XML_EACH (field, xml_child(cache, "cacheFields"), "cacheField") {
        index++;
        g_autofree char *old = xstring_decode(xml_get(field, "name", ""));
        int old_column = *old ? column_named(before, old) : 0;
        if (!old_column || column_named(after, old))
            continue;
        g_autofree char *escaped = g_regex_escape_string(old, -1);
        g_autofree char *pattern = g_strdup_printf("(?<!\\w)%s(?!\\w)", escaped);
        g_autoptr(GRegex) word = g_regex_new(pattern, G_REGEX_CASELESS, 0, NULL);
        if (!word || is_named_elsewhere(book, cache, old, word))
            continue;
        char *name = new_name(cache, before, old_column, after);
        g_autofree char *encoded = xstring_encode(name);
        xml_set(field, "name", encoded);
        EACH_SHEET (sheet, book) {
            g_autoptr(GArray) pivots = sheet_pivots(sheet);
            EACH_ITEM (const PivotTable, pivot, pivots)
                if (g_strcmp0(pivot->cache_part, cache_part) == 0)
                    rename_captions(pivot->xml, index, word, name, labels);
        }
        g_hash_table_insert(labels, g_steal_pointer(&old), name);
    }
    EACH_ITEM (const Area, table, tables)
        rename_labels(*table, labels);
}
