#include "host/sandbox.h"

#include "base/cancel.h"
#include "base/limits.h"
#include "host/ends.h"
#include "host/group.h"
#include "host/sandbox_rules.h"
#include "host/state.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define CENSUS_MICROSECONDS 100000
#define SYSTEM_PATH "/usr/local/bin:/usr/bin:/bin"

typedef struct {
    int tasks;
    size_t bytes;
} Census;

/* Counts the threads and memory of a process group, or with 0 of all the user's processes. */
static Census take_census(pid_t group)
{
    enum { THREADS = 17, RESIDENT_PAGES = 21 }; /* Counted from the state. */
    Census census = {0};
    g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
    for (const char *name; processes && (name = g_dir_read_name(processes));) {
        g_autofree char *path = g_strdup_printf("/proc/%s/stat", name), *line = NULL;
        struct stat status;
        if (!g_ascii_isdigit(*name) ||
            (group ? getpgid((pid_t)g_ascii_strtoll(name, NULL, 10)) != group
                   : stat(path, &status) || status.st_uid != getuid()) ||
            !g_file_get_contents(path, &line, NULL, NULL) || !strrchr(line, ')'))
            continue;
        g_auto(GStrv) fields = g_strsplit(strrchr(line, ')') + 2, " ", RESIDENT_PAGES + 2);
        if (g_strv_length(fields) <= RESIDENT_PAGES)
            continue;
        census.tasks += (int)g_ascii_strtoll(fields[THREADS], NULL, 10);
        census.bytes += g_ascii_strtoull(fields[RESIDENT_PAGES], NULL, 10) * sysconf(_SC_PAGESIZE);
    }
    return census;
}

/* The kernel's own limits hold for each process alone, and its process limit spares root. */
static char *limit_passed(pid_t group, int64_t deadline, int seconds)
{
    Census census = take_census(group);
    if (census.tasks > MAX_COMMAND_TASKS)
        return g_strdup_printf("%d processes", MAX_COMMAND_TASKS);
    if (census.bytes > MAX_COMMAND_MEMORY)
        return g_strdup_printf("%zu MiB of memory", MAX_COMMAND_MEMORY >> 20);
    return g_get_monotonic_time() > deadline ? g_strdup_printf("%d s", seconds) : NULL;
}

static bool read_some(int descriptor, Ends *output)
{
    char buffer[65536];
    ssize_t length = read(descriptor, buffer, sizeof buffer);
    if (length > 0)
        ends_append(output, buffer, length);
    return length > 0;
}

/* Returns the limit that the command passed, or NULL. */
static char *watch(const ProcessGroup *group, int descriptor, int seconds, Ends *output)
{
    int64_t next_census = g_get_monotonic_time() + CENSUS_MICROSECONDS;
    int64_t deadline = g_get_monotonic_time() + (int64_t)seconds * G_USEC_PER_SEC;
    char *limit = NULL;
    while (!limit && !group_leader_ended(group) && !cancel_requested()) {
        struct pollfd waiting = {descriptor, POLLIN};
        if (poll(&waiting, 1, 20) > 0 && !read_some(descriptor, output))
            g_usleep(1000);
        if (g_get_monotonic_time() > next_census) {
            limit = limit_passed(group->leader, deadline, seconds);
            next_census = g_get_monotonic_time() + CENSUS_MICROSECONDS;
        }
    }
    return limit;
}

static void finish(ProcessGroup *group, int descriptor, int seconds, CommandResult *result)
{
    g_autoptr(Ends) output = ends_new();
    g_unix_set_fd_nonblocking(descriptor, true, NULL);
    g_autofree char *limit = watch(group, descriptor, seconds, output);
    result->status = group_close(group);
    while (read_some(descriptor, output))
        continue;
    if (limit) {
        g_autofree char *note = g_strdup_printf("\n[stopped at the limit of %s]", limit);
        ends_append(output, note, strlen(note));
    }
    result->output = ends_text(output);
}

typedef struct {
    const SandboxRules *rules;
    ProcessGroup group;
} Confinement;

static void confine(void *data)
{
    const Confinement *confinement = data;
    static const char message[] = "the kernel refused to confine the command, so it did not run\n";
    dup2(STDOUT_FILENO, STDERR_FILENO);
    if (!group_lead(&confinement->group) || !sandbox_rules_apply(confinement->rules))
        _exit(write(STDERR_FILENO, message, sizeof message - 1) < 0 ? 127 : 126);
}

static bool run_confined(SandboxRules *rules, const char *folder, const char *own,
                         const char *programs, const char *const *arguments, int seconds,
                         CommandResult *result, GError **error)
{
    g_autofree char *path = g_strdup_printf("PATH=%s:" SYSTEM_PATH, programs);
    g_autofree char *home = g_strconcat("HOME=", own, NULL);
    g_autofree char *temporary = g_strconcat("TMPDIR=", own, NULL);
    const char *environment[] = {path,
                                 home,
                                 temporary,
                                 "LANG=C.UTF-8",
                                 "TERM=dumb",
#ifdef __SANITIZE_ADDRESS__
                                 "ASAN_OPTIONS=detect_leaks=0", /* That would need ptrace. */
#endif
                                 NULL};
    g_autoptr(GError) cause = NULL;
    Confinement confinement = {rules};
    int descriptor;
    if (!group_open(&confinement.group, error))
        return false;
    if (!g_spawn_async_with_pipes(folder, (char **)arguments, (char **)environment,
                                  G_SPAWN_DO_NOT_REAP_CHILD, confine, &confinement,
                                  &confinement.group.leader, NULL, &descriptor, NULL, &cause)) {
        group_close(&confinement.group);
        return fail(error, FAIL_REFUSED, "cannot start the command: %s", cause->message);
    }
    finish(&confinement.group, descriptor, seconds, result);
    close(descriptor);
    return keep_going(error);
}

bool sandbox_available(GError **error)
{
    return sandbox_rules_abi() > 0 ||
           fail(error, FAIL_REFUSED,
                "shell commands are off, because confining them takes Linux 5.13 or later with "
                "Landlock enabled");
}

static _Atomic(const char *) named_program;

void sandbox_use_program(const char *path)
{
    g_autofree char *found = g_find_program_in_path(path ? path : "xlmason");
    named_program = g_intern_string(found ? found : "");
}

static char *own_program(GError **error)
{
    const char *named = named_program;
    char *program =
        named ? g_strdup(*named ? named : NULL) : g_file_read_link("/proc/self/exe", NULL);
    if (!program)
        fail(error, FAIL_REFUSED, "shell commands are off, because %s",
             named ? "the program xlmason is not on PATH" : "/proc is not mounted");
    return program;
}

bool sandbox_run(const char *folder, FolderOwner owner, const char *command, int seconds,
                 CommandResult *result, GError **error)
{
    if (!sandbox_available(error))
        return false;
    g_autofree char *program = own_program(error);
    if (!program)
        return false;
    /* A folder for PATH that holds this very program, under its usual name, and nothing else. */
    g_autofree char *programs = g_dir_make_tmp("xlmason-bin-XXXXXX", NULL);
    g_autofree char *link = programs ? g_build_filename(programs, "xlmason", NULL) : NULL;
    if (!link)
        return fail(error, FAIL_WRITE, "cannot make a folder in %s; set TMPDIR", g_get_tmp_dir());
    /* What programs keep in their home is hidden, and does not belong among the user's files. */
    bool is_users = owner == OWNER_USER;
    const char *own = is_users ? programs : folder;
    g_autoptr(SandboxRules) rules =
        sandbox_rules_new((SandboxReach){.folder = own,
                                         .user_folder = is_users ? folder : NULL,
                                         .program = program,
                                         .tasks = take_census(0).tasks},
                          error);
    const char *arguments[] = {"/bin/bash", "--norc", "-c", command, NULL};
    bool done = rules &&
                (symlink(program, link) == 0 ||
                 fail(error, FAIL_WRITE, "cannot write %s: %s", link, g_strerror(errno))) &&
                run_confined(rules, folder, own, programs, arguments, seconds, result, error);
    state_remove(programs);
    return done;
}

bool sandbox_run_office(const char *folder, const char *const *arguments, int seconds,
                        CommandResult *result, GError **error)
{
    if (sandbox_rules_abi() == 0)
        return fail(error, FAIL_INPUT,
                    "LibreOffice is run only confined, which takes Linux 5.13 or later with "
                    "Landlock enabled; convert the file yourself, and use .xlsx");
    g_autofree char *programs = g_path_get_dirname(arguments[0]);
    g_autofree char *installed = g_path_get_dirname(programs);
    bool is_installation = g_str_has_suffix(programs, "/program");
    SandboxReach reach = {.folder = folder,
                          .program = arguments[0],
                          .office = is_installation ? installed : arguments[0],
                          .tasks = take_census(0).tasks};
    g_autoptr(SandboxRules) rules = sandbox_rules_new(reach, error);
    return rules &&
           run_confined(rules, folder, folder, programs, arguments, seconds, result, error);
}

void command_result_clear(CommandResult *result)
{
    g_clear_pointer(&result->output, g_free);
}
