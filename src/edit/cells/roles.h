/* What each row of a listing is. Only records are sorted, deleted, calculated and charted. */
#pragma once

#include "edit/edit.h"

typedef enum {
    ROLE_RECORD,
    ROLE_EMPTY,
    ROLE_CAPTION, /* A group's heading, a footnote, the columns' units, an opening balance. */
    ROLE_TOTAL,   /* A subtotal, a total, or a line that builds on one, such as the tax. */
} RowRole;

typedef struct {
    Lines rows; /* The listing's, and its totals row. */
    RowRole *roles;
} RowRoles;

RowRoles listing_roles(const Listing *listing);
void row_roles_clear(RowRoles *roles);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RowRoles, row_roles_clear)

/* ROLE_EMPTY outside their rows. */
static inline RowRole role_of(const RowRoles *roles, int row)
{
    return span_contains(roles->rows, row) ? roles->roles[row - roles->rows.first] : ROLE_EMPTY;
}

/* The first of these rows that has the role, or 0. */
int roles_find(const RowRoles *roles, Range rows, RowRole role);
/* Whether nothing in the row itself suggests that it is anything but a record. */
bool listing_row_is_plain(const Listing *listing, int row);
/* Narrows the listing so that it runs from its first record to its last, if it has any. */
void listing_keep_records(Listing *listing, const RowRoles *roles);
/* The same. Returns the row of the first subtotal that still lies among them, or 0. */
int listing_narrow_to_records(Listing *listing);
/* For writing: as operation_range, but refuses a header whose column has subtotals in it. */
bool operation_range_to_write(const OperationCall *call, Range *out, GError **error);

/*
 * Renews the totals that are typed numbers, where they added up. `changed` marks each of the roles'
 * rows that has just been added, or else is about to go.
 */
bool listing_renew_typed_totals(const Listing *listing, const RowRoles *roles, const bool *changed,
                                bool are_added, GError **error);
