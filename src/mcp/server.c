/*
 * Requests are answered one at a time, in order, on the calling thread. One more thread reads, so
 * that a cancellation or a ping gets through during a call, and another reports progress.
 */
#include "mcp/server.h"

#include "base/watch.h"
#include "mcp/methods.h"
#include "mcp/unreadable.h"

typedef struct {
    ToolContext *context;
    FILE *input, *output;
    GMutex lock; /* Over the output and all below. */
    GCond work_arrived, finished;
    GQueue waiting;
    json_t *current; /* NULL once it is cancelled. */
    Watch *watch;    /* Over its work. */
    int steps;       /* Of its progress. */
    bool input_ended, done;
} Server;

/* Takes the line. The lock is held. */
static void send_line(Server *server, char *line)
{
    fputs(line, server->output);
    fputc('\n', server->output);
    fflush(server->output);
    g_free(line);
}

/* Takes the message, which may be NULL. */
static void send_message(Server *server, json_t *message)
{
    if (message)
        send_line(server, json_compact(message));
    json_decref(message);
}

static void send_progress(Server *server, const char *message)
{
    json_t *meta = json_object_get(json_object_get(server->current, "params"), "_meta");
    json_t *token = json_object_get(meta, "progressToken");
    if (token)
        send_message(server, json_pack("{ss ss s{sO si so}}", "jsonrpc", "2.0", "method",
                                       "notifications/progress", "params", "progressToken", token,
                                       "progress", ++server->steps, "message", json_text(message)));
}

static void on_progress(void *data, const char *message)
{
    Server *server = data;
    g_mutex_lock(&server->lock);
    send_progress(server, message);
    g_mutex_unlock(&server->lock);
}

static void *keep_reporting(void *data)
{
    Server *server = data;
    g_mutex_lock(&server->lock);
    while (!server->done)
        if (!g_cond_wait_until(&server->finished, &server->lock,
                               g_get_monotonic_time() + G_TIME_SPAN_SECOND))
            send_progress(server, "working");
    g_mutex_unlock(&server->lock);
    return NULL;
}

static int compare_id(const void *message, const void *id)
{
    return !json_equal(json_object_get(message, "id"), id);
}

static void cancel_request(Server *server, const json_t *id)
{
    GList *waiting = g_queue_find_custom(&server->waiting, id, compare_id);
    if (waiting) {
        json_decref(waiting->data);
        g_queue_delete_link(&server->waiting, waiting);
    } else if (server->current && compare_id(server->current, id) == 0) {
        server->current = NULL;
        server->watch->cancelled = true;
    }
}

static void receive(Server *server, const char *line, size_t length)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) message = json_parse(line, length, &error);
    const char *method = json_get_text(message, "method", "");
    g_mutex_lock(&server->lock);
    if (!message) {
        send_line(server, mcp_answer_unreadable(line, error->message));
    } else if (g_str_equal(method, "notifications/cancelled")) {
        cancel_request(server, json_object_get(json_object_get(message, "params"), "requestId"));
    } else if (g_str_equal(method, "ping")) {
        send_message(server, mcp_respond(server->context, message));
    } else {
        g_queue_push_tail(&server->waiting, g_steal_pointer(&message));
        g_cond_signal(&server->work_arrived);
    }
    g_mutex_unlock(&server->lock);
}

static void *keep_reading(void *data)
{
    Server *server = data;
    g_autofree char *line = NULL;
    size_t capacity = 0;
    for (ssize_t length; (length = getline(&line, &capacity, server->input)) >= 0;)
        if (strspn(line, " \t\r\n") < (size_t)length)
            receive(server, line, (size_t)length);
    g_mutex_lock(&server->lock);
    server->input_ended = true;
    g_cond_signal(&server->work_arrived);
    g_mutex_unlock(&server->lock);
    return NULL;
}

/* One version of the protocol has batches. */
static json_t *respond_to_all(ToolContext *context, json_t *messages)
{
    if (json_array_size(messages) == 0)
        return mcp_respond(context, messages);
    g_autoptr(json_t) responses = json_array();
    EACH_JSON (message, messages)
        json_array_append_new(responses, mcp_respond(context, message));
    return json_array_size(responses) ? g_steal_pointer(&responses) : NULL;
}

/* The lock is held, but not during the work. */
static void answer_next(Server *server)
{
    g_autoptr(json_t) message = server->current = g_queue_pop_head(&server->waiting);
    server->steps = 0;
    Watch watch = {0};
    server->watch = &watch;
    Watch *outer = watch_enter(&watch);
    g_mutex_unlock(&server->lock);
    g_autoptr(json_t) response = respond_to_all(server->context, message);
    g_mutex_lock(&server->lock);
    if (server->current)
        send_message(server, g_steal_pointer(&response));
    server->current = NULL;
    server->watch = NULL;
    watch_enter(outer);
}

void mcp_serve(ToolContext *context, FILE *input, FILE *output)
{
    Server server = {context, input, output};
    context->progress = on_progress;
    context->callback_data = &server;
    GThread *reader = g_thread_new("read", keep_reading, &server);
    GThread *reporter = g_thread_new("progress", keep_reporting, &server);
    g_mutex_lock(&server.lock);
    while (server.waiting.length || !server.input_ended) {
        if (server.waiting.length)
            answer_next(&server);
        else
            g_cond_wait(&server.work_arrived, &server.lock);
    }
    server.done = true;
    g_cond_signal(&server.finished);
    g_mutex_unlock(&server.lock);
    g_thread_join(reader);
    g_thread_join(reporter);
    context->progress = NULL;
}
