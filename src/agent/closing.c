#include "agent/closing.h"

#define MOST_CHARACTERS 1000

static const struct {
    const char *name, *help;
} arguments_of_closing[] = {
    {"assumed", "For the user"},
    {"not_done", "Asked for but lacking"},
};

/* Required so that models think of them. A call without them is still taken. */
void closing_add_to_schema(json_t *schema)
{
    for (size_t i = 0; i < G_N_ELEMENTS(arguments_of_closing); i++) {
        const char *name = arguments_of_closing[i].name;
        json_object_set_new(
            json_object_get(schema, "properties"), name,
            json_pack("{ss ss}", "type", "string", "description", arguments_of_closing[i].help));
        json_array_append_new(json_object_get(schema, "required"), json_string(name));
    }
}

static void set_text(json_t *closing, const char *name, const char *text)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    if (*trimmed)
        json_object_set_new(closing, name, json_short_text(trimmed, MOST_CHARACTERS));
    else
        json_object_del(closing, name);
}

/* Some models give a list. */
static char *text_of(const json_t *given)
{
    if (!json_is_array(given))
        return g_strdup(json_is_string(given) ? json_string_value(given) : "");
    g_autoptr(GPtrArray) items = json_to_texts(given);
    g_ptr_array_add(items, NULL);
    return g_strjoinv(" ", (char **)items->pdata);
}

void closing_take(Job *job, json_t *arguments, const char *words)
{
    if (!job->closing)
        job->closing = json_object();
    json_object_del(job->closing, "text");
    for (size_t i = 0; i < G_N_ELEMENTS(arguments_of_closing); i++) {
        const char *name = arguments_of_closing[i].name;
        if (!json_object_get(arguments, name))
            continue;
        g_autofree char *text = text_of(json_object_get(arguments, name));
        set_text(job->closing, name, text);
        json_object_del(arguments, name);
    }
    if (!json_object_size(job->closing))
        set_text(job->closing, "text", words);
}
