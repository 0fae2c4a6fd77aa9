#include "package/cipher.h"

#include "base/library.h"

#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>

#define AES_BLOCK 16

// clang-format off
#define CRYPTO_FUNCTIONS(X) \
    X(EVP_MD_fetch) X(EVP_MD_free) X(EVP_MD_CTX_new) X(EVP_MD_CTX_free) X(EVP_DigestInit_ex) \
    X(EVP_DigestUpdate) X(EVP_DigestFinal_ex) X(EVP_get_digestbyname) X(HMAC) X(RAND_bytes) \
    X(EVP_get_cipherbyname) X(EVP_CIPHER_CTX_new) X(EVP_CIPHER_CTX_free) X(EVP_CipherInit_ex) \
    X(EVP_CIPHER_CTX_set_padding) X(EVP_CipherUpdate)
// clang-format on

static struct {
    CRYPTO_FUNCTIONS(LIBRARY_POINTER)
} crypto;

bool cipher_load(GError **error)
{
    static const char *const names[] = {CRYPTO_FUNCTIONS(LIBRARY_NAME) NULL};
    return library_load("crypto", 3, names, &crypto, error);
}

/* With sound arguments, OpenSSL fails only for want of memory or of randomness. */
static void must(bool succeeded)
{
    if (!succeeded)
        g_error("OpenSSL failed");
}

static const unsigned char *data_of(GBytes *bytes)
{
    return bytes ? g_bytes_get_data(bytes, NULL) : NULL;
}

static size_t size_of(GBytes *bytes)
{
    return bytes ? g_bytes_get_size(bytes) : 0;
}

bool cipher_knows_hash(const char *hash)
{
    return g_strv_contains((const char *const[]){"SHA1", "SHA256", "SHA384", "SHA512", NULL}, hash);
}

static GBytes *hash_and_spin(const char *hash, GBytes *first, GBytes *second, unsigned spins)
{
    EVP_MD *method = crypto.EVP_MD_fetch(NULL, hash, NULL);
    EVP_MD_CTX *context = crypto.EVP_MD_CTX_new();
    unsigned char digest[EVP_MAX_MD_SIZE];
    unsigned length = 0;
    must(method && context && crypto.EVP_DigestInit_ex(context, method, NULL) &&
         crypto.EVP_DigestUpdate(context, data_of(first), size_of(first)) &&
         crypto.EVP_DigestUpdate(context, data_of(second), size_of(second)) &&
         crypto.EVP_DigestFinal_ex(context, digest, &length));
    for (uint32_t spin = 0; spin < spins; spin++) {
        uint32_t number = GUINT32_TO_LE(spin);
        must(crypto.EVP_DigestInit_ex(context, method, NULL) &&
             crypto.EVP_DigestUpdate(context, &number, sizeof number) &&
             crypto.EVP_DigestUpdate(context, digest, length) &&
             crypto.EVP_DigestFinal_ex(context, digest, &length));
    }
    crypto.EVP_MD_CTX_free(context);
    crypto.EVP_MD_free(method);
    return g_bytes_new(digest, length);
}

GBytes *cipher_hash(const char *hash, GBytes *first, GBytes *second)
{
    return hash_and_spin(hash, first, second, 0);
}

GBytes *cipher_spin(const char *hash, GBytes *salt, const char *password, unsigned spins)
{
    g_autofree char *valid = g_utf8_make_valid(password, -1);
    size_t length = 0;
    char *wide = g_convert(valid, -1, "UTF-16LE", "UTF-8", NULL, &length, NULL);
    g_autoptr(GBytes) bytes = g_bytes_new_take(wide, length);
    return hash_and_spin(hash, salt, bytes, spins);
}

GBytes *cipher_hmac(const char *hash, GBytes *key, GBytes *content)
{
    unsigned char digest[EVP_MAX_MD_SIZE];
    unsigned length = 0;
    must(crypto.HMAC(crypto.EVP_get_digestbyname(hash), data_of(key), (int)size_of(key),
                     data_of(content), size_of(content), digest, &length));
    return g_bytes_new(digest, length);
}

GBytes *cipher_random(size_t length)
{
    unsigned char *bytes = g_malloc(length);
    must(crypto.RAND_bytes(bytes, (int)length) == 1);
    return g_bytes_new_take(bytes, length);
}

GBytes *cipher_aes(CipherWay way, GBytes *key, GBytes *vector, GBytes *content)
{
    g_assert(!vector || size_of(vector) == AES_BLOCK);
    g_autofree char *name = g_strdup_printf("AES-%zu-%s", size_of(key) * 8, vector ? "CBC" : "ECB");
    size_t length = (size_of(content) + AES_BLOCK - 1) / AES_BLOCK * AES_BLOCK;
    unsigned char *blocks = g_malloc0(length + AES_BLOCK);
    if (length)
        memcpy(blocks, data_of(content), size_of(content));
    EVP_CIPHER_CTX *context = crypto.EVP_CIPHER_CTX_new();
    int written;
    must(context &&
         crypto.EVP_CipherInit_ex(context, crypto.EVP_get_cipherbyname(name), NULL, data_of(key),
                                  data_of(vector), way == CIPHER_ENCRYPT) &&
         crypto.EVP_CIPHER_CTX_set_padding(context, 0) &&
         crypto.EVP_CipherUpdate(context, blocks, &written, blocks, (int)length));
    crypto.EVP_CIPHER_CTX_free(context);
    return g_bytes_new_take(blocks, length);
}
