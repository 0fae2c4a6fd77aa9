/* An installed LibreOffice as a converter of files, confined, and with macros off. */
#pragma once

#include "base/error.h"

/*
 * `from` and `to` are extensions such as ".xls". The last few results are kept, since a job opens
 * its original several times and a conversion takes a second or two.
 */
GBytes *converter_run(GBytes *file, const char *from, const char *to, GError **error);
