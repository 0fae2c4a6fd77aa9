/*
 * A list as someone would choose from it. An entry has the value that its cell gets, and a name,
 * which for a category is a path: "1048 - Home / Decor / Clocks" is Clocks, in Home > Decor.
 */
#pragma once

#include "template/choices.h"

typedef struct {
    char *value;
    char *shown; /* The value, after its name if another sheet gives one: "Home > Clocks (1048)". */
    char **path; /* At least one level. */
    guint depth;
} MenuEntry;

typedef struct {
    GPtrArray *entries;
    GHashTable *by_text;     /* Private, like the next. */
    struct MenuIndex *index; /* Made for the first search. */
} Menu;

Menu *menu_new(void);
/* `names` are its levels, from the widest. With NULL they are read from the value. */
void menu_add(Menu *menu, const char *value, char *const *names);
/* After the last entry: parts the names into levels, if most of them are paths. */
void menu_finish(Menu *menu);
void menu_free(Menu *menu);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Menu, menu_free)

/* By its value, as it is shown, or by a path that no other has; case aside. Else NULL. */
const MenuEntry *menu_find(const Menu *menu, const char *text);

static inline const char *menu_entry_name(const MenuEntry *entry)
{
    return entry->path[entry->depth - 1];
}

/* What can be chosen in one step: an entry, or all those below one level of their paths. */
typedef struct {
    char *name;   /* No other branch of the step has it. */
    char *within; /* The levels above, or "". */
    GPtrArray *entries;
} MenuBranch;

/* The MenuBranches at the first level where these entries differ. */
GPtrArray *menu_branches(const GPtrArray *entries);
/* A MenuBranch for each entry. */
GPtrArray *menu_leaves(const GPtrArray *entries);

/* Searching, in shortlist.c. */

typedef struct {
    const char *name;        /* What the product is, in the list's own language; or NULL. */
    const char *text;        /* The product's own words; or NULL. */
    const GPtrArray *within; /* The only entries that will do; or NULL. */
} MenuQuery;

/* The entries that share words with the query, the likeliest first. There may be none. */
GPtrArray *menu_shortlist(Menu *menu, MenuQuery query, guint most);
void menu_index_free(struct MenuIndex *index);
