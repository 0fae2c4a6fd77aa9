/*
 * Columns that say what another column holds: the unit of a weight, the type of a barcode, the name
 * of an option. What they get follows from the field that feeds the other.
 */
#include "base/array.h"
#include "infer/vocabulary.h"
#include "template/match/rule_draft.h"

static bool describes(const Meaning *follower, const Meaning *leader)
{
    unsigned aspect = meaning_aspect(follower);
    if (aspect == QUALIFIER_NAME)
        return follower->kind == MEANING_OPTION && !follower->detail &&
               meaning_is(leader, MEANING_OPTION) &&
               MAX(follower->ordinal, 1) == MAX(leader->ordinal, 1);
    if (follower->kind == MEANING_BARCODE)
        return aspect & (QUALIFIER_TYPE | QUALIFIER_UNIT) && meaning_is(leader, MEANING_BARCODE);
    return is_unit_of(follower, leader);
}

/* The nearest, and the one before it in a tie. */
int leader_of(const Matcher *matcher, const ColumnStudy *column)
{
    int count = meaning_aspect(&column->meaning) ? matcher->survey->column_count : 0;
    for (int distance = 1; distance < count; distance++)
        for (int other = column->column - distance; other <= column->column + distance;
             other += 2 * distance)
            if (other >= 1 && other <= count &&
                describes(&column->meaning, &matcher_column(matcher, other)->meaning))
                return other;
    return 0;
}

/* Writes the text wherever the field has a value. */
static void write_beside(RuleDraft *draft, const char *text)
{
    g_autoptr(GString) code = g_string_new(NULL);
    append_lua_field(code, draft->matcher->records, draft->field->field);
    g_string_append(code, " and ");
    append_lua_text(code, text);
    rule_draft_set(draft, "lua", code->str);
}

static Proposal *propose_unit(Matcher *matcher, ColumnStudy *column, FieldStudy *measure)
{
    const ColumnStudy *leader = matcher_column(matcher, leader_of(matcher, column));
    if (unit_column_of(matcher, leader) != column || leader->meaning.unit)
        return NULL;
    const char *unit = unit_to_name(matcher, column, measure);
    FieldStudy *units = unit ? NULL : unit_field_of(matcher, measure);
    if (units)
        return propose_rule(matcher, column, units);
    struct ListIndex *list = column_list(matcher, column);
    const Value *entry = list && unit ? list_translate(list, unit) : NULL;
    if (!unit || (list && !entry))
        return NULL;
    RuleDraft draft = rule_draft_begin(matcher, column, measure);
    g_autofree char *text = entry ? value_to_string(*entry) : g_strdup(unit);
    write_beside(&draft, text);
    rule_draft_explain(&draft, "%s is written in %s", measure->name, unit);
    return rule_draft_finish(&draft);
}

/* Only a list tells how the receiver spells the types. */
static Proposal *propose_barcode_type(Matcher *matcher, ColumnStudy *column, FieldStudy *barcodes)
{
    /* GS1's names for the codes of each length, the most exact first. */
    static const struct {
        int digits;
        const char *names[4];
    } TYPES[] = {
        {8, {"EAN-8", "GTIN-8", "EAN", "GTIN"}},
        {12, {"UPC-A", "GTIN-12", "UPC", "GTIN"}},
        {13, {"EAN-13", "GTIN-13", "EAN", "GTIN"}},
        {14, {"ITF-14", "GTIN-14", "GTIN"}},
    };
    struct ListIndex *list = column_list(matcher, column);
    if (!list || barcodes->uses || records_is_list(matcher->records, barcodes->field) ||
        barcodes->meaning.kind != MEANING_BARCODE)
        return NULL;
    g_autoptr(GString) types = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(TYPES); i++) {
        const Value *entry = NULL;
        for (size_t n = 0; !entry && n < G_N_ELEMENTS(TYPES[i].names) && TYPES[i].names[n]; n++)
            entry = list_translate(list, TYPES[i].names[n]);
        if (!entry)
            continue;
        g_autofree char *text = value_to_string(*entry);
        g_string_append_printf(types, "%s[%d] = ", types->len ? ", " : "", TYPES[i].digits);
        append_lua_text(types, text);
    }
    if (!types->len)
        return NULL;
    RuleDraft draft = rule_draft_begin(matcher, column, barcodes);
    g_string_append(g_string_prepend(types, "({"), "})[#tostring(");
    append_lua_field(types, matcher->records, barcodes->field);
    rule_draft_set(&draft, "lua", g_string_append(types, " or \"\")]")->str);
    rule_draft_explain(&draft, "by the number of digits in %s", barcodes->name);
    return rule_draft_finish(&draft);
}

/* The word that says what the field is, fit for a buyer's eyes: "Colour" of "item_colour_name". */
static char *telling_word(const FieldStudy *field)
{
    g_autoptr(GArray) senses = g_array_new(false, false, sizeof(Sense));
    vocabulary_find(vocabulary_of("products"), field->name, senses);
    const Sense *best = NULL;
    EACH_ITEM (const Sense, sense, senses)
        if (g_str_equal(sense->meaning, field->meaning.noun) &&
            (!best || sense->end - sense->start > best->end - best->start))
            best = sense;
    if (!best)
        return NULL;
    const char *start = field->name + best->start, *end = field->name + best->end;
    while (g_unichar_islower(g_utf8_get_char(end)))
        end = g_utf8_next_char(end);
    GString *word = g_string_new(NULL);
    g_string_append_unichar(word, g_unichar_totitle(g_utf8_get_char(start)));
    g_string_append_len(word, g_utf8_next_char(start), end - g_utf8_next_char(start));
    return g_string_free(word, false);
}

static Proposal *propose_option_name(Matcher *matcher, ColumnStudy *column, FieldStudy *values)
{
    if (!values->option_place)
        return NULL;
    struct ListIndex *list = column_list(matcher, column);
    const Value *entry = list ? list_entry_meaning(list, values->meaning.kind) : NULL;
    g_autofree char *name = entry ? value_to_string(*entry) : list ? NULL : telling_word(values);
    if (!name)
        return NULL;
    RuleDraft draft = rule_draft_begin(matcher, column, values);
    write_beside(&draft, name);
    rule_draft_explain(&draft, "'%s' wherever %s has a value", name, values->name);
    return rule_draft_finish(&draft);
}

Proposal *propose_follower(Matcher *matcher, ColumnStudy *column, FieldStudy *field)
{
    switch (column->meaning.kind) {
    case MEANING_OPTION:
        return propose_option_name(matcher, column, field);
    case MEANING_BARCODE:
        return propose_barcode_type(matcher, column, field);
    default:
        return propose_unit(matcher, column, field);
    }
}
