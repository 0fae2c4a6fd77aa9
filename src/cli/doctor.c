/* The command doctor: tries each thing that a job depends on. */
#include "agent/checkup.h"
#include "agent/workspace.h"
#include "cli/interrupt.h"
#include "cli/model_options.h"
#include "cli/screen.h"
#include "host/sandbox.h"
#include "host/state.h"
#include "model/local.h"
#include "render/canvas.h"

#include <stdio.h>
#include <unistd.h>

typedef struct {
    json_t *checks; /* Collects them for --json; NULL to print each at once. */
    ExitStatus status;
} Doctor;

static void take_check(void *data, const char *check, Health health, const char *message)
{
    static const char *const marks[] = {"✓", "!", "✗"};
    static const Ink inks[] = {INK_GOOD, INK_NOTICE, INK_BAD};
    Doctor *doctor = data;
    if (health == HEALTH_FAULT)
        doctor->status = EXIT_FINDINGS;
    if (doctor->checks) {
        json_array_append_new(doctor->checks,
                              json_pack("{ss ss so}", "check", check, "status", health_name(health),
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

static void G_GNUC_PRINTF(4, 5)
    report(Doctor *doctor, const char *check, Health health, const char *format, ...)
{
    g_autofree char *message = FORMATTED(format);
    take_check(doctor, check, health, message);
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
    ModelChoices chosen = model_choices(invocation->options);
    if (!checkup_model(&chosen, folder, (CheckupListener){.take = take_check, .data = &doctor}))
        doctor.status = EXIT_MODEL;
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
