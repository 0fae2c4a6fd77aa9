/* Bash and ask_user: the tools that reach past the workbooks, and so only in jobs. */
#include "base/cancel.h"
#include "base/limits.h"
#include "host/sandbox.h"
#include "tools/tool.h"

#define DENIED_ADVICE                                                                              \
    "\nKeep files in the working folder. chmod has no effect here: run a script with `bash FILE`."
#define HIDDEN_ADVICE                                                                              \
    "\nHidden files are out of reach. A folder that holds any takes no new file: use a subfolder."

static bool can_confine(G_GNUC_UNUSED const ToolContext *context)
{
    return sandbox_available(NULL);
}

static bool run_bash(ToolContext *context, json_t *arguments, ToolAnswer *answer, GError **error)
{
    g_auto(CommandResult) result = {0};
    if (!sandbox_run(root_folder(context->root), context->job ? OWNER_JOB : OWNER_USER,
                     json_get_text(arguments, "command", ""), MAX_COMMAND_SECONDS, &result, error))
        return false;
    answer->failed = result.status != 0;
    const char *output = *result.output ? result.output : "(no output)";
    const char *advice = context->job ? DENIED_ADVICE : HIDDEN_ADVICE;
    if (!strstr(output, "Permission denied"))
        advice = "";
    answer->text = answer->failed
                       ? g_strdup_printf("Exit status %d\n%s%s", result.status, output, advice)
                       : g_strdup(output);
    return true;
}

const Tool bash_tool = {
    .name = "Bash",
    .title = "Run a command",
    .description = "Run a shell command in the working folder. No network.",
    .params = (const Param[]){{"command", PARAM_TEXT, .required = true},
                              {"description", PARAM_TEXT, "What it is for", .unlisted = true},
                              {0}},
    .offered = IN_STORING_JOB,
    .answers_in_text = true,
    .available = can_confine,
    .run = run_bash,
};

static bool someone_is_there(const ToolContext *context)
{
    return context->ask;
}

static bool run_ask(ToolContext *context, json_t *arguments, ToolAnswer *answer, GError **error)
{
    if (context->ask)
        answer->text =
            context->ask(context->callback_data, json_get_text(arguments, "question", ""));
    if (!answer->text)
        answer->text = g_strdup("The user gave no answer. Go on without it, and invent no facts.");
    return keep_going(error);
}

const Tool ask_user_tool = {
    .name = "ask_user",
    .title = "Ask the user",
    .description = "Ask the user for a fact that the inputs lack.",
    .params = (const Param[]){{"question", PARAM_TEXT, .required = true}, {0}},
    .offered = IN_ANY_JOB,
    .read_only = true,
    .answers_in_text = true,
    .available = someone_is_there,
    .run = run_ask,
};
