#include "core.h"

static xm_book *handle_of(PyObject *self)
{
    return ((Guarded *)self)->handle;
}

static Call long_call(PyObject *self)
{
    return (Call){.guard = &((Guarded *)self)->guard, .is_long = true};
}

/* Book(path, content, password): the first two are bytes or None. */
static PyObject *book_create(PyTypeObject *type, PyObject *arguments, PyObject *Py_UNUSED(named))
{
    const char *path = NULL, *content = NULL;
    Py_ssize_t path_size = 0, size = 0;
    Call call = {.is_long = true};
    if (!PyArg_ParseTuple(arguments, "|z#z#z", &path, &path_size, &content, &size, &call.password))
        return NULL;
    if (path && strlen(path) != (size_t)path_size)
        return PyErr_Format(PyExc_ValueError, "a path cannot hold the character NUL");
    OWNED self = (PyObject *)guarded_new(type);
    if (!self || !call_begin(&call))
        return NULL;
    ((Guarded *)self)->handle = path      ? xm_book_open(path, &call.error)
                                : content ? xm_book_from_bytes(content, (size_t)size, &call.error)
                                          : xm_book_new();
    return call_end(&call) ? Py_NewRef(self) : NULL;
}

static void book_destroy(PyObject *self)
{
    xm_book_free(handle_of(self));
    guarded_free(self);
}

static PyObject *book_save(PyObject *self, PyObject *arguments)
{
    const char *path;
    Call call = long_call(self);
    if (!PyArg_ParseTuple(arguments, "y", &path) || !call_begin(&call))
        return NULL;
    xm_book_save(handle_of(self), path, &call.error);
    return call_end_with_none(&call);
}

static PyObject *book_to_bytes(PyObject *self, PyObject *arguments)
{
    const char *name;
    size_t size = 0;
    Call call = long_call(self);
    if (!PyArg_ParseTuple(arguments, "z", &name) || !call_begin(&call))
        return NULL;
    char *bytes = xm_book_to_bytes(handle_of(self), name, &size, &call.error);
    return call_end_with_bytes(&call, bytes, size);
}

static PyObject *book_sheet_names(PyObject *self, PyObject *Py_UNUSED(nothing))
{
    Call call = {.guard = &((Guarded *)self)->guard};
    if (!call_begin(&call))
        return NULL;
    call_regain(&call);
    int count = xm_book_sheet_count(handle_of(self));
    PyObject *names = PyList_New(count);
    for (int i = 0; names && i < count; i++) {
        PyObject *name = PyUnicode_FromString(xm_book_sheet_name(handle_of(self), i + 1));
        if (!name || PyList_SetItem(names, i, name) < 0)
            Py_CLEAR(names);
    }
    call_end(&call);
    return names;
}

static PyObject *book_apply(PyObject *self, PyObject *arguments)
{
    const char *operations;
    Call call = {.guard = &((Guarded *)self)->guard};
    if (!PyArg_ParseTuple(arguments, "s", &operations) || !call_begin(&call))
        return NULL;
    xm_book_apply(handle_of(self), operations, &call.error);
    OWNED effects =
        call_regain(&call) ? PyUnicode_FromString(xm_book_effects(handle_of(self))) : NULL;
    return call_end(&call) ? Py_XNewRef(effects) : NULL;
}

static PyObject *book_check(PyObject *self, PyObject *Py_UNUSED(nothing))
{
    Call call = long_call(self);
    return call_begin(&call)
               ? call_end_with_text(&call, xm_book_check(handle_of(self), &call.error))
               : NULL;
}

static PyMethodDef book_methods[] = {
    {"_save", book_save, METH_VARARGS},
    {"_to_bytes", book_to_bytes, METH_VARARGS},
    {"_sheet_names", book_sheet_names, METH_NOARGS},
    {"_apply", book_apply, METH_VARARGS},
    {"_check", book_check, METH_NOARGS},
    {0},
};

PyType_Spec book_spec = {
    .name = "xlmason._core.Book",
    .basicsize = sizeof(Guarded),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
    .slots = (PyType_Slot[]){{Py_tp_new, book_create},
                             {Py_tp_dealloc, book_destroy},
                             {Py_tp_methods, book_methods},
                             {0}},
};
