/* How a spec's formula names a column or a figure, and which one that is. */
#pragma once

#include "spec/blueprint.h"

typedef struct {
    char *table, *name; /* The first may be NULL. */
    bool this_row;
} Mention;

static inline void mention_clear(Mention *mention)
{
    g_free(mention->table);
    g_free(mention->name);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Mention, mention_clear)

typedef struct {
    SpecTable *table;
    SpecColumn *column; /* NULL when there is none. */
} Target;

bool mention_is_word_byte(char byte);
const char *mention_skip_word(const char *at);
/* Past the closing quote, or at the end. */
const char *mention_skip_quoted(const char *at);

/* Reads Table[Name], [Name] or a bare name that the spec has, and returns its end; or NULL. */
const char *mention_read(Blueprint *blueprint, const FormulaSite *place, const char *at,
                         Mention *mention);

/* `avoid_self` is for wherever a column that named itself would be circular. */
Target mention_column(Blueprint *blueprint, const FormulaSite *place, const Mention *mention,
                      bool avoid_self, GError **error);
/* The one on the place's own sheet, if there are several; NULL for none. */
Figure *mention_figure(Blueprint *blueprint, const FormulaSite *place, const char *name);
