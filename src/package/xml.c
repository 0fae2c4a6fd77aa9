/* Reading and changing the XML tree. */
#include "package/xml.h"

#include "base/value/number.h"
#include "package/xml_private.h"

#include <limits.h>
#include <string.h>

const char *xml_local_name(const char *full_name)
{
    const char *colon = strchr(full_name, ':');
    return colon ? colon + 1 : full_name;
}

XmlNode *xml_root(const XmlDoc *doc)
{
    return doc ? doc->root : NULL;
}

unsigned xml_revision(const XmlNode *node)
{
    return node ? node->doc->revision : 0;
}

static XmlNode *first_named(XmlNode *node, const char *name)
{
    while (node && name && (*node->name != *name || strcmp(node->name, name) != 0))
        node = node->next;
    return node;
}

XmlNode *xml_child(const XmlNode *parent, const char *name)
{
    return parent ? first_named(parent->first, name) : NULL;
}

XmlNode *xml_child_at(const XmlNode *parent, int index)
{
    XmlNode *node = index < 0 ? NULL : xml_child(parent, NULL);
    for (; node && index > 0; index--)
        node = xml_next(node, NULL);
    return node;
}

XmlNode *xml_next(const XmlNode *node, const char *name)
{
    return node ? first_named(node->next, name) : NULL;
}

XmlNode *xml_path(const XmlNode *node, const char *path)
{
    for (;; path++) {
        size_t length = strcspn(path, "/");
        XmlNode *child = xml_child(node, NULL);
        while (child && (strncmp(child->name, path, length) != 0 || child->name[length]))
            child = child->next;
        path += length;
        if (!child || !*path)
            return child;
        node = child;
    }
}

XmlNode *xml_find(const XmlNode *top, const XmlNode *after, const char *name)
{
    const XmlNode *node = after ? after : top;
    while (node) {
        if (node->first) {
            node = node->first;
        } else {
            while (node && node != top && !node->next)
                node = node->parent;
            node = node && node != top ? node->next : NULL;
        }
        if (node && (!name || strcmp(node->name, name) == 0))
            break;
    }
    return (XmlNode *)node;
}

int xml_count(const XmlNode *parent, const char *name)
{
    int count = 0;
    XML_EACH (child, parent, name)
        count++;
    return count;
}

const char *xml_text(const XmlNode *node)
{
    return node ? node->text : "";
}

/* An exact match wins over one with a prefix. */
static XmlAttribute *attribute_named(const XmlNode *node, const char *name)
{
    int count = node ? node->attribute_count : 0;
    for (int i = 0; i < count; i++)
        if (*node->attributes[i].name == *name && strcmp(node->attributes[i].name, name) == 0)
            return &node->attributes[i];
    for (int i = 0; i < count; i++) {
        const char *colon = strchr(node->attributes[i].name, ':');
        if (colon && strcmp(colon + 1, name) == 0 &&
            !g_str_has_prefix(node->attributes[i].name, "xmlns:"))
            return &node->attributes[i];
    }
    return NULL;
}

const char *xml_get(const XmlNode *node, const char *attribute, const char *fallback)
{
    const XmlAttribute *found = attribute_named(node, attribute);
    return found ? found->value : fallback;
}

double xml_get_number(const XmlNode *node, const char *attribute, double fallback)
{
    const char *text = xml_get(node, attribute, "");
    text += strspn(text, " ");
    double number;
    return number_parse(text, strcspn(text, " "), &number) ? number : fallback;
}

int xml_get_int(const XmlNode *node, const char *attribute, int fallback)
{
    double number = xml_get_number(node, attribute, fallback);
    return (int)CLAMP(number, -INT_MAX, INT_MAX);
}

bool xml_get_flag(const XmlNode *node, const char *attribute, bool fallback)
{
    const char *text = xml_get(node, attribute, "");
    return *text ? *text == '1' || g_ascii_tolower(*text) == 't' : fallback;
}

bool xml_is(const XmlNode *node, const char *attribute, const char *value)
{
    return g_strcmp0(xml_get(node, attribute, NULL), value) == 0;
}

static void mark_changed(XmlNode *node)
{
    node->doc->revision++;
    for (; node; node = node->parent)
        node->changed = true;
}

void xml_set(XmlNode *node, const char *attribute, const char *value)
{
    if (!node || xml_is(node, attribute, value))
        return;
    Arena *arena = &node->doc->arena;
    XmlAttribute *found = attribute_named(node, attribute);
    if (!found) {
        XmlAttribute *grown = ARENA_NEW(arena, XmlAttribute, node->attribute_count + 1);
        memcpy(grown, node->attributes, sizeof *grown * node->attribute_count);
        node->attributes = grown;
        found = &grown[node->attribute_count++];
        found->name = arena_strdup(arena, attribute);
    }
    found->value = arena_strdup(arena, value);
    if (!value) {
        const XmlAttribute *last = &node->attributes[--node->attribute_count];
        memmove(found, found + 1, sizeof *found * (size_t)(last - found));
    }
    mark_changed(node);
}

void xml_set_number(XmlNode *node, const char *attribute, double value)
{
    char text[NUMBER_TEXT_SIZE];
    number_write(text, value);
    xml_set(node, attribute, text);
}

void xml_set_int(XmlNode *node, const char *attribute, int value)
{
    xml_set_number(node, attribute, value);
}

void xml_set_text(XmlNode *node, const char *text)
{
    if (!node || (!node->first && strcmp(node->text, text) == 0))
        return;
    node->text = arena_strdup(&node->doc->arena, text);
    node->first = node->last = NULL;
    mark_changed(node);
}

/* Makes them neighbours. NULL stands for either end of the parent's list. */
static void join_siblings(XmlNode *parent, XmlNode *left, XmlNode *right)
{
    if (left)
        left->next = right;
    else
        parent->first = right;
    if (right)
        right->previous = left;
    else
        parent->last = left;
}

/* The node keeps its `next`, so that a loop over its siblings can go on. */
void xml_remove(XmlNode *node)
{
    XmlNode *parent = node ? node->parent : NULL;
    if (!parent || (node->previous ? node->previous->next : parent->first) != node)
        return;
    join_siblings(parent, node->previous, node->next);
    node->previous = NULL;
    mark_changed(parent);
}

void xml_link(XmlNode *parent, XmlNode *before, XmlNode *node)
{
    node->parent = parent;
    join_siblings(parent, before ? before->previous : parent->last, node);
    join_siblings(parent, node, before);
    parent->text = "";
}

static void take_prefix(XmlNode *node, const XmlNode *from)
{
    int length = (int)(from->name - from->full_name);
    if (!length || xml_get(node, "xmlns", NULL))
        return;
    if (node->name == node->full_name) {
        g_autofree char *name = g_strdup_printf("%.*s%s", length, from->full_name, node->name);
        node->full_name = arena_strdup(&node->doc->arena, name);
        node->name = node->full_name + length;
    }
    XML_EACH (child, node, NULL)
        take_prefix(child, from);
}

static XmlNode *parse_list(XmlDoc *doc, const char *markup)
{
    g_autofree char *wrapped = g_strconcat("<list>", markup, "</list>", NULL);
    g_autoptr(GError) error = NULL;
    XmlNode *list = xml_parse_element(doc, wrapped, strlen(wrapped), false, &error);
    if (!list)
        g_critical("%s: %s", error->message, markup);
    return xml_child(list, NULL);
}

static XmlNode *adopt_list(XmlNode *parent, XmlNode *before, XmlNode *first)
{
    for (XmlNode *node = first, *next; node; node = next) {
        next = node->next;
        xml_link(parent, before, node);
        take_prefix(node, parent);
        mark_changed(parent);
    }
    return first;
}

XmlNode *xml_insert(XmlNode *parent, XmlNode *before, const char *markup)
{
    return parent ? adopt_list(parent, before, parse_list(parent->doc, markup)) : NULL;
}

XmlNode *xml_append(XmlNode *parent, const char *format, ...)
{
    g_autoptr(GString) markup = g_string_new(NULL);
    va_list arguments;
    va_start(arguments, format);
    xml_vprintf(markup, format, arguments);
    va_end(arguments);
    return xml_insert(parent, NULL, markup->str);
}

XmlNode *xml_insert_copy(XmlNode *parent, XmlNode *before, const XmlNode *node)
{
    g_autoptr(GString) markup = g_string_new(NULL);
    xml_write(markup, node);
    XmlNode *copy = parse_list(parent->doc, markup->str);
    xml_link(parent, before, copy);
    mark_changed(parent);
    return copy;
}

/* Where the name stands in the list; -1 when it is not there. */
static ptrdiff_t rank(const char *order, const XmlNode *node)
{
    /* Markup compatibility wraps an element in alternatives, and stands in its place. */
    if (strcmp(node->name, "AlternateContent") == 0 && node->first && node->first->first)
        node = node->first->first;
    size_t length = strlen(node->name);
    for (const char *at = order; (at = strstr(at, node->name)); at += length)
        if ((at == order || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return at - order;
    return -1;
}

XmlNode *xml_insert_ordered(XmlNode *parent, const char *order, const char *markup)
{
    XmlNode *first = parent ? parse_list(parent->doc, markup) : NULL;
    if (!first)
        return NULL;
    ptrdiff_t own = rank(order, first);
    XmlNode *before = NULL;
    for (XmlNode *node = parent->last; node && own >= 0; node = node->previous) {
        ptrdiff_t other = rank(order, node);
        if (other > own)
            before = node;
        else if (other >= 0)
            break;
    }
    return adopt_list(parent, before, first);
}

XmlNode *xml_ensure(XmlNode *parent, const char *order, const char *name)
{
    XmlNode *child = xml_child(parent, xml_local_name(name));
    if (child)
        return child;
    g_autofree char *markup = g_strconcat("<", name, "/>", NULL);
    return xml_insert_ordered(parent, order, markup);
}
