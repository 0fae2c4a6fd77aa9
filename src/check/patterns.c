/* Formulas that disagree with the cells around them: broken patterns and short totals. */
#include "check/fault.h"

#include "base/text.h"
#include "book/style.h"
#include "book/table.h"
#include "check/totals.h"
#include "formula/rewrite.h"
#include "infer/label.h"
#include "infer/line.h"

/* How far to look for others like the odd cell, which would make it part of the design. */
#define REPEAT_DISTANCE 40
/* More typed numbers together than this are a section of inputs. */
#define MOST_TYPED_TOGETHER 4
#define FEWEST_ALIKE 3 /* Two like formulas may be chance. */

static bool is_number(const Cell *cell)
{
    return cell && cell->kind == VALUE_NUMBER;
}

/* Patterns */

typedef struct {
    Checker *checker;
    Sheet *sheet;
    unsigned *patterns; /* By formula record; 0 until it is needed. */
    GString *scratch;
} Patterns;

enum { NOTHING, TYPED_NUMBER, OTHER_CONSTANT, FIRST_PATTERN };

static unsigned pattern_of(Patterns *patterns, const Cell *cell)
{
    const Formula *formula = cell_formula(patterns->sheet, cell);
    if (!formula)
        return is_number(cell) ? TYPED_NUMBER : cell && cell->kind ? OTHER_CONSTANT : NOTHING;
    unsigned *known = &patterns->patterns[cell->detail];
    if (!*known) {
        g_string_truncate(patterns->scratch, 0);
        formula_append_pattern(patterns->scratch, formula->text, formula->origin);
        *known = MAX(g_string_hash(patterns->scratch), FIRST_PATTERN);
    }
    return *known;
}

static unsigned pattern_at(Patterns *patterns, Address at, Axis axis, int steps)
{
    return pattern_of(patterns, sheet_cell(patterns->sheet, line_step(at, axis, steps)));
}

/* The nearest formula before it, as that would read in this cell. */
static char *expected_formula(Sheet *sheet, Address at, Axis axis)
{
    const Formula *formula = NULL;
    /* The first of a line goes by the next. */
    const Cell *previous = sheet_cell(sheet, line_step(at, axis, -1));
    if (!cell_formula(sheet, previous) && (sheet_formula_at(sheet, at) || !is_number(previous)))
        formula = sheet_formula_at(sheet, line_step(at, axis, 1));
    for (int steps = 1; !formula; steps++) {
        g_assert(steps <= MOST_TYPED_TOGETHER);
        formula = sheet_formula_at(sheet, line_step(at, axis, -steps));
    }
    return formula_text_at(formula, at);
}

static char *explain_inconsistent(const Fault *fault)
{
    Address at = fault_address(fault);
    Axis axis = fault->amount > 0 ? AXIS_ROWS : AXIS_COLUMNS;
    g_autofree char *expected = expected_formula(fault->sheet, at, axis);
    g_autofree char *typed = formula_typed_form(expected);
    g_autofree char *fix = text_shorten(typed, 200);
    bool has_formula = sheet_formula_at(fault->sheet, at);
    g_autofree char *actual =
        has_formula ? fault_quote_formula(fault->sheet, at) : fault_quote_value(fault->sheet, at);
    return g_strdup_printf("%s%s breaks the pattern of its %s; that would be =%s",
                           has_formula ? "" : "the typed value ", actual,
                           axis == AXIS_COLUMNS ? "column" : "row", fix);
}

static void drop_dollars_and_spaces(char *text)
{
    char *out = text;
    for (; *text; text++)
        if (*text != '$' && *text != ' ')
            *out++ = *text;
    *out = '\0';
}

static bool means_the_same(Sheet *sheet, Address at, Axis axis)
{
    g_autofree char *expected = expected_formula(sheet, at, axis);
    g_autofree char *actual = sheet_formula_text(sheet, at);
    drop_dollars_and_spaces(expected);
    drop_dollars_and_spaces(actual);
    return g_ascii_strcasecmp(expected, actual) == 0;
}

static bool same_shape(Sheet *sheet, Address a, Address b)
{
    const Formula *first = sheet_formula_at(sheet, a);
    const Formula *second = sheet_formula_at(sheet, b);
    return first && second && formula_shape(first->text) == formula_shape(second->text);
}

static bool looks_like(Sheet *sheet, Address a, Address b)
{
    return !(style_differences(sheet_style_at(sheet, a), sheet_style_at(sheet, b)) &
             (STYLE_BOLD | STYLE_FILL));
}

/* Counts cells like this one in the unbroken line through it. */
static int repeats(Patterns *patterns, Address at, Axis axis, unsigned own)
{
    int count = 0;
    for (int side = -1; side <= 1; side += 2) {
        for (int step = 1; step <= REPEAT_DISTANCE; step++) {
            unsigned other = pattern_at(patterns, at, axis, side * step);
            if (other == NOTHING || other == OTHER_CONSTANT)
                break;
            count += other == own;
        }
    }
    return count;
}

static bool in_table_totals(const Sheet *sheet, Address at)
{
    const Table *table = sheet_table_at(sheet, at);
    return table && table->has_totals && table->range.bottom == at.row;
}

/* How many cells in a row have this pattern, from `first` steps away and further the same way. */
static int run_length(Patterns *patterns, Address at, Axis axis, int first, unsigned wanted)
{
    int side = first < 0 ? -1 : 1, count = 0;
    while (count < REPEAT_DISTANCE &&
           pattern_at(patterns, at, axis, first + side * count) == wanted)
        count++;
    return count;
}

/* Whether the cell's row has the label of a total; for a cell in a row of formulas, its column. */
static bool is_labelled_total(Sheet *sheet, Address at, Axis axis)
{
    for (int steps = 1; steps <= REPEAT_DISTANCE; steps++) {
        Value value = sheet_value(sheet, line_step(at, axis_across(axis), -steps));
        if (label_is_total(value) || label_may_be_subtotal(value))
            return true;
    }
    return false;
}

/* Whether the line ends with this cell, which looks like the one `back` steps before it. */
static bool is_plain_end(Patterns *patterns, Address at, Axis axis, int back)
{
    Sheet *sheet = patterns->sheet;
    bool ends = pattern_at(patterns, at, axis, 1) == NOTHING ||
                cell_is_subtotal(sheet, line_step(at, axis, 1), axis);
    TotalledCells total;
    bool sums_up_block = total_read(sheet, at, &total) && range_width(total.range) > 1 &&
                         range_height(total.range) > 1;
    return ends && !sums_up_block && looks_like(sheet, at, line_step(at, axis, -back)) &&
           !is_labelled_total(sheet, at, axis);
}

/* Whether the cells that a formula would read here are filled as those of the one `back` before. */
static bool has_like_inputs(Sheet *sheet, Address at, Axis axis, int back)
{
    const Formula *formula = sheet_formula_at(sheet, line_step(at, axis, -back));
    EACH_TOKEN (token, formula->text) {
        if (token.kind != TOKEN_REFERENCE || token.sheet || token.reference.shape != SHAPE_CELL)
            continue;
        Range read = reference_seen_from(&token.reference, formula->origin, at);
        if (sheet_value(sheet, range_corner(read)).kind == VALUE_EMPTY)
            return false;
    }
    return true;
}

/* A few typed numbers after like formulas, which go on beyond them or would have. */
static bool is_typed_over(Patterns *patterns, Address at, Axis axis)
{
    int earlier = 0;
    while (earlier < MOST_TYPED_TOGETHER &&
           pattern_at(patterns, at, axis, -earlier - 1) == TYPED_NUMBER)
        earlier++;
    unsigned usual = pattern_at(patterns, at, axis, -earlier - 1);
    if (earlier >= MOST_TYPED_TOGETHER || usual < FIRST_PATTERN)
        return false;
    /* In a list of assumptions, an input has a colour and a fill of its own. */
    unsigned marks =
        style_differences(sheet_style_at(patterns->sheet, at),
                          sheet_style_at(patterns->sheet, line_step(at, axis, -earlier - 1)));
    if (axis == AXIS_COLUMNS && (marks & STYLE_FILL) && (marks & STYLE_FONT_COLOR))
        return false;
    int later = run_length(patterns, at, axis, 1, TYPED_NUMBER), typed = earlier + 1 + later;
    int before = run_length(patterns, at, axis, -earlier - 1, usual);
    int after = run_length(patterns, at, axis, later + 1, usual);
    int others = repeats(patterns, at, axis, TYPED_NUMBER) - earlier - later;
    /* One more in the line may be a first value, or a second slip. */
    bool is_mostly_typed = others > 1 || before + after <= 2 * typed;
    if (patterns->checker->options.audit)
        is_mostly_typed = before + after < 2 || others > before + after;
    if (typed > MOST_TYPED_TOGETHER || is_mostly_typed)
        return false;
    return after > 0 || (is_plain_end(patterns, line_step(at, axis, later), axis, typed) &&
                         has_like_inputs(patterns->sheet, at, axis, earlier + 1));
}

/* All of a formula but its arithmetic signs and typed numbers, as it would read in this cell. */
static char *operands_at(const Formula *formula, Address at)
{
    g_autofree char *text = formula_text_at(formula, at);
    GString *operands = g_string_new(NULL);
    EACH_TOKEN (token, text)
        if (token.kind == TOKEN_VALUE ? token.value.kind != VALUE_NUMBER
                                      : token.kind != TOKEN_SYMBOL || !strchr("+-", token.symbol))
            g_string_append_len(operands, text + token.start, token.length);
    return g_string_free(operands, false);
}

/* Whether it is the neighbour's formula with a sign changed or a number added: a plug. */
static bool is_tampered(Sheet *sheet, Address at, Address neighbour)
{
    const Formula *own = sheet_formula_at(sheet, at), *usual = sheet_formula_at(sheet, neighbour);
    g_autofree char *mine = operands_at(own, at), *theirs = operands_at(usual, at);
    g_autofree char *text = formula_text_at(usual, at);
    /* Where the usual formula has numbers of its own, such as a year's rate, they may differ. */
    bool has_numbers = false;
    EACH_TOKEN (token, text)
        has_numbers |= token.kind == TOKEN_VALUE && token.value.kind == VALUE_NUMBER;
    return !has_numbers && g_str_equal(mine, theirs);
}

static bool is_odd_start(Patterns *patterns, Address at, unsigned own, Axis axis)
{
    unsigned usual = pattern_at(patterns, at, axis, 1);
    return usual >= FIRST_PATTERN && usual != own &&
           run_length(patterns, at, axis, 1, usual) >= FEWEST_ALIKE &&
           is_tampered(patterns->sheet, at, line_step(at, axis, 1)) &&
           repeats(patterns, at, axis, own) == 0 && !means_the_same(patterns->sheet, at, axis);
}

/* Among totals of their own columns, one that is taken from the data, as a mean has to be. */
static bool is_total_from_elsewhere(Sheet *sheet, Address at, Axis axis)
{
    Address before = line_step(at, axis, -1);
    return cell_is_subtotal(sheet, before, axis_across(axis)) &&
           !cell_is_subtotal(sheet, at, axis_across(axis)) && !same_shape(sheet, at, before) &&
           sheet_formula_at(sheet, line_step(at, axis_across(axis), -1)) &&
           is_labelled_total(sheet, at, axis_across(axis));
}

/* The one place where a row goes on with other references or signs, as no row beside it does. */
static bool is_lone_turn(Patterns *patterns, Address at, unsigned own)
{
    Address before = line_step(at, AXIS_ROWS, -1);
    int length = line_filled_length(patterns->sheet, at, AXIS_ROWS);
    for (int side = -1; side <= 1; side += 2) {
        Address beside = line_step(at, AXIS_COLUMNS, side);
        if (pattern_at(patterns, beside, AXIS_ROWS, 0) !=
            pattern_at(patterns, beside, AXIS_ROWS, -1))
            return false;
    }
    return length > 1 && own != pattern_at(patterns, at, AXIS_ROWS, -1) &&
           pattern_at(patterns, at, AXIS_ROWS, -1) == pattern_at(patterns, at, AXIS_ROWS, -2) &&
           !same_shape(patterns->sheet, at, line_step(at, AXIS_ROWS, length)) &&
           (same_shape(patterns->sheet, at, before) || is_tampered(patterns->sheet, at, before)) &&
           !means_the_same(patterns->sheet, at, AXIS_ROWS);
}

static bool is_odd_formula(Patterns *patterns, Address at, unsigned own, Axis axis)
{
    Sheet *sheet = patterns->sheet;
    unsigned usual = pattern_at(patterns, at, axis, -1);
    if (usual < FIRST_PATTERN)
        return is_odd_start(patterns, at, own, axis);
    if (usual == own)
        return false;
    int before = run_length(patterns, at, axis, -1, usual);
    int after = run_length(patterns, at, axis, 1, usual);
    bool audit = patterns->checker->options.audit;
    if (audit && axis == AXIS_ROWS && is_lone_turn(patterns, at, own))
        return true;
    if (before + after < FEWEST_ALIKE - audit || is_total_from_elsewhere(sheet, at, axis))
        return false;
    bool is_plug = is_tampered(sheet, at, line_step(at, axis, -1));
    /* A last cell may well differ, but hardly in its references alone, unless it looks a total. */
    if (!after && !is_plug &&
        !(same_shape(sheet, at, line_step(at, axis, -1)) && is_plain_end(patterns, at, axis, 2)))
        return false;
    return pattern_at(patterns, at, axis_across(axis), -1) != own &&
           pattern_at(patterns, at, axis_across(axis), 1) != own &&
           !cell_is_subtotal(sheet, at, axis) && repeats(patterns, at, axis, own) == 0 &&
           !means_the_same(sheet, at, axis);
}

/* Among the inputs of its column, a typed number is in its place. A row of inputs says nothing. */
static bool is_in_input_column(Patterns *patterns, Address at)
{
    int first = run_length(patterns, at, AXIS_ROWS, -1, TYPED_NUMBER) + 1;
    for (int side = -1; side <= 1; side += 2) {
        Address neighbour = line_step(at, AXIS_COLUMNS, side);
        if (pattern_at(patterns, neighbour, AXIS_ROWS, 0) == TYPED_NUMBER &&
            pattern_at(patterns, neighbour, AXIS_ROWS, -first) != TYPED_NUMBER)
            return true;
    }
    return false;
}

/* Whether all the single cells that the next formula would read from here hold numbers. */
static bool could_be_calculated(Sheet *sheet, Address at)
{
    const Formula *formula = sheet_formula_at(sheet, line_step(at, AXIS_ROWS, 1));
    EACH_TOKEN (token, formula->text) {
        if (token.kind != TOKEN_REFERENCE)
            continue;
        Sheet *source = token.sheet ? book_find_sheet(sheet->book, token.sheet) : sheet;
        Range read = reference_seen_from(&token.reference, formula->origin, at);
        if (!source || token.book || range_is_empty(read) ||
            (source == sheet && read.top <= at.row && at.row <= read.bottom &&
             read.left <= at.column) ||
            (range_is_cell(read) && sheet_value(source, range_corner(read)).kind != VALUE_NUMBER))
            return false;
    }
    return true;
}

/* A row's first value, typed though its formula needs none to start from, and not marked an input.
 */
static bool is_needless_start(Patterns *patterns, Address at)
{
    Sheet *sheet = patterns->sheet;
    unsigned before = pattern_at(patterns, at, AXIS_ROWS, -1),
             usual = pattern_at(patterns, at, AXIS_ROWS, 1);
    if ((before != NOTHING && before != OTHER_CONSTANT) || usual < FIRST_PATTERN ||
        run_length(patterns, at, AXIS_ROWS, 1, usual) < FEWEST_ALIKE)
        return false;
    /* A first period of actuals is typed in the other rows too. */
    for (int side = -1; side <= 1; side += 2)
        if (pattern_at(patterns, at, AXIS_COLUMNS, side) == TYPED_NUMBER &&
            pattern_at(patterns, line_step(at, AXIS_COLUMNS, side), AXIS_ROWS, 1) >= FIRST_PATTERN)
            return false;
    unsigned marks = style_differences(sheet_style_at(sheet, at),
                                       sheet_style_at(sheet, line_step(at, AXIS_ROWS, 1)));
    return !(marks & (STYLE_FILL | STYLE_FONT_COLOR)) && could_be_calculated(sheet, at);
}

static bool breaks_pattern(Patterns *patterns, Address at, unsigned own, Axis axis)
{
    if (own != TYPED_NUMBER)
        return is_odd_formula(patterns, at, own, axis);
    if (patterns->checker->options.audit && axis == AXIS_ROWS && is_needless_start(patterns, at))
        return true;
    return is_typed_over(patterns, at, axis) &&
           (axis == AXIS_COLUMNS || !is_in_input_column(patterns, at));
}

static void check_consistency(Patterns *patterns, const Cell *cell, Address at)
{
    unsigned own = pattern_of(patterns, cell);
    if (own == NOTHING || own == OTHER_CONSTANT)
        return;
    bool in_column = breaks_pattern(patterns, at, own, AXIS_COLUMNS);
    bool in_row = !in_column && breaks_pattern(patterns, at, own, AXIS_ROWS);
    if ((in_column || in_row) && !in_table_totals(patterns->sheet, at))
        fault_add_cell(patterns->checker, CODE_INCONSISTENT_FORMULA, patterns->sheet, at,
                       explain_inconsistent, (unsigned)(at.row * MAX_COLUMNS) + (unsigned)at.column)
            ->amount = in_row;
}

/* Lookups */

/* The list that a lookup searches, if it has no $ and so slides as the formula is filled down. */
static Range sliding_list(const Formula *formula, Address at)
{
    int depth = 0, lookup_depth = -1, argument = 0;
    EACH_TOKEN (token, formula->text) {
        if (token.kind == TOKEN_FUNCTION &&
            g_strv_contains((const char *const[]){"VLOOKUP", "XLOOKUP", "RANK", "RANK.EQ", NULL},
                            name_without_prefix(token.name))) {
            lookup_depth = depth + 1;
            argument = 0;
        } else if (token.kind == TOKEN_SYMBOL) {
            lookup_depth = token.symbol == ')' && depth == lookup_depth ? -1 : lookup_depth;
            depth += (token.symbol == '(') - (token.symbol == ')');
            argument += token.symbol == ',' && depth == lookup_depth;
        } else if (token.kind == TOKEN_REFERENCE && depth == lookup_depth && argument == 1 &&
                   range_height(token.reference.range) > 1 &&
                   !(token.reference.fixed & (FIXED_TOP | FIXED_BOTTOM))) {
            return reference_seen_from(&token.reference, formula->origin, at);
        }
    }
    return (Range){0};
}

static void check_lookup(Patterns *patterns, const Cell *cell, Address at)
{
    Sheet *sheet = patterns->sheet;
    unsigned own = pattern_of(patterns, cell);
    if (pattern_at(patterns, at, AXIS_COLUMNS, -1) == own ||
        pattern_at(patterns, at, AXIS_COLUMNS, 1) != own)
        return;
    Range list = sliding_list(cell_formula(sheet, cell), at);
    if (range_is_empty(list))
        return;
    g_autofree char *formula = fault_quote_formula(sheet, at);
    fault_add(patterns->checker, CODE_SHORT_RANGE, sheet, range_of(at),
              "%s is filled down, so its list slides and loses a row each time; write it as %s",
              formula, range_name_absolute(list).text);
}

/* Totals */

static void check_total(Patterns *patterns, const Cell *cell, Address at)
{
    Sheet *sheet = patterns->sheet;
    TotalledCells total;
    if (!total_read(sheet, at, &total) || !total.sheet->loaded ||
        (range_width(total.range) == 1) == (range_height(total.range) == 1))
        return;
    Axis axis = range_width(total.range) == 1 ? AXIS_COLUMNS : AXIS_ROWS;
    unsigned own = pattern_of(patterns, cell);
    bool is_window =
        pattern_at(patterns, at, axis, -1) == own || pattern_at(patterns, at, axis, 1) == own;
    Range block = is_window ? total.range : total_whole_block(sheet, at, total, axis);
    if (range_equal(block, total.range))
        return;
    g_autofree char *formula = fault_quote_formula(sheet, at);
    fault_add(patterns->checker, CODE_SHORT_RANGE, sheet, range_of(at),
              "%s leaves out part of the block %s; use that range", formula,
              range_name(block).text);
}

/* Only the first cell of a filled formula is parsed, which keeps large sheets quick. */
static void check_if_first(Patterns *patterns, const Cell *cell, Address at)
{
    unsigned own = pattern_of(patterns, cell);
    if (pattern_at(patterns, at, AXIS_COLUMNS, -1) == own ||
        pattern_at(patterns, at, AXIS_ROWS, -1) == own)
        return;
    Axis axis = pattern_at(patterns, at, AXIS_COLUMNS, 1) == own ? AXIS_COLUMNS : AXIS_ROWS;
    Address last = line_step(at, axis, run_length(patterns, at, axis, 1, own));
    check_references(patterns->checker, patterns->sheet, range_union(range_of(at), range_of(last)));
}

void check_formula_patterns(Checker *checker, Sheet *sheet)
{
    if (!sheet->formula_count)
        return;
    g_autofree unsigned *known = g_new0(unsigned, sheet->formula_count + 1);
    g_autofree bool *has_formulas = g_new0(bool, sheet->column_count + 2);
    g_autoptr(GString) scratch = g_string_new(NULL);
    Patterns patterns = {checker, sheet, known, scratch};
    Address last_formula = {0};
    EACH_CELL (cell, at, sheet) {
        if (cell_formula(sheet, cell)) {
            has_formulas[at.column] = true;
            check_total(&patterns, cell, at);
            check_lookup(&patterns, cell, at);
            check_if_first(&patterns, cell, at);
            last_formula = at;
        }
        bool follows_formula =
            last_formula.row == at.row && at.column - last_formula.column <= MOST_TYPED_TOGETHER;
        if (has_formulas[at.column] || follows_formula || checker->options.audit)
            check_consistency(&patterns, cell, at);
    }
}
