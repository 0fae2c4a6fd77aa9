/* edit_workbook and diff_workbooks. */
#include "base/file.h"
#include "base/text.h"
#include "book/wrapping.h"
#include "calc/calc.h"
#include "check/check.h"
#include "check/diff/diff.h"
#include "edit/operation.h"
#include "edit/save.h"
#include "tools/tool.h"

#define DONE_CHARACTERS 2000
#define CHANGE_CHARACTERS 3000
#define FINDING_CHARACTERS 3000
#define DIFF_CHARACTERS 8000

/* Mending what small models get nearly right */

static const char *const operation_synonyms[][2] = {
    {"insert_row", "insert_rows"},
    {"insert_column", "insert_columns"},
    {"delete_row", "delete_rows"},
    {"delete_column", "delete_columns"},
    {"move_row", "move_rows"},
    {"move_column", "move_columns"},
    {"add_row", "add_rows"},
    {"append_rows", "add_rows"},
    {"set_cell", "set"},
    {"set_value", "set"},
    {"set_formula", "set"},
    {"write", "set"},
    {"remove_sheet", "delete_sheet"},
    {"format", "style"},
    {"add_chart", "chart"},
    {"edit_chart", "change_chart"},
    {"update_chart", "change_chart"},
};

/* A word that an operation does not take, and the parameters that it may stand for. */
static const char *const parameter_synonyms[][2] = {
    {"cell", "range"},        {"cells", "range"},
    {"formula", "value"},     {"values", "rows"},
    {"values", "value"},      {"value", "formula"},
    {"rows", "row"},          {"columns", "column"},
    {"column", "columns"},    {"column", "by"},
    {"columns", "by"},        {"key", "by"},
    {"name", "header"},       {"new_name", "name"},
    {"to", "name"},           {"to", "before"},
    {"replace", "with"},      {"replacement", "with"},
    {"sheet_name", "sheet"},  {"sheet", "name"},
    {"name", "sheet"},        {"number_format", "format"},
    {"destination", "to"},    {"source", "range"},
    {"condition", "formula"}, {"before", "row"},
    {"before", "column"},     {"at", "row"},
    {"at", "column"},
};

static bool takes(const Operation *operation, const char *name)
{
    return params_have(operation->params, name) ||
           (operation->on_sheet && g_str_equal(name, "sheet"));
}

static void rename_key(json_t *object, const char *from, const char *to)
{
    if (!json_object_get(object, from) || json_object_get(object, to))
        return;
    json_object_set(object, to, json_object_get(object, from));
    json_object_del(object, from);
}

/* {"sort": {...}} and {"op": "sort", "params": {...}} mean {"op": "sort", ...}. */
static void unwrap(json_t *call)
{
    static const char *const wrappers[] = {"params", "parameters", "args", "arguments"};
    rename_key(call, "operation", "op");
    rename_key(call, "action", "op");
    g_autofree char *only =
        json_object_size(call) == 1 ? g_strdup(json_object_iter_key(json_object_iter(call))) : NULL;
    if (only && json_is_object(json_object_get(call, only))) {
        rename_key(call, only, *wrappers);
        json_object_set_new(call, "op", json_text(only));
    }
    if (operation_find(json_get_text(call, "type", ""), NULL))
        rename_key(call, "type", "op");
    for (size_t i = 0; i < G_N_ELEMENTS(wrappers); i++) {
        g_autoptr(json_t) inner = json_incref(json_object_get(call, wrappers[i]));
        if (json_is_object(inner) && json_object_del(call, wrappers[i]) == 0)
            json_object_update_missing(call, inner);
    }
}

/* "Data!B2:B9" as the range of an operation that names no sheet. */
static void split_sheet(Book *book, json_t *call)
{
    const char *range = json_get_text(call, "range", ""), *mark = strrchr(range, '!');
    if (!mark)
        return;
    bool quoted = *range == '\'' && mark - range > 2;
    g_autofree char *name = g_strndup(range + quoted, (size_t)(mark - range) - 2 * quoted);
    if (!book_find_sheet(book, name) ||
        !text_equal_nocase(json_get_text(call, "sheet", name), name))
        return;
    json_object_set_new(call, "sheet", json_text(name));
    json_object_set_new(call, "range", json_text(mark + 1));
}

static const Operation *mend(Book *book, json_t *call, const char *sheet)
{
    unwrap(call);
    for (size_t i = 0; i < G_N_ELEMENTS(operation_synonyms); i++)
        if (g_str_equal(json_get_text(call, "op", ""), operation_synonyms[i][0]) &&
            !operation_find(operation_synonyms[i][0], NULL))
            json_object_set_new(call, "op", json_string(operation_synonyms[i][1]));
    const Operation *operation = operation_find(json_get_text(call, "op", ""), NULL);
    if (!operation)
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(parameter_synonyms); i++)
        if (!takes(operation, parameter_synonyms[i][0]) &&
            takes(operation, parameter_synonyms[i][1]))
            rename_key(call, parameter_synonyms[i][0], parameter_synonyms[i][1]);
    if (operation->on_sheet && !g_str_equal(operation->name, "copy"))
        split_sheet(book, call);
    if (operation->on_sheet && sheet && !json_object_get(call, "sheet"))
        json_object_set_new(call, "sheet", json_text(sheet));
    return operation;
}

/* edit_workbook */

/* Whether the arguments are of the right names and types, so that listing them would not help. */
static bool is_well_formed(const Operation *operation, json_t *call)
{
    g_autoptr(json_t) arguments = json_deep_copy(call);
    json_object_del(arguments, "op");
    if (operation->on_sheet)
        json_object_del(arguments, "sheet");
    if (operation->mend)
        operation->mend(arguments);
    return params_check(operation->params, arguments, NULL);
}

static json_t *refusal(const Operation *operation, json_t *call, size_t index, const GError *error)
{
    g_autofree char *message = text_shorten(error->message, 4000);
    json_t *answer =
        json_pack("{s:o}", "error",
                  json_sprintf("operation %zu: %s. Nothing was changed", index + 1, message));
    if (operation && error->code == FAIL_USAGE) {
        GString *usage = g_string_new(NULL);
        if (operation->example && is_well_formed(operation, call))
            g_string_printf(usage, "Example: %s. More: help topic %s", operation->example,
                            operation->name);
        else
            operation_describe(usage, operation);
        json_object_set_new(answer, "usage", json_take_string(usage));
    }
    return answer;
}

/* Gives what each operation did, or NULL and the answer. */
static json_t *apply_all(ToolContext *context, Book *book, const json_t *arguments,
                         ToolAnswer *answer)
{
    g_autoptr(json_t) done = json_array();
    const json_t *calls = json_object_get(arguments, "operations");
    size_t characters = 0;
    for (size_t i = 0; i < json_array_size(calls); i++) {
        json_t *call = json_array_get(calls, i);
        const Operation *operation = mend(book, call, json_get_text(arguments, "sheet", NULL));
        g_autoptr(GString) effect = g_string_new(NULL);
        g_autoptr(GError) error = NULL;
        if (!operation_apply(book, context->root, call, effect, &error)) {
            answer->json = refusal(operation, call, i, error);
            answer->failed = true;
            return NULL;
        }
        if ((characters += effect->len + 3) < DONE_CHARACTERS)
            json_array_append_new(done, json_text(effect->str));
    }
    if (json_array_size(done) < json_array_size(calls))
        json_array_append_new(
            done, json_sprintf("and %zu more", json_array_size(calls) - json_array_size(done)));
    return g_steal_pointer(&done);
}

/* In a job, the draft; elsewhere a new name beside the input, which is never replaced unasked. */
static char *default_output(const ToolContext *context, Book *book, const char *path)
{
    if (context->job)
        return g_strconcat("draft", book_extension(book), NULL);
    int stem = (int)(strlen(path) - strlen(file_extension(path)));
    for (int number = 1;; number++) {
        g_autofree char *suffix = number > 1 ? g_strdup_printf("-%d", number) : g_strdup("");
        g_autofree char *name =
            g_strdup_printf("%.*s-edited%s%s", stem, path, suffix, book_extension(book));
        if (!root_exists(context->root, name))
            return g_steal_pointer(&name);
    }
}

static bool run_edit(ToolContext *context, json_t *arguments, ToolAnswer *answer, GError **error)
{
    const char *path = json_get_text(arguments, "path", "");
    g_autoptr(Book) before = tool_open_book(context, path, error);
    g_autoptr(Book) book = before ? tool_open_book(context, path, error) : NULL;
    if (!book)
        return false;
    if (!json_array_size(json_object_get(arguments, "operations")))
        return fail(error, FAIL_USAGE,
                    "operations is empty; give a list such as "
                    "[{\"op\":\"set\",\"range\":\"A1\",\"value\":1}]");
    g_autoptr(json_t) done = apply_all(context, book, arguments, answer);
    if (!done)
        return true;
    const char *given = json_get_text(arguments, "output_path", "");
    g_autofree char *output = *given ? g_strdup(given) : default_output(context, book, path);
    g_autoptr(GBytes) file = edit_to_bytes(book, output, error);
    g_autoptr(Diff) diff =
        file && calc_update(before, error) ? diff_books(before, book, error) : NULL;
    CheckOptions options = {.original = before, .strict = context->job != NULL};
    g_autoptr(Findings) findings = diff ? check_book(book, options, error) : NULL;
    if (!findings || !tool_save_bytes(context, file, output, arguments, error))
        return false;
    answer->json = json_pack("{s:o, s:O, s:o, s:o}", "saved", json_text(output), "done", done,
                             "changes", diff_to_lines(diff, CHANGE_CHARACTERS), "new_findings",
                             findings_to_json(findings, FINDING_CHARACTERS));
    if (book_conversion(book))
        json_object_set_new(answer->json, "converted", json_text(book_conversion(book)));
    return true;
}

const Tool edit_workbook_tool = {
    .name = "edit_workbook",
    .title = "Edit a workbook",
    .description =
        "Apply operations, all or none, and get the changes and new findings. References follow "
        "every move. "
        "Each is {\"op\",\"sheet\",...}: add_column{header,formula:\"=[Price]-[Cost]\",format} "
        "add_rows{rows} "
        "set{range,value} sort{by:\"Price desc\"} delete_where{formula} remove_duplicates{columns} "
        "replace{find,with} "
        "insert_rows{row,count} delete_rows{row} insert_columns{column} delete_columns{column} "
        "move_columns{column,before} copy{range,to} fill{range} clear{range} add_sheet{name} "
        "rename_sheet{sheet,name} "
        "style{range,bold,fill,format} chart{type,title,data:\"Header,Header\"}. "
        "A range may be a column's header. Also: change_chart move_rows move_range insert_cells "
        "delete_cells add_periods data_table goal_seek pivot pivot_chart slicer refresh_pivots "
        "copy_sheet move_sheet delete_sheet table validation conditional_format column_width "
        "row_height fit hide group "
        "merge unmerge freeze filter view link comment image sparkline rich_text define_name "
        "print_setup protect protect_workbook remove. A wrong call shows the op's parameters.",
    .params =
        (const Param[]){
            {"path", PARAM_TEXT, .required = true},
            {"operations", PARAM_OBJECT, .required = true, .list_depth = 1},
            {"output_path", PARAM_TEXT},
            {"sheet", PARAM_TEXT, "For the operations that name none", .unlisted = true},
            OVERWRITE_PARAM,
            {0},
        },
    .offered = IN_EDIT | OVER_MCP,
    .run = run_edit,
};

/* diff_workbooks */

static bool run_diff(ToolContext *context, json_t *arguments, ToolAnswer *answer, GError **error)
{
    g_autoptr(Book) before = tool_open_book(context, json_get_text(arguments, "before", ""), error);
    g_autoptr(Book) after =
        before ? tool_open_book(context, json_get_text(arguments, "after", ""), error) : NULL;
    g_autoptr(Diff) diff = after ? diff_books(before, after, error) : NULL;
    if (!diff)
        return false;
    int offset = CLAMP(json_get_int(arguments, "offset", 0), 0, (int)diff->changes->len);
    g_autoptr(json_t) lines = diff_to_lines(diff, 0);
    json_t *page = json_array();
    answer->json = json_pack("{s:o}", "changes", page);
    size_t next = offset;
    for (size_t used = 0; next < json_array_size(lines) && used < DIFF_CHARACTERS; next++) {
        used += json_characters(json_array_get(lines, next));
        json_array_append(page, json_array_get(lines, next));
    }
    if (next < json_array_size(lines))
        json_object_set_new(
            answer->json, "more",
            json_sprintf("%zu more: give offset %zu", json_array_size(lines) - next, next));
    return true;
}

const Tool diff_workbooks_tool = {
    .name = "diff_workbooks",
    .title = "Compare two workbooks",
    .description = "List what differs between two workbooks: values, formulas, formats and "
                   "structure, by range.",
    .params =
        (const Param[]){
            {"before", PARAM_TEXT, .required = true},
            {"after", PARAM_TEXT, .required = true},
            {"offset", PARAM_INTEGER, "Where to go on, as an answer says", .unlisted = true},
            {0},
        },
    .offered = IN_EDIT | OVER_MCP,
    .read_only = true,
    .run = run_diff,
};
