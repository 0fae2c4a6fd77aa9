#include "tools/source_roles.h"

#include "base/file.h"
#include "base/text.h"
#include "template/mapping/mapping.h"
#include "template/mapping/plan.h"

typedef struct {
    const char *name;     /* In the plan. */
    const json_t *reader; /* The first that reads it, or NULL. */
    const char *source;   /* The job's, once it is found. */
} Role;

typedef struct {
    ToolContext *context;
    GArray *roles;
    GPtrArray *spare; /* The job's sources that have no role yet, in their order. */
} Casting;

/* How well a source suits a role; 0 for not at all. */
typedef double (*Suiting)(const Casting *casting, const Role *role, const char *source);

static double has_same_name(const Casting *casting G_GNUC_UNUSED, const Role *role,
                            const char *source)
{
    return g_str_equal(role->name, source) ? 1 : 0;
}

static char *undated(const char *name)
{
    g_autofree char *stem = g_strndup(name, (size_t)(file_extension(name) - name));
    return text_match_key(g_strdelimit(stem, DIGITS, ' '));
}

/* "stock-0102.csv" and "Stock 0109 (1).xlsx". */
static double has_like_name(const Casting *casting G_GNUC_UNUSED, const Role *role,
                            const char *source)
{
    g_autofree char *ours = undated(role->name), *theirs = undated(source);
    return *ours && g_str_equal(ours, theirs) ? 1 : 0;
}

/* The share of their fields that the two have in common, if that is most. */
static double has_like_fields(const Casting *casting, const Role *role, const char *source)
{
    const json_t *known = json_object_get(role->reader, "fields");
    if (!json_array_size(known))
        return 0;
    g_autoptr(json_t) reader = json_copy((json_t *)role->reader);
    json_object_set_new(reader, "source", json_text(source));
    const ToolContext *context = casting->context;
    g_autoptr(Records) records =
        mapping_open_source(context->root, reader, context->job->source_options, NULL);
    int common = 0;
    EACH_JSON (field, records ? known : NULL)
        if (json_is_string(field) && records_find(records, json_string_value(field)) >= 0)
            common++;
    int count = (int)json_array_size(known);
    return common * 2 > count ? (double)common / MAX(count, records_field_count(records)) : 0;
}

/* A role and a source are paired when each suits the other better than any else does. */
static void cast_by(Casting *casting, Suiting suits)
{
    guint roles = casting->roles->len, sources = casting->spare->len;
    g_autofree double *scores = g_new0(double, (size_t)roles *sources + 1);
    for (guint r = 0; r < roles; r++) {
        const Role *role = &g_array_index(casting->roles, Role, r);
        for (guint s = 0; s < sources && !role->source; s++)
            scores[r * sources + s] = suits(casting, role, casting->spare->pdata[s]);
    }
    for (guint i = 0; i < roles * sources; i++) {
        guint r = i / sources, s = i % sources;
        bool is_best = scores[i] > 0;
        for (guint rival = 0; rival < sources && is_best; rival++)
            is_best = rival == s || scores[r * sources + rival] < scores[i];
        for (guint rival = 0; rival < roles && is_best; rival++)
            is_best = rival == r || scores[rival * sources + s] < scores[i];
        if (is_best)
            g_array_index(casting->roles, Role, r).source = casting->spare->pdata[s];
    }
    EACH_ITEM (const Role, role, casting->roles)
        g_ptr_array_remove(casting->spare, (char *)role->source);
}

/* A model may have read one file of a folder that it was given. */
static bool plays(const char *name, const char *path)
{
    size_t length = strlen(name);
    return g_str_has_prefix(path, name) && (!path[length] || path[length] == '/');
}

static const char *path_of(const json_t *reader)
{
    const char *path = json_get_text(reader, "source", "");
    return g_str_has_prefix(path, "./") ? path + 2 : path;
}

static Role *role_of(GArray *roles, const json_t *reader)
{
    EACH_ITEM (Role, role, roles)
        if (plays(role->name, path_of(reader)))
            return role;
    g_array_append_vals(roles, &(Role){.name = g_intern_string(path_of(reader))}, 1);
    return &g_array_index(roles, Role, roles->len - 1);
}

static guint count_open(const GArray *roles)
{
    guint count = 0;
    EACH_ITEM (const Role, role, roles)
        count += role->source ? 0 : 1;
    return count;
}

static bool cast_in_order(Casting *casting, GError **error)
{
    guint open = count_open(casting->roles), next = 0;
    if (casting->spare->len > open)
        return fail(error, FAIL_USAGE,
                    "the plan reads %u source(s), but %u were given; to read several files as "
                    "one, put them in a folder",
                    casting->roles->len, casting->context->job->sources->len);
    /* A source that the plan was given and never read may be left out. */
    bool has_all = casting->spare->len == open;
    guint needed = 0;
    EACH_ITEM (const Role, role, casting->roles)
        needed += !role->source && (has_all || role->reader) ? 1 : 0;
    EACH_ITEM (Role, role, casting->roles) {
        if (role->source || !(has_all || role->reader))
            continue;
        if (needed != casting->spare->len)
            return fail(error, FAIL_USAGE,
                        "the plan reads '%s': give a source of that name, or %u source(s) in the "
                        "order of the plan's \"sources\"",
                        role->name, casting->roles->len);
        role->source = casting->spare->pdata[next++];
    }
    return true;
}

bool sources_cast(ToolContext *context, const json_t *plan, json_t *steps, GError **error)
{
    g_autoptr(GArray) roles = g_array_new(false, false, sizeof(Role));
    g_autoptr(GPtrArray) spare = g_ptr_array_new(), readers = g_ptr_array_new();
    g_ptr_array_extend(spare, context->job->sources, NULL, NULL);
    EACH_JSON (name, json_object_get(plan, "sources"))
        if (json_is_string(name))
            g_array_append_vals(roles, &(Role){.name = json_string_value(name)}, 1);
    EACH_JSON (step, steps) {
        /* The mapping knows some joined fields by the name that their file had then. */
        EACH_JSON (join, json_object_get(step, "join")) {
            g_autofree char *name = g_path_get_basename(path_of(join));
            name[file_extension(name) - name] = '\0';
            if (!json_object_get(join, "prefix"))
                json_object_set_new(join, "prefix", json_text(name));
        }
        g_ptr_array_extend_and_steal(readers, plan_readers(step));
    }
    EACH (const json_t, reader, readers) {
        Role *role = role_of(roles, reader);
        role->reader = role->reader ? role->reader : reader;
    }
    Casting casting = {.context = context, .roles = roles, .spare = spare};
    cast_by(&casting, has_same_name);
    cast_by(&casting, has_like_name);
    if (count_open(roles) > 1)
        cast_by(&casting, has_like_fields);
    if (!cast_in_order(&casting, error))
        return false;
    EACH (json_t, reader, readers) {
        const Role *role = role_of(roles, reader);
        const char *inner = path_of(reader) + strlen(role->name);
        json_object_set_new(reader, "source",
                            json_take_text(g_strconcat(role->source, inner, NULL)));
    }
    return true;
}
