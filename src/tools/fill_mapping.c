#include "tools/fill_mapping.h"

#include "base/option.h"
#include "template/mapping/asking.h"
#include "template/match/feeds.h"
#include "tools/draft.h"

Records *job_open_source(ToolContext *context, const char *name, GError **error)
{
    g_autoptr(SourceSettings) settings = source_settings(NULL, context->job->source_options, error);
    return settings ? records_open(context->root, name, settings, error) : NULL;
}

Book *job_open_template(ToolContext *context, GError **error)
{
    g_autofree char *name = g_filename_display_basename(context->job->original);
    return tool_open_template(context, name, error);
}

bool answers_shape_mapping(const GArray *answers)
{
    EACH_ITEM (const FillAnswer, answer, answers)
        if (answer_is_about_column(answer) || answer_is_correction(answer) ||
            answer->kind == ANSWER_EXPAND)
            return true;
    return false;
}

bool fill_answers_bind(const Job *job)
{
    return job->key || answers_shape_mapping(job->answers) ||
           answers_have(job->answers, ANSWER_RULE);
}

typedef struct {
    const Survey *survey;
    Records *records;
    Feeds *feeds;
    json_t *mapping;
    GHashTable *keys; /* By column: its key in the mapping, which a group may name too. */
} Settling;

static void settling_clear(Settling *settling)
{
    feeds_free(settling->feeds);
    json_decref(settling->mapping);
    g_hash_table_unref(settling->keys);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Settling, settling_clear)

static json_t *rule_at(const Settling *settling, int column)
{
    const char *key = g_hash_table_lookup(settling->keys, GINT_TO_POINTER(column));
    return key ? json_object_get(settling->mapping, key) : NULL;
}

/* Takes the rule; NULL leaves the column out. `key` names a column that has no key yet. */
static void put_rule(Settling *settling, int column, const char *key, json_t *rule)
{
    void *slot = GINT_TO_POINTER(column);
    if (!g_hash_table_contains(settling->keys, slot))
        g_hash_table_insert(settling->keys, slot, g_strdup(key ? key : column_name(column).text));
    key = g_hash_table_lookup(settling->keys, slot);
    if (rule)
        json_object_set_new(settling->mapping, key, rule);
    else
        json_object_del(settling->mapping, key);
}

static bool names_origin(const json_t *rule)
{
    return !json_is_object(rule) || json_object_get(rule, "field") ||
           json_object_get(rule, "value") || json_object_get(rule, "lua") ||
           json_object_get(rule, "read") || json_get_text(rule, "text", NULL);
}

/* An entry without a field of its own adds to the proposed rule, and its table to that table. */
static json_t *merged_with_proposal(const Settling *settling, int column, json_t *entry)
{
    const Feed *feed =
        column <= settling->survey->column_count ? &settling->feeds->columns[column] : NULL;
    if (names_origin(entry) || !feed || !feed->proposal)
        return json_incref(entry);
    json_t *rule = rule_long_form(feed->proposal->rule, settling->records);
    json_object_update_recursive(rule, entry);
    return rule;
}

/* The unit that was proposed for one field says nothing about another. */
static bool follows_changed_column(const Settling *settling, const json_t *own, int column)
{
    const Proposal *proposal = settling->feeds->columns[column].proposal;
    const char *key =
        proposal ? g_hash_table_lookup(settling->keys, GINT_TO_POINTER(proposal->follows)) : NULL;
    return key && json_object_get(own, key);
}

static bool take_own_entries(Settling *settling, json_t *own, bool over_proposal, GError **error)
{
    EACH_MEMBER (key, entry, own) {
        int column = survey_find_column(settling->survey, key, error);
        if (!column)
            return fail_at(error, "a mapping's keys are the template's columns");
        if (g_hash_table_contains(settling->keys, GINT_TO_POINTER(column)))
            return fail(error, FAIL_USAGE, "column %s is given twice; give each column once",
                        column_name(column).text);
        bool drops = json_is_null(entry) || (json_is_string(entry) && !json_string_length(entry));
        put_rule(settling, column, key,
                 drops           ? NULL
                 : over_proposal ? merged_with_proposal(settling, column, entry)
                                 : json_incref(entry));
    }
    for (int column = 1; over_proposal && column <= settling->survey->column_count; column++)
        if (!g_hash_table_contains(settling->keys, GINT_TO_POINTER(column)) &&
            !follows_changed_column(settling, own, column))
            put_rule(settling, column, NULL,
                     json_deep_copy(feeds_rule(settling->feeds, column, true)));
    return true;
}

/* A caller who maps the same field may have added a table or a unit that the user did not. */
static bool reads_field(const Settling *settling, const json_t *rule, const char *name)
{
    g_autoptr(json_t) whole = rule ? rule_long_form(rule, settling->records) : NULL;
    int field = records_find(settling->records, name);
    return field >= 0 && whole &&
           records_find(settling->records, json_get_text(whole, "field", "")) == field;
}

static bool take_origin(Settling *settling, int column, const FillAnswer *answer,
                        const GArray *answers, GError **error)
{
    if (answer->kind == ANSWER_FIELD && !answer_is_pattern(answer, settling->records) &&
        reads_field(settling, rule_at(settling, column), answer->text))
        return true;
    if (!feeds_answer(settling->feeds, column, answer, error))
        return false;
    if (answer->kind == ANSWER_ASK)
        asking_inherit(settling->feeds->columns[column].proposal->rule, rule_at(settling, column));
    const Proposal *chosen = settling->feeds->columns[column].proposal;
    if (chosen && chosen->doubt == ASK_CURRENCY && !answers_have(answers, ANSWER_RATE))
        return fail(error, FAIL_REFUSED,
                    "'%s' is in %s, but the column wants %s; give the exchange rate with %s",
                    chosen->field, chosen->source_currency, chosen->column_currency,
                    option_name("rate", NULL).text);
    put_rule(settling, column, NULL, chosen ? json_deep_copy(chosen->rule) : NULL);
    return true;
}

static bool take_amendment(Settling *settling, int column, const FillAnswer *answer, GError **error)
{
    json_t *rule = answer_amend_rule(answer, rule_at(settling, column), settling->records, error);
    if (rule)
        put_rule(settling, column, NULL, rule);
    return rule != NULL;
}

static bool take_answers(Settling *settling, const GArray *answers, bool origins, GError **error)
{
    EACH_ITEM (const FillAnswer, answer, answers) {
        if (!answer_is_about_column(answer) || answer_chooses_origin(answer) != origins)
            continue;
        int column = survey_find_column(settling->survey, answer->column, error);
        if (!column || !(origins ? take_origin(settling, column, answer, answers, error)
                                 : take_amendment(settling, column, answer, error)))
            return fail_at(error, "what the user chose for column '%s'", answer->column);
    }
    return true;
}

bool fill_mapping_settle(const ToolContext *context, const Survey *survey, Records *records,
                         const GArray *answers, json_t *arguments, GError **error)
{
    bool over_proposal = json_get_flag(arguments, "proposal", false);
    json_object_del(arguments, "proposal");
    if (!over_proposal && !answers_shape_mapping(answers))
        return true;
    /* Outside a job, a tool keeps to its root. */
    g_autoptr(Remembered) remembered = context->job && over_proposal ? remembered_load(NULL) : NULL;
    g_auto(Settling) settling = {
        .survey = survey,
        .records = records,
        .feeds = feeds_new(survey, records, remembered, error),
        .mapping = json_object(),
        .keys = g_hash_table_new_full(NULL, NULL, NULL, g_free),
    };
    if (!settling.feeds ||
        !take_own_entries(&settling, json_object_get(arguments, "mapping"), over_proposal, error) ||
        !take_answers(&settling, answers, true, error) ||
        !take_answers(&settling, answers, false, error))
        return false;
    json_object_set(arguments, "mapping", settling.mapping);
    return true;
}

void fill_mapping_add_rules(const GArray *answers, json_t *arguments)
{
    EACH_ITEM (const FillAnswer, answer, answers) {
        if (answer->kind != ANSWER_RULE)
            continue;
        if (!json_object_get(arguments, "rules"))
            json_object_set_new(arguments, "rules", json_object());
        json_t *rules = json_object_get(arguments, "rules");
        json_t *earlier = json_object_get(rules, answer->column);
        json_t *list = json_is_array(earlier) ? json_copy(earlier) : json_pack("[O*]", earlier);
        json_array_append_new(list, json_text(answer->text));
        json_object_set_new(rules, answer->column, list);
    }
}

void fill_mapping_add_expansions(const GArray *answers, json_t *arguments)
{
    EACH_ITEM (const FillAnswer, answer, answers) {
        if (answer->kind != ANSWER_EXPAND)
            continue;
        if (!json_object_get(arguments, "expand"))
            json_object_set_new(arguments, "expand", json_array());
        json_t *lists = json_object_get(arguments, "expand");
        bool is_there = false;
        EACH_JSON (list, lists)
            is_there |= !g_strcmp0(json_string_value(list), answer->text);
        if (!is_there)
            json_array_append_new(lists, json_text(answer->text));
    }
}

static bool some_source_has(ToolContext *context, const char *field, GError **error)
{
    const GPtrArray *sources = context->job->sources;
    for (guint i = 0; i < sources->len; i++) {
        GError **last = i + 1 == sources->len ? error : NULL;
        g_autoptr(Records) records = job_open_source(context, sources->pdata[i], last);
        /* A page has more fields once its lists are expanded. */
        if (records && (records->pages->len || records_require(records, field, last) >= 0))
            return true;
    }
    return false;
}

bool fill_mapping_check_answers(ToolContext *context, GError **error)
{
    const GArray *answers = context->job->answers;
    if (!answers || !answers->len)
        return true;
    g_autoptr(Book) template = job_open_template(context, error);
    g_autoptr(Survey) survey = template ? tool_survey(context, template, NULL, error) : NULL;
    if (!survey)
        return false;
    EACH_ITEM (const FillAnswer, answer, answers) {
        if (answer->column && !survey_find_column(survey, answer->column, error))
            return false;
        if (answer->kind == ANSWER_FIELD && *answer->text && !strchr(answer->text, '{') &&
            !some_source_has(context, answer->text, error))
            return false;
    }
    return true;
}
