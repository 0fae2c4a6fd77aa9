/* How a source's field is read: by its own values, the settings, and what its neighbours prove. */
#pragma once

#include "infer/column_type.h"
#include "source/records.h"

/* Fails with FAIL_REFUSED when it is ambiguous, naming a value and the setting that settles it. */
bool field_read(Records *records, int field, FieldType wanted, FieldReading *out, GError **error);

/* What its values say. The first call weighs every field. */
const ColumnEvidence *field_evidence(Records *records, int field);
