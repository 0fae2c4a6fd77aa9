/* Images and shapes, and the DrawingML that charts share with them. */
#include "render/scene.h"

#include "book/chart.h"

static Color fill_color(Book *book, const XmlNode *properties, Color fallback)
{
    if (xml_child(properties, "noFill"))
        return COLOR_NONE;
    const XmlNode *fill = xml_child(properties, "solidFill");
    if (!fill)
        fill = xml_path(properties, "gradFill/gsLst/gs");
    if (!fill)
        fill = xml_path(properties, "pattFill/fgClr");
    return color_from_drawing(book, fill, fallback);
}

Paint shape_paint(Book *book, const XmlNode *properties, Paint paint)
{
    const XmlNode *line = xml_child(properties, "ln");
    const XmlNode *alpha = xml_find(xml_child(properties, "solidFill"), NULL, "alpha");
    const char *dash = xml_get(xml_child(line, "prstDash"), "val", "solid");
    double width = xml_get_number(line, "w", paint.width * EMU_PER_PIXEL) / EMU_PER_PIXEL;
    paint.fill = fill_color(book, properties, paint.fill);
    paint.line = fill_color(book, line, paint.line);
    paint.width = CLAMP(width, 0.75, 40);
    if (alpha)
        paint.transparency = 1 - xml_get_number(alpha, "val", 100000) / 100000;
    if (!g_str_equal(dash, "solid"))
        paint.dash = strstr(dash, "ashDot") ? DASH_MIXED
                     : strstr(dash, "ash")  ? DASH_DASHES
                                            : DASH_DOTS;
    return paint;
}

Font shape_font(Book *book, const XmlNode *body, Font font)
{
    const XmlNode *layers[] = {xml_path(body, "p/pPr/defRPr"), xml_path(body, "p/r/rPr")};
    for (size_t i = 0; i < G_N_ELEMENTS(layers); i++) {
        const char *face = xml_get(xml_child(layers[i], "latin"), "typeface", "+");
        double size = xml_get_number(layers[i], "sz", font.size * 100) / 100;
        font.name = face[0] && face[0] != '+' ? face : font.name;
        font.size = CLAMP(size, 1, 400);
        font.bold = xml_get_flag(layers[i], "b", font.bold);
        font.italic = xml_get_flag(layers[i], "i", font.italic);
        font.color = color_from_drawing(book, xml_child(layers[i], "solidFill"), font.color);
    }
    return font;
}

static void draw_shape_text(Scene *scene, const XmlNode *shape, Box box)
{
    Book *book = scene->sheet->book;
    const XmlNode *body = xml_child(shape, "txBody"), *layout = xml_child(body, "bodyPr");
    g_autofree char *text = chart_text(body);
    if (!text)
        return;
    Color color = color_from_drawing(book, xml_path(shape, "style/fontRef"), COLOR_BLACK);
    Font font = shape_font(book, body, (Font){book_theme(book)->body_font, 11, color});
    const XmlNode *paragraph = xml_path(body, "p/pPr");
    double across = xml_is(paragraph, "algn", "ctr") ? 0.5 : xml_is(paragraph, "algn", "r");
    double down = xml_is(layout, "anchor", "ctr") ? 0.5 : xml_is(layout, "anchor", "b");
    Box inner = box_inset(box, 9, 4);
    g_auto(Typeset) set = {0};
    typeset_text(&set, &font, text);
    typeset_break(&set, true, xml_is(layout, "wrap", "none") ? INFINITY : inner.width);
    canvas_clip(scene->canvas, box);
    canvas_text(scene->canvas, &set,
                (Placement){box_point(inner, across, down), across, down, 0, across});
    canvas_unclip(scene->canvas);
}

/* Any outline but a line's, an ellipse's or a rounded box's is drawn as a box. */
static void draw_shape(Scene *scene, const XmlNode *shape, Box box)
{
    Book *book = scene->sheet->book;
    const XmlNode *properties = xml_child(shape, "spPr"), *fill = xml_path(shape, "style/fillRef");
    const XmlNode *line = xml_path(shape, "style/lnRef"), *flips = xml_child(properties, "xfrm");
    const char *outline = xml_get(xml_child(properties, "prstGeom"), "prst", "rect");
    Paint paint = shape_paint(
        book, properties,
        (Paint){
            xml_get_int(fill, "idx", 0) ? color_from_drawing(book, fill, COLOR_NONE) : COLOR_NONE,
            xml_get_int(line, "idx", 0) ? color_from_drawing(book, line, COLOR_NONE) : COLOR_NONE,
            1});
    bool rising = xml_get_flag(flips, "flipH", false) != xml_get_flag(flips, "flipV", false);
    if (g_str_equal(shape->name, "cxnSp") || g_str_equal(outline, "line"))
        canvas_line(scene->canvas, box_point(box, 0, rising), box_point(box, 1, !rising), paint);
    else if (g_str_equal(outline, "ellipse"))
        canvas_ellipse(scene->canvas, box, paint);
    else if (g_str_equal(outline, "roundRect"))
        canvas_rounded_box(scene->canvas, box, fmin(box.width, box.height) / 6, paint);
    else
        canvas_box(scene->canvas, box, paint);
    draw_shape_text(scene, shape, box);
}

static bool draw_image(Scene *scene, const Drawing *drawing, Box box)
{
    g_autoptr(GBytes) file = package_read(scene->sheet->book->package, drawing->part, NULL);
    const XmlNode *crop = xml_path(drawing->node, "blipFill/srcRect");
    Point start = {xml_get_number(crop, "l", 0) / 100000, xml_get_number(crop, "t", 0) / 100000};
    Point end = {1 - xml_get_number(crop, "r", 0) / 100000,
                 1 - xml_get_number(crop, "b", 0) / 100000};
    return file && canvas_image(scene->canvas, file, box, box_between(start, end));
}

static void draw_stand_in(Scene *scene, const Drawing *drawing, Box box)
{
    Font font = {book_default_font(scene->sheet->book)->name, 10, 0x595959};
    canvas_box(scene->canvas, box, (Paint){0xF7F7F7, 0xA6A6A6, 1, DASH_DASHES});
    canvas_clip(scene->canvas, box);
    canvas_label(scene->canvas, &font, drawing->name,
                 (Placement){box_point(box, 0.5, 0.5), 0.5, 0.5});
    canvas_unclip(scene->canvas);
    scene_note(scene, "'%.60s' at %s is of a kind that cannot be drawn; a frame shows its place",
               drawing->name, address_name(drawing->anchor.from.cell).text);
}

void draw_object(Scene *scene, const Drawing *drawing, Box box)
{
    bool drawn = false;
    if (drawing->kind == DRAWING_SHAPE && !g_str_equal(drawing->node->name, "graphicFrame")) {
        draw_shape(scene, drawing->node, box);
        return;
    }
    if (box.width < 1 || box.height < 1)
        return;
    if (drawing->part)
        drawn = drawing->kind == DRAWING_CHART ? draw_chart(scene, drawing->part, box)
                                               : draw_image(scene, drawing, box);
    if (!drawn && !draw_slicer(scene, drawing, box))
        draw_stand_in(scene, drawing, box);
}
