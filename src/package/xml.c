/* Reading and changing the XML tree. */
#include "package/xml.h"

#include "base/value/number.h"
#include "package/xml_private.h"

#include <limits.h>
#include <string.h>

/* From this many children on, a parent knows where those of each name start. */
#define MANY_CHILDREN 64
/* With more names than this among them, it gives that up. A worksheet can have 39. */
#define MOST_NAMES 48

typedef struct {
    XmlNode *first;
    int count;
} Namesakes;

struct XmlNamesakes {
    Namesakes names[MOST_NAMES];
    int name_count;
};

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

/* Only for a parent that has `namesakes`. NULL when no child has the name. */
static Namesakes *namesakes_of(const XmlNode *parent, const char *name)
{
    struct XmlNamesakes *all = parent->namesakes;
    for (int i = 0; i < all->name_count; i++)
        if (strcmp(all->names[i].first->name, name) == 0)
            return &all->names[i];
    return NULL;
}

XmlNode *xml_child(const XmlNode *parent, const char *name)
{
    if (!parent || !name || !parent->namesakes)
        return parent ? first_named(parent->first, name) : NULL;
    const Namesakes *namesakes = namesakes_of(parent, name);
    return namesakes ? namesakes->first : NULL;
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
    if (!node)
        return NULL;
    const XmlNode *parent = node->parent;
    const Namesakes *own = name && parent && parent->namesakes ? namesakes_of(parent, name) : NULL;
    return own && own->first == node && own->count == 1 ? NULL : first_named(node->next, name);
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
    if (parent && !name)
        return parent->child_count;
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

static void note_change(XmlNode *node, bool is_new)
{
    node->doc->revision++;
    if (node->doc->digests)
        xml_tell_digests(node, is_new);
    for (; node; node = node->parent)
        node->changed = true;
}

static void mark_changed(XmlNode *node)
{
    note_change(node, false);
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
    while (node->first)
        xml_remove(node->first);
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

bool xml_is_linked(const XmlNode *node)
{
    return node->parent && (node->previous ? node->previous->next : node->parent->first) == node;
}

static void forget_namesake(XmlNode *node)
{
    struct XmlNamesakes *all = node->parent->namesakes;
    Namesakes *own = namesakes_of(node->parent, node->name);
    if (!--own->count)
        *own = all->names[--all->name_count];
    else if (own->first == node)
        own->first = first_named(node->next, node->name);
}

/* The node keeps its `next`, so that a loop over its siblings can go on. */
void xml_remove(XmlNode *node)
{
    if (!node || !xml_is_linked(node))
        return;
    XmlNode *parent = node->parent;
    if (parent->namesakes)
        forget_namesake(node);
    join_siblings(parent, node->previous, node->next);
    node->previous = NULL;
    parent->child_count--;
    mark_changed(parent);
}

static bool has_earlier_namesake(const XmlNode *node)
{
    const XmlNode *earlier = node->previous;
    while (earlier && strcmp(earlier->name, node->name) != 0)
        earlier = earlier->previous;
    return earlier != NULL;
}

static void note_namesake(XmlNode *node)
{
    struct XmlNamesakes *all = node->parent->namesakes;
    Namesakes *own = namesakes_of(node->parent, node->name);
    if (own) {
        own->count++;
        if (node->next && !has_earlier_namesake(node))
            own->first = node;
    } else if (all->name_count < MOST_NAMES) {
        all->names[all->name_count++] = (Namesakes){.first = node, .count = 1};
    } else {
        node->parent->namesakes = NULL;
    }
}

void xml_link(XmlNode *parent, XmlNode *before, XmlNode *node)
{
    node->parent = parent;
    join_siblings(parent, before ? before->previous : parent->last, node);
    join_siblings(parent, node, before);
    parent->text = "";
    parent->child_count++;
    if (parent->namesakes) {
        note_namesake(node);
    } else if (parent->child_count == MANY_CHILDREN) {
        parent->namesakes = ARENA_NEW(&parent->doc->arena, struct XmlNamesakes, 1);
        for (XmlNode *child = parent->first; child && parent->namesakes; child = child->next)
            note_namesake(child);
    }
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
        note_change(node, true);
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
    note_change(copy, true);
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
