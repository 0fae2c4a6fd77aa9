/* A preview's state, shared by the files of this room. */
#pragma once

#include "template/catalogue.h"
#include "template/rules.h"
#include "tools/interview/state.h"
#include "tools/preview/preview.h"

typedef enum {
    SIGN_FAULT = 1,
    SIGN_ACCEPTED = 2, /* It has a fault that the user lets through. */
    SIGN_REJECTED = 4,
    SIGN_EDITED = 8,
    SIGN_MODEL = 16,
    SIGN_CHANGED = 32,  /* Since the last upload. */
    SIGN_REMARKED = 64, /* The marketplace took it, with a warning. */
} CellSign;

typedef struct {
    int row;        /* In the draft. */
    guint placed;   /* Its place in DraftNotes.placed. */
    unsigned signs; /* Of all its cells, and of the product as a whole. */
    bool is_held;   /* It has a fault, or another variant of its product has. */
    bool is_new;    /* Since the last upload. */
} PreviewRow;

typedef struct {
    const json_t *objection;
    Address at;  /* Zero when the draft has no such product. */
    bool is_met; /* Its cell has changed since. */
} PlacedObjection;

struct Preview {
    Interview *interview;
    const Survey *survey;
    const Feeds *feeds;
    GPtrArray *open;               /* FillQuestion */
    const ReviewedSheet *reviewed; /* NULL without a draft, like the next. */
    Rules *rules;
    GArray *rows;       /* PreviewRow, ascending. */
    guint8 **signs;     /* CellSigns, by column and place in `rows`; NULL for a plain column. */
    GArray *objections; /* PlacedObjection */
    const CatalogueChanges *changes; /* Since the plan's last run, or NULL. */
    GPtrArray *products;             /* Their names, once they are needed; and */
    GHashTable *places;              /* by each name, its row's place plus one. */

    /* A scrolling grid, and someone who types, ask about the same thing again and again. */
    char *choice_key;
    GArray *chosen; /* The places of the rows that were last asked for. */
    Address list_place;
    GPtrArray *list; /* The entries of that cell's dropdown. */
};

static inline PreviewRow *preview_row(const Preview *preview, guint place)
{
    return &g_array_index(preview->rows, PreviewRow, place);
}

static inline Value preview_value(const Preview *preview, guint place, int column)
{
    return sheet_value(preview->reviewed->sheet,
                       (Address){preview_row(preview, place)->row, column});
}

static inline unsigned preview_signs(const Preview *preview, guint place, int column)
{
    return preview->signs[column] ? preview->signs[column][place] : 0;
}

/* The row's place in `rows`, or -1. */
int preview_place(const Preview *preview, int row);
/* The same for a cell that someone names; -1 comes with an error. */
int preview_require(const Preview *preview, Address at, GError **error);
/* Column 0 stands for the product as a whole. */
void preview_sign(Preview *preview, guint place, int column, CellSign sign);
/* The cells with this sign in the column. */
int preview_count_signs(const Preview *preview, int column, CellSign sign);
/* As the cell's number format shows it, on one line and shortened. */
char *preview_shown_text(const Preview *preview, guint place, int column);
/* As someone would type it. */
char *preview_typed_text(const Preview *preview, Address at);

/* The CellFaults that the question is about, borrowed, from the top down. */
GPtrArray *preview_question_faults(const Preview *preview, const FillQuestion *question);
json_t *preview_questions(const Preview *preview);
json_t *preview_columns(Preview *preview);
json_t *preview_fields(const Preview *preview);
json_t *preview_objections(const Preview *preview);
/* Signs the cells that the user changed, and those that a model wrote. */
void preview_sign_authors(Preview *preview);
/* As a correction names the row's product, and back: the row's place, or -1. */
const char *preview_product(Preview *preview, guint place);
int preview_find_product(Preview *preview, const char *name);
/* The open question of this number, from 1. */
const FillQuestion *preview_question(const Preview *preview, int number, GError **error);

/* Equal for a rule's value and the cell that the writer makes of it. */
char *written_key(Value value);
/* The places of the column's cells that hold the same, and are at fault if this one is. */
GArray *preview_like_cells(const Preview *preview, guint place, int column);
