#include "calc/entry.h"

#include "base/text.h"
#include "book/name.h"
#include "book/related.h"
#include "book/table.h"
#include "book/walk.h"
#include "calc/engine.h"
#include "calc/refusal.h"
#include "calc/shape.h"
#include "formula/rewrite.h"

typedef struct {
    Sheet *sheet;
    Address at;
    const char *text;
    EntryMode mode;
    GError **error;
    GString *out;
    int copied;
    GPtrArray *variables; /* Their names, innermost last. */
    bool lambdas_allowed; /* Within the arguments of a function that takes one. */
} Entry;

static bool write_node(Entry *entry, const Node *node);

static void copy_up_to(Entry *entry, int offset)
{
    g_string_append_len(entry->out, entry->text + entry->copied, offset - entry->copied);
    entry->copied = offset;
}

static bool replace_token(Entry *entry, const Token *token, const char *prefix, const char *name)
{
    copy_up_to(entry, token->start);
    g_string_append(g_string_append(entry->out, prefix), name);
    entry->copied = token->start + token->length;
    return true;
}

/* Prints the token afresh, with sheets spelt as in the book. */
static bool print_token(Entry *entry, Token token)
{
    const char **names[] = {&token.sheet, &token.last_sheet};
    for (size_t i = 0; i < G_N_ELEMENTS(names) && !token.book; i++) {
        const Sheet *sheet = *names[i] ? book_find_sheet(entry->sheet->book, *names[i]) : NULL;
        *names[i] = sheet ? sheet->name : *names[i];
    }
    copy_up_to(entry, token.start);
    token_append(entry->out, &token);
    entry->copied = token.start + token.length;
    return true;
}

static bool is_variable(const Entry *entry, const Token *token)
{
    for (guint i = 0; i < entry->variables->len && !token->qualifier_length; i++) {
        if (text_equal_nocase(entry->variables->pdata[i], name_without_prefix(token->name)))
            return true;
    }
    return false;
}

/* Takes the message of `cause`, and adds the caret. */
static bool refuse_for(const Entry *entry, const Token *token, GError *cause)
{
    formula_fail(entry->error, entry->text, token->start, "%s", cause->message);
    g_error_free(cause);
    return false;
}

static bool spell_column(const Entry *entry, const Token *token, const Table *table,
                         const char **column)
{
    int index = *column ? table_find_column(table, *column) : -1;
    if (index >= 0)
        *column = table->columns[index].name;
    if (index >= 0 || !*column || entry->mode == ENTRY_LENIENT)
        return true;
    g_autofree const char **names = g_new(const char *, (size_t)table->column_count);
    for (int i = 0; i < table->column_count; i++)
        names[i] = table->columns[i].name;
    GError *cause = NULL;
    fail_unknown(&cause, "table column", *column, names, (size_t)table->column_count);
    return refuse_for(entry, token, cause);
}

static bool write_table(Entry *entry, Token token)
{
    const Table *table = token.name ? book_find_table(entry->sheet->book, token.name)
                                    : sheet_table_at(entry->sheet, entry->at);
    if (!table && !token.name && entry->mode != ENTRY_LENIENT)
        return formula_fail(entry->error, entry->text, token.start,
                            "%s is in no table, so name the table, as in Sales[@Net]",
                            address_name(entry->at).text);
    if (!table && entry->mode != ENTRY_LENIENT)
        return formula_fail(entry->error, entry->text, token.start,
                            "no table is named %s; make the table first, or use a range",
                            token.name);
    token.kind = TOKEN_TABLE;
    token.name = table ? table->name : token.name;
    return (!table || (spell_column(entry, &token, table, &token.first_column) &&
                       spell_column(entry, &token, table, &token.last_column))) &&
           print_token(entry, token);
}

static bool write_name(Entry *entry, const Token *token)
{
    Book *book = entry->sheet->book;
    if (is_variable(entry, token))
        return replace_token(entry, token, "_xlpm.", name_without_prefix(token->name));
    if (token->qualifier_length || book_find_name(book, entry->sheet, token->name))
        return print_token(entry, *token);
    return book_find_table(book, token->name) ? write_table(entry, *token) : true;
}

static bool write_leaf(Entry *entry, const Token *token)
{
    const XmlNode *links = xml_child(entry->sheet->book->xml, "externalReferences");
    bool by_path = token->sheet && strchr(token->sheet, '[');
    if (entry->mode != ENTRY_LENIENT &&
        (by_path ||
         (token->book && !g_ascii_string_to_unsigned(token->book, 10, 0,
                                                     (guint64)xml_count(links, NULL), NULL, NULL))))
        return formula_fail(
            entry->error, entry->text, token->start,
            "a new link to another workbook cannot be made; copy its values into a sheet");
    switch (token->kind) {
    case TOKEN_REFERENCE:
        return print_token(entry, *token);
    case TOKEN_NAME:
        return write_name(entry, token);
    case TOKEN_TABLE:
        return token->book ? true : write_table(entry, *token);
    default:
        if (token->value.kind == VALUE_BOOLEAN)
            return replace_token(entry, token, "", token->value.boolean ? "TRUE" : "FALSE");
        if (entry->mode != ENTRY_LENIENT && token->value.kind == VALUE_TEXT &&
            text_utf16_length(token->value.text, token->value.length) > MAX_FORMULA_STRING)
            return formula_fail(
                entry->error, entry->text, token->start,
                "Excel takes at most %d characters in quotes; join shorter texts with &",
                MAX_FORMULA_STRING);
        return true;
    }
}

static bool write_children(Entry *entry, const Node *node)
{
    for (const Node *child = node->first; child; child = child->next) {
        if (!write_node(entry, child))
            return false;
    }
    return true;
}

/* The arguments of LET or LAMBDA. */
static bool write_binder(Entry *entry, const Node *node, bool is_let)
{
    guint outer = entry->variables->len;
    const Node *child = node->first;
    for (; child && child->next; child = child->next) {
        const char *name = node_variable_name(child);
        if (!name || (is_let && !child->next->next))
            return formula_fail(
                entry->error, entry->text, child->start,
                name ? "LET ends with a calculation, after its names and values"
                     : "expected a variable's name, which must not read as a cell like x1");
        bool optional =
            child->token.kind == TOKEN_TABLE || g_str_has_prefix(child->token.name, "_xlop.");
        replace_token(entry, &child->token, optional ? "_xlop." : "_xlpm.", name);
        if (is_let)
            child = child->next;
        if (is_let && !write_node(entry, child))
            return false;
        g_ptr_array_add(entry->variables, (char *)name);
    }
    bool written = !child || write_node(entry, child);
    g_ptr_array_set_size(entry->variables, (int)outer);
    return written;
}

/* In BYROW(A1:C9,SUM), the function itself is an argument. */
static const Function *passed_function(const Entry *entry, const Node *node)
{
    const Token *token = &node->token;
    Book *book = entry->sheet->book;
    if (node->kind != NODE_LEAF || token->kind != TOKEN_NAME || token->qualifier_length ||
        is_variable(entry, token) || book_find_name(book, entry->sheet, token->name) ||
        book_find_table(book, token->name))
        return NULL;
    return function_find(token->name);
}

static bool write_arguments(Entry *entry, const Node *node, const Function *function)
{
    if (g_str_equal(function->name, "LET") || g_str_equal(function->name, "LAMBDA"))
        return write_binder(entry, node, g_str_equal(function->name, "LET"));
    bool outer = entry->lambdas_allowed, written = true;
    /* GROUPBY takes several, as HSTACK(SUM,MAX). */
    entry->lambdas_allowed = strstr(function->signature, "lambda") ||
                             (outer && g_str_has_suffix(function->name, "STACK"));
    for (const Node *child = node->first; child && written; child = child->next) {
        const Function *passed = entry->lambdas_allowed ? passed_function(entry, child) : NULL;
        written = passed ? replace_token(entry, &child->token, "_xleta.", passed->name)
                         : write_node(entry, child);
    }
    entry->lambdas_allowed = outer;
    return written;
}

static bool write_unknown_call(Entry *entry, const Node *node)
{
    const Token *token = &node->token;
    Book *book = entry->sheet->book;
    if (entry->mode == ENTRY_LENIENT || token->qualifier_length ||
        g_str_has_prefix(token->name, "_xl") || book_find_name(book, entry->sheet, token->name) ||
        book_has_macros(book))
        return write_children(entry, node);
    const char *nearest = function_nearest(token->name);
    return nearest ? formula_fail(entry->error, entry->text, token->start,
                                  "no function named %s; did you mean %s?", token->name, nearest)
                   : formula_fail(entry->error, entry->text, token->start, "no function named %s",
                                  token->name);
}

static bool write_call(Entry *entry, const Node *node)
{
    const Token *token = &node->token;
    const Signature *signature =
        g_str_has_prefix(token->name, "_xlpm.") ? NULL : signature_find(token->name);
    if (!signature && is_variable(entry, token))
        return write_name(entry, token) && write_children(entry, node);
    if (!signature || token->qualifier_length)
        return write_unknown_call(entry, node);
    const Function *function = signature->function;
    if (entry->mode != ENTRY_LENIENT && !signature_takes(signature, node->count)) {
        g_autofree char *usage = function_usage(function);
        return formula_fail(entry->error, entry->text, token->start, "%d argument%s not fit %s",
                            node->count, node->count == 1 ? " does" : "s do", usage);
    }
    const char *prefix = function->flags & FUNCTION_WORKSHEET ? "_xlfn._xlws."
                         : function->flags & FUNCTION_NEWER   ? "_xlfn."
                                                              : "";
    return replace_token(entry, token, prefix, function->name) &&
           write_arguments(entry, node, function);
}

/* Its comma would read as the end of an argument. */
static bool has_bare_union(const Node *node)
{
    if (node->kind != NODE_INFIX && node->kind != NODE_PREFIX && node->kind != NODE_POSTFIX)
        return false;
    return node->token.symbol == ',' || has_bare_union(node->first) ||
           (node->first->next && has_bare_union(node->first->next));
}

static bool write_as_call(Entry *entry, const Node *node, const char *opening)
{
    bool is_union = has_bare_union(node->first);
    copy_up_to(entry, node->start);
    g_string_append(g_string_append(entry->out, opening), is_union ? "(" : "");
    entry->copied = node->first->start;
    if (!write_node(entry, node->first))
        return false;
    copy_up_to(entry, node->first->end);
    g_string_append(entry->out, is_union ? "))" : ")");
    entry->copied = node->end;
    return true;
}

static bool write_node(Entry *entry, const Node *node)
{
    if (node->token.qualifier_length == 1 && entry->mode != ENTRY_LENIENT)
        return formula_fail(entry->error, entry->text, node->start,
                            "\"!\" follows a sheet's name; to negate, use NOT()");
    if (node->kind == NODE_LEAF)
        return write_leaf(entry, &node->token);
    if (node->kind == NODE_CALL)
        return write_call(entry, node);
    if (node->kind == NODE_PREFIX && node->token.symbol == '@' && entry->mode == ENTRY_IMPLICIT)
        return replace_token(entry, &node->token, "", "") && write_children(entry, node);
    if (node->kind == NODE_PREFIX && node->token.symbol == '@')
        return write_as_call(entry, node, "_xlfn.SINGLE(");
    if (node->kind == NODE_POSTFIX && node->token.symbol == '#')
        return write_as_call(entry, node, "_xlfn.ANCHORARRAY(");
    return node->kind == NODE_ARRAY || write_children(entry, node);
}

char *entry_file_form(Sheet *sheet, Address at, const char *typed, EntryMode mode, GError **error)
{
    g_autofree char *text = g_utf8_make_valid(typed, -1);
    if (mode != ENTRY_LENIENT && text_utf16_length(text, strlen(text)) > MAX_FORMULA_TEXT)
        return fail_null(error, FAIL_LIMIT, "a formula holds at most %d characters",
                         MAX_FORMULA_TEXT);
    g_auto(Arena) arena = {0};
    const Node *root = formula_parse(text, &arena, error);
    if (!root)
        return NULL;
    Refusal refusal = mode == ENTRY_LENIENT ? (Refusal){0} : formula_refusal(root);
    if (refusal.reason) {
        formula_fail(error, text, refusal.offset, "%s", refusal.reason);
        g_free(refusal.reason);
        return NULL;
    }
    g_autoptr(GPtrArray) variables = g_ptr_array_new();
    Entry entry = {sheet, at, text, mode, error, g_string_new(NULL), root->start, variables};
    bool written = write_node(&entry, root);
    if (written)
        copy_up_to(&entry, root->end);
    return g_string_free(entry.out, !written);
}

char *calc_file_form(Sheet *sheet, Address at, const char *typed, GError **error)
{
    return entry_file_form(sheet, at, typed, ENTRY_STRICT, error);
}

static bool needs_arrays(Sheet *sheet, Address at, const char *text, GArray *narrowed)
{
    Engine *engine = engine_of(sheet->book);
    engine_follow_structure(engine);
    Arena mark = engine->scratch;
    bool needed =
        program_needs_arrays(program_compile(engine, &engine->scratch, sheet, at, text), narrowed);
    arena_rewind(&engine->scratch, mark);
    return needed;
}

static int compare_descending(const void *a, const void *b)
{
    return *(const int *)b - *(const int *)a;
}

/* With an @ wherever it takes one value of many. */
static char *typed_plain_formula(Sheet *sheet, Address at, const char *text)
{
    g_autoptr(GString) marked = g_string_new(text);
    g_autoptr(GArray) narrowed = g_array_new(false, false, sizeof(int));
    needs_arrays(sheet, at, text, narrowed);
    g_array_sort(narrowed, compare_descending);
    for (guint i = 0; i < narrowed->len; i++)
        g_string_insert_c(marked, g_array_index(narrowed, int, i), '@');
    return formula_typed_form(marked->str);
}

/* The file's form without SINGLE, which older programs lack, if a plain formula implies each @. */
static char *implicit_form(Sheet *sheet, Address at, const char *text)
{
    if (!strstr(text, "_xlfn.SINGLE("))
        return NULL;
    g_autofree char *typed = formula_typed_form(text);
    g_autofree char *bare = entry_file_form(sheet, at, typed, ENTRY_IMPLICIT, NULL);
    g_autofree char *implied = bare ? typed_plain_formula(sheet, at, bare) : NULL;
    return g_strcmp0(typed, implied) == 0 ? g_steal_pointer(&bare) : NULL;
}

static void set_dynamic_formulas(Sheet *sheet, Range range, const char *text)
{
    EACH_ADDRESS (at, range) {
        g_autofree char *moved =
            formula_translate(text, at.row - range.top, at.column - range.left);
        sheet_set_formula(sheet, at,
                          &(Formula){.text = moved, .kind = FORMULA_DYNAMIC, .area = range_of(at)});
    }
}

static void set_plain_formulas(Sheet *sheet, Range range, const char *text)
{
    Address first = range_corner(range);
    sheet_set_formula(sheet, first, &(Formula){.text = text, .kind = FORMULA_PLAIN});
    EACH_ADDRESS (at, range)
        if (at.row != first.row || at.column != first.column)
            sheet_share_formula(sheet, first, at);
}

bool calc_set_formula(Sheet *sheet, Range range, const char *typed, GError **error)
{
    if (range_size(range) > MAX_ARRAY_CELLS)
        return fail(error, FAIL_LIMIT, "a formula fills at most %zu cells, and %s has more",
                    MAX_ARRAY_CELLS, range_name(range).text);
    bool braced = formula_is_braced(typed);
    g_autofree char *inner = braced ? g_strndup(typed + 1, strlen(typed) - 2) : NULL;
    Address first = range_corner(range);
    g_autofree char *text = calc_file_form(sheet, first, braced ? inner : typed, error);
    if (!text || !sheet_load(sheet, error))
        return false;
    g_autofree char *implicit = implicit_form(sheet, first, text);
    if (braced)
        sheet_set_formula(sheet, first,
                          &(Formula){.text = text, .kind = FORMULA_ARRAY, .area = range});
    else if (needs_arrays(sheet, first, text, NULL))
        set_dynamic_formulas(sheet, range, text);
    else
        set_plain_formulas(sheet, range, implicit ? implicit : text);
    return true;
}

static char *typed_data_table(const Formula *formula)
{
    Step step = {0};
    if (!data_table_read(formula, &step))
        return g_strdup("TABLE(#REF!)");
    Address row = step.table.row_input, column = step.table.column_input;
    return g_strdup_printf("TABLE(%s,%s)", row.row ? address_name(row).text : "",
                           column.row ? address_name(column).text : "");
}

char *calc_typed_formula(Sheet *sheet, Address at)
{
    const Formula *formula = sheet_formula_at(sheet, at);
    if (!formula || formula->kind == FORMULA_DATA_TABLE)
        return formula ? typed_data_table(formula) : NULL;
    g_autofree char *text = sheet_formula_text(sheet, at);
    return formula_fills_area(formula) ? formula_typed_form(text)
                                       : typed_plain_formula(sheet, at, text);
}
