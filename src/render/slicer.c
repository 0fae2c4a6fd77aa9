/* A slicer's panel of buttons, in the colours of Excel's light styles. */
#include "book/slicer.h"
#include "render/scene.h"

#define EDGE 8 /* Pixels inside the panel. */
#define CAPTION_HEIGHT 26
#define BUTTON_GAP 3

static void draw_caption(Scene *scene, const char *caption, Color accent, Box *room)
{
    Font font = *book_default_font(scene->sheet->book);
    font.bold = true;
    Box band = {room->x, room->y, room->width, CAPTION_HEIGHT - EDGE / 2.0};
    canvas_label(scene->canvas, &font, caption, (Placement){box_point(band, 0, 0.4), 0, 0.5});
    canvas_line(scene->canvas, box_point(band, 0, 1), box_point(band, 1, 1), paint_line(accent, 1));
    room->y += CAPTION_HEIGHT;
    room->height -= CAPTION_HEIGHT;
}

static void draw_button(Scene *scene, const SlicerButton *button, Color accent, Box box)
{
    Font font = *book_default_font(scene->sheet->book);
    font.color = button->has_data ? COLOR_BLACK : 0x8C8C8C;
    Color fill = button->is_selected
                     ? color_blend(accent, COLOR_WHITE, button->has_data ? 0.72 : 0.88)
                     : COLOR_WHITE;
    canvas_rounded_box(scene->canvas, box, 3, (Paint){fill, 0xCCCCCC, 1});
    Box inner = box_inset(box, EDGE - 2, 0);
    canvas_clip(scene->canvas, inner);
    canvas_label(scene->canvas, &font, button->text, (Placement){box_point(inner, 0, 0.5), 0, 0.5});
    canvas_unclip(scene->canvas);
}

bool draw_slicer(Scene *scene, const Drawing *drawing, Box box)
{
    g_auto(Slicer) slicer = {0};
    if (!slicer_read(scene->sheet, drawing, &slicer))
        return false;
    Color accent = book_theme(scene->sheet->book)->colors[THEME_ACCENT1 + slicer.accent];
    canvas_box(scene->canvas, box, (Paint){COLOR_WHITE, accent, 1});
    Box room = box_inset(box, EDGE, EDGE / 2.0);
    canvas_clip(scene->canvas, box_inset(room, -1, 0));
    if (slicer.caption)
        draw_caption(scene, slicer.caption, accent, &room);
    double across = (room.width + BUTTON_GAP) / slicer.columns;
    double down = fmax(slicer.button_height / EMU_PER_PIXEL, 1) + BUTTON_GAP;
    for (int i = 0; i < (int)slicer.buttons->len; i++) {
        int row = i / slicer.columns, column = i % slicer.columns;
        Box button = {room.x + column * across, room.y + row * down, across - BUTTON_GAP,
                      down - BUTTON_GAP};
        if (row * down >= room.height || button.width < 1)
            break;
        draw_button(scene, &g_array_index(slicer.buttons, SlicerButton, i), accent, button);
    }
    canvas_unclip(scene->canvas);
    return true;
}
