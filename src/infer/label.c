#include "infer/label.h"

#include "base/array.h"
#include "infer/vocabulary.h"

/* Labels are short, and this spares the search in most of a large table's cells. */
#define LONGEST_LABEL_BYTES 80

static bool is_short_text(Value value)
{
    return value.kind == VALUE_TEXT && value.length && value.length <= LONGEST_LABEL_BYTES;
}

bool label_is_total(Value value)
{
    /* "Total 2026" needs other evidence. */
    return is_short_text(value) && !strpbrk(value.text, "0123456789") &&
           vocabulary_is(vocabulary_of("tables"), value.text, "total");
}

bool label_may_be_subtotal(Value value)
{
    if (!is_short_text(value))
        return false;
    g_autoptr(GArray) senses = g_array_new(false, false, sizeof(Sense));
    vocabulary_find(vocabulary_of("tables"), value.text, senses);
    EACH_ITEM (const Sense, sense, senses)
        if ((sense->opens || sense->closes) && g_str_has_suffix(sense->meaning, "total"))
            return true;
    return false;
}

bool label_is_page_mark(Value value)
{
    if (!is_short_text(value) || !strpbrk(value.text, "0123456789"))
        return false;
    g_autofree char *words = g_strdelimit(g_strdup(value.text), "0123456789", ' ');
    return vocabulary_is(vocabulary_of("tables"), words, "page mark");
}

bool label_is_of_units(Value value)
{
    return is_short_text(value) && vocabulary_is(vocabulary_of("tables"), value.text, "units");
}

bool label_is_blank(Value value)
{
    /* "#N/A" is an error, which must not pass for a gap. */
    if (!is_short_text(value) || strpbrk(value.text, "#0123456789"))
        return false;
    bool is_sign =
        value.length <= strlen("—") &&
        g_strv_contains((const char *const[]){"-", "--", "–", "—", "?", NULL}, value.text);
    return is_sign || vocabulary_is(vocabulary_of("tables"), value.text, "blank");
}
