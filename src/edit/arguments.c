#include "edit/arguments.h"

#include "base/text.h"
#include "base/value/date.h"
#include "base/value/number.h"
#include "book/name.h"
#include "book/table.h"
#include "edit/cells/roles.h"
#include "edit/edit.h"
#include "edit/objects/rules.h"
#include "formula/rewrite.h"

bool argument_cell(const json_t *arguments, const char *key, Address *out, GError **error)
{
    return address_parse(json_get_text(arguments, key, ""), out, error) ||
           fail_at(error, "%s", key);
}

bool argument_color(const json_t *arguments, const char *key, Color *out, GError **error)
{
    const char *text = json_get_text(arguments, key, NULL);
    if (text && g_ascii_strcasecmp(text, "none") == 0)
        *out = COLOR_NONE;
    else if (text && !color_parse(text, out, error))
        return fail_at(error, "%s", key);
    return true;
}

bool argument_within(const json_t *arguments, const char *key, double least, double most,
                     GError **error)
{
    double number = json_get_number(arguments, key, least);
    return (number >= least && number <= most) ||
           fail(error, FAIL_USAGE, "%s must be from %.0f to %.0f", key, least, most);
}

bool argument_fits(const json_t *arguments, const char *key, size_t characters, GError **error)
{
    const char *text = json_get_text(arguments, key, "");
    return text_utf16_length(text, strlen(text)) <= characters ||
           fail(error, FAIL_LIMIT, "%s is longer than Excel's limit of %zu characters", key,
                characters);
}

bool argument_spell_format(json_t *arguments, GError **error)
{
    static const char *const codes[][2] = {
        {"percent", "0.0%"},     {"percentage", "0.0%"}, {"number", "#,##0.00"},
        {"decimal", "#,##0.00"}, {"integer", "#,##0"},   {"date", "yyyy-mm-dd"},
        {"time", "hh:mm"},       {"text", "@"},          {"datetime", "yyyy-mm-dd hh:mm"},
        {"currency", NULL},      {"money", NULL},        {"accounting", NULL},
    };
    const char *word = json_get_text(arguments, "format", NULL);
    for (size_t i = 0; word && i < G_N_ELEMENTS(codes); i++) {
        if (g_ascii_strcasecmp(word, codes[i][0]) != 0)
            continue;
        return codes[i][1] ? json_object_set_new(arguments, "format", json_string(codes[i][1])) == 0
                           : fail(error, FAIL_REFUSED,
                                  "format '%s' does not say which currency; give a code such as "
                                  "$#,##0.00 or #,##0.00 €",
                                  word);
    }
    return true;
}

bool range_on_sheet(Sheet *sheet, const char *text, Range *out, GError **error)
{
    if (range_parse(text, out, NULL))
        return true;
    /* An input's name comes before a heading that only mentions it. */
    const DefinedName *name = book_find_name(sheet->book, sheet, text);
    Sheet *home = NULL;
    if (name && name_range(sheet->book, name, &home, out) && home == sheet && range_is_cell(*out))
        return true;
    Listing listing;
    int column = listing_with_header(sheet, text, &listing, error);
    if (column > 0) {
        listing_narrow_to_records(&listing);
        *out = listing_cells(&listing, column);
    }
    if (column)
        return column > 0;
    Area area;
    if (!area_parse(sheet, text, &area, NULL))
        return range_parse(text, out, error);
    *out = area.range;
    return area.sheet == sheet ||
           fail(error, FAIL_USAGE, "%s lies on sheet '%s'; give that as sheet", text,
                area.sheet->name);
}

bool argument_lines(const OperationCall *call, const char *key, Range *out, GError **error)
{
    const char *text = json_get_text(call->arguments, key, "");
    int column = column_parse(text);
    Listing listing;
    /* Letters such as "Qty" are a header when no such column is in use. */
    if (column > call->sheet->column_count && strlen(text) > 1 &&
        listing_with_header(call->sheet, text, &listing, NULL))
        return operation_range(call, key, out, error);
    bool one_line = column || strspn(text, "0123456789") == strlen(text);
    g_autofree char *span = one_line ? g_strconcat(text, ":", text, NULL) : g_strdup(text);
    return range_on_sheet(call->sheet, span, out, error) || fail_at(error, "%s", key);
}

static bool table_area(Book *book, const Token *token, Area *out, GError **error)
{
    const Table *table = token->name ? book_find_table(book, token->name) : NULL;
    if (!table)
        return fail(error, FAIL_USAGE, "there is no header, table or named range '%s'",
                    token->name ? token->name : "");
    *out = (Area){table->sheet, table_data(table)};
    if (!token->first_column) {
        out->range.top = table->range.top;
        return true;
    }
    int first = table_find_column(table, token->first_column);
    int last = token->last_column ? table_find_column(table, token->last_column) : first;
    if (first < 0 || last < 0)
        return fail(error, FAIL_USAGE, "table '%s' has no column '%s'", table->name,
                    first < 0 ? token->first_column : token->last_column);
    out->range.left = table->range.left + MIN(first, last);
    out->range.right = table->range.left + MAX(first, last);
    return true;
}

bool area_parse(Sheet *home, const char *text, Area *out, GError **error)
{
    g_autofree char *scratch = g_malloc(lexer_scratch_size(text));
    Lexer lexer = lexer_start(text, scratch);
    Token token, after;
    bool alone = lexer_next(&lexer, &token) && !lexer_next(&lexer, &after) && !token.book &&
                 !token.last_sheet;
    if (alone && token.kind == TOKEN_REFERENCE && !range_is_empty(token.reference.range)) {
        out->range = token.reference.range;
        out->sheet = token.sheet ? book_sheet(home->book, token.sheet, error) : home;
        return out->sheet != NULL;
    }
    const DefinedName *name =
        alone && token.kind == TOKEN_NAME ? book_find_name(home->book, home, token.name) : NULL;
    Listing listing;
    int column = name || book_find_table(home->book, text)
                     ? 0
                     : listing_with_header(home, text, &listing, error);
    if (column > 0)
        *out = (Area){home, listing_cells(&listing, column)};
    if (column)
        return column > 0;
    if (!alone || (token.kind != TOKEN_NAME && token.kind != TOKEN_TABLE))
        return fail(error, FAIL_USAGE,
                    "'%s' is not a range; write it like B4:B9 or 'My data'!B4:B9", text);
    if (!(name && name_range(home->book, name, &out->sheet, &out->range)) &&
        !table_area(home->book, &token, out, error))
        return false;
    return sheet_load(out->sheet, error);
}

char *area_reference(Area area)
{
    return formula_absolute_reference(area.sheet->name, area.range);
}

char *argument_operand(Sheet *sheet, Address origin, const json_t *value, GError **error)
{
    const char *text = json_string_value(value);
    double number;
    if (!text)
        return json_scalar_text(value);
    if (*text == '=')
        return rule_file_form(sheet, origin, text, error);
    if (number_parse(text, strlen(text), &number) ||
        date_parse_iso(text, sheet->book->date1904, &number))
        return value_to_string(value_number(number));
    return formula_quote_text(text);
}

const char *comparison_name(const char *choice)
{
    static const char *const names[][2] = {
        {"not_between", "notBetween"}, {"=", "equal"},    {"<>", "notEqual"},
        {">", "greaterThan"},          {"<", "lessThan"}, {">=", "greaterThanOrEqual"},
        {"<=", "lessThanOrEqual"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_str_equal(names[i][0], choice))
            return names[i][1];
    return "between";
}

static Underline underline_of(const json_t *value)
{
    const char *text = json_string_value(value);
    if (json_is_true(value) || (text && g_ascii_strcasecmp(text, "true") == 0))
        return UNDERLINE_SINGLE;
    return text ? style_word_index(underline_names, text) : UNDERLINE_NONE;
}

bool argument_style(const json_t *arguments, StyleChange *out, GError **error)
{
    static const struct {
        const char *key;
        unsigned property;
    } keys[] = {
        {"font", STYLE_FONT_NAME},      {"size", STYLE_FONT_SIZE},
        {"color", STYLE_FONT_COLOR},    {"bold", STYLE_BOLD},
        {"italic", STYLE_ITALIC},       {"strike", STYLE_STRIKE},
        {"underline", STYLE_UNDERLINE}, {"script", STYLE_SCRIPT},
        {"fill", STYLE_FILL},           {"align", STYLE_ALIGN},
        {"valign", STYLE_VALIGN},       {"indent", STYLE_INDENT},
        {"rotation", STYLE_ROTATION},   {"wrap", STYLE_WRAP},
        {"shrink", STYLE_SHRINK},       {"format", STYLE_FORMAT},
        {"locked", STYLE_LOCKED},       {"hide_formula", STYLE_FORMULA_HIDDEN},
    };
    *out = (StyleChange){
        .to = {
            .font =
                {
                    .name = json_get_text(arguments, "font", NULL),
                    .size = json_get_number(arguments, "size", 0),
                    .bold = json_get_flag(arguments, "bold", false),
                    .italic = json_get_flag(arguments, "italic", false),
                    .strike = json_get_flag(arguments, "strike", false),
                    .underline = underline_of(json_object_get(arguments, "underline")),
                    .script =
                        style_word_index(script_names, json_get_text(arguments, "script", "")),
                },
            .align = style_word_index(alignment_names, json_get_text(arguments, "align", "")),
            .valign =
                style_word_index(vertical_alignment_names, json_get_text(arguments, "valign", "")),
            .indent = json_get_int(arguments, "indent", 0),
            .rotation = json_get_int(arguments, "rotation", 0),
            .wrap = json_get_flag(arguments, "wrap", false),
            .shrink = json_get_flag(arguments, "shrink", false),
            .format = json_get_text(arguments, "format", NULL),
            .locked = json_get_flag(arguments, "locked", true),
            .formula_hidden = json_get_flag(arguments, "hide_formula", false),
        }};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (json_object_get(arguments, keys[i].key))
            out->properties |= keys[i].property;
    if (!argument_color(arguments, "color", &out->to.font.color, error) ||
        !argument_color(arguments, "fill", &out->to.fill, error))
        return false;
    out->to.font.color = MAX(out->to.font.color, COLOR_BLACK);
    return style_change_check(out, error);
}
