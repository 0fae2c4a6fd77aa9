/*
 * A spec's operations. Their addresses were written for tables of one size, which a saved spec
 * records in "written_for". When a table comes out longer or shorter, the addresses move with it.
 */
#include "spec/blueprint.h"

#include "formula/move.h"
#include "formula/rewrite.h"

/* Of all operations, the arguments that hold addresses without a leading "=". */
#define ADDRESS_KEYS                                                                               \
    "range cell at to data values categories source area rows row repeat_rows refers_to formula"
#define READ_KEYS "data values categories source refers_to formula"
#define ROW_KEYS "row rows before after breaks"

typedef struct {
    const char *sheet;
    Range then, now; /* A table's data. */
    bool widens;     /* A cross table, whose last column is its total. */
    bool is_unknown; /* Nothing tells which cells it filled then. */
    bool has_totals;
} Growth;

typedef struct {
    GArray *growths; /* Growth, from the top down. */
    const char *sheet;
    bool is_formula, doubts_formula;
    bool reads;     /* The argument at hand takes the cells' values. */
    Range doubtful; /* One that seems to be written for other rows than there are, */
    Range data;     /* and the cells that its table fills. */
} Mover;

/* A row within the data stays. The end of a range that reached the last row still does. */
static int moved_row(const Mover *mover, const char *sheet, int row, bool ends_range)
{
    int moved = row;
    EACH_ITEM (const Growth, growth, mover->growths) {
        if (!names_alike(growth->sheet, sheet) || row < growth->then.top - 1)
            continue;
        bool is_past = row > growth->then.bottom || (ends_range && row == growth->then.bottom);
        moved = is_past ? row + growth->now.bottom - growth->then.bottom
                        : MIN(row + growth->now.top - growth->then.top, growth->now.bottom);
    }
    return CLAMP(moved, 1, MAX_ROWS);
}

static int moved_column(const Mover *mover, const char *sheet, int column)
{
    EACH_ITEM (const Growth, growth, mover->growths)
        if (growth->widens && names_alike(growth->sheet, sheet) && column >= growth->then.right)
            return CLAMP(column + growth->now.right - growth->then.right, 1, MAX_COLUMNS);
    return column;
}

/* It begins with a table's header or first row, and ends neither with its data nor its total. */
static void note_missed_end(Mover *mover, const char *sheet, Range range)
{
    EACH_ITEM (const Growth, growth, mover->growths) {
        Range data = growth->now;
        /* Room to spare does no harm, unless the total is then read as data. */
        bool overshoots = range.bottom > data.bottom + 1 && mover->reads && growth->has_totals;
        if (growth->is_unknown && names_alike(growth->sheet, sheet) && range.left <= data.right &&
            range.bottom > data.top && span_contains((Lines){data.top - 1, data.top}, range.top) &&
            (range.bottom < data.bottom || overshoots)) {
            mover->doubtful = range;
            mover->data = data;
            mover->doubts_formula |= mover->is_formula;
        }
    }
}

static bool move_reference(void *data, Token *token)
{
    Mover *mover = data;
    const char *sheet = token->sheet ? token->sheet : mover->sheet;
    Range *range = &token->reference.range, before = *range;
    if (token->kind != TOKEN_REFERENCE || token->book || range_is_empty(before))
        return false;
    if (token->reference.shape == SHAPE_AREA)
        note_missed_end(mover, sheet, before);
    if (token->reference.shape != SHAPE_COLUMNS) {
        range->top = moved_row(mover, sheet, before.top, false);
        range->bottom = moved_row(mover, sheet, before.bottom, before.bottom > before.top);
    }
    if (token->reference.shape != SHAPE_ROWS) {
        range->left = moved_column(mover, sheet, before.left);
        range->right = moved_column(mover, sheet, before.right);
    }
    return !range_equal(before, *range);
}

/* A copy of an argument with its addresses moved. `key` is "" for an item of a list. */
static json_t *moved(Mover *mover, const char *key, json_t *value, bool takes_rows)
{
    const char *text = json_string_value(value);
    bool is_row = takes_rows && word_is_one_of(key, ROW_KEYS);
    int row = text && !text[strspn(text, "0123456789")] ? (int)g_ascii_strtoll(text, NULL, 10)
                                                        : (int)json_integer_value(value);
    if (is_row && row > 0 && row <= MAX_ROWS)
        return json_integer(moved_row(mover, mover->sheet, row, false));
    bool is_link = text && (strstr(text, "://") || g_str_has_prefix(text, "mailto:"));
    if (text && (*text == '=' || (word_is_one_of(key, ADDRESS_KEYS) && !is_link))) {
        mover->is_formula = *text == '=';
        mover->reads = mover->is_formula || word_is_one_of(key, READ_KEYS);
        char *rewritten = formula_rewrite(text, move_reference, mover);
        return rewritten ? json_take_text(rewritten) : json_incref(value);
    }
    json_t *copy = json_copy(value);
    EACH_MEMBER (name, item, value)
        json_object_set_new(copy, name, moved(mover, name, item, takes_rows));
    EACH_JSON_AT (i, item, value)
        json_array_set_new(copy, i,
                           moved(mover, g_str_equal(key, "breaks") ? key : "", item, takes_rows));
    return copy;
}

static void shift_rows(Range *data, int first, int count)
{
    data->top += first <= data->top ? MAX(count, first - data->top) : 0;
    data->bottom += first <= data->bottom ? MAX(count, first - data->bottom - 1) : 0;
}

/* Later operations are written for the rows as an insertion or a deletion has left them. */
static void follow_lines(Mover *mover, const json_t *written, const json_t *applied)
{
    const char *name = json_get_text(written, "op", "");
    if (!word_is_one_of(name, "insert_rows delete_rows"))
        return;
    const json_t *versions[] = {written, applied};
    for (size_t version = 0; version < G_N_ELEMENTS(versions); version++) {
        g_autofree char *rows = json_scalar_text(json_object_get(versions[version], "row"));
        char *end;
        int first = (int)CLAMP(g_ascii_strtoll(rows, &end, 10), 0, MAX_ROWS);
        int count = *end == ':' ? (int)g_ascii_strtoll(end + 1, NULL, 10) - first + 1
                                : json_get_int(written, "count", 1);
        for (guint i = 0; first && i < mover->growths->len; i++) {
            Growth *growth = &g_array_index(mover->growths, Growth, i);
            if (names_alike(growth->sheet, mover->sheet))
                shift_rows(version ? &growth->now : &growth->then, first,
                           *name == 'i' ? count : -count);
        }
    }
}

static bool apply_list(Blueprint *blueprint, GArray *growths, const SpecSheet *page,
                       const json_t *owner, GError **error)
{
    EACH_JSON_AT (i, given, json_object_get(owner, "operations")) {
        const Operation *known = operation_find(json_get_text(given, "op", ""), error);
        if (!known)
            return fail_at(error, "operation %zu", i + 1);
        Mover mover = {.growths = growths, .sheet = json_get_text(given, "sheet", page->name)};
        g_autoptr(json_t) copy = json_deep_copy(given);
        g_autoptr(json_t) operation = moved(&mover, "", copy, !strstr(known->name, "column"));
        g_autoptr(json_t) applied = json_copy(operation);
        /* A chart or a look may well be meant for the first few rows, and changes no figure. */
        if (mover.doubtful.top && !mover.doubts_formula && blueprint_is_version_1(blueprint))
            blueprint_note(blueprint, "operation %zu keeps %s, though the data fills %s", i + 1,
                           range_name(mover.doubtful).text, range_name(mover.data).text);
        else if (mover.doubtful.top)
            return fail(error, FAIL_REFUSED,
                        "operation %zu: %s does not end with this file's rows. Give the table "
                        "\"written_for\": the cells that its data filled when that was written, "
                        "which is \"%s\" if it was written for this file. The addresses then "
                        "follow the rows",
                        i + 1, range_name(mover.doubtful).text, range_name(mover.data).text);
        if (known->on_sheet)
            json_object_set_new(operation, "sheet", json_string(mover.sheet));
        if (!operation_apply(blueprint->book, blueprint->root, operation, NULL, error))
            return fail_at(error, "operation %zu", i + 1);
        follow_lines(&mover, given, applied);
    }
    return true;
}

bool spec_has_operations(const json_t *spec)
{
    EACH_JSON (sheet, json_object_get(spec, "sheets"))
        if (json_object_get(sheet, "operations"))
            return true;
    return json_object_get(spec, "operations");
}

bool spec_operations_apply(Blueprint *blueprint, GError **error)
{
    if (!spec_has_operations(blueprint->spec))
        return true;
    g_autoptr(GArray) growths = g_array_new(false, false, sizeof(Growth));
    EACH (SpecSheet, page, blueprint->pages)
        EACH (SpecTable, table, page->tables) {
            if (table->timeline) /* Its lines are all in the spec. */
                continue;
            Growth growth = {.sheet = page->name,
                             .now = table_cells(table),
                             .widens = table->across != NULL,
                             .has_totals = table->has_totals};
            growth.is_unknown =
                g_str_equal(json_get_text(table->spec, "written_for", ""), SPEC_OTHER_ROWS);
            if (growth.is_unknown || !json_object_get(table->spec, "written_for"))
                json_object_set_new((json_t *)table->spec, "written_for",
                                    json_string(range_name(growth.now).text));
            if (!range_parse(json_get_text(table->spec, "written_for", ""), &growth.then, error))
                return fail_at(error, "written_for of '%s'", table->name);
            g_array_append_val(growths, growth);
        }
    EACH (SpecSheet, page, blueprint->pages)
        if (!apply_list(blueprint, growths, page, page->spec, error))
            return false;
    return apply_list(blueprint, growths, blueprint->pages->pdata[0], blueprint->spec, error);
}
