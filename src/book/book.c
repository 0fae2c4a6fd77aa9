/* Opening, copying and saving a workbook. */
#include "base/file.h"
#include "base/text.h"
#include "base/watch.h"
#include "book/book_private.h"
#include "book/leftovers.h"
#include "book/related.h"
#include "book/wrapping.h"
#include "package/foreign.h"

enum { MOST_TOLERATED = 20 };

static const char workbook_order[] =
    "fileVersion fileSharing workbookPr workbookProtection bookViews sheets functionGroups "
    "externalReferences definedNames calcPr oleSize customWorkbookViews pivotCaches smartTagPr "
    "smartTagTypes webPublishing fileRecoveryPr webPublishObjects extLst";

static const struct {
    const char *extension, *content_type;
    bool holds_macros;
} kinds[] = {
    {".xlsx", SPREADSHEET_TYPE("sheet.main"), false},
    {".xltx", SPREADSHEET_TYPE("template.main"), false},
    {".xlsm", "application/vnd.ms-excel.sheet.macroEnabled.main+xml", true},
    {".xltm", "application/vnd.ms-excel.template.macroEnabled.main+xml", true},
    {".xlam", "application/vnd.ms-excel.addin.macroEnabled.main+xml", true},
};

static void read_sheet_list(Book *book)
{
    g_autoptr(GArray) links = package_links(book->package, book->part);
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_ITEM (Link, link, links)
        g_hash_table_insert(by_id, (char *)link->id, link);
    XML_EACH (entry, xml_child(book->xml, "sheets"), "sheet") {
        const Link *link = g_hash_table_lookup(by_id, xml_get(entry, "id", ""));
        Sheet *sheet = sheet_new(book, xstring_decode(xml_get(entry, "name", "")),
                                 link ? link->target : "", entry);
        sheet->is_worksheet = link && g_str_equal(link->kind, "worksheet");
        book_list_sheet(book, sheet);
    }
}

static void sheet_destroy(void *sheet)
{
    sheet_free(sheet);
}

/* Takes both. */
static Book *book_from_package(Package *package, Strings *strings, GError **error)
{
    g_autoptr(Book) book = g_new(Book, 1);
    *book = (Book){package,
                   package_related(package, "", "officeDocument"),
                   .sheets = g_ptr_array_new_with_free_func(sheet_destroy),
                   .tolerated = g_ptr_array_new_with_free_func(g_free),
                   .strings = strings,
                   .private = g_new(struct BookPrivate, 1)};
    *book->private = (struct BookPrivate){.users = 1,
                                          .sheets_by_name = text_table_nocase(),
                                          .removed = g_ptr_array_new_with_free_func(sheet_destroy)};
    if (package_has(package, book->part) && !file_has_extension(book->part, ".bin") &&
        !(book->xml = package_xml(package, book->part, error)))
        return NULL;
    if (!book->xml || !g_str_equal(book->xml->name, "workbook")) {
        fail_not_a_workbook(package, error);
        return NULL;
    }
    book->date1904 = xml_get_flag(xml_child(book->xml, "workbookPr"), "date1904", false);
    book->values_are_stale = xml_get_flag(xml_child(book->xml, "calcPr"), "fullCalcOnLoad", false);
    read_sheet_list(book);
    return g_steal_pointer(&book);
}

static Book *open_package(GBytes *file, GError **error)
{
    Package *package = package_open(file, error);
    Book *book = package ? book_from_package(package, strings_new(), error) : NULL;
    if (book)
        book->private->file = g_bytes_ref(file);
    return book;
}

static Book *open_wrapped(GBytes *file, const char *name, GError **error)
{
    g_auto(Wrapping) wrapping = {0};
    g_autoptr(GBytes) zip = wrapping_remove(file, name, &wrapping, error);
    Book *book = zip ? open_package(zip, error) : NULL;
    if (book)
        book->private->wrapping = wrapping_copy(&wrapping);
    if (book && wrapping.conversion)
        book_tolerate(book, "%s", wrapping.conversion);
    return book;
}

Book *book_open_bytes(GBytes *file, const char *name, GError **error)
{
    Book *book = open_package(file, NULL);
    if (!book && !(book = open_wrapped(file, name, error)))
        return fail_at_null(error, "%s", name);
    g_strlcpy(book->private->opened_extension, file_extension(name),
              sizeof book->private->opened_extension);
    return book;
}

Book *book_open_original(const Book *book)
{
    return book->private->file ? open_package(book->private->file, NULL) : NULL;
}

Book *book_open(const char *path, GError **error)
{
    g_autoptr(GBytes) file = file_read(path, error);
    return file ? book_open_bytes(file, path, error) : NULL;
}

Book *book_new(void)
{
    Package *package = package_new();
    const char *part = package_add_xml(
        package, "xl/workbook.xml", kinds[0].content_type,
        "<workbook xmlns=\"" SPREADSHEET_NAMESPACE "\" "
        "xmlns:r=\"http://schemas.openxmlformats.org/officeDocument/2006/relationships\">"
        "<workbookPr/><bookViews><workbookView xWindow=\"0\" yWindow=\"0\" windowWidth=\"24000\" "
        "windowHeight=\"14000\"/></bookViews>"
        "<sheets/><calcPr calcId=\"191029\"/></workbook>");
    package_link(package, "", "officeDocument", part, false);
    const char *styles = package_add_xml(
        package, "xl/styles.xml", SPREADSHEET_TYPE("styles"),
        "<styleSheet xmlns=\"" SPREADSHEET_NAMESPACE "\">"
        "<fonts count=\"1\"><font><sz val=\"11\"/><name val=\"Calibri\"/><family "
        "val=\"2\"/></font></fonts>"
        "<fills count=\"2\"><fill><patternFill patternType=\"none\"/></fill><fill><patternFill "
        "patternType=\"gray125\"/></fill></fills>"
        "<borders count=\"1\"><border><left/><right/><top/><bottom/><diagonal/></border></borders>"
        "<cellStyleXfs count=\"1\"><xf numFmtId=\"0\" fontId=\"0\" fillId=\"0\" "
        "borderId=\"0\"/></cellStyleXfs>"
        "<cellXfs count=\"1\"><xf numFmtId=\"0\" fontId=\"0\" fillId=\"0\" borderId=\"0\" "
        "xfId=\"0\"/></cellXfs>"
        "<cellStyles count=\"1\"><cellStyle name=\"Normal\" xfId=\"0\" "
        "builtinId=\"0\"/></cellStyles></styleSheet>");
    package_link(package, part, "styles", styles, false);
    return book_from_package(package, strings_new(), NULL);
}

static Book *copy_without_sheet_content(Book *book)
{
    /* A copy cannot fail, so nobody may cancel the reading of its list of sheets. */
    Watch *watch = watch_enter(NULL);
    Book *copy = book_from_package(package_copy(book->package), strings_copy(book->strings), NULL);
    watch_enter(watch);
    for (int i = 0; i < book_sheet_count(book); i++)
        book_sheet_at(copy, i)->id = book_sheet_at(book, i)->id;
    for (unsigned i = 0; i < book->tolerated->len; i++)
        g_ptr_array_add(copy->tolerated, g_strdup(book->tolerated->pdata[i]));
    copy->private->file = book->private->file ? g_bytes_ref(book->private->file) : NULL;
    copy->private->wrapping = wrapping_copy(&book->private->wrapping);
    copy->private->last_sheet_id = book->private->last_sheet_id;
    memcpy(copy->private->opened_extension, book->private->opened_extension,
           sizeof book->private->opened_extension);
    copy->private->lost_sheet = book->private->lost_sheet;
    copy->private->content_removed = book->private->content_removed;
    copy->structure_revision = book->structure_revision;
    return copy;
}

Book *book_copy(Book *book)
{
    book_drop_stale_links(book);
    Book *copy = copy_without_sheet_content(book);
    for (int i = 0; i < book_sheet_count(book); i++)
        sheet_clone(book_sheet_at(copy, i), book_sheet_at(book, i));
    return copy;
}

Book *book_copy_on_demand(Book *master)
{
    Book *copy = copy_without_sheet_content(master);
    copy->private->master = master;
    master->private->users++;
    for (int i = 0; i < book_sheet_count(master); i++)
        book_sheet_at(copy, i)->private->master = book_sheet_at(master, i);
    return copy;
}

void book_keep_cells(Book *master)
{
    master->private->keeps_cells = true;
}

void book_free(Book *book)
{
    if (!book || --book->private->users > 0)
        return;
    g_datalist_clear(&book->attachments);
    g_ptr_array_unref(book->sheets);
    g_ptr_array_unref(book->private->removed);
    g_hash_table_unref(book->private->sheets_by_name);
    g_ptr_array_unref(book->tolerated);
    strings_free(book->strings);
    package_free(book->package);
    book_free(book->private->master);
    g_clear_pointer(&book->private->file, g_bytes_unref);
    wrapping_clear(&book->private->wrapping);
    g_free(book->private);
    g_free(book);
}

const char *book_extension(Book *book)
{
    const char *content_type = package_content_type(book->package, book->part);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (g_strcmp0(content_type, kinds[i].content_type) == 0)
            return kinds[i].extension;
    return kinds[0].extension;
}

/* Excel refuses a file whose extension and declared kind differ. */
static bool take_kind_of(Book *book, const char *name, GError **error)
{
    const char *own = book_extension(book);
    if (!name || g_str_equal(name, "-") || g_str_has_prefix(name, "/dev/") ||
        file_has_extension(name, own) || name_is_converted(name))
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (!file_has_extension(name, kinds[i].extension))
            continue;
        /* A file that came misnamed is left as it came. */
        if (file_has_extension(name, book->private->opened_extension))
            return true;
        if (book_has_macros(book) && !kinds[i].holds_macros)
            return fail(
                error, FAIL_USAGE,
                "the workbook has macros, so Excel would refuse it as %s; end the name in %s", name,
                own);
        package_set_content_type(book->package, book->part, kinds[i].content_type);
        return true;
    }
    return fail(error, FAIL_USAGE, "Excel would refuse a workbook named %s; end the name in %s",
                name, own);
}

GBytes *book_to_bytes(Book *book, const char *name, GError **error)
{
    if (book_sheet_count(book) == 0)
        return fail_null(error, FAIL_REFUSED, "a workbook needs at least one sheet; add one first");
    if (!take_kind_of(book, name, error) || !book_remove_leftovers(book, error))
        return NULL;
    bool formulas_moved = book->structure_revision > 0;
    EACH_SHEET (sheet, book) {
        if (!sheet_needs_saving(sheet))
            continue;
        if (!sheet_save(sheet, error))
            return NULL;
        formulas_moved |= sheet->formula_count > 0;
    }
    /* Excel makes a missing calculation order anew, but offers to repair a stale one. */
    const char *order = package_related(book->package, book->part, "calcChain");
    if (order && formulas_moved)
        package_remove(book->package, order);
    if (!strings_save(book, error))
        return NULL;
    book_forget_losses(book);
    g_autoptr(GBytes) zip = package_to_bytes(book->package, error);
    return zip ? wrapping_apply(book, zip, name, error) : NULL;
}

const char *book_namespace(const Book *book)
{
    int prefix = (int)(book->xml->name - book->xml->full_name);
    g_autofree char *declaration =
        g_strdup_printf(prefix ? "xmlns:%.*s" : "xmlns", prefix - 1, book->xml->full_name);
    return xml_get(book->xml, declaration, SPREADSHEET_NAMESPACE);
}

char *book_sibling_part(const Book *book, const char *name)
{
    const char *slash = strrchr(book->part, '/');
    return g_strdup_printf("%.*s%s", slash ? (int)(slash + 1 - book->part) : 0, book->part, name);
}

XmlNode *book_ensure(Book *book, const char *name)
{
    return xml_ensure(book->xml, workbook_order, name);
}

void book_restructured(Book *book)
{
    book->structure_revision++;
    book->private->tables_revision++;
}

void book_extended(Book *book)
{
    book->structure_revision++;
}

void book_tolerate(Book *book, const char *format, ...)
{
    if (book->tolerated->len >= MOST_TOLERATED)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *sentence = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!g_ptr_array_find_with_equal_func(book->tolerated, sentence, g_str_equal, NULL))
        g_ptr_array_add(book->tolerated, g_steal_pointer(&sentence));
}

void *book_attachment(Book *book, GQuark key)
{
    return g_datalist_id_get_data(&book->attachments, key);
}

void book_attach(Book *book, GQuark key, void *data, GDestroyNotify destroy)
{
    g_datalist_id_set_data_full(&book->attachments, key, data, destroy);
}
