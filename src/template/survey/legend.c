#include "template/survey/legend.h"

#include "base/text.h"
#include "book/layout.h"
#include "book/style.h"
#include "template/survey/guide.h"

enum {
    LEAST_CHROMA = 12, /* Of 255. A paler colour is a grey. */
    SWATCH_BYTES = 48,
    SWATCH_CELLS = 6, /* A row of a legend has a few entries, and one of markers many. */
    QUOTED_CHARACTERS = 100,
    LAST_ROW = 120, /* A legend stands near the top of its sheet. */
};

typedef struct {
    const Survey *survey;
    ColorLegend *legend;
} LegendSearch;

/* The word that people use for a colour; 0 for black, white and none. */
static Cues hue_of(Color color)
{
    static const struct {
        int below; /* Degrees of the colour wheel. */
        Cues hue;
    } hues[] = {{15, CUE(RED)},   {42, CUE(ORANGE)},  {70, CUE(YELLOW)}, {170, CUE(GREEN)},
                {255, CUE(BLUE)}, {320, CUE(PURPLE)}, {360, CUE(RED)}};
    if (color == COLOR_NONE || color == COLOR_WHITE || color == COLOR_BLACK)
        return 0;
    int red = color >> 16 & 0xFF, green = color >> 8 & 0xFF, blue = color & 0xFF;
    int most = MAX(red, MAX(green, blue)), chroma = most - MIN(red, MIN(green, blue));
    if (chroma < LEAST_CHROMA)
        return CUE(GREY);
    int degrees = 240 + 60 * (red - green) / chroma;
    if (most == red)
        degrees = (360 + 60 * (green - blue) / chroma) % 360;
    else if (most == green)
        degrees = 120 + 60 * (blue - red) / chroma;
    size_t i = 0;
    while (degrees >= hues[i].below)
        i++;
    return hues[i].hue;
}

static const Style *label_style(const Survey *survey, int column)
{
    return sheet_style_at(survey->sheet, (Address){survey->header_row, column});
}

static bool has_look(const Style *style, Cues look)
{
    if (look & CUE(BOLD))
        return style->font.bold;
    if (look & CUE(FONT))
        return hue_of(style->font.color) & look;
    if (!(look & CUE(BORDER)))
        return hue_of(style->fill) & look;
    /* A side border is shared with the neighbour. */
    Border border = style->borders[SIDE_BOTTOM];
    return border.line != LINE_NONE && hue_of(border.color) & look;
}

/* A look that no label has, or that all have, marks nothing. */
static bool tells_apart(const LegendSearch *search)
{
    int marked = 0, labelled = 0;
    for (int column = 1; column <= search->survey->column_count; column++) {
        Address at = {search->survey->header_row, column};
        if (value_is_blank(sheet_value(search->survey->sheet, at))) {
            search->legend->marked[column] = false;
            continue;
        }
        labelled++;
        if (search->legend->marked[column])
            marked++;
    }
    return marked > 0 && marked < labelled;
}

static bool mark_by_look(const LegendSearch *search, Cues look)
{
    for (int column = 1; column <= search->survey->column_count; column++)
        search->legend->marked[column] = has_look(label_style(search->survey, column), look);
    return tells_apart(search);
}

static bool mark_by_swatch(const LegendSearch *search, Book *book, const Cell *cell)
{
    const Style *swatch = book_style(book, (int)cell->style);
    bool is_filled = swatch->fill != COLOR_NONE && swatch->fill != COLOR_WHITE;
    if (!is_filled && !(hue_of(swatch->font.color) & ~CUE(GREY)))
        return false;
    for (int column = 1; column <= search->survey->column_count; column++) {
        const Style *label = label_style(search->survey, column);
        search->legend->marked[column] =
            is_filled ? label->fill == swatch->fill : label->font.color == swatch->font.color;
    }
    return tells_apart(search);
}

/* The one cell of the row that says only "Required", if the row may be a legend's; or -1. */
static int find_caption(const Row *row)
{
    int texts = 0, found = -1;
    for (int i = 0; i < row->count; i++)
        if (row->cells[i].kind == VALUE_TEXT && ++texts > SWATCH_CELLS)
            return -1;
    for (int i = 0; i < row->count; i++) {
        Value value = cell_value(&row->cells[i]);
        if (value.kind != VALUE_TEXT || value.length > SWATCH_BYTES ||
            need_in_help(value.text, NULL) != NEED_ALWAYS)
            continue;
        if (found >= 0)
            return -1;
        found = i;
    }
    return found;
}

static void take(const LegendSearch *search, const Sheet *sheet, Address at, const char *text)
{
    g_autofree char *shown = text_shorten(text, QUOTED_CHARACTERS);
    search->legend->quote = g_strdup_printf("its label has the look of which %s!%s says '%s'",
                                            sheet->name, address_name(at).text, shown);
}

static bool find_swatch(const LegendSearch *search, Sheet *sheet, int number, const Row *row)
{
    int caption = find_caption(row);
    if (caption < 0)
        return false;
    /* The colour is the caption's own, or that of an empty cell before it. */
    const Cell *cell = &row->cells[caption];
    bool has_sample =
        caption && cell[-1].kind == VALUE_EMPTY && cell_column(cell - 1) == cell_column(cell) - 1;
    if (!(has_sample && mark_by_swatch(search, sheet->book, cell - 1)) &&
        !mark_by_swatch(search, sheet->book, cell))
        return false;
    Address at = {number, cell_column(cell)};
    take(search, sheet, at, cell_value(cell).text);
    if (sheet == search->survey->sheet)
        search->legend->swatch = at;
    return true;
}

static bool search_row(void *data, Sheet *sheet, int number, const Row *row, GError **error)
{
    (void)error;
    const LegendSearch *search = data;
    for (int i = 0; i < row->count; i++) {
        Value value = cell_value(&row->cells[i]);
        g_autofree char *quote = NULL;
        Cues look = value.kind == VALUE_TEXT ? need_look_in_legend(value.text, &quote) : 0;
        /* "Red" alone may be the fill or the letters. */
        if (look && (mark_by_look(search, look) ||
                     (!(look & CUE(BORDER)) && mark_by_look(search, look | CUE(FONT))))) {
            take(search, sheet, (Address){number, cell_column(&row->cells[i])}, quote);
            return false;
        }
    }
    return !find_swatch(search, sheet, number, row) && number < LAST_ROW;
}

bool legend_find(ColorLegend *legend, const Survey *survey, bool everywhere, GError **error)
{
    *legend = (ColorLegend){.marked = g_new0(bool, survey->column_count + 1)};
    LegendSearch search = {.survey = survey, .legend = legend};
    Sheet *form = survey->sheet;
    /* Below the labels, a lone "Required" in their colour is the marker of its own column. */
    for (int r = 1; r < survey->header_row && !legend->quote; r++)
        if (r != survey->code_row && !sheet_row_format(form, r).hidden)
            search_row(&search, form, r, sheet_row(form, r), NULL);
    for (int i = 0; everywhere && !legend->quote && i < book_sheet_count(form->book); i++) {
        g_autoptr(GError) problem = NULL;
        Sheet *sheet = book_sheet_at(form->book, i);
        if (guide_may_be(survey, sheet) && !sheet_scan(sheet, search_row, &search, &problem) &&
            problem) {
            g_propagate_error(error, g_steal_pointer(&problem));
            return false;
        }
    }
    return true;
}

void legend_clear(ColorLegend *legend)
{
    g_clear_pointer(&legend->quote, g_free);
    g_clear_pointer(&legend->marked, g_free);
}
