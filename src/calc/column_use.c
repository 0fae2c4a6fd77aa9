#include "calc/column_use.h"

#include "base/error.h"

bool argument_is_listed(const Signature *signature, int index)
{
    return strchr("ra", signature_parameter(signature, index)->kind) && signature->repeating == 1 &&
           index >= signature->count - signature->repeating;
}

bool argument_is_column(const Signature *signature, const Node *call, const Node *argument,
                        int index)
{
    static const char *const of_one_row[] = {"AND", "OR", "XOR", "CONCAT", NULL};
    const char *function = signature->function->name;
    if (g_strv_contains(of_one_row, function))
        return false;
    if (argument->token.last_column ||
        (argument->kind == NODE_INFIX && argument->token.symbol == ':'))
        return g_str_equal(function, "VLOOKUP");
    if (argument_is_listed(signature, index))
        return call->count == signature->count && argument->kind == NODE_LEAF;
    /* ROW and its kin ask about one cell, where MATCH searches its second argument. */
    char kind = signature_parameter(signature, index)->kind;
    return strchr("ragRP", kind) || (kind == 'p' && index > 0);
}

const char *node_compared_text(const Node *node, const Node **name)
{
    static const char comparisons[] = {
        '=', '<', '>', SYMBOL_AT_MOST, SYMBOL_AT_LEAST, SYMBOL_UNEQUAL, 0};
    if (node->kind != NODE_INFIX || !strchr(comparisons, node->token.symbol))
        return NULL;
    const Node *sides[] = {node->first, node->first->next};
    for (int i = 0; i < 2; i++) {
        const Token *token = &sides[i]->token;
        *name = sides[1 - i];
        if (token->kind == TOKEN_VALUE && token->value.kind == VALUE_TEXT &&
            (*name)->token.kind == TOKEN_TABLE)
            return token->value.text;
    }
    return NULL;
}

bool fail_compared_text(GError **error, const char *column, const char *text)
{
    return fail(error, FAIL_USAGE,
                "\"%s\" is text, which Excel cannot compare with the numbers or dates of [%s]; "
                "write a number without quotes, or a date like DATE(2026,3,31)",
                text, column);
}
