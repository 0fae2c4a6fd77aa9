/* What feeds each column, and what becomes of each of a field's values. */
#include "base/text.h"
#include "base/value/number.h"
#include "template/mapping/cell_rule.h"
#include "tools/preview/state.h"

enum {
    SAMPLES_SHOWN = 3,
    SAMPLE_ROWS = 200,  /* Past the first value, the search for other values is only a courtesy. */
    VALUES_SHOWN = 100, /* The others are found by searching. */
};

static json_t *written_samples(const Preview *preview, int column)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
    bool is_fed = feeds_rule(preview->feeds, column, true) != NULL;
    for (guint place = 0; place < preview->rows->len && found->len < SAMPLES_SHOWN; place++) {
        if (place > SAMPLE_ROWS && (found->len || !is_fed))
            break;
        if (value_is_blank(preview_value(preview, place, column)))
            continue;
        g_autofree char *text = preview_shown_text(preview, place, column);
        if (!g_ptr_array_find_with_equal_func(found, text, g_str_equal, NULL))
            g_ptr_array_add(found, g_steal_pointer(&text));
    }
    return json_texts(found);
}

static void describe_feed(const Preview *preview, int column, json_t *json)
{
    static const char *const bases[] = {
        [FEED_NONE] = "none",           [FEED_UNSURE] = "unsure",
        [FEED_SURE] = "sure",           [FEED_REMEMBERED] = "remembered",
        [FEED_SAME_NAME] = "same_name", [FEED_PLANNED] = "planned",
        [FEED_ANSWERED] = "answered",
    };
    const Feed *feed = &preview->feeds->columns[column];
    json_object_set_new(json, "basis", json_string(bases[feed->basis]));
    const Proposal *proposal = feed->proposal;
    if (!proposal)
        return;
    json_t *rule = rule_long_form(proposal->rule, preview->feeds->records);
    /* These may be as long as the source. */
    json_object_del(rule, "table");
    json_object_del(rule, "known");
    json_object_del(rule, "answers");
    json_object_del(rule, "corrections");
    json_object_update_new(
        json,
        json_pack("{so so so so so si sb}", "rule", rule, "field", json_text(proposal->field),
                  "steps", json_take_text(feeds_describe_rule(proposal->rule)), "why",
                  json_text(proposal->why), "others", json_texts(proposal->others), "follows",
                  proposal->follows, "is_fed", feeds_rule(preview->feeds, column, true) != NULL));
}

static json_t *column_to_json(Preview *preview, int column)
{
    const Interview *interview = preview->interview;
    const Validation *validation = sheet_validation_at(
        preview->survey->sheet, (Address){preview->survey->first_free_row, column});
    json_t *json = json_pack("{si ss so so so so so sb si sb}", "column", column, "letters",
                             column_name(column).text, "key",
                             json_take_text(interview_column_key(interview, column)), "label",
                             json_text(preview->feeds->columns[column].header), "help",
                             json_take_text(interview_column_help(interview, column)), "required",
                             json_text(requirements_why_required(interview->requirements, column)),
                             "samples", written_samples(preview, column), "has_list",
                             validation && validation->kind == VALIDATE_LIST, "faults",
                             preview_count_signs(preview, column, SIGN_FAULT), "by_model",
                             preview_count_signs(preview, column, SIGN_MODEL) > 0);
    json_object_set_new(json, "is_marked", json_boolean(preview->signs[column]));
    describe_feed(preview, column, json);
    return json;
}

json_t *preview_columns(Preview *preview)
{
    json_t *columns = json_array();
    for (int column = 1; column <= preview->survey->column_count; column++)
        json_array_append_new(columns, column_to_json(preview, column));
    return columns;
}

json_t *preview_fields(const Preview *preview)
{
    const Feeds *feeds = preview->feeds;
    json_t *fields = json_array();
    for (guint i = 0; i < feeds->fields->len; i++)
        json_array_append_new(fields,
                              json_pack("{so so}", "name", json_text(feeds->fields->pdata[i]),
                                        "samples", json_text(feeds->samples->pdata[i])));
    return fields;
}

/* Values */

char *written_key(Value value)
{
    double number;
    if (value.kind == VALUE_TEXT && number_parse(value.text, value.length, &number))
        value = value_number(number);
    g_autofree char *text = value_to_string(value);
    return g_utf8_casefold(g_strstrip(text), -1);
}

/* One of the source's values in a column, and what the column's rule makes of it. */
typedef struct {
    char *given, *written;
    int count;
} GivenValue;

static void given_value_free(void *data)
{
    GivenValue *value = data;
    g_free(value->given);
    g_free(value->written);
    g_free(value);
}

static int commonest_first(const void *a, const void *b)
{
    return (*(GivenValue *const *)b)->count - (*(GivenValue *const *)a)->count;
}

static void count_given_values(CellRule *rule, int rows, GPtrArray *values)
{
    g_autoptr(GHashTable) known = g_hash_table_new(text_hash_string, g_str_equal);
    for (int row = 0; row < rows; row++) {
        g_autofree char *given = value_to_string(cell_rule_given_value(rule, row));
        GivenValue *value = g_hash_table_lookup(known, given);
        Value written;
        if (!value && *given && cell_rule_value(rule, row, &written, NULL)) {
            value = g_new(GivenValue, 1);
            *value =
                (GivenValue){.given = g_steal_pointer(&given), .written = value_to_string(written)};
            g_hash_table_insert(known, value->given, value);
            g_ptr_array_add(values, value);
        }
        if (value)
            value->count++;
    }
}

/* The most frequent first. Empty unless the rule reads one value of one field. */
static GPtrArray *given_values(const Preview *preview, int column)
{
    GPtrArray *values = g_ptr_array_new_with_free_func(given_value_free);
    json_t *json = feeds_rule(preview->feeds, column, true);
    if (!json)
        return values;
    g_auto(Arena) text = {0};
    RuleScope scope;
    rule_scope_init(&scope, preview->feeds->records, &text);
    CellRule *rule = cell_rule_new(&scope, json, NULL);
    if (rule)
        count_given_values(rule, preview->feeds->records->count, values);
    cell_rule_free(rule);
    rule_scope_clear(&scope);
    g_ptr_array_sort(values, commonest_first);
    return values;
}

/* By written_key, the place plus one of a row that holds it: one with a fault, if there is any. */
static GHashTable *index_column(const Preview *preview, int column)
{
    GHashTable *places = g_hash_table_new_full(text_hash_string, g_str_equal, g_free, NULL);
    for (guint place = 0; place < preview->rows->len; place++) {
        g_autofree char *key = written_key(preview_value(preview, place, column));
        bool is_faulty = preview_signs(preview, place, column) & SIGN_FAULT;
        if (*key && (is_faulty || !g_hash_table_contains(places, key)))
            g_hash_table_insert(places, g_steal_pointer(&key), GUINT_TO_POINTER(place + 1));
    }
    return places;
}

json_t *preview_values(Preview *preview, int column, const char *terms, GError **error)
{
    if (column < 1 || column > preview->survey->column_count)
        return fail_null(error, FAIL_USAGE, "the template has no column %d", column);
    g_autoptr(GPtrArray) values = given_values(preview, column);
    g_autoptr(GHashTable) places = index_column(preview, column);
    g_autofree char *wanted = text_match_key(terms);
    json_t *open = json_array();
    g_autoptr(json_t) settled = json_array();
    int total = 0;
    EACH (const GivenValue, value, values) {
        g_autofree char *name = text_match_key(value->given);
        if (!strstr(name, wanted))
            continue;
        total++;
        g_autofree char *key = written_key(value_text(value->written));
        guint found = GPOINTER_TO_UINT(g_hash_table_lookup(places, key));
        bool is_open = found && preview_signs(preview, found - 1, column) & SIGN_FAULT;
        if (json_array_size(is_open ? open : settled) == VALUES_SHOWN)
            continue;
        json_t *written = found ? json_take_text(preview_shown_text(preview, found - 1, column))
                                : json_text(value->written);
        json_array_append_new(is_open ? open : settled,
                              json_pack("{so si so si sb}", "value", json_text(value->given),
                                        "count", value->count, "written", written, "row",
                                        found ? preview_row(preview, found - 1)->row : 0, "is_open",
                                        is_open));
    }
    EACH_JSON (value, settled)
        if (json_array_size(open) < VALUES_SHOWN)
            json_array_append(open, value);
    return json_pack("{si so}", "total", total, "values", open);
}
