/* Shows a number as a date, a time or elapsed time. */
#include "base/format/code.h"

#include "base/value/date.h"
#include "base/value/number.h"

#include <math.h>

#define BUDDHIST_YEAR_OFFSET 543

/* Each list is separated by spaces. Weeks start on Sunday. */
typedef struct {
    int id;
    const char *tag, *months, *short_months, *weekdays, *short_weekdays;
} Language;

static const Language languages[] = {
    {LANGUAGE_CHINESE, "zh", "一月 二月 三月 四月 五月 六月 七月 八月 九月 十月 十一月 十二月",
     "1月 2月 3月 4月 5月 6月 7月 8月 9月 10月 11月 12月",
     "星期日 星期一 星期二 星期三 星期四 星期五 星期六", "周日 周一 周二 周三 周四 周五 周六"},
    {0x07, "de",
     "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
     "Jan Feb Mrz Apr Mai Jun Jul Aug Sep Okt Nov Dez",
     "Sonntag Montag Dienstag Mittwoch Donnerstag Freitag Samstag", "So Mo Di Mi Do Fr Sa"},
    {0x0A, "es",
     "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
     "ene feb mar abr may jun jul ago sep oct nov dic",
     "domingo lunes martes miércoles jueves viernes sábado", "dom lun mar mié jue vie sáb"},
    {0x0C, "fr",
     "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
     "janv févr mars avr mai juin juil août sept oct nov déc",
     "dimanche lundi mardi mercredi jeudi vendredi samedi", "dim lun mar mer jeu ven sam"},
    {0x10, "it",
     "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre "
     "dicembre",
     "gen feb mar apr mag giu lug ago set ott nov dic",
     "domenica lunedì martedì mercoledì giovedì venerdì sabato", "dom lun mar mer gio ven sab"},
    {LANGUAGE_JAPANESE, "ja", "1月 2月 3月 4月 5月 6月 7月 8月 9月 10月 11月 12月",
     "1 2 3 4 5 6 7 8 9 10 11 12", "日曜日 月曜日 火曜日 水曜日 木曜日 金曜日 土曜日",
     "日 月 火 水 木 金 土"},
    {0x12, "ko", "1월 2월 3월 4월 5월 6월 7월 8월 9월 10월 11월 12월", "1 2 3 4 5 6 7 8 9 10 11 12",
     "일요일 월요일 화요일 수요일 목요일 금요일 토요일", "일 월 화 수 목 금 토"},
    {0x13, "nl",
     "januari februari maart april mei juni juli augustus september oktober november december",
     "jan feb mrt apr mei jun jul aug sep okt nov dec",
     "zondag maandag dinsdag woensdag donderdag vrijdag zaterdag", "zo ma di wo do vr za"},
    {0x16, "pt",
     "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
     "jan fev mar abr mai jun jul ago set out nov dez",
     "domingo segunda-feira terça-feira quarta-feira quinta-feira sexta-feira sábado",
     "dom seg ter qua qui sex sáb"},
};

typedef struct {
    Date start;
    const char *names[3]; /* For g, gg and ggg. */
} Era;

static const Era japanese_eras[] = {
    {{2019, 5, 1}, {"R", "令", "令和"}},   {{1989, 1, 8}, {"H", "平", "平成"}},
    {{1926, 12, 25}, {"S", "昭", "昭和"}}, {{1912, 7, 30}, {"T", "大", "大正"}},
    {{1868, 1, 1}, {"M", "明", "明治"}},
};

typedef struct {
    int serial, weekday;
    Date date;
    TimeOfDay time;
    const Language *language; /* NULL for English. */
    const Era *era;           /* NULL outside Japan. */
} Moment;

int format_language_id(const char *tag)
{
    for (size_t i = 0; i < G_N_ELEMENTS(languages); i++)
        if (g_ascii_strncasecmp(tag, languages[i].tag, 2) == 0 && !g_ascii_isalpha(tag[2]))
            return languages[i].id;
    return 0;
}

static Moment moment_of(double serial, const Section *section, bool date1904)
{
    Moment moment = {0};
    moment.serial = date_split(serial, section->second_decimals, &moment.time);
    moment.date = date_from_serial(moment.serial, date1904);
    moment.weekday = date_weekday(moment.serial, date1904);
    for (size_t i = 0; section->language && i < G_N_ELEMENTS(languages); i++)
        if (languages[i].id == section->language)
            moment.language = &languages[i];
    if (section->language == LANGUAGE_JAPANESE)
        for (moment.era = japanese_eras;
             date_to_serial(moment.era->start, date1904) > moment.serial;)
            moment.era++;
    return moment;
}

static void show_integer(GString *out, int64_t number, int least_digits)
{
    char text[NUMBER_TEXT_SIZE];
    int length = (int)(integer_write(text, (uint64_t)number) - text);
    for (int i = length; i < least_digits; i++)
        g_string_append_c(out, '0');
    g_string_append_len(out, text, length);
}

static void show_word(GString *out, const char *words, int index)
{
    for (; index > 0; index--)
        words = strchr(words, ' ') + 1;
    g_string_append_len(out, words, (gssize)strcspn(words, " "));
}

static void show_month(GString *out, const Moment *moment, int letters)
{
    const Language *language = moment->language;
    int month = moment->date.month;
    size_t start = out->len;
    if (letters <= 2)
        show_integer(out, month, letters);
    else if (language)
        show_word(out, letters == 3 ? language->short_months : language->months, month - 1);
    else
        g_string_append_len(out, date_month_name(month), letters == 3 ? 3 : -1);
    if (letters == 5)
        g_string_truncate(out, (size_t)(g_utf8_next_char(out->str + start) - out->str));
}

static void show_day(GString *out, const Moment *moment, int letters)
{
    const Language *language = moment->language;
    if (letters <= 2)
        show_integer(out, moment->date.day, letters);
    else if (language)
        show_word(out, letters == 3 ? language->short_weekdays : language->weekdays,
                  moment->weekday);
    else
        g_string_append_len(out, date_weekday_name(moment->weekday), letters == 3 ? 3 : -1);
}

static void show_half_day(GString *out, const FormatPiece *piece, bool afternoon)
{
    int half = piece->length / 2;
    if (piece->length == strlen("AM/PM"))
        g_string_append(out, afternoon ? "PM" : "AM");
    else
        g_string_append_len(out, piece->text + (afternoon ? half + 1 : 0), half);
}

static void show_clock(GString *out, const Section *section, const FormatPiece *piece,
                       const Moment *moment)
{
    TimeOfDay time = moment->time;
    int64_t hours = (int64_t)moment->serial * 24 + time.hour, minutes = hours * 60 + time.minute;
    int64_t totals[] = {hours, minutes, minutes * 60 + time.second};
    int parts[] = {section->twelve_hours ? (time.hour + 11) % 12 + 1 : time.hour, time.minute,
                   time.second};
    int unit = (int)piece->kind - PIECE_HOUR;
    if (piece->elapsed)
        show_integer(out, totals[unit], piece->length);
    else
        show_integer(out, parts[unit], MIN(piece->length, 2));
}

static void show_piece(Display *display, const Section *section, const FormatPiece *piece,
                       const Moment *moment)
{
    GString *out = display->out;
    int year = moment->date.year + (piece->kind == PIECE_BUDDHIST_YEAR ? BUDDHIST_YEAR_OFFSET : 0);
    switch (piece->kind) {
    case PIECE_YEAR:
    case PIECE_BUDDHIST_YEAR:
        show_integer(out, piece->length <= 2 ? year % 100 : year, 2);
        break;
    case PIECE_ERA:
        g_string_append(out, moment->era ? moment->era->names[MIN(piece->length, 3) - 1] : "");
        break;
    case PIECE_ERA_YEAR:
        show_integer(out, moment->era ? year - moment->era->start.year + 1 : year,
                     MIN(piece->length, 2));
        break;
    case PIECE_MONTH:
        show_month(out, moment, piece->length);
        break;
    case PIECE_DAY:
        show_day(out, moment, piece->length);
        break;
    case PIECE_HOUR:
    case PIECE_MINUTE:
    case PIECE_SECOND:
        show_clock(out, section, piece, moment);
        break;
    case PIECE_SECOND_DECIMALS:
        g_string_append_c(out, '.');
        show_integer(out, moment->time.millisecond, 3);
        g_string_truncate(out, out->len - (size_t)(3 - piece->length));
        break;
    case PIECE_HALF_DAY:
        show_half_day(out, piece, moment->time.hour >= 12);
        break;
    default:
        format_show_literal(display, piece);
    }
}

static bool is_one_elapsed_unit(const Section *section)
{
    for (int i = 0; i < section->count; i++)
        if (section->pieces[i].kind >= PIECE_YEAR && !section->pieces[i].elapsed)
            return false;
    return true;
}

bool format_show_moment(Display *display, const Section *section, double serial)
{
    /* Only the 1904 system has negative dates and times; a count such as [h] is neither. */
    bool has_sign = display->date1904 || is_one_elapsed_unit(section);
    if (!date_is_valid(has_sign ? fabs(serial) : serial, display->date1904))
        return false;
    if (serial < 0)
        g_string_append_c(display->out, '-');
    Moment moment = moment_of(fabs(serial), section, display->date1904);
    for (int i = 0; i < section->count; i++) {
        size_t start = display->out->len;
        show_piece(display, section, &section->pieces[i], &moment);
        if (section->numerals)
            format_show_numerals(display->out, start, section, section->pieces[i].kind);
    }
    return true;
}
