#include "template/survey/profile.h"

#include "base/text.h"
#include "base/value/number.h"
#include "book/style.h"
#include "infer/column_type.h"
#include "infer/vocabulary.h"

#define SENTENCE_SPACES 4
#define UNSPACED_SENTENCE_CHARACTERS 16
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

Value cell_constant(const Sheet *sheet, const Cell *cell)
{
    Value value = cell_formula(sheet, cell) ? value_empty() : cell_value(cell);
    if (value.kind != VALUE_TEXT)
        return value;
    for (const char *p = value.text; *p; p = g_utf8_next_char(p))
        if (g_ascii_isgraph(*p) || !g_unichar_isspace(g_utf8_get_char(p)))
            return value;
    return value_empty();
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

static void profile_text(RowProfile *profile, Value value)
{
    int spaces = 0, unspaced = 0, dots = 0;
    bool digit = false, capital = false, joined = false, foreign = false;
    for (const char *p = value.text; *p && spaces < SENTENCE_SPACES; p++) {
        spaces += g_ascii_isspace(*p) && g_ascii_isspace(p[1]) == 0 && p[1];
        unspaced += (unsigned char)*p >= 0xE3;
        foreign |= (unsigned char)*p >= 0x80;
        digit |= g_ascii_isdigit(*p);
        capital |= g_ascii_isupper(*p);
        dots += *p == '.' && g_ascii_islower(p[1]);
        joined |= *p == '_' || dots > 1 || (g_ascii_islower(*p) && g_ascii_isupper(p[1]));
    }
    double number;
    if (number_parse(value.text, value.length, &number))
        profile->numbers++;
    else if (spaces >= SENTENCE_SPACES || unspaced >= UNSPACED_SENTENCE_CHARACTERS)
        profile->sentences++;
    else if (spaces)
        profile->coded += strchr(value.text, '_') != NULL;
    else if (strstr(value.text, "://") || (digit && !joined))
        profile->tokens++;
    else if (!foreign && (joined || !capital)) {
        profile->names++;
        profile->coded += joined;
    }
}

static bool is_emphasised(const Style *style)
{
    return style->font.bold || (style->fill != COLOR_NONE && style->fill != COLOR_WHITE);
}

static bool is_tinted(const Style *style)
{
    return is_emphasised(style) || style->font.italic ||
           (style->font.color != COLOR_BLACK && style->font.color != COLOR_NONE);
}

static bool is_aside(Value value)
{
    return value.kind == VALUE_TEXT &&
           (strspn(value.text, "*!") == value.length ||
            (strchr("([", *value.text) && strchr(")]", value.text[value.length - 1])));
}

RowProfile row_profile(Sheet *sheet, int row)
{
    const Row *cells = sheet_row(sheet, row);
    RowProfile profile = {.hidden = sheet_row_format(sheet, row).hidden};
    g_autoptr(GHashTable) seen = g_hash_table_new(text_hash_string, g_str_equal);
    for (const Cell *cell = cells->cells; cell && cell < cells->cells + cells->count; cell++) {
        Value value = cell_constant(sheet, cell);
        if (cell->style)
            profile.look = profile.look * 31 + cell->style + cell->column_index;
        profile.formulas += cell_formula(sheet, cell) != NULL;
        if (value.kind == VALUE_EMPTY)
            continue;
        bool text = value.kind == VALUE_TEXT;
        profile.filled++;
        profile.distinct += !text || g_hash_table_add(seen, (char *)value.text);
        profile.content = profile.content * 31 + (text ? text_hash_string(value.text) : 1);
        profile.emphasised += is_emphasised(book_style(sheet->book, cell->style));
        profile.tinted += is_tinted(book_style(sheet->book, cell->style));
        profile.asides += is_aside(value);
        Value number = typing_general(value);
        profile.counted += number.kind == VALUE_NUMBER && number.number == profile.filled;
        if (text)
            profile_text(&profile, value);
        else
            profile.numbers++;
    }
    return profile;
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
