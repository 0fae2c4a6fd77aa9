/* What cells hold: numbers kept as text, placeholders, stray number formats, Excel's limits. */
#include "check/fault.h"

#include "base/text.h"
#include "base/value/coerce.h"
#include "base/value/number.h"
#include "book/style.h"
#include "book/validation.h"
#include "infer/vocabulary.h"
#include "render/measure/typeset.h"

#define LONGEST_NUMBER 24 /* Characters. */
#define MOST_DIGITS 11    /* More make a code, not an amount. */
#define KEPT_STRINGS 4096
#define LONGEST_PLACEHOLDER 48 /* Bytes. */

typedef struct {
    int numbers, texts;
    unsigned last_style; /* Of the last number. */
} Column;

/* Numbers as text */

static bool reads_as_number(const Checker *checker, Value text, bool dates_too)
{
    double number;
    int digits = 0;
    if (text.kind != VALUE_TEXT || text.length > LONGEST_NUMBER)
        return false;
    for (const char *c = text.text; *c; c++)
        digits += g_ascii_isdigit(*c);
    const char *start = text.text + strspn(text.text, " ");
    bool date1904 = checker->book->date1904;
    if (digits == 0)
        return false;
    /* A filled template keeps as text, on purpose, all that a number would spell differently. */
    if (checker->options.in_form) {
        char written[NUMBER_TEXT_SIZE];
        return digits <= MOST_DIGITS && number_parse(text.text, text.length, &number) &&
               number_write(written, number) && g_str_equal(written, text.text);
    }
    if (coerce_text_to_moment(text.text, text.length, date1904, &number, NULL))
        return dates_too;
    return digits <= MOST_DIGITS && !(start[0] == '0' && g_ascii_isdigit(start[1])) &&
           !strpbrk(start, "eE/") &&
           coerce_text_to_number(text.text, text.length, date1904, &number);
}

/* The nearest number up or down the column, past other numbers that are kept as text. */
static const Cell *number_beyond(const Checker *checker, Sheet *sheet, Address at, int side)
{
    for (int step = 1; step <= 10; step++) {
        const Cell *cell = sheet_cell(sheet, (Address){at.row + side * step, at.column});
        if (cell && cell->kind == VALUE_NUMBER)
            return cell;
        if (!reads_as_number(checker, cell_value(cell), true))
            break;
    }
    return NULL;
}

/* The ranges where the user told Excel that it is meant. */
static GArray *ranges_meant_as_text(Sheet *sheet)
{
    g_autoptr(GString) list = g_string_new(NULL);
    XML_EACH (entry, xml_child(sheet_xml(sheet), "ignoredErrors"), "ignoredError")
        if (xml_get_flag(entry, "numberStoredAsText", false))
            g_string_append_printf(list, "%s ", xml_get(entry, "sqref", ""));
    return range_list_parse(list->str);
}

static char *explain_number_as_text(const Fault *fault)
{
    g_autofree char *text = fault_quote_value(fault->sheet, fault_address(fault));
    return g_strdup_printf(
        "%s is text among %s, so sums, sorting and charts pass it over; write it "
        "as a %s",
        text, fault->amount > 0 ? "dates" : "numbers", fault->amount > 0 ? "date" : "number");
}

static void check_number_as_text(Checker *checker, Sheet *sheet, const Cell *cell, Address at,
                                 const GArray *meant)
{
    if (!reads_as_number(checker, cell_value(cell), true))
        return;
    const Style *style = book_style(sheet->book, (int)cell->style);
    const Cell *near = number_beyond(checker, sheet, at, -1);
    /* With numbers only below it, it may be their heading, such as a year. */
    if (!near && !style->font.bold && sheet_value(sheet, (Address){at.row - 1, at.column}).kind)
        near = number_beyond(checker, sheet, at, 1);
    if (!near || (checker->options.in_form && format_code_kind(style->format) == FORMAT_TEXT))
        return;
    EACH_ITEM (const Range, range, meant)
        if (range_contains(*range, at))
            return;
    bool dates =
        format_kind_is_temporal(format_kind(text_style_at(sheet->book, (int)near->style)->format));
    if (reads_as_number(checker, cell_value(cell), dates))
        fault_add_cell(checker, CODE_NUMBER_AS_TEXT, sheet, at, explain_number_as_text,
                       (unsigned)at.column)
            ->amount = dates;
}

/* Placeholders */

bool text_is_placeholder(const char *text, size_t length)
{
    const char *lorem = length > 10 ? strstr(text, "orem ") : NULL;
    if (lorem && g_ascii_strncasecmp(lorem, "orem ipsum", 10) == 0)
        return true;
    /* None has a digit, which spares the search in a column of codes. */
    if (length > LONGEST_PLACEHOLDER || strpbrk(text, DIGITS))
        return false;
    g_autoptr(GArray) senses = g_array_new(false, false, sizeof(Sense));
    vocabulary_find(vocabulary_of("placeholders"), text, senses);
    bool has_opening = false;
    EACH_ITEM (const Sense, sense, senses) {
        bool counts = g_str_equal(sense->meaning, "placeholder") ||
                      (g_str_equal(sense->meaning, "in capitals") &&
                       !strpbrk(text, "abcdefghijklmnopqrstuvwxyz"));
        if (sense->closes &&
            (sense->opens ? counts : has_opening && g_str_equal(sense->meaning, "closing")))
            return true;
        has_opening |= sense->opens && g_str_equal(sense->meaning, "opening");
    }
    return false;
}

static char *explain_placeholder(const Fault *fault)
{
    g_autofree char *text = fault_quote_value(fault->sheet, fault_address(fault));
    return g_strdup_printf("%s is a placeholder; write the real content, or leave the cell empty",
                           text);
}

/* `cleared` has KEPT_STRINGS places for strings that are none, as most texts come many times. */
static void check_placeholder(Checker *checker, Sheet *sheet, const String *string, Address at,
                              const String **cleared)
{
    const String **place = &cleared[hash_mix(0, (uintptr_t)string) % KEPT_STRINGS];
    if (*place == string || !text_is_placeholder(string->text, string->length)) {
        *place = string;
        return;
    }
    const Validation *validation = sheet_validation_at(sheet, at);
    if (!validation || validation->kind != VALIDATE_LIST)
        fault_add_cell(checker, CODE_PLACEHOLDER, sheet, at, explain_placeholder, 0);
}

/* Formats */

static const char *number_format_at(Sheet *sheet, int row, int column)
{
    const Cell *cell = column >= 1 ? sheet_cell(sheet, (Address){row, column}) : NULL;
    return cell && cell->kind == VALUE_NUMBER ? book_style(sheet->book, (int)cell->style)->format
                                              : "";
}

static char *explain_mixed_format(const Fault *fault)
{
    Address at = fault_address(fault);
    return g_strdup_printf("its number format is %s, while the cells around it have %s; use theirs",
                           number_format_at(fault->sheet, at.row, at.column),
                           number_format_at(fault->sheet, at.row - 1, at.column));
}

static bool shows_alike(Book *book, const char *first, const char *second, Value value)
{
    g_autoptr(GString) a = g_string_new(NULL);
    g_autoptr(GString) b = g_string_new(NULL);
    format_append(a, text_format(book, first), value, book->date1904);
    format_append(b, text_format(book, second), value, book->date1904);
    return g_str_equal(g_strstrip(a->str), g_strstrip(b->str));
}

static void check_mixed_format(Checker *checker, Sheet *sheet, const Cell *cell, Address at)
{
    const char *own = number_format_at(sheet, at.row, at.column);
    const char *usual = number_format_at(sheet, at.row - 1, at.column);
    if (!*usual || g_str_equal(own, usual) ||
        !g_str_equal(usual, number_format_at(sheet, at.row + 1, at.column)))
        return;
    int alike = 0, unlike = 0;
    for (int row = at.row - 4; row <= at.row + 4; row++) {
        const char *format = number_format_at(sheet, row, at.column);
        alike += g_str_equal(format, usual);
        unlike += *format && !g_str_equal(format, usual);
    }
    /* In a list of figures, or a row of margins, the row decides the format. */
    bool own_unit = !strchr(own, '%') != !strchr(usual, '%') && !g_str_equal(own, "General");
    for (int side = -1; side <= 1; side += 2)
        own_unit |= g_str_equal(own, number_format_at(sheet, at.row, at.column + side)) &&
                    g_str_equal(usual, number_format_at(sheet, at.row - 1, at.column + side));
    if (alike >= 4 && unlike <= 2 && !own_unit &&
        !shows_alike(sheet->book, own, usual, cell_value(cell)))
        fault_add_cell(checker, CODE_MIXED_FORMATS, sheet, at, explain_mixed_format,
                       (unsigned)at.column);
}

/* Limits */

static char *explain_missing_style(const Fault *fault)
{
    return g_strdup_printf("its style, number %u, is not among the workbook's %d; format it anew",
                           (unsigned)sheet_cell(fault->sheet, fault_address(fault))->style,
                           book_style_count(fault->sheet->book));
}

static void check_length(Checker *checker, Sheet *sheet, const String *string, Address at)
{
    if (string->length > MAX_CELL_TEXT &&
        text_utf16_length(string->text, string->length) > MAX_CELL_TEXT)
        fault_add(checker, CODE_CORRUPT, sheet, range_of(at),
                  "a cell holds at most 32,767 characters; shorten the text, or split it");
}

void check_values(Checker *checker, Sheet *sheet)
{
    g_autofree Column *columns = g_new0(Column, sheet->column_count + 1);
    g_autofree const String **cleared = g_new0(const String *, KEPT_STRINGS);
    unsigned styles = (unsigned)MAX(book_style_count(sheet->book), 1);
    bool visible = sheet_visibility(sheet) == SHEET_VISIBLE;
    bool formats = visible && checker_wants(checker, CODE_MIXED_FORMATS);
    EACH_CELL (cell, at, sheet) {
        Column *column = &columns[at.column];
        if (cell->style >= styles)
            fault_add_cell(checker, CODE_CORRUPT, sheet, at, explain_missing_style, 0);
        if (cell->kind == VALUE_NUMBER) {
            if (formats && column->numbers && cell->style != column->last_style)
                check_mixed_format(checker, sheet, cell, at);
            column->numbers++;
            column->last_style = cell->style;
        } else if (cell->kind == VALUE_TEXT && !cell_formula(sheet, cell)) {
            column->texts++;
            check_length(checker, sheet, cell->string, at);
            if (visible)
                check_placeholder(checker, sheet, cell->string, at, cleared);
        }
    }
    g_autoptr(GArray) meant = ranges_meant_as_text(sheet);
    EACH_CELL (cell, at, sheet) {
        const Column *column = &columns[at.column];
        /* A title and headings may be among its texts. */
        if (cell->kind == VALUE_TEXT && column->numbers >= 2 &&
            column->numbers + 4 >= column->texts && !cell_formula(sheet, cell))
            check_number_as_text(checker, sheet, cell, at, meant);
    }
}
