#include "template/review/upload.h"

#include "book/unchanged.h"
#include "book/validation.h"
#include "check/check.h"
#include "template/file.h"
#include "template/survey/requirements.h"

/* How much a sheet looks like a form that is waiting to be filled. */
typedef enum {
    FORM_NO,
    FORM_MAYBE, /* Labels with nothing below them, as any new list has. */
    FORM_YES,
} FormSign;

static bool marks_required_columns(const Survey *survey)
{
    g_autoptr(Requirements) requirements = requirements_new(survey, NULL);
    for (int column = 1; requirements && column <= survey->column_count; column++)
        if (requirements_why_required(requirements, column))
            return true;
    return false;
}

/* An edit that moved or renamed the columns is no fill. */
static bool keeps_labels(const Survey *survey, const Sheet *after)
{
    int kept = 0;
    for (Address at = {survey->header_row, 1}; at.column <= survey->column_count; at.column++)
        if (value_identical(sheet_value(survey->sheet, at), sheet_value(after, at)))
            kept++;
    return kept * 2 > survey->column_count;
}

static FormSign form_sign(Sheet *before, Sheet *after)
{
    if (!after || !before->is_worksheet || sheet_visibility(before) != SHEET_VISIBLE ||
        sheet_is_unchanged(before, after) || !sheet_load(after, NULL))
        return FORM_NO;
    g_autoptr(Survey) survey = survey_new(before->book, before->name, (KnownRows){0}, NULL);
    if (!survey || !survey->header_row || !keeps_labels(survey, after))
        return FORM_NO;
    bool has_band = survey->data_start_row > survey->header_row + 1;
    if (survey->occupants == OCCUPANTS_EXAMPLES ||
        (survey->code_row && survey->code_row != survey->header_row) ||
        marks_required_columns(survey))
        return FORM_YES;
    if (survey->occupants != OCCUPANTS_NONE)
        return FORM_NO;
    return has_band || sheet_validations(before)->len ? FORM_YES : FORM_MAYBE;
}

static FormSign best_form_sign(Book *before, Book *after)
{
    FormSign best = FORM_NO;
    for (int i = 0; i < book_sheet_count(before) && best != FORM_YES; i++) {
        Sheet *sheet = book_sheet_at(before, i);
        FormSign sign = form_sign(sheet, book_find_sheet(after, sheet->name));
        best = MAX(best, sign);
    }
    return best;
}

static bool is_only_filled(const Review *review, FormSign sign)
{
    int rows = 0;
    EACH_ITEM (const ReviewedSheet, sheet, review->sheets)
        rows += sheet->rows;
    for (unsigned i = 0; i < review->findings->len && sign == FORM_MAYBE; i++) {
        const Finding *finding = review->findings->pdata[i];
        if (finding->severity == SEVERITY_ERROR && finding->code != CODE_ERROR_VALUE)
            return false;
    }
    return rows > 0;
}

static Findings *gate_findings(Book *book, Book *template, const Review *review, GError **error)
{
    g_autoptr(Findings) findings = findings_new();
    findings_add_copies(findings, review->findings);
    if (template_is_text(book))
        return g_steal_pointer(&findings);
    Findings *general = check_book(
        book, (CheckOptions){.original = template, .strict = true, .in_form = true}, error);
    if (!general)
        return NULL;
    review_temper(review, general);
    findings_take(findings, general);
    return g_steal_pointer(&findings);
}

Findings *upload_check_against(Book *book, Book *other, Against *against, GError **error)
{
    bool is_text = template_is_text(other);
    if (is_text != template_is_text(book) || (is_text && *against == AGAINST_ORIGINAL))
        return fail_null(
            error, FAIL_USAGE,
            "a CSV or TSV file can be checked only against the CSV or TSV template that it fills");
    bool is_settled = is_text || *against == AGAINST_TEMPLATE;
    FormSign sign =
        is_settled || *against == AGAINST_ORIGINAL ? FORM_NO : best_form_sign(other, book);
    if (is_settled || sign != FORM_NO) {
        g_autoptr(GPtrArray) no_fills = g_ptr_array_new();
        ReviewOptions options = {.fills = no_fills, .by_hand = true, .as_text = is_text};
        g_autoptr(Review) review = review_draft(other, book, options, error);
        if (!review)
            return NULL;
        if (is_settled || is_only_filled(review, sign)) {
            *against = AGAINST_TEMPLATE;
            return gate_findings(book, other, review, error);
        }
    }
    *against = AGAINST_ORIGINAL;
    return check_book(book, (CheckOptions){.original = other}, error);
}
