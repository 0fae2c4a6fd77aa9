/* The codes are in ECMA-376, part 1, at the element evenHeader. */
#include "render/margin_text.h"

#include "infer/vocabulary.h"

enum { SECTION_LEFT, SECTION_CENTRE, SECTION_RIGHT, SECTION_COUNT };

#define LOOSE_MARGIN (0.75 * POINTS_PER_INCH) /* Where the texts do not follow the page's. */
#define COLOR_DIGITS 6

typedef struct {
    Typeset set;
    bool has_picture;
} MarginSection;

typedef struct {
    Sheet *sheet;
    const PageFacts *facts;
    double zoom; /* Undoes the page's scale for texts that do not scale with it. */
    MarginSection sections[SECTION_COUNT];
    MarginSection *section;
    Font font;
    GStringChunk *font_names;
} MarginReader;

static void add_text(MarginReader *reader, const char *text)
{
    Font font = reader->font;
    font.size *= reader->zoom;
    typeset_append(&reader->section->set, &font, text);
}

static void start_section(MarginReader *reader, int section)
{
    const Font *usual = book_default_font(reader->sheet->book);
    reader->section = &reader->sections[section];
    reader->font = (Font){.name = usual->name, .size = usual->size, .color = COLOR_BLACK};
}

/* The readers get what follows their code's letter, and return what follows the code. */

/* &"Arial,Bold Italic". The style is in the language of the Excel that wrote it. */
static const char *read_font(MarginReader *reader, const char *at)
{
    size_t length = strcspn(at, "\""), name_length = strcspn(at, ",\"");
    g_autofree char *name = g_strndup(at, name_length);
    g_autofree char *style = g_strndup(at + name_length, length - name_length);
    if (*name && !g_str_equal(name, "-"))
        reader->font.name = g_string_chunk_insert_const(reader->font_names, name);
    reader->font.bold = vocabulary_has(vocabulary_of("fonts"), style, "bold");
    reader->font.italic = vocabulary_has(vocabulary_of("fonts"), style, "italic");
    return at + length + (at[length] == '"');
}

/* &KFF0000, or a theme's colour with its tint in percent: &K04-025. */
static const char *read_color(MarginReader *reader, const char *at)
{
    g_autofree char *code = g_strndup(at, COLOR_DIGITS);
    if (strlen(code) < COLOR_DIGITS || !g_str_is_ascii(code))
        return at;
    guint64 index = g_ascii_strtoull(code, NULL, 10);
    if ((code[2] == '+' || code[2] == '-') && index < THEME_COLOR_COUNT)
        reader->font.color = color_tint(book_theme(reader->sheet->book)->colors[index],
                                        (double)g_ascii_strtoll(code + 2, NULL, 10) / 100);
    else
        reader->font.color = color_from_hex(code, reader->font.color);
    return at + COLOR_DIGITS;
}

/* &P, or &P+2. */
static const char *read_number(MarginReader *reader, const char *at, int number)
{
    char *end = (char *)at;
    if ((*at == '+' || *at == '-') && g_ascii_isdigit(at[1]))
        number += (int)(g_ascii_strtoll(at, &end, 10) % G_MAXINT16);
    g_autofree char *text = g_strdup_printf("%d", number);
    add_text(reader, text);
    return end;
}

/* NULL for a letter that is no field. */
static char *field_text(const MarginReader *reader, char code)
{
    const PageFacts *facts = reader->facts;
    const char *slash = strrchr(facts->path, '/'), *name = slash ? slash + 1 : facts->path;
    switch (code) {
    case '&':
        return g_strdup("&");
    case 'A':
        return g_strdup(reader->sheet->name);
    case 'F':
        return g_utf8_make_valid(name, -1);
    case 'Z':
        return g_utf8_make_valid(facts->path, name - facts->path);
    case 'D':
        return g_date_time_format(facts->now, "%F");
    case 'T':
        return g_date_time_format(facts->now, "%H:%M");
    default:
        return NULL;
    }
}

static void switch_style(Font *font, char code)
{
    Underline underline = code == 'U' ? UNDERLINE_SINGLE : UNDERLINE_DOUBLE;
    FontScript script = code == 'X' ? SCRIPT_SUPER : SCRIPT_SUB;
    if (code == 'B')
        font->bold = !font->bold;
    else if (code == 'I')
        font->italic = !font->italic;
    else if (code == 'S')
        font->strike = !font->strike;
    else if (code == 'U' || code == 'E')
        font->underline = font->underline == underline ? UNDERLINE_NONE : underline;
    else if (code == 'X' || code == 'Y')
        font->script = font->script == script ? SCRIPT_NONE : script;
}

static const char *read_code(MarginReader *reader, const char *at)
{
    static const char section_codes[] = "LCR";
    char code = g_ascii_toupper(*at), *end;
    if (g_ascii_isdigit(code)) {
        gint64 size = g_ascii_strtoll(at, &end, 10);
        reader->font.size = (double)CLAMP(size, 1, MAX_FONT_SIZE);
        return end;
    }
    if (!code)
        return at;
    at = g_utf8_next_char(at);
    if (code == '"')
        return read_font(reader, at);
    if (code == 'K')
        return read_color(reader, at);
    if (code == 'P' || code == 'N')
        return read_number(reader, at, code == 'P' ? reader->facts->number : reader->facts->count);
    g_autofree char *field = field_text(reader, code);
    if (field)
        add_text(reader, field);
    else if (strchr(section_codes, code))
        start_section(reader, (int)(strchr(section_codes, code) - section_codes));
    else if (code == 'G')
        reader->section->has_picture = true;
    else
        switch_style(&reader->font, code);
    return at;
}

static void read_sections(MarginReader *reader, const char *at)
{
    start_section(reader, SECTION_CENTRE);
    while (*at) {
        size_t length = strcspn(at, "&");
        g_autofree char *text = g_strndup(at, length);
        if (length)
            add_text(reader, text);
        at = at[length] ? read_code(reader, at + length + 1) : at + length;
    }
}

/* From a shape's style: "position:absolute;width:90pt;height:30pt". In pixels. */
static double style_length(const XmlNode *shape, const char *property)
{
    const char *found = strstr(xml_get(shape, "style", ""), property);
    char *unit = NULL;
    double length = found ? g_ascii_strtod(found + strlen(property), &unit) : 0;
    return length * PIXELS_PER_POINT * (unit && g_str_has_prefix(unit, "in") ? POINTS_PER_INCH : 1);
}

/* The pictures are the shapes of a VML part, named by their place: "LH", "CFFIRST". */
static void draw_picture(Canvas *canvas, const MarginReader *reader, const char *id,
                         Placement placement)
{
    Sheet *sheet = reader->sheet;
    Package *package = sheet->book->package;
    const char *link = xml_get(xml_child(sheet_xml(sheet), "legacyDrawingHF"), "id", NULL);
    const char *part = link ? package_target(package, sheet->part, link) : NULL;
    XML_EACH (shape, part ? package_xml(package, part, NULL) : NULL, "shape") {
        const char *image =
            package_target(package, part, xml_get(xml_child(shape, "imagedata"), "relid", ""));
        if (!xml_is(shape, "id", id) || !image)
            continue;
        g_autoptr(GBytes) file = package_read(package, image, NULL);
        double width = style_length(shape, "width:") * reader->zoom;
        double height = style_length(shape, "height:") * reader->zoom;
        Box box = {placement.at.x - width * placement.across,
                   placement.at.y - height * placement.down, width, height};
        if (file)
            canvas_image(canvas, file, box, (Box){0, 0, 1, 1});
    }
}

/* Which pages' texts apply, as the start of their elements' names and the end of their pictures'.
 */
typedef struct {
    const char *element, *picture;
} PageKind;

static PageKind page_kind(const XmlNode *texts, const PageFacts *facts)
{
    if (facts->is_first && xml_get_flag(texts, "differentFirst", false))
        return (PageKind){"first", "FIRST"};
    if (facts->number % 2 == 0 && xml_get_flag(texts, "differentOddEven", false))
        return (PageKind){"even", "EVEN"};
    return (PageKind){"odd", ""};
}

/* From the top of the header to the bottom of the footer, in the page's pixels. */
static Box text_frame(const Pagination *pagination)
{
    const PageSetup *setup = &pagination->setup;
    bool aligned = xml_get_flag(setup->margin_texts, "alignWithMargins", true);
    double left = aligned ? setup->left : LOOSE_MARGIN,
           right = aligned ? setup->right : LOOSE_MARGIN;
    double pixels = PIXELS_PER_POINT / pagination->scale;
    return box_between(
        (Point){left * pixels, setup->header * pixels},
        (Point){(setup->width - right) * pixels, (setup->height - setup->footer) * pixels});
}

static void draw_margin_text(Canvas *canvas, const Pagination *pagination, const PageFacts *facts,
                             bool is_footer)
{
    const XmlNode *texts = pagination->setup.margin_texts;
    PageKind kind = page_kind(texts, facts);
    g_autofree char *name = g_strconcat(kind.element, is_footer ? "Footer" : "Header", NULL);
    g_autofree char *codes = xstring_decode(xml_text(xml_child(texts, name)));
    g_autoptr(GStringChunk) font_names = g_string_chunk_new(MAX_SHEET_NAME);
    MarginReader reader = {
        .sheet = pagination->sheet,
        .facts = facts,
        .zoom = xml_get_flag(texts, "scaleWithDoc", true) ? 1 : 1 / pagination->scale,
        .font_names = font_names};
    read_sections(&reader, codes);
    Box frame = text_frame(pagination);
    for (int i = 0; i < SECTION_COUNT; i++) {
        MarginSection *section = &reader.sections[i];
        Placement placement = {.at = box_point(frame, i / 2.0, is_footer),
                               .across = i / 2.0,
                               .down = is_footer,
                               .align = i / 2.0};
        g_autofree char *id = g_strdup_printf("%c%c%s", "LCR"[i], "HF"[is_footer], kind.picture);
        if (section->has_picture)
            draw_picture(canvas, &reader, id, placement);
        if (section->set.text) {
            typeset_break(&section->set, true, frame.width);
            canvas_text(canvas, &section->set, placement);
        }
        typeset_clear(&section->set);
    }
}

void draw_margin_texts(Canvas *canvas, const Pagination *pagination, const PageFacts *facts)
{
    draw_margin_text(canvas, pagination, facts, false);
    draw_margin_text(canvas, pagination, facts, true);
}
