#include "cli/grid.h"

#include "base/text.h"
#include "base/value/number.h"
#include "cli/command.h"
#include "cli/screen.h"
#include "source/csv.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { FLUSH_BYTES = 1 << 16, TABLE_ROWS = 200, TABLE_CELL = 32, COLUMN_GAP = 2 };

void grid_begin(Grid *grid, const char *name)
{
    grid->out = g_string_sized_new((size_t)2 * FLUSH_BYTES);
    grid->table = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    if (grid->format == GRID_JSON) {
        g_autofree char *valid = g_utf8_make_valid(name, -1);
        g_string_append(grid->out, "{\"sheet\":");
        json_append_string(grid->out, valid, strlen(valid));
        g_string_append(grid->out, ",\"rows\":[");
    }
}

void grid_clear(Grid *grid)
{
    if (grid->out)
        g_string_free(g_steal_pointer(&grid->out), true);
    g_clear_pointer(&grid->table, g_ptr_array_unref);
}

static void append_json(GString *out, Value value)
{
    if (value.kind == VALUE_ERROR)
        value = value_text(cell_error_name(value.error));
    if (value.kind == VALUE_TEXT)
        json_append_string(out, value.text, value.length);
    else if (value.kind == VALUE_NUMBER)
        value_append(out, value);
    else
        g_string_append(out, value.kind == VALUE_EMPTY ? "null" : value.boolean ? "true" : "false");
}

static void append_delimited(Grid *grid, Value value, char delimiter)
{
    if (value.kind != VALUE_TEXT || grid->raw || !csv_would_run(value.text, value.length)) {
        csv_append_cell(grid->out, value, delimiter);
        return;
    }
    g_autofree char *defused = g_strconcat("'", value.text, NULL);
    csv_append_cell(grid->out, value_text(defused), delimiter);
    grid->defused++;
}

static void keep_for_table(Grid *grid, const Value *cells, int count)
{
    GPtrArray *row = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < count; i++) {
        g_autofree char *text = value_to_string(cells[i]);
        g_autoptr(GString) printable = g_string_new(NULL);
        text_append_printable(printable, g_strdelimit(text, "\r\n\t", ' '));
        g_ptr_array_add(row, text_shorten(printable->str, TABLE_CELL));
    }
    g_ptr_array_add(grid->table, row);
}

void grid_add_row(Grid *grid, const Value *cells, int count)
{
    GString *out = grid->out;
    bool is_json = grid->format == GRID_JSON;
    char delimiter = grid->format == GRID_TSV ? '\t' : ',';
    if (grid->format == GRID_TABLE) {
        if (grid->rows++ < TABLE_ROWS)
            keep_for_table(grid, cells, count);
        return;
    }
    if (is_json)
        g_string_append(out, grid->rows ? ",\n[" : "\n[");
    for (int i = 0; i < MAX(count, grid->width); i++) {
        if (i)
            g_string_append_c(out, delimiter);
        if (is_json)
            append_json(out, i < count ? cells[i] : value_empty());
        else if (i < count)
            append_delimited(grid, cells[i], delimiter);
    }
    g_string_append_c(out, is_json ? ']' : '\n');
    grid->rows++;
    if (out->len >= FLUSH_BYTES) {
        print_text(out->str);
        g_string_truncate(out, 0);
    }
}

static GArray *column_widths(const GPtrArray *table)
{
    GArray *widths = g_array_new(false, true, sizeof(int));
    EACH (const GPtrArray, row, table) {
        g_array_set_size(widths, MAX(widths->len, row->len));
        for (guint c = 0; c < row->len; c++) {
            int *width = &g_array_index(widths, int, c);
            *width = MAX(*width, screen_text_cells(row->pdata[c]));
        }
    }
    return widths;
}

static guint columns_that_fit(const GArray *widths)
{
    struct winsize window = {0};
    int room =
        ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col ? window.ws_col : G_MAXINT;
    guint count = 0;
    for (; count < widths->len && (!count || g_array_index(widths, int, count) <= room); count++)
        room -= g_array_index(widths, int, count) + COLUMN_GAP;
    return count;
}

static void print_table(Grid *grid)
{
    g_autoptr(GArray) widths = column_widths(grid->table);
    guint shown = columns_that_fit(widths);
    EACH (const GPtrArray, row, grid->table) {
        int owed = 0;
        for (guint c = 0; c < MIN(row->len, shown); c++) {
            const char *text = row->pdata[c];
            double number;
            int spare = g_array_index(widths, int, c) - screen_text_cells(text);
            int before = number_parse(text, strlen(text), &number) ? spare : 0;
            owed += before;
            if (*text) {
                g_string_append_printf(grid->out, "%*s%s", owed, "", text);
                owed = 0;
            }
            owed += spare - before + COLUMN_GAP;
        }
        g_string_append_c(grid->out, '\n');
    }
    print_text(grid->out->str);
    fflush(stdout);
    if (grid->rows > TABLE_ROWS || shown < widths->len)
        print_notice("%u of %d rows and %u of %u columns shown; --format csv gives all",
                     grid->table->len, grid->rows, shown, widths->len);
}

void grid_end(Grid *grid)
{
    if (grid->format == GRID_TABLE) {
        print_table(grid);
        return;
    }
    if (grid->format == GRID_JSON)
        g_string_append(grid->out, "\n]}\n");
    print_text(grid->out->str);
    if (grid->defused)
        print_notice("%d cell(s) that a spreadsheet would run as formulas now start with '; --raw "
                     "leaves them as they are",
                     grid->defused);
}
