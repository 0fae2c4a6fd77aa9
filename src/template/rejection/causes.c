/* Messages grouped by their cause, and told to people. */
#include "base/text.h"
#include "template/rejection/repair.h"

enum {
    PRODUCTS_NAMED = 4,
    KEY_CHARACTERS = 30,
    MESSAGE_CHARACTERS = 300,
    VALUE_CHARACTERS = 36,
    CAUSES_TOLD = 40,
    MENDS_TOLD = 5, /* For each column. */
};

static void cause_free(void *data)
{
    RejectionCause *cause = data;
    g_array_unref(cause->rows);
    g_hash_table_unref(cause->messages);
    g_ptr_array_unref(cause->strangers);
    g_free(cause);
}

/* A message without what differs from product to product: its key, its value and any number. */
static char *signature_of(const Rejection *rejection, const Survey *upload, bool is_here)
{
    g_autoptr(GString) words = g_string_new(rejection->message);
    Address at = {rejection->row, rejection->column};
    g_autofree char *value =
        is_here && at.column ? value_trimmed(sheet_value(upload->sheet, at)) : NULL;
    /* A short value is a piece of many words, so it goes only in its quotes. */
    static const char *const forms[][2] = {{"'", "'"}, {"\"", "\""}, {"[", "]"}, {"(", ")"},
                                           {"«", "»"}, {"“", "”"},   {"„", "“"}, {"「", "」"},
                                           {" ", " "}, {" ", "."},   {" ", ","}};
    g_string_append_c(words, ' ');
    for (size_t i = 0; value && *value && i < G_N_ELEMENTS(forms); i++) {
        g_autofree char *quoted = g_strconcat(forms[i][0], value, forms[i][1], NULL);
        g_string_replace(words, quoted, " ", 0);
    }
    if (rejection->key)
        g_string_replace(words, rejection->key, " ", 0);
    g_autofree char *key = text_match_key(g_strdelimit(words->str, DIGITS, ' '));
    return g_strdup_printf("%d %d %d %s %s %s", is_here, is_here ? at.column : 0,
                           rejection->severity, rejection->code ? rejection->code : "",
                           rejection->field && !at.column ? rejection->field : "", key);
}

/* A cause without a column is often the sum of the others, so it comes after them. */
static int in_asking_order(const void *a, const void *b)
{
    const RejectionCause *first = *(RejectionCause *const *)a,
                         *second = *(RejectionCause *const *)b;
    if (first->first->severity != second->first->severity)
        return (int)second->first->severity - (int)first->first->severity;
    if (!first->first->column != !second->first->column)
        return first->first->column ? -1 : 1;
    return (int)second->rows->len - (int)first->rows->len;
}

GPtrArray *causes_find(const Rejections *rejections, const Survey *upload)
{
    GPtrArray *causes = g_ptr_array_new_with_free_func(cause_free);
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH_ITEM (const Rejection, rejection, rejections->list) {
        bool is_here = rejection->row && g_str_equal(rejection->sheet, upload->sheet->name);
        g_autofree char *signature = signature_of(rejection, upload, is_here);
        RejectionCause *cause = g_hash_table_lookup(known, signature);
        if (!cause) {
            cause = g_new(RejectionCause, 1);
            *cause = (RejectionCause){.first = rejection,
                                      .rows = g_array_new(false, false, sizeof(int)),
                                      .messages = g_hash_table_new(NULL, NULL),
                                      .strangers = g_ptr_array_new(),
                                      .column = rejection->column};
            g_ptr_array_add(causes, cause);
            g_hash_table_insert(known, g_steal_pointer(&signature), cause);
        }
        if (is_here && g_hash_table_insert(cause->messages, GINT_TO_POINTER(rejection->row),
                                           (char *)rejection->message))
            g_array_append_val(cause->rows, rejection->row);
        if (!is_here && rejection->key)
            g_ptr_array_add(cause->strangers, (char *)rejection->key);
    }
    EACH (RejectionCause, cause, causes)
        g_array_sort(cause->rows, compare_ints);
    g_ptr_array_sort(causes, in_asking_order);
    for (guint i = 0; i < causes->len; i++)
        ((RejectionCause *)causes->pdata[i])->number = (int)i + 1;
    return causes;
}

/* Telling */

static void append_product(GString *line, const Repair *repair, int row)
{
    const char *name = repair->products->pdata[row];
    g_autofree char *shown = text_excerpt(name, KEY_CHARACTERS);
    if (*name == '#')
        g_string_append_printf(line, "row %d", row);
    else
        g_string_append(line, shown);
}

static char *cause_heading(const Repair *repair, const RejectionCause *cause)
{
    GString *line = g_string_new(NULL);
    g_string_printf(line, "%d. %s", cause->number,
                    cause->first->severity == SEVERITY_ERROR ? "Error" : "Warning");
    bool is_here = cause->rows->len || !cause->strangers->len;
    g_autofree char *title =
        cause->column && is_here ? survey_column_title(repair->upload, cause->column) : NULL;
    if (title || cause->first->field)
        g_string_append_printf(line, " in %s", title ? title : cause->first->field);
    guint count = cause->rows->len + cause->strangers->len;
    for (guint i = 0; i < MIN(count, PRODUCTS_NAMED); i++) {
        g_string_append(line, i ? ", " : ", for ");
        g_autofree char *stranger =
            is_here ? NULL : text_excerpt(cause->strangers->pdata[i], KEY_CHARACTERS);
        if (stranger)
            g_string_append(line, stranger);
        else
            append_product(line, repair, g_array_index(cause->rows, int, i));
    }
    if (count > PRODUCTS_NAMED)
        g_string_append_printf(line, " and %u more", count - PRODUCTS_NAMED);
    return g_string_free(line, false);
}

/* NULL when there is nothing to say before the answers. */
static char *cause_outcome(const Repair *repair, const RejectionCause *cause, bool is_over)
{
    const Rejection *first = cause->first;
    guint covered = 0;
    EACH_ITEM (const int, row, cause->rows)
        covered += repair_covers(repair, cause, *row) ? 1 : 0;
    if (first->row && !cause->rows->len)
        return g_strdup_printf("This is on sheet '%s', which needs a run of its own.",
                               first->sheet);
    if (first->remedy != REMEDY_EDIT && !(covered && cause->column))
        return g_strdup_printf("No edit can mend this: %s.", remedy_advice(first->remedy));
    if (!cause->rows->len)
        return g_strdup(cause->strangers->len ? "The upload has no such product."
                                              : "The report does not tell which product this is.");
    if (!is_over)
        return NULL;
    if (!covered)
        return g_strdup("Left as it is.");
    if (!cause->column)
        return g_strdup("It names no column, so it may have gone with the other mends, or not.");
    return covered == cause->rows->len
               ? g_strdup("Mended.")
               : g_strdup_printf("Mended for %u of them, and left for the others.", covered);
}

void causes_describe(const Repair *repair, bool outcome, GPtrArray *lines)
{
    for (guint i = 0; i < MIN(repair->causes->len, CAUSES_TOLD); i++) {
        const RejectionCause *cause = repair->causes->pdata[i];
        g_autofree char *message = text_excerpt(cause->first->message, MESSAGE_CHARACTERS);
        g_autofree char *fate = cause_outcome(repair, cause, outcome);
        g_ptr_array_add(lines, cause_heading(repair, cause));
        g_ptr_array_add(lines, g_strdup_printf("   \"%s\"", message));
        if (fate)
            g_ptr_array_add(lines, g_strconcat("   ", fate, NULL));
    }
    if (repair->causes->len > CAUSES_TOLD)
        g_ptr_array_add(lines, g_strdup_printf("There are %u rarer causes besides.",
                                               repair->causes->len - CAUSES_TOLD));
}

typedef struct {
    const MendedCell *first;
    char *old;
    int count;
} LikeMends;

static char *mend_line(const Repair *repair, const LikeMends *like)
{
    const MendedCell *cell = like->first;
    g_autofree char *title = survey_column_title(repair->upload, cell->at.column);
    g_autofree char *old = value_quote(value_text(like->old), VALUE_CHARACTERS);
    g_autofree char *now = value_quote(value_text(cell->text), VALUE_CHARACTERS);
    GString *line = g_string_new(NULL);
    g_string_printf(line, "  %s: %s → %s for ", title, *like->old ? old : "empty",
                    *cell->text ? now : "empty");
    append_product(line, repair, cell->at.row);
    if (like->count > 1)
        g_string_append_printf(line, " and %d more", like->count - 1);
    if (cell->kind == MEND_SHORTENED)
        g_string_append_printf(line, " (cut to %ld characters)", g_utf8_strlen(cell->text, -1));
    if (cell->kind == MEND_FROM_SOURCE || cell->by_model)
        g_string_append(line, cell->by_model ? " [written by the model]" : " [from the source]");
    return g_string_free(line, false);
}

/* Gives the place of the next column's first cell. */
static guint describe_column(const Repair *repair, guint next, GPtrArray *lines)
{
    LikeMends told[MENDS_TOLD];
    int count = 0, others = 0, by_model = 0;
    int column = g_array_index(repair->cells, MendedCell, next).at.column;
    for (; next < repair->cells->len; next++) {
        const MendedCell *cell = &g_array_index(repair->cells, MendedCell, next);
        if (cell->at.column != column)
            break;
        g_autofree char *old = repair_text_at(repair, cell->at);
        int like = 0;
        while (like < count && !(g_str_equal(told[like].old, old) &&
                                 g_str_equal(told[like].first->text, cell->text)))
            like++;
        if (like == count && count < MENDS_TOLD)
            told[count++] = (LikeMends){.first = cell, .old = g_steal_pointer(&old)};
        if (like < count) {
            told[like].count++;
        } else {
            others++;
            by_model += cell->by_model ? 1 : 0;
        }
    }
    for (int i = 0; i < count; i++) {
        g_ptr_array_add(lines, mend_line(repair, &told[i]));
        g_free(told[i].old);
    }
    if (others)
        g_ptr_array_add(lines, g_strdup_printf("  and %d more in that column%s", others,
                                               by_model ? ", the model's among them" : ""));
    return next;
}

void mends_describe(const Repair *repair, GPtrArray *lines)
{
    if (repair->cells->len)
        g_ptr_array_add(lines, g_strdup_printf("Changed %u cell(s):", repair->cells->len));
    for (guint next = 0; next < repair->cells->len;)
        next = describe_column(repair, next, lines);
}
