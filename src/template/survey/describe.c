#include "template/survey/describe.h"

#include "base/text.h"
#include "book/comment.h"
#include "book/layout.h"
#include "book/style.h"
#include "template/rules.h"
#include "template/survey/marks.h"
#include "template/survey/profile.h"

#define MOST_BAND_ROWS 60
#define MOST_REQUIRED 300
#define NAMED_REQUIRED 40
#define MOST_REASONS 8

struct Describer {
    const Survey *survey;
    GArray *marks, *comments;
    Rules *rules;
    char *usual_header;
};

static char *header_look(const Survey *survey, int column)
{
    Sheet *sheet = survey->sheet;
    const Style *style =
        book_style(sheet->book, sheet_style(sheet, (Address){survey->header_row, column}));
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
    GArray *marks = survey_marks(survey, error);
    if (!marks)
        return NULL;
    Describer describer = {survey, marks, sheet_comments(survey->sheet),
                           rules_new(survey->sheet, survey->data_start_row),
                           commonest_look(survey)};
    return g_memdup2(&describer, sizeof describer);
}

void describer_free(Describer *describer)
{
    if (!describer)
        return;
    g_array_unref(describer->marks);
    g_array_unref(describer->comments);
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
        json_object_set_new(object, key, json_take_text(text_shorten(owned, characters)));
}

/* Adds one of several texts, each cut by itself so that a long one hides no other. */
static void add_part(GString *parts, const char *text, size_t characters)
{
    g_autofree char *shown = text_shorten(text, characters);
    if (*shown && !strstr(parts->str, shown))
        g_string_append_printf(parts, "%s%s", parts->len ? " | " : "", shown);
}

static bool has_start_of(const char *text, const char *other)
{
    g_autofree char *start = g_utf8_substring(other, 0, MIN(g_utf8_strlen(other, -1), 20));
    return strstr(text, start);
}

static void put_band(const Describer *describer, json_t *object, int column, size_t characters)
{
    const Survey *survey = describer->survey;
    GString *help = g_string_new(NULL), *comments = g_string_new(NULL);
    for (Address at = {1, column}; at.row <= MIN(survey->data_start_row, MOST_BAND_ROWS);
         at.row++) {
        const Comment *comment = comments_find(describer->comments, at);
        if (comment)
            add_part(comments, comment->text, characters);
        if (at.row == survey->header_row || at.row == survey->code_row ||
            at.row == survey->data_start_row || sheet_row_format(survey->sheet, at.row).hidden)
            continue;
        g_autofree char *text = cell_line(survey->sheet, at);
        add_part(help, text, characters);
    }
    const char *definition = g_array_index(describer->marks, ColumnMarks, column).definition;
    /* A sheet of definitions often repeats the help of the band. */
    const char *sentence = definition ? strstr(definition, ". ") : NULL;
    if (definition && !(sentence && has_start_of(help->str, sentence + 2)))
        add_part(help, definition, characters);
    put(object, "help", g_string_free(help, false), 3 * characters);
    put(object, "comment", g_string_free(comments, false), 2 * characters);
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
    if (!validation || !*validation->prompt)
        validation = sheet_validation_at(describer->survey->sheet,
                                         (Address){describer->survey->header_row, at.column});
    if (!validation)
        return;
    g_autofree char *prompt = xstring_decode(validation->prompt);
    if (!has_start_of(json_get_text(object, "help", ""), prompt))
        put(object, "prompt", g_steal_pointer(&prompt), characters);
}

static void put_free_cell(const Survey *survey, json_t *object, Address at, size_t characters)
{
    Sheet *sheet = survey->sheet;
    const Style *style = book_style(sheet->book, sheet_style(sheet, at));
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
    if (g_array_index(describer->marks, ColumnMarks, column).required)
        json_object_set_new(object, "seems_required", json_true());
    put_band(describer, object, column, characters);
    put_rule(describer, object, at, characters);
    put_free_cell(survey, object, at, characters);
    g_autofree char *look = header_look(survey, column);
    if (strcmp(look, describer->usual_header) != 0)
        json_object_set_new(object, "header", json_string(look));
    return object;
}

json_t *describe_required(const Describer *describer)
{
    json_t *groups = json_object();
    int count = 0;
    for (int column = 1; column <= describer->survey->column_count; column++) {
        const char *why = g_array_index(describer->marks, ColumnMarks, column).required;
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
