#include "agent/proposal_look.h"

#include "base/array.h"
#include "base/text.h"
#include "model/conversation.h"
#include "tools/interview/interview.h"

enum { NAME_CHARACTERS = 40, ENTRIES_SHOWN = 6 };

/* How much is said of each thing. The fullest that fits is taken. */
typedef struct {
    size_t sample, help, finding; /* Characters. */
    guint unused_fields, questions;
} Detail;

static const Detail DETAILS[] = {
    {.sample = 40, .help = 160, .finding = 400, .unused_fields = 60, .questions = 60},
    {.sample = 24, .help = 60, .finding = 240, .unused_fields = 40, .questions = 40},
    {.sample = 16, .help = 0, .finding = 160, .unused_fields = 25, .questions = 25},
    {.sample = 0, .help = 0, .finding = 100, .unused_fields = 15, .questions = 12},
};

static void append_short(GString *out, const char *before, const char *text, size_t characters)
{
    if (!characters || !text || !*text)
        return;
    g_autofree char *cut = text_shorten(text, characters);
    g_string_append_printf(out, "%s%s", before, cut);
}

static void append_feeds(GString *out, const Feeds *feeds, const Detail *detail)
{
    for (int column = 1; column <= feeds->survey->column_count; column++) {
        const json_t *rule = feeds_rule(feeds, column, true);
        if (!rule)
            continue;
        const Feed *feed = &feeds->columns[column];
        g_autofree char *how = feeds_describe_rule(rule);
        g_string_append(out, column_name(column).text);
        append_short(out, " ", feed->header, NAME_CHARACTERS);
        g_string_append_printf(out, " <- %s",
                               feed->proposal->field ? feed->proposal->field : "a constant");
        append_short(out, ", ", how, NAME_CHARACTERS);
        append_short(out, ": ", feed->proposal->sample, detail->sample);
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
        append_short(out, ": ", feeds->samples->pdata[i], detail->sample);
    }
    if (unused > detail->unused_fields)
        g_string_append_printf(out, "; and %u more", unused - detail->unused_fields);
    g_string_append(out, unused ? "\n" : "");
}

static void append_shortlist(GString *out, const FillQuestion *question)
{
    int fields = 0, entries = 0;
    EACH_ITEM (const QuestionChoice, choice, question->choices)
        if (choice->answer.kind == ANSWER_FIELD && *choice->answer.text)
            append_short(out, fields++ ? " | " : " Fields: ", choice->label, NAME_CHARACTERS);
    EACH_ITEM (const QuestionChoice, choice, question->choices)
        if (question->entries->len && choice->answer.kind == question->typed.kind &&
            *choice->answer.text && entries < ENTRIES_SHOWN)
            append_short(out, entries++ ? " | " : " List: ", choice->label, 2 * NAME_CHARACTERS);
    if (question->entries->len > (guint)entries)
        g_string_append_printf(out, " (%u in its list)", question->entries->len);
}

static void append_question(GString *out, const FillQuestion *question, const Detail *detail)
{
    g_string_append(out, "-");
    append_short(out, " ", question->title, NAME_CHARACTERS);
    if (question->kind == QUESTION_FIELD)
        g_string_append(out, " is unsure, and left out.");
    else if (question->kind == QUESTION_REQUIRED && question->typed.kind == ANSWER_CONSTANT)
        g_string_append(out, " is required, and empty.");
    else
        append_short(out, " ", question->text, detail->finding);
    for (guint i = 0; question->kind == QUESTION_EXISTING && i < question->samples->len; i++)
        append_short(out, "\n  ", question->samples->pdata[i], 2 * NAME_CHARACTERS);
    append_shortlist(out, question);
    if (question->kind == QUESTION_REQUIRED)
        append_short(out, " Help: ", question->help, detail->help);
    g_string_append_c(out, '\n');
}

/* Those that block the store come first, in case not all fit. */
static void append_questions(GString *out, const GPtrArray *open, const Detail *detail)
{
    guint count = 0;
    for (int optional = 0; optional <= 1; optional++) {
        for (guint i = 0; i < open->len; i++) {
            const FillQuestion *question = open->pdata[i];
            if (question->kind == QUESTION_PROPOSALS || question->is_optional != optional ||
                count++ >= detail->questions)
                continue;
            g_string_append(out, count == 1 ? "Open:\n" : "");
            append_question(out, question, detail);
        }
    }
    if (count > detail->questions)
        g_string_append_printf(out, "- and %u more\n", count - detail->questions);
    g_string_append(out, count ? "" : "Its draft passes every check.\n");
}

static char *write_look(const Interview *interview, const GPtrArray *open, const Detail *detail)
{
    GString *out = g_string_new(NULL);
    const Feeds *feeds;
    for (int source = 0; (feeds = interview_feeds(interview, source)); source++) {
        const char *name = interview_job(interview)->sources->pdata[source];
        g_string_append_printf(
            out, "\nProposal for the %d records of %s, into sheet \"%s\" from row %d:\n",
            feeds->record_count, name, feeds->survey->sheet->name, feeds->survey->data_start_row);
        append_feeds(out, feeds, detail);
        append_unused_fields(out, feeds, detail);
    }
    append_questions(out, open, detail);
    return g_string_free(out, false);
}

char *proposal_look(ToolContext *context, int tokens)
{
    g_autoptr(Interview) interview = interview_new(context, NULL);
    g_autoptr(GPtrArray) open =
        interview ? interview_questions(interview, QUESTIONS_ALL, NULL) : NULL;
    if (!open)
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(DETAILS); i++) {
        g_autofree char *look = write_look(interview, open, &DETAILS[i]);
        if (estimate_tokens(look) <= tokens)
            return g_steal_pointer(&look);
    }
    return NULL;
}
