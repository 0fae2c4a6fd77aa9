/* Writes a new sheet's rows as they come, and forgets them. For values alone, not formulas. */
#pragma once

#include "book/sheet.h"

typedef struct SheetStream SheetStream;

/* From now on, only cells below those that were flushed may be set, and nothing else. */
SheetStream *sheet_stream_new(Sheet *sheet, GError **error);
bool sheet_stream_flush(SheetStream *stream, GError **error);
/*
 * Writes the rest into the sheet's part, and frees the stream. Leave the sheet alone after it, and
 * save the book only once.
 */
bool sheet_stream_finish(SheetStream *stream, GError **error);
/* Gives up. */
void sheet_stream_free(SheetStream *stream);
