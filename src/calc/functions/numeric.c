#include "calc/functions/numeric.h"

#include "base/limits.h"
#include "base/value/date.h"

#include <stdlib.h>

Value fn_math(Call *call)
{
    return value_number(call->function->math(call_number(call, 0)));
}

Numbers numbers_new(Call *call, size_t capacity)
{
    return (Numbers){arena_alloc(call->arena, capacity * sizeof(double)), 0};
}

/* Adds the operand's values that are not empty to *count. Returns its first error. */
static CellError count_filled(const Operand *operand, size_t *count)
{
    for (Cursor cursor = cursor_start(operand); cursor_next(&cursor); ++*count)
        if (cursor.value.kind == VALUE_ERROR)
            return cursor.value.error;
    return ERR_NONE;
}

CellError numbers_strict(Call *call, int first, int last, Numbers *out)
{
    size_t capacity = 0;
    for (int i = first; i <= last; i++) {
        CellError error = count_filled(call_operand(call, i), &capacity);
        if (error)
            return error;
    }
    *out = numbers_new(call, capacity);
    for (int i = first; i <= last; i++) {
        for (Cursor cursor = cursor_start(call_operand(call, i)); cursor_next(&cursor);) {
            Value number = call_to_number(call, cursor.value);
            if (number.kind == VALUE_ERROR || cursor.value.kind == VALUE_BOOLEAN)
                return ERR_VALUE;
            out->values[out->count++] = number.number;
        }
    }
    return ERR_NONE;
}

static bool is_lone_non_number(const Operand *operand)
{
    return operand_size(operand) == 1 && operand_at(operand, 0, 0).kind != VALUE_NUMBER;
}

CellError numbers_paired(Call *call, int first, int second, Numbers *a, Numbers *b)
{
    const Operand *left = call_operand(call, first), *right = call_operand(call, second);
    if (operand_size(left) != operand_size(right))
        return ERR_NA;
    size_t capacity = 0, unused = 0, columns = (size_t)operand_columns(left);
    CellError error = count_filled(left, &capacity);
    if (!error)
        error = count_filled(right, &unused);
    if (error)
        return error;
    if (is_lone_non_number(left) || is_lone_non_number(right))
        return ERR_VALUE;
    *a = numbers_new(call, capacity);
    *b = numbers_new(call, capacity);
    for (Cursor cursor = cursor_start(left); cursor_next(&cursor);) {
        Value other = operand_item(right, (size_t)cursor.row * columns + (size_t)cursor.column);
        if (cursor.value.kind == VALUE_NUMBER && other.kind == VALUE_NUMBER) {
            a->values[a->count++] = cursor.value.number;
            b->values[b->count++] = other.number;
        }
    }
    return ERR_NONE;
}

CellError numbers_of_grid(Call *call, int index, Numbers *out)
{
    const Operand *grid = call_operand(call, index);
    size_t filled = 0;
    CellError error = count_filled(grid, &filled);
    if (error || filled != operand_size(grid))
        return error ? error : ERR_VALUE;
    *out = numbers_new(call, filled);
    for (Cursor cursor = cursor_start(grid); cursor_next(&cursor);) {
        if (cursor.value.kind != VALUE_NUMBER)
            return ERR_VALUE;
        out->values[out->count++] = cursor.value.number;
    }
    return ERR_NONE;
}

static int compare_doubles(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

void numbers_sort(Numbers numbers)
{
    if (numbers.count > 1)
        qsort(numbers.values, numbers.count, sizeof(double), compare_doubles);
}

size_t numbers_below(Numbers sorted, double limit, bool inclusive)
{
    size_t low = 0, high = sorted.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (sorted.values[middle] < limit || (inclusive && sorted.values[middle] == limit))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

double numbers_sum(Numbers numbers)
{
    double sum = 0;
    for (size_t i = 0; i < numbers.count; i++)
        sum += numbers.values[i];
    return sum;
}

double numbers_mean(Numbers numbers)
{
    return numbers_sum(numbers) / (double)numbers.count;
}

double numbers_product(Numbers numbers)
{
    double product = numbers.count > 0;
    for (size_t i = 0; i < numbers.count; i++)
        product *= numbers.values[i];
    return product;
}

double numbers_codeviation(Numbers a, Numbers b)
{
    double mean_a = numbers_mean(a), mean_b = numbers_mean(b), sum = 0;
    for (size_t i = 0; i < a.count; i++)
        sum += (a.values[i] - mean_a) * (b.values[i] - mean_b);
    return sum;
}

Value spread_measure(Spread spread, int how)
{
    double n = (double)spread.count, sum = spread.sum, squares = spread.squares;
    double freedom = n - (how & SPREAD_OF_SAMPLE ? 1 : 0);
    if (freedom <= 0)
        return value_error(ERR_DIV0);
    double variance = how & SPREAD_OF_SAMPLE ? (squares - sum * sum / n) / freedom
                                             : (n * squares - sum * sum) / (n * n);
    /* Those give Excel's last digits, but cancel when the spread is small beside the mean. */
    if (!isfinite(variance) || variance * n < squares / 100) {
        double deviations = spread.offset_squares - spread.offset_sum / n * spread.offset_sum;
        variance = (deviations < 0 ? 0 : deviations) / freedom;
    }
    return value_number(how & SPREAD_ROOT ? sqrt(variance) : variance);
}

Value numbers_spread(Numbers numbers, int how)
{
    Spread spread = {0};
    spread_add(&spread, numbers);
    return spread_measure(spread, how);
}

bool work_is_allowed(Call *call, double steps)
{
    if (steps > MAX_MATRIX_STEPS)
        call_give_up(call, "has matrices that take over 4 billion multiplications");
    return steps <= MAX_MATRIX_STEPS;
}

double numbers_extreme(Numbers numbers, bool most)
{
    double extreme = numbers.count ? numbers.values[0] : 0;
    for (size_t i = 1; i < numbers.count; i++)
        extreme = most ? MAX(extreme, numbers.values[i]) : MIN(extreme, numbers.values[i]);
    return extreme;
}

Value number_power(double base, double exponent)
{
    if (base == 0 && exponent <= 0)
        return value_error(exponent == 0 ? ERR_NUM : ERR_DIV0);
    /* Excel takes odd roots of negative numbers. */
    bool odd_root = base < 0 && exponent != trunc(exponent) && fabs(fmod(1 / exponent, 2)) == 1;
    double result = odd_root ? -pow(-base, exponent) : pow(base, exponent);
    return number_if(isfinite(result), isnormal(result) ? result : 0);
}

double numbers_dot(const double *a, const double *b, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

void numbers_add_multiple(double *target, const double *source, double factor, size_t count)
{
    for (size_t i = 0; factor != 0 && i < count; i++)
        target[i] += factor * source[i];
}

bool numbers_are_dates(const Call *call, int count)
{
    for (int i = 0; i < count; i++)
        if (!date_is_valid(call_number(call, i), call->date1904))
            return false;
    return true;
}

double numbers_interpolate(Numbers sorted, double position)
{
    if (position < 0 || position > (double)sorted.count - 1)
        return NAN;
    const double *below = &sorted.values[(size_t)position];
    double fraction = position - floor(position);
    return fraction == 0 ? *below : *below + fraction * (below[1] - *below);
}
