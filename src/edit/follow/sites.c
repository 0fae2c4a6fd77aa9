/* Every place where a workbook keeps a formula. */
#include "base/text.h"
#include "edit/follow/private.h"

static bool call_rewriter(void *data, Token *token)
{
    Rewriter *rewriter = data;
    return rewriter->rewrite(rewriter, token);
}

char *rewrite_text(Rewriter *rewriter, const char *text)
{
    return text && *text ? formula_rewrite(text, call_rewriter, rewriter) : NULL;
}

void rewrite_node(Rewriter *rewriter, XmlNode *node)
{
    g_autofree char *text = rewrite_text(rewriter, xml_text(node));
    if (text)
        xml_set_text(node, text);
}

static void rewrite_attribute(Rewriter *rewriter, XmlNode *node, const char *attribute)
{
    g_autofree char *text = rewrite_text(rewriter, xml_get(node, attribute, NULL));
    if (text)
        xml_set(node, attribute, text);
}

Lines token_tabs(const Book *book, const Token *token)
{
    const Sheet *first =
                    token->last_sheet && !token->book ? book_find_sheet(book, token->sheet) : NULL,
                *last = first ? book_find_sheet(book, token->last_sheet) : NULL;
    if (!last)
        return (Lines){0};
    return (Lines){MIN(sheet_index(first), sheet_index(last)) + 1,
                   MAX(sheet_index(first), sheet_index(last)) + 1};
}

bool rewriter_targets(const Rewriter *rewriter, const Token *token)
{
    /* A reference across sheets that all change follows once, with the first of them. */
    if (token->last_sheet && rewriter->tabs.first) {
        Lines tabs = token_tabs(rewriter->target->book, token);
        return span_covers(rewriter->tabs, tabs) && tabs.first == sheet_index(rewriter->target) + 1;
    }
    if ((token->book && !g_str_equal(token->book, "0")) || token->last_sheet)
        return false;
    return token->sheet ? text_equal_nocase(token->sheet, rewriter->target->name)
                        : rewriter->home == rewriter->target;
}

bool rewriter_break(Rewriter *rewriter, Token *token)
{
    token->kind = TOKEN_REFERENCE;
    token->reference.range = (Range){0};
    token->book = token->sheet = token->last_sheet = NULL;
    rewriter->broken++;
    return true;
}

void rewriter_report(const Rewriter *rewriter, GString *effect)
{
    if (effect && rewriter->broken)
        g_string_append(effect, "; references to what is gone became #REF!");
}

/* Charts, shapes and controls name cells in these elements and attributes, and in no others. */
static void rewrite_object(Rewriter *rewriter, XmlNode *node)
{
    static const char *const elements[] = {"f",         "sqref",    "FmlaLink", "FmlaRange",
                                           "FmlaGroup", "FmlaTxbx", "FmlaPict", NULL};
    static const char *const attributes[] = {"textlink",   "fmlaLink",      "fmlaRange",
                                             "fmlaGroup",  "fmlaTxbx",      "cellRange",
                                             "linkedCell", "listFillRange", NULL};
    if (g_strv_contains(elements, node->name))
        rewrite_node(rewriter, node);
    for (int i = 0; i < node->attribute_count; i++)
        if (g_strv_contains(attributes, node->attributes[i].name))
            rewrite_attribute(rewriter, node, node->attributes[i].name);
    XML_EACH (child, node, NULL)
        rewrite_object(rewriter, child);
}

static void rewrite_linked(Rewriter *rewriter, Book *book, const char *part, const char *kind)
{
    g_autoptr(GPtrArray) roots = linked_roots(book, part, kind);
    for (guint i = 0; i < roots->len; i++)
        rewrite_object(rewriter, roots->pdata[i]);
}

/* A shape's link to a cell is a relationship whose target is "#Data!A1". */
static void rewrite_shape_links(Rewriter *rewriter, Package *package, const char *drawing)
{
    XmlNode *root = package_xml(package, drawing, NULL);
    g_autoptr(GArray) links = package_links(package, drawing);
    EACH_ITEM (const Link, link, links) {
        if (!g_str_equal(link->kind, "hyperlink") || link->target[0] != '#')
            continue;
        g_autofree char *place = rewrite_text(rewriter, link->target + 1);
        if (!place)
            continue;
        g_autofree char *target = g_strconcat("#", place, NULL);
        const char *id = package_link(package, drawing, link->type, target, true);
        XML_EACH_BELOW (click, root, "hlinkClick")
            if (xml_is(click, "id", link->id))
                xml_set(click, "id", id);
        package_unlink(package, drawing, link->id);
    }
}

static void rewrite_fixed_sheet_sites(Rewriter *rewriter, Sheet *sheet)
{
    Book *book = sheet->book;
    rewriter->home = sheet;
    const char *drawing = package_related(book->package, sheet->part, "drawing");
    rewrite_linked(rewriter, book, sheet->part, "drawing");
    rewrite_linked(rewriter, book, drawing, "chart");
    rewrite_linked(rewriter, book, drawing, "chartEx");
    rewrite_linked(rewriter, book, sheet->part, "vmlDrawing");
    rewrite_linked(rewriter, book, sheet->part, "ctrlProp");
    if (drawing)
        rewrite_shape_links(rewriter, book->package, drawing);
    if (!sheet->is_worksheet)
        return;
    XmlNode *root = sheet_xml(sheet);
    g_autoptr(GArray) links = sheet_hyperlinks(sheet);
    EACH_ITEM (const Hyperlink, link, links)
        if (!link->url)
            rewrite_attribute(rewriter, link->xml, "location");
    XML_EACH_BELOW (control, root, "controlPr")
        rewrite_object(rewriter, control);
    XML_EACH_BELOW (formula, sparkline_groups(sheet), "f")
        rewrite_node(rewriter, formula);
    XML_EACH_BELOW (step, xml_child(root, "extLst"), "webExtension")
        rewrite_object(rewriter, step);
    XML_EACH_BELOW (point, root, "cfvo")
        rewrite_attribute(rewriter, point, "val");
}

static void rewrite_names(Rewriter *rewriter, Book *book, const Sheet *only_of)
{
    /* Changing one name would invalidate the borrowed list. */
    g_autoptr(GArray) names = g_array_copy((GArray *)book_names(book));
    EACH_ITEM (const DefinedName, name, names) {
        if (only_of && name->scope != only_of)
            continue;
        rewriter->home = NULL;
        rewriter->name = name;
        rewrite_node(rewriter, name->xml);
    }
    rewriter->name = NULL;
}

void rewrite_fixed_sites(Rewriter *rewriter, Book *book)
{
    rewrite_names(rewriter, book, NULL);
    EACH_SHEET (sheet, book)
        rewrite_fixed_sheet_sites(rewriter, sheet);
}

void replace_formula_text(Sheet *sheet, Formula *formula, const char *text)
{
    formula->text = sheet_keep_text(sheet, text);
    formula->compiled = NULL;
    sheet->cells_changed = true;
}

static void rewrite_cells(Rewriter *rewriter, Sheet *sheet)
{
    for (unsigned i = 1; i < sheet->formula_count; i++) {
        Formula *formula = formula_record(sheet, i);
        g_autofree char *text =
            formula->kind == FORMULA_NONE ? NULL : rewrite_text(rewriter, formula->text);
        if (text)
            replace_formula_text(sheet, formula, text);
    }
}

static void rewrite_placed_sites(Rewriter *rewriter, Sheet *sheet)
{
    if (!sheet->is_worksheet)
        return;
    rewriter->home = sheet;
    rewrite_cells(rewriter, sheet);
    g_autoptr(GPtrArray) rules = rule_nodes(sheet);
    for (guint i = 0; i < rules->len; i++) {
        g_autoptr(GPtrArray) formulas = rule_formulas(rules->pdata[i]);
        for (guint k = 0; k < formulas->len; k++)
            rewrite_node(rewriter, formulas->pdata[k]);
    }
    g_autoptr(GPtrArray) tables = linked_roots(sheet->book, sheet->part, "table");
    for (guint i = 0; i < tables->len; i++)
        XML_EACH_BELOW (node, tables->pdata[i], NULL)
            if (g_str_has_suffix(node->name, "Formula"))
                rewrite_node(rewriter, node);
}

void rewrite_sheet(Rewriter *rewriter, Sheet *sheet)
{
    rewrite_names(rewriter, sheet->book, sheet);
    rewrite_fixed_sheet_sites(rewriter, sheet);
    rewrite_placed_sites(rewriter, sheet);
}

void rewrite_book(Rewriter *rewriter, Book *book)
{
    rewrite_fixed_sites(rewriter, book);
    EACH_SHEET (sheet, book)
        rewrite_placed_sites(rewriter, sheet);
}
