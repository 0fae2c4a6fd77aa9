/*
 * JSON allows more than the parser does: a number of any size, half of a surrogate pair, any depth.
 * So a line that was refused is skimmed for the id and the method of each request in it.
 */
#include "mcp/unreadable.h"

#include "mcp/methods.h"

static const char *skip_blanks(const char *at)
{
    return at + strspn(at, " \t\r\n");
}

static const char *skip_string(const char *at)
{
    for (at++; *at && *at != '"'; at++)
        if (*at == '\\' && at[1])
            at++;
    return *at ? at + 1 : at;
}

/* The id as it is spelled, if that is safe to send back: a string, or an integer of any size. */
static char *copy_id(const char *at)
{
    size_t length = *at == '"' ? (size_t)(skip_string(at) - at) : strcspn(at, ",} \t\r\n");
    g_autofree char *id = g_strndup(at, length);
    g_autoptr(json_t) parsed = json_parse(id, length, NULL);
    bool valid = json_is_string(parsed) || g_regex_match_simple("^-?(0|[1-9][0-9]*)$", id, 0, 0);
    return valid ? g_steal_pointer(&id) : NULL;
}

/* A model reads a tool's failure and can mend its call; it never sees a protocol error. */
static char *answer_request(const char *id, bool calls_tool, const char *cause)
{
    g_autoptr(json_t) message = json_text(cause);
    g_autofree char *quoted = json_compact(message);
    if (id && calls_tool)
        return g_strdup_printf("{\"jsonrpc\":\"2.0\",\"id\":%s,\"result\":{\"content\":"
                               "[{\"type\":\"text\",\"text\":%s}],\"isError\":true,"
                               "\"resultType\":\"complete\"}}",
                               id, quoted);
    return g_strdup_printf("{\"jsonrpc\":\"2.0\",\"id\":%s,\"error\":{\"code\":%d,\"message\":%s}}",
                           id ? id : "null", RPC_PARSE_ERROR, quoted);
}

/* From an object's opening brace past its end. Adds an answer if the object has an id. */
static const char *skim_request(const char *at, const char *cause, GPtrArray *answers)
{
    g_autofree char *id = NULL;
    bool calls_tool = false;
    size_t depth = 0;
    do {
        const char *next = *at == '"' ? skip_string(at) : at + 1;
        if (*at == '{' || *at == '[') {
            depth++;
        } else if (*at == '}' || *at == ']') {
            depth--;
        } else if (*at == '"' && depth == 1 && *skip_blanks(next) == ':') {
            const char *value = skip_blanks(skip_blanks(next) + 1);
            if (!id && strncmp(at, "\"id\"", strlen("\"id\"")) == 0)
                id = copy_id(value);
            if (strncmp(at, "\"method\"", strlen("\"method\"")) == 0)
                calls_tool = g_str_has_prefix(value, "\"tools/call\"");
        }
        at = next;
    } while (*at && depth > 0);
    if (id)
        g_ptr_array_add(answers, answer_request(id, calls_tool, cause));
    return at;
}

char *mcp_answer_unreadable(const char *line, const char *cause)
{
    g_autoptr(GPtrArray) answers = g_ptr_array_new_with_free_func(g_free);
    const char *at = skip_blanks(line);
    bool is_batch = *at == '[';
    if (*at == '{')
        skim_request(at, cause, answers);
    while (is_batch && (at = strchr(at, '{')))
        at = skim_request(at, cause, answers);
    if (answers->len == 0)
        return answer_request(NULL, false, cause);
    g_ptr_array_add(answers, NULL);
    g_autofree char *joined = g_strjoinv(",", (char **)answers->pdata);
    return is_batch ? g_strdup_printf("[%s]", joined) : g_steal_pointer(&joined);
}
