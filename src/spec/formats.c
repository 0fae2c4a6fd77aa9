/* Number formats, as far as they depend on neighbours: which money shows its cents. */
#include "spec/blueprint.h"

#include <math.h>

/* From these amounts up, cents are noise. */
#define CENTS_BELOW 1000000
#define TILE_CENTS_BELOW 10000
#define ESTIMATE_CENTS_BELOW 1000

/* A sum of existing data keeps that data's format; else a formula keeps its operand's currency. */
static void settle_format(Blueprint *blueprint, SpecField *field, const Traits *traits,
                          Sheet *sheet, Range cells, int cents_below)
{
    const SpecField *operand = traits->operand;
    bool inherits = operand && operand->type == field->type && !traits->divisor &&
                    !json_object_get(field->spec, "format");
    field->has_cents = operand && operand->has_cents && cents_below == CENTS_BELOW;
    if (!field->currency && operand)
        field->currency = operand->currency;
    if (inherits && !operand->spec && operand->format && !operand->formula)
        field->format = operand->format;
    else if (field->type == TYPE_TEXT)
        field->format = type_format(blueprint, field, NULL, 0, cents_below);
    else
        field->format = type_format(blueprint, field, data_harvest(blueprint, sheet, cells),
                                    (int)range_size(cells), cents_below);
}

/* Thousands that come from round figures, as in a forecast, are not known to the cent. */
static bool is_estimate(const Blueprint *blueprint, const SpecTable *table)
{
    EACH (Figure, figure, blueprint->figures)
        if (formula_uses(figure->field.formula, "PMT IPMT PPMT"))
            return false;
    EACH (SpecColumn, column, table->columns) {
        if (column->field.type != TYPE_CURRENCY)
            continue;
        Value last = column_value(table, column, table->count - 1);
        if (last.kind != VALUE_NUMBER || fabs(last.number) < ESTIMATE_CENTS_BELOW ||
            (column->field.formula
                 ? formula_uses(column->field.formula, "PMT IPMT PPMT ROUND MROUND")
                 : column->field.has_cents))
            return false;
    }
    return true;
}

/* Amounts side by side all show cents, or none does. Sums in a summary read better rounded. */
void formats_settle_table(Blueprint *blueprint, SpecTable *table)
{
    Sheet *sheet = table->page->sheet;
    bool any_cents = false, any_large = false;
    EACH (SpecColumn, column, table->columns) {
        SpecField *field = &column->field;
        Range cells = column_cells(table, column);
        settle_format(blueprint, field, &column->traits, sheet, cells,
                      table->from ? TILE_CENTS_BELOW : CENTS_BELOW);
        if (field->type != TYPE_CURRENCY || !field_adds_up(field))
            continue;
        any_cents |= field->has_cents;
        any_large |= table->from && !field->has_cents;
    }
    bool estimates = is_estimate(blueprint, table), rounds = any_large || estimates;
    EACH (SpecColumn, column, table->columns) {
        SpecField *field = &column->field;
        bool is_inherited =
            column->traits.operand && field->format == column->traits.operand->format;
        bool follows = estimates || (any_cents && (!table->from || field_adds_up(field)));
        if (field->type != TYPE_CURRENCY || is_inherited || !follows || field->has_cents != rounds)
            continue;
        Range cells = column_cells(table, column);
        field->has_cents = !rounds;
        field->format = type_format(blueprint, field, data_harvest(blueprint, sheet, cells),
                                    range_height(cells), rounds ? 0 : CENTS_BELOW);
    }
}

void formats_settle_figure(Blueprint *blueprint, Figure *figure)
{
    Range cells = range_of(figure_cell(figure));
    cells.right += figure->cases ? figure->page->case_count : 0;
    /* A forecast is not known to the cent. */
    bool is_forecast = blueprint->timelines->len && figure->field.formula;
    settle_format(blueprint, &figure->field, &figure->traits, figure->page->sheet, cells,
                  is_forecast                  ? ESTIMATE_CENTS_BELOW
                  : figure->kind == FIGURE_KPI ? TILE_CENTS_BELOW
                                               : CENTS_BELOW);
    /* Lines below a table show money as the column above them does. */
    const SpecField *above =
        figure->table && !figure->table->timeline
            ? &table_column(figure->table, MIN(figure->cells.left, table_width(figure->table)) - 1)
                   ->field
            : NULL;
    if (above && above->type == figure->field.type &&
        !json_object_get(figure->field.spec, "format") && strstr(above->format, ".00"))
        figure->field.format = above->format;
}
