// NPY files.
#include "binding.h"

BINDING(load_npy)
{
    vke_device *device = NULL;
    const char *path = NULL;
    int is_shared = false;
    LIST dtype = {0}; // none or one
    if (!PyArg_ParseTuple(arguments, "O&ypO&", to_device, &device, &path, &is_shared, to_dtypes,
                          &dtype))
        return NULL;
    uint32_t flags = is_shared ? VKE_NPY_SHARED : 0;
    vke_tensor *tensor = NULL;
    bool succeeded = CALL(
        dtype.count > 0 ? vke_npy_load_as(device, path, flags, *(vke_dtype *)dtype.items, &tensor)
                        : vke_npy_load(device, path, flags, &tensor));
    return succeeded ? wrap_tensor(tensor) : NULL;
}

BINDING(save_npy)
{
    vke_tensor *tensor = NULL;
    const char *path = NULL;
    int overwrites = false;
    if (!PyArg_ParseTuple(arguments, "O&yp", to_tensor, &tensor, &path, &overwrites) ||
        !CALL(vke_npy_save(tensor, path, overwrites ? VKE_NPY_OVERWRITE : 0)))
        return NULL;
    Py_RETURN_NONE;
}

PyMethodDef npy_bindings[] = {
    {"load_npy", load_npy, METH_VARARGS},
    {"save_npy", save_npy, METH_VARARGS},
    {0},
};
