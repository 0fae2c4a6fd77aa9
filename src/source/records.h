/*
 * A source as named fields and rows: CSV, TSV, JSON, JSON Lines, XML, a workbook's sheet, a saved
 * page, or a folder of these. Values are as the file spells them, except that a workbook's dates
 * are ISO 8601 text. source/field.h reads a field's numbers and dates, however they are spelled.
 */
#pragma once

#include "base/arena.h"
#include "host/root.h"
#include "source/settings.h"

typedef struct Page Page;

/* Read the fields freely. */
typedef struct {
    char *name;        /* The path, for messages. */
    const char *kind;  /* "csv", "json", "xml", "workbook", "page" or "folder". */
    GPtrArray *fields; /* Names, trimmed and distinct; a nested one is "offer.price". */
    int count;         /* Rows. */
    GPtrArray *notes;  /* Sentences about how it was read: a skipped title, an encoding. */
    const SourceSettings *settings;
    GPtrArray *pages; /* Page, for each page among its files. */
    bool had_totals;  /* Rows that summed up the others were left out. */
    char *password;   /* Of the encrypted workbook that they came from, or NULL. */

    /* Private to source/. */
    int other_owners;
    int family_count;
    bool may_have_guards; /* Some value may be guarded or noisy, as source/shape/ has it. */
    GArray *rows;
    GHashTable *field_places;
    GArray *traits;
    bool expanded; /* A page's rows are no longer its declared variants. */
    struct ColumnEvidence *evidence;
    GHashTable *plain_texts; /* By their markup, for records that are mapped again. */
    Arena text, cells, evidence_text;
} Records;

/* `settings` comes from source_settings, or is NULL. See also root_keep_readings. */
Records *records_open(Root *root, const char *path, const SourceSettings *settings, GError **error);
Records *records_parse(GBytes *file, const char *name, const SourceSettings *settings,
                       GError **error);
/* One more owner, who frees them too. */
static inline Records *records_share(Records *records)
{
    records->other_owners++;
    return records;
}
void records_free(Records *records);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Records, records_free)

typedef struct {
    Value *values;
    int count;
    int line;   /* Its row in the file, from 1. */
    int page;   /* Its place in `pages` plus one, or 0. */
    int family; /* The same for all of one product's variants; 0 for a record that is alone. */
} Record;

/* Rows and fields count from 0. Text lives as long as the records. */
static inline const Record *records_row(const Records *records, int row)
{
    return &g_array_index(records->rows, Record, row);
}

static inline Value records_value(const Records *records, int row, int field)
{
    const Record *record = records_row(records, row);
    return field < record->count ? record->values[field] : value_empty();
}

static inline int records_field_count(const Records *records)
{
    return (int)records->fields->len;
}

static inline const char *records_field_name(const Records *records, int field)
{
    return records->fields->pdata[field];
}

/* By exact name, else the only one that matches with case, spacing and accents aside; or -1. */
int records_find(const Records *records, const char *name);
/* The same, with an error that names the nearest field. */
int records_require(const Records *records, const char *name, GError **error);

/* Leaves out the subtotals and the total, with a note. A table whose header was found has none. */
void records_drop_totals(Records *records);

/* As html_to_plain. Records with several owners remember it, since each draft asks again. */
char *records_plain_text(Records *records, const char *markup);

/* Whether the field's values are JSON arrays, as text. */
bool records_is_list(const Records *records, int field);
/* The items of a value: a list's, or those of a text split at `separator` (NULL to find one). */
json_t *records_items(const Records *records, int field, Value value, const char *separator);

/* Building, for the readers. */

typedef struct {
    bool is_list;
    bool is_gallery;  /* A list of images that the file has one a row: it stands for its first. */
    bool is_merged;   /* Some of its cells were merged over rows. */
    bool is_repeated; /* An expansion gave one record's value to each of its rows. */
    bool machine_written;  /* Its numbers have a decimal point, whatever the locale. */
    const char *separator; /* Between the items of its texts, once that was asked; "" for none. */
    Records *origin;       /* For a joined field: the source that decides how it is read. */
    int origin_field;
    const char *ambiguity; /* In a folder: why one of its files leaves this field unsettled. */
} FieldTraits;

Records *records_new(const char *name, const char *kind, const SourceSettings *settings);
/* The field of exactly this name, added if it is missing. */
int records_ensure_field(Records *records, const char *name);
/* A new field, numbered if the name is taken: "price (2)". */
int records_add_field(Records *records, const char *name);
/* Gives fields the names that the setting "field_names" knows them by. Both names find them. */
void records_restore_names(Records *records);
/* Valid until a field is added. */
FieldTraits *records_traits(const Records *records, int field);
/* A row of `count` empty values to fill in, valid until the next is added. */
Record *records_add_row(Records *records, int count, int line);
static inline Record *records_edit_row(Records *records, int row)
{
    return &g_array_index(records->rows, Record, row);
}
/* `removed` has a flag for each row. */
void records_remove_rows(Records *records, const bool *removed);
/* Widens the row if need be. The value's text must outlive the records. */
void records_set(Records *records, Record *row, int field, Value value);
/* The value with its text trimmed, composed and copied into the records. */
Value records_keep(Records *records, Value value);
/* Sets a field for each scalar and array within `json`, named PREFIX.KEY.KEY. */
void records_set_json(Records *records, Record *row, const char *prefix, const json_t *json);
/* Says it once, however often it is called. */
void records_note(Records *records, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Frees the rows of a source that has been used, but keeps their text. */
void records_drop_rows(Records *records);

/* Whether the field differs among the rows from `first` up to `end`. */
bool records_vary(const Records *records, int first, int end, int field);
