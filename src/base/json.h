/* Short forms for jansson. Every getter takes a missing object or key. */
#pragma once

#include "base/array.h"
#include "base/value/value.h"

#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* Over a list's items, the same with their index, and an object's members. Others give none. */
#define EACH_JSON(item, array)                                                                     \
    WALK_LIST(json_t, array, json_t, item, json_array_size(item##_walk.list),                      \
              json_array_get(item##_walk.list, item##_walk.index))
#define EACH_JSON_AT(index, item, array)                                                           \
    for (size_t index = 0, item##_once = 1; item##_once; item##_once = 0)                          \
        for (json_t *item##_list = (json_t *)(array), *(item);                                     \
             ((item) = json_array_get(item##_list, index)); (index)++)
#define EACH_MEMBER(key, value, object)                                                            \
    for (json_t *value##_owner = (json_t *)(object), *(value); value##_owner;                      \
         value##_owner = NULL)                                                                     \
        for (const char *(key) = "", *value##_once = ""; value##_once; value##_once = NULL)        \
            json_object_foreach (value##_owner, key, value)

const char *json_get_text(const json_t *object, const char *key, const char *fallback);
int json_get_int(const json_t *object, const char *key, int fallback);
double json_get_number(const json_t *object, const char *key, double fallback);
bool json_get_flag(const json_t *object, const char *key, bool fallback);
/* The object under `key`, borrowed. An empty one is put there first if there is none. */
json_t *json_object_at(json_t *holder, const char *key);
/* Adds the item unless the list has its equal, and says whether it did. */
bool json_append_once(json_t *list, json_t *item);

/* A JSON string from any bytes: what is not UTF-8 is replaced. NULL gives null. */
json_t *json_text(const char *text);
/* The same, and frees `text`. */
json_t *json_take_text(char *text);
json_t *json_take_string(GString *text);
/* As text_shorten cuts it. */
json_t *json_short_text(const char *text, size_t characters);

/* A list of texts as JSON, and back. The second leaves out what is no text. */
json_t *json_texts(const GPtrArray *texts);
GPtrArray *json_to_texts(const json_t *list);

/* Whole numbers become integers, errors their names, and the empty value null. */
json_t *json_from_value(Value value);
/* A string, number or boolean as a value that borrows from `json`. Anything else is empty. */
Value json_to_value(const json_t *json);
/* That value as text. Free with g_free. */
char *json_scalar_text(const json_t *json);

/* Numbers are written in their shortest exact form. Free with g_free. */
char *json_compact(const json_t *json);
char *json_pretty(const json_t *json);
void json_append_string(GString *out, const char *text, size_t length);

/* The characters of the compact form, for keeping an answer within its limit. */
size_t json_characters(const json_t *json);

json_t *json_parse(const char *text, size_t length, GError **error);
json_t *json_parse_bytes(GBytes *text, GError **error);
