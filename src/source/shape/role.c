/* What a field is to a family of variants, by the meaning of its name. */
#include "source/shape/family.h"

#include "infer/meaning.h"
#include "infer/vocabulary.h"

static bool has_any(const char *nouns, const char *const *wanted)
{
    g_auto(GStrv) words = g_strsplit(nouns ? nouns : "", " ", -1);
    for (; *wanted; wanted++)
        if (g_strv_contains((const char *const *)words, *wanted))
            return true;
    return false;
}

/* These are meanings of the topic `products`, whatever the language. */
static FieldRole role_of_other(const Meaning *meaning)
{
    static const char *const OWN[] = {"available", "mpn",      "isbn",   "warehouse",
                                      "quantity",  "discount", "sale",   "note",
                                      "expiry",    "cost",     "swatch", NULL};
    static const char *const SHARED[] = {
        "status",   "tag",        "keyword",     "manufacturer", "tax",    "tariff", "material",
        "warranty", "bullet",     "seo",         "vendor",       "gender", "age",    "adult",
        "season",   "collection", "subcategory", "subtitle",     "care",   "author", "publisher",
        NULL};
    return has_any(meaning->noun, OWN)      ? ROLE_OWN
           : has_any(meaning->noun, SHARED) ? ROLE_SHARED
                                            : ROLE_UNKNOWN;
}

static FieldRole role_of_meaning(const Meaning *meaning)
{
    bool is_plain = meaning_is(meaning, meaning->kind);
    switch (meaning->kind) {
    case MEANING_SKU:
    case MEANING_ID:
        if (!is_plain || (meaning->qualifiers & QUALIFIER_SUPPLIER))
            return ROLE_OWN;
        return meaning->qualifiers & QUALIFIER_PARENT ? ROLE_KEY
               : meaning->kind == MEANING_SKU         ? ROLE_SKU
                                                      : ROLE_ID;
    case MEANING_BARCODE:
        return ROLE_BARCODE;
    case MEANING_PRICE:
        return is_plain && !(meaning->qualifiers & QUALIFIER_COST) ? ROLE_PRICE : ROLE_OWN;
    case MEANING_STOCK:
        return ROLE_OWN;
    case MEANING_OPTION:
        return meaning->qualifiers & QUALIFIER_NAME ? ROLE_SHARED
               : is_plain                           ? ROLE_OPTION
                                                    : ROLE_UNKNOWN;
    case MEANING_COLOR:
    case MEANING_SIZE:
        return is_plain ? ROLE_OPTION : ROLE_OWN;
    case MEANING_TITLE:
        return is_plain ? ROLE_TITLE : ROLE_UNKNOWN;
    case MEANING_DESCRIPTION:
        return ROLE_DESCRIPTION;
    case MEANING_IMAGE:
        return is_plain && !(meaning->qualifiers & QUALIFIER_CODE) ? ROLE_IMAGE : ROLE_IMAGE_DETAIL;
    case MEANING_BRAND:
    case MEANING_CATEGORY:
    case MEANING_CURRENCY:
    case MEANING_VIDEO:
    case MEANING_ORIGIN:
        return ROLE_SHARED;
    case MEANING_OTHER:
        return role_of_other(meaning);
    default:
        return meaning_is_measure(meaning->kind) ? ROLE_MEASURE : ROLE_UNKNOWN;
    }
}

bool field_role_is_own(FieldRole role)
{
    return role >= ROLE_SKU && role <= ROLE_OWN;
}

FieldRole field_role(const char *name, const char *language)
{
    const Vocabulary *words = vocabulary_of("catalogues");
    if (vocabulary_is(words, name, "family key"))
        return ROLE_KEY;
    if (vocabulary_is(words, name, "row type"))
        return ROLE_ROW_TYPE;
    Meaning meaning = meaning_of((ColumnWords){.label = name, .language = language});
    /* A remark in brackets, as in "Product ID [do not edit]", leaves the field what it is. */
    const char *remark = strchr(name, '[');
    if (remark && remark > name && meaning.has_unknown_words) {
        g_autofree char *stem = g_strndup(name, (size_t)(remark - name));
        meaning = meaning_of((ColumnWords){.label = stem, .language = language});
    }
    FieldRole role = role_of_meaning(&meaning);
    bool is_of_variant = meaning.qualifiers & QUALIFIER_VARIANT && meaning.kind != MEANING_OPTION;
    is_of_variant |= role == ROLE_UNKNOWN && vocabulary_has(words, name, "variant row");
    return is_of_variant && !field_role_is_own(role) ? ROLE_OWN : role;
}
