/* Reports in rows and columns: lists, summaries, and the upload with messages beside its rows. */
#include "base/cancel.h"
#include "base/text.h"
#include "book/comment.h"
#include "book/walk.h"
#include "infer/column_type.h"
#include "infer/label.h"
#include "infer/meaning.h"
#include "template/product_keys.h"
#include "template/rejection/readers.h"

enum {
    BAND_ROWS = 30,    /* A sheet's first table is headed within these. */
    LIST_COLUMNS = 12, /* A wider table has products' columns too, such as their own "Status". */
    NEAR_COLUMNS = 3,  /* There, the report's own columns stand this close to one another. */
    SAMPLE_ROWS = 200,
    MESSAGE_WORDS = 3,
};

typedef struct {
    int column;
    ReportHeading heading;
} ReportColumn;

typedef struct {
    ReportReading *reading;
    Sheet *sheet;
    int header_row, width;
    int first_row;   /* Below any help that a template has under its labels. */
    GArray *columns; /* ReportColumn: those with a role, from left to right. */
    int key_column;
    bool has_products; /* A row below the band has been read. */
} ReportTable;

static int count_filled(const Sheet *sheet, int row)
{
    int count = 0;
    EACH_CELL_IN (cell, at, sheet, ((Range){row, 1, row, MAX_COLUMNS}))
        if (!value_is_blank(cell_value(cell)))
            count++;
    return count;
}

static const ReportColumn *find_role(const ReportTable *table, HeadingRole role)
{
    EACH_ITEM (const ReportColumn, column, table->columns)
        if (column->heading.role == role)
            return column;
    return NULL;
}

/* Finding a table's columns */

static bool upload_has(const ReportTable *table, int column)
{
    const Survey *upload = table->reading->upload;
    g_autofree char *name = key_text_at(table->sheet, table->header_row, column);
    g_autoptr(GArray) alike = upload ? column_names_alike(upload->names, name) : NULL;
    return alike && alike->len;
}

/* A heading that no product's column has, whatever stands beside it. */
static bool is_anchor(const ReportTable *table, const ReportColumn *column)
{
    ReportHeading heading = column->heading;
    if (heading.role == HEADING_KEY || heading.role == HEADING_DESCRIPTION)
        return false;
    bool is_added = table->reading->upload && !upload_has(table, column->column);
    return heading.severity == SEVERITY_ERROR || table->width <= LIST_COLUMNS || is_added;
}

static void drop_products_columns(ReportTable *table)
{
    GArray *all = table->columns;
    g_autofree bool *is_own = g_new0(bool, all->len + 1);
    for (guint i = 0; i < all->len; i++)
        is_own[i] = is_anchor(table, &g_array_index(all, ReportColumn, i));
    table->columns = g_array_new(false, false, sizeof(ReportColumn));
    for (guint i = 0; i < all->len; i++) {
        ReportColumn column = g_array_index(all, ReportColumn, i);
        /* "Line number" is no product's column either, but vouches for no other. */
        bool stays = is_own[i] || column.heading.role == HEADING_KEY;
        int reach = column.heading.role == HEADING_LINE ? LIST_COLUMNS : NEAR_COLUMNS;
        for (guint j = i - MIN(i, (guint)reach); j < MIN(all->len, i + (guint)reach + 1); j++)
            stays |= is_own[j] &&
                     ABS(g_array_index(all, ReportColumn, j).column - column.column) <= reach;
        if (stays)
            g_array_append_val(table->columns, column);
    }
    g_array_unref(all);
}

typedef struct {
    int filled, sentences, keys;
} ColumnSample;

static ColumnSample sample_column(const ReportTable *table, int column, bool for_sentences)
{
    ColumnSample sample = {0};
    Range below = {table->header_row + 1, column, MAX_ROWS, column};
    if (!for_sentences)
        below.bottom = MIN(table->header_row + SAMPLE_ROWS, MAX_ROWS);
    EACH_CELL_IN (cell, at, table->sheet, below) {
        g_autofree char *text = key_text_at(table->sheet, at.row, column);
        if (!*text)
            continue;
        if (for_sentences && message_length(text) >= MESSAGE_WORDS &&
            !g_hash_table_contains(table->reading->upload_texts, text))
            sample.sentences++;
        if (table->reading->keys && g_hash_table_contains(table->reading->keys, text))
            sample.keys++;
        if (++sample.filled == SAMPLE_ROWS)
            break;
    }
    return sample;
}

static bool has_role(const ReportTable *table, int number)
{
    EACH_ITEM (const ReportColumn, column, table->columns)
        if (column->column == number && column->heading.role != HEADING_KEY)
            return true;
    return false;
}

/* The column that holds most of the upload's keys; else the one that its heading recommends. */
static int find_keys_by_value(const ReportTable *table, int recommended)
{
    int best = recommended, most = best ? sample_column(table, best, false).keys : 0;
    for (int column = 1; column <= table->width; column++) {
        ColumnSample sample =
            has_role(table, column) ? (ColumnSample){0} : sample_column(table, column, false);
        if (sample.keys > most && sample.keys * 2 > sample.filled) {
            best = column;
            most = sample.keys;
        }
    }
    return best;
}

static void find_key_column(ReportTable *table)
{
    int rank = 0;
    EACH_ITEM (const ReportColumn, column, table->columns) {
        if (column->heading.key_rank <= rank ||
            (table->key_column && !sample_column(table, column->column, false).filled))
            continue;
        bool is_empty = !sample_column(table, column->column, false).filled;
        rank = is_empty ? 0 : column->heading.key_rank;
        table->key_column = column->column;
    }
    if (table->reading->keys)
        table->key_column = find_keys_by_value(table, table->key_column);
}

/* A list may call its messages descriptions, where it has codes or statuses beside them. */
static void settle_descriptions(ReportTable *table)
{
    bool stands_in = !find_role(table, HEADING_MESSAGE) && table->width <= LIST_COLUMNS &&
                     find_role(table, HEADING_STATUS);
    EACH_ITEM (ReportColumn, column, table->columns)
        if (column->heading.role == HEADING_DESCRIPTION && stands_in &&
            !upload_has(table, column->column))
            column->heading.role = HEADING_MESSAGE;
}

/* Under a heading in words that the vocabulary lacks: sentences that the upload does not have. */
static void find_added_sentences(ReportTable *table)
{
    ReportColumn best = {.heading.role = HEADING_MESSAGE};
    int most = 0;
    for (int column = 1; column <= table->width; column++) {
        g_autofree char *name = key_text_at(table->sheet, table->header_row, column);
        if (!*name || column == table->key_column || upload_has(table, column) ||
            meaning_of_name(name).kind > MEANING_OTHER)
            continue;
        ColumnSample sample = sample_column(table, column, true);
        if (sample.sentences > most && sample.sentences * 2 > sample.filled) {
            best.column = column;
            most = sample.sentences;
        }
    }
    if (best.column)
        g_array_append_val(table->columns, best);
}

/* A guide to common errors has such headings too, but neither products nor counts. */
static bool is_about_upload(const ReportTable *table)
{
    if (table->key_column || find_role(table, HEADING_LINE) || find_role(table, HEADING_COUNT))
        return true;
    const Survey *upload = table->reading->upload;
    if (book_sheet_count(table->sheet->book) == 1 ||
        (upload && g_str_equal(upload->sheet->name, table->sheet->name)))
        return true;
    bool is_templates = upload && book_find_sheet(upload->sheet->book, table->sheet->name);
    return !is_templates && table->width <= LIST_COLUMNS &&
           (find_role(table, HEADING_CODE) || find_role(table, HEADING_FIELD));
}

static bool has_verdicts(const ReportTable *table)
{
    EACH_ITEM (const ReportColumn, column, table->columns)
        if (column->heading.role == HEADING_MESSAGE ||
            (column->heading.role == HEADING_COUNT && column->heading.severity) ||
            (column->heading.role == HEADING_STATUS && table->key_column))
            return true;
    return false;
}

static bool read_header(ReportTable *table, int row, bool by_values)
{
    table->header_row = row;
    table->key_column = table->width = 0;
    g_array_set_size(table->columns, 0);
    EACH_CELL_IN (cell, at, table->sheet, ((Range){row, 1, row, MAX_COLUMNS})) {
        Value value = cell_value(cell);
        if (value_is_blank(value))
            continue;
        /* Headings are words, so a number shows a row of data or of counters. */
        if (typing_numeric(value).kind != VALUE_TEXT)
            return false;
        ReportColumn column = {.column = at.column, .heading = report_heading(value.text)};
        table->width = at.column;
        if (column.heading.role)
            g_array_append_val(table->columns, column);
    }
    drop_products_columns(table);
    if (!table->columns->len && !by_values)
        return false;
    find_key_column(table);
    settle_descriptions(table);
    if (by_values && table->key_column && !find_role(table, HEADING_MESSAGE) &&
        sample_column(table, table->key_column, false).keys)
        find_added_sentences(table);
    return has_verdicts(table) && is_about_upload(table);
}

/* Reading its rows */

static char *cell_in_role(const ReportTable *table, int row, HeadingRole role,
                          const ReportColumn *message)
{
    char *found = NULL;
    EACH_ITEM (const ReportColumn, column, table->columns) {
        bool is_others = column->heading.severity && message->heading.severity &&
                         column->heading.severity != message->heading.severity;
        g_autofree char *text = column->heading.role == role && !is_others
                                    ? key_text_at(table->sheet, row, column->column)
                                    : NULL;
        if (text && *text && !found)
            found = g_steal_pointer(&text);
    }
    return found;
}

/* What a row's statuses and counts say of it. The text of the status is for the caller to free. */
static Standing row_standing(const ReportTable *table, int row, char **status)
{
    Standing standing = STANDING_UNKNOWN;
    bool is_of_message = false;
    EACH_ITEM (const ReportColumn, column, table->columns) {
        if (column->heading.role != HEADING_STATUS)
            continue;
        g_autofree char *text = key_text_at(table->sheet, row, column->column);
        Standing own = standing_of(text);
        /* A failed row may have a message that only warns. */
        bool overrules = own == STANDING_WARNED || (own > standing && !is_of_message);
        if (!overrules)
            continue;
        standing = own;
        is_of_message = own == STANDING_WARNED;
        g_free(*status);
        *status = g_steal_pointer(&text);
    }
    return standing;
}

/* Some reports head their codes "Type of error". */
static char *find_code(const ReportTable *table, int row, const ReportColumn *message)
{
    char *code = cell_in_role(table, row, HEADING_CODE, message);
    g_autofree char *kind = code ? NULL : cell_in_role(table, row, HEADING_STATUS, message);
    return kind && !kind[strspn(kind, DIGITS)] ? g_steal_pointer(&kind) : code;
}

static Severity severity_for(const ReportColumn *column, Standing standing, const char *message)
{
    bool is_general = column->heading.severity == SEVERITY_NOTE;
    if (column->heading.severity == SEVERITY_WARNING ||
        standing_at_start(message) == STANDING_WARNED)
        return SEVERITY_WARNING;
    if (is_general && (standing == STANDING_PASSED ||
                       (!standing && standing_at_start(message) == STANDING_PASSED)))
        return SEVERITY_NOTE;
    return standing == STANDING_WARNED ? SEVERITY_WARNING : SEVERITY_ERROR;
}

static bool says_nothing(const char *text)
{
    return !*text || typing_numeric(value_text(text)).kind == VALUE_NUMBER ||
           label_is_blank(value_text(text)) || standing_alone(text) == STANDING_PASSED;
}

/* A list has a row for each message, with its code or field; else a cell may hold several. */
static void add_messages(const ReportTable *table, int row, const ReportColumn *column,
                         Standing standing, Rejection rejection)
{
    g_autofree char *text = key_text_at(table->sheet, row, column->column);
    if (says_nothing(text))
        return;
    g_autofree char *code = find_code(table, row, column);
    g_autofree char *field = cell_in_role(table, row, HEADING_FIELD, column);
    rejection.code = code;
    rejection.field = field;
    rejection.is_bare = standing_alone(text) != STANDING_UNKNOWN && !field && !code;
    g_autoptr(GPtrArray) messages =
        code || field ? g_ptr_array_new_with_free_func(g_free) : messages_split(text);
    if (!messages->len)
        g_ptr_array_add(messages, g_steal_pointer(&text));
    EACH (const char, message, messages) {
        rejection.message = message;
        rejection.severity = severity_for(column, standing, message);
        if (rejection.severity != SEVERITY_NOTE)
            reading_add(table->reading, rejection);
    }
}

/* Help under a template's labels stands in the columns of messages too. */
static bool is_in_band(const ReportTable *table, int row, const char *key, const char *status)
{
    GHashTable *keys = table->reading->keys;
    const ReportColumn *message = find_role(table, HEADING_MESSAGE);
    if (row == table->header_row + 1 && message) {
        g_autofree char *text = key_text_at(table->sheet, row, message->column);
        if (report_heading(text).role == HEADING_MESSAGE && report_heading(key).role == HEADING_KEY)
            return true;
    }
    /* Where the survey missed it, such a row has a sentence in place of a key, before any product.
     */
    bool explains_key = !table->has_products && message_length(key) > MESSAGE_WORDS &&
                        strchr(key, ' ') && !strpbrk(key, DIGITS);
    if ((row >= table->first_row && !explains_key) || (keys && g_hash_table_contains(keys, key)))
        return false;
    const ReportColumn *line = find_role(table, HEADING_LINE);
    bool has_line = line && reading_line(sheet_value(table->sheet, (Address){row, line->column}));
    return !has_line && !(status && standing_alone(status));
}

static void read_row(ReportTable *table, int row)
{
    g_autofree char *key = key_text_at(table->sheet, row, table->key_column), *status = NULL;
    Standing standing = row_standing(table, row, &status);
    if (is_in_band(table, row, key, status))
        return;
    table->has_products = true;
    const ReportColumn *line = find_role(table, HEADING_LINE);
    /* Without a line or a field of its own, the row is likely the upload's. */
    bool is_copy = !line && !find_role(table, HEADING_FIELD) &&
                   (table->key_column || table->width > LIST_COLUMNS || table->reading->upload) &&
                   (table->key_column || !find_role(table, HEADING_COUNT));
    Rejection rejection = {
        .key = key,
        .line = line ? reading_line(sheet_value(table->sheet, (Address){row, line->column})) : 0,
        .counting = line ? line->heading.counting : COUNTED_SOMEHOW,
        .cell.row = is_copy ? row : 0,
        .copy = is_copy ? table->sheet : NULL,
        .is_summary = !table->key_column && !line && !is_copy,
    };
    guint before = table->reading->rejections->list->len;
    bool names_severity = false;
    EACH_ITEM (const ReportColumn, column, table->columns)
        if (column->heading.role == HEADING_MESSAGE && column->heading.severity) {
            add_messages(table, row, column, standing, rejection);
            names_severity = true;
        }
    /* Beside a column of errors, bare "Remarks" count only where they alone say why a row failed.
     */
    bool lacks_reason =
        standing >= STANDING_WARNED && table->reading->rejections->list->len == before;
    EACH_ITEM (const ReportColumn, column, !names_severity || lacks_reason ? table->columns : NULL)
        if (column->heading.role == HEADING_MESSAGE && !column->heading.severity)
            add_messages(table, row, column, standing, rejection);
    if (standing != STANDING_FAILED || table->reading->rejections->list->len > before ||
        rejection.is_summary)
        return;
    rejection.message = status;
    rejection.severity = SEVERITY_ERROR;
    rejection.is_bare = message_length(status) < MESSAGE_WORDS;
    reading_add(table->reading, rejection);
}

static int find_first_row(const ReportTable *table)
{
    bool has_own_columns = find_role(table, HEADING_CODE) || find_role(table, HEADING_FIELD);
    bool is_list =
        find_role(table, HEADING_LINE) || (has_own_columns && table->width <= LIST_COLUMNS);
    g_autoptr(Survey) survey = is_list
                                   ? NULL
                                   : survey_new(table->sheet->book, table->sheet->name,
                                                (KnownRows){.header_row = table->header_row}, NULL);
    return survey ? survey->data_start_row : table->header_row + 1;
}

/* Notes on cells */

/* A note that the upload has too is the seller's own. */
static void read_notes(const ReportTable *table)
{
    const Survey *upload = table->reading->upload;
    g_autoptr(GArray) notes = sheet_comments(table->sheet);
    g_autoptr(GArray) own = upload && notes->len ? sheet_comments(upload->sheet) : NULL;
    bool is_upload = upload && g_str_equal(upload->sheet->name, table->sheet->name);
    g_autoptr(GHashTable) own_texts = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_ITEM (const Comment, note, is_upload ? own : NULL)
        g_hash_table_add(own_texts, note->text);
    EACH_ITEM (const Comment, note, notes) {
        if (note->at.row < table->first_row || g_hash_table_contains(own_texts, note->text))
            continue;
        g_autofree char *key = key_text_at(table->sheet, note->at.row, table->key_column);
        g_autofree char *status = NULL;
        Standing standing = standing_at_start(note->text);
        if (!standing)
            standing = row_standing(table, note->at.row, &status);
        bool only_warns = standing == STANDING_WARNED || standing == STANDING_PASSED;
        Rejection rejection = {.message = note->text,
                               .severity = only_warns ? SEVERITY_WARNING : SEVERITY_ERROR,
                               .key = key,
                               .cell = note->at,
                               .copy = table->sheet,
                               .is_bare = has_role(table, note->at.column)};
        if (rejection.is_bare && standing != STANDING_FAILED)
            continue;
        reading_add(table->reading, rejection);
    }
}

/* The upload as it was, without a column of the report's own. */
static void read_notes_of_copy(ReportTable *table)
{
    const Survey *upload = table->reading->upload;
    g_autoptr(GArray) notes = sheet_comments(table->sheet);
    bool is_copy =
        upload ? g_str_equal(upload->sheet->name, table->sheet->name) : table->reading->is_report;
    g_autoptr(Survey) survey =
        is_copy && notes->len
            ? survey_new(table->sheet->book, table->sheet->name, (KnownRows){0}, NULL)
            : NULL;
    if (!survey || !survey->header_row)
        return;
    read_header(table, survey->header_row, false);
    table->first_row = survey->data_start_row;
    if (table->key_column || upload)
        read_notes(table);
}

/* A table ends where the next is headed, which is after an empty row or a title. */
static bool read_tables(ReportTable *table, bool by_values, bool *found, GError **error)
{
    Sheet *sheet = table->sheet;
    bool follows_gap = true;
    for (int row = 1; row <= sheet->row_count && (*found || row <= BAND_ROWS); row++) {
        int filled = count_filled(sheet, row);
        ReportTable next = {.reading = table->reading, .sheet = sheet};
        bool may_head =
            filled > 1 &&
            (!*found || (follows_gap && row >= table->first_row && table->width <= LIST_COLUMNS));
        next.columns = may_head ? g_array_new(false, false, sizeof(ReportColumn)) : NULL;
        bool is_header = may_head && read_header(&next, row, by_values && !*found) &&
                         (!*found || (next.columns->len > 2 && find_role(&next, HEADING_MESSAGE)));
        if (is_header) {
            g_array_unref(table->columns);
            *table = next;
            table->first_row = find_first_row(table);
            table->reading->is_report |= find_role(table, HEADING_MESSAGE) != NULL ||
                                         find_role(table, HEADING_COUNT) != NULL;
            *found = true;
        } else {
            g_clear_pointer(&next.columns, g_array_unref);
            if (*found && filled)
                read_row(table, row);
        }
        follows_gap = filled <= 1;
        if (!keep_going(error))
            return false;
    }
    return true;
}

static bool read_sheets(ReportReading *reading, bool by_values, GError **error)
{
    g_autoptr(GPtrArray) plain = g_ptr_array_new();
    EACH_SHEET (sheet, reading->rejections->report) {
        const Sheet *own =
            by_values ? book_find_sheet(reading->upload->sheet->book, sheet->name) : NULL;
        if (!sheet->is_worksheet || sheet_visibility(sheet) != SHEET_VISIBLE ||
            (own && own != reading->upload->sheet))
            continue;
        ReportTable table = {.reading = reading,
                             .sheet = sheet,
                             .columns = g_array_new(false, false, sizeof(ReportColumn))};
        bool found = false;
        bool is_read = sheet_load(sheet, error) && read_tables(&table, by_values, &found, error);
        if (is_read && found && table.key_column && !by_values)
            read_notes(&table);
        else if (!by_values)
            g_ptr_array_add(plain, sheet);
        g_array_unref(table.columns);
        if (!is_read)
            return false;
    }
    EACH (Sheet, sheet, plain) {
        ReportTable table = {.reading = reading,
                             .sheet = sheet,
                             .columns = g_array_new(false, false, sizeof(ReportColumn))};
        read_notes_of_copy(&table);
        g_array_unref(table.columns);
    }
    return true;
}

bool read_report_sheets(ReportReading *reading, GError **error)
{
    if (!read_sheets(reading, false, error))
        return false;
    GArray *list = reading->rejections->list;
    bool says_why = false;
    EACH_ITEM (const Rejection, rejection, list)
        says_why |= !rejection->is_bare;
    if (says_why || !reading->upload || (reading->is_report && !list->len))
        return true;
    g_array_set_size(list, 0);
    g_autoptr(GHashTable) texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    reading->upload_texts = texts;
    EACH_CELL (cell, at, reading->upload->sheet)
        if (cell->kind == VALUE_TEXT)
            g_hash_table_add(texts, g_strstrip(g_strdup(cell_value(cell).text)));
    return read_sheets(reading, true, error);
}
