/* What each field of a source holds, by its name, a sample of its values, and the other fields. */
#include "base/array.h"
#include "base/text.h"
#include "infer/spelling.h"
#include "infer/unit.h"
#include "infer/vocabulary.h"
#include "template/match/match.h"

#define NEARLY_ALL 0.8

enum {
    SAMPLE_ROWS = 120,
    SAMPLE_CELLS = 30000,    /* So a source with very many fields gives fewer rows, */
    FEWEST_SAMPLE_ROWS = 20, /* but at least these. */
    FLAG_SPELLINGS = 4,      /* A field with more values is not one of yes and no. */
    RARE_VALUES = 8,         /* Enough of a field that the sampled rows all lack. */
    LONGEST_FLAG = 12,
    LONGEST_LISTED = 16, /* On average, of words such as colours. */
    LOOKED_UP_VALUES = 10,
    LONGEST_TITLE = 110, /* On average. Descriptions run longer. */
    /* One wrong code in ten has a right check digit, so five in a row are no accident. */
    BARCODES_FOR_PROOF = 5,
    MOST_IMAGES = 60,
    COUNTED_ROWS = 2000, /* In search of the longest list. */
};

const char *name_key(const char *name)
{
    g_autofree char *key = text_match_key(name);
    return *key ? g_intern_string(key) : NULL;
}

static const char *intern_part(Substring part)
{
    g_autofree char *text = g_strndup(part.start, (size_t)part.length);
    return g_intern_string(text);
}

static bool weigh_number(ValueSample *sample, const char *text)
{
    SpelledNumber spelled;
    if (!spelled_number(text, strlen(text), &spelled))
        return false;
    const char *unit = spelled.unit.length ? unit_symbol(intern_part(spelled.unit)) : NULL;
    double number = spelled_number_value(&spelled, spelled.decimal ? spelled.decimal : '.');
    sample->numbers++;
    sample->mean_number += (number - sample->mean_number) / sample->numbers;
    if (number == 0)
        sample->zeros++;
    if (number != (double)(long long)CLAMP(number, -1e15, 1e15) && !spelled.doubt)
        sample->fractions++;
    if (unit)
        sample->with_unit++;
    if (unit && !sample->unit)
        sample->unit = unit;
    if (spelled.currency.length && !sample->currency)
        sample->currency = intern_part(spelled.currency);
    return true;
}

static bool is_flag(const char *text)
{
    return strlen(text) <= LONGEST_FLAG &&
           (vocabulary_is(vocabulary_of("values"), text, "answer.yes") ||
            vocabulary_is(vocabulary_of("values"), text, "answer.no"));
}

static void weigh_text(ValueSample *sample, const char *text)
{
    if (barcode_is_valid(text) && strspn(text, "0") < strlen(text))
        sample->barcodes++;
    if (weigh_number(sample, text))
        return;
    g_autofree char *first = g_strndup(text, strcspn(text, "|;, \n"));
    bool is_url = url_is_well_formed(first);
    if (is_url)
        sample->urls++;
    if (url_names_image(first) || url_names_image(text))
        sample->images++;
    if (!is_url && text_has_markup(text))
        sample->markup++;
    if (strchr(text, ',') != strrchr(text, ','))
        sample->lists++;
    if (sample->texts->len <= FLAG_SPELLINGS && is_flag(text))
        sample->flags++;
}

/* In a list of objects such as {"id": 7, "src": "https://…"}: the key of the address, or NULL. */
static const char *address_member(const json_t *item)
{
    EACH_MEMBER (key, member, item)
        if (json_is_string(member) && url_is_well_formed(json_string_value(member)))
            return key;
    return NULL;
}

static char *first_text(ValueSample *sample, const Records *records, int field, Value value)
{
    if (!records_is_list(records, field))
        return value_to_string(value);
    g_autoptr(json_t) items = records_items(records, field, value, NULL);
    json_t *first = json_array_get(items, 0);
    if (!sample->member)
        sample->member = g_intern_string(address_member(first));
    if (sample->member && json_object_get(first, sample->member))
        first = json_object_get(first, sample->member);
    return json_is_object(first) ? json_compact(first) : json_scalar_text(first);
}

ValueSample sample_values(Matcher *matcher, const GArray *values, int field)
{
    ValueSample sample = {.texts = g_ptr_array_new()};
    g_autoptr(GHashTable) seen = g_hash_table_new(text_hash_string, g_str_equal);
    size_t characters = 0;
    EACH_ITEM (const Value, value, values) {
        g_autofree char *text = first_text(&sample, matcher->records, field, *value);
        if (!*text)
            continue;
        sample.filled++;
        characters += (size_t)g_utf8_strlen(text, -1);
        weigh_text(&sample, text);
        if (!g_hash_table_contains(seen, text)) {
            char *kept = g_string_chunk_insert(matcher->texts, text);
            g_hash_table_add(seen, kept);
            g_ptr_array_add(sample.texts, kept);
        }
    }
    sample.distinct = (int)sample.texts->len;
    sample.mean_characters = (int)(characters / (size_t)MAX(sample.filled, 1));
    return sample;
}

/* A GArray of values for each field, from rows spread over the whole source. */
static GPtrArray *gather_values(const Records *records, double *filled_shares)
{
    GPtrArray *gathered = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GArray) lacking = g_array_new(false, false, sizeof(int));
    int affordable = SAMPLE_CELLS / MAX(records_field_count(records), 1);
    int rows = MIN(records->count, CLAMP(affordable, FEWEST_SAMPLE_ROWS, SAMPLE_ROWS));
    for (int field = 0; field < records_field_count(records); field++) {
        GArray *values = g_array_new(false, false, sizeof(Value));
        for (int i = 0; i < rows; i++) {
            Value value = records_value(records, (int)((gint64)i * records->count / rows), field);
            if (!value_is_blank(value) && value.kind != VALUE_ERROR)
                g_array_append_val(values, value);
        }
        filled_shares[field] = (double)values->len / MAX(rows, 1);
        if (!values->len && rows < records->count)
            g_array_append_val(lacking, field);
        g_ptr_array_add(gathered, values);
    }
    for (int row = 0; lacking->len && row < records->count; row++) {
        EACH_ITEM (const int, field, lacking) {
            Value value = records_value(records, row, *field);
            GArray *values = gathered->pdata[*field];
            if (!value_is_blank(value) && values->len < RARE_VALUES)
                g_array_append_val(values, value);
        }
    }
    return gathered;
}

FieldStudy *field_meaning(const Matcher *matcher, MeaningKind kind, unsigned without)
{
    for (guint i = 0; i < matcher->fields->len; i++) {
        FieldStudy *study = matcher_field(matcher, i);
        if (meaning_is(&study->meaning, kind) && study->values.filled &&
            !(study->meaning.qualifiers & without))
            return study;
    }
    return NULL;
}

static void recast(FieldStudy *study, const char *noun)
{
    Meaning meaning = meaning_of_name(noun);
    meaning.ordinal = study->meaning.ordinal;
    meaning.is_loose = true;
    meaning.evidence = "values";
    study->meaning = meaning;
}

/* Whether nearly all of its few values are words of one kind in the topic `values`: "color.". */
static bool all_mean(const ValueSample *values, const char *kind)
{
    g_autoptr(GArray) senses = g_array_new(false, false, sizeof(Sense));
    guint looked_up = MIN(values->texts->len, LOOKED_UP_VALUES), found = 0;
    if (values->numbers || values->mean_characters > LONGEST_LISTED || !looked_up)
        return false;
    for (guint i = 0; i < looked_up; i++) {
        vocabulary_find(vocabulary_of("values"), values->texts->pdata[i],
                        g_array_set_size(senses, 0));
        bool means = false;
        EACH_ITEM (const Sense, sense, senses)
            means |= sense->opens && sense->closes && g_str_has_prefix(sense->meaning, kind);
        found += means;
    }
    return found * 5 >= looked_up * 4;
}

static bool looks_like_codes(const ValueSample *values)
{
    EACH (const char, text, values->texts)
        if (strpbrk(text, "0123456789-_") || (g_ascii_isupper(*text) && g_ascii_isupper(text[1])))
            return true;
    return !values->filled;
}

static bool is_called(const FieldStudy *study, const char *noun)
{
    return !study->meaning.detail && g_strcmp0(study->meaning.noun, noun) == 0;
}

/* Words that mean two things, which the values tell apart. */
static void settle_by_values(FieldStudy *study)
{
    const ValueSample *values = &study->values;
    Meaning *meaning = &study->meaning;
    bool are_numbers = mostly(values, values->numbers);
    /* "Unit barcode" and "Weight (unit)" are those of one piece. */
    if (are_numbers && meaning->kind > MEANING_OTHER)
        meaning->qualifiers &= ~(unsigned)QUALIFIER_UNIT;
    /* "Alt image" is another picture, or the text for one. */
    if (meaning->kind == MEANING_IMAGE && !g_strcmp0(meaning->detail, "alt") &&
        mostly(values, values->images))
        recast(study, "additional image");
    /* A bare "Group" is the variants' or a category. */
    if (is_called(study, "sku") && meaning->qualifiers & QUALIFIER_PARENT &&
        !(meaning->qualifiers & QUALIFIER_CODE) && meaning->is_loose && !looks_like_codes(values))
        recast(study, "category");
    /* Several languages have one word for a condition, a status and a stock level. */
    if (is_called(study, "status") && all_mean(values, "condition."))
        recast(study, "condition");
    if (is_called(study, "condition") && !meaning_aspect(meaning) && are_numbers &&
        values->distinct > FLAG_SPELLINGS)
        recast(study, "stock");
    if (is_called(study, "available") && are_numbers && values->distinct > 2) {
        recast(study, "available stock");
        meaning->is_loose = false;
    }
}

static void judge_by_values(FieldStudy *study)
{
    const ValueSample *values = &study->values;
    MeaningKind kind = study->meaning.kind;
    bool is_bare_link = kind == MEANING_LINK && !study->meaning.has_known_detail;
    if ((kind == MEANING_NONE || is_bare_link) && mostly(values, values->images))
        recast(study, "image");
    else if (kind == MEANING_NONE && mostly(values, values->barcodes) &&
             values->distinct >= BARCODES_FOR_PROOF)
        recast(study, "barcode");
    else
        settle_by_values(study);
}

/*
 * No vocabulary has every word. Where a source has no plain price, its "Counter price" is the one.
 * The name of something unknown is not the product's, unless that is a language: "name_de".
 */
static void find_lone_fields(Matcher *matcher)
{
    static const MeaningKind KINDS[] = {MEANING_TITLE, MEANING_DESCRIPTION, MEANING_PRICE,
                                        MEANING_STOCK, MEANING_BARCODE,     MEANING_BRAND,
                                        MEANING_COLOR, MEANING_ORIGIN,      MEANING_SKU};
    for (size_t i = 0; i < G_N_ELEMENTS(KINDS); i++) {
        unsigned others = QUALIFIER_SALE | QUALIFIER_LIST | QUALIFIER_COST | QUALIFIER_SHORT |
                          QUALIFIER_CARTON | (KINDS[i] == MEANING_SKU ? QUALIFIER_PARENT : 0);
        if (field_meaning(matcher, KINDS[i], others))
            continue;
        EACH_ITEM (FieldStudy, study, matcher->fields)
            if (study->meaning.kind == KINDS[i] && !(study->meaning.qualifiers & others) &&
                !study->uses && may_stand_alone(&study->meaning))
                study->stands_alone = true;
    }
}

/* A field of an unknown name that holds only colours is the colour, if no other is. */
static void find_by_values(Matcher *matcher, const char *noun, const char *kind)
{
    EACH_ITEM (const FieldStudy, study, matcher->fields)
        if (is_called(study, noun) ||
            (study->stands_alone && g_str_equal(study->meaning.noun, noun)))
            return;
    EACH_ITEM (FieldStudy, study, matcher->fields) {
        if (study->meaning.kind == MEANING_NONE && !study->uses && study->values.distinct > 1 &&
            all_mean(&study->values, kind)) {
            recast(study, noun);
            return;
        }
    }
}

static FieldStudy *varying_field(const Matcher *matcher, MeaningKind kind)
{
    FieldStudy *study = field_meaning(matcher, kind, 0);
    bool varies = study && study->values.distinct > 1;
    return varies && !records_is_list(matcher->records, study->field) ? study : NULL;
}

/* Without options of its own, a source's variants differ in colour and size. */
static void place_options(Matcher *matcher)
{
    EACH_ITEM (const FieldStudy, study, matcher->fields)
        if (study->is_paired)
            return;
    FieldStudy *first = varying_field(matcher, MEANING_COLOR);
    FieldStudy *second = varying_field(matcher, MEANING_SIZE);
    /* Every variant needs the first option. */
    if (!first || first->filled_share < NEARLY_ALL) {
        FieldStudy *color = first;
        first = second;
        second = color;
    }
    if (!first || first->filled_share < NEARLY_ALL)
        return;
    first->option_place = 1;
    if (second)
        second->option_place = 2;
}

static bool has_lone_field(const Matcher *matcher, MeaningKind kind)
{
    EACH_ITEM (const FieldStudy, study, matcher->fields)
        if (study->stands_alone && study->meaning.kind == kind && study->values.filled)
            return true;
    return false;
}

/* Stock and accounting systems call a product's name its description. */
static void find_title(Matcher *matcher)
{
    if (field_meaning(matcher, MEANING_TITLE, QUALIFIER_VARIANT | QUALIFIER_SUPPLIER) ||
        has_lone_field(matcher, MEANING_TITLE))
        return;
    for (guint i = 0; i < matcher->fields->len; i++) {
        FieldStudy *study = matcher_field(matcher, i);
        if (meaning_is(&study->meaning, MEANING_DESCRIPTION) && study->filled_share > 0.5 &&
            study->values.mean_characters <= LONGEST_TITLE && !study->values.markup) {
            recast(study, "title");
            return;
        }
    }
}

/* "Sale price" is simply the price where there is no other; failing that, so is "List price". */
static void find_selling_price(Matcher *matcher)
{
    unsigned others = QUALIFIER_SALE | QUALIFIER_LIST | QUALIFIER_COST;
    if (field_meaning(matcher, MEANING_PRICE, others))
        return;
    FieldStudy *study = field_meaning(matcher, MEANING_PRICE, others & ~QUALIFIER_SALE);
    FieldStudy *list = field_meaning(matcher, MEANING_PRICE, others & ~QUALIFIER_LIST);
    if (!study || (list && study->filled_share < list->filled_share / 2))
        study = list;
    if (!study)
        return;
    study->meaning.qualifiers &= ~others;
    /* Either may be the price, so neither is sure. */
    study->meaning.is_loose |= has_lone_field(matcher, MEANING_PRICE);
}

int field_item_count(const Matcher *matcher, FieldStudy *study)
{
    const Records *records = matcher->records;
    size_t most_marks = 0, longest = 0;
    int counted = 0, stride = records->count / COUNTED_ROWS + 1;
    bool is_known = study->items > 0;
    for (int row = 0; !is_known && row < records->count && counted < COUNTED_ROWS; row++) {
        Value value = records_value(records, row, study->field);
        if (value.kind != VALUE_TEXT)
            continue;
        /* Beyond a sample, only a text nearly as long as the longest can have the most items. */
        longest = MAX(longest, value.length);
        if (row % stride && value.length < longest - longest / 4)
            continue;
        /* Parsing every list would take too long, and more items need more marks between them. */
        size_t marks = 0;
        for (const char *at = value.text; (at = strpbrk(at, ",;|\n")); at++)
            marks++;
        if (marks <= most_marks)
            continue;
        most_marks = marks;
        counted++;
        g_autoptr(json_t) items = records_items(records, study->field, value, NULL);
        study->items = MAX(study->items, (int)json_array_size(items));
    }
    study->items = MAX(study->items, 1);
    return study->items;
}

static int compare_images(const void *a, const void *b)
{
    return image_rank(&(*(FieldStudy *const *)a)->meaning) -
           image_rank(&(*(FieldStudy *const *)b)->meaning);
}

static void order_images(Matcher *matcher)
{
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    g_autoptr(GPtrArray) of_variants = g_ptr_array_new();
    for (guint i = 0; i < matcher->fields->len; i++) {
        FieldStudy *study = matcher_field(matcher, i);
        const ValueSample *values = &study->values;
        if (meaning_is(&study->meaning, MEANING_IMAGE) &&
            mostly(values, MAX(values->urls, values->images)))
            g_ptr_array_add(study->meaning.qualifiers & QUALIFIER_VARIANT ? of_variants : shown,
                            study);
    }
    GPtrArray *studies = shown->len ? shown : of_variants;
    g_ptr_array_sort(studies, compare_images);
    EACH (FieldStudy, study, studies) {
        int count = MIN(field_item_count(matcher, study), MOST_IMAGES);
        bool is_itemized = count > 1 || records_is_list(matcher->records, study->field);
        for (int item = 1; item <= count; item++) {
            ImageSlot slot = {.study = study, .item = is_itemized ? item : 0};
            g_array_append_val(matcher->images, slot);
        }
    }
}

void study_fields(Matcher *matcher)
{
    const Records *records = matcher->records;
    int count = records_field_count(records);
    const char *language =
        meaning_language((const char *const *)records->fields->pdata, (size_t)count);
    matcher->source_language = language;
    g_autofree double *filled_shares = g_new0(double, count + 1);
    g_autoptr(GPtrArray) gathered = gather_values(records, filled_shares);
    for (int field = 0; field < count; field++) {
        const char *name = records_field_name(records, field);
        FieldStudy study = {
            .field = field,
            .name = name,
            .key = name_key(name),
            .meaning = meaning_of((ColumnWords){.label = name, .language = language}),
            .values = sample_values(matcher, gathered->pdata[field], field),
            .filled_share = filled_shares[field],
        };
        g_array_append_val(matcher->fields, study);
    }
    for (guint i = 0; i < matcher->fields->len; i++) {
        FieldStudy *study = matcher_field(matcher, i);
        read_as_side(&study->meaning, i > 0 ? &study[-1].meaning : NULL,
                     i + 1 < matcher->fields->len ? &study[1].meaning : NULL);
        judge_by_values(study);
    }
    study_options(matcher);
    find_lone_fields(matcher);
    find_title(matcher);
    find_selling_price(matcher);
    find_by_values(matcher, "color", "color.");
    find_by_values(matcher, "gender", "gender.");
    place_options(matcher);
    order_images(matcher);
}
