/* Finds each message's row and column in the upload. What cannot be told stays unknown. */
#include "base/text.h"
#include "book/style.h"
#include "book/walk.h"
#include "template/file.h"
#include "template/product_keys.h"
#include "template/rejection/readers.h"

enum {
    SHORTEST_CUT =
        16, /* Bytes. A shorter key that begins another is a key of its own. */
    MOST_CANDIDATES = 64,
    KEYS_SAMPLED = 200,
};

typedef struct {
    const char *key;
    int row;
} KeyedRow;

typedef struct {
    Rejections *rejections;
    const Survey *upload;
    int key_column;
    GArray *rows; /* KeyedRow, by key and then by row. */
    GStringChunk *keys;
    GHashTable *surveys; /* Of the report's sheets, by sheet. */
} Tie;

/* A spreadsheet that opened the report has dropped leading zeros, and some reports change case. */
static char *loose_key(const char *key)
{
    bool is_number = !key[strspn(key, DIGITS)];
    size_t zeros = is_number && key[strspn(key, "0")] ? strspn(key, "0") : 0;
    return g_utf8_casefold(key + zeros, -1);
}

static int by_key(const void *a, const void *b)
{
    const KeyedRow *first = a, *second = b;
    int order = strcmp(first->key, second->key);
    return order ? order : first->row - second->row;
}

static void index_rows(Tie *tie)
{
    g_array_set_size(tie->rows, 0);
    EACH_ITEM (const int, row, tie->key_column ? tie->upload->occupied : NULL) {
        g_autofree char *key = key_text_at(tie->upload->sheet, *row, tie->key_column);
        g_autofree char *loose = loose_key(key);
        KeyedRow keyed = {.key = g_string_chunk_insert(tie->keys, loose), .row = *row};
        if (*key)
            g_array_append_val(tie->rows, keyed);
    }
    g_array_sort(tie->rows, by_key);
}

/* A report may name products by their barcode, or by any other column that tells them apart. */
static int find_column_of_keys(const Tie *tie)
{
    g_autoptr(GHashTable) wanted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH_ITEM (const Rejection, rejection, tie->rejections->list)
        if (rejection->key && !rejection->row && g_hash_table_size(wanted) < KEYS_SAMPLED)
            g_hash_table_add(wanted, g_strdup(rejection->key));
    int best = 0, most = 0;
    for (int column = 1; g_hash_table_size(wanted) && column <= tie->upload->column_count;
         column++) {
        g_autoptr(GHashTable) met = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        bool repeats = false;
        EACH_ITEM (const int, row, tie->upload->occupied) {
            g_autofree char *key = key_text_at(tie->upload->sheet, *row, column);
            if (g_hash_table_contains(wanted, key))
                repeats |= !g_hash_table_add(met, g_steal_pointer(&key));
        }
        int found = (int)g_hash_table_size(met);
        if (!repeats && found > most && found * 2 > (int)g_hash_table_size(wanted)) {
            best = column;
            most = found;
        }
    }
    return best;
}

static guint first_from(const GArray *rows, const char *key)
{
    guint low = 0, high = rows->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (strcmp(g_array_index(rows, KeyedRow, middle).key, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Of several rows, those whose key is spelled just so, or whole in the message, if there are any.
 */
static void prefer_spelled(const Tie *tie, const Rejection *rejection, GArray *rows, bool is_cut)
{
    g_autoptr(GArray) spelled = g_array_new(false, false, sizeof(int));
    EACH_ITEM (const int, row, rows) {
        g_autofree char *key = key_text_at(tie->upload->sheet, *row, tie->key_column);
        if (is_cut ? strstr(rejection->message, key) != NULL : g_str_equal(key, rejection->key))
            g_array_append_val(spelled, *row);
    }
    if (spelled->len ||
        (is_cut && strlen(rejection->key) < SHORTEST_CUT &&
         !g_str_has_suffix(rejection->key, "...") && !g_str_has_suffix(rejection->key, "…")))
        g_array_append_vals(g_array_set_size(rows, 0), spelled->data, spelled->len);
}

/* The rows with its key; else those whose key begins with it. */
static GArray *rows_by_key(const Tie *tie, const Rejection *rejection)
{
    GArray *rows = g_array_new(false, false, sizeof(int));
    if (!rejection->key)
        return rows;
    g_autofree char *key = loose_key(rejection->key);
    guint first = first_from(tie->rows, key);
    bool is_cut =
        first == tie->rows->len || !g_str_equal(g_array_index(tie->rows, KeyedRow, first).key, key);
    static const char *const ends[] = {"...", "…", "\uFFFD"};
    for (size_t i = 0; is_cut && i < G_N_ELEMENTS(ends); i++)
        if (g_str_has_suffix(key, ends[i]) && strlen(key) > strlen(ends[i]))
            key[strlen(key) - strlen(ends[i])] = '\0';
    for (guint i = first_from(tie->rows, key); i < tie->rows->len && rows->len < MOST_CANDIDATES;
         i++) {
        const KeyedRow *keyed = &g_array_index(tie->rows, KeyedRow, i);
        if (is_cut ? !g_str_has_prefix(keyed->key, key) : !g_str_equal(keyed->key, key))
            break;
        g_array_append_val(rows, keyed->row);
    }
    if (is_cut || rows->len > 1)
        prefer_spelled(tie, rejection, rows, is_cut);
    return rows;
}

static int tie_by_keys(Tie *tie)
{
    int tied = 0;
    index_rows(tie);
    EACH_ITEM (Rejection, rejection, tie->rejections->list) {
        g_autoptr(GArray) rows = rejection->row ? NULL : rows_by_key(tie, rejection);
        tied += rows && rows->len ? 1 : 0;
        if (rows && rows->len == 1)
            rejection->row = g_array_index(rows, int, 0);
    }
    return tied;
}

/* The report's own copy of the sheet */

static const Survey *survey_of_copy(const Tie *tie, const Rejection *rejection)
{
    Book *report = tie->rejections->report;
    Sheet *copy = rejection->copy;
    if (!copy && report && book_sheet_count(report) > 1)
        copy = book_find_sheet(report, tie->upload->sheet->name);
    if (copy && !g_hash_table_contains(tie->surveys, copy))
        g_hash_table_insert(tie->surveys, copy,
                            survey_new(report, copy->name, (KnownRows){0}, NULL));
    return copy ? g_hash_table_lookup(tie->surveys, copy) : NULL;
}

/* The column of `to` with the same code or label; of several, the one in the same place. */
static int same_column(const Survey *from, int column, const Survey *to)
{
    g_autofree char *code = survey_code(from, column), *label = survey_label(from, column);
    const char *names[] = {code, label};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(GArray) here = *names[i] ? column_names_alike(from->names, names[i]) : NULL;
        g_autoptr(GArray) there = here ? column_names_alike(to->names, names[i]) : NULL;
        for (guint nth = 0; here && nth < MIN(here->len, there->len); nth++)
            if (g_array_index(here, int, nth) == column)
                return g_array_index(there, int, nth);
    }
    return 0;
}

/* Whether the copy's row is this row of the upload: they share columns, and nearly all agree. */
static bool rows_agree(const Tie *tie, const Survey *copy, int copy_row, int row)
{
    int same = 0, different = 0;
    for (int column = 1; column <= tie->upload->column_count; column++) {
        g_autofree char *ours = key_text_at(tie->upload->sheet, row, column);
        int other = *ours ? same_column(tie->upload, column, copy) : 0;
        g_autofree char *theirs = other ? key_text_at(copy->sheet, copy_row, other) : NULL;
        if (theirs && g_str_equal(ours, theirs))
            same++;
        else if (theirs)
            different++;
    }
    return same > 1 && different == 0;
}

/* A copy may keep all rows, or only the refused ones. */
static int row_by_cell(const Tie *tie, const Rejection *rejection, const GArray *candidates)
{
    const Survey *copy = survey_of_copy(tie, rejection);
    if (!copy)
        return rejection->cell.row;
    int in_place = rejection->cell.row + tie->upload->header_row - copy->header_row;
    if (in_place >= 1 && rows_agree(tie, copy, rejection->cell.row, in_place))
        return in_place;
    EACH_ITEM (const int, row, candidates)
        if (rows_agree(tie, copy, rejection->cell.row, *row))
            return *row;
    int column = tie->key_column ? same_column(tie->upload, tie->key_column, copy) : 0;
    g_autofree char *key = column ? key_text_at(copy->sheet, rejection->cell.row, column) : NULL;
    Rejection keyed = {.key = key && *key ? key : NULL, .message = rejection->message};
    g_autoptr(GArray) rows = rows_by_key(tie, &keyed);
    return rows->len == 1 ? g_array_index(rows, int, 0) : 0;
}

/* Lines */

/* What makes a row of a line, if the messages that have both agree on it. */
static bool learn_offset(const Tie *tie, int *offset, bool *is_contradicted)
{
    bool is_known = false;
    EACH_ITEM (const Rejection, rejection, tie->rejections->list) {
        if (!rejection->line || !rejection->row || rejection->sheet)
            continue;
        *is_contradicted |= is_known && *offset != rejection->row - rejection->line;
        *offset = rejection->row - rejection->line;
        is_known = true;
    }
    return is_known;
}

static bool all_lines_are_products(const Tie *tie, int offset)
{
    EACH_ITEM (const Rejection, rejection, tie->rejections->list)
        if (rejection->line > 1 && !survey_is_occupied(tie->upload, rejection->line + offset))
            return false;
    return true;
}

/* Else a line is the sheet's row, and a record counts from its first product. */
static bool find_offset(const Tie *tie, int *offset)
{
    bool is_contradicted = false;
    if (learn_offset(tie, offset, &is_contradicted) || !tie->upload->occupied->len)
        return !is_contradicted;
    Counting counting = COUNTED_SOMEHOW;
    EACH_ITEM (const Rejection, rejection, tie->rejections->list)
        if (rejection->line)
            counting = rejection->counting;
    int as_rows = -1, as_records = g_array_index(tie->upload->occupied, int, 0) - 2;
    *offset =
        counting == COUNTED_LINES && all_lines_are_products(tie, as_rows) ? as_rows : as_records;
    return counting != COUNTED_SOMEHOW && all_lines_are_products(tie, *offset);
}

/* A key that the upload lacks is not overruled by a line: the report may be about another file. */
static void tie_by_places(const Tie *tie)
{
    int offset = 0;
    bool has_offset = find_offset(tie, &offset);
    EACH_ITEM (Rejection, rejection, tie->rejections->list) {
        if (rejection->row || rejection->remedy == REMEDY_FILE)
            continue;
        g_autoptr(GArray) candidates = rows_by_key(tie, rejection);
        int row = rejection->cell.row             ? row_by_cell(tie, rejection, candidates)
                  : rejection->line && has_offset ? rejection->line + offset
                                                  : 0;
        bool is_seen = rejection->copy && rejection->cell.row;
        if (survey_is_occupied(tie->upload, row) &&
            (!rejection->key || is_seen || ints_contain(candidates, row)))
            rejection->row = row;
    }
}

/* Columns */

static int column_by_place(const Tie *tie, const Rejection *rejection, bool *is_settled)
{
    int column = rejection->cell.column;
    const Survey *copy = column ? survey_of_copy(tie, rejection) : NULL;
    g_autoptr(GArray) named =
        column && rejection->field
            ? column_names_alike((copy ? copy : tie->upload)->names, rejection->field)
            : NULL;
    /* The letters must bear the name out: "Price (USD)" points at no column. */
    if (!column || (named && !ints_contain(named, column)))
        return 0;
    int own = copy ? same_column(copy, column, tie->upload) : column;
    *is_settled = own != 0;
    return own <= tie->upload->column_count ? own : 0;
}

/* The row of the copy that has this row of the upload: where the message stands, or in its place.
 */
static int row_in_copy(const Tie *tie, const Survey *copy, const Rejection *rejection)
{
    if (rejection->copy == copy->sheet && rejection->cell.row)
        return rejection->cell.row;
    int row = rejection->row + copy->header_row - tie->upload->header_row;
    return row >= 1 && rows_agree(tie, copy, row, rejection->row) ? row : 0;
}

/* The one cell of the product that the copy has coloured anew, or 0. */
static int column_by_colour(const Tie *tie, const Rejection *rejection)
{
    Sheet *namesake = book_find_sheet(tie->rejections->report, tie->upload->sheet->name);
    const Survey *copy =
        rejection->row
            ? survey_of_copy(tie, &(Rejection){.copy = namesake ? namesake : rejection->copy})
            : NULL;
    int row = copy ? row_in_copy(tie, copy, rejection) : 0, marked = 0;
    if (!row)
        return 0;
    EACH_CELL_IN (cell, at, copy->sheet, ((Range){row, 1, row, copy->column_count})) {
        Color fill = sheet_style_at(copy->sheet, at)->fill;
        int column = fill == COLOR_NONE ? 0 : same_column(copy, at.column, tie->upload);
        if (!column ||
            sheet_style_at(tie->upload->sheet, (Address){rejection->row, column})->fill == fill)
            continue;
        if (marked)
            return 0;
        marked = column;
    }
    return marked;
}

/* A colour is no help once another of the product's messages explains it. */
static void tie_by_colours(const Tie *tie, const char *sheet)
{
    g_autoptr(GHashTable) explained = g_hash_table_new(NULL, NULL);
    EACH_ITEM (const Rejection, rejection, tie->rejections->list)
        if (rejection->sheet == sheet && rejection->column)
            g_hash_table_add(explained, GINT_TO_POINTER(rejection->row));
    EACH_ITEM (Rejection, rejection, tie->rejections->list)
        if (rejection->sheet == sheet &&
            !g_hash_table_contains(explained, GINT_TO_POINTER(rejection->row)))
            rejection->column = column_by_colour(tie, rejection);
}

void rejections_tie(Rejections *rejections, const Survey *upload)
{
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(KeyedRow));
    g_autoptr(GStringChunk) keys = g_string_chunk_new(1 << 12);
    g_autoptr(GHashTable) surveys =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)survey_free);
    int own_key = product_columns_find(upload).key;
    Tie tie = {.rejections = rejections,
               .upload = upload,
               .key_column = own_key,
               .rows = rows,
               .keys = keys,
               .surveys = surveys};
    bool is_first = !rejections->is_tied;
    rejections->is_tied = true;
    int other_key = !tie_by_keys(&tie) && is_first ? find_column_of_keys(&tie) : 0;
    if (other_key) {
        tie.key_column = other_key;
        tie_by_keys(&tie);
    }
    if (is_first)
        tie_by_places(&tie);
    g_autoptr(ColumnSpotter) spotter = column_spotter_new(upload, own_key);
    const char *sheet = g_string_chunk_insert_const(rejections->texts, upload->sheet->name);
    EACH_ITEM (Rejection, rejection, rejections->list) {
        bool is_here = rejection->row || (is_first && !rejection->key && !rejection->line);
        if (rejection->sheet || !is_here || rejection->remedy == REMEDY_FILE)
            continue;
        bool is_settled = false;
        rejection->column = column_by_place(&tie, rejection, &is_settled);
        if (!is_settled)
            rejection->column = spot_column(spotter, rejection);
        if (rejection->row || rejection->column)
            rejection->sheet = sheet;
    }
    if (is_first && rejections->report && !template_is_text(rejections->report))
        tie_by_colours(&tie, sheet);
}
