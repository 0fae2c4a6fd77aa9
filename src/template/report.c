#include "template/report.h"

#define SAMPLE_CHARACTERS 40
#define UNUSED_SHOWN 40

static void add_line(GPtrArray *lines, GString *line)
{
    g_ptr_array_add(lines, g_string_free(line, false));
}

void report_totals(GPtrArray *lines, const Survey *survey, const FillTotals *totals)
{
    GString *line = g_string_new(NULL);
    g_string_printf(line, "Sheet '%s': %d row(s) written, in rows %d to %d", survey->sheet->name,
                    totals->rows_written, totals->first_row, totals->last_row);
    if (totals->rows_updated)
        g_string_append_printf(line, "; %d of them update earlier rows", totals->rows_updated);
    if (totals->rows_cleared)
        g_string_append_printf(line, "; %d earlier row(s) were removed", totals->rows_cleared);
    add_line(lines, line);
}

static GString *column_line(const Survey *survey, int column, const char *origin, Value sample)
{
    g_autofree char *title = survey_column_title(survey, column);
    g_autofree char *quoted = value_quote(sample, SAMPLE_CHARACTERS);
    GString *line = g_string_new(NULL);
    g_string_printf(line, "  %s ← %s", title, origin);
    if (value_is_blank(sample))
        g_string_append(line, ", always empty");
    else
        g_string_append_printf(line, ", such as %s", quoted);
    return line;
}

static void report_unused(GPtrArray *lines, const json_t *fields)
{
    size_t count = json_array_size(fields);
    if (!count)
        return;
    GString *line = g_string_new("  Unused fields: ");
    for (size_t i = 0; i < MIN(count, UNUSED_SHOWN); i++)
        g_string_append_printf(line, "%s%s", i ? ", " : "",
                               json_string_value(json_array_get(fields, i)));
    if (count > UNUSED_SHOWN)
        g_string_append_printf(line, " and %zu more", count - UNUSED_SHOWN);
    add_line(lines, line);
}

void report_mapping(GPtrArray *lines, const Survey *survey, const json_t *provenance)
{
    g_ptr_array_add(
        lines, g_strdup_printf("  From %s, %d record(s):", json_get_text(provenance, "source", ""),
                               json_get_int(provenance, "records", 0)));
    EACH_JSON (item, json_object_get(provenance, "columns")) {
        int column = survey_find_column(survey, json_get_text(item, "column", ""), NULL);
        GString *line = column_line(survey, column, json_get_text(item, "from", ""),
                                    json_to_value(json_object_get(item, "sample")));
        if (json_get_text(item, "conversion", NULL))
            g_string_append_printf(line, " (%s)", json_get_text(item, "conversion", ""));
        if (json_get_flag(item, "written_by_model", false))
            g_string_append(line, " [written by the model]");
        add_line(lines, line);
    }
    report_unused(lines, json_object_get(provenance, "unused_fields"));
    EACH_JSON (item, json_object_get(provenance, "notes"))
        g_ptr_array_add(lines, g_strconcat("  ", json_string_value(item), NULL));
}

void report_given_rows(GPtrArray *lines, const Survey *survey, const FillRequest *request,
                       const json_t *rows)
{
    for (int place = 0; place < request->column_count; place++) {
        Value sample = value_empty();
        for (size_t r = 0; r < json_array_size(rows) && value_is_blank(sample); r++)
            sample = json_to_value(json_array_get(json_array_get(rows, r), (size_t)place));
        add_line(lines, column_line(survey, request->columns[place],
                                    "written by the model, not mapped from a source", sample));
    }
}
