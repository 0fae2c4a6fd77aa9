/* The cache of a new pivot table. */
#include "edit/pivot/define.h"

#include "base/text.h"
#include "book/nodes.h"
#include "book/style.h"
#include "book/walk.h"
#include "calc/calc.h"
#include "calc/pivot/source.h"
#include "formula/token.h"
#include "infer/column_name.h"

#include <math.h>

int pivot_source_column(const PivotSource *source, const char *name, GError **error)
{
    g_autoptr(ColumnNames) names = column_names_new();
    for (int i = 0; i < (int)source->headers->len; i++)
        column_names_add(names, source->area.range.left + i, source->headers->pdata[i], true);
    int column = column_names_choose(names, name, error);
    if (!column)
        fail_unknown(error, "field", name, (const char *const *)source->headers->pdata,
                     source->headers->len);
    return column > 0 ? column - source->area.range.left : -1;
}

/* The field that groups the column as requested, or -1. */
static int grouped_field(const XmlNode *cache, const FieldRequest *request)
{
    g_autofree char *unit = request->period ? g_strconcat(request->period, "s", NULL) : NULL;
    int index = 0;
    XML_EACH (field, xml_child(cache, "cacheFields"), "cacheField") {
        const XmlNode *group = xml_child(field, "fieldGroup"),
                      *bounds = xml_child(group, "rangePr");
        bool fits = unit ? xml_is(bounds, "groupBy", unit) &&
                               xml_get_flag(bounds, "autoStart", true) &&
                               xml_get_flag(bounds, "autoEnd", true)
                         : xml_get_number(bounds, "groupInterval", 0) == request->step;
        if (fits && xml_get_int(group, "base", -1) == request->column)
            return index;
        index++;
    }
    return -1;
}

static bool is_grouping(const FieldRequest *request)
{
    return request->period || request->step > 0;
}

/* Grouping changes a field for every pivot table of the cache, so none may be using it. */
static bool can_serve(const XmlNode *cache, const FieldRequest *request)
{
    const XmlNode *field = pivot_cache_field(cache, request->column);
    if (!is_grouping(request))
        return !xml_path(field, "fieldGroup/rangePr");
    return grouped_field(cache, request) >= 0 ||
           (!xml_child(field, "fieldGroup") && !xml_child(xml_child(field, "sharedItems"), NULL));
}

static bool is_shareable(Book *book, const char *part, const PivotSource *source,
                         const GArray *requests)
{
    enum { FIRST_VERSION_WITH_SLICERS = 4 };
    const XmlNode *xml = package_xml(book->package, part, NULL);
    g_autoptr(GPtrArray) nodes = pivot_cache_sources(xml);
    g_autoptr(GArray) areas = pivot_source_areas(book, part);
    const Area *area = areas && areas->len == 1 ? &g_array_index(areas, Area, 0) : NULL;
    if (!area || area->sheet != source->area.sheet ||
        !range_equal(area->range, source->area.range) ||
        !text_equal_nocase(xml_get(nodes->pdata[0], "name", ""),
                           source->name ? source->name : "") ||
        xml_get_int(xml, "createdVersion", 0) < FIRST_VERSION_WITH_SLICERS)
        return false;
    for (int i = 0; i < (int)source->headers->len; i++)
        if (pivot_field_named(xml, source->headers->pdata[i]) != i)
            return false;
    EACH_ITEM (const FieldRequest, request, requests)
        if (!can_serve(xml, request))
            return false;
    g_autoptr(PivotCache) cache = pivot_cache_read(book, part, NULL);
    g_autoptr(GPtrArray) views = cache ? pivot_views_new(cache, NULL) : NULL;
    return views != NULL;
}

static const char *add_cache(Book *book, const PivotSource *source, GError **error)
{
    g_autoptr(GString) fields = g_string_new(NULL);
    for (int i = 0; i < (int)source->headers->len; i++) {
        const char *format = pivot_column_date_format(source->area, source->area.range.left + i);
        int id = format ? pivot_format_id(book, format, error) : 0;
        if (id < 0)
            return NULL;
        g_autofree char *name = xstring_encode(source->headers->pdata[i]);
        xml_printf(fields, "<cacheField name=\"%s\" numFmtId=\"%d\"><sharedItems/></cacheField>",
                   name, id);
    }
    const char *part = pivot_cache_add(source->area, source->name);
    children_replace(xml_child(package_xml(book->package, part, NULL), "cacheFields"), fields->str);
    return part;
}

/* Groups */

static int add_period_field(XmlNode *cache, int base, const char *word, const char *unit)
{
    g_autofree char *own = xstring_decode(xml_get(pivot_cache_field(cache, base), "name", ""));
    g_autofree char *name = g_strdup(word);
    for (int number = 1; pivot_field_named(cache, name) >= 0; number++) {
        g_free(name);
        name = g_strdup_printf(number > 1 ? "%s (%.100s) %d" : "%s (%.100s)", word, own, number);
    }
    g_autofree char *encoded = xstring_encode(name);
    XmlNode *list = xml_child(cache, "cacheFields");
    xml_append(list,
               "<cacheField name=\"%s\" numFmtId=\"0\" databaseField=\"0\"><fieldGroup base=\"%d\">"
               "<rangePr groupBy=\"%s\"/></fieldGroup></cacheField>",
               encoded, base, unit);
    recount(list);
    return xml_count(list, "cacheField") - 1;
}

/* As Excel does it: the field itself shows months, and two more show quarters and years. */
static void group_dates(XmlNode *cache, int column)
{
    add_period_field(cache, column, "Quarters", "quarters");
    int years = add_period_field(cache, column, "Years", "years");
    XmlNode *field = pivot_cache_field(cache, column);
    g_autofree char *markup = g_strdup_printf(
        "<fieldGroup par=\"%d\" base=\"%d\"><rangePr groupBy=\"months\"/></fieldGroup>", years,
        column);
    xml_insert(field, xml_child(field, "extLst"), markup);
}

/* Groups start at a multiple of their step. */
static void group_numbers(XmlNode *cache, const PivotSource *source, const FieldRequest *request)
{
    double least = 0;
    bool has_any = false;
    EACH_CELL_IN (cell, at, source->area.sheet, pivot_source_cells(source, request->column))
        if (cell->kind == VALUE_NUMBER && (!has_any || cell->number < least)) {
            least = cell->number;
            has_any = true;
        }
    XmlNode *field = pivot_cache_field(cache, request->column);
    g_autofree char *markup = g_strdup_printf(
        "<fieldGroup base=\"%d\"><rangePr autoStart=\"0\"/></fieldGroup>", request->column);
    XmlNode *bounds = xml_insert(field, xml_child(field, "extLst"), markup)->first;
    double start = floor(least / request->step) * request->step;
    xml_set_number(bounds, "startNum", isfinite(start) ? start : least);
    xml_set_number(bounds, "groupInterval", request->step);
}

/* Every pivot table lists the items of every grouped field. */
static void list_groups(Book *book, const char *part)
{
    const XmlNode *cache = package_xml(book->package, part, NULL);
    g_autoptr(GArray) users = pivot_cache_users(book, part);
    EACH_ITEM (const PivotUser, user, users) {
        XmlNode *shown = xml_child(xml_child(user->table.xml, "pivotFields"), "pivotField");
        XML_EACH (field, xml_child(cache, "cacheFields"), "cacheField") {
            if (!shown)
                shown = pivot_field_add(user->table.xml, NULL);
            if (xml_path(field, "fieldGroup/rangePr"))
                pivot_field_list_items(shown);
            shown = xml_next(shown, "pivotField");
        }
    }
}

const char *pivot_cache_choose(Book *book, const PivotSource *source, GArray *requests,
                               GError **error)
{
    const char *part = NULL;
    g_autoptr(GPtrArray) parts = pivot_cache_parts(book);
    EACH (const char, candidate, parts)
        if (!part && is_shareable(book, candidate, source, requests))
            part = candidate;
    if (!part && !(part = add_cache(book, source, error)))
        return NULL;
    XmlNode *cache = package_xml(book->package, part, NULL);
    EACH_ITEM (FieldRequest, request, requests) {
        if (is_grouping(request) && grouped_field(cache, request) < 0) {
            if (request->period)
                group_dates(cache, request->column);
            else
                group_numbers(cache, source, request);
            list_groups(book, part);
        }
        request->field = is_grouping(request) ? grouped_field(cache, request) : request->column;
    }
    return part;
}

/* Calculated fields */

static bool try_formula(Sheet *sheet, const char *trial, double *out, GError **error)
{
    EACH_TOKEN (token, trial)
        if (token.kind == TOKEN_REFERENCE || token.kind == TOKEN_NAME || token.kind == TOKEN_TABLE)
            return fail(error, FAIL_USAGE,
                        "a pivot table's formula can read only fields, as in =[Profit]/[Revenue]");
    Address corner = {1, 1};
    Value result;
    g_autoptr(Expression) expression = expression_new(sheet, corner, trial, error);
    if (!expression || !expression_value(expression, corner, &result, error))
        return false;
    *out = result.kind == VALUE_NUMBER ? fabs(result.number) : NAN;
    return true;
}

/* With 'Net sales' for [Net sales], as the file has it; or with a `sum` of about that size. */
static char *spell_formula(const PivotSource *source, const char *typed, int sum, GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    for (const char *at = typed + (*typed == '='); *at; at++) {
        const char *end = *at == '[' ? strchr(at, ']') : NULL;
        if (!end) {
            g_string_append_c(out, *at);
            continue;
        }
        g_autofree char *name = g_strndup(at + 1, (size_t)(end - at - 1));
        int column = pivot_source_column(source, name, error);
        if (column < 0)
            return NULL;
        /* Each field's differs, and none is the sum of others, so that nothing cancels out. */
        g_autofree char *field = sum ? g_strdup_printf("(%d*LN(%d.5))", sum, column + 2)
                                     : pivot_formula_name(source->headers->pdata[column]);
        g_string_append(out, field);
        at = end;
    }
    return g_strdup(out->str);
}

/* Twice the records at most double a true total. A product of two sums grows fourfold. */
static char *formula_in_file(const PivotSource *source, const char *typed, GError **error)
{
    enum { LARGE_SUM = 1000000000, TOO_STEEP = 3 };
    g_autofree char *once = spell_formula(source, typed, LARGE_SUM, error);
    g_autofree char *twice = once ? spell_formula(source, typed, 2 * LARGE_SUM, error) : NULL;
    double small = 0, large = 0;
    if (!twice || !try_formula(source->area.sheet, once, &small, error) ||
        !try_formula(source->area.sheet, twice, &large, error))
        return NULL;
    if (large > TOO_STEEP * small)
        return fail_null(error, FAIL_REFUSED,
                         "a pivot table's formula works on sums, so this one would multiply one "
                         "total by another; add it to the source as a column, and sum that");
    return spell_formula(source, typed, 0, error);
}

void pivot_field_mark_calculated(XmlNode *field)
{
    xml_set(field, "dragToRow", "0");
    xml_set(field, "dragToCol", "0");
    xml_set(field, "dragToPage", "0");
    xml_set(field, "defaultSubtotal", "0");
}

int pivot_cache_calculate(const PivotSource *source, const char *cache_part, const char *name,
                          const char *formula, GError **error)
{
    Book *book = source->area.sheet->book;
    XmlNode *cache = package_xml(book->package, cache_part, NULL);
    g_autofree char *spelled = formula_in_file(source, formula, error);
    int index = pivot_field_named(cache, name);
    if (!spelled)
        return -1;
    if (index >= 0 && xml_is(pivot_cache_field(cache, index), "formula", spelled))
        return index;
    if (index >= 0 || !*name) {
        fail(error, FAIL_USAGE, "with a formula, field must be a new name, and '%s' is none", name);
        return -1;
    }
    g_autofree char *encoded = xstring_encode(name);
    XmlNode *list = xml_child(cache, "cacheFields");
    xml_append(list, "<cacheField name=\"%s\" numFmtId=\"0\" formula=\"%s\" databaseField=\"0\"/>",
               encoded, spelled);
    recount(list);
    g_autoptr(GArray) users = pivot_cache_users(book, cache_part);
    EACH_ITEM (const PivotUser, user, users)
        pivot_field_mark_calculated(pivot_field_add(user->table.xml, NULL));
    return xml_count(list, "cacheField") - 1;
}
