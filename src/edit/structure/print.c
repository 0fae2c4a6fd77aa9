/* The print operation. */

#include "base/text.h"
#include "edit/arguments.h"
#include "edit/elements.h"
#include "edit/structure/names.h"
#include "formula/move.h"
#include "formula/rewrite.h"

#include <stdlib.h>

#define MAX_HEADER_TEXT 255
#define MAX_PAGE_BREAKS 1023

static int paper_size(const char *paper)
{
    static const char *const papers[] = {
        [1] = "letter", [3] = "tabloid", [5] = "legal", [8] = "A3", [9] = "A4", [11] = "A5"};
    int size = G_N_ELEMENTS(papers) - 1;
    while (size > 1 && g_strcmp0(papers[size], paper) != 0)
        size--;
    return size;
}

/* "left|centre|right" with {fields}, in the file's codes; NULL when the argument is missing. */
static char *margin_text(const json_t *arguments, const char *key)
{
    static const char *const fields[][2] = {{"&", "&&"},       {"{page}", "&P"}, {"{pages}", "&N"},
                                            {"{sheet}", "&A"}, {"{file}", "&F"}, {"{date}", "&D"}};
    if (!json_object_get(arguments, key))
        return NULL;
    g_autoptr(GString) text = g_string_new(json_get_text(arguments, key, ""));
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        g_string_replace(text, fields[i][0], fields[i][1], 0);
    g_auto(GStrv) sections = g_strsplit(text->str, "|", 3);
    unsigned count = g_strv_length(sections);
    const char *places = count == 1 ? "C" : count == 2 ? "LR" : "LCR";
    GString *out = g_string_new(NULL);
    for (unsigned i = 0; i < count; i++)
        if (*sections[i])
            g_string_append_printf(out, "&%c%s", places[i], sections[i]);
    return g_string_free(out, false);
}

static void set_margin_text(Sheet *sheet, const char *name, const char *text)
{
    if (text)
        xml_set_text(xml_ensure(sheet_ensure(sheet, "headerFooter"),
                                "oddHeader oddFooter evenHeader evenFooter firstHeader firstFooter",
                                name),
                     text);
}

static void set_margins(Sheet *sheet, double inches)
{
    XmlNode *margins = sheet_ensure(sheet, "pageMargins");
    xml_set_number(margins, "left", inches);
    xml_set_number(margins, "right", inches);
    xml_set_number(margins, "top", inches + 0.25); /* Room for a header and a footer. */
    xml_set_number(margins, "bottom", inches + 0.25);
    xml_set_number(margins, "header", 0.3);
    xml_set_number(margins, "footer", 0.3);
}

static void set_page(Sheet *sheet, const json_t *arguments)
{
    XmlNode *setup = sheet_ensure(sheet, "pageSetup");
    element_set_text(setup, "orientation", arguments, "orientation");
    if (json_object_get(arguments, "paper"))
        xml_set_int(setup, "paperSize", paper_size(json_get_text(arguments, "paper", "")));
    if (json_object_get(arguments, "fit_width") || json_object_get(arguments, "fit_height")) {
        xml_set_int(sheet_property(sheet, "pageSetUpPr"), "fitToPage", 1);
        xml_set_int(setup, "fitToWidth", json_get_int(arguments, "fit_width", 0));
        xml_set_int(setup, "fitToHeight", json_get_int(arguments, "fit_height", 0));
    } else if (json_object_get(arguments, "scale")) {
        xml_set(xml_path(sheet_xml(sheet), "sheetPr/pageSetUpPr"), "fitToPage", NULL);
        xml_set_int(setup, "scale", json_get_int(arguments, "scale", 0));
    }
    if (json_object_get(arguments, "margin"))
        set_margins(sheet, json_get_number(arguments, "margin", 0));
    if (json_object_get(arguments, "center") || json_object_get(arguments, "gridlines")) {
        XmlNode *options = sheet_ensure(sheet, "printOptions");
        element_set_flag(options, "horizontalCentered", arguments, "center");
        element_set_flag(options, "gridLines", arguments, "gridlines");
    }
}

static void set_titles(Sheet *sheet, Range rows, Range columns)
{
    g_autofree char *name = sheet_name_quote(sheet->name);
    g_autoptr(GString) formula = g_string_new(NULL);
    if (!range_is_empty(columns))
        g_string_append_printf(formula, "%s!$%s:$%s", name, column_name(columns.left).text,
                               column_name(columns.right).text);
    if (!range_is_empty(rows))
        g_string_append_printf(formula, "%s%s!$%d:$%d", formula->len ? "," : "", name, rows.top,
                               rows.bottom);
    if (formula->len)
        names_define(sheet->book, sheet, "_xlnm.Print_Titles", formula->str);
}

static bool set_breaks(Sheet *sheet, Axis axis, const json_t *list, GError **error)
{
    const char *element = axis == AXIS_ROWS ? "rowBreaks" : "colBreaks";
    int lines[MAX_PAGE_BREAKS], count = (int)json_array_size(list);
    if (count > MAX_PAGE_BREAKS)
        return fail(error, FAIL_LIMIT, "a sheet has at most %d page breaks", MAX_PAGE_BREAKS);
    EACH_JSON_AT (i, item, list) {
        lines[i] = axis == AXIS_ROWS ? (int)json_number_value(item)
                                     : column_parse(json_string_value(item));
        if (lines[i] < 2 || lines[i] > axis_length(axis))
            return fail(error, FAIL_USAGE, "a page can start at %s",
                        lines_name(axis, (Lines){2, axis_length(axis)}).text);
    }
    qsort(lines, count, sizeof *lines, compare_ints);
    xml_remove(xml_child(sheet_xml(sheet), element));
    if (!count)
        return true;
    XmlNode *breaks = sheet_ensure(sheet, element);
    for (int i = 0; i < count; i++)
        if (i == 0 || lines[i] != lines[i - 1])
            xml_append(breaks, "<brk id=\"%d\" max=\"%d\" man=\"1\"/>", lines[i] - 1,
                       axis_length(axis_across(axis)) - 1);
    xml_set_int(breaks, "count", xml_count(breaks, NULL));
    xml_set_int(breaks, "manualBreakCount", xml_count(breaks, NULL));
    return true;
}

static bool optional_lines(const OperationCall *call, const char *key, Range *out, GError **error)
{
    *out = (Range){0};
    return !json_object_get(call->arguments, key) || argument_lines(call, key, out, error);
}

static bool margin_text_fits(const char *text, GError **error)
{
    return !text || text_utf16_length(text, strlen(text)) <= MAX_HEADER_TEXT ||
           fail(error, FAIL_LIMIT, "a header or footer has at most %d characters", MAX_HEADER_TEXT);
}

static bool run_print(OperationCall *call, GError **error)
{
    const json_t *arguments = call->arguments, *breaks = json_object_get(arguments, "breaks");
    const json_t *column_breaks = json_object_get(arguments, "column_breaks");
    g_autofree char *header = margin_text(arguments, "header");
    g_autofree char *footer = margin_text(arguments, "footer");
    Range area, rows, columns;
    if (!optional_lines(call, "area", &area, error) ||
        !optional_lines(call, "repeat_rows", &rows, error) ||
        !optional_lines(call, "repeat_columns", &columns, error) ||
        !argument_within(arguments, "scale", 10, 400, error) ||
        !argument_within(arguments, "fit_width", 0, G_MAXINT16, error) ||
        !argument_within(arguments, "fit_height", 0, G_MAXINT16, error) ||
        !argument_within(arguments, "margin", 0, 3, error) || !margin_text_fits(header, error) ||
        !margin_text_fits(footer, error) ||
        (breaks && !set_breaks(call->sheet, AXIS_ROWS, breaks, error)) ||
        (column_breaks && !set_breaks(call->sheet, AXIS_COLUMNS, column_breaks, error)))
        return false;
    set_page(call->sheet, arguments);
    set_margin_text(call->sheet, "oddHeader", header);
    set_margin_text(call->sheet, "oddFooter", footer);
    set_titles(call->sheet, rows, columns);
    if (!range_is_empty(area)) {
        g_autofree char *reference = area_reference((Area){call->sheet, area});
        names_define(call->book, call->sheet, "_xlnm.Print_Area", reference);
    }
    g_string_append(call->effect, "set up printing");
    return true;
}

static const Param print_params[] = {
    {"orientation", PARAM_TEXT, .choices = "portrait|landscape"},
    {"paper", PARAM_TEXT, .choices = "A3|A4|A5|letter|legal|tabloid"},
    {"fit_width", PARAM_INTEGER, "Pages across; 0 for any number"},
    {"fit_height", PARAM_INTEGER, "Pages down; 0 for any number"},
    {"scale", PARAM_INTEGER, "Percent, in place of fitting"},
    {"area", PARAM_TEXT},
    {"repeat_rows", PARAM_TEXT, "On every page: 1:3"},
    {"repeat_columns", PARAM_TEXT},
    {"margin", PARAM_NUMBER, "Inches"},
    {"center", PARAM_FLAG, "Across the page"},
    {"gridlines", PARAM_FLAG},
    {"header", PARAM_TEXT, "left|centre|right, with {page}, {pages}, {sheet}, {file} and {date}"},
    {"footer", PARAM_TEXT, "Likewise"},
    {"breaks", PARAM_INTEGER, "The rows that start a page", .list_depth = 1},
    {"column_breaks", PARAM_TEXT, "The letters of the columns that do", .list_depth = 1},
    {0},
};

const Operation print_operations[] = {
    {"print_setup", "Set how a sheet prints", true, print_params,
     "{\"op\":\"print_setup\",\"orientation\":\"landscape\",\"fit_width\":1,\"footer\":\"Page "
     "{page}\"}",
     run_print},
    {0},
};
