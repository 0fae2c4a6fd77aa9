/* A fill's part in corrections: it applies them, and can tell whose row a draft's row is. */
#pragma once

#include "tools/fill_account.h"

/* Between mapping and writing. `answers` are the user's, or NULL. */
bool fill_correct(FillCall *call, const GArray *answers, GError **error);
/* After the mapped row of this number was written, and `placed` says where. */
bool fill_finish_corrected_row(FillCall *call, Fill *fill, int number, PlacedRow *placed,
                               GError **error);

/*
 * For each of the draft's placed rows, the `subject` of an ANSWER_CORRECT for its product, also
 * when its key is empty, repeated or itself corrected. "" for a row of another sheet than the
 * first.
 */
GPtrArray *fresh_draft_products(const FreshDraft *fresh);
