/* Shared by the files of the diff. */
#pragma once

#include "check/diff/diff.h"
#include "check/diff/match.h"

typedef struct {
    Sheet *before, *after; /* `before` is NULL for a new sheet. Only while the diff is made. */
    char *old_name, *new_name;
    bool same_cells;
    LineMatch lines[2]; /* By Axis. */
} SheetPair;

void diff_add(Diff *diff, ChangeKind kind, const char *sheet, Range cells, size_t count,
              const char *format, ...) G_GNUC_PRINTF(6, 7);

/*
 * A formula of the old book as it would read had it only followed the changes of structure. With
 * `through_sorts`, single cells follow their reordered lines too. `home` may be NULL.
 */
char *diff_follow_formula(const Diff *diff, const SheetPair *home, const char *text,
                          bool through_sorts);
Range diff_follow_range(const SheetPair *pair, Range range, bool through_sorts);

void diff_lines(Diff *diff, const SheetPair *pair);
bool diff_cells(Diff *diff, const SheetPair *pair, GError **error);
/* Takes both arrays of Feature. `pair` is NULL for the workbook's own. */
void diff_features(Diff *diff, const SheetPair *pair, GArray *before, GArray *after);
