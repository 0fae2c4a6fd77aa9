/* Telling what a source is, and reading a file or a folder of them. */
#include "source/readers.h"

#include "base/cancel.h"
#include "base/file.h"
#include "base/option.h"
#include "base/text.h"
#include "book/layout.h"
#include "book/wrapping.h"
#include "source/field.h"
#include "source/page/html.h"
#include "source/page/page.h"
#include "source/row_relay.h"
#include "source/shape/shape.h"
#include "source/sheet_values.h"
#include "source/todo.h"

enum { KEPT_SOURCES = 3 };

enum { COVER_ROWS = 20 };

static bool has_any_extension(const char *name, const char *const *extensions)
{
    for (; *extensions; extensions++)
        if (file_has_extension(name, *extensions))
            return true;
    return false;
}

static const char *const WORKBOOK_EXTENSIONS[] = {".xlsx", ".xlsm", ".xltx", ".xltm",
                                                  ".xls",  ".xlsb", ".ods",  NULL};
static const char *const JSON_EXTENSIONS[] = {".json", ".jsonl", ".ndjson", NULL};
static const char *const PAGE_EXTENSIONS[] = {".html", ".htm", ".xhtml", NULL};
static const char *const XML_EXTENSIONS[] = {".xml", ".rss", ".atom", NULL};
static const char *const CSV_EXTENSIONS[] = {".csv", ".tsv", ".tab", ".txt", NULL};

static bool starts_with(GBytes *file, const char *magic)
{
    size_t length;
    const char *bytes = g_bytes_get_data(file, &length);
    return length >= strlen(magic) && memcmp(bytes, magic, strlen(magic)) == 0;
}

/* Markup whose first element is none of HTML's. NULs are passed over, for the sake of UTF-16. */
static bool is_feed(const char *bytes, size_t length, bool is_named_xml)
{
    const size_t prolog_bytes = 8192;
    g_autoptr(GString) start = g_string_new(NULL);
    for (size_t i = 0; i < MIN(length, prolog_bytes); i++)
        if (bytes[i])
            g_string_append_c(start, bytes[i]);
    if (strcasestr(start->str, "<!doctype html"))
        return false;
    const char *at = start->str;
    while (at && (at = strchr(at, '<')) && (at[1] == '?' || at[1] == '!'))
        at = g_str_has_prefix(at, "<!--") ? strstr(at, "-->") : at + 1;
    if (!at)
        return false;
    g_autofree char *name = g_strndup(at + 1, strcspn(at + 1, " \t\r\n/>"));
    if (is_named_xml || strstr(start->str, "<?xml"))
        return g_ascii_strcasecmp(name, "html") != 0;
    /* A name with a hyphen is a page's own element. */
    return gumbo_tag_enum(name) == GUMBO_TAG_UNKNOWN && !strchr(name, '-');
}

SourceKind source_kind(GBytes *file, const char *name)
{
    if (starts_with(file, "PK\3\4") || starts_with(file, "PK\5\6") ||
        starts_with(file, "\xD0\xCF\x11\xE0"))
        return SOURCE_WORKBOOK;
    /* The first two visible ASCII characters, which reads through any byte-order mark. */
    size_t length, found = 0;
    const char *bytes = g_bytes_get_data(file, &length);
    char first[3] = "";
    for (size_t i = 0; i < length && found < 2; i++)
        if (g_ascii_isgraph(bytes[i]))
            first[found++] = bytes[i];
    bool is_markup = first[0] == '<' && (g_ascii_isalpha(first[1]) || strchr("!?", first[1]));
    /* The package reader says what else a file with a workbook's name is. */
    if (has_any_extension(name, WORKBOOK_EXTENSIONS) && (is_markup || !found))
        return SOURCE_WORKBOOK;
    bool is_named_xml = has_any_extension(name, XML_EXTENSIONS);
    if ((is_markup || (is_named_xml && first[0] == '<')) &&
        !has_any_extension(name, PAGE_EXTENSIONS) && is_feed(bytes, length, is_named_xml))
        return SOURCE_XML;
    if (has_any_extension(name, PAGE_EXTENSIONS) || is_markup)
        return SOURCE_PAGE;
    bool opens_json = (first[0] == '{' && strchr("\"}", first[1])) ||
                      (first[0] == '[' && strchr("{[\"]", first[1]));
    if (opens_json || has_any_extension(name, JSON_EXTENSIONS))
        return SOURCE_JSON;
    bool is_unreadable = length && memchr(bytes, 0, MIN(length, 4096));
    bool is_text = !is_unreadable && length && memchr(bytes, '\n', length);
    return has_any_extension(name, WORKBOOK_EXTENSIONS) && !is_text ? SOURCE_WORKBOOK : SOURCE_CSV;
}

CsvDialect source_dialect(const SourceSettings *settings)
{
    CsvDialect dialect = {.delimiter = settings->delimiter};
    g_strlcpy(dialect.encoding, settings->encoding ? settings->encoding : "", ENCODING_NAME_SIZE);
    return dialect;
}

bool records_within_limits(const Records *records, GError **error)
{
    if (records_field_count(records) > MAX_COLUMNS)
        return fail(error, FAIL_LIMIT, "it has more than %d fields, the limit for a source",
                    MAX_COLUMNS);
    return (size_t)records->count * records->fields->len <= MAX_SOURCE_CELLS ||
           fail(error, FAIL_LIMIT, "it has more than %zu cells, the limit for a source: split it",
                MAX_SOURCE_CELLS);
}

enum { TELLING_BYTES = 80 };

/* Adds each word that has a character beyond ASCII which `words` lacks so far. */
static void add_telling_words(GString *words, const char *text)
{
    const char *word = text;
    for (const char *at = text; *at && words->len < TELLING_BYTES; at = g_utf8_next_char(at)) {
        word = g_ascii_isspace(*at) ? at + 1 : word;
        if ((unsigned char)*at < 0x80 || g_utf8_strchr(words->str, -1, g_utf8_get_char(at)))
            continue;
        g_string_append(words, words->len ? " " : "");
        g_string_append_len(words, word, (gssize)strcspn(word, " \t\r\n"));
    }
}

/* Only a reader of the language can tell that a detected encoding is wrong, and only by its words.
 */
static void note_encoding(Records *records, const char *encoding)
{
    if (encoding_is_unicode(encoding) || records->settings->encoding)
        return;
    g_autoptr(GString) words = g_string_new(NULL);
    for (int field = 0; field < records_field_count(records); field++)
        add_telling_words(words, records_field_name(records, field));
    for (int index = 0; index < records->count && words->len < TELLING_BYTES; index++) {
        const Record *row = records_row(records, index);
        for (int field = 0; field < row->count; field++)
            if (row->values[field].kind == VALUE_TEXT)
                add_telling_words(words, row->values[field].text);
    }
    g_autofree char *shown = text_shorten(words->str, TELLING_BYTES);
    records_note(records,
                 "it is not UTF-8, and is read as %s, which gives '%s'; if that is misspelled, "
                 "give %s",
                 encoding, shown, SOURCE_OPTION("encoding", NULL));
}

const char *source_unreadable_kind(GBytes *file)
{
    static const struct {
        const char *magic, *what;
    } KINDS[] = {{"%PDF", "a PDF document"},
                 {"\x89PNG", "a picture"},
                 {"\xFF\xD8\xFF", "a picture"},
                 {"GIF8", "a picture"},
                 {"\x1F\x8B", "compressed with gzip"},
                 {"PAR1", "a Parquet file"},
                 {"SQLite format", "a database"},
                 {"\x7F"
                  "ELF",
                  "a program"}};
    for (size_t i = 0; i < G_N_ELEMENTS(KINDS); i++)
        if (starts_with(file, KINDS[i].magic))
            return KINDS[i].what;
    return NULL;
}

static bool refuse_binary(GBytes *file, GError **error)
{
    const char *what = source_unreadable_kind(file);
    return !what ||
           fail(error, FAIL_INPUT,
                "it is %s; a source is CSV, TSV, JSON, XML, a workbook or a saved web page", what);
}

/* `merges` may be NULL. */
static bool finish_rows(Records *records, const GArray *merges, GError **error)
{
    if (!records->settings->as_is)
        shape_drop_footnotes(records, merges);
    if (merges && !records->settings->as_is && !records->settings->header_row)
        shape_join_header_rows(records, merges);
    if (!table_finish(records, error))
        return false;
    if (!records->settings->as_is)
        shape_spread_layout(records, merges);
    return true;
}

static bool read_csv(Records *records, GBytes *file, GError **error)
{
    CsvDialect dialect = source_dialect(records->settings);
    dialect.trim = true;
    if (!dialect.delimiter && file_has_extension(records->name, ".tsv") && g_bytes_get_size(file) &&
        memchr(g_bytes_get_data(file, NULL), '\t', g_bytes_get_size(file)))
        dialect.delimiter = '\t';
    if (!refuse_binary(file, error))
        return false;
    RowRelay *relay = row_relay_new(table_add_row, records);
    bool is_read = csv_scan(file, &dialect, row_relay_add, relay, error);
    if (!row_relay_finish(relay, is_read ? error : NULL) || !is_read)
        return false;
    note_encoding(records, dialect.encoding);
    return finish_rows(records, NULL, error);
}

static bool read_tree(Records *records, SourceKind kind, GBytes *file, GError **error)
{
    CsvDialect dialect = source_dialect(records->settings);
    if (kind == SOURCE_XML)
        encoding_take_declared(file, "encoding=", dialect.encoding);
    bool is_named = *dialect.encoding;
    g_autoptr(GBytes) text = encoding_decode(file, dialect.encoding, &dialect.bom, error);
    if (!text)
        return false;
    bool read = (kind == SOURCE_XML ? xml_read_records : json_read_records)(
        records, g_bytes_get_data(text, NULL), g_bytes_get_size(text), error);
    if (read && !is_named)
        note_encoding(records, dialect.encoding);
    return read;
}

static bool count_table_row(void *data, int number, const Value *cells, int count,
                            GError **error G_GNUC_UNUSED)
{
    int *rows = data, filled = 0;
    for (int i = 0; i < count; i++)
        filled += !value_is_blank(cells[i]);
    /* A long list of one column is a table too. */
    *rows += filled > 1 || number > COVER_ROWS;
    return *rows < 2;
}

/* A cover sheet of a few lines is passed over. */
static Sheet *first_table_sheet(Book *book, GError **error)
{
    EACH_SHEET (sheet, book) {
        int rows = 0;
        if (!sheet->is_worksheet || sheet_visibility(sheet) != SHEET_VISIBLE)
            continue;
        if (!sheet_scan_values(sheet, WHOLE_SHEET, false, count_table_row, &rows, error))
            return NULL;
        if (rows == 2)
            return sheet;
    }
    return book_choose_sheet(book, NULL, error);
}

static bool read_workbook(Records *records, Book *book, GError **error)
{
    const char *wanted = records->settings->sheet;
    Sheet *sheet = wanted ? book_choose_sheet(book, wanted, error) : first_table_sheet(book, error);
    if (!sheet || !sheet_scan_values(sheet, WHOLE_SHEET, true, table_add_row, records, error))
        return false;
    if (!wanted && book_sheet_count(book) > 1) {
        g_autoptr(GString) others = g_string_new(NULL);
        for (int i = 0; i < book_sheet_count(book) && others->len < 300; i++)
            if (book_sheet_at(book, i) != sheet)
                g_string_append_printf(others, " '%s'", book_sheet_at(book, i)->name);
        records_note(records, "sheet '%s' is read; %s chooses another:%s", sheet->name,
                     SOURCE_OPTION("source_sheet", NULL), others->str);
    }
    return sheet_peek(sheet, error) && finish_rows(records, sheet_merges(sheet), error);
}

static bool read_page(Records *records, GBytes *file, GError **error)
{
    Page *page = page_parse(file, source_dialect(records->settings).encoding, error);
    if (!page)
        return false;
    g_ptr_array_add(records->pages, page);
    if (page->unread_scripts)
        records_note(
            records,
            "%d block(s) of its JSON-LD are too broken to read, so what they declare is missing",
            page->unread_scripts);
    EACH_JSON_AT (i, item, page->records) {
        Record *row = records_add_row(records, records_field_count(records), (int)i + 1);
        row->page = 1;
        row->family = records->family_count = json_array_size(page->records) > 1;
        records_set_json(records, row, "", item);
        if (!records_within_limits(records, error))
            return false;
    }
    /* Structured data is specified to use a decimal point. */
    for (int field = 0; field < records_field_count(records); field++)
        records_traits(records, field)->machine_written =
            !g_str_has_prefix(records_field_name(records, field), "details.");
    return true;
}

Records *records_parse(GBytes *file, const char *name, const SourceSettings *settings,
                       GError **error)
{
    static const char *const KIND_NAMES[] = {"csv", "json", "xml", "workbook", "page"};
    SourceKind kind = source_kind(file, name);
    g_autoptr(Book) book = NULL;
    if (kind == SOURCE_WORKBOOK && !(book = book_open_bytes(file, name, error)))
        return NULL;
    g_autoptr(Records) records = records_new(name, KIND_NAMES[kind], settings);
    records->password = book ? g_strdup(book_password(book)) : NULL;
    bool is_todo =
        book && !records->settings->sheet && !records->settings->header_row && todo_is_marked(book);
    bool read = is_todo               ? todo_read(records, book, error)
                : book                ? read_workbook(records, book, error)
                : kind == SOURCE_PAGE ? read_page(records, file, error)
                : kind == SOURCE_CSV  ? read_csv(records, file, error)
                                      : read_tree(records, kind, file, error);
    if (read && !records->fields->len)
        read = fail(error, FAIL_INPUT, "it is empty");
    if (!read || !records_within_limits(records, error))
        return fail_at_null(error, "%s", name);
    if (kind != SOURCE_PAGE && !is_todo && !records->settings->as_is) {
        shape_remove_guards(records);
        shape_find_families(records);
    }
    records_restore_names(records);
    return g_steal_pointer(&records);
}

/* Each file's numbers and dates are cleaned by its own evidence: each may have its locale. */
static void append_file(Records *folder, Records *file, const char *name)
{
    int count = records_field_count(file);
    g_autofree int *places = g_new(int, count);
    g_autofree FieldReading *readings = g_new(FieldReading, count);
    int known = records_field_count(folder);
    for (int field = 0; field < count; field++) {
        const char *field_name = records_field_name(file, field);
        int match = records_find(folder, field_name);
        bool is_own = match >= 0 && records_find(file, records_field_name(folder, match)) == field;
        places[field] = is_own && match < known ? match : records_add_field(folder, field_name);
        FieldTraits *traits = records_traits(folder, places[field]);
        traits->is_list |= records_is_list(file, field);
        traits->is_gallery |= records_traits(file, field)->is_gallery;
        traits->machine_written = true;
        g_autoptr(GError) doubt = NULL;
        if (!field_read(file, field, FIELD_AUTO, &readings[field], &doubt)) {
            readings[field].respelled = false;
            traits->ambiguity = arena_strdup(&folder->text, doubt->message);
        }
    }
    int name_field = records_ensure_field(folder, "source_file");
    Value file_name = records_keep(folder, value_text(name));
    for (int index = 0; index < file->count; index++) {
        const Record *from = records_row(file, index);
        Record *row = records_add_row(folder, records_field_count(folder), from->line);
        row->page = from->page ? from->page + (int)folder->pages->len : 0;
        row->family = from->family ? from->family + folder->family_count : 0;
        row->values[name_field] = file_name;
        for (int field = 0; field < MIN(count, from->count); field++)
            row->values[places[field]] = records_keep(
                folder, field_clean(&readings[field], from->values[field], &file->text));
    }
    folder->family_count += file->family_count;
    if (!folder->password)
        folder->password = g_strdup(file->password);
    for (guint i = 0; i < file->pages->len; i++)
        g_ptr_array_add(folder->pages, page_ref(file->pages->pdata[i]));
    for (guint i = 0; i < file->notes->len; i++)
        records_note(folder, "%s: %s", name, (char *)file->notes->pdata[i]);
}

static bool is_source_name(const char *name)
{
    return has_any_extension(name, WORKBOOK_EXTENSIONS) ||
           has_any_extension(name, JSON_EXTENSIONS) || has_any_extension(name, PAGE_EXTENSIONS) ||
           has_any_extension(name, XML_EXTENSIONS) || has_any_extension(name, CSV_EXTENSIONS);
}

static Records *open_folder(Root *root, const char *path, const SourceSettings *settings,
                            GError **error)
{
    g_autoptr(Root) inside = root_open_inner(root, path, error);
    g_autoptr(GPtrArray) names = inside ? root_list(inside, ".", error) : NULL;
    if (!names)
        return NULL;
    g_autoptr(Records) folder = records_new(path, "folder", settings);
    const char *first_skipped = NULL;
    int skipped = 0;
    EACH (const char, name, names) {
        g_autofree char *inner = g_build_filename(path, name, NULL);
        if (g_str_has_prefix(name, "~$"))
            continue;
        if (!is_source_name(name) || !root_is_file(inside, name)) {
            first_skipped = skipped++ ? first_skipped : name;
            continue;
        }
        g_autoptr(GBytes) bytes = root_read(inside, name, error);
        g_autoptr(Records) file = bytes ? records_parse(bytes, inner, settings, error) : NULL;
        if (!file)
            return NULL;
        append_file(folder, file, name);
        if (!records_within_limits(folder, error) || !keep_going(error))
            return NULL;
    }
    if (!folder->fields->len)
        return fail_null(error, FAIL_INPUT,
                         "%s: the folder holds no CSV, TSV, JSON, XML, workbook or saved page",
                         path);
    if (skipped)
        records_note(folder, "%d entries that are no source files are left out, such as '%s'",
                     skipped, first_skipped);
    return g_steal_pointer(&folder);
}

/* A source as it was parsed. Its users add notes, and change nothing else. */
typedef struct {
    GBytes *file;
    Records *records;
    guint note_count;
} Reading;

static void reading_free(void *data)
{
    Reading *reading = data;
    g_bytes_unref(reading->file);
    records_free(reading->records);
    g_free(reading);
}

static bool reading_serves(const Reading *reading, GBytes *file, const char *path,
                           const SourceSettings *settings)
{
    const Records *records = reading->records;
    return !records->other_owners && g_str_equal(records->name, path) &&
           (settings ? json_equal(records->settings->stated, settings->stated)
                     : !json_object_size(records->settings->stated)) &&
           records->settings->expanded == (settings ? settings->expanded : NULL) &&
           g_bytes_equal(reading->file, file);
}

/* `readings` has the most recently used last. */
static Records *parse_or_reuse(GPtrArray *readings, GBytes *file, const char *path,
                               const SourceSettings *settings, GError **error)
{
    Reading *reading = NULL;
    for (guint i = 0; i < readings->len && !reading; i++)
        if (reading_serves(readings->pdata[i], file, path, settings))
            reading = g_ptr_array_steal_index(readings, i);
    if (!reading) {
        if (readings->len == KEPT_SOURCES)
            g_ptr_array_remove_index(readings, 0);
        Records *records = records_parse(file, path, settings, error);
        if (!records)
            return NULL;
        reading = g_new(Reading, 1);
        *reading = (Reading){g_bytes_ref(file), records, records->notes->len};
    }
    g_ptr_array_add(readings, reading);
    g_ptr_array_set_size(reading->records->notes, (int)reading->note_count);
    reading->records->other_owners++;
    return reading->records;
}

Records *records_open(Root *root, const char *path, const SourceSettings *settings, GError **error)
{
    if (root_is_folder(root, path))
        return open_folder(root, path, settings, error);
    g_autoptr(GBytes) file = root_read(root, path, error);
    GData **kept = root_readings(root);
    if (!file || !kept)
        return file ? records_parse(file, path, settings, error) : NULL;
    if (!g_datalist_get_data(kept, "sources"))
        g_datalist_set_data_full(kept, "sources", g_ptr_array_new_with_free_func(reading_free),
                                 (GDestroyNotify)g_ptr_array_unref);
    return parse_or_reuse(g_datalist_get_data(kept, "sources"), file, path, settings, error);
}
