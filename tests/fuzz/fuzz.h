/* What the libFuzzer targets share. scripts/fuzz runs them. */
#pragma once

#include "base/cancel.h"
#include "base/watch.h"

#include <signal.h>
#include <sys/time.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The product's parsers are given valid UTF-8 without NUL. */
static inline char *fuzz_text(const uint8_t *data, size_t size)
{
    return g_utf8_make_valid(size ? (const char *)data : "", (gssize)size);
}

/* Changed bytes rarely parse, so some targets also make changes that keep the syntax. */
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);

static inline size_t fuzz_below(size_t end)
{
    return end ? (size_t)g_random_int_range(0, (int)end) : 0;
}

#define FUZZ_PICK(array) ((array)[fuzz_below(G_N_ELEMENTS(array))])

/* Puts `text`, which may lie within the data, in place of start..end. Returns the new size. */
static inline size_t fuzz_splice(uint8_t *data, size_t size, size_t most, size_t start, size_t end,
                                 const void *text, size_t length)
{
    if (size - (end - start) + length > most)
        return size;
    g_autofree char *copy = g_strndup(text, length);
    memmove(data + start + length, data + end, size - end);
    memcpy(data + start, copy, length);
    return size - (end - start) + length;
}

static Watch fuzz_watch;

static inline void fuzz_cancel(int signal G_GNUC_UNUSED)
{
    fuzz_watch.cancelled = true;
}

/* GLib traps where it complains, and libFuzzer keeps the input only on an abort. */
static inline void fuzz_abort(int signal G_GNUC_UNUSED)
{
    abort();
}

/*
 * An input may rightly ask for millions of cells, so it is cancelled after a moment, as by Ctrl-C.
 * Work that does not then stop is found as a hang. GLib's complaints become findings too.
 */
static inline void fuzz_start_run_of(int milliseconds)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    signal(SIGTRAP, fuzz_abort);
    sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = fuzz_cancel, .sa_flags = SA_RESTART},
              NULL);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = milliseconds * 1000L}, NULL);
    fuzz_watch.cancelled = false;
    watch_enter(&fuzz_watch);
}

static inline void fuzz_start_run(void)
{
    fuzz_start_run_of(30);
}
