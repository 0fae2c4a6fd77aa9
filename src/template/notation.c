#include "template/notation.h"

#include "base/value/date.h"
#include "book/style.h"
#include "book/validation.h"
#include "infer/spelling.h"
#include "template/file.h"
#include "template/survey/requirements.h"

static Value *value_at(Mapped *mapped, int row, unsigned place)
{
    return mapped->values + (size_t)row * mapped->columns->len + place;
}

/* The provenance of a column, which has an entry for each kind of row. */
static json_t *next_entry(const Mapped *mapped, unsigned place, size_t *index)
{
    const json_t *entries = json_object_get(mapped->provenance, "columns");
    while (*index < json_array_size(entries)) {
        json_t *entry = json_array_get(entries, (*index)++);
        if (g_str_equal(json_get_text(entry, "column", ""), mapped->columns->pdata[place]))
            return entry;
    }
    return NULL;
}

/* The one currency that the source's amounts in this column are in, or NULL. */
static const char *source_currency(const Mapped *mapped, unsigned place)
{
    const char *code = NULL;
    size_t index = 0;
    for (json_t *entry; (entry = next_entry(mapped, place, &index));) {
        const char *shown = json_get_text(entry, "currency", NULL);
        const char *own = shown ? currency_code(shown) : NULL;
        if (!own || (code && !g_str_equal(code, own)))
            return NULL;
        code = own;
    }
    return code;
}

static void add_currency(Mapped *mapped, unsigned place, const char *code)
{
    for (int row = 0; row < mapped->row_count; row++) {
        Value *value = value_at(mapped, row, place);
        double amount;
        if (!limit_number_of(*value, 0, &amount))
            continue;
        g_autofree char *digits = value_to_string(*value),
                        *text = g_strconcat(digits, " ", code, NULL);
        *value = value_text(arena_strdup(&mapped->text, text));
    }
    size_t index = 0;
    for (json_t *entry; (entry = next_entry(mapped, place, &index));)
        json_object_set_new(entry, "conversion", json_sprintf("with its currency code, %s", code));
}

static void use_commas(Mapped *mapped, unsigned place)
{
    bool changed = false;
    for (int row = 0; row < mapped->row_count; row++) {
        Value *value = value_at(mapped, row, place);
        double amount;
        if (!limit_number_of(*value, 0, &amount) && !limit_money_of(*value, 0, &amount))
            continue;
        g_autofree char *text = value_to_string(*value);
        changed |= strchr(text, '.') != NULL;
        *value = value_text(arena_strdup(&mapped->text, g_strdelimit(text, ".", ',')));
    }
    size_t index = 0;
    for (json_t *entry; changed && (entry = next_entry(mapped, place, &index));) {
        const char *earlier = json_get_text(entry, "conversion", "");
        json_object_set_new(
            entry, "conversion",
            json_sprintf("%s%swith the template's decimal comma", earlier, *earlier ? ", " : ""));
    }
}

/* "1.5" in a column of codes or versions is no amount. */
static bool holds_amounts(Requirements *requirements, const Survey *survey, int column)
{
    MeaningKind kind = requirements_meaning(requirements, column)->kind;
    if (kind == MEANING_PRICE || kind == MEANING_STOCK || meaning_is_measure(kind) ||
        limits_find(requirements_limits(requirements, column), LIMIT_NUMBER))
        return true;
    for (Address at = {survey->header_row + 1, column}; at.row < survey->append_row; at.row++) {
        Value example = sheet_value(survey->sheet, at);
        double number;
        if (example.kind == VALUE_TEXT && strchr(example.text, ',') &&
            limit_number_of(example, ',', &number))
            return true;
    }
    return false;
}

/* A source's dates arrive as 2027-03-01, however it spelled them. */
static bool is_iso_date(Value value)
{
    double serial;
    return value.kind == VALUE_TEXT && value.length == strlen("yyyy-mm-dd") &&
           value.text[4] == '-' && date_parse_iso(value.text, false, &serial);
}

/* Whether the column begins with a date that its cells would keep as text. */
static bool has_text_dates(Mapped *mapped, unsigned place, const Survey *survey, int column)
{
    int row = 0;
    while (row < mapped->row_count && value_is_blank(*value_at(mapped, row, place)))
        row++;
    if (row == mapped->row_count || !is_iso_date(*value_at(mapped, row, place)))
        return false;
    Address at = {survey->first_free_row, column};
    FormatKind format = sheet_style_at(survey->sheet, at)->format_kind;
    const Validation *rule = sheet_validation_at(survey->sheet, at);
    return format == FORMAT_TEXT ||
           !(format_kind_is_temporal(format) || (rule && rule->kind == VALIDATE_DATE));
}

static void spell_dates(Mapped *mapped, unsigned place, const StatedLimit *limit)
{
    if (!limit || strstr(limit->pattern, "yyyy-mm-dd"))
        return;
    g_autofree char *pattern = g_strndup(limit->pattern, strcspn(limit->pattern, "\n"));
    for (int row = 0; row < mapped->row_count; row++) {
        Value *value = value_at(mapped, row, place);
        if (!is_iso_date(*value))
            continue;
        char *text = arena_strdup(&mapped->text, pattern);
        memcpy(strchr(text, 'y'), value->text, strlen("yyyy"));
        memcpy(strchr(text, 'm'), value->text + strlen("yyyy-"), strlen("mm"));
        memcpy(strchr(text, 'd'), value->text + strlen("yyyy-mm-"), strlen("dd"));
        *value = value_text(text);
    }
    size_t index = 0;
    for (json_t *entry; (entry = next_entry(mapped, place, &index));)
        json_object_set_new(entry, "conversion", json_sprintf("written as %s", pattern));
}

bool notation_apply(Mapped *mapped, const Survey *survey, const int *columns, GError **error)
{
    bool has_commas =
        template_is_text(survey->sheet->book) && requirements_decimal_mark(survey) == ',';
    g_autoptr(Requirements) requirements = NULL;
    for (unsigned place = 0; place < mapped->columns->len; place++) {
        const char *code = source_currency(mapped, place);
        if (mapped->keep_text[place] || columns[place] > survey->column_count)
            continue;
        bool has_dates = has_text_dates(mapped, place, survey, columns[place]);
        if (!code && !has_commas && !has_dates)
            continue;
        if (!requirements && !(requirements = requirements_new(survey, error)))
            return false;
        if (code && limits_find(requirements_limits(requirements, columns[place]), LIMIT_MONEY))
            add_currency(mapped, place, code);
        if (has_dates)
            spell_dates(mapped, place,
                        limits_find(requirements_limits(requirements, columns[place]), LIMIT_DATE));
        if (has_commas && holds_amounts(requirements, survey, columns[place]))
            use_commas(mapped, place);
    }
    return true;
}
