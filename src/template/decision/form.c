/* What the template says about a column that is asked: its task, its limit and its list. */
#include "base/text.h"
#include "template/decision/list_sheets.h"
#include "template/decision/parts.h"
#include "template/file.h"
#include "template/fill.h"

/* A few entries such as "110/220 V" are no tree. */
enum { FEWEST_PATHS = 20 };

bool decision_form_init(DecisionForm *form, const DecisionWork *work, const Mapped *mapped,
                        GError **error)
{
    const Survey *survey = work->survey;
    *form = (DecisionForm){.survey = survey,
                           .copy = template_copy(work->template),
                           .mapped = mapped,
                           .columns = g_new0(int, mapped->columns->len)};
    for (guint place = 0; place < mapped->columns->len; place++)
        if (!(form->columns[place] =
                  survey_find_column(survey, mapped->columns->pdata[place], error)))
            return fail_at(error, "a mapping's keys are the template's columns");
    KnownRows known = {.header_row = survey->header_row, .data_start_row = survey->data_start_row};
    form->trial = survey_new(form->copy, survey->sheet->name, known, error);
    if (!form->trial)
        return false;
    form->rules = rules_new(form->trial->sheet, form->trial->data_start_row);
    form->requirements = requirements_new(form->trial, error);
    return form->requirements != NULL;
}

void decision_form_clear(DecisionForm *form)
{
    g_clear_pointer(&form->requirements, requirements_free);
    rules_free(form->rules);
    survey_free(form->trial);
    g_clear_pointer(&form->copy, book_free);
    g_free(form->columns);
}

static Address trial_cell(const DecisionForm *form, int column)
{
    return (Address){form->trial->first_free_row, column};
}

static const Validation *dropdown_of(DecisionForm *form, int column)
{
    const Validation *validation = rules_at(form->rules, trial_cell(form, column));
    if (!validation || validation->kind != VALIDATE_LIST)
        return NULL;
    /* A template may have lost the cells that a list came from. */
    bool is_lost = rules_list_is_fixed(form->rules, validation) &&
                   !rules_choices(form->rules, validation, trial_cell(form, column), NULL);
    return is_lost ? NULL : validation;
}

static bool is_category(const Meaning *meaning)
{
    return meaning->kind == MEANING_CATEGORY || !g_strcmp0(meaning->noun, "subcategory");
}

static bool is_prose(const Meaning *meaning)
{
    static const char *const nouns[] = {"subtitle", "bullet", "keyword", "tag", NULL};
    return meaning->kind == MEANING_TITLE || meaning->kind == MEANING_DESCRIPTION ||
           (meaning->noun && g_strv_contains(nouns, meaning->noun));
}

const char *decision_is_barred(const Meaning *meaning)
{
    static const char *const codes[] = {"isbn", "mpn", "handle", NULL};
    if (meaning->qualifiers & (QUALIFIER_UNIT | QUALIFIER_TYPE))
        return NULL;
    switch (meaning->kind) {
    case MEANING_ID:
        /* "Size chart ID" is an entry of a list, where it has one. */
        return meaning->detail ? NULL : "an identifier";
    case MEANING_SKU:
    case MEANING_BARCODE:
        return "an identifier";
    case MEANING_PRICE:
        return "a price";
    case MEANING_STOCK:
        return "a stock";
    case MEANING_WEIGHT:
        return "a weight";
    default:
        return meaning->noun && g_strv_contains(codes, meaning->noun) ? "an identifier" : NULL;
    }
}

bool decision_is_sellers_own(const Meaning *meaning)
{
    bool is_address = meaning_is(meaning, MEANING_IMAGE) || meaning_is(meaning, MEANING_VIDEO) ||
                      meaning_is(meaning, MEANING_LINK);
    bool is_measure = meaning_is_measure(meaning->kind) && !meaning_aspect(meaning);
    return is_address || is_measure || decision_is_barred(meaning);
}

/* Help names sheets for many reasons, so only that of a category or a brand is followed. */
static Sheet *usual_list_sheet(DecisionForm *form, int column)
{
    const Meaning *meaning = requirements_meaning(form->requirements, column);
    return is_category(meaning) || meaning->kind == MEANING_BRAND
               ? list_sheet_named(form->trial, form->requirements, column)
               : NULL;
}

static const StatedLimit *stated(DecisionForm *form, int column, LimitKind kind)
{
    return limits_find(requirements_limits(form->requirements, column), kind);
}

static int longest_text(DecisionForm *form, int column, const json_t *rule)
{
    Address at = trial_cell(form, column);
    const Validation *validation = rules_at(form->rules, at);
    const StatedLimit *limit = stated(form, column, LIMIT_LENGTH);
    int limits[] = {json_get_int(rule, "max_length", 0),
                    validation ? rules_longest(form->rules, validation, at) : 0,
                    limit && limit->most < G_MAXINT ? (int)limit->most : 0};
    int longest = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++)
        if (limits[i] > 0 && (!longest || limits[i] < longest))
            longest = limits[i];
    return longest;
}

/* A list of paths is one of categories, whatever its label. */
static bool lists_paths(DecisionForm *form, int column)
{
    const Validation *dropdown = dropdown_of(form, column);
    const Choices *choices =
        dropdown && rules_list_is_fixed(form->rules, dropdown)
            ? rules_choices(form->rules, dropdown, trial_cell(form, column), NULL)
            : NULL;
    g_autoptr(Menu) menu = choices ? menu_of_choices(choices, form->trial, column, NULL) : NULL;
    guint deep = 0;
    EACH (const MenuEntry, entry, menu ? menu->entries : NULL)
        if (entry->depth > 1)
            deep++;
    return menu && menu->entries->len > FEWEST_PATHS && deep * 2 > menu->entries->len;
}

static bool settle_task(DecisionForm *form, ColumnDecisions *column, const json_t *rule,
                        GError **error)
{
    static const char *const names[] = {[TASK_CHOOSE] = "choose",
                                        [TASK_EXTRACT] = "extract",
                                        [TASK_WRITE] = "write",
                                        [TASK_SHORTEN] = "shorten"};
    const Meaning *meaning = requirements_meaning(form->requirements, column->column);
    bool has_list = json_object_get(rule, "list") || dropdown_of(form, column->column) ||
                    stated(form, column->column, LIMIT_CHOICE) ||
                    usual_list_sheet(form, column->column);
    /* A category is a matter of judgement. Whether a product has batteries is not. */
    bool is_judged = is_category(meaning) || (!meaning->noun && lists_paths(form, column->column));
    if (has_list)
        column->task = is_judged ? TASK_CHOOSE : TASK_EXTRACT;
    else
        column->task = is_prose(meaning) ? TASK_WRITE : TASK_EXTRACT;
    for (DecisionTask task = 0; task < G_N_ELEMENTS(names); task++)
        if (g_str_equal(json_get_text(rule, "task", ""), names[task]))
            column->task = task;
    if (has_list ? column->task >= TASK_WRITE : column->task == TASK_CHOOSE)
        return fail(error, FAIL_USAGE,
                    has_list ? "it has a list, so its task is choose or extract"
                             : "it has no list to choose from; name the sheet that holds one, as "
                               "\"list\" in the rule");
    return column->task != TASK_SHORTEN || column->longest ||
           fail(error, FAIL_USAGE, "the template states no length for it, so give max_length");
}

static char *first_help(DecisionForm *form, int column)
{
    EACH_ITEM (const ColumnHelp, help, requirements_help(form->requirements, column))
        if (!help->is_hidden && help->source != HELP_HEADING && strchr(help->text, ' '))
            return g_strdup(help->text);
    return g_strdup("");
}

ColumnDecisions *decision_form_column(DecisionForm *form, const AskingColumn *asking,
                                      int key_column, GError **error)
{
    int number = form->columns[asking->place];
    if (number > form->trial->column_count)
        return fail_null(error, FAIL_USAGE, "the template's columns end at %s",
                         column_name(form->trial->column_count).text);
    const char *fact = number == key_column
                           ? "an identifier"
                           : decision_is_barred(requirements_meaning(form->requirements, number));
    if (fact)
        return fail_null(error, FAIL_USAGE,
                         "it holds %s, which is never asked of a model; feed it from a field",
                         fact);
    g_autoptr(ColumnDecisions) column = g_new(ColumnDecisions, 1);
    *column = (ColumnDecisions){
        .column = number,
        .title = survey_column_title(form->survey, number),
        .help = first_help(form, number),
        .instruction = g_strdup(json_get_text(asking->json, "ask", "")),
        .longest = longest_text(form, number, asking->json),
        .is_required = requirements_why_required(form->requirements, number) != NULL,
        .fields = g_ptr_array_new_with_free_func(g_free),
        .decisions = g_ptr_array_new(),
        .corrected = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .menus = g_ptr_array_new_with_free_func((GDestroyNotify)menu_free),
    };
    EACH (const char, field, asking->fields)
        g_ptr_array_add(column->fields, g_strdup(field));
    if (!settle_task(form, column, asking->json, error))
        return NULL;
    g_autoptr(json_t) parts = json_pack("[o o o i i o]", json_text(form->survey->sheet->name),
                                        json_text(column->title), json_text(column->instruction),
                                        column->task, column->longest, json_texts(column->fields));
    column->signature = json_compact(parts);
    return g_steal_pointer(&column);
}

/* Lists */

GArray *decision_form_inputs(DecisionForm *form, int place)
{
    GArray *inputs = g_array_new(false, false, sizeof(int));
    int column = form->columns[place], count = (int)form->mapped->columns->len;
    const Validation *dropdown = dropdown_of(form, column);
    if (!dropdown || rules_list_is_fixed(form->rules, dropdown))
        return inputs;
    g_autofree char *named = rules_list_inputs(dropdown, trial_cell(form, column));
    g_auto(GStrv) letters = g_strsplit(named, ", ", -1);
    for (char **each = letters; *each; each++)
        for (int other = 0; other < count; other++)
            if (form->columns[other] == column_parse(*each))
                g_array_append_val(inputs, other);
    if (inputs->len == g_strv_length(letters))
        return inputs;
    /* It reads the row by way of a name or a formula, and so may read any choice before it. */
    g_array_set_size(inputs, 0);
    for (int left = 1; left < column; left++)
        for (int other = 0; other < count; other++)
            if (form->columns[other] == left &&
                (dropdown_of(form, left) ||
                 g_strv_contains((const char *const *)letters, column_name(left).text)))
                g_array_append_val(inputs, other);
    return inputs;
}

static bool write_trial_row(DecisionForm *form, int row, GError **error)
{
    FillRequest request = {.first_row = form->trial->first_free_row,
                           .columns = form->columns,
                           .column_count = (int)form->mapped->columns->len};
    g_autoptr(Fill) fill = fill_begin(form->trial, request, error);
    FillTotals totals;
    return fill && fill_row(fill, mapped_row(form->mapped, row), error) &&
           fill_finish(fill, &totals, error);
}

static bool menu_of_dropdown(DecisionForm *form, int column, int row, Menu **menu, GError **error)
{
    bool is_fixed = rules_list_is_fixed(form->rules, dropdown_of(form, column));
    if (!is_fixed && !write_trial_row(form, row, error))
        return false;
    const Choices *choices =
        rules_choices(form->rules, dropdown_of(form, column), trial_cell(form, column), NULL);
    if (!choices || !choices->entries->len)
        return true;
    *menu = menu_of_choices(choices, form->trial, column, error);
    return *menu != NULL;
}

bool decision_form_menu(DecisionForm *form, const AskingColumn *asking, int row, Menu **menu,
                        GError **error)
{
    int column = form->columns[asking->place];
    const char *name = json_get_text(asking->json, "list", NULL);
    const StatedLimit *choice = stated(form, column, LIMIT_CHOICE);
    *menu = NULL;
    if (!name && dropdown_of(form, column))
        return menu_of_dropdown(form, column, row, menu, error);
    if (!name && choice) {
        g_auto(GStrv) texts = g_strsplit(choice->pattern, "\n", -1);
        *menu = menu_new();
        for (char **text = texts; *text; text++)
            if (**text)
                menu_add(*menu, *text, NULL);
        menu_finish(*menu);
        return true;
    }
    Sheet *sheet = name ? book_sheet(form->copy, name, error) : usual_list_sheet(form, column);
    if (!name && !sheet)
        return true;
    *menu = sheet ? menu_of_sheet(sheet, error) : NULL;
    return *menu != NULL;
}

bool decision_form_has_dropdown(DecisionForm *form, int place)
{
    return dropdown_of(form, form->columns[place]) != NULL;
}
