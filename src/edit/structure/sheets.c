/* Adding, renaming, copying, reordering and deleting sheets. */
#include "base/file.h"
#include "book/name.h"
#include "book/nodes.h"
#include "book/view.h"
#include "edit/edit.h"
#include "edit/follow/follow.h"
#include "edit/structure/names.h"

static Sheet *argument_sheet(const OperationCall *call, GError **error)
{
    const char *name = json_get_text(call->arguments, "sheet", "");
    Sheet *sheet = book_find_sheet(call->book, name);
    return sheet ? sheet : book_choose_sheet(call->book, name, error);
}

static bool check_new_name(Book *book, const Sheet *owner, const char *name, GError **error)
{
    const Sheet *holder = book_find_sheet(book, name);
    return sheet_name_check(name, error) &&
           (!holder || holder == owner ||
            fail(error, FAIL_USAGE, "there is already a sheet named '%s'", holder->name));
}

/* From 0. */
static bool argument_position(const OperationCall *call, int fallback, int count, int *out,
                              GError **error)
{
    *out = json_get_int(call->arguments, "position", fallback + 1) - 1;
    return (*out >= 0 && *out < count) ||
           fail(error, FAIL_USAGE, "position must be from 1 to %d", count);
}

static bool run_add_sheet(OperationCall *call, GError **error)
{
    int count = book_sheet_count(call->book), index;
    Sheet *sheet =
        argument_position(call, count, count + 1, &index, error)
            ? book_add_sheet(call->book, json_get_text(call->arguments, "name", ""), error)
            : NULL;
    if (!sheet)
        return false;
    if (index < count)
        book_move_sheet(call->book, sheet, index);
    g_string_append_printf(call->effect, "added sheet '%s'", sheet->name);
    return true;
}

static bool run_rename_sheet(OperationCall *call, GError **error)
{
    const char *name = json_get_text(call->arguments, "name", "");
    Sheet *sheet = argument_sheet(call, error);
    if (!sheet || !check_new_name(call->book, sheet, name, error) ||
        !follow_sheet_rename(sheet, name, error))
        return false;
    g_string_append_printf(call->effect, "renamed sheet '%s' to '%s'", sheet->name, name);
    return book_set_sheet_name(call->book, sheet, name, error);
}

static bool run_move_sheet(OperationCall *call, GError **error)
{
    Sheet *sheet = argument_sheet(call, error);
    int index;
    if (!sheet || !argument_position(call, 0, book_sheet_count(call->book), &index, error))
        return false;
    book_move_sheet(call->book, sheet, index);
    g_string_append_printf(call->effect, "moved sheet '%s' to position %d", sheet->name, index + 1);
    return true;
}

static bool run_delete_sheet(OperationCall *call, GError **error)
{
    Sheet *sheet = argument_sheet(call, error);
    if (!sheet)
        return false;
    bool leaves_one = false;
    EACH_SHEET (other, call->book)
        leaves_one |= other != sheet && sheet_visibility(other) == SHEET_VISIBLE;
    if (!leaves_one)
        return fail(error, FAIL_REFUSED, "a workbook needs one visible sheet; add another first");
    g_string_append_printf(call->effect, "deleted sheet '%s'", sheet->name);
    if (!follow_sheet_removal(sheet, call->effect, error))
        return false;
    book_remove_sheet(call->book, sheet);
    return true;
}

/* Copying a sheet's parts */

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

static void copy_links(Package *package, const char *to, XmlNode *root, const char *from,
                       int depth);

static const char *copy_part(Package *package, const char *part, int depth)
{
    g_autoptr(GBytes) content = package_read(package, part, NULL);
    g_autofree char *pattern = name_pattern(part);
    const char *type = package_content_type(package, part);
    if (!content || !type || depth > LINK_DEPTH)
        return part;
    const char *copy = package_add(package, pattern, type, content);
    copy_links(package, copy, NULL, part, depth);
    return copy;
}

/* `root` is the XML of `to`, when the package does not hold that. */
static void copy_links(Package *package, const char *to, XmlNode *root, const char *from, int depth)
{
    g_autoptr(GArray) links = package_links(package, from);
    g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_ITEM (const Link, link, links) {
        const char *target =
            is_shared_part(link) ? link->target : copy_part(package, link->target, depth + 1);
        g_hash_table_insert(ids, (char *)link->id,
                            (char *)package_link(package, to, link->type, target, link->external));
    }
    root = root || !links->len ? root : package_xml(package, to, NULL);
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

        g_autofree char *name = names_unused(book, table->name);
        xml_set_int(table->xml, "id", book_unused_table_id(book));
        xml_set(table->xml, "name", name);
        xml_set(table->xml, "displayName", name);
        xml_set(table->xml, "uid", NULL);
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

/* As in Excel, the copy gets names of its own for the workbook's names that point into the sheet.
 */
static void copy_names(Sheet *copy, Sheet *original)
{
    Book *book = copy->book;
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    EACH_ITEM (const DefinedName, name, book_names(book)) {
        Sheet *sheet = NULL;
        Range range;
        if (name->scope == original ||
            (book_find_name(book, original, name->name) == name &&
             name_range(book, name, &sheet, &range) && sheet == original)) {
            g_ptr_array_add(texts, g_strdup(name->name));
            g_ptr_array_add(nodes, name->xml);
        }
    }
    for (guint i = 0; i < nodes->len; i++)
        xml_set(names_define(book, copy, texts->pdata[i], xml_text(nodes->pdata[i])), "hidden",
                xml_get(nodes->pdata[i], "hidden", NULL));
}

static char *copy_name(Book *book, const char *name)
{
    g_autofree char *stem =
        g_utf8_substring(name, 0, MIN(g_utf8_strlen(name, -1), MAX_SHEET_NAME - 6));
    for (int number = 2;; number++) {
        g_autofree char *candidate = g_strdup_printf("%s (%d)", stem, number);
        if (!book_find_sheet(book, candidate))
            return g_steal_pointer(&candidate);
    }
}

static bool run_copy_sheet(OperationCall *call, GError **error)
{
    Book *book = call->book;
    Sheet *original = book_sheet(book, json_get_text(call->arguments, "sheet", ""), error);
    int index;
    if (!original || !check_copyable(book->package, original->part, 0, error) ||
        !argument_position(call, sheet_index(original) + 1, book_sheet_count(book) + 1, &index,
                           error))
        return false;
    g_autofree char *numbered = copy_name(book, original->name);
    Sheet *copy = book_add_sheet(book, json_get_text(call->arguments, "name", numbered), error);
    if (!copy)
        return false;
    sheet_copy_content(copy, original);
    XmlNode *root = sheet_xml(copy);
    xml_set(root, "uid", NULL);
    xml_set(xml_child(root, "sheetPr"), "codeName", NULL);
    sheet_deselect(copy);
    copy_links(book->package, copy->part, root, original->part, 0);
    identify_tables(copy);
    identify_threads(copy);
    copy_names(copy, original);
    follow_sheet_copy(copy, original);
    book_move_sheet(book, copy, index);
    sheet_note_change(copy, WHOLE_SHEET);
    g_string_append_printf(call->effect, "copied sheet '%s' to '%s'", original->name, copy->name);
    return true;
}

// clang-format off
#define SHEET_PARAM {"sheet", PARAM_TEXT, "Its name", .required = true}
// clang-format on

static const Param add_params[] = {{"name", PARAM_TEXT, .required = true},
                                   {"position", PARAM_INTEGER, "From 1; last by default"},
                                   {0}};
static const Param rename_params[] = {SHEET_PARAM, {"name", PARAM_TEXT, "The new name", true}, {0}};
static const Param copy_params[] = {
    SHEET_PARAM,
    {"name", PARAM_TEXT, "The copy's name"},
    {"position", PARAM_INTEGER, "From 1; after the original by default"},
    {0}};
static const Param move_params[] = {SHEET_PARAM, {"position", PARAM_INTEGER, "From 1", true}, {0}};
static const Param delete_params[] = {SHEET_PARAM, {0}};

const Operation sheet_operations[] = {
    {"add_sheet", "Add an empty sheet", false, add_params,
     "{\"op\":\"add_sheet\",\"name\":\"Notes\"}", run_add_sheet},
    {"rename_sheet", "Rename a sheet, in formulas and charts too", false, rename_params,
     "{\"op\":\"rename_sheet\",\"sheet\":\"Data\",\"name\":\"Sales\"}", run_rename_sheet},
    {"copy_sheet", "Copy a sheet with its tables, charts, notes and names", false, copy_params,
     "{\"op\":\"copy_sheet\",\"sheet\":\"Data\",\"name\":\"Backup\"}", run_copy_sheet},
    {"move_sheet", "Move a sheet's tab", false, move_params,
     "{\"op\":\"move_sheet\",\"sheet\":\"Data\",\"position\":1}", run_move_sheet},
    {"delete_sheet", "Delete a sheet; references to it become #REF!", false, delete_params,
     "{\"op\":\"delete_sheet\",\"sheet\":\"Data\"}", run_delete_sheet},
    {0},
};
