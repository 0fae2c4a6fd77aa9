#pragma once

#include "check/check.h"

/* How the results of a kind of job are checked; 0 is no job. `original` may be NULL. */
CheckOptions check_options_for(unsigned kind, Book *original);
