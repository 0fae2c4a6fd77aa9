/* Formulas that read the wrong cells, as what stands in those cells shows. */
#include "check/fault.h"

#include "book/style.h"
#include "calc/column_use.h"
#include "formula/parse.h"
#include "infer/label.h"
#include "infer/line.h"
#include "infer/table.h"

#define FEWEST_ADDENDS 3 /* Two cells may well be picked from a list. */
#define MOST_ADDENDS 60
#define FEWEST_FILLED 3 /* Two like formulas may be chance. */

/* A formula, as it reads in one of its cells. */
typedef struct {
    Checker *checker;
    Sheet *sheet;
    Address at;
    Axis axis;  /* Of the line that it is filled along. */
    int filled; /* Cells from this one on, up to FEWEST_FILLED. */
} Reader;

static bool holds_number(const Sheet *sheet, Address at)
{
    return sheet_value(sheet, at).kind == VALUE_NUMBER;
}

static bool holds_typed_number(const Sheet *sheet, Address at)
{
    return holds_number(sheet, at) && !sheet_formula_at(sheet, at);
}

/* The loaded sheet of a plain reference with this shape, or NULL. */
static const Sheet *sheet_read(const Reader *reader, const Node *node, ReferenceShape shape)
{
    const Token *token = &node->token;
    if (node->kind != NODE_LEAF || token->kind != TOKEN_REFERENCE || token->book ||
        token->last_sheet || token->reference.shape != shape ||
        range_is_empty(token->reference.range))
        return NULL;
    const Sheet *sheet =
        token->sheet ? book_find_sheet(reader->sheet->book, token->sheet) : reader->sheet;
    return sheet && sheet->loaded ? sheet : NULL;
}

static void report(const Reader *reader, FindingCode code, const char *before, Range cells,
                   const char *after)
{
    g_autofree char *formula = fault_quote_formula(reader->sheet, reader->at);
    fault_add(reader->checker, code, reader->sheet, range_of(reader->at), "%s %s %s%s", formula,
              before, range_name(cells).text, after);
}

/* Totals */

/* Marks how far before the total each addend stands. False when one is no such cell. */
static bool mark_addends(const Reader *reader, const Node *node, Axis axis, bool *is_named)
{
    if (node->kind == NODE_INFIX && node->token.symbol == '+') {
        for (const Node *child = node->first; child; child = child->next)
            if (!mark_addends(reader, child, axis, is_named))
                return false;
        return true;
    }
    if (sheet_read(reader, node, SHAPE_CELL) != reader->sheet)
        return false;
    Address cell = range_corner(node->token.reference.range);
    int distance =
        address_line(reader->at, axis_across(axis)) - address_line(cell, axis_across(axis));
    if (distance < 1 || distance > MOST_ADDENDS ||
        !address_equal(line_step(reader->at, axis, -distance), cell))
        return false;
    is_named[distance] = true;
    return true;
}

/* =B2+B3+B5 just below B5, where B4 is one more number like the others. */
static void check_addends(const Reader *reader, const Node *root, Axis axis)
{
    bool is_named[MOST_ADDENDS + 1] = {0};
    if (!mark_addends(reader, root, axis, is_named))
        return;
    Sheet *sheet = reader->sheet;
    int farthest = MOST_ADDENDS, omitted = 0;
    while (!is_named[farthest])
        farthest--;
    Address first = line_step(reader->at, axis, -farthest);
    const Formula *usual = sheet_formula_at(sheet, first);
    for (int distance = 1; distance <= farthest; distance++) {
        Address at = line_step(reader->at, axis, -distance);
        const Formula *formula = sheet_formula_at(sheet, at);
        bool is_alike = usual ? formula && formulas_fill_alike(formula, usual) : !formula;
        if (!is_alike || !holds_number(sheet, at) || (omitted && !is_named[distance]) ||
            style_differences(sheet_style_at(sheet, at), sheet_style_at(sheet, first)) &
                (STYLE_FORMAT | STYLE_BOLD | STYLE_ITALIC))
            return;
        omitted = is_named[distance] ? omitted : distance;
    }
    /* Across a row, the columns are of different kinds, so only a total's own label tells. */
    bool says_total = false;
    for (int back = 1; back <= MOST_ADDENDS && !says_total; back++)
        says_total =
            label_is_total(sheet_value(sheet, line_step(reader->at, axis_across(axis), -back)));
    if (omitted && farthest > FEWEST_ADDENDS && (axis == AXIS_COLUMNS || says_total))
        report(reader, CODE_SHORT_RANGE, "leaves out",
               range_of(line_step(reader->at, axis, -omitted)),
               ", which stands among the cells that it adds; add that too");
}

static bool holds_year(const Sheet *sheet, Address at)
{
    return holds_number(sheet, at) && figure_is_year(sheet_value(sheet, at).number);
}

/* A sum that begins with the year that heads its column, or its row. */
static void check_summed_header(const Reader *reader, const Node *argument)
{
    const Sheet *sheet = sheet_read(reader, argument, SHAPE_AREA);
    Range range = argument->token.reference.range;
    if (!sheet || (range_width(range) == 1) == (range_height(range) == 1))
        return;
    Address first = range_corner(range);
    Axis along = range_width(range) == 1 ? AXIS_COLUMNS : AXIS_ROWS;
    if (!holds_year(sheet, first) || holds_number(sheet, line_step(first, along, -1)) ||
        holds_year(sheet, line_step(first, along, 1)))
        return;
    for (int side = -1; side <= 1; side += 2) {
        Address beside = line_step(first, axis_across(along), side);
        if (!holds_year(sheet, beside) ||
            sheet_value(sheet, beside).number != sheet_value(sheet, first).number + side)
            continue;
        report(reader, CODE_SHORT_RANGE, "takes in the year in", range_of(first),
               ", which is a heading; begin the range after it");
        return;
    }
}

/* SUMIFS pairs its ranges row by row, so one that starts lower tests the wrong records. */
static void check_paired_ranges(const Reader *reader, const Node *call)
{
    const Node *first = call->first;
    const Sheet *sheet = sheet_read(reader, first, SHAPE_AREA);
    const Signature *signature = signature_find(name_without_prefix(call->token.name));
    if (!sheet || !signature_takes(signature, call->count))
        return;
    int index = 1;
    for (const Node *other = first->next; other; other = other->next, index++) {
        if (!argument_is_column(signature, call, other, index))
            continue;
        Range a = first->token.reference.range, b = other->token.reference.range;
        /* A column against itself, one row on, compares neighbours on purpose. */
        if (sheet_read(reader, other, SHAPE_AREA) != sheet || a.top == b.top || a.left == b.left ||
            range_width(a) > 1 || range_width(b) > 1 || abs(a.top - b.top) * 2 >= range_height(a))
            continue;
        report(reader, CODE_SHORT_RANGE, "pairs each row with another row of", b,
               "; begin all of its ranges in the same row");
        return;
    }
}

/* Inputs */

/* =B5*B1 filled down reads B2, B3 and on, where there are no inputs. */
static bool slides_off_input(const Reader *reader, const Sheet *sheet, const Reference *reference)
{
    Address input = range_corner(reference->range);
    Axis axis = reader->axis;
    bool is_in_line =
        axis == AXIS_COLUMNS ? input.row == reader->at.row : input.column == reader->at.column;
    if (reader->filled < FEWEST_FILLED ||
        reference->fixed & (axis == AXIS_COLUMNS ? FIXED_TOP : FIXED_LEFT) ||
        (is_in_line && sheet == reader->sheet) || !holds_typed_number(sheet, input))
        return false;
    int missing = 0;
    for (int i = 1; i < FEWEST_FILLED; i++)
        missing += !holds_number(sheet, line_step(input, axis, i));
    /* An input has its label before it, where a list that is only partly filled has a header. */
    return missing > 0 && sheet_value(sheet, line_step(input, AXIS_ROWS, -1)).kind == VALUE_TEXT;
}

/* Whether the factor is a number other than 0, in each cell that the formula is filled into. */
static bool is_amount_throughout(const Reader *reader, const Node *factor)
{
    const Sheet *sheet = sheet_read(reader, factor, SHAPE_CELL);
    for (int i = 0; sheet && i < reader->filled; i++) {
        Range read = reference_seen_from(&factor->token.reference, reader->at,
                                         line_step(reader->at, reader->axis, i));
        Value value = sheet_value(sheet, range_corner(read));
        if (value.kind != VALUE_NUMBER || value.number == 0)
            return false;
    }
    return sheet != NULL;
}

/* An input may stand in a factor such as (1+B1). */
static void check_factor(const Reader *reader, const Node *factor)
{
    if (factor->kind == NODE_GROUP ||
        (factor->kind == NODE_INFIX && strchr("+-", factor->token.symbol) &&
         factor->first->token.kind == TOKEN_VALUE))
        for (const Node *child = factor->first; child; child = child->next)
            check_factor(reader, child);
    const Sheet *sheet = sheet_read(reader, factor, SHAPE_CELL);
    if (!sheet)
        return;
    const Reference *reference = &factor->token.reference;
    Address input = range_corner(reference->range);
    if (slides_off_input(reader, sheet, reference))
        report(reader, CODE_INCONSISTENT_FORMULA, "is filled on, so it slides off its input",
               reference->range, "; write that with $ before its column and its row");
    /* Among empty inputs, one more is a form that is yet to be filled in. */
    bool is_among_inputs = holds_typed_number(sheet, line_step(input, AXIS_COLUMNS, -1)) ||
                           holds_typed_number(sheet, line_step(input, AXIS_COLUMNS, 1));
    if (reference->fixed == FIXED_ALL && is_among_inputs &&
        !cell_is_filled(sheet, sheet_cell(sheet, input)))
        report(reader, CODE_INCONSISTENT_FORMULA, "calculates with", reference->range,
               ", which is empty; fill it in, or point at the input that is meant");
}

static void check_node(const Reader *reader, const Node *node)
{
    const char *function =
        node->kind == NODE_CALL && node->first ? name_without_prefix(node->token.name) : "";
    if (g_str_equal(function, "SUM") || g_str_equal(function, "AVERAGE"))
        check_summed_header(reader, node->first);
    if (g_strv_contains((const char *const[]){"SUMIF", "SUMIFS", "COUNTIFS", "AVERAGEIF",
                                              "AVERAGEIFS", "MINIFS", "MAXIFS", NULL},
                        function))
        check_paired_ranges(reader, node);
    /* A formula that tests its cells may well expect an empty one. */
    if (g_str_has_prefix(function, "IF"))
        return;
    if (node->kind == NODE_INFIX && strchr("*/", node->token.symbol))
        for (const Node *factor = node->first; factor; factor = factor->next)
            if (is_amount_throughout(reader, factor == node->first ? factor->next : node->first))
                check_factor(reader, factor);
    for (const Node *child = node->first; child; child = child->next)
        check_node(reader, child);
}

void check_references(Checker *checker, Sheet *sheet, Range filled)
{
    Reader reader = {.checker = checker,
                     .sheet = sheet,
                     .at = range_corner(filled),
                     .axis = range_height(filled) > 1 ? AXIS_COLUMNS : AXIS_ROWS,
                     .filled = MIN(MAX(range_height(filled), range_width(filled)), FEWEST_FILLED)};
    if (!strpbrk(sheet_formula_at(sheet, reader.at)->text, "+*/:"))
        return;
    g_auto(Arena) arena = {0};
    g_autofree char *text = sheet_formula_text(sheet, reader.at);
    const Node *root = formula_parse(text, &arena, NULL);
    if (!root)
        return;
    check_addends(&reader, root, AXIS_COLUMNS);
    check_addends(&reader, root, AXIS_ROWS);
    check_node(&reader, root);
}
