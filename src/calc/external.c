/* Other workbooks, as far as this one stores their values. They become sheets of a hidden book. */
#include "base/text.h"
#include "base/value/number.h"
#include "calc/engine.h"

typedef struct {
    const XmlNode *xml; /* <externalBook> */
    Book *book;
    GHashTable *sheets; /* Sheet, by <sheetData>. */
} External;

static void external_free(void *data)
{
    External *external = data;
    if (external->book)
        book_free(external->book);
    g_hash_table_unref(external->sheets);
    g_free(external);
}

static External *find_external(Engine *engine, const char *number)
{
    Book *book = engine->book;
    if (!engine->externals) {
        engine->externals = g_ptr_array_new_with_free_func(external_free);
        XML_EACH (link, xml_child(book->xml, "externalReferences"), "externalReference") {
            const char *part = package_target(book->package, book->part, xml_get(link, "id", ""));
            External *external = g_new0(External, 1);
            external->xml =
                xml_child(part ? package_xml(book->package, part, NULL) : NULL, "externalBook");
            external->sheets = g_hash_table_new(NULL, NULL);
            g_ptr_array_add(engine->externals, external);
        }
    }
    guint64 index;
    return engine->externals->len &&
                   g_ascii_string_to_unsigned(number, 10, 1, engine->externals->len, &index, NULL)
               ? engine->externals->pdata[index - 1]
               : NULL;
}

static void store_cell(Sheet *sheet, const XmlNode *cell)
{
    Address at;
    const XmlNode *stored = xml_child(cell, "v");
    if (!stored || !address_parse(xml_get(cell, "r", ""), &at, NULL))
        return;
    g_autofree char *text = xstring_decode(xml_text(stored));
    Value value = value_text(text);
    double number;
    if (xml_is(cell, "t", "b"))
        value = value_boolean(*text == '1');
    else if (xml_is(cell, "t", "e") && cell_error_parse(text, value.length))
        value = value_error(cell_error_parse(text, value.length));
    else if (g_str_equal(xml_get(cell, "t", "n"), "n") && number_parse(text, value.length, &number))
        value = value_number(number);
    sheet_set(sheet, at, value, NULL);
}

static Sheet *stored_sheet(External *external, XmlNode *data)
{
    Sheet *sheet = g_hash_table_lookup(external->sheets, data);
    if (sheet)
        return sheet;
    if (!external->book)
        external->book = book_new();
    g_autofree char *name = g_strdup_printf("Sheet%u", g_hash_table_size(external->sheets) + 1);
    sheet = book_add_sheet(external->book, name, NULL);
    XML_EACH_BELOW (cell, data, "cell")
        store_cell(sheet, cell);
    g_hash_table_insert(external->sheets, data, sheet);
    return sheet;
}

Sheet *external_sheet(Engine *engine, const char *book, const char *name)
{
    External *external = find_external(engine, book);
    if (!external || !name)
        return NULL;
    int index = 0;
    XML_EACH (entry, xml_child(external->xml, "sheetNames"), "sheetName") {
        if (text_equal_nocase(xml_get(entry, "val", ""), name))
            break;
        index++;
    }
    XML_EACH (data, xml_child(external->xml, "sheetDataSet"), "sheetData") {
        if (xml_get_int(data, "sheetId", -1) == index && xml_child(data, "row"))
            return stored_sheet(external, data);
    }
    return NULL;
}

const char *external_name(Engine *engine, const char *book, const char *name)
{
    const External *external = find_external(engine, book);
    XML_EACH (entry, xml_child(external ? external->xml : NULL, "definedNames"), "definedName") {
        if (text_equal_nocase(xml_get(entry, "name", ""), name))
            return xml_get(entry, "refersTo", NULL);
    }
    return NULL;
}
