/* Neither getopt nor GOption can give one option several values, as in --from a.csv b.csv. */
#include "cli/arguments.h"

#include "base/file.h"
#include "base/text.h"

GPtrArray *command_options(const Command *command)
{
    GPtrArray *options = g_ptr_array_new();
    const Option *const lists[] = {command->options, command->shared_options};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (const Option *option = lists[i]; option && option->name; option++)
            g_ptr_array_add(options, (Option *)option);
    return options;
}

const Command *command_find(const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const Command *const *command = commands_all(); *command; command++) {
        if (g_str_equal((*command)->name, name))
            return *command;
        g_ptr_array_add(names, (char *)(*command)->name);
    }
    fail_unknown(error, "command", name, (const char *const *)names->pdata, names->len);
    return NULL;
}

OptionName spell_as_flag(const char *argument, const char *value)
{
    const char *dot = strrchr(argument, '.');
    g_autofree char *flag = g_strdelimit(g_strdup(dot ? dot + 1 : argument), "_", '-');
    OptionName name;
    g_snprintf(name.text, sizeof name.text, "--%s%s%s", flag, value ? " " : "", value ? value : "");
    return name;
}

static bool looks_like_option(const char *word)
{
    return word[0] == '-' && (word[1] == '-' || g_ascii_isalpha(word[1]));
}

/* `attached` is the value in --name=VALUE or -oVALUE. */
static const Option *find_option(const Command *command, const char *word, const char **attached,
                                 GError **error)
{
    bool is_long = word[1] == '-';
    g_autofree char *name = g_strndup(word, is_long ? strcspn(word, "=") : 2);
    const char *rest = word + strlen(name);
    *attached = *rest ? rest + is_long : NULL;
    g_autoptr(GPtrArray) options = command_options(command);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    EACH (const Option, option, options) {
        if (is_long ? g_str_equal(option->name, name + 2) : option->letter == word[1])
            return option;
        g_ptr_array_add(names, g_strconcat("--", option->name, NULL));
    }
    fail_unknown(error, "option", name, (const char *const *)names->pdata, names->len);
    return NULL;
}

static bool takes_several(const Option *option)
{
    return option->value && g_str_has_suffix(option->value, "...");
}

static json_t *option_value(const Option *option, const char *text, GError **error)
{
    if (g_str_equal(option->value, "N")) {
        gint64 number;
        if (g_ascii_string_to_signed(text, 10, !option->takes_zero, INT32_MAX, &number, NULL))
            return json_integer(number);
        return fail_null(error, FAIL_USAGE, "--%s takes a whole number from %d, not '%s'",
                         option->name, !option->takes_zero, text);
    }
    g_auto(GStrv) choices = g_strsplit(option->value, "|", -1);
    if (choices[1] && !g_strv_contains((const char *const *)choices, text)) {
        fail_unknown(error, "choice", text, (const char *const *)choices, g_strv_length(choices));
        return fail_at_null(error, "--%s", option->name);
    }
    /* A file's name need not be UTF-8. */
    return json_string_nocheck(text);
}

static bool store_option(json_t *options, const Option *option, const char *text, GError **error)
{
    if (!option->value != !text)
        return fail(error, FAIL_USAGE, "--%s takes %s", option->name,
                    option->value ? option->value : "no value");
    json_t *value = text ? option_value(option, text, error) : json_true();
    if (!value)
        return false;
    g_autofree char *key = g_strdelimit(g_strdup(option->name), "-", '_');
    json_t *earlier = json_object_get(options, key);
    bool is_list = takes_several(option) || option->repeats;
    if (!is_list && earlier && !json_equal(earlier, value)) {
        json_decref(value);
        return fail(error, FAIL_USAGE, "--%s is given twice; give it once", option->name);
    }
    if (!is_list)
        json_object_set_new(options, key, value);
    else if (earlier)
        json_array_append_new(earlier, value);
    else
        json_object_set_new(options, key, json_pack("[o]", value));
    return true;
}

bool invocation_parse(Invocation *out, const Command *command, int count, char **words,
                      GError **error)
{
    *out = (Invocation){0, g_new0(char *, count + 1), json_object()};
    const Option *collecting = NULL;
    bool literal = false;
    for (int i = 0; i < count; i++) {
        const char *word = words[i], *value;
        if (literal || !looks_like_option(word)) {
            if (collecting && !literal)
                store_option(out->options, collecting, word, NULL);
            else
                out->arguments[out->count++] = words[i];
            literal |= command->most < 0;
        } else if (g_str_equal(word, "--")) {
            literal = true;
        } else if (g_str_equal(word, "--help") || g_str_equal(word, "-h")) {
            json_object_set_new(out->options, "help", json_true());
            return true;
        } else {
            const Option *option = find_option(command, word, &value, error);
            if (option && option->value && !value && i + 1 < count)
                value = words[++i];
            if (!option || !store_option(out->options, option, value, error))
                return false;
            collecting = takes_several(option) ? option : NULL;
        }
    }
    if (out->count < command->least)
        return fail(error, FAIL_USAGE, "an argument is missing: xlmason %s %s", command->name,
                    command->arguments);
    if (command->most >= 0 && out->count > command->most)
        return fail(error, FAIL_USAGE,
                    "'%s' is one argument too many; put quotes around text with spaces",
                    out->arguments[command->most]);
    return true;
}

void invocation_clear(Invocation *invocation)
{
    g_free(invocation->arguments);
    json_decref(invocation->options);
}

char **invocation_list(const Invocation *invocation, const char *name)
{
    const json_t *given = json_object_get(invocation->options, name);
    char **list = g_new0(char *, json_array_size(given) + 1);
    for (size_t i = 0; i < json_array_size(given); i++)
        list[i] = g_strdup(json_string_value(json_array_get(given, i)));
    return list;
}

char *output_path(const Invocation *invocation, const char *like, const char *suffix,
                  const char *extension)
{
    const char *named = json_get_text(invocation->options, "output", NULL);
    if (named)
        return g_strdup(named);
    g_autofree char *base = g_path_get_basename(g_str_equal(like, "-") ? "workbook" : like);
    g_autofree char *stem =
        g_strdup_printf("%.*s%s", (int)(file_extension(base) - base), base, suffix);
    return file_unused_name(stem, extension);
}
