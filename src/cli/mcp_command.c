#include "cli/command.h"
#include "mcp/server.h"

static ExitStatus run(const Invocation *invocation, GError **error)
{
    const char *folder = json_get_text(invocation->options, "root", NULL);
    if (!folder)
        fail(error, FAIL_USAGE,
             "name the folder that the assistant may use: xlmason mcp --root DIR");
    Root *root = folder ? root_open(folder, error) : NULL;
    if (!root)
        return EXIT_USAGE;
    root_keep_readings(root);
    g_autoptr(ToolContext) context = tool_context_new(root);
    context->allow_urls = json_get_flag(invocation->options, "allow_urls", false);
    context->guard_overwrites = true;
    context->can_see = true;
    tool_keep_undo(context);
    mcp_serve(context, stdin, stdout);
    return EXIT_DONE;
}

const Command command_mcp = {
    .name = "mcp",
    .arguments = "--root DIR",
    .summary = "Serve the tools to an assistant over MCP",
    .details = "It speaks on standard input and output. An existing file is replaced only when a "
               "call says so.",
    .examples = "xlmason mcp --root ~/spreadsheets",
    .options =
        (const Option[]){{"root", "DIR", "The only folder that the tools may read and write"},
                         {"allow-urls", NULL, "Let the assistant fetch public web pages"},
                         {0}},
    .run = run,
};
