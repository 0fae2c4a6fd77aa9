#include "template/survey/describe.h"

#include "base/text.h"
#include "book/layout.h"
#include "book/style.h"
#include "infer/sentence.h"
#include "template/rules.h"
#include "template/survey/profile.h"
#include "template/survey/requirements.h"

#define MOST_REQUIRED 300
#define NAMED_REQUIRED 40
#define MOST_REASONS 8
#define LIMITS_CHARACTERS 400
#define MOST_RULE_SENTENCES 3
#define RULE_CHARACTERS 160
#define RULES_ROOM ((size_t)MOST_RULE_SENTENCES * (RULE_CHARACTERS + 2))

struct Describer {
    const Survey *survey;
    Requirements *requirements;
    Rules *rules;
    char *usual_header;
};

static char *header_look(const Survey *survey, int column)
{
    Sheet *sheet = survey->sheet;
    const Style *style = sheet_style_at(sheet, (Address){survey->header_row, column});
    GString *look = g_string_new(style->font.bold ? "bold" : "plain");
    if (style->font.italic)
        g_string_append(look, ", italic");
    if (style->font.color != COLOR_BLACK && style->font.color != COLOR_WHITE)
        g_string_append_printf(look, ", text #%s", color_name(style->font.color).text);
    if (style->fill != COLOR_NONE)
        g_string_append_printf(look, ", fill #%s", color_name(style->fill).text);
    Border border = style->borders[SIDE_BOTTOM];
    if (border.line != LINE_NONE && border.line != LINE_THIN && border.line != LINE_HAIR)
        g_string_append_printf(look, ", %s border #%s", line_names[border.line],
                               color_name(border.color).text);
    return g_string_free(look, false);
}

static char *commonest_look(const Survey *survey)
{
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    char *commonest = g_strdup("");
    int most = 0;
    for (int column = 1; column <= survey->column_count; column++) {
        char *look = header_look(survey, column);
        int count = GPOINTER_TO_INT(g_hash_table_lookup(counts, look)) + 1;
        if (count > most) {
            most = count;
            g_free(commonest);
            commonest = g_strdup(look);
        }
        g_hash_table_insert(counts, look, GINT_TO_POINTER(count));
    }
    return commonest;
}

Describer *describer_new(const Survey *survey, GError **error)
{
    Requirements *requirements = requirements_new(survey, error);
    if (!requirements)
        return NULL;
    Describer describer = {.survey = survey,
                           .requirements = requirements,
                           .rules = rules_new(survey->sheet, survey->data_start_row),
                           .usual_header = commonest_look(survey)};
    return g_memdup2(&describer, sizeof describer);
}

void describer_free(Describer *describer)
{
    if (!describer)
        return;
    requirements_free(describer->requirements);
    rules_free(describer->rules);
    g_free(describer->usual_header);
    g_free(describer);
}

const char *describe_usual_header(const Describer *describer)
{
    return describer->usual_header;
}

/* Sets the text, unless it is empty; and frees it. */
static void put(json_t *object, const char *key, char *text, size_t characters)
{
    g_autofree char *owned = text;
    if (text && *g_strstrip(g_strdelimit(text, "\r\n\t", ' ')))
        json_object_set_new(object, key, json_short_text(owned, characters));
}

static bool states_rule(const Sentence *sentence)
{
    Cues bounds = CUE(MOST) | CUE(LEAST) | CUE(BELOW) | CUE(ABOVE) | CUE(EXACTLY) | CUE(FROM);
    if (sentence->cues & (CUE(FOREIGN) | CUE(ADVICE)))
        return false;
    return sentence->cues &
               (CUE(MUST) | CUE(REQUIRED) | CUE(CHOICES) | CUE(YEAR) | CUE(CURRENCY)) ||
           (sentence->cues & CUE(NUMERAL) && sentence->cues & (bounds | CUE(CHARACTERS)));
}

/* The start of the text, and then the sentences beyond that which state a rule. */
static char *shorten_help(const char *text, size_t characters)
{
    g_autofree char *start = text_shorten(text, characters);
    if (g_str_equal(start, text))
        return g_steal_pointer(&start);
    GString *shown = g_string_new(start);
    int cut = (int)(shown->len - strlen("…")), rules = 0;
    g_auto(Prose) prose = prose_read(text);
    for (unsigned i = 0; i < prose.sentences->len && rules < MOST_RULE_SENTENCES; i++) {
        const Sentence *sentence = &g_array_index(prose.sentences, Sentence, i);
        int first = sentence->lexemes[0].start, end = sentence->lexemes[sentence->count - 1].end;
        if (end <= cut || !states_rule(sentence))
            continue;
        if (first < cut)
            g_string_truncate(shown, (size_t)first);
        else
            g_string_append_c(shown, ' ');
        g_autofree char *whole = g_strndup(text + first, (size_t)(end - first));
        g_autofree char *rule = text_shorten(whole, RULE_CHARACTERS);
        g_string_append_printf(shown, "%s.", rule);
        rules++;
    }
    return g_string_free(shown, false);
}

/* Adds one of several texts, each cut by itself so that a long one hides no other. */
static void add_part(GString *parts, const char *text, size_t characters)
{
    g_autofree char *shown = shorten_help(text, characters);
    if (*shown && !strstr(parts->str, shown))
        g_string_append_printf(parts, "%s%s", parts->len ? " | " : "", shown);
}

static bool has_start_of(const char *text, const char *other)
{
    g_autofree char *start = g_utf8_substring(other, 0, MIN(g_utf8_strlen(other, -1), 20));
    return strstr(text, start);
}

static void put_help(const Describer *describer, json_t *object, int column, size_t characters)
{
    GString *help = g_string_new(NULL), *comments = g_string_new(NULL),
            *prompts = g_string_new(NULL);
    const char *marker = requirements_guide_marker(describer->requirements, column);
    EACH_ITEM (const ColumnHelp, entry, requirements_help(describer->requirements, column)) {
        /* A prompt or a sheet of definitions often repeats the help of the band. */
        if (entry->source >= HELP_PROMPT && has_start_of(help->str, entry->text))
            continue;
        g_autofree char *text = entry->source == HELP_GUIDE && marker
                                    ? g_strconcat(g_steal_pointer(&marker), ". ", entry->text, NULL)
                                    : g_strdup(entry->text);
        add_part(entry->source == HELP_COMMENT  ? comments
                 : entry->source == HELP_PROMPT ? prompts
                                                : help,
                 g_strstrip(text), characters);
    }
    if (marker && !help->len)
        add_part(help, marker, characters);
    put(object, "help", g_string_free(help, false), 3 * characters + RULES_ROOM);
    put(object, "comment", g_string_free(comments, false), 2 * characters + RULES_ROOM);
    put(object, "prompt", g_string_free(prompts, false), characters + RULES_ROOM);
}

/* Help is cut, so what it demands is given whole beside it. */
static void put_limits(const Describer *describer, json_t *object, int column)
{
    const GArray *limits = requirements_limits(describer->requirements, column);
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < limits->len; i++) {
        g_autofree char *wanted = limit_describe(&g_array_index(limits, StatedLimit, i));
        g_string_append_printf(text, "%s%s", i ? "; " : "", wanted);
    }
    put(object, "limits", g_string_free(text, false), LIMITS_CHARACTERS);
}

/* A list on another sheet is named by its size and first entries, unless that takes long to read.
 */
static char *describe_list(Describer *describer, const Validation *validation, Address at,
                           size_t characters)
{
    if (!rules_list_is_fixed(describer->rules, validation)) {
        g_autofree char *inputs = rules_list_inputs(validation, at);
        return g_strconcat("list that depends on ", inputs, NULL);
    }
    const Choices *choices = rules_list_is_small(describer->rules, validation)
                                 ? rules_choices(describer->rules, validation, at, NULL)
                                 : NULL;
    if (!choices || !choices->entries->len)
        return g_strdup("list; see list_allowed_values");
    GString *text = g_string_new(NULL);
    g_string_printf(text, "list of %u: ", choices->entries->len);
    for (unsigned i = 0; i < choices->entries->len && text->len <= 4 * characters; i++) {
        g_string_append(text, i ? " | " : "");
        value_append(text, g_array_index(choices->entries, Value, i));
    }
    return g_string_free(text, false);
}

static void put_rule(Describer *describer, json_t *object, Address at, size_t characters)
{
    const Validation *validation = rules_at(describer->rules, at);
    if (validation && validation->kind != VALIDATE_ANY)
        put(object, "rule",
            validation->kind == VALIDATE_LIST
                ? describe_list(describer, validation, at, characters)
                : validation_describe(validation, describer->survey->sheet->book->date1904),
            2 * characters);
    if (!validation || validation->kind != VALIDATE_LIST)
        put_limits(describer, object, at.column);
}

static void put_free_cell(const Survey *survey, json_t *object, Address at, size_t characters)
{
    Sheet *sheet = survey->sheet;
    const Style *style = sheet_style_at(sheet, at);
    if (style->format_kind != FORMAT_GENERAL)
        put(object, "format", g_strdup(style->format_kind == FORMAT_TEXT ? "text" : style->format),
            characters);
    char *formula = sheet_formula_text(sheet, at);
    put(object, formula ? "formula" : "default", formula ? formula : cell_line(sheet, at),
        characters);
    if (sheet_column_format(sheet, at.column).hidden)
        json_object_set_new(object, "hidden", json_true());
    if (survey_is_locked(survey, at))
        json_object_set_new(object, "locked", json_true());
}

json_t *describe_column(Describer *describer, int column, size_t characters)
{
    const Survey *survey = describer->survey;
    Address at = {survey->first_free_row, column};
    json_t *object = json_pack("{ss}", "column", column_name(column).text);
    put(object, "label", survey_label(survey, column), 2 * characters);
    put(object, "code", survey_code(survey, column), characters);
    if (column > survey->column_count)
        return object;
    if (requirements_why_required(describer->requirements, column))
        json_object_set_new(object, "seems_required", json_true());
    put_help(describer, object, column, characters);
    put_rule(describer, object, at, characters);
    put_free_cell(survey, object, at, characters);
    g_autofree char *look = header_look(survey, column);
    if (strcmp(look, describer->usual_header) != 0)
        json_object_set_new(object, "header", json_string(look));
    return object;
}

GArray *describe_order(Describer *describer)
{
    enum { REQUIRED, VISIBLE, HIDDEN, RANKS };
    const Survey *survey = describer->survey;
    GArray *columns = g_array_new(false, false, sizeof(int));
    for (int wanted = REQUIRED; wanted < RANKS; wanted++)
        for (int column = 1; column <= survey->column_count; column++) {
            int rank = sheet_column_format(survey->sheet, column).hidden ? HIDDEN : VISIBLE;
            if (requirements_why_required(describer->requirements, column))
                rank = REQUIRED;
            if (rank == wanted)
                g_array_append_val(columns, column);
        }
    return columns;
}

bool describe_counts_on(const char *first, const char *second)
{
    while (*first && *second) {
        if (!g_ascii_isdigit(*first) || !g_ascii_isdigit(*second)) {
            if (*first++ != *second++)
                return false;
            continue;
        }
        if (g_ascii_strtoull(second, NULL, 10) - g_ascii_strtoull(first, NULL, 10) > 1)
            return false;
        first += strspn(first, DIGITS);
        second += strspn(second, DIGITS);
    }
    return *first == *second;
}

bool describe_continues(const json_t *previous, const json_t *next)
{
    if (json_object_size(previous) != json_object_size(next) ||
        column_parse(json_get_text(next, "column", "")) !=
            column_parse(json_get_text(previous, "column", "")) + 1)
        return false;
    bool is_numbered = false;
    EACH_MEMBER (key, value, next) {
        const json_t *before = json_object_get(previous, key);
        if (g_str_equal(key, "column") || json_equal(before, value))
            continue;
        bool is_name = g_str_equal(key, "label") || g_str_equal(key, "code");
        if (!(is_name || g_str_equal(key, "help")) || !json_is_string(before) ||
            !describe_counts_on(json_string_value(before), json_string_value(value)))
            return false;
        is_numbered |= is_name;
    }
    return is_numbered;
}

json_t *describe_required(const Describer *describer)
{
    json_t *groups = json_object();
    int count = 0;
    for (int column = 1; column <= describer->survey->column_count; column++) {
        const char *why = requirements_why_required(describer->requirements, column);
        if (!why)
            continue;
        if (json_object_size(groups) >= MOST_REASONS && !json_object_get(groups, why))
            why = "other marks";
        const char *earlier = json_get_text(groups, why, "");
        g_autofree char *title = count++ < NAMED_REQUIRED
                                     ? survey_column_title(describer->survey, column)
                                     : g_strdup(column_name(column).text);
        if (count <= MOST_REQUIRED)
            json_object_set_new(groups, why,
                                json_sprintf("%s%s%s", earlier, *earlier ? ", " : "", title));
    }
    return groups;
}
