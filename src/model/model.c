#include "model/model.h"

#include "base/cancel.h"
#include "base/limits.h"
#include "model/probe.h"
#include "model/sse.h"
#include "model/trouble.h"

#define RETRIES 4
#define FIRST_WAIT_SECONDS 0.5
#define LONGEST_WAIT_SECONDS 120

typedef struct {
    const Protocol *protocol;
    Reply *reply;
    SseParser *parser;
    int events;
} Stream;

Model *model_open(Settings *settings, const char *folder, const Listener *listener, GError **error)
{
    static const Protocol *const protocols[] = {[API_CHAT] = &chat_protocol,
                                                [API_RESPONSES] = &responses_protocol,
                                                [API_MESSAGES] = &messages_protocol};
    g_autoptr(Model) model = g_new(Model, 1);
    *model = (Model){settings, listener, protocols[settings->api],
                     .turn_tokens = settings->turn_tokens, .cache_key = g_uuid_string_random()};
    model->options =
        (RequestOptions){settings, .cache_key = model->cache_key, .effort = settings->effort};
    if (settings->provider == PROVIDER_LOCAL &&
        !(model->local = local_server_start(settings, folder, listener, error)))
        return NULL;
    model->headers = settings_headers(settings);
    return probe_model(model, error) ? g_steal_pointer(&model) : NULL;
}

void model_close(Model *model)
{
    if (!model)
        return;
    local_server_stop(model->local);
    g_clear_pointer(&model->headers, g_ptr_array_unref);
    g_free(model->cache_key);
    g_free(model);
}

const char *model_context_remedy(const Model *model)
{
    if (model->settings->context_tokens && model->settings->context_tokens == model->context_tokens)
        return "raise CONTEXT_TOKENS";
    if (model->is_ollama)
        return "restart Ollama with OLLAMA_CONTEXT_LENGTH=32768, or raise num_ctx in a Modelfile";
    return "give the server a larger context (llama-server: -c 32768), or choose another model";
}

static bool take_event(void *context, const char *data, size_t length, GError **error)
{
    Stream *stream = context;
    stream->events++;
    if (g_str_equal(data, "[DONE]"))
        return true;
    g_autoptr(json_t) event = json_parse(data, length, error);
    if (!event)
        return fail_at(error, "a broken event");
    stream->protocol->take_event(stream->reply, event);
    return stream->reply->calls->len <= MAX_TURN_CALLS ||
           fail(error, FAIL_INPUT, "more than %d tool calls in one turn", MAX_TURN_CALLS);
}

static bool take_bytes(void *data, const char *bytes, size_t length, GError **error)
{
    return sse_feed(((Stream *)data)->parser, bytes, length, error);
}

static Trouble judge(const Stream *stream, const HttpResponse *response, const GError *cause)
{
    if (stream->reply->failure)
        return trouble_from_event(stream->reply->failure);
    if (cause)
        return trouble_new(cause->code == FAIL_INPUT ? TROUBLE_PASSING : TROUBLE_PERMANENT,
                           cause->message);
    if (response->status / 100 != 2)
        return trouble_from_response(response);
    if (stream->reply->stop != STOP_NONE)
        return (Trouble){TROUBLE_NONE};
    const char *type = http_header(response, "content-type");
    if (!stream->events && type && !strstr(type, "event-stream"))
        return trouble_new(TROUBLE_PERMANENT, "the answer is not a stream; check the base URL");
    return trouble_new(TROUBLE_PASSING, "the stream ended before the reply did");
}

static Trouble attempt(const Model *model, const Conversation *conversation, Reply *reply)
{
    g_autoptr(json_t) body =
        json_pack("{so sb}", "model", json_text(model->settings->model), "stream", true);
    const Protocol *protocol = conversation->protocol;
    json_object_update_new(body, protocol->request(conversation, &model->options));
    if (conversation->answer_schema) {
        json_object_del(body, "tools");
        protocol->constrain(body, (json_t *)conversation->answer_schema, &model->options);
    }
    g_autofree char *json = json_compact(body);
    const char *base = model->settings->base_url;
    int query = (int)strcspn(base, "?"); /* Such as Azure's api-version. */
    g_autofree char *url = g_strdup_printf("%.*s%s%s", query, base, protocol->path, base + query);
    Stream stream = {protocol, reply};
    g_autoptr(SseParser) parser = stream.parser = sse_new(take_event, &stream);
    HttpRequest request = {url,
                           (const char *const *)model->headers->pdata,
                           json,
                           MAX_MODEL_REPLY_BYTES,
                           .silent_seconds = MAX_MODEL_SILENT_SECONDS,
                           .receive = take_bytes,
                           .data = &stream};
    g_auto(HttpResponse) response = {0};
    g_autoptr(GError) cause = NULL;
    /* Some servers leave out the blank line after their last event. */
    if (http_send(&request, &response, &cause))
        sse_feed(parser, "\n\n", 2, &cause);
    return judge(&stream, &response, cause);
}

/* Servers disagree about a few fields, and only their refusal tells which they want. */
static bool adapt_to(Model *model, const Trouble *trouble)
{
    RequestOptions *options = &model->options;
    const char *said = trouble->message;
    int allowed = trouble_token_limit(trouble, options->most_tokens);
    if (allowed) {
        model->turn_tokens = options->most_tokens = allowed;
        listener_notice(model->listener, "the server allows %d tokens in a turn", allowed);
        return true;
    }
    bool *option = strstr(said, "max_completion_tokens")   ? &options->wants_completion_tokens
                   : model->settings->api != API_RESPONSES ? NULL
                   : strstr(said, "summar")                ? &options->without_summary
                   : strstr(said, "ncrypted") || strstr(said, "reasoning")
                       ? &options->without_reasoning
                       : NULL;
    if (trouble->status != 400 || trouble->kind != TROUBLE_PERMANENT || !option || *option)
        return false;
    return *option = true;
}

static char *remedy_for(const Model *model, const Trouble *trouble)
{
    const ProviderInfo *provider = settings_provider(model->settings);
    if (!provider->url_setting)
        return g_strdup("");
    if (trouble->wait_seconds > LONGEST_WAIT_SECONDS)
        return g_strdup_printf(" (it asks for a wait of %.0f s)", trouble->wait_seconds);
    if (trouble->status == 401 || trouble->status == 403)
        return g_strdup_printf(" (%s %s)", model->settings->key ? "check" : "no key was sent; set",
                               model->settings->is_saved ? "the key under Settings on the page"
                                                         : provider->key_setting);
    if (trouble->status == 402)
        return g_strdup(" (the account has no credit)");
    if (trouble->status == 404)
        return g_strdup_printf(" (check %s and %s)", provider->model_setting,
                               provider->url_setting);
    if (trouble->status / 100 == 3)
        return g_strdup_printf(" (a key never follows a redirect; set %s to the final address)",
                               provider->url_setting);
    if (trouble_is_about_token_limit(trouble))
        return g_strdup(" (lower MAX_TURN_TOKENS)");
    if (model->settings->api == API_CHAT && strstr(trouble->message, "reasoning_effort"))
        return g_strdup(" (set OPENAI_PROTOCOL=responses)");
    return g_strdup("");
}

static void give_up(const Model *model, const Trouble *trouble, GError **error)
{
    g_autofree char *url = settings_shown_url(model->settings);
    g_autofree char *message = settings_redact(model->settings, trouble->message);
    g_autofree char *remedy = remedy_for(model, trouble);
    fail(error, trouble->kind == TROUBLE_OVERFLOW ? FAIL_LIMIT : FAIL_MODEL,
         "the model server at %s failed: %s%s", url, message, remedy);
}

static void wait_to_retry(const Model *model, const Trouble *trouble, int retry)
{
    double seconds = trouble->wait_seconds >= 0
                         ? trouble->wait_seconds
                         : FIRST_WAIT_SECONDS * (1 << retry) * g_random_double_range(0.75, 1);
    json_t *message = json_take_text(settings_redact(model->settings, trouble->message));
    listener_tell(model->listener, "retry",
                  json_pack("{so si si}", "message", message, "retry", retry + 1, "milliseconds",
                            (int)(seconds * 1000)));
    int64_t until = g_get_monotonic_time() + (int64_t)(seconds * G_USEC_PER_SEC);
    while (g_get_monotonic_time() < until && !cancel_requested())
        g_usleep(10000);
}

static void complete(Reply *reply, const Conversation *conversation, int most_tokens)
{
    /* Ollama and vLLM report a call that they cut off as finished. */
    if (reply->stop == STOP_DONE && reply->usage.output == most_tokens)
        reply->stop = STOP_LENGTH;
    if (reply->usage.input <= 0)
        reply->usage.input = conversation->tokens;
    if (reply->usage.output <= 0)
        reply->usage.output = estimate_reply_tokens(reply);
}

Reply *model_ask(Model *model, const Conversation *conversation, int most_tokens, GError **error)
{
    model->options.most_tokens = most_tokens;
    for (int retry = 0; keep_going(error);) {
        g_autoptr(Reply) reply = reply_new(model->listener);
        g_auto(Trouble) trouble = attempt(model, conversation, reply);
        if (cancel_requested())
            continue;
        if (trouble.kind == TROUBLE_NONE) {
            complete(reply, conversation, model->options.most_tokens);
            return g_steal_pointer(&reply);
        }
        if (adapt_to(model, &trouble))
            continue;
        if (trouble.kind != TROUBLE_PASSING || retry == RETRIES ||
            trouble.wait_seconds > LONGEST_WAIT_SECONDS) {
            give_up(model, &trouble, error);
            break;
        }
        wait_to_retry(model, &trouble, retry++);
    }
    return NULL;
}
