/* FILTERXML. */
#include "calc/functions/textual.h"

#include "base/library.h"

#include <libxml/parser.h>
#include <libxml/xpath.h>

/* Version 2.14 renumbered the library, and changed nothing that is used here. */
#define LIBXML_OLDEST 2
#define LIBXML_NEWEST 16
#define MAX_XPATH_STEPS 50000000

// clang-format off
#define XML_FUNCTIONS(X) \
    X(xmlInitParser) X(xmlReadMemory) X(xmlFreeDoc) X(xmlXPathNewContext) \
    X(xmlXPathFreeContext) X(xmlXPathEval) X(xmlXPathFreeObject) X(xmlBufferCreate) \
    X(xmlBufferContent) X(xmlBufferFree) X(xmlNodeBufGetContent) X(xmlSetGenericErrorFunc)
// clang-format on

static struct {
    XML_FUNCTIONS(LIBRARY_POINTER)
} xml;

static void *load(G_GNUC_UNUSED void *unused)
{
    static const char *const names[] = {XML_FUNCTIONS(LIBRARY_NAME) NULL};
    if (!library_load_any("xml2", LIBXML_OLDEST, LIBXML_NEWEST, names, &xml, NULL))
        return NULL;
    xml.xmlInitParser();
    return &xml;
}

static void stay_silent(G_GNUC_UNUSED void *context, G_GNUC_UNUSED const char *format, ...)
{
}

/* Excel trims what it finds, and reads it as a number where it can. */
static Value value_of_node(Call *call, const xmlNode *node)
{
    xmlBuffer *buffer = xml.xmlBufferCreate();
    xml.xmlNodeBufGetContent(buffer, node);
    Value text =
        call_take_text(call, g_strstrip(g_strdup((const char *)xml.xmlBufferContent(buffer))));
    xml.xmlBufferFree(buffer);
    Value number = call_to_number(call, text);
    return number.kind == VALUE_NUMBER || text.length == 0 ? number : text;
}

static Operand select_nodes(Call *call, xmlDoc *document)
{
    xmlXPathContext *context = xml.xmlXPathNewContext(document);
    context->node = (xmlNode *)document;
    context->opLimit = MAX_XPATH_STEPS;
    xmlXPathObject *found = xml.xmlXPathEval((const xmlChar *)call_text(call, 1), context);
    const xmlNodeSet *nodes = found && found->type == XPATH_NODESET ? found->nodesetval : NULL;
    Array *result = nodes && nodes->nodeNr ? call_new_array(call, nodes->nodeNr, 1) : NULL;
    for (int i = 0; result && i < nodes->nodeNr; i++)
        result->values[i] = value_of_node(call, nodes->nodeTab[i]);
    xml.xmlXPathFreeObject(found);
    xml.xmlXPathFreeContext(context);
    return result ? operand_array(result) : operand_error(ERR_VALUE);
}

static Operand fn_filterxml(Call *call)
{
    static GOnce loaded = G_ONCE_INIT;
    if (!g_once(&loaded, load, NULL))
        return operand_value(call_give_up(call, "uses FILTERXML, which needs libxml2; install it"));
    /* Without a document type there are no entities, so nothing is fetched or expanded. */
    if (strstr(call_text(call, 0), "<!DOCTYPE"))
        return operand_error(ERR_VALUE);
    xml.xmlSetGenericErrorFunc(NULL, stay_silent);
    xmlDoc *document = xml.xmlReadMemory(call_text(call, 0), (int)call_value(call, 0).length, NULL,
                                         "UTF-8", XML_PARSE_NONET | XML_PARSE_IGNORE_ENC);
    Operand result = document ? select_nodes(call, document) : operand_error(ERR_VALUE);
    xml.xmlFreeDoc(document);
    xml.xmlSetGenericErrorFunc(NULL, NULL);
    return result;
}

const Function xpath_functions[] = {
    {"FILTERXML", "xml:t xpath:t", .general = fn_filterxml,
     .flags = FUNCTION_NEWER | FUNCTION_ARRAY,
     .examples = {{"FILTERXML(\"<t><s>a</s><s>7</s></t>\",\"//s\")", "{a;7}"},
                  {"FILTERXML(\"<t>\",\"//s\")", "#VALUE!"}}},
    {0},
};
