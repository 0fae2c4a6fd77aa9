#include "template/survey/profile.h"

#include "infer/vocabulary.h"

#define GUIDANCE_SAMPLE 40
#define TELLING_WORD_BYTES 3
#define SEARCHED_BYTES 160 /* Further into a text, any word may turn up. */

bool template_says(const char *text, const char *meaning)
{
    const char *end;
    g_utf8_validate_len(text, strnlen(text, SEARCHED_BYTES), &end);
    g_autofree char *start = g_strndup(text, (size_t)(end - text));
    return vocabulary_has(vocabulary_of("templates"), start, meaning);
}

char *cell_line(const Sheet *sheet, Address at)
{
    char *text = value_to_string(sheet_value(sheet, at)), *out = text;
    for (const char *p = text; *p; p++)
        if (!g_ascii_isspace(*p))
            *out++ = *p;
        else if (out > text && out[-1] != ' ')
            *out++ = ' ';
    *out = '\0';
    return g_strchomp(text);
}

static bool mentions(const char *text, Value label)
{
    if (label.kind != VALUE_TEXT)
        return false;
    g_autofree char *folded = g_utf8_casefold(text, -1), *name = g_utf8_casefold(label.text, -1);
    g_auto(GStrv) words = g_strsplit_set(name, " _*()/,.:\n", -1);
    for (char **word = words; *word; word++)
        if (strlen(*word) >= TELLING_WORD_BYTES && strstr(folded, *word))
            return true;
    return false;
}

bool row_is_about(Sheet *sheet, int row, int label_row)
{
    const Row *cells = sheet_row(sheet, row);
    int tried = 0, guiding = 0;
    for (int i = 0; i < cells->count && tried < GUIDANCE_SAMPLE; i++) {
        Value value = cell_constant(sheet, &cells->cells[i]);
        Address label = {label_row, cell_column(&cells->cells[i])};
        /* "Select", down a whole column, is a default. */
        bool repeats =
            value_identical(value, sheet_value(sheet, (Address){row + 1, label.column})) &&
            value_identical(value, sheet_value(sheet, (Address){row + 2, label.column}));
        tried += value.kind != VALUE_EMPTY;
        guiding +=
            !repeats && value.kind == VALUE_TEXT &&
            (template_says(value.text, "guidance") || template_says(value.text, "required") ||
             template_says(value.text, "optional") ||
             (label_row && mentions(value.text, sheet_value(sheet, label))));
    }
    return guiding > 0 && guiding * 2 >= tried;
}

bool row_is_guidance(Sheet *sheet, int row)
{
    return row_is_about(sheet, row, 0);
}

bool row_opens_with(Sheet *sheet, int row, const char *meaning)
{
    const Row *cells = sheet_row(sheet, row);
    for (int i = 0; i < cells->count; i++) {
        Value value = cell_constant(sheet, &cells->cells[i]);
        if (value.kind != VALUE_EMPTY)
            return value.kind == VALUE_TEXT && template_says(value.text, meaning);
    }
    return false;
}
