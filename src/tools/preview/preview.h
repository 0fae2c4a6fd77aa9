/*
 * An interview as a screen shows it: what feeds each column, what is open, and the draft's rows
 * with their faults. It holds until the interview takes another answer.
 */
#pragma once

#include "tools/interview/interview.h"

typedef struct Preview Preview;

/* Writes and checks a draft. One that cannot be written leaves no rows, and a question. */
Preview *preview_new(Interview *interview, GError **error);
void preview_free(Preview *preview);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Preview, preview_free)

/*
 * A marketplace's report on an upload, as a list that can be kept. `products` has the name of the
 * product in each of the upload's rows, by the row's number.
 */
json_t *objections_read(GBytes *report, const char *name, const Survey *upload,
                        const json_t *products, GError **error);
/* Shows each of those on its cell, until that is changed. They must outlive the preview. */
void preview_add_objections(Preview *preview, const json_t *objections);

/* {"counts", "columns", "fields", "notes", "questions", "objections"} */
json_t *preview_to_json(Preview *preview);
/* Whether an open question must be answered before even the ready products can be stored. */
bool preview_is_blocked(const Preview *preview);
/* Whether some products have faults, or wait for a variant that has. */
bool preview_holds_back(const Preview *preview);
/* The names of the others, from the top down. */
GPtrArray *preview_ready_products(Preview *preview);
/* The names of all, in the catalogue's order. Borrowed; NULL without a draft. */
GPtrArray *preview_products(Preview *preview);

typedef struct {
    const char *view;   /* "all", "faults", "changed", "rejected" or "model". */
    int question;       /* Only the rows of this open question, from 1; or 0. */
    const char *search; /* Only the rows that hold this text; or "". */
} RowChoice;

/* {"total", "rows": [{"row", "state", "cells": {COLUMN: {"text", "marks"}}}]}, from `first` on. */
json_t *preview_rows(Preview *preview, RowChoice choice, guint first, guint count, GError **error);
/* {"text", "faults", "objections", "marks", "like", "list_size"} */
json_t *preview_cell(Preview *preview, Address at, GError **error);
/*
 * {"size", "entries"}: those that fit the terms, of an open question (from 1), or else of the
 * cell's dropdown list. Row 0 is the first product's.
 */
json_t *preview_entries(Preview *preview, int question, Address at, const char *terms,
                        GError **error);
/* {"total", "values": [{"value", "count", "written", "row", "is_open"}]}, the open ones first. */
json_t *preview_values(Preview *preview, int column, const char *terms, GError **error);

/* An edit of one cell, or of all in its column that hold the same. */
typedef struct {
    GArray *answers;   /* FillAnswer */
    char *old;         /* What the cells hold. */
    GArray *like;      /* Private, like the rest: the places of the cells to change; and */
    GPtrArray *before; /* the texts of the whole column. Both NULL when no rule is tried. */
    int column;
    const char *text;
} Mending;

void mending_clear(Mending *mending);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Mending, mending_clear)

/* Whether a key alone names the correction's product, and its cell holds `old`. */
bool preview_suits_correction(Preview *preview, const FillAnswer *correction, const char *old);

/* Finds the answer that writes `text` there. */
bool preview_plan_mending(Preview *preview, Address at, const char *text, bool all_like,
                          Mending *mending, GError **error);
/*
 * For the preview after that answer. Adds a correction for each like cell that it did not reach,
 * such as one that was corrected before. If it reached other cells too, corrections take its place.
 * False when the answers stay as they are.
 */
bool preview_complete_mending(Preview *preview, Mending *mending);
