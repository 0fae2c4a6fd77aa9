/* The store gate's checks, for a filled template that did not come through the gate. */
#pragma once

#include "template/review/review.h"

typedef enum {
    AGAINST_EITHER, /* A template, if it is a form whose rows the book fills; else an original. */
    AGAINST_TEMPLATE,
    AGAINST_ORIGINAL,
} Against;

/* `against` becomes what `other` was taken for. A text file is always a template. */
Findings *upload_check_against(Book *book, Book *other, Against *against, GError **error);
