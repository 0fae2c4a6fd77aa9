/* Formulas following a sheet that is renamed, copied or removed. */
#include "base/text.h"
#include "book/slicer.h"
#include "edit/follow/private.h"

static bool names_target(const Rewriter *rewriter, const Token *token, const char *name)
{
    return name && !token->book && text_equal_nocase(name, rewriter->target->name);
}

static bool rename_token(Rewriter *rewriter, Token *token)
{
    bool first = names_target(rewriter, token, token->sheet),
         last = names_target(rewriter, token, token->last_sheet);
    token->sheet = first ? rewriter->data : token->sheet;
    token->last_sheet = last ? rewriter->data : token->last_sheet;
    return first || last;
}

/* A pivot chart names its table as "[book.xlsx]Sheet1!PivotTable1". A NULL name unties it. */
static void rename_pivot_chart_source(XmlNode *source, const Sheet *sheet, const char *name)
{
    const char *text = xml_text(source), *start = strchr(text, ']'), *end = strrchr(text, '!');
    start = start ? start + 1 : text;
    if (!end || end < start)
        return;
    g_autofree char *old = g_strndup(start, (size_t)(end - start));
    g_autofree char *renamed =
        name ? g_strdup_printf("%.*s%s%s", (int)(start - text), text, name, end) : NULL;
    if (!text_equal_nocase(old, sheet->name))
        return;
    if (name)
        xml_set_text(source, renamed);
    else
        xml_remove(source->parent);
}

static void rename_in_pivot_charts(Sheet *holder, const Sheet *sheet, const char *name)
{
    Book *book = sheet->book;
    g_autoptr(GPtrArray) charts =
        linked_roots(book, package_related(book->package, holder->part, "drawing"), "chart");
    for (guint i = 0; i < charts->len; i++)
        rename_pivot_chart_source(xml_path(charts->pdata[i], "pivotSource/name"), sheet, name);
}

bool follow_sheet_rename(Sheet *sheet, const char *name, GError **error)
{
    Book *book = sheet->book;
    if (!book_load_sheets(book, error))
        return false;
    rewrite_book(&(Rewriter){rename_token, name, sheet}, book);
    g_autoptr(GPtrArray) sources = sheet_pivot_sources(sheet);
    for (guint i = 0; i < sources->len; i++)
        xml_set(sources->pdata[i], "sheet", name);
    EACH_SHEET (other, book)
        rename_in_pivot_charts(other, sheet, name);
    return true;
}

/* A copy of a sheet has its tables in the same order. */
static const Table *nth_table(Sheet *sheet, int index)
{
    EACH_TABLE (table, sheet)
        if (index-- == 0)
            return table;
    return NULL;
}

void follow_sheet_copy(Sheet *copy, Sheet *original)
{
    rewrite_sheet(&(Rewriter){rename_token, copy->name, original}, copy);
    rename_in_pivot_charts(copy, original, copy->name);
    for (int i = 0; nth_table(original, i) && nth_table(copy, i); i++)
        retarget_table_references(copy, nth_table(original, i), nth_table(copy, i)->name);
    book_restructured(copy->book);
}

static bool remove_from_token(Rewriter *rewriter, Token *token)
{
    bool first = names_target(rewriter, token, token->sheet),
         last = names_target(rewriter, token, token->last_sheet);
    if (!first && !last)
        return false;
    Book *book = rewriter->target->book;
    const Sheet *other =
        token->last_sheet ? book_find_sheet(book, first ? token->last_sheet : token->sheet) : NULL;
    if (!other || other == rewriter->target) {
        /* What the sheet says about itself goes with it. */
        const Sheet *owner = rewriter->name ? rewriter->name->scope : rewriter->home;
        return owner != rewriter->target && rewriter_break(rewriter, token);
    }
    /* Jan:Dec becomes Feb:Dec. */
    int index = sheet_index(rewriter->target);
    const Sheet *next = book_sheet_at(book, index + (sheet_index(other) > index ? 1 : -1));
    const char **end = first ? &token->sheet : &token->last_sheet;
    *end = next->name;
    token->last_sheet = next == other ? NULL : token->last_sheet;
    return true;
}

static bool check_removal(Sheet *sheet, GError **error)
{
    Book *book = sheet->book;
    bool has_slicers = slicers_need_sheet(sheet);
    EACH_TABLE (table, sheet)
        has_slicers |= table_has_slicer(table, NULL);
    if (has_slicers)
        return fail(
            error, FAIL_REFUSED,
            "slicers or timelines are tied to sheet '%s'; hide it instead, or remove them first",
            sheet->name);
    EACH_SHEET (other, book) {
        g_autoptr(GArray) pivots = sheet_pivots(other);
        EACH_ITEM (const PivotTable, pivot, pivots)
            if (other != sheet && pivot_reads_sheet(pivot, sheet))
                return fail(error, FAIL_REFUSED,
                            "sheet '%s' is the source of a pivot table; hide it instead, or first "
                            "delete sheet '%s'",
                            sheet->name, other->name);
    }
    return true;
}

bool follow_sheet_removal(Sheet *sheet, GString *effect, GError **error)
{
    Book *book = sheet->book;
    if (!check_removal(sheet, error) || !book_load_sheets(book, error))
        return false;
    g_autoptr(GArray) pivots = sheet_pivots(sheet);
    EACH_ITEM (const PivotTable, pivot, pivots)
        slicers_disconnect(sheet, pivot);
    Rewriter rewriter = {remove_from_token, NULL, sheet};
    sheet_erase(sheet, WHOLE_SHEET);
    rewrite_book(&rewriter, book);
    rewriter_report(&rewriter, effect);
    EACH_TABLE (table, sheet)
        break_table_references(&rewriter, table);
    EACH_SHEET (other, book)
        rename_in_pivot_charts(other, sheet, NULL);
    return true;
}
