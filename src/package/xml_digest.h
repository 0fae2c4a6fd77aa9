/*
 * Indexes over an XML tree that keep up with its changes, so that adding, finding or removing one
 * element among thousands does not read the others. The tree stays the only record: an index names
 * candidates, and each is checked against the tree. All take NULL for `top`.
 */
#pragma once

#include "package/xml.h"

typedef struct {
    const char *element;
    const char *(*of)(const XmlNode *element); /* Borrowed from the tree. */
} XmlKey;

/* The elements below `top` that have this key, whatever its ASCII case. `key` must be static. */
GPtrArray *xml_lookup_all(const XmlNode *top, const XmlKey *key, const char *value);
XmlNode *xml_lookup(const XmlNode *top, const XmlKey *key, const char *value);

typedef struct {
    const char *element, *attribute;
} XmlSerial;

/* One more than the highest that the elements below `top` have. `serial` must be static. */
int xml_next_serial(const XmlNode *top, const XmlSerial *serial);

/* For other kinds of index. A digest starts as `size` zeroed bytes. */
typedef struct {
    const char *element;
    const void *kind; /* Static: it tells a document's digests apart. */
    size_t size;
    /* Called for each such element, and again once it or anything in it has changed. */
    void (*take)(void *digest, XmlNode *element, const void *kind);
    GDestroyNotify clear; /* Or NULL. */
} XmlDigester;

/* Borrowed until the next call. It may still name elements that have been removed. */
void *xml_digest(const XmlNode *top, const XmlDigester *digester);
bool xml_lies_below(const XmlNode *node, const XmlNode *top);
