/* xlmason._core: the C API for Python, on the stable ABI. It converts, and decides nothing. */
#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <pythread.h>
#include <xlmason.h>

static inline void reference_drop(PyObject **object)
{
    Py_XDECREF(*object);
}
/* Declares a reference that is dropped at the end of its block. */
#define OWNED __attribute__((cleanup(reference_drop))) PyObject *

/* The library wants a handle used by one thread at a time. */
typedef struct {
    PyThread_type_lock lock;
    unsigned long holder; /* The thread, or 0. Only touched with the GIL. */
} Guard;

/* Each type's objects begin with this. */
typedef struct {
    PyObject base;
    Guard guard;
    void *handle;
} Guarded;

Guarded *guarded_new(PyTypeObject *type);
/* After the handle has been freed. */
void guarded_free(PyObject *self);

/* One use of the library, from call_begin to call_end. Fill in the first fields that apply. */
typedef struct {
    Guard *guard;
    /* It lets go of the GIL at once. Any other call does so when it turns out to take time. */
    bool is_long;
    const char *password;
    PyObject *on_event, *on_question;

    xm_error *error; /* For the library to set. */
    xm_watch *watch, *outer_watch;
    PyThreadState *thread; /* While the GIL is let go. */
    double next_look;
    PyObject *answer;    /* The last one given, which the library borrows. */
    PyObject *raised[3]; /* By a callback or a signal's handler. */
} Call;

/* Until call_regain or call_end, nothing of Python's may be used. */
bool call_begin(Call *call);
/* Takes the GIL back, and keeps the guard. False when the call has failed. */
bool call_regain(Call *call);
/* False, with an exception set, when the call has failed. */
bool call_end(Call *call);
/* Ends a call that gave a text or a file, and frees that. */
PyObject *call_end_with_text(Call *call, char *text);
PyObject *call_end_with_bytes(Call *call, char *bytes, size_t size);
PyObject *call_end_with_none(Call *call);
bool calls_prepare(void);

/* Values */

bool values_prepare(void);
PyObject *value_from_cell(const xm_cell *cell);
/* The cell borrows the value's text. */
bool value_to_cell(PyObject *value, bool allows_formulas, xm_cell *cell);

typedef struct {
    PyObject *values;
    xm_cell *cells;
    int count;
} CellRow;

bool cell_row_init(CellRow *row, PyObject *values, bool allows_formulas);
void cell_row_clear(CellRow *row);

/* Borrows the stream that an "arrow_array_stream" capsule holds. */
struct ArrowArrayStream *stream_in(PyObject *capsule);

/* Types */

typedef struct {
    PyObject base;
    Guarded *book;
    xm_sheet *handle;
} SheetObject;

extern PyType_Spec book_spec, sheet_spec, table_spec, writer_spec, tools_spec;
extern PyTypeObject *book_type, *sheet_type;
