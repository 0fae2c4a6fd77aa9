/*
 * Dates as Excel stores them: days since 1900-01-00 or 1904-01-01, with the time as a fraction.
 * The 1900 system has a day 60, 1900-02-29, that never was.
 */
#pragma once

#include "base/error.h"

#define SECONDS_PER_DAY 86400
#define DATE_ISO_SIZE 32

typedef struct {
    int year, month, day;
} Date;

typedef struct {
    int hour, minute, second, millisecond;
} TimeOfDay;

/* Whether the serial number lies between day 0 and the end of 9999. */
bool date_is_valid(double serial, bool date1904);

/* Whether the date system has this day. */
bool date_exists(Date date, bool date1904);

/* Months and days past their ends roll over, as in DATE. The result may not be valid. */
int64_t date_to_serial(Date date, bool date1904);
/* Of a valid serial number. */
Date date_from_serial(int serial, bool date1904);

/* Splits a valid serial number, rounded to 0 to 3 decimals of a second. Returns its day. */
int date_split(double serial, int second_decimals, TimeOfDay *time);

/* 0 is Sunday. */
int date_weekday(int serial, bool date1904);
/* By the true calendar, where 1900 is no leap year. */
bool date_is_leap_year(int year);
int date_days_in_month(int year, int month);

/* In English. January is 1, and Sunday is 0. */
const char *date_month_name(int month);
const char *date_weekday_name(int weekday);

/* The local date and time. */
double date_now(bool date1904);

/* 2024-03-01, 14:30, 14:30:05.25, both joined by T or a space, or PT1H30M. Ignores a time zone. */
bool date_parse_iso(const char *text, bool date1904, double *serial);

typedef enum {
    ISO_DATE,      /* 2024-03-01 */
    ISO_TIME,      /* 14:30:05, with milliseconds when there are any */
    ISO_DATE_TIME, /* 2024-03-01T14:30:05 */
    ISO_DURATION,  /* PT38H30M5S or -PT5M */
} IsoForm;

/*
 * Writes at most DATE_ISO_SIZE bytes and returns their end, which is terminated. Returns NULL when
 * the form cannot hold the number, such as a negative date.
 */
char *date_write_iso(char *out, double serial, IsoForm form, bool date1904);
