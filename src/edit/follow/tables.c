/* Tables: their ranges, their lists of columns, and the formulas that name them. */
#include "base/format/format.h"
#include "base/text.h"
#include "book/style.h"
#include "book/walk.h"
#include "calc/calc.h"
#include "edit/follow/private.h"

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

/* References are found by their table's name, which the table's own formulas may leave out. */
static void qualify_formulas(const Table *table)
{
    Sheet *sheet = table->sheet;
    EACH_FORMULA_CELL (cell, at, sheet, table->range) {
        Formula *formula = cell_formula(sheet, cell);
        g_autofree char *text = table_qualify_formula(table, formula->text);
        if (text)
            replace_formula_text(sheet, formula, text);
    }
    XML_EACH_BELOW (node, table->xml, NULL) {
        bool is_formula = g_str_has_suffix(node->name, "Formula");
        g_autofree char *text = is_formula ? table_qualify_formula(table, node->text) : NULL;
        if (text)
            xml_set_text(node, text);
    }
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
    return pivots_read_name(table->sheet->book, table->name) || table_has_slicer(table, NULL) ||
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
    EACH_TABLE (table, sheet) {
        const char *problem = table_problem(table, move);
        if (problem)
            return fail(error, FAIL_REFUSED, "this would break table %s at %s: %s", table->name,
                        range_name(table->range).text, problem);
    }
    return true;
}

/* Following a move */

static bool loses_column(const Table *table, const Move *move)
{
    for (int i = 0; i < table->column_count; i++)
        if (!column_after(table, i, move))
            return true;
    return false;
}

void prepare_table_moves(Sheet *sheet, const Move *move)
{
    EACH_TABLE (table, sheet)
        if (loses_column(table, move))
            qualify_formulas(table);
}

static void remove_table(Rewriter *rewriter, const Table *table)
{
    break_table_references(rewriter, table);
    table_remove(table);
}

bool erase_tables(Sheet *sheet, Range range, GString *effect, GError **error)
{
    g_autoptr(GPtrArray) erased = g_ptr_array_new();
    EACH_TABLE (table, sheet) {
        if (!range_covers(range, table->range))
            continue;
        if (table_feeds_others(table))
            return fail(
                error, FAIL_REFUSED,
                "a slicer, a pivot table or a query needs table %s; clear only its contents",
                table->name);
        g_ptr_array_add(erased, (Table *)table);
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

static void follow_table_columns(Rewriter *rewriter, const Table *table, Range after)
{
    const Move *move = rewriter->data;
    g_autofree const char **names = g_new0(const char *, table->column_count + 1);
    g_autofree XmlNode **nodes = g_new0(XmlNode *, range_width(after));
    int kept = 0;
    for (int i = 0; i < table->column_count; i++) {
        int column = column_after(table, i, move);
        if (!column)
            continue;
        names[i] = table->columns[i].name;
        nodes[column - after.left] = table->columns[i].xml;
        kept++;
    }
    table_set_columns(table, nodes, range_width(after));
    if (kept < table->column_count)
        rewriter->broken += change_references((TableChange){table, table->name, names});
}

static void follow_table(Rewriter *rewriter, const Table *table)
{
    const Move *move = rewriter->data;
    Fate fate = move_fate(move, table->range);
    if (fate == FATE_GONE) {
        remove_table(rewriter, table);
        return;
    }
    /* Rows that are added below a totals row stay outside the table. */
    if (move->kind == MOVE_GROWTH && move->axis == AXIS_ROWS && table->has_totals &&
        table->range.bottom <= move->area.bottom)
        return;
    Range after = move_range(move, table->range), filtered = after;
    bool loses_totals = fate == FATE_CHANGED && move->runs && move->axis == AXIS_ROWS &&
                        !move_line(move, table->range.bottom);
    bool has_totals = table->has_totals && !loses_totals;
    if (has_totals)
        filtered.bottom--;
    if (range_overlaps(table->range, move->area))
        table_filter_follow(table->xml, move, filtered);
    if (has_totals != table->has_totals || !range_equal(after, table->range))
        table_set_range(table, after, has_totals);
    if (fate == FATE_CHANGED && move->axis == AXIS_COLUMNS)
        follow_table_columns(rewriter, table, after);
}

void follow_tables(Rewriter *rewriter, Book *book)
{
    EACH_ITEM (const Table, table, book_tables(book)) {
        rewriter->home = table->sheet;
        for (int k = 0; k < table->column_count; k++) {
            const TableColumn *column = &table->columns[k];
            Lines line = {table->range.left + k, table->range.left + k};
            follow_shared_node(rewriter, column->formula_xml,
                               range_with_span(table_data(table), AXIS_COLUMNS, line));
            rewrite_node(rewriter, table_total_formula(column));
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
        if (sheet_formula_at(sheet, at) && !calc_get(sheet, at, &unused, error))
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
    if (!was_named)
        return true;
    if (!book_load_sheets(sheet->book, error))
        return false;
    qualify_formulas(table);
    change_references((TableChange){table, table->name, (const char *const *)names});
    return true;
}

bool follow_table_headers(Sheet *sheet, GError **error)
{
    bool renamed = false, done = true;
    EACH_TABLE (table, sheet)
        done = done && name_columns(table, &renamed, error);
    if (renamed)
        book_restructured(sheet->book);
    return done;
}

/* Excel would turn a number in a totals row into a label. As a formula it stays a number. */
static void follow_total(const Table *table, int index)
{
    Sheet *sheet = table->sheet;
    Address at = {table->range.bottom, table->range.left + index};
    Value value = sheet_value(sheet, at);
    if (value.kind != VALUE_EMPTY && value.kind != VALUE_TEXT && !sheet_formula_at(sheet, at)) {
        g_autofree char *text = value_to_string(value);
        sheet_set_formula(sheet, at, &(Formula){.text = text});
    }
    table_declare_total(table, index);
}

void follow_calculated_columns(Sheet *sheet)
{
    EACH_TABLE (table, sheet)
        for (int i = 0; i < table->column_count; i++)
            if (table->columns[i].formula && table_formula_is_stale(table, i))
                table_declare_formula(table, i);
}

bool follow_written(Sheet *sheet, Range range, GError **error)
{
    bool touches_header = false;
    EACH_TABLE (table, sheet) {
        Range part = range_intersection(table->range, range);
        if (range_is_empty(part))
            continue;
        touches_header |= table->has_header && part.top == table->range.top;
        int end = MIN(part.right - table->range.left + 1, table->column_count);
        for (int i = part.left - table->range.left; i < end; i++) {
            if (table->has_totals && part.bottom == table->range.bottom)
                follow_total(table, i);
            if (table->columns[i].formula && range_overlaps(table_data(table), part) &&
                !table_formula_is_used(table, i))
                table_declare_formula(table, i);
        }
    }
    return !touches_header || follow_table_headers(sheet, error);
}
