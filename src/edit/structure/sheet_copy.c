#include "edit/structure/sheet_copy.h"

#include "base/file.h"
#include "book/name.h"
#include "book/nodes.h"
#include "book/view.h"
#include "edit/follow/follow.h"
#include "edit/structure/names.h"

#define LINK_DEPTH 4

static bool is_shared_part(const Link *link)
{
    static const char *const kinds[] = {"image",     "hdphoto",   "pivotCacheDefinition",
                                        "hyperlink", "worksheet", NULL};
    return link->external || g_strv_contains(kinds, link->kind);
}

static bool check_copyable(Package *package, const char *part, int depth, GError **error)
{
    static const char *const kinds[] = {"slicer",  "timeline",  "queryTable", "tableSingleCells",
                                        "control", "oleObject", NULL};
    g_autoptr(GArray) links = package_links(package, part);
    EACH_ITEM (const Link, link, links) {
        if (g_strv_contains(kinds, link->kind) &&
            (depth == 0 || !g_str_equal(link->kind, "oleObject")))
            return fail(error, FAIL_REFUSED,
                        "the sheet has a part of kind '%s', which only Excel can copy; add a sheet "
                        "and copy the cells to it",
                        link->kind);
        if (!is_shared_part(link) && depth < LINK_DEPTH &&
            !check_copyable(package, link->target, depth + 1, error))
            return false;
    }
    return true;
}

static void renumber_links(XmlNode *node, GHashTable *ids)
{
    for (int i = 0; i < node->attribute_count; i++) {
        const XmlAttribute *attribute = &node->attributes[i];
        const char *id =
            strchr(attribute->name, ':') ? g_hash_table_lookup(ids, attribute->value) : NULL;
        if (id)
            xml_set(node, attribute->name, id);
    }
    XML_EACH (child, node, NULL)
        renumber_links(child, ids);
}

/* "xl/charts/chart3.xml" gives "xl/charts/chart#.xml". */
static char *name_pattern(const char *part)
{
    const char *extension = file_extension(part),
               *stem_end = *extension ? extension : part + strlen(part);
    while (stem_end > part && g_ascii_isdigit(stem_end[-1]))
        stem_end--;
    return g_strdup_printf("%.*s#%s", (int)(stem_end - part), part, extension);
}

typedef struct {
    Package *to, *from;
} PartCopy;

static void copy_links(PartCopy packages, const char *to, XmlNode *root, const char *from,
                       int depth);

static const char *copy_part(PartCopy packages, const char *part, int depth)
{
    g_autoptr(GBytes) content = package_read(packages.from, part, NULL);
    g_autofree char *pattern = name_pattern(part);
    const char *type = package_content_type(packages.from, part);
    if (!content || !type || depth > LINK_DEPTH)
        return part;
    const char *copy = package_add(packages.to, pattern, type, content);
    copy_links(packages, copy, NULL, part, depth);
    return copy;
}

/* `root` is the XML of `to`, when the package does not hold that. */
static void copy_links(PartCopy packages, const char *to, XmlNode *root, const char *from,
                       int depth)
{
    g_autoptr(GArray) links = package_links(packages.from, from);
    g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_ITEM (const Link, link, links) {
        bool is_shared = packages.to == packages.from ? is_shared_part(link) : link->external;
        const char *target =
            is_shared ? link->target : copy_part(packages, link->target, depth + 1);
        g_hash_table_insert(
            ids, (char *)link->id,
            (char *)package_link(packages.to, to, link->type, target, link->external));
    }
    root = root || !links->len ? root : package_xml(packages.to, to, NULL);
    if (root)
        renumber_links(root, ids);
}

/* A table's id and name belong to the whole workbook. */
static void identify_tables(Sheet *copy)
{
    Book *book = copy->book;
    book_restructured(book);
    for (guint i = 0; i < book_tables(book)->len; i++) {
        const Table *table = &g_array_index(book_tables(book), Table, i);
        if (table->sheet != copy)
            continue;
        XmlNode *xml = table->xml;
        g_autofree char *wanted = g_strdup(table->name);
        xml_set_int(xml, "id", book_unused_table_id(book));
        /* It must not stand in its own way, where it comes from another workbook. */
        xml_set(xml, "name", "_");
        xml_set(xml, "displayName", "_");
        book_restructured(book);
        g_autofree char *name =
            names_is_taken(book, wanted) ? names_unused(book, wanted) : g_strdup(wanted);
        xml_set(xml, "name", name);
        xml_set(xml, "displayName", name);
        xml_set(xml, "uid", NULL);
        book_restructured(book);
    }
}

/* So do the ids of threaded comments, which notes repeat as "tc={ID}". */
static void identify_threads(Sheet *copy)
{
    Package *package = copy->book->package;
    const char *threads = package_related(package, copy->part, "threadedComment");
    const char *notes = package_related(package, copy->part, "comments");
    if (!threads || !notes)
        return;
    g_autoptr(GHashTable) ids = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    XML_EACH (comment, package_xml(package, threads, NULL), "threadedComment") {
        char *id = guid_new();
        g_hash_table_insert(ids, (char *)xml_get(comment, "id", ""), id);
        xml_set(comment, "id", id);
        xml_set(comment, "parentId", g_hash_table_lookup(ids, xml_get(comment, "parentId", "")));
    }
    XML_EACH_BELOW (node, package_xml(package, notes, NULL), NULL) {
        const char *author =
            g_str_has_prefix(node->text, "tc=") ? g_hash_table_lookup(ids, node->text + 3) : NULL;
        const char *uid = g_hash_table_lookup(ids, xml_get(node, "uid", ""));
        g_autofree char *text = author ? g_strconcat("tc=", author, NULL) : NULL;
        if (text)
            xml_set_text(node, text);
        if (uid)
            xml_set(node, "uid", uid);
    }
}

bool name_goes_with_sheet(const DefinedName *name, Sheet *sheet)
{
    Sheet *target = NULL;
    Range range;
    return name->scope == sheet ||
           (book_find_name(sheet->book, sheet, name->name) == name &&
            name_range(sheet->book, name, &target, &range) && target == sheet);
}

/* As in Excel, the copy gets names of its own for the workbook's names that point into the sheet.
 */
static void copy_names(Sheet *copy, Sheet *original)
{
    Book *book = copy->book;
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    EACH_ITEM (const DefinedName, name, book_names(book)) {
        if (name_goes_with_sheet(name, original)) {
            g_ptr_array_add(texts, g_strdup(name->name));
            g_ptr_array_add(nodes, name->xml);
        }
    }
    for (guint i = 0; i < nodes->len; i++)
        xml_set(names_define(book, copy, texts->pdata[i], xml_text(nodes->pdata[i])), "hidden",
                xml_get(nodes->pdata[i], "hidden", NULL));
}

bool sheet_check_copyable(Sheet *original, const Book *destination, GError **error)
{
    Package *package = original->book->package;
    if (destination != original->book &&
        (package_related(package, original->part, "pivotTable") ||
         package_related(package, original->part, "threadedComment")))
        return fail(error, FAIL_REFUSED,
                    "the sheet has pivot tables or threaded comments, which only Excel can take to "
                    "another workbook");
    return check_copyable(package, original->part, 0, error);
}

void sheet_copy_parts(Sheet *copy, Sheet *original)
{
    XmlNode *root = sheet_xml(copy);
    xml_set(root, "uid", NULL);
    xml_set(xml_child(root, "sheetPr"), "codeName", NULL);
    sheet_deselect(copy);
    copy_links((PartCopy){copy->book->package, original->book->package}, copy->part, root,
               original->part, 0);
    identify_tables(copy);
    identify_threads(copy);
}

void sheet_duplicate(Sheet *copy, Sheet *original)
{
    sheet_copy_content(copy, original);
    sheet_copy_parts(copy, original);
    copy_names(copy, original);
    follow_sheet_copy(copy, original);
}
