/* Short forms for a parsed page. Every function takes any node, or NULL. */
#pragma once

#include "base/arena.h"
#include "source/page/contained.h"

typedef const GumboNode *Html;

typedef struct {
    Html root;
    GPtrArray *elements; /* In document order. Those nested past MAX_XML_DEPTH are left out. */
    SharedTree *shared;  /* The tree is in this or the next. */
    Arena memory;
} HtmlDocument;

/* `text` is UTF-8, and must outlive the document. */
bool html_parse(HtmlDocument *document, const char *text, size_t length, GError **error);
void html_clear(HtmlDocument *document);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HtmlDocument, html_clear)

static inline bool html_is_element(Html node)
{
    return node && node->type == GUMBO_NODE_ELEMENT;
}

static inline bool html_is(Html node, GumboTag tag)
{
    return html_is_element(node) && node->v.element.tag == tag;
}

static inline unsigned html_child_count(Html node)
{
    return html_is_element(node) ? node->v.element.children.length : 0;
}

static inline Html html_child(Html node, unsigned index)
{
    return node->v.element.children.data[index];
}

/* NULL when it is missing. */
const char *html_attribute(Html node, const char *name);
/* The first of these attributes that is not empty; the list ends with NULL. */
const char *html_first_attribute(Html node, const char *const *names);
/* Whether its id, class or aria-label holds any of the lower-case words; the list ends with NULL.
 */
bool html_mentions(Html node, const char *const *words);
/* Whether it lies in a menu, or the page's own header or footer. */
bool html_in_frame(Html node);
/* The source text of a script. */
const char *html_raw_text(Html node);

/* What it reads as on one line, up to about `most` bytes. Hidden parts count, but
 * remarks for screen readers only where there is nothing else. */
char *html_line(Html node, size_t most);

/*
 * What a reader sees, a line for each block, with struck text as ~~text~~. `*landmark_at` becomes
 * the offset at which `landmark` starts, when that is seen.
 */
GString *html_visible_text(Html node, Html landmark, size_t *landmark_at);

/* Text that may hold markup or entities, as plain text. */
char *html_to_plain(const char *markup);
