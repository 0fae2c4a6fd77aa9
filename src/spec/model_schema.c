#include "spec/schema.h"

// clang-format off
const Param PERIODS_SPEC[] = {
    {"start", PARAM_SCALAR, "2026, 2026 Q1, 2026-01 or 2026-01-05; default: the number 1"},
    {"count", PARAM_INTEGER, .required = true},
    {"every", PARAM_TEXT, .choices = "day|week|month|quarter|year"},
    {"actuals", PARAM_INTEGER, "How many periods are actual"},
    {"year_end", PARAM_INTEGER, "The financial year's last month"},
    {0},
};

const Param LINE_SPEC[] = {
    {"name", PARAM_TEXT, .required = true},
    {"formula", PARAM_TEXT},
    {"values", PARAM_ANY, "A list, an object by period, or one value for every period"},
    {"actuals", PARAM_ANY, "A list, or a formula"},
    {"opening", PARAM_SCALAR, "What PREV gives in the first period"},
    {"roll_up", PARAM_TEXT, .choices = ROLL_UP_CHOICES},
    {"section", PARAM_TEXT, "A heading above it"},
    {"bold", PARAM_FLAG},
    FORMAT_PARAMS,
    {"highlight", PARAM_TEXT, .choices = "bars|scale|icons|negative|sign|status|none"},
    {"note", PARAM_TEXT, "A comment on its label"},
    {0},
};

const Param SENSITIVITY_SPEC[] = {
    {"title", PARAM_TEXT},
    {"of", PARAM_TEXT, "The figures to show", .required = true, .list_depth = 1},
    {"down", PARAM_ANY, "{ASSUMPTION: [values]}", .required = true},
    {"across", PARAM_ANY, "Likewise"},
    {0},
};

const Param GANTT_SPEC[] = {
    {"start", PARAM_TEXT, "A column; default: the first of dates"},
    {"end", PARAM_TEXT, "Default: the next"},
    {"progress", PARAM_TEXT, "A column of percentages"},
    {"every", PARAM_TEXT, .choices = "day|week|month"},
    {"today", PARAM_TEXT, "A formula for the day to mark"},
    {0},
};
// clang-format on

void mend_headings(json_t *list)
{
    for (size_t i = json_array_size(list); i-- > 0;) {
        const json_t *item = json_array_get(list, i);
        const char *text = json_string_value(item);
        const char *heading = text && *text == '#'          ? text + strspn(text, "# ")
                              : json_object_size(item) == 1 ? json_get_text(item, "section", NULL)
                                                            : NULL;
        json_t *next = json_array_get(list, i + 1);
        if (heading && json_is_object(next) && !json_object_get(next, "section")) {
            json_object_set_new(next, "section", json_string(heading));
            json_array_remove(list, i);
        }
    }
}

json_t *equation_as_object(const char *text, const char *name_key, const char *formula_key)
{
    const char *sign = strchr(text, '=');
    g_autofree char *name =
        g_strstrip(g_strndup(text, sign ? (size_t)(sign - text) : strlen(text)));
    return json_pack("{ssso*}", name_key, name, formula_key,
                     sign ? json_sprintf("=%s", sign + strspn(sign, "= ")) : NULL);
}

json_t *line_as_object(json_t *given)
{
    if (json_is_string(given) && *json_string_value(given) != '#')
        return equation_as_object(json_string_value(given), "name", "formula");
    if (!json_is_string(json_array_get(given, 0)))
        return json_incref(given);
    json_t *line =
        equation_as_object(json_string_value(json_array_get(given, 0)), "name", "formula");
    for (size_t i = 1; i < json_array_size(given); i++) {
        json_t *part = json_array_get(given, i);
        const char *text = json_string_value(part),
                   *key = json_object_iter_key(json_object_iter(part));
        /* The periods in an object of values all have digits, which no key has. */
        bool has_keys = key && !strpbrk(key, "0123456789");
        const char *place = text && *text == '=' ? "formula" : "values";
        if (has_keys)
            json_object_update(line, part);
        else /* A second list of values is left for the check to refuse. */
            json_object_set(line, json_object_get(line, place) ? "more" : place, part);
    }
    return line;
}

void mend_scenario_values(json_t *figures)
{
    EACH_JSON (figure, figures) {
        if (json_is_array(json_object_get(figure, "value")) && !json_object_get(figure, "values")) {
            json_object_set(figure, "values", json_object_get(figure, "value"));
            json_object_del(figure, "value");
        }
        if (!json_object_get(figure, "value") && json_array_size(json_object_get(figure, "values")))
            json_object_set_new(figure, "value", json_string(SPEC_BY_SCENARIO));
    }
}
