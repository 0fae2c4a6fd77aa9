/* Reads a command line against a command's table of options. */
#pragma once

#include "base/option.h"
#include "cli/command.h"

/* The command's own options, then its shared ones: a GPtrArray of Option. */
GPtrArray *command_options(const Command *command);
const Command *command_find(const char *name, GError **error);

/* `words` follow the command's name. "--help" becomes the option "help", and ends the reading. */
bool invocation_parse(Invocation *out, const Command *command, int count, char **words,
                      GError **error);
void invocation_clear(Invocation *invocation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Invocation, invocation_clear)

/* The command line's OptionSpeller. */
OptionName spell_as_flag(const char *argument, const char *value);
