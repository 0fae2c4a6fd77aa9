/* The requests of a fill's middle steps: what it looks like, and answers by the user or a model. */
#include "web/fill_work.h"
#include "web/task.h"

static bool describe(WebCall *call, GError **error)
{
    if (web_task_is_running(call->parts[0]))
        return web_answer_json(call, json_pack("{sb}", "is_working", true));
    g_autoptr(FillWork) work = fill_work_take(call->parts[0], error);
    return work && fill_work_answer(work, call, error);
}

/* Looking */

typedef json_t *(*PreviewQuery)(Preview *preview, const WebCall *call, GError **error);

static bool look(WebCall *call, PreviewQuery query, GError **error)
{
    g_autoptr(FillWork) work = fill_work_take(call->parts[0], error);
    Preview *preview = work ? fill_work_preview(work, error) : NULL;
    return preview && web_answer_json(call, query(preview, call, error));
}

static Address queried_cell(const WebCall *call)
{
    return (Address){web_query_int(call, "row", 0), web_query_int(call, "column", 0)};
}

static json_t *query_rows(Preview *preview, const WebCall *call, GError **error)
{
    RowChoice choice = {.view = json_get_text(call->query, "view", "all"),
                        .question = web_query_int(call, "question", 0),
                        .search = json_get_text(call->query, "search", "")};
    return preview_rows(preview, choice, (guint)MAX(web_query_int(call, "first", 0), 0),
                        (guint)MAX(web_query_int(call, "count", 0), 0), error);
}

static json_t *query_cell(Preview *preview, const WebCall *call, GError **error)
{
    return preview_cell(preview, queried_cell(call), error);
}

static json_t *query_entries(Preview *preview, const WebCall *call, GError **error)
{
    return preview_entries(preview, web_query_int(call, "question", 0), queried_cell(call),
                           json_get_text(call->query, "terms", ""), error);
}

static json_t *query_values(Preview *preview, const WebCall *call, GError **error)
{
    return preview_values(preview, web_query_int(call, "column", 0),
                          json_get_text(call->query, "terms", ""), error);
}

static bool show_rows(WebCall *call, GError **error)
{
    return look(call, query_rows, error);
}

static bool show_cell(WebCall *call, GError **error)
{
    return look(call, query_cell, error);
}

static bool show_entries(WebCall *call, GError **error)
{
    return look(call, query_entries, error);
}

static bool show_values(WebCall *call, GError **error)
{
    return look(call, query_values, error);
}

/* Changing */

typedef bool (*FillChange)(FillWork *work, const json_t *body, GError **error);

static bool change_work(FillWork *work, WebCall *call, FillChange make, GError **error)
{
    if (!fill_work_check_revision(work, call, error) || !fill_work_open(work, error) ||
        !make(work, call->body, error))
        return false;
    json_object_del(work->state, "dropped");
    fill_earlier_forget(work);
    return fill_work_revise(work, error) && fill_work_answer(work, call, error);
}

static bool change(WebCall *call, FillChange make, GError **error)
{
    g_autoptr(FillWork) work = fill_work_take(call->parts[0], error);
    return work && change_work(work, call, make, error);
}

static json_t *undone_steps(const FillWork *work)
{
    return json_object_get(work->state, "undone");
}

static bool add_answers(FillWork *work, const json_t *body, GError **error)
{
    json_t *answers = json_object_get(body, "answers");
    if (!json_array_size(answers))
        return fail(error, FAIL_USAGE, "give a list of answers");
    g_autoptr(json_t) step = json_pack("{sO}", "answers", answers);
    return open_fill_answer(work->fill, step, error) && !json_array_clear(undone_steps(work));
}

static bool mend_cells(FillWork *work, const json_t *body, GError **error)
{
    Address at = {json_get_int(body, "row", 0), json_get_int(body, "column", 0)};
    const char *text = json_get_text(body, "text", NULL);
    if (!text)
        return fail(error, FAIL_USAGE, "give the cell's new text");
    return open_fill_mend(work->fill, at, text, json_get_flag(body, "all_like", false), error) &&
           !json_array_clear(undone_steps(work));
}

static bool undo_step(FillWork *work, G_GNUC_UNUSED const json_t *body, GError **error)
{
    json_t *step = open_fill_undo(work->fill, error);
    return step && !json_array_insert_new(undone_steps(work), 0, step);
}

static bool redo_step(FillWork *work, G_GNUC_UNUSED const json_t *body, GError **error)
{
    const json_t *step = json_array_get(undone_steps(work), 0);
    if (!step)
        return fail(error, FAIL_USAGE, "nothing has been taken back");
    return open_fill_take(work->fill, step, error) && !json_array_remove(undone_steps(work), 0);
}

static bool take_answers(WebCall *call, GError **error)
{
    return change(call, add_answers, error);
}

static bool take_cell(WebCall *call, GError **error)
{
    return change(call, mend_cells, error);
}

static bool undo(WebCall *call, GError **error)
{
    g_autoptr(FillWork) work = fill_work_take(call->parts[0], error);
    if (!work)
        return false;
    if (!json_object_get(work->state, "earlier"))
        return change_work(work, call, undo_step, error);
    /* In this order, an upload that was the fill's last state still counts as that. */
    return fill_work_check_revision(work, call, error) && fill_work_revise(work, error) &&
           fill_earlier_restore(work, error) && fill_work_save(work, error) &&
           fill_work_answer(work, call, error);
}

static bool redo(WebCall *call, GError **error)
{
    return change(call, redo_step, error);
}

/* The model */

typedef struct {
    WebTask *task;
    const Settings *settings;
} ModelRelay;

/* The page shows only what the model settles, and no text may hold the key. */
static void relay(void *data, const json_t *event)
{
    const ModelRelay *to = data;
    const char *name = json_get_text(event, "event", "");
    if (g_str_equal(name, "deciding"))
        web_task_tell(to->task, event);
    if (!g_str_equal(name, "notice"))
        return;
    char *text = settings_redact(to->settings, json_get_text(event, "message", ""));
    g_autoptr(json_t) notice = json_pack("{ss so}", "event", name, "message", json_take_text(text));
    web_task_tell(to->task, notice);
}

/* What it answered is kept also when it fails or is cancelled later. */
static json_t *settle_with(FillWork *work, Model *model, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(json_t) step = open_fill_ask_model(work->fill, model, &cause);
    fill_work_close(work);
    int settled = json_get_int(step, "settled", 0);
    if (step) {
        json_array_append(json_object_get(work->state, "steps"), step);
        json_array_clear(undone_steps(work));
        fill_earlier_forget(work);
        if (!fill_work_revise(work, error))
            return NULL;
    }
    if (!cause)
        return json_pack("{si}", "settled", settled);
    g_propagate_error(error, g_steal_pointer(&cause));
    return NULL;
}

static json_t *let_model_settle(WebTask *task, void *id, GError **error)
{
    g_autoptr(FillWork) work = fill_work_take_for_task(id, error);
    g_autoptr(Settings) settings =
        work && fill_work_open(work, error) ? settings_load(&(ModelChoices){0}, error) : NULL;
    if (!settings)
        return NULL;
    ModelRelay to = {.task = task, .settings = settings};
    Listener listener = {.take = relay, .data = &to};
    g_autoptr(GError) cause = NULL;
    g_autoptr(Model) model = model_open(settings, work->folder, &listener, &cause);
    json_t *result = model ? settle_with(work, model, &cause) : NULL;
    g_autofree char *message = cause ? settings_redact(settings, cause->message) : NULL;
    return cause ? fail_null(error, cause->code, "%s", message) : result;
}

static bool start_model(WebCall *call, GError **error)
{
    return web_task_start(call->parts[0], let_model_settle, g_strdup(call->parts[0]), g_free,
                          error) &&
           web_answer_json(call, json_pack("{sb}", "is_working", true));
}

const WebRoute fill_answer_routes[] = {
    {"GET", "/api/fills/*", describe},
    {"GET", "/api/fills/*/rows", show_rows},
    {"GET", "/api/fills/*/cell", show_cell},
    {"GET", "/api/fills/*/entries", show_entries},
    {"GET", "/api/fills/*/values", show_values},
    {"POST", "/api/fills/*/answers", take_answers},
    {"POST", "/api/fills/*/cells", take_cell},
    {"POST", "/api/fills/*/undo", undo},
    {"POST", "/api/fills/*/redo", redo},
    {"POST", "/api/fills/*/model", start_model},
    {0},
};
