/*
 * A calendar beside a table of tasks. Its cells are empty, and conditional formats draw the bars,
 * so that they move when a date changes.
 */
#include "spec/statement.h"

#include "book/layout.h"
#include "spec/paint.h"

#define MOST_DAYS_SINGLY 45
#define MOST_DAYS_BY_WEEK 280
#define MOST_STEPS 400
#define STEP_PIXELS 26
#define MONTH_PIXELS 38
#define DAYS_IN_WEEK 7
#define STEPS_FOR_YEAR 3 /* Over fewer columns, a month's name has no room for its year. */

struct Gantt {
    const json_t *spec;
    SpecColumn *start, *end, *progress; /* The last may be NULL. */
    PeriodLength every;
    int first_day, count;
};

static int step_start(const Blueprint *blueprint, const Gantt *gantt, int step)
{
    if (gantt->every != EVERY_MONTH)
        return gantt->first_day + step * (gantt->every == EVERY_WEEK ? DAYS_IN_WEEK : 1);
    Date date = date_from_serial(gantt->first_day, blueprint->book->date1904);
    date.month += step;
    return (int)date_to_serial(date, blueprint->book->date1904);
}

/* The named column, or else the first of this type after `after`. */
static bool choose_column(const SpecTable *table, const char *key, ValueType type, int after,
                          SpecColumn **out, GError **error)
{
    const char *name = json_get_text(table->gantt->spec, key, NULL);
    *out = name ? table_find(table, name, NULL, error) : NULL;
    EACH (SpecColumn, column, table->columns)
        if (!name && !*out && type == TYPE_DATE && column->field.type == type &&
            column->index > after)
            *out = column;
    if (name && !*out)
        return false;
    return (*out ? (*out)->field.type == type : type != TYPE_DATE) ||
           fail(error, FAIL_USAGE, "%s must name a column of the type %s", key,
                type == TYPE_DATE ? "date" : "percent");
}

static bool find_span(const Blueprint *blueprint, const SpecTable *table, int *first, int *last,
                      GError **error)
{
    const Gantt *gantt = table->gantt;
    *first = G_MAXINT;
    *last = 0;
    for (int row = 0; row < table->count; row++) {
        Value start = column_value(table, gantt->start, row),
              end = column_value(table, gantt->end, row);
        if (start.kind != VALUE_NUMBER || end.kind != VALUE_NUMBER)
            continue;
        if (end.number < start.number || start.number < DAYS_IN_WEEK ||
            !date_is_valid(end.number + MOST_DAYS_BY_WEEK, blueprint->book->date1904))
            return fail(error, FAIL_USAGE,
                        "row %d must have a start, and an end that is not before it", row + 1);
        *first = MIN(*first, (int)start.number);
        *last = MAX(*last, (int)end.number);
    }
    return *last || fail(error, FAIL_USAGE, "no row has both a start and an end");
}

bool gantt_read(Blueprint *blueprint, SpecTable *table, GError **error)
{
    Gantt *gantt = table->gantt = ARENA_NEW(&blueprint->arena, Gantt, 1);
    gantt->spec = json_object_get(table->spec, "gantt");
    bool date1904 = blueprint->book->date1904;
    int first = 0, last = 0;
    if (table->page->tables->len > 1)
        return fail(error, FAIL_USAGE, "its narrow columns need a sheet without other tables");
    if (!choose_column(table, "start", TYPE_DATE, 0, &gantt->start, error) ||
        !choose_column(table, "end", TYPE_DATE, gantt->start->index, &gantt->end, error) ||
        !choose_column(table, "progress", TYPE_PERCENT, 0, &gantt->progress, error) ||
        !find_span(blueprint, table, &first, &last, error))
        return false;
    const char *usual = last - first < MOST_DAYS_SINGLY    ? "day"
                        : last - first < MOST_DAYS_BY_WEEK ? "week"
                                                           : "month";
    gantt->every =
        (PeriodLength)style_word_index(PERIOD_NAMES, json_get_text(gantt->spec, "every", usual));
    int days_since_monday = (date_weekday(first, date1904) + DAYS_IN_WEEK - 1) % DAYS_IN_WEEK;
    gantt->first_day = gantt->every == EVERY_WEEK ? first - days_since_monday
                       : gantt->every == EVERY_MONTH
                           ? first - date_from_serial(first, date1904).day + 1
                           : first;
    /* One step more than the plan needs shows a task that slips. */
    while (gantt->count <= MOST_STEPS && step_start(blueprint, gantt, gantt->count - 1) <= last)
        gantt->count++;
    if (gantt->count > MOST_STEPS)
        return fail(error, FAIL_LIMIT,
                    "the plan spans more than %d %ss; choose a longer one in every", MOST_STEPS,
                    PERIOD_NAMES[gantt->every]);
    SpecSheet *page = table->page;
    page->last_column = page->column_count =
        MAX(page->column_count, table_width(table) + gantt->count);
    return true;
}

static Range calendar_of(const SpecTable *table)
{
    Range cells = table_cells(table);
    return (Range){cells.top, cells.right + 1, cells.bottom, cells.right + table->gantt->count};
}

/* Days and weeks stand under their month, and months under their year. */
static int group_of(const Blueprint *blueprint, const Gantt *gantt, int step)
{
    Date date = date_from_serial(step_start(blueprint, gantt, step), blueprint->book->date1904);
    return gantt->every == EVERY_MONTH ? date.year : date.year * 12 + date.month;
}

static bool write_date(Blueprint *blueprint, const SpecTable *table, Range cells, Tone tone,
                       const char *format, GError **error)
{
    Sheet *sheet = table->page->sheet;
    Style style = paint_small(blueprint);
    style.font.color = tone.text;
    style.font.bold = cells.top == table->group_row;
    style.fill = tone.fill;
    style.align = ALIGN_CENTER;
    style.indent = 0;
    style.format = format;
    if (cells.top == table->group_row)
        style.borders[SIDE_LEFT] = (Border){LINE_THIN, blueprint->look.header.fill};
    int day = step_start(blueprint, table->gantt, cells.left - calendar_of(table).left);
    return paint_label(blueprint, sheet, cells, "", style, error) &&
           sheet_set(sheet, range_corner(cells), value_number(day), error);
}

static bool paint_group(Blueprint *blueprint, const SpecTable *table, int left, int right,
                        GError **error)
{
    bool is_monthly = table->gantt->every == EVERY_MONTH;
    const char *format = is_monthly                          ? "yyyy"
                         : right - left + 1 < STEPS_FOR_YEAR ? "mmm"
                                                             : "mmm yyyy";
    if (!write_date(blueprint, table, row_cells(table->group_row, left, right),
                    blueprint->look.group, format, error))
        return false;
    for (int column = left; column <= right; column++) {
        /* White lines above and below make bars of the fills. */
        Style style = paint_plain(blueprint);
        style.borders[SIDE_TOP] = style.borders[SIDE_BOTTOM] = (Border){LINE_THICK, COLOR_WHITE};
        if (column == left)
            style.borders[SIDE_LEFT] = (Border){LINE_THIN, blueprint->look.line};
        Range cells = range_with_span(calendar_of(table), AXIS_COLUMNS, (Lines){column, column});
        if (!write_date(blueprint, table, row_cells(table->header_row, column, column),
                        blueprint->look.header, is_monthly ? "mmm" : "d", error) ||
            !paint(blueprint, table->page->sheet, cells, style, error))
            return false;
    }
    return true;
}

bool gantt_paint(Blueprint *blueprint, const SpecTable *table, GError **error)
{
    const Gantt *gantt = table->gantt;
    int left = calendar_of(table).left;
    for (int first = 0, step = 1; step <= gantt->count; step++) {
        if (step < gantt->count &&
            group_of(blueprint, gantt, step) == group_of(blueprint, gantt, first))
            continue;
        if (!paint_group(blueprint, table, left + first, left + step - 1, error))
            return false;
        first = step;
    }
    return true;
}

void gantt_fit(const SpecTable *table, double *widths)
{
    const Gantt *gantt = table->gantt;
    Range cells = calendar_of(table);
    for (int column = cells.left; column <= cells.right; column++) {
        /* A column that is alone under its month has to hold that name. */
        bool is_alone =
            range_is_cell(sheet_merge_at(table->page->sheet, (Address){table->group_row, column}));
        widths[column] = gantt->every == EVERY_MONTH || is_alone ? MONTH_PIXELS : STEP_PIXELS;
    }
}

static const char *cell_of(Blueprint *blueprint, const SpecTable *table, const SpecColumn *column)
{
    return blueprint_text(blueprint, "$%s", address_name(table_address(table, column, 0)).text);
}

static bool mark_today(Blueprint *blueprint, SpecTable *table, const char *begins, const char *next,
                       GError **error)
{
    const char *given = json_get_text(table->gantt->spec, "today", NULL);
    if (!given)
        return true;
    if (*given != '=')
        return fail(error, FAIL_USAGE, "today is a formula, such as =TODAY() or =[Status date]");
    g_autofree char *today = formula_from_spec(
        blueprint, &(FormulaSite){.page = table->page, .table = table}, given, error);
    Range cells = calendar_of(table),
          header = row_cells(table->header_row, cells.left, cells.right);
    const char *is_now =
        today ? blueprint_text(blueprint, "AND(%s<=%s,%s>%s)", begins, today + 1, next, today + 1)
              : NULL;
    return today &&
           paint_when(blueprint, table->page, cells, is_now, blueprint->look.warning, error) &&
           paint_when(blueprint, table->page, header, is_now, blueprint->look.warning, error);
}

bool gantt_draw_bars(Blueprint *blueprint, SpecTable *table, GError **error)
{
    const Gantt *gantt = table->gantt;
    const Look *look = &blueprint->look;
    Range cells = calendar_of(table);
    const char *start = cell_of(blueprint, table, gantt->start),
               *end = cell_of(blueprint, table, gantt->end);
    const char *begins =
        blueprint_text(blueprint, "%s$%d", column_name(cells.left).text, table->header_row);
    const char *next = gantt->every == EVERY_MONTH
                           ? blueprint_text(blueprint, "EDATE(%s,1)", begins)
                           : blueprint_text(blueprint, "%s+%d", begins,
                                            gantt->every == EVERY_WEEK ? DAYS_IN_WEEK : 1);
    const char *is_planned = blueprint_text(blueprint, "COUNT(%s,%s)=2,%s<%s,%s>=%s", start, end,
                                            start, next, end, begins);
    Tone done = {look->header.fill, look->header.fill}, planned = {look->chart[1], look->chart[1]};
    /* A step is done when the work has passed the middle of the task's days in it. */
    if (gantt->progress &&
        !paint_when(blueprint, table->page, cells,
                    blueprint_text(blueprint,
                                   "AND(%s,AVERAGE(MAX(%s,%s),MIN(%s,%s+1))<=%s+N(%s)*(%s-%s+1))",
                                   is_planned, begins, start, next, end, start,
                                   cell_of(blueprint, table, gantt->progress), end, start),
                    done, error))
        return false;
    return paint_when(blueprint, table->page, cells,
                      blueprint_text(blueprint, "AND(%s)", is_planned), planned, error) &&
           mark_today(blueprint, table, begins, next, error) &&
           (gantt->every != EVERY_DAY ||
            paint_when(blueprint, table->page, cells,
                       blueprint_text(blueprint, "WEEKDAY(%s,2)>5", begins), look->neutral, error));
}
