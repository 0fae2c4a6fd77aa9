#include "template/review/declaration.h"

/* Each of these is kept as a list of column letters. */
static const struct {
    const char *key;
    glong offset;
} flags[] = {
    {"columns", offsetof(DeclaredColumn, written)},
    {"required", offsetof(DeclaredColumn, required)},
    {"unique", offsetof(DeclaredColumn, unique)},
};

FillDeclaration *declaration_new(const char *sheet, int header_row)
{
    FillDeclaration *declaration = g_new0(FillDeclaration, 1);
    declaration->sheet = g_strdup(sheet);
    declaration->header_row = header_row;
    declaration->columns = g_array_new(false, true, sizeof(DeclaredColumn));
    return declaration;
}

void declaration_free(FillDeclaration *declaration)
{
    if (!declaration)
        return;
    EACH_ITEM (DeclaredColumn, declared, declaration->columns) {
        g_free(declared->separator);
        g_clear_pointer(&declared->rules, g_ptr_array_unref);
    }
    g_array_unref(declaration->columns);
    g_free(declaration->sheet);
    g_free(declaration);
}

DeclaredColumn *declaration_column(FillDeclaration *declaration, int column)
{
    g_assert(column >= 0 && column <= MAX_COLUMNS);
    if ((unsigned)column >= declaration->columns->len)
        g_array_set_size(declaration->columns, (unsigned)column + 1);
    return &g_array_index(declaration->columns, DeclaredColumn, column);
}

bool declared_add_rules(DeclaredColumn *declared, const json_t *rules)
{
    if (!declared->rules)
        declared->rules = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < MAX(json_array_size(rules), 1); i++) {
        const json_t *rule = json_is_array(rules) ? json_array_get(rules, i) : rules;
        if (!json_string_length(rule))
            return false;
        g_ptr_array_add(declared->rules, g_strdup(json_string_value(rule)));
    }
    return true;
}

json_t *declaration_to_json(const FillDeclaration *declaration)
{
    json_t *json = json_pack("{so si ss* s[] s[] s[] s{} s{}}", "sheet",
                             json_text(declaration->sheet), "header_row", declaration->header_row,
                             "existing", existing_name(declaration->existing), "columns",
                             "required", "unique", "separators", "rules");
    for (int column = 1; column < (int)declaration->columns->len; column++) {
        const DeclaredColumn *declared =
            &g_array_index(declaration->columns, DeclaredColumn, column);
        Label letters = column_name(column);
        for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
            if (G_STRUCT_MEMBER(bool, declared, flags[i].offset))
                json_array_append_new(json_object_get(json, flags[i].key), json_text(letters.text));
        if (declared->rules)
            json_object_set_new(json_object_get(json, "rules"), letters.text,
                                json_texts(declared->rules));
        if (declared->separator)
            json_object_set_new(json_object_get(json, "separators"), letters.text,
                                json_text(declared->separator));
    }
    return json;
}

/* What is no column's letters goes to entry 0, which nothing reads. */
static DeclaredColumn *column_lettered(FillDeclaration *declaration, const char *letters)
{
    return declaration_column(declaration, letters ? column_parse(letters) : 0);
}

static FillDeclaration *declaration_from_json(const json_t *json)
{
    FillDeclaration *declaration =
        declaration_new(json_get_text(json, "sheet", ""), json_get_int(json, "header_row", 0));
    declaration->existing = existing_parse(json_get_text(json, "existing", NULL));
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
        EACH_JSON (item, json_object_get(json, flags[i].key))
            G_STRUCT_MEMBER(bool, column_lettered(declaration, json_string_value(item)),
                            flags[i].offset) = true;
    EACH_MEMBER (letters, item, json_object_get(json, "rules"))
        declared_add_rules(column_lettered(declaration, letters), item);
    EACH_MEMBER (letters, item, json_object_get(json, "separators")) {
        DeclaredColumn *declared = column_lettered(declaration, letters);
        if (json_string_length(item) && !declared->separator)
            declared->separator = g_strdup(json_string_value(item));
    }
    return declaration;
}

GPtrArray *declarations_from_json(const json_t *list)
{
    GPtrArray *declarations = g_ptr_array_new_with_free_func((GDestroyNotify)declaration_free);
    EACH_JSON (item, list)
        g_ptr_array_add(declarations, declaration_from_json(item));
    return declarations;
}
