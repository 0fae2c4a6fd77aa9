/* Arguments that several operations take. */
#pragma once

#include "book/style.h"
#include "edit/operation.h"

/* The argument of this name as one cell. */
bool argument_cell(const json_t *arguments, const char *key, Address *out, GError **error);
/* Leaves `out` alone when the argument is missing. "none" gives COLOR_NONE. */
bool argument_color(const json_t *arguments, const char *key, Color *out, GError **error);
/* Fails when the argument is given and lies outside the bounds. */
bool argument_within(const json_t *arguments, const char *key, double least, double most,
                     GError **error);
bool argument_fits(const json_t *arguments, const char *key, size_t characters, GError **error);
/* Turns a "format" that is a word, such as percent, into its code. */
bool argument_spell_format(json_t *arguments, GError **error);
/* An address, a column's header for its data, or a name or table that lies on the sheet. */
bool range_on_sheet(Sheet *sheet, const char *text, Range *out, GError **error);
/* Whole columns ("B", "B:D") or whole rows ("4", "4:9"); any other range as above. */
bool argument_lines(const OperationCall *call, const char *key, Range *out, GError **error);

/* "B4:B9" on `home`, "Data!B4:B9", a defined name, a table or one of its columns, a header. */
bool area_parse(Sheet *home, const char *text, Area *out, GError **error);
/* 'My data'!$B$4:$B$9 */
char *area_reference(Area area);

/*
 * A rule's bound or operand as a formula in the file's form: "=..." is a formula, an ISO date its
 * serial number, and other text is quoted.
 */
char *argument_operand(Sheet *sheet, Address origin, const json_t *value, GError **error);

#define COMPARISON_CHOICES "between|not_between|=|<>|>|<|>=|<="
/* The file's word for one of those. */
const char *comparison_name(const char *choice);

// clang-format off
#define FONT_PARAMS \
    {"bold", PARAM_FLAG}, \
    {"italic", PARAM_FLAG}, \
    {"underline", PARAM_SCALAR, "true, false or double"}, \
    {"strike", PARAM_FLAG}, \
    {"color", PARAM_TEXT, "Of the text: #1F4E78, or a name such as red"}
#define TYPEFACE_PARAMS \
    {"font", PARAM_TEXT, "Its name"}, \
    {"size", PARAM_NUMBER, "Points"}, \
    {"script", PARAM_TEXT, .choices = "baseline|superscript|subscript"}
// clang-format on

/* Reads those, and the rest of the style operation's, borrowing their texts. */
bool argument_style(const json_t *arguments, StyleChange *out, GError **error);
