/*
 * Finds the header band. The table finder offers the full rows at the top. Unlike a table, a
 * template may have codes, markers or help there, so the labels are the first that reads as labels.
 * The band goes on through such rows; and further, over an example or a spacer, when the sheet's
 * own structure (validations, pane, formulas, formats) starts just below.
 */
#include "template/survey/band.h"

#include "book/conditional.h"
#include "book/layout.h"
#include "book/table.h"
#include "book/validation.h"
#include "infer/table.h"
#include "template/survey/profile.h"

#define LAST_HEADER_ROW 60 /* A page of instructions may come first. */
#define BAND_DEPTH 12      /* Rows below the labels: codes, markers, help and a few examples. */
#define PROFILED_ROWS (LAST_HEADER_ROW + 2 * BAND_DEPTH) /* Rules look past the band's end. */
#define MOST_EXAMPLES_IN_BAND 3                          /* More are the seller's own products. */
#define MOST_HELP_ROWS 5     /* More rows of prose are products with long texts. */
#define SPACER_HEIGHT 10     /* In points: too low to type in. */
#define FEWEST_LABELS 3      /* Two cells may be a form's field and its value. */
#define FEWEST_FOR_PATTERN 4 /* Fewer cells are alike by chance. */

/* Shares of a row's filled cells, in percent. None is 100: templates have stray cells. */
enum {
    NEARLY_ALL = 90,
    STYLED = 80,           /* The row has a look of its own, bar a few columns added later. */
    FULL = 75,             /* Of the labels: rows of the band leave few columns out. */
    UNIQUE_CODES = 80,     /* Codes repeat only for lists, such as pictures. */
    UNIQUE_LABELS = 60,    /* Labels repeat more often: "Unit" after each measure. */
    PLAINLY_CODED = 50,    /* Many codes are one plain word, like "price". */
    PARTLY_CODED = 30,     /* Enough when the rest are single words too, */
    LOWER_CASE = 60,       /* and mostly in lower case. */
    PROSE = 60,            /* Help has a short hint here and there. */
    SURELY_PROSE = 75,     /* More than a product's title, description and bullet points. */
    WORDY_PRODUCT = 40,    /* Such a product would pass for help after another one. */
    PRODUCT_NUMBERS = 30,  /* Prices, stock and sizes; labels are hardly ever numbers. */
    PRODUCT_VALUES = 25,   /* Numbers and IDs. Guidance has a few, as examples. */
    HELP_VALUES = 10,      /* Help has even fewer. */
    ANOTHER_PRODUCT = 60,  /* Of the first one's cells: products fill much the same columns. */
    AGREEING_COLUMNS = 25, /* Rules often begin in different rows, after edits by hand. */
};

typedef struct {
    Survey *survey;
    Sheet *sheet;
    int header; /* Of the labels, as suggested. */
    RowProfile rows[PROFILED_ROWS + 1];
    bool profiled[PROFILED_ROWS + 1];
} Band;

static const RowProfile *row(Band *band, int number)
{
    if (!band->profiled[number])
        band->rows[number] = row_profile(band->sheet, number);
    band->profiled[number] = true;
    return &band->rows[number];
}

static bool most(int part, int whole, int percent)
{
    return whole > 0 && part * 100 >= whole * percent;
}

static bool reads_as_codes(const RowProfile *p)
{
    return !p->numbers && most(p->distinct, p->filled, UNIQUE_CODES) &&
           (most(p->coded, p->filled, PLAINLY_CODED) ||
            (most(p->coded, p->filled, PARTLY_CODED) &&
             most(p->names + p->tokens, p->filled, NEARLY_ALL) &&
             most(p->names, p->filled, LOWER_CASE)));
}

/* "Required", "Optional": each word serves about three columns or more. */
static bool reads_as_markers(const RowProfile *p)
{
    return p->filled >= FEWEST_FOR_PATTERN && !p->numbers && !p->tokens &&
           p->distinct * 3 <= p->filled + 2;
}

static bool reads_as_help(const RowProfile *p)
{
    return p->filled >= 2 && most(p->sentences, p->filled, PROSE) &&
           !most(p->numbers + p->tokens, p->filled, HELP_VALUES);
}

static bool numbers_the_columns(const RowProfile *p)
{
    return p->filled >= FEWEST_LABELS && p->counted == p->filled;
}

static bool reads_as_labels(const RowProfile *p)
{
    return !p->hidden && !numbers_the_columns(p) &&
           (!most(p->numbers, p->filled, PRODUCT_NUMBERS) ||
            most(p->emphasised, p->filled, NEARLY_ALL)) &&
           !reads_as_markers(p);
}

static bool has_wide_merge(Band *band, int number)
{
    EACH_ITEM (const Range, merge, sheet_merges(band->sheet))
        if (merge->top == number && range_width(*merge) > 1)
            return true;
    return false;
}

/* The last row of the merged cells that begin in this one, if they are a header's height. */
static int merged_down_to(Band *band, int number)
{
    const GArray *merges = sheet_merges(band->sheet);
    int bottom = number, tall = 0;
    EACH_ITEM (const Range, merge, merges)
        if (merge->top == number && merge->bottom > number && merge->bottom <= number + 2)
            bottom = tall++ ? MIN(bottom, merge->bottom) : merge->bottom;
    return tall >= 2 ? bottom : number;
}

static bool is_emphasised(const RowProfile *p)
{
    return most(p->emphasised, p->filled, STYLED);
}

static bool is_wordy(const RowProfile *p)
{
    return p->filled >= FEWEST_FOR_PATTERN && !p->numbers && !p->tokens && !p->sentences;
}

/* Whether a row of labels for people follows one of codes, help or markers. */
static bool relabels(Band *band, int number, int next)
{
    const RowProfile *above = row(band, number), *p = row(band, next), *below = row(band, next + 1);
    /* Products of short words read like labels, but another follows them. */
    bool alone =
        !is_wordy(below) || reads_as_markers(below) || row_is_guidance(band->sheet, next + 1);
    return reads_as_labels(p) && !p->numbers && most(p->filled, above->filled, NEARLY_ALL) &&
           !reads_as_codes(p) && !reads_as_help(p) && most(p->distinct, p->filled, UNIQUE_LABELS) &&
           (is_emphasised(p) || next <= sheet_frozen(band->sheet).row ||
            (is_wordy(p) && alone && !is_emphasised(above))) &&
           !row_is_guidance(band->sheet, next);
}

/* Whether a row of hints stands over shorter names, which are set off as a header is. */
static bool hints_at(Band *band, int number)
{
    const RowProfile *p = row(band, number), *next = row(band, number + 1);
    if (next->hidden || next->numbers || !most(next->filled, p->filled, NEARLY_ALL) ||
        !most(next->distinct, next->filled, NEARLY_ALL) ||
        most(next->phrases, next->filled, PROSE) || most(next->asides, next->filled, FULL) ||
        row_is_guidance(band->sheet, number + 1))
        return false;
    bool is_bolder = most(next->bold, next->filled, STYLED) && !p->bold;
    /* Codes are for machines, so they give way to any row that people can take for labels. */
    if (reads_as_codes(next))
        return most(p->sentences, p->filled, SURELY_PROSE) && !relabels(band, number, number + 2);
    bool ends_pane = sheet_frozen(band->sheet).row == number + 1 && !is_emphasised(p);
    bool says_more = p->phrases > next->phrases || row_is_guidance(band->sheet, number);
    return (is_bolder && says_more) ||
           (ends_pane && most(p->phrases, p->filled, PROSE) && !next->tokens);
}

/* The labels, given the first full row that reads as such. */
static int settle_labels(Band *band, int first)
{
    const RowProfile *p = row(band, first), *next = row(band, first + 1);
    bool weak = reads_as_codes(p) || reads_as_help(p) ||
                (!most(p->distinct, p->filled, NEARLY_ALL) && row_is_guidance(band->sheet, first));
    /* Or they are a form's own fields, such as the supplier and the date, above a blank row. */
    bool form = !next->filled && !is_emphasised(p) && is_emphasised(row(band, first + 2));
    bool codes_between = most(p->sentences, p->filled, SURELY_PROSE) && reads_as_codes(next);
    int later = form || codes_between || reads_as_markers(next) ? first + 2 : first + 1;
    if ((weak || form) && relabels(band, first, later))
        return later;
    if (hints_at(band, first))
        return first + 1;
    int bottom = merged_down_to(band, first);
    if (bottom > first && row(band, bottom)->filled && has_wide_merge(band, first))
        return bottom;
    /* Products may run wider than their labels. */
    if (first > 1 && p->numbers && !is_emphasised(p) &&
        row(band, first - 1)->filled >= FEWEST_LABELS && is_emphasised(row(band, first - 1)) &&
        !has_wide_merge(band, first - 1))
        return first - 1;
    return first;
}

static int last_filled_column(Sheet *sheet, int last_row)
{
    int count = 0;
    for (int r = 1; r <= last_row; r++) {
        const Row *cells = sheet_row(sheet, r);
        int last = cells->count - 1;
        while (last >= 0 && value_is_blank(cell_value(&cells->cells[last])))
            last--;
        if (last >= 0)
            count = MAX(count, cell_column(&cells->cells[last]));
    }
    return count;
}

/* A template's formulas and hidden rows are its machinery, and name no column. */
static GridCell shown_constant(const void *data, Address at)
{
    Sheet *sheet = ((const Band *)data)->sheet;
    const Cell *cell = sheet_cell(sheet, at);
    if (!cell || cell->kind == VALUE_EMPTY || sheet_row_format(sheet, at.row).hidden)
        return (GridCell){0};
    return (GridCell){.value = cell_constant(sheet, cell)};
}

static int find_labels(Band *band)
{
    Range range = {.top = 1, .left = 1, .bottom = LAST_HEADER_ROW + 1};
    range.right = last_filled_column(band->sheet, range.bottom);
    CellGrid grid = {.range = range, .cell = shown_constant, .data = band};
    TableTop top = table_top(&grid, range.bottom);
    int first = table_top_full_row(&top, 1, FULL);
    for (int r = first; r && r <= LAST_HEADER_ROW; r = table_top_full_row(&top, r + 1, FULL)) {
        if (!reads_as_labels(row(band, r)))
            continue;
        int labels = settle_labels(band, r);
        bool groups_columns =
            table_top_filled(&top, r + 1) > table_top_filled(&top, r) && has_wide_merge(band, r);
        if (labels != r || !groups_columns)
            return labels;
    }
    return first && first <= LAST_HEADER_ROW ? first : 1;
}

static bool is_set_apart(const RowProfile *p)
{
    return p->hidden || most(p->tinted, p->filled, STYLED);
}

/* Products can read as codes or markers too. Unlike those, they come one after another. */
static bool reads_alone_as(Band *band, int number, bool (*reads)(const RowProfile *))
{
    const RowProfile *p = row(band, number), *next = row(band, number + 1);
    return reads(p) &&
           (is_set_apart(p) || !reads(next) || is_set_apart(next) ||
            row_is_guidance(band->sheet, number) || row_is_guidance(band->sheet, number + 1));
}

/* Products can be all prose. Help speaks of its columns, looks different, or is a wide row alone.
 */
static bool is_help(Band *band, int number)
{
    const RowProfile *p = row(band, number), *next = row(band, number + 1);
    if (!reads_as_help(p))
        return false;
    if (is_set_apart(p) || row_is_about(band->sheet, number, band->header))
        return true;
    bool next_is_prose =
        reads_as_help(next) && !row_is_about(band->sheet, number + 1, band->header);
    return p->filled >= FEWEST_LABELS && most(p->sentences, p->filled, SURELY_PROSE) &&
           !next_is_prose;
}

/* Why the row belongs to the band, or NULL. With `strict`, looks alone are not enough. */
static const char *band_reason(Band *band, int number, bool strict)
{
    const RowProfile *p = row(band, number), *next = row(band, number + 1);
    const RowProfile *labels = row(band, band->header);
    bool repeated = p->content == next->content || p->content == row(band, number - 1)->content;
    if (!p->filled || repeated)
        return NULL;
    if (reads_alone_as(band, number, reads_as_codes) && most(p->filled, labels->filled, FULL))
        return "codes";
    if (reads_alone_as(band, number, reads_as_markers) || p->asides == p->filled)
        return "a few markers, repeated across the columns";
    if ((p->numbers + p->tokens) * 100 <= p->filled * PRODUCT_VALUES &&
        row_is_guidance(band->sheet, number))
        return "guidance on how to fill the columns";
    if (is_help(band, number) &&
        (!strict || (p->filled >= FEWEST_LABELS && most(p->sentences, p->filled, SURELY_PROSE))))
        return "help text";
    if (numbers_the_columns(p) && most(p->filled, labels->filled, FULL))
        return "the numbers of the columns";
    if (p->filled == 1 && labels->filled >= FEWEST_LABELS && !p->numbers && !p->tokens &&
        (has_wide_merge(band, number) || (!strict && (p->sentences || p->emphasised))) &&
        next->filled != 1)
        return "a banner";
    if (strict)
        return NULL;
    if (p->hidden)
        return "hidden settings";
    bool stands_out = p->look != next->look && p->look != row(band, number + 2)->look;
    if (!p->numbers && !p->tokens && is_emphasised(p) && stands_out)
        return "text styled as a heading";
    return NULL;
}

static bool prose_goes_on(Band *band, int number)
{
    for (int r = number; r <= number + MOST_HELP_ROWS; r++)
        if (r > PROFILED_ROWS || !reads_as_help(row(band, r)))
            return false;
    return true;
}

/* The row after a line such as "Enter your products below", which may follow several examples. */
static int past_invitation(Band *band, int start)
{
    for (int r = start; r <= start + MOST_EXAMPLES_IN_BAND; r++)
        if (row(band, r)->filled == 1 && row(band, r)->sentences &&
            row(band, band->header)->filled >= FEWEST_LABELS &&
            row_opens_with(band->sheet, r, "below")) {
            survey_note(band->survey, "row %d says that the data goes below it", r);
            return r + 1;
        }
    return start;
}

/* The row after the last that reads as part of the band. One example or spacer may lie between. */
static int read_band(Band *band, int validated_from)
{
    int start = merged_down_to(band, band->header) + 1;
    for (int r = start; r <= band->header + BAND_DEPTH && r <= start + 1; r++) {
        if (prose_goes_on(band, r))
            break;
        const RowProfile *example = row(band, start), *p = row(band, r);
        bool after_data = r > start && example->filled;
        /* After a product, only a row unlike it can be the band's. */
        bool alike =
            (reads_as_help(p) && (most(example->sentences, example->filled, WORDY_PRODUCT) ||
                                  p->filled < FEWEST_FOR_PATTERN)) ||
            (reads_as_codes(p) && reads_as_codes(example)) ||
            (reads_as_markers(p) && reads_as_markers(example));
        const char *reason =
            band_reason(band, r, after_data || (validated_from && r >= validated_from));
        if (reason && !(after_data && alike)) {
            survey_note(band->survey, "row %d holds %s", r, reason);
            start = r + 1;
        }
    }
    return past_invitation(band, start);
}

typedef struct {
    int counts[PROFILED_ROWS + 1];
    int total;
} Votes;

static void vote(Votes *votes, Band *band, int top, int weight)
{
    votes->total += weight;
    if (top > band->header && top <= band->header + BAND_DEPTH + 1)
        votes->counts[top] += weight;
}

/* The row that most name, if a quarter do; or 0. */
static int winner(const Votes *votes)
{
    int best = 0;
    for (int r = 1; r <= PROFILED_ROWS; r++)
        if (votes->counts[r] > votes->counts[best])
            best = r;
    return most(votes->counts[best], votes->total, AGREEING_COLUMNS) ? best : 0;
}

static int validations_start(Band *band)
{
    Votes votes = {0};
    for (int column = 1; column <= band->survey->column_count; column++) {
        int count;
        const ValidatedRun *runs = sheet_validated_runs(band->sheet, column, &count);
        for (int i = 0; i < count; i++) {
            bool header_prompt =
                runs[i].top == runs[i].bottom && runs[i].validation->kind == VALIDATE_ANY;
            if (runs[i].bottom > band->header && !header_prompt) {
                vote(&votes, band, runs[i].top, 1);
                break;
            }
        }
    }
    int start = winner(&votes);
    if (start)
        survey_note(band->survey, "validations begin at row %d in %d of the %d columns with one",
                    start, votes.counts[start], votes.total);
    return start;
}

static int conditions_start(Band *band)
{
    Votes votes = {0};
    g_autoptr(GArray) rules = conditional_rules_read(band->sheet);
    EACH_ITEM (const ConditionalRule, rule, rules) {
        Range range = g_array_index(rule->ranges, Range, 0);
        if (range_height(range) > BAND_DEPTH)
            vote(&votes, band, range.top, 1);
    }
    int start = winner(&votes);
    if (start)
        survey_note(band->survey, "conditional formats begin at row %d", start);
    return start;
}

static int formulas_start(Band *band)
{
    for (int r = band->header + 1; r <= band->header + BAND_DEPTH; r++)
        if (row(band, r)->formulas && row(band, r + 1)->formulas && row(band, r + 2)->formulas) {
            survey_note(band->survey, "repeated formulas begin at row %d", r);
            return r;
        }
    return 0;
}

/* Formats move the start only past a spacer: an example often has a look of its own. */
static int formats_start(Band *band, int start)
{
    for (int r = start; r <= start + 2 && r + 2 <= PROFILED_ROWS; r++) {
        unsigned look = row(band, r)->look;
        if (look && look == row(band, r + 2)->look && row(band, r + 1)->look) {
            survey_note(band->survey, "repeated formats begin at row %d", r);
            return r;
        }
        bool spacer = !look || sheet_row_height(band->sheet, r) < SPACER_HEIGHT;
        if (row(band, r)->filled || !spacer)
            break;
    }
    return 0;
}

static int pane_start(Band *band)
{
    int frozen = sheet_frozen(band->sheet).row;
    if (frozen)
        survey_note(band->survey, "the frozen pane ends at row %d", frozen);
    return frozen && frozen <= band->header + BAND_DEPTH ? frozen + 1 : 0;
}

static int unlocked_start(Band *band)
{
    const Survey *survey = band->survey;
    for (int r = band->header + 1; survey->is_protected && r <= band->header + BAND_DEPTH; r++)
        for (int column = 1; column <= survey->column_count; column++)
            if (!survey_is_locked(survey, (Address){r, column})) {
                survey_note(band->survey, "unlocked cells begin at row %d", r);
                return r;
            }
    return 0;
}

static int table_start(Band *band)
{
    for (int r = band->header; r <= band->header + BAND_DEPTH; r++) {
        const Table *table = sheet_table_at(band->sheet, (Address){r, band->survey->column_count});
        if (table) {
            survey_note(band->survey, "a table's rows begin at row %d", table_data(table).top);
            return table_data(table).top;
        }
    }
    return 0;
}

/* Nobody is meant to type in a hidden row. If many are hidden, a filter or a macro shows them. */
static int past_hidden_rows(Band *band, int start)
{
    int shown = start;
    while (shown < PROFILED_ROWS && row(band, shown)->hidden && !row(band, shown)->filled)
        shown++;
    if (shown == start || shown - start > MOST_EXAMPLES_IN_BAND)
        return start;
    survey_note(band->survey, "row %d is hidden, and row %d is the first that shows", start, shown);
    return shown;
}

/* Moves the start down to `proposed`, if only a few examples and blank rows lie between. */
static int move_start(Band *band, int start, int proposed, int most_blank)
{
    int filled = 0, blank = 0;
    if (proposed > PROFILED_ROWS)
        return start;
    for (int r = start; r < proposed; r++)
        if (row(band, r)->filled)
            filled++;
        else
            blank++;
    return filled <= MOST_EXAMPLES_IN_BAND && blank <= most_blank ? MAX(start, proposed) : start;
}

static int find_data_start(Band *band)
{
    int validated = validations_start(band), pane = pane_start(band);
    int conditions = conditions_start(band), formulas = formulas_start(band);
    int start = read_band(band, validated);
    if (validated && validated == pane)
        start = MAX(start, validated);
    start = move_start(band, start, table_start(band), 0);
    /* A row that the rules cover is uploaded, though it may be frozen to show an example. */
    if (validated < start || validated >= pane || !row(band, validated)->filled)
        start = move_start(band, start, pane, validated ? 0 : 1);
    start = move_start(band, start, validated, 2);
    start = move_start(band, start, unlocked_start(band), 1);
    bool among_products =
        formulas && row(band, start)->filled &&
        most(row(band, formulas + 1)->filled, row(band, start)->filled, ANOTHER_PRODUCT) &&
        row(band, formulas + 1)->content != row(band, formulas + 2)->content;
    if (!validated && conditions != start) {
        start = move_start(band, start, among_products ? 0 : formulas, 1);
        start = move_start(band, start, conditions, 0);
    }
    start = move_start(band, start, formats_start(band, start), validated || pane ? 0 : 1);
    return past_hidden_rows(band, start);
}

static int find_codes(Band *band)
{
    const Survey *survey = band->survey;
    int labels = row(band, band->header)->filled, hidden = 0;
    for (int r = 1; r < MIN(survey->data_start_row, PROFILED_ROWS); r++) {
        const RowProfile *p = row(band, r);
        if (r == survey->header_row || !most(p->filled, labels, FULL))
            continue;
        if (reads_as_codes(p))
            return r;
        if (!hidden && p->hidden && !p->sentences && most(p->distinct, p->filled, UNIQUE_LABELS))
            hidden = r;
    }
    return hidden;
}

void survey_band(Survey *survey, KnownRows known)
{
    Band band = {.survey = survey, .sheet = survey->sheet};
    band.header = find_labels(&band);
    survey->column_count = last_filled_column(band.sheet, band.header + BAND_DEPTH);
    int start = survey->column_count ? find_data_start(&band) : 1;
    survey->data_start_row = known.data_start_row ? known.data_start_row : start;
    survey->header_row = known.header_row ? known.header_row : band.header;
    survey->code_row = find_codes(&band);
    if (known.header_row || known.data_start_row)
        survey->column_count = MAX(survey->column_count, sheet_extent(survey->sheet).right);
    survey_note(survey, "the last non-empty row is %d", sheet_extent(survey->sheet).bottom);
}
