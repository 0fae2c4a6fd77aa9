/* What the files of the public API share. An xm_error is a GError. */
#pragma once

#include "xlmason.h"

#include "api/journal.h"
#include "host/versions.h"

#define AS_GERROR(error) ((GError **)(error))

/* Fails, naming the argument, when it is NULL. */
#define GIVEN(argument, error) ((argument) ? true : (fail_missing(#argument, error), false))
void fail_missing(const char *argument, xm_error **error);

struct xm_book {
    Book *book;
    Journal *journal;
    GHashTable *sheets; /* The handles given out, by their sheet's id. */
    Versions *versions;
    GStringChunk *names; /* Those given out, which outlive a failed list of operations. */
    char *effects;
    bool was_changed;
};

struct xm_sheet {
    xm_book *owner;
    Sheet *sheet;       /* NULL once it is deleted. */
    int last_blank_row; /* The last row that was appended, if it held nothing; else 0. */
};

/* The handle's sheet, which may not be loaded yet; and the same, loaded. */
Sheet *handle_sheet(const xm_sheet *sheet, xm_error **error);
Sheet *handle_loaded_sheet(const xm_sheet *sheet, xm_error **error);

/* Takes the bytes, which may be NULL, and gives them in the form that xm_free frees. */
char *bytes_hand_over(GBytes *bytes, size_t *size);

/* Those of the thread's watch. Never NULL. */
const xm_callbacks *watch_callbacks(void **data);

/* Unless the caller has named one: this process is not the program that commands should run. */
void program_choose_default(void);
