#include "book/metadata.h"

#include "book/book_private.h"

#define ORDER                                                                                      \
    "metadataTypes metadataStrings mdxMetadata futureMetadata cellMetadata valueMetadata extLst"
#define RICH_NAMESPACE "http://schemas.microsoft.com/office/spreadsheetml/2017/richdata"
#define RICH_LINK(kind) "http://schemas.microsoft.com/office/2017/06/relationships/" kind
#define RICH_TYPE(kind) "application/vnd.ms-excel." kind "+xml"
#define RICH_VALUE "XLRICHVALUE"

typedef struct {
    const char *link, *name, *content_type, *markup;
} PartKind;

static const PartKind metadata_part = {"sheetMetadata", "metadata",
                                       SPREADSHEET_TYPE("sheetMetadata"),
                                       "<metadata xmlns=\"" SPREADSHEET_NAMESPACE "\"/>"};
static const PartKind values_part = {RICH_LINK("rdRichValue"), "richData/rdrichvalue",
                                     RICH_TYPE("rdrichvalue"),
                                     "<rvData xmlns=\"" RICH_NAMESPACE "\"/>"};
static const PartKind structures_part = {
    RICH_LINK("rdRichValueStructure"), "richData/rdrichvaluestructure",
    RICH_TYPE("rdrichvaluestructure"), "<rvStructures xmlns=\"" RICH_NAMESPACE "\"/>"};
static const PartKind types_part = {
    RICH_LINK("rdRichValueTypes"), "richData/rdRichValueTypes", RICH_TYPE("rdrichvaluetypes"),
    "<rvTypesInfo xmlns=\"" RICH_NAMESPACE "2\"><global><keyFlags><key name=\"_Self\">"
    "<flag name=\"ExcludeFromFile\" value=\"1\"/>"
    "<flag name=\"ExcludeFromCalcComparison\" value=\"1\"/></key></keyFlags></global>"
    "</rvTypesInfo>"};

static const char *find_part(Book *book, const PartKind *kind)
{
    const char *slash = strrchr(kind->link, '/');
    return package_related(book->package, book->part, slash ? slash + 1 : kind->link);
}

static const XmlNode *read_part(Book *book, const PartKind *kind)
{
    const char *part = find_part(book, kind);
    return part ? package_xml(book->package, part, NULL) : NULL;
}

static XmlNode *ensure_part(Book *book, const PartKind *kind, GError **error)
{
    const char *part = find_part(book, kind);
    if (!part) {
        g_autofree char *stem = book_sibling_part(book, kind->name);
        g_autofree char *usual = g_strconcat(stem, ".xml", NULL);
        g_autofree char *numbered = g_strconcat(stem, "#.xml", NULL);
        part = package_add_xml(book->package, package_has(book->package, usual) ? numbered : usual,
                               kind->content_type, kind->markup);
        package_link(book->package, book->part, kind->link, part, false);
    }
    return package_xml(book->package, part, error);
}

/* Brings the list's count up to date, and gives it. */
static int recount(XmlNode *list, const char *item)
{
    int count = xml_count(list, item);
    xml_set_int(list, "count", count);
    return count;
}

/* From 1. */
static int ensure_type(XmlNode *root, const char *name, bool is_of_cells)
{
    XmlNode *types = xml_ensure(root, ORDER, "metadataTypes");
    int number = 1;
    XML_EACH (type, types, "metadataType") {
        if (xml_is(type, "name", name))
            return number;
        number++;
    }
    XmlNode *type = xml_append(
        types,
        "<metadataType name=\"%s\" minSupportedVersion=\"120000\" copy=\"1\" pasteAll=\"1\" "
        "pasteValues=\"1\" merge=\"1\" splitFirst=\"1\" rowColShift=\"1\" clearFormats=\"1\" "
        "clearComments=\"1\" assign=\"1\" coerce=\"1\"/>",
        name);
    if (is_of_cells)
        xml_set(type, "cellMeta", "1");
    return recount(types, "metadataType");
}

static XmlNode *find_blocks(const XmlNode *root, const char *name)
{
    XML_EACH (blocks, root, "futureMetadata") {
        if (xml_is(blocks, "name", name))
            return blocks;
    }
    return NULL;
}

static XmlNode *ensure_blocks(XmlNode *root, const char *name)
{
    XmlNode *blocks = find_blocks(root, name);
    if (!blocks) {
        blocks = xml_insert_ordered(root, ORDER, "<futureMetadata/>");
        xml_set(blocks, "name", name);
    }
    return blocks;
}

/* From 1. */
static int ensure_record(XmlNode *root, const char *list, int type, int block)
{
    XmlNode *records = xml_ensure(root, ORDER, list);
    int number = 1;
    XML_EACH (entry, records, "bk") {
        const XmlNode *record = xml_child(entry, "rc");
        if (xml_get_int(record, "t", 0) == type && xml_get_int(record, "v", 0) == block)
            return number;
        number++;
    }
    xml_append(records, "<bk><rc t=\"%d\" v=\"%d\"/></bk>", type, block);
    return recount(records, "bk");
}

int metadata_dynamic_link(Book *book, GError **error)
{
    XmlNode *root = ensure_part(book, &metadata_part, error);
    if (!root)
        return 0;
    int type = ensure_type(root, "XLDAPR", true), block = 0;
    XmlNode *blocks = ensure_blocks(root, "XLDAPR");
    XML_EACH (entry, blocks, "bk") {
        const XmlNode *properties = xml_path(entry, "extLst/ext/dynamicArrayProperties");
        if (xml_get_flag(properties, "fDynamic", false) &&
            !xml_get_flag(properties, "fCollapsed", false))
            return ensure_record(root, "cellMetadata", type, block);
        block++;
    }
    xml_insert(blocks, NULL,
               "<bk><extLst><ext uri=\"{bdbb8cdc-fa1e-496e-a857-3c3f30c029c3}\">"
               "<xda:dynamicArrayProperties "
               "xmlns:xda=\"http://schemas.microsoft.com/office/spreadsheetml/2017/dynamicarray\" "
               "fDynamic=\"1\" fCollapsed=\"0\"/></ext></extLst></bk>");
    return ensure_record(root, "cellMetadata", type, recount(blocks, "bk") - 1);
}

static GPtrArray *list_children(const XmlNode *parent, const char *name)
{
    GPtrArray *children = g_ptr_array_new();
    XML_EACH (child, parent, name)
        g_ptr_array_add(children, child);
    return children;
}

static const XmlNode *listed(const GPtrArray *nodes, int index)
{
    return index >= 0 && (guint)index < nodes->len ? nodes->pdata[index] : NULL;
}

/* ERR_NONE for a picture. */
static CellError error_in(const XmlNode *value, const XmlNode *structure)
{
    if (xml_is(structure, "t", "_localImage") || xml_is(structure, "t", "_webimage"))
        return ERR_NONE;
    const XmlNode *field = xml_child(value, "v");
    XML_EACH (key, structure, "k") {
        guint64 type;
        if (xml_is(key, "n", "errorType") &&
            g_ascii_string_to_unsigned(xml_text(field), 10, ERR_SPILL - 1, ERR_CALC - 1, &type,
                                       NULL))
            return (CellError)(type + 1);
        field = field ? xml_next(field, "v") : NULL;
    }
    return ERR_VALUE;
}

GPtrArray *metadata_linked_values(Book *book)
{
    const XmlNode *root = read_part(book, &metadata_part);
    g_autoptr(GPtrArray) types = list_children(xml_child(root, "metadataTypes"), "metadataType");
    g_autoptr(GPtrArray) blocks = list_children(find_blocks(root, RICH_VALUE), "bk");
    g_autoptr(GPtrArray) values = list_children(read_part(book, &values_part), "rv");
    GPtrArray *linked = g_ptr_array_new();
    XML_EACH (entry, xml_child(root, "valueMetadata"), "bk") {
        const XmlNode *record = xml_child(entry, "rc");
        int type = MAX(xml_get_int(record, "t", 0), 0);
        const XmlNode *block = xml_is(listed(types, type - 1), "name", RICH_VALUE)
                                   ? listed(blocks, xml_get_int(record, "v", -1))
                                   : NULL;
        int index = xml_get_int(xml_path(block, "extLst/ext/rvb"), "i", -1);
        g_ptr_array_add(linked, (XmlNode *)listed(values, index));
    }
    return linked;
}

static GByteArray *read_errors(Book *book)
{
    g_autoptr(GPtrArray) values = metadata_linked_values(book);
    g_autoptr(GPtrArray) structures = list_children(read_part(book, &structures_part), "s");
    GByteArray *errors = g_byte_array_new();
    EACH (const XmlNode, value, values) {
        guint8 error = error_in(value, listed(structures, xml_get_int(value, "s", -1)));
        g_byte_array_append(errors, &error, 1);
    }
    return errors;
}

/* The CellError of each vm. */
static GByteArray *linked_errors(Book *book)
{
    BOOK_KEY(key, "linked errors");
    GByteArray *errors = book_attachment(book, key);
    if (!errors) {
        errors = read_errors(book);
        book_attach(book, key, errors, (GDestroyNotify)g_byte_array_unref);
    }
    return errors;
}

CellError metadata_linked_error(Book *book, int link)
{
    const GByteArray *errors = linked_errors(book);
    return link >= 1 && (guint)link <= errors->len ? errors->data[link - 1] : ERR_VALUE;
}

int metadata_error_link(Book *book, CellError error)
{
    GByteArray *errors = linked_errors(book);
    for (guint i = 0; i < errors->len; i++) {
        if (errors->data[i] == error)
            return (int)i + 1;
    }
    XmlNode *root = ensure_part(book, &metadata_part, NULL);
    XmlNode *values = root ? ensure_part(book, &values_part, NULL) : NULL;
    XmlNode *structures = values ? ensure_part(book, &structures_part, NULL) : NULL;
    if (!structures || !ensure_part(book, &types_part, NULL))
        return 0;
    xml_insert(structures, xml_child(structures, "extLst"),
               "<s t=\"_error\"><k n=\"errorType\" t=\"i\"/><k n=\"subType\" t=\"i\"/></s>");
    g_autofree char *value = g_strdup_printf("<rv s=\"%d\"><v>%d</v><v>0</v></rv>",
                                             recount(structures, "s") - 1, error - 1);
    xml_insert(values, xml_child(values, "extLst"), value);
    int type = ensure_type(root, RICH_VALUE, false);
    XmlNode *blocks = ensure_blocks(root, RICH_VALUE);
    xml_append(blocks,
               "<bk><extLst><ext uri=\"{3e2802c4-a4d2-4d8b-9148-e3be6c30e623}\">"
               "<xlrd:rvb xmlns:xlrd=\"" RICH_NAMESPACE "\" i=\"%d\"/></ext></extLst></bk>",
               recount(values, "rv") - 1);
    g_byte_array_append(errors, &(guint8){error}, 1);
    return ensure_record(root, "valueMetadata", type, recount(blocks, "bk") - 1);
}
