/* Why Excel would refuse or repair the workbook as a whole: its parts, sheets, names and styles. */
#include "check/fault.h"

#include "base/format/format.h"
#include "book/pivot.h"
#include "book/related.h"
#include "book/table.h"
#include "formula/parse.h"
#include "package/compare.h"

#define CORRUPT(checker, ...) fault_add(checker, CODE_CORRUPT, NULL, (Range){0}, __VA_ARGS__)

bool first_of_its_name(GHashTable *seen, const char *name)
{
    return g_hash_table_add(seen, g_utf8_casefold(name, -1));
}

GHashTable *name_set_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

void check_links(Checker *checker, Sheet *sheet, const char *from)
{
    static const char *const parsed[] = {"styles", "theme",    "drawing", "chart",
                                         "table",  "comments", NULL};
    static const char *const typed[] = {"worksheet",  "chartsheet",           "sharedStrings",
                                        "pivotTable", "pivotCacheDefinition", "externalLink",
                                        NULL};
    Package *package = checker->book->package;
    g_autoptr(GArray) links = package_links(package, from);
    g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_ITEM (const Link, link, links) {
        if (!g_hash_table_add(ids, (char *)link->id))
            fault_add(checker, CODE_CORRUPT, sheet, (Range){0},
                      "two links of %s have the id %s; give each its own", from, link->id);
        if (link->external || !package_has(package, link->target))
            continue;
        bool is_parsed = g_strv_contains(parsed, link->kind);
        const char *type = package_content_type(package, link->target);
        if (!type || !*type ||
            (g_str_has_suffix(type, "/xml") && (is_parsed || g_strv_contains(typed, link->kind))))
            fault_add(checker, CODE_CORRUPT, sheet, (Range){0},
                      "%s has no content type of its own; list it in [Content_Types].xml",
                      link->target);
        /* A fill changes none of these, and need not read them. */
        g_autoptr(GError) problem = NULL;
        if (is_parsed && !checker->options.in_form && !package_xml(package, link->target, &problem))
            fault_add(checker, CODE_CORRUPT, sheet, (Range){0},
                      "a part cannot be read (%s); write it anew", problem->message);
    }
}

static void check_sheet_list(Checker *checker)
{
    Book *book = checker->book;
    g_autoptr(GHashTable) names = name_set_new();
    g_autoptr(GHashTable) ids = name_set_new();
    bool any_visible = false;
    XML_EACH (entry, xml_child(book->xml, "sheets"), "sheet") {
        g_autofree char *name = xstring_decode(xml_get(entry, "name", ""));
        g_autoptr(GError) problem = NULL;
        const char *id = xml_get(entry, "id", "");
        const char *part = package_target(book->package, book->part, id);
        if (!sheet_name_check(name, &problem))
            CORRUPT(checker, "%s; rename the sheet", problem->message);
        if (!first_of_its_name(names, name))
            CORRUPT(checker, "two sheets are named '%s'; rename one", name);
        if (!first_of_its_name(ids, xml_get(entry, "sheetId", id)))
            CORRUPT(checker, "the sheet '%s' has another's sheetId; give it its own", name);
        /* Excel's own module sheets have an empty id. */
        if (*id && (!part || !package_has(book->package, part)))
            CORRUPT(checker, "the part of the sheet '%s' is missing; remove the sheet", name);
        any_visible |= !strstr(xml_get(entry, "state", ""), "idden");
    }
    if (!any_visible)
        CORRUPT(checker, "the workbook has no visible sheet; add or unhide one");
}

void check_syntax(Checker *checker, Sheet *sheet, Range cells, const char *owner, const char *text)
{
    if (!text || !*text)
        return;
    Arena mark = checker->arena;
    g_autoptr(GError) problem = NULL;
    formula_parse(text, &checker->arena, &problem);
    arena_rewind(&checker->arena, mark);
    if (problem)
        fault_add(checker, CODE_CORRUPT, sheet, cells, "Excel would not take the formula of %s: %s",
                  owner, problem->message);
    check_formula_text(checker, sheet, cells, owner, text);
}

static void check_names(Checker *checker)
{
    Book *book = checker->book;
    g_autoptr(GHashTable) seen = name_set_new();
    XML_EACH (node, xml_child(book->xml, "definedNames"), "definedName") {
        const char *name = xml_get(node, "name", "");
        int scope = xml_get_int(node, "localSheetId", -1);
        g_autofree char *key = g_strdup_printf("%d %s", scope, name);
        g_autofree char *owner = g_strconcat("the name ", name, NULL);
        if (!name_is_valid(name))
            CORRUPT(checker,
                    "'%s' cannot be a name; use letters, digits and _, and nothing like A1", name);
        else if (!g_str_has_suffix(name, "_FilterDatabase") &&
                 (!first_of_its_name(seen, key) || (scope < 0 && book_find_table(book, name))))
            CORRUPT(checker, "the name %s is defined twice; remove or rename one", name);
        if (scope >= xml_count(xml_child(book->xml, "sheets"), "sheet"))
            CORRUPT(checker, "the name %s belongs to a sheet that does not exist; remove it", name);
        check_syntax(checker, NULL, (Range){0}, owner, node->text);
    }
}

static void check_table_names(Checker *checker)
{
    const GArray *tables = book_tables(checker->book);
    g_autoptr(GHashTable) names = name_set_new();
    g_autoptr(GHashTable) ids = name_set_new();
    EACH_ITEM (const Table, table, tables) {
        if (!name_is_valid(table->name))
            fault_add(
                checker, CODE_CORRUPT, table->sheet, table->range,
                "'%s' cannot be a table's name; use letters, digits and _, and nothing like A1",
                table->name);
        else if (!first_of_its_name(names, table->name))
            fault_add(checker, CODE_CORRUPT, table->sheet, table->range,
                      "two tables are named %s; rename one", table->name);
        if (!first_of_its_name(ids, xml_get(table->xml, "id", "")))
            fault_add(checker, CODE_CORRUPT, table->sheet, table->range,
                      "the table %s has another's id; give it its own", table->name);
    }
}

static void check_style_indexes(Checker *checker, const XmlNode *styles, const char *attribute,
                                const char *list)
{
    int count = MAX(xml_count(xml_child(styles, list), NULL), 1);
    XML_EACH (format, xml_child(styles, "cellXfs"), "xf") {
        if (xml_get_int(format, attribute, 0) >= count) {
            CORRUPT(checker, "a cell style has %s=\"%s\", beyond the %d %s; write the styles anew",
                    attribute, xml_get(format, attribute, ""), count, list);
            return;
        }
    }
}

static void check_styles(Checker *checker)
{
    Book *book = checker->book;
    const XmlNode *styles = related_root(book, book->part, "styles");
    check_style_indexes(checker, styles, "fontId", "fonts");
    check_style_indexes(checker, styles, "fillId", "fills");
    check_style_indexes(checker, styles, "borderId", "borders");
    if (xml_count(xml_child(styles, "cellXfs"), "xf") > MAX_CELL_STYLES)
        CORRUPT(checker, "there are more cell styles than Excel's 65,490; let cells share them");
    XML_EACH (node, xml_child(styles, "numFmts"), "numFmt") {
        const char *code = xml_get(node, "formatCode", "");
        g_autoptr(Format) format = format_new(code);
        if (format_problem(format))
            CORRUPT(checker, "Excel would not take the number format %s: %s", code,
                    format_problem(format));
    }
}

void check_package(Checker *checker)
{
    Book *book = checker->book;
    check_links(checker, NULL, book->part);
    check_sheet_list(checker);
    check_names(checker);
    check_table_names(checker);
    check_styles(checker);
    g_autoptr(GPtrArray) unused = pivot_caches_unused(book);
    if (unused->len)
        CORRUPT(checker, "a pivot cache is left without its pivot table, and still holds that "
                         "data; remove it, as deleting any sheet with xlmason does");
    XML_EACH_BELOW (node, book->xml, NULL) {
        bool links =
            g_str_equal(node->name, "externalReference") || g_str_equal(node->name, "pivotCache");
        if (links)
            check_link_id(checker, NULL, book->part, node);
    }
}

void check_link_id(Checker *checker, Sheet *sheet, const char *from, const XmlNode *node)
{
    Package *package = checker->book->package;
    const char *id = xml_get(node, "id", "");
    const char *target = *id ? package_target(package, from, id) : NULL;
    if (*id && (!target || !package_has(package, target)))
        fault_add(checker, CODE_CORRUPT, sheet, (Range){0},
                  "<%s> in %s links to a part that is missing; remove it", node->name, from);
}

static Sheet *sheet_numbered(Book *book, int id)
{
    EACH_SHEET (sheet, book)
        if (xml_get_int(sheet->entry, "sheetId", 0) == id)
            return sheet;
    return NULL;
}

/* The cells of an array formula are listed too, and have no formula of their own. */
static bool is_stale(const Sheet *sheet, const XmlNode *entry)
{
    Address at;
    if (!sheet->loaded || xml_get_flag(entry, "a", false) ||
        !address_parse(xml_get(entry, "r", ""), &at, NULL))
        return false;
    if (sheet_formula_at(sheet, at))
        return false;
    for (unsigned i = 1; i < sheet->formula_count; i++) {
        const Formula *formula = formula_record(sheet, i);
        if (formula->kind >= FORMULA_ARRAY && range_contains(formula->area, at))
            return false;
    }
    return true;
}

void check_calculation_chain(Checker *checker)
{
    Book *book = checker->book;
    const char *part = package_related(book->package, book->part, "calcChain");
    Sheet *sheet = NULL;
    int id = -1;
    XML_EACH (entry, part ? package_xml(book->package, part, NULL) : NULL, "c") {
        if (xml_get_int(entry, "i", id) != id) {
            id = xml_get_int(entry, "i", id);
            sheet = sheet_numbered(book, id);
        }
        if (sheet && is_stale(sheet, entry)) {
            CORRUPT(checker,
                    "%s lists %s!%s, which has no formula; remove that part, as saving "
                    "with xlmason does",
                    part, sheet->name, xml_get(entry, "r", ""));
            return;
        }
    }
}

static inline uint8_t has_control(const char *text, size_t length)
{
    uint8_t found = 0;
    for (size_t i = 0; i < length; i++) {
        uint8_t byte = (uint8_t)text[i];
        found |= (byte < ' ') & (byte != '\t') & (byte != '\n') & (byte != '\r');
    }
    return found;
}

static bool read_until_control(void *data, const char *piece, size_t length,
                               GError **error G_GNUC_UNUSED)
{
    /* Blocks of a fixed size let the compiler use vector instructions. */
    enum { BLOCK = 256 };
    uint8_t found = has_control(piece, length % BLOCK);
    for (size_t at = length % BLOCK; at < length; at += BLOCK)
        found |= has_control(piece + at, BLOCK);
    /* UTF-16 is full of zero bytes. */
    bool is_wide = memchr(piece, 0, MIN(length, 4)) != NULL;
    *(bool *)data = found && !is_wide;
    return !found;
}

void check_characters(Checker *checker, Sheet *sheet, const char *part)
{
    bool found = false;
    if (part && package_has(checker->book->package, part))
        package_stream(checker->book->package, part, read_until_control, &found, NULL);
    if (found)
        fault_add(checker, CODE_CORRUPT, sheet, (Range){0},
                  "%s holds control characters, which XML forbids; remove them, or spell them as "
                  "_x0001_",
                  part);
}

static bool has_changed(Book *book, Book *original)
{
    EACH_SHEET (sheet, book)
        if (sheet->cells_changed)
            return true;
    g_autoptr(GPtrArray) parts = package_parts(book->package);
    for (guint i = 0; i < parts->len; i++)
        if (!package_same_part(original->package, book->package, parts->pdata[i]))
            return true;
    return false;
}

void check_signature(Checker *checker, Book *book, Book *original)
{
    /* The last word of the link's type, .../digital-signature/origin. */
    if (package_related(original->package, "", "origin") && has_changed(book, original))
        fault_add(checker, CODE_SIGNATURE_VOID, NULL, (Range){0},
                  "the original has a digital signature, which any change makes invalid; have the "
                  "result signed again in Excel");
}
