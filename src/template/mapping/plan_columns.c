#include "template/mapping/plan_columns.h"

#include "formula/rewrite.h"
#include "template/file.h"

/* Its letters, or JSON's null for a column that is gone. */
static json_t *renamed(const ColumnRenamer *renamer, const char *name, GError **error)
{
    int column = renamer->find(renamer->data, name ? name : "", error);
    return column == COLUMN_GONE ? json_null()
           : column              ? json_string(column_name(column).text)
                                 : NULL;
}

/* One column may be named in two ways, by the plan and by a flag. Lists are then joined. */
static void set_or_join(json_t *object, const char *key, json_t *item)
{
    json_t *earlier = json_object_get(object, key);
    if (!json_is_array(item) || !earlier) {
        json_object_set(object, key, item);
        return;
    }
    json_t *list = json_is_array(earlier) ? json_copy(earlier) : json_pack("[O]", earlier);
    EACH_JSON (each, item)
        json_append_once(list, each);
    json_object_set_new(object, key, list);
}

/* A member that names columns: as its text, as the texts that it lists, or as its keys. */
bool plan_rename_member(const ColumnRenamer *renamer, json_t *holder, const char *key,
                        GError **error)
{
    json_t *old = json_object_get(holder, key);
    if (json_is_string(old))
        return !json_object_set_new(holder, key, renamed(renamer, json_string_value(old), error));
    if (!json_is_object(old) && !json_is_array(old))
        return true;
    g_autoptr(json_t) fresh = json_is_array(old) ? json_array() : json_object();
    EACH_JSON (item, old) {
        g_autoptr(json_t) letters = renamed(renamer, json_string_value(item), error);
        if (!letters)
            return false;
        if (json_is_string(letters))
            json_array_append(fresh, letters);
    }
    EACH_MEMBER (name, item, old) {
        if (json_is_null(item) || (json_is_string(item) && !json_string_length(item)))
            continue;
        g_autoptr(json_t) letters = renamed(renamer, name, error);
        if (!letters)
            return false;
        if (json_is_string(letters))
            set_or_join(fresh, json_string_value(letters), item);
    }
    return !json_object_set(holder, key, fresh);
}

static bool rename_reference(void *data, Token *token)
{
    const ColumnRenamer *renamer = data;
    Range *range = &token->reference.range;
    if (token->kind != TOKEN_REFERENCE || token->sheet || token->reference.shape == SHAPE_ROWS ||
        range_is_empty(*range))
        return false;
    int left = renamer->find(renamer->data, column_name(range->left).text, NULL);
    int right = renamer->find(renamer->data, column_name(range->right).text, NULL);
    if (!left || !right || (left == range->left && right == range->right))
        return false;
    bool is_gone = left == COLUMN_GONE || right == COLUMN_GONE;
    *range = is_gone ? (Range){0}
                     : (Range){range->top, MIN(left, right), range->bottom, MAX(left, right)};
    return true;
}

/* A rule such as "=E2<D2" names columns too. */
static void rename_in_formula(const ColumnRenamer *renamer, json_t *rule)
{
    const char *text = json_string_value(rule);
    g_autofree char *formula =
        text && *text == '=' ? formula_rewrite(text + 1, rename_reference, (void *)renamer) : NULL;
    g_autofree char *whole = formula ? g_strconcat("=", formula, NULL) : NULL;
    if (whole)
        json_string_set(rule, whole);
}

bool plan_rename_columns(const ColumnRenamer *renamer, json_t *step, GError **error)
{
    static const char *const OWN[] = {"mapping",      "required", "unique",       "separators",
                                      "rules",        "key",      "corrections",  "corrected_by",
                                      "replacements", "units",    "always_filled"};
    static const char *const OF_GROUP[] = {"parent", "first_only", "continuation"};
    for (size_t i = 0; i < G_N_ELEMENTS(OWN); i++)
        if (!plan_rename_member(renamer, step, OWN[i], error))
            return false;
    for (size_t i = 0; i < G_N_ELEMENTS(OF_GROUP); i++)
        if (!plan_rename_member(renamer, json_object_get(step, "group"), OF_GROUP[i], error))
            return false;
    EACH_MEMBER (column, rules, json_object_get(step, "rules")) {
        rename_in_formula(renamer, rules);
        EACH_JSON (rule, rules)
            rename_in_formula(renamer, rule);
    }
    return true;
}

static ColumnNames *names_of(const Survey *survey, char *(*name_of)(const Survey *, int))
{
    ColumnNames *names = column_names_new();
    for (int column = 1; column <= survey->column_count; column++) {
        g_autofree char *name = name_of(survey, column);
        column_names_add(names, column, name, false);
    }
    return names;
}

/* The column of the nth with this name, or 0; and how many up to column `last` have it. */
static int find_nth(ColumnNames *names, const char *name, int nth, int last, int *count)
{
    g_autoptr(GArray) columns = column_names_alike(names, name);
    *count = 0;
    while (*count < (int)columns->len && g_array_index(columns, int, *count) <= last)
        ++*count;
    return nth >= 1 && nth <= *count ? g_array_index(columns, int, nth - 1) : 0;
}

void plan_columns_clear(PlanColumns *columns)
{
    g_clear_pointer(&columns->labels, column_names_free);
    g_clear_pointer(&columns->codes, column_names_free);
    g_clear_pointer(&columns->headers, json_decref);
}

PlanColumns plan_columns_of(const Survey *survey, json_t *headers)
{
    return (PlanColumns){.survey = survey,
                         .labels = names_of(survey, survey_label),
                         .codes = names_of(survey, survey_code),
                         .headers = headers ? json_incref(headers) : json_object()};
}

Survey *plan_survey(Book *template, const char *sheet, KnownRows known, GError **error)
{
    return survey_new(template, template_is_text(template) ? NULL : sheet, known, error);
}

char *plan_column_name(const Survey *survey, int column)
{
    g_autofree char *code = survey_code(survey, column);
    return *code ? g_steal_pointer(&code) : survey_label(survey, column);
}

json_t *plan_header_of(const PlanColumns *columns, int column)
{
    g_autofree char *label = survey_label(columns->survey, column);
    g_autofree char *code = survey_code(columns->survey, column);
    int nth;
    find_nth(*code ? columns->codes : columns->labels, *code ? code : label, 0, column, &nth);
    json_t *header = json_pack("{ssss*}", "label", label, "code", *code ? code : NULL);
    if (nth > 1)
        json_object_set_new(header, "nth", json_integer(nth));
    return header;
}

int plan_locate(const PlanColumns *columns, const json_t *header, const char *letters)
{
    const char *label = json_get_text(header, "label", ""),
               *code = json_get_text(header, "code", "");
    int nth = json_get_int(header, "nth", 1), count;
    if (!*label && !*code)
        return column_parse(letters);
    if (!*code)
        return find_nth(columns->labels, label, nth, MAX_COLUMNS, &count);
    int column = find_nth(columns->codes, code, nth, MAX_COLUMNS, &count);
    if (column)
        return column;
    column = find_nth(columns->labels, label, 1, MAX_COLUMNS, &count);
    return count == 1 ? column : 0;
}
