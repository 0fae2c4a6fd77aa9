/*
 * How well a field suits a column. The names give the score, and values can only lower it. Scores
 * matter by their order, and by which side of SCORE_SURE they are on.
 */
#include "base/array.h"
#include "infer/vocabulary.h"
#include "template/match/match.h"

#define RARELY_FILLED 0.25
#define DEEPEST_SALE 0.3 /* Of the price, on average. Less is the discount itself. */

enum {
    SAME = 90,
    CLOSE = 82,     /* The same, unless something is closer. */
    STANDS_IN = 78, /* Another thing, which sellers give for it when they lack it. */
    DOUBTFUL = 62,  /* A person should look. */
    RELATED = 45,
    VETOED = 36,
    SAME_NAME_BONUS = 6,
    SPARSE_PENALTY = 5, /* For a field that hardly any record has. */
    LOOSE_PENALTY = 3,
    UNKNOWN_WORD_PENALTY = 5,
    SLIGHTLY = 2,
    CLEARLY = 3, /* Enough to settle a tie. */
    SHORTEST_WORD = 3,
    LONGEST_CODE = 18,
    LISTED_SAMPLE = 20,
    SHARED_TARIFF_DIGITS = 6, /* The Harmonized System's. Each country adds its own. */
};

/* What may feed a column of another meaning. */
static const struct {
    const char *column, *field;
    int score;
} KIN[] = {
    {"sku", "identifier", STANDS_IN},
    {"sku", "mpn", RELATED + SLIGHTLY},
    {"sku", "barcode", RELATED},
    {"sku", "model", RELATED},
    {"sku", "handle", RELATED},
    {"barcode", "isbn", STANDS_IN},
    {"isbn", "barcode", RELATED},
    {"mpn", "sku", RELATED},
    {"mpn", "model", DOUBTFUL},
    {"model", "mpn", DOUBTFUL},
    {"model", "sku", RELATED},
    {"handle", "sku", RELATED},
    {"handle", "identifier", RELATED},
    {"description", "specification", STANDS_IN + SLIGHTLY},
    {"stock", "piece quantity", CLOSE},
    {"stock", "count", STANDS_IN},
    {"piece quantity", "stock", RELATED},
    {"count", "stock", RELATED},
    {"stock", "warehouse", DOUBTFUL},
    {"title", "description", VETOED},
    {"description", "title", RELATED},
    {"brand", "vendor", CLOSE},
    {"brand", "manufacturer", STANDS_IN + SLIGHTLY},
    {"manufacturer", "brand", DOUBTFUL},
    {"manufacturer", "vendor", DOUBTFUL},
    {"vendor", "brand", CLOSE},
    {"vendor", "manufacturer", DOUBTFUL},
    {"category", "kind", RELATED},
    {"kind", "category", RELATED},
    {"keyword", "tag", STANDS_IN + SLIGHTLY},
    {"tag", "keyword", STANDS_IN},
    {"material", "composition", STANDS_IN + SLIGHTLY},
    {"composition", "material", STANDS_IN},
    {"origin", "country", STANDS_IN},
    {"country", "origin", DOUBTFUL},
    {"length", "depth", STANDS_IN},
    {"depth", "length", STANDS_IN},
    {"volume", "capacity", DOUBTFUL},
    {"capacity", "volume", DOUBTFUL},
    {"image", "thumbnail", DOUBTFUL},
    {"option", "color", DOUBTFUL},
    {"option", "size", DOUBTFUL},
    {"available", "stock", RELATED},
};

static bool has(const Meaning *meaning, unsigned qualifiers)
{
    return (meaning->qualifiers & qualifiers) != 0;
}

static bool differ_in(const Meaning *a, const Meaning *b, unsigned qualifiers)
{
    return ((a->qualifiers ^ b->qualifiers) & qualifiers) != 0;
}

static bool is_noun(const Meaning *meaning, const char *noun)
{
    return g_strcmp0(meaning->noun, noun) == 0;
}

static int kinship(const Meaning *column, bool stands_alone, const Meaning *field)
{
    if (!column->noun || !field->noun || (column->detail && !stands_alone) || field->detail)
        return 0;
    for (size_t i = 0; i < G_N_ELEMENTS(KIN); i++)
        if (*KIN[i].column == *column->noun && is_noun(column, KIN[i].column) &&
            is_noun(field, KIN[i].field))
            return KIN[i].score;
    return 0;
}

static int price_score(const Meaning *column, const Meaning *field)
{
    unsigned wanted = column->qualifiers & PRICE_ROLES, given = field->qualifiers & PRICE_ROLES;
    bool are_selling = !((wanted | given) & ~(unsigned)QUALIFIER_REGULAR);
    int score = wanted == given || wanted & given & ~(unsigned)QUALIFIER_REGULAR ? SAME
                : are_selling                                                    ? CLOSE
                : (wanted | given) & QUALIFIER_COST                              ? 0
                                                                                 : RELATED;
    unsigned taxes = QUALIFIER_TAXED | QUALIFIER_UNTAXED;
    if (!score || !differ_in(column, field, taxes))
        return score;
    if (has(column, taxes) && has(field, taxes))
        return MIN(score, RELATED);
    /* A price that says nothing of tax is taken to be the one that the buyer sees. */
    if (has(column, QUALIFIER_UNTAXED) || has(field, QUALIFIER_UNTAXED))
        return wanted & QUALIFIER_COST ? score - SLIGHTLY : MIN(score, DOUBTFUL);
    return score - SLIGHTLY;
}

static bool has_column_for(const Matcher *matcher, MeaningKind kind, unsigned qualifiers)
{
    EACH_ITEM (const ColumnStudy, column, matcher->columns)
        if (meaning_is(&column->meaning, kind) && !column->is_hidden &&
            (column->meaning.qualifiers & qualifiers) == qualifiers)
            return true;
    return false;
}

static int measure_score(const Matcher *matcher, const Meaning *column, const Meaning *field)
{
    if (!differ_in(column, field, MEASURE_LEVELS))
        return SAME;
    if (differ_in(column, field, QUALIFIER_CARTON))
        return VETOED;
    if (has(column, MEASURE_LEVELS) && has(field, MEASURE_LEVELS))
        return DOUBTFUL;
    /* A template that asks for just one weight works out the postage from it. */
    if (has(field, QUALIFIER_PACKAGE) && column->kind == MEANING_WEIGHT &&
        !has(column, QUALIFIER_PRODUCT) &&
        !has_column_for(matcher, MEANING_WEIGHT, QUALIFIER_PACKAGE))
        return SAME + CLEARLY;
    if (has(field, QUALIFIER_PACKAGE))
        return has(column, QUALIFIER_PRODUCT) ? STANDS_IN : CLOSE + SLIGHTLY;
    return CLOSE;
}

static int code_score(const Meaning *column, const Meaning *field)
{
    if (differ_in(column, field, QUALIFIER_PARENT))
        return RELATED;
    if (has(field, QUALIFIER_PLATFORM))
        return RELATED;
    /* To a template, the supplier is likely the seller. */
    if (has(field, QUALIFIER_SUPPLIER))
        return has(column, QUALIFIER_SUPPLIER) ? CLOSE : DOUBTFUL;
    if (has(field, QUALIFIER_NAME))
        return DOUBTFUL;
    /* "SKU" says it more surely than "Code". */
    return has(field, QUALIFIER_CODE) ? SAME - 2 * SLIGHTLY : SAME;
}

static int text_score(const Meaning *column, const Meaning *field)
{
    if (differ_in(column, field, QUALIFIER_VARIANT))
        return DOUBTFUL;
    if (has(column, QUALIFIER_SHORT) && !has(field, QUALIFIER_SHORT))
        return DOUBTFUL;
    if (has(field, QUALIFIER_SUPPLIER) && !has(column, QUALIFIER_SUPPLIER))
        return STANDS_IN;
    /* A "Site title" may be the page's. */
    if (column->kind == MEANING_TITLE && has(field, QUALIFIER_PLATFORM) &&
        !has(column, QUALIFIER_PLATFORM))
        return CLOSE;
    if (differ_in(column, field, QUALIFIER_SHORT | QUALIFIER_PARENT))
        return CLOSE;
    return has(field, QUALIFIER_LONG) ? SAME + 2 * SLIGHTLY : SAME;
}

static int image_score(const Matcher *matcher, const ColumnStudy *column, const FieldStudy *field)
{
    if (!column->place)
        return differ_in(&column->meaning, &field->meaning, QUALIFIER_VARIANT) ? RELATED : SAME;
    if ((guint)column->place > matcher->images->len)
        return column->place == 1 ? RELATED : 0;
    return g_array_index(matcher->images, ImageSlot, column->place - 1).study == field ? SAME
                                                                                       : RELATED;
}

/* The most that their qualifiers allow. */
static int qualifier_score(const Matcher *matcher, const ColumnStudy *column,
                           const FieldStudy *field)
{
    const Meaning *wanted = &column->meaning, *given = &field->meaning;
    if (meaning_is_measure(wanted->kind))
        return measure_score(matcher, wanted, given);
    switch (wanted->kind) {
    case MEANING_PRICE:
        return price_score(wanted, given);
    case MEANING_SKU:
        return code_score(wanted, given);
    case MEANING_STOCK:
        return has(given, QUALIFIER_FREE) ? SAME + CLEARLY : SAME;
    case MEANING_BARCODE:
        return differ_in(wanted, given, QUALIFIER_CARTON | QUALIFIER_PACKAGE) ? RELATED : SAME;
    case MEANING_TITLE:
    case MEANING_DESCRIPTION:
        return text_score(wanted, given);
    case MEANING_IMAGE:
        return meaning_is(wanted, MEANING_IMAGE) ? image_score(matcher, column, field) : SAME;
    default:
        return SAME;
    }
}

static bool is_same_place(const Matcher *matcher, const ColumnStudy *column,
                          const FieldStudy *field)
{
    int wanted = MAX(column->meaning.ordinal, 1), given = MAX(field->meaning.ordinal, 1);
    if (column->place || wanted == given)
        return true;
    return !field->meaning.ordinal && !field->uses &&
           records_is_list(matcher->records, field->field) &&
           field_item_count(matcher, (FieldStudy *)field) >= wanted;
}

/* Colours and sizes are the usual options, in that order. */
static int option_score(const ColumnStudy *column, const FieldStudy *field)
{
    int place = MAX(column->meaning.ordinal, 1);
    if (column->is_paired && field->option_place)
        return place == field->option_place ? CLOSE : place == 1 ? RELATED : 0;
    int usual_place = field->meaning.kind == MEANING_COLOR ? 1 : 2;
    return place == usual_place ? DOUBTFUL : place == 1 ? RELATED : 0;
}

static int name_score(const Matcher *matcher, const ColumnStudy *column, const FieldStudy *field)
{
    const Meaning *wanted = &column->meaning, *given = &field->meaning;
    int score = wanted->noun == given->noun ? SAME : kinship(wanted, column->stands_alone, given);
    if (!score || (!wanted->noun && (!wanted->detail || wanted->detail != given->detail)))
        return 0;
    if (meaning_aspect(wanted) != meaning_aspect(given))
        return wanted->kind == MEANING_CATEGORY ? VETOED : 0;
    if (wanted->kind == MEANING_OPTION && given->kind != MEANING_OPTION)
        return option_score(column, field);
    /* "Number of items" is how many a pack holds. */
    if (is_noun(wanted, "count") && has(wanted, QUALIFIER_PRODUCT) && wanted->noun != given->noun)
        return 0;
    if (is_noun(wanted, "mpn") && given->kind == MEANING_SKU)
        score = has(given, QUALIFIER_SUPPLIER) ? DOUBTFUL
                : has(given, QUALIFIER_PARENT) ? 0
                                               : score;
    if (!is_same_place(matcher, column, field))
        return 0;
    int allowed = qualifier_score(matcher, column, field);
    score = wanted->noun == given->noun ? allowed : MIN(score, allowed);
    if (wanted->detail == given->detail)
        return score;
    /* Words that we do not know may mean nothing: "Stock Qty Acme". */
    if ((!wanted->detail || column->stands_alone) && (!given->detail || field->stands_alone))
        return score >= SCORE_SURE ? MAX(score - UNKNOWN_WORD_PENALTY, STANDS_IN) : score;
    if (wanted->has_known_detail || given->has_known_detail || (wanted->detail && given->detail))
        return wanted->has_known_detail ? 0 : MIN(score, VETOED);
    return MIN(score, RELATED + SLIGHTLY);
}

/* Why the values cannot be what the column wants, or NULL. */
static const char *veto(const Matcher *matcher, const Meaning *wanted, const FieldStudy *field)
{
    const ValueSample *values = &field->values;
    MeaningKind kind = meaning_aspect(wanted) ? MEANING_OTHER : wanted->kind;
    bool is_amount =
        kind == MEANING_PRICE || (meaning_is_measure(kind) && kind != MEANING_DIMENSIONS);
    if ((is_amount || kind == MEANING_STOCK) && !mostly(values, values->numbers))
        return "its values are not numbers";
    if (is_amount && values->zeros == values->filled)
        return "its values are all zero";
    if (kind == MEANING_PRICE && values->distinct <= 2 && !values->fractions && values->zeros &&
        values->mean_number < 1)
        return "its values are only 0 and 1";
    if (kind == MEANING_BARCODE && values->barcodes * 2 < values->filled)
        return "most of its values are no valid barcodes";
    if ((kind == MEANING_LINK || kind == MEANING_VIDEO) && !mostly(values, values->urls))
        return "its values are not web addresses";
    if (kind == MEANING_IMAGE && !mostly(values, MAX(values->urls, values->images)))
        return "its values are not pictures";
    if ((kind == MEANING_TITLE || kind == MEANING_DESCRIPTION || kind == MEANING_BRAND) &&
        mostly(values, values->numbers + values->urls + values->flags))
        return "its values are not words";
    if (kind == MEANING_ORIGIN && mostly(values, values->numbers))
        return "its values are numbers";
    if (kind == MEANING_SKU && !has(wanted, QUALIFIER_PARENT) &&
        values->distinct * 2 <= values->filled)
        return "its values repeat";
    if (kind == MEANING_PRICE && !has(wanted, QUALIFIER_COST)) {
        const FieldStudy *cost =
            field_meaning(matcher, MEANING_PRICE, PRICE_ROLES & ~QUALIFIER_COST);
        if (cost && has(&cost->meaning, QUALIFIER_COST) &&
            cost->filled_share == field->filled_share &&
            cost->values.mean_number > values->mean_number)
            return "it is below the cost";
    }
    if (kind == MEANING_PRICE && has(wanted, QUALIFIER_SALE)) {
        const FieldStudy *price =
            field_meaning(matcher, MEANING_PRICE, PRICE_ROLES & ~QUALIFIER_REGULAR);
        double mean =
            values->mean_number * values->numbers / MAX(values->numbers - values->zeros, 1);
        if (price && field->filled_share > RARELY_FILLED &&
            mean < DEEPEST_SALE * price->values.mean_number)
            return "it is so far below the price that it may be the discount";
    }
    return NULL;
}

static bool any_is_listed(struct ListIndex *list, const ValueSample *values)
{
    for (guint i = 0; i < MIN(values->texts->len, LISTED_SAMPLE); i++)
        if (list_translate(list, values->texts->pdata[i]))
            return true;
    return false;
}

/* "Type" is "Mug" in one export, and "simple" or "P" in another. */
static bool names_kinds_of_goods(const ValueSample *values)
{
    return values->distinct > 1 && !values->numbers && values->mean_characters > SHORTEST_WORD &&
           !vocabulary_is(vocabulary_of("values"), values->texts->pdata[0], "record.kind");
}

/* For a required column, a field whose name says nothing is worth a look if its values fit. */
static bool values_fit(const Meaning *wanted, const ValueSample *values)
{
    bool are_distinct = values->distinct * 2 > values->filled;
    bool are_words = !values->numbers && !values->urls && are_distinct;
    if (meaning_is(wanted, MEANING_TITLE))
        return are_words && values->mean_characters > LONGEST_CODE;
    if (meaning_is(wanted, MEANING_DESCRIPTION))
        return are_words && values->mean_characters > 2 * LONGEST_CODE;
    if (meaning_is(wanted, MEANING_SKU))
        return values->distinct == values->filled && !values->fractions &&
               values->mean_characters <= LONGEST_CODE;
    if (meaning_is(wanted, MEANING_PRICE))
        return mostly(values, values->numbers) && !values->zeros && !values->barcodes;
    return meaning_is(wanted, MEANING_STOCK) && mostly(values, values->numbers) &&
           !values->fractions && !mostly(values, values->barcodes);
}

static bool has_field_called(const Matcher *matcher, const char *noun)
{
    EACH_ITEM (const FieldStudy, field, matcher->fields)
        if (is_noun(&field->meaning, noun) && meaning_is(&field->meaning, MEANING_OTHER) &&
            field->filled_share > 2 * RARELY_FILLED)
            return true;
    return false;
}

static bool has_option_column(const Matcher *matcher, int place)
{
    EACH_ITEM (const ColumnStudy, column, matcher->columns)
        if (column->is_paired && column->meaning.ordinal == place)
            return true;
    return false;
}

/* Why a field that stands in for another thing should not do so here; or NULL. */
static const char *stand_in_misgiving(const Matcher *matcher, const Meaning *wanted,
                                      const FieldStudy *field)
{
    const Meaning *given = &field->meaning;
    if (wanted->kind == MEANING_BRAND && is_noun(given, "vendor") &&
        has_field_called(matcher, "manufacturer"))
        return "beside a manufacturer, a vendor is likely the supplier";
    if (wanted->kind == MEANING_PRICE && field->stands_alone && wanted->currency &&
        !given->currency)
        return "a word of its name may be another currency or market";
    if (wanted->kind == MEANING_ORIGIN && is_noun(given, "country") && field->values.distinct == 1)
        return "the country may be the seller's or the market's";
    if (meaning_is_measure(wanted->kind) && has(given, QUALIFIER_PACKAGE) &&
        !has(wanted, QUALIFIER_PACKAGE)) {
        /* A box adds little to a weight, but may be of quite another shape. */
        if (has(wanted, QUALIFIER_PRODUCT) && wanted->kind != MEANING_WEIGHT)
            return "the column is for the product itself";
        if (has_column_for(matcher, given->kind, QUALIFIER_PACKAGE))
            return "the template tells the product from its package";
    }
    if (wanted->kind != MEANING_OPTION || field->is_paired)
        return NULL;
    if (!field->option_place)
        return "the source does not name this option";
    EACH_ITEM (const FieldStudy, other, matcher->fields)
        if (other->option_place == 2 && !has_option_column(matcher, 2))
            return "the source has two options, and the template one";
    return NULL;
}

static bool has_national_digits(const ValueSample *values)
{
    EACH (const char, code, values->texts) {
        int digits = 0;
        for (const char *at = code; *at; at++)
            if (g_ascii_isdigit(*at))
                digits++;
        if (digits > SHARED_TARIFF_DIGITS)
            return true;
    }
    return false;
}

static bool share_tariff(const ColumnStudy *column, const FieldStudy *field)
{
    const char *wanted = column->meaning.scheme, *given = field->meaning.scheme;
    if (wanted == given && (wanted || field->key == column->label_key))
        return true;
    return (!wanted || g_str_equal(wanted, "hs")) && !has_national_digits(&field->values);
}

/* Why a person should look, though the names agree; or NULL. */
static const char *misgiving(Matcher *matcher, ColumnStudy *column, const FieldStudy *field)
{
    const Meaning *wanted = &column->meaning;
    const ValueSample *values = &field->values;
    if (column->is_required && field->filled_share < RARELY_FILLED)
        return "the column is required, and most records lack the field";
    if (meaning_is(wanted, MEANING_IMAGE) && !mostly(values, values->urls))
        return "it holds file names, not web addresses";
    if (is_noun(wanted, "tariff") && !share_tariff(column, field))
        return "past six digits, each country's tariff has its own codes";
    const char *reason = stand_in_misgiving(matcher, wanted, field);
    if (reason)
        return reason;
    if (wanted->kind == MEANING_OPTION && !column->is_paired && !column_list(matcher, column))
        return "the template does not pair the option's name with its value";
    if (column->is_outranked)
        return "another column is for the seller's own code";
    if (unit_is_unusual(matcher, column, field))
        return "the column may expect a larger unit";
    bool is_of_variant = wanted->kind == MEANING_COLOR || wanted->kind == MEANING_SIZE ||
                         wanted->kind == MEANING_OPTION || wanted->kind == MEANING_SKU;
    if (is_of_variant && !mostly(values, values->filled - values->lists))
        return "its values list several variants each";
    /* These mean the same everywhere, so values that the list lacks only need translating. */
    bool is_universal = wanted->kind == MEANING_BRAND || wanted->kind == MEANING_COLOR ||
                        wanted->kind == MEANING_SIZE ||
                        (meaning_is(wanted, MEANING_OPTION) && column->is_paired) ||
                        is_noun(wanted, "material");
    struct ListIndex *list = is_universal ? NULL : column_list(matcher, column);
    if (list)
        return any_is_listed(list, &field->values) ? NULL : "its values are not in the list";
    bool is_own_scheme =
        (wanted->kind == MEANING_CATEGORY && !has(wanted, QUALIFIER_SELLER) && !wanted->detail) ||
        is_noun(wanted, "status") || is_noun(wanted, "warehouse") ||
        (is_noun(wanted, "kind") && !names_kinds_of_goods(values));
    return is_own_scheme ? "each system has its own values for this" : NULL;
}

/* Guesses that nobody would accept, unless the column must have something. */
static bool is_far_fetched(const Meaning *wanted, const FieldStudy *field, Affinity affinity)
{
    const Meaning *given = &field->meaning;
    if (is_noun(wanted, "status") || is_noun(wanted, "warehouse") || is_noun(given, "kind"))
        return affinity.reason || affinity.score < SCORE_PLAUSIBLE;
    if (affinity.score >= SCORE_PLAUSIBLE)
        return false;
    /* What every record has its own of is no parent's. */
    if (wanted->kind == MEANING_SKU && has(wanted, QUALIFIER_PARENT))
        return field->values.distinct == field->values.filled;
    if (wanted->kind == MEANING_PRICE)
        return has(wanted, QUALIFIER_SALE | QUALIFIER_LIST) && (affinity.reason || !given->detail);
    return wanted->kind == MEANING_OTHER && (given->detail || given->kind != MEANING_CATEGORY);
}

Affinity affinity_of(Matcher *matcher, ColumnStudy *column, FieldStudy *field)
{
    if (column->is_closed || !field->values.filled)
        return (Affinity){0};
    Affinity affinity = {.score = name_score(matcher, column, field)};
    bool is_namesake =
        field->key && (field->key == column->label_key || field->key == column->code_key);
    bool is_series = column->place || column->meaning.ordinal > 1;
    if (is_namesake && affinity.score >= SCORE_SURE)
        affinity.score += SAME_NAME_BONUS;
    else if (is_namesake && !is_series)
        affinity.score = column->meaning.noun ? DOUBTFUL : SAME;
    if (!affinity.score && column->is_required && field->meaning.kind == MEANING_NONE &&
        !field->uses && values_fit(&column->meaning, &field->values))
        return (Affinity){.score = SCORE_OFFERED, .reason = "only its values suggest it"};
    if (affinity.score < SCORE_OFFERED)
        return affinity;

    if ((affinity.reason = veto(matcher, &column->meaning, field)))
        affinity.score = affinity.score >= SCORE_SURE ? RELATED : 0;
    else if (affinity.score >= SCORE_SURE && (affinity.reason = misgiving(matcher, column, field)))
        affinity.score = DOUBTFUL + SPARSE_PENALTY;
    affinity.is_far_fetched =
        column->is_outranked || is_far_fetched(&column->meaning, field, affinity);
    if (affinity.score > RELATED) {
        affinity.score -= (int)(SPARSE_PENALTY * (1 - field->filled_share));
        affinity.score -= field->meaning.is_loose ? LOOSE_PENALTY : 0;
    }
    return affinity;
}
