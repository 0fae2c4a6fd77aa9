#include "calc/refusal.h"

#include "base/text.h"
#include "calc/program.h"

static bool may_give_reference(const Node *node)
{
    if (node->kind == NODE_CALL) {
        const Function *function = function_find(node->token.name);
        return !function || function->flags & FUNCTION_REFERENCE ||
               strstr(function->signature, ":l");
    }
    if (node->kind == NODE_LEAF)
        return node->token.kind != TOKEN_VALUE || node->token.value.kind == VALUE_ERROR;
    if (node->kind == NODE_GROUP)
        return may_give_reference(node->first);
    return node->kind == NODE_APPLY || (node->token.symbol && strchr(":, #@", node->token.symbol));
}

/* As in COUNTIF(MONTH(A:A),1). */
static Refusal refuse_calculated_range(const Node *call, const Signature *signature)
{
    int index = 0;
    for (const Node *child = call->first; child; child = child->next, index++) {
        const Parameter *parameter = signature_parameter(signature, index);
        bool fits = child->kind == NODE_OMITTED ? parameter->optional : may_give_reference(child);
        if (parameter->needs_reference && !fits)
            return (Refusal){.reason = g_strdup_printf(
                                 "%s needs a range of cells here; put calculated values in cells "
                                 "of their own, or use SUMPRODUCT",
                                 signature->function->name),
                             .offset = child->start};
    }
    return (Refusal){0};
}

/* LET names every second argument, and LAMBDA every one; the last is the calculation. */
static Refusal refuse_repeated_variable(const Node *call, bool is_let)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    int index = 0;
    for (const Node *child = call->first; child && child->next; child = child->next, index++) {
        const char *name = is_let && index % 2 ? NULL : node_variable_name(child);
        if (!name)
            continue;
        for (guint i = 0; i < names->len; i++)
            if (text_equal_nocase(names->pdata[i], name))
                return (Refusal){.reason = g_strdup_printf(
                                     "the name %s is given twice; choose another for one", name),
                                 .offset = child->start};
        g_ptr_array_add(names, (char *)name);
    }
    return (Refusal){0};
}

static bool binds_variables(const Function *function)
{
    return g_str_equal(function->name, "LET") || g_str_equal(function->name, "LAMBDA");
}

static Refusal refuse_call(const Node *call)
{
    const Token *token = &call->token;
    bool is_variable = g_str_has_prefix(token->name, "_xlpm.");
    const Signature *signature =
        is_variable || token->qualifier_length ? NULL : signature_find(token->name);
    if (!signature || !signature_takes(signature, call->count))
        return (Refusal){0};
    if (binds_variables(signature->function))
        return refuse_repeated_variable(call, g_str_equal(signature->function->name, "LET"));
    return refuse_calculated_range(call, signature);
}

/* `level` is how many functions the node stands in. The outermost is not itself nested. */
static Refusal refuse_within(const Node *node, int level)
{
    Refusal refusal = {0};
    if (node->kind == NODE_CALL && level++ > MAX_FUNCTION_NESTING)
        return (Refusal){
            .reason = g_strdup_printf("Excel nests functions at most %d deep; use IFS, SWITCH "
                                      "or a lookup, or split the formula",
                                      MAX_FUNCTION_NESTING),
            .offset = node->start};
    if (node->kind == NODE_CALL)
        refusal = refuse_call(node);
    for (const Node *child = node->first; child && !refusal.reason; child = child->next)
        refusal = refuse_within(child, level);
    return refusal;
}

Refusal formula_refusal(const Node *root)
{
    return refuse_within(root, 0);
}

bool function_may_be_refused(const char *name)
{
    const Signature *signature = signature_find(name);
    for (int i = 0; signature && i < signature->count; i++)
        if (signature->parameters[i].needs_reference)
            return true;
    return signature && binds_variables(signature->function);
}
