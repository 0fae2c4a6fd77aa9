/* Finds a plan's columns and rows in a template that may have changed. */
#include "base/option.h"
#include "base/text.h"
#include "template/file.h"
#include "template/mapping/plan_columns.h"

char *plan_step_column(json_t *step, const Survey *survey, int column)
{
    g_auto(PlanColumns) columns = plan_columns_of(survey, json_object_at(step, "headers"));
    EACH_MEMBER (key, header, columns.headers)
        if (plan_locate(&columns, header, key) == column)
            return g_strdup(key);
    /* Its own letters may be those of a column that has moved since. */
    int spare = column;
    while (json_object_get(columns.headers, column_name(spare).text))
        spare++;
    json_object_set_new(columns.headers, column_name(spare).text, plan_header_of(&columns, column));
    return g_strdup(column_name(spare).text);
}

typedef struct {
    PlanColumns columns;
    const json_t *renamed;
    GArray *gone; /* NULL while a column may go unasked. */
    GHashTable *claimed;
} Follower;

static void note_gone(GArray *gone, const char *name, int was_at)
{
    GoneColumn column = {.name = g_intern_string(name), .was_at = was_at};
    EACH_ITEM (const GoneColumn, earlier, gone)
        if (earlier->name == column.name)
            return;
    if (gone)
        g_array_append_val(gone, column);
}

static int find_moved(void *data, const char *key, GError **error)
{
    Follower *follower = data;
    const Survey *survey = follower->columns.survey;
    const json_t *header = json_object_get(follower->columns.headers, key);
    int column = header ? plan_locate(&follower->columns, header, key)
                        : survey_find_column(survey, key, NULL);
    if (!column) {
        const char *label = json_get_text(header, "label", "");
        const char *plain = *label ? label : json_get_text(header, "code", key);
        int nth = json_get_int(header, "nth", 1);
        g_autofree char *name = nth > 1 ? g_strdup_printf("%s (%d)", plain, nth) : g_strdup(plain);
        const char *answer = json_get_text(follower->renamed, name, NULL);
        if (!answer)
            note_gone(follower->gone, name, header ? column_parse(key) : 0);
        column = answer && *answer ? survey_find_column(survey, answer, error) : COLUMN_GONE;
    }
    g_hash_table_add(follower->claimed, GINT_TO_POINTER(column));
    return column;
}

static void follow_acceptances(Follower *follower, FollowedStep *followed)
{
    follower->gone = NULL;
    EACH_JSON (entry, json_object_get(followed->call, "accept")) {
        size_t named = json_array_size(json_object_get(entry, "columns"));
        plan_rename_member(&(ColumnRenamer){find_moved, follower}, entry, "columns", NULL);
        if (!named || json_array_size(json_object_get(entry, "columns")))
            acceptances_read(followed->accepted, entry, followed->survey->sheet->name);
    }
}

static void find_added(const Follower *follower, const json_t *step, FollowedStep *followed)
{
    const json_t *others = json_object_get(step, "other_columns");
    g_autoptr(json_t) counts = json_object();
    EACH_JSON (name, others) {
        g_autofree char *key = text_match_key(json_is_string(name) ? json_string_value(name) : "");
        json_object_set_new(counts, key, json_integer(json_get_int(counts, key, 0) + 1));
    }
    for (int column = 1; column <= followed->survey->column_count; column++) {
        g_autofree char *name = plan_column_name(followed->survey, column),
                        *key = text_match_key(name);
        if (!*name || g_hash_table_contains(follower->claimed, GINT_TO_POINTER(column)))
            continue;
        g_array_append_val(followed->unclaimed, column);
        int known = json_get_int(counts, key, 0);
        json_object_set_new(counts, key, json_integer(known - 1));
        if (others && known <= 0)
            g_array_append_val(followed->added, column);
    }
}

/* The band may have gained or lost rows above its labels. */
static void follow_rows(const json_t *step, FollowedStep *followed)
{
    const Survey *survey = followed->survey;
    int64_t moved =
        survey->header_row - (int64_t)json_get_int(step, "header_row", survey->header_row);
    int64_t start = json_get_int(step, "data_start_row", 0);
    int64_t below = json_get_int(step, "first_row_below_header", 0);
    if (start)
        json_object_set_new(followed->call, "data_start_row", json_integer(start + moved));
    if (below)
        followed->data_start_row = (int)CLAMP(below + moved, 1, MAX_ROWS);
    /* Leave to remove a template's examples is none to remove the seller's products. */
    const char *chosen_for = json_get_text(step, "existing_chosen_for", NULL);
    Existing existing = existing_parse(json_get_text(step, "existing", NULL));
    if (chosen_for && existing != EXISTING_UPDATE &&
        (survey->occupants != OCCUPANTS_PRODUCTS || g_str_equal(chosen_for, "products")))
        followed->chosen = existing;
    json_object_set_new(followed->call, "header_row", json_integer(survey->header_row));
    json_object_set_new(followed->call, "sheet_name", json_text(survey->sheet->name));
}

/* Takes the survey, which is NULL after a failure. */
static bool follow_in(const json_t *step, Survey *survey, const json_t *renamed,
                      FollowedStep *followed, GError **error)
{
    static const char *const PLANS_OWN[] = {"accept", "headers", "other_columns",
                                            "first_row_below_header", "existing_chosen_for"};
    if (!survey)
        return false;
    *followed = (FollowedStep){.call = json_deep_copy(step),
                               .survey = survey,
                               .gone = g_array_new(false, false, sizeof(GoneColumn)),
                               .unclaimed = g_array_new(false, false, sizeof(int)),
                               .added = g_array_new(false, false, sizeof(int)),
                               .accepted = acceptances_new()};
    g_auto(PlanColumns) columns = plan_columns_of(survey, json_object_get(step, "headers"));
    g_autoptr(GHashTable) claimed = g_hash_table_new(NULL, NULL);
    Follower follower = {
        .columns = columns, .renamed = renamed, .gone = followed->gone, .claimed = claimed};
    if (!plan_rename_columns(&(ColumnRenamer){find_moved, &follower}, followed->call, error))
        return false;
    follow_acceptances(&follower, followed);
    find_added(&follower, step, followed);
    follow_rows(step, followed);
    for (size_t i = 0; i < G_N_ELEMENTS(PLANS_OWN); i++)
        json_object_del(followed->call, PLANS_OWN[i]);
    return true;
}

bool plan_follow(const json_t *step, Book *template, UserChoices user, const json_t *renamed,
                 FollowedStep *followed, GError **error)
{
    const char *sheet = user.sheet ? user.sheet : json_get_text(step, "sheet_name", NULL);
    if (sheet && !user.sheet && !template_is_text(template) && !book_find_sheet(template, sheet))
        return fail(error, FAIL_USAGE,
                    "the plan fills sheet '%s', which the template does not have; if it has a new "
                    "name, give that with %s",
                    sheet, option_name("sheet", NULL).text);
    KnownRows known = {.header_row = user.header_row};
    KnownRows planned = {.header_row = json_get_int(step, "header_row", 0)};
    /* The plan's own header row first; then, as rows may have moved too, the suggested one. */
    g_auto(FollowedStep) first = {0};
    bool has_first =
        planned.header_row && !known.header_row &&
        follow_in(step, plan_survey(template, sheet, planned, NULL), renamed, &first, NULL);
    if (!has_first || first.gone->len) {
        if (!follow_in(step, plan_survey(template, sheet, known, error), renamed, followed, error))
            return false;
        if (!has_first || followed->gone->len <= first.gone->len)
            return true;
        followed_step_clear(followed);
    }
    *followed = first;
    first = (FollowedStep){0};
    return true;
}

void followed_step_clear(FollowedStep *followed)
{
    if (!followed->call)
        return;
    json_decref(followed->call);
    survey_free(followed->survey);
    g_array_unref(followed->gone);
    g_array_unref(followed->unclaimed);
    g_array_unref(followed->added);
    g_array_unref(followed->accepted);
    *followed = (FollowedStep){0};
}
