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

XmlNode *sheet_property(Sheet *sheet, const char *name)
{
    return xml_ensure(sheet_ensure(sheet, "sheetPr"), "tabColor outlinePr pageSetUpPr", name);
}
