/*
 * Reads limits from sentences. Each number looks around itself for a unit ("characters") and a
 * bound ("at most"), on either side, since languages differ in their order.
 */
#include "base/array.h"
#include "infer/limit.h"
#include "infer/sentence.h"
#include "infer/vocabulary.h"

#include <math.h>

#define BOUNDS (CUE(MOST) | CUE(LEAST) | CUE(BELOW) | CUE(ABOVE) | CUE(EXACTLY))
#define UNITS (CUE(CHARACTERS) | CUE(DIGITS) | CUE(DECIMALS) | CUE(WORDS) | CUE(ITEMS))
#define NUMBER_TYPES (CUE(NUMBER) | CUE(WHOLE))
#define SIGNS (CUE(POSITIVE) | CUE(NONNEGATIVE))
#define ORDERS (CUE(MUST) | CUE(ENTER) | CUE(ONLY))
#define DOUBTS (CUE(ADVICE) | CUE(CONDITION) | CUE(EXAMPLE))
#define MARKS (CUE(PAUSE) | CUE(COLON))

enum {
    REACH = 4,    /* Words between a number and its bound: "maximum allowed limit is 50". */
    NEGATION = 3, /* And between "not" and what it denies: "must not be longer than". */
    LONGEST_CHOICE = 40,
};

typedef struct {
    LimitReader *reader;
    Sentence *sentence;
    const char *place;
    bool denies_bounds;
    LimitKind last_unit; /* "min 5 characters, max 100" says it once. */
    /* What this sentence states, so that its two bounds are one limit. No quote means none. */
    StatedLimit found[LIMIT_KINDS];
} SentenceReading;

/* A number, or a run of them: "5", "5 to 255", "8, 12 or 13". */
typedef struct {
    int first, last; /* Lexemes. */
    double least, most;
    bool is_list;
} NumberRun;

static Cues cues_at(const SentenceReading *reading, int index)
{
    return sentence_cues(reading->sentence, index);
}

static StatedLimit *state(SentenceReading *reading, LimitKind kind, int index)
{
    StatedLimit *limit = &reading->found[kind];
    if (limit->quote)
        return limit;
    g_autofree char *quote = sentence_quote(reading->sentence, index);
    *limit = (StatedLimit){.kind = kind,
                           .least = -INFINITY,
                           .most = INFINITY,
                           .quote = arena_strdup(reading->reader->arena, quote),
                           .place = reading->place};
    return limit;
}

/* Where both have a bound, the wider holds. */
static void widen(StatedLimit *limit, double least, double most)
{
    if (isfinite(least))
        limit->least = isfinite(limit->least) ? MIN(limit->least, least) : least;
    if (isfinite(most))
        limit->most = isfinite(limit->most) ? MAX(limit->most, most) : most;
}

/* Whether it is only advice, an example, or true under some condition. */
static bool is_doubtful(const SentenceReading *reading, int index)
{
    const Sentence *sentence = reading->sentence;
    if (sentence->is_example || sentence_cues_in(sentence, 0, index) & DOUBTS)
        return true;
    /* "60 characters recommended"; but in "max 80, ideally 60" the advice is about another. */
    for (int i = index + 1; i < sentence->count; i++)
        if (cues_at(reading, i) & CUE(ADVICE))
            return !(sentence_cues_in(sentence, i, sentence->count) & CUE(NUMERAL));
    return false;
}

static bool is_denied(const SentenceReading *reading, int index, int step)
{
    for (int i = 1; i <= NEGATION && !(cues_at(reading, index + i * step) & CUE(PAUSE)); i++)
        if (cues_at(reading, index + i * step) & CUE(NOT))
            return true;
    return false;
}

/* Numbers */

static bool is_number(const SentenceReading *reading, int index)
{
    Cues cues = cues_at(reading, index);
    return cues & CUE(NUMERAL) || (cues & CUE(SPELLED) && cues_at(reading, index + 1) & UNITS);
}

static NumberRun read_run(const SentenceReading *reading, int first)
{
    const Lexeme *lexemes = reading->sentence->lexemes;
    NumberRun run = {.first = first,
                     .last = first,
                     .least = lexemes[first].number,
                     .most = lexemes[first].number};
    bool between = sentence_cues_in(reading->sentence, first - 2, first) & CUE(FROM) ||
                   sentence_cues_in(reading->sentence, first + 3, first + 6) & CUE(FROM);
    Cues joiners = CUE(TO) | CUE(OR) | CUE(PAUSE) | (between ? CUE(AND) : 0);
    for (int last = first; cues_at(reading, last + 1) & joiners && is_number(reading, last + 2);
         last += 2) {
        /* A list ends with "or": the comma in "minimum 5, 100 maximum" joins nothing. */
        Cues joiner = cues_at(reading, last + 1);
        if (joiner & CUE(PAUSE))
            continue;
        if (lexemes[last + 2].number < run.most)
            break;
        run.last = last + 2;
        run.most = lexemes[run.last].number;
        run.is_list = !(joiner & (CUE(TO) | CUE(AND)));
    }
    return run;
}

/* The nearest free lexeme with one of the cues, short of another number or a pause; or -1. */
static int look_for(const SentenceReading *reading, int from, int step, Cues wanted)
{
    int words = 0;
    for (int i = from + step; cues_at(reading, i) && words < REACH; i += step) {
        Cues cues = cues_at(reading, i);
        if (cues & wanted && !reading->sentence->lexemes[i].taken)
            return i;
        /* A bracket may hold the number, its unit or its bound: "80 characters (max)". */
        char mark = reading->sentence->text[reading->sentence->lexemes[i].start];
        if (cues & (CUE(NUMERAL) | CUE(AND)) || (cues & CUE(PAUSE) && mark != '(' && mark != ')'))
            break;
        if (!(cues & (CUE(FILLER) | MARKS)))
            words++;
    }
    return -1;
}

static LimitKind unit_kind(Cues cues)
{
    if (cues & (CUE(CHARACTERS) | CUE(LENGTH)))
        return LIMIT_LENGTH;
    if (cues & CUE(DECIMALS))
        return LIMIT_DECIMALS;
    if (cues & CUE(DIGITS))
        return LIMIT_DIGITS;
    return cues & CUE(WORDS) ? LIMIT_WORDS : LIMIT_COUNT;
}

/* The unit that follows a number, perhaps after an adjective: "50 alphanumeric characters". */
static int unit_after(const SentenceReading *reading, int index)
{
    int next = sentence_next(reading->sentence, index, 1, CUE(FILLER));
    if (cues_at(reading, next) & UNITS)
        return next;
    Cues adjectives = CUE(OTHER) | CUE(TEXT) | CUE(NUMBER) | BOUNDS;
    if (cues_at(reading, next) & CUE(OR) && cues_at(reading, next + 1) & BOUNDS)
        next++;
    return cues_at(reading, next) & adjectives && cues_at(reading, next + 1) & UNITS ? next + 1
                                                                                     : -1;
}

/* "at least 5 and at most 100 characters": the first number has the unit of the second. */
static int unit_of_partner(const SentenceReading *reading, int index)
{
    Cues between = BOUNDS | CUE(AND) | CUE(TO) | CUE(NOT) | CUE(FILLER) | CUE(PAUSE) | CUE(OR);
    int next = sentence_next(reading->sentence, index, 1, between);
    return cues_at(reading, next) & CUE(NUMERAL) ? unit_after(reading, next) : -1;
}

static bool is_followed_by_noun(const SentenceReading *reading, const NumberRun *run)
{
    if (!(cues_at(reading, run->last + 1) & CUE(OTHER)))
        return false;
    /* The column's own unit is none: "Weight (gram)", "from 1 to 5000 gram". */
    const Lexeme *next = &reading->sentence->lexemes[run->last + 1];
    g_autofree char *word =
        g_strndup(reading->sentence->text + next->start, (size_t)(next->end - next->start));
    g_autofree char *unit = vocabulary_fold(word),
                    *label = vocabulary_fold(reading->reader->label +
                                             strcspn(reading->reader->label, "([,"));
    g_auto(GStrv) words = g_strsplit(label, " ", -1);
    return !g_strv_contains((const char *const *)words, unit);
}

static bool holds_numbers(const LimitReader *reader)
{
    return reader->holds == HOLDS_AMOUNT || reader->holds == HOLDS_DISTANCE ||
           reader->holds == HOLDS_STOCK || reader->holds == HOLDS_PRICE;
}

/* What a number without a unit is about; LIMIT_KINDS when that is unclear. */
static LimitKind implied_kind(const SentenceReading *reading, const NumberRun *run)
{
    const Sentence *sentence = reading->sentence;
    Holding holds = reading->reader->holds;
    if (sentence->cues & (CUE(FOREIGN) | CUE(CONDITION)) || run->is_list)
        return LIMIT_KINDS;
    bool is_typed =
        sentence_cues_in(sentence, 0, run->first) & NUMBER_TYPES && !(sentence->cues & CUE(TEXT));
    if (is_followed_by_noun(reading, run) && !(is_typed && sentence->cues & CUE(WHOLE)))
        return LIMIT_KINDS;
    if (reading->found[LIMIT_VALUE].quote && !is_followed_by_noun(reading, run))
        return LIMIT_VALUE;
    if (reading->last_unit != LIMIT_KINDS && !is_typed)
        return reading->last_unit;
    bool is_bare = !(sentence->cues & (CUE(OTHER) | UNITS));
    if (is_bare && !is_typed && (holds == HOLDS_TEXT || holds == HOLDS_CODE))
        return LIMIT_LENGTH;
    if (holds == HOLDS_IMAGES)
        return is_bare ? LIMIT_COUNT : LIMIT_KINDS;
    /* "10-20" alone may be a size, in a row of examples. */
    Cues telling = BOUNDS | ORDERS | CUE(FROM) | CUE(VALUE);
    if (is_bare && (is_typed || sentence->cues & telling || reading->reader->is_declared))
        return LIMIT_VALUE;
    if (is_bare)
        return holds == HOLDS_STOCK || holds == HOLDS_PRICE ? LIMIT_VALUE : LIMIT_KINDS;
    Cues near = sentence_cues_in(sentence, run->first - REACH, run->last + REACH);
    bool is_ordered = near & (ORDERS | CUE(VALUE) | NUMBER_TYPES) ||
                      (holds_numbers(reading->reader) && near & CUE(FROM));
    /* "Price, at most 999" and "Stock (0-999)" end with their limit. */
    int opening = sentence_next(sentence, run->first, -1, BOUNDS | CUE(FILLER) | CUE(FROM));
    bool is_aside = cues_at(reading, opening) & MARKS &&
                    !(sentence_cues_in(sentence, run->last, sentence->count) & CUE(OTHER));
    if (holds == HOLDS_TEXT || holds == HOLDS_CODE)
        return is_aside && near & BOUNDS ? LIMIT_LENGTH : LIMIT_KINDS;
    return is_ordered || (is_aside && holds_numbers(reading->reader)) ? LIMIT_VALUE : LIMIT_KINDS;
}

/* `edge` becomes the last lexeme of the number and its unit. */
static LimitKind find_kind(SentenceReading *reading, const NumberRun *run, int *edge)
{
    *edge = run->last;
    if (cues_at(reading, run->last + 1) & CUE(FOREIGN))
        return LIMIT_KINDS;
    int unit = unit_after(reading, run->last);
    if (unit >= 0) {
        *edge = unit;
        reading->sentence->lexemes[unit].taken = true;
        return unit_kind(cues_at(reading, unit));
    }
    unit = unit_of_partner(reading, run->last);
    if (unit >= 0)
        return unit_kind(cues_at(reading, unit));
    bool may_be_measure =
        reading->reader->holds == HOLDS_DISTANCE || reading->sentence->cues & CUE(FOREIGN);
    unit = look_for(reading, run->first, -1, UNITS | (may_be_measure ? 0 : CUE(LENGTH)));
    bool is_another_noun =
        is_followed_by_noun(reading, run) && !(cues_at(reading, unit) & CUE(CHARACTERS));
    if (unit >= 0 && !is_another_noun &&
        !(cues_at(reading, unit) & CUE(ITEMS) &&
          (may_be_measure || holds_numbers(reading->reader))))
        return unit_kind(cues_at(reading, unit));
    return implied_kind(reading, run);
}

/* The cue of the bound that belongs to a number, with any denial applied; or 0. */
static Cues find_bound(SentenceReading *reading, const NumberRun *run, int edge)
{
    int index = look_for(reading, run->first, -1, BOUNDS);
    if (index < 0) {
        index = look_for(reading, run->last, 1, BOUNDS);
        /* In "the value 1 for Max dispatch time" it begins a name. */
        if (index > edge + 1 && edge == run->last && cues_at(reading, index + 1) & CUE(OTHER))
            return 0;
    }
    if (index < 0)
        return 0;
    reading->sentence->lexemes[index].taken = true;
    Cues bound = cues_at(reading, index);
    if (!(bound & (CUE(BELOW) | CUE(ABOVE))))
        return bound;
    /* One denial serves both in "not under 1 or over 400". */
    reading->denies_bounds = (reading->denies_bounds && cues_at(reading, index - 1) & CUE(OR)) ||
                             is_denied(reading, index, -1) ||
                             is_denied(reading, MAX(index, edge), 1) ||
                             is_denied(reading, MIN(index, run->first), -1);
    if (reading->denies_bounds)
        return bound & CUE(ABOVE) ? CUE(MOST) : CUE(LEAST);
    /* "Titles of more than 80 characters are cut" forbids them, or does not. It demands none. */
    bool is_demanded = reading->sentence->cues & (ORDERS | NUMBER_TYPES | CUE(VALUE)) ||
                       !(reading->sentence->cues & CUE(OTHER));
    return is_demanded || bound & CUE(BELOW) ? bound : CUE(OTHER);
}

/* What a number with a unit and no bound means: "Text, 50 characters", "must be 13 digits". */
static Cues implied_bound(const SentenceReading *reading, const NumberRun *run, LimitKind kind)
{
    const Sentence *sentence = reading->sentence;
    Cues before =
        cues_at(reading, sentence_next(sentence, run->first, -1, CUE(FILLER) | CUE(TEXT)));
    if (kind == LIMIT_DECIMALS)
        return CUE(MOST);
    bool stands_alone = !(sentence->cues & CUE(OTHER));
    if (kind == LIMIT_DIGITS)
        return stands_alone || before & (CUE(MUST) | CUE(ENTER)) ? CUE(EXACTLY) : 0;
    if (kind != LIMIT_LENGTH || !(sentence->cues & (CUE(CHARACTERS) | CUE(LENGTH))))
        return 0;
    bool ends_aside =
        before & MARKS && !(sentence_cues_in(sentence, run->last, sentence->count) & CUE(OTHER));
    return stands_alone || ends_aside || before & CUE(MUST) ? CUE(MOST) : 0;
}

static double step_inside(LimitKind kind, double bound, double toward)
{
    if (kind == LIMIT_VALUE)
        return nextafter(bound, toward);
    return toward > 0 ? bound + 1 : bound - 1;
}

static void imply_number(SentenceReading *reading, int index)
{
    if (!reading->found[LIMIT_NUMBER].quote)
        state(reading, LIMIT_NUMBER, index)->takes_comma = true;
}

static void read_number(SentenceReading *reading, const NumberRun *run)
{
    int edge;
    LimitKind kind = find_kind(reading, run, &edge);
    bool is_range = run->last > run->first;
    Cues bound = is_range ? CUE(EXACTLY) : find_bound(reading, run, edge);
    if (kind == LIMIT_KINDS || is_doubtful(reading, run->first) ||
        (kind != LIMIT_VALUE && run->least < 0))
        return;
    if (kind != LIMIT_VALUE)
        reading->last_unit = kind;
    if (!bound)
        bound = implied_bound(reading, run, kind);
    /* "A JAN has 8 or 13 digits" only informs. */
    if (run->is_list && kind == LIMIT_DIGITS && !implied_bound(reading, run, kind))
        return;
    double least = -INFINITY, most = INFINITY;
    if (bound & (CUE(MOST) | CUE(EXACTLY)))
        most = run->most;
    else if (bound & CUE(BELOW))
        most = step_inside(kind, run->most, -INFINITY);
    if (bound & (CUE(LEAST) | CUE(EXACTLY)))
        least = run->least;
    else if (bound & CUE(ABOVE))
        least = step_inside(kind, run->least, INFINITY);
    /* Trailing zeros are not kept, and the least number of images is often over several columns. */
    if (kind == LIMIT_DECIMALS || kind == LIMIT_COUNT)
        least = -INFINITY;
    if (!isfinite(least) && !isfinite(most))
        return;
    StatedLimit *limit = state(reading, kind, run->first);
    widen(limit, least, most);
    limit->per_item |= kind != LIMIT_COUNT && reading->sentence->cues & CUE(EACH);
    if (kind == LIMIT_VALUE && is_range && !(cues_at(reading, edge + 1) & CUE(OTHER)))
        imply_number(reading, run->first);
}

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

static void read_sign(SentenceReading *reading, int index)
{
    Cues near = sentence_cues_in(reading->sentence, index - 2, index + 3);
    if (!(near & SIGNS))
        return;
    /* Nothing in stock is a stock, whatever the help calls it. */
    bool allows_zero = near & CUE(NONNEGATIVE) || reading->reader->holds == HOLDS_STOCK ||
                       reading->sentence->cues & CUE(OR);
    widen(state(reading, LIMIT_VALUE, index), allows_zero ? 0 : nextafter(0, 1), INFINITY);
}

static void read_type(SentenceReading *reading, int index)
{
    const Sentence *sentence = reading->sentence;
    Cues cues = cues_at(reading, index);
    if (sentence->cues & (CUE(TEXT) | CUE(CONDITION)) || is_doubtful(reading, index) ||
        is_denied(reading, index, -1))
        return;
    /* With "or", the other choice may be anything: "a URL or the chart's ID". */
    Cues types = cues & CUE(URL) ? CUE(URL) : NUMBER_TYPES | SIGNS | CUE(NUMERAL);
    bool has_choice = false;
    for (int step = -1; step <= 1; step += 2) {
        int next = sentence_next(sentence, index, step, CUE(FILLER) | SIGNS);
        if (!(cues_at(reading, next) & CUE(OR)))
            continue;
        Cues other = cues_at(reading, sentence_next(sentence, next, step, CUE(FILLER)));
        if (!(other & types))
            return;
        has_choice |= (other & CUE(NUMBER)) != 0;
    }
    if (!(cues & CUE(WHOLE)) && !names_type(reading, index))
        return;
    if (cues & CUE(URL)) {
        state(reading, LIMIT_URL, index);
        return;
    }
    state(reading, cues & CUE(WHOLE) && !has_choice ? LIMIT_WHOLE : LIMIT_NUMBER, index);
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
    StatedLimit *limit = state(reading, LIMIT_DATE, index);
    limit->pattern = arena_strdup(reading->reader->arena, pattern->str);
}

/* "Supported values: new; used" */
static void read_choices(SentenceReading *reading, int index)
{
    const Sentence *sentence = reading->sentence;
    if (!(cues_at(reading, index + 1) & CUE(COLON)) || is_doubtful(reading, index))
        return;
    const char *start = sentence->text + sentence->lexemes[index + 1].end,
               *stop = strstr(start, ". ");
    size_t length = strcspn(start, "\r\n");
    g_autofree char *list = g_strndup(start, stop ? MIN(length, (size_t)(stop - start)) : length);
    if (g_str_has_suffix(g_strstrip(list), "."))
        list[strlen(list) - 1] = '\0';
    g_auto(Prose) prose = prose_read(list);
    Cues cues = 0;
    for (unsigned i = 0; i < prose.sentences->len; i++)
        cues |= g_array_index(prose.sentences, Sentence, i).cues;
    g_auto(GStrv) choices = g_strsplit_set(list, strpbrk(list, ";|") ? ";|" : ",", -1);
    /* Anything but a plain list is prose about the values. */
    if (cues & (CUE(EXAMPLE) | CUE(OR) | CUE(AND) | CUE(TO) | CUE(COLON) | BOUNDS | NUMBER_TYPES |
                CUE(TEXT)) ||
        strpbrk(list, "(.") || strstr(list, "…") || g_strv_length(choices) < 2)
        return;
    for (char **choice = choices; *choice; choice++)
        if (!*g_strstrip(g_strdelimit(*choice, "\"'", ' ')) || strlen(*choice) > LONGEST_CHOICE)
            return;
    g_autofree char *lines = g_strjoinv("\n", choices);
    StatedLimit *limit = state(reading, LIMIT_CHOICE, index);
    limit->pattern = arena_strdup(reading->reader->arena, lines);
    limit->per_item = true;
    g_autofree char *quote =
        g_strdup_printf("%.*s %s", (int)(start - sentence->text) - sentence->lexemes[index].start,
                        sentence->text + sentence->lexemes[index].start, list);
    limit->quote = arena_strdup(reading->reader->arena, quote);
}

/* Whether the lexeme begins an amount such as "9.00 USD". */
static bool shows_money(const SentenceReading *reading, int index)
{
    const Lexeme *number = &reading->sentence->lexemes[index];
    const char *text = reading->sentence->text, *code = text + number->end;
    if (number->end - number->start < 4 || text[number->end - 3] != '.' || *code++ != ' ' ||
        strspn(code, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != 3)
        return false;
    /* In "at least 0.99 USD" it is only the unit of a bound. */
    Cues before = sentence_cues_in(reading->sentence, 0, index);
    return before & CUE(EXAMPLE) && !(before & (BOUNDS | CUE(NOT) | CUE(FROM)));
}

static void read_format(SentenceReading *reading, int index)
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
        state(reading, LIMIT_MONEY, index);
    if (cues & CUE(SPACES) && (holds == HOLDS_CODE || is_declared) &&
        !is_doubtful(reading, index) &&
        (is_denied(reading, index, -1) || is_denied(reading, index, 1)) &&
        !(reading->sentence->cues & CUE(CHARACTERS)))
        state(reading, LIMIT_NO_SPACES, index);
    if (cues & CUE(CHOICES))
        read_choices(reading, index);
    read_date(reading, index);
}

/* Keeping */

static StatedLimit *kept_limit(GArray *limits, LimitKind kind)
{
    return (StatedLimit *)limits_find(limits, kind);
}

static int by_kind(const void *a, const void *b)
{
    return (int)((const StatedLimit *)a)->kind - (int)((const StatedLimit *)b)->kind;
}

static void keep(LimitReader *reader, const StatedLimit *limit)
{
    StatedLimit *kept = kept_limit(reader->limits, limit->kind);
    if (!kept) {
        g_array_sort(g_array_append_vals(reader->limits, limit, 1), by_kind);
        return;
    }
    StatedLimit before = *kept;
    widen(kept, limit->least, limit->most);
    kept->per_item |= limit->per_item;
    if (limit->pattern && !strstr(kept->pattern, limit->pattern)) {
        g_autofree char *both = g_strconcat(kept->pattern, "\n", limit->pattern, NULL);
        kept->pattern = arena_strdup(reader->arena, both);
    }
    if (kept->least == limit->least && kept->most == limit->most &&
        (kept->least != before.least || kept->most != before.most)) {
        kept->quote = limit->quote;
        kept->place = limit->place;
    } else if (kept->least != before.least || kept->most != before.most) {
        g_autofree char *both = g_strconcat(kept->quote, " … ", limit->quote, NULL);
        kept->quote = arena_strdup(reader->arena, both);
    }
}

static void drop(GArray *limits, LimitKind kind)
{
    const StatedLimit *limit = limits_find(limits, kind);
    if (limit)
        g_array_remove_index(limits, (unsigned)(limit - (StatedLimit *)(void *)limits->data));
}

static void reconcile(GArray *limits)
{
    const StatedLimit *decimals = limits_find(limits, LIMIT_DECIMALS);
    if ((decimals && decimals->most > 0) || limits_find(limits, LIMIT_MONEY))
        drop(limits, LIMIT_WHOLE);
    if (limits_find(limits, LIMIT_WHOLE) || limits_find(limits, LIMIT_MONEY) ||
        limits_find(limits, LIMIT_DATE))
        drop(limits, LIMIT_NUMBER);
    /* Where a cell holds several items, a length may be that of each. */
    StatedLimit *length = kept_limit(limits, LIMIT_LENGTH);
    if (length && limits_find(limits, LIMIT_COUNT))
        length->per_item = true;
}

static void read_sentence(SentenceReading *reading)
{
    for (int i = 0; i < reading->sentence->count; i++) {
        read_format(reading, i);
        if (cues_at(reading, i) & (NUMBER_TYPES | CUE(URL)))
            read_type(reading, i);
        if (!is_number(reading, i))
            continue;
        NumberRun run = read_run(reading, i);
        read_number(reading, &run);
        i = run.last;
    }
    for (LimitKind kind = 0; kind < LIMIT_KINDS; kind++) {
        const StatedLimit *limit = &reading->found[kind];
        if (limit->quote && limit->least <= limit->most)
            keep(reading->reader, limit);
    }
}

bool limits_read(LimitReader *reader, const char *text, const char *place)
{
    g_auto(Prose) prose = prose_read(text);
    bool understood = true;
    EACH_ITEM (Sentence, sentence, prose.sentences) {
        SentenceReading reading = {
            .reader = reader, .sentence = sentence, .place = place, .last_unit = LIMIT_KINDS};
        read_sentence(&reading);
        understood &= !(reading.sentence->cues & CUE(OTHER));
    }
    reconcile(reader->limits);
    return understood || limits_find(reader->limits, LIMIT_CHOICE);
}
