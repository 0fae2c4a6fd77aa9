#include "edit/objects/chart_design.h"

#include "base/value/number.h"
#include "book/drawing.h"

#include <math.h>

#define INK 0x404040
#define SOFT_INK 0x595959
#define GRID 0xE3E6EA
#define USUAL_GAP_PERCENT 70
#define MOST_MARKED_POINTS 16
#define MOST_CATEGORY_LABELS 12
#define MOST_COLORED_SLICES 60
#define SMALLEST_LABELLED_SLICE 0.03

enum { MAIN_X = 1, MAIN_Y, SECOND_X, SECOND_Y };

typedef struct {
    GString *out;
    const ChartDesign *design;
} Writer;

static void write_fill(const Writer *writer, Color color)
{
    /* A colour of the theme is named, so that it follows a change of theme. */
    const Color *accents = book_theme(writer->design->book)->colors + THEME_ACCENT1;
    for (int i = 0; i < THEME_ACCENT_COUNT; i++)
        if (accents[i] == color && book_has_theme(writer->design->book)) {
            xml_printf(writer->out, "<a:solidFill><a:schemeClr val=\"accent%d\"/></a:solidFill>",
                       i + 1);
            return;
        }
    xml_printf(writer->out, "<a:solidFill><a:srgbClr val=\"%s\"/></a:solidFill>",
               color_name(color).text);
}

/* Either colour may be COLOR_NONE. */
static void write_shape(const Writer *writer, Color fill, Color line, double points)
{
    g_string_append(writer->out, "<c:spPr>");
    if (fill != COLOR_NONE)
        write_fill(writer, fill);
    xml_printf(writer->out, "<a:ln w=\"%d\" cap=\"rnd\">", (int)(points * EMU_PER_POINT));
    if (line != COLOR_NONE)
        write_fill(writer, line);
    g_string_append(writer->out, line == COLOR_NONE ? "<a:noFill/></a:ln></c:spPr>"
                                                    : "<a:round/></a:ln></c:spPr>");
}

static void write_font(const Writer *writer, const char *element, int size, bool bold, Color color)
{
    xml_printf(writer->out, "<a:%s sz=\"%d00\" b=\"%d\">", element, size, bold);
    write_fill(writer, color);
    xml_printf(writer->out, "<a:latin typeface=\"%s\"/></a:%s>",
               book_default_font(writer->design->book)->name, element);
}

static void write_text_look(const Writer *writer, Color color)
{
    g_string_append(writer->out, "<c:txPr><a:bodyPr/><a:lstStyle/><a:p><a:pPr>");
    write_font(writer, "defRPr", 9, false, color);
    g_string_append(writer->out, "</a:pPr><a:endParaRPr lang=\"en-US\"/></a:p></c:txPr>");
}

static void write_title(const Writer *writer, const char *text, bool is_main, bool upright)
{
    if (!text)
        return;
    xml_printf(writer->out, upright ? "<c:title><c:tx><c:rich><a:bodyPr rot=\"-5400000\" "
                                      "vert=\"horz\"/><a:lstStyle/><a:p><a:r>"
                                    : "<c:title><c:tx><c:rich><a:bodyPr/><a:lstStyle/><a:p><a:r>");
    write_font(writer, "rPr", is_main ? 12 : 9, is_main, is_main ? INK : SOFT_INK);
    xml_printf(writer->out,
               "<a:t>%s</a:t></a:r></a:p></c:rich></c:tx><c:overlay val=\"0\"/></c:title>", text);
}

char *design_reference(const ChartDesign *design, Area area)
{
    if (!design->stretches || !area_runs_down(area, design_series(design, 0)->values))
        return area_reference(area);
    GString *all = g_string_new(NULL);
    EACH_ITEM (const Lines, rows, design->stretches) {
        g_autofree char *part =
            area_reference((Area){area.sheet, range_with_span(area.range, AXIS_ROWS, *rows)});
        g_string_append_printf(all, "%c%s", all->len ? ',' : '(', part);
    }
    return g_string_free(g_string_append_c(all, ')'), false);
}

static void write_reference(const Writer *writer, const char *element, Area area, bool numeric)
{
    g_autofree char *reference = design_reference(writer->design, area);
    const char *kind = numeric ? "num" : "str";
    xml_printf(writer->out, "<c:%s><c:%sRef><c:f>%s</c:f><c:%sCache/></c:%sRef></c:%s>", element,
               kind, reference, kind, kind, element);
}

/* Series */

static void write_shown(const Writer *writer, const char *position, bool share)
{
    if (position)
        xml_printf(writer->out, "<c:dLblPos val=\"%s\"/>", position);
    xml_printf(writer->out,
               "<c:showLegendKey val=\"0\"/><c:showVal val=\"%d\"/><c:showCatName val=\"0\"/>"
               "<c:showSerName val=\"0\"/><c:showPercent val=\"%d\"/><c:showBubbleSize val=\"0\"/>",
               !share, share);
}

static Color ink_on(Color fill)
{
    return color_contrast(fill, COLOR_WHITE) >= 3.5 ? COLOR_WHITE : 0x202020;
}

static void write_label_look(const Writer *writer, const char *format, Color ink)
{
    xml_printf(writer->out,
               "<c:numFmt formatCode=\"%s\" "
               "sourceLinked=\"0\"/><c:spPr><a:noFill/><a:ln><a:noFill/></a:ln></c:spPr>",
               format);
    write_text_look(writer, ink);
}

/* The value of a series' nth point; empty past the last. */
static Value shown_value(const ChartDesign *design, Area values, int point)
{
    if (!design->stretches)
        return area_value(values, point);
    EACH_ITEM (const Lines, rows, design->stretches) {
        if (point < span_length(*rows))
            return area_value(values, rows->first - values.range.top + point);
        point -= span_length(*rows);
    }
    return value_empty();
}

/* A doughnut's labels lie on its slices, so each needs its own ink, and thin slices go without. */
static void write_ring_labels(const Writer *writer, Area values)
{
    double total = 0;
    for (int i = 0; i < area_length(values); i++) {
        Value value = shown_value(writer->design, values, i);
        total += value.kind == VALUE_NUMBER ? fabs(value.number) : 0;
    }
    for (int i = 0; i < MIN(area_length(values), MOST_COLORED_SLICES); i++) {
        Value value = shown_value(writer->design, values, i);
        xml_printf(writer->out, "<c:dLbl><c:idx val=\"%d\"/>", i);
        if (value.kind == VALUE_NUMBER && fabs(value.number) >= total * SMALLEST_LABELLED_SLICE) {
            write_label_look(writer, "0%", ink_on(design_color(writer->design, i)));
            write_shown(writer, NULL, true);
        } else {
            g_string_append(writer->out, "<c:delete val=\"1\"/>");
        }
        g_string_append(writer->out, "</c:dLbl>");
    }
}

static void write_labels(const Writer *writer, const SeriesDesign *series)
{
    const ChartDesign *design = writer->design;
    if (!design->labels || series->invisible || (series->secondary && design->second_axis_is_share))
        return;
    PlotKind kind = series->kind;
    bool is_bar = kind == PLOT_COLUMN || kind == PLOT_BAR;
    bool inside = kind == PLOT_AREA || (is_bar && design->stacking);
    const char *format =
        design->format && !series->secondary ? design->format : area_style(series->values)->format;
    g_string_append(writer->out, "<c:dLbls>");
    if (kind == PLOT_DOUGHNUT)
        write_ring_labels(writer, series->values);
    write_label_look(writer, plot_is_round(kind) ? "0%" : format,
                     inside ? ink_on(series->color) : INK);
    /* Excel repairs a file with a position that the kind of chart lacks. */
    write_shown(writer,
                inside || kind == PLOT_DOUGHNUT ? NULL
                : is_bar || kind == PLOT_PIE    ? "outEnd"
                                                : "t",
                plot_is_round(kind));
    g_string_append(writer->out, "</c:dLbls>");
}

static void write_slices(const Writer *writer, Area values)
{
    for (int i = 0; i < MIN(area_length(values), MOST_COLORED_SLICES); i++) {
        xml_printf(writer->out, "<c:dPt><c:idx val=\"%d\"/><c:bubble3D val=\"0\"/>", i);
        write_shape(writer, design_color(writer->design, i), COLOR_WHITE, 1.5);
        g_string_append(writer->out, "</c:dPt>");
    }
}

static void write_series_look(const Writer *writer, const SeriesDesign *series)
{
    PlotKind kind = series->kind;
    if (series->invisible) {
        g_string_append(writer->out, "<c:spPr><a:noFill/><a:ln><a:noFill/></a:ln></c:spPr>");
        if (kind == PLOT_LINE || kind == PLOT_SCATTER)
            g_string_append(writer->out, "<c:marker><c:symbol val=\"none\"/></c:marker>");
    } else if (series->is_connector) {
        write_shape(writer, COLOR_NONE, series->color, 0.75);
        g_string_append(writer->out, "<c:marker><c:symbol val=\"none\"/></c:marker>");
    } else if (plot_is_round(kind)) {
        write_slices(writer, series->values);
    } else if (kind == PLOT_LINE || kind == PLOT_SCATTER) {
        bool marked = kind == PLOT_SCATTER || area_length(series->values) <= MOST_MARKED_POINTS;
        write_shape(writer, COLOR_NONE, kind == PLOT_LINE ? series->color : COLOR_NONE, 2.25);
        xml_printf(writer->out, "<c:marker><c:symbol val=\"%s\"/><c:size val=\"6\"/>",
                   marked ? "circle" : "none");
        write_shape(writer, series->color, series->color, 0.75);
        g_string_append(writer->out, "</c:marker>");
    } else {
        write_shape(writer, series->color, COLOR_NONE, 0);
        if (kind != PLOT_AREA)
            g_string_append(writer->out, "<c:invertIfNegative val=\"0\"/>");
    }
}

static void write_series(const Writer *writer, unsigned index)
{
    const SeriesDesign *series = design_series(writer->design, index);
    Area categories = writer->design->categories;
    bool scatter = series->kind == PLOT_SCATTER;
    xml_printf(writer->out, "<c:ser><c:idx val=\"%d\"/><c:order val=\"%d\"/>", (int)index,
               (int)index);
    if (series->name)
        xml_printf(writer->out, "<c:tx><c:v>%s</c:v></c:tx>", series->name);
    else if (series->header.sheet)
        write_reference(writer, "tx", series->header, false);
    write_series_look(writer, series);
    write_labels(writer, series);
    if (categories.sheet)
        write_reference(writer, scatter ? "xVal" : "cat", categories, area_is_numeric(categories));
    write_reference(writer, scatter ? "yVal" : "val", series->values, true);
    if (scatter || series->kind == PLOT_LINE)
        g_string_append(writer->out, "<c:smooth val=\"0\"/>");
    g_string_append(writer->out, "</c:ser>");
}

/* Plots */

static void write_plot_start(const Writer *writer, PlotKind kind, Stacking stacking)
{
    bool is_bar = kind == PLOT_COLUMN || kind == PLOT_BAR;
    if (is_bar)
        xml_printf(writer->out, "<c:barDir val=\"%s\"/>", kind == PLOT_BAR ? "bar" : "col");
    if (kind == PLOT_SCATTER)
        g_string_append(writer->out, "<c:scatterStyle val=\"lineMarker\"/>");
    else if (!plot_is_round(kind))
        xml_printf(writer->out, "<c:grouping val=\"%s\"/>",
                   stacking == STACKING_PERCENT ? "percentStacked"
                   : stacking                   ? "stacked"
                   : is_bar                     ? "clustered"
                                                : "standard");
    xml_printf(writer->out, "<c:varyColors val=\"%d\"/>", plot_is_round(kind));
}

static void write_plot_end(const Writer *writer, PlotKind kind, Stacking stacking, bool secondary)
{
    if (kind == PLOT_COLUMN || kind == PLOT_BAR)
        xml_printf(writer->out, "<c:gapWidth val=\"%d\"/><c:overlap val=\"%d\"/>",
                   writer->design->gap_percent ? writer->design->gap_percent : USUAL_GAP_PERCENT,
                   stacking ? 100 : -5);
    if (kind == PLOT_LINE)
        g_string_append(writer->out, "<c:marker val=\"1\"/>");
    if (plot_is_round(kind))
        g_string_append(writer->out, "<c:firstSliceAng val=\"0\"/>");
    else
        xml_printf(writer->out, "<c:axId val=\"%d\"/><c:axId val=\"%d\"/>",
                   secondary ? SECOND_X : MAIN_X, secondary ? SECOND_Y : MAIN_Y);
    if (kind == PLOT_DOUGHNUT)
        g_string_append(writer->out, "<c:holeSize val=\"55\"/>");
}

static void write_plot(const Writer *writer, PlotKind kind, bool secondary)
{
    const ChartDesign *design = writer->design;
    const char *element = plot_kind_name(kind == PLOT_COLUMN ? PLOT_BAR : kind);
    const SeriesDesign *first = design_series(design, 0);
    Stacking stacking =
        kind == first->kind && secondary == first->secondary ? design->stacking : STACKING_NONE;
    bool started = false;
    for (unsigned i = 0; i < design->series->len; i++) {
        if (design_series(design, i)->kind != kind ||
            design_series(design, i)->secondary != secondary)
            continue;
        if (!started) {
            xml_printf(writer->out, "<c:%sChart>", element);
            write_plot_start(writer, kind, stacking);
        }
        started = true;
        write_series(writer, i);
    }
    if (started) {
        write_plot_end(writer, kind, stacking, secondary);
        xml_printf(writer->out, "</c:%sChart>", element);
    }
}

/* Axes */

typedef struct {
    int id, crossed;
    const char *position, *title, *format;
    bool hidden, reversed, gridlines, line, at_far_end;
    const json_t *least, *most;
} AxisDesign;

static void write_bound(const Writer *writer, const char *name, const json_t *bound)
{
    char text[NUMBER_TEXT_SIZE];
    number_write(text, json_number_value(bound));
    if (bound)
        xml_printf(writer->out, "<c:%s val=\"%s\"/>", name, text);
}

static void write_axis_body(const Writer *writer, const AxisDesign *axis)
{
    GString *out = writer->out;
    xml_printf(out, "<c:axId val=\"%d\"/><c:scaling><c:orientation val=\"%s\"/>", axis->id,
               axis->reversed ? "maxMin" : "minMax");
    write_bound(writer, "max", axis->most);
    write_bound(writer, "min", axis->least);
    xml_printf(out, "</c:scaling><c:delete val=\"%d\"/><c:axPos val=\"%s\"/>", axis->hidden,
               axis->position);
    if (axis->gridlines) {
        g_string_append(out, "<c:majorGridlines>");
        write_shape(writer, COLOR_NONE, GRID, 0.75);
        g_string_append(out, "</c:majorGridlines>");
    }
    write_title(writer, axis->title, false, *axis->position != 'b');
    xml_printf(out,
               "<c:numFmt formatCode=\"%s\" sourceLinked=\"0\"/><c:majorTickMark val=\"none\"/>"
               "<c:minorTickMark val=\"none\"/><c:tickLblPos val=\"%s\"/>",
               axis->format, axis->line ? "low" : "nextTo");
    write_shape(writer, COLOR_NONE, axis->line ? 0xBFC5CC : COLOR_NONE, 0.75);
    write_text_look(writer, SOFT_INK);
    xml_printf(out, "<c:crossAx val=\"%d\"/><c:crosses val=\"%s\"/>", axis->crossed,
               axis->at_far_end ? "max" : "autoZero");
}

static void write_value_axis(const Writer *writer, const AxisDesign *axis, bool between)
{
    g_string_append(writer->out, "<c:valAx>");
    write_axis_body(writer, axis);
    xml_printf(writer->out, "<c:crossBetween val=\"%s\"/></c:valAx>",
               between ? "between" : "midCat");
}

static void write_category_axis(const Writer *writer, const AxisDesign *axis)
{
    Area categories = writer->design->categories;
    g_string_append(writer->out, "<c:catAx>");
    write_axis_body(writer, axis);
    g_string_append(writer->out,
                    "<c:auto val=\"0\"/><c:lblAlgn val=\"ctr\"/><c:lblOffset val=\"100\"/>");
    /* Numbers and dates can be left out without loss; names cannot. */
    if (categories.sheet && area_is_numeric(categories) &&
        area_length(categories) > MOST_CATEGORY_LABELS)
        xml_printf(writer->out, "<c:tickLblSkip val=\"%d\"/>",
                   MIN((area_length(categories) + MOST_CATEGORY_LABELS - 1) / MOST_CATEGORY_LABELS,
                       31999));
    g_string_append(writer->out, "<c:noMultiLvlLbl val=\"0\"/></c:catAx>");
}

/* The series' own format; without its decimals when the axis's steps will have none. */
static char *axis_format(const SeriesDesign *series)
{
    const Style *style = area_style(series->values);
    double largest = 0, scale = style->format_kind == FORMAT_PERCENT ? 100 : 1;
    for (int i = 0; i < area_length(series->values); i++)
        if (area_value(series->values, i).kind == VALUE_NUMBER)
            largest = fmax(largest, fabs(area_value(series->values, i).number) * scale);
    /* A short axis has half steps, which these formats would show as 0, 1, 1, 2, 2. */
    if (largest < 5 && (g_str_equal(style->format, "0") || g_str_equal(style->format, "#,##0")))
        return g_strdup("General");
    if (largest < 20 || format_kind_is_temporal(style->format_kind))
        return g_strdup(style->format);
    if (style->format_kind == FORMAT_GENERAL)
        return g_strdup("#,##0");
    GString *code = g_string_new(style->format);
    g_string_replace(code, "0.00", "0.0", 0);
    if (!strstr(code->str, "0.00") && !strstr(code->str, ".0,"))
        g_string_replace(code, "0.0", "0", 0);
    return g_string_free(code, false);
}

/* Excel would start such an axis just below the shortest bar, and so magnify small differences. */
static bool bars_are_alike(const ChartDesign *design)
{
    double least = INFINITY, most = 0;
    for (unsigned i = 0; i < design->series->len; i++) {
        const SeriesDesign *series = design_series(design, i);
        for (int point = 0; !series->secondary && point < area_length(series->values); point++) {
            Value value = area_value(series->values, point);
            least = value.kind == VALUE_NUMBER ? fmin(least, value.number) : least;
            most = value.kind == VALUE_NUMBER ? fmax(most, value.number) : most;
        }
    }
    return design_series(design, 0)->kind <= PLOT_BAR && most > 0 &&
           (least > most / 2 || (design->stacking == STACKING_PERCENT && least >= 0));
}

static void write_axes(const Writer *writer, bool secondary)
{
    const ChartDesign *design = writer->design;
    const SeriesDesign *first = NULL;
    bool between = false;
    for (unsigned i = 0; i < design->series->len; i++) {
        const SeriesDesign *series = design_series(design, i);
        first = !first && series->secondary == secondary ? series : first;
        between |= series->kind != PLOT_AREA && series->kind != PLOT_SCATTER;
    }
    if (!first || plot_is_round(first->kind))
        return;
    bool sideways = first->kind == PLOT_BAR;
    /* An invisible base says nothing of the size of the bars on it. */
    bool is_base = first->invisible && first != design_series(design, design->series->len - 1);
    g_autofree char *format = axis_format(is_base ? first + 1 : first);
    AxisDesign x = {secondary ? SECOND_X : MAIN_X,
                    secondary ? SECOND_Y : MAIN_Y,
                    sideways ? "l" : "b",
                    secondary ? NULL : design->x_title,
                    design->categories.sheet ? area_style(design->categories)->format : "General",
                    .hidden = secondary,
                    .reversed = sideways,
                    .line = true};
    AxisDesign y = {x.crossed,
                    x.id,
                    secondary  ? "r"
                    : sideways ? "b"
                               : "l",
                    design->secondary_title,
                    format,
                    .gridlines = !secondary && !design->no_gridlines,
                    .at_far_end = secondary || sideways};
    g_autoptr(json_t) zero = json_integer(0);
    g_autoptr(json_t) whole = json_integer(1);
    if (secondary && design->second_axis_is_share) {
        y.least = zero;
        y.most = whole;
    }
    if (!secondary) {
        y.title = design->y_title;
        y.format = design->stacking == STACKING_PERCENT ? "0%"
                   : design->format                     ? design->format
                                                        : format;
        y.least = design->least || design->most || !bars_are_alike(design) ? design->least : zero;
        y.most = design->most;
    }
    if (first->kind == PLOT_SCATTER)
        write_value_axis(writer, &x, false);
    else
        write_category_axis(writer, &x);
    write_value_axis(writer, &y, between);
}

char *chart_markup(const ChartDesign *design)
{
    /* From back to front. */
    static const PlotKind kinds[] = {PLOT_AREA,    PLOT_COLUMN, PLOT_BAR,     PLOT_LINE,
                                     PLOT_SCATTER, PLOT_PIE,    PLOT_DOUGHNUT};
    Writer writer = {g_string_new(NULL), design};
    xml_printf(
        writer.out,
        "<c:chartSpace xmlns:c=\"http://schemas.openxmlformats.org/drawingml/2006/chart\" "
        "xmlns:a=\"http://schemas.openxmlformats.org/drawingml/2006/main\"><c:date1904 val=\"%d\"/>"
        "<c:roundedCorners val=\"0\"/><c:chart>",
        design->book->date1904);
    write_title(&writer, design->title, true, false);
    xml_printf(writer.out, "<c:autoTitleDeleted val=\"%d\"/><c:plotArea><c:layout/>",
               !design->title);
    for (int secondary = 0; secondary < 2; secondary++)
        for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
            write_plot(&writer, kinds[i], secondary);
    write_axes(&writer, false);
    write_axes(&writer, true);
    g_string_append(writer.out, "<c:spPr><a:noFill/></c:spPr></c:plotArea>");
    if (design->legend) {
        xml_printf(writer.out, "<c:legend><c:legendPos val=\"%s\"/><c:overlay val=\"0\"/>",
                   design->legend);
        write_text_look(&writer, SOFT_INK);
        g_string_append(writer.out, "</c:legend>");
    }
    g_string_append(writer.out,
                    "<c:plotVisOnly val=\"1\"/><c:dispBlanksAs val=\"gap\"/></c:chart>");
    write_shape(&writer, COLOR_WHITE, 0xD5DAE0, 0.75);
    g_string_append(writer.out, "</c:chartSpace>");
    return g_string_free(writer.out, false);
}
