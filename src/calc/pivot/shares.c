/* Excel's "Show Values As": figures as shares, differences, running totals and ranks. */
#include "calc/pivot/view.h"

#include "base/value/coerce.h"

#include <math.h>

typedef enum {
    SHOW_NORMAL,
    SHOW_OF_TOTAL,
    SHOW_OF_ROW,
    SHOW_OF_COLUMN,
    SHOW_OF_PARENT_ROW,
    SHOW_OF_PARENT_COLUMN,
    SHOW_INDEX,
    /* The rest run along a base field. */
    SHOW_OF_PARENT,
    SHOW_OF_ITEM,
    SHOW_DIFFERENCE,
    SHOW_CHANGE,
    SHOW_RUNNING,
    SHOW_RUNNING_SHARE,
    SHOW_RANK_RISING,
    SHOW_RANK_FALLING,
    SHOW_COUNT,
} ShowKind;

static const char *const show_names[SHOW_COUNT] = {
    "normal",
    "percentOfTotal",
    "percentOfRow",
    "percentOfCol",
    "percentOfParentRow",
    "percentOfParentCol",
    "index",
    "percentOfParent",
    "percent",
    "difference",
    "percentDiff",
    "runTotal",
    "percentOfRunningTotal",
    "rankAscending",
    "rankDescending",
};

typedef struct {
    PivotView *view;
    int values;
    ShowKind kind;
    const Value *plain; /* The figures as they were summarised. */
    size_t columns;

    Axis along; /* The base field's, */
    int level;  /* and the Group.level of its items. */
    const ViewField *base;
    int base_item;
} Showing;

static Value plain_at(const Showing *showing, int row, int column)
{
    return showing->plain[(size_t)row * showing->columns + (size_t)column];
}

static double number_of(Value value)
{
    return value.kind == VALUE_NUMBER ? value.number : 0;
}

static Value quotient(Value part, Value whole)
{
    if (part.kind == VALUE_ERROR || whole.kind == VALUE_ERROR)
        return part.kind == VALUE_ERROR ? part : whole;
    if (whole.kind == VALUE_EMPTY)
        return whole;
    double share = number_of(part) / whole.number;
    return isfinite(share) ? value_number(share) : value_error(ERR_DIV0);
}

/* Shares of a total */

static int parent_of(const Showing *showing, Axis axis, int node)
{
    return MAX(view_node(&showing->view->axes[axis], node)->parent, 0);
}

static Value share_of_total(const Showing *showing, int row, int column)
{
    Value own = plain_at(showing, row, column);
    switch (showing->kind) {
    case SHOW_OF_ROW:
        return quotient(own, plain_at(showing, row, 0));
    case SHOW_OF_COLUMN:
        return quotient(own, plain_at(showing, 0, column));
    case SHOW_OF_PARENT_ROW:
        return quotient(own, plain_at(showing, parent_of(showing, AXIS_ROWS, row), column));
    case SHOW_OF_PARENT_COLUMN:
        return quotient(own, plain_at(showing, row, parent_of(showing, AXIS_COLUMNS, column)));
    case SHOW_INDEX:
        return quotient(quotient(own, plain_at(showing, row, 0)),
                        quotient(plain_at(showing, 0, column), plain_at(showing, 0, 0)));
    default:
        return quotient(own, plain_at(showing, 0, 0));
    }
}

/*
 * Along a base field. A series is the nodes of its axis that differ in nothing but that field's
 * item, in the order shown. `across` is a node of the other axis.
 */

static Value plain_along(const Showing *showing, int node, int across)
{
    return showing->along == AXIS_ROWS ? plain_at(showing, node, across)
                                       : plain_at(showing, across, node);
}

static Value *shown_along(const Showing *showing, int node, int across)
{
    return showing->along == AXIS_ROWS ? view_figure(showing->view, showing->values, node, across)
                                       : view_figure(showing->view, showing->values, across, node);
}

/* The node that holds this one at the base field's level. */
static int base_node(const Showing *showing, int node)
{
    const ViewAxis *axis = &showing->view->axes[showing->along];
    while (view_group(axis, node)->level > showing->level)
        node = view_node(axis, node)->parent;
    return node;
}

static int base_place(const Showing *showing, int node)
{
    return view_node(&showing->view->axes[showing->along], base_node(showing, node))->place;
}

/* A GArray of Group, whose rows are nodes. */
static GArray *find_series(const Showing *showing)
{
    const ViewAxis *axis = &showing->view->axes[showing->along];
    Group nodes = {.rows = ARENA_NEW(&showing->view->cache->arena, int, axis->nodes->len)};
    g_autofree int *series = g_new0(int, axis->nodes->len);
    g_autoptr(KeySet) known = key_set_new();
    for (int index = 0; index < (int)axis->nodes->len; index++) {
        const ViewNode *node = view_node(axis, index);
        int level = view_group(axis, index)->level;
        if (level < showing->level)
            continue;
        /* One number for the pair of an outer series and an item. */
        double key = level == showing->level
                         ? -1.0 - node->parent
                         : (double)series[node->parent] * G_MAXINT + node->place;
        series[index] = key_set_add(known, value_number(key));
        nodes.rows[nodes.count++] = index;
    }
    return group_split(nodes, series);
}

static Value compared(ShowKind kind, Value own, Value base)
{
    if (own.kind == VALUE_ERROR || base.kind == VALUE_ERROR)
        return own.kind == VALUE_ERROR ? own : base;
    Value difference = value_number(number_of(own) - number_of(base));
    if (kind == SHOW_DIFFERENCE)
        return difference;
    if (own.kind == VALUE_EMPTY)
        return value_error(ERR_NULL);
    return quotient(kind == SHOW_CHANGE ? difference : own, base);
}

static void compare_with_item(const Showing *showing, const Group *series, int across)
{
    int fixed = -1, wanted = view_item_moved(showing->base, showing->base_item);
    for (int i = 0; i < series->count; i++)
        if (base_place(showing, series->rows[i]) == wanted)
            fixed = i;
    bool is_relative =
        showing->base_item == PIVOT_PREVIOUS_ITEM || showing->base_item == PIVOT_NEXT_ITEM;
    for (int i = 0; i < series->count; i++) {
        int other = showing->base_item == PIVOT_PREVIOUS_ITEM ? MAX(i - 1, 0)
                    : is_relative                             ? MIN(i + 1, series->count - 1)
                                                              : fixed;
        Value own = plain_along(showing, series->rows[i], across);
        Value base = other < 0 ? value_empty() : plain_along(showing, series->rows[other], across);
        Value *shown = shown_along(showing, series->rows[i], across);
        if (wanted < 0 && !is_relative)
            *shown = value_error(ERR_NA);
        else if (other != i || (showing->kind == SHOW_OF_ITEM && own.kind != VALUE_EMPTY))
            *shown = compared(showing->kind, own, base);
    }
}

static void run_totals(const Showing *showing, const Group *series, int across)
{
    Value total = value_number(0);
    for (int i = 0; i < series->count; i++) {
        Value own = plain_along(showing, series->rows[i], across);
        if (total.kind != VALUE_ERROR)
            total = own.kind == VALUE_ERROR ? own : value_number(total.number + number_of(own));
        *shown_along(showing, series->rows[i], across) = total;
    }
    for (int i = 0; showing->kind == SHOW_RUNNING_SHARE && i < series->count; i++) {
        Value *shown = shown_along(showing, series->rows[i], across);
        *shown = quotient(*shown, total);
    }
}

/* Equal figures share a rank, and the next one follows without a gap. */
static void rank(const Showing *showing, const Group *series, int across)
{
    g_autoptr(KeySet) figures = key_set_new();
    g_autofree int *keys = g_new(int, series->count);
    for (int i = 0; i < series->count; i++) {
        Value own = plain_along(showing, series->rows[i], across);
        keys[i] = own.kind == VALUE_NUMBER
                      ? key_set_add(figures, value_number(coerce_to_15_digits(own.number)))
                      : -1;
    }
    g_autofree int *ranks = key_set_ranks(figures, showing->kind == SHOW_RANK_RISING ? 1 : -1);
    for (int i = 0; i < series->count; i++)
        if (keys[i] >= 0)
            *shown_along(showing, series->rows[i], across) = value_number(ranks[keys[i]] + 1);
}

static void share_of_parent(const Showing *showing, const Group *series, int across)
{
    for (const int *node = series->rows; node < series->rows + series->count; node++)
        *shown_along(showing, *node, across) =
            quotient(plain_along(showing, *node, across),
                     plain_along(showing, base_node(showing, *node), across));
}

static void show_series(const Showing *showing, const Group *series, int across)
{
    if (showing->kind == SHOW_OF_PARENT)
        share_of_parent(showing, series, across);
    else if (showing->kind >= SHOW_RANK_RISING)
        rank(showing, series, across);
    else if (showing->kind >= SHOW_RUNNING)
        run_totals(showing, series, across);
    else
        compare_with_item(showing, series, across);
}

static bool find_base(Showing *showing, const XmlNode *settings)
{
    showing->base = view_field(showing->view, xml_get_int(settings, "baseField", -1));
    showing->base_item = xml_get_int(settings, "baseItem", -1);
    for (showing->along = AXIS_ROWS; showing->along <= AXIS_COLUMNS; showing->along++) {
        guint index;
        if (g_ptr_array_find(showing->view->axes[showing->along].keys, showing->base, &index)) {
            showing->level = (int)index + 1;
            return true;
        }
    }
    return false;
}

bool view_apply_shares(PivotView *view, int values, GError **error)
{
    const XmlNode *settings = g_array_index(view->values, ViewValues, values).xml;
    const char *name = xml_get(xml_find(settings, NULL, "dataField"), "pivotShowAs",
                               xml_get(settings, "showDataAs", "normal"));
    size_t rows = view->axes[AXIS_ROWS].nodes->len, columns = view->axes[AXIS_COLUMNS].nodes->len;
    Showing showing = {.view = view, .values = values, .columns = columns};
    while (showing.kind < SHOW_COUNT && !g_str_equal(show_names[showing.kind], name))
        showing.kind++;
    if (showing.kind == SHOW_COUNT)
        return fail(error, FAIL_REFUSED, "it shows values as '%.30s'", name);
    if (showing.kind == SHOW_NORMAL)
        return true;
    Value *figures = view_figure(view, values, 0, 0);
    g_autofree Value *plain = g_memdup2(figures, sizeof(Value) * rows * columns);
    showing.plain = plain;
    bool has_base = showing.kind >= SHOW_OF_PARENT && find_base(&showing, settings);
    for (size_t i = 0; i < rows * columns; i++)
        if (showing.kind < SHOW_OF_PARENT)
            figures[i] = share_of_total(&showing, (int)(i / columns), (int)(i % columns));
        else
            figures[i] = has_base ? value_empty() : value_error(ERR_NA);
    if (!has_base)
        return true;
    g_autoptr(GArray) all = find_series(&showing);
    EACH_ITEM (const Group, series, all)
        for (size_t across = 0; across < (showing.along == AXIS_ROWS ? columns : rows); across++)
            show_series(&showing, series, (int)across);
    return true;
}
