#include "book/language.h"

#include "book/related.h"

const char *book_language(Book *book)
{
    return xml_text(xml_child(related_root(book, "", "core-properties"), "language"));
}

void book_add_language(Book *book, const char *tag)
{
    if (package_related(book->package, "", "core-properties"))
        return;
    g_autoptr(GString) markup = g_string_new(NULL);
    xml_printf(
        markup,
        "<cp:coreProperties "
        "xmlns:cp=\"http://schemas.openxmlformats.org/package/2006/metadata/core-properties\" "
        "xmlns:dc=\"http://purl.org/dc/elements/1.1/\"><dc:language>%s</dc:language>"
        "</cp:coreProperties>",
        tag);
    const char *part =
        package_add_xml(book->package, "docProps/core.xml",
                        "application/vnd.openxmlformats-package.core-properties+xml", markup->str);
    package_link(book->package, "",
                 "http://schemas.openxmlformats.org/package/2006/relationships/metadata/"
                 "core-properties",
                 part, false);
}
