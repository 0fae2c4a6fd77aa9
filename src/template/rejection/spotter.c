/* Which of the upload's columns a message names: by code, by label, by meaning or by its value. */
#include "base/text.h"
#include "book/walk.h"
#include "infer/vocabulary.h"
#include "template/product_keys.h"
#include "template/rejection/readers.h"
#include "template/survey/requirements.h"

enum {
    LONGEST_NAME = 200, /* Bytes. Codes with their qualifiers come close to this. */
    SHORTEST_NAME = 3,  /* Bytes. "ID" and "No" stand in too many sentences. */
    SHORTEST_VALUE = 2,
    MESSAGE_CHARACTERS = 600, /* What follows is general advice, with other columns' names. */
};

typedef struct {
    char *words; /* Folded. */
    int column;
    bool is_stem; /* Without the number or the qualifiers that its column's name ends with. */
} ColumnTerm;

struct ColumnSpotter {
    const Survey *upload;
    Requirements *requirements; /* May be NULL. */
    int key_column;
    GArray *terms;       /* ColumnTerm */
    GHashTable *by_name; /* The columns that each name or message gave, as GArrays of int. */
    GRegex *quotes;
};

static void add_term(ColumnSpotter *spotter, int column, const char *name, size_t length)
{
    g_autofree char *start = g_strndup(name, length);
    ColumnTerm term = {.words = vocabulary_fold(start), .column = column, .is_stem = name[length]};
    if (strlen(term.words) >= SHORTEST_NAME)
        g_array_append_val(spotter->terms, term);
    else
        g_free(term.words);
}

/* "item_name" for "item_name[language=en]#1.value", "Image" for "Image 2", "Price" for "Price, €".
 */
static size_t stem_length(const char *name)
{
    size_t length = strcspn(name, "[#(,*");
    while (length && strchr(DIGITS " _-", name[length - 1]))
        length--;
    return length;
}

static void add_names(ColumnSpotter *spotter, int column, const char *name)
{
    add_term(spotter, column, name, strlen(name));
    if (name[stem_length(name)])
        add_term(spotter, column, name, stem_length(name));
}

static void term_clear(void *term)
{
    g_free(((ColumnTerm *)term)->words);
}

ColumnSpotter *column_spotter_new(const Survey *upload, int key_column)
{
    ColumnSpotter *spotter = g_new(ColumnSpotter, 1);
    *spotter = (ColumnSpotter){
        .upload = upload,
        .requirements = requirements_new(upload, NULL),
        .key_column = key_column,
        .terms = g_array_new(false, false, sizeof(ColumnTerm)),
        .by_name =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref),
        .quotes =
            g_regex_new("(?|\"([^\"]+)\"|(?<![\\pL\\d])'([^']+)'(?![\\pL\\d])|\\[([^\\]=]+)\\]|"
                        "<([^>]+)>|[«„“‘「【]([^»“”’」】]+)[»“”’」】]|\\|([^|]+)\\|)",
                        0, 0, NULL),
    };
    g_array_set_clear_func(spotter->terms, term_clear);
    for (int column = 1; column <= upload->column_count; column++) {
        g_autofree char *label = survey_label(upload, column), *code = survey_code(upload, column);
        /* A template may have the report's own columns already. */
        ReportHeading heading = report_heading(label);
        if (heading.role && heading.severity)
            continue;
        add_names(spotter, column, label);
        add_names(spotter, column, code);
    }
    return spotter;
}

void column_spotter_free(ColumnSpotter *spotter)
{
    g_clear_pointer(&spotter->requirements, requirements_free);
    g_array_unref(spotter->terms);
    g_hash_table_unref(spotter->by_name);
    g_regex_unref(spotter->quotes);
    g_free(spotter);
}

static void add_once(GArray *columns, int column)
{
    if (!columns->len || g_array_index(columns, int, columns->len - 1) != column)
        g_array_append_val(columns, column);
}

static void add_spelled(const ColumnSpotter *spotter, const char *name, bool as_stem,
                        GArray *columns)
{
    g_autofree char *key = text_match_key(name);
    EACH_ITEM (const ColumnTerm, term, *key ? spotter->terms : NULL) {
        g_autofree char *own = term->is_stem == as_stem ? text_match_key(term->words) : NULL;
        if (own && g_str_equal(own, key))
            add_once(columns, term->column);
    }
}

/* "main_image_url" is the column "Hauptbild". */
static void add_meant(const ColumnSpotter *spotter, const char *name, GArray *columns)
{
    Meaning meant = meaning_of_name(name);
    if (!spotter->requirements || !meant.noun || meant.has_unknown_words || meant.is_loose)
        return;
    unsigned mild = QUALIFIER_PRODUCT | QUALIFIER_MAIN | QUALIFIER_SELLER;
    for (int column = 1; column <= spotter->upload->column_count; column++) {
        const Meaning *own = requirements_meaning(spotter->requirements, column);
        if (own->noun == meant.noun && own->detail == meant.detail &&
            !((own->qualifiers ^ meant.qualifiers) & ~mild) &&
            MAX(own->ordinal, 1) == MAX(meant.ordinal, 1))
            add_once(columns, column);
    }
}

static bool words_begin_alike(char *const *ours, char *const *theirs)
{
    for (; *ours && *theirs; ours++, theirs++)
        if (strncmp(*ours, *theirs, SHORTEST_NAME) != 0)
            return false;
    return !*ours && !*theirs;
}

/* A code may be another form of its label, word for word: "shipped_from" for "Shipping from". */
static void add_inflected(const ColumnSpotter *spotter, const char *code, GArray *columns)
{
    g_autofree char *folded = vocabulary_fold(code);
    g_auto(GStrv) words = g_strsplit(folded, " ", -1);
    EACH_ITEM (const ColumnTerm, term, g_strv_length(words) > 1 ? spotter->terms : NULL) {
        g_auto(GStrv) own = g_strsplit(term->words, " ", -1);
        if (words_begin_alike(words, own))
            add_once(columns, term->column);
    }
}

/* Borrowed. */
static const GArray *columns_named(ColumnSpotter *spotter, const char *name)
{
    GArray *columns = g_hash_table_lookup(spotter->by_name, name);
    if (columns)
        return columns;
    columns = g_array_new(false, false, sizeof(int));
    g_hash_table_insert(spotter->by_name, g_strdup(name), columns);
    if (strlen(name) > LONGEST_NAME)
        return columns;
    g_autofree char *stem = g_strndup(name, strcspn(name, "[#,"));
    const char *dot = strrchr(stem, '.');
    const char *spellings[] = {name, stem, dot ? dot + 1 : ""};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings) * 2 && !columns->len; i++)
        add_spelled(spotter, spellings[i / 2], i % 2, columns);
    if (!columns->len)
        add_meant(spotter, stem, columns);
    if (!columns->len && strchr(stem, '_') && g_str_is_ascii(stem))
        add_inflected(spotter, stem, columns);
    return columns;
}

static bool stands_at(const char *folded, const char *at, const char *words)
{
    const char *end = at + strlen(words);
    return script_is_unspaced(g_utf8_get_char(words)) ||
           ((at == folded || at[-1] == ' ') && (!*end || *end == ' '));
}

typedef struct {
    const char *start, *end;
    const ColumnTerm *term;
} Mention;

static GArray *find_mentions(const ColumnSpotter *spotter, const char *folded)
{
    GArray *mentions = g_array_new(false, false, sizeof(Mention));
    EACH_ITEM (const ColumnTerm, term, spotter->terms) {
        const char *at = strstr(folded, term->words);
        while (at && !stands_at(folded, at, term->words))
            at = strstr(at + 1, term->words);
        Mention mention = {.start = at, .end = at ? at + strlen(term->words) : NULL, .term = term};
        if (at)
            g_array_append_val(mentions, mention);
    }
    return mentions;
}

/*
 * "Sale price must be below price" is about what it names first. The key's column counts only
 * where no other is named, since messages name their product by it.
 */
static bool comes_before(const ColumnSpotter *spotter, const Mention *a, const Mention *b)
{
    bool a_is_key = a->term->column == spotter->key_column;
    bool b_is_key = b->term->column == spotter->key_column;
    bool overlap = a->start < b->end && b->start < a->end;
    if (overlap && a->end - a->start != b->end - b->start)
        return a->end - a->start > b->end - b->start;
    if (a_is_key != b_is_key)
        return b_is_key;
    return a->start != b->start ? a->start < b->start : !a->term->is_stem && b->term->is_stem;
}

static void add_mentioned(const ColumnSpotter *spotter, const char *message, GArray *columns)
{
    g_autofree char *folded = vocabulary_fold(message);
    g_autoptr(GArray) mentions = find_mentions(spotter, folded);
    const Mention *first = NULL;
    EACH_ITEM (const Mention, mention, mentions)
        if (!first || comes_before(spotter, mention, first))
            first = mention;
    EACH_ITEM (const Mention, mention, mentions)
        if (!comes_before(spotter, first, mention))
            add_once(columns, mention->term->column);
}

static bool is_plain_subject(const Meaning *meaning)
{
    static const MeaningKind KINDS[] = {MEANING_PRICE,   MEANING_STOCK,       MEANING_WEIGHT,
                                        MEANING_BARCODE, MEANING_DESCRIPTION, MEANING_COLOR,
                                        MEANING_CATEGORY};
    for (size_t i = 0; i < G_N_ELEMENTS(KINDS); i++)
        if (meaning_is(meaning, KINDS[i]))
            return true;
    return false;
}

/* A report need not be in its template's language. It counts only if it speaks of one thing. */
static void add_spoken_of(ColumnSpotter *spotter, const char *message, GArray *columns)
{
    enum { SHORTEST_WORD = 4 /* Bytes. A shorter one means something else in some language. */ };
    g_autofree char *folded = vocabulary_fold(message);
    g_auto(GStrv) words = g_strsplit(folded, " ", -1);
    int found = 0;
    for (char **word = words; spotter->requirements && *word; word++) {
        if (strlen(*word) < SHORTEST_WORD || strpbrk(*word, DIGITS))
            continue;
        EACH_ITEM (const int, column, columns_named(spotter, *word)) {
            if (found && found != *column && *column != spotter->key_column)
                return;
            found = *column == spotter->key_column ? found : *column;
        }
    }
    if (found && is_plain_subject(requirements_meaning(spotter->requirements, found)))
        add_once(columns, found);
}

static GPtrArray *find_quotes(const ColumnSpotter *spotter, const char *message)
{
    GPtrArray *quotes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(spotter->quotes, message, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        g_ptr_array_add(quotes, g_strstrip(g_match_info_fetch(match, 1)));
    return quotes;
}

/* The columns whose cell in this row is just what the message quotes. */
static void add_quoted_values(const ColumnSpotter *spotter, int row, GPtrArray *quotes,
                              GArray *columns)
{
    for (int column = 1; row && quotes->len && column <= spotter->upload->column_count; column++) {
        g_autofree char *text = key_text_at(spotter->upload->sheet, row, column);
        if (column != spotter->key_column && strlen(text) >= SHORTEST_VALUE &&
            g_ptr_array_find_with_equal_func(quotes, text, g_str_equal, NULL))
            add_once(columns, column);
    }
}

static bool is_series(const ColumnSpotter *spotter, const GArray *columns)
{
    g_autofree char *first = survey_label(spotter->upload, g_array_index(columns, int, 0));
    first[stem_length(first)] = '\0';
    EACH_ITEM (const int, column, columns) {
        g_autofree char *label = survey_label(spotter->upload, *column);
        if (stem_length(label) != strlen(first) || !g_str_has_prefix(label, first))
            return false;
    }
    return true;
}

/* Among equals: the one whose value it quotes; else the only filled one, or a series' first. */
static int choose_among(const ColumnSpotter *spotter, const Rejection *rejection,
                        const GArray *columns)
{
    if (columns->len <= 1)
        return columns->len ? g_array_index(columns, int, 0) : 0;
    int quoted = 0, filled = 0, filled_count = 0;
    size_t longest = SHORTEST_VALUE - 1;
    EACH_ITEM (const int, column, columns) {
        g_autofree char *text = key_text_at(spotter->upload->sheet, rejection->row, *column);
        if (*text && !filled_count++)
            filled = *column;
        if (strlen(text) > longest && strstr(rejection->message, text)) {
            quoted = *column;
            longest = strlen(text);
        }
    }
    if (quoted || (filled_count == 1 && !message_says(rejection->message, "missing")))
        return quoted ? quoted : filled;
    return !filled_count && is_series(spotter, columns) ? g_array_index(columns, int, 0) : 0;
}

int spot_column(ColumnSpotter *spotter, const Rejection *rejection)
{
    const GArray *named = rejection->field ? columns_named(spotter, rejection->field) : NULL;
    if (named && named->len)
        return choose_among(spotter, rejection, named);
    g_autofree char *message = text_shorten(rejection->message, MESSAGE_CHARACTERS);
    g_autoptr(GPtrArray) quotes = find_quotes(spotter, message);
    g_autofree char *lead = g_strndup(message, strcspn(message, ":"));
    named = message[strlen(lead)] ? columns_named(spotter, g_strstrip(lead)) : NULL;
    if (named && named->len)
        return choose_among(spotter, rejection, named);
    g_autoptr(GArray) holding = g_array_new(false, false, sizeof(int));
    add_quoted_values(spotter, rejection->row, quotes, holding);
    EACH (const char, quote, quotes) {
        bool is_own_key = rejection->key && g_str_equal(quote, rejection->key);
        named = is_own_key ? NULL : columns_named(spotter, quote);
        if (named && named->len)
            return choose_among(spotter, rejection, named);
    }
    if (holding->len == 1)
        return g_array_index(holding, int, 0);
    g_autofree char *key = g_strconcat("\n", message, NULL);
    GArray *mentioned = g_hash_table_lookup(spotter->by_name, key);
    if (!mentioned) {
        mentioned = g_array_new(false, false, sizeof(int));
        add_mentioned(spotter, message, mentioned);
        if (!mentioned->len)
            add_spoken_of(spotter, message, mentioned);
        g_hash_table_insert(spotter->by_name, g_steal_pointer(&key), mentioned);
    }
    return choose_among(spotter, rejection, mentioned);
}
