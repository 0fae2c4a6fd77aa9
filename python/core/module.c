/* The module itself, with the tools and the jobs. */
#include "core.h"

PyTypeObject *book_type, *sheet_type;

/* Tools(root) */
static PyObject *tools_create(PyTypeObject *type, PyObject *arguments, PyObject *Py_UNUSED(named))
{
    PyObject *given;
    if (!PyArg_ParseTuple(arguments, "O&", PyUnicode_FSConverter, &given))
        return NULL;
    OWNED root = given;
    const char *folder = PyBytes_AsString(root);
    OWNED self = (PyObject *)guarded_new(type);
    Call call = {0};
    if (!self || !call_begin(&call))
        return NULL;
    ((Guarded *)self)->handle = xm_context_new(folder, &call.error);
    return call_end(&call) ? Py_NewRef(self) : NULL;
}

static void tools_destroy(PyObject *self)
{
    xm_context_free(((Guarded *)self)->handle);
    guarded_free(self);
}

static PyObject *tools_call(PyObject *self, PyObject *arguments)
{
    const char *name, *json;
    Guarded *tools = (Guarded *)self;
    Call call = {.guard = &tools->guard, .is_long = true};
    if (!PyArg_ParseTuple(arguments, "ss", &name, &json) || !call_begin(&call))
        return NULL;
    return call_end_with_text(&call, xm_context_call(tools->handle, name, json, &call.error));
}

static PyMethodDef tools_methods[] = {{"_call", tools_call, METH_VARARGS}, {0}};

PyType_Spec tools_spec = {
    .name = "xlmason._core.Tools",
    .basicsize = sizeof(Guarded),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
    .slots = (PyType_Slot[]){{Py_tp_new, tools_create},
                             {Py_tp_dealloc, tools_destroy},
                             {Py_tp_methods, tools_methods},
                             {0}},
};

static PyObject *run_job(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *job, *json;
    Call call = {.is_long = true};
    if (!PyArg_ParseTuple(arguments, "sszOO", &job, &json, &call.password, &call.on_event,
                          &call.on_question))
        return NULL;
    if (call.on_question == Py_None)
        call.on_question = NULL;
    return call_begin(&call) ? call_end_with_text(&call, xm_job_run(job, json, &call.error)) : NULL;
}

static PyObject *use_program(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *path;
    if (!PyArg_ParseTuple(arguments, "y", &path))
        return NULL;
    xm_use_program(path);
    return Py_NewRef(Py_None);
}

static PyMethodDef functions[] = {
    {"run_job", run_job, METH_VARARGS},
    {"use_program", use_program, METH_VARARGS},
    {0},
};

/* The module keeps it alive. */
static PyTypeObject *add_type(PyObject *module, PyType_Spec *spec)
{
    OWNED type = PyType_FromSpec(spec);
    return type && PyModule_AddType(module, (PyTypeObject *)type) == 0 ? (PyTypeObject *)type
                                                                       : NULL;
}

PyMODINIT_FUNC PyInit__core(void); // NOLINT(bugprone-reserved-identifier): Python's name for it

PyMODINIT_FUNC PyInit__core(void)
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "xlmason._core", .m_size = -1,
                                     .m_methods = functions};
    OWNED module = calls_prepare() && values_prepare() ? PyModule_Create(&definition) : NULL;
    bool is_whole = module && (book_type = add_type(module, &book_spec)) &&
                    (sheet_type = add_type(module, &sheet_spec)) && add_type(module, &table_spec) &&
                    add_type(module, &writer_spec) && add_type(module, &tools_spec) &&
                    PyModule_AddStringConstant(module, "VERSION", xm_version()) == 0 &&
                    PyModule_AddIntConstant(module, "MAX_ROWS", XM_MAX_ROWS) == 0 &&
                    PyModule_AddIntConstant(module, "MAX_COLUMNS", XM_MAX_COLUMNS) == 0;
    return is_whole ? Py_NewRef(module) : NULL;
}
