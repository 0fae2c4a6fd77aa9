/*
 * A chat is a run of requests to make, edit or ask, each about the last workbook. Its folder has
 * given/ for the user's files, a numbered folder for each request's result, and chat.json:
 *
 *     {"draft": {"kind", "text", "files"},
 *      "turns": [{"kind", "request", "files", "book", "outcome"}, ...],
 *      "failed_jobs": [the folders in which those have left copies of the files]}
 *
 * "book" is the workbook that a turn starts from, and an outcome's "result" the one that it made;
 * both are paths within the folder. A turn has no outcome while it runs, or if xlmason was killed.
 */
#pragma once

#include "web/call.h"

#define CHAT_KIND "chat"
#define CHAT_GIVEN "given"

/* While one is open, no other thread can open any. */
typedef struct {
    char *folder;
    json_t *state, *draft, *turns;
} WebChat;

bool web_chat_open(WebChat *chat, const char *id, GError **error);
bool web_chat_save(const WebChat *chat, GError **error);
void web_chat_close(WebChat *chat);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WebChat, web_chat_close)

/* A copy in which the outcomes about an encrypted workbook are unsealed. */
json_t *web_chat_turns(const WebChat *chat, GError **error);

/* The state alone, without counting as a use. */
json_t *web_chat_peek(const char *id);

/* Starts the job for the last of the turns, which records its outcome when it ends. */
bool web_chat_start_job(const char *id, const WebChat *chat, GError **error);
