/* Trend lines, fitted as Excel fits them: by least squares, on logarithms for the curved kinds. */
#include "render/chart/view.h"

#define HIGHEST_DEGREE 6
#define CURVE_STEPS 80

typedef struct {
    bool logs_x, logs_y;
    int degree;
    /* x is measured from `centre` in units of `spread`, or high powers of dates would swamp all. */
    double centre, spread;
    double terms[HIGHEST_DEGREE + 1];
    double r_squared;
    double least_x, most_x;
} TrendFit;

static bool is_of_type(const XmlNode *trend, const char *type)
{
    return g_str_equal(chart_word(trend, "trendlineType", "linear"), type);
}

/* Categories are numbered from 1. */
static double x_of(const Trace *trace, int index)
{
    return trace->xs ? trace->xs[index] : index + 1;
}

/* False for a gap. */
static bool sample_at(const TrendFit *fit, const Trace *trace, int index, Point *out)
{
    double x = x_of(trace, index), y = trace->values[index];
    *out =
        (Point){((fit->logs_x ? log(x) : x) - fit->centre) / fit->spread, fit->logs_y ? log(y) : y};
    return !isnan(x) && !isnan(y);
}

static double polynomial(const TrendFit *fit, double x)
{
    double y = 0;
    for (int power = fit->degree; power >= 0; power--)
        y = y * x + fit->terms[power];
    return y;
}

static double fitted(const TrendFit *fit, double x)
{
    double y = polynomial(fit, ((fit->logs_x ? log(x) : x) - fit->centre) / fit->spread);
    return fit->logs_y ? exp(y) : y;
}

/* The normal equations are symmetric and positive, so elimination needs no pivoting. */
static void solve(double rows[][HIGHEST_DEGREE + 2], int first, int count, double *terms)
{
    for (int pivot = first; pivot < count; pivot++)
        for (int row = first; row < count; row++) {
            double factor = rows[row][pivot] / rows[pivot][pivot];
            for (int column = first; row != pivot && column <= count; column++)
                rows[row][column] -= factor * rows[pivot][column];
        }
    for (int row = first; row < count; row++)
        terms[row] = rows[row][count] / rows[row][row];
}

static void measure_fit(TrendFit *fit, const Trace *trace, double mean)
{
    double residual = 0, total = 0;
    Point point;
    for (int i = 0; i < trace->count; i++)
        if (sample_at(fit, trace, i, &point)) {
            residual += pow(point.y - polynomial(fit, point.x), 2);
            total += pow(point.y - mean, 2);
        }
    fit->r_squared = total > 0 ? 1 - residual / total : 1;
}

static bool fit_trend(const Trace *trace, const XmlNode *trend, TrendFit *fit)
{
    double degree = is_of_type(trend, "poly") ? chart_number(trend, "order", 2) : 1;
    *fit = (TrendFit){.logs_x = is_of_type(trend, "log") || is_of_type(trend, "power"),
                      .logs_y = is_of_type(trend, "exp") || is_of_type(trend, "power"),
                      .spread = 1,
                      .least_x = NAN,
                      .most_x = NAN};
    int count = 0;
    Point point;
    for (int i = 0; i < trace->count; i++)
        if (sample_at(fit, trace, i, &point)) {
            fit->least_x = fmin(fit->least_x, x_of(trace, i));
            fit->most_x = fmax(fit->most_x, x_of(trace, i));
            count++;
        }
    if (!(fit->most_x > fit->least_x))
        return false;
    fit->degree = (int)CLAMP(degree, 1, MIN(HIGHEST_DEGREE, count - 1));
    double intercept = fit->logs_x ? NAN : chart_number(trend, "intercept", NAN);
    if (!fit->logs_x) {
        fit->centre = isnan(intercept) ? (fit->least_x + fit->most_x) / 2 : 0;
        fit->spread = fmax(fit->most_x - fit->centre, fit->centre - fit->least_x);
    }
    if (!isnan(intercept))
        fit->terms[0] = fit->logs_y ? log(intercept) : intercept;
    double rows[HIGHEST_DEGREE + 1][HIGHEST_DEGREE + 2] = {0}, mean = 0;
    for (int i = 0; i < trace->count; i++) {
        if (!sample_at(fit, trace, i, &point))
            continue;
        mean += point.y / count;
        for (int row = 0; row <= fit->degree; row++) {
            for (int column = 0; column <= fit->degree; column++)
                rows[row][column] += pow(point.x, row + column);
            rows[row][fit->degree + 1] += pow(point.x, row) * (point.y - fit->terms[0]);
        }
    }
    solve(rows, !isnan(intercept), fit->degree + 1, fit->terms);
    measure_fit(fit, trace, mean);
    return isfinite(polynomial(fit, 1));
}

static void add_moving_average(GArray *points, const Trace *trace, const XmlNode *trend, int stride)
{
    int period = (int)CLAMP(chart_number(trend, "period", 2), 2, 255);
    for (int last = period - 1; last < trace->count; last += stride) {
        double sum = 0, count = 0;
        for (int i = last - period + 1; i <= last; i++)
            if (!isnan(trace->values[i])) {
                sum += trace->values[i];
                count++;
            }
        Point point = {x_of(trace, last), sum / count};
        if (count > 0 && !isnan(point.x))
            g_array_append_val(points, point);
    }
}

GArray *trend_points(const ChartView *view, const Trace *trace, const XmlNode *trend)
{
    GArray *points = g_array_new(false, false, sizeof(Point));
    TrendFit fit;
    if (trace->plot->stacking)
        return points;
    if (is_of_type(trend, "movingAvg")) {
        add_moving_average(points, trace, trend, view->stride);
    } else if (fit_trend(trace, trend, &fit)) {
        double from = fit.least_x - CLAMP(chart_number(trend, "backward", 0), 0, MAX_ROWS);
        double to = fit.most_x + CLAMP(chart_number(trend, "forward", 0), 0, MAX_ROWS);
        for (int step = 0; step <= CURVE_STEPS; step++) {
            Point point = {.x = from + (to - from) * step / CURVE_STEPS};
            point.y = fitted(&fit, point.x);
            if (isfinite(point.y))
                g_array_append_val(points, point);
        }
    }
    /* An axis of categories counts them from 0. */
    EACH_ITEM (Point, point, points)
        point->x -= trace->xs ? 0 : 1;
    return points;
}

Paint trend_paint(const ChartView *view, const XmlNode *trend)
{
    Paint paint = shape_paint(view->book, xml_child(trend, "spPr"), paint_line(COLOR_BLACK, 1));
    paint.fill = COLOR_NONE;
    return paint;
}

char *trend_name(const Trace *trace, const XmlNode *trend)
{
    static const char *const names[][2] = {
        {"exp", "Expon."}, {"log", "Log."}, {"poly", "Poly."}, {"power", "Power"}};
    if (xml_child(trend, "name"))
        return g_strdup(xml_child(trend, "name")->text);
    if (is_of_type(trend, "movingAvg"))
        return g_strdup_printf("%.0f per. Mov. Avg. (%s)", chart_number(trend, "period", 2),
                               trace->name);
    const char *name = "Linear";
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (is_of_type(trend, names[i][0]))
            name = names[i][1];
    return g_strdup_printf("%s (%s)", name, trace->name);
}

/* The equation */

static void append_number(const ChartView *view, GString *out, double number)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(digits, sizeof digits, "%.5g", number);
    g_autofree char *text = chart_number_text(view, "General", g_ascii_strtod(digits, NULL));
    g_string_append(out, text);
}

/* In powers of x itself. */
static void expand_terms(const TrendFit *fit, double *terms)
{
    for (int power = fit->degree; power >= 0; power--) {
        for (int i = fit->degree; i >= 0; i--)
            terms[i] = ((i ? terms[i - 1] : 0) - terms[i] * fit->centre) / fit->spread;
        terms[0] += fit->terms[power];
    }
}

static void append_equation(const ChartView *view, GString *out, const TrendFit *fit)
{
    static const char *const powers[] = {"", "x", "x²", "x³", "x⁴", "x⁵", "x⁶"};
    double terms[HIGHEST_DEGREE + 1] = {0};
    expand_terms(fit, terms);
    g_string_append(out, "y = ");
    if (fit->logs_y) {
        append_number(view, out, exp(terms[0]));
        g_string_append(out, fit->logs_x ? "x^" : "e^");
        append_number(view, out, terms[1]);
        g_string_append(out, fit->logs_x ? "" : "x");
        return;
    }
    for (int power = fit->degree; power >= 0; power--) {
        if (power < fit->degree)
            g_string_append(out, terms[power] < 0 ? " - " : " + ");
        append_number(view, out, power < fit->degree ? fabs(terms[power]) : terms[power]);
        g_string_append(out, fit->logs_x && power ? "ln(x)" : powers[power]);
    }
}

char *trend_label(const ChartView *view, const Trace *trace, const XmlNode *trend)
{
    GString *text = g_string_new(NULL);
    TrendFit fit;
    if (is_of_type(trend, "movingAvg") || !fit_trend(trace, trend, &fit))
        return g_string_free(text, false);
    /* Excel's x is then the date, and our equation would be another. */
    const XmlNode *axis = trace->plot->category_axis;
    if (chart_flag(trend, "dispEq", false) && axis && g_str_equal(axis->name, "dateAx"))
        scene_note(view->scene, "the equation of a trend line over an axis of dates is left out");
    else if (chart_flag(trend, "dispEq", false))
        append_equation(view, text, &fit);
    if (chart_flag(trend, "dispRSqr", false)) {
        g_autofree char *number = chart_number_text(view, "0.0###", fit.r_squared);
        g_string_append_printf(text, "%sR² = %s", text->len ? "\n" : "", number);
    }
    return g_string_free(text, false);
}
