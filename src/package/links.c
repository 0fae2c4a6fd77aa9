/* Relationships between parts. */
#include "base/array.h"
#include "package/package_private.h"
#include "package/xml_digest.h"

#include <string.h>

#define USUAL_TYPES "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
#define STRICT_TYPES "http://purl.oclc.org/ooxml/officeDocument/relationships"

static int folder_length(const char *part)
{
    const char *slash = strrchr(part, '/');
    return slash ? (int)(slash + 1 - part) : 0;
}

static char *links_name(const char *part)
{
    int folder = folder_length(part);
    return g_strdup_printf("%.*s_rels/%s.rels", folder, part, part + folder);
}

static XmlNode *links_xml(Package *package, const char *from)
{
    g_autofree char *name = from ? links_name(from) : NULL;
    return package_has(package, name) ? package_xml(package, name, NULL) : NULL;
}

static const char *kind_of(const XmlNode *link)
{
    const char *type = xml_get(link, "Type", "");
    return type + folder_length(type);
}

static const char *target_of(Package *package, const char *from, const XmlNode *link)
{
    const char *target = xml_get(link, "Target", NULL);
    if (!target || xml_is(link, "TargetMode", "External"))
        return target;
    g_autofree char *folder = g_strdup_printf("/%.*s", folder_length(from), from);
    g_autofree char *slashed = g_strdelimit(g_strdup(target), "\\", '/');
    g_autofree char *path = g_canonicalize_filename(slashed, folder);
    const char *name = path + strspn(path, "/");
    g_autofree char *unescaped =
        package_has(package, name) ? NULL : g_uri_unescape_string(name, NULL);
    const Part *part = package_part(package, unescaped ? unescaped : name);
    return part ? part->name : g_string_chunk_insert_const(package->names, name);
}

static const XmlKey by_kind = {.element = "Relationship", .of = kind_of};

static void add_link(GArray *links, Package *package, const char *from, const XmlNode *node)
{
    Link link = {xml_get(node, "Id", ""), xml_get(node, "Type", ""), kind_of(node),
                 target_of(package, from, node), xml_is(node, "TargetMode", "External")};
    if (link.target)
        g_array_append_val(links, link);
}

GArray *package_links(Package *package, const char *from)
{
    GArray *links = g_array_new(false, false, sizeof(Link));
    XML_EACH (node, links_xml(package, from), "Relationship")
        add_link(links, package, from, node);
    return links;
}

GArray *package_parts_linked(Package *package, const char *from, const char *kind)
{
    GArray *links = g_array_new(false, false, sizeof(Link));
    g_autoptr(GPtrArray) nodes = xml_lookup_all(links_xml(package, from), &by_kind, kind);
    EACH (const XmlNode, node, nodes)
        if (!xml_is(node, "TargetMode", "External"))
            add_link(links, package, from, node);
    return links;
}

/* The relationships part with its index up to date: a sheet can have 65,000 links. */
static Part *indexed_links(Package *package, const char *from)
{
    XmlNode *links = links_xml(package, from);
    if (!links)
        return NULL;
    g_autofree char *name = links_name(from);
    Part *part = package_part(package, name);
    if (part->links && part->links_revision == xml_revision(links))
        return part;
    g_clear_pointer(&part->links, g_hash_table_unref);
    part->links = g_hash_table_new(g_str_hash, g_str_equal);
    part->links_revision = xml_revision(links);
    XML_EACH (node, links, "Relationship")
        g_hash_table_insert(part->links, (char *)xml_get(node, "Id", ""), node);
    return part;
}

const char *package_target(Package *package, const char *from, const char *id)
{
    const Part *part = id ? indexed_links(package, from) : NULL;
    return part ? target_of(package, from, g_hash_table_lookup(part->links, id)) : NULL;
}

static XmlNode *link_of_kind(Package *package, const char *from, const char *kind)
{
    return xml_lookup(links_xml(package, from), &by_kind, kind);
}

const char *package_related(Package *package, const char *from, const char *kind)
{
    return target_of(package, from, link_of_kind(package, from, kind));
}

bool package_is_strict(Package *package)
{
    if (package->strict < 0)
        package->strict = g_str_has_prefix(
            xml_get(link_of_kind(package, "", "officeDocument"), "Type", ""), STRICT_TYPES);
    return package->strict;
}

static char *relative_target(const char *from, const char *to)
{
    size_t common = 0;
    for (size_t i = 0; from[i] && from[i] == to[i]; i++)
        if (from[i] == '/')
            common = i + 1;
    GString *target = g_string_new(to + common);
    for (const char *at = from + common; (at = strchr(at, '/')); at++)
        g_string_prepend(target, "../");
    return g_string_free(target, false);
}

const char *package_link(Package *package, const char *from, const char *type, const char *target,
                         bool external)
{
    if (!links_xml(package, from)) {
        g_autofree char *name = links_name(from);
        package_add_xml(package, name, "application/vnd.openxmlformats-package.relationships+xml",
                        "<Relationships "
                        "xmlns=\"http://schemas.openxmlformats.org/package/2006/relationships\"/>");
    }
    Part *part = indexed_links(package, from);
    char id[16];
    unsigned number = g_hash_table_size(part->links);
    do
        g_snprintf(id, sizeof id, "rId%u", ++number);
    while (g_hash_table_contains(part->links, id));

    const char *base = strchr(type, '/')            ? ""
                       : package_is_strict(package) ? STRICT_TYPES "/"
                                                    : USUAL_TYPES "/";
    g_autofree char *written = external ? g_strdup(target) : relative_target(from, target);
    XmlNode *link =
        xml_append(xml_root(part->doc), "<Relationship Id=\"%s\" Type=\"%s%s\" Target=\"%s\"/>", id,
                   base, type, written);
    xml_set(link, "TargetMode", external ? "External" : NULL);
    g_hash_table_insert(part->links, (char *)xml_get(link, "Id", ""), link);
    part->links_revision = xml_revision(link);
    return xml_get(link, "Id", "");
}

void package_unlink(Package *package, const char *from, const char *id)
{
    Part *part = id ? indexed_links(package, from) : NULL;
    if (!part)
        return;
    xml_remove(g_hash_table_lookup(part->links, id));
    g_hash_table_remove(part->links, id);
    part->links_revision = xml_revision(xml_root(part->doc));
}

void package_set_link_id(Package *package, XmlNode *node, const char *id)
{
    const XmlNode *declarer = node;
    while (declarer && !xml_get(declarer, "xmlns:r", NULL))
        declarer = declarer->parent;
    if (!declarer)
        xml_set(node, "xmlns:r", package_is_strict(package) ? STRICT_TYPES : USUAL_TYPES);
    xml_set(node, xml_get(node, "id", NULL) ? "id" : "r:id", id);
}

/* Whether any part links to this one; with `cut`, those links are removed. */
static bool is_linked(Package *package, const char *part, bool cut)
{
    g_autoptr(GPtrArray) sources = package_parts(package);
    g_ptr_array_add(sources, "");
    bool linked = false;
    for (unsigned i = 0; i < sources->len && (cut || !linked); i++)
        XML_EACH (link, links_xml(package, sources->pdata[i]), "Relationship") {
            const char *target = target_of(package, sources->pdata[i], link);
            if (!target || g_ascii_strcasecmp(target, part) != 0)
                continue;
            linked = true;
            if (cut)
                xml_remove(link);
        }
    return linked;
}

void package_remove(Package *package, const char *part)
{
    g_autoptr(GArray) links = package_links(package, part);
    g_autofree char *own_links = links_name(part);
    is_linked(package, part, true);
    package_drop_part(package, own_links);
    package_drop_part(package, part);
    EACH_ITEM (const Link, link, links)
        if (!link->external)
            package_release(package, link->target);
}

void package_release(Package *package, const char *part)
{
    if (package_has(package, part) && !is_linked(package, part, false))
        package_remove(package, part);
}

void package_release_all(Package *package, const GPtrArray *parts)
{
    if (!parts->len)
        return;
    g_autoptr(GHashTable) linked = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) sources = package_parts(package);
    g_ptr_array_add(sources, "");
    for (unsigned i = 0; i < sources->len; i++) {
        g_autoptr(GArray) links = package_links(package, sources->pdata[i]);
        EACH_ITEM (const Link, link, links)
            g_hash_table_add(linked, (char *)link->target);
    }
    EACH (const char, part, parts) {
        if (g_hash_table_contains(linked, part))
            continue;
        /* package_remove reads every link, which is too slow for thousands of pictures. */
        if (links_xml(package, part))
            package_remove(package, part);
        else
            package_drop_part(package, part);
    }
}
