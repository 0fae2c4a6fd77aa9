#include "base/address.h"

#include "base/value/number.h"

char *column_write(char *out, int column)
{
    int rest = column - 1;
    if (rest >= 26 * 27)
        *out++ = (char)('A' + (rest / 26 - 1) / 26 - 1);
    if (rest >= 26)
        *out++ = (char)('A' + (rest / 26 - 1) % 26);
    *out++ = (char)('A' + rest % 26);
    return out;
}

static char *address_write(char *out, int row, int column, bool absolute)
{
    if (absolute)
        *out++ = '$';
    out = column_write(out, column);
    if (absolute)
        *out++ = '$';
    return integer_write(out, (uint32_t)row);
}

static Label range_label(Range range, bool absolute)
{
    Label label = {0};
    char *out = address_write(label.text, range.top, range.left, absolute);
    if (range.top != range.bottom || range.left != range.right) {
        *out++ = ':';
        address_write(out, range.bottom, range.right, absolute);
    }
    return label;
}

Label column_name(int column)
{
    Label label = {0};
    column_write(label.text, column);
    return label;
}

Label address_name(Address at)
{
    return range_label(range_of(at), false);
}

Label range_name(Range range)
{
    return range_label(range, false);
}

Label range_name_absolute(Range range)
{
    return range_label(range, true);
}

/* Reads "A1", "A" or "1", leaving the absent half 0. NULL when it is off the sheet. */
static const char *corner_read(const char *text, Address *out)
{
    *out = (Address){0};
    text += *text == '$';
    for (; g_ascii_isalpha(*text) && out->column <= MAX_COLUMNS; text++)
        out->column = out->column * 26 + (g_ascii_toupper(*text) - 'A' + 1);
    text += *text == '$' && out->column && g_ascii_isdigit(text[1]);
    bool has_row = g_ascii_isdigit(*text);
    for (; g_ascii_isdigit(*text) && out->row <= MAX_ROWS; text++)
        out->row = out->row * 10 + (*text - '0');
    bool valid = out->column <= MAX_COLUMNS && out->row <= MAX_ROWS &&
                 (has_row ? out->row > 0 : out->column > 0);
    return valid ? text : NULL;
}

static const char *range_read(const char *text, Range *out)
{
    Address first;
    text = corner_read(text, &first);
    if (!text)
        return NULL;
    Address last = first;
    if (*text == ':')
        text = corner_read(text + 1, &last);
    else if (!first.row || !first.column)
        return NULL;
    if (!first.row != !last.row || !first.column != !last.column)
        return NULL;
    *out = (Range){MAX(1, MIN(first.row, last.row)), MAX(1, MIN(first.column, last.column)),
                   first.row ? MAX(first.row, last.row) : MAX_ROWS,
                   first.column ? MAX(first.column, last.column) : MAX_COLUMNS};
    return text;
}

int column_parse(const char *text)
{
    Address at;
    const char *end = corner_read(text, &at);
    return end && !*end && !at.row ? at.column : 0;
}

bool address_parse(const char *text, Address *out, GError **error)
{
    const char *end = corner_read(text, out);
    if (!end || *end || !out->row || !out->column)
        return fail(error, FAIL_USAGE, "'%s' is not a cell; cells go from A1 to XFD1048576", text);
    return true;
}

bool address_check(Address at, GError **error)
{
    return range_contains(WHOLE_SHEET, at) ||
           fail(error, FAIL_LIMIT,
                "row %d, column %d is outside Excel's 1,048,576 rows and 16,384 columns", at.row,
                at.column);
}

bool range_parse(const char *text, Range *out, GError **error)
{
    const char *end = range_read(text, out);
    if (!end || *end)
        return fail(error, FAIL_USAGE,
                    "'%s' is not a range; write B2, B2:D9, B:D or 2:9, within A1:XFD1048576", text);
    return true;
}

GArray *range_list_parse(const char *text)
{
    GArray *ranges = g_array_new(false, false, sizeof(Range));
    while (text && *text) {
        Range range;
        const char *end = range_read(text, &range);
        if (end && (!*end || g_ascii_isspace(*end)))
            g_array_append_val(ranges, range);
        while (*text && !g_ascii_isspace(*text))
            text++;
        while (g_ascii_isspace(*text))
            text++;
    }
    return ranges;
}

char *range_list_name(const GArray *ranges)
{
    GString *out = g_string_new(NULL);
    for (unsigned i = 0; i < ranges->len; i++) {
        if (i)
            g_string_append_c(out, ' ');
        g_string_append(out, range_name(g_array_index(ranges, Range, i)).text);
    }
    return g_string_free(out, false);
}
