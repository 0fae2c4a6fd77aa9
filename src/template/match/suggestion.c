#include "template/match/suggestion.h"

#include "infer/vocabulary.h"
#include "template/match/match.h"

enum {
    MOST_OTHERS = 4,
    LEAD = 3, /* By which the best field must beat the next, unless they hold the same. */
    LISTED_OPEN_VALUES = 10,
};

void proposal_free(Proposal *proposal)
{
    if (!proposal)
        return;
    g_free(proposal->field);
    json_decref(proposal->rule);
    g_clear_pointer(&proposal->others, g_ptr_array_unref);
    g_free(proposal->why);
    g_free(proposal->sample);
    g_clear_pointer(&proposal->open_values, g_ptr_array_unref);
    g_free(proposal);
}

void proposal_settle_value(Proposal *proposal, const char *value, const char *entry)
{
    if (json_is_string(proposal->rule))
        proposal->rule = json_pack("{so}", "field", proposal->rule);
    if (!json_object_get(proposal->rule, "table"))
        json_object_set_new(proposal->rule, "table", json_object());
    json_object_set_new(json_object_get(proposal->rule, "table"), value, json_text(entry));
    for (guint i = 0; i < proposal->open_values->len; i++) {
        if (g_str_equal(((OpenValue *)proposal->open_values->pdata[i])->value, value)) {
            g_ptr_array_remove_index(proposal->open_values, i);
            return;
        }
    }
}

/* Choosing */

typedef struct {
    FieldStudy *field;
    Affinity affinity;
} Contender;

static int by_score(const void *a, const void *b)
{
    return ((const Contender *)b)->affinity.score - ((const Contender *)a)->affinity.score;
}

static GArray *rank_fields(Matcher *matcher, ColumnStudy *column)
{
    GArray *ranked = g_array_new(false, false, sizeof(Contender));
    for (guint i = 0; i < matcher->fields->len; i++) {
        Contender contender = {.field = matcher_field(matcher, i)};
        contender.affinity = affinity_of(matcher, column, contender.field);
        if (contender.affinity.score >= SCORE_OFFERED)
            g_array_append_val(ranked, contender);
    }
    g_array_sort(ranked, by_score);
    return ranked;
}

static bool hold_the_same(const FieldStudy *a, const FieldStudy *b)
{
    const GPtrArray *texts = a->values.texts, *others = b->values.texts;
    for (guint i = 0; texts->len == others->len && i < texts->len; i++)
        if (!g_str_equal(texts->pdata[i], others->pdata[i]))
            return false;
    return texts->len == others->len;
}

/* The best field for one column. */
typedef struct {
    GArray *ranked;
    Contender best;
    char *objection; /* Why it is not sure, or NULL. */
    bool is_outbid;  /* Another column has a better claim to the field. */
} Pick;

static Pick pick_field(Matcher *matcher, ColumnStudy *column)
{
    Pick pick = {.ranked = rank_fields(matcher, column)};
    if (!pick.ranked->len)
        return pick;
    pick.best = g_array_index(pick.ranked, Contender, 0);
    const Contender *next = pick.ranked->len > 1 ? &g_array_index(pick.ranked, Contender, 1) : NULL;
    if (pick.best.affinity.score < SCORE_SURE)
        pick.objection = g_strdup(pick.best.affinity.reason ? pick.best.affinity.reason : "");
    else if (next && pick.best.affinity.score - next->affinity.score < LEAD &&
             !hold_the_same(pick.best.field, next->field))
        pick.objection = g_strdup_printf("%s fits as well", next->field->name);
    return pick;
}

/* Whether one field can rightly feed both, as one weight feeds the item's and the package's. */
static bool can_share(const ColumnStudy *a, const ColumnStudy *b)
{
    const Meaning *one = &a->meaning, *other = &b->meaning;
    if (a->place != b->place || MAX(one->ordinal, 1) != MAX(other->ordinal, 1))
        return true;
    if ((one->qualifiers ^ other->qualifiers) & MEASURE_LEVELS)
        return true;
    /* A template may want the seller's word for a colour or a size, and also its own. */
    if ((one->kind == MEANING_COLOR || one->kind == MEANING_SIZE) && a->label_key != b->label_key)
        return true;
    if (one->kind != other->kind && meaning_is_measure(one->kind))
        return false;
    return one->noun != other->noun || one->unit != other->unit;
}

static int claim_of(const ColumnStudy *column, const Pick *pick)
{
    enum { REQUIRED = 20, VISIBLE = 15, SELLERS_OWN = 10, PLAINLY_NAMED = 3 };
    int claim = pick->best.affinity.score;
    claim += column->is_required ? REQUIRED : 0;
    claim += column->is_hidden ? 0 : VISIBLE;
    claim += column->meaning.qualifiers & QUALIFIER_SELLER ? SELLERS_OWN : 0;
    claim += column->meaning.is_loose ? 0 : PLAINLY_NAMED;
    return claim;
}

/* Of columns that want the same of one field, only the one with the best claim is sure. */
static void settle_rivals(const Matcher *matcher, Pick *picks)
{
    int count = matcher->survey->column_count;
    for (int column = 1; column <= count; column++) {
        for (int rival = column + 1;
             rival <= count && picks[column].best.field && !picks[column].objection; rival++) {
            const ColumnStudy *a = matcher_column(matcher, column),
                              *b = matcher_column(matcher, rival);
            if (picks[rival].best.field != picks[column].best.field || picks[rival].objection ||
                can_share(a, b) ||
                (a->is_required && b->is_required && a->meaning.kind != MEANING_PRICE))
                continue;
            bool rival_wins = claim_of(b, &picks[rival]) > claim_of(a, &picks[column]);
            picks[rival_wins ? column : rival].is_outbid = true;
            picks[rival_wins ? column : rival].objection = g_strdup_printf(
                "it feeds column %s", column_name(rival_wins ? rival : column).text);
        }
    }
}

/* Every guess is a question to someone, and an optional column is worth fewer of them. */
static bool is_idle_guess(const ColumnStudy *column, const Pick *pick, bool field_is_placed)
{
    bool is_remote = pick->best.affinity.score < SCORE_PLAUSIBLE && !pick->best.affinity.reason;
    /* "Number of wheels" has only a word in common with the stock. */
    bool is_other_thing = is_remote && column->meaning.detail;
    /* One price does not serve two markets. */
    if (pick->is_outbid && column->meaning.kind == MEANING_PRICE)
        return true;
    if (column->is_required)
        return is_other_thing && field_is_placed;
    return field_is_placed || pick->best.affinity.is_far_fetched || is_other_thing ||
           (is_remote && column->is_hidden);
}

static void drop_idle_guesses(const Matcher *matcher, Pick *picks)
{
    g_autoptr(GHashTable) placed = g_hash_table_new(NULL, NULL);
    int count = matcher->survey->column_count;
    for (int column = 1; column <= count; column++)
        if (picks[column].best.field && !picks[column].objection)
            g_hash_table_add(placed, picks[column].best.field);
    for (int column = 1; column <= count; column++) {
        Pick *pick = &picks[column];
        if (pick->objection && is_idle_guess(matcher_column(matcher, column), pick,
                                             g_hash_table_contains(placed, pick->best.field)))
            pick->best.field = NULL;
    }
}

static bool is_namesake(const ColumnStudy *column, const FieldStudy *field)
{
    return !field->uses && field->key &&
           (field->key == column->label_key || field->key == column->code_key);
}

/* Puts what the names say before what the rule does. */
static void explain(Proposal *proposal, const ColumnStudy *column, const Pick *pick)
{
    const FieldStudy *field = pick->best.field;
    g_autofree char *wanted = meaning_describe(&column->meaning);
    g_autofree char *given = meaning_describe(&field->meaning);
    GString *why = g_string_new(NULL);
    if (is_namesake(column, field))
        g_string_append(why, "the column and your field have the same name");
    else if (g_strcmp0(field->meaning.evidence, "values") == 0)
        g_string_printf(why, "the column asks for \"%s\", and your field's values look like that",
                        wanted);
    else if (g_str_equal(wanted, given))
        g_string_printf(why, "the column's name and your field's both mean \"%s\"", wanted);
    else
        g_string_printf(
            why, "the column asks for \"%s\", and your field's name means \"%s\", which is related",
            wanted, given);
    if (pick->objection && *pick->objection)
        g_string_append_printf(why, ", but %s", pick->objection);
    if (*proposal->why)
        g_string_append_printf(why, "; %s", proposal->why);
    g_free(proposal->why);
    proposal->why = g_string_free(why, false);
}

static Proposal *propose(Matcher *matcher, ColumnStudy *column, const Pick *pick)
{
    Proposal *proposal = propose_rule(matcher, column, pick->best.field);
    proposal->sure = !pick->objection && !proposal->doubt;
    proposal->same_name = proposal->sure && is_namesake(column, pick->best.field);
    explain(proposal, column, pick);
    for (guint i = 1; i < pick->ranked->len && proposal->others->len < MOST_OTHERS; i++) {
        const char *name = g_array_index(pick->ranked, Contender, i).field->name;
        if (!g_str_equal(name, proposal->field) &&
            !g_ptr_array_find_with_equal_func(proposal->others, name, g_str_equal, NULL))
            g_ptr_array_add(proposal->others, g_strdup(name));
    }
    return proposal;
}

/* A unit follows the field that feeds its measure. The source's own "Weight unit" may be the one
 * that its shop displays, beside a weight in grams. Other followers take the source's own word. */
static Proposal *propose_for_column(Matcher *matcher, int column, const Pick *picks)
{
    ColumnStudy *study = matcher_column(matcher, column);
    const Pick *pick = &picks[column];
    int leader = study->is_closed ? 0 : leader_of(matcher, study);
    bool is_unit = leader && meaning_is_measure(matcher_column(matcher, leader)->meaning.kind);
    bool has_own = !is_unit && pick->best.field && !pick->objection;
    Proposal *proposal = leader && !has_own && picks[leader].best.field && !picks[leader].objection
                             ? propose_follower(matcher, study, picks[leader].best.field)
                             : NULL;
    if (!proposal)
        return pick->best.field && !is_unit ? propose(matcher, study, pick) : NULL;
    g_autofree char *rest = proposal->why;
    proposal->why = g_strdup_printf("%s column %s%s%s", is_unit ? "the unit of" : "it describes",
                                    column_name(leader).text, *rest ? "; " : "", rest);
    proposal->follows = leader;
    proposal->sure = true;
    return proposal;
}

static void field_study_clear(void *data)
{
    FieldStudy *study = data;
    g_ptr_array_unref(study->values.texts);
    g_clear_pointer(&study->uses, g_array_unref);
    g_clear_pointer(&study->distinct, g_ptr_array_unref);
}

static void column_study_clear(void *data)
{
    list_index_free(((ColumnStudy *)data)->list);
}

static Matcher *matcher_new(const Survey *survey, Records *records, GError **error)
{
    Requirements *requirements = requirements_new(survey, error);
    if (!requirements)
        return NULL;
    Matcher *matcher = g_new(Matcher, 1);
    *matcher = (Matcher){
        .survey = survey,
        .records = records,
        .requirements = requirements,
        .rules = rules_new(survey->sheet, survey->data_start_row),
        .fields = g_array_new(false, true, sizeof(FieldStudy)),
        .columns = g_array_new(false, true, sizeof(ColumnStudy)),
        .images = g_array_new(false, true, sizeof(ImageSlot)),
        .texts = g_string_chunk_new(4096),
    };
    g_array_set_clear_func(matcher->fields, field_study_clear);
    g_array_set_clear_func(matcher->columns, column_study_clear);
    study_fields(matcher);
    study_columns(matcher);
    return matcher;
}

Suggestion *suggestion_new(const Survey *survey, Records *records, GError **error)
{
    Matcher *matcher =
        vocabulary_check_user_files(error) ? matcher_new(survey, records, error) : NULL;
    if (!matcher)
        return NULL;
    int count = survey->column_count;
    g_autofree Pick *picks = g_new0(Pick, count + 1);
    for (int column = 1; column <= count; column++)
        picks[column] = pick_field(matcher, matcher_column(matcher, column));
    settle_rivals(matcher, picks);
    drop_idle_guesses(matcher, picks);

    Suggestion *suggestion = g_new(Suggestion, 1);
    suggestion->matcher = matcher;
    suggestion->proposals = g_ptr_array_new_with_free_func((GDestroyNotify)proposal_free);
    for (int column = 1; column <= count; column++) {
        Proposal *proposal = propose_for_column(matcher, column, picks);
        if (proposal)
            g_ptr_array_add(suggestion->proposals, proposal);
    }
    for (int column = 1; column <= count; column++) {
        g_array_unref(picks[column].ranked);
        g_free(picks[column].objection);
    }
    return suggestion;
}

void suggestion_free(Suggestion *suggestion)
{
    if (!suggestion)
        return;
    Matcher *matcher = suggestion->matcher;
    g_array_unref(matcher->fields);
    g_array_unref(matcher->columns);
    g_array_unref(matcher->images);
    g_string_chunk_free(matcher->texts);
    rules_free(matcher->rules);
    requirements_free(matcher->requirements);
    g_free(matcher);
    g_ptr_array_unref(suggestion->proposals);
    g_free(suggestion);
}

Proposal *suggestion_at(const Suggestion *suggestion, int column)
{
    EACH (Proposal, proposal, suggestion->proposals)
        if (proposal->column == column)
            return proposal;
    return NULL;
}

Proposal *suggestion_for_field(Suggestion *suggestion, int column, int field)
{
    Matcher *matcher = suggestion->matcher;
    g_assert(field >= 0 && field < records_field_count(matcher->records));
    if (column > matcher->survey->column_count)
        return propose_plainly(matcher, column, matcher_field(matcher, (guint)field));
    ColumnStudy *study = matcher_column(matcher, column);
    FieldStudy *chosen = matcher_field(matcher, (guint)field);
    /* "Option1 Value" for a colour column means its colours. */
    for (guint i = (guint)records_field_count(matcher->records); i < matcher->fields->len; i++) {
        FieldStudy *option = matcher_field(matcher, i);
        if (option->field == field && study->meaning.noun &&
            option->meaning.noun == study->meaning.noun &&
            option->meaning.detail == study->meaning.detail)
            chosen = option;
    }
    Proposal *proposal = propose_rule(matcher, study, chosen);
    proposal->sure = !proposal->doubt;
    proposal->same_name = proposal->sure && is_namesake(study, chosen);
    return proposal;
}

/* As JSON */

json_t *suggestion_mapping(const Suggestion *suggestion)
{
    json_t *mapping = json_object();
    EACH (const Proposal, proposal, suggestion->proposals)
        if (proposal->sure)
            json_object_set_new(mapping, column_name(proposal->column).text,
                                json_deep_copy(proposal->rule));
    return mapping;
}

static json_t *proposal_to_json(const Survey *survey, const Proposal *proposal)
{
    json_t *json = json_pack("{ss so so sb so so so}", "column", column_name(proposal->column).text,
                             "label", json_take_text(survey_label(survey, proposal->column)),
                             "field", json_text(proposal->field), "sure", proposal->sure, "others",
                             json_texts(proposal->others), "why", json_text(proposal->why),
                             "sample", json_text(proposal->sample));
    if (!proposal->sure && json_is_object(proposal->rule))
        json_object_set_new(json, "rule", json_deep_copy(proposal->rule));
    if (!proposal->sure || !proposal->open_values->len)
        return json;
    json_t *open_values = json_object();
    for (guint i = 0; i < MIN(proposal->open_values->len, LISTED_OPEN_VALUES); i++) {
        const OpenValue *open = proposal->open_values->pdata[i];
        json_object_set_new(open_values, open->value, json_texts(open->shortlist));
    }
    json_object_set_new(json, "open_values", open_values);
    return json;
}

json_t *suggestion_columns(const Suggestion *suggestion)
{
    json_t *columns = json_array();
    for (guint i = 0; i < suggestion->proposals->len; i++)
        json_array_append_new(columns, proposal_to_json(suggestion->matcher->survey,
                                                        suggestion->proposals->pdata[i]));
    return columns;
}
