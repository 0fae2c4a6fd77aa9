/*
 * A short list is shown whole. A long one cannot be, and a product's own words seldom find its
 * entry: they may be a brand, a model number or another language. So the model first says what the
 * product is, in the list's language. Those words find a shortlist, from which it chooses. If it
 * turns that down, it walks the list's tree from the top, one level at a time.
 */
#include "agent/inquiry.h"

#include "base/text.h"
#include "template/decision/wording.h"

enum {
    WHOLE_LIST = 40,
    SERVICE_SHORTLIST = 20,
    SMALL_SHORTLIST = 10,
    MOST_BRANCHES = 60,
    LANGUAGE_SAMPLES = 4,
    /* For the estimate. */
    REQUEST_TOKENS = 200,
    ANSWER_TOKENS = 40,
    OPTION_TOKENS = 12,
};

static guint shortlist_size(const Batcher *batcher)
{
    return batch_model_is_small(batcher->model) ? SMALL_SHORTLIST : SERVICE_SHORTLIST;
}

static void inquiry_free(void *data)
{
    Inquiry *inquiry = data;
    g_free(inquiry->name);
    g_free(inquiry->quote);
    g_free(inquiry->answer);
    g_clear_pointer(&inquiry->branches, g_ptr_array_unref);
    g_clear_pointer(&inquiry->scope, g_ptr_array_unref);
    g_free(inquiry);
}

static void keep_text(char **slot, const json_t *reply, const char *key)
{
    const char *text = json_get_text(reply, key, NULL);
    if (!text)
        return;
    g_free(*slot);
    *slot = g_strstrip(g_strdup(text));
}

static bool says_nothing(const char *text)
{
    return !text || !*text || text_equal_nocase(text, DECISION_UNKNOWN);
}

static void settle(Batcher *batcher, Inquiry *inquiry, const char *answer)
{
    decision_settle(inquiry->decision, answer);
    batcher->settled++;
}

/* An answer that only a quote supports waits to be confirmed. */
static void judge(Batcher *batcher, Inquiry *inquiry, const char *answer)
{
    Support support =
        answer ? decision_support(batcher->column, inquiry->decision, answer, inquiry->quote)
               : SUPPORT_NONE;
    if (support == SUPPORT_QUOTED)
        inquiry->answer = g_strdup(answer);
    else
        settle(batcher, inquiry, support == SUPPORT_SURE ? answer : "");
}

/* Options */

static void want_text(json_t *properties, const char *name)
{
    json_object_set_new(properties, name, json_pack("{ss}", "type", "string"));
}

/* Strict schemas allow no double quote or line break in an option. */
static char *option_text(const MenuBranch *branch)
{
    char *text = g_strdelimit(g_strdelimit(g_strdup(branch->name), "\"", '\''), "\r\n\t", ' ');
    if (!g_str_equal(text, DECISION_UNKNOWN))
        return text;
    text[0] = g_ascii_toupper(text[0]);
    return text;
}

static void want_option(json_t *properties, const char *name, const GPtrArray *branches)
{
    json_t *options = json_array();
    EACH (const MenuBranch, branch, branches)
        json_array_append_new(options, json_take_text(option_text(branch)));
    json_array_append_new(options, json_string(DECISION_UNKNOWN));
    json_object_set_new(properties, name, json_pack("{ss so}", "type", "string", "enum", options));
}

static void append_options(GString *text, const GPtrArray *branches)
{
    EACH (const MenuBranch, branch, branches) {
        g_autofree char *name = option_text(branch);
        g_string_append_printf(text, *branch->within ? "- %s (%s)\n" : "- %s%s\n", name,
                               branch->within);
    }
}

static const MenuBranch *chosen(const GPtrArray *branches, const json_t *reply, const char *key)
{
    EACH (const MenuBranch, branch, branches) {
        g_autofree char *name = option_text(branch);
        if (g_str_equal(name, json_get_text(reply, key, "")))
            return branch;
    }
    return NULL;
}

static const char *only_value(const MenuBranch *branch)
{
    return branch ? ((const MenuEntry *)branch->entries->pdata[0])->value : NULL;
}

/* In one step: free text, or a short list. `branches` is NULL for the first. */

static void pose_directly(const Batcher *batcher, const Inquiry *inquiry, const void *branches,
                          GString *text, json_t *properties)
{
    batch_describe_product(batcher, inquiry->decision, text);
    if (inquiry->answer)
        g_string_append_printf(text, "This had %ld characters, which is too many: %s\n",
                               g_utf8_strlen(inquiry->answer, -1), inquiry->answer);
    /* A small model chooses far better once it has said what it is choosing for. */
    if (batcher->column->task < TASK_WRITE)
        want_text(properties, batcher->column->task == TASK_CHOOSE ? "is" : "quote");
    if (branches)
        want_option(properties, "answer", branches);
    else
        want_text(properties, "answer");
}

static void take_directly(Batcher *batcher, Inquiry *inquiry, const void *branches,
                          const json_t *reply)
{
    bool is_second_try = inquiry->answer != NULL;
    g_clear_pointer(&inquiry->answer, g_free);
    keep_text(&inquiry->quote, reply, "quote");
    g_autofree char *text = NULL;
    keep_text(&text, reply, "answer");
    if (branches)
        judge(batcher, inquiry, only_value(chosen(branches, reply, "answer")));
    else if (batcher->column->task >= TASK_WRITE && !is_second_try &&
             !decision_fits(batcher->column, text))
        inquiry->answer = g_steal_pointer(&text);
    else
        judge(batcher, inquiry, says_nothing(text) ? NULL : text);
}

static GPtrArray *with_answers_pending(const GPtrArray *inquiries)
{
    GPtrArray *pending = g_ptr_array_new();
    EACH (Inquiry, inquiry, inquiries)
        if (inquiry->answer && inquiry->decision->state == DECISION_OPEN)
            g_ptr_array_add(pending, inquiry);
    return pending;
}

static void ask_directly(Batcher *batcher, const GPtrArray *inquiries, const Menu *menu)
{
    static const char *const requests[] = {
        [TASK_CHOOSE] = "Say in a few words what the product is. Then choose what suits it.",
        [TASK_EXTRACT] = ("Quote the few words of the product's text that state this column's "
                          "value, and then give the value. If the text does not state it, both are "
                          "\"" DECISION_UNKNOWN "\"."),
        [TASK_WRITE] = "Write this column's text for the product. Add no fact and no number.",
        [TASK_SHORTEN] = ("Shorten the product's first text by leaving out the words that matter "
                          "least. Keep its language, and add no word."),
    };
    const ColumnDecisions *column = batcher->column;
    g_autoptr(GString) request = g_string_new(requests[column->task]);
    if (column->longest && column->task >= TASK_WRITE)
        g_string_append_printf(request, " Use at most %d characters.", column->longest);
    g_autoptr(GPtrArray) branches = menu ? menu_leaves(menu->entries) : NULL;
    if (branches)
        append_options(g_string_append(request, " The column takes only these:\n"), branches);
    BatchStep step = {
        .request = request->str, .pose = pose_directly, .take = take_directly, .data = branches};
    batch_ask(batcher, &step, inquiries);
    g_autoptr(GPtrArray) too_long = with_answers_pending(inquiries);
    if (column->task >= TASK_WRITE)
        batch_ask(batcher, &step, too_long);
}

/* A long list, first step: what to look for. */

static void pose_naming(const Batcher *batcher, const Inquiry *inquiry,
                        const void *data G_GNUC_UNUSED, GString *text, json_t *properties)
{
    batch_describe_product(batcher, inquiry->decision, text);
    if (batcher->column->task == TASK_EXTRACT)
        want_text(properties, "quote");
    want_text(properties, "is");
    if (batcher->column->task == TASK_CHOOSE)
        want_text(properties, "synonym");
}

static void take_naming(Batcher *batcher, Inquiry *inquiry, const void *data G_GNUC_UNUSED,
                        const json_t *reply)
{
    Menu *menu = inquiry->decision->menu;
    keep_text(&inquiry->quote, reply, "quote");
    keep_text(&inquiry->name, reply, "is");
    g_autofree char *own = decision_text(inquiry->decision);
    if (batcher->column->task == TASK_EXTRACT) {
        const MenuEntry *entry = menu_find(menu, inquiry->quote);
        bool is_stated = !says_nothing(inquiry->quote) && wording_holds(own, inquiry->quote);
        if (!is_stated || entry) {
            judge(batcher, inquiry, is_stated ? entry->value : NULL);
            return;
        }
    } else {
        inquiry->scope = g_ptr_array_ref(menu->entries);
    }
    g_autofree char *names =
        g_strjoin(" ", inquiry->name, json_get_text(reply, "synonym", NULL), NULL);
    MenuQuery query = {.name = names, .text = inquiry->quote ? inquiry->quote : own};
    g_autoptr(GPtrArray) shortlist = menu_shortlist(menu, query, shortlist_size(batcher));
    inquiry->branches = menu_leaves(shortlist);
}

/* The tree's sections are not shown, since a small model would give one of those as the name. */
static void ask_for_names(Batcher *batcher, const GPtrArray *inquiries, const Menu *menu)
{
    g_autoptr(GString) request = g_string_new("The column takes entries such as ");
    for (guint i = 0; i < LANGUAGE_SAMPLES; i++) {
        const MenuEntry *entry =
            menu->entries->pdata[(2 * i + 1) * menu->entries->len / (2 * LANGUAGE_SAMPLES)];
        g_string_append_printf(request, "%s\"%s\"", i ? ", " : "", menu_entry_name(entry));
    }
    g_string_append(request,
                    batcher->column->task == TASK_EXTRACT
                        ? ".\nQuote the few words of the product's text that state this column's "
                          "value, or say \"" DECISION_UNKNOWN "\". Then say what that is in the "
                          "language of those entries."
                        : ".\nWhat is this thing? Give its everyday name in the language of those "
                          "entries, in one to three words without brand or size, and a synonym.");
    BatchStep step = {.request = request->str, .pose = pose_naming, .take = take_naming};
    batch_ask(batcher, &step, inquiries);
}

/* A long list, further steps: a shortlist, and then the tree. */

/* A level with hundreds of branches is narrowed to those whose words are likeliest. */
static GPtrArray *next_level(const Batcher *batcher, const Inquiry *inquiry)
{
    const GPtrArray *scope = inquiry->scope;
    if (scope->len <= shortlist_size(batcher))
        return menu_leaves(scope);
    g_autoptr(GPtrArray) branches = menu_branches(scope);
    if (branches->len <= MOST_BRANCHES)
        return g_steal_pointer(&branches);
    /* At the top, that is the shortlist which it has turned down. */
    if (scope == inquiry->decision->menu->entries)
        return NULL;
    MenuQuery query = {.name = inquiry->name, .text = inquiry->decision->texts[0], .within = scope};
    g_autoptr(GPtrArray) likeliest = menu_shortlist(inquiry->decision->menu, query, MOST_BRANCHES);
    return menu_leaves(likeliest);
}

/* With no options in hand, it goes on in the tree. With no tree left, the answer is unknown. */
static void walk_on(Batcher *batcher, Inquiry *inquiry)
{
    g_clear_pointer(&inquiry->branches, g_ptr_array_unref);
    if (inquiry->scope)
        inquiry->branches = next_level(batcher, inquiry);
    g_clear_pointer(&inquiry->scope, g_ptr_array_unref);
    if (inquiry->branches && inquiry->branches->len)
        return;
    g_clear_pointer(&inquiry->branches, g_ptr_array_unref);
    settle(batcher, inquiry, "");
}

static void pose_choice(const Batcher *batcher, const Inquiry *inquiry,
                        const void *data G_GNUC_UNUSED, GString *text, json_t *properties)
{
    batch_describe_product(batcher, inquiry->decision, text);
    g_string_append_printf(text, "That is: %s\nOptions:\n", inquiry->name);
    append_options(text, inquiry->branches);
    want_option(properties, "answer", inquiry->branches);
}

/* A small model picks from a list even when nothing fits, but can tell so when asked about one. */
static bool doubts_choices(const Batcher *batcher)
{
    return batcher->column->task == TASK_CHOOSE && batch_model_is_small(batcher->model);
}

static void take_choice(Batcher *batcher, Inquiry *inquiry, const void *data G_GNUC_UNUSED,
                        const json_t *reply)
{
    g_autoptr(GPtrArray) branches = g_steal_pointer(&inquiry->branches);
    const MenuBranch *branch = chosen(branches, reply, "answer");
    inquiry->has_answered = true;
    if (branch && branch->entries->len == 1) {
        if (doubts_choices(batcher))
            inquiry->answer = g_strdup(only_value(branch));
        else
            judge(batcher, inquiry, only_value(branch));
        return;
    }
    if (branch)
        inquiry->scope = g_ptr_array_ref(branch->entries);
    walk_on(batcher, inquiry);
}

static void pose_doubt(const Batcher *batcher G_GNUC_UNUSED, const Inquiry *inquiry,
                       const void *data G_GNUC_UNUSED, GString *text, json_t *properties)
{
    const MenuEntry *entry = menu_find(inquiry->decision->menu, inquiry->answer);
    g_autofree char *path = g_strjoinv(" > ", entry->path);
    g_string_append_printf(text, "Product: %s (%s)\nListed under: %s\n", inquiry->decision->name,
                           inquiry->name, path);
    json_object_set_new(properties, "answer",
                        json_pack("{ss s[ss]}", "type", "string", "enum", "right", "wrong"));
}

static void take_doubt(Batcher *batcher, Inquiry *inquiry, const void *data G_GNUC_UNUSED,
                       const json_t *reply)
{
    g_autofree char *answer = g_steal_pointer(&inquiry->answer);
    if (g_str_equal(json_get_text(reply, "answer", ""), "right"))
        judge(batcher, inquiry, answer);
    else
        walk_on(batcher, inquiry);
}

static void ask_for_choices(Batcher *batcher, const GPtrArray *inquiries)
{
    BatchStep choice = {.request =
                            "Choose the option that the product belongs to. If none suits it, "
                            "choose \"" DECISION_UNKNOWN "\".",
                        .pose = pose_choice,
                        .take = take_choice};
    BatchStep doubt = {.request = "Would a buyer look for this product where it is listed? Say "
                                  "whether the listing is right or wrong.",
                       .pose = pose_doubt,
                       .take = take_doubt};
    g_autoptr(GPtrArray) going = g_ptr_array_new();
    EACH (Inquiry, inquiry, inquiries) {
        if (inquiry->branches && !inquiry->branches->len)
            walk_on(batcher, inquiry);
        if (inquiry->branches)
            g_ptr_array_add(going, inquiry);
    }
    while (going->len) {
        EACH (Inquiry, inquiry, going)
            inquiry->has_answered = false;
        batch_ask(batcher, &choice, going);
        g_autoptr(GPtrArray) picked = with_answers_pending(going);
        if (doubts_choices(batcher))
            batch_ask(batcher, &doubt, picked);
        for (guint i = going->len; i-- > 0;) {
            const Inquiry *inquiry = going->pdata[i];
            if (!inquiry->has_answered || !inquiry->branches)
                g_ptr_array_remove_index(going, i);
        }
    }
}

/* Confirming is asked apart from the product, for which a small model finds any value true. */

static void pose_confirming(const Batcher *batcher G_GNUC_UNUSED, const Inquiry *inquiry,
                            const void *data G_GNUC_UNUSED, GString *text, json_t *properties)
{
    const Menu *menu = inquiry->decision->menu;
    const char *value = menu ? menu_entry_name(menu_find(menu, inquiry->answer)) : inquiry->answer;
    g_string_append_printf(text, "Words: %s\nValue: %s\n", inquiry->quote, value);
    want_text(properties, "meaning");
    json_object_set_new(
        properties, "answer",
        json_pack("{ss s[ss]}", "type", "string", "enum", "same thing", "different thing"));
}

static void take_confirming(Batcher *batcher, Inquiry *inquiry, const void *data G_GNUC_UNUSED,
                            const json_t *reply)
{
    bool is_same = g_str_equal(json_get_text(reply, "answer", ""), "same thing");
    settle(batcher, inquiry, is_same ? inquiry->answer : "");
}

static void confirm_quotes(Batcher *batcher, const GPtrArray *inquiries)
{
    BatchStep step = {.request =
                          "Say what the words mean in English. Then choose whether the value "
                          "says the same thing as the words, or a different thing.",
                      .pose = pose_confirming,
                      .take = take_confirming};
    g_autoptr(GPtrArray) quoted = with_answers_pending(inquiries);
    batch_ask(batcher, &step, quoted);
}

static bool is_long(const Menu *menu)
{
    return menu && menu->entries->len > WHOLE_LIST;
}

void inquire(Batcher *batcher, const GPtrArray *decisions)
{
    const Menu *menu = ((const Decision *)decisions->pdata[0])->menu;
    g_autoptr(GPtrArray) inquiries = g_ptr_array_new_with_free_func(inquiry_free);
    EACH (Decision, decision, decisions) {
        g_assert(decision->menu == menu && decision->state == DECISION_OPEN);
        g_ptr_array_add(inquiries, g_memdup2(&(Inquiry){.decision = decision}, sizeof(Inquiry)));
    }
    if (is_long(menu)) {
        ask_for_names(batcher, inquiries, menu);
        ask_for_choices(batcher, inquiries);
    } else {
        ask_directly(batcher, inquiries, menu);
    }
    if (batcher->column->task == TASK_EXTRACT)
        confirm_quotes(batcher, inquiries);
}

int inquiry_cost(const Batcher *batcher, const Decision *decision)
{
    g_autoptr(GString) text = g_string_new(NULL);
    batch_describe_product(batcher, decision, text);
    int own = estimate_tokens(text->str), size = batch_size(batcher->model);
    int steps = !is_long(decision->menu) ? 1 : doubts_choices(batcher) ? 3 : 2;
    int written = batcher->column->task >= TASK_WRITE ? own : ANSWER_TOKENS;
    guint options = is_long(decision->menu) ? shortlist_size(batcher)
                    : decision->menu        ? decision->menu->entries->len
                                            : 0;
    return steps * (REQUEST_TOKENS / size + own + written) + (int)options * OPTION_TOKENS;
}
