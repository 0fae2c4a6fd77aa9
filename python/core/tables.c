/* Tables in Arrow's capsules, and the streaming writer. */
#include "core.h"

#include "api/arrow.h"

#define STREAM_CAPSULE "arrow_array_stream"

ArrowArrayStream *stream_in(PyObject *capsule)
{
    return PyCapsule_GetPointer(capsule, STREAM_CAPSULE);
}

/* Table(sheet, where, has_header) */
static PyObject *table_create(PyTypeObject *type, PyObject *arguments, PyObject *Py_UNUSED(named))
{
    SheetObject *sheet;
    const char *where;
    int has_header;
    if (!PyArg_ParseTuple(arguments, "O!zp", sheet_type, &sheet, &where, &has_header))
        return NULL;
    OWNED self = (PyObject *)guarded_new(type);
    Call call = {.guard = &sheet->book->guard, .is_long = true};
    if (!self || !call_begin(&call))
        return NULL;
    ((Guarded *)self)->handle = xm_sheet_read_table(sheet->handle, where, has_header, &call.error);
    return call_end(&call) ? Py_NewRef(self) : NULL;
}

static void table_destroy(PyObject *self)
{
    xm_table_free(((Guarded *)self)->handle);
    guarded_free(self);
}

/* Whoever took the stream has marked it as released. */
static void stream_free(ArrowArrayStream *stream)
{
    if (stream->release)
        stream->release(stream);
    PyMem_Free(stream);
}

static void capsule_destroy(PyObject *capsule)
{
    stream_free(stream_in(capsule));
}

static PyObject *table_export(PyObject *self, PyObject *Py_UNUSED(nothing))
{
    ArrowArrayStream *stream = PyMem_New(ArrowArrayStream, 1);
    if (!stream)
        return PyErr_NoMemory();
    xm_table_export(((Guarded *)self)->handle, stream, NULL);
    PyObject *capsule = PyCapsule_New(stream, STREAM_CAPSULE, capsule_destroy);
    if (!capsule)
        stream_free(stream);
    return capsule;
}

static PyObject *table_bounds(PyObject *self, PyObject *Py_UNUSED(nothing))
{
    xm_range range = xm_table_range(((Guarded *)self)->handle);
    return Py_BuildValue("iiii", range.top, range.left, range.bottom, range.right);
}

static PyMethodDef table_methods[] = {
    {"_export", table_export, METH_NOARGS},
    {"_bounds", table_bounds, METH_NOARGS},
    {0},
};

PyType_Spec table_spec = {
    .name = "xlmason._core.Table",
    .basicsize = sizeof(Guarded),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
    .slots = (PyType_Slot[]){{Py_tp_new, table_create},
                             {Py_tp_dealloc, table_destroy},
                             {Py_tp_methods, table_methods},
                             {0}},
};

static PyObject *writer_create(PyTypeObject *type, PyObject *Py_UNUSED(arguments),
                               PyObject *Py_UNUSED(named))
{
    Guarded *self = guarded_new(type);
    if (self)
        self->handle = xm_writer_new();
    return (PyObject *)self;
}

static void writer_destroy(PyObject *self)
{
    xm_writer_free(((Guarded *)self)->handle);
    guarded_free(self);
}

static PyObject *writer_add_sheet(PyObject *self, PyObject *arguments)
{
    const char *name;
    Call call = {.guard = &((Guarded *)self)->guard};
    if (!PyArg_ParseTuple(arguments, "s", &name) || !call_begin(&call))
        return NULL;
    xm_writer_add_sheet(((Guarded *)self)->handle, name, &call.error);
    return call_end_with_none(&call);
}

static PyObject *writer_append(PyObject *self, PyObject *values)
{
    CellRow row;
    if (!cell_row_init(&row, values, false))
        return NULL;
    Call call = {.guard = &((Guarded *)self)->guard};
    PyObject *result = NULL;
    if (call_begin(&call)) {
        xm_writer_append(((Guarded *)self)->handle, row.cells, row.count, &call.error);
        result = call_end_with_none(&call);
    }
    cell_row_clear(&row);
    return result;
}

static PyObject *writer_append_table(PyObject *self, PyObject *arguments)
{
    PyObject *capsule;
    int with_header;
    if (!PyArg_ParseTuple(arguments, "Op", &capsule, &with_header))
        return NULL;
    ArrowArrayStream *stream = stream_in(capsule);
    Call call = {.guard = &((Guarded *)self)->guard, .is_long = true};
    if (!stream || !call_begin(&call))
        return NULL;
    xm_writer_append_table(((Guarded *)self)->handle, stream, with_header, &call.error);
    return call_end_with_none(&call);
}

static PyObject *writer_save(PyObject *self, PyObject *arguments)
{
    const char *path;
    Call call = {.guard = &((Guarded *)self)->guard, .is_long = true};
    if (!PyArg_ParseTuple(arguments, "y", &path) || !call_begin(&call))
        return NULL;
    xm_writer_save(((Guarded *)self)->handle, path, &call.error);
    return call_end_with_none(&call);
}

static PyMethodDef writer_methods[] = {
    {"_add_sheet", writer_add_sheet, METH_VARARGS},
    {"_append", writer_append, METH_O},
    {"_append_table", writer_append_table, METH_VARARGS},
    {"_save", writer_save, METH_VARARGS},
    {0},
};

PyType_Spec writer_spec = {
    .name = "xlmason._core.Writer",
    .basicsize = sizeof(Guarded),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
    .slots = (PyType_Slot[]){{Py_tp_new, writer_create},
                             {Py_tp_dealloc, writer_destroy},
                             {Py_tp_methods, writer_methods},
                             {0}},
};
