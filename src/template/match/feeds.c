#include "template/match/feeds.h"

#include "base/text.h"
#include "base/value/number.h"
#include "template/mapping/asking.h"
#include "template/match/namesakes.h"

const char *feeds_samples(const Feeds *feeds, const char *field)
{
    guint place;
    bool found = g_ptr_array_find_with_equal_func(feeds->fields, field, g_str_equal, &place);
    return found ? feeds->samples->pdata[place] : "";
}

const Proposal *feeds_proposed(const Feeds *feeds, int column)
{
    for (guint i = 0; i < feeds->proposed->len; i++)
        if (((Proposal *)feeds->proposed->pdata[i])->column == column)
            return feeds->proposed->pdata[i];
    return NULL;
}

/* The writer makes a number of text such as "0.50". */
static bool is_written_as(Value value, Value written)
{
    double number;
    if (value.kind == VALUE_TEXT && written.kind == VALUE_NUMBER)
        return number_parse(value.text, value.length, &number) && number == written.number;
    return value_identical(value, written);
}

char *feeds_given_value(const Feeds *feeds, int column, Value written)
{
    json_t *json = feeds_rule(feeds, column, true);
    if (!json || !feeds->records)
        return NULL;
    Arena text = {0};
    RuleScope scope;
    rule_scope_init(&scope, feeds->records, &text);
    CellRule *rule = cell_rule_new(&scope, json, NULL);
    Value value, given = value_empty();
    for (int row = 0; rule && row < feeds->records->count && value_is_blank(given); row++)
        if (cell_rule_value(rule, row, &value, NULL) && is_written_as(value, written))
            given = cell_rule_given_value(rule, row);
    char *found = value_is_blank(given) ? NULL : value_to_string(given);
    cell_rule_free(rule);
    rule_scope_clear(&scope);
    arena_clear(&text);
    return found;
}

/* Takes the rule. */
static Proposal *add_proposal(Feeds *feeds, int column, const char *field, json_t *rule,
                              bool is_preview)
{
    char *sample = sample_of_rule(feeds->records, rule, is_preview, NULL);
    Proposal *proposal = g_new(Proposal, 1);
    *proposal = (Proposal){
        .column = column,
        .field = g_strdup(field),
        .rule = rule,
        .sure = true,
        .others = g_ptr_array_new(),
        .why = g_strdup(""),
        .sample = sample ? sample : g_strdup(""),
        .open_values = g_ptr_array_new(),
    };
    g_ptr_array_add(feeds->own, proposal);
    return proposal;
}

static Proposal *proposal_of_rule(Feeds *feeds, int column, const char *field, json_t *rule)
{
    return add_proposal(feeds, column, field, rule, false);
}

static Proposal *proposal_for(Feeds *feeds, int column, int field)
{
    Proposal *proposal = suggestion_at(feeds->suggestion, column);
    if (proposal && !g_strcmp0(proposal->field, records_field_name(feeds->records, field)))
        return proposal;
    proposal = suggestion_for_field(feeds->suggestion, column, field);
    g_ptr_array_add(feeds->own, proposal);
    return proposal;
}

static void take_namesake(Feeds *feeds, int column, int field, bool as_it_is)
{
    Feed *feed = &feeds->columns[column];
    const char *name = records_field_name(feeds->records, field);
    feed->basis = FEED_SAME_NAME;
    feed->plain = json_text(name);
    feed->proposal = as_it_is ? NULL : proposal_for(feeds, column, field);
    /* The same name says that the unit is the same too. */
    if (!feed->proposal || feed->proposal->doubt == ASK_UNIT)
        feed->proposal = proposal_of_rule(feeds, column, name, json_text(name));
}

static void recall_entries(Feeds *feeds, Feed *feed, const RememberedMatch *match)
{
    const GPtrArray *open = feed->proposal->open_values;
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < open->len; i++)
        g_ptr_array_add(values, g_strdup(((OpenValue *)open->pdata[i])->value));
    for (guint i = 0; i < values->len; i++) {
        const char *entry = json_get_text(match->entries, values->pdata[i], NULL);
        if (entry)
            proposal_settle_value(feed->proposal, values->pdata[i], entry);
    }
    char *sample = sample_of_rule(feeds->records, feed->proposal->rule, false, NULL);
    if (sample) {
        g_free(feed->proposal->sample);
        feed->proposal->sample = sample;
    }
}

/* Later matches overrule earlier ones. */
static void recall(Feeds *feeds, const Remembered *remembered)
{
    g_autoptr(GHashTable) columns = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int column = 1; column <= feeds->survey->column_count; column++)
        if (*feeds->columns[column].header)
            g_hash_table_insert(columns, text_match_key(feeds->columns[column].header),
                                GINT_TO_POINTER(column));
    for (guint i = 0; i < remembered->len; i++) {
        const RememberedMatch *match = remembered->pdata[i];
        g_autofree char *key = text_match_key(match->header);
        int column = GPOINTER_TO_INT(g_hash_table_lookup(columns, key));
        int field = column ? records_find(feeds->records, match->field) : -1;
        if (field < 0)
            continue;
        Feed *feed = &feeds->columns[column];
        const char *name = records_field_name(feeds->records, field);
        bool is_proposed = feed->proposal && !g_strcmp0(feed->proposal->field, name);
        if (match->refused && is_proposed && !feed->plain) {
            feed->basis = FEED_NONE;
            feed->proposal = NULL;
        } else if (!match->refused) {
            if (!is_proposed)
                feed->proposal = proposal_for(feeds, column, field);
            if (!is_proposed || feed->basis != FEED_SAME_NAME)
                feed->basis = FEED_REMEMBERED;
            recall_entries(feeds, feed, match);
        }
    }
}

/* The unit that was proposed for one field says nothing about another. */
static void drop_followers(Feeds *feeds, int measure)
{
    for (int column = 1; column <= feeds->survey->column_count; column++) {
        Feed *feed = &feeds->columns[column];
        if (feed->basis == FEED_SURE && feed->proposal->follows == measure) {
            feed->basis = FEED_NONE;
            feed->proposal = NULL;
        }
    }
}

static void name_columns(Feeds *feeds)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int column = 1; column <= feeds->survey->column_count; column++) {
        g_autofree char *label = survey_label(feeds->survey, column);
        g_autofree char *name = *label ? g_strdup(label) : survey_code(feeds->survey, column);
        char *key = text_match_key(name);
        int nth = GPOINTER_TO_INT(g_hash_table_lookup(seen, key)) + 1;
        g_hash_table_insert(seen, key, GINT_TO_POINTER(nth));
        feeds->columns[column].header =
            nth > 1 && *name ? g_strdup_printf("%s (%d)", name, nth) : g_strdup(name);
    }
}

Feeds *feeds_new(const Survey *survey, Records *records, const Remembered *remembered,
                 GError **error)
{
    Suggestion *suggestion = suggestion_new(survey, records, error);
    if (!suggestion)
        return NULL;
    Feeds *feeds = g_new(Feeds, 1);
    *feeds = (Feeds){
        .survey = survey,
        .columns = g_new0(Feed, survey->column_count + 1),
        .fields = g_ptr_array_new_with_free_func(g_free),
        .samples = g_ptr_array_new_with_free_func(g_free),
        .records = records,
        .suggestion = suggestion,
        .record_count = records->count,
        .notes = g_ptr_array_new_with_free_func(g_free),
        .own = g_ptr_array_new_with_free_func((GDestroyNotify)proposal_free),
    };
    feeds->proposed = g_ptr_array_ref(feeds->suggestion->proposals);
    for (int field = 0; field < records_field_count(records); field++) {
        char *samples = sample_of_field(records, field);
        if (!samples)
            continue;
        g_ptr_array_add(feeds->fields, g_strdup(records_field_name(records, field)));
        g_ptr_array_add(feeds->samples, samples);
    }
    for (guint i = 0; i < records->notes->len; i++)
        g_ptr_array_add(feeds->notes, g_strdup(records->notes->pdata[i]));
    g_autoptr(json_t) telling = asking_usual_fields(records, NULL);
    feeds->says_what_products_are = telling != NULL;
    name_columns(feeds);
    g_autofree int *returned = namesakes_in_todo(survey, records);
    g_autofree int *named = returned ? NULL : namesakes_find(survey, records);
    for (int column = 1; column <= survey->column_count; column++) {
        Feed *feed = &feeds->columns[column];
        int field = returned ? returned[column] : named[column];
        /* An empty column of a to-do workbook matters only where it clears a default. */
        bool is_idle = returned && field >= 0 && value_is_blank(survey->defaults[column]) &&
                       !*feeds_samples(feeds, records_field_name(records, field));
        if (field >= 0 && !is_idle)
            take_namesake(feeds, column, field, returned != NULL);
        else if (!returned && (feed->proposal = suggestion_at(feeds->suggestion, column)))
            feed->basis = feed->proposal->sure ? FEED_SURE : FEED_UNSURE;
    }
    if (remembered && !returned)
        recall(feeds, remembered);
    for (int column = 1; column <= survey->column_count; column++)
        if (feeds->columns[column].proposal != feeds_proposed(feeds, column))
            drop_followers(feeds, column);
    return feeds;
}

/* The field that a rule reads, or else what it does to several; NULL for a constant. */
static const char *origin_of(const json_t *rule)
{
    static const char *const ORIGINS[] = {"field", "lua", "text"};
    for (size_t i = 0; i < G_N_ELEMENTS(ORIGINS); i++)
        if (json_is_string(json_object_get(rule, ORIGINS[i])))
            return json_get_text(rule, ORIGINS[i], NULL);
    return NULL;
}

void feeds_follow_plan(Feeds *feeds, const json_t *mapping, const GArray *added, bool takes_sure)
{
    g_autofree bool *is_added = g_new0(bool, feeds->survey->column_count + 1);
    EACH_ITEM (const int, column, added)
        is_added[*column] = true;
    for (int column = 1; column <= feeds->survey->column_count; column++) {
        Feed *feed = &feeds->columns[column];
        if (is_added[column] && takes_sure)
            continue;
        g_clear_pointer(&feed->plain, json_decref);
        feed->proposal = is_added[column] ? suggestion_at(feeds->suggestion, column) : NULL;
        feed->basis = feed->proposal ? FEED_UNSURE : FEED_NONE;
        const json_t *rule = json_object_get(mapping, column_name(column).text);
        if (!rule)
            continue;
        g_autoptr(json_t) whole = rule_long_form(rule, feeds->records);
        feed->proposal = add_proposal(feeds, column, origin_of(whole), json_deep_copy(rule), true);
        feed->basis = FEED_PLANNED;
    }
}

void feeds_forget_records(Feeds *feeds)
{
    g_clear_pointer(&feeds->suggestion, suggestion_free);
    feeds->records = NULL;
}

void feeds_free(Feeds *feeds)
{
    if (!feeds)
        return;
    for (int column = 1; column <= feeds->survey->column_count; column++) {
        Feed *feed = &feeds->columns[column];
        g_free(feed->header);
        g_free(feed->refused);
        json_decref(feed->plain);
        json_decref(feed->answered_entries);
    }
    feeds_forget_records(feeds);
    g_ptr_array_unref(feeds->own);
    g_ptr_array_unref(feeds->notes);
    g_ptr_array_unref(feeds->proposed);
    g_ptr_array_unref(feeds->fields);
    g_ptr_array_unref(feeds->samples);
    g_free(feeds->columns);
    g_free(feeds);
}

/* Answers */

static json_t *rule_that_asks(const Feeds *feeds, int column, const FillAnswer *answer,
                              GError **error)
{
    const Feed *feed = &feeds->columns[column];
    const json_t *earlier = feeds_rule(feeds, column, true);
    json_t *read = json_object_get(earlier, "read");
    json_t *rule =
        read && !answer->subject
            ? json_pack("{so so}", "ask", *answer->text ? json_text(answer->text) : json_true(),
                        "read", json_deep_copy(read))
            : asking_rule_new(feeds->records, answer->text, answer->subject, feed->header,
                              earlier ? feed->proposal->field : NULL, error);
    if (rule)
        asking_inherit(rule, earlier);
    return rule;
}

static bool choose(Feeds *feeds, int column, const FillAnswer *answer, GError **error)
{
    Feed *feed = &feeds->columns[column];
    Proposal *chosen = NULL;
    /* The plan may have a table or a rate for that very field. */
    if (feed->basis == FEED_PLANNED && answer->kind == ANSWER_FIELD &&
        !g_strcmp0(json_get_text(feed->proposal->rule, "field", NULL), answer->text))
        return true;
    if (answer->kind == ANSWER_CONSTANT) {
        chosen =
            proposal_of_rule(feeds, column, NULL,
                             json_pack("{so so*}", "value", json_text(answer->text), "by_model",
                                       answer->by_model && *answer->text ? json_true() : NULL));
    } else if (answer->kind == ANSWER_ASK) {
        json_t *rule = rule_that_asks(feeds, column, answer, error);
        if (!rule)
            return false;
        chosen = proposal_of_rule(feeds, column, NULL, rule);
    } else if (answer_is_pattern(answer, feeds->records)) {
        g_autoptr(json_t) rule = json_pack("{so}", "text", json_text(answer->text));
        g_autofree char *sample = sample_of_rule(feeds->records, rule, false, error);
        if (!sample)
            return false;
        chosen = proposal_of_rule(feeds, column, NULL, g_steal_pointer(&rule));
    } else if (*answer->text) {
        int field = records_require(feeds->records, answer->text, error);
        if (field < 0)
            return false;
        chosen = proposal_for(feeds, column, field);
    } else if (feed->proposal && feed->proposal->field && feed->basis != FEED_ANSWERED) {
        feed->refused = g_strdup(feed->proposal->field);
    }
    if (chosen != feeds_proposed(feeds, column))
        drop_followers(feeds, column);
    feed->basis = FEED_ANSWERED;
    feed->proposal = chosen;
    g_clear_pointer(&feed->plain, json_decref);
    return true;
}

static bool settles_doubt(const FillAnswer *answer, const Proposal *proposal)
{
    return (answer->kind == ANSWER_RATE && proposal->doubt == ASK_CURRENCY) ||
           (answer->kind == ANSWER_UNIT && proposal->doubt == ASK_UNIT);
}

static bool amend(Feeds *feeds, int column, const FillAnswer *answer, GError **error)
{
    Feed *feed = &feeds->columns[column];
    Proposal *proposal = feed->proposal;
    if (feed->basis == FEED_UNSURE && !proposal->doubt)
        proposal = NULL;
    if (!proposal && answer->kind == ANSWER_DEFAULT)
        return choose(feeds, column, &(FillAnswer){.kind = ANSWER_CONSTANT, .text = answer->text},
                      error);
    g_autoptr(json_t) rule =
        answer_amend_rule(answer, proposal ? proposal->rule : NULL, feeds->records, error);
    char *sample = rule ? sample_of_rule(feeds->records, rule, false, error) : NULL;
    if (!sample)
        return false;
    g_assert(proposal);
    json_decref(proposal->rule);
    proposal->rule = g_steal_pointer(&rule);
    g_free(proposal->sample);
    proposal->sample = sample;
    /* The proposal's reason names the conversion that this replaces. */
    if (answer->kind == ANSWER_UNIT || answer->kind == ANSWER_RATE) {
        g_autofree char *steps = feeds_describe_rule(proposal->rule);
        g_free(proposal->why);
        proposal->why = g_strconcat("converted as you chose", *steps ? ": " : "", steps, NULL);
    }
    if (settles_doubt(answer, proposal)) {
        proposal->doubt = ASK_NOTHING;
        feed->basis = MAX(feed->basis, FEED_SURE);
    }
    g_autoptr(json_t) plain = g_steal_pointer(&feed->plain);
    if (plain)
        feed->plain = answer_amend_rule(answer, plain, feeds->records, NULL);
    feed->is_amended = true;
    if (answer->kind != ANSWER_ENTRY)
        return true;
    if (!feed->answered_entries)
        feed->answered_entries = json_object();
    json_object_set_new(feed->answered_entries, answer->subject, json_text(answer->text));
    return true;
}

bool feeds_answer(Feeds *feeds, int column, const FillAnswer *answer, GError **error)
{
    g_assert(feeds->records && answer_is_about_column(answer));
    if (column > feeds->survey->column_count)
        return fail(error, FAIL_USAGE, "the template's columns end at %s",
                    column_name(feeds->survey->column_count).text);
    return (answer_chooses_origin(answer) ? choose : amend)(feeds, column, answer, error);
}

/* What is written */

json_t *feeds_rule(const Feeds *feeds, int column, bool with_proposals)
{
    const Feed *feed = &feeds->columns[column];
    if (!feed->proposal || feed->proposal->doubt || feed->basis == FEED_UNSURE)
        return NULL;
    return feed->basis >= FEED_PLANNED || with_proposals ? feed->proposal->rule : feed->plain;
}

json_t *feeds_mapping(const Feeds *feeds, bool with_proposals)
{
    json_t *mapping = json_object();
    for (int column = 1; column <= feeds->survey->column_count; column++) {
        const json_t *rule = feeds_rule(feeds, column, with_proposals);
        if (rule)
            json_object_set_new(mapping, column_name(column).text, json_deep_copy(rule));
    }
    return mapping;
}

bool feeds_await_confirming(const Feeds *feeds, int column)
{
    json_t *proposed = feeds_rule(feeds, column, true);
    return !feeds->confirmed && proposed && !json_equal(proposed, feeds_rule(feeds, column, false));
}

char *feeds_describe_rule(const json_t *rule)
{
    g_autoptr(GPtrArray) steps = g_ptr_array_new_with_free_func(g_free);
    if (json_object_get(rule, "item"))
        g_ptr_array_add(steps, g_strdup_printf("item %d", json_get_int(rule, "item", 0)));
    if (json_object_get(rule, "skip"))
        g_ptr_array_add(steps,
                        g_strdup_printf("from item %d on", json_get_int(rule, "skip", 0) + 1));
    else if (json_object_get(rule, "separator"))
        g_ptr_array_add(steps, g_strdup("all items"));
    const char *unit = json_get_text(rule, "to", NULL);
    if (unit && !g_strcmp0(unit, json_get_text(rule, "from", NULL)))
        g_ptr_array_add(steps, g_strdup_printf("in %s", unit));
    else if (unit)
        g_ptr_array_add(steps, g_strdup_printf("%s%sto %s", json_get_text(rule, "from", ""),
                                               json_object_get(rule, "from") ? " " : "", unit));
    if (json_object_get(rule, "times"))
        g_ptr_array_add(steps, g_strdup_printf("× %g", json_get_number(rule, "times", 1)));
    if (json_is_true(json_object_get(rule, "text")))
        g_ptr_array_add(steps, g_strdup("without HTML"));

    if (rule_asks(rule) && !json_object_get(rule, "max_length"))
        g_ptr_array_add(steps, g_strdup("asked"));
    if (json_object_get(rule, "max_length"))
        g_ptr_array_add(steps, g_strdup_printf("%s to %d", rule_asks(rule) ? "reworded" : "cut",
                                               json_get_int(rule, "max_length", 0)));
    if (json_object_get(rule, "lua"))
        g_ptr_array_add(steps, g_strdup("calculated"));
    if (json_object_get(rule, "if_empty"))
        g_ptr_array_add(steps, g_strdup_printf("else %s", json_get_text(rule, "if_empty", "")));
    g_ptr_array_add(steps, NULL);
    return g_strjoinv(", ", (char **)steps->pdata);
}

bool feeds_remember(const Feeds *feeds, bool proposals_seen, Remembered *remembered)
{
    bool changed = false;
    for (int column = 1; column <= feeds->survey->column_count; column++) {
        const Feed *feed = &feeds->columns[column];
        if (!*feed->header)
            continue;
        if (feed->refused) {
            remembered_add(remembered, feed->header, feed->refused)->refused = true;
            changed = true;
        }
        bool was_seen = proposals_seen && feed->basis != FEED_SAME_NAME;
        bool was_answered = feed->basis == FEED_ANSWERED || feed->answered_entries;
        if (!feeds_rule(feeds, column, feeds->confirmed) || !feed->proposal->field ||
            !(was_seen || was_answered))
            continue;
        RememberedMatch *match = remembered_add(remembered, feed->header, feed->proposal->field);
        json_object_update(match->entries, feed->answered_entries);
        changed = true;
    }
    return changed;
}

bool feeds_use_field(const Feeds *feeds, const char *field)
{
    for (int column = 1; column <= feeds->survey->column_count; column++)
        if (feeds_rule(feeds, column, true) &&
            g_strcmp0(feeds->columns[column].proposal->field, field) == 0)
            return true;
    return false;
}
