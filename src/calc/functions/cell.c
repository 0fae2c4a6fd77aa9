/* CELL: a cell's place, content and looks. */
#include "book/layout.h"
#include "book/style.h"
#include "calc/evaluate.h"
#include "formula/rewrite.h"

#include <math.h>

static Value cell_address(Call *call, const Sheet *sheet, Address at)
{
    return call_take_text(
        call, formula_absolute_reference(sheet == call->sheet ? NULL : sheet->name, range_of(at)));
}

/* The file's path is not ours to know or to store, but most formulas only want what follows it. */
static Value cell_filename(Call *call, const Sheet *sheet)
{
    g_autofree char *formula = sheet_formula_text(call->sheet, call->at);
    if (!formula || !strstr(formula, "\"]\"") || strstr(formula, "\"[\"") ||
        strstr(formula, "LEFT(") || strstr(formula, "TEXTBEFORE(") ||
        strstr(formula, "SUBSTITUTE("))
        return call_give_up(call, "asks CELL for the file's path, which only Excel knows");
    return call_take_text(call, g_strconcat("[]", sheet->name, NULL));
}

static bool colors_negatives(const char *code)
{
    g_autoptr(Format) format = format_new(code);
    g_autoptr(GString) shown = g_string_new(NULL);
    FormatLook look;
    format_display(shown, format, value_number(-1), false, GENERAL_WIDTH, &look);
    return look.has_color;
}

static char *show_thousand(const char *code)
{
    g_autoptr(Format) format = format_new(code);
    GString *shown = g_string_new(NULL);
    format_append(shown, format, value_number(1000), false);
    return g_string_free(shown, false);
}

static Value moment_code(Call *call, const char *code)
{
    /* D1 to D9, by the ids of the built-in formats. */
    static const int ids[] = {15, 16, 17, 14, -1, 19, 18, 21, 20};
    for (size_t i = 0; i < G_N_ELEMENTS(ids); i++) {
        if (g_strcmp0(code, format_builtin_code(ids[i])) == 0)
            return call_take_text(call, g_strdup_printf("D%zu", i + 1));
    }
    return call_give_up(call, "asks CELL about a date format that only Excel can classify");
}

static Value format_code(Call *call, const Style *style)
{
    if (format_kind_is_temporal(style->format_kind))
        return moment_code(call, style->format);
    if (!strpbrk(style->format, "0#") || strchr(style->format, '/'))
        return value_text("G");
    g_autofree char *shown = show_thousand(style->format);
    const char *point = strchr(shown, '.');
    char letter = strchr(shown, '%')     ? 'P'
                  : strstr(shown, "E+0") ? 'S'
                  : strchr(shown, '$')   ? 'C'
                  : strchr(shown, ',')   ? ','
                                         : 'F';
    return call_take_text(call,
                          g_strdup_printf("%c%zu%s%s", letter, point ? strspn(point + 1, "0") : 0,
                                          colors_negatives(style->format) ? "-" : "",
                                          strchr(shown, '(') ? "()" : ""));
}

static Value label_prefix(const Style *style)
{
    switch (style->align) {
    case ALIGN_RIGHT:
        return value_text("\"");
    case ALIGN_CENTER:
    case ALIGN_CENTER_ACROSS:
        return value_text("^");
    case ALIGN_FILL:
        return value_text("\\");
    default:
        return value_text("'");
    }
}

static Value describe_looks(Call *call, const char *what, Sheet *sheet, Address at)
{
    if (!engine_open(call->evaluation->engine, engine_state(call->evaluation->engine, sheet)))
        return value_error(ERR_REF);
    const Style *style = sheet_style_at(sheet, at);
    if (g_str_equal(what, "width"))
        return value_number(floor(sheet_column_width(sheet, at.column)));
    if (g_str_equal(what, "protect"))
        return value_number(style->locked);
    if (g_str_equal(what, "color"))
        return value_number(colors_negatives(style->format));
    if (g_str_equal(what, "format"))
        return format_code(call, style);
    if (g_str_equal(what, "parentheses")) {
        g_autofree char *shown = show_thousand(style->format);
        return value_number(strchr(shown, '(') != NULL);
    }
    if (!g_str_equal(what, "prefix"))
        return value_error(ERR_VALUE);
    const Cell *cell = sheet_cell(sheet, at);
    return cell && cell->kind == VALUE_TEXT && !cell_formula(sheet, cell) ? label_prefix(style)
                                                                          : value_text("");
}

static Value describe_content(Call *call, const char *what, Sheet *sheet, Address at)
{
    Value value = evaluation_first(call->evaluation, operand_area(sheet, range_of(at)));
    if (g_str_equal(what, "contents"))
        return value;
    return value_text(value.kind == VALUE_EMPTY ? "b" : value.kind == VALUE_TEXT ? "l" : "v");
}

static Value fn_cell(Call *call)
{
    const Operand *operand = call_operand(call, 1);
    if (call_given(call, 1) && operand->kind != OPERAND_AREA)
        return value_error(operand_failure(operand) ? operand_failure(operand) : ERR_VALUE);
    Area area = call_given(call, 1) ? operand->area : (Area){call->sheet, range_of(call->at)};
    Address at = range_corner(area.range);
    g_autofree char *what = g_ascii_strdown(call_text(call, 0), -1);
    if (g_str_equal(what, "row") || g_str_equal(what, "col"))
        return value_number(*what == 'r' ? at.row : at.column);
    if (g_str_equal(what, "contents") || g_str_equal(what, "type"))
        return describe_content(call, what, area.sheet, at);
    if (area.sheet->book != call->sheet->book)
        return call_give_up(call, "asks CELL about another workbook");
    if (g_str_equal(what, "address"))
        return cell_address(call, area.sheet, at);
    return g_str_equal(what, "filename") ? cell_filename(call, area.sheet)
                                         : describe_looks(call, what, area.sheet, at);
}

const Function cell_functions[] = {
    {"CELL", "info_type:t [reference:p!]", fn_cell, .flags = FUNCTION_LAYOUT | FUNCTION_PLACED,
     .examples = {{"CELL(\"address\",C4)", "$C$4"},
                  {"CELL(\"type\",C4)", "b"},
                  {"CELL(\"format\",C4)&CELL(\"protect\",C4)", "G1"}}},
    {0},
};
