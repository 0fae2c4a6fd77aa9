#include "book/rich_values.h"

#include "book/metadata.h"
#include "book/nodes.h"
#include "book/related.h"
#include "book/walk.h"

#define BLANKED "removed"

enum { VALUES, ARRAYS, BAGS, LIST_KINDS };

/* The type of a field that leads into each list. */
static const char *const FIELD_TYPES[LIST_KINDS] = {"r", "a", "spb"};

typedef struct {
    GPtrArray *entries[LIST_KINDS], *structures[LIST_KINDS];
} RichLists;

static XmlNode *entry_at(const GPtrArray *list, guint64 index)
{
    return index < list->len ? list->pdata[index] : NULL;
}

/* An array's fields carry their own types; the others have theirs in their structure's keys. */
static const XmlNode *first_key(const RichLists *lists, int kind, const XmlNode *entry)
{
    return kind == ARRAYS
               ? xml_child(entry, "v")
               : xml_child(entry_at(lists->structures[kind], (guint)xml_get_int(entry, "s", 0)),
                           "k");
}

/* Its vm, or 0. One that was read and not changed since keeps it in its markup. */
static size_t value_link_of(const Sheet *sheet, const Cell *cell)
{
    const char *markup = cell->detail ? formula_record(sheet, cell->detail)->cell_markup : NULL;
    const char *link = markup ? strstr(markup, " vm=") : NULL;
    if (link)
        return g_ascii_strtoull(link + strlen(" vm=\""), NULL, 10);
    return cell->kind == VALUE_ERROR ? cell->picture : 0;
}

typedef struct {
    int kind;
    const XmlNode *entry;
} Reached;

static GHashTable *find_held(Book *book, const RichLists *lists)
{
    g_autoptr(GPtrArray) linked = metadata_linked_values(book);
    g_autoptr(GArray) reached = g_array_new(false, false, sizeof(Reached));
    GHashTable *held = g_hash_table_new(NULL, NULL);
    EACH_SHEET (sheet, book)
        EACH_CELL (cell, at, sheet) {
            XmlNode *value = entry_at(linked, value_link_of(sheet, cell) - 1);
            if (value && g_hash_table_add(held, value))
                g_array_append_val(reached, ((Reached){VALUES, value}));
        }
    for (guint i = 0; i < reached->len; i++) {
        Reached from = g_array_index(reached, Reached, i);
        const XmlNode *key = first_key(lists, from.kind, from.entry);
        XML_EACH (field, from.entry, "v") {
            for (int kind = 0; kind < LIST_KINDS; kind++) {
                XmlNode *next =
                    entry_at(lists->entries[kind], g_ascii_strtoull(field->text, NULL, 10));
                if (xml_is(key, "t", FIELD_TYPES[kind]) && next && g_hash_table_add(held, next))
                    g_array_append_val(reached, ((Reached){kind, next}));
            }
            key = key ? xml_next(key, NULL) : NULL;
        }
    }
    return held;
}

/* A bag's texts name properties and looks, apart from the addresses of sources. */
static bool is_content(int kind, const char *key)
{
    return kind == BAGS ? g_str_has_suffix(key, "Address")
                        : !g_str_equal(key, "_Icon") && !g_str_equal(key, "%EntityCulture");
}

static void blank(const RichLists *lists, int kind, XmlNode *entry)
{
    XmlNode *fallback = xml_child(entry, "fb");
    if (fallback)
        xml_set_text(fallback, xml_is(fallback, "t", "e") ? fallback->text : "0");
    const XmlNode *key = first_key(lists, kind, entry);
    XML_EACH (field, entry, "v") {
        const char *type = xml_get(key, "t", "d");
        if (key && is_content(kind, xml_get(key, "n", "")) && strlen(type) == 1 &&
            strchr("sd", *type))
            xml_set_text(field, *type == 's' ? BLANKED : "0");
        key = key ? xml_next(key, NULL) : NULL;
    }
}

GHashTable *rich_values_forget(Book *book)
{
    RichLists lists = {
        {nodes_below(related_root(book, book->part, "rdRichValue"), "rv"),
         nodes_below(related_root(book, book->part, "rdArray"), "a"),
         nodes_below(related_root(book, book->part, "rdSupportingPropertyBag"), "spb")},
        {nodes_below(related_root(book, book->part, "rdRichValueStructure"), "s"),
         g_ptr_array_new(),
         nodes_below(related_root(book, book->part, "rdSupportingPropertyBagStructure"), "s")}};
    g_autoptr(GHashTable) held = find_held(book, &lists);
    GHashTable *freed = g_hash_table_new(NULL, NULL);
    for (int kind = 0; kind < LIST_KINDS; kind++) {
        EACH (XmlNode, entry, lists.entries[kind])
            if (!g_hash_table_contains(held, entry) && g_hash_table_add(freed, entry))
                blank(&lists, kind, entry);
        g_ptr_array_unref(lists.entries[kind]);
        g_ptr_array_unref(lists.structures[kind]);
    }
    return freed;
}
