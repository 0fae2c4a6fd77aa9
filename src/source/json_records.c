/* JSON and JSON Lines as records. A top-level array or line is parsed one item at a time. */
#include "source/readers.h"

#include "base/file.h"
#include "base/option.h"
#include "infer/vocabulary.h"
#include "source/json_text.h"
#include "source/nested.h"
#include "source/shape/family.h"

typedef struct {
    const char *start, *at, *end;
} JsonCursor;

/* The next character that is not white space, or 0 at the end. */
static char peek(JsonCursor *cursor)
{
    while (cursor->at < cursor->end && g_ascii_isspace(*cursor->at))
        cursor->at++;
    return cursor->at < cursor->end ? *cursor->at : '\0';
}

static bool fail_here(const JsonCursor *cursor, const char *problem, GError **error)
{
    /* jansson gives no reason when an allocation fails. */
    if (!*problem)
        return fail(error, FAIL_LIMIT,
                    "its JSON needs more memory than the process's limit; split it, or raise the "
                    "limit (ulimit -v)");
    int line = 1;
    for (const char *at = cursor->start; at < cursor->at; at++)
        line += *at == '\n';
    return fail(error, FAIL_INPUT, "line %d is not valid JSON: %s", line, problem);
}

static json_t *take_value(JsonCursor *cursor, GError **error)
{
    json_error_t problem;
    json_t *json = json_read_value(cursor->at, (size_t)(cursor->end - cursor->at),
                                   JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, false, &problem);
    cursor->at += MIN(problem.position, cursor->end - cursor->at);
    if (!json)
        fail_here(cursor, problem.text, error);
    return json;
}

typedef struct {
    Records *records;
    Nesting nesting;
    int items;
    bool is_grid; /* Its items are arrays: the rows of a table. */
} Reader;

static bool add_grid_row(Reader *reader, const json_t *item, GError **error)
{
    int count = (int)MIN(json_array_size(item), MAX_COLUMNS + 1);
    g_autofree Value *cells = g_new(Value, count + 1);
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < count; i++) {
        const json_t *cell = json_array_get(item, (size_t)i);
        bool as_text = json_is_array(cell) || json_is_object(cell) || json_is_integer(cell);
        if (as_text)
            g_ptr_array_add(texts, json_compact(cell));
        cells[i] = as_text ? value_text(texts->pdata[texts->len - 1]) : json_to_value(cell);
    }
    return table_add_row(reader->records, reader->items, cells, count, error);
}

static bool add_item(Reader *reader, json_t *item, GError **error)
{
    if (!reader->items++)
        reader->is_grid = json_is_array(item);
    if (reader->is_grid && !json_is_array(item))
        return fail(error, FAIL_INPUT, "item %d is no array, unlike the first", reader->items);
    if (reader->is_grid)
        return add_grid_row(reader, item, error);
    /* GraphQL wraps each item, at most with its cursor. */
    json_t *node = json_object_get(item, "node");
    size_t wrapping = json_object_get(item, "cursor") ? 2 : 1;
    if (json_is_object(node) && json_object_size(item) == wrapping && !reader->nesting.path)
        item = node;
    return json_is_null(item) || nesting_add(&reader->nesting, item, reader->items, error);
}

static bool read_array(Reader *reader, JsonCursor *cursor, GError **error)
{
    for (cursor->at++; peek(cursor) != ']';) {
        g_autoptr(json_t) item = take_value(cursor, error);
        if (!item || !add_item(reader, item, error))
            return false;
        if (peek(cursor) == ',')
            cursor->at++;
        else if (peek(cursor) != ']')
            return fail_here(cursor, "',' or ']' expected", error);
    }
    cursor->at++;
    return !peek(cursor) || fail_here(cursor, "text follows the array", error);
}

/* Where in a document the records are. */
typedef struct {
    json_t *holder;
    char *path;
    const char *key;
    size_t weight;
} RecordsHolder;

/* Whether it is a product's list of this meaning, rather than the document's records. */
static bool is_products_list(json_t *holder, const char *list_key, const char *meaning)
{
    if (!vocabulary_is(vocabulary_of("catalogues"), list_key, meaning))
        return false;
    EACH_MEMBER (key, member, holder) {
        FieldRole role = field_role(key, NULL);
        if (role == ROLE_TITLE || role == ROLE_SKU || role == ROLE_PRICE)
            return true;
    }
    return false;
}

static void find_heaviest_array(json_t *object, const char *path, int depth, RecordsHolder *best)
{
    EACH_MEMBER (key, member, object) {
        g_autofree char *below = path ? g_strconcat(path, ".", key, NULL) : g_strdup(key);
        const json_t *first = json_array_get(member, 0);
        size_t weight =
            json_array_size(member) * (json_object_size(first) + json_array_size(first));
        if (weight > best->weight && !is_products_list(object, key, "attachments")) {
            g_free(best->path);
            *best = (RecordsHolder){object, g_steal_pointer(&below), key, weight};
        } else if (depth > 0) {
            find_heaviest_array(member, below, depth - 1, best);
        }
    }
}

/* What is left of the path at an array leads on within each of its items. */
static bool follow_path(json_t *document, const char *path, RecordsHolder *place, Nesting *nesting,
                        GError **error)
{
    g_auto(GStrv) keys = g_strsplit(path, ".", -1);
    json_t *node = document;
    char **key = keys;
    for (; *key && node && !json_is_array(node); key++) {
        void *member = json_object_iter_at(node, *key);
        *place = (RecordsHolder){.holder = node, .key = json_object_iter_key(member)};
        node = json_object_iter_value(member);
    }
    g_strfreev(nesting->path);
    nesting->path = *key || nesting->records->settings->as_is ? g_strdupv(key) : NULL;
    return (place->key && (json_is_array(node) || json_is_object(node))) ||
           fail(error, FAIL_USAGE, "it has no array or object at '%s'", path);
}

/* Members beside the records, such as a product's title beside its variants, go into each. */
static void add_shared(Records *records, const json_t *holder)
{
    g_autoptr(Records) shared = records_new("", "json", NULL);
    records_set_json(shared, records_add_row(shared, 0, 0), "", holder);
    for (int field = 0; field < records_field_count(shared); field++) {
        const char *name = records_field_name(shared, field);
        g_autofree char *outer = g_strconcat("parent.", name, NULL);
        int added = records_add_field(records, records_find(records, name) < 0 ? name : outer);
        *records_traits(records, added) = *records_traits(shared, field);
        Value value = records_keep(records, records_value(shared, 0, field));
        for (int row = 0; row < records->count; row++)
            records_set(records, records_edit_row(records, row), added, value);
    }
}

static bool is_keyed_table(json_t *object)
{
    EACH_MEMBER (key, member, object)
        if (!json_is_object(member))
            return false;
    return json_object_size(object) > 1;
}

static bool add_all(Reader *reader, json_t *node, GError **error)
{
    EACH_JSON (item, node)
        if (!add_item(reader, item, error))
            return false;
    if (!is_keyed_table(node))
        return json_is_array(node) || add_item(reader, node, error);
    EACH_MEMBER (key, item, node) {
        if (!json_object_get(item, "key"))
            json_object_set_new(item, "key", json_string(key));
        if (!add_item(reader, item, error))
            return false;
    }
    return true;
}

/* Products that are sorted into groups */

static bool is_priced_list(json_t *list)
{
    EACH_MEMBER (key, member, json_array_get(list, 0))
        if (field_role(key, NULL) == ROLE_PRICE)
            return true;
    return false;
}

/* Moves a group's products into `all`, each with the group's name as its "section". */
static void take_group(json_t *all, json_t *list, const char *name)
{
    EACH_JSON (item, list)
        if (name && !json_object_get(item, "section"))
            json_object_set_new(item, "section", json_string(name));
    json_array_extend(all, list);
}

/* {"categories": [{"name": "Mugs", "products": [...]}]} with those below it. */
static void take_categories(json_t *all, json_t *categories)
{
    EACH_JSON (category, categories) {
        const char *name = NULL;
        EACH_MEMBER (key, member, category)
            if (!name && field_role(key, NULL) == ROLE_TITLE)
                name = json_string_value(member);
        EACH_MEMBER (key, member, category)
            if (is_priced_list(member))
                take_group(all, member, name);
            else
                take_categories(all, member);
    }
}

/* {"mugs": [...], "jugs": [...]} as one array, unless one list is called the products; or NULL. */
static json_t *products_of_members(json_t *holder)
{
    EACH_MEMBER (key, member, holder)
        if (!is_priced_list(member) || vocabulary_is(vocabulary_of("catalogues"), key, "records"))
            return NULL;
    if (json_object_size(holder) < 2)
        return NULL;
    json_t *all = json_array();
    EACH_MEMBER (key, member, holder)
        take_group(all, member, key);
    return all;
}

static json_t *grouped_products(const RecordsHolder *place)
{
    if (!vocabulary_is(vocabulary_of("catalogues"), place->key, "groups"))
        return products_of_members(place->holder);
    g_autoptr(json_t) all = json_array();
    take_categories(all, json_object_get(place->holder, place->key));
    return json_array_size(all) ? g_steal_pointer(&all) : NULL;
}

static bool read_document(Reader *reader, json_t *document, GError **error)
{
    const char *path = reader->records->settings->records_path;
    RecordsHolder place = {0};
    if (path && !g_str_equal(path, ".") &&
        !follow_path(document, path, &place, &reader->nesting, error))
        return false;
    if (!path)
        find_heaviest_array(document, NULL, 3, &place);
    g_autofree char *found = place.path;
    if (!place.holder)
        return add_all(reader, document, error);
    const SourceSettings *settings = reader->records->settings;
    if (found && !settings->as_is && !settings->expanded &&
        is_products_list(place.holder, place.key, "variants"))
        return add_item(reader, place.holder, error);
    g_autoptr(json_t) grouped = found && !settings->as_is ? grouped_products(&place) : NULL;
    if (grouped) {
        records_note(reader->records,
                     "the products of all groups are the records, each with its group as "
                     "'section'; %s names one array",
                     SOURCE_OPTION("records", NULL));
        return add_all(reader, grouped, error);
    }
    if (found && (place.holder != document || json_object_size(document) > 1))
        records_note(reader->records,
                     "the records are the items of '%s'; %s names another array, or \".\" "
                     "for the whole document",
                     found, SOURCE_OPTION("records", NULL));
    if (!add_all(reader, json_object_get(place.holder, place.key), error))
        return false;
    g_autofree char *list_key = g_strdup(place.key);
    json_object_del(place.holder, list_key);
    if (!reader->is_grid)
        add_shared(reader->records, place.holder);
    Records *records = reader->records;
    if (records->count > 1 && vocabulary_is(vocabulary_of("catalogues"), list_key, "variants")) {
        records->family_count++;
        for (int row = 0; row < records->count; row++)
            records_edit_row(records, row)->family = records->family_count;
    }
    return true;
}

static bool read_lines(Reader *reader, JsonCursor *cursor, GError **error)
{
    const char *name = reader->records->name;
    bool by_line = file_has_extension(name, ".jsonl") || file_has_extension(name, ".ndjson");
    while (peek(cursor)) {
        g_autoptr(json_t) item = take_value(cursor, error);
        if (!item)
            return false;
        bool is_only = !reader->items && !peek(cursor) && json_is_object(item);
        if (is_only && !by_line)
            return read_document(reader, item, error);
        if (!add_item(reader, item, error))
            return false;
    }
    return true;
}

/* Lines that are each an array, unlike one array that is laid out over lines. */
static bool has_array_lines(JsonCursor cursor)
{
    const char *end = memchr(cursor.at, '\n', (size_t)(cursor.end - cursor.at));
    while (end && g_ascii_isspace(end[-1]))
        end--;
    if (!end || end[-1] != ']')
        return false;
    cursor.at = end;
    return peek(&cursor) == '[';
}

bool json_read_records(Records *records, const char *text, size_t length, GError **error)
{
    JsonCursor cursor = {text, text, text + length};
    Reader reader = {.records = records};
    nesting_init(&reader.nesting, records, records->settings->records_path);
    bool is_array = peek(&cursor) == '[' && !has_array_lines(cursor);
    bool read = (is_array ? read_array : read_lines)(&reader, &cursor, error) &&
                nesting_finish(&reader.nesting, error);
    nesting_clear(&reader.nesting);
    return read && (!reader.is_grid || table_finish(records, error));
}
