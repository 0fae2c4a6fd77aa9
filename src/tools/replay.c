#include "tools/replay.h"

#include "base/option.h"
#include "base/text.h"
#include "infer/meaning.h"
#include "template/mapping/mapping.h"
#include "template/match/sample.h"
#include "tools/source_roles.h"

static void gone_field_clear(void *data)
{
    GoneField *gone = data;
    g_free(gone->name);
    g_ptr_array_unref(gone->fields);
    g_ptr_array_unref(gone->samples);
}

void replay_free(Replay *replay)
{
    if (!replay)
        return;
    g_array_unref(replay->steps);
    g_array_unref(replay->gone_fields);
    json_decref(replay->known_fields);
    g_hash_table_unref(replay->renamed);
    g_free(replay);
}

bool replay_is_whole(const Replay *replay)
{
    EACH_ITEM (const FollowedStep, step, replay->steps)
        if (step->gone->len)
            return false;
    return !replay->gone_fields->len;
}

/* The template */

static bool fills_several_sheets(const json_t *steps)
{
    const char *first = json_get_text(json_array_get(steps, 0), "sheet_name", "");
    EACH_JSON (step, steps)
        if (!g_str_equal(first, json_get_text(step, "sheet_name", "")))
            return true;
    return false;
}

static bool check_fit(const Job *job, const json_t *steps, GError **error)
{
    if (fills_several_sheets(steps) && (job->choices.sheet || job->only_changes))
        return fail(error, FAIL_USAGE, "the plan fills several sheets, so %s does not apply",
                    option_name(job->choices.sheet ? "sheet" : "only_changes", NULL).text);
    EACH_JSON (step, steps) {
        if (job->only_changes && (job->key || json_get_text(step, "key", NULL)))
            return fail(error, FAIL_USAGE,
                        "an update leaves all rows in the sheet, so %s does not apply",
                        option_name("only_changes", NULL).text);
    }
    return true;
}

static json_t *renamings(const Job *job, AnswerKind kind)
{
    json_t *renamed = json_object();
    EACH_ITEM (const FillAnswer, answer, job->answers)
        if (answer->kind == kind)
            json_object_set_new(renamed, answer->subject, json_text(answer->text));
    return renamed;
}

/* The new name must be one that the plan has no other use for. */
static bool check_renamed_columns(const json_t *renamed, const json_t *step,
                                  const FollowedStep *followed, GError **error)
{
    size_t kept =
        json_object_size(json_object_get(followed->call, "mapping")) + followed->gone->len;
    size_t planned = 0;
    EACH_MEMBER (key, rule, json_object_get(step, "mapping"))
        planned +=
            json_is_null(rule) || (json_is_string(rule) && !json_string_length(rule)) ? 0 : 1;
    EACH_MEMBER (old, now, renamed)
        kept += json_string_length(now) ? 0 : 1;
    return !json_object_size(renamed) || kept >= planned ||
           fail(error, FAIL_USAGE, "the plan fills that column already; choose another");
}

/* The tool's check mends a call that was written by hand, as the mapping needs it. */
static bool check_call(json_t *call, GError **error)
{
    json_object_set_new(call, "template_path", json_string("template"));
    json_object_set_new(call, "output_path", json_string("draft"));
    return params_check(tool_find("fill_xlsx_template", NULL)->params, call, error);
}

static bool follow_step(Replay *replay, ToolContext *context, Book *template, const json_t *step,
                        GError **error)
{
    g_autoptr(json_t) renamed = renamings(context->job, ANSWER_RENAMED_COLUMN);
    g_array_set_size(replay->steps, replay->steps->len + 1);
    FollowedStep *followed = replay_step(replay, replay->steps->len - 1);
    UserChoices user = context->job->choices;
    /* There a chosen sheet only says whose rows the user's are. */
    if (fills_several_sheets(json_object_get(context->plan.loaded, "sheets")))
        user.sheet = NULL;
    if (!plan_follow(step, template, user, renamed, followed, error) ||
        !check_renamed_columns(renamed, step, followed, error))
        return false;
    json_t *known = json_array();
    json_array_append_new(replay->known_fields, known);
    g_autoptr(GPtrArray) readers = plan_readers(followed->call);
    EACH (json_t, reader, readers) {
        json_t *fields = json_object_get(reader, "fields");
        json_array_append(known, fields ? fields : json_null());
        json_object_del(reader, "fields");
    }
    if (!check_call(followed->call, error))
        return false;
    json_array_append_new(context->plan.steps, json_deep_copy(followed->call));
    EACH_ITEM (const Acceptance, accepted, followed->accepted)
        acceptances_add(context->plan.accepted, *accepted);
    UserChoices *choices = &context->job->choices;
    if (replay->steps->len == 1)
        context->plan.chosen = followed->chosen;
    if (!choices->existing && !context->job->key)
        choices->existing = context->plan.chosen;
    if (followed->data_start_row && !choices->data_start_row) {
        choices->data_start_row = followed->data_start_row;
        choices->sheet = g_intern_string(followed->survey->sheet->name);
    }
    return true;
}

Replay *replay_new(ToolContext *context, Book *template, GError **error)
{
    const Job *job = context->job;
    PlanMemory *memory = &context->plan;
    if (!memory->loaded) {
        memory->file_print = plan_file_print(job->replay);
        g_autoptr(json_t) plan = plan_load(job->replay, error);
        if (!plan || !check_fit(job, json_object_get(plan, "sheets"), error))
            return NULL;
        memory->loaded = g_steal_pointer(&plan);
    }
    g_autoptr(json_t) steps = json_deep_copy(json_object_get(memory->loaded, "sheets"));
    if (!sources_cast(context, memory->loaded, steps, error))
        return NULL;
    g_autoptr(Replay) replay = g_new(Replay, 1);
    *replay = (Replay){.steps = g_array_new(false, true, sizeof(FollowedStep)),
                       .gone_fields = g_array_new(false, false, sizeof(GoneField)),
                       .known_fields = json_array(),
                       .renamed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_array_set_clear_func(replay->steps, (GDestroyNotify)followed_step_clear);
    g_array_set_clear_func(replay->gone_fields, gone_field_clear);
    g_array_set_size(memory->accepted, 0);
    json_decref(memory->steps);
    memory->steps = json_array();
    EACH_JSON (step, steps)
        if (!follow_step(replay, context, template, step, error))
            return NULL;
    return g_steal_pointer(&replay);
}

/* The sources */

static bool is_name_byte(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_' || byte & 0x80;
}

static bool has_word(const char *text, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = text; length && (at = strstr(at, word)); at++)
        if ((at == text || !is_name_byte(at[-1])) && !is_name_byte(at[length]))
            return true;
    return false;
}

/* "price" is also read as "{price}", as "offers.price" from a join, and as "price.net". */
static bool text_reads(const char *text, const char *field)
{
    g_autofree char *braced = g_strdup_printf("{%s}", field);
    g_autofree char *joined = g_strconcat(".", field, NULL),
                    *member = g_strconcat(field, ".", NULL);
    g_autofree char *ours = text_match_key(field), *theirs = text_match_key(text);
    return g_str_equal(text, field) || (*ours && g_str_equal(ours, theirs)) ||
           strstr(text, braced) || g_str_has_suffix(text, joined) || g_str_has_prefix(text, member);
}

/* `key` is the member that holds the value, or the list that it is in. */
static bool value_reads(const char *key, const json_t *value, const char *field)
{
    static const char *const NAMES[] = {"field", "text", "from",   "read",
                                        "by",    "each", "expand", NULL};
    EACH_JSON (item, value)
        if (value_reads(key, item, field))
            return true;
    const char *text = json_string_value(value);
    if (text && (g_str_equal(key, "lua") || g_str_equal(key, "where"))) {
        g_autofree char *code = g_utf8_casefold(text, -1), *name = g_utf8_casefold(field, -1);
        return has_word(code, name) || has_word(code, g_strdelimit(name, " -", '_'));
    }
    return text && g_strv_contains(NAMES, key) && text_reads(text, field);
}

static bool members_read(const json_t *object, const char *field)
{
    EACH_MEMBER (key, value, object)
        if (value_reads(key, value, field))
            return true;
    return false;
}

static bool mapping_reads(const json_t *mapping, const char *field)
{
    EACH_MEMBER (column, rule, mapping)
        if (value_reads("field", rule, field) || members_read(rule, field))
            return true;
    return false;
}

/* A column that an answer has given another origin no longer needs its field. */
static json_t *mapping_in_force(const FollowedStep *step, const Job *job)
{
    json_t *mapping = json_copy(json_object_get(step->call, "mapping"));
    EACH_ITEM (const FillAnswer, answer, job->answers) {
        int column = answer_chooses_origin(answer)
                         ? survey_find_column(step->survey, answer->column, NULL)
                         : 0;
        if (column)
            json_object_del(mapping, column_name(column).text);
    }
    return mapping;
}

static bool is_needed(const FollowedStep *step, const json_t *mapping, const json_t *reader,
                      const char *field)
{
    const json_t *call = step->call, *group = json_object_get(call, "group");
    const char *own_key = json_get_text(reader, "other_key", json_get_text(reader, "key", ""));
    if (reader != call && text_reads(own_key, field))
        return true;
    EACH_JSON (join, json_object_get(call, "join"))
        if (reader == call && text_reads(json_get_text(join, "key", ""), field))
            return true;
    return members_read(call, field) || members_read(group, field) ||
           mapping_reads(mapping, field) ||
           mapping_reads(json_object_get(group, "parent"), field) ||
           mapping_reads(json_object_get(group, "continuation"), field);
}

/* An early plan does not list its sources' fields, but those that a lone source must have show. */
static json_t *fields_named(const json_t *call)
{
    json_t *names = json_array();
    if (json_object_get(call, "join") || json_object_get(call, "expand"))
        return names;
    EACH_MEMBER (column, rule, json_object_get(call, "mapping")) {
        const char *name =
            json_is_string(rule) ? json_string_value(rule) : json_get_text(rule, "field", NULL);
        if (name && !strpbrk(name, "{."))
            json_array_append_new(names, json_text(name));
    }
    return names;
}

NameGuess name_guess(const char *old, const char *name, int place, bool is_same_place)
{
    enum { SAME_MEANING = 200, SAME_PLACE = 100 };
    const char *noun = meaning_of_name(old).noun;
    NameGuess guess = {.place = place, .score = -text_distance(old, name)};
    guess.score += noun && noun == meaning_of_name(name).noun ? SAME_MEANING : 0;
    guess.score += is_same_place ? SAME_PLACE : 0;
    return guess;
}

int name_guess_compare(const void *a, const void *b)
{
    return ((const NameGuess *)b)->score - ((const NameGuess *)a)->score;
}

static GArray *guess_fields(const Records *records, const json_t *known, const char *name,
                            int place)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_JSON (field, known)
        if (json_is_string(field))
            g_hash_table_add(taken, (char *)json_string_value(field));
    GArray *guesses = g_array_new(false, false, sizeof(NameGuess));
    for (int field = 0; field < records_field_count(records); field++) {
        const char *other = records_field_name(records, field);
        if (g_hash_table_contains(taken, other))
            continue;
        NameGuess guess = name_guess(name, other, field, field == place);
        g_array_append_val(guesses, guess);
    }
    g_array_sort(guesses, name_guess_compare);
    return guesses;
}

static void note_gone(Replay *replay, const json_t *reader, const Records *records,
                      const json_t *known, size_t place)
{
    const char *name = json_string_value(json_array_get(known, place));
    EACH_ITEM (const GoneField, earlier, replay->gone_fields)
        if (g_str_equal(earlier->name, name))
            return;
    GoneField gone = {.name = g_strdup(name),
                      .source = json_get_text(reader, "source", ""),
                      .fields = g_ptr_array_new_with_free_func(g_free),
                      .samples = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GArray) guesses = guess_fields(records, known, name, (int)place);
    EACH_ITEM (const NameGuess, guess, guesses) {
        char *samples = sample_of_field(records, guess->place);
        g_ptr_array_add(gone.fields, g_strdup(records_field_name(records, guess->place)));
        g_ptr_array_add(gone.samples, samples ? samples : g_strdup(""));
    }
    g_array_append_val(replay->gone_fields, gone);
}

static Records *open_reader(Replay *replay, ToolContext *context, const FollowedStep *step,
                            json_t *reader, const json_t *known, GError **error)
{
    const Job *job = context->job;
    g_autoptr(Records) records =
        mapping_open_source(context->root, reader, job->source_options, error);
    g_autoptr(json_t) renamed = renamings(job, ANSWER_RENAMED_FIELD);
    g_autoptr(json_t) mapping = mapping_in_force(step, job);
    bool has_learned = false;
    EACH_JSON_AT (place, field, records ? known : NULL) {
        const char *name = json_string_value(field);
        if (!name || records_find(records, name) >= 0 || !is_needed(step, mapping, reader, name))
            continue;
        json_t *now = json_object_get(renamed, name);
        if (!now) {
            note_gone(replay, reader, records, known, place);
            continue;
        }
        if (json_string_length(now) && records_require(records, json_string_value(now), error) < 0)
            return NULL;
        json_object_set(json_object_at(json_object_at(reader, "source_options"), "field_names"),
                        name, now);
        has_learned = true;
    }
    EACH_MEMBER (old, now,
                 json_object_get(json_object_get(reader, "source_options"), "field_names"))
        if (json_equal(now, json_object_get(renamed, old)))
            g_hash_table_add(replay->renamed, g_strdup(old));
    return has_learned ? mapping_open_source(context->root, reader, job->source_options, error)
                       : g_steal_pointer(&records);
}

Records *replay_open_step(Replay *replay, ToolContext *context, guint step, GError **error)
{
    const FollowedStep *followed = replay_step(replay, step);
    g_autoptr(GPtrArray) readers = plan_readers(followed->call);
    g_autoptr(json_t) named = fields_named(followed->call);
    g_autoptr(Records) first = NULL;
    for (guint i = 0; i < readers->len; i++) {
        const json_t *known = json_array_get(json_array_get(replay->known_fields, step), i);
        g_autoptr(Records) records = open_reader(replay, context, followed, readers->pdata[i],
                                                 json_is_array(known) ? known : named, error);
        if (!records)
            return NULL;
        if (!first)
            first = g_steal_pointer(&records);
    }
    return g_steal_pointer(&first);
}

bool replay_check_renamed(const Replay *replay, const Job *job, GError **error)
{
    EACH_ITEM (const FillAnswer, answer, job->answers)
        if (answer->kind == ANSWER_RENAMED_FIELD &&
            !g_hash_table_contains(replay->renamed, answer->subject))
            return fail(error, FAIL_USAGE, "the plan misses no field named '%s'", answer->subject);
    return true;
}
