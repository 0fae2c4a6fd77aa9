/* Tables that summarise another: what they group by, and the formulas of their columns. */
#include "spec/blueprint.h"

#include "infer/quantity.h"

#define MOST_SLICES 40

/* Such as Count, or Orders when the rows are orders. */
static bool names_the_rows(const SpecTable *from, const char *name)
{
    if (quantity_counts_rows(name) || names_alike(name, from->name))
        return true;
    if (!g_str_has_suffix(name, "s"))
        return false;
    g_autofree char *id = g_strdup_printf("%.*s id", (int)strlen(name) - 1, name);
    g_autofree char *file = g_strconcat(name, ".csv", NULL);
    return table_find(from, id, NULL, NULL) ||
           names_alike(file, json_get_text(from->spec, "source", ""));
}

/* PREV([Balance])+[Paid] carries an amount on, where [Sales]-PREV([Sales]) is a change. */
static bool carries_on(Blueprint *blueprint, const SpecTable *table, const char *formula)
{
    const Node *node = formula && !formula_uses(formula, "/")
                           ? formula_parse_spec(blueprint, table, formula, &blueprint->arena, NULL)
                           : NULL;
    while (node && node->kind == NODE_INFIX)
        node = node->first;
    return node && node->kind == NODE_CALL && word_is_one_of(node->token.name, "PREV RUNNING");
}

/* How many columns of the table a formula mentions, and how it joins them. */
typedef struct {
    int columns;
    bool multiplies, divides;
} Arithmetic;

static Arithmetic arithmetic_of(const SpecTable *table, const Node *node)
{
    Arithmetic all = {0};
    if (node && node->kind == NODE_LEAF) {
        const char *name =
            node->token.kind == TOKEN_TABLE ? node->token.first_column : node->token.name;
        all.columns = name && table_find(table, name, NULL, NULL) ? 1 : 0;
    }
    for (const Node *child = node ? node->first : NULL; child; child = child->next) {
        Arithmetic own = arithmetic_of(table, child);
        char symbol = node->kind == NODE_INFIX && child != node->first && own.columns
                          ? node->token.symbol
                          : 0;
        all.multiplies |= own.multiplies || (symbol == '*' && all.columns);
        all.divides |= own.divides || symbol == '/';
        all.columns += own.columns;
    }
    return all;
}

/* A schedule's balances carry over, so a group opens with its first and closes with its last. */
static const char *end_function(Blueprint *blueprint, const SpecTable *table,
                                const SpecField *source)
{
    bool is_schedule = false;
    EACH (SpecColumn, column, table->from->columns)
        is_schedule |= formula_uses(column->field.formula, "PREV RUNNING");
    if (!is_schedule || table->across)
        return NULL;
    return quantity_has(source->name, "opening") ? "FIRST"
           : quantity_has(source->name, "closing") ||
                   carries_on(blueprint, table->from, source->formula)
               ? "LAST"
               : NULL;
}

static const char *usual_formula(Blueprint *blueprint, const SpecTable *table,
                                 const SpecColumn *column, GError **error)
{
    const char *name = json_get_text(column->field.spec, "field", column->field.name);
    const SpecColumn *source = table_find(table->from, name, NULL, NULL);
    if (!source && names_the_rows(table->from, name))
        return "=COUNT()";
    if (!source) {
        table_find(table->from, name, NULL, error);
        return fail_at_null(
            error,
            "column '%s' needs a formula such as =SUM([Revenue]) or =COUNT(), or a name from '%s'",
            name, table->from->name);
    }
    /* A ratio of sums, and not a mean of ratios. */
    const Node *tree = source->field.formula
                           ? formula_parse_spec(blueprint, table->from, source->field.formula,
                                                &blueprint->arena, NULL)
                           : NULL;
    if (arithmetic_of(table->from, tree).divides && !field_adds_up(&source->field))
        return source->field.formula;
    const char *end = end_function(blueprint, table, &source->field);
    if (end)
        return blueprint_text(blueprint, "=%s([%s])", end, source->field.name);
    SpecField field = source->field;
    field.type = field.type == TYPE_UNKNOWN ? TYPE_NUMBER : field.type;
    if (field_is_identifier(&field))
        blueprint_note(blueprint, "'%s' in '%s' is a count; give it a formula for anything else",
                       column->field.name, table->name);
    if (field.type == TYPE_TEXT || field_is_identifier(&field))
        return "=COUNT()";
    if (!field_adds_up(&field))
        blueprint_note(blueprint, "'%s' in '%s' is an average; give it a formula for anything else",
                       column->field.name, table->name);
    return blueprint_text(blueprint, "=%s([%s])", field_adds_up(&field) ? "SUM" : "AVERAGE",
                          source->field.name);
}

/* The formula of a product of the data's columns, such as SUM([Units]*[Price]) has; or NULL. */
static char *product_of_rows(Blueprint *blueprint, const SpecTable *from, const char *formula)
{
    const Node *node = formula_parse_spec(blueprint, from, formula, &blueprint->arena, NULL);
    if (node && node->kind == NODE_CALL && node->count == 1 &&
        word_is_one_of(node->token.name, "SUM SUMPRODUCT"))
        node = node->first;
    Arithmetic arithmetic = arithmetic_of(from, node);
    if (!node || !arithmetic.multiplies || arithmetic.divides)
        return NULL;
    g_autofree char *inner = g_strndup(formula + node->start, (size_t)(node->end - node->start));
    bool is_of_groups =
        formula_uses(inner, "SUM SUMIF SUMIFS SUMPRODUCT AVERAGE AVERAGEIF AVERAGEIFS COUNT COUNTA "
                            "COUNTIF COUNTIFS MIN MAX FIRST LAST TOTAL PREV RUNNING");
    return is_of_groups ? NULL : g_steal_pointer(&inner);
}

/* A product of sums is not the sum of products, so the data gets a column for it. */
static bool move_product(Blueprint *blueprint, SpecTable *table, SpecColumn *column, GError **error)
{
    g_autofree char *product = product_of_rows(blueprint, table->from, column->field.formula);
    if (!product)
        return true;
    const SpecColumn *known = table_find(table->from, column->field.name, NULL, NULL);
    if (!table->from->page)
        return fail(error, FAIL_USAGE,
                    "%s must be worked out in each row: add that column to '%s', and sum it here",
                    product, table->from->name);
    const char *name = known ? blueprint_text(blueprint, "%s (calculated)", column->field.name)
                             : column->field.name;
    if (!known || !known->field.formula || !g_str_has_suffix(known->field.formula, product)) {
        SpecColumn *added = blueprint_add_column(blueprint, table->from, NULL, name);
        added->field.formula = blueprint_text(blueprint, "=%s", product);
        added->field.type = column->field.type;
        known = added;
    }
    column->field.formula = blueprint_text(blueprint, "=SUM([%s])", known->field.name);
    return true;
}

static void add_columns(Blueprint *blueprint, SpecTable *table, const char *by)
{
    const json_t *columns = json_object_get(table->spec, "columns"), *key_spec = NULL;
    EACH_JSON_AT (i, spec, columns) {
        const char *name = json_get_text(spec, "name", "");
        const SpecColumn *source = table_find(table->from, name, NULL, NULL);
        bool is_plain_first = i == 0 && !source && !json_object_get(spec, "formula") &&
                              !json_object_get(spec, "field") && !names_the_rows(table->from, name);
        if (!key_spec && (source == table->grouped || is_plain_first))
            key_spec = spec;
    }
    table->key =
        blueprint_add_column(blueprint, table, key_spec, json_get_text(key_spec, "name", by));
    table->key->field.formula = NULL;
    EACH_JSON (spec, columns) {
        const char *name = json_get_text(spec, "name", "");
        const SpecColumn *source = table_find(table->from, name, NULL, NULL);
        if (spec == key_spec || (table->across && source == table->across->grouped) ||
            (table->period && quantity_is(name, table->period)))
            continue;
        /* The source's unit_price keeps its heading. */
        blueprint_add_column(blueprint, table, spec,
                             source && g_ascii_islower(*name) ? source->field.name : name);
    }
    const SpecColumn *main = table->across ? table_main_measure(table->from) : NULL;
    if (table_width(table) == 1 && main)
        blueprint_add_column(blueprint, table, NULL, main->field.name);
    if (table_width(table) > 1)
        return;
    blueprint_add_column(blueprint, table, NULL, "Count")->field.formula = "=COUNT()";
    EACH (SpecColumn, source, table->from->columns)
        if (!table->across && source != table->grouped && !source->may_be_codes &&
            field_may_add_up(&source->field))
            blueprint_add_column(blueprint, table, NULL, source->field.name);
}

/* What it groups by */

/* "Month" also means the months of the data's dates. */
static SpecColumn *find_grouped(Blueprint *blueprint, SpecTable *table, const char *name,
                                GError **error)
{
    static const char *const periods[] = {"day", "month", "quarter", "year"};
    const char *period = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(periods); i++)
        period = quantity_is(name, periods[i]) ? periods[i] : period;
    if (!period || table_find(table->from, name, NULL, NULL))
        return table_find(table->from, name, NULL, error);
    SpecColumn *dates = NULL;
    EACH (SpecColumn, column, table->from->columns) {
        if (column->field.type < TYPE_DATE)
            continue;
        if (dates)
            return fail_null(error, FAIL_USAGE,
                             "both '%s' and '%s' are dates; group by one, with \"period\":\"%s\"",
                             dates->field.name, column->field.name, period);
        dates = column;
    }
    table->period = period;
    table->period_name =
        g_ascii_strcasecmp(name, period) ? arena_strdup(&blueprint->arena, name) : NULL;
    return dates ? dates : table_find(table->from, name, NULL, error);
}

static bool can_head_columns(const SpecColumn *column)
{
    return column_results(column) && column->field.type < TYPE_DATE;
}

/* One column, or two as in "Month, Region". */
static bool read_grouping(Blueprint *blueprint, SpecTable *table, const char *by, GError **error)
{
    g_auto(GStrv) names = g_regex_split_simple("\\s*,\\s*|\\s+(?:and|&|x)\\s+", by, 0, 0);
    if (g_strv_length(names) < 2 || table_find(table->from, by, NULL, NULL))
        return (table->grouped = find_grouped(blueprint, table, by, error)) != NULL;
    if (g_strv_length(names) > 2)
        return fail(error, FAIL_USAGE,
                    "group by one column or two; add a sheet for each further one");
    SpecColumn *down = find_grouped(blueprint, table, names[0], error);
    SpecColumn *across = down ? find_grouped(blueprint, table, names[1], error) : NULL;
    if (!across)
        return false;
    bool swaps = !can_head_columns(across);
    if (swaps && !can_head_columns(down))
        return fail(
            error, FAIL_USAGE,
            "one of '%s' and '%s' must head the columns, which neither dates nor formulas can",
            down->field.name, across->field.name);
    table->grouped = swaps ? across : down;
    table->across = ARENA_NEW(&blueprint->arena, SpecTable, 1);
    *table->across = (SpecTable){.from = table->from,
                                 .grouped = swaps ? down : across,
                                 .key = ARENA_NEW(&blueprint->arena, SpecColumn, 1)};
    return groups_find_keys(blueprint, table->across, error) &&
           (table->across->count <= MOST_SLICES ||
            fail(error, FAIL_LIMIT,
                 "'%s' has %d values, and at most %d can head columns; name it first",
                 table->across->grouped->field.name, table->across->count, MOST_SLICES));
}

/* Each measure becomes a group of columns: one for each value of `across`, and their total. */
static void spread_columns(Blueprint *blueprint, SpecTable *table)
{
    g_autoptr(GPtrArray) measures = g_ptr_array_copy(table->columns, NULL, NULL);
    g_ptr_array_remove_index(measures, 0);
    g_ptr_array_set_size(table->columns, 1);
    EACH (SpecColumn, measure, measures)
        for (int i = 0; i <= table->across->count; i++) {
            bool is_slice = i < table->across->count;
            g_autofree char *name = is_slice ? value_to_string(table->across->key->values[i])
                                             : g_strdup(blueprint->look.locale.total);
            SpecColumn *column = blueprint_add_column(blueprint, table, measure->field.spec,
                                                      arena_strdup(&blueprint->arena, name));
            column->field.formula = measure->field.formula;
            column->group = measure->field.name;
            column->is_slice = is_slice;
        }
}

static SpecTable *find_data(Blueprint *blueprint, const SpecTable *table, const char *by,
                            GError **error)
{
    const char *from =
        json_get_text(table->spec, "from", json_get_text(table->spec, "source", NULL));
    if (from)
        return blueprint_find_table(blueprint, from, error);
    SpecTable *only = NULL;
    int count = 0;
    EACH (SpecTable, other, blueprint->tables)
        if (!json_object_get(other->spec, "group_by")) {
            only = other;
            count++;
        }
    return count == 1 ? only : blueprint_table_with(blueprint, table->page, by, table, error);
}

bool summary_read(Blueprint *blueprint, SpecTable *table, GError **error)
{
    const char *by = json_get_text(table->spec, "group_by", "");
    table->from = find_data(blueprint, table, by, error);
    if (!table->from)
        return false;
    if (table->from->timeline)
        return fail(error, FAIL_USAGE,
                    "to roll the statement up, give \"from\":\"%s\" and \"period\":\"year\"",
                    table->from->name);
    if (table->from == table || !table_width(table->from))
        return fail(error, FAIL_USAGE,
                    "group_by summarises another table: put the rows or the source on a sheet of "
                    "their own, and name that in from");
    if (!read_grouping(blueprint, table, by, error))
        return false;
    add_columns(blueprint, table, table->grouped->field.name);
    EACH (SpecColumn, column, table->columns)
        if (column->field.formula && !move_product(blueprint, table, column, error))
            return false;
    EACH (SpecColumn, column, table->columns)
        if (column != table->key && !column->field.formula &&
            !json_object_get(column->field.spec, "sparkline") &&
            !(column->field.formula = usual_formula(blueprint, table, column, error)))
            return false;
    if (table->across)
        spread_columns(blueprint, table);
    return groups_find_keys(blueprint, table, error);
}
