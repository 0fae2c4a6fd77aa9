#include "grid.h"

#include <xlmason.h>

static void write_number(void *sheet, int row, int column, double number)
{
    xm_sheet_set_number(sheet, row, column, number, NULL);
}

static void write_text(void *sheet, int row, int column, const char *text)
{
    xm_sheet_set_text(sheet, row, column, text, NULL);
}

typedef struct {
    xm_writer *writer;
    xm_cell cells[GRID_COLUMNS];
} PendingRow;

static void stream_cell(PendingRow *row, int column, xm_cell cell)
{
    row->cells[column - 1] = cell;
    if (column == GRID_COLUMNS)
        xm_writer_append(row->writer, row->cells, GRID_COLUMNS, NULL);
}

static void stream_number(void *row, int unused __attribute__((unused)), int column, double number)
{
    stream_cell(row, column, (xm_cell){.type = XM_TYPE_NUMBER, .number = number});
}

static void stream_text(void *row, int unused __attribute__((unused)), int column, const char *text)
{
    stream_cell(row, column, (xm_cell){.type = XM_TYPE_TEXT, .text = text});
}

static bool stream(const char *path)
{
    PendingRow row = {.writer = xm_writer_new()};
    grid_write(&row, stream_number, stream_text);
    bool saved = xm_writer_save(row.writer, path, NULL);
    xm_writer_free(row.writer);
    return saved;
}

/* write_xlmason FILE [stream] */
int main(int argc, char **argv)
{
    if (argc == 3)
        return !stream(argv[1]);
    xm_book *book = xm_book_new();
    grid_write(xm_book_add_sheet(book, "Data", NULL), write_number, write_text);
    bool saved = argc == 2 && xm_book_save(book, argv[1], NULL);
    xm_book_free(book);
    return !saved;
}
