/* The questions about values that a column's list, or a plan's table, does not have. */
#include "base/array.h"
#include "base/text.h"
#include "tools/interview/asker.h"

enum {
    LONG_LIST = 200,        /* In one, many entries are spelled somewhat like any value. */
    MOST_VALUES_ASKED = 50, /* Of one column at a time. The rest follow once these are settled. */
};

/* Without a list, the entries that the table has already are the likeliest. */
static void offer_plain_entries(FillQuestion *question, const Feed *feed, const char *value)
{
    const json_t *rule = feed->proposal->rule, *table = json_object_get(rule, "table");
    FillAnswer answer = {.kind = ANSWER_ENTRY, .subject = value, .text = ""};
    bool has_default = json_object_get(rule, "default");
    g_autoptr(GPtrArray) used = g_ptr_array_new();
    EACH_MEMBER (key, entry, has_default && !question->entries->len ? table : NULL) {
        const char *text = json_string_value(entry);
        if (text && *text && used->len < ENTRIES_OFFERED &&
            !g_ptr_array_find_with_equal_func(used, text, g_str_equal, NULL))
            g_ptr_array_add(used, (char *)text);
    }
    question_offer_entries(question, used);
    g_autofree char *fallback = json_scalar_text(json_object_get(rule, "default"));
    question_offer(question, has_default ? "Give it the default" : "Leave those cells empty",
                   has_default ? fallback : NULL, answer);
    if (!question->entries->len)
        question_offer_text(question, "Write it as it is", value);
}

static void ask_for_entry(const Asker *asker, const Blocked *blocked, const char *value, int count,
                          Address at, const GPtrArray *shortlist)
{
    if (asker_can_set_aside(asker, blocked) &&
        interview_sets_aside(asker->interview, blocked->column, value))
        return;
    g_autofree char *shown = value_quote(value_text(value), SAMPLE_CHARACTERS);
    bool is_new = blocked->finding->code == CODE_NEW_VALUE;
    FillQuestion *question =
        question_add(asker->open, asker->interview, QUESTION_VALUE, blocked->column,
                     "%s is %s (%d row(s)). What should stand for it?", shown,
                     is_new ? "new to the plan" : "not in its list", count);
    const char *sure = asker->interview->replay
                           ? planned_guess(asker->interview, blocked->column, value, &shortlist)
                           : NULL;
    question_take_text(question, (FillAnswer){.kind = ANSWER_ENTRY, .subject = value});
    const GPtrArray *open = asker->open;
    const FillQuestion *previous = open->len > 1 ? open->pdata[open->len - 2] : NULL;
    question_list_entries(open, asker->rules, asker->interview->survey, at);
    bool is_short = question->entries->len <= ENTRIES_OFFERED;
    /* Searching a long list takes a moment, so it is done only for the value that is asked next. */
    bool is_next = !previous || previous->column != at.column;
    g_autoptr(GPtrArray) offered = !is_short && is_next
                                       ? question_search(question->entries, value, NEAREST_OFFERED)
                                       : g_ptr_array_new();
    bool words_suffice = offered->len && question->entries->len > LONG_LIST;
    const GPtrArray *more = is_short ? question->entries : words_suffice ? NULL : shortlist;
    for (guint i = 0; more && i < more->len; i++)
        if (!g_ptr_array_find_with_equal_func(offered, more->pdata[i], g_str_equal, NULL))
            g_ptr_array_add(offered, more->pdata[i]);
    if (sure && g_ptr_array_find_with_equal_func(question->entries, sure, g_str_equal, NULL)) {
        guint place;
        if (g_ptr_array_find_with_equal_func(offered, sure, g_str_equal, &place))
            g_ptr_array_remove_index(offered, place);
        g_ptr_array_insert(offered, 0, (char *)sure);
        question->usual = 0;
    }
    question_offer_entries(question, offered);
    offer_plain_entries(question, interview_field_feed(asker->interview, blocked->column), value);
    bool has_others = (guint)count < blocked->cells->len;
    if (has_others && asker->interview->is_answerable && asker_can_set_aside(asker, blocked))
        question_offer(question, "Set aside the products with this value", NULL,
                       (FillAnswer){.kind = ANSWER_READY_ONLY, .subject = value});
    asker_offer_ways_out(asker, question, blocked, "Keep all of this column's values as they are");
}

static bool is_answered(const Feed *feed, const char *value)
{
    return json_object_get(feed->answered_entries, value) != NULL;
}

/* The matcher knows the source's own spelling, also of several values in one cell. */
static bool ask_for_open_values(const Asker *asker, const Blocked *blocked, const Feed *feed)
{
    const GPtrArray *values = feed->proposal->open_values;
    int asked = 0;
    for (guint i = 0; i < values->len && asked < MOST_VALUES_ASKED; i++) {
        const OpenValue *open = values->pdata[i];
        if (is_answered(feed, open->value) ||
            interview_sets_aside(asker->interview, blocked->column, open->value))
            continue;
        ask_for_entry(asker, blocked, open->value, open->count,
                      g_array_index(blocked->cells, Address, 0), open->shortlist);
        asked++;
    }
    return asked > 0;
}

typedef struct {
    char *text;
    Address first;
    int count;
} CellValue;

/* The source's value that the rule's table turned into this one; else this one. */
static const char *before_table(const Feed *feed, const char *text)
{
    const char *key;
    json_t *entry;
    json_object_foreach (json_object_get(feed->proposal->rule, "table"), key, entry)
        if (!is_answered(feed, key) && !g_strcmp0(json_string_value(entry), text))
            return key;
    return text;
}

/* The items of a cell that has several, or else the whole value. */
static char **split_fault(const Asker *asker, const CellFault *fault, const Feed *feed)
{
    const json_t *rule = feed->proposal->rule;
    bool has_items = json_object_get(rule, "separator") ||
                     (json_object_get(rule, "split") && !json_object_get(rule, "item"));
    const char *separator = json_get_text(rule, "separator", ", ");
    g_autofree char *text = cell_fault_value(asker->reviewed, fault);
    return g_strsplit(text, *separator ? separator : ", ", has_items && !fault->given ? -1 : 1);
}

/* For a list that depends on the row, an entry that was remembered from another list, or a plan. */
static bool ask_for_cell_values(const Asker *asker, const Blocked *blocked, const Feed *feed)
{
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(CellValue));
    EACH_MEMBER (key, entry, feed->answered_entries) {
        g_hash_table_insert(places, g_utf8_casefold(key, -1), NULL);
        g_hash_table_insert(places, g_utf8_casefold(json_string_value(entry), -1), NULL);
    }
    g_hash_table_insert(
        places, g_utf8_casefold(json_get_text(feed->proposal->rule, "if_empty", ""), -1), NULL);
    EACH_ITEM (const CellFault, fault, asker->reviewed->faults) {
        if (!finding_is_like(blocked->finding, fault->finding))
            continue;
        g_auto(GStrv) items = split_fault(asker, fault, feed);
        const Choices *list =
            g_strv_length(items) > 1 ? rules_list_at(asker->rules, fault->at) : NULL;
        for (char **item = items; *item; item++) {
            if (list && choices_find(list, value_text(*item)))
                continue;
            g_autofree char *folded = g_utf8_casefold(*item, -1);
            void *place;
            if (g_hash_table_lookup_extended(places, folded, NULL, &place)) {
                if (place)
                    g_array_index(values, CellValue, GPOINTER_TO_UINT(place) - 1).count++;
            } else if (values->len < MOST_VALUES_ASKED) {
                bool is_accepted = planned_accepts_value(asker->interview, fault->finding, *item);
                CellValue value = {.first = fault->at, .count = 1};
                value.text = is_accepted ? NULL : g_strdup(*item);
                g_array_append_vals(values, &value, is_accepted ? 0 : 1);
                g_hash_table_insert(places, g_steal_pointer(&folded),
                                    GUINT_TO_POINTER(is_accepted ? 0 : values->len));
            }
        }
    }
    bool is_new = blocked->finding->code == CODE_NEW_VALUE;
    EACH_ITEM (const CellValue, value, values) {
        ask_for_entry(asker, blocked, is_new ? value->text : before_table(feed, value->text),
                      value->count, value->first, NULL);
        g_free(value->text);
    }
    return values->len > 0;
}

bool ask_about_values(const Asker *asker, const Blocked *blocked, const Feed *feed)
{
    return ask_for_open_values(asker, blocked, feed) || ask_for_cell_values(asker, blocked, feed);
}
