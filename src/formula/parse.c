#include "formula/parse.h"

#include "base/stack.h"

#define CARET_CONTEXT 60    /* Characters shown on each side of a mistake. */
#define STACK_PER_LEVEL 512 /* The most that any walk of the tree takes, in bytes. */

typedef struct {
    Lexer lexer;
    Token token; /* The next one. */
    int end;     /* Of the one before. */
    int depth;
    size_t operations;
    Arena *arena;
    GError **error;
} Parser;

/* From loose to tight, as Excel binds them: -2^2 is 4. */
enum {
    LEVEL_NONE,
    LEVEL_COMPARE,
    LEVEL_JOIN,
    LEVEL_ADD,
    LEVEL_MULTIPLY,
    LEVEL_POWER,
    LEVEL_PERCENT,
    LEVEL_SIGN,
    LEVEL_UNION,
    LEVEL_INTERSECT,
    LEVEL_RANGE,
};

bool formula_fail(GError **error, const char *text, int offset, const char *format, ...)
{
    g_autofree char *message = FORMATTED(format);

    g_autofree char *before = g_utf8_make_valid(text, offset);
    g_autofree char *after = g_utf8_make_valid(text + offset, -1);
    long column = g_utf8_strlen(before, -1), cut = MAX(column - CARET_CONTEXT, 0);
    g_autofree char *shown =
        g_utf8_substring(after, 0, MIN(g_utf8_strlen(after, -1), CARET_CONTEXT));
    g_autofree char *line = g_strconcat(g_utf8_offset_to_pointer(before, cut), shown, NULL);
    return fail(error, FAIL_USAGE, "%s\n  %s\n  %*s^", message, g_strdelimit(line, "\t\r\n", ' '),
                (int)(column - cut), "");
}

static void advance(Parser *parser)
{
    parser->end = parser->token.start + parser->token.length;
    lexer_next(&parser->lexer, &parser->token);
}

static bool sees(const Parser *parser, char symbol)
{
    return parser->token.kind == TOKEN_SYMBOL && parser->token.symbol == symbol;
}

static bool takes(Parser *parser, char symbol)
{
    if (!sees(parser, symbol))
        return false;
    advance(parser);
    return true;
}

static const char *likely_mistake(const Parser *parser)
{
    const char *text = parser->lexer.text + parser->token.start;
    if (sees(parser, ';'))
        return "separate arguments with commas, not semicolons";
    if (parser->token.sheet && parser->token.after_space)
        return "a sheet's name with spaces needs quotes, as in 'My data'!A1";
    if (parser->token.kind != TOKEN_INVALID)
        return NULL;
    if (strstr(text, "!="))
        return "write <> for \"not equal\"";
    switch (*text) {
    case '"':
        return "this text lacks its closing quote";
    case '\'':
        return "text goes in \"double quotes\"; single quotes are for sheets, as in 'My data'!A1";
    case '!':
        return "a sheet's name goes before \"!\", as in 'My data'!A1";
    default:
        return strchr(text, '[') ? "a table reference reads like Sales[Net] or [@Net]" : NULL;
    }
}

static Node *refuse(Parser *parser, const char *expectation)
{
    const char *mistake = likely_mistake(parser), *text = parser->lexer.text;
    formula_fail(parser->error, text, parser->token.start, "%s", mistake ? mistake : expectation);
    return NULL;
}

/* Its token is the next one, and it starts with `first` when there is one. */
static Node *node_new(Parser *parser, NodeKind kind, Node *first)
{
    Node *node = arena_alloc(parser->arena, sizeof *node);
    int start = first ? first->start : parser->token.start;
    *node = (Node){kind, start, start, first != NULL, 0, first, NULL, parser->token};
    return node;
}

static Node *finish(const Parser *parser, Node *node)
{
    node->end = parser->end;
    return node;
}

static Node *parse_expression(Parser *parser, int least_level, bool comma_joins);

/* arguments = "(" [ [expression] { "," [expression] } ] ")" */
static Node *parse_arguments(Parser *parser, Node *call)
{
    Node **link = call->first ? &call->first->next : &call->first;
    advance(parser);
    if (takes(parser, ')'))
        return finish(parser, call);
    do {
        if (call->count++ == MAX_ARGUMENTS)
            return refuse(parser,
                          "a function takes at most " G_STRINGIFY(MAX_ARGUMENTS) " arguments");
        bool omitted = sees(parser, ',') || sees(parser, ')');
        *link = omitted ? node_new(parser, NODE_OMITTED, NULL)
                        : parse_expression(parser, LEVEL_COMPARE, false);
        if (!*link)
            return NULL;
        link = &(*link)->next;
    } while (takes(parser, ','));
    return takes(parser, ')') ? finish(parser, call) : refuse(parser, "expected \",\" or \")\"");
}

static Node *parse_constant(Parser *parser)
{
    bool negative = takes(parser, '-'), is_signed = negative || takes(parser, '+');
    if (parser->token.kind != TOKEN_VALUE ||
        (is_signed && parser->token.value.kind != VALUE_NUMBER))
        return refuse(parser,
                      "an array in braces holds only numbers, text, TRUE, FALSE and errors");
    Node *node = node_new(parser, NODE_LEAF, NULL);
    if (negative)
        node->token.value.number = 0 - node->token.value.number;
    advance(parser);
    return finish(parser, node);
}

/* array = "{" row { ";" row } "}", row = constant { "," constant } */
static Node *parse_array(Parser *parser)
{
    Node *array = node_new(parser, NODE_ARRAY, NULL), **link = &array->first;
    advance(parser);
    do {
        int columns = 0;
        do {
            if (!(*link = parse_constant(parser)))
                return NULL;
            link = &(*link)->next;
            columns++;
        } while (takes(parser, ','));
        if (array->count && columns != array->columns) {
            formula_fail(parser->error, parser->lexer.text, parser->token.start,
                         "every row of an array needs the same number of values");
            return NULL;
        }
        array->columns = columns;
        array->count += columns;
    } while (takes(parser, ';'));
    return takes(parser, '}') ? finish(parser, array) : refuse(parser, "expected \"}\"");
}

static Node *parse_group(Parser *parser)
{
    Node *group = node_new(parser, NODE_GROUP, NULL);
    advance(parser);
    group->count = 1;
    if (!(group->first = parse_expression(parser, LEVEL_COMPARE, true)))
        return NULL;
    return takes(parser, ')') ? finish(parser, group) : refuse(parser, "expected \")\"");
}

static Node *parse_primary(Parser *parser)
{
    TokenKind kind = parser->token.kind;
    if (sees(parser, '('))
        return parse_group(parser);
    if (sees(parser, '{'))
        return parse_array(parser);
    if (kind == TOKEN_END || kind == TOKEN_SYMBOL || kind == TOKEN_INVALID)
        return refuse(parser, "expected a value, a reference or a function");
    Node *node = node_new(parser, kind == TOKEN_FUNCTION ? NODE_CALL : NODE_LEAF, NULL);
    advance(parser);
    return kind == TOKEN_FUNCTION ? parse_arguments(parser, node) : finish(parser, node);
}

/* operand = ("+" | "-" | "@") operand | primary { "#" | arguments } */
static Node *parse_operand(Parser *parser, bool comma_joins)
{
    if (sees(parser, '-') || sees(parser, '+') || sees(parser, '@')) {
        Node *node = node_new(parser, NODE_PREFIX, NULL);
        advance(parser);
        node->count = 1;
        node->first = parse_expression(parser, LEVEL_SIGN, comma_joins);
        return node->first ? finish(parser, node) : NULL;
    }
    Node *node = parse_primary(parser);
    while (node && !parser->token.after_space) {
        if (sees(parser, '(') && node->kind != NODE_LEAF && node->kind != NODE_ARRAY) {
            node = parse_arguments(parser, node_new(parser, NODE_APPLY, node));
        } else if (sees(parser, '#') && node->kind != NODE_POSTFIX) {
            node = node_new(parser, NODE_POSTFIX, node);
            advance(parser);
            finish(parser, node);
        } else {
            break;
        }
    }
    return node;
}

static bool may_be_reference(const Node *node)
{
    if (node->kind == NODE_LEAF && node->token.kind == TOKEN_VALUE)
        return node->token.value.kind == VALUE_ERROR;
    return node->kind != NODE_ARRAY;
}

static int operator_level(const Parser *parser, const Node *left, bool comma_joins)
{
    const Token *token = &parser->token;
    if (token->kind == TOKEN_END || token->kind == TOKEN_INVALID)
        return LEVEL_NONE;
    if (token->kind != TOKEN_SYMBOL || token->symbol == '(') {
        bool is_value = token->kind == TOKEN_VALUE && token->value.kind != VALUE_ERROR;
        /* My data!A1 could be an intersection with the name My, but never is. */
        if (token->sheet && left->token.kind == TOKEN_NAME && !left->token.sheet &&
            parser->lexer.text[token->start] != '\'')
            return LEVEL_NONE;
        return token->after_space && !is_value && may_be_reference(left) ? LEVEL_INTERSECT
                                                                         : LEVEL_NONE;
    }
    switch (token->symbol) {
    case '=':
    case '<':
    case '>':
    case SYMBOL_AT_MOST:
    case SYMBOL_AT_LEAST:
    case SYMBOL_UNEQUAL:
        return LEVEL_COMPARE;
    case '&':
        return LEVEL_JOIN;
    case '+':
    case '-':
        return LEVEL_ADD;
    case '*':
    case '/':
        return LEVEL_MULTIPLY;
    case '^':
        return LEVEL_POWER;
    case '%':
        return LEVEL_PERCENT;
    case ',':
        return comma_joins && may_be_reference(left) ? LEVEL_UNION : LEVEL_NONE;
    case ':':
        return may_be_reference(left) ? LEVEL_RANGE : LEVEL_NONE;
    default:
        return LEVEL_NONE;
    }
}

static Node *parse_operation(Parser *parser, Node *left, int level, bool comma_joins)
{
    Node *node = node_new(parser, level == LEVEL_PERCENT ? NODE_POSTFIX : NODE_INFIX, left);
    if (level == LEVEL_INTERSECT)
        node->token = (Token){.kind = TOKEN_SYMBOL, .start = left->end, .length = 1, .symbol = ' '};
    else
        advance(parser);
    if (level == LEVEL_PERCENT)
        return finish(parser, node);
    node->count = 2;
    left->next = parse_expression(parser, level + 1, comma_joins);
    return left->next ? finish(parser, node) : NULL;
}

/* 1+1+1 is parsed in a loop, but its tree is as deep as it is long, and walks recurse. */
static bool can_be_walked(Parser *parser)
{
    size_t levels = ++parser->operations;
    return levels % 64 || stack_has_room(levels * STACK_PER_LEVEL, NULL);
}

/* expression = operand { operator operand | "%" }, all binding at `least_level` or tighter. */
static Node *parse_expression(Parser *parser, int least_level, bool comma_joins)
{
    if (++parser->depth > MAX_FORMULA_DEPTH)
        return refuse(parser, "a formula nests at most " G_STRINGIFY(MAX_FORMULA_DEPTH) " deep");
    if (!stack_remains(parser->depth, NULL))
        return refuse(parser, STACK_TOO_SMALL);
    Node *node = parse_operand(parser, comma_joins);
    for (int level; node && (level = operator_level(parser, node, comma_joins)) >= least_level;)
        node = can_be_walked(parser) ? parse_operation(parser, node, level, comma_joins)
                                     : refuse(parser, STACK_TOO_SMALL);
    parser->depth--;
    return node;
}

Node *formula_parse(const char *text, Arena *arena, GError **error)
{
    return formula_parse_labelled(text, NULL, arena, error);
}

Node *formula_parse_labelled(const char *text, const char *const *labels, Arena *arena,
                             GError **error)
{
    /* The prefixes of the file's form come on top of what Excel lets people type. */
    if (strlen(text) > MAX_FORMULA_TEXT && g_utf8_strlen(text, -1) > 2L * MAX_FORMULA_TEXT)
        return fail_null(error, FAIL_LIMIT, "a formula holds at most %d characters",
                         MAX_FORMULA_TEXT);
    Parser parser = {.arena = arena, .error = error};
    parser.lexer = lexer_start(text, arena_alloc(arena, lexer_scratch_size(text)));
    parser.lexer.labels = labels;
    advance(&parser);
    Node *root = parse_expression(&parser, LEVEL_COMPARE, true);
    if (root && parser.token.kind != TOKEN_END)
        return refuse(&parser,
                      sees(&parser, ')') ? "this \")\" closes nothing" : "expected an operator");
    return root;
}
