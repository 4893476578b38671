// What the files of the module vkeinsum._native share. It only carries arguments and results
// between Python and the C API; ../vkeinsum/_native.pyi has its signatures.
#ifndef VKEINSUM_PYTHON_BINDING_H
#define VKEINSUM_PYTHON_BINDING_H

// The stable ABI of Python 3.10, so that one build serves every later version.
#define Py_LIMITED_API 0x030A0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <vkeinsum.h>

// Defines a function of the module, which finds what it was given in `arguments`.
#define BINDING(name) static PyObject *name(PyObject *Py_UNUSED(module), PyObject *arguments)

extern PyMethodDef device_bindings[], tensor_bindings[], operation_bindings[], plan_bindings[],
    gradient_bindings[], npy_bindings[], archive_bindings[];

// Makes a call of the C API without the GIL. False if it failed, and then an exception is set,
// which underlines `spec` where that is to blame.
#define CALL_ABOUT(spec, call) (leave_python() && return_to_python(call, spec))
#define CALL(call) CALL_ABOUT(NULL, call)
bool leave_python(void);
bool return_to_python(vke_status status, const char *spec);

// Has every later call fail in the child of a fork, and those of other threads end before the
// process does. False with an exception set.
bool watch_process(void);
// A vke_progress_function that runs Python's signal handlers, and cancels if one raises.
bool check_signals(void *context, double fraction);

// Handles travel in capsules. These take the handle over, also when they fail.
PyObject *wrap_device(vke_device *device);
PyObject *wrap_tensor(vke_tensor *tensor);
PyObject *wrap_plan(vke_plan *plan);
PyObject *wrap_tensors(int count, vke_tensor *const tensors[]); // as a list

PyObject *tuple_of_integers(int count, const int64_t *integers);
// Appends `item` and takes it over. If it is null or that fails, `*list` is released and null.
void append_to(PyObject **list, PyObject *item);

// The items of a Python sequence as a C array. Declared with LIST, it is freed with its scope.
struct list {
    int count;
    void *items;
};
#define LIST __attribute__((cleanup(list_free))) struct list
bool list_create(struct list *list, Py_ssize_t count, size_t item_bytes);
void list_free(struct list *list);

// Converters for PyArg_ParseTuple's "O&". Handles and texts are borrowed from the arguments.
int to_device(PyObject *object, vke_device **device);
int to_tensor(PyObject *object, vke_tensor **tensor);
int to_plan(PyObject *object, vke_plan **plan);
int to_dtype(PyObject *name, vke_dtype *dtype);
int to_scalar(PyObject *number, vke_scalar *scalar);
int to_int64(PyObject *object, void *integer);
int to_tensors(PyObject *sequence, struct list *tensors);
int to_dtypes(PyObject *sequence, struct list *dtypes);
int to_texts(PyObject *sequence, struct list *texts);
int to_bools(PyObject *sequence, struct list *flags);
int to_ints(PyObject *sequence, struct list *ints);
int to_int64s(PyObject *sequence, struct list *integers);

#endif
