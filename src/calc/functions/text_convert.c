/* Between text, numbers and character codes. */
#include "calc/functions/textual.h"

#include "base/format/format.h"
#include "base/value/coerce.h"
#include "base/value/number.h"

#define MAX_DECIMALS 127
#define FULL_WIDTH_OFFSET 0xFEE0
#define IDEOGRAPHIC_SPACE 0x3000
#define FIRST_HALF_WIDTH_KANA 0xFF61
#define LAST_HALF_WIDTH_KANA 0xFF9F
#define VOICED_MARK 0x3099 /* Combining. The semi-voiced one follows, and then both alone. */

static Value show(Call *call, const char *code, Value value)
{
    g_autoptr(Format) format = format_new(code);
    g_autoptr(GString) out = g_string_new(NULL);
    if (format_problem(format) || !format_append(out, format, value, call->date1904))
        return value_error(ERR_VALUE);
    return textual_result(call, out);
}

static Value fn_text(Call *call)
{
    Value value = call_value(call, 0);
    Value number = value.kind == VALUE_BOOLEAN ? value : call_to_number(call, value);
    const char *code = call_text(call, 1);
    return show(call, *code ? code : "\"\"", number.kind == VALUE_ERROR ? value : number);
}

static Value show_rounded(Call *call, const char *whole, bool as_currency)
{
    int decimals = MAX(call_int(call, 1), -400);
    if (decimals > MAX_DECIMALS)
        return value_error(ERR_VALUE);
    double number = coerce_round(call_number(call, 0), decimals, ROUND_NEAREST);
    bool in_brackets = as_currency && number < 0;
    g_autofree char *zeros = g_strnfill(MAX(decimals, 0), '0');
    g_autofree char *code = g_strconcat(in_brackets ? ";(" : "", whole, *zeros ? "." : "", zeros,
                                        in_brackets ? ")" : "", NULL);
    return show(call, code, value_number(number));
}

static Value fn_fixed(Call *call)
{
    return show_rounded(call, call_flag(call, 2) ? "0" : "#,##0", false);
}

static Value fn_dollar(Call *call)
{
    return show_rounded(call, "$#,##0", true);
}

static Value fn_value(Call *call)
{
    Value value = call_value(call, 0);
    return value.kind == VALUE_BOOLEAN ? value_error(ERR_VALUE) : call_to_number(call, value);
}

static Value fn_numbervalue(Call *call)
{
    gunichar point = call_given(call, 1) ? g_utf8_get_char(call_text(call, 1)) : '.';
    gunichar group = call_given(call, 2) ? g_utf8_get_char(call_text(call, 2))
                     : point == ','      ? '.'
                                         : ',';
    if (!point || !group || point == group)
        return value_error(ERR_VALUE);
    g_autoptr(GString) plain = g_string_new(NULL);
    bool past_point = false;
    for (const char *at = call_text(call, 0); *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (character == point)
            g_string_append_c(plain, '.');
        else if (character == group ? past_point : character == '.' || character == ',')
            return value_error(ERR_VALUE);
        else if (character != group && !g_unichar_isspace(character))
            g_string_append_unichar(plain, character);
        past_point |= character == point;
    }
    double divisor = 1, number = 0;
    for (; plain->len > 1 && plain->str[plain->len - 1] == '%'; divisor *= 100)
        g_string_truncate(plain, plain->len - 1);
    if (plain->len && !coerce_text_to_number(plain->str, plain->len, call->date1904, &number))
        return value_error(ERR_VALUE);
    return value_number(number / divisor);
}

static void append_described(GString *out, Value value, bool strict)
{
    char digits[NUMBER_TEXT_SIZE];
    if (value.kind == VALUE_NUMBER) {
        g_string_append_len(out, digits, coerce_number_to_text(digits, value.number) - digits);
    } else if (value.kind == VALUE_TEXT && strict) {
        g_autoptr(GString) escaped = g_string_new(value.text);
        g_string_replace(escaped, "\"", "\"\"", 0);
        g_string_append_printf(out, "\"%s\"", escaped->str);
    } else {
        value_append(out, value);
    }
}

static Value describe(Call *call, bool in_braces)
{
    const Operand *grid = call_operand(call, 0);
    int strict = call_int(call, 1);
    if (strict != 0 && strict != 1)
        return value_error(ERR_VALUE);
    g_autoptr(GString) out = g_string_new(strict && in_braces ? "{" : "");
    for (size_t i = 0; i < operand_size(grid) && out->len <= MAX_TEXT_BYTES; i++) {
        if (i > 0)
            g_string_append(out, !strict ? ", " : i % operand_columns(grid) ? "," : ";");
        append_described(out, operand_item(grid, i), strict);
    }
    return textual_result(call, g_string_append(out, strict && in_braces ? "}" : ""));
}

static Value fn_valuetotext(Call *call)
{
    return describe(call, false);
}

static Value fn_arraytotext(Call *call)
{
    return describe(call, true);
}

/* Windows-1252 is Unicode, but for these. Its five unused codes stand for themselves. */
static gunichar from_windows_1252(int code)
{
    static const gunichar2 differences[] = u"€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8DŽ\x8F\x90‘’“”•–—˜™š›œ\x9DžŸ";
    return code >= 0x80 && code <= 0x9F ? differences[code - 0x80] : (gunichar)code;
}

static Value text_of_character(Call *call, gunichar character)
{
    char bytes[6];
    return call_copy_text(call, bytes, (size_t)g_unichar_to_utf8(character, bytes));
}

static Value fn_char(Call *call)
{
    int code = call_int(call, 0);
    return code < 1 || code > 255 ? value_error(ERR_VALUE)
                                  : text_of_character(call, from_windows_1252(code));
}

static Value fn_unichar(Call *call)
{
    int code = call_int(call, 0);
    if (code < 1 || code > 0x10FFFF)
        return value_error(ERR_VALUE);
    return g_unichar_validate(code) ? text_of_character(call, code) : value_error(ERR_NA);
}

static Value fn_code(Call *call)
{
    gunichar character = g_utf8_get_char(call_text(call, 0));
    for (int code = (int)MIN(character, 0x80); code <= 255; code++)
        if (from_windows_1252(code) == character)
            return code ? value_number(code) : value_error(ERR_VALUE);
    return value_number('?');
}

static Value fn_unicode(Call *call)
{
    gunichar character = g_utf8_get_char(call_text(call, 0));
    return character ? value_number(character) : value_error(ERR_VALUE);
}

static gunichar widened(gunichar character)
{
    if (character >= FIRST_HALF_WIDTH_KANA && character <= LAST_HALF_WIDTH_KANA)
        g_unichar_fully_decompose(character, true, &character, 1);
    else if (character >= ' ' && character <= '~')
        return character == ' ' ? IDEOGRAPHIC_SPACE : character + FULL_WIDTH_OFFSET;
    return character;
}

static gunichar narrowed(gunichar character)
{
    if (character >= widened('!') && character <= widened('~'))
        return character - FULL_WIDTH_OFFSET;
    for (gunichar kana = FIRST_HALF_WIDTH_KANA;
         character >> 8 == IDEOGRAPHIC_SPACE >> 8 && kana <= LAST_HALF_WIDTH_KANA; kana++)
        if (widened(kana) == character)
            return kana;
    return character == IDEOGRAPHIC_SPACE ? ' ' : character;
}

static Value fn_asc(Call *call)
{
    g_autoptr(GString) out = g_string_new(NULL);
    for (const char *at = call_text(call, 0); *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at), base, mark;
        if (g_unichar_decompose(character, &base, &mark) && mark && narrowed(base) != base) {
            g_string_append_unichar(out, narrowed(base));
            character = mark;
        }
        g_string_append_unichar(out, narrowed(character));
    }
    return textual_result(call, out);
}

static Value fn_dbcs(Call *call)
{
    g_autoptr(GString) out = g_string_new(NULL);
    for (const char *at = call_text(call, 0); *at; at = g_utf8_next_char(at)) {
        gunichar character = widened(g_utf8_get_char(at)), joined;
        gunichar next = widened(g_utf8_get_char(g_utf8_next_char(at)));
        if (next >= VOICED_MARK && g_unichar_compose(character, next, &joined)) {
            character = joined;
            at = g_utf8_next_char(at);
        } else if (character == VOICED_MARK || character == VOICED_MARK + 1) {
            character += 2;
        }
        g_string_append_unichar(out, character);
    }
    return textual_result(call, out);
}

static Value fn_phonetic(Call *call)
{
    g_autoptr(GString) out = g_string_new(NULL);
    for (Cursor cursor = cursor_start(call_operand(call, 0));
         out->len <= MAX_TEXT_BYTES && cursor_next(&cursor);)
        if (cursor.value.kind == VALUE_TEXT)
            g_string_append(out, cursor.value.text);
    for (const char *at = out->str; *at; at = g_utf8_next_char(at))
        if (g_unichar_get_script(g_utf8_get_char(at)) == G_UNICODE_SCRIPT_HAN)
            return call_give_up(call, "asks PHONETIC for the readings of Chinese characters");
    return textual_result(call, out);
}

static Value fn_encodeurl(Call *call)
{
    return call_take_text(call, g_uri_escape_string(call_text(call, 0), NULL, false));
}

const Function text_convert_functions[] = {
    {"TEXT", "value:v format_text:t", fn_text, .flags = FUNCTION_LOCAL,
     .examples = {{"TEXT(1234.5,\"$#,##0.00\")", "$1,234.50"},
                  {"TEXT(45352,\"ddd d mmm\")", "Fri 1 Mar"},
                  {"TEXT(-1,\"yyyy\")", "#VALUE!"}}},
    {"FIXED", "number:n [decimals:i=2] [no_commas:b]", fn_fixed, .flags = FUNCTION_LOCAL,
     .examples = {{"FIXED(1234.567,1)&\"x\"", "1,234.6x"}}},
    {"DOLLAR", "number:n [decimals:i=2]", fn_dollar, .flags = FUNCTION_LOCAL,
     .examples = {{"DOLLAR(-1234.567,-2)", "($1,200)"}}},
    {"VALUE", "text:v", fn_value,
     .examples = {{"VALUE(\"$1,000\")", "1000"},
                  {"VALUE(\"18:00\")", "0.75"},
                  {"VALUE(\"\")", "#VALUE!"}}},
    {"NUMBERVALUE", "text:t [decimal_separator:t] [group_separator:t]", fn_numbervalue,
     .flags = FUNCTION_LOCAL | FUNCTION_NEWER,
     .examples = {{"NUMBERVALUE(\"2.500,27\",\",\",\".\")", "2500.27"},
                  {"NUMBERVALUE(\"3.5%\")", "0.035"}}},
    {"VALUETOTEXT", "value:e [format:i]", fn_valuetotext, .flags = FUNCTION_NEWER,
     .examples = {{"VALUETOTEXT(1/0)&\"x\"", "#DIV/0!x"}}},
    {"ARRAYTOTEXT", "array:a [format:i]", fn_arraytotext, .flags = FUNCTION_NEWER,
     .examples = {{"ARRAYTOTEXT({1,\"a\";TRUE,2})", "1, a, TRUE, 2"}}},
    {"CHAR", "number:i", fn_char, .examples = {{"CHAR(128)", "€"}, {"CHAR(159)", "Ÿ"}}},
    {"CODE", "text:t", fn_code, .examples = {{"CODE(\"€uro\")", "128"}}},
    {"UNICHAR", "number:i", fn_unichar, .flags = FUNCTION_NEWER,
     .examples = {{"UNICHAR(937)", "Ω"}}},
    {"UNICODE", "text:t", fn_unicode, .flags = FUNCTION_NEWER,
     .examples = {{"UNICODE(\"Ω\")", "937"}}},
    {"ASC", "text:t", fn_asc, .examples = {{"ASC(\"Ａガが\")", "Aｶﾞが"}}},
    {"DBCS", "text:t", fn_dbcs, .examples = {{"DBCS(\"Aｶﾞ\")", "Ａガ"}}},
    {"PHONETIC", "reference:r", fn_phonetic, .examples = {{"PHONETIC(\"abc\")", "abc"}}},
    {"ENCODEURL", "text:t", fn_encodeurl, .flags = FUNCTION_NEWER,
     .examples = {{"ENCODEURL(\"a b/é\")", "a%20b%2F%C3%A9"}}},
    {0},
};
