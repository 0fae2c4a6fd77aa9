#include "tools/ready.h"

#include "base/file.h"
#include "edit/save.h"
#include "template/acceptance.h"
#include "template/file.h"
#include "template/mapping/plan.h"
#include "template/todo.h"
#include "tools/comparison.h"
#include "tools/fill_template.h"

enum { FAULTY_COLUMNS_NAMED = 5 };

/* The fills are made again for each part, so they must be mappings that add rows to one sheet. */
static const ReviewedSheet *splittable_sheet(const FreshDraft *fresh)
{
    if (!fresh || fresh->review->sheets->len != 1 || !plan_is_possible(fresh->notes->calls))
        return NULL;
    EACH (FillDeclaration, declaration, fresh->notes->declarations)
        if (declaration->existing == EXISTING_UPDATE)
            return NULL;
    return &g_array_index(fresh->review->sheets, ReviewedSheet, 0);
}

static bool is_among(const CellFault *fault, const Findings *blockers)
{
    for (guint i = 0; i < blockers->len; i++)
        if (finding_is_like(blockers->pdata[i], fault->finding))
            return true;
    return false;
}

bool ready_can_hold_back(const FreshDraft *fresh, const Finding *blocker)
{
    const ReviewedSheet *sheet = splittable_sheet(fresh);
    for (guint i = 0; sheet && i < sheet->faults->len; i++)
        if (finding_is_like(blocker, g_array_index(sheet->faults, CellFault, i).finding))
            return true;
    return false;
}

/* Rows that belong together, as a union-find over the places in DraftNotes.placed. */
static guint family_head(guint *heads, guint place)
{
    while (heads[place] != place)
        place = heads[place] = heads[heads[place]];
    return place;
}

/* Takes the key. */
static void join_by_key(guint *heads, GHashTable *firsts, char *key, guint place)
{
    void *first;
    if (g_hash_table_lookup_extended(firsts, key, NULL, &first)) {
        heads[family_head(heads, place)] = family_head(heads, GPOINTER_TO_UINT(first));
        g_free(key);
    } else {
        g_hash_table_insert(firsts, key, GUINT_TO_POINTER(place));
    }
}

/* The source knows some families, and the template's parent column others. */
static guint *find_families(const GArray *placed, const ReviewedSheet *sheet)
{
    guint *heads = g_new(guint, placed->len + 1);
    g_autoptr(GHashTable) firsts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < placed->len; i++) {
        heads[i] = i;
        const PlacedRow *row = &g_array_index(placed, PlacedRow, i);
        if (row->family)
            join_by_key(heads, firsts, g_strdup_printf("%d/%d", row->fill, row->family), i);
        /* A parent row has as its own key what its variants have as their parent's. */
        int columns[] = {sheet->family_column, sheet->family_column ? sheet->key_column : 0};
        for (size_t c = 0; c < G_N_ELEMENTS(columns); c++) {
            Value value = columns[c] ? sheet_value(sheet->sheet, (Address){row->row, columns[c]})
                                     : value_empty();
            g_autofree char *text = value_to_string(value);
            if (*text)
                join_by_key(heads, firsts, g_strconcat("=", text, NULL), i);
        }
    }
    for (guint i = 0; i < placed->len; i++)
        heads[i] = family_head(heads, i);
    return heads;
}

/* By place in DraftNotes.placed: whether it is one of these rows, or of the family of one. */
static bool *with_families(const GArray *placed, GHashTable *rows, const guint *heads)
{
    bool *flags = g_new0(bool, placed->len + 1);
    for (guint i = 0; i < placed->len; i++)
        if (g_hash_table_contains(rows, GINT_TO_POINTER(g_array_index(placed, PlacedRow, i).row)))
            flags[heads[i]] = true;
    for (guint i = 0; i < placed->len; i++)
        flags[i] = flags[heads[i]];
    return flags;
}

static bool *find_held(const FreshDraft *fresh, const Findings *blockers, const guint *heads)
{
    g_autoptr(GHashTable) at_fault = g_hash_table_new(NULL, NULL);
    EACH_ITEM (const CellFault, fault, splittable_sheet(fresh)->faults)
        if (is_among(fault, blockers))
            g_hash_table_add(at_fault, GINT_TO_POINTER(fault->at.row));
    return with_families(fresh->notes->placed, at_fault, heads);
}

static int count_true(const bool *flags, guint count)
{
    int found = 0;
    for (guint i = 0; i < count; i++)
        if (flags[i])
            found++;
    return found;
}

bool *ready_held_rows(const FreshDraft *fresh, const Findings *blockers)
{
    if (!splittable_sheet(fresh))
        return NULL;
    g_autofree guint *heads = find_families(fresh->notes->placed, splittable_sheet(fresh));
    return find_held(fresh, blockers, heads);
}

void ready_count(const FreshDraft *fresh, const Findings *blockers, int *ready, int *held)
{
    const GArray *placed = fresh->notes->placed;
    g_autofree bool *is_held = ready_held_rows(fresh, blockers);
    *held = count_true(is_held, placed->len);
    *ready = (int)placed->len - *held;
}

/* Makes the fills again with only the wanted rows, and gives the draft's name. */
static char *fill_again(ToolContext *context, const DraftNotes *notes, const bool *wanted,
                        Existing first, GError **error)
{
    g_autofree char *draft = NULL;
    for (guint fill = 0, start = 0, end = 0; fill < json_array_size(notes->calls);
         fill++, start = end) {
        while (end < notes->placed->len &&
               g_array_index(notes->placed, PlacedRow, end).fill == (int)fill)
            end++;
        if (!count_true(wanted + start, end - start))
            continue;
        g_autoptr(json_t) call = json_deep_copy(json_array_get(notes->calls, fill));
        Existing existing = draft ? EXISTING_KEEP : first;
        json_object_del(call, "existing");
        if (existing)
            json_object_set_new(call, "existing", json_string(existing_name(existing)));
        if (fill > 0 || first == EXISTING_REPLACE)
            json_object_del(call, "data_start_row");
        FillExtras extras = {.wanted = wanted + start, .wanted_count = end - start};
        if (!fill_next_draft(context, &draft, call, extras, error))
            return NULL;
    }
    return g_steal_pointer(&draft);
}

static void todo_row_clear(void *row)
{
    g_array_unref(((TodoRow *)row)->faults);
}

/* `moved` has the held rows where the to-do workbook has them. */
static GArray *list_todo_rows(const FreshDraft *whole, const Findings *blockers, const bool *held,
                              const guint *heads, const GArray *moved)
{
    const GArray *placed = whole->notes->placed, *faults = splittable_sheet(whole)->faults;
    GArray *rows = g_array_new(false, false, sizeof(TodoRow));
    g_array_set_clear_func(rows, todo_row_clear);
    g_autoptr(GHashTable) by_old_row = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < placed->len; i++) {
        if (!held[i])
            continue;
        TodoRow row = {
            .row = g_array_index(moved, PlacedRow, rows->len).row,
            .family = (int)heads[i] + 1,
            .faults = g_array_new(false, false, sizeof(TodoFault)),
        };
        g_hash_table_insert(by_old_row, GINT_TO_POINTER(g_array_index(placed, PlacedRow, i).row),
                            row.faults);
        g_array_append_val(rows, row);
    }
    EACH_ITEM (const CellFault, fault, faults) {
        GArray *own = g_hash_table_lookup(by_old_row, GINT_TO_POINTER(fault->at.row));
        TodoFault entry = {.column = fault->at.column, .reason = fault->reason};
        if (own && is_among(fault, blockers))
            g_array_append_val(own, entry);
    }
    return rows;
}

static char *describe_faults(const Survey *survey, const GArray *rows)
{
    g_autofree int *counts = g_new0(int, MAX_COLUMNS + 1);
    EACH_ITEM (const TodoRow, row, rows) {
        int last = 0;
        EACH_ITEM (const TodoFault, fault, row->faults) {
            if (fault->column != last)
                counts[fault->column]++;
            last = fault->column;
        }
    }
    GString *text = g_string_new(NULL);
    for (int named = 0; named <= FAULTY_COLUMNS_NAMED; named++) {
        int worst = 0;
        for (int column = 1; column <= MAX_COLUMNS; column++)
            worst = counts[column] > counts[worst] ? column : worst;
        if (!worst)
            break;
        g_autofree char *title = survey_column_title(survey, worst);
        if (named == FAULTY_COLUMNS_NAMED)
            g_string_append(text, " and more");
        else
            g_string_append_printf(text, "%s%s in %d%s", named ? ", " : "", title, counts[worst],
                                   named ? "" : " row(s)");
        counts[worst] = 0;
    }
    return g_string_free(text, false);
}

static bool make_todo(ToolContext *context, const FreshDraft *whole, const Findings *blockers,
                      const bool *held, const guint *heads, ReadySplit *split, GError **error)
{
    g_autofree char *name = fill_again(context, whole->notes, held, EXISTING_REPLACE, error);
    if (!name)
        return false;
    g_autoptr(FreshDraft) todo = g_steal_pointer(&context->fresh_draft);
    g_autoptr(GArray) rows = list_todo_rows(whole, blockers, held, heads, todo->notes->placed);
    g_autoptr(Survey) survey =
        tool_survey(context, todo->template, json_array_get(todo->notes->calls, 0), error);
    if (!survey || !todo_mark(survey, g_array_index(todo->review->sheets, ReviewedSheet, 0).sheet,
                              rows, error))
        return false;
    split->faults = describe_faults(survey, rows);
    const char *output = context->job->output;
    g_autofree char *stem =
        g_strdup_printf("%.*s-todo", (int)(file_extension(output) - output), output);
    split->todo_path = file_unused_name(stem, book_extension(todo->draft));
    split->todo = edit_to_bytes(todo->draft, split->todo_path, error);
    return split->todo != NULL;
}

bool ready_split(ToolContext *context, const Findings *blockers, GHashTable *changed,
                 ReadySplit *split, GError **error)
{
    if (!splittable_sheet(context->fresh_draft))
        return fail(error, FAIL_USAGE, "only new rows in one sheet can be stored in part");
    const FreshDraft *whole = split->whole = g_steal_pointer(&context->fresh_draft);
    const DraftNotes *notes = whole->notes;
    guint count = notes->placed->len;
    g_autofree guint *heads = find_families(notes->placed, splittable_sheet(whole));
    g_autofree bool *held = find_held(whole, blockers, heads);
    g_autofree bool *wanted = changed ? with_families(notes->placed, changed, heads) : NULL;
    g_autofree bool *ready = g_new(bool, count + 1);
    split->left_out = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < count; i++) {
        ready[i] = !held[i] && (!wanted || wanted[i]);
        if (!ready[i])
            g_hash_table_add(split->left_out,
                             GINT_TO_POINTER(g_array_index(notes->placed, PlacedRow, i).row));
    }
    split->held_rows = count_true(held, count);
    split->ready_rows = count_true(ready, count);
    split->unchanged_rows = (int)count - split->held_rows - split->ready_rows;
    if (blockers->len && !split->held_rows)
        return fail(error, FAIL_REFUSED, "the faults lie in rows that the template already had");
    if (blockers->len && !make_todo(context, whole, blockers, held, heads, split, error))
        return false;
    if (!split->ready_rows)
        return true;
    const FillDeclaration *first = notes->declarations->pdata[0];
    split->draft = fill_again(context, notes, ready, first->existing, error);
    return split->draft != NULL;
}

bool ready_refuse_empty(const ReadySplit *split, const char *advice, GError **error)
{
    if (split->todo)
        return file_write(split->todo_path, split->todo, error) &&
               fail(error, FAIL_REFUSED,
                    "no %sproduct passes, so nothing was stored. %s%d row(s) are in %s. %s",
                    split->unchanged_rows ? "changed " : "", split->unchanged_rows ? "" : "All ",
                    split->held_rows, split->todo_path, advice);
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    comparison_report(split->whole->comparison, lines);
    g_ptr_array_add(lines, NULL);
    g_autofree char *news = g_strjoinv("\n", (char **)lines->pdata);
    return fail(error, FAIL_REFUSED, "no product is new or changed, so nothing was stored.\n%s",
                news);
}

void ready_split_clear(ReadySplit *split)
{
    fresh_draft_free(split->whole);
    g_clear_pointer(&split->left_out, g_hash_table_unref);
    g_free(split->draft);
    g_free(split->todo_path);
    g_free(split->faults);
    g_clear_pointer(&split->todo, g_bytes_unref);
}
