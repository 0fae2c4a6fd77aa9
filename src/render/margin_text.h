/* Inside render/: a printed page's header and footer. */
#pragma once

#include "render/pages.h"
#include "render/scene.h"

/* What their codes stand for. */
typedef struct {
    int number, count; /* The page's number, and the pages in all. */
    bool is_first;     /* Of its sheet. */
    const char *path;  /* Of the workbook. */
    GDateTime *now;
} PageFacts;

/* The canvas's page is scaled as the pagination says. */
void draw_margin_texts(Canvas *canvas, const Pagination *pagination, const PageFacts *facts);
