/* What each column of a template wants, by its own words and by the other columns. */
#include "book/layout.h"
#include "infer/vocabulary.h"
#include "template/match/match.h"

bool column_help_says(const Matcher *matcher, int column, const char *meaning)
{
    EACH_ITEM (const ColumnHelp, help, requirements_help(matcher->requirements, column))
        if (vocabulary_has(vocabulary_of("help"), help->text, meaning))
            return true;
    g_autofree char *label = survey_label(matcher->survey, column);
    return vocabulary_has(vocabulary_of("help"), label, meaning);
}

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

static bool names_kind_of_code(const Matcher *matcher, int column)
{
    if (column < 1 || column > matcher->survey->column_count)
        return false;
    const Meaning *meaning = &matcher_column(matcher, column)->meaning;
    return (meaning->kind == MEANING_ID || meaning->kind == MEANING_BARCODE) &&
           meaning->qualifiers & QUALIFIER_TYPE;
}

/*
 * A bare ID is a barcode beside a column for its type. It is the seller's code where there is no
 * column for that, and otherwise the receiver's own.
 */
static void judge_identifiers(Matcher *matcher)
{
    bool has_sku = column_meaning(matcher, MEANING_SKU, QUALIFIER_PARENT) != NULL;
    for (int column = 1; column <= matcher->survey->column_count; column++) {
        ColumnStudy *study = matcher_column(matcher, column);
        if (!meaning_is(&study->meaning, MEANING_ID) || study->is_closed)
            continue;
        unsigned qualifiers = study->meaning.qualifiers;
        if (names_kind_of_code(matcher, column - 1) || names_kind_of_code(matcher, column + 1)) {
            study->meaning = meaning_of_name("barcode");
        } else if (!has_sku || qualifiers & (QUALIFIER_SELLER | QUALIFIER_SUPPLIER)) {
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

void study_columns(Matcher *matcher)
{
    g_array_set_size(matcher->columns, (guint)matcher->survey->column_count + 1);
    for (int column = 1; column <= matcher->survey->column_count; column++)
        *matcher_column(matcher, column) = study_column(matcher, column);
    find_essentials(matcher);
    judge_identifiers(matcher);
    find_selling_price(matcher);
    number_repeats(matcher);
    rank_skus(matcher);
    pair_options(matcher);
    place_images(matcher);
}
