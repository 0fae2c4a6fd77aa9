/* Writing a refreshed pivot table's definition: its items, its lines, and what points at those. */
#include "edit/pivot/private.h"

#include "book/nodes.h"

static const char table_order[] =
    "location pivotFields rowFields rowItems colFields colItems pageFields dataFields formats "
    "conditionalFormats chartFormats pivotHierarchies pivotTableStyleInfo filters "
    "rowHierarchiesUsage colHierarchiesUsage extLst";

XmlNode *pivot_table_insert(XmlNode *table, const char *markup)
{
    return xml_insert_ordered(table, table_order, markup);
}

void children_replace(XmlNode *list, const char *markup)
{
    XML_EACH (child, list, NULL)
        xml_remove(child);
    if (*markup)
        xml_insert(list, NULL, markup);
    xml_set_int(list, "count", xml_count(list, NULL));
}

static void write_item(GString *out, const ViewItem *item)
{
    static const char *const renewed[] = {"x", "h", "m", "t", NULL};
    g_string_append(out, "<item");
    for (int i = 0; item->xml && i < item->xml->attribute_count; i++) {
        const XmlAttribute *attribute = &item->xml->attributes[i];
        if (!g_strv_contains(renewed, attribute->name))
            xml_printf(out, " %s=\"%s\"", attribute->name, attribute->value);
    }
    g_string_append_printf(out, "%s x=\"%d\"/>", item->is_hidden ? " h=\"1\"" : "", item->key);
}

static void write_items(const ViewField *field)
{
    pivot_field_list_items(field->xml);
    XmlNode *list = xml_child(field->xml, "items");
    g_autoptr(GString) markup = g_string_new(NULL);
    EACH_ITEM (const ViewItem, item, field->items)
        write_item(markup, item);
    XML_EACH (subtotal, list, "item")
        if (!g_str_equal(xml_get(subtotal, "t", "data"), "data"))
            xml_printf(markup, "<item t=\"%s\"/>", xml_get(subtotal, "t", ""));
    children_replace(list, markup->str);
}

static void write_line(GString *out, const ViewLine *shown)
{
    const PivotLine *line = &shown->line;
    static const char *const types[] = {[PIVOT_ITEM] = "",
                                        [PIVOT_SUBTOTAL] = " t=\"default\"",
                                        [PIVOT_GRAND_TOTAL] = " t=\"grand\"",
                                        [PIVOT_GAP] = " t=\"blank\""};
    g_string_append(out, "<i");
    if (line->kind == PIVOT_SUBTOTAL && shown->summary)
        g_string_append_printf(out, " t=\"%s\"", shown->summary->of_subtotal);
    else
        g_string_append(out, types[line->kind]);
    if (line->repeated)
        g_string_append_printf(out, " r=\"%d\"", line->repeated);
    if (line->value_field)
        g_string_append_printf(out, " i=\"%d\"", line->value_field);
    g_string_append(out, line->kind == PIVOT_GRAND_TOTAL ? "><x/>" : ">");
    for (int level = line->repeated; level < line->depth; level++)
        g_string_append_printf(out, line->path[level] ? "<x v=\"%d\"/>" : "<x/>",
                               line->path[level]);
    g_string_append(out, "</i>");
}

static void write_lines(const PivotView *view, Axis axis)
{
    const char *name = axis == AXIS_ROWS ? "rowItems" : "colItems";
    g_autoptr(GString) markup = g_string_new(NULL);
    EACH_ITEM (const ViewLine, line, view->axes[axis].lines)
        write_line(markup, line);
    children_replace(xml_ensure(view->table.xml, table_order, name), markup->str);
}

static void write_location(const PivotView *view)
{
    XmlNode *location = view->table.location;
    int column_levels = (int)view->axes[AXIS_COLUMNS].fields->len;
    node_set_range(location, "ref", pivot_view_range(view));
    xml_set_int(location, "firstHeaderRow", view->header_rows - column_levels);
    xml_set_int(location, "firstDataRow", view->header_rows);
    xml_set_int(location, "firstDataCol", view->label_columns);
}

/* Formats and sorts name items by their places. One whose items are all gone goes too. */
static void follow_references(const PivotView *view)
{
    g_autoptr(GPtrArray) references = nodes_below(view->table.xml, "reference");
    EACH (XmlNode, reference, references) {
        const ViewField *field = xml_is(reference, "field", VALUES_REFERENCE)
                                     ? NULL
                                     : view_field(view, xml_get_int(reference, "field", -1));
        if (!field || !field->items || !xml_child(reference, "x"))
            continue;
        XML_EACH (item, reference, "x") {
            int place = view_item_moved(field, xml_get_int(item, "v", 0));
            if (place >= 0)
                xml_set_int(item, "v", place);
            else
                xml_remove(item);
        }
        xml_set_int(reference, "count", xml_count(reference, "x"));
        if (!xml_child(reference, "x"))
            pivot_area_remove(reference);
    }
}

static void follow_chosen_items(const PivotView *view)
{
    XML_EACH (page, xml_child(view->table.xml, "pageFields"), "pageField") {
        const ViewField *field = view_field(view, xml_get_int(page, "fld", -1));
        if (field && field->chosen >= 0)
            xml_set_int(page, "item", field->chosen);
        else
            xml_set(page, "item", NULL);
    }
    XML_EACH (values, xml_child(view->table.xml, "dataFields"), "dataField") {
        const ViewField *base = view_field(view, xml_get_int(values, "baseField", -1));
        int old = xml_get_int(values, "baseItem", -1);
        if (xml_get(values, "showDataAs", NULL) && base && base->moved &&
            (guint)old < base->moved->len)
            xml_set_int(values, "baseItem", MAX(view_item_moved(base, old), 0));
    }
}

void pivot_table_write(const PivotView *view)
{
    follow_references(view);
    follow_chosen_items(view);
    for (int i = 0; i < view->cache->field_count; i++)
        if (view->fields[i].items)
            write_items(&view->fields[i]);
    write_lines(view, AXIS_ROWS);
    write_lines(view, AXIS_COLUMNS);
    write_location(view);
}
