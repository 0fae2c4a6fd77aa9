/* The reader of each shape of report, and what they share. */
#pragma once

#include "template/rejection/wording.h"

typedef struct {
    Rejections *rejections;
    const Survey *upload;     /* Or NULL, like the next. */
    GHashTable *keys;         /* The upload's. */
    GHashTable *upload_texts; /* All that it says, while messages are sought by their values. */
    bool is_report;           /* It has a place for messages, even if that is empty. */
} ReportReading;

/* Trimmed, and owned by the rejections; NULL for an empty text. */
const char *reading_keep(ReportReading *reading, const char *text);
/* Keeps its texts, and takes a code or a cell's address out of them. */
void reading_add(ReportReading *reading, Rejection rejection);
/* As Rejection.line has it. */
int reading_line(Value value);

bool read_report_sheets(ReportReading *reading, GError **error);
bool read_report_tree(ReportReading *reading, GBytes *text, GError **error);

void rejections_tie(Rejections *rejections, const Survey *upload);
/* The column that a message is about, where the report does not point at it; or 0. */
typedef struct ColumnSpotter ColumnSpotter;
ColumnSpotter *column_spotter_new(const Survey *upload, int key_column);
void column_spotter_free(ColumnSpotter *spotter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ColumnSpotter, column_spotter_free)
int spot_column(ColumnSpotter *spotter, const Rejection *rejection);
