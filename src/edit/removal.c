/* The operation that takes away what the others add. */
#include "edit/pivot/removal.h"
#include "base/text.h"
#include "book/comment.h"
#include "book/filter.h"
#include "book/hyperlink.h"
#include "book/protection.h"
#include "book/sparkline.h"
#include "book/view.h"
#include "edit/arguments.h"
#include "edit/chart_upkeep.h"
#include "edit/follow/follow.h"
#include "edit/objects/drawings.h"
#include "edit/objects/rules.h"
#include "edit/structure/names.h"
#include "edit/structure/tables.h"
#include "render/measure/measure.h"

typedef struct {
    Sheet *sheet;
    Range range;
    const char *name; /* Or NULL. */
    GError *refusal;
} Removal;

/* Each of these says whether it found anything to remove. */

static bool remove_drawings(Removal *target, DrawingKind kind)
{
    g_autoptr(GArray) drawings = drawings_read(target->sheet);
    bool found = false;
    EACH_ITEM (const Drawing, drawing, drawings) {
        if (drawing->kind != kind ||
            (target->name && !drawing_is_called(target->sheet->book, drawing, target->name)) ||
            !range_overlaps(measure_anchor_cells(target->sheet, &drawing->anchor), target->range))
            continue;
        if (!chart_release_workings(target->sheet, drawing, &target->refusal))
            return false;
        drawings_remove(target->sheet, drawing);
        found = true;
    }
    return found;
}

static bool remove_charts(Removal *target)
{
    return remove_drawings(target, DRAWING_CHART);
}

static bool remove_images(Removal *target)
{
    return remove_drawings(target, DRAWING_PICTURE);
}

static bool remove_comments(Removal *target)
{
    g_autoptr(GArray) comments = sheet_comments(target->sheet);
    bool found = false;
    EACH_ITEM (const Comment, comment, comments)
        found |= range_contains(target->range, comment->at);
    erase_notes(target->sheet, target->range);
    return found;
}

static bool erase_from_sheet(const Removal *target, void (*erase)(Sheet *, Range))
{
    unsigned revision = xml_revision(sheet_xml(target->sheet));
    erase(target->sheet, target->range);
    return revision != xml_revision(sheet_xml(target->sheet));
}

static bool remove_links(Removal *target)
{
    return erase_from_sheet(target, sheet_remove_hyperlinks);
}

static bool remove_validations(Removal *target)
{
    return erase_from_sheet(target, erase_validations);
}

static bool remove_conditional_formats(Removal *target)
{
    return erase_from_sheet(target, erase_conditional_formats);
}

static bool remove_sparklines(Removal *target)
{
    return erase_from_sheet(target, sheet_remove_sparklines);
}

static bool remove_table(Removal *target)
{
    const Table *table = target->name ? book_find_table(target->sheet->book, target->name)
                                      : sheet_table_overlapping(target->sheet, target->range);
    return table && tables_remove(table, &target->refusal);
}

static bool remove_name(Removal *target)
{
    Book *book = target->sheet->book;
    if (!target->name)
        return fail(&target->refusal, FAIL_USAGE, "give the name to remove");
    return names_remove(book, target->sheet, target->name) ||
           names_remove(book, NULL, target->name);
}

static bool remove_filter(Removal *target)
{
    return sheet_remove_filter(target->sheet);
}

static bool remove_pivots(Removal *target)
{
    return pivots_remove(target->sheet, target->range, target->name, &target->refusal);
}

static bool remove_slicers(Removal *target)
{
    return slicers_remove(target->sheet, target->range, target->name, &target->refusal);
}

static bool remove_freeze(Removal *target)
{
    return sheet_remove_panes(target->sheet);
}

static bool remove_print_area(Removal *target)
{
    return names_remove(target->sheet->book, target->sheet, "_xlnm.Print_Area");
}

static bool remove_protection(Removal *target)
{
    return sheet_unprotect(target->sheet);
}

static bool remove_workbook_protection(Removal *target)
{
    return book_unprotect(target->sheet->book);
}

static const struct {
    const char *what;
    bool (*remove)(Removal *target);
} removers[] = {
    {"chart", remove_charts},
    {"image", remove_images},
    {"comment", remove_comments},
    {"link", remove_links},
    {"validation", remove_validations},
    {"conditional_format", remove_conditional_formats},
    {"sparkline", remove_sparklines},
    {"table", remove_table},
    {"pivot", remove_pivots},
    {"slicer", remove_slicers},
    {"name", remove_name},
    {"filter", remove_filter},
    {"freeze", remove_freeze},
    {"print_area", remove_print_area},
    {"protection", remove_protection},
    {"workbook_protection", remove_workbook_protection},
};

static bool run_remove(OperationCall *call, GError **error)
{
    Removal target = {call->sheet, WHOLE_SHEET, json_get_text(call->arguments, "name", NULL)};
    const char *what = json_get_text(call->arguments, "what", "");
    if (json_object_get(call->arguments, "range") &&
        !argument_lines(call, "range", &target.range, error))
        return false;
    bool found = false;
    for (size_t i = 0; i < G_N_ELEMENTS(removers); i++)
        if (g_str_equal(removers[i].what, what))
            found = removers[i].remove(&target);
    if (target.refusal) {
        g_propagate_error(error, target.refusal);
        return false;
    }
    if (!found && target.name)
        return fail(error, FAIL_USAGE, "there is no %s called '%s'", what, target.name);
    g_string_append_printf(call->effect, found ? "removed: %s" : "found no %s to remove", what);
    return true;
}

static const Param remove_params[] = {
    {"what", PARAM_TEXT, .required = true,
     .choices = "chart|image|comment|link|validation|conditional_format|sparkline|table|name|"
                "pivot|slicer|filter|freeze|print_area|protection|workbook_protection"},
    {"range", PARAM_TEXT, "Default: the whole sheet"},
    {"name", PARAM_TEXT, "Of a chart (or its title), image, table, pivot, slicer or name"},
    {0},
};

const Operation removal_operations[] = {
    {"remove", "Remove charts, images, rules, links and the like; cells stay", true, remove_params,
     "{\"op\":\"remove\",\"what\":\"conditional_format\",\"range\":\"D2:D9\"}", run_remove},
    {0},
};
