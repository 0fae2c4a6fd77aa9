#include "book/wrapping.h"

#include "base/file.h"
#include "base/text.h"
#include "base/value/number.h"
#include "book/book_private.h"
#include "book/walk.h"
#include "host/converter.h"
#include "package/encryption.h"
#include "package/foreign.h"

#include <math.h>

#define XLS_ROWS 65536
#define XLS_COLUMNS 256
#define CONVERTED_PRECISION 1e-13 /* LibreOffice writes 15 digits. */

const char *book_conversion(const Book *book)
{
    return book->private->wrapping.conversion;
}

bool book_lost_macros(const Book *book)
{
    return book->private->wrapping.lost_macros;
}

const char *book_password(const Book *book)
{
    return book->private->wrapping.password;
}

void book_take_password(Book *book, const char *password)
{
    if (!book_password(book))
        book->private->wrapping.password = g_strdup(password);
}

bool name_is_converted(const char *name)
{
    return name && (file_has_extension(name, ".xls") || file_has_extension(name, ".ods"));
}

void wrapping_clear(Wrapping *wrapping)
{
    g_free(wrapping->password);
    g_free(wrapping->conversion);
    *wrapping = (Wrapping){0};
}

Wrapping wrapping_copy(const Wrapping *wrapping)
{
    return (Wrapping){.password = g_strdup(wrapping->password),
                      .conversion = g_strdup(wrapping->conversion),
                      .lost_macros = wrapping->lost_macros};
}

GBytes *wrapping_remove(GBytes *file, const char *name, Wrapping *wrapping, GError **error)
{
    g_autoptr(GBytes) plain = foreign_is_encrypted(file)
                                  ? encryption_remove(file, name, &wrapping->password, error)
                                  : g_bytes_ref(file);
    const char *format = plain ? foreign_format(plain) : NULL;
    if (!format)
        return g_steal_pointer(&plain);
    wrapping->lost_macros = foreign_has_macros(plain);
    wrapping->conversion = g_strdup_printf(
        "LibreOffice converted it from %s, which keeps values and formulas, but %s", format,
        wrapping->lost_macros ? "not its macros, and not every look" : "not every look");
    return converter_run(plain, format, ".xlsx", error);
}

/* Converting back */

/* Formats without booleans of their own hold them as 1 and 0. */
static bool survived(Value before, Value after)
{
    if (before.kind == VALUE_BOOLEAN && after.kind == VALUE_NUMBER)
        return after.number == before.boolean;
    if (before.kind == VALUE_NUMBER && after.kind == VALUE_NUMBER)
        return fabs(before.number - after.number) <= fabs(before.number) * CONVERTED_PRECISION;
    if (before.kind == VALUE_TEXT && after.kind == VALUE_TEXT)
        return g_str_equal(before.text, after.text);
    return before.kind == after.kind || value_is_blank(before);
}

static bool check_size(Book *book, const char *format, GError **error)
{
    EACH_SHEET (sheet, book) {
        Range extent = sheet_extent(sheet);
        if (g_str_equal(format, ".xls") && (extent.bottom > XLS_ROWS || extent.right > XLS_COLUMNS))
            return fail(error, FAIL_LIMIT,
                        "the sheet '%s' reaches %s, and .xls holds only 65,536 rows and 256 "
                        "columns; end the name in .xlsx",
                        sheet->name, address_name((Address){extent.bottom, extent.right}).text);
    }
    return true;
}

static bool fail_with_change(const Sheet *sheet, const Sheet *twin, Address at, const char *format,
                             GError **error)
{
    g_autofree char *before = value_to_string(sheet_value(sheet, at));
    g_autofree char *after = twin ? value_to_string(sheet_value(twin, at)) : g_strdup("");
    g_autofree char *shown_before = text_excerpt(before, 40),
                    *shown_after = text_excerpt(after, 40);
    return fail(error, FAIL_REFUSED,
                "converting to %s would change %s!%s from '%s' to '%s'%s; end the name in .xlsx",
                format, sheet->name, address_name(at).text, shown_before, shown_after,
                sheet_formula_at(sheet, at) ? ", as its formula does not come through" : "");
}

/* Nobody else checks the converted file, so it is read back. */
static bool check_survival(Book *book, GBytes *converted, const char *format, GError **error)
{
    g_autoptr(Book) again = book_open_bytes(converted, format, error);
    if (!again || !book_load_sheets(again, error))
        return false;
    EACH_SHEET (sheet, book) {
        const Sheet *twin = book_find_sheet(again, sheet->name);
        EACH_CELL (cell, at, sheet)
            if (!twin || !survived(cell_value(cell), sheet_value(twin, at)))
                return fail_with_change(sheet, twin, at, format, error);
    }
    return true;
}

GBytes *wrapping_apply(Book *book, GBytes *zip, const char *name, GError **error)
{
    const char *password = book_password(book);
    if (!name_is_converted(name))
        return password ? encryption_apply(zip, password, error) : g_bytes_ref(zip);
    const char *format = file_has_extension(name, ".xls") ? ".xls" : ".ods";
    if (password)
        return fail_null(error, FAIL_REFUSED,
                         "the workbook has a password, which %s would lose; end the name in .xlsx",
                         format);
    if (!book_load_sheets(book, error) || !check_size(book, format, error))
        return NULL;
    g_autoptr(GBytes) converted = converter_run(zip, ".xlsx", format, error);
    return converted && check_survival(book, converted, format, error) ? g_steal_pointer(&converted)
                                                                       : NULL;
}
