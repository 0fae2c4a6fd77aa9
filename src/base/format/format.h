/* Excel's number format language, as an English (US) Excel shows it. */
#pragma once

#include "base/value/value.h"

typedef struct Format Format;

/* Any code compiles. One that Excel would refuse shows as General, and has a problem. */
Format *format_new(const char *code);
void format_free(Format *format);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Format, format_free)

/* Why Excel would refuse the code, or NULL. */
const char *format_problem(const Format *format);

/* The code of a numFmtId that files do not spell out, or NULL. */
const char *format_builtin_code(int id);
/* The id of a code that is built in alike in every locale, or -1. */
int format_builtin_id(const char *code);

typedef enum {
    FORMAT_GENERAL,
    FORMAT_TEXT,
    FORMAT_NUMERIC,
    FORMAT_PERCENT,
    FORMAT_DATE,
    FORMAT_DATE_TIME,
    FORMAT_TIME,
    FORMAT_DURATION, /* Elapsed time, such as [h]:mm. */
} FormatKind;

FormatKind format_kind(const Format *format);
/* The same, without keeping the compiled format. NULL is General. */
FormatKind format_code_kind(const char *code);

static inline bool format_kind_is_temporal(FormatKind kind)
{
    return kind >= FORMAT_DATE;
}

/*
 * Writes a number as ISO 8601 when its kind of format shows a date or time, keeping any day or time
 * that the format hides. Otherwise returns NULL. See date_write_iso.
 */
char *format_write_iso(char *out, double number, FormatKind kind, bool date1904);

/* Appends the value as TEXT gives it. False, with nothing appended, where Excel shows ####. */
bool format_append(GString *out, const Format *format, Value value, bool date1904);

/* The characters that General takes at most, the sign aside. */
#define GENERAL_WIDTH 11

typedef struct {
    bool has_color;
    uint32_t color; /* 0xRRGGBB, from [Red] or [Color 10]. */
    gunichar fill;  /* From *x, or 0: repeated at byte `fill_at` of `out` to fill the cell. */
    size_t fill_at;
} FormatLook;

/*
 * As format_append, for a cell that has room for `width` digits: General drops decimals or turns
 * scientific to fit. Padding (_x) is a space. `look` may be NULL.
 */
bool format_display(GString *out, const Format *format, Value value, bool date1904, int width,
                    FormatLook *look);
