/* Row heights and the like. A format keeps its markup, so that rows are written as they came. */
#include "base/value/number.h"
#include "book/book_private.h"

static bool is_true(Span value)
{
    return *value.start == '1' || *value.start == 't';
}

static double number_in(Span value)
{
    double number;
    return number_parse(value.start, value.length, &number) ? CLAMP(number, 0, 1e6) : 0;
}

/* Attributes that it does not know go to `others`. */
static RowFormat parse_format(const char *markup, GString *others)
{
    RowFormat format = {.markup = markup};
    bool styled = false;
    Tag tag;
    Attribute attribute;
    for (const char *at = markup; *at && (at = markup_attribute(at, &tag, &attribute));) {
        if (SPAN_IS(attribute.name, "ht"))
            format.height = number_in(attribute.value);
        else if (SPAN_IS(attribute.name, "s"))
            format.style = (int)number_in(attribute.value);
        else if (SPAN_IS(attribute.name, "outlineLevel"))
            format.outline = (int)number_in(attribute.value);
        else if (SPAN_IS(attribute.name, "customFormat"))
            styled = is_true(attribute.value);
        else if (SPAN_IS(attribute.name, "customHeight"))
            format.custom_height = is_true(attribute.value);
        else if (SPAN_IS(attribute.name, "hidden"))
            format.hidden = is_true(attribute.value);
        else if (SPAN_IS(attribute.name, "collapsed"))
            format.collapsed = is_true(attribute.value);
        else if (others)
            markup_append_attribute(others, &attribute);
    }
    format.style = styled ? format.style : -1;
    return format;
}

const RowFormat *sheet_intern_row_format(Sheet *sheet, const char *markup)
{
    GHashTable **formats = &sheet->private->row_formats;
    if (!*formats)
        *formats = g_hash_table_new(g_str_hash, g_str_equal);
    RowFormat *format = g_hash_table_lookup(*formats, markup);
    if (!format) {
        format = ARENA_NEW(strings_arena(sheet->book->strings), RowFormat, 1);
        *format = parse_format(sheet_keep_text(sheet, markup), NULL);
        g_hash_table_insert(*formats, (char *)format->markup, format);
    }
    return format;
}

RowFormat sheet_row_format(const Sheet *sheet, int row)
{
    const RowFormat *format = sheet_row(sheet, row)->format;
    return format ? *format : (RowFormat){.style = -1};
}

static bool formats_equal(RowFormat a, RowFormat b)
{
    return a.height == b.height && a.style == b.style && a.outline == b.outline &&
           a.custom_height == b.custom_height && a.hidden == b.hidden && a.collapsed == b.collapsed;
}

void sheet_set_row_format(Sheet *sheet, int row, RowFormat format)
{
    RowFormat old = sheet_row_format(sheet, row);
    if (formats_equal(old, format))
        return;
    if (format.hidden != old.hidden) /* Subtotals follow it. */
        book_restructured(sheet->book);
    g_autoptr(GString) markup = g_string_new(NULL);
    if (format.style >= 0)
        g_string_append_printf(markup, " s=\"%d\" customFormat=\"1\"", format.style);
    if (format.height > 0) {
        value_append(g_string_append(markup, " ht=\""), value_number(format.height));
        g_string_append(markup, format.custom_height ? "\" customHeight=\"1\"" : "\"");
    }
    if (format.outline)
        g_string_append_printf(markup, " outlineLevel=\"%d\"", format.outline);
    g_string_append(markup, format.hidden ? " hidden=\"1\"" : "");
    g_string_append(markup, format.collapsed ? " collapsed=\"1\"" : "");
    parse_format(old.markup ? old.markup : "", markup);
    sheet_ensure_row(sheet, row)->format = sheet_intern_row_format(sheet, markup->str);
    sheet->cells_changed = true;
}
