/* Finds the elements that are tied to some cells, such as merges or rules, among thousands. */
#pragma once

#include "book/nodes.h"

typedef struct {
    const char *element;
    GArray *(*ranges)(const XmlNode *element); /* Of Range, such as node_ranges. */
} PlacedKind;

/* Notes, and the posts of threaded comments. */
extern const PlacedKind note_kind, post_kind;

/* The ranges of an element that has a `ref`. */
GArray *node_ref_ranges(const XmlNode *node);

/* Those below `top`, which may be NULL, that reach into the range. `kind` must be static. */
GPtrArray *nodes_placed_in(const XmlNode *top, const PlacedKind *kind, Range range);
/* The first of them, or NULL. */
XmlNode *node_placed_in(const XmlNode *top, const PlacedKind *kind, Range range);
