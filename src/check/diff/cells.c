/* The diff of two sheets' cells. Changes gather down each column, and then join across. */
#include "base/cancel.h"
#include "base/value/coerce.h"
#include "book/style.h"
#include "check/brief.h"
#include "check/diff/private.h"
#include "formula/rewrite.h"

#define SAMPLES 3
#define GROUPS_PER_COLUMN 6 /* Of one kind; further changes join the last. */
#define GROUPS_PER_KIND 30
#define KIND_COUNT (CHANGE_RESULT + 1)
#define RICH_TEXT (1U << 31) /* Beside the bits of StyleProperty. */

typedef struct {
    ChangeKind kind;
    Range cells;
    size_t count;
    guint key;     /* Equal for cells that changed alike. For formats, the properties. */
    bool mixed;    /* Not all did. */
    bool is_fresh; /* Formats of cells that had been empty. */
    Address samples[SAMPLES];
    Address results[SAMPLES]; /* The first formulas that show something. */
    size_t result_count;
    Address formatted; /* The first cell with a new number format. */
} ChangeGroup;

/* What the column's last cell showed, which the next will mostly show again. */
typedef struct {
    guint open[KIND_COUNT]; /* Its latest group of each kind, plus one. */
    int made[KIND_COUNT];
    const Formula *same[2];
    int same_offset;
    const Formula *keyed;
    guint formula_key;
    int spill_bottom;
    int added_row; /* Of its latest cell that had been empty. */
} Column;

/* How an old style differs from the new one that it was last compared with. */
typedef struct {
    bool known;
    int after;
    unsigned differences;
} Likeness;

typedef struct {
    Diff *diff;
    const SheetPair *pair;
    Column *columns;
    GArray *groups;
    GString *patterns[2];
    GArray *likenesses; /* Likeness, by the style before. */
} Comparer;

static void note(Comparer *comparer, ChangeKind kind, Address at, guint key)
{
    Column *column = &comparer->columns[at.column];
    guint open = column->open[kind];
    ChangeGroup *group = open ? &g_array_index(comparer->groups, ChangeGroup, open - 1) : NULL;
    bool follows = group && group->cells.bottom == at.row - 1;
    /* A new column's header, stripes and total are one change of format. */
    bool is_fresh = kind == CHANGE_FORMAT && column->added_row == at.row;
    bool continues = follows && (group->key == key || (is_fresh && group->is_fresh));
    if (kind == CHANGE_ADDED)
        column->added_row = at.row;
    if (!group || (!continues && column->made[kind] < GROUPS_PER_COLUMN)) {
        g_array_append_vals(comparer->groups,
                            &(ChangeGroup){kind, range_of(at), .key = key, .is_fresh = is_fresh},
                            1);
        column->open[kind] = comparer->groups->len;
        column->made[kind]++;
        group = &g_array_index(comparer->groups, ChangeGroup, comparer->groups->len - 1);
    }
    group->mixed |= group->key != key;
    group->key |= group->is_fresh ? key : 0;
    if (kind == CHANGE_FORMAT && key & STYLE_FORMAT && !group->formatted.row)
        group->formatted = at;
    group->cells.bottom = at.row;
    if (group->count < SAMPLES)
        group->samples[group->count] = at;
    if (kind != CHANGE_FORMAT && key && group->result_count < SAMPLES &&
        !value_is_blank(sheet_value(comparer->pair->after, at)))
        group->results[group->result_count++] = at;
    group->count++;
}

static const char *pattern_of(GString *buffer, const Formula *formula)
{
    formula_append_pattern(g_string_truncate(buffer, 0), formula->text, formula->origin);
    return buffer->str;
}

static guint formula_key(Comparer *comparer, Column *column, const Formula *formula)
{
    if (formula && formula != column->keyed) {
        column->keyed = formula;
        column->formula_key = g_str_hash(pattern_of(comparer->patterns[1], formula)) | 1;
    }
    return formula ? column->formula_key : 0;
}

static bool same_formula(Comparer *comparer, const Formula *old, Address from, const Formula *new,
                         Address at)
{
    const SheetPair *pair = comparer->pair;
    if ((old->kind > FORMULA_SHARED) != (new->kind > FORMULA_SHARED))
        return false;
    bool own_texts = old->kind != FORMULA_SHARED && new->kind != FORMULA_SHARED;
    if ((own_texts && g_str_equal(old->text, new->text)) ||
        g_str_equal(pattern_of(comparer->patterns[0], old), pattern_of(comparer->patterns[1], new)))
        return true;
    g_autofree char *before = sheet_formula_text(pair->before, from);
    g_autofree char *after = sheet_formula_text(pair->after, at);
    for (int through_sorts = 0; through_sorts <= 1; through_sorts++) {
        g_autofree char *followed =
            diff_follow_formula(comparer->diff, pair, before, through_sorts);
        if (g_str_equal(followed, after))
            return true;
    }
    return g_str_equal(before, after);
}

/* Programs differ in how many digits they save beyond Excel's 15. */
static bool same_value(Value a, Value b)
{
    if (a.kind == VALUE_NUMBER && b.kind == VALUE_NUMBER)
        return a.number == b.number || coerce_compare_numbers(a.number, b.number) == 0;
    return value_identical(a, b) || (value_is_blank(a) && value_is_blank(b));
}

static bool formula_stayed(Comparer *comparer, const Formula *old, Address from, const Formula *new,
                           Address at)
{
    Column *column = &comparer->columns[at.column];
    if (old == column->same[0] && new == column->same[1] &&
        at.row - from.row == column->same_offset)
        return true;
    if (!old || !new || !same_formula(comparer, old, from, new, at))
        return false;
    column->same[0] = old;
    column->same[1] = new;
    column->same_offset = at.row - from.row;
    return true;
}

static void compare_content(Comparer *comparer, const Cell *old, Address from, const Cell *new,
                            Address at)
{
    Column *column = &comparer->columns[at.column];
    const Formula *was = cell_formula(comparer->pair->before, old),
                  *is = cell_formula(comparer->pair->after, new);
    Value before = cell_value(old), after = cell_value(new);
    if (!was && !is) {
        if (same_value(before, after))
            return;
        note(comparer,
             at.row <= column->spill_bottom ? CHANGE_RESULT
             : value_is_blank(before)       ? CHANGE_ADDED
             : value_is_blank(after)        ? CHANGE_CLEARED
                                            : CHANGE_VALUE,
             at, 0);
    } else if (formula_stayed(comparer, was, from, is, at)) {
        for (int i = is->area.left; is->kind > FORMULA_SHARED &&
                                    i <= MIN(is->area.right, comparer->pair->after->column_count);
             i++)
            comparer->columns[i].spill_bottom = is->area.bottom;
        if (before.kind != VALUE_EMPTY && after.kind != VALUE_EMPTY && !same_value(before, after))
            note(comparer, CHANGE_RESULT, at, 0);
    } else {
        note(comparer,
             !was && value_is_blank(before) ? CHANGE_ADDED
             : !is && value_is_blank(after) ? CHANGE_CLEARED
                                            : CHANGE_FORMULA,
             at, formula_key(comparer, column, is));
    }
}

static void compare_format(Comparer *comparer, const Cell *old, Address from, const Cell *new,
                           Address at)
{
    Sheet *before = comparer->pair->before, *after = comparer->pair->after;
    int was = old ? old->style : sheet_style(before, from),
        is = new ? new->style : sheet_style(after, at);
    if ((guint)was >= comparer->likenesses->len)
        g_array_set_size(comparer->likenesses, (guint)was + 1);
    Likeness *likeness = &g_array_index(comparer->likenesses, Likeness, was);
    if (!likeness->known || likeness->after != is)
        *likeness = (Likeness){
            true, is,
            style_differences(book_style(before->book, was), book_style(after->book, is))};
    unsigned properties = likeness->differences;
    if (old && new && old->kind == VALUE_TEXT &&new->kind == VALUE_TEXT &&
        g_strcmp0(string_runs(old->string), string_runs(new->string)) != 0 &&
        value_identical(cell_value(old), cell_value(new)))
        properties |= RICH_TEXT;
    if (properties)
        note(comparer, CHANGE_FORMAT, at, properties);
}

static Address address_before(const SheetPair *pair, Address at)
{
    Address from = {match_backward(&pair->lines[AXIS_ROWS], at.row),
                    match_backward(&pair->lines[AXIS_COLUMNS], at.column)};
    bool existed = pair->before && pair->before->is_worksheet && range_contains(WHOLE_SHEET, from);
    return existed ? from : (Address){0};
}

static void compare_cell(Comparer *comparer, const Cell *new, Address at)
{
    Address from = address_before(comparer->pair, at);
    const Cell *old = from.row ? sheet_cell(comparer->pair->before, from) : NULL;
    compare_content(comparer, old, from, new, at);
    if (from.row)
        compare_format(comparer, old, from, new, at);
}

static void compare_row(Comparer *comparer, int number)
{
    const SheetPair *pair = comparer->pair;
    const Row *row = sheet_row(pair->after, number);
    for (int i = 0; i < row->count; i++)
        compare_cell(comparer, &row->cells[i], (Address){number, cell_column(&row->cells[i])});
    if (!pair->before)
        return;
    const Row *old = sheet_row(pair->before, match_backward(&pair->lines[AXIS_ROWS], number));
    for (int i = 0; i < old->count; i++) {
        int column = match_forward(&pair->lines[AXIS_COLUMNS], cell_column(&old->cells[i]));
        if (column && column <= MAX_COLUMNS && !row_cell(row, column))
            compare_cell(comparer, NULL, (Address){number, column});
    }
}

/* Wording */

/* The formula, or else the value; or with `result` always the value. */
static void append_cell(GString *out, Sheet *sheet, Address at, bool result)
{
    const Cell *cell = at.row ? sheet_cell(sheet, at) : NULL;
    g_autofree char *formula = cell && !result ? sheet_formula_text(sheet, at) : NULL;
    if (formula)
        brief_append_formula(out, formula);
    else
        brief_append_value(out, sheet ? sheet->book : NULL, cell_value(cell),
                           cell ? cell->style : 0);
}

typedef enum { SHOW_OLD = 1, SHOW_NEW = 2, SHOW_RESULTS = 4 } Showing;

static void append_samples(GString *out, const SheetPair *pair, const ChangeGroup *group,
                           size_t count, unsigned showing)
{
    bool both = (showing & SHOW_OLD) && (showing & SHOW_NEW);
    for (size_t i = 0; i < MIN(group->count, count); i++) {
        Address at = group->samples[i];
        g_string_append(out, i ? ", " : "");
        if (both && group->count > 1)
            g_string_append_printf(out, "%s ", address_name(at).text);
        if (showing & SHOW_OLD)
            append_cell(out, pair->before, address_before(pair, at), showing & SHOW_RESULTS);
        g_string_append(out, both ? " → " : "");
        if (showing & SHOW_NEW)
            append_cell(out, pair->after, at, showing & SHOW_RESULTS);
    }
    g_string_append(out, group->count > count && (count > 1 || group->mixed) ? "…" : "");
}

static void append_results(GString *out, const SheetPair *pair, const ChangeGroup *group)
{
    if (!group->result_count || !value_is_blank(sheet_value(pair->after, group->samples[0]))) {
        append_samples(out, pair, group, SAMPLES, SHOW_NEW | SHOW_RESULTS);
        return;
    }
    g_string_append(out, "''");
    for (size_t i = 0; i < group->result_count; i++) {
        g_string_append_printf(out, ", %s ", address_name(group->results[i]).text);
        append_cell(out, pair->after, group->results[i], true);
    }
    g_string_append(out, group->result_count == SAMPLES ? "…" : "");
}

static void append_format(GString *out, const SheetPair *pair, const ChangeGroup *group)
{
    static const struct {
        unsigned properties;
        const char *name;
    } names[] = {
        {STYLE_FONT_NAME, "font"},
        {STYLE_FONT_SIZE, "font size"},
        {STYLE_FONT_COLOR, "font color"},
        {STYLE_BOLD, "bold"},
        {STYLE_ITALIC, "italic"},
        {STYLE_STRIKE | STYLE_UNDERLINE | STYLE_SCRIPT, "font effects"},
        {STYLE_FILL, "fill"},
        {STYLE_BORDERS, "borders"},
        {STYLE_ALIGNMENT, "alignment"},
        {STYLE_PROTECTION, "locking"},
        {RICH_TEXT, "rich text"},
        {STYLE_FORMAT, "number format"},
    };
    const char *separator = "";
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (group->key & names[i].properties) {
            g_string_append_printf(out, "%s%s", separator, names[i].name);
            separator = ", ";
        }
    if (group->key & STYLE_FORMAT)
        g_string_append_printf(out, " %s", sheet_style_at(pair->after, group->formatted)->format);
    g_string_append(out, group->mixed ? "…" : "");
}

static void report_group(Diff *diff, const SheetPair *pair, const ChangeGroup *group)
{
    static const struct {
        const char *verb;
        unsigned showing;
    } ways[KIND_COUNT] = {
        [CHANGE_ADDED] = {"added", SHOW_NEW},
        [CHANGE_VALUE] = {"changed", SHOW_OLD | SHOW_NEW},
        [CHANGE_FORMULA] = {"changed", SHOW_OLD | SHOW_NEW},
        [CHANGE_CLEARED] = {"cleared", SHOW_OLD},
        [CHANGE_FORMAT] = {"formatted"},
        [CHANGE_RESULT] = {"recalculated", SHOW_OLD | SHOW_NEW | SHOW_RESULTS},
    };
    g_autoptr(GString) text = g_string_new(ways[group->kind].verb);
    if (group->count > 1)
        g_string_append_printf(text, " %zu cells", group->count);
    g_string_append(text, group->count > 1 || group->kind == CHANGE_FORMAT ? ": " : " ");
    bool has_formula = group->kind != CHANGE_FORMAT && group->key;
    if (group->kind == CHANGE_FORMAT)
        append_format(text, pair, group);
    else
        append_samples(text, pair, group, has_formula ? 1 : SAMPLES, ways[group->kind].showing);
    if (has_formula && sheet_value(pair->after, group->samples[0]).kind != VALUE_EMPTY) {
        g_string_append(text, ", giving ");
        append_results(text, pair, group);
    }
    diff_add(diff, group->kind, pair->new_name, group->cells, group->count, "%s", text->str);
}

/* Joining */

static int by_kind_and_place(const void *first, const void *second)
{
    const ChangeGroup *a = first, *b = second;
    if (a->kind != b->kind)
        return (int)a->kind - (int)b->kind;
    return address_compare(range_corner(a->cells), range_corner(b->cells));
}

static void absorb(ChangeGroup *group, const ChangeGroup *other)
{
    for (size_t i = 0; i < other->count && group->count + i < SAMPLES; i++)
        group->samples[group->count + i] = other->samples[i];
    group->count += other->count;
    group->cells = range_union(group->cells, other->cells);
    group->mixed |= other->mixed || other->key != group->key;
}

static void report_groups(Comparer *comparer)
{
    g_array_sort(comparer->groups, by_kind_and_place);
    ChangeGroup *groups = (ChangeGroup *)comparer->groups->data;
    int reported[KIND_COUNT] = {0};
    for (guint i = 0, next; i < comparer->groups->len; i = next) {
        ChangeGroup *group = &groups[i];
        bool is_last = ++reported[group->kind] == GROUPS_PER_KIND;
        for (next = i + 1; next < comparer->groups->len && groups[next].kind == group->kind;
             next++) {
            Range cells = groups[next].cells;
            bool beside = cells.left == group->cells.right + 1 && cells.top == group->cells.top &&
                          cells.bottom == group->cells.bottom && groups[next].key == group->key;
            if (!beside && !is_last)
                break;
            absorb(group, &groups[next]);
        }
        report_group(comparer->diff, comparer->pair, group);
    }
}

bool diff_cells(Diff *diff, const SheetPair *pair, GError **error)
{
    const Sheet *before = pair->before ? pair->before : pair->after;
    const LineMatch *rows = &pair->lines[AXIS_ROWS];
    int width =
        pair->after->column_count + pair->lines[AXIS_COLUMNS].after_count + before->column_count;
    g_autofree Column *columns = g_new0(Column, MIN(width, MAX_COLUMNS) + 1);
    g_autoptr(GArray) groups = g_array_new(false, false, sizeof(ChangeGroup));
    g_autoptr(GString) old_pattern = g_string_new(NULL);
    g_autoptr(GString) new_pattern = g_string_new(NULL);
    g_autoptr(GArray) likenesses = g_array_new(false, true, sizeof(Likeness));
    Comparer comparer = {diff, pair, columns, groups, {old_pattern, new_pattern}, likenesses};
    int height =
        MAX(pair->after->row_count, before->row_count + rows->after_count - rows->before_count);
    for (int number = 1; number <= MIN(height, MAX_ROWS); number++) {
        if (number % 4096 == 0 && !keep_going(error))
            return false;
        compare_row(&comparer, number);
    }
    report_groups(&comparer);
    return true;
}
