#include "template/survey/guide.h"

#include "base/text.h"
#include "infer/vocabulary.h"
#include "template/survey/profile.h"

enum {
    MOST_BYTES = 400 << 10, /* Larger sheets are lists of categories or brands. */
    MARKER_BYTES = 48,
    NAME_BYTES = 200,
    NAMING_CELLS = 3, /* A row names its column early: after a group and a code at most. */
    HEADING_COLUMNS = 32,
    FEWEST_DEFINITIONS = 3,
    /* A sheet that has named no column by this row is most likely a long list of something else. */
    PATIENT_ROWS = 40,
};

typedef enum { HEADING_PLAIN, HEADING_REQUIRED, HEADING_EXAMPLE } HeadingKind;

typedef struct {
    const Survey *survey;
    const char *const *groups;
    GHashTable *exact_names; /* The labels and codes as they are written. */
    GuideSheet guide;
    char *headings[HEADING_COLUMNS + 1]; /* Of the last row before the first definition. */
    HeadingKind kinds[HEADING_COLUMNS + 1];
    bool has_headings;
    char *section;   /* The last text that stood alone in its row. */
    int last_column; /* That the row before defined. */
    int marked, explained;
} GuideReader;

static void entry_clear(void *data)
{
    GuideEntry *entry = data;
    g_free(entry->marker);
    g_clear_pointer(&entry->texts, g_ptr_array_unref);
}

static GuideSheet guide_new(const Survey *survey, const char *sheet_name)
{
    GArray *entries = g_array_new(false, true, sizeof(GuideEntry));
    g_array_set_clear_func(entries, entry_clear);
    return (GuideSheet){.sheet_name = sheet_name,
                        .entries = g_array_set_size(entries, (unsigned)survey->column_count + 1)};
}

void guide_clear(GuideSheet *guide)
{
    g_clear_pointer(&guide->entries, g_array_unref);
}

static void reader_clear(GuideReader *reader)
{
    guide_clear(&reader->guide);
    for (int i = 0; i <= HEADING_COLUMNS; i++)
        g_free(reader->headings[i]);
    g_free(reader->section);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GuideReader, reader_clear)

/* Finding the column */

static bool is_in_group(const GuideReader *reader, const Row *row, int column)
{
    const char *group = reader->groups[column];
    for (int i = 0; group && i < MIN(row->count, NAMING_CELLS); i++) {
        Value value = cell_value(&row->cells[i]);
        if (value.kind == VALUE_TEXT && text_equal_nocase(value.text, group))
            return true;
    }
    return group && reader->section && g_str_has_prefix(reader->section, group);
}

/* Of columns with one name, it is that of the row's group; else the next in the form's order. */
static int column_named(const GuideReader *reader, const Row *row, const char *name)
{
    g_autoptr(GArray) columns = column_names_find(reader->survey->names, name);
    int next = 0;
    for (unsigned i = columns->len; i > 0; i--) {
        int column = g_array_index(columns, int, i - 1);
        if (column > reader->last_column || (!next && i == 1))
            next = column;
    }
    for (unsigned i = 0; i < columns->len && columns->len > 1; i++) {
        int column = g_array_index(columns, int, i);
        if (is_in_group(reader, row, column) &&
            !g_array_index(reader->guide.entries, GuideEntry, column).texts)
            return column;
    }
    return next;
}

/* The columns that a cell names: one, or a span such as "image1 - image5". */
static Range named_columns(const GuideReader *reader, const Row *row, Value value)
{
    if (value.length > NAME_BYTES)
        return (Range){0};
    int first = column_named(reader, row, value.text), last = first;
    const char *dash = first ? NULL : strstr(value.text, " - ");
    if (dash) {
        g_autofree char *head = g_strndup(value.text, (size_t)(dash - value.text));
        first = column_named(reader, row, head);
        last = first ? column_named(reader, row, dash + strlen(" - ")) : 0;
    }
    return first && last >= first ? (Range){1, first, 1, last} : (Range){0};
}

/* Whether the cell only repeats a name of the column. A label such as "Required" is no marker. */
static bool is_name_of(const GuideReader *reader, Value value, int column)
{
    if (value.kind != VALUE_TEXT)
        return false;
    g_autofree char *label = survey_label(reader->survey, column);
    g_autofree char *code = survey_code(reader->survey, column);
    return g_str_equal(value.text, label) || g_str_equal(value.text, code);
}

/* Reading a row */

static void note_headings(GuideReader *reader, const Row *row)
{
    for (int i = 0; i < row->count && cell_column(&row->cells[i]) <= HEADING_COLUMNS; i++) {
        int place = cell_column(&row->cells[i]);
        g_free(reader->headings[place]);
        char *heading = reader->headings[place] = value_to_string(cell_value(&row->cells[i]));
        bool is_short = strlen(heading) <= MARKER_BYTES;
        reader->kinds[place] = HEADING_PLAIN;
        if (is_short && template_says(heading, "required"))
            reader->kinds[place] = HEADING_REQUIRED;
        else if (is_short && template_says(heading, "example"))
            reader->kinds[place] = HEADING_EXAMPLE;
    }
}

/* Several markers are one for each category, and a column is required only if all say so. */
static void note_need(GuideEntry *entry, Need need, const char *heading, const char *text)
{
    if (entry->need == NEED_LESS || entry->need == need)
        return;
    entry->need = need;
    g_free(entry->marker);
    entry->marker = heading ? g_strconcat(heading, " ", text, NULL) : g_strdup(text);
}

static void read_cell(GuideReader *reader, GuideEntry *entry, const Cell *cell)
{
    int place = cell_column(cell) <= HEADING_COLUMNS ? cell_column(cell) : 0;
    const char *heading = reader->headings[place];
    g_autofree char *text = value_trimmed(cell_value(cell));
    if (!*text || reader->kinds[place] == HEADING_EXAMPLE)
        return;
    Need need = strlen(text) <= MARKER_BYTES ? need_in_help(text, NULL) : NEED_UNSAID;
    if (need == NEED_UNSAID && reader->kinds[place] == HEADING_REQUIRED)
        note_need(entry, need_in_answer(text), heading, text);
    else if (need != NEED_UNSAID)
        note_need(entry, need, NULL, text);
    /* A bare 80 means what its heading says: "Max length". */
    else if (heading && !text[strspn(text, "0123456789.,- ")])
        g_ptr_array_add(entry->texts, g_strconcat(heading, ": ", text, NULL));
    else if (!g_ptr_array_find_with_equal_func(entry->texts, text, g_str_equal, NULL))
        g_ptr_array_add(entry->texts, g_steal_pointer(&text));
}

static void define(GuideReader *reader, const Row *row, int naming_cell, Range columns)
{
    GuideEntry *entry = &g_array_index(reader->guide.entries, GuideEntry, columns.left);
    reader->last_column = columns.right;
    if (entry->texts)
        return;
    entry->texts = g_ptr_array_new_with_free_func(g_free);
    for (int i = naming_cell + 1; i < row->count; i++)
        if (!is_name_of(reader, cell_value(&row->cells[i]), columns.left))
            read_cell(reader, entry, &row->cells[i]);
    if (entry->marker)
        reader->marked++;
    /* A sheet of allowed values also names columns, but with a word or two in each cell. */
    for (unsigned i = 0; i < entry->texts->len; i++)
        if (strlen(entry->texts->pdata[i]) > MARKER_BYTES / 2 ||
            strchr(entry->texts->pdata[i], ':')) {
            reader->explained++;
            break;
        }
    /* Of a series, only the first is needed. */
    for (GuideEntry *later = entry + 1; later < entry + range_width(columns); later++)
        if (!later->texts)
            later->texts = g_ptr_array_ref(entry->texts);
}

static bool is_heading_row(const GuideReader *reader, const Row *row)
{
    int texts = 0, labels = 0;
    bool has_caption = false;
    for (int i = 0; i < row->count; i++) {
        Value value = cell_value(&row->cells[i]);
        if (value.kind != VALUE_TEXT)
            continue;
        if (value.length > MARKER_BYTES)
            return false;
        has_caption |= vocabulary_is(vocabulary_of("limits"), value.text, "field") ||
                       template_says(value.text, "example") ||
                       (strchr(value.text, '?') && template_says(value.text, "required"));
        if (texts++ < NAMING_CELLS && column_named(reader, row, value.text))
            labels++;
    }
    return texts > 1 && (has_caption || !labels);
}

static bool has_exact_name(const GuideReader *reader, const Row *row)
{
    for (int i = 0; i < MIN(row->count, 2 * NAMING_CELLS); i++)
        if (row->cells[i].kind == VALUE_TEXT &&
            g_hash_table_contains(reader->exact_names, cell_value(&row->cells[i]).text))
            return true;
    return false;
}

static bool read_row(void *data, Sheet *sheet, int number, const Row *row, GError **error)
{
    (void)sheet, (void)error;
    GuideReader *reader = data;
    if (number > PATIENT_ROWS && !reader->last_column && !has_exact_name(reader, row))
        return true;
    /* The guide's own headings, "Name" or "Description", may be labels of the form as well. */
    bool is_heading = !reader->has_headings && !reader->last_column && is_heading_row(reader, row);
    int texts = 0;
    const char *first = NULL;
    for (int i = 0; i < row->count && texts < NAMING_CELLS; i++) {
        Value value = cell_value(&row->cells[i]);
        if (value.kind != VALUE_TEXT || value_is_blank(value))
            continue;
        first = texts++ ? first : value.text;
        Range columns = is_heading ? (Range){0} : named_columns(reader, row, value);
        if (!range_is_empty(columns)) {
            define(reader, row, i, columns);
            return true;
        }
    }
    if (texts == 1) {
        g_free(reader->section);
        reader->section = g_strdup(first);
    } else if (texts && !reader->last_column) {
        note_headings(reader, row);
        reader->has_headings |= is_heading;
    }
    return true;
}

bool guide_may_be(const Survey *survey, Sheet *sheet)
{
    return sheet != survey->sheet && sheet->is_worksheet &&
           sheet_visibility(sheet) == SHEET_VISIBLE &&
           package_part_size(sheet->book->package, sheet->part) <= MOST_BYTES;
}

/* Definitions run down a sheet, where a form or an example of one runs across. */
static bool runs_down(Sheet *sheet)
{
    if (!sheet_peek(sheet, NULL))
        return false;
    Range extent = sheet_extent(sheet);
    return range_width(extent) >= 2 && range_height(extent) * 2 >= range_width(extent);
}

bool guide_read(GuideSheet *guide, const Survey *survey, const char *const *groups, GError **error)
{
    Book *book = survey->sheet->book;
    *guide = guide_new(survey, NULL);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int column = 1; column <= survey->column_count; column++) {
        g_hash_table_add(names, survey_label(survey, column));
        g_hash_table_add(names, survey_code(survey, column));
    }
    int best = 0;
    EACH_SHEET (sheet, book) {
        if (!guide_may_be(survey, sheet) || !runs_down(sheet))
            continue;
        g_auto(GuideReader) reader = {.survey = survey,
                                      .groups = groups,
                                      .exact_names = names,
                                      .guide = guide_new(survey, sheet->name)};
        if (!sheet_scan(sheet, read_row, &reader, error))
            return false;
        int score = 2 * reader.marked + reader.explained;
        if (MAX(reader.marked, reader.explained) < MIN(FEWEST_DEFINITIONS, survey->column_count) ||
            score <= best)
            continue;
        best = score;
        guide_clear(guide);
        *guide = reader.guide;
        reader.guide = (GuideSheet){0};
    }
    return true;
}
