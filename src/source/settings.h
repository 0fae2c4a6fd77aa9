/* What the user says of how a source is read. Whatever is left at zero is detected. */
#pragma once

#include "base/params.h"

/* As a tool call, a plan or a spec states them. */
extern const Param SOURCE_SETTINGS[];

enum { HEADER_ROW_NONE = -1 };

typedef struct {
    char decimal;    /* '.' or ','. */
    char date_order; /* What a date starts with: 'd', 'm' or 'y'. */
    char delimiter;
    int header_row; /* From 1, or HEADER_ROW_NONE. */
    const char *encoding, *sheet, *records_path;
    const char **text_fields, **number_fields; /* Each ends with NULL. */
    bool as_is; /* Each row is a record, with the values that it has: source/shape/ is skipped. */
    const char *expanded; /* Interned. The list that a mapping will expand, which stays whole. */
    json_t *stated; /* The same as SOURCE_SETTINGS, for saving in a plan. It owns the texts. */
} SourceSettings;

/* Those `given` by a tool call or a plan, overruled by the user's `flags`. Either may be NULL. */
SourceSettings *source_settings(const json_t *given, const json_t *flags, GError **error);
void source_settings_unref(const SourceSettings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SourceSettings, source_settings_unref)
