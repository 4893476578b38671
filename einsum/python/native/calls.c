// Calling the library from Python: the GIL, exceptions, signals, forks and exit.
#include "binding.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

static _Thread_local PyThreadState *thread_state;
static bool is_forked;
static atomic_bool is_ending;
static atomic_int calls_under_way;

static void notice_fork(void)
{
    is_forked = true;
}

// A daemon thread outlives the interpreter. If the driver were compiling for its call, exit() would
// destroy the compiler's newest globals under it before the library's own hook could wait.
static void end_calls(void)
{
    enum { MOST_PAUSES = 10000, PAUSE_MICROSECONDS = 1000 };
    is_ending = true;
    for (int pause = 0; pause < MOST_PAUSES && !is_forked && calls_under_way > 0; pause++)
        usleep(PAUSE_MICROSECONDS);
}

// The library lets a child open a device of its own, but only if no other thread was in a call at
// the fork, which a Python program cannot know.
bool watch_process(void)
{
    static bool is_watching;
    if (!is_watching && (is_watching = pthread_atfork(NULL, NULL, notice_fork) == 0))
        (void)Py_AtExit(end_calls); // fails only where 32 others have asked
    if (!is_watching)
        PyErr_NoMemory();
    return is_watching;
}

bool leave_python(void)
{
    if (is_forked) {
        PyErr_SetString(PyExc_RuntimeError,
                        "vkeinsum cannot run in a process that was forked after its first use: "
                        "start workers with multiprocessing.get_context('spawn')");
        return false;
    }
    calls_under_way++;
    thread_state = PyEval_SaveThread();
    return true;
}

static void raise_last_error(vke_status status, const char *spec)
{
    size_t start = 0, end = 0;
    bool is_located = vke_last_error_span(&start, &end);
    PyObject *message = PyUnicode_FromString(vke_last_error());
    PyObject *errors = message ? PyImport_ImportModule("vkeinsum._errors") : NULL;
    if (errors)
        Py_XDECREF(PyObject_CallMethod(errors, "raise_error", "iOynn", (int)status, message,
                                       is_located ? spec : NULL, (Py_ssize_t)start,
                                       (Py_ssize_t)end));
    Py_XDECREF(errors);
    Py_XDECREF(message);
}

bool return_to_python(vke_status status, const char *spec)
{
    calls_under_way--;
    PyEval_RestoreThread(thread_state);
    // A callback that cancelled the call has left its own exception.
    if (status != VKE_OK && !PyErr_Occurred())
        raise_last_error(status, spec);
    return status == VKE_OK;
}

// Only the main thread handles signals. Another must not even ask for the GIL here: at exit Python
// would end it on the spot, in the middle of the library's call.
bool check_signals(void *Py_UNUSED(context), double Py_UNUSED(fraction))
{
    if (gettid() != getpid())
        return !is_ending;
    PyGILState_STATE state = PyGILState_Ensure();
    bool goes_on = !PyErr_Occurred() && PyErr_CheckSignals() == 0;
    PyGILState_Release(state);
    return goes_on;
}
