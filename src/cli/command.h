/* Commands as data: parsing, help, the man page and completion all derive from this table. */
#pragma once

#include "base/json.h"
#include "check/finding.h"

typedef enum { EXIT_DONE, EXIT_FINDINGS, EXIT_USAGE, EXIT_MODEL, EXIT_NOTHING_TO_DO } ExitStatus;

/* A list of these ends with {0}. */
typedef struct {
    const char *name;  /* Without "--". */
    const char *value; /* "FILE"; "SOURCE..." takes several; "a|b" is a choice; "N" a whole number;
                          NULL makes a flag. */
    const char *help;
    char letter;
    bool repeats;    /* It may be given again, each time with one value. */
    bool takes_zero; /* For "N". */
} Option;

typedef struct {
    int count; /* The arguments that are not options. */
    char **arguments;
    json_t *options; /* By name, "-" as "_": text, an integer, true, or a list of texts. */
} Invocation;

/* The values of an option that takes several; free them with g_strfreev. */
char **invocation_list(const Invocation *invocation, const char *name);

typedef struct {
    const char *name;
    const char *arguments; /* "BOOK SENTENCE" */
    int least, most;       /* How many; a `most` of -1 passes all after the first on unparsed. */
    const char *summary;
    const char *details;  /* May be NULL. */
    const char *examples; /* One command line a line. */
    const Option *options;
    const Option *shared_options; /* More, which other commands have too; may be NULL. */
    bool is_job;
    /* When it sets *error, that is printed and decides the status. */
    ExitStatus (*run)(const Invocation *invocation, GError **error);
} Command;

/* Ends with NULL. */
const Command *const *commands_all(void);

/* To standard output. On a terminal, control characters are made harmless. */
void print_text(const char *text);
void print_json(const json_t *json);
/* A line on standard error, always made harmless. */
void print_notice(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* One line each. */
void print_findings(const Findings *findings);

/* The -o option, or else an unused name in the current folder: STEM-OF-`like` + SUFFIX + EXTENSION.
 */
char *output_path(const Invocation *invocation, const char *like, const char *suffix,
                  const char *extension);
