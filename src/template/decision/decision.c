#include "template/decision/decision.h"

#include "base/cancel.h"
#include "base/text.h"
#include "source/page/html.h"
#include "template/decision/parts.h"
#include "template/decision/wording.h"

enum {
    LONGEST_KEY = 120, /* A plan has one for each product, and people read them. */
    LONGEST_SUBJECT = 400,
    KEY_START = 70,
    CHECKSUM_DIGITS = 10,
    NAME_CHARACTERS = 60,
    MOST_QUOTED_WORDS = 6, /* A whole title would "support" anything. */
};

static void decision_free(Decision *decision)
{
    g_free(decision->key);
    g_free(decision->first);
    g_free(decision->name);
    g_strfreev(decision->texts);
    g_free(decision->answer);
    g_free(decision->hint);
    g_free(decision);
}

void column_decisions_free(ColumnDecisions *column)
{
    EACH (Decision, decision, column->decisions)
        decision_free(decision);
    g_free(column->title);
    g_free(column->help);
    g_free(column->signature);
    g_free(column->instruction);
    g_ptr_array_unref(column->fields);
    g_ptr_array_unref(column->decisions);
    g_hash_table_unref(column->corrected);
    g_ptr_array_unref(column->menus);
    g_free(column);
}

char *decision_text(const Decision *decision)
{
    return g_strjoinv("\n", decision->texts);
}

static char *checksum_of(const char *text)
{
    char *checksum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    checksum[CHECKSUM_DIGITS] = '\0';
    return checksum;
}

char *decision_id(const Decision *decision)
{
    return checksum_of(decision->key);
}

static void settle(Decision *decision, DecisionState state, const char *answer)
{
    const MenuEntry *entry = decision->menu ? menu_find(decision->menu, answer) : NULL;
    char *kept = g_strdup(entry ? entry->value : answer);
    g_free(decision->answer);
    decision->answer = kept;
    decision->state = state;
}

void decision_settle(Decision *decision, const char *answer)
{
    settle(decision, DECISION_FRESH, answer);
}

bool decision_fits(const ColumnDecisions *column, const char *answer)
{
    return !column->longest || text_utf16_length(answer, strlen(answer)) <= (size_t)column->longest;
}

Support decision_support(const ColumnDecisions *column, const Decision *decision,
                         const char *answer, const char *quote)
{
    const MenuEntry *entry = decision->menu ? menu_find(decision->menu, answer) : NULL;
    if (decision->menu ? !entry : !decision_fits(column, answer))
        return SUPPORT_NONE;
    g_autofree char *text = decision_text(decision);
    const char *value = entry ? menu_entry_name(entry) : answer;
    switch (column->task) {
    case TASK_CHOOSE:
        return SUPPORT_SURE;
    case TASK_WRITE:
        return wording_keeps_numbers(text, value) ? SUPPORT_SURE : SUPPORT_NONE;
    case TASK_SHORTEN:
        return wording_holds(text, value) ? SUPPORT_SURE : SUPPORT_NONE;
    case TASK_EXTRACT:
        break;
    }
    if (wording_states(text, value))
        return SUPPORT_SURE;
    g_autoptr(GPtrArray) words = wording_words(quote ? quote : "");
    /* A quote that is the value itself has just been found wanting. */
    bool is_quoted = words->len && words->len <= MOST_QUOTED_WORDS && wording_holds(text, quote) &&
                     !text_equal_nocase(quote, value) && wording_keeps_numbers(quote, value);
    return is_quoted ? SUPPORT_QUOTED : SUPPORT_NONE;
}

/* One column */

typedef struct {
    DecisionForm *form;
    const AskingColumn *asking;
    ColumnDecisions *column;
    const GArray *inputs;    /* The places that its list depends on. */
    GHashTable *menus;       /* By the values there. */
    GHashTable *by_key;      /* Decision */
    GHashTable *by_first;    /* The same, by folded first text. */
    GHashTable *corrections; /* The rule's, by folded key. */
    GPtrArray *of_rows;      /* The Decision of each asking row. */
    json_t *remembered;      /* This rule's part of the memory. */
} ColumnWork;

static void column_work_clear(ColumnWork *work)
{
    g_hash_table_unref(work->menus);
    g_hash_table_unref(work->by_key);
    g_hash_table_unref(work->by_first);
    g_hash_table_unref(work->corrections);
    g_ptr_array_unref(work->of_rows);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ColumnWork, column_work_clear)

static void append_part(GString *out, const char *text)
{
    if (*text)
        g_string_append(g_string_append(out, out->len ? DECISION_KEY_JOINT : ""), text);
}

static char *inputs_of(const ColumnWork *work, int row)
{
    GString *inputs = g_string_new(NULL);
    EACH_ITEM (const int, place, work->inputs) {
        g_autofree char *text = value_to_string(mapped_row(work->form->mapped, row)[*place]);
        append_part(inputs, text);
    }
    return g_string_free(inputs, false);
}

/* The same product is another question under another category, so the key has that too. */
static char *key_of(const ColumnWork *work, const AskingRow *row, const char *inputs)
{
    g_autoptr(GString) whole = g_string_new(NULL);
    for (guint i = 0; i < work->asking->fields->len; i++)
        append_part(whole, row->texts[i]);
    if (whole->len)
        append_part(whole, inputs);
    if (g_utf8_strlen(whole->str, -1) <= LONGEST_KEY && !strpbrk(whole->str, "\r\n\t"))
        return g_strdup(whole->str);
    g_autofree char *start = text_excerpt(whole->str, KEY_START);
    g_autofree char *checksum = checksum_of(whole->str);
    return g_strconcat(start, DECISION_KEY_JOINT, checksum, NULL);
}

static bool find_menu(ColumnWork *work, int row, const char *inputs, Menu **menu, GError **error)
{
    if (g_hash_table_lookup_extended(work->menus, inputs, NULL, (void **)menu))
        return true;
    if (!decision_form_menu(work->form, work->asking, row, menu, error))
        return false;
    g_hash_table_insert(work->menus, g_strdup(inputs), *menu);
    g_ptr_array_add(work->column->menus, *menu);
    return true;
}

/* One by the first field alone still stands when the product's description changes. */
static const json_t *correction_for(const ColumnWork *work, const char *key, const AskingRow *row)
{
    if (!g_hash_table_size(work->corrections))
        return NULL;
    g_autofree char *whole = text_lookup_key(key), *first = text_lookup_key(row->texts[0]);
    const json_t *by_first = g_hash_table_lookup(work->corrections, first);
    if (by_first)
        g_hash_table_add(work->column->corrected, g_steal_pointer(&first));
    return by_first ? by_first : g_hash_table_lookup(work->corrections, whole);
}

/* Unlike a rule's own answers, these may have been given for another state of the list. */
static const json_t *remembered_answer(const json_t *answers, const Decision *decision)
{
    const json_t *answer = json_object_get(answers, decision->key);
    bool is_unlisted = json_string_length(answer) && decision->menu &&
                       !menu_find(decision->menu, json_string_value(answer));
    return json_is_string(answer) && !is_unlisted ? answer : NULL;
}

void decisions_recall(ColumnDecisions *column, const json_t *memory)
{
    EACH (Decision, decision, column->decisions) {
        const json_t *answer =
            remembered_answer(json_object_get(memory, column->signature), decision);
        if (answer && decision->state == DECISION_OPEN)
            decision_settle(decision, json_string_value(answer));
    }
}

static void recall(const ColumnWork *work, Decision *decision, const AskingRow *row)
{
    const json_t *answers = json_object_get(work->asking->json, "answers");
    const json_t *correction = correction_for(work, decision->key, row);
    const json_t *kept = json_object_get(answers, decision->key);
    const json_t *fresh = remembered_answer(work->remembered, decision);
    const json_t *found = correction ? correction : kept ? kept : fresh;
    if (!found)
        return;
    g_autofree char *answer = json_scalar_text(found);
    DecisionState state = json_equal(found, fresh) ? DECISION_FRESH : DECISION_KEPT;
    settle(decision, correction ? DECISION_USERS : state, answer);
}

static void note_first_text(const ColumnWork *work, Decision *decision, const char *text)
{
    if (!*text || work->inputs->len || strpbrk(text, "\r\n\t") || strlen(text) > LONGEST_SUBJECT)
        return;
    char *key = text_lookup_key(text);
    Decision *other = g_hash_table_lookup(work->by_first, key);
    if (other)
        g_clear_pointer(&other->first, g_free);
    else
        decision->first = g_strdup(text);
    g_hash_table_insert(work->by_first, key, decision);
}

static char **plain_texts(const AskingRow *row, guint count)
{
    char **texts = g_new0(char *, count + 1);
    for (guint i = 0; i < count; i++)
        texts[i] =
            text_has_markup(row->texts[i]) ? html_to_plain(row->texts[i]) : g_strdup(row->texts[i]);
    return texts;
}

static bool is_needless(const ColumnWork *work, const Decision *decision, const AskingRow *row)
{
    const ColumnDecisions *column = work->column;
    if (column->task == TASK_SHORTEN)
        return decision_fits(column, row->texts[0]) ||
               asking_translates(work->asking, row->texts[0]);
    bool lacks_list =
        !decision->menu && decision_form_has_dropdown(work->form, work->asking->place);
    return !*decision->key || lacks_list;
}

static Decision *decision_for(ColumnWork *work, const AskingRow *row, GError **error)
{
    g_autofree char *inputs = inputs_of(work, row->row), *key = key_of(work, row, inputs);
    Decision *decision = g_hash_table_lookup(work->by_key, key);
    Menu *menu;
    if (decision || !find_menu(work, row->row, inputs, &menu, error))
        return decision;
    decision = g_new(Decision, 1);
    *decision = (Decision){
        .name = text_excerpt(*row->texts[0] ? row->texts[0] : key, NAME_CHARACTERS), .menu = menu};
    decision->key = g_steal_pointer(&key);
    g_ptr_array_add(work->column->decisions, decision);
    g_hash_table_insert(work->by_key, decision->key, decision);
    note_first_text(work, decision, row->texts[0]);
    recall(work, decision, row);
    if (decision->state != DECISION_USERS && is_needless(work, decision, row)) {
        decision->state = DECISION_NEEDLESS;
        g_clear_pointer(&decision->answer, g_free);
    } else if (!decision->answer || !*decision->answer || decision->state == DECISION_FRESH ||
               json_object_get(work->asking->json, "replies")) {
        decision->texts = plain_texts(row, work->asking->fields->len);
    }
    return decision;
}

/* An assistant's reply is an answer, or a list of that and the words that state it. */
static void take_reply(const ColumnDecisions *column, Decision *decision, const json_t *reply)
{
    g_autofree char *answer =
        json_scalar_text(json_is_array(reply) ? json_array_get(reply, 0) : reply);
    const char *quote = json_string_value(json_array_get(reply, 1));
    if (!*answer || g_str_equal(answer, DECISION_UNKNOWN))
        decision_settle(decision, "");
    else if (decision_support(column, decision, answer, quote) != SUPPORT_NONE)
        decision_settle(decision, answer);
    else
        decision->hint = g_steal_pointer(&answer);
}

static void take_replies(const ColumnWork *work)
{
    const json_t *replies = json_object_get(work->asking->json, "replies");
    EACH (Decision, decision, replies ? work->column->decisions : NULL) {
        g_autofree char *id = decision_id(decision);
        const json_t *reply = json_object_get(replies, id);
        /* A later reply overrules an earlier one, but nothing overrules the user. */
        if (reply && decision->state != DECISION_USERS && decision->state != DECISION_NEEDLESS)
            take_reply(work->column, decision, reply);
    }
    json_object_del(work->asking->json, "replies");
}

static void keep_answers(const ColumnWork *work)
{
    json_t *rule = work->asking->json;
    EACH (const Decision, decision, work->column->decisions) {
        if (decision->state != DECISION_FRESH)
            continue;
        g_autoptr(json_t) answer = json_text(decision->answer);
        json_object_set(json_object_at(rule, "answers"), decision->key, answer);
        json_object_set(work->remembered, decision->key, answer);
    }
}

/* An open decision gets no default, which would pass for an answer. */
static bool write_values(const ColumnWork *work, Mapped *mapped, GError **error)
{
    const AskingColumn *asking = work->asking;
    for (guint i = 0; i < asking->rows->len; i++) {
        const AskingRow *row = &g_array_index(asking->rows, AskingRow, i);
        const Decision *decision = work->of_rows->pdata[i];
        const char *answer = decision->answer ? decision->answer : "";
        NewValue undecided = {.row = row->row, .place = asking->place};
        if (decision->state == DECISION_OPEN)
            g_array_append_val(mapped->new_values, undecided);
        if (work->column->task == TASK_SHORTEN && !*answer && decision->state != DECISION_USERS)
            answer = row->texts[0];
        else if (decision->state == DECISION_OPEN)
            continue;
        Value *cell = mapped->values + (size_t)row->row * mapped->columns->len + asking->place;
        if (!asking_value(asking, row, answer, cell, error))
            return false;
    }
    return true;
}

static bool decide_column(const DecisionWork *whole, DecisionForm *form, Mapped *mapped,
                          const AskingColumn *asking, GError **error)
{
    ColumnDecisions *column = decision_form_column(form, asking, whole->key_column, error);
    if (!column)
        return false;
    g_ptr_array_add(whole->made, column);
    g_autoptr(GArray) inputs = decision_form_inputs(form, asking->place);
    g_auto(ColumnWork) work = {
        .form = form,
        .asking = asking,
        .column = column,
        .inputs = inputs,
        .menus = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .by_key = g_hash_table_new(text_hash_string, g_str_equal),
        .by_first = g_hash_table_new_full(text_hash_string, g_str_equal, g_free, NULL),
        .corrections = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .of_rows = g_ptr_array_new(),
        .remembered = json_object_at(whole->memory, column->signature),
    };
    EACH_MEMBER (key, value, json_object_get(asking->json, "corrections"))
        g_hash_table_insert(work.corrections, text_lookup_key(key), value);
    EACH_ITEM (const AskingRow, row, asking->rows) {
        Decision *decision = keep_going(error) ? decision_for(&work, row, error) : NULL;
        if (!decision)
            return false;
        decision->rows++;
        g_ptr_array_add(work.of_rows, decision);
    }
    take_replies(&work);
    const Decider *decider = &whole->decider;
    bool is_done = !decider->decide || !decisions_count(column, DECISION_OPEN) ||
                   decider->decide(decider->data, column, error);
    column->needs_review = column->task == TASK_CHOOSE && *whole->has_small_model;
    keep_answers(&work);
    if (!is_done || !write_values(&work, mapped, error))
        return false;
    decisions_account(column, asking, mapped);
    return true;
}

/* All columns */

static bool waits_for_another(DecisionForm *form, const GPtrArray *left, const AskingColumn *asking)
{
    g_autoptr(GArray) inputs = decision_form_inputs(form, asking->place);
    EACH_ITEM (const int, place, inputs)
        EACH (const AskingColumn, other, left)
            if (other->place == *place)
                return true;
    return false;
}

/* The first whose list waits for none of the others. Of lists that wait in a circle, any. */
static guint next_column(DecisionForm *form, const GPtrArray *left)
{
    for (guint i = 0; i < left->len; i++)
        if (!waits_for_another(form, left, left->pdata[i]))
            return i;
    return 0;
}

static bool fail_in_column(const DecisionForm *form, const AskingColumn *asking, GError **error)
{
    g_autofree char *title = survey_column_title(form->survey, form->columns[asking->place]);
    return fail_at(error, "column %s", title);
}

bool decisions_make(void *data, Mapped *mapped, const GPtrArray *asking, GError **error)
{
    const DecisionWork *work = data;
    g_auto(DecisionForm) form = {0};
    if (!decision_form_init(&form, work, mapped, error))
        return false;
    /* A mistake in the last column shows before the first is paid for. */
    g_autoptr(GPtrArray) left = g_ptr_array_new();
    EACH (AskingColumn, each, asking) {
        g_autoptr(ColumnDecisions) trial =
            decision_form_column(&form, each, work->key_column, error);
        if (!trial)
            return fail_in_column(&form, each, error);
        g_ptr_array_add(left, each);
    }
    while (left->len) {
        const AskingColumn *next = g_ptr_array_remove_index(left, next_column(&form, left));
        if (!decide_column(work, &form, mapped, next, error))
            return fail_in_column(&form, next, error);
    }
    return true;
}
