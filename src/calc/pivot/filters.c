/* The records that a pivot table counts: by ticks, by labels and dates, and by results. */
#include "calc/pivot/view.h"

#include "base/value/coerce.h"
#include "base/value/date.h"
#include "base/value/number.h"

#include <math.h>

bool view_record_shows(const PivotView *view, int record, const ViewField *aside)
{
    for (const ViewField *field = view->fields; field < view->fields + view->cache->field_count;
         field++)
        if (field->filters && field != aside && !view_item_shows(field, field->of_record[record]))
            return false;
    return true;
}

/* Conditions */

/* Takes a number and its text, either of which a condition may be about. */
static bool meets(const XmlNode *condition, Value value, const char *label)
{
    const char *wanted = xml_get(condition, "val", "");
    const char *relation = xml_get(condition, "operator", "equal");
    double bound;
    int order;
    if (value.kind == VALUE_NUMBER && number_parse(wanted, strlen(wanted), &bound))
        order = coerce_compare_numbers(value.number, bound);
    else if (!label)
        return false;
    else if (g_str_equal(relation, "equal") || g_str_equal(relation, "notEqual"))
        order = !wildcard_match(wanted, label);
    else
        order = coerce_compare_text(label, wanted);
    if (g_str_equal(relation, "notEqual"))
        return order != 0;
    if (order == 0)
        return g_str_equal(relation, "equal") || g_str_has_suffix(relation, "OrEqual");
    return g_str_has_prefix(relation, order > 0 ? "greater" : "less");
}

static bool passes(const XmlNode *filter, Value value, const char *label)
{
    const XmlNode *conditions = xml_find(filter, NULL, "customFilters");
    bool needs_all = xml_get_flag(conditions, "and", false);
    XML_EACH (condition, conditions, "customFilter")
        if (meets(condition, value, label) != needs_all)
            return !needs_all;
    /* "Equals" is spelled as a list of values. */
    XML_EACH (choice, xml_find(filter, NULL, "filters"), "filter")
        if (meets(choice, value, label))
            return true;
    return needs_all;
}

static void keep_records(PivotView *view, const bool *is_dropped)
{
    int kept = 0;
    for (int i = 0; i < view->records.count; i++)
        if (!is_dropped[view->records.rows[i]])
            view->records.rows[kept++] = view->records.rows[i];
    view->records.count = kept;
}

/* Labels and dates */

static void drop_by_label(const PivotView *view, const XmlNode *filter, const ViewField *field,
                          bool *is_dropped)
{
    g_autofree bool *passed = g_new(bool, field->items->len + 1);
    for (int place = 0; place < (int)field->items->len; place++) {
        Value label = view_item_label(view, field, place);
        g_autofree char *text = value_to_string(label);
        passed[place] = passes(filter, label, text);
    }
    for (int record = 0; record < view->cache->record_count; record++)
        is_dropped[record] = !passed[field->of_record[record]];
}

/* "M6" is June of any year, and "Q2" its second quarter. */
static bool is_season(const char *type)
{
    return (*type == 'M' || *type == 'Q') && g_ascii_isdigit(type[1]);
}

static bool date_passes(const PivotView *view, const XmlNode *filter, Value value)
{
    const char *type = xml_get(filter, "type", "");
    bool date1904 = view->cache->book->date1904;
    if (value.kind != VALUE_NUMBER || !date_is_valid(value.number, date1904))
        return false;
    if (!is_season(type)) {
        const XmlNode *options = xml_find(xml_child(filter, "extLst"), NULL, "pivotFilter");
        bool by_day = xml_get_flag(options, "useWholeDay", false);
        return passes(filter, by_day ? value_number(floor(value.number)) : value, NULL);
    }
    int month = date_from_serial((int)value.number, date1904).month;
    return (*type == 'M' ? month : (month + 2) / 3) == g_ascii_strtoll(type + 1, NULL, 10);
}

static bool is_by_results(const XmlNode *filter)
{
    return xml_find(filter, NULL, "top10") ||
           g_str_has_prefix(xml_get(filter, "type", ""), "value");
}

static bool filter_by_items(PivotView *view, const XmlNode *filter, GError **error)
{
    const ViewField *field = view_field(view, xml_get_int(filter, "fld", -1));
    const char *type = xml_get(filter, "type", "");
    if (!field || !field->filters || !field->cached->values)
        return true;
    g_autofree bool *is_dropped = g_new0(bool, view->cache->record_count);
    if (g_str_has_prefix(type, "caption"))
        drop_by_label(view, filter, field, is_dropped);
    else if (g_str_has_prefix(type, "date") || is_season(type))
        for (int record = 0; record < view->cache->record_count; record++)
            is_dropped[record] = !date_passes(view, filter, field->cached->values[record]);
    else
        return fail(error, FAIL_REFUSED, "its filter '%.30s' depends on today's date", type);
    keep_records(view, is_dropped);
    return true;
}

/* Results */

typedef struct {
    const PivotView *view;
    const ViewAxis *axis;
    const XmlNode *filter;
    const ViewValues *values;
    int level; /* Of the filtered field among the axis's keys. */
    bool *is_dropped;
} ResultFilter;

static int compare_falling(const void *a, const void *b)
{
    return coerce_compare_numbers(*(const double *)b, *(const double *)a);
}

/* The least score that is among the top ones. Ties with it stay too, as in Excel. */
static double lowest_kept(const XmlNode *filter, GArray *scores, double sign)
{
    double wanted = xml_get_number(xml_find(filter, NULL, "top10"), "val", 0), total = 0;
    g_array_sort(scores, compare_falling);
    EACH_ITEM (const double, score, scores)
        total += sign * *score;
    if (xml_is(filter, "type", "percent"))
        wanted *= total / 100;
    double reached = 0, lowest = INFINITY;
    EACH_ITEM (const double, score, scores) {
        if (reached >= wanted)
            break;
        reached += xml_is(filter, "type", "count") ? 1 : sign * *score;
        lowest = *score;
    }
    return lowest;
}

static void drop_among(const ResultFilter *by, const GArray *parts)
{
    const XmlNode *top = xml_find(by->filter, NULL, "top10");
    double sign = xml_get_flag(top, "top", true) ? 1 : -1;
    g_autofree Value *results = g_new(Value, parts->len + 1);
    g_autoptr(GArray) scores = g_array_new(false, false, sizeof(double));
    for (guint i = 0; i < parts->len; i++) {
        results[i] = view_summarise(by->view, by->values, &g_array_index(parts, Group, i));
        if (results[i].kind == VALUE_NUMBER)
            g_array_append_vals(scores, &(double){sign * results[i].number}, 1);
    }
    double lowest = top ? lowest_kept(by->filter, scores, sign) : 0;
    for (guint i = 0; i < parts->len; i++) {
        bool stays = !top ? passes(by->filter, results[i], NULL)
                          : results[i].kind == VALUE_NUMBER && isfinite(lowest) &&
                                coerce_compare_numbers(sign * results[i].number, lowest) >= 0;
        const Group *part = &g_array_index(parts, Group, i);
        for (int k = 0; !stays && k < part->count; k++)
            by->is_dropped[part->rows[k]] = true;
    }
}

/* Such a filter chooses anew within each group of the fields outside it. */
static void drop_within(const ResultFilter *by, Group group)
{
    const ViewField *field = by->axis->keys->pdata[group.level];
    g_autoptr(GArray) parts = group_split(group, field->of_record);
    if (group.level == by->level) {
        drop_among(by, parts);
        return;
    }
    EACH_ITEM (const Group, part, parts)
        drop_within(by, *part);
}

static void filter_level(PivotView *view, const ViewAxis *axis, int level)
{
    XML_EACH (filter, xml_child(view->table.xml, "filters"), "filter") {
        guint measure = (guint)xml_get_int(filter, "iMeasureFld", 0);
        if (!is_by_results(filter) || measure >= view->values->len ||
            view_field(view, xml_get_int(filter, "fld", -1)) != axis->keys->pdata[level])
            continue;
        g_autofree bool *is_dropped = g_new0(bool, view->cache->record_count);
        ResultFilter by = {.view = view,
                           .axis = axis,
                           .filter = filter,
                           .values = &g_array_index(view->values, ViewValues, measure),
                           .level = level,
                           .is_dropped = is_dropped};
        drop_within(&by, view->records);
        keep_records(view, is_dropped);
    }
}

bool view_filter_records(PivotView *view, GError **error)
{
    view->records.rows = ARENA_NEW(&view->cache->arena, int, view->cache->record_count);
    for (int record = 0; record < view->cache->record_count; record++)
        if (view_record_shows(view, record, NULL))
            view->records.rows[view->records.count++] = record;
    XML_EACH (filter, xml_child(view->table.xml, "filters"), "filter")
        if (!is_by_results(filter) && !filter_by_items(view, filter, error))
            return false;
    for (Axis axis = AXIS_ROWS; axis <= AXIS_COLUMNS; axis++)
        for (guint level = 0; level < view->axes[axis].keys->len; level++)
            filter_level(view, &view->axes[axis], (int)level);
    return true;
}
