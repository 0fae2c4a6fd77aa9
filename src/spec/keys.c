/* Keys that cannot apply where they stand. None is passed over in silence. */
#include "spec/statement.h"

static bool has(const json_t *spec, const char *key)
{
    return json_object_get(spec, key) && !json_is_null(json_object_get(spec, key));
}

static bool has_typed_column(const SpecTable *table)
{
    EACH (SpecColumn, column, table->columns)
        if (column->values)
            return true;
    return false;
}

/* These would leave other rows than the spec asks for. */
static const char *conflict_of(const SpecTable *table)
{
    const json_t *spec = table->spec;
    if (table->timeline)
        return NULL;
    if (has(spec, "roll_up") || has(spec, "unit"))
        return "roll_up and unit belong to a statement, which has lines in place of columns";
    if (table->from)
        return has(spec, "rows") ? "rows cannot stand beside group_by; put them in a table of "
                                   "their own, and name that in from"
                                 : NULL;
    if (has(spec, "from") && !has(spec, "rows") && !table->is_bound && has_typed_column(table))
        return "from needs group_by; for the ten largest groups, add \"count\":10";
    if (!word_is_one_of(json_get_text(spec, "sort", "none"), "none"))
        return "sort orders the groups of a table with group_by; to order rows, add a sort to "
               "operations";
    if (has(spec, "other"))
        return "other needs group_by";
    if (has(spec, "period"))
        return "period needs group_by, with a column of dates";
    if (has(spec, "count") && json_get_int(spec, "count", 0) > 0 &&
        json_get_int(spec, "count", 0) != table->count)
        return "count differs from the number of rows; leave it out, or for the largest groups use "
               "it with from and group_by";
    return NULL;
}

static void note_idle(Blueprint *blueprint, const json_t *spec, const char *owner, const char *key,
                      bool is_idle, const char *reason)
{
    if (is_idle && has(spec, key))
        blueprint_note(blueprint, "%s of '%s' does not apply: %s", key, owner, reason);
}

static void note_field(Blueprint *blueprint, const SpecField *field)
{
    const json_t *spec = field->spec;
    bool has_format = has(spec, "format"),
         has_digits = type_is_amount(field->type) || field->type == TYPE_PERCENT;
    note_idle(blueprint, spec, field->name, "choices", field->formula, "it is calculated");
    note_idle(blueprint, spec, field->name, "decimals", has_format || !has_digits,
              "its type or format has none to set");
    note_idle(blueprint, spec, field->name, "currency", has_format || field->type != TYPE_CURRENCY,
              "its type or format shows none");
}

static void note_periods(Blueprint *blueprint, const json_t *spec, const char *owner)
{
    bool is_used = false;
    EACH (const Timeline, timeline, blueprint->timelines)
        is_used |= json_equal(timeline->spec, json_object_get(spec, "periods"));
    note_idle(blueprint, spec, owner, "periods", !is_used, "no lines take them");
}

static void note_lines(Blueprint *blueprint, const SpecTable *table)
{
    EACH_LINE (column, table)
        note_field(blueprint, &column->field);
    if (table->rolled)
        rollup_note(blueprint, table);
}

bool keys_check(Blueprint *blueprint, GError **error)
{
    EACH (SpecTable, table, blueprint->tables) {
        const char *conflict = table->page ? conflict_of(table) : NULL;
        if (conflict && !blueprint_is_version_1(blueprint))
            return fail(error, FAIL_USAGE, "table '%s': %s", table->name, conflict);
        if (conflict)
            blueprint_note(blueprint, "a key of '%s' does not apply: %s", table->name, conflict);
    }
    return true;
}

void keys_note_idle(Blueprint *blueprint)
{
    note_idle(blueprint, blueprint->spec, "the workbook", "title", true,
              "its first sheet has its own");
    note_idle(blueprint, blueprint->spec, "the workbook", "name", true,
              "its first sheet has its own");
    note_periods(blueprint, blueprint->spec, "the workbook");
    EACH (SpecSheet, page, blueprint->pages)
        note_periods(blueprint, page->spec, page->name);
    EACH (Figure, figure, blueprint->figures) {
        note_field(blueprint, &figure->field);
        note_idle(blueprint, figure->field.spec, figure->field.name, "section",
                  figure->kind != FIGURE_ASSUMPTION, "only assumptions have headings");
    }
    EACH (SpecTable, table, blueprint->tables) {
        const json_t *spec = table->spec;
        note_periods(blueprint, spec, table->name);
        if (table->timeline) {
            note_lines(blueprint, table);
            continue;
        }
        note_idle(blueprint, spec, table->name, "rows", table->is_bound,
                  "its source gives the rows");
        note_idle(blueprint, spec, table->name, "from", !table->from, "it has no group_by");
        note_idle(blueprint, spec, table->name, "period", !table->period,
                  "it is not grouped by dates");
        note_idle(blueprint, spec, table->name, "filter",
                  json_get_flag(spec, "filter", false) && !table->is_filtered,
                  "only a sheet's first table can have one");
        EACH (SpecColumn, column, table->columns) {
            const SpecField *field = &column->field;
            bool wants_total = !g_str_equal(json_get_text(field->spec, "total", "none"), "none");
            note_field(blueprint, field);
            note_idle(blueprint, field->spec, field->name, "total",
                      wants_total && !table->has_totals, "the table has no totals");
            note_idle(blueprint, field->spec, field->name, "formula", column == table->key,
                      "it lists the groups");
            note_idle(blueprint, field->spec, field->name, "field",
                      !table->is_bound && !table->from, "the table has no source");
        }
    }
}
