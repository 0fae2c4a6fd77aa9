/* The order of the work, and the report of it. */
#include "spec/blueprint.h"

#include "base/text.h"
#include "calc/calc.h"
#include "edit/structure/names.h"
#include "formula/rewrite.h"
#include "render/measure/measure.h"

#define MOST_REPORTED_COLUMNS 40

static bool lacks_keys(const Blueprint *blueprint)
{
    bool lacks = false;
    EACH (SpecTable, table, blueprint->tables)
        lacks |= table->from && !table->grouped->values;
    return lacks;
}

static bool harvest_keys(Blueprint *blueprint, GError **error)
{
    EACH (SpecTable, table, blueprint->tables) {
        if (!table->from || !table->from->page)
            continue;
        SpecColumn *grouped = table->grouped;
        if (grouped->field.formula)
            grouped->values = data_harvest(blueprint, table->from->page->sheet,
                                           column_cells(table->from, grouped));
    }
    EACH (SpecTable, table, blueprint->tables)
        if (table->from && !groups_find_keys(blueprint, table, error))
            return fail_at(error, "table '%s'", table->name);
    return true;
}

/* What was learned from a stand-in key's results is worth nothing. */
static void forget_type(SpecField *field)
{
    if (field->formula)
        field->type = type_named(json_get_text(field->spec, "type", ""));
}

/* A summary by a calculated column needs its values, to know its own size: so build once for those.
 */
static bool rehearse(Blueprint *blueprint, GError **error)
{
    Book *book = blueprint->book;
    blueprint->book = blueprint->rehearsal = book_copy(book);
    bool done = write_cells(blueprint, error) && harvest_keys(blueprint, error);
    blueprint->book = book;
    EACH (SpecSheet, page, blueprint->pages)
        page->sheet = NULL;
    EACH (SpecTable, table, blueprint->tables)
        EACH (SpecColumn, column, table->columns) {
            column->total = NULL;
            if (table->from)
                forget_type(&column->field);
        }
    EACH (Figure, figure, blueprint->figures)
        forget_type(&figure->field);
    return done;
}

static bool apply_operations(Blueprint *blueprint, SpecSheet *page, const json_t *owner,
                             GError **error)
{
    size_t i;
    const json_t *given;
    json_array_foreach (json_object_get(owner, "operations"), i, given) {
        const Operation *known = operation_find(json_get_text(given, "op", ""), error);
        g_autoptr(json_t) operation = json_deep_copy(given);
        if (known && known->on_sheet && !json_object_get(operation, "sheet"))
            json_object_set_new(operation, "sheet", json_string(page->name));
        if (!known || !operation_apply(blueprint->book, blueprint->root, operation, NULL, error))
            return fail_at(error, "operation %zu", i + 1);
    }
    return true;
}

/* The report */

static json_t *shown(Sheet *sheet, Address at)
{
    return json_take_text(measure_cell_text(sheet, at));
}

static json_t *report_table(const SpecTable *table)
{
    Sheet *sheet = table->page->sheet;
    g_autoptr(GString) columns = g_string_new(NULL);
    g_autoptr(json_t) totals = json_object();
    json_t *first = json_array();
    for (int i = 0; i < MIN(table_width(table), MOST_REPORTED_COLUMNS); i++) {
        const SpecColumn *column = table_column(table, i);
        g_string_append_printf(columns, "%s%s %s", i ? ", " : "", column_name(column->index).text,
                               column->field.name);
        g_autofree char *text =
            measure_cell_text(sheet, (Address){table->header_row + 1, column->index});
        json_array_append_new(first, json_take_text(text_shorten(text, 30)));
        Address total = {table_total_row(table), column->index};
        if (column->total)
            json_object_set_new(totals, address_name(total).text, shown(sheet, total));
    }
    return json_pack("{ss so ss so sO*}", "columns", columns->str, "rows",
                     json_sprintf("%d:%d", table->header_row + 1, table->header_row + table->count),
                     "name", table->name, "first_row", first, "totals",
                     json_object_size(totals) ? totals : NULL);
}

static json_t *report_page(const SpecSheet *page)
{
    g_autoptr(json_t) tables = json_array();
    g_autoptr(json_t) figures = json_object();
    EACH (SpecTable, table, page->tables)
        json_array_append_new(tables, report_table(table));
    EACH (Figure, figure, page->figures)
        if (figure->kind != FIGURE_DETAIL || figure->field.formula)
            json_object_set_new(figures, figure->defined_name,
                                shown(page->sheet, figure_cell(figure)));
    return json_pack("{ss sO* sO* sO*}", "name", page->name, "tables",
                     json_array_size(tables) ? tables : NULL, "names",
                     json_object_size(figures) ? figures : NULL, "charts",
                     json_array_size(page->effects) ? page->effects : NULL);
}

/* A formula that holds when the main table's rows are all there and calculated. */
static json_t *expectation(const Blueprint *blueprint)
{
    EACH (SpecSheet, page, blueprint->pages)
        EACH (SpecTable, table, page->tables) {
            const SpecColumn *measure = table_main_measure(table);
            Range cells = column_cells(table, measure ? measure : table_column(table, 0));
            int filled = 0;
            for (int row = cells.top; row <= cells.bottom; row++) {
                ValueKind kind = sheet_value(page->sheet, (Address){row, cells.left}).kind;
                filled += measure ? kind == VALUE_NUMBER : kind != VALUE_EMPTY;
            }
            g_autofree char *sheet = sheet_name_quote(page->name);
            if (filled)
                return json_sprintf("%s(%s!%s)=%d", measure ? "COUNT" : "COUNTA", sheet,
                                    range_name(cells).text, filled);
        }
    g_autofree char *sheet =
        sheet_name_quote(((const SpecSheet *)blueprint->pages->pdata[0])->name);
    return json_sprintf("LEN(%s!A1)>0", sheet);
}

static bool lay_out(Blueprint *blueprint, GError **error)
{
    EACH (SpecSheet, page, blueprint->pages)
        if (!paint_title(blueprint, page, error) || !paint_tables(blueprint, page, error) ||
            !widths_fit(blueprint, page, error) || !calc_update(blueprint->book, error) ||
            !paint_frame(blueprint, page, error))
            return fail_at(error, "sheet '%s'", page->name);
    /* Charts take their formats from tables, which may be on later sheets. */
    EACH (SpecSheet, page, blueprint->pages)
        if (!finish_page(blueprint, page, error))
            return fail_at(error, "sheet '%s'", page->name);
    return calc_update(blueprint->book, error);
}

static void take_back(Blueprint *blueprint)
{
    EACH (Figure, figure, blueprint->figures)
        if (figure->defined_name)
            names_remove(blueprint->book, NULL, figure->defined_name);
    EACH (SpecSheet, page, blueprint->pages)
        if (page->sheet)
            book_remove_sheet(blueprint->book, page->sheet);
}

json_t *spec_build(Book *book, Root *root, const json_t *spec, GError **error)
{
    g_auto(Blueprint) blueprint = {book, root, spec};
    if (!blueprint_read(&blueprint, error) ||
        (lacks_keys(&blueprint) && !rehearse(&blueprint, error)))
        return NULL;
    if (!write_cells(&blueprint, error) || !lay_out(&blueprint, error)) {
        take_back(&blueprint);
        return NULL;
    }
    /* Operations may move or remove anything, so the report is of the workbook before them. */
    json_t *sheets = json_array();
    EACH (SpecSheet, page, blueprint.pages)
        json_array_append_new(sheets, report_page(page));
    g_autoptr(json_t) report = json_pack("{sosOs[o]}", "sheets", sheets, "notes", blueprint.notes,
                                         "expect", expectation(&blueprint));
    EACH (SpecSheet, page, blueprint.pages)
        if (!apply_operations(&blueprint, page, page->spec, error))
            return NULL;
    return apply_operations(&blueprint, blueprint.pages->pdata[0], spec, error)
               ? g_steal_pointer(&report)
               : NULL;
}

static bool run_build(OperationCall *call, GError **error)
{
    g_autoptr(json_t) report = spec_build(call->book, call->root, call->arguments, error);
    if (!report)
        return false;
    json_object_del(report, "expect");
    g_autofree char *text = json_compact(report);
    g_string_append_printf(call->effect, "built %s", text);
    return true;
}

static const Param build_params[] = {SPEC_PARAMS, {0}};

const Operation build_operations[] = {
    {"build",
     "Add designed sheets from a spec; they may summarise and chart the sheets that are there",
     false, build_params,
     "{\"op\":\"build\",\"sheets\":[{\"name\":\"Targets\",\"columns\":[\"Region\",\"Units\"],"
     "\"rows\":[[\"North\",120],[\"South\",90]]}]}",
     run_build, spec_mend},
    {0},
};
