/* The icons of conditional formats. */
#include "render/scene.h"

enum {
    RED = 0xD6553B,
    YELLOW = 0xEABB4D,
    GREEN = 0x5FA37F,
    GREY = 0x808080,
    PALE = 0xD9D9D9,
    BLUE = 0x4A7EBB
};

/* The points are within -1 to 1, and are turned anticlockwise. */
static void draw_figure(Canvas *canvas, Box box, const Point *figure, size_t count, double degrees,
                        Color color)
{
    Point points[10];
    double c = cos(degrees * G_PI / 180), s = sin(degrees * G_PI / 180);
    for (size_t i = 0; i < count; i++)
        points[i] = box_point(box, (1 + figure[i].x * c + figure[i].y * s) / 2,
                              (1 + figure[i].y * c - figure[i].x * s) / 2);
    canvas_polygon(canvas, points, count, paint_fill(color));
}

static const Point arrow[] = {{-0.9, -0.3}, {0, -0.3}, {0, -0.85}, {0.95, 0},
                              {0, 0.85},    {0, 0.3},  {-0.9, 0.3}};
static const Point triangle[] = {{-0.9, 0.55}, {0, -0.6}, {0.9, 0.55}};
static const Point diamond[] = {{-0.95, 0}, {0, -0.95}, {0.95, 0}, {0, 0.95}};
static const Point dash[] = {{-0.8, -0.22}, {0.8, -0.22}, {0.8, 0.22}, {-0.8, 0.22}};
static const Point flag[] = {{-0.7, 1}, {-0.7, -0.95}, {0.9, -0.4}, {-0.5, 0.2}, {-0.5, 1}};
static const Point tick[] = {{-0.9, 0.1}, {-0.6, -0.2}, {-0.25, 0.2},
                             {0.6, -0.8}, {0.9, -0.5},  {-0.25, 0.8}};
static const Point star[] = {{0, -1},        {0.24, -0.33}, {0.95, -0.31}, {0.38, 0.12},
                             {0.59, 0.81},   {0, 0.4},      {-0.59, 0.81}, {-0.38, 0.12},
                             {-0.95, -0.31}, {-0.24, -0.33}};

#define FIGURE(points) points, G_N_ELEMENTS(points)

static void draw_symbol(Canvas *canvas, Box box, int icon, Color color)
{
    if (icon == 2) {
        draw_figure(canvas, box, FIGURE(tick), 0, color);
        return;
    }
    draw_figure(canvas, box, FIGURE(dash), icon == 1 ? 90 : 45, color);
    if (icon == 0)
        draw_figure(canvas, box, FIGURE(dash), -45, color);
}

/* Four bars or boxes, of which `lit` are coloured. */
static void draw_meter(Canvas *canvas, Box box, int lit, bool as_boxes)
{
    for (int i = 0; i < 4; i++) {
        double x = as_boxes ? i % 2 * 0.5 : i * 0.25, bottom = as_boxes && i >= 2 ? 0.45 : 1;
        Point corner = box_point(box, x + (as_boxes ? 0.45 : 0.19),
                                 as_boxes ? bottom - 0.45 : 0.75 - i * 0.25);
        canvas_box(canvas, box_between(box_point(box, x, bottom), corner),
                   paint_fill(i < lit ? BLUE : PALE));
    }
}

static Color icon_color(const char *set, int icon, int count)
{
    static const Color red_to_black[] = {0x404040, 0xB1B1B1, 0xEDB9AB, RED};
    if (strstr(set, "Gray"))
        return GREY;
    if (strstr(set, "RedToBlack"))
        return red_to_black[MIN(icon, 3)];
    if (g_str_equal(set, "4TrafficLights") && icon < 2)
        return icon ? RED : red_to_black[0];
    return icon == 0 ? RED : icon == count - 1 ? GREEN : YELLOW;
}

void draw_icon(Canvas *canvas, Box box, const char *set, int icon)
{
    int count = CLAMP(set[0] - '0', 3, 5);
    icon = CLAMP(icon, 0, count - 1);
    Color color = icon_color(set, icon, count);
    if (strstr(set, "Arrows")) {
        double degrees = count == 4 && icon % 3 ? icon * 90 - 135 : 180.0 * icon / (count - 1) - 90;
        draw_figure(canvas, box, FIGURE(arrow), degrees, color);
    } else if (strstr(set, "Triangles") && icon == 1) {
        draw_figure(canvas, box, FIGURE(dash), 0, color);
    } else if (strstr(set, "Triangles") || (strstr(set, "Signs") && icon == 1)) {
        draw_figure(canvas, box, FIGURE(triangle), icon ? 0 : 180, color);
    } else if (strstr(set, "Signs") && icon == 0) {
        draw_figure(canvas, box, FIGURE(diamond), 0, color);
    } else if (strstr(set, "Flags")) {
        draw_figure(canvas, box, FIGURE(flag), 0, color);
    } else if (strstr(set, "Stars")) {
        draw_figure(canvas, box, FIGURE(star), 0, color_blend(PALE, YELLOW, icon / 2.0));
    } else if (strstr(set, "Symbols2")) {
        draw_symbol(canvas, box, icon, color);
    } else if (strstr(set, "Rating") || strstr(set, "Boxes")) {
        draw_meter(canvas, box, icon + (count == 4), strstr(set, "Boxes"));
    } else if (strstr(set, "Quarters")) {
        canvas_ellipse(canvas, box_inset(box, 1, 1), (Paint){COLOR_WHITE, 0x404040, 1});
        canvas_sector(canvas, box_point(box, 0.5, 0.5), 0, box.width / 2 - 1, 0, icon * G_PI_2,
                      paint_fill(0x404040));
    } else {
        canvas_ellipse(canvas, box_inset(box, 0.5, 0.5), paint_fill(color));
        if (strstr(set, "Symbols"))
            draw_symbol(canvas, box_inset(box, 3, 3), icon, COLOR_WHITE);
    }
}
