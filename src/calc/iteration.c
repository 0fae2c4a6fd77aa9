/*
 * Circular references in a workbook that allows them. Excel calculates a circle's cells in the
 * sheet's order, each from the latest values of the others, until no value moves by more than the
 * tolerance. The ordinary calculation has only found the circle; its results are taken back here.
 */
#include "calc/engine.h"

static const XmlNode *calculation_options(const Engine *engine)
{
    return xml_child(engine->book->xml, "calcPr");
}

bool iteration_is_on(const Engine *engine)
{
    return xml_get_flag(calculation_options(engine), "iterate", false);
}

static int in_sheet_order(const void *a, const void *b)
{
    const CircleCell *first = a, *second = b;
    if (first->state != second->state)
        return sheet_index(first->state->sheet) - sheet_index(second->state->sheet);
    return first->at.row != second->at.row ? first->at.row - second->at.row
                                           : first->at.column - second->at.column;
}

/* Makes what depends on the circle dirty. Its own cells stay readable, with their last values. */
static void dirty_dependents(Engine *engine, const GArray *circle)
{
    g_autoptr(GArray) places = g_array_new(false, false, sizeof(WatchedRange));
    EACH_ITEM (const CircleCell, member, circle)
        g_array_append_vals(places, &(WatchedRange){member->state, member->area}, 1);
    graph_propagate(engine, places);
    EACH_ITEM (const CircleCell, member, circle) {
        cell_set_remove_range(&member->state->dirty, member->area);
        sheet_cell(member->state->sheet, member->at)->mark = MARK_CALCULATED;
        engine_touch(engine, member->state, member->area);
    }
}

static void run_round(Engine *engine, const GArray *circle)
{
    engine->largest_step = 0;
    for (guint i = 0; i < circle->len && !engine->error; i++) {
        const CircleCell *member = &g_array_index(circle, CircleCell, i);
        engine_mark_dirty(engine, member->state, sheet_cell(member->state->sheet, member->at),
                          member->at);
        schedule_run(engine, member->state, member->area);
        engine_touch(engine, member->state, member->area);
    }
    dirty_dependents(engine, circle);
}

void iteration_run(Engine *engine)
{
    g_autoptr(GArray) circle = g_array_copy(engine->circle);
    g_array_sort(circle, in_sheet_order);
    EACH_ITEM (const CircleCell, member, circle)
        result_store_value(engine, member->state, member->at, member->before);
    dirty_dependents(engine, circle);
    const XmlNode *options = calculation_options(engine);
    int rounds = CLAMP(xml_get_int(options, "iterateCount", 100), 1, INT16_MAX);
    double tolerance = xml_get_number(options, "iterateDelta", 0.001);
    for (int round = 0; round < rounds && !engine->error; round++) {
        run_round(engine, circle);
        if (engine->largest_step < tolerance)
            break;
    }
    g_array_set_size(engine->circle, 0);
}
