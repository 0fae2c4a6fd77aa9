/* Calls in a spec's formulas: the functions that only specs have, and those that cover a group. */
#include "spec/compiler.h"

#include "calc/column_use.h"

static const SpecField COUNTED = {.name = "", .type = TYPE_INTEGER};

/* PREV([Balance], first): the row above, and in the first row `first`, or else 0. */
static bool compile_previous(SpecCompiler *compiler, Target target, const Node *first,
                             Context context)
{
    GString *out = compiler->out;
    size_t start = out->len;
    int divisors = (int)compiler->divisors->len;
    bool is_bare = !first || first->kind == NODE_LEAF;
    g_string_append(out, !first ? "0" : is_bare ? "" : "(");
    if (first && !compile_node(compiler, first, context))
        return false;
    g_string_append(out, is_bare ? "" : ")");
    /* Every row compiles `first`, which tells the column's type. */
    if (compiler->place->row > 0) {
        g_ptr_array_set_size(compiler->divisors, divisors);
        reference_cell(g_string_truncate(out, start), compiler->place, target,
                       compiler->place->row - 1);
    }
    return true;
}

/* The functions that only specs have. */
static bool compile_own_call(SpecCompiler *compiler, const Node *call, const char *function,
                             Context context)
{
    const FormulaSite *place = compiler->place;
    if (!call->first || !mentioned_name(compiler, call->first) ||
        call->count > (*function == 'P' ? 2 : 1))
        return fail(compiler->error, FAIL_USAGE, "%s takes a column, as in %s([Balance])", function,
                    function);
    Target target = mentioned_column(compiler, call->first, false, compiler->error);
    if (!target.column)
        return false;
    compiler_note_operand(compiler, &target.column->field, context);
    Range cells = column_cells(target.table, target.column);
    Label column = column_name(cells.left);
    compiler->traits->carries |= word_is_one_of(function, "PREV RUNNING");
    compiler->row_reads += word_is_one_of(function, "PREV RUNNING");
    if (g_str_equal(function, "TOTAL"))
        reference_total(compiler->out, place, target);
    else if (word_is_one_of(function, "FIRST LAST"))
        reference_block(
            compiler->out, place, target.table,
            range_of((Address){*function == 'F' ? cells.top : cells.bottom, cells.left}));
    else if (target.table != place->table || site_is_total(place))
        return fail(compiler->error, FAIL_USAGE, "%s works in the rows of the column's own table",
                    function);
    else if (g_str_equal(function, "RUNNING"))
        g_string_append_printf(compiler->out, "SUM(%s$%d:%s%d)", column.text, cells.top,
                               column.text, cells.top + place->row);
    else
        return compile_previous(compiler, target, call->first->next, context);
    return true;
}

static bool has_gaps(const SpecTable *table, const SpecColumn *column)
{
    for (int row = 0; column->values && row < table->count; row++)
        if (value_is_blank(column->values[row]))
            return true;
    return false;
}

/* In a summary, SUM([Revenue]) is the group's, except in a share: [Revenue]/SUM([Revenue]). */
static bool compile_group_call(SpecCompiler *compiler, const Node *call, const char *function,
                               Context context)
{
    const FormulaSite *place = compiler->place;
    const SpecTable *table = place->table;
    bool counts = word_is_one_of(function, "COUNT COUNTA"),
         is_end = word_is_one_of(function, "FIRST LAST");
    if (!table || !table->from ||
        (!counts && !is_end && !word_is_one_of(function, "SUM AVERAGE MIN MAX")) ||
        (is_end && (site_is_total(place) || table->across || table->has_blank_key)))
        return false;
    const char *name = call->count == 1 ? mentioned_name(compiler, call->first) : NULL;
    SpecColumn *column =
        name && !call->first->token.last_column ? table_find(table->from, name, NULL, NULL) : NULL;
    const char *owner = column ? mentioned_table(call->first) : NULL;
    if ((!column && (call->count || !counts)) ||
        (owner && blueprint_find_table(compiler->blueprint, owner, NULL) != table->from))
        return false;
    bool is_share = false;
    EACH (char, earlier, compiler->mentioned)
        is_share |= !counts && names_alike(earlier, name);
    if (is_share && !(table->is_limited && g_str_equal(function, "SUM")))
        return false;
    compiler_note_operand(compiler, counts ? &COUNTED : &column->field, context);
    compiler->traits->averages |= !counts && *function != 'S';
    compiler->traits->reads_groups = true;
    compiler->row_reads++;
    if (is_share) /* Of all groups, and not only of those that are shown. */
        reference_total(compiler->out, place, (Target){table->from, column});
    else if (is_end)
        reference_group_end(compiler->out, place, *function == 'F', column);
    else if (counts)
        reference_group(compiler->out, place, "COUNTA",
                        column && has_gaps(table->from, column) ? column : NULL);
    else
        reference_group(compiler->out, place, function, column);
    if (compiler_is_root(compiler, call) && g_str_equal(function, "SUM"))
        compiler->traits->summed = column;
    return true;
}

/* The column of the summary's data that the node names, without naming a table; or NULL. */
static SpecColumn *plain_data_column(const SpecCompiler *compiler, const Node *node)
{
    const char *name = mentioned_name(compiler, node);
    return name && !mentioned_table(node) && !node->token.last_column
               ? table_find(compiler->place->table->from, name, NULL, NULL)
               : NULL;
}

static bool mentions_column(const SpecCompiler *compiler, const Node *node)
{
    if (mentioned_name(compiler, node))
        return mentioned_column(compiler, node, false, NULL).column != NULL;
    for (const Node *child = node->first; child; child = child->next)
        if (mentions_column(compiler, child))
            return true;
    return false;
}

/* COUNTIF([Status],"Done") is of the group's rows, unless it picks the groups by itself. */
static bool is_group_condition(const SpecCompiler *compiler, const Node *call, const char *function)
{
    const SpecTable *table = compiler->place->table;
    const Signature *signature = signature_find(function);
    if (!table || !table->from || !compiler->place->column ||
        !word_is_one_of(function,
                        "COUNTIF COUNTIFS SUMIF SUMIFS AVERAGEIF AVERAGEIFS MINIFS MAXIFS") ||
        !signature_takes(signature, call->count))
        return false;
    int index = 0;
    for (const Node *argument = call->first; argument; argument = argument->next, index++) {
        const SpecColumn *column = plain_data_column(compiler, argument);
        bool is_range = argument_is_column(signature, call, argument, index);
        if (is_range ? !column || column == table->grouped : mentions_column(compiler, argument))
            return false;
    }
    return true;
}

static bool compile_group_condition(SpecCompiler *compiler, const Node *call, const char *function,
                                    Context context)
{
    const FormulaSite *place = compiler->place;
    Traits *traits = compiler->traits, ignored = {0};
    bool counts = *function == 'C', has_one_test = g_str_has_suffix(function, "IF");
    /* SUMIF names its values last, if at all, and SUMIFS first. */
    const Node *test = counts || has_one_test ? call->first : call->first->next;
    const Node *last = has_one_test && call->count == 3 ? test->next->next : NULL;
    SpecColumn *values = plain_data_column(compiler, last ? last : call->first);
    GString *out = compiler->out;
    g_string_append_printf(out, "%s%s(", function, has_one_test ? "S" : "");
    if (!counts)
        reference_column(out, place, (Target){place->table->from, values});
    for (; test && test != last; test = test->next->next) {
        g_string_append(out, counts && test == call->first ? "" : ",");
        reference_column(out, place,
                         (Target){place->table->from, plain_data_column(compiler, test)});
        g_string_append_c(out, ',');
        compiler->traits = &ignored;
        bool done = compile_node(compiler, test->next, (Context){0});
        compiler->traits = traits;
        if (!done)
            return false;
    }
    g_autofree char *criteria = reference_group_criteria(place);
    g_string_append_printf(out, "%s)", criteria);
    compiler_note_operand(compiler, counts ? &COUNTED : &values->field, context);
    traits->averages |= !counts && *function != 'S';
    traits->reads_groups = true;
    compiler->row_reads++;
    return true;
}

/* MEDIAN([Price]) in a summary would show the median of all groups in each of them. */
static bool check_reads_group(const SpecCompiler *compiler, const char *function)
{
    const FormulaSite *place = compiler->place;
    if (!compiler->whole || compiler->row_reads || !place->table->from || !place->column ||
        site_is_total(place))
        return true;
    const char *name = compiler->whole->field.name;
    return fail(compiler->error, FAIL_USAGE,
                "%s cannot be taken of one group, as SUM, AVERAGE, MIN, MAX, COUNT and their IFS "
                "can. Work it out in a column of '%s' first, or write %s[%s] for all of the data",
                function, place->table->from->name, place->table->from->name, name);
}

/* What a function's signature makes of a column in this argument. */
static Context argument_context(const Node *call, const Node *argument, int index,
                                const char *function, Context context)
{
    const Signature *signature = signature_find(function);
    if (!signature || !signature_takes(signature, call->count) ||
        word_is_one_of(function, "AND OR XOR CONCAT"))
        return context;
    bool is_span = argument->token.last_column ||
                   (argument->kind == NODE_INFIX && argument->token.symbol == ':');
    context.in_aggregate |= argument_is_listed(signature, index);
    context.wants_range =
        argument_is_column(signature, call, argument, index) || (context.wants_range && !is_span);
    return context;
}

bool compile_call(SpecCompiler *compiler, const Node *call, Context outer)
{
    g_autofree char *function = g_ascii_strup(call->token.name, -1);
    if (compile_group_call(compiler, call, function, outer))
        return true;
    if (is_group_condition(compiler, call, function))
        return compile_group_condition(compiler, call, function, outer);
    if (word_is_one_of(function, "PREV RUNNING TOTAL FIRST LAST"))
        return compile_own_call(compiler, call, function, outer);
    const SpecTable *table = compiler->place->table;
    if (table && table->from && call->count == 1 && word_is_one_of(function, "AVERAGE MIN MAX") &&
        call->first->kind == NODE_INFIX && call->first->token.symbol != ':')
        return fail(compiler->error, FAIL_USAGE,
                    "%s of a group takes one column; work this out in a column of '%s' first",
                    function, table->from->name);
    /* COUNT of a text column would be 0, which nobody means. */
    bool counts = g_str_has_prefix(function, "COUNT");
    Target counted =
        g_str_equal(function, "COUNT") && call->first && mentioned_name(compiler, call->first)
            ? mentioned_column(compiler, call->first, true, NULL)
            : (Target){0};
    g_string_append_printf(compiler->out, "%s(",
                           counted.column && counted.column->field.type == TYPE_TEXT ? "COUNTA"
                                                                                     : function);
    int index = 0, dates_before = compiler->traits->date_operands;
    for (const Node *argument = call->first; argument; argument = argument->next, index++) {
        /* What is only tested or counted does not decide the result's type. */
        bool is_test =
            counts ||
            (index == 0 ? word_is_one_of(function, "IF RANK RANK.EQ MATCH XLOOKUP VLOOKUP")
                        : g_str_has_suffix(function, "IFS") && *function != 'I');
        Traits *traits = compiler->traits, ignored = {0};
        compiler->traits = is_test ? &ignored : traits;
        g_string_append(compiler->out, index ? "," : "");
        bool done = compile_node(compiler, argument,
                                 argument_context(call, argument, index, function, outer));
        compiler->traits = traits;
        traits->carries |= ignored.carries;
        if (!done)
            return false;
    }
    if (counts)
        compiler_note_operand(compiler, &COUNTED, outer);
    /* DATE(2026,3,31)-[Due] has two dates, so it is a number of days. */
    if (word_is_one_of(function, MAKE_DATES) && compiler->traits->date_operands == dates_before)
        compiler->traits->date_operands++;
    g_string_append_c(compiler->out, ')');
    return outer.wants_range || check_reads_group(compiler, function);
}
