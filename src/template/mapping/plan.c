#include "template/mapping/plan.h"

#include "base/file.h"
#include "base/option.h"
#include "base/text.h"
#include "formula/rewrite.h"
#include "infer/column_name.h"
#include "source/encoding.h"
#include "source/records.h"
#include "template/file.h"

#define PLAN_FORMAT "xlmason-plan"
enum { PLAN_VERSION = 2 };

enum { COLUMN_GONE = -1 };

/* Gives the column, COLUMN_GONE to leave it out, or 0 with the error. */
typedef int (*ColumnFinder)(void *data, const char *name, GError **error);

typedef struct {
    ColumnFinder find;
    void *data;
} Renamer;

/* Its letters, or JSON's null for a column that is gone. */
static json_t *renamed(const Renamer *renamer, const char *name, GError **error)
{
    int column = renamer->find(renamer->data, name ? name : "", error);
    return column == COLUMN_GONE ? json_null()
           : column              ? json_string(column_name(column).text)
                                 : NULL;
}

static void append_once(json_t *list, json_t *item)
{
    EACH_JSON (earlier, list)
        if (json_equal(earlier, item))
            return;
    json_array_append(list, item);
}

/* One column may be named in two ways, by the plan and by a flag. Lists are then joined. */
static void set_or_join(json_t *object, const char *key, json_t *item)
{
    json_t *earlier = json_object_get(object, key);
    if (!json_is_array(item) || !earlier) {
        json_object_set(object, key, item);
        return;
    }
    json_t *list = json_is_array(earlier) ? json_copy(earlier) : json_pack("[O]", earlier);
    EACH_JSON (each, item)
        append_once(list, each);
    json_object_set_new(object, key, list);
}

/* A member that names columns: as its text, as the texts that it lists, or as its keys. */
static bool rename_member(const Renamer *renamer, json_t *holder, const char *key, GError **error)
{
    json_t *old = json_object_get(holder, key);
    if (json_is_string(old))
        return !json_object_set_new(holder, key, renamed(renamer, json_string_value(old), error));
    if (!json_is_object(old) && !json_is_array(old))
        return true;
    g_autoptr(json_t) fresh = json_is_array(old) ? json_array() : json_object();
    EACH_JSON (item, old) {
        g_autoptr(json_t) letters = renamed(renamer, json_string_value(item), error);
        if (!letters)
            return false;
        if (json_is_string(letters))
            json_array_append(fresh, letters);
    }
    EACH_MEMBER (name, item, old) {
        if (json_is_null(item) || (json_is_string(item) && !json_string_length(item)))
            continue;
        g_autoptr(json_t) letters = renamed(renamer, name, error);
        if (!letters)
            return false;
        if (json_is_string(letters))
            set_or_join(fresh, json_string_value(letters), item);
    }
    return !json_object_set(holder, key, fresh);
}

static bool rename_reference(void *data, Token *token)
{
    const Renamer *renamer = data;
    Range *range = &token->reference.range;
    if (token->kind != TOKEN_REFERENCE || token->sheet || token->reference.shape == SHAPE_ROWS ||
        range_is_empty(*range))
        return false;
    int left = renamer->find(renamer->data, column_name(range->left).text, NULL);
    int right = renamer->find(renamer->data, column_name(range->right).text, NULL);
    if (!left || !right || (left == range->left && right == range->right))
        return false;
    bool is_gone = left == COLUMN_GONE || right == COLUMN_GONE;
    *range = is_gone ? (Range){0}
                     : (Range){range->top, MIN(left, right), range->bottom, MAX(left, right)};
    return true;
}

/* A rule such as "=E2<D2" names columns too. */
static void rename_in_formula(const Renamer *renamer, json_t *rule)
{
    const char *text = json_string_value(rule);
    g_autofree char *formula =
        text && *text == '=' ? formula_rewrite(text + 1, rename_reference, (void *)renamer) : NULL;
    g_autofree char *whole = formula ? g_strconcat("=", formula, NULL) : NULL;
    if (whole)
        json_string_set(rule, whole);
}

static bool rename_columns(const Renamer *renamer, json_t *step, GError **error)
{
    static const char *const OWN[] = {"mapping",     "required",     "unique",
                                      "separators",  "rules",        "key",
                                      "corrections", "corrected_by", "replacements"};
    static const char *const OF_GROUP[] = {"parent", "first_only", "continuation"};
    for (size_t i = 0; i < G_N_ELEMENTS(OWN); i++)
        if (!rename_member(renamer, step, OWN[i], error))
            return false;
    for (size_t i = 0; i < G_N_ELEMENTS(OF_GROUP); i++)
        if (!rename_member(renamer, json_object_get(step, "group"), OF_GROUP[i], error))
            return false;
    EACH_MEMBER (column, rules, json_object_get(step, "rules")) {
        rename_in_formula(renamer, rules);
        EACH_JSON (rule, rules)
            rename_in_formula(renamer, rule);
    }
    return true;
}

static ColumnNames *names_of(const Survey *survey, char *(*name_of)(const Survey *, int))
{
    ColumnNames *names = column_names_new();
    for (int column = 1; column <= survey->column_count; column++) {
        g_autofree char *name = name_of(survey, column);
        column_names_add(names, column, name, false);
    }
    return names;
}

/* The column of the nth with this name, or 0; and how many up to column `last` have it. */
static int find_nth(ColumnNames *names, const char *name, int nth, int last, int *count)
{
    g_autoptr(GArray) columns = column_names_alike(names, name);
    *count = 0;
    while (*count < (int)columns->len && g_array_index(columns, int, *count) <= last)
        ++*count;
    return nth >= 1 && nth <= *count ? g_array_index(columns, int, nth - 1) : 0;
}

typedef struct {
    const Survey *survey;
    ColumnNames *labels, *codes;
    json_t *headers; /* The plan's: {"C": {"label", "code", "nth"}}. */
} Columns;

static void columns_clear(Columns *columns)
{
    g_clear_pointer(&columns->labels, column_names_free);
    g_clear_pointer(&columns->codes, column_names_free);
    g_clear_pointer(&columns->headers, json_decref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Columns, columns_clear)

static Columns columns_of(const Survey *survey, json_t *headers)
{
    return (Columns){.survey = survey,
                     .labels = names_of(survey, survey_label),
                     .codes = names_of(survey, survey_code),
                     .headers = headers ? json_incref(headers) : json_object()};
}

static Survey *survey_at(Book *template, const char *sheet, KnownRows known, GError **error)
{
    return survey_new(template, template_is_text(template) ? NULL : sheet, known, error);
}

/* Its code, else its label. */
static char *name_of(const Survey *survey, int column)
{
    g_autofree char *code = survey_code(survey, column);
    return *code ? g_steal_pointer(&code) : survey_label(survey, column);
}

GPtrArray *plan_readers(const json_t *step)
{
    GPtrArray *readers = g_ptr_array_new();
    g_ptr_array_add(readers, (json_t *)step);
    EACH_JSON (join, json_object_get(step, "join"))
        g_ptr_array_add(readers, join);
    return readers;
}

char *plan_source_key(const json_t *reader)
{
    const json_t *options = json_object_get(reader, "source_options");
    return g_strjoin("\n", json_get_text(reader, "source", ""),
                     json_get_text(options, "source_sheet", ""),
                     json_get_text(options, "records", ""), NULL);
}

/* Saving */

static json_t *header_of(const Columns *columns, int column)
{
    g_autofree char *label = survey_label(columns->survey, column);
    g_autofree char *code = survey_code(columns->survey, column);
    int nth;
    find_nth(*code ? columns->codes : columns->labels, *code ? code : label, 0, column, &nth);
    json_t *header = json_pack("{ssss*}", "label", label, "code", *code ? code : NULL);
    if (nth > 1)
        json_object_set_new(header, "nth", json_integer(nth));
    return header;
}

static void record_header(Columns *columns, int column)
{
    json_object_set_new(columns->headers, column_name(column).text, header_of(columns, column));
}

static int find_and_record(void *data, const char *name, GError **error)
{
    Columns *columns = data;
    int column = survey_find_column(columns->survey, name, error);
    if (column)
        record_header(columns, column);
    return column;
}

/* An acceptance holds for the columns that it was given for, not for any that later data breaks. */
static json_t *accepted_here(const PlanParts *parts, Columns *columns)
{
    json_t *kept = json_array();
    EACH_ITEM (const Acceptance, accepted, parts->accepted) {
        if (accepted->sheet && !g_str_equal(accepted->sheet, columns->survey->sheet->name))
            continue;
        /* Its corrections are gone with this run, and the next stale one is a new question. */
        if (accepted->code == CODE_STALE_CORRECTION)
            continue;
        if (accepted->column > 0)
            record_header(columns, accepted->column);
        g_autoptr(json_t) entry = acceptance_to_json(accepted);
        append_once(kept, entry);
    }
    return kept;
}

static bool has_column(const GArray *columns, int wanted)
{
    EACH_ITEM (const int, column, columns)
        if (*column == wanted)
            return true;
    return false;
}

/* By these a replay tells a column that is new from one that was left empty on purpose. */
static json_t *other_columns(const Columns *columns, const GArray *undecided)
{
    json_t *names = json_array();
    for (int column = 1; column <= columns->survey->column_count; column++) {
        g_autofree char *name = name_of(columns->survey, column);
        if (*name && !json_object_get(columns->headers, column_name(column).text) &&
            !has_column(undecided, column))
            json_array_append_new(names, json_text(name));
    }
    return names;
}

static bool keep_settings(json_t *holder, const json_t *flags, GError **error)
{
    g_autoptr(SourceSettings) settings =
        source_settings(json_object_get(holder, "source_options"), flags, error);
    if (settings && json_object_size(settings->stated))
        json_object_set(holder, "source_options", settings->stated);
    return settings != NULL;
}

static bool describe_sources(const PlanParts *parts, json_t *step, GError **error)
{
    g_autoptr(GPtrArray) readers = plan_readers(step);
    EACH (json_t, reader, readers) {
        g_autofree char *key = plan_source_key(reader);
        json_object_set(reader, "fields", json_object_get(parts->fields, key));
        if (!keep_settings(reader, parts->flags, error))
            return false;
    }
    return true;
}

static json_t *make_step(const PlanParts *parts, const json_t *call, GError **error)
{
    g_autoptr(json_t) step = json_deep_copy(call);
    const char *sheet = json_get_text(call, "sheet_name", NULL);
    bool is_users = !parts->user.sheet || (sheet && text_equal_nocase(parts->user.sheet, sheet)) ||
                    template_is_text(parts->template);
    KnownRows known = {.header_row = json_get_int(call, "header_row", 0),
                       .data_start_row = is_users ? parts->user.data_start_row : 0};
    g_autoptr(Survey) survey = survey_at(parts->template, sheet, known, error);
    if (!survey)
        return NULL;
    g_auto(Columns) columns = columns_of(survey, NULL);
    if (!rename_columns(&(Renamer){find_and_record, &columns}, step, error) ||
        !describe_sources(parts, step, error))
        return NULL;
    json_object_del(step, "columns");

    /* The next template may hold more rows, or fewer. */
    if (json_get_int(step, "data_start_row", 0) == survey->append_row)
        json_object_del(step, "data_start_row");
    if (known.data_start_row)
        json_object_set_new(step, "first_row_below_header", json_integer(known.data_start_row));
    Existing existing = existing_parse(json_get_text(call, "existing", NULL));
    if (existing && existing == parts->user.existing && call == json_array_get(parts->calls, 0))
        json_object_set_new(
            step, "existing_chosen_for",
            json_string(survey->occupants == OCCUPANTS_PRODUCTS ? "products" : "examples"));
    g_autoptr(json_t) accepted = accepted_here(parts, &columns);
    if (json_array_size(accepted))
        json_object_set(step, "accept", accepted);
    json_object_set(step, "headers", columns.headers);
    bool is_first_sheet =
        !g_strcmp0(sheet, json_get_text(json_array_get(parts->calls, 0), "sheet_name", NULL));
    json_object_set_new(step, "other_columns",
                        other_columns(&columns, is_first_sheet ? parts->undecided : NULL));
    return g_steal_pointer(&step);
}

bool plan_is_possible(const json_t *calls)
{
    EACH_JSON (call, calls)
        if (!json_object_size(json_object_get(call, "mapping")))
            return false;
    return json_array_size(calls) > 0;
}

json_t *plan_make(const PlanParts *parts, GError **error)
{
    json_t *steps = json_array();
    g_autoptr(json_t) plan = json_pack("{sssisoso}", "format", PLAN_FORMAT, "version", PLAN_VERSION,
                                       "sources", json_texts(parts->sources), "sheets", steps);
    EACH_JSON (call, parts->calls)
        if (json_array_append_new(steps, make_step(parts, call, error)))
            return NULL;
    g_autoptr(json_t) earlier = json_deep_copy(parts->earlier);
    json_object_update_missing(plan, earlier);
    return g_steal_pointer(&plan);
}

bool plan_write(const json_t *plan, const char *path, GError **error)
{
    g_autofree char *text = json_pretty(plan);
    char *file = g_strconcat(g_strchomp(text), "\n", NULL);
    g_autoptr(GBytes) bytes = g_bytes_new_take(file, strlen(file));
    return file_write(path, bytes, error);
}

/* Replaying */

static bool check_plan(const json_t *plan, GError **error)
{
    if (!g_str_equal(json_get_text(plan, "format", ""), PLAN_FORMAT))
        return fail(error, FAIL_INPUT, "it is not a plan: make one with %s",
                    option_name("save_plan", NULL).text);
    int version = json_get_int(plan, "version", 0);
    if (version < 1 || version > PLAN_VERSION)
        return fail(error, FAIL_INPUT,
                    "it has format version %d, but this xlmason reads up to version %d", version,
                    PLAN_VERSION);
    const json_t *steps = json_object_get(plan, "sheets");
    for (size_t i = 0; i < MAX(json_array_size(steps), 1); i++)
        if (!json_is_object(json_object_get(json_array_get(steps, i), "mapping")))
            return fail(error, FAIL_INPUT, "entry %zu of \"sheets\" has no \"mapping\"", i + 1);
    return true;
}

static void read_as_it_is(json_t *holder)
{
    if (!json_is_object(json_object_get(holder, "source_options")))
        json_object_set_new(holder, "source_options", json_object());
    json_t *options = json_object_get(holder, "source_options");
    if (!json_object_get(options, "as_is"))
        json_object_set_new(options, "as_is", json_true());
}

/* Version 1 saw a source's rows as they are, before variants inherited and image rows merged. */
static void migrate(json_t *plan)
{
    if (json_get_int(plan, "version", 0) > 1)
        return;
    json_object_set_new(plan, "version", json_integer(PLAN_VERSION));
    EACH_JSON (step, json_object_get(plan, "sheets")) {
        g_autoptr(GPtrArray) readers = plan_readers(step);
        EACH (json_t, reader, readers)
            read_as_it_is(reader);
    }
}

json_t *plan_load(const char *path, GError **error)
{
    g_autoptr(GBytes) file = file_read(path, error);
    if (!file)
        return NULL;
    char encoding[ENCODING_NAME_SIZE] = "";
    bool bom;
    g_autoptr(GBytes) text = encoding_decode(file, encoding, &bom, error);
    g_autoptr(json_t) plan =
        text ? json_parse(g_bytes_get_data(text, NULL), g_bytes_get_size(text), error) : NULL;
    if (plan && check_plan(plan, error)) {
        migrate(plan);
        return g_steal_pointer(&plan);
    }
    return fail_at_null(error, "%s", path);
}

uint64_t plan_file_print(const char *path)
{
    g_autoptr(GBytes) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? file_read(path, NULL) : NULL;
    return file ? file_fingerprint(file) : 0;
}

static int locate(const Columns *columns, const json_t *header, const char *letters)
{
    const char *label = json_get_text(header, "label", ""),
               *code = json_get_text(header, "code", "");
    int nth = json_get_int(header, "nth", 1), count;
    if (!*label && !*code)
        return column_parse(letters);
    if (!*code)
        return find_nth(columns->labels, label, nth, MAX_COLUMNS, &count);
    int column = find_nth(columns->codes, code, nth, MAX_COLUMNS, &count);
    if (column)
        return column;
    column = find_nth(columns->labels, label, 1, MAX_COLUMNS, &count);
    return count == 1 ? column : 0;
}

char *plan_step_column(json_t *step, const Survey *survey, int column)
{
    if (!json_is_object(json_object_get(step, "headers")))
        json_object_set_new(step, "headers", json_object());
    g_auto(Columns) columns = columns_of(survey, json_object_get(step, "headers"));
    EACH_MEMBER (key, header, columns.headers)
        if (locate(&columns, header, key) == column)
            return g_strdup(key);
    /* Its own letters may be those of a column that has moved since. */
    int spare = column;
    while (json_object_get(columns.headers, column_name(spare).text))
        spare++;
    json_object_set_new(columns.headers, column_name(spare).text, header_of(&columns, column));
    return g_strdup(column_name(spare).text);
}

typedef struct {
    Columns columns;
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
    int column =
        header ? locate(&follower->columns, header, key) : survey_find_column(survey, key, NULL);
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
        rename_member(&(Renamer){find_moved, follower}, entry, "columns", NULL);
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
        g_autofree char *name = name_of(followed->survey, column), *key = text_match_key(name);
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
    g_auto(Columns) columns = columns_of(survey, json_object_get(step, "headers"));
    g_autoptr(GHashTable) claimed = g_hash_table_new(NULL, NULL);
    Follower follower = {
        .columns = columns, .renamed = renamed, .gone = followed->gone, .claimed = claimed};
    if (!rename_columns(&(Renamer){find_moved, &follower}, followed->call, error))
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
    KnownRows known = {.header_row = user.header_row};
    KnownRows planned = {.header_row = json_get_int(step, "header_row", 0)};
    /* The plan's own header row first; then, as rows may have moved too, the suggested one. */
    g_auto(FollowedStep) first = {0};
    bool has_first =
        planned.header_row && !known.header_row &&
        follow_in(step, survey_at(template, sheet, planned, NULL), renamed, &first, NULL);
    if (!has_first || first.gone->len) {
        if (!follow_in(step, survey_at(template, sheet, known, error), renamed, followed, error))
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
