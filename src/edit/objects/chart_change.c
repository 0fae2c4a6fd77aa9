/* The operation that changes a chart that is there. */
#include "base/text.h"
#include "base/value/number.h"
#include "book/name.h"
#include "book/nodes.h"
#include "calc/calc.h"
#include "calc/chart_cache.h"
#include "calc/series.h"
#include "edit/chart_upkeep.h"
#include "edit/objects/chart_workings.h"
#include "edit/objects/chart_xml.h"
#include "edit/objects/drawings.h"
#include "render/measure/measure.h"

/* Finding it */

typedef struct {
    Sheet *sheet;
    Drawing drawing;
} FoundChart;

static bool find_chart(const OperationCall *call, FoundChart *out, GError **error)
{
    const char *wanted = json_get_text(call->arguments, "chart", NULL);
    const char *sheet_name = json_get_text(call->arguments, "sheet", NULL);
    Sheet *only = sheet_name ? book_find_sheet(call->book, sheet_name) : NULL;
    if (sheet_name && !only && !book_choose_sheet(call->book, sheet_name, error))
        return false;
    g_autoptr(GString) all = g_string_new(NULL);
    int matches = 0;
    EACH_SHEET (sheet, call->book) {
        g_autoptr(GArray) drawings = drawings_read(sheet);
        EACH_ITEM (const Drawing, drawing, drawings) {
            if ((only && sheet != only) || drawing->kind != DRAWING_CHART || !drawing->part)
                continue;
            Label corner = address_name(drawing->anchor.from.cell);
            g_string_append_printf(all, "%s'%s' at %s of '%s'", all->len ? ", " : "", drawing->name,
                                   corner.text, sheet->name);
            if (wanted && !drawing_is_called(call->book, drawing, wanted) &&
                !text_equal_nocase(corner.text, wanted))
                continue;
            *out = (FoundChart){.sheet = sheet, .drawing = *drawing};
            matches++;
        }
    }
    if (matches == 1)
        return sheet_load(out->sheet, error);
    if (!all->len)
        return fail(error, FAIL_USAGE, "there is no chart to change; add one with chart");
    g_autofree char *list = text_shorten(all->str, 600);
    return fail(error, FAIL_USAGE, "%s; give its sheet, and its name, title or corner in chart: %s",
                matches ? "several charts fit" : "no chart fits", list);
}

/* Making its plots anew */

/* The cells that a series' reference stands for, through any name. */
static Area cells_of(const ChartEdit *edit, const ChartData *data)
{
    const DefinedName *name =
        data->reference ? book_find_name(edit->book, NULL, data->reference) : NULL;
    const char *reference = name ? name->formula : data->reference;
    Area area =
        reference && *reference != '(' ? formula_first_area(edit->book, reference) : (Area){0};
    bool is_line = range_height(area.range) == 1 || range_width(area.range) == 1;
    return area.sheet && is_line && sheet_load(area.sheet, NULL) ? area : (Area){0};
}

static bool add_own_series(const ChartEdit *edit, const ChartSeries *series, ChartDesign *design,
                           GError **error)
{
    SeriesDesign own = {.values = cells_of(edit, &series->values),
                        .header = cells_of(edit, &series->name),
                        .kind = PLOT_OTHER,
                        .color = COLOR_NONE};
    if (!own.values.sheet)
        return fail(error, FAIL_USAGE, "the chart's values are in no single range; give data");
    g_array_append_val(design->series, own);
    design->categories = cells_of(edit, &series->categories);
    return true;
}

/* What the chart shows now. */
static bool read_own_data(const ChartEdit *edit, const Chart *chart, ChartDesign *design,
                          GError **error)
{
    const ChartWorkings *workings = &edit->workings;
    if (workings->kind) {
        SeriesDesign own = {.values = workings->values, .kind = PLOT_OTHER, .color = COLOR_NONE};
        if ((own.values.sheet && !sheet_load(own.values.sheet, error)) ||
            (workings->categories.sheet && !sheet_load(workings->categories.sheet, error)))
            return false;
        own.header = area_heading(own.values);
        g_array_append_vals(design->series, &own, own.values.sheet != NULL);
        design->categories = workings->categories;
        return true;
    }
    XML_EACH (node, xml_path(chart->xml, "chart/plotArea/plotAreaRegion"), "series") {
        ChartSeries series = {.name = chart_extended_data(chart, node, "tx"),
                              .values = chart_extended_data(chart, node, "val"),
                              .categories = chart_extended_data(chart, node, "cat")};
        if (!series.values.cache)
            series.values = chart_extended_data(chart, node, "size");
        if (series.values.cache && !add_own_series(edit, &series, design, error))
            return false;
    }
    EACH_ITEM (const ChartPlot, plot, chart->plots)
        EACH_ITEM (const ChartSeries, series, plot->series)
            if (!add_own_series(edit, series, design, error))
                return false;
    return true;
}

static bool read_data(const ChartEdit *edit, const OperationCall *call, const Chart *chart,
                      ChartDesign *design, GError **error)
{
    const json_t *arguments = call->arguments;
    if (json_object_get(arguments, "series"))
        return fail(error, FAIL_USAGE,
                    "series cannot be changed along with this kind of chart; give data, colors or "
                    "points");
    if (json_object_get(arguments, "data"))
        return design_read_data(call, design, error);
    if (!read_own_data(edit, chart, design, error) ||
        (json_object_get(arguments, "categories") &&
         !argument_line(edit->home, arguments, "categories", &design->categories, error)))
        return false;
    if (!design->series->len)
        return (argument_derived_kind(arguments) == DERIVED_PARETO && design->categories.sheet) ||
               fail(error, FAIL_USAGE, "the chart has no values of its own; give data");
    int values = area_length(design_series(design, 0)->values);
    return !design->categories.sheet || area_length(design->categories) == values ||
           fail(error, FAIL_USAGE, "there are %d categories for %d values; give data",
                area_length(design->categories), values);
}

/* Its title, legend and frame stay, and so do the titles of its axes. */
static void graft_plots(const ChartEdit *edit, const Chart *old, const Chart *fresh)
{
    XmlNode *area = xml_path(edit->space, "chart/plotArea");
    if (old->plots->len) {
        const ChartPlot *from = &g_array_index(old->plots, ChartPlot, 0);
        const ChartPlot *to = &g_array_index(fresh->plots, ChartPlot, 0);
        chart_put_copy(to->category_axis, xml_child(from->category_axis, "title"));
        chart_put_copy(to->value_axis, xml_child(from->value_axis, "title"));
    }
    XML_EACH (node, area, NULL)
        if (g_str_has_suffix(node->name, "Chart") || g_str_has_suffix(node->name, "Ax"))
            xml_remove(node);
    chart_drop(area, "dTable");
    chart_drop(area->parent, "view3D floor sideWall backWall");
    chart_drop(xml_path(area->parent, "legend"), "legendEntry");
    chart_put_value(area->parent, "dispBlanksAs", "gap");
    XmlNode *before = xml_child(area, "layout") ? xml_child(area, "layout")->next : area->first;
    XML_EACH (node, xml_path(fresh->xml, "chart/plotArea"), NULL)
        if (g_str_has_suffix(node->name, "Chart") || g_str_has_suffix(node->name, "Ax"))
            xml_insert_copy(area, before, node);
}

/* An ordinary chart takes the place of one of Excel's newer kinds. */
static bool replace_part(ChartEdit *edit, FoundChart *found, const ChartDesign *design,
                         GError **error)
{
    g_autoptr(json_t) none = json_object();
    Drawing fresh = found->drawing;
    fresh.anchor = measure_anchor_on_two_cells(found->sheet, &fresh.anchor);
    fresh.part = design_add_part(none, design, &(ChartWorkings){0}, error);
    if (!fresh.part)
        return false;
    drawings_remove(found->sheet, &found->drawing);
    if (!sheet_add_drawing(found->sheet, &fresh, error))
        return false;
    g_autoptr(GArray) drawings = drawings_read(found->sheet);
    found->drawing = g_array_index(drawings, Drawing, drawings->len - 1);
    edit->space = package_xml(edit->book->package, fresh.part, error);
    return edit->space != NULL;
}

/* Only the arguments that the design of the plots depends on. */
static json_t *plot_arguments(const ChartEdit *edit, const json_t *arguments)
{
    static const char *const for_the_frame[] = {"min", "max", "secondary_title", "legend"};
    json_t *own = json_copy((json_t *)arguments);
    for (size_t i = 0; i < G_N_ELEMENTS(for_the_frame); i++)
        json_object_del(own, for_the_frame[i]);
    if (!json_object_get(own, "type"))
        json_object_set_new(own, "type", json_string(derived_kind_name(edit->workings.kind)));
    if (!edit->workings.kind || argument_derived_kind(own) != edit->workings.kind)
        return own;
    g_autoptr(json_t) settings = workings_settings(&edit->workings);
    bool rebins = json_object_get(own, "bins") || json_object_get(own, "bin_width") ||
                  json_object_get(own, "bin_start");
    if (edit->workings.kind == DERIVED_HISTOGRAM)
        json_object_del(settings, "format");
    if (!json_object_get(own, "data") && !rebins)
        json_object_update_missing(own, settings);
    return own;
}

static void take_colors(const ChartEdit *edit, const ChartDesign *design)
{
    for (guint i = 0; design->states_colors && i < design->series->len; i++) {
        XmlNode *series = chart_series_numbered(edit->space, (int)i);
        if (series && !design_series(design, i)->invisible)
            chart_color_series(series, design_series(design, i)->color);
    }
}

static void take_labels(const ChartEdit *edit, const json_t *arguments, bool is_new)
{
    const json_t *shown = json_object_get(arguments, "labels");
    XmlNode *bars = chart_series_numbered(edit->space, 0);
    if (edit->workings.kind == DERIVED_WATERFALL && (shown || is_new))
        waterfall_set_labels(&edit->workings, edit->space, !json_is_false(shown));
    else if (shown && bars && !is_new)
        chart_show_labels(edit, bars, json_is_true(shown));
}

static bool remake(ChartEdit *edit, const OperationCall *call, FoundChart *found, GError **error)
{
    g_autoptr(Chart) chart = chart_of_xml(edit->space);
    g_autoptr(json_t) arguments = plot_arguments(edit, call->arguments);
    OperationCall reading = *call;
    reading.arguments = arguments;
    g_auto(ChartDesign) design = design_new(edit->book);
    ChartWorkings workings = {.kind = argument_derived_kind(arguments)};
    bool keeps_kind = workings.kind && workings.kind == edit->workings.kind;
    if (!derived_check_arguments(workings.kind, arguments, error) ||
        !read_data(edit, &reading, chart, &design, error))
        return false;
    if (keeps_kind)
        workings.sheet = edit->workings.sheet;
    else if (edit->workings.kind && !chart_release_workings(found->sheet, &found->drawing, error))
        return false;
    design.title = chart->title;
    if (!design_complete(arguments, &design, &workings, call->effect, error))
        return false;
    edit->workings = workings;
    if (keeps_kind) {
        workings_fit_chart(&workings, chart);
        take_colors(edit, &design);
    } else if (chart_is_extended(chart)) {
        if (!replace_part(edit, found, &design, error))
            return false;
    } else {
        g_autoptr(XmlDoc) doc = chart_parse_design(&design);
        g_autoptr(Chart) fresh = chart_of_xml(xml_root(doc));
        graft_plots(edit, chart, fresh);
    }
    take_labels(edit, arguments, !keeps_kind);
    return chart_set_trends(edit, arguments, error);
}

static bool has_any(const json_t *arguments, const char *const *keys)
{
    while (*keys && !json_object_get(arguments, *keys))
        keys++;
    return *keys;
}

static bool change_content(ChartEdit *edit, const OperationCall *call, FoundChart *found,
                           GError **error)
{
    static const char *const for_the_frame[] = {
        "title",  "x_title", "y_title", "secondary_title", "x_axis", "y_axis", "secondary_axis",
        "legend", "min",     "max",     "points",          NULL};
    const json_t *arguments = call->arguments;
    g_autoptr(Chart) chart = chart_of_xml(edit->space);
    bool is_derived = edit->workings.kind || argument_derived_kind(arguments);
    if (xml_child(edit->space, "pivotSource") && (chart_gets_new_cells(arguments) || is_derived ||
                                                  argument_plot_kind(arguments) == PLOT_SCATTER))
        return fail(error, FAIL_REFUSED,
                    "a pivot chart takes its series from its pivot table; change that instead");
    chart_declare_prefixes(edit);
    if (chart_is_extended(chart) && !json_object_get(arguments, "type"))
        return chart_change_extended(edit, call, error);
    /* Without an axis, only a legend names the categories. */
    bool had_axes =
        chart->plots->len && !plot_is_round(g_array_index(chart->plots, ChartPlot, 0).kind);
    if (had_axes && plot_is_round(argument_plot_kind(arguments)) &&
        !xml_path(edit->space, "chart/legend"))
        json_object_update_missing_new(call->arguments, json_pack("{ss}", "legend", "right"));
    size_t frame_keys = 0;
    for (const char *const *key = for_the_frame; *key; key++)
        frame_keys += json_object_get(arguments, *key) ? 1 : 0;
    bool changes_plots = json_object_size(arguments) > frame_keys;
    bool changed =
        !changes_plots || (is_derived || chart_is_extended(chart)
                               ? remake(edit, call, found, error)
                               : derived_check_arguments(DERIVED_NONE, arguments, error) &&
                                     chart_change_series(edit, call, error));
    return changed && chart_change_frame(edit, arguments, error) &&
           chart_set_points(edit, arguments, error);
}

/* Its place */

static bool move_chart(const OperationCall *call, const FoundChart *found, GError **error)
{
    static const char *const keys[] = {"at", "width", "height", "offset", NULL};
    if (json_object_get(call->arguments, "name"))
        xml_set(xml_find(found->drawing.node, NULL, "cNvPr"), "name",
                json_get_text(call->arguments, "name", ""));
    if (!has_any(call->arguments, keys))
        return true;
    if (!found->sheet->is_worksheet)
        return fail(error, FAIL_USAGE, "a chart sheet's chart fills its page, and cannot be moved");
    Anchor old = measure_anchor_on_two_cells(found->sheet, &found->drawing.anchor), anchor;
    Box box = measure_anchor_box(found->sheet, &old);
    g_autoptr(json_t) arguments = json_copy(call->arguments);
    if (!json_object_get(arguments, "at")) {
        g_autoptr(json_t) place = json_pack("{sssf}", "at", address_name(old.from.cell).text,
                                            "offset", old.from.x / EMU_PER_PIXEL);
        json_object_update_missing(arguments, place);
        box.height += old.from.y / EMU_PER_PIXEL;
        if (json_object_get(arguments, "height"))
            json_object_set_new(
                arguments, "height",
                json_real(json_get_number(arguments, "height", 0) + old.from.y / EMU_PER_PIXEL));
    }
    OperationCall placing = {.book = call->book, .sheet = found->sheet, .arguments = arguments};
    if (!drawings_place(&placing, box.width, box.height, &anchor, error))
        return false;
    if (!json_object_get(call->arguments, "at"))
        anchor.from.y = old.from.y;
    g_string_append_printf(call->effect, "; it covers %s",
                           range_name(measure_anchor_cells(found->sheet, &anchor)).text);
    return drawing_move(&found->drawing, &anchor) ||
           fail(error, FAIL_REFUSED, "the chart is in a group of shapes, and cannot move alone");
}

static bool change(OperationCall *call, GError **error)
{
    static const char *const not_of_content[] = {"chart",  "sheet",  "at",  "width",
                                                 "height", "offset", "name"};
    FoundChart found = {0};
    if (!find_chart(call, &found, error) || !calc_update(call->book, error) ||
        !design_check_look(call->arguments, error))
        return false;
    g_autoptr(Chart) chart = chart_read(call->book, found.drawing.part, error);
    if (!chart)
        return false;
    g_autoptr(json_t) arguments = json_copy(call->arguments);
    for (size_t i = 0; i < G_N_ELEMENTS(not_of_content); i++)
        json_object_del(arguments, not_of_content[i]);
    ChartEdit edit = {.book = call->book,
                      .home = found.sheet->is_worksheet ? found.sheet
                                                        : book_sheet(call->book, NULL, error),
                      .space = chart->xml,
                      .workings = chart_workings_read(call->book, chart)};
    if (!edit.home)
        return false;
    OperationCall content = *call;
    content.sheet = edit.home;
    content.arguments = arguments;
    g_string_append_printf(call->effect, "changed '%s' on '%s'", found.drawing.name,
                           found.sheet->name);
    g_autoptr(GPtrArray) trends = nodes_below(edit.space, "trendline");
    if (json_object_size(arguments)) {
        if (!change_content(&edit, &content, &found, error))
            return false;
        chart_cache_refresh(call->book, found.drawing.part);
    }
    if (trends->len && !xml_find(edit.space, NULL, "trendline"))
        g_string_append(call->effect, "; its trend lines are gone");
    return move_chart(call, &found, error);
}

/* Much is only found wrong on the way, so a copy of the workbook is changed first. */
static bool run_change(OperationCall *call, GError **error)
{
    size_t naming = (json_object_get(call->arguments, "chart") ? 1 : 0) +
                    (json_object_get(call->arguments, "sheet") ? 1 : 0);
    if (json_object_size(call->arguments) == naming)
        return fail(error, FAIL_USAGE, "say what to change, such as its title, type or data");
    if (!calc_update(call->book, error))
        return false;
    g_autoptr(Book) copy = book_copy(call->book);
    g_autoptr(GString) unread = g_string_new(NULL);
    OperationCall rehearsal = {
        .book = copy, .root = call->root, .arguments = call->arguments, .effect = unread};
    return change(&rehearsal, error) && change(call, error);
}

static void mend_bounds(json_t *settings)
{
    static const char *const keys[] = {"min", "max", "step"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        const char *text = json_string_value(json_object_get(settings, keys[i]));
        double number;
        if (text && number_parse(text, strlen(text), &number))
            json_object_set_new(settings, keys[i], json_real(number));
    }
}

static void mend_change(json_t *arguments)
{
    chart_mend_arguments(arguments);
    mend_bounds(json_object_get(arguments, "x_axis"));
    mend_bounds(json_object_get(arguments, "y_axis"));
    mend_bounds(json_object_get(arguments, "secondary_axis"));
}

static const Param axis_params[] = {
    {"title", PARAM_TEXT},
    {"format", PARAM_TEXT},
    {"min", PARAM_SCALAR, "A number, or auto"},
    {"max", PARAM_SCALAR, "Likewise"},
    {"step", PARAM_SCALAR, "Likewise"},
    {"log", PARAM_FLAG},
    {"reversed", PARAM_FLAG},
    {"gridlines", PARAM_FLAG},
    {"hidden", PARAM_FLAG},
    {0},
};

static const Param series_params[] = {
    {"series", PARAM_SCALAR, "Its name, or \"#2\" for the second; without this, one is added"},
    {"values", PARAM_TEXT, "One column or row"},
    {"name", PARAM_TEXT},
    {"type", PARAM_TEXT, .choices = "column|line|area"},
    {"secondary", PARAM_FLAG},
    {"color", PARAM_TEXT},
    {"labels", PARAM_FLAG},
    CHART_TREND_PARAMS,
    {"remove", PARAM_FLAG},
    {0},
};

static const Param change_params[] = {
    {"chart", PARAM_TEXT, "Its name, title or top left cell; needed when there are several"},
    {"sheet", PARAM_TEXT},
    {"type", PARAM_TEXT, .choices = CHART_TYPE_CHOICES},
    {"title", PARAM_TEXT, "\"\" removes it, like any other title"},
    {"data", PARAM_TEXT, "New cells for all the series, as in chart"},
    {"categories", PARAM_TEXT},
    {"by_rows", PARAM_FLAG},
    {"series", PARAM_OBJECT, "Series to change, add or remove", .list_depth = 1,
     .fields = series_params},
    {"x_axis", PARAM_OBJECT, "Of the categories", .fields = axis_params},
    {"y_axis", PARAM_OBJECT, "Of the values; with the same keys", .fields = axis_params},
    {"secondary_axis", PARAM_OBJECT, .fields = axis_params},
    CHART_LOOK_PARAMS,
    CHART_DETAIL_PARAMS,
    {"colors", PARAM_TEXT, "Of the series, or of a pie's slices", .list_depth = 1},
    PLACE_PARAMS,
    {0},
};

const Operation chart_change_operations[] = {
    {"change_chart", "Change or move a chart; all that is not named stays", false, change_params,
     "{\"op\":\"change_chart\",\"type\":\"line\",\"title\":\"Net sales\",\"y_axis\":{\"min\":0}}",
     run_change, mend_change},
    {0},
};
