/* The chart operation: from few arguments to a whole design. */
#include "edit/objects/chart_design.h"

#include "base/text.h"
#include "calc/calc.h"
#include "calc/chart_cache.h"
#include "edit/edit.h"
#include "edit/objects/chart_workings.h"
#include "edit/objects/chart_xml.h"
#include "edit/objects/drawings.h"
#include "render/measure/measure.h"

#define CHART_WIDTH 600
#define CHART_HEIGHT 320
#define MOST_COLUMNS 24 /* More points than this read better as a line. */
#define MOST_LABELLED_POINTS 8
#define MOST_LABELLED_STEPS 20 /* Of a histogram or a Pareto chart, whose figures are short. */

Color design_color(const ChartDesign *design, int index)
{
    static const double tints[] = {0, 0.45, -0.35, 0.7};
    int count = (int)design->palette->len;
    /* Later rounds start further on: a tint of a first colour is often much like the second. */
    int place = index < count ? index : (index + 2) % count;
    return color_tint(g_array_index(design->palette, Color, place),
                      tints[index / count % G_N_ELEMENTS(tints)]);
}

ChartDesign design_new(Book *book)
{
    GArray *palette = g_array_new(false, false, sizeof(Color));
    g_array_append_vals(palette, book_theme(book)->colors + THEME_ACCENT1, THEME_ACCENT_COUNT);
    return (ChartDesign){.book = book,
                         .series = g_array_new(false, false, sizeof(SeriesDesign)),
                         .palette = palette};
}

void design_clear(ChartDesign *design)
{
    g_array_unref(design->series);
    g_array_unref(design->palette);
    g_clear_pointer(&design->stretches, g_array_unref);
}

/* Settling the rest */

static bool is_percent(const SeriesDesign *series)
{
    return area_style(series->values)->format_kind == FORMAT_PERCENT;
}

static bool settle_kinds(ChartDesign *design, PlotKind main, GError **error)
{
    if (main == PLOT_OTHER)
        main =
            area_length(design_series(design, 0)->values) > MOST_COLUMNS ? PLOT_LINE : PLOT_COLUMN;
    bool amounts = false, all_secondary = true;
    for (unsigned i = 0; i < design->series->len; i++)
        amounts |= !is_percent(design_series(design, i));
    for (unsigned i = 0; i < design->series->len; i++) {
        SeriesDesign *series = design_series(design, i);
        /* Beside amounts, percentages would lie flat on the axis. */
        bool upright = main == PLOT_COLUMN || main == PLOT_LINE || main == PLOT_AREA;
        series->secondary |= upright && amounts && is_percent(series);
        if (series->kind == PLOT_OTHER)
            series->kind = series->secondary && upright ? PLOT_LINE : main;
        all_secondary &= series->secondary;
        PlotKind first = design_series(design, 0)->kind;
        bool combines = series->kind != PLOT_BAR && series->kind <= PLOT_AREA &&
                        first != PLOT_BAR && first <= PLOT_AREA;
        if (!combines && (series->kind != first || (series->secondary && first != PLOT_SCATTER)))
            return fail(error, FAIL_USAGE,
                        "only column, line and area series combine or take a second axis");
        if (series->kind == PLOT_PIE && i > 0)
            return fail(error, FAIL_USAGE,
                        "a pie shows one series; use a doughnut or a stacked column for more");
        /* Neighbours in a palette may be two shades of one hue, and a line must stand out. */
        bool stands_out = design->series->len == 2 && i == 1 &&
                          (series->kind != first || first == PLOT_LINE) && design->palette->len > 2;
        if (series->color == COLOR_NONE)
            series->color = design_color(design, (int)i + stands_out);
    }
    for (unsigned i = 0; all_secondary && i < design->series->len; i++)
        design_series(design, i)->secondary = false;
    return true;
}

static char *heading_text(const SeriesDesign *series)
{
    if (series->name || !series->header.sheet)
        return g_strdup(series->name ? series->name : "");
    return measure_cell_text(series->header.sheet, range_corner(series->header.range));
}

/* "" when the categories have no header. */
static char *categories_name(const ChartDesign *design)
{
    Area heading = design->categories_heading;
    return heading.sheet ? measure_cell_text(heading.sheet, range_corner(heading.range))
                         : g_strdup("");
}

/* "Units and Revenue by Region" */
static char *usual_title(const ChartDesign *design, DerivedKind derived)
{
    g_autoptr(GString) title = g_string_new(NULL);
    unsigned count = design->series->len;
    for (unsigned i = 0; count <= 3 && i < count; i++) {
        g_autofree char *name = heading_text(design_series(design, i));
        if (*name)
            g_string_append_printf(title, "%s%s",
                                   !title->len     ? ""
                                   : i + 1 < count ? ", "
                                                   : " and ",
                                   name);
    }
    if (!title->len)
        g_string_assign(title, count ? design_series(design, 0)->values.sheet->name : "Count");
    g_autofree char *by = categories_name(design);
    if (derived == DERIVED_HISTOGRAM)
        g_string_prepend(title, "Distribution of ");
    else if (*by && derived != DERIVED_WATERFALL)
        g_string_append_printf(title, " by %s", by);
    return text_shorten(g_strdelimit(title->str, "\n", ' '), MAX_CHART_TITLE / 2);
}

static const char *text_or_none(const json_t *arguments, const char *key, const char *fallback)
{
    const char *text = json_get_text(arguments, key, fallback);
    return text && *text ? text : NULL;
}

bool design_read_palette(const json_t *arguments, ChartDesign *design, GError **error)
{
    const json_t *colors = json_object_get(arguments, "colors");
    design->states_colors = json_array_size(colors);
    if (design->states_colors)
        g_array_set_size(design->palette, 0);
    EACH_JSON (item, colors) {
        Color color;
        if (!color_parse(json_string_value(item), &color, error))
            return false;
        g_array_append_val(design->palette, color);
    }
    return true;
}

bool design_check_look(const json_t *arguments, GError **error)
{
    const char *format = text_or_none(arguments, "format", NULL);
    const json_t *least = json_object_get(arguments, "min"),
                 *most = json_object_get(arguments, "max");
    if (json_is_number(least) && json_is_number(most) &&
        json_number_value(least) >= json_number_value(most))
        return fail(error, FAIL_USAGE, "min must be less than max");
    return style_change_check(&(StyleChange){format ? STYLE_FORMAT : 0, {.format = format}},
                              error) &&
           argument_fits(arguments, "title", MAX_CHART_TITLE, error) &&
           argument_fits(arguments, "x_title", MAX_CHART_TITLE, error) &&
           argument_fits(arguments, "y_title", MAX_CHART_TITLE, error) &&
           argument_fits(arguments, "secondary_title", MAX_CHART_TITLE, error);
}

static void read_legend(const json_t *arguments, ChartDesign *design, const char *usual)
{
    design->legend = legend_position(json_get_text(arguments, "legend", usual));
}

static void read_options(const json_t *arguments, ChartDesign *design)
{
    const SeriesDesign *first = design_series(design, 0);
    bool round = plot_is_round(first->kind), alone = design->series->len == 1;
    read_legend(arguments, design, round ? "right" : alone ? "none" : "bottom");
    design->labels = json_get_flag(arguments, "labels",
                                   round || (alone && first->kind <= PLOT_BAR &&
                                             area_length(first->values) <= MOST_LABELLED_POINTS));
    design->stacking = json_get_flag(arguments, "percent", false) ? STACKING_PERCENT
                       : json_get_flag(arguments, "stacked", first->kind == PLOT_AREA && !alone)
                           ? STACKING_VALUES
                           : STACKING_NONE;
    if (design->series->len == 1 && design->stacking != STACKING_PERCENT)
        design->stacking = STACKING_NONE; /* Or its labels would lie inside the bars. */
}

static bool derive(const json_t *arguments, ChartDesign *design, ChartWorkings *workings,
                   GString *effect, GError **error)
{
    /* A histogram's format is that of its counts. */
    const char *format = workings->kind == DERIVED_HISTOGRAM ? NULL : design->format;
    if (!workings_take_source(workings, design, error) ||
        !workings_write(design->book, workings, arguments, format, effect, error))
        return false;
    int points = area_length(workings_column(workings, 'A'));
    design->labels = json_get_flag(arguments, "labels", points <= MOST_LABELLED_STEPS);
    read_legend(arguments, design, "none");
    workings_design(workings, design);
    return true;
}

bool design_complete(const json_t *arguments, ChartDesign *design, ChartWorkings *workings,
                     GString *effect, GError **error)
{
    design->secondary_title = text_or_none(arguments, "secondary_title", NULL);
    design->format = text_or_none(arguments, "format", NULL);
    design->least = json_object_get(arguments, "min");
    design->most = json_object_get(arguments, "max");
    if (!design_check_look(arguments, error) || !design_read_palette(arguments, design, error))
        return false;
    if (workings->kind)
        return derive(arguments, design, workings, effect, error);
    if (!settle_kinds(design, argument_plot_kind(arguments), error))
        return false;
    read_options(arguments, design);
    return true;
}

static bool add_marks(const json_t *arguments, const ChartEdit *edit, GError **error)
{
    /* The stated series come first, and are numbered in that order whatever their plot. */
    EACH_JSON_AT (i, item, edit->workings.kind ? NULL : json_object_get(arguments, "series"))
        if (!chart_set_trend(edit, chart_series_numbered(edit->space, (int)i), item, error))
            return fail_at(error, "series %zu", i + 1);
    return chart_set_trends(edit, arguments, error) && chart_set_points(edit, arguments, error);
}

const char *design_add_part(const json_t *arguments, const ChartDesign *design,
                            const ChartWorkings *workings, GError **error)
{
    Book *book = design->book;
    g_autofree char *markup = chart_markup(design);
    const char *part = package_add_xml(
        book->package, "xl/charts/chart#.xml",
        "application/vnd.openxmlformats-officedocument.drawingml.chart+xml", markup);
    ChartEdit edit = {.book = book,
                      .home = design_series(design, 0)->values.sheet,
                      .space = package_xml(book->package, part, NULL),
                      .workings = *workings};
    if (workings->kind == DERIVED_WATERFALL)
        waterfall_set_labels(workings, edit.space, json_get_flag(arguments, "labels", true));
    if (!add_marks(arguments, &edit, error)) {
        package_remove(book->package, part);
        return NULL;
    }
    chart_cache_refresh(book, part);
    return part;
}

static bool add_chart(OperationCall *call, ChartDesign *design, ChartWorkings *workings,
                      const Anchor *anchor, GError **error)
{
    const json_t *arguments = call->arguments;
    bool is_scatter = argument_plot_kind(arguments) == PLOT_SCATTER;
    g_autofree char *title = usual_title(design, workings->kind);
    g_autofree char *x_name = is_scatter ? categories_name(design) : NULL;
    g_autofree char *y_name =
        is_scatter && design->series->len == 1 ? heading_text(design_series(design, 0)) : NULL;
    design->title = text_or_none(arguments, "title", title);
    design->x_title = text_or_none(arguments, "x_title", x_name);
    design->y_title = text_or_none(arguments, "y_title", y_name);
    g_autoptr(GString) found = g_string_new(NULL);
    if (!design_complete(arguments, design, workings, found, error))
        return false;
    const char *part = design_add_part(arguments, design, workings, error);
    if (!part || !drawings_add(call, DRAWING_CHART, part, anchor, design->title, error))
        return false;
    const char *shown_title = design->title ? design->title : "";
    if (workings->kind)
        g_string_append_printf(
            call->effect, ": %s chart \"%s\"%s; its workings are on the hidden sheet '%s'",
            derived_kind_name(workings->kind), shown_title, found->str, workings->sheet->name);
    else
        g_string_append_printf(call->effect, ": %s chart \"%s\", %u series",
                               plot_kind_name(design_series(design, 0)->kind), shown_title,
                               design->series->len);
    return true;
}

static bool run_chart(OperationCall *call, GError **error)
{
    g_auto(ChartDesign) design = design_new(call->book);
    ChartWorkings workings = {.kind = argument_derived_kind(call->arguments)};
    Anchor anchor;
    if (!derived_check_arguments(workings.kind, call->arguments, error) ||
        !calc_update(call->book, error) || !design_read_data(call, &design, error) ||
        !drawings_place(call, CHART_WIDTH, CHART_HEIGHT, &anchor, error))
        return false;
    if (add_chart(call, &design, &workings, &anchor, error))
        return true;
    if (workings.sheet)
        book_remove_sheet(call->book, workings.sheet);
    return false;
}

/* A series may be just its values, and data a list of columns. */
void chart_mend_arguments(json_t *arguments)
{
    if (json_is_true(json_object_get(arguments, "trend")))
        json_object_set_new(arguments, "trend", json_string("linear"));
    json_t *series = json_object_get(arguments, "series");
    EACH_JSON_AT (i, item, series)
        if (json_is_string(item) && *json_string_value(item) != '{')
            json_array_set_new(series, i, json_pack("{sO}", "values", item));
    const json_t *data = json_object_get(arguments, "data");
    if (!json_is_string(json_array_get(data, 0)))
        return;
    g_autoptr(GPtrArray) items = argument_items(data);
    g_ptr_array_add(items, NULL);
    json_object_set_new(arguments, "data", json_take_text(g_strjoinv(",", (char **)items->pdata)));
}

static const Param series_params[] = {
    {"values", PARAM_TEXT, "One column or row; the text before it names it", .required = true},
    {"name", PARAM_TEXT},
    {"type", PARAM_TEXT, "For a combination", .choices = "column|line|area"},
    {"secondary", PARAM_FLAG, "On a second axis"},
    {"color", PARAM_TEXT},
    CHART_TREND_PARAMS,
    {0},
};

const Param chart_point_params[] = {
    {"point", PARAM_SCALAR, "Its category, or \"#3\" for the third", .required = true},
    {"series", PARAM_SCALAR, "Its name, or \"#2\"; needed when there are several"},
    {"color", PARAM_TEXT},
    {"label", PARAM_SCALAR, "true shows its value, false no label; or a text"},
    {0},
};

static const Param chart_params[] = {
    {"data", PARAM_TEXT,
     "Columns by header, as in \"Net,Cost\"; or a range with its headers and labels; default: the "
     "sheet's largest block"},
    {"type", PARAM_TEXT, .choices = CHART_TYPE_CHOICES},
    {"title", PARAM_TEXT, "Default: made from the headers"},
    {"categories", PARAM_TEXT, "The labels, or a scatter chart's x values; default: the block's"},
    {"series", PARAM_OBJECT, "In place of data", .list_depth = 1, .fields = series_params},
    {"by_rows", PARAM_FLAG, "Each row of data is a series"},
    CHART_LOOK_PARAMS,
    CHART_DETAIL_PARAMS,
    {"colors", PARAM_TEXT, "Default: the theme's", .list_depth = 1},
    PLACE_PARAMS,
    {0},
};

const Operation chart_operations[] = {
    {"chart", "Add a native chart", true, chart_params,
     "{\"op\":\"chart\",\"type\":\"column\",\"categories\":\"A2:A9\",\"series\":[{\"values\":\"D2:"
     "D9\"}]}",
     run_chart, chart_mend_arguments},
    {0},
};
