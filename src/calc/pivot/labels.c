/* A pivot table's cells: its headings, labels and figures, each where Excel puts it. */
#include "calc/pivot/view.h"

#include <math.h>

typedef struct {
    PivotView *view;
    const XmlNode *table;
    const ViewAxis *rows, *columns;
    bool is_classic; /* Excel 2003's look, which always has a row for the names of fields. */
    const char *grand_total, *total_before, *total_after;
} Labeller;

static const char *kept(const PivotView *view, char *text)
{
    const char *copy = arena_strdup(&view->cache->arena, text);
    g_free(text);
    return copy;
}

static const char *setting(const PivotView *view, const XmlNode *node, const char *attribute,
                           const char *usual)
{
    const char *text = xml_get(node, attribute, NULL);
    return text ? kept(view, xstring_decode(text)) : usual;
}

static void put(const Labeller *labeller, int row, int column, Value value)
{
    PivotView *view = labeller->view;
    if (row >= 0 && row < view->height && column < view->width)
        view->cells[(size_t)row * (size_t)view->width + (size_t)column] =
            value_is_blank(value) ? value_empty() : value;
}

static const ViewField *field_at(const Labeller *labeller, const ViewAxis *axis, int level)
{
    return view_field(labeller->view, g_array_index(axis->fields, int, level));
}

static const char *values_name(const Labeller *labeller, int index)
{
    return g_array_index(labeller->view->values, ViewValues, index).name;
}

/*
 * Excel's own words are in its user's language, and the file spells them only in the cells. So
 * they are read from the table as it stands.
 */

static const char *old_text(const PivotView *view, int row, int column, const char *usual)
{
    Range range = view->table.range;
    Address at = {range.top + row, range.left + column};
    bool was_refreshed = xml_child(view->table.xml, "rowItems") != NULL;
    Value value =
        was_refreshed && range_contains(range, at) ? sheet_value(view->sheet, at) : value_empty();
    return value.kind == VALUE_TEXT ? value.text : usual;
}

static void learn_subtotal(Labeller *labeller, const ViewField *field, int old_place,
                           const char *text)
{
    const XmlNode *item = xml_child_at(xml_child(field->xml, "items"), old_place);
    guint key = (guint)xml_get_int(item, "x", -1);
    if (key >= field->cached->old_items->len || xml_get(field->xml, "subtotalCaption", NULL) ||
        !xml_is(xml_child(field->xml, "items")->last, "t", "default"))
        return;
    g_autofree char *label =
        view_label_text(labeller->view, field, g_array_index(field->cached->old_items, Value, key));
    if (!*label || strlen(text) <= strlen(label))
        return;
    if (g_str_has_prefix(text, label)) {
        labeller->total_after = text + strlen(label);
    } else if (g_str_has_suffix(text, label)) {
        labeller->total_before =
            kept(labeller->view, g_strndup(text, strlen(text) - strlen(label)));
        labeller->total_after = "";
    }
}

static void learn_words(Labeller *labeller, Axis which)
{
    const PivotView *view = labeller->view;
    const ViewAxis *axis = &view->axes[which];
    g_autoptr(GArray) lines = pivot_lines(labeller->table, which);
    bool has_learned = false;
    for (int i = 0; axis->values_level < 0 && i < (int)lines->len; i++) {
        const PivotLine *line = &g_array_index(lines, PivotLine, i);
        bool is_subtotal = line->kind == PIVOT_SUBTOTAL && line->depth && !has_learned;
        if (!is_subtotal && line->kind != PIVOT_GRAND_TOTAL)
            continue;
        int level = MAX(line->depth - 1, 0);
        const char *text =
            which == AXIS_ROWS
                ? old_text(view, view->header_rows + i, view_label_column(view, level), NULL)
                : old_text(view, view->header_rows - (int)axis->fields->len + level,
                           view->label_columns + i, NULL);
        if (text && is_subtotal)
            learn_subtotal(labeller, field_at(labeller, axis, level), line->path[level], text);
        else if (text)
            labeller->grand_total = text;
        has_learned |= is_subtotal;
    }
}

/* Labels */

static Value item_label(const Labeller *labeller, const ViewAxis *axis, const PivotLine *line,
                        int level)
{
    const ViewField *field = field_at(labeller, axis, level);
    if (!field)
        return value_text(values_name(labeller, line->value_field));
    bool is_skipped = line->path[level] >= (int)field->items->len;
    return is_skipped ? value_empty() : view_item_label(labeller->view, field, line->path[level]);
}

static Value total_label(const Labeller *labeller, const ViewAxis *axis, const ViewLine *total)
{
    const PivotView *view = labeller->view;
    const PivotLine *line = &total->line;
    const char *name =
        axis->values_level >= line->depth ? values_name(labeller, line->value_field) : NULL;
    if (line->kind == PIVOT_GRAND_TOTAL)
        return value_text(
            name ? kept(view, g_strconcat("Total ", name, NULL))
                 : setting(view, labeller->table, "grandTotalCaption", labeller->grand_total));
    const ViewField *field = field_at(labeller, axis, line->depth - 1);
    g_autofree char *item =
        view_label_text(view, field, item_label(labeller, axis, line, line->depth - 1));
    const char *pattern = setting(view, field->xml, "subtotalCaption", NULL);
    GString *text = g_string_new(NULL);
    if (total->summary && name) {
        g_string_printf(text, "%s %s of %s", item, total->summary->caption,
                        g_array_index(view->values, ViewValues, line->value_field).cached->name);
    } else if (total->summary || name) {
        g_string_printf(text, "%s %s", item, name ? name : total->summary->caption);
    } else if (pattern) {
        g_string_append(text, pattern);
        g_string_replace(text, "?", item, 1);
    } else {
        g_string_printf(text, "%s%s%s", labeller->total_before, item, labeller->total_after);
    }
    return value_text(kept(view, g_string_free(text, false)));
}

int view_label_column(const PivotView *view, int level)
{
    int column = 0;
    for (int outer = 0; outer < level; outer++)
        column += !view_level_is_compact(view, outer);
    return column;
}

static bool repeats_labels(const Labeller *labeller, const ViewAxis *axis, int level)
{
    const ViewField *field = field_at(labeller, axis, level);
    const XmlNode *options =
        field ? xml_find(xml_child(field->xml, "extLst"), NULL, "pivotField") : NULL;
    return xml_get_flag(options, "fillDownLabels", false) &&
           (axis == labeller->columns || !view_level_is_compact(labeller->view, level));
}

static void label_line(const Labeller *labeller, const ViewAxis *axis, int index)
{
    const PivotView *view = labeller->view;
    const PivotLine *line = &view_line(axis, index)->line;
    int depth = line->kind == PIVOT_GRAND_TOTAL ? 1 : line->depth;
    for (int level = 0; line->kind != PIVOT_GAP && level < depth; level++) {
        if (level < line->repeated && !repeats_labels(labeller, axis, level))
            continue;
        Value label = line->kind != PIVOT_ITEM && level == depth - 1
                          ? total_label(labeller, axis, view_line(axis, index))
                          : item_label(labeller, axis, line, level);
        if (axis == labeller->rows)
            put(labeller, view->header_rows + index, view_label_column(view, level), label);
        else
            put(labeller, view->header_rows - (int)axis->fields->len + level,
                view->label_columns + index, label);
    }
}

/* Headings */

static Value field_name(const Labeller *labeller, const ViewAxis *axis, int level)
{
    const ViewField *field = field_at(labeller, axis, level);
    return value_text(field ? setting(labeller->view, field->xml, "name", field->cached->name)
                            : setting(labeller->view, labeller->table, "dataCaption", "Values"));
}

static void name_fields(const Labeller *labeller)
{
    const PivotView *view = labeller->view;
    const ViewAxis *rows = labeller->rows, *columns = labeller->columns;
    bool is_compact = xml_get_flag(labeller->table, "compact", true);
    int last = view->header_rows - 1;
    for (int level = (int)rows->fields->len - 1; level >= 0; level--)
        put(labeller, last, view_label_column(view, level), field_name(labeller, rows, level));
    if (is_compact && rows->keys->len)
        put(labeller, last, 0,
            value_text(setting(view, labeller->table, "rowHeaderCaption",
                               old_text(view, last, 0, "Row Labels"))));
    if (view->header_rows <= (int)columns->fields->len)
        return;
    if (is_compact && columns->keys->len) {
        put(labeller, 0, view->label_columns,
            value_text(setting(view, labeller->table, "colHeaderCaption",
                               old_text(view, 0, view->label_columns, "Column Labels"))));
        return;
    }
    for (int level = 0; level < (int)columns->fields->len; level++)
        put(labeller, 0, view->label_columns + level, field_name(labeller, columns, level));
}

/* Value fields that no axis lists: a single one. */
static void name_values(const Labeller *labeller)
{
    const PivotView *view = labeller->view;
    bool has_columns = labeller->columns->fields->len > 0;
    bool is_single = labeller->rows->values_level < 0 && labeller->columns->values_level < 0;
    bool has_corner = view->label_columns && (has_columns || view->header_rows > 1);
    int last = view->header_rows - 1;
    if (!has_columns && (has_corner || (!is_single && labeller->is_classic)))
        put(labeller, last, view->label_columns,
            value_text(old_text(view, last, view->label_columns, "Total")));
    if (!is_single)
        return;
    Value name = value_text(values_name(labeller, 0));
    if (has_corner)
        put(labeller, labeller->rows->fields->len ? 0 : view->header_rows, 0, name);
    else if (!has_columns)
        put(labeller, last, view->label_columns, name);
}

/* Figures */

static Value shown_figure(const Labeller *labeller, Value figure, Value for_empty, Value for_error)
{
    if (figure.kind == VALUE_ERROR && xml_get_flag(labeller->table, "showError", false))
        return for_error;
    if (figure.kind == VALUE_NUMBER && !isfinite(figure.number))
        return value_error(ERR_NUM);
    return figure.kind == VALUE_EMPTY ? for_empty : figure;
}

static Value stand_in(const Labeller *labeller, const char *attribute)
{
    const char *text = setting(labeller->view, labeller->table, attribute, "");
    return g_str_equal(text, "0") ? value_number(0) : value_text(text);
}

static void put_figures(const Labeller *labeller)
{
    const PivotView *view = labeller->view;
    Value for_error = stand_in(labeller, "errorCaption");
    Value for_empty = xml_get_flag(labeller->table, "showMissing", true)
                          ? stand_in(labeller, "missingCaption")
                          : value_number(0);
    for (int r = 0; r < (int)labeller->rows->lines->len; r++) {
        const ViewLine *row = view_line(labeller->rows, r);
        for (int c = 0; row->has_figures && c < (int)labeller->columns->lines->len; c++) {
            const ViewLine *column = view_line(labeller->columns, c);
            int values = MAX(row->line.value_field, column->line.value_field);
            Value figure = view_figure_shown(view, values, row, column);
            put(labeller, view->header_rows + r, view->label_columns + c,
                shown_figure(labeller, figure, for_empty, for_error));
        }
    }
}

/* The filters above the table */

/* How many items a filter showed until now, and whether that was all of them. */
static int count_old_choice(const ViewField *field, const XmlNode *page, bool *is_all)
{
    int shown = 0;
    *is_all = !xml_get(page, "item", NULL);
    if (!*is_all)
        return 1;
    XML_EACH (item, xml_child(field->xml, "items"), "item") {
        if (xml_get_flag(item, "h", false))
            *is_all = false;
        else if (xml_get(item, "x", NULL))
            shown++;
    }
    return shown;
}

static Value choice_of(const PivotView *view, const XmlNode *page, int index)
{
    const ViewField *field = view_field(view, xml_get_int(page, "fld", -1));
    if (!field || !field->items)
        return value_text("(All)");
    int shown = 0, last = 0;
    for (int place = 0; place < (int)field->items->len; place++)
        if (view_item_shows(field, place)) {
            shown++;
            last = place;
        }
    bool is_all = shown == (int)field->items->len && field->chosen < 0, was_all;
    if (shown == 1 && !is_all)
        return view_item_label(view, field, last);
    bool was_single = count_old_choice(field, page, &was_all) == 1 && !was_all;
    Range cells = pivot_filter_cells(&view->table, index);
    Value old =
        cells.top ? sheet_value(view->sheet, (Address){cells.top, cells.right}) : value_empty();
    if (old.kind == VALUE_TEXT && !was_single && was_all == is_all)
        return old;
    return value_text(is_all ? "(All)" : "(Multiple Items)");
}

static void read_choices(PivotView *view)
{
    const XmlNode *list = xml_child(view->table.xml, "pageFields");
    view->choices = ARENA_NEW(&view->cache->arena, Value, xml_count(list, "pageField"));
    int index = 0;
    XML_EACH (page, list, "pageField") {
        view->choices[index] = choice_of(view, page, index);
        index++;
    }
}

/* The whole table */

static int count_header_rows(const Labeller *labeller)
{
    const PivotView *view = labeller->view;
    int levels = (int)labeller->columns->fields->len;
    /* Versions and options differ by the row of fields' names, so a table keeps what it has. */
    int fewest = MAX(levels, 1), old = xml_get_int(view->table.location, "firstDataRow", 0);
    if (xml_child(labeller->table, "rowItems") && (old == fewest || old == fewest + 1))
        return old;
    if (labeller->columns->keys->len)
        return levels + 1;
    return labeller->is_classic && labeller->rows->values_level < 0 ? 2 : 1;
}

static void measure_table(const Labeller *labeller)
{
    PivotView *view = labeller->view;
    int row_levels = (int)labeller->rows->fields->len;
    bool names_values_beside = view->values->len == 1 && labeller->columns->keys->len;
    view->header_rows = count_header_rows(labeller);
    view->label_columns = row_levels ? view_label_column(view, row_levels - 1) + 1
                                     : names_values_beside || labeller->is_classic;
    bool has_body = view->values->len || labeller->columns->keys->len;
    view->height = view->header_rows + (int)labeller->rows->lines->len;
    view->width = MAX(view->label_columns + (has_body ? (int)labeller->columns->lines->len : 0), 1);
}

bool view_fill_cells(PivotView *view, GError **error)
{
    Labeller labeller = {.view = view,
                         .table = view->table.xml,
                         .rows = &view->axes[AXIS_ROWS],
                         .columns = &view->axes[AXIS_COLUMNS],
                         .is_classic = xml_get_flag(view->table.xml, "gridDropZones", false),
                         .grand_total = "Grand Total",
                         .total_before = "",
                         .total_after = " Total"};
    measure_table(&labeller);
    if (view->table.range.top + view->height - 1 > MAX_ROWS ||
        view->table.range.left + view->width - 1 > MAX_COLUMNS ||
        (double)view->height * view->width > MAX_WRITTEN_CELLS)
        return fail(error, FAIL_LIMIT, "it would run off the sheet");
    view->cells = ARENA_NEW(&view->cache->arena, Value, (size_t)view->height * (size_t)view->width);
    learn_words(&labeller, AXIS_COLUMNS);
    learn_words(&labeller, AXIS_ROWS);
    if (xml_get_flag(labeller.table, "showHeaders", true))
        name_fields(&labeller);
    for (const ViewAxis *axis = view->axes; axis < view->axes + G_N_ELEMENTS(view->axes); axis++)
        for (int line = 0; line < (int)axis->lines->len; line++)
            label_line(&labeller, axis, line);
    if (view->values->len) {
        name_values(&labeller);
        put_figures(&labeller);
    }
    read_choices(view);
    return true;
}
