#include "agent/figure.h"

#include "book/style.h"
#include "formula/token.h"
#include "tools/calculate.h"

#include <math.h>

#define DIGITS_BUT_ZERO "123456789"

bool figure_is_one_cell(const char *formula)
{
    int tokens = 0, references = 0;
    EACH_TOKEN (token, formula) {
        tokens++;
        if (token.kind == TOKEN_REFERENCE)
            references++;
    }
    return tokens == 1 && references == 1;
}

static bool names_any_cells(const char *formula)
{
    EACH_TOKEN (token, formula)
        if (token.kind == TOKEN_REFERENCE || token.kind == TOKEN_TABLE || token.kind == TOKEN_NAME)
            return true;
    return false;
}

/* As "=42+0*B2" does. */
static bool gives_the_same_without_cells(Book *book, const char *formula, Value value)
{
    g_autoptr(Book) empty = book_new();
    EACH_SHEET (sheet, book)
        book_add_sheet(empty, sheet->name, NULL);
    g_autoptr(Expression) expression = calculate_compile(empty, formula, NULL);
    Value other;
    return expression && expression_value(expression, (Address){1, 1}, &other, NULL) &&
           value_identical(value, other);
}

static bool check_source(Book *book, const char *formula, Value value, GError **error)
{
    g_autofree char *text = value_to_string(value);
    /* A count of none, or the word "no", is rightly the same for an empty workbook. */
    bool is_fixed =
        !names_any_cells(formula) ||
        (strpbrk(text, DIGITS_BUT_ZERO) && gives_the_same_without_cells(book, formula, value));
    return !is_fixed || fail(error, FAIL_REFUSED,
                             "its result does not depend on the workbook; calculate it from cells");
}

/* A cell's own format, if it has one. Below 1, two decimals could lose the whole number. */
static const char *usual_format(const Outcome *outcome, Value value)
{
    if (value.kind != VALUE_NUMBER)
        return "General";
    if (outcome->sheet) {
        const Cell *cell = sheet_cell(outcome->sheet, range_corner(outcome->range));
        return book_style(outcome->sheet->book, cell->style)->format;
    }
    return value.number == trunc(value.number) ? "#,##0"
           : fabs(value.number) >= 1           ? "#,##0.00"
                                               : "General";
}

static char *show(Book *book, Value value, const char *code, GError **error)
{
    g_autoptr(Format) format = format_new(code);
    g_autoptr(GString) shown = g_string_new(NULL);
    if (format_problem(format))
        return fail_null(error, FAIL_USAGE, "its format is wrong: %s", format_problem(format));
    if (!format_append(shown, format, value, book->date1904))
        return fail_null(error, FAIL_USAGE, "the format %s cannot show its value", code);
    return g_strdup(g_strstrip(shown->str));
}

static bool single_value(const Outcome *outcome, Value *value, GError **error)
{
    if (outcome->sheet ? !range_is_cell(outcome->range) : outcome->rows * outcome->columns != 1)
        return fail(error, FAIL_USAGE, "it gives several values; take one, as with INDEX");
    *value = outcome->sheet ? sheet_value(outcome->sheet, range_corner(outcome->range))
                            : outcome->values[0];
    if (value_is_blank(*value))
        return fail(error, FAIL_REFUSED, "it gives nothing; look at the cell, or say it is empty");
    /* An error that a cell holds may be the very thing asked about. */
    return value->kind != VALUE_ERROR || outcome->sheet ||
           fail(error, FAIL_REFUSED, "it gives %s", value_error_name(*value));
}

json_t *figure_calculate(Book *book, const char *formula, const char *format, GError **error)
{
    if (format && strpbrk(format, DIGITS_BUT_ZERO))
        return fail_null(error, FAIL_USAGE, "a format may hold no digit but 0");
    g_autoptr(Expression) expression = calculate_compile(book, formula, error);
    Outcome outcome;
    Value value = value_empty();
    if (!expression || !expression_evaluate(expression, (Address){1, 1}, &outcome, error) ||
        !single_value(&outcome, &value, error) || !check_source(book, formula, value, error))
        return NULL;
    char *shown = show(book, value, format ? format : usual_format(&outcome, value), error);
    return shown ? json_pack("{so so so}", "text", json_take_text(shown), "formula",
                             json_text(formula), "value", json_from_value(value))
                 : NULL;
}
