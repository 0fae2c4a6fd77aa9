/*
 * Reads limits from sentences. Each number looks around itself for a unit ("characters") and a
 * bound ("at most"), on either side, since languages differ in their order.
 */
#include "infer/limit_reading.h"
#include "base/array.h"

#include "infer/spelling.h"
#include "infer/vocabulary.h"

#include <math.h>

enum {
    REACH = 4,          /* Words between a number and its bound: "maximum allowed limit is 50". */
    MARKER_LEXEMES = 3, /* "(Optional)" */
    MOST_DIGITS = 40,   /* "Digits from 0 to 1000" is about the value. */
};

/* A number, or a run of them: "5", "5 to 255", "8, 12 or 13". */
typedef struct {
    int first, last; /* Lexemes. */
    double least, most;
    bool is_list;
} NumberRun;

StatedLimit *reading_state(SentenceReading *reading, LimitKind kind, int index)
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

void limit_widen(StatedLimit *limit, double least, double most)
{
    if (isfinite(least))
        limit->least = isfinite(limit->least) ? MIN(limit->least, least) : least;
    if (isfinite(most))
        limit->most = isfinite(limit->most) ? MAX(limit->most, most) : most;
}

bool reading_doubts(const SentenceReading *reading, int index)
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

bool reading_denies(const SentenceReading *reading, int index, int step)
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
    /* The "five" of "twenty five" is not the number. */
    if (cues & CUE(SPELLED) && cues_at(reading, index - 1) & CUE(SPELLED))
        return false;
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
    if (reading->reader->holds == HOLDS_PRICE &&
        currency_length(word, word + strlen(word)) == (int)strlen(word))
        return false;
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

/* As a database has it: "varchar(80)". */
static bool is_sized_type(const SentenceReading *reading, const NumberRun *run)
{
    const Lexeme *number = &reading->sentence->lexemes[run->first];
    return cues_at(reading, run->first - 2) & CUE(TEXT) &&
           reading->sentence->text[number->start - 1] == '(' &&
           reading->sentence->text[number->end] == ')';
}

/* What a number without a unit is about; LIMIT_KINDS when that is unclear. */
static LimitKind implied_kind(const SentenceReading *reading, const NumberRun *run)
{
    const Sentence *sentence = reading->sentence;
    Holding holds = reading->reader->holds;
    if (is_sized_type(reading, run))
        return LIMIT_LENGTH;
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
    Cues telling = BOUNDS | ORDERS | CUE(FROM) | CUE(VALUE) | CUE(WHOLE);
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
    return is_ordered || (is_aside && (holds_numbers(reading->reader) || run->last > run->first))
               ? LIMIT_VALUE
               : LIMIT_KINDS;
}

/* Bytes are those of the cell's text, unless anything else speaks of a file. */
static bool counts_bytes(const SentenceReading *reading, int unit)
{
    Cues others = sentence_cues_in(reading->sentence, 0, unit) |
                  sentence_cues_in(reading->sentence, unit + 1, reading->sentence->count);
    Holding holds = reading->reader->holds;
    bool is_of_text = holds == HOLDS_TEXT || holds == HOLDS_CODE ||
                      (holds == HOLDS_UNKNOWN && !(others & CUE(OTHER)));
    return cues_at(reading, unit) & CUE(BYTES) && is_of_text &&
           !(others & (CUE(ITEMS) | CUE(URL))) && (!(others & CUE(FOREIGN)) || others & CUE(BYTES));
}

/* `edge` becomes the last lexeme of the number and its unit. */
static LimitKind find_kind(SentenceReading *reading, const NumberRun *run, int *edge)
{
    *edge = run->last;
    if (counts_bytes(reading, run->last + 1)) {
        *edge = run->last + 1;
        return LIMIT_BYTES;
    }
    if (cues_at(reading, run->last + 1) & CUE(FOREIGN))
        return LIMIT_KINDS;
    int unit = unit_after(reading, run->last);
    if (unit >= 0) {
        *edge = unit;
        reading->sentence->lexemes[unit].taken = true;
        /* "After the comma, at most 2 digits" */
        if (cues_at(reading, unit) & CUE(DIGITS) &&
            look_for(reading, run->first, -1, CUE(DECIMALS)) >= 0)
            return LIMIT_DECIMALS;
        return unit_kind(cues_at(reading, unit));
    }
    unit = unit_of_partner(reading, run->last);
    if (unit >= 0)
        return unit_kind(cues_at(reading, unit));
    bool may_be_measure =
        reading->reader->holds == HOLDS_DISTANCE || reading->sentence->cues & CUE(FOREIGN);
    unit = look_for(reading, run->first, -1, UNITS | (may_be_measure ? 0 : CUE(LENGTH)));
    if (cues_at(reading, unit) & CUE(DIGITS) && run->most > MOST_DIGITS)
        return LIMIT_VALUE;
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
                             reading_denies(reading, index, -1) ||
                             reading_denies(reading, MAX(index, edge), 1) ||
                             reading_denies(reading, MIN(index, run->first), -1);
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
    if (before & CUE(TO) && sentence->cues & ORDERS && kind == LIMIT_LENGTH)
        return CUE(MOST);
    if (kind == LIMIT_LENGTH && is_sized_type(reading, run))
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
    /* "Age group (3-6)" may be filled in words. */
    Cues cues = reading->sentence->cues;
    bool is_firm = holds_numbers(reading->reader) || cues & ORDERS || !(cues & CUE(OTHER));
    if (is_firm && !reading->found[LIMIT_NUMBER].quote)
        reading_state(reading, LIMIT_NUMBER, index)->takes_comma = true;
}

/* "Listings with at least 3 images sell better" demands none. */
static bool demands_images(const SentenceReading *reading, const NumberRun *run)
{
    Cues before = sentence_cues_in(reading->sentence, 0, run->first);
    return (reading->reader->holds == HOLDS_IMAGES || reading->reader->is_declared) &&
           (reading->sentence->cues & ORDERS || !(before & CUE(OTHER)));
}

static void read_number(SentenceReading *reading, const NumberRun *run)
{
    int edge;
    LimitKind kind = find_kind(reading, run, &edge);
    bool is_range = run->last > run->first;
    Cues bound = is_range ? CUE(EXACTLY) : find_bound(reading, run, edge);
    if (kind == LIMIT_KINDS || reading_doubts(reading, run->first) ||
        (kind != LIMIT_VALUE && run->least < 0))
        return;
    if (kind != LIMIT_VALUE)
        reading->last_unit = kind;
    if (!bound)
        bound = implied_bound(reading, run, kind);
    /* "A JAN has 8 or 13 digits" only informs. */
    if (run->is_list && kind != LIMIT_LENGTH && !implied_bound(reading, run, kind))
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
    /* Trailing zeros are not kept, encodings differ, and one item is what any filled cell has. */
    if (kind == LIMIT_DECIMALS || kind == LIMIT_BYTES ||
        (kind == LIMIT_COUNT && (!demands_images(reading, run) || least <= 1)))
        least = -INFINITY;
    if (!isfinite(least) && !isfinite(most))
        return;
    StatedLimit *limit = reading_state(reading, kind, run->first);
    limit_widen(limit, least, most);
    limit->per_item |= kind != LIMIT_COUNT && reading->sentence->cues & CUE(EACH);
    if (kind == LIMIT_VALUE && is_range && !(cues_at(reading, edge + 1) & CUE(OTHER)))
        imply_number(reading, run->first);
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
    if (limit->kind == LIMIT_COMPARISON)
        return;
    StatedLimit before = *kept;
    limit_widen(kept, limit->least, limit->most);
    kept->per_item |= limit->per_item;
    kept->takes_comma |= limit->takes_comma && limit->kind == LIMIT_MONEY;
    if (limit->pattern && !strstr(kept->pattern, limit->pattern)) {
        bool is_set = limit->kind == LIMIT_ALPHABET || limit->kind == LIMIT_NO_SIGNS;
        g_autofree char *both =
            g_strconcat(kept->pattern, is_set ? "" : "\n", limit->pattern, NULL);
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
    EACH_ITEM (StatedLimit, limit, limits)
        if (limit->kind == LIMIT_LENGTH || limit->kind == LIMIT_ALPHABET)
            limit->per_item |= limits_find(limits, LIMIT_COUNT) != NULL;
}

static void read_sentence(SentenceReading *reading)
{
    for (int i = 0; i < reading->sentence->count; i++) {
        reading_format(reading, i);
        reading_characters(reading, i);
        reading_comparison(reading, i);
        if (cues_at(reading, i) & (NUMBER_TYPES | CUE(URL)))
            reading_type(reading, i);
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

/* Whether each noun of the sentence has become part of a limit. */
static bool is_understood(const SentenceReading *reading)
{
    const StatedLimit *found = reading->found;
    Cues read = 0;
    if (found[LIMIT_ALPHABET].quote || found[LIMIT_NO_SIGNS].quote)
        read |= CUE(SIGN);
    if (found[LIMIT_NO_MARKUP].quote)
        read |= CUE(MARKUP);
    if (found[LIMIT_NO_EMOJI].quote)
        read |= CUE(EMOJI);
    if (found[LIMIT_COMPARISON].quote)
        read |= CUE(OTHER);
    for (int i = 0; i < reading->sentence->count; i++)
        if (cues_at(reading, i) & CUE(OTHER) && !(cues_at(reading, i) & read))
            return false;
    return true;
}

bool limits_read(LimitReader *reader, const char *text, const char *place)
{
    g_auto(Prose) prose = prose_read(text);
    bool understood = true, opens_help = true;
    EACH_ITEM (Sentence, sentence, prose.sentences) {
        SentenceReading reading = {.reader = reader,
                                   .sentence = sentence,
                                   .place = place,
                                   .opens_help = opens_help,
                                   .last_unit = LIMIT_KINDS};
        read_sentence(&reading);
        understood &= is_understood(&reading);
        opens_help &= sentence->count <= MARKER_LEXEMES;
    }
    reconcile(reader->limits);
    return understood || limits_find(reader->limits, LIMIT_CHOICE);
}

bool limits_offer_number(const char *text, double number)
{
    g_auto(Prose) prose = prose_read(text);
    EACH_ITEM (const Sentence, sentence, prose.sentences)
        for (int i = 0; i < sentence->count; i++) {
            Cues before = sentence_cues(sentence, sentence_next(sentence, i, -1, CUE(FILLER)));
            if (sentence_cues(sentence, i) & CUE(NUMERAL) &&
                sentence->lexemes[i].number == number && before & (CUE(OR) | CUE(ENTER)) &&
                !(sentence_cues_in(sentence, 0, i) & CUE(NOT)))
                return true;
        }
    return false;
}
