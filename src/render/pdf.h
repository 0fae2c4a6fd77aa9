/* A workbook, or one sheet, as a PDF: on the pages that its print set-up gives. */
#pragma once

#include "book/sheet.h"

typedef struct {
    Sheet *sheet;       /* NULL for every visible sheet. */
    Range range;        /* Of that sheet, in place of its print areas; may be empty. */
    const char *path;   /* Of the workbook, for the headers and footers that show it. */
    const char *locale; /* Whose separators numbers show; NULL for the workbook's language. */
} PdfOptions;

typedef struct {
    GBytes *pdf;
    int pages;
    bool lacks_text;  /* Some characters are in no installed font. A note names them. */
    GPtrArray *notes; /* Sentences about what differs from Excel's print, and what to do. */
} Printout;

/* Calculates the formulas that lack a value. Pages that would be blank are left out. */
bool pdf_print(Book *book, PdfOptions options, Printout *printout, GError **error);
void printout_clear(Printout *printout);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Printout, printout_clear)
