#include "cli/usage.h"

#include "cli/arguments.h"

#define TAGLINE "fill upload templates, make workbooks, and edit them without damage"
#define EXIT_STATUSES                                                                              \
    "0 done; 1 findings, a refusal or a job not finished; 2 wrong usage or unreadable input; 3 "   \
    "the model server failed; 4 nothing has changed or was rejected, so no file was written."

enum { LINE_WIDTH = 80, HELP_COLUMN = 28 };

/* Goes on from the column where the output stands, and ends the line. */
static void append_wrapped(GString *out, const char *text, int indent)
{
    const char *line = strrchr(out->str, '\n');
    int column = (int)g_utf8_strlen(line ? line + 1 : out->str, -1);
    for (bool first = true; *text; first = false) {
        int length = (int)strcspn(text, " \n");
        if (!first && column > 0 && (column + 1 + length > LINE_WIDTH || text[-1] == '\n')) {
            g_string_append_printf(out, "\n%*s", indent, "");
            column = indent;
        } else if (!first) {
            g_string_append_c(out, text[-1]);
            column += text[-1] == ' ';
        }
        g_string_append_len(out, text, length);
        column += length;
        text += length + (text[length] != '\0');
    }
    g_string_append_c(out, '\n');
}

static char *option_form(const Option *option)
{
    const char letter[] = {'-', option->letter, ',', ' ', '\0'};
    return g_strconcat(option->letter ? letter : "", "--", option->name, option->value ? " " : "",
                       option->value, NULL);
}

static void list_commands(GString *out, const char *heading, bool jobs)
{
    g_string_append_printf(out, "\n%s\n", heading);
    for (const Command *const *command = commands_all(); *command; command++)
        if ((*command)->is_job == jobs) {
            g_string_append_printf(out, "  %-10s", (*command)->name);
            append_wrapped(out, (*command)->summary, 12);
        }
}

void usage_overview(GString *out)
{
    g_string_append(out, "xlmason: " TAGLINE "\n\nUsage: xlmason COMMAND [ARGUMENT...]\n");
    list_commands(out, "Jobs (you or a model decide, the tools do the work):", true);
    list_commands(out, "Tools (no model):", false);
    g_string_append(out, "\nExamples:\n");
    for (const Command *const *command = commands_all(); *command; command++)
        if ((*command)->is_job)
            g_string_append_printf(out, "  %.*s\n", (int)strcspn((*command)->examples, "\n"),
                                   (*command)->examples);
    g_string_append(
        out, "\nxlmason COMMAND --help shows a command's options, and --version the version.\n");
    append_wrapped(out, "Exit status: " EXIT_STATUSES, 0);
}

void usage_command(GString *out, const Command *command)
{
    g_autoptr(GPtrArray) options = command_options(command);
    g_string_append_printf(out, "Usage: xlmason %s%s%s%s\n\n", command->name,
                           *command->arguments ? " " : "", command->arguments,
                           options->len ? " [OPTION...]" : "");
    append_wrapped(out, command->summary, 0);
    if (command->details)
        append_wrapped(g_string_append_c(out, '\n'), command->details, 0);
    for (unsigned i = 0; i < options->len; i++) {
        const Option *option = options->pdata[i];
        g_autofree char *form = option_form(option);
        g_string_append_printf(out, "%s  %-*s", i ? "" : "\nOptions:\n", HELP_COLUMN - 2, form);
        if (strlen(form) > HELP_COLUMN - 4)
            g_string_append_printf(out, "\n%*s", HELP_COLUMN, "");
        append_wrapped(out, option->help, HELP_COLUMN);
    }
    g_string_append(out, "\nExamples:\n");
    g_auto(GStrv) examples = g_strsplit(command->examples, "\n", -1);
    for (char **example = examples; *example && **example; example++)
        g_string_append_printf(out, "  %s\n", *example);
}

void usage_markdown(GString *out)
{
    g_string_append(
        out,
        "# Commands\n\nResults go to standard output; progress and errors go to standard error. "
        "`-` stands for standard input or output. An existing file is replaced only when `-o` "
        "names it.\n\n"
        "Exit status: " EXIT_STATUSES "\n");
    for (const Command *const *command = commands_all(); *command; command++) {
        g_string_append_printf(out, "\n## %s\n\n```text\n", (*command)->name);
        usage_command(out, *command);
        g_string_append(out, "```\n");
    }
}

static void append_roff(GString *out, const char *before, const char *text)
{
    g_autoptr(GString) escaped = g_string_new(text);
    g_string_replace(escaped, "\\", "\\e", 0);
    g_string_replace(escaped, "-", "\\-", 0);
    g_string_replace(escaped, "'", "\\(aq", 0);
    g_string_replace(escaped, "\n", "\n\\&", 0);
    g_string_append_printf(out, "%s\\&%s\n", before, escaped->str);
}

void usage_man_page(GString *out)
{
    g_string_append(out, ".TH XLMASON 1 \"\" \"xlmason " XLMASON_VERSION
                         "\"\n.SH NAME\nxlmason \\- " TAGLINE
                         "\n.SH SYNOPSIS\n.B xlmason\n.I COMMAND\n[ARGUMENT...]\n.SH COMMANDS\n");
    for (const Command *const *each = commands_all(); *each; each++) {
        const Command *command = *each;
        g_string_append_printf(out, ".SS xlmason %s %s\n", command->name, command->arguments);
        append_roff(out, "", command->summary);
        if (command->details)
            append_roff(out, ".PP\n", command->details);
        g_autoptr(GPtrArray) options = command_options(command);
        EACH (const Option, option, options) {
            g_autofree char *form = option_form(option);
            append_roff(out, ".TP\n.B ", form);
            append_roff(out, "", option->help);
        }
        append_roff(out, ".PP\n.EX\n", command->examples);
        g_string_append(out, ".EE\n");
    }
    g_string_append(
        out,
        ".SH ENVIRONMENT\nSettings come from flags, then the environment, then a .env file in the "
        "current folder. "
        "PROVIDER is openai, anthropic, ollama or local.\n.B xlmason help models\nlists the rest.\n"
        ".SH EXIT STATUS\n" EXIT_STATUSES "\n");
}

/* An option's choices, separated by spaces; NULL when it has none. */
static char *option_choices(const Option *option)
{
    return option->value && strchr(option->value, '|')
               ? g_strdelimit(g_strdup(option->value), "|", ' ')
               : NULL;
}

void usage_bash_completion(GString *out)
{
    g_string_append(out, "_xlmason() {\n  local word=${COMP_WORDS[COMP_CWORD]} words=\n"
                         "  case \"${COMP_WORDS[1]} ${COMP_WORDS[COMP_CWORD-1]} $word\" in\n  *' "
                         "xlmason '*) words='--help --version");
    for (const Command *const *command = commands_all(); *command; command++)
        g_string_append_printf(out, " %s", (*command)->name);
    g_string_append(out, "' ;;\n");
    for (const Command *const *command = commands_all(); *command; command++) {
        g_autoptr(GPtrArray) options = command_options(*command);
        g_autoptr(GString) names = g_string_new("--help");
        EACH (const Option, option, options) {
            g_autofree char *choices = option_choices(option);
            g_string_append_printf(names, " --%s", option->name);
            if (choices)
                g_string_append_printf(out, "  '%s --%s '*) words='%s' ;;\n", (*command)->name,
                                       option->name, choices);
        }
        g_string_append_printf(out, "  '%s '*' -'*) words='%s' ;;\n", (*command)->name, names->str);
    }
    g_string_append(out, "  esac\n  COMPREPLY=($(compgen -W \"$words\" -- \"$word\"))\n}\ncomplete "
                         "-o default -F _xlmason xlmason\n");
}

/* zsh gives these characters a meaning inside a description. */
static char *zsh_description(const char *text)
{
    return g_strdelimit(g_strdup(text), "'[]:\\\n", ' ');
}

void usage_zsh_completion(GString *out)
{
    g_string_append(out, "#compdef xlmason\nif (( CURRENT == 2 )); then\n  local -a names=(\n");
    for (const Command *const *command = commands_all(); *command; command++) {
        g_autofree char *summary = zsh_description((*command)->summary);
        g_string_append_printf(out, "    '%s:%s'\n", (*command)->name, summary);
    }
    g_string_append(out, "  )\n  _describe command names\n  return\nfi\nshift words\n(( CURRENT-- "
                         "))\ncase $words[1] in\n");
    for (const Command *const *command = commands_all(); *command; command++) {
        g_autoptr(GPtrArray) options = command_options(*command);
        g_string_append_printf(out, "%s) _arguments", (*command)->name);
        EACH (const Option, option, options) {
            g_autofree char *help = zsh_description(option->help);
            g_autofree char *choices = option_choices(option);
            g_string_append_printf(out, " \\\n  '--%s[%s]", option->name, help);
            if (choices)
                g_string_append_printf(out, ":choice:(%s)'", choices);
            else
                g_string_append(out, option->value ? ":value:_files'" : "'");
        }
        g_string_append(out, " '*:file:_files' ;;\n");
    }
    g_string_append(out, "esac\n");
}
