/*
 * Statements of quarters or years, made from one of shorter periods. That one gains a row which
 * says where each of its periods belongs, so that a roll-up's line is one formula too.
 */
#include "spec/statement.h"

#include "infer/quantity.h"

#define MOST_NAMED_LINES 12 /* In a note, which a model reads. */

static const char *const ROLL_FUNCTIONS[] = {
    [ROLL_SUM] = "SUM", [ROLL_AVERAGE] = "AVERAGE", [ROLL_MIN] = "MIN", [ROLL_MAX] = "MAX"};

static bool is_source(const SpecTable *table)
{
    return table->timeline && !table->timeline->base;
}

SpecTable *rollup_named_source(const Blueprint *blueprint, const SpecTable *table)
{
    const char *from = json_get_text(table->spec, "from", NULL);
    EACH (SpecTable, other, blueprint->tables)
        if (from && is_source(other) && names_alike(other->name, from))
            return other;
    EACH (SpecTable, other, blueprint->tables)
        if (from && is_source(other) && names_alike(other->sheet_name, from))
            return other;
    return NULL;
}

/* "Revenue" or "Income[Revenue]". `preferred`, which may be NULL, is looked at first. */
static Target find_source(Blueprint *blueprint, SpecTable *preferred, const char *written,
                          GError **error)
{
    const char *bracket = g_str_has_suffix(written, "]") ? strchr(written, '[') : NULL;
    g_autofree char *owner = g_strndup(written, bracket ? (size_t)(bracket - written) : 0);
    g_autofree char *name =
        bracket ? g_strndup(bracket + 1, strlen(bracket) - 2) : g_strdup(written);
    SpecTable *table = *owner ? blueprint_find_table(blueprint, owner, error)
                       : preferred && table_find(preferred, name, NULL, NULL)
                           ? preferred
                           : blueprint_table_with(blueprint, NULL, name, NULL, error);
    SpecColumn *column = table ? table_find(table, name, NULL, error) : NULL;
    if (!column || (column->line && is_source(table)))
        return (Target){table, column};
    fail(error, FAIL_USAGE, "'%s' is not a line of a statement; name one, or give it a formula",
         written);
    return (Target){0};
}

static bool read_length(const SpecTable *table, PeriodLength *out, GError **error)
{
    const char *period = json_get_text(table->spec, "period", NULL),
               *by = json_get_text(table->spec, "group_by", NULL);
    if (json_object_get(table->spec, "periods") || (period && by))
        return fail(error, FAIL_USAGE, "a roll-up takes its periods from \"period\" alone");
    for (*out = EVERY_DAY; *out <= EVERY_YEAR; (*out)++)
        if (period ? g_str_equal(period, PERIOD_NAMES[*out])
                   : by && quantity_is(by, PERIOD_NAMES[*out]))
            return true;
    return fail(error, FAIL_USAGE,
                "to roll a statement up, give \"period\": \"month\", \"quarter\" or \"year\"");
}

static bool is_own_line(const json_t *spec)
{
    return json_object_get(spec, "formula") || json_object_get(spec, "values");
}

/* The named statement; else that of the first line which is taken over; else the first. */
static SpecTable *main_source(Blueprint *blueprint, const SpecTable *table, GError **error)
{
    SpecTable *named = rollup_named_source(blueprint, table);
    if (named)
        return named;
    if (json_object_get(table->spec, "from"))
        return fail_null(error, FAIL_USAGE,
                         "from must name a statement of lines that is no roll-up itself; a "
                         "statement reads other tables by formulas, such as SUMIFS");
    EACH_JSON (spec, json_object_get(table->spec, "lines"))
        if (!is_own_line(spec) && blueprint->timelines->len)
            return find_source(blueprint, NULL, json_get_text(spec, "name", ""), error).table;
    EACH (SpecTable, other, blueprint->tables)
        if (is_source(other))
            return other;
    return fail_null(error, FAIL_USAGE,
                     "period rolls up another statement; for this one's own periods, write "
                     "\"periods\":{\"start\":2026,\"count\":5}");
}

static void take_over(SpecTable *table, SpecColumn *column, Target source)
{
    column->line->source = source;
    column->field.formula = NULL;
    if (column->field.type == TYPE_UNKNOWN)
        column->field.type = source.column->field.type;
    source.table->rolled_lengths |= 1U << table->timeline->every;
}

static bool read_line(Blueprint *blueprint, SpecTable *table, SpecColumn *column, GError **error)
{
    const json_t *spec = column->field.spec;
    if (json_object_get(spec, "opening") || json_object_get(spec, "actuals") ||
        json_object_get(spec, "roll_up"))
        return fail(error, FAIL_USAGE,
                    "opening, actuals and roll_up belong to the line that is "
                    "rolled up, in its own statement");
    if (is_own_line(spec))
        return statement_read_line(blueprint, table, column, error);
    Target source =
        find_source(blueprint, rollup_named_source(blueprint, table), column->field.name, error);
    if (!source.column)
        return false;
    if (!table_rolls_up(table, source.table))
        return fail(error, FAIL_USAGE, "'%s' has other periods than '%s'", source.table->name,
                    table->rolled->name);
    column->field.name = source.column->field.name;
    take_over(table, column, source);
    return true;
}

bool rollup_read(Blueprint *blueprint, SpecTable *table, GError **error)
{
    PeriodLength every = EVERY_YEAR;
    SpecTable *source = main_source(blueprint, table, error);
    Timeline *timeline = source && read_length(table, &every, error)
                             ? timeline_rolled(blueprint, source->timeline, every, error)
                             : NULL;
    if (!timeline)
        return false;
    if (json_object_get(table->spec, "roll_up"))
        return fail(error, FAIL_USAGE, "roll_up belongs to '%s', which is rolled up", source->name);
    statement_begin(blueprint, table, timeline);
    table->rolled = source;
    source->rolled_lengths |= 1U << every;
    EACH_JSON (spec, json_object_get(table->spec, "lines")) {
        SpecColumn *column = statement_add_line(blueprint, table, spec);
        if (!read_line(blueprint, table, column, error))
            return fail_at(error, "line '%s'", column->field.name);
    }
    if (table_width(table) > 1)
        return true;
    EACH_LINE (line, source)
        take_over(table, statement_add_line(blueprint, table, line->field.spec),
                  (Target){source, line});
    return true;
}

Target rollup_shown(SpecTable *table, Target source)
{
    if (source.column && !source.column->line && table_rolls_up(table, source.table))
        return (Target){table, table_column(table, 0)};
    EACH_LINE (column, table)
        if (source.column && column->line->source.column == source.column)
            return (Target){table, column};
    return source;
}

/* A subtotal stays one where all of its statement is shown, and nothing in it is typed. */
static bool keeps_sum(const SpecTable *table, Target source)
{
    const StatementLine *line = source.column->line;
    const json_t *spec = source.column->field.spec;
    bool keeps = line->shape.is_sum && !line->shape.previous.column &&
                 (line->roll == ROLL_SUM || line->roll == ROLL_CLOSING) &&
                 !json_object_get(table->spec, "lines") && !json_object_get(spec, "values") &&
                 !json_object_get(spec, "actuals");
    for (int i = 0; i < line->shape.term_count; i++)
        keeps &= line->shape.terms[i].table == source.table &&
                 line->shape.terms[i].column->line->roll == line->roll;
    return keeps;
}

void rollup_settle(SpecTable *table)
{
    EACH_LINE (column, table) {
        Target source = column->line->source;
        if (!source.column)
            continue;
        column->line->roll = source.column->line->roll;
        bool inherits = column->line->roll == ROLL_FORMULA || keeps_sum(table, source);
        column->field.formula = inherits ? source.column->field.formula : NULL;
    }
}

static char *block_text(const FormulaSite *place, const SpecTable *table, Range cells)
{
    GString *text = g_string_new(NULL);
    reference_block(text, place, table, cells);
    return g_string_free(text, false);
}

static bool refuse_ratio(Target line, const char *fix, GError **error)
{
    return fail(error, FAIL_USAGE, "'%s' %s; %s", line.column->field.name,
                line.column->line->roll == ROLL_NONE ? "does not roll up"
                                                     : "is worked out anew for a longer period",
                fix);
}

bool rollup_reference(GString *out, const FormulaSite *place, Target source, GError **error)
{
    const SpecTable *table = place->table;
    PeriodLength every = table->timeline->every;
    RollUp roll = source.column->line->roll;
    if (roll == ROLL_FORMULA || roll == ROLL_NONE)
        return refuse_ratio(source, "list it among this table's lines, or give it a roll_up",
                            error);
    /* The periods are the same in every statement, so any that has the keys will do. */
    const SpecTable *keyed =
        source.table->rolled_lengths & (1U << every) ? source.table : table->rolled;
    Range cells = column_cells(source.table, source.column), key_cells = cells;
    key_cells.top = key_cells.bottom = statement_key_row(keyed, every);
    g_autofree char *values = block_text(place, source.table, cells);
    g_autofree char *keys = block_text(place, keyed, key_cells);
    g_autofree char *key = g_strdup_printf(
        "%s$%d", column_name(table->first_column + place->row).text, table->header_row);
    if (roll == ROLL_CLOSING || roll == ROLL_OPENING)
        g_string_append_printf(out, "INDEX(%s,MATCH(%s,%s,%d))", values, key, keys,
                               roll == ROLL_CLOSING);
    else if (roll == ROLL_CHECK)
        g_string_append_printf(out,
                               "IF(COUNTIFS(%s,\"" CHECK_PASSED "\",%s,%s)=COUNTIFS(%s,%s),"
                               "\"" CHECK_PASSED "\",\"%s\")",
                               values, keys, key, keys, key, table->timeline->failed);
    else
        g_string_append_printf(out, "%sIFS(%s,%s,%s)", ROLL_FUNCTIONS[roll], values, keys, key);
    return true;
}

void rollup_coverage(GString *out, const FormulaSite *place, const char *prefix)
{
    const SpecTable *table = place->table, *source = table->rolled;
    Range cells = column_cells(source, table_column(source, 0));
    cells.top = cells.bottom = statement_key_row(source, table->timeline->every);
    g_autofree char *keys = block_text(place, source, cells);
    g_autofree char *key =
        g_strdup_printf("%s$%d", column_name(table->first_column).text, table->header_row);
    g_autofree char *whole = timeline_whole_formula(table->timeline, key);
    g_string_append_printf(out, "IF(COUNTIFS(%s,%s)<%s,\"%s \"&COUNTIFS(%s,%s)&\"/\"&%s,\"\")",
                           keys, key, whole, prefix, keys, key, whole);
}

bool rollup_whole(GString *out, const FormulaSite *place, Target line, GError **error)
{
    const char *name = line.column->field.name;
    RollUp roll = line.column->line ? line.column->line->roll : ROLL_NONE;
    if (roll >= ROLL_FORMULA)
        return fail(error, FAIL_USAGE,
                    "'%s' has no total over all periods; say which is meant, as in LAST([%s])",
                    name, name);
    Range cells = column_cells(line.table, line.column);
    if (roll == ROLL_OPENING)
        reference_block(out, place, line.table, range_of(range_corner(cells)));
    else if (roll == ROLL_CLOSING)
        reference_last(out, place, line);
    else {
        g_autofree char *values = block_text(place, line.table, cells);
        g_string_append_printf(out, "%s(%s)", ROLL_FUNCTIONS[roll], values);
    }
    return true;
}

void rollup_note(Blueprint *blueprint, const SpecTable *table)
{
    static const char *const ways[] = {[ROLL_SUM] = "summed",
                                       [ROLL_CLOSING] = "closing",
                                       [ROLL_OPENING] = "opening",
                                       [ROLL_AVERAGE] = "averaged",
                                       [ROLL_MIN] = NULL,
                                       [ROLL_MAX] = NULL,
                                       [ROLL_FORMULA] = "by its formula"};
    g_autoptr(GString) note = g_string_new(NULL);
    for (RollUp roll = ROLL_SUM; roll <= ROLL_FORMULA; roll++) {
        int count = 0;
        EACH_LINE (column, table) {
            Target source = column->line->source;
            if (!source.column || source.column->line->roll != roll || !ways[roll] ||
                json_object_get(source.column->field.spec, "roll_up") ||
                json_object_get(source.table->spec, "roll_up"))
                continue;
            if (++count == 1)
                g_string_append_printf(note, "; %s: %s", ways[roll], column->field.name);
            else if (count <= MOST_NAMED_LINES || roll != ROLL_SUM)
                g_string_append_printf(note, ", %s", column->field.name);
            else if (count == MOST_NAMED_LINES + 1)
                g_string_append(note, " and the rest");
        }
    }
    if (note->len)
        blueprint_note(blueprint,
                       "'%s' rolls its lines up like this; give a line roll_up to change that.%s",
                       table->name, note->str + 1);
}
