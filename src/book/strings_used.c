/* Finds the shared strings that cells still hold. */
#include "base/text.h"
#include "book/book_private.h"

typedef struct {
    const GPtrArray *table;
    bool *used;
    GHashTable *renumbered; /* The texts of strings that a copy of the book gave another place. */
} StringUse;

static bool is_in_place(const GPtrArray *table, const String *string)
{
    return string->shared && string->shared <= table->len &&
           table->pdata[string->shared - 1] == string;
}

static void note_string(const StringUse *usage, const String *string)
{
    if (is_in_place(usage->table, string))
        usage->used[string->shared - 1] = true;
    else if (string->shared)
        g_hash_table_add(usage->renumbered, (char *)string->text);
}

static bool note_row(void *usage, Sheet *sheet G_GNUC_UNUSED, int number G_GNUC_UNUSED,
                     const Row *row, GError **error G_GNUC_UNUSED)
{
    for (int i = 0; i < row->count; i++)
        if (row->cells[i].kind == VALUE_TEXT)
            note_string(usage, row->cells[i].string);
    return true;
}

/* A macro sheet has cells too, which we do not read. Any number in them may be a string's. */
static bool note_other_sheet(const Sheet *sheet, const StringUse *usage, GError **error)
{
    Package *package = sheet->book->package;
    if (!package_has(package, sheet->part))
        return true;
    const XmlNode *root = package_xml(package, sheet->part, error);
    XML_EACH_BELOW (value, root, "v") {
        guint64 index = g_ascii_strtoull(value->text, NULL, 10);
        if (index < usage->table->len)
            note_string(usage, usage->table->pdata[index]);
    }
    return root != NULL;
}

static bool note_sheets(Book *book, StringUse *usage, GError **error)
{
    EACH_SHEET (sheet, book)
        if (sheet->is_worksheet ? !sheet_scan(sheet, note_row, usage, error)
                                : !note_other_sheet(sheet, usage, error))
            return false;
    return true;
}

bool strings_find_used(Book *book, bool **used, GError **error)
{
    g_autoptr(GError) problem = NULL;
    const GPtrArray *table = strings_table(book, &problem);
    g_autofree bool *flags = g_new0(bool, table ? table->len : 0);
    g_autoptr(GHashTable) renumbered = g_hash_table_new(text_hash_string, g_str_equal);
    if (!table || !note_sheets(book, &(StringUse){table, flags, renumbered}, &problem))
        return !problem || problem->code == FAIL_INPUT ||
               fail(error, problem->code, "%s", problem->message);
    bool all = true;
    for (unsigned i = 0; i < table->len; i++) {
        const String *string = table->pdata[i];
        flags[i] = !string->length || (is_in_place(table, string) && flags[string->shared - 1]) ||
                   g_hash_table_contains(renumbered, string->text);
        all &= flags[i];
    }
    *used = all ? NULL : g_steal_pointer(&flags);
    return true;
}
