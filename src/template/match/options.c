/*
 * Options that a source gives as pairs of fields. Where "Option1 Name" says "Color", "Option1
 * Value" holds a colour; in the next product, the colour may be in "Option2 Value".
 */
#include "template/match/match.h"

enum {
    MOST_NAMES = 200, /* A field with more holds no names of options. */
    SAMPLED_VALUES = 60,
};

static bool is_option(const FieldStudy *study, bool names_it)
{
    const Meaning *meaning = &study->meaning;
    return meaning->kind == MEANING_OPTION && !meaning->detail && study->values.filled &&
           meaning_aspect(meaning) == (names_it ? QUALIFIER_NAME : 0);
}

static int value_field_of(const Matcher *matcher, const FieldStudy *names)
{
    int count = records_field_count(matcher->records);
    /* It usually follows at once. */
    for (int step = 1; step < count; step++) {
        const FieldStudy *study = matcher_field(matcher, (guint)((names->field + step) % count));
        if (is_option(study, false) && study->meaning.ordinal == names->meaning.ordinal)
            return study->field;
    }
    return -1;
}

typedef struct {
    FieldStudy study;
    GArray *values;
    int rows;
} FoundOption;

static guint option_named(GArray *found, const char *name, int value_field)
{
    Meaning meaning = meaning_of_name(name);
    for (guint i = 0; i < found->len; i++) {
        const Meaning *other = &g_array_index(found, FoundOption, i).study.meaning;
        if (other->noun == meaning.noun && other->detail == meaning.detail &&
            other->qualifiers == meaning.qualifiers && other->unit == meaning.unit)
            return i;
    }
    FoundOption option = {.study = {.field = value_field,
                                    .key = name_key(name),
                                    .meaning = meaning,
                                    .uses = g_array_new(false, false, sizeof(OptionUse))},
                          .values = g_array_new(false, false, sizeof(Value))};
    g_array_append_val(found, option);
    return found->len - 1;
}

static void read_pair(const Records *records, OptionUse pair, GArray *found)
{
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    OptionUse *last = NULL;
    for (int row = 0; row < records->count; row++) {
        Value name = records_value(records, row, pair.name_field);
        Value value = records_value(records, row, pair.value_field);
        if (name.kind != VALUE_TEXT || value_is_blank(value))
            continue;
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, name.text));
        if (!place && g_hash_table_size(places) == MOST_NAMES)
            continue;
        if (!place) {
            place = option_named(found, name.text, pair.value_field) + 1;
            g_hash_table_insert(places, (char *)name.text, GUINT_TO_POINTER(place));
            GArray *uses = g_array_index(found, FoundOption, place - 1).study.uses;
            pair.name = name.text;
            g_array_append_val(uses, pair);
            last = &g_array_index(uses, OptionUse, uses->len - 1);
        }
        FoundOption *option = &g_array_index(found, FoundOption, place - 1);
        option->rows++;
        if (option->values->len < SAMPLED_VALUES)
            g_array_append_val(option->values, value);
    }
    if (last)
        last->is_only_name = g_hash_table_size(places) == 1;
}

void study_options(Matcher *matcher)
{
    const Records *records = matcher->records;
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(FoundOption));
    for (int field = 0; field < records_field_count(records); field++) {
        FieldStudy *names = matcher_field(matcher, (guint)field);
        int value_field = is_option(names, true) ? value_field_of(matcher, names) : -1;
        if (value_field < 0)
            continue;
        names->is_paired = matcher_field(matcher, (guint)value_field)->is_paired = true;
        read_pair(records, (OptionUse){.name_field = field, .value_field = value_field}, found);
    }
    EACH_ITEM (FoundOption, option, found) {
        FieldStudy study = option->study;
        study.name = records_field_name(records, study.field);
        study.values = sample_values(matcher, option->values, study.field);
        study.filled_share = (double)option->rows / records->count;
        g_array_unref(option->values);
        /* An option called "Title" or "Price" is not the product's. */
        MeaningKind kind = study.meaning.kind;
        if (kind > MEANING_OTHER && kind < MEANING_WEIGHT && kind != MEANING_BRAND) {
            study.meaning = (Meaning){.kind = MEANING_NONE};
            study.key = NULL;
        }
        g_array_append_val(matcher->fields, study);
    }
}
