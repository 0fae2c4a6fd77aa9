/* Reading a spec's structure, and finding things in it by name. */
#include "spec/blueprint.h"

#include "base/text.h"
#include "infer/column_name.h"
#include "source/records.h"
#include "spec/pivots.h"
#include "spec/statement.h"

const char *blueprint_text(Blueprint *blueprint, const char *format, ...)
{
    g_autofree char *text = FORMATTED(format);
    return arena_strdup(&blueprint->arena, text);
}

void blueprint_note(Blueprint *blueprint, const char *format, ...)
{
    g_autoptr(json_t) note = json_take_text(FORMATTED(format));
    EACH_JSON (item, blueprint->notes)
        if (json_equal(item, note))
            return;
    json_array_append(blueprint->notes, note);
}

static void page_clear(void *data)
{
    SpecSheet *page = data;
    g_ptr_array_unref(page->tables);
    g_ptr_array_unref(page->figures);
    g_ptr_array_unref(page->charts);
    g_ptr_array_unref(page->notes);
    json_decref(page->effects);
}

static void table_clear(void *table)
{
    g_ptr_array_unref(((SpecTable *)table)->columns);
}

void blueprint_clear(Blueprint *blueprint)
{
    g_clear_pointer(&blueprint->pages, g_ptr_array_unref);
    g_clear_pointer(&blueprint->tables, g_ptr_array_unref);
    g_clear_pointer(&blueprint->figures, g_ptr_array_unref);
    g_clear_pointer(&blueprint->timelines, g_ptr_array_unref);
    g_clear_pointer(&blueprint->sources, g_ptr_array_unref);
    json_decref(blueprint->made);
    json_decref(blueprint->notes);
    look_clear(&blueprint->look);
    arena_clear(&blueprint->arena);
}

/* Finding */

bool word_is_one_of(const char *word, const char *list)
{
    for (size_t length; *list; list += length + (list[length] == ' ')) {
        length = strcspn(list, " ");
        if (g_ascii_strncasecmp(word, list, length) == 0 && !word[length])
            return true;
    }
    return false;
}

bool names_alike(const char *a, const char *b)
{
    if (text_equal_nocase(a, b))
        return true;
    g_autofree char *first = text_match_key(a);
    g_autofree char *second = text_match_key(b);
    return *first && g_str_equal(first, second) && !strchr(a, '%') == !strchr(b, '%');
}

SpecTable *blueprint_find_table(Blueprint *blueprint, const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    EACH (SpecTable, table, blueprint->tables) {
        if (names_alike(table->name, name))
            return table;
        g_ptr_array_add(names, (char *)table->name);
    }
    EACH (SpecTable, table, blueprint->tables)
        if ((table->page && names_alike(table->sheet_name, name)) ||
            names_alike(json_get_text(table->spec, "source", ""), name))
            return table;
    g_autoptr(GError) refusal = NULL;
    SpecTable *adopted = data_adopt(blueprint, name, &refusal);
    if (refusal)
        g_propagate_error(error, g_steal_pointer(&refusal));
    else if (!adopted)
        fail_unknown(error, "table", name, (const char *const *)names->pdata, names->len);
    return adopted;
}

SpecColumn *table_find(const SpecTable *table, const char *name, const char *group, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(ColumnNames) known = column_names_new();
    for (int i = 0; i < table_width(table); i++) {
        const SpecColumn *column = table_column(table, i);
        g_ptr_array_add(names, (char *)column->field.name);
        g_autofree char *grouped = g_strjoin(" ", column->group, column->field.name, NULL);
        /* "Margin %" is often calculated from "Margin", so neither stands for the other. */
        if (!strchr(name, '%') == !strchr(column->field.name, '%'))
            column_names_add(known, i, column->field.name,
                             group && g_strcmp0(column->group, group) == 0);
        if (!strchr(name, '%') == !strchr(grouped, '%'))
            column_names_add(known, i, grouped, false);
    }
    g_autoptr(GArray) found = column_names_find(known, name);
    SpecColumn *best = found->len ? table_column(table, g_array_index(found, int, 0)) : NULL;
    if (found->len == 1)
        return best;
    /* A statement's [Period] is also its [Month] or [Year]. */
    if (!best && table->timeline && names_alike(name, PERIOD_NAMES[table->timeline->every]))
        return table_column(table, 0);
    if (best)
        fail(error, FAIL_USAGE,
             "several columns are called '%s'; put the group's name first, as in [%s %s]", name,
             best->group ? best->group : "Q1", best->field.name);
    else
        fail_unknown(error, "column", name, (const char *const *)names->pdata, names->len);
    return NULL;
}

SpecTable *blueprint_table_with(Blueprint *blueprint, const SpecSheet *page, const char *name,
                                const SpecTable *except, GError **error)
{
    /* The same sheet's come first, and data before its summaries. */
    SpecTable *best = NULL, *rival = NULL;
    int best_rank = 0;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    EACH (SpecTable, table, blueprint->tables) {
        EACH (SpecColumn, column, table->columns)
            g_ptr_array_add(names, (char *)column->field.name);
        const SpecColumn *found = table == except ? NULL : table_find(table, name, NULL, NULL);
        if (!found)
            continue;
        bool is_summary = json_object_get(table->spec, "group_by") || table->rolled;
        /* Statements all have the same periods, and may repeat each other's lines. */
        bool is_repeat = line_is_repeat(found) || (!found->line && tables_in_step(table, best));
        int rank = 1 + (page && table->page == page);
        rank += is_summary ? 0 : is_repeat ? 2 : 4;
        rank += tables_in_step(table, except) && !is_summary ? 8 : 0;
        rival = rank > best_rank ? NULL : rank == best_rank ? table : rival;
        best = rank > best_rank ? table : best;
        best_rank = MAX(rank, best_rank);
    }
    if (rival)
        fail(error, FAIL_USAGE,
             "'%s' is a column of both '%s' and '%s'; name the table, as in %s[%s]", name,
             best->name, rival->name, best->name, name);
    else if (!best)
        fail_unknown(error, "column", name, (const char *const *)names->pdata, names->len);
    return rival ? NULL : best;
}

Figure *blueprint_find_figure(const Blueprint *blueprint, const SpecSheet *page, const char *name,
                              const Figure *except)
{
    Figure *found = NULL;
    EACH (Figure, figure, blueprint->figures) {
        bool nearer = !found || (figure->page == page && found->page != page);
        if (nearer && figure != except && names_alike(figure->field.name, name))
            found = figure;
    }
    return found;
}

/* Reading */

static SpecField field_of(Blueprint *blueprint, const json_t *spec, const char *name)
{
    const char *currency = json_get_text(spec, "currency", NULL);
    return (SpecField){
        .spec = spec,
        .name = name,
        .type = type_named(json_get_text(spec, "type", currency ? "currency" : "")),
        .currency = currency,
        .formula = wording_in_english(json_get_text(spec, "formula", NULL), &blueprint->arena)};
}

SpecColumn *blueprint_add_column(Blueprint *blueprint, SpecTable *table, const json_t *spec,
                                 const char *name)
{
    SpecColumn *column = ARENA_NEW(&blueprint->arena, SpecColumn, 1);
    *column = (SpecColumn){field_of(blueprint, spec, name), json_get_text(spec, "group", NULL),
                           table_width(table) + 1};
    if (column->group && names_alike(column->group, name))
        column->group = NULL;
    g_ptr_array_add(table->columns, column);
    return column;
}

SpecTable *blueprint_add_table(Blueprint *blueprint, SpecSheet *page, const json_t *spec)
{
    SpecTable *table = ARENA_NEW(&blueprint->arena, SpecTable, 1);
    *table = (SpecTable){spec, .page = page, .columns = g_ptr_array_new()};
    g_ptr_array_add(blueprint->tables, table);
    if (page) {
        table->name = json_get_text(spec, "name",
                                    spec == page->spec ? page->name
                                                       : json_get_text(spec, "title", page->name));
        table->sheet_name = page->name;
        g_ptr_array_add(page->tables, table);
    }
    return table;
}

static bool is_sheet_name_taken(const Blueprint *blueprint, const char *name)
{
    EACH (SpecSheet, page, blueprint->pages)
        if (text_equal_nocase(page->name, name))
            return true;
    return book_find_sheet(blueprint->book, name) != NULL;
}

/* The nearest name that Excel takes. */
static const char *sheet_name_for(Blueprint *blueprint, const char *wanted)
{
    g_autofree char *stem =
        g_strstrip(g_strdelimit(g_strdelimit(g_strdup(wanted), "/\\:", '-'), "[]*?\n\t", ' '));
    for (int number = 1;; number++) {
        const char *suffix = number > 1 ? blueprint_text(blueprint, " %d", number) : "";
        while (text_utf16_length(stem, strlen(stem)) + strlen(suffix) > MAX_SHEET_NAME)
            *g_utf8_prev_char(stem + strlen(stem)) = '\0';
        const char *name = blueprint_text(blueprint, "%s%s", g_strchomp(stem), suffix);
        if (!is_sheet_name_taken(blueprint, name))
            return name;
    }
}

static void add_figures(Blueprint *blueprint, SpecSheet *page, SpecTable *table, const json_t *list,
                        FigureKind kind)
{
    EACH_JSON (spec, list) {
        Figure *figure = ARENA_NEW(&blueprint->arena, Figure, 1);
        *figure = (Figure){field_of(blueprint, spec, json_get_text(spec, "label", "")), kind, page,
                           table};
        g_ptr_array_add(blueprint->figures, figure);
        g_ptr_array_add(page->figures, figure);
    }
}

SpecSheet *blueprint_add_page(Blueprint *blueprint, const json_t *spec, int index)
{
    const json_t *first_table = json_array_get(json_object_get(spec, "tables"), 0);
    const char *wanted = json_get_text(
        spec, "name", json_get_text(spec, "title", json_get_text(first_table, "name", "Data")));
    SpecSheet *page = ARENA_NEW(&blueprint->arena, SpecSheet, 1);
    *page = (SpecSheet){spec,
                        sheet_name_for(blueprint, wanted),
                        NULL,
                        g_ptr_array_new(),
                        g_ptr_array_new(),
                        g_ptr_array_new(),
                        g_ptr_array_new(),
                        .effects = json_array()};
    g_ptr_array_insert(blueprint->pages, index, page);

    if (spec_is_table(spec))
        blueprint_add_table(blueprint, page, spec);
    EACH_JSON (item, json_object_get(spec, "tables"))
        blueprint_add_table(blueprint, page, item);
    EACH_JSON (item, json_object_get(spec, "charts"))
        g_ptr_array_add(page->charts, item);
    EACH_JSON (item, json_object_get(spec, "notes"))
        g_ptr_array_add(page->notes, (char *)json_string_value(item));
    add_figures(blueprint, page, NULL, json_object_get(spec, "details"), FIGURE_DETAIL);
    add_figures(blueprint, page, NULL, json_object_get(spec, "assumptions"), FIGURE_ASSUMPTION);
    EACH (SpecTable, table, page->tables)
        add_figures(blueprint, page, table, json_object_get(table->spec, "summary"),
                    FIGURE_SUMMARY);
    add_figures(blueprint, page, NULL, json_object_get(spec, "kpis"), FIGURE_KPI);
    if (!spec_is_table(spec))
        add_figures(blueprint, page, NULL, json_object_get(spec, "summary"), FIGURE_KPI);
    return page;
}

bool page_is_empty(const SpecSheet *page)
{
    return !page->tables->len && !page->figures->len && !page->charts->len && !page->notes->len &&
           !page_has_pivots(page) && !json_object_get(page->spec, "operations");
}

static bool read_pages(Blueprint *blueprint, GError **error)
{
    EACH_JSON (spec, json_object_get(blueprint->spec, "sheets")) {
        const char *name = json_get_text(spec, "name", "");
        if (is_sheet_name_taken(blueprint, name))
            return fail(error, FAIL_USAGE,
                        "there is a sheet called '%s' already; give this one another name", name);
        const SpecSheet *page = blueprint_add_page(blueprint, spec, -1);
        if (!sheet_name_check(page->name, error))
            return false;
        if (page_is_empty(page))
            return fail(error, FAIL_USAGE,
                        "sheet '%s' is empty; give it columns and rows, like "
                        "{\"sheets\":[{\"name\":\"Sales\","
                        "\"columns\":[{\"name\":\"Region\"},{\"name\":\"Units\"}],\"rows\":[["
                        "\"North\",120]]}]}",
                        page->name);
    }
    return true;
}

static bool names_money(const json_t *spec)
{
    g_autoptr(GPtrArray) tables = spec_tables(spec);
    EACH (json_t, table, tables)
        EACH_JSON (column, json_object_get(table, "columns"))
            if (type_named(json_get_text(column, "type", "")) == TYPE_CURRENCY)
                return true;
    return false;
}

static bool read_tables(Blueprint *blueprint, bool summaries, GError **error)
{
    /* Adopting a table lengthens the list. */
    EACH (SpecTable, table, blueprint->tables) {
        if (table->page && !table_width(table) &&
            summaries == (json_object_get(table->spec, "group_by") != NULL) &&
            !(summaries ? summary_read : data_read_table)(blueprint, table, error))
            return fail_at(error, "table '%s'", table->name);
        if (!table->timeline)
            type_find_codes(table);
    }
    return true;
}

bool blueprint_read(Blueprint *blueprint, GError **error)
{
    blueprint->pages = g_ptr_array_new_with_free_func(page_clear);
    blueprint->tables = g_ptr_array_new_with_free_func(table_clear);
    blueprint->figures = g_ptr_array_new();
    blueprint->timelines = g_ptr_array_new();
    blueprint->sources = g_ptr_array_new_with_free_func((GDestroyNotify)records_free);
    blueprint->made = json_array();
    blueprint->notes = json_array();
    blueprint->names_money = names_money(blueprint->spec);
    if (json_get_int(blueprint->spec, "version", SPEC_VERSION) != SPEC_VERSION &&
        !blueprint_is_version_1(blueprint))
        return fail(error, FAIL_INPUT,
                    "the spec has version %d, and this xlmason reads up to version %d",
                    json_get_int(blueprint->spec, "version", 0), SPEC_VERSION);
    if (!look_read(&blueprint->look, blueprint->root, blueprint->spec, error) ||
        !read_pages(blueprint, error) || !statements_read(blueprint, error) ||
        !read_tables(blueprint, false, error) || !read_tables(blueprint, true, error) ||
        !charts_summarise(blueprint, error) || !read_tables(blueprint, true, error))
        return false;
    EACH (Figure, figure, blueprint->figures)
        if (!json_object_get(figure->field.spec, "values") &&
            !data_read_figure(blueprint, figure, error))
            return fail_at(error, "'%s'", figure->field.name);
    if (!scenarios_read(blueprint, error) || !lines_settle(blueprint, error))
        return false;
    EACH (SpecSheet, page, blueprint->pages)
        if (!sensitivities_read(blueprint, page, error))
            return false;
    return true;
}
