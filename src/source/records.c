#include "source/records.h"

#include "base/text.h"
#include "base/value/number.h"
#include "infer/column_name.h"
#include "source/page/html.h"
#include "source/page/page.h"

#include <math.h>

Records *records_new(const char *name, const char *kind, const SourceSettings *settings)
{
    Records *records = g_new0(Records, 1);
    records->name = g_strdup(name);
    records->kind = kind;
    records->fields = g_ptr_array_new_with_free_func(g_free);
    records->notes = g_ptr_array_new_with_free_func(g_free);
    records->settings =
        settings ? g_atomic_rc_box_acquire((void *)settings) : source_settings(NULL, NULL, NULL);
    records->pages = g_ptr_array_new_with_free_func((GDestroyNotify)page_unref);
    records->rows = g_array_new(false, false, sizeof(Record));
    records->field_places = g_hash_table_new(g_str_hash, g_str_equal);
    records->traits = g_array_new(false, true, sizeof(FieldTraits));
    return records;
}

void records_drop_rows(Records *records)
{
    if (records->other_owners)
        return;
    g_array_set_size(records->rows, 0);
    records->count = 0;
    arena_clear(&records->cells);
}

char *records_plain_text(Records *records, const char *markup)
{
    if (!records->other_owners)
        return html_to_plain(markup);
    if (!records->plain_texts)
        records->plain_texts = g_hash_table_new_full(text_hash_string, g_str_equal, g_free, g_free);
    char *plain = g_hash_table_lookup(records->plain_texts, markup);
    if (!plain) {
        plain = html_to_plain(markup);
        g_hash_table_insert(records->plain_texts, g_strdup(markup), plain);
    }
    return g_strdup(plain);
}

void records_free(Records *records)
{
    if (!records || records->other_owners--)
        return;
    g_free(records->name);
    g_free(records->password);
    g_ptr_array_unref(records->fields);
    g_ptr_array_unref(records->notes);
    source_settings_unref(records->settings);
    g_ptr_array_unref(records->pages);
    g_array_unref(records->rows);
    g_hash_table_unref(records->field_places);
    g_array_unref(records->traits);
    g_free(records->evidence);
    arena_clear(&records->evidence_text);
    g_clear_pointer(&records->plain_texts, g_hash_table_unref);
    arena_clear(&records->text);
    arena_clear(&records->cells);
    g_free(records);
}

void records_note(Records *records, const char *format, ...)
{
    char *note = FORMATTED(format);
    if (g_ptr_array_find_with_equal_func(records->notes, note, g_str_equal, NULL))
        g_free(note);
    else
        g_ptr_array_add(records->notes, note);
}

/* Fields */

static int find_exact(const Records *records, const char *name)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(records->field_places, name)) - 1;
}

int records_find(const Records *records, const char *name)
{
    int found = find_exact(records, name);
    if (found >= 0)
        return found;
    g_autoptr(ColumnNames) names = column_names_new();
    for (int field = 0; field < records_field_count(records); field++)
        column_names_add(names, field, records_field_name(records, field), false);
    g_autoptr(GArray) fields = column_names_find(names, name);
    return fields->len == 1 ? g_array_index(fields, int, 0) : -1;
}

int records_require(const Records *records, const char *name, GError **error)
{
    int field = records_find(records, name);
    if (field < 0)
        fail_unknown(error, "source field", name, (const char *const *)records->fields->pdata,
                     records->fields->len);
    return field;
}

int records_ensure_field(Records *records, const char *name)
{
    int field = find_exact(records, name);
    if (field >= 0)
        return field;
    char *kept = g_strdup(name);
    g_ptr_array_add(records->fields, kept);
    g_hash_table_insert(records->field_places, kept, GINT_TO_POINTER(records->fields->len));
    g_array_set_size(records->traits, records->fields->len);
    return records_field_count(records) - 1;
}

void records_restore_names(Records *records)
{
    EACH_MEMBER (old, json, json_object_get(records->settings->stated, "field_names")) {
        const char *now = json_string_value(json);
        if (!now || records_find(records, old) >= 0)
            continue;
        int field = *now ? records_find(records, now) : -1;
        if (!*now) {
            records_ensure_field(records, old);
            records_note(records, "there is no field '%s', so it counts as empty", old);
        } else if (field >= 0) {
            char *name = records->fields->pdata[field];
            records_note(records, "the field '%s' is read as '%s'", name, old);
            void *place = GINT_TO_POINTER(field + 1);
            g_hash_table_replace(records->field_places, arena_strdup(&records->text, name), place);
            records->fields->pdata[field] = g_strdup(old);
            g_hash_table_insert(records->field_places, records->fields->pdata[field], place);
            g_free(name);
        }
    }
}

int records_add_field(Records *records, const char *name)
{
    g_autofree char *unused = g_strdup(name);
    for (int number = 2; find_exact(records, unused) >= 0; number++) {
        g_free(unused);
        /* Past a few repeats, the field's place is a number that is free at once. */
        unused = g_strdup_printf("%s (%d)", name,
                                 number < 100 ? number : records_field_count(records) + number);
    }
    return records_ensure_field(records, unused);
}

FieldTraits *records_traits(const Records *records, int field)
{
    return &g_array_index(records->traits, FieldTraits, field);
}

bool records_is_list(const Records *records, int field)
{
    return records_traits(records, field)->is_list;
}

/* A comma within a URL parts nothing. */
static bool is_parted_by(Value value, const char *separator)
{
    const char *found = value.kind == VALUE_TEXT ? strstr(value.text, separator) : NULL;
    return found &&
           (*separator != ',' || !g_str_has_prefix(value.text, "http") || strstr(found, "http"));
}

/* One for the whole field, so that the size "38,5" stays whole beside "39|40". */
static const char *field_separator(const Records *records, int field)
{
    static const char *const USUAL[] = {"|", "\n", ";", ","};
    FieldTraits *traits = records_traits(records, field);
    for (size_t i = 0; i < G_N_ELEMENTS(USUAL) && !traits->separator; i++)
        for (int row = 0; row < records->count && !traits->separator; row++)
            traits->separator =
                is_parted_by(records_value(records, row, field), USUAL[i]) ? USUAL[i] : NULL;
    if (!traits->separator)
        traits->separator = "";
    return traits->separator;
}

json_t *records_items(const Records *records, int field, Value value, const char *separator)
{
    if (value.kind != VALUE_TEXT)
        return value.kind == VALUE_EMPTY ? json_array() : json_pack("[o]", json_from_value(value));
    bool is_list = records_is_list(records, field);
    json_t *items = value.text[0] == '[' ? json_loadb(value.text, value.length, 0, NULL) : NULL;
    if (items)
        return items;
    if (!separator)
        separator = is_list ? "" : field_separator(records, field);
    if (!*separator)
        return json_pack("[s]", value.text);
    items = json_array();
    g_auto(GStrv) parts = g_strsplit(value.text, separator, -1);
    for (char **part = parts; *part; part++)
        if (*g_strstrip(*part))
            json_array_append_new(items, json_string(*part));
    return items;
}

/* Rows */

Record *records_add_row(Records *records, int count, int line)
{
    Record row = {.values = ARENA_NEW(&records->cells, Value, count), .count = count, .line = line};
    g_array_append_val(records->rows, row);
    return &g_array_index(records->rows, Record, records->count++);
}

void records_remove_rows(Records *records, const bool *removed)
{
    int kept = 0;
    for (int row = 0; row < records->count; row++)
        if (!removed[row])
            *records_edit_row(records, kept++) = *records_row(records, row);
    records->count = kept;
    g_array_set_size(records->rows, (guint)kept);
}

void records_set(Records *records, Record *row, int field, Value value)
{
    if (field >= row->count) {
        int count = MAX(field + 1, 2 * row->count);
        Value *values = ARENA_NEW(&records->cells, Value, count);
        if (row->count)
            memcpy(values, row->values, sizeof(Value) * (size_t)row->count);
        row->values = values;
        row->count = count;
    }
    row->values[field] = value;
}

/* Spaces, and the invisible characters that exports put before a code to keep it text. */
static bool is_padding(gunichar c)
{
    if (c < 0x80)
        return (c <= ' ' && c != '\033') || c == 0x7F;
    bool is_direction = c == 0x200E || c == 0x200F || (c >= 0x202A && c <= 0x202E);
    return g_unichar_isspace(c) || is_direction || c == 0xFEFF || c == 0x200B || c == 0x200C ||
           c == 0x2060;
}

/* macOS stores an accent as a character of its own, which no dropdown list would match. */
static bool is_decomposed(const char *at, const char *end)
{
    for (; at < end; at = g_utf8_next_char(at)) {
        gunichar c = (unsigned char)*at < 0xCC ? 0 : g_utf8_get_char(at);
        if ((c >= 0x300 && c < 0x370) || (c >= 0x1160 && c < 0x1200) || c == 0x3099 || c == 0x309A)
            return true;
    }
    return false;
}

static Value keep_unusual(Records *records, const char *start, const char *end)
{
    while (start < end && is_padding(g_utf8_get_char(start)))
        start = g_utf8_next_char(start);
    while (start < end && is_padding(g_utf8_get_char(g_utf8_prev_char(end))))
        end = g_utf8_prev_char(end);
    if (start == end)
        return value_empty();
    if (!is_decomposed(start, end)) {
        size_t length = (size_t)(end - start);
        return value_text_sized(arena_strndup(&records->text, start, length), length);
    }
    g_autofree char *composed = g_utf8_normalize(start, end - start, G_NORMALIZE_NFC);
    return value_text(arena_strdup(&records->text, composed));
}

/* A quick look, which spares most sources a pass over all their values. */
static bool may_be_guarded(Value value)
{
    const uint32_t noisy_length = 17;
    if (value.kind != VALUE_TEXT || !value.length)
        return value.kind == VALUE_NUMBER && value.number != floor(value.number);
    char first = *value.text;
    return first == '\'' || first == '=' || first == '`' || first == '#' ||
           (unsigned char)first <= ' ' ||
           (value.length >= noisy_length && first <= '9' &&
            g_ascii_isdigit(value.text[noisy_length - 1]));
}

Value records_keep(Records *records, Value value)
{
    records->may_have_guards |= may_be_guarded(value);
    if (value.kind != VALUE_TEXT)
        return value;
    const unsigned char *bytes = (const unsigned char *)value.text;
    unsigned char bits = 0;
    for (uint32_t i = 0; i < value.length; i++)
        bits |= bytes[i];
    if (!value.length || bits >= 0x80 || bytes[0] <= ' ' || bytes[0] == 0x7F ||
        bytes[value.length - 1] <= ' ')
        return keep_unusual(records, value.text, value.text + value.length);
    return value_text_sized(arena_strndup(&records->text, value.text, value.length), value.length);
}

static Value keep_json(Records *records, const json_t *json)
{
    const json_int_t exact_below = 1000000000000000;
    if (json_is_array(json) && !json_array_size(json))
        return value_empty();
    json_int_t integer = json_integer_value(json);
    if (json_is_array(json) || integer >= exact_below || integer <= -exact_below) {
        g_autofree char *text = json_compact(json);
        return value_text(arena_strdup(&records->text, text));
    }
    return records_keep(records, json_to_value(json));
}

static void set_json(Records *records, Record *row, GString *path, const json_t *json)
{
    if (!json_is_object(json)) {
        int field = records_ensure_field(records, path->len ? path->str : "value");
        records_traits(records, field)->is_list |= json_is_array(json);
        records_set(records, row, field, keep_json(records, json));
        return;
    }
    size_t length = path->len;
    EACH_MEMBER (key, member, json) {
        if (length)
            g_string_append_c(path, '.');
        g_string_append(path, key);
        set_json(records, row, path, member);
        g_string_truncate(path, length);
    }
}

void records_set_json(Records *records, Record *row, const char *prefix, const json_t *json)
{
    g_autoptr(GString) path = g_string_new(prefix);
    set_json(records, row, path, json);
}

bool records_vary(const Records *records, int first, int end, int field)
{
    for (int row = first + 1; row < end; row++)
        if (!value_identical(records_value(records, row, field),
                             records_value(records, first, field)))
            return true;
    return false;
}
