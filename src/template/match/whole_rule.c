/* Turns "this field feeds that column" into a rule that gives the values as the column wants them.
 */
#include "infer/vocabulary.h"
#include "template/match/rule_draft.h"
#include "template/match/sample.h"

void rule_draft_explain(RuleDraft *draft, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append(draft->why, draft->why->len ? "; " : "");
    g_string_append_vprintf(draft->why, format, arguments);
    va_end(arguments);
}

void rule_draft_set(RuleDraft *draft, const char *key, const char *text)
{
    json_object_set_new(draft->proposal->rule, key, json_text(text));
}

void append_lua_text(GString *code, const char *text)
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

void append_lua_field(GString *code, const Records *records, int field)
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
    rule_draft_explain(draft, "where %s is '%s'", records_field_name(records, first->name_field),
                       first->name);
    if (uses->len == 1 && first->is_only_name)
        return;
    g_autoptr(GString) code = g_string_new(NULL);
    EACH_ITEM (const OptionUse, use, uses) {
        append_lua_field(code, records, use->name_field);
        g_string_append(code, " == ");
        append_lua_text(code, use->name);
        g_string_append(code, " and ");
        append_lua_field(code, records, use->value_field);
        g_string_append(code, " or ");
    }
    json_object_del(draft->proposal->rule, "field");
    rule_draft_set(draft, "lua", g_string_append(code, "nil")->str);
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
        rule_draft_explain(draft, "'%s' is left out", text);
        return;
    }
}

/* Pictures and other lists */

static const char *stated_separator(const RuleDraft *draft)
{
    static const char *const SEPARATORS[][2] = {
        {"semicolons", ";"}, {"bars", "|"}, {"commas", ","}, {"lines", "\n"}, {"spaces", " "}};
    for (size_t i = 0; i < G_N_ELEMENTS(SEPARATORS); i++)
        if (requirements_want_form(draft->matcher->requirements, draft->column->column,
                                   SEPARATORS[i][0]))
            return SEPARATORS[i][1];
    /* The sign may stand for its name, in quotes or at the end: "separated by |". */
    g_autoptr(GRegex) shown =
        g_regex_new("[\"'«“(]([|;])[\"'»”)]| ([|;])\\.?$", G_REGEX_MULTILINE, 0, NULL);
    EACH_ITEM (const ColumnHelp, entry,
               requirements_help(draft->matcher->requirements, draft->column->column)) {
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(shown, entry->text, 0, &match))
            continue;
        g_autofree char *found = g_match_info_fetch(match, 0);
        return strchr(found, '|') ? "|" : ";";
    }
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
    rule_draft_explain(draft, "item %d of its list", item);
}

/* The pictures from this column's place on, when several fields have one each. */
static bool join_images(RuleDraft *draft, const char *separator)
{
    const GArray *images = draft->matcher->images;
    guint first = (guint)draft->column->place - 1;
    if (first + 1 >= images->len || g_array_index(images, ImageSlot, first).study != draft->field)
        return false;
    g_autoptr(GString) code = g_string_new(NULL);
    for (guint i = first; i < images->len; i++) {
        const ImageSlot *slot = &g_array_index(images, ImageSlot, i);
        if (slot->item)
            return false;
        g_string_append(code, i == first ? "(" : " .. \"\\n\" .. (");
        append_lua_field(code, draft->matcher->records, slot->study->field);
        g_string_append(code, " or \"\")");
    }
    json_object_del(draft->proposal->rule, "field");
    rule_draft_set(draft, "lua", code->str);
    rule_draft_set(draft, "split", "\n");
    rule_draft_set(draft, "separator", separator);
    rule_draft_explain(draft, "joined with %u more field(s) of pictures", images->len - first - 1);
    return true;
}

static void pick_image(RuleDraft *draft)
{
    const GArray *images = draft->matcher->images;
    const ColumnStudy *column = draft->column;
    const ImageSlot *slot = column->place && (guint)column->place <= images->len
                                ? &g_array_index(images, ImageSlot, column->place - 1)
                                : NULL;
    int item = slot && slot->study == draft->field ? slot->item : MAX(column->place, 1);
    bool may_take_rest = column->place && !column->meaning.ordinal &&
                         !(column->meaning.qualifiers & QUALIFIER_MAIN) &&
                         is_last_image_column(draft);
    const char *separator = may_take_rest ? stated_separator(draft) : NULL;
    if (separator && join_images(draft, separator))
        return;
    if (field_item_count(draft->matcher, draft->field) == 1)
        return;
    if (!separator) {
        take_item(draft, item);
        return;
    }
    rule_draft_set(draft, "separator", separator);
    if (item > 1)
        json_object_set_new(draft->proposal->rule, "skip", json_integer(item - 1));
    rule_draft_explain(draft, "its list from item %d on", item);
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
        rule_draft_set(draft, "separator", separator);
}

/* The whole */

RuleDraft rule_draft_begin(Matcher *matcher, ColumnStudy *column, FieldStudy *field)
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

Proposal *rule_draft_finish(RuleDraft *draft)
{
    Proposal *proposal = draft->proposal;
    /* The short form reads braces as fields. */
    if (json_object_size(proposal->rule) == 1 && json_object_get(proposal->rule, "field") &&
        !strchr(proposal->field, '{')) {
        g_autoptr(json_t) whole = proposal->rule;
        proposal->rule = json_incref(json_object_get(whole, "field"));
    }
    char *sample = sample_of_rule(draft->matcher->records, proposal->rule, true, NULL);
    proposal->sample = sample ? sample : g_strdup("");
    if (!*proposal->sample && proposal->doubt && draft->field->values.filled) {
        g_free(proposal->sample);
        proposal->sample = sample_of_value(value_text(draft->field->values.texts->pdata[0]));
    }
    proposal->why = g_string_free(draft->why, false);
    return proposal;
}

/* One description in a thousand may have it, so there the sample does not do. */
static bool holds_markup(const Records *records, const FieldStudy *field)
{
    if (field->values.markup)
        return !field->uses;
    for (int row = 0; field->meaning.kind == MEANING_DESCRIPTION && row < records->count; row++) {
        Value value = records_value(records, row, field->field);
        if (value.kind == VALUE_TEXT && text_has_markup(value.text))
            return true;
    }
    return false;
}

static void translate_values(RuleDraft *draft)
{
    Proposal *proposal = draft->proposal;
    size_t before = json_object_size(json_object_get(proposal->rule, "table"));
    propose_table(draft->matcher, draft->column, draft->field, proposal);
    size_t translated = json_object_size(json_object_get(proposal->rule, "table")) - before;
    if (translated)
        rule_draft_explain(draft, "%zu value(s) put as the list has them", translated);
    if (proposal->open_values->len)
        rule_draft_explain(draft, "%u value(s) are not in the list", proposal->open_values->len);
}

Proposal *propose_rule(Matcher *matcher, ColumnStudy *column, FieldStudy *field)
{
    RuleDraft draft = rule_draft_begin(matcher, column, field);
    const Meaning *wanted = &column->meaning;
    draft.proposal->field = g_strdup(field->name);
    const char *member = field->values.member;
    g_autofree char *path = g_strconcat(field->name, member ? "." : NULL, member, NULL);
    rule_draft_set(&draft, "field", path);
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

    if (holds_markup(matcher->records, field) && !(wanted->qualifiers & QUALIFIER_HTML) &&
        !requirements_want_form(matcher->requirements, column->column, "html")) {
        json_object_set_new(draft.proposal->rule, "text", json_true());
        rule_draft_explain(&draft, "HTML to text");
    }
    if (!json_object_get(draft.proposal->rule, "to"))
        translate_values(&draft);
    return rule_draft_finish(&draft);
}

Proposal *propose_plainly(Matcher *matcher, int column, FieldStudy *field)
{
    RuleDraft draft = rule_draft_begin(matcher, &(ColumnStudy){.column = column}, field);
    draft.proposal->field = g_strdup(field->name);
    draft.proposal->sure = true;
    rule_draft_set(&draft, "field", field->name);
    return rule_draft_finish(&draft);
}
