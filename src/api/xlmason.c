/* The public C API, a thin layer over the engine. An xm_error is a GError. */
#include "xlmason.h"

#include "calc/calc.h"
#include "check/check.h"
#include "edit/cells/write.h"
#include "edit/operation.h"
#include "edit/save.h"
#include "host/versions.h"
#include "tools/tool.h"

#define AS_GERROR(error) ((GError **)(error))

struct xm_book {
    Book *book;
    GHashTable *sheets; /* The handles given out, by their sheet's id. */
    Versions *versions;
};

struct xm_sheet {
    Sheet *sheet; /* NULL once it is deleted. */
};

const char *xm_version(void)
{
    return XLMASON_VERSION;
}

void xm_free(char *text)
{
    g_free(text);
}

xm_error_kind xm_error_get_kind(const xm_error *error)
{
    static const xm_error_kind kinds[] = {
        [FAIL_USAGE] = XM_ERROR_USAGE, [FAIL_INPUT] = XM_ERROR_INPUT,
        [FAIL_LIMIT] = XM_ERROR_LIMIT, [FAIL_REFUSED] = XM_ERROR_REFUSED,
        [FAIL_WRITE] = XM_ERROR_WRITE,
    };
    const GError *cause = (const GError *)error;
    return cause->domain == ERROR_DOMAIN && cause->code <= FAIL_WRITE ? kinds[cause->code]
                                                                      : XM_ERROR_INPUT;
}

const char *xm_error_message(const xm_error *error)
{
    return ((const GError *)error)->message;
}

void xm_error_free(xm_error *error)
{
    if (error)
        g_error_free((GError *)error);
}

static xm_book *book_handle(Book *book, Versions *versions)
{
    xm_book *handle = g_new(xm_book, 1);
    *handle = (xm_book){.book = book,
                        .sheets = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                        .versions = versions};
    return handle;
}

xm_book *xm_book_new(void)
{
    return book_handle(book_new(), versions_new(NULL));
}

xm_book *xm_book_open(const char *path, xm_error **error)
{
    g_autoptr(Versions) versions = versions_new(NULL);
    g_autoptr(GBytes) file = versions_read(versions, path, AS_GERROR(error));
    Book *book = file ? book_open_bytes(file, path, AS_GERROR(error)) : NULL;
    return book ? book_handle(book, g_steal_pointer(&versions)) : NULL;
}

bool xm_book_save(xm_book *book, const char *path, xm_error **error)
{
    g_autoptr(GBytes) file = edit_to_bytes(book->book, path, AS_GERROR(error));
    return file && versions_write(book->versions, path, file, AS_GERROR(error));
}

void xm_book_free(xm_book *book)
{
    if (!book)
        return;
    g_hash_table_unref(book->sheets);
    versions_free(book->versions);
    book_free(book->book);
    g_free(book);
}

int xm_book_sheet_count(const xm_book *book)
{
    return book_sheet_count(book->book);
}

const char *xm_book_sheet_name(const xm_book *book, int position)
{
    return position >= 1 && position <= book_sheet_count(book->book)
               ? book_sheet_at(book->book, position - 1)->name
               : NULL;
}

static xm_sheet *sheet_handle(xm_book *book, Sheet *sheet)
{
    if (!sheet)
        return NULL;
    xm_sheet *handle = g_hash_table_lookup(book->sheets, GINT_TO_POINTER(sheet->id));
    if (!handle) {
        handle = g_new(xm_sheet, 1);
        g_hash_table_insert(book->sheets, GINT_TO_POINTER(sheet->id), handle);
    }
    handle->sheet = sheet;
    return handle;
}

xm_sheet *xm_book_sheet(xm_book *book, const char *name, xm_error **error)
{
    return sheet_handle(book, book_sheet(book->book, name, AS_GERROR(error)));
}

xm_sheet *xm_book_add_sheet(xm_book *book, const char *name, xm_error **error)
{
    return sheet_handle(book, book_add_sheet(book->book, name, AS_GERROR(error)));
}

static void follow_sheet(void *id, void *handle, void *book)
{
    ((xm_sheet *)handle)->sheet = book_sheet_with_id(book, GPOINTER_TO_INT(id));
}

bool xm_book_apply(xm_book *book, const char *operations, xm_error **error)
{
    g_autoptr(json_t) list = json_parse(operations, strlen(operations), AS_GERROR(error));
    g_autoptr(Root) root = root_open_unconfined();
    if (!list || !operations_apply_whole(&book->book, root, list, AS_GERROR(error)))
        return false;
    g_hash_table_foreach(book->sheets, follow_sheet, book->book);
    return true;
}

char *xm_book_check(xm_book *book, xm_error **error)
{
    g_autoptr(Findings) findings = check_book(book->book, (CheckOptions){0}, AS_GERROR(error));
    g_autoptr(json_t) list = findings ? findings_to_json(findings, 0) : NULL;
    return list ? json_compact(list) : NULL;
}

static bool check_cell(const xm_sheet *sheet, int row, int column, xm_error **error)
{
    if (!sheet->sheet)
        return fail(AS_GERROR(error), FAIL_USAGE, "this sheet has been deleted");
    return address_check((Address){row, column}, AS_GERROR(error));
}

bool xm_sheet_get(xm_sheet *sheet, int row, int column, xm_value *value, xm_error **error)
{
    Value got;
    if (!check_cell(sheet, row, column, error) ||
        !calc_get(sheet->sheet, (Address){row, column}, &got, AS_GERROR(error)))
        return false;
    if (got.kind == VALUE_NUMBER)
        *value = (xm_value){XM_NUMBER, got.number, ""};
    else if (got.kind == VALUE_TEXT)
        *value = (xm_value){XM_TEXT, 0, got.text};
    else if (got.kind == VALUE_BOOLEAN)
        *value = (xm_value){XM_BOOLEAN, got.boolean, ""};
    else if (got.kind == VALUE_ERROR)
        *value = (xm_value){XM_CELL_ERROR, 0, value_error_name(got)};
    else
        *value = (xm_value){XM_EMPTY, 0, ""};
    return true;
}

bool xm_sheet_size(xm_sheet *sheet, int *rows, int *columns, xm_error **error)
{
    if (!check_cell(sheet, 1, 1, error) || !calc_update(sheet->sheet->book, AS_GERROR(error)))
        return false;
    Range extent = sheet_extent(sheet->sheet);
    *rows = extent.bottom;
    *columns = extent.right;
    return true;
}

static bool set(xm_sheet *sheet, int row, int column, Value value, xm_error **error)
{
    return check_cell(sheet, row, column, error) &&
           cell_write(sheet->sheet, (Address){row, column}, value, WRITE_AS_IS, AS_GERROR(error));
}

bool xm_sheet_set_number(xm_sheet *sheet, int row, int column, double number, xm_error **error)
{
    return set(sheet, row, column, value_number(number), error);
}

bool xm_sheet_set_boolean(xm_sheet *sheet, int row, int column, bool boolean, xm_error **error)
{
    return set(sheet, row, column, value_boolean(boolean), error);
}

bool xm_sheet_set_text(xm_sheet *sheet, int row, int column, const char *text, xm_error **error)
{
    return set(sheet, row, column, text ? value_text(text) : value_empty(), error);
}

bool xm_sheet_set_formula(xm_sheet *sheet, int row, int column, const char *formula,
                          xm_error **error)
{
    return check_cell(sheet, row, column, error) &&
           cell_write(sheet->sheet, (Address){row, column}, value_text(formula), WRITE_AS_FORMULA,
                      AS_GERROR(error));
}

char *xm_tool_call(const char *root, const char *name, const char *arguments, xm_error **error)
{
    const Tool *tool = tool_find(name, AS_GERROR(error));
    g_autoptr(json_t) parsed =
        tool ? json_parse(arguments, strlen(arguments), AS_GERROR(error)) : NULL;
    Root *folder = parsed ? root_open(root, AS_GERROR(error)) : NULL;
    if (!folder)
        return NULL;
    g_autoptr(ToolContext) context = tool_context_new(folder);
    g_auto(ToolAnswer) answer = tool_call(context, tool, parsed);
    if (answer.error) {
        g_propagate_error(AS_GERROR(error), g_steal_pointer(&answer.error));
        return NULL;
    }
    if (answer.png) {
        g_autofree char *encoded =
            g_base64_encode(g_bytes_get_data(answer.png, NULL), g_bytes_get_size(answer.png));
        json_object_set_new(answer.json, "png_base64", json_string(encoded));
    }
    return tool_answer_text(&answer);
}
