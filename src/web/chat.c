#include "web/chat.h"

#include "agent/job.h"
#include "base/file.h"
#include "base/text.h"
#include "host/state.h"
#include "web/folder.h"
#include "web/password.h"
#include "web/task.h"

#define STATE_FILE "chat.json"
#define MOST_TURNS_RECALLED 3
#define RECALLED_CHARACTERS 500

static GMutex lock;

static json_t *read_state(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, STATE_FILE, NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return web_state_read(folder, STATE_FILE, error);
    return json_pack("{s{ss ss s[]} s[] s[]}", "draft", "kind", "make", "text", "", "files",
                     "turns", "failed_jobs");
}

bool web_chat_open(WebChat *chat, const char *id, GError **error)
{
    chat->folder = web_folder_find(CHAT_KIND, id, error);
    if (!chat->folder)
        return false;
    g_mutex_lock(&lock);
    chat->state = read_state(chat->folder, error);
    chat->draft = json_object_get(chat->state, "draft");
    chat->turns = json_object_get(chat->state, "turns");
    return chat->state != NULL;
}

bool web_chat_save(const WebChat *chat, GError **error)
{
    return web_state_write(chat->folder, STATE_FILE, chat->state, error);
}

void web_chat_close(WebChat *chat)
{
    if (chat->folder)
        g_mutex_unlock(&lock);
    g_free(chat->folder);
    json_decref(chat->state);
}

json_t *web_chat_peek(const char *id)
{
    g_autofree char *folder = web_folder_peek(CHAT_KIND, id, NULL);
    return folder ? read_state(folder, NULL) : NULL;
}

typedef struct {
    char *id, *folder;
    json_t *turns; /* As they were when it began. Its own is the last. */
    WebTask *task;
    json_t *done;        /* The job's last event. */
    const char *writing; /* The kind of piece that the model is sending, or NULL. */
    int64_t last_download;
} ChatJob;

static void chat_job_free(void *data)
{
    ChatJob *run = data;
    g_free(run->id);
    g_free(run->folder);
    json_decref(run->turns);
    json_decref(run->done);
    g_free(run);
}

/* The page is told what goes on, but needs neither each piece of a reply nor a tool's data. */
static json_t *event_for_page(ChatJob *run, const json_t *event)
{
    static const char *const pieces[] = {"text", "reasoning", "arguments", NULL};
    static const char *const whole[] = {"start", "turn", "notice", "retry", "answer", NULL};
    const char *name = g_intern_string(json_get_text(event, "event", ""));
    bool goes_on = name == run->writing;
    run->writing = name;
    if (g_strv_contains(pieces, name))
        return goes_on ? NULL : json_pack("{ss}", "event", name);
    if (g_strv_contains(whole, name))
        return json_deep_copy(event);
    if (g_str_equal(name, "download") &&
        g_get_monotonic_time() > run->last_download + G_TIME_SPAN_SECOND) {
        run->last_download = g_get_monotonic_time();
        return json_deep_copy(event);
    }
    if (g_str_equal(name, "call") || g_str_equal(name, "result"))
        return json_pack("{ss sO sO*}", "event", name, "tool", json_object_get(event, "tool"), "ok",
                         json_object_get(event, "ok"));
    return NULL;
}

static void take_event(void *data, const json_t *event)
{
    ChatJob *run = data;
    if (g_str_equal(json_get_text(event, "event", ""), "done"))
        run->done = json_deep_copy(event);
    g_autoptr(json_t) told = event_for_page(run, event);
    if (told)
        web_task_tell(run->task, told);
}

static char *ask(void *data, const char *question)
{
    return web_task_ask(((ChatJob *)data)->task, question);
}

static void append_recalled(GString *out, const char *lead, const char *text)
{
    g_autofree char *excerpt = text ? text_excerpt(text, RECALLED_CHARACTERS) : NULL;
    if (excerpt)
        g_string_append_printf(out, "%s: %s\n", lead, excerpt);
}

/* So that "and April?" can be understood. NULL for a first request. */
static char *recall(const json_t *turns)
{
    g_autoptr(GString) out = g_string_new(NULL);
    size_t earlier = json_array_size(turns) - 1;
    for (size_t i = earlier - MIN(earlier, MOST_TURNS_RECALLED); i < earlier; i++) {
        const json_t *turn = json_array_get(turns, i), *outcome = json_object_get(turn, "outcome");
        const json_t *answer = json_object_get(outcome, "answer");
        if (!answer && !json_object_get(outcome, "result"))
            continue;
        append_recalled(out, answer ? "Question" : "Request, which is done",
                        json_get_text(turn, "request", ""));
        append_recalled(out, "Answer", json_get_text(answer, "text", NULL));
        append_recalled(out, "Left undone",
                        json_get_text(json_object_get(outcome, "closing"), "not_done", NULL));
    }
    return out->len ? g_strdup(out->str) : NULL;
}

static json_t *visible_sheets(const char *path)
{
    json_t *names = json_array();
    g_autoptr(Book) book = book_open(path, NULL);
    if (book)
        EACH_SHEET (sheet, book)
            if (sheet_visibility(sheet) == SHEET_VISIBLE)
                json_array_append_new(names, json_text(sheet->name));
    return names;
}

static json_t *path_within(const ChatJob *run, const char *path)
{
    g_assert(g_str_has_prefix(path, run->folder));
    return json_text(path + strlen(run->folder) + strlen("/"));
}

static json_t *outcome_of(const ChatJob *run, const GError *cause)
{
    if (cause)
        return json_pack("{so sb}", "error", json_take_text(web_without_folders(cause->message)),
                         "cancelled", cause->code == FAIL_CANCELLED);
    json_t *outcome = json_pack("{sO* sO*}", "answer", json_object_get(run->done, "answer"),
                                "closing", json_object_get(run->done, "closing"));
    const json_t *report = json_object_get(run->done, "report");
    if (!report)
        return outcome;
    const char *path = json_get_text(report, "path", "");
    const char *pdf = json_get_text(report, "pdf_path", NULL);
    if (pdf)
        json_object_set_new(outcome, "pdf", path_within(run, pdf));
    json_t *lines = json_array();
    /* The page shows the whole diff apart. */
    EACH_JSON_AT (i, line, json_object_get(report, "lines"))
        if ((int)i >= json_get_int(report, "diff_lines", 0))
            json_array_append_new(lines,
                                  json_take_text(web_without_folders(json_string_value(line))));
    json_object_update_new(outcome, json_pack("{so so so sO sO}", "result", path_within(run, path),
                                              "sheets", visible_sheets(path), "lines", lines,
                                              "formulas", json_object_get(report, "formulas"),
                                              "charts", json_object_get(report, "charts")));
    return outcome;
}

/* What stays in clear tells only how the turn ended. */
static bool seal_words(json_t *outcome, const char *password, GError **error)
{
    static const char *const worded[] = {"answer", "closing", "lines", "sheets", "error"};
    json_t *sealed = web_seal(outcome, password, error);
    if (!sealed)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(worded); i++)
        if (json_object_get(outcome, worded[i]))
            json_object_set_new(outcome, worded[i], json_null());
    json_object_set_new(outcome, "sealed", sealed);
    return true;
}

json_t *web_chat_turns(const WebChat *chat, GError **error)
{
    g_autoptr(json_t) turns = json_deep_copy(chat->turns);
    EACH_JSON (turn, turns) {
        const char *sealed = json_get_text(json_object_get(turn, "outcome"), "sealed", NULL);
        const char *source = json_string_value(json_array_get(json_object_get(turn, "files"), 0));
        const char *name = json_get_text(turn, "book", source ? source : "");
        if (sealed && json_object_set_new(turn, "outcome", web_unseal(sealed, name, NULL, error)))
            return NULL;
    }
    return g_steal_pointer(&turns);
}

static bool run_job(ChatJob *run, GError **error)
{
    size_t place = json_array_size(run->turns) - 1;
    const json_t *turn = json_array_get(run->turns, place);
    const char *kind = json_get_text(turn, "kind", ""), *book = json_get_text(turn, "book", NULL);
    g_autofree char *original = book ? g_build_filename(run->folder, book, NULL) : NULL;
    g_autofree char *results = g_strdup_printf("%s/%zu", run->folder, place + 1);
    if (!state_make_folder(results, error))
        return false;
    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func(g_free);
    EACH_JSON (name, json_object_get(turn, "files"))
        g_ptr_array_add(sources,
                        g_build_filename(run->folder, CHAT_GIVEN, json_string_value(name), NULL));
    g_ptr_array_add(sources, NULL);
    g_autofree char *background = recall(run->turns);
    JobOrder order = {
        .job = {.kind = g_str_equal(kind, "make")   ? IN_MAKE
                        : g_str_equal(kind, "edit") ? IN_EDIT
                                                    : IN_ASK,
                .request = json_get_text(turn, "request", ""),
                .background = background,
                .original = original,
                .from = (char **)sources->pdata,
                .output_folder = results},
        .model_use = MODEL_ALWAYS,
        .listener = {.take = take_event, .data = run},
        .ask = ask,
    };
    return job_run(&order, error);
}

static json_t *work(WebTask *task, void *data, GError **error)
{
    ChatJob *run = data;
    run->task = task;
    g_autoptr(GError) cause = NULL;
    run_job(run, &cause);
    g_autoptr(json_t) outcome = outcome_of(run, cause);
    /* A password that opened nothing must not lock the chat. */
    bool has_opened = !cause || json_get_int(run->done, "turns", 0);
    const char *password = has_opened ? web_task_password(task) : NULL;
    g_auto(WebChat) chat = {0};
    if ((password && !seal_words(outcome, password, error)) ||
        !web_chat_open(&chat, run->id, error))
        return NULL;
    json_t *turn = json_array_get(chat.turns, json_array_size(run->turns) - 1);
    json_object_set(turn, "outcome", outcome);
    const char *kept = json_get_text(run->done, "folder", NULL);
    if (kept)
        json_array_append_new(json_object_get(chat.state, "failed_jobs"),
                              json_take_text(g_path_get_dirname(kept)));
    /* What follows a result is about that result. */
    if (json_object_get(outcome, "result"))
        json_object_set_new(chat.draft, "kind", json_string("edit"));
    return web_chat_save(&chat, error) ? json_object() : NULL;
}

bool web_chat_start_job(const char *id, const WebChat *chat, GError **error)
{
    json_t *turns = web_chat_turns(chat, error);
    if (!turns)
        return false;
    ChatJob *run = g_new(ChatJob, 1);
    *run = (ChatJob){.id = g_strdup(id), .folder = g_strdup(chat->folder), .turns = turns};
    return web_task_start(id, work, run, chat_job_free, error);
}
