#include "template/file.h"

#include "base/cancel.h"
#include "base/file.h"
#include "base/value/date.h"
#include "base/value/number.h"
#include "book/style.h"
#include "source/csv.h"

#define TEXT_SHEET "Sheet1"

/* A record as the file spells it, and as an export would. The same second gives back the first. */
typedef struct {
    const char *raw; /* With its line ending, if it has one. */
    size_t raw_length;
    const char *plain; /* Without the empty cells at its end. */
} SpelledRecord;

/* Shared by the copies of a book. */
typedef struct {
    CsvDialect dialect;
    GBytes *source; /* As UTF-8. */
    GArray *lines;
    GStringChunk *plain;
    int width;
} TextTemplate;

typedef struct {
    TextTemplate *text;
    Sheet *sheet;
    const char *at, *end; /* What is left of the source. */
    GString *scratch;
} Reader;

static void text_template_clear(void *data)
{
    TextTemplate *text = data;
    g_clear_pointer(&text->source, g_bytes_unref);
    g_array_unref(text->lines);
    g_string_chunk_free(text->plain);
}

static void text_template_release(void *text)
{
    g_atomic_rc_box_release_full(text, text_template_clear);
}

static GQuark text_key(void)
{
    return g_quark_from_static_string("text template");
}

static bool name_is_tabbed(const char *name)
{
    return file_has_extension(name, ".tsv") || file_has_extension(name, ".tab") ||
           file_has_extension(name, ".txt");
}

bool template_name_is_text(const char *name)
{
    return file_has_extension(name, ".csv") || name_is_tabbed(name);
}

bool template_is_text(Book *book)
{
    return book_attachment(book, text_key()) != NULL;
}

/* Passes the lines of the source that a record with these cells takes. */
static void pass_record(Reader *reader, const Value *cells, int count)
{
    reader->at = csv_next_line(reader->at, reader->end);
    for (int i = 0; i < count; i++)
        for (const char *at = cells[i].kind == VALUE_TEXT ? cells[i].text : "";
             (at = strpbrk(at, "\r\n")); at = csv_next_line(at, cells[i].text + cells[i].length))
            reader->at = csv_next_line(reader->at, reader->end);
}

static void keep_line(Reader *reader, const Value *cells, int count)
{
    TextTemplate *text = reader->text;
    const char *start = reader->at;
    pass_record(reader, cells, count);
    text->width = MAX(text->width, count);
    while (count && value_is_blank(cells[count - 1]))
        count--;
    GString *plain = g_string_truncate(reader->scratch, 0);
    for (int i = 0; i < count; i++) {
        if (i)
            g_string_append_c(plain, text->dialect.delimiter);
        csv_append_cell(plain, cells[i], text->dialect.delimiter);
    }
    SpelledRecord line = {start, (size_t)(reader->at - start),
                          g_string_chunk_insert(text->plain, plain->str)};
    g_array_append_val(text->lines, line);
}

static bool add_record(void *data, int number, const Value *cells, int count, GError **error)
{
    Reader *reader = data;
    if (number > MAX_ROWS || count > MAX_COLUMNS)
        return fail(error, FAIL_LIMIT, "a template has at most %d rows and %d columns", MAX_ROWS,
                    MAX_COLUMNS);
    keep_line(reader, cells, count);
    for (int i = 0; i < count; i++)
        if (!value_is_blank(cells[i]) &&
            !sheet_set(reader->sheet, (Address){number, i + 1}, cells[i], error))
            return false;
    return true;
}

static bool read_text(TextTemplate *text, GBytes *file, Sheet *sheet, GError **error)
{
    text->source = encoding_decode(file, text->dialect.encoding, &text->dialect.bom, error);
    if (!text->source)
        return false;
    size_t length;
    const char *start = g_bytes_get_data(text->source, &length);
    g_autoptr(GString) scratch = g_string_new(NULL);
    Reader reader = {text, sheet, csv_first_record(start, start + length), start + length, scratch};
    return csv_scan(file, &text->dialect, add_record, &reader, error);
}

static Book *open_text(GBytes *file, const char *name, char delimiter, GError **error)
{
    g_autoptr(Book) book = book_new();
    TextTemplate *text = g_atomic_rc_box_new0(TextTemplate);
    text->lines = g_array_new(false, false, sizeof(SpelledRecord));
    text->plain = g_string_chunk_new(1 << 12);
    text->dialect.delimiter = delimiter;
    book_attach(book, text_key(), text, text_template_release);
    Sheet *sheet = book_add_sheet(book, TEXT_SHEET, error);
    if (!sheet || !read_text(text, file, sheet, error))
        return fail_at_null(error, "%s", name);
    return g_steal_pointer(&book);
}

Book *template_open_bytes(GBytes *file, const char *name, GError **error)
{
    if (!template_name_is_text(name))
        return book_open_bytes(file, name, error);
    g_autoptr(Book) book =
        open_text(file, name, file_has_extension(name, ".tsv") ? '\t' : 0, error);
    if (!book)
        return NULL;
    if (range_is_empty(sheet_extent(book_sheet_at(book, 0))))
        return fail_null(error, FAIL_INPUT, "%s is empty; if it is a download, download it again",
                         name);
    /* Under a title, a lone header has no rows below it to confirm its delimiter. */
    Sheet *sheet = book_sheet_at(book, 0);
    Range extent = sheet_extent(sheet);
    Value last = sheet_value(sheet, (Address){extent.bottom, 1});
    const char *mark =
        extent.right == 1 && last.kind == VALUE_TEXT ? strpbrk(last.text, ";\t|") : NULL;
    return mark ? open_text(file, name, *mark, error) : g_steal_pointer(&book);
}

Book *template_copy(Book *book)
{
    Book *copy = book_copy(book);
    TextTemplate *text = book_attachment(book, text_key());
    if (text)
        book_attach(copy, text_key(), g_atomic_rc_box_acquire(text), text_template_release);
    return copy;
}

typedef struct {
    Book *book;
    GHashTable *formats; /* A Style to its compiled Format. */
    GString *scratch;
} Exporter;

/* A number shows as its format has it only where that loses nothing: 19.90, 007, a date. */
static Value exported_value(Exporter *exporter, const Cell *cell)
{
    Value value = cell_value(cell);
    if (value.kind != VALUE_NUMBER)
        return value;
    const Style *style = book_style(exporter->book, cell->style);
    if (style->format_kind == FORMAT_GENERAL || style->format_kind == FORMAT_TEXT)
        return value;
    GString *text = g_string_truncate(exporter->scratch, 0);
    char iso[DATE_ISO_SIZE];
    bool temporal = format_kind_is_temporal(style->format_kind);
    /* Without a four-digit year it is the short date, which depends on where Excel runs. */
    bool by_locale = !strcasestr(style->format, "yyyy") || g_str_has_prefix(style->format, "m/d/");
    if (temporal && by_locale &&
        format_write_iso(iso, value.number, style->format_kind, exporter->book->date1904))
        return value_text(g_string_assign(text, iso)->str);

    Format *format = g_hash_table_lookup(exporter->formats, style);
    if (!format) {
        format = format_new(style->format);
        g_hash_table_insert(exporter->formats, (void *)style, format);
    }
    double shown;
    if (format_append(text, format, value, exporter->book->date1904) &&
        (temporal || (number_parse(text->str, text->len, &shown) && shown == value.number)))
        return value_text_sized(text->str, text->len);
    return value;
}

static CsvDialect dialect_for(const TextTemplate *text, const char *name)
{
    CsvDialect dialect = text ? text->dialect : (CsvDialect){',', "UTF-8", .crlf = true};
    if (file_has_extension(name, ".tsv") || (!text && name_is_tabbed(name)))
        dialect.delimiter = '\t';
    return dialect;
}

static const char *line_ending(const TextTemplate *text, const CsvDialect *dialect)
{
    const SpelledRecord *first =
        text && text->lines->len ? &g_array_index(text->lines, SpelledRecord, 0) : NULL;
    if (first && first->raw_length && first->raw[first->raw_length - 1] == '\r')
        return "\r";
    return dialect->crlf ? "\r\n" : "\n";
}

/* Appends the row without the empty cells at its end, and returns how many cells that leaves. */
static int append_cells(GString *out, Exporter *exporter, const Row *row, char delimiter)
{
    int count = row->count;
    while (count && value_is_blank(cell_value(&row->cells[count - 1])))
        count--;
    int used = count ? cell_column(&row->cells[count - 1]) : 0;
    for (int column = 1; column <= used; column++) {
        if (column > 1)
            g_string_append_c(out, delimiter);
        csv_append_cell(out, exported_value(exporter, row_cell(row, column)), delimiter);
    }
    return used;
}

/* If what stands from `start` on is the template's own line, spells it as the template does. */
static bool restore_line(GString *out, size_t start, const TextTemplate *text, int number)
{
    if (!text || number > (int)text->lines->len)
        return false;
    const SpelledRecord *line = &g_array_index(text->lines, SpelledRecord, number - 1);
    if (!g_str_equal(out->str + start, line->plain))
        return false;
    g_string_append_len(g_string_truncate(out, start), line->raw, (gssize)line->raw_length);
    return true;
}

GBytes *template_export(Sheet *sheet, int last_row, const char *name, GError **error)
{
    const TextTemplate *text = book_attachment(sheet->book, text_key());
    CsvDialect dialect = dialect_for(text, name);
    g_autoptr(GHashTable) formats =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)format_free);
    g_autoptr(GString) scratch = g_string_new(NULL);
    g_autoptr(GString) out = g_string_new(NULL);
    Exporter exporter = {sheet->book, formats, scratch};
    int width = MAX(sheet_extent(sheet).right, text ? text->width : 0);
    const char *ending = line_ending(text, &dialect);
    if (text && (text->dialect.delimiter != dialect.delimiter || !text->lines->len))
        text = NULL;
    if (text) {
        const char *source = g_bytes_get_data(text->source, NULL);
        g_string_append_len(out, source, g_array_index(text->lines, SpelledRecord, 0).raw - source);
    }
    for (int r = 1; r <= last_row; r++) {
        if (!keep_going(error))
            return NULL;
        size_t start = out->len;
        int used = append_cells(out, &exporter, sheet_row(sheet, r), dialect.delimiter);
        bool restored = restore_line(out, start, text, r);
        for (int column = MAX(used, 1); !restored && column < width; column++)
            g_string_append_c(out, dialect.delimiter);
        if (!restored ||
            !(g_str_has_suffix(out->str + start, "\n") || g_str_has_suffix(out->str + start, "\r")))
            g_string_append(out, ending);
    }
    return csv_encode(out, &dialect, error);
}

Book *template_open(const char *path, GError **error)
{
    if (!template_name_is_text(path))
        return book_open(path, error);
    g_autoptr(GBytes) file = file_read(path, error);
    return file ? template_open_bytes(file, path, error) : NULL;
}
