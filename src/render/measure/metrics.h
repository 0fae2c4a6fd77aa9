/* Character widths and line heights, built in so that every machine measures alike. */
#pragma once

#include "book/style.h"

#define PIXELS_PER_POINT (96.0 / 72.0)

/* One font at one size, in pixels. */
typedef struct {
    const uint16_t *advances; /* Of the printable ASCII characters; NULL in a fixed-width font. */
    double unit;              /* What one of those counts for. */
    double em;
    double digit;         /* Whole pixels, as Excel measures columns. */
    double printed_digit; /* The same on paper, where it is not rounded to the screen. */
    double line_height;
    const char *substitute; /* A free font family with about these widths. */
} Metrics;

Metrics metrics_of(const Font *font);

double metrics_other_advance(const Metrics *metrics, gunichar character);

static inline double metrics_advance(const Metrics *metrics, gunichar character)
{
    if (character < ' ' || character > '~')
        return metrics_other_advance(metrics, character);
    if (!metrics->advances || (character >= '0' && character <= '9'))
        return metrics->digit;
    return metrics->advances[character - ' '] * metrics->unit;
}

double metrics_width(const Metrics *metrics, const char *text, size_t length);
