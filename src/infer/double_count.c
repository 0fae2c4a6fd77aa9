#include "infer/double_count.h"

#include "infer/table.h"

int double_counted_row(Area records_with_header)
{
    Sheet *sheet = records_with_header.sheet;
    Range records = records_with_header.range;
    records.top++;
    records.bottom = MIN(records.bottom, sheet_extent(sheet).bottom);
    if (records.top > records.bottom)
        return 0;
    CellGrid grid = grid_of_sheet(sheet, records);
    g_autoptr(GArray) totals = table_find_totals(&grid);
    int row = 0;
    EACH_ITEM (const RowVerdict, total, totals)
        if (total->adds_up)
            row = total->row;
    return row;
}
