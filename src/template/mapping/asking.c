#include "template/mapping/asking.h"

#include "base/option.h"
#include "infer/meaning.h"
#include "template/mapping/cell_rule_parts.h"

static int find_field(const Records *records, MeaningKind kind)
{
    for (int field = 0; field < records_field_count(records); field++) {
        Meaning meaning = meaning_of_name(records_field_name(records, field));
        /* "Category name" says more about a product than "Category ID". */
        bool is_wanted = meaning.kind == kind && !meaning.detail &&
                         !(meaning_aspect(&meaning) & ~QUALIFIER_NAME);
        for (int row = 0; is_wanted && row < records->count; row++)
            if (records_value(records, row, field).kind == VALUE_TEXT)
                return field;
    }
    return -1;
}

json_t *asking_usual_fields(const Records *records, GError **error)
{
    static const MeaningKind telling[] = {MEANING_TITLE, MEANING_CATEGORY, MEANING_DESCRIPTION};
    g_autoptr(json_t) names = json_array();
    bool names_product = false;
    for (size_t i = 0; i < G_N_ELEMENTS(telling); i++) {
        int field = find_field(records, telling[i]);
        if (field < 0)
            continue;
        json_array_append_new(names, json_text(records_field_name(records, field)));
        names_product |= telling[i] != MEANING_CATEGORY;
    }
    if (names_product)
        return g_steal_pointer(&names);
    return fail_null(
        error, FAIL_USAGE,
        "no field of %s is plainly a title or a description, so name the fields to read",
        records->name);
}

static json_t *named_fields(const Records *records, const char *fields, GError **error)
{
    /* A field's own name may have a comma. */
    g_auto(GStrv) names = g_strsplit(fields, ",", records_find(records, fields) >= 0 ? 1 : -1);
    g_autoptr(json_t) read = json_array();
    for (char **name = names; *name; name++) {
        int field = records_require(records, g_strstrip(*name), error);
        if (field < 0)
            return NULL;
        json_array_append_new(read, json_text(records_field_name(records, field)));
    }
    return g_steal_pointer(&read);
}

/* A text is made from the text that it replaces. Anything else, from what the product is. */
static json_t *fields_for_column(const Records *records, const char *instruction, const char *label,
                                 const char *fed_by, GError **error)
{
    MeaningKind kind = meaning_of_name(label).kind;
    if (fed_by && records_find(records, fed_by) < 0)
        fed_by = NULL;
    if (fed_by && (kind == MEANING_TITLE || kind == MEANING_DESCRIPTION))
        return *instruction
                   ? json_pack("[o]", json_text(fed_by))
                   : fail_null(error, FAIL_USAGE,
                               "say what to do with '%s', such as \"Translate into French\"",
                               fed_by);
    json_t *read = asking_usual_fields(records, error);
    EACH_JSON (name, read)
        if (!g_strcmp0(json_string_value(name), fed_by))
            return read;
    if (read && fed_by)
        json_array_append_new(read, json_text(fed_by));
    return read;
}

json_t *asking_rule_new(const Records *records, const char *instruction, const char *fields,
                        const char *label, const char *fed_by, GError **error)
{
    json_t *read = fields && *fields
                       ? named_fields(records, fields, error)
                       : fields_for_column(records, instruction, label, fed_by, error);
    return read ? json_pack("{so so}", "ask", *instruction ? json_text(instruction) : json_true(),
                            "read", read)
                : NULL;
}

static bool agree_in(const json_t *rule, const json_t *other, const char *member)
{
    return json_equal(json_object_get(rule, member), json_object_get(other, member));
}

void asking_inherit(json_t *rule, const json_t *earlier)
{
    if (!rule_asks(earlier))
        return;
    g_autoptr(json_t) kept = json_deep_copy(earlier);
    if (agree_in(rule, earlier, "ask") && agree_in(rule, earlier, "read"))
        json_object_update_missing(rule, kept);
    else if (json_object_get(kept, "corrections"))
        json_object_set(rule, "corrections", json_object_get(kept, "corrections"));
}

bool asking_correct(json_t *rule, const char *product, const char *value, GError **error)
{
    if (!rule_asks(rule))
        return fail(error, FAIL_USAGE, "it is not decided for each product; %s makes it so",
                    option_name("ask", NULL).text);
    /* Of keys that differ only in case the last one holds, so this one goes to the end. */
    json_object_del(json_object_get(rule, "corrections"), product);
    json_object_set_new(json_object_at(rule, "corrections"), product, json_text(value));
    return true;
}

AskingColumn *asking_column_new(CellRule *rule, int place)
{
    AskingColumn *column = g_new(AskingColumn, 1);
    *column = (AskingColumn){.rule = rule,
                             .json = rule->json,
                             .place = place,
                             .fields = g_ptr_array_new(),
                             .rows = g_array_new(false, false, sizeof(AskingRow)),
                             .account = json_object()};
    if (has_origin(rule))
        g_ptr_array_add(column->fields, (char *)json_get_text(rule->json, "field", "text"));
    EACH_JSON (name, json_object_get(rule->json, "read"))
        g_ptr_array_add(column->fields, (char *)json_string_value(name));
    return column;
}

void asking_column_free(AskingColumn *column)
{
    g_ptr_array_unref(column->fields);
    g_array_unref(column->rows);
    json_decref(column->account);
    g_free(column);
}

static const char *as_text(Arena *arena, Value value)
{
    if (value_is_blank(value) || value_error_meant(value) != ERR_NONE)
        return "";
    if (value.kind == VALUE_TEXT)
        return value.text;
    g_autofree char *text = value_to_string(value);
    return arena_strdup(arena, text);
}

bool asking_column_add(AskingColumn *column, int row, int record, GError **error)
{
    CellRule *rule = column->rule;
    Arena *arena = rule->scope->text;
    AskingRow asked = {
        .row = row, .record = record, .texts = ARENA_NEW(arena, const char *, column->fields->len)};
    const char **text = asked.texts;
    Value value;
    if (has_origin(rule)) {
        if (!cell_rule_origin(rule, record, &value, error))
            return false;
        *text++ = as_text(arena, value);
    }
    EACH (CellRule, reader, rule->readers) {
        if (!cell_rule_value(reader, record, &value, error))
            return false;
        *text++ = as_text(arena, value);
    }
    g_array_append_val(column->rows, asked);
    return true;
}

bool asking_translates(const AskingColumn *column, const char *text)
{
    g_autofree char *key = column->rule->table ? g_utf8_casefold(text, -1) : NULL;
    return key && g_hash_table_contains(column->rule->table, key);
}

bool asking_value(const AskingColumn *column, const AskingRow *row, const char *answer, Value *out,
                  GError **error)
{
    CellRule *rule = column->rule;
    Value value = *answer ? value_text(arena_strdup(rule->scope->text, answer)) : value_empty();
    return cell_rule_finish(rule, row->record, cell_rule_look_up(rule, value), out, error);
}
