/* What a sheet ties to cells, apart from rules, tables and objects. */
#include "book/layout.h"
#include "edit/follow/private.h"

static void follow_lists(XmlNode *root, const Move *move)
{
    static const struct {
        const char *list, *element, *attribute;
    } places[] = {
        {"protectedRanges", "protectedRange", "sqref"},
        {"ignoredErrors", "ignoredError", "sqref"},
        {"cellWatches", "cellWatch", "r"},
        {"scenarios", "inputCells", "r"},
        {"smartTags", "cellSmartTags", "r"},
        {"webPublishItems", "webPublishItem", "sourceRef"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autoptr(GPtrArray) nodes =
            nodes_below(xml_child(root, places[i].list), places[i].element);
        for (guint k = 0; k < nodes->len; k++)
            if (!node_follow(nodes->pdata[k], places[i].attribute, move))
                remove_listed(nodes->pdata[k]);
    }
}

/* A break's id is the number of lines before it; it stays above the line that follows it. */
static void follow_breaks(XmlNode *list, const Move *move)
{
    int manual = 0, previous = 0;
    XML_EACH (brk, list, "brk") {
        int kept = move_next_kept_line(move, CLAMP(xml_get_int(brk, "id", 0), 0, MAX_ROWS) + 1);
        int id = kept ? move_line(move, kept) - 1 : 0;
        if (id <= previous) {
            xml_remove(brk);
            continue;
        }
        xml_set_int(brk, "id", previous = id);
        manual += xml_get_flag(brk, "man", false);
    }
    if (xml_get(list, "manualBreakCount", NULL))
        xml_set_int(list, "manualBreakCount", manual);
    if (list->first)
        recount(list);
    else
        xml_remove(list);
}

static void follow_whole_lines(Sheet *sheet, const Move *move)
{
    if (move->axis == AXIS_COLUMNS)
        columns_follow(sheet, move);
    if (move->kind != MOVE_LINES)
        return;
    g_autoptr(GPtrArray) breaks =
        nodes_below(sheet_xml(sheet), move->axis == AXIS_ROWS ? "rowBreaks" : "colBreaks");
    for (guint i = 0; i < breaks->len; i++)
        follow_breaks(breaks->pdata[i], move);
    panes_follow(sheet, move);
}

void follow_places(Sheet *sheet, const Move *move)
{
    sheet_filters_follow(sheet, move);
    pivots_follow(sheet, move);
    if (move->kind == MOVE_GROWTH)
        return;
    merges_follow(sheet, move);
    hyperlinks_follow(sheet, move);
    sparklines_follow(sheet, move);
    follow_lists(sheet_xml(sheet), move);
    if (move_takes_whole_lines(move))
        follow_whole_lines(sheet, move);
}

void follow_shuffle(Sheet *sheet, const Move *move)
{
    hyperlinks_follow(sheet, move);
    drawings_follow(sheet, move);
}
