#include "formula/rewrite.h"

#include "base/text.h"

#include "base/value/number.h"
#include "formula/parse.h"

void formula_visit(const char *text, TokenVisitor visit, void *data)
{
    EACH_TOKEN (token, text)
        visit(data, &token);
}

/* Printing */

static void append_quoted(GString *out, const char *text, char quote)
{
    g_string_append_c(out, quote);
    for (; *text; text++) {
        if (*text == quote)
            g_string_append_c(out, quote);
        g_string_append_c(out, *text);
    }
    g_string_append_c(out, quote);
}

bool sheet_name_starts_like_r1c1(const char *name)
{
    if (g_ascii_strncasecmp(name, "RC", 2) == 0)
        name++;
    return *name && strchr("RrCc", *name) && g_ascii_isdigit(name[1]);
}

static bool sheet_needs_quotes(const char *name)
{
    if (!name)
        return false;
    for (const char *at = name; *at; at = g_utf8_next_char(at)) {
        if (!g_unichar_isalnum(g_utf8_get_char(at)) && *at != '_' && *at != '.')
            return true;
    }
    return !name_is_valid(name) || sheet_name_starts_like_r1c1(name);
}

/* Unquoted, Start:Data!B9 would be the sheets from Start to Data. A1:Data!B9 is plain. */
static bool ends_with_name_and_colon(const GString *formula)
{
    if (!formula->len || formula->str[formula->len - 1] != ':')
        return false;
    size_t colon = formula->len - 1, start = colon;
    while (start && !strchr(" \n(,:!@+-*/^&=<>", formula->str[start - 1]))
        start--;
    g_autofree char *word = g_strndup(formula->str + start, colon - start);
    return name_is_valid(word);
}

static void append_qualifier(GString *out, const Token *token)
{
    if (!token->book && !token->sheet)
        return;
    size_t start = out->len;
    bool follows_name = ends_with_name_and_colon(out);
    if (token->book)
        g_string_append_printf(out, "[%s]", token->book);
    if (token->sheet)
        g_string_append(out, token->sheet);
    if (token->sheet && token->last_sheet)
        g_string_append_printf(out, ":%s", token->last_sheet);
    if (follows_name || sheet_needs_quotes(token->sheet) || sheet_needs_quotes(token->last_sheet)) {
        g_autofree char *plain = g_strdup(out->str + start);
        append_quoted(g_string_truncate(out, start), plain, '\'');
    }
    g_string_append_c(out, '!');
}

static char *write_corner(char *out, const Reference *reference, bool last)
{
    unsigned fixed = last ? reference->fixed >> 2 : reference->fixed;
    if (reference->shape != SHAPE_ROWS) {
        if (fixed & FIXED_LEFT)
            *out++ = '$';
        out = column_write(out, last ? reference->range.right : reference->range.left);
    }
    if (reference->shape != SHAPE_COLUMNS) {
        if (fixed & FIXED_TOP)
            *out++ = '$';
        out = integer_write(out, (uint64_t)(last ? reference->range.bottom : reference->range.top));
    }
    return out;
}

static void append_reference(GString *out, Reference reference)
{
    Range range = reference.range;
    if (range_is_empty(range)) {
        g_string_append(out, "#REF!");
        return;
    }
    if ((reference.shape == SHAPE_CELL && (range_height(range) > 1 || range_width(range) > 1)) ||
        (reference.shape == SHAPE_COLUMNS && range_height(range) < MAX_ROWS) ||
        (reference.shape == SHAPE_ROWS && range_width(range) < MAX_COLUMNS))
        reference.shape = SHAPE_AREA;
    char text[64], *end = write_corner(text, &reference, false);
    if (reference.shape != SHAPE_CELL) {
        *end++ = ':';
        end = write_corner(end, &reference, true);
    }
    g_string_append_len(out, text, end - text);
}

static void append_column(GString *out, const char *name, bool bracketed)
{
    g_string_append(out, bracketed ? "[" : "");
    for (; *name; name++) {
        if (strchr("[]#'@", *name))
            g_string_append_c(out, '\'');
        g_string_append_c(out, *name);
    }
    g_string_append(out, bracketed ? "]" : "");
}

static void append_columns(GString *out, const Token *token, bool bracketed)
{
    if (token->first_column)
        append_column(out, token->first_column, bracketed || token->last_column);
    if (token->first_column && token->last_column)
        append_column(g_string_append_c(out, ':'), token->last_column, true);
}

static void append_table_brackets(GString *out, const Token *token)
{
    static const char *const items[] = {"#Headers", "#Data", "#Totals", "#This Row"};
    unsigned rows = token->table_rows;
    const char *column = token->first_column;
    bool nested = (rows && column) || (rows != TABLE_ALL && (rows & (rows - 1))) ||
                  (column && *column && (*column == ' ' || column[strlen(column) - 1] == ' '));
    g_string_append_c(out, '[');
    for (unsigned i = 0; rows; i++) {
        if (!(rows & 1U << i))
            continue;
        const char *item = rows == TABLE_ALL ? "#All" : items[i];
        rows = rows == TABLE_ALL ? 0 : rows & ~(1U << i);
        g_string_append_printf(out, nested ? "[%s]%s" : "%s%s", item, rows || column ? "," : "");
    }
    append_columns(out, token, nested);
    g_string_append_c(out, ']');
}

static void append_unqualified(GString *out, const Token *token)
{
    if (token->kind == TOKEN_REFERENCE)
        append_reference(out, token->reference);
    else if (token->name)
        g_string_append(out, token->name);
    if (token->kind == TOKEN_TABLE)
        append_table_brackets(out, token);
}

void token_append(GString *out, const Token *token)
{
    append_qualifier(out, token);
    append_unqualified(out, token);
}

static char *token_to_string(const Token *token)
{
    GString *out = g_string_new(NULL);
    token_append(out, token);
    return g_string_free(out, false);
}

char *sheet_name_quote(const char *name)
{
    GString *out = g_string_new(NULL);
    append_qualifier(out, &(Token){.sheet = name});
    return g_string_free(g_string_truncate(out, out->len - 1), false);
}

char *formula_absolute_reference(const char *sheet, Range range)
{
    return token_to_string(
        &(Token){.kind = TOKEN_REFERENCE, .sheet = sheet, .reference = {range, FIXED_ALL}});
}

char *formula_table_reference(const char *table, const char *column, unsigned rows)
{
    return token_to_string(
        &(Token){.kind = TOKEN_TABLE, .name = table, .first_column = column, .table_rows = rows});
}

char *formula_quote_text(const char *text)
{
    GString *out = g_string_new(NULL);
    append_quoted(out, text, '"');
    return g_string_free(out, false);
}

/* Rewriting */

static bool same_qualifier(const Token *a, const Token *b)
{
    return a->book == b->book && a->sheet == b->sheet && a->last_sheet == b->last_sheet;
}

char *formula_rewrite(const char *text, TokenRewriter rewrite, void *data)
{
    GString *out = NULL;
    int copied = 0;
    EACH_TOKEN (token, text) {
        if (token.kind > TOKEN_FUNCTION)
            continue;
        Token changed = token;
        if (!rewrite(data, &changed))
            continue;
        if (!out)
            out = g_string_sized_new(strlen(text) + 16);
        bool keeps_qualifier = same_qualifier(&token, &changed);
        int kept = token.start + (keeps_qualifier ? token.qualifier_length : 0);
        g_string_append_len(out, text + copied, kept - copied);
        (keeps_qualifier ? append_unqualified : token_append)(out, &changed);
        copied = token.start + token.length;
    }
    return out ? g_string_free(g_string_append(out, text + copied), false) : NULL;
}

/* Moves one dimension. Edges that pass each other trade places, each with its "$". */
static bool move_edges(int *low, int *high, unsigned *fixed, unsigned low_bit, int by, int limit)
{
    unsigned high_bit = low_bit << 2;
    int first = *low + (*fixed & low_bit ? 0 : by), last = *high + (*fixed & high_bit ? 0 : by);
    if (first > last)
        *fixed ^= low_bit | high_bit;
    *low = MIN(first, last);
    *high = MAX(first, last);
    return *low >= 1 && *high <= limit;
}

static bool translate_token(void *data, Token *token)
{
    const Address *by = data;
    Reference *reference = &token->reference;
    Range *range = &reference->range, before = *range;
    if (token->kind != TOKEN_REFERENCE || range_is_empty(before))
        return false;
    if (!move_edges(&range->top, &range->bottom, &reference->fixed, FIXED_TOP, by->row, MAX_ROWS) ||
        !move_edges(&range->left, &range->right, &reference->fixed, FIXED_LEFT, by->column,
                    MAX_COLUMNS))
        *range = (Range){0};
    return !range_equal(*range, before);
}

char *formula_translate(const char *text, int rows, int columns)
{
    Address distance = {rows, columns};
    char *moved = rows || columns ? formula_rewrite(text, translate_token, &distance) : NULL;
    return moved ? moved : g_strdup(text);
}

/* Patterns */

static char *write_r1c1(char *out, char letter, int place, bool fixed, int origin)
{
    *out++ = letter;
    if (fixed)
        return integer_write(out, (uint64_t)place);
    if (place == origin)
        return out;
    *out++ = '[';
    if (place < origin)
        *out++ = '-';
    out = integer_write(out, (uint64_t)ABS(place - origin));
    *out++ = ']';
    return out;
}

static void append_r1c1(GString *out, const Reference *reference, Address at)
{
    char text[96], *end = text;
    const Range *range = &reference->range;
    for (int last = 0; last <= (reference->shape != SHAPE_CELL); last++) {
        unsigned fixed = reference->fixed >> 2 * last;
        if (last)
            *end++ = ':';
        if (reference->shape != SHAPE_COLUMNS)
            end =
                write_r1c1(end, 'R', last ? range->bottom : range->top, fixed & FIXED_TOP, at.row);
        if (reference->shape != SHAPE_ROWS)
            end = write_r1c1(end, 'C', last ? range->right : range->left, fixed & FIXED_LEFT,
                             at.column);
    }
    g_string_append_len(out, text, end - text);
}

void formula_append_pattern(GString *out, const char *text, Address at)
{
    bool after_operand = false;
    EACH_TOKEN (token, text) {
        bool is_symbol = token.kind == TOKEN_SYMBOL;
        if (token.after_space && after_operand && (!is_symbol || token.symbol == '('))
            g_string_append_c(out, ' ');
        after_operand = !is_symbol || token.symbol == ')' || token.symbol == '#';
        if (token.kind == TOKEN_REFERENCE && !range_is_empty(token.reference.range)) {
            if (token.qualifier_length)
                g_string_append_len(out, text + token.start, token.qualifier_length);
            append_r1c1(out, &token.reference, at);
        } else if (token.length == 1) {
            g_string_append_c(out, text[token.start]);
        } else {
            g_string_append_len(out, text + token.start, token.length);
        }
    }
}

char *formula_pattern(const char *text, Address at)
{
    GString *out = g_string_new(NULL);
    formula_append_pattern(out, text, at);
    return g_string_free(out, false);
}

/* The typed form */

typedef struct {
    const char *text;
    int copied;
    GString *out;
} Typing;

static void copy_up_to(Typing *typing, int offset)
{
    g_string_append_len(typing->out, typing->text + typing->copied, offset - typing->copied);
    typing->copied = offset;
}

static void type_token(Typing *typing, const Token *token)
{
    GString *out = typing->out;
    copy_up_to(typing, token->start + token->qualifier_length);
    if (token->kind == TOKEN_TABLE && token->table_rows == TABLE_THIS_ROW) {
        g_string_append_printf(out, "%s[@", token->name ? token->name : "");
        append_columns(out, token, token->first_column && !name_is_valid(token->first_column));
        g_string_append_c(out, ']');
    } else if (token->kind == TOKEN_NAME && g_str_has_prefix(token->name, "_xlop.")) {
        g_string_append_printf(out, "[%s]", name_without_prefix(token->name));
    } else if (token->kind == TOKEN_NAME || token->kind == TOKEN_FUNCTION) {
        g_string_append(out, name_without_prefix(token->name));
    } else {
        return;
    }
    typing->copied = token->start + token->length;
}

static bool calls(const Node *node, const char *function)
{
    return node->kind == NODE_CALL && node->count == 1 &&
           g_ascii_strcasecmp(name_without_prefix(node->token.name), function) == 0;
}

static void type_node(Typing *typing, const Node *node)
{
    bool single = calls(node, "SINGLE");
    if (single || calls(node, "ANCHORARRAY")) {
        bool grouped = node->first->kind == NODE_INFIX || node->first->kind == NODE_PREFIX;
        copy_up_to(typing, node->start);
        g_string_append_printf(typing->out, "%s%s", single ? "@" : "", grouped ? "(" : "");
        typing->copied = node->first->start;
        type_node(typing, node->first);
        copy_up_to(typing, node->first->end);
        g_string_append_printf(typing->out, "%s%s", grouped ? ")" : "", single ? "" : "#");
        typing->copied = node->end;
        return;
    }
    if (node->kind == NODE_LEAF || node->kind == NODE_CALL)
        type_token(typing, &node->token);
    for (const Node *child = node->first; child; child = child->next)
        type_node(typing, child);
}

char *formula_typed_form(const char *text)
{
    g_auto(Arena) arena = {0};
    const Node *root = formula_parse(text, &arena, NULL);
    if (!root)
        return g_strdup(text);
    Typing typing = {text, root->start, g_string_new(NULL)};
    type_node(&typing, root);
    copy_up_to(&typing, root->end);
    return g_string_free(typing.out, false);
}

uint64_t formula_shape(const char *text)
{
    uint64_t hash = 1;
    EACH_TOKEN (token, text) {
        hash = hash_mix(hash, token.kind);
        if (token.book || token.kind == TOKEN_INVALID)
            hash = hash_mix(hash, text_hash(text + token.start, (size_t)token.length));
        else if (token.kind == TOKEN_FUNCTION || token.kind == TOKEN_NAME)
            hash = hash_mix(hash, g_str_hash(name_without_prefix(token.name)));
        else if (token.kind == TOKEN_VALUE)
            hash = hash_mix(hash, value_hash(token.value));
        else if (token.kind == TOKEN_SYMBOL)
            hash = hash_mix(hash, (uint64_t)token.symbol);
    }
    return hash;
}
