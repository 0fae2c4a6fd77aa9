/*
 * How a message names an option. Each door has its own spelling: --decimal comma at the command
 * line, and source_options.decimal: "comma" for a tool, a model or MCP. The name is spelled as the
 * message is written, so no finished message, with users' text in it, is ever rewritten.
 */
#pragma once

typedef struct {
    char text[120];
} OptionName;

/* `argument` is the path among a tool's arguments. `value` may be NULL. */
OptionName option_name(const char *argument, const char *value);
/* For a "%s": SOURCE_OPTION("decimal", "comma"), SOURCE_OPTION("encoding", NULL). */
#define SOURCE_OPTION(name, value) (option_name("source_options." name, value).text)

typedef OptionName (*OptionSpeller)(const char *argument, const char *value);
/* Sets this thread's speller, NULL for a tool's arguments, and returns the one before. */
OptionSpeller option_speller_use(OptionSpeller speller);
