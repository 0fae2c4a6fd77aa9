/* Line, column and win-loss sparklines. */
#include "render/scene.h"

#include "book/layout.h"
#include "book/sparkline.h"
#include "calc/series.h"

#define MOST_POINTS 1000

typedef struct {
    const XmlNode *group;
    Box box;
    int count;
    double numbers[MOST_POINTS]; /* NAN for a gap. */
    double least, most;          /* Of the numbers. */
    double low, high;            /* Of the axis. */
} SparklinePlot;

static void read_numbers(Sheet *sheet, const char *reference, SparklinePlot *line)
{
    ChartData data = {reference};
    g_auto(SeriesValues) series =
        series_values(sheet, &data, !xml_get_flag(line->group, "displayHidden", false));
    bool win_loss = xml_is(line->group, "type", "stacked");
    line->count = (int)MIN(series.values->len, MOST_POINTS);
    line->least = line->most = NAN;
    for (int i = 0; i < line->count; i++) {
        Value value = g_array_index(series.values, Value, i);
        double number = value.kind == VALUE_NUMBER ? value.number : NAN;
        line->numbers[i] = win_loss && fabs(number) > 0 ? copysign(1, number) : number;
        line->least = fmin(line->least, line->numbers[i]);
        line->most = fmax(line->most, line->numbers[i]);
    }
    line->low = win_loss ? -1 : xml_get_number(line->group, "manualMin", line->least);
    line->high = win_loss ? 1 : xml_get_number(line->group, "manualMax", line->most);
}

static double height_of(const SparklinePlot *line, double number)
{
    double share = line->high > line->low ? (number - line->low) / (line->high - line->low) : 0.5;
    return box_point(line->box, 0, 1 - fmin(fmax(share, 0), 1)).y;
}

/* The colour that singles the point out, or `fallback`. */
static Color point_color(Book *book, const SparklinePlot *line, int index, Color fallback)
{
    double number = line->numbers[index];
    const struct {
        bool applies;
        const char *option, *color;
    } marks[] = {
        {number == line->most, "high", "colorHigh"},
        {number == line->least, "low", "colorLow"},
        {index == 0, "first", "colorFirst"},
        {index == line->count - 1, "last", "colorLast"},
        {number < 0, "negative", "colorNegative"},
        {fallback == COLOR_NONE, "markers", "colorMarkers"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        if (marks[i].applies && xml_get_flag(line->group, marks[i].option, false))
            return color_from_xml(book, xml_child(line->group, marks[i].color), 0xD00000);
    return fallback;
}

static void draw_sparkline(Scene *scene, const SparklinePlot *line)
{
    Book *book = scene->sheet->book;
    Color color = color_from_xml(book, xml_child(line->group, "colorSeries"), 0x376092);
    Paint stroke =
        paint_line(color, xml_get_number(line->group, "lineWeight", 0.75) * PIXELS_PER_POINT);
    bool columns = xml_is(line->group, "type", "column") || xml_is(line->group, "type", "stacked");
    double step = line->box.width / line->count;
    Point last = {0, NAN};
    for (int i = 0; i < line->count; i++) {
        Point point = {line->box.x + (i + 0.5) * step,
                       isnan(line->numbers[i]) ? NAN : height_of(line, line->numbers[i])};
        if (columns && !isnan(point.y)) {
            Box bar = box_between((Point){point.x - step * 0.4, point.y},
                                  (Point){point.x + step * 0.4, height_of(line, 0)});
            bar.height = fmax(bar.height, line->numbers[i] != 0);
            canvas_box(scene->canvas, bar, paint_fill(point_color(book, line, i, color)));
        } else if (!isnan(point.y)) {
            if (!isnan(last.y))
                canvas_curve(scene->canvas, (Point[]){last, point}, 2, false, stroke);
            canvas_ellipse(scene->canvas, (Box){point.x - 2, point.y - 2, 4, 4},
                           paint_fill(point_color(book, line, i, COLOR_NONE)));
        }
        last = point;
    }
}

void draw_sparklines(Scene *scene)
{
    EACH_ITEM (const Sparkline, each, scene->layers->sparklines) {
        if (!range_contains(scene_range(scene), each->at))
            continue;
        SparklinePlot line = {
            each->group, box_inset(scene_box(scene, sheet_merge_at(scene->sheet, each->at)), 3, 3)};
        read_numbers(scene->sheet, each->data, &line);
        if (line.count && line.box.height > 0 && line.box.width > 0)
            draw_sparkline(scene, &line);
    }
}
