/* list_allowed_values: a column's dropdown list, given the row's other values. */
#include "base/text.h"
#include "calc/calc.h"
#include "template/fill.h"
#include "template/rules.h"
#include "tools/draft.h"

#define PAGE_CHARACTERS 4000
#define ENTRY_CHARACTERS 2000
#define RULE_CHARACTERS 300
#define NEAREST_SHOWN 5
#define TERM_SEPARATORS ",|"

/* Writes the row's other values as a fill would, into our own copy of the book. */
static bool write_given(const Survey *survey, json_t *given, int row, GError **error)
{
    size_t count = json_object_size(given), i = 0;
    g_autofree int *columns = g_new0(int, count + 1);
    g_autofree Value *values = g_new0(Value, count + 1);
    EACH_MEMBER (name, value, given) {
        values[i] = json_to_value(value);
        if (!(columns[i++] = survey_find_column(survey, name, error)))
            return fail_at(error, "given");
    }
    FillRequest request = {.first_row = row, .columns = columns, .column_count = (int)count};
    g_autoptr(Fill) fill = fill_begin(survey, request, error);
    FillTotals totals;
    return fill && fill_row(fill, values, error) && fill_finish(fill, &totals, error);
}

static bool has_whole_phrase(Value entry, const char *phrase)
{
    const char *at = entry.kind == VALUE_TEXT ? strcasestr(entry.text, phrase) : NULL;
    return at && (at == entry.text || !g_ascii_isalnum(at[-1])) &&
           !g_ascii_isalnum(at[strlen(phrase)]);
}

/* The places of the entries that have all the words; "Acme" comes before "Acmeology". */
static GArray *find_term(const Choices *choices, const GPtrArray *keys, const char *term)
{
    g_auto(GStrv) words = text_search_words(term, " ");
    unsigned word_count = g_strv_length(words);
    GArray *matches = g_array_new(false, false, sizeof(unsigned));
    g_autoptr(GArray) partial = g_array_new(false, false, sizeof(unsigned));
    for (unsigned i = 0; i < keys->len; i++)
        if (text_count_found(keys->pdata[i], words) == word_count)
            g_array_append_val(has_whole_phrase(g_array_index(choices->entries, Value, i), term)
                                   ? matches
                                   : partial,
                               i);
    return g_array_append_vals(matches, partial->data, partial->len);
}

/* The terms take turns, so that the first page has the best matches of each. */
static GArray *take_turns(const Choices *choices, const GPtrArray *lists)
{
    GArray *matches = g_array_new(false, false, sizeof(Value));
    g_autofree bool *taken = g_new0(bool, choices->entries->len + 1);
    for (unsigned turn = 0, left = lists->len; left; turn++) {
        left = 0;
        EACH (const GArray, list, lists) {
            if (turn >= list->len)
                continue;
            left++;
            unsigned place = g_array_index(list, unsigned, turn);
            if (!taken[place])
                g_array_append_val(matches, g_array_index(choices->entries, Value, place));
            taken[place] = true;
        }
    }
    return matches;
}

/* `nearest` gets, for each term that finds nothing, the entries that resemble it. */
static GArray *find_matches(const Choices *choices, const char *search, GString *nearest)
{
    if (!search[strspn(search, TERM_SEPARATORS " ")])
        return g_array_ref(choices->entries);
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    EACH_ITEM (const Value, entry, choices->entries) {
        g_autofree char *text = value_to_string(*entry);
        g_ptr_array_add(keys, text_match_key(text));
    }
    /* An entry may hold a comma itself. */
    bool is_entry = choices_find(choices, value_text(search)) != NULL;
    g_auto(GStrv) terms = g_strsplit_set(search, TERM_SEPARATORS, is_entry ? 1 : -1);
    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (char **term = terms; *term; term++) {
        if (!*g_strstrip(*term))
            continue;
        GArray *list = find_term(choices, keys, *term);
        g_ptr_array_add(lists, list);
        if (list->len || !keys->len || nearest->len > PAGE_CHARACTERS)
            continue;
        g_autofree char *entries = choices_nearest(choices, *term, NEAREST_SHOWN);
        if (terms[1])
            g_string_append_printf(nearest, "%sfor '%s': ", nearest->len ? "; " : "", *term);
        g_string_append(nearest, entries);
    }
    return take_turns(choices, lists);
}

static void list_page(json_t *result, const Choices *choices, const json_t *arguments)
{
    const char *search = json_get_text(arguments, "search", "");
    g_autoptr(GString) nearest = g_string_new(NULL);
    g_autoptr(GArray) matches = find_matches(choices, search, nearest);
    unsigned next = (unsigned)MAX(json_get_int(arguments, "offset", 0), 0);
    json_t *values = json_array();
    for (size_t used = 0; next < matches->len && used <= PAGE_CHARACTERS; next++) {
        g_autofree char *text = value_to_string(g_array_index(matches, Value, next));
        json_t *shown = json_short_text(text, ENTRY_CHARACTERS);
        used += json_characters(shown) + 1;
        json_array_append_new(values, shown);
    }
    json_object_set_new(result, "total", json_integer(choices->entries->len));
    if (*search)
        json_object_set_new(result, "matches", json_integer(matches->len));
    json_object_set_new(result, "values", values);
    if (next < matches->len)
        json_object_set_new(
            result, "more",
            json_sprintf("%u more: give offset %u, or search", matches->len - next, next));
    if (nearest->len)
        json_object_set_new(result, "nearest", json_text(nearest->str));
}

static json_t *describe_cell(const Survey *survey, Address at, const json_t *arguments)
{
    g_autoptr(Rules) rules = rules_new(survey->sheet, survey->data_start_row);
    const Validation *validation = rules_at(rules, at);
    json_t *result = json_pack(
        "{so si}", "column", json_take_text(survey_column_title(survey, at.column)), "row", at.row);
    if (!validation || validation->kind != VALIDATE_LIST) {
        g_autofree char *rule = validation
                                    ? validation_describe(validation, survey->sheet->book->date1904)
                                    : g_strdup("any value");
        json_object_set_new(result, "rule", json_short_text(rule, RULE_CHARACTERS));
        json_object_set_new(result, "note", json_string("This cell has no list."));
        return result;
    }
    g_autoptr(GError) problem = NULL;
    const Choices *choices = rules_choices(rules, validation, at, &problem);
    json_object_set_new(result, "enforced", json_boolean(validation->enforced));
    if (choices)
        list_page(result, choices, arguments);
    else
        json_object_set_new(result, "unavailable", json_text(problem->message));
    if (rules_list_is_fixed(rules, validation))
        return result;
    g_autofree char *inputs = rules_list_inputs(validation, at);
    json_object_set_new(result, "depends_on", json_text(inputs));
    if (!choices && !json_object_size(json_object_get(arguments, "given")))
        json_object_set_new(result, "next",
                            json_sprintf("Ask again with given: {\"%.*s\": its value}.",
                                         (int)strcspn(inputs, ", "), inputs));
    return result;
}

static bool run(ToolContext *context, json_t *arguments, ToolAnswer *answer, GError **error)
{
    g_autoptr(Book) book = tool_open_template(context, json_get_text(arguments, "path", ""), error);
    g_autoptr(Survey) survey = book ? tool_survey(context, book, arguments, error) : NULL;
    if (!survey)
        return false;
    Address at = {json_get_int(arguments, "row", survey->first_free_row),
                  survey_find_column(survey, json_get_text(arguments, "column", ""), error)};
    if (!at.column || !write_given(survey, json_object_get(arguments, "given"), at.row, error))
        return false;
    answer->json = describe_cell(survey, at, arguments);
    return true;
}

const Tool allowed_values_tool = {
    .name = "list_allowed_values",
    .title = "List a column's allowed values",
    .description = "Show or search a template column's dropdown list.",
    .params =
        (const Param[]){
            {"path", PARAM_TEXT, .required = true},
            {"column", PARAM_TEXT, .required = true},
            {"sheet_name", PARAM_TEXT},
            {"given", PARAM_OBJECT,
             "The row's values that the list depends on: {\"A\": \"Shoes\"}"},
            {"search", PARAM_TEXT, "One or more terms: \"navy, light blue\""},
            {"offset", PARAM_INTEGER},
            {"row", PARAM_INTEGER, "The row to ask about; the first free one by default",
             .unlisted = true},
            {0},
        },
    .offered = IN_FILL | OVER_MCP,
    .read_only = true,
    .run = run,
};
