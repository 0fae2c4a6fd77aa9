/* Hands rows to a visitor on a second thread, so that reading them and using them overlap. */
#pragma once

#include "source/csv.h"

typedef struct RowRelay RowRelay;

/* Nothing else may touch what `visit` uses until the relay is finished. */
RowRelay *row_relay_new(CsvVisitor visit, void *data);
/* A CsvVisitor. It gives false some rows after the visitor has stopped, and sets no error. */
bool row_relay_add(void *relay, int number, const Value *cells, int count, GError **error);
/* Visits the rest, and frees the relay. False when the visitor failed. */
bool row_relay_finish(RowRelay *relay, GError **error);
