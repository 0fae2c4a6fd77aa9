#include "template/catalogue_news.h"

#include "base/text.h"
#include "infer/spelling.h"

enum {
    /* A slipped decimal mark may come with an ordinary change of price, so nine counts as ten. */
    JUMP_FACTOR = 9,
    FEWEST_TO_HALVE = 4, /* Of two or three products, one more or less is no news. */
    JUMPS_NAMED = 3,
    CHANGES_NAMED = 5,
    CHANGES_LISTED = 500, /* Of each kind, in JSON. */
    TEXT_CHARACTERS = 40,
    DAY_CHARACTERS = 10,
};

static const struct {
    const char *name, *heading;
} KINDS[] = {
    [PRODUCT_ADDED] = {"added", "Added"},
    [PRODUCT_GONE] = {"gone", "Gone"},
    [PRODUCT_PRICE] = {"price", "Prices changed"},
    [PRODUCT_STOCK] = {"stock", "Stock changed"},
    [PRODUCT_OTHER] = {"other", "Changed in other cells"},
};

/* 0 for what is no amount. */
static double amount_of(const char *text)
{
    SpelledNumber number;
    if (!spelled_number(text, strlen(text), &number))
        return 0;
    return spelled_number_value(&number, number.decimal ? number.decimal : '.');
}

bool price_has_jumped(const char *before, const char *after)
{
    double was = amount_of(before), is = amount_of(after);
    return was > 0 && is > 0 && MAX(was, is) >= JUMP_FACTOR * MIN(was, is);
}

static bool is_jump(const ProductChange *change)
{
    return change->kind == PRODUCT_PRICE && price_has_jumped(change->before, change->after);
}

static void append_short(GString *out, const char *before, const char *text)
{
    g_autofree char *cut = text_excerpt(text, TEXT_CHARACTERS);
    g_string_append_printf(out, "%s%s", before, *cut ? cut : "(empty)");
}

static void append_change(GString *out, const ProductChange *change, bool with_column)
{
    append_short(out, out->len ? ", " : "", change->key);
    if (!change->column)
        return;
    if (with_column)
        append_short(out, " in ", change->column);
    append_short(out, " from ", change->before);
    append_short(out, " to ", change->after);
}

static void warn_of_jumps(const CatalogueChanges *changes, Review *review, ReviewedSheet *sheet,
                          const WrittenColumn *column)
{
    g_autoptr(GString) named = g_string_new(NULL);
    g_autoptr(GPtrArray) jumps = g_ptr_array_new();
    EACH_ITEM (ProductChange, change, changes->list) {
        if (change->at.column != column->column || !is_jump(change))
            continue;
        if (jumps->len < JUMPS_NAMED)
            append_change(named, change, false);
        g_ptr_array_add(jumps, change);
    }
    if (!jumps->len)
        return;
    const ProductChange *first = jumps->pdata[0], *last = jumps->pdata[jumps->len - 1];
    Finding *finding = findings_add(
        review->findings, CODE_PRICE_JUMP, sheet->sheet->name,
        (Range){first->at.row, column->column, last->at.row, column->column},
        "%s: %u price(s) moved about tenfold or more since the last run: %s%s; check the source's "
        "decimal mark and currency",
        column->title, jumps->len, named->str, jumps->len > JUMPS_NAMED ? " and more" : "");
    finding->column = column->column;
    EACH (const ProductChange, jump, jumps) {
        g_autofree char *reason = g_strdup_printf("it was %s in the last run", jump->before);
        CellFault fault = {.at = jump->at,
                           .finding = finding,
                           .reason = g_string_chunk_insert(review->reasons, reason)};
        g_array_append_val(sheet->faults, fault);
    }
}

void catalogue_warn(const CatalogueChanges *changes, Review *review, ReviewedSheet *sheet)
{
    EACH_ITEM (const WrittenColumn, column, sheet->columns)
        if (column->role == ROLE_PRICE)
            warn_of_jumps(changes, review, sheet, column);
    if (changes->before >= FEWEST_TO_HALVE && changes->now * 2 <= changes->before)
        findings_add(review->findings, CODE_CATALOGUE_HALVED, sheet->sheet->name, (Range){0},
                     "The catalogue has %d product(s), where the last run had %d; check that the "
                     "source is whole",
                     changes->now, changes->before);
}

/* Whether changes of this kind can only be told apart by their column. */
static bool spans_columns(const CatalogueChanges *changes, ProductChangeKind kind)
{
    int column = 0;
    EACH_ITEM (const ProductChange, change, changes->list) {
        if (change->kind != kind)
            continue;
        if (column && column != change->at.column)
            return true;
        column = change->at.column;
    }
    return false;
}

static char *kind_line(const CatalogueChanges *changes, ProductChangeKind kind)
{
    g_autoptr(GString) named = g_string_new(NULL);
    bool with_column = spans_columns(changes, kind);
    int seen = 0;
    EACH_ITEM (const ProductChange, change, changes->list)
        if (change->kind == kind && seen++ < CHANGES_NAMED)
            append_change(named, change, with_column);
    return g_strdup_printf("  %s (%d): %s%s", KINDS[kind].heading, changes->counts[kind],
                           named->str, seen > CHANGES_NAMED ? " and more" : "");
}

void catalogue_report(const CatalogueChanges *changes, const char *sheet, GPtrArray *lines)
{
    g_autofree char *day =
        g_utf8_substring(changes->since, 0, MIN(g_utf8_strlen(changes->since, -1), DAY_CHARACTERS));
    GString *line = g_string_new(NULL);
    g_string_printf(line, "Since the last run, on %s", day);
    if (sheet)
        g_string_append_printf(line, ", in sheet '%s'", sheet);
    if (!changes->list->len)
        g_string_append(line, ": no product has changed.");
    else if (changes->before == changes->now)
        g_string_append_printf(line, " (%d products):", changes->now);
    else
        g_string_append_printf(line, " (%d products then, %d now):", changes->before, changes->now);
    g_ptr_array_add(lines, g_string_free(line, false));
    for (ProductChangeKind kind = 0; kind < PRODUCT_CHANGE_KINDS; kind++)
        if (changes->counts[kind])
            g_ptr_array_add(lines, kind_line(changes, kind));
}

json_t *catalogue_changes_to_json(const CatalogueChanges *changes, const char *sheet)
{
    json_t *counts = json_object(), *list = json_array();
    for (ProductChangeKind kind = 0; kind < PRODUCT_CHANGE_KINDS; kind++)
        json_object_set_new(counts, KINDS[kind].name, json_integer(changes->counts[kind]));
    int listed[PRODUCT_CHANGE_KINDS] = {0};
    EACH_ITEM (const ProductChange, change, changes->list)
        if (listed[change->kind]++ < CHANGES_LISTED)
            json_array_append_new(list,
                                  json_pack("{ss ss ss* ss* ss*}", "kind", KINDS[change->kind].name,
                                            "key", change->key, "column", change->column, "before",
                                            change->before, "after", change->after));
    return json_pack("{so so si si so so}", "sheet", json_text(sheet), "since",
                     json_text(changes->since), "products_before", changes->before, "products",
                     changes->now, "counts", counts, "list", list);
}
