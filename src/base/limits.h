/* Every size limit. docs/limits.md states them for users. */
#pragma once

#include <stddef.h>

/* Excel's own. */
#define MAX_ROWS 1048576
#define MAX_COLUMNS 16384
#define MAX_CELL_TEXT 32767 /* UTF-16 units. */
#define MAX_FORMULA_TEXT 8192
#define MAX_ARGUMENTS 255
#define MAX_FORMULA_STRING 255 /* Text in quotes. */
#define MAX_SHEET_NAME 31
#define MAX_INLINE_LIST 255
#define MAX_CELL_STYLES 65490

/* Ours. */
#define MAX_FILE_BYTES ((size_t)2 << 30)
#define MAX_MEMORY_PERCENT 75 /* Of the machine's, or the container's. */
#define MAX_KEPT_DAYS 14      /* For a job's folder, and for what undo brings back. */
#define MAX_ZIP_ENTRIES 65535
#define MAX_PACKING_RATIO 200                      /* Unpacked size to file size. */
#define MAX_DENSE_FILE_BYTES ((size_t)1 << 30)     /* Unpacked, of a file past that ratio. */
#define MAX_STREAMED_PART_BYTES ((size_t)16 << 30) /* A sheet or the shared strings, unpacked. */
#define MAX_WHOLE_PART_BYTES ((size_t)256 << 20)   /* Any other part, unpacked. */
#define MAX_ROW_BYTES ((size_t)64 << 20)           /* The XML of one row or shared string. */
#define MAX_PAGE_BYTES ((size_t)32 << 20)          /* A web page. */
#define MAX_PAGE_OPEN_TAGS 30000                   /* Tags that a page leaves unclosed at once. */
#define MAX_PAGE_VARIANTS 20000                    /* That one page declares. */
#define MAX_SOURCE_CELLS ((size_t)64 << 20)        /* Records times fields. */
#define MAX_DOWNLOAD_BYTES ((size_t)128 << 20)
#define MAX_DOWNLOAD_SECONDS 120
#define MAX_DOWNLOAD_REDIRECTS 5
#define MAX_XML_DEPTH 256
#define MAX_XML_ELEMENTS 5000000                /* In one part, cells and shared strings aside. */
#define MAX_WRITTEN_CELLS 50000000              /* Cells that one operation sets or styles. */
#define MAX_SCRIPT_BOOK_BYTES ((size_t)1 << 30) /* Cells and text that a confined script sets. */
#define MAX_FORMULA_DEPTH 256                   /* Parentheses and calls within each other. */
#define MAX_EVALUATION_DEPTH 6000               /* Operations, names and LAMBDA calls likewise. */
#define MAX_ARRAY_CELLS ((size_t)1 << 25)       /* One array within a formula. */
#define MAX_EVALUATION_BYTES ((size_t)1 << 30)  /* All that one formula holds at once. */
#define MAX_PICTURE_SIDE 4000                   /* Pixels of a sheet, at 100%, in one picture. */
#define MAX_PDF_PAGES 20000                     /* A million rows. */
#define MAX_MODEL_PICTURE_SIDE 2000             /* Anthropic refuses more, once there are many. */
#define MAX_IMAGE_PIXELS 100000000              /* Of an image that is drawn. */
#define MAX_MATRIX_STEPS 4e9        /* Multiplications in one matrix or regression function. */
#define MAX_ANSWER_CHARACTERS 16000 /* One tool answer. */

/* What a model's commands and scripts may use. */
#define MAX_OUTPUT_END 4000 /* Characters kept from each end of their output. */
#define MAX_COMMAND_SECONDS 300
#define MAX_COMMAND_TASKS 256
#define MAX_COMMAND_MEMORY ((size_t)4 << 30)
#define MAX_COMMAND_FILE_BYTES ((size_t)1 << 30)
#define MAX_LUA_SECONDS 60
#define MAX_LUA_BYTES ((size_t)1 << 30)

/* What a model server may send. */
#define MAX_MODEL_EVENT_BYTES ((size_t)16 << 20)
#define MAX_MODEL_REPLY_BYTES ((size_t)128 << 20)
#define MAX_MODEL_SILENT_SECONDS 900
#define MAX_TURN_CALLS 128

/* What a job copies into its folder. */
#define MAX_JOB_INPUT_FILES 100000
#define MAX_JOB_INPUT_BYTES ((size_t)8 << 30)
