/* The settings view: setting a model up, and testing it. */
#include "agent/checkup.h"
#include "base/cancel.h"
#include "host/state.h"
#include "model/saved.h"
#include "web/folder.h"
#include "web/task.h"

static bool answer_settings(WebCall *call, G_GNUC_UNUSED GError **error)
{
    return web_answer_json(call, settings_describe());
}

static bool answer_save(WebCall *call, GError **error)
{
    /* Saving reads the earlier key, and must not meet another save halfway. */
    static GMutex saving;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&saving);
    ModelChoices chosen = {.provider = json_get_text(call->body, "provider", ""),
                           .model = json_get_text(call->body, "model", ""),
                           .base_url = json_get_text(call->body, "base_url", "")};
    return settings_save(&chosen, json_get_text(call->body, "key", ""), error) &&
           answer_settings(call, error);
}

static bool answer_forget(WebCall *call, GError **error)
{
    return saved_model_forget(error) && answer_settings(call, error);
}

static void tell_check(void *task, const char *check, Health health, const char *message)
{
    g_autoptr(json_t) event = json_pack("{ss ss ss so}", "event", "check", "check", check, "status",
                                        health_name(health), "message", json_text(message));
    web_task_tell(task, event);
}

static json_t *test_model(WebTask *task, G_GNUC_UNUSED void *data, GError **error)
{
    g_autofree char *id = web_folder_new("test", error);
    g_autofree char *folder = id ? web_folder_find("test", id, error) : NULL;
    if (!folder)
        return NULL;
    /* A failure may point at a local server's log. */
    if (checkup_model(&(ModelChoices){0}, folder,
                      (CheckupListener){.take = tell_check, .data = task}))
        state_remove(folder);
    return keep_going(error) ? json_object() : NULL;
}

static bool answer_test(G_GNUC_UNUSED WebCall *call, GError **error)
{
    web_task_stop("settings");
    return web_task_start("settings", test_model, NULL, NULL, error);
}

const WebRoute settings_routes[] = {
    {"GET", "/api/settings", answer_settings},
    {"POST", "/api/settings", answer_save},
    {"DELETE", "/api/settings", answer_forget},
    {"POST", "/api/settings/test", answer_test},
    {0},
};
