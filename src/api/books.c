/* Workbooks, and the handles of their sheets. */
#include "api/handles.h"
#include "calc/calc.h"
#include "check/check.h"
#include "edit/save.h"
#include "render/picture.h"

enum { LARGEST_SCALE = 8 };

static xm_book *book_handle(Book *book, Versions *versions)
{
    xm_book *handle = g_new(xm_book, 1);
    *handle = (xm_book){.book = book,
                        .journal = journal_new(book),
                        .sheets = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                        .versions = versions,
                        .names = g_string_chunk_new(128)};
    return handle;
}

xm_book *xm_book_new(void)
{
    return book_handle(book_new(), versions_new(NULL));
}

xm_book *xm_book_open(const char *path, xm_error **error)
{
    if (!GIVEN(path, error))
        return NULL;
    g_autoptr(Versions) versions = versions_new(NULL);
    g_autoptr(GBytes) file = versions_read(versions, path, AS_GERROR(error));
    Book *book = file ? book_open_bytes(file, path, AS_GERROR(error)) : NULL;
    return book ? book_handle(book, g_steal_pointer(&versions)) : NULL;
}

xm_book *xm_book_from_bytes(const void *bytes, size_t size, xm_error **error)
{
    if (!GIVEN(bytes, error))
        return NULL;
    g_autoptr(GBytes) file = g_bytes_new(bytes, size);
    Book *book = book_open_bytes(file, "the workbook", AS_GERROR(error));
    return book ? book_handle(book, versions_new(NULL)) : NULL;
}

static GBytes *file_of(xm_book *book, const char *name, xm_error **error)
{
    /* Saving refreshes pivot tables, and removes what was left over. */
    journal_forget(book->journal);
    return edit_to_bytes(book->book, name, AS_GERROR(error));
}

bool xm_book_save(xm_book *book, const char *path, xm_error **error)
{
    if (!GIVEN(book, error) || !GIVEN(path, error))
        return false;
    g_autoptr(GBytes) file = file_of(book, path, error);
    return file && versions_write(book->versions, path, file, AS_GERROR(error));
}

char *xm_book_to_bytes(xm_book *book, const char *name, size_t *size, xm_error **error)
{
    if (!GIVEN(book, error) || !GIVEN(size, error))
        return NULL;
    g_autofree char *usual = g_strconcat("workbook", book_extension(book->book), NULL);
    return bytes_hand_over(file_of(book, name ? name : usual, error), size);
}

void xm_book_free(xm_book *book)
{
    if (!book)
        return;
    g_hash_table_unref(book->sheets);
    versions_free(book->versions);
    journal_free(book->journal);
    book_free(book->book);
    g_string_chunk_free(book->names);
    g_free(book->effects);
    g_free(book);
}

int xm_book_sheet_count(const xm_book *book)
{
    return book ? book_sheet_count(book->book) : 0;
}

const char *xm_book_sheet_name(const xm_book *book, int position)
{
    if (position < 1 || position > xm_book_sheet_count(book))
        return NULL;
    return g_string_chunk_insert_const(book->names, book_sheet_at(book->book, position - 1)->name);
}

const char *xm_sheet_name(const xm_sheet *sheet)
{
    const Sheet *own = handle_sheet(sheet, NULL);
    return own ? g_string_chunk_insert_const(sheet->owner->names, own->name) : NULL;
}

static xm_sheet *sheet_handle(xm_book *book, Sheet *sheet)
{
    if (!sheet)
        return NULL;
    xm_sheet *handle = g_hash_table_lookup(book->sheets, GINT_TO_POINTER(sheet->id));
    if (!handle) {
        handle = g_new(xm_sheet, 1);
        *handle = (xm_sheet){.owner = book};
        g_hash_table_insert(book->sheets, GINT_TO_POINTER(sheet->id), handle);
    }
    handle->sheet = sheet;
    return handle;
}

Sheet *handle_sheet(const xm_sheet *sheet, xm_error **error)
{
    if (!GIVEN(sheet, error))
        return NULL;
    if (!sheet->sheet)
        fail(AS_GERROR(error), FAIL_USAGE, "this sheet has been deleted");
    return sheet->sheet;
}

Sheet *handle_loaded_sheet(const xm_sheet *sheet, xm_error **error)
{
    Sheet *own = handle_sheet(sheet, error);
    return own && (own->loaded || sheet_load(own, AS_GERROR(error))) ? own : NULL;
}

xm_sheet *xm_book_sheet(xm_book *book, const char *name, xm_error **error)
{
    if (!GIVEN(book, error))
        return NULL;
    return sheet_handle(book, book_choose_sheet(book->book, name, AS_GERROR(error)));
}

xm_sheet *xm_book_add_sheet(xm_book *book, const char *name, xm_error **error)
{
    if (!GIVEN(book, error) || !GIVEN(name, error))
        return NULL;
    Sheet *sheet = book_add_sheet(book->book, name, AS_GERROR(error));
    if (sheet) {
        journal_note_sheet(book->journal, sheet);
        book->was_changed = true;
    }
    return sheet_handle(book, sheet);
}

static void follow_sheet(void *id, void *handle, void *book)
{
    ((xm_sheet *)handle)->sheet = book_sheet_with_id(book, GPOINTER_TO_INT(id));
}

bool xm_book_apply(xm_book *book, const char *operations, xm_error **error)
{
    if (!GIVEN(book, error) || !GIVEN(operations, error))
        return false;
    g_autoptr(json_t) list = json_parse(operations, strlen(operations), AS_GERROR(error));
    g_autoptr(json_t) effects =
        list ? journal_apply(book->journal, &book->book, list, AS_GERROR(error)) : NULL;
    g_hash_table_foreach(book->sheets, follow_sheet, book->book);
    g_free(book->effects);
    book->effects = effects ? json_compact(effects) : NULL;
    book->was_changed |= effects != NULL;
    return effects != NULL;
}

const char *xm_book_effects(const xm_book *book)
{
    if (!book)
        return NULL;
    return book->effects ? book->effects : "[]";
}

char *xm_book_check(xm_book *book, xm_error **error)
{
    if (!GIVEN(book, error))
        return NULL;
    g_autoptr(Findings) findings = check_book(book->book, (CheckOptions){0}, AS_GERROR(error));
    g_autoptr(json_t) list = findings ? findings_to_json(findings, 0) : NULL;
    return list ? json_compact(list) : NULL;
}

char *xm_sheet_draw(xm_sheet *sheet, const char *range, double scale, size_t *size,
                    xm_error **error)
{
    Sheet *own = handle_loaded_sheet(sheet, error);
    PictureOptions options = {.scale = scale};
    if (!own || !GIVEN(size, error) ||
        (range && !range_parse(range, &options.range, AS_GERROR(error))))
        return NULL;
    if (!(scale >= 0 && scale <= LARGEST_SCALE))
        return fail_null(AS_GERROR(error), FAIL_USAGE, "the scale must be from 0 to %d",
                         LARGEST_SCALE);
    g_auto(Picture) picture = {0};
    if (!calc_update(own->book, AS_GERROR(error)) ||
        !picture_draw(own, options, &picture, AS_GERROR(error)))
        return NULL;
    void *data;
    const xm_callbacks *callbacks = watch_callbacks(&data);
    for (guint i = 0; callbacks->event && i < picture.notes->len; i++) {
        g_autoptr(json_t) notice =
            json_pack("{ss so}", "event", "notice", "message", json_text(picture.notes->pdata[i]));
        g_autofree char *text = json_compact(notice);
        callbacks->event(data, text);
    }
    return bytes_hand_over(g_steal_pointer(&picture.png), size);
}
