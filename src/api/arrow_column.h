/* A column of cells, gathered one by one, and then given the one Arrow type that holds them all. */
#pragma once

#include "api/typed_cell.h"

typedef union {
    double number;
    int64_t whole; /* Microseconds, or the end of a text. */
} ColumnSlot;

/* Starts as zeros. */
typedef struct {
    char *name;
    size_t count, capacity;
    uint8_t *types;    /* An xm_type for each row, until it is finished. */
    ColumnSlot *slots; /* Row n has slot n + 1, which makes the ends of texts Arrow's offsets. */
    GString *text;
    unsigned types_seen; /* A bit for each. */
    bool has_fraction;

    /* Once it is finished: */
    const char *format;
    uint8_t *validity;
    int64_t null_count;
    const void *buffers[3];
    int buffer_count;
} ArrowColumn;

/* Rows count from 0, and come in order. */
void arrow_column_add(ArrowColumn *column, size_t row, const xm_cell *cell, size_t text_length);
void arrow_column_finish(ArrowColumn *column, size_t rows);
void arrow_column_clear(ArrowColumn *column);
