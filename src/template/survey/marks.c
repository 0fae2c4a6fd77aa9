#include "template/survey/marks.h"

#include "base/text.h"
#include "book/layout.h"
#include "template/survey/profile.h"

#define MARKER_BYTES 48
#define DEFINITIONS_BYTES ((size_t)400 << 10)
#define FEWEST_DEFINITIONS 3

static void marks_clear(void *data)
{
    ColumnMarks *marks = data;
    g_free(marks->required);
    g_free(marks->definition);
}

static GArray *marks_new(const Survey *survey)
{
    GArray *marks = g_array_new(false, true, sizeof(ColumnMarks));
    g_array_set_clear_func(marks, marks_clear);
    return g_array_set_size(marks, (unsigned)survey->column_count + 1);
}

/* A marker says it in its first two words; "Are batteries required?" is none. */
static bool is_marker(const char *text, const char *meaning)
{
    const char *space = strchr(text, ' '), *end = space ? strchr(space + 1, ' ') : NULL;
    g_autofree char *start = g_strndup(text, end ? (size_t)(end - text) : strlen(text));
    return !strchr(text, '?') && template_says(start, meaning);
}

static bool says_required(const char *text)
{
    return is_marker(text, "required") && !template_says(text, "optional");
}

static char *band_mark(const Survey *survey, int column)
{
    g_autofree char *label = survey_label(survey, column);
    if (strchr(label, '*'))
        return g_strdup("an asterisk in the label");
    const char *aside = strpbrk(label, "([");
    if (aside && says_required(aside))
        return g_strdup("the label says so");
    for (int r = 1; r < survey->data_start_row && r <= survey->sheet->row_count; r++) {
        Range merge = sheet_merge_at(survey->sheet, (Address){r, column});
        Value value = sheet_value(survey->sheet, (Address){merge.top, merge.left});
        /* A title over all the columns is a legend, not a mark. */
        if (r != survey->code_row && r != survey->header_row && value.kind == VALUE_TEXT &&
            (value.length <= MARKER_BYTES || range_width(merge) > 1) &&
            range_width(merge) * 2 <= survey->column_count + 1 && !strchr(value.text, '*') &&
            says_required(value.text)) {
            g_autofree char *text = cell_line(survey->sheet, (Address){merge.top, merge.left});
            g_autofree char *shown = text_shorten(text, MARKER_BYTES);
            return g_strdup_printf("row %d says '%s'", r, shown);
        }
    }
    return NULL;
}

typedef struct {
    GHashTable *names; /* A code or label to its column. */
    GArray *marks;
    int defined;
} Definitions;

/* The columns that a cell names: one, or a span such as "image1 - image5". */
static Range named_columns(const Definitions *definitions, const char *text)
{
    int first = GPOINTER_TO_INT(g_hash_table_lookup(definitions->names, text)), last = first;
    const char *dash = first ? NULL : strstr(text, " - ");
    if (dash) {
        g_autofree char *head = g_strndup(text, (size_t)(dash - text));
        first = GPOINTER_TO_INT(g_hash_table_lookup(definitions->names, head));
        last = GPOINTER_TO_INT(g_hash_table_lookup(definitions->names, dash + 3));
    }
    return first && last >= first ? (Range){1, first, 1, last} : (Range){0};
}

/* A definition's row begins with the name of a column, and says whether it is required. */
static bool read_definition(void *data, Sheet *sheet, int number, const Row *row, GError **error)
{
    (void)number, (void)error;
    Definitions *definitions = data;
    Range columns = {0};
    Value marker = value_empty(), help = value_empty();
    int texts = 0;
    for (int i = 0; i < row->count; i++) {
        Value value = cell_value(&row->cells[i]);
        if (value.kind != VALUE_TEXT)
            continue;
        if (range_is_empty(columns) && texts++ == 3)
            return true;
        if (range_is_empty(columns))
            columns = named_columns(definitions, value.text);
        else if (marker.kind == VALUE_EMPTY && value.length <= MARKER_BYTES &&
                 !g_hash_table_contains(definitions->names, value.text) &&
                 (is_marker(value.text, "required") || is_marker(value.text, "optional")))
            marker = value;
        else if (help.length <= MARKER_BYTES && value.length > help.length &&
                 !g_hash_table_contains(definitions->names, value.text))
            help = value;
    }
    definitions->defined += marker.kind != VALUE_EMPTY;
    for (int column = columns.left; column <= columns.right && marker.kind != VALUE_EMPTY;
         column++) {
        ColumnMarks *marks = &g_array_index(definitions->marks, ColumnMarks, column);
        if (marks->definition)
            continue;
        marks->definition = g_strconcat(marker.text, help.length ? ". " : "", help.text, NULL);
        if (column == columns.left && says_required(marker.text))
            marks->required = g_strdup_printf("sheet '%s' says '%s'", sheet->name, marker.text);
    }
    return true;
}

static GHashTable *column_names(const Survey *survey)
{
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int column = survey->column_count; column > 0; column--)
        g_hash_table_insert(names, survey_label(survey, column), GINT_TO_POINTER(column));
    for (int column = survey->column_count; column > 0; column--)
        g_hash_table_insert(names, survey_code(survey, column), GINT_TO_POINTER(column));
    g_hash_table_remove(names, "");
    return names;
}

/* Definitions run down a sheet, where a form or an example of one runs across. */
static bool may_hold_definitions(const Survey *survey, Sheet *sheet)
{
    if (sheet == survey->sheet || !sheet->is_worksheet ||
        sheet_visibility(sheet) != SHEET_VISIBLE ||
        package_part_size(sheet->book->package, sheet->part) > DEFINITIONS_BYTES ||
        !sheet_peek(sheet, NULL))
        return false;
    Range extent = sheet_extent(sheet);
    return range_width(extent) >= 2 && range_height(extent) * 2 >= range_width(extent);
}

GArray *survey_marks(const Survey *survey, GError **error)
{
    Book *book = survey->sheet->book;
    g_autoptr(GHashTable) names = column_names(survey);
    g_autoptr(GArray) best = marks_new(survey);
    int most = FEWEST_DEFINITIONS - 1;
    for (int i = 0; i < book_sheet_count(book); i++) {
        if (!may_hold_definitions(survey, book_sheet_at(book, i)))
            continue;
        g_autoptr(GArray) marks = marks_new(survey);
        Definitions definitions = {names, marks};
        if (!sheet_scan(book_sheet_at(book, i), read_definition, &definitions, error))
            return NULL;
        if (definitions.defined > most) {
            most = definitions.defined;
            g_array_unref(best);
            best = g_steal_pointer(&marks);
        }
    }
    for (int column = 1; column <= survey->column_count; column++) {
        ColumnMarks *marks = &g_array_index(best, ColumnMarks, column);
        if (!marks->required)
            marks->required = band_mark(survey, column);
    }
    return g_steal_pointer(&best);
}
