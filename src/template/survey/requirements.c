#include "template/survey/requirements.h"

#include "base/text.h"
#include "book/comment.h"
#include "book/layout.h"
#include "book/validation.h"
#include "book/walk.h"
#include "infer/spelling.h"
#include "infer/vocabulary.h"
#include "template/survey/column_limits.h"
#include "template/survey/guide.h"
#include "template/survey/legend.h"
#include "template/survey/profile.h"

#define IN_COMMENT "its comment"

enum {
    MOST_BAND_ROWS = 60,
    MOST_EXAMPLE_ROWS = 50,
    QUOTED_CHARACTERS = 48,
};

typedef struct {
    const char *label, *why_required;
    bool only_guide_requires, has_meaning;
    Meaning meaning;
    GArray *help, *limits; /* NULL until asked for. */
} ColumnDemands;

struct Requirements {
    const Survey *survey;
    int column_count;
    ColumnDemands *columns; /* From 1, like the next. */
    const char **groups;
    GArray *comments;
    GHashTable *heading_needs; /* A heading to its Need. */
    GuideSheet guide;
    Address swatch;       /* A legend's cell in the band, which is about no column. */
    const char *language; /* Of the labels; NULL until needed. */
    Arena arena;
};

G_GNUC_PRINTF(2, 3)
static const char *keep_text(Requirements *requirements, const char *format, ...)
{
    g_autofree char *text = FORMATTED(format);
    return arena_strdup(&requirements->arena, text);
}

static ColumnDemands *demands_of(Requirements *requirements, int column)
{
    g_assert(column >= 1 && column <= requirements->survey->column_count);
    return &requirements->columns[column];
}

/* The header band */

static int band_end(const Survey *survey)
{
    return MIN(survey->data_start_row - 1, MIN(survey->sheet->row_count, MOST_BAND_ROWS));
}

static bool is_help_row(const Survey *survey, int row)
{
    return row != survey->header_row && row != survey->code_row &&
           !sheet_row_format(survey->sheet, row).hidden;
}

static bool is_title(const Survey *survey, Range merge)
{
    return range_width(merge) > 1 && range_width(merge) * 2 > survey->column_count + 1;
}

/* Headings stand above the labels, merged over their columns or at the left of them. */
static void find_groups(Requirements *requirements)
{
    const Survey *survey = requirements->survey;
    for (int r = 1; r < MIN(survey->header_row, MOST_BAND_ROWS); r++) {
        if (!is_help_row(survey, r))
            continue;
        int filled = 0, merged = 0;
        for (Address at = {r, 1}; at.column <= survey->column_count; at.column++) {
            if (sheet_value(survey->sheet, at).kind != VALUE_TEXT)
                continue;
            filled++;
            if (range_width(sheet_merge_at(survey->sheet, at)) > 1)
                merged++;
        }
        if (!merged && (filled < 2 || filled * 2 > survey->column_count))
            continue;
        const char *heading = NULL;
        for (Address at = {r, 1}; at.column <= survey->column_count; at.column++) {
            Range merge = sheet_merge_at(survey->sheet, at);
            Value value = sheet_value(survey->sheet, (Address){r, merge.left});
            if (value.kind == VALUE_TEXT || merged)
                heading = value.kind == VALUE_TEXT && !(filled == 1 && is_title(survey, merge))
                              ? value.text
                              : NULL;
            if (heading)
                requirements->groups[at.column] = heading;
        }
    }
}

/* Help */

static void add_help(GArray *help, HelpSource source, const char *text, const char *place)
{
    for (unsigned i = 0; i < help->len; i++)
        if (g_str_equal(g_array_index(help, ColumnHelp, i).text, text))
            return;
    ColumnHelp entry = {.source = source, .text = text, .place = place};
    if (text[strspn(text, " \r\n")])
        g_array_append_val(help, entry);
}

static void add_band_cell(Requirements *requirements, GArray *help, Address at)
{
    Sheet *sheet = requirements->survey->sheet;
    Value value = sheet_value(sheet, at), caption = sheet_value(sheet, (Address){at.row, 1});
    if (value_is_blank(value) || (address_equal(at, requirements->swatch)))
        return;
    g_autofree char *text = value_to_string(value);
    /* A bare 80 means what the first cell of its row says: "Max length". */
    bool has_caption = value.kind == VALUE_NUMBER && caption.kind == VALUE_TEXT &&
                       caption.length <= QUOTED_CHARACTERS && !strpbrk(caption.text, "0123456789");
    /* Help below a label may spread over a neighbour that counts its characters. */
    int width = range_width(sheet_merge_at(sheet, at));
    bool is_heading = width > (at.row > requirements->survey->header_row ? 2 : 1);
    guint before = help->len;
    add_help(help, is_heading ? HELP_HEADING : HELP_BAND,
             keep_text(requirements, "%s%s%s", has_caption ? caption.text : "",
                       has_caption ? ": " : "", text),
             keep_text(requirements, "row %d", at.row));
    if (help->len > before)
        g_array_index(help, ColumnHelp, before).is_hidden = sheet_row_format(sheet, at.row).hidden;
}

static void add_comment(Requirements *requirements, GArray *help, Address at)
{
    const Comment *comment = comments_find(requirements->comments, at);
    if (!comment)
        return;
    const char *text = comment->text;
    if (*comment->author && g_str_has_prefix(text, comment->author) &&
        text[strlen(comment->author)] == ':')
        text += strlen(comment->author) + 1;
    add_help(help, HELP_COMMENT, text,
             keep_text(requirements, "the comment on %s", address_name(at).text));
}

static void add_prompt(Requirements *requirements, GArray *help, Address at)
{
    const Validation *validation =
        at.row ? sheet_validation_at(requirements->survey->sheet, at) : NULL;
    if (!validation)
        return;
    g_autofree char *prompt = xstring_decode(validation->prompt),
                    *title = xstring_decode(validation->prompt_title);
    const char *place = keep_text(requirements, "the prompt of %s", address_name(at).text);
    if (*prompt && need_in_help(title, NULL) != NEED_UNSAID)
        add_help(help, HELP_PROMPT, keep_text(requirements, "%s", title), place);
    add_help(help, HELP_PROMPT, keep_text(requirements, "%s", prompt), place);
}

const GArray *requirements_help(Requirements *requirements, int column)
{
    const Survey *survey = requirements->survey;
    ColumnDemands *demands = demands_of(requirements, column);
    if (demands->help)
        return demands->help;
    GArray *help = demands->help = g_array_new(false, false, sizeof(ColumnHelp));
    for (Address at = {1, column}; at.row <= band_end(survey); at.row++) {
        if (is_help_row(survey, at.row))
            add_band_cell(requirements, help, at);
        add_comment(requirements, help, at);
    }
    add_comment(requirements, help, (Address){survey->data_start_row, column});
    add_prompt(requirements, help, (Address){survey->first_free_row, column});
    add_prompt(requirements, help, (Address){survey->header_row, column});
    const GPtrArray *texts = g_array_index(requirements->guide.entries, GuideEntry, column).texts;
    for (unsigned i = 0; texts && i < texts->len; i++)
        add_help(help, HELP_GUIDE, texts->pdata[i],
                 keep_text(requirements, "sheet '%s'", requirements->guide.sheet_name));
    return help;
}

static bool says(Requirements *requirements, int column, const Vocabulary *words,
                 const char *meaning, bool heeds_headings)
{
    EACH_ITEM (const ColumnHelp, entry, requirements_help(requirements, column))
        if ((heeds_headings || entry->source != HELP_HEADING) &&
            vocabulary_has(words, entry->text, meaning))
            return true;
    return vocabulary_has(words, demands_of(requirements, column)->label, meaning);
}

bool requirements_help_says(Requirements *requirements, int column, const char *meaning)
{
    return says(requirements, column, vocabulary_of("limits"), meaning, false);
}

bool requirements_want_form(Requirements *requirements, int column, const char *meaning)
{
    return says(requirements, column, vocabulary_of("help"), meaning, true);
}

/* Required columns */

/* "Price*" has one, and "L*W*H" and "Size**" have not. */
static bool has_asterisk(const char *label)
{
    for (const char *at = label; (at = strchr(at, '*')); at += strspn(at, "*"))
        if (at[1] != '*' && !(at > label && g_ascii_isalnum(at[-1]) && g_ascii_isalnum(at[1])))
            return true;
    return strstr(label, "＊");
}

/* What a label has beside its name: in brackets, on a line of its own or after a dash. */
static char *label_marker(const Survey *survey, int column, const char *label)
{
    if (g_str_has_prefix(label, "【") && strstr(label, "】"))
        return g_strndup(label, (size_t)(strstr(label, "】") - label));
    if (*label == '[' || *label == '(')
        return g_strndup(label, strcspn(label, "])"));
    const char *aside = strpbrk(label, "([");
    if (!aside)
        aside = strstr(label, "（") ? strstr(label, "（") : strstr(label, "【");
    if (aside)
        return g_strdup(aside);
    Value cell = sheet_value(survey->sheet, (Address){survey->header_row, column});
    aside = cell.kind == VALUE_TEXT ? strchr(cell.text, '\n') : NULL;
    if (!aside)
        aside = strstr(label, " - ");
    /* A name may be wrapped, as "Batteries / required" is, so such a marker has a capital. */
    bool is_wrapped = aside && *aside == '\n' && g_unichar_islower(g_utf8_get_char(aside + 1));
    return is_wrapped ? NULL : g_strdup(aside);
}

/* Each of these gives the need that one place states, and sets `why` for NEED_ALWAYS. */

static Need label_need(Requirements *requirements, int column, const char **why)
{
    const char *label = requirements->columns[column].label;
    g_autofree char *aside = label_marker(requirements->survey, column, label);
    Need need = aside ? need_in_help(aside, NULL) : NEED_UNSAID;
    if (need != NEED_LESS && has_asterisk(label)) {
        *why = "an asterisk in the label";
        return NEED_ALWAYS;
    }
    if (need == NEED_ALWAYS)
        *why = "the label says so";
    return need;
}

static Need help_need(Requirements *requirements, int column, const char **why)
{
    const GArray *help = requirements_help(requirements, column);
    Need result = NEED_UNSAID;
    EACH_ITEM (const ColumnHelp, entry, help) {
        /* "* Required" explains the asterisks of other columns. */
        if (entry->source == HELP_HEADING ||
            (strchr(entry->text, '*') && entry->text[1] && column == 1))
            continue;
        g_autofree char *quote = g_str_equal(entry->text, "*") ? g_strdup("*") : NULL;
        Need need = quote ? NEED_ALWAYS : need_in_help(entry->text, &quote);
        if (need == NEED_LESS)
            return need;
        if (need == NEED_ALWAYS && result == NEED_UNSAID) {
            *why = keep_text(requirements, "%s says '%s'",
                             entry->source == HELP_COMMENT  ? IN_COMMENT
                             : entry->source == HELP_PROMPT ? "its prompt"
                                                            : entry->place,
                             quote);
            result = need;
        }
    }
    return result;
}

/* One heading is asked about for each column under it. */
static bool heading_requires(Requirements *requirements, const char *text)
{
    void *known;
    if (!g_hash_table_lookup_extended(requirements->heading_needs, text, NULL, &known)) {
        known = GINT_TO_POINTER(need_in_heading(text));
        g_hash_table_insert(requirements->heading_needs, (char *)text, known);
    }
    return GPOINTER_TO_INT(known) == NEED_ALWAYS;
}

static Need heading_need(Requirements *requirements, int column, const char **why)
{
    const Survey *survey = requirements->survey;
    /* Under a heading, further columns with one code only make room for more values. */
    g_autofree char *code = survey_code(survey, column);
    g_autofree char *previous = column > 1 ? survey_code(survey, column - 1) : NULL;
    if (*code && g_strcmp0(code, previous) == 0)
        return NEED_UNSAID;
    for (int r = 1; r <= band_end(survey); r++) {
        Range merge = sheet_merge_at(survey->sheet, (Address){r, column});
        Value value = sheet_value(survey->sheet, range_corner(merge));
        bool is_swatch =
            merge.top == requirements->swatch.row && merge.left == requirements->swatch.column;
        /* A title over all the columns is a legend, and no mark. */
        if (range_width(merge) == 1 || is_swatch || !is_help_row(survey, r) ||
            value.kind != VALUE_TEXT || range_width(merge) >= survey->column_count ||
            !heading_requires(requirements, value.text) ||
            (is_title(survey, merge) && value.length > QUOTED_CHARACTERS))
            continue;
        g_autofree char *text = cell_line(survey->sheet, range_corner(merge));
        g_autofree char *shown = text_shorten(text, QUOTED_CHARACTERS);
        *why = keep_text(requirements, "row %d says '%s'", r, shown);
        return NEED_ALWAYS;
    }
    return NEED_UNSAID;
}

static bool is_sellers(Requirements *requirements, int column)
{
    return *requirements->columns[column].label &&
           !requirements_help_says(requirements, column, "theirs");
}

/* False when something calls the column optional. Where two places disagree, it is not plain. */
static bool read_marks(Requirements *requirements, int column)
{
    ColumnDemands *demands = &requirements->columns[column];
    const GuideEntry *entry = &g_array_index(requirements->guide.entries, GuideEntry, column);
    const char *why = NULL;
    if (help_need(requirements, column, &why) == NEED_LESS ||
        label_need(requirements, column, &why) == NEED_LESS)
        return false;
    if (!why && entry->need != NEED_LESS)
        heading_need(requirements, column, &why);
    demands->only_guide_requires = !why && entry->need == NEED_ALWAYS;
    if (demands->only_guide_requires)
        why = keep_text(requirements, "sheet '%s' says '%s'", requirements->guide.sheet_name,
                        entry->marker);
    demands->why_required = why;
    return entry->need != NEED_LESS;
}

static bool find_required(Requirements *requirements, GError **error)
{
    const Survey *survey = requirements->survey;
    g_auto(ColorLegend) legend = {0};
    if (!legend_find(&legend, survey, false, error))
        return false;
    requirements->swatch = legend.swatch;
    g_autofree bool *may_be = g_new0(bool, survey->column_count + 1);
    bool has_marks = false;
    for (int column = 1; column <= survey->column_count; column++) {
        may_be[column] = read_marks(requirements, column);
        const char *why = requirements->columns[column].why_required;
        has_marks |= why && !g_str_has_prefix(why, IN_COMMENT);
    }
    /* Colours also group columns, so marks that show in the columns are trusted first. */
    if (!legend.quote && !has_marks) {
        legend_clear(&legend);
        if (!legend_find(&legend, survey, true, error))
            return false;
    }
    bool uses_legend = legend.quote && (!has_marks || legend.swatch.row);
    for (int column = 1; column <= survey->column_count; column++) {
        ColumnDemands *demands = &requirements->columns[column];
        if (uses_legend && legend.marked[column] && may_be[column] && !demands->why_required)
            demands->why_required = keep_text(requirements, "%s", legend.quote);
        if (demands->why_required && !is_sellers(requirements, column))
            demands->why_required = NULL;
    }
    return true;
}

Requirements *requirements_new(const Survey *survey, GError **error)
{
    g_autoptr(Requirements) requirements = g_new0(Requirements, 1);
    requirements->survey = survey;
    requirements->columns = g_new0(ColumnDemands, survey->column_count + 1);
    requirements->groups = g_new0(const char *, survey->column_count + 1);
    requirements->column_count = survey->column_count;
    requirements->heading_needs = g_hash_table_new(NULL, NULL);
    requirements->comments = sheet_comments(survey->sheet);
    for (int column = 1; column <= survey->column_count; column++) {
        g_autofree char *label = survey_label(survey, column);
        requirements->columns[column].label = arena_strdup(&requirements->arena, label);
    }
    find_groups(requirements);
    if (!guide_read(&requirements->guide, survey, requirements->groups, error) ||
        !find_required(requirements, error))
        return NULL;
    return g_steal_pointer(&requirements);
}

void requirements_free(Requirements *requirements)
{
    if (!requirements)
        return;
    for (int column = 1; column <= requirements->column_count; column++) {
        g_clear_pointer(&requirements->columns[column].help, g_array_unref);
        g_clear_pointer(&requirements->columns[column].limits, g_array_unref);
    }
    g_free(requirements->columns);
    g_free(requirements->groups);
    g_array_unref(requirements->comments);
    g_hash_table_unref(requirements->heading_needs);
    guide_clear(&requirements->guide);
    arena_clear(&requirements->arena);
    g_free(requirements);
}

const char *requirements_why_required(Requirements *requirements, int column)
{
    return demands_of(requirements, column)->why_required;
}

bool requirements_only_guide_requires(Requirements *requirements, int column)
{
    return demands_of(requirements, column)->only_guide_requires;
}

const char *requirements_guide_marker(Requirements *requirements, int column)
{
    return g_array_index(requirements->guide.entries, GuideEntry, column).marker;
}

/* Meanings and limits */

static const char *language_of_labels(Requirements *requirements)
{
    if (requirements->language)
        return requirements->language;
    g_autofree const char **labels = g_new(const char *, requirements->column_count);
    for (int i = 0; i < requirements->column_count; i++)
        labels[i] = requirements->columns[i + 1].label;
    return requirements->language = meaning_language(labels, (size_t)requirements->column_count);
}

const Meaning *requirements_meaning(Requirements *requirements, int column)
{
    ColumnDemands *demands = demands_of(requirements, column);
    if (demands->has_meaning)
        return &demands->meaning;
    g_autoptr(GString) said = g_string_new(NULL);
    const GArray *help = requirements_help(requirements, column);
    for (unsigned i = 0; i < help->len; i++)
        if (g_array_index(help, ColumnHelp, i).source != HELP_HEADING)
            g_string_append_printf(said, "%s\n", g_array_index(help, ColumnHelp, i).text);
    g_autofree char *code = survey_code(requirements->survey, column);
    demands->meaning = meaning_of((ColumnWords){.label = demands->label,
                                                .code = *code ? code : NULL,
                                                .group = requirements->groups[column],
                                                .help = said->len ? said->str : NULL,
                                                .language = language_of_labels(requirements)});
    demands->has_meaning = true;
    return &demands->meaning;
}

static Holding holding_of(const Meaning *meaning)
{
    if (meaning->kind == MEANING_IMAGE || meaning->kind == MEANING_VIDEO)
        return meaning_is(meaning, meaning->kind) ? HOLDS_IMAGES : HOLDS_UNKNOWN;
    if (meaning_is_measure(meaning->kind))
        return meaning->kind == MEANING_WEIGHT || meaning->kind == MEANING_VOLUME ? HOLDS_AMOUNT
                                                                                  : HOLDS_DISTANCE;
    if (!meaning_is(meaning, meaning->kind))
        return HOLDS_UNKNOWN;
    switch (meaning->kind) {
    case MEANING_SKU:
    case MEANING_ID:
    case MEANING_BARCODE:
        return HOLDS_CODE;
    case MEANING_TITLE:
    case MEANING_DESCRIPTION:
    case MEANING_BRAND:
    case MEANING_COLOR:
        return HOLDS_TEXT;
    case MEANING_PRICE:
        return HOLDS_PRICE;
    case MEANING_STOCK:
        return HOLDS_STOCK;
    default:
        return HOLDS_UNKNOWN;
    }
}

LimitReader requirements_reader(Requirements *requirements, int column, GArray *limits)
{
    return (LimitReader){.holds = holding_of(requirements_meaning(requirements, column)),
                         .label = demands_of(requirements, column)->label,
                         .limits = limits,
                         .arena = &requirements->arena};
}

/* A label states a limit only as an aside: "Title (max 80)". "Min. 2 batteries" is a name. */
static char *aside_of(const char *label)
{
    const char *aside = strpbrk(label, "([,:");
    if (!aside)
        aside = strstr(label, "（");
    return aside ? g_strndup(aside, strcspn(aside, ")]")) : NULL;
}

const GArray *requirements_limits(Requirements *requirements, int column)
{
    ColumnDemands *demands = demands_of(requirements, column);
    if (demands->limits)
        return demands->limits;
    demands->limits = g_array_new(false, false, sizeof(StatedLimit));
    LimitReader reader = requirements_reader(requirements, column, demands->limits);
    g_autofree char *aside = aside_of(demands->label);
    if (aside)
        limits_read(&reader, aside, "its label");
    EACH_ITEM (const ColumnHelp, entry, requirements_help(requirements, column))
        if (entry->source != HELP_HEADING)
            limits_read(&reader, entry->text, entry->place);
    column_limits_settle(requirements, requirements->survey, column, demands->limits);
    return demands->limits;
}

/* The mark that a cell's number proves, or 0. */
static char mark_in(Value value)
{
    SpelledNumber number;
    return value.kind == VALUE_TEXT && spelled_number(value.text, value.length, &number) &&
                   number.has_fraction
               ? number.decimal
               : 0;
}

char requirements_decimal_mark(const Survey *survey)
{
    int commas = 0, points = 0;
    Range examples = {survey->header_row + 1, 1,
                      MIN(survey->append_row - 1, survey->data_start_row + MOST_EXAMPLE_ROWS),
                      survey->column_count};
    EACH_CELL_IN (cell, at, survey->sheet, examples) {
        char mark = mark_in(cell_value(cell));
        if (mark == ',')
            commas++;
        else if (mark == '.')
            points++;
    }
    return commas > points ? ',' : '.';
}
