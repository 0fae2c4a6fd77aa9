#include "calc/signature.h"

#include "base/text.h"
#include "formula/token.h"

static void parse_signature(Signature *signature, const Function *function)
{
    signature->function = function;
    for (const char *at = function->signature; (at = strchr(at, ':')); at++) {
        g_assert(signature->count < MAX_PARAMETERS);
        Parameter *parameter = &signature->parameters[signature->count++];
        size_t length = strcspn(at, " ");
        parameter->kind = at[1];
        parameter->takes_value = strchr("nNiItbve", at[1]) != NULL;
        parameter->needs_reference = at[1] == 'R' || at[2] == '!';
        parameter->takes_lazy = at[2] == '^';
        parameter->optional = memchr(at, ']', length) != NULL;
        if (at[2] == '=' || at[2] == '~') {
            parameter->fallback_mark = at[2];
            parameter->fallback = g_ascii_strtod(at + 3, NULL);
        }
        signature->least = parameter->optional ? signature->least : signature->count;
        signature->repeating += at[length - 1] == '.';
    }
}

static guint hash_name(const void *name)
{
    guint hash = 5381;
    for (const char *at = name; *at; at++)
        hash = hash * 33 + (guint)(*at & ~32);
    return hash;
}

static gboolean same_name(const void *a, const void *b)
{
    return g_ascii_strcasecmp(a, b) == 0;
}

static void *read_signatures(void *unused G_GNUC_UNUSED)
{
    GHashTable *signatures = g_hash_table_new(hash_name, same_name);
    for (const Family *family = function_families(); family->title; family++) {
        for (const Function *function = family->functions; function->name; function++) {
            Signature *signature = g_new0(Signature, 1);
            parse_signature(signature, function);
            g_hash_table_insert(signatures, (char *)function->name, signature);
        }
    }
    return signatures;
}

static GHashTable *all_signatures(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, read_signatures, NULL);
}

const Signature *signature_find(const char *name)
{
    return g_hash_table_lookup(all_signatures(), name_without_prefix(name));
}

const Function *function_find(const char *name)
{
    const Signature *signature = signature_find(name);
    return signature ? signature->function : NULL;
}

const char *function_nearest(const char *name)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const Family *family = function_families(); family->title; family++) {
        for (const Function *function = family->functions; function->name; function++)
            g_ptr_array_add(names, (char *)function->name);
    }
    return text_nearest(name_without_prefix(name), (const char *const *)names->pdata, names->len);
}

bool signature_takes(const Signature *signature, int argument_count)
{
    if (argument_count < signature->least)
        return false;
    if (argument_count <= signature->count)
        return true;
    return signature->repeating &&
           (signature->parameters[signature->count - 1].optional ||
            (argument_count - signature->count) % signature->repeating == 0);
}

char *function_usage(const Function *function)
{
    GString *out = g_string_new(function->name);
    g_string_append_c(out, '(');
    g_auto(GStrv) parameters = g_strsplit(function->signature, " ", -1);
    for (int i = 0; parameters[i]; i++) {
        g_string_append(out, i ? ", " : "");
        g_string_append_len(out, parameters[i], (gssize)strcspn(parameters[i], ":"));
        g_string_append(out, parameters[i][0] == '[' ? "]" : "");
    }
    g_string_append(out, g_str_has_suffix(function->signature, "...") ? ", ...)" : ")");
    return g_string_free(out, false);
}
