#include "calc/criterion.h"

#include "base/value/coerce.h"
#include "calc/line.h"

static Value read_value(Call *call, Value text)
{
    CellError error = cell_error_parse(text.text, text.length);
    if (error)
        return value_error(error);
    Value value = call_to_number(call, text);
    if (value.kind == VALUE_ERROR)
        value = call_to_boolean(call, text);
    return value.kind == VALUE_ERROR ? text : value;
}

Criterion criterion_parse(Call *call, Value value)
{
    static const struct {
        const char *text;
        Relation relation;
    } operators[] = {{"<>", RELATION_UNEQUAL}, {"<=", RELATION_AT_MOST}, {">=", RELATION_AT_LEAST},
                     {"<", RELATION_LESS},     {">", RELATION_GREATER},  {"=", RELATION_EQUAL}};
    if (value.kind != VALUE_TEXT)
        return (Criterion){RELATION_EQUAL, value.kind == VALUE_EMPTY ? value_number(0) : value};
    Criterion criterion = {RELATION_EQUAL};
    for (size_t i = 0; i < G_N_ELEMENTS(operators) && !criterion.has_operator; i++) {
        size_t length = strlen(operators[i].text);
        if (strncmp(value.text, operators[i].text, length) == 0) {
            criterion = (Criterion){operators[i].relation, .has_operator = true};
            value = value_text_sized(value.text + length, value.length - length);
        }
    }
    criterion.value = value.length ? read_value(call, value) : value_empty();
    criterion.has_wildcards = criterion.value.kind == VALUE_TEXT && wildcard_is_pattern(value.text);
    return criterion;
}

static bool is_equal(const Criterion *criterion, Value value)
{
    if (criterion->value.kind == VALUE_EMPTY && !criterion->has_operator)
        return value_is_blank(value);
    if (criterion->has_wildcards)
        return value.kind == VALUE_TEXT && wildcard_match(criterion->value.text, value.text);
    return value_same_key(criterion->value, value);
}

bool criterion_matches(Call *call, const Criterion *criterion, Value value)
{
    if (criterion->value.kind == VALUE_NUMBER) {
        if (value.kind == VALUE_TEXT && criterion->relation == RELATION_EQUAL)
            value = call_to_number(call, value);
        return value.kind == VALUE_NUMBER ? criterion_holds_for(criterion, value.number)
                                          : criterion->relation == RELATION_UNEQUAL;
    }
    if (criterion->relation <= RELATION_UNEQUAL)
        return is_equal(criterion, value) == (criterion->relation == RELATION_EQUAL);
    return value.kind == criterion->value.kind && value.kind != VALUE_EMPTY &&
           relation_holds(criterion->relation, coerce_compare(value, criterion->value));
}
