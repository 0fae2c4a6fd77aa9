#include "tools/reference.h"

#include "base/file.h"
#include "base/text.h"
#include "calc/function.h"
#include "edit/operation.h"
#include "tools/manual_search.h"
#include "tools/tool.h"

static char *describe_places(unsigned places)
{
    static const char *const names[] = {"fill", "make", "edit", "ask", "MCP"};
    GString *out = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (places & 1U << i)
            g_string_append_printf(out, "%s%s", out->len ? ", " : "", names[i]);
    return g_string_free(out, false);
}

static void write_tool(GString *out, const Tool *tool)
{
    g_autofree char *places = describe_places(tool->offered);
    g_string_append_printf(out, "%s\n\nOffered in: %s.\n\n", tool->description,
                           *places ? places : "`xlmason tool` only");
    params_describe(out, tool->params);
}

static void write_tools(GString *out)
{
    g_string_append(
        out,
        "# Tools\n\nOne table serves the jobs, MCP, `xlmason tool NAME JSON` and `xm_tool_call`. "
        "A workbook tool answers in JSON of at most 16,000 characters, with `error` when it fails. "
        "Paths are relative to the root, and cannot leave it.\n");
    for (const Tool *const *tool = tools_all(); *tool; tool++)
        write_tool(
            g_string_append(g_string_append(g_string_append(out, "\n## "), (*tool)->name), "\n\n"),
            *tool);
}

static void write_operations(GString *out)
{
    g_string_append(
        out,
        "# Operations\n\nEach is an object in `edit_workbook`, `book:apply` and `xm_book_apply`. "
        "Each is also a Lua method, of a sheet if it takes `sheet` and else of the workbook, "
        "with its other arguments in the order given here or by name in a last table.\n");
    const GPtrArray *operations = operations_all();
    EACH (const Operation, operation, operations) {
        g_string_append_printf(out, "\n## %s\n\n", operation->name);
        operation_describe(out, operation);
    }
}

void reference_list_operations(GString *out)
{
    g_string_append(out, "Ask for help with an operation's name to see its arguments and an "
                         "example. ? marks an optional one.\n");
    const GPtrArray *operations = operations_all();
    EACH (const Operation, operation, operations) {
        const char *separator = operation->on_sheet ? ", " : "";
        g_string_append_printf(out, "%s(%s", operation->name, operation->on_sheet ? "sheet" : "");
        for (const Param *param = operation->params; param && param->name;
             param++, separator = ", ")
            g_string_append_printf(out, "%s%s%s", separator, param->name,
                                   param->required ? "" : "?");
        g_string_append(out, ")\n");
    }
}

static void write_findings(GString *out)
{
    g_string_append(
        out, "# Findings\n\nAn error always blocks a store. A warning blocks until it is fixed, or "
             "accepted with a reason. "
             "A note never blocks.\n\n| code | severity | jobs | meaning |\n|---|---|---|---|\n");
    static const unsigned jobs_of[] = {
        [SCOPE_ANY] = IN_STORING_JOB,       [SCOPE_UPLOAD] = IN_FILL,
        [SCOPE_CHANGE] = IN_FILL | IN_EDIT, [SCOPE_LOOKS] = IN_MAKE | IN_EDIT,
        [SCOPE_DESIGN] = IN_MAKE,           [SCOPE_AUDIT] = 0,
    };
    for (FindingCode code = 0; code < CODE_COUNT; code++) {
        const CodeInfo *info = finding_code_info(code);
        g_autofree char *jobs = describe_places(jobs_of[info->scope]);
        g_string_append_printf(out, "| `%s` | %s | %s | %s |\n", info->name,
                               severity_name(info->severity),
                               info->scope == SCOPE_AUDIT ? "an audit" : jobs, info->meaning);
    }
}

static int by_name(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void write_functions(GString *out)
{
    g_string_append(out,
                    "# Functions\n\n`xlmason help NAME` shows a function's arguments and examples. "
                    "[Formulas](formulas.md) lists the known differences from Excel.\n");
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const Family *family = function_families(); family->title; family++) {
        for (const Function *function = family->functions; function->name; function++)
            if (*function->name != '_')
                g_ptr_array_add(names, (char *)function->name);
        if (g_strcmp0(family->title, family[1].title) == 0)
            continue;
        g_ptr_array_sort(names, by_name);
        g_string_append_printf(out, "\n## %s (%u)\n\n", family->title, names->len);
        for (unsigned i = 0; i < names->len; i++)
            g_string_append_printf(out, "%s%s", (const char *)names->pdata[i],
                                   i + 1 == names->len ? "\n"
                                   : i % 8 == 7        ? ",\n"
                                                       : ", ");
        g_ptr_array_set_size(names, 0);
    }
}

static void write_function(GString *out, const Function *function)
{
    g_autofree char *usage = function_usage(function);
    g_string_append_printf(out, "%s\n", usage);
    for (size_t i = 0; i < G_N_ELEMENTS(function->examples) && function->examples[i].formula; i++)
        g_string_append_printf(out, "  =%s gives %s\n", function->examples[i].formula,
                               function->examples[i].result);
    manual_write_unsupported(out, function->name);
}

static bool fail_unknown_topic(const char *topic, GError **error)
{
    g_autoptr(GPtrArray) topics = g_ptr_array_new_with_free_func(g_free);
    for (const EmbeddedFile *file = embedded_files; file->path; file++)
        if (g_str_has_prefix(file->path, "docs/"))
            g_ptr_array_add(topics, g_strndup(file->path + strlen("docs/"),
                                              strlen(file->path) - strlen("docs/.md")));
    static const char *const generated[] = {"findings", "functions", "operations", "tools"};
    for (size_t i = 0; i < G_N_ELEMENTS(generated); i++)
        g_ptr_array_add(topics, g_strdup(generated[i]));
    fail_unknown(error, "topic, operation, tool or function", topic,
                 (const char *const *)topics->pdata, topics->len);
    return fail_at(error, "the manual does not mention this, so xlmason may not support it");
}

bool reference_write_entry(GString *out, const char *topic)
{
    g_autofree char *path = g_strdup_printf("docs/%s.md", topic);
    if (embedded_file(path))
        g_string_append(out, embedded_file(path));
    else if (g_str_equal(topic, "findings"))
        write_findings(out);
    else if (g_str_equal(topic, "functions"))
        write_functions(out);
    else if (g_str_equal(topic, "operations"))
        write_operations(out);
    else if (g_str_equal(topic, "tools"))
        write_tools(out);
    else if (operation_find(topic, NULL))
        operation_describe(out, operation_find(topic, NULL));
    else if (tool_find(topic, NULL))
        write_tool(out, tool_find(topic, NULL));
    else if (function_find(topic))
        write_function(out, function_find(topic));
    else
        return false;
    return true;
}

bool reference_write(GString *out, const char *topic, GError **error)
{
    return reference_write_entry(out, topic) || manual_write_unsupported(out, topic) ||
           manual_write_mentions(out, topic) || fail_unknown_topic(topic, error);
}
