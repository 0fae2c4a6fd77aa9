#include "agent/batch.h"

#include "base/cancel.h"
#include "base/file.h"
#include "base/text.h"
#include "model/question.h"

enum {
    SERVICE_BATCH = 20,
    OLLAMA_BATCH = 4,
    /* Its server keeps the start of the last request, so a batch would save it nothing. */
    LOCAL_BATCH = 1,
    SERVICE_BATCH_TOKENS = 6000,
    SMALL_BATCH_TOKENS = 1200,
    HELP_CHARACTERS = 160,
    SERVICE_FIELD_CHARACTERS = 800,
    SMALL_FIELD_CHARACTERS = 160, /* What a product is stands at the start. */
    SMALL_SEARCHED_CHARACTERS = 500,
    MOST_GARBLED = 3,
    /* German needs a third more letters than English, and English thrice as many as Chinese. */
    GROWTH_IN_WRITING = 2,
};

bool batch_model_is_small(const Model *model)
{
    return model->local || model->is_ollama || model->settings->provider == PROVIDER_OLLAMA;
}

int batch_size(const Model *model)
{
    return model->local ? LOCAL_BATCH : batch_model_is_small(model) ? OLLAMA_BATCH : SERVICE_BATCH;
}

GString *batch_describe_column(const ColumnDecisions *column)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "Column: %s\n", column->title);
    g_autofree char *help = text_excerpt(column->help, HELP_CHARACTERS);
    if (*help)
        g_string_append_printf(text, "The template says of it: %s\n", help);
    if (*column->instruction)
        g_string_append_printf(text, "The seller's instruction: %s\n", column->instruction);
    return text;
}

void batch_describe_product(const Batcher *batcher, const Decision *decision, GString *text)
{
    const ColumnDecisions *column = batcher->column;
    size_t most = !batch_model_is_small(batcher->model) ? SERVICE_FIELD_CHARACTERS
                  : column->task == TASK_CHOOSE         ? SMALL_FIELD_CHARACTERS
                                                        : SMALL_SEARCHED_CHARACTERS;
    for (guint i = 0; decision->texts[i]; i++) {
        const char *whole = decision->texts[i];
        g_autofree char *shown =
            column->task >= TASK_WRITE ? g_strdup(whole) : text_excerpt(whole, most);
        if (*shown)
            g_string_append_printf(text, "%s: %s\n", (char *)column->fields->pdata[i], shown);
    }
}

void batch_tell_progress(const Batcher *batcher)
{
    listener_tell(batcher->listener, "deciding",
                  json_pack("{so si si}", "column", json_text(batcher->column->title), "done",
                            batcher->settled, "total", batcher->total));
}

typedef struct {
    GString *text;
    json_t *properties;
    GPtrArray *inquiries;
    GPtrArray *names; /* For each inquiry, the JSON of its own properties. */
    int tokens, options, longest;
} Batch;

static void batch_clear(Batch *batch)
{
    g_string_free(batch->text, true);
    json_decref(batch->properties);
    g_ptr_array_unref(batch->inquiries);
    g_ptr_array_unref(batch->names);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Batch, batch_clear)

static void release_json(void *json)
{
    json_decref(json);
}

static char *numbered(const Batcher *batcher, const char *name, guint place)
{
    return batch_size(batcher->model) == 1 ? g_strdup(name)
                                           : g_strdup_printf("%s_%u", name, place + 1);
}

/* False when the batch is full. The first product always fits. */
static bool batch_add(const Batcher *batcher, const BatchStep *step, Batch *batch, Inquiry *inquiry)
{
    guint place = batch->inquiries->len;
    if ((int)place == batch_size(batcher->model))
        return false;
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(json_t) own = json_object();
    step->pose(batcher, inquiry, step->data, text, own);
    int tokens = estimate_tokens(text->str), options = 0;
    EACH_MEMBER (name, property, own)
        options += (int)json_array_size(json_object_get(property, "enum"));
    int room = batch_model_is_small(batcher->model) ? SMALL_BATCH_TOKENS : SERVICE_BATCH_TOKENS;
    if (batcher->column->task >= TASK_WRITE)
        room = MIN(room, batcher->model->turn_tokens) / GROWTH_IN_WRITING;
    if (place && (batch->tokens + tokens > room || batch->options + options > MOST_OPTIONS))
        return false;
    batch->tokens += tokens;
    batch->options += options;
    if (batcher->column->task >= TASK_WRITE)
        batch->longest = MAX(batch->longest, GROWTH_IN_WRITING * (int)text->len);
    if (batch_size(batcher->model) == 1)
        g_string_append_printf(batch->text, "\n%s", text->str);
    else
        g_string_append_printf(batch->text, "\nProduct %u\n%s", place + 1, text->str);
    EACH_MEMBER (name, property, own) {
        g_autofree char *key = numbered(batcher, name, place);
        json_object_set(batch->properties, key, property);
    }
    g_ptr_array_add(batch->inquiries, inquiry);
    g_ptr_array_add(batch->names, g_steal_pointer(&own));
    return true;
}

/* The answers are JSON, which is of no use to someone who watches. */
static void pass_on_all_but_pieces(void *listener, const json_t *event)
{
    static const char *const pieces[] = {"text", "reasoning", NULL};
    const Listener *real = listener;
    if (!g_strv_contains(pieces, json_get_text(event, "event", "")))
        real->take(real->data, event);
}

static json_t *batch_send(Batcher *batcher, const Batch *batch)
{
    Model *model = batcher->model;
    const Usage *usage = &batcher->spending->usage;
    if (usage->input + usage->output + estimate_tokens(batch->text->str) >
        model->settings->job_tokens)
        return fail_null(&batcher->error, FAIL_REFUSED,
                         "the job has used its budget of %d tokens after %d of %d product(s); "
                         "raise MAX_JOB_TOKENS",
                         model->settings->job_tokens, batcher->settled, batcher->total);
    ModelQuestion question = {.system = embedded_file("prompts/decide.md"),
                              .text = batch->text->str,
                              .properties = batch->properties,
                              .longest_text = batch->longest};
    const Listener *usual = model->listener;
    Listener quiet = {.take = pass_on_all_but_pieces, .data = (void *)usual};
    json_t *answer;
    model->listener = &quiet;
    g_autoptr(Reply) reply = model_put_question(model, question, &answer, &batcher->error);
    model->listener = usual;
    if (reply) {
        spending_record(batcher->spending, reply, batcher->listener);
        batcher->spending->aside++;
    }
    return answer;
}

static bool is_allowed(const json_t *property, const json_t *given)
{
    const json_t *options = json_object_get(property, "enum");
    EACH_JSON (option, options)
        if (json_equal(option, given))
            return true;
    return !options && json_is_string(given);
}

/* The product's own part of the answer, under its plain names; NULL unless that is whole. */
static json_t *own_reply(const Batcher *batcher, const Batch *batch, guint place,
                         const json_t *answer)
{
    g_autoptr(json_t) reply = json_object();
    EACH_MEMBER (name, property, (json_t *)batch->names->pdata[place]) {
        g_autofree char *key = numbered(batcher, name, place);
        json_t *given = json_object_get(answer, key);
        if (!is_allowed(property, given))
            return NULL;
        json_object_set_new(reply, name, json_text(json_string_value(given)));
    }
    return g_steal_pointer(&reply);
}

static void batch_run(Batcher *batcher, const BatchStep *step, const Batch *batch)
{
    g_autoptr(json_t) answer = batch_send(batcher, batch);
    if (batcher->error)
        return;
    batcher->garbled++;
    for (guint place = 0; place < batch->inquiries->len; place++) {
        g_autoptr(json_t) reply = own_reply(batcher, batch, place, answer);
        if (!reply)
            continue;
        batcher->garbled = 0;
        step->take(batcher, batch->inquiries->pdata[place], step->data, reply);
    }
    batch_tell_progress(batcher);
}

bool batch_has_stopped(const Batcher *batcher)
{
    return batcher->error || batcher->garbled >= MOST_GARBLED;
}

void batch_ask(Batcher *batcher, const BatchStep *step, const GPtrArray *inquiries)
{
    guint next = 0;
    while (next < inquiries->len && !batch_has_stopped(batcher) && keep_going(&batcher->error)) {
        g_auto(Batch) batch = {.text = batch_describe_column(batcher->column),
                               .properties = json_object(),
                               .inquiries = g_ptr_array_new(),
                               .names = g_ptr_array_new_with_free_func(release_json)};
        g_string_append_printf(batch.text, "%s\n", step->request);
        while (next < inquiries->len && batch_add(batcher, step, &batch, inquiries->pdata[next]))
            next++;
        batch_run(batcher, step, &batch);
    }
}
