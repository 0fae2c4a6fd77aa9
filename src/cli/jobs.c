/* The commands fill, fix, make, edit and ask. */
#include "agent/job.h"
#include "cli/answer_flags.h"
#include "cli/arguments.h"
#include "cli/interrupt.h"
#include "cli/model_options.h"
#include "cli/questions.h"
#include "cli/source_options.h"
#include "cli/view.h"
#include "source/settings.h"

#include <stdio.h>

static void print_event(G_GNUC_UNUSED void *data, const json_t *event)
{
    g_autofree char *line = json_compact(event);
    print_text(line);
    print_text("\n");
    fflush(stdout);
}

static void print_questions_event(void *data, const Interview *interview, const GPtrArray *open)
{
    g_autoptr(json_t) event = json_pack("{ss}", "event", "questions");
    json_object_update_new(event, interview_to_json(interview, open));
    print_event(data, event);
}

/* The first of these options that was given, as its flag; or NULL. */
static char *first_given(const json_t *options, const char *const *names)
{
    while (*names && !json_object_get(options, *names))
        names++;
    return *names ? g_strdup(spell_as_flag(*names, NULL).text) : NULL;
}

static const char *const for_a_model[] = {
    "note",      "provider",        "model",          "base_url", "effort", "context_tokens",
    "max_turns", "max_turn_tokens", "max_job_tokens", "prompt",   "tools",  NULL};
static const char *const without_a_model[] = {"spec", "no_model", "yes", NULL};

/* Then the options that choose a model apply, even though it has no say in the mapping. */
static bool may_ask_for_each_product(const json_t *options)
{
    static const char *const asking[] = {"ask", "reword", "plan", NULL};
    static const char *const against[] = {"no_model", "note", "max_turns", "prompt", "tools", NULL};
    g_autofree char *reason = first_given(options, asking), *bar = first_given(options, against);
    return reason && !bar;
}

static bool decides_with_model(const json_t *options)
{
    g_autofree char *wanted = first_given(options, for_a_model);
    return !json_object_get(options, "no_model") && (wanted || settings_name_a_model());
}

static bool check_options_apply(const json_t *options, const SourceSettings *reading,
                                GError **error)
{
    g_autofree char *unread = first_given(options, for_a_model);
    g_autofree char *modelless = first_given(options, without_a_model);
    if (unread && modelless && !may_ask_for_each_product(options))
        return fail(error, FAIL_USAGE, "%s is for a model, and %s uses none; leave one out", unread,
                    modelless);
    const char *about_sources = json_object_iter_key(json_object_iter(reading->stated));
    if (about_sources && !json_object_get(options, "from"))
        return fail(error, FAIL_USAGE, "%s is about a source; add --from, or leave it out",
                    spell_as_flag(about_sources, NULL).text);
    if (json_object_get(options, "json") && json_object_get(options, "quiet"))
        return fail(error, FAIL_USAGE, "--quiet is for the live view, which --json replaces");
    return true;
}

static ModelUse model_use(const json_t *options, unsigned kind)
{
    g_autofree char *wanted = first_given(options, for_a_model);
    g_autofree char *refused = first_given(options, without_a_model);
    if (refused)
        return MODEL_NEVER;
    return kind == IN_FILL && !wanted ? MODEL_IF_SET_UP : MODEL_ALWAYS;
}

/* Adds the options that the jobs share to the command's own. */
static ExitStatus run_job(const Invocation *invocation, Job job, GError **error)
{
    const json_t *options = invocation->options;
    g_auto(GStrv) from = invocation_list(invocation, "from");
    job.from = from;
    g_autoptr(SourceSettings) reading = source_settings(NULL, options, error);
    if (!reading || !check_options_apply(options, reading, error))
        return EXIT_USAGE;
    job.source_options = reading->stated;
    job.named_output = json_get_text(options, "output", NULL);
    job.theme = json_get_text(options, "theme", NULL);
    job.locale = json_get_text(options, "locale", NULL);
    job.wants_pdf = json_get_flag(options, "pdf", false);
    job.prompt = json_get_text(options, "prompt", NULL);
    job.tools = json_get_text(options, "tools", NULL);

    cancel_on_signals();
    bool as_json = json_get_flag(options, "json", false);
    g_autoptr(View) view = as_json ? NULL : view_new(json_get_flag(options, "quiet", false));
    bool can_ask = view && view_can_ask() && !json_get_flag(options, "no_questions", false);
    Questioner questioner = {.view = view, .invocation = invocation};
    bool is_needless = false;
    JobOrder order = {
        .job = job,
        .is_needless = &is_needless,
        .model_use = model_use(options, job.kind),
        .decides_with_model = decides_with_model(options),
        .model = model_choices(options),
        .listener = {as_json ? print_event : view_take_event, view},
        .ask = can_ask ? view_ask : NULL,
        .answerer = {.answer = can_ask ? questions_ask : NULL,
                     .leave = as_json ? print_questions_event : questions_leave,
                     .data = &questioner},
    };
    bool is_done = job_run(&order, error);
    if (!is_done && is_needless) {
        print_notice("xlmason: %s", (*error)->message);
        g_clear_error(error);
        return EXIT_NOTHING_TO_DO;
    }
    if (!is_done)
        return EXIT_FINDINGS;
    if (questioner.has_asked && !job.replay) {
        g_autofree char *command = fill_command_line(invocation, job.original, job.answers);
        print_notice("\nTo do the same without questions:\n  %s", command);
    }
    return EXIT_DONE;
}

static ExitStatus refuse_usage(GError **error, const char *message)
{
    fail(error, FAIL_USAGE, "%s", message);
    return EXIT_USAGE;
}

/* A file that was dragged onto the terminal arrives quoted for a shell. */
static char *ask_for_template(void)
{
    g_autoptr(View) view = view_new(true);
    g_autofree char *answer = view_ask(
        view, "Which template? Download it from the marketplace, and type or drop its path here.");
    bool is_plain = !answer || g_file_test(answer, G_FILE_TEST_EXISTS);
    return is_plain ? g_steal_pointer(&answer) : g_shell_unquote(answer, NULL);
}

static ExitStatus run_fill(const Invocation *invocation, GError **error)
{
    json_t *options = invocation->options;
    if (!json_object_get(options, "from"))
        return refuse_usage(error, "fill needs the data to fill in: add --from SOURCE");
    static const char *const for_a_plan[] = {"only_changes", "renamed_field", "renamed_column",
                                             NULL};
    static const char *const for_a_first_fill[] = {"note", "prompt", "tools", NULL};
    bool has_plan = json_object_get(options, "plan");
    g_autofree char *idle = first_given(options, has_plan ? for_a_first_fill : for_a_plan);
    if (idle) {
        fail(error, FAIL_USAGE, "%s %s --plan", idle, has_plan ? "does not go with" : "needs");
        return EXIT_USAGE;
    }
    if (json_object_get(options, "key") && json_object_get(options, "existing"))
        return refuse_usage(error, "--key updates the rows that are there; leave out --existing");
    if (json_object_get(options, "key") && json_object_get(options, "ready_only"))
        return refuse_usage(error, "--ready-only is for new products, and --key for an update");
    g_autoptr(GArray) answers = answers_from_flags(options, error);
    if (!answers)
        return EXIT_USAGE;
    g_autofree char *template = invocation->count ? g_strdup(invocation->arguments[0])
                                : view_can_ask()  ? ask_for_template()
                                                  : NULL;
    if (!template)
        return refuse_usage(error, "fill needs the upload template that the marketplace provides, "
                                   "before --from: xlmason fill TEMPLATE --from SOURCE");

    Job job = {
        .kind = IN_FILL,
        .request = json_get_text(options, "note", NULL),
        .original = template,
        .replay = json_get_text(options, "plan", NULL),
        .save_as = json_get_text(options, "save_plan", NULL),
        .choices = {.sheet = json_get_text(options, "sheet", NULL),
                    .data_start_row = json_get_int(options, "data_start_row", 0),
                    .existing = existing_parse(json_get_text(options, "existing", NULL))},
        .key = json_get_text(options, "key", NULL),
        .only_changes = json_get_flag(options, "only_changes", false),
        .answers = answers,
        .by_names = json_get_flag(options, "no_model", false),
    };
    return run_job(invocation, job, error);
}

static ExitStatus run_fix(const Invocation *invocation, GError **error)
{
    json_t *options = invocation->options;
    if (!json_object_get(options, "report"))
        return refuse_usage(error, "fix needs what the marketplace sent back: add --report FILE");
    if (json_object_get(options, "map") && !json_object_get(options, "from"))
        return refuse_usage(error, "--map names a field of your data; add --from SOURCE");
    g_autoptr(GArray) answers = answers_from_flags(options, error);
    if (!answers)
        return EXIT_USAGE;
    Job job = {
        .kind = IN_FILL,
        .request = json_get_text(options, "note", NULL),
        .original = invocation->arguments[0],
        .rejected = json_get_text(options, "report", NULL),
        .resends_all = json_get_flag(options, "all", false),
        .replay = json_get_text(options, "plan", NULL),
        .choices = {.sheet = json_get_text(options, "sheet", NULL),
                    .data_start_row = json_get_int(options, "data_start_row", 0)},
        .answers = answers,
    };
    return run_job(invocation, job, error);
}

static bool is_blank(const char *sentence)
{
    return !sentence[strspn(sentence, " \t\r\n")];
}

static ExitStatus run_make(const Invocation *invocation, GError **error)
{
    const char *sentence = invocation->count ? invocation->arguments[0] : NULL;
    const char *spec = json_get_text(invocation->options, "spec", NULL);
    if (sentence && spec)
        return refuse_usage(error, "give a sentence or --spec, not both");
    if (!spec && (!sentence || is_blank(sentence)))
        return refuse_usage(error,
                            "say what to make, in quotes and before --from, or give --spec FILE");
    Job job = {.kind = IN_MAKE,
               .request = sentence,
               .replay = spec,
               .save_as = json_get_text(invocation->options, "save_spec", NULL)};
    return run_job(invocation, job, error);
}

static ExitStatus run_edit(const Invocation *invocation, GError **error)
{
    char **arguments = invocation->arguments;
    if (is_blank(arguments[1]))
        return refuse_usage(error, "say what to change, in quotes");
    Job job = {.kind = IN_EDIT, .request = arguments[1], .original = arguments[0]};
    return run_job(invocation, job, error);
}

static ExitStatus run_ask(const Invocation *invocation, GError **error)
{
    char **arguments = invocation->arguments;
    if (is_blank(arguments[1]))
        return refuse_usage(error, "ask your question, in quotes");
    Job job = {.kind = IN_ASK, .request = arguments[1], .original = arguments[0]};
    return run_job(invocation, job, error);
}

// clang-format off
#define WATCH_OPTIONS \
    {"json", NULL, "Print events as JSON lines, in place of the live view"}, \
    {"quiet", NULL, "Show only notices and the result", 'q'}, \
    {"no-questions", NULL, "Ask nothing, even on a terminal"}
#define TURN_OPTIONS \
    {"max-turns", "N", "The most model requests (MAX_TURNS; default 45)"}, \
    {"max-turn-tokens", "N", "The most that the model writes in a turn (MAX_TURN_TOKENS)"}, \
    {"max-job-tokens", "N", "The most tokens read and written in all (MAX_JOB_TOKENS)"}, \
    {"full-transcript", NULL, "Keep all that was said, even on success (FULL_TRANSCRIPT)"}, \
    {"prompt", "FILE", "Use this system prompt in place of the job's own"}, \
    {"tools", "LIST", "Offer only these tools, separated by commas"}
// clang-format on

static const Option job_options[] = {
    {"output", "OUT", "The result (default: a new name in the current folder)", 'o'},
    WATCH_OPTIONS,
    SOURCE_OPTIONS,
    MODEL_OPTIONS,
    TURN_OPTIONS,
    {0},
};

/* A fix has no free loop of turns and tools. */
static const Option fix_options[] = {
    {"output", "OUT", "The result (default: a new name in the current folder)", 'o'},
    WATCH_OPTIONS,
    SOURCE_OPTIONS,
    MODEL_OPTIONS,
    {"max-job-tokens", "N", "The most tokens read and written in all (MAX_JOB_TOKENS)"},
    {0},
};

#define LOOK_OPTIONS                                                                               \
    {"pdf", NULL, "Also print the result to a PDF beside it"},                                     \
        {"theme", "NAME", "A built-in theme, or a theme file"},                                    \
    {                                                                                              \
        "locale", "TAG", "Formats for currency and dates, such as de-DE"                           \
    }

const Command command_fill = {
    .name = "fill",
    .arguments = "TEMPLATE",
    .most = 1,
    .summary = "Fill an upload template from your data",
    .details = "It proposes which field goes in which column, and on a terminal asks only what is "
               "open. If a model is set up, the model answers in your place. A column is named by "
               "its letters, its label or its code. The result is stored only once it passes the "
               "template's own rules, and the template itself is never changed.",
    .examples = "xlmason fill template.xlsx --from products.csv\n"
                "xlmason fill template.xlsx --from shop.csv --yes --set Condition=New --save-plan "
                "shop.json\n"
                "xlmason fill template.xlsx --from new-products.csv --plan shop.json --ready-only",
    .options =
        (const Option[]){
            {"from", "SOURCE...", "CSV, JSON, workbooks, saved pages, folders or URLs"},
            ANSWER_OPTIONS,
            {"note", "TEXT", "What the model should know, such as a brand or a price rule"},
            {"save-plan", "FILE", "Keep the mapping and your answers, to fill again"},
            {"plan", "FILE", "Fill by a saved plan, which asks only about what is new, and learns"},
            {"only-changes", NULL, "Write only what is new or changed since the plan's last run"},
            {"no-model", NULL, "Use no model; off a terminal, go on without unconfirmed proposals"},

            {"sheet", "NAME", "The sheet to fill (default: the one that the template suggests)"},
            {"data-start-row", "N", "The first row below the header band"},
            {"existing", "keep|replace", "What becomes of rows that are already in the template"},
            {"key", "COLUMN", "Update the rows that are there, finding each by this column"},
            {0},
        },
    .shared_options = job_options,
    .is_job = true,
    .run = run_fill,
};

const Command command_fix = {
    .name = "fix",
    .arguments = "UPLOAD",
    .least = 1,
    .most = 1,
    .summary = "Mend the products that a marketplace rejected",
    .details =
        "It groups the report's messages by cause, and asks what the cells should hold. If a "
        "model is set up, it answers first what it safely can. The result has only the "
        "rejected products, and passes the template's own rules. With a plan, each mend "
        "also holds for the fills to come.",
    .examples =
        "xlmason fix upload.xlsx --report errors.csv --plan shop.json\n"
        "xlmason fix upload.xlsx --report errors.csv --translate Colour:Navy=Blue --leave 2",
    .options =
        (const Option[]){
            {"report", "REPORT", "What the marketplace sent back"},
            {"plan", "FILE", "The plan that made the upload, which keeps the mends"},
            {"from", "SOURCE...",
             "Your data: with --plan, rejected products take its present values"},
            {"all", NULL, "Write every product, and not only the rejected ones"},
            {"correct", "COLUMN:KEY=VALUE", "Write a value for one product, named by its SKU",
             .repeats = true},
            {"translate", "COLUMN:OLD=NEW", "Write NEW in each cell that has OLD", .repeats = true},
            {"mend", "CAUSE=VALUE", "Write a value for all products of a numbered cause",
             .repeats = true},
            {"about", "CAUSE=COLUMN", "Name the column that a cause is about", .repeats = true},
            {"leave", "CAUSE...", "Change nothing more for these causes"},
            {"shorten", "COLUMN=LENGTH", "Cut longer text at the end of a word", .repeats = true},
            {"default", "COLUMN=VALUE", "Write a value in the column's empty cells",
             .repeats = true},
            {"set", "COLUMN=VALUE", "Write one value in every row", .repeats = true},
            {"map", "COLUMN=FIELD", "Take a column from a field of your data", .repeats = true},
            {"rule", "COLUMN=RULE", "Check a rule of your own, such as \"max 80 characters\"",
             .repeats = true},
            {"accept", "WARNING...",
             "Let a warning through: CODE, CODE:COLUMN or CODE:COLUMN:CAUSE"},
            {"note", "TEXT", "What the model should know"},
            {"no-model", NULL, "Use no model"},
            {"sheet", "NAME", "The upload's sheet of products"},
            {"data-start-row", "N", "The first row below the header band"},
            {0},
        },
    .shared_options = fix_options,
    .is_job = true,
    .run = run_fix,
};

const Command command_make = {
    .name = "make",
    .arguments = "SENTENCE",
    .most = 1,
    .summary = "Make a finished workbook from a sentence",
    .details = "The workbook has real formulas with their values, native charts and one design. It "
               "is stored only once it passes the checker and the model's own test.",
    .examples = "xlmason make \"Build a Q1 sales workbook with a chart\"\n"
                "xlmason make \"Revenue by region\" --from orders.csv --save-spec report.json\n"
                "xlmason make --spec report.json --from orders.csv -o report.xlsx",
    .options =
        (const Option[]){
            {"from", "SOURCE...", "Data to build on: CSV, JSON, workbooks, pages, folders or URLs"},
            {"spec", "FILE", "Build a saved spec, without a model"},
            {"save-spec", "FILE", "Keep the spec, to build again without a model"},
            LOOK_OPTIONS,
            {0},
        },
    .shared_options = job_options,
    .is_job = true,
    .run = run_make,
};

const Command command_edit = {
    .name = "edit",
    .arguments = "BOOK SENTENCE",
    .least = 2,
    .most = 2,
    .summary = "Change a workbook as a sentence says, and nothing else",
    .details = "The result is a new file, unless -o names the workbook itself. It is compared with "
               "the original before it is stored.",
    .examples = "xlmason edit budget.xlsx \"Add a Margin column after Cost\"",
    .options =
        (const Option[]){
            {"from", "SOURCE...", "Data that the change needs"},
            LOOK_OPTIONS,
            {0},
        },
    .shared_options = job_options,
    .is_job = true,
    .run = run_edit,
};

const Command command_ask = {
    .name = "ask",
    .arguments = "BOOK QUESTION",
    .least = 2,
    .most = 2,
    .summary = "Answer a question about a workbook, and change nothing",
    .details = "The answer cites cells. Each figure in it is a formula that xlmason calculates, "
               "and lists below the answer.",
    .examples = "xlmason ask budget.xlsx \"Why did margin fall in March?\"",
    .options = (const Option[]){WATCH_OPTIONS, MODEL_OPTIONS, TURN_OPTIONS, {0}},
    .is_job = true,
    .run = run_ask,
};
