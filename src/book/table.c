#include "book/table.h"

#include "base/arena.h"
#include "base/text.h"
#include "book/book_private.h"
#include "book/nodes.h"
#include "formula/rewrite.h"

typedef struct {
    unsigned revision;
    GArray *list;
    Arena arena;
} Tables;

static void tables_free(void *data)
{
    Tables *tables = data;
    g_array_unref(tables->list);
    arena_clear(&tables->arena);
    g_free(tables);
}

static const char *keep_decoded(Tables *tables, const char *text)
{
    g_autofree char *decoded = xstring_decode(text);
    return arena_strdup(&tables->arena, decoded);
}

static void read_columns(Tables *tables, Table *table)
{
    XmlNode *list = xml_child(table->xml, "tableColumns");
    table->columns = ARENA_NEW(&tables->arena, TableColumn, xml_count(list, "tableColumn"));
    XML_EACH (node, list, "tableColumn") {
        if (table->column_count == range_width(table->range))
            break;
        XmlNode *formula = xml_child(node, "calculatedColumnFormula");
        table->columns[table->column_count++] = (TableColumn){
            .name = keep_decoded(tables, xml_get(node, "name", "")),
            .formula = *xml_text(formula) ? formula->text : NULL,
            .xml = node,
            .formula_xml = formula,
        };
    }
}

static void read_table(Tables *tables, Sheet *sheet, const char *part)
{
    Table table = {.sheet = sheet, .part = part};
    table.xml = package_xml(sheet->book->package, part, NULL);
    if (!range_parse(xml_get(table.xml, "ref", ""), &table.range, NULL))
        return;
    table.name =
        keep_decoded(tables, xml_get(table.xml, "displayName", xml_get(table.xml, "name", "")));
    table.id = xml_get_int(table.xml, "id", 0) % G_MAXINT;
    table.has_header = xml_get_int(table.xml, "headerRowCount", 1) > 0;
    table.has_totals = xml_get_int(table.xml, "totalsRowCount", 0) > 0;
    read_columns(tables, &table);
    table.has_wrong_width =
        xml_count(xml_child(table.xml, "tableColumns"), "tableColumn") != range_width(table.range);
    g_array_append_val(tables->list, table);
}

static Tables *tables_read(Book *book)
{
    Tables *tables = g_new(Tables, 1);
    *tables = (Tables){book->private->tables_revision, g_array_new(false, false, sizeof(Table))};
    EACH_SHEET (sheet, book) {
        if (!sheet->is_worksheet)
            continue;
        g_autoptr(GArray) links = package_parts_linked(book->package, sheet->part, "table");
        EACH_ITEM (const Link, link, links)
            read_table(tables, sheet, link->target);
    }
    return tables;
}

static Tables *tables_of(Book *book)
{
    BOOK_KEY(key, "tables");
    Tables *tables = book_attachment(book, key);
    if (!tables || tables->revision != book->private->tables_revision) {
        tables = tables_read(book);
        book_attach(book, key, tables, tables_free);
    }
    return tables;
}

const GArray *book_tables(Book *book)
{
    return tables_of(book)->list;
}

void book_list_table(Sheet *sheet, const char *part)
{
    Tables *tables = tables_of(sheet->book);
    GArray *list = tables->list;
    const Sheet *last = list->len ? g_array_index(list, Table, list->len - 1).sheet : sheet;
    /* The list goes by sheet. */
    if (last != sheet && sheet_index(last) > sheet_index(sheet)) {
        book_restructured(sheet->book);
        return;
    }
    read_table(tables, sheet, part);
    book_extended(sheet->book);
}

const Table *book_find_table(Book *book, const char *name)
{
    EACH_ITEM (const Table, table, book_tables(book))
        if (text_equal_nocase(table->name, name))
            return table;
    return NULL;
}

const Table *sheet_table_overlapping(const Sheet *sheet, Range range)
{
    EACH_TABLE (table, sheet)
        if (range_overlaps(table->range, range))
            return table;
    return NULL;
}

const Table *sheet_table_at(const Sheet *sheet, Address at)
{
    return sheet_table_overlapping(sheet, range_of(at));
}

int table_find_column(const Table *table, const char *name)
{
    for (int i = 0; i < table->column_count; i++) {
        if (text_equal_nocase(table->columns[i].name, name))
            return i;
    }
    return -1;
}

Range table_data(const Table *table)
{
    Range range = table->range;
    range.top += table->has_header;
    range.bottom -= table->has_totals;
    return range;
}

Range table_part(const Table *table, const Token *token)
{
    Range whole = table->range, range = {0};
    unsigned rows = token->table_rows & TABLE_ALL ? token->table_rows : TABLE_DATA;
    if (rows & TABLE_HEADERS && table->has_header)
        range = (Range){whole.top, whole.left, whole.top, whole.right};
    if (rows & TABLE_DATA)
        range = range_union(range, table_data(table));
    if (rows & TABLE_TOTALS && table->has_totals)
        range = range_union(range, (Range){whole.bottom, whole.left, whole.bottom, whole.right});
    if (!token->first_column || range_is_empty(range))
        return range;
    int first = table_find_column(table, token->first_column);
    int last = token->last_column ? table_find_column(table, token->last_column) : first;
    if (first < 0 || last < 0)
        return (Range){0};
    return (Range){range.top, whole.left + MIN(first, last), range.bottom,
                   whole.left + MAX(first, last)};
}

static bool add_table_name(void *data, Token *token)
{
    const Table *table = data;
    if (token->kind != TOKEN_TABLE || token->name || token->book)
        return false;
    token->name = table->name;
    return true;
}

char *table_qualify_formula(const Table *table, const char *formula)
{
    return strchr(formula, '[') ? formula_rewrite(formula, add_table_name, (Table *)table) : NULL;
}
