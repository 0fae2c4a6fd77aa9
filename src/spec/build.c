/* The order of the work. */
#include "spec/statement.h"

#include "calc/calc.h"
#include "edit/structure/names.h"
#include "spec/pivots.h"

static bool lacks_keys(const Blueprint *blueprint)
{
    bool lacks = false;
    EACH (SpecTable, table, blueprint->tables)
        lacks |= table->from && !column_results(table->grouped);
    return lacks;
}

static bool harvest_keys(Blueprint *blueprint, GError **error)
{
    EACH (SpecTable, table, blueprint->tables) {
        if (!table->from || !table->from->page)
            continue;
        SpecColumn *grouped = table->grouped;
        if (!grouped->field.formula && !grouped->has_formula_cells)
            continue;
        grouped->results =
            data_harvest(blueprint, table->from->page->sheet, column_cells(table->from, grouped));
        for (Value *key = grouped->results; key < grouped->results + table->from->count; key++)
            if (key->kind == VALUE_TEXT)
                key->text = arena_strndup(&blueprint->arena, key->text, key->length);
    }
    EACH (SpecTable, table, blueprint->tables)
        if (table->from && !groups_find_keys(blueprint, table, error))
            return fail_at(error, "table '%s'", table->name);
    return true;
}

static bool has_too_many_groups(const Blueprint *blueprint)
{
    bool has = false;
    EACH (SpecTable, table, blueprint->tables)
        has |= table->from && groups_wanted(table) < table->count;
    return has;
}

static bool keep_first_groups(Blueprint *blueprint, G_GNUC_UNUSED GError **error)
{
    EACH (SpecTable, table, blueprint->tables) {
        if (!table->from || groups_wanted(table) >= table->count)
            continue;
        table->count = groups_wanted(table);
        table->is_limited = true;
        table->has_blank_key = false; /* That group stands last. */
    }
    return true;
}

/* What was learned from a stand-in key's results is worth nothing. */
static void forget_type(SpecField *field)
{
    if (field->formula)
        field->type = type_named(json_get_text(
            field->spec, "type", json_object_get(field->spec, "currency") ? "currency" : ""));
}

/* A summary's size may depend on results: a calculated key, or a ranking. So build once for those.
 */
static bool rehearse(Blueprint *blueprint, bool (*learn)(Blueprint *, GError **), GError **error)
{
    Book *book = blueprint->book;
    g_autoptr(Book) copy = book_copy(book);
    blueprint->book = copy;
    bool done = write_cells(blueprint, error) && learn(blueprint, error);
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

static bool lay_out(Blueprint *blueprint, GError **error)
{
    EACH (SpecTable, table, blueprint->tables)
        if (json_object_get(table->spec, "gantt") && !gantt_read(blueprint, table, error))
            return fail_at(error, "table '%s': gantt", table->name);
    EACH (SpecSheet, page, blueprint->pages)
        if (!paint_tables(blueprint, page, error))
            return fail_at(error, "sheet '%s'", page->name);
    EACH (SpecSheet, page, blueprint->pages)
        if (!pivots_add(blueprint, page, error) || !paint_title(blueprint, page, error) ||
            !sensitivities_add(blueprint, page, error) || !widths_fit(blueprint, page, error) ||
            !calc_update(blueprint->book, error) || !paint_frame(blueprint, page, error))
            return fail_at(error, "sheet '%s'", page->name);
    /* Charts take their formats from tables, which may be on later sheets. */
    EACH (SpecSheet, page, blueprint->pages)
        if (!finish_page(blueprint, page, error))
            return fail_at(error, "sheet '%s'", page->name);
    return calc_update(blueprint->book, error) && tie_outs_try_scenarios(blueprint, error);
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

json_t *spec_build(Book *book, Root *root, json_t *spec, GError **error)
{
    bool is_new = book_sheet_count(book) == 0;
    g_auto(Blueprint) blueprint = {book, root, spec};
    if (!blueprint_read(&blueprint, error) || !keys_check(&blueprint, error) ||
        (lacks_keys(&blueprint) && !rehearse(&blueprint, harvest_keys, error)) ||
        (has_too_many_groups(&blueprint) && !rehearse(&blueprint, keep_first_groups, error)))
        return NULL;
    if (!write_cells(&blueprint, error) || !lay_out(&blueprint, error)) {
        take_back(&blueprint);
        return NULL;
    }
    keys_note_idle(&blueprint);
    /* Operations may move or remove anything, so the report is of the workbook before them. */
    g_autoptr(json_t) sheets = json_array();
    EACH (SpecSheet, page, blueprint.pages)
        json_array_append_new(sheets, report_page(page));
    if (!spec_operations_apply(&blueprint, error) || !calc_update(book, error))
        return NULL;
    return json_pack("{sOsOso*}", "sheets", sheets, "notes", blueprint.notes, "expect",
                     is_new ? report_expectations(&blueprint) : NULL);
}

static bool run_build(OperationCall *call, GError **error)
{
    g_autoptr(json_t) spec = json_deep_copy(call->arguments);
    g_autoptr(json_t) report = spec_build(call->book, call->root, spec, error);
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
