/* A sheet from another workbook, whose styles, texts and names are numbered differently. */
#include "edit/structure/sheet_copy.h"

#include "base/cancel.h"
#include "book/arrange.h"
#include "book/layout.h"
#include "book/name.h"
#include "book/style.h"
#include "book/style_import.h"
#include "book/walk.h"
#include "book/wrapping.h"
#include "calc/calc.h"
#include "edit/follow/follow.h"
#include "edit/structure/names.h"
#include "formula/rewrite.h"

/* Rules, tables and filters name differential styles by number, and cell styles by name. */
static bool import_differentials(XmlNode *node, Sheet *copy, Sheet *original, GError **error)
{
    for (int i = node->attribute_count - 1; i >= 0; i--) {
        const char *name = node->attributes[i].name;
        if (g_str_has_suffix(name, "CellStyle"))
            xml_set(node, name, NULL);
        if (!g_str_equal(name, "dxfId") && !g_str_has_suffix(name, "DxfId"))
            continue;
        const StyleChange *style =
            book_differential_style(original->book, xml_get_int(node, name, 0));
        int index = book_add_differential_style(copy->book, style, error);
        if (index < 0)
            return false;
        xml_set_int(node, name, index);
    }
    XML_EACH (child, node, NULL)
        if (!import_differentials(child, copy, original, error))
            return false;
    return true;
}

static bool import_lines(Sheet *copy, Sheet *original, GError **error)
{
    for (int first = 1, last; first <= MAX_COLUMNS; first = last + 1) {
        last = columns_alike_until(original, first, MAX_COLUMNS);
        ColumnFormat format = sheet_column_format(original, first);
        if (!format.style)
            continue;
        if ((format.style = book_import_style(copy->book, original->book, format.style, error)) < 0)
            return false;
        sheet_set_column_format(copy, first, last, format);
    }
    for (int row = 1; row <= original->row_count; row = sheet_next_row(original, row)) {
        RowFormat format = sheet_row_format(original, row);
        if (format.style >= 0 &&
            (format.style = book_import_style(copy->book, original->book, format.style, error)) < 0)
            return false;
        sheet_set_row_format(copy, row, format);
    }
    return true;
}

static bool import_cell(Sheet *copy, Sheet *original, const Cell *cell, Address at, GError **error)
{
    int style = book_import_style(copy->book, original->book, cell->style, error);
    if (style < 0)
        return false;
    sheet_set_style(copy, at, style);
    const Formula *formula = cell_formula(original, cell);
    const char *runs = cell->kind == VALUE_TEXT ? string_runs(cell->string) : NULL;
    if (formula) {
        sheet_set_formula(copy, at, formula);
        sheet_store_result(copy, sheet_cell(copy, at), cell_value(cell));
        return true;
    }
    return runs ? sheet_set_rich(copy, at, cell->string->text, runs, error)
                : cell->kind == VALUE_EMPTY || sheet_set(copy, at, cell_value(cell), error);
}

static bool import_content(Sheet *copy, Sheet *original, GError **error)
{
    sheet_copy_frame(copy, original);
    copy->cells_changed = true;
    sheet_unshare_formulas(original, WHOLE_SHEET);
    if (!import_lines(copy, original, error))
        return false;
    EACH_CELL (cell, at, original)
        if (!keep_going(error) || !import_cell(copy, original, cell, at, error))
            return false;
    sheet_copy_parts(copy, original);
    EACH_TABLE (table, copy)
        if (!import_differentials(table->xml, copy, original, error))
            return false;
    return import_differentials(sheet_xml(copy), copy, original, error);
}

/* A name stays the workbook's where it is free here, and otherwise becomes the copy's own. */
static void import_names(Sheet *copy, Sheet *original, GPtrArray *names)
{
    EACH_ITEM (const DefinedName, name, book_names(original->book)) {
        if (!name_goes_with_sheet(name, original) && !g_ptr_array_find(names, name, NULL))
            continue;
        const DefinedName *there = book_find_name(copy->book, NULL, name->name);
        if (there && !name->scope && g_str_equal(there->formula, name->formula))
            continue;
        Sheet *scope = name->scope || names_is_taken(copy->book, name->name) ? copy : NULL;
        xml_set(names_define(copy->book, scope, name->name, name->formula), "hidden",
                name->hidden ? "1" : NULL);
    }
}

static bool check_cells(Sheet *original, const Book *book, GError **error)
{
    if (package_is_strict(book->package) != package_is_strict(original->book->package))
        return fail(error, FAIL_REFUSED,
                    "only one of the two workbooks is in Strict Open XML; save that as a usual "
                    ".xlsx first");
    EACH_CELL (cell, at, original) {
        if (cell->kind == VALUE_ERROR && cell->picture)
            return fail(error, FAIL_REFUSED,
                        "%s holds a picture or a linked data type, which only Excel can take to "
                        "another workbook",
                        address_name(at).text);
        if (book->date1904 != original->book->date1904 && cell->kind == VALUE_NUMBER &&
            cell->number >= 1 && format_kind_is_temporal(sheet_style_at(original, at)->format_kind))
            return fail(error, FAIL_REFUSED,
                        "one workbook counts its dates from 1904 and the other from 1900, so the "
                        "date in %s would move by four years; read the sheet, and set its values",
                        address_name(at).text);
    }
    return true;
}

/* The original takes the copy's name first, so that its formulas and names already spell it. */
static bool rename_original(Sheet *original, const char *name, GError **error)
{
    Sheet *holder = book_find_sheet(original->book, name);
    if (holder && holder != original)
        return fail(
            error, FAIL_USAGE,
            "the workbook that it comes from has another sheet named '%s'; give another name",
            holder->name);
    return follow_sheet_rename(original, name, error) &&
           book_set_sheet_name(original->book, original, name, error);
}

static bool may_read_other_sheet(const Sheet *sheet, const Formula *formula)
{
    EACH_TOKEN (token, formula->text)
        if (token.kind == TOKEN_TABLE || token.kind == TOKEN_NAME ||
            (token.sheet && !g_str_equal(token.sheet, sheet->name)))
            return true;
    return false;
}

/*
 * The cells are no edits: their formulas read what they read before. So their results stand, as on
 * opening a file, also those that only Excel can calculate. Arrays spill anew.
 */
static void keep_results(Sheet *copy, const Book *source, OutsideReads outside)
{
    if (copy->book->date1904 != source->date1904 ||
        xml_is(xml_child(source->xml, "calcPr"), "calcMode", "manual"))
        return;
    g_array_set_size(copy->changes, 0);
    EACH_FORMULA_CELL (cell, at, copy, WHOLE_SHEET) {
        const Formula *formula = cell_formula(copy, cell);
        if (formula->kind >= FORMULA_ARRAY)
            sheet_note_change(copy, formula->area);
        else if (outside == OUTSIDE_RELINKED && may_read_other_sheet(copy, formula))
            sheet_note_change(copy, range_of(at));
    }
}

Sheet *sheet_import(Book *book, const char *name, Sheet *original, OutsideReads outside,
                    GString *effect, GError **error)
{
    if (!calc_update(original->book, error) || !check_cells(original, book, error) ||
        !rename_original(original, name, error))
        return NULL;
    int frozen = outside == OUTSIDE_VALUES ? sheet_freeze_outside_formulas(original) : 0;
    g_autofree char *missing = NULL;
    g_autoptr(GPtrArray) names =
        sheet_needed_names(original, outside == OUTSIDE_RELINKED ? book : NULL, &missing);
    static const char *const advice[] = {
        [OUTSIDE_REFUSED] = "give outside: \"values\" to keep the results of such formulas, or "
                            "\"relink\" to have them read this workbook's sheet of that name",
        [OUTSIDE_VALUES] = "a chart, rule, link or name does, and has no value to keep; copy that "
                           "sheet first, and give outside: \"relink\"",
        [OUTSIDE_RELINKED] = "this workbook lacks it; copy it first"};
    if (missing)
        return fail_null(error, FAIL_REFUSED, "the sheet reads %s: %s", missing, advice[outside]);
    Sheet *copy = book_add_sheet(book, name, error);
    if (!copy || !import_content(copy, original, error))
        return NULL;
    import_names(copy, original, names);
    follow_sheet_copy(copy, original);
    keep_results(copy, original->book, outside);
    book_take_password(book, book_password(original->book));
    if (frozen)
        g_string_append_printf(effect, "; %d formula(s) that read other sheets became values",
                               frozen);
    return copy;
}
