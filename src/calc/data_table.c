/* What-if data tables: each cell is a formula's result with other values in the input cells. */
#include "calc/evaluate.h"
#include "calc/memo.h"

bool data_table_read(const Formula *formula, Step *step)
{
    char *markup = g_strdup_printf("<f %s/>", formula->attributes ? formula->attributes : "");
    g_autoptr(GBytes) bytes = g_bytes_new_take(markup, strlen(markup));
    g_autoptr(XmlDoc) doc = xml_parse(bytes, NULL);
    const XmlNode *node = doc ? xml_root(doc) : NULL;
    bool both = xml_get_flag(node, "dt2D", false);
    Address *first = both || xml_get_flag(node, "dtr", false) ? &step->table.row_input
                                                              : &step->table.column_input;
    step->table.area = formula->area;
    return formula->area.top > 1 && formula->area.left > 1 && !xml_get_flag(node, "del1", false) &&
           !xml_get_flag(node, "del2", false) &&
           address_parse(xml_get(node, "r1", ""), first, NULL) &&
           (!both || address_parse(xml_get(node, "r2", ""), &step->table.column_input, NULL));
}

typedef struct {
    Address at;
    Value own;
} Input;

static Value read_cell(Evaluation *evaluation, Address at)
{
    Sheet *sheet = evaluation->state->sheet;
    if (evaluation->engine->supposing)
        schedule_run(evaluation->engine, evaluation->state, range_of(at));
    return evaluation_first(evaluation, operand_area(sheet, range_of(at)));
}

/* Adds the Places that this makes dirty to `affected`. */
static void suppose(Evaluation *evaluation, Address at, Value value, GArray *affected)
{
    if (!at.row || value_identical(sheet_value(evaluation->state->sheet, at), value))
        return;
    WatchedRange place = {evaluation->state, range_of(at)};
    g_autoptr(GArray) places = g_array_new(false, false, sizeof(WatchedRange));
    g_array_append_val(places, place);
    result_store_value(evaluation->engine, place.state, at, value);
    engine_touch(evaluation->engine, place.state, place.range);
    graph_propagate(evaluation->engine, places);
    g_array_append_vals(affected, places->data, places->len);
}

static void fill_table(Evaluation *evaluation, const Step *step, Array *array, GArray *affected)
{
    Range area = step->table.area;
    Address row_input = step->table.row_input, column_input = step->table.column_input;
    Operand top = operand_area(evaluation->state->sheet,
                               (Range){area.top - 1, area.left, area.top - 1, area.right});
    Operand left = operand_area(evaluation->state->sheet,
                                (Range){area.top, area.left - 1, area.bottom, area.left - 1});
    /* The inputs to try are read first, since they may themselves follow the input cells. */
    Value *across = arena_alloc(evaluation->arena, sizeof(Value) * (array->columns + array->rows));
    Value *down = across + array->columns;
    for (int column = 0; column < array->columns; column++)
        across[column] = operand_at(&top, 0, column);
    for (int row = 0; row < array->rows; row++)
        down[row] = operand_at(&left, row, 0);
    for (int row = 0; row < array->rows; row++) {
        suppose(evaluation, column_input, down[row], affected);
        for (int column = 0; column < array->columns; column++) {
            suppose(evaluation, row_input, across[column], affected);
            Address source = {column_input.row ? area.top - 1 : area.top + row,
                              row_input.row ? area.left - 1 : area.left + column};
            *array_at(array, row, column) = read_cell(evaluation, source);
            /* No formula waits for this one, so none is using what each trial has outdated. */
            if (evaluation->engine->nesting == 1)
                memo_trim(evaluation->engine);
        }
    }
}

Operand evaluate_data_table(Evaluation *evaluation, const Step *step)
{
    Engine *engine = evaluation->engine;
    Sheet *sheet = evaluation->state->sheet;
    Range area = step->table.area;
    if (engine->supposing)
        evaluation_give_up(evaluation, PROBLEM_NOT_CALCULABLE,
                           "is a data table that another one needs");
    evaluation_settle(evaluation,
                      &(Area){sheet, {area.top - 1, area.left - 1, area.top - 1, area.right}});
    evaluation_settle(evaluation,
                      &(Area){sheet, {area.top, area.left - 1, area.bottom, area.left - 1}});
    Input inputs[] = {{step->table.row_input}, {step->table.column_input}};
    for (int i = 0; i < 2; i++)
        inputs[i].own = inputs[i].at.row ? read_cell(evaluation, inputs[i].at) : value_empty();
    Extent extent = {range_height(area), range_width(area), range_height(area)};
    Array *array = evaluation->halted ? NULL : evaluation_array(evaluation, extent);
    if (!array)
        return operand_array(NULL);

    g_autoptr(GArray) affected = g_array_new(false, false, sizeof(WatchedRange));
    engine->supposing = true;
    fill_table(evaluation, step, array, affected);
    for (int i = 0; i < 2; i++)
        suppose(evaluation, inputs[i].at, inputs[i].own, affected);
    EACH_ITEM (const WatchedRange, place, affected)
        schedule_run(engine, place->state, place->range);
    engine->supposing = false;
    return operand_array(array);
}
