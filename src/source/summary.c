#include "source/summary.h"

#include "base/text.h"
#include "source/field.h"

enum {
    HINT_CHARACTERS = 400,
    SAMPLE_CHARACTERS = 60,
    RECORD_VALUE_CHARACTERS = 200,
    FEW_VALUES = 12,
    MOST_NOTES = 8,
    RECORDS_A_PAGE = 20,
    MOST_MATCHES = 1000,
};

bool summary_append(json_t *array, json_t *item, size_t *room)
{
    size_t needed = json_characters(item) + 1;
    if (needed > *room) {
        json_decref(item);
        return false;
    }
    *room -= needed;
    json_array_append_new(array, item);
    return true;
}

size_t summary_room(const json_t *answer, const SummaryRequest *request)
{
    size_t used = json_characters(answer) + HINT_CHARACTERS;
    return request->characters - MIN(used, request->characters);
}

void summary_continue(json_t *answer, const char *part, int offset)
{
    if (!json_object_get(answer, "more"))
        json_object_set_new(answer, "more", json_array());
    json_array_append_new(json_object_get(answer, "more"),
                          json_pack("{ss*si}", "part", part, "offset", offset));
}

json_t *summary_shorten(const json_t *json, size_t characters)
{
    if (json_is_string(json))
        return json_short_text(json_string_value(json), characters);
    if (!json_is_array(json) && !json_is_object(json))
        return json_deep_copy(json);
    g_autofree char *text = json_compact(json);
    return json_short_text(text, characters);
}

bool summary_matches(const char *text, const char *folded_query)
{
    if (g_str_is_ascii(folded_query))
        return strcasestr(text, folded_query);
    g_autofree char *folded = g_utf8_casefold(text, -1);
    return strstr(folded, folded_query);
}

static json_t *shortened(Value value, size_t characters)
{
    return value.kind == VALUE_TEXT ? json_short_text(value.text, characters)
                                    : json_from_value(value);
}

/* The first different values, up to one more than FEW_VALUES. Returns how many are filled. */
static int take_distinct(const Records *records, int field, Value *distinct, int *count)
{
    int filled = 0;
    for (int row = 0; row < records->count; row++) {
        Value value = records_value(records, row, field);
        if (value.kind == VALUE_EMPTY)
            continue;
        filled++;
        int known = 0;
        while (*count <= FEW_VALUES && known < *count && !value_identical(distinct[known], value))
            known++;
        if (*count <= FEW_VALUES && known == *count)
            distinct[(*count)++] = value;
    }
    return filled;
}

static json_t *describe_field(Records *records, int field)
{
    json_t *entry = json_pack("{ss}", "name", records_field_name(records, field));
    FieldReading reading;
    g_autoptr(GError) doubt = NULL;
    if (!field_read(records, field, FIELD_AUTO, &reading, &doubt)) {
        reading = (FieldReading){FIELD_TEXT};
        json_object_set_new(entry, "ambiguous", json_text(doubt->message));
    } else if (records_is_list(records, field) || reading.type != FIELD_TEXT) {
        json_object_set_new(
            entry, "type",
            json_string(reading.type == FIELD_TEXT ? "list" : field_type_name(reading.type)));
    }
    if (reading.currency)
        json_object_set_new(entry, "currency", json_text(reading.currency));

    Value distinct[FEW_VALUES + 1];
    int count = 0, filled = take_distinct(records, field, distinct, &count);
    if (filled < records->count)
        json_object_set_new(entry, "empty", json_integer(records->count - filled));
    /* A field of a few short values often needs a table, so all of them are shown. */
    bool all = count <= FEW_VALUES && (count < filled || reading.type == FIELD_TEXT);
    for (int i = 0; i < count; i++)
        all &= distinct[i].length <= 16;
    bool is_long = count && distinct[0].length > SAMPLE_CHARACTERS / 2;
    g_auto(Arena) arena = {0};
    json_t *values = json_array();
    for (int i = 0; i < (all ? count : MIN(count, is_long ? 1 : 2)); i++)
        json_array_append_new(values,
                              shortened(field_clean(&reading, distinct[i], &arena),
                                        records_is_list(records, field) ? 160 : SAMPLE_CHARACTERS));
    json_object_set_new(entry, all ? "values" : "samples", values);
    return entry;
}

static void add_fields(json_t *answer, Records *records, int offset, size_t room)
{
    json_t *fields = json_array();
    json_object_set_new(answer, "fields", fields);
    int field = offset;
    while (field < records_field_count(records) &&
           summary_append(fields, describe_field(records, field), &room))
        field++;
    if (field < records_field_count(records))
        summary_continue(answer, "fields", field + (field == offset));
}

/* As the file has it, within `room` characters even when it is very wide. */
static json_t *describe_record(const Records *records, int row, size_t longest, size_t room)
{
    json_t *object = json_object();
    size_t used = 0;
    for (int field = 0; field < records_field_count(records); field++) {
        Value value = records_value(records, row, field);
        if (value.kind == VALUE_EMPTY)
            continue;
        json_t *shown = shortened(value, longest);
        used += json_characters(shown) + 2 * strlen(records_field_name(records, field)) + 4;
        json_object_set_new(object, used < room ? records_field_name(records, field) : "…",
                            used < room ? json_incref(shown) : json_string("more fields"));
        json_decref(shown);
    }
    return object;
}

static void add_records(json_t *answer, const Records *records, int offset, int most, size_t room)
{
    json_t *list = json_array();
    json_object_set_new(answer, "records", list);
    int row = offset;
    size_t whole = room - MIN(room, 40);
    while (
        row < records->count && row - offset < most &&
        summary_append(list, describe_record(records, row, RECORD_VALUE_CHARACTERS, whole), &room))
        row++;
    if (row < records->count)
        summary_continue(answer, "records", row);
}

/* A page's variants whole, except that long values which they share are given once. */
static void add_variants(json_t *answer, const Records *records, size_t room)
{
    g_autoptr(json_t) shared = describe_record(records, 0, 300, room / 2);
    for (int field = 0; field < records_field_count(records); field++) {
        const char *name = records_field_name(records, field);
        bool is_bulky =
            records_value(records, 0, field).length > SAMPLE_CHARACTERS || strchr(name, '.');
        if (records->count == 1 || !is_bulky || records_vary(records, 0, records->count, field))
            json_object_del(shared, name);
    }
    if (json_object_size(shared))
        json_object_set(answer, "in_every_record", shared);
    room -= MIN(room, json_characters(shared));
    json_t *list = json_array();
    json_object_set_new(answer, "records", list);
    size_t longest = records->count == 1 ? 300 : records->count <= 12 ? 100 : 40;
    for (int row = 0; row < records->count; row++) {
        json_t *record = describe_record(records, row, longest, room * 9 / 10 + 1000 * !!row);
        const char *name;
        json_t *value;
        json_object_foreach (shared, name, value)
            json_object_del(record, name);
        if (!summary_append(list, record, &room)) {
            summary_continue(answer, "records", row);
            break;
        }
    }
}

static bool record_matches(const Records *records, int row, const char *query)
{
    g_autoptr(GString) number = g_string_new(NULL);
    for (int field = 0; field < records_field_count(records); field++) {
        Value value = records_value(records, row, field);
        if (value.kind != VALUE_TEXT)
            value_append(g_string_truncate(number, 0), value);
        if (summary_matches(value.kind == VALUE_TEXT ? value.text : number->str, query))
            return true;
    }
    return false;
}

static void add_matches(json_t *answer, const Records *records, const SummaryRequest *request)
{
    g_autofree char *query = g_utf8_casefold(request->search, -1);
    g_autoptr(json_t) all = json_array();
    size_t room = summary_room(answer, request) / 2;
    for (guint i = 0; i < records->pages->len && json_array_size(all) < MOST_MATCHES; i++)
        page_search(all, records->pages->pdata[i], query);
    int count = (int)json_array_size(all), next = request->offset;
    json_t *matches = json_array();
    while (next < count &&
           summary_append(matches, json_incref(json_array_get(all, (size_t)next)), &room))
        next++;
    for (int row = 0; row < records->count; row++) {
        if (!record_matches(records, row, query) || count++ != next ||
            json_array_size(matches) >= RECORDS_A_PAGE)
            continue;
        json_t *record = describe_record(records, row, SAMPLE_CHARACTERS, request->characters / 3);
        next +=
            summary_append(matches, json_pack("{siso}", "offset", row, "record", record), &room);
    }
    json_object_set_new(answer, "match_count", json_integer(count));
    json_object_set_new(answer, "matches", matches);
    if (next < count)
        summary_continue(answer, NULL, next);
}

static void add_notes(json_t *answer, const Records *records)
{
    json_t *notes = json_array();
    for (guint i = 0; i < MIN(records->notes->len, MOST_NOTES); i++)
        json_array_append_new(notes, json_short_text(records->notes->pdata[i], 240));
    if (json_array_size(notes))
        json_object_set(answer, "notes", notes);
    json_decref(notes);
}

json_t *source_summary(Records *records, const SummaryRequest *request, GError **error)
{
    g_autoptr(json_t) answer = json_pack("{sosssi}", "source", json_text(records->name), "kind",
                                         records->kind, "record_count", records->count);
    const char *part = request->part;
    const Page *page = records->pages->len ? records->pages->pdata[0] : NULL;
    bool is_page = g_str_equal(records->kind, "page");
    if (request->search) {
        add_matches(answer, records, request);
    } else if (!part && is_page) {
        add_notes(answer, records);
        add_variants(answer, records, summary_room(answer, request) * 3 / 5);
        page_summarize(answer, page, request);
    } else if (!part || g_str_equal(part, "fields")) {
        /* Reading the fields can add notes. */
        FieldReading reading;
        for (int field = 0; field < records_field_count(records); field++)
            field_read(records, field, FIELD_AUTO, &reading, NULL);
        add_notes(answer, records);
        add_fields(answer, records, request->offset,
                   summary_room(answer, request) / (page && !part ? 2 : 1));
        if (page && !part)
            page_summarize(answer, page,
                           &(SummaryRequest){"lists", .characters = request->characters});
    } else if (g_str_equal(part, "records")) {
        add_records(answer, records, request->offset, RECORDS_A_PAGE,
                    summary_room(answer, request));
    } else if (is_page) {
        page_summarize(answer, page, request);
    } else {
        return fail_null(error, FAIL_USAGE,
                         "only a web page has the part '%s'; ask for fields or records", part);
    }
    return g_steal_pointer(&answer);
}
