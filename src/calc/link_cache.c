#include "calc/link_cache.h"

#include "base/range_index.h"
#include "book/leftovers.h"
#include "book/nodes.h"
#include "book/related.h"
#include "book/walk.h"
#include "formula/token.h"

/* What is read is kept as a RangeIndex for each sheet of a link, or for a whole link. */
static char *place_key(const char *link, const char *sheet)
{
    g_autofree char *folded = g_utf8_casefold(sheet, -1);
    return g_strconcat(link, "!", folded, NULL);
}

static void index_free(void *index)
{
    range_index_clear(index);
    g_free(index);
}

static void add_read(GHashTable *reads, const char *link, const char *sheet, Range range)
{
    g_autofree char *key = place_key(link, sheet);
    RangeIndex *index = g_hash_table_lookup(reads, key);
    if (!index)
        g_hash_table_insert(reads, g_steal_pointer(&key), index = g_new0(RangeIndex, 1));
    range_index_add(index, range, NULL);
}

static bool is_read(GHashTable *reads, const char *link, const char *sheet, Address at)
{
    g_autofree char *whole = place_key(link, ""), *key = place_key(link, sheet);
    RangeIndex *index = g_hash_table_lookup(reads, key);
    return g_hash_table_contains(reads, whole) || (index && range_index_meets(index, range_of(at)));
}

/* With a NULL `formula`, the text is a name's or a rule's, and may be seen from any cell. */
static void add_reads(GHashTable *reads, const char *text, const Formula *formula, Address at)
{
    if (!strchr(text, '['))
        return;
    /* These reach cells that the formula does not spell. */
    bool wanders =
        strcasestr(text, "OFFSET(") || strcasestr(text, "SUMIF(") || strcasestr(text, "AVERAGEIF(");
    EACH_TOKEN (token, text) {
        if (!token.book)
            continue;
        if (token.kind != TOKEN_REFERENCE || !token.sheet || token.last_sheet)
            add_read(reads, token.book, "", WHOLE_SHEET);
        else if (wanders || (!formula && token.reference.fixed != FIXED_ALL))
            add_read(reads, token.book, token.sheet, WHOLE_SHEET);
        else if (!range_is_empty(token.reference.range))
            add_read(reads, token.book, token.sheet,
                     formula ? reference_seen_from(&token.reference, formula->origin, at)
                             : token.reference.range);
    }
}

/* Any text that reads like a reference counts: keeping too much is the smaller harm. */
static void add_reads_below(GHashTable *reads, const XmlNode *root)
{
    XML_EACH_BELOW (node, root, NULL) {
        add_reads(reads, node->text, NULL, (Address){0});
        for (int i = 0; i < node->attribute_count; i++)
            add_reads(reads, node->attributes[i].value, NULL, (Address){0});
    }
}

static void add_linked_reads(GHashTable *reads, Book *book, const char *part, const char *kind)
{
    g_autoptr(GPtrArray) roots = linked_roots(book, part, kind);
    EACH (const XmlNode, root, roots)
        add_reads_below(reads, root);
}

/* Every sheet must be loaded. */
static GHashTable *find_reads(Book *book)
{
    static const char *const kinds[] = {"table", "drawing", "ctrlProp", "vmlDrawing"};
    GHashTable *reads = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, index_free);
    add_reads_below(reads, xml_child(book->xml, "definedNames"));
    EACH_SHEET (sheet, book) {
        for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
            add_linked_reads(reads, book, sheet->part, kinds[i]);
        const char *drawing = package_related(book->package, sheet->part, "drawing");
        add_linked_reads(reads, book, drawing, "chart");
        if (!sheet->is_worksheet)
            continue;
        add_reads_below(reads, sheet_xml(sheet));
        EACH_FORMULA_CELL (cell, at, sheet, WHOLE_SHEET)
            add_reads(reads, cell_formula(sheet, cell)->text, cell_formula(sheet, cell), at);
    }
    return reads;
}

typedef struct {
    int link; /* From 1, as in [1]Data!A1. */
    const char *sheet;
    Address at;
    XmlNode *xml;
} CachedCell;

static void add_cached_cells(GArray *cells, int link, const XmlNode *other_book)
{
    g_autoptr(GPtrArray) names = nodes_below(xml_child(other_book, "sheetNames"), "sheetName");
    XML_EACH (data, xml_child(other_book, "sheetDataSet"), "sheetData") {
        guint index = (guint)xml_get_int(data, "sheetId", -1);
        if (index >= names->len)
            continue;
        XML_EACH_BELOW (xml, data, "cell") {
            CachedCell cell = {
                .link = link, .sheet = xml_get(names->pdata[index], "val", ""), .xml = xml};
            if (address_parse(xml_get(xml, "r", ""), &cell.at, NULL))
                g_array_append_val(cells, cell);
        }
    }
}

static GArray *cached_cells(Book *book)
{
    GArray *cells = g_array_new(false, false, sizeof(CachedCell));
    int link = 0;
    XML_EACH (entry, xml_child(book->xml, "externalReferences"), "externalReference") {
        const char *part = package_target(book->package, book->part, xml_get(entry, "id", ""));
        const XmlNode *root = part ? package_xml(book->package, part, NULL) : NULL;
        add_cached_cells(cells, ++link, xml_child(root, "externalBook"));
    }
    return cells;
}

/* Keeps in the list the cells that the book reads, or those that it does not. */
static void keep_cells(GArray *cells, Book *book, bool read)
{
    g_autoptr(GHashTable) reads = find_reads(book);
    guint kept = 0;
    EACH_ITEM (const CachedCell, cell, cells) {
        g_autofree char *link = g_strdup_printf("%d", cell->link);
        if (is_read(reads, link, cell->sheet, cell->at) == read)
            g_array_index(cells, CachedCell, kept++) = *cell;
    }
    g_array_set_size(cells, kept);
}

bool link_caches_forget(Book *book, GError **error)
{
    /* The formulas of a macro sheet may read anything. */
    if ((!book_has_losses(book) && !book->structure_revision) || book_has_macro_sheet(book))
        return true;
    g_autoptr(GArray) cells = cached_cells(book);
    if (!cells->len)
        return true;
    if (!book_load_sheets(book, error))
        return false;
    keep_cells(cells, book, false);
    g_autoptr(Book) original = cells->len ? book_open_original(book) : NULL;
    if (!original)
        return true;
    if (!book_load_sheets(original, error))
        return false;
    keep_cells(cells, original, true);
    EACH_ITEM (const CachedCell, cell, cells)
        xml_remove(cell->xml);
    return true;
}
