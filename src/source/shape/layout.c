/* What a price list says by its layout: merged cells, section headings and footnotes. */
#include "source/shape/shape.h"

#include "base/address.h"
#include "base/option.h"
#include "base/text.h"
#include "infer/row.h"

enum {
    SAMPLED_ROWS = 200,
    SENTENCE_WORDS = 3,
    SENTENCE_BYTES = 24, /* Eight characters of a script without spaces. */
    MOST_LEVELS = 4,
    SHOWN_CHARACTERS = 40,
};

/* The column of the row's only value, if that is text; else -1. */
static int lone_text(const Record *row)
{
    int found = -1;
    for (int i = 0; i < row->count; i++) {
        if (row->values[i].kind == VALUE_EMPTY)
            continue;
        if (found >= 0 || row->values[i].kind != VALUE_TEXT)
            return -1;
        found = i;
    }
    return found;
}

/* The lines that have a merge across more than half of `width` columns. */
static GHashTable *find_banners(const GArray *merges, int width)
{
    GHashTable *lines = g_hash_table_new(NULL, NULL);
    for (guint i = 0; merges && i < merges->len; i++) {
        Range merge = g_array_index(merges, Range, i);
        if (range_width(merge) > 1 && range_width(merge) * 2 > width)
            g_hash_table_add(lines, GINT_TO_POINTER(merge.top));
    }
    return lines;
}

static bool is_code(Value value)
{
    return value.kind == VALUE_NUMBER || value_may_be_code(value);
}

static bool is_in_capitals(Value value)
{
    bool has_capital = false;
    for (const char *at = value.kind == VALUE_TEXT ? value.text : ""; *at;
         at = g_utf8_next_char(at)) {
        if (g_unichar_islower(g_utf8_get_char(at)))
            return false;
        has_capital |= g_unichar_isupper(g_utf8_get_char(at));
    }
    return has_capital;
}

/* Whether this holds for most of a column's values in the rows that have several. */
static bool holds_mostly(const Records *records, int column, bool (*holds)(Value))
{
    int balance = 0;
    for (int row = 0; row < MIN(records->count, SAMPLED_ROWS); row++) {
        Value value = records_value(records, row, column);
        if (value.kind != VALUE_EMPTY && lone_text(records_row(records, row)) < 0)
            balance += holds(value) ? 1 : -1;
    }
    return balance >= 0;
}

/* Footnotes */

static bool has_footnote_mark(const char *text)
{
    return g_utf8_strchr("*†‡※¹²³©", -1, g_utf8_get_char(text));
}

static bool is_sentence(Value value)
{
    int words = 1;
    for (const char *at = value.text; (at = strchr(at, ' ')); at++)
        words++;
    const gunichar thai = 0xE00;
    return words >= SENTENCE_WORDS ||
           (value.length >= SENTENCE_BYTES && g_utf8_get_char(value.text) >= thai);
}

/* A product with nothing but its name or code is no footnote, so more must set the row apart. */
static bool opens_footnotes(const Records *records, int index, GHashTable *banners)
{
    const Record *row = records_row(records, index);
    int column = lone_text(row);
    Value text = row->values[column];
    if (has_footnote_mark(text.text) || g_hash_table_contains(banners, GINT_TO_POINTER(row->line)))
        return true;
    bool follows_gap = row->line > records_row(records, index - 1)->line + 1;
    bool is_among_codes = holds_mostly(records, column, is_code);
    if (follows_gap && is_among_codes)
        return !is_code(text);
    return is_sentence(text) && (follows_gap || is_among_codes);
}

void shape_drop_footnotes(Records *records, const GArray *merges)
{
    int first = records->count;
    while (first > 0 && lone_text(records_row(records, first - 1)) >= 0)
        first--;
    /* A header and a record must be left; and so many lone cells are a list, not notes. */
    if (first < 2 || records->count - first > SAMPLED_ROWS)
        return;
    g_autoptr(GHashTable) banners = find_banners(merges, records_row(records, first - 1)->count);
    while (first < records->count && !opens_footnotes(records, first, banners))
        first++;
    if (first == records->count)
        return;
    const Record *row = records_row(records, first);
    g_autofree char *shown = text_shorten(row->values[lone_text(row)].text, SHOWN_CHARACTERS);
    records_note(records, "%d row(s) from row %d ('%s') are left out, as footnotes; %s keeps them",
                 records->count - first, row->line, shown, SOURCE_OPTION("as_is", NULL));
    records->count = first;
    g_array_set_size(records->rows, (guint)first);
}

/* Merged cells */

/* The first row at this line or below it. */
static int row_at_line(const Records *records, int line)
{
    int low = 0, high = records->count;
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (records_row(records, middle)->line < line)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void spread_merges(Records *records, const GArray *merges)
{
    int given = 0;
    EACH_ITEM (const Range, merge, merges) {
        int top = row_at_line(records, merge->top), field = merge->left - 1;
        if (top == records->count || records_row(records, top)->line != merge->top)
            continue;
        Value value = records_value(records, top, field);
        for (int index = top + 1; value.kind != VALUE_EMPTY && index < records->count; index++) {
            Record *row = records_edit_row(records, index);
            if (row->line > merge->bottom ||
                records_value(records, index, field).kind != VALUE_EMPTY)
                break;
            records_set(records, row, field, value);
            records_traits(records, field)->is_merged = true;
            given++;
        }
    }
    if (given)
        records_note(records, "%d cell(s) get the value of the merged cell that covers them",
                     given);
}

/* A header of two rows */

/* Its filled cells; none when one is a figure. */
static int count_names(const Record *row)
{
    int names = 0;
    for (int i = 0; i < row->count; i++) {
        if (row->values[i].kind != VALUE_EMPTY && value_is_figure(row->values[i]))
            return 0;
        names += row->values[i].kind != VALUE_EMPTY;
    }
    return names;
}

/* Some name is merged over both rows, and another over columns that the lower row names. */
static bool heads_two_rows(const Records *records, int upper, const GArray *merges)
{
    int line = records_row(records, upper)->line;
    bool spans_rows = false, spans_columns = false;
    EACH_ITEM (const Range, merge, merges) {
        if (merge->top != line)
            continue;
        spans_rows |= merge->bottom == line + 1;
        spans_columns |= merge->bottom == line &&
                         records_value(records, upper + 1, merge->right - 1).kind != VALUE_EMPTY;
    }
    return spans_rows && spans_columns && records_row(records, upper + 1)->line == line + 1 &&
           count_names(records_row(records, upper + 1));
}

void shape_join_header_rows(Records *records, const GArray *merges)
{
    int upper = 0;
    while (upper < records->count && lone_text(records_row(records, upper)) >= 0)
        upper++;
    if (upper + 2 >= records->count || !count_names(records_row(records, upper)) ||
        !heads_two_rows(records, upper, merges))
        return;
    Record *header = records_edit_row(records, upper);
    const Record *lower = records_row(records, upper + 1);
    g_autofree Value *groups = g_new(Value, lower->count);
    for (int i = 0; i < lower->count; i++)
        groups[i] = records_value(records, upper, i);
    EACH_ITEM (const Range, merge, merges)
        for (int column = merge->left;
             merge->top == header->line && column < MIN(merge->right, lower->count); column++)
            groups[column] = groups[merge->left - 1];
    for (int i = lower->count - 1; i >= 0; i--) {
        if (lower->values[i].kind == VALUE_EMPTY)
            continue;
        g_autoptr(GString) name = g_string_new(NULL);
        value_append(name, groups[i]);
        value_append(g_string_append_c(name, ' '), lower->values[i]);
        records_set(records, header, i, records_keep(records, value_text(name->str)));
    }
    records_note(records, "rows %d and %d name the fields together", header->line, lower->line);
    g_array_remove_index(records->rows, (guint)upper + 1);
    records->count--;
}

/* Section headings */

/* Where no merge marks them: the table starts with one, and they stand out from their column. */
static bool is_unmerged_heading(const Records *records, const Record *row, bool has_codes,
                                bool has_capitals)
{
    int column = lone_text(row);
    Value text = row->values[column];
    if (column != lone_text(records_row(records, 0)))
        return false;
    if (has_codes)
        return !is_code(text);
    return text.text[text.length - 1] == ':' || (!has_capitals && is_in_capitals(text));
}

static bool *find_headings(const Records *records, const GArray *merges, int *count)
{
    int fields = records_field_count(records);
    g_autoptr(GHashTable) banners = find_banners(merges, fields);
    /* With two fields, a lone cell is too often a record that lacks one value. */
    int column = fields > 2 ? lone_text(records_row(records, 0)) : -1;
    if (column < 0 && !g_hash_table_size(banners))
        return NULL;
    bool has_codes = column >= 0 && holds_mostly(records, column, is_code);
    bool has_capitals = column >= 0 && holds_mostly(records, column, is_in_capitals);
    /* A name without a code, in a list whose products all have one. */
    bool lacks_code = column > 0 && holds_mostly(records, 0, is_code);
    bool *is_heading = g_new0(bool, records->count);
    bool has_rows_below = false;
    for (int index = records->count - 1; index >= 0; index--) {
        const Record *row = records_row(records, index);
        is_heading[index] =
            has_rows_below && lone_text(row) >= 0 &&
            (g_hash_table_contains(banners, GINT_TO_POINTER(row->line)) ||
             (column >= 0 &&
              is_unmerged_heading(records, row, has_codes || lacks_code, has_capitals)));
        *count += is_heading[index];
        has_rows_below |= lone_text(row) < 0;
    }
    return is_heading;
}

/* Headings in a row are levels, and a shorter run replaces the lowest: "Kitchen > Mugs". */
static Value enter_section(Records *records, GPtrArray *levels, int first, int end)
{
    int run = MIN(end - first, MOST_LEVELS);
    g_ptr_array_set_size(levels, MAX((int)levels->len - run, 0));
    for (int index = end - run; index < end; index++) {
        const Record *row = records_row(records, index);
        g_ptr_array_add(levels, (char *)row->values[lone_text(row)].text);
    }
    g_autoptr(GString) path = g_string_new(NULL);
    for (guint i = 0; i < levels->len; i++) {
        g_string_append_printf(path, "%s%s", i ? " > " : "", (char *)levels->pdata[i]);
        if (g_str_has_suffix(path->str, ":"))
            g_string_truncate(path, path->len - 1);
    }
    return records_keep(records, value_text(path->str));
}

static void take_sections(Records *records, const GArray *merges)
{
    int count = 0;
    g_autofree bool *is_heading = records->count ? find_headings(records, merges, &count) : NULL;
    if (!count)
        return;
    int field = records_add_field(records, "section");
    g_autoptr(GPtrArray) levels = g_ptr_array_new();
    Value section = value_empty();
    for (int index = 0, first = 0; index < records->count; index++) {
        if (is_heading[index])
            continue;
        if (first < index)
            section = enter_section(records, levels, first, index);
        records_set(records, records_edit_row(records, index), field, section);
        first = index + 1;
    }
    g_autofree char *last = value_to_string(section);
    g_autofree char *shown = text_shorten(last, SHOWN_CHARACTERS);
    records_note(records, "%d heading row(s), such as '%s', become the field '%s'; %s keeps them",
                 count, shown, records_field_name(records, field), SOURCE_OPTION("as_is", NULL));
    records_remove_rows(records, is_heading);
}

void shape_spread_layout(Records *records, const GArray *merges)
{
    if (merges)
        spread_merges(records, merges);
    take_sections(records, merges);
}
