/*
 * A cell's vm leads to a rich value, one of whose fields is a place in a list of links to images.
 * All of that is by position, in sheets that we may not rewrite. So nothing is taken out of the
 * lists: an entry that no cell leads to gets an empty image.
 */
#include "book/cell_pictures.h"

#include "book/nodes.h"
#include "book/related.h"
#include "book/rich_values.h"

static const struct {
    const char *link;  /* From the workbook to the list. */
    const char *field; /* Of the rich value. */
} lists[] = {
    {"richValueRel", "_rvRel:LocalImageIdentifier"},
    {"rdRichValueWebImage", "WebImageIdentifier"},
};

/* One transparent pixel. */
static const char blank_png[] =
    "\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\x06\0\0\0\x1f\x15\xc4\x89"
    "\0\0\0\nIDATx\x9c\x63\0\x01\0\0\x05\0\x01\r\n-\xb4\0\0\0\0IEND\xae\x42`\x82";

static XmlNode *field_of(const XmlNode *value, const XmlNode *structure, const char *name)
{
    XmlNode *field = xml_child(value, "v");
    for (const XmlNode *key = xml_child(structure, "k"); key && field; key = xml_next(key, "k")) {
        if (xml_is(key, "n", name))
            return field;
        field = xml_next(field, "v");
    }
    return NULL;
}

/* The places in a list that are still used. */
static GHashTable *find_used_places(Book *book, GHashTable *freed, const char *field)
{
    GHashTable *used = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) structures =
        nodes_below(related_root(book, book->part, "rdRichValueStructure"), "s");
    XML_EACH (value, related_root(book, book->part, "rdRichValue"), "rv") {
        guint kind = (guint)xml_get_int(value, "s", 0);
        const XmlNode *structure = kind < structures->len ? structures->pdata[kind] : NULL;
        const XmlNode *place = field_of(value, structure, field);
        if (place && !g_hash_table_contains(freed, value))
            g_hash_table_add(used, GSIZE_TO_POINTER(g_ascii_strtoull(place->text, NULL, 10)));
    }
    return used;
}

static const char *add_blank_image(Package *package)
{
    static const char name[] = "xl/media/blank.png";
    g_autoptr(GBytes) png = g_bytes_new_static(blank_png, sizeof blank_png - 1);
    return package_has(package, name) ? name : package_add(package, name, "image/png", png);
}

/* The old links are then unused, and go with the book's other leftovers. */
static void blank_entry(Package *package, const char *part, XmlNode *entry)
{
    XmlNode *address = xml_child(entry, "address");
    const char *target =
        package_target(package, part, xml_get(address ? address : entry, "id", ""));
    if (!target || g_str_equal(target, "about:blank") || g_str_has_suffix(target, "/blank.png"))
        return;
    const char *id = address
                         ? package_link(package, part, "hyperlink", "about:blank", true)
                         : package_link(package, part, "image", add_blank_image(package), false);
    package_set_link_id(package, address ? address : entry, id);
    XML_EACH (child, entry, NULL)
        if (child != address)
            xml_remove(child);
}

bool cell_pictures_forget(Book *book, GError **error)
{
    if (!related_root(book, book->part, "rdRichValue") ||
        !related_root(book, book->part, "rdRichValueStructure"))
        return true;
    if (!book_load_sheets(book, error))
        return false;
    g_autoptr(GHashTable) freed = rich_values_forget(book);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        const XmlNode *list = related_root(book, book->part, lists[i].link);
        g_autoptr(GHashTable) used = find_used_places(book, freed, lists[i].field);
        const char *part = package_related(book->package, book->part, lists[i].link);
        size_t place = 0;
        XML_EACH (entry, list, NULL)
            if (!g_hash_table_contains(used, GSIZE_TO_POINTER(place++)))
                blank_entry(book->package, part, entry);
    }
    return true;
}
