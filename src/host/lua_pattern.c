/*
 * Lua's matcher backtracks, and calls nothing through which it could be stopped. So a search that
 * might be long is rehearsed first: by Lua itself, on a thread that can be cancelled at any
 * instruction, in a scratch state that is then thrown away unread. What ends there ends here.
 */
#include "host/lua_pattern.h"

#include "base/limits.h"

#include <ctype.h>
#include <pthread.h>

#define SHORT_SEARCH_STEPS 1e9 /* A second or two at worst, which a script may overrun. */
#define BETWEEN_CHECKS (10 * G_TIME_SPAN_MILLISECOND)

typedef struct {
    lua_State *scratch;
    GHashTable *blocks; /* Its memory. A state that was cut off cannot be closed. */
    size_t bytes;
    int status;
    GAsyncQueue *finished;
} Rehearsal;

/* With the letter s, since "%%s*" repeats that. */
static size_t longest_blank(const char *text, size_t length)
{
    size_t longest = 0;
    for (size_t i = 0, run = 0; i < length; i++) {
        run = isspace((unsigned char)text[i]) || text[i] == 's' ? run + 1 : 0;
        longest = MAX(longest, run);
    }
    return longest;
}

/*
 * An upper bound: the ways to share the text among the start and the repeats. Trimming is the
 * commonest search of long text, so "%s*" counts only for what it can take.
 */
static double most_steps(const char *text, size_t size, const char *pattern, size_t length)
{
    double steps = (size + 1.0) * length;
    int shares = 1;
    for (size_t i = 0; i < length && steps <= SHORT_SEARCH_STEPS; i++) {
        bool scans = pattern[i] == '%' && strchr("b123456789", pattern[i + 1]);
        if (i >= 2 && memcmp(pattern + i - 2, "%s*", 3) == 0) {
            steps *= longest_blank(text, size) + 1.0;
        } else if (scans || strchr("*+-?", pattern[i])) {
            shares++;
            steps *= ((double)size + shares) / shares;
        }
    }
    return steps;
}

static void *allocate(void *data, void *block, size_t old_size, size_t size)
{
    Rehearsal *rehearsal = data;
    size_t others = rehearsal->bytes - (block ? old_size : 0);
    if (size > MAX_LUA_BYTES - others)
        return NULL;
    /* Only here does the thread touch what others share. */
    static _Thread_local int cancel_type;
    pthread_setcanceltype(PTHREAD_CANCEL_DEFERRED, &cancel_type);
    g_hash_table_steal(rehearsal->blocks, block);
    void *moved = g_realloc(block, size);
    if (moved)
        g_hash_table_add(rehearsal->blocks, moved);
    rehearsal->bytes = others + size;
    pthread_setcanceltype(cancel_type, NULL);
    return moved;
}

/* Runs in the scratch state, and copies the call that the script's own state holds. */
static int repeat_search(lua_State *scratch)
{
    lua_State *lua = lua_touserdata(scratch, 1);
    bool replaces = lua_toboolean(scratch, 2);
    lua_pushcfunction(scratch, lua_tocfunction(lua, lua_upvalueindex(1)));
    for (int i = 1; i <= 4; i++) {
        if (i == 3 && replaces)
            lua_pushliteral(scratch, "");
        else if (lua_type(lua, i) == LUA_TSTRING)
            lua_pushlstring(scratch, lua_tostring(lua, i), lua_rawlen(lua, i));
        else if (lua_isinteger(lua, i))
            lua_pushinteger(scratch, lua_tointeger(lua, i));
        else if (lua_toboolean(lua, i))
            lua_pushnumber(scratch, lua_tonumber(lua, i));
        else
            lua_pushnil(scratch);
    }
    lua_call(scratch, 4, 1);
    /* gmatch searches when its iterator is called. */
    for (bool more = lua_isfunction(scratch, -1); more; lua_pop(scratch, 1)) {
        lua_pushvalue(scratch, -1);
        lua_call(scratch, 0, 1);
        more = !lua_isnil(scratch, -1);
    }
    return 0;
}

static void *rehearse(void *data)
{
    Rehearsal *rehearsal = data;
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL); // NOLINT(cert-pos47-c)
    rehearsal->status = lua_pcall(rehearsal->scratch, 2, 0, 0);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    g_async_queue_push(rehearsal->finished, rehearsal);
    return NULL;
}

void lua_pattern_rehearse(lua_State *lua, bool replaces)
{
    lua_state_check_time(lua);
    size_t size, length;
    const char *text = luaL_checklstring(lua, 1, &size);
    const char *pattern = luaL_checklstring(lua, 2, &length);
    if (most_steps(text, size, pattern, length) <= SHORT_SEARCH_STEPS)
        return;
    Rehearsal rehearsal = {.blocks = g_hash_table_new_full(NULL, NULL, g_free, NULL),
                           .status = LUA_ERRMEM,
                           .finished = g_async_queue_new()};
    rehearsal.scratch = lua_newstate(allocate, &rehearsal);
    lua_pushcfunction(rehearsal.scratch, repeat_search);
    lua_pushlightuserdata(rehearsal.scratch, lua);
    lua_pushboolean(rehearsal.scratch, replaces);
    pthread_t thread;
    if (pthread_create(&thread, NULL, rehearse, &rehearsal) == 0) {
        bool finished = false;
        while (!finished && !lua_state_must_stop(lua))
            finished = g_async_queue_timeout_pop(rehearsal.finished, BETWEEN_CHECKS);
        if (!finished)
            pthread_cancel(thread);
        pthread_join(thread, NULL);
    }
    g_hash_table_unref(rehearsal.blocks);
    g_async_queue_unref(rehearsal.finished);
    lua_state_check_time(lua);
    /* Any other error, such as a malformed pattern, is met again at the same point. */
    if (rehearsal.status == LUA_ERRMEM)
        luaL_error(lua, "not enough memory for this search");
}
