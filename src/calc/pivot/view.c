#include "calc/pivot/view.h"

static bool read_values(PivotView *view, GError **error)
{
    XML_EACH (node, xml_child(view->table.xml, "dataFields"), "dataField") {
        const ViewField *field = view_field(view, xml_get_int(node, "fld", -1));
        const PivotSummary *summary = pivot_summary_named(xml_get(node, "subtotal", "sum"));
        if (!field || !summary || (!field->cached->values && !field->cached->formula))
            return fail(error, FAIL_REFUSED, "one of its value fields cannot be read");
        g_autofree char *name = xstring_decode(xml_get(node, "name", NULL));
        ViewValues values = {.xml = node,
                             .cached = field->cached,
                             .name = name ? arena_strdup(&view->cache->arena, name)
                                          : field->cached->name,
                             .summary = summary};
        g_array_append_val(view->values, values);
    }
    return true;
}

static bool read_axis(PivotView *view, Axis which, GError **error)
{
    ViewAxis *axis = &view->axes[which];
    if (axis->fields->len > MAX_PIVOT_LEVELS)
        return fail(error, FAIL_LIMIT, "it nests more than %d fields", MAX_PIVOT_LEVELS);
    for (guint level = 0; level < axis->fields->len; level++) {
        int index = g_array_index(axis->fields, int, level);
        ViewField *field = view_field(view, index);
        if (index == PIVOT_VALUES && view->values->len && axis->values_level < 0)
            axis->values_level = (int)level;
        else if (field && field->items)
            g_ptr_array_add(axis->keys, field);
        else
            return fail(error, FAIL_REFUSED, "one of its row or column fields cannot be read");
    }
    return true;
}

static bool has_place_for_values(const PivotView *view, GError **error)
{
    int places =
        (view->axes[AXIS_ROWS].values_level >= 0) + (view->axes[AXIS_COLUMNS].values_level >= 0);
    return places == 1 || (places == 0 && view->values->len <= 1) ||
           fail(error, FAIL_REFUSED, "its value fields have no place among its rows or columns");
}

PivotView *pivot_view_new(PivotCache *cache, const PivotUser *user, GError **error)
{
    g_autoptr(PivotView) view = g_new(PivotView, 1);
    *view = (PivotView){.cache = cache,
                        .sheet = user->sheet,
                        .table = user->table,
                        .fields = ARENA_NEW(&cache->arena, ViewField, cache->field_count),
                        .values = g_array_new(false, false, sizeof(ViewValues))};
    for (Axis axis = AXIS_ROWS; axis <= AXIS_COLUMNS; axis++)
        view->axes[axis] = (ViewAxis){.fields = pivot_axis_fields(user->table.xml, axis),
                                      .keys = g_ptr_array_new(),
                                      .values_level = -1,
                                      .groups = g_array_new(false, false, sizeof(Group)),
                                      .nodes = g_array_new(false, false, sizeof(ViewNode)),
                                      .lines = g_array_new(false, false, sizeof(ViewLine))};
    bool done = sheet_load(view->sheet, error) && view_read_items(view, error) &&
                read_values(view, error) && read_axis(view, AXIS_ROWS, error) &&
                read_axis(view, AXIS_COLUMNS, error) && has_place_for_values(view, error) &&
                view_filter_records(view, error) && view_build_axis(view, AXIS_ROWS, error) &&
                view_build_axis(view, AXIS_COLUMNS, error) && view_calculate(view, error) &&
                view_fill_cells(view, error);
    return done ? g_steal_pointer(&view) : NULL;
}

void pivot_view_free(PivotView *view)
{
    for (int i = 0; i < view->cache->field_count; i++) {
        g_clear_pointer(&view->fields[i].items, g_array_unref);
        g_clear_pointer(&view->fields[i].moved, g_array_unref);
    }
    for (ViewAxis *axis = view->axes; axis < view->axes + G_N_ELEMENTS(view->axes); axis++) {
        g_array_unref(axis->fields);
        g_ptr_array_unref(axis->keys);
        g_array_unref(axis->groups);
        g_array_unref(axis->nodes);
        g_array_unref(axis->lines);
    }
    g_array_unref(view->values);
    g_free(view);
}

static void destroy_view(void *view)
{
    pivot_view_free(view);
}

GPtrArray *pivot_views_new(PivotCache *cache, GError **error)
{
    g_autoptr(GPtrArray) views = g_ptr_array_new_with_free_func(destroy_view);
    EACH_ITEM (const PivotUser, user, cache->users) {
        PivotView *view = pivot_view_new(cache, user, error);
        if (!view)
            return NULL;
        g_ptr_array_add(views, view);
    }
    return g_steal_pointer(&views);
}
