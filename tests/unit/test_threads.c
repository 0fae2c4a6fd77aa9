/* Calls on different threads know nothing of each other. */
#include "unit.h"

#include "base/cancel.h"
#include "base/library.h"
#include "base/watch.h"

#include <expat.h>

enum { THREADS = 8 };

typedef struct {
    Watch watch;
    size_t reported;
    bool worker_went_on, caller_went_on;
} WatchedCall;

static void count_progress(void *data, G_GNUC_UNUSED const char *activity, size_t done,
                           G_GNUC_UNUSED size_t total)
{
    WatchedCall *call = data;
    call->reported += done;
}

static void *work(void *data)
{
    WatchedCall *call = data;
    progress_report("working", 10, 0);
    call->worker_went_on = keep_going(NULL);
    return NULL;
}

static void *make_call(void *data)
{
    WatchedCall *call = data;
    call->watch.listener = count_progress;
    call->watch.data = call;
    watch_enter(&call->watch);
    progress_report("starting", 1, 0);
    g_thread_join(watch_start_worker("worker", work, call));
    call->caller_went_on = keep_going(NULL);
    return NULL;
}

TEST(calls_are_cancelled_and_watched_apart)
{
    WatchedCall calls[THREADS] = {0};
    GThread *threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        calls[i].watch.cancelled = i % 2;
        threads[i] = g_thread_new("call", make_call, &calls[i]);
    }
    for (int i = 0; i < THREADS; i++) {
        g_thread_join(threads[i]);
        assert_int_equal(calls[i].reported, 11);
        assert_int_equal(calls[i].worker_went_on, i % 2 == 0);
        assert_int_equal(calls[i].caller_went_on, i % 2 == 0);
    }
    assert_false(cancel_requested());
}

#define EXPAT_FUNCTIONS(X) X(XML_ParserCreate) X(XML_ParserFree) X(XML_ExpatVersion)

static void *use_library(G_GNUC_UNUSED void *data)
{
    static struct {
        EXPAT_FUNCTIONS(LIBRARY_POINTER)
    } expat;
    static const char *const names[] = {EXPAT_FUNCTIONS(LIBRARY_NAME) NULL};
    if (!library_load("expat", 1, names, &expat, NULL))
        return NULL;
    expat.XML_ParserFree(expat.XML_ParserCreate(NULL));
    return (void *)expat.XML_ExpatVersion();
}

TEST(threads_load_a_library_together)
{
    GThread *threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        threads[i] = g_thread_new("load", use_library, NULL);
    for (int i = 0; i < THREADS; i++)
        assert_string_equal(g_thread_join(threads[i]), XML_ExpatVersion());
}

TEST(a_library_that_lacks_a_function_never_counts_as_loaded)
{
    void *pointers[3] = {0};
    const char *const names[] = {"XML_ParserCreate", "XML_Missing", "XML_ParserFree", NULL};
    for (int attempt = 0; attempt < 2; attempt++)
        assert_false(library_load("expat", 1, names, pointers, NULL));
}

TEST(a_library_is_found_under_a_later_number)
{
    void *pointers[1] = {0};
    const char *const names[] = {"XML_ParserCreate", NULL};
    assert_false(library_load("expat", 0, names, pointers, NULL));
    assert_true(library_load_any("expat", 0, 3, names, pointers, NULL) && pointers[0]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calls_are_cancelled_and_watched_apart),
        cmocka_unit_test(threads_load_a_library_together),
        cmocka_unit_test(a_library_that_lacks_a_function_never_counts_as_loaded),
        cmocka_unit_test(a_library_is_found_under_a_later_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
