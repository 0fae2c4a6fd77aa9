/* Plans, specs and lists of operations, each run for real. It starts in the folder that seeds.py
 * furnishes. */
#include "fuzz.h"

#include "base/file.h"
#include "check/check.h"
#include "edit/operation.h"
#include "edit/save.h"
#include "tools/interview/interview.h"
#include "tools/make_direct.h"

#include <math.h>
#include <unistd.h>

/* A run's time follows their number, and few faults need more. */
#define MOST_OPERATIONS 3

static Book *furnished;

static void run_job(bool filling)
{
    g_autoptr(ToolContext) context = tool_context_new(root_open(".", NULL));
    g_autoptr(GPtrArray) sources = g_ptr_array_new();

    if (filling)
        g_ptr_array_add(sources, "products.csv");
    g_autoptr(GPtrArray) remarks = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) answers = answers_new();
    Job job = {.kind = filling ? IN_FILL : IN_MAKE,
               .original = filling ? "template.xlsx" : NULL,
               .replay = "input.json",
               .save_as = filling ? "next.json" : NULL,
               .answers = answers,
               .sources = sources,
               .output = "out.xlsx",
               .remarks = remarks};
    context->job = &job;
    /* Replacing a file waits for the disk. */
    unlink(job.output);
    unlink("next.json");
    unlink("draft.xlsx");
    unlink("draft-1.xlsx");
    g_autoptr(GError) error = NULL;
    if (!tool_begin_job(context, &error))
        g_error("%s", error->message);
    if (filling)
        interview_run(context, &(Answerer){0}, &error);
    else
        make_from_spec(context, "input.json", &error);
    g_clear_pointer(&job.report.lines, g_ptr_array_unref);
    json_decref(job.report.changes);
    g_free(job.todo_path);
}

static void run_operations(json_t *operations)
{
    g_autoptr(Root) root = root_open(".", NULL);
    g_autoptr(Book) book = book_copy(furnished);
    g_autoptr(GError) error = NULL;
    if (!operations_apply_whole(&book, root, operations, &error))
        return;
    g_autoptr(GBytes) file = edit_to_bytes(book, NULL, &error);
    g_autoptr(Book) saved = file ? book_open_bytes(file, "a.xlsx", NULL) : NULL;
    g_autoptr(Findings) findings = saved ? check_book(saved, (CheckOptions){0}, &error) : NULL;
    for (unsigned i = 0; findings && i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        if (finding->code == CODE_CORRUPT)
            g_error("%s", finding->message);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!furnished) {
        furnished = book_open("furnished.xlsx", NULL);
        book_load_sheets(furnished, NULL);
    }
    /* Sound operations take a few milliseconds; a job takes longer. */
    fuzz_start_run_of(size && *data == '[' ? 8 : 30);
    /* Hashing a password is slow by design, and would take a fifth of the time. */
    if (memmem(data, size, "\"password\"", strlen("\"password\"")))
        return 0;
    g_autoptr(json_t) json = json_parse((const char *)data, size, NULL);
    if (json_is_array(json)) {
        run_operations(json);
    } else if (json) {
        g_file_set_contents_full("input.json", (const char *)data, (gssize)size, 0, 0600, NULL);
        run_job(strstr(json_get_text(json, "format", ""), "plan") != NULL);
    }
    return 0;
}

static json_t *awkward_value(ParamType type)
{
    static const double numbers[] = {0,   1,   2,     3,       5,          9,     10,   -1,
                                     0.5, 300, 16384, 1048576, 2147483647, -1e19, 1e308};
    static const char *const texts[] = {"",
                                        " ",
                                        "é😀<&\"'\x01",
                                        "A1",
                                        "B3",
                                        "D9",
                                        "F2",
                                        "A1:D9",
                                        "A1:D1",
                                        "B2:C4",
                                        "A2:A9",
                                        "D5:H12",
                                        "B",
                                        "B:C",
                                        "2:4",
                                        "XFD1048576",
                                        "Other!A1:B2",
                                        "Other",
                                        "Data",
                                        "Orders",
                                        "Item",
                                        "Price",
                                        "Units",
                                        "Revenue",
                                        "sku",
                                        "red",
                                        "=A1",
                                        "=[Price]",
                                        "=SUM([Units])",
                                        "=SEQUENCE(2,2)",
                                        "=1/0",
                                        "2026-03-31",
                                        "12%",
                                        "0.00",
                                        "{sku}",
                                        "products.csv"};
    if (type >= PARAM_SCALAR || fuzz_below(20) == 0)
        type = (ParamType)fuzz_below(PARAM_SCALAR);
    double number = FUZZ_PICK(numbers);
    if (type == PARAM_TEXT)
        return json_string(FUZZ_PICK(texts));
    if (type == PARAM_FLAG)
        return json_boolean(fuzz_below(2));
    return fabs(number) < 1e18 && number == floor(number) ? json_integer((json_int_t)number)
                                                          : json_real(number);
}

static json_t *declared_value(const Param *param, int depth)
{
    if (depth > 0) {
        json_t *list = json_array();
        for (size_t count = fuzz_below(4); count > 0; count--)
            json_array_append_new(list, declared_value(param, depth - 1));
        return list;
    }
    if (param->choices) {
        g_auto(GStrv) choices = g_strsplit(param->choices, "|", -1);
        return json_string(choices[fuzz_below(g_strv_length(choices))]);
    }
    if (!param->fields)
        return awkward_value(param->type);
    json_t *object = json_object();
    for (const Param *field = param->fields; field->name; field++)
        if (field->required || fuzz_below(10) == 0)
            json_object_set_new(object, field->name, declared_value(field, field->list_depth));
    return object;
}

/* Sets or removes one argument, at any depth. `params` is NULL where none are declared. */
static void mutate_json(json_t *node, const Param *params)
{
    if (json_is_array(node)) {
        size_t index = fuzz_below(json_array_size(node));
        json_t *item = json_array_get(node, index);
        if (fuzz_below(10) == 0)
            json_array_remove(node, index);
        else if (json_is_array(item) || json_is_object(item))
            mutate_json(item, params);
        else
            json_array_set_new(node, index, awkward_value(PARAM_ANY));
        return;
    }
    const Operation *operation =
        json_object_get(node, "op") ? operation_find(json_get_text(node, "op", ""), NULL) : NULL;
    params = operation ? operation->params : params;
    void *member = json_object_iter(node);
    for (size_t skipped = fuzz_below(json_object_size(node)); skipped > 0; skipped--)
        member = json_object_iter_next(node, member);
    const char *key = member && fuzz_below(3) ? json_object_iter_key(member) : "op";
    size_t count = 0;
    const Param *param = NULL;
    for (; params && params[count].name; count++)
        param = g_str_equal(params[count].name, key) ? &params[count] : param;
    if (!param && count)
        param = &params[fuzz_below(count)];
    json_t *old = json_object_get(node, key = param ? param->name : key);
    if (json_is_array(old) || json_is_object(old))
        mutate_json(old, param ? param->fields : NULL);
    else if (param || old)
        json_object_set_new(
            node, key, param ? declared_value(param, param->list_depth) : awkward_value(PARAM_ANY));
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    g_random_set_seed(seed);
    g_autoptr(json_t) json = json_parse((const char *)data, size, NULL);
    if (!json || fuzz_below(10) == 0)
        return LLVMFuzzerMutate(data, size, most);
    if (json_is_array(json) && fuzz_below(4) == 0) {
        const Operation *added = operations_all()->pdata[fuzz_below(operations_all()->len)];
        if (json_array_size(json) >= MOST_OPERATIONS)
            json_array_remove(json, fuzz_below(json_array_size(json)));
        json_array_insert_new(json, fuzz_below(json_array_size(json) + 1),
                              json_parse(added->example, strlen(added->example), NULL));
    } else {
        mutate_json(json,
                    json_object_get(json, "format") ? NULL : operation_find("build", NULL)->params);
    }
    g_autofree char *text = json_compact(json);
    return fuzz_splice(data, size, most, 0, size, text, strlen(text));
}
