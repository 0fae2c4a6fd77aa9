#include "calc/trace.h"

#include "calc/engine.h"

static void add_new_area(GArray *areas, Area area)
{
    EACH_ITEM (const Area, known, areas)
        if (known->sheet == area.sheet && range_equal(known->range, area.range))
            return;
    g_array_append_val(areas, area);
}

GArray *calc_precedents(Sheet *sheet, Address at, GError **error)
{
    if (!sheet_load(sheet, error))
        return NULL;
    Engine *engine = engine_of(sheet->book);
    engine_follow_structure(engine);
    GArray *areas = g_array_new(false, false, sizeof(Area));
    Formula *formula = sheet_formula_at(sheet, at);
    const Program *program = formula ? program_of(engine, sheet, formula) : NULL;
    for (int i = 0; program && i < program->read_count; i++) {
        const Read *read = &program->reads[i];
        if (read->sheet->book == sheet->book)
            add_new_area(areas, (Area){read->sheet, read_range(read, at)});
    }
    return areas;
}

typedef struct {
    Area target;
    GArray *found;
} Search;

static bool reads_target(const Search *search, const Program *program, Address at)
{
    for (int i = 0; i < program->read_count; i++) {
        const Read *read = &program->reads[i];
        if (read->sheet == search->target.sheet &&
            range_overlaps(read_range(read, at), search->target.range))
            return true;
    }
    return false;
}

static void add_readers(void *data, WatchedRange cells, const Program *program)
{
    const Search *search = data;
    Sheet *sheet = cells.state->sheet;
    for (Address at = range_corner(cells.range); at.row <= cells.range.bottom; at.row++) {
        const Formula *formula = sheet_formula_at(sheet, at);
        Area area = {sheet, range_of(at)};
        if (formula && formula->compiled == program && reads_target(search, program, at))
            g_array_append_val(search->found, area);
    }
}

static int compare_cells(const void *a, const void *b)
{
    const Area *first = a, *second = b;
    if (first->sheet != second->sheet)
        return sheet_index(first->sheet) - sheet_index(second->sheet);
    return address_compare(range_corner(first->range), range_corner(second->range));
}

GArray *calc_dependents(Sheet *sheet, Range range, GError **error)
{
    Engine *engine = engine_of(sheet->book);
    if (!engine_sync(engine, error))
        return NULL;
    graph_build(engine);
    if (!engine_report(engine, error))
        return NULL;
    GArray *found = g_array_new(false, false, sizeof(Area));
    graph_visit_readers(engine_state(engine, sheet), range, add_readers,
                        &(Search){{sheet, range}, found});
    g_array_sort(found, compare_cells);
    guint kept = 0;
    EACH_ITEM (const Area, area, found)
        if (!kept || compare_cells(area, &g_array_index(found, Area, kept - 1)) != 0)
            g_array_index(found, Area, kept++) = *area;
    return g_array_set_size(found, kept);
}

bool calc_afresh(Book *book, const GArray *areas, GError **error)
{
    Engine *engine = engine_of(book);
    if (!engine_sync(engine, error))
        return false;
    g_autoptr(GArray) places = g_array_new(false, false, sizeof(WatchedRange));
    EACH_ITEM (const Area, area, areas) {
        WatchedRange place = {engine_state(engine, area->sheet), area->range};
        engine_open(engine, place.state);
        EACH_FORMULA_CELL (cell, at, area->sheet, area->range)
            engine_mark_dirty(engine, place.state, cell, at);
        g_array_append_val(places, place);
    }
    graph_propagate(engine, places);
    return engine_report(engine, error) && calc_update(book, error);
}
