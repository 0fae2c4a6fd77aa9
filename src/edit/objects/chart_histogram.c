/* A histogram's bins are fixed, and the first and last take in whatever lies beyond them. */
#include "edit/objects/chart_workings.h"

#include <math.h>

#define MOST_BINS 200
#define FEWEST_USUAL_BINS 5
#define MOST_USUAL_BINS 20
#define GAP_PERCENT 6
#define NUDGE 1e-9 /* Of a bin: 0.3 / 0.1 is just short of 3. */
/* Whole numbers in narrower bins than this are a large share of a bin each. */
#define NARROW_BIN 5

typedef struct {
    int count;
    double least, most;
    bool all_whole;
} Sample;

typedef struct {
    int count;
    double start, width;
} Bins;

static Sample read_sample(Area values)
{
    Sample sample = {.least = INFINITY, .most = -INFINITY, .all_whole = true};
    for (int i = 0; i < area_length(values); i++) {
        Value value = area_value(values, i);
        if (value.kind != VALUE_NUMBER)
            continue;
        sample.count++;
        sample.least = fmin(sample.least, value.number);
        sample.most = fmax(sample.most, value.number);
        sample.all_whole &= value.number == floor(value.number);
    }
    return sample;
}

/* The last bin holds its upper edge too, so that marks of 100 need no bin of their own. */
static Bins bins_of_width(const Sample *sample, double start, double width)
{
    if (isnan(start))
        start = floor(sample->least / width + NUDGE) * width;
    double span = (sample->most - start) / width;
    double count =
        sample->all_whole && width < NARROW_BIN ? floor(span + NUDGE) + 1 : ceil(span - NUDGE);
    return (Bins){
        .count = (int)fmin(fmax(count, 1), MOST_BINS + 1), .start = start, .width = width};
}

/* The narrowest round width of which this many bins hold all. */
static Bins round_bins(const Sample *sample, double start, int most, bool is_exact)
{
    static const double coarse[] = {1, 2, 2.5, 5}, fine[] = {1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8};
    size_t count = is_exact ? G_N_ELEMENTS(fine) : G_N_ELEMENTS(coarse);
    double span = sample->most - (isnan(start) ? sample->least : start);
    double power = span > 0 ? floor(log10(span / most)) : 0;
    /* One bin cannot start on a multiple of its width and also span zero. */
    if (isnan(start) && most == 1)
        start = sample->least;
    for (size_t i = 0;; i++) {
        size_t round = i / count;
        double width = (is_exact ? fine : coarse)[i % count] * pow(10, power + (double)round);
        Bins bins = bins_of_width(sample, start, width);
        if (bins.count <= most && (!sample->all_whole || width == floor(width)))
            return bins;
    }
}

static bool choose_bins(const Sample *sample, const json_t *arguments, Bins *bins, GError **error)
{
    const double largest = 1e100, smallest_width = 1e-12;
    double start = json_get_number(arguments, "bin_start", NAN);
    double width = json_get_number(arguments, "bin_width", NAN);
    int count = json_get_int(arguments, "bins", 0);
    if (!argument_within(arguments, "bins", 1, MOST_BINS, error) ||
        !argument_within(arguments, "bin_start", -largest, largest, error) ||
        !argument_within(arguments, "bin_width", smallest_width, largest, error))
        return false;
    if (!sample->count || fmax(sample->most, -sample->least) > largest)
        return fail(error, FAIL_USAGE, "a histogram needs numbers, and none beyond 1E+100");
    /* Rice's rule, and some more since rounding the width takes some away. */
    double usual = ceil(2.5 * cbrt(sample->count));
    if (!isnan(width))
        *bins = bins_of_width(sample, start, width);
    else if (count)
        *bins = round_bins(sample, start, count, true);
    else
        *bins =
            round_bins(sample, start, (int)CLAMP(usual, FEWEST_USUAL_BINS, MOST_USUAL_BINS), false);
    if (count)
        bins->count = count;
    return bins->count <= MOST_BINS ||
           fail(error, FAIL_LIMIT, "that would be more than %d bins; give a larger bin_width",
                MOST_BINS);
}

/* "10 – 20"; and "< 20" or "≥ 90" once values lie beyond the bins. */
static char *label_formula(const Sample *sample, const Bins *bins, const char *format)
{
    FormatKind kind = format_code_kind(format);
    if (format_kind_is_temporal(kind))
        return g_strdup("=B9");
    bool is_percent = kind == FORMAT_PERCENT;
    const char *from = is_percent ? "ROUND(B9*100,10)&\"%\"" : "B9";
    const char *to = is_percent ? "ROUND(C9*100,10)&\"%\"" : "C9";
    bool is_single = sample->all_whole && bins->width == 1 && bins->start == floor(bins->start);
    g_autofree char *usual =
        is_single ? g_strdup_printf("%s&\"\"", from) : g_strdup_printf("%s&\" – \"&%s", from, to);
    return g_strdup_printf("=IF(AND(A9=1,MIN({v})<B9),\"< \"&%s,"
                           "IF(AND(A9=MAX(A:A),MAX({v})%sC9),\"≥ \"&%s,%s))",
                           to, is_single ? ">=" : ">", from, usual);
}

static bool write_histogram(const ChartWorkings *workings, const json_t *arguments,
                            const char *format, GString *effect, GError **error)
{
    Sample sample = read_sample(workings->values);
    Bins bins = {0};
    if (!choose_bins(&sample, arguments, &bins, error))
        return false;
    g_autofree char *label = label_formula(&sample, &bins, format);
    const WorkingsColumn columns[] = {
        {"Bin", "=N(A8)+1"},
        {"From", "=ROUND($B$5+(A9-1)*$B$6,12)", format},
        {"Below", "=ROUND($B$5+A9*$B$6,12)", format},
        {"Label", label, format},
        {"So far", "=IF(A9=MAX(A:A),COUNT({v}),COUNTIF({v},\"<\"&C9))"},
        {"Count", "=E9-N(E8)", "#,##0"},
    };
    g_string_append_printf(effect, "; %d bin(s) of %.10g from %.10g", bins.count, bins.width,
                           bins.start);
    return workings_write_setting(workings, WORKINGS_START_ROW, "First bin from",
                                  value_number(bins.start), error) &&
           workings_write_setting(workings, WORKINGS_WIDTH_ROW, "Width of a bin",
                                  value_number(bins.width), error) &&
           workings_write_table(workings, columns, G_N_ELEMENTS(columns), bins.count, error);
}

static json_t *histogram_settings(const ChartWorkings *workings)
{
    Value start = sheet_value(workings->sheet, (Address){WORKINGS_START_ROW, 2});
    Value width = sheet_value(workings->sheet, (Address){WORKINGS_WIDTH_ROW, 2});
    if (start.kind != VALUE_NUMBER || width.kind != VALUE_NUMBER)
        return json_object();
    return json_pack("{sisfsf}", "bins", area_length(workings_column(workings, 'A')), "bin_start",
                     start.number, "bin_width", width.number);
}

static void design_histogram(const ChartWorkings *workings, ChartDesign *design)
{
    design->categories = workings_column(workings, 'D');
    design->gap_percent = GAP_PERCENT;
    workings_plot(workings, design, 'F', PLOT_COLUMN, design_color(design, 0));
}

const DerivedChart histogram_chart = {
    .write = write_histogram, .settings = histogram_settings, .design = design_histogram};
