/*
 * A name is read in three steps. Its words become a set of meanings (words.c). Meanings that say
 * something new together are rewritten (COMPOUNDS). Then one is the noun, those that can qualify
 * that noun become qualifiers, and all the rest is detail, which sets "Battery weight" apart from
 * "Weight".
 */
#include "infer/meaning.h"

#include "infer/spelling.h"
#include "infer/unit.h"
#include "infer/words.h"

#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_NAME = 160, /* Bytes. More is help that shares the label's cell. */
    LONGEST_HELP = 400,
    LONGEST_PREFIX = 3,
    SHORTEST_REMARK = 28, /* Bytes. Less is part of the name: "Price - Canada". */
};

/* In the order of their bits. */
static const char *const QUALIFIERS[] = {
    "sale",   "list",     "regular",  "cost", "untaxed", "taxed",  "parent", "variant",
    "seller", "supplier", "platform", "net",  "package", "carton", "main",   "extra",
    "short",  "long",     "html",     "name", "code",    "unit",   "type",   "product"};
G_STATIC_ASSERT(1 << (G_N_ELEMENTS(QUALIFIERS) - 1) == QUALIFIER_PRODUCT);

enum {
    OF_ANYTHING = QUALIFIER_PRODUCT | QUALIFIER_VARIANT | QUALIFIER_NAME | QUALIFIER_CODE |
                  QUALIFIER_UNIT | QUALIFIER_TYPE | QUALIFIER_MAIN,
    OF_CODES = QUALIFIER_PARENT | QUALIFIER_SELLER | QUALIFIER_SUPPLIER | QUALIFIER_PLATFORM,
    OF_PRICES = QUALIFIER_SALE | QUALIFIER_LIST | QUALIFIER_REGULAR | QUALIFIER_COST |
                QUALIFIER_UNTAXED | QUALIFIER_TAXED | QUALIFIER_SELLER,
    OF_MEASURES = QUALIFIER_NET | QUALIFIER_PACKAGE | QUALIFIER_CARTON,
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
    {"price", MEANING_PRICE, OF_PRICES},
    {"weight", MEANING_WEIGHT, OF_MEASURES},
    {"length", MEANING_LENGTH, OF_MEASURES},
    {"width", MEANING_WIDTH, OF_MEASURES},
    {"height", MEANING_HEIGHT, OF_MEASURES},
    {"depth", MEANING_DEPTH, OF_MEASURES},
    {"dimensions", MEANING_DIMENSIONS, OF_MEASURES},
    {"volume", MEANING_VOLUME, OF_MEASURES},
    {"barcode", MEANING_BARCODE, QUALIFIER_CARTON | QUALIFIER_PACKAGE | QUALIFIER_SUPPLIER},
    {"stock", MEANING_STOCK, QUALIFIER_SELLER},
    {"description", MEANING_DESCRIPTION, OF_TEXTS},
    {"title", MEANING_TITLE, OF_TEXTS | QUALIFIER_PARENT},
    {"brand", MEANING_BRAND},
    {"category", MEANING_CATEGORY, QUALIFIER_SELLER},
    {"origin", MEANING_ORIGIN},
    {"color", MEANING_COLOR},
    {"size", MEANING_SIZE},
    {"option", MEANING_OPTION, QUALIFIER_EXTRA},
    {"sku", MEANING_SKU, OF_CODES},
    {"identifier", MEANING_ID, OF_CODES},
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

    {{"image", "option"}, {"image", "variant"}},
    {{"video", "link"}, {"video"}},
    {{"price", "currency"}, {"currency"}},
    {{"cost", "net"}, {"cost", "untaxed"}},
    {{"cost", "gross"}, {"cost", "taxed"}},
    {{"price", "net"}, {"price", "untaxed"}},
    {{"price", "gross"}, {"price", "taxed"}},
    {{"price", "selling"}, {"price"}},
    {{"price", "discount"}, {"price", "sale"}},
    {{"price", "supplier"}, {"price", "cost"}},
    {{"price", "vendor"}, {"price", "cost"}},
    {{"price", "sku"}, {"price", "variant"}},
    {{"size", "package"}, {"dimensions", "package"}},
    {{"length", "width", "height"}, {"dimensions"}},
    {{"quantity", "available"}, {"stock"}},
    {{"quantity", "warehouse"}, {"stock", "warehouse"}},
    {{"count", "available"}, {"stock"}},
    {{"piece", "available"}, {"stock"}},
    {{"stock", "quantity"}, {"stock"}},
    {{"stock", "count"}, {"stock"}},
    {{"stock", "piece"}, {"stock"}},
    {{"stock", "available"}, {"stock"}},
    {{"stock", "warehouse"}, {"stock"}},
    {{"stock", "sku"}, {"stock", "variant"}},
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
    {{"vendor", "sku"}, {"sku", "supplier"}},
    {{"vendor", "code"}, {"code", "supplier"}},
    {{"per", "variant"}, {"variant"}},
    {{"start", "date"}, {"start"}},
    {{"end", "date"}, {"end"}},
    {{"sale", "price", "start"}, {"sale", "start"}},
    {{"sale", "price", "end"}, {"sale", "end"}},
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
    {{"id"}, {"identifier"}},
    {{"code"}, {"sku", "code"}},
    {{"number", "product"}, {"sku", "code"}},
    {{"number", "parent"}, {"sku", "parent"}},
    {{"type", "product"}, {"kind"}},
    {{"name"}, {"title", "name"}},
    {{"type"}, {"kind"}},
    {{"parent"}, {"sku", "parent"}},

    {{"short"}, {"description", "short"}},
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
    for (int i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        if (!qualifier_of(word) && !g_str_equal(word, "value") && !g_str_equal(word, "quantity"))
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

static Meaning meaning_from(NameWords words)
{
    WordSet *known = &words.known, rest = {0};
    Meaning meaning = {.ordinal = words.ordinal, .has_unknown_words = words.unknown.count > 0};
    for (int i = known->count - 1; i >= 0; i--) {
        if (g_str_has_prefix(known->items[i], "currency.")) {
            meaning.currency = g_intern_string(strchr(known->items[i], '.') + 1);
            word_set_remove(known, known->items[i]);
        }
    }
    /* The other words of "Quantity in North Warehouse" are its name. */
    bool names_warehouse = word_set_has(known, "warehouse");
    apply_compounds(known);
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
        !g_str_equal(meaning.unit, "in"))
        word_set_add(&rest, meaning.unit);
    if (noun && !meaning_is_measure(noun->kind))
        meaning.unit = NULL;
    for (int i = 0; i < words.unknown.count; i++)
        word_set_add(&rest, words.unknown.items[i]);
    meaning.detail = join_words(&rest);
    return meaning;
}

/* Reading a name */

static char *start_of(const char *text, size_t bytes)
{
    char *start = g_strndup(text ? text : "", bytes);
    const char *end;
    g_utf8_validate(start, -1, &end);
    start[end - start] = '\0';
    return start;
}

/* Blanks the first currency sign or code that stands as a word, and gives it. */
static const char *take_currency(char *text, bool in_any_case)
{
    const char *end = text + strlen(text);
    g_autofree char *upper = g_ascii_strup(text, -1);
    bool in_word = false;
    for (char *at = text; at < end; at = g_utf8_next_char(at)) {
        bool is_letter = g_unichar_isalpha(g_utf8_get_char(at));
        const char *shown = at;
        int length = in_word && is_letter ? 0 : currency_length(at, end);
        if (!length && !in_word && in_any_case) {
            shown = upper + (at - text);
            length = currency_length(shown, upper + (end - text));
        }
        in_word = is_letter;
        if (length && !g_unichar_isalpha(g_utf8_get_char(at + length))) {
            g_autofree char *currency = g_strndup(shown, (size_t)length);
            memset(at, ' ', (size_t)length);
            return g_intern_string(currency);
        }
    }
    return NULL;
}

/* Cuts the first bracketed part out of the text, and gives it; or NULL. */
static char *take_aside(char *text)
{
    char *start = NULL, *at = text;
    for (int depth = 0; *at && (!start || depth); at = g_utf8_next_char(at)) {
        GUnicodeType type = g_unichar_type(g_utf8_get_char(at));
        if (type == G_UNICODE_OPEN_PUNCTUATION && depth++ == 0)
            start = at;
        else if (type == G_UNICODE_CLOSE_PUNCTUATION && depth)
            depth--;
    }
    if (!start)
        return NULL;
    char *aside = g_strndup(start, (size_t)(at - start));
    memset(start, ' ', (size_t)(at - start));
    return aside;
}

/*
 * An aside counts when all its words are known: "Price (wholesale)". Any other is a remark, which
 * gives at most a unit: "Weight (in kg, no commas)".
 */
static Meaning read_with_asides(const char *name, const char *language)
{
    g_autofree char *text = g_strdup(name);
    NameWords words = {0};
    bool has_remark = false;
    for (char *taken; (taken = take_aside(text));) {
        g_autofree char *aside = taken;
        NameWords alone = {0};
        name_words_read(&alone, aside, language);
        bool is_limit = alone.ordinal && alone.known.count;
        if (alone.unknown.count == 0 && !is_limit)
            name_words_read(&words, aside, language);
        else if (alone.units.count == 1 && strlen(alone.units.items[0]) > 1)
            word_set_add(&words.units, alone.units.items[0]);
        has_remark |= alone.unknown.count > 0;
    }
    WordSet units_aside = words.units;
    name_words_read(&words, text, language);
    if (units_aside.count)
        words.units = units_aside;
    Meaning meaning = meaning_from(words);
    meaning.is_loose |= has_remark;
    return meaning;
}

/* "Shopping feed / Gender" and "attributes.color" mean what their last step means. */
static Meaning read_path(const char *name, const char *language)
{
    Meaning whole = read_with_asides(name, language);
    const char *last = NULL;
    for (const char *at = name; *at && *at != '(' && *at != '['; at++)
        if (*at == ':' || (*at == '/' && at[1] == ' ') || (*at == '.' && at[1] != ' '))
            last = at + 1;
    if (!last || !(whole.detail || whole.kind == MEANING_OPTION))
        return whole;
    g_autofree char *path = g_strndup(name, (size_t)(last - name));
    Meaning before = read_with_asides(path, language), step = read_with_asides(last, language);
    bool is_container = before.kind == MEANING_NONE || before.kind == MEANING_OPTION;
    /* The name of something unknown is not the product's. */
    bool is_generic = step.kind == MEANING_ID || step.kind == MEANING_OPTION ||
                      step.qualifiers & (QUALIFIER_NAME | QUALIFIER_CODE);
    if (!is_container || is_generic || (!step.noun && !step.detail))
        return whole;
    step.is_loose |= before.has_unknown_words;
    return step;
}

/* "Title: give the brand and the model" is a label and its help in one cell. */
static Meaning read_before_remark(const char *name, const char *language)
{
    Meaning whole = read_path(name, language);
    const char *remark = NULL;
    static const char *const MARKS[] = {": ", " - ", " – ", "：", "* ", ". "};
    for (size_t i = 0; whole.has_unknown_words && i < G_N_ELEMENTS(MARKS); i++) {
        const char *found = strstr(name, MARKS[i]);
        remark = found && (!remark || found < remark) ? found : remark;
    }
    if (!remark || strlen(remark) < SHORTEST_REMARK)
        return whole;
    g_autofree char *label = g_strndup(name, (size_t)(remark - name));
    Meaning head = read_path(label, language);
    head.is_loose = true;
    return head.kind > MEANING_OTHER && head.kind != MEANING_OPTION && !head.detail ? head : whole;
}

static Meaning read_name(const char *name, const char *language)
{
    g_autofree char *text = start_of(name, LONGEST_NAME), *bare = g_strdup(text);
    const char *currency = take_currency(bare, true);
    Meaning meaning = read_before_remark(bare, language);
    if (currency && meaning.kind != MEANING_PRICE)
        return read_before_remark(text, language);
    if (currency)
        meaning.currency = currency;
    return meaning;
}

/* Putting a column's names together */

static Meaning label_or_code(Meaning label, Meaning code)
{
    label.evidence = "label";
    code.evidence = "code";
    bool code_is_clear = code.kind > MEANING_OTHER && !code.detail;
    if (!label.noun && (!label.detail || (code.noun && !code.detail))) {
        code.qualifiers |= label.qualifiers & QUALIFIER_UNIT;
        code.ordinal = label.ordinal ? label.ordinal : code.ordinal;
        code.is_loose |= label.detail != NULL;
        code.unit = label.unit ? label.unit : code.unit;
        return code;
    }
    bool is_vague = label.kind == MEANING_ID && !label.detail;
    if (code_is_clear && is_vague && (code.kind == MEANING_BARCODE || code.kind == MEANING_SKU))
        return code;
    /* "Attribute" says less than the code "bullet_point1". */
    if (label.kind == MEANING_OPTION && code.kind == MEANING_OTHER && !code.detail)
        return code;
    if (label.noun != code.noun)
        return label;
    /* "Width", with the code "lens_width". A shorter word is a system's prefix. */
    if (meaning_is_measure(label.kind) && !label.detail && code.detail && !code.has_known_detail &&
        strlen(code.detail) > LONGEST_PREFIX && !(label.qualifiers & OF_MEASURES))
        label.detail = code.detail;
    else if (code_is_clear && label.detail && !label.has_known_detail) {
        label.detail = NULL;
        label.is_loose = true;
    }
    if (!code.has_known_detail && !(label.qualifiers & (OF_MEASURES | OF_PRICES | OF_CODES)))
        label.qualifiers |= code.qualifiers & (OF_MEASURES | OF_PRICES | OF_CODES);
    if (!label.ordinal && code_is_clear)
        label.ordinal = code.ordinal;
    label.unit = label.unit ? label.unit : code.unit;
    return label;
}

static NameWords words_of(const char *text, size_t bytes, const char *language)
{
    g_autofree char *start = start_of(text, bytes);
    NameWords words = {0};
    name_words_read(&words, start, language);
    return words;
}

static bool speaks_of_package(const WordSet *words)
{
    return word_set_has(words, "package") || word_set_has(words, "gross");
}

/* The one unit among these that suits the measure. The t of "don't" is none. */
static const char *only_unit(const WordSet *units, MeaningKind kind)
{
    Dimension wanted = kind == MEANING_WEIGHT   ? DIMENSION_MASS
                       : kind == MEANING_VOLUME ? DIMENSION_VOLUME
                                                : DIMENSION_LENGTH;
    const char *only = NULL;
    for (int i = 0; i < units->count; i++) {
        bool is_letter = g_str_equal(units->items[i], "t") || g_str_equal(units->items[i], "m");
        if (unit_dimension(units->items[i]) != wanted || is_letter)
            continue;
        if (only)
            return NULL;
        only = units->items[i];
    }
    return only;
}

static void complete_measure(Meaning *meaning, ColumnWords words)
{
    NameWords group = words_of(words.group, LONGEST_NAME, words.language);
    NameWords help = words_of(words.help, LONGEST_HELP, words.language);
    bool is_open = !(meaning->qualifiers & (OF_MEASURES | QUALIFIER_PRODUCT));
    if (is_open && word_set_has(&group.known, "carton"))
        meaning->qualifiers |= QUALIFIER_CARTON;
    else if (is_open && (speaks_of_package(&group.known) || word_set_has(&group.known, "shipping")))
        meaning->qualifiers |= QUALIFIER_PACKAGE;
    else if (is_open && word_set_has(&help.known, "net"))
        meaning->qualifiers |= QUALIFIER_NET;
    else if (is_open && speaks_of_package(&help.known))
        meaning->qualifiers |= QUALIFIER_PACKAGE;
    if (!meaning->unit)
        meaning->unit = only_unit(&group.units, meaning->kind);
    if (!meaning->unit)
        meaning->unit = only_unit(&help.units, meaning->kind);
}

const char *meaning_currency(const char *text)
{
    g_autofree char *rest = start_of(text, LONGEST_HELP);
    const char *only = NULL;
    for (const char *shown; (shown = take_currency(rest, false));) {
        const char *code = currency_code(shown);
        if (only && only != shown && !(code && currency_can_mean(only, code)))
            return NULL;
        only = code ? g_intern_string(code) : shown;
    }
    return only ? only : meaning_from(words_of(text, LONGEST_HELP, NULL)).currency;
}

Meaning meaning_of(ColumnWords words)
{
    Meaning meaning = read_name(words.label, words.language);
    meaning = label_or_code(meaning, words.code ? read_name(words.code, words.language)
                                                : (Meaning){.kind = MEANING_NONE});
    /* "1" and "2" under "Images"; "Value" and "Unit" under "Net weight". */
    if (!meaning.noun && !meaning.detail && words.group && words.label && *words.label) {
        Meaning own = meaning;
        meaning = read_name(words.group, words.language);
        meaning.ordinal = own.ordinal;
        meaning.qualifiers |= own.qualifiers;
        meaning.unit = own.unit ? own.unit : meaning.unit;
        meaning.evidence = "heading";
    }
    if (meaning_is_measure(meaning.kind) && (words.group || words.help))
        complete_measure(&meaning, words);
    if (meaning.kind == MEANING_PRICE && !meaning.currency && words.help)
        meaning.currency = meaning_currency(words.help);
    if (meaning.kind == MEANING_ID && !meaning.detail && words.help) {
        NameWords help = words_of(words.help, LONGEST_HELP, words.language);
        if (word_set_has(&help.known, "barcode")) {
            meaning.kind = MEANING_BARCODE;
            meaning.noun = g_intern_static_string("barcode");
            meaning.evidence = "help";
        }
    }
    return meaning;
}

Meaning meaning_of_name(const char *name)
{
    return meaning_of((ColumnWords){.label = name});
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
