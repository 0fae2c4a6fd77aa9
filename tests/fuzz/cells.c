/* The cell scanner against expat: both must read the same cells, and so must a saved copy. */
#include "fuzz.h"

#include "base/value/number.h"
#include "book/sheet.h"

static Book *book_holding(GBytes *sheet_xml)
{
    g_autoptr(Book) book = book_new();
    const Sheet *sheet = book_add_sheet(book, "A", NULL);
    package_add(book->package, sheet->part, NULL, sheet_xml);
    g_autoptr(GBytes) file = package_to_bytes(book->package, NULL);
    return book_open_bytes(file, "a.xlsx", NULL);
}

static const XmlNode *only_child(const XmlNode *parent, const char *name)
{
    return xml_count(parent, NULL) == 1 ? xml_child(parent, name) : NULL;
}

static void compare_cell(const Sheet *sheet, const XmlNode *node, Address at)
{
    Value value = sheet_value(sheet, at);
    const XmlNode *text = only_child(only_child(node, "is"), "t");
    const XmlNode *stored = only_child(node, "v"), *formula = only_child(node, "f");
    double number;
    if (text && !text->first) {
        g_autofree char *expected = xstring_decode(text->text);
        g_assert(value_identical(value, value_text(expected)));
    } else if (stored && node->attribute_count == 1 &&
               number_parse(stored->text, strlen(stored->text), &number)) {
        g_assert(value_identical(value, value_number(number)));
    } else if (formula && *formula->text) {
        g_assert_cmpstr(cell_formula(sheet, sheet_cell(sheet, at))->text, ==, formula->text);
    }
}

/* The address, when it is the first attribute and holds no escapes. */
static const char *plain_address(const XmlNode *node, const char *source)
{
    bool plain = node && node->attribute_count && g_str_equal(node->attributes[0].name, "r") &&
                 !memchr(source + node->start, '&', strcspn(source + node->start, ">"));
    return plain ? node->attributes[0].value : "";
}

/* A later cell at the same address wins, so the last is the one that is sure to be there. */
static void compare_last_cell(const Sheet *sheet, const XmlNode *root, const char *source)
{
    const XmlNode *row = xml_child(root, "sheetData")->last, *cell = row ? row->last : NULL;
    Address at;
    if (!cell || !g_str_equal(row->name, "row") || !g_str_equal(cell->name, "c") ||
        !address_parse(plain_address(cell, source), &at, NULL))
        return;
    if (g_str_equal(plain_address(row, source),
                    address_name(at).text + strlen(column_name(at.column).text)))
        compare_cell(sheet, cell, at);
}

static void compare_with_saved(Book *book, Sheet *sheet)
{
    sheet->cells_changed = true;
    g_autoptr(GBytes) file = book_to_bytes(book, NULL, NULL);
    g_autoptr(Book) saved = book_open_bytes(file, "a.xlsx", NULL);
    const Sheet *again = book_sheet(saved, NULL, NULL);
    g_assert(again && package_xml(saved->package, again->part, NULL));
    for (int row = 1; row <= sheet->row_count; row++)
        for (int i = 0; i < sheet->rows[row].count; i++) {
            const Cell *cell = &sheet->rows[row].cells[i];
            g_assert(value_identical(cell_value(cell),
                                     sheet_value(again, (Address){row, cell_column(cell)})));
        }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GString) markup = g_string_new("<worksheet><sheetData>");
    g_string_append(g_string_append_len(markup, (const char *)data, (gssize)size),
                    "</sheetData></worksheet>");
    g_autoptr(GBytes) bytes = g_bytes_new(markup->str, markup->len);
    g_autoptr(XmlDoc) doc = xml_parse(bytes, NULL);
    g_autoptr(Book) book = book_holding(bytes);
    g_autoptr(GError) error = NULL;
    Sheet *sheet = book_sheet(book, NULL, &error);
    if (!doc)
        return 0;
    g_assert(sheet || error->code == FAIL_LIMIT);
    if (sheet) {
        compare_last_cell(sheet, xml_root(doc), markup->str);
        compare_with_saved(book, sheet);
    }
    return 0;
}
