/* Statistics of order: ranks, percentiles, modes and frequencies. */
#include "calc/functions/numeric.h"

#include "base/value/coerce.h"

enum { SMALLEST, LARGEST };
enum { EXCLUSIVE = 1, IN_QUARTERS = 2 };
enum { TIES_SHARE_TOP, TIES_AVERAGE };

static Value fn_kth(Call *call)
{
    Numbers sorted;
    CellError error = call_sorted_numbers(call, 0, &sorted);
    if (error)
        return value_error(error);
    double k = call_number(call, 1), count = (double)sorted.count;
    if (k < 1 || k > count)
        return value_error(ERR_NUM);
    return value_number(
        sorted.values[(size_t)(call->function->variant == LARGEST ? count - k : k - 1)]);
}

static Value fn_median(Call *call)
{
    Numbers numbers;
    CellError error =
        call->count == 1 ? call_sorted_numbers(call, 0, &numbers) : numbers_from(call, 0, &numbers);
    if (error)
        return value_error(error);
    if (call->count > 1)
        numbers_sort(numbers);
    return value_number(numbers_interpolate(numbers, ((double)numbers.count - 1) / 2));
}

static Value fn_percentile(Call *call)
{
    Numbers sorted;
    CellError error = call_sorted_numbers(call, 0, &sorted);
    if (error)
        return value_error(error);
    int how = call->function->variant;
    double given = call_number(call, 1), count = (double)sorted.count;
    double share = how & IN_QUARTERS ? floor(given) / 4 : given;
    double position =
        how & EXCLUSIVE ? coerce_to_15_digits(share * (count + 1)) - 1 : share * (count - 1);
    return number_if(share >= 0 && share <= 1, numbers_interpolate(sorted, position));
}

static Value fn_percentrank(Call *call)
{
    Numbers sorted;
    CellError error = call_sorted_numbers(call, 0, &sorted);
    if (error || call_int(call, 2) < 1)
        return value_error(error ? error : ERR_NUM);
    double x = call_number(call, 1), count = (double)sorted.count;
    size_t below = numbers_below(sorted, x, false);
    if (below == sorted.count || x < sorted.values[0])
        return value_error(ERR_NA);
    const double *next = &sorted.values[below];
    double position = (double)below - (x == *next ? 0 : (*next - x) / (*next - next[-1]));
    double share = call->function->variant == EXCLUSIVE ? (position + 1) / (count + 1)
                   : count == 1                         ? 1
                                                        : position / (count - 1);
    return value_number(coerce_round(share, MIN(call_int(call, 2), 400), ROUND_TOWARD_ZERO));
}

static Value fn_rank(Call *call)
{
    Numbers sorted;
    CellError error = call_sorted_numbers(call, 1, &sorted);
    if (error)
        return value_error(error);
    size_t below = numbers_below(sorted, call_number(call, 0), false);
    size_t through = numbers_below(sorted, call_number(call, 0), true);
    if (below == through)
        return value_error(ERR_NA);
    double ahead = (double)(call_flag(call, 2) ? below : sorted.count - through);
    double ties = call->function->variant == TIES_AVERAGE ? (double)(through - below) : 1;
    return value_number(ahead + (ties + 1) / 2);
}

static Value fn_trimmean(Call *call)
{
    Numbers sorted;
    CellError error = call_sorted_numbers(call, 0, &sorted);
    double share = call_number(call, 1);
    if (error || share < 0 || share >= 1 || sorted.count == 0)
        return value_error(error ? error : ERR_NUM);
    size_t cut = (size_t)coerce_to_15_digits((double)sorted.count * share / 2);
    return value_number(numbers_mean((Numbers){sorted.values + cut, sorted.count - 2 * cut}));
}

static Numbers sorted_copy(Call *call, Numbers numbers)
{
    Numbers sorted = numbers_new(call, numbers.count);
    for (; sorted.count < numbers.count; sorted.count++)
        sorted.values[sorted.count] = numbers.values[sorted.count];
    numbers_sort(sorted);
    return sorted;
}

/* The commonest numbers in the order of their first appearance. #N/A unless one repeats. */
static CellError find_modes(Call *call, Numbers *out)
{
    Numbers numbers;
    CellError error = numbers_from(call, 0, &numbers);
    if (error)
        return error;
    Numbers sorted = sorted_copy(call, numbers), modes = {numbers.values, 0};
    g_autofree bool *seen = g_new0(bool, numbers.count);
    size_t most = 2;
    for (size_t i = 0; i < numbers.count; i++) {
        size_t first = numbers_below(sorted, numbers.values[i], false);
        if (seen[first])
            continue;
        seen[first] = true;
        size_t times = numbers_below(sorted, numbers.values[i], true) - first;
        if (times > most)
            modes.count = 0;
        most = MAX(most, times);
        if (times == most)
            modes.values[modes.count++] = numbers.values[i];
    }
    *out = modes;
    return modes.count ? ERR_NONE : ERR_NA;
}

static Value fn_mode(Call *call)
{
    Numbers modes;
    CellError error = find_modes(call, &modes);
    return error ? value_error(error) : value_number(modes.values[0]);
}

static Operand fn_mode_mult(Call *call)
{
    Numbers modes;
    CellError error = find_modes(call, &modes);
    if (error)
        return operand_error(error);
    Array *result = call_new_array(call, modes.count, 1);
    for (size_t i = 0; result && i < modes.count; i++)
        result->values[i] = value_number(modes.values[i]);
    return operand_array(result);
}

static Operand fn_frequency(Call *call)
{
    Numbers data, bins;
    CellError error = call_numbers(call, 0, 0, &data);
    if (!error)
        error = call_numbers(call, 1, 1, &bins);
    if (error)
        return operand_error(error);
    double zero = 0;
    if (bins.count == 0)
        bins = (Numbers){&zero, 1};
    Numbers sorted = sorted_copy(call, bins);
    g_autofree size_t *counts = g_new0(size_t, bins.count + 1);
    for (size_t i = 0; i < data.count; i++)
        counts[numbers_below(sorted, data.values[i], false)]++;
    Array *result = call_new_array(call, (double)bins.count + 1, 1);
    for (size_t i = 0; result && i <= bins.count; i++) {
        size_t bin = i < bins.count ? numbers_below(sorted, bins.values[i], false) : i;
        result->values[i] = value_number(counts[bin]);
        counts[bin] = 0; /* A repeated bin gets nothing. */
    }
    return operand_array(result);
}

#define PERCENT_RANK "array:r^ x:n [significance:i=3]"
#define RANKED "number:n ref:r! [order:b]"

const Function ranking_functions[] = {
    {"SMALL", "array:r^ k:n", fn_kth, .variant = SMALLEST,
     .examples = {{"SMALL({5,1,3},2)", "3"}, {"SMALL({5,1,3},4)", "#NUM!"}}},
    {"LARGE", "array:r^ k:n", fn_kth, .variant = LARGEST, .examples = {{"LARGE({5,1,3},1)", "5"}}},
    {"MEDIAN", "number:r^...", fn_median, .examples = {{"MEDIAN(4,1,{3,2})", "2.5"}}},
    {"PERCENTILE.INC", "array:r^ k:n", fn_percentile, .flags = FUNCTION_NEWER,
     .examples = {{"PERCENTILE.INC({1,3,2,4},0.3)", "1.9"}}},
    {"PERCENTILE", "array:r^ k:n", fn_percentile, .examples = {{"PERCENTILE({1,3,2,4},1)", "4"}}},
    {"PERCENTILE.EXC", "array:r^ k:n", fn_percentile, .flags = FUNCTION_NEWER, .variant = EXCLUSIVE,
     .examples = {{"PERCENTILE.EXC({1,3,2,4},0.3)", "1.5"},
                  {"PERCENTILE.EXC({1,3,2,4},0.1)", "#NUM!"}}},
    {"QUARTILE.INC", "array:r^ quart:n", fn_percentile, .flags = FUNCTION_NEWER,
     .variant = IN_QUARTERS, .examples = {{"QUARTILE.INC({1,3,2,4},1)", "1.75"}}},
    {"QUARTILE", "array:r^ quart:n", fn_percentile, .variant = IN_QUARTERS,
     .examples = {{"QUARTILE({1,3,2,4},3)", "3.25"}}},
    {"QUARTILE.EXC", "array:r^ quart:n", fn_percentile, .flags = FUNCTION_NEWER,
     .variant = IN_QUARTERS | EXCLUSIVE, .examples = {{"QUARTILE.EXC({1,3,2,4},1)", "1.25"}}},
    {"PERCENTRANK.INC", PERCENT_RANK, fn_percentrank, .flags = FUNCTION_NEWER,
     .examples = {{"PERCENTRANK.INC({1,2,3,4},3)", "0.666"}}},
    {"PERCENTRANK", PERCENT_RANK, fn_percentrank,
     .examples = {{"PERCENTRANK({1,2,3,4},2.5)", "0.5"}}},
    {"PERCENTRANK.EXC", PERCENT_RANK, fn_percentrank, .flags = FUNCTION_NEWER, .variant = EXCLUSIVE,
     .examples = {{"PERCENTRANK.EXC({1,2,3,4},3)", "0.6"}}},
    {"RANK.EQ", RANKED, fn_rank, .flags = FUNCTION_NEWER, .variant = TIES_SHARE_TOP,
     .examples = {{"RANK.EQ(3,B1:B4)", "#N/A"}}},
    {"RANK", RANKED, fn_rank, .variant = TIES_SHARE_TOP, .examples = {{"RANK(7,B1:B4,1)", "#N/A"}}},
    {"RANK.AVG", RANKED, fn_rank, .flags = FUNCTION_NEWER, .variant = TIES_AVERAGE,
     .examples = {{"RANK.AVG(3,B1:B4)", "#N/A"}}},
    {"TRIMMEAN", "array:r^ percent:n", fn_trimmean,
     .examples = {{"TRIMMEAN({1,2,3,4,100},0.4)", "3"}}},
    {"MODE.SNGL", "number:a^...", fn_mode, .flags = FUNCTION_NEWER | FUNCTION_REMEMBERED,
     .examples = {{"MODE.SNGL({4,1,1,4})", "4"}, {"MODE.SNGL(1,2)", "#N/A"}}},
    {"MODE", "number:a^...", fn_mode, .flags = FUNCTION_REMEMBERED,
     .examples = {{"MODE(1,2,2)", "2"}}},
    {"MODE.MULT", "number:a^...", .general = fn_mode_mult, .flags = FUNCTION_NEWER | FUNCTION_ARRAY,
     .examples = {{"MODE.MULT({4,1,1,4,2})", "{4;1}"}}},
    {"FREQUENCY", "data_array:a^ bins_array:a", .general = fn_frequency, .flags = FUNCTION_ARRAY,
     .examples = {{"FREQUENCY({1,2,3,9},{3,1,3})", "{2;1;0;1}"}}},
    {0},
};
