/* How Excel's formulas reach a spec's columns, from a given place. */
#include "spec/statement.h"

#include "formula/rewrite.h"

static void append_sheet(GString *out, const FormulaSite *place, const SpecTable *table)
{
    if (table->page == place->page)
        return;
    g_autofree char *sheet = sheet_name_quote(table->sheet_name);
    g_string_append_printf(out, "%s!", sheet);
}

void reference_cell(GString *out, const FormulaSite *place, Target target, int row)
{
    append_sheet(out, place, target.table);
    /* A rule has no column of its own, and is seen from each of the row's. */
    bool is_rule = place->table && !place->column, runs_across = target.table->timeline;
    Address at = table_address(target.table, target.column, row);
    bool is_header = runs_across && !target.column->line;
    g_string_append_printf(out, "%s%s%s%d", is_rule && !runs_across ? "$" : "",
                           column_name(at.column).text,
                           (is_rule && runs_across) || is_header ? "$" : "", at.row);
}

void reference_block(GString *out, const FormulaSite *place, const SpecTable *table, Range cells)
{
    append_sheet(out, place, table);
    g_string_append(out, range_name_absolute(cells).text);
}

void reference_column(GString *out, const FormulaSite *place, Target target)
{
    if (!target.table->is_excel_table) {
        reference_block(out, place, target.table, column_cells(target.table, target.column));
        return;
    }
    g_autofree char *reference =
        formula_table_reference(target.table->name, target.column->field.name, 0);
    g_string_append(out, reference);
}

static char *data_range(const FormulaSite *place, SpecColumn *column)
{
    GString *text = g_string_new(NULL);
    reference_column(text, place, (Target){place->table->from, column});
    return g_string_free(text, false);
}

void reference_last(GString *out, const FormulaSite *place, Target target)
{
    Address last = table_address(target.table, target.column, target.table->count - 1);
    if (!target.table->timeline) {
        reference_block(out, place, target.table, range_of(last));
        return;
    }
    /* By way of the whole line, it is still the last when periods are added. */
    g_autoptr(GString) line = g_string_new(NULL);
    reference_column(line, place, target);
    g_string_append_printf(out, "INDEX(%s,COLUMNS(%s))", line->str, line->str);
}

bool reference_total(GString *out, const FormulaSite *place, Target target, GError **error)
{
    if (target.table->timeline)
        return rollup_whole(out, place, target, error);
    if (target.column->total && !g_str_equal(target.column->total, "sum") && !place->table) {
        reference_cell(out, place, target, target.table->count);
        return true;
    }
    g_string_append(out, "SUM(");
    reference_column(out, place, target);
    g_string_append_c(out, ')');
    return true;
}

static char *key_cell(const FormulaSite *place)
{
    if (place->key)
        return g_strdup(place->key);
    Address key = {place->table->header_row + 1 + place->row, place->table->key->index};
    return g_strconcat("$", address_name(key).text, NULL);
}

char *reference_group_criteria(const FormulaSite *place)
{
    SpecTable *table = place->table;
    GString *criteria = g_string_new(NULL);
    if (!site_is_total(place)) {
        g_autofree char *range = data_range(place, table->grouped);
        g_autofree char *key = key_cell(place);
        groups_write_criteria(criteria, table, range, key);
    }
    if (place->column && place->column->is_slice) {
        g_autofree char *range = data_range(place, table->across->grouped);
        g_autofree char *header =
            g_strdup_printf("%s$%d", column_name(place->column->index).text, table->header_row);
        groups_write_criteria(criteria, table->across, range, header);
    }
    return g_string_free(criteria, false);
}

void reference_split_rest(const FormulaSite *place, FormulaSite *whole, FormulaSite *shown,
                          char **keys)
{
    Range cells = column_cells(place->table, place->table->key);
    cells.bottom--;
    *keys = g_strdup(range_name_absolute(cells).text);
    *whole = *shown = *place;
    whole->row = place->table->count;
    shown->key = *keys;
}

static void reference_rest(GString *out, const FormulaSite *place, const char *function,
                           SpecColumn *column)
{
    if (g_str_equal(function, "AVERAGE")) {
        g_autoptr(GString) count = g_string_new(NULL);
        reference_rest(count, place, "COUNTA", column);
        g_string_append_printf(out, "IF(%s=0,\"\",", count->str);
        reference_rest(out, place, "SUM", column);
        g_string_append_printf(out, "/%s)", count->str);
        return;
    }
    FormulaSite whole, shown;
    g_autofree char *keys = NULL;
    reference_split_rest(place, &whole, &shown, &keys);
    reference_group(g_string_append_c(out, '('), &whole, function, column);
    reference_group(g_string_append(out, "-SUMPRODUCT("), &shown, function, column);
    g_string_append(out, "))");
}

void reference_group(GString *out, const FormulaSite *place, const char *function,
                     SpecColumn *column)
{
    if (site_is_other(place)) {
        reference_rest(out, place, function, column);
        return;
    }
    g_autofree char *criteria = reference_group_criteria(place);
    g_autofree char *values = data_range(place, column ? column : place->table->grouped);
    if (column && g_str_equal(function, "COUNTA"))
        g_string_append_printf(out, "COUNTIFS(%s,\"<>\"%s)", values, criteria);
    else if (!*criteria)
        g_string_append_printf(out, "%s(%s)", column ? function : "ROWS", values);
    else if (!column)
        g_string_append_printf(out, "COUNTIFS(%s)", criteria + 1);
    else if (place->table->across &&
             g_str_equal(function, "AVERAGE")) /* A cell may have no rows. */
        g_string_append_printf(out, "IF(COUNTIFS(%s)=0,\"\",AVERAGEIFS(%s%s))", criteria + 1,
                               values, criteria);
    else
        g_string_append_printf(out, "%sIFS(%s%s)", function, values, criteria);
}

void reference_group_end(GString *out, const FormulaSite *place, bool first, SpecColumn *column)
{
    g_autofree char *values = data_range(place, column);
    g_autofree char *keys = data_range(place, place->table->grouped);
    g_autofree char *criteria = reference_group_criteria(place);
    g_autofree char *key =
        place->table->period ? g_strdup_printf("%sIFS(%s%s)", first ? "MIN" : "MAX", keys, criteria)
                             : key_cell(place);
    if (first)
        g_string_append_printf(out, "INDEX(%s,MATCH(%s,%s,0))", values, key, keys);
    else
        g_string_append_printf(out, "INDEX(%s,SUMPRODUCT(MAX((%s=%s)*ROW(%s)))-ROW(INDEX(%s,1))+1)",
                               values, keys, key, keys, keys);
}
