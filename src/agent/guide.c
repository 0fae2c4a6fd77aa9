#include "agent/guide.h"

#include "base/file.h"
#include "model/question.h"

json_t *guide_one_of(const GPtrArray *options)
{
    return json_pack("{ss so}", "type", "string", "enum", json_texts(options));
}

static bool has_budget(Guide *guide)
{
    const Usage *usage = &guide->spending->usage;
    int budget = guide->model->settings->job_tokens;
    return usage->input + usage->output < budget ||
           fail(&guide->error, FAIL_REFUSED,
                "the job has used its budget of %d tokens; raise MAX_JOB_TOKENS", budget);
}

json_t *guide_ask(Guide *guide, const char *question, json_t *properties)
{
    /* A small model chooses far better once it has said what it is choosing for. */
    g_autoptr(json_t) all = json_pack("{s{ss}}", "meaning", "type", "string");
    json_object_update_new(all, properties);
    if (guide->error || !has_budget(guide))
        return NULL;
    const Listener *listener = guide->model->listener;
    listener_tell(listener, "question", json_pack("{so}", "text", json_text(question)));
    ModelQuestion put = {.system =
                             embedded_file(guide->prompt ? guide->prompt : "prompts/guided.md"),
                         .text = question,
                         .properties = all,
                         .longest_text = guide->longest_text};
    json_t *answer;
    g_autoptr(Reply) reply = model_put_question(guide->model, put, &answer, &guide->error);
    if (reply)
        spending_record(guide->spending, reply, listener);
    return answer;
}

int guide_choose(Guide *guide, const char *question, const GPtrArray *options)
{
    g_autoptr(json_t) answer =
        guide_ask(guide, question, json_pack("{so}", "choice", guide_one_of(options)));
    const char *choice = json_get_text(answer, "choice", NULL);
    guint place;
    return choice && g_ptr_array_find_with_equal_func((GPtrArray *)options, choice, g_str_equal,
                                                      &place)
               ? (int)place
               : -1;
}
