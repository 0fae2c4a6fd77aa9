#include "tools/fill_corrections.h"

#include "base/text.h"
#include "template/product_keys.h"

enum { KEYS_NAMED = 8, KEY_CHARACTERS = 40 };

static const char CAUSE_STRANGER[] = "unknown_product";

/* With several sources, a correction needs to suit only one of them. */
static GPtrArray *strangers_to_all(FillCall *call, const GArray *answers)
{
    const GPtrArray *own = call->corrected.strangers;
    GPtrArray *strangers = g_ptr_array_new_with_free_func(g_free);
    bool follows_other = answers && json_array_size(call->notes->calls);
    g_autoptr(GHashTable) earlier = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Findings *findings = call->notes->findings;
    for (guint i = findings->len; follows_other && i-- > 0;) {
        const Finding *finding = findings->pdata[i];
        if (g_strcmp0(finding->cause, CAUSE_STRANGER) != 0)
            continue;
        EACH_JSON (key, json_object_get(finding->details, "products"))
            g_hash_table_add(earlier, g_strdup(json_string_value(key)));
        g_ptr_array_remove_index(findings, i);
    }
    EACH (const char, key, own)
        if (!follows_other || g_hash_table_contains(earlier, key))
            g_ptr_array_add(strangers, g_strdup(key));
    return strangers;
}

static void report_strangers(FillCall *call, const GArray *answers, const char *key_column)
{
    g_autoptr(GPtrArray) strangers = strangers_to_all(call, answers);
    if (!strangers->len)
        return;
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < MIN(strangers->len, KEYS_NAMED); i++) {
        g_autofree char *name = value_quote(value_text(strangers->pdata[i]), KEY_CHARACTERS);
        g_string_append_printf(names, "%s%s", i ? ", " : "", name);
    }
    Finding *finding =
        findings_add(call->notes->findings, CODE_SOURCE_GAP, call->survey->sheet->name, (Range){0},
                     "%u correction(s) are for a product that no row has: %s%s; %s", strangers->len,
                     names->str, strangers->len > KEYS_NAMED ? " and more" : "", key_column);
    finding->cause = CAUSE_STRANGER;
    finding->details = json_pack("{so}", "products", json_texts(strangers));
}

bool fill_correct(FillCall *call, const GArray *answers, GError **error)
{
    if (!corrections_gather(call->arguments, call->survey, answers, error) ||
        !corrections_apply(call->mapped, call->survey, (const int *)(void *)call->columns->data,
                           call->arguments, &call->corrected, error))
        return false;
    int key = call->corrected.key_column;
    g_autofree char *title = key ? survey_column_title(call->survey, key) : NULL;
    g_autofree char *advice = key ? g_strdup_printf("name it as the source has it for %s", title)
                                  : g_strdup("no column names the products, so count them: #1, #2");
    report_strangers(call, answers, advice);
    return true;
}

bool fill_finish_corrected_row(FillCall *call, Fill *fill, int number, PlacedRow *placed,
                               GError **error)
{
    const Corrected *corrected = &call->corrected;
    placed->given_key =
        g_intern_string(g_hash_table_lookup(corrected->renamed, GINT_TO_POINTER(number)));
    for (; call->next_loose < corrected->loose->len; call->next_loose++) {
        const LooseCell *cell = &g_array_index(corrected->loose, LooseCell, call->next_loose);
        if (cell->row > number)
            break;
        if (cell->row == number && placed->row &&
            !fill_cell(fill, (Address){placed->row, cell->column}, value_text(cell->text), error))
            return false;
    }
    return true;
}

GPtrArray *fresh_draft_products(const FreshDraft *fresh)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    const GArray *sheets = fresh->review->sheets;
    const ReviewedSheet *sheet = sheets->len ? &g_array_index(sheets, ReviewedSheet, 0) : NULL;
    g_autoptr(ProductNamer) namer = NULL;
    int fill = -1, key_column = 0;
    EACH_ITEM (const PlacedRow, placed, fresh->notes->placed) {
        const json_t *call = json_array_get(fresh->notes->calls, (size_t)placed->fill);
        if (!sheet || !g_str_equal(json_get_text(call, "sheet_name", ""), sheet->sheet->name)) {
            g_ptr_array_add(names, g_strdup(""));
            continue;
        }
        if (placed->fill != fill) {
            fill = placed->fill;
            g_clear_pointer(&namer, g_hash_table_unref);
            namer = product_namer_new();
            key_column = corrections_exist(call)
                             ? column_parse(json_get_text(call, "corrected_by", ""))
                             : sheet->key_column;
        }
        Value written = key_column && placed->row
                            ? sheet_value(sheet->sheet, (Address){placed->row, key_column})
                            : value_empty();
        Value key = placed->given_key ? value_text(placed->given_key) : written;
        g_ptr_array_add(names, product_namer_next(namer, key));
    }
    return names;
}
