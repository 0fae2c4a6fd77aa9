/* Formulas that fail, that Excel would refuse, or that reach outside the workbook. */
#include "check/fault.h"

#include "base/text.h"
#include "book/name.h"
#include "book/table.h"
#include "calc/calc.h"
#include "calc/function.h"
#include "calc/refusal.h"
#include "calc/signature.h"
#include "calc/trace.h"
#include "formula/parse.h"
#include "formula/rewrite.h"

#define MAX_FORMULA_LITERAL 255
#define MOST_HOPS 50

/* The text of a formula */

typedef struct {
    Checker *checker;
    Sheet *sheet;
    Range cells;
    const char *owner;
} Site;

static bool is_among(const char *name, const char *const *names)
{
    for (; *names; names++)
        if (g_ascii_strcasecmp(name, *names) == 0)
            return true;
    return false;
}

static bool is_text(const Token *token)
{
    return token->kind == TOKEN_VALUE && token->value.kind == VALUE_TEXT;
}

/* `lexer` stands before the call's "(". Harmless: a place in this workbook, or one web address. */
static bool has_harmless_address(Lexer lexer, bool is_link)
{
    Token open, address, after;
    if (!lexer_next(&lexer, &open) || !lexer_next(&lexer, &address) || !is_text(&address))
        return false;
    const char *text = address.value.text;
    if (is_link && text[0] == '#')
        return true;
    if (g_str_has_prefix(text, "\\\\") || g_ascii_strncasecmp(text, "file:", 5) == 0)
        return false;
    return lexer_next(&lexer, &after) && after.kind == TOKEN_SYMBOL && strchr(",)", after.symbol);
}

static void check_call(const Site *site, const Lexer *lexer, const Token *token)
{
    static const char *const outward[] = {
        "WEBSERVICE", "CALL",       "REGISTER",   "REGISTER.ID", "EXEC",      "RTD",         "DDE",
        "IMPORTDATA", "IMPORTFEED", "IMPORTHTML", "IMPORTRANGE", "IMPORTXML", "SQL.REQUEST", NULL};
    const char *name = name_without_prefix(token->name);
    bool is_link = g_ascii_strcasecmp(name, "HYPERLINK") == 0;
    if (is_among(name, outward))
        fault_add(site->checker, CODE_CALLS_OUT, site->sheet, site->cells,
                  "%s calls %s, which reaches outside the workbook; use values instead",
                  site->owner, name);
    else if ((is_link || !g_ascii_strcasecmp(name, "IMAGE")) &&
             !has_harmless_address(*lexer, is_link))
        fault_add(site->checker, CODE_CALLS_OUT, site->sheet, site->cells,
                  "%s gives %s an address that is built from data or leads to a file, so it can "
                  "send data out; use a fixed web address",
                  site->owner, name);
    const Function *function = name == token->name ? function_find(name) : NULL;
    if (function && function->flags & (FUNCTION_NEWER | FUNCTION_WORKSHEET) &&
        !book_find_name(site->checker->book, site->sheet, name))
        fault_add(site->checker, CODE_CORRUPT, site->sheet, site->cells,
                  "%s has %s without the prefix that Excel needs in a file; write _xlfn.%s%s",
                  site->owner, name, function->flags & FUNCTION_WORKSHEET ? "_xlws." : "",
                  function->name);
}

static bool is_dde_link(Book *book, const char *number)
{
    XmlNode *link = xml_path(book->xml, "externalReferences/externalReference");
    for (gint64 i = g_ascii_strtoll(number, NULL, 10); link && i > 1; i--)
        link = xml_next(link, "externalReference");
    const char *part =
        link ? package_target(book->package, book->part, xml_get(link, "id", "")) : NULL;
    return part && xml_child(package_xml(book->package, part, NULL), "ddeLink");
}

static bool reaches_out(Book *book, const Lexer *lexer, const Token *token)
{
    if (token->kind == TOKEN_INVALID)
        return memchr(lexer->text + token->start, '|', (size_t)token->length) != NULL;
    if (token->sheet && (strstr(token->sheet, "\\\\") || strstr(token->sheet, "://")))
        return true;
    return token->book && (!g_ascii_isdigit(*token->book) || is_dde_link(book, token->book));
}

static void check_refusal(const Site *site, const char *text)
{
    g_auto(Arena) arena = {0};
    const Node *root = formula_parse(text, &arena, NULL);
    g_autofree char *reason = root ? formula_refusal(root).reason : NULL;
    if (reason)
        fault_add(site->checker, CODE_CORRUPT, site->sheet, site->cells,
                  "Excel would refuse %s: %s", site->owner, reason);
}

static bool lacks_quotes(const char *text, const Token *token)
{
    return token->sheet && text[token->start] != '\'' &&
           (sheet_name_starts_like_r1c1(token->sheet) ||
            (token->last_sheet && sheet_name_starts_like_r1c1(token->last_sheet)));
}

void check_formula_text(Checker *checker, Sheet *sheet, Range cells, const char *owner,
                        const char *text)
{
    Site site = {checker, sheet, cells, owner};
    size_t length = strlen(text);
    if (length > MAX_FORMULA_TEXT && text_utf16_length(text, length) > MAX_FORMULA_TEXT)
        fault_add(checker, CODE_CORRUPT, sheet, cells,
                  "%s is longer than Excel's 8,192 characters; split it over several cells", owner);
    g_autofree char *scratch = g_malloc(lexer_scratch_size(text));
    Lexer lexer = lexer_start(text, scratch);
    int calls = 0;
    bool suspect = false;
    for (Token token; lexer_next(&lexer, &token);) {
        if (token.kind == TOKEN_FUNCTION)
            suspect =
                suspect || ++calls > MAX_FUNCTION_NESTING || function_may_be_refused(token.name);
        if (token.kind == TOKEN_FUNCTION)
            check_call(&site, &lexer, &token);
        else if (token.kind == TOKEN_TABLE && token.name && !token.book &&
                 !book_find_table(checker->book, token.name))
            fault_add(checker, CODE_CORRUPT, sheet, cells,
                      "%s reads the table %s, which the workbook lacks; use a range", owner,
                      token.name);
        else if (is_text(&token) && token.value.length > MAX_FORMULA_LITERAL &&
                 text_utf16_length(token.value.text, token.value.length) > MAX_FORMULA_LITERAL)
            fault_add(checker, CODE_CORRUPT, sheet, cells,
                      "%s quotes more than 255 characters at once; join shorter texts with &",
                      owner);
        else if (lacks_quotes(text, &token))
            fault_add(checker, CODE_CORRUPT, sheet, cells,
                      "%s must put the sheet's name in quotes, as in '%s'!A1; set it anew", owner,
                      token.sheet);
        else if (reaches_out(checker->book, &lexer, &token))
            fault_add(checker, CODE_CALLS_OUT, sheet, cells,
                      "%s links to another program or file (DDE or a path); use values instead",
                      owner);
    }
    if (suspect)
        check_refusal(&site, text);
}

/* Error values */

static const char *usual_cause(CellError error)
{
    switch (error) {
    case ERR_DIV0:
        return "it divides by zero or an empty cell; correct the divisor, or guard it with IF";
    case ERR_VALUE:
        return "a value has the wrong type, such as text in a sum; check what it refers to";
    case ERR_REF:
        return "it refers to cells that do not exist; correct the reference";
    case ERR_NAME:
        return "it uses a name that is not defined; correct the name, or put text in quotes";
    case ERR_NUM:
        return "a number is out of range; check the arguments";
    case ERR_NA:
        return "a lookup finds nothing; check the key and the range, or guard it with IFNA";
    case ERR_SPILL:
        return "its results have no room; clear the cells below and beside it";
    case ERR_NULL:
        return "a space stands between two ranges; use a comma or a colon";
    default:
        return "check its arguments";
    }
}

static char *unknown_function_advice(const char *name)
{
    const char *nearest = function_nearest(name);
    return nearest ? g_strdup_printf("there is no function %s; did you mean %s?", name, nearest)
                   : g_strdup_printf("there is no function %s; use Excel's English names", name);
}

/* The first cell of the range that holds this error. */
static bool find_error(Sheet *sheet, Range range, CellError error, Address *found)
{
    EACH_CELL_IN (cell, at, sheet, range) {
        if (cell->kind == VALUE_ERROR && cell->error == error && !cell->picture) {
            *found = at;
            return true;
        }
    }
    return false;
}

/* Gives the cause when the formula's text shows it. Otherwise moves to where the error came from.
 */
static char *trace_error(Sheet **sheet, Address *at, CellError error)
{
    Book *book = (*sheet)->book;
    g_autofree char *text = sheet_formula_text(*sheet, *at);
    if (!text)
        return g_strdup("that error was typed or pasted there; replace it");
    EACH_TOKEN (token, text) {
        if (token.kind == TOKEN_FUNCTION && error == ERR_NAME && !function_find(token.name) &&
            !book_find_name(book, *sheet, token.name) && !g_str_has_prefix(token.name, "_xlpm."))
            return unknown_function_advice(name_without_prefix(token.name));
        if (token.sheet && !token.book && !book_find_sheet(book, token.sheet))
            return g_strdup_printf("there is no sheet '%s'; correct the name", token.sheet);
    }
    g_autoptr(GArray) areas = calc_precedents(*sheet, *at, NULL);
    for (guint i = 0; areas && i < areas->len; i++) {
        Area area = g_array_index(areas, Area, i);
        if (area.sheet->loaded && find_error(area.sheet, area.range, error, at)) {
            *sheet = area.sheet;
            return NULL;
        }
    }
    return g_strdup(usual_cause(error));
}

static char *explain_error(const Fault *fault)
{
    Sheet *sheet = fault->sheet;
    Address at = fault_address(fault);
    CellError error = sheet_value(sheet, at).error;
    g_autofree char *formula = fault_quote_formula(sheet, at);
    g_autofree char *cause = NULL;
    for (int hops = 0; !cause && hops < MOST_HOPS; hops++)
        cause = trace_error(&sheet, &at, error);
    const char *why = cause ? cause : usual_cause(error);
    if (sheet == fault->sheet && range_equal(range_of(at), fault->cells))
        return g_strdup_printf("%s gives %s: %s", formula, cell_error_name(error), why);
    return g_strdup_printf("%s gives %s, which comes from %s!%s: %s", formula,
                           cell_error_name(error), sheet->name, address_name(at).text, why);
}

/* NA() is how a formula leaves a gap in a chart. */
static bool is_meant(const Formula *formula, CellError error)
{
    const char *call = error == ERR_NA ? strstr(formula->text, "NA()") : NULL;
    return call && (call == formula->text || !g_ascii_isalpha(call[-1]));
}

static bool array_has_error(Sheet *sheet, Range area, Address *found)
{
    for (CellError error = ERR_NULL; error < ERR_NA; error++)
        if (find_error(sheet, area, error, found))
            return true;
    return false;
}

/* A formula without any of these characters need not be read. */
static const char *telling_marks(const Book *book)
{
    EACH_SHEET (sheet, book)
        if (sheet_name_starts_like_r1c1(sheet->name))
            return "(|[\"'!";
    return "(|[\"'";
}

void check_formulas(Checker *checker, Sheet *sheet)
{
    if (!sheet->formula_count)
        return;
    g_autofree bool *seen = g_new0(bool, sheet->formula_count + 1);
    const char *marks = telling_marks(sheet->book);
    EACH_CELL (cell, at, sheet) {
        const Formula *formula = cell_formula(sheet, cell);
        if (!formula)
            continue;
        if (!checker->values_only && !seen[cell->detail] && strpbrk(formula->text, marks))
            check_formula_text(checker, sheet, range_of(at), "the formula", formula->text);
        seen[cell->detail] = true;
        Address inner;
        bool is_array = formula->kind == FORMULA_ARRAY || formula->kind == FORMULA_DYNAMIC;
        if (cell->kind == VALUE_ERROR && !cell->picture && !is_meant(formula, cell->error))
            fault_add_cell(checker, CODE_FORMULA_ERROR, sheet, at, explain_error, cell->error);
        else if (is_array && array_has_error(sheet, formula->area, &inner))
            fault_add(checker, CODE_FORMULA_ERROR, sheet, range_of(at),
                      "the array formula gives %s in %s: %s",
                      cell_error_name(sheet_value(sheet, inner).error), address_name(inner).text,
                      usual_cause(sheet_value(sheet, inner).error));
    }
}

/* What the engine could not calculate */

static char *explain_circle(const Fault *fault)
{
    g_autofree char *formula = fault_quote_formula(fault->sheet, fault_address(fault));
    return g_strdup_printf("%s depends on its own result; take this cell out of what it refers to",
                           formula);
}

void check_calculation_problems(Checker *checker, const Book *stored, const bool *chosen)
{
    EACH_ITEM (const CalcProblem, problem, calc_problems(checker->book)) {
        Sheet *sheet = problem->sheet;
        if (!chosen[sheet_index(sheet)] && problem->kind != PROBLEM_CIRCULAR)
            continue;
        Range cell = range_of(problem->at);
        ValueKind result = sheet_value(sheet, problem->at).kind;
        ValueKind last = sheet_value(book_sheet_at(stored, sheet_index(sheet)), problem->at).kind;
        bool has_value =
            last != VALUE_EMPTY && (last != VALUE_ERROR || problem->kind == PROBLEM_NOT_CALCULABLE);
        if (problem->kind == PROBLEM_CIRCULAR)
            fault_add_cell(checker, CODE_CIRCULAR_REFERENCE, sheet, problem->at, explain_circle, 0);
        else if (problem->kind == PROBLEM_SYNTAX && !has_value)
            fault_add(checker, CODE_CORRUPT, sheet, cell,
                      "Excel would refuse the formula, which %s", problem->message);
        else if (has_value && problem->kind == PROBLEM_UNKNOWN_FUNCTION && checker->options.strict)
            fault_add(checker, CODE_FORMULA_ERROR, sheet, cell, "the formula %s", problem->message);
        else if (has_value)
            fault_add(checker, CODE_NOT_CALCULATED, sheet, cell,
                      "its stored value stands, since the formula %s", problem->message)
                ->severity = SEVERITY_NOTE;
        else if (problem->kind != PROBLEM_UNKNOWN_FUNCTION || result == VALUE_EMPTY)
            fault_add(checker, CODE_NOT_CALCULATED, sheet, cell,
                      "the formula %s, so it has no value; write it another way", problem->message);
    }
}
