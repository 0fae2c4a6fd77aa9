#include "template/mapping/variants.h"

#include "base/array.h"
#include "base/text.h"
#include "infer/meaning.h"

enum {
    SHOWN_CHARACTERS = 40,
    MOST_PAIRED = 500, /* Each code is tried on each row, and shops allow fewer variants. */
};

static bool are_of_one_listing(const Records *records, int a, int b)
{
    const Record *first = records_row(records, a), *second = records_row(records, b);
    return first->family && first->family == second->family && first->line == second->line &&
           first->page == second->page;
}

static bool is_variant_code(const Meaning *meaning)
{
    return meaning_is(meaning, MEANING_SKU) && !(meaning->qualifiers & QUALIFIER_PARENT);
}

/* Pairing */

/* " cap 2xl " for "CAP-2XL", in which " xl " is not found. */
static char *spaced_words(const char *text)
{
    g_autofree char *folded = g_utf8_casefold(text, -1);
    GString *words = g_string_new(" ");
    for (const char *at = folded; *at; at = g_utf8_next_char(at))
        if (g_unichar_isalnum(g_utf8_get_char(at)))
            g_string_append_unichar(words, g_utf8_get_char(at));
        else if (words->str[words->len - 1] != ' ')
            g_string_append_c(words, ' ');
    if (words->str[words->len - 1] != ' ')
        g_string_append_c(words, ' ');
    return g_string_free(words, false);
}

typedef struct {
    Records *records;
    const GArray *options; /* The expanded fields. */
    int first, end;        /* Its rows. */
} ExpandedListing;

/* The only one of the codes that names all the options that tell the row apart, or -1. */
static int code_of_row(const ExpandedListing *listing, const GPtrArray *codes, int row)
{
    g_autoptr(GPtrArray) options = g_ptr_array_new_with_free_func(g_free);
    EACH_ITEM (const int, field, listing->options) {
        g_autofree char *text = value_to_string(records_value(listing->records, row, *field));
        if (records_vary(listing->records, listing->first, listing->end, *field))
            g_ptr_array_add(options, spaced_words(text));
    }
    int found = -1;
    for (guint code = 0; code < codes->len; code++) {
        bool names_all = true;
        EACH (const char, option, options)
            names_all &= strstr(codes->pdata[code], option) != NULL;
        if (names_all && found >= 0)
            return -1;
        if (names_all)
            found = (int)code;
    }
    return found;
}

/* All of its rows get a code of their own, or none does. */
static bool pair_listing(const ExpandedListing *listing, int field)
{
    Records *records = listing->records;
    int count = listing->end - listing->first;
    g_autoptr(json_t) items =
        records_items(records, field, records_value(records, listing->first, field), NULL);
    if (count < 2 || count > MOST_PAIRED || json_array_size(items) != (size_t)count)
        return false;
    g_autoptr(GPtrArray) codes = g_ptr_array_new_with_free_func(g_free);
    EACH_JSON (item, items)
        g_ptr_array_add(codes, spaced_words(json_is_string(item) ? json_string_value(item) : ""));
    g_autofree int *owners = g_new0(int, count); /* By code: its row plus one. */
    for (int row = listing->first; row < listing->end; row++) {
        int code = code_of_row(listing, codes, row);
        if (code < 0 || owners[code])
            return false;
        owners[code] = row + 1;
    }
    for (int code = 0; code < count; code++)
        records_set(records, records_edit_row(records, owners[code] - 1), field,
                    records_keep(records, json_to_value(json_array_get(items, (size_t)code))));
    return true;
}

static void pair_field(Records *records, const GArray *options, int field)
{
    int paired = 0;
    ExpandedListing listing = {.records = records, .options = options};
    for (; listing.first < records->count; listing.first = listing.end) {
        listing.end = listing.first + 1;
        while (listing.end < records->count &&
               are_of_one_listing(records, listing.first, listing.end))
            listing.end++;
        if (!records_vary(records, listing.first, listing.end, field) &&
            pair_listing(&listing, field))
            paired++;
    }
    if (paired)
        records_note(records, "in %d listing(s), each variant gets the '%s' that names its options",
                     paired, records_field_name(records, field));
}

void variants_pair_codes(Records *records, const json_t *lists)
{
    g_autoptr(GArray) options = g_array_new(false, false, sizeof(int));
    EACH_JSON (name, lists) {
        int field = records_find(records, json_string_value(name));
        if (field >= 0)
            g_array_append_val(options, field);
    }
    for (int field = 0; field < records_field_count(records); field++) {
        Meaning meaning = meaning_of_name(records_field_name(records, field));
        if (records_traits(records, field)->is_repeated && is_variant_code(&meaning))
            pair_field(records, options, field);
    }
}

/* Doubts */

/* None in stock is as true of each variant as of all, and so is "in stock". */
static bool is_some_stock(const Records *records, int field, Value value)
{
    (void)records, (void)field;
    g_autofree char *text = value_to_string(value);
    return strpbrk(text, "123456789") != NULL;
}

static bool is_list_of_codes(const Records *records, int field, Value value)
{
    g_autoptr(json_t) items = records_items(records, field, value, NULL);
    return json_array_size(items) > 1;
}

/* How many listings give several of the rows the same such value. `sample` is the first's. */
static int count_sharing(const Records *records, const CellRule *rule, int field,
                         const GArray *rows,
                         bool (*matters)(const Records *records, int field, Value value),
                         Value *sample)
{
    int listings = 0, counted = -1;
    for (guint i = 1; i < rows->len; i++) {
        int before = g_array_index(rows, int, i - 1), row = g_array_index(rows, int, i);
        if (!are_of_one_listing(records, before, row) ||
            (counted >= 0 && are_of_one_listing(records, counted, row)))
            continue;
        Value value = cell_rule_given_value(rule, row);
        if (!value_identical(value, cell_rule_given_value(rule, before)))
            continue;
        counted = row;
        if (matters(records, field, value) && !listings++)
            *sample = value;
    }
    return listings;
}

char *variants_doubt(Records *records, const CellRule *rule, const GArray *rows, const char **cause)
{
    for (int field = 0; records->expanded && field < records_field_count(records); field++) {
        if (!records_traits(records, field)->is_repeated || !cell_rule_reads(rule, field, true))
            continue;
        const char *name = records_field_name(records, field);
        Meaning meaning = meaning_of_name(name);
        bool is_stock = !is_variant_code(&meaning);
        Value sample = value_empty();
        int listings = count_sharing(records, rule, field, rows,
                                     is_stock ? is_some_stock : is_list_of_codes, &sample);
        if (!listings)
            continue;
        g_autofree char *shown = value_quote(sample, SHOWN_CHARACTERS);
        *cause = is_stock ? CAUSE_SHARED_STOCK : "unpaired_codes";
        return is_stock
                   ? g_strdup_printf("in %d listing(s) every variant repeats the whole '%s', such "
                                     "as %s, which multiplies the stock; give each variant's own, "
                                     "or accept if each has that many",
                                     listings, name, shown)
                   : g_strdup_printf(
                         "in %d listing(s) every variant gets the whole list '%s', such "
                         "as %s, since nothing tells which code is whose; give a source "
                         "with a row for each variant, or leave the column empty",
                         listings, name, shown);
    }
    return NULL;
}
