#include "template/review/reach.h"

#include "base/text.h"
#include "book/name.h"
#include "calc/calc.h"
#include "formula/token.h"

enum { DEEPEST_NAMES = 4 };

typedef struct {
    Sheet *sheet;
    Address at, target;
} Reach;

static bool is_function(const char *name, const char *one, const char *other)
{
    return !g_ascii_strcasecmp(name, one) || !g_ascii_strcasecmp(name, other);
}

/* The call that the text begins with. */
static char *first_call(const char *text)
{
    int depth = 0;
    EACH_TOKEN (token, text) {
        if (token.kind == TOKEN_SYMBOL && token.symbol == '(')
            depth++;
        if (token.kind == TOKEN_SYMBOL && token.symbol == ')' && --depth == 0)
            return g_strndup(text, (size_t)token.start + 1);
    }
    return g_strdup(text);
}

/* Only calculating it tells where INDIRECT or OFFSET leads. */
static bool call_may_read(const Reach *reach, const char *text, Address origin)
{
    g_autofree char *call = first_call(text);
    g_autoptr(Expression) expression = expression_new(reach->sheet, origin, call, NULL);
    Outcome outcome;
    if (!expression || !expression_evaluate(expression, reach->at, &outcome, NULL))
        return true;
    return outcome.sheet == reach->sheet && range_contains(outcome.range, reach->target);
}

/* Its references are as seen from `origin`. */
static bool may_read(const Reach *reach, const char *formula, Address origin, int depth)
{
    Sheet *sheet = reach->sheet;
    const char *function = "";
    EACH_TOKEN (token, formula) {
        if (token.kind == TOKEN_FUNCTION)
            function = token.name;
        bool only_its_place = is_function(function, "ROW", "COLUMN");
        if (token.kind == TOKEN_SYMBOL && token.symbol == ')')
            function = "";
        if (token.kind == TOKEN_REFERENCE && !only_its_place &&
            (!token.sheet || text_equal_nocase(token.sheet, sheet->name)) &&
            range_contains(reference_seen_from(&token.reference, origin, reach->at), reach->target))
            return true;
        if (token.kind == TOKEN_TABLE ||
            (token.kind == TOKEN_FUNCTION && is_function(function, "INDIRECT", "OFFSET") &&
             call_may_read(reach, formula + token.start, origin)))
            return true;
        const DefinedName *name =
            token.kind == TOKEN_NAME ? book_find_name(sheet->book, sheet, token.name) : NULL;
        if (name &&
            (depth == DEEPEST_NAMES || may_read(reach, name->formula, (Address){1, 1}, depth + 1)))
            return true;
    }
    return false;
}

bool rule_may_read(Sheet *sheet, const ConditionalRule *rule, Address at, Address target)
{
    Reach reach = {.sheet = sheet, .at = at, .target = target};
    return rule->formulas[0] && may_read(&reach, rule->formulas[0], rule->origin, 0);
}
