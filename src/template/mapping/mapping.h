/*
 * A source and a mapping give the rows to write. The mapping knows template columns only by the
 * keys that its author gave them; the caller resolves those. docs/mappings.md has the syntax.
 */
#pragma once

#include "check/finding.h"
#include "source/records.h"

extern const Param MAPPING_JOIN[], MAPPING_GROUP[];

/* The arguments that mapping_apply reads, for use inside a tool's list of Params. */
// clang-format off
#define MAPPING_PARAMS \
    {"source", PARAM_TEXT}, \
    {"mapping", PARAM_OBJECT, "{\"A\": \"title\"}. More: help mappings"}, \
    {"proposal", PARAM_FLAG, "Sure proposals, changed by mapping; null drops"}, \
    {"expand", PARAM_TEXT, "A list such as Size: a row per item", .list_depth = 1}, \
    {"where", PARAM_TEXT, "Lua filter: stock > 0"}, \
    {"join", PARAM_OBJECT, "Adds fields: [{source, key, other_key}]", .list_depth = 1, .fields = MAPPING_JOIN, .opaque = true}, \
    {"group", PARAM_OBJECT, "Parent rows: {by: FIELD, parent: MAPPING}", .fields = MAPPING_GROUP, .opaque = true}, \
    {"source_options", PARAM_OBJECT, "How to read the source", .fields = SOURCE_SETTINGS, .unlisted = true}
// clang-format on

typedef struct {
    const char *source, *key;
    bool *matched; /* For each record. */
    int unmatched; /* Among the records that are written: their joined fields stay empty. */
    int unused;    /* The other source's records that no record asked for. */
} Join;

/* A value that a rule's table was meant to know, and does not; or a cell that is undecided. */
typedef struct {
    int row, place;    /* In the mapped rows and columns. */
    const char *value; /* Interned. NULL for an undecided cell. */
} NewValue;

/*
 * Text is spelled as in a clean file ("1234.50", "2026-12-31"), and whether it becomes a number or
 * a date is for the writer to decide, as with rows given by hand. Numbers come only from typed
 * sources and from calculation. An empty value means that there is nothing to write.
 */
typedef struct {
    GPtrArray *columns; /* The template columns as the mapping names them. */
    bool *keep_text;    /* For each column: the mapping asks that its text stay text. */
    int row_count;
    Value *values;       /* Row by row. */
    GArray *families;    /* For each row, an int that one product's rows share; 0 for none. */
    Records *records;    /* After any expand and join. Their rows last until mapping_apply. */
    int records_dropped; /* By `where`. */
    GArray *joins;       /* Join */
    GArray *new_values;  /* NewValue */
    /* Without sheet or cells. One about a column has that column's key as details["column"]. */
    Findings *findings;
    /*
     * For the final report: {"source", "records", "notes": [TEXT], "untranslated": [TEXT],
     * "unused_fields": [NAME], "columns": [{"column": KEY, "from": TEXT, "sample"?, "item"?,
     * "is_constant"?, "conversion"?, "written_by_model"?}]}. The last is true for a constant, a
     * table or an expression. A column also has its "rule" in the long form, the "joined_sources"
     * that it reads as an object's keys, and the values that "passed" a table, unless they are
     * many. A rule that asks adds "decided" and "decisions": [TEXT].
     */
    json_t *provenance;

    Arena text; /* Private, like the next. */
    GPtrArray *sources;
} Mapped;

/* `arguments` holds checked MAPPING_PARAMS, among others. `flags` is job->source_options, or NULL.
 * It takes `opened`, which is the source if the caller has read it already, else NULL. */
Mapped *mapping_gather(Root *root, const json_t *arguments, const json_t *flags, Records *opened,
                       GError **error);
/* The source of a call or of one of its joins, as the two functions here read it. */
Records *mapping_open_source(Root *root, const json_t *reader, const json_t *flags, GError **error);

/* Gives the values of the AskingColumns, once those of the other columns are made. */
typedef struct {
    bool (*settle)(void *data, Mapped *mapped, const GPtrArray *asking, GError **error);
    void *data;
} MappingAsker;

/* Makes the rows from those records. The mapping's rules that ask get their answers added. */
bool mapping_apply(Mapped *mapped, const json_t *arguments, MappingAsker asker, GError **error);
void mapped_free(Mapped *mapped);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mapped, mapped_free)

static inline const Value *mapped_row(const Mapped *mapped, int row)
{
    return mapped->values + (size_t)row * mapped->columns->len;
}
