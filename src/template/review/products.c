/* The written rows as products: what names them, what they lack, and what repeats among them. */
#include "template/review/audit.h"

#include "base/cancel.h"
#include "base/text.h"
#include "infer/row.h"
#include "template/product_keys.h"

/* Keys */

/* An update leaves a product's key as it was, so that column is not among the written ones. */
static const Meaning *meaning_if_filled(const Audit *audit, int column)
{
    Address first = {audit->result->first_row, column};
    bool was_filled = first.row && survey_is_occupied(audit->survey, first.row) &&
                      !value_is_blank(sheet_value(audit->sheet, first));
    return was_filled ? requirements_meaning(audit->requirements, column)
                      : audit_meaning(audit, column);
}

void audit_find_keys(Audit *audit)
{
    int best = 0;
    for (int column = 1; column <= audit->survey->column_count; column++) {
        int rank =
            product_key_rank(meaning_if_filled(audit, column), audit->declared[column].unique);
        if (rank > best) {
            best = rank;
            audit->result->key_column = column;
        }
        if (!audit->result->family_column && product_names_family(audit_meaning(audit, column)))
            audit->result->family_column = column;
    }
}

/* Appends the cell's value without outer spaces, and gives whether there is one. */
static bool append_cell(GString *key, const Audit *audit, Address at)
{
    size_t start = key->len;
    value_append(key, sheet_value(audit->sheet, at));
    g_string_truncate(key, start + strlen(g_strstrip(key->str + start)));
    return key->len > start;
}

/* Required columns */

/* The rows whose key other rows name as their parent. */
static GHashTable *find_parent_rows(const Audit *audit)
{
    const ReviewedSheet *result = audit->result;
    GHashTable *parents = g_hash_table_new(NULL, NULL);
    if (!result->family_column || !result->key_column)
        return parents;
    g_autoptr(GHashTable) named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) key = g_string_new(NULL);
    g_autoptr(GString) family = g_string_new(NULL);
    for (unsigned i = 0; i < audit->rows->len; i++) {
        append_cell(g_string_truncate(key, 0), audit,
                    (Address){audit_row(audit, i), result->key_column});
        if (append_cell(g_string_truncate(family, 0), audit,
                        (Address){audit_row(audit, i), result->family_column}) &&
            !g_string_equal(key, family))
            g_hash_table_add(named, g_strdup(family->str));
    }
    for (unsigned i = 0; i < audit->rows->len && g_hash_table_size(named); i++) {
        int row = audit_row(audit, i);
        append_cell(g_string_truncate(key, 0), audit, (Address){row, result->key_column});
        bool is_variant =
            append_cell(g_string_truncate(family, 0), audit, (Address){row, result->family_column});
        if (!is_variant && g_hash_table_contains(named, key->str))
            g_hash_table_add(parents, GINT_TO_POINTER(row));
    }
    return parents;
}

/* A parent row is not for sale, and has none of what its variants differ in. */
static bool belongs_to_variants(const Audit *audit, int column)
{
    MeaningKind kind = requirements_meaning(audit->requirements, column)->kind;
    return kind == MEANING_PRICE || kind == MEANING_STOCK || kind == MEANING_BARCODE ||
           kind == MEANING_OPTION || kind == MEANING_COLOR || kind == MEANING_SIZE ||
           column == audit->result->family_column;
}

static bool is_empty(const Audit *audit, Address at)
{
    const Cell *cell = sheet_cell(audit->sheet, at);
    Value value =
        cell_formula(audit->sheet, cell) ? cell_value(cell) : cell_constant(audit->sheet, cell);
    return value_is_blank(value) || survey_is_prompt(audit->survey, at.column, value);
}

/* `why` is NULL where only the fill says so. */
static void check_required(Audit *audit, int column, const char *why, GHashTable *parents)
{
    bool is_declared = audit->declared[column].required;
    bool by_category =
        !is_declared && requirements_only_guide_requires(audit->requirements, column);
    g_auto(Tally) missing = {0};
    for (unsigned i = 0; i < audit->rows->len; i++) {
        Address at = {audit_row(audit, i), column};
        if (!is_empty(audit, at) || (!is_declared && audit_is_blamed(audit, at)))
            continue;
        /* An update leaves the rest of its row as the marketplace gave it. */
        if (!is_declared && audit->existing == EXISTING_UPDATE &&
            survey_is_occupied(audit->survey, at.row))
            continue;
        if (by_category && audit_other_market_will_do(audit, at))
            continue;
        if (by_category && audit->excused[column] && audit->excused[column][at.row])
            continue;
        if (!is_declared && g_hash_table_contains(parents, GINT_TO_POINTER(at.row)) &&
            belongs_to_variants(audit, column))
            continue;
        tally_blame(audit, &missing, at, value_empty());
    }
    if (!missing.count)
        return;
    g_autofree char *title = survey_column_title(audit->survey, column);
    g_autofree char *products = audit_samples(audit, &missing);
    g_autofree char *reason = why ? g_strdup_printf("required: %s", why) : g_strdup("required");
    Finding *finding = audit_report(
        audit, CODE_MISSING_REQUIRED, &missing,
        "%s is required%s%s%s, but empty in %zu of the %u written row(s): %s", title,
        why ? " (" : "", why ? why : "", why ? ")" : "", missing.count, audit->rows->len, products);
    audit_blame(audit, finding, "empty", &missing, reason);
}

void audit_required(Audit *audit)
{
    g_autoptr(GHashTable) parents = find_parent_rows(audit);
    for (int column = 1; column <= audit->column_count && !cancel_requested(); column++) {
        const char *why = column <= audit->survey->column_count
                              ? requirements_why_required(audit->requirements, column)
                              : NULL;
        if (why || audit->declared[column].required)
            check_required(audit, column, why, parents);
    }
}

/* Repeats */

/*
 * The written rows, as ints, that agree with another row in all the columns.
 * Rows that lack the first or the last are left out.
 */
static GArray *find_repeats(const Audit *audit, const int *columns, unsigned count)
{
    GArray *rows = g_array_new(false, false, sizeof(int));
    g_autoptr(GHashTable) seen = g_hash_table_new(text_hash_string, g_str_equal);
    g_autoptr(GStringChunk) keys = g_string_chunk_new(1 << 16);
    g_autoptr(GString) key = g_string_new(NULL);
    /* Earlier products count as the first of a pair, but never make a finding alone. */
    for (int pass = audit->survey->occupied->len ? 0 : 1; pass < 2; pass++)
        for (int r = audit->survey->data_start_row; r <= audit->result->last_row; r++) {
            Address at = {r, columns[0]};
            if (audit_is_written(audit, at) != (pass == 1) ||
                !append_cell(g_string_truncate(key, 0), audit, at))
                continue;
            bool has_last = true;
            for (unsigned i = 1; i < count; i++)
                has_last =
                    append_cell(g_string_append_c(key, '\x1f'), audit, (Address){r, columns[i]});
            if (has_last && !g_hash_table_add(seen, g_string_chunk_insert(keys, key->str)) &&
                pass == 1)
                g_array_append_val(rows, r);
        }
    return rows;
}

static void blame_rows(Audit *audit, Tally *tally, const GArray *rows, int column)
{
    for (unsigned i = 0; i < rows->len; i++) {
        Address at = {g_array_index(rows, int, i), column};
        tally_blame(audit, tally, at, sheet_value(audit->sheet, at));
    }
}

static bool is_unique(const Audit *audit, int column)
{
    if (audit->declared[column].unique)
        return true;
    if (column != audit->result->key_column || !audit_meaning(audit, column))
        return false;
    MeaningKind kind = audit_meaning(audit, column)->kind;
    return kind == MEANING_SKU ||
           (kind == MEANING_ID && requirements_help_says(audit->requirements, column, "unique"));
}

static void check_unique(Audit *audit, int column)
{
    g_auto(Tally) repeats = {0};
    g_autoptr(GArray) rows = find_repeats(audit, &column, 1);
    blame_rows(audit, &repeats, rows, column);
    if (!repeats.count)
        return;
    g_autofree char *title = survey_column_title(audit->survey, column);
    g_autofree char *samples = audit_samples(audit, &repeats);
    Finding *finding = audit_report(audit, CODE_DUPLICATE_VALUE, &repeats,
                                    "%s must be unique, but %zu cell(s) repeat another's value: %s",
                                    title, repeats.count, samples);
    audit_blame(audit, finding, "repeat", &repeats,
                "another row has this value, and it must be unique");
}

/* Whether variants of one product may be told apart by the column. */
static bool may_vary(const Meaning *meaning)
{
    return meaning->kind == MEANING_NONE || meaning->kind == MEANING_OTHER ||
           meaning_is_measure(meaning->kind);
}

static bool is_option(const Meaning *meaning)
{
    return meaning_is(meaning, MEANING_OPTION) && !(meaning->qualifiers & QUALIFIER_NAME);
}

static bool is_color_or_size(const Meaning *meaning)
{
    return meaning->kind == MEANING_COLOR || meaning->kind == MEANING_SIZE;
}

static void add_columns(const Audit *audit, GArray *columns, bool (*fits)(const Meaning *meaning))
{
    for (int column = 1; column <= audit->survey->column_count; column++)
        if (audit_meaning(audit, column) && fits(audit_meaning(audit, column)))
            g_array_append_val(columns, column);
}

static GArray *find_repeated_variants(Audit *audit, GArray *columns)
{
    g_array_append_val(columns, audit->result->family_column);
    GArray *rows = find_repeats(audit, &g_array_index(columns, int, 0), columns->len);
    g_array_set_size(columns, columns->len - 1);
    return rows;
}

static void check_combinations(Audit *audit)
{
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(int));
    add_columns(audit, columns, is_option);
    bool has_options = columns->len > 0;
    add_columns(audit, columns, is_color_or_size);
    if (!columns->len)
        return;
    g_autoptr(GArray) rows = find_repeated_variants(audit, columns);
    /* Without option columns, two of one colour and size may still differ in their material. */
    if (rows->len && !has_options) {
        add_columns(audit, columns, may_vary);
        g_array_unref(rows);
        rows = find_repeated_variants(audit, columns);
    }
    g_auto(Tally) repeats = {0};
    blame_rows(audit, &repeats, rows, g_array_index(columns, int, 0));
    g_autofree char *family = survey_column_title(audit->survey, audit->result->family_column);
    g_autofree char *reason =
        g_strdup_printf("variants with the same %s must differ in their options", family);
    audit_report_cells(audit, CODE_DUPLICATE_VALUE, "combination", &repeats,
                       "repeat another variant", reason);
}

void audit_repeats(Audit *audit)
{
    for (int column = 1; column <= audit->column_count && !cancel_requested(); column++)
        if (is_unique(audit, column))
            check_unique(audit, column);
    if (audit->result->family_column)
        check_combinations(audit);
}
