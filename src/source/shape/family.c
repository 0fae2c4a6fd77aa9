/* Which rows are one product's. Each way that exports link them has a function here. */
#include "source/shape/family.h"

#include "base/text.h"
#include "infer/meaning.h"
#include "infer/vocabulary.h"

enum {
    LEADING_FIELDS = 3, /* A key without a known name is looked for among these. */
    MANY_PRODUCTS = 10, /* So many would hardly each have a shelf or a supplier of their own. */
};

static bool is_filled(const Families *families, int row, int field)
{
    return field >= 0 && records_value(families->records, row, field).kind != VALUE_EMPTY;
}

int families_filled(const Families *families, int row, FieldRole role)
{
    for (int field = 0; field < families->field_count; field++)
        if (families->roles[field] == role && is_filled(families, row, field))
            return field;
    return -1;
}

bool families_row_is(const Families *families, int row, const char *meaning)
{
    for (int field = 0; field < families->field_count; field++) {
        Value type = records_value(families->records, row, field);
        if (families->roles[field] == ROLE_ROW_TYPE && type.kind == VALUE_TEXT &&
            vocabulary_is(vocabulary_of("catalogues"), type.text, meaning))
            return true;
    }
    return false;
}

bool families_row_is_detail(const Families *families, int row)
{
    Value title = families->title < 0 ? value_empty()
                                      : records_value(families->records, row, families->title);
    bool has_title =
        title.kind != VALUE_EMPTY && !(title.kind == VALUE_TEXT && strchr(title.text, '='));
    return !has_title && families_row_is(families, row, "detail row");
}

static bool is_count(Value value)
{
    return value.kind == VALUE_NUMBER ||
           (value.kind == VALUE_TEXT && strspn(value.text, "0123456789") == value.length);
}

/* Beside the image it has at most what links it, what describes the image, and one position. */
bool families_only_adds_image(const Families *families, int row, int key)
{
    bool has_image = families_filled(families, row, ROLE_IMAGE) >= 0;
    if (!has_image || (families_row_is(families, row, "image row") &&
                       families_filled(families, row, ROLE_SKU) < 0))
        return has_image;
    int positions = 0;
    for (int field = 0; field < families->field_count; field++) {
        FieldRole role = families->roles[field];
        Value value = records_value(families->records, row, field);
        if (value.kind == VALUE_EMPTY || field == key || role == ROLE_KEY ||
            role == ROLE_ROW_TYPE || role == ROLE_IMAGE || role == ROLE_IMAGE_DETAIL)
            continue;
        /* An export may stamp every row with its shop, its date or a note. */
        if (role == ROLE_UNKNOWN && key >= 0 && row > 0 && !is_count(value) &&
            value_identical(records_value(families->records, row, key),
                            records_value(families->records, row - 1, key)) &&
            value_identical(value, records_value(families->records, row - 1, field)))
            continue;
        if (role != ROLE_UNKNOWN || !is_count(value) || positions++)
            return false;
    }
    return true;
}

static int field_with(const Families *families, FieldRole role)
{
    for (int field = 0; field < families->field_count; field++)
        if (families->roles[field] == role)
            return field;
    return -1;
}

/* Rows by their codes */

/* Without what retyping adds: full-width letters, or the ".0" of a data frame. */
static const char *plain_code(Records *records, Value code)
{
    const int full_width_lead = 0xEF;
    if (memchr(code.text, full_width_lead, code.length)) {
        g_autofree char *narrow = g_utf8_normalize(code.text, code.length, G_NORMALIZE_NFKC);
        code = value_text(arena_strdup(&records->text, narrow));
    }
    size_t length = code.length, digits = strspn(code.text, "0123456789");
    if (digits && g_str_equal(code.text + digits, ".0"))
        length = digits;
    return length == code.length ? code.text : arena_strndup(&records->text, code.text, length);
}

static const char *code_at(Records *records, int row, int field)
{
    Value value = records_value(records, row, field);
    if (value.kind == VALUE_TEXT || value.kind == VALUE_EMPTY)
        return value.kind == VALUE_TEXT ? plain_code(records, value) : NULL;
    g_autofree char *text = value_to_string(value);
    return arena_strdup(&records->text, text);
}

/* A family's name also loses a last period, which in an SKU may mean something. */
static const char *key_at(const Families *families, int row, int field)
{
    const char *code = code_at(families->records, row, field);
    if (!code || families->roles[field] == ROLE_SKU || !g_str_has_suffix(code, "."))
        return code;
    return arena_strndup(&families->records->text, code, strlen(code) - 1);
}

/* The first row, plus one, with each value of the field; with `also`, of those that fill that. */
static GHashTable *index_rows(const Families *families, int field, int also)
{
    GHashTable *rows = g_hash_table_new(text_hash_string, g_str_equal);
    for (int row = families->records->count - 1; field >= 0 && row >= 0; row--)
        if (is_filled(families, row, field) && (also < 0 || is_filled(families, row, also)))
            g_hash_table_insert(rows, (char *)key_at(families, row, field),
                                GINT_TO_POINTER(row + 1));
    return rows;
}

static int find_row(GHashTable *rows, const char *code)
{
    return code ? GPOINTER_TO_INT(g_hash_table_lookup(rows, code)) - 1 : -1;
}

/* The ways of linking. Each sets `heads`. */

/* A row names its parent's SKU or ID, perhaps as "id:12". */
static void link_by_parent_code(Families *families, int key)
{
    if (families->roles[key] != ROLE_KEY)
        return;
    g_autoptr(GHashTable) by_sku = index_rows(families, field_with(families, ROLE_SKU), -1);
    int id = field_with(families, ROLE_ID);
    /* A system's own ID, under whatever name, comes first. */
    if (id < 0 && families->roles[0] == ROLE_UNKNOWN)
        id = 0;
    g_autoptr(GHashTable) by_id = index_rows(families, id, -1);
    for (int row = 0; row < families->records->count; row++) {
        const char *code = code_at(families->records, row, key);
        int head = find_row(by_sku, code);
        code = key_at(families, row, key);
        if (head < 0)
            head = find_row(by_sku, code);
        if (code && head < 0)
            head = find_row(by_id, code + (g_ascii_strncasecmp(code, "id:", 3) ? 0 : 3));
        /* A row of another group only happens to have this group's number. */
        bool is_stranger = head >= 0 && is_filled(families, head, key) &&
                           !value_identical(records_value(families->records, head, key),
                                            records_value(families->records, row, key));
        families->heads[row] = head == row || is_stranger ? -1 : head;
    }
}

/* A parent lists its variants' SKUs: "sku=A1,size=S|sku=A2,size=M". */
static void link_by_listed_codes(Families *families, int key)
{
    Records *records = families->records;
    if (!vocabulary_is(vocabulary_of("catalogues"), records_field_name(records, key), "variants"))
        return;
    g_autoptr(GHashTable) by_sku = index_rows(families, field_with(families, ROLE_SKU), -1);
    for (int head = 0; head < records->count; head++) {
        if (!is_filled(families, head, key))
            continue;
        g_auto(GStrv) parts = g_strsplit_set(code_at(records, head, key), ",;|", -1);
        for (char **part = parts; *part; part++) {
            const char *code = g_strstrip(*part);
            int row = find_row(by_sku, code + (g_ascii_strncasecmp(code, "sku=", 4) ? 0 : 4));
            if (row >= 0 && row != head)
                families->heads[row] = head;
        }
    }
}

/* "TEE-S" goes on from "TEE", but "A10" not from "A1". */
static bool extends_code(const char *code, const char *stem)
{
    if (!code || !stem || !g_str_has_prefix(code, stem))
        return false;
    const char *added = code + strlen(stem);
    return !g_ascii_isdigit(*added) || !g_ascii_isdigit(added[-1]);
}

/* Whether both rows are whole products, with nothing in common. "Child" is then an age group. */
static bool are_unrelated(const Families *families, int row, int head)
{
    if (!is_filled(families, row, families->title) || !is_filled(families, head, families->title))
        return false;
    static const FieldRole OF_VARIANTS[] = {ROLE_PRICE, ROLE_OPTION, ROLE_SKU};
    for (size_t i = 0; i < G_N_ELEMENTS(OF_VARIANTS); i++)
        if (families_filled(families, head, OF_VARIANTS[i]) < 0 &&
            families_filled(families, row, OF_VARIANTS[i]) >= 0)
            return false;
    Records *records = families->records;
    const char *title = code_at(records, row, families->title);
    g_autofree char *own = vocabulary_fold(title);
    g_autofree char *product = vocabulary_fold(code_at(records, head, families->title));
    int sku = families_filled(families, head, ROLE_SKU);
    return !strpbrk(title, ":=") && !strstr(own, product) &&
           (sku < 0 || !extends_code(code_at(records, row, sku), code_at(records, head, sku)));
}

static void unlink_if_unrelated(Families *families)
{
    int links = 0, unrelated = 0;
    for (int row = 0; row < families->records->count; row++) {
        if (families->heads[row] < 0)
            continue;
        links++;
        unrelated += are_unrelated(families, row, families->heads[row]) ? 1 : 0;
    }
    if (unrelated * 2 >= links)
        memset(families->heads, -1, sizeof(int) * (size_t)families->records->count);
}

/* A row says that it is a variant, of the product above it. */
static void link_by_row_type(Families *families, int key)
{
    if (families->roles[key] != ROLE_ROW_TYPE || field_with(families, ROLE_KEY) >= 0)
        return;
    for (int row = 0, head = -1; row < families->records->count; row++) {
        if (families_row_is(families, row, "variant row") ||
            families_row_is(families, row, "image row") || families_row_is_detail(families, row)) {
            /* Below a row of no type, only the lack of a title shows that the type is a link. */
            if (head >= 0 &&
                (is_filled(families, head, key) || !is_filled(families, row, families->title)))
                families->heads[row] = head;
            continue;
        }
        bool is_head =
            families_row_is(families, row, "product row") ||
            families_row_is(families, row, "parent row") ||
            (!is_filled(families, row, key) && is_filled(families, row, families->title));
        head = is_head ? row : -1;
    }
    unlink_if_unrelated(families);
}

/* A row has nothing but an image. Rows at the end alone may be products that are yet to be typed.
 */
static void link_by_bare_image(Families *families, int key)
{
    if (families->roles[key] != ROLE_IMAGE)
        return;
    bool is_between = false;
    for (int row = 0, head = -1, bare = 0; row < families->records->count; row++) {
        bool has_title = is_filled(families, row, families->title);
        if (!has_title && families_only_adds_image(families, row, key)) {
            families->heads[row] = head;
            bare += head >= 0;
        } else {
            head = has_title && is_filled(families, row, key) ? row : -1;
            is_between |= bare && has_title;
        }
    }
    if (!is_between)
        memset(families->heads, -1, sizeof(int) * (size_t)families->records->count);
}

/* As "blue-mug" is for "Blue mug". */
static bool is_made_from_title(const Families *families, int key)
{
    for (int row = 0; row < families->records->count; row++) {
        if (!is_filled(families, row, key) || !is_filled(families, row, families->title))
            continue;
        g_autofree char *code = vocabulary_fold(code_at(families->records, row, key));
        g_autofree char *title = vocabulary_fold(code_at(families->records, row, families->title));
        if (g_str_equal(code, title))
            return true;
    }
    return false;
}

static bool is_key_by_shape(const Families *families, int key)
{
    FieldRole role = families->roles[key];
    if (key == families->title || (key >= LEADING_FIELDS && role != ROLE_ID && role != ROLE_SKU) ||
        (role != ROLE_UNKNOWN && role != ROLE_ID && role != ROLE_SKU))
        return false;
    int titled = 0;
    for (int row = 0; row < families->records->count; row++)
        titled += is_filled(families, row, families->title);
    if (titled == families->records->count)
        return false;
    /* Each product has a key of its own; a category or a supplier would repeat. */
    g_autoptr(GHashTable) products = index_rows(families, key, families->title);
    if ((int)g_hash_table_size(products) != titled)
        return false;
    return role != ROLE_UNKNOWN || titled >= MANY_PRODUCTS ||
           field_with(families, ROLE_OPTION) >= 0 || is_made_from_title(families, key);
}

/* Whether an untitled row belongs to the product above: by its key in any letter case, or by none.
 */
static bool continues(const Families *families, int row, int above, int key)
{
    FieldRole role = families->roles[key];
    const char *code = key_at(families, row, key);
    if (code)
        return text_equal_nocase(code, key_at(families, above, key));
    return (role == ROLE_KEY || role == ROLE_ID) &&
           families_filled(families, row, ROLE_OPTION) >= 0;
}

/* Only a product's first row has its title. The others repeat its key, or leave that out too. */
static void link_by_first_row(Families *families, int key)
{
    Records *records = families->records;
    if (families->roles[key] != ROLE_KEY &&
        (families->title < 0 || !is_key_by_shape(families, key)))
        return;
    g_autoptr(GHashTable) products = index_rows(families, key, families->title);
    for (int row = 0, above = -1; row < records->count; row++) {
        bool has_title = is_filled(families, row, families->title);
        int head = -1;
        if (!has_title || families_row_is(families, row, "variant row"))
            head = find_row(products, key_at(families, row, key));
        if (head < 0 && !has_title && families->title >= 0 && above >= 0 &&
            continues(families, row, above, key))
            head = above;
        families->heads[row] = head == row ? -1 : head;
        above = head >= 0 ? head : has_title && is_filled(families, row, key) ? row : -1;
    }
}

/* None when the links form a tree, as those of categories or staff do. */
static int count_links(const Families *families)
{
    int links = 0;
    for (int row = 0; row < families->records->count; row++) {
        int head = families->heads[row];
        if (head >= 0 && families->heads[head] >= 0)
            return 0;
        links += head >= 0;
    }
    return links;
}

/* A way may link a few rows by chance, so the one that links the most is the file's. */
static bool link_rows(Families *families)
{
    static const struct {
        void (*link)(Families *families, int key);
        bool by_code;
    } WAYS[] = {{link_by_parent_code, true},
                {link_by_listed_codes, true},
                {link_by_row_type, false},
                {link_by_first_row, false},
                {link_by_bare_image, false}};
    size_t bytes = sizeof(int) * (size_t)families->records->count;
    g_autofree int *tried = g_malloc(bytes);
    Families trial = *families;
    trial.heads = memset(tried, -1, bytes);
    memset(families->heads, -1, bytes);
    int most = 0;
    for (size_t way = 0; way < G_N_ELEMENTS(WAYS); way++) {
        for (int key = 0; key < families->field_count; key++) {
            WAYS[way].link(&trial, key);
            int links = count_links(&trial);
            if (links > most) {
                most = links;
                families->key = key;
                families->by_code = WAYS[way].by_code;
                memcpy(families->heads, tried, bytes);
            }
            memset(tried, -1, bytes);
        }
    }
    return most > 0;
}

/* Numbering */

static void join(Records *records, int row, int head)
{
    Record *first = records_edit_row(records, head);
    if (!first->family)
        first->family = ++records->family_count;
    records_edit_row(records, row)->family = first->family;
}

static void join_by_key(const Families *families, int key)
{
    g_autoptr(GHashTable) firsts = index_rows(families, key, -1);
    for (int row = 0; row < families->records->count; row++) {
        const char *code = key_at(families, row, key);
        int first = find_row(firsts, code);
        /* Exports write 0 or a dash for "no parent". */
        if (first >= 0 && first != row && code[strspn(code, "0-")] &&
            !records_row(families->records, row)->family)
            join(families->records, row, first);
    }
}

static void number_families(const Families *families)
{
    Records *records = families->records;
    for (int row = 0; row < records->count; row++)
        if (families->heads[row] >= 0)
            join(records, row, families->heads[row]);
    for (int field = 0; field < families->field_count; field++)
        if (families->roles[field] == ROLE_KEY ||
            (field == families->title && records_traits(records, field)->is_merged))
            join_by_key(families, field);
}

/* Most sources have no families, and are spared the large vocabulary of meanings. */
static bool may_have_families(const Records *records)
{
    const Vocabulary *words = vocabulary_of("catalogues");
    int fields = records_field_count(records);
    for (int field = 0; field < fields; field++) {
        const char *name = records_field_name(records, field);
        if (vocabulary_has(words, name, "kin") || vocabulary_is(words, name, "family key") ||
            vocabulary_is(words, name, "row type") || records_traits(records, field)->is_merged)
            return true;
    }
    for (int row = 1; row < records->count; row++) {
        bool repeats = false;
        for (int field = 0; field < MIN(fields, LEADING_FIELDS); field++) {
            Value value = records_value(records, row, field);
            repeats |= value.kind == VALUE_EMPTY ||
                       value_identical(value, records_value(records, row - 1, field));
        }
        for (int field = 0; repeats && field < fields; field++)
            if (records_value(records, row, field).kind == VALUE_EMPTY &&
                records_value(records, row - 1, field).kind != VALUE_EMPTY)
                return true;
    }
    return false;
}

static bool has_any_value(const Families *families, int field)
{
    for (int row = 0; row < families->records->count; row++)
        if (is_filled(families, row, field))
            return true;
    return false;
}

void shape_find_families(Records *records)
{
    if (records->count < 2 || !may_have_families(records))
        return;
    int fields = records_field_count(records);
    g_autofree FieldRole *roles = g_new0(FieldRole, fields);
    g_autofree int *heads = g_new(int, records->count);
    Families families = {
        .records = records, .roles = roles, .field_count = fields, .heads = heads, .key = -1};
    const char *language =
        meaning_language((const char *const *)records->fields->pdata, (size_t)fields);
    for (int field = 0; field < fields; field++)
        if (has_any_value(&families, field))
            roles[field] = field_role(records_field_name(records, field), language);
    families.title = field_with(&families, ROLE_TITLE);
    if (families.title < 0)
        families.title = field_with(&families, ROLE_DESCRIPTION);
    /* Tasks and accounts have parents too, but nothing to sell. */
    bool is_catalogue =
        field_with(&families, ROLE_SKU) >= 0 || field_with(&families, ROLE_PRICE) >= 0 ||
        field_with(&families, ROLE_BARCODE) >= 0 || field_with(&families, ROLE_IMAGE) >= 0 ||
        field_with(&families, ROLE_OPTION) >= 0;
    if (!is_catalogue)
        return;
    bool is_linked = link_rows(&families);
    number_families(&families);
    if (is_linked)
        families_inherit(&families);
}
