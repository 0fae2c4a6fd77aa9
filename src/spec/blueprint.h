/* A spec, read and placed. Shared by the files of this folder, in the order in which they work. */
#pragma once

#include "base/arena.h"
#include "formula/parse.h"
#include "infer/column_type.h"
#include "source/records.h"
#include "spec/look.h"
#include "spec/spec.h"

typedef enum {
    TYPE_UNKNOWN,
    TYPE_TEXT,
    TYPE_INTEGER,
    TYPE_NUMBER,
    TYPE_CURRENCY,
    TYPE_PERCENT,
    TYPE_DATE,
    TYPE_MONTH,
} ValueType;

static inline bool type_is_amount(ValueType type)
{
    return type >= TYPE_INTEGER && type <= TYPE_CURRENCY;
}

#define LARGEST_NAMED_SHARE 10 /* Growth may pass 200%, but a rate of 25 is no 2500%. */

/* What columns and figures have in common. */
typedef struct {
    const json_t *spec; /* May be NULL. */
    const char *name;
    ValueType type;
    const char *currency; /* Or NULL for the workbook's. */
    const char *formula;  /* As the spec has it, or NULL. */
    const char *format;
    bool has_cents; /* It shows them, or is made from money that does. */
    bool has_flags; /* It was given as the texts TRUE and FALSE. */
} SpecField;

typedef struct SpecColumn SpecColumn;
typedef struct StatementLine StatementLine; /* These are of models over time: statement.h. */
typedef struct Timeline Timeline;
typedef struct Sensitivity Sensitivity;
typedef struct Gantt Gantt;

/* What a formula does, as far as that decides its type and its total. */
typedef struct {
    const SpecColumn *summed; /* The data's column, when it is just the sum of the row's group. */
    const SpecField *operand, *divisor; /* The most telling ones; may be NULL. */
    int date_operands, amounts, counts; /* How many operands are such. */
    int looks_back;                     /* By how many rows, at most. */
    bool carries;                       /* It reads earlier rows. */
    bool averages;                      /* It takes a mean, an extreme or an end of a group. */
    bool picks_row;             /* Of those, an extreme or an end, or a mean with a condition. */
    bool reads_own_row;         /* Another column's cell in it. */
    bool reads_groups;          /* Of the data, by itself and not through other columns. */
    bool divides_by_nothing;    /* By the row above the first. */
    bool makes_date;            /* It is one call, such as EDATE. */
    bool makes_rate;            /* Likewise, such as IRR. */
    bool reads_gaps;            /* It is left empty where a cell that it reads is. */
    bool scales, scales_by_100; /* It multiplies by a typed number. */
    bool is_product;            /* Of two columns, and nothing else. */
} Traits;

struct SpecColumn {
    SpecField field;
    const char *group; /* Or NULL. */
    int index;         /* On its sheet. */
    Value *values;     /* As given, one a row; NULL for a formula. */
    Value *results;    /* Of its formulas, when a summary groups by it; else NULL. */
    bool may_be_codes; /* Nothing shows that its numbers are amounts. */
    bool has_formula_cells;
    bool is_guarded; /* Against dividing by zero. */
    bool has_gaps;   /* Its formula leaves cells empty, for that reason or after such a column. */
    bool is_slice;   /* Of a cross table: it covers the value of `across` that its header names. */
    Traits traits;
    const char *total;   /* "sum", "formula" and so on; NULL for none. */
    StatementLine *line; /* In a statement, unless it is the header. */
    int row;             /* In a statement: the one that it runs along. */
};

typedef enum { FIGURE_DETAIL, FIGURE_KPI, FIGURE_ASSUMPTION, FIGURE_SUMMARY } FigureKind;

typedef struct SpecSheet SpecSheet;
typedef struct SpecTable SpecTable;

/* One labelled value. Formulas reach it by a defined name, so that its cell can move. */
typedef struct {
    SpecField field;
    FigureKind kind;
    SpecSheet *page;
    SpecTable *table; /* The one that a summary line stands under. */
    Value value;
    Range cells; /* The value is in the first. */
    const char *defined_name;
    Traits traits;
    Value *cases; /* Or NULL: one for each scenario. */
} Figure;

struct SpecTable {
    const json_t *spec;
    const char *name, *sheet_name;
    SpecSheet *page; /* NULL for data that the workbook already had. */
    bool is_excel_table;
    GPtrArray *columns; /* Column */
    int count;          /* Of data rows. */
    bool is_bound, has_totals, is_filtered;
    bool had_total_row; /* Among its given rows. */
    const char *total_label;
    int heading_row, group_row, header_row; /* The first two may be 0. */

    /* When its rows are groups of another table's: */
    SpecTable *from;
    SpecColumn *grouped; /* In that table. */
    SpecColumn *key;     /* In this one. */
    SpecTable *across; /* Or NULL: a second grouping, whose keys are columns. It is on no sheet. */
    const char *period;
    const char *period_name; /* As group_by has it, in the spec's language; or NULL. */
    bool has_odd_keys;       /* With what a criterion takes for a wildcard or an operator. */
    bool has_word_keys;      /* Text that a criterion takes for another value: TRUE, 007. */
    bool has_blank_key;
    bool is_limited; /* It shows only the first groups. */
    bool has_other;  /* Its last row is all the groups that it does not show. */
    Gantt *gantt;    /* Or NULL: the calendar beside it. */

    /* When it is a statement, whose rows are periods that run across the sheet: */
    Timeline *timeline;
    int first_column;
    SpecTable *rolled;       /* Or NULL: the statement that it rolls up. */
    unsigned rolled_lengths; /* A bit for each PeriodLength that it is rolled up to. */
};

struct SpecSheet {
    const json_t *spec;
    const char *name;
    Sheet *sheet;
    GPtrArray *tables, *figures; /* Borrowed from the blueprint's. */
    GPtrArray *charts;           /* json_t */
    GPtrArray *notes;            /* Texts. */
    int column_count, tiles_across, assumptions_row;
    int chart_row, chart_columns; /* No columns when they stand beside the tables. */
    int pivots_row, notes_row, last_row;
    int last_column; /* Beyond `column_count` when a statement runs on past its first page. */
    int case_count;  /* Of the scenarios beside its assumptions, or 0. */
    Sensitivity *sensitivities;
    int sensitivity_count;
    bool marks_inputs;
    json_t *effects;
};

typedef struct {
    Book *book;
    Root *root;
    const json_t *spec;
    Look look;
    GPtrArray *pages, *tables, *figures;
    GPtrArray *timelines;
    Figure *scenario;   /* The switch, or NULL. */
    GPtrArray *sources; /* Records, which own the text of bound values. */
    bool has_own_unit;  /* A statement says what its figures are in, such as thousands. */
    bool names_money;   /* A column has the type currency. */
    json_t *made;       /* Pieces of spec that were made up on the way. */
    json_t *notes;      /* For the caller. */
    Arena arena;
} Blueprint;

static inline SpecColumn *table_column(const SpecTable *table, int index)
{
    return table->columns->pdata[index];
}

static inline int table_width(const SpecTable *table)
{
    return (int)table->columns->len;
}

static inline int table_total_row(const SpecTable *table)
{
    return table->header_row + table->count + 1;
}

/* `row` counts from 0. */
static inline Address table_address(const SpecTable *table, const SpecColumn *column, int row)
{
    return table->timeline ? (Address){column->row, table->first_column + row}
                           : (Address){table->header_row + 1 + row, column->index};
}

static inline Range column_cells(const SpecTable *table, const SpecColumn *column)
{
    Address first = table_address(table, column, 0);
    Address last = table_address(table, column, table->count - 1);
    return (Range){first.row, first.column, last.row, last.column};
}

/* As its sheet has it. */
static inline Value column_value(const SpecTable *table, const SpecColumn *column, int row)
{
    return sheet_value(table->page->sheet, table_address(table, column, row));
}

static inline Range table_cells(const SpecTable *table)
{
    if (table->timeline)
        return range_union(column_cells(table, table_column(table, 1)),
                           column_cells(table, table_column(table, table_width(table) - 1)));
    return (Range){table->header_row + 1, 1, table->header_row + table->count, table_width(table)};
}

/* What its cells come to; NULL while that is not known. */
static inline const Value *column_results(const SpecColumn *column)
{
    return column->field.formula || column->has_formula_cells ? column->results : column->values;
}

static inline Address figure_cell(const Figure *figure)
{
    return range_corner(figure->cells);
}

/* The heading in the row above an assumption, or NULL. */
static inline const char *figure_section(const Figure *figure)
{
    return figure->kind == FIGURE_ASSUMPTION ? json_get_text(figure->field.spec, "section", NULL)
                                             : NULL;
}

/* Of any figure but a tile: up to two columns before its value. */
static inline Range figure_label_cells(const Figure *figure)
{
    int before = figure->cells.left - 1;
    return (Range){figure->cells.top, before > 2 ? before - 1 : before, figure->cells.top, before};
}

/* A spec that was saved as version 1 builds, even with what version 2 refuses. */
static inline bool blueprint_is_version_1(const Blueprint *blueprint)
{
    return json_get_int(blueprint->spec, "version", SPEC_VERSION) == 1;
}

/* blueprint.c */

bool blueprint_read(Blueprint *blueprint, GError **error);
void blueprint_clear(Blueprint *blueprint);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Blueprint, blueprint_clear)

const char *blueprint_text(Blueprint *blueprint, const char *format, ...) G_GNUC_PRINTF(2, 3);
void blueprint_note(Blueprint *blueprint, const char *format, ...) G_GNUC_PRINTF(2, 3);
SpecSheet *blueprint_add_page(Blueprint *blueprint, const json_t *spec, int index);
bool page_is_empty(const SpecSheet *page);
/* `page` is NULL for data that the workbook already had. */
SpecTable *blueprint_add_table(Blueprint *blueprint, SpecSheet *page, const json_t *spec);
SpecColumn *blueprint_add_column(Blueprint *blueprint, SpecTable *table, const json_t *spec,
                                 const char *name);

/* The list is parted by spaces, and letter case does not count. */
bool word_is_one_of(const char *word, const char *list);
/* Letter case, spacing and accents aside. */
bool names_alike(const char *a, const char *b);
/* By its name or its sheet's, also among what the workbook already had. */
SpecTable *blueprint_find_table(Blueprint *blueprint, const char *name, GError **error);
/* By "name" or "group name"; among namesakes, the one of `group`. */
SpecColumn *table_find(const SpecTable *table, const char *name, const char *group, GError **error);
/* A table with such a column: on `page` if there is one, else the only one. */
SpecTable *blueprint_table_with(Blueprint *blueprint, const SpecSheet *page, const char *name,
                                const SpecTable *except, GError **error);
/* The one on `page`, if there are several; NULL for none. */
Figure *blueprint_find_figure(const Blueprint *blueprint, const SpecSheet *page, const char *name,
                              const Figure *except);

/* values.c */

bool typed_is_formula(Value value);
/* Converts `values`, the given ones of a field of the records, and settles the field's type. */
bool values_read(Blueprint *blueprint, SpecField *field, Records *records, int place, Value *values,
                 GError **error);
/* Empty rows for a spec's own values, which the blueprint owns. `settings` may be NULL. */
Records *values_as_records(Blueprint *blueprint, const SourceSettings *settings, int count);
/* Returns its place. Add every field before reading any. */
int values_add_field(Records *records, const char *name, const Value *values);

/* data.c: the values of tables and figures, and their types. */

bool data_read_table(Blueprint *blueprint, SpecTable *table, GError **error);
bool data_read_figure(Blueprint *blueprint, Figure *figure, GError **error);
/* The Excel table or the sheet of this name, as a table; NULL without an error when there is none.
 */
SpecTable *data_adopt(Blueprint *blueprint, const char *name, GError **error);
/* A column's values as the sheet has them. */
Value *data_harvest(Blueprint *blueprint, Sheet *sheet, Range cells);

/* types.c: what names and values say about a field. */

ValueType type_named(const char *name);
ValueType type_of_column(const Blueprint *blueprint, const char *name,
                         const ColumnEvidence *evidence, FieldType type);
/* Of numbers that say nothing more. */
ValueType type_of_numbers(const Blueprint *blueprint, const char *name, const Value *values,
                          int count);
ValueType type_of_results(Blueprint *blueprint, const SpecField *field, const Traits *traits,
                          const Value *values, int count);
const char *type_format(Blueprint *blueprint, SpecField *field, const Value *values, int count,
                        int cents_below);
/* Whether a sum of such values means something, as it does not for prices or years. */
bool field_adds_up(const SpecField *field);
/* The same, judging by its formula while its type is not known. */
bool field_may_add_up(const SpecField *field);
/* Marks the columns whose numbers could as well be codes. */
void type_find_codes(const SpecTable *table);
bool field_is_identifier(const SpecField *field);

/* summary.c */

bool summary_read(Blueprint *blueprint, SpecTable *table, GError **error);

/* groups.c */

/* Takes the keys from the grouped column's values; one stand-in key while those are not known. */
bool groups_find_keys(Blueprint *blueprint, SpecTable *table, GError **error);
/* The criteria that pick the row's group, each after a comma. */
void groups_write_criteria(GString *out, const SpecTable *table, const char *range,
                           const char *key);
/* How many of its groups a summary is to show. */
int groups_wanted(const SpecTable *table);
/* Fails when the calculated groups do not add up to their data. */
bool groups_reconcile(Blueprint *blueprint, SpecTable *table, GError **error);
/* Puts the keys, which are on the sheet and calculated, in their final order. */
bool groups_sort(Blueprint *blueprint, SpecTable *table, GError **error);

/* ranking.c: a summary with "other". */

/* Cuts the keys down to those that are shown, and adds the last row's. */
bool ranking_keep_first(Blueprint *blueprint, SpecTable *table, GError **error);
/* Makes them formulas, once the columns have their types. */
bool ranking_write_keys(Blueprint *blueprint, SpecTable *table, GError **error);

/* gantt.c */

/* Sizes the calendar, once the tasks' dates are calculated. */
bool gantt_read(Blueprint *blueprint, SpecTable *table, GError **error);
bool gantt_paint(Blueprint *blueprint, const SpecTable *table, GError **error);
void gantt_fit(const SpecTable *table, double *widths);
bool gantt_draw_bars(Blueprint *blueprint, SpecTable *table, GError **error);

/* layout.c */

#define CHART_ROWS 16
/* Gives every block its rows. */
bool layout_rows(Blueprint *blueprint, SpecSheet *page, GError **error);
int page_figure_count(const SpecSheet *page, FigureKind kind);

/* wording.c */

/* With English names of functions, and commas between arguments. NULL stays NULL. */
const char *wording_in_english(const char *formula, Arena *arena);

/* formula.c */

typedef struct {
    SpecSheet *page;
    SpecTable *table; /* For a cell of a table: */
    SpecColumn *column;
    int row;         /* from 0; the table's count for its totals. */
    Figure *figure;  /* For a figure. */
    Traits *traits;  /* May be NULL. */
    const char *key; /* Or NULL: what stands for the row's key in a summary. */
} FormulaSite;

/* A spec's formula as Excel takes it in that place. */
char *formula_from_spec(Blueprint *blueprint, const FormulaSite *place, const char *formula,
                        GError **error);

#define MAKE_DATES "DATE EDATE EOMONTH WORKDAY TODAY"
/* `own` is the table that it stands in, or NULL. */
Node *formula_parse_spec(const Blueprint *blueprint, const SpecTable *own, const char *formula,
                         Arena *arena, GError **error);
/* Whether it has one of these functions or operators, which spaces part. It may be NULL. */
bool formula_uses(const char *formula, const char *words);

static inline bool site_is_total(const FormulaSite *place)
{
    return place->table && place->row == place->table->count;
}

static inline bool site_is_other(const FormulaSite *place)
{
    return place->table && place->table->has_other && place->row == place->table->count - 1 &&
           !place->key;
}

/* references.c: each appends what reaches those cells from the place. */

typedef struct {
    SpecTable *table;
    SpecColumn *column; /* NULL when there is none. */
} Target;

void reference_cell(GString *out, const FormulaSite *place, Target target, int row);
void reference_block(GString *out, const FormulaSite *place, const SpecTable *table, Range cells);
void reference_column(GString *out, const FormulaSite *place, Target target);
void reference_last(GString *out, const FormulaSite *place, Target target);
bool reference_total(GString *out, const FormulaSite *place, Target target, GError **error);
/* What picks the cell's group, each after a comma. In the totals, nothing picks a row. */
char *reference_group_criteria(const FormulaSite *place);
/* In the row "Other": the two places whose results it is the difference of. `keys` is to be freed.
 */
void reference_split_rest(const FormulaSite *place, FormulaSite *whole, FormulaSite *shown,
                          char **keys);
/* In a summary: the function of the cell's group. `column` is the data's, or NULL to count. */
void reference_group(GString *out, const FormulaSite *place, const char *function,
                     SpecColumn *column);
/* The value in the group's first or last row: by date, when the groups are periods. */
void reference_group_end(GString *out, const FormulaSite *place, bool first, SpecColumn *column);

/* write.c */

/* Adds the sheets, writes and calculates everything, and settles types and totals. */
bool write_cells(Blueprint *blueprint, GError **error);
/* Writes the figure in its cells, and points its name there. */
bool write_figure(Blueprint *blueprint, Figure *figure, GError **error);

/* keys.c */

/* Fails for a key that asks for what its table cannot do. */
bool keys_check(Blueprint *blueprint, GError **error);
/* Once all is built: a note for each key that changed nothing. */
void keys_note_idle(Blueprint *blueprint);

/* operations.c */

bool spec_operations_apply(Blueprint *blueprint, GError **error);

/* report.c */

json_t *report_page(const SpecSheet *page);
/* Formulas that hold for the finished workbook, and not for one with other numbers. */
json_t *report_expectations(Blueprint *blueprint);

/* formats.c */

void formats_settle_table(Blueprint *blueprint, SpecTable *table);
void formats_settle_figure(Blueprint *blueprint, Figure *figure);

/* paint.c and widths.c */

bool paint_tables(Blueprint *blueprint, SpecSheet *page, GError **error);
bool paint_title(Blueprint *blueprint, SpecSheet *page, GError **error);
/* The figures, headings and notes, once the widths are known. */
bool paint_frame(Blueprint *blueprint, SpecSheet *page, GError **error);
/* Formats the figures, sets the widths, and moves the tiles to their columns. */
bool widths_fit(Blueprint *blueprint, SpecSheet *page, GError **error);
/* Settles the figure's number format, and returns the style of its value; -1 on failure. */
int paint_figure_style(Blueprint *blueprint, Figure *figure, GError **error);
/* Whether its stated width leaves a filter's button no room beside its header. */
bool column_is_narrow(const SpecColumn *column);
const char *page_title(const SpecSheet *page);

/* finish.c and charts.c: what operations add. */

/* Applies an operation to the page, and frees it. */
bool page_apply(Blueprint *blueprint, SpecSheet *page, json_t *operation, GString *effect,
                GError **error);
bool finish_page(Blueprint *blueprint, SpecSheet *page, GError **error);
/* The summed column with the largest total, or NULL. */
SpecColumn *table_main_measure(const SpecTable *table);
/* Moves each chart whose categories repeat to a summary of its table. */
bool charts_summarise(Blueprint *blueprint, GError **error);
bool charts_add(Blueprint *blueprint, SpecSheet *page, GError **error);
/* Once printing is set up: starts a page above each chart that would be cut in two. */
bool charts_keep_whole(Blueprint *blueprint, SpecSheet *page, GError **error);
