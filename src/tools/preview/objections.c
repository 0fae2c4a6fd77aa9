/* A marketplace's messages about an earlier upload, on the cells of the present draft. */
#include "template/rejection/rejections.h"
#include "tools/preview/state.h"

enum { MESSAGES_SHOWN = 20 };

/* What must change for a message to be met: its cell, or for one about a product, any cell. */
static char *objected_content(const Sheet *sheet, Address at)
{
    if (at.column)
        return written_key(sheet_value(sheet, at));
    g_autoptr(GString) all = g_string_new(NULL);
    const Row *row = sheet_row(sheet, at.row);
    for (int i = 0; i < row->count; i++) {
        g_autofree char *key = written_key(cell_value(&row->cells[i]));
        if (*key)
            g_string_append_printf(all, "%d %s\n", cell_column(&row->cells[i]), key);
    }
    return g_compute_checksum_for_string(G_CHECKSUM_SHA1, all->str, -1);
}

static json_t *objection_of(const Rejection *rejection, const Survey *upload,
                            const json_t *products)
{
    g_autofree char *row = g_strdup_printf("%d", rejection->row);
    const char *product = json_get_text(products, row, NULL);
    const char *advice = remedy_advice(rejection->remedy);
    Address at = {rejection->row,
                  rejection->column <= upload->column_count ? rejection->column : 0};
    return json_pack("{so so si so so* sb}", "product", json_text(product), "key",
                     json_text(rejection->key), "column", at.column, "message",
                     advice ? json_sprintf("%s (%s)", rejection->message, advice)
                            : json_text(rejection->message),
                     "uploaded",
                     product ? json_take_text(objected_content(upload->sheet, at)) : NULL,
                     "is_warning", rejection->severity != SEVERITY_ERROR);
}

json_t *objections_read(GBytes *report, const char *name, const Survey *upload,
                        const json_t *products, GError **error)
{
    g_autoptr(Rejections) rejections = rejections_read(report, name, upload, error);
    if (!rejections)
        return NULL;
    json_t *objections = json_array();
    EACH_ITEM (const Rejection, rejection, rejections->list)
        json_array_append_new(objections, objection_of(rejection, upload, products));
    return objections;
}

GPtrArray *preview_ready_products(Preview *preview)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (guint place = 0; place < preview->rows->len; place++)
        if (!preview_row(preview, place)->is_held)
            g_ptr_array_add(names, g_strdup(preview_product(preview, place)));
    return names;
}

static PlacedObjection place_objection(Preview *preview, const json_t *objection)
{
    const char *product = json_get_text(objection, "product", NULL);
    int place = product && preview->rows->len ? preview_find_product(preview, product) : -1;
    int column = json_get_int(objection, "column", 0);
    if (place < 0 || column > preview->survey->column_count)
        return (PlacedObjection){.objection = objection};
    Address at = {preview_row(preview, (guint)place)->row, column};
    g_autofree char *content = objected_content(preview->reviewed->sheet, at);
    bool is_met = !g_str_equal(content, json_get_text(objection, "uploaded", ""));
    /* A message about the product as a whole is shown where the product is named. */
    at.column = column ? column : MAX(preview->reviewed->key_column, 1);
    if (!is_met)
        preview_sign(preview, (guint)place, at.column,
                     json_get_flag(objection, "is_warning", false) ? SIGN_REMARKED : SIGN_REJECTED);
    return (PlacedObjection){.objection = objection, .at = at, .is_met = is_met};
}

void preview_add_objections(Preview *preview, const json_t *objections)
{
    EACH_JSON (objection, objections) {
        PlacedObjection placed = place_objection(preview, objection);
        g_array_append_val(preview->objections, placed);
    }
}

static void count_message(json_t *counts, const char *message)
{
    if (json_object_get(counts, message) || json_object_size(counts) < MESSAGES_SHOWN)
        json_object_set_new(counts, message, json_integer(json_get_int(counts, message, 0) + 1));
}

json_t *preview_objections(const Preview *preview)
{
    json_t *unplaced = json_array(), *messages = json_object();
    int open = 0, lost = 0;
    EACH_ITEM (const PlacedObjection, placed, preview->objections) {
        if (placed->at.row && !placed->is_met) {
            open++;
            count_message(messages, json_get_text(placed->objection, "message", ""));
        }
        if (!placed->at.row && lost++ < MESSAGES_SHOWN)
            json_array_append_new(unplaced, json_deep_copy(placed->objection));
    }
    return json_pack("{si si si so so}", "total", (int)preview->objections->len, "open", open,
                     "lost", lost, "unplaced", unplaced, "messages", messages);
}
