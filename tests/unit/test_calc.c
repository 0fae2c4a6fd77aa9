#include "unit.h"

#include "base/value/number.h"
#include "book/name.h"
#include "calc/calc.h"
#include "calc/entry.h"
#include "calc/trace.h"

static Book *book;
static Sheet *sheet;

static int open_book(void **state G_GNUC_UNUSED)
{
    book = book_new();
    sheet = book_add_sheet(book, "Data", NULL);
    return 0;
}

static int close_book(void **state G_GNUC_UNUSED)
{
    book_free(book);
    return 0;
}

static Range range(const char *name)
{
    Range parsed;
    assert_true(range_parse(name, &parsed, NULL));
    return parsed;
}

static Address cell(const char *name)
{
    return (Address){range(name).top, range(name).left};
}

static void set(const char *where, const char *typed)
{
    Value value = *typed ? value_text(typed) : value_empty();
    double number;
    if (number_parse(typed, value.length, &number))
        value = value_number(number);
    if (*typed == '=' || *typed == '{')
        assert_true(calc_set_formula(sheet, range(where), typed, NULL));
    else
        assert_true(sheet_set(sheet, cell(where), value, NULL));
}

static char *values_of(Range area)
{
    GString *out = g_string_new(NULL);
    for (Address at = {area.top, area.left}; at.row <= area.bottom; at.row++) {
        for (at.column = area.left; at.column <= area.right; at.column++) {
            Value value;
            assert_true(calc_get(sheet, at, &value, NULL));
            value_append(out, value);
            g_string_append_c(out, at.column < area.right ? ',' : ';');
        }
    }
    return g_string_free(g_string_truncate(out, out->len - 1), false);
}

#define assert_taken(actual, expected)                                                             \
    do {                                                                                           \
        g_autofree char *taken = (actual);                                                         \
        assert_string_equal(taken, expected);                                                      \
    } while (0)
#define assert_cells(where, expected) assert_taken(values_of(range(where)), expected)

static void define(const char *name, const char *typed)
{
    g_autofree char *text = calc_file_form(sheet, (Address){1, 1}, typed, NULL);
    xml_append(book_ensure(book, "definedNames"), "<definedName name=\"%s\">%s</definedName>", name,
               text);
    book_restructured(book);
}

static ProblemKind first_problem(void)
{
    assert_true(calc_update(book, NULL));
    assert_true(calc_problems(book)->len > 0);
    return g_array_index(calc_problems(book), CalcProblem, 0).kind;
}

TEST(changes_reach_dependents_through_every_kind_of_reference)
{
    set("A1", "1");
    set("A2", "2");
    define("second", "Data!$A$2");
    const char *const formulas[] = {"=A2",
                                    "=SUM(A:A)",
                                    "=second",
                                    "=INDIRECT(\"A\"&2)",
                                    "=OFFSET(A1,1,0)",
                                    "=SUMIF(A1:A3,\">0\",A1)",
                                    "=SUM(A1:INDEX(A1:A3,2))",
                                    "=B1"};
    for (int i = 0; i < 8; i++)
        set(address_name((Address){1, i + 2}).text, formulas[i]);
    assert_cells("B1:I1", "2,3,2,2,2,3,3,2");
    set("A2", "5");
    assert_cells("B1:I1", "5,6,5,5,5,6,6,5");
}

TEST(a_long_chain_needs_no_recursion)
{
    set("A1:A50000", "=A2+1");
    assert_cells("A1", "50000");
    set("A50001", "7");
    assert_cells("A1", "50007");
}

TEST(a_spill_grows_shrinks_and_is_blocked)
{
    set("A1", "2");
    set("C1", "=SUM(B1#)+B3");
    set("B1", "=SEQUENCE(A1)");
    assert_cells("B1:C3", "1,3;2,;,");
    set("A1", "3");
    assert_cells("C1", "9");
    set("B2", "mine");
    assert_cells("B1:B3", "#SPILL!;mine;");
    set("B2", "");
    assert_cells("B1:B3", "1;2;3");
    set("B1", "=SEQUENCE(2,1,5)");
    assert_cells("B1:C3", "5,11;6,;,");
    set("B1", "9");
    assert_cells("B1:B2", "9;");
}

TEST(only_formulas_that_need_arrays_are_dynamic)
{
    const char *const plain[] = {"=SUM(A2:A9)",
                                 "=SUMPRODUCT((A2:A9>1)*B2:B9)",
                                 "=INDEX(A2:A9,MATCH(1,B2:B9,0))",
                                 "=XLOOKUP(1,A2:A9,B2:B9)",
                                 "=LET(x,A2,x+ROW())",
                                 "=IF(A2,VLOOKUP(1,A2:B9,2))"};
    const char *const dynamic[] = {"=A2:A9",
                                   "=SUM(--ISFORMULA(A2:A9))",
                                   "=AGGREGATE(14,6,A2:A9,{1,2})",
                                   "=N({1,2})",
                                   "=SUM(A2:A9*2)",
                                   "=SUMPRODUCT(IF(A2:A9>1,1))",
                                   "=SUM(ROW(A2:A9))",
                                   "=MATCH(1,(A2:A9=1)*1,0)",
                                   "=UNIQUE(A2:A9)",
                                   "=SUM(LEN(UNIQUE(A2:A9)))",
                                   "=XLOOKUP(1,A2:A9*2,B2:B9)",
                                   "=SUMPRODUCT(TRANSPOSE(A2:A9)*1)",
                                   "=LET(x,A2:A9,SUM(LEN(x)))"};
    for (size_t i = 0; i < G_N_ELEMENTS(plain) + G_N_ELEMENTS(dynamic); i++) {
        bool is_plain = i < G_N_ELEMENTS(plain);
        set("D1", is_plain ? plain[i] : dynamic[i - G_N_ELEMENTS(plain)]);
        assert_int_equal(cell_formula(sheet, sheet_cell(sheet, cell("D1")))->kind,
                         is_plain ? FORMULA_PLAIN : FORMULA_DYNAMIC);
    }
}

TEST(a_plain_formula_intersects_implicitly)
{
    set("A1:A3", "=ROW()*10");
    sheet_set_formula(sheet, cell("B2"),
                      &(Formula){.text = "A1:A3+SUM(A:A)", .kind = FORMULA_PLAIN});
    assert_cells("B2", "80");
    assert_taken(calc_typed_formula(sheet, cell("B2")), "@A1:A3+SUM(A:A)");
    set("B3", "=@A1:A3+1");
    assert_taken(sheet_formula_text(sheet, cell("B3")), "A1:A3+1");
    set("B3", "=SUM(@A1:A3)");
    assert_cells("B3", "30");
    set("C1:D2", "{=A1:A3*2}");
    assert_cells("C1:D3", "20,20;40,40;,");
    assert_false(calc_check_writable(sheet, cell("D2"), NULL));
    set("C1", "1");
    assert_true(calc_check_writable(sheet, cell("D2"), NULL));
}

TEST(typed_formulas_get_their_prefixes)
{
    assert_taken(
        calc_file_form(sheet, cell("A1"), "=let(x, sort(data!a1#), byrow(x,sum)&@b:b&true)", NULL),
        "_xlfn.LET(_xlpm.x, _xlfn._xlws.SORT(_xlfn.ANCHORARRAY(Data!A1)), "
        "_xlfn.BYROW(_xlpm.x,_xleta.SUM)&_xlfn.SINGLE(B:B)&TRUE)");
    const char *const refused[][2] = {
        {"=1+VLOKUP(1,A:B,2)", "did you mean VLOOKUP?\n  =1+VLOKUP(1,A:B,2)\n     ^"},
        {"=ROUND(1,2,3)", "ROUND(number"},
        {"=LET(x1,1,x1)", "variable's name"},
        {"=COUNTIF(MONTH(B:B),1)", "needs a range"},
        {"=!ISBLANK(B1)", "NOT()"},
        {"=B1!=2", "write <>"},
        {"=[@Net]", "in no table"},
        {"=[other.xlsx]Data!A1", "another workbook"}};
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++) {
        g_autoptr(GError) error = NULL;
        assert_false(calc_set_formula(sheet, range("A1"), refused[i][0], &error));
        assert_non_null(strstr(error->message, refused[i][1]));
    }
}

TEST(names_may_be_relative_or_recursive)
{
    define("above", "Data!A1048576");
    define("fib", "LAMBDA(n,0)");
    g_autofree char *text =
        calc_file_form(sheet, cell("A1"), "LAMBDA(n,IF(n<2,n,fib(n-1)+fib(n-2)))", NULL);
    xml_set_text(book_find_name(book, NULL, "FIB")->xml, text);
    book_restructured(book);
    set("B1", "9");
    set("B2:B3", "=above+1");
    set("C1", "=fib(B3)");
    assert_cells("C1", "89");
    set("B1", "1");
    assert_cells("C1", "2");
    define("endless", "1+endless");
    set("D1", "=endless");
    assert_int_equal(first_problem(), PROBLEM_LIMIT);
}

TEST(a_circle_is_reported_unless_iteration_is_on)
{
    set("A1", "=1+B1/2");
    set("B1", "=A1");
    assert_int_equal(first_problem(), PROBLEM_CIRCULAR);
    assert_int_equal(calc_problems(book)->len, 2);
    xml_set(book_ensure(book, "calcPr"), "iterate", "1");
    set("C1", "=ROUND(A1,2)");
    assert_true(calc_all(book, NULL));
    assert_cells("C1", "2");
    assert_int_equal(calc_problems(book)->len, 0);
}

TEST(what_cannot_be_calculated_keeps_its_value_only_while_its_inputs_do)
{
    set("A1", "url");
    set("B1", "=WEBSERVICE(A1)");
    set("C1", "=IFERROR(B1,0)&\"!\"");
    assert_int_equal(first_problem(), PROBLEM_NOT_CALCULABLE);
    assert_cells("B1:C1", ",");
    sheet_store_result(sheet, sheet_cell(sheet, cell("B1")), value_text("stored"));
    g_autoptr(GBytes) file = book_to_bytes(book, "a.xlsx", NULL);
    book_free(book);
    book = book_open_bytes(file, "a.xlsx", NULL);
    sheet = book_sheet(book, "Data", NULL);
    assert_true(calc_all(book, NULL));
    assert_cells("B1:C1", "stored,stored!");
    set("A1", "other");
    assert_cells("B1:C1", ",");
}

TEST(a_data_table_tries_inputs_and_puts_them_back)
{
    set("A1", "1");
    set("A2", "2");
    set("B1", "=A1*10+A2");
    set("C1:D1", "=COLUMN()");
    set("B2:B3", "=ROW()+5");
    sheet_set_formula(sheet, cell("C2"),
                      &(Formula){"", " dt2D=\"1\" dtr=\"1\" r1=\"A1\" r2=\"A2\"",
                                 .area = range("C2:D3"), .kind = FORMULA_DATA_TABLE});
    assert_cells("A1:D3", "1,12,3,4;2,7,37,47;,8,38,48");
    set("B1", "=A1*A2");
    assert_cells("B1:D2", "2,3,4;7,21,28");
}

TEST(subtotals_follow_hidden_rows)
{
    set("A1:A3", "=ROW()");
    set("A4", "=SUBTOTAL(9,A1:A3)");
    set("A5", "=SUBTOTAL(109,A1:A4)");
    assert_cells("A4:A5", "6;6");
    sheet_set_row_format(sheet, 2, (RowFormat){.style = -1, .hidden = true});
    assert_cells("A4:A5", "6;4");
}

TEST(criteria_read_as_in_excel)
{
    const char *const column[] = {"5",     "=\"5\"", "apple", "=\"\"", "",
                                  "=TRUE", "=NA()",  "a*e",   "-1"};
    const char *const counts[][2] = {{"5", "2"},       {"\"<>5\"", "8"},  {"\"<5\"", "1"},
                                     {"\"A*E\"", "2"}, {"\"a~*e\"", "1"}, {"\"\"", "2"},
                                     {"\"=\"", "1"},   {"\"<>\"", "8"},   {"\"true\"", "1"},
                                     {"NA()", "1"},    {"\">ap\"", "1"},  {"Z1", "0"}};
    for (int i = 0; i < 9; i++)
        set(address_name((Address){i + 1, 1}).text, column[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        g_autofree char *formula = g_strdup_printf("=COUNTIF(A1:A9,%s)", counts[i][0]);
        set("C1", formula);
        assert_cells("C1", counts[i][1]);
    }
    set("B1:B9", "=ROW()");
    set("C1", "=HSTACK(SUMIF(A:A,5,B1),AVERAGEIFS(B:B,A:A,\"a*\"),MINIFS(B:B,B:B,\">2\"),MAXIFS(B:"
              "B,A:A,\"\"))");
    assert_cells("C1:F1", "3,5.5,3,5");
}

TEST(totals_of_long_ranges_follow_edits)
{
    set("A1:A1000", "=ROW()");
    set("B1:B1000", "=SUM(A1:A$1000)-SUMPRODUCT(A1:A$1000)+MIN(A1:A$1000)-ROW()");
    set("C1", "=COUNTIF(B:B,0)");
    assert_cells("C1", "1000");
    set("A700", "9000");
    assert_cells("C1", "999");
}

TEST(odd_arguments_give_values_or_errors)
{
    const char *const cases[][2] = {
        {"SMALL(IF(A:A=2,ROW(A:A)),1)", "2"},
        {"COUNT(IF(A:A=2,\"x\",ROW(A:A)))", "1048575"},
        {"SUM(IF(A:A=\"\",{1;2;3}))", "#N/A"},
        {"INDEX(A:A+{1;2},5)", "#N/A"},
        {"ROWS(UNIQUE(A:A))", "3"},
        {"SUM(SUBTOTAL(9,OFFSET(A1,{0;1},0)))", "3"},
        {"SUM(N(INDIRECT({\"A1\",\"A2\"})))", "3"},
        {"XLOOKUP(1,A:A,LAMBDA(x,x))", "#VALUE!"},
        {"INDEX((A1,A2),1,1,2)", "2"},
        {"INDEX(A1:A2,1E+99)", "#REF!"},
        {"OFFSET(A1,1E+300,-1E+300,1E+300)", "#REF!"},
        {"TAKE(A1:A2,-1E+99,1E+99) A2", "2"},
        {"WRAPROWS(1,0)", "#NUM!"},
        {"MAP(A1:A2,1)", "#VALUE!"},
        {"REDUCE(,A1:A2,SUM)", "3"},
        {"SORT(A1:A2,1E+99)", "#VALUE!"},
        {"INDIRECT(\"R[99999999999999999999]C\",FALSE)", "#REF!"},
        {"A1:A2 B1:B2", "#NULL!"},
        {"(A1,A2)+1", "#VALUE!"},
        {"XMATCH(\"(\",A1:A2,3)", "#VALUE!"},
        {"XMATCH(Z1,A:A,0,-1)", "1048576"},
        {"COUNTIF(1:2 A:A,\"\")", "0"},
        {"Nowhere!A1", "#REF!"},
        {"0.3-0.2-0.1", "0"},
        {"(-8)^(1/3)", "-2"},
        {"1E+308*10", "#NUM!"},
    };
    set("A1:A2", "=ROW()");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_true(calc_set_formula(sheet, range("C3"), cases[i][0], NULL));
        assert_cells("C3", cases[i][1]);
    }
}

TEST(precedents_and_dependents_are_direct)
{
    set("B1:B9", "=SUM(A$1:A1)");
    set("C1", "=B9+B9");
    g_autoptr(GArray) readers = calc_dependents(sheet, range("A8"), NULL);
    assert_int_equal(readers->len, 2);
    assert_string_equal(range_name(g_array_index(readers, Area, 0).range).text, "B8");
    g_autoptr(GArray) read = calc_precedents(sheet, cell("C1"), NULL);
    assert_int_equal(read->len, 1);
}

/* Each indexed form stands beside one that reads cell by cell. */
TEST(indexes_agree_with_plain_reading_through_edits)
{
    static const char *const pairs[][2] = {
        {"SUM(B$1:B1)", "SUMPRODUCT(B$1:B1)"},
        {"COUNTIF(A$1:A1,A1)", "SUMPRODUCT(--(A$1:A1=A1))"},
        {"SUMIF(A$1:A1,A1,B$1:B1)", "SUMPRODUCT((A$1:A1=A1)*B$1:B1)"},
        {"COUNTIF(B:B,\">\"&B1)", "SUMPRODUCT(--(B:B>B1))"},
        {"SUMIFS(B:B,B:B,\">=\"&B1,B:B,\"<\"&B1+9,A:A,\"<>k1\")",
         "SUMPRODUCT((B:B>=B1)*(B:B<B1+9)*(A:A<>\"k1\")*B:B)"},
        {"VLOOKUP(UPPER(A1),A:B,2,0)", "INDEX(FILTER(B$1:B$200,A$1:A$200=A1),1)"},
        {"XLOOKUP(B1+0.5,B:B,B:B,0,-1)", "B1"},
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 7; i++) {
        g_autofree char *formula = g_strdup_printf("=%s=%s", pairs[i][0], pairs[i][1]);
        set(range_name((Range){1, i + 3, 200, i + 3}).text, formula);
    }
    set("K1", "=COUNTIF(C:I,TRUE)");
    for (int step = 0; step < 210; step++) {
        int row = step < 200 ? step + 1 : g_rand_int_range(random, 1, 201);
        g_autofree char *key = g_strdup_printf("k%d", g_rand_int_range(random, 0, 3));
        sheet_set(sheet, (Address){row, 1}, value_text(key), NULL);
        sheet_set(sheet, (Address){row, 2}, value_number(g_rand_int_range(random, 1, 60)), NULL);
        if (step >= 199)
            assert_cells("K1", "1400");
    }
}

/* Formulas read only the rows above their own, so there are no circles. */
TEST(updating_gives_what_calculating_afresh_gives)
{
    static const char *const forms[] = {"=%s+1",
                                        "=SUM(A1:%s)",
                                        "=IF(%s>3,A1,B1)",
                                        "=INDIRECT(\"%s\")",
                                        "=SEQUENCE(1,MOD(N(%s),3)+1)",
                                        "=COUNTIF(A1:%s,2)"};
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int step = 0; step < 1500; step++) {
        int row = g_rand_int_range(random, 1, 9), form = g_rand_int_range(random, 0, 9);
        Address at = {row, g_rand_int_range(random, 1, 5)};
        Address source = {g_rand_int_range(random, 1, MAX(row, 2)), g_rand_int_range(random, 1, 6)};
        g_autoptr(GString) typed = g_string_new(form == 8 ? "" : form % 2 ? "2" : "5");
        if (form < 6 && row > 1)
            g_string_replace(g_string_assign(typed, forms[form]), "%s", address_name(source).text,
                             0);
        set(address_name(at).text, typed->str);
        g_free(values_of(range_of(source)));
        if (step % 3 == 0) {
            g_autofree char *updated = values_of(range("A1:G8"));
            assert_true(calc_all(book, NULL));
            assert_cells("A1:G8", updated);
        }
    }
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, open_book, close_book)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(changes_reach_dependents_through_every_kind_of_reference),
        CASE(a_long_chain_needs_no_recursion),
        CASE(a_spill_grows_shrinks_and_is_blocked),
        CASE(only_formulas_that_need_arrays_are_dynamic),
        CASE(a_plain_formula_intersects_implicitly),
        CASE(typed_formulas_get_their_prefixes),
        CASE(names_may_be_relative_or_recursive),
        CASE(a_circle_is_reported_unless_iteration_is_on),
        CASE(what_cannot_be_calculated_keeps_its_value_only_while_its_inputs_do),
        CASE(a_data_table_tries_inputs_and_puts_them_back),
        CASE(subtotals_follow_hidden_rows),
        CASE(criteria_read_as_in_excel),
        CASE(totals_of_long_ranges_follow_edits),
        CASE(odd_arguments_give_values_or_errors),
        CASE(precedents_and_dependents_are_direct),
        CASE(indexes_agree_with_plain_reading_through_edits),
        CASE(updating_gives_what_calculating_afresh_gives),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
