/* Failures are GErrors. The origin explains and gives the fix; callers add the location. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ERROR_DOMAIN (error_domain())

typedef enum {
    FAIL_USAGE,     /* A wrong argument, address or name. */
    FAIL_INPUT,     /* A file that cannot be read or understood. */
    FAIL_LIMIT,     /* Input past a limit of base/limits.h. */
    FAIL_REFUSED,   /* Understood, but not done: it would lose or damage something. */
    FAIL_WRITE,     /* A file that cannot be written. */
    FAIL_MODEL,     /* The model server failed. */
    FAIL_CANCELLED, /* The user asked to stop. */
} Failure;

/* In a function that takes `format, ...`: the text that they make. Free with g_free. */
#define FORMATTED(format)                                                                          \
    __extension__({                                                                                \
        va_list rest;                                                                              \
        va_start(rest, format);                                                                    \
        char *formatted = g_strdup_vprintf(format, rest);                                          \
        va_end(rest);                                                                              \
        formatted;                                                                                 \
    })

GQuark error_domain(void);

/* Sets *error and returns false. */
bool fail(GError **error, Failure failure, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Puts "LOCATION: " before the message in *error, and returns false. */
bool fail_at(GError **error, const char *location_format, ...) G_GNUC_PRINTF(2, 3);

/* The same two for a function that returns a pointer: they give NULL. */
#define fail_null(...) (fail(__VA_ARGS__), NULL)
#define fail_at_null(...) (fail_at(__VA_ARGS__), NULL)
