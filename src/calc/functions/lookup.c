/* Finding a value in a row or a column. */
#include "base/value/coerce.h"
#include "calc/lazy.h"

#define NOT_FOUND (-1)

/* The first column of a grid, or its first row. */
typedef struct {
    Operand grid;
    bool across;
    int length;
    int distinct;       /* The values after this many repeat the last of them. */
    const Value *usual; /* Of a lazy array; or NULL. */
    Places unusual;
} Strip;

/* False when its cells are not readable yet. */
static bool strip_open(Call *call, const Operand *grid, bool across, Strip *strip)
{
    *strip = (Strip){*grid, across};
    Range *range = &strip->grid.area.range;
    if (grid->kind == OPERAND_AREA && across)
        range->bottom = range->top;
    else if (grid->kind == OPERAND_AREA)
        range->right = range->left;
    bool readable = call_settle(call, &strip->grid);
    strip->length = across ? operand_columns(grid) : operand_rows(grid);
    strip->distinct = across ? strip->length : operand_distinct_rows(grid);
    strip->usual = across ? NULL : lazy_usual(grid);
    if (strip->usual)
        strip->unusual = lazy_unusual_rows(grid);
    return readable;
}

static Value strip_at(const Strip *strip, int index)
{
    return strip->across ? operand_at(&strip->grid, 0, index) : operand_at(&strip->grid, index, 0);
}

static bool is_line(const Operand *grid)
{
    return grid->kind != OPERAND_AREAS && (operand_rows(grid) == 1 || operand_columns(grid) == 1);
}

/* Searching from the end, the last of the distinct values stands for the very last. */
static int last_alike(const Strip *strip, int index)
{
    return index == strip->distinct - 1 ? strip->length - 1 : index;
}

typedef bool (*Matcher)(const void *wanted, Value value);

/* `among` are ascending places, or NULL for all. */
static int scan_among(const Strip *strip, const Places *among, bool backwards, Matcher matches,
                      const void *wanted)
{
    int count = among ? among->count : strip->distinct;
    for (int step = 0; step < count; step++) {
        int index = backwards ? count - 1 - step : step;
        index = among ? among->places[index] : index;
        if (matches(wanted, strip_at(strip, index)))
            return backwards ? last_alike(strip, index) : index;
    }
    return NOT_FOUND;
}

static int scan(const Strip *strip, bool backwards, Matcher matches, const void *wanted)
{
    bool is_sparse = strip->usual && !matches(wanted, *strip->usual);
    return scan_among(strip, is_sparse ? &strip->unusual : NULL, backwards, matches, wanted);
}

static bool matches_key(const void *key, Value value)
{
    return value_same_key(*(const Value *)key, value);
}

static bool matches_wildcards(const void *pattern, Value value)
{
    return value.kind == VALUE_TEXT && wildcard_match(pattern, value.text);
}

static bool matches_regex(const void *regex, Value value)
{
    return value.kind == VALUE_TEXT && g_regex_match(regex, value.text, 0, NULL);
}

static Line *strip_line(Call *call, const Strip *strip)
{
    return line_of(call, &strip->grid, strip->across ? strip->length : 1, strip->distinct);
}

static int find_exact(Call *call, const Strip *strip, Value key, bool wildcards, bool backwards)
{
    Line *line = strip->usual ? NULL : strip_line(call, strip);
    if (wildcards && key.kind == VALUE_TEXT && wildcard_is_pattern(key.text)) {
        Places candidates;
        return line && line_find_pattern(line, key.text, &candidates)
                   ? scan_among(strip, &candidates, backwards, matches_wildcards, key.text)
                   : scan(strip, backwards, matches_wildcards, key.text);
    }
    if (!line)
        return scan(strip, backwards, matches_key, &key);
    Places found = line_find(call, line, key, false);
    if (!found.count)
        return NOT_FOUND;
    return backwards ? last_alike(strip, found.places[found.count - 1]) : found.places[0];
}

static int compare_keys(Value a, Value b)
{
    if (a.kind == VALUE_NUMBER && b.kind == VALUE_NUMBER)
        return (a.number > b.number) - (a.number < b.number);
    if (a.kind == VALUE_EMPTY || b.kind == VALUE_EMPTY)
        return (a.kind == VALUE_EMPTY) - (b.kind == VALUE_EMPTY);
    return coerce_compare(a, b);
}

/* The first place from this one up to `last` whose value is of that kind; or one past `last`. */
static int next_of_kind(const Strip *strip, int place, int last, ValueKind kind)
{
    bool is_sparse = strip->usual && strip->usual->kind != kind;
    for (; place <= last; place++) {
        int next = is_sparse ? places_seek(strip->unusual, place) : 0;
        if (is_sparse)
            place = next < strip->unusual.count ? strip->unusual.places[next] : last + 1;
        if (place <= last && strip_at(strip, place).kind == kind)
            return place;
    }
    return last + 1;
}

/*
 * The last value not past the key, by Excel's own halving, so that unsorted data gives what it
 * gives there. Values of other kinds are passed over. `direction` is -1 for descending data.
 */
static int find_sorted(const Strip *strip, Value key, int direction)
{
    int found = NOT_FOUND;
    for (int low = 0, high = strip->length - 1; low <= high;) {
        int middle = (low + high) / 2, last = MIN(high, MAX(middle, strip->distinct - 1));
        int probe = next_of_kind(strip, middle, last, key.kind);
        int order = probe <= last ? direction * compare_keys(strip_at(strip, probe), key) : 1;
        if (order == 0) {
            while (direction > 0 && probe < high && value_same_key(strip_at(strip, probe + 1), key))
                probe++;
            while (direction < 0 && probe > low && value_same_key(strip_at(strip, probe - 1), key))
                probe--;
            return probe;
        }
        if (order < 0) {
            found = probe;
            low = probe + 1;
        } else {
            high = middle - 1;
        }
    }
    return found;
}

/* As MATCH: `type` is 0 for exact, 1 in ascending data, -1 in descending. */
static int find_classic(Call *call, const Operand *grid, bool across, int type)
{
    /* An empty cell, or the key left out in LOOKUP(,0/(A:A=1),B:B), is looked up as 0. */
    Value key = call_value(call, 0).kind == VALUE_EMPTY ? value_number(0) : call_value(call, 0);
    Strip strip;
    if (!strip_open(call, grid, across, &strip))
        return NOT_FOUND;
    /* Excel gives up on descending data whose first value is already too small. */
    Value first = strip_at(&strip, 0);
    if (type < 0 && first.kind == key.kind && compare_keys(first, key) < 0)
        return NOT_FOUND;
    return type ? find_sorted(&strip, key, type) : find_exact(call, &strip, key, true, false);
}

static Value cell_of(Call *call, const Operand *grid, int row, int column)
{
    if (grid->kind == OPERAND_AREA) {
        Address at = {grid->area.range.top + row, grid->area.range.left + column};
        Operand cell = operand_area(grid->area.sheet, range_of(at));
        if (at.row > MAX_ROWS || at.column > MAX_COLUMNS || !call_settle(call, &cell))
            return value_error(ERR_REF);
    } else if (row >= operand_rows(grid) || column >= operand_columns(grid)) {
        return value_error(ERR_NA);
    }
    return operand_at(grid, row, column);
}

static Value fn_vlookup(Call *call)
{
    const Operand *table = call_operand(call, 1);
    bool across = call->function->variant;
    int offset = call_int(call, 2) - 1;
    if (operand_failure(table))
        return table->value;
    if (table->kind == OPERAND_AREAS ||
        (operand_is_scalar(table) && table->value.kind == VALUE_TEXT))
        return value_error(ERR_VALUE);
    int found = find_classic(call, table, across, call_flag(call, 3));
    if (found == NOT_FOUND)
        return value_error(ERR_NA);
    if (offset < 0 || offset >= (across ? operand_rows(table) : operand_columns(table)))
        return value_error(offset < 0 ? ERR_VALUE : ERR_REF);
    return across ? cell_of(call, table, offset, found) : cell_of(call, table, found, offset);
}

static Value fn_match(Call *call)
{
    const Operand *grid = call_operand(call, 1);
    double type = call_number(call, 2);
    if (operand_failure(grid))
        return grid->value;
    int found = is_line(grid)
                    ? find_classic(call, grid, operand_rows(grid) == 1, (type > 0) - (type < 0))
                    : NOT_FOUND;
    return found == NOT_FOUND ? value_error(ERR_NA) : value_number(found + 1);
}

static Value fn_lookup(Call *call)
{
    const Operand *keys = call_operand(call, 1), *results = call_operand(call, 2);
    if (operand_failure(keys) || operand_failure(results))
        return operand_failure(keys) ? keys->value : results->value;
    bool across = operand_columns(keys) > operand_rows(keys);
    int found = find_classic(call, keys, across, 1);
    if (found == NOT_FOUND || !is_line(results))
        return value_error(ERR_NA);
    if (!call_given(call, 2))
        return across ? cell_of(call, keys, operand_rows(keys) - 1, found)
                      : cell_of(call, keys, found, operand_columns(keys) - 1);
    return operand_rows(results) == 1 ? cell_of(call, results, 0, found)
                                      : cell_of(call, results, found, 0);
}

enum { NEXT_SMALLER = -1, EXACT, NEXT_LARGER, WILDCARDS, REGEX };

static int nearest_number(Call *call, const Strip *strip, Value key, int side, bool backwards)
{
    Line *line = key.kind == VALUE_NUMBER ? strip_line(call, strip) : NULL;
    Places sorted;
    if (!line || !line_sort(line, &sorted))
        return NOT_FOUND;
    Places beyond = line_narrow(line, sorted,
                                &(Criterion){side > 0 ? RELATION_AT_LEAST : RELATION_AT_MOST, key});
    if (!beyond.count)
        return NOT_FOUND;
    Value nearest = line_values(line)[beyond.places[side > 0 ? 0 : beyond.count - 1]];
    return find_exact(call, strip, nearest, false, backwards);
}

/* The key, or else the nearest value on that side of it, in data of any order. */
static int find_nearest(Call *call, const Strip *strip, Value key, int side, bool backwards)
{
    int best = nearest_number(call, strip, key, side, backwards);
    if (best != NOT_FOUND)
        return best;
    Value nearest = {0};
    for (int step = 0; step < strip->distinct; step++) {
        int index = backwards ? strip->distinct - 1 - step : step;
        Value value = strip_at(strip, index);
        if (value.kind != VALUE_ERROR && side * compare_keys(value, key) >= 0 &&
            (best == NOT_FOUND || side * compare_keys(value, nearest) < 0)) {
            best = index;
            nearest = value;
        }
    }
    return best;
}

static int find_by_halving(const Strip *strip, Value key, int side, int direction)
{
    /* `low` ends at the first value that, seen in ascending order, is not below the key. */
    int low = 0, high = strip->length, last = strip->length - 1;
    while (low < high) {
        int middle = (low + high - (direction > 0)) / 2;
        if (compare_keys(strip_at(strip, direction > 0 ? middle : last - middle), key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    if (low > last || compare_keys(strip_at(strip, direction > 0 ? low : last - low), key) != 0)
        low = side == EXACT ? NOT_FOUND : low - (side == NEXT_SMALLER);
    return low < 0 || low > last ? NOT_FOUND : direction > 0 ? low : last - low;
}

/* Arguments 0 and 1 are the key and the strip. The result counts from 0, or is an error. */
static Value find_modern(Call *call, int mode, int search)
{
    const Operand *grid = call_operand(call, 1);
    Value key = call_value(call, 0);
    Strip strip;
    if (!is_line(grid) || mode < NEXT_SMALLER || mode > REGEX || !search || ABS(search) > 2 ||
        (mode >= WILDCARDS && ABS(search) == 2) ||
        !strip_open(call, grid, operand_columns(grid) > 1, &strip))
        return value_error(ERR_VALUE);
    int found;
    if (ABS(search) == 2) {
        found = find_by_halving(&strip, key, mode, search);
    } else if (mode == REGEX) {
        g_autoptr(GRegex) regex = g_regex_new(call_to_text(call, key).text, 0, 0, NULL);
        if (!regex)
            return value_error(ERR_VALUE);
        found = scan(&strip, search < 0, matches_regex, regex);
    } else if (mode == EXACT || mode == WILDCARDS) {
        found = find_exact(call, &strip, key, mode == WILDCARDS, search < 0);
    } else {
        found = find_nearest(call, &strip, key, mode, search < 0);
    }
    return found == NOT_FOUND ? value_error(ERR_NA) : value_number(found);
}

static Value fn_xmatch(Call *call)
{
    Value found = find_modern(call, call_int(call, 2), call_int(call, 3));
    return found.kind == VALUE_ERROR ? found : value_number(found.number + 1);
}

static Operand fn_xlookup(Call *call)
{
    const Operand *keys = call_operand(call, 1), *results = call_operand(call, 2);
    if (operand_failure(results))
        return *results;
    bool across =
        operand_columns(keys) > 1 || (operand_rows(keys) == 1 && operand_rows(results) > 1);
    if (results->kind == OPERAND_AREAS ||
        (across ? operand_columns(keys) != operand_columns(results)
                : operand_rows(keys) != operand_rows(results)))
        return operand_error(ERR_VALUE);
    Value found = find_modern(call, call_int(call, 4), call_int(call, 5));
    if (found.kind == VALUE_ERROR)
        return found.error == ERR_NA && call_given(call, 3) ? call_evaluate(call, 3)
                                                            : operand_value(found);
    int index = (int)found.number;
    return across ? call_slice(call, results, 0, index, operand_rows(results), 1)
                  : call_slice(call, results, index, 0, 1, operand_columns(results));
}

const Function lookup_functions[] = {
    {"VLOOKUP", "value:v table:p^ column:i [approximate:b=1]", fn_vlookup, .variant = false,
     .examples = {{"VLOOKUP(\"B*\",{\"a\",1;\"bc\",2},2,FALSE)", "2"},
                  {"VLOOKUP(15,{0,\"a\";10,\"b\";20,\"c\"},2)", "b"},
                  {"VLOOKUP(1,{1,2},3,0)", "#REF!"}}},
    {"HLOOKUP", "value:v table:p row:i [approximate:b=1]", fn_vlookup, .variant = true,
     .examples = {{"HLOOKUP(2,{1,2;\"a\",\"b\"},2,FALSE)", "b"},
                  {"HLOOKUP(B1,{0,60;\"F\",\"D\"},2)", "F"}}},
    {"MATCH", "value:v array:p^ [match_type:n=1]", fn_match,
     .examples = {{"MATCH(\"b\",{\"a\",\"B\"},0)", "2"},
                  {"MATCH(25,{30,20,10},-1)", "1"},
                  {"MATCH(1,{\"1\"},0)", "#N/A"}}},
    {"LOOKUP", "value:v lookup_vector:P^ [result_vector:P]", fn_lookup, .flags = FUNCTION_RESIZES,
     .examples = {{"LOOKUP(2,1/{1,1,0},{\"a\",\"b\",\"c\"})", "b"},
                  {"LOOKUP(5,{1,\"a\";4,\"b\";9,\"c\"})", "b"},
                  {"LOOKUP(,0/{1,1,0},{4,5,6})", "5"}}},
    {"XMATCH", "value:v array:g^ [match_mode:i] [search_mode:i~1]", fn_xmatch,
     .flags = FUNCTION_NEWER,
     .examples = {{"XMATCH(4,{5,1,3},-1)", "3"},
                  {"XMATCH(1,{1,2,1},0,-1)", "3"},
                  {"XMATCH(\"^b\",{\"ab\",\"ba\"},3)", "2"}}},
    {"XLOOKUP",
     "value:v lookup_array:g^ return_array:P [if_not_found:l] [match_mode:i] [search_mode:i~1]",
     .general = fn_xlookup, .flags = FUNCTION_NEWER | FUNCTION_REFERENCE,
     .examples = {{"XLOOKUP(2,{1;2},{1,2;3,4})", "{3,4}"},
                  {"XLOOKUP(9,{1;2},{1;2},\"none\")", "none"},
                  {"XLOOKUP(2,{1,3},{5,6},,1,2)", "6"}}},
    {0},
};
