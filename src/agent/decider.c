#include "agent/decider.h"

#include "agent/inquiry.h"
#include "base/file.h"
#include "host/state.h"
#include "tools/fill_decisions.h"

/* The steps are taken for so many batches at a time, and a failure loses no more than those. */
enum { BATCHES_IN_ROUND = 5 };

struct ModelDecider {
    ToolContext *context;
    DeciderSetup setup;
    GHashTable *tried;     /* What the model has been asked in vain is left to the user. */
    char *unfinished_path; /* NULL until there is a question. */
};

/* Answers that no stored result has */

/* They are a model's own, so a second try with another model starts afresh. */
static char *path_of_unfinished(const ToolContext *context, const Model *model)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *template = g_canonicalize_filename(context->job->original, NULL);
    g_checksum_update(checksum, (const guchar *)template, (gssize)strlen(template) + 1);
    g_checksum_update(checksum, (const guchar *)model->settings->model, -1);
    g_autofree char *folder = state_folder(STATE_ANSWERS);
    return g_strdup_printf("%s/%.16s.json", folder, g_checksum_get_string(checksum));
}

static void load_unfinished(ModelDecider *decider, const Model *model)
{
    decider->unfinished_path = path_of_unfinished(decider->context, model);
    g_autoptr(json_t) kept = json_load_file(decider->unfinished_path, 0, NULL);
    json_object_update_recursive(decider->context->deciding->memory, kept);
}

static size_t save_unfinished(const ModelDecider *decider)
{
    json_t *memory = decider->context->deciding->memory;
    size_t count = 0;
    EACH_MEMBER (rule, answers, memory)
        count += json_object_size(answers);
    g_autofree char *folder = g_path_get_dirname(decider->unfinished_path);
    char *text = json_compact(memory);
    g_autoptr(GBytes) file = g_bytes_new_take(text, strlen(text));
    bool is_saved = count && g_mkdir_with_parents(folder, 0700) == 0 &&
                    file_write(decider->unfinished_path, file, NULL);
    return is_saved ? count : 0;
}

/* Asking */

/* The open decisions that the model has not had yet, as a list for each menu. */
static GPtrArray *open_by_menu(const ModelDecider *decider, const ColumnDecisions *column)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_menu = g_hash_table_new(NULL, NULL);
    EACH (Decision, decision, column->decisions) {
        g_autofree char *key = g_strconcat(column->signature, decision->key, NULL);
        if (decision->state != DECISION_OPEN || g_hash_table_contains(decider->tried, key))
            continue;
        GPtrArray *group = g_hash_table_lookup(by_menu, decision->menu);
        if (!group) {
            g_ptr_array_add(groups, group = g_ptr_array_new());
            g_hash_table_insert(by_menu, decision->menu, group);
        }
        g_ptr_array_add(group, decision);
    }
    return groups;
}

/* "About 4,300" would claim too much. */
static int64_t roughly(int64_t count)
{
    int64_t step = 1;
    while (count > 100 * step)
        step *= 10;
    return (count + step - 1) / step * step;
}

static bool announce_cost(Batcher *batcher, const GPtrArray *groups, GError **error)
{
    int64_t cost = 0;
    EACH (const GPtrArray, group, groups)
        EACH (const Decision, decision, group) {
            cost += inquiry_cost(batcher, decision);
            batcher->total++;
        }
    const Usage *usage = &batcher->spending->usage;
    int64_t left = batcher->model->settings->job_tokens - usage->input - usage->output;
    if (cost > left)
        return fail(error, FAIL_REFUSED,
                    "asking about %d product(s) takes about %" G_GINT64_FORMAT
                    " tokens, and the job has %" G_GINT64_FORMAT
                    " left; raise MAX_JOB_TOKENS, or read fewer fields",
                    batcher->total, roughly(cost), MAX(left, 0));
    listener_notice(batcher->listener,
                    "column %s: asking the model about %d product(s), which takes about "
                    "%" G_GINT64_FORMAT " tokens",
                    batcher->column->title, batcher->total, roughly(cost));
    batch_tell_progress(batcher);
    return true;
}

static void ask_in_rounds(Batcher *batcher, const GPtrArray *group)
{
    guint size = (guint)(BATCHES_IN_ROUND * batch_size(batcher->model));
    for (guint start = 0; start < group->len && !batch_has_stopped(batcher); start += size) {
        g_autoptr(GPtrArray) round = g_ptr_array_new();
        for (guint i = start; i < MIN(start + size, group->len); i++)
            g_ptr_array_add(round, group->pdata[i]);
        inquire(batcher, round);
    }
}

static bool decide(void *data, ColumnDecisions *column, GError **error)
{
    ModelDecider *decider = data;
    const DeciderSetup *setup = &decider->setup;
    Model *model;
    if (!setup->open_model(setup->data, &model, error))
        return false;
    if (!model)
        return true;
    decider->context->deciding->has_small_model = batch_model_is_small(model);
    if (!decider->unfinished_path) {
        load_unfinished(decider, model);
        decisions_recall(column, decider->context->deciding->memory);
    }
    g_autoptr(GPtrArray) groups = open_by_menu(decider, column);
    Batcher batcher = {
        .model = model, .spending = setup->spending, .listener = setup->listener, .column = column};
    if (!groups->len || !announce_cost(&batcher, groups, error))
        return !groups->len;
    EACH (const GPtrArray, group, groups)
        ask_in_rounds(&batcher, group);
    if (batcher.error) {
        g_propagate_error(error, batcher.error);
        return false;
    }
    EACH (const Decision, decision, column->decisions)
        if (decision->state == DECISION_OPEN)
            g_hash_table_add(decider->tried, g_strconcat(column->signature, decision->key, NULL));
    if (batcher.settled < batcher.total)
        listener_notice(setup->listener, "column %s: the model gave no answer for %d product(s)",
                        column->title, batcher.total - batcher.settled);
    return true;
}

ModelDecider *model_decider_new(ToolContext *context, DeciderSetup setup)
{
    ModelDecider *decider = g_new(ModelDecider, 1);
    *decider =
        (ModelDecider){.context = context,
                       .setup = setup,
                       .tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    context->deciding->decider = (Decider){.decide = decide, .data = decider};
    return decider;
}

size_t model_decider_finish(ModelDecider *decider)
{
    size_t kept = 0;
    decider->context->deciding->decider = (Decider){0};
    if (decider->unfinished_path && decider->context->job->stored)
        state_remove(decider->unfinished_path);
    else if (decider->unfinished_path)
        kept = save_unfinished(decider);
    g_hash_table_unref(decider->tried);
    g_free(decider->unfinished_path);
    g_free(decider);
    return kept;
}
