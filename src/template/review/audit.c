#include "template/review/audit.h"

#include "base/text.h"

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
        if (!tally->samples[i]) {
            tally->samples[i] = g_steal_pointer(&text);
            tally->sample_rows[i] = at.row;
        }
        if (!text || strcmp(tally->samples[i], text) == 0)
            return;
    }
    tally->has_others = true;
}

void audit_mark(const Audit *audit, bool **marks, Address at)
{
    g_assert(at.row <= audit->result->last_row && at.column <= audit->column_count);
    if (!marks[at.column])
        marks[at.column] = g_new0(bool, audit->result->last_row + 1);
    marks[at.column][at.row] = true;
}

void tally_blame(Audit *audit, Tally *tally, Address at, Value value)
{
    tally_add(tally, at, value);
    if (!tally->blamed)
        tally->blamed = g_array_new(false, false, sizeof(Address));
    g_array_append_val(tally->blamed, at);
    audit_mark(audit, audit->blamed, at);
}

void tally_clear(Tally *tally)
{
    g_clear_pointer(&tally->blamed, g_array_unref);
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

/* The product's key, unless that is the very cell at fault. */
static void append_product(GString *out, const Audit *audit, Address at)
{
    int column = audit->result->key_column;
    Value key = column && column != at.column ? sheet_value(audit->sheet, (Address){at.row, column})
                                              : value_empty();
    g_autofree char *text = value_to_string(key);
    g_autofree char *shown = text_excerpt(text, SAMPLE_CHARACTERS);
    if (value_is_blank(key))
        g_string_append_printf(out, "row %d", at.row);
    else
        g_string_append(out, shown);
}

char *audit_samples(const Audit *audit, const Tally *tally)
{
    GString *out = g_string_new(NULL);
    size_t named = 0;
    for (; named < TALLY_SAMPLES && tally->samples[named]; named++) {
        g_autofree char *quoted = value_quote(value_text(tally->samples[named]), SAMPLE_CHARACTERS);
        long length = g_utf8_strlen(tally->samples[named], -1);
        g_string_append_printf(out, "%s%s ", named ? ", " : "", quoted);
        if (length > SAMPLE_CHARACTERS)
            g_string_append_printf(out, "(%ld characters) ", length);
        append_product(g_string_append(out, "in "), audit,
                       (Address){tally->sample_rows[named], tally->first.column});
    }
    for (; !tally->samples[0] && tally->blamed && named < MIN(TALLY_SAMPLES, tally->blamed->len);
         named++)
        append_product(g_string_append(out, named ? ", " : ""), audit,
                       g_array_index(tally->blamed, Address, named));
    g_string_append(out, named < tally->count ? " and others" : "");
    return g_string_free(out, false);
}

Finding *audit_report(Audit *audit, FindingCode code, const Tally *tally, const char *format, ...)
{
    g_autofree char *message = FORMATTED(format);
    Finding *finding = findings_add(audit->review->findings, code, audit->sheet->name, tally->cells,
                                    "%s", message);
    finding->details = json_pack("{sI}", "count", (json_int_t)tally->count);
    if (range_width(tally->cells) == 1)
        finding->column = tally->cells.left;
    return finding;
}

static void add_fault(Audit *audit, const Finding *finding, Address at, const char *kept_reason)
{
    CellFault fault = {.at = at, .finding = finding, .reason = kept_reason};
    g_array_append_val(audit->result->faults, fault);
}

void audit_blame_cell(Audit *audit, const Finding *finding, Address at, const char *reason)
{
    add_fault(audit, finding, at, g_string_chunk_insert_const(audit->review->reasons, reason));
}

void audit_blame(Audit *audit, Finding *finding, const char *cause, const Tally *tally,
                 const char *reason)
{
    finding->cause = cause;
    const char *kept = g_string_chunk_insert_const(audit->review->reasons, reason);
    for (unsigned i = 0; tally->blamed && i < tally->blamed->len; i++)
        add_fault(audit, finding, g_array_index(tally->blamed, Address, i), kept);
}

Finding *audit_report_cells(Audit *audit, FindingCode code, const char *cause, const Tally *tally,
                            const char *problem, const char *reason)
{
    if (!tally->count)
        return NULL;
    g_autofree char *title = survey_column_title(audit->survey, tally->first.column);
    g_autofree char *samples = audit_samples(audit, tally);
    Finding *finding = audit_report(audit, code, tally, "%s: %zu cell(s) %s: %s; %s", title,
                                    tally->count, problem, samples, reason);
    audit_blame(audit, finding, cause, tally, reason);
    return finding;
}

const Meaning *audit_meaning(const Audit *audit, int column)
{
    return column <= audit->survey->column_count && audit->has_values[column]
               ? requirements_meaning(audit->requirements, column)
               : NULL;
}

bool audit_is_written(const Audit *audit, Address at)
{
    return audit_cell_differs(audit, at, sheet_cell(audit->survey->sheet, at),
                              sheet_cell(audit->sheet, at));
}

static bool formulas_differ(const Audit *audit, Address at, const Formula *old, const Formula *now)
{
    if (address_equal(old->origin, now->origin))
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
