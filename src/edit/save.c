#include "edit/save.h"

#include "calc/calc.h"
#include "edit/chart_upkeep.h"
#include "edit/pivot/refresh.h"

GBytes *edit_to_bytes(Book *book, const char *name, GError **error)
{
    if (!calc_update(book, error) || !pivots_follow_sources(book, error) ||
        !charts_refit(book, error))
        return NULL;
    return calc_to_bytes(book, name, error);
}
