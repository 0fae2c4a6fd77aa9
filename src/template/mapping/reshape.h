/* Records made from others. Each result borrows text from its inputs, which must outlive it. */
#pragma once

#include "check/finding.h"
#include "source/records.h"

/* One record for each item of a list: a field's, a page's option list, or an embedded array. */
Records *records_expand(Records *records, const char *list, GError **error);

/* The records with the fields of `other`, from its record whose `other_key` equals their `key`. */
Records *records_join(Records *records, const char *key, Records *other, const char *other_key,
                      Findings *findings, GError **error);
