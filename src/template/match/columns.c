/* What each column of a template wants, by its own words and by the other columns. */
#include "book/layout.h"
#include "template/match/match.h"

static ColumnStudy study_column(const Matcher *matcher, int column)
{
    const Survey *survey = matcher->survey;
    g_autofree char *label = survey_label(survey, column), *code = survey_code(survey, column);
    g_autofree char *formula =
        sheet_formula_text(survey->sheet, (Address){survey->first_free_row, column});
    ColumnStudy study = {
        .column = column,
        .label_key = name_key(label),
        .code_key = name_key(code),
        .meaning = *requirements_meaning(matcher->requirements, column),
        .is_hidden = sheet_column_format(survey->sheet, column).hidden,
        .is_required = requirements_why_required(matcher->requirements, column) != NULL,
    };
    /* A guide speaks of all markets and categories; the sheet hides those that are not in use. */
    if (study.is_hidden && requirements_only_guide_requires(matcher->requirements, column))
        study.is_required = false;
    MeaningKind kind = study.meaning.kind;
    bool is_code = kind == MEANING_SKU || kind == MEANING_ID;
    study.is_closed = formula || survey->numbered[column] || kind == MEANING_RESULT ||
                      (is_code && study.meaning.qualifiers & QUALIFIER_PLATFORM) ||
                      (is_code && requirements_help_says(matcher->requirements, column, "theirs") &&
                       !study.is_required && !(study.meaning.qualifiers & QUALIFIER_SELLER));
    return study;
}

static ColumnStudy *column_meaning(const Matcher *matcher, MeaningKind kind, unsigned without)
{
    for (int column = 1; column <= matcher->survey->column_count; column++) {
        ColumnStudy *study = matcher_column(matcher, column);
        if (meaning_is(&study->meaning, kind) && !study->is_closed &&
            !(study->meaning.qualifiers & without))
            return study;
    }
    return NULL;
}

static ColumnStudy *neighbour_of(const Matcher *matcher, int column, int step)
{
    bool exists = column + step >= 1 && column + step <= matcher->survey->column_count;
    return exists ? matcher_column(matcher, column + step) : NULL;
}

/* Beside "Product code type", whose list has EAN, "Product code" is a barcode. */
static void find_typed_barcodes(Matcher *matcher)
{
    for (int column = 1; column <= matcher->survey->column_count; column++) {
        ColumnStudy *types = matcher_column(matcher, column);
        MeaningKind kind = types->meaning.kind;
        if (!(types->meaning.qualifiers & QUALIFIER_TYPE) ||
            (kind != MEANING_ID && kind != MEANING_BARCODE && kind != MEANING_SKU))
            continue;
        struct ListIndex *list = column_list(matcher, types);
        if (kind == MEANING_SKU && !(list && list_entry_meaning(list, MEANING_BARCODE)))
            continue;
        for (int step = -1; step <= 1; step += 2) {
            ColumnStudy *codes = neighbour_of(matcher, column, step);
            if (!codes || codes->is_closed)
                continue;
            bool is_vague_sku = meaning_is(&codes->meaning, MEANING_SKU) && kind == MEANING_SKU &&
                                codes->meaning.qualifiers & QUALIFIER_CODE &&
                                !(codes->meaning.qualifiers & QUALIFIERS_OF_CODES);
            if (meaning_is(&codes->meaning, MEANING_ID) || is_vague_sku)
                codes->meaning = meaning_of_name("barcode");
            if (meaning_is(&codes->meaning, MEANING_BARCODE))
                types->meaning = meaning_of_name("barcode type");
        }
    }
}

static bool speaks_of(const ColumnStudy *column, const char *word)
{
    const Meaning *meaning = column ? &column->meaning : &(Meaning){0};
    return (meaning->noun && strstr(meaning->noun, word)) ||
           (meaning->detail && strstr(meaning->detail, word));
}

static void judge_by_neighbours(Matcher *matcher)
{
    bool has_stock = column_meaning(matcher, MEANING_STOCK, 0) != NULL;
    for (int column = 1; column <= matcher->survey->column_count; column++) {
        ColumnStudy *study = matcher_column(matcher, column);
        const ColumnStudy *before = neighbour_of(matcher, column, -1);
        const ColumnStudy *after = neighbour_of(matcher, column, 1);
        Meaning *meaning = &study->meaning;
        read_as_side(meaning, before ? &before->meaning : NULL, after ? &after->meaning : NULL);
        /* "Manufacturer country" after "Manufacturer city" is part of an address. */
        if ((meaning->kind == MEANING_ORIGIN || speaks_of(study, "country")) &&
            (speaks_of(before, "postal") || speaks_of(after, "postal")))
            study->is_closed = true;
        /* "Number of pieces" is how many a pack holds, but beside the price how many are sold. */
        bool is_count = !meaning->detail && !meaning->qualifiers &&
                        (!g_strcmp0(meaning->noun, "piece quantity") ||
                         !g_strcmp0(meaning->noun, "count piece"));
        if (is_count && !has_stock && (speaks_of(before, "price") || speaks_of(after, "price")))
            *meaning = meaning_of_name("stock");
    }
}

/* A bare ID is the seller's code where there is no column for that, and else the receiver's. */
static void judge_identifiers(Matcher *matcher)
{
    bool has_sku = column_meaning(matcher, MEANING_SKU, QUALIFIER_PARENT) != NULL;
    for (int column = 1; column <= matcher->survey->column_count; column++) {
        ColumnStudy *study = matcher_column(matcher, column);
        if (!meaning_is(&study->meaning, MEANING_ID) || study->is_closed)
            continue;
        unsigned qualifiers = study->meaning.qualifiers;
        if (!has_sku || qualifiers & (QUALIFIER_SELLER | QUALIFIER_SUPPLIER)) {
            study->meaning = meaning_of_name("sku");
            study->meaning.qualifiers = qualifiers;
        } else {
            study->is_closed = true;
        }
    }
}

/* As among fields, a lone "Sale price" or "List price" is simply the price. */
static void find_selling_price(Matcher *matcher)
{
    unsigned others = QUALIFIER_SALE | QUALIFIER_LIST | QUALIFIER_COST;
    if (column_meaning(matcher, MEANING_PRICE, others))
        return;
    EACH_ITEM (const ColumnStudy, lone, matcher->columns)
        if (lone->stands_alone && lone->meaning.kind == MEANING_PRICE &&
            !(lone->meaning.qualifiers & others))
            return;
    ColumnStudy *sale = column_meaning(matcher, MEANING_PRICE, others & ~QUALIFIER_SALE);
    ColumnStudy *list = column_meaning(matcher, MEANING_PRICE, others & ~QUALIFIER_LIST);
    ColumnStudy *study = !sale || (list && list->is_required && !sale->is_required) ? list : sale;
    if (study)
        study->meaning.qualifiers &= ~others;
}

/* Columns that repeat a label are a series, though they are not numbered. */
static void number_repeats(Matcher *matcher)
{
    g_autoptr(GHashTable) latest = g_hash_table_new(NULL, NULL);
    for (int column = 1; column <= matcher->survey->column_count; column++) {
        ColumnStudy *study = matcher_column(matcher, column);
        if (!study->label_key)
            continue;
        const ColumnStudy *before = g_hash_table_lookup(latest, study->label_key);
        if (before && before->meaning.qualifiers == study->meaning.qualifiers &&
            before->meaning.ordinal >= study->meaning.ordinal)
            study->meaning.ordinal = MAX(before->meaning.ordinal, 1) + 1;
        g_hash_table_insert(latest, (char *)study->label_key, study);
    }
}

static int compare_images(const void *a, const void *b, void *extras_first)
{
    Meaning one = (*(ColumnStudy *const *)a)->meaning, other = (*(ColumnStudy *const *)b)->meaning;
    if (extras_first) {
        one.qualifiers ^= QUALIFIER_EXTRA;
        other.qualifiers ^= QUALIFIER_EXTRA;
    }
    return image_rank(&one) - image_rank(&other);
}

static bool has_qualifier(const GPtrArray *studies, guint index, unsigned qualifier)
{
    return index < studies->len &&
           ((ColumnStudy *)studies->pdata[index])->meaning.qualifiers & qualifier;
}

static int sku_rank(const ColumnStudy *study)
{
    enum { SELLERS_OWN = 4, REQUIRED = 2, SAYS_SKU = 1 };
    unsigned qualifiers = study->meaning.qualifiers;
    return (qualifiers & QUALIFIER_SELLER ? SELLERS_OWN : 0) + (study->is_required ? REQUIRED : 0) +
           (qualifiers & QUALIFIER_CODE ? 0 : SAYS_SKU);
}

/* Beside "Seller SKU", a "Product code" is more likely the receiver's. */
static void rank_skus(Matcher *matcher)
{
    ColumnStudy *best = NULL;
    for (int column = 1; column <= matcher->survey->column_count; column++) {
        ColumnStudy *study = matcher_column(matcher, column);
        if (!meaning_is(&study->meaning, MEANING_SKU) || study->is_closed ||
            study->meaning.qualifiers & QUALIFIER_PARENT)
            continue;
        ColumnStudy *loser = best && sku_rank(best) >= sku_rank(study) ? study : best;
        best = loser == study ? best : study;
        if (loser)
            loser->is_outranked = !loser->is_required;
    }
}

static void pair_options(Matcher *matcher)
{
    for (int column = 1; column <= matcher->survey->column_count; column++) {
        ColumnStudy *names = matcher_column(matcher, column);
        if (names->meaning.kind != MEANING_OPTION ||
            meaning_aspect(&names->meaning) != QUALIFIER_NAME)
            continue;
        for (int other = 1; other <= matcher->survey->column_count; other++) {
            ColumnStudy *values = matcher_column(matcher, other);
            if (meaning_is(&values->meaning, MEANING_OPTION) &&
                MAX(values->meaning.ordinal, 1) == MAX(names->meaning.ordinal, 1))
                names->is_paired = values->is_paired = true;
        }
    }
}

/*
 * A main picture after the further ones opens a second set, such as an offer's photographs beside
 * the product's. The catalogue's pictures all belong in the first, in their order.
 */
static void close_second_gallery(GPtrArray *images)
{
    guint second = 2;
    while (second < images->len && !(has_qualifier(images, second, QUALIFIER_MAIN) &&
                                     !has_qualifier(images, second - 1, QUALIFIER_MAIN)))
        second++;
    if (second >= images->len || !has_qualifier(images, 0, QUALIFIER_MAIN))
        return;
    for (guint i = second; i < images->len; i++)
        ((ColumnStudy *)images->pdata[i])->is_closed = true;
    g_ptr_array_set_size(images, (int)second);
}

static void place_images(Matcher *matcher)
{
    bool has_general = column_meaning(matcher, MEANING_IMAGE, QUALIFIER_VARIANT) != NULL;
    g_autoptr(GPtrArray) images = g_ptr_array_new();
    for (int column = 1; column <= matcher->survey->column_count; column++) {
        ColumnStudy *study = matcher_column(matcher, column);
        if (meaning_is(&study->meaning, MEANING_IMAGE) && !study->is_closed &&
            !(has_general && study->meaning.qualifiers & QUALIFIER_VARIANT))
            g_ptr_array_add(images, study);
    }
    close_second_gallery(images);
    /* Those that directly follow the main picture come next, whatever they are called. */
    bool extras_first =
        has_qualifier(images, 0, QUALIFIER_MAIN) && has_qualifier(images, 1, QUALIFIER_EXTRA);
    g_ptr_array_sort_with_data(images, compare_images, GINT_TO_POINTER(extras_first));
    int place = 0;
    for (guint i = 0; i < images->len; i++) {
        ColumnStudy *study = images->pdata[i];
        /* The first picture is never an additional one. */
        if (i == 0 && study->meaning.qualifiers & QUALIFIER_EXTRA)
            place++;
        study->place = ++place;
    }
}

/* Every listing has these. If one required column alone speaks of one, its other words are idle. */
static void find_essentials(Matcher *matcher)
{
    static const MeaningKind ESSENTIALS[] = {MEANING_TITLE, MEANING_DESCRIPTION, MEANING_PRICE,
                                             MEANING_STOCK};
    for (size_t i = 0; i < G_N_ELEMENTS(ESSENTIALS); i++) {
        ColumnStudy *only = NULL;
        int count = 0;
        for (int column = 1; column <= matcher->survey->column_count; column++) {
            ColumnStudy *study = matcher_column(matcher, column);
            if (study->meaning.kind == ESSENTIALS[i] && !study->meaning.has_known_detail) {
                only = study;
                count++;
            }
        }
        /* "Name" after a word that we lack is more likely that thing's name. */
        bool is_name = only && only->meaning.qualifiers & QUALIFIER_NAME &&
                       !(only->meaning.qualifiers & QUALIFIER_PRODUCT);
        if (count == 1 && only->is_required && only->meaning.detail && !is_name) {
            only->meaning.detail = NULL;
            only->meaning.is_loose = true;
        }
    }
}

/* Where no column is plainly for the brand, the one "Acquisition brand" is. */
static void find_lone_columns(Matcher *matcher)
{
    static const MeaningKind KINDS[] = {MEANING_TITLE,   MEANING_DESCRIPTION, MEANING_PRICE,
                                        MEANING_BARCODE, MEANING_BRAND,       MEANING_ORIGIN};
    for (size_t i = 0; i < G_N_ELEMENTS(KINDS); i++) {
        ColumnStudy *only = NULL;
        int count = 0;
        EACH_ITEM (ColumnStudy, study, matcher->columns) {
            if (study->meaning.kind == KINDS[i] && may_stand_alone(&study->meaning)) {
                only = study;
                count++;
            }
        }
        unsigned others = QUALIFIER_SALE | QUALIFIER_LIST | QUALIFIER_COST | QUALIFIER_SHORT;
        if (count == 1 && !column_meaning(matcher, KINDS[i], others))
            only->stands_alone = true;
    }
}

void study_columns(Matcher *matcher)
{
    g_array_set_size(matcher->columns, (guint)matcher->survey->column_count + 1);
    for (int column = 1; column <= matcher->survey->column_count; column++)
        *matcher_column(matcher, column) = study_column(matcher, column);
    find_essentials(matcher);
    judge_by_neighbours(matcher);
    find_typed_barcodes(matcher);
    judge_identifiers(matcher);
    find_lone_columns(matcher);
    find_selling_price(matcher);
    number_repeats(matcher);
    rank_skus(matcher);
    pair_options(matcher);
    place_images(matcher);
}
