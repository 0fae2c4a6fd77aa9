#include "cli/questions.h"

#include "base/array.h"
#include "base/text.h"
#include "cli/answer_flags.h"
#include "cli/proposal_table.h"
#include "cli/screen.h"
#include "model/settings.h"

/* Choices have letters, since a number is often the answer itself. */
enum {
    MOST_CHOICES = 'z' - 'a' + 1,
    ENTRIES_FOUND = 10,
    FIELDS_FOUND = 5,
    VALUES_LISTED = 5, /* For each column, off a terminal. */
    COLUMNS_LISTED = 20,
    HELP_ROWS = 3,
    GIVEN_CHARACTERS = 30,
    SKIP_OFFERED_FROM = 3,
};

typedef struct {
    Questioner *questioner;
    Interview *interview;
    const FillQuestion *question;
    GArray *choices; /* QuestionChoice: the question's own, or what a search found. */
    GStringChunk *texts;
    bool has_searched;
    int optional_count; /* Of the open questions, like the next. */
    int values_in_column;
} Prompt;

static void print_heading(const FillQuestion *question)
{
    screen_say(INK_PLAIN, "%s", "");
    bool repeats_title = question->title && g_str_has_prefix(question->text, question->title);
    if (question->title && !repeats_title)
        screen_say(INK_BOLD, "%s", question->title);
    if (question->help && *question->help && !repeats_title) {
        g_autofree char *help = screen_cut(question->help, HELP_ROWS * (screen_row_cells() - 10));
        screen_say(INK_FAINT, "  %s", help);
    }
    screen_say(question->title && !repeats_title ? INK_PLAIN : INK_BOLD, "%s", question->text);
    for (guint i = 0; i < question->samples->len; i++) {
        g_autofree char *sample = screen_cut(question->samples->pdata[i], screen_row_cells() - 4);
        screen_say(INK_FAINT, "  %s", sample);
    }
    if (question->kind == QUESTION_DECISION && !settings_name_a_model())
        screen_say(INK_FAINT,
                   "  A model could decide these for you; `xlmason doctor` helps to set one up.");
}

static void print_choices(const GArray *choices)
{
    int width = 0, room = screen_row_cells() - 6;
    EACH_ITEM (const QuestionChoice, choice, choices)
        if (choice->detail)
            width = MAX(width, screen_text_cells(choice->label));
    for (guint i = 0; i < MIN(choices->len, MOST_CHOICES); i++) {
        const QuestionChoice *choice = &g_array_index(choices, QuestionChoice, i);
        AnswerKind kind = choice->answer.kind;
        bool is_data =
            (kind == ANSWER_FIELD || kind == ANSWER_RENAMED_FIELD) && *choice->answer.text;
        if (!is_data) {
            screen_say(INK_PLAIN, "  %c) %s%s%s", 'a' + i, choice->label,
                       choice->detail ? ": " : "", choice->detail ? choice->detail : "");
            continue;
        }
        g_autoptr(GString) line = g_string_new(NULL);
        g_string_printf(line, "  %c) ", 'a' + i);
        int cells = MIN(screen_text_cells(choice->label), room);
        screen_append_cell(line, INK_PLAIN, choice->label, cells);
        g_autofree char *detail = g_strconcat("  your field: ", choice->detail, NULL);
        screen_append_cell(line, INK_FAINT, detail, MIN(room - cells, screen_text_cells(detail)));
        screen_print(line);
    }
}

static void print_hint(const FillQuestion *question)
{
    g_autoptr(GString) hint = g_string_new(question->choices->len ? "Type a letter" : "");
    const char *joint = hint->len ? ", or" : "Type";
    AnswerKind kind = question->typed.kind;
    if (question->kind == QUESTION_FINDING && question->takes_text && kind == ANSWER_ENTRY &&
        !question->row) {
        g_autofree char *given = value_quote(value_text(question->typed.subject), GIVEN_CHARACTERS);
        g_string_append_printf(hint, "%s what your source should say in place of %s", joint, given);
    } else if (question->entries->len > question->choices->len)
        g_string_append_printf(hint, "%s words to search its %u entries", joint,
                               question->entries->len);
    else if (question->takes_text && !question->entries->len)
        g_string_append_printf(hint, "%s %s", joint,
                               kind == ANSWER_RATE   ? "an exchange rate"
                               : kind == ANSWER_UNIT ? "a unit"
                               : kind == ANSWER_CONSTANT
                                   ? "a field's name, or a value for every row"
                               : kind == ANSWER_DEFAULT ? "a value for those rows"
                                                        : "a value");
    else if (!question->choices->len)
        g_string_append(hint, "Type COLUMN=FIELD to change a column, or COLUMN= to empty it");
    if (question->usual >= 0)
        g_string_append_printf(hint, ". Enter takes %c", 'a' + question->usual);
    screen_say(INK_FAINT, "%s. ? helps.", hint->str);
}

static void print_help(void)
{
    screen_say(INK_FAINT, "%s",
               "  At any question:\n"
               "  COLUMN=FIELD    feeds a column, named by its letters or its label\n"
               "  COLUMN=\"text\"   writes that in every row\n"
               "  COLUMN=         leaves a column empty\n"
               "  \"text\"          is taken as it is, without a search\n"
               "  /fields         lists your fields, with samples\n"
               "  /table          shows what feeds each column\n"
               "  /skip           leaves all the unsure columns empty\n"
               "  /back           takes your last answer back\n"
               "  /quit           stops, and prints your answers so far as a command");
}

static void print_causes(const Interview *interview)
{
    g_autoptr(GPtrArray) lines = interview_causes(interview);
    EACH (const char, line, lines)
        screen_say(*line == ' ' ? INK_PLAIN : INK_BOLD, "%s", line);
}

static void show(const Prompt *prompt)
{
    const FillQuestion *question = prompt->question;
    if (question->kind != QUESTION_PROPOSALS) {
        print_heading(question);
        print_choices(prompt->choices);
        print_hint(question);
        if (prompt->values_in_column > SKIP_OFFERED_FROM)
            screen_say(INK_FAINT,
                       "At least %d more values follow. To settle them at once, type %s=\"text\" "
                       "or %s= for nothing.",
                       prompt->values_in_column - 1, column_name(question->column).text,
                       column_name(question->column).text);
        if (question->is_optional && prompt->optional_count >= SKIP_OFFERED_FROM)
            screen_say(INK_FAINT, "/skip leaves this and the other %d unsure columns empty.",
                       prompt->optional_count - 1);
        return;
    }
    if (!prompt->questioner->has_shown_table)
        print_proposal_table(prompt->interview);
    prompt->questioner->has_shown_table = true;
    screen_say(INK_PLAIN, "%s", "");
    screen_say(INK_BOLD, "Press Enter if this is right.");
    screen_say(
        INK_FAINT,
        "Or correct a column: COLUMN=FIELD, COLUMN=\"text\" or COLUMN= for nothing. ? helps.");
}

/* What a typed line led to. */
typedef enum { REPLY_AGAIN, REPLY_ANSWERED, REPLY_STOP } ReplyOutcome;

static ReplyOutcome give(const Prompt *prompt, FillAnswer answer)
{
    g_autoptr(GError) error = NULL;
    if (!interview_answer(prompt->interview, answer, &error)) {
        screen_say(INK_BAD, "  %s", error->message);
        return REPLY_AGAIN;
    }
    bool changes_row = answer_is_about_column(&answer) && answer.kind != ANSWER_DECISION &&
                       prompt->question->kind != QUESTION_VALUE &&
                       !interview_job(prompt->interview)->rejected;
    if (changes_row && (*answer.text || prompt->question->kind != QUESTION_FIELD))
        print_proposal_row(
            prompt->interview,
            survey_find_column(interview_feeds(prompt->interview, 0)->survey, answer.column, NULL));
    return REPLY_ANSWERED;
}

/* The text between its quotes, or NULL. */
static char *unquoted(const char *text)
{
    size_t length = strlen(text);
    bool is_quoted = length >= 2 && strchr("\"'", text[0]) && text[length - 1] == text[0];
    return is_quoted ? g_strndup(text + 1, length - 2) : NULL;
}

/* False when what stands before "=" is no column, so that the line is an ordinary answer. */
static bool correct(const Prompt *prompt, const char *line, ReplyOutcome *outcome)
{
    const char *mark = strchr(line, '=');
    if (!mark)
        return false;
    g_autofree char *name = g_strstrip(g_strndup(line, (size_t)(mark - line)));
    const Survey *survey = interview_feeds(prompt->interview, 0)->survey;
    g_autoptr(GError) error = NULL;
    g_autofree char *letters = g_ascii_strup(name, -1);
    int column = survey_find_column(survey, name, &error);
    if (!column && column_parse(letters) <= survey->column_count)
        column = column_parse(letters);
    if (!column || column > survey->column_count) {
        if (prompt->question->takes_text)
            return false;
        screen_say(INK_BAD, "  %s", error ? error->message : "the template has no such column");
        *outcome = REPLY_AGAIN;
        return true;
    }
    g_autofree char *key = interview_column_key(prompt->interview, column);
    g_autofree char *field = g_strstrip(g_strdup(mark + 1)), *constant = unquoted(field);
    *outcome = give(prompt, (FillAnswer){.kind = constant ? ANSWER_CONSTANT : ANSWER_FIELD,
                                         .column = key,
                                         .text = constant ? constant : field});
    if (*outcome == REPLY_AGAIN && !constant)
        screen_say(INK_FAINT, "  To write that text in every row, put it in quotes.");
    return true;
}

static ReplyOutcome obey(const Prompt *prompt, const char *command)
{
    g_autoptr(GError) error = NULL;
    if (g_str_equal(command, "/quit"))
        return REPLY_STOP;
    if (g_str_equal(command, "/skip")) {
        prompt->questioner->skips_optional = true;
        return REPLY_ANSWERED;
    }
    if (g_str_equal(command, "/back")) {
        prompt->questioner->has_shown_table = prompt->questioner->skips_optional = false;
        if (interview_go_back(prompt->interview, &error))
            return REPLY_ANSWERED;
        screen_say(INK_BAD, "  %s", error->message);
        return error->code == FAIL_USAGE ? REPLY_AGAIN : REPLY_STOP;
    }
    if (g_str_equal(command, "/fields"))
        print_source_fields(prompt->interview);
    else if (g_str_equal(command, "/table"))
        print_proposal_table(prompt->interview);
    else
        print_help();
    return REPLY_AGAIN;
}

static void offer(Prompt *prompt, const char *label, const char *detail, FillAnswer answer)
{
    answer.text = g_string_chunk_insert(prompt->texts, answer.text);
    QuestionChoice choice = {
        .label = g_string_chunk_insert(prompt->texts, label), .detail = detail, .answer = answer};
    g_array_append_val(prompt->choices, choice);
}

static const char *find_equal(const GPtrArray *texts, const char *wanted)
{
    const char *found = NULL;
    for (guint i = 0; i < texts->len; i++) {
        if (g_str_equal(texts->pdata[i], wanted))
            return texts->pdata[i];
        if (!found && text_equal_nocase(texts->pdata[i], wanted))
            found = texts->pdata[i];
    }
    return found;
}

static FillAnswer with_text(FillAnswer answer, const char *text)
{
    answer.text = text;
    return answer;
}

/* Text that is an entry or a field is taken. Other text is searched for among both. */
static ReplyOutcome take_text(Prompt *prompt, const char *text)
{
    const FillQuestion *question = prompt->question;
    const Feeds *feeds = interview_feeds(prompt->interview, question->source);
    FillAnswer by_field = {.kind = ANSWER_FIELD, .column = question->column_key};
    bool takes_field = question->typed.kind == ANSWER_CONSTANT;
    const char *entry = find_equal(question->entries, text);
    const char *field = takes_field ? find_equal(feeds->fields, text) : NULL;
    if (entry || field)
        return give(prompt, entry ? with_text(question->typed, entry) : with_text(by_field, field));

    bool is_number = !text[strspn(text, "0123456789.,-")];
    g_autoptr(GPtrArray) entries = question_search(question->entries, text, ENTRIES_FOUND + 1);
    g_autoptr(GPtrArray) fields = question_search(feeds->fields, text, FIELDS_FOUND);
    if (!takes_field || is_number)
        g_ptr_array_set_size(fields, 0);
    if (!question->entries->len && !fields->len)
        return give(prompt, with_text(question->typed, text));
    bool is_missed = question->entries->len && !entries->len;
    if (is_missed)
        screen_say(INK_NOTICE, "  No entry has that; to write it all the same, put it in quotes. "
                               "The list begins:");
    for (guint i = 0; is_missed && i < MIN(question->entries->len, ENTRIES_FOUND + 1); i++)
        g_ptr_array_add(entries, question->entries->pdata[i]);
    prompt->has_searched = true;
    g_array_set_size(prompt->choices, 0);
    for (guint i = 0; i < MIN(entries->len, ENTRIES_FOUND); i++)
        offer(prompt, entries->pdata[i], NULL, with_text(question->typed, entries->pdata[i]));
    for (guint i = 0; i < fields->len; i++)
        offer(prompt, fields->pdata[i], feeds_samples(feeds, fields->pdata[i]),
              with_text(by_field, fields->pdata[i]));
    g_autofree char *label = g_strdup_printf("Write \"%s\" in every row", text);
    if (!question->entries->len)
        offer(prompt, label, NULL, with_text(question->typed, text));
    print_choices(prompt->choices);
    screen_say(INK_FAINT, "%sType a letter or search again. Enter goes back.",
               entries->len > ENTRIES_FOUND ? "There are more. " : "");
    return REPLY_AGAIN;
}

static void reset_choices(Prompt *prompt)
{
    prompt->has_searched = false;
    g_array_set_size(prompt->choices, 0);
    g_array_append_vals(prompt->choices, prompt->question->choices->data,
                        prompt->question->choices->len);
}

/* What a choice says comes before its letter: "g" is grams, wherever that stands. */
static const QuestionChoice *find_choice(const GArray *choices, const char *line)
{
    EACH_ITEM (const QuestionChoice, choice, choices)
        if (g_str_equal(choice->label, line))
            return choice;
    guint place = (guint)(line[0] - 'a');
    return !line[1] && place < MIN(choices->len, MOST_CHOICES)
               ? &g_array_index(choices, QuestionChoice, place)
               : NULL;
}

static bool is_yes(const char *line)
{
    return !g_ascii_strcasecmp(line, "y") || !g_ascii_strcasecmp(line, "yes");
}

static ReplyOutcome take_line(Prompt *prompt, const char *line)
{
    const FillQuestion *question = prompt->question;
    bool is_table = question->kind == QUESTION_PROPOSALS;
    if ((!*line || (is_table && is_yes(line))) && question->usual >= 0 && !prompt->has_searched)
        return give(prompt,
                    g_array_index(question->choices, QuestionChoice, question->usual).answer);
    if (!*line) {
        reset_choices(prompt);
        print_choices(prompt->choices);
        print_hint(question);
        return REPLY_AGAIN;
    }
    if (g_str_equal(line, "?") || (line[0] == '/' && !strchr(line + 1, '/')))
        return obey(prompt, line);
    const QuestionChoice *choice = is_table ? NULL : find_choice(prompt->choices, line);
    if (choice)
        return give(prompt, choice->answer);
    g_autofree char *literal = unquoted(line);
    if (literal && question->takes_text)
        return give(prompt, with_text(question->typed, literal));
    ReplyOutcome outcome;
    if (correct(prompt, line, &outcome))
        return outcome;
    bool is_stray_letter =
        g_ascii_islower(line[0]) && !line[1] && !find_equal(question->entries, line);
    if (question->takes_text && !is_stray_letter)
        return take_text(prompt, line);
    screen_say(INK_NOTICE, "  %s",
               is_table
                   ? "To correct a column, type its letters, \"=\" and a field. /fields lists them."
                   : "That is none of the choices.");
    return REPLY_AGAIN;
}

bool questions_ask(void *data, Interview *interview, const GPtrArray *open)
{
    Questioner *questioner = data;
    const FillQuestion *question = open->pdata[0];
    if (questioner->skips_optional && question->is_optional)
        return interview_answer(
            interview, g_array_index(question->choices, QuestionChoice, question->usual).answer,
            NULL);
    g_autoptr(GArray) choices = g_array_new(false, false, sizeof(QuestionChoice));
    g_autoptr(GStringChunk) texts = g_string_chunk_new(256);
    Prompt prompt = {.questioner = questioner,
                     .interview = interview,
                     .question = question,
                     .choices = choices,
                     .texts = texts};
    for (guint i = 0; i < open->len; i++) {
        const FillQuestion *other = open->pdata[i];
        if (other->is_optional && !other->cause)
            prompt.optional_count++;
        if (other->kind == QUESTION_VALUE && other->column && other->column == question->column)
            prompt.values_in_column++;
    }
    reset_choices(&prompt);
    view_pause(questioner->view);
    if (!questioner->has_asked)
        print_causes(interview);
    questioner->has_asked = true;
    show(&prompt);
    ReplyOutcome outcome = REPLY_AGAIN;
    while (outcome == REPLY_AGAIN) {
        g_autofree char *line = view_read_line();
        outcome = line ? take_line(&prompt, line) : REPLY_STOP;
    }
    if (outcome == REPLY_ANSWERED)
        view_resume(questioner->view, "checking");
    return outcome == REPLY_ANSWERED;
}

/* With nobody there */

static void print_as_flag(const FillAnswer *answer, const char *meaning)
{
    g_autofree char *flag = answer_as_flag(answer);
    g_autoptr(GString) line = g_string_new("    ");
    screen_append_cell(line, INK_PLAIN, flag, screen_text_cells(flag));
    g_autofree char *comment = g_strconcat("  # ", meaning, NULL);
    if (meaning)
        screen_append_cell(line, INK_FAINT, comment, screen_text_cells(comment));
    screen_print(line);
}

/* One that `goes_on` about the same column repeats neither its heading nor the ways out. */
static void list_question(const FillQuestion *question, bool goes_on)
{
    /* A rejection's message stands on the line above its question. */
    const char *line_break = question->cause ? strchr(question->text, '\n') : NULL;
    if (goes_on)
        screen_say(INK_PLAIN, "%s", line_break ? line_break + 1 : question->text);
    else
        print_heading(question);
    EACH_ITEM (const QuestionChoice, choice, question->choices) {
        if (goes_on &&
            (!answer_is_about_column(&choice->answer) || choice->answer.kind == ANSWER_SHORTEN) &&
            choice->answer.kind != ANSWER_CORRECT)
            continue;
        FillAnswer shown = choice->answer;
        if (shown.kind == ANSWER_ABOUT && !*shown.text)
            shown.text = "COLUMN";
        bool says_itself = !g_strcmp0(choice->label, choice->answer.text);

        print_as_flag(&shown, says_itself ? choice->detail : choice->label);
    }
    if (!question->takes_text ||
        (question->entries->len && question->entries->len <= question->choices->len))
        return;
    AnswerKind kind = question->typed.kind;
    FillAnswer own = with_text(question->typed, kind == ANSWER_RATE    ? "RATE"
                                                : kind == ANSWER_UNIT  ? "UNIT"
                                                : kind == ANSWER_ABOUT ? "COLUMN"
                                                                       : "VALUE");
    g_autofree char *listed =
        g_strdup_printf("one of its %u entries, such as %s", question->entries->len,
                        question->entries->len ? (char *)question->entries->pdata[0] : "");
    print_as_flag(&own, question->entries->len ? listed : NULL);
    if (kind == ANSWER_CONSTANT)
        print_as_flag(&(FillAnswer){.kind = ANSWER_FIELD, .column = own.column, .text = "FIELD"},
                      NULL);
}

/* Adds the answers that are safe to assume, and counts the questions that have none. */
static int list_questions(const GPtrArray *open, GArray *answers)
{
    int needed = 0, in_column = 0, listed = 0;
    const FillQuestion *previous = NULL;
    for (guint i = 0; i < open->len; i++) {
        const FillQuestion *question = open->pdata[i];
        if (question->is_optional)
            continue;
        bool is_one_of_many = question->kind == QUESTION_VALUE ||
                              question->kind == QUESTION_DECISION || question->cause;
        bool goes_on = is_one_of_many && previous && previous->kind == question->kind &&
                       previous->column == question->column && previous->cause == question->cause;
        in_column = goes_on ? in_column + 1 : 0;
        previous = question;
        if (question->usual >= 0)
            answers_add(answers,
                        g_array_index(question->choices, QuestionChoice, question->usual).answer);
        else
            needed++;
        if (question->kind == QUESTION_PROPOSALS || (!goes_on && ++listed > COLUMNS_LISTED))
            continue;
        if (listed <= COLUMNS_LISTED && in_column < VALUES_LISTED)
            list_question(question, goes_on);
        else if (listed <= COLUMNS_LISTED && in_column == VALUES_LISTED && question->cause)
            screen_say(INK_FAINT, "More follow. --mend %d=VALUE gives them all one value.",
                       question->cause);
        else if (listed <= COLUMNS_LISTED && in_column == VALUES_LISTED)
            screen_say(INK_FAINT, "%s",
                       question->kind == QUESTION_VALUE ? "More of its values are not in the list."
                                                        : "More products are undecided.");
    }
    if (listed > COLUMNS_LISTED)
        screen_say(INK_PLAIN, "\n%d more are open. Some may go once these are answered.",
                   listed - COLUMNS_LISTED);
    return needed;
}

static void list_unsure(const GPtrArray *open)
{
    bool is_first = true;
    for (guint i = 0; i < open->len; i++) {
        const FillQuestion *question = open->pdata[i];
        if (!question->is_optional || question->cause)
            continue;
        if (is_first)
            screen_say(INK_PLAIN, "\nThese are unsure, and stay empty unless you add their flags:");
        is_first = false;
        const QuestionChoice *likeliest = &g_array_index(question->choices, QuestionChoice, 0);
        FillAnswer own =
            with_text(question->typed, question->kind == QUESTION_UNIT ? "UNIT" : "RATE");
        if (question->kind == QUESTION_FIELD)
            print_as_flag(&likeliest->answer, likeliest->detail);
        else
            print_as_flag(&own, question->text);
    }
}

void questions_leave(void *data, const Interview *interview, const GPtrArray *open)
{
    const Questioner *questioner = data;
    const Job *job = interview_job(interview);
    g_autoptr(GArray) answers = answers_new();
    /* The flag would set aside more than was chosen, so those questions are asked again. */
    EACH_ITEM (const FillAnswer, answer, job->answers)
        if (answer->kind != ANSWER_READY_ONLY || !answer->subject)
            answers_add(answers, *answer);
    view_pause(questioner->view);
    if (questioner->has_asked) {
        screen_say(INK_PLAIN, "\nTo go on from here:");
    } else {
        print_causes(interview);
        if (!job->replay && !job->rejected)
            print_proposal_table(interview);
        list_unsure(open);
        int needed = list_questions(open, answers);
        if (needed)
            screen_say(
                INK_PLAIN,
                "\nTo finish, run this on a terminal, or add a flag for each open question:");
        else
            screen_say(INK_PLAIN, "\nIf this is right, finish with:");
    }
    g_autofree char *command = fill_command_line(questioner->invocation, job->original, answers);
    print_notice("  %s\n", command);
}
