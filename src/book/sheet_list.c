/* A workbook's list of sheets: finding, adding, renaming, moving and removing. */
#include "base/text.h"
#include "book/book_private.h"
#include "book/leftovers.h"
#include "book/pivot.h"
#include "package/xml_digest.h"

/* Of namesakes in a damaged file, the first is found. */
static void index_sheet(Book *book, Sheet *sheet)
{
    if (!g_hash_table_contains(book->private->sheets_by_name, sheet->name))
        g_hash_table_insert(book->private->sheets_by_name, sheet->name, sheet);
}

static void index_sheets(Book *book)
{
    g_hash_table_remove_all(book->private->sheets_by_name);
    EACH_SHEET (sheet, book)
        index_sheet(book, sheet);
}

void book_list_sheet(Book *book, Sheet *sheet)
{
    g_ptr_array_add(book->sheets, sheet);
    index_sheet(book, sheet);
}

Sheet *book_find_sheet(const Book *book, const char *name)
{
    bool valid = name && g_utf8_validate(name, -1, NULL);
    return valid ? g_hash_table_lookup(book->private->sheets_by_name, name) : NULL;
}

Sheet *book_sheet_with_id(const Book *book, int id)
{
    EACH_SHEET (sheet, book)
        if (sheet->id == id)
            return sheet;
    return NULL;
}

static Sheet *first_worksheet(const Book *book)
{
    Sheet *hidden = NULL;
    EACH_SHEET (sheet, book) {
        if (sheet->is_worksheet && sheet_visibility(sheet) == SHEET_VISIBLE)
            return sheet;
        if (sheet->is_worksheet && !hidden)
            hidden = sheet;
    }
    return hidden;
}

Sheet *book_choose_sheet(Book *book, const char *name, GError **error)
{
    Sheet *sheet = name ? book_find_sheet(book, name) : first_worksheet(book);
    if (sheet && sheet->is_worksheet)
        return sheet;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    EACH_SHEET (other, book)
        g_ptr_array_add(names, other->name);
    if (sheet)
        fail(error, FAIL_USAGE, "'%s' is a chart or dialog sheet, which has no cells", sheet->name);
    else if (name)
        fail_unknown(error, "sheet", name, (const char *const *)names->pdata, names->len);
    else
        fail(error, FAIL_USAGE, "the workbook has no worksheet");
    return NULL;
}

Sheet *book_sheet(Book *book, const char *name, GError **error)
{
    Sheet *sheet = book_choose_sheet(book, name, error);
    return sheet && sheet_load(sheet, error) ? sheet : NULL;
}

bool book_load_sheets(Book *book, GError **error)
{
    EACH_SHEET (sheet, book)
        if (!sheet_load(sheet, error))
            return false;
    return true;
}

bool sheet_name_check(const char *name, GError **error)
{
    size_t length = strlen(name);
    if (!length || !g_utf8_validate(name, -1, NULL))
        return fail(error, FAIL_USAGE, "a sheet needs a name, in valid UTF-8");
    if (text_utf16_length(name, length) > MAX_SHEET_NAME)
        return fail(error, FAIL_USAGE, "the sheet name '%s' is over Excel's limit of 31 characters",
                    name);
    for (const char *at = name; *at; at++)
        if (g_ascii_iscntrl(*at) || strchr("[]:*?/\\", *at))
            return fail(error, FAIL_USAGE,
                        "the sheet name '%s' cannot hold [ ] : * ? / \\ or control characters",
                        name);
    if (name[0] == '\'' || name[length - 1] == '\'')
        return fail(error, FAIL_USAGE, "the sheet name %s cannot start or end with an apostrophe",
                    name);
    return g_ascii_strcasecmp(name, "History") != 0 ||
           fail(error, FAIL_USAGE, "Excel reserves the sheet name 'History'; try 'History log'");
}

static bool name_is_free(const Book *book, const Sheet *own, const char *name, GError **error)
{
    const Sheet *other = book_find_sheet(book, name);
    if (other && other != own)
        return fail(error, FAIL_USAGE, "there is already a sheet named '%s'", other->name);
    return sheet_name_check(name, error);
}

Sheet *book_add_sheet(Book *book, const char *name, GError **error)
{
    if (!name_is_free(book, NULL, name, error))
        return NULL;
    g_autofree char *pattern = book_sibling_part(book, "worksheets/sheet#.xml");
    const char *part = package_add_xml(
        book->package, pattern, SPREADSHEET_TYPE("worksheet"),
        "<worksheet xmlns=\"" SPREADSHEET_NAMESPACE "\" "
        "xmlns:r=\"http://schemas.openxmlformats.org/officeDocument/2006/relationships\">"
        "<dimension ref=\"A1\"/><sheetFormatPr defaultRowHeight=\"15\"/><sheetData/></worksheet>");
    XmlNode *list = book_ensure(book, "sheets");
    static const XmlSerial ids = {.element = "sheet", .attribute = "sheetId"};
    int id = xml_next_serial(list, &ids);
    g_autofree char *encoded = xstring_encode(name);
    XmlNode *entry = xml_append(list, "<sheet name=\"%s\" sheetId=\"%d\"/>", encoded, id);
    package_set_link_id(book->package, entry,
                        package_link(book->package, book->part, "worksheet", part, false));

    Sheet *sheet = sheet_new(book, g_strdup(name), part, entry);
    sheet->is_worksheet = true;
    book_list_sheet(book, sheet);
    book_extended(book);
    if (!sheet_load(sheet, error))
        return NULL;
    sheet_ensure_view(sheet);
    return sheet;
}

/* The file's properties may list the sheets' names. Excel writes that list anew when it saves. */
static void forget_titles(Package *package)
{
    const char *part = package_related(
        package, "", package_is_strict(package) ? "extendedProperties" : "extended-properties");
    const XmlNode *properties = part ? package_xml(package, part, NULL) : NULL;
    xml_remove(xml_child(properties, "HeadingPairs"));
    xml_remove(xml_child(properties, "TitlesOfParts"));
}

bool book_set_sheet_name(Book *book, Sheet *sheet, const char *name, GError **error)
{
    if (!name_is_free(book, sheet, name, error))
        return false;
    g_autofree char *encoded = xstring_encode(name);
    char *old = sheet->name;
    xml_set(sheet->entry, "name", encoded);
    sheet->name = g_strdup(name);
    index_sheets(book);
    g_free(old);
    forget_titles(book->package);
    book_restructured(book);
    return true;
}

/* Where a position ends up when the sheet at `from` goes to `to`. */
static int moved_index(int index, int from, int to)
{
    if (index == from)
        return to;
    index -= index > from;
    return index + (index >= to);
}

void book_move_sheet(Book *book, Sheet *sheet, int index)
{
    int from = sheet_index(sheet), last = book_sheet_count(book) - 1, to = CLAMP(index, 0, last);
    if (from == to)
        return;
    g_ptr_array_insert(book->sheets, to, g_ptr_array_steal_index(book->sheets, (unsigned)from));
    XmlNode *old = sheet->entry;
    sheet->entry =
        xml_insert_copy(old->parent, to < last ? book_sheet_at(book, to + 1)->entry : NULL, old);
    xml_remove(old);
    XML_EACH (name, xml_child(book->xml, "definedNames"), "definedName")
        if (xml_get(name, "localSheetId", NULL))
            xml_set_int(name, "localSheetId",
                        moved_index(xml_get_int(name, "localSheetId", 0), from, to));
    XML_EACH (view, xml_child(book->xml, "bookViews"), "workbookView") {
        int active = xml_get_int(view, "activeTab", 0);
        if (moved_index(active, from, to) != active)
            xml_set_int(view, "activeTab", moved_index(active, from, to));
        xml_set(view, "firstSheet", NULL);
    }
    book_restructured(book);
}

static int first_visible_index(const Book *book)
{
    for (int i = 0; i < book_sheet_count(book); i++)
        if (sheet_visibility(book_sheet_at(book, i)) == SHEET_VISIBLE)
            return i;
    return 0;
}

void book_remove_sheet(Book *book, Sheet *sheet)
{
    int last = book_sheet_count(book) - 1;
    book_move_sheet(book, sheet, last);
    g_ptr_array_add(book->private->removed, g_ptr_array_steal_index(book->sheets, (unsigned)last));
    index_sheets(book);
    XmlNode *names = xml_child(book->xml, "definedNames");
    XML_EACH (name, names, "definedName")
        if (xml_get_int(name, "localSheetId", -1) == last)
            xml_remove(name);
    if (!xml_child(names, NULL))
        xml_remove(names);
    XML_EACH (view, xml_child(book->xml, "bookViews"), "workbookView") {
        if (xml_get_int(view, "activeTab", 0) >= last)
            xml_set_int(view, "activeTab", first_visible_index(book));
        if (xml_get_int(view, "firstSheet", 0) >= last)
            xml_set(view, "firstSheet", NULL);
    }
    sheet_note_deletion(sheet);
    book->private->lost_sheet = true;
    xml_remove(sheet->entry);
    if (*sheet->part)
        package_remove(book->package, sheet->part);
    pivot_caches_release(book);
    forget_titles(book->package);
    book_restructured(book);
}
