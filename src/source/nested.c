#include "source/nested.h"

#include "base/cancel.h"
#include "base/option.h"
#include "infer/vocabulary.h"
#include "source/readers.h"
#include "source/shape/family.h"

enum { MOST_LEVELS = 3 }; /* A product, its colours, and their sizes. */

typedef struct {
    bool is_variants; /* It always holds variants. */
    bool is_choices;  /* It does when they have codes of their own. */
    bool has_role;
    FieldRole role;
} KeyMeaning;

void nesting_init(Nesting *nesting, Records *records, const char *path)
{
    bool is_whole = path ? g_str_equal(path, ".") : records->settings->as_is;
    *nesting = (Nesting){
        .records = records,
        .path = is_whole ? g_new0(char *, 1)
                : path   ? g_strsplit(path, ".", -1)
                         : NULL,
        .known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
    };
}

void nesting_clear(Nesting *nesting)
{
    g_strfreev(nesting->path);
    g_clear_pointer(&nesting->known, g_hash_table_unref);
    g_free(nesting->list_name);
}

static KeyMeaning *meaning_of_key(Nesting *nesting, const char *key)
{
    KeyMeaning *meaning = g_hash_table_lookup(nesting->known, key);
    if (meaning)
        return meaning;
    meaning = g_new0(KeyMeaning, 1);
    /* A mapping that expands the list itself needs it whole. */
    const char *expanded = nesting->records->settings->expanded;
    if (!expanded || g_ascii_strcasecmp(expanded, key) != 0) {
        meaning->is_variants = vocabulary_is(vocabulary_of("catalogues"), key, "variants");
        meaning->is_choices = vocabulary_is(vocabulary_of("catalogues"), key, "choices");
    }
    g_hash_table_insert(nesting->known, g_strdup(key), meaning);
    return meaning;
}

static FieldRole role_of_key(Nesting *nesting, const char *key)
{
    KeyMeaning *meaning = meaning_of_key(nesting, key);
    if (!meaning->has_role)
        meaning->role = field_role(key, NULL);
    meaning->has_role = true;
    return meaning->role;
}

/* Past wrappers, as in {"variant": [...]} and {"node": {...}}. */
static json_t *unwrapped(json_t *node)
{
    while (json_object_size(node) == 1) {
        json_t *inner = json_object_iter_value(json_object_iter(node));
        if (!json_is_object(inner) && !json_is_object(json_array_get(inner, 0)))
            break;
        node = inner;
    }
    json_t *page = json_object_get(node, json_object_get(node, "edges") ? "edges" : "nodes");
    return json_is_array(page) ? page : node;
}

/* An XML element that occurs once is no array. */
static size_t count_of(const json_t *list)
{
    return json_is_array(list) ? json_array_size(list) : 1;
}

static json_t *variant_at(json_t *list, size_t index)
{
    json_t *item = json_is_array(list) ? json_array_get(list, index) : list;
    json_t *node = json_object_get(item, "node");
    return json_is_object(node) ? node : item;
}

static const char *find_variants(Nesting *nesting, json_t *item, int level);

static bool has_own_code(Nesting *nesting, json_t *variant, int level)
{
    EACH_MEMBER (key, member, variant)
        if (role_of_key(nesting, key) == ROLE_SKU || role_of_key(nesting, key) == ROLE_BARCODE)
            return true;
    return find_variants(nesting, variant, level + 1);
}

static const char *find_variants(Nesting *nesting, json_t *item, int level)
{
    const char *key, *found = NULL;
    json_t *member;
    if (level == MOST_LEVELS)
        return NULL;
    json_object_foreach (item, key, member) {
        if (!json_is_object(member) && !json_is_array(member))
            continue;
        const KeyMeaning *meaning = meaning_of_key(nesting, key);
        json_t *list = unwrapped(member), *first = variant_at(list, 0);
        /* A lone object is a variant only as XML's <variants><variant> gives it. */
        bool is_list = json_is_array(list) || list != member;
        if (!json_is_object(first) || !is_list)
            continue;
        if (meaning->is_variants)
            return key;
        if (meaning->is_choices && !found && has_own_code(nesting, first, level))
            found = key;
    }
    return found;
}

static bool is_given(const json_t *value)
{
    bool is_blank = json_is_string(value) && !json_string_length(value);
    return value && !json_is_null(value) && !is_blank;
}

static void set_below(json_t *object, const char *prefix, const char *key, json_t *value)
{
    g_autofree char *name = g_strconcat(prefix, ".", key, NULL);
    json_object_set(object, name, value);
}

/* What each variant starts from. A code, a stock or a price that varies is not among it. */
static json_t *shared_part(Nesting *nesting, json_t *product, const char *list_key, json_t *list)
{
    g_autoptr(json_t) variants_keys = json_object();
    for (size_t i = 0; i < count_of(list); i++)
        json_object_update(variants_keys, variant_at(list, i));
    json_t *shared = json_object();
    EACH_MEMBER (key, value, product) {
        if (g_str_equal(key, list_key))
            continue;
        FieldRole role = role_of_key(nesting, key);
        bool is_one_items = role == ROLE_SKU || role == ROLE_BARCODE || role == ROLE_OWN;
        bool is_contested = json_object_get(variants_keys, key);
        if (field_role_is_own(role) && (is_contested || (is_one_items && count_of(list) > 1)))
            set_below(shared, "parent", key, value);
        else
            json_object_set(shared, key, value);
    }
    return shared;
}

static json_t *combine(Nesting *nesting, json_t *shared, json_t *variant, const char *list_key)
{
    json_t *record = json_copy(shared);
    if (!json_is_object(variant))
        json_object_set(record, list_key, variant);
    EACH_MEMBER (key, value, variant) {
        bool is_taken = json_object_get(shared, key);
        /* A variant's title is "Red / M", which no one would list. */
        if (is_taken && role_of_key(nesting, key) == ROLE_TITLE)
            set_below(record, json_object_get(shared, "variant.name") ? list_key : "variant", key,
                      value);
        else if (!is_taken || is_given(value))
            json_object_set(record, key, value);
    }
    return record;
}

static bool add_record(Nesting *nesting, json_t *item, int line, int family, GError **error)
{
    Records *records = nesting->records;
    Record *row = records_add_row(records, records_field_count(records), line);
    row->family = family;
    records_set_json(records, row, "", item);
    return records_within_limits(records, error) && keep_going(error);
}

static bool add_level(Nesting *nesting, json_t *item, int level, int line, int family,
                      GError **error)
{
    const char *key = nesting->path ? nesting->path[level] : find_variants(nesting, item, level);
    json_t *list = key ? unwrapped(json_object_get(item, key)) : NULL;
    if (!json_array_size(list) && !json_is_object(list))
        return add_record(nesting, item, line, family, error);
    if (!family) {
        family = ++nesting->records->family_count;
        nesting->products++;
    }
    if (!nesting->list_name)
        nesting->list_name = g_strdup(key);
    g_autoptr(json_t) shared = shared_part(nesting, item, key, list);
    for (size_t i = 0; i < count_of(list); i++) {
        g_autoptr(json_t) record = combine(nesting, shared, variant_at(list, i), key);
        if (!add_level(nesting, record, level + 1, line, family, error))
            return false;
    }
    return true;
}

bool nesting_add(Nesting *nesting, json_t *item, int line, GError **error)
{
    return add_level(nesting, item, 0, line, 0, error);
}

bool nesting_finish(Nesting *nesting, GError **error)
{
    if (nesting->path && nesting->path[0] && !nesting->products)
        return fail(error, FAIL_USAGE, "it has no array or object at '%s'",
                    nesting->records->settings->records_path);
    if (nesting->products && !nesting->path)
        records_note(nesting->records,
                     "each of the '%s' of %d product(s) is a record, with its product's fields; %s "
                     "gives one for each product",
                     nesting->list_name, nesting->products, SOURCE_OPTION("as_is", NULL));
    return true;
}
