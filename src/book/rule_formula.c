#include "book/rule_formula.h"

#include "book/table.h"
#include "formula/parse.h"

static const char *problem_in(Book *book, const Node *node)
{
    const Token *token = &node->token;
    if (node->kind == NODE_ARRAY)
        return "an array constant; compare with each value in turn, as in OR(A2=1,A2=2), or put "
               "the values in cells";
    if (node->kind == NODE_INFIX && token->symbol == ',')
        return "a union; use one range, or give a dropdown's choices as list";
    if (node->kind == NODE_INFIX && token->symbol == ' ')
        return "an intersection; name the range that it gives";
    bool names_table = token->kind == TOKEN_NAME && book_find_table(book, token->name);
    if (node->kind == NODE_LEAF && (token->kind == TOKEN_TABLE || names_table))
        return "a table reference; use its cells' addresses";
    const char *problem = NULL;
    for (const Node *child = node->first; child && !problem; child = child->next)
        problem = problem_in(book, child);
    return problem;
}

const char *rule_formula_problem(Book *book, const char *text)
{
    g_auto(Arena) arena = {0};
    const Node *root = text && *text ? formula_parse(text, &arena, NULL) : NULL;
    return root ? problem_in(book, root) : NULL;
}
