/*
 * Who may use the server. Any program on this machine can reach its port, and any web site can
 * make the browser send to it, so each request must prove that it comes from the user's own page.
 */
#pragma once

#include "base/error.h"

typedef struct {
    int port;
    char *token;       /* In the address that is printed. */
    char *cookie_name; /* Browsers keep cookies by host, whatever the port. */
    char *cookie;
} WebGuard;

WebGuard web_guard_new(int port);
void web_guard_clear(WebGuard *guard);

/* What a request shows. Any but the method may be NULL. */
typedef struct {
    const char *method;
    const char *host, *origin, *fetch_site; /* Its headers Host, Origin and Sec-Fetch-Site. */
    const char *cookie, *token;
} WebVisitor;

typedef enum { WEB_REFUSE, WEB_GIVE_COOKIE, WEB_ADMIT } WebVerdict;

WebVerdict web_guard_judge(const WebGuard *guard, const WebVisitor *visitor);
