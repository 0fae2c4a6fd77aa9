/* The matches that this user confirmed in earlier fills, by the column's header. */
#pragma once

#include "base/json.h"

typedef struct {
    char *header; /* The column's label; "Image (2)" for the second with that label. */
    char *field;
    bool refused;    /* The field was proposed, and turned down. */
    json_t *entries; /* The list entries that were chosen, by the source's value. */
} RememberedMatch;

/* RememberedMatches, the latest last. It owns them. */
typedef GPtrArray Remembered;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Remembered, g_ptr_array_unref)

char *remembered_path(void);
Remembered *remembered_new(void);
/* Empty while there is no file. */
Remembered *remembered_load(GError **error);
bool remembered_save(const Remembered *remembered, GError **error);
/* As the file has them. */
json_t *remembered_to_json(const Remembered *remembered);

/* Makes this pair the latest, keeping any entries that it had. */
RememberedMatch *remembered_add(Remembered *remembered, const char *header, const char *field);
/* Removes the matches with this header or field, and counts them. */
unsigned remembered_forget(Remembered *remembered, const char *name);
