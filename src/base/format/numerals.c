/* The Chinese and Japanese numerals of [DBNum1] to [DBNum3]. */
#include "base/format/code.h"
#include "base/text.h"

#define GROUP 4
#define MAX_SPELT_DIGITS 16
#define CHARACTER_BYTES 3

/* The ten digits, then 10, 100, 1,000, and the second to fourth groups of four digits. */
static const char *const numerals[][3] = {
    {"〇一二三四五六七八九十百千万亿兆", "零壹贰叁肆伍陆柒捌玖拾佰仟万亿兆",
     "０１２３４５６７８９十百千万亿兆"},
    {"〇一二三四五六七八九十百千萬億兆", "零壹貳參肆伍陸柒捌玖拾佰仟萬億兆",
     "０１２３４５６７８９十百千萬億兆"},
    {"〇一二三四五六七八九十百千万億兆", "〇壱弐参四伍六七八九拾百阡萬億兆",
     "０１２３４５６７８９十百千万億兆"},
};

enum { SIMPLIFIED_SET, TRADITIONAL_SET, JAPANESE_SET };
enum { TEN = 10, SECOND_GROUP = 13 };

typedef struct {
    GString *out;
    const char *set;
    bool marks_gaps, omits_one;
} Speller;

static void put(const Speller *speller, int index)
{
    g_string_append_len(speller->out, speller->set + (size_t)index * CHARACTER_BYTES,
                        CHARACTER_BYTES);
}

static void spell_whole(const Speller *speller, const char *digits, int count)
{
    bool gap = false, group_has_digits = false;
    for (int i = 0; i < count; i++) {
        int digit = digits[i] - '0', place = count - 1 - i, unit = place % GROUP;
        if (digit && gap && speller->marks_gaps)
            put(speller, 0);
        if (digit && !(digit == 1 && unit && speller->omits_one))
            put(speller, digit);
        if (digit && unit)
            put(speller, TEN + unit - 1);
        gap = !digit;
        group_has_digits |= digit != 0;
        if (!unit && place && group_has_digits) {
            put(speller, SECOND_GROUP + place / GROUP - 1);
            gap = group_has_digits = false;
        }
    }
}

void format_show_numerals(GString *out, size_t start, const Section *section, FormatPieceKind kind)
{
    bool japanese = section->language == LANGUAGE_JAPANESE;
    if (kind == PIECE_LITERAL ||
        (section->language && section->language != LANGUAGE_CHINESE && !japanese))
        return;
    int set = japanese ? JAPANESE_SET : section->traditional ? TRADITIONAL_SET : SIMPLIFIED_SET;
    bool in_date = kind >= PIECE_ERA_YEAR && kind <= PIECE_SECOND && section->numerals != 3;
    Speller speller = {out, numerals[set][section->numerals - 1], !japanese,
                       (japanese || in_date) && section->numerals != 2};
    g_autofree char *plain = g_strdup(out->str + start);
    g_string_truncate(out, start);
    int count = (int)strspn(plain, DIGITS);
    if ((kind != PIECE_GENERAL && !in_date) || *plain == '0' || count > MAX_SPELT_DIGITS)
        count = 0;
    spell_whole(&speller, plain, count);
    for (const char *at = plain + count; *at; at++) {
        if (g_ascii_isdigit(*at))
            put(&speller, *at - '0');
        else
            g_string_append_c(out, *at);
    }
}
