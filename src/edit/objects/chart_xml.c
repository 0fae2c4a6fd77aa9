#include "edit/objects/chart_xml.h"

#include "base/text.h"
#include "calc/series.h"

#define LABEL_ORDER                                                                                \
    "numFmt spPr txPr dLblPos showLegendKey showVal showCatName showSerName showPercent "          \
    "showBubbleSize separator showLeaderLines leaderLines extLst"

/* The children of each element that is changed, in the schema's order. */
static const struct {
    const char *suffix, *order;
} orders[] = {
    {"chart", "title autoTitleDeleted pivotFmts view3D floor sideWall backWall plotArea legend "
              "plotVisOnly dispBlanksAs showDLblsOverMax extLst"},
    {"plotArea", "layout areaChart area3DChart barChart bar3DChart lineChart line3DChart "
                 "scatterChart pieChart doughnutChart catAx dateAx valAx serAx dTable spPr extLst"},
    {"Chart",
     "barDir scatterStyle radarStyle grouping varyColors ser dLbls dropLines hiLowLines "
     "upDownBars gapWidth overlap serLines marker smooth firstSliceAng holeSize axId extLst"},
    {"ser", "idx order tx spPr invertIfNegative pictureOptions marker explosion dPt dLbls "
            "trendline errBars cat val xVal yVal smooth shape bubbleSize bubble3D extLst"},
    {"dPt", "idx invertIfNegative marker bubble3D explosion spPr pictureOptions extLst"},
    {"marker", "symbol size spPr extLst"},
    {"dLbls", "dLbl delete " LABEL_ORDER},
    {"dLbl", "idx delete layout tx " LABEL_ORDER},
    {"trendline", "name spPr trendlineType order period forward backward intercept dispRSqr "
                  "dispEq trendlineLbl extLst"},
    {"Ax", "axId scaling delete axPos majorGridlines minorGridlines title numFmt majorTickMark "
           "minorTickMark tickLblPos spPr txPr crossAx crosses crossesAt crossBetween auto lblAlgn "
           "lblOffset baseTimeUnit majorUnit majorTimeUnit minorUnit minorTimeUnit tickLblSkip "
           "tickMarkSkip noMultiLvlLbl dispUnits extLst"},
    {"scaling", "logBase orientation max min extLst"},
    {"title", "tx layout overlay spPr txPr extLst"},
    {"legend", "legendPos legendEntry layout overlay spPr txPr extLst"},
    {"spPr", "xfrm custGeom prstGeom noFill solidFill gradFill blipFill pattFill grpFill ln "
             "effectLst effectDag scene3d sp3d extLst"},
    {"ln", "noFill solidFill gradFill pattFill prstDash custDash round bevel miter headEnd tailEnd "
           "extLst"},
    /* Of the newer kinds of chart. */
    {"series", "tx spPr valueColors valueColorPositions dataPt dataLabels dataId layoutPr axisId "
               "extLst"},
    {"dataLabels", "numFmt spPr txPr visibility separator dataLabel dataLabelHidden extLst"},
    {"layoutPr", "parentLabelLayout regionLabelLayout visibility aggregation binning geography "
                 "statistics subtotals extLst"},
    {"axis", "catScaling valScaling title units majorGridlines minorGridlines majorTickMarks "
             "minorTickMarks tickLabels numFmt spPr txPr extLst"},
    {"data", "strDim numDim extLst"},
    {"", ""},
};

static const char *order_in(const XmlNode *parent)
{
    size_t i = 0;
    while (parent && !g_str_has_suffix(parent->name, orders[i].suffix))
        i++;
    return orders[i].order;
}

static void declare(XmlNode *root, const char *attribute, const char *base, const char *name)
{
    g_autofree char *uri = g_strconcat(base, name, NULL);
    if (!xml_get(root, attribute, NULL))
        xml_set(root, attribute, uri);
}

void chart_declare_prefixes(const ChartEdit *edit)
{
    const char *base = package_is_strict(edit->book->package)
                           ? "http://purl.oclc.org/ooxml/drawingml/"
                           : "http://schemas.openxmlformats.org/drawingml/2006/";
    declare(edit->space, "xmlns:a", base, "main");
    if (!xml_child(edit->space, "chartData"))
        declare(edit->space, "xmlns:c", base, "chart");
}

static XmlNode *displace_namesakes(XmlNode *node)
{
    XML_EACH (other, node ? node->parent : NULL, node ? node->name : NULL)
        if (other != node)
            xml_remove(other);
    return node;
}

XmlNode *chart_settle(XmlNode *appended, bool alone)
{
    if (!appended)
        return NULL;
    XmlNode *parent = appended->parent;
    xml_remove(appended);
    return alone ? chart_put_copy(parent, appended) : chart_add_copy(parent, appended);
}

XmlNode *chart_ensure(XmlNode *parent, const char *name)
{
    return xml_ensure(parent, order_in(parent), name);
}

XmlNode *chart_add_copy(XmlNode *parent, const XmlNode *node)
{
    if (!parent || !node)
        return NULL;
    g_autofree char *markup = g_strconcat("<", node->name, "/>", NULL);
    XmlNode *place = xml_insert_ordered(parent, order_in(parent), markup);
    XmlNode *copy = xml_insert_copy(parent, place, node);
    xml_remove(place);
    return copy;
}

XmlNode *chart_put_copy(XmlNode *parent, const XmlNode *node)
{
    return displace_namesakes(chart_add_copy(parent, node));
}

void chart_put_value(XmlNode *parent, const char *name, const char *value)
{
    xml_set(chart_ensure(parent, name), "val", value);
}

void chart_put_number(XmlNode *parent, const char *name, double number)
{
    xml_set_number(chart_ensure(parent, name), "val", number);
}

void chart_drop(XmlNode *parent, const char *names)
{
    g_auto(GStrv) list = g_strsplit(names, " ", -1);
    XML_EACH (child, parent, NULL)
        if (g_strv_contains((const char *const *)list, child->name))
            xml_remove(child);
}

/* Finding series and points */

static int by_order(const void *a, const void *b)
{
    int first = xml_get_int(xml_child(*(XmlNode *const *)a, "order"), "val", 0);
    int second = xml_get_int(xml_child(*(XmlNode *const *)b, "order"), "val", 0);
    return compare_ints(&first, &second);
}

GPtrArray *chart_series_nodes(const XmlNode *space)
{
    GPtrArray *nodes = g_ptr_array_new();
    XML_EACH (plot, xml_path(space, "chart/plotArea"), NULL)
        XML_EACH (series, plot, "ser")
            g_ptr_array_add(nodes, series);
    g_ptr_array_sort(nodes, by_order);
    return nodes;
}

int chart_number_series(XmlNode *series, const GPtrArray *others)
{
    int number = 0;
    EACH (const XmlNode, other, others) {
        number = MAX(number, xml_get_int(xml_child(other, "idx"), "val", 0) % G_MAXINT + 1);
        number = MAX(number, xml_get_int(xml_child(other, "order"), "val", 0) % G_MAXINT + 1);
    }
    chart_put_number(series, "idx", number);
    chart_put_number(series, "order", number);
    return number;
}

XmlNode *chart_series_numbered(const XmlNode *space, int index)
{
    g_autoptr(GPtrArray) nodes = chart_series_nodes(space);
    EACH (XmlNode, series, nodes)
        if (xml_get_int(xml_child(series, "idx"), "val", -1) == index)
            return series;
    return NULL;
}

static GArray *find_among(const GPtrArray *names, const json_t *which, const char *what,
                          GError **error)
{
    g_autofree char *wanted = json_scalar_text(which);
    g_autoptr(GArray) places = g_array_new(false, false, sizeof(int));
    gint64 number = 0;
    bool is_number = g_ascii_string_to_signed(wanted + (*wanted == '#'), 10, 1, MAX(names->len, 1),
                                              &number, NULL) &&
                     names->len;
    for (int i = 0; i < (int)names->len && !(is_number && *wanted == '#'); i++)
        if (text_equal_nocase(names->pdata[i], wanted))
            g_array_append_val(places, i);
    int place = (int)number - 1;
    if (!places->len && is_number)
        g_array_append_val(places, place);
    if (places->len)
        return g_steal_pointer(&places);
    fail_unknown(error, what, wanted, (const char *const *)names->pdata, names->len);
    return NULL;
}

GArray *chart_find_points(const GPtrArray *labels, const json_t *which, GError **error)
{
    return find_among(labels, which, "point", error);
}

XmlNode *chart_find_series(const ChartEdit *edit, const json_t *which, GError **error)
{
    g_autoptr(GPtrArray) nodes = chart_series_nodes(edit->space);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    EACH (XmlNode, node, nodes) {
        ChartSeries series = chart_series_read(node);
        g_ptr_array_add(names, series_name(edit->home, &series));
    }
    g_autoptr(GArray) places = find_among(names, which, "series", error);
    if (places && places->len > 1)
        return fail_null(error, FAIL_USAGE, "several series have that name; give its place, as #%d",
                         g_array_index(places, int, 0) + 1);
    return places ? nodes->pdata[g_array_index(places, int, 0)] : NULL;
}

/* Samples */

XmlDoc *chart_parse_design(const ChartDesign *design)
{
    char *markup = chart_markup(design);
    g_autoptr(GBytes) bytes = g_bytes_new_take(markup, strlen(markup));
    XmlDoc *doc = xml_parse(bytes, NULL);
    g_assert(doc);
    return doc;
}

XmlDoc *chart_sample(const ChartEdit *edit, SeriesDesign series, Stacking stacking)
{
    g_auto(ChartDesign) design = design_new(edit->book);
    if (!series.values.sheet)
        series.values = (Area){edit->home, range_of((Address){MAX_ROWS, MAX_COLUMNS})};
    g_array_append_val(design.series, series);
    design.stacking = stacking;
    design.title = design.x_title = design.y_title = design.secondary_title = "Title";
    design.legend = "b";
    design.labels = true;
    XmlDoc *doc = chart_parse_design(&design);
    /* It shows its numbers as the cells of the chart that takes from it do. */
    XML_EACH_BELOW (format, xml_root(doc), "numFmt")
        if (!plot_is_round(series.kind) && stacking != STACKING_PERCENT)
            xml_set(format, "sourceLinked", "1");
    return doc;
}

XmlNode *chart_sample_series(const XmlDoc *sample)
{
    return xml_find(xml_root(sample), NULL, "ser");
}

Area chart_series_cells(const ChartEdit *edit, const XmlNode *series)
{
    Area area =
        formula_first_area(edit->book, chart_series_read((XmlNode *)series).values.reference);
    return area.sheet && sheet_load(area.sheet, NULL) ? area : (Area){0};
}
