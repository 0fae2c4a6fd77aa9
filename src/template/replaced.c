#include "template/replaced.h"

#include "base/array.h"
#include "book/comment.h"
#include "book/drawing.h"
#include "book/hyperlink.h"
#include "book/leftovers.h"
#include "edit/follow/follow.h"

static void remove_pictures(const Survey *survey, int last_row)
{
    g_autoptr(GArray) drawings = drawings_read(survey->sheet);
    EACH_ITEM (const Drawing, drawing, drawings) {
        const Anchor *anchor = &drawing->anchor;
        bool stands_alone = drawing->node->parent == drawing->anchor_node;
        /* One that reaches further, or lies beside the columns, is the template's own. */
        bool within = anchor->kind != ANCHOR_ABSOLUTE &&
                      survey_is_occupied(survey, anchor->from.cell.row) &&
                      anchor->from.cell.column <= survey->column_count &&
                      (anchor->kind == ANCHOR_ONE_CELL || anchor->to.cell.row <= last_row + 1);
        if (drawing->kind == DRAWING_PICTURE && stands_alone && within)
            xml_remove(drawing->anchor_node);
    }
}

void replaced_rows_forget(const Survey *survey)
{
    const GArray *rows = survey->occupied;
    if (!rows->len)
        return;
    Range range = {.top = g_array_index(rows, int, 0),
                   .left = 1,
                   .bottom = g_array_index(rows, int, rows->len - 1),
                   .right = survey->column_count};
    sheet_remove_hyperlinks(survey->sheet, range);
    /* What is noted on an example is the template's own advice. */
    if (survey->occupants == OCCUPANTS_EXAMPLES) {
        book_keep_preview(survey->sheet->book);
        return;
    }
    erase_notes(survey->sheet, range);
    remove_pictures(survey, range.bottom);
}
