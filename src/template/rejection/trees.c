/* Reports in JSON or XML, as an interface gives them: any node with a message is one. */
#include "package/xml.h"
#include "source/encoding.h"
#include "template/rejection/readers.h"

/* What a node and those above it say. The texts are kept. */
typedef struct {
    Rejection rejection;
    int key_rank;
    Standing standing;
    Severity named; /* By the list that it stands in: "errors". */
} TreeContext;

typedef struct {
    ReportReading *reading;
    GHashTable *headings; /* By a member's name. */
} TreeReader;

static ReportHeading heading_of(const TreeReader *reader, const char *name)
{
    ReportHeading *heading = g_hash_table_lookup(reader->headings, name);
    if (!heading) {
        heading = g_new(ReportHeading, 1);
        *heading = report_heading(name);
        g_hash_table_insert(reader->headings, g_strdup(name), heading);
    }
    return *heading;
}

static void take_member(const TreeReader *reader, TreeContext *context, const char *name,
                        const json_t *member)
{
    ReportHeading heading = heading_of(reader, name);
    g_autofree char *spelled =
        json_scalar_text(json_is_array(member) ? json_array_get(member, 0) : member);
    const char *text = heading.role ? reading_keep(reader->reading, spelled) : NULL;
    Rejection *rejection = &context->rejection;
    if (!text)
        return;
    if (heading.role == HEADING_KEY && heading.key_rank >= context->key_rank) {
        rejection->key = text;
        context->key_rank = heading.key_rank;
    } else if (heading.role == HEADING_LINE) {
        rejection->line = reading_line(value_text(text));
        rejection->counting = heading.counting;
    } else if (heading.role == HEADING_FIELD) {
        rejection->field = text;
    } else if (heading.role == HEADING_STATUS && standing_of(text)) {
        context->standing = standing_of(text);
    } else if (heading.role == HEADING_CODE) {
        rejection->code = text;
    }
}

static void add_message(const TreeReader *reader, const TreeContext *context, Severity named,
                        const json_t *member)
{
    Rejection rejection = context->rejection;
    rejection.message = json_string_value(member);
    bool is_problem = named || context->standing >= STANDING_WARNED ||
                      (rejection.code && context->standing != STANDING_PASSED);
    if (!rejection.message || !is_problem || standing_alone(rejection.message))
        return;
    bool only_warns = context->standing == STANDING_WARNED || named == SEVERITY_WARNING;
    rejection.severity = only_warns ? SEVERITY_WARNING : SEVERITY_ERROR;
    reading_add(reader->reading, rejection);
}

static bool has_member_in_role(const TreeReader *reader, const json_t *node, HeadingRole role)
{
    EACH_MEMBER (name, member, node)
        if (json_is_string(member) && heading_of(reader, name).role == role)
            return true;
    return false;
}

/* A node's details may stand in a node of their own, as in {"message", "info": {"sku"}}. */
static void take_members(const TreeReader *reader, TreeContext *context, const json_t *node,
                         bool has_message)
{
    EACH_MEMBER (name, member, node) {
        take_member(reader, context, name, member);
        EACH_MEMBER (inner, detail, has_message ? member : NULL)
            take_member(reader, context, inner, detail);
    }
}

static void read_node(const TreeReader *reader, TreeContext context, const json_t *node)
{
    EACH_JSON (item, node) {
        if (context.named)
            add_message(reader, &context, context.named, item);
        read_node(reader, context, item);
    }
    HeadingRole role =
        has_member_in_role(reader, node, HEADING_MESSAGE) ? HEADING_MESSAGE : HEADING_DESCRIPTION;
    take_members(reader, &context, node, has_member_in_role(reader, node, role));
    EACH_MEMBER (name, member, node) {
        ReportHeading heading = heading_of(reader, name);
        TreeContext inner = context;
        inner.named = heading.severity ? heading.severity : context.named;
        reader->reading->is_report |= heading.severity != SEVERITY_NOTE;
        /* A failed product's own description is no message. */
        bool is_message = heading.role == role &&
                          (role == HEADING_MESSAGE || context.named || context.rejection.code);
        if (is_message)
            add_message(reader, &context, inner.named, member);
        if (heading.role != HEADING_FIELD && heading.role != HEADING_CODE &&
            (json_is_object(member) || heading.severity ||
             json_is_object(json_array_get(member, 0))))
            read_node(reader, inner, member);
    }
}

/* Attributes and children alike become members, and a name that repeats becomes a list. */
static json_t *element_to_json(const XmlNode *element)
{
    if (!element->first && !element->attribute_count)
        return json_text(element->text);
    json_t *object = json_object();
    for (int i = 0; i < element->attribute_count; i++)
        json_object_set_new(object, element->attributes[i].name,
                            json_text(element->attributes[i].value));
    if (*element->text)
        json_object_set_new(object, element->name, json_text(element->text));
    XML_EACH (child, element, NULL) {
        json_t *earlier = json_object_get(object, child->name);
        if (earlier && !json_is_array(earlier))
            json_object_set_new(object, child->name, earlier = json_pack("[O]", earlier));
        if (earlier)
            json_array_append_new(earlier, element_to_json(child));
        else
            json_object_set_new(object, child->name, element_to_json(child));
    }
    return object;
}

bool read_report_tree(ReportReading *reading, GBytes *file, GError **error)
{
    char encoding[ENCODING_NAME_SIZE] = "";
    bool bom;
    g_autoptr(GBytes) decoded = encoding_decode(file, encoding, &bom, error);
    if (!decoded)
        return false;
    size_t length, start = 0;
    const char *text = g_bytes_get_data(decoded, &length);
    while (start < length && g_ascii_isspace(text[start]))
        start++;
    g_autoptr(json_t) tree = NULL;
    if (start < length && text[start] == '<') {
        g_autoptr(XmlDoc) document = xml_parse(file, error);
        tree = document ? element_to_json(xml_root(document)) : NULL;
    } else {
        tree = json_parse(text, length, error);
    }
    g_autoptr(GHashTable) headings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (tree)
        read_node(&(TreeReader){.reading = reading, .headings = headings}, (TreeContext){0}, tree);
    return tree != NULL;
}
