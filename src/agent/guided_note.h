/* The user's note in a guided fill. Each sentence is followed, or the job stops and says so. */
#pragma once

#include "agent/guide.h"
#include "tools/interview/interview.h"

typedef struct {
    bool allows_empty; /* Required columns that nothing feeds may stay so. */
} NoteReading;

/* Gives the interview the values that the note states. A failure is left in guide->error. */
bool guided_note_read(Guide *guide, Interview *interview, NoteReading *out);
