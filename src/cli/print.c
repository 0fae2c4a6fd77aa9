/* Output that cannot steer a terminal. */
#include "base/text.h"
#include "base/watch.h"
#include "cli/command.h"

#include <stdio.h>
#include <unistd.h>

static void print_harmlessly(FILE *stream, const char *text)
{
    progress_end();
    g_autoptr(GString) harmless = g_string_new(NULL);
    text_append_printable(harmless, text);
    fputs(harmless->str, stream);
}

void print_text(const char *text)
{
    if (isatty(STDOUT_FILENO))
        print_harmlessly(stdout, text);
    else
        fputs(text, stdout);
}

void print_json(const json_t *json)
{
    g_autofree char *text = isatty(STDOUT_FILENO) ? json_pretty(json) : json_compact(json);
    print_text(text);
    print_text("\n");
}

void print_notice(const char *format, ...)
{
    g_autofree char *text = FORMATTED(format);
    g_autofree char *line = g_strconcat(text, "\n", NULL);
    fflush(stdout);
    print_harmlessly(stderr, line);
}

void print_findings(const Findings *findings)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    for (int severity = SEVERITY_ERROR; severity >= SEVERITY_NOTE; severity--)
        EACH (const Finding, finding, findings) {
            if ((int)finding->severity != severity)
                continue;
            g_string_append(lines, finding->sheet ? finding->sheet : "workbook");
            if (!range_is_empty(finding->cells))
                g_string_append_printf(lines, "!%s", range_name(finding->cells).text);
            g_string_append_printf(lines, ": %s: %s [%s]\n", severity_name(finding->severity),
                                   finding->message, finding_code_info(finding->code)->name);
        }
    print_text(lines->str);
}
