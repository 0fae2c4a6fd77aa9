/* A cache names its fields by the source's headers, and a refresh finds them so. */
#include "edit/pivot/private.h"

#include "base/text.h"
#include "book/nodes.h"
#include "book/slicer.h"
#include "book/walk.h"

#define REMOVED_COLUMN "(removed column "
#define UNNAMED_COLUMN "(column "

bool pivot_field_was_removed(const char *name)
{
    return g_str_has_prefix(name, REMOVED_COLUMN);
}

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
        if (*header && pivot_field_named(cache, header) < 0 &&
            holds_most_of(after, column, before, old_column))
            return g_strdup(header);
    }
    /* A cleared header leaves its field in place, for the one that is written there next. */
    Address header = {after.range.top, after.range.left + old_column - before.range.left};
    bool was_cleared = range_width(before.range) == range_width(after.range) &&
                       value_is_blank(sheet_value(after.sheet, header));
    for (int number = 1;; number++) {
        g_autofree char *name =
            g_strdup_printf("%s%d)", was_cleared ? UNNAMED_COLUMN : REMOVED_COLUMN, number);
        if (pivot_field_named(cache, name) < 0)
            return g_steal_pointer(&name);
    }
}

/* Calculated fields and slicers hold the name as content of their own. */
static void rename_elsewhere(Book *book, const XmlNode *cache, int field, const char *old,
                             const char *name)
{
    g_autoptr(GPtrArray) slicers = slicers_of_cache(book, cache);
    g_autofree char *encoded = xstring_encode(name);
    EACH (XmlNode, slicer, slicers) {
        if (slicer_field(slicer, cache) != field)
            continue;
        EACH_SHEET (sheet, book) {
            g_autoptr(GPtrArray) lists = linked_roots(book, sheet->part, "slicer");
            EACH (const XmlNode, list, lists)
                XML_EACH (view, list, "slicer")
                    if (xml_is(view, "cache", xml_get(slicer, "name", "")) &&
                        xml_is(view, "caption", xml_get(slicer, "sourceName", "")))
                        xml_set(view, "caption", encoded);
        }
        xml_set(slicer, "sourceName", encoded);
    }
    XML_EACH_BELOW (node, cache, NULL) {
        const char *formula = xml_get(node, "formula", NULL);
        g_autofree char *renamed = formula ? pivot_formula_renamed(formula, old, name) : NULL;
        xml_set(node, "formula", renamed);
    }
}

typedef struct {
    const GRegex *word; /* The old name. */
    const char *name;
    GHashTable *labels; /* Each new caption, by its old text. */
} Renaming;

static void rename_caption(const Renaming *renaming, XmlNode *node, const char *attribute)
{
    g_autofree char *old = xstring_decode(xml_get(node, attribute, ""));
    char *caption =
        g_regex_match(renaming->word, old, 0, NULL)
            ? g_regex_replace_literal(renaming->word, old, -1, 0, renaming->name, 0, NULL)
            : NULL;
    if (!caption)
        return;
    g_autofree char *encoded = xstring_encode(caption);
    xml_set(node, attribute, encoded);
    g_hash_table_insert(renaming->labels, g_steal_pointer(&old), caption);
}

/* Captions such as "Sum of Pay". */
static void rename_captions(const Renaming *renaming, XmlNode *pivot, int index)
{
    XmlNode *field = pivot_table_field(pivot, index);
    rename_caption(renaming, field, "name");
    if (xml_is(field, "axis", "axisRow"))
        rename_caption(renaming, pivot, "rowHeaderCaption");
    if (xml_is(field, "axis", "axisCol"))
        rename_caption(renaming, pivot, "colHeaderCaption");
    XML_EACH (sums, xml_child(pivot, "dataFields"), "dataField")
        if (xml_get_int(sums, "fld", -1) == index)
            rename_caption(renaming, sums, "name");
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

void pivot_field_rename(Book *book, const char *cache_part, int index, const char *name)
{
    const XmlNode *cache = package_xml(book->package, cache_part, NULL);
    XmlNode *field = pivot_cache_field(cache, index);
    g_autofree char *old = xstring_decode(xml_get(field, "name", ""));
    rename_elsewhere(book, cache, index, old, name);
    g_autofree char *encoded = xstring_encode(name);
    xml_set(field, "name", encoded);

    g_autofree char *escaped = g_regex_escape_string(old, -1);
    g_autofree char *pattern = g_strdup_printf("(?<!\\w)%s(?!\\w)", escaped);
    g_autoptr(GRegex) word = *old ? g_regex_new(pattern, G_REGEX_CASELESS, 0, NULL) : NULL;
    g_autoptr(GHashTable) labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_hash_table_insert(labels, g_strdup(old), g_strdup(name));
    Renaming renaming = {.word = word, .name = name, .labels = labels};
    g_autoptr(GArray) users = pivot_cache_users(book, cache_part);
    EACH_ITEM (const PivotUser, user, users) {
        if (!word || !sheet_load(user->sheet, NULL))
            continue;
        rename_captions(&renaming, user->table.xml, index);
        rename_labels((Area){.sheet = user->sheet, .range = pivot_whole_range(&user->table)},
                      labels);
    }
}

void pivot_fields_follow(const char *cache_part, Area before, Area after)
{
    Book *book = after.sheet->book;
    const XmlNode *cache = package_xml(book->package, cache_part, NULL);
    int index = -1;
    XML_EACH (field, xml_child(cache, "cacheFields"), "cacheField") {
        index++;
        g_autofree char *old = xstring_decode(xml_get(field, "name", ""));
        int old_column = *old ? column_named(before, old) : 0;
        if (!old_column || column_named(after, old))
            continue;
        g_autofree char *name = new_name(cache, before, old_column, after);
        pivot_field_rename(book, cache_part, index, name);
    }
}
