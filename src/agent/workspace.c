#include "agent/workspace.h"

#include "base/cancel.h"
#include "base/file.h"
#include "base/limits.h"
#include "book/wrapping.h"
#include "host/state.h"
#include "package/foreign.h"
#include "source/page/fetch.h"
#include "template/file.h"

#include <errno.h>
#include <unistd.h>

#define STEM_WORDS 5
#define LONGEST_STEM_BYTES 60

const char *workspace_job_name(const Job *job)
{
    if (job->kind == IN_ASK)
        return "ask";
    if (job->rejected)
        return "fix";
    return job->kind == IN_FILL ? "fill" : job->kind == IN_MAKE ? "make" : "edit";
}

void workspace_begin_job(Job *job)
{
    job->sources = g_ptr_array_new_with_free_func(g_free);
    job->remarks = g_ptr_array_new_with_free_func(g_free);
    job->conversions = g_ptr_array_new_with_free_func(g_free);
}

void workspace_end_job(Job *job)
{
    g_ptr_array_unref(job->sources);
    g_ptr_array_unref(job->remarks);
    g_ptr_array_unref(job->conversions);
    json_decref(job->closing);
    json_decref(job->answer);
    g_free(job->todo_path);
    json_decref(job->report.changes);
    g_free(job->pdf_path);
    g_free(job->password);
    g_free((char *)job->output);
    g_clear_pointer(&job->report.lines, g_ptr_array_unref);
}

static char *create_in(const char *parent, const char *purpose)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *moment = g_date_time_format(now, "%Y%m%d-%H%M%S");
    g_autofree char *folder = g_strdup_printf("%s/%s-%s-XXXXXX", parent, moment, purpose);
    if (g_mkdir_with_parents(parent, 0700) || !g_mkdtemp(folder))
        return NULL;
    g_autofree char *work = g_build_filename(folder, "work", NULL);
    return g_mkdir_with_parents(work, 0700) ? NULL : g_steal_pointer(&folder);
}

char *workspace_create(const char *purpose, GError **error)
{
    g_autofree char *jobs = state_folder(STATE_JOBS);
    char *folder = create_in(jobs, purpose);
    /* Services and containers often have no home to write in. */
    if (!folder)
        folder = create_in(g_get_tmp_dir(), purpose);
    if (!folder)
        fail(error, FAIL_WRITE, "cannot make a folder in %s: %s; set XDG_STATE_HOME", jobs,
             g_strerror(errno));
    return folder;
}

static char *stem_of(const char *name)
{
    return g_strndup(name, strlen(name) - strlen(file_extension(name)));
}

/* A model can only spell a name that is UTF-8, and its tools refuse a hidden one. */
static char *own_name(const char *path)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *name = g_path_get_basename(absolute);
    const char *shown = name + strspn(name, ".");
    return g_utf8_make_valid(g_str_equal(path, "-") || !*shown ? "input" : shown, -1);
}

char *workspace_original_name(const Job *job)
{
    return job->original ? own_name(job->original) : NULL;
}

static char *unused_name_in(Root *root, const char *path)
{
    char *name = own_name(path);
    g_autofree char *stem = stem_of(name), *extension = g_strdup(file_extension(name));
    for (int number = 2; root_exists(root, name); number++) {
        g_free(name);
        name = g_strdup_printf("%s-%d%s", stem, number, extension);
    }
    return name;
}

typedef struct {
    ToolContext *context;
    Root *user, *root;
    int files;
    size_t bytes;
} Copying;

/* Asks for a password before the work begins, and notes a conversion for the report. */
static bool unwrap(Job *job, GBytes *file, const char *name, GError **error)
{
    if (!foreign_is_encrypted(file) && !foreign_format(file))
        return true;
    g_autoptr(Book) book = book_open_bytes(file, name, error);
    if (book && book_conversion(book))
        g_ptr_array_add(job->conversions, g_strdup_printf("%s: %s", name, book_conversion(book)));
    if (book && !job->password)
        job->password = g_strdup(book_password(book));
    return book;
}

static bool copy_file(Copying *copying, Root *from, const char *path, const char *name,
                      GError **error)
{
    g_autoptr(GBytes) content = keep_going(error) ? root_read(from, path, error) : NULL;
    if (!content)
        return false;
    copying->bytes += g_bytes_get_size(content);
    if (++copying->files > MAX_JOB_INPUT_FILES || copying->bytes > MAX_JOB_INPUT_BYTES)
        return fail(error, FAIL_LIMIT, "the inputs are past the limit of %d files or %zu GiB",
                    MAX_JOB_INPUT_FILES, MAX_JOB_INPUT_BYTES >> 30);
    return unwrap(copying->context->job, content, name, error) &&
           root_write(copying->root, name, content, error);
}

static void tell_left_out(const ToolContext *context, const char *path)
{
    g_autofree char *notice = g_strdup_printf(
        "%s is left out: only links to files in the same source folder are followed", path);
    if (context->progress)
        context->progress(context->callback_data, notice);
}

/* The user meant to show a model this folder: not its hidden files, nor where its links lead. */
static bool copy_folder(Copying *copying, Root *source, const char *path, const char *name,
                        GError **error)
{
    g_autofree char *folder = g_canonicalize_filename(path, root_folder(source));
    if (g_str_equal(folder, root_folder(copying->root)))
        return true;
    g_autoptr(GPtrArray) entries = root_list(source, path, error);
    bool copied = entries != NULL;
    for (unsigned i = 0; copied && i < entries->len; i++) {
        g_autofree char *from = g_build_filename(folder, entries->pdata[i], NULL);
        g_autofree char *to = g_build_filename(name, entries->pdata[i], NULL);
        if (root_is_file(source, from))
            copied = copy_file(copying, source, from, to, error);
        else if (g_file_test(from, G_FILE_TEST_IS_SYMLINK))
            tell_left_out(copying->context, from);
        else if (root_is_folder(source, from))
            copied = copy_folder(copying, source, from, to, error);
    }
    return copied;
}

static char *copy_source(Copying *copying, const char *source, GError **error)
{
    if (source_is_url(source))
        return source_fetch(copying->root, source, true, error);
    g_autofree char *name = unused_name_in(copying->root, source);
    if (!root_is_folder(copying->user, source))
        return copy_file(copying, copying->user, source, name, error) ? g_steal_pointer(&name)
                                                                      : NULL;
    g_autoptr(Root) folder = root_open(source, error);
    bool copied =
        folder && copy_folder(copying, folder, ".", name, error) &&
        (root_exists(copying->root, name) ||
         fail(error, FAIL_INPUT, "the folder %s has no files, hidden ones aside", source));
    return copied ? g_steal_pointer(&name) : NULL;
}

bool workspace_copy_inputs(ToolContext *context, GError **error)
{
    Job *job = context->job;
    g_autoptr(Root) user = root_open_unconfined();
    Copying copying = {.context = context, .user = user, .root = context->root};
    g_autofree char *original = workspace_original_name(job);
    if (!tool_begin_job(context, error) ||
        (original && (!unwrap(job, tool_original_file(context), original, error) ||
                      !root_write(context->root, original, tool_original_file(context), error))))
        return false;
    for (char **source = job->from; source && *source; source++) {
        char *name = copy_source(&copying, *source, error);
        if (!name)
            return false;
        g_ptr_array_add(job->sources, name);
    }
    return true;
}

/* "Build a Q1 sales workbook with a chart" gives "q1-sales". */
static char *stem_from_sentence(const char *sentence)
{
    static const char *const fillers[] = {"a",        "an",          "the",    "build", "make",
                                          "create",   "me",          "please", "my",    "of",
                                          "workbook", "spreadsheet", "excel",  NULL};
    static const char *const endings[] = {"with", "for", "that", "from", "showing", "and", NULL};
    g_autofree char *valid = g_utf8_make_valid(sentence, -1);
    g_auto(GStrv) words = g_str_tokenize_and_fold(valid, NULL, NULL);
    GString *stem = g_string_new("");
    for (int i = 0, kept = 0; words[i] && kept < STEM_WORDS; i++) {
        bool ends = g_strv_contains(endings, words[i]);
        if ((ends && kept) || stem->len + strlen(words[i]) > LONGEST_STEM_BYTES)
            break;
        if (!ends && !g_strv_contains(fillers, words[i]))
            g_string_append_printf(stem, "%s%s", kept++ ? "-" : "", words[i]);
    }
    if (!stem->len)
        g_string_assign(stem, "workbook");
    return g_string_free(stem, false);
}

static char *default_stem(const Job *job)
{
    if (job->request && !job->original)
        return stem_from_sentence(job->request);
    g_autofree char *name = own_name(job->original ? job->original : job->replay);
    g_autofree char *stem = stem_of(name);
    const char *suffix = job->rejected          ? "-fixed"
                         : job->kind == IN_FILL ? "-filled"
                         : job->kind == IN_EDIT ? "-edited"
                                                : "";
    /* In a folder of its own, an edit of an edit need not grow a longer name. */
    return g_strconcat(stem, job->output_folder && g_str_has_suffix(stem, suffix) ? "" : suffix,
                       NULL);
}

static void set_unused_output(Job *job, const char *extension)
{
    g_autofree char *stem = default_stem(job);
    g_autofree char *start =
        g_build_filename(job->output_folder ? job->output_folder : "", stem, NULL);
    char *name = file_unused_name(start, extension);
    g_free((char *)job->output);
    job->output = name;
}

void workspace_keep_output_unused(Job *job)
{
    if (job->output && !job->named_output && g_file_test(job->output, G_FILE_TEST_EXISTS))
        set_unused_output(job, file_extension(job->output));
}

static bool check_destination(const Job *job, const char *path, GError **error)
{
    if (g_str_equal(path, "-"))
        return fail(error, FAIL_USAGE, "a job writes files; give a name in place of '-'");
    g_autofree char *folder = g_path_get_dirname(path);
    if (!*path || g_file_test(path, G_FILE_TEST_IS_DIR))
        return fail(error, FAIL_USAGE, "'%s' is a folder; give a file's name", path);
    if (access(folder, W_OK | X_OK) ||
        (g_file_test(path, G_FILE_TEST_EXISTS) && access(path, W_OK)))
        return file_fail_to_write(path, error);
    g_autoptr(Root) user = root_open_unconfined();
    bool edits_in_place = job->kind == IN_EDIT && path == job->output;
    bool is_input = job->original && !edits_in_place && root_same_file(user, path, job->original);
    is_input |= job->rejected && (root_same_file(user, path, job->rejected) ||
                                  (job->replay && root_same_file(user, path, job->replay)));
    for (char **source = job->from; source && *source; source++)
        is_input |= root_same_file(user, path, *source);
    if (!is_input && path != job->output && *file_extension(path) &&
        !file_has_extension(path, ".json") && g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return fail(error, FAIL_USAGE,
                    "%s would be replaced by JSON; give a name that ends in .json", path);
    return !is_input ||
           fail(error, FAIL_USAGE, "writing %s would replace an input; give another name", path);
}

/* The original, or a workbook like the one that will be made. */
static Book *open_like_result(const Job *job, GError **error)
{
    if (!job->original) {
        Book *book = book_new();
        book_add_sheet(book, "Sheet1", NULL);
        return book;
    }
    /* It is read more than once, which a pipe cannot be. */
    if (!g_file_test(job->original, G_FILE_TEST_IS_REGULAR))
        return fail_null(error, FAIL_INPUT, "there is no file %s", job->original);
    g_autoptr(GBytes) file = file_read(job->original, error);
    if (!file)
        return NULL;
    return (job->kind == IN_FILL ? template_open_bytes : book_open_bytes)(file, job->original,
                                                                          error);
}

static bool check_kind(const Job *job, Book *book, GError **error)
{
    g_autoptr(Root) user = root_open_unconfined();
    if (book_lost_macros(book) && root_same_file(user, job->original, job->output))
        return fail(error, FAIL_REFUSED,
                    "%s has macros, which converting it loses; give the result another name",
                    job->original);
    if (file_has_extension(job->output, book_extension(book)) ||
        (name_is_converted(job->output) && !book_password(book)) ||
        (job->kind == IN_FILL && template_name_is_text(job->output)))
        return true;
    g_autoptr(GBytes) trial = book_to_bytes(book, job->output, error);
    return trial;
}

bool workspace_choose_output(Job *job, GError **error)
{
    g_autoptr(Book) book = open_like_result(job, error);
    const char *sheet = job->choices.sheet;
    if (!book || (sheet && !book_choose_sheet(book, sheet, error)))
        return false;
    if (job->kind == IN_ASK)
        return true;
    job->output = g_strdup(job->named_output);
    if (!job->output)
        set_unused_output(job, template_is_text(book) ? file_extension(job->original)
                                                      : book_extension(book));
    if (!g_strcmp0(job->save_as, job->output))
        return fail(error, FAIL_USAGE, "%s is named twice; give two names", job->output);
    return check_destination(job, job->output, error) && check_kind(job, book, error) &&
           (!job->save_as || check_destination(job, job->save_as, error));
}
