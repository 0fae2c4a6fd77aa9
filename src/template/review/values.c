/* Written cells against their validations. */
#include "template/review/audit.h"

#include "base/cancel.h"
#include "base/text.h"
#include "template/rules.h"

#define NEAREST_SHOWN 3
#define LIST_SHOWN_WHOLE 8
#define RULE_CHARACTERS 160

typedef enum { FAULT_LIST, FAULT_RULE, FAULT_UNCHECKED, FAULT_KINDS } FaultKind;

typedef struct {
    Tally tally;
    const Validation *validation; /* At the first cell. */
    char *reason;
} BrokenRule;

typedef struct {
    Audit *audit;
    Rules *rules, *template_rules;
    BrokenRule (*faults)[FAULT_KINDS]; /* By column. */
    Tally beyond;
    int rules_end;
} Values;

/* A value that was already in the row counts when the row's new values made it wrong. */
static bool was_valid(Values *values, Address at, Value value)
{
    const Survey *survey = values->audit->survey;
    if (!values->template_rules)
        values->template_rules = rules_new(survey->sheet, survey->data_start_row);
    const Validation *validation = rules_at(values->template_rules, at);
    return validation && rules_judge(values->template_rules, validation, at, value, NULL).verdict ==
                             VERDICT_VALID;
}

static void judge_cell(Values *values, Address at, const Validation *validation, const Cell *cell)
{
    Audit *audit = values->audit;
    const Survey *survey = audit->survey;
    Value value = cell_value(cell);
    const DeclaredColumn *declared = &audit->declared[at.column];
    bool written = audit_cell_differs(audit, at, sheet_cell(survey->sheet, at), cell);
    bool follows_row =
        validation->kind == VALIDATE_CUSTOM ||
        (validation->kind == VALIDATE_LIST && !rules_list_is_fixed(values->rules, validation));
    if (audit_is_blamed(audit, at))
        return;
    if (!written && (!follows_row || cell_formula(audit->sheet, cell)))
        return;
    int last_row = rules_last_row(values->rules, at.column);
    if (written && last_row && at.row > last_row) {
        tally_add(&values->beyond, at, value_empty());
        values->rules_end = values->rules_end ? MIN(values->rules_end, last_row) : last_row;
    }
    Judgement judgement = rules_judge(values->rules, validation, at, value, declared->separator);
    if (written && judgement.verdict != VERDICT_UNCHECKED)
        audit->result->judged++;
    if (judgement.verdict == VERDICT_VALID || (!written && !was_valid(values, at, value)))
        return;
    FaultKind kind = judgement.verdict == VERDICT_UNCHECKED ? FAULT_UNCHECKED
                     : validation->kind == VALIDATE_LIST    ? FAULT_LIST
                                                            : FAULT_RULE;
    BrokenRule *fault = &values->faults[at.column][kind];
    if (!fault->tally.count) {
        fault->validation = validation;
        fault->reason = g_strdup(judgement.reason);
    }
    if (kind == FAULT_UNCHECKED)
        tally_add(&fault->tally, at, judgement.offender);
    else
        tally_blame(audit, &fault->tally, at, judgement.offender);
}

static void judge_row(Values *values, int number)
{
    Sheet *sheet = values->audit->sheet;
    /* Evaluating a rule can add cells to the row, so it is looked up afresh. */
    for (int i = 0; i < sheet_row(sheet, number)->count; i++) {
        Cell cell = sheet_row(sheet, number)->cells[i];
        Address at = {number, cell_column(&cell)};
        if (value_is_blank(cell_value(&cell)) || at.column > values->audit->column_count)
            continue;
        const Validation *validation = rules_at(values->rules, at);
        if (validation && validation->kind != VALIDATE_ANY)
            judge_cell(values, at, validation, &cell);
    }
}

static char *describe_choices(Values *values, const BrokenRule *fault)
{
    const Choices *choices =
        rules_choices(values->rules, fault->validation, fault->tally.first, NULL);
    unsigned count = choices ? choices->entries->len : 0;
    if (!count)
        return g_strdup("it allows nothing, given the row's other values");
    bool whole = count <= LIST_SHOWN_WHOLE;
    g_autofree char *nearest =
        choices_nearest(choices, fault->tally.samples[0], whole ? LIST_SHOWN_WHOLE : NEAREST_SHOWN);
    bool fixed = rules_list_is_fixed(values->rules, fault->validation);
    g_autofree char *where =
        fixed ? g_strdup("") : g_strdup_printf(" in row %d", fault->tally.first.row);
    return whole ? g_strdup_printf("allowed%s: %s", where, nearest)
                 : g_strdup_printf("nearest of the %u allowed%s: %s", count, where, nearest);
}

static char *describe_rule(const Book *book, const Validation *validation)
{
    g_autofree char *rule = validation_describe(validation, book->date1904);
    g_autofree char *advice = xstring_decode(validation->error_text);
    g_autofree char *short_rule = text_shorten(rule, RULE_CHARACTERS);
    g_autofree char *short_advice = text_shorten(advice, RULE_CHARACTERS);
    return *advice ? g_strdup_printf("%s (\"%s\")", short_rule, short_advice)
                   : g_steal_pointer(&short_rule);
}

static const char *rule_cause(const Validation *validation)
{
    static const char *const causes[] = {
        [VALIDATE_WHOLE] = "number", [VALIDATE_DECIMAL] = "number", [VALIDATE_DATE] = "date",
        [VALIDATE_TIME] = "date",    [VALIDATE_LENGTH] = "length",  [VALIDATE_CUSTOM] = "formula"};
    return causes[validation->kind];
}

/* The finding's nearest entries are those of its first value, and would mislead beside another. */
static void explain_each_value(Values *values, const BrokenRule *fault, const Finding *finding)
{
    const Choices *choices =
        rules_choices(values->rules, fault->validation, fault->tally.first, NULL);
    if (rules_list_is_fixed(values->rules, fault->validation) && choices &&
        choices->entries->len <= LIST_SHOWN_WHOLE)
        return;
    GArray *faults = values->audit->result->faults;
    for (unsigned i = faults->len - (unsigned)fault->tally.count + 1; i < faults->len; i++) {
        g_assert(g_array_index(faults, CellFault, i).finding == finding);
        g_array_index(faults, CellFault, i).reason = "not in the cell's dropdown list";
    }
}

static void report_fault(Values *values, int column, FaultKind kind)
{
    Audit *audit = values->audit;
    const BrokenRule *fault = &values->faults[column][kind];
    const Tally *tally = &fault->tally;
    g_autofree char *title = survey_column_title(audit->survey, column);
    if (kind == FAULT_UNCHECKED) {
        audit_report(audit, CODE_UNCHECKED_RULE, tally, "%s: %zu cell(s) are unchecked: %s", title,
                     tally->count, fault->reason);
        return;
    }
    bool list = kind == FAULT_LIST, enforced = fault->validation->enforced;
    g_autofree char *wanted = list ? describe_choices(values, fault)
                                   : describe_rule(audit->sheet->book, fault->validation);
    g_autofree char *reason = g_strconcat(
        list ? "" : "wanted: ", wanted, enforced ? "" : "; Excel does not enforce this one", NULL);
    Finding *finding =
        list ? audit_report_cells(audit, CODE_NOT_IN_LIST, "list", tally, "are not in the list",
                                  reason)
             : audit_report_cells(audit, CODE_BREAKS_RULE, rule_cause(fault->validation), tally,
                                  "break the rule", reason);
    int longest = rules_longest(values->rules, fault->validation, tally->first);
    if (longest && g_utf8_strlen(tally->samples[0], -1) > longest)
        json_object_set_new(finding->details, "max_length", json_integer(longest));
    if (list)
        explain_each_value(values, fault, finding);
    json_object_set_new(finding->details, "enforced", json_boolean(enforced));
}

bool audit_values(Audit *audit, GError **error)
{
    if (!sheet_validations(audit->sheet)->len)
        return true;
    g_autoptr(Rules) rules = rules_new(audit->sheet, audit->survey->data_start_row);
    Values values = {.audit = audit, .rules = rules};
    values.faults = g_malloc0_n((size_t)audit->column_count + 1, sizeof *values.faults);
    for (unsigned i = 0; i < audit->rows->len && !cancel_requested(); i++)
        judge_row(&values, g_array_index(audit->rows, int, i));

    for (int column = 1; column <= audit->column_count; column++)
        for (FaultKind kind = 0; kind < FAULT_KINDS; kind++) {
            BrokenRule *fault = &values.faults[column][kind];
            if (fault->tally.count)
                report_fault(&values, column, kind);
            tally_clear(&fault->tally);
            g_free(fault->reason);
        }
    /* It is about whole rows, whichever columns have rules. */
    values.beyond.cells.left = 1;
    values.beyond.cells.right = audit->column_count;
    if (values.beyond.count)
        audit_report(audit, CODE_BEYOND_RULES, &values.beyond,
                     "rows up to %d were written, but the template's validations end at row %d, "
                     "which may be the most that one upload takes; they were checked all the same",
                     values.beyond.cells.bottom, values.rules_end);
    g_free(values.faults);
    rules_free(values.template_rules);
    return keep_going(error);
}
