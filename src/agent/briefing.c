#include "agent/briefing.h"

#include "agent/closing.h"
#include "agent/proposal_look.h"
#include "agent/workspace.h"
#include "base/file.h"
#include "base/text.h"

#define MOST_SOURCES_LOOKED_AT 3
#define SHORTEST_LOOK_TOKENS 50

static char *read_prompt(const Job *job, GError **error)
{
    const char *path = job->prompt;
    if (!path) {
        g_autofree char *name = g_strdup_printf("prompts/%s.md", workspace_job_name(job));
        return g_strdup(embedded_file(name));
    }
    g_autoptr(GBytes) file = file_read(path, error);
    if (file && g_bytes_get_size(file))
        return g_utf8_make_valid(g_bytes_get_data(file, NULL), g_bytes_get_size(file));
    if (file)
        fail(error, FAIL_INPUT, "the prompt %s is empty", path);
    return NULL;
}

static const Tool *find_among(const GPtrArray *tools, const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (unsigned i = 0; i < tools->len; i++) {
        const Tool *tool = tools->pdata[i];
        if (!g_ascii_strcasecmp(tool->name, name))
            return tool;
        g_ptr_array_add(names, (char *)tool->name);
    }
    fail_unknown(error, "tool", name, (const char *const *)names->pdata, names->len);
    return NULL;
}

const Tool *briefing_tool(const Briefing *briefing, const char *name, GError **error)
{
    return find_among(briefing->tools, name, error);
}

static GPtrArray *choose_tools(const ToolContext *context, GError **error)
{
    const char *list = context->job->tools ? context->job->tools : "";
    /* A job that stores a result may borrow another's tools. */
    bool may_borrow = *list && context->job->kind != IN_ASK;
    g_autoptr(GPtrArray) offered =
        tools_offered(context, may_borrow ? IN_ANY_JOB : context->job->kind);
    if (!*list)
        return g_steal_pointer(&offered);
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    for (char **name = names; *name; name++) {
        const Tool *tool = find_among(offered, g_strstrip(*name), error);
        if (!tool)
            return NULL;
        if (!g_ptr_array_find(chosen, tool, NULL))
            g_ptr_array_add(chosen, (Tool *)tool);
    }
    return g_steal_pointer(&chosen);
}

static json_t *define_tools(const ToolContext *context, const GPtrArray *tools)
{
    json_t *definitions = json_array();
    for (unsigned i = 0; i < tools->len; i++) {
        const Tool *tool = tools->pdata[i];
        json_t *schema = tool_schema(context, tool);
        /* The task names the files. */
        json_object_del(json_object_get(json_object_get(schema, "properties"), "path"),
                        "description");
        /* A job has its own template and output, and the first request has no room to spare. */
        if (g_str_equal(tool->name, "store_workbook")) {
            json_t *properties = json_object_get(schema, "properties");
            json_object_del(properties, "template_path");
            json_object_del(properties, "output_path");
            closing_add_to_schema(schema);
            /* The template's own rules are a fill's proof. */
            if (context->job->kind == IN_FILL) {
                json_object_del(properties, "expect");
                json_object_del(properties, "validator");
            }
        }
        json_array_append_new(definitions,
                              json_pack("{ss ss so}", "name", tool->name, "description",
                                        tool->description, "parameters", schema));
    }
    return definitions;
}

static void append_choices(GString *task, const Job *job)
{
    const UserChoices *choices = &job->choices;
    if (choices->sheet)
        g_string_append_printf(task, "The sheet to fill, as the user chose: \"%s\"\n",
                               choices->sheet);
    if (choices->data_start_row)
        g_string_append_printf(task, "The first data row, as the user chose: %d\n",
                               choices->data_start_row);
    if (choices->existing)
        g_string_append_printf(task, "Rows already in the template, as the user chose: \"%s\"\n",
                               existing_name(choices->existing));
    EACH_ITEM (const FillAnswer, answer, job->answers)
        if (answer->kind == ANSWER_ASK)
            g_string_append_printf(task,
                                   "The user chose, and the fill tool sees to it: column %s is "
                                   "decided for each product\n",
                                   answer->column);
        else if (answer_chooses_origin(answer))
            g_string_append_printf(
                task,
                "The user chose, and the fill tool sees to it: column %s gets the %s \"%s\"\n",
                answer->column, answer->kind == ANSWER_FIELD ? "field" : "value", answer->text);
    if (job->key)
        g_string_append_printf(task, "Update the earlier rows by the key \"%s\".\n", job->key);
    if (job->locale)
        g_string_append_printf(task, "Locale, as the user chose: \"%s\"\n", job->locale);
}

static char *write_task(const Briefing *briefing, const Job *job)
{
    GString *task = g_string_new("");
    g_autofree char *original = workspace_original_name(job);
    if (job->kind == IN_FILL)
        g_string_append_printf(task, "Fill the template %s.\n", original);
    else if (original)
        g_string_append_printf(task, "The workbook: %s\n", original);
    for (unsigned i = 0; i < job->sources->len; i++)
        g_string_append_printf(task, "Source: %s\n", (char *)job->sources->pdata[i]);
    append_choices(task, job);
    if (job->background)
        g_string_append_printf(task, "Earlier in this conversation:\n%s\n", job->background);
    if (job->request)
        g_string_append_printf(task, "%s: %s\n", job->kind == IN_FILL ? "Note" : "Request",
                               job->request);
    if (job->kind == IN_MAKE && job->save_as)
        g_string_append(task,
                        "The spec is kept for reuse, so use no script: build with one "
                        "build_workbook call, and put further steps in its \"operations\".\n");
    if (job->kind == IN_FILL && job->save_as)
        g_string_append(task,
                        "The mapping is kept as a plan, which cannot repeat a script, a file "
                        "of your own or rows by hand. Use `where`, `join`, `table` and `lua`.\n");
    if (job->kind != IN_ASK && !briefing_tool(briefing, "Bash", NULL))
        g_string_append(task, "There is no Bash here, and no validator command.\n");
    if (job->kind != IN_FILL) {
        g_autoptr(GDateTime) now = g_date_time_new_now_local();
        g_autofree char *today = g_date_time_format(now, "%Y-%m-%d");
        g_string_append_printf(task, "Today is %s.\n", today);
    }
    return g_string_free(task, false);
}

Briefing *briefing_new(ToolContext *context, GError **error)
{
    g_autoptr(Briefing) briefing = g_new0(Briefing, 1);
    briefing->prompt = read_prompt(context->job, error);
    briefing->tools = briefing->prompt ? choose_tools(context, error) : NULL;
    if (!briefing->tools)
        return NULL;
    briefing->definitions = define_tools(context, briefing->tools);
    briefing->task = write_task(briefing, context->job);
    return g_steal_pointer(&briefing);
}

void briefing_free(Briefing *briefing)
{
    if (!briefing)
        return;
    g_free(briefing->prompt);
    g_clear_pointer(&briefing->tools, g_ptr_array_unref);
    json_decref(briefing->definitions);
    g_free(briefing->task);
    g_free(briefing);
}

typedef struct {
    const Briefing *briefing;
    ToolContext *context;
    int tokens;
    GString *task;
    GString *calls; /* The looks that did not fit, for the model to take itself. */
} FirstLook;

static void take_look(FirstLook *look, const char *tool_name, const char *path)
{
    const Tool *tool = briefing_tool(look->briefing, tool_name, NULL);
    if (!tool || !path)
        return;
    g_autoptr(json_t) arguments = json_pack("{so}", "path", json_text(path));
    int room = look->tokens - estimate_tokens(look->task->str);
    if (room > SHORTEST_LOOK_TOKENS) {
        g_auto(ToolAnswer) answer = tool_call(look->context, tool, arguments);
        g_autofree char *text = tool_answer_text(&answer);
        g_autofree char *seen = g_strdup_printf("\n%s on %s gives:\n%s\n", tool_name, path, text);
        if (!answer.failed && estimate_tokens(seen) <= room) {
            g_string_append(look->task, seen);
            return;
        }
    }
    g_autofree char *spelled = json_compact(arguments);
    g_string_append_printf(look->calls, "%s%s %s", look->calls->len ? " and " : "", tool_name,
                           spelled);
}

char *briefing_with_first_look(const Briefing *briefing, ToolContext *context, int tokens)
{
    const Job *job = context->job;
    bool can_propose = job->kind == IN_FILL && briefing_tool(briefing, "fill_xlsx_template", NULL);
    g_autofree char *proposal =
        can_propose ? proposal_look(context, tokens - estimate_tokens(briefing->task)) : NULL;
    if (proposal)
        return g_strconcat(briefing->task, proposal, NULL);
    g_autoptr(GString) calls = g_string_new("");
    FirstLook look = {briefing, context, tokens, g_string_new(briefing->task), calls};
    g_autofree char *original = workspace_original_name(job);
    take_look(&look, job->kind == IN_FILL ? "inspect_xlsx_template" : "inspect_workbook", original);
    for (unsigned i = 0; i < MIN(job->sources->len, MOST_SOURCES_LOOKED_AT); i++)
        take_look(&look, "read_source", job->sources->pdata[i]);
    if (calls->len)
        g_string_append_printf(look.task, "In your first turn, call %s.\n", calls->str);
    return g_string_free(look.task, false);
}
