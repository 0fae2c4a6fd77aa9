#include "model/reply.h"

void listener_tell(const Listener *listener, const char *event, json_t *fields)
{
    g_autoptr(json_t) whole = json_pack("{ss}", "event", event);
    if (fields)
        json_object_update_new(whole, fields);
    if (listener && listener->take)
        listener->take(listener->data, whole);
}

void listener_notice(const Listener *listener, const char *format, ...)
{
    json_t *message = json_take_text(FORMATTED(format));
    listener_tell(listener, "notice", json_pack("{so}", "message", message));
}

json_t *call_arguments(const ModelCall *call, GError **error)
{
    const GString *text = call->arguments;
    if (strspn(text->str, " \t\r\n") == text->len)
        return json_object();
    g_autoptr(json_t) arguments = json_parse(text->str, text->len, error);
    if (json_is_object(arguments))
        return g_steal_pointer(&arguments);
    if (arguments)
        fail(error, FAIL_USAGE, "they must be an object");
    return NULL;
}

const char *call_replayed_arguments(const ModelCall *call)
{
    g_autoptr(json_t) arguments = call_arguments(call, NULL);
    return json_object_size(arguments) ? call->arguments->str : "{}";
}

static void call_free(void *data)
{
    ModelCall *call = data;
    g_free(call->id);
    g_free(call->name);
    g_string_free(call->arguments, true);
    json_decref(call->extra);
    g_free(call);
}

Reply *reply_new(const Listener *listener)
{
    Reply *reply = g_new(Reply, 1);
    *reply = (Reply){g_string_new(""), g_string_new(""), g_ptr_array_new_with_free_func(call_free),
                     .parts = json_array(), .listener = listener};
    return reply;
}

void reply_free(Reply *reply)
{
    if (!reply)
        return;
    g_string_free(reply->text, true);
    g_string_free(reply->reasoning, true);
    g_ptr_array_unref(reply->calls);
    json_decref(reply->parts);
    json_decref(reply->failure);
    g_free(reply);
}

static void add_piece(const Reply *reply, GString *whole, const char *event, const char *piece)
{
    if (!piece || !*piece)
        return;
    if (whole)
        g_string_append(whole, piece);
    listener_tell(reply->listener, event, json_pack("{ss}", "text", piece));
}

void reply_add_text(Reply *reply, const char *piece)
{
    add_piece(reply, reply->text, "text", piece);
}

void reply_add_reasoning(Reply *reply, const char *piece)
{
    add_piece(reply, reply->reasoning, "reasoning", piece);
}

void reply_add_arguments(Reply *reply, ModelCall *call, const char *piece)
{
    add_piece(reply, call ? call->arguments : NULL, "arguments", piece);
}

ModelCall *reply_add_call(Reply *reply, const char *id, const char *name, int index)
{
    bool usable = id && *id;
    for (unsigned i = 0; usable && i < reply->calls->len; i++)
        usable = !g_str_equal(((ModelCall *)reply->calls->pdata[i])->id, id);
    ModelCall *call = g_new(ModelCall, 1);
    /* Nine letters and digits, which is all that Mistral's templates take. */
    *call = (ModelCall){usable ? g_strdup(id) : g_strdup_printf("c%08x", g_random_int()),
                        g_strdup(name ? name : ""), g_string_new(""), index};
    g_ptr_array_add(reply->calls, call);
    return call;
}

ModelCall *reply_find_call(const Reply *reply, int index)
{
    for (unsigned i = reply->calls->len; i-- > 0;)
        if (((ModelCall *)reply->calls->pdata[i])->index == index)
            return reply->calls->pdata[i];
    return NULL;
}
