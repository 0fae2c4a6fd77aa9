/* Microsoft's compound files, which hold an encrypted package's streams. */
#pragma once

#include "base/error.h"

/* A stream at the top of the file. */
GBytes *compound_read(GBytes *file, const char *name, GError **error);

typedef struct {
    const char *path; /* "Storage/Stream". The streams of one storage follow each other. */
    GBytes *content;
} CompoundStream;

GBytes *compound_write(const CompoundStream *streams, size_t count, GError **error);
