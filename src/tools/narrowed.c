#include "tools/narrowed.h"

#include "base/option.h"
#include "calc/calc.h"
#include "edit/save.h"
#include "template/file.h"
#include "template/rejection/narrow.h"
#include "tools/check_workbook.h"

static Book *copy_with_rows(Book *draft, const Survey *upload, const GArray *rows, GError **error)
{
    g_autoptr(Book) book = template_copy(draft);
    Sheet *sheet = book_find_sheet(book, upload->sheet->name);
    bool is_made = sheet_load(sheet, error) && narrow_to_rows(upload, sheet, rows, error) &&
                   calc_update(book, error);
    return is_made ? g_steal_pointer(&book) : NULL;
}

/* Against the upload without any product, so that each cell counts as written. */
static Review *review_all_cells(Book *blank, Book *book, const Survey *upload, GError **error)
{
    g_autoptr(FillDeclaration) fill = declaration_new(upload->sheet->name, upload->header_row);
    g_autoptr(GPtrArray) fills = g_ptr_array_new();
    g_ptr_array_add(fills, fill);
    ReviewOptions options = {
        .fills = fills,
        .user = {.sheet = upload->sheet->name, .data_start_row = upload->data_start_row},
        .by_hand = true,
        .calculated = true};
    return review_fills(blank, book, options, error);
}

static const GArray *faults_of(const Review *review)
{
    return g_array_index(review->sheets, ReviewedSheet, 0).faults;
}

static bool depends_on_place(const CellFault *fault)
{
    FindingCode code = fault->finding->code;
    return code == CODE_BREAKS_RULE || code == CODE_NOT_IN_LIST || code == CODE_FLAGGED_CELL ||
           code == CODE_FLAGGED_ROW;
}

static char *fault_key(const CellFault *fault, int row)
{
    return g_strdup_printf("%d %d %d", row, fault->at.column, fault->finding->code);
}

static bool check_moved_cells(Book *draft, Book *narrowed, Narrowing narrowing, GError **error)
{
    const Survey *upload = narrowing.upload;
    g_autoptr(GArray) none = g_array_new(false, false, sizeof(int));
    g_autoptr(Book) blank = copy_with_rows(draft, upload, none, error);
    g_autoptr(Review) after = blank ? review_all_cells(blank, narrowed, upload, error) : NULL;
    if (!after || !faults_of(after)->len)
        return after != NULL;
    g_autoptr(Review) before = review_all_cells(blank, draft, upload, error);
    if (!before)
        return false;
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH_ITEM (const CellFault, fault, faults_of(before))
        g_hash_table_add(known, fault_key(fault, fault->at.row));
    EACH_ITEM (const CellFault, fault, faults_of(after)) {
        guint place = (guint)(fault->at.row - g_array_index(upload->occupied, int, 0));
        if (!depends_on_place(fault) || place >= narrowing.rows->len)
            continue;
        Address was = {g_array_index(narrowing.rows, int, place), fault->at.column};
        g_autofree char *key = fault_key(fault, was.row);
        if (!g_hash_table_contains(known, key))
            return fail(error, FAIL_REFUSED, "%s would move to %s, and fail a check there: %s",
                        address_name(was).text, address_name(fault->at).text, fault->reason);
    }
    return true;
}

/* A total or a lookup elsewhere in the workbook may need the products that are gone. */
static bool check_other_cells(Book *draft, Book *narrowed, const Survey *upload, GError **error)
{
    if (template_is_text(draft))
        return true;
    g_autoptr(Findings) findings = check_book(narrowed, check_options_for(IN_FILL, draft), error);
    EACH (const Finding, finding, findings) {
        bool has_moved = !g_strcmp0(finding->sheet, upload->sheet->name) &&
                         finding->cells.top >= upload->data_start_row;
        if (finding->severity == SEVERITY_ERROR ||
            (finding->code == CODE_FORMULA_ERROR && finding->severity != SEVERITY_NOTE &&
             !has_moved))
            return fail(error, FAIL_REFUSED, "%s", finding->message);
    }
    return findings != NULL;
}

GBytes *narrowed_bytes(Book *draft, Narrowing narrowing, const char *output, GError **error)
{
    const Survey *upload = narrowing.upload;
    bool is_whole = narrowing.rows->len == upload->occupied->len;
    g_autoptr(Book) book = copy_with_rows(draft, upload, narrowing.rows, error);
    if (!book || !(is_whole || (check_moved_cells(draft, book, narrowing, error) &&
                                check_other_cells(draft, book, upload, error))))
        return fail_at_null(error, "the other products cannot be taken out (%s keeps them)",
                            option_name("all", NULL).text);
    if (!template_name_is_text(output))
        return edit_to_bytes(book, output, error);
    int last_row = g_array_index(upload->occupied, int, 0) + (int)narrowing.rows->len - 1;
    return template_export(book_find_sheet(book, upload->sheet->name), last_row, output, error);
}
