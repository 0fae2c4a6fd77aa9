/* Finds the shared strings that cells still hold. */
#include "book/book_private.h"

typedef struct {
    const GPtrArray *table;
    bool *used;
    GHashTable *renumbered; /* Strings that a copy of the book gave another place. */
} StringUse;

static bool is_in_place(const GPtrArray *table, const String *string)
{
    return string->shared && string->shared <= table->len &&
           table->pdata[string->shared - 1] == string;
}

static bool note_row(void *data, Sheet *sheet G_GNUC_UNUSED, int number G_GNUC_UNUSED,
                     const Row *row, GError **error G_GNUC_UNUSED)
{
    const StringUse *usage = data;
    for (int i = 0; i < row->count; i++) {
        const String *string = row->cells[i].kind == VALUE_TEXT ? row->cells[i].string : NULL;
        if (string && is_in_place(usage->table, string))
            usage->used[string->shared - 1] = true;
        else if (string && string->shared)
            g_hash_table_add(usage->renumbered, (String *)string);
    }
    return true;
}

static bool note_sheets(Book *book, StringUse *usage, GError **error)
{
    for (int i = 0; i < book_sheet_count(book); i++) {
        Sheet *sheet = book_sheet_at(book, i);
        /* A macro sheet has cells too, which we do not read. */
        if (sheet->is_worksheet ? !sheet_scan(sheet, note_row, usage, error)
                                : !strstr(sheet->part, "chartsheet"))
            return false;
    }
    return true;
}

bool strings_find_used(Book *book, bool **used, GError **error)
{
    g_autoptr(GError) problem = NULL;
    const GPtrArray *table = strings_table(book, &problem);
    g_autofree bool *flags = g_new0(bool, table ? table->len : 0);
    g_autoptr(GHashTable) renumbered = g_hash_table_new(NULL, NULL);
    if (!table || !note_sheets(book, &(StringUse){table, flags, renumbered}, &problem))
        return !problem || problem->code == FAIL_INPUT ||
               fail(error, problem->code, "%s", problem->message);
    bool all = true;
    for (unsigned i = 0; i < table->len; i++) {
        const String *string = table->pdata[i];
        flags[i] = !string->length ||
                   (is_in_place(table, string) ? flags[string->shared - 1]
                                               : g_hash_table_contains(renumbered, string));
        all &= flags[i];
    }
    *used = all ? NULL : g_steal_pointer(&flags);
    return true;
}
