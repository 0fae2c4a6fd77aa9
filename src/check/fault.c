#include "check/fault.h"

#include "base/text.h"
#include "book/pivot.h"
#include "calc/entry.h"
#include "formula/rewrite.h"
#include "formula/token.h"
#include "render/measure/measure.h"

#define MOST_GROUPS 8 /* Of one kind on one sheet; one more holds the rest. */
#define MOST_RANGES_NAMED 6

void checker_clear(Checker *checker)
{
    g_clear_pointer(&checker->faults, g_array_unref);
    arena_clear(&checker->arena);
}

bool checker_wants(const Checker *checker, FindingCode code)
{
    CodeScope scope = finding_code_info(code)->scope;
    if (scope == SCOPE_DESIGN)
        return checker->options.designed;
    return scope != SCOPE_LOOKS || !checker->options.in_form;
}

static Fault *append(Checker *checker, Fault fault)
{
    fault.severity = finding_code_info(fault.code)->severity;
    g_array_append_val(checker->faults, fault);
    return &g_array_index(checker->faults, Fault, checker->faults->len - 1);
}

Fault *fault_add(Checker *checker, FindingCode code, Sheet *sheet, Range cells, const char *format,
                 ...)
{
    g_autofree char *message = FORMATTED(format);
    return append(checker, (Fault){.code = code,
                                   .sheet = sheet,
                                   .cells = cells,
                                   .wording = format,
                                   .message = arena_strdup(&checker->arena, message),
                                   .subject = g_str_hash(message)});
}

Fault *fault_add_cell(Checker *checker, FindingCode code, Sheet *sheet, Address at,
                      Explainer explain, unsigned subject)
{
    return append(checker, (Fault){.code = code,
                                   .sheet = sheet,
                                   .cells = range_of(at),
                                   .explain = explain,
                                   .subject = subject});
}

char *fault_quote_formula(Sheet *sheet, Address at)
{
    g_autofree char *typed = calc_typed_formula(sheet, at);
    g_autofree char *text = text_shorten(typed ? typed : "", 90);
    return g_strconcat("=", text, NULL);
}

char *fault_quote_value(Sheet *sheet, Address at)
{
    g_autofree char *shown = measure_cell_text(sheet, at);
    g_autofree char *text = text_excerpt(g_strstrip(shown), 40);
    return g_strconcat("\"", text, "\"", NULL);
}

/* Telling old faults from new */

static uint64_t kind_hash(const Fault *fault)
{
    return hash_mix(hash_mix(fault->code, (uintptr_t)fault->wording), (uintptr_t)fault->explain);
}

static const Cell *cell_of(const Fault *fault)
{
    bool is_cell = fault->sheet && fault->sheet->loaded && fault->explain;
    return is_cell ? sheet_cell(fault->sheet, fault_address(fault)) : NULL;
}

/* What is wrong with which content, in terms that do not change when the cell moves. */
static uint64_t identity(const Fault *fault)
{
    const Cell *cell = cell_of(fault);
    const Formula *formula = cell_formula(fault->sheet, cell);
    uint64_t hash = hash_mix(kind_hash(fault), formula ? formula_shape(formula->text) : 0);
    return !formula || cell->kind == VALUE_ERROR ? hash_mix(hash, value_hash(cell_value(cell)))
                                                 : hash;
}

/* The first constants of its row, which tell one record from another. */
static uint64_t neighbours(const Fault *fault)
{
    if (!cell_of(fault))
        return fault->subject;
    const Row *row = sheet_row(fault->sheet, fault->cells.top);
    uint64_t hash = 0;
    for (int i = 0, taken = 0; i < row->count && taken < 2; i++) {
        if (row->cells[i].kind != VALUE_EMPTY && !cell_formula(fault->sheet, &row->cells[i])) {
            hash = hash_mix(hash, value_hash(cell_value(&row->cells[i])));
            taken++;
        }
    }
    return hash;
}

enum { BY_NEIGHBOURS = 1, BY_PLACE = 2 };

static uint64_t match_key(const Fault *fault, int evidence)
{
    uint64_t key = identity(fault);
    if (evidence & BY_NEIGHBOURS)
        key = hash_mix(key, neighbours(fault));
    if (evidence & BY_PLACE) {
        key = hash_mix(key, fault->sheet ? g_str_hash(fault->sheet->name) : 0);
        key = hash_mix(hash_mix(key, (uint64_t)fault->cells.top), (uint64_t)fault->cells.left);
    }
    return key;
}

static void *as_pointer(uint64_t hash)
{
    return GSIZE_TO_POINTER(hash);
}

static int change_count(GHashTable *counts, uint64_t key, int by)
{
    int count = GPOINTER_TO_INT(g_hash_table_lookup(counts, as_pointer(key)));
    if (count + by >= 0)
        g_hash_table_insert(counts, as_pointer(key), GINT_TO_POINTER(count + by));
    return count;
}

/* Removes the faults whose keys `counts` still has, and counts those in `used`. */
static void remove_counted(GArray *faults, int evidence, GHashTable *kinds, GHashTable *counts,
                           GHashTable *used)
{
    guint kept = 0;
    for (guint i = 0; i < faults->len; i++) {
        Fault fault = g_array_index(faults, Fault, i);
        bool possible = g_hash_table_contains(kinds, as_pointer(kind_hash(&fault)));
        uint64_t key = possible ? match_key(&fault, evidence) : 0;
        if (!possible || change_count(counts, key, -1) == 0)
            g_array_index(faults, Fault, kept++) = fault;
        else if (used)
            change_count(used, key, 1);
    }
    g_array_set_size(faults, kept);
}

static bool concerns_pivots(FindingCode code)
{
    return code == CODE_CORRUPT || code == CODE_STALE_PIVOT || code == CODE_CLIPPED ||
           code == CODE_OVERLAP || code == CODE_FORMULA_ERROR;
}

void faults_spare_pivots(Checker *checker)
{
    EACH_SHEET (sheet, checker->book) {
        g_autoptr(GArray) pivots = sheet_pivots(sheet);
        EACH_ITEM (const PivotTable, pivot, pivots) {
            guint kept = 0;
            EACH_ITEM (const Fault, fault, checker->faults)
                if (fault->sheet != sheet || concerns_pivots(fault->code) ||
                    !range_contains(pivot->range, fault_address(fault)))
                    g_array_index(checker->faults, Fault, kept++) = *fault;
            g_array_set_size(checker->faults, kept);
        }
    }
}

void faults_subtract(Checker *checker, const Checker *known)
{
    /* The surest pairs go first, so that of several alike the right one is left. */
    static const int rounds[] = {BY_NEIGHBOURS | BY_PLACE, BY_NEIGHBOURS, BY_PLACE, 0};
    g_autoptr(GArray) old = g_array_copy(known->faults);
    for (size_t round = 0; round < G_N_ELEMENTS(rounds) && old->len; round++) {
        g_autoptr(GHashTable) kinds = g_hash_table_new(NULL, NULL);
        g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
        g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
        EACH_ITEM (const Fault, fault, old) {
            g_hash_table_add(kinds, as_pointer(kind_hash(fault)));
            change_count(counts, match_key(fault, rounds[round]), 1);
        }
        remove_counted(checker->faults, rounds[round], kinds, counts, used);
        remove_counted(old, rounds[round], kinds, used, NULL);
    }
}

/* Grouping */

typedef struct {
    const Fault *speaker;
    GArray *cells; /* Range */
    bool incomplete;
} FaultGroup;

static void group_free(void *data)
{
    g_array_unref(((FaultGroup *)data)->cells);
    g_free(data);
}

static int by_column(const void *first, const void *second)
{
    const Range *a = first, *b = second;
    return a->left != b->left ? a->left - b->left : a->top - b->top;
}

/* Joins neighbours down the columns, then equal runs across them. */
static void coalesce(GArray *ranges)
{
    g_array_sort(ranges, by_column);
    for (int across = 0; across < 2; across++) {
        guint kept = 0;
        EACH_ITEM (const Range, next, ranges) {
            Range *last = kept ? &g_array_index(ranges, Range, kept - 1) : NULL;
            if (last && (across ? last->top == next->top && last->bottom == next->bottom &&
                                      next->left == last->right + 1
                                : last->left == next->left && last->right == next->right &&
                                      next->top <= last->bottom + 1))
                *last = range_union(*last, *next);
            else
                g_array_index(ranges, Range, kept++) = *next;
        }
        g_array_set_size(ranges, kept);
    }
}

static void append_places(GString *message, FaultGroup *group)
{
    g_string_append_printf(message, ". In all, %s%u like it", group->incomplete ? "at least " : "",
                           group->cells->len);
    coalesce(group->cells);
    for (guint i = 0; i < MIN(group->cells->len, MOST_RANGES_NAMED); i++) {
        Range range = g_array_index(group->cells, Range, i);
        if (!range_is_empty(range))
            g_string_append_printf(message, "%s%s", i ? ", " : ": ", range_name(range).text);
    }
    if (group->cells->len > MOST_RANGES_NAMED)
        g_string_append(message, ", …");
}

static void add_finding(Findings *findings, FaultGroup *group)
{
    const Fault *fault = group->speaker;
    g_autofree char *explained = fault->explain ? fault->explain(fault) : NULL;
    g_autoptr(GString) message = g_string_new(explained ? explained : fault->message);
    json_int_t count = group->cells->len;
    if (count > 1)
        append_places(message, group);
    Finding *finding = findings_add(findings, fault->code, fault->sheet ? fault->sheet->name : NULL,
                                    fault->cells, "%s", message->str);
    finding->severity = fault->severity;
    finding->details = count > 1 ? json_pack("{sI}", "count", count) : NULL;
}

static void join_group(FaultGroup *group, const Fault *fault)
{
    if (fault->amount > group->speaker->amount)
        group->speaker = fault;
    g_array_append_val(group->cells, fault->cells);
    group->incomplete |= fault->incomplete;
}

Findings *faults_to_findings(const Checker *checker)
{
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func(group_free);
    g_autoptr(GHashTable) by_key = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) per_kind = g_hash_table_new(NULL, NULL);
    EACH_ITEM (const Fault, fault, checker->faults) {
        if (!checker_wants(checker, fault->code))
            continue;
        uint64_t kind =
            hash_mix(hash_mix(kind_hash(fault), (uintptr_t)fault->sheet), fault->severity);
        uint64_t key = hash_mix(kind, fault->subject + 1ULL);
        FaultGroup *group = g_hash_table_lookup(by_key, as_pointer(key));
        if (!group && change_count(per_kind, kind, 1) >= MOST_GROUPS) {
            key = kind;
            group = g_hash_table_lookup(by_key, as_pointer(key));
        }
        if (!group) {
            group = g_new(FaultGroup, 1);
            *group =
                (FaultGroup){.speaker = fault, .cells = g_array_new(false, false, sizeof(Range))};
            g_ptr_array_add(groups, group);
            g_hash_table_insert(by_key, as_pointer(key), group);
        }
        join_group(group, fault);
    }
    Findings *findings = findings_new();
    for (guint i = 0; i < groups->len; i++)
        add_finding(findings, groups->pdata[i]);
    return findings;
}
