/* Running the jobs, with their events and questions as JSON. */
#include "agent/job.h"
#include "api/handles.h"
#include "base/text.h"
#include "source/settings.h"

static const Param model_params[] = {
    {"provider", PARAM_TEXT},          {"model", PARAM_TEXT},
    {"base_url", PARAM_TEXT},          {"effort", PARAM_TEXT},
    {"max_turns", PARAM_INTEGER},      {"max_turn_tokens", PARAM_INTEGER},
    {"max_job_tokens", PARAM_INTEGER}, {"context_tokens", PARAM_INTEGER},
    {"full_transcript", PARAM_FLAG},   {0},
};

// clang-format off
#define MODEL_PARAM {"model", PARAM_OBJECT, .fields = model_params}
#define STORING_PARAMS \
    MODEL_PARAM, \
    {"output", PARAM_TEXT}, \
    {"source_options", PARAM_OBJECT, .fields = SOURCE_SETTINGS}
#define FILLING_PARAMS \
    STORING_PARAMS, \
    {"path", PARAM_TEXT, .required = true}, \
    {"request", PARAM_TEXT}, \
    {"plan", PARAM_TEXT}, \
    {"sheet", PARAM_TEXT}, \
    {"data_start_row", PARAM_INTEGER}, \
    {"answers", PARAM_OBJECT, .list_depth = 1}, \
    {"no_model", PARAM_FLAG}
#define SOURCES_PARAM(is_required) {"sources", PARAM_TEXT, .list_depth = 1, .required = (is_required)}
#define LOOK_PARAMS {"theme", PARAM_TEXT}, {"locale", PARAM_TEXT}, {"pdf", PARAM_FLAG}
// clang-format on

typedef struct {
    const char *name;
    unsigned kind;
    const Param *params;
} PublicJob;

static const PublicJob jobs[] = {
    {"fill", IN_FILL,
     (const Param[]){FILLING_PARAMS,
                     SOURCES_PARAM(true),
                     {"save_plan", PARAM_TEXT},
                     {"only_changes", PARAM_FLAG},
                     {"existing", PARAM_TEXT, .choices = "keep|replace"},
                     {"key", PARAM_TEXT},
                     {0}}},
    {"fix", IN_FILL,
     (const Param[]){FILLING_PARAMS,
                     SOURCES_PARAM(false),
                     {"report", PARAM_TEXT, .required = true},
                     {"all", PARAM_FLAG},
                     {0}}},
    {"make", IN_MAKE,
     (const Param[]){STORING_PARAMS,
                     SOURCES_PARAM(false),
                     LOOK_PARAMS,
                     {"request", PARAM_TEXT},
                     {"spec", PARAM_TEXT},
                     {"save_spec", PARAM_TEXT},
                     {0}}},
    {"edit", IN_EDIT,
     (const Param[]){STORING_PARAMS,
                     SOURCES_PARAM(false),
                     LOOK_PARAMS,
                     {"path", PARAM_TEXT, .required = true},
                     {"request", PARAM_TEXT, .required = true},
                     {0}}},
    {"ask", IN_ASK,
     (const Param[]){MODEL_PARAM,
                     {"path", PARAM_TEXT, .required = true},
                     {"request", PARAM_TEXT, .required = true},
                     {0}}},
};

static const PublicJob *find_job(const char *name, GError **error)
{
    const char *names[G_N_ELEMENTS(jobs)];
    for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++)
        if (g_str_equal(names[i] = jobs[i].name, name))
            return &jobs[i];
    fail_unknown(error, "job", name, names, G_N_ELEMENTS(jobs));
    return NULL;
}

/* No argument is ever ignored. */
static bool check_together(const json_t *arguments, unsigned kind, GError **error)
{
    static const char *const rivals[][2] = {
        {"spec", "request"}, {"spec", "model"},       {"no_model", "model"},
        {"key", "existing"}, {"no_model", "request"},
    };
    static const char *const needs[][2] = {{"only_changes", "plan"}, {"source_options", "sources"}};
    for (size_t i = 0; i < G_N_ELEMENTS(rivals); i++)
        if (json_object_get(arguments, rivals[i][0]) && json_object_get(arguments, rivals[i][1]))
            return fail(error, FAIL_USAGE, "%s does not go with %s; leave one out", rivals[i][0],
                        rivals[i][1]);
    for (size_t i = 0; i < G_N_ELEMENTS(needs); i++)
        if (json_object_get(arguments, needs[i][0]) && !json_object_get(arguments, needs[i][1]))
            return fail(error, FAIL_USAGE, "%s needs %s", needs[i][0], needs[i][1]);
    bool has_request = json_object_get(arguments, "request");
    if (has_request && json_object_get(arguments, "plan") && !json_object_get(arguments, "report"))
        return fail(error, FAIL_USAGE, "a note for the model does not go with plan");
    return kind != IN_MAKE || has_request || json_object_get(arguments, "spec") ||
           fail(error, FAIL_USAGE, "say what to make in request, or give a spec");
}

static void drop_false_flags(json_t *arguments)
{
    const char *key;
    json_t *value;
    void *next;
    json_object_foreach_safe (arguments, next, key, value) {
        if (json_is_false(value))
            json_object_del(arguments, key);
    }
}

static GArray *read_answers(const json_t *list, GError **error)
{
    g_autoptr(GArray) answers = answers_new();
    EACH_JSON (item, list) {
        FillAnswer answer;
        if (!answer_from_json(item, &answer, error))
            return fail_at_null(error, "answers");
        answers_add(answers, answer);
    }
    return g_steal_pointer(&answers);
}

typedef struct {
    const xm_callbacks *callbacks;
    void *data;
    json_t *done;
    GError *refused_answer;
} JobCaller;

static void tell(void *data, const json_t *event)
{
    JobCaller *caller = data;
    if (g_str_equal(json_get_text(event, "event", ""), "done"))
        caller->done = json_deep_copy(event);
    if (!caller->callbacks->event)
        return;
    g_autofree char *text = json_compact(event);
    caller->callbacks->event(caller->data, text);
}

static json_t *put_question(JobCaller *caller, const json_t *question)
{
    g_autofree char *text = json_compact(question);
    const char *answer = caller->callbacks->question(caller->data, text);
    g_clear_error(&caller->refused_answer);
    return answer ? json_parse(answer, strlen(answer), &caller->refused_answer) : NULL;
}

static char *ask_for_model(void *data, const char *text)
{
    g_autoptr(json_t) question = json_pack("{ss so s[] sb}", "kind", "model", "text",
                                           json_text(text), "choices", "optional", true);
    g_autoptr(json_t) answer = put_question(data, question);
    return answer && !json_is_null(answer) ? json_scalar_text(answer) : NULL;
}

/* One of the question's choices, which leave out their column; any other answer; or a text. */
static bool read_answer(const FillQuestion *question, const json_t *given, FillAnswer *answer,
                        GError **error)
{
    if (json_is_string(given)) {
        *answer = question->typed;
        answer->text = json_string_value(given);
        return question->takes_text ||
               fail(error, FAIL_USAGE, "this question takes one of its choices, not a text");
    }
    g_autoptr(json_t) bare = json_copy((json_t *)given);
    json_object_del(bare, "detail");
    EACH_ITEM (const QuestionChoice, choice, question->choices) {
        g_autoptr(json_t) offered = answer_to_json(&choice->answer);
        json_object_del(offered, "column");
        *answer = choice->answer;
        if (json_equal(offered, bare))
            return true;
    }
    return answer_from_json(given, answer, error);
}

static bool ask_for_fill(void *data, Interview *interview, const GPtrArray *open)
{
    JobCaller *caller = data;
    g_autoptr(json_t) state = interview_to_json(interview, open);
    json_t *question = json_array_get(json_object_get(state, "questions"), 0);
    json_object_set(question, "columns", json_object_get(state, "columns"));
    g_autoptr(json_t) given = put_question(caller, question);
    const FillQuestion *first = open->pdata[0];
    FillAnswer answer;
    if (given && !json_is_null(given))
        return read_answer(first, given, &answer, &caller->refused_answer) &&
               interview_answer(interview, answer, &caller->refused_answer);
    if (caller->refused_answer || !first->is_optional || first->usual < 0)
        return false;
    answer = g_array_index(first->choices, QuestionChoice, first->usual).answer;
    return interview_answer(interview, answer, &caller->refused_answer);
}

static void tell_open_questions(void *data, const Interview *interview, const GPtrArray *open)
{
    g_autoptr(json_t) event = json_pack("{ss}", "event", "questions");
    json_object_update_new(event, interview_to_json(interview, open));
    tell(data, event);
}

static Job job_from(const json_t *arguments, unsigned kind)
{
    bool makes = kind == IN_MAKE;
    return (Job){
        .kind = kind,
        .request = json_get_text(arguments, "request", NULL),
        .original = json_get_text(arguments, "path", NULL),
        .named_output = json_get_text(arguments, "output", NULL),
        .replay = json_get_text(arguments, makes ? "spec" : "plan", NULL),
        .save_as = json_get_text(arguments, makes ? "save_spec" : "save_plan", NULL),
        .choices = {.sheet = json_get_text(arguments, "sheet", NULL),
                    .data_start_row = json_get_int(arguments, "data_start_row", 0),
                    .existing = existing_parse(json_get_text(arguments, "existing", NULL))},
        .key = json_get_text(arguments, "key", NULL),
        .by_names = json_get_flag(arguments, "no_model", false),
        .only_changes = json_get_flag(arguments, "only_changes", false),
        .rejected = json_get_text(arguments, "report", NULL),
        .resends_all = json_get_flag(arguments, "all", false),
        .theme = json_get_text(arguments, "theme", NULL),
        .locale = json_get_text(arguments, "locale", NULL),
        .wants_pdf = json_get_flag(arguments, "pdf", false),
    };
}

static void choose_model(JobOrder *order, const json_t *arguments)
{
    const Job *job = &order->job;
    const json_t *chosen = json_object_get(arguments, "model");
    bool is_wanted = chosen || job->request;
    order->model = model_choices(chosen);
    order->decides_with_model = !job->by_names && (is_wanted || settings_name_a_model());
    if (job->by_names || json_object_get(arguments, "spec") ||
        (answers_have(job->answers, ANSWER_CONFIRM) && !job->request))
        order->model_use = MODEL_NEVER;
    else
        order->model_use = is_wanted ? MODEL_ALWAYS : MODEL_IF_SET_UP;
}

static char *run(Job job, const json_t *arguments, GError **error)
{
    JobCaller caller = {0};
    caller.callbacks = watch_callbacks(&caller.data);
    bool can_ask = caller.callbacks->question;
    JobOrder order = {.job = job,
                      .listener = {tell, &caller},
                      .ask = can_ask ? ask_for_model : NULL,
                      .answerer = {.answer = can_ask ? ask_for_fill : NULL,
                                   .leave = tell_open_questions,
                                   .data = &caller}};
    choose_model(&order, arguments);
    program_choose_default();
    bool succeeded = job_run(&order, error);
    g_autoptr(json_t) done = caller.done;
    g_autoptr(GError) refused_answer = caller.refused_answer;
    if (succeeded)
        return json_compact(done);
    if (refused_answer) {
        g_clear_error(error);
        g_propagate_prefixed_error(error, g_steal_pointer(&refused_answer), "the answer: ");
    } else if (error && !*error) {
        fail(error, FAIL_REFUSED, "nothing was stored");
    }
    return NULL;
}

char *xm_job_run(const char *job, const char *arguments, xm_error **error)
{
    GError **cause = AS_GERROR(error);
    const PublicJob *found =
        GIVEN(job, error) && GIVEN(arguments, error) ? find_job(job, cause) : NULL;
    g_autoptr(json_t) parsed = found ? json_parse(arguments, strlen(arguments), cause) : NULL;
    if (!parsed || !params_check(found->params, parsed, cause))
        return NULL;
    drop_false_flags(parsed);
    if (!check_together(parsed, found->kind, cause))
        return NULL;
    g_autoptr(SourceSettings) reading =
        source_settings(json_object_get(parsed, "source_options"), NULL, cause);
    g_autoptr(GArray) answers =
        reading ? read_answers(json_object_get(parsed, "answers"), cause) : NULL;
    if (!answers)
        return NULL;
    g_autoptr(GPtrArray) sources = json_to_texts(json_object_get(parsed, "sources"));
    g_ptr_array_add(sources, NULL);
    Job order = job_from(parsed, found->kind);
    order.from = (char **)sources->pdata;
    order.source_options = reading->stated;
    order.answers = answers;
    return run(order, parsed, cause);
}
