/* The checks that a workbook shows: cells that CHECK(...) makes say "OK", or else that it failed.
 */
#include "spec/statement.h"

#include "book/walk.h"
#include "calc/calc.h"
#include "formula/rewrite.h"
#include "spec/paint.h"

typedef struct {
    const char *name;
    SpecSheet *page;
    Range cells;
    const Figure *figure; /* When it is one. */
    bool is_of_others;    /* It only repeats other checks. */
} TieOut;

bool formula_is_check(const char *formula)
{
    const char *text = formula ? formula + strspn(formula, "= ") : "";
    return g_ascii_strncasecmp(text, "CHECK(", strlen("CHECK(")) == 0 &&
           g_str_has_suffix(text, ")");
}

static bool checks_all(const char *formula)
{
    return g_regex_match_simple("\\(\\s*\\)$", formula, 0, 0) &&
           strchr(formula, '(') == strrchr(formula, '(');
}

/* A GArray of TieOut. */
static GArray *tie_outs_of(const Blueprint *blueprint)
{
    GArray *all = g_array_new(false, false, sizeof(TieOut));
    EACH (SpecTable, table, blueprint->tables)
        EACH (const SpecColumn, column, table->columns) {
            const SpecColumn *source = column->line ? column->line->source.column : NULL;
            const char *formula = (source ? source : column)->field.formula;
            if (!formula_is_check(formula))
                continue;
            TieOut check = {.name = column->field.name,
                            .page = table->page,
                            .cells = column_cells(table, column),
                            .is_of_others = source || checks_all(formula)};
            check.cells.left -= column->line && column->line->has_opening ? 1 : 0;
            g_array_append_val(all, check);
        }
    EACH (const Figure, figure, blueprint->figures) {
        if (!formula_is_check(figure->field.formula))
            continue;
        TieOut check = {.name = figure->field.name,
                        .page = figure->page,
                        .cells = range_of(figure_cell(figure)),
                        .figure = figure,
                        .is_of_others = checks_all(figure->field.formula)};
        g_array_append_val(all, check);
    }
    return all;
}

bool tie_outs_reference(GString *out, const Blueprint *blueprint, GError **error)
{
    g_autoptr(GArray) all = tie_outs_of(blueprint);
    size_t start = g_string_append(out, "AND(")->len;
    EACH_ITEM (const TieOut, check, all) {
        if (check->is_of_others)
            continue;
        g_autofree char *cells = formula_absolute_reference(check->page->name, check->cells);
        g_string_append(out, out->len > start ? "," : "");
        /* Counting those that pass also catches one that shows an error. */
        if (check->figure)
            g_string_append_printf(out, "COUNTIF(%s,\"" CHECK_PASSED "\")=1",
                                   check->figure->defined_name);
        else
            g_string_append_printf(out, "COUNTIF(%s,\"" CHECK_PASSED "\")=COUNTA(%s)", cells,
                                   cells);
    }
    if (out->len == start)
        return fail(error, FAIL_USAGE,
                    "CHECK() stands for all other checks, and there are none; give it a "
                    "condition, as in CHECK([Assets]=[Liabilities]+[Equity])");
    g_string_append_c(out, ')');
    return true;
}

bool tie_outs_colour(Blueprint *blueprint, SpecSheet *page, GError **error)
{
    g_autoptr(GArray) all = tie_outs_of(blueprint);
    Tone passed = {.text = blueprint->look.good.text, .fill = COLOR_NONE};
    EACH_ITEM (const TieOut, check, all) {
        Label first = address_name(range_corner(check->cells));
        const char *holds = blueprint_text(blueprint, "=%s=\"" CHECK_PASSED "\"", first.text);
        const char *fails =
            blueprint_text(blueprint, "=%s=\"%s\"", first.text, caption(blueprint, CAPTION_FAILED));
        if (check->page == page &&
            !(paint_when(blueprint, page, check->cells, holds, passed, error) &&
              paint_when(blueprint, page, check->cells, fails, blueprint->look.bad, error)))
            return false;
    }
    return true;
}

/* Row 0 when it holds everywhere. */
static Address first_failure(const TieOut *check)
{
    EACH_ADDRESS (at, check->cells) {
        Value value = sheet_value(check->page->sheet, at);
        if (!value_is_blank(value) && !value_identical(value, value_text(CHECK_PASSED)))
            return at;
    }
    return (Address){0};
}

static bool choose_scenario(Blueprint *blueprint, Value name, GError **error)
{
    const Figure *figure = blueprint->scenario;
    return sheet_set(figure->page->sheet, figure_cell(figure), name, error) &&
           calc_update(blueprint->book, error);
}

bool tie_outs_try_scenarios(Blueprint *blueprint, GError **error)
{
    g_autoptr(GArray) all = tie_outs_of(blueprint);
    if (!blueprint->scenario || !all->len)
        return true;
    EACH_JSON (name, json_object_get(blueprint->spec, "scenarios")) {
        if (value_identical(json_to_value(name), blueprint->scenario->value))
            continue;
        if (!choose_scenario(blueprint, json_to_value(name), error))
            return false;
        EACH_ITEM (const TieOut, check, all) {
            Address at = check->is_of_others ? (Address){0} : first_failure(check);
            if (at.row)
                blueprint_note(
                    blueprint, "in the scenario %s, the check '%s' fails, first in %s!%s",
                    json_string_value(name), check->name, check->page->name, address_name(at).text);
        }
    }
    return choose_scenario(blueprint, blueprint->scenario->value, error);
}
