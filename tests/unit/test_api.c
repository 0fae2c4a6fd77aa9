/* Every function of the public header. Python's tests try Arrow against other libraries. */
#include "unit.h"

#include "api/arrow.h"
#include "xlmason.h"

#include <glib.h>
#include <pthread.h>
#include <string.h>

#define DAY INT64_C(86400000000)

static xm_error *error;

static void assert_failed(xm_error_kind kind, const char *words)
{
    assert_non_null(error);
    if (!strstr(xm_error_message(error), words))
        assert_string_equal(xm_error_message(error), words);
    assert_int_equal(xm_error_get_kind(error), kind);
    xm_error_free(error);
    error = NULL;
}

#define ASSERT_FAILS(call, kind, words) (assert_false(call), assert_failed(kind, words))
#define ASSERT_MISSING(call) ASSERT_FAILS(call, XM_ERROR_USAGE, "NULL")

static void assert_has(char *taken, const char *words)
{
    assert_non_null(taken);
    if (!strstr(taken, words))
        assert_string_equal(taken, words);
    xm_free(taken);
}

static xm_value value_at(xm_sheet *sheet, int row, int column)
{
    xm_value value;
    assert_true(xm_sheet_get(sheet, row, column, &value, NULL));
    return value;
}

static xm_book *prices(xm_sheet **sheet)
{
    const xm_cell cells[] = {
        {XM_TYPE_TEXT, .text = "SKU"},  {XM_TYPE_TEXT, .text = "Price"},
        {XM_TYPE_TEXT, .text = "=A-1"}, {XM_TYPE_NUMBER, 2.5},
        {XM_TYPE_TEXT, .text = "B-2"},  {XM_TYPE_TYPED, .text = "=B2*2"},
    };
    xm_book *book = xm_book_new();
    *sheet = xm_book_add_sheet(book, "Data", NULL);
    assert_true(xm_sheet_write(*sheet, (xm_range){1, 1, 3, 2}, cells, NULL));
    return book;
}

static void save_prices(const char *path)
{
    xm_sheet *sheet;
    xm_book *book = prices(&sheet);
    assert_true(xm_book_save(book, path, NULL));
    xm_book_free(book);
}

TEST(cells_survive_bytes)
{
    xm_sheet *sheet;
    xm_book *book = prices(&sheet);
    assert_string_equal(xm_version(), XLMASON_VERSION);
    assert_true(xm_sheet_set_number(sheet, 4, 1, 0.25, NULL));
    assert_true(xm_sheet_set_boolean(sheet, 4, 2, true, NULL));
    assert_true(xm_sheet_set_text(sheet, 4, 3, "=text", NULL));
    assert_true(xm_sheet_set_formula(sheet, 4, 4, "1/0", NULL));
    assert_true(
        xm_book_apply(book, "[{\"op\":\"style\",\"range\":\"A4\",\"format\":\"0%\"}]", NULL));
    assert_non_null(strstr(xm_book_effects(book), "A4"));
    size_t size;
    char *bytes = xm_book_to_bytes(book, NULL, &size, NULL);
    xm_book_free(book);

    book = xm_book_from_bytes(bytes, size, NULL);
    xm_free(bytes);
    assert_int_equal(xm_book_sheet_count(book), 1);
    assert_string_equal(xm_book_sheet_name(book, 1), "Data");
    sheet = xm_book_sheet(book, NULL, NULL);
    assert_string_equal(xm_sheet_name(sheet), "Data");
    int rows, columns;
    assert_true(xm_sheet_size(sheet, &rows, &columns, NULL) && rows == 4 && columns == 4);
    assert_true(value_at(sheet, 3, 2).number == 5);
    assert_int_equal(value_at(sheet, 4, 2).kind, XM_BOOLEAN);
    assert_string_equal(value_at(sheet, 4, 3).text, "=text");
    assert_int_equal(value_at(sheet, 4, 4).kind, XM_CELL_ERROR);
    assert_has(xm_sheet_formula(sheet, 3, 2, NULL), "=B2*2");
    assert_has(xm_sheet_text(sheet, 4, 1, NULL), "25%");
    assert_has(xm_book_check(book, NULL), "formula_error");
    char *png = xm_sheet_draw(sheet, "A1:B3", 0, &size, NULL);
    assert_memory_equal(png, "\x89PNG", 4);
    xm_free(png);
    xm_book_free(book);
}

TEST(dates_keep_their_type_and_stay_numbers_for_get)
{
    const xm_cell cells[] = {
        {XM_TYPE_DATE, .microseconds = 19783 * DAY},
        {XM_TYPE_DATE, .microseconds = -25567 * DAY}, /* 1900-01-01 */
        {XM_TYPE_DATE_TIME, .microseconds = -DAY / 4},
        {XM_TYPE_TIME, .microseconds = DAY / 2},
        {XM_TYPE_DURATION, .microseconds = DAY * 3 / 2},
    };
    xm_sheet *sheet;
    xm_book *book = prices(&sheet);
    assert_int_equal(xm_sheet_append(sheet, NULL, 0, NULL), 4);
    assert_int_equal(xm_sheet_append(sheet, cells, 5, NULL), 5);
    xm_range range;
    xm_cell read[5];
    assert_true(xm_range_parse("A5:E5", &range, NULL) && xm_sheet_read(sheet, range, read, NULL));
    for (int i = 0; i < 5; i++)
        assert_true(read[i].type == cells[i].type && read[i].microseconds == cells[i].microseconds);
    assert_true(value_at(sheet, 5, 1).kind == XM_NUMBER && value_at(sheet, 5, 1).number == 45352);
    assert_true(value_at(sheet, 5, 2).number == 1);
    xm_cell early = {XM_TYPE_DATE, .microseconds = -25568 * DAY};
    ASSERT_FAILS(xm_sheet_append(sheet, &early, 1, &error), XM_ERROR_LIMIT, "A6");
    xm_book_free(book);
}

/* With few changes the journal makes them again, and with many it has taken a copy. */
TEST(a_failed_list_changes_nothing)
{
    static const char failing[] =
        "[{\"op\":\"insert_rows\",\"row\":1},"
        "{\"op\":\"delete_sheet\",\"sheet\":\"More\"},{\"op\":\"sorrt\"}]";
    save_prices("prices.xlsx");
    xm_book *book = xm_book_open("prices.xlsx", NULL);
    xm_sheet *sheet = xm_book_sheet(book, "Data", NULL);
    xm_sheet *more = xm_book_add_sheet(book, "More", NULL);
    assert_true(xm_book_apply(book, "[{\"op\":\"insert_columns\",\"column\":1}]", NULL));
    for (int count = 5; count < 20000; count *= 50) {
        for (int row = 1; row <= count; row++)
            assert_true(xm_sheet_set_number(more, row, 1, count, NULL));
        const char *text = value_at(sheet, 1, 2).text, *name = xm_book_sheet_name(book, 2);
        ASSERT_FAILS(xm_book_apply(book, failing, &error), XM_ERROR_USAGE, "operation 3");
        ASSERT_FAILS(xm_book_apply(book, failing, &error), XM_ERROR_USAGE, "'sort'");
        assert_true(g_str_equal(text, "SKU") && g_str_equal(name, "More"));
        assert_true(value_at(sheet, 3, 3).number == 5 && value_at(more, count, 1).number == count);
    }
    assert_true(xm_sheet_set_formula(more, 1, 1, "=RAND()", NULL));
    double drawn = value_at(more, 1, 1).number;
    ASSERT_FAILS(xm_book_apply(book, failing, &error), XM_ERROR_USAGE, "operation 3");
    assert_true(value_at(more, 1, 1).number == drawn);
    assert_true(xm_book_apply(book, "[{\"op\":\"delete_sheet\",\"sheet\":\"More\"}]", NULL));
    ASSERT_FAILS(xm_sheet_set_number(more, 1, 1, 1, &error), XM_ERROR_USAGE, "deleted");
    xm_book_free(book);
}

TEST(tables_go_out_and_in)
{
    xm_sheet *sheet;
    xm_book *book = prices(&sheet);
    xm_table *table = xm_sheet_read_table(sheet, NULL, true, NULL);
    assert_int_equal(xm_table_range(table).bottom, 3);
    ArrowArrayStream stream, later;
    assert_true(xm_table_export(table, &stream, NULL));
    assert_true(xm_sheet_write_table(sheet, 1, 4, &stream, true, NULL));
    assert_null(stream.release);
    assert_string_equal(value_at(sheet, 2, 4).text, "=A-1");
    assert_true(value_at(sheet, 3, 5).number == 5);
    assert_true(xm_table_export(table, &later, NULL));
    xm_table_free(table);
    xm_book_free(book);

    xm_writer *writer = xm_writer_new();
    assert_true(xm_writer_append_table(writer, &later, true, NULL));
    for (int row = 4; row <= 5000; row++)
        assert_true(xm_writer_append(writer, &(xm_cell){XM_TYPE_NUMBER, row}, 1, NULL));
    assert_true(xm_writer_add_sheet(writer, "Empty", NULL));
    assert_true(xm_writer_save(writer, "streamed.xlsx", NULL));
    ASSERT_FAILS(xm_writer_add_sheet(writer, "Late", &error), XM_ERROR_USAGE, "complete");
    assert_true(xm_writer_save(writer, "streamed.xlsx", NULL));
    xm_writer_free(writer);
    writer = xm_writer_new();
    xm_cell formula = {XM_TYPE_TYPED, .text = "=1"};
    ASSERT_FAILS(xm_writer_append(writer, &formula, 1, &error), XM_ERROR_USAGE, "values alone");
    ASSERT_FAILS(xm_writer_save(writer, "streamed.xlsx", &error), XM_ERROR_REFUSED, "not whole");
    xm_writer_free(writer);

    book = xm_book_open("streamed.xlsx", NULL);
    sheet = xm_book_sheet(book, "Sheet1", NULL);
    assert_string_equal(value_at(sheet, 3, 1).text, "B-2");
    for (int row = 4; row <= 5000; row++)
        assert_true(value_at(sheet, row, 1).number == row);
    assert_int_equal(xm_book_sheet_count(book), 2);
    xm_book_free(book);
}

TEST(tools_answer_or_set_the_error)
{
    save_prices("prices.xlsx");
    assert_has(xm_tool_call(".", "inspect_workbook", "{\"path\":\"prices.xlsx\"}", NULL), "Price");
    xm_use_program(NULL);
    xm_context *context = xm_context_new(".", NULL);
    for (int i = 0; i < 2; i++)
        assert_has(xm_context_call(context, "inspect_workbook", "{\"path\":\"prices.xlsx\"}", NULL),
                   "Price");
    ASSERT_FAILS(xm_context_call(context, "inspect_workbook", "{\"path\":\"no.xlsx\"}", &error),
                 XM_ERROR_INPUT, "no.xlsx");
    xm_context_free(context);
}

static void note_event(void *log, const char *event)
{
    g_string_append(log, event);
}

static const char *confirm(void *log, const char *question)
{
    g_string_append(log, question);
    return "{\"answer\":\"confirm\"}";
}

TEST(a_job_tells_asks_and_is_cancelled)
{
    static const char arguments[] = "{\"path\":\"template.xlsx\",\"sources\":[\"shop.csv\"],"
                                    "\"output\":\"upload.xlsx\",\"no_model\":true}";
    xm_writer *writer = xm_writer_new();
    const xm_cell header[] = {{XM_TYPE_TEXT, .text = "SKU"}, {XM_TYPE_TEXT, .text = "Price"}};
    assert_true(xm_writer_append(writer, header, 2, NULL));
    assert_true(xm_writer_save(writer, "template.xlsx", NULL));
    xm_writer_free(writer);
    assert_true(g_file_set_contents("shop.csv", "Variant SKU,Variant Price\nA,1\nB,2\n", -1, NULL));

    g_autoptr(GString) log = g_string_new(NULL);
    xm_watch *watch = xm_watch_new(&(xm_callbacks){.event = note_event, .question = confirm}, log);
    assert_null(xm_watch_enter(watch));
    assert_has(xm_job_run("fill", arguments, NULL), "\"stored\":true");
    assert_true(strstr(log->str, "\"kind\":\"proposals\"") && strstr(log->str, "\"done\""));
    xm_watch_cancel(watch);
    ASSERT_FAILS(xm_job_run("fill", arguments, &error), XM_ERROR_CANCELLED, "stopped");
    assert_ptr_equal(xm_watch_enter(NULL), watch);
    xm_watch_free(watch);
    ASSERT_FAILS(xm_job_run("fil", "{}", &error), XM_ERROR_USAGE, "'fill'");
    ASSERT_FAILS(xm_job_run("make", "{\"spek\":1}", &error), XM_ERROR_USAGE, "'spec'");
}

TEST(null_is_a_usage_error)
{
    xm_sheet *sheet;
    xm_book *book = prices(&sheet);
    xm_range cell = {1, 1, 1, 1};
    size_t size;
    int count;
    ASSERT_MISSING(xm_book_open(NULL, &error));
    ASSERT_MISSING(xm_book_from_bytes(NULL, 1, &error));
    ASSERT_MISSING(xm_book_save(NULL, "a.xlsx", &error));
    ASSERT_MISSING(xm_book_save(book, NULL, &error));
    ASSERT_MISSING(xm_book_to_bytes(book, NULL, NULL, &error));
    ASSERT_MISSING(xm_book_sheet(NULL, NULL, &error));
    ASSERT_MISSING(xm_book_add_sheet(book, NULL, &error));
    ASSERT_MISSING(xm_book_apply(book, NULL, &error));
    ASSERT_MISSING(xm_book_check(NULL, &error));
    ASSERT_MISSING(xm_sheet_get(sheet, 1, 1, NULL, &error));
    ASSERT_MISSING(xm_sheet_size(sheet, &count, NULL, &error));
    ASSERT_MISSING(xm_sheet_set_number(NULL, 1, 1, 1, &error));
    ASSERT_MISSING(xm_sheet_set_formula(sheet, 1, 1, NULL, &error));
    ASSERT_MISSING(xm_sheet_formula(NULL, 1, 1, &error));
    ASSERT_MISSING(xm_sheet_text(NULL, 1, 1, &error));
    ASSERT_MISSING(xm_range_parse(NULL, &cell, &error));
    ASSERT_MISSING(xm_sheet_read(sheet, cell, NULL, &error));
    ASSERT_MISSING(xm_sheet_write(sheet, cell, &(xm_cell){XM_TYPE_TEXT}, &error));
    ASSERT_MISSING(xm_sheet_append(sheet, NULL, 1, &error));
    ASSERT_MISSING(xm_sheet_read_table(NULL, NULL, true, &error));
    ASSERT_MISSING(xm_table_export(NULL, NULL, &error));
    ASSERT_MISSING(xm_sheet_write_table(sheet, 1, 1, NULL, true, &error));
    ASSERT_MISSING(xm_sheet_draw(NULL, NULL, 0, &size, &error));
    ASSERT_MISSING(xm_writer_add_sheet(NULL, "A", &error));
    ASSERT_MISSING(xm_writer_append(NULL, NULL, 0, &error));
    ASSERT_MISSING(xm_writer_append_table(NULL, NULL, true, &error));
    ASSERT_MISSING(xm_writer_save(NULL, "a.xlsx", &error));
    ASSERT_MISSING(xm_tool_call(NULL, "help", "{}", &error));
    ASSERT_MISSING(xm_tool_call(".", NULL, "{}", &error));
    ASSERT_MISSING(xm_tool_call(".", "help", NULL, &error));
    ASSERT_MISSING(xm_job_run("fill", NULL, &error));
    assert_false(xm_book_sheet_count(NULL) || xm_book_sheet_name(NULL, 1) || xm_sheet_name(NULL) ||
                 xm_book_effects(NULL) || xm_error_message(NULL) || xm_table_range(NULL).top);
    xm_book_free(book);
}

static char *nested(const char *opening, const char *core, const char *closing, int depth)
{
    GString *formula = g_string_new(NULL);
    for (int i = 0; i < depth; i++)
        g_string_append(formula, opening);
    g_string_append(formula, core);
    for (int i = 0; i < depth; i++)
        g_string_append(formula, closing);
    return g_string_free(formula, false);
}

/* Gives the number that the formula makes, or 0 when it is refused for the stack's sake. */
static void *calculate(void *formula)
{
    xm_sheet *sheet;
    xm_book *book = prices(&sheet);
    xm_value value = {0};
    xm_error *cause = NULL;
    size_t size;
    if (xm_sheet_set_formula(sheet, 9, 1, formula, &cause) &&
        xm_book_apply(book, "[{\"op\":\"insert_columns\",\"column\":5}]", &cause) &&
        xm_sheet_get(sheet, 9, 1, &value, &cause))
        xm_free(xm_book_to_bytes(book, NULL, &size, &cause));
    xm_free(xm_book_check(book, NULL));
    bool is_explained = cause ? strstr(xm_error_message(cause), "stack") != NULL : value.number > 0;
    xm_error_free(cause);
    xm_book_free(book);
    return GINT_TO_POINTER(is_explained ? (int)value.number : -1);
}

TEST(deep_formulas_do_not_overflow_a_small_stack)
{
    const struct {
        char *formula;
        int value;
    } cases[] = {
        {nested("", "1", "+1", 4000), 4001},
        {nested("", "1", "*B3/5", 1300), 1},
        {nested("ABS(", "1", ")", 60), 1},
        {nested("(", "1", ")", 250), 1},
        {g_strdup("LET(f,LAMBDA(g,n,IF(n=0,0,1+g(g,n-1))),f(f,900))"), 900},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_int_equal(GPOINTER_TO_INT(calculate(cases[i].formula)), cases[i].value);
        for (size_t size = 128 << 10; size <= 2 << 20; size *= 2) {
            pthread_attr_t attributes;
            pthread_t thread;
            void *result;
            pthread_attr_init(&attributes);
            pthread_attr_setstacksize(&attributes, size);
            assert_int_equal(pthread_create(&thread, &attributes, calculate, cases[i].formula), 0);
            pthread_join(thread, &result);
            pthread_attr_destroy(&attributes);
            assert_true(!result || GPOINTER_TO_INT(result) == cases[i].value);
        }
        g_free(cases[i].formula);
    }
}

int main(void)
{
    g_autofree char *folder = g_get_current_dir();
    g_setenv("XDG_STATE_HOME", folder, true);
    g_setenv("HOME", folder, true);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cells_survive_bytes),
        cmocka_unit_test(dates_keep_their_type_and_stay_numbers_for_get),
        cmocka_unit_test(a_failed_list_changes_nothing),
        cmocka_unit_test(tables_go_out_and_in),
        cmocka_unit_test(tools_answer_or_set_the_error),
        cmocka_unit_test(a_job_tells_asks_and_is_cancelled),
        cmocka_unit_test(null_is_a_usage_error),
        cmocka_unit_test(deep_formulas_do_not_overflow_a_small_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
