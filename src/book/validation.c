#include "book/validation.h"

#include "base/arena.h"
#include "base/value/date.h"
#include "base/value/number.h"
#include "book/placed.h"
#include "book/style.h"

static const char *const kind_names[] = {"none", "whole",      "decimal", "list", "date",
                                         "time", "textLength", "custom",  NULL};
static const char *const bound_names[] = {"between",     "notBetween",         "equal",
                                          "notEqual",    "lessThan",           "lessThanOrEqual",
                                          "greaterThan", "greaterThanOrEqual", NULL};

typedef struct {
    const XmlNode *source;
    unsigned revision;
    GArray *validations;
    GHashTable *runs; /* Column to a GArray of ValidatedRun, made on first use. */
    Arena arena;
} SheetRules;

static void sheet_rules_free(void *data)
{
    SheetRules *rules = data;
    g_array_unref(rules->validations);
    g_hash_table_unref(rules->runs);
    arena_clear(&rules->arena);
    g_free(rules);
}

static const char *read_formula(const XmlNode *node, const char *name)
{
    const XmlNode *formula = xml_child(node, name), *inner = xml_child(formula, "f");
    const char *text = xml_text(inner ? inner : formula);
    while (g_ascii_isspace(*text))
        text++;
    return text + (*text == '=');
}

static void read_validation(SheetRules *rules, XmlNode *node)
{
    g_autoptr(GArray) ranges = node_ranges(node);
    if (!ranges->len)
        return;
    Range *kept = ARENA_NEW(&rules->arena, Range, ranges->len);
    memcpy(kept, ranges->data, ranges->len * sizeof *kept);
    Validation validation = {
        .kind = style_word_index(kind_names, xml_get(node, "type", "")),
        .bound = style_word_index(bound_names, xml_get(node, "operator", "")),
        .ranges = kept,
        .range_count = (int)ranges->len,
        .origin = ranges_origin(ranges),
        .formulas = {read_formula(node, "formula1"), read_formula(node, "formula2")},
        .prompt_title = xml_get(node, "promptTitle", ""),
        .prompt = xml_get(node, "prompt", ""),
        .error_title = xml_get(node, "errorTitle", ""),
        .error_text = xml_get(node, "error", ""),
        .allow_blank = xml_get_flag(node, "allowBlank", false),
        .enforced = xml_get_flag(node, "showErrorMessage", false) &&
                    strcmp(xml_get(node, "errorStyle", "stop"), "stop") == 0,
        .node = node,
    };
    g_array_append_val(rules->validations, validation);
}

static SheetRules *read_rules(const XmlNode *root)
{
    SheetRules *rules = g_new0(SheetRules, 1);
    rules->source = root;
    rules->revision = root ? xml_revision(root) : 0;
    rules->validations = g_array_new(false, false, sizeof(Validation));
    rules->runs = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    XML_EACH (group, root, "dataValidations")
        XML_EACH (node, group, "dataValidation")
            read_validation(rules, node);
    XML_EACH (extension, xml_child(root, "extLst"), "ext")
        XML_EACH (node, xml_child(extension, "dataValidations"), "dataValidation")
            read_validation(rules, node);
    return rules;
}

static SheetRules *sheet_rules(Sheet *sheet)
{
    BOOK_KEY(key, "validations");
    GHashTable *by_sheet = book_attachment(sheet->book, key);
    if (!by_sheet) {
        by_sheet = g_hash_table_new_full(NULL, NULL, NULL, sheet_rules_free);
        book_attach(sheet->book, key, by_sheet, (GDestroyNotify)g_hash_table_unref);
    }
    const XmlNode *root = sheet_xml(sheet);
    SheetRules *rules = g_hash_table_lookup(by_sheet, GINT_TO_POINTER(sheet->id));
    if (!rules || rules->source != root || (root && rules->revision != xml_revision(root))) {
        rules = read_rules(root);
        g_hash_table_insert(by_sheet, GINT_TO_POINTER(sheet->id), rules);
    }
    return rules;
}

const GArray *sheet_validations(Sheet *sheet)
{
    return sheet_rules(sheet)->validations;
}

static int compare_runs(const void *a, const void *b)
{
    return ((const ValidatedRun *)a)->top - ((const ValidatedRun *)b)->top;
}

/* Excel never writes overlaps. Where another producer does, the run that starts higher wins. */
static void trim_overlaps(GArray *runs)
{
    unsigned kept = 0;
    int covered = 0;
    for (unsigned i = 0; i < runs->len; i++) {
        ValidatedRun run = g_array_index(runs, ValidatedRun, i);
        if (run.bottom <= covered)
            continue;
        run.top = MAX(run.top, covered + 1);
        covered = run.bottom;
        g_array_index(runs, ValidatedRun, kept++) = run;
    }
    g_array_set_size(runs, kept);
}

static GArray *collect_runs(const GArray *validations, int column)
{
    GArray *runs = g_array_new(false, false, sizeof(ValidatedRun));
    EACH_ITEM (const Validation, validation, validations) {
        for (int r = 0; r < validation->range_count && validation->origin.column <= column; r++) {
            Range range = validation->ranges[r];
            ValidatedRun run = {range.top, range.bottom, validation};
            if (range.left <= column && column <= range.right)
                g_array_append_val(runs, run);
        }
    }
    g_array_sort(runs, compare_runs);
    trim_overlaps(runs);
    return runs;
}

const ValidatedRun *sheet_validated_runs(Sheet *sheet, int column, int *count)
{
    SheetRules *rules = sheet_rules(sheet);
    GArray *runs = g_hash_table_lookup(rules->runs, GINT_TO_POINTER(column));
    if (!runs) {
        runs = collect_runs(rules->validations, column);
        g_hash_table_insert(rules->runs, GINT_TO_POINTER(column), runs);
    }
    *count = (int)runs->len;
    return (const ValidatedRun *)(void *)runs->data;
}

static int locate_row(const void *key, const void *item)
{
    int row = *(const int *)key;
    const ValidatedRun *run = item;
    return row < run->top ? -1 : row > run->bottom;
}

const Validation *sheet_validation_at(Sheet *sheet, Address at)
{
    int count;
    const ValidatedRun *runs = sheet_validated_runs(sheet, at.column, &count);
    const ValidatedRun *run =
        count ? bsearch(&at.row, runs, (size_t)count, sizeof *runs, locate_row) : NULL;
    return run ? run->validation : NULL;
}

char **validation_inline_list(const Validation *validation)
{
    const char *formula = validation->formulas[0];
    if (validation->kind != VALIDATE_LIST || *formula != '"')
        return NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    const char *p = formula + 1;
    for (; *p && (*p != '"' || p[1] == '"'); p++) {
        p += *p == '"';
        g_string_append_c(text, *p);
    }
    /* More after the closing quote makes it a formula. */
    if (*p && p[1 + strspn(p + 1, " \t\r\n")])
        return NULL;
    g_autofree char *decoded = xstring_decode(text->str);
    char **entries = g_strsplit(decoded, ",", -1);
    for (char **entry = entries; *entry; entry++)
        g_strstrip(*entry);
    return entries;
}

static char *describe_list(const Validation *validation)
{
    g_auto(GStrv) entries = validation_inline_list(validation);
    if (!entries)
        return g_strconcat("list from ", validation->formulas[0], NULL);
    g_autofree char *joined = g_strjoinv(", ", entries);
    return g_strconcat("list: ", joined, NULL);
}

/* A limit as the file has it, but a serial number as its date or time. */
static const char *describe_limit(const Validation *validation, int which, bool date1904, char *iso)
{
    const char *formula = validation->formulas[which];
    bool time = validation->kind == VALIDATE_TIME;
    double serial;
    return (time || validation->kind == VALIDATE_DATE) &&
                   number_parse(formula, strlen(formula), &serial) &&
                   date_write_iso(iso, serial, time ? ISO_TIME : ISO_DATE, date1904)
               ? iso
               : formula;
}

char *validation_describe(const Validation *validation, bool date1904)
{
    static const char *const subjects[] = {
        [VALIDATE_ANY] = "any value",  [VALIDATE_WHOLE] = "whole number",
        [VALIDATE_DECIMAL] = "number", [VALIDATE_DATE] = "date",
        [VALIDATE_TIME] = "time",      [VALIDATE_LENGTH] = "text length"};
    static const char *const relations[] = {"from",  "not from", "equal to", "other than",
                                            "below", "at most",  "above",    "at least"};
    char dates[2][DATE_ISO_SIZE];
    const char *formulas[] = {describe_limit(validation, 0, date1904, dates[0]),
                              describe_limit(validation, 1, date1904, dates[1])};
    if (validation->kind == VALIDATE_LIST)
        return describe_list(validation);
    if (validation->kind == VALIDATE_CUSTOM)
        return g_strconcat("custom: ", formulas[0], NULL);
    if (validation->kind == VALIDATE_ANY || !*formulas[0])
        return g_strdup(subjects[validation->kind]);
    bool two = validation->bound <= BOUND_NOT_BETWEEN && *formulas[1];
    return g_strdup_printf("%s %s %s%s%s", subjects[validation->kind], relations[validation->bound],
                           formulas[0], two ? " to " : "", two ? formulas[1] : "");
}

GPtrArray *validation_nodes(const Sheet *sheet)
{
    return nodes_below(sheet_xml(sheet), "dataValidation");
}

GPtrArray *validation_nodes_in(const Sheet *sheet, Range range)
{
    static const PlacedKind kind = {.element = "dataValidation", .ranges = node_ranges};
    return nodes_placed_in(sheet_xml(sheet), &kind, range);
}

XmlNode *sheet_add_validation(Sheet *sheet, Range range, const char *type, char *const formulas[2])
{
    XmlNode *list = sheet_ensure(sheet, "dataValidations");
    XmlNode *node = xml_append(list,
                               "<dataValidation type=\"%s\" allowBlank=\"1\" "
                               "showInputMessage=\"1\" showErrorMessage=\"1\" sqref=\"%s\"/>",
                               type, range_name(range).text);
    xml_set_int(list, "count", xml_count(list, NULL));
    for (int i = 0; i < 2 && formulas[i]; i++)
        xml_append(node, "<formula%d>%s</formula%d>", i + 1, formulas[i], i + 1);
    return node;
}
