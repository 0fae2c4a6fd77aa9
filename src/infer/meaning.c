/*
 * A name is read in three steps. Its words become a set of meanings (words.c). Meanings that say
 * something new together are rewritten (COMPOUNDS). Then one is the noun, those that can qualify
 * that noun become qualifiers, and all the rest is detail, which sets "Battery weight" apart from
 * "Weight".
 */
#include "infer/meaning.h"

#include "infer/unit.h"
#include "infer/vocabulary.h"
#include "infer/words.h"

#include <stdlib.h>
#include <string.h>

/* In the order of their bits. */
static const char *const QUALIFIERS[] = {
    "sale",     "list",     "regular", "cost",    "untaxed", "taxed", "parent", "variant", "seller",
    "supplier", "platform", "net",     "package", "carton",  "main",  "extra",  "short",   "long",
    "html",     "name",     "code",    "unit",    "type",    "free",  "product"};
G_STATIC_ASSERT(1 << (G_N_ELEMENTS(QUALIFIERS) - 1) == QUALIFIER_PRODUCT);

enum {
    OF_ANYTHING = QUALIFIER_PRODUCT | QUALIFIER_VARIANT | QUALIFIER_NAME | QUALIFIER_CODE |
                  QUALIFIER_UNIT | QUALIFIER_TYPE | QUALIFIER_MAIN,
    OF_TEXTS = QUALIFIER_SHORT | QUALIFIER_LONG | QUALIFIER_HTML | QUALIFIER_PLATFORM,
};

typedef struct {
    const char *word;
    MeaningKind kind;
    unsigned qualifiers; /* Those that it takes beside OF_ANYTHING. */
} Noun;

/* Of several in one name, the first is the noun. */
static const Noun NOUNS[] = {
    {"result", MEANING_RESULT},
    {"image", MEANING_IMAGE, QUALIFIER_EXTRA | QUALIFIER_REGULAR},
    {"video", MEANING_VIDEO},
    {"link", MEANING_LINK, QUALIFIER_SELLER},
    {"currency", MEANING_CURRENCY},
    {"price", MEANING_PRICE, QUALIFIERS_OF_PRICES},
    {"weight", MEANING_WEIGHT, QUALIFIERS_OF_MEASURES},
    {"length", MEANING_LENGTH, QUALIFIERS_OF_MEASURES},
    {"width", MEANING_WIDTH, QUALIFIERS_OF_MEASURES},
    {"height", MEANING_HEIGHT, QUALIFIERS_OF_MEASURES},
    {"depth", MEANING_DEPTH, QUALIFIERS_OF_MEASURES},
    {"dimensions", MEANING_DIMENSIONS, QUALIFIERS_OF_MEASURES},
    {"volume", MEANING_VOLUME, QUALIFIERS_OF_MEASURES},
    {"barcode", MEANING_BARCODE, QUALIFIER_CARTON | QUALIFIER_PACKAGE | QUALIFIER_SUPPLIER},
    {"stock", MEANING_STOCK, QUALIFIER_SELLER | QUALIFIER_FREE},
    {"description", MEANING_DESCRIPTION, OF_TEXTS},
    {"title", MEANING_TITLE, OF_TEXTS | QUALIFIER_PARENT | QUALIFIER_SUPPLIER},
    {"brand", MEANING_BRAND},
    {"category", MEANING_CATEGORY, QUALIFIER_SELLER},
    {"origin", MEANING_ORIGIN},
    {"color", MEANING_COLOR},
    {"size", MEANING_SIZE},
    {"option", MEANING_OPTION, QUALIFIER_EXTRA},
    {"sku", MEANING_SKU, QUALIFIERS_OF_CODES},
    {"identifier", MEANING_ID, QUALIFIERS_OF_CODES},
};

typedef struct {
    const char *all[3];     /* When a name has these, */
    const char *becomes[2]; /* they give way to these. */
} Compound;

/* Applied from the top, each once. */
static const Compound COMPOUNDS[] = {
    {{"listing", "id"}, {"id", "platform"}},
    {{"listing", "number"}, {"id", "platform"}},
    {{"listing", "code"}, {"id", "platform"}},
    {{"listing"}, {"product"}},
    {{"image", "link"}, {"image"}},
    {{"image", "file"}, {"image"}},
    {{"image", "list"}, {"image"}},
    {{"image", "warehouse"}, {"image"}},
    {{"image", "long"}, {"image"}},
    {{"image", "platform"}, {"image"}},
    {{"image", "option"}, {"image", "variant"}},
    {{"thumbnail", "link"}, {"thumbnail"}},
    {{"thumbnail", "image"}, {"thumbnail"}},
    {{"video", "link"}, {"video"}},
    {{"amount", "discount"}, {"discount"}},
    {{"amount", "tax"}, {"tax"}},
    {{"amount"}, {"price"}},
    {{"price", "currency"}, {"currency"}},
    {{"cost", "average"}, {"cost"}},
    {{"cost", "net"}, {"cost", "untaxed"}},
    {{"cost", "gross"}, {"cost", "taxed"}},
    {{"price", "net"}, {"price", "untaxed"}},
    {{"price", "gross"}, {"price", "taxed"}},
    {{"rate", "selling"}, {"price"}},
    {{"rate", "cost"}, {"price", "cost"}},
    {{"price", "per", "piece"}, {"price"}},
    {{"price", "per", "unit"}, {"price"}},
    {{"price", "piece"}, {"price"}},
    {{"price", "selling"}, {"price"}},
    {{"price", "platform"}, {"price"}},
    {{"weight", "per", "piece"}, {"weight"}},
    {{"weight", "piece"}, {"weight"}},
    {{"price", "discount"}, {"price", "sale"}},
    {{"price", "supplier"}, {"price", "cost"}},
    {{"price", "vendor"}, {"price", "cost"}},
    {{"price", "sku"}, {"price", "variant"}},
    {{"size", "package"}, {"dimensions", "package"}},
    {{"length", "width", "height"}, {"dimensions"}},
    {{"quantity", "available"}, {"stock", "free"}},
    {{"unit", "available"}, {"stock", "free"}},
    {{"quantity", "warehouse"}, {"stock", "warehouse"}},
    {{"count", "available"}, {"stock", "free"}},
    {{"piece", "available"}, {"stock", "free"}},
    {{"stock", "quantity"}, {"stock"}},
    {{"stock", "count"}, {"stock"}},
    {{"stock", "piece"}, {"stock"}},
    {{"stock", "available"}, {"stock", "free"}},
    {{"stock", "warehouse"}, {"stock"}},
    {{"stock", "sku"}, {"stock", "variant"}},
    {{"stock", "product", "code"}, {"sku"}},
    {{"stock", "platform"}, {"stock"}},
    {{"color", "description"}, {"color"}},
    {{"color", "regular"}, {"color"}},
    {{"color", "parent"}, {"color"}},
    {{"color", "brand"}, {"color"}},
    {{"size", "brand"}, {"size"}},
    {{"size", "regular"}, {"size"}},
    {{"size", "description"}, {"size"}},
    {{"option", "description"}, {"option"}},
    {{"product", "name", "seller"}, {"title"}},
    {{"product", "name", "platform"}, {"title", "platform"}},
    {{"name", "platform"}, {"platform"}},
    {{"description", "selling"}, {"description"}},
    {{"barcode", "sku"}, {"barcode", "variant"}},
    {{"barcode", "piece"}, {"barcode"}},
    {{"barcode", "selling"}, {"barcode"}},
    {{"tariff", "code"}, {"tariff"}},
    {{"tariff", "number"}, {"tariff"}},
    {{"mpn", "code"}, {"mpn"}},
    {{"mpn", "number"}, {"mpn"}},
    {{"country", "manufacturer"}, {"origin"}},
    {{"country", "production"}, {"origin"}},
    {{"origin", "country"}, {"origin"}},
    {{"barcode", "isbn"}, {"barcode"}},
    {{"barcode", "manufacturer"}, {"barcode"}},
    {{"manufacturer", "sku"}, {"mpn"}},
    {{"manufacturer", "code"}, {"mpn"}},
    {{"manufacturer", "number"}, {"mpn"}},
    {{"manufacturer", "mpn"}, {"mpn"}},
    {{"manufacturer", "brand"}, {"brand"}},
    {{"model", "number"}, {"model"}},
    {{"external", "product", "id"}, {"barcode"}},
    {{"vendor", "product", "name"}, {"title", "supplier"}},
    {{"supplier", "product", "name"}, {"title", "supplier"}},
    {{"supplier", "name"}, {"supplier"}},
    {{"vendor", "mpn"}, {"sku", "supplier"}},
    {{"style", "number"}, {"sku", "parent"}},
    {{"sku", "option"}, {"sku", "variant"}},
    {{"vendor", "sku"}, {"sku", "supplier"}},
    {{"vendor", "code"}, {"code", "supplier"}},
    {{"variant", "value", "name"}, {"option"}},
    {{"per", "variant"}, {"variant"}},
    {{"start", "date"}, {"start"}},
    {{"end", "date"}, {"end"}},
    {{"sale", "price", "start"}, {"sale", "start"}},
    {{"sale", "price", "end"}, {"sale", "end"}},
    {{"minimum", "order", "quantity"}, {"minimum", "order"}},
    {{"tax", "rate"}, {"tax"}},
    {{"warranty", "period"}, {"warranty"}},
    {{"material", "composition"}, {"composition"}},
};

/* For a name without a noun: the first that applies gives it one. */
static const Compound IMPLIED[] = {
    {{"cost"}, {"price", "cost"}},
    {{"quantity"}, {"stock"}},
    {{"variant", "value"}, {"option"}},
    {{"variant", "name"}, {"option", "name"}},
    {{"variant", "type"}, {"option", "type"}},
    {{"sale"}, {"price", "sale"}},
    {{"selling"}, {"price"}},
    {{"taxed"}, {"price", "taxed"}},
    {{"untaxed"}, {"price", "untaxed"}},
    {{"id"}, {"identifier"}},
    {{"code"}, {"sku", "code"}},
    {{"number", "product"}, {"sku", "code"}},
    {{"number", "parent"}, {"sku", "parent"}},
    {{"type", "product"}, {"kind"}},
    {{"value", "product"}, {"price"}},
    {{"name"}, {"title", "name"}},
    {{"type"}, {"kind"}},
    {{"parent"}, {"sku", "parent"}},

    {{"short"}, {"description", "short"}},
    {{"product", "variant"}, {"option"}},
    {{"product"}, {"title", "product"}},
};

static bool apply_compound(WordSet *words, const Compound *compound)
{
    for (size_t i = 0; i < G_N_ELEMENTS(compound->all) && compound->all[i]; i++)
        if (!word_set_has(words, compound->all[i]))
            return false;
    for (size_t i = 0; i < G_N_ELEMENTS(compound->all) && compound->all[i]; i++)
        word_set_remove(words, compound->all[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(compound->becomes) && compound->becomes[i]; i++)
        word_set_add(words, compound->becomes[i]);
    return true;
}

static void apply_compounds(WordSet *words)
{
    for (size_t i = 0; i < G_N_ELEMENTS(COMPOUNDS); i++)
        apply_compound(words, &COMPOUNDS[i]);
}

static unsigned qualifier_of(const char *word)
{
    if (g_str_equal(word, "id") || g_str_equal(word, "number"))
        return QUALIFIER_CODE;
    for (size_t i = 0; i < G_N_ELEMENTS(QUALIFIERS); i++)
        if (g_str_equal(word, QUALIFIERS[i]))
            return 1u << i;
    return 0;
}

static bool has_noun(const WordSet *words)
{
    static const char *const TOO_WEAK[] = {"value", "quantity", "selling", NULL};
    for (int i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        if (!qualifier_of(word) && !g_strv_contains(TOO_WEAK, word))
            return true;
    }
    return false;
}

static void imply_noun(NameWords *words)
{
    WordSet *known = &words->known;
    if (has_noun(known))
        return;
    /* "Variant grams" */
    if (words->units.count && unit_dimension(words->units.items[0]) == DIMENSION_MASS) {
        word_set_add(known, "weight");
        return;
    }
    /* "Sleeve type" is a sleeve's, and "Item shape" no title. */
    if (words->unknown.count && !word_set_has(known, "id") && !word_set_has(known, "code") &&
        !word_set_has(known, "quantity") && !word_set_has(known, "name"))
        return;
    /* "Variation 2", but not "Is main variant". */
    if (word_set_has(known, "variant") && known->count == 1) {
        word_set_add(known, "option");
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(IMPLIED); i++)
        if (apply_compound(known, &IMPLIED[i]))
            return;
}

static const Noun *take_noun(WordSet *words)
{
    for (size_t i = 0; i < G_N_ELEMENTS(NOUNS); i++)
        if (word_set_remove(words, NOUNS[i].word))
            return &NOUNS[i];
    return NULL;
}

bool meaning_is_measure(MeaningKind kind)
{
    return kind >= MEANING_WEIGHT && kind <= MEANING_VOLUME;
}

static int compare_words(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static const char *join_words(WordSet *words)
{
    qsort(words->items, (size_t)words->count, sizeof *words->items, compare_words);
    g_autoptr(GString) joined = g_string_new(NULL);
    for (int i = 0; i < words->count; i++)
        g_string_append_printf(joined, "%s%s", i ? " " : "", words->items[i]);
    return words->count ? g_intern_string(joined->str) : NULL;
}

static void simplify_measure(WordSet *words)
{
    if (word_set_remove(words, "shipping"))
        word_set_add(words, "package");
    if (word_set_remove(words, "gross"))
        word_set_add(words, "package");
    if (word_set_remove(words, "sku"))
        word_set_add(words, "variant");
    word_set_remove(words, "dimensions");
    word_set_remove(words, "size");
}

/* The side that a name's lone letter may stand for, if the name says little else; or NULL. */
static const char *side_of(const NameWords *words)
{
    static const char *const SIDES[] = {"length", "width", "height", "depth"};
    static const char *const BESIDE[] = {"product", "variant", "package",    "shipping", "carton",
                                         "net",     "gross",   "dimensions", "size",     NULL};
    if (!words->letter || words->unknown.count)
        return NULL;
    for (int i = 0; i < words->known.count; i++)
        if (!g_strv_contains(BESIDE, words->known.items[i]))
            return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(SIDES); i++)
        if (vocabulary_is(vocabulary_of("sides"), (char[]){words->letter, 0}, SIDES[i]))
            return SIDES[i];
    return NULL;
}

/* "Box W" and "W (cm)" are widths, but "Size L" and a bare "L" may be a garment's. */
static bool is_surely_side(const NameWords *words)
{
    for (int i = 0; i < words->units.count; i++)
        if (unit_dimension(words->units.items[i]) == DIMENSION_LENGTH)
            return true;
    const WordSet *known = &words->known;
    return word_set_has(known, "package") || word_set_has(known, "shipping") ||
           word_set_has(known, "dimensions");
}

/* A bare "Quantity" yields to "Stock", "Group" to "Parent SKU", and "Retail" to "Price". */
static bool is_vague(const WordSet *known)
{
    static const char *const VAGUE[] = {"quantity", "parent", "selling", NULL};
    return known->count == 1 && g_strv_contains(VAGUE, known->items[0]);
}

Meaning meaning_of_words(NameWords words)
{
    WordSet *known = &words.known, rest = {0};
    Meaning meaning = {.ordinal = words.ordinal, .has_unknown_words = words.unknown.count > 0};
    meaning.side = side_of(&words);
    if (meaning.side)
        word_set_remove(&words.units, "l");
    if (meaning.side && is_surely_side(&words)) {
        word_set_remove(known, "size");
        word_set_add(known, g_steal_pointer(&meaning.side));
    }
    /* "SKU code" is an SKU, and more surely so than "Code". */
    if (word_set_has(known, "sku")) {
        word_set_remove(known, "code");
        word_set_remove(known, "number");
    }
    for (int i = known->count - 1; i >= 0; i--) {
        if (g_str_has_prefix(known->items[i], "language.")) {
            word_set_add(&words.unknown, strchr(known->items[i], '.') + 1);
            word_set_remove(known, known->items[i]);
        } else if (g_str_has_prefix(known->items[i], "currency.")) {
            meaning.currency = g_intern_string(strchr(known->items[i], '.') + 1);
            word_set_remove(known, known->items[i]);
        } else if (g_str_has_prefix(known->items[i], "scheme.")) {
            meaning.scheme = g_intern_string(strchr(known->items[i], '.') + 1);
            word_set_remove(known, known->items[i]);
        }
    }
    /* The other words of "Quantity in North Warehouse" are its name. */
    bool names_warehouse = word_set_has(known, "warehouse");
    /* A bare "Product" yields to "Product name". */
    meaning.is_loose = known->count == 1 && word_set_has(known, "product");
    /* An "Amount" may be a line's total, so it yields to "Price". */
    meaning.is_loose |= word_set_has(known, "amount");
    apply_compounds(known);
    meaning.is_loose |= is_vague(known);
    imply_noun(&words);
    apply_compounds(known);
    if (names_warehouse && word_set_has(known, "stock")) {
        meaning.is_loose = words.unknown.count > 0;
        words.unknown.count = 0;
    }
    word_set_remove(known, "value");

    const Noun *noun = take_noun(known);
    if (noun && meaning_is_measure(noun->kind))
        simplify_measure(known);
    for (int i = 0; i < known->count; i++) {
        unsigned qualifier = qualifier_of(known->items[i]);
        if (qualifier & (OF_ANYTHING | (noun ? noun->qualifiers : 0)))
            meaning.qualifiers |= qualifier;
        else
            word_set_add(&rest, known->items[i]);
    }
    if (meaning.qualifiers & QUALIFIER_SELLER)
        meaning.qualifiers &= ~(unsigned)QUALIFIER_PLATFORM;
    if (noun && noun->kind == MEANING_OPTION && meaning.qualifiers & QUALIFIER_TYPE) {
        meaning.qualifiers = (meaning.qualifiers & ~(unsigned)QUALIFIER_TYPE) | QUALIFIER_NAME;
        meaning.is_loose = true;
    }
    /* "Secondary variation name" */
    if (noun && noun->kind == MEANING_OPTION && meaning.qualifiers & QUALIFIER_EXTRA)
        meaning.ordinal = MAX(meaning.ordinal, 2);
    if (noun) {
        meaning.kind = noun->kind;
        meaning.noun = g_intern_static_string(noun->word);
    } else if (rest.count) {
        meaning.kind = MEANING_OTHER;
        meaning.noun = join_words(&rest);
        rest.count = 0;
    }

    meaning.has_known_detail = rest.count > 0;
    meaning.unit = words.units.count ? words.units.items[words.units.count - 1] : NULL;
    /* "Price/kg" is not the price, but the g of "g:price" is no unit. */
    if (meaning.kind == MEANING_PRICE && meaning.unit && strlen(meaning.unit) > 1 &&
        !g_str_equal(meaning.unit, "in")) {
        word_set_add(&rest, meaning.unit);
        meaning.has_known_detail = true;
    }
    if (noun && !meaning_is_measure(noun->kind))
        meaning.unit = NULL;
    for (int i = 0; i < words.unknown.count; i++)
        word_set_add(&rest, words.unknown.items[i]);
    meaning.detail = join_words(&rest);
    return meaning;
}

unsigned meaning_aspect(const Meaning *meaning)
{
    unsigned aspect = QUALIFIER_UNIT | QUALIFIER_TYPE | QUALIFIER_CODE | QUALIFIER_NAME;
    MeaningKind kind = meaning->kind;
    if (kind == MEANING_SKU || kind == MEANING_ID || kind == MEANING_BARCODE ||
        kind == MEANING_CURRENCY || kind == MEANING_ORIGIN)
        aspect &= ~(unsigned)QUALIFIER_CODE;
    bool is_named_thing = kind != MEANING_OPTION && kind != MEANING_PRICE &&
                          kind != MEANING_STOCK && kind != MEANING_IMAGE;
    if (is_named_thing)
        aspect &= ~(unsigned)QUALIFIER_NAME;
    return meaning->qualifiers & aspect;
}

bool meaning_is(const Meaning *meaning, MeaningKind kind)
{
    return meaning->kind == kind && !meaning->detail && !meaning_aspect(meaning);
}

char *meaning_describe(const Meaning *meaning)
{
    GString *text = g_string_new(NULL);
    unsigned aspect = meaning_aspect(meaning);
    unsigned before = meaning->qualifiers & ~(unsigned)(OF_ANYTHING | QUALIFIER_HTML);
    for (size_t i = 0; i < G_N_ELEMENTS(QUALIFIERS); i++)
        if (before & 1u << i)
            g_string_append_printf(text, "%s ", QUALIFIERS[i]);
    if (meaning->detail)
        g_string_append_printf(text, "%s ", meaning->detail);
    g_string_append(text, meaning->noun ? meaning->noun : "");
    for (size_t i = 0; i < G_N_ELEMENTS(QUALIFIERS); i++)
        if (aspect & 1u << i)
            g_string_append_printf(text, " %s", QUALIFIERS[i]);
    return g_strstrip(g_string_free(text, false));
}
