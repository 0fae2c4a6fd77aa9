#include "template/review/audit.h"

#define SAMPLE_CHARACTERS 48

void tally_add(Tally *tally, Address at, Value value)
{
    if (!tally->count++)
        tally->first = at;
    tally->cells = range_union(tally->cells, range_of(at));
    if (tally->has_others || value.kind == VALUE_EMPTY)
        return;
    for (int i = 0; i < TALLY_SAMPLES && value.kind == VALUE_TEXT; i++)
        if (g_strcmp0(tally->samples[i], value.text) == 0)
            return;
    g_autofree char *text = value_to_string(value);
    for (int i = 0; i < TALLY_SAMPLES; i++) {
        if (!tally->samples[i])
            tally->samples[i] = g_steal_pointer(&text);
        if (!text || strcmp(tally->samples[i], text) == 0)
            return;
    }
    tally->has_others = true;
}

void tally_clear(Tally *tally)
{
    for (int i = 0; i < TALLY_SAMPLES; i++)
        g_free(tally->samples[i]);
}

char *tally_samples(const Tally *tally)
{
    GString *out = g_string_new(NULL);
    for (int i = 0; i < TALLY_SAMPLES && tally->samples[i]; i++) {
        g_autofree char *quoted = value_quote(value_text(tally->samples[i]), SAMPLE_CHARACTERS);
        g_string_append_printf(out, "%s%s", i ? ", " : "", quoted);
    }
    g_string_append(out, tally->has_others ? " and others" : "");
    return g_string_free(out, false);
}

Finding *audit_report(Audit *audit, FindingCode code, const Tally *tally, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    Finding *finding =
        findings_add(audit->findings, code, audit->sheet->name, tally->cells, "%s", message);
    finding->details = json_pack("{sI}", "count", (json_int_t)tally->count);
    if (range_width(tally->cells) == 1)
        json_object_set_new(finding->details, "column",
                            json_string(column_name(tally->cells.left).text));
    return finding;
}

static bool formulas_differ(const Audit *audit, Address at, const Formula *old, const Formula *now)
{
    if (old->origin.row == now->origin.row && old->origin.column == now->origin.column)
        return strcmp(old->text, now->text) != 0;
    g_autofree char *before = sheet_formula_text(audit->survey->sheet, at);
    g_autofree char *after = sheet_formula_text(audit->sheet, at);
    return g_strcmp0(before, after) != 0;
}

bool audit_cell_differs(const Audit *audit, Address at, const Cell *before, const Cell *after)
{
    const Formula *old = cell_formula(audit->survey->sheet, before);
    const Formula *now = cell_formula(audit->sheet, after);
    if (old || now)
        return !old || !now || formulas_differ(audit, at, old, now);
    Value was = cell_value(before), is = cell_value(after);
    if (value_is_blank(was) || value_is_blank(is))
        return value_is_blank(was) != value_is_blank(is);
    return !value_identical(was, is);
}
