/* Protecting a sheet, or a workbook's list of sheets. */

#include "book/protection.h"
#include "edit/arguments.h"

#define MAX_PASSWORD 255

static bool run_protect(OperationCall *call, GError **error)
{
    if (!argument_fits(call->arguments, "password", MAX_PASSWORD, error))
        return false;
    if (sheet_is_protected(call->sheet))
        return fail(error, FAIL_REFUSED,
                    "the sheet is protected already; remove its protection first");
    sheet_protect(call->sheet, json_get_text(call->arguments, "password", ""));
    EACH_JSON (item, json_object_get(call->arguments, "allow"))
        sheet_allow(call->sheet, json_string_value(item));
    g_string_append(call->effect, "protected the sheet");
    return true;
}

static bool run_protect_workbook(OperationCall *call, GError **error)
{
    if (!argument_fits(call->arguments, "password", MAX_PASSWORD, error))
        return false;
    if (book_is_protected(call->book))
        return fail(error, FAIL_REFUSED,
                    "the workbook is protected already; remove its protection first");
    book_protect(call->book, json_get_text(call->arguments, "password", ""));
    g_string_append(call->effect, "protected the list of sheets");
    return true;
}

static const Param protect_params[] = {
    {"password", PARAM_TEXT},
    {"allow", PARAM_TEXT, "What users may still do", .list_depth = 1,
     .choices = "formatCells|formatColumns|formatRows|insertColumns|insertRows|insertHyperlinks|"
                "deleteColumns|deleteRows|sort|autoFilter|pivotTables|objects"},
    {0},
};

static const Param protect_workbook_params[] = {{"password", PARAM_TEXT}, {0}};

const Operation protect_operations[] = {
    {"protect", "Lock a sheet's cells, but for those styled with locked: false", true,
     protect_params, "{\"op\":\"protect\",\"allow\":[\"sort\",\"autoFilter\"]}", run_protect},
    {"protect_workbook", "Stop users from adding, moving and unhiding sheets", false,
     protect_workbook_params, "{\"op\":\"protect_workbook\"}", run_protect_workbook},
    {0},
};
