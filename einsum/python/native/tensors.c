// Tensors: their facts, views, transfers and einsum.
#include "binding.h"

static int to_address(PyObject *integer, void **address)
{
    *address = PyLong_AsVoidPtr(integer);
    return !PyErr_Occurred();
}

BINDING(upload)
{
    vke_device *device = NULL;
    vke_dtype dtype = VKE_F32;
    LIST shape = {0};
    void *data = NULL;
    vke_tensor *tensor = NULL;
    bool succeeded =
        PyArg_ParseTuple(arguments, "O&O&O&O&", to_device, &device, to_dtype, &dtype, to_int64s,
                         &shape, to_address, &data) &&
        CALL(vke_tensor_from_host(device, dtype, shape.count, shape.items, data, &tensor));
    return succeeded ? wrap_tensor(tensor) : NULL;
}

BINDING(download)
{
    vke_tensor *tensor = NULL;
    void *data = NULL;
    Py_ssize_t bytes = 0;
    if (!PyArg_ParseTuple(arguments, "O&O&n", to_tensor, &tensor, to_address, &data, &bytes) ||
        !CALL(vke_tensor_to_host(tensor, data, (size_t)bytes)))
        return NULL;
    Py_RETURN_NONE;
}

BINDING(dtype_of)
{
    vke_tensor *tensor = NULL;
    if (!to_tensor(arguments, &tensor))
        return NULL;
    return PyUnicode_FromString(vke_dtype_name(vke_tensor_dtype(tensor)));
}

BINDING(shape_of)
{
    vke_tensor *tensor = NULL;
    if (!to_tensor(arguments, &tensor))
        return NULL;
    return tuple_of_integers(vke_tensor_rank(tensor), vke_tensor_shape(tensor));
}

BINDING(strides_of)
{
    vke_tensor *tensor = NULL;
    if (!to_tensor(arguments, &tensor))
        return NULL;
    return tuple_of_integers(vke_tensor_rank(tensor), vke_tensor_strides(tensor));
}

BINDING(promote)
{
    vke_dtype left = VKE_F32, right = VKE_F32, promoted = VKE_F32;
    bool succeeded = PyArg_ParseTuple(arguments, "O&O&", to_dtype, &left, to_dtype, &right) &&
                     CALL(vke_dtype_promote(left, right, &promoted));
    return succeeded ? PyUnicode_FromString(vke_dtype_name(promoted)) : NULL;
}

BINDING(view)
{
    vke_tensor *tensor = NULL, *made = NULL;
    LIST shape = {0}, strides = {0};
    long long offset = 0;
    bool succeeded =
        PyArg_ParseTuple(arguments, "O&O&O&L", to_tensor, &tensor, to_int64s, &shape, to_int64s,
                         &strides, &offset) &&
        CALL(vke_tensor_view(tensor, shape.count, shape.items, strides.items, offset, &made));
    return succeeded ? wrap_tensor(made) : NULL;
}

BINDING(einsum)
{
    const char *spec = NULL;
    LIST operands = {0}, results = {0};
    int count = 0;
    bool succeeded = PyArg_ParseTuple(arguments, "sO&i", &spec, to_tensors, &operands, &count) &&
                     list_create(&results, count, sizeof(vke_tensor *)) &&
                     CALL_ABOUT(spec, vke_einsum_many(spec, operands.count, operands.items, count,
                                                      results.items));
    return succeeded ? wrap_tensors(count, results.items) : NULL;
}

BINDING(einsum_into)
{
    const char *spec = NULL;
    LIST operands = {0}, targets = {0};
    if (!PyArg_ParseTuple(arguments, "sO&O&", &spec, to_tensors, &operands, to_tensors, &targets) ||
        !CALL_ABOUT(spec, vke_einsum_many_into(spec, operands.count, operands.items, targets.count,
                                               targets.items)))
        return NULL;
    Py_RETURN_NONE;
}

// NumPy speaks DLPack for us, but knows no bfloat16. So that passes through it as uint16, and this
// changes the kind of number that a capsule states.
BINDING(set_dlpack_kind)
{
    struct start_of_dlpack_tensor {
        void *data;
        int32_t device_kind, device_index, rank;
        uint8_t number_kind;
    } *tensor = NULL;
    PyObject *capsule = NULL;
    uint8_t kind = 0;
    if (!PyArg_ParseTuple(arguments, "Ob", &capsule, &kind) ||
        !(tensor = PyCapsule_GetPointer(capsule, "dltensor")))
        return NULL;
    tensor->number_kind = kind;
    return Py_NewRef(capsule);
}

PyMethodDef tensor_bindings[] = {
    {"upload", upload, METH_VARARGS},
    {"download", download, METH_VARARGS},
    {"dtype_of", dtype_of, METH_O},
    {"shape_of", shape_of, METH_O},
    {"strides_of", strides_of, METH_O},
    {"promote", promote, METH_VARARGS},
    {"view", view, METH_VARARGS},
    {"einsum", einsum, METH_VARARGS},
    {"einsum_into", einsum_into, METH_VARARGS},
    {"set_dlpack_kind", set_dlpack_kind, METH_VARARGS},
    {0},
};
