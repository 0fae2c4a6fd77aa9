#include "formula/token.h"

#include "base/value/number.h"

static bool is_name_start(char c)
{
    return g_ascii_isalpha(c) || c == '_' || c == '\\' || (c & 0x80);
}

static inline bool is_name_part(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '\\' || c == '.' || c == '?' || (c & 0x80);
}

static const char *skip_name(const char *at)
{
    while (is_name_part(*at))
        at++;
    return at;
}

static const char *skip_spaces(const char *at)
{
    while (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t')
        at++;
    return at;
}

static char *keep(Lexer *lexer, const char *start, const char *end)
{
    char *kept = lexer->scratch;
    memcpy(kept, start, (size_t)(end - start));
    kept[end - start] = '\0';
    lexer->scratch += end - start + 1;
    return kept;
}

/* Each read_ function returns the end of what it read, or NULL when that is not there. */

static const char *read_quoted(Lexer *lexer, const char *at, char **text)
{
    char quote = *at++, *out = lexer->scratch;
    for (; *at != quote || at[1] == quote; at++) {
        if (!*at)
            return NULL;
        at += *at == quote;
        *out++ = *at;
    }
    *out++ = '\0';
    *text = lexer->scratch;
    lexer->scratch = out;
    return at + 1;
}

static const char *read_column(const char *at, int *column, bool *fixed)
{
    *fixed = *at == '$';
    at += *fixed;
    for (*column = 0; g_ascii_isalpha(*at) && *column <= MAX_COLUMNS; at++)
        *column = *column * 26 + (*at & 31);
    return *column >= 1 && *column <= MAX_COLUMNS ? at : NULL;
}

static const char *read_row(const char *at, int *row, bool *fixed)
{
    *fixed = *at == '$';
    at += *fixed;
    for (*row = 0; *at >= '0' && *at <= '9' && *row <= MAX_ROWS; at++)
        *row = *row * 10 + (*at - '0');
    return *row >= 1 && *row <= MAX_ROWS ? at : NULL;
}

typedef struct {
    int row, column; /* One of them is 0 for a whole column or row. */
    bool row_fixed, column_fixed;
} Corner;

static const char *read_corner(const char *at, Corner *corner)
{
    *corner = (Corner){0};
    const char *letters = read_column(at, &corner->column, &corner->column_fixed);
    const char *digits = read_row(letters ? letters : at, &corner->row, &corner->row_fixed);
    corner->column = letters ? corner->column : 0;
    corner->row = digits ? corner->row : 0;
    const char *end = digits ? digits : letters;
    return end && !is_name_part(*end) && *end != '(' && *end != '[' && *end != '!' ? end : NULL;
}

static Reference join_corners(Corner a, Corner b, ReferenceShape shape)
{
    const Corner *top = a.row <= b.row ? &a : &b, *bottom = top == &a ? &b : &a;
    const Corner *left = a.column <= b.column ? &a : &b, *right = left == &a ? &b : &a;
    Reference reference = {{top->row, left->column, bottom->row, right->column}, 0, shape};
    reference.fixed = top->row_fixed * FIXED_TOP | left->column_fixed * FIXED_LEFT |
                      bottom->row_fixed * FIXED_BOTTOM | right->column_fixed * FIXED_RIGHT;
    if (shape == SHAPE_COLUMNS) {
        reference.range.top = 1;
        reference.range.bottom = MAX_ROWS;
        reference.fixed |= FIXED_TOP | FIXED_BOTTOM;
    } else if (shape == SHAPE_ROWS) {
        reference.range.left = 1;
        reference.range.right = MAX_COLUMNS;
        reference.fixed |= FIXED_LEFT | FIXED_RIGHT;
    }
    return reference;
}

static const char *read_reference(const char *at, Reference *reference)
{
    Corner a, b;
    at = read_corner(at, &a);
    if (!at)
        return NULL;
    const char *end = *at == ':' ? read_corner(at + 1, &b) : NULL;
    if (end && !a.row == !b.row && !a.column == !b.column) {
        *reference = join_corners(a, b,
                                  !a.row      ? SHAPE_COLUMNS
                                  : !a.column ? SHAPE_ROWS
                                              : SHAPE_AREA);
        return end;
    }
    if (!a.row || !a.column)
        return NULL;
    *reference = join_corners(a, a, SHAPE_CELL);
    return at;
}

static const char *read_error(const char *at, CellError *error)
{
    for (*error = ERR_NULL; *at == '#' && *error <= ERR_CALC; ++*error) {
        const char *name = cell_error_name(*error);
        if (g_ascii_strncasecmp(at, name, strlen(name)) == 0)
            return at + strlen(name);
    }
    return NULL;
}

static const char *read_number(const char *start, double *number)
{
    const char *at = start + strspn(start, "0123456789");
    if (*at == '.')
        at += 1 + strspn(at + 1, "0123456789");
    if (*at == 'e' || *at == 'E') {
        const char *digits = at + 1 + (at[1] == '+' || at[1] == '-');
        if (g_ascii_isdigit(*digits))
            at = digits + strspn(digits, "0123456789");
    }
    return number_parse(start, (size_t)(at - start), number) ? at : NULL;
}

static const char *read_quoted_qualifier(Lexer *lexer, const char *at, Token *token)
{
    char *text;
    at = read_quoted(lexer, at, &text);
    if (!at || *at != '!')
        return NULL;
    char *close = strrchr(text, ']');
    if (close && text[0] == '[') {
        *close = '\0';
        token->book = text + 1;
        text = close + 1;
    }
    char *colon = close && !token->book ? NULL : strchr(text, ':');
    if (colon) {
        *colon = '\0';
        token->last_sheet = colon + 1;
    }
    token->sheet = *text ? text : NULL;
    return at + 1;
}

/* Data!, Jan:Dec!, [1]Data!, [1]! or the same in quotes. In a name, a bare ! is the caller's sheet.
 */
static const char *read_qualifier(Lexer *lexer, const char *at, Token *token)
{
    if (*at == '\'')
        return read_quoted_qualifier(lexer, at, token);
    const char *sheet = *at == '[' ? at + strcspn(at, "]") : at;
    sheet += *at == '[' && *sheet == ']';
    const char *first_end = skip_name(sheet);
    const char *end = *first_end == ':' ? skip_name(first_end + 1) : first_end;
    if (*end != '!')
        return NULL;
    /* In A1:Data!B2 the colon joins two references. */
    Corner corner;
    if (end != first_end && read_corner(sheet, &corner) && corner.row && corner.column)
        return NULL;
    if (sheet != at)
        token->book = keep(lexer, at + 1, sheet - 1);
    if (first_end != sheet)
        token->sheet = keep(lexer, sheet, first_end);
    if (end != first_end)
        token->last_sheet = keep(lexer, first_end + 1, end);
    return end + 1;
}

/* From after the opening bracket to after the closing one. */
static const char *read_column_name(Lexer *lexer, const char *at, const char **name)
{
    char *out = lexer->scratch;
    for (; *at != ']'; at++) {
        if (!*at || *at == '[')
            return NULL;
        at += *at == '\'' && at[1];
        *out++ = *at;
    }
    *out++ = '\0';
    *name = out - 1 == lexer->scratch ? NULL : lexer->scratch;
    lexer->scratch = out;
    return at + 1;
}

static const char *read_table_item(Lexer *lexer, const char *at, Token *token)
{
    static const struct {
        const char *text;
        unsigned rows;
    } items[] = {{"#All]", TABLE_ALL},
                 {"#Data]", TABLE_DATA},
                 {"#Headers]", TABLE_HEADERS},
                 {"#Totals]", TABLE_TOTALS},
                 {"#This Row]", TABLE_THIS_ROW}};
    for (size_t i = 0; i < G_N_ELEMENTS(items); i++) {
        if (g_ascii_strncasecmp(at, items[i].text, strlen(items[i].text)) == 0) {
            token->table_rows |= items[i].rows;
            return at + strlen(items[i].text);
        }
    }
    if (token->last_column)
        return NULL;
    return read_column_name(lexer, at,
                            token->first_column ? &token->last_column : &token->first_column);
}

static const char *read_table_brackets(Lexer *lexer, const char *at, Token *token)
{
    token->kind = TOKEN_TABLE;
    if (*++at == '@') {
        token->table_rows = TABLE_THIS_ROW;
        at++;
    }
    if (*skip_spaces(at) != '[')
        return read_table_item(lexer, at, token);
    for (at = skip_spaces(at); *at == '['; at = skip_spaces(at + 1)) {
        at = read_table_item(lexer, at + 1, token);
        if (!at)
            return NULL;
        at = skip_spaces(at);
        if (*at != ',' && *at != ':')
            return *at == ']' ? at + 1 : NULL;
    }
    return NULL;
}

static const char *read_word(Lexer *lexer, const char *at, Token *token)
{
    const char *end = skip_name(at);
    token->name = keep(lexer, at, end);
    if (*end == '[')
        return read_table_brackets(lexer, end, token);
    token->kind = *end == '(' ? TOKEN_FUNCTION : TOKEN_NAME;
    if (token->kind == TOKEN_FUNCTION || token->qualifier_length)
        return end;
    bool is_true = g_ascii_strcasecmp(token->name, "TRUE") == 0;
    if (is_true || g_ascii_strcasecmp(token->name, "FALSE") == 0) {
        token->kind = TOKEN_VALUE;
        token->value = value_boolean(is_true);
    }
    return end;
}

/* What a deleted sheet leaves behind: #REF!A1 and #REF!#REF!. */
static const char *skip_lost_reference(const char *at)
{
    Reference ignored;
    const char *end = read_reference(at, &ignored);
    return end ? end : g_str_has_prefix(at, "#REF!") ? at + strlen("#REF!") : at;
}

/* The longest label that the text starts with, in whole words. */
static const char *read_label(const Lexer *lexer, const char *at, const char **name)
{
    const char *end = NULL;
    for (const char *const *label = lexer->labels; *label; label++) {
        size_t length = strlen(*label);
        if (length && g_ascii_strncasecmp(at, *label, length) == 0 && !is_name_part(at[length]) &&
            (!end || at + length > end)) {
            *name = *label;
            end = at + length;
        }
    }
    return end;
}

static const char *read_labelled(Lexer *lexer, const char *start, Token *token)
{
    const char *at = start, *name = NULL, *column = NULL;
    if (*at != '[')
        at = *at == '\'' ? read_quoted(lexer, at, (char **)&name) : read_label(lexer, at, &name);
    if (!at || *at == '(' || *at == '$' || (*at != '[' && g_ascii_isdigit(*start)))
        return NULL;
    token->kind = TOKEN_NAME;
    token->name = name;
    if (*at != '[')
        return at;
    const char *end = read_label(lexer, at + 1 + (at[1] == '@'), &column);
    if (!end || *end != ']')
        return read_table_brackets(lexer, at, token);
    token->kind = TOKEN_TABLE;
    token->first_column = column;
    token->table_rows = at[1] == '@' ? TABLE_THIS_ROW : 0;
    return end + 1;
}

static const char *read_operand(Lexer *lexer, const char *start, Token *token)
{
    const char *at = read_qualifier(lexer, start, token), *end;
    if (at)
        token->qualifier_length = (int)(at - start);
    else
        at = start;
    if (lexer->labels && (at == start || *at == '[') && (end = read_labelled(lexer, at, token)))
        return end;
    token->kind = TOKEN_REFERENCE;
    if ((end = read_reference(at, &token->reference)))
        return end;
    if (is_name_start(*at))
        return read_word(lexer, at, token);
    if (token->qualifier_length)
        return g_ascii_strncasecmp(at, "#REF!", 5) == 0 ? at + 5 : NULL;
    if (*at == '[')
        return read_table_brackets(lexer, at, token);
    token->kind = TOKEN_VALUE;
    token->value.kind = VALUE_NUMBER;
    return read_number(at, &token->value.number);
}

static const char *read_symbol(const char *at, Token *token)
{
    token->kind = TOKEN_SYMBOL;
    token->symbol = *at;
    if (at[0] == '<' && at[1] == '>')
        token->symbol = SYMBOL_UNEQUAL;
    else if (at[0] == '<' && at[1] == '=')
        token->symbol = SYMBOL_AT_MOST;
    else if (at[0] == '>' && at[1] == '=')
        token->symbol = SYMBOL_AT_LEAST;
    return at + (token->symbol == *at ? 1 : 2);
}

static const char *read_token(Lexer *lexer, const char *at, Token *token)
{
    if (is_name_part(*at) || *at == '$' || *at == '\'' || *at == '[' || *at == '!')
        return read_operand(lexer, at, token);
    token->kind = TOKEN_VALUE;
    if (*at == '"') {
        char *text = NULL;
        const char *end = read_quoted(lexer, at, &text);
        token->value = value_text(end ? text : "");
        return end;
    }
    CellError error;
    const char *end = read_error(at, &error);
    if (end) {
        token->value = value_error(error);
        return error == ERR_REF ? skip_lost_reference(end) : end;
    }
    return strchr("(),+-*/^&=<>%:;{}@#", *at) ? read_symbol(at, token) : NULL;
}

Lexer lexer_start(const char *text, char *scratch)
{
    const char *at = skip_spaces(text);
    return (Lexer){text, *at == '=' ? at + 1 : text, scratch};
}

bool lexer_next(Lexer *lexer, Token *token)
{
    static const Token blank;
    const char *start = skip_spaces(lexer->at);
    *token = blank;
    token->start = (int)(start - lexer->text);
    token->after_space = start != lexer->at;
    if (!*start)
        return false;
    char *scratch = lexer->scratch;
    const char *end = read_token(lexer, start, token);
    if (!end) {
        *token = (Token){.kind = TOKEN_INVALID, .start = token->start};
        lexer->scratch = scratch;
        end = strchr("\"'[", *start) ? start + strlen(start) : skip_name(start + 1);
    }
    token->length = (int)(end - start);
    lexer->at = end;
    return true;
}

const char *name_without_prefix(const char *name)
{
    static const char *const prefixes[] = {"_xlfn.", "_xlws.", "_xlpm.", "_xlop.", "_xleta."};
    for (size_t i = 0; name[0] == '_' && i < G_N_ELEMENTS(prefixes); i++) {
        size_t length = strlen(prefixes[i]);
        if (g_ascii_strncasecmp(name, prefixes[i], length) == 0 && name[length])
            name += length;
    }
    return name;
}

static bool looks_like_r1c1(const char *name)
{
    const char *at = name;
    for (const char *letter = "RC"; *letter; letter++) {
        if (g_ascii_toupper(*at) == *letter)
            at += 1 + strspn(at + 1, "0123456789");
    }
    return !*at;
}

bool name_is_valid(const char *name)
{
    Reference ignored;
    return is_name_start(*name) && !*skip_name(name) && g_utf8_strlen(name, -1) <= 255 &&
           !read_reference(name, &ignored) && !looks_like_r1c1(name) &&
           g_ascii_strcasecmp(name, "TRUE") != 0 && g_ascii_strcasecmp(name, "FALSE") != 0;
}

/* Both limits are powers of two. */
static int wrap(int place, int limit)
{
    return (int)((unsigned)(place - 1) & (unsigned)(limit - 1)) + 1;
}

Range reference_moved(const Reference *reference, int rows, int columns)
{
    Range range = reference->range;
    unsigned fixed = reference->fixed;
    if (!range.top)
        return range;
    int top = fixed & FIXED_TOP ? range.top : wrap(range.top + rows, MAX_ROWS);
    int bottom = fixed & FIXED_BOTTOM ? range.bottom : wrap(range.bottom + rows, MAX_ROWS);
    int left = fixed & FIXED_LEFT ? range.left : wrap(range.left + columns, MAX_COLUMNS);
    int right = fixed & FIXED_RIGHT ? range.right : wrap(range.right + columns, MAX_COLUMNS);
    return (Range){MIN(top, bottom), MIN(left, right), MAX(top, bottom), MAX(left, right)};
}
