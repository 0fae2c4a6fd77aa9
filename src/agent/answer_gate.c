#include "agent/answer_gate.h"

#include "agent/figure.h"
#include "agent/prose_check.h"
#include "base/cancel.h"
#include "calc/calc.h"

#define FIGURE_OPENING "{="
#define MOST_PROBLEMS_TOLD 12

struct AnswerGate {
    ToolContext *context;
    GHashTable *seen; /* The formulas whose results the model has been shown. */
    bool has_asked_for_cells;
};

/* A reply, as it is read. */
typedef struct {
    json_t *parts;
    GString *text;  /* With the figures' values. */
    GString *prose; /* With a mark in place of each figure. */
    GPtrArray *problems;
    int figures, unseen_figures;
} Wording;

AnswerGate *answer_gate_new(ToolContext *context)
{
    AnswerGate *gate = g_new(AnswerGate, 1);
    *gate = (AnswerGate){.context = context,
                         .seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return gate;
}

void answer_gate_free(AnswerGate *gate)
{
    g_hash_table_unref(gate->seen);
    g_free(gate);
}

/* True the first time. */
static bool mark_seen(AnswerGate *gate, const char *formula)
{
    return g_hash_table_add(gate->seen, g_strchomp(g_strdup(formula + strspn(formula, "= "))));
}

void answer_gate_note_call(AnswerGate *gate, const char *tool, const json_t *arguments)
{
    if (g_str_equal(tool, "calculate"))
        EACH_JSON (formula, json_object_get(arguments, "formulas"))
            mark_seen(gate, json_string_value(formula));
}

/* The first of `ends` that is outside quotes, brackets and arrays; or the end of the text. */
static const char *find_outside(const char *at, const char *ends)
{
    char quote = 0;
    for (int braces = 0, brackets = 0; *at; at++) {
        if (quote)
            quote = *at == quote ? 0 : quote;
        else if (*at == '[' || *at == ']')
            brackets += *at == '[' ? 1 : -1;
        else if (brackets)
            continue;
        else if (*at == '"' || *at == '\'')
            quote = *at;
        else if (!braces && strchr(ends, *at))
            break;
        else if (*at == '{' || *at == '}')
            braces += *at == '{' ? 1 : -1;
    }
    return at;
}

static void add_prose(Wording *wording, const char *start, const char *end)
{
    if (start == end)
        return;
    g_string_append_len(wording->text, start, end - start);
    g_string_append_len(wording->prose, start, end - start);
    json_array_append_new(
        wording->parts,
        json_pack("{so}", "text", json_take_text(g_strndup(start, (size_t)(end - start)))));
}

/* From its opening brace. Returns what follows it. */
static const char *add_figure(AnswerGate *gate, Book *book, Wording *wording, const char *opening)
{
    const char *bar = find_outside(opening + 1, "|}");
    const char *closing = bar + strcspn(bar, "}");
    if (!*closing) {
        g_ptr_array_add(wording->problems, g_strdup("a figure lacks its closing }"));
        return closing;
    }
    g_autofree char *formula = g_strchomp(g_strndup(opening + 1, (size_t)(bar - opening - 1)));
    g_autofree char *format =
        bar < closing ? g_strstrip(g_strndup(bar + 1, (size_t)(closing - bar - 1))) : NULL;
    g_autoptr(GError) error = NULL;
    json_t *figure = figure_calculate(book, formula, format && *format ? format : NULL, &error);
    g_string_append(wording->prose, "…");
    wording->figures++;
    if (!figure) {
        g_ptr_array_add(wording->problems, g_strdup_printf("{%s}: %s", formula, error->message));
        return closing + 1;
    }
    if (mark_seen(gate, formula) && !figure_is_one_cell(formula))
        wording->unseen_figures++;
    g_string_append(wording->text, json_get_text(figure, "text", ""));
    json_array_append_new(wording->parts, figure);
    return closing + 1;
}

static void read_wording(AnswerGate *gate, Book *book, const char *reply, Wording *wording)
{
    for (const char *opening; (opening = strstr(reply, FIGURE_OPENING));) {
        add_prose(wording, reply, opening);
        reply = add_figure(gate, book, wording, opening);
    }
    add_prose(wording, reply, reply + strlen(reply));
}

static char *objection_to(AnswerGate *gate, const Wording *wording, int places)
{
    if (!wording->text->len && !wording->problems->len)
        return g_strdup("Your reply was empty. Call a tool, or write the answer.");
    if (!wording->figures && !places && !wording->problems->len && !gate->has_asked_for_cells) {
        gate->has_asked_for_cells = true;
        return g_strdup("That cites no cell. Call a tool, or write the answer with its cells and "
                        "figures. If the workbook cannot answer the question, say why.");
    }
    if (!wording->problems->len && !wording->unseen_figures)
        return NULL;
    GString *objection = g_string_new("The user has not seen that answer yet.");
    for (guint i = 0; i < MIN(wording->problems->len, MOST_PROBLEMS_TOLD); i++)
        g_string_append_printf(objection, "\n- %s", (char *)wording->problems->pdata[i]);
    /* Words such as "rose" must be chosen with the figure in sight. */
    if (wording->unseen_figures)
        g_string_append_printf(objection,
                               "\nIt has figures that you had not calculated. Check that your "
                               "words fit them:\n%s",
                               wording->text->str);
    g_string_append(objection, "\nWrite the whole answer again, with its {=FORMULA} figures.");
    return g_string_free(objection, false);
}

bool answer_gate_judge(AnswerGate *gate, const char *reply, char **objection, GError **error)
{
    Job *job = gate->context->job;
    g_autoptr(Book) book = tool_open_original(gate->context, error);
    if (!book || !book_load_sheets(book, error) || !calc_update(book, error))
        return false;
    g_autoptr(json_t) parts = json_array();
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) prose = g_string_new(NULL);
    g_autoptr(GPtrArray) problems = g_ptr_array_new_with_free_func(g_free);
    Wording wording = {.parts = parts, .text = text, .prose = prose, .problems = problems};
    g_autofree char *trimmed = g_strstrip(g_utf8_make_valid(reply, -1));
    read_wording(gate, book, trimmed, &wording);
    int places = prose_check(book, prose->str, job->request, problems);
    if (!keep_going(error))
        return false;
    *objection = objection_to(gate, &wording, places);
    if (!*objection)
        job->answer = json_pack("{so sO}", "text", json_text(text->str), "parts", parts);
    return true;
}
