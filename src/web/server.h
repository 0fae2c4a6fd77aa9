/* The local page's server. It answers on threads of its own, and on loopback only. */
#pragma once

#include "base/error.h"

typedef struct WebServer WebServer;

/* Port 0 takes a free one. */
WebServer *web_server_start(int port, GError **error);
/* With the token. */
char *web_server_address(const WebServer *server);
/* Cancels all work, and waits for it. */
void web_server_stop(WebServer *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WebServer, web_server_stop)
