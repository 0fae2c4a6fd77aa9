/*
 * An XML feed as records. One pass weighs its elements, to find the one that is a record, and
 * gathers the lists that records refer to by ID. A second turns each record into JSON.
 */
#include "source/readers.h"

#include "base/cancel.h"
#include "base/option.h"
#include "infer/vocabulary.h"
#include "source/nested.h"
#include "source/page/html.h"

#include <expat.h>

enum { MOST_KINDS = 20000, MOST_CATEGORY_LEVELS = 16, CHUNK_BYTES = 1 << 20 };

/* All the elements that have one path. */
typedef struct ElementKind {
    char *name;
    struct ElementKind *parent;
    GHashTable *children;
    size_t weight;      /* The elements and attributes within them. */
    size_t last_parent; /* The number of the element that held the latest. */
    bool repeats;
    json_t *entries; /* By ID, where they have one: {"name", "parent"}. */
} ElementKind;

typedef struct {
    ElementKind *kind;
    size_t number;
    json_t *members;    /* Within a record; NULL until it has any. */
    size_t text_start;  /* In FeedReader.text. */
    size_t inner_start; /* In the source. */
    size_t weight_before;
    bool has_children, has_markup;
    char *id, *parent_id;
} OpenElement;

typedef struct {
    XML_Parser parser;
    const char *source;
    GPtrArray *kinds;
    ElementKind *record; /* NULL in the first pass. */
    OpenElement open[MAX_XML_DEPTH + 1];
    int depth, record_depth, record_line;
    size_t elements, weight;
    GString *text;
    GHashTable *lookups; /* The ElementKind, or NULL, that each member's name refers to. */
    Nesting nesting;
    GError *failure;
} FeedReader;

static const char *without_prefix(const char *name)
{
    const char *colon = strrchr(name, ':');
    return colon && colon[1] ? colon + 1 : name;
}

static void free_kind(void *data)
{
    ElementKind *kind = data;
    g_free(kind->name);
    g_hash_table_unref(kind->children);
    json_decref(kind->entries);
    g_free(kind);
}

static ElementKind *kind_below(FeedReader *feed, ElementKind *parent, const char *name)
{
    ElementKind *kind = parent ? g_hash_table_lookup(parent->children, name) : NULL;
    if (kind)
        return kind;
    kind = g_new(ElementKind, 1);
    *kind = (ElementKind){.name = g_strdup(name),
                          .parent = parent,
                          .children = g_hash_table_new(g_str_hash, g_str_equal)};
    g_ptr_array_add(feed->kinds, kind);
    if (parent)
        g_hash_table_insert(parent->children, kind->name, kind);
    return kind;
}

/* Turning a record into JSON */

/* A repeated member becomes an array. Takes the value. */
static void add_member(json_t **members, const char *name, json_t *value)
{
    *members = *members ? *members : json_object();
    json_t *known = json_object_get(*members, name);
    if (json_is_array(known))
        json_array_append_new(known, value);
    else
        json_object_set_new(*members, name, known ? json_pack("[Oo]", known, value) : value);
}

static const char *member_with(json_t *members, const char *meaning)
{
    EACH_MEMBER (key, value, members)
        if (json_is_string(value) && vocabulary_is(vocabulary_of("catalogues"), key, meaning))
            return key;
    return NULL;
}

/* <param name="Size" unit="EU">42</param>, or the same with elements for the name and the value. */
static bool add_parameter(json_t **holder, const char *element, json_t *members, const char *text)
{
    const size_t most_members = 4;
    const char *name_key =
        json_object_size(members) <= most_members ? member_with(members, "parameter name") : NULL;
    const char *value_key = name_key && !*text ? member_with(members, "parameter value") : NULL;
    if (!name_key || (!*text && !value_key))
        return false;
    const char *name = json_get_text(members, name_key, ""),
               *unit = json_get_text(members, "unit", "");
    const char *value = value_key ? json_get_text(members, value_key, "") : text;
    g_autofree char *field = g_strconcat(element, ".", name, NULL);
    g_autofree char *unit_field = g_strconcat(field, ".unit", NULL);
    add_member(holder, field, json_string(value));
    if (*unit)
        json_object_set_new(*holder, unit_field, json_string(unit));
    if (!json_object_get(*holder, element))
        json_object_set_new(*holder, element, json_array());
    add_member(holder, element, json_sprintf("%s: %s%s%s", name, value, *unit ? " " : "", unit));
    return true;
}

/* The attributes of <price currency="EUR">9</price> go beside it, as "price.currency". */
static void add_value(json_t **holder, const char *name, json_t *attributes, const char *text)
{
    add_member(holder, name, json_string(text));
    EACH_MEMBER (key, value, attributes) {
        g_autofree char *field = g_strconcat(name, ".", key, NULL);
        add_member(holder, field, json_incref(value));
    }
}

/* For "categoryId", the <category> elements outside the records. */
static const ElementKind *lookup_for(FeedReader *feed, const char *member)
{
    void *found = NULL;
    if (g_hash_table_lookup_extended(feed->lookups, member, NULL, &found))
        return found;
    g_autofree char *wanted = vocabulary_fold(member);
    for (guint i = 0; i < feed->kinds->len && !found && g_str_has_suffix(wanted, "id"); i++) {
        ElementKind *kind = feed->kinds->pdata[i], *above = kind;
        while (above && above != feed->record)
            above = above->parent;
        g_autofree char *name = vocabulary_fold(without_prefix(kind->name));
        if (kind->entries && !above && g_str_has_prefix(wanted, name) &&
            strlen(wanted) <= strlen(name) + strlen(" id"))
            found = kind;
    }
    g_hash_table_insert(feed->lookups, g_strdup(member), found);
    return found;
}

/* Beside an ID goes its name, and the path to it where the list is a tree. */
static void add_looked_up(FeedReader *feed, json_t **holder, const char *member, const char *id)
{
    const ElementKind *kind = lookup_for(feed, member);
    const json_t *entry = kind ? json_object_get(kind->entries, id) : NULL;
    if (!entry)
        return;
    add_member(holder, without_prefix(kind->name), json_string(json_get_text(entry, "name", "")));
    g_autoptr(GString) path = g_string_new(NULL);
    int levels = 0;
    for (; entry && levels < MOST_CATEGORY_LEVELS; levels++) {
        g_string_prepend(g_string_prepend(path, levels ? " > " : ""),
                         json_get_text(entry, "name", ""));
        entry = json_object_get(kind->entries, json_get_text(entry, "parent", ""));
    }
    g_autofree char *field = g_strconcat(without_prefix(kind->name), ".path", NULL);
    if (levels > 1)
        add_member(holder, field, json_string(path->str));
}

/* <g:title> keeps its prefix only beside a <title>, and an attribute gives way to an element. */
static const char *member_name(OpenElement *holder, const ElementKind *kind)
{
    const char *name = without_prefix(kind->name);
    return name != kind->name && g_hash_table_contains(holder->kind->children, name) ? kind->name
                                                                                     : name;
}

static void close_member(FeedReader *feed, OpenElement *element, OpenElement *holder,
                         const char *text)
{
    const char *name = member_name(holder, element->kind);
    g_autofree char *markup = NULL;
    /* A description may hold HTML that nothing escapes. */
    if (element->has_markup || (element->has_children && *text)) {
        size_t end = (size_t)XML_GetCurrentByteIndex(feed->parser);
        text = markup = g_strndup(feed->source + element->inner_start, end - element->inner_start);
        g_clear_pointer(&element->members, json_decref);
    }
    if (add_parameter(&holder->members, name, element->members, text))
        return;
    json_t *first = json_object_iter_value(json_object_iter(element->members));
    if (!*text && !element->has_children && json_object_size(element->members) == 1) {
        /* <image url="a.jpg"/> */
        add_member(&holder->members, name, json_incref(first));
    } else if (!*text && element->members) {
        /* It is a list in every record, also where it occurs once. */
        if (element->kind->repeats && !json_object_get(holder->members, name))
            add_member(&holder->members, name, json_array());
        add_member(&holder->members, name, json_incref(element->members));
    } else if (*text || !json_object_get(holder->members, name)) {
        add_value(&holder->members, name, element->members, text);
        add_looked_up(feed, &holder->members, name, text);
    }
}

/* Events */

static bool is_html(const char *name)
{
    static const char *const TAGS[] = {"p",      "br", "ul", "ol", "div", "span",
                                       "strong", "em", "b",  "h2", "h3",  NULL};
    return g_strv_contains(TAGS, name);
}

static void stop(FeedReader *feed)
{
    XML_StopParser(feed->parser, false);
}

static void take_attribute(FeedReader *feed, OpenElement *element, const char *name,
                           const char *value)
{
    if (g_str_has_prefix(name, "xmlns") || g_str_has_prefix(name, "xsi:"))
        return;
    feed->weight++;
    if (feed->record_depth) {
        name = without_prefix(name);
        g_autofree char *marked = g_hash_table_contains(element->kind->children, name)
                                      ? g_strconcat("@", name, NULL)
                                      : NULL;
        add_member(&element->members, marked ? marked : name, json_string(value));
    } else if (!feed->record && g_str_equal(name, "id")) {
        element->id = g_strdup(value);
    } else if (!feed->record && !element->parent_id &&
               !g_ascii_strncasecmp(name, "parent", strlen("parent"))) {
        element->parent_id = g_strdup(value);
    }
}

static void on_start(void *data, const char *name, const char **attributes)
{
    FeedReader *feed = data;
    if (!feed->failure && (feed->depth == MAX_XML_DEPTH || feed->kinds->len > MOST_KINDS))
        fail(&feed->failure, FAIL_LIMIT,
             "its XML is nested more than %d deep, or has more than %d kinds of element",
             MAX_XML_DEPTH, MOST_KINDS);
    if (feed->failure) {
        stop(feed);
        return;
    }
    OpenElement *holder = &feed->open[feed->depth], *element = &feed->open[++feed->depth];
    ElementKind *kind = kind_below(feed, holder->kind, name);
    *element = (OpenElement){
        .kind = kind,
        .number = ++feed->elements,
        .text_start = feed->text->len,
        .inner_start =
            (size_t)(XML_GetCurrentByteIndex(feed->parser) + XML_GetCurrentByteCount(feed->parser)),
        .weight_before = ++feed->weight,
    };
    kind->repeats |= kind->last_parent == holder->number;
    kind->last_parent = holder->number;
    holder->has_children = true;
    holder->has_markup |= feed->record_depth && is_html(name);
    if (kind == feed->record) {
        feed->record_depth = feed->depth;
        feed->record_line++;
    }
    for (; *attributes; attributes += 2)
        take_attribute(feed, element, attributes[0], attributes[1]);
}

static void clear_element(OpenElement *element)
{
    json_decref(element->members);
    g_free(element->id);
    g_free(element->parent_id);
}

static void on_end(void *data, const char *name G_GNUC_UNUSED)
{
    FeedReader *feed = data;
    if (feed->failure)
        return;
    OpenElement *element = &feed->open[feed->depth];
    ElementKind *kind = element->kind;
    const char *text = g_strstrip(feed->text->str + element->text_start);
    if (!feed->record)
        kind->weight += feed->weight - element->weight_before;
    if (element->id && *text) {
        kind->entries = kind->entries ? kind->entries : json_object();
        json_object_set_new(kind->entries, element->id,
                            json_pack("{ssss*}", "name", text, "parent", element->parent_id));
    }
    if (feed->depth == feed->record_depth) {
        feed->record_depth = 0;
        if (*text)
            add_member(&element->members, without_prefix(kind->name), json_string(text));
        if (element->members &&
            !nesting_add(&feed->nesting, element->members, feed->record_line, &feed->failure))
            stop(feed);
    } else if (feed->record_depth) {
        close_member(feed, element, element - 1, text);
    }
    g_string_truncate(feed->text, element->text_start);
    clear_element(element);
    feed->depth--;
}

static void on_text(void *data, const char *text, int length)
{
    FeedReader *feed = data;
    if (feed->record_depth || feed->open[feed->depth].id)
        g_string_append_len(feed->text, text, length);
}

/* Feeds use HTML's entities, such as &nbsp;, without declaring them. */
static void on_unknown_entity(void *data, const char *name, int is_parameter)
{
    g_autofree char *entity = g_strdup_printf("x&%s;x", name);
    g_autofree char *plain = is_parameter ? NULL : html_to_plain(entity);
    if (plain)
        on_text(data, plain + 1, (int)strlen(plain) - 2);
}

/* No DTD or other external entity is ever opened, as expat is given no handler for them. */
static bool parse(FeedReader *feed, size_t length, GError **error)
{
    XML_Parser parser = feed->parser = XML_ParserCreate("UTF-8");
    XML_SetUserData(parser, feed);
    XML_SetElementHandler(parser, on_start, on_end);
    XML_SetCharacterDataHandler(parser, on_text);
    XML_SetSkippedEntityHandler(parser, on_unknown_entity);
    XML_UseForeignDTD(parser, true);
    feed->open[0].number = ++feed->elements;
    bool parsed = true;
    for (size_t at = 0; parsed && at < length; at += CHUNK_BYTES)
        parsed = XML_Parse(parser, feed->source + at, (int)MIN(length - at, CHUNK_BYTES),
                           length - at <= CHUNK_BYTES) == XML_STATUS_OK &&
                 keep_going(&feed->failure);
    if (feed->failure)
        g_propagate_error(error, g_steal_pointer(&feed->failure));
    else if (!parsed)
        fail(error, FAIL_INPUT,
             "line %lu is not valid XML: %s. In text, write & as &amp; and < as &lt;",
             XML_GetCurrentLineNumber(parser), XML_ErrorString(XML_GetErrorCode(parser)));
    while (feed->depth)
        clear_element(&feed->open[feed->depth--]);
    XML_ParserFree(parser);
    return parsed;
}

/* Choosing the records */

static bool ends_with_path(const ElementKind *kind, const char *path)
{
    g_auto(GStrv) steps = g_strsplit_set(path, "./", -1);
    for (guint i = g_strv_length(steps); i-- > 0; kind = kind->parent)
        if (!kind->parent || !g_str_equal(without_prefix(kind->name), without_prefix(steps[i])))
            return false;
    return true;
}

static bool is_called(const ElementKind *kind, const char *meaning)
{
    return vocabulary_is(vocabulary_of("catalogues"), without_prefix(kind->name), meaning);
}

/* The heaviest that repeats or is named as a product; so <offer> wins inside a repeated <shop>. */
static ElementKind *choose_record(const FeedReader *feed, const char *path)
{
    ElementKind *best = NULL;
    size_t best_score = 0;
    bool has_products = false;
    for (guint i = 1; i < feed->kinds->len; i++) {
        const ElementKind *kind = feed->kinds->pdata[i];
        bool has_fields = g_hash_table_size(kind->children) > 1;
        has_products |= (kind->repeats || has_fields) && is_called(kind, "record");
    }
    for (guint i = 1; i < feed->kinds->len; i++) {
        ElementKind *kind = feed->kinds->pdata[i];
        bool is_named = is_called(kind, "record");
        bool has_fields = g_hash_table_size(kind->children) > 1;
        size_t score = path            ? (ends_with_path(kind, path) ? kind->weight + 1 : 0)
                       : is_named      ? kind->weight * (kind->repeats || has_fields ? 2 : 1)
                       : kind->repeats ? kind->weight
                                       : 0;
        /* A small shop's feed may list more categories than offers. */
        if (!path && has_products && is_called(kind, "lookup"))
            continue;
        if (score > best_score) {
            best = kind;
            best_score = score;
        }
    }
    return best || path || feed->kinds->len < 2 ? best : feed->kinds->pdata[1];
}

static bool read_feed(FeedReader *feed, Records *records, size_t length, GError **error)
{
    const char *path = records->settings->records_path;
    feed->open[0].kind = kind_below(feed, NULL, "");
    if (!parse(feed, length, error))
        return false;
    feed->record = choose_record(feed, path);
    if (!feed->record)
        return path ? fail(error, FAIL_USAGE, "it has no element '%s'", path)
                    : fail(error, FAIL_INPUT, "it is empty");
    if (!path)
        records_note(records, "each <%s> is a record; %s names another element", feed->record->name,
                     SOURCE_OPTION("records", NULL));
    return parse(feed, length, error) && nesting_finish(&feed->nesting, error);
}

bool xml_read_records(Records *records, const char *text, size_t length, GError **error)
{
    const size_t prolog_bytes = 1024;
    if (g_strstr_len(text, (gssize)MIN(length, prolog_bytes),
                     "schemas-microsoft-com:office:spreadsheet"))
        return fail(error, FAIL_INPUT,
                    "it is a workbook in Excel 2003's XML format: save it as .xlsx");
    /* Scripts print a blank line before the declaration, which XML forbids. */
    for (; length && g_ascii_isspace(*text); length--)
        text++;
    g_autoptr(GPtrArray) kinds = g_ptr_array_new_with_free_func(free_kind);
    g_autoptr(GString) characters = g_string_new(NULL);
    g_autoptr(GHashTable) lookups = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FeedReader feed = {.source = text, .kinds = kinds, .text = characters, .lookups = lookups};
    nesting_init(&feed.nesting, records, NULL);
    bool read = read_feed(&feed, records, length, error);
    nesting_clear(&feed.nesting);
    return read;
}
