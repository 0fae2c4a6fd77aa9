/* Keeping the workings of waterfalls, histograms and Pareto charts in step with their workbook. */
#pragma once

#include "book/drawing.h"

/* Gives them a row for each point, after their cells gained or lost some. */
bool charts_refit(Book *book, GError **error);
/* After a sort: a waterfall's totals go with their rows. `order` has each row's former index. */
bool charts_follow_sort(Sheet *sheet, Range rows, const int *order, GError **error);
/* Before a chart goes: deletes its workings, unless another chart plots them. */
bool chart_release_workings(Sheet *sheet, const Drawing *drawing, GError **error);
/* The same for all the charts of a sheet. */
bool charts_release_workings(Sheet *sheet, GError **error);
/* Makes the charts of a sheet's copy show the copy's cells, through workings of their own. */
bool charts_copy_workings(Sheet *copy, const Sheet *original, GError **error);
