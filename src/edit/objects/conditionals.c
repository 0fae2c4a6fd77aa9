/* The conditional_format operation. */
#include "edit/objects/rules.h"

#include "book/conditional.h"
#include "edit/arguments.h"
#include "formula/rewrite.h"

#define MAX_RANK 1000

typedef struct {
    OperationCall *call;
    const json_t *arguments;
    Range range;
    GString *attributes, *content; /* Of the <cfRule>, as markup. */
} Rule;

static Address origin_of(const Rule *rule)
{
    return range_corner(rule->range);
}

/* From the argument "at", or else the default: a type and, unless it is min or max, a value. */
static bool write_threshold(Rule *rule, size_t index, const char *type, int value, GError **error)
{
    const json_t *given = json_array_get(json_object_get(rule->arguments, "at"), index);
    if (!given) {
        xml_printf(rule->content,
                   *type == 'm' ? "<cfvo type=\"%s\"/>" : "<cfvo type=\"%s\" val=\"%d\"/>", type,
                   value);
        return true;
    }
    g_autofree char *operand = argument_operand(rule->call->sheet, origin_of(rule), given, error);
    if (!operand)
        return false;
    if (*operand == '"' || !*operand)
        return fail(error, FAIL_USAGE, "at takes numbers, dates or formulas");
    xml_printf(rule->content, "<cfvo type=\"num\" val=\"%s\"/>", operand);
    return true;
}

static bool check_threshold_count(const Rule *rule, size_t count, GError **error)
{
    const json_t *given = json_object_get(rule->arguments, "at");
    return !given || json_array_size(given) == count ||
           fail(error, FAIL_USAGE, "at needs %zu values here", count);
}

static bool write_scale(Rule *rule, GError **error)
{
    g_autoptr(json_t) usual = json_pack("[sss]", "F8A9AB", "FFF2B3", "9BD5AA");
    const json_t *colors = json_object_get(rule->arguments, "colors");
    colors = colors ? colors : usual;
    size_t count = json_array_size(colors);
    if (count != 2 && count != 3)
        return fail(error, FAIL_USAGE, "a scale takes two or three colors, from low to high");
    g_string_append(rule->attributes, " type=\"colorScale\"");
    g_string_append(rule->content, "<colorScale>");
    if (!check_threshold_count(rule, count, error) || !write_threshold(rule, 0, "min", 0, error) ||
        (count == 3 && !write_threshold(rule, 1, "percentile", 50, error)) ||
        !write_threshold(rule, count - 1, "max", 0, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        Color color;
        if (!color_parse(json_string_value(json_array_get(colors, i)), &color, error))
            return false;
        xml_printf(rule->content, "<color rgb=\"FF%s\"/>", color_name(color).text);
    }
    g_string_append(rule->content, "</colorScale>");
    return true;
}

static bool write_bar(Rule *rule, GError **error)
{
    Color color = color_tint(book_theme(rule->call->book)->colors[THEME_ACCENT1], 0.6);
    g_string_append(rule->attributes, " type=\"dataBar\"");
    xml_printf(rule->content, "<dataBar showValue=\"%d\">",
               json_get_flag(rule->arguments, "show_value", true));
    if (!argument_color(rule->arguments, "color", &color, error) ||
        !argument_color(rule->arguments, "fill", &color, error) ||
        !check_threshold_count(rule, 2, error) || !write_threshold(rule, 0, "min", 0, error) ||
        !write_threshold(rule, 1, "max", 0, error))
        return false;
    xml_printf(rule->content, "<color rgb=\"FF%s\"/></dataBar>", color_name(color).text);
    return true;
}

static bool write_icons(Rule *rule, GError **error)
{
    const char *set = json_get_text(rule->arguments, "icons", "3TrafficLights1");
    int count = *set - '0';
    g_string_append(rule->attributes, " type=\"iconSet\"");
    xml_printf(rule->content,
               "<iconSet iconSet=\"%s\" showValue=\"%d\" reverse=\"%d\"><cfvo type=\"percent\" "
               "val=\"0\"/>",
               set, json_get_flag(rule->arguments, "show_value", true),
               json_get_flag(rule->arguments, "reverse", false));
    if (!check_threshold_count(rule, count - 1, error))
        return false;
    for (int i = 1; i < count; i++)
        if (!write_threshold(rule, i - 1, "percent", (100 * i + count / 2) / count, error))
            return false;
    g_string_append(rule->content, "</iconSet>");
    return true;
}

static bool write_formula(Rule *rule, char *formula)
{
    if (formula)
        xml_printf(rule->content, "<formula>%s</formula>", formula);
    bool written = formula != NULL;
    g_free(formula);
    return written;
}

static bool write_comparison(Rule *rule, GError **error)
{
    const char *comparison = json_get_text(rule->arguments, "is", "=");
    const json_t *values = json_object_get(rule->arguments, "value");
    size_t count = strstr(comparison, "between") ? 2 : 1;
    if (json_array_size(values) != count)
        return fail(error, FAIL_USAGE, "'%s' takes %zu value(s)", comparison, count);
    xml_printf(rule->attributes, " type=\"cellIs\" operator=\"%s\"", comparison_name(comparison));
    for (size_t i = 0; i < count; i++) {
        if (json_is_null(json_array_get(values, i)))
            return fail(error, FAIL_USAGE, "a value is null; for empty cells use the type blank");
        if (!write_formula(rule, argument_operand(rule->call->sheet, origin_of(rule),
                                                  json_array_get(values, i), error)))
            return false;
    }
    return true;
}

static bool write_expression(Rule *rule, GError **error)
{
    g_string_append(rule->attributes, " type=\"expression\"");
    return write_formula(rule,
                         rule_file_form(rule->call->sheet, origin_of(rule),
                                        json_get_text(rule->arguments, "formula", ""), error));
}

static bool write_contains(Rule *rule, GError **error)
{
    const char *text = json_get_text(rule->arguments, "text", "");
    if (!*text)
        return fail(error, FAIL_USAGE, "give the text to look for");
    g_autofree char *quoted = formula_quote_text(text);
    xml_printf(rule->attributes, " type=\"containsText\" operator=\"containsText\" text=\"%s\"",
               text);
    return argument_fits(rule->arguments, "text", MAX_INLINE_LIST, error) &&
           write_formula(rule, g_strdup_printf("NOT(ISERROR(SEARCH(%s,%s)))", quoted,
                                               address_name(origin_of(rule)).text));
}

static bool write_test(Rule *rule, const char *type, GError **error)
{
    Label cell = address_name(origin_of(rule));
    if (g_str_equal(type, "cell"))
        return write_comparison(rule, error);
    if (g_str_equal(type, "formula"))
        return write_expression(rule, error);
    if (g_str_equal(type, "text"))
        return write_contains(rule, error);
    if (g_str_equal(type, "blank")) {
        g_string_append(rule->attributes, " type=\"containsBlanks\"");
        return write_formula(rule, g_strdup_printf("LEN(TRIM(%s))=0", cell.text));
    }
    if (g_str_equal(type, "error")) {
        g_string_append(rule->attributes, " type=\"containsErrors\"");
        return write_formula(rule, g_strdup_printf("ISERROR(%s)", cell.text));
    }
    if (g_str_has_suffix(type, "average"))
        xml_printf(rule->attributes, " type=\"aboveAverage\" aboveAverage=\"%d\"", *type == 'a');
    else if (g_str_equal(type, "top") || g_str_equal(type, "bottom"))
        xml_printf(rule->attributes, " type=\"top10\" rank=\"%d\" bottom=\"%d\"",
                   json_get_int(rule->arguments, "rank", 10), *type == 'b');
    else
        xml_printf(rule->attributes, " type=\"%sValues\"", type);
    return argument_within(rule->arguments, "rank", 1, MAX_RANK, error);
}

static bool write_look(Rule *rule, GError **error)
{
    StyleChange look;
    if (!argument_style(rule->arguments, &look, error))
        return false;
    if (!look.properties) /* Excel's own first choice. */
        look = (StyleChange){STYLE_FILL | STYLE_FONT_COLOR,
                             {.fill = 0xFFC7CE, .font.color = 0x9C0006}};
    int index = book_add_differential_style(rule->call->book, &look, error);
    xml_printf(rule->attributes, " dxfId=\"%d\"", index);
    if (json_get_flag(rule->arguments, "stop", false))
        g_string_append(rule->attributes, " stopIfTrue=\"1\"");
    return index >= 0;
}

/* The argument "type", or what the other arguments imply. */
static const char *rule_type(const json_t *arguments)
{
    static const char *const implied[][2] = {{"formula", "formula"},
                                             {"value", "cell"},
                                             {"text", "text"},
                                             {"colors", "scale"},
                                             {"icons", "icons"}};
    const char *type = json_get_text(arguments, "type", NULL);
    for (size_t i = 0; !type && i < G_N_ELEMENTS(implied); i++)
        if (json_object_get(arguments, implied[i][0]))
            type = implied[i][1];
    return type;
}

static bool run_conditional_format(OperationCall *call, GError **error)
{
    g_autoptr(GString) attributes = g_string_new(NULL);
    g_autoptr(GString) content = g_string_new(NULL);
    Rule rule = {call, call->arguments, .attributes = attributes, .content = content};
    const char *type = rule_type(call->arguments);
    if (!type)
        return fail(error, FAIL_USAGE, "give a type, a formula, or is and value");
    bool is_bar = g_str_equal(type, "bars");
    if (!argument_lines(call, "range", &rule.range, error) ||
        !(is_bar                       ? write_bar(&rule, error)
          : g_str_equal(type, "scale") ? write_scale(&rule, error)
          : g_str_equal(type, "icons")
              ? write_icons(&rule, error)
              : write_test(&rule, type, error) && write_look(&rule, error)))
        return false;

    sheet_add_conditional(call->sheet, rule.range, attributes->str, content->str);
    g_string_append_printf(call->effect, "added a %s rule to %s", type,
                           range_name(rule.range).text);
    return true;
}

static const Param conditional_params[] = {
    {"range", PARAM_TEXT, .required = true},
    {"type", PARAM_TEXT, "Implied by formula, value, text, colors or icons",
     .choices = "cell|formula|text|scale|bars|icons|top|bottom|above_average|below_average|"
                "duplicate|unique|blank|error"},
    {"formula", PARAM_TEXT, "Written for the top left cell: =$D2<0"},
    {"is", PARAM_TEXT, .choices = COMPARISON_CHOICES},
    {"value", PARAM_SCALAR, "What is compares with; two for between", .list_depth = 1},
    {"text", PARAM_TEXT, "That the cell contains"},
    {"rank", PARAM_INTEGER, "How many for top and bottom"},
    {"fill", PARAM_TEXT, "Without any look, matches are dark red on light red"},
    FONT_PARAMS,
    {"format", PARAM_TEXT, "A number format"},
    {"stop", PARAM_FLAG, "Later rules skip the cells that match"},
    {"colors", PARAM_TEXT, "A scale's two or three, from low to high", .list_depth = 1},
    {"icons", PARAM_TEXT,
     .choices = "3Arrows|3ArrowsGray|3Flags|3TrafficLights1|3TrafficLights2|3Signs|3Symbols|"
                "3Symbols2|4Arrows|4ArrowsGray|4RedToBlack|4Rating|4TrafficLights|5Arrows|"
                "5ArrowsGray|5Rating|5Quarters"},
    {"at", PARAM_SCALAR, "The values of a scale's colours, of a bar's two ends, or between icons",
     .list_depth = 1},
    {"reverse", PARAM_FLAG, "The icons' order"},
    {"show_value", PARAM_FLAG, "Beside a bar or icon"},
    {0},
};

const Operation conditional_operations[] = {
    {"conditional_format", "Add a highlight rule, a colour scale, data bars or icons", true,
     conditional_params,
     "{\"op\":\"conditional_format\",\"range\":\"D2:D9\",\"is\":\"<\",\"value\":0,\"color\":"
     "\"red\"}",
     run_conditional_format},
    {0},
};
