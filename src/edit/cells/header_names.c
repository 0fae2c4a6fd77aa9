/* What [Header] means in a formula that is written to cells. */
#include "calc/signature.h"
#include "edit/cells/write.h"
#include "edit/edit.h"
#include "formula/parse.h"
#include "formula/rewrite.h"

typedef struct {
    bool has_header;   /* [Qty] or [@Qty]. */
    bool marks_rows;   /* [@Qty]: it is written as in Excel, where [Qty] is the whole column. */
    GHashTable *whole; /* Where the references start that mean a whole column. */
} HeaderUse;

static void note_header(void *data, const Token *token)
{
    HeaderUse *use = data;
    use->has_header |= token->kind == TOKEN_TABLE && !token->name && !token->book;
    use->marks_rows |= token->kind == TOKEN_TABLE && token->table_rows == TABLE_THIS_ROW;
}

/* COUNTIF and SUM([Qty]) want the column; MAX([Min],[Qty]) and SUM([[Jan]:[Mar]]) the row. */
static bool wants_column(const HeaderUse *use, const Node *call, const Node *argument, int index)
{
    const Signature *signature = signature_find(call->token.name);
    if (!signature || !signature_takes(signature, call->count))
        return false;
    char kind = signature_parameter(signature, index)->kind;
    if (kind != 'r' || !signature->repeating)
        return strchr("ragRP", kind) != NULL;
    bool is_one_column = argument->kind == NODE_LEAF && !argument->token.last_column;
    bool is_only_list =
        call->count == signature->count - signature->repeating + 1 || call->count == 1;
    return use->marks_rows || (is_one_column && is_only_list);
}

static void find_whole_columns(HeaderUse *use, const Node *node, bool is_whole)
{
    if (node->kind == NODE_LEAF && is_whole)
        g_hash_table_add(use->whole, GINT_TO_POINTER(node->token.start));
    int index = 0;
    for (const Node *child = node->first; child; child = child->next, index++)
        find_whole_columns(use, child,
                           is_whole ||
                               (node->kind == NODE_CALL && wants_column(use, node, child, index)));
}

static bool point_at_row(void *data, Token *token)
{
    const HeaderUse *use = data;
    if (token->kind != TOKEN_TABLE || token->name || token->table_rows || !token->first_column ||
        g_hash_table_contains(use->whole, GINT_TO_POINTER(token->start)))
        return false;
    token->table_rows = TABLE_THIS_ROW;
    return true;
}

static char *in_table(HeaderUse *use, const char *typed)
{
    g_auto(Arena) arena = {0};
    g_autoptr(GHashTable) whole = g_hash_table_new(NULL, NULL);
    use->whole = whole;
    const Node *tree = formula_parse(typed, &arena, NULL);
    if (tree)
        find_whole_columns(use, tree, false);
    char *resolved = tree ? formula_rewrite(typed, point_at_row, use) : NULL;
    return resolved ? resolved : g_strdup(typed);
}

/* Finding a block reads the whole sheet, so the last one serves the cells that follow it. */
typedef struct {
    Listing listing;
    unsigned structure_revision;
} RecentListing;

static char *in_listing(Listing listing, Address at, const char *typed, GError **error)
{
    listing.rows.top = at.row;
    return listing_formula(&listing, typed, false, error);
}

static char *in_block(Sheet *sheet, Address at, const char *typed, GError **error)
{
    BOOK_KEY(key, "recent listing");
    RecentListing *recent = book_attachment(sheet->book, key);
    if (recent && recent->listing.sheet == sheet &&
        recent->structure_revision == sheet->book->structure_revision) {
        Range *rows = &recent->listing.rows;
        Range reach = {rows->top, rows->left, rows->bottom + 1, rows->right + 1};
        char *formula =
            range_contains(reach, at) ? in_listing(recent->listing, at, typed, NULL) : NULL;
        if (formula) {
            rows->bottom = MAX(rows->bottom, at.row);
            return formula;
        }
    }
    Listing listing;
    bool found = listing_at(sheet, at, &listing) ||
                 listing_at(sheet, (Address){at.row, MAX(at.column - 1, 1)}, &listing);
    if (!found || at.row <= listing.header_row)
        return g_strdup(typed);
    RecentListing kept = {.listing = listing,
                          .structure_revision = sheet->book->structure_revision};
    book_attach(sheet->book, key, g_memdup2(&kept, sizeof kept), g_free);
    return in_listing(listing, at, typed, error);
}

char *formula_with_headers(Sheet *sheet, Address at, const char *typed, GError **error)
{
    HeaderUse use = {0};
    if (strchr(typed, '['))
        formula_visit(typed, note_header, &use);
    const Table *table = use.has_header ? sheet_table_at(sheet, at) : NULL;
    if (table && range_contains(table_data(table), at))
        return in_table(&use, typed);
    return use.has_header && !table ? in_block(sheet, at, typed, error) : g_strdup(typed);
}
