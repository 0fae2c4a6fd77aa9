#include "source/todo.h"

#include "book/name.h"
#include "source/readers.h"
#include "source/sheet_values.h"

typedef struct {
    Records *records;
    Range band;
    int family_column; /* 0 when it is gone. */
} TodoReader;

static bool find_named(Book *book, const char *name, Sheet **sheet, Range *range)
{
    const DefinedName *defined = book_find_name(book, NULL, name);
    return defined && name_range(book, defined, sheet, range);
}

bool todo_is_marked(Book *book)
{
    Sheet *sheet;
    Range band;
    return find_named(book, TODO_BAND_NAME, &sheet, &band);
}

static void add_fields(TodoReader *reader, const Value *cells, int count)
{
    for (int i = 0; i < reader->band.right; i++) {
        g_autofree char *label = value_to_string(i < count ? cells[i] : value_empty());
        g_strstrip(g_strdelimit(label, "\r\n\t", ' '));
        int field = records_add_field(reader->records, *label ? label : column_name(i + 1).text);
        records_traits(reader->records, field)->machine_written = true;
    }
}

static bool add_row(void *data, int number, const Value *cells, int count, GError **error)
{
    TodoReader *reader = data;
    Records *records = reader->records;
    if (!records->fields->len)
        add_fields(reader, cells, number == reader->band.top ? count : 0);
    int width = MIN(count, reader->band.right);
    bool is_blank = true;
    for (int i = 0; i < width; i++)
        is_blank &= value_is_blank(cells[i]);
    if (number <= reader->band.bottom || is_blank)
        return true;
    Record *row = records_add_row(records, width, number);
    for (int i = 0; i < width; i++)
        row->values[i] = records_keep(records, cells[i]);
    int place = reader->family_column - 1;
    if (place >= 0 && place < count && cells[place].kind == VALUE_NUMBER)
        row->family = (int)CLAMP(cells[place].number, 0, MAX_ROWS);
    records->family_count = MAX(records->family_count, row->family);
    return records_within_limits(records, error);
}

bool todo_read(Records *records, Book *book, GError **error)
{
    TodoReader reader = {.records = records};
    Sheet *sheet = NULL;
    Range family;
    if (find_named(book, TODO_FAMILY_NAME, &sheet, &family))
        reader.family_column = family.left;
    bool is_marked = find_named(book, TODO_BAND_NAME, &sheet, &reader.band);
    g_assert(is_marked);
    records->kind = TODO_KIND;
    Range rows = {reader.band.top, 1, MAX_ROWS, MAX_COLUMNS};
    return sheet_scan_values(sheet, rows, true, add_row, &reader, error);
}
