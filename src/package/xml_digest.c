#include "package/xml_digest.h"

#include "base/array.h"
#include "package/markup.h"
#include "package/xml_private.h"

#include <string.h>

/* Changes that even a digest of nothing follows before it starts again. */
#define LEAST_CHANGES 64

typedef struct {
    XmlNode *node;
    bool is_new; /* With all that is in it. */
} TreeChange;

typedef struct {
    XmlDigester digester;
    const XmlNode *top; /* NULL when it must start again. */
    void *content;
    GArray *changes; /* TreeChange: not taken yet. */
    /* Starting again sheds what is outdated. Doing so ever more rarely keeps the cost linear. */
    unsigned changes_left;
} Digest;

static void digest_forget(Digest *digest)
{
    if (digest->content && digest->digester.clear)
        digest->digester.clear(digest->content);
    g_clear_pointer(&digest->content, g_free);
    g_array_set_size(digest->changes, 0);
    digest->top = NULL;
}

static void digest_free(void *data)
{
    Digest *digest = data;
    digest_forget(digest);
    g_array_unref(digest->changes);
    g_free(digest);
}

void xml_tell_digests(XmlNode *node, bool is_new)
{
    TreeChange change = {.node = node, .is_new = is_new};
    EACH (Digest, digest, node->doc->digests) {
        if (digest->top && digest->changes_left--)
            g_array_append_val(digest->changes, change);
        else
            digest->top = NULL;
    }
}

bool xml_lies_below(const XmlNode *node, const XmlNode *top)
{
    for (; xml_is_linked(node); node = node->parent)
        if (node->parent == top)
            return true;
    return false;
}

static void take_below(Digest *digest, const XmlNode *top)
{
    XML_EACH_BELOW (element, top, digest->digester.element)
        digest->digester.take(digest->content, element, digest->digester.kind);
}

static void start_again(Digest *digest, const XmlNode *top)
{
    digest_forget(digest);
    digest->top = top;
    digest->content = g_malloc0(digest->digester.size);
    digest->changes_left = LEAST_CHANGES;
    XML_EACH_BELOW (node, top, NULL)
        digest->changes_left += 1 + (unsigned)node->attribute_count;
    take_below(digest, top);
}

static void take_changes(Digest *digest)
{
    const XmlNode *last = NULL;
    EACH_ITEM (const TreeChange, change, digest->changes) {
        if (!xml_lies_below(change->node, digest->top))
            continue;
        for (XmlNode *node = change->node; node != digest->top; node = node->parent)
            if (node != last && strcmp(node->name, digest->digester.element) == 0) {
                digest->digester.take(digest->content, node, digest->digester.kind);
                last = node;
            }
        if (change->is_new)
            take_below(digest, change->node);
    }
    g_array_set_size(digest->changes, 0);
}

static Digest *digest_of(XmlDoc *doc, const XmlDigester *digester)
{
    if (!doc->digests)
        doc->digests = g_ptr_array_new_with_free_func(digest_free);
    EACH (Digest, digest, doc->digests)
        if (digest->digester.kind == digester->kind)
            return digest;
    Digest *digest = g_new(Digest, 1);
    *digest =
        (Digest){.digester = *digester, .changes = g_array_new(false, false, sizeof(TreeChange))};
    g_ptr_array_add(doc->digests, digest);
    return digest;
}

void *xml_digest(const XmlNode *top, const XmlDigester *digester)
{
    if (!top)
        return NULL;
    Digest *digest = digest_of(top->doc, digester);
    if (digest->top != top)
        start_again(digest, top);
    else if (digest->changes->len)
        take_changes(digest);
    return digest->content;
}

/* Keys */

typedef struct {
    GHashTable *holders; /* Each key's elements. */
    GHashTable *keys;    /* The key that each element is listed under. */
} KeyDigest;

static void key_digest_clear(void *data)
{
    KeyDigest *digest = data;
    g_clear_pointer(&digest->holders, g_hash_table_unref);
    g_clear_pointer(&digest->keys, g_hash_table_unref);
}

static void take_key(void *data, XmlNode *element, const void *kind)
{
    KeyDigest *digest = data;
    if (!digest->keys) {
        digest->keys = g_hash_table_new(NULL, NULL);
        digest->holders = g_hash_table_new_full(markup_name_hash, markup_name_equal, NULL,
                                                (GDestroyNotify)g_ptr_array_unref);
    }
    const char *key = ((const XmlKey *)kind)->of(element);
    const char *old = g_hash_table_lookup(digest->keys, element);
    if (old && markup_name_equal(old, key))
        return;
    if (old)
        g_ptr_array_remove(g_hash_table_lookup(digest->holders, old), element);
    if (!g_hash_table_contains(digest->holders, key))
        g_hash_table_insert(digest->holders, (char *)key, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(digest->holders, key), element);
    g_hash_table_insert(digest->keys, element, (char *)key);
}

/* Those that have been removed too; or NULL. */
static const GPtrArray *holders_of(const XmlNode *top, const XmlKey *key, const char *value)
{
    const KeyDigest *digest = xml_digest(top, &(XmlDigester){.element = key->element,
                                                             .kind = key,
                                                             .size = sizeof(KeyDigest),
                                                             .take = take_key,
                                                             .clear = key_digest_clear});
    return digest && digest->holders ? g_hash_table_lookup(digest->holders, value) : NULL;
}

GPtrArray *xml_lookup_all(const XmlNode *top, const XmlKey *key, const char *value)
{
    GPtrArray *found = g_ptr_array_new();
    const GPtrArray *holders = holders_of(top, key, value);
    for (unsigned i = 0; holders && i < holders->len; i++)
        if (xml_lies_below(holders->pdata[i], top))
            g_ptr_array_add(found, holders->pdata[i]);
    return found;
}

XmlNode *xml_lookup(const XmlNode *top, const XmlKey *key, const char *value)
{
    const GPtrArray *holders = holders_of(top, key, value);
    for (unsigned i = 0; holders && i < holders->len; i++)
        if (xml_lies_below(holders->pdata[i], top))
            return holders->pdata[i];
    return NULL;
}

/* Serial numbers */

typedef struct {
    const XmlNode *holder;
    int highest;
} SerialDigest;

static int serial_of(const XmlNode *element, const XmlSerial *serial)
{
    return xml_get_int(element, serial->attribute, 0) % G_MAXINT;
}

static void take_serial(void *data, XmlNode *element, const void *serial)
{
    SerialDigest *digest = data;
    if (serial_of(element, serial) > digest->highest)
        *digest = (SerialDigest){.holder = element, .highest = serial_of(element, serial)};
}

int xml_next_serial(const XmlNode *top, const XmlSerial *serial)
{
    XmlDigester digester = {.element = serial->element,
                            .kind = serial,
                            .size = sizeof(SerialDigest),
                            .take = take_serial};
    const SerialDigest *digest = xml_digest(top, &digester);
    if (!digest || !digest->holder)
        return 1;
    if (xml_lies_below(digest->holder, top) && serial_of(digest->holder, serial) == digest->highest)
        return digest->highest + 1;
    digest_forget(digest_of(top->doc, &digester));
    return xml_next_serial(top, serial);
}
