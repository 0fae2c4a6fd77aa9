/* What a price needs before it is passed on. */
#include "infer/spelling.h"
#include "template/match/rule_draft.h"

/* A currency of the field's prices that is not the wanted one, or NULL. */
static const char *other_currency(const RuleDraft *draft, const char *wanted, bool *is_stated)
{
    const FieldStudy *field = draft->field;
    const char *own = field->values.currency ? field->values.currency : field->meaning.currency;
    FieldStudy *currencies = field_meaning(draft->matcher, MEANING_CURRENCY, 0);
    *is_stated = own || currencies;
    if (own && !currency_can_be_same(own, wanted))
        return own;
    if (!currencies || (own && currency_code(own)))
        return NULL;
    const GPtrArray *values = field_distinct_values(draft->matcher->records, currencies);
    EACH (const OpenValue, value, values) {
        const char *text = value->value;
        const char *named = meaning_currency(text);
        if (!currency_can_be_same(named ? named : text, wanted))
            return g_intern_string(named ? named : text);
    }
    return NULL;
}

/* The likeliest currency of a source in this language, unless the wanted one is used with it too.
 */
static const char *currency_by_language(const char *language, const char *wanted)
{
    static const struct {
        const char *language, *codes[6];
    } HOMES[] = {
        {"de", {"EUR", "CHF"}},
        {"fr", {"EUR", "CHF", "CAD", "MAD"}},
        {"es", {"EUR", "MXN", "CLP", "COP", "ARS", "PEN"}},
        {"pt", {"BRL", "EUR"}},
        {"it", {"EUR", "CHF"}},
        {"nl", {"EUR"}},
        {"pl", {"PLN"}},
        {"tr", {"TRY"}},
        {"ru", {"RUB"}},
        {"id", {"IDR", "MYR"}},
        {"vi", {"VND"}},
        {"th", {"THB"}},
        {"zh", {"CNY", "TWD", "HKD", "SGD"}},
        {"ja", {"JPY"}},
        {"ko", {"KRW"}},
        {"ar", {"SAR", "AED", "EGP", "KWD", "QAR", "MAD"}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(HOMES); i++) {
        if (!g_str_equal(HOMES[i].language, language))
            continue;
        for (size_t c = 0; c < G_N_ELEMENTS(HOMES[i].codes) && HOMES[i].codes[c]; c++)
            if (currency_can_mean(wanted, HOMES[i].codes[c]))
                return NULL;
        return HOMES[i].codes[0];
    }
    return NULL;
}

void compare_currencies(RuleDraft *draft)
{
    const char *wanted = draft->column->meaning.currency;
    if (!wanted)
        return;
    bool is_stated;
    const char *other = other_currency(draft, wanted, &is_stated);
    if (!is_stated) {
        rule_draft_explain(draft, "the column is in %s, and the source names no currency", wanted);
        other = currency_by_language(draft->matcher->source_language, wanted);
    }
    if (!other)
        return;
    draft->proposal->doubt = ASK_CURRENCY;
    draft->proposal->source_currency = other;
    draft->proposal->column_currency = wanted;
    if (is_stated)
        rule_draft_explain(draft, "the prices are in %s, but the column is in %s", other, wanted);
    else
        rule_draft_explain(draft, "its language suggests %s", other);
}

/* Exports write 0 for a price that is not set, which a marketplace would take at its word. */
void drop_zero_prices(RuleDraft *draft)
{
    const ValueSample *values = &draft->field->values;
    if (!values->zeros || !(draft->column->meaning.qualifiers & (QUALIFIER_SALE | QUALIFIER_LIST)))
        return;
    json_t *table = json_pack("{ss}", "0", "");
    EACH (const char, text, values->texts) {
        SpelledNumber spelled;
        char plain[SPELLED_NUMBER_SIZE];
        if (spelled_number(text, strlen(text), &spelled) &&
            spelled_number_value(&spelled, '.') == 0) {
            spelled_number_write(plain, &spelled, spelled.decimal ? spelled.decimal : '.');
            json_object_set_new(table, plain, json_string(""));
            json_object_set_new(table, text, json_string(""));
        }
    }
    json_object_set_new(draft->proposal->rule, "table", table);
    rule_draft_explain(draft, "0 is left out");
}
