/* From a typed formula to one that a validation or a conditional format may hold. */
#include "book/rule_formula.h"
#include "book/table.h"
#include "calc/entry.h"
#include "edit/cells/write.h"
#include "edit/objects/rules.h"
#include "formula/rewrite.h"

typedef struct {
    Sheet *sheet;
    Address origin;
} RulePlace;

/* [@Net] becomes $B2, so that it serves every column of the rule; Orders[Net] becomes $B$2:$B$9. */
static bool spell_as_address(void *data, Token *token)
{
    const RulePlace *place = data;
    if ((token->kind != TOKEN_TABLE && token->kind != TOKEN_NAME) || token->book)
        return false;
    const Table *table = token->name ? book_find_table(place->sheet->book, token->name)
                                     : sheet_table_at(place->sheet, place->origin);
    Reference reference = {.range = table ? table_part(table, token) : (Range){0},
                           .fixed = FIXED_ALL};
    if (range_is_empty(reference.range))
        return false;
    if (token->table_rows == TABLE_THIS_ROW) {
        reference.range.top = reference.range.bottom = place->origin.row;
        reference.fixed = FIXED_LEFT | FIXED_RIGHT;
    }
    reference.shape = range_is_cell(reference.range) && token->table_rows ? SHAPE_CELL : SHAPE_AREA;
    token->kind = TOKEN_REFERENCE;
    token->reference = reference;
    token->sheet = table->sheet == place->sheet ? NULL : table->sheet->name;
    return true;
}

char *rule_file_form(Sheet *sheet, Address origin, const char *typed, GError **error)
{
    g_autofree char *named = sheet_table_at(sheet, origin)
                                 ? formula_with_headers(sheet, origin, typed, error)
                                 : g_strdup(typed);
    g_autofree char *text = named ? calc_file_form(sheet, origin, named, error) : NULL;
    if (!text)
        return NULL;
    g_autofree char *plain =
        formula_rewrite(text, spell_as_address, &(RulePlace){.sheet = sheet, .origin = origin});
    const char *problem = rule_formula_problem(sheet->book, plain ? plain : text);
    if (!problem)
        return g_strdup(plain ? plain : text);
    return fail_null(error, FAIL_REFUSED, "Excel does not let a rule hold %s", problem);
}
