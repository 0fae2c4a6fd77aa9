#include "model/question.h"

/* A local model does not think first, and this is ample for a sentence and a choice. */
#define LOCAL_ANSWER_TOKENS 300
#define LOCAL_SENTENCE_CHARACTERS 120

/* Every property is required and no other allowed, as the services' strict modes demand. */
static json_t *closed_object(const Model *model, const json_t *given, int longest)
{
    json_t *properties = json_deep_copy(given), *required = json_array();
    EACH_MEMBER (name, property, properties) {
        json_array_append_new(required, json_string(name));
        bool is_free_text = g_str_equal(json_get_text(property, "type", ""), "string") &&
                            !json_object_get(property, "enum");
        /* Small models run on, and only a grammar can stop them; the services refuse the bound. */
        if (is_free_text && model->local && !longest)
            json_object_set_new(property, "maxLength", json_integer(LOCAL_SENTENCE_CHARACTERS));
    }
    return json_pack("{ss so so sb}", "type", "object", "properties", properties, "required",
                     required, "additionalProperties", false);
}

static json_t *object_within(const char *text)
{
    const char *start = strchr(text, '{'), *end = strrchr(text, '}');
    return start && end > start ? json_parse(start, (size_t)(end + 1 - start), NULL) : NULL;
}

Reply *model_put_question(Model *model, ModelQuestion question, json_t **answer, GError **error)
{
    /* Ollama takes a schema on chat completions only. */
    Protocol ollama_chat = chat_protocol;
    ollama_chat.path = "/v1/chat/completions";
    const Protocol *protocol =
        model->settings->provider == PROVIDER_OLLAMA ? &ollama_chat : model->protocol;
    g_autoptr(json_t) no_tools = json_array(),
                      schema = closed_object(model, question.properties, question.longest_text);
    g_autoptr(Conversation) conversation = conversation_new(protocol, question.system, no_tools);
    conversation->answer_schema = schema;
    conversation_add_text(conversation, question.text);
    int most_tokens =
        model->local ? LOCAL_ANSWER_TOKENS + question.longest_text / 2 : model->turn_tokens;
    Reply *reply = model_ask(model, conversation, MIN(most_tokens, model->turn_tokens), error);
    *answer = reply ? object_within(reply->text->str) : NULL;
    return reply;
}
