#include "base/file.h"
#include "base/text.h"
#include "source/readers.h"
#include "template/file.h"
#include "template/product_keys.h"
#include "template/rejection/readers.h"

const char *reading_keep(ReportReading *reading, const char *text)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(text ? text : ""));
    return *trimmed ? g_string_chunk_insert_const(reading->rejections->texts, trimmed) : NULL;
}

int reading_line(Value value)
{
    g_autofree char *text = value_trimmed(value);
    gint64 line;
    return g_ascii_string_to_signed(text, 10, 0, MAX_ROWS, &line, NULL) ? (int)line + 1 : 0;
}

/* "E7" or "E", in capitals. */
static bool parse_place(const char *text, Address *at)
{
    size_t letters = strspn(text, G_CSET_A_2_Z);
    g_autofree char *column = g_strndup(text, letters);
    int line = reading_line(value_text(text + letters));
    if (!letters || !column_parse(column) || (text[letters] && line < 2))
        return false;
    *at = (Address){MAX(line - 1, 0), column_parse(column)};
    return true;
}

/* "Colour (E7)" names a column and points at a cell; "E7" only points. */
static void take_place(ReportReading *reading, Rejection *rejection)
{
    const char *field = rejection->field, *open = strrchr(field, '(');
    g_autofree char *inside = open && g_str_has_suffix(field, ")")
                                  ? g_strndup(open + 1, strlen(open) - strlen("()"))
                                  : NULL;
    Address at;
    if (inside && parse_place(inside, &at)) {
        g_autofree char *name = g_strndup(field, (size_t)(open - field));
        rejection->field = reading_keep(reading, name);
    } else if (parse_place(field, &at) && at.row) {
        rejection->field = NULL;
    } else {
        return;
    }
    rejection->cell = at;
    rejection->copy = NULL;
}

void reading_add(ReportReading *reading, Rejection rejection)
{
    size_t digits = strspn(rejection.message, DIGITS);
    bool has_code = digits && rejection.message[digits] == '|' && rejection.message[digits + 1];
    g_autofree char *code = has_code ? g_strndup(rejection.message, digits) : NULL;
    rejection.code = reading_keep(reading, code ? code : rejection.code);
    rejection.message = reading_keep(reading, rejection.message + (has_code ? digits + 1 : 0));
    rejection.key = reading_keep(reading, rejection.key);
    rejection.field = reading_keep(reading, rejection.field);
    if (rejection.field)
        take_place(reading, &rejection);
    /* A message without a column of its own may point at the report's count of errors. */
    ReportHeading pointed = rejection.field && rejection.cell.column
                                ? report_heading(rejection.field)
                                : (ReportHeading){0};
    if (pointed.role && pointed.severity == SEVERITY_ERROR) {
        rejection.field = NULL;
        rejection.cell.column = 0;
    }
    if (rejection.message)
        g_array_append_val(reading->rejections->list, rejection);
}

static bool names_product(const Rejection *rejection)
{
    bool has_line =
        rejection->line > 1 || (rejection->line && rejection->counting == COUNTED_SOMEHOW);
    return rejection->key || has_line || rejection->cell.row;
}

/* Whether the same was said of the same product, in a summary and again beside its row. */
static bool repeats(const Rejection *later, const Rejection *earlier)
{
    if (later->is_bare || earlier->is_bare)
        return true;
    bool same_table = later->copy == earlier->copy && !later->cell.column == !earlier->cell.column;
    if (same_table)
        return later->message == earlier->message && later->field == earlier->field &&
               later->line == earlier->line && address_equal(later->cell, earlier->cell);
    bool same_cell =
        !later->cell.column || !earlier->cell.column || later->cell.column == earlier->cell.column;
    return same_cell &&
           (strstr(later->message, earlier->message) || strstr(earlier->message, later->message));
}

/* The same text is the same pointer. */
static GHashTable *list_said_of_products(const GArray *list)
{
    GHashTable *said = g_hash_table_new(NULL, NULL);
    EACH_ITEM (const Rejection, rejection, list) {
        if (!names_product(rejection))
            continue;
        g_hash_table_add(said, (char *)rejection->message);
        if (rejection->code)
            g_hash_table_add(said, (char *)rejection->code);
    }
    return said;
}

/* Keeps the one that says more. */
static bool merge_with_earlier(GArray *kept, const GArray *places, const Rejection *later)
{
    /* A product has few messages, unless a report gives all its rows one key. */
    enum { MOST_COMPARED = 200 };
    for (guint i = places->len - MIN(places->len, MOST_COMPARED); i < places->len; i++) {
        Rejection *earlier = &g_array_index(kept, Rejection, g_array_index(places, guint, i));
        if (!repeats(later, earlier))
            continue;
        if (earlier->is_bare && !later->is_bare) {
            *earlier = *later;
        } else if (!earlier->cell.column && later->cell.column) {
            earlier->cell = later->cell;
            earlier->copy = later->copy;
        }
        return true;
    }
    return false;
}

static void drop_repeats(Rejections *rejections)
{
    g_autoptr(GArray) all = rejections->list;
    g_autoptr(GHashTable) said = list_said_of_products(all);
    g_autoptr(GHashTable) by_key =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    GArray *kept = rejections->list = g_array_new(false, false, sizeof(Rejection));
    bool refuses_file = false;
    EACH_ITEM (const Rejection, rejection, all) {
        bool is_said = g_hash_table_contains(said, rejection->message) ||
                       g_hash_table_contains(said, rejection->code);
        if ((rejection->is_summary && is_said) || (rejection->is_bare && refuses_file))
            continue;
        refuses_file |= !names_product(rejection);
        /* Rows without a key are told apart by their number. */
        void *product =
            rejection->key ? (void *)rejection->key : GINT_TO_POINTER(rejection->cell.row);
        GArray *places = g_hash_table_lookup(by_key, product);
        if (!places)
            g_hash_table_insert(by_key, product, places = g_array_new(false, false, sizeof(guint)));
        if (merge_with_earlier(kept, places, rejection))
            continue;
        g_array_append_val(places, kept->len);
        g_array_append_val(kept, *rejection);
    }
}

static void find_remedies(Rejections *rejections)
{
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    EACH_ITEM (Rejection, rejection, rejections->list) {
        void *message = (char *)rejection->message;
        if (!g_hash_table_contains(known, message))
            g_hash_table_insert(known, message, GINT_TO_POINTER(message_remedy(message)));
        rejection->remedy = (Remedy)GPOINTER_TO_INT(g_hash_table_lookup(known, message));
        if (rejection->remedy == REMEDY_EDIT && !names_product(rejection) && !rejection->field &&
            !rejection->cell.column)
            rejection->remedy = REMEDY_FILE;
    }
}

static GHashTable *list_keys(const Survey *upload)
{
    GHashTable *keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    int column = product_columns_find(upload).key;
    EACH_ITEM (const int, row, column ? upload->occupied : NULL)
        g_hash_table_add(keys, key_text_at(upload->sheet, *row, column));
    g_hash_table_remove(keys, "");
    return keys;
}

/* Reports are often misnamed, so the content says what one is. */
static bool read_any_shape(ReportReading *reading, GBytes *file, const char *name, GError **error)
{
    const char *unreadable = source_unreadable_kind(file);
    if (unreadable)
        return fail(error, FAIL_INPUT,
                    "it is %s, which cannot be read as a report. Download the report from the "
                    "marketplace as an Excel, CSV, XML or JSON file",
                    unreadable);
    SourceKind kind = source_kind(file, name);
    if (kind == SOURCE_PAGE)
        return fail(error, FAIL_INPUT, "it is a web page; download the report itself");
    if (kind == SOURCE_JSON || kind == SOURCE_XML)
        return read_report_tree(reading, file, error);
    const char *taken_for = kind == SOURCE_WORKBOOK ? "the workbook" : "report.csv";
    bool name_fits = template_name_is_text(name) == (kind == SOURCE_CSV);
    reading->rejections->report = template_open_bytes(file, name_fits ? name : taken_for, error);
    return reading->rejections->report && read_report_sheets(reading, error);
}

Rejections *rejections_read(GBytes *report, const char *name, const Survey *upload, GError **error)
{
    g_autoptr(Rejections) rejections = g_new(Rejections, 1);
    *rejections = (Rejections){.list = g_array_new(false, false, sizeof(Rejection)),
                               .texts = g_string_chunk_new(1 << 12)};
    g_autoptr(GHashTable) keys = upload ? list_keys(upload) : NULL;
    ReportReading reading = {.rejections = rejections, .upload = upload, .keys = keys};
    g_autoptr(GError) cause = NULL;
    if (!read_any_shape(&reading, report, name, &cause))
        return strstr(cause->message, name)
                   ? fail_null(error, cause->code, "%s", cause->message)
                   : fail_null(error, cause->code, "%s: %s", name, cause->message);
    if (!reading.is_report && !rejections->list->len)
        return fail_null(error, FAIL_INPUT,
                         "%s has no column of errors or warnings. Give the report that the "
                         "marketplace sent back; if this is it, head its messages \"Error\"",
                         name);
    drop_repeats(rejections);
    find_remedies(rejections);
    if (upload)
        rejections_tie(rejections, upload);
    return g_steal_pointer(&rejections);
}

static bool seeks_row(const Rejections *rejections)
{
    EACH_ITEM (const Rejection, rejection, rejections->list)
        if (rejection->key && !rejection->row)
            return true;
    return false;
}

void rejections_tie_elsewhere(Rejections *rejections, const Survey *tried)
{
    EACH_SHEET (sheet, tried->sheet->book) {
        if (sheet == tried->sheet || !sheet->is_worksheet ||
            sheet_visibility(sheet) != SHEET_VISIBLE || !seeks_row(rejections))
            continue;
        g_autoptr(Survey) survey = survey_new(sheet->book, sheet->name, (KnownRows){0}, NULL);
        if (survey && product_columns_find(survey).key)
            rejections_tie(rejections, survey);
    }
}

void rejections_free(Rejections *rejections)
{
    if (!rejections)
        return;
    g_array_unref(rejections->list);
    g_clear_pointer(&rejections->report, book_free);
    g_string_chunk_free(rejections->texts);
    g_free(rejections);
}

static const struct {
    const char *name, *advice;
} remedies[] = {
    [REMEDY_EDIT] = {NULL, NULL},
    [REMEDY_APPROVAL] = {"approval", "the marketplace must approve it first"},
    [REMEDY_RESEND] = {"resend", "it is a passing fault, so upload the product again"},
    [REMEDY_FOLLOWS] = {"follows", "it follows from another message, and goes when that does"},
    [REMEDY_FILE] = {"file", "it is about the whole file; download a new template, and fill that"},
};

const char *remedy_advice(Remedy remedy)
{
    return remedies[remedy].advice;
}

json_t *rejection_to_json(const Rejection *rejection)
{
    return json_pack("{ss* ss* so* ss* ss ss* ss* ss ss*}", "key", rejection->key, "sheet",
                     rejection->sheet, "row", rejection->row ? json_integer(rejection->row) : NULL,
                     "column", rejection->column ? column_name(rejection->column).text : NULL,
                     "severity", severity_name(rejection->severity), "code", rejection->code,
                     "field", rejection->field, "message", rejection->message, "remedy",
                     remedies[rejection->remedy].name);
}
