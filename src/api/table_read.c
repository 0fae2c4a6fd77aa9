/* A sheet's cells as a table, and that table as an Arrow stream of one batch. */
#include "api/arrow.h"
#include "api/arrow_column.h"
#include "api/handles.h"
#include "base/cancel.h"
#include "book/table.h"
#include "calc/calc.h"

/* Counted, since each array that was exported keeps it alive. */
struct xm_table {
    GArray *columns; /* ArrowColumn */
    size_t rows;
    Range range;
};

typedef struct {
    xm_table *table;
    Range wanted;
    bool has_header;
    int first_row; /* Of the values; 0 until a row holds something. */
} TableScan;

static ArrowColumn *column_at(const xm_table *table, int index)
{
    return &g_array_index(table->columns, ArrowColumn, index);
}

static void take_header(ArrowColumn *column, const xm_cell *cell)
{
    GString *name = g_string_new(NULL);
    typed_cell_append(name, cell);
    column->name = g_string_free(name, !name->len);
}

static bool take_row(void *data, Sheet *sheet, int number, const Row *row,
                     G_GNUC_UNUSED GError **error)
{
    TableScan *scan = data;
    xm_table *table = scan->table;
    /* Shared texts lie all over memory, and so the row waits for them once. */
    for (int i = 0; i < row->count; i++)
        if (row->cells[i].kind == VALUE_TEXT)
            __builtin_prefetch(row->cells[i].string);
    for (int i = 0; i < row->count; i++) {
        const Cell *cell = &row->cells[i];
        if (cell->kind == VALUE_EMPTY)
            continue;
        if (!scan->first_row) {
            scan->first_row = number + scan->has_header;
            table->range.top = number;
        }
        table->range.bottom = number;
        int index = cell_column(cell) - scan->wanted.left;
        if (index >= (int)table->columns->len)
            g_array_set_size(table->columns, index + 1);
        xm_cell typed = typed_cell_read(sheet->book, cell);
        if (number < scan->first_row)
            take_header(column_at(table, index), &typed);
        else if (typed.type != XM_TYPE_ERROR)
            arrow_column_add(column_at(table, index), (size_t)(number - scan->first_row), &typed,
                             cell->kind == VALUE_TEXT ? cell->string->length : 0);
    }
    return true;
}

static const Table *only_table(const Sheet *sheet)
{
    const Table *only = NULL;
    EACH_TABLE (table, sheet) {
        if (only)
            return NULL;
        only = table;
    }
    return only;
}

static bool find_cells(Sheet *sheet, const char *where, TableScan *scan, GError **error)
{
    const Table *table = where ? book_find_table(sheet->book, where) : only_table(sheet);
    scan->wanted = WHOLE_SHEET;
    if (!table)
        return !where || range_parse(where, &scan->wanted, NULL) ||
               fail(error, FAIL_USAGE,
                    "'%s' is neither a range, such as A3:F90, nor a table's name", where);
    if (table->sheet != sheet)
        return fail(error, FAIL_USAGE, "the table %s is on the sheet '%s'", table->name,
                    table->sheet->name);
    scan->has_header &= table->has_header;
    scan->wanted = table_data(table);
    scan->wanted.top -= scan->has_header;
    return true;
}

/* A range that names its columns gets them all. Otherwise they start with the first in use. */
static void settle_columns(xm_table *table, Range wanted)
{
    guint unused = 0;
    if (wanted.right < MAX_COLUMNS)
        g_array_set_size(table->columns, range_width(wanted));
    else
        while (unused < table->columns->len && !column_at(table, (int)unused)->name &&
               !column_at(table, (int)unused)->count)
            unused++;
    if (unused)
        g_array_remove_range(table->columns, 0, unused);
    if (table->range.top) {
        table->range.left = wanted.left + (int)unused;
        table->range.right = table->range.left + (int)table->columns->len - 1;
    }
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    for (int i = 0; i < (int)table->columns->len; i++) {
        ArrowColumn *column = column_at(table, i);
        Label letters = column_name(wanted.left + (int)unused + i);
        if (!column->name)
            column->name = g_strdup(letters.text);
        while (g_hash_table_contains(taken, column->name)) {
            g_autofree char *repeated = column->name;
            column->name = g_strdup_printf("%s (%s)", repeated, letters.text);
        }
        g_hash_table_add(taken, column->name);
    }
}

static void table_clear(void *data)
{
    g_array_unref(((xm_table *)data)->columns);
}

void xm_table_free(xm_table *table)
{
    if (table)
        g_atomic_rc_box_release_full(table, table_clear);
}

static bool fill_table(const xm_sheet *sheet, TableScan *scan, GError **error)
{
    xm_table *table = scan->table;
    /* What a file stores is streamed, and need not be calculated. */
    if ((sheet->owner->was_changed && !calc_update(sheet->sheet->book, error)) ||
        !calc_scan(sheet->sheet, scan->wanted, take_row, scan, error))
        return false;
    table->rows = scan->first_row ? (size_t)(table->range.bottom + 1 - scan->first_row) : 0;
    settle_columns(table, scan->wanted);
    EACH_ITEM (ArrowColumn, column, table->columns) {
        if (!keep_going(error))
            return false;
        arrow_column_finish(column, table->rows);
    }
    return true;
}

xm_table *xm_sheet_read_table(xm_sheet *sheet, const char *where, bool has_header, xm_error **error)
{
    Sheet *own = handle_sheet(sheet, error);
    TableScan scan = {.has_header = has_header};
    if (!own || !find_cells(own, where, &scan, AS_GERROR(error)))
        return NULL;
    scan.table = g_atomic_rc_box_new0(xm_table);
    scan.table->columns = g_array_new(false, true, sizeof(ArrowColumn));
    g_array_set_clear_func(scan.table->columns, (GDestroyNotify)arrow_column_clear);
    if (!fill_table(sheet, &scan, AS_GERROR(error)))
        g_clear_pointer(&scan.table, xm_table_free);
    return scan.table;
}

xm_range xm_table_range(const xm_table *table)
{
    Range range = table ? table->range : (Range){0};
    return (xm_range){range.top, range.left, range.bottom, range.right};
}

/* A consumer may move a child out, and release it later than its parent. */
static void release_schema(ArrowSchema *schema)
{
    for (int64_t i = 0; i < schema->n_children; i++) {
        if (schema->children[i]->release)
            schema->children[i]->release(schema->children[i]);
        g_free(schema->children[i]);
    }
    g_free(schema->children);
    xm_table_free(schema->private_data);
    schema->release = NULL;
}

static void release_array(ArrowArray *array)
{
    for (int64_t i = 0; i < array->n_children; i++) {
        if (array->children[i]->release)
            array->children[i]->release(array->children[i]);
        g_free(array->children[i]);
    }
    g_free(array->children);
    xm_table_free(array->private_data);
    array->release = NULL;
}

typedef struct {
    xm_table *table;
    bool was_read;
} TableExport;

static int export_schema(ArrowArrayStream *stream, ArrowSchema *out)
{
    xm_table *table = ((TableExport *)stream->private_data)->table;
    *out = (ArrowSchema){.format = "+s",
                         .name = "",
                         .children = g_new(ArrowSchema *, table->columns->len),
                         .release = release_schema};
    EACH_ITEM (const ArrowColumn, column, table->columns) {
        ArrowSchema child = {.format = column->format,
                             .name = column->name,
                             .flags = ARROW_NULLABLE,
                             .release = release_schema,
                             .private_data = g_atomic_rc_box_acquire(table)};
        out->children[out->n_children++] = g_memdup2(&child, sizeof child);
    }
    return 0;
}

static int export_batch(ArrowArrayStream *stream, ArrowArray *out)
{
    static const void *no_validity[1];
    TableExport *export = stream->private_data;
    xm_table *table = export->table;
    *out = (ArrowArray){0};
    if (export->was_read)
        return 0;
    export->was_read = true;
    *out = (ArrowArray){.length = (int64_t)table->rows,
                        .n_buffers = 1,
                        .buffers = no_validity,
                        .children = g_new(ArrowArray *, table->columns->len),
                        .release = release_array};
    EACH_ITEM (ArrowColumn, column, table->columns) {
        ArrowArray child = {.length = out->length,
                            .null_count = column->null_count,
                            .n_buffers = column->buffer_count,
                            .buffers = column->buffers,
                            .release = release_array,
                            .private_data = g_atomic_rc_box_acquire(table)};
        out->children[out->n_children++] = g_memdup2(&child, sizeof child);
    }
    return 0;
}

static const char *no_error(G_GNUC_UNUSED ArrowArrayStream *stream)
{
    return NULL;
}

static void release_stream(ArrowArrayStream *stream)
{
    g_autofree TableExport *export = stream->private_data;
    xm_table_free(export->table);
    stream->release = NULL;
}

bool xm_table_export(xm_table *table, ArrowArrayStream *stream, xm_error **error)
{
    if (!GIVEN(table, error) || !GIVEN(stream, error))
        return false;
    TableExport export = {.table = g_atomic_rc_box_acquire(table)};
    *stream = (ArrowArrayStream){.get_schema = export_schema,
                                 .get_next = export_batch,
                                 .get_last_error = no_error,
                                 .release = release_stream,
                                 .private_data = g_memdup2(&export, sizeof export)};
    return true;
}
