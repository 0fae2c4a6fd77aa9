#include "package/encryption.h"

#include "base/cancel.h"
#include "base/watch.h"
#include "package/cipher.h"
#include "package/compound.h"
#include "package/xml.h"

enum {
    BLOCK = 16,
    SEGMENT = 4096,
    SIZE_FIELD = 8, /* Before the encrypted package, and before the agile description. */
    MOST_SPINS = 10000000,
    EXCEL_SPINS = 100000,
    STANDARD_SPINS = 50000,
};

/* Excel opens a file with this password unasked. It marks one that is only protected. */
#define BUILT_IN_PASSWORD "VelvetSweatshop"

/* The standard's constants, which tell apart the keys and vectors made from one secret. */
#define FOR_VERIFIER "\xfe\xa7\xd2\x76\x3b\x4b\x9e\x79"
#define FOR_VERIFIER_HASH "\xd7\xaa\x0f\x6d\x30\x61\x34\x4e"
#define FOR_KEY "\x14\x6e\x0b\xe7\xab\xac\xd0\xd6"
#define FOR_HMAC_KEY "\x5f\xb2\xad\x01\x0c\xb9\xe1\xf6"
#define FOR_HMAC "\xa0\x67\x7f\x02\xb2\x2c\x84\x33"
#define PURPOSE_BYTES 8

static uint32_t number_at(GBytes *bytes, size_t offset)
{
    uint32_t number = 0;
    if (offset + sizeof number <= g_bytes_get_size(bytes))
        memcpy(&number, (const char *)g_bytes_get_data(bytes, NULL) + offset, sizeof number);
    return GUINT32_FROM_LE(number);
}

static void append_number(GByteArray *out, uint32_t number)
{
    number = GUINT32_TO_LE(number);
    g_byte_array_append(out, (const guint8 *)&number, sizeof number);
}

static void append_bytes(GByteArray *out, GBytes *bytes)
{
    g_byte_array_append(out, g_bytes_get_data(bytes, NULL), (guint)g_bytes_get_size(bytes));
}

/* As much of that stretch as there is. */
static GBytes *slice(GBytes *bytes, size_t offset, size_t length)
{
    size_t size = g_bytes_get_size(bytes), start = MIN(offset, size);
    return g_bytes_new_from_bytes(bytes, start, MIN(length, size - start));
}

/* Cut, or filled up as the standard says. */
static GBytes *fitted(GBytes *bytes, size_t length)
{
    guint8 *out = memset(g_malloc(length), 0x36, length);
    if (g_bytes_get_size(bytes))
        memcpy(out, g_bytes_get_data(bytes, NULL), MIN(length, g_bytes_get_size(bytes)));
    return g_bytes_new_take(out, length);
}

static bool starts_with(GBytes *bytes, GBytes *start)
{
    g_autoptr(GBytes) head = slice(bytes, 0, g_bytes_get_size(start));
    return g_bytes_equal(head, start);
}

static bool is_key_size(long bits)
{
    return bits == 128 || bits == 192 || bits == 256;
}

static GBytes *refuse_kind(GError **error)
{
    return fail_null(error, FAIL_INPUT,
                     "it is encrypted in a way that xlmason cannot open; open it in Excel, and "
                     "save it with a plain password or none");
}

/* Agile encryption */

/* The password's, or the data's. */
typedef struct {
    const char *hash;
    size_t key_bytes;
    GBytes *salt;
} KeyTerms;

static void key_terms_clear(KeyTerms *terms)
{
    g_clear_pointer(&terms->salt, g_bytes_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KeyTerms, key_terms_clear)

static GBytes *derived(const char *hash, GBytes *secret, const void *purpose, size_t purpose_bytes,
                       size_t length)
{
    g_autoptr(GBytes) suffix = g_bytes_new(purpose, purpose_bytes);
    g_autoptr(GBytes) digest = cipher_hash(hash, secret, suffix);
    return fitted(digest, length);
}

static GBytes *by_password(CipherWay way, const KeyTerms *terms, GBytes *spun, const char *purpose,
                           GBytes *content)
{
    g_autoptr(GBytes) key = derived(terms->hash, spun, purpose, PURPOSE_BYTES, terms->key_bytes);
    g_autoptr(GBytes) vector = fitted(terms->salt, BLOCK);
    return cipher_aes(way, key, vector, content);
}

static GBytes *by_key(CipherWay way, const KeyTerms *terms, GBytes *key, const char *purpose,
                      GBytes *content)
{
    g_autoptr(GBytes) vector = derived(terms->hash, terms->salt, purpose, PURPOSE_BYTES, BLOCK);
    return cipher_aes(way, key, vector, content);
}

static void append_segments(GByteArray *out, CipherWay way, const KeyTerms *terms, GBytes *key,
                            GBytes *content)
{
    for (uint32_t i = 0; (size_t)i * SEGMENT < g_bytes_get_size(content); i++) {
        uint32_t number = GUINT32_TO_LE(i);
        g_autoptr(GBytes) vector = derived(terms->hash, terms->salt, &number, sizeof number, BLOCK);
        g_autoptr(GBytes) segment = slice(content, (size_t)i * SEGMENT, SEGMENT);
        g_autoptr(GBytes) turned = cipher_aes(way, key, vector, segment);
        append_bytes(out, turned);
    }
}

static GBytes *decoded(const XmlNode *node, const char *attribute)
{
    size_t length;
    guchar *bytes = g_base64_decode(xml_get(node, attribute, ""), &length);
    return g_bytes_new_take(bytes, length);
}

static bool read_terms(const XmlNode *node, KeyTerms *terms)
{
    long bits = xml_get_int(node, "keyBits", 0);
    *terms = (KeyTerms){.hash = xml_get(node, "hashAlgorithm", ""),
                        .key_bytes = (size_t)bits / 8,
                        .salt = decoded(node, "saltValue")};
    terms->hash = g_str_equal(terms->hash, "SHA-1") ? "SHA1" : terms->hash;
    return is_key_size(bits) && cipher_knows_hash(terms->hash) &&
           g_str_equal(xml_get(node, "cipherAlgorithm", ""), "AES") &&
           g_str_equal(xml_get(node, "cipherChaining", ""), "ChainingModeCBC");
}

static GBytes *opened_attribute(const XmlNode *node, const char *attribute, const KeyTerms *terms,
                                GBytes *spun, const char *purpose, size_t length)
{
    g_autoptr(GBytes) sealed = decoded(node, attribute);
    g_autoptr(GBytes) opened = by_password(CIPHER_DECRYPT, terms, spun, purpose, sealed);
    return fitted(opened, length);
}

/* NULL without an error is a wrong password. The zip's own checksums find any damage. */
static GBytes *open_agile(GBytes *info, GBytes *sealed, const char *password, GError **error)
{
    g_autoptr(GBytes) markup = slice(info, SIZE_FIELD, SIZE_MAX);
    g_autoptr(XmlDoc) description = xml_parse(markup, NULL);
    const XmlNode *root = description ? xml_root(description) : NULL, *lock = NULL;
    XML_EACH (encryptor, xml_child(root, "keyEncryptors"), "keyEncryptor")
        if (g_str_has_suffix(xml_get(encryptor, "uri", ""), "/password"))
            lock = xml_child(encryptor, "encryptedKey");
    g_auto(KeyTerms) data = {0}, own = {0};
    long spins = xml_get_int(lock, "spinCount", -1);
    if (!read_terms(xml_child(root, "keyData"), &data) || !read_terms(lock, &own) || spins < 0 ||
        spins > MOST_SPINS)
        return refuse_kind(error);
    g_autoptr(GBytes) spun = cipher_spin(own.hash, own.salt, password, (unsigned)spins);
    g_autoptr(GBytes) verifier = opened_attribute(lock, "encryptedVerifierHashInput", &own, spun,
                                                  FOR_VERIFIER, MAX(g_bytes_get_size(own.salt), 1));
    g_autoptr(GBytes) digest = cipher_hash(own.hash, verifier, NULL);
    g_autoptr(GBytes) expected = opened_attribute(lock, "encryptedVerifierHashValue", &own, spun,
                                                  FOR_VERIFIER_HASH, g_bytes_get_size(digest));
    if (!g_bytes_equal(digest, expected))
        return NULL;
    g_autoptr(GBytes) key =
        opened_attribute(lock, "encryptedKeyValue", &own, spun, FOR_KEY, data.key_bytes);
    GByteArray *zip = g_byte_array_sized_new((guint)g_bytes_get_size(sealed));
    append_segments(zip, CIPHER_DECRYPT, &data, key, sealed);
    return g_byte_array_free_to_bytes(zip);
}

/* Standard encryption, of Excel 2007 */

static GBytes *standard_key(GBytes *salt, const char *password, size_t length)
{
    static const uint32_t first_block;
    enum { SHA1_BYTES = 20, PAD_BYTES = 64 };
    g_autoptr(GBytes) spun = cipher_spin("SHA1", salt, password, STANDARD_SPINS);
    g_autoptr(GBytes) secret = derived("SHA1", spun, &first_block, sizeof first_block, SHA1_BYTES);
    const guint8 *bytes = g_bytes_get_data(secret, NULL);
    g_autoptr(GByteArray) key = g_byte_array_new();
    for (const char *filling = "\x36\x5c"; *filling; filling++) {
        guint8 pad[PAD_BYTES];
        for (size_t i = 0; i < PAD_BYTES; i++)
            pad[i] = (guint8)*filling ^ (i < SHA1_BYTES ? bytes[i] : 0);
        g_autoptr(GBytes) padded = g_bytes_new(pad, sizeof pad);
        g_autoptr(GBytes) half = cipher_hash("SHA1", padded, NULL);
        append_bytes(key, half);
    }
    return g_bytes_new(key->data, length);
}

static GBytes *open_standard(GBytes *info, GBytes *sealed, const char *password, GError **error)
{
    /* Offsets in the stream, and then from its verifier's start. */
    enum { FLAGS = 4, HEADER_SIZE = 8, HEADER = 12, KEY_BITS = HEADER + 16, IS_AES = 0x20 };
    enum { SALT = 4, VERIFIER = SALT + BLOCK, VERIFIER_HASH = VERIFIER + BLOCK + 4 };
    size_t start = HEADER + (size_t)number_at(info, HEADER_SIZE);
    if (!(number_at(info, FLAGS) & IS_AES) || !is_key_size(number_at(info, KEY_BITS)))
        return refuse_kind(error);
    g_autoptr(GBytes) salt = slice(info, start + SALT, BLOCK);
    g_autoptr(GBytes) key = standard_key(salt, password, number_at(info, KEY_BITS) / 8);
    g_autoptr(GBytes) sealed_verifier = slice(info, start + VERIFIER, BLOCK);
    g_autoptr(GBytes) sealed_hash = slice(info, start + VERIFIER_HASH, 2 * (size_t)BLOCK);
    g_autoptr(GBytes) verifier = cipher_aes(CIPHER_DECRYPT, key, NULL, sealed_verifier);
    g_autoptr(GBytes) expected = cipher_aes(CIPHER_DECRYPT, key, NULL, sealed_hash);
    g_autoptr(GBytes) digest = cipher_hash("SHA1", verifier, NULL);
    return starts_with(expected, digest) ? cipher_aes(CIPHER_DECRYPT, key, NULL, sealed) : NULL;
}

/* Opening */

static GBytes *open_with(GBytes *info, GBytes *package, const char *password, GError **error)
{
    enum { STANDARD = 2, AGILE = 4 };
    uint32_t minor_version = number_at(info, 0) >> 16;
    if (minor_version != STANDARD && minor_version != AGILE)
        return refuse_kind(error);
    g_autoptr(GBytes) sealed = slice(package, SIZE_FIELD, SIZE_MAX);
    g_autoptr(GBytes) padded =
        (minor_version == AGILE ? open_agile : open_standard)(info, sealed, password, error);
    return padded ? slice(padded, 0, number_at(package, 0)) : NULL;
}

GBytes *encryption_remove(GBytes *file, const char *name, char **password, GError **error)
{
    g_autoptr(GBytes) info = compound_read(file, "EncryptionInfo", error);
    g_autoptr(GBytes) package = info ? compound_read(file, "EncryptedPackage", error) : NULL;
    if (!package || !cipher_load(error))
        return NULL;
    g_autoptr(GError) cause = NULL;
    int attempt = 0;
    for (char *tried = g_strdup(BUILT_IN_PASSWORD); tried;
         tried = watch_password(name, attempt++)) {
        GBytes *zip = keep_going(&cause) ? open_with(info, package, tried, &cause) : NULL;
        if (zip) {
            *password = tried;
            return zip;
        }
        g_free(tried);
        if (cause) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return NULL;
        }
    }
    return fail_null(error, FAIL_INPUT, "%s; put its password in XLMASON_PASSWORD",
                     attempt > 1 ? "that password does not open it" : "it is encrypted");
}

/* Writing */

static void append_base64(GString *out, const char *attribute, GBytes *taken)
{
    g_autoptr(GBytes) bytes = taken;
    g_autofree char *text = g_base64_encode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    g_string_append_printf(out, " %s=\"%s\"", attribute, text);
}

static void append_terms(GString *out, const KeyTerms *terms)
{
    g_string_append(out, " saltSize=\"16\" blockSize=\"16\" keyBits=\"256\" hashSize=\"64\" "
                         "cipherAlgorithm=\"AES\" cipherChaining=\"ChainingModeCBC\" "
                         "hashAlgorithm=\"SHA512\"");
    append_base64(out, "saltValue", g_bytes_ref(terms->salt));
}

static void append_lock(GString *out, GBytes *key, const char *password)
{
    g_auto(KeyTerms) own = {"SHA512", g_bytes_get_size(key), cipher_random(BLOCK)};
    g_autoptr(GBytes) spun = cipher_spin(own.hash, own.salt, password, EXCEL_SPINS);
    g_autoptr(GBytes) verifier = cipher_random(BLOCK);
    g_autoptr(GBytes) digest = cipher_hash(own.hash, verifier, NULL);
    g_string_append_printf(out, "<p:encryptedKey spinCount=\"%d\"", EXCEL_SPINS);
    append_terms(out, &own);
    append_base64(out, "encryptedVerifierHashInput",
                  by_password(CIPHER_ENCRYPT, &own, spun, FOR_VERIFIER, verifier));
    append_base64(out, "encryptedVerifierHashValue",
                  by_password(CIPHER_ENCRYPT, &own, spun, FOR_VERIFIER_HASH, digest));
    append_base64(out, "encryptedKeyValue", by_password(CIPHER_ENCRYPT, &own, spun, FOR_KEY, key));
    g_string_append(out, "/>");
}

#define OFFICE_2006 "http://schemas.microsoft.com/office/2006/"

static GBytes *describe(const KeyTerms *data, GBytes *key, GBytes *package, const char *password)
{
    enum { SHA512_BYTES = 64 };
    g_autoptr(GBytes) hmac_key = cipher_random(SHA512_BYTES);
    g_autoptr(GBytes) hmac = cipher_hmac(data->hash, hmac_key, package);
    GString *out = g_string_new_len("\4\0\4\0\x40\0\0\0", SIZE_FIELD);
    g_string_append(out, "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\r\n"
                         "<encryption xmlns=\"" OFFICE_2006 "encryption\" xmlns:p=\"" OFFICE_2006
                         "keyEncryptor/password\"><keyData");
    append_terms(out, data);
    g_string_append(out, "/><dataIntegrity");
    append_base64(out, "encryptedHmacKey",
                  by_key(CIPHER_ENCRYPT, data, key, FOR_HMAC_KEY, hmac_key));
    append_base64(out, "encryptedHmacValue", by_key(CIPHER_ENCRYPT, data, key, FOR_HMAC, hmac));
    g_string_append(out,
                    "/><keyEncryptors><keyEncryptor uri=\"" OFFICE_2006 "keyEncryptor/password\">");
    append_lock(out, key, password);
    g_string_append(out, "</keyEncryptor></keyEncryptors></encryption>");
    return g_string_free_to_bytes(out);
}

/* Numbers of 32 bits, and names in UTF-16 after their lengths, with spaces between them. */
static GBytes *record_of(const char *fields)
{
    GByteArray *out = g_byte_array_new();
    g_auto(GStrv) words = g_strsplit(fields, " ", -1);
    for (char **word = words; *word; word++) {
        bool is_number = g_ascii_isdigit(**word);
        append_number(out, is_number ? g_ascii_strtoull(*word, NULL, 10) : 2 * strlen(*word));
        for (const char *at = *word; !is_number && *at; at++)
            g_byte_array_append(out, (const guint8[]){(guint8)*at, 0}, 2);
        g_byte_array_append(out, (const guint8[]){0, 0}, out->len % 4);
    }
    return g_byte_array_free_to_bytes(out);
}

#define SPACES "\006DataSpaces/"

GBytes *encryption_apply(GBytes *zip, const char *password, GError **error)
{
    enum { AES_256_BYTES = 32 };
    if (!cipher_load(error))
        return NULL;
    g_auto(KeyTerms) data = {"SHA512", AES_256_BYTES, cipher_random(BLOCK)};
    g_autoptr(GBytes) key = cipher_random(data.key_bytes);
    GByteArray *sealed = g_byte_array_new();
    append_number(sealed, (uint32_t)g_bytes_get_size(zip));
    append_number(sealed, 0);
    append_segments(sealed, CIPHER_ENCRYPT, &data, key, zip);
    GBytes *package = g_byte_array_free_to_bytes(sealed);
    /* The data spaces say that the package is encrypted, in the same words in every file. */
    const CompoundStream streams[] = {
        {SPACES "Version", record_of("Microsoft.Container.DataSpaces 1 1 1")},
        {SPACES "DataSpaceMap",
         record_of("8 1 104 1 0 EncryptedPackage StrongEncryptionDataSpace")},
        {SPACES "DataSpaceInfo/StrongEncryptionDataSpace",
         record_of("8 1 StrongEncryptionTransform")},
        {SPACES "TransformInfo/StrongEncryptionTransform/\006Primary",
         record_of("88 1 {FF9A3F03-56EF-4613-BDD5-5A41C1D07246} "
                   "Microsoft.Container.EncryptionTransform 1 1 1 0 0 0 4")},
        {"EncryptionInfo", describe(&data, key, package, password)},
        {"EncryptedPackage", package},
    };
    GBytes *file = compound_write(streams, G_N_ELEMENTS(streams), error);
    for (size_t i = 0; i < G_N_ELEMENTS(streams); i++)
        g_bytes_unref(streams[i].content);
    return file;
}
