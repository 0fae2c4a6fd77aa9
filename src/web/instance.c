#include "web/instance.h"

#include "base/file.h"
#include "web/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/file.h>
#include <unistd.h>

/* Another server that is just starting or closing needs no longer than this. */
#define LONGEST_CLAIM (15 * G_TIME_SPAN_SECOND)
#define CLAIM_INTERVAL (50 * G_TIME_SPAN_MILLISECOND)
#define TICKET_LIFE (2 * G_TIME_SPAN_MINUTE)
#define LONGEST_ADDRESS 200

/* It is locked by the server, and holds its address. */
static int lock_file = -1;
static atomic_bool was_quit;

static char *path_of(const char *name, GError **error)
{
    g_autofree char *folder = web_lasting_folder("web", error);
    return folder ? g_build_filename(folder, name, NULL) : NULL;
}

static char *published_address(void)
{
    char address[LONGEST_ADDRESS];
    ssize_t length = pread(lock_file, address, sizeof address, 0);
    return length > 0 ? g_strndup(address, (size_t)length) : NULL;
}

static bool check_port(const char *address, int wanted, GError **error)
{
    int port = 0;
    g_uri_split_network(address, G_URI_FLAGS_NONE, NULL, NULL, &port, NULL);
    return !wanted || port == wanted ||
           fail(error, FAIL_REFUSED,
                "the page is running already, on port %d; quit it there first, or name no port",
                port);
}

bool web_instance_claim(int port, char **running, GError **error)
{
    g_autofree char *path = path_of("address", error);
    if (!path)
        return false;
    lock_file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (lock_file < 0)
        return file_fail_to_write(path, error);
    int64_t deadline = g_get_monotonic_time() + LONGEST_CLAIM;
    while (flock(lock_file, LOCK_EX | LOCK_NB)) {
        if (errno != EWOULDBLOCK)
            return file_fail_to_write(path, error);
        if ((*running = published_address()))
            return check_port(*running, port, error);
        if (g_get_monotonic_time() > deadline)
            return fail(error, FAIL_REFUSED,
                        "the page that ran before is still closing; try again");
        g_usleep(CLAIM_INTERVAL);
    }
    /* One that was killed has left its address. */
    web_instance_withdraw();
    return true;
}

bool web_instance_publish(const char *address, GError **error)
{
    return pwrite(lock_file, address, strlen(address), 0) == (ssize_t)strlen(address) ||
           file_fail_to_write("the page's address", error);
}

void web_instance_withdraw(void)
{
    G_GNUC_UNUSED int failed = ftruncate(lock_file, 0);
}

bool web_instance_was_quit(void)
{
    return was_quit;
}

/* A ticket is a file named by its digest, so that looking for it tells nothing of another. */
static char *ticket_path(const char *ticket, GError **error)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, ticket, -1);
    return web_passing_file(digest, error);
}

char *web_ticket_issue(const char *address, GError **error)
{
    g_autofree char *ticket = web_random_name();
    g_autofree char *path = ticket_path(ticket, error);
    g_autoptr(GBytes) nothing = g_bytes_new_static("", 0);
    if (!path || !file_write(path, nothing, error))
        return NULL;
    return g_strdup_printf("%.*s?token=%s", (int)strcspn(address, "?"), address, ticket);
}

bool web_ticket_redeem(const char *ticket)
{
    g_autofree char *path = ticket_path(ticket, NULL);
    struct stat status;
    return path && !stat(path, &status) && !unlink(path) &&
           g_get_real_time() - file_change_time(&status) < TICKET_LIFE;
}

static bool answer_quit(G_GNUC_UNUSED WebCall *call, G_GNUC_UNUSED GError **error)
{
    was_quit = true;
    return true;
}

const WebRoute instance_routes[] = {{"POST", "/api/quit", answer_quit}, {0}};
