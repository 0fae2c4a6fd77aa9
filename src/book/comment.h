/* A sheet's notes and threaded comments. For reading, the sheet need not be loaded. */
#pragma once

#include "book/sheet.h"

typedef struct {
    Address at;
    char *author; /* "" when unknown. */
    char *text;   /* A thread's replies follow on lines of their own. */
} Comment;

/* A new GArray of Comment, which owns their text. A part that cannot be read is tolerated. */
GArray *sheet_comments(Sheet *sheet);
GArray *sheet_comments_in(Sheet *sheet, Range range);
/* NULL when the cell has none. */
const Comment *comments_find(const GArray *comments, Address at);

/* Changes, in comment_write.c and drawing_follow.c */

bool sheet_has_note(Sheet *sheet, Address at);
/* The <text> of a note with its fonts; NULL for the stand-in that a thread has. */
const XmlNode *note_rich_text(Sheet *sheet, Address at);
/* The cell must have none yet. `rich` is another note's text, or NULL. */
bool sheet_add_note(Sheet *sheet, Address at, const char *author, const char *text,
                    const XmlNode *rich, GError **error);
/* Threads go too. */
void erase_notes(Sheet *sheet, Range range);
