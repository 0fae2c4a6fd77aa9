/* Anthropic's Messages, which Ollama and llama-server speak too. */
#include "model/protocol.h"

static json_t *make_request(const Conversation *conversation, const RequestOptions *options)
{
    const Settings *settings = options->settings;
    json_t *tools = json_array();
    EACH_JSON (tool, conversation->tools)
        json_array_append_new(tools,
                              json_pack("{sO sO sO}", "name", json_object_get(tool, "name"),
                                        "description", json_object_get(tool, "description"),
                                        "input_schema", json_object_get(tool, "parameters")));
    json_t *request =
        json_pack("{si ss so sO}", "max_tokens", options->most_tokens, "system",
                  conversation->system, "tools", tools, "messages", conversation->messages);
    if (settings->provider == PROVIDER_ANTHROPIC)
        json_object_set_new(request, "cache_control", json_pack("{ss}", "type", "ephemeral"));
    /* The other protocols have this level; here it is a switch of its own. */
    if (g_strcmp0(options->effort, "none") == 0) {
        json_object_set_new(request, "thinking", json_pack("{ss}", "type", "disabled"));
        return request;
    }
    if (options->adaptive_thinking)
        json_object_set_new(request, "thinking",
                            json_pack("{ss ss}", "type", "adaptive", "display", "summarized"));
    if (options->effort)
        json_object_set_new(request, "output_config", json_pack("{ss}", "effort", options->effort));
    return request;
}

/* Each part is {"index", "block"}: blocks of some servers overlap. */
static json_t *block_at(const Reply *reply, int index)
{
    for (size_t i = json_array_size(reply->parts); i-- > 0;)
        if (json_get_int(json_array_get(reply->parts, i), "index", 0) == index)
            return json_object_get(json_array_get(reply->parts, i), "block");
    return NULL;
}

static bool has_type(const json_t *object, const char *type)
{
    return g_str_equal(json_get_text(object, "type", ""), type);
}

static void start_block(Reply *reply, int index, const json_t *given)
{
    if (!json_is_object(given))
        return;
    json_t *block = json_deep_copy(given);
    json_array_append_new(reply->parts, json_pack("{si so}", "index", index, "block", block));
    reply_add_text(reply, json_get_text(block, "text", NULL));
    if (!has_type(block, "tool_use"))
        return;
    ModelCall *call = reply_add_call(reply, json_get_text(block, "id", NULL),
                                     json_get_text(block, "name", NULL), index);
    json_object_set_new(block, "id", json_text(call->id));
    if (json_object_size(json_object_get(block, "input"))) {
        g_autofree char *whole = json_compact(json_object_get(block, "input"));
        reply_add_arguments(reply, call, whole);
    }
}

static void take_delta(Reply *reply, int index, const json_t *delta)
{
    static const char *const fields[] = {"text", "thinking", "signature"};
    json_t *block = block_at(reply, index);
    for (size_t i = 0; block && i < G_N_ELEMENTS(fields); i++)
        protocol_append(block, fields[i], json_get_text(delta, fields[i], NULL));
    reply_add_text(reply, json_get_text(delta, "text", NULL));
    reply_add_reasoning(reply, json_get_text(delta, "thinking", NULL));
    reply_add_arguments(reply, reply_find_call(reply, index),
                        json_get_text(delta, "partial_json", NULL));
}

/* The counts are cumulative, and a later event may leave some out. */
static void take_usage(Usage *total, const json_t *usage)
{
    int64_t cached = json_get_int(usage, "cache_read_input_tokens", 0);
    int64_t input = cached + json_get_int(usage, "input_tokens", 0) +
                    json_get_int(usage, "cache_creation_input_tokens", 0);
    total->cached = MAX(total->cached, cached);
    total->input = input > 0 ? input + total->cached - cached : total->input;
    total->output = json_get_int(usage, "output_tokens", (int)total->output);
}

static Stop stop_named(const char *reason)
{
    if (g_str_equal(reason, "max_tokens") || g_str_equal(reason, "model_context_window_exceeded"))
        return STOP_LENGTH;
    return g_str_equal(reason, "refusal") ? STOP_REFUSAL : STOP_DONE;
}

static void take_event(Reply *reply, const json_t *event)
{
    int index = json_get_int(event, "index", 0);
    const json_t *delta = json_object_get(event, "delta");
    if (has_type(event, "message_start")) {
        take_usage(&reply->usage, json_object_get(json_object_get(event, "message"), "usage"));
    } else if (has_type(event, "content_block_start")) {
        start_block(reply, index, json_object_get(event, "content_block"));
    } else if (has_type(event, "content_block_delta")) {
        take_delta(reply, index, delta);
    } else if (has_type(event, "message_delta")) {
        take_usage(&reply->usage, json_object_get(event, "usage"));
        if (*json_get_text(delta, "stop_reason", ""))
            reply->stop = stop_named(json_get_text(delta, "stop_reason", ""));
    } else if (has_type(event, "error") || json_is_object(json_object_get(event, "error")) ||
               (!json_object_get(event, "type") && json_object_get(event, "message"))) {
        protocol_fail(reply, event);
    }
}

/* The server refuses blank text, and thinking that was cut off before its signature. */
static bool is_replayable(const json_t *block, const Reply *reply)
{
    if (has_type(block, "thinking"))
        return reply->stop != STOP_LENGTH || *json_get_text(block, "signature", "");
    const char *text = json_get_text(block, "text", "");
    return !has_type(block, "text") || text[strspn(text, " \t\r\n")];
}

static void add_reply(json_t *messages, const Reply *reply)
{
    json_t *content = json_array();
    unsigned next_call = 0;
    EACH_JSON (part, reply->parts) {
        json_t *block = json_object_get(part, "block");
        if (has_type(block, "tool_use")) {
            json_t *input = call_arguments(reply->calls->pdata[next_call++], NULL);
            json_object_set_new(block, "input", input ? input : json_object());
        }
        if (is_replayable(block, reply))
            json_array_append(content, block);
    }
    if (!json_array_size(content))
        json_array_append_new(content, json_pack("{ss ss}", "type", "text", "text", "(nothing)"));
    json_array_append_new(messages, protocol_message("assistant", content));
}

static void add_results(json_t *messages, const CallResult *results, size_t count)
{
    json_t *blocks = json_array();
    for (const CallResult *result = results; result < results + count; result++) {
        json_t *content = json_text(result->text);
        if (result->png)
            content = json_pack("[{ss so} {ss s{ss ss so}}]", "type", "text", "text", content,
                                "type", "image", "source", "type", "base64", "media_type",
                                "image/png", "data", protocol_image(result->png, ""));
        json_array_append_new(blocks, json_pack("{ss ss so sb}", "type", "tool_result",
                                                "tool_use_id", result->call_id, "content", content,
                                                "is_error", result->failed));
    }
    json_array_append_new(messages, protocol_message("user", blocks));
}

static void constrain(json_t *request, json_t *schema, const RequestOptions *options G_GNUC_UNUSED)
{
    g_autoptr(json_t) format = json_pack("{s{s{ss sO}}}", "output_config", "format", "type",
                                         "json_schema", "schema", schema);
    json_object_update_recursive(request, format);
}

const Protocol messages_protocol = {"/v1/messages", make_request, take_event,
                                    add_reply,      add_results,  constrain};
