/* The open questions, each with the cells that it is about. */
#include "base/text.h"
#include "template/acceptance.h"
#include "tools/preview/state.h"
#include "tools/ready.h"

/* A cell may hold several of a list's entries, and the question is about one of them. */
static bool holds_value(const Preview *preview, const CellFault *fault, const char *folded,
                        bool as_part)
{
    Value cell =
        fault->given ? value_text(fault->given) : sheet_value(preview->reviewed->sheet, fault->at);
    g_autofree char *text = value_to_string(cell), *own = g_utf8_casefold(text, -1);
    return as_part ? strstr(own, folded) != NULL : g_str_equal(own, folded);
}

static GPtrArray *keep_holders(const Preview *preview, const GPtrArray *faults, const char *value,
                               bool as_part)
{
    g_autofree char *folded = g_utf8_casefold(value, -1);
    GPtrArray *kept = g_ptr_array_new();
    EACH (CellFault, fault, faults)
        if (holds_value(preview, fault, folded, as_part))
            g_ptr_array_add(kept, fault);
    return kept;
}

static GPtrArray *faults_like(const Preview *preview, const Finding *finding)
{
    GPtrArray *faults = g_ptr_array_new();
    int column = finding ? acceptance_of(finding, NULL).column : 0;
    EACH_ITEM (CellFault, fault, finding && preview->reviewed ? preview->reviewed->faults : NULL)
        if ((!column || fault->at.column == column) && finding_is_like(finding, fault->finding))
            g_ptr_array_add(faults, fault);
    return faults;
}

GPtrArray *preview_question_faults(const Preview *preview, const FillQuestion *question)
{
    g_autoptr(GPtrArray) faults = faults_like(preview, question->finding);
    if (question->kind != QUESTION_VALUE)
        return g_steal_pointer(&faults);
    const json_t *rule = feeds_rule(preview->feeds, question->column, true);
    const char *given = question->typed.subject;
    const char *value = json_get_text(json_object_get(rule, "table"), given, given);
    g_autoptr(GPtrArray) whole = keep_holders(preview, faults, value, false);
    return whole->len ? g_steal_pointer(&whole) : keep_holders(preview, faults, value, true);
}

const FillQuestion *preview_question(const Preview *preview, int number, GError **error)
{
    if (number < 1 || (guint)number > preview->open->len)
        return fail_null(error, FAIL_USAGE, "question %d is not open", number);
    return preview->open->pdata[number - 1];
}

static bool blocks_every_product(const Preview *preview, const FillQuestion *question)
{
    if (question->is_optional || question->kind == QUESTION_PROPOSALS)
        return false;
    return !question->finding ||
           !ready_can_hold_back(preview->interview->context->fresh_draft, question->finding);
}

bool preview_is_blocked(const Preview *preview)
{
    EACH (const FillQuestion, question, preview->open)
        if (blocks_every_product(preview, question))
            return true;
    return false;
}

static json_t *choices_to_json(const FillQuestion *question)
{
    json_t *choices = json_array();
    EACH_ITEM (const QuestionChoice, choice, question->choices) {
        /* The grid shows which products are not ready, and storing sets them all aside. */
        if (choice->answer.kind == ANSWER_READY_ONLY)
            continue;
        json_array_append_new(choices, json_pack("{so so so}", "label", json_text(choice->label),
                                                 "detail", json_text(choice->detail), "answer",
                                                 answer_to_json(&choice->answer)));
    }
    return choices;
}

static json_t *question_to_json(const Preview *preview, const FillQuestion *question)
{
    g_autoptr(GPtrArray) faults = preview_question_faults(preview, question);
    const CellFault *first = faults->len ? faults->pdata[0] : NULL;
    return json_pack(
        "{ss si so so so so si si si so sb sb}", "kind", question_kind_name(question->kind),
        "column", question->column, "text", json_text(question->text), "samples",
        json_texts(question->samples), "choices", choices_to_json(question), "typed",
        question->takes_text ? answer_to_json(&question->typed) : json_null(), "list_size",
        (int)question->entries->len, "cells", (int)faults->len, "row", first ? first->at.row : 0,
        "reason", json_text(first ? first->reason : NULL), "is_optional", question->is_optional,
        "blocks_all", blocks_every_product(preview, question));
}

json_t *preview_questions(const Preview *preview)
{
    json_t *questions = json_array();
    EACH (const FillQuestion, question, preview->open)
        json_array_append_new(questions, question_to_json(preview, question));
    return questions;
}
