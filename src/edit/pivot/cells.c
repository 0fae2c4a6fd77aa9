/* Writing a refreshed pivot table's cells. Each line takes along the look that it had. */
#include "edit/pivot/private.h"

#include "book/conditional.h"
#include "book/layout.h"
#include "book/nodes.h"
#include "book/style.h"
#include "book/walk.h"
#include "render/measure/measure.h"

#include <math.h>

/* The table's style makes totals bold, and headers have buttons. Cells know of neither. */
#define BOLD_WIDTH 1.08
#define BUTTON_DIGITS 2.5
#define ROUNDING_NOISE 1e-14

/* Which old line each new one is like */

/* With `places`, it tells a line from every other; without, only its kind. */
static char *line_key(const PivotLine *line, const int *places)
{
    GString *key = g_string_new(NULL);
    g_string_printf(key, "%d %d %d", line->kind, line->depth, line->value_field);
    for (int level = 0; places && level < line->depth; level++)
        g_string_append_printf(key, " %d", places[level]);
    return g_string_free(key, false);
}

/* A new line looks like most of its kind, and not like one that someone has marked. */
typedef struct {
    int line;
    uint64_t look;
    int lead; /* Of that look over all others, as in Boyer and Moore's vote. */
} UsualLine;

static void vote(const PivotView *view, Axis which, UsualLine *usual, int line)
{
    Range old = view->table.range;
    Range cells = range_with_span(
        old, which,
        (Lines){range_span(old, which).first + line, range_span(old, which).first + line});
    uint64_t look = 0;
    EACH_CELL_IN (cell, at, view->sheet, cells)
        if (cell->style)
            look = hash_mix(look, cell->style);
    if (!usual->lead)
        *usual = (UsualLine){.line = line, .look = look};
    usual->lead += look == usual->look ? 1 : -1;
}

/* For each row or column of the table, the old one whose look it takes, from 0; or -1. */
static int *find_models(const PivotView *view, Axis which, int headings)
{
    const ViewAxis *axis = &view->axes[which];
    g_autoptr(GArray) old_lines = pivot_lines(view->table.xml, which);
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) kinds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    int room = span_length(range_span(view->table.range, which)) - headings;
    for (int i = 0; i < MIN((int)old_lines->len, room); i++) {
        const PivotLine *line = &g_array_index(old_lines, PivotLine, i);
        int places[MAX_PIVOT_LEVELS];
        for (int level = 0; level < line->depth; level++) {
            const ViewField *field = view_field(view, g_array_index(axis->fields, int, level));
            places[level] = field ? view_item_moved(field, line->path[level]) : line->path[level];
        }
        g_autofree char *kind = line_key(line, NULL);
        UsualLine *usual = g_hash_table_lookup(kinds, kind);
        if (!usual)
            g_hash_table_insert(kinds, g_steal_pointer(&kind), usual = g_new0(UsualLine, 1));
        vote(view, which, usual, headings + i);
        if (line->depth)
            g_hash_table_insert(known, line_key(line, places), GINT_TO_POINTER(headings + i + 1));
    }
    int *models = g_new(int, headings + (int)axis->lines->len);
    for (int i = 0; i < headings; i++)
        models[i] = old_lines->len ? i : -1;
    for (int i = 0; i < (int)axis->lines->len; i++) {
        const PivotLine *line = &view_line(axis, i)->line;
        g_autofree char *own = old_lines->len ? line_key(line, line->path) : NULL;
        g_autofree char *kind = old_lines->len ? line_key(line, NULL) : NULL;
        void *found = own ? g_hash_table_lookup(known, own) : NULL;
        const UsualLine *usual = kind ? g_hash_table_lookup(kinds, kind) : NULL;
        models[headings + i] = found ? GPOINTER_TO_INT(found) - 1 : usual ? usual->line : -1;
    }
    return models;
}

/* The look of a cell without a model */

/* The level of the rows whose label stands in this column of the line. */
static int label_level(const PivotView *view, const PivotLine *line, int column)
{
    int level = line->depth - 1;
    while (level >= 0 && view_label_column(view, level) != column)
        level--;
    return level;
}

/* The field whose item a cell outside the figures names, or NULL. */
static const ViewField *labelled_field(const PivotView *view, int row, int column)
{
    const ViewAxis *axis = &view->axes[row < view->header_rows ? AXIS_COLUMNS : AXIS_ROWS];
    int level = row < view->header_rows
                    ? row - view->header_rows + (int)axis->fields->len
                    : label_level(view, &view_line(axis, row - view->header_rows)->line, column);
    return level < 0 ? NULL : view_field(view, g_array_index(axis->fields, int, level));
}

static StyleChange usual_look(const PivotView *view, int row, int column, bool is_new)
{
    bool in_header = row < view->header_rows, in_labels = column < view->label_columns;
    if (in_header)
        return (StyleChange){.properties = is_new && !in_labels ? STYLE_ALIGN : 0,
                             .to.align = ALIGN_RIGHT};
    const PivotLine *line = &view_line(&view->axes[AXIS_ROWS], row - view->header_rows)->line;
    if (in_labels) {
        int level = label_level(view, line, column), indent = 0;
        while (indent < level && view_label_column(view, level - indent - 1) == column)
            indent++;
        return (StyleChange){.properties = STYLE_ALIGN | STYLE_INDENT,
                             .to = {.align = ALIGN_LEFT, .indent = indent}};
    }
    if (!view->values->len)
        return (StyleChange){0};
    const ViewLine *across = view_line(&view->axes[AXIS_COLUMNS], column - view->label_columns);
    int index = MAX(line->value_field, across->line.value_field);
    const XmlNode *settings = g_array_index(view->values, ViewValues, index).xml;
    return (StyleChange){.properties = STYLE_FORMAT,
                         .to.format = pivot_format_code(view->cache->book, settings)};
}

/* Whatever else it looks like, a date must not show as a number. */
static int style_for_label(const PivotView *view, const ViewField *field, Value label, int style,
                           GError **error)
{
    Book *book = view->cache->book;
    if (style < 0 || label.kind != VALUE_NUMBER || !field || !field->cached->is_date ||
        format_kind_is_temporal(book_style(book, style)->format_kind))
        return style;
    return book_style_with_format(book, style, field->cached->format, error);
}

static Address cell_at(const PivotView *view, int row, int column)
{
    return (Address){view->table.range.top + row, view->table.range.left + column};
}

/* Row by row; NULL on failure. */
static int *choose_styles(const PivotView *view, bool is_new, GError **error)
{
    g_autofree int *rows = find_models(view, AXIS_ROWS, view->header_rows);
    g_autofree int *columns = find_models(view, AXIS_COLUMNS, view->label_columns);
    g_autofree int *styles = g_new(int, (size_t)view->height *(size_t)view->width);
    size_t index = 0;
    for (int row = 0; row < view->height; row++)
        for (int column = 0; column < view->width; column++, index++) {
            bool has_model = rows[row] >= 0 && columns[column] >= 0;
            int style =
                sheet_style(view->sheet, has_model ? cell_at(view, rows[row], columns[column])
                                                   : cell_at(view, row, column));
            StyleChange look = has_model ? (StyleChange){0} : usual_look(view, row, column, is_new);
            if (look.properties)
                style = book_derive_style(view->cache->book, style, &look, error);
            if (row < view->header_rows || column < view->label_columns)
                style = style_for_label(view, labelled_field(view, row, column), view->cells[index],
                                        style, error);
            if (style < 0)
                return NULL;
            styles[index] = style;
        }
    return g_steal_pointer(&styles);
}

/* Writing */

static bool put(Sheet *sheet, Address at, Value value, int style, bool *changed, GError **error)
{
    if (style != sheet_style(sheet, at))
        sheet_set_style(sheet, at, style);
    Value old = sheet_value(sheet, at);
    bool are_numbers = old.kind == VALUE_NUMBER && value.kind == VALUE_NUMBER;
    /* Sums differ in their last digit with the order of adding. */
    bool is_same = are_numbers
                       ? fabs(old.number - value.number) <= fabs(value.number) * ROUNDING_NOISE
                       : value_identical(old, value);
    if (is_same && !sheet_formula_at(sheet, at))
        return true;
    *changed = true;
    return sheet_set(sheet, at, value, error);
}

static bool put_filter(const PivotView *view, const XmlNode *page, int index, bool *changed,
                       GError **error)
{
    const ViewField *field = view_field(view, xml_get_int(page, "fld", -1));
    Range cells = pivot_filter_cells(&view->table, index);
    if (!field || range_is_empty(cells))
        return true;
    Sheet *sheet = view->sheet;
    Address name_at = range_corner(cells), choice_at = {cells.top, cells.right};
    g_autofree char *own_name = xstring_decode(xml_get(field->xml, "name", NULL));
    Value name = value_text(own_name ? own_name : field->cached->name);
    /* Rows above a pivot table can be moved or written over, and are then the user's. */
    if (sheet_has_content(sheet, cells) && !value_identical(sheet_value(sheet, name_at), name))
        return true;
    Value choice = view->choices[index];
    int style = style_for_label(view, field, choice, sheet_style(sheet, choice_at), error);
    return style >= 0 && put(sheet, name_at, name, sheet_style(sheet, name_at), changed, error) &&
           put(sheet, choice_at, choice, style, changed, error);
}

static void vacate(Sheet *sheet, Range old, Range new)
{
    if (old.bottom > new.bottom)
        sheet_erase(sheet, range_with_span(old, AXIS_ROWS, (Lines){new.bottom + 1, old.bottom}));
    if (old.right > new.right)
        sheet_erase(sheet, range_with_span(old, AXIS_COLUMNS, (Lines){new.right + 1, old.right}));
}

/* The table's own conditional formats end where it ends, with or without its grand total. */
static void resize_rules(Sheet *sheet, Range old, Range new)
{
    g_autoptr(GPtrArray) groups = conditional_nodes(sheet);
    EACH (XmlNode, group, groups) {
        if (!xml_get_flag(group, "pivot", false) || !xml_get(group, "sqref", NULL))
            continue;
        g_autoptr(GArray) ranges = node_ranges(group);
        EACH_ITEM (Range, range, ranges)
            if (range_overlaps(*range, old) && range->bottom >= old.bottom - 1 &&
                range->bottom <= old.bottom && range_height(*range) > 1)
                range->bottom = MAX(range->bottom + new.bottom - old.bottom, range->top);
        g_autofree char *text = range_list_name(ranges);
        xml_set(group, "sqref", text);
    }
}

/* Columns only ever grow, since the rest of the sheet uses them too. */
static void widen_columns(const PivotView *view, bool is_new)
{
    Range range = range_union(pivot_view_range(view), pivot_whole_range(&view->table));
    int header = view->table.range.top + view->header_rows - 1;
    for (int column = range.left; column <= range.right; column++) {
        double now = sheet_column_width(view->sheet, column);
        double needed = measure_fit_column(view->sheet, column, range.top, range.bottom);
        if (now == 0 || (needed <= now && !is_new))
            continue;
        needed = MAX(needed * BOLD_WIDTH,
                     measure_fit_column(view->sheet, column, range.top, header) + BUTTON_DIGITS);
        if (needed > now)
            column_set_width(view->sheet, column, ceil(needed));
    }
}

bool pivot_cells_write(const PivotView *view, bool is_new, bool *changed, GError **error)
{
    Sheet *sheet = view->sheet;
    Range old = view->table.range, new = pivot_view_range(view);
    g_autofree int *styles = choose_styles(view, is_new, error);
    if (!styles)
        return false;
    if (!range_equal(old, new)) {
        *changed = true;
        sheet_remove_merges(sheet, old);
        resize_rules(sheet, old, new);
        vacate(sheet, old, new);
    }
    size_t index = 0;
    EACH_ADDRESS (at, new) {
        if (!put(sheet, at, view->cells[index], styles[index], changed, error))
            return false;
        index++;
    }
    int filter = 0;
    XML_EACH (page, xml_child(view->table.xml, "pageFields"), "pageField")
        if (!put_filter(view, page, filter++, changed, error))
            return false;
    if (*changed)
        widen_columns(view, is_new);
    return true;
}
