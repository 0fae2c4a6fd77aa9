/* Written cells against the demands on their columns. */
#include "template/review/demand.h"

#include "base/cancel.h"
#include "book/validation.h"

static const Validation *list_of(const Audit *audit, int column)
{
    const Validation *validation =
        sheet_validation_at(audit->sheet, (Address){audit->result->first_row, column});
    return validation && validation->kind == VALIDATE_LIST ? validation : NULL;
}

/* `out` stays NULL for a column that has none. */
static bool gather_demands(Audit *audit, int column, char decimal, GArray **out, GError **error)
{
    const GPtrArray *rules = audit->declared[column].rules;
    if (rules && column > audit->survey->column_count)
        return fail(error, FAIL_USAGE,
                    "a rule is given for column %s, which the template does not have",
                    column_name(column).text);
    if (!audit_meaning(audit, column) && !rules)
        return true;
    GArray *demands = *out = demands_new();
    /* What a dropdown offers is allowed, whatever the words say. An open one takes more. */
    const Validation *list = list_of(audit, column);
    if (audit->has_values[column] && (!list || (!list->enforced && audit->blamed[column]))) {
        demands_add_stated(demands, audit, column, decimal);
        demands_add_implied(demands, audit, column, decimal);
    }
    for (unsigned i = demands->len; list && i-- > 0;) {
        Demand *demand = &g_array_index(demands, Demand, i);
        demand->is_for_unlisted = true;
        if (demand->limit.kind == LIMIT_CHOICE)
            g_array_remove_index(demands, i);
    }
    for (unsigned i = 0; rules && i < rules->len; i++)
        if (!demands_add_declared(demands, audit, column, rules->pdata[i], decimal, error)) {
            g_autofree char *title = survey_column_title(audit->survey, column);
            return fail_at(error, "the rule for %s", title);
        }
    return true;
}

/* A comparison may set a cell that was there against one that is new. */
static bool is_new(const Audit *audit, const Demand *demand, Address at)
{
    Address other = {at.row, demand->limit.other_column};
    return audit_is_written(audit, at) || demand->expression ||
           (other.column && audit_is_written(audit, other));
}

/* Most faults follow from the first: what is no number has no range. These do not. */
static bool stands_apart(const Demand *demand, const Demand *earlier)
{
    LimitKind kind = demand->limit.kind;
    bool is_about_text = kind == LIMIT_NO_MARKUP || kind == LIMIT_NO_EMOJI ||
                         kind == LIMIT_LENGTH || kind == LIMIT_BYTES || kind == LIMIT_WORDS ||
                         kind == LIMIT_COUNT;
    return is_about_text && kind != earlier->limit.kind;
}

/* Accepting one fault of a cell must not let another through with it. */
static void judge_cell(Audit *audit, GArray *demands, Address at, Value value)
{
    bool broke_validation = audit_is_blamed(audit, at);
    const Demand *broken = NULL;
    EACH_ITEM (Demand, demand, demands) {
        if ((demand->is_for_unlisted && !broke_validation) ||
            (broken && !stands_apart(demand, broken)) || demand->allows(demand, at, value))
            continue;
        if (demand->is_note) {
            tally_add(&demand->tally, at, value);
            continue;
        }
        if (is_new(audit, demand, at) && (demand->is_for_unlisted || !broke_validation))
            tally_blame(audit, &demand->tally, at, value);
        broken = demand;
    }
}

static void judge_row(Audit *audit, GArray *const *demands, int number)
{
    /* Evaluating a declared formula can add cells to the row, so it is looked up afresh. */
    for (int i = 0; i < sheet_row(audit->sheet, number)->count; i++) {
        const Cell *cell = &sheet_row(audit->sheet, number)->cells[i];
        Address at = {number, cell_column(cell)};
        if (at.column <= audit->column_count && demands[at.column] && demands[at.column]->len &&
            !value_is_blank(cell_value(cell)))
            judge_cell(audit, demands[at.column], at, cell_value(cell));
    }
}

static void report_demand(Audit *audit, const Demand *demand)
{
    const char *problem = demand->code == CODE_BREAKS_LIMIT ? "break a limit" : "cannot be right";
    Finding *finding = audit_report_cells(audit, demand->code, demand->cause, &demand->tally,
                                          problem, demand->reason);
    if (finding && demand->is_note)
        finding->severity = SEVERITY_NOTE;
    const StatedLimit *limit = &demand->limit;
    if (finding && limit->kind == LIMIT_LENGTH && !limit->per_item &&
        (double)g_utf8_strlen(demand->tally.samples[0], -1) > limit->most)
        json_object_set_new(finding->details, "max_length", json_integer((json_int_t)limit->most));
}

bool audit_limits(Audit *audit, GError **error)
{
    char decimal = requirements_decimal_mark(audit->survey);
    g_autofree GArray **demands = g_new0(GArray *, audit->column_count + 1);
    bool sound = true;
    for (int column = 1; sound && column <= audit->column_count; column++)
        sound = gather_demands(audit, column, decimal, &demands[column], error);
    for (unsigned i = 0; sound && i < audit->rows->len && !cancel_requested(); i++)
        judge_row(audit, demands, audit_row(audit, i));
    for (int column = 1; column <= audit->column_count; column++) {
        for (unsigned i = 0; demands[column] && i < demands[column]->len; i++)
            report_demand(audit, &g_array_index(demands[column], Demand, i));
        g_clear_pointer(&demands[column], g_array_unref);
    }
    return sound && keep_going(error);
}
