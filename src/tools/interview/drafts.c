/* An interview's drafts: writing one, asking what it leaves open, and storing it. */
#include "base/array.h"
#include "base/option.h"
#include "base/text.h"
#include "tools/draft.h"
#include "tools/fill_template.h"
#include "tools/interview/rejected.h"
#include "tools/store.h"

enum { NAMES_SHOWN = 20, UNFED_SHOWN = 6, NAME_CHARACTERS = 40 };

/* Drafting */

Existing interview_usual_existing(const Interview *interview)
{
    Occupants occupants = interview->survey->occupants;
    return occupants == OCCUPANTS_EXAMPLES   ? EXISTING_REPLACE
           : occupants == OCCUPANTS_PRODUCTS ? EXISTING_KEEP
                                             : EXISTING_OVERWRITE;
}

static void append_names(GString *out, const GPtrArray *names, guint most)
{
    for (guint i = 0; i < MIN(names->len, most); i++) {
        g_autofree char *name = text_shorten(names->pdata[i], NAME_CHARACTERS);
        g_string_append_printf(out, "%s%s", i ? ", " : "", name);
    }
    if (names->len > most)
        g_string_append_printf(out, " and %u more", names->len - most);
}

static GPtrArray *unfed_columns(const Feeds *feeds, bool with_proposals)
{
    GPtrArray *titles = g_ptr_array_new_with_free_func(g_free);
    for (int column = 1; column <= feeds->survey->column_count; column++)
        if (*feeds->columns[column].header && !feeds_rule(feeds, column, with_proposals))
            g_ptr_array_add(titles, survey_column_title(feeds->survey, column));
    return titles;
}

static bool refuse_unmatched(const InterviewSource *source, GError **error)
{
    g_autoptr(GPtrArray) unfed = unfed_columns(source->feeds, false);
    g_autoptr(GString) fields = g_string_new(NULL);
    g_autoptr(GString) columns = g_string_new(NULL);
    append_names(fields, source->feeds->fields, NAMES_SHOWN);
    append_names(columns, unfed, NAMES_SHOWN);
    return fail(error, FAIL_REFUSED,
                "no field of %s is matched with a column of sheet '%s'. Match them with %s.\n  "
                "Fields: %s\n  Columns: %s",
                source->name, source->feeds->survey->sheet->name,
                option_name("map", "COLUMN=FIELD").text, fields->str, columns->str);
}

static json_t *plan_calls(const Interview *interview, bool with_proposals, GError **error)
{
    if (interview->replay)
        return planned_calls(interview, with_proposals, error);
    g_autoptr(json_t) calls = json_array();
    const Survey *survey = interview->survey;
    EACH_ITEM (const InterviewSource, source, interview->sources) {
        g_autoptr(json_t) mapping = feeds_mapping(source->feeds, with_proposals);
        if (!json_object_size(mapping)) {
            refuse_unmatched(source, error);
            return NULL;
        }
        const char *existing =
            json_array_size(calls) ? "keep" : existing_name(interview->job->choices.existing);
        json_array_append_new(
            calls, json_pack("{so si so sO ss*}", "sheet_name", json_text(survey->sheet->name),
                             "header_row", survey->header_row, "source", json_text(source->name),
                             "mapping", mapping, "existing", existing));
    }
    return g_steal_pointer(&calls);
}

/* With nobody to ask, the records are not needed again, and a large source is not held twice. */
static Records *records_for_draft(const Interview *interview, InterviewSource *source)
{
    if (interview->is_answerable)
        return records_share(source->records);
    feeds_forget_records(source->feeds);
    g_clear_pointer(&source->gathered, mapped_free);
    return g_steal_pointer(&source->records);
}

static bool write_draft(Interview *interview, bool with_proposals, GError **error)
{
    if (interview->returned)
        return rejected_write_draft(interview, error);
    g_autoptr(json_t) calls = plan_calls(interview, with_proposals, error);
    if (!calls || json_equal(calls, interview->drafted_calls))
        return calls != NULL;
    g_clear_pointer(&interview->blockers, g_ptr_array_unref);
    g_clear_pointer(&interview->drafted_calls, json_decref);
    g_clear_pointer(&interview->draft, g_free);
    for (guint i = 0, next = 0; i < json_array_size(calls); i++) {
        g_autoptr(json_t) call = json_deep_copy(json_array_get(calls, i));
        InterviewSource *source = next < interview->sources->len
                                      ? &g_array_index(interview->sources, InterviewSource, next)
                                      : NULL;
        /* A plan's steps for further sheets read their own sources. */
        FillExtras extras = {.has_answers = true};
        if (source && (!source->step || source->step == replay_step(interview->replay, i))) {
            extras.opened = records_for_draft(interview, source);
            next++;
        }
        if (!fill_next_draft(interview->context, &interview->draft, call, extras, error))
            return false;
    }
    interview->drafted_calls = g_steal_pointer(&calls);
    return true;
}

bool interview_draft(Interview *interview, bool with_proposals, GError **error)
{
    /* To see what else is open, it supposes an answer about the rows that are there. */
    UserChoices *choices = &interview->job->choices;
    Existing chosen = choices->existing;
    if (!chosen && !interview->job->key && interview->survey->occupied->len &&
        !interview->returned && !planned_settles_existing(interview))
        choices->existing =
            interview_usual_existing(interview) == EXISTING_KEEP ? EXISTING_KEEP : EXISTING_REPLACE;
    interview->entry_column = 0;
    bool is_written = write_draft(interview, with_proposals, error);
    if (is_written && !interview->blockers)
        interview->blockers = store_blockers(interview->context, interview->draft, error);
    choices->existing = chosen;
    return is_written && interview->blockers;
}

GPtrArray *questions_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)question_free);
}

/* A column's further values can be asked for from the draft that showed the first. */
static GPtrArray *further_values(const Interview *interview)
{
    if (!interview->entry_column || !interview->blockers)
        return NULL;
    g_autoptr(GPtrArray) open = questions_new();
    ask_about_blockers(interview, open);
    const FillQuestion *first = open->len ? open->pdata[0] : NULL;
    bool goes_on =
        first && first->kind == QUESTION_VALUE && first->column == interview->entry_column;
    return goes_on ? g_steal_pointer(&open) : NULL;
}

GPtrArray *interview_questions(Interview *interview, QuestionExtent extent, GError **error)
{
    g_autoptr(GPtrArray) open = questions_new();
    ask_about_mapping(interview, open);
    bool lacks_something = interview->replay && !replay_is_whole(interview->replay);
    if ((extent == QUESTIONS_NEXT && open->len) || lacks_something)
        return g_steal_pointer(&open);
    GPtrArray *values = extent == QUESTIONS_NEXT ? further_values(interview) : NULL;
    if (values)
        return values;
    g_autoptr(GError) failure = NULL;
    if (interview_draft(interview, true, &failure)) {
        if (interview->returned)
            ask_about_rejections(interview, extent, open);
        else
            ask_about_blockers(interview, open);
        return g_steal_pointer(&open);
    }
    bool answer_may_help =
        failure->code == FAIL_REFUSED || failure->code == FAIL_USAGE || failure->code == FAIL_INPUT;
    if (!interview->is_answerable || !answer_may_help) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    ask_about_failure(interview, failure, open);
    return g_steal_pointer(&open);
}

/* Storing */

static void remark_on_source(const Interview *interview, const InterviewSource *source)
{
    const Feeds *feeds = source->feeds;
    g_autoptr(GPtrArray) unfed = unfed_columns(feeds, feeds->confirmed);
    g_autoptr(GPtrArray) unused = g_ptr_array_new_with_free_func(g_free);
    for (int column = 1; column <= interview->survey->column_count; column++) {
        const Feed *feed = &feeds->columns[column];
        if (feed->proposal && feed->proposal->field && !feeds_rule(feeds, column, feeds->confirmed))
            g_ptr_array_add(unused, g_strdup_printf("%s ← %s", column_name(column).text,
                                                    feed->proposal->field));
    }
    GString *line = g_string_new(NULL);
    g_string_printf(line, "Columns left unmapped from %s: ", source->name);
    append_names(line, unfed, UNFED_SHOWN);
    if (unused->len) {
        g_string_append_printf(line, ". Proposed, but not confirmed with %s%s%s: ",
                               feeds->confirmed ? "" : option_name("yes", NULL).text,
                               feeds->confirmed ? "" : " or ", option_name("map", NULL).text);
        append_names(line, unused, NAMES_SHOWN);
    }
    char *text = g_string_free(line, !unfed->len);
    if (text)
        g_ptr_array_add(interview->job->remarks, text);
}

/* The result is stored by now, so a failure here is only worth a notice. */
static void remember(const Interview *interview)
{
    /* A match may quote values, and the file of matches is not encrypted. */
    if (interview->job->password)
        return;
    /* Another fill may have ended while this one waited for answers. */
    g_autoptr(Remembered) remembered = remembered_load(NULL);
    bool changed = false;
    EACH_ITEM (const InterviewSource, source, interview->sources)
        changed |=
            remembered && feeds_remember(source->feeds, interview->proposals_seen, remembered);
    g_autoptr(GError) error = NULL;
    const ToolContext *context = interview->context;
    if (changed && !remembered_save(remembered, &error) && context->progress) {
        g_autofree char *notice =
            g_strdup_printf("the matches are not remembered: %s", error->message);
        context->progress(context->callback_data, notice);
    }
}

bool interview_store(Interview *interview, GError **error)
{
    if (interview->returned)
        return rejected_store(interview, error);
    if (!interview_draft(interview, interview_source_feeds(interview, 0)->confirmed, error))
        return false;
    g_ptr_array_set_size(interview->job->remarks, 0);
    if (interview->replay)
        planned_note_undecided(interview);
    else
        EACH_ITEM (const InterviewSource, source, interview->sources)
            remark_on_source(interview, source);
    if (!store_or_refuse(interview->context, interview->draft, error)) {
        /* Holding products back has put other drafts in this one's place. */
        g_clear_pointer(&interview->drafted_calls, json_decref);
        return false;
    }
    if (interview->job->mapped_by_user)
        remember(interview);
    return true;
}
