#include "template/rejection/lessons.h"

#include "base/text.h"
#include "template/mapping/cell_rule.h"
#include "template/mapping/correction.h"
#include "template/mapping/plan.h"
#include "template/rejection/wording.h"

enum { VALUE_CHARACTERS = 36 };

typedef struct {
    const Repair *repair;
    json_t *step;
    GPtrArray *lines;
    GPtrArray
        *products; /* By row: its key as the plan's mapping gives it; NULL if it has no sure one. */
    /* The columns where a rule of the plan now makes such mends. */
    GHashTable *shortened;
} Teacher;

static void G_GNUC_PRINTF(3, 4) tell(const Teacher *teacher, int column, const char *format, ...)
{
    g_autofree char *title = survey_column_title(teacher->repair->upload, column);
    g_autofree char *text = FORMATTED(format);
    if (teacher->lines)
        g_ptr_array_add(teacher->lines, g_strdup_printf("  %s %s", title, text));
}

static char *key_of(const Teacher *teacher, int column)
{
    return plan_step_column(teacher->step, teacher->repair->upload, column);
}

static json_t *mapping_of(const Teacher *teacher)
{
    return json_object_get(teacher->step, "mapping");
}

static bool is_mapped(const Teacher *teacher, const char *key)
{
    return json_object_get(mapping_of(teacher), key) != NULL;
}

static json_t *earlier_corrections(const Teacher *teacher, const char *key)
{
    return json_object_get(json_object_get(teacher->step, "corrections"), key);
}

/* Naming the products */

static int find_key_column(const Teacher *teacher)
{
    const Repair *repair = teacher->repair;
    const char *planned = json_get_text(teacher->step, "corrected_by", NULL);
    g_autoptr(json_t) trial =
        json_pack("{so*}", "headers", json_deep_copy(json_object_get(teacher->step, "headers")));
    for (int column = 1; planned && column <= repair->upload->column_count; column++) {
        g_autofree char *key = plan_step_column(trial, repair->upload, column);
        if (g_str_equal(key, planned))
            return column;
    }
    return repair->naming.key;
}

/* The upload has a key as it was corrected, and the plan knows it as it was before. */
static void name_products(Teacher *teacher, int key_column)
{
    const Survey *upload = teacher->repair->upload;
    g_autofree char *key = key_of(teacher, key_column);
    g_autoptr(GHashTable) originals = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_MEMBER (product, entry, earlier_corrections(teacher, key))
        g_hash_table_insert(originals,
                            (char *)(json_is_string(entry) ? json_string_value(entry)
                                                           : json_get_text(entry, "value", "")),
                            (char *)product);
    g_autoptr(ProductNamer) namer = product_namer_new();
    EACH_ITEM (const int, row, upload->occupied)
        g_free(product_namer_next(namer, sheet_value(upload->sheet, (Address){*row, key_column})));
    EACH_ITEM (const int, row, upload->occupied) {
        Value value = sheet_value(upload->sheet, (Address){*row, key_column});
        g_autofree char *text = value_trimmed(value);
        const char *original = g_hash_table_lookup(originals, text);
        if (product_namer_is_sure(namer, value))
            teacher->products->pdata[*row] = g_strdup(original ? original : text);
    }
}

/* Rules */

static bool shorten_rule(json_t *mapping, const char *key, int longest)
{
    json_t *rule = json_object_get(mapping, key);
    g_autoptr(Records) none = records_new("", "", NULL);
    g_autoptr(json_t) whole = rule ? rule_long_form(rule, none) : NULL;
    if (!whole || json_object_get(whole, "value"))
        return false;
    json_object_set_new(whole, "max_length", json_integer(longest));
    return !json_object_set(mapping, key, whole);
}

static void add_check(const Teacher *teacher, const char *key, const char *rule)
{
    json_t *rules = json_object_at(teacher->step, "rules"), *earlier = json_object_get(rules, key);
    g_autoptr(json_t) list =
        json_is_array(earlier) ? json_copy(earlier) : json_pack("[O*]", earlier);
    g_autoptr(json_t) check = json_text(rule);
    if (json_append_once(list, check))
        json_object_set(rules, key, list);
}

static void teach_answer(const Teacher *teacher, const FillAnswer *answer, const json_t *chosen)
{
    if (!answer->column || answer->kind == ANSWER_ACCEPT || answer->kind == ANSWER_CORRECT)
        return;
    int column = survey_find_column(teacher->repair->upload, answer->column, NULL);
    g_autofree char *key = key_of(teacher, column);
    g_autofree char *text = value_quote(value_text(answer->text), VALUE_CHARACTERS);
    const json_t *rule = json_object_get(chosen, column_name(column).text);
    if (answer->kind == ANSWER_FIELD && rule) {
        json_object_set_new(mapping_of(teacher), key, json_deep_copy(rule));
        tell(teacher, column, "takes the field %s", text);
    } else if (answer_chooses_origin(answer)) {
        json_object_set_new(mapping_of(teacher), key,
                            json_pack("{so}", "value", json_text(answer->text)));
        tell(teacher, column, "is always %s", *answer->text ? text : "empty");
    } else if (answer->kind == ANSWER_RULE) {
        add_check(teacher, key, answer->text);
        tell(teacher, column, "is checked for %s", text);
    } else if (answer->kind == ANSWER_SHORTEN) {
        int longest = (int)g_ascii_strtoll(answer->text, NULL, 10);
        shorten_rule(json_object_get(json_object_get(teacher->step, "group"), "parent"), key,
                     longest);
        if (shorten_rule(mapping_of(teacher), key, longest) &&
            g_hash_table_add(teacher->shortened, GINT_TO_POINTER(column)))
            tell(teacher, column, "is cut to %d characters", longest);
    }
}

/* Of several answers about one value, the last holds. */
static bool is_overruled(const Teacher *teacher, const GArray *answers, const FillAnswer *answer)
{
    const Survey *upload = teacher->repair->upload;
    EACH_ITEM (const FillAnswer, later, answers)
        if (later > answer && answer_replaces(later) &&
            !g_strcmp0(later->subject, answer->subject) &&
            survey_find_column(upload, later->column, NULL) ==
                survey_find_column(upload, answer->column, NULL))
            return true;
    return false;
}

/* In a column that the plan does not fill, a value is the template's, and no mapping gives it. */
static void teach_replacement(const Teacher *teacher, const FillAnswer *answer)
{
    int column = survey_find_column(teacher->repair->upload, answer->column, NULL);
    g_autofree char *key = key_of(teacher, column);
    FillAnswer replacing = {.kind = ANSWER_REPLACE,
                            .subject = answer->subject ? answer->subject : "",
                            .text = answer->text,
                            .by_model = answer->by_model};
    if (!is_mapped(teacher, key) && *replacing.subject)
        return;
    corrections_add(teacher->step, key, &replacing);
    g_autofree char *old = value_quote(value_text(replacing.subject), VALUE_CHARACTERS);
    g_autofree char *text = value_quote(value_text(replacing.text), VALUE_CHARACTERS);
    tell(teacher, column, "gets %s in place of %s", *replacing.text ? text : "nothing",
         *replacing.subject ? old : "nothing");
}

/* Corrections */

static bool rule_makes(const Teacher *teacher, const MendedCell *cell, const char *key)
{
    if (cell->kind == MEND_SHORTENED)
        return g_hash_table_contains(teacher->shortened, GINT_TO_POINTER(cell->at.column));
    if (cell->kind == MEND_REPLACED)
        return is_mapped(teacher, key) || !*cell->base;
    return cell->kind != MEND_CORRECTED;
}

/* A cell that is corrected again still depends on what the source gave the first time. */
static void teach_correction(const Teacher *teacher, const MendedCell *cell, const char *key,
                             const char *product)
{
    const json_t *earlier = json_object_get(earlier_corrections(teacher, key), product);
    bool was_corrected = correction_values_agree(value_text(json_get_text(earlier, "value", "")),
                                                 value_text(cell->base));
    const char *base = is_mapped(teacher, key) ? cell->base : "";
    g_autofree char *was = g_strdup(was_corrected ? json_get_text(earlier, "was", base) : base);
    FillAnswer answer = {
        .kind = ANSWER_CORRECT, .subject = product, .text = cell->text, .by_model = cell->by_model};
    corrections_add(teacher->step, key, &answer);
    corrections_note_base(teacher->step, key, product, value_text(was));
}

/* Gives the place of the next column's first cell. */
static guint teach_column(const Teacher *teacher, guint next)
{
    const GArray *cells = teacher->repair->cells;
    int column = g_array_index(cells, MendedCell, next).at.column, kept = 0, nameless = 0;
    g_autofree char *key = key_of(teacher, column);
    for (; next < cells->len && g_array_index(cells, MendedCell, next).at.column == column;
         next++) {
        const MendedCell *cell = &g_array_index(cells, MendedCell, next);
        const char *product = teacher->products->pdata[cell->at.row];
        /* An older correction would overrule the rule. */
        bool is_overlaid = product && cell->kind != MEND_FROM_SOURCE &&
                           json_object_get(earlier_corrections(teacher, key), product);
        if (is_overlaid && cell->kind == MEND_CONSTANT)
            json_object_del(earlier_corrections(teacher, key), product);
        if (rule_makes(teacher, cell, key) && !(is_overlaid && cell->kind == MEND_SHORTENED))
            continue;
        if (product)
            teach_correction(teacher, cell, key, product);
        kept += product ? 1 : 0;
        nameless += product ? 0 : 1;
    }
    if (kept)
        tell(teacher, column, "is corrected for %d product(s)", kept);
    if (nameless)
        tell(teacher, column,
             "is not corrected for %d row(s) that have no key of their own; mend your source",
             nameless);
    return next;
}

static Value value_in(const Survey *upload, int row, int column)
{
    return column ? sheet_value(upload->sheet, (Address){row, column}) : value_empty();
}

static void teach_aliases(const Teacher *teacher, int key_column)
{
    const Survey *upload = teacher->repair->upload;
    AliasColumns columns = alias_columns_find(upload, key_column);
    g_autoptr(GPtrArray) aliases = g_ptr_array_new_with_free_func(g_free);
    EACH_ITEM (const int, row, upload->occupied)
        g_ptr_array_add(aliases, alias_of(value_in(upload, *row, columns.barcode),
                                          value_in(upload, *row, columns.title)));
    g_autoptr(GHashTable) own = aliases_index(aliases);
    for (guint i = 0; i < aliases->len; i++) {
        const char *product = teacher->products->pdata[g_array_index(upload->occupied, int, i)];
        EACH_MEMBER (column, table, product ? json_object_get(teacher->step, "corrections") : NULL)
            if (json_object_get(table, product) && g_hash_table_lookup(own, aliases->pdata[i]))
                corrections_note_alias(teacher->step, product, aliases->pdata[i]);
    }
}

/* Checks for the products to come */

typedef struct {
    bool has_gap;
    size_t longest;
} ColumnExtent;

static ColumnExtent extent_after(const Repair *repair, int column)
{
    ColumnExtent extent = {0};
    EACH_ITEM (const int, row, repair->upload->occupied) {
        const MendedCell *cell = repair_cell(repair, (Address){*row, column});
        g_autofree char *text =
            cell ? g_strdup(cell->text) : repair_text_at(repair, (Address){*row, column});
        extent.has_gap |= !*text;
        extent.longest = MAX(extent.longest, text_utf16_length(text, strlen(text)));
    }
    return extent;
}

static bool add_required(const Teacher *teacher, const char *key)
{
    if (!json_is_array(json_object_get(teacher->step, "required")))
        json_object_set_new(teacher->step, "required", json_array());
    g_autoptr(json_t) column = json_text(key);
    return json_append_once(json_object_get(teacher->step, "required"), column);
}

/* What a message demands becomes a check only if every product now meets it. */
static void teach_cause(const Teacher *teacher, const RejectionCause *cause)
{
    const Repair *repair = teacher->repair;
    if (!cause->column || !cause->rows->len || cause->first->severity != SEVERITY_ERROR)
        return;
    ColumnExtent extent = extent_after(repair, cause->column);
    g_autofree char *key = key_of(teacher, cause->column);
    g_autofree char *old =
        repair_text_at(repair, (Address){g_array_index(cause->rows, int, 0), cause->column});
    if (!*old && !extent.has_gap && add_required(teacher, key))
        tell(teacher, cause->column, "is required");
    int limit = repair_length_limit(repair, cause);
    if (!limit || extent.longest > (size_t)limit ||
        g_hash_table_contains(teacher->shortened, GINT_TO_POINTER(cause->column)))
        return;
    g_autofree char *rule = g_strdup_printf("max %d characters", limit);
    add_check(teacher, key, rule);
    tell(teacher, cause->column, "may have at most %d characters", limit);
}

void lessons_teach(Lessons lessons, json_t *step, GPtrArray *lines)
{
    const Repair *repair = lessons.repair;
    g_autoptr(GPtrArray) products = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) shortened = g_hash_table_new(NULL, NULL);
    g_ptr_array_set_size(products, repair->upload->append_row);
    Teacher teacher = {.repair = repair,
                       .step = step,
                       .lines = lines,
                       .products = products,
                       .shortened = shortened};
    int key_column = find_key_column(&teacher);
    if (key_column)
        name_products(&teacher, key_column);
    EACH_ITEM (const FillAnswer, answer, lessons.answers)
        if (answer_chooses_origin(answer))
            teach_answer(&teacher, answer, lessons.chosen);
    EACH_ITEM (const FillAnswer, answer, lessons.answers) {
        if (answer_replaces(answer) && !is_overruled(&teacher, lessons.answers, answer))
            teach_replacement(&teacher, answer);
        else if (!answer_chooses_origin(answer))
            teach_answer(&teacher, answer, lessons.chosen);
    }
    for (guint next = 0; next < repair->cells->len;)
        next = teach_column(&teacher, next);
    EACH (const RejectionCause, cause, repair->causes)
        teach_cause(&teacher, cause);
    if (!key_column || !corrections_exist(step))
        return;
    json_object_set_new(step, "corrected_by", json_take_text(key_of(&teacher, key_column)));
    teach_aliases(&teacher, key_column);
}
