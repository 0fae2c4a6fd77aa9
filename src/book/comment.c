#include "book/comment.h"

#include "book/placed.h"

const PlacedKind note_kind = {.element = "comment", .ranges = node_ref_ranges};
const PlacedKind post_kind = {.element = "threadedComment", .ranges = node_ref_ranges};

static void comment_clear(void *data)
{
    Comment *comment = data;
    g_free(comment->author);
    g_free(comment->text);
}

static XmlNode *related_xml(Sheet *sheet, const char *kind)
{
    Package *package = sheet->book->package;
    const char *part = package_related(package, sheet->part, kind);
    if (!part)
        return NULL;
    g_autoptr(GError) error = NULL;
    XmlNode *root = package_xml(package, part, &error);
    if (!root)
        book_tolerate(sheet->book, "the comments of sheet '%s' cannot be read: %s", sheet->name,
                      error->message);
    return root;
}

static char *note_text(const XmlNode *note)
{
    g_autoptr(GString) text = g_string_new(xml_text(xml_path(note, "text/t")));
    XML_EACH (run, xml_child(note, "text"), "r")
        g_string_append(text, xml_text(xml_child(run, "t")));
    return xstring_decode(text->str);
}

/* The text of each thread, by its cell's address. */
static GHashTable *read_threads(Sheet *sheet, Range range)
{
    GHashTable *threads = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_autoptr(GPtrArray) posts =
        nodes_placed_in(related_xml(sheet, "threadedComment"), &post_kind, range);
    EACH (const XmlNode, post, posts) {
        const char *cell = xml_get(post, "ref", "");
        const char *earlier = g_hash_table_lookup(threads, cell);
        const char *text = xml_text(xml_child(post, "text"));
        g_hash_table_insert(threads, (char *)cell,
                            earlier ? g_strconcat(earlier, "\n", text, NULL) : g_strdup(text));
    }
    return threads;
}

static int compare_comments(const void *a, const void *b)
{
    return address_compare(((const Comment *)a)->at, ((const Comment *)b)->at);
}

GArray *sheet_comments(Sheet *sheet)
{
    return sheet_comments_in(sheet, WHOLE_SHEET);
}

GArray *sheet_comments_in(Sheet *sheet, Range range)
{
    GArray *comments = g_array_new(false, false, sizeof(Comment));
    g_array_set_clear_func(comments, comment_clear);
    XmlNode *root = related_xml(sheet, "comments");
    g_autoptr(GHashTable) threads = read_threads(sheet, range);
    g_autoptr(GPtrArray) authors = g_ptr_array_new();
    XML_EACH (author, xml_child(root, "authors"), "author")
        g_ptr_array_add(authors, (char *)xml_text(author));

    g_autoptr(GPtrArray) notes = nodes_placed_in(root, &note_kind, range);
    EACH (const XmlNode, note, notes) {
        Comment comment;
        const char *cell = xml_get(note, "ref", "");
        if (!address_parse(cell, &comment.at, NULL))
            continue;
        /* A thread also has a note, which only tells old versions of Excel about it. */
        const char *thread = g_hash_table_lookup(threads, cell);
        unsigned author = (unsigned)xml_get_int(note, "authorId", 0);
        comment.author =
            xstring_decode(!thread && author < authors->len ? authors->pdata[author] : "");
        comment.text = thread ? xstring_decode(thread) : note_text(note);
        g_array_append_val(comments, comment);
    }
    g_array_sort(comments, compare_comments);
    return comments;
}

const Comment *comments_find(const GArray *comments, Address at)
{
    Comment wanted = {.at = at};
    if (!comments->len)
        return NULL;
    return bsearch(&wanted, comments->data, comments->len, sizeof wanted, compare_comments);
}
