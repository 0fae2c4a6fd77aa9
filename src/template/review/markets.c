/*
 * A template for several countries has a price for each, "Price EUR (DE)" and "Price GBP (UK)", and
 * its guide calls them all required. Each is so only for a seller in that country.
 */
#include "template/review/audit.h"

#include "infer/country.h"
#include "infer/spelling.h"

/* The label without its currency and the country in its last brackets; NULL if it has none. */
static char *label_for_any_market(const Audit *audit, int column)
{
    g_autofree char *label = survey_label(audit->survey, column);
    char *bracket = strrchr(label, '(');
    if (!bracket)
        return NULL;
    *bracket++ = '\0';
    bracket[strcspn(bracket, ")")] = '\0';
    /* Not all are ISO's: "UK", "EU". */
    bool is_code =
        strlen(bracket) == 2 && g_ascii_isupper(bracket[0]) && g_ascii_isupper(bracket[1]);
    if (!is_code && !country_code(bracket))
        return NULL;
    GString *rest = g_string_new(NULL);
    g_auto(GStrv) words = g_strsplit(label, " ", -1);
    for (char **word = words; *word; word++)
        if (currency_length(*word, *word + strlen(*word)) != (int)strlen(*word))
            g_string_append(rest, *word);
    return g_string_free(rest, false);
}

void audit_find_markets(Audit *audit)
{
    g_autoptr(GHashTable) lasts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int column = 1; column <= audit->survey->column_count; column++) {
        if (!requirements_only_guide_requires(audit->requirements, column) ||
            requirements_meaning(audit->requirements, column)->kind != MEANING_PRICE)
            continue;
        char *name = label_for_any_market(audit, column);
        if (!name)
            continue;
        int last = GPOINTER_TO_INT(g_hash_table_lookup(lasts, name));
        if (last) {
            audit->markets[last].next = column;
            audit->markets[column].is_further = true;
        }
        g_hash_table_insert(lasts, name, GINT_TO_POINTER(column));
    }
}

bool audit_other_market_will_do(const Audit *audit, Address at)
{
    if (audit->markets[at.column].is_further)
        return true;
    for (int other = audit->markets[at.column].next; other; other = audit->markets[other].next)
        if (!value_is_blank(sheet_value(audit->sheet, (Address){at.row, other})))
            return true;
    return false;
}
