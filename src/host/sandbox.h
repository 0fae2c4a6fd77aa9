/* Shell commands that the kernel confines to one folder. docs/security.md says what they may do. */
#pragma once

#include "base/error.h"

typedef struct {
    int status;   /* The exit status; 128 + N after signal N. */
    char *output; /* Both streams, cut to their ends, then the limit that stopped it, if any. */
} CommandResult;

void command_result_clear(CommandResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CommandResult, command_result_clear)

/* False, with the reason, where the kernel cannot confine a command. */
bool sandbox_available(GError **error);

/* In a folder of the user's, hidden files may hold keys, and are out of a command's reach. */
typedef enum { OWNER_JOB, OWNER_USER } FolderOwner;

/*
 * Runs `command` with bash in `folder`, with `xlmason` on its PATH; MAX_COMMAND_SECONDS is the
 * usual time. Nothing that it started outlives the call. A command that fails is no error.
 */
bool sandbox_run(const char *folder, FolderOwner owner, const char *command, int seconds,
                 CommandResult *result, GError **error);

/* Names that `xlmason`, where this process is another program. NULL looks for it on PATH. */
void sandbox_use_program(const char *path);

/* The same as sandbox_run for LibreOffice, whose real path is the first argument. It may read its
 * installation. */
bool sandbox_run_office(const char *folder, const char *const *arguments, int seconds,
                        CommandResult *result, GError **error);
