#include "edit/cells/records.h"

#include "edit/cells/roles.h"
#include "infer/gap.h"

bool listing_find_whole(const OperationCall *call, bool move, Listing *out, GError **error)
{
    if (!listing_find(call, out, error))
        return false;
    if (out->is_stated || range_is_empty(out->rows))
        return true;
    Range near = listing_range(out), far = table_past_gaps(out->sheet, near, out->rows, move);
    return range_equal(near, far) ||
           fail(error, FAIL_REFUSED,
                "the data may go on past an empty %s; give range %s if all of that is one table, "
                "or %s if the rest is separate",
                range_height(far) > range_height(near) ? "row" : "column", range_name(far).text,
                range_name(near).text);
}

bool listing_require_one_group(Listing *listing, bool sorts, GError **error)
{
    g_auto(RowRoles) roles = listing_roles(listing);
    listing_keep_records(listing, &roles);
    Range group = listing->rows;
    int subtotal = roles_find(&roles, group, ROLE_TOTAL);
    int heading = sorts && !listing->is_stated ? roles_find(&roles, group, ROLE_CAPTION) : 0;
    if (!subtotal && !heading)
        return true;
    int row = subtotal && (!heading || subtotal < heading) ? subtotal : heading;
    group.bottom = MAX(row - 1, group.top);
    return fail(error, FAIL_REFUSED,
                "row %d is a %s, so the rows are in groups; to %s one group, give its range, "
                "such as %s",
                row, row == subtotal ? "subtotal" : "heading", sorts ? "sort" : "add to",
                range_name(group).text);
}
