#include "render/measure/typeset.h"

typedef struct {
    GPtrArray *styles;   /* TextStyle by index, or NULL. */
    GHashTable *formats; /* Code to Format. */
    Metrics normal;
} Cache;

static void cache_free(void *data)
{
    Cache *cache = data;
    g_ptr_array_unref(cache->styles);
    g_hash_table_unref(cache->formats);
    g_free(cache);
}

static void free_format(void *format)
{
    format_free(format);
}

static Cache *cache_of(Book *book)
{
    BOOK_KEY(key, "text styles");
    Cache *cache = book_attachment(book, key);
    if (cache)
        return cache;
    cache = g_new(Cache, 1);
    *cache = (Cache){g_ptr_array_new_with_free_func(g_free),
                     g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_format),
                     metrics_of(book_default_font(book))};
    book_attach(book, key, cache, cache_free);
    return cache;
}

const Metrics *text_default_metrics(Book *book)
{
    return &cache_of(book)->normal;
}

const Format *text_format(Book *book, const char *code)
{
    GHashTable *formats = cache_of(book)->formats;
    Format *format = g_hash_table_lookup(formats, code);
    if (!format) {
        format = format_new(code);
        g_hash_table_insert(formats, g_strdup(code), format);
    }
    return format;
}

TextStyle text_style_of(Book *book, const Style *style)
{
    bool indents = style->align != ALIGN_CENTER && style->align != ALIGN_CENTER_ACROSS;
    double step = 3 * round(metrics_advance(text_default_metrics(book), ' '));
    return (TextStyle){
        .style = style,
        .format = text_format(book, style->format),
        .metrics = metrics_of(&style->font),
        .indent = indents ? CLAMP(style->indent, 0, 250) * step : 0,
        .wraps = style->wrap || style->align == ALIGN_JUSTIFY ||
                 style->align == ALIGN_DISTRIBUTED || style->valign >= VALIGN_JUSTIFY,
    };
}

const TextStyle *text_style_at(Book *book, int style)
{
    GPtrArray *styles = cache_of(book)->styles;
    if ((guint)style < styles->len && styles->pdata[style])
        return styles->pdata[style];
    if (style < 0 || style >= book_style_count(book))
        style = 0;
    if ((guint)style >= styles->len)
        g_ptr_array_set_size(styles, style + 1);
    if (!styles->pdata[style]) {
        TextStyle made = text_style_of(book, book_style(book, style));
        styles->pdata[style] = g_memdup2(&made, sizeof made);
    }
    return styles->pdata[style];
}

void typeset_clear(Typeset *set)
{
    if (set->text) {
        g_string_free(set->text, true);
        g_array_unref(set->runs);
        g_array_unref(set->lines);
    }
    g_clear_pointer(&set->rich, xml_free);
}

static void restart(Typeset *set)
{
    if (!set->text) {
        set->text = g_string_new(NULL);
        set->runs = g_array_new(false, false, sizeof(TextRun));
        set->lines = g_array_new(false, false, sizeof(TextLine));
    }
    g_string_truncate(set->text, 0);
    g_array_set_size(set->runs, 0);
    g_clear_pointer(&set->rich, xml_free);
    set->look = (FormatLook){0};
    set->unshowable = false;
}

static void end_run(Typeset *set, const Font *font, Metrics metrics)
{
    TextRun run = {set->text->len, *font, metrics};
    g_array_append_val(set->runs, run);
}

void typeset_text(Typeset *set, const Font *font, const char *text)
{
    restart(set);
    typeset_append(set, font, text);
}

void typeset_append(Typeset *set, const Font *font, const char *text)
{
    if (!set->text)
        restart(set);
    g_string_append(set->text, text);
    end_run(set, font, metrics_of(font));
}

static bool set_rich_text(Typeset *set, Book *book, const Font *base, const char *runs)
{
    char *markup = g_strconcat("<si>", runs, "</si>", NULL);
    g_autoptr(GBytes) source = g_bytes_new_take(markup, strlen(markup));
    set->rich = xml_parse(source, NULL);
    XML_EACH (run, set->rich ? xml_root(set->rich) : NULL, "r") {
        Font font = *base;
        const XmlNode *properties = xml_child(run, "rPr");
        if (properties) {
            font = (Font){base->name, base->size, base->color};
            font_from_xml(book, properties, &font);
        }
        g_autofree char *text = xstring_decode(xml_text(xml_child(run, "t")));
        g_string_append(set->text, text);
        end_run(set, &font, metrics_of(&font));
    }
    return set->runs->len > 0;
}

/* A point and a sign are narrower than a digit, so General tries one character more first. */
static bool set_value(Typeset *set, Book *book, const TextStyle *style, Value value, double room)
{
    int digits = (int)CLAMP(room / style->metrics.digit + 1, 1, GENERAL_WIDTH + 1);
    bool shown =
        format_display(set->text, style->format, value, book->date1904, digits, &set->look);
    if (value.kind != VALUE_NUMBER || digits == 1 || format_kind(style->format) > FORMAT_TEXT ||
        (shown && metrics_width(&style->metrics, set->text->str, set->text->len) <= room))
        return shown;
    g_string_truncate(set->text, 0);
    return format_display(set->text, style->format, value, book->date1904, digits - 1, &set->look);
}

void typeset_cell(Typeset *set, Book *book, const TextStyle *style, const Cell *cell, double room)
{
    restart(set);
    Value value = cell_value(cell);
    const char *runs = value.kind == VALUE_TEXT ? string_runs(cell->string) : NULL;
    if (runs && set_rich_text(set, book, &style->style->font, runs))
        return;
    set->unshowable = value.kind != VALUE_EMPTY && !set_value(set, book, style, value, room);
    end_run(set, &style->style->font, style->metrics);
}

/* Walks the text one character at a time. */
typedef struct {
    const char *text;
    const TextRun *run;
    size_t at;
} TextCursor;

static inline gunichar step(TextCursor *cursor, double *advance)
{
    while (cursor->run->end <= cursor->at)
        cursor->run++;
    const char *here = cursor->text + cursor->at;
    gunichar character = *here & 0x80 ? g_utf8_get_char(here) : (gunichar)*here;
    cursor->at += (size_t)(g_utf8_next_char(here) - here);
    *advance = metrics_advance(&cursor->run->metrics, character);
    return character;
}

static TextCursor first_character(const Typeset *set)
{
    return (TextCursor){set->text->str, &g_array_index(set->runs, TextRun, 0)};
}

static bool may_break_after(gunichar character)
{
    return character == ' ' || character == '-' ||
           (character >= 0xE00 && (character < 0xF00 || g_unichar_iswide(character)));
}

/* Reads one line, and leaves the cursor at the start of the next. */
static TextLine next_line(TextCursor *cursor, size_t length, bool wrap, double room)
{
    TextLine line = {cursor->at, cursor->at}, at_break = line;
    TextCursor after_break = *cursor;
    double pen = 0, advance;
    while (cursor->at < length) {
        TextCursor before = *cursor;
        gunichar character = step(cursor, &advance);
        if (wrap && character == '\n')
            break;
        pen += advance;
        if (wrap && character != ' ' && pen > room && advance > 0 && line.end > line.start) {
            bool between_words = at_break.end > at_break.start;
            *cursor = between_words ? after_break : before;
            return between_words ? at_break : line;
        }
        if (!wrap || character != ' ')
            line = (TextLine){line.start, cursor->at, pen,
                              MAX(line.height, cursor->run->metrics.line_height)};
        if (wrap && may_break_after(character)) {
            at_break = line;
            after_break = *cursor;
        }
    }
    if (line.height == 0)
        line.height = cursor->run->metrics.line_height;
    return line;
}

void typeset_break(Typeset *set, bool wrap, double room)
{
    TextCursor cursor = first_character(set);
    g_array_set_size(set->lines, 0);
    set->width = set->height = 0;
    do {
        TextLine line = next_line(&cursor, set->text->len, wrap, room);
        g_array_append_val(set->lines, line);
        set->width = MAX(set->width, line.width);
        set->height += line.height;
    } while (cursor.at < set->text->len);
}

void typeset_fit(Typeset *set, const TextStyle *style, double cell_width, double *width,
                 double *height)
{
    int rotation = style->style->rotation;
    if (rotation == ROTATION_STACKED)
        typeset_break(set, true, 0);
    else
        typeset_break(set, style->wraps,
                      rotation ? INFINITY : cell_width - CELL_PADDING - style->indent);
    double angle = rotation == ROTATION_STACKED ? 0 : abs(rotation) * G_PI / 180;
    double across = rotation ? cos(angle) : 1, up = rotation ? sin(angle) : 0;
    *width = set->width * across + set->height * up;
    *height = set->width * up + set->height * across;
}

double typeset_longest_word(const Typeset *set)
{
    TextCursor cursor = first_character(set);
    double longest = 0, word = 0, advance;
    while (cursor.at < set->text->len) {
        gunichar character = step(&cursor, &advance);
        word += character == ' ' ? 0 : advance;
        longest = MAX(longest, word);
        if (character == '\n' || may_break_after(character))
            word = 0;
    }
    return longest;
}
