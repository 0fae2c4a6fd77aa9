#include "check/diff/feature.h"

#include "base/text.h"
#include "book/chart_workings.h"
#include "book/comment.h"
#include "book/conditional.h"
#include "book/drawing.h"
#include "book/filter.h"
#include "book/hyperlink.h"
#include "book/layout.h"
#include "book/name.h"
#include "book/pivot_layout.h"
#include "book/sparkline.h"
#include "book/table.h"
#include "book/validation.h"
#include "check/summaries.h"
#include "formula/rewrite.h"

#define TEXT_LIMIT 200

static void feature_clear(void *data)
{
    Feature *feature = data;
    g_free(feature->name);
    g_free(feature->text);
    g_free(feature->formulas);
}

static GArray *features_new(void)
{
    GArray *features = g_array_new(false, false, sizeof(Feature));
    g_array_set_clear_func(features, feature_clear);
    return features;
}

/* Places, formulas, stored values and ids are told in other ways, or not at all. */
static bool is_incidental(const char *name)
{
    static const char *const names[] = {"ref",
                                        "sqref",
                                        "uid",
                                        "id",
                                        "count",
                                        "priority",
                                        "colId",
                                        "location",
                                        "numCache",
                                        "strCache",
                                        "multiLvlStrCache",
                                        "sortState",
                                        "codeName",
                                        "dxfId",
                                        NULL};
    return g_strv_contains(names, name);
}

static bool holds_formula(const XmlNode *node)
{
    return g_str_equal(node->name, "f") || g_str_has_prefix(node->name, "formula") ||
           g_str_has_suffix(node->name, "Formula");
}

static guint digest_node(const XmlNode *node, GString *formulas)
{
    if (!node || is_incidental(node->name))
        return 0;
    guint digest = g_str_hash(node->name);
    if (holds_formula(node) && *node->text)
        g_string_append_printf(formulas, "%s;", node->text);
    else
        digest += g_str_hash(node->text) * 31;
    for (int i = 0; i < node->attribute_count; i++) {
        const XmlAttribute *attribute = &node->attributes[i];
        const char *colon = strchr(attribute->name, ':');
        if (g_str_equal(node->name, "cfvo") && g_str_equal(attribute->name, "val"))
            g_string_append_printf(formulas, "%s;", attribute->value);
        else if (!g_str_has_prefix(attribute->name, "xmlns") &&
                 !is_incidental(colon ? colon + 1 : attribute->name))
            digest += g_str_hash(attribute->name) * (2 * g_str_hash(attribute->value) + 1);
    }
    XML_EACH (child, node, NULL)
        if (!is_incidental(child->name))
            digest = digest * 33 + digest_node(child, formulas);
    return digest;
}

/* `node` may be NULL. The result is valid until the next feature is added. */
G_GNUC_PRINTF(6, 7)
static Feature *add(GArray *features, const char *kind, Range cells, const char *name,
                    const XmlNode *node, const char *format, ...)
{
    g_autofree char *text = FORMATTED(format);
    GString *formulas = g_string_new(NULL);
    Feature feature = {kind, cells, g_strdup(name), text_shorten(g_strstrip(text), TEXT_LIMIT),
                       .digest = digest_node(node, formulas)};
    feature.formulas = g_string_free(formulas, false);
    g_array_append_val(features, feature);
    return &g_array_index(features, Feature, features->len - 1);
}

static void set_formulas(Feature *feature, const char *text)
{
    g_free(feature->formulas);
    feature->formulas = g_strdup(text);
}

static void add_tables(GArray *features, Sheet *sheet)
{
    EACH_TABLE (table, sheet)
        add(features, "table", table->range, table->name, table->xml, "%s %s%s", table->name,
            range_name(table->range).text, table->has_totals ? " with a totals row" : "");
    g_autoptr(GArray) pivots = sheet_pivots(sheet);
    EACH_ITEM (const PivotTable, pivot, pivots) {
        g_autofree char *fields = pivot_describe(sheet->book, pivot);
        add(features, "pivot table", pivot->range, pivot->name, pivot->xml, "%s %s %s", pivot->name,
            range_name(pivot->range).text, fields);
    }
}

static void append_area(GString *text, const char *word, Area area)
{
    g_autofree char *reference =
        area.sheet ? formula_absolute_reference(area.sheet->name, area.range) : NULL;
    if (reference)
        g_string_append_printf(text, " %s %s", word, reference);
}

static void add_chart(GArray *features, Sheet *sheet, const Drawing *drawing)
{
    g_autoptr(Chart) chart = drawing->part ? chart_read(sheet->book, drawing->part, NULL) : NULL;
    Address corner = drawing->anchor.from.cell;
    g_autoptr(GString) text = g_string_new(drawing->name);
    g_string_append_printf(text, " at %s:", address_name(corner).text);
    if (chart && chart->title)
        g_string_append_printf(text, " \"%s\"", chart->title);
    ChartWorkings workings = chart ? chart_workings_read(sheet->book, chart) : (ChartWorkings){0};
    if (workings.kind)
        g_string_append_printf(text, " %s", derived_kind_name(workings.kind));
    append_area(text, "of", workings.values);
    append_area(text, "by", workings.categories);
    XML_EACH (series, chart ? xml_path(chart->xml, "chart/plotArea/plotAreaRegion") : NULL,
              "series")
        g_string_append_printf(text, " %s", xml_get(series, "layoutId", ""));
    for (guint i = 0; chart && !workings.kind && i < chart->plots->len; i++) {
        const ChartPlot *plot = &g_array_index(chart->plots, ChartPlot, i);
        g_string_append_printf(text, " %s of", plot_kind_name(plot->kind));
        const char *categories = NULL;
        for (guint k = 0; k < plot->series->len; k++) {
            const ChartSeries *series = &g_array_index(plot->series, ChartSeries, k);
            categories = categories ? categories : series->categories.reference;
            g_string_append_printf(text, "%s %s", k ? "," : "",
                                   series->values.reference ? series->values.reference
                                                            : "fixed values");
        }
        if (categories)
            g_string_append_printf(text, " by %s", categories);
    }
    add(features, "chart", range_of(corner), drawing->name, chart ? chart->xml : NULL, "%s",
        text->str);
}

static void add_shape(GArray *features, const Drawing *drawing)
{
    Address corner = drawing->anchor.from.cell;
    const XmlNode *body = xml_child(drawing->node, "txBody");
    g_autofree char *text = chart_text(body);
    bool speaks = text && *text;
    add(features, drawing->kind == DRAWING_PICTURE ? "picture" : "shape", range_of(corner),
        drawing->name, body, "%s at %s%s%s", drawing->name, address_name(corner).text,
        speaks ? ": " : "", speaks ? g_strdelimit(text, "\r\n", ' ') : "");
}

static void add_drawings(GArray *features, Sheet *sheet)
{
    g_autoptr(GArray) drawings = drawings_read(sheet);
    for (DrawingKind kind = DRAWING_CHART; kind <= DRAWING_SHAPE; kind++)
        EACH_ITEM (const Drawing, drawing, drawings) {
            if (drawing->kind == kind && kind == DRAWING_CHART)
                add_chart(features, sheet, drawing);
            else if (drawing->kind == kind)
                add_shape(features, drawing);
        }
}

static void add_rule(GArray *features, const char *kind, const Range *ranges, int count,
                     const XmlNode *node, char *description)
{
    Range all = {0};
    for (int i = 0; i < count; i++)
        all = range_union(all, ranges[i]);
    add(features, kind, all, "", node, "%s%s %s", count > 1 ? "parts of " : "",
        range_name(all).text, description);
    g_free(description);
}

/* By meaning: libraries spell out the defaults that Excel leaves unsaid. */
static guint digest_validation(const Validation *rule)
{
    const char *texts[] = {rule->prompt_title, rule->prompt, rule->error_title, rule->error_text,
                           xml_get(rule->node, "errorStyle", "stop")};
    guint digest = rule->kind << 8 | rule->bound << 4 | rule->allow_blank << 3 |
                   rule->enforced << 2 | xml_get_flag(rule->node, "showDropDown", false) << 1 |
                   xml_get_flag(rule->node, "showInputMessage", false);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        digest = digest * 33 + g_str_hash(texts[i]);
    return digest;
}

static void add_rules(GArray *features, Sheet *sheet)
{
    EACH_ITEM (const Validation, rule, sheet_validations(sheet)) {
        add_rule(features, "validation", rule->ranges, rule->range_count, rule->node,
                 validation_describe(rule, sheet->book->date1904));
        g_array_index(features, Feature, features->len - 1).digest = digest_validation(rule);
    }
    g_autoptr(GArray) formats = conditional_rules_read(sheet);
    EACH_ITEM (const ConditionalRule, rule, formats) {
        add_rule(features, "conditional format", (const Range *)rule->ranges->data,
                 (int)rule->ranges->len, rule->node, conditional_rule_describe(rule));
        g_autoptr(GString) none = g_string_new(NULL);
        g_array_index(features, Feature, features->len - 1).digest +=
            digest_node(rule->format, none);
    }
}

static void add_cell_attachments(GArray *features, Sheet *sheet)
{
    EACH_ITEM (const Range, merge, sheet_merges(sheet))
        add(features, "merge", *merge, "", NULL, "%s", range_name(*merge).text);
    g_autoptr(GArray) comments = sheet_comments(sheet);
    EACH_ITEM (const Comment, comment, comments)
        add(features, "note", range_of(comment->at), "", NULL, "%s %s",
            address_name(comment->at).text, comment->text)
            ->digest = g_str_hash(comment->text);
    g_autoptr(GArray) links = sheet_hyperlinks(sheet);
    EACH_ITEM (const Hyperlink, link, links) {
        const char *url = link->url, *location = link->location ? link->location : "";
        Feature *feature = add(features, "link", link->cells, "", NULL, "%s to %s",
                               range_name(link->cells).text, url ? url : location);
        feature->digest = g_str_hash(url ? url : "");
        set_formulas(feature, url ? "" : location);
    }
    g_autoptr(GArray) sparklines = sheet_sparklines(sheet);
    EACH_ITEM (const Sparkline, line, sparklines)
        add(features, "sparkline", range_of(line->at), "", line->xml, "%s of %s",
            address_name(line->at).text, line->data);
}

static void add_settings(GArray *features, Sheet *sheet)
{
    static const char *const settings[][2] = {
        {"pageSetup", "paper and scale"},
        {"pageMargins", "margins"},
        {"printOptions", "print options"},
        {"headerFooter", "header and footer"},
    };
    const XmlNode *root = sheet_xml(sheet);
    Range filtered = filter_range(root);
    if (filter_xml(root))
        add(features, "filter", filtered, "", filter_xml(root), "%s", range_name(filtered).text);
    Address frozen = sheet_frozen(sheet);
    Range free = range_of((Address){frozen.row + 1, frozen.column + 1});
    if (frozen.row)
        add(features, "frozen pane", (Range){frozen.row, 1, frozen.row, MAX_COLUMNS}, "rows", NULL,
            "above row %d", free.top);
    if (frozen.column)
        add(features, "frozen pane", (Range){1, frozen.column, MAX_ROWS, frozen.column}, "columns",
            NULL, "left of column %s", column_name(free.left).text);
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        if (xml_child(root, settings[i][0]))
            add(features, "page setting", (Range){0}, settings[i][1],
                xml_child(root, settings[i][0]), "%s", settings[i][1]);
    const XmlNode *protection = xml_child(root, "sheetProtection"),
                  *color = xml_path(root, "sheetPr/tabColor");
    if (xml_get_flag(protection, "sheet", false))
        add(features, "setting", (Range){0}, "protection", protection, "protection");
    if (color)
        add(features, "setting", (Range){0}, "color", color, "tab color");
    if (!xml_get_flag(sheet_view(sheet), "showGridLines", true))
        add(features, "setting", (Range){0}, "gridlines", NULL, "no gridlines");
}

GArray *sheet_features(Sheet *sheet)
{
    GArray *features = features_new();
    add_tables(features, sheet);
    add_drawings(features, sheet);
    if (sheet->is_worksheet) {
        add_rules(features, sheet);
        add_cell_attachments(features, sheet);
        add_settings(features, sheet);
    }
    return features;
}

/* Names that only serve a filter, a ranking, a slicer or a timeline, which is told itself. */
static bool is_internal(const DefinedName *name)
{
    bool is_panel =
        g_str_has_prefix(name->name, "Slicer_") || g_str_has_prefix(name->name, "NativeTimeline_");
    return g_str_equal(name->name, "_xlnm._FilterDatabase") || name_marks_ranking(name->name) ||
           (is_panel && g_str_equal(name->formula, "#N/A"));
}

GArray *book_features(Book *book)
{
    GArray *features = features_new();
    const GArray *names = book_names(book);
    for (guint i = 0; i < 2 * names->len; i++) {
        const DefinedName *name = &g_array_index(names, DefinedName, i % names->len);
        if (name->hidden != (i >= names->len) || is_internal(name))
            continue;
        g_autofree char *typed = formula_typed_form(name->formula);
        set_formulas(add(features, name->hidden ? "hidden name" : "name", (Range){0}, name->name,
                         NULL, "%s =%s",
                         name->name + (g_str_has_prefix(name->name, "_xlnm.") ? 6 : 0), typed),
                     name->formula);
    }
    const XmlNode *protection = xml_child(book->xml, "workbookProtection");
    if (protection && protection->attribute_count)
        add(features, "setting", (Range){0}, "protection", protection, "protection");
    const XmlNode *calculation = xml_child(book->xml, "calcPr");
    if (!xml_is(calculation, "calcMode", "auto") && xml_get(calculation, "calcMode", NULL))
        add(features, "setting", (Range){0}, xml_get(calculation, "calcMode", ""), NULL,
            "calculation mode %s", xml_get(calculation, "calcMode", ""));
    if (xml_get_flag(calculation, "iterate", false))
        add(features, "setting", (Range){0}, "iteration", NULL, "circular references are iterated");
    if (!xml_get_flag(calculation, "fullPrecision", true))
        add(features, "setting", (Range){0}, "precision", NULL, "precision as displayed");
    if (book->date1904)
        add(features, "setting", (Range){0}, "1904", NULL, "dates count from 1904");
    return features;
}
