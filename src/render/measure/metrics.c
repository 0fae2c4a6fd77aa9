#include "render/measure/metrics.h"

#include <math.h>

/* Thousandths of an em from space to tilde, regular and bold: Carlito's and Liberation's. */
typedef uint16_t Advances['~' - ' ' + 1];

static const Advances calibri[2] = {
    {226, 326, 401, 498, 507, 715, 682, 221, 303, 303, 498, 498, 250, 306, 252, 386, 507, 507, 507,
     507, 507, 507, 507, 507, 507, 507, 268, 268, 498, 498, 498, 463, 894, 579, 544, 533, 615, 488,
     459, 631, 623, 252, 319, 520, 420, 855, 646, 662, 517, 673, 543, 459, 487, 642, 567, 890, 519,
     487, 468, 307, 386, 307, 498, 498, 291, 479, 525, 423, 525, 498, 305, 471, 525, 230, 239, 455,
     230, 799, 525, 527, 525, 525, 349, 391, 335, 525, 452, 715, 433, 453, 395, 314, 460, 314, 498},
    {226, 326, 438, 498, 507, 729, 705, 233, 312, 312, 498, 498, 258, 306, 267, 430, 507, 507, 507,
     507, 507, 507, 507, 507, 507, 507, 276, 276, 498, 498, 498, 463, 898, 606, 561, 529, 630, 488,
     459, 637, 631, 267, 331, 547, 423, 874, 659, 676, 532, 686, 563, 473, 495, 653, 591, 906, 551,
     520, 478, 325, 430, 325, 498, 498, 300, 494, 537, 418, 537, 503, 316, 474, 537, 246, 255, 480,
     246, 813, 537, 538, 537, 537, 355, 399, 347, 537, 473, 745, 459, 474, 397, 344, 475, 344, 498},
};
static const Advances arial[2] = {
    {278,  278, 355, 556, 556, 889, 667, 191, 333, 333, 389, 584, 278, 333, 278, 278,
     556,  556, 556, 556, 556, 556, 556, 556, 556, 556, 278, 278, 584, 584, 584, 556,
     1015, 667, 667, 722, 722, 667, 611, 778, 722, 278, 500, 667, 556, 833, 722, 778,
     667,  778, 722, 667, 611, 722, 667, 944, 667, 667, 611, 278, 278, 278, 469, 556,
     333,  556, 556, 500, 556, 556, 278, 556, 556, 222, 222, 500, 222, 833, 556, 556,
     556,  556, 333, 500, 278, 556, 500, 722, 500, 500, 500, 334, 260, 334, 584},
    {278, 333, 474, 556, 556, 889, 722, 238, 333, 333, 389, 584, 278, 333, 278, 278, 556, 556, 556,
     556, 556, 556, 556, 556, 556, 556, 333, 333, 584, 584, 584, 611, 975, 722, 722, 722, 722, 667,
     611, 778, 722, 278, 556, 722, 611, 833, 722, 778, 667, 778, 722, 667, 611, 722, 667, 944, 667,
     667, 611, 333, 278, 333, 584, 556, 333, 556, 611, 556, 611, 556, 333, 611, 611, 278, 278, 556,
     278, 889, 611, 611, 611, 611, 389, 556, 333, 611, 556, 778, 556, 556, 500, 389, 280, 389, 584},
};
static const Advances times[2] = {
    {250, 333, 408, 500, 500, 833, 778, 180, 333, 333, 500, 564, 250, 333, 250, 278, 500, 500, 500,
     500, 500, 500, 500, 500, 500, 500, 278, 278, 564, 564, 564, 444, 921, 722, 667, 667, 722, 611,
     556, 722, 722, 333, 389, 722, 611, 889, 722, 722, 556, 722, 667, 556, 611, 722, 722, 944, 722,
     722, 611, 333, 278, 333, 469, 500, 333, 444, 500, 444, 500, 444, 333, 500, 500, 278, 278, 500,
     278, 778, 500, 500, 500, 500, 333, 389, 278, 500, 500, 722, 500, 500, 444, 480, 200, 480, 541},
    {250, 333, 555, 500, 500, 1000, 833, 278,  333, 333, 500, 570, 250, 333, 250, 278,
     500, 500, 500, 500, 500, 500,  500, 500,  500, 500, 333, 333, 570, 570, 570, 500,
     930, 722, 667, 722, 722, 667,  611, 778,  778, 389, 500, 778, 667, 944, 722, 778,
     611, 778, 722, 556, 667, 722,  722, 1000, 722, 722, 667, 333, 278, 333, 581, 500,
     333, 500, 556, 444, 556, 444,  333, 500,  556, 278, 333, 556, 278, 833, 556, 500,
     556, 556, 444, 389, 333, 556,  500, 722,  500, 500, 444, 394, 220, 394, 520},
};

#define CALIBRI calibri, "Carlito"
#define ARIAL arial, "Liberation Sans"
#define TIMES times, "Liberation Serif"
#define FIXED NULL, "Liberation Mono"

typedef struct {
    const char *prefix;
    const Advances *advances;
    const char *substitute;
    double scale;   /* Its widths against the table's; in a fixed-width font, the ems of each. */
    double leading; /* Ems from line to line. */
} FontFamily;

/* The first whose prefix fits. */
static const FontFamily families[] = {
    {"Calibri", CALIBRI, 1, 1.28},
    {"Carlito", CALIBRI, 1, 1.28},
    {"Aptos Narrow", CALIBRI, 0.99, 1.28},
    {"Aptos", ARIAL, 0.98, 1.28},
    {"Arial Narrow", ARIAL, 0.82, 1.2},
    {"Arial Black", ARIAL, 1.2, 1.45},
    {"Times", TIMES, 1, 1.2},
    {"Liberation Serif", TIMES, 1, 1.2},
    {"Cambria", TIMES, 1.09, 1.22},
    {"Georgia", TIMES, 1.11, 1.22},
    {"Garamond", TIMES, 0.95, 1.2},
    {"Palatino", TIMES, 1.08, 1.36},
    {"Book Antiqua", TIMES, 1.08, 1.28},
    {"Verdana", arial, "DejaVu Sans", 1.14, 1.22},
    {"DejaVu Sans Mono", FIXED, 0.6, 1.2},
    {"DejaVu", arial, "DejaVu Sans", 1.14, 1.22},
    {"Tahoma", ARIAL, 0.98, 1.22},
    {"Segoe", ARIAL, 0.98, 1.4},
    {"Century Gothic", ARIAL, 1.06, 1.28},
    {"Microsoft YaHei", ARIAL, 1.06, 1.4},
    {"微软雅黑", ARIAL, 1.06, 1.4},
    {"Courier", FIXED, 0.6, 1.22},
    {"Liberation Mono", FIXED, 0.6, 1.22},
    {"Consolas", FIXED, 0.55, 1.22},
    /* Files from Chinese systems name these for the theme's font, which elsewhere is Calibri. */
    {"SimSun", CALIBRI, 1, 1.2},
    {"宋体", CALIBRI, 1, 1.2},
    {"等线", CALIBRI, 1, 1.2},
    {"MS Gothic", FIXED, 0.52, 1.16},
    {"", ARIAL, 1, 1.22},
};

Metrics metrics_of(const Font *font)
{
    const char *name = font->name ? font->name : "Calibri";
    const FontFamily *family = families;
    while (g_ascii_strncasecmp(name, family->prefix, strlen(family->prefix)) != 0)
        family++;
    double full_em = CLAMP(font->size, 1, 409) * PIXELS_PER_POINT;
    double em = font->script == SCRIPT_NONE ? full_em : full_em * 2 / 3;
    Metrics metrics = {
        .advances = family->advances ? family->advances[font->bold] : NULL,
        .unit = em * family->scale / 1000,
        .em = em,
        .line_height = round(full_em * family->leading) + 1,
        .substitute = family->substitute,
    };
    double digit = metrics.unit * (metrics.advances ? metrics.advances['0' - ' '] : 1000);
    metrics.digit = MAX(round(digit), 1);
    const double printer_dots = 600.0 / 96; /* To the pixel. */
    metrics.printed_digit = round(digit * printer_dots) / printer_dots;
    return metrics;
}

/* Widths that are a share of the em. They are numbered below the printable characters. */
enum { NO_WIDTH = 1, WIDE, SYMBOL, NARROW_LETTER, BROAD_LETTER };

static const double ems[] = {
    [WIDE] = 1, [SYMBOL] = 0.85, [NARROW_LETTER] = 0.48, [BROAD_LETTER] = 0.58};

/* Beyond ASCII, a character is as wide as its base letter or a typical one of its class. */
static unsigned char stand_in(gunichar character)
{
    gunichar base, mark;
    if (character >= ' ' && character <= '~')
        return (unsigned char)character;
    if (character < ' ' || g_unichar_iszerowidth(character))
        return character == '\t' ? ' ' : NO_WIDTH;
    if (g_unichar_iswide(character))
        return WIDE;
    if (g_unichar_decompose(character, &base, &mark))
        return stand_in(base);
    switch (g_unichar_type(character)) {
    case G_UNICODE_SPACE_SEPARATOR:
        return ' ';
    case G_UNICODE_UPPERCASE_LETTER:
        return 'H';
    case G_UNICODE_INITIAL_PUNCTUATION:
    case G_UNICODE_FINAL_PUNCTUATION:
        return 'r';
    case G_UNICODE_OTHER_PUNCTUATION:
        return character == 0x2026 ? '%' : 'r';
    case G_UNICODE_DASH_PUNCTUATION:
        return character == 0x2014 ? 'W' : 'n';
    case G_UNICODE_OTHER_SYMBOL:
        return character < 0x2000 ? '0' : SYMBOL;
    case G_UNICODE_CURRENCY_SYMBOL:
        return '0';
    case G_UNICODE_OTHER_LETTER:
        return character < 0x900 ? NARROW_LETTER : BROAD_LETTER;
    default:
        return 'n';
    }
}

double metrics_other_advance(const Metrics *metrics, gunichar character)
{
    /* Unicode's tables take ten times as long as the rest of measuring. */
    static _Atomic unsigned char known[1 << 16];
    bool fits = character < G_N_ELEMENTS(known);
    unsigned char like = fits ? known[character] : 0;
    if (!like) {
        like = stand_in(character);
        if (fits)
            known[character] = like;
    }
    return like < ' ' ? metrics->em * ems[like] : metrics_advance(metrics, like);
}

double metrics_width(const Metrics *metrics, const char *text, size_t length)
{
    double width = 0;
    for (const char *end = text + length; text < end;) {
        /* Looking up each character's size would make every step wait for the one before. */
        if (!(*text & 0x80)) {
            width += metrics_advance(metrics, (gunichar)*text++);
            continue;
        }
        width += metrics_advance(metrics, g_utf8_get_char(text));
        text = g_utf8_next_char(text);
    }
    return width;
}
