/* How a statement looks and prints. Its figures line up by their number formats, not by indents. */
#include "spec/statement.h"

#include "book/walk.h"
#include "render/measure/measure.h"
#include "spec/paint.h"

#include <math.h>

#define FIRST_BLOCK_ROW 3 /* Below the title and its gap. */
#define SECTION_HEIGHT 20
#define KEY_HEIGHT 15
#define LABEL_PIXELS 220
#define PERIOD_PIXELS 76
#define SPACER_PIXELS 12
#define BREATH 12           /* Fonts differ a little from machine to machine, and values grow. */
#define WHOLE_FROM 1000     /* Beside amounts this large, decimals are noise. */
#define SMALL_BELOW 10      /* A factor or a multiple, which needs its decimals. */
#define FACTOR_BELOW 1.5    /* A discount factor, or an index. */
#define MOST_ON_ONE_PAGE 16 /* Periods; more would print too small to read. */
#define PAGE_PIXELS 880     /* Of the 960 across landscape Letter, for columns that print wider. */
#define PAGE_HEIGHT_PIXELS 690
#define SMALLEST_SCALE 55 /* Percent; a longer statement goes on to another page. */

/* Number formats */

typedef struct {
    double largest;
    bool has_fractions;
} Magnitude;

static Magnitude magnitude_of(const SpecTable *table, const SpecColumn *column, double scale)
{
    Magnitude magnitude = {0};
    for (int period = 0; period < table->count; period++) {
        Value value = column_value(table, column, period);
        double number = value.kind == VALUE_NUMBER ? fabs(value.number) * scale : 0;
        magnitude.largest = fmax(magnitude.largest, number);
        magnitude.has_fractions |= fabs(number - round(number)) > 1e-6;
    }
    return magnitude;
}

static bool is_rate(const SpecColumn *column)
{
    return column->line->roll == ROLL_AVERAGE || column->line->roll == ROLL_FORMULA;
}

/* Amounts above one another have the same decimals. */
static int amount_decimals(const SpecTable *table)
{
    Magnitude all = {0};
    EACH_LINE (column, table) {
        if (!type_is_amount(column->field.type) || is_rate(column))
            continue;
        Magnitude own = magnitude_of(table, column, 1);
        all.largest = fmax(all.largest, own.largest);
        all.has_fractions |= own.has_fractions;
    }
    return all.has_fractions && all.largest < WHOLE_FROM ? 1 : 0;
}

static int usual_decimals(const Blueprint *blueprint, const SpecTable *table,
                          const SpecColumn *column, int of_amounts)
{
    ValueType type = column->field.type;
    if (type == TYPE_PERCENT)
        return !column->field.formula && magnitude_of(table, column, 1000).has_fractions ? 2 : 1;
    Magnitude own = magnitude_of(table, column, 1);
    if (type == TYPE_INTEGER)
        return 0;
    if (type != TYPE_CURRENCY && own.has_fractions && own.largest < SMALL_BELOW)
        return own.largest < FACTOR_BELOW ? 3 : is_rate(column) ? 2 : 1;
    int usual = !is_rate(column)                                ? of_amounts
                : own.has_fractions && own.largest < WHOLE_FROM ? 2
                                                                : 0;
    return type == TYPE_CURRENCY ? json_get_int(blueprint->spec, "decimals", usual) : usual;
}

static const char *figure_format(Blueprint *blueprint, const SpecColumn *column, int decimals)
{
    const SpecField *field = &column->field;
    bool is_share = field->type == TYPE_PERCENT;
    g_autofree char *digits =
        g_strdup_printf("%s%s%.*s%s", is_share ? "0" : "#,##0", decimals ? "." : "",
                        CLAMP(decimals, 0, 10), "0000000000", is_share ? "%" : "");
    /* The corner names the currency, so only a line in another one shows its sign. */
    g_autofree char *shown =
        field->type == TYPE_CURRENCY && json_object_get(field->spec, "currency")
            ? look_money_format(&blueprint->look, field->currency, digits)
            : g_strdup(digits);
    bool has_brackets = g_str_has_prefix(blueprint->look.locale.tag, "en");
    return blueprint_text(blueprint, "%s_);%s%s%s;\"–\"_);@_)", shown, has_brackets ? "(" : "-",
                          shown, has_brackets ? ")" : "_)");
}

static bool states_format(const json_t *spec)
{
    return json_object_get(spec, "format") || json_object_get(spec, "decimals") ||
           json_object_get(spec, "type") || json_object_get(spec, "currency");
}

static const char *line_format(Blueprint *blueprint, const SpecTable *table, SpecColumn *column,
                               int of_amounts)
{
    SpecField *field = &column->field;
    Target source = column->line->source;
    if (source.column && !states_format(field->spec))
        return line_format(blueprint, source.table, source.column, of_amounts);
    if (json_object_get(field->spec, "format"))
        return json_get_text(field->spec, "format", NULL);
    if (field->type >= TYPE_DATE)
        return blueprint_text(blueprint, "%s_)", type_format(blueprint, field, NULL, 0, 0));
    if (field->type <= TYPE_TEXT)
        return "General_);-General_);General_);@_)";
    return figure_format(blueprint, column,
                         json_get_int(field->spec, "decimals",
                                      usual_decimals(blueprint, table, column, of_amounts)));
}

/* Painting */

static Style to_the_right(Style style, const char *format)
{
    style.align = ALIGN_RIGHT;
    style.indent = 0;
    style.format = format;
    return style;
}

static int last_column(const SpecTable *table)
{
    return table->first_column + table->count - 1;
}

static bool paint_row(Blueprint *blueprint, const SpecTable *table, int row, Style style,
                      const char *format, GError **error)
{
    Sheet *sheet = table->page->sheet;
    return paint(blueprint, sheet, row_cells(row, 1, 1), style, error) &&
           paint(blueprint, sheet, row_cells(row, 2, last_column(table)),
                 to_the_right(style, format), error);
}

static bool paint_header(Blueprint *blueprint, const SpecTable *table, GError **error)
{
    static const char text_format[] = "General_);-General_);General_);@_)";
    Sheet *sheet = table->page->sheet;
    Style header = paint_toned(blueprint, blueprint->look.header), key = paint_small(blueprint);
    key.fill = blueprint->look.band;
    paint_height(blueprint, sheet, table->header_row, HEADER_HEIGHT);
    if (!paint_row(blueprint, table, table->header_row, header,
                   table_column(table, 0)->field.format, error) ||
        (table->first_column > 2 && !paint(blueprint, sheet, row_cells(table->header_row, 2, 2),
                                           to_the_right(header, text_format), error)))
        return false;
    for (int row = table->header_row + 1; row <= statement_last_header_row(table); row++) {
        const char *format = text_format;
        for (PeriodLength longer = EVERY_MONTH; longer <= EVERY_YEAR; longer++)
            if (table->rolled_lengths & (1U << longer) && row == statement_key_row(table, longer))
                format = timeline_format(blueprint, table->timeline, longer);
        paint_height(blueprint, sheet, row, KEY_HEIGHT);
        if (!paint_row(blueprint, table, row, key, format, error))
            return false;
    }
    return true;
}

/* A line that only adds up others of its statement is a result, such as gross profit. */
static bool is_result(const SpecTable *table, const SpecColumn *column)
{
    Target source = column->line->source;
    const LineShape *shape = &column->line->shape;
    bool adds_own = shape->is_sum && !shape->previous.column && !shape->is_check &&
                    (shape->term_count > 1 || shape->is_subtotal);
    for (int i = 0; i < shape->term_count; i++)
        adds_own &= shape->terms[i].table == table;
    /* Picked from among the lines that it adds, it would seem to add others. */
    bool stays_result = source.column && !json_object_get(table->spec, "lines") &&
                        is_result(source.table, source.column);
    return json_get_flag(column->field.spec, "bold", adds_own || stays_result);
}

static Style line_style(const Blueprint *blueprint, const SpecTable *table,
                        const SpecColumn *column)
{
    Style style = paint_plain(blueprint);
    bool is_aside = column->line->roll == ROLL_CHECK ||
                    (column->field.type == TYPE_PERCENT && column->line->roll == ROLL_FORMULA);
    style.font.bold = is_result(table, column);
    style.font.italic = is_aside;
    style.font.color = is_aside ? blueprint->look.muted : style.font.color;
    style.indent = column->group && !style.font.bold ? 2 : 1;
    if (style.font.bold)
        style.borders[SIDE_TOP] = (Border){LINE_THIN, blueprint->look.muted};
    if (column->index == table_width(table))
        style.borders[SIDE_BOTTOM] = (Border){LINE_THIN, blueprint->look.header.fill};
    return style;
}

static bool paint_inputs(Blueprint *blueprint, const SpecTable *table, const SpecColumn *column,
                         Style style, GError **error)
{
    SpecSheet *page = table->page;
    style.font.color = blueprint->look.input.text;
    EACH_ADDRESS (at, row_cells(column->row, 2, last_column(table))) {
        bool is_blank_input = !column->field.formula && !column->line->source.column &&
                              at.column >= table->first_column;
        if (sheet_formula_at(page->sheet, at) ||
            (sheet_value(page->sheet, at).kind != VALUE_NUMBER && !is_blank_input))
            continue;
        page->marks_inputs = true;
        if (!paint(blueprint, page->sheet, range_of(at), style, error))
            return false;
    }
    return true;
}

static bool paint_line(Blueprint *blueprint, const SpecTable *table, const SpecColumn *column,
                       GError **error)
{
    Sheet *sheet = table->page->sheet;
    int section_row = column->line->section_row;
    if (section_row) {
        paint_height(blueprint, sheet, section_row, SECTION_HEIGHT);
        if (!paint(blueprint, sheet, row_cells(section_row, 1, last_column(table)),
                   paint_toned(blueprint, blueprint->look.total), error))
            return false;
    }
    Style style = line_style(blueprint, table, column);
    paint_height(blueprint, sheet, column->row, ROW_HEIGHT);
    return paint_row(blueprint, table, column->row, style, column->field.format, error) &&
           (!json_get_flag(table->page->spec, "mark_inputs", true) ||
            paint_inputs(blueprint, table, column, to_the_right(style, column->field.format),
                         error));
}

bool statement_paint(Blueprint *blueprint, SpecTable *table, GError **error)
{
    int of_amounts = amount_decimals(table);
    EACH_LINE (column, table) {
        column->field.format = line_format(blueprint, table, column, of_amounts);
        if (!paint_line(blueprint, table, column, error))
            return fail_at(error, "line '%s'", column->field.name);
    }
    return paint_header(blueprint, table, error);
}

/* Widths */

static double fitted(const SpecTable *table, int column)
{
    Sheet *sheet = table->page->sheet;
    return measure_width_to_pixels(sheet->book, measure_fit_column(sheet, column, table->header_row,
                                                                   table_cells(table).bottom));
}

void statement_fit(const SpecTable *table, double *widths)
{
    /* The scenario's name in the corner may become a longer one. */
    widths[1] = fmax(widths[1], fmax(fitted(table, 1) + 3 * BREATH, LABEL_PIXELS));
    for (int column = 2; column <= last_column(table); column++) {
        double needed = fitted(table, column);
        bool is_spacer = needed == 0 && table->page->tables->len == 1;
        widths[column] =
            is_spacer ? SPACER_PIXELS : fmax(widths[column], fmax(needed + BREATH, PERIOD_PIXELS));
    }
    statement_even_out(table, widths);
}

void statement_even_out(const SpecTable *table, double *widths)
{
    int first = widths[2] < PERIOD_PIXELS ? table->first_column : 2;
    double widest = 0;
    for (int column = first; column <= last_column(table); column++)
        widest = fmax(widest, widths[column]);
    for (int column = first; column <= last_column(table); column++)
        widths[column] = widest;
}

/* Printing */

int statement_page_periods(const SpecTable *table)
{
    static const int per_page[] = {[EVERY_DAY] = 14,
                                   [EVERY_WEEK] = 13,
                                   [EVERY_MONTH] = 12,
                                   [EVERY_QUARTER] = 12,
                                   [EVERY_YEAR] = 10};
    return table->count <= MOST_ON_ONE_PAGE ? table->count : per_page[table->timeline->every];
}

/* Excel ignores page breaks on a sheet that is fitted to pages, so this works out the scale. */
void statement_set_pages(const SpecTable *table, Range area, json_t *setup)
{
    const SpecSheet *page = table->page;
    int step = statement_page_periods(table);
    if (step == table->count)
        return;
    json_t *breaks = json_array();
    for (int column = table->first_column + step; column <= page->last_column; column += step)
        json_array_append_new(breaks, json_string(column_name(column).text));
    area.right = table->first_column + step - 1;
    Box box = measure_range_box(page->sheet, area);
    double across = 100 * PAGE_PIXELS / box.width, down = 100 * PAGE_HEIGHT_PIXELS / box.height;
    double scale = fmin(fmin(across, 100), down >= SMALLEST_SCALE ? down : across);
    if (table->header_row == FIRST_BLOCK_ROW)
        json_object_set_new(setup, "repeat_rows",
                            json_sprintf("1:%d", statement_last_header_row(table)));
    json_object_del(setup, "fit_width");
    json_object_del(setup, "fit_height");
    json_object_update_new(setup, json_pack("{ss si so ss sb}", "orientation", "landscape", "scale",
                                            (int)fmax(scale - 1, 10), "column_breaks", breaks,
                                            "repeat_columns", "A:A", "center", false));
}
