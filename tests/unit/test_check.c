/* What the kind of job changes, and the agreement between fitting and the clipping check. */
#include "unit.h"

#include "book/layout.h"
#include "book/style.h"
#include "calc/calc.h"
#include "check/check.h"
#include "render/measure/measure.h"

static void put_row(Sheet *sheet, int row, const char *cells)
{
    g_auto(GStrv) texts = g_strsplit(cells, "|", 0);
    for (int i = 0; texts[i]; i++) {
        Value value = g_ascii_isdigit(*texts[i]) ? value_number(g_ascii_strtod(texts[i], NULL))
                                                 : value_text(texts[i]);
        assert_true(sheet_set(sheet, (Address){row, i + 1}, value, NULL));
    }
}

static Sheet *add_table(Book *book, int top)
{
    Sheet *sheet = book_add_sheet(book, "Data", NULL);
    put_row(sheet, top, "Item|Units|Price");
    for (int row = top + 1; row <= top + 6; row++)
        put_row(sheet, row, "Bolt|4|2.5");
    return sheet;
}

/* The worst severity of the code's findings, or -1. */
static int worst(Book *book, CheckOptions options, FindingCode code)
{
    g_autoptr(Findings) findings = check_book(book, options, NULL);
    assert_non_null(findings);
    int severity = -1;
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        if (finding->code == code)
            severity = MAX(severity, (int)finding->severity);
    }
    return severity;
}

TEST(a_bare_table_departs_from_the_design_only_in_make)
{
    g_autoptr(Book) book = book_new();
    add_table(book, 1);
    assert_int_equal(worst(book, (CheckOptions){.strict = true, .designed = true}, CODE_OFF_DESIGN),
                     SEVERITY_WARNING);
    assert_int_equal(worst(book, (CheckOptions){.strict = true}, CODE_OFF_DESIGN), -1);
    assert_int_equal(worst(book, (CheckOptions){0}, CODE_OFF_DESIGN), -1);
}

TEST(an_invoice_keeps_its_layout_but_not_a_typed_total)
{
    g_autoptr(Book) book = book_new();
    Sheet *sheet = add_table(book, 7);
    put_row(sheet, 1, "Invoice");
    put_row(sheet, 3, "Number|1042");
    put_row(sheet, 4, "Bill to|Acme");
    assert_int_equal(worst(book, (CheckOptions){.strict = true, .designed = true}, CODE_OFF_DESIGN),
                     -1);
    put_row(sheet, 14, "Total|24");
    assert_int_equal(worst(book, (CheckOptions){.strict = true, .designed = true}, CODE_OFF_DESIGN),
                     SEVERITY_WARNING);
}

TEST(clipping_is_a_note_in_a_fill_and_fitting_cures_it)
{
    g_autoptr(Book) book = book_new();
    Sheet *sheet = add_table(book, 1);
    put_row(sheet, 2, "Hexagon bolt, zinc plated, größe Ø8, ボルト");
    assert_int_equal(worst(book, (CheckOptions){.in_form = true}, CODE_CLIPPED), SEVERITY_NOTE);
    assert_int_equal(worst(book, (CheckOptions){.strict = true}, CODE_CLIPPED), SEVERITY_WARNING);
    sheet_set_column_format(sheet, 1, 1, (ColumnFormat){measure_fit_column(sheet, 1, 1, 7)});
    assert_int_equal(worst(book, (CheckOptions){.strict = true}, CODE_CLIPPED), -1);
}

TEST(a_fitted_row_shows_its_wrapped_text)
{
    g_autoptr(Book) book = book_new();
    Sheet *sheet = add_table(book, 1);
    put_row(sheet, 2, "Hexagon bolt with washer");
    StyleChange wrap = {STYLE_WRAP, {.wrap = true}};
    sheet_set_style(sheet, (Address){2, 1}, book_derive_style(book, 0, &wrap, NULL));
    sheet_set_row_format(sheet, 2, (RowFormat){15, -1, .custom_height = true});
    assert_int_equal(worst(book, (CheckOptions){0}, CODE_CLIPPED), SEVERITY_WARNING);
    assert_true(measure_fit_row(sheet, 2) == 45);
    sheet_set_row_format(sheet, 2, (RowFormat){45, -1, .custom_height = true});
    assert_int_equal(worst(book, (CheckOptions){0}, CODE_CLIPPED), -1);
}

TEST(a_formula_that_a_fill_adds_is_checked)
{
    g_autoptr(Book) template = book_new();
    add_table(template, 1);
    g_autoptr(Book) filled = book_copy(template);
    assert_true(
        calc_set_formula(book_sheet(filled, "Data", NULL), (Range){2, 4, 2, 4}, "=D2+1", NULL));
    assert_int_equal(worst(filled, (CheckOptions){.original = template, .in_form = true},
                           CODE_CIRCULAR_REFERENCE),
                     SEVERITY_ERROR);
}

TEST(sheets_that_did_not_change_are_not_loaded)
{
    g_autoptr(Book) made = book_new();
    add_table(made, 1);
    put_row(book_add_sheet(made, "Lists", NULL), 1, "TBD");
    g_autoptr(GBytes) file = book_to_bytes(made, "made.xlsx", NULL);
    g_autoptr(Book) original = book_open_bytes(file, "made.xlsx", NULL);
    g_autoptr(Book) book = book_open_bytes(file, "made.xlsx", NULL);
    put_row(book_sheet(book, "Data", NULL), 8, "Nut|3|1");
    assert_int_equal(worst(book, (CheckOptions){.original = original}, CODE_PLACEHOLDER), -1);
    assert_false(book_find_sheet(book, "Lists")->loaded);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bare_table_departs_from_the_design_only_in_make),
        cmocka_unit_test(an_invoice_keeps_its_layout_but_not_a_typed_total),
        cmocka_unit_test(clipping_is_a_note_in_a_fill_and_fitting_cures_it),
        cmocka_unit_test(a_fitted_row_shows_its_wrapped_text),
        cmocka_unit_test(a_formula_that_a_fill_adds_is_checked),
        cmocka_unit_test(sheets_that_did_not_change_are_not_loaded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
