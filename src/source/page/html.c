#include "source/page/html.h"

#include "base/limits.h"
#include "source/page/price_markup.h"

#include <string.h>

/* The tree is freed at once, which also spares gumbo's recursion over a deep one. */
static void *allocate(void *arena, size_t size)
{
    return arena_alloc(arena, size);
}

static void keep_allocated(void *arena G_GNUC_UNUSED, void *block G_GNUC_UNUSED)
{
}

/* Parsing takes the square of the nesting. */
static bool is_too_deep(const char *at, const char *end)
{
    for (int open = 0; (at = memchr(at, '<', (size_t)(end - at))) && ++at < end;) {
        open += g_ascii_isalpha(*at) ? 1 : *at == '/' && open ? -1 : 0;
        if (open > MAX_PAGE_OPEN_TAGS)
            return true;
    }
    return false;
}

static void collect(Html node, int depth, GPtrArray *elements)
{
    if (!html_is_element(node))
        return;
    g_ptr_array_add(elements, (void *)node);
    if (depth == MAX_XML_DEPTH)
        ((GumboNode *)node)->v.element.children.length = 0;
    for (unsigned i = 0; i < html_child_count(node); i++)
        collect(html_child(node, i), depth + 1, elements);
}

static void take_root(HtmlDocument *document, Html root)
{
    document->root = root;
    document->elements = g_ptr_array_new();
    collect(root, 1, document->elements);
}

bool html_parse(HtmlDocument *document, const char *text, size_t length, GError **error)
{
    if (is_too_deep(text, text + length))
        return fail(error, FAIL_LIMIT, "it leaves more than %d tags open, the limit for a page",
                    MAX_PAGE_OPEN_TAGS);
    take_root(document, contained_parse(text, length, &document->shared, error));
    return document->root;
}

/* Few tags, none of which changes how the parser reads what follows. */
static bool is_simple_markup(const char *markup)
{
    static const char *const SIMPLE[] = {"p",  "br",     "ul",   "ol",  "li", "b",  "i",  "u",
                                         "em", "strong", "span", "div", "h2", "h3", "h4", NULL};
    int tags = 0;
    for (const char *at = markup; (at = strchr(at, '<')); tags++) {
        at += 1 + (at[1] == '/');
        g_autofree char *name = g_ascii_strdown(at, (gssize)strcspn(at, " />"));
        if (tags == MAX_XML_DEPTH || !g_strv_contains(SIMPLE, name))
            return false;
    }
    return true;
}

/* A page has thousands of short texts, and a process for each would take seconds. */
static void parse_simple(HtmlDocument *document, const char *markup)
{
    GumboOptions options = kGumboDefaultOptions;
    options.allocator = allocate;
    options.deallocator = keep_allocated;
    options.userdata = &document->memory;
    options.max_errors = 0;
    take_root(document, gumbo_parse_with_options(&options, markup, strlen(markup))->root);
}

void html_clear(HtmlDocument *document)
{
    g_clear_pointer(&document->elements, g_ptr_array_unref);
    g_clear_pointer(&document->shared, shared_tree_free);
    arena_clear(&document->memory);
}

const char *html_attribute(Html node, const char *name)
{
    const GumboAttribute *found =
        html_is_element(node) ? gumbo_get_attribute(&node->v.element.attributes, name) : NULL;
    return found ? found->value : NULL;
}

const char *html_first_attribute(Html node, const char *const *names)
{
    for (; *names; names++) {
        const char *value = html_attribute(node, *names);
        if (value && *value)
            return value;
    }
    return NULL;
}

bool html_mentions(Html node, const char *const *words)
{
    static const char *const NAMING[] = {"id", "class", "aria-label"};
    for (size_t i = 0; i < G_N_ELEMENTS(NAMING); i++) {
        const char *value = html_attribute(node, NAMING[i]);
        for (const char *const *word = words; value && *word; word++)
            if (strcasestr(value, *word))
                return true;
    }
    return false;
}

bool html_in_frame(Html node)
{
    bool in_edge = false;
    for (; html_is_element(node); node = node->parent) {
        if (html_is(node, GUMBO_TAG_NAV))
            return true;
        if (html_is(node, GUMBO_TAG_MAIN) || html_is(node, GUMBO_TAG_ARTICLE) ||
            html_is(node, GUMBO_TAG_SECTION) || html_is(node, GUMBO_TAG_FORM))
            in_edge = false;
        in_edge |= html_is(node, GUMBO_TAG_HEADER) || html_is(node, GUMBO_TAG_FOOTER);
    }
    return in_edge;
}

static bool is_text(Html node)
{
    return node->type == GUMBO_NODE_TEXT || node->type == GUMBO_NODE_WHITESPACE ||
           node->type == GUMBO_NODE_CDATA;
}

const char *html_raw_text(Html node)
{
    Html first = html_child_count(node) ? html_child(node, 0) : NULL;
    return first && is_text(first) ? first->v.text.text : "";
}

typedef enum { FLOW_BLOCK, FLOW_INLINE, FLOW_SPACED, FLOW_STRUCK, FLOW_NONE } Flow;

static Flow flow_of(Html node)
{
    switch (node->v.element.tag) {
    case GUMBO_TAG_HEAD:
    case GUMBO_TAG_SCRIPT:
    case GUMBO_TAG_STYLE:
    case GUMBO_TAG_NOSCRIPT:
    case GUMBO_TAG_SVG:
    case GUMBO_TAG_IFRAME:
    case GUMBO_TAG_TEXTAREA:
    case GUMBO_TAG_SELECT:
        return FLOW_NONE;
    case GUMBO_TAG_DEL:
    case GUMBO_TAG_S:
    case GUMBO_TAG_STRIKE:
        return FLOW_STRUCK;
    case GUMBO_TAG_SPAN:
    case GUMBO_TAG_B:
    case GUMBO_TAG_I:
    case GUMBO_TAG_EM:
    case GUMBO_TAG_U:
    case GUMBO_TAG_STRONG:
    case GUMBO_TAG_BDI:
    case GUMBO_TAG_FONT:
    case GUMBO_TAG_SMALL:
    case GUMBO_TAG_SUB:
    case GUMBO_TAG_ABBR:
    case GUMBO_TAG_MARK:
    case GUMBO_TAG_IMG:
        return FLOW_INLINE;
    case GUMBO_TAG_A:
    case GUMBO_TAG_TD:
    case GUMBO_TAG_TH:
    case GUMBO_TAG_LABEL:
    case GUMBO_TAG_INS:
    case GUMBO_TAG_BUTTON:
    case GUMBO_TAG_SUP:
    case GUMBO_TAG_INPUT:
    case GUMBO_TAG_UNKNOWN:
        return FLOW_SPACED;
    default:
        return FLOW_BLOCK;
    }
}

static bool style_says(Html node, const char *property, const char *value)
{
    const char *style = html_attribute(node, "style");
    const char *at = style ? strcasestr(style, property) : NULL;
    if (at)
        at += strlen(property) + strspn(at + strlen(property), ": ");
    return at && g_ascii_strncasecmp(at, value, strlen(value)) == 0;
}

static bool is_hidden(Html node)
{
    return html_attribute(node, "hidden") || html_is(node, GUMBO_TAG_NAV) ||
           style_says(node, "display", "none") || style_says(node, "visibility", "hidden");
}

static bool is_for_screen_readers(Html node)
{
    static const char *const CLASSES[] = {"sr-only",         "sronly",          "visually-hidden",
                                          "visuallyhidden",  "visually_hidden", "screen-reader",
                                          "screenreader",    "offscreen",       "assistive-text",
                                          "hidden-visually", "show-for-sr"};
    const char *classes = html_attribute(node, "class");
    for (size_t i = 0; classes && i < G_N_ELEMENTS(CLASSES); i++)
        if (strcasestr(classes, CLASSES[i]))
            return !strstr(classes, "not-sr-only");
    return false;
}

static bool looks_struck(Html node)
{
    static const char *const WORDS[] = {"line-through", "strike", NULL};
    return style_says(node, "text-decoration", "line-through") || html_mentions(node, WORDS);
}

typedef struct {
    GString *out;
    size_t most;
    bool as_seen;      /* In lines, and without what is hidden. */
    bool with_remarks; /* Those for screen readers. */
    bool struck;
    Html landmark;
    size_t *landmark_at;
} Writer;

static void separate(GString *out, char separator)
{
    char *last = out->len ? &out->str[out->len - 1] : NULL;
    if (last && *last == ' ')
        *last = separator;
    else if (last && *last != '\n')
        g_string_append_c(out, separator);
}

static void write_words(Writer *writer, const char *text)
{
    while (*text && writer->out->len <= writer->most) {
        const char *next = g_utf8_next_char(text);
        if (g_unichar_isspace(g_utf8_get_char(text)))
            separate(writer->out, ' ');
        else
            g_string_append_len(writer->out, text, next - text);
        text = next;
    }
}

static void write_node(Writer *writer, Html node);

static void write_children(Writer *writer, Html node)
{
    for (unsigned i = 0; i < html_child_count(node) && writer->out->len <= writer->most; i++)
        write_node(writer, html_child(node, i));
}

static void strike_from(GString *out, size_t start)
{
    if (out->len == start)
        return;
    g_strstrip(g_strdelimit(out->str + start, "\n", ' '));
    g_string_truncate(out, start + strlen(out->str + start));
    g_string_insert(out, (gssize)start, "~~");
    g_string_append(out, "~~ ");
}

static void write_struck(Writer *writer, Html node)
{
    separate(writer->out, ' ');
    size_t start = writer->out->len;
    writer->struck = true;
    write_children(writer, node);
    writer->struck = false;
    strike_from(writer->out, start);
}

static void write_node(Writer *writer, Html node)
{
    if (is_text(node))
        write_words(writer, node->v.text.text);
    Flow flow = html_is_element(node) ? flow_of(node) : FLOW_NONE;
    if (flow == FLOW_NONE || (writer->as_seen && is_hidden(node)))
        return;
    if (!writer->with_remarks && node != writer->landmark && is_for_screen_readers(node))
        return;
    if (writer->as_seen && price_append_cents(writer->out, node))
        return;
    if (writer->as_seen && !writer->struck && (flow == FLOW_STRUCK || looks_struck(node))) {
        write_struck(writer, node);
        return;
    }
    char separator = flow == FLOW_BLOCK && writer->as_seen ? '\n' : ' ';
    if (flow != FLOW_INLINE)
        separate(writer->out, separator);
    if (node == writer->landmark && !writer->struck)
        *writer->landmark_at = writer->out->len;
    size_t start = writer->out->len;
    write_children(writer, node);
    const char *written = writer->out->str + MIN(start, writer->out->len);
    if (writer->as_seen && !writer->struck && price_is_marked_former(node, written) &&
        !strstr(written, "~~"))
        strike_from(writer->out, start);
    if (flow != FLOW_INLINE)
        separate(writer->out, separator);
}

char *html_line(Html node, size_t most)
{
    Writer writer = {.out = g_string_new(NULL), .most = most};
    write_children(&writer, node);
    writer.with_remarks = true;
    if (!writer.out->len)
        write_children(&writer, node);
    return g_strchomp(g_string_free(writer.out, false));
}

GString *html_visible_text(Html node, Html landmark, size_t *landmark_at)
{
    Writer writer = {.out = g_string_new(NULL),
                     .most = SIZE_MAX,
                     .as_seen = true,
                     .landmark = landmark,
                     .landmark_at = landmark_at};
    write_node(&writer, node);
    return writer.out;
}

char *html_to_plain(const char *markup)
{
    g_auto(HtmlDocument) document = {0};
    if (!strpbrk(markup, "<&"))
        return g_strdup(markup);
    if (is_simple_markup(markup))
        parse_simple(&document, markup);
    else if (!html_parse(&document, markup, strlen(markup), NULL))
        return g_strdup(markup);
    return g_strchomp(g_string_free(html_visible_text(document.root, NULL, NULL), false));
}
