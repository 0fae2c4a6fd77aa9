/* The table of commands. */
#include "cli/command.h"

/* One line for each command, in the order of the help. */
// clang-format off
#define COMMANDS(X) \
    X(command_fill) \
    X(command_fix) \
    X(command_make) \
    X(command_edit) \
    X(command_ask) \
    X(command_web) \
    X(command_undo) \
    X(command_check) \
    X(command_render) \
    X(command_calc) \
    X(command_run) \
    X(command_tool) \
    X(command_mcp) \
    X(command_help) \
    X(command_inspect) \
    X(command_read) \
    X(command_diff) \
    X(command_matches) \
    X(command_doctor) \
    /* End of the commands. */
// clang-format on

#define DECLARE(command) extern const Command command;
COMMANDS(DECLARE)

const Command *const *commands_all(void)
{
#define ENTRY(command) &(command),
    static const Command *const commands[] = {COMMANDS(ENTRY) NULL};
    return commands;
}
