#include "template/mapping/conflict.h"

#include "infer/meaning.h"
#include "infer/spelling.h"
#include "source/field.h"
#include "source/page/parts.h"

/* A selling price within embedded JSON, such as "variants.price". */
static bool is_embedded_price(const char *name)
{
    const char *last = strrchr(name, '.');
    return last && page_is_selling_price(last) && !g_str_has_prefix(name, "details.");
}

static bool agrees(const Records *records, int row, int field, bool is_currency)
{
    const Page *page = records->pages->pdata[records_row(records, row)->page - 1];
    Value value = records_value(records, row, field);
    if (is_currency) {
        Value shown = records_value(records, row, records_find(records, "shown_currency"));
        const char *sign = shown.kind == VALUE_TEXT ? shown.text : page_first_price(page)->currency;
        return value.kind == VALUE_TEXT && currency_can_mean(sign, value.text);
    }
    int currency = records_find(records, "currency");
    Value code = currency < 0 ? value_empty() : records_value(records, row, currency);
    bool is_declared = g_str_equal(records_field_name(records, field), "price");
    g_autoptr(json_t) json = json_from_value(value);
    double amount;
    return !page_amount(json, &amount) ||
           page_find_price(page, amount, is_declared && code.kind == VALUE_TEXT ? code.text : NULL);
}

/* A page shows only the chosen variant's price, so one that agrees speaks for the page. */
static int first_conflict(const Records *records, int field, bool is_currency, int *pages)
{
    int first = -1;
    for (int start = 0, end; start < records->count; start = end) {
        int page = records_row(records, start)->page, filled = -1;
        bool shown = !page || !page_first_price(records->pages->pdata[page - 1]);
        for (end = start; end < records->count && records_row(records, end)->page == page; end++) {
            if (shown || records_value(records, end, field).kind == VALUE_EMPTY)
                continue;
            filled = filled < 0 ? end : filled;
            shown = agrees(records, end, field, is_currency);
        }
        if (!shown && filled >= 0 && !(*pages)++)
            first = filled;
    }
    return first;
}

/* The first row of a page whose prices vary, while all its variants have this one; or -1. */
static int first_flat_price(const Records *records, int field)
{
    for (int start = 0, end; start < records->count; start = end) {
        int page = records_row(records, start)->page;
        Value first = records_value(records, start, field);
        bool is_flat = first.kind != VALUE_EMPTY;
        for (end = start; end < records->count && records_row(records, end)->page == page; end++)
            is_flat &= value_identical(records_value(records, end, field), first);
        if (page && is_flat && end - start > 1 &&
            ((Page *)records->pages->pdata[page - 1])->prices_vary)
            return start;
    }
    return -1;
}

static char *conflict_with_range(Records *records, const CellRule *rule)
{
    static const char *const PAGES_PRICES[] = {"price", "shown_price", "lowPrice", "highPrice"};
    for (size_t i = 0; records->pages->len && i < G_N_ELEMENTS(PAGES_PRICES); i++) {
        int field = records_find(records, PAGES_PRICES[i]);
        int row = field >= 0 && cell_rule_reads(rule, field, false)
                      ? first_flat_price(records, field)
                      : -1;
        if (row < 0)
            continue;
        g_autofree char *value = value_to_string(records_value(records, row, field));
        return g_strdup_printf("field '%s' is %s for every variant, but the page's prices vary; "
                               "give each its own, from an embedded list or through a table",
                               PAGES_PRICES[i], value);
    }
    return NULL;
}

char *conflict_with_page(Records *records, const CellRule *rule)
{
    for (int field = 0; records->pages->len && field < records_field_count(records); field++) {
        const char *name = records_field_name(records, field);
        bool is_currency = g_str_equal(name, "currency");
        bool is_declared = is_currency || g_str_equal(name, "price");
        if (!(is_declared || is_embedded_price(name)) ||
            !cell_rule_reads(rule, field, !is_declared))
            continue;
        int pages = 0, row = first_conflict(records, field, is_currency, &pages);
        if (row < 0)
            continue;
        const Page *page = records->pages->pdata[records_row(records, row)->page - 1];
        g_autofree char *value = value_to_string(records_value(records, row, field));
        return g_strdup_printf("field '%s' is %s, but the page shows '%s' (%d page(s) differ so); "
                               "map %s to use what it shows",
                               name, value, page_first_price(page)->context, pages,
                               is_currency ? "shown_currency" : "shown_price");
    }
    return conflict_with_range(records, rule);
}

/* Currencies */

static int currency_field(const Records *records, const char *price)
{
    g_autofree char *attribute = g_strconcat(price, ".currency", NULL);
    int found =
        records_find(records, g_str_equal(price, "shown_price") ? "shown_currency" : attribute);
    for (int field = 0; found < 0 && field < records_field_count(records); field++)
        if (meaning_of_name(records_field_name(records, field)).kind == MEANING_CURRENCY)
            found = field;
    return found;
}

json_t *conflict_source_currencies(Records *records, const CellRule *rule, const GArray *rows)
{
    for (int field = 0; field < records_field_count(records); field++) {
        FieldReading reading;
        if (!cell_rule_reads(rule, field, true) ||
            !field_read(records, field, FIELD_AUTO, &reading, NULL))
            continue;
        Meaning meaning = meaning_of_name(records_field_name(records, field));
        if (reading.currency || (meaning.kind == MEANING_PRICE && meaning.currency))
            return json_pack("[s]", reading.currency ? reading.currency : meaning.currency);
        int stating = meaning.kind == MEANING_PRICE
                          ? currency_field(records, records_field_name(records, field))
                          : -1;
        if (stating < 0)
            continue;
        json_t *currencies = json_array();
        EACH_ITEM (const int, row, rows) {
            Value value = records_value(records, *row, stating);
            if (value.kind == VALUE_TEXT &&
                currency_length(value.text, value.text + value.length) == (int)value.length)
                page_add_once(currencies, value.text);
        }
        return currencies;
    }
    return NULL;
}

char *conflict_with_label(const json_t *currencies, const char *label)
{
    const char *wanted = json_array_size(currencies) ? meaning_of_name(label).currency : NULL;
    for (size_t i = 0; wanted && i < json_array_size(currencies); i++) {
        const char *stated = json_string_value(json_array_get(currencies, i));
        if (!currency_can_be_same(stated, wanted))
            return g_strdup_printf(
                "the source's prices are in %s, but the column is for %s; convert them "
                "at a rate that the user gives, or fill another column",
                stated, wanted);
    }
    return NULL;
}
