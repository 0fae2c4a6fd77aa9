/* Turns "this field feeds that column" into a rule that gives the values as the column wants them.
 */
#include "base/text.h"
#include "infer/spelling.h"
#include "infer/unit.h"
#include "infer/vocabulary.h"
#include "template/mapping/cell_rule.h"
#include "template/match/match.h"

enum {
    SAMPLE_CHARACTERS = 60,
    SAMPLE_ROWS = 200, /* In search of a first value. */
};

typedef struct {
    Matcher *matcher;
    ColumnStudy *column;
    FieldStudy *field;
    Proposal *proposal;
    GString *why;
} RuleDraft;

static void G_GNUC_PRINTF(2, 3) explain(RuleDraft *draft, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append(draft->why, draft->why->len ? "; " : "");
    g_string_append_vprintf(draft->why, format, arguments);
    va_end(arguments);
}

static void set_text(RuleDraft *draft, const char *key, const char *text)
{
    json_object_set_new(draft->proposal->rule, key, json_text(text));
}

static void append_lua_text(GString *code, const char *text)
{
    g_string_append_c(code, '"');
    for (const char *at = text; *at; at++) {
        if (*at == '"' || *at == '\\' || g_ascii_iscntrl(*at))
            g_string_append_printf(code, "\\%03d", *at);
        else
            g_string_append_c(code, *at);
    }
    g_string_append_c(code, '"');
}

static void append_lua_field(GString *code, const Records *records, int field)
{
    g_string_append(code, "row[");
    append_lua_text(code, records_field_name(records, field));
    g_string_append_c(code, ']');
}

static void read_option(RuleDraft *draft)
{
    const Records *records = draft->matcher->records;
    const GArray *uses = draft->field->uses;
    const OptionUse *first = &g_array_index(uses, OptionUse, 0);
    explain(draft, "where %s is '%s'", records_field_name(records, first->name_field), first->name);
    if (uses->len == 1 && first->is_only_name)
        return;
    g_autoptr(GString) code = g_string_new(NULL);
    for (guint i = 0; i < uses->len; i++) {
        const OptionUse *use = &g_array_index(uses, OptionUse, i);
        append_lua_field(code, records, use->name_field);
        g_string_append(code, " == ");
        append_lua_text(code, use->name);
        g_string_append(code, " and ");
        append_lua_field(code, records, use->value_field);
        g_string_append(code, " or ");
    }
    json_object_del(draft->proposal->rule, "field");
    set_text(draft, "lua", g_string_append(code, "nil")->str);
}

/* A shop gives a product without variants one option that says nothing, such as "Default". */
static void drop_placeholder(RuleDraft *draft)
{
    for (guint i = 0; i < draft->matcher->fields->len; i++) {
        const FieldStudy *option = matcher_field(draft->matcher, i);
        if (!option->uses || option->values.distinct != 1 ||
            !vocabulary_is(vocabulary_of("values"), option->values.texts->pdata[0], "option.none"))
            continue;
        const OptionUse *use = &g_array_index(option->uses, OptionUse, 0);
        if (use->name_field != draft->field->field && use->value_field != draft->field->field)
            continue;
        const char *text =
            use->name_field == draft->field->field ? use->name : option->values.texts->pdata[0];
        json_object_set_new(draft->proposal->rule, "table", json_pack("{ss}", text, ""));
        explain(draft, "'%s' is left out", text);
        return;
    }
}

/* Pictures and other lists */

static const char *stated_separator(const RuleDraft *draft)
{
    static const char *const SEPARATORS[][2] = {
        {"semicolons", ";"}, {"bars", "|"}, {"commas", ","}, {"lines", "\n"}, {"spaces", " "}};
    for (size_t i = 0; i < G_N_ELEMENTS(SEPARATORS); i++)
        if (column_help_says(draft->matcher, draft->column->column, SEPARATORS[i][0]))
            return SEPARATORS[i][1];
    return NULL;
}

static bool is_last_image_column(const RuleDraft *draft)
{
    for (int column = 1; column <= draft->matcher->survey->column_count; column++)
        if (matcher_column(draft->matcher, column)->place > draft->column->place)
            return false;
    return true;
}

static void take_item(RuleDraft *draft, int item)
{
    json_object_set_new(draft->proposal->rule, "item", json_integer(item));
    explain(draft, "item %d of its list", item);
}

static void pick_image(RuleDraft *draft)
{
    const GArray *images = draft->matcher->images;
    const ColumnStudy *column = draft->column;
    if (field_item_count(draft->matcher, draft->field) == 1)
        return;
    const ImageSlot *slot = column->place && (guint)column->place <= images->len
                                ? &g_array_index(images, ImageSlot, column->place - 1)
                                : NULL;
    int item = slot && slot->study == draft->field ? slot->item : MAX(column->place, 1);
    bool may_take_rest = column->place && !column->meaning.ordinal &&
                         !(column->meaning.qualifiers & QUALIFIER_MAIN) &&
                         is_last_image_column(draft);
    const char *separator = may_take_rest ? stated_separator(draft) : NULL;
    if (!separator) {
        take_item(draft, item);
        return;
    }
    set_text(draft, "separator", separator);
    if (item > 1)
        json_object_set_new(draft->proposal->rule, "skip", json_integer(item - 1));
    explain(draft, "its list from item %d on", item);
}

static void pick_items(RuleDraft *draft)
{
    const char *separator = stated_separator(draft);
    int column = draft->column->column;
    const Meaning *meaning = &draft->column->meaning;
    const Meaning *next = column < draft->matcher->survey->column_count
                              ? &matcher_column(draft->matcher, column + 1)->meaning
                              : NULL;
    bool is_series =
        meaning->ordinal > 1 || (next && next->ordinal == 2 && next->noun == meaning->noun);
    if (is_series || (!separator && meaning->kind == MEANING_BARCODE))
        take_item(draft, MAX(meaning->ordinal, 1));
    else if (separator)
        set_text(draft, "separator", separator);
}

/* Units */

bool is_unit_of(const Meaning *unit, const Meaning *measure)
{
    if (meaning_aspect(unit) != QUALIFIER_UNIT || meaning_aspect(measure) ||
        unit->detail != measure->detail)
        return false;
    bool is_side = measure->kind >= MEANING_LENGTH && measure->kind <= MEANING_DEPTH;
    bool is_for_sides = unit->kind == MEANING_DIMENSIONS || unit->kind == MEANING_LENGTH ||
                        unit->kind == MEANING_SIZE;
    unsigned level = unit->qualifiers & MEASURE_LEVELS;
    return meaning_is_measure(measure->kind) &&
           (unit->kind == measure->kind || (is_side && is_for_sides)) &&
           (!level || level == (measure->qualifiers & MEASURE_LEVELS));
}

static FieldStudy *unit_field_of(const Matcher *matcher, const FieldStudy *measure)
{
    FieldStudy *best = NULL;
    for (guint i = 0; i < matcher->fields->len; i++) {
        FieldStudy *study = matcher_field(matcher, i);
        if (!study->values.filled || !is_unit_of(&study->meaning, &measure->meaning) ||
            !unit_symbol(study->values.texts->pdata[0]))
            continue;
        if (!best || study->field == measure->field + 1)
            best = study;
    }
    return best;
}

/* The unit that a field's numbers are all in, or are brought to; NULL if that is unknown. */
static const char *own_unit(const FieldStudy *field)
{
    return field->meaning.unit ? field->meaning.unit : field->values.unit;
}

ColumnStudy *unit_column_of(const Matcher *matcher, const ColumnStudy *measure)
{
    int count = meaning_is_measure(measure->meaning.kind) ? matcher->survey->column_count : 0;
    /* A unit usually follows its number. */
    for (int distance = 1; distance < count; distance++)
        for (int other = measure->column + distance; other >= measure->column - distance;
             other -= 2 * distance)
            if (other >= 1 && other <= count &&
                is_unit_of(&matcher_column(matcher, other)->meaning, &measure->meaning))
                return matcher_column(matcher, other);
    return NULL;
}

bool unit_is_unusual(const Matcher *matcher, const ColumnStudy *column, const FieldStudy *field)
{
    static const char *const SMALL[] = {"mg", "g", "oz", "mm", NULL};
    return field->meaning.unit && g_strv_contains(SMALL, field->meaning.unit) &&
           !column->meaning.unit && !unit_column_of(matcher, column);
}

/* The field's own unit, or else one of the same kind that the unit column's list has. */
static const char *unit_to_name(Matcher *matcher, ColumnStudy *unit_column, const FieldStudy *field)
{
    static const char *const USUAL[] = {"kg", "g", "lb", "oz", "cm", "mm", "in", "m", "l", "ml"};
    const char *own = own_unit(field);
    struct ListIndex *list = column_list(matcher, unit_column);
    if (!own || !list || list_translate(list, own))
        return own;
    for (size_t i = 0; i < G_N_ELEMENTS(USUAL); i++)
        if (unit_dimension(USUAL[i]) == unit_dimension(own) && list_translate(list, USUAL[i]))
            return g_intern_static_string(USUAL[i]);
    return own;
}

static void convert_unit(RuleDraft *draft)
{
    const FieldStudy *field = draft->field;
    const char *to = draft->column->meaning.unit, *from = field->meaning.unit;
    ColumnStudy *unit_column = to ? NULL : unit_column_of(draft->matcher, draft->column);
    if (unit_column)
        to = unit_to_name(draft->matcher, unit_column, field);
    if (!to && from)
        explain(draft, "it is in %s, and the column names no unit", from);
    if (!to || !mostly(&field->values, field->values.numbers))
        return;
    if (from == to && !field->values.with_unit)
        return;
    const FieldStudy *units = own_unit(field) ? NULL : unit_field_of(draft->matcher, field);
    g_autofree char *per_record = units ? g_strdup_printf("{%s}", units->name) : NULL;
    const char *known = units ? unit_symbol(units->values.texts->pdata[0]) : own_unit(field);
    if (known && unit_dimension(known) == unit_dimension(to)) {
        if (from || per_record)
            set_text(draft, "from", from ? from : per_record);
        explain(draft, "%s to %s", from ? from : units ? units->name : "its own unit", to);
    } else {
        draft->proposal->doubt = ASK_UNIT;
        draft->proposal->column_unit = to;
        explain(draft, "the column is in %s, and the field's unit is not known", to);
    }
    set_text(draft, "to", to);
}

/* Currencies */

static bool can_be_same_currency(const char *a, const char *b)
{
    const char *code = currency_code(a), *other = currency_code(b);
    return g_str_equal(a, b) || (code && currency_can_mean(b, code)) ||
           (other && currency_can_mean(a, other));
}

/* A currency of the field's prices that is not the wanted one, or NULL. */
static const char *other_currency(const RuleDraft *draft, const char *wanted, bool *is_stated)
{
    const FieldStudy *field = draft->field;
    const char *own = field->values.currency ? field->values.currency : field->meaning.currency;
    const FieldStudy *currencies = field_meaning(draft->matcher, MEANING_CURRENCY, 0);
    *is_stated = own || currencies;
    if (own && !can_be_same_currency(own, wanted))
        return own;
    for (guint i = 0;
         currencies && !(own && currency_code(own)) && i < currencies->values.texts->len; i++) {
        const char *text = currencies->values.texts->pdata[i], *named = meaning_currency(text);
        if (!can_be_same_currency(named ? named : text, wanted))
            return g_intern_string(named ? named : text);
    }
    return NULL;
}

/* The likeliest currency of a source in this language, unless the wanted one is used with it too.
 */
static const char *currency_by_language(const char *language, const char *wanted)
{
    static const struct {
        const char *language, *codes[6];
    } HOMES[] = {
        {"de", {"EUR", "CHF"}},
        {"fr", {"EUR", "CHF", "CAD", "MAD"}},
        {"es", {"EUR", "MXN", "CLP", "COP", "ARS", "PEN"}},
        {"pt", {"BRL", "EUR"}},
        {"it", {"EUR", "CHF"}},
        {"nl", {"EUR"}},
        {"pl", {"PLN"}},
        {"tr", {"TRY"}},
        {"ru", {"RUB"}},
        {"id", {"IDR", "MYR"}},
        {"vi", {"VND"}},
        {"th", {"THB"}},
        {"zh", {"CNY", "TWD", "HKD", "SGD"}},
        {"ja", {"JPY"}},
        {"ko", {"KRW"}},
        {"ar", {"SAR", "AED", "EGP", "KWD", "QAR", "MAD"}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(HOMES); i++) {
        if (!g_str_equal(HOMES[i].language, language))
            continue;
        for (size_t c = 0; c < G_N_ELEMENTS(HOMES[i].codes) && HOMES[i].codes[c]; c++)
            if (currency_can_mean(wanted, HOMES[i].codes[c]))
                return NULL;
        return HOMES[i].codes[0];
    }
    return NULL;
}

static void compare_currencies(RuleDraft *draft)
{
    const char *wanted = draft->column->meaning.currency;
    if (!wanted)
        return;
    bool is_stated;
    const char *other = other_currency(draft, wanted, &is_stated);
    if (!is_stated) {
        explain(draft, "the column is in %s, and the source names no currency", wanted);
        other = currency_by_language(draft->matcher->source_language, wanted);
    }
    if (!other)
        return;
    draft->proposal->doubt = ASK_CURRENCY;
    draft->proposal->source_currency = other;
    draft->proposal->column_currency = wanted;
    if (is_stated)
        explain(draft, "the prices are in %s, but the column is in %s", other, wanted);
    else
        explain(draft, "its language suggests %s", other);
}

/* Exports write 0 for a price that is not set, which a marketplace would take at its word. */
static void drop_zero_prices(RuleDraft *draft)
{
    const ValueSample *values = &draft->field->values;
    if (!values->zeros || !(draft->column->meaning.qualifiers & (QUALIFIER_SALE | QUALIFIER_LIST)))
        return;
    json_t *table = json_pack("{ss}", "0", "");
    for (guint i = 0; i < values->texts->len; i++) {
        const char *text = values->texts->pdata[i];
        SpelledNumber spelled;
        char plain[SPELLED_NUMBER_SIZE];
        if (spelled_number(text, strlen(text), &spelled) &&
            spelled_number_value(&spelled, '.') == 0) {
            spelled_number_write(plain, &spelled, spelled.decimal ? spelled.decimal : '.');
            json_object_set_new(table, plain, json_string(""));
            json_object_set_new(table, text, json_string(""));
        }
    }
    json_object_set_new(draft->proposal->rule, "table", table);
    explain(draft, "0 is left out");
}

/* The whole */

static char *first_value(const Matcher *matcher, json_t *json)
{
    g_auto(Arena) arena = {0};
    RuleScope scope;
    rule_scope_init(&scope, matcher->records, &arena);
    scope.is_preview = true;
    CellRule *rule = cell_rule_new(&scope, json, NULL);
    Value value = value_empty();
    int rows = rule ? MIN(matcher->records->count, SAMPLE_ROWS) : 0;
    for (int row = 0; row < rows && value_is_blank(value); row++)
        if (!cell_rule_value(rule, row, &value, NULL))
            value = value_empty();
    g_autofree char *text = value_to_string(value);
    cell_rule_free(rule);
    rule_scope_clear(&scope);
    return text_shorten(g_strdelimit(text, "\r\n\t", ' '), SAMPLE_CHARACTERS);
}

static RuleDraft draft_begin(Matcher *matcher, ColumnStudy *column, FieldStudy *field)
{
    Proposal *proposal = g_new0(Proposal, 1);
    proposal->column = column->column;
    proposal->rule = json_object();
    proposal->others = g_ptr_array_new_with_free_func(g_free);
    proposal->open_values = g_ptr_array_new();
    return (RuleDraft){.matcher = matcher,
                       .column = column,
                       .field = field,
                       .proposal = proposal,
                       .why = g_string_new(NULL)};
}

static Proposal *draft_finish(RuleDraft *draft)
{
    Proposal *proposal = draft->proposal;
    /* The short form reads braces as fields. */
    if (json_object_size(proposal->rule) == 1 && json_object_get(proposal->rule, "field") &&
        !strchr(proposal->field, '{')) {
        json_decref(proposal->rule);
        proposal->rule = json_text(proposal->field);
    }
    proposal->sample = first_value(draft->matcher, proposal->rule);
    if (!*proposal->sample && proposal->doubt && draft->field->values.filled) {
        g_free(proposal->sample);
        proposal->sample = text_shorten(draft->field->values.texts->pdata[0], SAMPLE_CHARACTERS);
    }
    proposal->why = g_string_free(draft->why, false);
    return proposal;
}

static void translate_values(RuleDraft *draft)
{
    Proposal *proposal = draft->proposal;
    size_t before = json_object_size(json_object_get(proposal->rule, "table"));
    propose_table(draft->matcher, draft->column, draft->field, proposal);
    size_t translated = json_object_size(json_object_get(proposal->rule, "table")) - before;
    if (translated)
        explain(draft, "%zu value(s) put as the list has them", translated);
    if (proposal->open_values->len)
        explain(draft, "%u value(s) are not in the list", proposal->open_values->len);
}

Proposal *propose_rule(Matcher *matcher, ColumnStudy *column, FieldStudy *field)
{
    RuleDraft draft = draft_begin(matcher, column, field);
    const Meaning *wanted = &column->meaning;
    draft.proposal->field = g_strdup(field->name);
    set_text(&draft, "field", field->name);
    if (field->uses)
        read_option(&draft);
    else if (meaning_is(wanted, MEANING_IMAGE))
        pick_image(&draft);
    else if (records_is_list(matcher->records, field->field))
        pick_items(&draft);
    else if (field->meaning.kind == MEANING_OPTION)
        drop_placeholder(&draft);

    if (wanted->kind == MEANING_PRICE) {
        compare_currencies(&draft);
        drop_zero_prices(&draft);
    } else if (!meaning_aspect(wanted)) {
        convert_unit(&draft);
    }

    bool takes_html =
        wanted->qualifiers & QUALIFIER_HTML || column_help_says(matcher, column->column, "html");
    if (field->values.markup && !takes_html && !field->uses) {
        json_object_set_new(draft.proposal->rule, "text", json_true());
        explain(&draft, "HTML to text");
    }
    if (!json_object_get(draft.proposal->rule, "to"))
        translate_values(&draft);
    return draft_finish(&draft);
}

Proposal *propose_unit(Matcher *matcher, ColumnStudy *column, FieldStudy *measure)
{
    const char *unit = unit_to_name(matcher, column, measure);
    FieldStudy *units = unit ? NULL : unit_field_of(matcher, measure);
    if (units)
        return propose_rule(matcher, column, units);
    struct ListIndex *list = column_list(matcher, column);
    const Value *entry = list && unit ? list_translate(list, unit) : NULL;
    if (!unit || (list && !entry))
        return NULL;
    RuleDraft draft = draft_begin(matcher, column, measure);
    g_autofree char *text = entry ? value_to_string(*entry) : g_strdup(unit);
    g_autoptr(GString) code = g_string_new(NULL);
    append_lua_field(code, matcher->records, measure->field);
    g_string_append(code, " and ");
    append_lua_text(code, text);
    set_text(&draft, "lua", code->str);
    explain(&draft, "%s is written in %s", measure->name, unit);
    return draft_finish(&draft);
}

Proposal *propose_plainly(Matcher *matcher, int column, FieldStudy *field)
{
    RuleDraft draft = draft_begin(matcher, &(ColumnStudy){.column = column}, field);
    draft.proposal->field = g_strdup(field->name);
    draft.proposal->sure = true;
    set_text(&draft, "field", field->name);
    return draft_finish(&draft);
}
