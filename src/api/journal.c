#include "api/journal.h"

#include "base/cancel.h"
#include "base/watch.h"
#include "book/strings.h"
#include "calc/calc.h"
#include "calc/chance.h"
#include "edit/operation.h"

/* Up to so many changes are kept however small the book is. */
enum { LEAST_CAPACITY = 4096 };

typedef struct {
    const char *operation; /* As JSON, or NULL for a cell. */
    int sheet_id;
    Address at;
    xm_cell cell;
} JournalEntry;

struct Journal {
    Book *start; /* NULL once it is forgotten. */
    GArray *entries;
    Arena text;
    size_t capacity; /* Past as many entries as the book had cells, a new copy is cheaper. */
    /* Texts that the caller has read stay valid after a failure. Later copies share theirs. */
    Strings *texts_given_out;
};

void journal_forget(Journal *journal)
{
    g_clear_pointer(&journal->start, book_free);
    g_array_set_size(journal->entries, 0);
    arena_clear(&journal->text);
}

static void start_from(Journal *journal, Book *book)
{
    journal_forget(journal);
    journal->start = book_copy(book);
    journal->capacity = LEAST_CAPACITY;
    EACH_SHEET (sheet, book)
        for (int row = 1; row <= sheet->row_count; row = sheet_next_row(sheet, row))
            journal->capacity += (size_t)sheet->rows[row].count;
}

Journal *journal_new(Book *book)
{
    Journal *journal = g_new0(Journal, 1);
    journal->entries = g_array_new(false, false, sizeof(JournalEntry));
    start_from(journal, book);
    return journal;
}

void journal_free(Journal *journal)
{
    journal_forget(journal);
    g_array_unref(journal->entries);
    g_clear_pointer(&journal->texts_given_out, strings_free);
    g_free(journal);
}

static void add_entry(Journal *journal, JournalEntry entry)
{
    g_array_append_val(journal->entries, entry);
    if (journal->entries->len > journal->capacity)
        journal_forget(journal);
}

void journal_note_cell(Journal *journal, const Sheet *sheet, Address at, const xm_cell *cell)
{
    if (!journal->start)
        return;
    JournalEntry entry = {.sheet_id = sheet->id, .at = at, .cell = *cell};
    entry.cell.text = type_has_text(cell->type) ? arena_strdup(&journal->text, cell->text) : NULL;
    add_entry(journal, entry);
}

static void note_operation(Journal *journal, const json_t *operation)
{
    if (!journal->start)
        return;
    g_autofree char *text = json_compact(operation);
    add_entry(journal, (JournalEntry){.operation = arena_strdup(&journal->text, text)});
}

void journal_note_sheet(Journal *journal, const Sheet *sheet)
{
    g_autoptr(json_t) operation =
        json_pack("{ss so}", "op", "add_sheet", "name", json_text(sheet->name));
    note_operation(journal, operation);
}

static bool redo(Book *book, const JournalEntry *entry, GError **error)
{
    if (entry->operation) {
        g_autoptr(json_t) operation = json_parse(entry->operation, strlen(entry->operation), error);
        return operation && operation_apply(book, NULL, operation, NULL, error);
    }
    Sheet *sheet = book_sheet_with_id(book, entry->sheet_id);
    return sheet_load(sheet, error) && typed_cell_write(sheet, entry->at, &entry->cell, error);
}

/* What succeeded before can fail now only when memory runs short. */
static void go_back(Journal *journal, Book **book, GError **error)
{
    Watch *watch = watch_enter(NULL);
    Book *earlier = book_copy(journal->start);
    bool redone = true;
    EACH_ITEM (const JournalEntry, entry, journal->entries)
        redone = redone && redo(earlier, entry, NULL);
    if (redone) {
        if (!journal->texts_given_out)
            journal->texts_given_out = strings_copy((*book)->strings);
        book_free(*book);
        *book = earlier;
        start_from(journal, earlier);
    } else {
        book_free(earlier);
        journal_forget(journal);
        fail_at(error, "the workbook could not be put back as it was, so open it again");
    }
    watch_enter(watch);
}

/* Its files may have changed or gone by the time that it is made again. */
static bool may_read_files(const json_t *operation)
{
    return g_str_equal(json_get_text(operation, "op", ""), "build") ||
           json_object_get(operation, "path") || json_object_get(operation, "from");
}

json_t *journal_apply(Journal *journal, Book **book, json_t *operations, GError **error)
{
    if (!json_is_array(operations))
        return fail_null(error, FAIL_USAGE, "the operations must be a list");
    if (!journal->start || calc_has_used_chance(*book)) {
        if (!calc_update(*book, error))
            return NULL;
        start_from(journal, *book);
    }
    g_autoptr(Root) root = root_open_unconfined();
    g_autoptr(json_t) effects = json_array();
    EACH_JSON_AT (index, operation, operations) {
        g_autoptr(GString) effect = g_string_new(NULL);
        if (!operation_apply(*book, root, operation, effect, error) || !keep_going(error)) {
            if (json_array_size(operations) > 1)
                fail_at(error, "operation %zu", index + 1);
            go_back(journal, book, error);
            return NULL;
        }
        json_array_append_new(effects, json_text(effect->str));
    }
    EACH_JSON (operation, operations)
        if (may_read_files(operation))
            journal_forget(journal);
        else
            note_operation(journal, operation);
    g_clear_pointer(&journal->texts_given_out, strings_free);
    return g_steal_pointer(&effects);
}
