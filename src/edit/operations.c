/* The table of operations. */
#include "edit/operation.h"

#include "base/text.h"
#include "book/leftovers.h"
#include "calc/calc.h"
#include "edit/arguments.h"

/* One line for each file's list of operations. */
// clang-format off
#define OPERATION_LISTS(X) \
    X(build_operations) \
    X(value_operations) \
    X(style_operations) \
    X(grid_operations) \
    X(view_operations) \
    X(print_operations) \
    X(protect_operations) \
    X(name_operations) \
    X(table_operations) \
    X(validation_operations) \
    X(conditional_operations) \
    X(sparkline_operations) \
    X(chart_operations) \
    X(pivot_operations) \
    X(chart_change_operations) \
    X(image_operations) \
    X(link_operations) \
    X(comment_operations) \
    X(removal_operations) \
    X(line_operations) \
    X(column_operations) \
    X(extend_operations) \
    X(period_operations) \
    X(what_if_operations) \
    X(copy_operations) \
    X(clear_operations) \
    X(sort_operations) \
    X(replace_operations) \
    X(sheet_operations) \
    /* End of the lists. */
// clang-format on

#define DECLARE(list) extern const Operation list[];
OPERATION_LISTS(DECLARE)

const GPtrArray *operations_all(void)
{
    static GPtrArray *all;
    if (g_once_init_enter(&all)) {
#define ENTRY(list) list,
        static const Operation *const lists[] = {OPERATION_LISTS(ENTRY) NULL};
        GPtrArray *operations = g_ptr_array_new();
        for (const Operation *const *list = lists; *list; list++)
            for (const Operation *operation = *list; operation->name; operation++)
                g_ptr_array_add(operations, (Operation *)operation);
        g_once_init_leave(&all, operations);
    }
    return all;
}

const Operation *operation_find(const char *name, GError **error)
{
    const GPtrArray *all = operations_all();
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    EACH (const Operation, operation, all) {
        if (g_str_equal(operation->name, name))
            return operation;
        g_ptr_array_add(names, (char *)operation->name);
    }
    if (error)
        fail_unknown(error, "operation", name, (const char *const *)names->pdata, names->len);
    return NULL;
}

void operation_describe(GString *out, const Operation *operation)
{
    g_string_append_printf(out, "%s\n\n", operation->summary);
    if (operation->on_sheet)
        g_string_append(out, "- `sheet` (text): the first visible sheet if left out\n");
    params_describe(out, operation->params);
    if (operation->example)
        g_string_append_printf(out, "\nExample: `%s`\n", operation->example);
}

bool operation_apply(Book *book, Root *root, json_t *operation, GString *effect, GError **error)
{
    const char *name = json_get_text(operation, "op", NULL);
    if (!name)
        return fail(error, FAIL_USAGE, "an operation is an object that names its \"op\"");
    const Operation *found = operation_find(name, error);
    if (!found)
        return false;
    g_autoptr(json_t) arguments = json_copy(operation);
    g_autoptr(GString) unread = g_string_new(NULL);
    OperationCall call = {book, NULL, root, arguments, effect ? effect : unread};
    json_object_del(arguments, "op");
    if (found->on_sheet) {
        const json_t *sheet = json_object_get(operation, "sheet");
        g_autofree char *sheet_name =
            sheet && !json_is_null(sheet) ? json_scalar_text(sheet) : NULL;
        json_object_del(arguments, "sheet");
        if (!(call.sheet = book_sheet(book, sheet_name, error)))
            return fail_at(error, "%s", name);
    }
    book_drop_stale_links(book);
    if (found->mend)
        found->mend(arguments);
    return (params_check(found->params, arguments, error) &&
            argument_spell_format(arguments, error) && found->run(&call, error)) ||
           fail_at(error, "%s", name);
}

bool operations_apply_whole(Book **book, Root *root, json_t *operations, GError **error)
{
    if (!json_is_array(operations))
        return fail(error, FAIL_USAGE, "the operations must be a list");
    if (!calc_update(*book, error))
        return false;
    g_autoptr(Book) copy = book_copy(*book);
    for (size_t i = 0; i < json_array_size(operations); i++)
        if (!operation_apply(copy, root, json_array_get(operations, i), NULL, error))
            return fail_at(error, "operation %zu", i + 1);
    book_free(*book);
    *book = g_steal_pointer(&copy);
    return true;
}

bool operation_range(const OperationCall *call, const char *key, Range *out, GError **error)
{
    return range_on_sheet(call->sheet, json_get_text(call->arguments, key, ""), out, error) ||
           fail_at(error, "%s", key);
}
