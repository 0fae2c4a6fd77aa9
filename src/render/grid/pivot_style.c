/*
 * Pivot table styles. Files only name Excel's 84 built-in ones, so these are likenesses: each
 * family's colours on the heading, the groups and the totals.
 */
#include "render/scene.h"

#include "book/pivot_layout.h"

typedef enum { ROLE_BODY, ROLE_HEADER, ROLE_OUTER_GROUP, ROLE_GROUP, ROLE_TOTAL } PivotRole;

typedef struct {
    Range range, filters;
    const char *style;
    int first_line;
    GArray *roles; /* PivotRole, for each line of the rows. */
} PivotLook;

typedef struct {
    const Sheet *sheet;
    unsigned revision; /* The book's structure_revision. */
    GArray *looks;     /* PivotLook */
} SheetPivotLooks;

static void look_clear(void *look)
{
    g_array_unref(((PivotLook *)look)->roles);
}

static void looks_free(void *data)
{
    SheetPivotLooks *known = data;
    g_array_unref(known->looks);
    g_free(known);
}

static GArray *roles_of(const XmlNode *table)
{
    GArray *roles = g_array_new(false, false, sizeof(PivotRole));
    g_autoptr(GArray) lines = pivot_lines(table, AXIS_ROWS);
    g_autoptr(GArray) fields = pivot_axis_fields(table, AXIS_ROWS);
    EACH_ITEM (const PivotLine, line, lines) {
        PivotRole role = ROLE_BODY;
        if (line->kind == PIVOT_GRAND_TOTAL)
            role = ROLE_TOTAL;
        else if (line->kind != PIVOT_GAP && line->depth < (int)fields->len)
            role = line->depth == 1 ? ROLE_OUTER_GROUP : ROLE_GROUP;
        g_array_append_val(roles, role);
    }
    return roles;
}

static GArray *read_looks(const Sheet *sheet)
{
    GArray *looks = g_array_new(false, false, sizeof(PivotLook));
    g_array_set_clear_func(looks, look_clear);
    g_autoptr(GArray) pivots = sheet_pivots(sheet);
    EACH_ITEM (const PivotTable, pivot, pivots) {
        const char *style = xml_get(xml_child(pivot->xml, "pivotTableStyleInfo"), "name", NULL);
        if (!style)
            continue;
        int filters = xml_count(xml_child(pivot->xml, "pageFields"), "pageField");
        PivotLook look = {.range = pivot->range,
                          .style = style,
                          .first_line = pivot_body(pivot).top,
                          .roles = roles_of(pivot->xml)};
        if (filters)
            look.filters =
                range_union(pivot_filter_cells(pivot, 0), pivot_filter_cells(pivot, filters - 1));
        g_array_append_val(looks, look);
    }
    return looks;
}

/* Every refresh of a pivot table restructures the book. */
static const GArray *looks_of(const Sheet *sheet)
{
    BOOK_KEY(key, "pivot looks");
    SheetPivotLooks *known = book_attachment(sheet->book, key);
    if (!known || known->sheet != sheet || known->revision != sheet->book->structure_revision) {
        known = g_new(SheetPivotLooks, 1);
        *known = (SheetPivotLooks){.sheet = sheet,
                                   .revision = sheet->book->structure_revision,
                                   .looks = read_looks(sheet)};
        book_attach(sheet->book, key, known, looks_free);
    }
    return known->looks;
}

static void set_band(Style *style, Color fill)
{
    style->fill = fill;
    style->font.color = COLOR_WHITE;
}

/* Each family has seven styles: a grey one, then one for each accent colour. */
static void apply_role(Book *book, const char *name, PivotRole role, Style *style)
{
    const char *digits = g_str_has_prefix(name, "PivotStyle") ? strpbrk(name, "123456789") : NULL;
    int number = digits ? (int)MIN(g_ascii_strtoll(digits, NULL, 10), 28) : 16;
    int accent = (number - 1) % 7, family = (number - 1) / 7;
    Color color = accent ? book_theme(book)->colors[THEME_ACCENT1 + accent - 1] : 0x595959;
    Color pale = color_tint(color, 0.8), soft = color_tint(color, 0.4);
    bool is_dark = digits && strstr(name, "Dark"), is_medium = digits && strstr(name, "Medium");
    style->font.bold = role != ROLE_BODY;
    if (is_dark)
        style->fill = role == ROLE_BODY ? pale : color_tint(color, 0.6);
    if (role == ROLE_HEADER && (is_dark || is_medium))
        set_band(style, is_dark || family == 0 ? color_tint(color, -0.25) : color);
    else if (role == ROLE_TOTAL && is_dark)
        set_band(style, color_tint(color, -0.25));
    else if (is_medium ? role == ROLE_OUTER_GROUP
                       : !is_dark && family == 2 && (role == ROLE_HEADER || role == ROLE_TOTAL))
        style->fill = pale;
    if (role == ROLE_TOTAL)
        style->borders[SIDE_TOP] = is_medium && family == 0
                                       ? (Border){.line = LINE_DOUBLE, .color = color}
                                       : (Border){.line = LINE_THIN, .color = soft};
    else if (is_medium ? role != ROLE_HEADER && family == 0 : role == ROLE_OUTER_GROUP)
        style->borders[SIDE_BOTTOM] = (Border){.line = LINE_THIN, .color = is_medium ? pale : soft};
}

bool pivot_style_apply(Sheet *sheet, Address at, Style *style)
{
    EACH_ITEM (const PivotLook, look, looks_of(sheet)) {
        if (range_contains(look->filters, at)) {
            apply_role(sheet->book, "PivotStyleLight16", ROLE_HEADER, style);
            style->font.bold = false;
            return true;
        }
        if (!range_contains(look->range, at))
            continue;
        int line = at.row - look->first_line;
        PivotRole role = line < 0 ? ROLE_HEADER
                         : line < (int)look->roles->len
                             ? g_array_index(look->roles, PivotRole, line)
                             : ROLE_BODY;
        apply_role(sheet->book, look->style, role, style);
        return true;
    }
    return false;
}
