/* A legend that tells required columns by the look of their labels. */
#pragma once

#include "template/survey/survey.h"

typedef struct {
    char *quote;    /* Where the legend is and what it says; NULL when there is none. */
    Address swatch; /* Its cell, when that is in the header band; else row 0. */
    bool *marked;   /* By column, from 1. */
} ColorLegend;

/* Looks in the header band, and with `everywhere` also in the template's other sheets. */
bool legend_find(ColorLegend *legend, const Survey *survey, bool everywhere, GError **error);
void legend_clear(ColorLegend *legend);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ColorLegend, legend_clear)
