/* What a variant gets from its family's head. A missing value beats one that is another's. */
#include "source/shape/family.h"

#include "base/option.h"
#include "base/text.h"
#include "infer/meaning.h"
#include "infer/row.h"
#include "infer/spelling.h"
#include "infer/vocabulary.h"

enum {
    LONGEST_OPTION_NAME = 30,
    LONGEST_OPTION = 60,
    MOST_OPTION_FIELDS = 100,
    LISTED_CHARACTERS = 120
};

typedef enum { KIN_VARIANT, KIN_PARENT, KIN_IMAGE, KIN_DETAIL } Kinship;

typedef struct {
    const Families *families;
    Records *records;
    Kinship *kinds;  /* By row. */
    bool *inherited; /* By field. */
    bool *withheld;  /* By field: only first variants have it, and it could be an option. */
    int parents, images, details, completed;
} Inheritance;

static bool has(const Families *families, int row, FieldRole role)
{
    return families_filled(families, row, role) >= 0;
}

static void set(Records *records, int row, int field, Value value)
{
    records_set(records, records_edit_row(records, row), field, value);
}

/* Rows that are no variants */

/* The parts of a title such as "Colour:Red;Size:M", as name, value, name, value; or NULL. */
static GStrv options_in(Value title)
{
    if (title.kind != VALUE_TEXT || !strpbrk(title.text, ":="))
        return NULL;
    const char *mark = *strpbrk(title.text, ":=") == ':' ? ":" : "=";
    g_auto(GStrv) pairs = g_strsplit(title.text, *mark == ':' ? ";" : ",", -1);
    g_autoptr(GStrvBuilder) parts = g_strv_builder_new();
    for (char **pair = pairs; *pair; pair++) {
        g_auto(GStrv) halves = g_strsplit(*pair, mark, 2);
        if (!halves[0])
            continue;
        if (!halves[1] || !*g_strstrip(halves[0]) || strlen(halves[0]) > LONGEST_OPTION_NAME)
            return NULL;
        /* A code in brackets may say how the option is shown: "[S]Size=M". */
        const char *bracket = *halves[0] == '[' ? strchr(halves[0], ']') : NULL;
        g_strv_builder_add_many(parts, bracket ? bracket + 1 : halves[0], halves[1], NULL);
    }
    return g_strv_builder_end(parts);
}

static GStrv options_in_title(const Families *families, int row)
{
    if (families->title < 0)
        return NULL;
    Value title = records_value(families->records, row, families->title);
    Value product = records_value(families->records, families->heads[row], families->title);
    /* "Mug: red" is a title. */
    bool names_product = title.kind == VALUE_TEXT && product.kind == VALUE_TEXT &&
                         (g_str_has_prefix(title.text, product.text) || strchr(product.text, ':'));
    return names_product ? NULL : options_in(title);
}

/* Whether its title adds only its options to the head's, as "Tee - M" does to "Tee". */
static bool extends_title(const Families *families, int row)
{
    if (families->title < 0)
        return false;
    Value title = records_value(families->records, row, families->title);
    Value product = records_value(families->records, families->heads[row], families->title);
    if (title.kind != VALUE_TEXT || product.kind != VALUE_TEXT ||
        !g_str_has_prefix(title.text, product.text))
        return false;
    g_autoptr(GString) options = g_string_new(NULL);
    for (int field = 0; field < families->field_count; field++)
        if (families->roles[field] == ROLE_OPTION)
            value_append(g_string_append_c(options, ' '),
                         records_value(families->records, row, field));
    g_autofree char *own = vocabulary_fold(options->str);
    g_autofree char *added = vocabulary_fold(title.text + product.length);
    return strstr(own, added);
}

/* Whether this variant shows that its head is not for sale. In doubt the head stays a record. */
static bool shows_parent(const Families *families, int row)
{
    int head = families->heads[row];
    if (families_row_is(families, head, "parent row") ||
        (families_row_is(families, row, "variant row") &&
         families_row_is(families, head, "product row")))
        return true;
    if (has(families, head, ROLE_BARCODE))
        return false;
    bool lacks_price = !has(families, head, ROLE_PRICE) && has(families, row, ROLE_PRICE);
    bool lacks_sku = !has(families, head, ROLE_SKU) && has(families, row, ROLE_SKU);
    bool lacks_option = !has(families, head, ROLE_OPTION) && has(families, row, ROLE_OPTION);
    if (!families->by_code)
        return (lacks_sku && (lacks_price || lacks_option)) ||
               (lacks_price && (lacks_option || families_row_is(families, row, "variant row")));
    g_auto(GStrv) options = options_in_title(families, row);
    bool is_untitled = families->title >= 0 &&
                       records_value(families->records, row, families->title).kind == VALUE_EMPTY;
    return options ||
           (lacks_option && (is_untitled || lacks_price || extends_title(families, row))) ||
           (lacks_price && families_filled(families, head, ROLE_KEY) < 0);
}

static void sort_rows(Inheritance *work)
{
    const Families *families = work->families;
    for (int row = 0; row < work->records->count; row++) {
        int head = families->heads[row];
        if (head < 0)
            continue;
        if (families_row_is_detail(families, row)) {
            work->kinds[row] = KIN_DETAIL;
            work->details++;
        } else if (families_only_adds_image(families, row, families->key)) {
            work->kinds[row] = KIN_IMAGE;
            work->images++;
        } else if (work->kinds[head] != KIN_PARENT && shows_parent(families, row)) {
            work->kinds[head] = KIN_PARENT;
            work->parents++;
        }
    }
}

/* Images */

/* Which of the file's fields have a value in some row of this kind that follows another. */
static bool *filled_by(const Inheritance *work, Kinship kind)
{
    bool *filled = g_new0(bool, work->families->field_count);
    for (int row = 0; row < work->records->count; row++)
        if (work->families->heads[row] >= 0 && work->kinds[row] == kind)
            for (int field = 0; field < work->families->field_count; field++)
                filled[field] |= records_value(work->records, row, field).kind != VALUE_EMPTY;
    return filled;
}

/* Where rows only add images, that column lists the product's, whichever variant is beside each. */
static void gather_images(Inheritance *work, int field)
{
    Records *records = work->records;
    const int *heads = work->families->heads;
    /* For each head, its images as the keys of an object, which keeps their order. */
    g_autofree json_t **galleries = g_new0(json_t *, records->count);
    for (int row = 0; row < records->count; row++) {
        Value image = records_value(records, row, field);
        json_t **gallery = &galleries[heads[row] < 0 ? row : heads[row]];
        if (image.kind == VALUE_EMPTY)
            continue;
        g_autofree char *text = value_to_string(image);
        *gallery = *gallery ? *gallery : json_object();
        json_object_set_new(*gallery, text, json_true());
    }
    for (int row = 0; row < records->count; row++) {
        g_autoptr(json_t) gallery = galleries[row];
        g_autoptr(json_t) list = json_array();
        const char *image;
        json_t *unused;
        json_object_foreach (gallery, image, unused)
            json_array_append_new(list, json_string(image));
        records_set_json(records, records_edit_row(records, row),
                         records_field_name(records, field), list);
    }
    records_traits(records, field)->is_gallery = true;
    records_note(records,
                 "%d row(s) only add an image, so field '%s' lists each product's images; a "
                 "mapping takes the first, or the one that \"item\" names",
                 work->images, records_field_name(records, field));
}

static void make_galleries(Inheritance *work)
{
    const Families *families = work->families;
    g_autofree bool *in_image_rows = filled_by(work, KIN_IMAGE);
    for (int field = 0; field < families->field_count; field++) {
        FieldRole role = families->roles[field];
        if (!in_image_rows[field] || (role != ROLE_IMAGE && role != ROLE_IMAGE_DETAIL))
            continue;
        if (role == ROLE_IMAGE)
            gather_images(work, field);
        for (int row = 0; row < work->records->count; row++)
            if (families->heads[row] >= 0)
                set(work->records, row, field,
                    records_value(work->records, families->heads[row], field));
    }
}

/* Completing the variants */

/* An amount or a code under a name that is not known could well be a price or a barcode. */
static bool could_be_own(Value value)
{
    SpelledNumber number;
    if (value.kind != VALUE_TEXT)
        return value.kind == VALUE_NUMBER;
    return spelled_number(value.text, value.length, &number) || value_may_be_code(value);
}

/* `varies`: some variant that follows a head has a value of its own in this field. */
static bool passes_on(FieldRole role, Value value, bool from_parent, bool varies)
{
    if (role == ROLE_KEY)
        return true;
    if (field_role_is_own(role))
        return false;
    if (role == ROLE_UNKNOWN || role == ROLE_ROW_TYPE)
        return !varies && !could_be_own(value);
    if (role == ROLE_MEASURE)
        return from_parent;
    return from_parent || !varies || role == ROLE_TITLE;
}

/* Whether the file has fields such as "Option 1 name", so that no other field is an option. */
static bool names_its_options(const Families *families)
{
    for (int field = 0; field < families->field_count; field++) {
        if (families->roles[field] != ROLE_SHARED)
            continue;
        if (meaning_of_name(records_field_name(families->records, field)).kind == MEANING_OPTION)
            return true;
    }
    return false;
}

/* "Red" under a name that is not known looks just like a brand. Prose does not. */
static bool could_be_option(Value value)
{
    return value.kind != VALUE_TEXT || g_utf8_strlen(value.text, -1) <= LONGEST_OPTION;
}

static void take_options_from_title(Inheritance *work, int row)
{
    Records *records = work->records;
    g_auto(GStrv) options = options_in_title(work->families, row);
    if (!options || records_field_count(records) > work->families->field_count + MOST_OPTION_FIELDS)
        return;
    for (char **part = options; *part; part += 2) {
        g_autofree char *name = g_strconcat("option.", part[0], NULL);
        set(records, row, records_ensure_field(records, name),
            records_keep(records, value_text(part[1])));
    }
    set(records, row, work->families->title, value_empty());
    records_note(
        records,
        "options that stand in field '%s' in place of a title become fields named option.NAME",
        records_field_name(records, work->families->title));
}

/* The parent's row goes, so what only it has stays within reach under a name of its own. */
static void keep_parents_own(Inheritance *work, int row, int field)
{
    Records *records = work->records;
    const Families *families = work->families;
    FieldRole role = families->roles[field];
    bool is_lacking = records_value(records, row, field).kind == VALUE_EMPTY;
    bool is_wanted = role == ROLE_SKU ? families->roles[families->key] != ROLE_KEY
                                      : role == ROLE_PRICE && is_lacking;
    if (!is_wanted)
        return;
    g_autofree char *name = g_strconcat("parent.", records_field_name(records, field), NULL);
    set(records, row, records_ensure_field(records, name),
        records_value(records, families->heads[row], field));
    if (role == ROLE_PRICE)
        records_note(records,
                     "a variant without a price does not get its parent's, which is in field '%s'",
                     name);
}

static void complete_variants(Inheritance *work)
{
    const Families *families = work->families;
    Records *records = work->records;
    g_autofree bool *varies = filled_by(work, KIN_VARIANT);
    bool knows_options = names_its_options(families);
    for (int row = 0; row < records->count; row++) {
        int head = families->heads[row];
        if (head < 0 || work->kinds[row] != KIN_VARIANT)
            continue;
        bool from_parent = work->kinds[head] == KIN_PARENT, completed = false;
        if (from_parent)
            take_options_from_title(work, row);
        /* Beside a first variant, a row with a title of its own leaves out only what it lacks. */
        if (!from_parent && (families->title < 0 ||
                             records_value(records, row, families->title).kind != VALUE_EMPTY))
            continue;
        for (int field = 0; field < families->field_count; field++) {
            Value value = records_value(records, head, field);
            if (value.kind == VALUE_EMPTY || (families->by_code && field == families->key))
                continue;
            if (from_parent)
                keep_parents_own(work, row, field);
            FieldRole role = field == families->title ? ROLE_TITLE
                             : field == families->key && families->roles[field] == ROLE_ID
                                 ? ROLE_KEY
                                 : families->roles[field];
            if (records_value(records, row, field).kind != VALUE_EMPTY ||
                !passes_on(role, value, from_parent, varies[field]))
                continue;
            if (role == ROLE_UNKNOWN && !from_parent && !knows_options && could_be_option(value)) {
                work->withheld[field] = true;
            } else {
                set(records, row, field, value);
                work->inherited[field] = completed = true;
            }
        }
        work->completed += completed;
    }
}

/* Whoever knows that such a field is the product's finds it in every row, under another name. */
static void offer_withheld(Inheritance *work)
{
    Records *records = work->records;
    const int *heads = work->families->heads;
    for (int field = 0; field < work->families->field_count; field++) {
        if (!work->withheld[field])
            continue;
        g_autofree char *name = g_strconcat("parent.", records_field_name(records, field), NULL);
        int offered = records_ensure_field(records, name);
        for (int row = 0; row < records->count; row++)
            set(records, row, offered,
                records_value(records, heads[row] < 0 ? row : heads[row], field));
    }
}

/* The first row, plus one, of each SKU that a variant or a parent has. */
static GHashTable *index_skus(const Inheritance *work)
{
    GHashTable *rows = g_hash_table_new_full(text_hash_string, g_str_equal, g_free, NULL);
    for (int row = work->records->count - 1; row >= 0; row--) {
        int sku = families_filled(work->families, row, ROLE_SKU);
        if (sku >= 0 && work->kinds[row] != KIN_DETAIL)
            g_hash_table_insert(rows, value_to_string(records_value(work->records, row, sku)),
                                GINT_TO_POINTER(row + 1));
    }
    return rows;
}

/* A rule is no product, and its price may be a surcharge. So that is offered, but not applied. */
static void settle_details(Inheritance *work)
{
    const Families *families = work->families;
    Records *records = work->records;
    g_autoptr(GHashTable) skus = work->details ? index_skus(work) : NULL;
    for (int row = 0; row < records->count; row++) {
        if (work->kinds[row] != KIN_DETAIL)
            continue;
        int sku = families_filled(families, row, ROLE_SKU);
        int price = families_filled(families, row, ROLE_PRICE);
        g_autofree char *code = sku < 0 ? NULL : value_to_string(records_value(records, row, sku));
        int owner = code ? GPOINTER_TO_INT(g_hash_table_lookup(skus, code)) - 1 : -1;
        if (owner < 0 && (code || (price >= 0 && has(families, row, ROLE_OPTION)))) {
            work->kinds[row] = KIN_VARIANT;
            work->details--;
            records_note(records, "a row that states a rule or an option stays a record where it "
                                  "has an SKU, or an option and a price, of its own");
        } else if (price >= 0) {
            g_autofree char *name = g_strconcat("rule.", records_field_name(records, price), NULL);
            if (owner >= 0)
                set(records, owner, records_ensure_field(records, name),
                    records_value(records, row, price));
            records_note(records,
                         "a rule's price is not applied to any variant; where the rule names an "
                         "SKU, it is in that record's field '%s'",
                         name);
        }
    }
}

/* A key that was retyped is spelled as in the first row again, and one that links nothing is named.
 */
static void settle_keys(Inheritance *work)
{
    const Families *families = work->families;
    Records *records = work->records;
    int key = families->key, respelled = 0, strays = 0, first_stray = 0;
    if (families->by_code || families->roles[key] != ROLE_KEY || families->title < 0)
        return;
    for (int row = 0; row < records->count; row++) {
        int head = families->heads[row];
        Value code = records_value(records, row, key);
        if (code.kind == VALUE_EMPTY)
            continue;
        if (head >= 0 && !value_identical(code, records_value(records, head, key))) {
            set(records, row, key, records_value(records, head, key));
            respelled++;
        } else if (head < 0 && records_value(records, row, families->title).kind == VALUE_EMPTY) {
            first_stray = strays++ ? first_stray : records_row(records, row)->line;
        }
    }
    if (respelled)
        records_note(records, "field '%s': %d value(s) are spelled as in their product's first row",
                     records_field_name(records, key), respelled);
    if (strays)
        records_note(records,
                     "%d row(s), the first in row %d, have no title, and no product has their '%s'",
                     strays, first_stray, records_field_name(records, key));
}

static char *list_fields(const Inheritance *work, const bool *is_listed)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (int field = 0; field < work->families->field_count; field++)
        if (is_listed[field])
            g_string_append_printf(names, "%s%s", names->len ? ", " : "",
                                   records_field_name(work->records, field));
    return text_shorten(names->str, LISTED_CHARACTERS);
}

static void tell(const Inheritance *work)
{
    g_autofree char *shown = list_fields(work, work->inherited);
    g_autofree char *withheld = list_fields(work, work->withheld);
    if (work->completed)
        records_note(work->records,
                     "%d variant(s) get what they leave out from their product's %s row (%s); %s "
                     "reads the rows as they are",
                     work->completed, work->parents ? "parent" : "first", shown,
                     SOURCE_OPTION("as_is", NULL));
    if (work->parents)
        records_note(
            work->records,
            "%d parent row(s) are left out, as their variants stand for them; %s keeps them",
            work->parents, SOURCE_OPTION("as_is", NULL));
    if (*withheld)
        records_note(
            work->records,
            "variants do not get what could be an option of their product's first row (%s); "
            "the fields parent.NAME have it in every row",
            withheld);
    if (work->details)
        records_note(work->records,
                     "%d row(s) that only state an option or a rule are left out; %s keeps them",
                     work->details, SOURCE_OPTION("as_is", NULL));
}

void families_inherit(Families *families)
{
    Records *records = families->records;
    g_autofree Kinship *kinds = g_new0(Kinship, records->count);
    g_autofree bool *inherited = g_new0(bool, families->field_count);
    g_autofree bool *withheld = g_new0(bool, families->field_count);
    Inheritance work = {.families = families,
                        .records = records,
                        .kinds = kinds,
                        .inherited = inherited,
                        .withheld = withheld};
    sort_rows(&work);
    if (work.images)
        make_galleries(&work);
    settle_keys(&work);
    complete_variants(&work);
    offer_withheld(&work);
    settle_details(&work);
    tell(&work);
    g_autofree bool *goes = g_new(bool, records->count);
    for (int row = 0; row < records->count; row++)
        goes[row] = kinds[row] != KIN_VARIANT;
    records_remove_rows(records, goes);
}
