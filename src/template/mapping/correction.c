#include "template/mapping/correction.h"

#include "base/text.h"
#include "base/value/number.h"
#include "infer/column_type.h"
#include "template/product_keys.h"
#include "template/survey/requirements.h"

enum { SHOWN_CHARACTERS = 40, PRODUCTS_NAMED = 3 };

static const char CORRECTIONS[] = "corrections", REPLACEMENTS[] = "replacements",
                  ALIASES[] = "aliases";

/* In the arguments */

/* An entry is its value alone, or an object that has it. */
static json_t *long_form(const json_t *entry)
{
    return json_is_object(entry)
               ? json_deep_copy(entry)
               : json_pack("{so}", "value", json_take_text(json_scalar_text(entry)));
}

static Value entry_value(const json_t *entry)
{
    return json_to_value(json_is_object(entry) ? json_object_get(entry, "value") : entry);
}

/* The user sees what a replacement wrote, and so names that when they change their mind. */
static void follow_replacements(json_t *table, const FillAnswer *answer, json_t *entry)
{
    EACH_MEMBER (old, earlier, table)
        if (correction_values_agree(entry_value(earlier), value_text(answer->subject)))
            json_object_set(table, old, entry);
}

/* So it is with what an earlier run corrected. A new correction may be meant as the exception. */
static void follow_corrections(json_t *table, const FillAnswer *answer)
{
    EACH_MEMBER (product, earlier, table)
        if (json_object_get(earlier, "was") &&
            correction_values_agree(entry_value(earlier), value_text(answer->subject)))
            json_object_set_new(earlier, "value", json_text(answer->text));
}

void corrections_add(json_t *arguments, const char *column, const FillAnswer *answer)
{
    bool is_single = answer->kind == ANSWER_CORRECT;
    g_assert(is_single || answer->kind == ANSWER_REPLACE);
    json_t *table =
        json_object_at(json_object_at(arguments, is_single ? CORRECTIONS : REPLACEMENTS), column);
    json_t *entry = json_pack("{so sO*}", "value", json_text(answer->text), "written_by_model",
                              answer->by_model ? json_true() : NULL);
    if (!is_single) {
        follow_replacements(table, answer, entry);
        follow_corrections(json_object_get(json_object_get(arguments, CORRECTIONS), column),
                           answer);
    }
    g_autofree char *subject = g_strstrip(g_strdup(answer->subject));
    json_object_set_new(table, subject, entry);
}

void corrections_note_base(json_t *arguments, const char *column, const char *product, Value base)
{
    json_t *table = json_object_get(json_object_get(arguments, CORRECTIONS), column);
    json_object_set_new(json_object_get(table, product), "was",
                        json_take_text(value_to_string(base)));
}

void corrections_note_alias(json_t *arguments, const char *product, const char *alias)
{
    if (alias)
        json_object_set_new(json_object_at(arguments, ALIASES), product, json_text(alias));
    else
        json_object_del(json_object_get(arguments, ALIASES), product);
}

static bool respell(json_t *arguments, const char *member, const Survey *survey, GError **error)
{
    g_autoptr(json_t) respelled = json_object();
    EACH_MEMBER (name, table, json_object_get(arguments, member)) {
        int column = survey_find_column(survey, name, error);
        if (!column)
            return fail_at(error, "%s", member);
        if (!json_is_object(table))
            return fail(error, FAIL_USAGE,
                        "%s: give column %s an object, such as {\"%s\": \"new\"}", member, name,
                        member == CORRECTIONS ? "SKU" : "old");
        EACH_MEMBER (subject, entry, table) {
            json_t *value = json_is_object(entry) ? json_object_get(entry, "value") : entry;
            if (!value || json_is_array(value) || json_is_object(value))
                return fail(error, FAIL_USAGE, "%s: give '%s' in column %s one text or number",
                            member, subject, name);
            json_object_set_new(json_object_at(respelled, column_name(column).text), subject,
                                long_form(entry));
        }
    }
    json_object_del(arguments, member);
    if (json_object_size(respelled))
        json_object_set(arguments, member, respelled);
    return true;
}

bool corrections_gather(json_t *arguments, const Survey *survey, const GArray *answers,
                        GError **error)
{
    if (!respell(arguments, CORRECTIONS, survey, error) ||
        !respell(arguments, REPLACEMENTS, survey, error))
        return false;
    EACH_ITEM (const FillAnswer, answer, answers) {
        if (!answer_is_correction(answer))
            continue;
        int column = survey_find_column(survey, answer->column, error);
        if (!column)
            return false;
        corrections_add(arguments, column_name(column).text, answer);
    }
    return true;
}

bool corrections_exist(const json_t *arguments)
{
    return json_object_size(json_object_get(arguments, CORRECTIONS)) ||
           json_object_size(json_object_get(arguments, REPLACEMENTS));
}

/* Applying them */

typedef struct {
    Mapped *mapped;
    const Survey *survey;
    const int *columns;
    json_t *arguments;
    Corrected *corrected;
    int key_column;
    GPtrArray *products; /* Each row's name, before anything is changed. */
    /* For a row that its key does not tell from the others: a checksum of its values. Else NULL. */
    GPtrArray *checksums;
    GPtrArray *aliases;
    GHashTable *rows, *rows_by_alias; /* A row plus one, by its name; and by its alias. */
} Corrector;

/* What became of one column's entries. */
typedef struct {
    int column, place;
    json_t *corrections, *replacements;
    GHashTable *replacing; /* Those, by correction_comparable. */
    int corrected, replaced, by_model;
    json_t *stale; /* [{"product", "value", "was", "now"}] */
} CorrectedColumn;

char *correction_comparable(Value value)
{
    g_autofree char *text = value_trimmed(value);
    size_t length = strlen(text);
    double number;
    /* Moving the point in the text avoids the rounding of a division. */
    g_autofree char *scaled = length > 1 && text[length - 1] == '%'
                                  ? g_strdup_printf("%.*se-2", (int)length - 1, text)
                                  : NULL;
    if (scaled && number_parse(scaled, strlen(scaled), &number))
        return value_to_string(value_number(number));
    return typing_padded_decimals(value_text(text))
               ? value_to_string(typing_numeric(value_text(text)))
               : g_utf8_casefold(text, -1);
}

bool correction_values_agree(Value a, Value b)
{
    g_autofree char *first = correction_comparable(a), *second = correction_comparable(b);
    return g_str_equal(first, second);
}

/* Among the mapped columns, or -1. */
static int place_of(const Corrector *corrector, int column)
{
    int place = (int)corrector->mapped->columns->len - 1;
    while (place >= 0 && corrector->columns[place] != column)
        place--;
    return place;
}

static Value value_of(const Corrector *corrector, int row, int place)
{
    return place < 0 ? value_empty() : mapped_row(corrector->mapped, row)[place];
}

static bool has_values(const Corrector *corrector, int place)
{
    for (int row = 0; place >= 0 && row < corrector->mapped->row_count; row++)
        if (!value_is_blank(value_of(corrector, row, place)))
            return true;
    return false;
}

static bool is_declared_unique(const Corrector *corrector, int column)
{
    EACH_JSON (name, json_object_get(corrector->arguments, "unique"))
        if (survey_find_column(corrector->survey, json_string_value(name), NULL) == column)
            return true;
    return false;
}

static bool find_key_column(Corrector *corrector, GError **error)
{
    const Survey *survey = corrector->survey;
    const char *named = json_get_text(corrector->arguments, "corrected_by", NULL);
    if (named) {
        corrector->key_column = survey_find_column(survey, named, error);
        return corrector->key_column || fail_at(error, "corrected_by");
    }
    g_autoptr(Requirements) requirements = requirements_new(survey, error);
    for (int column = 1, best = 0; requirements && column <= survey->column_count; column++) {
        int rank = has_values(corrector, place_of(corrector, column))
                       ? product_key_rank(requirements_meaning(requirements, column),
                                          is_declared_unique(corrector, column))
                       : 0;
        if (rank > best) {
            best = rank;
            corrector->key_column = column;
        }
    }
    return requirements != NULL;
}

/* It does not depend on the columns' order, which a new template may change. */
static char *checksum_of_row(const Corrector *corrector, int row)
{
    uint32_t sum = 0;
    for (guint place = 0; place < corrector->mapped->columns->len; place++) {
        g_autofree char *text = correction_comparable(value_of(corrector, row, (int)place));
        sum += *text ? g_str_hash(text) : 0;
    }
    return g_strdup_printf("%08x", sum);
}

static void name_products(Corrector *corrector)
{
    int place = place_of(corrector, corrector->key_column), count = corrector->mapped->row_count;
    g_autoptr(ProductNamer) namer = product_namer_new();
    for (int row = 0; row < count; row++)
        g_ptr_array_add(corrector->products,
                        product_namer_next(namer, value_of(corrector, row, place)));
    for (int row = 0; row < count; row++)
        g_ptr_array_add(corrector->checksums,
                        product_namer_is_sure(namer, value_of(corrector, row, place))
                            ? NULL
                            : checksum_of_row(corrector, row));
    AliasColumns columns = alias_columns_find(corrector->survey, corrector->key_column);
    int barcode = place_of(corrector, columns.barcode), title = place_of(corrector, columns.title);
    for (int row = 0; row < count; row++) {
        g_hash_table_insert(corrector->rows, corrector->products->pdata[row],
                            GINT_TO_POINTER(row + 1));
        g_ptr_array_add(corrector->aliases, alias_of(value_of(corrector, row, barcode),
                                                     value_of(corrector, row, title)));
    }
    corrector->rows_by_alias = aliases_index(corrector->aliases);
}

/* A new correction takes the row as it is now for its base. */
static bool is_stale(const Corrector *corrector, json_t *entry, int row, Value given,
                     Value replaced)
{
    const char *checksum = corrector->checksums->pdata[row];
    if (!json_object_get(entry, "was")) {
        json_object_set_new(entry, "was", json_take_text(value_to_string(given)));
        if (checksum)
            json_object_set_new(entry, "row", json_string(checksum));
        return false;
    }
    const char *earlier = json_get_text(entry, "row", NULL);
    Value was = json_to_value(json_object_get(entry, "was"));
    return !(correction_values_agree(was, given) || correction_values_agree(was, replaced)) ||
           (checksum && earlier && !g_str_equal(checksum, earlier));
}

static const json_t *replacement_for(const CorrectedColumn *column, Value given)
{
    if (!g_hash_table_size(column->replacing))
        return NULL;
    g_autofree char *text = correction_comparable(given);
    return g_hash_table_lookup(column->replacing, text);
}

/* Drops one that the source has caught up with, or has overtaken. */
static const json_t *correction_for(const Corrector *corrector, CorrectedColumn *column, int row,
                                    Value otherwise)
{
    const char *product = column->corrections ? corrector->products->pdata[row] : NULL;
    json_t *entry = json_object_get(column->corrections, product);
    if (!entry)
        return NULL;
    Value given = value_of(corrector, row, column->place);
    /* An unmapped cell may hold the template's default, which an empty correction clears. */
    g_autofree char *wanted = value_to_string(entry_value(entry)),
                    *anyway = value_to_string(otherwise);
    bool is_needless = column->place >= 0 && g_str_equal(wanted, anyway);
    if (!is_needless && !is_stale(corrector, entry, row, given, otherwise))
        return entry;
    if (!is_needless) {
        json_t *stale = json_pack("{so so}", "product", json_text(product), "now",
                                  json_take_text(value_to_string(given)));
        json_object_update(stale, entry);
        json_array_append_new(column->stale, stale);
    }
    json_object_del(column->corrections, product);
    return NULL;
}

/* Moves the corrections of products that now have another key to the stale ones. */
static void drop_renamed(const Corrector *corrector, CorrectedColumn *column)
{
    const json_t *aliases = json_object_get(corrector->arguments, ALIASES);
    g_autoptr(json_t) all = json_copy(column->corrections);
    EACH_MEMBER (product, entry, all) {
        const char *alias = json_get_text(aliases, product, "");
        int row = GPOINTER_TO_INT(g_hash_table_lookup(corrector->rows_by_alias, alias)) - 1;
        if (row < 0 || g_hash_table_contains(corrector->rows, product))
            continue;
        const char *name = corrector->products->pdata[row];
        Value given = value_of(corrector, row, column->place);
        json_object_del(column->corrections, product);
        if (json_object_get(all, name) || correction_values_agree(given, entry_value(entry)))
            continue;
        json_t *stale =
            json_pack("{so so}", "product", json_text(name), "earlier_key", json_text(product));
        json_object_update(stale, entry);
        json_array_append_new(column->stale, stale);
    }
}

/* A product that is away keeps the alias that it had. */
static void keep_aliases(const Corrector *corrector)
{
    json_t *arguments = corrector->arguments;
    g_autoptr(json_t) earlier = json_incref(json_object_get(arguments, ALIASES));
    json_object_del(arguments, ALIASES);
    EACH_MEMBER (column, table, json_object_get(arguments, CORRECTIONS))
        EACH_MEMBER (product, entry, table) {
            int row = GPOINTER_TO_INT(g_hash_table_lookup(corrector->rows, product)) - 1;
            const char *alias =
                row < 0 ? json_get_text(earlier, product, NULL) : corrector->aliases->pdata[row];
            if (row < 0 || g_hash_table_lookup(corrector->rows_by_alias, alias))
                corrections_note_alias(arguments, product, alias);
        }
}

static void put_value(const Corrector *corrector, const CorrectedColumn *column, int row,
                      Value value)
{
    Mapped *mapped = corrector->mapped;
    g_autofree char *spelled = value_to_string(value);
    const char *text = arena_strdup(&mapped->text, spelled);
    if (column->column == corrector->key_column)
        g_hash_table_insert(corrector->corrected->renamed, GINT_TO_POINTER(row),
                            value_to_string(value_of(corrector, row, column->place)));
    if (column->place >= 0)
        mapped->values[(size_t)row * mapped->columns->len + (size_t)column->place] =
            value_text(text);
    LooseCell loose = {.row = row, .column = column->column, .text = text};
    if (column->place < 0 || !*text)
        g_array_append_val(corrector->corrected->loose, loose);
}

static void correct_cell(const Corrector *corrector, CorrectedColumn *column, int row)
{
    Value given = value_of(corrector, row, column->place);
    const json_t *replacement = replacement_for(column, given);
    const json_t *correction =
        correction_for(corrector, column, row, replacement ? entry_value(replacement) : given);
    const json_t *entry = correction ? correction : replacement;
    if (!entry)
        return;
    put_value(corrector, column, row, entry_value(entry));
    if (correction)
        column->corrected++;
    else
        column->replaced++;
    if (json_get_flag(entry, "written_by_model", false))
        column->by_model++;
}

static void note_column(const Corrector *corrector, const CorrectedColumn *column)
{
    if (!column->corrected && !column->replaced)
        return;
    g_autofree char *title = survey_column_title(corrector->survey, column->column);
    GString *line = g_string_new(title);
    if (column->corrected)
        g_string_append_printf(line, ": corrected for %d product(s)", column->corrected);
    if (column->replaced)
        g_string_append_printf(line, "%s a value replaced in %d row(s)",
                               column->corrected ? ", and" : ":", column->replaced);
    if (column->by_model)
        g_string_append_printf(line, " [%d written by the model]", column->by_model);
    json_array_append_new(json_object_get(corrector->mapped->provenance, "notes"),
                          json_take_string(line));
}

static char *quote_member(const json_t *holder, const char *key)
{
    return value_quote(json_to_value(json_object_get(holder, key)), SHOWN_CHARACTERS);
}

static void report_stale(const Corrector *corrector, const CorrectedColumn *column)
{
    size_t count = json_array_size(column->stale);
    if (!count)
        return;
    g_autoptr(GString) cases = g_string_new(NULL);
    for (size_t i = 0; i < MIN(count, PRODUCTS_NAMED); i++) {
        const json_t *stale = json_array_get(column->stale, i);
        g_autofree char *was = quote_member(stale, "was"), *value = quote_member(stale, "value");
        g_autofree char *now = quote_member(stale, "now"),
                        *product = quote_member(stale, "product");
        g_string_append_printf(cases, "%s%s was corrected from %s to %s, and ", i ? "; " : "",
                               product, was, value);
        if (json_object_get(stale, "earlier_key"))
            g_string_append_printf(cases, "its key was '%s' then",
                                   json_get_text(stale, "earlier_key", ""));
        else if (g_str_equal(was, now))
            g_string_append(cases, "may now be another product");
        else
            g_string_append_printf(cases, "the source now gives %s", now);
    }
    g_autofree char *title = survey_column_title(corrector->survey, column->column);
    Finding *finding = findings_add(
        corrector->mapped->findings, CODE_STALE_CORRECTION, NULL, (Range){0},
        "%s: the source has changed under %zu correction(s): %s%s. Accept to take the source's "
        "values, or correct them again",
        title, count, cases->str, count > PRODUCTS_NAMED ? "; and more" : "");
    finding->details = json_pack("{ss sO}", "column", column_name(column->column).text, "first",
                                 json_array_get(column->stale, 0));
}

/* An older correction stays, since its product may be back next week. */
static void drop_strangers(const Corrector *corrector, json_t *corrections)
{
    const char *product;
    json_t *entry;
    void *next;
    json_object_foreach_safe (corrections, next, product, entry) {
        if (json_object_get(entry, "was"))
            continue;
        g_ptr_array_add(corrector->corrected->strangers, g_strdup(product));
        json_object_del(corrections, product);
    }
}

static void correct_column(const Corrector *corrector, int number)
{
    json_t *all = json_object_get(corrector->arguments, CORRECTIONS);
    CorrectedColumn column = {
        .column = number,
        .corrections = json_object_get(all, column_name(number).text),
        .replacements = json_object_get(json_object_get(corrector->arguments, REPLACEMENTS),
                                        column_name(number).text),
    };
    if (!column.corrections && !column.replacements)
        return;
    g_autoptr(json_t) stale = json_array();
    column.stale = stale;
    g_autoptr(GHashTable) replacing = column.replacing =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH_MEMBER (old, entry, column.replacements)
        g_hash_table_insert(replacing, correction_comparable(value_text(old)), entry);
    column.place = place_of(corrector, number);
    drop_renamed(corrector, &column);
    for (int row = 0; row < corrector->mapped->row_count; row++)
        correct_cell(corrector, &column, row);
    note_column(corrector, &column);
    report_stale(corrector, &column);
    drop_strangers(corrector, column.corrections);
    if (!json_object_size(column.corrections))
        json_object_del(all, column_name(number).text);
}

static int by_row_and_column(const void *a, const void *b)
{
    const LooseCell *first = a, *second = b;
    return first->row != second->row ? first->row - second->row : first->column - second->column;
}

bool corrections_apply(Mapped *mapped, const Survey *survey, const int *columns, json_t *arguments,
                       Corrected *corrected, GError **error)
{
    *corrected = (Corrected){
        .loose = g_array_new(false, false, sizeof(LooseCell)),
        .renamed = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .strangers = g_ptr_array_new_with_free_func(g_free),
    };
    if (!corrections_exist(arguments))
        return true;
    g_autoptr(GPtrArray) products = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) checksums = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) aliases = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) rows = g_hash_table_new(g_str_hash, g_str_equal);
    Corrector corrector = {.mapped = mapped,
                           .survey = survey,
                           .columns = columns,
                           .arguments = arguments,
                           .corrected = corrected,
                           .products = products,
                           .checksums = checksums,
                           .aliases = aliases,
                           .rows = rows};
    if (!find_key_column(&corrector, error))
        return false;
    corrected->key_column = corrector.key_column;
    if (json_object_get(arguments, CORRECTIONS))
        name_products(&corrector);
    for (int column = 1; column <= MAX_COLUMNS; column++)
        correct_column(&corrector, column);
    keep_aliases(&corrector);
    g_clear_pointer(&corrector.rows_by_alias, g_hash_table_unref);
    if (!json_object_size(json_object_get(arguments, CORRECTIONS)))
        json_object_del(arguments, CORRECTIONS);
    json_object_del(arguments, "corrected_by");
    if (corrections_exist(arguments) && corrector.key_column)
        json_object_set_new(arguments, "corrected_by",
                            json_string(column_name(corrector.key_column).text));
    g_array_sort(corrected->loose, by_row_and_column);
    return true;
}

void corrected_clear(Corrected *corrected)
{
    g_clear_pointer(&corrected->loose, g_array_unref);
    g_clear_pointer(&corrected->renamed, g_hash_table_unref);
    g_clear_pointer(&corrected->strangers, g_ptr_array_unref);
}
