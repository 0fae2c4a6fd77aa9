/*
 * Inside check/: each check reports faults cell by cell. Those that the original also has are then
 * dropped, and the rest are grouped into findings.
 */
#pragma once

#include "base/arena.h"
#include "book/walk.h"
#include "check/check.h"

typedef struct Fault Fault;

/* Words a fault and its fix. Of a group of faults, only one is ever worded. */
typedef char *(*Explainer)(const Fault *fault);

struct Fault {
    FindingCode code;
    Severity severity;
    Sheet *sheet; /* NULL for the whole workbook. */
    Range cells;
    const char *wording; /* Either this or `explain` tells one kind of fault from another. */
    const char *message;
    Explainer explain;
    unsigned subject; /* Faults of one kind, sheet and subject share a fix, and a finding. */
    float amount;     /* The largest speaks for its group. */
    bool incomplete;  /* The check stopped looking for more of its group. */
};

typedef struct {
    Book *book;
    CheckOptions options;
    bool values_only; /* A fill wrote no formula of its own; the gate sees that the rest stayed. */
    GArray *faults;
    Arena arena;
} Checker;

void checker_clear(Checker *checker);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Checker, checker_clear)

/* Whether the options ask for the code. Other faults are not worth looking for. */
bool checker_wants(const Checker *checker, FindingCode code);

/* The result of these two is valid until the next fault is added. */
Fault *fault_add(Checker *checker, FindingCode code, Sheet *sheet, Range cells, const char *format,
                 ...) G_GNUC_PRINTF(5, 6);
/* For faults that may come by the thousand. */
Fault *fault_add_cell(Checker *checker, FindingCode code, Sheet *sheet, Address at,
                      Explainer explain, unsigned subject);

static inline Address fault_address(const Fault *fault)
{
    return (Address){fault->cells.top, fault->cells.left};
}

/* A pivot table's cells are not typed, and cannot be mended one by one. */
void faults_spare_pivots(Checker *checker);
/* Removes one fault for each like it in `known`, wherever that stood. */
void faults_subtract(Checker *checker, const Checker *known);
Findings *faults_to_findings(const Checker *checker);

/* Short forms for messages: a cell's formula as typed, with "=", and its value in quotes. */
char *fault_quote_formula(Sheet *sheet, Address at);
char *fault_quote_value(Sheet *sheet, Address at);

bool text_is_placeholder(const char *text, size_t length);

/* A set of names that ignores letter case. Adding gives false when the name was there. */
GHashTable *name_set_new(void);
bool first_of_its_name(GHashTable *seen, const char *name);

/* The checks. Sheets are loaded and calculated. */

void check_package(Checker *checker);
void check_signature(Checker *checker, Book *book, Book *original);
void check_pivot_sources(Checker *checker, Book *book, Book *original);
/* These two look at the file as it was read, so they come before calculating. */
void check_calculation_chain(Checker *checker);
void check_characters(Checker *checker, Sheet *sheet, const char *part);
/* The parts that `from` links to; and the one link whose id `node` holds. */
void check_links(Checker *checker, Sheet *sheet, const char *from);
void check_link_id(Checker *checker, Sheet *sheet, const char *from, const XmlNode *node);

void check_sheet_structure(Checker *checker, Sheet *sheet);
void check_tables(Checker *checker, Sheet *sheet);
void check_formulas(Checker *checker, Sheet *sheet);
/* What can be told from a formula's text. `owner` starts the messages: "the name Rate". */
void check_formula_text(Checker *checker, Sheet *sheet, Range cells, const char *owner,
                        const char *text);
/* The same and its syntax, for a formula outside any cell; `text` may be NULL. */
void check_syntax(Checker *checker, Sheet *sheet, Range cells, const char *owner, const char *text);
/* On the sheets that are `chosen`, by index; a circle may close on any. `stored` is as it was read.
 */
void check_calculation_problems(Checker *checker, const Book *stored, const bool *chosen);
void check_formula_patterns(Checker *checker, Sheet *sheet);
/* Of one formula, and the line of cells that it is filled into. */
void check_references(Checker *checker, Sheet *sheet, Range filled);
void check_summaries(Checker *checker, Sheet *sheet);
void check_tie_outs(Checker *checker, Sheet *sheet);
void check_values(Checker *checker, Sheet *sheet);
void check_clipping(Checker *checker, Sheet *sheet);
void check_contrast(Checker *checker, Sheet *sheet);
void check_charts(Checker *checker, Sheet *sheet);
void check_printing(Checker *checker, Sheet *sheet);
void check_design(Checker *checker, Sheet *sheet);
