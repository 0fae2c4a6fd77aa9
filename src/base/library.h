/*
 * Libraries that take milliseconds to load are opened on first use, so that commands that do not
 * need them start fast.
 *
 *     #define CURL_FUNCTIONS(X) X(curl_easy_init) X(curl_easy_perform)
 *     static struct { CURL_FUNCTIONS(LIBRARY_POINTER) } curl;
 *     static const char *const names[] = {CURL_FUNCTIONS(LIBRARY_NAME) NULL};
 *     library_load("curl", 4, names, &curl, error);
 */
#pragma once

#include "base/error.h"

#define LIBRARY_POINTER(function) __typeof__(function) *(function);
#define LIBRARY_NAME(function) #function,

/* Fills the struct of pointers, which starts as zeros, once. Call it before use, on any thread. */
bool library_load(const char *name, int major_version, const char *const *functions, void *pointers,
                  GError **error);
/* For a library whose number rises while these functions stay the same. The oldest found is used.
 */
bool library_load_any(const char *name, int oldest, int newest, const char *const *functions,
                      void *pointers, GError **error);

/* The folders of libraries that came with the program in a Python wheel; else none. */
GPtrArray *library_folders(const char *program);
