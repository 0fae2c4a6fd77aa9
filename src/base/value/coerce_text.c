/* Text as a number, date or time, as an English (US) Excel reads it. */
#include "base/value/coerce.h"

#include "base/value/date.h"

#include <math.h>

#define PRECISION 15
#define MAX_FIELD_DIGITS 9
#define MAX_CLOCK_FIELD 9999
#define MAX_EAST_ASIAN_BYTES 48
#define LAST_YEAR_IN_2000S 29

typedef struct {
    const char *at, *end;
} Reader;

static char peek(const Reader *reader)
{
    return reader->at < reader->end ? *reader->at : '\0';
}

static bool skip_spaces(Reader *reader)
{
    const char *start = reader->at;
    while (peek(reader) == ' ')
        reader->at++;
    return reader->at > start;
}

static bool at_end(Reader *reader)
{
    skip_spaces(reader);
    return reader->at == reader->end;
}

static bool take(Reader *reader, char wanted)
{
    bool found = peek(reader) == wanted;
    reader->at += found;
    return found;
}

static bool take_word(Reader *reader, const char *word)
{
    size_t length = strlen(word);
    bool found = length <= (size_t)(reader->end - reader->at) &&
                 g_ascii_strncasecmp(reader->at, word, length) == 0;
    reader->at += found ? length : 0;
    return found;
}

/* Returns how many digits there were. */
static int take_integer(Reader *reader, int *out)
{
    int digits = 0;
    for (*out = 0; digits < MAX_FIELD_DIGITS && g_ascii_isdigit(peek(reader)); digits++)
        *out = *out * 10 + (*reader->at++ - '0');
    return digits;
}

static bool take_currency(Reader *reader)
{
    return take(reader, '$') ||
           ((unsigned char)peek(reader) >= 0x80 &&
            (take_word(reader, "€") || take_word(reader, "£") || take_word(reader, "¥")));
}

static bool take_thousands_separator(Reader *reader)
{
    const char *at = reader->at;
    return reader->end - at > 3 && *at == ',' && g_ascii_isdigit(at[1]) && g_ascii_isdigit(at[2]) &&
           g_ascii_isdigit(at[3]) && take(reader, ',');
}

/* Excel keeps 15 digits of what is typed, and drops the rest without rounding. */
static bool take_digits(Reader *reader, Decimal *decimal, bool is_fraction)
{
    const char *start = reader->at;
    while (g_ascii_isdigit(peek(reader))) {
        char digit = *reader->at++;
        bool significant = digit != '0' || decimal->count > 0;
        if (significant && decimal->count < PRECISION)
            decimal->digits[decimal->count++] = digit;
        decimal->point += is_fraction ? -!significant : significant;
        if (!is_fraction)
            take_thousands_separator(reader);
    }
    return reader->at > start;
}

static bool take_decimal(Reader *reader, Decimal *decimal)
{
    bool found = take_digits(reader, decimal, false);
    if (take(reader, '.') && take_digits(reader, decimal, true))
        found = true;
    if (!found || (!take(reader, 'e') && !take(reader, 'E')))
        return found;
    int exponent;
    bool negative = !take(reader, '+') && take(reader, '-');
    found = take_integer(reader, &exponent) > 0;
    decimal->point += negative ? -exponent : exponent;
    return found;
}

/* The " 1/2" of a mixed number, or 0. */
static double take_fraction(Reader *reader)
{
    Reader ahead = *reader;
    int numerator, denominator;
    if (!skip_spaces(&ahead) || !take_integer(&ahead, &numerator) || !take(&ahead, '/') ||
        !take_integer(&ahead, &denominator) || denominator == 0)
        return 0;
    *reader = ahead;
    return (double)numerator / denominator;
}

typedef struct {
    bool has_sign, negative, in_brackets, currency, percent;
} Marks;

static bool take_unit(Reader *reader, Marks *marks)
{
    if (marks->currency || marks->percent)
        return false;
    marks->percent = take(reader, '%');
    marks->currency = !marks->percent && take_currency(reader);
    return marks->currency || marks->percent;
}

static bool take_sign(Reader *reader, Marks *marks)
{
    char sign = peek(reader);
    if (marks->has_sign || (sign != '-' && sign != '+' && sign != '('))
        return false;
    marks->has_sign = take(reader, sign);
    marks->negative = sign != '+';
    marks->in_brackets = sign == '(';
    return true;
}

static bool read_amount(Reader reader, double *out)
{
    Marks marks = {0};
    do
        skip_spaces(&reader);
    while (take_sign(&reader, &marks) || take_unit(&reader, &marks));
    Decimal decimal = {0};
    if (!take_decimal(&reader, &decimal))
        return false;
    double fraction = decimal.point >= decimal.count ? take_fraction(&reader) : 0;
    do
        skip_spaces(&reader);
    while (take_unit(&reader, &marks));
    if ((marks.in_brackets && !take(&reader, ')')) || !at_end(&reader))
        return false;
    decimal.point -= marks.percent ? 2 : 0;
    double size = decimal_to_number(&decimal) + fraction / (marks.percent ? 100 : 1);
    if (!isfinite(size))
        return false;
    *out = marks.negative ? 0 - size : size;
    return true;
}

/* Hours to add to a 12-hour clock, or -1 when neither AM nor PM follows. */
static int take_half_day(Reader *reader)
{
    Reader ahead = *reader;
    if (!skip_spaces(&ahead))
        return -1;
    char letter = g_ascii_tolower(peek(&ahead));
    if (letter != 'a' && letter != 'p')
        return -1;
    ahead.at++;
    take_word(&ahead, "m");
    if (g_ascii_isalpha(peek(&ahead)))
        return -1;
    *reader = ahead;
    return letter == 'p' ? 12 : 0;
}

/* 2 PM, 14:30, 14:30:05.5, 30:05.5 or 100:00. */
static bool take_time(Reader *reader, double *days)
{
    Reader ahead = *reader;
    int fields[3] = {0}, count = 1;
    if (!take_integer(&ahead, &fields[0]))
        return false;
    while (count < 3 && take(&ahead, ':')) {
        Reader field = ahead;
        skip_spaces(&field);
        if (!take_integer(&field, &fields[count++]))
            break;
        ahead = field;
    }
    Decimal fraction = {0};
    if (count > 1 && take(&ahead, '.') && take_digits(&ahead, &fraction, true) && count == 2) {
        fields[2] = fields[1];
        fields[1] = fields[0];
        fields[0] = 0;
    }
    int half_day = take_half_day(&ahead);
    int overflows = (fields[0] > 23) + (fields[1] > 59) + (fields[2] > 59);
    if (half_day < 0 ? count == 1 || overflows > 1 : fields[0] > 12 || overflows > 0)
        return false;
    if (MAX(fields[0], MAX(fields[1], fields[2])) > MAX_CLOCK_FIELD)
        return false;
    int hour = half_day < 0 ? fields[0] : fields[0] % 12 + half_day;
    *days =
        (hour * 3600 + fields[1] * 60 + fields[2] + decimal_to_number(&fraction)) / SECONDS_PER_DAY;
    *reader = ahead;
    return true;
}

typedef struct {
    int value;
    int digits; /* 0 for the name of a month. */
} Field;

static bool take_field(Reader *reader, Field *field)
{
    field->digits = take_integer(reader, &field->value);
    if (field->digits)
        return field->digits <= 2 || field->digits == 4;
    const char *start = reader->at;
    while (g_ascii_isalpha(peek(reader)))
        reader->at++;
    size_t length = (size_t)(reader->at - start);
    for (field->value = 1; length >= 3 && field->value <= 12; field->value++)
        if (g_ascii_strncasecmp(start, date_month_name(field->value), length) == 0)
            return true;
    return false;
}

static int year_of(Field field)
{
    if (field.digits == 0 || field.digits == 4)
        return field.digits ? field.value : 0;
    return field.value + (field.value <= LAST_YEAR_IN_2000S ? 2000 : 1900);
}

static int day_of(Field field)
{
    return field.digits == 1 || field.digits == 2 ? field.value : 0;
}

static Date date_of_three(const Field *fields)
{
    if (fields[0].digits == 4)
        return (Date){fields[0].value, fields[1].value, day_of(fields[2])};
    int month = fields[1].digits == 0;
    return (Date){year_of(fields[2]), fields[month].value, day_of(fields[!month])};
}

/* A day of this year if it can be one, or else the first of a month. */
static Date date_of_two(const Field *fields)
{
    int month = fields[1].digits == 0 || fields[0].digits == 4;
    Date date = {0, fields[month].value, day_of(fields[!month])};
    if (date.day && date.month <= 12)
        date.year = date_from_serial((int)date_now(false), false).year;
    return date_exists(date, false) ? date : (Date){year_of(fields[!month]), date.month, 1};
}

/* Between two numbers stands - or /. Beside a month's name, so may a space, a comma or nothing. */
static bool take_next_field(Reader *reader, Field *fields, int count)
{
    Reader ahead = *reader;
    double time;
    skip_spaces(&ahead);
    Reader clock = ahead;
    if (take_time(&clock, &time))
        return false;
    bool joined = take(&ahead, '-') || take(&ahead, '/');
    if (!joined && !take(&ahead, ',') && fields[count - 1].digits == 0)
        take(&ahead, '.');
    skip_spaces(&ahead);
    if (!take_field(&ahead, &fields[count]) || (!joined && fields[0].digits && fields[1].digits))
        return false;
    *reader = ahead;
    return true;
}

static bool take_date(Reader *reader, bool date1904, double *serial)
{
    Field fields[3];
    int count = 1;
    if (!take_field(reader, &fields[0]))
        return false;
    while (count < 3 && take_next_field(reader, fields, count))
        count++;
    if (count == 1)
        return false;
    Date date = count == 3 ? date_of_three(fields) : date_of_two(fields);
    *serial = (double)date_to_serial(date, date1904);
    return date_exists(date, date1904);
}

static bool read_moment(const char *text, size_t length, bool date1904, double *out, bool *has_date)
{
    Reader reader = {text, text + length};
    double day = 0, time = 0;
    bool indented = skip_spaces(&reader); /* Excel takes that before a time, but not a date. */
    bool has_time = take_time(&reader, &time), dated = !at_end(&reader) || !has_time;
    if (dated && (indented || !take_date(&reader, date1904, &day)))
        return false;
    if (!has_time && skip_spaces(&reader))
        take_time(&reader, &time);
    if (!at_end(&reader))
        return false;
    if (has_date)
        *has_date = dated;
    *out = day + time;
    return true;
}

/* Of the signs in 2024年1月5日, one that no digit follows stands for nothing. */
static char ascii_for(gunichar character, bool before_digit)
{
    if (character < 0x80)
        return (char)character;
    if (g_utf8_strchr("年月년월", -1, character))
        return before_digit ? '-' : ' ';
    return g_utf8_strchr("日일", -1, character) ? ' ' : '\0';
}

/* A date as an East Asian Excel reads it, in ASCII. Returns its length, or 0 for any other text. */
static size_t from_east_asian(const char *text, size_t length, char *out)
{
    size_t count = 0;
    if (!length || length > MAX_EAST_ASIAN_BYTES || !g_ascii_isdigit(*text))
        return 0;
    for (const char *at = text, *end = text + length; at < end; at = g_utf8_next_char(at)) {
        const char *next = g_utf8_next_char(at);
        next += next < end && *next == ' ';
        out[count] = ascii_for(g_utf8_get_char(at), next < end && g_ascii_isdigit(*next));
        if (!out[count++])
            return 0;
    }
    /* 1年2月 is a length of time. */
    const char *year = g_strstr_len(text, (gssize)length, "年");
    return count < length && (!year || year - text == 4) ? count : 0;
}

bool coerce_text_to_moment(const char *text, size_t length, bool date1904, double *out,
                           bool *has_date)
{
    char ascii[MAX_EAST_ASIAN_BYTES];
    if (read_moment(text, length, date1904, out, has_date))
        return true;
    size_t count = from_east_asian(text, length, ascii);
    return count && read_moment(ascii, count, date1904, out, has_date);
}

bool coerce_text_to_number(const char *text, size_t length, bool date1904, double *out)
{
    return read_amount((Reader){text, text + length}, out) ||
           coerce_text_to_moment(text, length, date1904, out, NULL);
}
