/* calculate: what formulas give, without a change to the workbook. */
#include "tools/calculate.h"

#include "base/text.h"
#include "book/style.h"
#include "check/brief.h"
#include "formula/token.h"
#include "tools/tool.h"

#define MOST_FORMULAS 30
#define TEXT_CHARACTERS 100
#define ERROR_CHARACTERS 300
/* The results share this, and the rest of an answer's limit is left for errors. */
#define RESULT_CHARACTERS 6000

Expression *calculate_compile(Book *book, const char *formula, GError **error)
{
    Sheet *first = book_sheet(book, NULL, error);
    if (!first)
        return NULL;
    bool follows_colon = false;
    EACH_TOKEN (token, formula) {
        bool lacks_sheet = token.kind == TOKEN_REFERENCE && !token.sheet && !follows_colon;
        if (lacks_sheet && book_sheet_count(book) > 1)
            return fail_null(error, FAIL_USAGE, "name the sheet of %.*s, as in '%s'!%.*s",
                             token.length, formula + token.start, first->name, token.length,
                             formula + token.start);
        follows_colon = token.kind == TOKEN_SYMBOL && token.symbol == ':';
    }
    return expression_new(first, (Address){1, 1}, formula, error);
}

static json_t *value_to_json(Value value)
{
    return value.kind == VALUE_TEXT ? json_short_text(value.text, TEXT_CHARACTERS)
                                    : json_from_value(value);
}

static json_t *item_of(const Outcome *outcome, int row, int column)
{
    if (!outcome->sheet)
        return value_to_json(outcome->values[row * outcome->columns + column]);
    Address at = {outcome->range.top + row, outcome->range.left + column};
    const Cell *cell = sheet_cell(outcome->sheet, at);
    Value value = cell_value(cell);
    Book *book = outcome->sheet->book;
    if (value.kind != VALUE_NUMBER ||
        !format_kind_is_temporal(book_style(book, cell->style)->format_kind))
        return value_to_json(value);
    GString *date = g_string_new(NULL);
    brief_append_plain(date, book, value, cell->style);
    return json_take_string(date);
}

/* One value; or rows of them, as far as they fit. */
static json_t *outcome_to_json(const Outcome *outcome, size_t room)
{
    int height = outcome->sheet ? range_height(outcome->range) : outcome->rows;
    int width = outcome->sheet ? range_width(outcome->range) : outcome->columns;
    if (height == 1 && width == 1)
        return item_of(outcome, 0, 0);
    json_t *rows = json_array();
    size_t characters = 0;
    for (int row = 0; row < height; row++) {
        json_t *items = json_array();
        json_array_append_new(rows, items);
        for (int column = 0; column < width; column++) {
            if (characters > room) {
                json_array_append_new(items, json_sprintf("cut short, of %d by %d", height, width));
                return rows;
            }
            json_t *item = item_of(outcome, row, column);
            characters += json_characters(item) + strlen("[],");
            json_array_append_new(items, item);
        }
    }
    return rows;
}

static json_t *result_of(Book *book, const char *formula, size_t room)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Expression) expression = calculate_compile(book, formula, &error);
    Outcome outcome;
    if (expression && expression_evaluate(expression, (Address){1, 1}, &outcome, &error))
        return outcome_to_json(&outcome, room);
    return json_pack("{so}", "error", json_short_text(error->message, ERROR_CHARACTERS));
}

static bool run(ToolContext *context, json_t *arguments, ToolAnswer *answer, GError **error)
{
    const json_t *formulas = json_object_get(arguments, "formulas");
    if (json_array_size(formulas) > MOST_FORMULAS)
        return fail(error, FAIL_USAGE, "give at most %d formulas in a call", MOST_FORMULAS);
    g_autoptr(Book) book = tool_open_book(context, json_get_text(arguments, "path", ""), error);
    if (!book || !calc_update(book, error))
        return false;
    json_t *results = json_array();
    EACH_JSON (formula, formulas)
        json_array_append_new(results, result_of(book, json_string_value(formula),
                                                 RESULT_CHARACTERS / json_array_size(formulas)));
    answer->json = json_pack("{so}", "results", results);
    return true;
}

const Tool calculate_tool = {
    .name = "calculate",
    .title = "Calculate formulas",
    .description = "Give the result of each Excel formula, without changing the workbook. A "
                   "result may be an array.",
    .params =
        (const Param[]){
            {"path", PARAM_TEXT, .required = true},
            {"formulas", PARAM_TEXT, "=SUMIFS(Data!C:C,Data!A:A,\"March\")", true, .list_depth = 1},
            {0},
        },
    .offered = IN_ASK,
    .read_only = true,
    .run = run,
};
