/* The flags that settle how sources are read. source_settings takes them as parsed. */
#pragma once

#include "cli/command.h"

/* For use inside a list of Options. */
// clang-format off
#define SOURCE_OPTIONS \
    {"decimal", "point|comma", "The decimal mark in sources, which settles 1.234"}, \
    {"date-order", "dmy|mdy|ymd", "The order of dates in sources, which settles 03/04/2026"}, \
    {"text-field", "NAME...", "Take these source fields exactly as they are spelled"}, \
    {"number-field", "NAME...", "Take these source fields as numbers, even 4.6347E+11"}, \
    {"delimiter", "CHAR", "The delimiter of a text source, or \"tab\" (default: detected)"}, \
    {"encoding", "NAME", "The encoding of a text source (default: detected)"}, \
    {"source-sheet", "NAME", "The sheet of a source workbook (default: the first with a table)"}, \
    {"source-header-row", "N", "The row that names a source's fields, or 0 for none", .takes_zero = true}, \
    {"records", "PATH", "The JSON array or XML element that holds a source's records, such as data.items"}, \
    {"as-is", NULL, "Take each source row as it is: variants inherit nothing, and parent, image and heading rows stay"}
// clang-format on
