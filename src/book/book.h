/*
 * An open workbook. Opening reads only the list of sheets; cells, strings and styles are read when
 * first needed. Cells have a model of their own (book/sheet.h). Everything else is edited in its
 * XML, so that what we do not understand survives.
 */
#pragma once

#include "base/address.h"
#include "base/array.h"
#include "package/package.h"

typedef struct Sheet Sheet;

/* A range, with the sheet that it is on. */
typedef struct {
    Sheet *sheet;
    Range range;
} Area;

typedef struct Strings Strings;

/* Read the fields freely; change them through functions. */
typedef struct Book {
    Package *package;
    const char *part;  /* "xl/workbook.xml" */
    XmlNode *xml;      /* <workbook> */
    GPtrArray *sheets; /* Sheet, in tab order; chart sheets too. */
    bool date1904;
    /* The file asks to be calculated on opening, as those of libraries that cannot calculate do. */
    bool values_are_stale;
    /* Grows when cells move, or sheets, names or tables change: what was derived is then stale. */
    unsigned structure_revision;
    GPtrArray *tolerated; /* Sentences about what was wrong in the file, and read all the same. */
    Strings *strings;
    struct StyleTable *styles; /* Private to book/. */
    GData *attachments;
    struct BookPrivate *private;
} Book;

/* `name` is for messages. Other formats and encrypted files open too: see book/wrapping.h. */
Book *book_open_bytes(GBytes *file, const char *name, GError **error);
Book *book_open(const char *path, GError **error);
/* The book as its file had it, before any change; NULL for a new one. */
Book *book_open_original(const Book *book);
Book *book_new(void); /* It has no sheets. */
/* An independent copy, far cheaper than parsing again. Attachments are not copied. */
Book *book_copy(Book *book);
/*
 * The same for a book that nobody changes: a sheet is parsed in `master`, once for all its copies,
 * when one of them first loads it. `master` may be freed before them.
 */
Book *book_copy_on_demand(Book *master);
/* Makes a master keep even the large sheets that its copies only scan. */
void book_keep_cells(Book *master);
void book_free(Book *book);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Book, book_free)

/*
 * The file, with values as they stand: calc/calc.h recalculates first. `name` is the file name that
 * it is meant for: an extension that would make Excel refuse the file is an error.
 */
GBytes *book_to_bytes(Book *book, const char *name, GError **error);
/* ".xlsx", ".xlsm", ".xltx" or ".xltm", by content. */
const char *book_extension(Book *book);

static inline int book_sheet_count(const Book *book)
{
    return (int)book->sheets->len;
}

/* From 0. These do not load the sheet, and give NULL for an unknown name or id. */
static inline Sheet *book_sheet_at(const Book *book, int index)
{
    return book->sheets->pdata[index];
}
#define EACH_SHEET(sheet, book) EACH (Sheet, sheet, (book)->sheets)
Sheet *book_find_sheet(const Book *book, const char *name);
Sheet *book_sheet_with_id(const Book *book, int id);

/* The worksheet of this name, or for NULL the first visible one. An error lists the names. */
Sheet *book_choose_sheet(Book *book, const char *name, GError **error);
/* The same, loaded. */
Sheet *book_sheet(Book *book, const char *name, GError **error);
bool book_load_sheets(Book *book, GError **error);

/* These keep the sheet list, sheet-scoped names and the active tab right, but not formulas. */
Sheet *book_add_sheet(Book *book, const char *name, GError **error);
bool book_set_sheet_name(Book *book, Sheet *sheet, const char *name, GError **error);
void book_move_sheet(Book *book, Sheet *sheet, int index);
void book_remove_sheet(Book *book, Sheet *sheet);
/* Whether Excel takes this as a sheet's name. */
bool sheet_name_check(const char *name, GError **error);

/* The child of <workbook> with this name, added in its place when it is missing. */
XmlNode *book_ensure(Book *book, const char *name);

/* Call after changing names or tables, or moving cells by hand. */
void book_restructured(Book *book);

void book_tolerate(Book *book, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Declares an attachment's key. It is looked up once, since that takes a lock. */
#define BOOK_KEY(key, name)                                                                        \
    static _Atomic GQuark key;                                                                     \
    if (!(key))                                                                                    \
    (key) = g_quark_from_static_string(name)

/* State that a module derives from a book, such as a cache. It is freed with the book. */
void *book_attachment(Book *book, GQuark key);
void book_attach(Book *book, GQuark key, void *data, GDestroyNotify destroy);
