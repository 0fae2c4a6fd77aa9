/* Around each use of the library: its guard, the GIL, Ctrl-C, callbacks and errors. */
#include "core.h"

#include <time.h>

#define SECONDS_WITH_GIL 0.001
/* Each look for signals may wait 5 ms for another thread to hand the GIL over. */
#define SECONDS_BETWEEN_LOOKS 0.1

static PyObject *error_types[XM_ERROR_CANCELLED + 1];

bool calls_prepare(void)
{
    static const char *const names[] = {
        [XM_ERROR_USAGE] = "UsageError", [XM_ERROR_INPUT] = "InputError",
        [XM_ERROR_LIMIT] = "LimitError", [XM_ERROR_REFUSED] = "RefusedError",
        [XM_ERROR_WRITE] = "WriteError", [XM_ERROR_MODEL] = "ModelError",
        [XM_ERROR_CANCELLED] = "Error",
    };
    OWNED module = PyImport_ImportModule("xlmason._errors");
    for (int kind = 0; module && kind <= XM_ERROR_CANCELLED; kind++)
        if (!(error_types[kind] = PyObject_GetAttrString(module, names[kind])))
            return false;
    return module != NULL;
}

Guarded *guarded_new(PyTypeObject *type)
{
    Guarded *self = (Guarded *)PyType_GenericAlloc(type, 0);
    if (self && !(self->guard.lock = PyThread_allocate_lock())) {
        Py_DECREF(self);
        return (Guarded *)PyErr_NoMemory();
    }
    return self;
}

void guarded_free(PyObject *self)
{
    PyTypeObject *type = Py_TYPE(self);
    if (((Guarded *)self)->guard.lock)
        PyThread_free_lock(((Guarded *)self)->guard.lock);
    ((freefunc)PyType_GetSlot(type, Py_tp_free))(self);
    Py_DECREF(type);
}

static bool guard_take(Guard *guard)
{
    unsigned long thread = PyThread_get_thread_ident();
    if (guard->holder == thread) {
        PyErr_SetString(error_types[XM_ERROR_USAGE],
                        "this object is in the middle of a call; use it once that has returned");
        return false;
    }
    for (bool taken = PyThread_acquire_lock(guard->lock, NOWAIT_LOCK); !taken;) {
        PyThreadState *state = PyEval_SaveThread();
        taken =
            PyThread_acquire_lock_timed(guard->lock, (PY_TIMEOUT_T)(SECONDS_BETWEEN_LOOKS * 1e6),
                                        false) == PY_LOCK_ACQUIRED;
        PyEval_RestoreThread(state);
        if (!taken && PyErr_CheckSignals() < 0)
            return false;
    }
    guard->holder = thread;
    return true;
}

/* The first exception stops the call, and is raised when it has returned. */
static void keep_exception(Call *call)
{
    if (call->raised[0])
        PyErr_Clear();
    else
        PyErr_Fetch(&call->raised[0], &call->raised[1], &call->raised[2]);
    xm_watch_cancel(call->watch);
}

static bool should_stop(void *data)
{
    Call *call = data;
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &clock);
    double now = (double)clock.tv_sec + (double)clock.tv_nsec / 1e9;
    if (call->next_look == 0)
        call->next_look = now + (call->thread ? SECONDS_BETWEEN_LOOKS : SECONDS_WITH_GIL);
    if (now < call->next_look)
        return false;
    if (call->thread)
        PyEval_RestoreThread(call->thread);
    if (PyErr_CheckSignals() < 0)
        keep_exception(call);
    call->thread = PyEval_SaveThread();
    call->next_look = now + SECONDS_BETWEEN_LOOKS;
    return false;
}

static const char *give_password(void *data, const char *file __attribute__((unused)), int attempt)
{
    return attempt ? NULL : ((Call *)data)->password;
}

static void tell_event(void *data, const char *event)
{
    Call *call = data;
    PyGILState_STATE state = PyGILState_Ensure();
    PyObject *result = PyObject_CallFunction(call->on_event, "s", event);
    if (!result)
        keep_exception(call);
    Py_XDECREF(result);
    PyGILState_Release(state);
}

static const char *put_question(void *data, const char *question)
{
    Call *call = data;
    PyGILState_STATE state = PyGILState_Ensure();
    Py_XDECREF(call->answer);
    call->answer = PyObject_CallFunction(call->on_question, "s", question);
    const char *answer = call->answer ? PyUnicode_AsUTF8AndSize(call->answer, NULL) : NULL;
    if (!answer)
        keep_exception(call);
    PyGILState_Release(state);
    return answer;
}

bool call_begin(Call *call)
{
    if (call->guard && !guard_take(call->guard))
        return false;
    xm_callbacks callbacks = {.should_stop = should_stop,
                              .password = call->password ? give_password : NULL,
                              .event = call->on_event ? tell_event : NULL,
                              .question = call->on_question ? put_question : NULL};
    call->watch = xm_watch_new(&callbacks, call);
    call->outer_watch = xm_watch_enter(call->watch);
    if (call->is_long)
        call->thread = PyEval_SaveThread();
    return true;
}

bool call_regain(Call *call)
{
    if (call->thread)
        PyEval_RestoreThread(call->thread);
    call->thread = NULL;
    return !call->error && !call->raised[0];
}

static PyObject *lenient_text(const char *text)
{
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
}

bool call_end(Call *call)
{
    bool succeeded = call_regain(call);
    xm_watch_enter(call->outer_watch);
    xm_watch_free(call->watch);
    if (call->guard) {
        call->guard->holder = 0;
        PyThread_release_lock(call->guard->lock);
    }
    Py_XDECREF(call->answer);
    if (call->raised[0]) {
        PyErr_Restore(call->raised[0], call->raised[1], call->raised[2]);
    } else if (call->error) {
        OWNED message = lenient_text(xm_error_message(call->error));
        if (message)
            PyErr_SetObject(error_types[xm_error_get_kind(call->error)], message);
    }
    xm_error_free(call->error);
    return succeeded;
}

PyObject *call_end_with_text(Call *call, char *text)
{
    PyObject *result = call_end(call) ? lenient_text(text) : NULL;
    xm_free(text);
    return result;
}

PyObject *call_end_with_bytes(Call *call, char *bytes, size_t size)
{
    PyObject *result = call_end(call) ? PyBytes_FromStringAndSize(bytes, (Py_ssize_t)size) : NULL;
    xm_free(bytes);
    return result;
}

PyObject *call_end_with_none(Call *call)
{
    return call_end(call) ? Py_NewRef(Py_None) : NULL;
}
