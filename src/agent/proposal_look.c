#include "agent/proposal_look.h"

#include "base/array.h"
#include "base/text.h"
#include "model/conversation.h"
#include "source/summary.h"
#include "tools/interview/interview.h"

enum {
    NAME_CHARACTERS = 40,
    ENTRY_CHARACTERS = 200, /* An entry that is cut cannot be copied into a mapping. */
    ENTRIES_SHOWN = 6,
    PAGE_CHARACTERS = 5000, /* Of a page's whole summary, from which its lists are taken. */
};

/* How much is said of each thing. The fullest that fits is taken. */
typedef struct {
    size_t sample, unused_sample, help, finding, whole_list; /* Characters. */
    guint unused_fields, other_columns, questions;
    bool page_lists;
} Detail;

/* What is open goes last, since a point that is not seen here costs a turn. */
static const Detail DETAILS[] = {
    {.sample = 40,
     .unused_sample = 40,
     .help = 160,
     .finding = 400,
     .whole_list = 400,
     .unused_fields = 60,
     .other_columns = 60,
     .questions = 60,
     .page_lists = true},
    {.sample = 24,
     .unused_sample = 24,
     .help = 60,
     .finding = 300,
     .whole_list = 300,
     .unused_fields = 40,
     .other_columns = 40,
     .questions = 60,
     .page_lists = true},
    {.sample = 20,
     .unused_sample = 16,
     .finding = 240,
     .whole_list = 200,
     .unused_fields = 30,
     .other_columns = 20,
     .questions = 60,
     .page_lists = true},
    {.sample = 20,
     .finding = 200,
     .whole_list = 200,
     .unused_fields = 30,
     .other_columns = 10,
     .questions = 60,
     .page_lists = true},
    {.sample = 16,
     .finding = 160,
     .whole_list = 200,
     .unused_fields = 20,
     .questions = 60,
     .page_lists = true},
    {.finding = 120, .unused_fields = 15, .questions = 40},
    {.finding = 100, .unused_fields = 15, .questions = 12},
};

static void append_short(GString *out, const char *before, const char *text, size_t characters)
{
    if (!characters || !text || !*text)
        return;
    g_autofree char *cut = text_shorten(text, characters);
    g_string_append_printf(out, "%s%s", before, cut);
}

/* Whether the rule is the one before it, but for taking the list's next item. */
static bool takes_next_item(const json_t *rule, const json_t *before)
{
    int item = json_get_int(before, "item", 0);
    if (!rule || !item)
        return false;
    g_autoptr(json_t) next = json_deep_copy(before);
    json_object_set_new(next, "item", json_integer(item + 1));
    return json_equal(rule, next);
}

static int last_of_series(const Feeds *feeds, int column)
{
    while (column < feeds->survey->column_count &&
           takes_next_item(feeds_rule(feeds, column + 1, true), feeds_rule(feeds, column, true)))
        column++;
    return column;
}

static void append_feeds(GString *out, const Feeds *feeds, const Detail *detail)
{
    for (int column = 1; column <= feeds->survey->column_count; column++) {
        const json_t *rule = feeds_rule(feeds, column, true);
        if (!rule)
            continue;
        const Feed *feed = &feeds->columns[column];
        const Proposal *proposal = feed->proposal;
        g_autofree char *how = feeds_describe_rule(rule);
        g_string_append(out, column_name(column).text);
        append_short(out, " ", feed->header, NAME_CHARACTERS);
        if (proposal->follows) {
            g_string_append_printf(out, " <- what suits %s", column_name(proposal->follows).text);
        } else {
            g_string_append_printf(out, " <- %s", proposal->field ? proposal->field : "a constant");
            append_short(out, ", ", how, NAME_CHARACTERS);
        }
        append_short(out, ": ", proposal->sample, detail->sample);
        int last = last_of_series(feeds, column);
        if (last > column + 1) {
            g_string_append_printf(out, "\n%s to %s <- its next items",
                                   column_name(column + 1).text, column_name(last).text);
            column = last;
        }
        g_string_append_c(out, '\n');
    }
}

static void append_unused_fields(GString *out, const Feeds *feeds, const Detail *detail)
{
    guint unused = 0;
    for (guint i = 0; i < feeds->fields->len; i++) {
        const char *field = feeds->fields->pdata[i];
        if (feeds_use_field(feeds, field) || unused++ >= detail->unused_fields)
            continue;
        g_string_append_printf(out, "%s%s", unused == 1 ? "Unused fields: " : "; ", field);
        append_short(out, ": ", feeds->samples->pdata[i], detail->unused_sample);
    }
    if (unused > detail->unused_fields)
        g_string_append_printf(out, "; and %u more", unused - detail->unused_fields);
    g_string_append(out, unused ? "\n" : "");
}

/* A page's variants and its true price are not among its fields. */
static void append_page(GString *out, const Feeds *feeds)
{
    static const char *const PARTS[] = {"visible_prices", "price_note", "lists", "lists_note"};
    if (!feeds->records || !g_str_equal(feeds->records->kind, "page"))
        return;
    g_autoptr(json_t) summary =
        source_summary(feeds->records, &(SummaryRequest){.characters = PAGE_CHARACTERS}, NULL);
    g_autoptr(json_t) shown = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(PARTS); i++)
        if (json_object_get(summary, PARTS[i]))
            json_object_set(shown, PARTS[i], json_object_get(summary, PARTS[i]));
    g_autofree char *text = json_compact(shown);
    g_string_append_printf(out, "On the page: %s\n", text);
}

static bool is_asked_about(const GPtrArray *open, int column)
{
    EACH (const FillQuestion, question, open)
        if (question->column == column)
            return true;
    return false;
}

static void append_other_columns(GString *out, const Feeds *feeds, const GPtrArray *open,
                                 const Detail *detail)
{
    guint count = 0;
    for (int column = 1; column <= feeds->survey->column_count; column++) {
        const char *header = feeds->columns[column].header;
        if (!*header || feeds_rule(feeds, column, true) || is_asked_about(open, column) ||
            count++ >= detail->other_columns)
            continue;
        g_string_append_printf(out, "%s%s", count == 1 ? "Other columns: " : "; ",
                               column_name(column).text);
        append_short(out, " ", header, NAME_CHARACTERS);
    }
    if (count > detail->other_columns)
        g_string_append_printf(out, detail->other_columns ? "; and %u more" : "%u other columns",
                               count - detail->other_columns);
    g_string_append(out, count ? "\n" : "");
}

static void append_offered_fields(GString *out, const FillQuestion *question)
{
    int fields = 0;
    EACH_ITEM (const QuestionChoice, choice, question->choices)
        if (choice->answer.kind == ANSWER_FIELD && *choice->answer.text)
            append_short(out, fields++ ? " | " : " Fields: ", choice->label, NAME_CHARACTERS);
}

static bool list_fits(const GPtrArray *entries, size_t characters)
{
    size_t used = 0;
    for (guint i = 0; i < entries->len && used <= characters; i++)
        used += (size_t)g_utf8_strlen(entries->pdata[i], -1) + 1;
    return used <= characters;
}

/* The whole list if it is short, else the entries that the question offers. */
static char *describe_list(const FillQuestion *question, const Detail *detail)
{
    GString *out = g_string_new(NULL);
    guint shown = 0;
    if (list_fits(question->entries, detail->whole_list)) {
        EACH (const char, entry, question->entries)
            append_short(out, shown++ ? " | " : " List: ", entry, ENTRY_CHARACTERS);
        return g_string_free(out, false);
    }
    EACH_ITEM (const QuestionChoice, choice, question->choices)
        if (choice->answer.kind == question->typed.kind && *choice->answer.text &&
            shown < ENTRIES_SHOWN)
            append_short(out, shown++ ? " | " : " List: ", choice->label, ENTRY_CHARACTERS);
    if (question->entries->len > shown)
        g_string_append_printf(out, " (%u in its list)", question->entries->len);
    return g_string_free(out, false);
}

/* The question's text, without its column's title or a closing question that asks for nothing new.
 */
static char *statement_of(const FillQuestion *question)
{
    const char *text = question->text;
    if (question->title && g_str_has_prefix(text, question->title))
        text += strlen(question->title);
    text += strspn(text, ": ");
    bool asks_plainly = question->kind == QUESTION_REQUIRED || question->kind == QUESTION_VALUE ||
                        question->kind == QUESTION_DEFAULT;
    const char *stop = asks_plainly && g_str_has_suffix(text, "?") ? g_strrstr(text, ". ") : NULL;
    return stop ? g_strndup(text, (size_t)(stop + 1 - text)) : g_strdup(text);
}

static bool wants_a_source(const FillQuestion *question)
{
    return question->kind == QUESTION_REQUIRED && question->typed.kind == ANSWER_CONSTANT;
}

/* A column's questions share a line, and say its list once. `before` may be NULL. */
static void append_question(GString *out, const FillQuestion *question, const FillQuestion *before,
                            const Detail *detail)
{
    bool goes_on = before && question->column && before->column == question->column;
    if (!goes_on) {
        g_string_append(out, "\n-");
        append_short(out, " ", question->title, NAME_CHARACTERS);
    }
    g_autofree char *statement = statement_of(question);
    if (question->kind == QUESTION_FIELD)
        g_string_append(out, " unsure, left out.");
    else if (wants_a_source(question))
        g_string_append(out, " required, empty.");
    else
        append_short(out, " ", statement, detail->finding);
    for (guint i = 0; question->kind == QUESTION_EXISTING && i < question->samples->len; i++)
        append_short(out, "\n  ", question->samples->pdata[i], 2 * NAME_CHARACTERS);
    append_offered_fields(out, question);
    g_autofree char *list = describe_list(question, detail);
    g_autofree char *said = goes_on ? describe_list(before, detail) : NULL;
    if (g_strcmp0(list, said) != 0)
        g_string_append(out, list);
    if (wants_a_source(question))
        append_short(out, " Help: ", question->help, detail->help);
}

/* Those that block the store come first, in case not all fit. */
static void append_questions(GString *out, const GPtrArray *open, const Detail *detail)
{
    guint count = 0;
    const FillQuestion *before = NULL;
    for (int optional = 0; optional <= 1; optional++) {
        EACH (const FillQuestion, question, open) {
            if (question->kind == QUESTION_PROPOSALS || question->is_optional != optional ||
                count++ >= detail->questions)
                continue;
            g_string_append(out, before ? "" : "Open:");
            append_question(out, question, before, detail);
            before = question;
        }
    }
    if (count > detail->questions)
        g_string_append_printf(out, "\n- and %u more", count - detail->questions);
    g_string_append(out, count ? "\n" : "Its draft passes every check.\n");
}

static char *write_look(const Interview *interview, const GPtrArray *open, const Detail *detail)
{
    GString *out = g_string_new(NULL);
    const GPtrArray *sources = interview_job(interview)->sources;
    const Feeds *feeds;
    for (int source = 0; (feeds = interview_feeds(interview, source)); source++) {
        g_string_append_printf(
            out, "\nProposal for the %d records of %s, into sheet \"%s\" from row %d:\n",
            feeds->record_count, (char *)sources->pdata[source], feeds->survey->sheet->name,
            feeds->survey->data_start_row);
        append_feeds(out, feeds, detail);
        append_unused_fields(out, feeds, detail);
        if (detail->page_lists)
            append_page(out, feeds);
        if (source == 0)
            append_other_columns(out, feeds, open, detail);
    }
    if (sources->len > 1)
        g_string_append(out, "\nThe points below suppose that each source has its own products. If "
                             "one only says more of another's, `join` it in a single fill.\n");
    append_questions(out, open, detail);
    return g_string_free(out, false);
}

char *proposal_look(ToolContext *context, int tokens)
{
    guint shown_before = context->shown_warnings->len;
    g_autoptr(Interview) interview = interview_new(context, NULL);
    g_autoptr(GPtrArray) open =
        interview ? interview_questions(interview, QUESTIONS_ALL, NULL) : NULL;
    /* The look shortens and omits, so it is no refusal: what it met cannot be accepted yet. */
    g_ptr_array_set_size(context->shown_warnings, (int)shown_before);
    if (!open)
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(DETAILS); i++) {
        g_autofree char *look = write_look(interview, open, &DETAILS[i]);
        if (estimate_tokens(look) <= tokens)
            return g_steal_pointer(&look);
    }
    return NULL;
}
