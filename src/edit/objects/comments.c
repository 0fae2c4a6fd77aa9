/* The comment operation, and copying notes. */
#include "book/comment.h"
#include "edit/arguments.h"
#include "edit/edit.h"

#define MAX_AUTHOR 54

static bool repeat_note(Sheet *to, Range target, Range source, const Comment *comment,
                        const XmlNode *rich, GError **error)
{
    g_autoptr(GArray) places = g_array_new(false, false, sizeof(Range));
    ranges_add_repeats(places, range_of(comment->at), source, target);
    EACH_ITEM (const Range, place, places)
        if (!sheet_add_note(to, range_corner(*place), comment->author, comment->text, rich, error))
            return false;
    return true;
}

bool notes_copy(Sheet *to, Range target, Sheet *from, Range source, GError **error)
{
    g_autoptr(GArray) comments = sheet_comments_in(from, source);
    g_autofree const XmlNode **rich = g_new0(const XmlNode *, comments->len + 1);
    for (guint i = 0; i < comments->len; i++)
        rich[i] = note_rich_text(from, g_array_index(comments, Comment, i).at);
    erase_notes(to, target);
    for (guint i = 0; i < comments->len; i++) {
        const Comment *comment = &g_array_index(comments, Comment, i);
        if (!repeat_note(to, target, source, comment, rich[i], error))
            return false;
    }
    return true;
}

static bool run_comment(OperationCall *call, GError **error)
{
    Address at;
    if (!argument_cell(call->arguments, "cell", &at, error) ||
        !argument_fits(call->arguments, "text", MAX_CELL_TEXT, error) ||
        !argument_fits(call->arguments, "author", MAX_AUTHOR, error))
        return false;
    if (sheet_has_note(call->sheet, at))
        erase_notes(call->sheet, range_of(at));
    const char *author = json_get_text(call->arguments, "author", "xlmason");
    if (!sheet_add_note(call->sheet, at, author, json_get_text(call->arguments, "text", ""), NULL,
                        error))
        return false;
    g_string_append_printf(call->effect, "commented on %s", address_name(at).text);
    return true;
}

static const Param comment_params[] = {
    {"cell", PARAM_TEXT, .required = true},
    {"text", PARAM_TEXT, .required = true},
    {"author", PARAM_TEXT},
    {0},
};

const Operation comment_operations[] = {
    {"comment", "Put a note on a cell, in place of any there", true, comment_params,
     "{\"op\":\"comment\",\"cell\":\"B2\",\"text\":\"Before returns\"}", run_comment},
    {0},
};
