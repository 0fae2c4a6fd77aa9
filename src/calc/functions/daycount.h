/* The day count conventions of finance, on valid serial numbers. */
#pragma once

#include "base/value/date.h"

typedef enum {
    BASIS_US_30_360,
    BASIS_ACTUAL_ACTUAL,
    BASIS_ACTUAL_360,
    BASIS_ACTUAL_365,
    BASIS_EUROPEAN_30_360,
} Basis;

typedef struct {
    Basis basis;
    bool date1904;
} DayCount;

static inline bool basis_is_valid(double basis)
{
    return basis >= BASIS_US_30_360 && basis < BASIS_EUROPEAN_30_360 + 1;
}

bool daycount_is_month_end(Date date);
/* Keeps the day where the month has it. With `to_month_end`, takes the month's last day. */
int64_t daycount_add_months(Date date, int months, bool to_month_end, bool date1904);

/* In months of 30 days, with the days as they are. */
int daycount_30_day_months(Date start, Date end);
int daycount_days(DayCount count, int start, int end);
/* The length of a coupon period, where US 30/360 takes any month's end as the 30th. */
int daycount_period_days(DayCount count, int start, int end);
double daycount_year_length(DayCount count, int start, int end);
double daycount_years(DayCount count, int start, int end);
