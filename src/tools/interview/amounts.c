/* An amount that someone types for a cell is written as it is, so it must be spelled one way only.
 */
#include "infer/spelling.h"
#include "template/file.h"
#include "tools/interview/rejected.h"

static int column_of(const Interview *interview, const FillAnswer *answer)
{
    if (answer->kind != ANSWER_MEND)
        return survey_find_column(interview->survey, answer->column, NULL);
    const GPtrArray *causes = interview->returned->repair->causes;
    return ((RejectionCause *)causes->pdata[g_ascii_strtoull(answer->subject, NULL, 10) - 1])
        ->column;
}

static bool gives_cell_text(const Interview *interview, const FillAnswer *answer)
{
    return answer_is_correction(answer) ||
           (interview->returned && (answer_replaces(answer) || answer->kind == ANSWER_MEND ||
                                    answer->kind == ANSWER_CONSTANT));
}

static bool has_own_format(const Interview *interview, int column)
{
    EACH_ITEM (const InterviewSource, source, interview->sources)
        if (json_object_get(feeds_rule(source->feeds, column, true), "format"))
            return true;
    return false;
}

/* Without the zero that makes 1.250 look like a thousand and more, or with one more. */
static char *spell_plainly(const SpelledNumber *number, char decimal, char wanted)
{
    char plain[SPELLED_NUMBER_SIZE + 1];
    char *end = spelled_number_write(plain, number, decimal);
    if (number->doubt == decimal && end[-1] == '0')
        end[-1] = '\0';
    else if (number->doubt == decimal)
        g_strlcpy(end, "0", 2);
    return g_strdelimit(g_strdup(plain), ".", wanted);
}

bool interview_check_amount(const Interview *interview, const FillAnswer *answer, GError **error)
{
    const Survey *survey = interview->survey;
    int column = gives_cell_text(interview, answer) ? column_of(interview, answer) : 0;
    SpelledNumber number;
    if (!column || column > survey->column_count ||
        !spelled_number(answer->text, strlen(answer->text), &number) || number.currency.length ||
        number.unit.length || has_own_format(interview, column))
        return true;
    const Meaning *meaning = requirements_meaning(interview->requirements, column);
    bool is_counted = meaning_is(meaning, MEANING_PRICE) || meaning_is(meaning, MEANING_STOCK);
    char mark = requirements_decimal_mark(survey);
    /* A workbook whose own numbers are text with commas takes either. */
    if (!(is_counted || meaning_is_measure(meaning->kind)) ||
        (mark == ',' && !template_is_text(survey->sheet->book)))
        return true;
    /* Three decimals are usual in a measure, and rare in a price. */
    if (number.doubt && (is_counted || number.doubt != mark)) {
        g_autofree char *large = spell_plainly(&number, number.doubt == '.' ? ',' : '.', mark);
        g_autofree char *small = spell_plainly(&number, number.doubt, mark);
        return fail(error, FAIL_USAGE, "'%s' can be read in two ways; write %s or %s", answer->text,
                    large, small);
    }
    if (!number.groups && (!number.decimal || number.decimal == mark))
        return true;
    g_autofree char *plain = spell_plainly(&number, number.decimal ? number.decimal : '.', mark);
    return fail(error, FAIL_USAGE, "write '%s' as %s, like this template's other numbers",
                answer->text, plain);
}
