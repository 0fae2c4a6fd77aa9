/* Adding, renaming, copying, reordering and deleting sheets. */
#include "edit/chart_upkeep.h"
#include "edit/edit.h"
#include "edit/follow/follow.h"
#include "edit/structure/sheet_copy.h"

static Sheet *argument_sheet(const OperationCall *call, GError **error)
{
    const char *name = json_get_text(call->arguments, "sheet", "");
    Sheet *sheet = book_find_sheet(call->book, name);
    return sheet ? sheet : book_choose_sheet(call->book, name, error);
}

static bool check_new_name(Book *book, const Sheet *owner, const char *name, GError **error)
{
    const Sheet *holder = book_find_sheet(book, name);
    return sheet_name_check(name, error) &&
           (!holder || holder == owner ||
            fail(error, FAIL_USAGE, "there is already a sheet named '%s'", holder->name));
}

/* From 0. */
static bool argument_position(const OperationCall *call, int fallback, int count, int *out,
                              GError **error)
{
    *out = json_get_int(call->arguments, "position", fallback + 1) - 1;
    return (*out >= 0 && *out < count) ||
           fail(error, FAIL_USAGE, "position must be from 1 to %d", count);
}

static bool run_add_sheet(OperationCall *call, GError **error)
{
    int count = book_sheet_count(call->book), index;
    Sheet *sheet =
        argument_position(call, count, count + 1, &index, error)
            ? book_add_sheet(call->book, json_get_text(call->arguments, "name", ""), error)
            : NULL;
    if (!sheet)
        return false;
    if (index < count)
        book_move_sheet(call->book, sheet, index);
    g_string_append_printf(call->effect, "added sheet '%s'", sheet->name);
    return true;
}

static bool run_rename_sheet(OperationCall *call, GError **error)
{
    const char *name = json_get_text(call->arguments, "name", "");
    Sheet *sheet = argument_sheet(call, error);
    if (!sheet || !check_new_name(call->book, sheet, name, error) ||
        !follow_sheet_rename(sheet, name, error))
        return false;
    g_string_append_printf(call->effect, "renamed sheet '%s' to '%s'", sheet->name, name);
    return book_set_sheet_name(call->book, sheet, name, error);
}

static bool run_move_sheet(OperationCall *call, GError **error)
{
    Sheet *sheet = argument_sheet(call, error);
    int index;
    if (!sheet || !argument_position(call, 0, book_sheet_count(call->book), &index, error))
        return false;
    book_move_sheet(call->book, sheet, index);
    g_string_append_printf(call->effect, "moved sheet '%s' to position %d", sheet->name, index + 1);
    return true;
}

static bool run_delete_sheet(OperationCall *call, GError **error)
{
    Sheet *sheet = argument_sheet(call, error);
    if (!sheet)
        return false;
    bool leaves_one = false;
    EACH_SHEET (other, call->book)
        leaves_one |= other != sheet && sheet_visibility(other) == SHEET_VISIBLE;
    if (!leaves_one)
        return fail(error, FAIL_REFUSED, "a workbook needs one visible sheet; add another first");
    g_string_append_printf(call->effect, "deleted sheet '%s'", sheet->name);
    if (!charts_release_workings(sheet, error) || !follow_sheet_removal(sheet, call->effect, error))
        return false;
    book_remove_sheet(call->book, sheet);
    return true;
}

static char *copy_name(Book *book, const char *name)
{
    g_autofree char *stem =
        g_utf8_substring(name, 0, MIN(g_utf8_strlen(name, -1), MAX_SHEET_NAME - 6));
    for (int number = 2;; number++) {
        g_autofree char *candidate = g_strdup_printf("%s (%d)", stem, number);
        if (!book_find_sheet(book, candidate))
            return g_steal_pointer(&candidate);
    }
}

static bool copy_from_file(OperationCall *call, const char *path, GError **error)
{
    Book *book = call->book;
    g_autoptr(GBytes) file = root_read(call->root, path, error);
    g_autoptr(Book) other = file ? book_open_bytes(file, path, error) : NULL;
    Sheet *original =
        other ? book_sheet(other, json_get_text(call->arguments, "sheet", ""), error) : NULL;
    int count = book_sheet_count(book), index;
    if (!original || !sheet_check_copyable(original, book, error) ||
        !argument_position(call, count, count + 1, &index, error))
        return false;
    g_autofree char *usual = book_find_sheet(book, original->name) ? copy_name(book, original->name)
                                                                   : g_strdup(original->name);
    const char *name = json_get_text(call->arguments, "name", usual);
    const char *outside = json_get_text(call->arguments, "outside", NULL);
    OutsideReads reads = !outside                         ? OUTSIDE_REFUSED
                         : g_str_equal(outside, "values") ? OUTSIDE_VALUES
                                                          : OUTSIDE_RELINKED;
    g_string_append_printf(call->effect, "copied sheet '%s' of %s to '%s'", original->name, path,
                           name);
    Sheet *copy = check_new_name(book, NULL, name, error)
                      ? sheet_import(book, name, original, reads, call->effect, error)
                      : NULL;
    if (copy)
        book_move_sheet(book, copy, index);
    return copy;
}

static bool run_copy_sheet(OperationCall *call, GError **error)
{
    const char *path = json_get_text(call->arguments, "from", NULL);
    if (path)
        return copy_from_file(call, path, error);
    if (json_object_get(call->arguments, "outside"))
        return fail(error, FAIL_USAGE,
                    "outside is for a sheet of another workbook; name that in from");
    Book *book = call->book;
    Sheet *original = book_sheet(book, json_get_text(call->arguments, "sheet", ""), error);
    int index;
    if (!original || !sheet_check_copyable(original, book, error) ||
        !argument_position(call, sheet_index(original) + 1, book_sheet_count(book) + 1, &index,
                           error))
        return false;
    g_autofree char *numbered = copy_name(book, original->name);
    Sheet *copy = book_add_sheet(book, json_get_text(call->arguments, "name", numbered), error);
    if (!copy)
        return false;
    sheet_duplicate(copy, original);
    book_move_sheet(book, copy, index);
    sheet_note_change(copy, WHOLE_SHEET);
    g_string_append_printf(call->effect, "copied sheet '%s' to '%s'", original->name, copy->name);
    return charts_copy_workings(copy, original, error);
}

// clang-format off
#define SHEET_PARAM {"sheet", PARAM_TEXT, "Its name", .required = true}
// clang-format on

static const Param add_params[] = {{"name", PARAM_TEXT, .required = true},
                                   {"position", PARAM_INTEGER, "From 1; last by default"},
                                   {0}};
static const Param rename_params[] = {SHEET_PARAM, {"name", PARAM_TEXT, "The new name", true}, {0}};
static const Param copy_params[] = {
    SHEET_PARAM,
    {"name", PARAM_TEXT, "The copy's name"},
    {"position", PARAM_INTEGER, "From 1; by default after the original, or last"},
    {"from", PARAM_TEXT, "Another workbook's file, to take the sheet from"},
    {"outside", PARAM_TEXT,
     "Its formulas that read that workbook's other sheets become values, or read those of the same "
     "names here",
     .choices = "values|relink"},
    {0}};
static const Param move_params[] = {SHEET_PARAM, {"position", PARAM_INTEGER, "From 1", true}, {0}};
static const Param delete_params[] = {SHEET_PARAM, {0}};

const Operation sheet_operations[] = {
    {"add_sheet", "Add an empty sheet", false, add_params,
     "{\"op\":\"add_sheet\",\"name\":\"Notes\"}", run_add_sheet},
    {"rename_sheet", "Rename a sheet, in formulas and charts too", false, rename_params,
     "{\"op\":\"rename_sheet\",\"sheet\":\"Data\",\"name\":\"Sales\"}", run_rename_sheet},
    {"copy_sheet",
     "Copy a sheet with its tables, charts, notes and names, also from another workbook", false,
     copy_params, "{\"op\":\"copy_sheet\",\"sheet\":\"Data\",\"name\":\"Backup\"}", run_copy_sheet},
    {"move_sheet", "Move a sheet's tab", false, move_params,
     "{\"op\":\"move_sheet\",\"sheet\":\"Data\",\"position\":1}", run_move_sheet},
    {"delete_sheet", "Delete a sheet; references to it become #REF!", false, delete_params,
     "{\"op\":\"delete_sheet\",\"sheet\":\"Data\"}", run_delete_sheet},
    {0},
};
