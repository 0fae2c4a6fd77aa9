/*
 * What a line's formula does with other lines. That decides whether it has an opening balance, and
 * how it rolls up when the spec does not say: a flow is summed, a balance closes, and a ratio is
 * worked out again.
 */
#include "spec/compiler.h"

#include "infer/quantity.h"
#include "infer/vocabulary.h"
#include "spec/statement.h"

typedef struct {
    SpecCompiler compiler; /* Only to tell what names mean. */
    LineShape *shape;
    GArray *terms; /* Target */
} ShapeReader;

static bool is_call(const Node *node, const char *functions)
{
    return node->kind == NODE_CALL && word_is_one_of(node->token.name, functions);
}

static bool is_operator(const Node *node, const char *symbols)
{
    return (node->kind == NODE_INFIX || node->kind == NODE_PREFIX) &&
           strchr(symbols, node->token.symbol);
}

/* The line of the same periods that a node names; else none. */
static Target line_named(const ShapeReader *reader, const Node *node, bool avoid_self)
{
    Target target = node && mentioned_name(&reader->compiler, node)
                        ? mentioned_column(&reader->compiler, node, avoid_self, NULL)
                        : (Target){0};
    bool is_line = target.column && target.column->line &&
                   tables_in_step(target.table, reader->compiler.place->table);
    return is_line ? target : (Target){0};
}

static void add_terms(ShapeReader *reader, SpecTable *table, int first, int last)
{
    for (int index = MIN(first, last); index <= MAX(first, last); index++) {
        Target term = {table, table_column(table, index - 1)};
        g_array_append_val(reader->terms, term);
    }
}

static bool read_span(ShapeReader *reader, const Node *node)
{
    Target first = line_named(reader, node->first, false);
    Target last = line_named(reader, node->first->next, false);
    if (first.column && first.table == last.table)
        add_terms(reader, first.table, first.column->index, last.column->index);
    return first.column && first.table == last.table;
}

/* Collects the terms; returns whether the node has nothing else. */
static bool read_sum(ShapeReader *reader, const Node *node)
{
    if (node->kind == NODE_INFIX && node->token.symbol == ':')
        return read_span(reader, node);
    if (is_call(node, "PREV")) {
        Target line = line_named(reader, node->first, false);
        reader->shape->previous_count++;
        if (line.column && reader->shape->previous.column != reader->compiler.place->column)
            reader->shape->previous = line;
        return line.column != NULL;
    }
    /* SUM([Sales]) is of all periods, and so no term. */
    bool adds = node->kind == NODE_GROUP || is_operator(node, "+-") ||
                (is_call(node, "SUM") && (node->count != 1 || node->first->kind != NODE_LEAF));
    /* A balance that is kept above zero is carried all the same. */
    if (adds || (is_call(node, "MAX MIN ROUND") && node->count > 1)) {
        for (const Node *child = node->first; child; child = child->next)
            adds &= read_sum(reader, child);
        return adds && node->count;
    }
    Target line = line_named(reader, node, true);
    if (line.column)
        g_array_append_val(reader->terms, line);
    return line.column != NULL;
}

/* A line among the node's terms, also as in ABS(PREV([Sales])). */
static Target first_line_in(const ShapeReader *reader, const Node *node)
{
    Target line = line_named(reader, node, true);
    bool looks_within = node->kind == NODE_GROUP || is_operator(node, "+-") ||
                        is_call(node, "PREV LAG ABS AVERAGE MAX SUM");
    for (const Node *child = node->first; looks_within && child && !line.column;
         child = child->next)
        line = first_line_in(reader, child);
    return line;
}

/* Looks through what commonly stands around a ratio: a guard, a sign, -1 and *100. */
static void read_quotient(ShapeReader *reader, const Node *node)
{
    if (node->kind == NODE_INFIX && node->token.symbol == '/') {
        Target divisor = first_line_in(reader, node->first->next);
        reader->shape->divisor = divisor.column ? divisor : reader->shape->divisor;
        reader->shape->multiplies |= is_operator(node->first, "*");
        return;
    }
    reader->shape->multiplies |= is_operator(node, "*");
    if (node->kind == NODE_GROUP || is_operator(node, "+-*") || is_call(node, "IF IFERROR ROUND"))
        for (const Node *child = node->first; child; child = child->next)
            read_quotient(reader, child);
}

/* SUM() takes the lines above it, back to its section's heading or to another SUM(). */
static bool read_subtotal(ShapeReader *reader, GError **error)
{
    SpecTable *table = reader->compiler.place->table;
    const SpecColumn *own = reader->compiler.place->column;
    int first = own->index;
    while (first > 2 && table_column(table, first - 2)->group == own->group &&
           !table_column(table, first - 2)->line->shape.is_subtotal)
        first--;
    if (first == own->index)
        return fail(error, FAIL_USAGE,
                    "SUM() adds the lines above it, back to a heading or another SUM(), and there "
                    "are none; name the lines, as in [Sales]+[Fees]");
    add_terms(reader, table, first, own->index - 1);
    EACH_ITEM (const Target, term, reader->terms) {
        const LineShape *shape = &term->column->line->shape;
        bool repeats = false;
        for (int i = 0; shape->is_sum && !shape->previous.column && i < shape->term_count; i++)
            repeats |= shape->terms[i].table == table && shape->terms[i].column->index >= first &&
                       shape->terms[i].column->index < own->index;
        if (repeats || term->column->field.type == TYPE_PERCENT)
            return fail(error, FAIL_USAGE,
                        "SUM() would take in '%s', which %s; name the lines to add, as in "
                        "[Sales]+[Fees] or SUM([Rent]:[Travel])",
                        term->column->field.name,
                        repeats ? "already holds others of its lines" : "is a percentage");
    }
    return true;
}

static bool read_shape(Blueprint *blueprint, SpecTable *table, SpecColumn *column, GError **error)
{
    const char *formula = column->field.formula;
    g_auto(Arena) arena = {0};
    const Node *root = formula_parse_spec(blueprint, table, formula, &arena, error);
    if (!root)
        return false;
    g_autoptr(GArray) terms = g_array_new(false, false, sizeof(Target));
    LineShape *shape = &column->line->shape;
    FormulaSite place = {table->page, table, column};
    ShapeReader reader = {.compiler = {.blueprint = blueprint, .place = &place, .text = formula},
                          .shape = shape,
                          .terms = terms};
    shape->is_running = is_call(root, "RUNNING");
    shape->is_check = is_call(root, "CHECK");
    shape->is_subtotal = is_call(root, "SUM") && !root->count;
    if (shape->is_subtotal && !read_subtotal(&reader, error))
        return false;
    if (shape->is_check && root->first && root->first->kind == NODE_INFIX)
        shape->is_sum =
            read_sum(&reader, root->first->first) && read_sum(&reader, root->first->first->next);
    else
        shape->is_sum = shape->is_subtotal || read_sum(&reader, root);
    read_quotient(&reader, root);
    shape->term_count = (int)terms->len;
    shape->terms = ARENA_NEW(&blueprint->arena, Target, terms->len + 1);
    for (guint i = 0; i < terms->len; i++)
        shape->terms[i] = g_array_index(terms, Target, i);
    return true;
}

bool line_is_repeat(const SpecColumn *column)
{
    const char *formula = column->line ? column->field.formula : NULL;
    int names = 0;
    bool is_repeat = formula != NULL;
    EACH_TOKEN (token, formula ? formula : "") {
        const char *name = token.kind == TOKEN_TABLE ? token.first_column : NULL;
        names += name != NULL;
        /* A sheet's name before the brackets may have several words. */
        is_repeat &= name ? names_alike(name, column->field.name) : token.kind == TOKEN_NAME;
    }
    return is_repeat && names == 1;
}

/* Rolling up */

/* "Cash" and "Trade receivables" are balances; "Cash sales" and "Change in cash" are not. */
static bool is_named_a_balance(const char *name)
{
    g_autoptr(GArray) senses = g_array_new(false, false, sizeof(Sense));
    vocabulary_find(vocabulary_of("periods"), name, senses);
    EACH_ITEM (const Sense, sense, senses)
        if (sense->closes && g_str_equal(sense->meaning, "balance"))
            return true;
    return false;
}

static RollUp roll_of(const SpecTable *table, SpecColumn *column);

/* Of a line that only adds others. One that is still being settled leads back here, by PREV. */
static RollUp roll_of_terms(const LineShape *shape)
{
    RollUp common = ROLL_UNSETTLED;
    bool is_mixed = false, opens = false;
    for (int i = 0; i < shape->term_count; i++) {
        RollUp roll = roll_of(shape->terms[i].table, shape->terms[i].column);
        roll = roll == ROLL_UNSETTLED ? ROLL_OPENING : roll;
        opens |= roll == ROLL_OPENING;
        is_mixed |= i > 0 && (roll != common || roll == ROLL_MIN || roll == ROLL_MAX);
        common = roll;
    }
    return !is_mixed ? common : opens ? ROLL_CLOSING : ROLL_FORMULA;
}

/* What the formula alone shows; else ROLL_UNSETTLED. */
static RollUp roll_by_formula(SpecColumn *column)
{
    const LineShape *shape = &column->line->shape;
    Target previous = shape->previous;
    if (shape->is_running || (previous.column == column && shape->term_count))
        return ROLL_CLOSING;
    if (shape->is_sum && !previous.column)
        return roll_of_terms(shape);
    /* A difference from the period before is a flow, whatever it is a difference of. */
    if (shape->is_sum && previous.column != column && shape->term_count)
        return ROLL_SUM;
    if (shape->is_sum && previous.column != column) {
        RollUp roll = roll_of(previous.table, previous.column);
        return roll == ROLL_CLOSING || roll == ROLL_UNSETTLED ? ROLL_OPENING : roll;
    }
    if (!shape->divisor.column)
        return ROLL_UNSETTLED;
    /* Dividing by a price or a rate converts an amount, and the result is still one. */
    const char *name = column->field.name;
    bool is_named_a_ratio = column->field.type == TYPE_PERCENT || quantity_may_be_share(name) ||
                            quantity_has(name, "statistic");
    RollUp below = roll_of(shape->divisor.table, shape->divisor.column);
    bool converts = shape->multiplies || below == ROLL_AVERAGE || below == ROLL_FORMULA;
    return is_named_a_ratio || !converts ? ROLL_FORMULA : ROLL_UNSETTLED;
}

static RollUp roll_by_name(const SpecColumn *column)
{
    const SpecField *field = &column->field;
    const StatementLine *line = column->line;
    if (field->type == TYPE_TEXT || field->type >= TYPE_DATE)
        return ROLL_CLOSING;
    if (field->type == TYPE_PERCENT)
        return ROLL_AVERAGE;
    if (line->feeds_balance || vocabulary_has(vocabulary_of("periods"), field->name, "movement"))
        return ROLL_SUM;
    if (quantity_has(field->name, "opening"))
        return ROLL_OPENING;
    if (quantity_has(field->name, "closing") || is_named_a_balance(field->name))
        return ROLL_CLOSING;
    if (!quantity_adds_up(field->name))
        return ROLL_AVERAGE;
    /* Sales that grow from last month's have an opening value too. */
    bool grows = formula_uses(field->formula, "PREV") && !line->shape.previous.column;
    return line->opening.kind != VALUE_EMPTY && !grows ? ROLL_CLOSING : ROLL_SUM;
}

static RollUp roll_stated(const json_t *spec)
{
    static const char *const words[] = {"",    "sum", "closing", "opening", "average",
                                        "min", "max", "formula", "none",    NULL};
    return (RollUp)style_word_index(words, json_get_text(spec, "roll_up", ""));
}

static RollUp roll_of(const SpecTable *table, SpecColumn *column)
{
    StatementLine *line = column->line;
    if (line->roll || line->is_being_settled)
        return line->roll;
    line->is_being_settled = true;
    RollUp roll = roll_stated(column->field.spec);
    roll = roll ? roll : line->shape.is_check ? ROLL_CHECK : roll_stated(table->spec);
    roll = roll ? roll : roll_by_formula(column);
    line->is_guessed = !roll;
    line->roll = roll ? roll : roll_by_name(column);
    return line->roll;
}

static bool is_brought_forward(const SpecColumn *column)
{
    const LineShape *shape = &column->line->shape;
    return shape->is_sum && shape->previous.column && !shape->term_count;
}

static void mark_flows(const LineShape *shape)
{
    for (int i = 0; i < shape->term_count; i++) {
        StatementLine *term = shape->terms[i].column->line;
        if (term->feeds_balance || is_brought_forward(shape->terms[i].column))
            continue;
        term->feeds_balance = true;
        if (term->shape.is_sum && !term->shape.previous.column)
            mark_flows(&term->shape);
    }
}

/* In PREV([Cash])+[Customers]-[Staff], those two are flows, whatever their names suggest. */
static void find_flows(const SpecColumn *column)
{
    const LineShape *shape = &column->line->shape;
    bool carries = shape->previous.column == column && shape->previous_count == 1;
    for (int i = 0; i < shape->term_count; i++)
        carries |= is_brought_forward(shape->terms[i].column) &&
                   shape->terms[i].column->line->shape.previous.column == column;
    if (carries)
        mark_flows(shape);
}

/* Lines that are added up are of one kind. Where their names disagree, one of the guesses is wrong.
 */
static bool check_terms_agree(const SpecColumn *column, GError **error)
{
    const LineShape *shape = &column->line->shape;
    if (!shape->is_sum || column->line->roll != ROLL_FORMULA || roll_stated(column->field.spec))
        return true;
    const SpecColumn *summed = NULL, *other = NULL;
    for (int i = 0; i < shape->term_count; i++) {
        const SpecColumn *term = shape->terms[i].column;
        if (term->line->roll == ROLL_SUM)
            summed = term;
        else if (term->line->roll == ROLL_CLOSING || term->line->roll == ROLL_AVERAGE)
            other = term;
    }
    return !summed || !other || (!summed->line->is_guessed && !other->line->is_guessed) ||
           fail(error, FAIL_USAGE,
                "'%s' adds '%s', which seems to be summed over a year, to '%s', which seems not to "
                "be; give both a roll_up, such as sum or closing",
                column->field.name, summed->field.name, other->field.name);
}

void line_settle_by_type(SpecColumn *column)
{
    StatementLine *line = column->line;
    if (line->roll != ROLL_SUM || line->source.column || roll_stated(column->field.spec) ||
        type_is_amount(column->field.type))
        return;
    bool is_difference = line->shape.is_sum && line->shape.previous.column;
    if (column->field.type != TYPE_PERCENT)
        line->roll = ROLL_CLOSING;
    else if (!is_difference)
        line->roll = ROLL_AVERAGE;
}

/* Opening balances */

/* A total of balances has the total of their openings, and a check tests those too. */
static bool opens_by_terms(const SpecColumn *column)
{
    const LineShape *shape = &column->line->shape;
    bool any = false, all = true;
    for (int i = 0; i < shape->term_count; i++) {
        const StatementLine *term = shape->terms[i].column->line;
        any |= term->has_opening;
        all &= term->has_opening || (shape->is_subtotal && term->roll == ROLL_CLOSING);
    }
    return shape->is_sum && !shape->previous.column && any && all;
}

static void pass_on_openings(const Blueprint *blueprint)
{
    for (bool has_spread = true; has_spread;) {
        has_spread = false;
        EACH (SpecTable, table, blueprint->tables)
            EACH_LINE (column, table)
                if (!column->line->has_opening && opens_by_terms(column))
                    has_spread = column->line->has_opening = true;
    }
}

bool lines_settle(Blueprint *blueprint, GError **error)
{
    EACH (SpecTable, table, blueprint->tables)
        EACH_LINE (column, table) {
            if (column->field.formula && !read_shape(blueprint, table, column, error))
                return fail_at(error, "table '%s': line '%s'", table->name, column->field.name);
            if (!column->field.formula && roll_stated(column->field.spec) == ROLL_FORMULA)
                return fail(error, FAIL_USAGE,
                            "line '%s' has no formula to roll up by; choose another roll_up",
                            column->field.name);
        }
    EACH (SpecTable, table, blueprint->tables)
        EACH_LINE (column, table)
            find_flows(column);
    EACH (SpecTable, table, blueprint->tables)
        EACH_LINE (column, table)
            if (!table->rolled && roll_of(table, column) && table->rolled_lengths &&
                !check_terms_agree(column, error))
                return fail_at(error, "table '%s'", table->name);
    pass_on_openings(blueprint);
    EACH (SpecTable, table, blueprint->tables)
        if (table->rolled)
            rollup_settle(table);
    EACH (SpecTable, table, blueprint->tables)
        EACH_LINE (column, table)
            roll_of(table, column);
    return true;
}
