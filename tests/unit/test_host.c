#include "unit.h"

#include "base/limits.h"
#include "base/memory.h"
#include "base/watch.h"
#include "book/book.h"
#include "host/ends.h"
#include "host/http.h"
#include "host/lua_state.h"
#include "host/root.h"
#include "host/sandbox.h"
#include "host/state.h"

#include <netdb.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each test runs in a scratch folder that holds root/ and outside. */
static int enter_scratch(void **state)
{
    *state = g_dir_make_tmp("xlmason-test-XXXXXX", NULL);
    return chdir(*state) || mkdir("root", 0700) ||
           !g_file_set_contents("outside", "kept", -1, NULL);
}

static int leave_scratch(void **state)
{
    state_remove(*state);
    g_free(*state);
    return 0;
}

static bool write_word(Root *root, const char *path)
{
    g_autoptr(GBytes) content = g_bytes_new_static("word", 4);
    return root_write(root, path, content, NULL);
}

static bool can_read(Root *root, const char *path)
{
    g_autoptr(GBytes) content = root_read(root, path, NULL);
    return content;
}

TEST(paths_and_links_inside_the_root_work)
{
    g_autoptr(Root) root = root_open("root", NULL);
    g_autofree char *absolute = g_build_filename(root_folder(root), "a/b/file", NULL);
    assert_true(write_word(root, "a/b/file"));
    assert_false(symlink("a/b", "root/folder") || symlink(absolute, "root/link"));
    const char *paths[] = {absolute, "./a//b/../b/file", "folder/file", "folder/../b/file", "link"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        assert_true(can_read(root, paths[i]) && root_same_file(root, paths[i], "a/b/file"));
    assert_true(write_word(root, "link") && g_file_test("root/link", G_FILE_TEST_IS_SYMLINK));
    g_autoptr(GPtrArray) names = root_list(root, ".", NULL);
    assert_int_equal(names->len, 3);
    assert_true(root_is_folder(root, "folder") && !write_word(root, "a"));
    assert_true(unlink("root/a/b/file") == 0 && !root_exists(root, "link"));
}

TEST(paths_and_links_out_of_the_root_are_refused)
{
    g_autoptr(Root) root = root_open("root", NULL);
    g_autofree char *absolute = g_canonicalize_filename("outside", NULL);
    g_autofree char *sibling = g_strconcat(root_folder(root), "-2/file", NULL);
    assert_false(symlink("..", "root/up") || symlink(absolute, "root/link") ||
                 symlink("../new", "root/dangling") || symlink("loop", "root/loop"));
    const char *paths[] = {absolute, sibling,    "../outside", "up/outside",
                           "link",   "dangling", "loop"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        assert_false(can_read(root, paths[i]) || write_word(root, paths[i]) ||
                     root_exists(root, paths[i]));
    assert_false(g_file_test("new", G_FILE_TEST_EXISTS));
}

TEST(a_pipe_does_not_hang)
{
    g_autoptr(Root) root = root_open("root", NULL);
    assert_false(mkfifo("root/pipe", 0600) || can_read(root, "pipe"));
}

TEST(a_containers_memory_limit_is_the_least_around_it)
{
    assert_false(g_mkdir_with_parents("root/a/b", 0700) || mkdir("root/memory", 0700));
    g_file_set_contents("root/a/b/memory.max", "max\n", -1, NULL);
    g_file_set_contents("root/a/memory.max", "500\n", -1, NULL);
    g_file_set_contents("root/memory.max", "900\n", -1, NULL);
    g_file_set_contents("root/memory/memory.limit_in_bytes", "700\n", -1, NULL);
    assert_int_equal(memory_container_limit("0::/a/b\n", "root"), 500);
    assert_int_equal(memory_container_limit("0::/\n", "root"), 900);
    assert_int_equal(memory_container_limit("5:cpu:/a\n4:memory:/docker/1\n", "root"), 700);
    assert_int_equal(memory_container_limit("", "root"), SIZE_MAX);
}

TEST(ends_are_whole_characters)
{
    g_autoptr(Ends) ends = ends_new();
    g_autoptr(GString) expected = g_string_new("");
    for (int i = 0; i < 3 * 50000; i++)
        ends_append(ends, &"鞋"[i % 3], 1);
    for (int i = 0; i < MAX_OUTPUT_END; i++)
        g_string_append(expected, "鞋");
    g_autofree char *text = ends_text(ends), *brief = ends_of("a\xff", 2);
    assert_true(g_str_has_prefix(text, expected->str) && g_str_has_suffix(text, expected->str));
    assert_true(strstr(text, "150000 bytes") && strlen(text) < 2 * expected->len + 60);
    assert_string_equal(brief, "a\uFFFD");
}

static bool is_public(const char *text)
{
    struct addrinfo *parsed, hints = {.ai_flags = AI_NUMERICHOST};
    assert_int_equal(getaddrinfo(text, NULL, &hints, &parsed), 0);
    bool result = http_address_is_public(parsed->ai_addr);
    freeaddrinfo(parsed);
    return result;
}

TEST(addresses_are_classified)
{
    const char *private[] = {"0.0.0.0",     "10.1.2.3",   "100.127.0.1",     "127.0.0.2",
                             "169.254.0.1", "172.31.0.1", "192.168.0.1",     "255.255.255.255",
                             "::",          "::1",        "::ffff:10.0.0.1", "64:ff9b::7f00:1",
                             "fd00::1",     "fe80::1",    "2002:a00:1::",    "ff02::1"};
    const char *public[] = {"11.0.0.1", "100.128.0.1", "172.32.0.1", "::ffff:11.0.0.1", "2a00::1"};
    for (size_t i = 0; i < G_N_ELEMENTS(private); i++)
        assert_false(is_public(private[i]));
    for (size_t i = 0; i < G_N_ELEMENTS(public); i++)
        assert_true(is_public(public[i]));
}

TEST(a_private_address_is_refused_before_connecting)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    struct pollfd listener = {socket(AF_INET, SOCK_STREAM, 0), POLLIN};
    assert_false(bind(listener.fd, (struct sockaddr *)&address, size) || listen(listener.fd, 1) ||
                 getsockname(listener.fd, (struct sockaddr *)&address, &size));
    g_autofree char *url = g_strdup_printf("http://localhost:%d/", ntohs(address.sin_port));
    g_auto(HttpResponse) response = {0};
    g_autoptr(GError) error = NULL;
    assert_false(
        http_send(&(HttpRequest){url, .seconds = 5, .public_only = true}, &response, &error));
    assert_int_equal(error->code, FAIL_REFUSED);
    assert_int_equal(poll(&listener, 1, 0), 0);
    close(listener.fd);
}

TEST(a_time_out_ends_all_that_a_command_started)
{
    if (!sandbox_available(NULL))
        skip();
    g_auto(CommandResult) result = {0};
    const char *command = "set -m; (while :; do : > alive; sleep 0.01; done) & sleep 60";
    assert_true(sandbox_run("root", OWNER_JOB, command, 0, &result, NULL));
    assert_true(result.status != 0 && strstr(result.output, "limit of 0 s"));
    g_usleep(50000);
    unlink("root/alive");
    g_usleep(100000);
    assert_false(g_file_test("root/alive", G_FILE_TEST_EXISTS));
}

/* What the script printed, or its error. */
static char *run_lua(const char *script, int seconds)
{
    g_autoptr(lua_State) lua = lua_state_confined(seconds, 8 << 20);
    g_autoptr(GError) error = NULL;
    bool ran = lua_state_load(lua, script, strlen(script), "test", &error) &&
               lua_state_call(lua, 0, 0, &error);
    return ran ? lua_state_output(lua) : g_strdup(error->message);
}

static void assert_lua(const char *script, int seconds, const char *expected)
{
    g_autofree char *said = run_lua(script, seconds);
    if (!strstr(said, expected))
        assert_string_equal(said, expected);
}

TEST(confined_lua_has_no_way_out)
{
    assert_lua("print(os, io, package, require, debug, dofile, loadfile, string.dump)", 60,
               "nil\tnil\tnil\tnil\tnil\tnil\tnil\tnil\n");
    assert_lua("print(load('\\27Lua', 'x', 'b'))", 60, "binary chunk");
    assert_lua("print(load('return x', 'x', 't', {x = 1})(), load('return math.pi')() > 3)", 60,
               "1\ttrue");
    assert_lua("setmetatable({}, {__gc = print})", 60, "__gc");
    assert_lua("local s = 'x' while true do s = s .. s end", 60, "8 MiB");
    assert_lua("string.rep('', math.maxinteger)", 60, "too many");
    assert_lua("table.move({}, 1, math.maxinteger - 1, 2)", 60, "out of range");
}

TEST(confined_lua_stops_on_time)
{
    const char *endless[] = {
        "while true do pcall(function() while true do end end) end",
        "local function f() while true do end end while true do xpcall(f, f) end",
        "local x <close> = setmetatable({}, {__close = function() ::a:: goto a end}) ::b:: goto b",
        "string.find('aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa', '.-.-.-.-.-.-.-.-.-.-.-.-b')",
        "string.gsub('aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa', 'a*a*a*a*a*a*a*a*a*a*a*a*b', '')",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(endless); i++)
        assert_lua(endless[i], 0, "limit of 0 s");
    watch_enter(&(Watch){.cancelled = true});
    assert_lua(endless[0], 600, "stopped");
    watch_enter(NULL);
}

static void *cancel_soon(void *watch)
{
    g_usleep(30000);
    ((Watch *)watch)->cancelled = true;
    return NULL;
}

TEST(a_search_is_stopped_midway)
{
    const char *searches[] = {
        "('a'):rep(99):match(('.-'):rep(12) .. 'b')",
        "('a'):rep(99):gsub(('a*'):rep(12) .. 'b', print)",
        "for _ in ('b' .. ('a'):rep(99)):gmatch(('a?'):rep(60) .. 'b', '1') do end",
        "('a'):rep(2e6):find(('a'):rep(1e6) .. 'b', 1.0, true)",
        "('('):rep(2e6):find('%b()')",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(searches); i++) {
        Watch watch = {0};
        watch_enter(&watch);
        GThread *canceller = g_thread_new("cancel", cancel_soon, &watch);
        assert_lua(searches[i], 600, "stopped");
        g_thread_join(canceller);
        watch_enter(NULL);
    }
}

TEST(guarded_functions_give_luas_own_results)
{
    assert_lua("local s = (' ab,(c(d)) 12 '):rep(200)\n"
               "print(#s:match('^%s*(.-)%s*$'), select(2, s:gsub('%b()', '')),\n"
               "      select(2, s:gsub('%f[%w]%w+', '')), s:find('(%a)%1'), s:find('[^%s]+', -4))",
               60, "2798\t200\t800\tnil\t2798\t2799\n");
    assert_lua("print(pcall(string.find, ('a'):rep(999), 'a*a*[a'))", 60, "malformed");
    assert_lua("local t = {3, 1, 2} table.sort(t) table.insert(t, 1, 0)\n"
               "table.sort(t, function(a, b) return a > b end) print(table.concat(t, '-'))\n"
               "print(xpcall(error, function(e) return e .. '!' end, 'oh'))",
               60, "3-2-1-0\nfalse\toh!\n");
}

static void a_cancelled_call_still_copies_a_book(void **state)
{
    (void)state;
    g_autoptr(Book) made = book_new();
    assert_non_null(book_add_sheet(made, "Data", NULL));
    g_autoptr(GBytes) file = book_to_bytes(made, "a.xlsx", NULL);
    g_autoptr(Book) book = book_open_bytes(file, "a.xlsx", NULL);
    Watch *before = watch_enter(&(Watch){.cancelled = true});
    g_autoptr(Book) copy = book_copy(book);
    watch_enter(before);
    assert_int_equal(book_sheet_count(copy), 1);
}

#define IN_SCRATCH(test) cmocka_unit_test_setup_teardown(test, enter_scratch, leave_scratch)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(paths_and_links_inside_the_root_work),
        IN_SCRATCH(paths_and_links_out_of_the_root_are_refused),
        IN_SCRATCH(a_containers_memory_limit_is_the_least_around_it),
        IN_SCRATCH(a_pipe_does_not_hang),
        IN_SCRATCH(a_time_out_ends_all_that_a_command_started),
        cmocka_unit_test(a_cancelled_call_still_copies_a_book),
        cmocka_unit_test(ends_are_whole_characters),
        cmocka_unit_test(addresses_are_classified),
        cmocka_unit_test(a_private_address_is_refused_before_connecting),
        cmocka_unit_test(confined_lua_has_no_way_out),
        cmocka_unit_test(confined_lua_stops_on_time),
        cmocka_unit_test(a_search_is_stopped_midway),
        cmocka_unit_test(guarded_functions_give_luas_own_results),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
