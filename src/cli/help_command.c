#include "cli/arguments.h"
#include "cli/usage.h"
#include "tools/reference.h"

static const struct {
    const char *topic;
    void (*write)(GString *out);
} own_topics[] = {
    {"", usage_overview},          {"commands", usage_markdown},
    {"man", usage_man_page},       {"bash", usage_bash_completion},
    {"zsh", usage_zsh_completion},
};

static bool write_topic(GString *out, const char *topic, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(own_topics); i++)
        if (g_str_equal(topic, own_topics[i].topic)) {
            own_topics[i].write(out);
            return true;
        }
    const Command *command = command_find(topic, NULL);
    if (!command)
        return reference_write(out, topic, error);
    usage_command(out, command);
    /* A page or an operation may have the command's name too. */
    reference_write_entry(g_string_append_c(out, '\n'), topic);
    return true;
}

static ExitStatus run(const Invocation *invocation, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (!write_topic(text, invocation->count ? invocation->arguments[0] : "", error))
        return EXIT_USAGE;
    print_text(text->str);
    return EXIT_DONE;
}

const Command command_help = {
    .name = "help",
    .arguments = "[TOPIC]",
    .most = 1,
    .summary = "Show a page of the manual",
    .details =
        "A topic is a page (filling, making, editing, models, lua, spec, operations, tools, "
        "findings, limits and more), "
        "or the name of a command, operation, tool or function. For any other word, it says where "
        "the manual speaks of it, or that it is not supported. The topics man, bash and "
        "zsh give the man page and the completion scripts.",
    .examples = "xlmason help lua\nxlmason help insert_rows\nxlmason help XLOOKUP",
    .run = run,
};
