/* What the kernel lets a sandboxed command do: Landlock for files, seccomp for the rest. */
#pragma once

#include "base/error.h"

typedef struct SandboxRules SandboxRules;

/* The kernel's Landlock version, or 0. XLMASON_LANDLOCK_ABI lowers it, to test older kernels. */
int sandbox_rules_abi(void);

/*
 * `folder` may be written, and `program` run. So may what is not hidden in `user_folder`, which may
 * be NULL. `tasks` is how many the user already runs.
 */
SandboxRules *sandbox_rules_new(const char *folder, const char *user_folder, const char *program,
                                int tasks, GError **error);
void sandbox_rules_free(SandboxRules *rules);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SandboxRules, sandbox_rules_free)

/* Between fork and exec. From then on, no child can leave the process group. */
bool sandbox_rules_apply(const SandboxRules *rules);
