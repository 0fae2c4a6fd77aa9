/* The same question about several products, in as few requests as the model can follow. */
#pragma once

#include "agent/spending.h"
#include "model/model.h"
#include "template/decision/decision.h"

/* One column's requests. */
typedef struct {
    Model *model;
    Spending *spending;
    const Listener *listener;
    ColumnDecisions *column;
    int total, settled; /* Of its decisions, for the progress. */
    int garbled;        /* Replies in a row that held no answer. */
    GError *error;      /* No further request is made. */
} Batcher;

/* A decision on its way through the steps. */
typedef struct {
    Decision *decision;
    char *name;          /* What the model says that the product is, or that its text states. */
    char *quote;         /* The product's own words for that. */
    char *answer;        /* One that is not settled yet. */
    GPtrArray *branches; /* The MenuBranches that it is to choose from next, or NULL. */
    GPtrArray *scope;    /* The entries that a walk through the tree has come to, or NULL. */
    bool has_answered;   /* The last choice. */
} Inquiry;

typedef struct {
    const char *request; /* Follows the column's description, and is the same for all products. */
    /* Adds the product's part of the question, and the properties of its answer. */
    void (*pose)(const Batcher *batcher, const Inquiry *inquiry, const void *data, GString *text,
                 json_t *properties);
    void (*take)(Batcher *batcher, Inquiry *inquiry, const void *data, const json_t *reply);
    const void *data;
} BatchStep;

/* An inquiry about which the model gives no whole reply is not passed to `take`. */
void batch_ask(Batcher *batcher, const BatchStep *step, const GPtrArray *inquiries);

/* After a failure, or several replies in a row without an answer. */
bool batch_has_stopped(const Batcher *batcher);

/* A model on the user's own machine reads slowly, and loses its place among many products. */
bool batch_model_is_small(const Model *model);
/* The most products in one request. */
int batch_size(const Model *model);
/* What each request about the column begins with. */
GString *batch_describe_column(const ColumnDecisions *column);
/* The product's fields, one to a line, and cut short unless they are to be rewritten. */
void batch_describe_product(const Batcher *batcher, const Decision *decision, GString *text);
void batch_tell_progress(const Batcher *batcher);
