/* The validation operation. */
#include "edit/objects/rules.h"

#include "base/text.h"
#include "book/validation.h"
#include "edit/arguments.h"
#include "edit/elements.h"
#include "edit/follow/follow.h"

#define MAX_RULE_TITLE 32
#define MAX_RULE_MESSAGE 255

typedef struct {
    const char *type, *comparison;
    char *formulas[2];
} Rule;

static void rule_clear(Rule *rule)
{
    g_free(rule->formulas[0]);
    g_free(rule->formulas[1]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rule, rule_clear)

char *validation_list_formula(const json_t *choices, GError **error)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(choices); i++) {
        const char *choice = json_string_value(json_array_get(choices, i));
        if (strchr(choice, ','))
            return fail_null(
                error, FAIL_REFUSED,
                "the choice '%s' has a comma; put the choices in cells, and give their range as "
                "source",
                choice);
        g_string_append_printf(list, i ? ",%s" : "%s", choice);
    }
    if (text_utf16_length(list->str, list->len) <= MAX_INLINE_LIST)
        return formula_quote_text(list->str);
    return fail_null(
        error, FAIL_LIMIT,
        "the choices take more than %d characters; put them in cells, and give their range as "
        "source",
        MAX_INLINE_LIST);
}

static char *source_formula(Sheet *sheet, Address origin, const char *source, GError **error)
{
    Area area;
    if (!area_parse(sheet, source, &area, NULL))
        return rule_file_form(sheet, origin, source, error);
    if (range_height(area.range) > 1 && range_width(area.range) > 1)
        return fail_null(error, FAIL_USAGE, "a list's source must be one row or one column");
    return area.sheet == sheet ? g_strdup(range_name_absolute(area.range).text)
                               : area_reference(area);
}

static bool read_bounds(const OperationCall *call, Address origin, Rule *rule, GError **error)
{
    const json_t *bounds[] = {json_object_get(call->arguments, "min"),
                              json_object_get(call->arguments, "max")};
    int count = 0;
    for (int i = 0; i < 2; i++) {
        if (value_is_blank(json_to_value(bounds[i])))
            continue;
        char *formula = rule->formulas[count++] =
            argument_operand(call->sheet, origin, bounds[i], error);
        if (!formula)
            return false;
        if (*formula == '"')
            return fail(error, FAIL_USAGE,
                        "%s is no bound; give a number, a date like 2026-03-31, or a formula",
                        formula);
        rule->comparison = count == 2 ? "between" : comparison_name(i ? "<=" : ">=");
    }
    const char *type = json_get_text(call->arguments, "type", "decimal");
    rule->type = g_str_equal(type, "length") ? "textLength" : type;
    return count > 0 || fail(error, FAIL_USAGE, "give list, source, formula, min or max");
}

static bool read_rule(const OperationCall *call, Address origin, Rule *rule, GError **error)
{
    const json_t *list = json_object_get(call->arguments, "list");
    const char *source = json_get_text(call->arguments, "source", NULL);
    const char *formula = json_get_text(call->arguments, "formula", NULL);
    rule->type = formula ? "custom" : "list";
    if (formula)
        rule->formulas[0] = rule_file_form(call->sheet, origin, formula, error);
    else if (source)
        rule->formulas[0] = source_formula(call->sheet, origin, source, error);
    else if (json_array_size(list))
        rule->formulas[0] = validation_list_formula(list, error);
    else if (json_object_get(call->arguments, "prompt") &&
             !json_object_get(call->arguments, "min") && !json_object_get(call->arguments, "max"))
        return (rule->type = "none") != NULL;
    else
        return read_bounds(call, origin, rule, error);
    return rule->formulas[0] != NULL;
}

static bool run_validation(OperationCall *call, GError **error)
{
    const json_t *arguments = call->arguments;
    g_auto(Rule) rule = {0};
    Range range;
    if (!argument_lines(call, "range", &range, error) ||
        !argument_fits(arguments, "title", MAX_RULE_TITLE, error) ||
        !argument_fits(arguments, "prompt", MAX_RULE_MESSAGE, error) ||
        !argument_fits(arguments, "error", MAX_RULE_MESSAGE, error) ||
        !read_rule(call, range_corner(range), &rule, error))
        return false;

    erase_validations(call->sheet, range);
    XmlNode *node = sheet_add_validation(call->sheet, range, rule.type, rule.formulas);
    element_set_flag(node, "allowBlank", arguments, "allow_blank");
    xml_set(node, "operator", rule.comparison);
    element_set_text(node, "errorStyle", arguments, "severity");
    element_set_text(node, "promptTitle", arguments, "title");
    element_set_text(node, "prompt", arguments, "prompt");
    element_set_text(node, "error", arguments, "error");

    g_string_append_printf(call->effect, "put a %s validation on %s", rule.type,
                           range_name(range).text);
    return true;
}

static const Param validation_params[] = {
    {"range", PARAM_TEXT, .required = true},
    {"list", PARAM_TEXT, "A dropdown's choices", .list_depth = 1},
    {"source", PARAM_TEXT, "A range, name or formula that gives the choices"},
    {"type", PARAM_TEXT, "What min and max bound; default: decimal",
     .choices = "whole|decimal|date|time|length"},
    {"min", PARAM_SCALAR, "A number, an ISO date or a formula"},
    {"max", PARAM_SCALAR},
    {"formula", PARAM_TEXT, "Must be TRUE; written for the top left cell"},
    {"allow_blank", PARAM_FLAG},
    {"title", PARAM_TEXT, "Of the prompt"},
    {"prompt", PARAM_TEXT, "Shown while the cell is selected"},
    {"error", PARAM_TEXT, "Shown for a bad entry"},
    {"severity", PARAM_TEXT, .choices = "stop|warning|information"},
    {0},
};

const Operation validation_operations[] = {
    {"validation", "Add a dropdown or a rule for entries, in place of any there", true,
     validation_params,
     "{\"op\":\"validation\",\"range\":\"A2:A9\",\"list\":[\"North\",\"South\"]}", run_validation},
    {0},
};
