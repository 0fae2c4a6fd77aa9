/* Compiles a number format's code. */
#include "base/format/code.h"

#include "base/format/palette.h"
#include "base/value/number.h"

#include <stdlib.h>

#define MAX_CODE_CHARACTERS 255
#define MAX_DENOMINATOR_DIGITS 7

typedef struct {
    const char *at;
    const char *problem;
    Section *section;
    const char *system_code; /* What a tag such as [$-F800] puts in place of the section. */
} Parser;

static void add(Parser *parser, FormatPieceKind kind, const char *text, size_t length)
{
    Section *section = parser->section;
    section->pieces[section->count++] = (FormatPiece){kind, text, (int)length};
}

static void take_piece(Parser *parser, FormatPieceKind kind, size_t length)
{
    add(parser, kind, parser->at, length);
    parser->at += length;
}

static bool starts_with(const char *text, const char *word)
{
    return g_ascii_strncasecmp(text, word, strlen(word)) == 0;
}

static size_t run_length(const char *text)
{
    size_t length = 1;
    while (g_ascii_tolower(text[length]) == g_ascii_tolower(*text))
        length++;
    return length;
}

static bool parse_color(Section *section, const char *name)
{
    static const char *const names[] = {"black]", "white]",  "red]",     "green]",
                                        "blue]",  "yellow]", "magenta]", "cyan]"};
    long number = starts_with(name, "color") ? strtol(name + strlen("color"), NULL, 10) : 0;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (starts_with(name, names[i]))
            number = (long)i + 1;
    if (number < 1 || number > PALETTE_COLORS)
        return false;
    section->has_color = true;
    section->color = palette_color((int)number - 1);
    return true;
}

static bool parse_condition(Section *section, const char *at, const char *end)
{
    for (; strchr("<=> ", *at); at++)
        if (*at != ' ')
            section->relations |= *at == '<' ? IF_LESS : *at == '=' ? IF_EQUAL : IF_GREATER;
    return number_parse(at, (size_t)(end - at), &section->limit);
}

/* [$€-407]: a currency symbol, a locale, or both. */
static void parse_locale(Parser *parser, const char *at)
{
    size_t symbol = strcspn(at, "-]");
    add(parser, PIECE_LITERAL, at, symbol);
    if (at[symbol] != '-')
        return;
    const char *tag = at + symbol + 1;
    char *end;
    unsigned long id = strtoul(tag, &end, 16) & 0xFFFF;
    parser->section->traditional =
        id == 0x404 || id == 0xC04 || starts_with(tag, "zh-TW") || starts_with(tag, "zh-HK");
    if (id == 0xF800 || starts_with(tag, "x-sysdate"))
        parser->system_code = "dddd\\, mmmm d\\, yyyy";
    else if (id == 0xF400 || starts_with(tag, "x-systime"))
        parser->system_code = "h:mm:ss AM/PM";
    else
        parser->section->language =
            *end == ']' && g_ascii_isdigit(*tag) ? (int)(id & 0x3FF) : format_language_id(tag);
}

static void parse_brackets(Parser *parser)
{
    const char *at = parser->at + 1, *end = strchr(at, ']');
    if (!end) {
        parser->problem = "a [ is not closed";
        return;
    }
    parser->at = end + 1;
    const char *units = "hms", *unit = strchr(units, g_ascii_tolower(*at));
    if (*at == '$') {
        parse_locale(parser, at + 1);
    } else if (unit && at + run_length(at) == end) {
        add(parser, PIECE_HOUR + (unit - units), at, (size_t)(end - at));
        parser->section->pieces[parser->section->count - 1].elapsed = true;
    } else if (strchr("<=>", *at)) {
        if (!parse_condition(parser->section, at, end))
            parser->problem = "a condition needs a number, as in [>=100]";
    } else if (starts_with(at, "DBNum") && at[5] >= '1' && at[5] <= '3') {
        parser->section->numerals = at[5] - '0';
    } else if (!parse_color(parser->section, at) && !starts_with(at, "DBNum") &&
               !starts_with(at, "NatNum") && !starts_with(at, "ENG]")) {
        parser->problem = "square brackets hold a colour, a condition, a currency or h, m or s";
    }
}

static void parse_quoted(Parser *parser)
{
    parser->at++;
    take_piece(parser, PIECE_LITERAL, strcspn(parser->at, "\""));
    parser->at += *parser->at == '"';
}

static size_t character_length(const char *text)
{
    return (size_t)(g_utf8_next_char(text) - text);
}

/* \x, _x and *x. */
static void parse_prefixed(Parser *parser)
{
    char prefix = *parser->at++;
    if (!*parser->at) {
        parser->problem = "a character must follow \\, _ or *";
    } else if (prefix == '_') {
        add(parser, PIECE_LITERAL, " ", 1);
        parser->at += character_length(parser->at);
    } else {
        take_piece(parser, prefix == '*' ? PIECE_FILL : PIECE_LITERAL,
                   character_length(parser->at));
    }
}

static bool parse_word(Parser *parser)
{
    static const struct {
        const char *word;
        FormatPieceKind kind;
    } words[] = {
        {"General", PIECE_GENERAL}, {"G/標準", PIECE_GENERAL},     {"G/通用格式", PIECE_GENERAL},
        {"AM/PM", PIECE_HALF_DAY},  {"上午/下午", PIECE_HALF_DAY}, {"A/P", PIECE_HALF_DAY},
        {"E+", PIECE_EXPONENT},     {"E-", PIECE_EXPONENT},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (starts_with(parser->at, words[i].word)) {
            /* Without digits before it, e- is a year and a dash. */
            if (words[i].kind == PIECE_EXPONENT && !parser->section->places[PIECE_WHOLE])
                return false;
            take_piece(parser, words[i].kind, strlen(words[i].word));
            return true;
        }
    }
    return false;
}

static FormatPieceKind kind_of_character(char character)
{
    static const char characters[] = "0#?.,/@ybgemdhs";
    static const FormatPieceKind kinds[] = {
        PIECE_WHOLE,    PIECE_WHOLE, PIECE_WHOLE, PIECE_POINT,         PIECE_COMMA,
        PIECE_SLASH,    PIECE_TEXT,  PIECE_YEAR,  PIECE_BUDDHIST_YEAR, PIECE_ERA,
        PIECE_ERA_YEAR, PIECE_MONTH, PIECE_DAY,   PIECE_HOUR,          PIECE_SECOND};
    const char *found = strchr(characters, g_ascii_tolower(character));
    return found ? kinds[found - characters] : PIECE_LITERAL;
}

static void parse_symbol(Parser *parser)
{
    const char *at = parser->at;
    FormatPieceKind kind = kind_of_character(*at);
    if (*at == 'B' && (at[1] == '1' || at[1] == '2'))
        parser->at += 2; /* The choice of a calendar. */
    else if (kind >= PIECE_YEAR)
        take_piece(parser, kind, run_length(at));
    else if (starts_with(at, "aaa"))
        take_piece(parser, PIECE_DAY, run_length(at));
    else
        take_piece(parser, kind, character_length(at));
    parser->section->places[PIECE_WHOLE] += kind == PIECE_WHOLE;
    parser->section->shift += *at == '%' ? 2 : 0;
}

static void parse_pieces(Parser *parser)
{
    while (*parser->at && *parser->at != ';' && !parser->problem) {
        if (*parser->at == '[')
            parse_brackets(parser);
        else if (*parser->at == '"')
            parse_quoted(parser);
        else if (strchr("\\_*", *parser->at))
            parse_prefixed(parser);
        else if (!parse_word(parser))
            parse_symbol(parser);
    }
}

static FormatPieceKind kind_at(const Section *section, int index)
{
    return index >= 0 && index < section->count ? section->pieces[index].kind : PIECE_LITERAL;
}

static bool has_piece(const Section *section, FormatPieceKind first, FormatPieceKind last)
{
    for (int i = 0; i < section->count; i++)
        if (section->pieces[i].kind >= first && section->pieces[i].kind <= last)
            return true;
    return false;
}

static FormatPieceKind neighbouring_part(const Section *section, int index, int step)
{
    for (index += step; index >= 0 && index < section->count; index += step)
        if (kind_at(section, index) >= PIECE_YEAR)
            return kind_at(section, index);
    return PIECE_LITERAL;
}

static void resolve_second_decimals(Section *section, int point)
{
    int count = 0;
    for (FormatPiece *piece = &section->pieces[point + 1];
         count < 3 && kind_at(section, point + 1 + count) == PIECE_WHOLE && *piece->text == '0';
         piece++, count++)
        *piece = (FormatPiece){PIECE_LITERAL, ""};
    if (count)
        section->pieces[point] = (FormatPiece){PIECE_SECOND_DECIMALS, "000", count};
    section->second_decimals = MAX(section->second_decimals, count);
}

/* Beside [h], a plain h shows all the hours too. */
static void spread_elapsed(Section *section)
{
    unsigned elapsed_kinds = 0;
    for (int i = 0; i < section->count; i++)
        if (section->pieces[i].elapsed)
            elapsed_kinds |= 1u << section->pieces[i].kind;
    for (int i = 0; i < section->count; i++)
        section->pieces[i].elapsed = elapsed_kinds & 1u << section->pieces[i].kind;
}

static const char *resolve_moment(Section *section)
{
    bool elapsed = false;
    for (int i = 0; i < section->count; i++) {
        FormatPiece *piece = &section->pieces[i];
        if (piece->kind == PIECE_MONTH && piece->length <= 2) {
            FormatPieceKind before = neighbouring_part(section, i, -1);
            if (before == PIECE_HOUR || neighbouring_part(section, i, 1) == PIECE_SECOND ||
                (before == PIECE_SECOND && !has_piece(section, PIECE_MINUTE, PIECE_MINUTE)))
                piece->kind = PIECE_MINUTE;
        }
        if (piece->kind == PIECE_POINT)
            resolve_second_decimals(section, i);
        if (piece->kind >= PIECE_TEXT && piece->kind <= PIECE_WHOLE)
            return "the letters b, d, e, g, h, m, s and y are parts of a date, which cannot stand "
                   "with 0, #, ? or @; put words in double quotes";
        section->twelve_hours |= piece->kind == PIECE_HALF_DAY;
        elapsed |= piece->elapsed;
    }
    spread_elapsed(section);
    bool has_time = has_piece(section, PIECE_HOUR, PIECE_HALF_DAY);
    if (has_piece(section, PIECE_YEAR, PIECE_DAY))
        section->kind = has_time ? FORMAT_DATE_TIME : FORMAT_DATE;
    else
        section->kind = elapsed ? FORMAT_DURATION : FORMAT_TIME;
    return NULL;
}

static bool is_fixed_digit(const Section *section, int index, char lowest)
{
    if (index >= section->count)
        return false;
    const FormatPiece *piece = &section->pieces[index];
    return piece->length == 1 && *piece->text >= lowest && *piece->text <= '9';
}

/* The nearest piece on one side of the slash that is more than text. */
static int beside_slash(const Section *section, int slash, int step)
{
    int index = slash + step;
    while (index >= 0 && index < section->count && kind_at(section, index) == PIECE_LITERAL &&
           !is_fixed_digit(section, index, '1'))
        index += step;
    return index;
}

static void resolve_fraction(Section *section, int slash)
{
    int above = beside_slash(section, slash, -1), below = beside_slash(section, slash, 1);
    bool fixed = is_fixed_digit(section, below, '1');
    if (kind_at(section, above) != PIECE_WHOLE ||
        (!fixed && kind_at(section, below) != PIECE_WHOLE))
        return;
    section->fraction = true;
    for (int i = above; kind_at(section, i) == PIECE_WHOLE; i--)
        section->pieces[i].kind = PIECE_NUMERATOR;
    for (int i = below; i < below + MAX_DENOMINATOR_DIGITS; i++) {
        if (fixed ? !is_fixed_digit(section, i, '0') : kind_at(section, i) != PIECE_WHOLE)
            break;
        section->pieces[i].kind = PIECE_DENOMINATOR;
        if (fixed)
            section->denominator = section->denominator * 10 + (*section->pieces[i].text - '0');
    }
}

/* Commas between digits group thousands, and those after the digits divide by a thousand each. */
static void resolve_commas(Section *section, int first)
{
    FormatPieceKind before = kind_at(section, first - 1);
    if (before != PIECE_WHOLE && before != PIECE_DECIMAL && before != PIECE_POINT)
        return;
    int end = first;
    for (; kind_at(section, end) == PIECE_COMMA; end++)
        section->pieces[end] = (FormatPiece){PIECE_LITERAL, ""};
    if (kind_at(section, end) != PIECE_WHOLE)
        section->shift -= 3 * (end - first);
    else if (before == PIECE_WHOLE)
        section->grouped = true;
}

static void resolve_number(Section *section)
{
    section->kind = section->shift > 0 ? FORMAT_PERCENT : FORMAT_NUMERIC;
    FormatPieceKind role = PIECE_WHOLE;
    for (int i = 0; i < section->count; i++) {
        FormatPiece *piece = &section->pieces[i];
        if (piece->kind == PIECE_WHOLE) {
            piece->kind = section->fraction ? PIECE_LITERAL : role;
        } else if (piece->kind == PIECE_COMMA) {
            resolve_commas(section, i);
        } else if (piece->kind == PIECE_POINT || piece->kind == PIECE_EXPONENT) {
            FormatPieceKind next = piece->kind == PIECE_POINT ? PIECE_DECIMAL : PIECE_POWER;
            if (role >= next || section->fraction)
                piece->kind = PIECE_LITERAL;
            role = MAX(role, next);
        } else if (piece->kind == PIECE_SLASH && role == PIECE_WHOLE && !section->fraction) {
            resolve_fraction(section, i);
        }
    }
    section->scientific = has_piece(section, PIECE_EXPONENT, PIECE_EXPONENT);
    if (section->scientific)
        section->shift = 0; /* Neither a percent sign nor a comma changes an exponent. */
    section->places[PIECE_WHOLE] = 0;
    for (int i = 0; i < section->count; i++)
        if (kind_at(section, i) <= PIECE_DENOMINATOR)
            section->places[kind_at(section, i)]++;
}

static const char *resolve_section(Section *section)
{
    if (has_piece(section, PIECE_YEAR, PIECE_HALF_DAY))
        return resolve_moment(section);
    if (has_piece(section, PIECE_TEXT, PIECE_TEXT)) {
        section->kind = FORMAT_TEXT;
        return section->places[PIECE_WHOLE] ? "@ cannot stand with 0, # or ?" : NULL;
    }
    resolve_number(section);
    if (section->places[PIECE_GENERAL] == section->count && section->count > 0)
        section->kind = FORMAT_GENERAL;
    return NULL;
}

static void parse_section(Parser *parser, Section *section)
{
    enum { ROOM_FOR_SYSTEM_CODE = 16 };
    section->pieces = g_new(FormatPiece, strlen(parser->at) + ROOM_FOR_SYSTEM_CODE);
    parser->section = section;
    parser->system_code = NULL;
    parse_pieces(parser);
    if (parser->system_code) {
        section->count = 0;
        parse_pieces(&(Parser){.at = parser->system_code, .section = section});
    }
    if (!section->count && section->numerals)
        add(parser, PIECE_GENERAL, parser->at, 1);
    section->pieces = g_renew(FormatPiece, section->pieces, section->count);
    if (!parser->problem)
        parser->problem = resolve_section(section);
}

static bool serves_only_negatives(unsigned relations, double limit)
{
    return relations && !(relations & IF_GREATER) &&
           (limit < 0 || (limit == 0 && relations == IF_LESS));
}

/* Gives the sections without a condition of their own the usual ones: positive, negative, rest. */
static void assign_conditions(Format *format)
{
    Section *first = &format->sections[0], *second = &format->sections[1];
    int count = format->number_sections;
    if (count > 1 && !first->relations)
        first->relations = count == 2 && !second->relations ? IF_GREATER | IF_EQUAL : IF_GREATER;
    if (count > 2 && !second->relations)
        second->relations = IF_LESS;
    for (Section *section = first; section < first + count; section++)
        section->hides_sign = serves_only_negatives(section->relations, section->limit);
    if (count == 2 && !second->relations)
        second->hides_sign = serves_only_negatives(
            first->relations ^ (IF_LESS | IF_EQUAL | IF_GREATER), first->limit);
}

static const char *parse_sections(Format *format)
{
    if (!g_utf8_validate(format->code, -1, NULL))
        return "it is not UTF-8 text";
    if (g_utf8_strlen(format->code, -1) > MAX_CODE_CHARACTERS)
        return "it is longer than 255 characters";
    Parser parser = {.at = format->code};
    int count = 0;
    do {
        if (count == MAX_SECTIONS)
            return "it has more than four sections";
        parse_section(&parser, &format->sections[count++]);
    } while (!parser.problem && *parser.at++);
    format->has_text_section =
        count == MAX_SECTIONS || format->sections[count - 1].kind == FORMAT_TEXT;
    format->number_sections = count - format->has_text_section;
    assign_conditions(format);
    /* A first section such as [=0]"" says nothing of what the numbers are. */
    const Section *telling = &format->sections[0];
    while (telling + 1 < format->sections + format->number_sections &&
           !has_piece(telling, PIECE_TEXT, PIECE_HALF_DAY))
        telling++;
    format->kind = telling->kind;
    return parser.problem;
}

Format *format_new(const char *code)
{
    Format *format = g_new0(Format, 1);
    format->code = g_strdup(code && *code ? code : "General");
    const char *problem = parse_sections(format);
    if (problem) {
        format->problem = problem;
        format->kind = FORMAT_GENERAL;
        format->number_sections = 0;
        format->has_text_section = false;
    }
    return format;
}

void format_free(Format *format)
{
    if (!format)
        return;
    for (int i = 0; i < MAX_SECTIONS; i++)
        g_free(format->sections[i].pieces);
    g_free(format->code);
    g_free(format);
}
