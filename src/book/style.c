#include "book/sheet.h"
#include "book/style_table.h"

#define FIRST_CUSTOM_FORMAT 164

const char *const underline_names[] = {
    "none", "single", "double", "singleAccounting", "doubleAccounting", NULL};
const char *const script_names[] = {"baseline", "superscript", "subscript", NULL};
const char *const line_names[] = {"none",
                                  "thin",
                                  "medium",
                                  "dashed",
                                  "dotted",
                                  "thick",
                                  "double",
                                  "hair",
                                  "mediumDashed",
                                  "dashDot",
                                  "mediumDashDot",
                                  "dashDotDot",
                                  "mediumDashDotDot",
                                  "slantDashDot",
                                  NULL};
const char *const side_names[] = {"left", "right", "top", "bottom", NULL};
const char *const alignment_names[] = {"general", "left",    "center",           "right",
                                       "fill",    "justify", "centerContinuous", "distributed",
                                       NULL};
const char *const vertical_alignment_names[] = {"bottom",  "center",      "top",
                                                "justify", "distributed", NULL};
const char *const style_list_names[LIST_COUNT] = {"fonts", "fills", "borders", "cellXfs", "dxfs"};

int style_word_index(const char *const *words, const char *word)
{
    for (int i = 0; words[i]; i++)
        if (g_ascii_strcasecmp(words[i], word) == 0)
            return i;
    return 0;
}

/* The table */

static void table_free(void *data)
{
    StyleTable *table = data;
    for (int list = 0; list < LIST_COUNT; list++) {
        g_ptr_array_unref(table->entries[list]);
        g_clear_pointer(&table->indexes[list], g_hash_table_unref);
    }
    g_hash_table_unref(table->format_codes);
    g_hash_table_unref(table->format_ids);
    g_clear_pointer(&table->derived, g_hash_table_unref);
    g_ptr_array_unref(table->styles);
    g_ptr_array_unref(table->differentials);
    arena_clear(&table->arena);
    g_free(table);
}

static GPtrArray *read_entries(const XmlNode *list)
{
    GPtrArray *entries = g_ptr_array_new();
    XML_EACH (node, list, NULL) {
        XmlNode *entry = node;
        if (g_str_equal(node->name, "AlternateContent"))
            entry = xml_child(node->last, NULL); /* The fallback, or else the only choice. */
        g_ptr_array_add(entries, entry);
    }
    return entries;
}

void style_table_note_format(StyleTable *table, int id, const char *code)
{
    char *kept = arena_strdup(&table->arena, code);
    const char *replaced = g_hash_table_lookup(table->format_codes, GINT_TO_POINTER(id));
    if (replaced)
        g_hash_table_remove(table->format_ids, replaced);
    g_hash_table_insert(table->format_codes, GINT_TO_POINTER(id), kept);
    g_hash_table_insert(table->format_ids, kept, GINT_TO_POINTER(id));
    if (id <= G_MAXUINT16)
        table->last_format_id = MAX(table->last_format_id, id);
}

static void read_formats(StyleTable *table)
{
    table->format_codes = g_hash_table_new(NULL, NULL);
    table->format_ids = g_hash_table_new(g_str_hash, g_str_equal);
    table->last_format_id = FIRST_CUSTOM_FORMAT - 1;
    XML_EACH (node, xml_child(table->xml, "numFmts"), "numFmt") {
        g_autofree char *code = xstring_decode(xml_get(node, "formatCode", ""));
        int id = xml_get_int(node, "numFmtId", -1);
        if (id >= 0 && *code)
            style_table_note_format(table, id, code);
    }
    /* Differential styles may define ids of their own, which new formats must not take. */
    XML_EACH_BELOW (node, xml_child(table->xml, "dxfs"), "numFmt") {
        int id = xml_get_int(node, "numFmtId", 0);
        if (id <= G_MAXUINT16)
            table->last_format_id = MAX(table->last_format_id, id);
    }
}

static StyleTable *read_table(Book *book)
{
    StyleTable *table = g_new0(StyleTable, 1);
    const char *part = package_related(book->package, book->part, "styles");
    g_autoptr(GError) problem = NULL;
    if (part && !(table->xml = package_xml(book->package, part, &problem)))
        book_tolerate(book, "the styles cannot be read, so cells show plain: %s", problem->message);
    for (int list = 0; list < LIST_COUNT; list++)
        table->entries[list] = read_entries(xml_child(table->xml, style_list_names[list]));
    read_formats(table);
    table->styles = g_ptr_array_new();
    table->differentials = g_ptr_array_new();
    table->default_font = (Font){.name = "Calibri", .size = 11};
    font_from_xml(book, style_table_entry(table, LIST_FONTS, 0), &table->default_font);
    return table;
}

StyleTable *style_table(Book *book)
{
    /* This is asked for every cell, and finding an attachment takes a lock. */
    if (!book->styles) {
        BOOK_KEY(key, "styles");
        book->styles = read_table(book);
        book_attach(book, key, book->styles, table_free);
    }
    return book->styles;
}

XmlNode *style_table_entry(const StyleTable *table, StyleList list, int index)
{
    const GPtrArray *entries = table->entries[list];
    return index >= 0 && (unsigned)index < entries->len ? entries->pdata[index] : NULL;
}

/* Reading one entry */

static unsigned read_font_flag(const XmlNode *font, const char *name, bool *flag, unsigned property)
{
    const XmlNode *node = xml_child(font, name);
    if (node)
        *flag = xml_get_flag(node, "val", true);
    return node ? property : 0;
}

unsigned font_from_xml(Book *book, const XmlNode *node, Font *font)
{
    unsigned named = read_font_flag(node, "b", &font->bold, STYLE_BOLD) |
                     read_font_flag(node, "i", &font->italic, STYLE_ITALIC) |
                     read_font_flag(node, "strike", &font->strike, STYLE_STRIKE);
    XML_EACH (child, node, NULL) {
        const char *name = child->name;
        if ((g_str_equal(name, "name") || g_str_equal(name, "rFont")) &&
            *xml_get(child, "val", "")) {
            font->name = xml_get(child, "val", "");
            named |= STYLE_FONT_NAME;
        } else if (g_str_equal(name, "sz") && xml_get_number(child, "val", 0) >= 1) {
            font->size = MIN(xml_get_number(child, "val", 0), MAX_FONT_SIZE);
            named |= STYLE_FONT_SIZE;
        } else if (g_str_equal(name, "color")) {
            font->color = color_from_xml(book, child, COLOR_BLACK);
            named |= STYLE_FONT_COLOR;
        } else if (g_str_equal(name, "u")) {
            font->underline = style_word_index(underline_names, xml_get(child, "val", "single"));
            named |= STYLE_UNDERLINE;
        } else if (g_str_equal(name, "vertAlign")) {
            font->script = style_word_index(script_names, xml_get(child, "val", ""));
            named |= STYLE_SCRIPT;
        }
    }
    return named;
}

/* How much of a cell a pattern's foreground covers. */
static double pattern_density(const char *pattern)
{
    return g_str_equal(pattern, "gray0625")     ? 0.0625
           : g_str_equal(pattern, "gray125")    ? 0.125
           : g_str_equal(pattern, "darkGray")   ? 0.75
           : g_str_has_prefix(pattern, "light") ? 0.25
                                                : 0.5;
}

static Color read_fill(Book *book, const XmlNode *fill, bool differential)
{
    const XmlNode *stop = xml_path(fill, "gradientFill/stop");
    if (stop)
        return color_blend(
            color_from_xml(book, xml_child(stop, "color"), COLOR_WHITE),
            color_from_xml(book, xml_child(xml_next(stop, "stop"), "color"), COLOR_WHITE), 0.5);

    const XmlNode *node = xml_child(fill, "patternFill");
    const XmlNode *front = xml_child(node, "fgColor"), *back = xml_child(node, "bgColor");
    const char *pattern = xml_get(node, "patternType", differential ? "solid" : "none");
    if (g_str_equal(pattern, "none"))
        return COLOR_NONE;
    /* A solid fill is its foreground in a cell's style, but its background in a differential one.
     */
    if (g_str_equal(pattern, "solid"))
        return color_from_xml(book, differential && back ? back : front, COLOR_NONE);
    return color_blend(color_from_xml(book, back, COLOR_WHITE),
                       color_from_xml(book, front, COLOR_BLACK), pattern_density(pattern));
}

XmlNode *style_border_side(const XmlNode *border, Side side)
{
    XmlNode *node = xml_child(border, side_names[side]);
    if (node || side > SIDE_RIGHT)
        return node;
    return xml_child(border, side == SIDE_LEFT ? "start" : "end");
}

static unsigned read_borders(Book *book, const XmlNode *border, Style *style)
{
    unsigned named = 0;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const XmlNode *node = style_border_side(border, side);
        LineStyle line = style_word_index(line_names, xml_get(node, "style", ""));
        if (line == LINE_NONE)
            continue;
        style->borders[side] =
            (Border){line, color_from_xml(book, xml_child(node, "color"), COLOR_BLACK)};
        named |= STYLE_BORDER_LEFT << side;
    }
    return named;
}

static void read_alignment(const XmlNode *node, Style *style)
{
    style->align = style_word_index(alignment_names, xml_get(node, "horizontal", ""));
    style->valign = style_word_index(vertical_alignment_names, xml_get(node, "vertical", ""));
    int indent = xml_get_int(node, "indent", 0), turn = xml_get_int(node, "textRotation", 0);
    style->indent = CLAMP(indent, 0, MAX_INDENT);
    if (turn == ROTATION_STACKED || (turn >= 0 && turn <= 90))
        style->rotation = turn;
    else if (turn > 90 && turn <= 180)
        style->rotation = 90 - turn;
    style->wrap = xml_get_flag(node, "wrapText", false);
    style->shrink = xml_get_flag(node, "shrinkToFit", false);
}

static const char *format_code(const StyleTable *table, int id)
{
    const char *code = g_hash_table_lookup(table->format_codes, GINT_TO_POINTER(id));
    if (!code)
        code = format_builtin_code(id);
    return code ? code : "General";
}

static Style *read_style(Book *book, StyleTable *table, const XmlNode *xf)
{
    Style *style = ARENA_NEW(&table->arena, Style, 1);
    const XmlNode *font = style_table_entry(table, LIST_FONTS, xml_get_int(xf, "fontId", 0));
    style->font =
        font ? (Font){table->default_font.name, table->default_font.size} : table->default_font;
    font_from_xml(book, font, &style->font);
    /* Excel takes the first fill as empty, whatever the file says. */
    int fill = xml_get_int(xf, "fillId", 0);
    style->fill =
        fill ? read_fill(book, style_table_entry(table, LIST_FILLS, fill), false) : COLOR_NONE;
    read_borders(book, style_table_entry(table, LIST_BORDERS, xml_get_int(xf, "borderId", 0)),
                 style);
    read_alignment(xml_child(xf, "alignment"), style);
    style->format = format_code(table, xml_get_int(xf, "numFmtId", 0));
    style->format_kind = format_code_kind(style->format);
    style->locked = xml_get_flag(xml_child(xf, "protection"), "locked", true);
    style->formula_hidden = xml_get_flag(xml_child(xf, "protection"), "hidden", false);
    return style;
}

static void **cache_slot(GPtrArray *cache, int index)
{
    if ((unsigned)index >= cache->len)
        g_ptr_array_set_size(cache, index + 1);
    return &cache->pdata[index];
}

const Style *book_style(Book *book, int index)
{
    StyleTable *table = style_table(book);
    if (!style_table_entry(table, LIST_CELL_FORMATS, index))
        index = 0;
    void **slot = cache_slot(table->styles, index);
    if (!*slot)
        *slot = read_style(book, table, style_table_entry(table, LIST_CELL_FORMATS, index));
    return *slot;
}

const Style *sheet_style_at(Sheet *sheet, Address at)
{
    return book_style(sheet->book, sheet_style(sheet, at));
}

int book_style_count(Book *book)
{
    return MAX((int)style_table(book)->entries[LIST_CELL_FORMATS]->len, 1);
}

const Font *book_default_font(Book *book)
{
    return &style_table(book)->default_font;
}

StyleChange differential_style_from_xml(Book *book, const XmlNode *dxf)
{
    StyleChange change = {0};
    change.properties = font_from_xml(book, xml_child(dxf, "font"), &change.to.font) |
                        read_borders(book, xml_child(dxf, "border"), &change.to);
    change.properties &= ~(unsigned)(STYLE_FONT_NAME | STYLE_FONT_SIZE);
    change.to.fill = read_fill(book, xml_child(dxf, "fill"), true);
    if (change.to.fill != COLOR_NONE)
        change.properties |= STYLE_FILL;
    const XmlNode *format = xml_child(dxf, "numFmt");
    if (format) {
        change.to.format =
            xml_get(format, "formatCode",
                    format_code(style_table(book), xml_get_int(format, "numFmtId", 0)));
        change.to.format_kind = format_code_kind(change.to.format);
        change.properties |= STYLE_FORMAT;
    }
    return change;
}

const StyleChange *book_differential_style(Book *book, int index)
{
    static const StyleChange nothing;
    StyleTable *table = style_table(book);
    const XmlNode *dxf = style_table_entry(table, LIST_DIFFERENTIALS, index);
    if (!dxf)
        return &nothing;
    void **slot = cache_slot(table->differentials, index);
    if (!*slot) {
        StyleChange *change = ARENA_NEW(&table->arena, StyleChange, 1);
        *change = differential_style_from_xml(book, dxf);
        *slot = change;
    }
    return *slot;
}

/* Comparing and combining */

// clang-format off
#define PLAIN_PROPERTIES(X) \
    X(STYLE_FONT_SIZE, font.size) X(STYLE_FONT_COLOR, font.color) X(STYLE_BOLD, font.bold) \
    X(STYLE_ITALIC, font.italic) X(STYLE_STRIKE, font.strike) \
    X(STYLE_UNDERLINE, font.underline) X(STYLE_SCRIPT, font.script) X(STYLE_FILL, fill) \
    X(STYLE_ALIGN, align) X(STYLE_VALIGN, valign) X(STYLE_INDENT, indent) \
    X(STYLE_ROTATION, rotation) X(STYLE_WRAP, wrap) X(STYLE_SHRINK, shrink) \
    X(STYLE_LOCKED, locked) X(STYLE_FORMULA_HIDDEN, formula_hidden)
// clang-format on

#define COPY_PROPERTY(property, field)                                                             \
    if (change->properties & (property))                                                           \
        style->field = change->to.field;

void style_apply(Style *style, const StyleChange *change)
{
    PLAIN_PROPERTIES(COPY_PROPERTY)
    COPY_PROPERTY(STYLE_FONT_NAME, font.name)
    COPY_PROPERTY(STYLE_FORMAT, format)
    COPY_PROPERTY(STYLE_FORMAT, format_kind)
    for (Side side = 0; side < SIDE_COUNT; side++) {
        COPY_PROPERTY(STYLE_BORDER_LEFT << side, borders[side])
    }
}

#define COMPARE_PROPERTY(property, field)                                                          \
    if (a->field != b->field)                                                                      \
        differences |= (property);

unsigned style_differences(const Style *a, const Style *b)
{
    unsigned differences = 0;
    PLAIN_PROPERTIES(COMPARE_PROPERTY)
    if (g_strcmp0(a->font.name, b->font.name) != 0)
        differences |= STYLE_FONT_NAME;
    if (g_strcmp0(a->format, b->format) != 0)
        differences |= STYLE_FORMAT;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        Border first = a->borders[side], second = b->borders[side];
        if (first.line != second.line || (first.line != LINE_NONE && first.color != second.color))
            differences |= STYLE_BORDER_LEFT << side;
    }
    return differences;
}
