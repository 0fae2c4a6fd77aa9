/* What formulas say of the written rows: error values, and the template's own status column. */
#include "template/review/audit.h"

#include "base/text.h"
#include "book/walk.h"
#include "infer/vocabulary.h"
#include "template/mapping/cell_rule.h"

enum { QUOTED_CHARACTERS = 120 };

static bool is_marked_no_number(Value value)
{
    size_t length = strlen(NO_NUMBER_MARK);
    return value.kind == VALUE_TEXT && value.length > length &&
           !memcmp(value.text + value.length - length, NO_NUMBER_MARK, length);
}

void audit_error_values(Audit *audit)
{
    g_autofree Tally *errors = g_new0(Tally, audit->column_count + 1);
    Range rows = {audit->result->first_row, 1, audit->result->last_row, audit->column_count};
    g_autofree Tally *words = g_new0(Tally, audit->column_count + 1);
    EACH_CELL_IN (cell, at, audit->sheet, rows) {
        Value value = cell_value(cell);
        Tally *tallies = value_error_meant(value) != ERR_NONE ? errors
                         : is_marked_no_number(value)         ? words
                                                              : NULL;
        if (tallies && audit_is_written(audit, at))
            tally_blame(audit, &tallies[at.column], at, value);
    }
    for (int column = 1; column <= audit->column_count; column++) {
        audit_report_cells(
            audit, CODE_ERROR_VALUE, "error", &errors[column], "hold an error value",
            "a formula failed where this came from: mend it there, or leave the cell empty");
        audit_report_cells(audit, CODE_ERROR_VALUE, "no_number", &words[column],
                           "could not be calculated",
                           "only a number can be multiplied, converted or rounded: give the final "
                           "number, or leave the cell empty");
        tally_clear(&errors[column]);
        tally_clear(&words[column]);
    }
}

/* What a column's label says of the formulas in it. */
typedef enum {
    JUDGES_MAYBE,  /* Nothing. Only a complaint that the formula itself spells out is one. */
    JUDGES_STATUS, /* "Status": also "Active" and "Draft" stand there. */
    JUDGES_TEXTS,  /* The same, with a formula that can say "OK": its other texts complain. */
    JUDGES_ERRORS, /* "Errors": anything but "OK" is a complaint. */
} Judging;

static Judging judging_of(const Audit *audit, int column)
{
    const Vocabulary *words = vocabulary_of("limits");
    g_autofree char *label = survey_label(audit->survey, column);
    if (!vocabulary_has(words, label, "verdict"))
        return JUDGES_MAYBE;
    return vocabulary_has(words, label, "complaint") ? JUDGES_ERRORS : JUDGES_STATUS;
}

typedef bool (*WordTest)(const Vocabulary *vocabulary, const char *text, const char *meaning);

/* Whether the formula has such words in quotes, and so does not just copy them. */
static bool spells(const Formula *formula, WordTest test, const char *meaning)
{
    g_auto(GStrv) pieces = g_strsplit(formula->text, "\"", -1);
    for (char **piece = pieces; piece[0] && piece[1]; piece += 2)
        if (test(vocabulary_of("limits"), piece[1], meaning))
            return true;
    return false;
}

static bool is_complaint(Value value, Judging judging)
{
    if (value.kind == VALUE_BOOLEAN)
        return judging == JUDGES_ERRORS ? value.boolean : judging != JUDGES_MAYBE && !value.boolean;
    if (value.kind == VALUE_NUMBER)
        return judging == JUDGES_ERRORS && value.number > 0;
    if (value.kind != VALUE_TEXT)
        return false;
    const Vocabulary *words = vocabulary_of("limits");
    g_autofree char *letters = vocabulary_fold(value.text);
    if (!*letters)
        return strstr(value.text, "✗") || strstr(value.text, "❌") || strstr(value.text, "⚠");
    if (vocabulary_is(words, value.text, "fine"))
        return false;
    return judging >= JUDGES_TEXTS || vocabulary_has(words, value.text, "complaint");
}

typedef struct {
    Tally tally;
    bool is_known, is_judge;
    Judging judging;
    Value last; /* The result before, which the next mostly repeats. */
    bool last_complains;
} StatusColumn;

static void judge_result(Audit *audit, StatusColumn *status, Address at, const Cell *cell)
{
    if (!status->is_known) {
        const Formula *formula = cell_formula(audit->sheet, cell);
        status->judging = judging_of(audit, at.column);
        if (status->judging == JUDGES_STATUS && spells(formula, vocabulary_is, "fine"))
            status->judging = JUDGES_TEXTS;
        status->is_judge =
            status->judging != JUDGES_MAYBE || spells(formula, vocabulary_has, "complaint");
        status->is_known = true;
    }
    Value value = cell_value(cell);
    if (!status->is_judge || audit_is_written(audit, at))
        return;
    if (!value_identical(value, status->last))
        status->last_complains = is_complaint(value, status->judging);
    status->last = value;
    if (status->last_complains)
        tally_blame(audit, &status->tally, at, value);
}

static void report_verdicts(Audit *audit, int column, const Tally *tally)
{
    g_autofree char *title = survey_column_title(audit->survey, column);
    g_autofree char *samples = audit_samples(audit, tally);
    Finding *finding = audit_report(audit, CODE_FLAGGED_ROW, tally,
                                    "%s: the template's own formula objects to %zu row(s): %s",
                                    title, tally->count, samples);
    /* Each row has a message of its own. */
    EACH_ITEM (const Address, at, tally->blamed) {
        g_autofree char *said = value_quote(sheet_value(audit->sheet, *at), QUOTED_CHARACTERS);
        g_autofree char *reason = g_strdup_printf("%s says %s", title, said);
        audit_blame_cell(audit, finding, *at, reason);
    }
    finding->cause = "status";
}

void audit_verdicts(Audit *audit)
{
    int last = audit->survey->column_count;
    g_autofree StatusColumn *columns = g_new0(StatusColumn, last + 1);
    for (unsigned i = 0; i < audit->rows->len && audit->sheet->formula_count; i++) {
        Range row = {audit_row(audit, i), 1, audit_row(audit, i), last};
        EACH_FORMULA_CELL (cell, at, audit->sheet, row)
            judge_result(audit, &columns[at.column], at, cell);
    }
    for (int column = 1; column <= last; column++) {
        if (columns[column].tally.count)
            report_verdicts(audit, column, &columns[column].tally);
        tally_clear(&columns[column].tally);
    }
}
