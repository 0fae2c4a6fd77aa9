/*
 * A waterfall is a stack of columns on an invisible base. Stacks grow both ways from zero, so a
 * step that crosses it has a part in each of two series. Lines connect the steps. Each label is the
 * name of an invisible series of its own: no other way keeps it live in both Excel and LibreOffice.
 */
#include "edit/cells/write.h"
#include "edit/objects/chart_workings.h"
#include "edit/objects/chart_xml.h"
#include "infer/label.h"
#include "render/measure/measure.h"

#include <math.h>

#define MOST_STEPS 100
#define INCREASE_COLOR 0x3F8F5B
#define DECREASE_COLOR 0xC4473D
#define LINK_COLOR 0x7F7F7F
#define GAP_PERCENT 45
#define ROUNDING_SHARE 0.0005 /* A typed total is often a sum of unrounded amounts. */

/* A line runs from one point to the next and then needs a gap, so three series take turns. */
enum { LINK_SERIES = WATERFALL_FIRST_LABEL - WATERFALL_FIRST_LINK };

#define TOTALS_COLUMN 'Q'
#define SUBTRACTED_COLUMN 'R'

static int column_number(char letter)
{
    return letter - 'A' + 1;
}

/* Which points are totals */

typedef struct {
    int count;
    bool is_total[MOST_STEPS], is_subtracted[MOST_STEPS];
} Steps;

static char *point_label(const ChartWorkings *workings, int point)
{
    Area labels = workings->categories;
    return labels.sheet ? measure_cell_text(labels.sheet, area_cell(labels, point))
                        : g_strdup_printf("%d", point + 1);
}

static bool mark_points(const ChartWorkings *workings, const json_t *arguments, const char *key,
                        bool *marks, GError **error)
{
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < area_length(workings->values); i++)
        g_ptr_array_add(labels, point_label(workings, i));
    EACH_JSON (item, json_object_get(arguments, key)) {
        g_autoptr(GArray) points = chart_find_points(labels, item, error);
        if (!points)
            return fail_at(error, "%s", key);
        EACH_ITEM (const int, point, points)
            marks[*point] = true;
    }
    return true;
}

static double amount_at(const ChartWorkings *workings, const Steps *steps, int point)
{
    Value value = area_value(workings->values, point);
    double amount = value.kind == VALUE_NUMBER ? value.number : 0;
    return steps->is_subtracted[point] ? -amount : amount;
}

static bool adds_up(double total, double level)
{
    return fabs(total - level) <= fmax(fabs(total), fabs(level)) * ROUNDING_SHARE;
}

/*
 * The first point, and each that is called a total or is the sum so far; but `step` is not taken
 * for that sum. Tells whether the last point is the sum of what is before it.
 */
static bool mark_totals(const ChartWorkings *workings, Steps *steps, int step)
{
    double level = amount_at(workings, steps, 0);
    bool is_sum = false;
    steps->is_total[0] = true;
    for (int i = 1; i < steps->count; i++) {
        double amount = amount_at(workings, steps, i);
        bool is_blank = value_is_blank(area_value(workings->values, i));
        bool is_last = i == steps->count - 1;
        /* A step of zero is far likelier than a subtotal of zero, and they are drawn alike. */
        is_sum = !is_blank && i != step && !steps->is_total[i - 1] && (amount != 0 || is_last) &&
                 adds_up(amount, level);
        bool is_called_so =
            workings->categories.sheet && label_is_total(area_value(workings->categories, i));
        steps->is_total[i] =
            !steps->is_subtracted[i] && (is_sum || is_called_so || (is_blank && is_last));
        if (!is_blank)
            level = steps->is_total[i] ? amount : level + amount;
    }
    return is_sum;
}

/* A step may equal the sum so far by chance, as in 50, 50, 100, 200. The end then tells. */
static void find_totals(const ChartWorkings *workings, Steps *steps)
{
    if (mark_totals(workings, steps, 0))
        return;
    for (int step = 1; step < steps->count - 1; step++) {
        Steps other = *steps;
        if (steps->is_total[step] && mark_totals(workings, &other, step)) {
            *steps = other;
            return;
        }
    }
}

static void describe(const ChartWorkings *workings, const Steps *steps, GString *effect)
{
    g_autoptr(GString) totals = g_string_new(NULL);
    g_autoptr(GString) gaps = g_string_new(NULL);
    double level = 0;
    for (int i = 0; i < steps->count; i++) {
        g_autofree char *label = point_label(workings, i);
        double amount = amount_at(workings, steps, i);
        if (!steps->is_total[i]) {
            level += amount;
            continue;
        }
        g_string_append_printf(totals, "%s%s", totals->len ? ", " : "", label);
        if (value_is_blank(area_value(workings->values, i)))
            continue;
        if (i > 0 && !adds_up(amount, level))
            g_string_append_printf(gaps, "; %s is %.10g, but the steps before it come to %.10g",
                                   label, amount, level);
        level = amount;
    }
    g_string_append_printf(effect, "; totals: %s%s%s", totals->len ? totals->str : "none",
                           gaps->str, gaps->len ? " (list any costs in subtract)" : "");
}

/* Writing */

/* As formulas, so that they keep to their cells when rows are inserted. */
static bool write_places(const ChartWorkings *workings, char letter, const bool *marks,
                         GError **error)
{
    Area values = workings->values;
    const char *measure = range_width(values.range) == 1 ? "ROW" : "COLUMN";
    g_autofree char *all = area_reference(values);
    Address at = {WORKINGS_FIRST_ROW, column_number(letter)};
    for (int i = 0; i < area_length(values); i++) {
        if (!marks[i])
            continue;
        g_autofree char *own = area_reference((Area){values.sheet, range_of(area_cell(values, i))});
        g_autofree char *formula =
            g_strdup_printf("=IFERROR(%s(%s)-%s(INDEX(%s,1))+1,\"\")", measure, own, measure, all);
        if (!cell_write(workings->sheet, at, value_text(formula), WRITE_AS_FORMULA, error))
            return false;
        at.row++;
    }
    return true;
}

static bool write_links(const ChartWorkings *workings, int count, GError **error)
{
    for (int i = 0; i < count; i++) {
        int row = WORKINGS_FIRST_ROW + i, first = column_number('N');
        g_autofree char *leaving = g_strdup_printf("=F%d", row);
        g_autofree char *arriving = g_strdup_printf("=N(F%d)", row - 1);
        if (!cell_write(workings->sheet, (Address){row, first + i % LINK_SERIES},
                        value_text(leaving), WRITE_AS_FORMULA, error) ||
            !cell_write(workings->sheet,
                        (Address){row, first + (i + LINK_SERIES - 1) % LINK_SERIES},
                        value_text(arriving), WRITE_AS_FORMULA, error))
            return false;
    }
    return true;
}

/* A step's label shows its sign. */
static char *signed_format(const char *format)
{
    bool has_condition = *format == '[' && format[1] != '$';
    if (has_condition || strchr(format, '+') || strchr(format, '@'))
        return g_strdup(format);
    if (strchr(format, ';'))
        return g_strconcat("+", format, NULL);
    return g_strdup_printf("+%s;-%s;%s", format, format, format);
}

static const char *label_formula(Area labels)
{
    if (!labels.sheet)
        return "=A9";
    return area_is_numeric(labels) ? "=IF(A9>$B$3,\"\",INDEX({c},A9))"
                                   : "=IF(A9>$B$3,\"\",INDEX({c},A9)&\"\")";
}

static bool write_table(const ChartWorkings *workings, int count, const char *format,
                        GError **error)
{
    Area labels = workings->categories;
    const WorkingsColumn columns[] = {
        {"Point", "=N(A8)+1"},
        {"Label", label_formula(labels),
         labels.sheet && area_is_numeric(labels) ? area_style(labels)->format : NULL},
        {"Is a total", "=COUNTIF(Q:Q,A9)>0"},
        {"Amount",
         "=IF(A9>$B$2,0,IF(AND(C9,INDEX({v},A9)=\"\"),N(F8),"
         "N(INDEX({v},A9))*IF(COUNTIF(R:R,A9)>0,-1,1)))",
         format},
        {"From", "=IF(C9,0,N(F8))", format},
        {"To", "=E9+D9", format},
        {"Base", "=MAX(0,MIN(E9,F9))+MIN(0,MAX(E9,F9))", format},
        {"Total", "=IF(C9,F9,0)", format},
        {"Increase", "=IF(C9,0,MAX(0,MAX(F9,0)-MAX(E9,0)))", format},
        {"Decrease", "=IF(C9,0,MAX(0,MAX(E9,0)-MAX(F9,0)))", format},
        {"Increase below 0", "=IF(C9,0,MIN(0,MIN(E9,0)-MIN(F9,0)))", format},
        {"Decrease below 0", "=IF(C9,0,MIN(0,MIN(F9,0)-MIN(E9,0)))", format},
        {"Top", "=MAX(E9,F9)", format},
        {"Connector 1", NULL, format},
        {"Connector 2", NULL, format},
        {"Connector 3", NULL, format},
        {"Totals"},
        {"Subtracted"},
    };
    return workings_write_table(workings, columns, G_N_ELEMENTS(columns), count, error) &&
           write_links(workings, count, error);
}

static bool write_waterfall(const ChartWorkings *workings, const json_t *arguments,
                            const char *format, GString *effect, GError **error)
{
    Steps steps = {.count = area_length(workings->values)};
    if (steps.count < 2 || steps.count > MOST_STEPS)
        return fail(error, FAIL_LIMIT, "a waterfall has from 2 to %d points, not %d", MOST_STEPS,
                    steps.count);
    if (!mark_points(workings, arguments, "totals", steps.is_total, error) ||
        !mark_points(workings, arguments, "subtract", steps.is_subtracted, error))
        return false;
    if (!json_object_get(arguments, "totals"))
        find_totals(workings, &steps);
    describe(workings, &steps, effect);
    if (!write_table(workings, steps.count, format, error))
        return false;
    g_autofree char *with_sign = signed_format(format);
    for (int i = 0; i < steps.count; i++) {
        Range amount = range_of((Address){WORKINGS_FIRST_ROW + i, column_number('D')});
        if (!steps.is_total[i] && !workings_format(workings, amount, with_sign, error))
            return false;
    }
    return write_places(workings, TOTALS_COLUMN, steps.is_total, error) &&
           write_places(workings, SUBTRACTED_COLUMN, steps.is_subtracted, error);
}

/* Reading back */

static json_t *read_places(const ChartWorkings *workings, char letter)
{
    json_t *places = json_array();
    Area column = workings_column(workings, letter);
    for (int i = 0; i < area_length(column); i++) {
        Value place = area_value(column, i);
        if (place.kind == VALUE_NUMBER && place.number >= 1 &&
            place.number <= area_length(workings->values))
            json_array_append_new(places, json_sprintf("#%d", (int)place.number));
    }
    return places;
}

static json_t *waterfall_settings(const ChartWorkings *workings)
{
    return json_pack("{soso}", "totals", read_places(workings, TOTALS_COLUMN), "subtract",
                     read_places(workings, SUBTRACTED_COLUMN));
}

/* Also when as many rows were added as deleted, but a total went or moved. */
static bool is_outgrown(const ChartWorkings *workings)
{
    Area totals = workings_column(workings, TOTALS_COLUMN);
    Area subtracted = workings_column(workings, SUBTRACTED_COLUMN);
    Area flags = workings_column(workings, 'C'), amounts = workings_column(workings, 'D');
    Value format = sheet_value(workings->sheet, (Address){WORKINGS_FORMAT_ROW, 2});
    bool outgrown = area_length(totals) != area_length(workings->values);
    for (int i = 0; i < area_length(totals) && format.kind == VALUE_TEXT; i++) {
        const char *own = sheet_style_at(workings->sheet, area_cell(amounts, i))->format;
        outgrown |= area_value(totals, i).kind == VALUE_TEXT ||
                    area_value(subtracted, i).kind == VALUE_TEXT ||
                    (value_is_true(area_value(flags, i)) && !g_str_equal(own, format.text));
    }
    return outgrown;
}

/* The chart */

static void design_waterfall(const ChartWorkings *workings, ChartDesign *design)
{
    enum { TOTAL, INCREASE, DECREASE, COLORS };
    bool has_own = design->states_colors && design->palette->len >= COLORS;
    Color increase = has_own ? design_color(design, INCREASE) : INCREASE_COLOR;
    Color decrease = has_own ? design_color(design, DECREASE) : DECREASE_COLOR;
    design->categories = workings_column(workings, 'B');
    design->stacking = STACKING_VALUES;
    design->gap_percent = GAP_PERCENT;
    design->no_gridlines = true; /* They would be taken for connectors. */
    design->labels = false;
    workings_plot(workings, design, 'G', PLOT_COLUMN, COLOR_NONE)->invisible = true;
    workings_plot(workings, design, 'H', PLOT_COLUMN, design_color(design, TOTAL));
    workings_plot(workings, design, 'I', PLOT_COLUMN, increase);
    workings_plot(workings, design, 'J', PLOT_COLUMN, decrease);
    workings_plot(workings, design, 'K', PLOT_COLUMN, increase);
    workings_plot(workings, design, 'L', PLOT_COLUMN, decrease);
    g_assert(design->series->len == WATERFALL_FIRST_LINK);
    for (const char *letter = "NOP"; *letter; letter++)
        workings_plot(workings, design, *letter, PLOT_LINE, LINK_COLOR)->is_connector = true;
}

void waterfall_tidy_legend(XmlNode *space)
{
    const int last_listed = WATERFALL_FIRST_BAR + 2;
    XmlNode *legend = xml_path(space, "chart/legend");
    XML_EACH (entry, legend, "legendEntry")
        xml_remove(entry);
    int index = 0;
    XML_EACH_BELOW (series, legend ? space : NULL, "ser") {
        if (index == WATERFALL_BASE || index > last_listed)
            chart_add(legend, "<legendEntry><idx val=\"%d\"/><delete val=\"1\"/></legendEntry>",
                      index);
        index++;
    }
}

bool waterfall_has_labels(const XmlNode *space)
{
    return xml_count(xml_path(space, "chart/plotArea/lineChart"), "ser") > LINK_SERIES;
}

void waterfall_label_point(const ChartWorkings *workings, XmlNode *series, int point)
{
    ChartEdit edit = {.book = workings->sheet->book, .home = workings->sheet, .space = series};
    while (edit.space->parent)
        edit.space = edit.space->parent;
    chart_declare_prefixes(&edit);
    XmlNode *label = chart_point_label(&edit, series, point);
    chart_put_value(label, "showVal", "0");
    chart_put_value(label, "showSerName", "1");
}

static void add_label_series(const ChartWorkings *workings, XmlNode *lines, int point)
{
    Area amounts = workings_column(workings, 'D');
    g_autofree char *amount =
        area_reference((Area){workings->sheet, range_of(area_cell(amounts, point))});
    g_autofree char *tops = area_reference(workings_column(workings, 'M'));
    int index = WATERFALL_FIRST_LABEL + point;
    XmlNode *series = chart_add(
        lines,
        "<ser><idx val=\"%d\"/><order val=\"%d\"/><tx><strRef><f>%s</f><strCache/></strRef></tx>"
        "<spPr><a:ln><a:noFill/></a:ln></spPr><marker><symbol val=\"none\"/></marker>"
        "<val><numRef><f>%s</f><numCache/></numRef></val><smooth val=\"0\"/></ser>",
        index, index, amount, tops);
    chart_put_copy(series, xml_path(lines, "ser/cat"));
    waterfall_label_point(workings, series, point);
}

void waterfall_set_labels(const ChartWorkings *workings, XmlNode *space, bool shown)
{
    XmlNode *lines = xml_path(space, "chart/plotArea/lineChart");
    int wanted = shown ? area_length(workings_column(workings, 'A')) : 0, point = -LINK_SERIES;
    XML_EACH (series, lines, "ser")
        if (point++ >= wanted)
            xml_remove(series);
    for (; lines && point >= 0 && point < wanted; point++)
        add_label_series(workings, lines, point);
    waterfall_tidy_legend(space);
}

const DerivedChart waterfall_chart = {.write = write_waterfall,
                                      .settings = waterfall_settings,
                                      .is_outgrown = is_outgrown,
                                      .design = design_waterfall};
