/* What a sheet's formulas need from the rest of their workbook, when the sheet goes to another. */
#include "base/text.h"
#include "book/walk.h"
#include "edit/follow/private.h"

typedef struct {
    const Book *destination; /* Where sheets and tables of the same name serve; or NULL. */
    GPtrArray *names;        /* The DefinedNames that were met, and followed. */
    char **missing;          /* The first thing that nothing stands in for. */
} Needs;

static void note_missing(const Needs *needs, const char *kind, const char *name)
{
    if (!*needs->missing)
        *needs->missing = g_strdup_printf("the %s '%s'", kind, name);
}

static void note_sheet(const Rewriter *rewriter, const char *name)
{
    const Needs *needs = rewriter->data;
    if (name && !text_equal_nocase(name, rewriter->target->name) &&
        !(needs->destination && book_find_sheet(needs->destination, name)))
        note_missing(needs, "sheet", name);
}

static bool note_need(Rewriter *rewriter, Token *token)
{
    const Needs *needs = rewriter->data;
    Sheet *sheet = rewriter->target;
    if (token->book && !g_str_equal(token->book, "0"))
        note_missing(needs, "linked workbook", token->book);
    note_sheet(rewriter, token->sheet);
    note_sheet(rewriter, token->last_sheet);
    const Table *table = token->name ? book_find_table(sheet->book, token->name) : NULL;
    if (table && table->sheet != sheet &&
        !(needs->destination && book_find_table((Book *)needs->destination, table->name)))
        note_missing(needs, "table", table->name);
    const DefinedName *name =
        token->name && !table ? book_find_name(sheet->book, sheet, token->name) : NULL;
    if (name && !g_ptr_array_find(needs->names, name, NULL)) {
        g_ptr_array_add(needs->names, (void *)name);
        g_free(rewrite_text(rewriter, name->formula));
    }
    return false;
}

GPtrArray *sheet_needed_names(Sheet *sheet, const Book *destination, char **missing)
{
    Needs needs = {destination, g_ptr_array_new(), missing};
    rewrite_sheet(&(Rewriter){note_need, &needs, sheet}, sheet);
    return needs.names;
}

static bool reads_outside(Sheet *sheet, const Formula *formula)
{
    g_autofree char *missing = NULL;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_free(rewrite_text(&(Rewriter){note_need, &(Needs){NULL, names, &missing}, sheet},
                        formula->text));
    return missing != NULL;
}

int sheet_freeze_outside_formulas(Sheet *sheet)
{
    g_autoptr(GPtrArray) records = g_ptr_array_new();
    EACH_FORMULA_CELL (cell, at, sheet, WHOLE_SHEET) {
        Formula *formula = cell_formula(sheet, cell);
        if (reads_outside(sheet, formula) && sheet_set(sheet, at, cell_value(cell), NULL))
            g_ptr_array_add(records, formula);
    }
    /* A record outlives its cells, and would still count as reading. */
    EACH (Formula, record, records)
        record->kind = FORMULA_NONE;
    return (int)records->len;
}
