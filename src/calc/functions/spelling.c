/* Numbers in words. */
#include "calc/functions/textual.h"

#include "base/value/coerce.h"

#define MILLION_PLACES 6

/* The digits from `first` up to `end`, of which the last counts ones. */
static void append_thai(GString *out, const Decimal *decimal, int first, int end)
{
    static const char *const digits[] = {"",   "หนึ่ง", "สอง", "สาม", "สี่",
                                         "ห้า", "หก",  "เจ็ด", "แปด", "เก้า"};
    static const char *const units[] = {"", "สิบ", "ร้อย", "พัน", "หมื่น", "แสน"};
    bool after_digits = false;
    for (int i = first; i < end; i++) {
        int digit = decimal_digit(decimal, i) - '0', place = (end - 1 - i) % MILLION_PLACES;
        if (place == 1 && digit <= 2)
            g_string_append(out, digit == 2 ? "ยี่" : "");
        else
            g_string_append(out, place == 0 && digit == 1 && after_digits ? "เอ็ด" : digits[digit]);
        g_string_append(out, digit ? units[place] : "");
        g_string_append(out, place == 0 && i < end - 1 ? "ล้าน" : "");
        after_digits |= digit != 0;
    }
}

static Value fn_bahttext(Call *call)
{
    Decimal amount = decimal_of(call_number(call, 0));
    decimal_round(&amount, 2, ROUND_NEAREST);
    g_autoptr(GString) out = g_string_new(amount.count && call_number(call, 0) < 0 ? "ลบ" : "");
    append_thai(out, &amount, 0, amount.point);
    g_string_append(out, !amount.count ? "ศูนย์บาท" : amount.point > 0 ? "บาท" : "");
    append_thai(out, &amount, amount.point, amount.point + 2);
    g_string_append(out, amount.count > amount.point ? "สตางค์" : "ถ้วน");
    return textual_result(call, out);
}

static Value fn_numberstring(Call *call)
{
    static const char *const codes[] = {"[DBNum1]General", "[DBNum2]General", "[DBNum1]0"};
    double number = coerce_round(call_number(call, 0), 0, ROUND_NEAREST);
    int type = call_int(call, 1);
    if (number < 0 || type < 1 || type > (int)G_N_ELEMENTS(codes))
        return value_error(ERR_NUM);
    Operand arguments[] = {operand_value(value_number(number)),
                           operand_value(value_text(codes[type - 1]))};
    return call_function(call, function_find("TEXT"), arguments, 2).value;
}

const Function spelling_functions[] = {
    {"BAHTTEXT", "number:n", fn_bahttext,
     .examples = {{"BAHTTEXT(1234)", "หนึ่งพันสองร้อยสามสิบสี่บาทถ้วน"},
                  {"BAHTTEXT(-21000000.05)", "ลบยี่สิบเอ็ดล้านบาทห้าสตางค์"},
                  {"BAHTTEXT(0.11)", "สิบเอ็ดสตางค์"}}},
    {"NUMBERSTRING", "number:n type:i", fn_numberstring,
     .examples = {{"NUMBERSTRING(1203,2)", "壹仟贰佰零叁"}}},
    {0},
};
