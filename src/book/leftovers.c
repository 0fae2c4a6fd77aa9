#include "book/leftovers.h"

#include "book/book_private.h"
#include "book/cell_pictures.h"
#include "book/filter.h"
#include "book/hyperlink.h"
#include "book/nodes.h"

void sheet_note_deletion(Sheet *sheet)
{
    sheet->lost = WHOLE_SHEET;
    sheet->book->private->content_removed = true;
    book_purge_text(sheet->book);
}

bool book_has_losses(const Book *book)
{
    EACH_SHEET (sheet, book)
        if (!range_is_empty(sheet->lost))
            return true;
    return book->private->lost_sheet;
}

void book_keep_preview(Book *book)
{
    book->private->keeps_preview = true;
}

void book_forget_losses(Book *book)
{
    EACH_SHEET (sheet, book)
        sheet->edited = sheet->lost = (Range){0};
    book->private->lost_sheet = false;
    book->private->content_removed = false;
}

/* Links */

static gint64 cell_key(Address at)
{
    return (gint64)at.row * (MAX_COLUMNS + 1) + at.column;
}

void sheet_note_old_text(Sheet *sheet, Address at, const String *text)
{
    GHashTable **texts = &sheet->private->old_texts;
    if (!*texts && !sheet_has_hyperlinks(sheet))
        return;
    if (!*texts)
        *texts = g_hash_table_new(NULL, NULL);
    sheet->book->private->has_old_texts = true;
    void *key = GSIZE_TO_POINTER(cell_key(at));
    if (!g_hash_table_contains(*texts, key))
        g_hash_table_insert(*texts, key, (String *)text);
}

/* Whether the address is the text, or has it as a whole piece: mailto:TEXT, /staff/TEXT?tab=1. */
static bool spells(const char *url, const char *text)
{
    static const char edges[] = "/:?&=#";
    g_autofree char *unescaped = g_uri_unescape_string(url, NULL);
    const char *plain = unescaped ? unescaped : url;
    size_t length = strlen(text);
    for (const char *at = plain; length && (at = strcasestr(at, text)); at++)
        if ((at == plain || strchr(edges, at[-1])) && strchr(edges, at[length]))
            return true;
    return false;
}

static void drop_stale_link(Sheet *sheet, const Hyperlink *link)
{
    Address at = range_corner(link->cells);
    const String *old =
        g_hash_table_lookup(sheet->private->old_texts, GSIZE_TO_POINTER(cell_key(at)));
    Value now = sheet_value(sheet, at);
    if (!old || (now.kind == VALUE_TEXT && g_str_equal(now.text, old->text)))
        return;
    /* Excel repeats the cell's text there. */
    xml_set(link->xml, "display", NULL);
    if (link->tooltip && spells(link->tooltip, old->text))
        xml_set(link->xml, "tooltip", NULL);
    bool still_fits = link->url && now.kind == VALUE_TEXT && spells(link->url, now.text);
    if (link->url && spells(link->url, old->text) && !still_fits)
        remove_listed(link->xml);
}

static void drop_stale_links_at(void *key, void *text G_GNUC_UNUSED, void *sheet)
{
    size_t place = GPOINTER_TO_SIZE(key);
    Address at = {(int)(place / (MAX_COLUMNS + 1)), (int)(place % (MAX_COLUMNS + 1))};
    g_autoptr(GArray) links = sheet_hyperlinks_in(sheet, range_of(at));
    EACH_ITEM (const Hyperlink, link, links)
        if (!link->is_broken && address_equal(range_corner(link->cells), at))
            drop_stale_link(sheet, link);
}

void book_drop_stale_links(Book *book)
{
    if (!book->private->has_old_texts)
        return;
    book->private->has_old_texts = false;
    EACH_SHEET (sheet, book) {
        if (sheet->private->old_texts)
            g_hash_table_foreach(sheet->private->old_texts, drop_stale_links_at, sheet);
        g_clear_pointer(&sheet->private->old_texts, g_hash_table_unref);
    }
}

/* Parts and addresses */

static void add_attribute_values(GHashTable *values, const XmlNode *root)
{
    XML_EACH_BELOW (node, root, NULL)
        for (int i = 0; i < node->attribute_count; i++)
            g_hash_table_add(values, (char *)node->attributes[i].value);
}

/* Unlinks what the part no longer names, and adds the parts behind those links to `freed`. */
static void cut_unused_links(Package *package, const char *part, const XmlNode *root,
                             GPtrArray *freed)
{
    /* Other kinds, such as a sheet's notes, are used without being named. */
    static const char *const named_kinds[] = {"hyperlink", "image",   "hdphoto",
                                              "chart",     "chartEx", NULL};
    g_autoptr(GArray) links = package_links(package, part);
    g_autoptr(GHashTable) named = NULL;
    EACH_ITEM (const Link, link, links) {
        if (!g_strv_contains(named_kinds, link->kind))
            continue;
        if (!named) {
            named = g_hash_table_new(g_str_hash, g_str_equal);
            add_attribute_values(named, root);
        }
        if (g_hash_table_contains(named, link->id))
            continue;
        if (!link->external)
            g_ptr_array_add(freed, (char *)link->target);
        package_unlink(package, part, link->id);
    }
}

/* Notes */

static void remove_idle_authors(const XmlNode *notes)
{
    XmlNode *list = xml_child(notes, "authors");
    int count = xml_count(list, "author");
    /* First whether each has a note, then its new number. */
    g_autofree int *numbers = g_new0(int, count + 1);
    XML_EACH (note, xml_child(notes, "commentList"), "comment")
        numbers[CLAMP(xml_get_int(note, "authorId", 0), 0, count)] = true;
    int old = 0, kept = 0;
    XML_EACH (author, list, "author") {
        if (numbers[old])
            numbers[old] = kept++;
        else
            xml_remove(author);
        old++;
    }
    XML_EACH (note, xml_child(notes, "commentList"), "comment") {
        int author = xml_get_int(note, "authorId", 0);
        if (author > 0 && author < count)
            xml_set_int(note, "authorId", numbers[author]);
    }
}

/* The authors of threads, and those mentioned in them, are listed once for the whole book. */
static void remove_idle_persons(Book *book)
{
    g_autoptr(GPtrArray) lists = linked_roots(book, book->part, "person");
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    for (int i = 0; lists->len && i < book_sheet_count(book); i++) {
        const char *part = book_sheet_at(book, i)->part;
        g_autoptr(GPtrArray) threads = linked_roots(book, part, "threadedComment");
        /* Threads that cannot be read may name anyone. */
        if (!threads->len && *part && package_related(book->package, part, "threadedComment"))
            return;
        for (guint k = 0; k < threads->len; k++)
            add_attribute_values(named, threads->pdata[k]);
    }
    for (guint i = 0; i < lists->len; i++)
        XML_EACH (person, lists->pdata[i], "person")
            if (!g_hash_table_contains(named, xml_get(person, "id", "")))
                xml_remove(person);
}

/* A task belongs to a thread, and repeats its text and the names of those that it was given to. */
static void remove_idle_tasks(const Sheet *sheet)
{
    Package *package = sheet->book->package;
    const char *part = package_related(package, sheet->part, "threadedComment");
    const XmlNode *threads = part ? package_changed_xml(package, part) : NULL;
    if (!threads)
        return;
    g_autoptr(GHashTable) ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    XML_EACH (post, threads, "threadedComment")
        g_hash_table_add(ids, g_ascii_strdown(xml_get(post, "id", ""), -1));
    g_autoptr(GPtrArray) lists = linked_roots(sheet->book, sheet->part, "documenttask");
    EACH (const XmlNode, list, lists)
        XML_EACH (task, list, "Task") {
            g_autofree char *id =
                g_ascii_strdown(xml_get(xml_path(task, "Anchor/Comment"), "id", ""), -1);
            if (*id && !g_hash_table_contains(ids, id))
                xml_remove(task);
        }
}

/* The whole book */

static void clean_changed_parts(Book *book, GPtrArray *freed)
{
    bool threads_changed = book->private->lost_sheet;
    g_autoptr(GPtrArray) parts = package_parts(book->package);
    for (guint i = 0; i < parts->len; i++) {
        const XmlNode *root = package_changed_xml(book->package, parts->pdata[i]);
        if (!root)
            continue;
        cut_unused_links(book->package, parts->pdata[i], root, freed);
        if (g_str_equal(root->name, "comments"))
            remove_idle_authors(root);
        threads_changed |= g_str_equal(root->name, "ThreadedComments");
    }
    if (!threads_changed)
        return;
    remove_idle_persons(book);
    EACH_SHEET (sheet, book)
        if (*sheet->part)
            remove_idle_tasks(sheet);
}

bool book_remove_leftovers(Book *book, GError **error)
{
    book_drop_stale_links(book);
    if (book_has_losses(book) && !cell_pictures_forget(book, error))
        return false;
    g_autoptr(GPtrArray) freed = g_ptr_array_new();
    EACH_SHEET (sheet, book) {
        if (!range_is_empty(sheet->lost))
            sheet_filters_forget_values(sheet);
        bool frame_changed = sheet->private->frame_was_changed || xml_revision(sheet_xml(sheet));
        if (frame_changed && sheet_needs_saving(sheet))
            cut_unused_links(book->package, sheet->part, sheet_xml(sheet), freed);
    }
    clean_changed_parts(book, freed);
    package_release_all(book->package, freed);
    /* What cube and real-time formulas last fetched. Excel makes it anew. */
    const char *fetched = package_related(book->package, book->part, "volatileDependencies");
    if (fetched && book->private->content_removed)
        package_remove(book->package, fetched);
    /* A picture of the first cells, for file managers. */
    const char *preview = package_related(book->package, "", "thumbnail");
    if (preview && book->private->content_removed && !book->private->keeps_preview)
        package_remove(book->package, preview);
    return true;
}
