/* A pivot table's rows or columns: first a tree of groups, then the lines that show them. */
#include "calc/pivot/view.h"

#include "base/value/coerce.h"

#define NO_ITEM 1048832 /* Excel's place for the levels that a collapsed item skips. */

typedef struct {
    PivotView *view;
    ViewAxis *axis;
    Axis which;
    PivotLine line;                         /* The path so far. */
    const PivotSummary *summary;            /* Of the lines being added, as in ViewLine. */
    GPtrArray *subtotals[MAX_PIVOT_LEVELS]; /* For each level: see subtotals_of. */
    int unlabelled; /* The outermost level whose item no line has shown yet. */
} AxisBuilder;

/* The tree */

typedef struct {
    Group records;
    int place;
    double score;
} Branch;

static int compare_scores(const void *a, const void *b)
{
    return coerce_compare_numbers(((const Branch *)a)->score, ((const Branch *)b)->score);
}

/* A sort names a value field, and perhaps the items of one column or row. */
static double score_of(const PivotView *view, const XmlNode *scope, Group records)
{
    g_autofree int *rows = g_memdup2(records.rows, sizeof(int) * (size_t)records.count);
    records.rows = rows;
    guint measure = 0;
    XML_EACH_BELOW (reference, scope, "reference") {
        int place = xml_get_int(xml_child(reference, "x"), "v", 0);
        double index = xml_get_number(reference, "field", -1);
        const ViewField *field = index < G_MAXINT ? view_field(view, (int)MAX(index, -1)) : NULL;
        if (!field)
            measure = (guint)place;
        place = view_item_moved(field, place);
        if (place < 0)
            continue;
        int kept = 0;
        for (int i = 0; i < records.count; i++)
            if (field->of_record[rows[i]] == place)
                rows[kept++] = rows[i];
        records.count = kept;
    }
    if (measure >= view->values->len)
        return 0;
    Value result =
        view_summarise(view, &g_array_index(view->values, ViewValues, measure), &records);
    return result.kind == VALUE_NUMBER ? result.number : 0;
}

static GArray *branches_of(const PivotView *view, const ViewField *field, Group group)
{
    GArray *branches = g_array_new(false, false, sizeof(Branch));
    g_autoptr(GArray) parts = group_split(group, field->of_record);
    bool shows_empty = xml_get_flag(field->xml, "showAll", true);
    int next = 0;
    for (guint i = 0; i <= parts->len; i++) {
        const Group *part = i < parts->len ? &g_array_index(parts, Group, i) : NULL;
        int place = part ? field->of_record[part->rows[0]] : (int)field->items->len;
        for (; shows_empty && next < place; next++) {
            Branch empty = {.records = {.rows = group.rows, .level = group.level + 1},
                            .place = next};
            if (view_item_shows(field, next))
                g_array_append_val(branches, empty);
        }
        if (part)
            g_array_append_vals(branches, &(Branch){.records = *part, .place = place}, 1);
        next = place + 1;
    }
    const XmlNode *scope = xml_child(field->xml, "autoSortScope");
    bool descends = xml_is(field->xml, "sortType", "descending");
    if (scope && (descends || xml_is(field->xml, "sortType", "ascending"))) {
        EACH_ITEM (Branch, branch, branches)
            branch->score = (descends ? -1 : 1) * score_of(view, scope, branch->records);
        g_array_sort(branches, compare_scores);
    }
    return branches;
}

static bool is_collapsed(const ViewAxis *axis, int node)
{
    int level = view_group(axis, node)->level;
    return level > 0 && level < (int)axis->keys->len &&
           view_item(axis->keys->pdata[level - 1], view_node(axis, node)->place)->is_collapsed;
}

static void add_node(const AxisBuilder *builder, int parent, const Branch *branch)
{
    ViewAxis *axis = builder->axis;
    int index = (int)axis->nodes->len;
    g_array_append_vals(axis->nodes, &(ViewNode){.parent = parent, .place = branch->place}, 1);
    g_array_append_val(axis->groups, branch->records);
    int level = branch->records.level;
    if (level < (int)axis->keys->len && !is_collapsed(axis, index)) {
        g_autoptr(GArray) branches =
            branches_of(builder->view, axis->keys->pdata[level], branch->records);
        EACH_ITEM (const Branch, inner, branches)
            if (axis->nodes->len <= MAX_ROWS)
                add_node(builder, index, inner);
    }
    view_node(axis, index)->end = (int)axis->nodes->len;
}

/* Settings */

static const XmlNode *field_at(const PivotView *view, Axis which, int level)
{
    const ViewField *field = view_field(view, g_array_index(view->axes[which].fields, int, level));
    return field ? field->xml : NULL;
}

bool view_level_is_outline(const PivotView *view, int level)
{
    const XmlNode *field = field_at(view, AXIS_ROWS, level);
    return field ? xml_get_flag(field, "outline", true)
                 : xml_get_flag(view->table.xml, "outlineData", false);
}

bool view_level_is_compact(const PivotView *view, int level)
{
    const XmlNode *field = field_at(view, AXIS_ROWS, level);
    return view_level_is_outline(view, level) &&
           (field ? xml_get_flag(field, "compact", true)
                  : xml_get_flag(view->table.xml, "compactData", true));
}

/* Lines */

static void add_line(AxisBuilder *builder, PivotLineKind kind, int depth, int node,
                     bool has_figures)
{
    ViewLine line = {.line = builder->line,
                     .node = node,
                     .summary = builder->summary,
                     .has_figures = has_figures};
    line.line.kind = kind;
    line.line.depth = depth;
    line.line.repeated = MAX(MIN(builder->unlabelled, depth - 1), 0);
    if (builder->axis->lines->len <= MAX_ROWS)
        g_array_append_val(builder->axis->lines, line);
    builder->unlabelled = MAX_PIVOT_LEVELS;
}

static void step_to(AxisBuilder *builder, int level, int place)
{
    builder->line.path[level] = place;
    builder->unlabelled = MIN(builder->unlabelled, level);
}

/* One line, or one for each value field if those are listed further in. */
static void add_totals(AxisBuilder *builder, PivotLineKind kind, int depth, int node)
{
    if (builder->axis->values_level < depth) {
        add_line(builder, kind, depth, node, true);
        return;
    }
    for (guint i = 0; i < builder->view->values->len; i++) {
        builder->line.value_field = (int)i;
        add_line(builder, kind, depth, node, true);
    }
    builder->line.value_field = 0;
}

static void add_level(AxisBuilder *builder, int level, int node);

static bool has_heading(const AxisBuilder *builder, int level)
{
    return builder->which == AXIS_ROWS && level + 1 < (int)builder->axis->fields->len &&
           view_level_is_outline(builder->view, level);
}

static void add_value_fields(AxisBuilder *builder, int level, int node)
{
    for (int i = 0; i < (int)builder->view->values->len; i++) {
        builder->line.value_field = i;
        step_to(builder, level, i);
        if (has_heading(builder, level) && !is_collapsed(builder->axis, node))
            add_line(builder, PIVOT_ITEM, level + 1, node, false);
        add_level(builder, level + 1, node);
    }
    builder->line.value_field = 0;
}

static void add_item(AxisBuilder *builder, int level, int node)
{
    const ViewAxis *axis = builder->axis;
    const XmlNode *field = field_at(builder->view, builder->which, level);
    bool is_open =
        view_group(axis, node)->level < (int)axis->keys->len && !is_collapsed(axis, node);
    bool values_follow = axis->values_level > level;
    const GPtrArray *subtotals = builder->subtotals[level];
    bool has_subtotal = is_open && subtotals->len > 0;
    bool is_headed = has_heading(builder, level) && (is_open || values_follow);
    bool total_on_top = has_subtotal && subtotals->len == 1 && is_headed && !values_follow &&
                        xml_get_flag(field, "subtotalTop", true);
    step_to(builder, level, view_node(axis, node)->place);
    builder->summary = total_on_top ? subtotals->pdata[0] : NULL;
    if (is_headed)
        add_line(builder, PIVOT_ITEM, level + 1, node, total_on_top);
    builder->summary = NULL;
    add_level(builder, level + 1, node);
    for (guint i = 0; has_subtotal && !total_on_top && i < subtotals->len; i++) {
        builder->summary = subtotals->pdata[i];
        add_totals(builder, PIVOT_SUBTOTAL, level + 1, node);
    }
    builder->summary = NULL;
    bool after_gap =
        axis->lines->len && view_line(axis, (int)axis->lines->len - 1)->line.kind == PIVOT_GAP;
    if (builder->which == AXIS_ROWS && level + 1 < (int)axis->fields->len && !after_gap &&
        xml_get_flag(field, "insertBlankRow", false))
        add_line(builder, PIVOT_GAP, level + 1, node, false);
}

static void add_level(AxisBuilder *builder, int level, int node)
{
    const ViewAxis *axis = builder->axis;
    if (level == axis->values_level) {
        add_value_fields(builder, level, node);
    } else if (is_collapsed(axis, node) && level < axis->values_level) {
        builder->line.path[level] = NO_ITEM;
        add_level(builder, level + 1, node);
    } else if (level == (int)axis->fields->len || is_collapsed(axis, node)) {
        add_line(builder, PIVOT_ITEM, level, node, true);
    } else {
        int end = view_node(axis, node)->end;
        for (int inner = node + 1; inner < end; inner = view_node(axis, inner)->end)
            add_item(builder, level, inner);
    }
}

/* A PivotSummary for each of a field's subtotals, or NULL for the usual one. */
static GPtrArray *subtotals_of(const XmlNode *field)
{
    GPtrArray *subtotals = g_ptr_array_new();
    XML_EACH (item, xml_child(field, "items"), "item")
        for (const PivotSummary *kind = pivot_summaries; kind->word && xml_get(item, "t", NULL);
             kind++)
            if (xml_is(item, "t", kind->of_subtotal))
                g_ptr_array_add(subtotals, (PivotSummary *)kind);
    if (!subtotals->len && xml_get_flag(field, "defaultSubtotal", true))
        g_ptr_array_add(subtotals, NULL);
    return subtotals;
}

bool view_build_axis(PivotView *view, Axis which, GError **error)
{
    ViewAxis *axis = &view->axes[which];
    AxisBuilder builder = {.view = view, .axis = axis, .which = which};
    Branch all = {.records = view->records};
    all.records.rows = ARENA_NEW(&view->cache->arena, int, all.records.count);
    memcpy(all.records.rows, view->records.rows, sizeof(int) * (size_t)all.records.count);
    add_node(&builder, -1, &all);
    for (int level = 0; level < (int)axis->fields->len; level++)
        builder.subtotals[level] = subtotals_of(field_at(view, which, level));
    add_level(&builder, 0, 0);
    for (guint level = 0; level < axis->fields->len; level++)
        g_ptr_array_unref(builder.subtotals[level]);
    const char *setting = which == AXIS_ROWS ? "rowGrandTotals" : "colGrandTotals";
    /* An axis needs one line, even when no record is left. */
    if (axis->keys->len && (xml_get_flag(view->table.xml, setting, true) || !axis->lines->len))
        add_totals(&builder, PIVOT_GRAND_TOTAL, 0, 0);
    return (axis->nodes->len <= MAX_ROWS && (int)axis->lines->len < axis_length(which)) ||
           fail(error, FAIL_LIMIT, "it would have more %s than a sheet",
                which == AXIS_ROWS ? "rows" : "columns");
}
