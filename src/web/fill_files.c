/* The requests of a fill's first step: its files, and where in the template its products go. */
#include "base/cancel.h"
#include "base/file.h"
#include "base/watch.h"
#include "host/state.h"
#include "source/page/fetch.h"
#include "tools/template_header.h"
#include "web/fill_work.h"
#include "web/folder.h"
#include "web/task.h"

enum { RECENT_FILLS = 10 };

static json_t *recent_fills(void)
{
    json_t *fills = json_array();
    g_autoptr(GPtrArray) ids = web_folder_list("fill");
    EACH (const char, id, ids) {
        if (json_array_size(fills) == RECENT_FILLS)
            break;
        g_autofree char *folder = web_folder_peek("fill", id, NULL);
        g_autoptr(json_t) state = folder ? web_state_read(folder, "fill.json", NULL) : NULL;
        if (json_object_get(state, "time"))
            json_array_append_new(fills, json_pack("{ss sO? sO sO}", "id", id, "template",
                                                   json_object_get(state, "template"), "catalogue",
                                                   json_object_get(state, "catalogue"), "time",
                                                   json_object_get(state, "time")));
    }
    return fills;
}

static bool list_work(WebCall *call, G_GNUC_UNUSED GError **error)
{
    return web_answer_json(
        call, json_pack("{so so}", "plans", kept_plans_list(), "fills", recent_fills()));
}

static bool begin_fill(WebCall *call, GError **error)
{
    g_autofree char *id = web_folder_new("fill", error);
    g_autofree char *folder = id ? web_folder_find("fill", id, error) : NULL;
    g_autoptr(json_t) state = fill_work_new_state();
    return folder && web_state_write(folder, "fill.json", state, error) &&
           web_answer_json(call, json_pack("{ss}", "id", id));
}

static bool delete_fill(WebCall *call, GError **error)
{
    web_task_stop(call->parts[0]);
    g_autoptr(FillWork) work = fill_work_take_unread(call->parts[0], error);
    if (!work)
        return false;
    fill_work_close(work);
    g_clear_pointer(&work->state, json_decref);
    state_remove(work->folder);
    return true;
}

static bool delete_plan(WebCall *call, GError **error)
{
    return kept_plan_remove(call->parts[0], error);
}

static void forget(FillWork *work, const char *const *keys)
{
    for (; *keys; keys++)
        json_object_del(work->state, *keys);
}

static void forget_upload(FillWork *work)
{
    forget(work, (const char *const[]){"downloaded", "report", "objections", "dropped", NULL});
    json_array_clear(json_object_get(work->state, "undone"));
}

/* Answers name columns, so they mean nothing in another sheet or template. */
static void start_afresh(FillWork *work)
{
    fill_work_close(work);
    forget_upload(work);
    forget(work, (const char *const[]){"plan", "plan_time", "place", NULL});
    json_array_clear(json_object_get(work->state, "steps"));
}

static bool adopt_plan_of_template(FillWork *work, GError **error)
{
    g_autofree char *path = fill_work_template_path(work);
    g_autofree char *plan = kept_plan_for_template(path);
    return !plan || kept_plan_adopt(work, plan, error);
}

static bool take_template(WebCall *call, GError **error)
{
    g_autoptr(FillWork) work = fill_work_take(call->parts[0], error);
    if (!work || !fill_earlier_keep(work, "template", error) ||
        !fill_earlier_make_room(work, "template", error))
        return false;
    /* A marketplace's next version of a template: the plan follows its columns by their names. */
    bool keeps_plan = json_object_get(work->state, "plan_time") && web_query_int(call, "newer", 0);
    g_autoptr(json_t) before = json_copy(work->state);
    start_afresh(work);
    if (keeps_plan) {
        json_object_set(work->state, "plan", json_object_get(before, "plan"));
        json_object_set(work->state, "plan_time", json_object_get(before, "plan_time"));
    }
    json_object_del(work->state, "template");
    g_autofree char *folder = fill_work_path(work, "template");
    g_autofree char *name = web_keep_upload(call, folder, error);
    if (!name)
        return false;
    json_object_set_new(work->state, "template", json_text(name));
    return adopt_plan_of_template(work, error) && fill_work_revise(work, error);
}

/* After a download, a new catalogue is next week's. Before one, it is a second try. */
static bool begin_catalogue(FillWork *work, GError **error)
{
    if (!fill_earlier_keep(work, "catalogue", error))
        return false;
    fill_work_close(work);
    const char *plan = json_get_text(work->state, "plan", NULL);
    const json_t *downloaded = json_object_get(work->state, "downloaded");
    int revision = json_get_int(work->state, "revision", 0), dropped = 0;
    bool is_all_kept =
        plan && !work->password && json_get_int(downloaded, "revision", -1) == revision;
    g_autofree char *id = g_strdup(plan);
    if (is_all_kept && !kept_plan_adopt(work, id, error))
        return false;
    json_object_set_new(
        work->state, "steps",
        is_all_kept ? json_array()
                    : fill_steps_for_new_data(json_object_get(work->state, "steps"), &dropped));
    forget_upload(work);
    json_object_set_new(work->state, "dropped", json_integer(dropped));
    json_array_clear(json_object_get(work->state, "catalogue"));
    return fill_earlier_make_room(work, "catalogue", error);
}

static bool take_catalogue(WebCall *call, GError **error)
{
    g_autoptr(FillWork) work = fill_work_take(call->parts[0], error);
    if (!work || (!web_query_int(call, "adds", 0) && !begin_catalogue(work, error)))
        return false;
    fill_work_close(work);
    g_autofree char *folder = fill_work_path(work, "catalogue");
    char *name = web_keep_upload(call, folder, error);
    if (!name)
        return false;
    json_array_append_new(json_object_get(work->state, "catalogue"), json_take_text(name));
    return fill_work_revise(work, error);
}

static json_t *fetch_all(const json_t *urls, const char *folder, GError **error)
{
    if (!state_make_folder(folder, error))
        return NULL;
    g_autoptr(Root) root = root_open(folder, error);
    g_autoptr(json_t) names = json_array();
    EACH_JSON_AT (i, url, root ? urls : NULL) {
        progress_report(json_string_value(url), i, json_array_size(urls));
        char *name =
            keep_going(error) ? source_fetch(root, json_string_value(url), true, error) : NULL;
        if (!name)
            return NULL;
        json_array_append_new(names, json_take_text(name));
    }
    return root ? g_steal_pointer(&names) : NULL;
}

/* The earlier catalogue stays unless every page arrives. */
static json_t *fetch_pages(G_GNUC_UNUSED WebTask *task, void *order, GError **error)
{
    g_autoptr(FillWork) work = fill_work_take_for_task(json_get_text(order, "id", ""), error);
    if (!work)
        return NULL;
    g_autofree char *arriving = fill_work_path(work, "arriving");
    state_remove(arriving);
    g_autofree char *folder = fill_work_path(work, "catalogue");
    g_autoptr(json_t) names = fetch_all(json_object_get(order, "urls"), arriving, error);
    if (!names || !begin_catalogue(work, error) ||
        (rename(arriving, folder) && !file_fail_to_write(folder, error)))
        return NULL;
    json_object_set(work->state, "catalogue", names);
    return fill_work_revise(work, error) ? json_object() : NULL;
}

static void free_order(void *order)
{
    json_decref(order);
}

static bool take_urls(WebCall *call, GError **error)
{
    const json_t *urls = json_object_get(call->body, "urls");
    g_autofree char *folder = web_folder_find("fill", call->parts[0], error);
    if (!folder)
        return false;
    if (!json_array_size(urls))
        return fail(error, FAIL_USAGE, "give the address of at least one page");
    EACH_JSON (url, urls)
        if (!json_is_string(url) || !source_is_url(json_string_value(url)))
            return fail(error, FAIL_USAGE, "'%s' is no web address; one begins with https://",
                        json_is_string(url) ? json_string_value(url) : "");
    json_t *order = json_pack("{ss so}", "id", call->parts[0], "urls", json_deep_copy(urls));
    return web_task_start(call->parts[0], fetch_pages, order, free_order, error);
}

static bool take_plan(WebCall *call, GError **error)
{
    g_autoptr(FillWork) work = fill_work_take(call->parts[0], error);
    if (!work || !fill_earlier_keep(work, "plan", error))
        return false;
    const char *plan = json_get_text(call->body, "plan", NULL);
    start_afresh(work);
    return (!plan || kept_plan_adopt(work, plan, error)) && fill_work_revise(work, error);
}

static bool move_place(WebCall *call, GError **error)
{
    g_autoptr(FillWork) work = fill_work_take(call->parts[0], error);
    if (!work || !fill_work_check_revision(work, call, error) || !fill_work_survey(work, error))
        return false;
    const char *sheet = json_get_text(call->body, "sheet", "");
    KnownRows rows = {.header_row = json_get_int(call->body, "header_row", 0),
                      .data_start_row = json_get_int(call->body, "data_start_row", 0)};
    bool is_given = rows.header_row || rows.data_start_row;
    if (is_given && (rows.header_row < 1 || rows.data_start_row <= rows.header_row ||
                     rows.data_start_row > MAX_ROWS))
        return fail(error, FAIL_USAGE, "products start below the row of the column names");
    Survey *trial = survey_new(work->template, sheet, rows, error);
    if (!trial)
        return false;
    g_autofree char *chosen = g_strdup(trial->sheet->name);
    survey_free(trial);
    if (!fill_earlier_keep(work, "place", error) || !fill_work_survey(work, error))
        return false;
    bool is_other_sheet = !g_str_equal(chosen, work->survey->sheet->name);
    if (is_other_sheet)
        start_afresh(work);
    fill_work_close(work);
    json_object_set_new(work->state, "place",
                        json_pack("{so si si}", "sheet", json_text(sheet), "header_row",
                                  rows.header_row, "data_start_row", rows.data_start_row));
    const char *changed = json_get_text(json_object_get(work->state, "earlier"), "changed", NULL);
    if (changed && !is_other_sheet && fill_work_open(work, NULL) &&
        !json_get_int(work->state, "dropped", 0))
        fill_earlier_forget(work);
    return fill_work_revise(work, error) && fill_work_answer(work, call, error);
}

/* For a template and a catalogue that were dropped in each other's places. */
static bool swap_files(WebCall *call, GError **error)
{
    g_autoptr(FillWork) work = fill_work_take(call->parts[0], error);
    if (!work || !fill_work_check_revision(work, call, error))
        return false;
    g_autoptr(json_t) template = json_incref(json_object_get(work->state, "template"));
    json_t *catalogue = json_object_get(work->state, "catalogue");
    if (!template || json_array_size(catalogue) != 1)
        return fail(error, FAIL_USAGE, "only a template and one catalogue can change places");
    fill_earlier_forget(work);
    start_afresh(work);
    g_autofree char *first = fill_work_path(work, "template");
    g_autofree char *second = fill_work_path(work, "catalogue");
    g_autofree char *aside = fill_work_path(work, "arriving");
    state_remove(aside);
    if (rename(first, aside) || rename(second, first) || rename(aside, second))
        return file_fail_to_write(work->folder, error);
    json_object_set(work->state, "template", json_array_get(catalogue, 0));
    json_array_set(catalogue, 0, template);
    return adopt_plan_of_template(work, error) && fill_work_revise(work, error) &&
           fill_work_answer(work, call, error);
}

static bool draw_header(WebCall *call, GError **error)
{
    g_autoptr(FillWork) work = fill_work_take(call->parts[0], error);
    const Survey *survey = work ? fill_work_survey(work, error) : NULL;
    return survey && web_answer_png(call, template_header_picture(survey, error));
}

const WebRoute fill_file_routes[] = {
    {"GET", "/api/fills", list_work},
    {"POST", "/api/fills", begin_fill},
    {"DELETE", "/api/fills/*", delete_fill},
    {"DELETE", "/api/plans/*", delete_plan},
    {"POST", "/api/fills/*/template", take_template, .takes_file = true},
    {"POST", "/api/fills/*/catalogue", take_catalogue, .takes_file = true},
    {"POST", "/api/fills/*/pages", take_urls},
    {"POST", "/api/fills/*/plan", take_plan},
    {"POST", "/api/fills/*/place", move_place},
    {"POST", "/api/fills/*/swap", swap_files},
    {"GET", "/api/fills/*/header.png", draw_header},
    {0},
};
