/*
 * Which parts of a column's names count: a label without its remarks and path, and then its code,
 * heading and help for what the label leaves open.
 */
#include "infer/spelling.h"
#include "infer/unit.h"
#include "infer/words.h"

#include <string.h>

enum {
    LONGEST_NAME = 160, /* Bytes. More is help that shares the label's cell. */
    LONGEST_HELP = 400,
    LONGEST_PREFIX = 3,
    SHORTEST_REMARK = 28, /* Bytes. Less is part of the name: "Price - Canada". */
};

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
            name_words_add(&words, &alone);
        else if (alone.units.count == 1 && strlen(alone.units.items[0]) > 1)
            word_set_add(&words.units, alone.units.items[0]);
        has_remark |= alone.unknown.count > 0;
    }
    NameWords outside = {0};
    name_words_read(&outside, text, language);
    outside.units = words.units.count ? words.units : outside.units;
    Meaning meaning = meaning_of_words(outside);
    if (words.known.count || words.ordinal) {
        name_words_add(&outside, &words);
        Meaning together = meaning_of_words(outside);
        /* "Price (local currency)" stays a price. */
        bool is_settled = meaning.kind > MEANING_OTHER && meaning.kind != MEANING_ID &&
                          !meaning.detail && !(meaning.qualifiers & QUALIFIER_NAME);
        if (!is_settled || together.kind == meaning.kind)
            meaning = together;
        else
            has_remark = true;
    }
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
        code.side = code.noun ? NULL : label.side;
        return code;
    }
    bool is_vague = label.kind == MEANING_ID && !label.detail;
    if (code_is_clear && is_vague && (code.kind == MEANING_BARCODE || code.kind == MEANING_SKU))
        return code;
    /* "Attribute" says less than the code "bullet_point1". */
    if (label.kind == MEANING_OPTION && code.kind == MEANING_OTHER && !code.detail)
        return code;
    /* A label may be a turn of phrase, where the code is plainly "description". */
    bool is_text = code.kind == MEANING_TITLE || code.kind == MEANING_DESCRIPTION;
    if (label.kind == MEANING_OTHER && code_is_clear && is_text && !code.qualifiers) {
        code.is_loose = true;
        return code;
    }
    if (label.noun != code.noun)
        return label;
    /* "Width", with the code "lens_width". A shorter word is a system's prefix. */
    if (meaning_is_measure(label.kind) && !label.detail && code.detail && !code.has_known_detail &&
        strlen(code.detail) > LONGEST_PREFIX && !(label.qualifiers & QUALIFIERS_OF_MEASURES))
        label.detail = code.detail;
    else if (code_is_clear && label.detail && !label.has_known_detail) {
        label.detail = NULL;
        label.is_loose = true;
    }
    if (!code.has_known_detail &&
        !(label.qualifiers & (QUALIFIERS_OF_MEASURES | QUALIFIERS_OF_PRICES | QUALIFIERS_OF_CODES)))
        label.qualifiers |=
            code.qualifiers & (QUALIFIERS_OF_MEASURES | QUALIFIERS_OF_PRICES | QUALIFIERS_OF_CODES);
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

/* What is measured, by the heading or else by the help. */
static unsigned level_of(const WordSet *group, const WordSet *help)
{
    if (word_set_has(group, "carton"))
        return QUALIFIER_CARTON;
    if (speaks_of_package(group) || word_set_has(group, "shipping"))
        return QUALIFIER_PACKAGE;
    if (word_set_has(help, "net"))
        return QUALIFIER_NET;
    return speaks_of_package(help) ? QUALIFIER_PACKAGE : 0;
}

static void complete_measure(Meaning *meaning, ColumnWords words)
{
    NameWords group = words_of(words.group, LONGEST_NAME, words.language);
    NameWords help = words_of(words.help, LONGEST_HELP, words.language);
    bool is_open = !(meaning->qualifiers & (QUALIFIERS_OF_MEASURES | QUALIFIER_PRODUCT));
    if (is_open)
        meaning->qualifiers |= level_of(&group.known, &help.known);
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
    return only ? only : meaning_of_words(words_of(text, LONGEST_HELP, NULL)).currency;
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
