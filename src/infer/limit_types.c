/* Reads the limits that have no number of their own: types, formats and choices. */
#include "infer/limit_reading.h"

#include "base/array.h"

#include <math.h>

enum {
    LONGEST_CHOICE = 40,   /* Bytes. A longer entry is a sentence. */
    WORDS_BEFORE_LIST = 2, /* "Choose one product condition:" */
    WORDS_BEFORE_LINK = 1, /* That are not known: "the direct link". */
};

/* Types */

/* "Number" and "link" are everyday words, which name a type only where they stand by themselves. */
static bool names_type(const SentenceReading *reading, int index)
{
    const Sentence *sentence = reading->sentence;
    int previous = sentence_next(sentence, index, -1, CUE(FILLER) | CUE(COLON) | CUE(REQUIRED));
    Cues before = cues_at(reading, previous);
    Cues after =
        cues_at(reading, sentence_next(sentence, index, 1, CUE(FILLER) | CUE(VALUE) | CUE(MUST)));
    if (after & (CUE(OTHER) | UNITS | CUE(AND)) || after == CUE(TO) ||
        cues_at(reading, index) & CUE(OTHER))
        return false;
    /* In "dashes, numbers, dots" it is one of several. */
    if (before & CUE(PAUSE) && sentence->text[sentence->lexemes[previous].start] == ',')
        return !(sentence_cues_in(sentence, 0, index) & CUE(OTHER)) || after & CUE(ONLY);
    return !before || before & (ORDERS | SIGNS | CUE(PAUSE) | NUMBER_TYPES) ||
           (after & CUE(ONLY) && !(before & CUE(AND)));
}

/* Help that opens with "The URL of the manual" describes the value. "Link to a parent" does not. */
static bool opens_with_link(const SentenceReading *reading, int index)
{
    const Sentence *sentence = reading->sentence;
    if (!reading->opens_help || reading->reader->holds != HOLDS_UNKNOWN || !index ||
        sentence->cues & (CUE(OR) | CUE(NOT) | CUE(VARIANT)) ||
        !(cues_at(reading, index + 1) & (CUE(TO) | CUE(FILLER) | CUE(FROM))))
        return false;
    int unknown = 0;
    for (int i = 0; i < index; i++) {
        /* "You may include a link" only allows one. */
        if (unknown && cues_at(reading, i) & CUE(ENTER))
            return false;
        if (!(cues_at(reading, i) & (CUE(FILLER) | ORDERS)))
            unknown++;
    }
    return unknown <= WORDS_BEFORE_LINK && !(cues_at(reading, index - 1) & CUE(TO));
}

static void read_sign(SentenceReading *reading, int index)
{
    Cues near = sentence_cues_in(reading->sentence, index - 2, index + 3);
    if (!(near & SIGNS))
        return;
    /* Nothing in stock is a stock, whatever the help calls it. */
    bool allows_zero = near & CUE(NONNEGATIVE) || reading->reader->holds == HOLDS_STOCK ||
                       reading->sentence->cues & CUE(OR);
    limit_widen(reading_state(reading, LIMIT_VALUE, index), allows_zero ? 0 : nextafter(0, 1),
                INFINITY);
}

void reading_type(SentenceReading *reading, int index)
{
    const Sentence *sentence = reading->sentence;
    Cues cues = cues_at(reading, index);
    if (sentence->cues & (CUE(TEXT) | CUE(CONDITION)) || reading_doubts(reading, index) ||
        reading_denies(reading, index, -1))
        return;
    /* With "or", the other choice may be anything: "a URL or the chart's ID". */
    Cues types = cues & CUE(URL) ? CUE(URL) : NUMBER_TYPES | SIGNS | CUE(NUMERAL);
    Cues before_or = CUE(FILLER) | SIGNS | (cues & CUE(URL) ? CUE(PAUSE) : 0);
    bool has_choice = false;
    for (int step = -1; step <= 1; step += 2) {
        int next = sentence_next(sentence, index, step, before_or);
        if (!(cues_at(reading, next) & CUE(OR)))
            continue;
        Cues other = cues_at(reading, sentence_next(sentence, next, step, CUE(FILLER)));
        if (!(other & types))
            return;
        has_choice |= (other & CUE(NUMBER)) != 0;
    }
    if (cues & CUE(URL)) {
        /* "Links (URL) are not allowed" */
        int next = sentence_next(sentence, index, 1, CUE(FILLER) | MARKS);
        bool is_banned = cues_at(reading, next) & CUE(NOT) && !(sentence->cues & CUE(SPACES));
        if (!is_banned && (names_type(reading, index) || opens_with_link(reading, index)))
            reading_state(reading, LIMIT_URL, index);
        return;
    }
    if (!(cues & CUE(WHOLE)) && !names_type(reading, index))
        return;
    reading_state(reading, cues & CUE(WHOLE) && !has_choice ? LIMIT_WHOLE : LIMIT_NUMBER, index);
    read_sign(reading, index);
}

/* Formats */

static void read_date(SentenceReading *reading, int index)
{
    const Sentence *sentence = reading->sentence;
    const Lexeme *lexemes = sentence->lexemes;
    g_autoptr(GString) pattern = g_string_new(NULL);
    Cues parts = 0;
    int i = index;
    for (int part = 0; part < 3; part++) {
        /* Letters are shared: "AA" is a month in Turkish, and "MM" also a unit. */
        Cues cues = cues_at(reading, i) & (CUE(YEAR) | CUE(MONTH) | CUE(DAY)) & ~parts;
        if (!cues)
            return;
        parts |= cues;
        g_string_append(pattern, cues & CUE(YEAR) ? "yyyy" : cues & CUE(MONTH) ? "mm" : "dd");
        char separator = sentence->text[lexemes[i].end];
        if (part < 2 && !(separator && strchr("-/.", separator)))
            return;
        if (part < 2)
            g_string_append_c(pattern, separator);
        i += separator == '/' ? 2 : 1;
    }
    StatedLimit *limit = reading_state(reading, LIMIT_DATE, index);
    if (limit->pattern)
        g_string_prepend(g_string_prepend_c(pattern, '\n'), limit->pattern);
    limit->pattern = arena_strdup(reading->reader->arena, pattern->str);
}

/* In "new, used or refurbished", blanks the "or" out for a comma. Other cues are returned. */
static Cues part_choices(char *list)
{
    g_auto(Prose) prose = prose_read(list);
    Cues cues = 0;
    const Lexeme *joint = NULL;
    bool has_phrases = false;
    EACH_ITEM (const Lexeme, lexeme, prose.lexemes) {
        bool is_word = g_unichar_isalpha(g_utf8_get_char(list + lexeme->start));
        if (lexeme->cues & CUE(OR) && is_word && !joint)
            joint = lexeme;
        else
            cues |= lexeme->cues;
        /* "A colour or a pattern" and "EAN or UPC" name kinds of values. */
        has_phrases |=
            lexeme->cues & (CUE(FILLER) | CUE(NUMERAL) | CUE(URL)) ||
            (is_word && lexeme->end - lexeme->start > 1 && g_ascii_isupper(list[lexeme->end - 1]));
    }
    if (!joint || has_phrases || strpbrk(list, ";|"))
        return joint ? cues | CUE(OR) : cues;
    memset(list + joint->start, ' ', (size_t)(joint->end - joint->start));
    list[joint->start] = ',';
    return cues;
}

/* "Supported values: new; used" */
static void read_choices(SentenceReading *reading, int index)
{
    const Sentence *sentence = reading->sentence;
    int colon = sentence_next(sentence, index, 1, CUE(OTHER) | CUE(VALUE) | CUE(FIELD));
    if (!(cues_at(reading, colon) & CUE(COLON)) || colon > index + 1 + WORDS_BEFORE_LIST ||
        reading_doubts(reading, index))
        return;
    const char *start = sentence->text + sentence->lexemes[colon].end, *stop = strstr(start, ". ");
    size_t length = strcspn(start, "\r\n");
    g_autofree char *list = g_strndup(start, stop ? MIN(length, (size_t)(stop - start)) : length);
    if (g_str_has_suffix(g_strstrip(list), "."))
        list[strlen(list) - 1] = '\0';
    g_autofree char *parted = g_strdup(list);
    Cues cues = part_choices(parted);
    g_auto(GStrv) choices = g_strsplit_set(parted, strpbrk(list, ";|") ? ";|" : ",", -1);
    /* Anything but a plain list is prose about the values. */
    if (cues & (CUE(EXAMPLE) | CUE(OR) | CUE(AND) | CUE(TO) | CUE(COLON) | BOUNDS | NUMBER_TYPES |
                CUE(TEXT)) ||
        strpbrk(list, "(.") || strstr(list, "…") || g_strv_length(choices) < 2)
        return;
    for (char **choice = choices; *choice; choice++)
        if (!*g_strstrip(g_strdelimit(*choice, "\"'", ' ')) || strlen(*choice) > LONGEST_CHOICE)
            return;
    g_autofree char *lines = g_strjoinv("\n", choices);
    StatedLimit *limit = reading_state(reading, LIMIT_CHOICE, index);
    limit->pattern = arena_strdup(reading->reader->arena, lines);
    limit->per_item = true;
    g_autofree char *quote =
        g_strdup_printf("%.*s %s", (int)(start - sentence->text) - sentence->lexemes[index].start,
                        sentence->text + sentence->lexemes[index].start, list);
    limit->quote = arena_strdup(reading->reader->arena, quote);
}

/* "Enter Yes or No" */
static void read_yes_or_no(SentenceReading *reading, int index)
{
    const Sentence *sentence = reading->sentence;
    Cues around = sentence_cues_in(sentence, 0, index) |
                  sentence_cues_in(sentence, index + 3, sentence->count);
    if (!(cues_at(reading, index + 1) & CUE(OR)) || !(cues_at(reading, index + 2) & CUE(NOT)) ||
        !(around & ORDERS) || around & (CUE(OTHER) | CUE(OR) | CUE(NUMERAL) | DOUBTS))
        return;
    const Lexeme *yes = &sentence->lexemes[index], *no = yes + 2;
    g_autofree char *lines =
        g_strdup_printf("%.*s\n%.*s", yes->end - yes->start, sentence->text + yes->start,
                        no->end - no->start, sentence->text + no->start);
    reading_state(reading, LIMIT_CHOICE, index)->pattern =
        arena_strdup(reading->reader->arena, lines);
}

/* "Must begin with https://", where the help nowhere shows the other way. */
static void read_scheme(SentenceReading *reading, int index)
{
    const Sentence *sentence = reading->sentence;
    const char *word = sentence->text + sentence->lexemes[index].start;
    if (g_str_has_prefix(word, "https://") && !g_ascii_isalnum(word[strlen("https://")]) &&
        sentence->cues & (CUE(MUST) | CUE(ONLY)) &&
        !(sentence->cues & (DOUBTS | CUE(NOT) | CUE(OR))) &&
        !g_regex_match_simple("http\\b", sentence->text, G_REGEX_CASELESS, 0))
        reading_state(reading, LIMIT_HTTPS, index);
}

/* Bounds in words alone: "to thousandths", "no decimals", "cannot be negative". */
static void read_worded_bound(SentenceReading *reading, int index)
{
    Cues cues = cues_at(reading, index);
    if (!(cues & (CUE(DECIMALS) | CUE(NONNEGATIVE))) || reading_doubts(reading, index))
        return;
    if (cues & CUE(NONNEGATIVE)) {
        limit_widen(reading_state(reading, LIMIT_VALUE, index), 0, INFINITY);
        return;
    }
    int before = sentence_next(reading->sentence, index, -1, CUE(FILLER) | CUE(ENTER));
    bool has_none =
        cues_at(reading, before) & CUE(NOT) &&
        !(sentence_cues_in(reading->sentence, index, reading->sentence->count) & CUE(OTHER)) &&
        !(reading->sentence->cues & (CUE(NUMERAL) | CUE(SPELLED) | CUE(OR)));
    if (has_none || cues & CUE(SPELLED))
        limit_widen(reading_state(reading, LIMIT_DECIMALS, index), -INFINITY,
                    has_none ? 0 : reading->sentence->lexemes[index].number);
}

/* Whether the lexeme begins an amount such as "9.00 USD" that is shown as a model. */
static bool shows_money(const SentenceReading *reading, int index)
{
    const Lexeme *number = &reading->sentence->lexemes[index];
    const char *code = reading->sentence->text + number->end;
    bool has_cents =
        number->end - number->start >= (int)strlen("9.00") && strchr(".,", *(code - strlen(".00")));
    if (!has_cents || *code++ != ' ' || strspn(code, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != strlen("USD"))
        return false;
    /* In "at least 0.99 USD" it is only the unit of a bound. */
    Cues before = sentence_cues_in(reading->sentence, 0, index);
    if (before & (CUE(NOT) | CUE(FROM) | CUE(TO)) || reading->sentence->cues & BOUNDS)
        return false;
    return before & CUE(EXAMPLE) || !(before & CUE(OTHER)) ||
           cues_at(reading, index - 1) & CUE(COLON);
}

void reading_format(SentenceReading *reading, int index)
{
    Cues cues = cues_at(reading, index);
    Holding holds = reading->reader->holds;
    bool asks_for_code = cues & CUE(CURRENCY) &&
                         reading->sentence->cues & (CUE(VALUE) | CUE(NUMBER) | CUE(ENTER)) &&
                         !(sentence_cues_in(reading->sentence, 0, index + NEGATION) &
                           (CUE(NOT) | CUE(ADVICE) | CUE(CONDITION)));
    bool is_declared = reading->reader->is_declared;
    if ((holds == HOLDS_PRICE || is_declared) &&
        (asks_for_code || (cues & CUE(NUMERAL) && shows_money(reading, index))))
        reading_state(reading, LIMIT_MONEY, index)->takes_comma |=
            cues & CUE(NUMERAL) &&
            reading->sentence->text[reading->sentence->lexemes[index].end - strlen(",00")] == ',';
    if (cues & CUE(SPACES) && (holds == HOLDS_CODE || is_declared) &&
        !reading_doubts(reading, index) &&
        (reading_denies(reading, index, -1) || reading_denies(reading, index, 1)) &&
        !(reading->sentence->cues & CUE(CHARACTERS)))
        reading_state(reading, LIMIT_NO_SPACES, index);
    if (cues & CUE(CHOICES))
        read_choices(reading, index);
    if (cues & CUE(YES))
        read_yes_or_no(reading, index);
    read_scheme(reading, index);
    read_worded_bound(reading, index);
    read_date(reading, index);
}
