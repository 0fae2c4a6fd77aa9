/* A spec's formula as another country's Excel, or a hasty writer, words it. */
#include "spec/blueprint.h"

#include "calc/signature.h"
#include "infer/vocabulary.h"

/* Appends the function's English name if it has another, and else the name as it is. */
static void append_function(GString *out, const char *name)
{
    g_autoptr(GArray) senses = g_array_new(false, false, sizeof(Sense));
    g_autofree char *written = g_ascii_strup(name, -1);
    const char *english = NULL;
    if (!signature_find(written))
        vocabulary_find(vocabulary_of("functions"), name, senses);
    EACH_ITEM (const Sense, sense, senses)
        if (sense->opens && sense->closes)
            english = sense->meaning;
    g_autofree char *capitals = english ? g_ascii_strup(english, -1) : NULL;
    g_string_append(out, capitals ? capitals : name);
}

/* Semicolons in braces part an array's rows. */
static bool parts_by_semicolons(Lexer lexer)
{
    bool in_array = false;
    for (Token token; lexer_next(&lexer, &token);) {
        if (token.symbol == '{' || token.symbol == '}')
            in_array = token.symbol == '{';
        if (token.symbol == ';' && !in_array)
            return true;
    }
    return false;
}

const char *wording_in_english(const char *formula, Arena *arena)
{
    static const char *const no_labels[] = {
        NULL}; /* With a list, a spec's own brackets are read. */
    if (!formula)
        return NULL;
    g_autofree char *scratch = g_malloc(lexer_scratch_size(formula));
    g_autoptr(GString) out = g_string_new(NULL);
    Lexer lexer = lexer_start(formula, scratch);
    lexer.labels = no_labels;
    bool has_semicolons = parts_by_semicolons(lexer), in_array = false, follows_number = false;
    int copied = 0;
    for (Token token; lexer_next(&lexer, &token); copied = token.start + token.length) {
        const char *text = formula + token.start;
        g_string_append_len(out, formula + copied, token.start - copied);
        if (token.symbol == '{' || token.symbol == '}')
            in_array = token.symbol == '{';
        bool is_foreign = has_semicolons && !in_array;
        if (token.kind == TOKEN_FUNCTION && !token.qualifier_length)
            append_function(out, token.name);
        else if (is_foreign && token.symbol == ';')
            g_string_append_c(out, ',');
        else if (is_foreign && token.symbol == ',' && follows_number && !token.after_space &&
                 g_ascii_isdigit(text[1]))
            g_string_append_c(out, '.');
        else
            g_string_append_len(out, text, token.length);
        follows_number = token.kind == TOKEN_VALUE && token.value.kind == VALUE_NUMBER;
    }
    return arena_strdup(arena, out->str);
}
