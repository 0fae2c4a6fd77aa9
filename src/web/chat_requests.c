/* The view that makes, edits and asks. */
#include "base/params.h"
#include "calc/calc.h"
#include "check/diff/diff.h"
#include "host/state.h"
#include "render/picture.h"
#include "web/chat.h"
#include "web/folder.h"
#include "web/task.h"

#include <unistd.h>

#define TITLE_CHARACTERS 120
#define DIFF_CHARACTERS 60000

static bool answer_list(WebCall *call, G_GNUC_UNUSED GError **error)
{
    g_autoptr(GPtrArray) ids = web_folder_list(CHAT_KIND);
    json_t *chats = json_array();
    EACH (const char, id, ids) {
        g_autoptr(json_t) state = web_chat_peek(id);
        const json_t *draft = json_object_get(state, "draft");
        const json_t *first = json_array_get(json_object_get(state, "turns"), 0);
        const char *title = json_get_text(first, "request", json_get_text(draft, "text", ""));
        if (!*title)
            title = json_string_value(json_array_get(json_object_get(draft, "files"), 0));
        if (title)
            json_array_append_new(chats,
                                  json_pack("{ss so sb sb}", "id", id, "title",
                                            json_short_text(title, TITLE_CHARACTERS), "is_draft",
                                            !first, "is_running", web_task_is_running(id)));
    }
    return web_answer_json(call, json_pack("{so}", "chats", chats));
}

static bool answer_new(WebCall *call, GError **error)
{
    g_autofree char *id = web_folder_new(CHAT_KIND, error);
    return id && web_answer_json(call, json_pack("{ss}", "id", id));
}

/* The workbook that the next request is about, or NULL. One that failed may have been at fault. */
static const char *last_book(const WebChat *chat)
{
    const char *book = NULL;
    EACH_JSON (turn, chat->turns) {
        const json_t *outcome = json_object_get(turn, "outcome");
        if (json_object_get(outcome, "answer"))
            book = json_get_text(turn, "book", NULL);
        book = json_get_text(outcome, "result", book);
    }
    return book;
}

static bool answer_with_chat(WebCall *call, const WebChat *chat, GError **error)
{
    json_t *turns = web_chat_turns(chat, error);
    if (!turns)
        return false;
    const json_t *last = json_array_get(chat->turns, json_array_size(chat->turns) - 1);
    bool is_running =
        last && !json_object_get(last, "outcome") && web_task_is_running(call->parts[0]);
    return web_answer_json(call, json_pack("{sO so ss* sb}", "draft", chat->draft, "turns", turns,
                                           "book", last_book(chat), "is_running", is_running));
}

static bool answer_chat(WebCall *call, GError **error)
{
    g_auto(WebChat) chat = {0};
    return web_chat_open(&chat, call->parts[0], error) && answer_with_chat(call, &chat, error);
}

static bool answer_delete(WebCall *call, GError **error)
{
    g_autofree char *folder = web_folder_peek(CHAT_KIND, call->parts[0], error);
    if (!folder)
        return false;
    web_task_stop(call->parts[0]);
    g_autoptr(json_t) state = web_chat_peek(call->parts[0]);
    EACH_JSON (job_folder, json_object_get(state, "failed_jobs"))
        state_remove(json_string_value(job_folder));
    state_remove(folder);
    return true;
}

static bool take_draft(WebChat *chat, json_t *given, GError **error)
{
    static const Param params[] = {
        {"kind", PARAM_TEXT, .choices = "make|edit|ask"}, {"text", PARAM_TEXT}, {0}};
    return params_check(params, given, error) && !json_object_update(chat->draft, given);
}

static bool answer_draft(WebCall *call, GError **error)
{
    g_auto(WebChat) chat = {0};
    return web_chat_open(&chat, call->parts[0], error) && take_draft(&chat, call->body, error) &&
           web_chat_save(&chat, error);
}

static bool answer_add_file(WebCall *call, GError **error)
{
    g_auto(WebChat) chat = {0};
    if (!web_chat_open(&chat, call->parts[0], error))
        return false;
    g_autofree char *given = g_build_filename(chat.folder, CHAT_GIVEN, NULL);
    char *name = web_keep_upload(call, given, error);
    if (!name)
        return false;
    json_array_append_new(json_object_get(chat.draft, "files"), json_take_text(name));
    return web_chat_save(&chat, error) && answer_with_chat(call, &chat, error);
}

static bool answer_remove_file(WebCall *call, GError **error)
{
    g_auto(WebChat) chat = {0};
    if (!web_chat_open(&chat, call->parts[0], error))
        return false;
    json_t *files = json_object_get(chat.draft, "files");
    EACH_JSON_AT (i, file, files) {
        if (!json_equal(file, json_object_get(call->query, "name")))
            continue;
        g_autofree char *path =
            g_build_filename(chat.folder, CHAT_GIVEN, json_string_value(file), NULL);
        unlink(path);
        json_array_remove(files, i);
        break;
    }
    return web_chat_save(&chat, error) && answer_with_chat(call, &chat, error);
}

/* Takes it out of the files. */
static json_t *take_book(json_t *files, const char *name)
{
    EACH_JSON_AT (i, file, files)
        if (g_str_equal(json_string_value(file), name)) {
            json_array_remove(files, i);
            return json_take_text(g_build_filename(CHAT_GIVEN, name, NULL));
        }
    return NULL;
}

static json_t *turn_from_draft(const WebChat *chat, const char *book_name, GError **error)
{
    const char *kind = json_get_text(chat->draft, "kind", "");
    g_autofree char *request = g_strstrip(g_strdup(json_get_text(chat->draft, "text", "")));
    if (!*request)
        return fail_null(error, FAIL_USAGE, "write your request first");
    g_autoptr(json_t) files = json_deep_copy(json_object_get(chat->draft, "files"));
    g_autoptr(json_t) book = NULL;
    if (!g_str_equal(kind, "make")) {
        book = last_book(chat) ? json_text(last_book(chat)) : take_book(files, book_name);
        if (!book)
            return fail_null(error, FAIL_USAGE, "add the workbook first");
    }
    if (g_str_equal(kind, "ask") && json_array_size(files))
        return fail_null(error, FAIL_USAGE, "a question is about one workbook; remove %s",
                         json_string_value(json_array_get(files, 0)));
    return json_pack("{ss ss sO sO*}", "kind", kind, "request", request, "files", files, "book",
                     book);
}

/* The body is the draft as it now stands; ?book= names the workbook among its files. */
static bool answer_start(WebCall *call, GError **error)
{
    g_auto(WebChat) chat = {0};
    if (!web_chat_open(&chat, call->parts[0], error) || !take_draft(&chat, call->body, error))
        return false;
    json_t *turn = turn_from_draft(&chat, json_get_text(call->query, "book", ""), error);
    if (!turn)
        return false;
    json_array_append_new(chat.turns, turn);
    json_object_update_new(chat.draft, json_pack("{ss s[]}", "text", "", "files"));
    return web_chat_start_job(call->parts[0], &chat, error) && web_chat_save(&chat, error) &&
           answer_with_chat(call, &chat, error);
}

/* Puts a request that gave nothing back into the draft, with its files. */
static bool answer_take_back(WebCall *call, GError **error)
{
    g_auto(WebChat) chat = {0};
    if (!web_chat_open(&chat, call->parts[0], error))
        return false;
    size_t place = json_array_size(chat.turns) - 1;
    const json_t *turn = json_array_get(chat.turns, place),
                 *outcome = json_object_get(turn, "outcome");
    bool gave_nothing =
        outcome ? json_object_get(outcome, "error") != NULL : !web_task_is_running(call->parts[0]);
    if (!turn || !gave_nothing)
        return fail(error, FAIL_REFUSED, "the last request has not failed; reload the page");
    const char *book = json_get_text(turn, "book", NULL);
    json_t *files = json_object_get(chat.draft, "files");
    if (book && !last_book(&chat))
        json_array_insert_new(files, 0, json_take_text(g_path_get_basename(book)));
    json_array_extend(files, json_object_get(turn, "files"));
    json_object_set(chat.draft, "kind", json_object_get(turn, "kind"));
    json_object_set(chat.draft, "text", json_object_get(turn, "request"));
    json_array_remove(chat.turns, place);
    return web_chat_save(&chat, error) && answer_with_chat(call, &chat, error);
}

/* The "result" or "pdf" of the turn that the path numbers; if wanted, what that started from. */
static char *result_path(const WebCall *call, const char *kind, char **original, GError **error)
{
    g_auto(WebChat) chat = {0};
    if (!web_chat_open(&chat, call->parts[0], error))
        return NULL;
    guint64 place = G_MAXUINT;
    g_ascii_string_to_unsigned(call->parts[1], 10, 0, G_MAXUINT, &place, NULL);
    const json_t *turn = json_array_get(chat.turns, place);
    const char *result = json_get_text(json_object_get(turn, "outcome"), kind, NULL);
    const char *book = json_get_text(turn, "book", NULL);
    if (!result || (original && !book)) {
        web_fail_missing(error, "result");
        return NULL;
    }
    if (original)
        *original = g_build_filename(chat.folder, book, NULL);
    return g_build_filename(chat.folder, result, NULL);
}

static bool answer_result(WebCall *call, GError **error)
{
    g_autofree char *path = result_path(call, "result", NULL, error);
    return path && web_answer_download(call, path, error);
}

static bool answer_pdf(WebCall *call, GError **error)
{
    g_autofree char *path = result_path(call, "pdf", NULL, error);
    return path && web_answer_download(call, path, error);
}

static bool answer_picture(WebCall *call, GError **error)
{
    g_autofree char *path = result_path(call, "result", NULL, error);
    g_autoptr(Book) book = path ? book_open(path, error) : NULL;
    const char *name = json_get_text(call->query, "sheet", NULL);
    Sheet *sheet = book ? picture_choose_sheet(book, name, error) : NULL;
    PictureOptions options = {.scale = web_query_int(call, "scale", 1)};
    g_auto(Picture) picture = {0};
    return sheet && picture_draw(sheet, options, &picture, error) &&
           web_answer_png(call, g_bytes_ref(picture.png));
}

static bool answer_diff(WebCall *call, GError **error)
{
    g_autofree char *original = NULL;
    g_autofree char *path = result_path(call, "result", &original, error);
    g_autoptr(Book) before = path ? book_open(original, error) : NULL;
    g_autoptr(Book) after = before ? book_open(path, error) : NULL;
    g_autoptr(Diff) diff =
        after && calc_update(before, error) ? diff_books(before, after, error) : NULL;
    return diff && web_answer_json(call, diff_to_json(diff, DIFF_CHARACTERS));
}

const WebRoute chat_routes[] = {
    {"GET", "/api/chats", answer_list},
    {"POST", "/api/chats", answer_new},
    {"GET", "/api/chats/*", answer_chat},
    {"DELETE", "/api/chats/*", answer_delete},
    {"POST", "/api/chats/*/draft", answer_draft},
    {"POST", "/api/chats/*/files", answer_add_file, .takes_file = true},
    {"DELETE", "/api/chats/*/files", answer_remove_file},
    {"POST", "/api/chats/*/turns", answer_start},
    {"POST", "/api/chats/*/take-back", answer_take_back},
    {"GET", "/api/chats/*/turns/*/result", answer_result},
    {"GET", "/api/chats/*/turns/*/pdf", answer_pdf},
    {"GET", "/api/chats/*/turns/*/picture", answer_picture},
    {"GET", "/api/chats/*/turns/*/diff", answer_diff},
    {0},
};
