#include "edit/coverage.h"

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

static void read_kind(Coverage *coverage, CoverKind kind, const char *element,
                      const char *attribute)
{
    coverage->ranges[kind] = g_array_new(false, false, sizeof(Range));
    XML_EACH_BELOW (node, sheet_xml(coverage->sheet), element) {
        g_autoptr(GArray) ranges =
            range_list_parse(xml_get(node, attribute, xml_text(xml_child(node, attribute))));
        for (unsigned i = 0; i < ranges->len; i++)
            coverage_add(coverage, kind, g_array_index(ranges, Range, i));
    }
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
    *coverage = (Coverage){sheet, revision, book->structure_revision};
    read_kind(coverage, COVERED_BY_LINKS, "hyperlink", "ref");
    read_kind(coverage, COVERED_BY_VALIDATIONS, "dataValidation", "sqref");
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
