/*
 * Whole workbooks, through everything that reads one. Compression would hide the XML from the
 * fuzzer, so an input that is not a zip is a list of parts: a NUL, a name, a newline, the content.
 */
#include "fuzz.h"

#include "base/text.h"
#include "calc/calc.h"
#include "check/check.h"
#include "check/diff/diff.h"
#include "edit/operation.h"
#include "edit/save.h"
#include "package/foreign.h"
#include "render/picture.h"
#include "template/survey/survey.h"
#include "tools/outline.h"

static GBytes *zip_parts(const char *at, const char *end)
{
    g_autoptr(Package) package = package_new();
    for (const char *next; at < end; at = next) {
        next = memchr(at + 1, '\0', (size_t)(end - at - 1));
        next = next ? next : end;
        const char *line = memchr(at + 1, '\n', (size_t)(next - at - 1));
        if (!line)
            continue;
        g_autofree char *name = g_strndup(at + 1, (size_t)(line - at - 1));
        g_autoptr(GBytes) content = g_bytes_new(line + 1, (size_t)(next - line - 1));
        package_add(package, name, NULL, content);
    }
    return package_to_bytes(package, NULL);
}

static void change_and_save(Book *book)
{
    static const char steps[] = "[{\"op\": \"set\", \"range\": \"B2\", \"value\": \"x\"}, {\"op\": "
                                "\"insert_rows\", \"row\": 2},"
                                " {\"op\": \"delete_columns\", \"column\": 3}]";
    g_autoptr(json_t) operations = json_parse(steps, sizeof steps - 1, NULL);
    g_autoptr(Book) changed = book_copy(book);
    g_autoptr(GError) error = NULL;
    if (!operations_apply_whole(&changed, NULL, operations, &error))
        return;
    g_autoptr(GBytes) file = edit_to_bytes(changed, NULL, &error);
    G_GNUC_UNUSED g_autoptr(Diff) diff = file ? diff_books(book, changed, &error) : NULL;
}

static void draw(Book *book)
{
    g_autoptr(GError) error = NULL;
    g_auto(Picture) picture = {0};
    Sheet *sheet = picture_choose_sheet(book, NULL, &error);
    if (sheet)
        picture_draw(sheet, (PictureOptions){.range = {1, 1, 30, 12}, .scale = 0.25}, &picture,
                     &error);
}

static void outline(Book *book)
{
    g_autoptr(GError) error = NULL;
    json_decref(outline_book(book, NULL, 0, MAX_ANSWER_CHARACTERS, &error));
}

static void check(Book *book)
{
    g_autoptr(GError) error = NULL;
    G_GNUC_UNUSED g_autoptr(Findings) findings =
        check_book(book, (CheckOptions){.audit = true}, &error);
}

static void calculate(Book *book)
{
    g_autoptr(GError) error = NULL;
    calc_all(book, &error);
}

static void survey(Book *book)
{
    g_autoptr(GError) error = NULL;
    G_GNUC_UNUSED g_autoptr(Survey) found = survey_new(book, NULL, (KnownRows){0}, &error);
}

static void (*const READERS[])(Book *) = {outline, check, calculate, survey, draw, change_and_save};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_start_run();
    const char *text = (const char *)data;
    g_autoptr(GBytes) file = size && *text ? g_bytes_new(data, size) : zip_parts(text, text + size);
    g_autoptr(GError) error = NULL;
    /* Converting is LibreOffice's work, and takes seconds. */
    if (file && foreign_format(file))
        return 0;
    g_autoptr(Book) book = file ? book_open_bytes(file, "a.xlsx", &error) : NULL;
    /* One reader a run keeps runs quick. Any change to an input draws again. */
    if (book)
        READERS[text_hash(text, size) % G_N_ELEMENTS(READERS)](book);
    return 0;
}

/* The first attribute's value or element's text from a random place on. */
static bool find_value(const uint8_t *data, size_t size, size_t *start, size_t *end)
{
    for (size_t at = 1 + fuzz_below(size); at + 1 < size; at++) {
        bool quoted = data[at] == '"' && data[at - 1] == '=';
        const uint8_t *stop = quoted || data[at] == '>'
                                  ? memchr(data + at + 1, quoted ? '"' : '<', size - at - 1)
                                  : NULL;
        if (stop && stop > data + at + 1 && stop < data + at + 40) {
            *start = at + 1;
            *end = (size_t)(stop - data);
            return true;
        }
    }
    return false;
}

static bool find_element(const uint8_t *data, size_t size, size_t *start, size_t *end)
{
    size_t at = fuzz_below(size);
    while (at + 1 < size && (data[at] != '<' || !g_ascii_isalpha(data[at + 1])))
        at++;
    *start = at;
    for (int depth = 0; at + 1 < size && data[at]; at++) {
        if (data[at] == '<')
            depth += data[at + 1] == '/' ? -1 : 1;
        if (data[at] == '>' && (depth -= data[at - 1] == '/') == 0) {
            *end = at + 1;
            return true;
        }
    }
    return false;
}

/* Drops or repeats an element, drops an attribute, or changes a value. */
static size_t mutate_markup(uint8_t *data, size_t size, size_t most)
{
    static const char *const awkward[] = {
        "",           "0",           "1",          "-1",    "255",    "65536",      "1048577",
        "2147483647", "-2147483648", "4294967296", "1e308", "-1e308", "1e-300",     "NaN",
        "é",          "A1",          "C3:A1",      "B:B",   "2:2",    "XFD1048576", "A1:XFD1048576",
        "#REF!",      "rId1"};
    size_t start, end, from, to, kind = fuzz_below(8);
    if (kind < 2)
        return find_element(data, size, &start, &end)
                   ? fuzz_splice(data, size, most, start, kind ? end : start, data + start,
                                 kind ? 0 : end - start)
                   : size;
    if (!find_value(data, size, &start, &end) || !find_value(data, size, &from, &to))
        return size;
    if (kind == 2 && start > 3 && data[start - 1] == '"')
        data[start - 3] = '_';
    if (kind < 4)
        return fuzz_splice(data, size, most, start, end, data + from, to - from);
    const char *text = FUZZ_PICK(awkward);
    return fuzz_splice(data, size, most, start, end, text, strlen(text));
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    g_random_set_seed(seed);
    if (size < 8 || *data || fuzz_below(10) == 0)
        return LLVMFuzzerMutate(data, size, most);
    for (size_t count = 1 + fuzz_below(8); count > 0; count--)
        size = mutate_markup(data, size, most);
    return size;
}
