/* Calling a tool, and the files that tools read and write. */
#include "tools/tool.h"

#include "base/file.h"
#include "base/option.h"
#include "calc/calc.h"
#include "package/deflate.h"
#include "template/acceptance.h"
#include "tools/draft.h"

enum { CACHED_BOOKS = 4 };

typedef struct {
    GBytes *file;
    Book *master;
} CachedBook;

typedef struct FileMemory {
    CachedBook books[CACHED_BOOKS]; /* The most recently used first. */
    GHashTable *written;            /* A path to the checksum of what was written there. */
} FileMemory;

static void cached_book_clear(CachedBook *cached)
{
    g_clear_pointer(&cached->file, g_bytes_unref);
    g_clear_pointer(&cached->master, book_free);
}

static void memory_free(FileMemory *memory)
{
    for (int i = 0; i < CACHED_BOOKS; i++)
        cached_book_clear(&memory->books[i]);
    g_hash_table_unref(memory->written);
    g_free(memory);
}

ToolContext *tool_context_new(Root *root)
{
    ToolContext *context = g_new0(ToolContext, 1);
    context->root = root;
    context->files = g_new0(FileMemory, 1);
    context->files->written = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    context->built_specs = json_object();
    context->planned_acceptances = acceptances_new();
    context->shown_warnings = g_ptr_array_new_with_free_func(g_free);
    return context;
}

void tool_context_free(ToolContext *context)
{
    if (!context)
        return;
    fresh_draft_free(context->fresh_draft);
    memory_free(context->files);
    json_decref(context->built_specs);
    g_array_unref(context->planned_acceptances);
    g_ptr_array_unref(context->shown_warnings);
    root_close(context->root);
    g_free(context);
}

/* Comparing the bytes costs little beside parsing them, and cannot be fooled as dates can. */
Book *tool_open_bytes(ToolContext *context, GBytes *file, const char *name, GError **error)
{
    CachedBook *books = context->files->books;
    int index = 0;
    while (index < CACHED_BOOKS && !(books[index].file && g_bytes_equal(books[index].file, file)))
        index++;
    if (index == CACHED_BOOKS) {
        Book *master = book_open_bytes(file, name, error);
        if (!master)
            return NULL;
        if (root_readings(context->root))
            book_keep_cells(master);
        cached_book_clear(&books[--index]);
        books[index] = (CachedBook){g_bytes_ref(file), master};
    }
    CachedBook found = books[index];
    memmove(&books[1], &books[0], sizeof found * index);
    books[0] = found;
    return book_copy_on_demand(found.master);
}

Book *tool_open_book(ToolContext *context, const char *path, GError **error)
{
    g_autoptr(GBytes) file = root_read(context->root, path, error);
    return file ? tool_open_bytes(context, file, path, error) : NULL;
}

Book *tool_open_original(ToolContext *context, GError **error)
{
    g_autoptr(GBytes) file = file_read(context->job->original, error);
    return file ? tool_open_bytes(context, file, context->job->original, error) : NULL;
}

static bool holds_own_writing(ToolContext *context, const char *path)
{
    void *checksum;
    if (!g_hash_table_lookup_extended(context->files->written, path, NULL, &checksum))
        return false;
    g_autoptr(GBytes) content = root_read(context->root, path, NULL);
    return content && bytes_checksum(content) == GPOINTER_TO_UINT(checksum);
}

bool tool_save_bytes(ToolContext *context, GBytes *content, const char *path,
                     const json_t *arguments, GError **error)
{
    if (!context->guard_overwrites)
        return root_write(context->root, path, content, error);
    if (!json_get_flag(arguments, "overwrite", false) && root_exists(context->root, path) &&
        !holds_own_writing(context, path))
        return fail(error, FAIL_REFUSED,
                    "%s exists; choose another name, or pass overwrite: true to replace it", path);
    if (!root_write(context->root, path, content, error))
        return false;
    g_hash_table_insert(context->files->written, g_strdup(path),
                        GUINT_TO_POINTER(bytes_checksum(content)));
    return true;
}

bool tool_save_book(ToolContext *context, Book *book, const char *path, const json_t *arguments,
                    GError **error)
{
    g_autoptr(GBytes) file = calc_to_bytes(book, path, error);
    return file && tool_save_bytes(context, file, path, arguments, error);
}

void tool_answer_clear(ToolAnswer *answer)
{
    g_clear_error(&answer->error);
    json_decref(answer->json);
    g_free(answer->text);
    g_clear_pointer(&answer->png, g_bytes_unref);
    *answer = (ToolAnswer){0};
}

char *tool_answer_text(const ToolAnswer *answer)
{
    return answer->json ? json_compact(answer->json)
                        : g_utf8_make_valid(answer->text ? answer->text : "", -1);
}

json_t *tool_schema(const ToolContext *context, const Tool *tool)
{
    json_t *schema = params_schema(tool->params);
    if (!context->guard_overwrites)
        json_object_del(json_object_get(schema, "properties"), "overwrite");
    return schema;
}

ToolAnswer tool_call(ToolContext *context, const Tool *tool, json_t *arguments)
{
    ToolAnswer answer = {0};
    g_autoptr(GError) error = NULL;
    if (tool->mend)
        tool->mend(arguments);
    OptionSpeller outer = option_speller_use(NULL);
    bool ran = params_check(tool->params, arguments, &error) &&
               tool->run(context, arguments, &answer, &error);
    option_speller_use(outer);
    if (ran)
        return answer;
    const char *message = error ? error->message : "the tool failed";
    tool_answer_clear(&answer);
    answer.failed = true;
    if (tool->answers_in_text)
        answer.text = g_strconcat("error: ", message, NULL);
    else
        answer.json = json_pack("{so}", "error", json_text(message));
    answer.error = g_steal_pointer(&error);
    return answer;
}
