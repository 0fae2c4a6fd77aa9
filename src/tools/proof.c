#include "tools/proof.h"

#include "base/text.h"
#include "book/walk.h"
#include "calc/calc.h"
#include "formula/token.h"
#include "host/sandbox.h"

#define FORMULA_CHARACTERS 300
#define VALUE_CHARACTERS 80

/* As a word of its own, and not in "NOT OK". */
static bool says_ok(const char *output)
{
    return g_regex_match_simple("(?<![Nn][Oo][Tt] )\\bOK\\b", output, 0, 0);
}

bool proof_run_validator(ToolContext *context, const char *command, Findings *findings,
                         GError **error)
{
    g_auto(CommandResult) result = {0};
    if (!sandbox_run(root_folder(context->root), context->job ? OWNER_JOB : OWNER_USER, command,
                     MAX_COMMAND_SECONDS, &result, error))
        return fail_at(error, "the validator cannot run, so give expect instead");
    if (result.status != 0 || !says_ok(result.output))
        findings_add(findings, CODE_VALIDATOR_FAILED, NULL, (Range){0},
                     "the validator must exit 0 and print OK, but it exited %d and printed:\n%s",
                     result.status, result.output);
    return true;
}

static char *evaluate_quoted(Sheet *sheet, const char *formula, size_t length)
{
    g_autofree char *text = g_strndup(formula, length);
    g_autoptr(Expression) expression = expression_new(sheet, (Address){1, 1}, text, NULL);
    Value value;
    if (!expression || !expression_value(expression, (Address){1, 1}, &value, NULL))
        return NULL;
    if (value.kind == VALUE_TEXT)
        return value_quote(value, VALUE_CHARACTERS);
    return value.kind == VALUE_EMPTY ? g_strdup("empty") : value_to_string(value);
}

/* For a comparison, what its two sides come to. */
static char *describe_sides(Sheet *sheet, const char *formula)
{
    int depth = 0;
    EACH_TOKEN (token, formula) {
        if (token.kind != TOKEN_SYMBOL)
            continue;
        depth += (token.symbol == '(') - (token.symbol == ')');
        if (depth || !strchr((const char[]){'=', '<', '>', SYMBOL_AT_MOST, SYMBOL_AT_LEAST,
                                            SYMBOL_UNEQUAL, 0},
                             token.symbol))
            continue;
        const char *rest = formula + token.start + token.length;
        g_autofree char *left = evaluate_quoted(sheet, formula, (size_t)token.start);
        g_autofree char *right = evaluate_quoted(sheet, rest, strlen(rest));
        if (left && right)
            return g_strdup_printf(": its left side is %s, its right side %s", left, right);
    }
    return g_strdup("");
}

static bool is_true(Value value)
{
    return value.kind == VALUE_BOOLEAN && value.boolean;
}

/* Whether all is TRUE; otherwise `other` gets the first value that is not. */
static bool all_true(const Outcome *outcome, Value *other)
{
    for (int i = 0; !outcome->sheet && i < outcome->rows * outcome->columns; i++)
        if (!is_true(*other = outcome->values[i]))
            return false;
    if (outcome->sheet)
        EACH_ADDRESS (at, outcome->range)
            if (!is_true(*other = sheet_value(outcome->sheet, at)))
                return false;
    return true;
}

/* Why the formula is not TRUE, or NULL. */
static char *expectation_problem(Book *book, const char *formula)
{
    g_autoptr(GError) error = NULL;
    Sheet *sheet = book_sheet(book, NULL, &error);
    g_autoptr(Expression) expression =
        sheet ? expression_new(sheet, (Address){1, 1}, formula, &error) : NULL;
    Outcome outcome;
    if (!expression || !expression_evaluate(expression, (Address){1, 1}, &outcome, &error))
        return g_strconcat("cannot be calculated: ", error->message, NULL);
    Value other;
    if (all_true(&outcome, &other))
        return NULL;
    g_autofree char *given = value_quote(other, VALUE_CHARACTERS);
    g_autofree char *sides = describe_sides(sheet, formula);
    return g_strdup_printf("gives %s, not TRUE%s", given, sides);
}

void proof_check_expectations(Book *book, const json_t *formulas, Findings *findings)
{
    EACH_JSON (formula, formulas) {
        g_autofree char *problem = expectation_problem(book, json_string_value(formula));
        g_autofree char *shown = text_shorten(json_string_value(formula), FORMULA_CHARACTERS);
        if (problem)
            findings_add(findings, CODE_EXPECT_FAILED, NULL, (Range){0}, "%s %s", shown, problem);
    }
}

static Book *emptied(Book *draft, GError **error)
{
    g_autoptr(Book) book = book_new();
    EACH_SHEET (sheet, draft)
        if (!book_add_sheet(book, sheet->name, error))
            return NULL;
    return g_steal_pointer(&book);
}

static bool validate_in_place_of(ToolContext *context, const json_t *arguments, Book *empty,
                                 GBytes *draft_file, Findings *findings, GError **error)
{
    const char *path = json_get_text(arguments, "path", "");
    g_autoptr(GBytes) file = book_to_bytes(empty, "empty.xlsx", error);
    if (!file || !root_write(context->root, path, file, error))
        return false;
    bool ran =
        proof_run_validator(context, json_get_text(arguments, "validator", ""), findings, error);
    return root_write(context->root, path, draft_file, ran ? error : NULL) && ran;
}

bool proof_require(ToolContext *context, const json_t *arguments, Book *draft, GBytes *draft_file,
                   Findings *findings, GError **error)
{
    const json_t *expect = json_object_get(arguments, "expect");
    bool has_validator = *json_get_text(arguments, "validator", "");
    g_autoptr(Book) empty = emptied(draft, error);
    g_autoptr(Findings) failures = findings_new();
    if (!empty)
        return false;
    proof_check_expectations(empty, expect, failures);
    if (!failures->len && has_validator &&
        !validate_in_place_of(context, arguments, empty, draft_file, failures, error))
        return false;
    if (!failures->len)
        findings_add(findings, CODE_UNPROVEN, NULL, (Range){0},
                     "%s; give expect, formulas that are TRUE only when the content is right, such "
                     "as [\"COUNT('%s'!B4:B9)=6\"], or a validator that reads the draft",
                     has_validator || json_array_size(expect)
                         ? "this check also passes on an empty workbook"
                         : "nothing shows that the workbook is right",
                     book_sheet_at(draft, 0)->name);
    return true;
}
