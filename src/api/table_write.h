/* An Arrow stream into a sheet's cells. */
#pragma once

#include "api/arrow.h"
#include "book/sheet.h"

typedef struct {
    Sheet *sheet;
    Address next; /* Where the next row begins. */
    bool with_header;
    bool may_widen; /* The columns of dates. */
    /* Called every so many rows. May be NULL. */
    bool (*pause)(void *data, GError **error);
    void *data;
} TableTarget;

/* Releases the stream. With a NULL sheet it does only that, and fails without an error. */
bool table_write_stream(TableTarget *target, ArrowArrayStream *stream, GError **error);
