/* Builds the XML tree with expat. */
#include "base/limits.h"
#include "base/memory.h"
#include "package/markup.h"
#include "package/xml_private.h"

#include <expat.h>
#include <string.h>

enum { ELEMENTS_PER_MEMORY_CHECK = 1 << 16 };

typedef struct {
    XML_Parser parser;
    XmlDoc *doc;
    XmlNode *root, *open;
    GString *text;
    int depth;
    size_t elements;
    bool keeps_bytes;
    const char *refusal;
    GError **error;
} Builder;

static void refuse(Builder *builder, const char *why)
{
    builder->refusal = why;
    XML_StopParser(builder->parser, false);
}

static void on_start(void *data, const char *name, const char **attributes)
{
    Builder *builder = data;
    Arena *arena = &builder->doc->arena;
    if (++builder->depth > MAX_XML_DEPTH)
        refuse(builder, MARKUP_TOO_DEEP);
    if (++builder->elements > MAX_XML_ELEMENTS)
        refuse(builder,
               "it has over " G_STRINGIFY(MAX_XML_ELEMENTS) " elements, which is the limit");
    if (builder->elements % ELEMENTS_PER_MEMORY_CHECK == 0 && builder->error &&
        !memory_allows(0, builder->error))
        XML_StopParser(builder->parser, false);
    XmlNode *node = arena_alloc(arena, sizeof *node);
    *node = (XmlNode){.full_name = arena_strdup(arena, name),
                      .text = "",
                      .changed = !builder->keeps_bytes,
                      .start = (uint32_t)XML_GetCurrentByteIndex(builder->parser),
                      .doc = builder->doc};
    node->name = xml_local_name(node->full_name);
    node->end = node->start + (uint32_t)XML_GetCurrentByteCount(builder->parser);
    node->attribute_count = XML_GetSpecifiedAttributeCount(builder->parser) / 2;
    node->attributes = arena_alloc(arena, sizeof(XmlAttribute) * node->attribute_count);
    for (int i = 0; i < node->attribute_count; i++)
        node->attributes[i] = (XmlAttribute){arena_strdup(arena, attributes[2 * i]),
                                             arena_strdup(arena, attributes[2 * i + 1])};
    if (builder->open)
        xml_link(builder->open, NULL, node);
    else
        builder->root = node;
    builder->open = node;
    g_string_truncate(builder->text, 0);
}

static void on_end(void *data, const char *name G_GNUC_UNUSED)
{
    Builder *builder = data;
    XmlNode *node = builder->open;
    int length = XML_GetCurrentByteCount(builder->parser); /* 0 after <a/>. */
    if (length)
        node->end = (uint32_t)(XML_GetCurrentByteIndex(builder->parser) + length);
    if (!node->first && builder->text->len)
        node->text = arena_strndup(&builder->doc->arena, builder->text->str, builder->text->len);
    builder->open = node->parent;
    builder->depth--;
}

static void on_text(void *data, const char *text, int length)
{
    g_string_append_len(((Builder *)data)->text, text, length);
}

static void on_doctype(void *data, const char *name G_GNUC_UNUSED, const char *system G_GNUC_UNUSED,
                       const char *public G_GNUC_UNUSED, int has_subset G_GNUC_UNUSED)
{
    refuse(data, MARKUP_HAS_DTD);
}

XmlNode *xml_parse_element(XmlDoc *doc, const char *markup, size_t length, bool is_source,
                           GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    Builder builder = {XML_ParserCreate(NULL), doc, .text = text, .error = error,
                       .keeps_bytes = is_source && !doc->recoded};
    XML_SetUserData(builder.parser, &builder);
    XML_SetElementHandler(builder.parser, on_start, on_end);
    XML_SetCharacterDataHandler(builder.parser, on_text);
    XML_SetStartDoctypeDeclHandler(builder.parser, on_doctype);
    bool parsed = XML_Parse(builder.parser, markup, (int)length, true) == XML_STATUS_OK;
    if (builder.refusal)
        fail(error, FAIL_LIMIT, "%s", builder.refusal);
    else if (!parsed)
        fail(error, FAIL_INPUT, "damaged XML at line %lu: %s",
             XML_GetCurrentLineNumber(builder.parser),
             XML_ErrorString(XML_GetErrorCode(builder.parser)));
    XML_ParserFree(builder.parser);
    return parsed ? builder.root : NULL;
}

XmlDoc *xml_parse(GBytes *source, GError **error)
{
    g_autoptr(XmlDoc) doc = g_new0(XmlDoc, 1);
    size_t length;
    const char *markup = g_bytes_get_data(source, &length);
    doc->source = g_bytes_ref(source);
    doc->recoded = !markup_is_utf8(markup, length);
    doc->root = xml_parse_element(doc, markup, length, true, error);
    return doc->root ? g_steal_pointer(&doc) : NULL;
}

static XmlNode *copy_node(XmlDoc *doc, const XmlNode *from)
{
    XmlNode *node = arena_alloc(&doc->arena, sizeof *node);
    size_t size = sizeof(XmlAttribute) * from->attribute_count;
    *node = *from;
    node->parent = node->first = node->last = node->next = node->previous = NULL;
    node->child_count = 0;
    node->namesakes = NULL;
    node->doc = doc;
    node->attributes = memcpy(arena_alloc(&doc->arena, size), from->attributes, size);
    for (const XmlNode *child = from->first; child; child = child->next)
        xml_link(node, NULL, copy_node(doc, child));
    return node;
}

XmlDoc *xml_copy(XmlDoc *doc)
{
    if (doc->root->changed) {
        g_autoptr(GBytes) markup = xml_serialize(doc);
        return xml_parse(markup, NULL);
    }
    XmlDoc *copy = g_new(XmlDoc, 1);
    *copy = (XmlDoc){.source = g_bytes_ref(doc->source), .lender = doc};
    doc->copies++;
    copy->root = copy_node(copy, doc->root);
    return copy;
}

XmlDoc *xml_share(XmlDoc *doc)
{
    if (doc)
        doc->copies++;
    return doc;
}

void xml_free(XmlDoc *doc)
{
    if (!doc || doc->copies--)
        return;
    xml_free(doc->lender);
    g_clear_pointer(&doc->digests, g_ptr_array_unref);
    arena_clear(&doc->arena);
    g_bytes_unref(doc->source);
    g_free(doc);
}
