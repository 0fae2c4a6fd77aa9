#include "agent/checkup.h"

#include "base/params.h"
#include "host/http.h"
#include "model/download.h"
#include "model/model.h"

#define COMFORTABLE_CONTEXT_TOKENS 8192
#define TRIAL_TOKENS 1024

typedef struct {
    CheckupListener listener;
    const Settings *settings;
} Checkup;

const char *health_name(Health health)
{
    static const char *const names[] = {
        [HEALTH_OK] = "ok", [HEALTH_NOTE] = "note", [HEALTH_FAULT] = "fault"};
    return names[health];
}

static void G_GNUC_PRINTF(4, 5)
    report(const Checkup *checkup, const char *check, Health health, const char *format, ...)
{
    g_autofree char *whole = FORMATTED(format);
    g_autofree char *message = settings_redact(checkup->settings, whole);
    checkup->listener.take(checkup->listener.data, check, health, message);
}

static void check_context(const Checkup *checkup, const Model *model)
{
    if (!model->context_tokens)
        report(checkup, "context", model->is_ollama ? HEALTH_NOTE : HEALTH_OK,
               "the server does not tell its size; CONTEXT_TOKENS can");
    else if (model->context_tokens < COMFORTABLE_CONTEXT_TOKENS)
        report(checkup, "context", HEALTH_FAULT, "%d tokens, and jobs need about %d; %s",
               model->context_tokens, COMFORTABLE_CONTEXT_TOKENS, model_context_remedy(model));
    else
        report(checkup, "context", HEALTH_OK, "%d tokens", model->context_tokens);
}

static bool check_tool_calls(const Checkup *checkup, Model *model, GError **error)
{
    static const Param params[] = {{"sum", PARAM_INTEGER, .required = true}, {0}};
    g_autoptr(json_t) tools = json_pack("[{ss ss so}]", "name", "answer", "description",
                                        "Give the answer.", "parameters", params_schema(params));
    g_autoptr(Conversation) conversation =
        conversation_new(model->protocol, "You answer only by calling a tool.", tools);
    conversation_add_text(conversation, "Call the tool `answer` with the sum of 2 and 3.");
    g_autoptr(Reply) reply =
        model_ask(model, conversation, MIN(model->turn_tokens, TRIAL_TOKENS), error);
    if (!reply)
        return false;
    report(checkup, "server", HEALTH_OK, "the model answers%s",
           model->can_see ? ", and is shown pictures" : "");
    if (reply->calls->len)
        report(checkup, "tools", HEALTH_OK, "the model calls tools");
    else
        report(checkup, "tools", reply->stop == STOP_LENGTH ? HEALTH_NOTE : HEALTH_FAULT,
               "the model made no tool call when asked to; jobs need a model that does, and a "
               "server with tool calling on");
    return true;
}

static void take_event(void *data, const json_t *event)
{
    if (json_object_get(event, "message"))
        report(data, "server", HEALTH_NOTE, "%s", json_get_text(event, "message", ""));
}

/* Starting a download of gigabytes is for a job to do. */
static bool awaits_download(const Checkup *checkup, const Settings *settings)
{
    g_autofree char *program = local_server_program(NULL), *path = local_model_path(settings);
    if (!program || !http_is_url(settings->model) || g_file_test(path, G_FILE_TEST_EXISTS))
        return false;
    report(checkup, "server", HEALTH_NOTE, "%s is there; the first job downloads the model to %s",
           program, path);
    return true;
}

bool checkup_model(const ModelChoices *chosen, const char *folder, CheckupListener listener)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Settings) settings = settings_load(chosen, &error);
    Checkup *checkup = &(Checkup){.listener = listener, .settings = settings};
    if (!settings) {
        report(checkup, "model", HEALTH_FAULT, "%s", error->message);
        return true;
    }
    bool local = settings->provider == PROVIDER_LOCAL;
    g_autofree char *place = local ? g_strdup("this machine") : settings_shown_url(settings);
    g_autofree char *name = local ? download_name(settings->model) : g_strdup(settings->model);
    report(checkup, "model", HEALTH_OK, "%s at %s (%s)", name, place,
           settings_provider(settings)->name);
    EACH (const char, notice, settings->notices)
        report(checkup, "model", HEALTH_NOTE, "%s", notice);
    if (local && awaits_download(checkup, settings))
        return true;
    Listener events = {.take = take_event, .data = checkup};
    g_autoptr(Model) model = model_open(settings, folder, &events, &error);
    if (model && check_tool_calls(checkup, model, &error)) {
        check_context(checkup, model);
        return true;
    }
    report(checkup, "server", HEALTH_FAULT, "%s", error->message);
    return error->code != FAIL_MODEL;
}
