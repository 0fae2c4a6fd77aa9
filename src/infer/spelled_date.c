#include "infer/spelling.h"

#include <string.h>

/* English, German, French, Spanish, Italian, Portuguese and Dutch. Any start of three letters. */
static const char *const MONTHS[12] = {
    " january januar jänner janvier enero gennaio janeiro januari",
    " february februar février fevrier febrero febbraio fevereiro februari",
    " march märz mrz mars marzo março maart mrt",
    " april avril abril aprile",
    " may mai mayo maggio maio mei",
    " june juni juin junio giugno junho",
    " july juli juillet julio luglio julho",
    " august août aout agosto augustus",
    " september septembre septiembre settembre setembro",
    " october oktober octobre octubre ottobre outubro",
    " november novembre noviembre novembro",
    " december dezember décembre decembre diciembre dicembre dezembro",
};
static const char WEEKDAYS[] = " monday tuesday wednesday thursday friday saturday sunday";
static const char FILLERS[] = " st nd rd th er de of 年 月 日 년 월 일 ";

enum { LONGEST_DATE = 48 };

typedef struct {
    int values[3], digits[3];
    int count;
    int named_month; /* Its place plus one, or 0. */
    char marks[2];   /* After the first and the second part. */
    bool has_filler;
} Parts;

static bool take_word(const char **at, const char *end, Parts *parts)
{
    char word[LONGEST_DATE + 3] = " ";
    size_t length = 1;
    for (; *at < end && (g_ascii_isalpha(**at) || (unsigned char)**at >= 0x80); ++*at)
        word[length++] = g_ascii_tolower(**at);
    for (int month = 0; month < 12 && length > 3 && !parts->named_month; month++) {
        if (strstr(MONTHS[month], word) && parts->count < 2) {
            parts->values[parts->count++] = month + 1;
            parts->named_month = parts->count;
            return true;
        }
    }
    if (!parts->count)
        return length > 3 && strstr(WEEKDAYS, word);
    word[length] = ' ';
    parts->has_filler = true;
    return length > 1 && strstr(FILLERS, word);
}

static int take_digits(const char **at, const char *end, int *value)
{
    int digits = 0;
    for (*value = 0; *at < end && g_ascii_isdigit(**at) && digits < 5; ++*at, digits++)
        *value = *value * 10 + (**at - '0');
    return digits;
}

static const char *take_parts(const char *at, const char *end, Parts *parts)
{
    while (at < end && parts->count < 3) {
        if (g_ascii_isdigit(*at)) {
            parts->digits[parts->count] = take_digits(&at, end, &parts->values[parts->count]);
            if (parts->digits[parts->count] == 3 || parts->digits[parts->count++] > 4)
                return NULL;
        } else if (strchr("/.-, ", *at)) {
            if (parts->count && !parts->marks[parts->count - 1])
                parts->marks[parts->count - 1] = *at;
            at++;
        } else if (!take_word(&at, end, parts)) {
            return NULL;
        }
    }
    if (parts->has_filler && at < end && (unsigned char)*at >= 0x80 && !take_word(&at, end, parts))
        return NULL;
    return parts->count == 3 ? at : NULL;
}

static bool take_time(const char *at, const char *end, TimeOfDay *time)
{
    while (at < end && strchr("T, ", *at))
        at++;
    if (!take_digits(&at, end, &time->hour) || at == end || *at++ != ':' ||
        take_digits(&at, end, &time->minute) != 2)
        return false;
    if (at < end && *at == ':' && (at++, take_digits(&at, end, &time->second) != 2))
        return false;
    at += at < end && *at == ' ';
    if (end - at == 2 && strchr("aApP", at[0]) && strchr("mM", at[1]) && time->hour <= 12) {
        time->hour = time->hour % 12 + (g_ascii_tolower(*at) == 'p' ? 12 : 0);
        at = end;
    }
    return at == end && time->hour < 24 && time->minute < 60 && time->second < 60;
}

static bool judge_order(const Parts *parts, SpelledDate *out)
{
    const int *digits = parts->digits, *values = parts->values;
    bool marked =
        parts->marks[0] == parts->marks[1] && parts->marks[0] && strchr("/.-", parts->marks[0]);
    if (digits[0] == 4) {
        out->order = 'y';
        return digits[2] <= 2 && (marked || parts->named_month || parts->has_filler);
    }
    out->short_year = digits[2] == 2;
    if (digits[2] == 1 || digits[1] == 4)
        return false;
    if (parts->named_month) {
        out->order = parts->named_month == 1 ? 'm' : 'd';
        return true;
    }
    /* 1.2.10 and 10-20-30 are more often a version and a code. */
    bool padded = parts->marks[0] == '.' && digits[0] == 2 && digits[1] == 2;
    if (!marked || (out->short_year && parts->marks[0] != '/' && !padded))
        return false;
    out->by_numbers = true;
    out->dotted = parts->marks[0] == '.';
    out->order = values[0] > 12 ? 'd' : values[1] > 12 ? 'm' : 0;
    return true;
}

static bool resolve(const SpelledDate *spelled, char order, Date *date)
{
    const int *parts = spelled->parts;
    bool may_start_with_year = spelled->by_numbers && spelled->short_year;
    if (spelled->order && !(order == 'y' && may_start_with_year))
        order = spelled->order;
    if (order == 'y')
        *date = (Date){parts[0], parts[1], parts[2]};
    else
        *date = (Date){parts[2], parts[order == 'm' ? 0 : 1], parts[order == 'm' ? 1 : 0]};
    /* Excel's rule for two digits. */
    if (spelled->short_year)
        date->year += date->year < 30 ? 2000 : 1900;
    return date->year >= 1800 && date->year <= 9999 && date->month >= 1 && date->month <= 12 &&
           date->day >= 1 && date->day <= date_days_in_month(date->year, date->month);
}

static const char *next_digit(const char *at, const char *end)
{
    while (at < end && !g_ascii_isdigit(*at))
        at++;
    return at;
}

bool spelled_date(const char *text, size_t length, SpelledDate *out)
{
    const char *end = text + length;
    if (length < 6 || length > LONGEST_DATE)
        return false;
    /* Most text is turned away here: a date has at least a day and a year in digits. */
    const char *at = next_digit(text, end);
    while (at < end && g_ascii_isdigit(*at))
        at++;
    if (next_digit(at, end) == end)
        return false;
    Parts parts = {0};
    const char *rest = take_parts(text, end, &parts);
    *out = (SpelledDate){{parts.values[0], parts.values[1], parts.values[2]}};
    if (!rest || !judge_order(&parts, out))
        return false;
    out->is_iso = rest - text == 10 && text[4] == '-' && text[7] == '-';
    out->has_time = rest < end;
    /* An ISO date passes on as it is, with any fraction of a second and time zone. */
    if (out->has_time && !(out->is_iso && *rest == 'T') && !take_time(rest, end, &out->time))
        return false;
    Date date;
    return resolve(out, 'd', &date) || resolve(out, 'y', &date);
}

bool spelled_date_write(char *out, const SpelledDate *date, char order)
{
    Date day;
    if (!resolve(date, order, &day))
        return false;
    const TimeOfDay *time = &date->time;
    int seconds = time->hour * 3600 + time->minute * 60 + time->second;
    int length = g_snprintf(out, DATE_ISO_SIZE, "%04d-%02d-%02d", day.year, day.month, day.day);
    if (seconds)
        g_snprintf(out + length, DATE_ISO_SIZE - (size_t)length, "T%02d:%02d:%02d", time->hour,
                   time->minute, time->second);
    return true;
}
