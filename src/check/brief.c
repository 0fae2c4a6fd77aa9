#include "check/brief.h"

#include "base/text.h"
#include "base/value/coerce.h"
#include "base/value/date.h"
#include "base/value/number.h"
#include "book/style.h"
#include "formula/rewrite.h"

#define TEXT_LIMIT 60
#define FORMULA_LIMIT 240

void brief_append_plain(GString *out, Book *book, Value value, int style)
{
    char text[MAX(DATE_ISO_SIZE, NUMBER_TEXT_SIZE)];
    if (value.kind != VALUE_NUMBER) {
        value_append(out, value);
        return;
    }
    if (!format_write_iso(text, value.number, book_style(book, style)->format_kind, book->date1904))
        number_write(text, coerce_to_15_digits(value.number));
    g_string_append(out, text);
}

void brief_append_value(GString *out, Book *book, Value value, int style)
{
    if (value.kind == VALUE_TEXT) {
        g_autofree char *text = text_excerpt(value.text, TEXT_LIMIT);
        g_string_append_printf(out, "'%s'", text);
    } else if (value.kind == VALUE_EMPTY) {
        g_string_append(out, "nothing");
    } else {
        brief_append_plain(out, book, value, style);
    }
}

void brief_append_formula(GString *out, const char *text)
{
    g_autofree char *typed = formula_typed_form(text);
    g_autofree char *shortened = text_excerpt(typed, FORMULA_LIMIT);
    g_string_append_printf(out, "=%s", shortened);
}

void brief_append_place(GString *out, const char *sheet, Range cells)
{
    g_autofree char *quoted = sheet_name_quote(sheet);
    g_string_append(out, quoted);
    if (!range_is_empty(cells))
        g_string_append_printf(out, "!%s", range_name(cells).text);
}
