#include "template/match/namesakes.h"

#include "base/text.h"
#include "source/todo.h"
#include "template/survey/profile.h"

/* Labels in a second language name nearly every column; group headings name only a few. */
#define LABEL_ROW_SHARE 0.8

typedef struct {
    const Survey *survey;
    const Records *records;
    int *fields; /* By column. */
    bool *taken; /* By field. */
} Namesakes;

/* The second column called "Image" takes the second such field, which is "Image (2)". */
static int field_for(const Records *records, const char *name, GHashTable *seen)
{
    if (!*name)
        return -1;
    char *key = text_match_key(name);
    int nth = GPOINTER_TO_INT(g_hash_table_lookup(seen, key)) + 1;
    g_hash_table_insert(seen, key, GINT_TO_POINTER(nth));
    g_autofree char *numbered = g_strdup_printf("%s (%d)", name, nth);
    int field = records_find(records, name);
    bool is_exact = field >= 0 && g_str_equal(records_field_name(records, field), name);
    return nth == 1 || (is_exact && records_find(records, numbered) < 0)
               ? field
               : records_find(records, numbered);
}

static char *name_in_row(const Survey *survey, int row, int column)
{
    if (row == survey->header_row)
        return survey_label(survey, column);
    return cell_line(survey->sheet, (Address){row, column});
}

static void match_row(Namesakes *found, int row)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int column = 1; column <= found->survey->column_count; column++) {
        g_autofree char *name = name_in_row(found->survey, row, column);
        int field = field_for(found->records, name, seen);
        if (field >= 0 && !found->taken[field] && found->fields[column] < 0) {
            found->taken[field] = true;
            found->fields[column] = field;
        }
    }
}

static guint count_distinct_names(const Survey *survey, int row)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int column = 1; column <= survey->column_count; column++)
        g_hash_table_add(names, name_in_row(survey, row, column));
    g_hash_table_remove(names, "");
    return g_hash_table_size(names);
}

static int *no_fields(const Survey *survey)
{
    int *fields = g_new(int, survey->column_count + 1);
    for (int column = 0; column <= survey->column_count; column++)
        fields[column] = -1;
    return fields;
}

int *namesakes_find(const Survey *survey, const Records *records)
{
    g_autofree bool *taken = g_new0(bool, records_field_count(records));
    Namesakes found = {
        .survey = survey, .records = records, .fields = no_fields(survey), .taken = taken};
    if (survey->code_row)
        match_row(&found, survey->code_row);
    match_row(&found, survey->header_row);
    double least = LABEL_ROW_SHARE * count_distinct_names(survey, survey->header_row);
    int last = MIN(survey->data_start_row - 1, sheet_extent(survey->sheet).bottom);
    for (int row = 1; row <= last; row++)
        if (row != survey->header_row && row != survey->code_row &&
            count_distinct_names(survey, row) >= least)
            match_row(&found, row);
    return found.fields;
}

int *namesakes_in_todo(const Survey *survey, const Records *records)
{
    if (!g_str_equal(records->kind, TODO_KIND) ||
        records_field_count(records) != survey->column_count)
        return NULL;
    g_autofree int *fields = no_fields(survey);
    for (int column = 1; column <= survey->column_count; column++) {
        g_autofree char *label = cell_line(survey->sheet, (Address){survey->header_row, column});
        g_autofree char *ours = text_match_key(label);
        g_autofree char *theirs = text_match_key(records_field_name(records, column - 1));
        /* A repeated label has gained a number. */
        if (!g_str_has_prefix(theirs, ours))
            return NULL;
        const Cell *free_cell = sheet_cell(survey->sheet, (Address){survey->append_row, column});
        if (!survey->numbered[column] && !cell_formula(survey->sheet, free_cell))
            fields[column] = column - 1;
    }
    return g_steal_pointer(&fields);
}
