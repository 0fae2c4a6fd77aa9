/* The streaming writer: an ordinary book, whose rows are saved and dropped as they come. */
#include "api/handles.h"
#include "api/table_write.h"
#include "base/file.h"
#include "book/sheet_stream.h"
#include "edit/save.h"

enum { CELLS_BETWEEN_FLUSHES = 2048 };

struct xm_writer {
    Book *book;
    Sheet *sheet;        /* That takes rows, or NULL. */
    SheetStream *stream; /* NULL until its first flush. Until then, its columns can be widened. */
    int next_row;
    int unflushed_cells;
    bool has_failed;
    GBytes *file; /* Once it was made, which takes the sheets' content. */
};

xm_writer *xm_writer_new(void)
{
    xm_writer *writer = g_new0(xm_writer, 1);
    writer->book = book_new();
    return writer;
}

void xm_writer_free(xm_writer *writer)
{
    if (!writer)
        return;
    g_clear_pointer(&writer->stream, sheet_stream_free);
    book_free(writer->book);
    g_clear_pointer(&writer->file, g_bytes_unref);
    g_free(writer);
}

static bool is_usable(const xm_writer *writer, xm_error **error)
{
    if (!GIVEN(writer, error))
        return false;
    if (writer->file)
        return fail(AS_GERROR(error), FAIL_USAGE, "this workbook has been saved, and is complete");
    return !writer->has_failed || fail(AS_GERROR(error), FAIL_REFUSED,
                                       "an earlier call failed, so the workbook is not whole");
}

/* Remembers a failure. */
static bool outcome(xm_writer *writer, bool succeeded)
{
    writer->has_failed |= !succeeded;
    return succeeded;
}

static bool flush(void *data, GError **error)
{
    xm_writer *writer = data;
    writer->unflushed_cells = 0;
    if (!writer->stream)
        writer->stream = sheet_stream_new(writer->sheet, error);
    return writer->stream && sheet_stream_flush(writer->stream, error);
}

/* A sheet that was too small to flush is saved with the book, as any other. */
static bool end_sheet(xm_writer *writer, GError **error)
{
    writer->sheet = NULL;
    return !writer->stream ||
           outcome(writer, sheet_stream_finish(g_steal_pointer(&writer->stream), error));
}

bool xm_writer_add_sheet(xm_writer *writer, const char *name, xm_error **error)
{
    if (!is_usable(writer, error) || !GIVEN(name, error))
        return false;
    Sheet *sheet = book_add_sheet(writer->book, name, AS_GERROR(error));
    if (!sheet || !end_sheet(writer, AS_GERROR(error)))
        return false;
    writer->sheet = sheet;
    writer->next_row = 1;
    writer->unflushed_cells = 0;
    return true;
}

static bool has_sheet(xm_writer *writer, xm_error **error)
{
    return is_usable(writer, error) &&
           (writer->sheet || xm_writer_add_sheet(writer, "Sheet1", error));
}

static bool append_row(xm_writer *writer, const xm_cell *cells, int count, GError **error)
{
    if (!address_check((Address){writer->next_row, count ? count : 1}, error))
        return false;
    for (int i = 0; i < count; i++) {
        if (cells[i].type >= XM_TYPE_TYPED)
            return fail(error, FAIL_USAGE, "a stream holds values alone; for formulas, use a book");
        if (!typed_cell_write(writer->sheet, (Address){writer->next_row, i + 1}, &cells[i], error))
            return false;
        if (!writer->stream)
            column_make_room(writer->sheet, i + 1, cells[i].type);
    }
    writer->next_row++;
    writer->unflushed_cells += count;
    return writer->unflushed_cells < CELLS_BETWEEN_FLUSHES || flush(writer, error);
}

bool xm_writer_append(xm_writer *writer, const xm_cell *cells, int count, xm_error **error)
{
    return has_sheet(writer, error) && (!count || GIVEN(cells, error)) &&
           outcome(writer, append_row(writer, cells, count, AS_GERROR(error)));
}

bool xm_writer_append_table(xm_writer *writer, ArrowArrayStream *stream, bool with_header,
                            xm_error **error)
{
    if (!has_sheet(writer, error))
        return table_write_stream(&(TableTarget){0}, stream, NULL);
    TableTarget target = {.sheet = writer->sheet,
                          .next = {writer->next_row, 1},
                          .with_header = with_header,
                          .may_widen = !writer->stream,
                          .pause = flush,
                          .data = writer};
    bool written = table_write_stream(&target, stream, AS_GERROR(error));
    writer->next_row = target.next.row;
    return outcome(writer, written);
}

static bool make_file(xm_writer *writer, const char *path, xm_error **error)
{
    if (!has_sheet(writer, error) || !end_sheet(writer, AS_GERROR(error)))
        return false;
    writer->file = edit_to_bytes(writer->book, path, AS_GERROR(error));
    return outcome(writer, writer->file != NULL);
}

bool xm_writer_save(xm_writer *writer, const char *path, xm_error **error)
{
    return GIVEN(writer, error) && GIVEN(path, error) &&
           (writer->file || make_file(writer, path, error)) &&
           file_write(path, writer->file, AS_GERROR(error));
}
