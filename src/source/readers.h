/* The reader of each kind of source. */
#pragma once

#include "base/limits.h"
#include "source/csv.h"
#include "source/records.h"

typedef enum { SOURCE_CSV, SOURCE_JSON, SOURCE_XML, SOURCE_WORKBOOK, SOURCE_PAGE } SourceKind;

/* By its content, where that tells, since files are often misnamed. */
SourceKind source_kind(GBytes *file, const char *name);
/* What a file is that no reader takes, such as "a PDF document"; or NULL. */
const char *source_unreadable_kind(GBytes *file);

/* What the settings say of a delimited file. */
CsvDialect source_dialect(const SourceSettings *settings);

/* A CsvVisitor that adds each row that is not blank to the Records. */
bool table_add_row(void *records, int number, const Value *cells, int count, GError **error);
/* Finds the header among the rows added, names the fields, and drops the rows that are no data. */
bool table_finish(Records *records, GError **error);

bool json_read_records(Records *records, const char *text, size_t length, GError **error);
bool xml_read_records(Records *records, const char *text, size_t length, GError **error);

/* Fails once the records have grown past MAX_SOURCE_CELLS or MAX_COLUMNS fields. */
bool records_within_limits(const Records *records, GError **error);
