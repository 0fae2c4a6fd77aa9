/* How a sheet prints. Load the sheet first. Lengths are in points. */
#pragma once

#include "book/sheet.h"
#include "formula/move.h"

#define POINTS_PER_INCH 72.0

typedef struct {
    double width, height; /* Of the paper, as it is turned. */
    double left, right, top, bottom, header, footer;
    int percent;
    bool fits;        /* To `fit_pages`, in place of `percent`. */
    int fit_pages[2]; /* By Axis: pages down and across; 0 for any number. */
    bool across_first, centred_across, centred_down;
    bool gridlines, headings;
    const char *error_text; /* What prints in place of an error value; NULL for the error. */
    bool black_and_white, with_notes;
    int first_number;         /* Of the first page; 0 to count on from the sheet before. */
    Lines titles[2];          /* By Axis: the rows and columns that every page repeats. */
    GArray *breaks[2];        /* By Axis, int in order: the lines that are told to start a page. */
    GArray *areas;            /* Range; none when the whole sheet prints. */
    const char *area_formula; /* In their place, where a formula gives the area; or NULL. */
    const XmlNode *margin_texts; /* <headerFooter>, or NULL. */
} PageSetup;

PageSetup page_setup_read(Sheet *sheet);
void page_setup_clear(PageSetup *setup);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PageSetup, page_setup_clear)
