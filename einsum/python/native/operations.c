// The named operations.
#include "binding.h"

BINDING(full)
{
    vke_device *device = NULL;
    vke_dtype dtype = VKE_F32;
    LIST shape = {0};
    vke_scalar value = {0};
    vke_tensor *result = NULL;
    bool succeeded = PyArg_ParseTuple(arguments, "O&O&O&O&", to_device, &device, to_dtype, &dtype,
                                      to_int64s, &shape, to_scalar, &value) &&
                     CALL(vke_full(device, dtype, shape.count, shape.items, value, &result));
    return succeeded ? wrap_tensor(result) : NULL;
}

BINDING(arange)
{
    vke_device *device = NULL;
    vke_dtype dtype = VKE_F32;
    vke_scalar start = {0}, stop = {0}, step = {0};
    vke_tensor *result = NULL;
    bool succeeded = PyArg_ParseTuple(arguments, "O&O&O&O&O&", to_device, &device, to_dtype, &dtype,
                                      to_scalar, &start, to_scalar, &stop, to_scalar, &step) &&
                     CALL(vke_arange(device, dtype, start, stop, step, &result));
    return succeeded ? wrap_tensor(result) : NULL;
}

BINDING(linspace)
{
    vke_device *device = NULL;
    vke_dtype dtype = VKE_F32;
    double start = 0, stop = 0;
    long long count = 0;
    vke_tensor *result = NULL;
    bool succeeded = PyArg_ParseTuple(arguments, "O&O&ddL", to_device, &device, to_dtype, &dtype,
                                      &start, &stop, &count) &&
                     CALL(vke_linspace(device, dtype, start, stop, count, &result));
    return succeeded ? wrap_tensor(result) : NULL;
}

BINDING(matmul)
{
    vke_tensor *left = NULL, *right = NULL, *result = NULL;
    bool succeeded = PyArg_ParseTuple(arguments, "O&O&", to_tensor, &left, to_tensor, &right) &&
                     CALL(vke_matmul(left, right, &result));
    return succeeded ? wrap_tensor(result) : NULL;
}

static const struct reduction {
    const char *name;
    vke_status (*plain)(vke_tensor *, int, const int *, bool, vke_tensor **);
    vke_status (*corrected)(vke_tensor *, int, const int *, bool, double, vke_tensor **);
} reductions[] = {
    {"sum", vke_sum},
    {"prod", vke_prod},
    {"mean", vke_mean},
    {"norm", vke_norm},
    {"any", vke_any},
    {"all", vke_all},
    {"max", vke_max},
    {"min", vke_min},
    {"argmax", vke_argmax},
    {"argmin", vke_argmin},
    {"var", NULL, vke_var},
    {"std", NULL, vke_std},
    {0},
};

BINDING(reduce)
{
    const char *name = NULL;
    vke_tensor *tensor = NULL, *result = NULL;
    LIST axes = {0};
    int keeps = false;
    double correction = 0;
    if (!PyArg_ParseTuple(arguments, "sO&O&pd", &name, to_tensor, &tensor, to_ints, &axes, &keeps,
                          &correction))
        return NULL;
    const struct reduction *row = reductions;
    while (row->name && strcmp(row->name, name) != 0)
        row++;
    if (!row->name)
        return PyErr_Format(PyExc_ValueError, "there is no reduction '%s'", name);
    bool succeeded = CALL(
        row->plain ? row->plain(tensor, axes.count, axes.items, keeps, &result)
                   : row->corrected(tensor, axes.count, axes.items, keeps, correction, &result));
    return succeeded ? wrap_tensor(result) : NULL;
}

BINDING(reshape)
{
    vke_tensor *tensor = NULL, *result = NULL;
    LIST shape = {0};
    bool succeeded = PyArg_ParseTuple(arguments, "O&O&", to_tensor, &tensor, to_int64s, &shape) &&
                     CALL(vke_reshape(tensor, shape.count, shape.items, &result));
    return succeeded ? wrap_tensor(result) : NULL;
}

BINDING(cast)
{
    vke_tensor *tensor = NULL, *result = NULL;
    vke_dtype dtype = VKE_F32;
    bool succeeded = PyArg_ParseTuple(arguments, "O&O&", to_tensor, &tensor, to_dtype, &dtype) &&
                     CALL(vke_cast(tensor, dtype, &result));
    return succeeded ? wrap_tensor(result) : NULL;
}

BINDING(concat)
{
    LIST tensors = {0};
    int axis = 0;
    vke_tensor *result = NULL;
    bool succeeded = PyArg_ParseTuple(arguments, "O&i", to_tensors, &tensors, &axis) &&
                     CALL(vke_concat(tensors.count, tensors.items, axis, &result));
    return succeeded ? wrap_tensor(result) : NULL;
}

BINDING(roll)
{
    vke_tensor *tensor = NULL, *result = NULL;
    LIST shifts = {0}, axes = {0};
    bool succeeded = PyArg_ParseTuple(arguments, "O&O&O&", to_tensor, &tensor, to_int64s, &shifts,
                                      to_ints, &axes) &&
                     CALL(vke_roll(tensor, axes.count, shifts.items, axes.items, &result));
    return succeeded ? wrap_tensor(result) : NULL;
}

PyMethodDef operation_bindings[] = {
    {"full", full, METH_VARARGS},         {"arange", arange, METH_VARARGS},
    {"linspace", linspace, METH_VARARGS}, {"matmul", matmul, METH_VARARGS},
    {"reduce", reduce, METH_VARARGS},     {"reshape", reshape, METH_VARARGS},
    {"cast", cast, METH_VARARGS},         {"concat", concat, METH_VARARGS},
    {"roll", roll, METH_VARARGS},         {0},
};
