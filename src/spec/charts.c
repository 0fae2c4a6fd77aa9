/* A spec's charts, which name tables and columns, as chart operations. */
#include "spec/blueprint.h"

#include "book/layout.h"
#include "book/pivot_layout.h"
#include "edit/arguments.h"
#include "formula/rewrite.h"
#include "render/measure/measure.h"
#include "render/pages.h"

#include <math.h>

#define GUTTER 12
#define WIDEST_CHART 1000
#define SIDE_CHART_WIDTH 576
#define DWARFING 8 /* Times larger than another series of another unit. */
#define MOST_SERIES_BY_ROWS 24
#define MOST_ROWS_KEPT_WHOLE 25 /* More may not fit on a page anyway. */

typedef struct {
    const json_t *spec;
    SpecTable *table;
    SpecColumn *x;
    GPtrArray *y; /* Column */
} Choice;

static void choice_clear(Choice *choice)
{
    g_clear_pointer(&choice->y, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Choice, choice_clear)

/* Models also write [Revenue] and Sales[Revenue]. */
static SpecColumn *find(const SpecTable *table, const char *name, GError **error)
{
    const char *bracket = g_str_has_suffix(name, "]") ? strchr(name, '[') : NULL;
    g_autofree char *inner = bracket ? g_strndup(bracket + 1, strlen(bracket) - 2) : NULL;
    if (table->key && names_alike(inner ? inner : name, table->grouped->field.name))
        return table->key;
    SpecColumn *column = inner ? table_find(table, inner, NULL, NULL) : NULL;
    return column ? column : table_find(table, name, NULL, error);
}

/* In a cross table, a measure stands for all of its slices. NULL means the first measure. */
static bool add_slices(Choice *choice, const char *measure)
{
    unsigned before = choice->y->len;
    EACH (SpecColumn, column, choice->table->columns) {
        measure = measure ? measure : column->group;
        if (column->is_slice && names_alike(column->group, measure))
            g_ptr_array_add(choice->y, column);
    }
    return choice->y->len > before;
}

static bool choose_columns(Choice *choice, GError **error)
{
    static const char *const lists[] = {"y", "line", "secondary"};
    const char *x = json_get_text(choice->spec, "x", NULL);
    choice->x = x ? find(choice->table, x, error) : table_column(choice->table, 0);
    g_ptr_array_set_size(choice->y, 0);
    for (size_t list = 0; choice->x && list < G_N_ELEMENTS(lists); list++) {
        EACH_JSON (item, json_object_get(choice->spec, lists[list])) {
            const char *name = json_string_value(item);
            if (add_slices(choice, name))
                continue;
            SpecColumn *column = find(choice->table, name, error);
            if (!column)
                return false;
            if (!g_ptr_array_find(choice->y, column, NULL))
                g_ptr_array_add(choice->y, column);
        }
    }
    return choice->x != NULL;
}

/* The named table; else the first with those columns, on this sheet or else among summaries. */
static bool choose(Blueprint *blueprint, const SpecSheet *page, Choice *choice, GError **error)
{
    const char *name = json_get_text(choice->spec, "table", NULL);
    choice->y = g_ptr_array_new();
    if (name)
        return (choice->table = blueprint_find_table(blueprint, name, error)) &&
               choose_columns(choice, error);
    for (int rank = 0; rank < 3; rank++)
        EACH (SpecTable, table, blueprint->tables) {
            choice->table = table;
            if (rank == (table->page == page ? 0
                         : table->from       ? 1
                                             : 2) &&
                choose_columns(choice, NULL))
                return true;
        }
    if (!blueprint->tables->len)
        return fail(error, FAIL_USAGE, "there is no table to chart; name one in table");
    choice->table = (page->tables->len ? page->tables : blueprint->tables)->pdata[0];
    return choose_columns(choice, error);
}

static bool is_of_type(const Choice *choice, const char *type)
{
    return g_str_equal(json_get_text(choice->spec, "type", ""), type);
}

static bool complete(Choice *choice, GError **error)
{
    /* A histogram's values run along its x axis, so either key may name them. */
    if (!choice->y->len && is_of_type(choice, "histogram") && json_object_get(choice->spec, "x"))
        g_ptr_array_add(choice->y, choice->x);
    if (!choice->y->len)
        add_slices(choice, NULL);
    SpecColumn *main = choice->y->len ? NULL : table_main_measure(choice->table);
    EACH (SpecColumn, column, choice->table->columns)
        main = !main && !choice->y->len && column != choice->x && column->field.type != TYPE_TEXT
                   ? column
                   : main;
    if (main)
        g_ptr_array_add(choice->y, main);
    return choice->y->len || fail(error, FAIL_USAGE, "name the columns to chart in y");
}

/* Summaries */

static bool repeats(const Choice *choice)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    /* A ranking's keys are distinct, whatever stands in for them until they are calculated. */
    if (choice->table->has_other)
        return false;
    for (int row = 0; choice->x->values && row < choice->table->count; row++)
        if (!value_is_blank(choice->x->values[row]) &&
            !g_hash_table_add(seen, value_to_string(choice->x->values[row])))
            return true;
    return false;
}

static json_t *summary_of(const Choice *choice, const char *name)
{
    json_t *columns = json_array();
    EACH (SpecColumn, column, choice->y)
        json_array_append_new(columns,
                              column == choice->x || column->field.type == TYPE_TEXT
                                  ? json_pack("{ssss}", "name", "Count", "formula", "=COUNT()")
                                  : json_pack("{ss}", "name", column->field.name));
    return json_pack("{ssssssso}", "name", name, "from", choice->table->name, "group_by",
                     choice->x->field.name, "columns", columns);
}

static void move_to_summary(Blueprint *blueprint, const Choice *choice, json_t *sheet)
{
    json_t *tables = json_object_get(sheet, "tables"), *chart = json_deep_copy(choice->spec),
           *y = json_array();
    const char *name = choice->x->field.type == TYPE_DATE
                           ? "Over time"
                           : blueprint_text(blueprint, "By %s", choice->x->field.name);
    EACH_JSON (table, tables)
        if (g_str_equal(json_get_text(table, "name", ""), name))
            name = blueprint_text(blueprint, "%s (%zu)", name, json_array_size(tables) + 1);
    json_t *summary = summary_of(choice, name);
    EACH_JSON (column, json_object_get(summary, "columns"))
        json_array_append(y, json_object_get(column, "name"));
    json_array_append_new(tables, summary);
    json_object_update_new(chart, json_pack("{ssso}", "table", name, "y", y));
    json_array_append_new(json_object_get(sheet, "charts"), chart);
    blueprint_note(blueprint,
                   "'%s' repeats in '%s', so its chart shows a summary, on a sheet of its own",
                   choice->x->field.name, choice->table->name);
}

bool charts_summarise(Blueprint *blueprint, GError **error)
{
    json_t *sheet = json_pack("{sss[]s[]}", "name", "Summary", "tables", "charts");
    json_array_append_new(blueprint->made, sheet);
    EACH (SpecSheet, page, blueprint->pages)
        for (unsigned i = 0, number = 1; i < page->charts->len; number++) {
            g_auto(Choice) choice = {page->charts->pdata[i]};
            if (!choose(blueprint, page, &choice, error) || !complete(&choice, error))
                return fail_at(error, "sheet '%s', chart %u", page->name, number);
            if (word_is_one_of(json_get_text(choice.spec, "type", ""),
                               "scatter waterfall histogram") ||
                json_get_flag(choice.spec, "by_rows", false) || !repeats(&choice)) {
                i++;
                continue;
            }
            move_to_summary(blueprint, &choice, sheet);
            g_ptr_array_remove_index(page->charts, i);
            json_object_set_new(sheet, "title", json_string(page_title(page)));
        }
    /* A sheet that held only such charts has nothing left to show. */
    for (int i = (int)blueprint->pages->len - 1; i >= 0; i--)
        if (page_is_empty(blueprint->pages->pdata[i]))
            g_ptr_array_remove_index(blueprint->pages, (unsigned)i);
    if (json_array_size(json_object_get(sheet, "charts")))
        blueprint_add_page(blueprint, sheet, 0);
    return true;
}

/* Operations */

static json_t *reference(const SpecTable *table, Range cells)
{
    return json_take_text(formula_absolute_reference(table->sheet_name, cells));
}

static bool is_listed(const Choice *choice, const char *list, const SpecColumn *column)
{
    EACH_JSON (name, json_object_get(choice->spec, list))
        if (find(choice->table, json_string_value(name), NULL) == column)
            return true;
    return false;
}

static double largest_in(const Blueprint *blueprint, const SpecTable *table,
                         const SpecColumn *column)
{
    Sheet *sheet = book_find_sheet(blueprint->book, table->sheet_name);
    double largest = 0;
    for (int row = 0; row < table->count; row++) {
        Value value = sheet_value(sheet, table_address(table, column, row));
        largest = fmax(largest, value.kind == VALUE_NUMBER ? fabs(value.number) : 0);
    }
    return largest;
}

/* Units beside revenue would lie flat on one axis. */
static bool is_dwarfed(const Blueprint *blueprint, const Choice *choice, const SpecColumn *column)
{
    bool dwarfed = false;
    EACH (SpecColumn, other, choice->y)
        dwarfed |= (other->field.type == TYPE_CURRENCY) != (column->field.type == TYPE_CURRENCY) &&
                   largest_in(blueprint, choice->table, other) >
                       DWARFING * largest_in(blueprint, choice->table, column);
    return dwarfed &&
           word_is_one_of(json_get_text(choice->spec, "type", "column"), "column line area");
}

/* A waterfall ends with its column's total. */
static json_t *plotted_cells(const Choice *choice, const SpecColumn *column)
{
    const SpecColumn *first = choice->y->pdata[0];
    Range cells = column_cells(choice->table, column);
    if (is_of_type(choice, "waterfall") && choice->table->has_totals && first->total &&
        !choice->table->timeline)
        cells.bottom++;
    return reference(choice->table, cells);
}

static json_t *series_by_columns(Blueprint *blueprint, const Choice *choice, GError **error)
{
    g_autoptr(json_t) series = json_array();
    EACH (SpecColumn, column, choice->y) {
        if (column->field.type == TYPE_TEXT)
            return fail_null(error, FAIL_USAGE, "'%s' holds no numbers to chart",
                             column->field.name);
        bool is_line = is_listed(choice, "line", column),
             has_namesake = table_find(choice->table, column->field.name, NULL, NULL) != column;
        json_array_append_new(
            series,
            json_pack("{so ss* ss* sb}", "values", plotted_cells(choice, column), "name",
                      has_namesake && column->group
                          ? blueprint_text(blueprint, "%s %s", column->group, column->field.name)
                      : column->line ? column->field.name
                                     : NULL,
                      "type", is_line ? "line" : NULL, "secondary",
                      is_listed(choice, "secondary", column) ||
                          is_dwarfed(blueprint, choice, column)));
    }
    return json_pack("{sOso*}", "series", series, "categories",
                     is_of_type(choice, "histogram") ? NULL : plotted_cells(choice, choice->x));
}

static json_t *series_by_rows(const Blueprint *blueprint, const Choice *choice, GError **error)
{
    const SpecTable *table = choice->table;
    if (table->timeline)
        return fail_null(error, FAIL_USAGE,
                         "a statement's lines are its series; leave by_rows out");
    if (table->count > MOST_SERIES_BY_ROWS)
        return fail_null(error, FAIL_USAGE, "by_rows would draw %d series; chart a summary instead",
                         table->count);
    Range across = {0};
    EACH (SpecColumn, column, choice->y)
        across = range_union(across, range_of((Address){table->header_row, column->index}));
    json_t *series = json_array();
    for (int row = across.top + 1; row <= across.top + table->count; row++)
        json_array_append_new(
            series,
            json_pack("{soso}", "values",
                      reference(table, (Range){row, across.left, row, across.right}), "name",
                      json_take_text(
                          measure_cell_text(book_find_sheet(blueprint->book, table->sheet_name),
                                            (Address){row, choice->x->index}))));
    return json_pack("{soso}", "series", series, "categories", reference(table, across));
}

static json_t *place_of(const SpecSheet *page, int index)
{
    int across = page->chart_columns;
    if (!across) { /* The others find their place below the first. */
        Address corner = {MAX(sheet_frozen(page->sheet).row + 1, 3), page->column_count + 2};
        return json_pack("{siss*}", "width", SIDE_CHART_WIDTH, "at",
                         index ? NULL : address_name(corner).text);
    }
    int top = page->chart_row + index / across * CHART_ROWS;
    Box box =
        measure_range_box(page->sheet, (Range){top, 1, top + CHART_ROWS - 2, page->column_count});
    bool is_alone = across == 1 || (index % 2 == 0 && index == (int)page->charts->len - 1);
    double width = is_alone ? fmin(box.width, across * WIDEST_CHART) : (box.width - GUTTER) / 2;
    return json_pack("{sssfsfsf}", "at", address_name((Address){top, 1}).text, "width", width - 1,
                     "height", box.height - 1, "offset", index % across * (width + GUTTER));
}

/* NULL where the chart operation's own, such as "Revenue by Region", will do. */
static const char *usual_title(Blueprint *blueprint, const Choice *choice)
{
    const SpecTable *table = choice->table;
    const SpecColumn *first = choice->y->pdata[0];
    bool is_english = g_str_has_prefix(blueprint->look.locale.tag, "en");
    if (json_get_flag(choice->spec, "by_rows", false))
        return json_get_text(table->spec, "title", table->name);
    if (table->timeline) { /* Its corner names a currency, and not what the periods are. */
        g_autoptr(GString) names = g_string_new(NULL);
        EACH (const SpecColumn, line, choice->y)
            g_string_append_printf(names, names->len ? ", %s" : "%s", line->field.name);
        return arena_strdup(&blueprint->arena, names->str);
    }
    if (first->is_slice && is_english)
        return blueprint_text(blueprint, "%s by %s and %s", first->group, choice->x->field.name,
                              table->across->grouped->field.name);
    if (is_english)
        return NULL;
    return first->is_slice       ? first->group
           : choice->y->len == 1 ? first->field.name
                                 : json_get_text(table->spec, "title", table->name);
}

static bool add_chart(Blueprint *blueprint, SpecSheet *page, int index, GError **error)
{
    g_auto(Choice) choice = {page->charts->pdata[index]};
    if (!choose(blueprint, page, &choice, error) || !complete(&choice, error))
        return false;
    json_t *data = json_get_flag(choice.spec, "by_rows", false)
                       ? series_by_rows(blueprint, &choice, error)
                       : series_by_columns(blueprint, &choice, error);
    if (!data)
        return false;
    static const char *const own_keys[] = {"table", "x", "y", "line", "secondary", "by_rows"};
    json_t *operation = json_deep_copy(choice.spec), *colors = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(own_keys); i++)
        json_object_del(operation, own_keys[i]);
    /* A waterfall's steps are green and red in any theme. */
    for (int i = 0; i < (is_of_type(&choice, "waterfall") ? 1 : THEME_ACCENT_COUNT); i++)
        json_array_append_new(colors, json_string(color_name(blueprint->look.chart[i]).text));
    const char *title =
        json_object_get(operation, "title") ? NULL : usual_title(blueprint, &choice);
    if (title)
        json_object_set_new(operation, "title", json_string(title));
    json_object_update_new(operation, data);
    json_object_update_new(operation, place_of(page, index));
    json_object_update_new(operation, json_pack("{ssso}", "op", "chart", "colors", colors));
    g_autoptr(GString) effect = g_string_new(NULL);
    if (!page_apply(blueprint, page, operation, effect, error))
        return false;
    json_array_append_new(page->effects, json_text(effect->str));
    return true;
}

bool charts_add(Blueprint *blueprint, SpecSheet *page, GError **error)
{
    if (page->charts->len && !page->chart_columns)
        column_set_width(page->sheet, page->column_count + 1, 3);
    for (int i = 0; i < (int)page->charts->len; i++)
        if (!add_chart(blueprint, page, i, error))
            return fail_at(error, "chart %d", i + 1);
    return true;
}

/* A GArray of Range, from the top down: the charts, and the short pivot tables with their titles.
 */
static GArray *blocks_to_keep_whole(Sheet *sheet)
{
    GArray *blocks = g_array_new(false, false, sizeof(Range));
    g_autoptr(GArray) drawings = drawings_read(sheet);
    EACH_ITEM (const Drawing, drawing, drawings) {
        Range cells = measure_anchor_cells(sheet, &drawing->anchor);
        g_array_append_val(blocks, cells);
    }
    g_autoptr(GArray) pivots = sheet_pivots(sheet);
    EACH_ITEM (const PivotTable, pivot, pivots) {
        Range cells = pivot_whole_range(pivot);
        cells.top = MAX(cells.top - 1, 1);
        if (range_height(cells) <= MOST_ROWS_KEPT_WHOLE)
            g_array_append_val(blocks, cells);
    }
    return blocks;
}

bool charts_keep_whole(Blueprint *blueprint, SpecSheet *page, GError **error)
{
    g_autoptr(GArray) blocks = blocks_to_keep_whole(page->sheet);
    g_autoptr(Pagination) pagination = NULL;
    EACH_ITEM (const Range, cells, blocks) {
        if (!pagination)
            pagination = pagination_new(page->sheet, (Range){0});
        if (!pagination_cut(pagination, *cells, AXIS_ROWS))
            continue;
        json_t *breaks = json_pack("[i]", MAX(cells->top, 2));
        EACH_ITEM (const int, row, pagination->setup.breaks[AXIS_ROWS])
            json_array_append_new(breaks, json_integer(*row));
        g_clear_pointer(&pagination, pagination_free);
        if (!page_apply(blueprint, page, json_pack("{ssso}", "op", "print_setup", "breaks", breaks),
                        NULL, error))
            return false;
    }
    return true;
}
