#include "api/table_write.h"

#include "api/arrow_field.h"
#include "api/handles.h"
#include "base/cancel.h"

enum { CELLS_BETWEEN_PAUSES = 2048 }; /* So few stay in the processor's first cache. */

typedef struct {
    ArrowField field;
    int64_t child; /* Its place in the stream. */
} StreamColumn;

static bool fail_in_stream(ArrowArrayStream *stream, int code, GError **error)
{
    const char *message = stream->get_last_error(stream);
    return fail(error, FAIL_INPUT, "the table cannot be read: %s",
                message ? message : g_strerror(code));
}

/* pandas adds the row labels of a frame that was sorted or filtered, under such a name. */
static bool is_nameless_index(const char *name)
{
    return g_pattern_match_simple("__index_level_*__", name);
}

static const char *name_of(const ArrowSchema *schema)
{
    return schema->name ? schema->name : "";
}

static bool find_columns(const ArrowSchema *schema, GArray *columns, GError **error)
{
    if (!g_str_equal(schema->format, "+s"))
        return fail(error, FAIL_USAGE, "this is one column, not a table; make it a frame first");
    for (int64_t i = 0; i < schema->n_children; i++) {
        StreamColumn column = {.child = i};
        if (is_nameless_index(name_of(schema->children[i])))
            continue;
        if (!arrow_field_init(&column.field, schema->children[i], error))
            return fail_at(error, "column '%s'", name_of(schema->children[i]));
        g_array_append_val(columns, column);
    }
    return true;
}

static bool check_room(const TableTarget *target, int64_t rows, guint columns, GError **error)
{
    return (target->next.row + rows - 1 <= MAX_ROWS &&
            target->next.column + (int64_t)columns - 1 <= MAX_COLUMNS) ||
           fail(error, FAIL_LIMIT,
                "the table does not fit in a sheet's 1,048,576 rows and 16,384 columns; split it");
}

static bool write_header(TableTarget *target, const ArrowSchema *schema, const GArray *columns,
                         GError **error)
{
    if (!check_room(target, target->with_header, columns->len, error))
        return false;
    Address at = target->next;
    EACH_ITEM (const StreamColumn, column, columns) {
        Value name = value_text(name_of(schema->children[column->child]));
        if (target->with_header && !cell_write(target->sheet, at, name, WRITE_AS_IS, error))
            return false;
        if (target->may_widen)
            column_make_room(target->sheet, at.column, column->field.type);
        at.column++;
    }
    target->next.row += target->with_header;
    return true;
}

static bool write_row(const TableTarget *target, const ArrowArray *batch, int64_t place,
                      const GArray *columns, GError **error)
{
    Address at = target->next;
    bool is_null = arrow_is_null(batch, place);
    EACH_ITEM (const StreamColumn, column, columns) {
        if (!(is_null ? cell_write(target->sheet, at, value_empty(), WRITE_AS_IS, error)
                      : arrow_field_write(&column->field, batch->children[column->child], place,
                                          target->sheet, at, error)))
            return false;
        at.column++;
    }
    return true;
}

static bool write_batch(TableTarget *target, const ArrowArray *batch, const GArray *columns,
                        GError **error)
{
    if (!check_room(target, batch->length, columns->len, error))
        return false;
    int rows_between_pauses = CELLS_BETWEEN_PAUSES / ((int)columns->len + 1) + 1;
    for (int64_t row = 0; row < batch->length; row++) {
        if (!write_row(target, batch, batch->offset + row, columns, error))
            return false;
        bool pauses = target->next.row++ % rows_between_pauses == 0;
        if (pauses &&
            (!keep_going(error) || (target->pause && !target->pause(target->data, error))))
            return false;
    }
    return true;
}

static bool write_batches(TableTarget *target, ArrowArrayStream *stream, const GArray *columns,
                          GError **error)
{
    for (bool written = true; written;) {
        ArrowArray batch;
        int code = stream->get_next(stream, &batch);
        if (code)
            return fail_in_stream(stream, code, error);
        if (!batch.release)
            return true;
        written = write_batch(target, &batch, columns, error);
        batch.release(&batch);
    }
    return false;
}

static bool write_all(TableTarget *target, ArrowArrayStream *stream, GError **error)
{
    ArrowSchema schema;
    int code = stream->get_schema(stream, &schema);
    if (code)
        return fail_in_stream(stream, code, error);
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(StreamColumn));
    g_array_set_clear_func(columns, (GDestroyNotify)arrow_field_clear);
    bool began =
        find_columns(&schema, columns, error) && write_header(target, &schema, columns, error);
    schema.release(&schema);
    return began && write_batches(target, stream, columns, error);
}

bool table_write_stream(TableTarget *target, ArrowArrayStream *stream, GError **error)
{
    if (!stream || !stream->release)
        return target->sheet && fail(error, FAIL_USAGE, "the stream is NULL, or was read already");
    bool written = target->sheet && write_all(target, stream, error);
    stream->release(stream);
    return written;
}

bool xm_sheet_write_table(xm_sheet *sheet, int row, int column, ArrowArrayStream *stream,
                          bool with_header, xm_error **error)
{
    TableTarget target = {.next = {row, column}, .with_header = with_header, .may_widen = true};
    if (address_check(target.next, AS_GERROR(error)) &&
        (target.sheet = handle_loaded_sheet(sheet, error))) {
        journal_forget(sheet->owner->journal);
        sheet->owner->was_changed = true;
    }
    return table_write_stream(&target, stream, AS_GERROR(error));
}
