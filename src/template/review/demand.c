#include "template/review/demand.h"

#include "base/text.h"
#include "base/value/coerce.h"
#include "formula/token.h"
#include "infer/sentence.h"
#include "template/survey/column_limits.h"

#include <math.h>

#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define IN_STORE_DIGITS 13

static void demand_clear(void *data)
{
    Demand *demand = data;
    g_free(demand->reason);
    g_clear_pointer(&demand->pattern, g_regex_unref);
    g_clear_pointer(&demand->expression, expression_free);
    tally_clear(&demand->tally);
}

GArray *demands_new(void)
{
    GArray *demands = g_array_new(false, false, sizeof(Demand));
    g_array_set_clear_func(demands, demand_clear);
    return demands;
}

/* Stated limits */

static bool keeps_limit(const Demand *demand, Address at, Value value)
{
    (void)at;
    return limit_allows(&demand->limit, value, demand->decimal);
}

static bool keeps_comparison(const Demand *demand, Address at, Value value)
{
    Value other = sheet_value(demand->sheet, (Address){at.row, demand->limit.other_column});
    return limit_allows_beside(&demand->limit, value, other);
}

static void add_limits(GArray *demands, const Audit *audit, const GArray *limits, char decimal)
{
    EACH_ITEM (const StatedLimit, limit, limits) {
        g_autofree char *wanted = limit_describe(limit);
        Demand demand = {.allows = limit->kind == LIMIT_COMPARISON ? keeps_comparison : keeps_limit,
                         .code = CODE_BREAKS_LIMIT,
                         .cause = limit_name(limit->kind),
                         .reason = g_strdup_printf("wanted: %s; %s says \"%s\"", wanted,
                                                   limit->place, limit->quote),
                         .limit = *limit,
                         .sheet = audit->sheet,
                         .decimal = decimal};
        g_array_append_val(demands, demand);
    }
}

void demands_add_stated(GArray *demands, const Audit *audit, int column, char decimal)
{
    add_limits(demands, audit, requirements_limits(audit->requirements, column), decimal);
}

/* Declared rules */

static bool matches(const Demand *demand, Address at, Value value)
{
    (void)at;
    g_autofree char *text = value_to_string(value);
    return g_regex_match(demand->pattern, text, 0, NULL);
}

static bool is_true(const Demand *demand, Address at, Value value)
{
    return expression_value(demand->expression, at, &value, NULL) && value_is_true(value);
}

/* A rule may be written for any row: it is the one that its first relative reference names. */
static int row_meant(const char *formula)
{
    EACH_TOKEN (token, formula)
        if (token.kind == TOKEN_REFERENCE && !token.sheet && !(token.reference.fixed & FIXED_TOP) &&
            !range_is_empty(token.reference.range))
            return token.reference.range.top;
    return 0;
}

static bool compile_formula(Demand *demand, Sheet *sheet, int column, const char *rule,
                            GError **error)
{
    Address origin = {row_meant(rule), column};
    if (!origin.row)
        return fail(error, FAIL_USAGE,
                    "%s names no cell of a row; write it as for one row, such as =%s2>0", rule,
                    column_name(column).text);
    demand->allows = is_true;
    demand->cause = "formula";
    demand->expression = expression_new(sheet, origin, rule, error);
    return demand->expression != NULL;
}

static bool compile_pattern(Demand *demand, const char *rule, GError **error)
{
    g_autofree char *whole = g_strdup_printf("^(?:%.*s)\\z", (int)strlen(rule) - 2, rule + 1);
    g_autoptr(GError) problem = NULL;
    demand->allows = matches;
    demand->cause = "pattern";
    demand->pattern = g_regex_new(whole, G_REGEX_DOTALL, 0, &problem);
    return demand->pattern ||
           fail(error, FAIL_USAGE, "%s is no regular expression: %s", rule, problem->message);
}

bool demands_add_declared(GArray *demands, const Audit *audit, int column, const char *rule,
                          char decimal, GError **error)
{
    bool is_pattern = *rule == '/' && rule[1] && g_str_has_suffix(rule, "/");
    if (*rule == '=' || is_pattern) {
        Demand demand = {.code = CODE_BREAKS_LIMIT};
        if (!(is_pattern ? compile_pattern(&demand, rule, error)
                         : compile_formula(&demand, audit->sheet, column, rule, error)))
            return false;
        demand.reason = g_strdup_printf("the declared rule is %s", rule);
        g_array_append_val(demands, demand);
        return true;
    }
    g_autoptr(GArray) limits = g_array_new(false, false, sizeof(StatedLimit));
    LimitReader reader = requirements_reader(audit->requirements, column, limits);
    reader.is_declared = true;
    bool is_understood = limits_read(&reader, rule, "the declared rule");
    if (limits_find(limits, LIMIT_COMPARISON)) {
        column_limits_settle(audit->requirements, audit->survey, column, limits);
        is_understood &= limits_find(limits, LIMIT_COMPARISON) != NULL;
    }
    if (!is_understood || !limits->len)
        return fail(error, FAIL_USAGE,
                    "'%s' is not understood; write a limit such as \"max 80 characters\", \"whole "
                    "number from 1 to 99\" or "
                    "\"one of: S, M, L\", a /regular expression/, or a formula such as =D2<C2",
                    rule);
    add_limits(demands, audit, limits, decimal);
    return true;
}

/* What a meaning implies */

static bool is_offered(const Demand *demand, const char *words)
{
    for (unsigned i = 0; strchr(words, ' ') && i < demand->help->len; i++)
        if (strcasestr(g_array_index(demand->help, ColumnHelp, i).text, words))
            return true;
    return false;
}

/* `test` judges each of the codes in a cell. */
static bool each_code(const Demand *demand, Value value, bool (*test)(const char *code))
{
    if (value.kind == VALUE_TEXT && barcode_is_valid(value.text))
        return true;
    g_autofree char *text = value_to_string(value);
    g_auto(GStrv) codes = g_strsplit_set(text, ",;|\n", -1);
    for (char **code = codes; *code; code++) {
        /* "4.00638E+12" is a barcode that was damaged, and no code of another kind. */
        bool is_other = (*code)[strspn(*code, DIGITS "'.E+ ")] != '\0';
        if (*g_strstrip(*code) &&
            !(is_other && (demand->takes_other_codes || is_offered(demand, *code))) && !test(*code))
            return false;
    }
    return true;
}

static bool has_shape(const char *code)
{
    return barcode_has_shape(code) || barcode_is_valid(code);
}

static bool has_barcode_shape(const Demand *demand, Address at, Value value)
{
    (void)at;
    return each_code(demand, value, has_shape);
}

/* GS1 leaves these prefixes to each shop, and no register holds the numbers made with them. */
static bool is_sound_or_in_store(const char *code)
{
    bool is_in_store =
        strlen(code) == IN_STORE_DIGITS && (*code == '2' || g_str_has_prefix(code, "02"));
    return is_in_store || barcode_is_valid(code);
}

static bool may_be_registered(const Demand *demand, Address at, Value value)
{
    (void)at;
    return each_code(demand, value, is_sound_or_in_store);
}

static bool has_check_digit(const Demand *demand, Address at, Value value)
{
    (void)at;
    return each_code(demand, value, barcode_is_valid);
}

static bool is_url_if_any(const Demand *demand, Address at, Value value)
{
    bool looks_like_one = value.kind == VALUE_TEXT &&
                          (strstr(value.text, "//") || g_str_has_prefix(value.text, "www.") ||
                           !g_ascii_strncasecmp(value.text, "http", strlen("http")));
    return !looks_like_one || keeps_limit(demand, at, value);
}

/* "/m/b/mug.jpg" lies on a server that it does not name. */
static bool is_url_or_file(const Demand *demand, Address at, Value value)
{
    return !(value.kind == VALUE_TEXT && *value.text == '/') && is_url_if_any(demand, at, value);
}

/* Nor can the receiver open "img/mug.jpg", unless it takes files beside the sheet. */
static bool is_url_or_bare_name(const Demand *demand, Address at, Value value)
{
    bool is_path =
        value.kind == VALUE_TEXT && strpbrk(value.text, "/\\") && url_names_image(value.text);
    return is_path ? keeps_limit(demand, at, value) : is_url_or_file(demand, at, value);
}

static Demand *imply(GArray *demands, const char *cause, const char *reason, LimitKind kind,
                     char decimal)
{
    Demand demand = {.allows = keeps_limit,
                     .code = CODE_INVALID_VALUE,
                     .cause = cause,
                     .reason = g_strdup(reason),
                     .limit = {.kind = kind, .least = -INFINITY, .most = INFINITY},
                     .decimal = decimal};
    return &g_array_index(g_array_append_val(demands, demand), Demand, demands->len - 1);
}

/* In "GTIN or XYZ", the second is a code of another kind. */
static bool offers_another_code(const char *help)
{
    g_auto(Prose) prose = prose_read(help);
    const Lexeme *lexemes = (Lexeme *)(void *)prose.lexemes->data;
    for (unsigned i = 1; i + 1 < prose.lexemes->len; i++) {
        int acronyms = 0, barcodes = 0;
        for (unsigned side = i - 1; lexemes[i].cues & CUE(OR) && side <= i + 1; side += 2) {
            size_t length = (size_t)(lexemes[side].end - lexemes[side].start);
            g_autofree char *word = g_strndup(help + lexemes[side].start, length);
            if (length < strlen("EAN") || strspn(word, CAPITALS) != length)
                break;
            acronyms++;
            if (meaning_of_name(word).kind == MEANING_BARCODE)
                barcodes++;
        }
        if (acronyms == 2 && barcodes == 1)
            return true;
    }
    return false;
}

/* Where the seller says which kind of code it is, the marketplace's own may be among them. */
static bool takes_other_codes(const Audit *audit, int column)
{
    for (int other = MAX(column - 1, 1); other <= MIN(column + 1, audit->survey->column_count);
         other++)
        if (other != column &&
            requirements_meaning(audit->requirements, other)->qualifiers & QUALIFIER_TYPE &&
            requirements_meaning(audit->requirements, other)->kind == MEANING_BARCODE)
            return true;
    /* Or the help shows a code with letters, or calls the column text. */
    const GArray *help = requirements_help(audit->requirements, column);
    EACH_ITEM (const ColumnHelp, entry, help)
        if (g_regex_match_simple("(?<![\\w/=-])[A-Z]{1,4}\\d{5,}\\b", entry->text, 0, 0) ||
            offers_another_code(entry->text))
            return true;
    g_autofree char *label = survey_label(audit->survey, column);
    return offers_another_code(label) ||
           requirements_help_says(audit->requirements, column, "text");
}

static void imply_barcode(GArray *demands, const Audit *audit, int column)
{
    unsigned first = demands->len;
    imply(demands, "barcode",
          "a barcode is 8, 12, 13 or 14 digits and nothing else; see that no leading zero was lost",
          LIMIT_DIGITS, 0)
        ->allows = has_barcode_shape;
    imply(demands, "check digit",
          "a barcode's last digit follows from the others, so one of them is mistyped or lost",
          LIMIT_DIGITS, 0)
        ->allows = may_be_registered;
    Demand *own = imply(demands, "in-store code",
                        "it is in the range for a shop's own codes, but its check digit is wrong, "
                        "so it will not scan",
                        LIMIT_DIGITS, 0);
    own->allows = has_check_digit;
    own->is_note = true;
    bool takes_others = takes_other_codes(audit, column);
    for (unsigned i = first; i < demands->len; i++) {
        g_array_index(demands, Demand, i).takes_other_codes = takes_others;
        g_array_index(demands, Demand, i).help = requirements_help(audit->requirements, column);
    }
}

/* Whether the template's own first product has a price such as "9.00 USD". */
static bool shows_money(const Survey *survey, int column, char decimal)
{
    for (Address at = {survey->header_row + 1, column}; at.row <= survey->data_start_row;
         at.row++) {
        double amount;
        if (limit_money_of(sheet_value(survey->sheet, at), decimal, &amount))
            return true;
    }
    return false;
}

static bool is_amount(const Demand *demand, Address at, Value value)
{
    double amount;
    return keeps_limit(demand, at, value) || limit_money_of(value, demand->decimal, &amount);
}

static bool offers(const Audit *audit, int column, double number)
{
    EACH_ITEM (const ColumnHelp, entry, requirements_help(audit->requirements, column))
        if (entry->source != HELP_HEADING && limits_offer_number(entry->text, number))
            return true;
    return false;
}

static void imply_price(GArray *demands, const Audit *audit, int column, char decimal)
{
    const GArray *stated = requirements_limits(audit->requirements, column);
    Demand *number =
        imply(demands, "number", "a price is a number, without words or a currency sign",
              LIMIT_NUMBER, decimal);
    const StatedLimit *money = limits_find(stated, LIMIT_MONEY);
    if (money || shows_money(audit->survey, column, decimal))
        number->allows = is_amount;
    if (money && money->takes_comma)
        number->decimal = ',';
    /* Shops write 0 for a former price or a cost that they lack, and a template may allow it. */
    const StatedLimit *range = limits_find(stated, LIMIT_VALUE);
    bool may_be_zero =
        audit_meaning(audit, column)->qualifiers & (QUALIFIER_LIST | QUALIFIER_COST) ||
        (range && range->least == 0) || offers(audit, column, 0);
    imply(demands, "range", may_be_zero ? "a price is not negative" : "a price is more than 0",
          LIMIT_VALUE, decimal)
        ->limit.least = may_be_zero ? 0 : nextafter(0, 1);
}

static void imply_stock(GArray *demands, const Audit *audit, int column, char decimal)
{
    /* Goods that are sold by weight or length have a stock with decimals. */
    const GArray *stated = requirements_limits(audit->requirements, column);
    const StatedLimit *decimals = limits_find(stated, LIMIT_DECIMALS);
    if (!(decimals && decimals->most > 0) && !audit_meaning(audit, column)->unit)
        imply(demands, "number", "a stock is a whole number", LIMIT_WHOLE, decimal);
    /* Some templates take -1 for "unlimited". */
    imply(demands, "range", "a stock is not negative", LIMIT_VALUE, decimal)->limit.least =
        offers(audit, column, -1) ? -1 : 0;
}

static void imply_url(GArray *demands, const Audit *audit, int column)
{
    Demand *url =
        imply(demands, "url", "a web address begins with http:// or https:// and has no spaces",
              LIMIT_URL, 0);
    /* A picture may also be named by a file that is uploaded beside the sheet. */
    bool takes_files = requirements_help_says(audit->requirements, column, "file_name");
    if (requirements_help_says(audit->requirements, column, "url") && !takes_files)
        return;
    if (audit_meaning(audit, column)->kind == MEANING_LINK)
        url->allows = is_url_if_any;
    else
        url->allows = takes_files ? is_url_or_file : is_url_or_bare_name;
}

/* "Safety sheet URL" holds an address, unlike "URL key" and "Name or URL". */
static bool is_labelled_url(const Audit *audit, int column)
{
    g_autofree char *label = survey_label(audit->survey, column);
    g_auto(Prose) prose = prose_read(label);
    if (prose.sentences->len != 1)
        return false;
    const Sentence *sentence = &g_array_index(prose.sentences, Sentence, 0);
    const Lexeme *last = &sentence->lexemes[sentence->count - 1];
    return !g_ascii_strncasecmp(label + last->start, "URL", strlen("URL")) &&
           last->cues & CUE(URL) && !(sentence->cues & (CUE(OR) | CUE(NOT))) &&
           !requirements_help_says(audit->requirements, column, "slug");
}

void demands_add_implied(GArray *demands, const Audit *audit, int column, char decimal)
{
    const Meaning *meaning = audit_meaning(audit, column);
    if (!meaning_is(meaning, meaning->kind)) {
        bool may_link = meaning->kind == MEANING_LINK || meaning->kind == MEANING_IMAGE ||
                        meaning->kind == MEANING_VIDEO;
        if (may_link && is_labelled_url(audit, column))
            imply_url(demands, audit, column);
        return;
    }
    if (meaning->kind == MEANING_BARCODE)
        imply_barcode(demands, audit, column);
    else if (meaning->kind == MEANING_PRICE)
        imply_price(demands, audit, column, decimal);
    else if (meaning->kind == MEANING_STOCK)
        imply_stock(demands, audit, column, decimal);
    else if (meaning->kind == MEANING_IMAGE || meaning->kind == MEANING_VIDEO ||
             meaning->kind == MEANING_LINK)
        imply_url(demands, audit, column);
}
