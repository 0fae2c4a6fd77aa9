#include "edit/save.h"

#include "calc/calc.h"

GBytes *edit_to_bytes(Book *book, const char *name, GError **error)
{
    return calc_to_bytes(book, name, error);
}
