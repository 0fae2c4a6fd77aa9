/* What the files of this room share. */
#pragma once

#include "template/decision/decision.h"
#include "template/mapping/asking.h"
#include "template/rules.h"
#include "template/survey/requirements.h"

/* A copy of the template, with one free row in which to try what a list depends on. */
typedef struct {
    const Survey *survey;
    Requirements *requirements;
    Book *copy;
    Survey *trial;
    Rules *rules;
    const Mapped *mapped;
    int *columns; /* Of the mapping's places. */
} DecisionForm;

bool decision_form_init(DecisionForm *form, const DecisionWork *work, const Mapped *mapped,
                        GError **error);
void decision_form_clear(DecisionForm *form);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DecisionForm, decision_form_clear)

/* What the column is and wants, with no decisions yet. Refuses one that must never be asked. */
ColumnDecisions *decision_form_column(DecisionForm *form, const AskingColumn *asking,
                                      int key_column, GError **error);

/* The mapping's places on whose values the column's list depends, as ints. */
GArray *decision_form_inputs(DecisionForm *form, int place);
bool decision_form_has_dropdown(DecisionForm *form, int place);
/* The column's list for one of the mapping's rows. It is NULL when that row has none. */
bool decision_form_menu(DecisionForm *form, const AskingColumn *asking, int row, Menu **menu,
                        GError **error);

/* Gives the column's entry in the provenance, and any findings. */
void decisions_account(const ColumnDecisions *column, const AskingColumn *asking, Mapped *mapped);
