#include "edit/structure/names.h"

#include "base/text.h"
#include "book/name.h"
#include "book/table.h"
#include "calc/entry.h"

#include "formula/rewrite.h"

#define LONGEST_MADE_NAME 60

static GHashTable *taken_names(Book *book)
{
    GHashTable *taken = text_table_nocase();
    EACH_ITEM (const DefinedName, name, book_names(book))
        g_hash_table_add(taken, (char *)name->name);
    EACH_ITEM (const Table, table, book_tables(book))
        g_hash_table_add(taken, (char *)table->name);
    return taken;
}

bool names_is_taken(Book *book, const char *name)
{
    EACH_ITEM (const DefinedName, other, book_names(book))
        if (text_equal_nocase(other->name, name))
            return true;
    return book_find_table(book, name) != NULL;
}

char *names_unused(Book *book, const char *wanted)
{
    g_autoptr(GString) stem = g_string_new(NULL);
    bool gap = false;
    for (const char *at = wanted; *at && stem->len < LONGEST_MADE_NAME; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        bool kept = g_unichar_isalpha(character) || g_unichar_isdigit(character);
        if (kept && gap && stem->len)
            g_string_append_c(stem, '_');
        if (kept)
            g_string_append_unichar(stem, character);
        gap = !kept;
    }
    if (!name_is_valid(stem->str))
        g_string_prepend_c(stem, '_');
    if (!name_is_valid(stem->str))
        g_string_assign(stem, "Value");
    char *name = g_strdup(stem->str);
    g_autoptr(GHashTable) taken = taken_names(book);
    for (int number = 2; g_hash_table_contains(taken, name); number++) {
        g_free(name);
        name = g_strdup_printf("%s_%d", stem->str, number);
    }
    return name;
}

bool names_check(const char *name, GError **error)
{
    return (name_is_valid(name) && g_ascii_strncasecmp(name, "_xl", 3) != 0) ||
           fail(error, FAIL_USAGE,
                "Excel refuses the name '%s': use letters, digits and _, and nothing like A1",
                name);
}

/* What a user means by A1 in a name: that very cell of this sheet. */
static bool pin_reference(void *sheet, Token *token)
{
    if (token->kind != TOKEN_REFERENCE || token->book)
        return false;
    token->sheet = token->sheet ? token->sheet : ((Sheet *)sheet)->name;
    token->reference.fixed = FIXED_ALL;
    return true;
}

static bool run_name(OperationCall *call, GError **error)
{
    const char *name = json_get_text(call->arguments, "name", "");
    if (!names_check(name, error))
        return false;
    if (book_find_table(call->book, name))
        return fail(error, FAIL_REFUSED, "a table is called '%s' already; choose another name",
                    name);
    Sheet *scope = json_get_flag(call->arguments, "local", false) ? call->sheet : NULL;
    /* A LAMBDA may call itself, so the name stands while its formula is read. */
    bool is_new = !book_find_name(call->book, call->sheet, name);
    if (is_new)
        names_define(call->book, scope, name, "0");
    g_autofree char *formula = calc_file_form(
        call->sheet, (Address){1, 1}, json_get_text(call->arguments, "refers_to", ""), error);
    if (is_new)
        names_remove(call->book, scope, name);
    if (!formula)
        return false;
    g_autofree char *pinned = formula_rewrite(formula, pin_reference, call->sheet);
    names_define(call->book, scope, name, pinned ? pinned : formula);
    g_string_append_printf(call->effect, "defined %s as %s", name, pinned ? pinned : formula);
    return true;
}

static const Param name_params[] = {
    {"name", PARAM_TEXT, .required = true},
    {"refers_to", PARAM_TEXT, "A range, a constant or a formula; references become absolute",
     .required = true},
    {"local", PARAM_FLAG, "Known only on this sheet"},
    {0},
};

const Operation name_operations[] = {
    {"define_name", "Name a range or a formula, or change what a name means", true, name_params,
     "{\"op\":\"define_name\",\"name\":\"Units\",\"refers_to\":\"B2:B9\"}", run_name},
    {0},
};
