/* A Pareto chart: the categories from the largest down, under a line of their running share. */
#include "edit/objects/chart_workings.h"

#define MOST_CATEGORIES 1000
#define MOST_SUMMED_CATEGORIES 100 /* Each takes a pass over all the rows. */
#define SUMS_COLUMN 8              /* The first that only summing needs. */
#define GAP_PERCENT 25
#define LINE_COLOR_PLACE 2 /* In the palette, where the second is often much like the first. */

typedef struct {
    int bars;
    bool sums; /* Categories repeat, or are counted. */
} ParetoShape;

static ParetoShape shape_of(const ChartWorkings *workings)
{
    Area labels = workings->categories;
    if (!labels.sheet || !sheet_load(labels.sheet, NULL))
        return (ParetoShape){.bars = area_length(workings->values)};
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool repeats = false;
    for (int i = 0; i < area_length(labels); i++) {
        Value label = area_value(labels, i);
        g_autofree char *text = value_to_string(label);
        g_autofree char *folded = g_utf8_strdown(text, -1);
        /* Those without a category are one more, or the shares would not reach the whole. */
        bool counts = !value_is_blank(label) ||
                      (workings->values.sheet && i < area_length(workings->values) &&
                       area_value(workings->values, i).kind == VALUE_NUMBER);
        if (counts)
            repeats |= !g_hash_table_add(seen, g_steal_pointer(&folded));
    }
    if (workings->values.sheet && !repeats)
        return (ParetoShape){.bars = area_length(labels)};
    return (ParetoShape){.bars = (int)g_hash_table_size(seen), .sums = true};
}

static bool has_amount(Area values, int sign)
{
    for (int i = 0; values.sheet && i < area_length(values); i++) {
        Value value = area_value(values, i);
        if (value.kind == VALUE_NUMBER && value.number * sign > 0)
            return true;
    }
    return false;
}

static bool check_source(const ChartWorkings *workings, ParetoShape shape, GError **error)
{
    Area values = workings->values;
    int most = shape.sums ? MOST_SUMMED_CATEGORIES : MOST_CATEGORIES;
    if (shape.bars < 1 || shape.bars > most)
        return fail(error, FAIL_LIMIT,
                    "a pareto of these rows has from 1 to %d categories, not %d; chart a summary",
                    most, shape.bars);
    if (shape.sums && values.sheet &&
        range_height(values.range) != range_height(workings->categories.range))
        return fail(error, FAIL_USAGE, "the categories and the values must run the same way");
    if (has_amount(values, -1) && !has_amount(values, 1))
        return fail(error, FAIL_USAGE,
                    "a pareto shows shares of amounts above zero, and these have none; chart a "
                    "column that has them without their sign");
    return true;
}

/* The formulas that find each category and its amount, before they are sorted. */
typedef struct {
    const char *first_place, *category, *amount;
} ParetoFormulas;

/*
 * Categories are compared as "|Lamp", which is text even for a number or an empty cell. MATCH would
 * take ~, * and ? in them for wildcards, so those are swapped for signs that nobody types.
 */
#define KEYS "SUBSTITUTE(SUBSTITUTE(SUBSTITUTE(\"|\"&{c},\"~\",\"˜\"),\"*\",\"∗\"),\"?\",\"¿\")"
#define IS_NEW "ISNA(MATCH(" KEYS ",I$8:I8,0))"
#define KEY_FORMULA                                                                                   \
    "=IF(H9=0,\"\",SUBSTITUTE(SUBSTITUTE(SUBSTITUTE(\"|\"&INDEX({c},H9),\"~\",\"˜\"),\"*\",\"∗\")" \
    ",\"?\",\"¿\"))"

static ParetoFormulas formulas_for(const ChartWorkings *workings, ParetoShape shape)
{
    if (!shape.sums)
        return (ParetoFormulas){
            .category = workings->categories.sheet
                            ? "=IF(A9>$B$3,\"\",IF(INDEX({c},A9)=\"\",\"\",INDEX({c},A9)))"
                            : "=A9",
            .amount = "=IF(A9>$B$2,0,N(INDEX({v},A9)))"};
    const char *category = "=IF(H9=0,\"\",IF(INDEX({c},H9)=\"\",\"\",INDEX({c},H9)))";
    if (!workings->values.sheet)
        return (ParetoFormulas){.first_place = "=IFERROR(MATCH(1," IS_NEW "*({c}<>\"\"),0),0)",
                                .category = category,
                                .amount = "=IF(H9=0,0,SUMPRODUCT(--({c}&\"\"=B9&\"\")))"};
    return (ParetoFormulas){.first_place =
                                "=IFERROR(MATCH(1," IS_NEW "*SIGN(({c}<>\"\")+ISNUMBER({v})),0),0)",
                            .category = category,
                            .amount = "=IF(H9=0,0,SUMPRODUCT(--({c}&\"\"=B9&\"\"),{v}))"};
}

static bool write_pareto(const ChartWorkings *workings, G_GNUC_UNUSED const json_t *arguments,
                         const char *format, GString *effect, GError **error)
{
    ParetoShape shape = shape_of(workings);
    if (!check_source(workings, shape, error))
        return false;
    ParetoFormulas found = formulas_for(workings, shape);
    Area labels = workings->categories;
    const char *label_format =
        labels.sheet && area_is_numeric(labels) ? area_style(labels)->format : NULL;
    int last = WORKINGS_HEADER_ROW + shape.bars;
    /* Equal amounts keep their order. */
    g_autofree char *rank = g_strdup_printf("=RANK(C9,C$9:C$%d)+SUMPRODUCT(--(C$8:C8=C9))", last);
    /* Bars below zero add nothing, or the line would pass 100% and come back. */
    g_autofree char *whole = g_strdup_printf("(SUM({v})-SUMIF(F$9:F$%d,\"<0\"))", last);
    g_autofree char *share = g_strdup_printf("=IF(%s=0,0,SUMIF(F$9:F9,\">0\")/%s)", whole, whole);
    const WorkingsColumn columns[] = {
        {"Place", "=N(A8)+1"},
        {"Category", found.category, label_format},
        {"Its amount", found.amount, format},
        {"Rank", rank},
        {"Sorted",
         "=IF(AND(INDEX(B:B,MATCH(A9,D:D,0))=\"\",F9<>0),\"(blank)\","
         "INDEX(B:B,MATCH(A9,D:D,0)))",
         label_format},
        {workings->values.sheet ? "Amount" : "Count", "=INDEX(C:C,MATCH(A9,D:D,0))", format},
        {"Cumulative share",
         workings->values.sheet ? share : "=SUM(F$9:F9)/MAX(SUMPRODUCT(--({c}<>\"\")),1)", "0%"},
        [SUMS_COLUMN - 1] = {"First at", found.first_place},
        {"Key", KEY_FORMULA},
    };
    int count = shape.sums ? (int)G_N_ELEMENTS(columns) : SUMS_COLUMN - 1;
    if (shape.sums)
        g_string_append_printf(effect, "; %s by %d categories",
                               workings->values.sheet ? "summed" : "counted", shape.bars);
    if (has_amount(workings->values, -1))
        g_string_append(effect, "; a bar below zero counts for nothing in the shares");
    return workings_write_table(workings, columns, count, shape.bars, error);
}

static json_t *pareto_settings(G_GNUC_UNUSED const ChartWorkings *workings)
{
    return json_object();
}

static bool is_outgrown(const ChartWorkings *workings)
{
    ParetoShape shape = shape_of(workings);
    bool sums = sheet_formula_at(workings->sheet, (Address){WORKINGS_FIRST_ROW, SUMS_COLUMN});
    return shape.bars != area_length(workings_column(workings, 'A')) || shape.sums != sums;
}

static void design_pareto(const ChartWorkings *workings, ChartDesign *design)
{
    design->categories = workings_column(workings, 'E');
    design->gap_percent = GAP_PERCENT;
    design->second_axis_is_share = true;
    workings_plot(workings, design, 'F', PLOT_COLUMN, design_color(design, 0));
    int place = design->palette->len > LINE_COLOR_PLACE ? LINE_COLOR_PLACE : 1;
    workings_plot(workings, design, 'G', PLOT_LINE, design_color(design, place))->secondary = true;
}

const DerivedChart pareto_chart = {.write = write_pareto,
                                   .settings = pareto_settings,
                                   .is_outgrown = is_outgrown,
                                   .design = design_pareto};
