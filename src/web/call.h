/* One request of the page, and its answer. Calls run at the same time, each on its own thread. */
#pragma once

#include "base/json.h"

typedef struct {
    char **parts;  /* What stood for each "*" of the route's path. */
    json_t *query; /* An object of texts. */
    json_t *body;  /* An object, which is empty when none was sent. */
    char *upload;  /* For a route that takes a file: where it is now. See web_keep_upload. */

    /* The answer: `json`, or else `content`. With neither, it is {}. */
    json_t *json;
    GBytes *content;
    const char *content_type;
    char *download_name; /* Makes the browser save the content. */
} WebCall;

/* A list of these ends with {0}, and has its line in routes.c. A GET must change nothing. */
typedef struct {
    const char *method; /* "GET", "POST" or "DELETE". */
    const char *path;   /* A "*" stands for one whole part between slashes. */
    /* An error becomes the answer {"error": MESSAGE}, with a status by its Failure. */
    bool (*answer)(WebCall *call, GError **error);
    bool takes_file; /* The body is a file, named by ?name=, in place of JSON. */
} WebRoute;

/* Takes `json`. False when that is NULL, so that a failure passes through. */
bool web_answer_json(WebCall *call, json_t *json);
/* Takes `content` likewise. */
bool web_answer_png(WebCall *call, GBytes *content);
/* The file at `path`, to be saved under its own name. */
bool web_answer_download(WebCall *call, const char *path, GError **error);

/* A whole number in the query. */
int web_query_int(const WebCall *call, const char *name, int fallback);

/* Sets an error that is answered with status 404, and returns false. */
bool web_fail_missing(GError **error, const char *what);

void web_call_clear(WebCall *call);
