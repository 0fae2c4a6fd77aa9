/* Rewriting a formula as text: from another country's Excel, and around its divisors. */
#include "spec/mention.h"

/* Past a quoted text, a bracketed name or an array; or else past one byte. */
static const char *skip_piece(const char *at)
{
    if (*at == '"' || *at == '\'')
        return mention_skip_quoted(at);
    const char *close = *at == '[' ? strchr(at, ']') : *at == '{' ? strchr(at, '}') : NULL;
    return (close ? close : at) + 1;
}

/* In German, French, Spanish, Portuguese, Italian and Dutch. */
static const char *english_function(const char *name)
{
    static const char *const functions[][2] = {
        {"SUM", "SUMME SOMME SUMA SOMA SOMMA SOM"},
        {"IF", "WENN SI SE ALS"},
        {"AVERAGE", "MITTELWERT MOYENNE PROMEDIO MÉDIA MEDIA GEMIDDELDE"},
        {"COUNT", "ANZAHL NB CONTAR CONT.NÚM CONTA.NUMERI AANTAL"},
        {"ROUND", "RUNDEN ARRONDI REDONDEAR ARRED ARROTONDA AFRONDEN"},
        {"SUMIF", "SUMMEWENN SOMME.SI SUMAR.SI SOMASE SOMMA.SE SOM.ALS"},
        {"COUNTIF", "ZÄHLENWENN NB.SI CONTAR.SI CONT.SE CONTA.SE AANTAL.ALS"},
        {"VLOOKUP", "SVERWEIS RECHERCHEV BUSCARV PROCV CERCA.VERT VERT.ZOEKEN"},
        {"IFERROR", "WENNFEHLER SIERREUR SI.ERROR SEERRO SE.ERRORE ALS.FOUT"},
        {"AND", "UND ET EN"},
        {"OR", "ODER OU OF"},
        {"TODAY", "HEUTE HOY HOJE OGGI VANDAAG"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
        if (word_is_one_of(name, functions[i][1]))
            return functions[i][0];
    return NULL;
}

bool word_is_one_of(const char *word, const char *list)
{
    size_t length = strlen(word);
    for (const char *at = list; length && (at = strstr(at, word)); at += length)
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

char *wording_in_english(const char *formula)
{
    bool has_semicolons = false;
    for (const char *at = formula; *at; at = skip_piece(at))
        has_semicolons |= *at == ';';
    GString *out = g_string_new(NULL);
    for (const char *at = formula, *end; *at; at = end) {
        end = mention_is_word_byte(*at) ? mention_skip_word(at) : skip_piece(at);
        g_autofree char *name = *end == '(' ? g_utf8_strup(at, end - at) : NULL;
        const char *english = name ? english_function(name) : NULL;
        bool is_decimal_comma = has_semicolons && *at == ',' && at > formula &&
                                g_ascii_isdigit(at[-1]) && g_ascii_isdigit(at[1]);
        if (english)
            g_string_append(out, english);
        else if (*at == ';' || is_decimal_comma)
            g_string_append_c(out, is_decimal_comma ? '.' : ',');
        else
            g_string_append_len(out, at, end - at);
    }
    return g_string_free(out, false);
}

/* Past a reference, a name, a call or something in parentheses. */
static const char *skip_operand(const char *at)
{
    for (int depth = 0; *at && (depth || mention_is_word_byte(*at) || strchr("('[!:", *at));
         at = skip_piece(at))
        depth += (*at == '(') - (*at == ')');
    return at;
}

char *wording_guard_divisors(const char *formula)
{
    g_autoptr(GPtrArray) tests = g_ptr_array_new_with_free_func(g_free);
    for (const char *at = formula; *at; at = skip_piece(at)) {
        const char *divisor = at + 1 + strspn(at + 1, " -");
        if (*at != '/' || g_ascii_isdigit(*divisor))
            continue;
        char *test = g_strdup_printf("%.*s=0", (int)(skip_operand(divisor) - divisor), divisor);
        if (g_ptr_array_find_with_equal_func(tests, test, g_str_equal, NULL))
            g_free(test);
        else
            g_ptr_array_add(tests, test);
    }
    /* A later divisor may lie within an earlier one, so it is tested first. */
    GString *out = g_string_new(formula);
    EACH (char, test, tests) {
        g_autofree char *guard = g_strdup_printf("IF(%s,\"\",", test);
        g_string_append_c(g_string_insert(out, 1, guard), ')');
    }
    return g_string_free(out, false);
}
