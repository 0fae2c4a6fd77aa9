#include "edit/elements.h"

void element_set_flag(XmlNode *node, const char *attribute, const json_t *arguments,
                      const char *key)
{
    if (json_object_get(arguments, key))
        xml_set_int(node, attribute, json_get_flag(arguments, key, false));
}

void element_set_text(XmlNode *node, const char *attribute, const json_t *arguments,
                      const char *key)
{
    if (!json_object_get(arguments, key))
        return;
    g_autofree char *text = xstring_encode(json_get_text(arguments, key, ""));
    xml_set(node, attribute, text);
}

XmlNode *extension_find(Sheet *sheet, const char *name)
{
    XML_EACH (extension, xml_child(sheet_xml(sheet), "extLst"), "ext")
        if (xml_child(extension, name))
            return xml_child(extension, name);
    return NULL;
}

XmlNode *extension_ensure(Sheet *sheet, const char *name, const char *uri)
{
    XmlNode *list = extension_find(sheet, name);
    if (list)
        return list;
    /* In Excel's order: conditional formats, validations, sparklines, and then the rest. */
    XmlNode *extensions = sheet_ensure(sheet, "extLst"), *before = extensions->first;
    while (!g_str_equal(name, "conditionalFormattings") &&
           (xml_child(before, "conditionalFormattings") || xml_child(before, "dataValidations")))
        before = before->next;
    g_autofree char *markup = g_strdup_printf(
        "<ext uri=\"%s\" xmlns:x14=\"" X14_NAMESPACE "\"><x14:%s/></ext>", uri, name);
    return xml_insert(extensions, before, markup)->first;
}

XmlNode *sheet_property(Sheet *sheet, const char *name)
{
    return xml_ensure(sheet_ensure(sheet, "sheetPr"), "tabColor outlinePr pageSetUpPr", name);
}
