/* Which unit a field is in, and which its column wants. */
#include "infer/unit.h"
#include "template/match/rule_draft.h"

bool is_unit_of(const Meaning *unit, const Meaning *measure)
{
    if (meaning_aspect(unit) != QUALIFIER_UNIT || meaning_aspect(measure) ||
        unit->detail != measure->detail)
        return false;
    bool is_side = measure->kind >= MEANING_LENGTH && measure->kind <= MEANING_DEPTH;
    bool is_for_sides = unit->kind == MEANING_DIMENSIONS || unit->kind == MEANING_LENGTH ||
                        unit->kind == MEANING_SIZE;
    unsigned level = unit->qualifiers & MEASURE_LEVELS;
    return meaning_is_measure(measure->kind) &&
           (unit->kind == measure->kind || (is_side && is_for_sides)) &&
           (!level || level == (measure->qualifiers & MEASURE_LEVELS));
}

FieldStudy *unit_field_of(const Matcher *matcher, const FieldStudy *measure)
{
    FieldStudy *best = NULL;
    for (guint i = 0; i < matcher->fields->len; i++) {
        FieldStudy *study = matcher_field(matcher, i);
        if (!study->values.filled || !is_unit_of(&study->meaning, &measure->meaning) ||
            !unit_symbol(study->values.texts->pdata[0]))
            continue;
        if (!best || study->field == measure->field + 1)
            best = study;
    }
    return best;
}

/* The unit that a field's numbers are all in, or are brought to; NULL if that is unknown. */
static const char *own_unit(const FieldStudy *field)
{
    return field->meaning.unit ? field->meaning.unit : field->values.unit;
}

ColumnStudy *unit_column_of(const Matcher *matcher, const ColumnStudy *measure)
{
    int count = meaning_is_measure(measure->meaning.kind) ? matcher->survey->column_count : 0;
    /* A unit usually follows its number. */
    for (int distance = 1; distance < count; distance++)
        for (int other = measure->column + distance; other >= measure->column - distance;
             other -= 2 * distance)
            if (other >= 1 && other <= count &&
                is_unit_of(&matcher_column(matcher, other)->meaning, &measure->meaning))
                return matcher_column(matcher, other);
    return NULL;
}

bool unit_is_unusual(const Matcher *matcher, const ColumnStudy *column, const FieldStudy *field)
{
    static const char *const SMALL[] = {"mg", "g", "oz", "mm", NULL};
    return field->meaning.unit && g_strv_contains(SMALL, field->meaning.unit) &&
           !column->meaning.unit && !unit_column_of(matcher, column);
}

/* The field's own unit, or else one of the same kind that the unit column's list has. */
const char *unit_to_name(Matcher *matcher, ColumnStudy *unit_column, const FieldStudy *field)
{
    static const char *const USUAL[] = {"kg", "g", "lb", "oz", "cm", "mm", "in", "m", "l", "ml"};
    const char *own = own_unit(field);
    struct ListIndex *list = column_list(matcher, unit_column);
    if (!own || !list || list_translate(list, own))
        return own;
    for (size_t i = 0; i < G_N_ELEMENTS(USUAL); i++)
        if (unit_dimension(USUAL[i]) == unit_dimension(own) && list_translate(list, USUAL[i]))
            return g_intern_static_string(USUAL[i]);
    return own;
}

/* A part of a gram is nothing, where a part of a kilogram would be the user's to round. */
static void round_if_whole(RuleDraft *draft, const char *unit)
{
    static const char *const FINE[] = {"mg", "g", "mm", "ml", NULL};
    const Survey *survey = draft->matcher->survey;
    int column = draft->column->column;
    const GArray *limits = requirements_limits(draft->matcher->requirements, column);
    const StatedLimit *decimals = limits_find(limits, LIMIT_DECIMALS);
    const Validation *rule = rules_at(draft->matcher->rules, (Address){survey->append_row, column});
    bool is_whole = limits_find(limits, LIMIT_WHOLE) || (decimals && decimals->most == 0) ||
                    (rule && rule->kind == VALIDATE_WHOLE);
    if (!is_whole || !g_strv_contains(FINE, unit))
        return;
    json_object_set_new(draft->proposal->rule, "round", json_integer(0));
    rule_draft_explain(draft, "rounded to whole %s", unit);
}

void convert_unit(RuleDraft *draft)
{
    const FieldStudy *field = draft->field;
    const char *to = draft->column->meaning.unit, *from = field->meaning.unit;
    ColumnStudy *unit_column = to ? NULL : unit_column_of(draft->matcher, draft->column);
    if (unit_column)
        to = unit_to_name(draft->matcher, unit_column, field);
    if (!to && from)
        rule_draft_explain(draft, "it is in %s, and the column names no unit", from);
    if (!to || !mostly(&field->values, field->values.numbers))
        return;
    if (from == to && !field->values.with_unit) {
        if (field->values.fractions)
            round_if_whole(draft, to);
        return;
    }
    const FieldStudy *units = own_unit(field) ? NULL : unit_field_of(draft->matcher, field);
    g_autofree char *per_record = units ? g_strdup_printf("{%s}", units->name) : NULL;
    const char *known = units ? unit_symbol(units->values.texts->pdata[0]) : own_unit(field);
    if (known && unit_dimension(known) == unit_dimension(to)) {
        if (from || per_record)
            rule_draft_set(draft, "from", from ? from : per_record);
        rule_draft_explain(draft, "%s to %s",
                           from    ? from
                           : units ? units->name
                                   : "its own unit",
                           to);
    } else {
        draft->proposal->doubt = ASK_UNIT;
        draft->proposal->column_unit = to;
        rule_draft_explain(draft, "the column is in %s, and the field's unit is not known", to);
    }
    rule_draft_set(draft, "to", to);
    round_if_whole(draft, to);
}
