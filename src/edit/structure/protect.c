/* Protecting a sheet, or a workbook's list of sheets. */

#include "edit/arguments.h"

#define SPIN_COUNT 100000
#define SHA512_BYTES 64
#define MAX_PASSWORD 255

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
static void set_password(XmlNode *node, const json_t *arguments, const char *const attributes[4])
{
    const char *password = json_get_text(arguments, "password", "");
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

static bool run_protect(OperationCall *call, GError **error)
{
    static const char *const attributes[] = {"algorithmName", "hashValue", "saltValue",
                                             "spinCount"};
    if (!argument_fits(call->arguments, "password", MAX_PASSWORD, error))
        return false;
    if (xml_get_flag(xml_child(sheet_xml(call->sheet), "sheetProtection"), "sheet", false))
        return fail(error, FAIL_REFUSED,
                    "the sheet is protected already; remove its protection first");
    xml_remove(xml_child(sheet_xml(call->sheet), "sheetProtection"));
    XmlNode *node =
        sheet_insert(call->sheet, "<sheetProtection sheet=\"1\" objects=\"1\" scenarios=\"1\"/>");
    set_password(node, call->arguments, attributes);
    EACH_JSON (item, json_object_get(call->arguments, "allow"))
        xml_set_int(node, json_string_value(item), 0);
    g_string_append(call->effect, "protected the sheet");
    return true;
}

static bool run_protect_workbook(OperationCall *call, GError **error)
{
    static const char *const attributes[] = {"workbookAlgorithmName", "workbookHashValue",
                                             "workbookSaltValue", "workbookSpinCount"};
    if (!argument_fits(call->arguments, "password", MAX_PASSWORD, error))
        return false;
    XmlNode *node = book_ensure(call->book, "workbookProtection");
    if (xml_get_flag(node, "lockStructure", false))
        return fail(error, FAIL_REFUSED,
                    "the workbook is protected already; remove its protection first");
    xml_set_int(node, "lockStructure", 1);
    set_password(node, call->arguments, attributes);
    g_string_append(call->effect, "protected the list of sheets");
    return true;
}

static const Param protect_params[] = {
    {"password", PARAM_TEXT},
    {"allow", PARAM_TEXT, "What users may still do", .list_depth = 1,
     .choices = "formatCells|formatColumns|formatRows|insertColumns|insertRows|insertHyperlinks|"
                "deleteColumns|deleteRows|sort|autoFilter|pivotTables|objects"},
    {0},
};

static const Param protect_workbook_params[] = {{"password", PARAM_TEXT}, {0}};

const Operation protect_operations[] = {
    {"protect", "Lock a sheet's cells, but for those styled with locked: false", true,
     protect_params, "{\"op\":\"protect\",\"allow\":[\"sort\",\"autoFilter\"]}", run_protect},
    {"protect_workbook", "Stop users from adding, moving and unhiding sheets", false,
     protect_workbook_params, "{\"op\":\"protect_workbook\"}", run_protect_workbook},
    {0},
};
