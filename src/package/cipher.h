/* What encryption.c needs of OpenSSL. Each result is new, and NULL arguments are left out. */
#pragma once

#include "base/error.h"

/* Call this first. */
bool cipher_load(GError **error);

/* "SHA1", "SHA256", "SHA384" or "SHA512". */
bool cipher_knows_hash(const char *hash);
GBytes *cipher_hash(const char *hash, GBytes *first, GBytes *second);
GBytes *cipher_hmac(const char *hash, GBytes *key, GBytes *content);
/* The hash of salt and password, hashed again `spins` times, each after its number. */
GBytes *cipher_spin(const char *hash, GBytes *salt, const char *password, unsigned spins);
GBytes *cipher_random(size_t length);

typedef enum { CIPHER_DECRYPT, CIPHER_ENCRYPT } CipherWay;

/* AES in CBC mode, or in ECB mode without a vector. A last part block is filled up with zeros. */
GBytes *cipher_aes(CipherWay way, GBytes *key, GBytes *vector, GBytes *content);
