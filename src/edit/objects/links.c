/* The link operation. */
#include "book/hyperlink.h"
#include "edit/arguments.h"
#include "edit/cells/cells.h"
#include "edit/cells/write.h"
#include "formula/rewrite.h"

#define MAX_URL 2079
#define MAX_TOOLTIP 255

static char *place_of(Sheet *sheet, const char *text, GError **error)
{
    text += *text == '#';
    Area area = {book_find_sheet(sheet->book, text), {1, 1, 1, 1}};
    if (!area.sheet && !area_parse(sheet, text, &area, error))
        return fail_at_null(
            error,
            "a link goes to a sheet, a range or an address that starts with https:// or mailto:");
    g_autofree char *name = sheet_name_quote(area.sheet->name);
    return g_strconcat(name, "!", range_name(area.range).text, NULL);
}

static bool is_web_address(const char *text)
{
    const char *scheme = g_uri_peek_scheme(text);
    return scheme &&
           g_strv_contains((const char *const[]){"http", "https", "mailto", "ftp", "tel", NULL},
                           scheme);
}

/* Excel repairs a file with an address that is not a well-formed URI. */
static char *url_of(const char *text, GError **error)
{
    g_autofree char *url = g_uri_escape_string(
        text,
        G_URI_RESERVED_CHARS_GENERIC_DELIMITERS G_URI_RESERVED_CHARS_SUBCOMPONENT_DELIMITERS "%",
        true);
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL);
    bool needs_host =
        !g_strv_contains((const char *const[]){"mailto", "tel", NULL}, g_uri_peek_scheme(text));
    const char *host = uri ? g_uri_get_host(uri) : NULL;
    if (uri && (!needs_host || (host && *host && !strchr(host, '%'))) &&
        g_utf8_strlen(url, -1) <= MAX_URL)
        return g_steal_pointer(&url);
    return fail_null(error, FAIL_USAGE, "'%s' is not a valid address of at most %d characters",
                     text, MAX_URL);
}

static bool show_link(const OperationCall *call, Address at, const char *target, GError **error)
{
    Sheet *sheet = call->sheet;
    const char *text = json_get_text(call->arguments, "text",
                                     cell_is_filled(sheet, sheet_cell(sheet, at)) ? NULL : target);
    StyleChange look = {STYLE_FONT_COLOR | STYLE_UNDERLINE,
                        {.font = {.color = book_theme(call->book)->colors[THEME_LINK],
                                  .underline = UNDERLINE_SINGLE}}};
    return (!text || cell_write(sheet, at, value_text(text), WRITE_AS_IS, error)) &&
           cells_restyle(sheet, range_of(at), &look, error);
}

static bool run_link(OperationCall *call, GError **error)
{
    Sheet *sheet = call->sheet;
    Address at;
    const char *to = json_get_text(call->arguments, "to", "");
    if (!argument_cell(call->arguments, "cell", &at, error) ||
        !argument_fits(call->arguments, "tooltip", MAX_TOOLTIP, error))
        return false;
    if (sheet_hyperlink_count(sheet) >= MAX_HYPERLINKS)
        return fail(error, FAIL_LIMIT, "a sheet holds at most %d links", MAX_HYPERLINKS);
    bool external = is_web_address(to);
    g_autofree char *target = external ? url_of(to, error) : place_of(sheet, to, error);
    if (!target || !show_link(call, at, to, error))
        return false;

    sheet_remove_hyperlinks(sheet, range_of(at));
    char *fragment = external ? strchr(target, '#') : NULL;
    if (fragment)
        *fragment++ = '\0';
    const char *tooltip = json_get_text(call->arguments, "tooltip", NULL);
    g_autofree char *encoded = tooltip ? xstring_encode(tooltip) : NULL;
    sheet_add_hyperlink(sheet, (Hyperlink){.cells = range_of(at),
                                           .url = external ? target : NULL,
                                           .location = external ? fragment : target,
                                           .tooltip = encoded});
    g_string_append_printf(call->effect, "linked %s", address_name(at).text);
    return true;
}

static const Param link_params[] = {
    {"cell", PARAM_TEXT, .required = true},
    {"to", PARAM_TEXT, "https://..., mailto:..., a sheet or Sheet!A1", .required = true},
    {"text", PARAM_TEXT, "Default: what the cell holds, or else the target"},
    {"tooltip", PARAM_TEXT},
    {0},
};

const Operation link_operations[] = {
    {"link", "Make a cell a hyperlink", true, link_params,
     "{\"op\":\"link\",\"cell\":\"F1\",\"to\":\"https://example.com\",\"text\":\"Source\"}",
     run_link},
    {0},
};
