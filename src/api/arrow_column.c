#include "api/arrow_column.h"

#include <math.h>

#define BIT(type) (1U << (type))
#define LARGEST_WHOLE 0x1p53 /* From here on, not every whole number is a double. */

enum { PREFETCHED_SLOTS = 24 };

static void grow(ArrowColumn *column, size_t rows)
{
    if (rows >= column->capacity) {
        column->capacity = MAX(rows + 64, column->capacity * 2);
        column->types = g_realloc(column->types, column->capacity);
        column->slots = g_renew(ColumnSlot, column->slots, column->capacity + 1);
    }
    for (; column->count < rows; column->count++) {
        column->types[column->count] = XM_TYPE_EMPTY;
        column->slots[column->count + 1].whole = 0;
    }
}

static int64_t add_text(ArrowColumn *column, const char *text, size_t length)
{
    if (!column->text)
        column->text = g_string_new(NULL);
    return (int64_t)g_string_append_len(column->text, text, (gssize)length)->len;
}

void arrow_column_add(ArrowColumn *column, size_t row, const xm_cell *cell, size_t text_length)
{
    if (row != column->count || row >= column->capacity)
        grow(column, row);
    ColumnSlot slot = {.whole = cell->microseconds};
    if (cell->type == XM_TYPE_TEXT) {
        slot.whole = add_text(column, cell->text, text_length);
    } else if (!type_is_temporal(cell->type)) {
        slot.number = cell->number;
        column->has_fraction |=
            fabs(slot.number) > LARGEST_WHOLE || slot.number != (double)(int64_t)slot.number;
    }
    /* A row writes to more places than the processor follows by itself. */
    __builtin_prefetch(column->slots + row + PREFETCHED_SLOTS, true);
    column->types[row] = (uint8_t)cell->type;
    column->slots[++column->count] = slot;
    /* "" is how a formula says that there is nothing, so it does not make a column one of text. */
    if (cell->type != XM_TYPE_TEXT || text_length)
        column->types_seen |= BIT(cell->type);
}

/* Each value becomes text, so that none is lost. */
static void spell_out(ArrowColumn *column)
{
    g_autoptr(GString) own = g_steal_pointer(&column->text);
    column->text = g_string_new(NULL);
    int64_t start = 0;
    for (size_t row = 0; row < column->count; row++) {
        ColumnSlot *slot = &column->slots[row + 1];
        xm_type type = column->types[row];
        if (type == XM_TYPE_TEXT) {
            g_string_append_len(column->text, own->str + start, slot->whole - start);
            start = slot->whole;
        } else {
            typed_cell_append(column->text, &(xm_cell){type, slot->number, slot->whole});
        }
        slot->whole = (int64_t)column->text->len;
    }
}

static void finish_text(ArrowColumn *column)
{
    if (column->types_seen != BIT(XM_TYPE_TEXT))
        spell_out(column);
    column->slots[0].whole = 0;
    for (size_t row = 0; row < column->count; row++)
        if (column->types[row] == XM_TYPE_EMPTY)
            column->slots[row + 1] = column->slots[row];
    column->format = "U";
    column->buffers[1] = column->slots;
    column->buffers[2] = column->text->str;
    column->buffer_count = 3;
}

/* The narrower values take the place of the slots, which they never overtake. */
static void finish_booleans(ArrowColumn *column)
{
    uint8_t *bits = (uint8_t *)column->slots;
    for (size_t row = 0; row < column->count; row++) {
        bool is_true = column->types[row] == XM_TYPE_BOOLEAN && column->slots[row + 1].number != 0;
        bits[row / 8] = (uint8_t)((row % 8 ? bits[row / 8] : 0) | is_true << row % 8);
    }
    column->format = "b";
    column->buffers[1] = bits;
}

static void finish_dates(ArrowColumn *column)
{
    for (size_t row = 0; row < column->count; row++) {
        int32_t days = (int32_t)(column->slots[row + 1].whole / MICROSECONDS_PER_DAY);
        memcpy((char *)column->slots + row * sizeof days, &days, sizeof days);
    }
    column->format = "tdD";
    column->buffers[1] = column->slots;
}

static void finish_numbers(ArrowColumn *column)
{
    for (size_t row = 0; !column->has_fraction && row < column->count; row++)
        if (column->types[row] == XM_TYPE_NUMBER)
            column->slots[row + 1].whole = (int64_t)column->slots[row + 1].number;
    column->format = column->has_fraction ? "g" : "l";
}

static void mark_nulls(ArrowColumn *column, bool is_text)
{
    column->validity = g_malloc0(column->count / 8 + 1);
    for (size_t row = 0; row < column->count; row++) {
        xm_type type = column->types[row];
        bool is_valid = type != XM_TYPE_EMPTY && (is_text || type != XM_TYPE_TEXT);
        column->validity[row / 8] |= (uint8_t)(is_valid << row % 8);
        column->null_count += !is_valid;
    }
    column->buffers[0] = column->null_count ? column->validity : NULL;
}

void arrow_column_finish(ArrowColumn *column, size_t rows)
{
    grow(column, rows);
    column->buffers[1] = column->slots + 1;
    column->buffer_count = 2;
    switch (column->types_seen) {
    case BIT(XM_TYPE_NUMBER):
        finish_numbers(column);
        break;
    case BIT(XM_TYPE_BOOLEAN):
        finish_booleans(column);
        break;
    case BIT(XM_TYPE_DATE):
        finish_dates(column);
        break;
    case BIT(XM_TYPE_DATE_TIME):
    case BIT(XM_TYPE_DATE_TIME) | BIT(XM_TYPE_DATE):
        column->format = "tsu:";
        break;
    case BIT(XM_TYPE_TIME):
        column->format = "ttu";
        break;
    case BIT(XM_TYPE_DURATION):
    case BIT(XM_TYPE_DURATION) | BIT(XM_TYPE_TIME):
        column->format = "tDu";
        break;
    default:
        finish_text(column);
    }
    mark_nulls(column, *column->format == 'U');
    g_clear_pointer(&column->types, g_free);
}

void arrow_column_clear(ArrowColumn *column)
{
    g_free(column->name);
    g_free(column->types);
    g_free(column->slots);
    g_free(column->validity);
    if (column->text)
        g_string_free(column->text, true);
}
