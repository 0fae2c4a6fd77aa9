/* Tells what a template repeats down its rows from the examples and products that occupy them. */
#include "template/survey/band.h"

#include "book/validation.h"
#include "book/walk.h"
#include "infer/column_type.h"
#include "infer/vocabulary.h"
#include "template/rules.h"
#include "template/survey/profile.h"

#define FEWEST_REPEATS 3
#define FEW_ROWS 3
#define SIDE_LIST_ROWS 200
#define LONGEST_EXAMPLE_BYTES 80 /* Any long description may have the word in it. */

static Value constant_at(const Sheet *sheet, int row, int column)
{
    return cell_constant(sheet, sheet_cell(sheet, (Address){row, column}));
}

static bool counts_on(Value above, Value below)
{
    above = typing_general(above);
    below = typing_general(below);
    return above.kind == VALUE_NUMBER && below.kind == VALUE_NUMBER &&
           below.number == above.number + 1;
}

/* Whether the next row has the same constants, but for a running number in the first. */
static bool repeats_below(const Sheet *sheet, int number)
{
    const Row *row = sheet_row(sheet, number), *next = sheet_row(sheet, number + 1);
    int constants = 0;
    for (int i = 0; i < row->count; i++) {
        Value value = cell_constant(sheet, &row->cells[i]);
        if (value.kind == VALUE_EMPTY)
            continue;
        Value below = constant_at(sheet, number + 1, cell_column(&row->cells[i]));
        bool counter =
            !constants && counts_on(value, below) && typing_general(value).number <= number;
        if (!counter && !value_identical(value, below))
            return false;
        constants++;
    }
    for (int i = 0; i < next->count; i++)
        if (cell_constant(sheet, &next->cells[i]).kind != VALUE_EMPTY)
            constants--;
    return constants == 0;
}

static bool has_constant(const Sheet *sheet, int number)
{
    const Row *row = sheet_row(sheet, number);
    for (int i = 0; i < row->count; i++)
        if (cell_constant(sheet, &row->cells[i]).kind != VALUE_EMPTY)
            return true;
    return false;
}

/* The defaults are those of the longest run of rows that are alike. */
static void find_defaults(Survey *survey, int last_row)
{
    const Sheet *sheet = survey->sheet;
    int longest = 0, longest_end = 0, run = 1;
    for (int r = survey->data_start_row; r < last_row; r++) {
        run = has_constant(sheet, r) && repeats_below(sheet, r) ? run + 1 : 1;
        if (run >= FEWEST_REPEATS && run >= longest) {
            longest = run;
            longest_end = r + 1;
        }
    }
    if (!longest)
        return;
    for (int column = 1; column <= survey->column_count; column++) {
        Value value = constant_at(sheet, longest_end, column);
        survey->numbered[column] = counts_on(constant_at(sheet, longest_end - 1, column), value);
        if (!survey->numbered[column])
            survey->defaults[column] = value;
    }
    survey_note(survey, "rows %d to %d repeat the template's defaults", longest_end - longest + 1,
                longest_end);
}

static bool is_own_choice(Sheet *sheet, Address at)
{
    const Validation *validation = sheet_validation_at(sheet, at);
    if (!validation || validation->kind != VALIDATE_LIST)
        return false;
    g_autoptr(Rules) rules = rules_new(sheet, at.row);
    const Choices *choices = rules_choices(rules, validation, at, NULL);
    return !choices || choices_find(choices, sheet_value(sheet, at));
}

/* How many of the row's constants are its own, up to two. */
static int count_own(const Survey *survey, int number, int *column)
{
    const Row *row = sheet_row(survey->sheet, number);
    int own = 0;
    for (int i = 0; i < row->count && own < 2; i++) {
        int at = cell_column(&row->cells[i]);
        if (at <= survey->column_count && survey_is_own(survey, survey->sheet, &row->cells[i])) {
            *column = at;
            own++;
        }
    }
    return own;
}

static bool is_named(const Survey *survey, int column)
{
    g_autofree char *label = survey_label(survey, column), *code = survey_code(survey, column);
    return *label || *code;
}

/* Some templates keep their dropdowns' entries beside the form, past a column without a name. */
static void drop_side_lists(Survey *survey)
{
    int gap = 0, named = 0, named_beyond = 0;
    for (int column = survey->column_count; column > 0; column--)
        named += is_named(survey, column);
    for (int column = survey->column_count; column > 2 && named_beyond * 3 <= named; column--) {
        if (is_named(survey, column))
            named_beyond++;
        else
            gap = column;
    }
    int rows_beyond = 0;
    for (int i = 0; gap && named > 2 && i < SIDE_LIST_ROWS; i++)
        if (survey_first_own_column(survey, survey->sheet, survey->data_start_row + i) > gap)
            rows_beyond++;
    if (rows_beyond < 2)
        return;
    survey->column_count = gap - 1;
    survey_note(survey, "what lies right of column %s is lists, not products",
                column_name(gap).text);
}

/* "Example mug", "SAMPLE-1" and "Sample product" do; "Sample Pack" and "C by Example" do not. */
static bool calls_itself_example(const char *text)
{
    g_autoptr(GArray) senses = g_array_new(false, false, sizeof(Sense));
    vocabulary_find(vocabulary_of("templates"), text, senses);
    bool is_code = g_str_is_ascii(text) && !strchr(text, ' ');
    bool is_filler = template_says(text, "goods") || template_says(text, "filler");
    EACH_ITEM (const Sense, sense, senses) {
        bool is_example = g_str_equal(sense->meaning, "example");
        if (!is_example && !g_str_equal(sense->meaning, "sample"))
            continue;
        bool is_set_off =
            text[sense->end] == ':' || (sense->start && text[sense->start - 1] == '(');
        bool is_alone = sense->opens && sense->closes;
        if (is_code || is_filler || is_set_off || is_alone || (is_example && sense->opens))
            return true;
    }
    return false;
}

static bool says_example(const Survey *survey, int number)
{
    EACH_CELL_IN (cell, at, survey->sheet, ((Range){number, 1, number, MAX_COLUMNS})) {
        Value value = cell_constant(survey->sheet, cell);
        if (value.kind == VALUE_TEXT && value.length <= LONGEST_EXAMPLE_BYTES &&
            calls_itself_example(value.text))
            return true;
    }
    return false;
}

static Occupants judge_occupants(const Survey *survey)
{
    if (!survey->occupied->len)
        return OCCUPANTS_NONE;
    if (says_example(survey, g_array_index(survey->occupied, int, 0)))
        return OCCUPANTS_EXAMPLES;
    return survey->occupied->len <= FEW_ROWS ? OCCUPANTS_FEW : OCCUPANTS_PRODUCTS;
}

void survey_occupancy(Survey *survey)
{
    int last_row = sheet_extent(survey->sheet).bottom;
    survey->defaults = g_new0(Value, survey->column_count + 1);
    survey->numbered = g_new0(bool, survey->column_count + 1);
    find_defaults(survey, last_row);
    drop_side_lists(survey);

    survey->first_free_row = survey->append_row = survey->data_start_row;
    for (int r = survey->data_start_row; r <= last_row; r++) {
        int column = 0, own = count_own(survey, r, &column);
        if (!own)
            continue;
        if (own == 1 && survey->column_count > 1 &&
            is_own_choice(survey->sheet, (Address){r, column}))
            continue;
        /* A lone cell below a gap is a footnote, not a product. */
        if (own == 1 && r > survey->append_row)
            continue;
        g_array_append_val(survey->occupied, r);
        if (survey->first_free_row == r)
            survey->first_free_row++;
        survey->append_row = r + 1;
    }
    survey->occupants = judge_occupants(survey);
}
