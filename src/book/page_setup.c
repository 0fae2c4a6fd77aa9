#include "book/page_setup.h"

#include "book/name.h"
#include "formula/rewrite.h"

#include <langinfo.h>
#include <locale.h>

#define MM(length) ((length)*POINTS_PER_INCH / 25.4)
#define INCHES(length) ((length)*POINTS_PER_INCH)

enum { PAPER_LETTER = 1, PAPER_A4 = 9 };

/* By paperSize. */
static const struct {
    double width, height;
} papers[] = {
    [PAPER_LETTER] = {INCHES(8.5), INCHES(11)},
    [2] = {INCHES(8.5), INCHES(11)},
    [3] = {INCHES(11), INCHES(17)},
    [4] = {INCHES(17), INCHES(11)},
    [5] = {INCHES(8.5), INCHES(14)},
    [6] = {INCHES(5.5), INCHES(8.5)},
    [7] = {INCHES(7.25), INCHES(10.5)},
    [8] = {MM(297), MM(420)},
    [PAPER_A4] = {MM(210), MM(297)},
    [10] = {MM(210), MM(297)},
    [11] = {MM(148), MM(210)},
    [12] = {MM(250), MM(353)},
    [13] = {MM(176), MM(250)},
    [14] = {INCHES(8.5), INCHES(13)},
    [15] = {MM(215), MM(275)},
    [16] = {INCHES(10), INCHES(14)},
    [17] = {INCHES(11), INCHES(17)},
    [18] = {INCHES(8.5), INCHES(11)},
    [20] = {INCHES(4.125), INCHES(9.5)},
    [24] = {INCHES(17), INCHES(22)},
    [25] = {INCHES(22), INCHES(34)},
    [26] = {INCHES(34), INCHES(44)},
    [27] = {MM(110), MM(220)},
    [28] = {MM(162), MM(229)},
    [66] = {MM(420), MM(594)},
    [70] = {MM(105), MM(148)},
};

/* Excel prints a sheet that was never set up on the paper of the user's printer. */
static int usual_paper(void)
{
    enum { LETTER_MILLIMETRES = 216 };
    locale_t locale = newlocale(LC_PAPER_MASK, "", NULL);
    if (!locale)
        return PAPER_A4;
    union {
        char *text;
        unsigned number;
    } width = {.text = nl_langinfo_l(_NL_PAPER_WIDTH, locale)};
    freelocale(locale);
    return width.number == LETTER_MILLIMETRES ? PAPER_LETTER : PAPER_A4;
}

/* "297mm" or "8.5in"; 0 for anything else. */
static double stated_length(const char *text)
{
    char *unit;
    double length = g_ascii_strtod(text, &unit);
    length = g_str_equal(unit, "mm")   ? MM(length)
             : g_str_equal(unit, "cm") ? MM(10 * length)
             : g_str_equal(unit, "in") ? INCHES(length)
             : g_str_equal(unit, "pt") ? length
                                       : 0;
    return length >= INCHES(1) && length <= INCHES(200) ? length : 0;
}

static void read_paper(PageSetup *setup, const XmlNode *node, bool usually_landscape)
{
    int paper = node ? xml_get_int(node, "paperSize", PAPER_LETTER) : 0;
    if (paper < 1 || paper >= (int)G_N_ELEMENTS(papers) || papers[paper].width == 0)
        paper = usual_paper();
    double width = stated_length(xml_get(node, "paperWidth", ""));
    double height = stated_length(xml_get(node, "paperHeight", ""));
    if (width == 0 || height == 0) {
        width = papers[paper].width;
        height = papers[paper].height;
    }
    bool landscape = xml_is(node, "orientation", "landscape") ||
                     (usually_landscape && !xml_is(node, "orientation", "portrait"));
    setup->width = landscape ? MAX(width, height) : MIN(width, height);
    setup->height = landscape ? MIN(width, height) : MAX(width, height);
}

static double margin(const XmlNode *margins, const char *side, double usual_inches, double paper)
{
    const double largest_share = 0.45; /* Two margins leave some of the paper. */
    double points = INCHES(xml_get_number(margins, side, usual_inches));
    return CLAMP(points, 0, paper * largest_share);
}

static void read_margins(PageSetup *setup, const XmlNode *margins)
{
    setup->left = margin(margins, "left", 0.7, setup->width);
    setup->right = margin(margins, "right", 0.7, setup->width);
    setup->top = margin(margins, "top", 0.75, setup->height);
    setup->bottom = margin(margins, "bottom", 0.75, setup->height);
    setup->header = margin(margins, "header", 0.3, setup->height);
    setup->footer = margin(margins, "footer", 0.3, setup->height);
}

static GArray *read_breaks(const XmlNode *list)
{
    GArray *lines = g_array_new(false, false, sizeof(int));
    XML_EACH (node, list, "brk") {
        int last = xml_get_int(node, "id", 0), first = CLAMP(last, 0, MAX_ROWS) + 1;
        if (xml_get_flag(node, "man", false))
            g_array_append_val(lines, first);
    }
    g_array_sort(lines, compare_ints);
    return lines;
}

/* "" when the sheet has no such name of its own. */
static const char *own_name(Sheet *sheet, const char *kind)
{
    const DefinedName *name = book_find_name(sheet->book, sheet, kind);
    return name && name->scope == sheet ? name->formula : "";
}

static bool needs_calculating(const char *formula)
{
    EACH_TOKEN (token, formula)
        if (token.kind == TOKEN_FUNCTION || token.kind == TOKEN_NAME || token.kind == TOKEN_TABLE)
            return true;
    return false;
}

/* A GArray of Range: those that a name plainly lists. */
static GArray *listed_ranges(const char *formula)
{
    GArray *ranges = g_array_new(false, false, sizeof(Range));
    if (needs_calculating(formula))
        return ranges;
    EACH_TOKEN (token, formula)
        if (token.kind == TOKEN_REFERENCE && !range_is_empty(token.reference.range))
            g_array_append_val(ranges, token.reference.range);
    return ranges;
}

static void read_titles(PageSetup *setup, Sheet *sheet)
{
    g_autoptr(GArray) titles = listed_ranges(own_name(sheet, "_xlnm.Print_Titles"));
    EACH_ITEM (const Range, range, titles) {
        Axis axis = range_height(*range) == MAX_ROWS ? AXIS_COLUMNS : AXIS_ROWS;
        setup->titles[axis] = range_span(*range, axis);
    }
}

static const char *error_text(const XmlNode *node)
{
    return xml_is(node, "errors", "blank")  ? ""
           : xml_is(node, "errors", "dash") ? "--"
           : xml_is(node, "errors", "NA")   ? "#N/A"
                                            : NULL;
}

PageSetup page_setup_read(Sheet *sheet)
{
    const XmlNode *xml = sheet->is_worksheet ? sheet_xml(sheet)
                                             : package_xml(sheet->book->package, sheet->part, NULL);
    const XmlNode *node = xml_child(xml, "pageSetup"), *options = xml_child(xml, "printOptions");
    const char *area = own_name(sheet, "_xlnm.Print_Area");
    int percent = xml_get_int(node, "scale", 100);
    PageSetup setup = {
        .percent = percent >= 10 && percent <= 400 ? percent : 100,
        .fits = xml_get_flag(xml_path(xml, "sheetPr/pageSetUpPr"), "fitToPage", false),
        .fit_pages = {[AXIS_ROWS] = xml_get_int(node, "fitToHeight", 1),
                      [AXIS_COLUMNS] = xml_get_int(node, "fitToWidth", 1)},
        .across_first = xml_is(node, "pageOrder", "overThenDown"),
        .centred_across = xml_get_flag(options, "horizontalCentered", false),
        .centred_down = xml_get_flag(options, "verticalCentered", false),
        .gridlines = xml_get_flag(options, "gridLines", false) &&
                     xml_get_flag(options, "gridLinesSet", true),
        .headings = xml_get_flag(options, "headings", false),
        .error_text = error_text(node),
        .black_and_white = xml_get_flag(node, "blackAndWhite", false),
        .with_notes = !g_str_equal(xml_get(node, "cellComments", "none"), "none"),
        .breaks = {[AXIS_ROWS] = read_breaks(xml_child(xml, "rowBreaks")),
                   [AXIS_COLUMNS] = read_breaks(xml_child(xml, "colBreaks"))},
        .areas = listed_ranges(area),
        .area_formula = needs_calculating(area) ? area : NULL,
        .margin_texts = xml_child(xml, "headerFooter"),
    };
    if (xml_get_flag(node, "useFirstPageNumber", false)) {
        int number = xml_get_int(node, "firstPageNumber", 1);
        setup.first_number = CLAMP(number, 0, G_MAXINT16);
    }
    read_paper(&setup, node, !sheet->is_worksheet);
    read_margins(&setup, xml_child(xml, "pageMargins"));
    read_titles(&setup, sheet);
    return setup;
}

void page_setup_clear(PageSetup *setup)
{
    g_clear_pointer(&setup->breaks[AXIS_ROWS], g_array_unref);
    g_clear_pointer(&setup->breaks[AXIS_COLUMNS], g_array_unref);
    g_clear_pointer(&setup->areas, g_array_unref);
}
