#include "template/catalogue.h"

#include "base/text.h"
#include "base/value/number.h"
#include "package/deflate.h"

/* A million products take a tenth of this. */
#define MOST_UNPACKED_BYTES ((size_t)512 << 20)

/* Follows the stored print of a product that must be sent again. */
#define OWED_MARK '!'

typedef struct {
    const char *key;
    uint32_t print; /* Of its cells, apart from the watched ones. */
    int row;        /* Its first in the sheet; 0 in a catalogue that was read. */
    guint first;    /* Where its values start in `values`. */
    int namesakes;  /* Later products that have its key too. */
    bool is_owed;   /* The marketplace may not have it like this. */
} Product;

typedef struct {
    int row, first; /* A row that says more of the product that starts in `first`. */
} FurtherRow;

struct Catalogue {
    const char *stored;
    GArray *watched;    /* WrittenColumn: the prices, and then the stock. */
    GArray *products;   /* Product */
    GPtrArray *values;  /* For each product, a text for each watched column. */
    GArray *further;    /* FurtherRow */
    GHashTable *places; /* By key: the product's place plus one. */
    GStringChunk *texts;
};

static const char *const ROLE_NAMES[] = {[ROLE_PRICE] = "prices", [ROLE_STOCK] = "stock"};

static Catalogue *catalogue_new(void)
{
    Catalogue *catalogue = g_new(Catalogue, 1);
    *catalogue = (Catalogue){
        .watched = g_array_new(false, false, sizeof(WrittenColumn)),
        .products = g_array_new(false, false, sizeof(Product)),
        .further = g_array_new(false, false, sizeof(FurtherRow)),
        .values = g_ptr_array_new(),
        .places = g_hash_table_new(g_str_hash, g_str_equal),
        .texts = g_string_chunk_new(1 << 16),
    };
    return catalogue;
}

void catalogue_free(Catalogue *catalogue)
{
    if (!catalogue)
        return;
    g_array_unref(catalogue->watched);
    g_array_unref(catalogue->products);
    g_array_unref(catalogue->further);
    g_ptr_array_unref(catalogue->values);
    g_hash_table_unref(catalogue->places);
    g_string_chunk_free(catalogue->texts);
    g_free(catalogue);
}

static Product *find_product(const Catalogue *catalogue, const char *key)
{
    guint place = catalogue ? GPOINTER_TO_UINT(g_hash_table_lookup(catalogue->places, key)) : 0;
    return place ? &g_array_index(catalogue->products, Product, place - 1) : NULL;
}

/* Its watched values must follow. */
static Product *add_product(Catalogue *catalogue, const char *key, uint32_t print, int row)
{
    Product product = {.key = g_string_chunk_insert(catalogue->texts, key),
                       .print = print,
                       .row = row,
                       .first = catalogue->values->len};
    g_array_append_val(catalogue->products, product);
    g_hash_table_insert(catalogue->places, (char *)product.key,
                        GUINT_TO_POINTER(catalogue->products->len));
    return &g_array_index(catalogue->products, Product, catalogue->products->len - 1);
}

static void add_value(Catalogue *catalogue, const char *text)
{
    g_ptr_array_add(catalogue->values, g_string_chunk_insert(catalogue->texts, text));
}

/* From a sheet */

/* Tabs and line breaks part the stored form. */
static const char *cell_words(GString *out, const Sheet *sheet, Address at)
{
    value_append(g_string_truncate(out, 0), sheet_value(sheet, at));
    return g_strstrip(g_strdelimit(out->str, "\t\r\n", ' '));
}

/* A sum, in which a cell counts by its column's name, so that moving a column changes nothing. */
static uint32_t row_print(const ReviewedSheet *sheet, const uint32_t *salts, int row)
{
    uint32_t print = 0;
    for (guint i = 0; i < sheet->columns->len; i++) {
        const WrittenColumn *column = &g_array_index(sheet->columns, WrittenColumn, i);
        Value value = sheet_value(sheet->sheet, (Address){row, column->column});
        if (value_is_blank(value) || column->role != ROLE_OTHER)
            continue;
        g_autofree char *other =
            value.kind == VALUE_TEXT || value.kind == VALUE_NUMBER ? NULL : value_to_string(value);
        uint32_t cell[] = {salts[i],
                           other ? text_hash_string(other)
                           : value.kind == VALUE_TEXT
                               ? text_hash(value.text, value.length)
                               : text_hash((const char *)&value.number, sizeof value.number)};
        print += text_hash((const char *)cell, sizeof cell);
    }
    return print;
}

static bool has_watched_value(const Catalogue *catalogue, const Sheet *sheet, int row)
{
    EACH_ITEM (const WrittenColumn, column, catalogue->watched)
        if (!value_is_blank(sheet_value(sheet, (Address){row, column->column})))
            return true;
    return false;
}

/* Variants may share a title, or lack a key. They are numbered: "Mug (2)". */
static char *unused_key(Catalogue *catalogue, const char *key)
{
    Product *first = find_product(catalogue, key);
    char *unused = g_strdup(key);
    while (find_product(catalogue, unused)) {
        g_free(unused);
        unused = g_strdup_printf("%s (%d)", key, ++first->namesakes + 1);
    }
    return unused;
}

Catalogue *catalogue_of_sheet(const ReviewedSheet *sheet, const GArray *rows)
{
    enum { ROW_ORDER_FACTOR = 31 };
    if (!sheet->key_column)
        return NULL;
    Catalogue *catalogue = catalogue_new();
    for (ColumnRole role = ROLE_PRICE; role <= ROLE_STOCK; role++)
        EACH_ITEM (const WrittenColumn, column, sheet->columns)
            if (column->role == role)
                g_array_append_val(catalogue->watched, *column);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree uint32_t *salts = g_new(uint32_t, sheet->columns->len + 1);
    for (guint i = 0; i < sheet->columns->len; i++)
        salts[i] = text_hash_string(g_array_index(sheet->columns, WrittenColumn, i).name);
    Product *product = NULL;
    EACH_ITEM (const int, row, rows) {
        const char *key = cell_words(text, sheet->sheet, (Address){*row, sheet->key_column});
        if (*key)
            product = find_product(catalogue, key);
        /* With no key of its own, and no price or stock, a row says more of an earlier product. */
        if (product && !has_watched_value(catalogue, sheet->sheet, *row)) {
            product->print = product->print * ROW_ORDER_FACTOR + row_print(sheet, salts, *row);
            g_array_append_vals(catalogue->further,
                                &(FurtherRow){.row = *row, .first = product->row}, 1);
            continue;
        }
        g_autofree char *numbered = product ? unused_key(catalogue, key) : NULL;
        product =
            add_product(catalogue, numbered ? numbered : key, row_print(sheet, salts, *row), *row);
        EACH_ITEM (const WrittenColumn, column, catalogue->watched)
            add_value(catalogue, cell_words(text, sheet->sheet, (Address){*row, column->column}));
    }
    return catalogue;
}

/* The stored form: a line for each product, with its key, its print and its watched values. */

json_t *catalogue_to_json(const Catalogue *catalogue)
{
    Deflater *deflater = deflater_new();
    EACH_ITEM (const Product, product, catalogue->products) {
        GString *out = deflater_buffer(deflater);
        g_string_append_c(g_string_append(out, product->key), '\t');
        for (int shift = 28; shift >= 0; shift -= 4)
            g_string_append_c(out, "0123456789abcdef"[product->print >> shift & 15]);
        if (product->is_owed)
            g_string_append_c(out, OWED_MARK);
        for (guint i = 0; i < catalogue->watched->len; i++)
            g_string_append(g_string_append_c(out, '\t'),
                            catalogue->values->pdata[product->first + i]);
        g_string_append_c(out, '\n');
        deflater_pump(deflater);
    }
    Packed packed = deflater_finish(deflater);
    g_autoptr(GBytes) bytes = packed.bytes;
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    json_t *json = json_pack(
        "{so si s[] s[] sI sI so}", "stored",
        catalogue->stored ? json_text(catalogue->stored)
                          : json_take_text(g_date_time_format(now, "%Y-%m-%dT%H:%M:%S%:z")),
        "products", (int)catalogue->products->len, ROLE_NAMES[ROLE_PRICE], ROLE_NAMES[ROLE_STOCK],
        "size", (json_int_t)packed.size, "crc", (json_int_t)packed.crc, "packed",
        json_take_text(g_base64_encode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes))));
    EACH_ITEM (const WrittenColumn, column, catalogue->watched)
        json_array_append_new(json_object_get(json, ROLE_NAMES[column->role]),
                              json_text(column->name));
    return json;
}

static bool append_piece(void *text, const char *piece, size_t length, GError **error G_GNUC_UNUSED)
{
    g_string_append_len(text, piece, (gssize)length);
    return true;
}

static bool unpack(const json_t *json, GString *text)
{
    size_t length;
    void *data = g_base64_decode(json_get_text(json, "packed", ""), &length);
    g_autoptr(GBytes) bytes = g_bytes_new_take(data, length);
    Packed packed = {.bytes = bytes,
                     .deflated = true,
                     .crc = (uint32_t)json_integer_value(json_object_get(json, "crc")),
                     .size = (size_t)json_integer_value(json_object_get(json, "size"))};
    g_autoptr(GError) error = NULL;
    return length && packed.size <= MOST_UNPACKED_BYTES &&
           packed_stream(&packed, append_piece, text, &error) &&
           g_utf8_validate_len(text->str, text->len, NULL);
}

Catalogue *catalogue_from_json(const json_t *json, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (!unpack(json, text))
        return fail_null(error, FAIL_INPUT,
                         "the plan's \"last_run\" is damaged; take it out to start afresh");
    Catalogue *catalogue = catalogue_new();
    catalogue->stored = g_string_chunk_insert(catalogue->texts, json_get_text(json, "stored", ""));
    for (ColumnRole role = ROLE_PRICE; role <= ROLE_STOCK; role++)
        EACH_JSON (name, json_object_get(json, ROLE_NAMES[role])) {
            WrittenColumn column = {.role = role, .name = g_intern_string(json_string_value(name))};
            g_array_append_val(catalogue->watched, column);
        }
    for (char *rest = text->str, *line; (line = strsep(&rest, "\n")) && *line;) {
        const char *key = strsep(&line, "\t"), *print = strsep(&line, "\t");
        add_product(catalogue, key, print ? (uint32_t)g_ascii_strtoull(print, NULL, 16) : 0, 0)
            ->is_owed = print && strchr(print, OWED_MARK);
        for (guint i = 0; i < catalogue->watched->len; i++)
            add_value(catalogue, line ? strsep(&line, "\t") : "");
    }
    return catalogue;
}

bool catalogue_owe(Catalogue *catalogue, const char *key)
{
    Product *product = find_product(catalogue, key);
    bool is_known = product != NULL;
    for (int nth = 2; product && !product->is_owed; nth++) {
        product->is_owed = true;
        g_autofree char *namesake = g_strdup_printf("%s (%d)", key, nth);
        product = find_product(catalogue, namesake);
    }
    return is_known;
}

void catalogue_owe_all(Catalogue *catalogue)
{
    EACH_ITEM (Product, product, catalogue->products)
        product->is_owed = true;
}

/* Comparing */

static int find_watched(const Catalogue *catalogue, const char *name, int nth)
{
    for (guint i = 0; i < catalogue->watched->len; i++)
        if (g_array_index(catalogue->watched, WrittenColumn, i).name == name && nth-- == 0)
            return (int)i;
    return -1;
}

/* For each watched column of `now`, its place in `last`, or -1. A renamed one keeps its place. */
static int *pair_columns(const Catalogue *last, const Catalogue *now)
{
    int *places = g_new(int, now->watched->len + 1);
    for (guint i = 0; i < now->watched->len; i++) {
        const WrittenColumn *column = &g_array_index(now->watched, WrittenColumn, i);
        int nth = 0;
        while (find_watched(now, column->name, nth) != (int)i)
            nth++;
        places[i] = find_watched(last, column->name, nth);
        if (places[i] >= 0 || last->watched->len != now->watched->len)
            continue;
        const WrittenColumn *there = &g_array_index(last->watched, WrittenColumn, i);
        if (there->role == column->role && find_watched(now, there->name, 0) < 0)
            places[i] = (int)i;
    }
    return places;
}

static const char *watched_value(const Catalogue *catalogue, const Product *product, int place)
{
    return place < 0 ? "" : catalogue->values->pdata[product->first + (guint)place];
}

Catalogue *catalogue_after(const Catalogue *last, const Catalogue *whole, GHashTable *left_out)
{
    g_autoptr(GHashTable) unstored = g_hash_table_new(NULL, NULL);
    EACH_ITEM (const FurtherRow, further, whole->further)
        if (g_hash_table_contains(left_out, GINT_TO_POINTER(further->row)))
            g_hash_table_add(unstored, GINT_TO_POINTER(further->first));
    Catalogue *after = catalogue_new();
    g_array_append_vals(after->watched, whole->watched->data, whole->watched->len);
    g_autofree int *places = last ? pair_columns(last, whole) : NULL;
    EACH_ITEM (const Product, product, whole->products) {
        bool is_stored = !g_hash_table_contains(left_out, GINT_TO_POINTER(product->row)) &&
                         !g_hash_table_contains(unstored, GINT_TO_POINTER(product->row));
        const Product *earlier = is_stored ? NULL : find_product(last, product->key);
        if (!is_stored && !earlier)
            continue;
        add_product(after, product->key, earlier ? earlier->print : product->print, 0)->is_owed =
            earlier && earlier->is_owed;
        for (int i = 0; i < (int)whole->watched->len; i++)
            add_value(after, earlier ? watched_value(last, earlier, places[i])
                                     : watched_value(whole, product, i));
    }
    return after;
}

/* A text result keeps the source's spelling, in which 9.5 may become 9.50. */
static bool is_same_amount(const char *before, const char *after)
{
    double was, is;
    return g_str_equal(before, after) || (number_parse(before, strlen(before), &was) &&
                                          number_parse(after, strlen(after), &is) && was == is);
}

static void add_change(CatalogueChanges *changes, ProductChange change)
{
    const GArray *list = changes->list;
    const ProductChange *previous =
        list->len ? &g_array_index(list, ProductChange, list->len - 1) : NULL;
    if (!previous || previous->key != change.key || previous->kind != change.kind)
        changes->counts[change.kind]++;
    g_array_append_val(changes->list, change);
}

/* A price column that the template has lost is a change to each product that had a value there. */
static bool lost_a_value(const Catalogue *last, const Product *earlier, const int *places,
                         guint place_count)
{
    int left = 0;
    for (int i = 0; i < (int)last->watched->len; i++)
        left += *watched_value(last, earlier, i) ? 1 : 0;
    for (guint i = 0; i < place_count; i++)
        left -= *watched_value(last, earlier, places[i]) ? 1 : 0;
    return left > 0;
}

CatalogueChanges catalogue_compare(const Catalogue *last, const Catalogue *now)
{
    CatalogueChanges changes = {.since = last->stored,
                                .before = (int)last->products->len,
                                .now = (int)now->products->len,
                                .list = g_array_new(false, false, sizeof(ProductChange)),
                                .owed = g_array_new(false, false, sizeof(int))};
    g_autofree int *places = pair_columns(last, now);
    g_autofree bool *is_there = g_new0(bool, last->products->len + 1);
    const Product *all = (const Product *)(void *)last->products->data;
    guint next = 0;
    EACH_ITEM (const Product, product, now->products) {
        /* Most exports keep their order, which spares the search. */
        bool follows = next < last->products->len && g_str_equal(all[next].key, product->key);
        const Product *earlier = follows ? &all[next] : find_product(last, product->key);
        if (earlier) {
            next = (guint)(earlier - all) + 1;
            is_there[next - 1] = true;
        }
        guint listed = changes.list->len;
        ProductChange whole = {.kind = earlier ? PRODUCT_OTHER : PRODUCT_ADDED,
                               .key = product->key,
                               .at = {.row = product->row}};
        for (guint i = 0; earlier && i < now->watched->len; i++) {
            const WrittenColumn *column = &g_array_index(now->watched, WrittenColumn, i);
            ProductChange change = {
                .kind = column->role == ROLE_PRICE ? PRODUCT_PRICE : PRODUCT_STOCK,
                .key = product->key,
                .at = {product->row, column->column},
                .column = column->title,
                .before = watched_value(last, earlier, places[i]),
                .after = watched_value(now, product, (int)i),
            };
            if (!is_same_amount(change.before, change.after))
                add_change(&changes, change);
        }
        if (!earlier || earlier->print != product->print ||
            lost_a_value(last, earlier, places, now->watched->len))
            add_change(&changes, whole);
        if (earlier && earlier->is_owed && changes.list->len == listed)
            g_array_append_val(changes.owed, product->row);
    }
    EACH_ITEM (const Product, product, last->products)
        if (!is_there[product - all])
            add_change(&changes, (ProductChange){.kind = PRODUCT_GONE, .key = product->key});
    return changes;
}

GHashTable *catalogue_changed_rows(const Catalogue *now, const CatalogueChanges *changes)
{
    GHashTable *rows = g_hash_table_new(NULL, NULL);
    EACH_ITEM (const ProductChange, change, changes->list)
        if (change->at.row)
            g_hash_table_add(rows, GINT_TO_POINTER(change->at.row));
    EACH_ITEM (const int, row, changes->owed)
        g_hash_table_add(rows, GINT_TO_POINTER(*row));
    EACH_ITEM (const FurtherRow, further, now->further)
        if (g_hash_table_contains(rows, GINT_TO_POINTER(further->first)))
            g_hash_table_add(rows, GINT_TO_POINTER(further->row));
    return rows;
}

void catalogue_changes_clear(CatalogueChanges *changes)
{
    g_clear_pointer(&changes->list, g_array_unref);
    g_clear_pointer(&changes->owed, g_array_unref);
}
