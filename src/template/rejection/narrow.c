#include "template/rejection/narrow.h"

#include "book/walk.h"
#include "edit/cells/cells.h"
#include "edit/cells/write.h"
#include "template/replaced.h"
#include "template/survey/requirements.h"

typedef struct {
    int title, handle; /* 0 for none. */
} NamingColumns;

static NamingColumns find_naming_columns(const Survey *upload)
{
    NamingColumns found = {0};
    g_autoptr(Requirements) requirements = requirements_new(upload, NULL);
    for (int column = upload->column_count; requirements && column >= 1; column--) {
        const Meaning *meaning = requirements_meaning(requirements, column);
        if (meaning_is(meaning, MEANING_TITLE))
            found.title = column;
        if (!g_strcmp0(meaning->noun, "handle"))
            found.handle = column;
    }
    return found;
}

static int count_own(const Survey *upload, int row)
{
    int count = 0;
    EACH_CELL_IN (cell, at, upload->sheet, ((Range){row, 1, row, MAX_COLUMNS}))
        count += value_is_blank(cell_value(cell)) || cell_formula(upload->sheet, cell) ? 0 : 1;
    return count;
}

static bool lacks(const Survey *upload, int row, int column)
{
    return column && value_is_blank(sheet_value(upload->sheet, (Address){row, column}));
}

static bool repeats_above(const Survey *upload, int row, int column)
{
    return column && row > upload->data_start_row && !lacks(upload, row, column) &&
           value_identical(sheet_value(upload->sheet, (Address){row, column}),
                           sheet_value(upload->sheet, (Address){row - 1, column}));
}

/*
 * For each occupied row, what its family has in common: the parent's key, else its own. A thin row
 * without a key or a title continues the product above it, as its variant or a further picture.
 * Where no column names parents, so does a row that repeats the title above it.
 */
static GPtrArray *name_families(const Repair *repair)
{
    const Survey *upload = repair->upload;
    ProductColumns naming = repair->naming;
    GPtrArray *families = g_ptr_array_new_with_free_func(g_free);
    NamingColumns more = find_naming_columns(upload);
    naming.family = naming.family ? naming.family : more.handle;
    int title = more.title, head_cells = 0;
    EACH_ITEM (const int, row, upload->occupied) {
        int cells = count_own(upload, *row);
        bool names_parent = naming.family && !lacks(upload, *row, naming.family);
        bool is_thin = cells * 3 < head_cells * 2;
        bool is_variant = !naming.family && families->len && repeats_above(upload, *row, title);
        bool continues =
            is_variant || (!names_parent && is_thin &&
                           (lacks(upload, *row, naming.key) || lacks(upload, *row, title)));
        int column = names_parent ? naming.family : naming.key;
        char *name = continues ? g_strdup(families->pdata[families->len - 1])
                     : !column || lacks(upload, *row, column)
                         ? g_strdup(repair->products->pdata[*row])
                         : g_strstrip(repair_text_at(repair, (Address){*row, column}));
        g_ptr_array_add(families, name);
        head_cells = continues ? head_cells : cells;
    }
    return families;
}

GArray *rows_to_resend(const Repair *repair)
{
    const GArray *occupied = repair->upload->occupied;
    g_autoptr(GPtrArray) families = name_families(repair);
    g_autoptr(GHashTable) wanted = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < occupied->len; i++) {
        int row = g_array_index(occupied, int, i);
        if (repair->worst[row] == SEVERITY_ERROR ||
            (repair->worst[row] == SEVERITY_WARNING && repair->is_mended[row]))
            g_hash_table_add(wanted, families->pdata[i]);
    }
    GArray *rows = g_array_new(false, false, sizeof(int));
    for (guint i = 0; i < occupied->len; i++)
        if (g_hash_table_contains(wanted, families->pdata[i]))
            g_array_append_val(rows, g_array_index(occupied, int, i));
    return rows;
}

/*
 * A seller's own formula may read a product that goes, so it becomes its value. The template's
 * formulas are those that go on below the products.
 */
static bool freeze_own_formulas(Sheet *sheet, Range products, GError **error)
{
    g_autoptr(GArray) own = g_array_new(false, false, sizeof(Address));
    EACH_FORMULA_CELL (cell, at, sheet, products)
        if (!sheet_formula_at(sheet, (Address){products.bottom + 1, at.column}))
            g_array_append_val(own, at);
    EACH_ITEM (const Address, at, own) {
        Value value = sheet_value(sheet, *at);
        g_autofree char *text = value.kind == VALUE_TEXT ? g_strdup(value.text) : NULL;
        if (!cell_write(sheet, *at, text ? value_text(text) : value, WRITE_AS_IS, error))
            return false;
    }
    return true;
}

/* As cells_rearrange takes it: the kept rows first, and then the others. */
static int *kept_first(Range products, const GArray *rows)
{
    int *order = g_new(int, range_height(products));
    guint kept = 0, others = rows->len;
    for (int row = products.top; row <= products.bottom; row++) {
        bool is_kept = kept < rows->len && g_array_index(rows, int, kept) == row;
        order[is_kept ? kept++ : others++] = row - products.top;
    }
    return order;
}

/* The template's row numbers stay in their order. */
static bool clear_below(const Survey *upload, Sheet *sheet, Range products, int first,
                        GError **error)
{
    g_autoptr(GArray) gone = g_array_new(false, false, sizeof(int));
    g_autoptr(GArray) filled = g_array_new(false, false, sizeof(Address));
    for (int row = first; row <= products.bottom; row++)
        g_array_append_val(gone, row);
    Survey moved = *upload;
    moved.sheet = sheet;
    moved.occupied = gone;
    moved.occupants = OCCUPANTS_PRODUCTS;
    replaced_rows_forget(&moved);
    EACH_CELL_IN (cell, at, sheet, products)
        if (cell->kind != VALUE_EMPTY && !cell_formula(sheet, cell) &&
            (at.row >= first || (at.column <= upload->column_count && upload->numbered[at.column])))
            g_array_append_val(filled, at);
    EACH_ITEM (const Address, at, filled) {
        bool is_number = at->column <= upload->column_count && upload->numbered[at->column];
        Value value = is_number ? sheet_value(upload->sheet, *at) : value_empty();
        if (!cell_write(sheet, *at, value, WRITE_AS_IS, error))
            return false;
    }
    return true;
}

bool narrow_to_rows(const Survey *upload, Sheet *sheet, const GArray *rows, GError **error)
{
    if (rows->len == upload->occupied->len)
        return true;
    Range products = {.top = g_array_index(upload->occupied, int, 0),
                      .left = 1,
                      .bottom = upload->append_row - 1,
                      .right = MAX(upload->column_count, sheet_extent(sheet).right)};
    g_autofree int *order = kept_first(products, rows);
    return freeze_own_formulas(sheet, products, error) &&
           cells_rearrange(sheet, products, order, error) &&
           clear_below(upload, sheet, products, products.top + (int)rows->len, error);
}
