#include "book/protection.h"

#define SPIN_COUNT 100000
#define SHA512_BYTES 64

/* ECMA-376's hash: of the salt and the UTF-16 password, then again with each round's number. */
static char *password_hash(const char *password, const guchar *salt, size_t salt_size)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA512);
    glong length = 0;
    g_autofree gunichar2 *units = g_utf8_to_utf16(password, -1, NULL, &length, NULL);
    for (glong i = 0; i < length; i++)
        units[i] = GUINT16_TO_LE(units[i]);
    g_checksum_update(checksum, salt, (gssize)salt_size);
    g_checksum_update(checksum, (const guchar *)units, length * 2);

    guchar digest[SHA512_BYTES];
    gsize size = sizeof digest;
    g_checksum_get_digest(checksum, digest, &size);
    for (guint32 round = 0; round < SPIN_COUNT; round++) {
        guint32 number = GUINT32_TO_LE(round);
        g_checksum_reset(checksum);
        g_checksum_update(checksum, digest, sizeof digest);
        g_checksum_update(checksum, (const guchar *)&number, sizeof number);
        g_checksum_get_digest(checksum, digest, &size);
    }
    return g_base64_encode(digest, sizeof digest);
}

/* `attributes` names the algorithm's, the hash's, the salt's and the spin count's. */
static void set_password(XmlNode *node, const char *password, const char *const attributes[4])
{
    if (!*password)
        return;
    guint32 salt[4] = {g_random_int(), g_random_int(), g_random_int(), g_random_int()};
    g_autofree char *hash = password_hash(password, (const guchar *)salt, sizeof salt);
    g_autofree char *salt_text = g_base64_encode((const guchar *)salt, sizeof salt);
    xml_set(node, attributes[0], "SHA-512");
    xml_set(node, attributes[1], hash);
    xml_set(node, attributes[2], salt_text);
    xml_set_int(node, attributes[3], SPIN_COUNT);
}

bool sheet_is_protected(const Sheet *sheet)
{
    return xml_get_flag(xml_child(sheet_xml(sheet), "sheetProtection"), "sheet", false);
}

void sheet_protect(Sheet *sheet, const char *password)
{
    static const char *const attributes[] = {"algorithmName", "hashValue", "saltValue",
                                             "spinCount"};
    sheet_unprotect(sheet);
    XmlNode *node =
        sheet_insert(sheet, "<sheetProtection sheet=\"1\" objects=\"1\" scenarios=\"1\"/>");
    set_password(node, password, attributes);
}

void sheet_allow(Sheet *sheet, const char *action)
{
    xml_set_int(xml_child(sheet_xml(sheet), "sheetProtection"), action, 0);
}

bool book_is_protected(const Book *book)
{
    return xml_get_flag(xml_child(book->xml, "workbookProtection"), "lockStructure", false);
}

void book_protect(Book *book, const char *password)
{
    static const char *const attributes[] = {"workbookAlgorithmName", "workbookHashValue",
                                             "workbookSaltValue", "workbookSpinCount"};
    XmlNode *node = book_ensure(book, "workbookProtection");
    xml_set_int(node, "lockStructure", 1);
    set_password(node, password, attributes);
}

static bool remove_child(const XmlNode *parent, const char *name)
{
    XmlNode *child = xml_child(parent, name);
    xml_remove(child);
    return child != NULL;
}

bool sheet_unprotect(Sheet *sheet)
{
    return remove_child(sheet_xml(sheet), "sheetProtection");
}

bool book_unprotect(Book *book)
{
    return remove_child(book->xml, "workbookProtection");
}
