/* Edits of cells as answers, and the cells that answers wrote. */
#include "infer/spelling.h"
#include "tools/fill_corrections.h"
#include "tools/fill_decisions.h"
#include "tools/preview/state.h"

GArray *preview_like_cells(const Preview *preview, guint place, int column)
{
    GArray *places = g_array_new(false, false, sizeof(guint));
    Value wanted = preview_value(preview, place, column);
    for (guint other = 0; other < preview->rows->len; other++) {
        Value value = preview_value(preview, other, column);
        if (value_is_blank(wanted) ? value_is_blank(value) : value_identical(value, wanted))
            g_array_append_val(places, other);
    }
    return places;
}

GPtrArray *preview_products(Preview *preview)
{
    if (!preview->products && preview->reviewed)
        preview->products = fresh_draft_products(preview->interview->context->fresh_draft);
    return preview->products;
}

const char *preview_product(Preview *preview, guint place)
{
    return preview_products(preview)->pdata[preview_row(preview, place)->placed];
}

static char *text_in(const Preview *preview, guint place, int column)
{
    return preview_typed_text(preview, (Address){preview_row(preview, place)->row, column});
}

static void correct_places(Preview *preview, Mending *mending, const GArray *places)
{
    g_autofree char *key = interview_column_key(preview->interview, mending->column);
    EACH_ITEM (const guint, place, places)
        answers_add(mending->answers, (FillAnswer){.kind = ANSWER_CORRECT,
                                                   .column = key,
                                                   .subject = preview_product(preview, *place),
                                                   .text = mending->text});
}

static bool is_amount(const char *text)
{
    SpelledNumber spelled = {0};
    return spelled_number(text, strlen(text), &spelled);
}

/*
 * A rule also holds for next week's products. An amount makes none: a product that has this price
 * or stock then has nothing to do with those that have it now.
 */
static bool add_rule(const Preview *preview, Mending *mending, guint count)
{
    const json_t *rule = feeds_rule(preview->feeds, mending->column, true);
    bool is_constant = (!rule || json_object_get(rule, "value")) && count == preview->rows->len;
    if (!is_constant && is_amount(mending->old))
        return false;
    g_autofree char *key = interview_column_key(preview->interview, mending->column);
    answers_add(mending->answers,
                (FillAnswer){.kind = is_constant ? ANSWER_CONSTANT : ANSWER_REPLACE,
                             .column = key,
                             .subject = is_constant ? NULL : mending->old,
                             .text = mending->text});
    return true;
}

bool preview_plan_mending(Preview *preview, Address at, const char *text, bool all_like,
                          Mending *mending, GError **error)
{
    int place = preview_require(preview, at, error);
    if (place < 0)
        return false;
    if (sheet_formula_at(preview->reviewed->sheet, at))
        return fail(error, FAIL_REFUSED, "the template calculates %s; change the cells it reads",
                    address_name(at).text);
    *mending = (Mending){.answers = answers_new(), .column = at.column, .text = text};
    g_autoptr(GArray) like = all_like ? preview_like_cells(preview, (guint)place, at.column)
                                      : g_array_new(false, false, sizeof(guint));
    if (!all_like)
        g_array_append_val(like, place);
    mending->old = preview_typed_text(preview, at);
    if (!all_like || !add_rule(preview, mending, like->len)) {
        correct_places(preview, mending, like);
        return true;
    }
    mending->like = g_steal_pointer(&like);
    mending->before = g_ptr_array_new_with_free_func(g_free);
    for (guint other = 0; other < preview->rows->len; other++)
        g_ptr_array_add(mending->before, text_in(preview, other, at.column));
    return true;
}

bool preview_complete_mending(Preview *preview, Mending *mending)
{
    if (!mending->before || mending->before->len != preview->rows->len)
        return false;
    g_autoptr(GArray) missed = g_array_new(false, false, sizeof(guint));
    const GArray *like = mending->like;
    for (guint place = 0, next = 0; place < preview->rows->len; place++) {
        g_autofree char *now = text_in(preview, place, mending->column);
        bool is_changed = !g_str_equal(now, mending->before->pdata[place]);
        if (next < like->len && g_array_index(like, guint, next) == place) {
            next++;
            if (!is_changed)
                g_array_append_val(missed, place);
        } else if (is_changed) {
            g_array_set_size(mending->answers, 0);
            correct_places(preview, mending, like);
            return true;
        }
    }
    correct_places(preview, mending, missed);
    return missed->len > 0;
}

void mending_clear(Mending *mending)
{
    g_clear_pointer(&mending->answers, g_array_unref);
    g_clear_pointer(&mending->like, g_array_unref);
    g_clear_pointer(&mending->before, g_ptr_array_unref);
    g_free(mending->old);
}

bool preview_suits_correction(Preview *preview, const FillAnswer *correction, const char *old)
{
    /* Names such as "#2" count rows, and in other data that may be another product. */
    int place =
        strchr(correction->subject, '#') ? -1 : preview_find_product(preview, correction->subject);
    int column = survey_find_column(preview->survey, correction->column, NULL);
    if (place < 0 || !column)
        return false;
    g_autofree char *now = text_in(preview, (guint)place, column);
    return g_str_equal(now, old);
}

/* Who wrote what */

int preview_find_product(Preview *preview, const char *name)
{
    if (!preview->places) {
        preview->places = g_hash_table_new(g_str_hash, g_str_equal);
        for (guint place = 0; place < preview->rows->len; place++)
            if (preview_product(preview, place))
                g_hash_table_insert(preview->places, (char *)preview_product(preview, place),
                                    GUINT_TO_POINTER(place + 1));
    }
    return GPOINTER_TO_INT(g_hash_table_lookup(preview->places, name)) - 1;
}

/* The values that answers have put into one column, each with its CellSign, by written_key. */
static GHashTable *values_in(GHashTable **by_column, int column)
{
    if (!by_column[column])
        by_column[column] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return by_column[column];
}

static void note_value(GHashTable **by_column, int column, const char *text, CellSign sign)
{
    if (*text)
        g_hash_table_insert(values_in(by_column, column), written_key(value_text(text)),
                            GUINT_TO_POINTER(sign));
}

static void sign_values(Preview *preview, int column, GHashTable *values)
{
    for (guint place = 0; place < preview->rows->len; place++) {
        g_autofree char *key = written_key(preview_value(preview, place, column));
        CellSign sign = GPOINTER_TO_UINT(g_hash_table_lookup(values, key));
        if (sign && !(preview_signs(preview, place, column) & SIGN_EDITED))
            preview_sign(preview, place, column, sign);
    }
}

static void sign_filled_cells(Preview *preview, int column)
{
    for (guint place = 0; place < preview->rows->len; place++)
        if (!value_is_blank(preview_value(preview, place, column)) &&
            !(preview_signs(preview, place, column) & SIGN_EDITED))
            preview_sign(preview, place, column, SIGN_MODEL);
}

static void note_decisions(const Preview *preview, GHashTable **by_column)
{
    EACH (const ColumnDecisions, column, preview->interview->context->deciding->columns)
        EACH (const Decision, decision, column->decisions)
            if (column->column <= preview->survey->column_count &&
                (decision->state == DECISION_FRESH || decision->state == DECISION_KEPT))
                note_value(by_column, column->column, decision->answer, SIGN_MODEL);
}

void preview_sign_authors(Preview *preview)
{
    int count = preview->survey->column_count;
    g_autofree GHashTable **values = g_new0(GHashTable *, count + 1);
    g_autofree bool *fed_by_model = g_new0(bool, count + 1);
    note_decisions(preview, values);
    EACH_ITEM (const FillAnswer, answer, preview->interview->job->answers) {
        int column = answer->column ? survey_find_column(preview->survey, answer->column, NULL) : 0;
        if (!column || column > count)
            continue;
        CellSign sign = answer->by_model ? SIGN_MODEL : SIGN_EDITED;
        int place =
            answer->kind == ANSWER_CORRECT ? preview_find_product(preview, answer->subject) : -1;
        if (place >= 0)
            preview_sign(preview, (guint)place, column, sign);
        if (answer->kind == ANSWER_REPLACE || (answer->kind == ANSWER_ENTRY && answer->by_model))
            note_value(values, column, answer->text, sign);
        if (answer->kind == ANSWER_FIELD || answer->kind == ANSWER_CONSTANT)
            fed_by_model[column] = answer->by_model;
    }
    for (int column = 1; column <= count; column++) {
        if (values[column])
            sign_values(preview, column, values[column]);
        if (fed_by_model[column])
            sign_filled_cells(preview, column);
        g_clear_pointer(&values[column], g_hash_table_unref);
    }
}
