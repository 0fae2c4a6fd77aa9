#include "agent/prose_check.h"

#include "base/text.h"
#include "base/value/date.h"
#include "book/style.h"
#include "book/walk.h"

#define FIRST_YEAR 1900
#define LAST_YEAR 2100

/* Scripts without letter case have no spaces either, so their letters do not join a word. */
#define WORD_PIECE "[\\p{Lu}\\p{Ll}\\p{Nd}$]+"
#define WORD WORD_PIECE "(?:[-.,:/_]" WORD_PIECE ")*"
#define CORNER "\\$?[A-Za-z]{1,3}\\$?[0-9]+"
#define CELLS CORNER "(?::" CORNER ")?|\\$?[0-9]+:\\$?[0-9]+|\\$?[A-Z]{1,3}:\\$?[A-Z]{1,3}"
#define PLACE "(?:'(?<quoted>(?:[^'\\n]|'')+)'|(?<bare>[\\p{L}\\p{N}_.]+))!(?<cells>" CELLS ")"
#define ITEM_NUMBER "^[ *]*[0-9]{1,2}[.)](?= )"

/* A word with a digit that is not accounted for yet. */
typedef struct {
    char *word;
    char *label;          /* The text that a cell must hold to account for it; may be NULL. */
    int year;             /* Or 0. */
    bool is_part_of_year; /* As Q1 and H2 are, which any date accounts for. */
    bool is_found;
} Suspect;

static void suspect_clear(void *data)
{
    Suspect *suspect = data;
    g_free(suspect->word);
    g_free(suspect->label);
}

static bool has_any(const char *text, gboolean (*is_kind)(gunichar))
{
    for (; *text; text = g_utf8_next_char(text))
        if (is_kind(g_utf8_get_char(text)))
            return true;
    return false;
}

static bool continues_word(const char *at, const char *beyond)
{
    return g_ascii_isalnum(*at) || ((*at == '.' || *at == ',') && g_ascii_isdigit(*beyond));
}

/* Not as a part of a longer word or number. */
static bool stands_in(const char *text, const char *word)
{
    for (const char *at = text; (at = strstr(at, word)); at++) {
        const char *end = at + strlen(word);
        bool opens = at == text || !continues_word(at - 1, at - 1 == text ? "" : at - 2);
        if (opens && (!*end || !continues_word(end, end + 1)))
            return true;
    }
    return false;
}

static bool is_in_use(Sheet *sheet, Range range)
{
    return sheet->is_worksheet && range_overlaps(range, sheet_extent(sheet));
}

/* "B4", but not "USD500". */
static bool is_address_in(Book *book, const char *word)
{
    Range range;
    if (!has_any(word, g_unichar_isupper) || !range_parse(word, &range, NULL))
        return false;
    EACH_SHEET (sheet, book)
        if (is_in_use(sheet, range))
            return true;
    return false;
}

static Sheet *cited_sheet(Book *book, const GMatchInfo *match)
{
    g_autofree char *quoted = g_match_info_fetch_named(match, "quoted");
    g_autofree char *bare = g_match_info_fetch_named(match, "bare");
    if (*quoted) {
        g_autoptr(GString) name = g_string_new(quoted);
        g_string_replace(name, "''", "'", 0);
        return book_find_sheet(book, name->str);
    }
    /* Where there are no spaces, the words before it run into the name. */
    const char *name = bare;
    while (!book_find_sheet(book, name) && (unsigned char)*name >= 0x80)
        name = g_utf8_next_char(name);
    return book_find_sheet(book, name);
}

static void check_place(Book *book, const GMatchInfo *match, const char *cells, GPtrArray *problems)
{
    g_autofree char *place = g_match_info_fetch(match, 0);
    Sheet *sheet = cited_sheet(book, match);
    Range range;
    if (!sheet)
        g_ptr_array_add(problems, g_strdup_printf("%s names no sheet of this workbook; quote a "
                                                  "name that has spaces, as in 'Q1 sales'!B2",
                                                  place));
    else if (!range_parse(cells, &range, NULL) || !is_in_use(sheet, range))
        g_ptr_array_add(problems,
                        g_strdup_printf("%s lies outside the cells that its sheet uses", place));
}

/* A number alone is a label only with the word before it: "Week 12". */
static Suspect suspect_new(const char *word, const char *word_before)
{
    gint64 year = 0;
    g_ascii_string_to_signed(word, 10, FIRST_YEAR, LAST_YEAR, &year, NULL);
    char *label = year || has_any(word, g_unichar_isalpha) ? g_strdup(word)
                  : word_before ? g_strconcat(word_before, " ", word, NULL)
                                : NULL;
    return (Suspect){.word = g_strdup(word),
                     .label = label,
                     .year = (int)year,
                     .is_part_of_year = g_regex_match_simple("^(Q[1-4]|H[12])$", word, 0, 0)};
}

static void clear_by_text(GArray *suspects, const char *text)
{
    EACH_ITEM (Suspect, suspect, suspects)
        if (!suspect->is_found && suspect->label)
            suspect->is_found = stands_in(text, suspect->label);
}

static void clear_by_number(GArray *suspects, Book *book, const Cell *cell)
{
    char date[DATE_ISO_SIZE];
    double number = cell_value(cell).number;
    FormatKind kind = book_style(book, cell->style)->format_kind;
    bool is_date = format_write_iso(date, number, kind, book->date1904);
    EACH_ITEM (Suspect, suspect, suspects)
        if (is_date && suspect->is_part_of_year)
            suspect->is_found = true;
        else if (!suspect->is_found && suspect->year)
            suspect->is_found =
                is_date ? g_str_has_prefix(date, suspect->word) : number == suspect->year;
}

static void clear_by_book(GArray *suspects, Book *book)
{
    EACH_SHEET (sheet, book) {
        clear_by_text(suspects, sheet->name);
        EACH_CELL (cell, at, sheet) {
            if (cell->kind == VALUE_TEXT)
                clear_by_text(suspects, cell_value(cell).text);
            else if (cell->kind == VALUE_NUMBER)
                clear_by_number(suspects, book, cell);
        }
    }
}

/* Returns how many places are cited. */
static int find_suspects(Book *book, const char *prose, const char *question, GArray *suspects,
                         GPtrArray *problems)
{
    g_autoptr(GRegex) regex =
        g_regex_new(ITEM_NUMBER "|" PLACE "|(?<word>" WORD ")", G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *word_before = NULL;
    int places = 0;
    for (g_regex_match(regex, prose, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *cells = g_match_info_fetch_named(match, "cells");
        g_autofree char *word = g_match_info_fetch_named(match, "word");
        bool has_digit = word && has_any(word, g_unichar_isdigit);
        if (cells && *cells) {
            check_place(book, match, cells, problems);
            places++;
        } else if (has_digit && is_address_in(book, word)) {
            places++;
        } else if (has_digit && !stands_in(question, word)) {
            Suspect suspect = suspect_new(word, word_before);
            g_array_append_val(suspects, suspect);
        }
        g_free(word_before);
        word_before = word && has_any(word, g_unichar_isalpha) ? g_steal_pointer(&word) : NULL;
    }
    return places;
}

int prose_check(Book *book, const char *prose, const char *question, GPtrArray *problems)
{
    g_autoptr(GArray) suspects = g_array_new(false, false, sizeof(Suspect));
    g_array_set_clear_func(suspects, suspect_clear);
    int places = find_suspects(book, prose, question, suspects, problems);
    if (suspects->len)
        clear_by_book(suspects, book);
    EACH_ITEM (const Suspect, suspect, suspects)
        if (!suspect->is_found)
            g_ptr_array_add(problems, g_strdup_printf("you typed the figure %s; write {=FORMULA} "
                                                      "in its place, or leave it out",
                                                      suspect->word));
    return places;
}
