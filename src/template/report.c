#include "template/report.h"

#define SAMPLE_CHARACTERS 40
#define UNUSED_SHOWN 12
#define SHORTEST_SERIES 3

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

static GString *column_line(const Survey *survey, int column, const char *origin, const char *joint,
                            Value sample)
{
    g_autofree char *title = survey_column_title(survey, column);
    g_autofree char *quoted = value_quote(sample, SAMPLE_CHARACTERS);
    GString *line = g_string_new(NULL);
    g_string_printf(line, "  %s ← %s", title, origin);
    if (value_is_blank(sample))
        g_string_append(line, ", always empty");
    else
        g_string_append_printf(line, "%s %s", joint, quoted);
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

static int column_of(const Survey *survey, const json_t *item)
{
    return survey_find_column(survey, json_get_text(item, "column", ""), NULL);
}

/* "Images" for "Images, item 2"; NULL unless taking that item is all that is done. */
static char *series_stem(const json_t *item)
{
    g_autofree char *end = g_strdup_printf(", item %d", json_get_int(item, "item", 0));
    const char *from = json_get_text(item, "from", "");
    bool is_plain = g_str_has_suffix(from, end) && !json_object_get(item, "conversion");
    return is_plain ? g_strndup(from, strlen(from) - strlen(end)) : NULL;
}

/* How many neighbouring columns, from this one on, take one item after the other of a list. */
static int series_length(const Survey *survey, const json_t *items, size_t start)
{
    const json_t *first = json_array_get(items, start), *next;
    g_autofree char *stem = series_stem(first);
    int length = 1;
    for (; stem && (next = json_array_get(items, start + (size_t)length)); length++) {
        g_autofree char *next_stem = series_stem(next);
        if (g_strcmp0(stem, next_stem) ||
            json_get_int(next, "item", 0) != json_get_int(first, "item", 0) + length ||
            column_of(survey, next) != column_of(survey, first) + length)
            break;
    }
    return length;
}

static char *series_line(const Survey *survey, const json_t *first, int length)
{
    int column = column_of(survey, first), item = json_get_int(first, "item", 0);
    g_autofree char *stem = series_stem(first);
    g_autofree char *title = survey_column_title(survey, column);
    return g_strdup_printf("  %s to %s ← %s, items %d to %d", title,
                           column_name(column + length - 1).text, stem, item, item + length - 1);
}

static GString *mapped_line(const Survey *survey, const json_t *item)
{
    GString *line = column_line(survey, column_of(survey, item), json_get_text(item, "from", ""),
                                json_get_flag(item, "is_constant", false) ? ":" : ", such as",
                                json_to_value(json_object_get(item, "sample")));
    if (json_get_text(item, "conversion", NULL))
        g_string_append_printf(line, " (%s)", json_get_text(item, "conversion", ""));
    if (json_get_flag(item, "written_by_model", false))
        g_string_append(line, " [written by the model]");
    if (json_get_flag(item, "given_by_plan", false))
        g_string_append(line, " [from the plan]");
    return line;
}

static void report_decided(GPtrArray *lines, const Survey *survey, const json_t *item)
{
    g_autofree char *title = survey_column_title(survey, column_of(survey, item));
    GString *line = g_string_new(NULL);
    g_string_printf(line, "  %s ← %s", title, json_get_text(item, "from", ""));
    if (json_get_text(item, "conversion", NULL))
        g_string_append_printf(line, " (%s)", json_get_text(item, "conversion", ""));
    g_string_append_printf(line, " [%s]", json_get_text(item, "decided", ""));
    add_line(lines, line);
    EACH_JSON (sample, json_object_get(item, "decisions"))
        g_ptr_array_add(lines, g_strconcat("    ", json_string_value(sample), NULL));
}

static void report_columns(GPtrArray *lines, const Survey *survey, const json_t *items)
{
    g_autoptr(GString) cleared = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(items); i++) {
        const json_t *item = json_array_get(items, i);
        int length = series_length(survey, items, i);
        if (json_object_get(item, "decided")) {
            report_decided(lines, survey, item);
        } else if (length >= SHORTEST_SERIES) {
            g_ptr_array_add(lines, series_line(survey, item, length));
            i += (size_t)length - 1;
        } else if (json_get_flag(item, "is_constant", false) &&
                   value_is_blank(json_to_value(json_object_get(item, "sample")))) {
            g_autofree char *title = survey_column_title(survey, column_of(survey, item));
            g_string_append_printf(cleared, "%s%s", cleared->len ? ", " : "", title);
        } else {
            add_line(lines, mapped_line(survey, item));
        }
    }
    if (cleared->len)
        g_ptr_array_add(lines, g_strconcat("  Always empty: ", cleared->str, NULL));
}

void report_mapping(GPtrArray *lines, const Survey *survey, const json_t *provenance)
{
    g_ptr_array_add(
        lines, g_strdup_printf("  From %s, %d record(s):", json_get_text(provenance, "source", ""),
                               json_get_int(provenance, "records", 0)));
    report_columns(lines, survey, json_object_get(provenance, "columns"));
    report_unused(lines, json_object_get(provenance, "unused_fields"));
    EACH_JSON (item, json_object_get(provenance, "untranslated"))
        g_ptr_array_add(lines, g_strconcat("  ", json_string_value(item), NULL));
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
                                    "written by the model, not mapped from a source", ", such as",
                                    sample));
    }
}
