#include "infer/row.h"

#include "base/text.h"
#include "base/value/number.h"
#include "infer/spelling.h"

#include <math.h>

#define SENTENCE_SPACES 4  /* Labels of five words are rare. */
#define PROFILED_BYTES 400 /* A hidden cell may hold pages of settings, without a space. */
#define UNSPACED_SENTENCE_CHARACTERS 16
#define FIRST_UNSPACED_LEAD_BYTE 0xE3 /* In UTF-8, Chinese and Japanese begin here. */

static bool is_spaces(Value value)
{
    for (const char *at = value.kind == VALUE_TEXT ? value.text : ""; *at;
         at = g_utf8_next_char(at))
        if (g_ascii_isgraph(*at) || !g_unichar_isspace(g_utf8_get_char(at)))
            return false;
    return value.kind == VALUE_TEXT;
}

Value cell_constant(const Sheet *sheet, const Cell *cell)
{
    Value value = cell_value(cell);
    return cell_formula(sheet, cell) || is_spaces(value) ? value_empty() : value;
}

bool value_is_figure(Value value)
{
    if (value.kind != VALUE_TEXT)
        return value.kind != VALUE_EMPTY;
    /* Most labels are ruled out here, before any spelling is tried. */
    if (!strpbrk(value.text, DIGITS) && g_str_is_ascii(value.text))
        return false;
    return spelled_number(value.text, value.length, &(SpelledNumber){0}) ||
           spelled_date(value.text, value.length, &(SpelledDate){0});
}

bool value_may_be_code(Value value)
{
    return value.kind == VALUE_TEXT && !strchr(value.text, ' ') && strpbrk(value.text, DIGITS);
}

double value_figure(Value value)
{
    SpelledNumber number;
    if (value.kind == VALUE_TEXT && spelled_number(value.text, value.length, &number))
        return spelled_number_value(&number, number.doubt == '.' ? ',' : '.');
    return value.kind == VALUE_NUMBER ? value.number : NAN;
}

static GridCell sheet_grid_cell(const void *data, Address at)
{
    const Sheet *sheet = data;
    const Cell *cell = sheet_cell(sheet, at);
    bool is_pending = cell_formula(sheet, cell) && cell->kind == VALUE_EMPTY;
    return (GridCell){.value = is_pending ? PENDING_VALUE : cell_value(cell),
                      .style = cell ? book_style(sheet->book, cell->style) : NULL};
}

CellGrid grid_of_sheet(const Sheet *sheet, Range range)
{
    return (CellGrid){.range = range, .cell = sheet_grid_cell, .data = sheet};
}

GridCell grid_cell(const CellGrid *grid, int row, int column)
{
    Address at = {row, column};
    return range_contains(grid->range, at) ? grid->cell(grid->data, at) : (GridCell){0};
}

static void profile_text(RowProfile *profile, Value value)
{
    int spaces = 0, unspaced = 0, dots = 0;
    bool digit = false, capital = false, joined = false, foreign = false;
    const char *end = value.text + MIN(value.length, PROFILED_BYTES);
    for (const char *p = value.text; p < end && spaces < SENTENCE_SPACES; p++) {
        if (g_ascii_isspace(*p) && p[1] && !g_ascii_isspace(p[1]))
            spaces++;
        if ((unsigned char)*p >= FIRST_UNSPACED_LEAD_BYTE)
            unspaced++;
        foreign |= (unsigned char)*p >= 0x80;
        digit |= g_ascii_isdigit(*p);
        capital |= g_ascii_isupper(*p);
        dots += *p == '.' && g_ascii_islower(p[1]);
        joined |= *p == '_' || dots > 1 || (g_ascii_islower(*p) && g_ascii_isupper(p[1]));
    }
    profile->texts++;
    profile->phrases +=
        spaces >= SENTENCE_SPACES / 2 || unspaced >= UNSPACED_SENTENCE_CHARACTERS / 2;
    profile->asides += strspn(value.text, "*!") == value.length ||
                       (strchr("([", *value.text) && strchr(")]", value.text[value.length - 1]));
    if (number_parse(value.text, value.length, &(double){0}))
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

static void profile_style(RowProfile *profile, const Style *style)
{
    bool emphasised = style->font.bold || (style->fill != COLOR_NONE && style->fill != COLOR_WHITE);
    bool coloured = style->font.color != COLOR_BLACK && style->font.color != COLOR_NONE;
    profile->bold += style->font.bold;
    profile->emphasised += emphasised;
    profile->tinted += emphasised || coloured || style->font.italic;
}

static bool is_filled(Value value)
{
    return value.kind != VALUE_EMPTY && !is_spaces(value);
}

int grid_count_filled(const CellGrid *grid, int row)
{
    int filled = 0;
    for (int column = grid->range.left; column <= grid->range.right; column++)
        if (is_filled(grid_cell(grid, row, column).value))
            filled++;
    return filled;
}

RowProfile grid_profile(const CellGrid *grid, int row)
{
    RowProfile profile = {0};
    g_autoptr(GHashTable) seen = g_hash_table_new(text_hash_string, g_str_equal);
    for (int column = grid->range.left; column <= grid->range.right; column++) {
        GridCell cell = grid_cell(grid, row, column);
        Value value = cell.value;
        if (!is_filled(value))
            continue;
        bool text = value.kind == VALUE_TEXT;
        profile.left = profile.filled++ ? profile.left : column;
        profile.right = column;
        if (!text || g_hash_table_add(seen, (char *)value.text))
            profile.distinct++;
        profile.content = profile.content * 31 + (text ? text_hash_string(value.text) : 1);
        bool is_figure = value_is_figure(value);
        profile.figures += is_figure;
        if (is_figure && value_figure(value) == profile.filled)
            profile.counted++;
        if (cell.style)
            profile_style(&profile, cell.style);
        if (text)
            profile_text(&profile, value);
        else
            profile.numbers++;
    }
    return profile;
}

static GridCell constant_grid_cell(const void *sheet, Address at)
{
    return sheet_formula_at(sheet, at) ? (GridCell){0} : sheet_grid_cell(sheet, at);
}

RowProfile row_profile(Sheet *sheet, int row)
{
    const Row *cells = sheet_row(sheet, row);
    int right = cells->count ? cell_column(&cells->cells[cells->count - 1]) : 0;
    CellGrid grid = {.range = {row, 1, row, right}, .cell = constant_grid_cell, .data = sheet};
    RowProfile profile = grid_profile(&grid, row);
    profile.hidden = sheet_row_format(sheet, row).hidden;
    for (const Cell *cell = cells->cells; cell && cell < cells->cells + cells->count; cell++) {
        if (cell->style)
            profile.look = profile.look * 31 + cell->style + cell->column_index;
        profile.formulas += cell_formula(sheet, cell) != NULL;
    }
    return profile;
}
