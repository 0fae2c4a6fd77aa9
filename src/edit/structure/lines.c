/* Inserting, deleting and moving rows, columns and cells. */
#include "edit/arguments.h"
#include "edit/edit.h"
#include "edit/follow/follow.h"

/* Arguments */

static const char *axis_key(Axis axis)
{
    return axis == AXIS_ROWS ? "row" : "column";
}

/* Letters such as "Qty" or "ID" are a header when no such column is in use. */
static bool parse_column_header(const OperationCall *call, const char *text, Lines *out,
                                GError **error)
{
    g_autoptr(json_t) none = json_object();
    OperationCall whole_sheet = {call->book, call->sheet, .arguments = none};
    Listing listing;
    bool is_letters = column_parse(text);
    bool found = listing_find(&whole_sheet, &listing, NULL);
    if (is_letters && !(found && listing_header_column(&listing, text)) &&
        (strlen(text) < 3 || !g_ascii_islower(text[2])))
        out->first = column_parse(text);
    else if (!found)
        return fail(error, FAIL_USAGE, "'%s' is not a column; give its letter or number", text);
    else if (!listing_column(&listing, text, &out->first, error))
        return false;
    out->last = out->first;
    return true;
}

/* "4", "4:9", "B", "B:D", a range, or a column's header. */
static bool parse_lines(const OperationCall *call, Axis axis, const char *text, Lines *out,
                        GError **error)
{
    g_auto(GStrv) ends = g_strsplit_set(text, ":-", 2);
    gint64 first, last;
    Range range;
    if (*ends && g_ascii_string_to_signed(ends[0], 10, 1, axis_length(axis), &first, NULL) &&
        g_ascii_string_to_signed(ends[ends[1] != NULL], 10, 1, axis_length(axis), &last, NULL)) {
        *out = (Lines){(int)MIN(first, last), (int)MAX(first, last)};
        return true;
    }
    if (strchr(text, ':') && range_parse(text, &range, NULL) &&
        span_length(range_span(range, axis)) < axis_length(axis)) {
        *out = range_span(range, axis);
        return true;
    }
    if (axis == AXIS_ROWS)
        return fail(error, FAIL_USAGE,
                    "'%s' is not a row; give a number from 1 to %d, or a span such as 4:9", text,
                    MAX_ROWS);
    int column = column_parse(text);
    *out = (Lines){column, column};
    return (column && (column <= call->sheet->column_count || strlen(text) == 1)) ||
           parse_column_header(call, text, out, error);
}

static int by_first_line(const void *a, const void *b)
{
    return ((const Lines *)a)->first - ((const Lines *)b)->first;
}

/* The lines that "row" or "column", and "count", name: a GArray of Lines, in order and apart. */
static GArray *argument_spans(const OperationCall *call, Axis axis, GError **error)
{
    g_autoptr(GPtrArray) items = argument_items(json_object_get(call->arguments, axis_key(axis)));
    g_autoptr(GArray) spans = g_array_new(false, false, sizeof(Lines));
    int count = json_get_int(call->arguments, "count", 1);
    for (guint i = 0; i < items->len; i++) {
        Lines span;
        if (!parse_lines(call, axis, items->pdata[i], &span, error))
            return NULL;
        if (count < 1 || count > axis_length(axis) - span.first + 1)
            return fail_null(error, FAIL_USAGE, "count must be from 1 to %d",
                             axis_length(axis) - span.first + 1);
        span.last = span.first == span.last ? span.first + count - 1 : span.last;
        g_array_append_val(spans, span);
    }
    if (!spans->len)
        return fail_null(error, FAIL_USAGE, "no %s is given", axis_key(axis));
    g_array_sort(spans, by_first_line);
    Lines *list = (Lines *)spans->data;
    guint kept = 0;
    for (guint i = 1; i < spans->len; i++) {
        if (list[i].first > list[kept].last + 1)
            list[++kept] = list[i];
        list[kept].last = MAX(list[kept].last, list[i].last);
    }
    return g_array_set_size(g_steal_pointer(&spans), kept + 1);
}

static bool argument_span(const OperationCall *call, Axis axis, Lines *out, GError **error)
{
    g_autoptr(GArray) spans = argument_spans(call, axis, error);
    if (!spans)
        return false;
    *out = g_array_index(spans, Lines, 0);
    return spans->len == 1 ||
           fail(error, FAIL_USAGE, "the %ss must lie together; use one operation for each place",
                axis_key(axis));
}

/* Operations */

/* The sheets from "sheet" to "through", once it is known that each can make the move. */
static GPtrArray *argument_group(const OperationCall *call, Move *move, GError **error)
{
    const char *through = json_get_text(call->arguments, "through", NULL);
    Sheet *last = through ? book_sheet(call->book, through, error) : call->sheet;
    if (!last)
        return NULL;
    int ends[] = {sheet_index(call->sheet) + 1, sheet_index(last) + 1};
    Lines tabs = {MIN(ends[0], ends[1]), MAX(ends[0], ends[1])};
    move->group = (SheetGroup){tabs, json_get_flag(call->arguments, "keep_spans", false)};
    g_autoptr(GPtrArray) sheets = g_ptr_array_new();
    for (int tab = tabs.first; tab <= tabs.last; tab++) {
        Sheet *sheet = book_sheet_at(call->book, tab - 1);
        if (!sheet->is_worksheet)
            continue;
        if (through && !follow_move_check(sheet, move, error))
            return fail_at_null(error, "sheet '%s'", sheet->name);
        g_ptr_array_add(sheets, sheet);
    }
    if (through)
        g_string_append_printf(call->effect, " on %u sheets", sheets->len);
    return g_steal_pointer(&sheets);
}

static bool move_in_group(OperationCall *call, Move *move, GError **error)
{
    g_autoptr(GPtrArray) sheets = argument_group(call, move, error);
    for (guint i = 0; sheets && i < sheets->len; i++)
        if (!follow_move(sheets->pdata[i], move, i ? NULL : call->effect, error))
            return false;
    return sheets != NULL;
}

static bool insert_within(OperationCall *call, Axis axis, Range band, Lines fresh, GError **error)
{
    const char *side = json_get_text(call->arguments, "like", "");
    g_auto(Move) move = move_insertion(axis, band, fresh);
    g_autoptr(GPtrArray) sheets = argument_group(call, &move, error);
    for (guint i = 0; sheets && i < sheets->len; i++) {
        Sheet *sheet = sheets->pdata[i];
        int like = g_str_equal(side, "none")       ? 0
                   : g_str_equal(side, "previous") ? fresh.first - 1
                   : g_str_equal(side, "next")     ? fresh.first
                                                   : lines_model(sheet, axis, fresh.first);
        if (!lines_insert(sheet, axis, band, fresh, like, move.group, error))
            return false;
    }
    return sheets != NULL;
}

static bool insert(OperationCall *call, Axis axis, GError **error)
{
    Lines fresh;
    if (!argument_span(call, axis, &fresh, error))
        return false;
    g_string_append_printf(call->effect, "inserted %s", lines_name(axis, fresh).text);
    return insert_within(call, axis, WHOLE_SHEET, fresh, error);
}

static bool remove_lines(OperationCall *call, Axis axis, GError **error)
{
    g_autoptr(GArray) spans = argument_spans(call, axis, error);
    if (!spans)
        return false;
    g_string_append_printf(call->effect, "deleted %s",
                           lines_name(axis, g_array_index(spans, Lines, 0)).text);
    if (spans->len > 1)
        g_string_append_printf(call->effect, " and %u more", spans->len - 1);
    g_auto(Move) move = move_deletion(axis, WHOLE_SHEET, spans);
    return move_in_group(call, &move, error);
}

static bool reorder(OperationCall *call, Axis axis, GError **error)
{
    g_autofree char *place = json_scalar_text(json_object_get(call->arguments, "before"));
    Lines lifted, before;
    if (!argument_span(call, axis, &lifted, error) ||
        !parse_lines(call, axis, place, &before, error))
        return false;
    if (before.first >= lifted.first && before.first <= lifted.last + 1) {
        g_string_append_printf(call->effect, "left %s in place", lines_name(axis, lifted).text);
        return true;
    }
    g_auto(Move) move = move_reordering(axis, lifted, before.first);
    Lines landed = {move_line(&move, lifted.first), move_line(&move, lifted.last)};
    g_string_append_printf(call->effect, "moved %s to %s", lines_name(axis, lifted).text,
                           lines_name(axis, landed).text);
    return move_in_group(call, &move, error);
}

#define ALONG(name, function, axis)                                                                \
    static bool name(OperationCall *call, GError **error)                                          \
    {                                                                                              \
        return function(call, axis, error);                                                        \
    }

ALONG(run_insert_rows, insert, AXIS_ROWS)
ALONG(run_insert_columns, insert, AXIS_COLUMNS)
ALONG(run_delete_rows, remove_lines, AXIS_ROWS)
ALONG(run_delete_columns, remove_lines, AXIS_COLUMNS)
ALONG(run_move_rows, reorder, AXIS_ROWS)
ALONG(run_move_columns, reorder, AXIS_COLUMNS)

static Axis shift_axis(const OperationCall *call)
{
    const char *shift = json_get_text(call->arguments, "shift", "");
    return g_str_equal(shift, "left") || g_str_equal(shift, "right") ? AXIS_COLUMNS : AXIS_ROWS;
}

static bool run_insert_cells(OperationCall *call, GError **error)
{
    Range range;
    if (!operation_range(call, "range", &range, error))
        return false;
    g_string_append_printf(call->effect, "inserted cells at %s", range_name(range).text);
    return insert_within(call, shift_axis(call), range, range_span(range, shift_axis(call)), error);
}

static bool run_delete_cells(OperationCall *call, GError **error)
{
    Range range;
    if (!operation_range(call, "range", &range, error))
        return false;
    g_autoptr(GArray) spans = g_array_new(false, false, sizeof(Lines));
    Lines span = range_span(range, shift_axis(call));
    g_auto(Move) move = move_deletion(shift_axis(call), range, g_array_append_val(spans, span));
    g_string_append_printf(call->effect, "deleted the cells %s", range_name(range).text);
    return move_in_group(call, &move, error);
}

static bool run_move_range(OperationCall *call, GError **error)
{
    Range source;
    Area to;
    if (!operation_range(call, "range", &source, error))
        return false;
    if (!area_parse(call->sheet, json_get_text(call->arguments, "to", ""), &to, error))
        return fail_at(error, "to");
    bool leaves = to.sheet != call->sheet;
    g_auto(Move) move = move_block(source, range_corner(to.range));
    Range target = range_shifted(source, move.rows, move.columns);
    if (!range_covers(WHOLE_SHEET, target))
        return fail(error, FAIL_REFUSED, "%s would not fit on the sheet at %s",
                    range_name(source).text, range_name(to.range).text);
    g_string_append_printf(call->effect, "moved %s to %s%s%s", range_name(source).text,
                           leaves ? to.sheet->name : "", leaves ? "!" : "",
                           range_name(target).text);
    if (leaves)
        drawings_report_left(call->sheet, source, call->effect);
    return leaves ? cells_transfer(to.sheet, range_corner(target), call->sheet, source, error)
                  : follow_move(call->sheet, &move, call->effect, error);
}

// clang-format off
#define COUNT_PARAM {"count", PARAM_INTEGER, "How many; 1 by default"}
#define LIKE_PARAM {"like", PARAM_TEXT, "The neighbour whose look they take", .choices = "previous|next|none"}
#define GROUP_PARAMS \
    {"through", PARAM_TEXT, "The last of several sheets that all change alike, so that Jan:Dec!B2 follows"}, \
    {"keep_spans", PARAM_FLAG, "Leave Jan:Dec!B2 as it is when only some of its sheets change, as Excel does"}
// clang-format on

static const Param insert_rows_params[] = {
    {"row", PARAM_SCALAR, "The new rows go before this one", true},
    COUNT_PARAM,
    LIKE_PARAM,
    GROUP_PARAMS,
    {0}};
static const Param insert_columns_params[] = {
    {"column", PARAM_SCALAR, "They go before this letter, number or header", true},
    COUNT_PARAM,
    LIKE_PARAM,
    GROUP_PARAMS,
    {0}};
static const Param delete_rows_params[] = {
    {"row", PARAM_ANY, "4, \"4:9\", or several: \"4,7,10:12\"", true},
    COUNT_PARAM,
    GROUP_PARAMS,
    {0}};
static const Param delete_columns_params[] = {
    {"column", PARAM_ANY, "A letter, number or header, \"B:D\", or several: \"B,F\"", true},
    COUNT_PARAM,
    GROUP_PARAMS,
    {0}};
static const Param move_rows_params[] = {
    {"row", PARAM_SCALAR, "4 or \"4:9\"", true},
    {"before", PARAM_SCALAR, "The row that they will precede, as numbered now", true},
    COUNT_PARAM,
    GROUP_PARAMS,
    {0}};
static const Param move_columns_params[] = {
    {"column", PARAM_SCALAR, "A letter, number or header, or \"B:D\"", true},
    {"before", PARAM_SCALAR, "The column that they will precede, as lettered now", true},
    COUNT_PARAM,
    GROUP_PARAMS,
    {0}};
static const Param insert_cells_params[] = {
    {"range", PARAM_TEXT, .required = true},
    {"shift", PARAM_TEXT, "Where the cells there go; down by default", .choices = "down|right"},
    LIKE_PARAM,
    GROUP_PARAMS,
    {0}};
static const Param delete_cells_params[] = {
    {"range", PARAM_TEXT, .required = true},
    {"shift", PARAM_TEXT, "How the gap closes; up by default", .choices = "up|left"},
    GROUP_PARAMS,
    {0}};
static const Param move_range_params[] = {
    {"range", PARAM_TEXT, .required = true},
    {"to", PARAM_TEXT, "Its new top left cell: J2, or Other!J2. What is there is replaced", true},
    {0}};

const Operation line_operations[] = {
    {"insert_rows", "Insert rows in the look of their neighbours", true, insert_rows_params,
     "{\"op\":\"insert_rows\",\"row\":5,\"count\":2}", run_insert_rows},
    {"insert_columns", "Insert columns in the look of their neighbours", true,
     insert_columns_params, "{\"op\":\"insert_columns\",\"column\":\"C\"}", run_insert_columns},
    {"delete_rows", "Delete rows", true, delete_rows_params,
     "{\"op\":\"delete_rows\",\"row\":\"5:6\"}", run_delete_rows},
    {"delete_columns", "Delete columns", true, delete_columns_params,
     "{\"op\":\"delete_columns\",\"column\":\"C\"}", run_delete_columns},
    {"move_rows", "Move rows to another place among the others", true, move_rows_params,
     "{\"op\":\"move_rows\",\"row\":7,\"before\":3}", run_move_rows},
    {"move_columns", "Move columns to another place among the others", true, move_columns_params,
     "{\"op\":\"move_columns\",\"column\":\"D\",\"before\":\"B\"}", run_move_columns},
    {"insert_cells", "Insert cells, shifting only their own columns or rows", true,
     insert_cells_params, "{\"op\":\"insert_cells\",\"range\":\"A5:D5\"}", run_insert_cells},
    {"delete_cells", "Delete cells, shifting only their own columns or rows", true,
     delete_cells_params, "{\"op\":\"delete_cells\",\"range\":\"A5:D5\"}", run_delete_cells},
    {"move_range", "Cut and paste; references to the cells follow them", true, move_range_params,
     "{\"op\":\"move_range\",\"range\":\"F2:G4\",\"to\":\"J2\"}", run_move_range},
    {0},
};
