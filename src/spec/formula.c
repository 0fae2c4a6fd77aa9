/*
 * From a spec's formulas, which name columns and figures, to Excel's. What [Revenue] means depends
 * on where it stands: this row's cell in a table, the whole column where a function wants a range,
 * a group's sum in a summary, and the column's total in a figure.
 */
#include "spec/compiler.h"

#include "base/text.h"
#include "base/value/coerce.h"
#include "calc/column_use.h"
#include "formula/parse.h"
#include "formula/rewrite.h"
#include "infer/row.h"
#include "spec/statement.h"

#define MAKE_RATES "IRR XIRR MIRR RATE EFFECT NOMINAL RRI"

bool formula_uses(const char *formula, const char *words)
{
    g_autofree char *scratch = formula ? g_malloc(lexer_scratch_size(formula)) : NULL;
    Lexer lexer = lexer_start(formula ? formula : "", scratch);
    for (Token token; lexer_next(&lexer, &token);) {
        g_autofree char *word = g_ascii_strup(formula + token.start, token.length);
        if ((token.kind == TOKEN_FUNCTION || token.kind == TOKEN_SYMBOL) &&
            word_is_one_of(word, words))
            return true;
    }
    return false;
}

void compiler_note_operand(const SpecCompiler *compiler, const SpecField *field, Context context)
{
    /* Money times anything is money; a date plus anything is a date. */
    static const int weights[] = {[TYPE_PERCENT] = 1, [TYPE_INTEGER] = 2, [TYPE_NUMBER] = 3,
                                  [TYPE_DATE] = 4,    [TYPE_MONTH] = 4,   [TYPE_CURRENCY] = 5};
    const SpecField **slot =
        context.divides ? &compiler->traits->divisor : &compiler->traits->operand;
    if (!*slot || weights[field->type] > weights[(*slot)->type])
        *slot = field;
    compiler->traits->date_operands += field->type >= TYPE_DATE;
    compiler->traits->amounts += type_is_amount(field->type) || field->type == TYPE_UNKNOWN;
    compiler->traits->counts += field->type == TYPE_INTEGER;
}

bool compiler_is_root(const SpecCompiler *compiler, const Node *node)
{
    return !node->start && !compiler->text[node->end];
}

/* What a name means */

const char *mentioned_name(const SpecCompiler *compiler, const Node *node)
{
    const Token *token = &node->token;
    const FormulaSite *place = compiler->place;
    if (node->kind != NODE_LEAF)
        return NULL;
    if (token->kind == TOKEN_TABLE)
        return token->table_rows & (TABLE_HEADERS | TABLE_TOTALS) ? NULL : token->first_column;
    bool is_known =
        token->kind == TOKEN_NAME && !token->sheet &&
        ((place->table && table_find(place->table, token->name, NULL, NULL)) ||
         blueprint_find_figure(compiler->blueprint, place->page, token->name, place->figure) ||
         blueprint_table_with(compiler->blueprint, place->page, token->name, NULL, NULL));
    return is_known ? token->name : NULL;
}

const char *mentioned_table(const Node *node)
{
    return node->token.kind != TOKEN_TABLE ? NULL
           : node->token.name              ? node->token.name
                                           : node->token.sheet;
}

Target mentioned_column(const SpecCompiler *compiler, const Node *node, bool avoid_self,
                        GError **error)
{
    const FormulaSite *place = compiler->place;
    if (line_inherits_formula(place->column)) {
        Target source = place->column->line->source;
        SpecCompiler there = *compiler;
        there.place = &(FormulaSite){source.table->page, source.table, source.column};
        return rollup_shown(place->table, mentioned_column(&there, node, avoid_self, error));
    }
    const char *name = mentioned_name(compiler, node),
               *group = place->column ? place->column->group : NULL;
    SpecTable *own = place->table ? place->table : place->figure->table, *table = NULL;
    const SpecColumn *column = own ? table_find(own, name, group, NULL) : NULL;
    if (mentioned_table(node))
        table = blueprint_find_table(compiler->blueprint, mentioned_table(node), error);
    else if (column && (column != place->column || !avoid_self))
        table = own;
    else if (own && own->from && table_find(own->from, name, NULL, NULL))
        table = own->from;
    else if (!(table = blueprint_table_with(compiler->blueprint, place->page, name, own,
                                            column ? NULL : error)) &&
             column)
        fail(error, FAIL_USAGE, "[%s] is this very cell; for the row above write PREV([%s])", name,
             name);
    return (Target){table, table ? table_find(table, name, group, error) : NULL};
}

static bool rows_correspond(const SpecTable *a, const SpecTable *b)
{
    if (a->timeline || b->timeline)
        return tables_in_step(a, b);
    const Value *first = table_column(a, 0)->values, *second = table_column(b, 0)->values;
    bool same = a->count == b->count && !a->from && !b->from;
    for (int i = 0; same && first && second && i < a->count; i++)
        same = value_identical(first[i], second[i]);
    return same;
}

static bool write_this_row(SpecCompiler *compiler, Target target)
{
    const FormulaSite *place = compiler->place;
    if (target.column->line && table_rolls_up(place->table, target.table)) {
        Target shown = rollup_shown(place->table, target);
        return shown.table == place->table
                   ? write_this_row(compiler, shown)
                   : rollup_reference(compiler->out, place, target, compiler->error);
    }
    if (target.table->timeline && !tables_in_step(target.table, place->table))
        return fail(
            compiler->error, FAIL_USAGE,
            "'%s' is a line of '%s', whose periods are not this table's; pick from them, as "
            "in SUMIFS(%s[%s],%s[Period],[Period])",
            target.column->field.name, target.table->name, target.table->name,
            target.column->field.name, target.table->name);
    if (target.table != place->table && !rows_correspond(target.table, place->table))
        return fail(compiler->error, FAIL_USAGE,
                    "'%s' is a column of '%s', whose rows are not this table's; look it up, as in "
                    "XLOOKUP([Key],%s[Key],%s[%s])",
                    target.column->field.name, target.table->name, target.table->name,
                    target.table->name, target.column->field.name);
    if (site_is_total(place) && !target.column->total)
        return fail(compiler->error, FAIL_USAGE, "'%s' has no total", target.column->field.name);
    g_ptr_array_add(compiler->mentioned, (char *)target.column->field.name);
    compiler->row_reads++;
    compiler->traits->reads_own_row = true;
    reference_cell(compiler->out, place, target, place->row);
    return true;
}

/* In a statement, a cell names other rows by their labels. */
static bool write_labelled_row(const SpecCompiler *compiler, const char *name, Context context)
{
    const FormulaSite *place = compiler->place;
    bool is_typed_cell = place->column && place->column->has_formula_cells;
    const Value *labels = is_typed_cell ? table_column(place->table, 0)->values : NULL;
    for (int row = 0; labels && row < place->table->count; row++)
        if (row != place->row && labels[row].kind == VALUE_TEXT &&
            names_alike(labels[row].text, name)) {
            compiler_note_operand(compiler, &place->column->field, context);
            reference_cell(compiler->out, place, (Target){place->table, place->column}, row);
            return true;
        }
    return false;
}

/* A line that names itself means the assumption of its name, or another statement's line. */
static bool check_line_or_assumption(const SpecCompiler *compiler, Target target, const char *name)
{
    const FormulaSite *place = compiler->place;
    if (!target.column->line || !place->column || target.table == place->table ||
        !names_alike(place->column->field.name, name))
        return true;
    const Figure *figure = blueprint_find_figure(compiler->blueprint, place->page, name, NULL);
    return !figure || figure->kind != FIGURE_ASSUMPTION ||
           fail(compiler->error, FAIL_USAGE,
                "[%s] is both an assumption and a line of '%s'; rename the assumption, or write "
                "%s[%s] for the line",
                name, target.table->name, target.table->name, name);
}

static bool compile_mention(SpecCompiler *compiler, const Node *node, const char *name,
                            Context context)
{
    const FormulaSite *place = compiler->place;
    g_autoptr(GError) problem = NULL;
    Target target = mentioned_column(compiler, node, !site_is_total(place), &problem);
    if (place->table && place->table->timeline && g_str_equal(name, "#")) {
        Address at = table_address(place->table, table_column(place->table, 0), place->row);
        g_string_append_printf(compiler->out, "COLUMNS($%s$%d:%s$%d)",
                               column_name(place->table->first_column).text, at.row,
                               column_name(at.column).text, at.row);
        return place->row >= 0 ||
               fail(compiler->error, FAIL_USAGE, "an opening balance has no [#]");
    }
    if (place->table && !target.column && g_str_equal(name, "#")) {
        g_string_append_printf(compiler->out,
                               compiler_is_root(compiler, node) ? "ROW()-ROW($A$%d)"
                                                                : "(ROW()-ROW($A$%d))",
                               place->table->header_row);
        compiler->row_reads++;
        return true;
    }
    bool is_own =
        target.column && place->table &&
        (tables_in_step(target.table, place->table) || target.table == place->table->from ||
         table_rolls_up(place->table, target.table));
    /* Before the first period, only a line with an opening balance has a value. */
    if (is_own && place->row < 0 && !context.wants_range &&
        !(target.column->line && target.column->line->has_opening)) {
        fail(&problem, FAIL_USAGE, "'%s' has no opening balance", name);
        target.column = NULL;
        is_own = false;
    }
    if (is_own && !mentioned_table(node) && !check_line_or_assumption(compiler, target, name))
        return false;
    bool wants_range = node->token.table_rows != TABLE_THIS_ROW &&
                       (context.wants_range || (context.in_aggregate && !is_own));
    bool is_column = is_own || mentioned_table(node) ||
                     (target.column && wants_range && (context.wants_range || !place->table));
    if (!is_own && !mentioned_table(node) && write_labelled_row(compiler, name, context))
        return true;
    const Figure *figure =
        is_column ? NULL
                  : blueprint_find_figure(compiler->blueprint, place->page, name, place->figure);
    if (figure) {
        if (!context.divides || figure->field.type == TYPE_CURRENCY || !place->table)
            compiler_note_operand(compiler, &figure->field, context);
        compiler->traits->is_product = false;
        g_string_append(compiler->out, figure->defined_name);
        return true;
    }
    if (!target.column) {
        g_propagate_error(compiler->error, g_steal_pointer(&problem));
        return false;
    }
    compiler_note_operand(compiler, &target.column->field, context);
    if (wants_range && is_own && !mentioned_table(node))
        compiler->whole = target.column;
    if (!wants_range && !context.in_aggregate && target.table == place->table &&
        target.column->has_gaps && !site_is_total(place)) {
        GString *cell = g_string_new(NULL);
        reference_cell(cell, place, target, place->row);
        g_ptr_array_add(compiler->gaps, g_string_free(cell, false));
    }
    if (wants_range)
        reference_column(compiler->out, place, target);
    else if (!place->table)
        return reference_total(compiler->out, place, target, compiler->error);
    else if (target.table != place->table->from)
        return write_this_row(compiler, target);
    else if (!field_may_add_up(&target.column->field) && target.column->field.type != TYPE_UNKNOWN)
        return fail(compiler->error, FAIL_USAGE,
                    "a group has many values of '%s'; say which is meant, as in AVERAGE([%s])",
                    name, name);
    else {
        g_ptr_array_add(compiler->mentioned, (char *)target.column->field.name);
        compiler->traits->reads_groups = true;
        compiler->row_reads++;
        reference_group(compiler->out, place, "SUM", target.column);
    }
    return true;
}

/* [Jan]:[Mar] is cells of this row. It is a block in a figure, or when it names its table. */
static bool compile_span(SpecCompiler *compiler, const Node *first, const Node *last,
                         Context context)
{
    const FormulaSite *place = compiler->place;
    Target from = mentioned_column(compiler, first, false, compiler->error);
    Target to = from.column ? mentioned_column(compiler, last, false, compiler->error) : from;
    if (!to.column)
        return false;
    bool is_row = place->table &&
                  (first->token.table_rows == TABLE_THIS_ROW ||
                   (!context.wants_range && (!mentioned_table(first) || place->table->timeline)));
    /* Between two lines that a roll-up picked, it may lack others or have more. */
    bool is_picked =
        line_inherits_formula(place->column) && json_object_get(place->table->spec, "lines");
    bool is_of_other_periods =
        is_row && from.table->timeline && !tables_in_step(from.table, place->table);
    if (is_picked || is_of_other_periods)
        return fail(compiler->error, FAIL_USAGE,
                    "[%s]:[%s] works only in the periods of its own statement; add those lines up "
                    "in a line there",
                    from.column->field.name, to.column->field.name);
    if (from.table != to.table || (is_row && from.table == place->table->from))
        return fail(compiler->error, FAIL_USAGE, "'%s' and '%s' must be columns of this table",
                    from.column->field.name, to.column->field.name);
    compiler_note_operand(compiler, &from.column->field, context);
    compiler_note_operand(compiler, &to.column->field, context);
    if (is_row && tables_in_step(from.table, place->table))
        return write_this_row(compiler, from) && g_string_append_c(compiler->out, ':') &&
               write_this_row(compiler, to);
    reference_block(
        compiler->out, place, from.table,
        range_union(column_cells(from.table, from.column), column_cells(to.table, to.column)));
    return true;
}

/* The column of the formula's own table that each bare address in one row stands for; or NULL. */
static SpecColumn *column_at_address(const SpecCompiler *compiler, Range cell)
{
    const FormulaSite *place = compiler->place;
    if (!place->column || !place->column->field.formula || place->column->line ||
        cell.left == place->column->index || cell.left > table_width(place->table))
        return NULL;
    EACH_TOKEN (token, compiler->text)
        if (token.kind == TOKEN_REFERENCE && !token.sheet && !(token.reference.fixed & FIXED_TOP) &&
            (token.reference.range.top != cell.top || !range_is_cell(token.reference.range)))
            return NULL;
    return table_column(place->table, cell.left - 1);
}

/* An address stays as it is written. Who writes B2 cannot know where the rows will land. */
static bool compile_address(SpecCompiler *compiler, const Node *node, Context context)
{
    Token token = node->token;
    const FormulaSite *place = compiler->place;
    bool is_bare = !token.sheet && !(token.reference.fixed & FIXED_TOP);
    /* A spec that was saved with =B2*C2 meant this row's cells. */
    SpecColumn *column = is_bare && blueprint_is_version_1(compiler->blueprint) &&
                                 !range_is_empty(token.reference.range)
                             ? column_at_address(compiler, token.reference.range)
                             : NULL;
    if (column) {
        compiler_note_operand(compiler, &column->field, context);
        return write_this_row(compiler, (Target){place->table, column});
    }
    if (is_bare)
        return fail(compiler->error, FAIL_USAGE,
                    "name columns and figures in place of addresses like %.*s, as in "
                    "=[Units]*[Price] or =SUM([Revenue])",
                    token.length, compiler->text + token.start);
    /* A column's formula is written for its first row, and filled down from there. */
    if (place->column && place->column->field.formula && !site_is_total(place))
        token.reference.range = place->column->line
                                    ? reference_moved(&token.reference, 0, place->row)
                                    : reference_moved(&token.reference, place->row, 0);
    token_append(compiler->out, &token);
    return true;
}

static bool compile_leaf(SpecCompiler *compiler, const Node *node, Context context)
{
    const Token *token = &node->token;
    const char *name = mentioned_name(compiler, node);
    if (name && token->last_column) {
        Node last = *node;
        last.token.first_column = token->last_column;
        return compile_span(compiler, node, &last, context);
    }
    if (name)
        return compile_mention(compiler, node, name, context);
    if (token->kind == TOKEN_REFERENCE)
        return compile_address(compiler, node, context);
    bool is_name = token->kind == TOKEN_NAME && !token->sheet;
    const SpecTable *table = is_name && context.wants_range
                                 ? blueprint_find_table(compiler->blueprint, token->name, NULL)
                                 : NULL;
    if (table && table->page) {
        reference_block(compiler->out, compiler->place, table, table_cells(table));
    } else if (is_name && compiler->text[token->start] == '\'') { /* Text in the wrong quotes. */
        g_autofree char *quoted = formula_quote_text(token->name);
        g_string_append(compiler->out, quoted);
    } else {
        g_string_append_len(compiler->out, compiler->text + token->start, token->length);
    }
    return true;
}

/* Version 1 compared a column with the quoted text, which never gave what was meant. */
static void append_unquoted(SpecCompiler *compiler, const char *text)
{
    double number;
    if (!coerce_text_to_number(text, strlen(text), false, &number)) {
        g_autofree char *quoted = formula_quote_text(text);
        g_string_append(compiler->out, quoted);
        blueprint_note(compiler->blueprint, "\"%s\" is text, and equals no number or date", text);
        return;
    }
    value_append(compiler->out, value_number(number));
    blueprint_note(compiler->blueprint, "\"%s\" is compared as a number or date, not as text",
                   text);
}

/* All but names and calls is copied as it is written. */
bool compile_node(SpecCompiler *compiler, const Node *node, Context outer)
{
    GString *out = compiler->out;
    char symbol = node->kind == NODE_INFIX ? node->token.symbol : 0;
    if (node->kind == NODE_LEAF)
        return compile_leaf(compiler, node, outer);
    if (node->kind == NODE_ARRAY && compiler->place->table && !compiler->place->column)
        return fail(compiler->error, FAIL_USAGE,
                    "Excel allows no array in braces in a rule; write "
                    "OR([Status]=\"Open\",[Status]=\"Late\")");
    if (node->kind == NODE_CALL)
        return compile_call(compiler, node, outer);
    if (symbol == ':' && mentioned_name(compiler, node->first) &&
        mentioned_name(compiler, node->first->next) &&
        mentioned_column(compiler, node->first, false, NULL).column)
        return compile_span(compiler, node->first, node->first->next, outer);
    const Node *compared = NULL;
    const char *text = node_compared_text(node, &compared);
    const SpecColumn *column = text && mentioned_name(compiler, compared)
                                   ? mentioned_column(compiler, compared, true, NULL).column
                                   : NULL;
    bool compares_figure =
        column && column->field.type > TYPE_TEXT && value_is_figure(value_text(text));
    if (compares_figure && !blueprint_is_version_1(compiler->blueprint))
        return fail_compared_text(compiler->error, column->field.name, text);
    /* Who writes [Paid]="TRUE" means what the file says, which is now a boolean. */
    bool compares_flags = column && column->field.has_flags && word_is_one_of(text, "TRUE FALSE");
    int copied = node->start;
    for (const Node *child = node->first; child; child = child->next) {
        bool is_divisor = symbol == '/' && child != node->first;
        Context context = outer;
        context.divides |= is_divisor;
        size_t start =
            g_string_append_len(out, compiler->text + copied, child->start - copied)->len;
        if (compares_flags && child != compared)
            g_string_append(out, text);
        else if (compares_figure && child != compared)
            append_unquoted(compiler, text);
        else if (!compile_node(compiler, child, context))
            return false;
        copied = child->end;
        compiler->traits->scales |= symbol == '*' && child->token.kind == TOKEN_VALUE;
        compiler->traits->scales_by_100 |= symbol == '*' && g_str_equal(out->str + start, "100");
        if (is_divisor && child->token.kind != TOKEN_VALUE)
            g_ptr_array_add(compiler->divisors, g_strdup(out->str + start));
    }
    g_string_append_len(out, compiler->text + copied, node->end - copied);
    return true;
}

/* Q1 is a column's name only where that is likelier than a cell: in its own table, or a figure. */
static void add_label(GPtrArray *labels, const char *name, bool may_be_address)
{
    if (may_be_address || !address_parse(name, &(Address){0}, NULL))
        g_ptr_array_add(labels, (char *)name);
}

Node *formula_parse_spec(const Blueprint *blueprint, const SpecTable *own, const char *formula,
                         Arena *arena, GError **error)
{
    g_autoptr(GPtrArray) labels = g_ptr_array_new();
    EACH (SpecTable, table, blueprint->tables) {
        add_label(labels, table->name, false);
        add_label(labels, table->sheet_name, false);
        EACH (SpecColumn, column, table->columns)
            add_label(labels, column->field.name, !own || table == own);
    }
    EACH (Figure, figure, blueprint->figures)
        add_label(labels, figure->field.name, !own);
    g_ptr_array_add(labels, NULL);
    return formula_parse_labelled(formula, (const char *const *)labels->pdata, arena, error);
}

char *formula_from_spec(Blueprint *blueprint, const FormulaSite *place, const char *formula,
                        GError **error)
{
    g_auto(Arena) arena = {0};
    g_autoptr(GString) out = g_string_new("=");
    g_autoptr(GPtrArray) mentioned = g_ptr_array_new(),
                         divisors = g_ptr_array_new_with_free_func(g_free),
                         gaps = g_ptr_array_new_with_free_func(g_free);
    Traits unused, *traits = place->traits ? place->traits : &unused;
    *traits = (Traits){0};
    const char *text = wording_in_english(formula + strspn(formula, "= \t\r\n"), &arena);
    SpecCompiler compiler = {.blueprint = blueprint,
                             .place = place,
                             .traits = traits,
                             .text = text,
                             .out = out,
                             .mentioned = mentioned,
                             .divisors = divisors,
                             .gaps = gaps,
                             .error = error};
    const Node *root = formula_parse_spec(blueprint, place->table, text, &arena, error);
    if (!root)
        return NULL;
    traits->makes_date = root->kind == NODE_CALL && word_is_one_of(root->token.name, MAKE_DATES);
    traits->makes_rate = root->kind == NODE_CALL && word_is_one_of(root->token.name, MAKE_RATES);
    traits->is_product = root->kind == NODE_INFIX && root->token.symbol == '*' &&
                         mentioned_name(&compiler, root->first) &&
                         mentioned_name(&compiler, root->first->next);
    if (!compile_node(&compiler, root, (Context){0}))
        return fail_at_null(error, "%s", formula);
    /* Each guard goes around the ones before, so the innermost divisor is tested first. */
    for (guint i = divisors->len; i-- > 0;) {
        const char *divisor = divisors->pdata[i];
        traits->divides_by_nothing |= g_str_equal(divisor, "0") || g_str_equal(divisor, "ABS(0)");
        g_autofree char *guard = g_strdup_printf("IF(%s=0,\"\",", divisor);
        if (place->column && place->column->is_guarded && !strstr(out->str, guard))
            g_string_append_c(g_string_insert(out, 1, guard), ')');
    }
    /* Excel takes "" for greater than any number, and cannot add it. */
    bool minds_gaps = strstr(text, "=\"\"") || strstr(text, "<>\"\"") ||
                      formula_uses(text, "ISNUMBER ISTEXT IFERROR ISERROR N LEN");
    traits->reads_gaps = gaps->len && !minds_gaps && place->column;
    EACH (const char, cell, gaps) {
        g_autofree char *guard = g_strdup_printf("IF(%s=\"\",\"\",", cell);
        if (traits->reads_gaps && !strstr(out->str, guard))
            g_string_append_c(g_string_insert(out, 1, guard), ')');
    }
    return g_string_free(g_steal_pointer(&out), false);
}
