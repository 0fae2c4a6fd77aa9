/* Records made from others. Each result borrows text from its inputs, which must outlive it. */
#pragma once

#include "source/records.h"

/* One record for each item of a list: a field's, a page's option list, or an embedded array. */
Records *records_expand(Records *records, const char *list, GError **error);

typedef struct {
    const char *ours, *theirs;
    const char *prefix; /* For a name that is taken; NULL for the other file's. */
} JoinKeys;

/*
 * The records with the fields of `other`, from its record with the same key. *matched gets a new
 * flag for each record, and *unused the number of the other's records that none of them matched.
 */
Records *records_join(Records *records, Records *other, JoinKeys keys, bool **matched, int *unused,
                      GError **error);
