/* A user has one server at a time, since two would each change the same work. */
#pragma once

#include "base/error.h"

/*
 * Makes this process that one until it ends, or else sets *running to the address of the one that
 * is. Fails if that one is not on the wanted port, which is 0 for any.
 */
bool web_instance_claim(int port, char **running, GError **error);
/* These tell later processes the address, and that it is closing. */
bool web_instance_publish(const char *address, GError **error);
void web_instance_withdraw(void);

/* Whether the page's Quit was pressed. */
bool web_instance_was_quit(void);

/*
 * Other users can read a browser's command line. So it is started with this address, whose token
 * is a ticket that works once, and only for a short while.
 */
char *web_ticket_issue(const char *address, GError **error);
bool web_ticket_redeem(const char *ticket);
