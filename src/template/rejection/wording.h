/* What a report's headings, statuses and messages say. */
#pragma once

#include "template/rejection/rejections.h"

typedef enum {
    HEADING_NONE,
    HEADING_MESSAGE,
    HEADING_DESCRIPTION, /* A message only for want of a better one: products have one too. */
    HEADING_CODE,
    HEADING_STATUS, /* Of the row, or the severity of its message. */
    HEADING_COUNT,
    HEADING_FIELD,
    HEADING_LINE,
    HEADING_KEY,
} HeadingRole;

typedef struct {
    HeadingRole role;
    Severity severity; /* "Error code" names one; SEVERITY_NOTE for a bare "Code". */
    Counting counting; /* For a line. */
    int key_rank;      /* For a key: the higher the better. */
} ReportHeading;

ReportHeading report_heading(const char *text);

typedef enum { STANDING_UNKNOWN, STANDING_PASSED, STANDING_WARNED, STANDING_FAILED } Standing;

/* Of a status such as "Failed" or "Success (other error)". */
Standing standing_of(const char *status);
/* The same when the text is nothing but such a word, as "OK" is; else STANDING_UNKNOWN. */
Standing standing_alone(const char *text);
/* The same for a message's first word: "Warning - no picture". */
Standing standing_at_start(const char *message);

/* The messages that one cell holds, without a line that only counts them. */
GPtrArray *messages_split(const char *text);
/* Words, counting two characters as one where a script has no spaces. */
int message_length(const char *text);

Remedy message_remedy(const char *message);
/* Whether it has a word of this meaning, such as "missing". */
bool message_says(const char *message, const char *meaning);
