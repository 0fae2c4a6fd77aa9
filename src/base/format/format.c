/* Chooses a format's section for a value, and knows the built-in formats. */
#include "base/format/code.h"

#include "base/value/date.h"

#include <math.h>

/* The ids of East Asia (27 to 36, 50 to 58) and Thailand (59 on) show as an English Excel has it.
 */
#define SHORT_DATE "m/d/yyyy"
#define LONG_TIME "h:mm:ss"

// clang-format off
static const char *const builtin_codes[] = {
    [0] = "General", "0", "0.00", "#,##0", "#,##0.00",
    [5] = "\"$\"#,##0_);\\(\"$\"#,##0\\)", "\"$\"#,##0_);[Red]\\(\"$\"#,##0\\)",
    "\"$\"#,##0.00_);\\(\"$\"#,##0.00\\)", "\"$\"#,##0.00_);[Red]\\(\"$\"#,##0.00\\)",
    [9] = "0%", "0.00%", "0.00E+00", "# ?/?", "# ?\?/??",
    [14] = SHORT_DATE, "d-mmm-yy", "d-mmm", "mmm-yy", "h:mm AM/PM", "h:mm:ss AM/PM", "h:mm",
    LONG_TIME, "m/d/yyyy h:mm",
    [27] = SHORT_DATE, SHORT_DATE, SHORT_DATE, SHORT_DATE, SHORT_DATE,
    [32] = LONG_TIME, LONG_TIME, LONG_TIME, LONG_TIME, SHORT_DATE,
    [37] = "#,##0_);(#,##0)", "#,##0_);[Red](#,##0)", "#,##0.00_);(#,##0.00)",
    "#,##0.00_);[Red](#,##0.00)",
    [41] = "_(* #,##0_);_(* \\(#,##0\\);_(* \"-\"_);_(@_)",
    "_(\"$\"* #,##0_);_(\"$\"* \\(#,##0\\);_(\"$\"* \"-\"_);_(@_)",
    "_(* #,##0.00_);_(* \\(#,##0.00\\);_(* \"-\"??_);_(@_)",
    "_(\"$\"* #,##0.00_);_(\"$\"* \\(#,##0.00\\);_(\"$\"* \"-\"??_);_(@_)",
    [45] = "mm:ss", "[h]:mm:ss", "mm:ss.0", "##0.0E+0", "@",
    [50] = SHORT_DATE, SHORT_DATE, SHORT_DATE, SHORT_DATE, SHORT_DATE, SHORT_DATE, SHORT_DATE,
    SHORT_DATE, SHORT_DATE,
    [59] = "0", "0.00", "#,##0", "#,##0.00",
    [67] = "0%", "0.00%", "# ?/?", "# ?\?/??",
    [71] = SHORT_DATE, SHORT_DATE, "d-mmm-yy", "d-mmm", "mmm-yy", "h:mm", LONG_TIME,
    "m/d/yyyy h:mm", "mm:ss", "[h]:mm:ss", "mm:ss.0",
};
// clang-format on

const char *format_builtin_code(int id)
{
    return id >= 0 && id < (int)G_N_ELEMENTS(builtin_codes) ? builtin_codes[id] : NULL;
}

int format_builtin_id(const char *code)
{
    static const int universal[] = {0, 1, 2, 3, 4, 9, 10, 11, 12, 13, 45, 46, 48, 49};
    for (size_t i = 0; i < G_N_ELEMENTS(universal); i++)
        if (g_ascii_strcasecmp(code, builtin_codes[universal[i]]) == 0)
            return universal[i];
    return -1;
}

const char *format_problem(const Format *format)
{
    return format->problem;
}

FormatKind format_kind(const Format *format)
{
    return format->kind;
}

FormatKind format_code_kind(const char *code)
{
    g_autoptr(Format) format = format_new(code);
    return format->kind;
}

char *format_write_iso(char *out, double number, FormatKind kind, bool date1904)
{
    if (!format_kind_is_temporal(kind))
        return NULL;
    IsoForm form = ISO_DATE_TIME;
    if (kind == FORMAT_DURATION || (kind == FORMAT_TIME && number < 0))
        form = ISO_DURATION;
    else if (kind == FORMAT_DATE && number == floor(number))
        form = ISO_DATE;
    else if (number < 1 && (kind == FORMAT_TIME || !date1904))
        form = ISO_TIME;
    return date_write_iso(out, number, form, date1904);
}

void format_show_literal(Display *display, const FormatPiece *piece)
{
    if (piece->kind != PIECE_FILL) {
        g_string_append_len(display->out, piece->text, piece->length);
        return;
    }
    display->look->fill = g_utf8_get_char(piece->text);
    display->look->fill_at = display->out->len;
}

static void take_color(Display *display, const Section *section)
{
    display->look->has_color = section->has_color;
    display->look->color = section->color;
}

static void show_text(Display *display, const Format *format, Value value)
{
    if (!format->has_text_section || value.kind == VALUE_ERROR) {
        value_append(display->out, value);
        return;
    }
    const Section *section = &format->sections[format->number_sections];
    take_color(display, section);
    for (int i = 0; i < section->count; i++) {
        const FormatPiece *piece = &section->pieces[i];
        if (piece->kind == PIECE_TEXT || piece->kind == PIECE_GENERAL)
            value_append(display->out, value);
        else
            format_show_literal(display, piece);
    }
}

static const Section *choose_section(const Format *format, double number)
{
    static FormatPiece general_piece = {PIECE_GENERAL};
    static const Section general = {.pieces = &general_piece, .count = 1};
    for (int i = 0; i < format->number_sections; i++) {
        const Section *section = &format->sections[i];
        SectionTest relation = number < section->limit   ? IF_LESS
                               : number > section->limit ? IF_GREATER
                                                         : IF_EQUAL;
        if (!section->relations || section->relations & relation)
            return section;
    }
    return &general;
}

static bool show_number(Display *display, const Format *format, double number)
{
    const Section *section = choose_section(format, number);
    take_color(display, section);
    if (section->hides_sign)
        number = fabs(number);
    if (format_kind_is_temporal(section->kind))
        return format_show_moment(display, section, number);
    return isfinite(number) && format_show_number(display, section, number);
}

bool format_display(GString *out, const Format *format, Value value, bool date1904, int width,
                    FormatLook *look)
{
    FormatLook unwanted;
    Display display = {out, look ? look : &unwanted, MIN(width, GENERAL_WIDTH), date1904};
    *display.look = (FormatLook){0};
    size_t start = out->len;
    if (value.kind == VALUE_NUMBER && !show_number(&display, format, value.number)) {
        g_string_truncate(out, start);
        display.look->fill = 0;
        return false;
    }
    if (value.kind != VALUE_NUMBER && value.kind != VALUE_EMPTY)
        show_text(&display, format, value);
    return true;
}

bool format_append(GString *out, const Format *format, Value value, bool date1904)
{
    return format_display(out, format, value, date1904, GENERAL_WIDTH, NULL);
}
