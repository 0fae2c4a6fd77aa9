/* The questions about an upload that came back: one cause after the other, then the gate's. */
#include "base/array.h"
#include "base/text.h"
#include "template/acceptance.h"
#include "template/mapping/correction.h"
#include "template/rules.h"
#include "tools/draft.h"
#include "tools/interview/rejected.h"

enum {
    COLUMNS_OFFERED = 6,
    VALUE_CHARACTERS = 70,
    MESSAGE_CHARACTERS = 600,
    MOST_QUESTIONS = 500, /* At a time. The rest follow once these are settled. */
};

typedef struct {
    const Interview *interview;
    const Repair *repair;
    const ReviewedSheet *reviewed;
    Rules *rules; /* Of the draft, where a dependent list has its inputs. */
    GPtrArray *open;
    guint most;
} RepairAsker;

static const char *product_in(const RepairAsker *asker, int row)
{
    return asker->repair->products->pdata[row];
}

static const Meaning *meaning_at(const RepairAsker *asker, int column)
{
    static const Meaning none;
    return column <= asker->interview->survey->column_count
               ? requirements_meaning(asker->interview->requirements, column)
               : &none;
}

/* All of a short list, or what is nearest; never the value that was refused. */
static void offer_entries(const RepairAsker *asker, FillQuestion *question, Address at,
                          const char *refused)
{
    question_list_entries(asker->open, asker->rules, asker->interview->survey, at);
    bool is_short = question->entries->len <= ENTRIES_OFFERED;
    /* Searching a long list takes a moment, so it is done only for the first few questions. */
    g_autoptr(GPtrArray) near =
        !is_short && *refused && asker->open->len <= ENTRIES_OFFERED
            ? question_search(question->entries, refused, NEAREST_OFFERED + 1)
            : NULL;
    EACH (const char, entry, is_short ? question->entries : near)
        if (!g_str_equal(entry, refused))
            question_offer_text(question, entry, entry);
}

static void add_title_sample(const RepairAsker *asker, FillQuestion *question, int row)
{
    const Survey *survey = asker->interview->survey;
    for (int column = 1; column <= survey->column_count; column++) {
        Value title = sheet_value(survey->sheet, (Address){row, column});
        if (value_is_blank(title) || !meaning_is(meaning_at(asker, column), MEANING_TITLE))
            continue;
        g_autofree char *text = value_to_string(title);
        if (column != question->column)
            g_ptr_array_add(question->samples,
                            g_strdup_printf("%s: %s", product_in(asker, row), text));
        return;
    }
}

static FillQuestion *add_question(const RepairAsker *asker, const RejectionCause *cause,
                                  QuestionKind kind, int row, const char *asking)
{
    g_autofree char *message = text_excerpt(
        g_hash_table_lookup(cause->messages, GINT_TO_POINTER(row)), MESSAGE_CHARACTERS);
    FillQuestion *question =
        question_add(asker->open, asker->interview, kind, cause->column, "%s %d: \"%s\"\n%s",
                     cause->first->severity == SEVERITY_ERROR ? "Error" : "Warning", cause->number,
                     message, asking);
    question->row = row;
    question->cause = cause->number;
    question->is_optional = cause->first->severity != SEVERITY_ERROR;
    add_title_sample(asker, question, row);
    return question;
}

static void offer_to_leave(FillQuestion *question, const RejectionCause *cause, int others)
{
    g_autofree char *number = g_strdup_printf("%d", cause->number);
    /* A column that was only read out of a sentence may be the wrong one. */
    if (cause->column && !cause->first->field && !cause->first->cell.column)
        question_offer(question, "It is about another column", NULL,
                       (FillAnswer){.kind = ANSWER_ABOUT, .subject = number, .text = ""});
    if (question->is_optional)
        question->usual = (int)question->choices->len;
    question_offer(question, others ? "Leave all that have this message" : "Leave it as it is",
                   question->is_optional ? NULL : "it may be refused again",
                   (FillAnswer){.kind = ANSWER_LEAVE, .text = number});
}

static void offer_to_empty(const RepairAsker *asker, FillQuestion *question)
{
    if (!interview_requires(asker->interview, question->column) &&
        question->column != asker->repair->naming.key)
        question_offer_text(question, "Empty it", "");
}

/* A cause in a known column */

/* Each product has a value of its own there, which says nothing about another product's. */
static bool is_personal(const RepairAsker *asker, int column)
{
    MeaningKind kind = meaning_at(asker, column)->kind;
    return column == asker->repair->naming.key || kind == MEANING_SKU || kind == MEANING_ID ||
           kind == MEANING_BARCODE || kind == MEANING_TITLE || kind == MEANING_DESCRIPTION ||
           kind == MEANING_PRICE || kind == MEANING_STOCK || kind == MEANING_IMAGE ||
           kind == MEANING_VIDEO || kind == MEANING_LINK || meaning_is_measure(kind);
}

static bool may_repeat(const RepairAsker *asker, int column)
{
    const Meaning *meaning = meaning_at(asker, column);
    return column != asker->repair->naming.key && !meaning_is(meaning, MEANING_BARCODE) &&
           !meaning_is(meaning, MEANING_TITLE);
}

/* The values of a column that the marketplace took, and that are thus not wrong in themselves. */
static GHashTable *find_accepted_values(const RepairAsker *asker, int column)
{
    GHashTable *values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH_ITEM (const int, row, asker->repair->upload->occupied) {
        g_autofree char *text = asker->repair->worst[*row] == SEVERITY_NOTE
                                    ? repair_text_at(asker->repair, (Address){*row, column})
                                    : NULL;
        if (text)
            g_hash_table_add(values, correction_comparable(value_text(text)));
    }
    return values;
}

/* The cells of one cause that no answer has changed. */
typedef struct {
    const RejectionCause *cause;
    GArray *rows;
    const char *last_given; /* What the last of its other products was corrected to, or NULL. */
    int limit;              /* The length that it allows, or 0. */
    bool is_for_all; /* No accepted product is longer, as one of another category might be. */
} OpenCells;

static void ask_for_value(const RepairAsker *asker, const OpenCells *cells, int row,
                          const char *value, int count)
{
    g_autofree char *shown = value_quote(value_text(value), VALUE_CHARACTERS);
    g_autofree char *asking =
        g_strdup_printf("%d product(s) have %s. What should stand for it?", count, shown);
    FillQuestion *question = add_question(asker, cells->cause, QUESTION_VALUE, row, asking);
    question_take_text(question, (FillAnswer){.kind = ANSWER_ENTRY, .subject = value});
    offer_entries(asker, question, (Address){row, question->column}, value);
    offer_to_empty(asker, question);
    offer_to_leave(question, cells->cause, (int)cells->rows->len - count);
}

static void offer_for_all(const RepairAsker *asker, const OpenCells *cells, FillQuestion *question)
{
    g_autofree char *number = g_strdup_printf("%d", cells->cause->number);
    if (cells->last_given && may_repeat(asker, question->column)) {
        g_autofree char *shown = value_quote(value_text(cells->last_given), VALUE_CHARACTERS);
        g_autofree char *label =
            g_strdup_printf("%s for all %u that are left", shown, cells->rows->len);
        question_offer(
            question, label, NULL,
            (FillAnswer){.kind = ANSWER_MEND, .subject = number, .text = cells->last_given});
    }
    if (cells->limit && question->column != asker->repair->naming.key && cells->is_for_all)
        question_offer_shortening(question, cells->limit);
}

static void ask_for_product(const RepairAsker *asker, const OpenCells *cells, int row,
                            const char *value)
{
    Address at = {row, cells->cause->column};
    g_autofree char *shown = value_quote(value_text(value), VALUE_CHARACTERS);
    g_autofree char *rest = g_strdup_printf(" (%u products are left)", cells->rows->len);
    g_autofree char *asking =
        g_strdup_printf("%s has %s. What should it have?%s", product_in(asker, row),
                        *value ? shown : "nothing there", cells->rows->len > 1 ? rest : "");
    FillQuestion *question = add_question(
        asker, cells->cause, *value ? QUESTION_FINDING : QUESTION_REQUIRED, row, asking);
    question->longest = cells->limit;
    question_take_text(question,
                       (FillAnswer){.kind = ANSWER_CORRECT, .subject = product_in(asker, row)});
    offer_for_all(asker, cells, question);
    const Feeds *feeds = interview_source_feeds(asker->interview, 0);
    if (!*value && at.column <= feeds->survey->column_count && !feeds_rule(feeds, at.column, true))
        question_offer_fields(question, feeds, rules_list_at(asker->rules, at));
    offer_entries(asker, question, at, value);
    if (*value)
        offer_to_empty(asker, question);
    offer_to_leave(question, cells->cause, (int)cells->rows->len - 1);
}

static GHashTable *count_values(const RepairAsker *asker, const OpenCells *cells)
{
    GHashTable *counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH_ITEM (const int, row, cells->rows) {
        g_autofree char *value =
            repair_text_at(asker->repair, (Address){*row, cells->cause->column});
        char *key = correction_comparable(value_text(value));
        int count = GPOINTER_TO_INT(g_hash_table_lookup(counts, key));
        g_hash_table_insert(counts, key, GINT_TO_POINTER(count + 1));
    }
    return counts;
}

/* A value that is wrong in itself is asked about once, for all that have it or ever will. */
static void ask_about_cells(const RepairAsker *asker, const OpenCells *cells)
{
    int column = cells->cause->column;
    bool by_value = !is_personal(asker, column) && !cells->limit;
    g_autoptr(GHashTable) accepted = by_value ? find_accepted_values(asker, column) : NULL;
    g_autoptr(GHashTable) counts = count_values(asker, cells);
    for (guint i = 0; i < cells->rows->len && asker->open->len < asker->most; i++) {
        int row = g_array_index(cells->rows, int, i);
        g_autofree char *value = repair_text_at(asker->repair, (Address){row, column});
        g_autofree char *key = correction_comparable(value_text(value));
        int count = GPOINTER_TO_INT(g_hash_table_lookup(counts, key));
        if (!by_value || !*key || g_hash_table_contains(accepted, key))
            ask_for_product(asker, cells, row, value);
        else if (g_hash_table_remove(counts, key))
            ask_for_value(asker, cells, row, value, count);
    }
}

/* A cause that names no column */

static void ask_for_column(const RepairAsker *asker, const RejectionCause *cause, bool is_covered)
{
    const Survey *survey = asker->interview->survey;
    int row = g_array_index(cause->rows, int, 0);
    g_autofree char *asking = g_strdup_printf(
        "%u product(s) have this message. Which column is it about?", cause->rows->len);
    FillQuestion *question = add_question(asker, cause, QUESTION_ABOUT, row, asking);
    /* It may only sum up what was mended in those rows. */
    question->is_optional |= is_covered;
    g_autofree char *number = g_strdup_printf("%d", cause->number);
    FillAnswer answer = {.kind = ANSWER_ABOUT, .subject = number};
    question_take_text(question, answer);
    for (int column = 1; column <= survey->column_count; column++) {
        char *title = survey_column_title(survey, column);
        g_ptr_array_add(question->entries, title);
        bool is_gap = value_is_blank(sheet_value(asker->reviewed->sheet, (Address){row, column})) &&
                      interview_requires(asker->interview, column);
        answer.text = title;
        if (is_gap && question->choices->len < COLUMNS_OFFERED)
            question_offer(question, title, "it is required, and empty", answer);
    }
    offer_to_leave(question, cause, (int)cause->rows->len - 1);
}

static bool accepted_fit(const RepairAsker *asker, int column, int limit)
{
    EACH_ITEM (const int, row, asker->repair->upload->occupied) {
        Value value = sheet_value(asker->repair->upload->sheet, (Address){*row, column});
        if (asker->repair->worst[*row] == SEVERITY_NOTE && value.kind == VALUE_TEXT &&
            text_utf16_length(value.text, value.length) > (size_t)limit)
            return false;
    }
    return true;
}

static void ask_about_cause(const RepairAsker *asker, const RejectionCause *cause)
{
    if (cause->is_left || cause->first->remedy != REMEDY_EDIT || !cause->rows->len)
        return;
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(int));
    OpenCells cells = {.cause = cause, .rows = rows};
    EACH_ITEM (const int, row, cause->rows) {
        const MendedCell *cell = repair_cell(asker->repair, (Address){*row, cause->column});
        if (!repair_covers(asker->repair, cause, *row))
            g_array_append_val(rows, *row);
        else if (cell && cell->kind == MEND_CORRECTED && *cell->text)
            cells.last_given = cell->text;
    }
    if (!cause->column) {
        ask_for_column(asker, cause, !rows->len);
    } else if (rows->len) {
        cells.limit = repair_length_limit(asker->repair, cause);
        cells.is_for_all = cells.limit && accepted_fit(asker, cause->column, cells.limit);
        ask_about_cells(asker, &cells);
    }
}

/* What the gate has against the mends */

static Address first_fault(const RepairAsker *asker, const Finding *finding)
{
    EACH_ITEM (const CellFault, fault, asker->reviewed->faults)
        if (finding_is_like(finding, fault->finding))
            return fault->at;
    bool is_cell =
        finding->column && survey_is_occupied(asker->interview->survey, finding->cells.top);
    return is_cell ? (Address){finding->cells.top, finding->column} : (Address){0};
}

static void ask_about_blocker(const RepairAsker *asker, const Finding *finding)
{
    Address at = first_fault(asker, finding);
    const MendedCell *cell = repair_cell(asker->repair, at);
    bool is_replaced = cell && cell->kind == MEND_REPLACED;
    g_autofree char *asking =
        !at.row       ? g_strdup("")
        : is_replaced ? g_strdup_printf("\nWhat should stand for '%s'?", cell->base)
                      : g_strdup_printf("\nWhat should %s have?", product_in(asker, at.row));
    FillQuestion *question = question_add(asker->open, asker->interview, QUESTION_FINDING,
                                          at.row ? at.column : acceptance_of(finding, NULL).column,
                                          "%s%s", finding->message, asking);
    question->row = at.row;
    if (at.row) {
        question_take_text(
            question,
            (FillAnswer){.kind = is_replaced ? ANSWER_ENTRY : ANSWER_CORRECT,
                         .subject = is_replaced ? cell->base : product_in(asker, at.row)});
        offer_entries(asker, question, at, cell ? cell->text : "");
    }
    if (finding->severity == SEVERITY_WARNING)
        question_offer_accepting(question, "Store it as it is", "the marketplace may refuse it",
                                 finding);
}

/* The gate comes first, so that a mistyped value is put right while it is fresh in mind. */
void ask_about_rejections(const Interview *interview, QuestionExtent extent, GPtrArray *open)
{
    const GArray *sheets = interview->context->fresh_draft->review->sheets;
    const ReviewedSheet *reviewed = &g_array_index(sheets, ReviewedSheet, 0);
    g_autoptr(Rules) rules = rules_new(reviewed->sheet, reviewed->data_start_row);
    RepairAsker asker = {.interview = interview,
                         .repair = interview->returned->repair,
                         .reviewed = reviewed,
                         .rules = rules,
                         .open = open,
                         .most = extent == QUESTIONS_NEXT ? 1 : MOST_QUESTIONS};
    g_autoptr(GPtrArray) later = g_ptr_array_new();
    EACH (Finding, finding, interview->blockers) {
        if (repair_cell(asker.repair, first_fault(&asker, finding)))
            ask_about_blocker(&asker, finding);
        else
            g_ptr_array_add(later, finding);
    }
    EACH (const RejectionCause, cause, asker.repair->causes)
        if (open->len < asker.most)
            ask_about_cause(&asker, cause);
    EACH (const Finding, finding, later)
        ask_about_blocker(&asker, finding);
}

json_t *interview_product(const Interview *interview, int row)
{
    json_t *product = json_object();
    const Feeds *feeds = interview_source_feeds(interview, 0);
    for (int column = 1; row && column <= interview->survey->column_count; column++) {
        g_autofree char *text = repair_text_at(interview->returned->repair, (Address){row, column});
        if (*text)
            json_object_set_new(product, feeds->columns[column].header, json_text(text));
    }
    return product;
}
