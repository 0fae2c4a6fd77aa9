#include "book/related.h"

XmlNode *related_root(Book *book, const char *from, const char *kind)
{
    const char *part = package_related(book->package, from, kind);
    return part ? package_xml(book->package, part, NULL) : NULL;
}

bool book_has_macro_sheet(Book *book)
{
    return package_related(book->package, book->part, "xlMacrosheet") ||
           package_related(book->package, book->part, "xlIntlMacrosheet");
}

bool book_has_macros(Book *book)
{
    return package_related(book->package, book->part, "vbaProject") || book_has_macro_sheet(book);
}
