#include "edit/coverage.h"

#include "book/hyperlink.h"
#include "book/validation.h"

struct Coverage {
    Sheet *sheet;
    unsigned xml_revision, structure_revision;
    GArray *ranges[COVER_KINDS];
    Range bounds[COVER_KINDS];
};

static void coverage_free(void *data)
{
    Coverage *coverage = data;
    for (int kind = 0; kind < COVER_KINDS; kind++)
        g_array_unref(coverage->ranges[kind]);
    g_free(coverage);
}

void coverage_add(Coverage *coverage, CoverKind kind, Range range)
{
    g_array_append_val(coverage->ranges[kind], range);
    coverage->bounds[kind] = range_union(coverage->bounds[kind], range);
    coverage->xml_revision = xml_revision(sheet_xml(coverage->sheet));
}

Coverage *coverage_of(Sheet *sheet)
{
    BOOK_KEY(key, "coverage");
    Book *book = sheet->book;
    unsigned revision = xml_revision(sheet_xml(sheet));
    Coverage *coverage = book_attachment(book, key);
    if (coverage && coverage->sheet == sheet && coverage->xml_revision == revision &&
        coverage->structure_revision == book->structure_revision)
        return coverage;
    coverage = g_new(Coverage, 1);
    *coverage = (Coverage){
        .sheet = sheet, .xml_revision = revision, .structure_revision = book->structure_revision};
    for (int kind = 0; kind < COVER_KINDS; kind++)
        coverage->ranges[kind] = g_array_new(false, false, sizeof(Range));
    g_autoptr(GArray) links = sheet_hyperlinks(sheet);
    EACH_ITEM (const Hyperlink, link, links)
        coverage_add(coverage, COVERED_BY_LINKS, link->cells);
    EACH_ITEM (const Validation, validation, sheet_validations(sheet))
        for (int i = 0; i < validation->range_count; i++)
            coverage_add(coverage, COVERED_BY_VALIDATIONS, validation->ranges[i]);
    book_attach(book, key, coverage, coverage_free);
    return coverage;
}

bool coverage_overlaps(const Coverage *coverage, CoverKind kind, Range range)
{
    const GArray *ranges = coverage->ranges[kind];
    if (!range_overlaps(coverage->bounds[kind], range))
        return false;
    for (unsigned i = 0; i < ranges->len; i++)
        if (range_overlaps(g_array_index(ranges, Range, i), range))
            return true;
    return false;
}

int coverage_count(const Coverage *coverage, CoverKind kind)
{
    return (int)coverage->ranges[kind]->len;
}
