/* Adding, removing and changing tables. */
#include "book/book_private.h"
#include "book/filter.h"
#include "book/nodes.h"
#include "book/table.h"
#include "formula/rewrite.h"

#define COLUMN_ORDER "calculatedColumnFormula totalsRowFormula xmlColumnPr extLst"

XmlNode *sheet_table_links(const Sheet *sheet)
{
    return xml_child(sheet_xml(sheet), "tableParts");
}

int book_unused_table_id(Book *book)
{
    const GArray *tables = book_tables(book);
    int id = 0;
    EACH_ITEM (const Table, table, tables)
        id = MAX(id, table->id);
    return id + 1;
}

static void write_columns(GString *out, const GPtrArray *headers)
{
    xml_printf(out, "<tableColumns count=\"%d\">", (int)headers->len);
    for (unsigned i = 0; i < headers->len; i++) {
        g_autofree char *encoded = xstring_encode(headers->pdata[i]);
        g_autoptr(GString) name = g_string_new(encoded);
        g_string_replace(name, "\n", "_x000a_", 0);
        xml_printf(out, "<tableColumn id=\"%d\" name=\"%s\"/>", (int)i + 1, name->str);
    }
    g_string_append(out, "</tableColumns>");
}

void sheet_add_table(Sheet *sheet, Range range, const GPtrArray *headers, TableLook look)
{
    Package *package = sheet->book->package;
    g_autoptr(GString) out = g_string_new(NULL);
    xml_printf(out,
               "<table xmlns=\"http://schemas.openxmlformats.org/spreadsheetml/2006/main\" "
               "id=\"%d\" name=\"%s\" displayName=\"%s\" ref=\"%s\" totalsRowShown=\"0\">",
               book_unused_table_id(sheet->book), look.name, look.name, range_name(range).text);

    write_columns(out, headers);
    if (look.style)
        xml_printf(out,
                   "<tableStyleInfo name=\"%s\" showFirstColumn=\"0\" showLastColumn=\"0\" "
                   "showRowStripes=\"%d\" showColumnStripes=\"0\"/>",
                   look.style, look.is_banded);
    g_string_append(out, "</table>");

    const char *part = package_add_xml(
        package, "xl/tables/table#.xml",
        "application/vnd.openxmlformats-officedocument.spreadsheetml.table+xml", out->str);
    if (look.has_filter)
        table_filter_add(package_xml(package, part, NULL), range);
    book_list_table(sheet, part);
    XmlNode *list = sheet_ensure(sheet, "tableParts");
    package_set_link_id(package, xml_append(list, "<tablePart/>"),
                        package_link(package, sheet->part, "table", part, false));
    xml_set_int(list, "count", xml_count(list, NULL));
}

void table_remove(const Table *table)
{
    Sheet *sheet = table->sheet;
    Package *package = sheet->book->package;
    XML_EACH (entry, sheet_table_links(sheet), "tablePart")
        if (g_strcmp0(package_target(package, sheet->part, xml_get(entry, "id", "")),
                      table->part) == 0)
            remove_listed(entry);
    package_remove(package, table->part);
}

void table_set_range(const Table *table, Range range, bool has_totals)
{
    node_set_range(table->xml, "ref", range);
    if (has_totals) {
        range.bottom--;
    } else if (table->has_totals) {
        xml_set(table->xml, "totalsRowCount", NULL);
        xml_set(table->xml, "totalsRowShown", "0");
    }
    if (filter_xml(table->xml))
        node_set_range(filter_xml(table->xml), "ref", range);
}

/* Columns */

static XmlNode *query_field(const XmlNode *fields, const XmlNode *column)
{
    XML_EACH (field, fields, "queryTableField")
        if (xml_is(field, "id", xml_get(column, "queryTableFieldId", "")))
            return field;
    return NULL;
}

/* A new column needs a field that the query leaves alone. */
static void add_query_field(XmlNode *fields, XmlNode *column)
{
    int id = xml_get_int(fields->parent, "nextId", 1);
    xml_append(fields, "<queryTableField id=\"%d\" dataBound=\"0\" tableColumnId=\"%s\"/>", id,
               xml_get(column, "id", ""));
    xml_set_int(fields->parent, "nextId", id + 1);
    xml_set(column, "uniqueName", xml_get(column, "id", ""));
    xml_set_int(column, "queryTableFieldId", id);
}

static void count_unbound(XmlNode *fields)
{
    int left = 0, right = 0;
    for (const XmlNode *field = fields->first; !xml_get_flag(field, "dataBound", true);
         field = field->next)
        left++;
    for (const XmlNode *field = fields->last; !xml_get_flag(field, "dataBound", true);
         field = field->previous)
        right++;
    for (int side = 0; side < 2; side++) {
        const char *attribute = side ? "unboundColumnsRight" : "unboundColumnsLeft";
        if (side ? right : left)
            xml_set_int(fields->parent, attribute, side ? right : left);
        else
            xml_set(fields->parent, attribute, NULL);
    }
}

/* A query that fills the table lists a field for each column, in order, and those that were
 * deleted. */
static void follow_query_fields(const Table *table)
{
    g_autoptr(GPtrArray) queries = linked_roots(table->sheet->book, table->part, "queryTable");
    XmlNode *old =
        queries->len ? xml_path(queries->pdata[0], "queryTableRefresh/queryTableFields") : NULL;
    if (!old)
        return;
    XmlNode *fields = xml_insert(old->parent, old, "<queryTableFields count=\"0\"/>");
    xml_remove(old);
    XML_EACH (column, xml_child(table->xml, "tableColumns"), "tableColumn") {
        XmlNode *field = query_field(old, column);
        if (field)
            xml_insert_copy(fields, NULL, field);
        else
            add_query_field(fields, column);
        xml_remove(field);
    }
    XML_EACH (field, old, "queryTableField") {
        if (!xml_get_flag(field, "dataBound", true))
            continue;
        XmlNode *deleted =
            xml_ensure(fields->parent, "queryTableFields queryTableDeletedFields sortState extLst",
                       "queryTableDeletedFields");
        xml_append(deleted, "<deletedField name=\"%s\"/>", xml_get(field, "name", ""));
        xml_set_int(deleted, "count", xml_count(deleted, NULL));
    }
    recount(fields);
    count_unbound(fields);
}

void table_set_columns(const Table *table, XmlNode *const *columns, int count)
{
    XmlNode *list = xml_child(table->xml, "tableColumns");
    int last_id = 0;
    XML_EACH (node, list, "tableColumn") {
        last_id = MAX(last_id, xml_get_int(node, "id", 0));
        xml_remove(node);
    }
    for (int i = 0; list && i < count; i++) {
        if (columns[i])
            xml_insert_copy(list, NULL, columns[i]);
        else
            xml_append(list, "<tableColumn id=\"%d\" name=\"\"/>", ++last_id);
    }
    recount(list);
    follow_query_fields(table);
}

/* What a column declares about its cells */

/* A NULL text removes the element. */
static XmlNode *set_formula(const TableColumn *column, const char *name, const char *text)
{
    xml_remove(xml_child(column->xml, name));
    XmlNode *node = text ? xml_ensure(column->xml, COLUMN_ORDER, name) : NULL;
    if (node)
        xml_set_text(node, text);
    return node;
}

XmlNode *table_total_formula(const TableColumn *column)
{
    return xml_child(column->xml, "totalsRowFormula");
}

/* The file's name for a total's formula: one of Excel's own, or "custom". */
static const char *total_function(const Table *table, int index, const char *formula)
{
    static const struct {
        int number; /* Of SUBTOTAL. */
        const char *name;
    } functions[] = {{101, "average"}, {102, "countNums"}, {103, "count"}, {104, "max"},
                     {105, "min"},     {107, "stdDev"},    {109, "sum"},   {110, "var"}};
    g_autofree char *column = formula_table_reference(table->name, table->columns[index].name, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        g_autofree char *own = g_strdup_printf("SUBTOTAL(%d,%s)", functions[i].number, column);
        /* Excel 2007 leaves out the table's name. */
        g_autofree char *older =
            g_strdup_printf("SUBTOTAL(%d,%s)", functions[i].number, column + strlen(table->name));
        if (g_str_equal(formula, own) || g_str_equal(formula, older))
            return functions[i].name;
    }
    return "custom";
}

/* Line ends are spelt in several ways, and Excel's own labels may differ in their outer spaces. */
static char *label_key(char *text)
{
    g_autofree char *taken = text;
    GString *key = g_string_new(g_strstrip(taken));
    g_string_replace(key, "\r", "", 0);
    return g_string_free(key, false);
}

TotalAgreement table_compare_total(const Table *table, int index)
{
    const TableColumn *column = &table->columns[index];
    Address at = {table->range.bottom, table->range.left + index};
    const char *label = xml_get(column->xml, "totalsRowLabel", "");
    const char *function = xml_get(column->xml, "totalsRowFunction", "none");
    g_autofree char *formula = sheet_formula_text(table->sheet, at);
    if (g_str_equal(function, "none")) {
        g_autofree char *declared = label_key(xstring_decode(label));
        g_autofree char *shown = label_key(value_to_string(sheet_value(table->sheet, at)));
        return !*label || (!formula && g_str_equal(declared, shown)) ? TOTAL_AGREES
                                                                     : TOTAL_IS_MISSING;
    }
    if (!formula)
        return TOTAL_IS_MISSING;
    bool agrees = g_str_equal(function, "custom")
                      ? g_str_equal(formula, xml_text(table_total_formula(column)))
                      : g_str_equal(function, total_function(table, index, formula));
    return agrees ? TOTAL_AGREES : TOTAL_IS_OTHER_FORMULA;
}

void table_declare_total(const Table *table, int index)
{
    g_assert(table->has_totals && index < table->column_count);
    const TableColumn *column = &table->columns[index];
    Address at = {table->range.bottom, table->range.left + index};
    const Cell *cell = sheet_cell(table->sheet, at);
    g_autofree char *formula = sheet_formula_text(table->sheet, at);
    bool is_label = !formula && cell && cell->kind == VALUE_TEXT;
    g_autofree char *label = is_label ? xstring_encode(cell->string->text) : NULL;
    const char *function = formula ? total_function(table, index, formula) : NULL;
    xml_set(column->xml, "totalsRowLabel", label);
    xml_set(column->xml, "totalsRowFunction", function);
    XmlNode *custom =
        set_formula(column, "totalsRowFormula", g_strcmp0(function, "custom") ? NULL : formula);
    if (custom && cell_formula(table->sheet, cell)->kind >= FORMULA_ARRAY)
        xml_set(custom, "array", "1");
}

/* The formula of a column's cell as the first row of data would have it, which is how it is
 * declared. */
static char *column_formula_in(const Table *table, int index, int row)
{
    Address at = {row, table->range.left + index};
    const Formula *formula = sheet_formula_at(table->sheet, at);
    if (!formula)
        return NULL;
    return formula_translate(formula->text, table_data(table).top - formula->origin.row,
                             at.column - formula->origin.column);
}

bool table_formula_is_stale(const Table *table, int index)
{
    Range data = table_data(table);
    g_autofree char *first = column_formula_in(table, index, data.top);
    g_autofree char *last = column_formula_in(table, index, data.bottom);
    return table->columns[index].formula && first && g_strcmp0(first, last) == 0 &&
           !table_formula_is_used(table, index);
}

void table_declare_formula(const Table *table, int index)
{
    g_assert(index >= 0 && index < table->column_count);
    TableColumn *column = &table->columns[index];
    Range data = table_data(table);
    g_autofree char *first = column_formula_in(table, index, data.top);
    g_autofree char *last = column_formula_in(table, index, data.bottom);
    const char *text = g_strcmp0(first, last) == 0 ? first : NULL;
    column->formula_xml = set_formula(column, "calculatedColumnFormula", text);
    column->formula = text ? column->formula_xml->text : NULL;
    const Cell *cell = sheet_cell(table->sheet, (Address){data.top, data.left + index});
    if (text && cell_formula(table->sheet, cell)->kind >= FORMULA_ARRAY)
        xml_set(column->formula_xml, "array", "1");
}

/* The search goes on from where it last ended, so rewriting a column cell by cell stays linear. */
bool table_formula_is_used(const Table *table, int index)
{
    TableColumn *column = &table->columns[index];
    Range data = table_data(table);
    for (int tried = 0; tried < range_height(data); tried++) {
        g_autofree char *text = column_formula_in(table, index, data.top + column->model_row);
        if (g_strcmp0(text, column->formula) == 0)
            return true;
        column->model_row = (column->model_row + 1) % range_height(data);
    }
    return false;
}
