/* The command doctor: tries each thing that a job depends on. */
#include "agent/workspace.h"
#include "cli/interrupt.h"
#include "cli/model_options.h"
#include "cli/screen.h"
#include "host/http.h"
#include "host/sandbox.h"
#include "host/state.h"
#include "model/download.h"
#include "model/model.h"
#include "render/canvas.h"

#include <stdio.h>
#include <unistd.h>

#define COMFORTABLE_CONTEXT_TOKENS 8192
#define TRIAL_TOKENS 1024

typedef enum { HEALTH_OK, HEALTH_NOTE, HEALTH_FAULT } Health;

typedef struct {
    json_t *checks; /* Collects them for --json; NULL to print each at once. */
    ExitStatus status;
} Doctor;

static void G_GNUC_PRINTF(4, 5)
    report(Doctor *doctor, const char *check, Health health, const char *format, ...)
{
    static const char *const names[] = {"ok", "note", "fault"}, *const marks[] = {"✓", "!", "✗"};
    static const Ink inks[] = {INK_GOOD, INK_NOTICE, INK_BAD};
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (health == HEALTH_FAULT)
        doctor->status = EXIT_FINDINGS;
    if (doctor->checks) {
        json_array_append_new(doctor->checks,
                              json_pack("{ss ss so}", "check", check, "status", names[health],
                                        "message", json_text(message)));
        return;
    }
    g_autoptr(GString) line = g_string_new("");
    append_inked(line, STDOUT_FILENO, inks[health], marks[health]);
    g_string_append_printf(line, " %-10s ", check);
    append_inked(line, STDOUT_FILENO, INK_PLAIN, message);
    puts(line->str);
    fflush(stdout);
}

static void check_sandbox(Doctor *doctor, const char *folder)
{
    g_autoptr(GError) error = NULL;
    g_auto(CommandResult) own = {0};
    g_auto(CommandResult) python = {0};
    if (!sandbox_run(folder, OWNER_JOB, "xlmason --version", 20, &own, &error)) {
        report(doctor, "sandbox", HEALTH_NOTE, "%s; jobs work through Lua", error->message);
        return;
    }
    if (own.status) {
        report(doctor, "sandbox", HEALTH_FAULT, "xlmason does not run inside it: %s",
               g_strstrip(own.output));
        return;
    }
    report(doctor, "sandbox", HEALTH_OK, "the kernel confines commands to the job's folder");
    bool found =
        sandbox_run(folder, OWNER_JOB, "python3 -c 'import openpyxl'", 20, &python, NULL) &&
        !python.status;
    report(doctor, "python", found ? HEALTH_OK : HEALTH_NOTE, "%s",
           found ? "commands can use openpyxl"
                 : "the system's Python lacks openpyxl, which jobs do not need");
}

static void check_pictures(Doctor *doctor)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Canvas) canvas = canvas_new(1, 1, 1, &error);
    if (canvas)
        report(doctor, "pictures", HEALTH_OK, "pango and cairo load");
    else
        report(doctor, "pictures", HEALTH_FAULT, "%s", error->message);
}

static void check_context(Doctor *doctor, const Model *model)
{
    if (!model->context_tokens)
        report(doctor, "context", model->is_ollama ? HEALTH_NOTE : HEALTH_OK,
               "the server does not tell its size; CONTEXT_TOKENS can");
    else if (model->context_tokens < COMFORTABLE_CONTEXT_TOKENS)
        report(doctor, "context", HEALTH_FAULT, "%d tokens, and jobs need about %d; %s",
               model->context_tokens, COMFORTABLE_CONTEXT_TOKENS, model_context_remedy(model));
    else
        report(doctor, "context", HEALTH_OK, "%d tokens", model->context_tokens);
}

static bool check_tool_calls(Doctor *doctor, Model *model, GError **error)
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
    report(doctor, "server", HEALTH_OK, "the model answers%s",
           model->can_see ? ", and is shown pictures" : "");
    if (reply->calls->len)
        report(doctor, "tools", HEALTH_OK, "the model calls tools");
    else
        report(doctor, "tools", reply->stop == STOP_LENGTH ? HEALTH_NOTE : HEALTH_FAULT,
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
static bool awaits_download(Doctor *doctor, const Settings *settings)
{
    g_autofree char *program = local_server_program(NULL), *path = local_model_path(settings);
    if (!program || !http_is_url(settings->model) || g_file_test(path, G_FILE_TEST_EXISTS))
        return false;
    report(doctor, "server", HEALTH_NOTE, "%s is there; the first job downloads the model to %s",
           program, path);
    return true;
}

static void check_model(Doctor *doctor, ModelChoices chosen, const char *folder)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Settings) settings = settings_load(&chosen, &error);
    if (!settings) {
        report(doctor, "model", HEALTH_FAULT, "%s", error->message);
        return;
    }
    bool local = settings->provider == PROVIDER_LOCAL;
    g_autofree char *place = local ? g_strdup("this machine") : settings_shown_url(settings);
    g_autofree char *name = local ? download_name(settings->model) : g_strdup(settings->model);
    report(doctor, "model", HEALTH_OK, "%s at %s (%s)", name, place,
           settings_provider(settings)->name);
    for (unsigned i = 0; i < settings->notices->len; i++)
        report(doctor, "model", HEALTH_NOTE, "%s", (char *)settings->notices->pdata[i]);
    if (local && awaits_download(doctor, settings))
        return;
    Listener listener = {take_event, doctor};
    g_autoptr(Model) model = model_open(settings, folder, &listener, &error);
    if (model && check_tool_calls(doctor, model, &error)) {
        check_context(doctor, model);
        return;
    }
    report(doctor, "server", HEALTH_FAULT, "%s", error->message);
    if (error->code == FAIL_MODEL)
        doctor->status = EXIT_MODEL;
}

static ExitStatus run_doctor(const Invocation *invocation, GError **error)
{
    cancel_on_signals();
    g_autoptr(json_t) checks =
        json_get_flag(invocation->options, "json", false) ? json_array() : NULL;
    Doctor doctor = {checks, EXIT_DONE};
    g_autofree char *folder = workspace_create("doctor", error);
    if (!folder)
        return EXIT_FINDINGS;
    g_autofree char *jobs = g_path_get_dirname(folder);
    report(&doctor, "jobs", HEALTH_OK, "folders and transcripts go in %s", jobs);
    check_sandbox(&doctor, folder);
    check_pictures(&doctor);
    check_model(&doctor, model_choices(invocation->options), folder);
    /* A message may point at the local server's log. */
    g_autofree char *log = g_build_filename(folder, LOCAL_SERVER_LOG, NULL);
    if (doctor.status != EXIT_MODEL || !g_file_test(log, G_FILE_TEST_EXISTS))
        state_remove(folder);
    if (checks) {
        g_autoptr(json_t) whole = json_pack("{sO}", "checks", checks);
        print_json(whole);
    }
    return doctor.status;
}

const Command command_doctor = {
    .name = "doctor",
    .arguments = "",
    .summary = "Check the model settings, the server and the sandbox",
    .details = "It sends the model one short request, to see that it calls tools.",
    .examples = "xlmason doctor\nxlmason doctor --provider ollama --model qwen3:4b",
    .options = (const Option[]){MODEL_OPTIONS, {"json", NULL, "Print the checks as JSON"}, {0}},
    .run = run_doctor,
};
