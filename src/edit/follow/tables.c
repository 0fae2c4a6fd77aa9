/* Tables: their ranges, their lists of columns, and the formulas that name them. */
#include "base/format/format.h"
#include "base/text.h"
#include "book/style.h"
#include "calc/calc.h"
#include "edit/follow/private.h"

#define MAX_TABLE_HEADER 255

/* References */

typedef struct {
    const Table *table;
    const char *name;           /* The table's new name; NULL when it is gone. */
    const char *const *columns; /* The new name of each column, or NULL; NULL when none changes. */
} TableChange;

static bool rewrite_columns(Rewriter *rewriter, Token *token)
{
    const TableChange *change = rewriter->data;
    int first = table_find_column(change->table, token->first_column);
    int last = token->last_column ? table_find_column(change->table, token->last_column) : first;
    if (first < 0 || last < 0)
        return false;
    /* A span shrinks to the columns that are left. */
    int step = first <= last ? 1 : -1;
    while (first != last && !change->columns[first])
        first += step;
    while (first != last && !change->columns[last])
        last -= step;
    if (!change->columns[first])
        return rewriter_break(rewriter, token);
    bool changed =
        !text_equal_nocase(token->first_column, change->columns[first]) ||
        (token->last_column && !text_equal_nocase(token->last_column, change->columns[last]));
    token->first_column = change->columns[first];
    token->last_column = token->last_column ? change->columns[last] : NULL;
    return changed;
}

static bool rewrite_table_token(Rewriter *rewriter, Token *token)
{
    const TableChange *change = rewriter->data;
    if ((token->kind != TOKEN_TABLE && token->kind != TOKEN_NAME) || !token->name ||
        (token->book && !g_str_equal(token->book, "0")) ||
        !text_equal_nocase(token->name, change->table->name))
        return false;
    if (!change->name)
        return rewriter_break(rewriter, token);
    if (change->columns)
        return token->first_column && rewrite_columns(rewriter, token);
    token->name = change->name;
    return true;
}

static int change_references(TableChange change)
{
    Rewriter rewriter = {rewrite_table_token, &change};
    rewrite_book(&rewriter, change.table->sheet->book);
    return rewriter.broken;
}

void break_table_references(Rewriter *rewriter, const Table *table)
{
    rewriter->broken += change_references((TableChange){table});
}

void retarget_table_references(Sheet *sheet, const Table *table, const char *name)
{
    rewrite_sheet(&(Rewriter){rewrite_table_token, &(TableChange){table, name}}, sheet);
}

/* Refusals */

bool table_has_slicer(const Table *table, const TableColumn *column)
{
    Book *book = table->sheet->book;
    g_autoptr(GPtrArray) caches = linked_roots(book, book->part, "slicerCache");
    for (guint i = 0; i < caches->len; i++)
        XML_EACH_BELOW (slicer, caches->pdata[i], "tableSlicerCache")
            if (xml_is(slicer, "tableId", xml_get(table->xml, "id", "")) &&
                (!column || xml_is(slicer, "column", xml_get(column->xml, "id", ""))))
                return true;
    return false;
}

bool table_feeds_others(const Table *table)
{
    g_autoptr(GPtrArray) sources = pivot_sources(table->sheet->book);
    for (guint i = 0; i < sources->len; i++)
        if (text_equal_nocase(xml_get(sources->pdata[i], "name", ""), table->name))
            return true;
    return table_has_slicer(table, NULL) ||
           package_related(table->sheet->book->package, table->part, "queryTable");
}

/* Where column `index` is afterwards, or 0. */
static int column_after(const Table *table, int index, const Move *move)
{
    Address at = {table->range.top, table->range.left + index};
    if (move->axis == AXIS_ROWS && move->kind != MOVE_BLOCK)
        return at.column;
    return move_cell(move, &at) ? at.column : 0;
}

static const char *row_problem(const Table *table, const Move *move)
{
    Range range = table->range, after = move_range(move, range);
    int header = move_line(move, range.top), totals = move_line(move, range.bottom);
    if (table->has_header && header != after.top)
        return header ? "its header row would no longer come first"
                      : "it would lose its header row; delete all of its rows, or only data rows";
    if (table->has_totals && totals && totals != after.bottom)
        return "its totals row would no longer come last";
    if (range_is_empty(move_range(move, table_data(table))))
        return "it needs one data row; leave one, and clear it";
    return NULL;
}

static const char *column_problem(const Table *table, const Move *move)
{
    for (int i = 0; i < table->column_count; i++)
        if (!column_after(table, i, move) && table_has_slicer(table, &table->columns[i]))
            return "a slicer filters by a column that would be deleted";
    return NULL;
}

static const char *table_problem(const Table *table, const Move *move)
{
    switch (move_fate(move, table->range)) {
    case FATE_TORN:
        return "only part of it would move; include all of it, or stay within it";
    case FATE_GONE:
        return table_feeds_others(table) ? "a slicer, a pivot table or a query needs it" : NULL;
    case FATE_CHANGED:
        if (move->axis == AXIS_COLUMNS)
            return column_problem(table, move);
        return move->runs ? row_problem(table, move) : NULL;
    default:
        return NULL;
    }
}

bool check_table_moves(Sheet *sheet, const Move *move, GError **error)
{
    const GArray *tables = book_tables(sheet->book);
    for (guint i = 0; i < tables->len; i++) {
        const Table *table = &g_array_index(tables, Table, i);
        const char *problem = table->sheet == sheet ? table_problem(table, move) : NULL;
        if (problem)
            return fail(error, FAIL_REFUSED, "this would break table %s at %s: %s", table->name,
                        range_name(table->range).text, problem);
    }
    return true;
}

/* Following a move */

static void remove_table(Rewriter *rewriter, const Table *table)
{
    Sheet *sheet = table->sheet;
    Package *package = sheet->book->package;
    break_table_references(rewriter, table);
    XML_EACH (entry, xml_child(sheet_xml(sheet), "tableParts"), "tablePart") {
        const char *id = xml_get(entry, "id", "");
        if (g_strcmp0(package_target(package, sheet->part, id), table->part) == 0) {
            package_unlink(package, sheet->part, id);
            remove_listed(entry);
        }
    }
    package_remove(package, table->part);
}

bool erase_tables(Sheet *sheet, Range range, GString *effect, GError **error)
{
    const GArray *tables = book_tables(sheet->book);
    g_autoptr(GPtrArray) erased = g_ptr_array_new();
    for (guint i = 0; i < tables->len; i++) {
        Table *table = &g_array_index(tables, Table, i);
        if (table->sheet != sheet || !range_covers(range, table->range))
            continue;
        if (table_feeds_others(table))
            return fail(
                error, FAIL_REFUSED,
                "a slicer, a pivot table or a query needs table %s; clear only its contents",
                table->name);
        g_ptr_array_add(erased, table);
    }
    if (!erased->len)
        return true;
    if (!book_load_sheets(sheet->book, error))
        return false;
    Rewriter rewriter = {0};
    sheet_erase(sheet, range);
    for (guint i = 0; i < erased->len; i++)
        remove_table(&rewriter, erased->pdata[i]);
    rewriter_report(&rewriter, effect);
    book_restructured(sheet->book);
    return true;
}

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

static void follow_table_columns(Rewriter *rewriter, const Table *table, Range after)
{
    const Move *move = rewriter->data;
    g_autofree const char **names = g_new0(const char *, table->column_count + 1);
    g_autofree XmlNode **nodes = g_new0(XmlNode *, range_width(after));
    int kept = 0, last_id = 0;
    for (int i = 0; i < table->column_count; i++) {
        int column = column_after(table, i, move);
        last_id = MAX(last_id, xml_get_int(table->columns[i].xml, "id", 0));
        if (!column)
            continue;
        names[i] = table->columns[i].name;
        nodes[column - after.left] = table->columns[i].xml;
        kept++;
    }
    XmlNode *list = xml_child(table->xml, "tableColumns");
    XML_EACH (node, list, "tableColumn")
        xml_remove(node);
    for (int i = 0; list && i < range_width(after); i++) {
        if (nodes[i])
            xml_insert_copy(list, NULL, nodes[i]);
        else
            xml_append(list, "<tableColumn id=\"%d\" name=\"\"/>", ++last_id);
    }
    recount(list);
    follow_query_fields(table);
    if (kept < table->column_count)
        rewriter->broken += change_references((TableChange){table, table->name, names});
}

static void drop_totals(const Table *table)
{
    xml_set(table->xml, "totalsRowCount", NULL);
    xml_set(table->xml, "totalsRowShown", "0");
}

static void follow_table(Rewriter *rewriter, const Table *table)
{
    const Move *move = rewriter->data;
    Fate fate = move_fate(move, table->range);
    if (fate == FATE_GONE) {
        remove_table(rewriter, table);
        return;
    }
    Range after = move_range(move, table->range), filtered = after, before;
    bool has_totals = table->has_totals;
    if (has_totals && fate == FATE_CHANGED && move->runs && move->axis == AXIS_ROWS &&
        !move_line(move, table->range.bottom)) {
        drop_totals(table);
        has_totals = false;
    }
    filtered.bottom -= has_totals;
    XmlNode *filter = xml_child(table->xml, "autoFilter");
    if (node_range(filter, "ref", &before) && range_overlaps(table->range, move->area))
        follow_filter(filter, move, before, filtered);
    follow_sort_states(table->xml, move);
    if (!range_equal(after, table->range))
        xml_set(table->xml, "ref", range_name(after).text);
    if (fate == FATE_CHANGED && move->axis == AXIS_COLUMNS)
        follow_table_columns(rewriter, table, after);
}

void follow_tables(Rewriter *rewriter, Book *book)
{
    const GArray *tables = book_tables(book);
    for (guint i = 0; i < tables->len; i++) {
        const Table *table = &g_array_index(tables, Table, i);
        rewriter->home = table->sheet;
        for (int k = 0; k < table->column_count; k++) {
            XmlNode *column = table->columns[k].xml;
            Lines line = {table->range.left + k, table->range.left + k};
            follow_shared_node(rewriter, xml_child(column, "calculatedColumnFormula"),
                               range_with_span(table_data(table), AXIS_COLUMNS, line));
            rewrite_node(rewriter, xml_child(column, "totalsRowFormula"));
        }
        if (table->sheet == rewriter->target)
            follow_table(rewriter, table);
    }
}

/* Headers */

static char *header_text(const Table *table, int index)
{
    const Cell *cell =
        sheet_cell(table->sheet, (Address){table->range.top, table->range.left + index});
    Book *book = table->sheet->book;
    GString *text = g_string_new(table->has_header ? NULL : table->columns[index].name);
    if (table->has_header && cell && cell->kind == VALUE_NUMBER) {
        g_autoptr(Format) format = format_new(book_style(book, cell->style)->format);
        format_append(text, format, cell_value(cell), book->date1904);
    } else if (table->has_header) {
        value_append(text, cell_value(cell));
    }
    if (g_utf8_strlen(text->str, -1) > MAX_TABLE_HEADER &&
        !g_str_equal(text->str, table->columns[index].name))
        g_string_truncate(text,
                          g_utf8_offset_to_pointer(text->str, MAX_TABLE_HEADER - 5) - text->str);
    return g_string_free(text, false);
}

static bool claim(GHashTable *taken, const char *name)
{
    return *name && g_hash_table_add(taken, g_utf8_casefold(name, -1));
}

/* As Excel does, it numbers blank and repeated headers. Columns that keep their name come first. */
static char **header_names(const Table *table)
{
    char **names = g_new0(char *, table->column_count + 1);
    g_autofree bool *settled = g_new0(bool, table->column_count + 1);
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int i = 0; i < table->column_count; i++) {
        names[i] = header_text(table, i);
        settled[i] = g_str_equal(names[i], table->columns[i].name) && claim(taken, names[i]);
    }
    for (int i = 0; i < table->column_count; i++) {
        g_autofree char *stem = g_strdup(*names[i] ? names[i] : "Column");
        for (int number = *names[i] ? 2 : 1; !settled[i] && !claim(taken, names[i]); number++) {
            g_free(names[i]);
            names[i] = g_strdup_printf("%s%d", stem, number);
        }
    }
    return names;
}

static bool name_columns(const Table *table, bool *renamed, GError **error)
{
    Sheet *sheet = table->sheet;
    /* A header cannot be a formula, so it becomes what that gives. */
    Value unused;
    for (Address at = range_corner(table->range);
         table->has_header && at.column <= table->range.right; at.column++)
        if (cell_formula(sheet, sheet_cell(sheet, at)) && !calc_get(sheet, at, &unused, error))
            return false;
    g_auto(GStrv) names = header_names(table);
    bool was_named = false;
    for (int i = 0; i < table->column_count; i++) {
        Address at = {table->range.top, table->range.left + i};
        const Cell *cell = sheet_cell(sheet, at);
        bool shown =
            value_identical(cell_value(cell), value_text(names[i])) && !cell_formula(sheet, cell);
        if (table->has_header && !shown && !sheet_set(sheet, at, value_text(names[i]), error))
            return false;
        if (g_str_equal(names[i], table->columns[i].name))
            continue;
        g_autofree char *encoded = xstring_encode(names[i]);
        xml_set(table->columns[i].xml, "name", encoded);
        was_named |= *table->columns[i].name != '\0';
        *renamed = true;
    }
    if (was_named && !book_load_sheets(sheet->book, error))
        return false;
    if (was_named)
        change_references((TableChange){table, table->name, (const char *const *)names});
    return true;
}

bool follow_table_headers(Sheet *sheet, GError **error)
{
    const GArray *tables = book_tables(sheet->book);
    bool renamed = false, done = true;
    for (guint i = 0; done && i < tables->len; i++)
        if (g_array_index(tables, Table, i).sheet == sheet)
            done = name_columns(&g_array_index(tables, Table, i), &renamed, error);
    if (renamed)
        book_restructured(sheet->book);
    return done;
}
