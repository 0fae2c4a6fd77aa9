/* A sheet. Reading and setting one cell are done here whole, since loops do them millions of times.
 */
#include "core.h"

#include <math.h>

static xm_sheet *handle_of(PyObject *self)
{
    return ((SheetObject *)self)->handle;
}

static Call call_on(PyObject *self)
{
    return (Call){.guard = &((SheetObject *)self)->book->guard};
}

/* Sheet(book, name) */
static PyObject *sheet_create(PyTypeObject *type, PyObject *arguments, PyObject *Py_UNUSED(named))
{
    Guarded *book;
    const char *name;
    if (!PyArg_ParseTuple(arguments, "O!z", book_type, &book, &name))
        return NULL;
    Call call = {.guard = &book->guard};
    if (!call_begin(&call))
        return NULL;
    xm_sheet *handle = xm_book_sheet(book->handle, name, &call.error);
    SheetObject *self = call_end(&call) ? (SheetObject *)PyType_GenericAlloc(type, 0) : NULL;
    if (self) {
        self->book = (Guarded *)Py_NewRef((PyObject *)book);
        self->handle = handle;
    }
    return (PyObject *)self;
}

static void sheet_destroy(PyObject *self)
{
    PyTypeObject *type = Py_TYPE(self);
    Py_DECREF(((SheetObject *)self)->book);
    ((freefunc)PyType_GetSlot(type, Py_tp_free))(self);
    Py_DECREF(type);
}

static bool take_index(PyObject *number, int *out)
{
    long index = PyLong_AsLong(number);
    *out = (int)Py_MAX(Py_MIN(index, INT_MAX), INT_MIN);
    return index != -1 || !PyErr_Occurred();
}

/* "B2", "A1:C9" or (row, column). */
static bool take_range(PyObject *key, xm_range *range)
{
    if (PyTuple_Check(key) && PyTuple_Size(key) == 2) {
        bool taken = take_index(PyTuple_GetItem(key, 0), &range->top) &&
                     take_index(PyTuple_GetItem(key, 1), &range->left);
        range->bottom = range->top;
        range->right = range->left;
        return taken;
    }
    if (!PyUnicode_Check(key)) {
        PyErr_Format(PyExc_TypeError, "name cells as \"B2\", \"A1:C9\" or (row, column), not %R",
                     key);
        return false;
    }
    const char *text = PyUnicode_AsUTF8AndSize(key, NULL);
    if (!text || xm_range_parse(text, range, NULL))
        return text != NULL;
    Call call = {0};
    if (call_begin(&call)) {
        xm_range_parse(text, range, &call.error);
        call_end(&call);
    }
    return false;
}

static bool is_one_cell(PyObject *key, xm_range range)
{
    return range.top == range.bottom && range.left == range.right &&
           (PyTuple_Check(key) || PyUnicode_FindChar(key, ':', 0, PY_SSIZE_T_MAX, 1) < 0);
}

static PyObject *sheet_get(PyObject *self, PyObject *key)
{
    xm_range range = {0};
    if (!take_range(key, &range))
        return NULL;
    if (!is_one_cell(key, range))
        return PyObject_CallMethod(self, "_get_range", "(O)", key);
    Call call = call_on(self);
    xm_cell cell;
    if (!call_begin(&call))
        return NULL;
    xm_sheet_read(handle_of(self), range, &cell, &call.error);
    PyObject *value = call_regain(&call) ? value_from_cell(&cell) : NULL;
    call_end(&call);
    return value;
}

static int sheet_set(PyObject *self, PyObject *key, PyObject *given)
{
    PyObject *value = given ? given : Py_None;
    xm_range range = {0};
    if (!take_range(key, &range))
        return -1;
    if (!is_one_cell(key, range)) {
        OWNED result = PyObject_CallMethod(self, "_set_range", "OO", key, value);
        return result ? 0 : -1;
    }
    Call call = call_on(self);
    xm_cell cell;
    if (!value_to_cell(value, true, &cell) || !call_begin(&call))
        return -1;
    xm_sheet_write(handle_of(self), range, &cell, &call.error);
    return call_end(&call) ? 0 : -1;
}

static PyObject *sheet_bounds(PyObject *Py_UNUSED(self), PyObject *key)
{
    xm_range range = {0};
    return take_range(key, &range)
               ? Py_BuildValue("iiii", range.top, range.left, range.bottom, range.right)
               : NULL;
}

/* The value as a cell would give it back, or the refusal. */
static PyObject *sheet_as_stored(PyObject *Py_UNUSED(self), PyObject *value)
{
    xm_cell cell;
    if (!value_to_cell(value, false, &cell))
        return NULL;
    return cell.type == XM_TYPE_NUMBER && isnan(cell.number) ? Py_NewRef(Py_None)
                                                             : value_from_cell(&cell);
}

static PyObject *list_of(const xm_cell *cells, int count)
{
    PyObject *list = PyList_New(count);
    for (int i = 0; list && i < count; i++) {
        PyObject *value = value_from_cell(&cells[i]);
        if (!value || PyList_SetItem(list, i, value) < 0)
            Py_CLEAR(list);
    }
    return list;
}

static PyObject *sheet_read_row(PyObject *self, PyObject *arguments)
{
    int row, left, right;
    if (!PyArg_ParseTuple(arguments, "iii", &row, &left, &right))
        return NULL;
    /* The library refuses columns that a sheet lacks, before it writes to the cells. */
    int count = (int)Py_MAX(Py_MIN((int64_t)right - left + 1, XM_MAX_COLUMNS), 0);
    xm_cell *cells = PyMem_New(xm_cell, count);
    Call call = call_on(self);
    PyObject *values = NULL;
    if (!cells) {
        PyErr_NoMemory();
    } else if (call_begin(&call)) {
        xm_sheet_read(handle_of(self), (xm_range){row, left, row, right}, cells, &call.error);
        values = call_regain(&call) ? list_of(cells, count) : NULL;
        call_end(&call);
    }
    PyMem_Free(cells);
    return values;
}

/* _write_row(row, column, values, allows_formulas). It appends when `row` is None. */
static PyObject *sheet_write_row(PyObject *self, PyObject *arguments)
{
    PyObject *place, *values;
    int number = 0, column, allows_formulas;
    CellRow row;
    if (!PyArg_ParseTuple(arguments, "OiOp", &place, &column, &values, &allows_formulas) ||
        (place != Py_None && !take_index(place, &number)) ||
        !cell_row_init(&row, values, allows_formulas))
        return NULL;
    Call call = call_on(self);
    bool began = call_begin(&call);
    xm_range range = {number, column, number, Py_MIN(column, XM_MAX_COLUMNS + 1) + row.count - 1};
    if (began && place == Py_None)
        number = xm_sheet_append(handle_of(self), row.cells, row.count, &call.error);
    else if (began && row.count)
        xm_sheet_write(handle_of(self), range, row.cells, &call.error);
    bool written = began && call_end(&call);
    cell_row_clear(&row);
    return written ? PyLong_FromLong(number) : NULL;
}

static PyObject *sheet_write_table(PyObject *self, PyObject *arguments)
{
    int row, column, with_header;
    PyObject *capsule;
    if (!PyArg_ParseTuple(arguments, "iiOp", &row, &column, &capsule, &with_header))
        return NULL;
    struct ArrowArrayStream *stream = stream_in(capsule);
    Call call = call_on(self);
    call.is_long = true;
    if (!stream || !call_begin(&call))
        return NULL;
    xm_sheet_write_table(handle_of(self), row, column, stream, with_header, &call.error);
    return call_end_with_none(&call);
}

static PyObject *describe_cell(PyObject *self, PyObject *key,
                               char *(*describe)(xm_sheet *, int, int, xm_error **))
{
    xm_range range = {0};
    if (!take_range(key, &range))
        return NULL;
    if (!is_one_cell(key, range))
        return PyErr_Format(PyExc_ValueError, "this takes one cell, not %R", key);
    Call call = call_on(self);
    if (!call_begin(&call))
        return NULL;
    return call_end_with_text(&call, describe(handle_of(self), range.top, range.left, &call.error));
}

static PyObject *sheet_formula(PyObject *self, PyObject *key)
{
    return describe_cell(self, key, xm_sheet_formula);
}

static PyObject *sheet_text(PyObject *self, PyObject *key)
{
    return describe_cell(self, key, xm_sheet_text);
}

static PyObject *sheet_size(PyObject *self, PyObject *Py_UNUSED(nothing))
{
    int rows = 0, columns = 0;
    Call call = call_on(self);
    if (!call_begin(&call))
        return NULL;
    xm_sheet_size(handle_of(self), &rows, &columns, &call.error);
    return call_end(&call) ? Py_BuildValue("ii", rows, columns) : NULL;
}

static PyObject *sheet_name(PyObject *self, PyObject *Py_UNUSED(nothing))
{
    Call call = call_on(self);
    if (!call_begin(&call))
        return NULL;
    const char *own = xm_sheet_name(handle_of(self));
    call_regain(&call);
    PyObject *name = Py_BuildValue("z", own);
    call_end(&call);
    return name;
}

static PyObject *sheet_book(PyObject *self, PyObject *Py_UNUSED(nothing))
{
    return Py_NewRef((PyObject *)((SheetObject *)self)->book);
}

static PyObject *sheet_draw(PyObject *self, PyObject *arguments)
{
    const char *range;
    double scale;
    size_t size = 0;
    Call call = call_on(self);
    call.is_long = true;
    if (!PyArg_ParseTuple(arguments, "zdO", &range, &scale, &call.on_event) || !call_begin(&call))
        return NULL;
    char *png = xm_sheet_draw(handle_of(self), range, scale, &size, &call.error);
    return call_end_with_bytes(&call, png, size);
}

static PyMethodDef sheet_methods[] = {
    {"_bounds", sheet_bounds, METH_O},
    {"_as_stored", sheet_as_stored, METH_O},
    {"_read_row", sheet_read_row, METH_VARARGS},
    {"_write_row", sheet_write_row, METH_VARARGS},
    {"_write_table", sheet_write_table, METH_VARARGS},
    {"_formula", sheet_formula, METH_O},
    {"_text", sheet_text, METH_O},
    {"_size", sheet_size, METH_NOARGS},
    {"_name", sheet_name, METH_NOARGS},
    {"_book", sheet_book, METH_NOARGS},
    {"_draw", sheet_draw, METH_VARARGS},
    {0},
};

PyType_Spec sheet_spec = {
    .name = "xlmason._core.Sheet",
    .basicsize = sizeof(SheetObject),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
    .slots = (PyType_Slot[]){{Py_tp_new, sheet_create},
                             {Py_tp_dealloc, sheet_destroy},
                             {Py_tp_methods, sheet_methods},
                             {Py_mp_subscript, sheet_get},
                             {Py_mp_ass_subscript, sheet_set},
                             {0}},
};
