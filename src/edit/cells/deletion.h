/* Deleting records, so that those that stay are whole and still add up. */
#pragma once

#include "edit/cells/roles.h"

/* `doomed` marks each of the roles' rows. Whole rows go, unless something stands beside them. */
bool records_delete(OperationCall *call, const Listing *listing, const RowRoles *roles,
                    const bool *doomed, GError **error);
