/* The table of tools. */
#include "base/text.h"
#include "tools/tool.h"

/* One line for each tool, in the order that they are offered. */
// clang-format off
#define TOOLS(X) \
    X(inspect_template_tool) \
    X(allowed_values_tool) \
    X(read_source_tool) \
    X(suggest_mapping_tool) \
    X(fill_template_tool) \
    X(read_rejections_tool) \
    X(build_tool) \
    X(check_workbook_tool) \
    X(render_workbook_tool) \
    X(print_workbook_tool) \
    X(store_tool) \
    X(tool_run_lua) \
    X(tool_help) \
    X(inspect_workbook_tool) \
    X(calculate_tool) \
    X(edit_workbook_tool) \
    X(diff_workbooks_tool) \
    X(bash_tool) \
    X(write_file_tool) \
    X(edit_file_tool) \
    X(read_file_tool) \
    X(ask_user_tool) \
    /* End of the tools. */
// clang-format on

#define DECLARE(tool) extern const Tool tool;
TOOLS(DECLARE)

const Tool *const *tools_all(void)
{
#define ENTRY(tool) &(tool),
    static const Tool *const tools[] = {TOOLS(ENTRY) NULL};
    return tools;
}

const Tool *tool_find(const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const Tool *const *tool = tools_all(); *tool; tool++) {
        if (g_str_equal((*tool)->name, name))
            return *tool;
        g_ptr_array_add(names, (char *)(*tool)->name);
    }
    fail_unknown(error, "tool", name, (const char *const *)names->pdata, names->len);
    return NULL;
}

GPtrArray *tools_offered(const ToolContext *context, unsigned where)
{
    GPtrArray *offered = g_ptr_array_new();
    for (const Tool *const *tool = tools_all(); *tool; tool++)
        if ((*tool)->offered & where && (!(*tool)->available || (*tool)->available(context)))
            g_ptr_array_add(offered, (Tool *)*tool);
    return offered;
}
