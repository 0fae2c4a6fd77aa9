#include "book/view.h"

#include "book/nodes.h"

static XmlNode *workbook_view(Book *book)
{
    return xml_ensure(book_ensure(book, "bookViews"), "workbookView extLst", "workbookView");
}

XmlNode *sheet_view(const Sheet *sheet)
{
    return xml_path(sheet_xml(sheet), "sheetViews/sheetView");
}

XmlNode *sheet_ensure_view(Sheet *sheet)
{
    XmlNode *view = xml_ensure(sheet_ensure(sheet, "sheetViews"), "sheetView extLst", "sheetView");
    if (!xml_get(view, "workbookViewId", NULL)) {
        xml_set_int(view, "workbookViewId", 0);
        workbook_view(sheet->book);
    }
    return view;
}

static XmlNode *pane_of(const Sheet *sheet)
{
    return xml_child(sheet_view(sheet), "pane");
}

static bool is_frozen(const XmlNode *pane)
{
    return g_str_has_prefix(xml_get(pane, "state", ""), "frozen");
}

Address sheet_frozen(const Sheet *sheet)
{
    const XmlNode *pane = pane_of(sheet);
    if (!is_frozen(pane))
        return (Address){0};
    int rows = xml_get_int(pane, "ySplit", 0), columns = xml_get_int(pane, "xSplit", 0);
    return (Address){CLAMP(rows, 0, MAX_ROWS), CLAMP(columns, 0, MAX_COLUMNS)};
}

/* A selection names its pane, so none outlives a change of panes. */
static void drop_selections(XmlNode *view)
{
    XML_EACH (selection, view, "selection")
        xml_remove(selection);
}

bool sheet_remove_panes(Sheet *sheet)
{
    XmlNode *pane = pane_of(sheet);
    if (pane)
        drop_selections(pane->parent);
    xml_remove(pane);
    return pane != NULL;
}

void sheet_freeze(Sheet *sheet, Address at)
{
    sheet_remove_panes(sheet);
    if (at.row == 1 && at.column == 1)
        return;
    XmlNode *view = sheet_ensure_view(sheet);
    drop_selections(view);
    xml_set(view, "topLeftCell", NULL);
    const char *active = at.row == 1 ? "topRight" : at.column == 1 ? "bottomLeft" : "bottomRight";
    g_autoptr(GString) markup = g_string_new("<pane");
    if (at.column > 1)
        xml_printf(markup, " xSplit=\"%d\"", at.column - 1);
    if (at.row > 1)
        xml_printf(markup, " ySplit=\"%d\"", at.row - 1);
    Label cell = address_name(at);
    xml_printf(markup,
               " topLeftCell=\"%s\" activePane=\"%s\" state=\"frozen\"/>"
               "<selection pane=\"%s\" activeCell=\"%s\" sqref=\"%s\"/>",
               cell.text, active, active, cell.text, cell.text);
    xml_insert(view, view->first, markup->str);
}

/* With one of its two splits gone, a pane has other quarters, and with both gone it has none. */
static void drop_split(XmlNode *pane, const char *attribute)
{
    xml_set(pane, attribute, NULL);
    drop_selections(pane->parent);
    if (xml_get_int(pane, "ySplit", 0))
        xml_set(pane, "activePane", "bottomLeft");
    else if (xml_get_int(pane, "xSplit", 0))
        xml_set(pane, "activePane", "topRight");
    else
        xml_remove(pane);
}

static void follow_pane(XmlNode *pane, const Move *move)
{
    Axis axis = move->axis;
    const char *attribute = axis == AXIS_ROWS ? "ySplit" : "xSplit";
    int before = xml_get_int(pane, attribute, 0);
    if (!is_frozen(pane) || before < 1 || before >= axis_length(axis))
        return;
    Range frozen = move_range(move, range_with_span(WHOLE_SHEET, axis, (Lines){1, before})), corner;
    int after = MIN(range_span(frozen, axis).last, axis_length(axis) - 1);
    if (node_range(pane, "topLeftCell", &corner)) {
        int line = CLAMP(range_span(corner, axis).first + after - before, 1, axis_length(axis));
        node_set_range(pane, "topLeftCell", range_with_span(corner, axis, (Lines){line, line}));
    }
    if (after)
        xml_set_int(pane, attribute, after);
    else
        drop_split(pane, attribute);
}

void panes_follow(Sheet *sheet, const Move *move)
{
    g_autoptr(GPtrArray) panes = nodes_below(sheet_xml(sheet), "pane");
    for (guint i = 0; i < panes->len; i++)
        follow_pane(panes->pdata[i], move);
}

void panes_inspect(Sheet *sheet)
{
    const XmlNode *pane = pane_of(sheet);
    const char *active = xml_get(pane, "activePane", "topLeft");
    const char *const panes[] = {"topLeft", "topRight", "bottomLeft", "bottomRight", NULL};
    if (!g_strv_contains(panes, active))
        book_tolerate(sheet->book, "activePane=\"%s\" is not in the standard", active);
    if (pane && !pane->attribute_count)
        book_tolerate(sheet->book, "sheet '%s' has an empty <pane>", sheet->name);
}

void sheet_deselect(Sheet *sheet)
{
    XML_EACH (view, xml_child(sheet_xml(sheet), "sheetViews"), "sheetView")
        xml_set(view, "tabSelected", NULL);
}

Sheet *book_active_sheet(const Book *book)
{
    int index = xml_get_int(xml_path(book->xml, "bookViews/workbookView"), "activeTab", 0);
    return book_sheet_at(book, CLAMP(index, 0, book_sheet_count(book) - 1));
}

bool sheet_activate(Sheet *sheet, GError **error)
{
    Sheet *before = book_active_sheet(sheet->book);
    if (!sheet_load(before, error) || !sheet_load(sheet, error))
        return false;
    /* Two selected tabs are a group, in which typing changes both. */
    sheet_deselect(before);
    if (sheet->is_worksheet)
        xml_set_int(sheet_ensure_view(sheet), "tabSelected", 1);
    xml_set_int(workbook_view(sheet->book), "activeTab", sheet_index(sheet));
    xml_set(workbook_view(sheet->book), "firstSheet", NULL);
    return true;
}
