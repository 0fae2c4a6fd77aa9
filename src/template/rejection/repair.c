#include "template/rejection/repair.h"

#include "base/text.h"
#include "base/value/date.h"
#include "book/style.h"
#include "template/mapping/correction.h"
#include "template/rejection/wording.h"

#include <math.h>

enum { SHORTEST_LIMIT = 8 /* A smaller number in a message is a count or a piece of a code. */ };

Repair *repair_new(const Survey *upload, Rejections *rejections)
{
    Repair *repair = g_new(Repair, 1);
    *repair = (Repair){
        .upload = upload,
        .rejections = rejections,
        .naming = product_columns_find(upload),
        .causes = causes_find(rejections, upload),
        .cells = g_array_new(false, false, sizeof(MendedCell)),
        .products = g_ptr_array_new_with_free_func(g_free),
        .worst = g_new0(Severity, upload->append_row),
        .is_mended = g_new0(bool, upload->append_row),
        .rows_by_product = g_hash_table_new(g_str_hash, g_str_equal),
        .texts = g_string_chunk_new(1 << 12),
    };
    g_ptr_array_set_size(repair->products, upload->append_row);
    g_autoptr(ProductNamer) namer = product_namer_new();
    EACH_ITEM (const int, row, upload->occupied) {
        Address at = {*row, repair->naming.key};
        char *name = repair->products->pdata[*row] =
            product_namer_next(namer, at.column ? sheet_value(upload->sheet, at) : value_empty());
        g_hash_table_insert(repair->rows_by_product, name, GINT_TO_POINTER(*row));
    }
    EACH (const RejectionCause, cause, repair->causes)
        EACH_ITEM (const int, row, cause->rows)
            repair->worst[*row] = MAX(repair->worst[*row], cause->first->severity);
    return repair;
}

void repair_free(Repair *repair)
{
    if (!repair)
        return;
    g_ptr_array_unref(repair->causes);
    rejections_free(repair->rejections);
    g_array_unref(repair->cells);
    g_ptr_array_unref(repair->products);
    g_free(repair->worst);
    g_free(repair->is_mended);
    g_hash_table_unref(repair->rows_by_product);
    g_string_chunk_free(repair->texts);
    g_free(repair);
}

char *repair_text_at(const Repair *repair, Address at)
{
    Sheet *sheet = repair->upload->sheet;
    Value value = sheet_value(sheet, at);
    char date[DATE_ISO_SIZE];
    bool is_date = value.kind == VALUE_NUMBER && value.number >= 1 &&
                   format_kind_is_temporal(sheet_style_at(sheet, at)->format_kind) &&
                   date_write_iso(date, value.number,
                                  value.number == floor(value.number) ? ISO_DATE : ISO_DATE_TIME,
                                  sheet->book->date1904);
    return is_date ? g_strdup(date) : value_to_string(value);
}

/* Checking answers */

static RejectionCause *find_cause(const Repair *repair, const char *number, GError **error)
{
    gint64 place;
    if (g_ascii_string_to_signed(number, 10, 1, MAX(repair->causes->len, 1), &place, NULL) &&
        repair->causes->len)
        return repair->causes->pdata[place - 1];
    return fail_null(error, FAIL_USAGE, "the report has causes 1 to %u, and none named '%s'",
                     repair->causes->len, number);
}

int repair_find_product(const Repair *repair, const char *name)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(name));
    return GPOINTER_TO_INT(g_hash_table_lookup(repair->rows_by_product, trimmed));
}

static bool column_holds(const Repair *repair, int column, const char *wanted)
{
    EACH_ITEM (const int, row, repair->upload->occupied) {
        g_autofree char *text = repair_text_at(repair, (Address){*row, column});
        if (correction_values_agree(value_text(text), value_text(wanted)))
            return true;
    }
    return false;
}

/* By letters, by name, or as a question lists it: "D (Price)". */
static int find_column(const Repair *repair, const char *name, GError **error)
{
    for (int column = 1; strchr(name, '(') && column <= repair->upload->column_count; column++) {
        g_autofree char *title = survey_column_title(repair->upload, column);
        if (g_str_equal(title, name))
            return column;
    }
    return survey_find_column(repair->upload, name, error);
}

bool repair_check_answer(const Repair *repair, const FillAnswer *answer, GError **error)
{
    int column = answer->column ? find_column(repair, answer->column, error) : 0;
    if (answer->column && !column)
        return false;
    const RejectionCause *cause;
    switch (answer->kind) {
    case ANSWER_CORRECT:
        return repair_find_product(repair, answer->subject) ||
               fail(error, FAIL_USAGE, "the upload has no product '%s'", answer->subject);
    case ANSWER_ENTRY:
    case ANSWER_REPLACE:
        return column_holds(repair, column, answer->subject) ||
               fail(error, FAIL_USAGE, "no product has '%s' in column %s", answer->subject,
                    column_name(column).text);
    case ANSWER_SHORTEN:
        return g_ascii_string_to_signed(answer->text, 10, 1, G_MAXINT, NULL, NULL) ||
               fail(error, FAIL_USAGE, "a length is a whole number from 1, not '%s'", answer->text);
    case ANSWER_ABOUT:
        return find_cause(repair, answer->subject, error) &&
               (!*answer->text || find_column(repair, answer->text, error));
    case ANSWER_MEND:
        cause = find_cause(repair, answer->subject, error);
        return cause &&
               (cause->column ||
                fail(error, FAIL_USAGE, "say first which column cause %d is about", cause->number));
    case ANSWER_LEAVE:
        return find_cause(repair, answer->text, error);
    case ANSWER_FIELD:
    case ANSWER_CONSTANT:
    case ANSWER_DEFAULT:
    case ANSWER_RULE:
    case ANSWER_ACCEPT:
        return true;
    default:
        return fail(error, FAIL_USAGE, "that answer is for a fill, and not for a rejection");
    }
}

/* Following them */

/* What the answers say of one column. The last of each kind holds. */
typedef struct {
    const FillAnswer *constant;
    size_t longest;
    GHashTable *replacing;  /* FillAnswer, by the comparable text of a value. */
    GHashTable *mending;    /* FillAnswer by row, for all of a cause's products. */
    GHashTable *correcting; /* The same for one product. */
    GHashTable *sourced;    /* MendedCell by row. */
} ColumnAnswers;

static void column_answers_free(void *data)
{
    ColumnAnswers *answers = data;
    if (!answers)
        return;
    g_hash_table_unref(answers->replacing);
    g_hash_table_unref(answers->mending);
    g_hash_table_unref(answers->correcting);
    g_hash_table_unref(answers->sourced);
    g_free(answers);
}

static ColumnAnswers *answers_of(GPtrArray *columns, int column)
{
    if (columns->len <= (guint)column)
        g_ptr_array_set_size(columns, column + 1);
    if (!columns->pdata[column]) {
        ColumnAnswers *answers = columns->pdata[column] = g_new(ColumnAnswers, 1);
        *answers = (ColumnAnswers){
            .replacing = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
            .mending = g_hash_table_new(NULL, NULL),
            .correcting = g_hash_table_new(NULL, NULL),
            .sourced = g_hash_table_new(NULL, NULL),
        };
    }
    return columns->pdata[column];
}

static void settle_causes(Repair *repair, const GArray *answers)
{
    EACH (RejectionCause, cause, repair->causes) {
        cause->column = cause->first->column;
        cause->is_left = false;
    }
    EACH_ITEM (const FillAnswer, answer, answers) {
        RejectionCause *cause =
            answer->kind == ANSWER_ABOUT   ? find_cause(repair, answer->subject, NULL)
            : answer->kind == ANSWER_LEAVE ? find_cause(repair, answer->text, NULL)
                                           : NULL;
        if (cause && answer->kind == ANSWER_ABOUT)
            cause->column = *answer->text ? find_column(repair, answer->text, NULL) : 0;
        else if (cause)
            cause->is_left = true;
    }
}

static void file_answer(const Repair *repair, GPtrArray *columns, FillAnswer *answer)
{
    const RejectionCause *cause =
        answer->kind == ANSWER_MEND ? find_cause(repair, answer->subject, NULL) : NULL;
    int column = cause            ? cause->column
                 : answer->column ? find_column(repair, answer->column, NULL)
                                  : 0;
    if (!column)
        return;
    ColumnAnswers *filed = answers_of(columns, column);
    EACH_ITEM (const int, row, cause ? cause->rows : NULL)
        g_hash_table_insert(filed->mending, GINT_TO_POINTER(*row), answer);
    if (answer->kind == ANSWER_CORRECT)
        g_hash_table_insert(filed->correcting,
                            GINT_TO_POINTER(repair_find_product(repair, answer->subject)), answer);
    else if (answer_chooses_origin(answer))
        filed->constant = answer->kind == ANSWER_CONSTANT || !*answer->text ? answer : NULL;
    else if (answer->kind == ANSWER_SHORTEN)
        filed->longest = (size_t)g_ascii_strtoull(answer->text, NULL, 10);
    else if (answer_replaces(answer))
        g_hash_table_insert(
            filed->replacing,
            correction_comparable(value_text(answer->subject ? answer->subject : "")), answer);
}

static void mend_cell(Repair *repair, const ColumnAnswers *answers, Address at)
{
    void *row = GINT_TO_POINTER(at.row);
    g_autofree char *own = repair_text_at(repair, at);
    const MendedCell *sourced = g_hash_table_lookup(answers->sourced, row);
    MendedCell cell = {.at = at, .kind = answers->constant ? MEND_CONSTANT : MEND_FROM_SOURCE};
    g_autofree char *base = g_strdup(answers->constant ? answers->constant->text
                                     : sourced         ? sourced->text
                                                       : own);
    size_t fitting = answers->longest ? text_fitting_words(base, answers->longest) : strlen(base);
    if (base[fitting]) {
        base[fitting] = '\0';
        cell.kind = MEND_SHORTENED;
    }
    g_autofree char *comparable = correction_comparable(value_text(base));
    const FillAnswer *replacing = g_hash_table_lookup(answers->replacing, comparable);
    const FillAnswer *correcting = g_hash_table_lookup(answers->correcting, row);
    if (!correcting && !replacing && g_str_equal(base, own))
        correcting = g_hash_table_lookup(answers->mending, row);
    const FillAnswer *last = correcting ? correcting : replacing;
    if (g_str_equal(last ? last->text : base, own))
        return;
    cell.kind = correcting ? MEND_CORRECTED : replacing ? MEND_REPLACED : cell.kind;
    cell.by_model = last && last->by_model;
    cell.base = g_string_chunk_insert(repair->texts, base);
    cell.text = last ? g_string_chunk_insert_const(repair->texts, last->text) : cell.base;
    g_array_append_val(repair->cells, cell);
    repair->is_mended[at.row] = true;
}

void repair_follow(Repair *repair, const GArray *answers, const GArray *sourced)
{
    settle_causes(repair, answers);
    g_array_set_size(repair->cells, 0);
    g_string_chunk_free(repair->texts);
    repair->texts = g_string_chunk_new(1 << 12);
    memset(repair->is_mended, false, (size_t)repair->upload->append_row);
    g_autoptr(GPtrArray) columns = g_ptr_array_new_with_free_func(column_answers_free);
    EACH_ITEM (FillAnswer, answer, answers)
        file_answer(repair, columns, answer);
    EACH_ITEM (MendedCell, cell, sourced)
        g_hash_table_insert(answers_of(columns, cell->at.column)->sourced,
                            GINT_TO_POINTER(cell->at.row), cell);
    for (guint column = 1; column < columns->len; column++)
        EACH_ITEM (const int, row, columns->pdata[column] ? repair->upload->occupied : NULL)
            mend_cell(repair, columns->pdata[column], (Address){*row, (int)column});
}

static int by_column_and_row(const void *a, const void *b)
{
    Address first = ((const MendedCell *)a)->at, second = ((const MendedCell *)b)->at;
    return first.column != second.column ? first.column - second.column : first.row - second.row;
}

const MendedCell *repair_cell(const Repair *repair, Address at)
{
    const GArray *cells = repair->cells;
    return cells->len ? bsearch(&(MendedCell){.at = at}, cells->data, cells->len,
                                sizeof(MendedCell), by_column_and_row)
                      : NULL;
}

bool repair_covers(const Repair *repair, const RejectionCause *cause, int row)
{
    return cause->column ? repair_cell(repair, (Address){row, cause->column}) != NULL
                         : repair->is_mended[row];
}

/* A message may give the length that it found too, so the limit is the largest number below that.
 */
int repair_length_limit(const Repair *repair, const RejectionCause *cause)
{
    const Rejection *first = cause->first;
    if (!cause->column || !first->row || !message_says(first->message, "too_long"))
        return 0;
    size_t shortest = G_MAXINT;
    EACH_ITEM (const int, row, cause->rows) {
        Value value = sheet_value(repair->upload->sheet, (Address){*row, cause->column});
        shortest = MIN(shortest,
                       value.kind == VALUE_TEXT ? text_utf16_length(value.text, value.length) : 0);
    }
    g_autofree char *value = repair_text_at(repair, (Address){first->row, cause->column});
    g_autoptr(GString) words = g_string_new(first->message);
    const char *own_texts[] = {value, first->key, first->code};
    for (size_t i = 0; i < G_N_ELEMENTS(own_texts); i++)
        if (own_texts[i] && *own_texts[i])
            g_string_replace(words, own_texts[i], " ", 0);
    size_t limit = 0;
    for (char *at = words->str; (at = strpbrk(at, DIGITS));) {
        size_t number = (size_t)g_ascii_strtoull(at, &at, 10);
        /* "2,000" and "2.000" */
        if (*at && strchr(",.", *at) && strspn(at + 1, DIGITS) == strlen("000"))
            number = number * 1000 + (size_t)g_ascii_strtoull(at + 1, &at, 10);
        if (number < shortest && number >= SHORTEST_LIMIT)
            limit = MAX(limit, number);
    }
    return (int)limit;
}
