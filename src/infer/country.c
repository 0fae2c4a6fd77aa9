#include "infer/country.h"

#include "base/library.h"
#include "infer/vocabulary.h"

#include <unicode/uloc.h>

#define ICU_FUNCTIONS(X) X(uloc_getISOCountries) X(uloc_getISO3Country) X(uloc_getDisplayCountry)
/* ICU's headers add its version to each name. */
#define ICU_NAME(function) G_STRINGIFY(function),

enum { NAME_UNITS = 128 };

static const char *const LANGUAGES[] = {"en", "de", "fr", "es", "pt", "it",      "nl", "pl", "tr",
                                        "ru", "id", "vi", "th", "zh", "zh_Hant", "ja", "ko", "ar"};

/* A name that two countries share means neither. */
static void add_name(GHashTable *codes, const char *name, const char *code)
{
    char *folded = vocabulary_fold(name);
    void *known;
    bool is_shared = g_hash_table_lookup_extended(codes, folded, NULL, &known) && known != code;
    g_hash_table_insert(codes, folded, is_shared ? NULL : (char *)code);
}

static void *read_countries(void *unused)
{
    (void)unused;
    static struct {
        ICU_FUNCTIONS(LIBRARY_POINTER)
    } icu;
    static const char *const names[] = {ICU_FUNCTIONS(ICU_NAME) NULL};
    GHashTable *codes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (!library_load("icuuc", U_ICU_VERSION_MAJOR_NUM, names, &icu, NULL))
        return codes;
    for (const char *const *country = icu.uloc_getISOCountries(); *country; country++) {
        const char *code = g_intern_string(*country);
        g_autofree char *locale = g_strconcat("und_", code, NULL);
        add_name(codes, code, code);
        add_name(codes, icu.uloc_getISO3Country(locale), code);
        for (size_t i = 0; i < G_N_ELEMENTS(LANGUAGES); i++) {
            UChar wide[NAME_UNITS];
            UErrorCode status = U_ZERO_ERROR;
            int length =
                icu.uloc_getDisplayCountry(locale, LANGUAGES[i], wide, NAME_UNITS, &status);
            g_autofree char *name =
                U_SUCCESS(status) ? g_utf16_to_utf8(wide, length, NULL, NULL, NULL) : NULL;
            if (name)
                add_name(codes, name, code);
        }
    }
    return codes;
}

const char *country_code(const char *text)
{
    static GOnce once = G_ONCE_INIT;
    g_autofree char *folded = vocabulary_fold(text);
    return *folded ? g_hash_table_lookup(g_once(&once, read_countries, NULL), folded) : NULL;
}
