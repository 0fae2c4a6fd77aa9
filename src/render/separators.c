#include "render/separators.h"

#include "base/format/format.h"
#include "base/library.h"
#include "book/language.h"

#include <unicode/unum.h>

#define ICU_FUNCTIONS(X) X(uloc_getISO3Language) X(unum_open) X(unum_formatDouble) X(unum_close)
#define NEWEST_ICU (U_ICU_VERSION_MAJOR_NUM + 16)

static struct {
    ICU_FUNCTIONS(LIBRARY_POINTER)
} icu;

static void set_separator(char *out, UChar sign)
{
    /* Few fonts have the narrow spaces that some languages ask for. */
    const gunichar fixed_space = 0xA0;
    out[g_unichar_to_utf8(g_unichar_isspace(sign) ? fixed_space : sign, out)] = '\0';
}

static void read_separators(const UNumberFormat *format, Separators *out)
{
    const int length = (int)strlen("12,345.6");
    UChar text[16];
    UErrorCode status = U_ZERO_ERROR;
    if (icu.unum_formatDouble(format, 12345.6, text, G_N_ELEMENTS(text), NULL, &status) != length)
        return;
    set_separator(out->thousands, text[strlen("12")]);
    set_separator(out->decimal, text[strlen("12,345")]);
}

bool separators_choose(Book *book, const char *tag, Separators *out, GError **error)
{
    static const char *const names[] = {ICU_FUNCTIONS(LIBRARY_NAME) NULL};
    const char *language = tag ? tag : book_language(book);
    *out = (Separators){0};
    if (!tag && (!*language || g_str_has_prefix(language, "en")))
        return true;
    if (!library_load_any("icui18n", U_ICU_VERSION_MAJOR_NUM, NEWEST_ICU, names, &icu, error))
        return false;
    g_autofree char *locale = g_strconcat(language, "@numbers=latn", NULL);
    UErrorCode status = U_ZERO_ERROR;
    UNumberFormat *format = icu.unum_open(UNUM_DECIMAL, NULL, 0, locale, NULL, &status);
    bool is_known = U_SUCCESS(status) && *icu.uloc_getISO3Language(locale);
    if (is_known)
        read_separators(format, out);
    if (format)
        icu.unum_close(format);
    return is_known || !tag ||
           fail(error, FAIL_USAGE, "'%s' is no known locale; give one such as de-DE", tag);
}

void separators_apply(const Separators *separators, const char *code, GString *text, size_t *mark)
{
    /* A format that spells out its own points, as for a telephone number, means them. */
    if (!*separators->decimal || !strpbrk(text->str, ".,") || strstr(code, "\\.") ||
        strstr(code, "\\,") || strstr(code, "\".\"") ||
        format_kind_is_temporal(format_code_kind(code)))
        return;
    for (size_t i = text->len; i-- > 0;) {
        char sign = text->str[i];
        if ((sign != '.' && sign != ',') || !g_ascii_isdigit(text->str[i + 1]) ||
            (i > 0 && g_ascii_isalpha(text->str[i - 1])))
            continue;
        const char *local = sign == '.' ? separators->decimal : separators->thousands;
        g_string_insert(g_string_erase(text, (gssize)i, 1), (gssize)i, local);
        if (mark && *mark > i)
            *mark += strlen(local) - 1;
    }
}
