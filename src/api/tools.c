/* Calling the tools. */
#include "api/handles.h"
#include "host/sandbox.h"
#include "tools/tool.h"

static _Atomic bool has_program;

void xm_use_program(const char *path)
{
    sandbox_use_program(path);
    has_program = true;
}

void program_choose_default(void)
{
    if (!has_program)
        xm_use_program(NULL);
}

/* An xm_context is a ToolContext. */
static ToolContext *context_in(const char *root, xm_error **error)
{
    Root *folder = GIVEN(root, error) ? root_open(root, AS_GERROR(error)) : NULL;
    program_choose_default();
    return folder ? tool_context_new(folder) : NULL;
}

xm_context *xm_context_new(const char *root, xm_error **error)
{
    ToolContext *context = context_in(root, error);
    if (context)
        root_keep_readings(context->root);
    return (xm_context *)context;
}

void xm_context_free(xm_context *context)
{
    if (context)
        tool_context_free((ToolContext *)context);
}

char *xm_context_call(xm_context *context, const char *name, const char *arguments,
                      xm_error **error)
{
    if (!GIVEN(context, error) || !GIVEN(name, error) || !GIVEN(arguments, error))
        return NULL;
    const Tool *tool = tool_find(name, AS_GERROR(error));
    g_autoptr(json_t) parsed =
        tool ? json_parse(arguments, strlen(arguments), AS_GERROR(error)) : NULL;
    if (!parsed)
        return NULL;
    g_auto(ToolAnswer) answer = tool_call((ToolContext *)context, tool, parsed);
    if (answer.error) {
        g_propagate_error(AS_GERROR(error), g_steal_pointer(&answer.error));
        return NULL;
    }
    if (answer.png) {
        g_autofree char *encoded =
            g_base64_encode(g_bytes_get_data(answer.png, NULL), g_bytes_get_size(answer.png));
        json_object_set_new(answer.json, "png_base64", json_string(encoded));
    }
    return tool_answer_text(&answer);
}

char *xm_tool_call(const char *root, const char *name, const char *arguments, xm_error **error)
{
    g_autoptr(ToolContext) context = context_in(root, error);
    return context ? xm_context_call((xm_context *)context, name, arguments, error) : NULL;
}
