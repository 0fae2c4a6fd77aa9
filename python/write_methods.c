/* Writes the Python file that has a typed method for each entry of the table of operations. */
#include "edit/operation.h"

#include <stdio.h>

/* Past so many, arguments must be named: nobody can read a longer row of values. */
enum { MOST_POSITIONAL = 3 };

static const char preamble[] = "\"\"\"Written by the build, from the table of operations.\"\"\"\n\n"
                               "from __future__ import annotations\n\n"
                               "TYPE_CHECKING = False\n"
                               "if TYPE_CHECKING:\n"
                               "    from collections.abc import Mapping, Sequence\n"
                               "    from os import PathLike\n"
                               "    from typing import Any, Literal\n\n"
                               "    from ._book import Sheet\n"
                               "    from ._types import Scalar\n";

static const char *method_name(const Operation *operation)
{
    /* sheet.table() reads one. */
    return g_str_equal(operation->name, "table") ? "add_table" : operation->name;
}

static bool adds_sheet(const Operation *operation)
{
    return g_str_equal(operation->name, "add_sheet") || g_str_equal(operation->name, "copy_sheet");
}

static const char *keyword_suffix(const Param *param)
{
    static const char *const keywords[] = {"and",    "as",     "class", "else", "for",
                                           "from",   "global", "if",    "in",   "is",
                                           "lambda", "not",    "or",    "with", NULL};
    return g_strv_contains(keywords, param->name) ? "_" : "";
}

static char *item_type(const Operation *operation, const Param *param)
{
    static const char *const types[] = {
        [PARAM_TEXT] = "str",  [PARAM_INTEGER] = "int",   [PARAM_NUMBER] = "float",
        [PARAM_FLAG] = "bool", [PARAM_SCALAR] = "Scalar", [PARAM_OBJECT] = "Mapping[str, Any]",
        [PARAM_ANY] = "Any",
    };
    if (param->choices) {
        g_auto(GStrv) choices = g_strsplit(param->choices, "|", -1);
        g_autofree char *list = g_strjoinv("\", \"", choices);
        return g_strdup_printf("Literal[\"%s\"]", list);
    }
    if (g_str_equal(param->name, "path") || g_str_equal(param->name, "from"))
        return g_strdup("str | PathLike[str]");
    /* Such an operation also takes a name in place of an object. */
    bool is_lenient = operation->mend && param->type == PARAM_OBJECT;
    return g_strconcat(types[param->type], is_lenient ? " | str" : "", NULL);
}

static void write_parameter(GString *out, const Operation *operation, const Param *param)
{
    static const char *const forms[][2] = {
        {"", ""}, {"Sequence[", "]"}, {"Sequence[Sequence[", "]]"}};
    g_autofree char *item = item_type(operation, param);
    g_string_append_printf(out, "        %s%s: %s%s%s%s,\n", param->name, keyword_suffix(param),
                           forms[param->list_depth][0], item, forms[param->list_depth][1],
                           param->required ? "" : " | None = None");
}

static void write_signature(GString *out, const Operation *operation)
{
    g_string_append_printf(out, "\n    def %s(\n        self,\n", method_name(operation));
    bool is_positional = true, follows_optional = false;
    for (const Param *param = operation->params; param && param->name; param++) {
        bool is_late = param - operation->params >= MOST_POSITIONAL;
        if (is_positional && (is_late || (param->required && follows_optional))) {
            g_string_append(out, "        *,\n");
            is_positional = false;
        }
        follows_optional |= !param->required;
        write_parameter(out, operation, param);
    }
    g_string_append_printf(out, "    ) -> %s:\n", adds_sheet(operation) ? "Sheet" : "str");
}

static void write_method(GString *out, const Operation *operation)
{
    write_signature(out, operation);
    g_autoptr(GString) help = g_string_new(operation->summary);
    params_describe(g_string_append(help, "\n\n"), operation->params);
    g_string_replace(help, "\\", "\\\\", 0);
    g_string_replace(help, "\"\"\"", "\\\"\\\"\\\"", 0);
    g_string_replace(help, "\n", "\n        ", 0);
    g_string_append_printf(out, "        \"\"\"%s\"\"\"\n        return self.%s(\"%s\", {",
                           help->str, adds_sheet(operation) ? "_add" : "_operate", operation->name);
    for (const Param *param = operation->params; param && param->name; param++)
        g_string_append_printf(out, "\"%s\": %s%s, ", param->name, param->name,
                               keyword_suffix(param));
    g_string_append(out, "})\n");
}

static void write_class(GString *out, bool on_sheet)
{
    g_string_append_printf(
        out,
        "\n\nclass %sOperations:\n    __slots__ = ()\n\n    if TYPE_CHECKING:\n\n"
        "        def _operate(self, name: str, arguments: Mapping[str, Any]) -> str: ...\n%s",
        on_sheet ? "Sheet" : "Book",
        on_sheet
            ? ""
            : "        def _add(self, name: str, arguments: Mapping[str, Any]) -> Sheet: ...\n");
    const GPtrArray *operations = operations_all();
    EACH (const Operation, operation, operations)
        if (operation->on_sheet == on_sheet)
            write_method(out, operation);
}

int main(int argc, char **argv)
{
    g_autoptr(GString) out = g_string_new(preamble);
    write_class(out, false);
    write_class(out, true);
    g_autoptr(GError) error = NULL;
    if (argc == 2 && g_file_set_contents(argv[1], out->str, (gssize)out->len, &error))
        return 0;
    fprintf(stderr, "%s\n", error ? error->message : "usage: write_methods FILE");
    return 1;
}
