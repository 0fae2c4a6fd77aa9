/*
 * An XML tree that splices: a node remembers its source bytes, and is written back as those bytes
 * unless it or something inside it was changed.
 *
 * Names are matched without their prefix, so "f" finds <xm:f> and "id" finds r:id. Every reader
 * takes NULL for a node, so that lookups can be chained. Nodes and strings live as long as the
 * document, even after removal.
 */
#pragma once

#include "base/error.h"

typedef struct XmlDoc XmlDoc;

typedef struct {
    const char *name; /* With its prefix. */
    const char *value;
} XmlAttribute;

/* Read the fields freely; change them through the functions below. */
typedef struct XmlNode {
    const char *name;      /* Without its prefix. */
    const char *full_name; /* As written. */
    const char *text;      /* Of an element without children; else "". */
    struct XmlNode *parent, *first, *last, *next, *previous;
    XmlAttribute *attributes;
    int attribute_count, child_count;
    struct XmlNamesakes *namesakes; /* Private. */
    bool changed;
    uint32_t start, end; /* Source bytes. */
    XmlDoc *doc;
} XmlNode;

/* Refuses DTDs, and nesting past MAX_XML_DEPTH. */
XmlDoc *xml_parse(GBytes *source, GError **error);
/* An independent document, far cheaper than parsing again. */
XmlDoc *xml_copy(XmlDoc *doc);
void xml_free(XmlDoc *doc);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XmlDoc, xml_free)

XmlNode *xml_root(const XmlDoc *doc);
/* Zero until the document is changed, then it grows with each change: a key for caches. */
unsigned xml_revision(const XmlNode *node);
GBytes *xml_serialize(const XmlDoc *doc);
/* One element with all that is inside it. */
void xml_write(GString *out, const XmlNode *node);

/* A NULL name matches any element. */
XmlNode *xml_child(const XmlNode *parent, const char *name);
XmlNode *xml_child_at(const XmlNode *parent, int index); /* From 0; NULL when out of range. */
XmlNode *xml_next(const XmlNode *node, const char *name);
XmlNode *xml_path(const XmlNode *node, const char *path); /* "sheetViews/sheetView/pane" */
/* The next descendant of `top` after `after` in document order; the first when that is NULL. */
XmlNode *xml_find(const XmlNode *top, const XmlNode *after, const char *name);
int xml_count(const XmlNode *parent, const char *name);

/* The current node may be removed inside XML_EACH. */
#define XML_EACH(node, parent, name)                                                               \
    for (XmlNode * (node) = xml_child(parent, name); (node); (node) = xml_next(node, name))
#define XML_EACH_BELOW(node, top, name)                                                            \
    for (XmlNode * (node) = xml_find(top, NULL, name); (node); (node) = xml_find(top, node, name))

const char *xml_text(const XmlNode *node); /* "" for NULL. */
const char *xml_get(const XmlNode *node, const char *attribute, const char *fallback);
int xml_get_int(const XmlNode *node, const char *attribute, int fallback);
double xml_get_number(const XmlNode *node, const char *attribute, double fallback);
bool xml_get_flag(const XmlNode *node, const char *attribute, bool fallback);
bool xml_is(const XmlNode *node, const char *attribute, const char *value);

/* Setting what is already there changes nothing. A NULL value removes the attribute. */
void xml_set(XmlNode *node, const char *attribute, const char *value);
void xml_set_int(XmlNode *node, const char *attribute, int value);
void xml_set_number(XmlNode *node, const char *attribute, double value);
void xml_set_text(XmlNode *node, const char *text);
void xml_remove(XmlNode *node);

/*
 * Adds the elements of well-formed markup before `before`, or last when that is NULL, and returns
 * the first. Elements without a prefix take their new parent's, unless they declare xmlns.
 */
XmlNode *xml_insert(XmlNode *parent, XmlNode *before, const char *markup);
/* Adds last. The arguments are escaped. Write doubles with number_write, never with %g. */
XmlNode *xml_append(XmlNode *parent, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* A deep copy of `node`, which may belong to another document. */
XmlNode *xml_insert_copy(XmlNode *parent, XmlNode *before, const XmlNode *node);
/* Adds markup where the schema wants it. `order` lists the parent's children: "a b c". */
XmlNode *xml_insert_ordered(XmlNode *parent, const char *order, const char *markup);
/* The child of this name, added empty in its place when it is missing. */
XmlNode *xml_ensure(XmlNode *parent, const char *order, const char *name);

/* For building markup: escapes for text or attributes, and drops what XML cannot hold. */
void xml_escape(GString *out, const char *text);
/* As g_string_append_printf, with the arguments escaped. */
void xml_printf(GString *out, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* SpreadsheetML spells control characters as _x000D_ in names, comments and the like. */
char *xstring_decode(const char *text);
char *xstring_encode(const char *text);
