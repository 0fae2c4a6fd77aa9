#include "book/name.h"

#include "base/arena.h"
#include "book/nodes.h"
#include "formula/parse.h"

typedef struct {
    unsigned xml_revision, structure_revision;
    GArray *list;
    GHashTable *by_key; /* Places in the list, from 1, by name_key. */
    GPtrArray *texts;
} Names;

static void names_free(void *data)
{
    Names *names = data;
    g_array_unref(names->list);
    g_hash_table_unref(names->by_key);
    g_ptr_array_unref(names->texts);
    g_free(names);
}

static char *name_key(const Sheet *scope, const char *name)
{
    g_autofree char *folded = g_utf8_casefold(name, -1);
    return g_strdup_printf("%d!%s", scope ? scope->id : -1, folded);
}

static Sheet *sheet_of_entry(Book *book, int index)
{
    return index >= 0 && index < book_sheet_count(book) ? book_sheet_at(book, index) : NULL;
}

static void names_add(Book *book, Names *names, XmlNode *node)
{
    char *text = xstring_decode(xml_get(node, "name", ""));
    g_ptr_array_add(names->texts, text);
    DefinedName name = {text, xml_text(node),
                        sheet_of_entry(book, xml_get_int(node, "localSheetId", -1)),
                        xml_get_flag(node, "hidden", false), node};
    g_array_append_val(names->list, name);
    g_autofree char *key = name_key(name.scope, text);
    if (!g_hash_table_contains(names->by_key, key))
        g_hash_table_insert(names->by_key, g_steal_pointer(&key),
                            GUINT_TO_POINTER(names->list->len));
}

static Names *names_read(Book *book)
{
    Names *names = g_new(Names, 1);
    *names = (Names){xml_revision(book->xml), book->structure_revision,
                     g_array_new(false, false, sizeof(DefinedName)),
                     g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                     g_ptr_array_new_with_free_func(g_free)};
    XML_EACH (node, xml_child(book->xml, "definedNames"), "definedName")
        names_add(book, names, node);
    return names;
}

static Names *names_of(Book *book)
{
    BOOK_KEY(key, "defined names");
    Names *names = book_attachment(book, key);
    if (!names || names->xml_revision != xml_revision(book->xml) ||
        names->structure_revision != book->structure_revision) {
        names = names_read(book);
        book_attach(book, key, names, names_free);
    }
    return names;
}

const GArray *book_names(Book *book)
{
    return names_of(book)->list;
}

const DefinedName *book_find_name(Book *book, const Sheet *sheet, const char *name)
{
    g_autofree char *key = name_key(sheet, name);
    const Names *names = names_of(book);
    unsigned place = GPOINTER_TO_UINT(g_hash_table_lookup(names->by_key, key));
    if (place)
        return &g_array_index(names->list, DefinedName, place - 1);
    return sheet ? book_find_name(book, NULL, name) : NULL;
}

static XmlNode *add_name(Book *book, Sheet *scope, const char *name, const char *formula)
{
    Names *names = names_of(book);
    XmlNode *node =
        xml_append(book_ensure(book, "definedNames"), "<definedName name=\"%s\"/>", name);
    if (scope)
        xml_set_int(node, "localSheetId", sheet_index(scope));
    xml_set_text(node, formula);
    book_restructured(book);
    /* Reading them all again for each new one would take quadratic time. */
    names_add(book, names, node);
    names->xml_revision = xml_revision(book->xml);
    names->structure_revision = book->structure_revision;
    return node;
}

static GHashTable *redefined_names(Book *book)
{
    BOOK_KEY(key, "redefined names");
    GHashTable *names = book_attachment(book, key);
    if (!names) {
        names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        book_attach(book, key, names, (GDestroyNotify)g_hash_table_unref);
    }
    return names;
}

static void note_redefined(Book *book, const char *name)
{
    g_hash_table_add(redefined_names(book), name_key(NULL, name));
}

bool book_was_redefined(Book *book, const char *name)
{
    GHashTable *names = redefined_names(book);
    g_autofree char *key = g_hash_table_size(names) ? name_key(NULL, name) : NULL;
    return key && g_hash_table_contains(names, key);
}

bool name_range(Book *book, const DefinedName *name, Sheet **sheet, Range *range)
{
    g_auto(Arena) arena = {0};
    const Node *root = formula_parse(name->formula, &arena, NULL);
    if (!root || root->kind != NODE_LEAF || root->token.kind != TOKEN_REFERENCE ||
        root->token.book || root->token.last_sheet)
        return false;
    *sheet = root->token.sheet ? book_find_sheet(book, root->token.sheet) : name->scope;
    *range = root->token.reference.range;
    return *sheet && !range_is_empty(*range);
}

static XmlNode *find_exactly(Book *book, const Sheet *scope, const char *name)
{
    const DefinedName *found = book_find_name(book, scope, name);
    return found && found->scope == scope ? found->xml : NULL;
}

XmlNode *names_define(Book *book, Sheet *scope, const char *name, const char *formula)
{
    const DefinedName *seen = book_find_name(book, scope, name);
    if (seen && !g_str_equal(seen->formula, formula))
        note_redefined(book, name);
    XmlNode *node = find_exactly(book, scope, name);
    if (!node)
        return add_name(book, scope, name, formula);
    xml_set_text(node, formula);
    book_restructured(book);
    return node;
}

bool names_remove(Book *book, Sheet *scope, const char *name)
{
    XmlNode *node = find_exactly(book, scope, name);
    if (!node)
        return false;
    note_redefined(book, name);
    remove_listed(node);
    book_restructured(book);
    return true;
}
