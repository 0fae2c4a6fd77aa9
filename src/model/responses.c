/* OpenAI's Responses, without state on the server: each request replays every item. */
#include "model/protocol.h"

static json_t *make_request(const Conversation *conversation, const RequestOptions *options)
{
    json_t *tools = json_array();
    EACH_JSON (tool, conversation->tools) {
        /* Strict mode is the default here, and makes the model fill in every optional argument. */
        json_t *flat = json_pack("{ss sb}", "type", "function", "strict", false);
        json_object_update(flat, tool);
        json_array_append_new(tools, flat);
    }
    json_t *request =
        json_pack("{ss sO so si sb ss}", "instructions", conversation->system, "input",
                  conversation->messages, "tools", tools, "max_output_tokens", options->most_tokens,
                  "store", false, "prompt_cache_key", options->cache_key);
    if (!options->without_reasoning)
        json_object_set_new(request, "include", json_pack("[s]", "reasoning.encrypted_content"));
    const char *effort = options->effort;
    const char *summary = options->without_reasoning || options->without_summary ? NULL : "auto";
    if (effort || summary)
        json_object_set_new(request, "reasoning",
                            json_pack("{ss* ss*}", "effort", effort, "summary", summary));
    return request;
}

static void take_item(Reply *reply, const json_t *given)
{
    if (!json_is_object(given))
        return;
    json_t *item = json_deep_copy(given);
    json_array_append_new(reply->parts, item);
    if (!g_str_equal(json_get_text(item, "type", ""), "function_call"))
        return;
    ModelCall *call = reply_add_call(reply, json_get_text(item, "call_id", NULL),
                                     json_get_text(item, "name", NULL), 0);
    g_string_append(call->arguments, json_get_text(item, "arguments", ""));
    json_object_set_new(item, "call_id", json_text(call->id));
    json_object_set_new(item, "arguments", json_text(call_replayed_arguments(call)));
}

static void take_end(Reply *reply, const json_t *response, bool complete)
{
    const char *reason =
        json_get_text(json_object_get(response, "incomplete_details"), "reason", "");
    reply->stop = complete                                ? STOP_DONE
                  : g_str_equal(reason, "content_filter") ? STOP_REFUSAL
                                                          : STOP_LENGTH;
    const json_t *usage = json_object_get(response, "usage");
    reply->usage =
        (Usage){json_get_int(usage, "input_tokens", 0),
                json_get_int(json_object_get(usage, "input_tokens_details"), "cached_tokens", 0),
                json_get_int(usage, "output_tokens", 0)};
}

static void take_event(Reply *reply, const json_t *event)
{
    const char *type = json_get_text(event, "type", "");
    const char *piece = json_get_text(event, "delta", NULL);
    const json_t *response = json_object_get(event, "response");
    if (g_str_equal(type, "response.output_text.delta") ||
        g_str_equal(type, "response.refusal.delta"))
        reply_add_text(reply, piece);
    else if (g_str_has_prefix(type, "response.reasoning") && g_str_has_suffix(type, ".delta"))
        reply_add_reasoning(reply, piece);
    else if (g_str_equal(type, "response.function_call_arguments.delta"))
        reply_add_arguments(reply, NULL, piece);
    else if (g_str_equal(type, "response.output_item.done"))
        take_item(reply, json_object_get(event, "item"));
    else if (g_str_equal(type, "response.completed") || g_str_equal(type, "response.incomplete"))
        take_end(reply, response, g_str_equal(type, "response.completed"));
    else if (g_str_equal(type, "response.failed"))
        protocol_fail(reply, response ? response : event);
    else if (g_str_equal(type, "error") || json_is_object(json_object_get(event, "error")))
        protocol_fail(reply, event);
}

/* The server refuses a reasoning item without the item that followed it. */
static void add_reply(json_t *messages, const Reply *reply)
{
    size_t count = json_array_size(reply->parts);
    while (count > 0 &&
           g_str_equal(json_get_text(json_array_get(reply->parts, count - 1), "type", ""),
                       "reasoning"))
        count--;
    for (size_t i = 0; i < count; i++)
        json_array_append(messages, json_array_get(reply->parts, i));
}

static void add_results(json_t *messages, const CallResult *results, size_t count)
{
    for (const CallResult *result = results; result < results + count; result++) {
        json_t *output = json_text(result->text);
        if (result->png)
            output =
                json_pack("[{ss so} {ss so}]", "type", "input_text", "text", output, "type",
                          "input_image", "image_url", protocol_image(result->png, PNG_DATA_URI));
        json_array_append_new(messages, json_pack("{ss ss so}", "type", "function_call_output",
                                                  "call_id", result->call_id, "output", output));
    }
}

static void constrain(json_t *request, json_t *schema, const RequestOptions *options G_GNUC_UNUSED)
{
    json_object_set_new(request, "text",
                        json_pack("{s{ss ss sb sO}}", "format", "type", "json_schema", "name",
                                  "answer", "strict", true, "schema", schema));
}

const Protocol responses_protocol = {"/responses", make_request, take_event,
                                     add_reply,    add_results,  constrain};
