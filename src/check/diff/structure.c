/* The diff of rows and columns as such, and of what a workbook has besides its cells. */
#include "book/layout.h"
#include "check/brief.h"
#include "check/diff/feature.h"
#include "check/diff/private.h"

#define LISTED 4 /* More of one kind are counted. */

/* Lines */

static void add_line(GArray *spans, int line)
{
    Lines *last = spans->len ? &g_array_index(spans, Lines, spans->len - 1) : NULL;
    if (last && last->last == line - 1)
        last->last = line;
    else
        g_array_append_vals(spans, &(Lines){line, line}, 1);
}

/* The first few values of a line that is gone. */
static void append_content(GString *out, Sheet *sheet, Axis axis, int line)
{
    int shown = 0, count = axis == AXIS_ROWS ? sheet->column_count : MIN(sheet->row_count, 1000);
    for (int i = 1; i <= count && shown < 2; i++) {
        const Cell *cell =
            sheet_cell(sheet, axis == AXIS_ROWS ? (Address){line, i} : (Address){i, line});
        if (!cell || cell->kind == VALUE_EMPTY)
            continue;
        g_string_append(out, shown++ ? ", " : " (");
        brief_append_value(out, sheet->book, cell_value(cell), cell->style);
    }
    g_string_append(out, shown ? "…)" : "");
}

/* `source` is the sheet that had the lines, when they were deleted. */
static void report_lines(Diff *diff, const SheetPair *pair, ChangeKind kind, const char *verb,
                         Axis axis, const GArray *spans, Sheet *source)
{
    if (!spans->len)
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    int count = 0;
    for (guint i = 0; i < spans->len; i++) {
        Lines span = g_array_index(spans, Lines, i);
        count += span_length(span);
        if (i >= LISTED)
            continue;
        g_string_append_printf(text, "%s%s", i ? ", " : "", lines_name(axis, span).text);
        if (source)
            append_content(text, source, axis, span.first);
    }
    if (spans->len > LISTED)
        g_string_append_printf(text, " and others, %d in all", count);
    diff_add(diff, kind, pair->new_name, (Range){0}, 0, "%s %s", verb, text->str);
}

static void report_unpaired(Diff *diff, const SheetPair *pair, Axis axis, bool deleted)
{
    const LineMatch *match = &pair->lines[axis];
    g_autoptr(GArray) spans = g_array_new(false, false, sizeof(Lines));
    for (int line = 1; line <= (deleted ? match->before_count : match->after_count); line++)
        if (!(deleted ? match->to : match->from)[line])
            add_line(spans, line);
    report_lines(diff, pair, CHANGE_STRUCTURE, deleted ? "deleted" : "inserted", axis, spans,
                 deleted ? pair->before : NULL);
}

typedef struct {
    double size;
    int outline;
    bool hidden;
} LineLook;

static LineLook line_look(Sheet *sheet, Axis axis, int line)
{
    if (axis == AXIS_COLUMNS) {
        ColumnFormat format = sheet_column_format(sheet, line);
        return (LineLook){sheet_column_width(sheet, line), format.outline, format.hidden};
    }
    RowFormat format = sheet_row_format(sheet, line);
    return (LineLook){format.custom_height ? format.height : 0, format.outline, format.hidden};
}

static void report_looks(Diff *diff, const SheetPair *pair, Axis axis)
{
    static const char *const verbs[] = {"hid", "showed", "resized", "regrouped"};
    GArray *spans[G_N_ELEMENTS(verbs)];
    for (size_t i = 0; i < G_N_ELEMENTS(verbs); i++)
        spans[i] = g_array_new(false, false, sizeof(Lines));
    int count =
        axis == AXIS_ROWS ? MAX(pair->after->row_count, pair->before->row_count) : MAX_COLUMNS;
    for (int line = 1; line <= count; line++) {
        int old_line = match_backward(&pair->lines[axis], line);
        if (old_line < 1 || old_line > axis_length(axis))
            continue;
        LineLook old = line_look(pair->before, axis, old_line),
                 new = line_look(pair->after, axis, line);
        if (old.hidden != new.hidden)
            add_line(spans[old.hidden], line);
        else if (!new.hidden && ABS(old.size - new.size) > 0.2)
            add_line(spans[2], line);
        if (old.outline != new.outline)
            add_line(spans[3], line);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(verbs); i++) {
        report_lines(diff, pair, i < 2 ? CHANGE_STRUCTURE : CHANGE_FORMAT, verbs[i], axis, spans[i],
                     NULL);
        g_array_unref(spans[i]);
    }
}

void diff_lines(Diff *diff, const SheetPair *pair)
{
    for (Axis axis = AXIS_ROWS; axis <= AXIS_COLUMNS; axis++) {
        report_unpaired(diff, pair, axis, true);
        report_unpaired(diff, pair, axis, false);
        if (pair->lines[axis].reordered.first)
            diff_add(diff, CHANGE_STRUCTURE, pair->new_name, (Range){0}, 0, "reordered %s",
                     lines_name(axis, pair->lines[axis].reordered).text);
        report_looks(diff, pair, axis);
    }
}

/* Features */

/* From the strictest way in which two features can be the same one, to the loosest. */
typedef enum { AS_FOLLOWED, AS_SORTED, AS_WRITTEN, BY_NAME, BY_PLACE, BY_DIGEST, WAY_COUNT } Way;

typedef struct {
    Diff *diff;
    const SheetPair *pair;
    GArray *features[2];
    const Feature **partners[2];
    bool *differs; /* Of each feature afterwards that has a partner. */
} FeatureDiff;

static const Feature *feature_at(const FeatureDiff *state, int side, guint index)
{
    return &g_array_index(state->features[side], Feature, index);
}

static char *feature_key(const FeatureDiff *state, int side, guint index, Way way)
{
    const Feature *feature = feature_at(state, side, index);
    bool follows = side == 0 && way != AS_WRITTEN;
    Range cells = follows && state->pair
                      ? diff_follow_range(state->pair, feature->cells, way == AS_SORTED)
                      : feature->cells;
    if (way == BY_NAME)
        return *feature->name ? g_strconcat(feature->kind, "\n", feature->name, NULL) : NULL;
    if (way == BY_PLACE)
        return range_is_empty(cells)
                   ? NULL
                   : g_strconcat(feature->kind, address_name(range_corner(cells)).text, NULL);
    if (way == BY_DIGEST)
        return feature->digest ? g_strdup_printf("%s %u", feature->kind, feature->digest) : NULL;
    g_autofree char *formulas =
        follows ? diff_follow_formula(state->diff, state->pair, feature->formulas, way == AS_SORTED)
                : g_strdup(feature->formulas);
    return g_strdup_printf("%s\n%s\n%d %d %d %d %u\n%s", feature->kind, feature->name, cells.top,
                           cells.left, cells.bottom, cells.right, feature->digest, formulas);
}

static void pair_features(FeatureDiff *state, Way way)
{
    g_autoptr(GHashTable) waiting =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_queue_free);
    for (guint i = 0; i < state->features[0]->len; i++) {
        g_autofree char *key = state->partners[0][i] ? NULL : feature_key(state, 0, i, way);
        if (key && !g_hash_table_contains(waiting, key))
            g_hash_table_insert(waiting, g_strdup(key), g_queue_new());
        if (key)
            g_queue_push_tail(g_hash_table_lookup(waiting, key), GUINT_TO_POINTER(i));
    }
    for (guint i = 0; i < state->features[1]->len; i++) {
        g_autofree char *key = state->partners[1][i] ? NULL : feature_key(state, 1, i, way);
        GQueue *queue = key ? g_hash_table_lookup(waiting, key) : NULL;
        if (!queue || g_queue_is_empty(queue))
            continue;
        guint old = GPOINTER_TO_UINT(g_queue_pop_head(queue));
        state->partners[0][old] = feature_at(state, 1, i);
        state->partners[1][i] = feature_at(state, 0, old);
        state->differs[i] = way >= BY_NAME;
    }
}

typedef enum { REMOVED, CHANGED, ADDED } Verb;

static bool is_told(const FeatureDiff *state, Verb verb, guint index)
{
    return verb == CHANGED ? state->differs[index] : !state->partners[verb != REMOVED][index];
}

static void report_feature(const FeatureDiff *state, Verb verb, const char *word, guint index)
{
    const Feature *feature = feature_at(state, verb != REMOVED, index);
    const Feature *old = verb == CHANGED ? state->partners[1][index] : NULL;
    bool reads_alike = !old || g_str_equal(old->text, feature->text);
    diff_add(state->diff, CHANGE_STRUCTURE, state->pair ? state->pair->new_name : NULL, (Range){0},
             0, "%s %s %s%s%s", word, feature->kind, reads_alike ? "" : old->text,
             reads_alike ? "" : " → ", feature->text);
}

static void report_features(const FeatureDiff *state, Verb verb)
{
    static const char *const words[] = {"removed", "changed", "added"};
    int side = verb != REMOVED, told = 0;
    GArray *changes = state->diff->changes;
    guint first = changes->len;
    for (guint i = 0, count = state->features[side]->len; i < count; i++) {
        const char *kind = feature_at(state, side, i)->kind;
        if (is_told(state, verb, i) && told++ < LISTED)
            report_feature(state, verb, words[verb], i);
        if (i + 1 < count && g_str_equal(kind, feature_at(state, side, i + 1)->kind))
            continue;
        if (told > LISTED)
            diff_add(state->diff, CHANGE_STRUCTURE, state->pair ? state->pair->new_name : NULL,
                     (Range){0}, 0, "%s %d more %s%s", words[verb], told - LISTED, kind,
                     told > LISTED + 1 ? "s" : "");
        for (; first < changes->len; first++)
            g_array_index(changes, Change, first).feature = kind;
        told = 0;
    }
}

void diff_features(Diff *diff, const SheetPair *pair, GArray *before, GArray *after)
{
    g_autoptr(GArray) old = before ? before : g_array_new(false, false, sizeof(Feature));
    g_autoptr(GArray) new = after;
    g_autofree const Feature **old_partners = g_new0(const Feature *, old->len + 1);
    g_autofree const Feature **new_partners = g_new0(const Feature *, new->len + 1);
    g_autofree bool *differs = g_new0(bool, new->len + 1);
    FeatureDiff state = {diff, pair, {old, new}, {old_partners, new_partners}, differs};
    for (Way way = 0; way < WAY_COUNT; way++)
        pair_features(&state, way);
    for (Verb verb = REMOVED; verb <= ADDED; verb++)
        report_features(&state, verb);
}
