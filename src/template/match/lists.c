/* Finds the entries of a column's dropdown list that a source's values mean, across languages. */
#include "base/text.h"
#include "infer/country.h"
#include "infer/unit.h"
#include "infer/vocabulary.h"
#include "template/match/match.h"

enum {
    LONGEST_TERM = 80,
    MOST_TRANSLATED = 3000, /* A longer list is of brands or categories, which have no synonyms. */
    MOST_DISTINCT = 2000,   /* Nobody answers more questions; the check still finds the rest. */
    MOST_NAMED = 100,       /* A longer list is not of kinds of option or of code. */
    SHORTLIST = 5,
    /* Entries times values that are compared by spelling. Later values get only their kin. */
    MOST_COMPARISONS = 40000,
};

typedef struct ListIndex {
    Choices *choices; /* NULL when the column has no list. */
    bool of_countries, of_units;
    GHashTable *entries; /* By sense; NULL for a sense that several have. Made on first use. */
} ListIndex;

void list_index_free(ListIndex *list)
{
    if (!list)
        return;
    g_clear_pointer(&list->entries, g_hash_table_unref);
    choices_free(list->choices);
    g_free(list);
}

ListIndex *column_list(Matcher *matcher, ColumnStudy *column)
{
    if (column->list)
        return column->list->choices ? column->list : NULL;
    column->list = g_new0(ListIndex, 1);
    Address at = {matcher->survey->first_free_row, column->column};
    const Validation *validation = rules_at(matcher->rules, at);
    if (!validation || validation->kind != VALIDATE_LIST ||
        !rules_list_is_fixed(matcher->rules, validation))
        return NULL;
    const Choices *choices = rules_choices(matcher->rules, validation, at, NULL);
    if (!choices || !choices->entries->len)
        return NULL;
    /* The rules lend a list only until the next is asked for. */
    Outcome copy = {.rows = (int)choices->entries->len,
                    .columns = 1,
                    .values = (Value *)(void *)choices->entries->data};
    *column->list = (ListIndex){
        .choices = choices_from_outcome(&copy),
        .of_countries = column->meaning.kind == MEANING_ORIGIN ||
                        (column->meaning.noun && strstr(column->meaning.noun, "country")),
        .of_units = column->meaning.qualifiers & QUALIFIER_UNIT,
    };
    return column->list;
}

static void add_sense(GPtrArray *senses, char *sense)
{
    if (g_ptr_array_find_with_equal_func(senses, sense, g_str_equal, NULL))
        g_free(sense);
    else
        g_ptr_array_add(senses, sense);
}

/* All that the whole text can mean, the surest first. */
static GPtrArray *senses_of(const ListIndex *list, const char *text)
{
    GPtrArray *senses = g_ptr_array_new_with_free_func(g_free);
    if (strlen(text) > LONGEST_TERM)
        return senses;
    /* Punctuation tells 1.5 from 1-5, and A+ from A. */
    g_autofree char *folded = vocabulary_fold(text);
    bool has_sign = strchr(text, '+') || g_str_has_prefix(text, "-") || g_str_has_suffix(text, "-");
    if (has_sign || !*folded)
        return senses;
    if (!strpbrk(text, "0123456789"))
        add_sense(senses, g_strconcat("=", folded, NULL));
    if (list->of_units && unit_symbol(text))
        add_sense(senses, g_strconcat("unit.", unit_symbol(text), NULL));
    if (list->of_countries && country_code(text))
        add_sense(senses, g_strconcat("country.", country_code(text), NULL));
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(Sense));
    vocabulary_find(vocabulary_of("values"), text, found);
    EACH_ITEM (const Sense, sense, found)
        if (sense->opens && sense->closes)
            add_sense(senses, g_strdup(sense->meaning));
    return senses;
}

static const Value *entry_with(ListIndex *list, const char *sense)
{
    const GArray *entries = list->choices->entries;
    if (list->entries)
        return g_hash_table_lookup(list->entries, sense);
    list->entries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; entries->len <= MOST_TRANSLATED && i < entries->len; i++) {
        Value *entry = &g_array_index(entries, Value, i);
        g_autofree char *text = value_to_string(*entry);
        g_autoptr(GPtrArray) senses = senses_of(list, text);
        for (guint s = 0; s < senses->len; s++) {
            void *known;
            bool is_shared =
                g_hash_table_lookup_extended(list->entries, senses->pdata[s], NULL, &known) &&
                (!known || !value_identical(*(Value *)known, *entry));
            g_hash_table_insert(list->entries, g_strdup(senses->pdata[s]),
                                is_shared ? NULL : entry);
        }
    }
    return g_hash_table_lookup(list->entries, sense);
}

const Value *list_translate(ListIndex *list, const char *text)
{
    const Value *found = choices_find(list->choices, value_text(text));
    if (found)
        return found;
    g_autoptr(GPtrArray) senses = senses_of(list, text);
    EACH (const char, sense, senses) {
        const Value *entry = entry_with(list, sense);
        if (entry && *sense == '=')
            return entry;
        if (entry && found && entry != found)
            return NULL;
        found = entry ? entry : found;
    }
    return found;
}

const Value *list_entry_meaning(ListIndex *list, MeaningKind kind)
{
    const GArray *entries = list->choices->entries;
    for (guint i = 0; entries->len <= MOST_NAMED && i < entries->len; i++) {
        const Value *entry = &g_array_index(entries, Value, i);
        Meaning meaning = meaning_of_name(entry->kind == VALUE_TEXT ? entry->text : "");
        if (meaning_is(&meaning, kind))
            return entry;
    }
    return NULL;
}

static void shortlist_add(GPtrArray *shortlist, const Value *entry)
{
    if (entry && shortlist->len < SHORTLIST)
        add_sense(shortlist, value_to_string(*entry));
}

/* For "Navy stripes": what its words mean, then what those are shades of, then like spellings. */
static GPtrArray *shortlist_for(ListIndex *list, const char *text, bool by_spelling)
{
    GPtrArray *shortlist = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(Sense));
    if (strlen(text) <= LONGEST_TERM)
        vocabulary_find(vocabulary_of("values"), text, found);
    for (guint i = 0; i < found->len; i++)
        shortlist_add(shortlist, entry_with(list, g_array_index(found, Sense, i).meaning));
    EACH_ITEM (const Sense, sense, found) {
        const char *shade = sense->meaning, *dot = strrchr(shade, '.');
        g_autofree char *broader = g_strndup(shade, dot ? (size_t)(dot - shade) : 0);
        shortlist_add(shortlist, entry_with(list, broader));
    }
    g_autoptr(GPtrArray) nearest =
        by_spelling ? choices_nearest_entries(list->choices, text, SHORTLIST) : g_ptr_array_new();
    for (guint i = 0; i < nearest->len; i++)
        shortlist_add(shortlist, nearest->pdata[i]);
    return shortlist;
}

static void open_value_free(void *data)
{
    OpenValue *open = data;
    g_free(open->value);
    g_clear_pointer(&open->shortlist, g_ptr_array_unref);
    g_free(open);
}

typedef struct {
    GPtrArray *values;
    GHashTable *by_text;
} DistinctValues;

static void count_value(DistinctValues *distinct, Value value)
{
    if (value_is_blank(value))
        return;
    g_autofree char *spelled = value.kind == VALUE_TEXT ? NULL : value_to_string(value);
    const char *text = spelled ? spelled : value.text;
    OpenValue *open = g_hash_table_lookup(distinct->by_text, text);
    if (!open && distinct->values->len < MOST_DISTINCT) {
        open = g_new0(OpenValue, 1);
        open->value = g_strdup(text);
        g_hash_table_insert(distinct->by_text, open->value, open);
        g_ptr_array_add(distinct->values, open);
    }
    if (open)
        open->count++;
}

static Value value_in_row(const Records *records, const FieldStudy *field, int row)
{
    for (guint i = 0; field->uses && i < field->uses->len; i++) {
        const OptionUse *use = &g_array_index(field->uses, OptionUse, i);
        Value name = records_value(records, row, use->name_field);
        if (name.kind == VALUE_TEXT && g_str_equal(name.text, use->name))
            return records_value(records, row, use->value_field);
    }
    return field->uses ? value_empty() : records_value(records, row, field->field);
}

static int by_count(const void *a, const void *b)
{
    return (*(OpenValue *const *)b)->count - (*(OpenValue *const *)a)->count;
}

const GPtrArray *field_distinct_values(const Records *records, FieldStudy *field)
{
    if (field->distinct)
        return field->distinct;
    g_autoptr(GHashTable) by_text = g_hash_table_new(text_hash_string, g_str_equal);
    DistinctValues distinct = {.values = g_ptr_array_new_with_free_func(open_value_free),
                               .by_text = by_text};
    bool is_list = !field->uses && records_is_list(records, field->field);
    for (int row = 0; row < records->count; row++) {
        Value value = value_in_row(records, field, row);
        g_autoptr(json_t) items =
            is_list ? records_items(records, field->field, value, NULL) : NULL;
        EACH_JSON (item, items)
            count_value(&distinct, json_to_value(item));
        if (!is_list)
            count_value(&distinct, value);
    }
    g_ptr_array_sort(distinct.values, by_count);
    field->distinct = distinct.values;
    return field->distinct;
}

void propose_table(Matcher *matcher, ColumnStudy *column, FieldStudy *field, Proposal *proposal)
{
    ListIndex *list = column_list(matcher, column);
    if (!list)
        return;
    const GPtrArray *values = field_distinct_values(matcher->records, field);
    json_t *known = json_object_get(proposal->rule, "table");
    g_autoptr(json_t) table = known ? json_incref(known) : json_object();
    g_ptr_array_set_free_func(proposal->open_values, open_value_free);
    size_t comparisons = 0;
    EACH (const OpenValue, open, values) {
        if (choices_find(list->choices, value_text(open->value)) ||
            json_object_get(table, open->value))
            continue;
        const Value *entry = list_translate(list, open->value);
        if (entry) {
            json_object_set_new(table, open->value, json_from_value(*entry));
            continue;
        }
        OpenValue kept = {.value = g_strdup(open->value),
                          .count = open->count,
                          .shortlist =
                              shortlist_for(list, open->value, comparisons < MOST_COMPARISONS)};
        comparisons += list->choices->entries->len;
        g_ptr_array_add(proposal->open_values, g_memdup2(&kept, sizeof kept));
    }
    if (json_object_size(table))
        json_object_set(proposal->rule, "table", table);
}
