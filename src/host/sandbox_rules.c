#include "host/sandbox_rules.h"

#ifdef __linux__

#include "base/array.h"
#include "base/library.h"
#include "base/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/landlock.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Newer than Debian 12's headers. */
#define ACCESS_REFER (1ULL << 13)
#define ACCESS_TRUNCATE (1ULL << 14)
#define SCOPE_SIGNAL (1ULL << 1)
enum { ABI_REFER = 2, ABI_TRUNCATE = 3, ABI_SCOPES = 6 };
typedef struct {
    uint64_t files, network, scoped;
} RulesetAttributes;

#define RUN_FILE (LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_EXECUTE)
#define MAKE_DEVICES (LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_BLOCK)

/* A sanitizer reads /proc, and reserves terabytes of addresses. */
#ifdef __SANITIZE_ADDRESS__
#define SANITIZED true
#else
#define SANITIZED false
#endif

/* Not all of /usr, /etc or /opt: people keep projects and keys there. */
static const char readable_paths[] =
    "/bin /sbin /lib /lib32 /lib64 /usr/bin /usr/sbin /usr/lib /usr/lib32 /usr/lib64 /usr/libexec "
    "/usr/share /usr/local/bin /usr/local/lib /usr/local/share /etc/alternatives /etc/fonts "
    "/etc/ld.so.cache /etc/localtime /etc/mime.types /var/cache/fontconfig /dev/zero /dev/random "
    "/dev/urandom";

/* Any call that is not listed fails with ENOSYS, so calls of future kernels do too. */
static const char allowed_calls[] =
    "access alarm arch_prctl brk chdir clock_getres clock_gettime clock_nanosleep close "
    "close_range copy_file_range creat dup dup2 dup3 epoll_create epoll_create1 epoll_ctl "
    "epoll_pwait epoll_wait eventfd2 execve exit exit_group faccessat faccessat2 fadvise64 fchdir "
    "fdatasync fork fstat fstatfs fsync ftruncate futex getcpu getcwd getdents64 getegid geteuid "
    "getgid getgroups getitimer getpgid getpgrp getpid getppid getpriority getrandom getresgid "
    "getresuid getrlimit getrusage getsid gettid gettimeofday getuid link linkat lseek lstat "
    "madvise mkdir mkdirat mknod mknodat mmap mprotect mremap msync munmap nanosleep newfstatat "
    "pause pipe pipe2 poll ppoll pread64 pselect6 pwrite64 read readlink readlinkat readv rename "
    "renameat renameat2 restart_syscall rmdir rseq rt_sigaction rt_sigpending rt_sigprocmask "
    "rt_sigreturn rt_sigsuspend rt_sigtimedwait sched_getaffinity sched_getparam "
    "sched_getscheduler sched_yield select sendfile set_robust_list set_tid_address setitimer "
    "sigaltstack stat statfs statx symlink symlinkat sysinfo time timer_create timer_delete "
    "timer_settime times umask uname unlink unlinkat vfork wait4 waitid write writev";

/* Landlock cannot keep these inside the folder, and cp, touch and sed need them to succeed. */
static const char ignored_calls[] = "chmod fchmod fchmodat chown fchown fchownat lchown utime "
                                    "utimes utimensat futimesat setpgid";

struct SandboxRules {
    int ruleset;
    scmp_filter_ctx filter;
    int tasks;
};

int sandbox_rules_abi(void)
{
    long abi = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
    const char *cap = g_getenv("XLMASON_LANDLOCK_ABI");
    return (int)MAX(cap ? MIN(abi, g_ascii_strtoll(cap, NULL, 10)) : abi, 0);
}

/* Closes the descriptor. */
static bool allow_opened(int ruleset, int descriptor, uint64_t access)
{
    struct landlock_path_beneath_attr rule = {.allowed_access = access, .parent_fd = descriptor};
    if (rule.parent_fd < 0)
        return false;
    bool added = !syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
    close(rule.parent_fd);
    return added;
}

static bool allow_path(int ruleset, const char *path, uint64_t access)
{
    return allow_opened(ruleset, open(path, O_PATH | O_CLOEXEC), access);
}

/*
 * Landlock only adds rights, and a folder hands its own to all below it. So where a folder holds
 * something hidden, at any depth, each of its other entries gets the rights instead. Returns
 * whether it holds nothing hidden; the caller may then allow it whole.
 */
static bool allow_visible(int ruleset, const char *folder, uint64_t access)
{
    const uint64_t on_files = RUN_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE | ACCESS_TRUNCATE;
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    bool is_plain = entries != NULL;
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        struct stat status;
        bool hides = *name == '.' || lstat(path, &status) != 0 ||
                     (S_ISDIR(status.st_mode) && !allow_visible(ruleset, path, access));
        if (hides)
            is_plain = false;
        else if (S_ISREG(status.st_mode))
            g_ptr_array_add(files, g_steal_pointer(&path));
        else if (S_ISDIR(status.st_mode))
            g_ptr_array_add(folders, g_steal_pointer(&path));
    }
    if (is_plain)
        return true;
    EACH (const char, path, files)
        allow_opened(ruleset, open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC), access & on_files);
    EACH (const char, path, folders)
        allow_opened(ruleset, open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC), access);
    return false;
}

static bool allow_user_folder(int ruleset, const char *folder, uint64_t access)
{
    bool is_plain = allow_visible(ruleset, folder, access);
    return allow_path(ruleset, folder, is_plain ? access : LANDLOCK_ACCESS_FS_READ_DIR);
}

static void allow_reading(int ruleset, const char *path)
{
    bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    allow_path(ruleset, path, RUN_FILE | (is_folder ? LANDLOCK_ACCESS_FS_READ_DIR : 0));
}

static bool make_ruleset(SandboxRules *rules, int abi, SandboxReach reach)
{
    uint64_t all = (ACCESS_REFER - 1) | (abi >= ABI_REFER ? ACCESS_REFER : 0) |
                   (abi >= ABI_TRUNCATE ? ACCESS_TRUNCATE : 0);
    RulesetAttributes handled = {all, 0, abi >= ABI_SCOPES ? SCOPE_SIGNAL : 0};
    rules->ruleset = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    g_auto(GStrv) paths = g_strsplit(readable_paths, " ", -1);
    for (char **path = paths; *path; path++)
        allow_reading(rules->ruleset, *path);
    g_autoptr(GPtrArray) libraries = library_folders(reach.program);
    for (guint i = 0; i < libraries->len; i++)
        allow_reading(rules->ruleset, libraries->pdata[i]);
    if (SANITIZED)
        allow_reading(rules->ruleset, "/proc");
    const char *for_office[] = {reach.office,           "/etc/libreoffice",
                                "/var/lib/libreoffice", "/var/spool/libreoffice",
                                "/etc/passwd",          "/proc/version"};
    for (size_t i = 0; reach.office && i < G_N_ELEMENTS(for_office); i++)
        allow_reading(rules->ruleset, for_office[i]);
    return allow_path(rules->ruleset, "/dev/null", RUN_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE) &&
           allow_path(rules->ruleset, reach.program, RUN_FILE) &&
           allow_path(rules->ruleset, reach.folder, all & ~MAKE_DEVICES) &&
           (!reach.user_folder ||
            allow_user_folder(rules->ruleset, reach.user_folder, all & ~MAKE_DEVICES));
}

static void add_calls(scmp_filter_ctx filter, uint32_t action, const char *list)
{
    g_auto(GStrv) names = g_strsplit(list, " ", -1);
    for (char **name = names; *name; name++)
        seccomp_rule_add(filter, action, seccomp_syscall_resolve_name(*name), 0);
}

static void allow_when(scmp_filter_ctx filter, int call, unsigned argument, uint32_t mask,
                       uint32_t value)
{
    struct scmp_arg_cmp test = {argument, SCMP_CMP_MASKED_EQ, mask, value};
    seccomp_rule_add_array(filter, SCMP_ACT_ALLOW, call, 1, &test);
}

/* Before ABI 3, Landlock lets O_RDONLY | O_TRUNC empty any file that may be read. */
static void allow_opening(scmp_filter_ctx filter, int call, unsigned flags)
{
    allow_when(filter, call, flags, O_TRUNC, 0);
    allow_when(filter, call, flags, O_ACCMODE, O_WRONLY);
    allow_when(filter, call, flags, O_ACCMODE, O_RDWR);
}

/* Not to one's own group: `timeout` takes that for its child's, but here it is the whole command.
 */
static void allow_signals(scmp_filter_ctx filter)
{
    struct scmp_arg_cmp named = {0, SCMP_CMP_NE, 0};
    seccomp_rule_add_array(filter, SCMP_ACT_ALLOW, SCMP_SYS(kill), 1, &named);
    add_calls(filter, SCMP_ACT_ALLOW, "tgkill");
}

/* LibreOffice will not start without a socket to listen on. It gets one that reaches nothing. */
static void allow_office(scmp_filter_ctx filter)
{
    allow_when(filter, SCMP_SYS(socket), 0, UINT32_MAX, AF_UNIX);
    allow_when(filter, SCMP_SYS(socketpair), 0, UINT32_MAX, AF_UNIX);
    add_calls(filter, SCMP_ACT_ERRNO(0), "bind listen shutdown");
    add_calls(filter, SCMP_ACT_ERRNO(EPERM), "connect accept");
    /* It also locks its own files, which nobody else has. */
    struct scmp_arg_cmp locking = {1, SCMP_CMP_MASKED_EQ, UINT32_MAX, F_SETLK};
    seccomp_rule_add_array(filter, SCMP_ACT_ERRNO(0), SCMP_SYS(fcntl), 1, &locking);
}

static scmp_filter_ctx make_filter(int abi, bool is_office)
{
    /* Left out: F_SETOWN, which signals another process, and requests that change a file. */
    static const uint32_t controls[] = {F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD,
                                        F_SETFD, F_GETFL,         F_SETFL};
    static const uint32_t requests[] = {TCGETS,   TIOCGWINSZ, TIOCGPGRP, FIOCLEX,
                                        FIONCLEX, FIONBIO,    FIONREAD};
    const uint32_t namespaces = CLONE_NEWNS | CLONE_NEWCGROUP | CLONE_NEWUTS | CLONE_NEWIPC |
                                CLONE_NEWUSER | CLONE_NEWPID | CLONE_NEWNET | CLONE_PARENT;
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(ENOSYS));
    add_calls(filter, SCMP_ACT_ALLOW, allowed_calls);
    add_calls(filter, SCMP_ACT_ERRNO(0), ignored_calls);
    add_calls(filter, SCMP_ACT_ERRNO(EPERM), is_office ? "setsid" : "socket socketpair setsid");
    if (is_office)
        allow_office(filter);
    add_calls(filter, SCMP_ACT_ERRNO(ENOTSUP),
              "getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr setxattr lsetxattr "
              "fsetxattr");
    add_calls(filter, SCMP_ACT_ERRNO(ENOTSOCK), "getpeername");
    if (abi >= ABI_SCOPES)
        allow_signals(filter);
    else
        add_calls(filter, SCMP_ACT_ERRNO(EPERM), "kill tgkill");
    allow_opening(filter, SCMP_SYS(open), 1);
    allow_opening(filter, SCMP_SYS(openat), 2);
    allow_when(filter, SCMP_SYS(clone), 0, namespaces, 0);
    allow_when(filter, SCMP_SYS(prlimit64), 0, UINT32_MAX, 0);
    allow_when(filter, SCMP_SYS(prctl), 0, UINT32_MAX, PR_SET_NAME);
    for (size_t i = 0; i < G_N_ELEMENTS(controls); i++)
        allow_when(filter, SCMP_SYS(fcntl), 1, UINT32_MAX, controls[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(requests); i++)
        allow_when(filter, SCMP_SYS(ioctl), 1, UINT32_MAX, requests[i]);
    return filter;
}

SandboxRules *sandbox_rules_new(SandboxReach reach, GError **error)
{
    int abi = sandbox_rules_abi();
    g_autoptr(SandboxRules) rules = g_new(SandboxRules, 1);
    *rules = (SandboxRules){-1, make_filter(abi, reach.office), reach.tasks};
    if (rules->filter && make_ruleset(rules, abi, reach))
        return g_steal_pointer(&rules);
    return fail_null(error, FAIL_REFUSED, "cannot confine a command to %s: %s", reach.folder,
                     g_strerror(errno));
}

void sandbox_rules_free(SandboxRules *rules)
{
    close(rules->ruleset);
    seccomp_release(rules->filter);
    g_free(rules);
}

static bool lower_limit(int resource, rlim_t most)
{
    struct rlimit limit = {0};
    getrlimit(resource, &limit);
    limit.rlim_cur = limit.rlim_max = MIN(limit.rlim_max, most);
    return setrlimit(resource, &limit) == 0;
}

static bool drop_capabilities(void)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {0};
    return syscall(SYS_capset, &header, none) == 0;
}

bool sandbox_rules_apply(const SandboxRules *rules)
{
    return lower_limit(RLIMIT_CORE, 0) && lower_limit(RLIMIT_FSIZE, MAX_COMMAND_FILE_BYTES) &&
           lower_limit(RLIMIT_CPU, 4 * MAX_COMMAND_SECONDS) &&
           lower_limit(RLIMIT_NPROC, rules->tasks + 2 * MAX_COMMAND_TASKS) &&
           (SANITIZED || lower_limit(RLIMIT_AS, MAX_COMMAND_MEMORY)) && drop_capabilities() &&
           !prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) &&
           !syscall(SYS_landlock_restrict_self, rules->ruleset, 0) && !seccomp_load(rules->filter);
}

#else

int sandbox_rules_abi(void)
{
    return 0;
}

SandboxRules *sandbox_rules_new(G_GNUC_UNUSED SandboxReach reach, GError **error)
{
    return fail_null(error, FAIL_REFUSED, "commands can be confined only on Linux");
}

void sandbox_rules_free(G_GNUC_UNUSED SandboxRules *rules)
{
}

bool sandbox_rules_apply(G_GNUC_UNUSED const SandboxRules *rules)
{
    return false;
}

#endif
