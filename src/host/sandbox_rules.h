/* What the kernel lets a sandboxed command do: Landlock for files, seccomp for the rest. */
#pragma once

#include "base/error.h"

typedef struct SandboxRules SandboxRules;

/* The kernel's Landlock version, or 0. XLMASON_LANDLOCK_ABI lowers it, to test older kernels. */
int sandbox_rules_abi(void);

typedef struct {
    const char *folder;      /* May be written. */
    const char *user_folder; /* So may what is not hidden in this one; NULL for none. */
    const char *program;     /* May be run. */
    const char *office;      /* Where LibreOffice is installed, if that is the program; or NULL. */
    int tasks;               /* How many the user already runs. */
} SandboxReach;

SandboxRules *sandbox_rules_new(SandboxReach reach, GError **error);
void sandbox_rules_free(SandboxRules *rules);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SandboxRules, sandbox_rules_free)

/* Between fork and exec. From then on, no child can leave the process group. */
bool sandbox_rules_apply(const SandboxRules *rules);
