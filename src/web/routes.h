/* The table of all that the page may ask for. */
#pragma once

#include "web/call.h"

/* The route for a request, with what stood for its stars in *parts; or NULL. */
const WebRoute *web_route_find(const char *method, const char *path, char ***parts);
