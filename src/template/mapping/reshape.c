#include "template/mapping/reshape.h"

#include "base/file.h"
#include "base/text.h"
#include "source/page/page.h"
#include "source/readers.h"

/* The same fields and pages, but no rows. */
static Records *derive(const Records *from)
{
    Records *records = records_new(from->name, from->kind, from->settings);
    records->expanded = from->expanded;
    records->family_count = from->family_count;
    for (int field = 0; field < records_field_count(from); field++) {
        records_ensure_field(records, records_field_name(from, field));
        *records_traits(records, field) = *records_traits(from, field);
    }
    for (guint i = 0; i < from->pages->len; i++)
        g_ptr_array_add(records->pages, page_ref(from->pages->pdata[i]));
    return records;
}

static Record *copy_row(Records *records, const Record *from, int from_fields)
{
    Record *row = records_add_row(records, records_field_count(records), from->line);
    row->page = from->page;
    row->family = from->family;
    if (from->count)
        memcpy(row->values, from->values, sizeof(Value) * (size_t)MIN(from->count, from_fields));
    return row;
}

static json_t *list_on_page(const Records *records, const Record *row, const char *name)
{
    return row->page ? page_list(records->pages->pdata[row->page - 1], name) : NULL;
}

static bool fail_no_list(const Records *records, const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    const Page *page = records->pages->len ? records->pages->pdata[0] : &(Page){0};
    EACH_MEMBER (key, list, page->options)
        g_ptr_array_add(names, (char *)key);
    for (int field = 0; field < records_field_count(records); field++)
        if (records_is_list(records, field) || !records->pages->len)
            g_ptr_array_add(names, (char *)records_field_name(records, field));
    EACH_MEMBER (key, list, page->arrays)
        g_ptr_array_add(names, (char *)key);
    return fail_unknown(error, "list to expand", name, (const char *const *)names->pdata,
                        names->len);
}

/* The field in which a page's declared variants already differ by these options, or -1. */
static int field_of_options(const Records *records, int first, int end, const json_t *options)
{
    for (int field = 0; field < records_field_count(records); field++) {
        if (!records_vary(records, first, end, field))
            continue;
        for (int row = first; row < end; row++) {
            g_autofree char *text = value_to_string(records_value(records, row, field));
            EACH_JSON (option, options)
                if (text_equal_nocase(text, json_get_text(option, "label", "\n")))
                    return field;
        }
    }
    return -1;
}

/* Whether the declared variants say what each is, by more than its identifiers and its offer. */
static bool are_described(const Records *records, int first, int end)
{
    static const char *const SILENT[] = {"sku",          "mpn",   "gtin",   "productID", "url",
                                         "availability", "price", "shown_", "image"};
    for (int field = 0; field < records_field_count(records); field++) {
        bool silent = false;
        for (size_t i = 0; i < G_N_ELEMENTS(SILENT); i++)
            silent |= g_str_has_prefix(records_field_name(records, field), SILENT[i]);
        if (!silent && records_vary(records, first, end, field))
            return true;
    }
    return false;
}

static bool is_option_list(const Records *records, const Record *row, const json_t *list)
{
    EACH_MEMBER (name, options, ((Page *)records->pages->pdata[row->page - 1])->options)
        if (options == list)
            return true;
    return false;
}

typedef struct {
    Records *from, *to;
    const char *name;
    int field; /* The list's own field, which each item replaces; or -1 for a page's list. */
} Expansion;

static void set_item(const Expansion *expansion, Record *row, const json_t *item, bool is_option)
{
    if (expansion->field >= 0)
        row->values[expansion->field] = value_empty();
    if (!is_option) {
        records_set_json(expansion->to, row, expansion->name, item);
        return;
    }
    g_autofree char *available = g_strconcat(expansion->name, ".available", NULL);
    records_set_json(expansion->to, row, expansion->name, json_object_get(item, "label"));
    records_set_json(expansion->to, row, available, json_object_get(item, "available"));
    /* What the page declares and shows is true of one option at most. */
    const json_t *price = json_object_get(item, "price"), *sku = json_object_get(item, "sku");
    if (price) {
        records_set_json(expansion->to, row, "price", price);
        records_set_json(expansion->to, row, "shown_price", price);
    }
    if (sku)
        records_set_json(expansion->to, row, "sku", sku);
}

/* With `end` past `index + 1`, those records are one page's variants: only what they share stays.
 */
static bool expand_row(const Expansion *expansion, int index, int end, const json_t *items,
                       bool is_option, GError **error)
{
    const Records *from = expansion->from;
    int fields = records_field_count(from);
    g_autofree bool *dropped = g_new(bool, fields);
    for (int field = 0; field < fields; field++)
        dropped[field] = records_vary(from, index, end, field);
    int family = records_row(from, index)->family;
    if (!family && json_array_size(items) > 1)
        family = ++expansion->to->family_count;
    for (size_t i = 0; i < MAX(json_array_size(items), 1); i++) {
        Record *row = copy_row(expansion->to, records_row(from, index), fields);
        row->family = family;
        for (int field = 0; field < fields; field++)
            row->values[field] = dropped[field] ? value_empty() : row->values[field];
        if (i < json_array_size(items))
            set_item(expansion, row, json_array_get(items, i), is_option);
        if (expansion->to->count > MAX_ROWS)
            return fail(error, FAIL_LIMIT, "expanding '%s' gives more than a sheet's %d rows",
                        expansion->name, MAX_ROWS);
        if (!records_within_limits(expansion->to, error))
            return false;
    }
    return true;
}

static bool pair_in_order(const Expansion *expansion, int first, const json_t *options,
                          GError **error)
{
    records_note(expansion->to,
                 "the options of '%s' are paired with the page's declared variants by their order, "
                 "as nothing else links them: check one",
                 expansion->name);
    for (size_t i = 0; i < json_array_size(options); i++) {
        g_autoptr(json_t) one = json_pack("[O]", json_array_get(options, i));
        if (!expand_row(expansion, first + (int)i, first + (int)i + 1, one, true, error))
            return false;
    }
    return true;
}

static bool expand_page(const Expansion *expansion, int first, int end, GError **error)
{
    const Records *from = expansion->from;
    const Record *row = records_row(from, first);
    const json_t *items = list_on_page(from, row, expansion->name);
    bool is_option = items && is_option_list(from, row, items);
    int declared = is_option && !from->expanded ? field_of_options(from, first, end, items) : -1;
    /* The page declares these very variants, with more about each than the list has. */
    for (int index = first; declared >= 0 && index < end; index++)
        records_set(expansion->to,
                    copy_row(expansion->to, records_row(from, index), records_field_count(from)),
                    records_ensure_field(expansion->to, expansion->name),
                    records_value(from, index, declared));
    if (declared >= 0)
        return true;
    /* Variants that nothing describes are these options: to combine the two would mismatch IDs. */
    bool are_same = items && !from->expanded && end - first > 1 &&
                    (!is_option || !are_described(from, first, end));
    if (are_same && is_option && json_array_size(items) == (size_t)(end - first))
        return pair_in_order(expansion, first, items, error);
    if (are_same) {
        records_note(expansion->to,
                     "the items of '%s' replace the variants that the page declares; fields in "
                     "which those differ are empty",
                     expansion->name);
        return expand_row(expansion, first, end, items, is_option, error);
    }
    for (int index = first; index < end; index++)
        if (!expand_row(expansion, index, index + 1, items, is_option, error))
            return false;
    return true;
}

static bool expand_all(const Expansion *expansion, GError **error)
{
    const Records *from = expansion->from;
    for (int index = 0, end; index < from->count; index = end) {
        end = index + 1;
        if (expansion->field >= 0) {
            g_autoptr(json_t) items = records_items(
                from, expansion->field, records_value(from, index, expansion->field), NULL);
            if (!expand_row(expansion, index, end, items, false, error))
                return false;
            continue;
        }
        while (end < from->count && records_row(from, end)->page == records_row(from, index)->page)
            end++;
        if (!expand_page(expansion, index, end, error))
            return false;
    }
    return true;
}

Records *records_expand(Records *records, const char *list, GError **error)
{
    bool on_page = false;
    for (guint i = 0; i < records->pages->len; i++)
        on_page |= page_list(records->pages->pdata[i], list) != NULL;
    int field = on_page ? -1 : records_find(records, list);
    if (!on_page && field < 0) {
        fail_no_list(records, list, error);
        return NULL;
    }
    g_autoptr(Records) expanded = derive(records);
    expanded->expanded = true;
    for (int kept = 0; kept < records_field_count(records); kept++)
        records_traits(expanded, kept)->is_repeated = true;
    if (field >= 0)
        *records_traits(expanded, field) =
            (FieldTraits){.machine_written = records_traits(records, field)->machine_written};
    Expansion expansion = {records, expanded, on_page ? list : records_field_name(records, field),
                           field};
    if (!expand_all(&expansion, error))
        return NULL;
    for (int added = records_field_count(records); added < records_field_count(expanded); added++)
        records_traits(expanded, added)->machine_written = on_page;
    return g_steal_pointer(&expanded);
}

static char *key_of(const Records *records, int row, int field)
{
    g_autofree char *text = value_to_string(records_value(records, row, field));
    return g_utf8_casefold(text, -1);
}

static bool same_values(const Records *records, int a, int b, int key)
{
    for (int field = 0; field < records_field_count(records); field++)
        if (field != key &&
            !value_identical(records_value(records, a, field), records_value(records, b, field)))
            return false;
    return true;
}

/* Each row plus one, by its key. */
static GHashTable *index_by_key(const Records *records, int field, GError **error)
{
    g_autoptr(GHashTable) rows = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int row = 0; row < records->count; row++) {
        g_autofree char *key = key_of(records, row, field);
        int earlier = GPOINTER_TO_INT(g_hash_table_lookup(rows, key)) - 1;
        if (earlier >= 0 && !same_values(records, earlier, row, field))
            return fail_null(
                error, FAIL_REFUSED,
                "%s: rows %d and %d differ, but have the same key, '%s'; a join needs one record "
                "for each key",
                records->name, records_row(records, earlier)->line, records_row(records, row)->line,
                key);
        if (*key)
            g_hash_table_insert(rows, g_steal_pointer(&key), GINT_TO_POINTER(row + 1));
    }
    return g_steal_pointer(&rows);
}

/* A name that is taken gets the source's own before it: "stock.price". */
static void add_joined_fields(Records *joined, Records *other, int key, const char *prefix)
{
    g_autofree char *stem = g_path_get_basename(other->name);
    stem[strlen(stem) - strlen(file_extension(stem))] = '\0';
    for (int field = 0; field < records_field_count(other); field++) {
        if (field == key)
            continue;
        const char *name = records_field_name(other, field);
        g_autofree char *prefixed = g_strconcat(prefix ? prefix : stem, ".", name, NULL);
        bool taken = records_find(joined, name) >= 0;
        int added = records_add_field(joined, taken ? prefixed : name);
        if (taken)
            records_note(joined, "field '%s' of %s is named '%s'", name, other->name, prefixed);
        *records_traits(joined, added) =
            (FieldTraits){.is_list = records_is_list(other, field),
                          .is_gallery = records_traits(other, field)->is_gallery,
                          .origin = other,
                          .origin_field = field};
    }
}

static int key_field(Records *records, const char *name, GError **error)
{
    int field = records_require(records, name, error);
    if (field < 0)
        fail_at(error, "the join key in %s", records->name);
    return field;
}

Records *records_join(Records *records, Records *other, JoinKeys keys, bool **matched, int *unused,
                      GError **error)
{
    int ours = key_field(records, keys.ours, error);
    int theirs = ours < 0 ? -1 : key_field(other, keys.theirs, error);
    g_autoptr(GHashTable) rows = theirs < 0 ? NULL : index_by_key(other, theirs, error);
    if (ours >= 0 && theirs < 0)
        fail_at(error, "give other_key, if the key has another name there");
    if (!rows)
        return NULL;
    g_autoptr(Records) joined = derive(records);
    add_joined_fields(joined, other, theirs, keys.prefix);
    int own_fields = records_field_count(records);
    *matched = g_new0(bool, records->count + 1);
    *unused = other->count;
    g_autofree bool *used = g_new0(bool, other->count + 1);
    for (int index = 0; index < records->count; index++) {
        Record *row = copy_row(joined, records_row(records, index), own_fields);
        g_autofree char *wanted = key_of(records, index, ours);
        int match = GPOINTER_TO_INT(g_hash_table_lookup(rows, wanted)) - 1;
        (*matched)[index] = match >= 0;
        if (match >= 0 && !used[match]) {
            used[match] = true;
            --*unused;
        }
        for (int field = 0, to = own_fields; match >= 0 && field < records_field_count(other);
             field++)
            if (field != theirs)
                row->values[to++] = records_value(other, match, field);
        if (!records_within_limits(joined, error))
            return NULL;
    }

    return g_steal_pointer(&joined);
}
