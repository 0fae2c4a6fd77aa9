/* Calls in a spec's formulas: the functions that only specs have, and those that cover a group. */
#include "spec/compiler.h"

#include "calc/column_use.h"
#include "spec/statement.h"

#include <math.h>

static const SpecField COUNTED = {.name = "", .type = TYPE_INTEGER};

/* The cell of a line's opening balance; a roll-up has that of its source. */
static Target opening_of(Target target)
{
    const StatementLine *line = target.column->line;
    if (line && line->source.column && line->roll == ROLL_CLOSING)
        return opening_of(line->source);
    return line && line->has_opening ? target : (Target){0};
}

/* The row that far above. Before the first there is `first`, or an opening balance, or else 0. */
static bool compile_earlier(SpecCompiler *compiler, Target target, int distance, const Node *first,
                            Context context)
{
    GString *out = compiler->out;
    size_t start = out->len;
    int divisors = (int)compiler->divisors->len, row = compiler->place->row - distance;
    bool is_bare = !first || first->kind == NODE_LEAF;
    compiler->traits->looks_back = MAX(compiler->traits->looks_back, distance);
    g_string_append(out, !first ? "0" : is_bare ? "" : "(");
    if (first && !compile_node(compiler, first, context))
        return false;
    g_string_append(out, is_bare ? "" : ")");
    if (row == -1 && !first && opening_of(target).column)
        target = opening_of(target);
    else if (row < 0)
        return true;
    /* Every row compiles `first`, which tells the column's type. */
    g_ptr_array_set_size(compiler->divisors, divisors);
    reference_cell(g_string_truncate(out, start), compiler->place, target, row);
    return true;
}

/* LAG([Sales], 2, first) */
static bool compile_lag(SpecCompiler *compiler, Target target, const Node *distance,
                        Context context)
{
    Value count = distance && distance->kind == NODE_LEAF ? distance->token.value : value_empty();
    if (!target.table->timeline || count.kind != VALUE_NUMBER || count.number < 1 ||
        count.number > target.table->count || count.number != floor(count.number))
        return fail(compiler->error, FAIL_USAGE,
                    "LAG takes a statement's line and a typed number of its periods, as in "
                    "LAG([Sales],2)");
    return compile_earlier(compiler, target, (int)count.number, distance->next, context);
}

static void compile_running(SpecCompiler *compiler, Target target)
{
    Address first = table_address(target.table, target.column, 0);
    g_string_append(compiler->out, "SUM(");
    reference_cell(compiler->out, compiler->place, target, 0);
    g_string_truncate(compiler->out, compiler->out->len - strlen(address_name(first).text));
    g_string_append_printf(
        compiler->out, target.table->timeline ? "$%s%d:%s)" : "%s$%d:%s)",
        column_name(first.column).text, first.row,
        address_name(table_address(target.table, target.column, compiler->place->row)).text);
}

/* The functions that only specs have, and that take a column. */
static bool compile_own_call(SpecCompiler *compiler, const Node *call, const char *function,
                             Context context)
{
    const FormulaSite *place = compiler->place;
    int most = g_str_equal(function, "LAG") ? 3 : g_str_equal(function, "PREV") ? 2 : 1;
    if (!call->first || !mentioned_name(compiler, call->first) || call->count > most)
        return fail(compiler->error, FAIL_USAGE, "%s takes a column, as in %s([Balance])", function,
                    function);
    Target target = mentioned_column(compiler, call->first, false, compiler->error);
    if (!target.column)
        return false;
    compiler_note_operand(compiler, &target.column->field, context);
    if (g_str_equal(function, "TOTAL"))
        return reference_total(compiler->out, place, target, compiler->error);
    if (g_str_equal(function, "FIRST"))
        reference_block(compiler->out, place, target.table,
                        range_of(table_address(target.table, target.column, 0)));
    if (g_str_equal(function, "LAST"))
        reference_last(compiler->out, place, target);
    if (word_is_one_of(function, "FIRST LAST"))
        return true;
    if (table_rolls_up(place->table, target.table))
        return fail(compiler->error, FAIL_USAGE, "%s needs '%s' among this table's lines", function,
                    target.column->field.name);
    if (!tables_in_step(target.table, place->table) || site_is_total(place) || place->row < 0)
        return fail(compiler->error, FAIL_USAGE, "%s works in the rows of the column's own table",
                    function);
    compiler->traits->carries = true;
    compiler->row_reads++;
    if (g_str_equal(function, "PREV"))
        return compile_earlier(compiler, target, 1, call->first->next, context);
    if (g_str_equal(function, "LAG"))
        return compile_lag(compiler, target, call->first->next, context);
    if (target.table->timeline && !target.column->line)
        return fail(compiler->error, FAIL_USAGE, "RUNNING takes a line; [#] counts the periods");
    compile_running(compiler, target);
    return true;
}

/* SUM() in a statement. */
static bool compile_subtotal(SpecCompiler *compiler, const Node *call, Context context)
{
    const FormulaSite *place = compiler->place;
    const SpecColumn *own =
        line_inherits_formula(place->column) ? place->column->line->source.column : place->column;
    const LineShape *shape = &own->line->shape;
    if (!shape->is_subtotal || call->start > 0)
        return fail(
            compiler->error, FAIL_USAGE,
            "SUM() must be all of a line's formula; here write SUM([First line]:[Last line])");
    Target ends[] = {shape->terms[0], shape->terms[shape->term_count - 1]};
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
        Target end = own == place->column ? ends[i] : rollup_shown(place->table, ends[i]);
        if (end.table != place->table ||
            (own != place->column && json_object_get(place->table->spec, "lines")))
            return fail(compiler->error, FAIL_USAGE, "give '%s' a roll_up of sum or closing",
                        own->field.name);
        compiler_note_operand(compiler, &end.column->field, context);
        g_string_append(compiler->out, i ? ":" : "SUM(");
        reference_cell(compiler->out, place, end, place->row);
    }
    g_string_append_c(compiler->out, ')');
    return true;
}

/* Two amounts agree when they do to the cent, for sums in another order differ by far less. */
static bool compile_condition(SpecCompiler *compiler, const Node *condition, Context context)
{
    if (!condition)
        return tie_outs_reference(compiler->out, compiler->blueprint, compiler->error);
    if (condition->kind != NODE_INFIX || condition->token.symbol != '=')
        return compile_node(compiler, condition, context);
    const Node *left = condition->first, *right = left->next;
    if (left->token.value.kind > VALUE_NUMBER || right->token.value.kind > VALUE_NUMBER)
        return compile_node(compiler, condition, context);
    bool is_bare = right->kind != NODE_INFIX;
    g_string_append(compiler->out, "ROUND(");
    if (!compile_node(compiler, left, context))
        return false;
    g_string_append(compiler->out, is_bare ? "-" : "-(");
    if (!compile_node(compiler, right, context))
        return false;
    g_string_append(compiler->out, is_bare ? ",2)=0" : "),2)=0");
    return true;
}

static bool compile_check(SpecCompiler *compiler, const Node *call, Context context)
{
    if (call->count > 1 || !compiler_is_root(compiler, call))
        return fail(compiler->error, FAIL_USAGE,
                    "CHECK is all of a formula and takes one condition, as in "
                    "=CHECK([Assets]=[Liabilities]+[Equity])");
    g_string_append(compiler->out, "IF(");
    if (!compile_condition(compiler, call->first, context))
        return false;
    g_string_append_printf(compiler->out, ",\"" CHECK_PASSED "\",\"%s\")",
                           caption(compiler->blueprint, CAPTION_FAILED));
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
    compiler->traits->picks_row |= is_end || word_is_one_of(function, "MIN MAX");
    compiler->traits->reads_groups = true;
    compiler->row_reads++;
    if (is_share) /* Of all groups, and not only of those that are shown. */
        reference_total(compiler->out, place, (Target){table->from, column}, NULL);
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
    traits->picks_row |= !counts && *function != 'S';
    traits->reads_groups = true;
    compiler->row_reads++;
    return true;
}

static bool compile_rest_condition(SpecCompiler *compiler, const Node *call, const char *function,
                                   Context context)
{
    FormulaSite whole, shown;
    g_autofree char *keys = NULL;
    reference_split_rest(compiler->place, &whole, &shown, &keys);
    SpecCompiler part = *compiler;
    part.place = &whole;
    g_string_append_c(compiler->out, '(');
    if (!compile_group_condition(&part, call, function, context))
        return false;
    part.place = &shown;
    g_string_append(compiler->out, "-SUMPRODUCT(");
    if (!compile_group_condition(&part, call, function, context))
        return false;
    g_string_append(compiler->out, "))");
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
    if (blueprint_is_version_1(compiler->blueprint)) {
        blueprint_note(compiler->blueprint, "%s of [%s] is that of all the data, in every group",
                       function, name);
        return true;
    }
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
        return (site_is_other(compiler->place) ? compile_rest_condition : compile_group_condition)(
            compiler, call, function, outer);
    if (word_is_one_of(function, "PREV LAG RUNNING TOTAL FIRST LAST"))
        return compile_own_call(compiler, call, function, outer);
    if (g_str_equal(function, "CHECK"))
        return compile_check(compiler, call, outer);
    const SpecColumn *own = compiler->place->column;
    if (own && own->line && g_str_equal(function, "SUM") && !call->count)
        return compile_subtotal(compiler, call, outer);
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
        traits->picks_row |= ignored.picks_row;
        traits->reads_own_row |= ignored.reads_own_row;
        traits->looks_back = MAX(traits->looks_back, ignored.looks_back);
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
