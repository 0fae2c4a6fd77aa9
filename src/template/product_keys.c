#include "template/product_keys.h"

#include "base/array.h"
#include "template/survey/requirements.h"

int product_key_rank(const Meaning *meaning, bool is_declared_unique)
{
    enum { BY_SUPPLIER_SKU = 1, BY_TITLE, BY_ID, BY_SKU, BY_VARIANT_SKU };
    if (!meaning || !meaning_is(meaning, meaning->kind) || meaning->qualifiers & QUALIFIER_PARENT)
        return 0;
    /* Some marketplaces call the seller their supplier. */
    if (meaning->qualifiers & QUALIFIER_SUPPLIER)
        return meaning->kind == MEANING_SKU ? BY_SUPPLIER_SKU : 0;
    if (meaning->kind == MEANING_SKU)
        return meaning->qualifiers & QUALIFIER_VARIANT ? BY_VARIANT_SKU : BY_SKU;
    if (meaning->kind == MEANING_ID || is_declared_unique)
        return BY_ID;
    return meaning->kind == MEANING_TITLE ? BY_TITLE : 0;
}

bool product_names_family(const Meaning *meaning)
{
    return meaning && meaning->qualifiers & QUALIFIER_PARENT &&
           (meaning_is(meaning, MEANING_SKU) || meaning_is(meaning, MEANING_ID));
}

static bool is_filled(const Survey *survey, int column)
{
    EACH_ITEM (const int, row, survey->occupied)
        if (!value_is_blank(sheet_value(survey->sheet, (Address){*row, column})))
            return true;
    return false;
}

ProductColumns product_columns_find(const Survey *survey)
{
    ProductColumns found = {0};
    g_autoptr(Requirements) requirements = requirements_new(survey, NULL);
    for (int column = 1, best = 0; requirements && column <= survey->column_count; column++) {
        const Meaning *meaning =
            is_filled(survey, column) ? requirements_meaning(requirements, column) : NULL;
        if (product_key_rank(meaning, false) > best) {
            best = product_key_rank(meaning, false);
            found.key = column;
        }
        if (!found.family && product_names_family(meaning))
            found.family = column;
    }
    return found;
}

char *key_text_at(const Sheet *sheet, int row, int column)
{
    return value_trimmed(row && column ? sheet_value(sheet, (Address){row, column})
                                       : value_empty());
}

ProductNamer *product_namer_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

char *product_namer_next(ProductNamer *namer, Value key)
{
    char *text = value_trimmed(key);
    int nth = GPOINTER_TO_INT(g_hash_table_lookup(namer, text)) + 1;
    char *name = *text && nth == 1 ? g_strdup(text) : g_strdup_printf("%s#%d", text, nth);
    g_hash_table_insert(namer, text, GINT_TO_POINTER(nth));
    return name;
}

bool product_namer_is_sure(ProductNamer *namer, Value key)
{
    g_autofree char *text = value_trimmed(key);
    return *text && GPOINTER_TO_INT(g_hash_table_lookup(namer, text)) == 1;
}

AliasColumns alias_columns_find(const Survey *survey, int key_column)
{
    AliasColumns found = {0};
    g_autoptr(Requirements) requirements = requirements_new(survey, NULL);
    for (int column = survey->column_count; requirements && column >= 1; column--) {
        const Meaning *meaning = requirements_meaning(requirements, column);
        if (column != key_column && meaning_is(meaning, MEANING_BARCODE))
            found.barcode = column;
        if (column != key_column && meaning_is(meaning, MEANING_TITLE))
            found.title = column;
    }
    return found;
}

char *alias_of(Value barcode, Value title)
{
    return value_trimmed(value_is_blank(barcode) ? title : barcode);
}

GHashTable *aliases_index(const GPtrArray *aliases)
{
    GHashTable *places = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < aliases->len; i++) {
        char *alias = aliases->pdata[i];
        bool is_own = *alias && !g_hash_table_contains(places, alias);
        g_hash_table_insert(places, alias, GUINT_TO_POINTER(is_own ? i + 1 : 0));
    }
    return places;
}
