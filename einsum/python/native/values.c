// Python's values as the C API's, and back.
#include "binding.h"

static const char device_name[] = "vke_device", tensor_name[] = "vke_tensor",
                  plan_name[] = "vke_plan";

// Releasing may wait for another thread's call, or for the device.
static void release_handle(PyObject *capsule)
{
    const char *name = PyCapsule_GetName(capsule);
    void *handle = PyCapsule_GetPointer(capsule, name);
    PyThreadState *state = PyEval_SaveThread();
    vke_device_release(name == device_name ? handle : NULL);
    vke_tensor_release(name == tensor_name ? handle : NULL);
    vke_plan_release(name == plan_name ? handle : NULL);
    PyEval_RestoreThread(state);
}

PyObject *wrap_device(vke_device *device)
{
    PyObject *capsule = PyCapsule_New(device, device_name, release_handle);
    vke_device_release(capsule ? NULL : device);
    return capsule;
}

PyObject *wrap_tensor(vke_tensor *tensor)
{
    PyObject *capsule = PyCapsule_New(tensor, tensor_name, release_handle);
    vke_tensor_release(capsule ? NULL : tensor);
    return capsule;
}

PyObject *wrap_plan(vke_plan *plan)
{
    PyObject *capsule = PyCapsule_New(plan, plan_name, release_handle);
    vke_plan_release(capsule ? NULL : plan);
    return capsule;
}

void append_to(PyObject **list, PyObject *item)
{
    if (*list && (!item || PyList_Append(*list, item) != 0))
        Py_CLEAR(*list);
    Py_XDECREF(item);
}

PyObject *wrap_tensors(int count, vke_tensor *const tensors[])
{
    PyObject *list = PyList_New(0);
    for (int index = 0; index < count; index++)
        append_to(&list, wrap_tensor(tensors[index]));
    return list;
}

PyObject *tuple_of_integers(int count, const int64_t *integers)
{
    PyObject *tuple = PyTuple_New(count);
    for (int index = 0; tuple && index < count; index++) {
        PyObject *item = PyLong_FromLongLong(integers[index]);
        if (!item || PyTuple_SetItem(tuple, index, item) != 0)
            Py_CLEAR(tuple);
    }
    return tuple;
}

int to_device(PyObject *object, vke_device **device)
{
    return (*device = PyCapsule_GetPointer(object, device_name)) != NULL;
}

int to_tensor(PyObject *object, vke_tensor **tensor)
{
    return (*tensor = PyCapsule_GetPointer(object, tensor_name)) != NULL;
}

int to_plan(PyObject *object, vke_plan **plan)
{
    return (*plan = PyCapsule_GetPointer(object, plan_name)) != NULL;
}

int to_dtype(PyObject *name, vke_dtype *dtype)
{
    const char *text = PyUnicode_AsUTF8AndSize(name, NULL);
    if (!text)
        return false;
    if (vke_dtype_from_name(text, dtype) == VKE_OK)
        return true;
    PyErr_SetString(PyExc_TypeError, vke_last_error());
    return false;
}

int to_scalar(PyObject *number, vke_scalar *scalar)
{
    *scalar = PyLong_Check(number)
                  ? vke_integer(PyLong_AsLongLong(number))
                  : vke_complex(PyComplex_RealAsDouble(number), PyComplex_ImagAsDouble(number));
    return !PyErr_Occurred();
}

int to_int64(PyObject *object, void *integer)
{
    *(int64_t *)integer = PyLong_AsLongLong(object);
    return !PyErr_Occurred();
}

bool list_create(struct list *list, Py_ssize_t count, size_t item_bytes)
{
    list->count = (int)count;
    list->items = count <= INT_MAX ? PyMem_Calloc((size_t)count, item_bytes) : NULL;
    if (!list->items)
        PyErr_NoMemory();
    return list->items != NULL;
}

void list_free(struct list *list)
{
    PyMem_Free(list->items);
}

static int to_list(PyObject *sequence, struct list *list, size_t item_bytes,
                   int (*convert)(PyObject *object, void *item))
{
    Py_ssize_t count = PySequence_Size(sequence);
    bool succeeded = count >= 0 && list_create(list, count, item_bytes);
    for (Py_ssize_t index = 0; succeeded && index < count; index++) {
        PyObject *object = PySequence_GetItem(sequence, index);
        succeeded = object && convert(object, (char *)list->items + (size_t)index * item_bytes);
        Py_XDECREF(object);
    }
    return succeeded;
}

static int tensor_item(PyObject *object, void *item)
{
    return to_tensor(object, item);
}

static int dtype_item(PyObject *object, void *item)
{
    return to_dtype(object, item);
}

static int int_item(PyObject *object, void *item)
{
    return PyArg_Parse(object, "i", item);
}

static int text_item(PyObject *object, void *item)
{
    return PyArg_Parse(object, "s", item);
}

static int bool_item(PyObject *object, void *item)
{
    *(bool *)item = object == Py_True;
    return true;
}

int to_tensors(PyObject *sequence, struct list *tensors)
{
    return to_list(sequence, tensors, sizeof(vke_tensor *), tensor_item);
}

int to_dtypes(PyObject *sequence, struct list *dtypes)
{
    return to_list(sequence, dtypes, sizeof(vke_dtype), dtype_item);
}

int to_texts(PyObject *sequence, struct list *texts)
{
    return to_list(sequence, texts, sizeof(const char *), text_item);
}

int to_bools(PyObject *sequence, struct list *flags)
{
    return to_list(sequence, flags, sizeof(bool), bool_item);
}

int to_ints(PyObject *sequence, struct list *ints)
{
    return to_list(sequence, ints, sizeof(int), int_item);
}

int to_int64s(PyObject *sequence, struct list *integers)
{
    return to_list(sequence, integers, sizeof(int64_t), to_int64);
}
