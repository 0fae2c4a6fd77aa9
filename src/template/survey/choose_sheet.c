/* Which sheet is meant for filling: a wide one with rules and room, that is no list or manual. */
#include "template/survey/survey.h"

#include "book/layout.h"
#include "book/validation.h"
#include "formula/token.h"
#include "template/survey/profile.h"

#include <math.h>

#define SHORT_SHEET_ROWS 12
#define SAMPLED_RULES 2000

static int count_validated_columns(Sheet *sheet)
{
    int columns = 0, width = sheet_extent(sheet).right;
    for (int column = 1; column <= width; column++) {
        int count, rows = 0;
        const ValidatedRun *runs = sheet_validated_runs(sheet, column, &count);
        for (int i = 0; i < count; i++)
            rows += runs[i].bottom - runs[i].top + 1;
        columns += rows >= 3;
    }
    return columns;
}

/* Adds the other sheets that the sheet's lists take their entries from. */
static void find_list_sheets(Sheet *sheet, GHashTable *found)
{
    const GArray *validations = sheet_validations(sheet);
    for (unsigned i = 0; i < MIN(validations->len, SAMPLED_RULES); i++) {
        const char *formula = g_array_index(validations, Validation, i).formulas[0];
        EACH_TOKEN (token, formula) {
            Sheet *source = token.sheet ? book_find_sheet(sheet->book, token.sheet) : NULL;
            if (source && source != sheet)
                g_hash_table_add(found, source);
        }
    }
}

static double credit(GString *why, bool holds, double points, const char *reason)
{
    if (holds && points > 0)
        g_string_append_printf(why, ", %s", reason);
    return holds ? points : 0;
}

static double score_sheet(Sheet *sheet, bool is_list, GString *why)
{
    Range extent = sheet_extent(sheet);
    if (range_is_empty(extent))
        return -100;
    int validated = count_validated_columns(sheet);
    int active = xml_get_int(xml_path(sheet->book->xml, "bookViews/workbookView"), "activeTab", 0);
    g_string_printf(why, "%d columns", range_width(extent));
    if (validated)
        g_string_append_printf(why, ", %d of them with validations", validated);
    /* Of two sheets that are otherwise alike, the fuller is the other's example. */
    double score = 1.5 * log2(range_width(extent)) - 0.3 * log2(extent.bottom);
    score += validated ? 3 + log2(validated) : 0;
    score += credit(why, extent.bottom <= SHORT_SHEET_ROWS, 1.5, "little below its header");
    score += credit(why, sheet_frozen(sheet).row > 0, 1, "a frozen header");
    score += credit(why, sheet_index(sheet) == active, active ? 2 : 0.2, "the active tab");
    bool manual = template_says(sheet->name, "manual"), form = template_says(sheet->name, "form");
    score += credit(why, !manual && (form || template_says(sheet->name, "goods")), form ? 2 : 1,
                    "its name");
    score -= template_says(sheet->name, "aside") ? 2.5 : 0;
    score -= template_says(sheet->name, "example") || template_says(sheet->name, "sample") ? 8 : 0;
    score -= manual ? 5 : 0;
    return score - (is_list ? 5 : 0);
}

Sheet *survey_suggest_sheet(Book *book, GString *why, GError **error)
{
    g_autoptr(GPtrArray) visible = g_ptr_array_new();
    EACH_SHEET (sheet, book)
        if (sheet->is_worksheet && sheet_visibility(sheet) == SHEET_VISIBLE)
            g_ptr_array_add(visible, sheet);
    if (visible->len < 2) {
        if (why)
            g_string_append(why, "the only visible sheet");
        return book_choose_sheet(book, NULL, error);
    }
    g_autoptr(GHashTable) lists = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < visible->len; i++) {
        if (!sheet_peek(visible->pdata[i], error))
            return NULL;
        find_list_sheets(visible->pdata[i], lists);
    }
    Sheet *best = NULL;
    double best_score = 0;
    g_autoptr(GString) reasons = g_string_new(NULL);
    EACH (Sheet, sheet, visible) {
        double score = score_sheet(sheet, g_hash_table_contains(lists, sheet), reasons);
        if (best && score <= best_score)
            continue;
        best = sheet;
        best_score = score;
        if (why)
            g_string_assign(why, reasons->str);
    }
    return best;
}
