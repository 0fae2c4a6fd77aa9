#include "unit.h"

#include "infer/vocabulary.h"

static void words_fold(void **state)
{
    (void)state;
    static const char *const CASES[][2] = {
        {"Größe (cm)", "grosse cm"},      {"itemName2", "item name 2"}, {"SKU_ID", "sku id"},
        {"AĞIRLIK İçin", "agirlik icin"}, {"Ёмкость", "емкость"},       {"ＳＫＵ番号", "sku 番号"},
        {"Màu mẫu", "mau mẫu"},           {"Preis/€ *", "preis €"},     {"", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autofree char *folded = vocabulary_fold(CASES[i][0]);
        assert_string_equal(folded, CASES[i][1]);
    }
}

static void terms_are_whole_words(void **state)
{
    (void)state;
    const Vocabulary *tables = vocabulary_of("tables");
    assert_true(vocabulary_is(tables, " GRAND  Total:", "total"));
    assert_false(vocabulary_is(tables, "Total Eclipse", "total"));
    assert_true(vocabulary_has(tables, "Total Eclipse", "total"));
    assert_false(vocabulary_has(tables, "Summer", "total"));
}

static void senses_point_into_the_text(void **state)
{
    (void)state;
    g_autoptr(GArray) senses = g_array_new(false, false, sizeof(Sense));
    vocabulary_find(vocabulary_of("tables"), "É — Totals!", senses);
    assert_true(senses->len > 0);
    Sense sense = g_array_index(senses, Sense, senses->len - 1);
    assert_int_equal(sense.start, 7);
    assert_int_equal(sense.end, 13);
    assert_true(!sense.opens && sense.closes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(words_fold),
                                       cmocka_unit_test(terms_are_whole_words),
                                       cmocka_unit_test(senses_point_into_the_text)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
