#include "tools/replay.h"

#include "base/file.h"
#include "base/option.h"
#include "template/mapping/plan.h"
#include "tools/fill_mapping.h"
#include "tools/fill_template.h"
#include "tools/store.h"

/* The job's source of the same name; else the one in the same place among the sources. */
static bool choose_source(const Job *job, const json_t *plan, json_t *holder, GError **error)
{
    GPtrArray *given = job->sources;
    const char *name = json_get_text(holder, "source", "");
    const json_t *planned = json_object_get(plan, "sources");
    if (g_ptr_array_find_with_equal_func(given, name, g_str_equal, NULL))
        return true;
    size_t count = MAX(json_array_size(planned), 1), place = 0;
    while (json_array_size(planned) && place < count &&
           g_strcmp0(json_string_value(json_array_get(planned, place)), name) != 0)
        place++;
    if (place == count || count != given->len)
        return fail(error, FAIL_USAGE,
                    "the plan reads '%s': give a source of that name, or %zu source(s) in the "
                    "order of the plan's \"sources\"",
                    name, count);
    json_object_set_new(holder, "source", json_text(given->pdata[place]));
    return true;
}

static bool choose_sources(const Job *job, const json_t *plan, json_t *call, GError **error)
{
    EACH_JSON (join, json_object_get(call, "join")) {
        /* The mapping knows some joined fields by the name that their file had then. */
        g_autofree char *name = g_path_get_basename(json_get_text(join, "source", ""));
        name[file_extension(name) - name] = '\0';
        if (!json_object_get(join, "prefix"))
            json_object_set_new(join, "prefix", json_text(name));
        if (!choose_source(job, plan, join, error))
            return false;
    }
    return choose_source(job, plan, call, error);
}

static bool check_fit(const Job *job, const json_t *plan, GError **error)
{
    size_t planned = MAX(json_array_size(json_object_get(plan, "sources")), 1);
    if (job->sources->len > planned)
        return fail(error, FAIL_USAGE,
                    "the plan reads %zu source(s), but %u were given; to read several files as "
                    "one, put them in a folder",
                    planned, job->sources->len);
    const json_t *steps = json_object_get(plan, "sheets");
    const char *first = json_get_text(json_array_get(steps, 0), "sheet_name", "");
    for (size_t i = 1; job->choices.sheet && i < json_array_size(steps); i++)
        if (!g_str_equal(first, json_get_text(json_array_get(steps, i), "sheet_name", "")))
            return fail(error, FAIL_USAGE, "the plan fills several sheets, so %s does not apply",
                        option_name("sheet", NULL).text);
    return true;
}

bool replay_plan(ToolContext *context, GError **error)
{
    Job *job = context->job;
    g_autoptr(Book) template = job_open_template(context, error);
    g_autoptr(json_t) plan = template ? plan_load(job->replay, error) : NULL;
    if (!plan || !check_fit(job, plan, error))
        return false;
    g_autofree char *draft = NULL;
    EACH_JSON (step, json_object_get(plan, "sheets")) {
        g_autoptr(json_t) call =
            plan_follow(step, template, job->choices.sheet, context->planned_acceptances, error);
        if (!call || !choose_sources(job, plan, call, error) ||
            !fill_next_draft(context, &draft, call, (FillExtras){0}, error))
            return false;
    }
    return store_or_refuse(context, draft, error);
}
