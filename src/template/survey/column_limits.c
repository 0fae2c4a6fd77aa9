#include "template/survey/column_limits.h"

#include "infer/vocabulary.h"

#include <math.h>
#include <string.h>

static bool has_label(const Survey *survey, int column, const char *folded_name)
{
    g_autofree char *label = survey_label(survey, column);
    g_autofree char *stem = g_strndup(label, strcspn(label, "(["));
    g_autofree char *folded = vocabulary_fold(stem);
    return g_str_equal(folded, folded_name);
}

static bool means_the_same(const Meaning *a, const Meaning *b)
{
    return a->noun && a->noun == b->noun && a->qualifiers == b->qualifiers &&
           a->detail == b->detail && a->ordinal == b->ordinal && !a->is_loose && !b->is_loose;
}

/* The one column with that label or, failing that, with that meaning; else 0. */
static int column_named(Requirements *requirements, const Survey *survey, const char *name)
{
    g_autofree char *folded = vocabulary_fold(name);
    Meaning meaning = meaning_of_name(name);
    int found = 0, count = 0;
    for (int column = 1; column <= survey->column_count; column++)
        if (has_label(survey, column, folded)) {
            found = column;
            count++;
        }
    bool goes_by_meaning = !count && meaning.noun;
    for (int column = 1; goes_by_meaning && column <= survey->column_count; column++)
        if (means_the_same(&meaning, requirements_meaning(requirements, column))) {
            found = column;
            count++;
        }
    return count == 1 ? found : 0;
}

static bool has_other_images(Requirements *requirements, const Survey *survey, int column)
{
    for (int other = 1; other <= survey->column_count; other++)
        if (other != column && requirements_meaning(requirements, other)->kind == MEANING_IMAGE)
            return true;
    return false;
}

void column_limits_settle(Requirements *requirements, const Survey *survey, int column,
                          GArray *limits)
{
    for (unsigned i = limits->len; i-- > 0;) {
        StatedLimit *limit = &g_array_index(limits, StatedLimit, i);
        bool holds = true;
        if (limit->kind == LIMIT_COMPARISON) {
            limit->other_column = column_named(requirements, survey, limit->pattern);
            holds = limit->other_column && limit->other_column != column;
        } else if (limit->kind == LIMIT_COUNT && isfinite(limit->least) &&
                   has_other_images(requirements, survey, column)) {
            limit->least = -INFINITY;
            holds = isfinite(limit->most);
        }
        if (!holds)
            g_array_remove_index(limits, i);
    }
}
