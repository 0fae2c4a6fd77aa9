/* A summary's keys: the distinct values of a column, the criteria that pick them, and their order.
 */
#include "spec/blueprint.h"

#include "base/value/coerce.h"
#include "base/value/date.h"
#include "book/name.h"
#include "calc/calc.h"
#include "calc/grouping.h"
#include "check/summaries.h"
#include "edit/arguments.h"
#include "edit/sort_order.h"
#include "infer/quantity.h"
#include "infer/vocabulary.h"

#include <math.h>

#define BLANK_KEY "(blank)"
#define MOST_GROUPS 10000
#define LONGEST_CRITERION 255
#define DAYS_SHOWN_SINGLY 45

static const char *usual_period(const SpecTable *table)
{
    double first = INFINITY, last = -INFINITY;
    for (int row = 0; row < table->from->count; row++)
        if (column_results(table->grouped)[row].kind == VALUE_NUMBER) {
            first = fmin(first, column_results(table->grouped)[row].number);
            last = fmax(last, column_results(table->grouped)[row].number);
        }
    return table->grouped->field.type == TYPE_DATE && last - first <= DAYS_SHOWN_SINGLY ? "day"
                                                                                        : "month";
}

/* A date's key: its day, its month's first day, its year, or its year * 10 + quarter. */
static Value period_key(const char *period, double serial, bool date1904)
{
    Date date = date_from_serial((int)serial, date1904);
    int quarter = (date.month + 2) / 3;
    return value_number(*period == 'd' ? floor(serial)
                        : *period == 'm'
                            ? (double)date_to_serial((Date){date.year, date.month, 1}, date1904)
                        : *period == 'y' ? date.year
                                         : date.year * 10 + quarter);
}

static int compare_values(const void *a, const void *b)
{
    return coerce_compare(*(const Value *)a, *(const Value *)b);
}

/* SUMIFS takes text that looks like a number for that number, and ignores letter case. */
static Value criterion_identity(Value value, bool date1904)
{
    double number;
    if (value.kind == VALUE_TEXT &&
        coerce_text_to_number(value.text, value.length, date1904, &number))
        return value_number(coerce_to_15_digits(number));
    if (value.kind == VALUE_BOOLEAN)
        return value_text(value.boolean ? "TRUE" : "FALSE");
    return value.kind == VALUE_ERROR ? value_text(value_error_name(value)) : value;
}

typedef struct {
    KeySet *identities;
    GArray *firsts;    /* Value: the first key with each of those. */
    KeySet *spellings; /* The later texts that differ from it. */
} SeenKeys;

static bool is_new_key(SpecTable *table, const SeenKeys *seen, Value key, bool date1904)
{
    int number = key_set_add(seen->identities, criterion_identity(key, date1904));
    if (number == (int)seen->firsts->len) {
        g_array_append_val(seen->firsts, key);
        return true;
    }
    /* 007 and 7 are two groups, which only a criterion with wildcards tells apart. */
    Value first = g_array_index(seen->firsts, Value, number);
    if (first.kind != VALUE_TEXT || key.kind != VALUE_TEXT || coerce_compare(first, key) == 0)
        return false;
    table->has_word_keys = true;
    int known = key_set_count(seen->spellings);
    return key_set_add(seen->spellings, key) == known;
}

static bool add_key(const Blueprint *blueprint, SpecTable *table, GArray *keys,
                    const SeenKeys *seen, Value key, GError **error)
{
    if (!is_new_key(table, seen, key, blueprint->book->date1904))
        return true;
    g_array_append_val(keys, key);
    if (key.kind == VALUE_TEXT)
        table->has_odd_keys |= strpbrk(key.text, "*?~") || strchr("<>=", *key.text);
    if (key.kind == VALUE_TEXT)
        table->has_word_keys |= word_is_one_of(key.text, "TRUE FALSE") ||
                                (*key.text == '#' && g_ascii_isalpha(key.text[1]));
    if (key.kind == VALUE_TEXT && g_utf8_strlen(key.text, -1) >= LONGEST_CRITERION)
        return fail(error, FAIL_LIMIT,
                    "Excel's SUMIFS cannot group by text of %d characters or more",
                    LONGEST_CRITERION);
    return keys->len <= MOST_GROUPS ||
           fail(error, FAIL_LIMIT,
                "'%s' has more than %d different values; group by another column",
                table->grouped->field.name, MOST_GROUPS);
}

static bool collect_keys(Blueprint *blueprint, SpecTable *table, GArray *keys, GError **error)
{
    g_autoptr(KeySet) identities = key_set_new(), spellings = key_set_new();
    g_autoptr(GArray) firsts = g_array_new(false, false, sizeof(Value));
    SeenKeys seen = {.identities = identities, .firsts = firsts, .spellings = spellings};
    bool date1904 = blueprint->book->date1904;
    for (int row = 0; row < table->from->count; row++) {
        Value value = column_results(table->grouped)[row];
        if (value_is_blank(value)) {
            table->has_blank_key = true;
            continue;
        }
        if (table->period && (value.kind != VALUE_NUMBER || !date_is_valid(value.number, date1904)))
            return fail(error, FAIL_USAGE, "row %d of '%s' is not a date", row + 1,
                        table->grouped->field.name);
        if (!add_key(blueprint, table, keys, &seen,
                     table->period ? period_key(table->period, value.number, date1904) : value,
                     error))
            return false;
    }
    return true;
}

static void settle_key_type(SpecTable *table)
{
    SpecField *key = &table->key->field;
    key->type = table->grouped->field.type;
    if (!table->period)
        return;
    char period = *table->period;
    key->type = period == 'd'   ? TYPE_DATE
                : period == 'm' ? TYPE_MONTH
                : period == 'y' ? TYPE_INTEGER
                                : TYPE_TEXT;
    if (period == 'd' || (key->spec && period != 'y' && !quantity_has(key->name, "moment")))
        return;
    if (table->period_name && quantity_is(table->period_name, table->period))
        key->name = table->period_name;
    else
        key->name = period == 'm' ? "Month" : period == 'y' ? "Year" : "Quarter";
}

bool groups_find_keys(Blueprint *blueprint, SpecTable *table, GError **error)
{
    g_autoptr(GArray) keys = g_array_new(false, true, sizeof(Value));
    if (column_results(table->grouped)) {
        if (table->grouped->field.type >= TYPE_DATE)
            table->period = json_get_text(table->spec, "period",
                                          table->period ? table->period : usual_period(table));
        if (!collect_keys(blueprint, table, keys, error))
            return false;
        settle_key_type(table);
    }
    if (keys->len && table->grouped->field.type != TYPE_TEXT)
        g_array_sort(keys, compare_values);
    table->count = MAX((int)keys->len + table->has_blank_key, 1);
    Value *values = table->key->values = ARENA_NEW(&blueprint->arena, Value, table->count);
    for (unsigned i = 0; i < keys->len; i++) {
        values[i] = g_array_index(keys, Value, i);
        if (table->period && *table->period == 'q')
            values[i] = value_text(blueprint_text(blueprint, "%d Q%d", (int)values[i].number / 10,
                                                  (int)values[i].number % 10));
    }
    if (table->has_blank_key)
        values[table->count - 1] = value_text(BLANK_KEY);
    return ranking_keep_first(blueprint, table, error);
}

static void write_criterion(GString *out, const SpecTable *table, const char *range,
                            const char *key, const char *criterion)
{
    if (table->has_blank_key)
        g_string_append_printf(out, ",%s,IF(%s=\"" BLANK_KEY "\",\"\",%s)", range, key, criterion);
    else
        g_string_append_printf(out, ",%s,%s", range, criterion);
}

void groups_write_criteria(GString *out, const SpecTable *table, const char *range, const char *key)
{
    static const struct {
        char period;
        const char *from, *until;
    } spans[] = {
        {'d', "\">=\"&@", "\"<\"&(@+1)"},
        {'m', "\">=\"&@", "\"<\"&EDATE(@,1)"},
        {'q', "\">=\"&DATE(LEFT(@,4),RIGHT(@,1)*3-2,1)", "\"<\"&DATE(LEFT(@,4),RIGHT(@,1)*3+1,1)"},
        {'y', "\">=\"&DATE(@,1,1)", "\"<\"&DATE(@+1,1,1)"},
    };
#define ESCAPED "SUBSTITUTE(SUBSTITUTE(SUBSTITUTE(@,\"~\",\"~~\"),\"*\",\"~*\"),\"?\",\"~?\")"
    const char *patterns[2] = {table->has_odd_keys ? "\"=\"&" ESCAPED : "@"};
    /* Wildcards match only text: here, what starts with the key and is just as long. */
    if (table->has_word_keys) {
        patterns[0] = table->has_odd_keys ? "IF(ISTEXT(@),\"=\"&" ESCAPED "&\"*\",@)"
                                          : "IF(ISTEXT(@),@&\"*\",@)";
        patterns[1] = "IF(ISTEXT(@),REPT(\"?\",LEN(@)),@)";
    }
    for (size_t i = 0; table->period && i < G_N_ELEMENTS(spans); i++)
        if (spans[i].period == *table->period) {
            patterns[0] = spans[i].from;
            patterns[1] = spans[i].until;
        }
    for (int i = 0; i < 2 && patterns[i]; i++) {
        g_autoptr(GString) criterion = g_string_new(patterns[i]);
        g_string_replace(criterion, "@", key, 0);
        write_criterion(out, table, range, key, criterion->str);
    }
}

/* Order */

typedef struct {
    Value measure, key; /* The first is what is compared. */
} Ranked;

static int compare_descending(const void *a, const void *b)
{
    return compare_values(b, a);
}

/* Names such as "Feb" or "Week 2" have an order of their own, which the data mostly keeps. */
static bool keys_are_ordinal(const SpecTable *table)
{
    Value first = table->key->values[0];
    if (table->grouped->field.type != TYPE_TEXT || first.kind != VALUE_TEXT ||
        g_ascii_isdigit(*first.text))
        return true;
    g_autofree char *words = vocabulary_fold(first.text);
    words[strcspn(words, "0123456789")] = '\0';
    return quantity_is(words, "ordinal");
}

int groups_wanted(const SpecTable *table)
{
    int count = json_get_int(table->spec, "count", 0);
    return count > 0 && !table->has_other ? count : table->count;
}

bool groups_reconcile(G_GNUC_UNUSED Blueprint *blueprint, SpecTable *table, GError **error)
{
    if (!table->from || table->is_limited || !column_results(table->grouped))
        return true;
    Reconciliation sums;
    EACH (SpecColumn, column, table->columns) {
        bool is_own = column->field.formula &&
                      !formula_uses(column->field.formula, "SUMIF SUMIFS COUNTIF COUNTIFS");
        if (is_own && summary_differs(table->page->sheet, column_cells(table, column), &sums))
            return fail(error, FAIL_REFUSED,
                        "its groups of '%s' add up to %.12g, but '%s' comes to %.12g; Excel cannot "
                        "tell some values of '%s' apart, so spell them in one way",
                        column->field.name, sums.groups, table->from->name, sums.data,
                        table->grouped->field.name);
    }
    return true;
}

/* So that a check can tell when another group has overtaken these. */
static void mark_ranking(Blueprint *blueprint, const SpecTable *table, const SpecColumn *by,
                         bool ascends)
{
    if (!table->is_limited || table->period || !by->traits.reads_groups || by->traits.reads_own_row)
        return;
    Sheet *sheet = table->page->sheet;
    const char *name = blueprint_text(
        blueprint, "%s%d", ascends ? SMALLEST_GROUPS_NAME : LARGEST_GROUPS_NAME, table->header_row);
    g_autofree char *cells = area_reference((Area){sheet, column_cells(table, by)});
    xml_set_int(names_define(blueprint->book, sheet, name, cells), "hidden", 1);
}

bool groups_sort(Blueprint *blueprint, SpecTable *table, GError **error)
{
    g_autofree char *name = g_strdup(json_get_text(table->spec, "sort", NULL));
    bool is_ranking = table->is_limited || groups_wanted(table) < table->count;
    if (name ? g_str_equal(name, "none") : keys_are_ordinal(table) && !is_ranking)
        return true;
    SortOrder order = name ? sort_order_take(name) : SORT_UNSTATED;
    const SpecColumn *by = name ? table_find(table, name, NULL, error) : table_main_measure(table);
    if (!by && name)
        return false;
    if (!by && !is_ranking)
        return true;
    by = by ? by : table_column(table, table_width(table) - 1);
    bool ascends = order ? order == SORT_ASCENDING : by == table->key;
    Sheet *sheet = table->page->sheet;
    int count = table->count - table->has_blank_key, top = table->header_row + 1;
    g_autoptr(GArray) ranks = g_array_new(false, false, sizeof(Ranked));
    for (int i = 0; i < count; i++) {
        Ranked rank = {column_value(table, by, i), table->key->values[i]};
        /* A group without a result, such as a ratio of nothing, comes last. */
        if (by != table->key && by->field.type != TYPE_TEXT && rank.measure.kind != VALUE_NUMBER)
            rank.measure = value_number(ascends ? G_MAXDOUBLE : -G_MAXDOUBLE);
        g_array_append_val(ranks, rank);
    }
    g_array_sort(ranks, ascends ? compare_values : compare_descending);
    for (int i = 0; i < count; i++) {
        table->key->values[i] = g_array_index(ranks, Ranked, i).key;
        if (!sheet_set(sheet, (Address){top + i, table->key->index}, table->key->values[i], error))
            return false;
    }
    mark_ranking(blueprint, table, by, ascends);
    return calc_update(blueprint->book, error);
}
