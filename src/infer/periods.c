#include "infer/periods.h"

#include "base/text.h"
#include "book/style.h"
#include "calc/functions/daycount.h"
#include "infer/quantity.h"
#include "infer/spelling.h"
#include "infer/table.h"
#include "infer/vocabulary.h"

#include <math.h>

#define LONGEST_HEADING 32     /* Bytes. */
#define LONGEST_ABBREVIATION 2 /* Y1, M1, Wk 1. */
#define WIDEST_INTERRUPTION 3
#define FEWEST_COUNTED 3 /* Two numbers or dates that follow each other may be chance. */

/* A part of a heading's text that counts. */
typedef struct {
    int start, end; /* Both 0 when there is none. */
    int value;
} Counter;

typedef enum { HEADING_NONE, HEADING_DATE, HEADING_YEAR, HEADING_COUNT, HEADING_TEXT } HeadingKind;

typedef struct {
    HeadingKind kind;
    double number;
    const char *text;
    Counter part, whole; /* "Q2" and "2026"; "Year 3" has only a part. */
    int cycle;           /* Parts in a whole; 0 when they count on. */
    bool is_named;       /* The part is a month's name. */
    bool is_span;        /* "2026/27", where both count on. */
} Heading;

static int month_named(const char *word, int length)
{
    g_autofree char *text = g_strdup_printf("1 %.*s 2000", length, word);
    SpelledDate date;
    return spelled_date(text, strlen(text), &date) ? date.parts[1] : 0;
}

static int digit_count(Counter counter)
{
    return counter.end - counter.start;
}

static bool has_month_sign(const char *text, Counter number)
{
    return g_str_has_prefix(text + number.end, "月") || g_str_has_prefix(text + number.end, "월");
}

/* Q2, T2 and 2Q are quarters, H1 and S1 halves, and 6月 is a month. */
static int cycle_of(const char *text, Counter number)
{
    if (has_month_sign(text, number))
        return 12;
    bool has_letter =
        number.start == 1 || (number.start > 1 && !g_ascii_isalpha(text[number.start - 2]));
    char letter = has_letter ? g_ascii_toupper(text[number.start - 1]) : '\0';
    if (digit_count(number) > 1)
        return 0;
    if (letter == 'Q' || letter == 'T' || text[number.end] == 'Q')
        return 4;
    return letter == 'H' || letter == 'S' ? 2 : 0;
}

static bool assign_numbers(Heading *heading, Counter first, Counter second)
{
    const char *text = heading->text;
    bool is_second_the_part = cycle_of(text, second) || digit_count(first) == 4;
    heading->part = is_second_the_part ? second : first;
    heading->whole = is_second_the_part ? first : second;
    heading->cycle = cycle_of(text, heading->part);
    heading->is_span = second.value > 12 && second.value % 100 == (first.value + 1) % 100;
    if (!heading->cycle && !heading->is_span && digit_count(heading->whole) == 4 &&
        heading->part.value <= 12 && !strpbrk(text, "Ww"))
        heading->cycle = 12;
    return heading->cycle || heading->is_span;
}

static bool read_text(Heading *heading)
{
    const char *text = heading->text;
    Counter numbers[2] = {0}, month = {0};
    int count = 0;
    for (int start = 0, end; text[start]; start = MAX(end, start + 1)) {
        end = start + (int)strspn(text + start, DIGITS);
        if (end - start > 4 || (end > start && count == 2))
            return false;
        if (end > start) {
            numbers[count++] = (Counter){start, end, (int)g_ascii_strtoll(text + start, NULL, 10)};
            continue;
        }
        while (g_ascii_isalpha(text[end]) || (unsigned char)text[end] >= 0x80)
            end++;
        int named = end > start && !month.value ? month_named(text + start, end - start) : 0;
        month = named ? (Counter){start, end, named} : month;
    }
    if (month.value) {
        heading->part = month;
        heading->whole = numbers[0];
        heading->cycle = 12;
        heading->is_named = true;
        return count < 2;
    }
    if (count == 2)
        return assign_numbers(heading, numbers[0], numbers[1]);
    heading->part = numbers[0];
    heading->cycle = count ? cycle_of(text, numbers[0]) : 0;
    return count == 1;
}

static Heading heading_at(Sheet *sheet, Address at)
{
    Value value =
        at.column >= 1 && at.column <= MAX_COLUMNS ? sheet_value(sheet, at) : value_empty();
    if (value.kind == VALUE_TEXT && value.length <= LONGEST_HEADING) {
        Heading heading = {.kind = HEADING_TEXT, .text = value.text};
        return read_text(&heading) ? heading : (Heading){0};
    }
    if (value.kind != VALUE_NUMBER || value.number != floor(value.number) ||
        !date_is_valid(value.number, sheet->book->date1904))
        return (Heading){0};
    HeadingKind kind = sheet_style_at(sheet, at)->format_kind == FORMAT_DATE ? HEADING_DATE
                       : figure_is_year(value.number)                        ? HEADING_YEAR
                                                                             : HEADING_COUNT;
    return (Heading){.kind = kind, .number = value.number};
}

/* The last day of a month leads to the last day of another. */
static double months_later(double serial, int months, bool date1904)
{
    Date date = date_from_serial((int)serial, date1904);
    bool ends_month = date.day == date_days_in_month(date.year, date.month);
    return (double)daycount_add_months(date, months, ends_month, date1904);
}

static Heading text_later(Heading heading, int steps)
{
    /* "Q7" counts on, where "Q4" starts over. */
    bool wraps = heading.cycle && heading.part.value <= heading.cycle;
    int index = heading.part.value - 1 + steps;
    heading.part.value = wraps ? index % heading.cycle + 1 : index + 1;
    heading.whole.value += heading.is_span              ? steps
                           : wraps && heading.whole.end ? index / heading.cycle
                                                        : 0;
    return heading;
}

static bool text_follows(const Heading *before, const Heading *after)
{
    Heading expected = text_later(*before, 1);
    size_t stem = strcspn(before->text, DIGITS);
    bool counts_on =
        !before->whole.end && !before->is_named && after->part.value == before->part.value + 1;
    bool is_worded_alike =
        before->is_named ? after->is_named : strncmp(before->text, after->text, stem) == 0;
    return is_worded_alike && (counts_on || (expected.part.value == after->part.value &&
                                             expected.whole.value == after->whole.value));
}

/* Whether one is the next period after the other; and if so, how long those are. */
static bool follows(const Heading *before, const Heading *after, bool date1904, PeriodHeader *step)
{
    static const int usual_months[] = {1, 3, 6, 12}, usual_days[] = {1, 7, 14, 28};
    *step = (PeriodHeader){.is_count = before->kind == HEADING_COUNT};
    if (before->kind != after->kind || before->kind == HEADING_NONE)
        return false;
    if (before->kind == HEADING_TEXT) {
        bool is_year = before->is_span || figure_is_year(before->part.value) ||
                       g_str_has_prefix(before->text, "FY");
        step->months = before->cycle ? 12 / before->cycle : is_year ? 12 : 0;
        return text_follows(before, after);
    }
    if (before->kind != HEADING_DATE) {
        step->months = before->kind == HEADING_YEAR ? 12 : 0;
        return after->number == before->number + 1;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(usual_months); i++)
        if (after->number == months_later(before->number, usual_months[i], date1904) ||
            before->number == months_later(after->number, -usual_months[i], date1904))
            step->months = usual_months[i];
    for (size_t i = 0; !step->months && i < G_N_ELEMENTS(usual_days); i++)
        if (after->number == before->number + usual_days[i])
            step->days = usual_days[i];
    return step->months || step->days;
}

static bool cells_follow(Sheet *sheet, int row, int before, int after, PeriodHeader *step)
{
    Heading first = heading_at(sheet, (Address){row, before});
    Heading second = first.kind ? heading_at(sheet, (Address){row, after}) : first;
    return follows(&first, &second, sheet->book->date1904, step);
}

static bool names_a_period(const char *text)
{
    static const char *const meanings[] = {"day", "month", "quarter", "year", "ordinal"};
    g_autofree char *word = g_strstrip(g_strdelimit(g_strdup(text), DIGITS, ' '));
    bool names = vocabulary_has(vocabulary_of("periods"), word, "period") ||
                 (strlen(word) <= LONGEST_ABBREVIATION && (!*word || g_ascii_isalpha(*word)));
    for (size_t i = 0; i < G_N_ELEMENTS(meanings); i++)
        names |= quantity_has(word, meanings[i]);
    return names;
}

static PeriodHeader run_from(Sheet *sheet, int row, int first)
{
    PeriodHeader run, step;
    if (!cells_follow(sheet, row, first, first + 1, &run))
        return (PeriodHeader){0};
    run.row = row;
    run.columns = (Lines){first, first + 1};
    while (cells_follow(sheet, row, run.columns.last, run.columns.last + 1, &step) &&
           step.months == run.months && step.days == run.days)
        run.columns.last++;
    Value label = sheet_value(sheet, (Address){row, first});
    run.is_doubtful = label.kind == VALUE_TEXT && !run.months && !names_a_period(label.text);
    bool is_chance = (run.is_count || run.days) && span_length(run.columns) < FEWEST_COUNTED;
    bool counts_from_start = !run.is_count || sheet_value(sheet, (Address){row, first}).number <= 1;
    return !is_chance && counts_from_start ? run : (PeriodHeader){0};
}

int periods_neighbour(Sheet *sheet, const PeriodHeader *header, int column, int side)
{
    for (int gap = 1; gap <= WIDEST_INTERRUPTION + 1; gap++) {
        int other = column + side * gap;
        PeriodHeader step;
        if (cells_follow(sheet, header->row, MIN(column, other), MAX(column, other), &step) &&
            step.months == header->months && step.days == header->days)
            return other;
    }
    return 0;
}

int periods_months_named(Sheet *sheet, Address at)
{
    Heading heading = heading_at(sheet, at);
    if (heading.kind == HEADING_TEXT && heading.cycle)
        return 12 / heading.cycle;
    return heading.kind == HEADING_TEXT || heading.kind == HEADING_YEAR ? 12 : 0;
}

PeriodHeader periods_in_row(Sheet *sheet, int row)
{
    PeriodHeader best = {0};
    const Row *cells = sheet_row(sheet, row);
    for (int i = 0, reached = 0; i < cells->count; i++) {
        int column = cell_column(&cells->cells[i]);
        PeriodHeader run = column > reached ? run_from(sheet, row, column) : (PeriodHeader){0};
        reached = MAX(reached, run.columns.last);
        if (run.row && span_length(run.columns) > span_length(best.columns))
            best = run;
    }
    best.is_interrupted = best.row && (periods_neighbour(sheet, &best, best.columns.last, 1) ||
                                       periods_neighbour(sheet, &best, best.columns.first, -1));
    return best;
}

PeriodHeader periods_lone(Sheet *sheet, int row)
{
    int column = sheet->column_count;
    while (column > 1 && !cell_is_filled(sheet, sheet_cell(sheet, (Address){row, column})))
        column--;
    Heading heading = heading_at(sheet, (Address){row, column});
    int months = heading.kind == HEADING_YEAR         ? 12
                 : heading.cycle && heading.whole.end ? 12 / heading.cycle
                                                      : 0;
    if (!months || column == 1 ||
        heading_at(sheet, (Address){row, column - 1}).kind == heading.kind)
        return (PeriodHeader){0};
    return (PeriodHeader){.row = row, .columns = {column, column}, .months = months};
}

int periods_months_apart(const char *left, const char *right)
{
    Heading first = {.kind = HEADING_TEXT, .text = left},
            second = {.kind = HEADING_TEXT, .text = right};
    if (MAX(strlen(left), strlen(right)) > LONGEST_HEADING)
        return 0;
    bool is_first_read = read_text(&first), is_second_read = read_text(&second);
    /* Named months need not follow each other: "Dec 2025" and "Dec 2026" are years. */
    if (first.is_named && second.is_named)
        return (second.part.value - first.part.value + 11) % 12 + 1;
    /* A report may put its latest period first. */
    PeriodHeader step;
    if (!is_first_read || !is_second_read ||
        !(follows(&first, &second, false, &step) || follows(&second, &first, false, &step)))
        return 0;
    if (step.months || !names_a_period(left))
        return step.months;
    return quantity_has(left, "month") ? 1 : 12;
}

/* As the header spells that month; else in English, if that is how it spells the others. */
static char *month_name(Sheet *sheet, const PeriodHeader *header, int month)
{
    bool is_english = true, is_short = true, is_capital = true;
    for (int column = header->columns.first; column <= header->columns.last; column++) {
        Heading heading = heading_at(sheet, (Address){header->row, column});
        if (!heading.is_named)
            continue;
        g_autofree char *word =
            g_strndup(heading.text + heading.part.start, (size_t)digit_count(heading.part));
        if (heading.part.value == month)
            return g_steal_pointer(&word);
        is_english &=
            g_ascii_strncasecmp(word, date_month_name(heading.part.value), strlen(word)) == 0;
        is_short &= strlen(word) == 3;
        is_capital &= g_ascii_isupper(word[1]);
    }
    if (!is_english)
        return NULL;
    g_autofree char *name =
        g_strdup_printf("%.*s", is_short ? 3 : LONGEST_HEADING, date_month_name(month));
    return is_capital ? g_ascii_strup(name, -1) : g_steal_pointer(&name);
}

static void replace_counter(GString *text, Counter counter, const char *word)
{
    bool is_padded = text->str[counter.start] == '0' ||
                     (digit_count(counter) == 2 && !has_month_sign(text->str, counter));
    g_autofree char *number =
        g_strdup_printf("%0*d", is_padded ? digit_count(counter) : 0, counter.value);
    g_string_erase(text, counter.start, digit_count(counter));
    g_string_insert(text, counter.start, word ? word : number);
}

Value periods_later(Sheet *sheet, const PeriodHeader *header, int steps, Arena *arena)
{
    Heading last = heading_at(sheet, (Address){header->row, header->columns.last});
    if (last.kind == HEADING_DATE && header->months)
        return value_number(
            months_later(last.number, steps * header->months, sheet->book->date1904));
    if (last.kind != HEADING_TEXT)
        return value_number(last.number + steps * MAX(header->days, 1));
    Heading later = text_later(last, steps);
    g_autofree char *name = last.is_named ? month_name(sheet, header, later.part.value) : NULL;
    if (last.is_named && !name)
        return value_empty();
    /* The later one first, so that the other keeps its place. */
    g_autoptr(GString) text = g_string_new(last.text);
    if (later.whole.start > later.part.start)
        replace_counter(text, later.whole, NULL);
    replace_counter(text, later.part, name);
    if (later.whole.end && later.whole.start < later.part.start)
        replace_counter(text, later.whole, NULL);
    return value_text(arena_strdup(arena, text->str));
}
