#include "source/page/contained.h"

#include "base/cancel.h"
#include "base/memory.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TREE_BYTES_PER_BYTE = 48, /* Enough for most pages; the others are parsed again. */
    LEAST_TREE_BYTES = 1 << 20,
    GROWTH = 4,
    MOST_SECONDS = 120, /* Of the processor's time. */
};

struct SharedTree {
    size_t size, used;
    bool is_full;
    GumboNode *root; /* Set last, so it tells that the child lived. */
};

static void *allocate(void *data, size_t size)
{
    SharedTree *tree = data;
    size = (size + 7) & ~(size_t)7;
    if (size > tree->size - tree->used) {
        tree->is_full = true;
        _exit(0);
    }
    tree->used += size;
    return (char *)tree + tree->used - size;
}

static void keep_allocated(void *data G_GNUC_UNUSED, void *block G_GNUC_UNUSED)
{
}

/* Other threads may hold locks, so the child does nothing but parse. */
G_GNUC_NORETURN static void parse_as_child(SharedTree *tree, const char *text, size_t length)
{
    close(STDERR_FILENO);
    signal(SIGABRT, SIG_DFL);
    signal(SIGSEGV, SIG_DFL);
    signal(SIGINT, SIG_DFL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    setrlimit(RLIMIT_CPU, &(struct rlimit){.rlim_cur = MOST_SECONDS, .rlim_max = MOST_SECONDS});
    GumboOptions options = kGumboDefaultOptions;
    options.allocator = allocate;
    options.deallocator = keep_allocated;
    options.userdata = tree;
    options.max_errors = 0;
    tree->root = gumbo_parse_with_options(&options, text, length)->root;
    _exit(0);
}

static SharedTree *parse_within(size_t size, const char *text, size_t length, GError **error)
{
    if (!memory_allows(size, error))
        return NULL;
    SharedTree *tree =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    pid_t child = -1;
    if (tree != MAP_FAILED) {
        *tree = (SharedTree){.size = size, .used = sizeof *tree};
        child = fork();
    }
    if (child < 0) {
        fail(error, FAIL_LIMIT, "no process could be started to read it: %s", g_strerror(errno));
        shared_tree_free(tree == MAP_FAILED ? NULL : tree);
        return NULL;
    }
    if (child == 0)
        parse_as_child(tree, text, length);
    while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    return tree;
}

GumboNode *contained_parse(const char *text, size_t length, SharedTree **memory, GError **error)
{
    for (size_t size = LEAST_TREE_BYTES + length * TREE_BYTES_PER_BYTE;; size *= GROWTH) {
        SharedTree *tree = parse_within(size, text, length, error);
        if (!tree)
            return NULL;
        if (tree->root) {
            *memory = tree;
            return tree->root;
        }
        bool is_full = tree->is_full;
        shared_tree_free(tree);
        if (!keep_going(error))
            return NULL;
        if (!is_full)
            return fail_null(
                error, FAIL_INPUT,
                "its tags are so misnested that it cannot be read; open it in a browser, and "
                "save it from there as a complete page");
    }
}

void shared_tree_free(SharedTree *memory)
{
    if (memory)
        munmap(memory, memory->size);
}
