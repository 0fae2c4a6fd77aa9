#include "template/decision/list_sheets.h"

#include "base/array.h"
#include "base/text.h"
#include "book/walk.h"
#include "template/survey/profile.h"

enum {
    MOST_LEVELS = 8,
    SHORTEST_SHEET_NAME = 4, /* "Data" may be a word of the help, but "ID" surely is. */
    FEWEST_LISTED = 3,
};

/* "1048" or "CAT_0012", but no "Clocks" and no "128 GB". */
static bool is_code(Value value)
{
    if (value.kind == VALUE_NUMBER)
        return value.number >= 0 && value.number == (double)(int64_t)MIN(value.number, 1e15);
    return value.kind == VALUE_TEXT && strpbrk(value.text, DIGITS) && !strchr(value.text, ' ');
}

static bool is_name(Value value)
{
    return value.kind == VALUE_TEXT && !value_is_blank(value) && !is_code(value);
}

/* The cells of one column that hold a list's values. */
typedef struct {
    int column, count, top, bottom;
} ListRun;

typedef bool (*ListTest)(const void *data, Value value);

/* Of a level's codes and the deepest level's, the last are wanted. */
static int longest_first(const void *a, const void *b)
{
    const ListRun *first = a, *second = b;
    return first->count != second->count ? second->count - first->count
                                         : second->column - first->column;
}

/* A ListRun for each column, the longest first. */
static GArray *find_runs(Sheet *sheet, ListTest test, const void *data)
{
    Range extent = sheet_extent(sheet);
    GArray *runs = g_array_new(false, true, sizeof(ListRun));
    g_array_set_size(runs, (guint)extent.right + 1);
    EACH_CELL_IN (cell, at, sheet, extent) {
        ListRun *run = &g_array_index(runs, ListRun, at.column);
        if (!test(data, cell_value(cell)))
            continue;
        if (!run->count++)
            run->top = at.row;
        run->column = at.column;
        run->bottom = at.row;
    }
    g_array_sort(runs, longest_first);
    return runs;
}

static ListRun longest_run(Sheet *sheet, ListTest test)
{
    g_autoptr(GArray) runs = find_runs(sheet, test, NULL);
    return g_array_index(runs, ListRun, 0);
}

/* The column's names in the run's rows and below them. */
static ListRun names_beside(Sheet *sheet, ListRun run, int column)
{
    ListRun names = {.column = column};
    Range below = {run.top, column, MAX_ROWS, column};
    EACH_CELL_IN (cell, at, sheet, below) {
        if (!is_name(cell_value(cell)))
            continue;
        names.count++;
        names.bottom = at.row;
    }
    return names;
}

/* A sheet of lookups has other lists alongside, which go on further, or are solid and stop short.
 */
static bool belongs_to(ListRun names, ListRun run)
{
    bool is_solid = names.count == names.bottom - run.top + 1;
    bool stops_short = names.count > 1 && is_solid && names.count * 2 < run.count;
    return names.count && names.bottom <= run.bottom && !stops_short;
}

/* The columns that name the run's values, from left to right. None if they name too few. */
static GArray *name_columns(Sheet *sheet, ListRun run)
{
    GArray *columns = g_array_new(false, false, sizeof(int));
    int fullest = 0;
    for (int step = -1; step <= 1; step += 2)
        for (int column = run.column + step;
             column >= 1 && column <= MAX_COLUMNS && columns->len < MOST_LEVELS; column += step) {
            ListRun names = names_beside(sheet, run, column);
            if (!belongs_to(names, run))
                break;
            fullest = MAX(fullest, names.count);
            g_array_append_val(columns, column);
        }
    g_array_sort(columns, compare_ints);
    return fullest * 2 > run.count ? columns : g_array_set_size(columns, 0);
}

/* By value: its names. A wide level is often written, or merged, once for all the rows below. */
static GHashTable *read_names(Sheet *sheet, ListRun run, const GArray *columns)
{
    GHashTable *names =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_strfreev);
    const char *levels[MOST_LEVELS] = {0};
    for (int row = run.top; row <= run.bottom; row++) {
        g_autoptr(GStrvBuilder) path = g_strv_builder_new();
        bool has_begun = false;
        for (guint level = 0; level < columns->len; level++) {
            Value name = sheet_value(sheet, (Address){row, g_array_index(columns, int, level)});
            has_begun |= is_name(name);
            if (has_begun)
                levels[level] = is_name(name) ? name.text : NULL;
            if (levels[level])
                g_strv_builder_add(path, levels[level]);
        }
        if (has_begun)
            g_hash_table_insert(names, cell_line(sheet, (Address){row, run.column}),
                                g_strv_builder_end(path));
    }
    return names;
}

static bool is_listed(const void *choices, Value value)
{
    return choices_find(choices, value) != NULL;
}

/* Sizes such as 36, 38 and 40 look like codes too, but no sheet names them. */
static bool holds_codes(const Choices *choices)
{
    EACH_ITEM (const Value, entry, choices->entries)
        if (!is_code(*entry))
            return false;
    return choices->entries->len > 0;
}

static bool find_names(const Choices *choices, const Sheet *form, GHashTable **names,
                       GError **error)
{
    for (int i = 0; !*names && i < book_sheet_count(form->book); i++) {
        Sheet *sheet = book_sheet_at(form->book, i);
        if (sheet == form || !sheet->is_worksheet)
            continue;
        if (!sheet_load(sheet, error))
            return false;
        g_autoptr(GArray) runs = find_runs(sheet, is_listed, choices);
        EACH_ITEM (const ListRun, run, runs) {
            /* Nine in ten, since any column of numbers has some of a list's by chance. */
            if (*names || (guint)run->count * 10 < choices->entries->len * 9)
                break;
            g_autoptr(GArray) columns = name_columns(sheet, *run);
            if (columns->len)
                *names = read_names(sheet, *run, columns);
        }
    }
    return true;
}

Menu *menu_of_choices(const Choices *choices, const Survey *survey, int column, GError **error)
{
    g_autoptr(GHashTable) names = NULL;
    if (holds_codes(choices) && !find_names(choices, survey->sheet, &names, error))
        return NULL;
    Menu *menu = menu_new();
    EACH_ITEM (const Value, entry, choices->entries) {
        g_autofree char *value = value_to_string(*entry);
        if (!survey_is_prompt(survey, column, *entry))
            menu_add(menu, value, names ? g_hash_table_lookup(names, value) : NULL);
    }
    menu_finish(menu);
    return menu;
}

static bool is_any_code(const void *data G_GNUC_UNUSED, Value value)
{
    return is_code(value);
}

static bool is_any_name(const void *data G_GNUC_UNUSED, Value value)
{
    return is_name(value);
}

Menu *menu_of_sheet(Sheet *sheet, GError **error)
{
    if (!sheet_load(sheet, error))
        return NULL;
    ListRun codes = longest_run(sheet, is_any_code);
    ListRun texts = longest_run(sheet, is_any_name);
    g_autoptr(GArray) columns = codes.count * 2 > texts.count ? name_columns(sheet, codes) : NULL;
    g_autoptr(GHashTable) names =
        columns && columns->len ? read_names(sheet, codes, columns) : NULL;
    g_autoptr(Menu) menu = menu_new();
    ListRun run = names ? codes : texts;
    /* The first of a column of names is its header. */
    for (Address at = {names ? run.top : run.top + 1, run.column}; at.row <= run.bottom; at.row++) {
        g_autofree char *value = cell_line(sheet, at);
        if (names ? is_code(sheet_value(sheet, at)) : *value)
            menu_add(menu, value, names ? g_hash_table_lookup(names, value) : NULL);
    }
    if (menu->entries->len < FEWEST_LISTED)
        return fail_null(error, FAIL_USAGE,
                         "sheet '%s' holds no list: neither a column of names, nor one of codes "
                         "with names beside it",
                         sheet->name);
    menu_finish(menu);
    return g_steal_pointer(&menu);
}

Sheet *list_sheet_named(const Survey *survey, Requirements *requirements, int column)
{
    Book *book = survey->sheet->book;
    Sheet *named = NULL;
    for (int i = 0; i < book_sheet_count(book); i++) {
        Sheet *sheet = book_sheet_at(book, i);
        if (sheet == survey->sheet || !sheet->is_worksheet ||
            strlen(sheet->name) < SHORTEST_SHEET_NAME)
            continue;
        EACH_ITEM (const ColumnHelp, help, requirements_help(requirements, column))
            if (strstr(help->text, sheet->name) &&
                (!named || strlen(sheet->name) > strlen(named->name)))
                named = sheet;
    }
    return named;
}
