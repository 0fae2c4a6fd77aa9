#include "web/task.h"

#include "base/watch.h"
#include "web/folder.h"
#include "web/password.h"

/* Well within the time after which a browser gives a request up. */
#define LONGEST_WAIT (20 * G_TIME_SPAN_SECOND)
#define PROGRESS_INTERVAL (100 * G_TIME_SPAN_MILLISECOND)

struct WebTask {
    WebWork work;
    void *data;
    GDestroyNotify free_data;
    Watch watch;
    GThread *thread;
    json_int_t first_event; /* Numbers go on from the task before, which a tab may still follow. */
    json_t *events;
    int64_t last_progress;
    bool is_asking, has_ended;
    char *answer;
    char *password; /* The last that was tried, which after a file has opened is its own. */
};

static GMutex lock; /* Over all tasks. */
static GCond changed;
static GHashTable *tasks;
static bool is_closing;

static void task_free(void *data)
{
    WebTask *task = data;
    g_assert(task->has_ended);
    g_thread_join(task->thread);
    json_decref(task->events);
    g_free(task->password);
    g_free(task);
}

static WebTask *find(const char *id)
{
    return tasks ? g_hash_table_lookup(tasks, id) : NULL;
}

static json_int_t next_event(const WebTask *task)
{
    return task ? task->first_event + (json_int_t)json_array_size(task->events) : 0;
}

/* Takes the event. The lock is held. */
static void add_event(WebTask *task, json_t *event)
{
    json_array_append_new(task->events, event);
    g_cond_broadcast(&changed);
}

void web_task_tell(void *task, const json_t *event)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    add_event(task, json_deep_copy(event));
}

static void tell_progress(void *data, const char *activity, size_t done, size_t total)
{
    WebTask *task = data;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    int64_t now = g_get_monotonic_time();
    if (!activity || now - task->last_progress < PROGRESS_INTERVAL)
        return;
    task->last_progress = now;
    add_event(task, json_pack("{ss so sI sI}", "event", "progress", "activity", json_text(activity),
                              "done", (json_int_t)done, "total", (json_int_t)total));
}

static char *wait_for_answer(WebTask *task, const char *event, const char *text)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    task->is_asking = true;
    add_event(task, json_pack("{ss so}", "event", event, "text", json_text(text)));
    while (task->is_asking && !task->watch.cancelled)
        g_cond_wait(&changed, &lock);
    task->is_asking = false;
    return g_steal_pointer(&task->answer);
}

char *web_task_ask(void *task, const char *question)
{
    return wait_for_answer(task, "question", question);
}

static char *password_for(void *data, const char *file, int attempt)
{
    WebTask *task = data;
    g_autofree char *name = g_path_get_basename(file);
    char *password;
    while (!(password = web_password_known(attempt))) {
        g_autofree char *typed = wait_for_answer(task, "password", name);
        if (!typed)
            return NULL;
        web_password_remember(typed);
    }
    g_free(task->password);
    task->password = g_strdup(password);
    return password;
}

const char *web_task_password(const WebTask *task)
{
    return task->password;
}

static void *run(void *data)
{
    WebTask *task = data;
    watch_enter(&task->watch);
    g_autoptr(GError) error = NULL;
    json_t *result = task->work(task, task->data, &error);
    if (task->free_data)
        task->free_data(task->data);
    json_t *end = json_pack("{ss so* so* sb}", "event", "end", "result", result, "error",
                            error ? json_take_text(web_without_folders(error->message)) : NULL,
                            "cancelled", g_error_matches(error, ERROR_DOMAIN, FAIL_CANCELLED));
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    task->has_ended = true;
    add_event(task, end);
    return NULL;
}

static bool start(const char *id, WebTask wanted, GError **error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    const WebTask *before = find(id);
    if (is_closing)
        return fail(error, FAIL_REFUSED, "xlmason is closing; start it again");
    if (before && !before->has_ended)
        return fail(error, FAIL_REFUSED, "this is still being worked on; wait, or cancel it");
    if (!tasks)
        tasks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, task_free);
    WebTask *task = g_memdup2(&wanted, sizeof wanted);
    task->watch.listener = tell_progress;
    task->watch.password = password_for;
    task->watch.data = task;
    task->first_event = next_event(before);
    task->events = json_array();
    task->thread = g_thread_new("task", run, task);
    g_hash_table_insert(tasks, g_strdup(id), task);
    return true;
}

bool web_task_start(const char *id, WebWork work, void *data, GDestroyNotify free_data,
                    GError **error)
{
    bool started = start(id, (WebTask){.work = work, .data = data, .free_data = free_data}, error);
    if (!started && free_data)
        free_data(data);
    return started;
}

bool web_task_is_running(const char *id)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    const WebTask *task = find(id);
    return task && !task->has_ended;
}

/* The lock is held. */
static void cancel(WebTask *task)
{
    task->watch.cancelled = true;
    g_cond_broadcast(&changed);
}

void web_task_stop(const char *id)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    for (WebTask *task; (task = find(id));) {
        if (task->has_ended) {
            g_hash_table_remove(tasks, id);
        } else {
            cancel(task);
            g_cond_wait(&changed, &lock);
        }
    }
}

static char *close_and_name_any(void)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    is_closing = true;
    g_autoptr(GList) ids = tasks ? g_hash_table_get_keys(tasks) : NULL;
    return ids ? g_strdup(ids->data) : NULL;
}

void web_tasks_stop(void)
{
    for (char *id; (id = close_and_name_any()); g_free(id))
        web_task_stop(id);
}

/* The events from number ?from= on. Waits a while when there are none yet. */
static bool answer_events(WebCall *call, GError **error)
{
    json_int_t from = web_query_int(call, "from", 0);
    int64_t deadline = g_get_monotonic_time() + LONGEST_WAIT;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    const WebTask *task = find(call->parts[0]);
    for (bool has_time = true; has_time && task && !task->has_ended && next_event(task) <= from;) {
        has_time = g_cond_wait_until(&changed, &lock, deadline);
        task = find(call->parts[0]);
    }
    if (!task)
        return web_fail_missing(error, "task");
    json_t *events = json_array();
    for (json_int_t i = MAX(from, task->first_event); i < next_event(task); i++)
        json_array_append(events, json_array_get(task->events, (size_t)(i - task->first_event)));
    return web_answer_json(call, json_pack("{so sI}", "events", events, "next", next_event(task)));
}

static bool answer_cancel(WebCall *call, GError **error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    WebTask *task = find(call->parts[0]);
    if (!task)
        return web_fail_missing(error, "task");
    cancel(task);
    return true;
}

static bool answer_question(WebCall *call, GError **error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    WebTask *task = find(call->parts[0]);
    if (!task || !task->is_asking)
        return fail(error, FAIL_REFUSED, "no question is open; another tab may have answered it");
    task->answer = g_strdup(json_get_text(call->body, "text", NULL));
    task->is_asking = false;
    g_cond_broadcast(&changed);
    return true;
}

const WebRoute task_routes[] = {
    {"GET", "/api/tasks/*", answer_events},
    {"POST", "/api/tasks/*/cancel", answer_cancel},
    {"POST", "/api/tasks/*/answer", answer_question},
    {0},
};
