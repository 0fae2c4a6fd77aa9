/* Shows a number: plain, scientific, as a fraction or as General. */
#include "base/format/code.h"

#include "base/value/coerce.h"
#include "base/value/number.h"

#include <math.h>

/* A number, taken apart for a section's placeholders. */
typedef struct {
    Decimal main, power, numerator, denominator;
    bool negative_power;
    bool blank_fraction;
} Parts;

static bool write_scientific_within(char *out, Decimal decimal, int width)
{
    for (int digits = decimal.count; digits > 0; digits--) {
        Decimal rounded = decimal;
        decimal_round(&rounded, digits - decimal.point, ROUND_NEAREST);
        if (decimal_write_scientific(out, &rounded) - out <= width)
            return true;
    }
    return false;
}

static bool show_general(Display *display, double number)
{
    char text[NUMBER_TEXT_SIZE];
    Decimal exact = decimal_of(number), plain = exact;
    int width = display->width;
    decimal_round(&plain, MAX(width - MAX(exact.point, 1) - 1, 0), ROUND_NEAREST);
    bool fits = decimal_plain_length(&plain) <= width;
    bool loses_small_digits = exact.point <= 0 && decimal_plain_length(&exact) > width &&
                              (exact.point < -3 || plain.count == 0);
    if ((fits && !loses_small_digits) || !write_scientific_within(text, exact, width)) {
        if (!fits)
            return false;
        decimal_write_plain(text, &plain);
    }
    g_string_append(display->out, text);
    return true;
}

/* With several whole placeholders, as in ##0.0E+0, the power is a multiple of their count. */
static int power_for(const Decimal *decimal, int whole_places)
{
    if (decimal->count == 0 || whole_places == 0)
        return decimal->point;
    return (int)floor((decimal->point - 1.0) / whole_places) * whole_places;
}

static void split_scientific(Parts *parts, const Section *section)
{
    int power = power_for(&parts->main, section->places[PIECE_WHOLE]);
    decimal_round(&parts->main, section->places[PIECE_DECIMAL] - power, ROUND_NEAREST);
    power = power_for(&parts->main, section->places[PIECE_WHOLE]);
    parts->main.point -= power;
    parts->power = decimal_of(power);
    parts->negative_power = power < 0;
}

/* The denominator of the last convergent of the continued fraction that stays below the limit. */
static double best_denominator(double fraction, double limit)
{
    double previous = 0, current = 1;
    while (fraction > 1e-10) {
        double inverse = 1 / fraction, term = floor(inverse + 1e-9);
        double next = term * current + previous;
        if (next >= limit)
            break;
        previous = current;
        current = next;
        fraction = inverse - term;
    }
    return current;
}

static bool has_placeholder(const Section *section, FormatPieceKind kind, char sign)
{
    for (int i = 0; i < section->count; i++)
        if (section->pieces[i].kind == kind && *section->pieces[i].text == sign)
            return true;
    return false;
}

static void split_fraction(Parts *parts, const Section *section)
{
    double number = MIN(decimal_to_number(&parts->main), 1e300), whole = floor(number);
    double denominator = section->denominator;
    if (!denominator)
        denominator = best_denominator(number - whole, pow(10, section->places[PIECE_DENOMINATOR]));
    double numerator = coerce_round((number - whole) * denominator, 0, ROUND_NEAREST);
    if (!section->places[PIECE_WHOLE]) {
        numerator += whole * denominator;
        whole = 0;
    } else if (numerator == 0 || numerator == denominator) {
        whole += numerator / denominator;
        numerator = 0;
        parts->blank_fraction = !has_placeholder(section, PIECE_NUMERATOR, '0');
        denominator = section->denominator ? denominator : 1;
    }
    parts->main = decimal_of(whole);
    parts->numerator = decimal_of(numerator);
    parts->denominator = decimal_of(denominator);
}

static Parts split(const Section *section, double number)
{
    Parts parts = {.main = decimal_of(number)};
    if (parts.main.count)
        parts.main.point += section->shift;
    if (section->scientific)
        split_scientific(&parts, section);
    else if (section->fraction)
        split_fraction(&parts, section);
    else
        decimal_round(&parts.main, section->places[PIECE_DECIMAL], ROUND_NEAREST);
    return parts;
}

/* What a placeholder shows when there is no digit for it. */
static void show_padding(GString *out, char placeholder)
{
    if (placeholder != '#')
        g_string_append_c(out, placeholder == '0' ? '0' : ' ');
}

/* Place 0 is the ones. */
static void show_place(GString *out, const Decimal *number, int place, char placeholder,
                       bool grouped)
{
    bool has_digit = place < number->point;
    if (has_digit)
        g_string_append_c(out, decimal_digit(number, number->point - 1 - place));
    else
        show_padding(out, placeholder);
    if (grouped && place > 0 && place % 3 == 0 && (has_digit || placeholder != '#'))
        g_string_append_c(out, has_digit || placeholder == '0' ? ',' : ' ');
}

/* Digits that have no placeholder go before the first one. */
static void show_surplus(GString *out, const Decimal *number, int places, bool grouped)
{
    for (int place = number->point - 1; place >= places; place--)
        show_place(out, number, place, '#', grouped);
}

static void show_whole(GString *out, const Decimal *number, const Section *section,
                       const FormatPiece *piece, int index, bool zero_shows)
{
    int places = section->places[piece->kind], place = places - 1 - index;
    bool grouped = section->grouped && piece->kind == PIECE_WHOLE;
    if (index == 0)
        show_surplus(out, number, places, grouped);
    show_place(out, number, place, place == 0 && zero_shows ? '0' : *piece->text, grouped);
}

/* Digits that are aligned to the left: decimals and denominators. */
static void show_leading(GString *out, const Decimal *number, int index, int end, char placeholder)
{
    if (index < end)
        g_string_append_c(out, decimal_digit(number, index));
    else
        show_padding(out, placeholder);
}

static void show_power_sign(GString *out, const Section *section, const Parts *parts)
{
    const FormatPiece *exponent = section->pieces;
    while (exponent->kind != PIECE_EXPONENT)
        exponent++;
    if (parts->negative_power || exponent->text[1] == '+')
        g_string_append_c(out, parts->negative_power ? '-' : '+');
}

/* `index` counts the earlier pieces of the same kind. */
static void show_piece(Display *display, const Section *section, const Parts *parts,
                       const FormatPiece *piece, int index)
{
    GString *out = display->out;
    const Decimal *main = &parts->main;
    switch (piece->kind) {
    case PIECE_WHOLE:
        if (section->scientific && !main->count)
            g_string_append_c(out, '0');
        else
            show_whole(out, main, section, piece, index, parts->blank_fraction);
        break;
    case PIECE_POINT:
        if (!section->places[PIECE_WHOLE])
            show_surplus(out, main, 0, false);
        g_string_append_c(out, '.');
        break;
    case PIECE_DECIMAL:
        show_leading(out, main, main->point + index, main->count, *piece->text);
        break;
    case PIECE_EXPONENT:
        g_string_append_c(out, *piece->text);
        if (!section->places[PIECE_POWER])
            show_power_sign(out, section, parts);
        break;
    case PIECE_POWER:
        if (index == 0)
            show_power_sign(out, section, parts);
        show_whole(out, &parts->power, section, piece, index, true);
        break;
    case PIECE_NUMERATOR:
        show_whole(out, &parts->numerator, section, piece, index, true);
        break;
    case PIECE_DENOMINATOR:
        if (*piece->text == '0' && !section->denominator)
            show_whole(out, &parts->denominator, section, piece, index, true);
        else
            show_leading(out, &parts->denominator, index, parts->denominator.point, *piece->text);
        break;
    default:
        format_show_literal(display, piece);
    }
}

static bool is_in_fraction(FormatPieceKind kind)
{
    return kind == PIECE_NUMERATOR || kind == PIECE_SLASH || kind == PIECE_DENOMINATOR;
}

/*
 * Text between the whole number and the fraction shows only when both do, and text within the
 * fraction only with it. `seen` counts the earlier pieces of each kind.
 */
static bool parts_nothing(const Section *section, const Parts *parts, const int *seen)
{
    int wholes = section->places[PIECE_WHOLE];
    if (!section->fraction || !wholes || seen[PIECE_WHOLE] < wholes ||
        seen[PIECE_DENOMINATOR] == section->places[PIECE_DENOMINATOR])
        return false;
    bool whole_shows = parts->main.count || has_placeholder(section, PIECE_WHOLE, '0');
    return parts->blank_fraction || (!whole_shows && !seen[PIECE_NUMERATOR]);
}

/* Where ? keeps digits in line, spaces keep the place of all that a fraction leaves out. */
static bool is_aligned(const Section *section)
{
    return has_placeholder(section, PIECE_WHOLE, '?') ||
           has_placeholder(section, PIECE_NUMERATOR, '?') ||
           has_placeholder(section, PIECE_DENOMINATOR, '?');
}

bool format_show_number(Display *display, const Section *section, double number)
{
    Parts parts = split(section, number);
    bool has_digits =
        section->places[PIECE_WHOLE] || section->places[PIECE_DECIMAL] || section->fraction;
    bool shows_zero = has_digits && !parts.main.count && !parts.numerator.count;
    if (number < 0 && !shows_zero && section->count > 0)
        g_string_append_c(display->out, '-');
    int seen[PIECE_SLASH + 1] = {0};
    for (int i = 0; i < section->count; i++) {
        const FormatPiece *piece = &section->pieces[i];
        size_t start = display->out->len;
        if (piece->kind == PIECE_GENERAL || piece->kind == PIECE_TEXT) {
            if (!show_general(display, number))
                return false;
        } else if (parts.blank_fraction && is_in_fraction(piece->kind)) {
            if (is_aligned(section))
                show_padding(display->out, *piece->text == '#' ? '#' : '?');
            seen[piece->kind]++;
        } else if (piece->kind == PIECE_LITERAL && parts_nothing(section, &parts, seen)) {
            for (long k = 0; is_aligned(section) && k < g_utf8_strlen(piece->text, piece->length);
                 k++)
                g_string_append_c(display->out, ' ');
        } else {
            show_piece(display, section, &parts, piece, seen[piece->kind]++);
        }
        if (section->numerals)
            format_show_numerals(display->out, start, section, piece->kind);
    }
    return true;
}
