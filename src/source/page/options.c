/* What a shopper chooses from: dropdowns, radio buttons, and rows of sizes or swatches. */
#include "source/page/parts.h"

enum { LONGEST_LABEL = 120, LONGEST_SWATCH = 48, MOST_LISTS = 60 };

/* In elements. Swatches further from the heading than this are other products'. */
enum { NEAR_HEADING = 500 };

typedef struct {
    char *name;
    json_t *options;
    int distance;
    bool is_control; /* A dropdown or radio buttons, which say more than swatches that repeat them.
                      */
} Found;

typedef struct {
    GHashTable *by_id;      /* Elements. */
    GHashTable *labels;     /* <label> elements, by the id that they are for. */
    GHashTable *radio_sets; /* Option lists, by the name that their buttons share. */
    GArray *found;          /* Found. */
    int distance;           /* Of the element at hand from the heading. */
} Finder;

static void add_option(json_t *options, const char *label, Html node)
{
    static const char *const UNAVAILABLE[] = {"disabled",     "unavailable", "sold-out", "soldout",
                                              "out-of-stock", "outofstock",  NULL};
    const char *value = html_attribute(node, "value");
    bool available = true;
    for (int depth = 0; depth < 2 && node; depth++) {
        const char *classes = html_attribute(node, "class");
        /* A class such as "disabled:opacity-50" only styles the state. */
        available &= !html_attribute(node, "disabled") &&
                     g_strcmp0(html_attribute(node, "aria-disabled"), "true") != 0 &&
                     !(html_mentions(node, UNAVAILABLE) && !(classes && strchr(classes, ':')));
        Html parent = node;
        node = NULL;
        for (unsigned i = html_child_count(parent); i-- > 0;)
            node = html_is_element(html_child(parent, i)) ? html_child(parent, i) : node;
    }
    if (label && *label)
        json_array_append_new(options, json_pack("{sosbss*}", "label", json_text(label),
                                                 "available", available, "value", value));
}

static Html label_of(const Finder *finder, Html control)
{
    const char *id = html_attribute(control, "id");
    Html label = id ? g_hash_table_lookup(finder->labels, id) : NULL;
    return label ? label : html_is(control->parent, GUMBO_TAG_LABEL) ? control->parent : NULL;
}

/* "Size: M (Required)" is "Size". */
static char *caption_text(Html caption)
{
    char *text = html_line(caption, LONGEST_LABEL);
    text[strcspn(text, ":*(")] = '\0';
    size_t half = strlen(g_strchomp(text)) / 2;
    /* Pages repeat a caption for screen readers. */
    if (text[half] == ' ' && strncmp(text, text + half + 1, half) == 0)
        text[half] = '\0';
    if (*text)
        return text;
    g_free(text);
    return NULL;
}

/* From the nearest legend or ARIA label. */
static char *group_caption(const Finder *finder, Html node)
{
    for (int depth = 0; depth < 5 && html_is_element(node); depth++, node = node->parent) {
        const char *id = html_attribute(node, "aria-labelledby");
        if (id && g_hash_table_contains(finder->by_id, id))
            return caption_text(g_hash_table_lookup(finder->by_id, id));
        for (unsigned i = 0; html_is(node, GUMBO_TAG_FIELDSET) && i < html_child_count(node); i++)
            if (html_is(html_child(node, i), GUMBO_TAG_LEGEND))
                return caption_text(html_child(node, i));
        if (html_attribute(node, "role") && html_attribute(node, "aria-label"))
            return g_strdup(html_attribute(node, "aria-label"));
    }
    return NULL;
}

static json_t *add_list(Finder *finder, const char *caption, Html node)
{
    static const char *const NAMING[] = {"aria-label", "name", "id", NULL};
    const char *name = caption && *caption ? caption : html_first_attribute(node, NAMING);
    Found found = {g_strdup(name ? name : "options"), json_array(), finder->distance,
                   html_is(node, GUMBO_TAG_SELECT) || html_is(node, GUMBO_TAG_INPUT)};
    g_array_append_val(finder->found, found);
    return found.options;
}

static void add_dropdown_options(json_t *options, Html parent)
{
    for (unsigned i = 0; i < html_child_count(parent); i++) {
        Html node = html_child(parent, i);
        if (html_is(node, GUMBO_TAG_OPTGROUP))
            add_dropdown_options(options, node);
        const char *value = html_attribute(node, "value");
        bool is_prompt =
            value ? !*value : !json_array_size(options) && html_attribute(node, "disabled");
        if (html_is(node, GUMBO_TAG_OPTION) && !is_prompt) {
            g_autofree char *label = html_line(node, LONGEST_LABEL);
            add_option(options, label, node);
        }
    }
}

static void read_dropdown(Finder *finder, Html select)
{
    g_autofree char *caption = caption_text(label_of(finder, select));
    add_dropdown_options(add_list(finder, caption, select), select);
}

static void read_radio(Finder *finder, Html input)
{
    static const char *const NAMING[] = {"aria-label", "title", "value", NULL};
    const char *name = html_attribute(input, "name");
    json_t *options = g_hash_table_lookup(finder->radio_sets, name);
    if (!options) {
        g_autofree char *caption = group_caption(finder, input->parent);
        options = add_list(finder, caption ? caption : name, input);
        g_hash_table_insert(finder->radio_sets, (void *)name, options);
    }
    Html label = label_of(finder, input);
    g_autofree char *text = html_line(label, LONGEST_LABEL);
    const char *titled = html_first_attribute(label, NAMING);
    add_option(options,
               *text    ? text
               : titled ? titled
                        : html_first_attribute(input, NAMING),
               input);
}

static const char *swatch_title(Html node)
{
    static const char *const NAMING[] = {"title", "aria-label", "data-value", "alt", NULL};
    const char *title = html_first_attribute(node, NAMING);
    for (unsigned i = 0; !title && i < html_child_count(node); i++)
        title = swatch_title(html_child(node, i));
    const char *colon = title ? strstr(title, ": ") : NULL;
    return colon ? colon + 2 : title;
}

/* The word for a choice by which the element, or one close above it, is named. */
static const char *choice_word(Html node)
{
    static const char *const WORDS[] = {"size",   "colour",  "color",
                                        "swatch", "variant", "variation"};
    static const char *const OTHER_THINGS[] = {"chart", "guide", "table", "gallery", NULL};
    for (int depth = 0; depth < 3 && !html_mentions(node, OTHER_THINGS);
         depth++, node = node->parent) {
        for (size_t i = 0; i < G_N_ELEMENTS(WORDS); i++)
            if (html_mentions(node, (const char *const[]){WORDS[i], NULL}))
                return WORDS[i];
        if (!html_is_element(node))
            break;
    }
    return NULL;
}

/* Children that are all alike, each with a few words. */
static void read_swatches(Finder *finder, Html node)
{
    Html first = NULL;
    int count = 0;
    for (unsigned i = 0; i < html_child_count(node); i++) {
        Html child = html_child(node, i);
        first = first || !html_is_element(child) ? first : child;
        if (child->type == GUMBO_NODE_TEXT ||
            (html_is_element(child) && child->v.element.tag != first->v.element.tag))
            return;
        count += html_is_element(child);
    }
    bool is_control = html_is(first, GUMBO_TAG_LI) || html_is(first, GUMBO_TAG_BUTTON) ||
                      html_is(first, GUMBO_TAG_LABEL);
    bool is_plain = html_is(first, GUMBO_TAG_DIV) || html_is(first, GUMBO_TAG_SPAN) ||
                    html_is(first, GUMBO_TAG_A);
    const char *word =
        (is_control && count > 1) || (is_plain && count > 2) ? choice_word(node) : NULL;
    if (!word || html_in_frame(node))
        return;
    g_autofree char *caption = group_caption(finder, node);
    json_t *options = add_list(finder, caption ? caption : word, node);
    for (unsigned i = 0; i < html_child_count(node); i++) {
        Html child = html_child(node, i);
        if (!html_is_element(child))
            continue;
        g_autofree char *text = html_line(child, LONGEST_SWATCH);
        const char *label = *text ? text : swatch_title(child);
        if (!label || strlen(label) > (*text ? LONGEST_SWATCH : LONGEST_SWATCH * 2 / 3)) {
            json_array_clear(options);
            return;
        }
        add_option(options, label, child);
    }
}

static char *labels_key(const json_t *options)
{
    GString *key = g_string_new(NULL);
    EACH_JSON (option, options)
        g_string_append_printf(key, "%s\n", json_get_text(option, "label", ""));
    return g_string_free(key, false);
}

static int by_rank(const void *first, const void *second)
{
    const Found *a = first, *b = second;
    bool a_near = a->distance <= NEAR_HEADING, b_near = b->distance <= NEAR_HEADING;
    return a_near != b_near                 ? b_near - a_near
           : a->is_control != b->is_control ? b->is_control - a->is_control
                                            : a->distance - b->distance;
}

/* Many rows of swatches under one name are tiles of other products. */
static bool is_on_tiles(const GArray *found, const Found *list)
{
    int alike = 0;
    for (guint i = 0; !list->is_control && i < found->len && alike < 4; i++) {
        const Found *other = &g_array_index(found, Found, i);
        alike += json_array_size(other->options) && g_str_equal(other->name, list->name) &&
                 !json_equal(other->options, list->options);
    }
    return alike == 4;
}

/* The likeliest first. Pages repeat a list for phones, or draw swatches over a dropdown. */
static json_t *distinct_lists(GArray *found)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    json_t *lists = json_object();
    g_array_sort(found, by_rank);
    EACH_ITEM (const Found, list, found)
        if (json_array_size(list->options) && json_object_size(lists) < MOST_LISTS &&
            !is_on_tiles(found, list) && g_hash_table_add(seen, labels_key(list->options)))
            page_add_named(lists, list->name, json_incref(list->options));
    return lists;
}

static void clear_found(void *data)
{
    Found *found = data;
    g_free(found->name);
    json_decref(found->options);
}

json_t *page_option_lists(const HtmlDocument *document, Html heading)
{
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) labels = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) radio_sets = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(Found));
    g_array_set_clear_func(found, clear_found);
    Finder finder = {by_id, labels, radio_sets, found};
    guint heading_at = 0;
    g_ptr_array_find(document->elements, heading, &heading_at);
    const GPtrArray *elements = document->elements;
    for (guint i = elements->len; i-- > 0;) {
        Html node = elements->pdata[i];
        const char *id = html_attribute(node, "id"), *target = html_attribute(node, "for");
        if (id)
            g_hash_table_insert(by_id, (void *)id, (void *)node);
        if (target)
            g_hash_table_insert(labels, (void *)target, (void *)node);
    }
    for (guint i = 0; i < elements->len; i++) {
        Html node = elements->pdata[i];
        finder.distance = heading ? abs((int)i - (int)heading_at) : 0;
        bool is_radio = html_is(node, GUMBO_TAG_INPUT) && html_attribute(node, "name") &&
                        g_strcmp0(html_attribute(node, "type"), "radio") == 0;
        if ((is_radio || html_is(node, GUMBO_TAG_SELECT)) && !html_in_frame(node))
            (is_radio ? read_radio : read_dropdown)(&finder, node);
        else if (finder.distance <= NEAR_HEADING)
            read_swatches(&finder, node);
    }
    return distinct_lists(found);
}
