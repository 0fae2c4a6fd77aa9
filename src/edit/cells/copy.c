/* Copying and filling. */
#include "base/value/coerce.h"
#include "base/value/date.h"
#include "book/arrange.h"
#include "book/comment.h"
#include "book/drawing.h"
#include "book/filter.h"
#include "book/hyperlink.h"
#include "book/layout.h"
#include "book/walk.h"
#include "calc/calc.h"
#include "calc/functions/daycount.h"
#include "edit/arguments.h"
#include "edit/cells/cells.h"
#include "edit/edit.h"
#include "edit/follow/follow.h"
#include "render/measure/measure.h"

#include <math.h>

/* A source cell, kept apart because the target may overlap the source. */
typedef struct {
    Cell cell;
    Address shared_from; /* The first copy of its formula, which later ones share. */
} CopyModel;

typedef struct {
    Sheet *to, *from;
    Range source;
    CopyPart part;
    CopyModel *models;
} Copier;

static CopyModel *read_models(Sheet *sheet, Range source)
{
    CopyModel *models = g_new0(CopyModel, (size_t)range_height(source) * range_width(source)),
              *model = models;
    EACH_ADDRESS (at, source) {
        const Cell *cell = sheet_cell(sheet, at);
        (model++)->cell = cell ? *cell : (Cell){.style = sheet_style(sheet, at)};
    }
    return models;
}

static void paste_formula(const Copier *copier, CopyModel *model, const Formula *formula,
                          Address from, Address at)
{
    if (model->shared_from.row) {
        sheet_share_formula(copier->to, model->shared_from, at);
        return;
    }
    g_autofree char *text = formula_text_at(formula, at);
    const Table *table = strchr(text, '[') ? sheet_table_at(copier->from, from) : NULL;
    g_autofree char *qualified = table ? table_qualify_formula(table, text) : NULL;
    bool leaves_table =
        qualified && (copier->to != copier->from || !range_contains(table->range, at));
    Formula copy = {leaves_table ? qualified : text, formula->attributes,
                    .kind = formula->kind == FORMULA_SHARED ? FORMULA_PLAIN : formula->kind};
    if (copy.kind != FORMULA_PLAIN)
        copy.area = range_union(
            range_of(at),
            range_intersection(WHOLE_SHEET,
                               range_shifted(range_intersection(formula->area, copier->source),
                                             at.row - from.row, at.column - from.column)));
    else if (!qualified && !strstr(text, "#REF!"))
        model->shared_from = at;
    sheet_set_formula(copier->to, at, &copy);
}

static void paste(const Copier *copier, Address from, Address at)
{
    Range source = copier->source;
    CopyModel *model = &copier->models[(size_t)(from.row - source.top) * range_width(source) +
                                       (from.column - source.left)];
    Cell cell = model->cell;
    bool with_style = copier->part == COPY_ALL || copier->part == COPY_FORMATS;
    int present = sheet_style(copier->to, at);
    if (with_style && present != cell.style)
        sheet_set_style(copier->to, at, cell.style);
    if (copier->part == COPY_FORMATS)
        return;
    const Formula *formula = cell_formula(copier->from, &cell);
    if (formula && copier->part != COPY_VALUES && formula->kind != FORMULA_DATA_TABLE) {
        paste_formula(copier, model, formula, from, at);
    } else if (cell.kind != VALUE_EMPTY || sheet_cell(copier->to, at)) {
        cell.style = with_style ? cell.style : present;
        cell.detail = formula ? 0 : sheet_copy_detail(copier->to, copier->from, cell.detail);
        cell.mark = 0;
        sheet_put_cell(copier->to, at, cell);
    }
}

static void copy_area(Sheet *to, Range target, Sheet *from, Range source, CopyPart part,
                      bool transposed)
{
    g_autofree CopyModel *models = read_models(from, source);
    Copier copier = {to, from, source, part, models};
    for (int down = 0; down < range_height(target); down++)
        for (int right = 0; right < range_width(target); right++)
            paste(&copier,
                  (Address){source.top + (transposed ? right : down) % range_height(source),
                            source.left + (transposed ? down : right) % range_width(source)},
                  (Address){target.top + down, target.left + right});
    if (part != COPY_FORMATS)
        sheet_note_change(to, target);
}

void cells_copy(Sheet *to, Range target, Sheet *from, Range source, CopyPart part)
{
    copy_area(to, target, from, source, part, false);
}

/* Merges and links */

static GArray *repeated_merges(Sheet *from, Range source, Range target)
{
    g_autoptr(GArray) merges = sheet_merges_in(from, source);
    GArray *repeats = g_array_new(false, false, sizeof(Range));
    EACH_ITEM (const Range, merge, merges)
        ranges_add_repeats(repeats, *merge, source, target);
    return repeats;
}

static bool check_merge_places(Sheet *sheet, const GArray *merges, GError **error)
{
    EACH_ITEM (const Range, merge, merges) {
        const Table *table = sheet_table_overlapping(sheet, *merge);
        if (table)
            return fail(error, FAIL_REFUSED,
                        "table %s cannot hold merged cells; copy only the values", table->name);
    }
    return true;
}

static void copy_links(Sheet *to, Range target, Sheet *from, Range source)
{
    g_autoptr(GArray) links = sheet_hyperlinks_in(from, source);
    sheet_remove_hyperlinks(to, target);
    EACH_ITEM (Hyperlink, link, links) {
        g_autoptr(GArray) places = g_array_new(false, false, sizeof(Range));
        if (!link->is_broken)
            ranges_add_repeats(places, link->cells, source, target);
        EACH_ITEM (const Range, place, places) {
            link->cells = *place;
            sheet_add_hyperlink(to, *link);
        }
    }
}

/* copy and fill */

static bool check_size(Range range, GError **error)
{
    return (int64_t)range_height(range) * range_width(range) <= MAX_WRITTEN_CELLS ||
           fail(error, FAIL_LIMIT, "%s is too many cells to write; name fewer",
                range_name(range).text);
}

static bool copy_whole(Sheet *to, Range target, Sheet *from, Range source, CopyPart part,
                       GError **error)
{
    bool with_look = part == COPY_ALL || part == COPY_FORMATS;
    g_autoptr(GArray) merges = repeated_merges(from, with_look ? source : (Range){0}, target);
    if (!check_size(target, error) || !check_whole_merges(to, target, error) ||
        !check_merge_places(to, merges, error) ||
        (part == COPY_VALUES && !calc_update(to->book, error)) ||
        (part != COPY_FORMATS && !follow_overwrite(to, target, SPILLS_STAY_WHOLE, error)))
        return false;
    cells_copy(to, target, from, source, part);
    if (with_look) {
        sheet_remove_merges(to, target);
        sheet_add_merges(to, (const Range *)merges->data, merges->len);
        copy_rules(to, target, from, source);
    }
    if (part == COPY_ALL)
        copy_links(to, target, from, source);
    return part == COPY_FORMATS || follow_written(to, target, error);
}

static bool copy_floating(Sheet *to, Range target, Sheet *from, Range source, GError **error)
{
    return notes_copy(to, target, from, source, error) &&
           pictures_copy(to, target, from, source, error);
}

static bool copy_transposed(Sheet *to, Range target, Sheet *from, Range source, CopyPart part,
                            GError **error)
{
    if (!check_size(target, error) || !check_whole_merges(to, target, error) ||
        !calc_update(to->book, error) || !follow_overwrite(to, target, SPILLS_STAY_WHOLE, error))
        return false;
    if (part != COPY_FORMATS)
        copy_area(to, target, from, source, COPY_VALUES, true);
    if (part == COPY_ALL || part == COPY_FORMATS)
        copy_area(to, target, from, source, COPY_FORMATS, true);
    return part == COPY_FORMATS || follow_written(to, target, error);
}

/* Whole columns and rows bring their sizes, and so does anything that is copied to an empty sheet.
 */
static void copy_sizes(Sheet *to, Range target, Sheet *from, Range source, bool widths,
                       bool heights)
{
    for (int i = 0; widths && i < range_width(target); i++) {
        ColumnFormat format = sheet_column_format(to, target.left + i);
        double width = sheet_column_format(from, source.left + i % range_width(source)).width;
        bool differs = format.width != width;
        format.width = width;
        if (differs)
            sheet_set_column_format(to, target.left + i, target.left + i, format);
    }
    for (int i = 0; heights && i < range_height(target); i++) {
        RowFormat format = sheet_row_format(to, target.top + i);
        RowFormat model = sheet_row_format(from, source.top + i % range_height(source));
        format.height = model.height;
        format.custom_height = model.custom_height;
        if (model.custom_height)
            sheet_set_row_format(to, target.top + i, format);
    }
}

static CopyPart argument_part(const OperationCall *call)
{
    const char *what = json_get_text(call->arguments, "what", "all");
    return g_str_equal(what, "values")     ? COPY_VALUES
           : g_str_equal(what, "formulas") ? COPY_FORMULAS
           : g_str_equal(what, "formats")  ? COPY_FORMATS
                                           : COPY_ALL;
}

/* The stretches of the source's rows that a filter shows; NULL when it hides none of them. */
static GArray *shown_stretches(Sheet *sheet, Range source)
{
    if (!sheet_is_filtered(sheet))
        return NULL;
    g_autoptr(GArray) stretches = g_array_new(false, false, sizeof(Range));
    int hidden = 0;
    for (int row = source.top, top = row; row <= source.bottom + 1; row++) {
        if (row <= source.bottom && !sheet_row_format(sheet, row).hidden)
            continue;
        Range stretch = {top, source.left, row - 1, source.right};
        if (row > top)
            g_array_append_val(stretches, stretch);
        hidden += row <= source.bottom;
        top = row + 1;
    }
    return hidden ? g_steal_pointer(&stretches) : NULL;
}

/* A copy of the rows that a filter shows. */
typedef struct {
    Area to, from;
    int *shown_above; /* For each row of the source, and for the one after. */
} ClosedUp;

/* Where cells of the source land; empty unless all of them are copied. */
static Range landing_of(const ClosedUp *copy, Range cells)
{
    Range source = copy->from.range, target = copy->to.range;
    if (!range_covers(source, cells))
        return (Range){0};
    int above = copy->shown_above[cells.top - source.top];
    if (copy->shown_above[cells.bottom + 1 - source.top] - above < range_height(cells))
        return (Range){0};
    return range_shifted(cells, target.top + above - cells.top, target.left - source.left);
}

/* Notes and pictures are searched anew for each stretch, so only those that have one are. */
static bool copy_shown_floating(const ClosedUp *copy, const GArray *stretches, GError **error)
{
    Sheet *from = copy->from.sheet;
    g_autoptr(GHashTable) rows = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) notes = sheet_comments(from), drawings = drawings_read(from);
    EACH_ITEM (const Comment, note, notes)
        g_hash_table_add(rows, GINT_TO_POINTER(note->at.row));
    EACH_ITEM (const Drawing, drawing, drawings)
        g_hash_table_add(rows, GINT_TO_POINTER(measure_anchor_cells(from, &drawing->anchor).top));
    erase_notes(copy->to.sheet, copy->to.range);
    EACH_ITEM (const Range, stretch, stretches) {
        bool has_any = false;
        for (int row = stretch->top; row <= stretch->bottom && !has_any; row++)
            has_any = g_hash_table_contains(rows, GINT_TO_POINTER(row));
        if (has_any &&
            !copy_floating(copy->to.sheet, landing_of(copy, *stretch), from, *stretch, error))
            return false;
    }
    return true;
}

static bool copy_closed_up(const ClosedUp *copy, const GArray *stretches, CopyPart part,
                           GError **error)
{
    Sheet *to = copy->to.sheet, *from = copy->from.sheet;
    Range target = copy->to.range;
    g_autoptr(GArray) merges = g_array_new(false, false, sizeof(Range));
    EACH_ITEM (const Range, merge, sheet_merges(from)) {
        Range landed = landing_of(copy, *merge);
        if (part == COPY_ALL && !range_is_empty(landed))
            g_array_append_val(merges, landed);
    }
    if (!check_size(target, error) || !check_whole_merges(to, target, error) ||
        !check_merge_places(to, merges, error) ||
        (part == COPY_VALUES && !calc_update(to->book, error)) ||
        !follow_overwrite(to, target, SPILLS_STAY_WHOLE, error))
        return false;
    EACH_ITEM (const Range, stretch, stretches)
        cells_copy(to, landing_of(copy, *stretch), from, *stretch, part);
    if (part != COPY_ALL)
        return follow_written(to, target, error);
    sheet_remove_merges(to, target);
    sheet_add_merges(to, (const Range *)merges->data, merges->len);
    copy_shown_rules(to, target, from, copy->from.range, copy->shown_above);
    g_autoptr(GArray) links = sheet_hyperlinks(from);
    sheet_remove_hyperlinks(to, target);
    EACH_ITEM (Hyperlink, link, links) {
        link->cells = landing_of(copy, link->cells);
        if (!link->is_broken && !range_is_empty(link->cells))
            sheet_add_hyperlink(to, *link);
    }
    return follow_written(to, target, error) && copy_shown_floating(copy, stretches, error);
}

/* As in Excel, the rows that show close up. `to` is where the whole source would have gone. */
static bool copy_shown(OperationCall *call, Area to, Area from, const GArray *stretches,
                       GError **error)
{
    bool transposed = json_get_flag(call->arguments, "transpose", false);
    bool repeats = range_height(to.range) + range_width(to.range) >
                   range_height(from.range) + range_width(from.range);
    if (repeats || (to.sheet == from.sheet && range_overlaps(to.range, from.range)))
        return fail(error, FAIL_REFUSED,
                    "a filter hides rows of %s. The others can be copied once, to another place; "
                    "or give hidden_rows true to copy them all",
                    range_name(from.range).text);
    CopyPart part = argument_part(call);
    g_autofree int *shown_above = g_new0(int, range_height(from.range) + 1);
    int count = 0;
    for (int i = 0; i < range_height(from.range); i++) {
        count += !sheet_row_format(from.sheet, from.range.top + i).hidden;
        shown_above[i + 1] = count;
    }
    for (guint i = 0; transposed && i < stretches->len; i++) {
        Range source = g_array_index(stretches, Range, i), target = to.range;
        target.left += shown_above[source.top - from.range.top];
        target.right = target.left + range_height(source) - 1;
        if (!copy_transposed(to.sheet, target, from.sheet, source, part, error))
            return false;
    }
    ClosedUp copy = {.to = to, .from = from, .shown_above = shown_above};
    copy.to.range.bottom = to.range.top + count - 1;
    if (!transposed && count && !copy_closed_up(&copy, stretches, part, error))
        return false;
    g_string_append_printf(call->effect, "copied the %d row(s) of %s that the filter shows to %s",
                           count, range_name(from.range).text,
                           address_name(range_corner(to.range)).text);
    return true;
}

static bool run_copy(OperationCall *call, GError **error)
{
    Area from, to;
    if (!area_parse(call->sheet, json_get_text(call->arguments, "range", ""), &from, error) ||
        !area_parse(call->sheet, json_get_text(call->arguments, "to", ""), &to, error))
        return false;
    Range source = range_in_use(from.sheet, from.range),
          target = range_in_use(from.sheet, to.range);
    bool transposed = json_get_flag(call->arguments, "transpose", false);
    int height = transposed ? range_width(source) : range_height(source);
    int width = transposed ? range_height(source) : range_width(source);
    target.bottom = MAX(target.bottom, target.top + height - 1);
    target.right = MAX(target.right, target.left + width - 1);
    if (!range_covers(WHOLE_SHEET, target))
        return fail(error, FAIL_REFUSED, "%s would not fit on the sheet at %s",
                    range_name(source).text, address_name(range_corner(target)).text);
    CopyPart part = argument_part(call);
    bool was_empty = range_is_empty(sheet_extent(to.sheet));
    bool takes_all = part == COPY_FORMATS || json_get_flag(call->arguments, "hidden_rows", false);
    g_autoptr(GArray) shown = takes_all ? NULL : shown_stretches(from.sheet, source);
    if (shown) {
        copy_sizes(to.sheet, target, from.sheet, source,
                   was_empty && part == COPY_ALL && !transposed, false);
        return copy_shown(call, (Area){to.sheet, target}, (Area){from.sheet, source}, shown, error);
    }
    g_string_append_printf(call->effect, "copied %s to %s", range_name(source).text,
                           range_name(target).text);
    if (transposed)
        return copy_transposed(to.sheet, target, from.sheet, source, part, error);
    if (!copy_whole(to.sheet, target, from.sheet, source, part, error) ||
        (part == COPY_ALL && !copy_floating(to.sheet, target, from.sheet, source, error)))
        return false;

    if (part == COPY_ALL)
        drawings_report_left(from.sheet, from.range, call->effect);
    if (part == COPY_ALL || part == COPY_FORMATS)
        copy_sizes(to.sheet, target, from.sheet, source,
                   was_empty || range_height(from.range) == MAX_ROWS,
                   was_empty || range_width(from.range) == MAX_COLUMNS);
    return true;
}

static bool copy_and_clear(const Transfer *cut, GError **error)
{
    Range source = range_in_use(cut->from, cut->source),
          target =
              range_shifted(source, cut->target.top - source.top, cut->target.left - source.left);
    bool whole_lines = !range_equal(source, cut->source),
         was_empty = range_is_empty(sheet_extent(cut->to));
    if (!check_size(source, error) ||
        (whole_lines && !cells_clear(cut->to, cut->target, "all", NULL, error)) ||
        !copy_whole(cut->to, target, cut->from, source, COPY_ALL, error) ||
        !copy_floating(cut->to, cut->target, cut->from, cut->source, error))
        return false;
    pictures_remove(cut->from, cut->source);
    if (whole_lines)
        copy_rules(cut->to, cut->target, cut->from, cut->source);
    copy_sizes(cut->to, target, cut->from, source,
               was_empty || range_height(cut->source) == MAX_ROWS,
               was_empty || range_width(cut->source) == MAX_COLUMNS);
    return cells_clear(cut->from, cut->source, "all", NULL, error);
}

bool cells_transfer(Sheet *to, Address corner, Sheet *from, Range source, GError **error)
{
    Range target = range_shifted(source, corner.row - source.top, corner.column - source.left);
    if (!follow_transfer(&(Transfer){from, to, source, target}, copy_and_clear, error))
        return false;
    Range filter = filter_range(sheet_xml(from));
    if (!range_is_empty(filter) && range_covers(source, filter))
        sheet_remove_filter(from);
    return true;
}

static double add_months(double serial, int months, bool date1904)
{
    if (!date_is_valid(serial, date1904))
        return serial;
    Date date = date_from_serial((int)serial, date1904);
    return (double)daycount_add_months(date, months, false, date1904) + (serial - floor(serial));
}

/* The numbers of the first line count on through the others. */
static bool count_on(const OperationCall *call, Range range, Axis axis, GError **error)
{
    Sheet *sheet = call->sheet;
    double step = json_get_number(call->arguments, "step", 1);
    const char *unit = json_get_text(call->arguments, "unit", "");
    int months = g_str_equal(unit, "month") ? 1 : g_str_equal(unit, "year") ? 12 : 0;
    EACH_CELL_IN (cell, at, sheet, range) {
        double distance = step * (address_line(at, axis) - range_span(range, axis).first);
        if (cell->kind != VALUE_NUMBER || cell_formula(sheet, cell))
            continue;
        double number = months ? add_months(cell->number, (int)CLAMP(distance * months, -1e5, 1e5),
                                            sheet->book->date1904)
                               : coerce_to_15_digits(cell->number + distance);
        if (!sheet_set(sheet, at, value_number(number), error))
            return false;
    }
    return true;
}

static bool fill_blanks(OperationCall *call, Range range, Axis axis, GError **error)
{
    Sheet *sheet = call->sheet;
    if (!cells_check_plain(sheet, range, error))
        return false;
    g_autoptr(GArray) merges = repeated_merges(sheet, range, range);
    if (merges->len)
        return fail(error, FAIL_REFUSED, "%s is merged; unmerge it first",
                    range_name(g_array_index(merges, Range, 0)).text);
    int count = 0, down = axis == AXIS_ROWS, right = !down;
    Range rest = {range.top + down, range.left + right, range.bottom, range.right};
    EACH_ADDRESS (at, rest) {
        Address model = {at.row - down, at.column - right};
        if (cell_is_filled(sheet, sheet_cell(sheet, at)) ||
            !cell_is_filled(sheet, sheet_cell(sheet, model)))
            continue;
        cells_copy(sheet, range_of(at), sheet, range_of(model), COPY_FORMULAS);
        count++;
    }
    g_string_append_printf(call->effect, "filled %d empty cell(s) of %s", count,
                           range_name(range).text);
    return true;
}

static bool run_fill(OperationCall *call, GError **error)
{
    Range range;
    if (!operation_range(call, "range", &range, error))
        return false;
    range = range_in_use(call->sheet, range);
    const char *direction =
        json_get_text(call->arguments, "direction", range_height(range) > 1 ? "down" : "right");
    Axis axis = g_str_equal(direction, "down") ? AXIS_ROWS : AXIS_COLUMNS;
    Lines lines = range_span(range, axis);
    if (lines.first == lines.last)
        return fail(error, FAIL_USAGE,
                    "the range must hold the cells to copy and those to fill, such as D2:D20");
    if (json_get_flag(call->arguments, "only_blanks", false))
        return check_size(range, error) && check_whole_merges(call->sheet, range, error) &&
               fill_blanks(call, range, axis, error);
    Range source = range_with_span(range, axis, (Lines){lines.first, lines.first});
    Range target = range_with_span(range, axis, (Lines){lines.first + 1, lines.last});
    g_string_append_printf(call->effect, "filled %s from %s", range_name(target).text,
                           range_name(source).text);
    bool counts =
        json_object_get(call->arguments, "step") || json_object_get(call->arguments, "unit");
    return copy_whole(call->sheet, target, call->sheet, source, argument_part(call), error) &&
           (!counts ||
            (count_on(call, range, axis, error) && follow_written(call->sheet, range, error)));
}

// clang-format off
#define PART_PARAM {"what", PARAM_TEXT, "formulas also copies constants, without their formats; all by default", .choices = "all|values|formulas|formats"}
// clang-format on

static const Param copy_params[] = {
    {"range", PARAM_TEXT, .required = true},
    {"to", PARAM_TEXT, "A top left cell such as Summary!A1, or a range to repeat it over", true},
    PART_PARAM,
    {"transpose", PARAM_FLAG, "Rows become columns, and formulas their values"},
    {"hidden_rows", PARAM_FLAG, "Also copy the rows that a filter hides"},
    {0},
};

static const Param fill_params[] = {
    {"range", PARAM_TEXT, "Its first row or column is copied over the rest", true},
    {"direction", PARAM_TEXT, .choices = "down|right"},
    {"step", PARAM_NUMBER, "Numbers and dates count on by this"},
    {"unit", PARAM_TEXT, "Of a date's step", .choices = "day|month|year"},
    {"only_blanks", PARAM_FLAG, "Only empty cells are filled, each from the one before it"},
    PART_PARAM,
    {0},
};

const Operation copy_operations[] = {
    {"copy", "Copy cells; relative references adjust", true, copy_params,
     "{\"op\":\"copy\",\"range\":\"A1:D9\",\"to\":\"J1\"}", run_copy},
    {"fill", "Fill down or right; relative references adjust", true, fill_params,
     "{\"op\":\"fill\",\"range\":\"D2:D9\"}", run_fill},
    {0},
};
