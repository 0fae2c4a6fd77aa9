/* A cell's value: aligned, wrapped, turned, run on into its neighbours, or shown as ####. */
#include "book/view.h"
#include "render/scene.h"

#define EDGE 2.5 /* Pixels between text and the side of its cell. */
#define ICON_ROOM 16

typedef struct {
    Scene *scene;
    Typeset *set;
    Style style;
    TextStyle text;
    const Cell *cell;
    Range cells;
    Box box;
    double align; /* 0 left, 0.5 centred, 1 right. */
} TextJob;

static bool reads_right_to_left(const char *text)
{
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        if (g_unichar_isalpha(character))
            return (character >= 0x590 && character <= 0x8FF) ||
                   (character >= 0xFB1D && character <= 0xFEFC);
    }
    return false;
}

static double alignment(const TextJob *job)
{
    switch (job->style.align) {
    case ALIGN_GENERAL:
        if (job->style.rotation)
            return job->style.rotation == ROTATION_STACKED ? 0.5
                   : job->style.rotation < 0               ? 0
                                                           : job->style.rotation == 90;
        if (job->cell->kind == VALUE_TEXT)
            return reads_right_to_left(job->cell->string->text);
        if (job->cell->kind == VALUE_NUMBER)
            return format_kind(job->text.format) != FORMAT_TEXT;
        return 0.5;
    case ALIGN_RIGHT:
        return 1;
    case ALIGN_CENTER:
    case ALIGN_CENTER_ACROSS:
    case ALIGN_DISTRIBUTED:
        return 0.5;
    default:
        return 0;
    }
}

static void widen_across_selection(TextJob *job)
{
    Sheet *sheet = job->scene->sheet;
    for (;; job->cells.right++) {
        const Cell *next = sheet_cell(sheet, (Address){job->cells.top, job->cells.right + 1});
        if (!next || next->kind != VALUE_EMPTY ||
            book_style(sheet->book, (int)next->style)->align != ALIGN_CENTER_ACROSS)
            return;
    }
}

/* A colour from the number format or a condition outranks the colours of rich text too. */
static void recolor(Typeset *set, Color color)
{
    EACH_ITEM (TextRun, run, set->runs)
        run->font.color = color;
}

static void set_value(TextJob *job, double room)
{
    Book *book = job->scene->sheet->book;
    double width, height;
    job->text = text_style_of(book, &job->style);
    job->text.wraps &= job->cell->kind == VALUE_TEXT;
    typeset_cell(job->set, book, &job->text, job->cell, job->style.shrink ? INFINITY : room);
    if (job->cell->kind == VALUE_NUMBER) {
        GString *text = job->set->text;
        separators_apply(&job->scene->separators, job->style.format, text, &job->set->look.fill_at);
        g_array_index(job->set->runs, TextRun, 0).end = text->len;
    }
    if (job->cell->kind == VALUE_ERROR && job->scene->error_text)
        typeset_text(job->set, &job->style.font, job->scene->error_text);
    if (job->set->look.has_color)
        recolor(job->set, (Color)job->set->look.color);
    if (job->text.wraps && job->style.rotation && job->style.rotation != ROTATION_STACKED)
        typeset_break(job->set, true, job->box.height - EDGE);
    else
        typeset_fit(job->set, &job->text, job->box.width, &width, &height);
}

static void repeat(TextJob *job, const char *text, double room)
{
    double width = metrics_width(&job->text.metrics, text, strlen(text));
    g_autoptr(GString) line = g_string_new(text);
    for (int count = 2; width > 0 && count * width <= fmin(room, MAX_PICTURE_SIDE); count++)
        g_string_append(line, text);
    typeset_text(job->set, &job->style.font, line->str);
    typeset_break(job->set, false, INFINITY);
}

/* The cell with the empty ones that its text runs on into, whose grid lines it hides. */
static Box overflow(const TextJob *job, double excess)
{
    Scene *scene = job->scene;
    Address at = range_corner(job->cells);
    double towards_start = scene->right_to_left ? 1 - job->align : job->align;
    Range reach = job->cells;
    reach.left = measure_overflow(scene->sheet, at, -1, excess * towards_start);
    reach.right = measure_overflow(scene->sheet, at, 1, excess * (1 - towards_start));
    Range shown = range_intersection(reach, scene_range(scene));
    for (int column = shown.left; scene->gridlines && column < shown.right; column++) {
        bool plain = true;
        for (int side = 0; side < 2; side++)
            plain &=
                sheet_style_at(scene->sheet, (Address){at.row, column + side})->fill == COLOR_NONE;
        Box cell = box_inset(scene_box(scene, (Range){at.row, column, at.row, column}), 0, 1.5);
        double edge = !scene->right_to_left;
        if (plain && job->style.fill == COLOR_NONE)
            canvas_line(scene->canvas, box_point(cell, edge, 0), box_point(cell, edge, 1),
                        paint_line(COLOR_WHITE, 1));
    }
    return scene_box(scene, reach);
}

static Placement placement_in(const TextJob *job, Box inner)
{
    VerticalAlignment valign = job->style.valign;
    double down = valign == VALIGN_BOTTOM                            ? 1
                  : valign == VALIGN_TOP || valign == VALIGN_JUSTIFY ? 0
                                                                     : 0.5;
    bool turned = job->style.rotation && job->style.rotation != ROTATION_STACKED;
    /* Wrapped text that is too tall shows its start. */
    if (!turned && job->set->lines->len > 1 && job->set->height > inner.height + 4 && down < 1)
        down = 0;
    if (turned)
        inner = box_inset(inner, 0, EDGE);
    return (Placement){box_point(inner, job->align, down), job->align, down,
                       turned ? job->style.rotation : 0, turned ? down < 1 ? 0.5 : 0 : job->align};
}

/* An accounting format keeps its currency sign at the left, and its number at the right. */
static void draw_spread(TextJob *job, Box inner)
{
    Font font = g_array_index(job->set->runs, TextRun, 0).font;
    g_autofree char *before = g_strndup(job->set->text->str, job->set->look.fill_at);
    g_autofree char *after = g_strdup(job->set->text->str + job->set->look.fill_at);
    job->align = 0;
    canvas_label(job->scene->canvas, &font, before, placement_in(job, inner));
    job->align = 1;
    canvas_label(job->scene->canvas, &font, after, placement_in(job, inner));
}

void draw_cell_text(Scene *scene, Typeset *set, const CellLook *look, Range cells)
{
    const Cell *cell = sheet_cell(scene->sheet, range_corner(cells));

    if (value_is_blank(cell_value(cell)) ||
        (cell->kind == VALUE_NUMBER && cell->number == 0 &&
         !xml_get_flag(sheet_view(scene->sheet), "showZeros", true)))
        return;
    TextJob job = {scene, set,  look->style, text_style_of(scene->sheet->book, &look->style),
                   cell,  cells};
    if (job.style.align == ALIGN_CENTER_ACROSS)
        widen_across_selection(&job);
    Box clip = job.box = scene_box(scene, job.cells);
    if (clip.width <= 0 || clip.height <= 0)
        return;
    job.align = alignment(&job);
    Box inner = box_inset(job.box, EDGE, 0);
    double taken = job.text.indent + (look->conditional.icon_set && job.align == 0 ? ICON_ROOM : 0);
    inner.x += job.align == 0 ? taken : 0;
    inner.width -= taken;
    double room = inner.width + 2 * EDGE - 2;
    set_value(&job, room);
    bool level = !job.style.rotation, too_wide = level && !job.text.wraps && set->width > room;
    if (too_wide && job.style.shrink) {
        job.style.font.size =
            fmax(floor(2 * job.style.font.size * inner.width / set->width) / 2, 1);
        set_value(&job, room);
    } else if (set->unshowable || (too_wide && cell->kind != VALUE_TEXT)) {
        repeat(&job, "#", inner.width);
    } else if (job.style.align == ALIGN_FILL) {
        g_autofree char *text = g_strdup(set->text->str);
        repeat(&job, text, inner.width);
    } else if (level && !job.text.wraps && cell->kind == VALUE_TEXT && range_is_cell(job.cells) &&
               set->width > inner.width) {
        clip = overflow(&job, set->width * 1.04 - inner.width);
    }
    /* Text that cannot be seen would still be found in a PDF. */
    if (clip.x + clip.width <= scene->area.x + EDGE || clip.x >= scene->area.x + scene->area.width)
        return;
    canvas_clip(scene->canvas, clip);
    Placement placement = placement_in(&job, inner);
    placement.room = level ? inner.width + clip.width - job.box.width + 1 : 0;
    if (set->look.fill && level && !job.text.wraps)
        draw_spread(&job, inner);
    else
        canvas_text(scene->canvas, set, placement);
    canvas_unclip(scene->canvas);
}
